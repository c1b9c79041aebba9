"""Cuts an outline into segments, in the order of reading."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from exactprob.documents import undelimited, verbal_cues
from exactprob.documents.formats import blanked
from exactprob.documents.own_pages import TOLD
from exactprob.documents.segments import BLOCK, Heading, Maths, Mood, Outline, Remark, Segment
from exactprob.errors import Place
from exactprob.notation.tokens.tex_macros import DEFINERS, Macros, with_definition
from exactprob.printing.remarks import unescaped

_DISPLAYS = "equation|align|alignat|aligned|flalign|gather|multline|eqnarray|displaymath|math|dmath"
_DEFINER = f"(?:{'|'.join(map(re.escape, sorted(DEFINERS)))})(?![A-Za-z])"
DEFINER = re.compile(rf"{_DEFINER}(?![*{{ ]*\\[A-Za-z]*@)")
"""Starts a definition, but not that of a package's inner command."""
_PLAIN = r"(?:[^$\\\n]|\\.|\n(?![ \t]*\n))"
_FOUND = re.compile(
    rf"""(?P<definition>{_DEFINER})
    | (?P<maths>
        \$\$(?:[^$\\]|\\.|\$(?!\$))*+\$\$
      | \\\[(?:[^\\]|\\[^\[\]])*+\\\]
      | \\\((?:[^\\]|\\[^()])*+\\\)
      | \\begin\{{(?P<name>(?:{_DISPLAYS}|IEEEeqnarray)\*?)\}}
        (?:(?!\\(?:begin|end)\{{(?P=name)\}}).)*+\\end\{{(?P=name)\}}
      | DOLLARS)
    | \\[\\$] | (?-x:{verbal_cues.RUN_IN_HEADING})""",
    re.VERBOSE | re.S | re.M,
)
_DOLLARS = {
    # As Pandoc has it, so that prices are not taken for maths; but spaces on both sides are fine.
    True: rf"\$(?:(?!\s){_PLAIN}++(?<!\s)|(?=\s){_PLAIN}++)\$(?!\d)",
    False: rf"\$(?:\\text\{{[^{{}}]*+\}}|{_PLAIN})++\$",
}
_PERCENT = re.compile(r"[ ~]?(?:\\?%|per ?cent\b)")
_TERM_ALONE = re.compile(r"(?:\$|\\\()[^=≈(\[$]+[(\[][^()\[\]]+[)\]]\s*(?:\$|\\\))")
_TRAILING = re.compile(r"[ \t.,;]*")
_PARAGRAPH = re.compile(r"(\s*+)((?:(?!\n[ \t]*\n|\\end\{(?:fitted|frame|solution)).)*+)", re.S)
_LONGEST_DEFINITION = 2000


@dataclass
class _Span:
    start: int
    end: int
    macros: Macros


def pieces(outline: Outline, file: str, macros: Macros) -> Iterator[Segment]:
    text = outline.text
    starts = [0, *[match.end() for match in re.finditer("\n", text)]]

    def place(offset: int) -> Place:
        line = bisect_right(starts, offset)
        return Place(file, line, offset - starts[line - 1] + 1)

    remarks = [_remark(outline, at, place) for at in range(len(outline.remarks))]
    told = [(at + len(r.tail), at + len(r.tail) + len(r.below)) for at, r in remarks if r.below]
    text = blanked(text, told)
    spans, headings = _spans(replace(outline, text=text), macros)
    marks: list[tuple[int, Segment]] = [*outline.headings, *headings]
    marks += remarks
    marks.sort(key=lambda mark: mark[0], reverse=True)
    done, sentence = 0, 0
    mood: Mood = "bare"
    for span in spans:
        if span.start < done:
            continue
        yield from _marks_up_to(span, marks, text)
        before, written = text[done : span.start], text[span.start : span.end]
        mood, ended = verbal_cues.mood(before[-2000:], text[span.end : span.end + 300], mood)
        sentence += ended
        done = span.end
        said = _TERM_ALONE.fullmatch(written) and verbal_cues.value_said(before, text, done)
        if said:
            written, done = f"{written} = {said[1]}", said.end()
        elif percent := _PERCENT.match(text, done):
            written, done = re.sub(r"\s*(\$*|\\\))$", r"\\%\1", written, count=1), percent.end()
        altered = bool(verbal_cues.ALTERING.match(text, done))
        start, around = place(span.start), verbal_cues.sentence_round(text, span.start, done)
        yield Maths(
            written, start, span.macros, before, mood, sentence, bool(said), altered, *around
        )
    yield from (mark for _, mark in reversed(marks))


def _remark(outline: Outline, at: int, place: Callable[[int], Place]) -> tuple[int, Remark]:
    offset, said = outline.remarks[at]
    remark = Remark(unescaped(said), place(offset))
    if not TOLD.fullmatch(said):
        return offset, remark
    end = outline.remarks[at + 1][0] if outline.remarks[at + 1 :] else len(outline.text)
    found = _PARAGRAPH.match(outline.text, offset, end)
    return offset, replace(remark, tail=found[1], below=found[2]) if found else remark


def _marks_up_to(span: _Span, marks: list[tuple[int, Segment]], text: str) -> Iterator[Segment]:
    """Takes the marks before some maths, and the remarks in it or straight after it."""
    reach = _TRAILING.match(text, span.end)
    while marks and reach and marks[-1][0] < reach.end():
        offset, mark = marks[-1]
        if offset >= span.end and isinstance(mark, Heading):
            return
        marks.pop()
        if offset <= span.start or isinstance(mark, Remark):
            yield mark


def _spans(outline: Outline, macros: Macros) -> tuple[list[_Span], list[tuple[int, Heading]]]:
    text, spans, headings = outline.text, list[_Span](), []
    dollars = _DOLLARS[outline.has_plain_maths]
    pattern = re.compile(_FOUND.pattern.replace("DOLLARS", dollars), _FOUND.flags)
    position = prose_from = 0
    while True:
        match = pattern.search(text, position)
        if match and not (match["maths"] or match["definition"]):
            headings += [(match.start(), Heading(BLOCK, match["title"]))] if match["title"] else []
            position = match.end()
            continue
        if outline.has_plain_maths:
            found = undelimited.plain_maths(text, prose_from, match.start() if match else len(text))
            spans += [_Span(start, end, macros) for start, end in found]
        if match is None:
            return spans, headings
        position = prose_from = match.end()
        if match["definition"]:
            macros, position = _defined(text, match.start(), macros)
            prose_from = position
        elif DEFINER.search(match[0]):
            macros, rest = _without_definitions(match[0], macros)
            spans += [_Span(*match.span(), macros)] * ("=" in rest)
        elif spans and _runs_on(text, spans[-1], match):
            spans[-1].end = match.end()
        else:
            spans.append(_Span(*match.span(), macros))


def _defined(text: str, start: int, macros: Macros) -> tuple[Macros, int]:
    window = text[start : start + _LONGEST_DEFINITION]
    macros, length = with_definition(re.split(r"\n\s*\n", window)[0], macros)
    return macros, start + length


def _runs_on(text: str, earlier: _Span, match: re.Match[str]) -> bool:
    """Whether this is the rest of a chain: $P(A)$ = $1/2$, or a display that starts with =."""
    between = text[earlier.end : match.start()].strip()
    continuing = re.match(r"(?:\$+|\\[\[(])\s*(?:=|\\approx)", match[0])
    continuing = continuing or re.search(r"(?:=|\\approx)\s*\$$", text[earlier.start : earlier.end])
    return between in ("=", "≈", "+", "×", "/") or bool(continuing and not between)


def macros_in(text: str, macros: Macros) -> Macros:
    """`macros` and those that a text defines."""
    return _without_definitions(text, macros)[0]


def _without_definitions(text: str, macros: Macros) -> tuple[Macros, str]:
    spans = [(0, 0)]
    while found := DEFINER.search(text, spans[-1][1]):
        macros, end = _defined(text, found.start(), macros)
        spans.append((found.start(), end))
    return macros, blanked(text, spans)
