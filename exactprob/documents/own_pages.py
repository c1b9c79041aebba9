"""Checks the pages that `exactprob solve` typesets, by what their comments say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from exactprob import checking
from exactprob.algebra import numbers
from exactprob.api.query_context import QueryContext
from exactprob.checking.graded_steps import Ruling, Step
from exactprob.documents.findings import Checked, Findings, Skipped
from exactprob.documents.segments import Maths, Remark
from exactprob.errors import ExactProbError, Place
from exactprob.model.expressions import Number
from exactprob.model.node import Unread
from exactprob.printing.remarks import NOTE, numbers_in

TOLD = re.compile(r"told((?: [\d.]+)*)")
_EDITED = "Its numbers are no longer those of its comment. Typeset it again, or delete the comment."
_UNVERIFIED = (
    "A number has changed, and a step here cannot be graded. "
    "Typeset it again, or delete the comment."
)


def compare_paragraph(remark: Remark, findings: Findings) -> None:
    _compare(remark.below, remark.place.after(remark.tail), remark.text.split()[1:], findings)


def compare_notes(maths: Maths, noted: str, findings: Findings) -> None:
    notes = re.sub(
        f"({NOTE.pattern})|[^\n]", lambda found: found[1] or " ", maths.text, flags=NOTE.flags
    )
    _compare(notes, maths.place, noted.split(), findings)


def _compare(text: str, start: Place, told: list[str], findings: Findings) -> None:
    """The numbers of some words with those of their comment. Others may have been added."""
    found = numbers_in(text)
    rest = iter(number[0] for number in found)
    if all(number in rest for number in told):
        return
    if len(told) != len(found):
        findings.skipped.append(Skipped(start, " ".join(text.split()), _EDITED))
        return
    for meant, shown in zip(told, found, strict=True):
        if meant != shown[0]:
            left, right = (Number(numbers.from_text(n) or 0, n) for n in (shown[0], meant))
            said = (f"This was typeset as {meant}, and the working still rests on that.",)
            step = Step(left, "=", right, Ruling("wrong", said))
            findings.steps.append(Checked(start.after(text[: shown.start()]), step))


def grade_display(
    maths: Maths, context: QueryContext, findings: Findings, *, is_edited: bool
) -> None:
    """With all the facts known and no convention in doubt, a step has no excuse.

    What cannot be graded was verified as it was typeset, and so no longer once it `is_edited`.
    """
    own = Findings()
    try:
        for chain in context.reader.chains(maths.text, maths.place):
            found = checking.grade([chain], context.engine, context.among, corrects=False)
            _record(found.steps, chain.places[1:], own)
    except ExactProbError as error:
        own.skipped.append(Skipped(maths.place, " ".join(maths.text.split()), error.what))
    if is_edited and own.skipped and not own.has_wrong_step:
        now, then = Unread("this display"), Unread("what was typeset")
        step = Step(now, "=", then, Ruling("wrong", (_UNVERIFIED,)))
        own.steps.append(Checked(own.skipped[0].place, step))
    findings.steps += own.steps
    findings.skipped += own.skipped


def _record(steps: Sequence[Step], places: Sequence[Place], findings: Findings) -> None:
    for step, place in zip(steps, places, strict=True):
        if step.grade == "undecided":
            findings.skipped.append(Skipped(place, step.text, step.sentence))
        else:
            is_off = step.grade in ("unsupported", "carried")
            ruling = replace(step.ruling, grade="wrong") if is_off else step.ruling
            findings.steps.append(Checked(place, replace(step, ruling=ruling)))
