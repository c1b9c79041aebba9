"""Takes a document from its file to its findings."""

import os
from dataclasses import replace
from pathlib import Path

from exactprob.documents import formats, preambles
from exactprob.documents.document_checker import Checker
from exactprob.documents.findings import Findings, Skipped
from exactprob.documents.formats import notebook, word
from exactprob.documents.pieces import cutting
from exactprob.documents.segments import Maths
from exactprob.errors import ExactProbError, ParseError, Place
from exactprob.notation.sheets import Line
from exactprob.readers.text import read_text, shown
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.question_lines import QUESTIONS

File = str | os.PathLike[str]
_LARGEST_NOTEBOOK = 50_000_000
_EMBEDDED = "MathType's equations cannot be read. Convert it to one of Word's own."
_UNCLOSED = "This maths is never closed. Add its closing delimiter, with no blank line before it."


def check(notes: File, *, facts: File | None = None) -> Findings:
    """Grades the maths in a .tex, .md, .qmd, .Rmd, .Rnw, .ipynb, .docx or .txt file.

    `-` is standard input. `facts` is a worksheet with what the document says only in words.
    """
    file, suffix = shown(notes), Path(notes).suffix.lower()
    if notes != "-" and suffix not in formats.OUTLINES:
        raise ParseError(
            f"{file} is not a kind of file that can be checked.\nGive a .tex, .md, .qmd, .Rmd, "
            ".Rnw, .ipynb, .docx or .txt file"
            + (", or run: exactprob solve" if suffix == ".prob" else ".")
        )
    sheet = [] if facts is None else lines_of(read_text(facts), shown(facts))
    told = tuple(line for line in sheet if line.keyword not in QUESTIONS)
    if suffix == ".docx":
        written = word.Converted(file)
        found = _checked("\n".join(written.lines), file, suffix, told, written.numbers)
        found.skipped.extend(
            Skipped(Place(file, at, 1), "an equation", _EMBEDDED) for at in written.unread
        )
        return found
    if suffix != ".ipynb":
        return _checked(read_text(notes), file, suffix, told)
    text, lines = notebook.as_markdown(read_text(notes, _LARGEST_NOTEBOOK), file)
    return _checked(text, file, suffix, told, lines)


def _checked(
    text: str, file: str, suffix: str, facts: tuple[Line, ...], lines: list[int] | None = None
) -> Findings:
    """`lines` has the line in the file of each line of the text, where the two differ."""

    def in_file(place: Place) -> Place:
        if not lines or place.file != file:
            return place
        return replace(place, line=lines[min(place.line, len(lines)) - 1])

    if not suffix:
        suffix = ".tex" if r"\begin{document}" in text or r"\section" in text else ".md"
    outline = formats.OUTLINES[suffix](text)
    pieces = cutting.pieces(outline, file, preambles.macros_for(Path(file), text, suffix))
    closed, unclosed = [], []
    for piece in pieces:
        if isinstance(piece, Maths) and not piece.is_closed:
            unclosed.append(Skipped(piece.place, " ".join(piece.text.split()), _UNCLOSED))
        else:
            closed.append(piece)
    try:
        found = Checker(closed, facts, in_file).run()
    except ExactProbError as error:
        error.place = in_file(error.place or Place(file))
        raise
    return Findings(
        [replace(step, place=in_file(step.place)) for step in found.steps],
        [replace(skipped, place=in_file(skipped.place)) for skipped in found.skipped + unclosed],
        [
            replace(given, place=in_file(given.place), replaces=tuple(map(in_file, given.replaces)))
            for given in found.givens
        ],
    )
