"""Writes versions with the commands of LaTeX's `exam` class."""

from collections.abc import Iterable, Iterator

from exactprob.algebra.numbers import Exact
from exactprob.exams.paper import Part, Question, Version, counted, decimal
from exactprob.exams.printed import comments
from exactprob.exams.printed.templates import Template
from exactprob.printing import set_style
from exactprob.printing.blocks import Block, page
from exactprob.printing.escaping import latex_prose
from exactprob.printing.pages import Page
from exactprob.printing.remarks import comment

# Questions, parts and the solution's frame each indent the line, and other classes have less.
_WIDTH, _NARROW = 92, 76
_SPACE = {"choice": 0, "true-false": 3, "faulty-step": 2, "written": 6, "proof": 7}
_USUAL_SPACE, _UNBROKEN_SPACE = 4, 12


def document(
    versions: Iterable[Version], title: str, *, solutions: bool, template: Template
) -> str:
    with set_style(width=_WIDTH if template.is_exam_class else _NARROW):
        gaps = [_gaps(version, title, solutions) for version in versions]
    return template.filled(gaps, solutions=solutions)


def _gaps(version: Version, title: str, solutions: bool) -> dict[str, str]:
    rows: list[str] = []
    for question in version.questions:
        # On a paper, a later question that fits a page is not split over two.
        rows.append("\n\\filbreak" if rows and not solutions else "")
        with Page(comments=solutions):
            rows += _question(question, solutions)
    told = [rf"\par\noindent {block.latex()}\par\smallskip" for block in version.instructions]
    return {
        "title": latex_prose(title) + (": key" if solutions else ""),
        "version": str(version.number),
        "points": counted(version.points, "point"),
        "instructions": "\n".join(told),
        "questions": "\n".join([r"\begin{questions}", *rows, r"\end{questions}"]),
    }


def _question(question: Question, solutions: bool) -> Iterator[str]:
    single = len(question.parts) == 1
    yield from _comments(comments.facts(question, 0), solutions)
    yield rf"\question[{decimal(question.points, 2)}]" if single else r"\question"
    if question.title:
        yield rf"\textbf{{{latex_prose(question.title)}.}}"
    yield from _blocks(question.stem)
    if single:
        yield from _part(question.parts[0], solutions)
        return
    yield r"\begin{parts}"
    for at, part in enumerate(question.parts):
        if at:
            yield from _comments(comments.facts(question, at), solutions)
        yield rf"\part[{decimal(part.points, 2)}]"
        yield from _part(part, solutions)
    yield r"\end{parts}"


def _part(part: Part, solutions: bool) -> Iterator[str]:
    *context, ask = part.prompt
    yield from _blocks(context)
    yield from [r"\nopagebreak"] * bool(context)
    yield from _comments(comments.before_asking(part), solutions)
    yield from _blocks([ask, part.faulty] if part.faulty else [ask])
    if part.kind == "choice":
        yield r"\nopagebreak\begin{choices}\samepage"
        for option in part.options:
            command = r"\CorrectChoice" if option.correct and solutions else r"\choice"
            yield f"{command} {option.shown.inline_latex()}"
        yield r"\end{choices}"
    if solutions:
        yield from _comments(comments.before_solving(part), solutions)
        yield from (r"\begin{solution}", *_blocks(part.solution), r"\end{solution}")
    else:
        # A paper holds no answer at all, not even hidden, as its source may be handed out.
        yield from _room(_SPACE.get(part.kind, _USUAL_SPACE) if part.space is None else part.space)


def _room(centimetres: Exact) -> Iterator[str]:
    """The first of it stays with its question, and the rest may run over a page."""
    first = min(centimetres, _UNBROKEN_SPACE)
    if first:
        yield rf"\par\nopagebreak\vspace*{{{decimal(first, 2)}cm}}"
    whole, last = divmod(centimetres - first, 1)
    for length in [1] * int(whole) + [last] * bool(last):
        yield rf"\par\penalty0\vspace*{{{decimal(length, 2)}cm}}"


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    if written := page(blocks, "latex"):
        yield written + "\n"


def _comments(lines: Iterable[str], solutions: bool) -> Iterator[str]:
    return (comment(" ".join(line.split()), "latex") for line in (lines if solutions else ()))
