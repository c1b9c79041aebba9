"""Says what each run of letters is: a keyword, a function, a name, or names side by side."""

import re
import unicodedata

from exactprob.model.names import GREEK, canonical
from exactprob.notation.syntax import (
    ENDS_OPERAND,
    STARTS_OPERAND,
    Syntax,
    after_group,
    at,
    top_level,
)
from exactprob.notation.tokens.compounds import Compounds
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import reserved, software, spellings

_LETTERS = frozenset({"WORD", "UPRIGHT", "LETTER"})
_SCRIPTS = ("SUB", "POWER")
_CONNECTIVE = re.compile(r"(?:^|(?<= ))(and|or|not|given|if|for all|for|in|implies|iff|mod)(?= |$)")
_SEEN_AHEAD = 4


def classified(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """Afterwards no token is a WORD, UPRIGHT, LETTER, FUNCTION or TEXT."""
    return _Words(tokens, excerpt).run()


class _Words:
    def __init__(self, tokens: list[Syntax], excerpt: Excerpt) -> None:
        self.names = excerpt.scope.names
        self.compounds = Compounds(tokens, excerpt)
        self.tokens = tokens
        self.done: list[Syntax] = []
        self.integrals = 0
        self.index = 0

    def run(self) -> list[Syntax]:
        self.tokens = [part for token in self.tokens for part in self._phrases(token)]
        while self.index < len(self.tokens):
            token = self.tokens[self.index]
            self.index += 1
            if token.type in _LETTERS or token.type == "PROSE":
                self._word(self._with_underscores(token))
            elif token.text == "cal" and (name := self._curly_function()):
                self.index += 3
                self.done.append(token.become("CALL", name))
            elif token.type == "FUNCTION":
                self.done.append(token.become("CALL" if self._bracket() else "OPERATOR"))
            else:
                self.integrals += token.type == "INTEGRAL"
                self.done.append(token)
        return self.done

    def _curly_function(self) -> str | None:
        written = "".join(token.text for token in self.tokens[self.index : self.index + 4])
        uniform = written[:3] == "{U}" and written[3:] in ("(", "[", "\\{")
        return "Uniform" if uniform else {"{N}(": "Normal", "{P}(": "P"}.get(written)

    def _phrases(self, token: Syntax) -> list[Syntax]:
        r"""\text{tea or coffee} is two names and a connective."""
        if token.type != "TEXT":
            return [token]
        if token.text in self.names or token.text.startswith("("):
            return [token.become("PROSE")]
        parts: list[Syntax] = []
        pieces = _CONNECTIVE.split(re.sub(r"(?<=\w) in (?=\w)", " \0 ", token.text))
        for i, piece in enumerate(pieces):
            if words := piece.replace("\0", "in").strip():
                meaning = spellings.WORDS[words.split()[0]] if i % 2 else ("PROSE", words)
                parts.append(token.become(*meaning, gap=1 if parts else token.gap))
                parts[-1].worded = True
        return parts

    def _with_underscores(self, token: Syntax) -> Syntax:
        """A name or function that has underscores in it, as one token."""
        text, end, best = token.text, self.index, token
        while at(self.tokens, end).type == "SUB" and at(self.done, len(self.done) - 1).text != "_":
            part = at(self.tokens, end + 1)
            if (part.type not in _LETTERS and part.type != "NUMBER") or len(text) > 200:
                break
            text, end = f"{text}_{part.text}", end + 2
            method = self._after_dot(token) and len(part.text) > 1 and part.type == "WORD"
            if text in self.names or reserved.is_function(text) or method:
                best, self.index = Syntax("UPRIGHT", text, token.start, part.end, token.gap), end
        return best

    def _after_dot(self, token: Syntax) -> bool:
        before = self.done[-2:]
        tight = len(before) == 2 and token.gap == before[1].gap == 0
        return tight and before[1].type == "STOP" and before[0].type in ENDS_OPERAND

    def _word(self, token: Syntax) -> None:
        before, after = at(self.done, len(self.done) - 1), at(self.tokens, self.index)
        if self._after_dot(token):
            called = after.type == "OPEN" and after.text == "("
            self.done[-1] = token.become("METHOD" if called else "ATTRIBUTE")
        elif self.integrals and before.type not in _SCRIPTS and self._differential(token, after):
            self.integrals -= 1
        elif before.type == "SUB":
            self._subscript(token, after)
        elif self._keyword(token, before, after):
            pass
        elif self._is_called(token, before):
            self.done.append(token.become("CALL"))
        elif self._is_operator(token, after):
            self.done.append(token.become("OPERATOR"))
        elif parts := self._factors(token, before):
            self._again(token, parts)
        else:
            kind = "PROSE" if token.type == "PROSE" else "NAME"
            self.done.append(token.become(kind, _spelling(token.text)))

    def _factors(self, token: Syntax, before: Syntax) -> list[str] | None:
        coming = self.tokens[self.index : self.index + _SEEN_AHEAD]
        return self.compounds.parts(token.text, before, coming) if token.type == "WORD" else None

    def _again(self, token: Syntax, parts: list[str]) -> None:
        """Put the parts of a word in its place."""
        pieces: list[Syntax] = []
        start = token.start
        exact = token.end - token.start == len(token.text)
        for part in parts:
            end = start + len(part) if exact else token.end
            pieces.append(Syntax("PART", part, start, end, 0 if pieces else token.gap))
            start = end if exact else start
        for piece, following in zip(pieces[:-1], parts[1:], strict=True):
            random = self.compounds.is_variable(following) or self.compounds.ahead is None
            mean = piece.text == "E" and "E" not in self.names and random
            self.done.append(piece.become("OPERATOR" if mean else "NAME"))
        self._word(pieces[-1].become("UPRIGHT"))

    def _differential(self, token: Syntax, after: Syntax) -> bool:
        dotted = at(self.done, len(self.done) - 1).text == "*"
        if token.text == "d" and after.type in _LETTERS and "d" not in self.names:
            self.index += 1
            del self.done[len(self.done) - dotted :]
            self.done.append(Syntax("DIFFERENTIAL", after.text, token.start, after.end))
            return True
        match = re.fullmatch(r"([a-z]{0,3}?)d([a-z]|theta|lambda)(d[a-z])?", token.text)
        if not match or token.text in self.names or token.type != "WORD":
            return False
        del self.done[len(self.done) - (dotted and not match[1]) :]
        self.done += [token.become("NAME", letter, gap=0) for letter in match[1]]
        self.done.append(token.become("DIFFERENTIAL", match[2]))
        if match[3]:
            self.done.append(token.become("DIFFERENTIAL", match[3][1]))
            self.integrals -= 1
        return True

    def _subscript(self, token: Syntax, after: Syntax) -> None:
        """In x_iy_i and x_iP(A), the subscript is one letter, as TeX has it."""
        text = token.text
        run_on = re.fullmatch(r"[a-z][A-Z][a-z]?", text) or (
            re.fullmatch(r"[ijkn][a-z]", text) and after.type in _SCRIPTS and text[1] not in "fnst"
        )
        if run_on and token.type == "WORD":
            self._again(token, [text[0], text[1:]])
        else:
            self.done.append(token.become("NAME", _spelling(text)))

    def _keyword(self, token: Syntax, before: Syntax, after: Syntax) -> bool:
        word = token.text
        if word in self.names or token.type == "PROSE":
            return False
        if word in spellings.BIG_OPERATORS and self._is_big_operator(word, before, after):
            self.done.append(token.become(*spellings.SIGNS[spellings.BIG_OPERATORS[word]]))
            self.integrals += word == "int"
            return True
        if after.type == "SUB" or (before.text, token.type, word, after.text) == (
            "{",
            "WORD",
            "in",
            "}",
        ):
            return False
        word = word.lower() if word in ("AND", "OR", "NOT") else word
        if word not in spellings.WORDS or (word == "in" and self._is_prose(after)):
            return False
        follows_value = before.type in ENDS_OPERAND
        if word in ("mod", "choose") and (not follows_value or _commas(self._bracket())):
            return False
        operand = after.type in ("NUMBER", "OPEN", "FUNCTION") or after.text in reserved.TERMS
        between_values = operand and before.type in ("NUMBER", "CLOSE")
        if word in ("times", "plus", "minus") and not between_values:
            return False
        if word == "for" and after.text in ("all", "each", "every"):
            self.index += 1
        if word == "given" and before.type == "COMMA" and after.text == "=":
            self.done.pop()
            self.index += 1
        if word == "in" and before.text == "not":
            self.done[-1] = token.become("RELATION", "not in")
        else:
            self.done.append(token.become(*spellings.WORDS[word]))
            self.done[-1].worded = True
        return True

    def _is_prose(self, token: Syntax) -> bool:
        """Whether it is a word such as the last of "lives in town"."""
        word = token.text
        plain = token.type == "WORD" and len(word) > 1 and word not in self.names
        return plain and word not in reserved.SETS and at(self.tokens, self.index + 1).text != "("

    def _is_big_operator(self, word: str, before: Syntax, after: Syntax) -> bool:
        """sum_{i=1}^n, sum_z P(Z = z) and Σ x P(X = x); but sum_z or Σ alone is a name."""
        if after.type != "SUB":
            acts = after.type in ("WORD", "FUNCTION") and after.text not in spellings.WORDS
            if not acts or word not in ("Sigma", "sum"):
                return False
            equated = (word, before.text) == ("Sigma", "=")
            return equated or any(token.text == "P" for token in self.tokens[self.index :])
        end = after_group(self.tokens, self.index + 1)
        below, following = self.tokens[self.index + 1 : end], at(self.tokens, end)
        if any(token.type == "RELATION" for token in below):
            return True
        is_lettered = word == "sum" and at(below, 1).type in _LETTERS
        if following.type == "POWER" or ("NUMBER" in [t.type for t in below] and not is_lettered):
            return following.type == "POWER" and word != "Pi"
        leads = following.text in ("-", "|") and following.gap > at(self.tokens, end + 1).gap
        acts = leads or following.type in (*_LETTERS, "FUNCTION", "OPEN", "NUMBER", "OPERATOR")
        return acts and following.text not in spellings.WORDS and word not in ("lim", "int")

    def _bracket(self) -> list[Syntax]:
        """The bracket that comes next, after any scripts, with what is in it."""
        index = self.index
        for _ in range(6):
            if at(self.tokens, index).type not in _SCRIPTS:
                break
            index += 1 + (at(self.tokens, index + 1).type in ("PLUS", "FUNCTION"))
            index = after_group(self.tokens, index)
        if at(self.tokens, index).type != "OPEN":
            return []
        return self.tokens[index : after_group(self.tokens, index)]

    def _is_called(self, token: Syntax, before: Syntax) -> bool:
        name = token.text
        if at(self.tokens, self.index).type not in ("OPEN", *_SCRIPTS):
            return False
        if name == "do" and name not in self.names and (ahead := self.compounds.ahead):
            is_product = {*name} <= self.names.keys() and not ahead.has_graph
            if is_product or ahead.has(name, "pinned", "whole", "law"):
                return False
        if name == "do":
            return name not in self.names and self.tokens[self.index].type == "OPEN"
        if software.function(name) and name not in self.names:
            return at(self.tokens, self.index).text == "("
        law = before.type == "FOLLOWS" and reserved.law_named(name) is not None
        if not (law or reserved.is_function(name) or name in reserved.LETTERS):
            return False
        bracket = self._bracket()
        if not bracket or (before.type == "POWER" and len(name) == 1 and name not in "PE"):
            return False
        if law:
            return True
        scripted = bracket[0] is not self.tokens[self.index]
        if name in reserved.LETTERS:
            return self._letter_is_called(name, bracket, scripted)
        if token.type == "LETTER" and name.islower():
            return False
        return name not in self.names or (bracket[0].gap == 0 and name not in GREEK)

    def _letter_is_called(self, name: str, bracket: list[Syntax], scripted: bool) -> bool:
        """Letters such as C and p are functions only where they cannot be factors."""
        if name in ("C", "B", "beta", "rho"):
            return bracket[0].text == "(" and _commas(bracket) == 1
        if name in "fFp" and scripted:
            below = self.tokens[self.index + 1 : after_group(self.tokens, self.index + 1)]
            return self.tokens[self.index].type == "SUB" and any(
                self.compounds.is_variable(token.text) for token in below
            )
        if name == "p":
            inside = _top_level(bracket)
            # The braces of an accent, as in p(\bar{A}), hide no event.
            named = bracket if at(bracket, 1).text == "bar" else inside
            events = (t.text for t in named if t.text in self.names and t.type == "WORD")
            types = [t.type for t in inside]
            is_conditional = types.count("BAR") % 2 == 1  # Two bars are an absolute value.
            return (is_conditional or "RELATION" in types) or any(
                self.names[event].kind == "event" for event in events
            )
        if name in "VI":
            return name not in self.names and not scripted
        return name in "PE"

    def _is_operator(self, token: Syntax, after: Syntax) -> bool:
        """Whether it is a function that goes without brackets here, as in ln 2 and Var X."""
        if token.text in self.names or after.text in spellings.WORDS:
            return False
        named = after.type in (*_LETTERS, "FUNCTION", "BAR")
        if token.text in reserved.OPERATORS:
            return named or after.type in (*STARTS_OPERAND, *_SCRIPTS)
        is_mean = token.text == "E" and token.type == "UPRIGHT"
        return named and (is_mean or token.text in ("Var", "SD"))


def _spelling(word: str) -> str:
    return word if word.isascii() else canonical(unicodedata.normalize("NFC", word))


def _top_level(bracket: list[Syntax]) -> list[Syntax]:
    return [bracket[index + 1] for index in top_level(bracket[1:-1])]


def _commas(bracket: list[Syntax]) -> int:
    return sum(token.type == "COMMA" for token in _top_level(bracket))
