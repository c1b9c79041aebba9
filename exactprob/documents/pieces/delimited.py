"""Finds the maths between delimiters, and the macros that hold at each piece of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from exactprob.documents.formats.overwriting import blanked, overwritten
from exactprob.notation.tokens.tex_macros import DEFINERS, Macros, with_definition

_DISPLAYS = (
    r"(?:equation|(?:fl|x|xx)?align(?:ed)?(?:at)?|gather(?:ed)?|multline|(?:IEEE|sub)?eqnarray"
    r"|displaymath|d?math|split|array|cases|empheq|numcases)\*?"
)
DEFINER = re.compile(
    rf"(?:{'|'.join(map(re.escape, sorted(DEFINERS)))})(?![A-Za-z])(?![*{{ ]*\\[A-Za-z]*@)"
)
"""Starts a definition, but not that of a package's inner command."""
_PLAIN = r"(?:\\(?:text\w*|mbox)\{[^{}]*+\}|[^$\\\n]|\\.|\n(?![ \t]*\n))"
_PROSE = r"\n[ \t]*\n\s*+(?:\#|[*_]*[^\W\d_]{2,}+[ ,:.])"
_BRACED = r"(?:[^{}]|\{" * 5 + r"[^{}]*+" + r"\})*+" * 5
_FOUND = rf"""(?P<definition>{DEFINER.pattern})
    | (?P<maths>
        \$\$(?:(?!{_PROSE})[^$\\]|\\.|\$(?!\$))*+\$\$
      | \\\[(?:[^\\]|\\[^\[\]])*+\\\]
      | \\\((?:[^\\]|\\[^()])*+\\\)
      | \\begin\{{(?P<name>{_DISPLAYS})\}}
        (?:(?!\\(?:begin|end)\{{(?P=name)\}}).)*+\\end\{{(?P=name)\}}
      | \\ensuremath\{{{_BRACED}\}}
      | DOLLARS)
    | (?P<unclosed>\$\$|\\[\[(]|\\begin\{{(?!array){_DISPLAYS}\}}
      | (?<![\w)\]])\$(?=[\\A-Za-z(]|[\d.]+[ ]?[-+*/\\^]))
    | \\[\\$]"""
_DOLLARS = {
    # As Pandoc has it, so that prices are not taken for maths; but where there are no words, or
    # spaces on both sides, Jupyter's looser rule holds.
    True: rf"\$(?:(?!\s){_PLAIN}++(?<!\s)|(?=\s){_PLAIN}++)\$(?!\d)"
    rf"|\$(?=\\[A-Za-z]|[A-Za-z][^$\n]{{0,200}}=){_PLAIN}++\$|\$(?:[^$\na-z]|\\[a-z]++)++\$(?![\d.]*\d)",
    False: rf"\${_PLAIN}++\$",
}
_ALIAS = re.compile(
    r"\\(?:(?:re)?newcommand\*?|def)\s*\{?(\\[A-Za-z]+)\}?\s*"
    rf"\{{\s*(?:\\(begin|end)\{{{_DISPLAYS}\}}|\\([][]))\s*\}}"
)
_STOP = re.compile(r"\n[ \t]*\n|\$|\\[\[(]|\\begin")
_LONGEST_DEFINITION = 2000


@dataclass
class Stretch:
    """Some maths. It `is_loose` if a part lies outside the delimiters and may be cut short."""

    start: int
    end: int
    macros: Macros
    is_closed: bool = True
    is_loose: bool = False
    is_definition: bool = False


def without_aliases(text: str, macros: Macros) -> str:
    r"""With \[ and \] for the macros that only open or close a display."""
    own = list(_ALIAS.finditer(text))
    outer = filter(None, (_ALIAS.match(macro.definition) for macro in macros.values()))
    marks = {m[1]: r"\[" if m[2] == "begin" or m[3] == "[" else r"\]" for m in [*outer, *own]}
    text = blanked(text, (definition.span() for definition in own))
    uses = re.finditer(r"\\\\|\\[A-Za-z]+", text if marks else "")
    return overwritten(text, ((*use.span(), marks[use[0]]) for use in uses if use[0] in marks))


def stretches(text: str, macros: Macros, *, has_prices: bool) -> Iterator[Stretch]:
    pattern = re.compile(_FOUND.replace("DOLLARS", _DOLLARS[has_prices]), re.X | re.S)
    position = 0
    while match := pattern.search(text, position):
        start, position = match.span()
        if match["definition"]:
            macros, position = _defined(text, start, macros)
            yield Stretch(start, position, macros, is_definition=True)
        elif match["maths"]:
            macros, rest = _without_definitions(match[0], macros)
            is_definition = rest != match[0] and not re.search(r"=|\\approx|\\sim", rest)
            yield Stretch(start, position, macros, is_definition=is_definition)
        elif match["unclosed"]:
            rest = _STOP.split(text[position : position + 2000], maxsplit=1)[0]
            if re.search(r"[=≈]|\\approx", rest):
                position += len(rest.rstrip())
                yield Stretch(start, position, macros, is_closed=False)


def _defined(text: str, start: int, macros: Macros) -> tuple[Macros, int]:
    window = text[start : start + _LONGEST_DEFINITION]
    macros, length = with_definition(re.split(r"\n\s*\n", window)[0], macros)
    return macros, start + length


def macros_in(text: str, macros: Macros) -> Macros:
    """`macros` and those that a text defines."""
    return _without_definitions(text, macros)[0]


def _without_definitions(text: str, macros: Macros) -> tuple[Macros, str]:
    spans = [(0, 0)]
    while found := DEFINER.search(text, spans[-1][1]):
        macros, end = _defined(text, found.start(), macros)
        spans.append((found.start(), end))
    return macros, blanked(text, spans)
