"""Carries out macros and LaTeX commands, leaving tokens that do not show their spelling."""

import re
import unicodedata
from collections.abc import Callable

from exactprob.model.scope import did_you_mean
from exactprob.notation.syntax import DEEPEST_NESTING, OPERATIONS, Syntax, at
from exactprob.notation.tokens import tex_macros
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.tokens.scanning import MOST_PIECES, Pieces, joined, scan
from exactprob.notation.tokens.tex_macros import Macro
from exactprob.notation.vocabulary import spellings

_ESCAPES = {
    "textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textbar": "|",
    "textless": "<", "textgreater": ">", "textquotesingle": "'", "textquotedbl": '"',
    "textasciigrave": "`", "textunderscore": "_",
}  # fmt: skip
_AFTER_AN_INDICATOR = ("_", "(", "[", "{", "\\{", r"\left", r"\big", r"\Big")
_NEGATED = {"=": "!=", "in": "not in", "independent": "dependent"}
_NO_EQUALITY = re.compile(r"[?!]|d|D|law|dist|set|want")
_POINTS = {"mu": 0.6, "pt": 1, "px": 1, "mm": 2.8, "ex": 4.3, "em": 10, "cm": 28, "in": 72}
_WIDE = 8
_THICK = frozenset({r"\;", "\\ ", r"\enspace"})


def carried_out(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """What cannot be read becomes an ERROR token that holds the message."""
    return _Commands(tokens, excerpt).run()


class _Commands:
    def __init__(self, pieces: list[Syntax], excerpt: Excerpt) -> None:
        self.source = excerpt
        self.macros = excerpt.macros
        self.pieces = Pieces(pieces, excerpt)
        self.tokens: list[Syntax] = []
        self.lefts: list[int | None] = []
        self.environments = 0
        self.expanded = -4 * len(self.pieces.waiting)
        self.gap = self.depth = 0
        self.delimited = False

    def run(self) -> list[Syntax]:
        waiting = self.pieces.waiting
        while waiting:
            piece = waiting.pop()
            if piece.type == "SIGN":
                self._sign(piece)
            elif piece.type == "NEWLINE" and (self.environments or self.delimited):
                self.gap = 1
            elif piece.type in ("QUOTED", "NAME") and piece.text[0] in "`\"'“‘":
                marks = 2 if piece.text.startswith("``") else 1
                self._emit(piece.become(piece.type, piece.text[marks:-marks]))
            elif piece.type == "PARAMETER":
                self._emit(piece.become("ERROR", f"{piece.text} belongs in a macro's definition."))
            else:
                self._emit(piece)
        return self.tokens

    def _emit(self, token: Syntax) -> None:
        self.tokens.append(token.become(token.type, gap=max(token.gap, self.gap)))
        self.gap = 0
        self.depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if self.depth > DEEPEST_NESTING:
            raise self.source.too_deep(token)

    def _sign(self, piece: Syntax) -> None:
        name = piece.text
        if self.pieces.peek().type == "OVERLAY" and name not in _ACTIONS:
            self.pieces.waiting.pop()
        if name in self.macros:
            self._expand(piece, self.macros[name])
        elif name in _ACTIONS:
            _ACTIONS[name](self, piece)
        elif name in ("~=", "=~") and self.source.notes and "\\" in self.source.text:
            self._emit(piece.become("RELATION", "="))
        elif name in (r"\cap", r"\cup") and self.pieces.peek().text == "_":
            self._emit(piece.become(*spellings.SIGNS[rf"\big{name[1:]}"]))
        elif name in spellings.SIGNS:
            self._emit(piece.become(*spellings.SIGNS[name]))
        elif name in spellings.BUILT_IN:
            if name in spellings.WITH_OPTIONS:
                self.pieces.optional()
            self._expand(piece, tex_macros.built_in(name))
        elif self.source.notes and {name, self.pieces.peek().text} <= _THICK:
            self._emit(piece.become("GAP", " "))
        elif name in spellings.SPACES or name in spellings.SILENT:
            self.gap = max(self.gap, piece.gap, name in spellings.SPACES)
        elif name.startswith("\\@"):
            self._emit(piece.become("FUNCTION", name[2:]))
        elif self.source.notes and name in ("#", r"\#"):
            self._emit(piece.become("FUNCTION", "count"))
        elif self.source.notes and (name == "?" or unicodedata.category(name[0]) == "So"):
            self._emit(piece.become("ERROR", spellings.BLANK))
        else:
            self._emit(piece.become("ERROR", self._unknown(name)))

    def _unknown(self, name: str) -> str:
        if name in spellings.UNREAD:
            return spellings.unread(name)
        if not name.startswith("\\"):
            described = unicodedata.name(name[0], f"U+{ord(name[0]):04X}").lower()
            shown = f"{name} ({described})" if name.isprintable() else described
            return (
                f"The character {shown} has no meaning here.\n"
                "Remove it, or put the name that holds it in `backticks`."
            )
        known = [*self.macros, *spellings.SIGNS, *spellings.BUILT_IN, *_ACTIONS]
        hint = did_you_mean(name, known) if 3 < len(name) < 30 else ""
        return (
            f"The command {name} is not known.{hint}\n"
            "If it is a macro of yours, give its \\newcommand along with the macros."
        )

    def _expand(self, command: Syntax, macro: Macro) -> None:
        self._again(command, tex_macros.expansion(command, macro, self.pieces))

    def _again(self, command: Syntax, pieces: list[Syntax]) -> None:
        self.expanded += len(pieces) + 3
        if self.expanded > MOST_PIECES:
            raise tex_macros.endless(command, self.source)
        self.pieces.push(pieces)

    def _define(self, command: Syntax) -> None:
        self.macros = macros = dict(self.macros)
        tex_macros.define(command, self.pieces, macros)

    def _root(self, command: Syntax) -> None:
        degree = self.pieces.optional()
        body = r"\@sqrt{#1}"
        if degree is not None:
            body = f"{{{{#1}}^{{1/({joined(degree).replace('#', '')})}}}}"
        self._expand(command, Macro(1, tuple(scan(body))))

    def _brace(self, command: Syntax) -> None:
        inside, end = self.pieces.argument(command)
        if script := self.pieces.take("_") or self.pieces.take("^"):
            end = self.pieces.argument(script)[1]
        opening = Syntax("SIGN", "{", command.start, command.end, command.gap)
        self._again(command, [opening, *inside, Syntax("SIGN", "}", command.start, end)])

    def _annotated(self, command: Syntax) -> None:
        """A question mark over a sign claims nothing, and a d over = equates only two laws."""
        above, sign = (self.pieces.argument(command)[0] for _ in range(2))
        mark = re.sub(r"\\[a-z]+|[{} .]", "", joined(above))
        if mark == "?" or (
            self.source.notes and joined(sign) == "=" and _NO_EQUALITY.fullmatch(mark)
        ):
            self._emit(command.become("RELATION", "?"))
        else:
            self._again(command, sign)

    def _overlay(self, command: Syntax) -> None:
        r"""Of \only<1>{…}\only<2>{…}, the last slide counts."""
        slides = self.pieces.waiting.pop().text if self.pieces.peek().type == "OVERLAY" else "->"
        if self.pieces.peek().text == "{":
            shown = self.pieces.argument(command)[0]
            is_replaced = command.text == r"\only" == self.pieces.peek().text
            self._again(command, [] if is_replaced and not slides.endswith("->") else shown)

    def _fill_in(self, command: Syntax) -> None:
        answer = self.pieces.optional()
        self.pieces.optional()
        blank = command.become("ERROR", spellings.BLANK)
        self._again(command, [piece for piece in answer or [blank] if piece.text != "$"])

    def _tick(self, command: Syntax) -> None:
        following = spellings.SIGNS.get(self.pieces.peek().text, ("", ""))[0]
        if {at(self.tokens, len(self.tokens) - 1).type, following} & OPERATIONS:
            self._emit(command.become("ERROR", spellings.BLANK))

    def _space(self, command: Syntax) -> None:
        """A wide space sets things apart, and a narrow one does not."""
        self.pieces.take("*")
        written = joined(self.pieces.argument(command)[0])
        size = re.fullmatch(r"(-?\d*\.?\d+) ?([a-z]{2})", written)
        if size and float(size[1]) * _POINTS.get(size[2], _WIDE) < _WIDE:
            self.gap = 1
        else:
            self._emit(command.become("GAP", " "))

    def _not(self, command: Syntax) -> None:
        meaning = spellings.SIGNS.get(self.pieces.peek().text, ("", ""))[1]
        if meaning in _NEGATED:
            self._emit(self.pieces.waiting.pop().become("RELATION", _NEGATED[meaning]))
        elif self.source.notes and meaning in ("≈", "<", "<=", ">", ">=", "sim"):
            self._emit(self.pieces.waiting.pop().become("RELATION", "?"))
        else:
            self._emit(command.become("NOT", "¬"))

    def _row(self, command: Syntax) -> None:
        self.pieces.take("*")
        if self.pieces.peek().gap == 0:
            self.pieces.optional()
        self._emit(command.become("ROW"))

    def _delimiter(self, command: Syntax) -> None:
        """Between delimiters, the end of a line is only a space. $P($a six$)$ has words in it."""
        if command.text in ("$", r"\)") and self.delimited and self.depth > 0 and self.source.notes:
            ahead = [piece.text in ("$", r"\(") for piece in self.pieces.waiting[:-200:-1]]
            if any(ahead):
                *words, last = (self.pieces.waiting.pop() for _ in range(ahead.index(True) + 1))
                self.pieces.push([*_text_and_maths(command, words)[:-1], last.become("SIGN", "}")])
                return
        if command.text == "$" and self.pieces.peek().gap == 0:
            self.pieces.take("$")
        is_dollar = command.text == "$"
        self.delimited = not self.delimited if is_dollar else command.text in (r"\[", r"\(")
        self._emit(command.become("ROW"))

    def _left(self, command: Syntax) -> None:
        self.lefts.append(len(self.tokens) if self.pieces.take(".") else None)
        self._cover(command)

    def _right(self, command: Syntax) -> None:
        start = self.lefts.pop() if self.lefts else None
        bar = spellings.SIGNS.get(self.pieces.peek().text) in (("BAR", "|"), ("CLOSE", "]"))
        if bar and start is not None and at(self.pieces.waiting[-2:], 0).text in ("_", "^"):
            self.tokens.insert(start, at(self.tokens, start).become("OPEN", "["))
            self._emit(self.pieces.waiting.pop().become("CLOSE", "]"))
        elif not (start is not None and self.pieces.take(r"\}")):
            self.pieces.take(".")

    def _cover(self, command: Syntax) -> None:
        """Let the next piece start at `command`, so that what is quoted of it is whole."""
        if self.pieces.waiting:
            piece = self.pieces.waiting.pop()
            start = min(command.start, piece.start)
            self.pieces.push([Syntax(piece.type, piece.text, start, piece.end, command.gap)])

    def _font(self, command: Syntax) -> None:
        self.pieces.take("*")
        inside, end = self.pieces.argument(command)
        word = joined(inside).replace("\\_", "_")
        token = Syntax("UPRIGHT", word, command.start, max(end, command.end), command.gap)
        blackboard = "bb" in command.text or command.text == r"\mathds"
        marked = self.pieces.peek().text.startswith(_AFTER_AN_INDICATOR)
        if (blackboard and word in spellings.BLACKBOARD) or (word == "1" and marked):
            self._emit(token.become(*spellings.BLACKBOARD[word]))
        elif re.fullmatch(r"[^\W\d_]\w*", word):
            self._emit(token)
        else:
            self._again(command, inside)

    def _verbatim(self, command: Syntax) -> None:
        inside, end = self.pieces.argument(command)
        kind = "NUMBER" if self.source.notes and [p.type for p in inside] == ["NUMBER"] else "NAME"
        self._emit(Syntax(kind, _unescaped(joined(inside)), command.start, end, command.gap))

    def _text(self, command: Syntax) -> None:
        inside, end = self.pieces.argument(command)
        token = Syntax("TEXT", _unescaped(joined(inside)), command.start, end, command.gap)
        words = {p for p in inside if p.type == "WORD" and p.text[2:] and self.source.notes}
        if len(inside) == 1 and inside[0].type == "QUOTED":
            self._again(command, [token.become("QUOTED")])
        elif any(piece.text in ("$", r"\(") for piece in inside):
            if inside[0].text == "$" and at(self.tokens, len(self.tokens) - 1).type == "GAP":
                self._emit(token.become("TEXT", "(a note)"))
            self._again(command, _text_and_maths(command, inside))
        elif (any(p.text in self.macros for p in inside) and (self.depth or not words)) or (
            inside and not any(piece.type == "WORD" for piece in inside) and token.text[:1] != "("
        ):
            self._again(command, [p.become("UPRIGHT") if p in words else p for p in inside])
        elif token.text:
            self._emit(token)

    def _begin(self, command: Syntax) -> None:
        name, columns = joined(self.pieces.argument(command)[0]).rstrip("*"), ""
        if name in ("array", "tabular", "alignat", "alignedat", "IEEEeqnarray"):
            self.pieces.optional()
            columns = joined(self.pieces.argument(command)[0])
        elif name in ("aligned", "gathered") and self.pieces.peek().gap == 0:
            self.pieces.optional()
        self._emit(command.become("BEGIN", name))
        self.tokens += [command.become("RULE")] * ("|" in columns)
        self.environments += 1
        if self.environments > DEEPEST_NESTING:
            raise self.source.too_deep(command)

    def _end(self, command: Syntax) -> None:
        self.environments = max(0, self.environments - 1)
        self._emit(Syntax("FINISH", "", command.start, self.pieces.argument(command)[1]))

    def _rule(self, command: Syntax) -> None:
        self.tokens += [command.become("RULE")] * bool(self.environments)


def _unescaped(text: str) -> str:
    text = re.sub(r"\\(?:textbf|textit|texttt|emph)\{([^{}]*)\}", r"\1", text)

    def plain(match: re.Match[str]) -> str:
        return _ESCAPES.get(match[1], match[0]) if match[1] else (match[2] or " " * bool(match[3]))

    return re.sub(r"\\([a-z]+)(?:\{\})?|\\([&%$#_{}])|(\\[ ,;]|~)|[{}]", plain, text).strip()


def _text_and_maths(command: Syntax, inside: list[Syntax]) -> list[Syntax]:
    r"""\text{if $X = 1$} as \text{if} X = 1."""
    opening = [command.become("SIGN", r"\text"), command.become("SIGN", "{")]
    closing = [command.become("SIGN", "}")]
    result, maths = opening[:], False
    for piece in inside:
        if piece.text in ("$", r"\(", r"\)"):
            maths = not maths
            result += closing if maths else opening
        else:
            result.append(piece)
    return result if maths else result + closing


_ACTIONS: dict[str, Callable[[_Commands, Syntax], None]] = {
    **dict.fromkeys(tex_macros.DEFINERS, _Commands._define),
    **dict.fromkeys(spellings.TEXT_COMMANDS, _Commands._text),
    **dict.fromkeys(spellings.FONTS, _Commands._font),
    **dict.fromkeys(("$", r"\[", r"\]", r"\(", r"\)"), _Commands._delimiter),
    **dict.fromkeys([f"\\{name}" for name in spellings.OVERLAYS], _Commands._overlay),
    **dict.fromkeys(spellings.TICKS, _Commands._tick),
    **dict.fromkeys((r"\hline", r"\toprule", r"\midrule", r"\bottomrule"), _Commands._rule),
    r"\fillin": _Commands._fill_in,
    r"\hspace": _Commands._space,
    r"\texttt": _Commands._verbatim,
    r"\sqrt": _Commands._root,
    r"\underbrace": _Commands._brace,
    r"\overbrace": _Commands._brace,
    r"\overset": _Commands._annotated,
    r"\stackrel": _Commands._annotated,
    r"\not": _Commands._not,
    "\\\\": _Commands._row,
    r"\left": _Commands._left,
    r"\right": _Commands._right,
    r"\begin": _Commands._begin,
    r"\end": _Commands._end,
}
