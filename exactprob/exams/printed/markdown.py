"""Writes versions as Markdown for Quarto."""

import json
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from exactprob.exams.paper import Part, Question, Version, counted, decimal
from exactprob.exams.printed import comments
from exactprob.printing.escaping import markdown_prose
from exactprob.printing.pages import Page
from exactprob.printing.remarks import comment


def document(versions: Iterable[Version], title: str, *, solutions: bool) -> str:
    heading = markdown_prose(title) + (": key" if solutions else "")
    # A JSON string is a YAML string too.
    blocks = [f"---\ntitle: {json.dumps(heading, ensure_ascii=False)}\n---"]
    for version in versions:
        blocks.append(f"# Version {version.number} ({counted(version.points, 'point')})")
        blocks += [block.markdown() for block in version.instructions]
        for number, question in enumerate(version.questions, 1):
            with Page(comments=solutions):
                blocks += _question(number, question, solutions)
    return "\n\n".join(blocks) + "\n"


def _question(number: int, question: Question, solutions: bool) -> Iterator[str]:
    title = f": {markdown_prose(question.title)}" if question.title else ""
    yield f"## Question {number}{title} ({counted(question.points, 'point')})"
    for at, part in enumerate(question.parts):
        if solutions and (facts := comments.facts(question, at)):
            yield "\n".join(map(_comment, facts))
        if not at:
            yield from (block.markdown() for block in question.stem)
        if len(question.parts) > 1:
            yield f"**({ascii_lowercase[at]})** ({counted(part.points, 'point')})"
        yield from _part(part, solutions)


def _part(part: Part, solutions: bool) -> Iterator[str]:
    *context, ask = part.prompt
    yield from (block.markdown() for block in context)
    yield from map(_comment, comments.before_asking(part) if solutions else ())
    yield ask.markdown()
    if part.faulty:
        yield part.faulty.markdown()
    if part.kind == "choice":
        options = part.choices.items()
        yield "\n".join(
            f"- **{letter}.** {option.shown.inline_markdown()}" for letter, option in options
        )
    if solutions:
        yield "**Solution.**"
        yield from map(_comment, comments.before_solving(part))
        yield from (block.markdown() for block in part.solution)
    elif part.space:
        length = f"{decimal(part.space, 2)}cm"
        yield f"```{{=latex}}\n\\vspace*{{{length}}}\n```"
        yield f'```{{=html}}\n<div style="height: {length}"></div>\n```'


def _comment(line: str) -> str:
    return comment(" ".join(line.split()), "markdown")
