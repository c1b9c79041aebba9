"""Reads the macros that a LaTeX preamble defines, and expands them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from exactprob.errors import ParseError, Place
from exactprob.notation.syntax import BeyondLimit, Source, Syntax, at
from exactprob.notation.tokens.scanning import MOST_PIECES, Pieces, joined, scan
from exactprob.notation.vocabulary.spellings import BUILT_IN, SIGNS


@dataclass(frozen=True)
class Macro:
    """`default` stands for the first argument, which is then optional."""

    arity: int
    body: tuple[Syntax, ...]
    default: tuple[Syntax, ...] | None = None
    definition: str = ""


Macros = Mapping[str, Macro]

_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_COMMANDS |= {r"\newenvironment", r"\renewenvironment"}
DEFINERS = frozenset(
    {*_COMMANDS, r"\def", r"\gdef", r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}
)


@lru_cache(maxsize=64)
def defined_in(preamble: str) -> Macros:
    """The macros of a preamble; all else in it is passed over."""
    macros: dict[str, Macro] = {}
    pieces = Pieces(scan(preamble), Source(preamble, Place("macros")))
    while pieces.waiting:
        piece = pieces.waiting.pop()
        if piece.text in DEFINERS:
            define(piece, pieces, macros)
    return macros


def with_definition(text: str, macros: Macros) -> tuple[Macros, int]:
    """`macros` and the one whose definition starts `text`, and the length of that definition."""
    pieces, more = Pieces(scan(text), Source(text, Place())), dict(macros)
    command = pieces.waiting.pop()
    try:
        define(command, pieces, more)
    except ParseError:
        return macros, command.end
    length = pieces.peek().start or len(text)
    new = {
        name: replace(m, definition=text[:length])
        for name, m in more.items()
        if m is not macros.get(name)
    }
    return more | new, length


@lru_cache(maxsize=128)
def built_in(name: str) -> Macro:
    arity, body = BUILT_IN[name]
    return Macro(arity, tuple(scan(body)))


def define(command: Syntax, pieces: Pieces, macros: dict[str, Macro]) -> None:
    """Add to `macros` the definition that `command` starts."""
    pieces.take("*")
    name = "\\" * command.text.endswith("environment") + joined(pieces.argument(command)[0])
    if command.text == r"\let":
        pieces.take("=")
        other = pieces.argument(command)[0]
        if joined(other) != r"\relax":
            macros[name] = macros.get(joined(other)) or Macro(0, tuple(map(_fixed, other)))
        return
    arity, default = 0, None
    if command.text in _COMMANDS:
        count = joined(pieces.optional() or [])
        arity = int(count) if count in tuple("123456789") else 0
        default = pieces.optional()
    while pieces.peek().type == "PARAMETER":
        arity += bool(pieces.waiting.pop())
    body = pieces.argument(command)[0]
    if command.text == r"\DeclareMathOperator":
        body = [*scan(r"\operatorname{"), *body, *scan("}")]
    elif command.text == r"\DeclarePairedDelimiter":
        arity, body = 1, [*body, *scan("#1"), *pieces.argument(command)[0]]
    if command.text != r"\providecommand" or name not in macros:
        macros[name] = Macro(arity, tuple(body), None if default is None else tuple(default))


def _fixed(piece: Syntax) -> Syntax:
    r"""What \let copies keeps its meaning when the original is redefined."""
    return piece.become(*SIGNS[piece.text]) if piece.text in SIGNS else piece


def expansion(command: Syntax, macro: Macro, pieces: Pieces) -> list[Syntax]:
    """What `command` stands for. Its arguments keep their places; the rest is placed at it."""
    arguments, end = [], command.end
    if macro.arity:
        pieces.take("*")
    if macro.default is not None:
        given = pieces.optional()
        arguments.append(_placed(macro.default, command, end) if given is None else given)
    while len(arguments) < macro.arity:
        argument, end = _argument(command, macro, pieces, macro.arity - len(arguments))
        arguments.append(argument)
    result: list[Syntax] = []
    for piece in _placed(macro.body, command, max(end, command.end)):
        if piece.type != "PARAMETER":
            result.append(piece)
        elif int(piece.text[1]) <= len(arguments):
            result += arguments[int(piece.text[1]) - 1]
        if len(result) > MOST_PIECES:
            raise endless(command, pieces.source)
    if result:
        result[0] = result[0].become(result[0].type, gap=command.gap)
    return result


def _argument(command: Syntax, macro: Macro, pieces: Pieces, left: int) -> tuple[list[Syntax], int]:
    r"""The next of the `left` that remain. People type \sqrt(2) and \sqrt25, which TeX misreads."""
    fix = "Put each of its arguments in braces."
    if "{#1}" not in "".join(piece.text for piece in macro.body):
        return pieces.argument(command)
    if found := pieces.bracketed():
        if left > 1 and pieces.peek().text not in ("(", "{"):
            raise pieces.source.error(f"{command.text} lacks an argument.\n{fix}", command)
        return found
    if _is_cut_unclearly(command, pieces, left):
        first = pieces.peek()
        message = f"It is not clear how much of {first.text} belongs to {command.text}.\n{fix}"
        raise pieces.source.error(message, first)
    return pieces.argument(command)


def _is_cut_unclearly(command: Syntax, pieces: Pieces, left: int) -> bool:
    r"""So are \sqrt25, \sqrt np and \binom 10 2, but not \frac12 3 or \frac1nX."""
    first, second = pieces.peek(), at(pieces.waiting, len(pieces.waiting) - 2)
    if len(first.text) < 2:
        return False
    if first.type != "NUMBER":
        return command.text == r"\sqrt" and first.type == "WORD" and first.text.islower()
    is_spaced = first.gap > 0 and second.type == "NUMBER"
    return len(first.text) > left or not first.text.isdigit() or is_spaced


def endless(command: Syntax, source: Source) -> ParseError:
    return BeyondLimit(
        f"The macro {command.text} expands without end, or beyond the limit of {MOST_PIECES:,} "
        "symbols.\nDefine it without using itself.",
        place=source.place_of(command),
    )


def _placed(body: tuple[Syntax, ...], command: Syntax, end: int) -> list[Syntax]:
    return [
        Syntax(piece.type, piece.text, command.start, end, min(piece.gap, 1))
        for piece in body
        if piece.type != "NEWLINE"
    ]
