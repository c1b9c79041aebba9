"""A page for each student: their answers, their marks, and the solutions of their version."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from html import escape
from string import ascii_lowercase

from exactprob.algebra.runtime.progress import tracked
from exactprob.exams.classes.exports import Answer
from exactprob.exams.classes.gradebooks import Marked, by_student, score
from exactprob.exams.classes.script_marks import Mark
from exactprob.exams.online.items import digest
from exactprob.exams.online.markup import paragraphs
from exactprob.exams.paper import Part, Question, counted, decimal
from exactprob.printing.blocks import Block, Sentence, page

# Each formula is there as plain text too, which stays in view unless MathJax arrives.
_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
h2 { border-top: 1px solid #bbb; padding-top: 1rem }
h4 { margin-bottom: 0 }
pre { font-size: .875rem; white-space: pre-wrap; overflow-wrap: anywhere }
td, th { padding: 0 .6rem }
img { max-width: 100% }
.block { overflow-x: auto }
.mark { border-left: .3rem solid #888; background: #f5f5f5; padding: .1rem 1rem }
.right { border-color: #287d3c }
.wrong { border-color: #b3261e }
.typeset, .ready .plain { display: none }
.ready .typeset { display: block }
</style>
<script>
MathJax = {startup: {elements: [".math"], pageReady() {
  document.body.classList.add("ready");
  return MathJax.startup.defaultPageReady();
}}};
</script>
<script defer src="https://cdn.jsdelivr.net/npm/mathjax@3.2.2/es5/tex-svg.js"></script>
"""
_VERDICTS = {
    "right": "Right",
    "wrong": "Not right",
    "blank": "No answer",
    "flagged": "Marked by hand",
}


def pages(marked: Iterable[Marked], title: str) -> dict[str, bytes]:
    """By the name of the file, which tells whose it is."""
    students = by_student(marked)
    stems = [_stem(attempts) for attempts in students]
    counts = Counter(stems)
    rendered = partial(_rendered, {})
    files = {}
    for stem, attempts in tracked(list(zip(stems, students, strict=True)), "pages written"):
        name = stem if counts[stem] == 1 else f"{stem}-{digest(attempts[0][1][0].student)}"
        text = _HEAD + "\n".join(_page(attempts, title, rendered))
        files[f"feedback-{name}.html"] = text.encode(errors="replace")
    return files


def _stem(attempts: Sequence[Marked]) -> str:
    """Safe, and unlike any other, on a file system that ignores case and accents."""
    student = attempts[0][0].student
    letters = unicodedata.normalize("NFKD", student.identifier or student.name).casefold()
    return re.sub(r"[^\w@.+-]+", "-", re.sub("[\u0300-\u036f]", "", letters))[:50].strip(".-")


def _rendered(
    known: dict[object, str], owner: Question | Part, what: str, blocks: Sequence[Block]
) -> str:
    """Once for each, as many students share a version, and figures are slow to draw."""
    if blocks and (id(owner), what) not in known:
        known[id(owner), what] = (
            f'<pre class="plain">{escape(page(blocks, "text"))}</pre>\n'
            f'<div class="typeset">{paragraphs(blocks)}</div>'
        )
    return known.get((id(owner), what), "")


def _page(attempts: Sequence[Marked], title: str, rendered: Callable[..., str]) -> Iterator[str]:
    student = attempts[0][0].student
    who = escape(", ".join(dict.fromkeys(filter(None, [student.name, student.identifier]))))
    yield f"<title>{escape(title)}: {who}</title>\n<h1>{escape(title)}</h1>\n<p>{who}</p>"
    for number, (script, marks) in enumerate(attempts, 1):
        which = f"Attempt {script.attempt or number}" if attempts[1:] else "Total"
        yield f"<p><strong>{which}: {score(marks)}</strong></p>"
        shown, told = None, 0
        for mark in marks:
            answers = [answer for answer in script.answers if answer.label == mark.part]
            # The two ends of bounds may have been drawn from different versions.
            each = {a.question and a.question.index: a for a in answers}.values()
            for answer in each:
                question, part = answer.question, answer.part
                if question is None or part is None:
                    yield f"<h3>{escape(mark.part)}</h3>"
                    continue
                if question is not shown:
                    shown, told = question, 0
                    yield _heading(answer, question) + rendered(question, "stem", question.stem)
                at = next(at for at, own in enumerate(question.parts) if own is part)
                yield from (rendered(p, "context", p.context) for p in question.parts[told:at])
                told = at + 1
                side = f", {answer.side} bound" * (len(each) > 1)
                yield f"<h3>Part {mark.part}{side}</h3>" * bool(question.parts[1:] or side)
                yield rendered(part, "prompt", _asked(part))
            yield from _mark(mark)
            for part in [answer.part for answer in each if answer.question and answer.part]:
                yield "<h4>Solution</h4>" + rendered(part, "solution", part.solution)


def _heading(answer: Answer, question: Question) -> str:
    number = answer.label.rstrip(ascii_lowercase)
    title = f": {escape(question.title)}" * bool(question.title)
    return f"<h2>Question {number}{title} <small>(version {answer.version})</small></h2>"


def _asked(part: Part) -> list[Block]:
    listed = [Sentence([f"{k}. ", *option.shown.parts]) for k, option in part.choices.items()]
    return [*part.posed, *listed]


def _mark(mark: Mark) -> Iterator[str]:
    """Why an answer was flagged is for the teacher, and so is a ruling that they overruled."""
    is_overruled = mark.outcome == "wrong" and mark.points == mark.out_of > 0
    is_told = mark.outcome != "flagged" and (mark.follows_through or not is_overruled)
    if mark.points is None:
        verdict = f"Still to be marked, out of {counted(mark.out_of, 'point')}."
    else:
        where = f", from step {mark.step}" * bool(mark.step)
        words = "Full marks" if mark.points == mark.out_of else _VERDICTS[mark.outcome] + where
        words = _VERDICTS["right"] if mark.outcome == "right" else words
        verdict = f"{words}: {decimal(mark.points, 2)} of {counted(mark.out_of, 'point')}."
    yield f'<div class="mark {"right" if mark.points == mark.out_of else mark.outcome}">'
    typed = re.sub(r"^([A-Z]\. )?\\\((.*)\\\)$", r"\1\2", mark.answer)
    yield f"<p>Your answer:</p><pre>{escape(typed)}</pre>" * bool(typed)
    yield f"<p><strong>{verdict}</strong> {escape(mark.explanation) * is_told}</p>"
    yield f"<p>{escape(mark.comment)}</p>" * bool(mark.comment) + "</div>"
