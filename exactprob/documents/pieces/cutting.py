"""Cuts an outline into segments, in the order of reading."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace

from exactprob.documents import verbal_cues, worded
from exactprob.documents.formats.overwriting import blanked
from exactprob.documents.own_pages import TOLD
from exactprob.documents.pieces import delimited, joining, undelimited
from exactprob.documents.pieces.delimited import Stretch
from exactprob.documents.pieces.structure import Structure
from exactprob.documents.segments import (
    BLOCK,
    Heading,
    Maths,
    Mood,
    Outline,
    Remark,
    Said,
    Segment,
)
from exactprob.errors import Place
from exactprob.notation.tokens.tex_macros import Macros
from exactprob.printing.remarks import unescaped

_PERCENT = re.compile(r"[ ~]?(?:\\?%|per ?cent\b)")
_TERM_ALONE = re.compile(r"(?:\$|\\\()[^=≈(\[$]+[(\[][^()\[\]]+[)\]]\s*(?:\$|\\\))")
_TRAILING = re.compile(r"[ \t.,;]*")
_PARAGRAPH = re.compile(r"(\s*+)((?:(?!\n[ \t]*\n|\\end\{(?:fitted|frame|solution)).)*+)", re.S)
_NEXT_EQUATION = re.compile(r"(?<=[\w)}.,])(?=\n\n[ \t]*(?:\w|\\(?!end|\]|right)))")
_VALUE_OUTSIDE = re.compile(rf"({_TERM_ALONE.pattern})\s+=\s+[\d./]+(?:\\?%)?")


def pieces(outline: Outline, file: str, macros: Macros) -> Iterator[Segment]:
    text = delimited.without_aliases(outline.text, macros)
    starts = [0, *[match.end() for match in re.finditer("\n", text)]]

    def place(offset: int) -> Place:
        line = bisect_right(starts, offset)
        return Place(file, line, offset - starts[line - 1] + 1)

    remarks = [_remark(outline, at, place) for at in range(len(outline.remarks))]
    told = [(at + len(r.tail), at + len(r.tail) + len(r.below)) for at, r in remarks if r.below]
    outline = replace(outline, text=(text := blanked(text, told)))
    spans = list(_spans(outline, macros))
    structure = _structure(outline, spans)
    marks: list[tuple[int, Segment]] = [*structure.headings, *remarks]
    for at, statement, is_certain in worded.said(outline):
        paragraph, within, is_option = structure.at(at)
        marks += [(at, Said(statement, place(at), is_certain, paragraph, within))] * (not is_option)
    marks.sort(key=lambda mark: mark[0])
    marks.reverse()
    done, sentence = 0, 0
    mood: Mood = "bare"
    for span in spans:
        if span.start < done or span.is_definition:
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
        written = _NEXT_EQUATION.sub(r"\\\\", written)
        altered = span.is_loose or bool(verbal_cues.ALTERING.match(text, done))
        hearsay = bool(said or _VALUE_OUTSIDE.fullmatch(written))
        start, around = place(span.start), verbal_cues.sentence_round(text, span.start, done)
        paragraph, within, is_option = structure.at(span.start)
        yield Maths(
            *(written, start, span.macros, before, mood, sentence, hearsay, altered, *around),
            paragraph=paragraph,
            within=within,
            is_option=is_option,
            is_closed=span.is_closed,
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


def _marks_up_to(span: Stretch, marks: list[tuple[int, Segment]], text: str) -> Iterator[Segment]:
    """Takes the marks before some maths, and the remarks in it or straight after it."""
    reach, later = _TRAILING.match(text, span.end), []
    while marks and reach and marks[-1][0] < reach.end():
        offset, mark = marks[-1]
        if offset >= span.end and isinstance(mark, Heading):
            break
        marks.pop()
        if offset <= span.start or isinstance(mark, Remark):
            yield mark
        elif isinstance(mark, Said):
            later.append((offset, mark))
    marks += reversed(later)


def _spans(outline: Outline, macros: Macros) -> Iterator[Stretch]:
    text, done = outline.text, 0
    found = delimited.stretches(text, macros, has_prices=outline.has_plain_maths)
    end = Stretch(len(text), len(text), macros, is_definition=True)
    for span in [*joining.joined(text, found), end]:
        if outline.has_plain_maths:
            yield from (
                Stretch(*at, macros) for at in undelimited.plain_maths(text, done, span.start)
            )
        yield span
        done, macros = span.end, span.macros


def _structure(outline: Outline, spans: list[Stretch]) -> Structure:
    """What only looks like a heading, inside maths or a definition, is none."""
    parts, done = [], 0
    for span in spans:
        written = outline.text[span.start : span.end]
        is_display = written.startswith(("$$", r"\[", r"\begin"))
        mask = ("$$" if is_display else "$¤").ljust(len(written), "$")[: len(written)]
        parts += [outline.text[done : span.start], mask]
        done = span.end
    bare = "".join(parts)
    headings = [(at, heading) for at, heading in outline.headings if bare[at : at + 1] != "$"]
    for found in re.finditer(verbal_cues.RUN_IN_HEADING, bare, re.M):
        headings.append((found.start(), Heading(BLOCK, found["title"])))
    return Structure(outline, bare, headings)
