"""Says whether a run of letters is one name, as `sp` is, or a product, as `npq` may be."""

import re
from itertools import accumulate, pairwise

from exactprob.algebra.caching import cached_property
from exactprob.model.names import GREEK
from exactprob.notation.naming.foresight import Foresight
from exactprob.notation.syntax import Syntax, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import prose, reserved
from exactprob.notation.vocabulary.reserved import JOINED

_LONGEST_SPLIT = 12
_SYMBOL = re.compile(r"[A-Za-z]\d*")
_MONOMIAL = re.compile(r"[a-z]{2}|[a-z][^aeiouA-Z0-9]{2,3}")
_SHORT_WORDS = re.findall(
    r"\w+",
    "am an as at be do go he hi is it lo me my no of ok on so to up us we sd df se pm "
    "any dry fly shy spy try why gym myth",
)
_FORMULAS = frozenset({"Density", "Mass", "integral", "int"})


class Compounds:
    """Splits the words of one text.

    A word is a product if all its letters are names, here or `ahead`. With one letter that is not,
    it must hold a variable (`aX`) or an argument of the formula that it stands in (`kxy`).
    """

    def __init__(self, tokens: list[Syntax], excerpt: Excerpt) -> None:
        self.tokens = tokens
        self.names = excerpt.scope.names
        self.ahead = excerpt.ahead
        self.working = excerpt.working
        self.is_typeset = excerpt.notes and excerpt.text.startswith(("$", "\\"))

    def parts(self, word: str, before: Syntax, after: list[Syntax]) -> list[str] | None:
        """The factors of `word`, unless it is one name. `after` has the next few tokens."""
        following = at(after, 0)
        if not 1 < len(word) <= _LONGEST_SPLIT or self._is_reserved(word, following):
            return None
        if found := self._before_function(word, after):
            return found
        if self._is_cut_by_power(word, before, following):
            return list(word)
        if self.ahead is None:
            return ["E", word[1]] if re.fullmatch("E[U-Z]", word) else None
        if word[0] == "E" and self.is_variable(word[1:]):
            return ["E", word[1:]]
        subscripted = following.type == "SUB"
        if found := self._factors(word, subscripted):
            return found if self._may_multiply(word, found, self.ahead) else None
        if self._holds_variable(word, self.ahead) or self._holds_argument(word, following):
            return None if self.ahead.has(word, "whole", "law", "event") else list(word)
        return None

    def _is_cut_by_power(self, word: str, before: Syntax, following: Syntax) -> bool:
        """The exponent in p^kq is k, as TeX has it. In working, the base in np^2 is p."""
        raised = before.type == "POWER" or (self.working and following.type == "POWER")
        if not (raised and re.fullmatch("[a-z]{2}", word)) or word in _SHORT_WORDS:
            return False
        return not (self.ahead and self.ahead.has(word, "whole", "pinned"))

    def is_variable(self, name: str) -> bool:
        return name in self.names and self.names[name].kind == "variable"

    def _is_reserved(self, word: str, following: Syntax) -> bool:
        if word in self.names or word in GREEK or word in reserved.CONSTANTS:
            return True
        kinds = [self.names[name].kind for name in word[::2] if name in self.names]
        joins = JOINED.fullmatch(word) and kinds == ["event", "event"] and word[1] == "n"
        keyword = word in reserved.KEYWORDS and following.text == "="
        return bool(joins) or keyword or reserved.is_function(word)

    def _before_function(self, word: str, after: list[Syntax]) -> list[str] | None:
        """nP(A) and ce^{-x}; but se^2 is a square."""
        following = at(after, 0).type
        lasts = {"POWER": ("e",), "OPEN": reserved.TRAILING}.get(following, ())
        last = next((last for last in lasts if word.endswith(last) and word != last), None)
        if last is None:
            return None
        head = word.removesuffix(last)
        found = self._factors(head, False)
        exponent = next((token for token in after[1:] if token.type != "OPEN"), after[0])
        if last == "e" and exponent.type == "NUMBER" and not self._goes_on(after, exponent):
            return [*found, last] if found and word != "se" else None
        if not found and len(head) == 1 and (last == "e" or head.islower()):
            found = [head]
        elif not found and last == "e" and self._holds_argument(head, after[0]):
            found = list(head)
        return found and [*found, last]

    def _goes_on(self, after: list[Syntax], number: Syntax) -> bool:
        """Whether the exponent has more than this number, as that of e^{2t} has."""
        index = after.index(number)
        return index > 1 and at(after, index + 1).type != "CLOSE"

    def _factors(self, word: str, subscripted: bool) -> list[str] | None:
        """`word` as names side by side. The last may be known only with its subscript."""
        if not word:
            return []
        for size in range(len(word), 0, -1):
            head, rest = word[:size], word[size:]
            if self._is_known(head) or (subscripted and not rest and self._is_stem(head)):
                others = self._factors(rest, subscripted)
                if others is not None:
                    return [head, *others]
        return None

    def _is_known(self, name: str) -> bool:
        if name in self.names or name in self._alone:
            return True
        return bool(self.ahead and _SYMBOL.fullmatch(name) and self.ahead.is_name(name))

    def _is_stem(self, name: str) -> bool:
        """Whether it is a name with one of this text's subscripts, or the first of a family."""
        below = ["1", *[b.text for a, b in pairwise(self.tokens) if a.type == "SUB"]]
        is_name = self.ahead.is_name if self.ahead and len(name) == 1 else self.names.__contains__
        return any(is_name(f"{name}_{index}") for index in dict.fromkeys(below))

    def _may_multiply(self, word: str, factors: list[str], ahead: Foresight) -> bool:
        """Not if the word is declared, or used as no product of these could be."""
        if len(factors) < 2 or ahead.has(word, "whole"):
            return False
        events = [ahead.is_event(name) for name in factors]
        if ahead.has(word, "pinned") and any([*events, *map(ahead.is_variable, factors)]):
            return not ahead.is_constant(word)
        if all(name in self.names or name in self._alone for name in factors):
            return True
        if ahead.has(word, "event", "listed"):
            return all(events) or any(map(ahead.is_variable, factors))
        return not any(events)

    def _holds_variable(self, word: str, ahead: Foresight) -> bool:
        if not re.fullmatch("[a-z][A-Z]", word) or ahead.is_constant(word):
            return False
        if word[1] in self.names:
            kind = self.names[word[1]].kind
            return kind != "parameter" and (kind != "event" or self.working)
        if ahead.is_name(word[1]):
            return ahead.is_variable(word[1])
        return word[1] >= "U" or self.working

    def _holds_argument(self, word: str, following: Syntax) -> bool:
        if word == "by":
            return following.type not in ("WORD", "UPRIGHT", "LETTER") and "y" in self._arguments
        if not _MONOMIAL.fullmatch(word) or word in _SHORT_WORDS:
            return False
        if self.is_typeset and word[0] != "d" and not prose.MEASURE.fullmatch(word):
            return True
        others = [letter for letter in word if letter not in self._arguments]
        return len(others) < len(word) and sum(not self._is_known(x) for x in others) < 2

    @cached_property
    def _lone(self) -> list[int]:
        """Where letters stand alone in this text, other than as subscripts or functions."""
        return [
            index
            for index, token in enumerate(self.tokens)
            if token.type == "WORD" and len(token.text) == 1 and token.text != "P"
            if token.text != "e" or at(self.tokens, index + 1).type != "POWER"
            if token.text != "E" or at(self.tokens, index + 1).type != "OPEN"
        ]

    @cached_property
    def _alone(self) -> set[str]:
        return {self.tokens[index].text for index in self._lone}

    @cached_property
    def _arguments(self) -> set[str]:
        """The x of a density, the k of P(X = k) or of a sum; in working, any letter by itself."""
        tokens = self.tokens
        if self.working:
            return {*self._alone, *"xyz"}
        found = self._alone & {*"xyz"}
        if any(token.text in _FORMULAS for token in tokens):
            found |= {*"xyzt", *self._alone - self.names.keys()}
        depths = [*accumulate((t.type == "OPEN") - (t.type == "CLOSE") for t in tokens)]
        for index in self._lone:
            before, after = at(tokens, index - 1), at(tokens, index + 1)
            compared = depths[index] and "RELATION" in (before.type, after.type)
            bound = before.text in ("for", "all", "each", "every") or after.text == "in"
            at_point = (before.text, after.text) == ("(", ")")
            if (compared or bound or at_point) and tokens[index].text not in self.names:
                found.add(tokens[index].text)
        return found
