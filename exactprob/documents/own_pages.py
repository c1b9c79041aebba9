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
from exactprob.printing.remarks import numbers_in

TOLD = re.compile(r"told((?: [\d.]+)*)")
_EDITED = "Its numbers are no longer those of its comment. Typeset it again, or delete the comment."


def compare_numbers(remark: Remark, findings: Findings) -> None:
    """The numbers of a paragraph with those of its `told` comment. Others may have been added."""
    told, found = remark.text.split()[1:], numbers_in(remark.below)
    rest = iter(number[0] for number in found)
    if all(number in rest for number in told):
        return
    if len(told) != len(found):
        findings.skipped.append(Skipped(remark.place, " ".join(remark.below.split()), _EDITED))
        return
    for meant, shown in zip(told, found, strict=True):
        if meant != shown[0]:
            place = remark.place.after(remark.tail + remark.below[: shown.start()])
            left, right = (Number(numbers.from_text(n) or 0, n) for n in (shown[0], meant))
            said = (f"This was typeset as {meant}, and the working still rests on that.",)
            findings.steps.append(Checked(place, Step(left, "=", right, Ruling("wrong", said))))


def grade_display(maths: Maths, context: QueryContext, findings: Findings) -> None:
    """With all the facts known and no convention in doubt, a step has no excuse."""
    try:
        chains = context.reader.chains(maths.text, maths.place)
    except ExactProbError as error:
        findings.skipped.append(Skipped(maths.place, " ".join(maths.text.split()), error.what))
        return
    for chain in chains:
        found = checking.grade([chain], context.engine, context.among, corrects=False)
        _record(found.steps, chain.places[1:], findings)


def _record(steps: Sequence[Step], places: Sequence[Place], findings: Findings) -> None:
    for step, place in zip(steps, places, strict=True):
        if step.grade == "undecided":
            findings.skipped.append(Skipped(place, step.text, step.sentence))
        else:
            is_off = step.grade in ("unsupported", "carried")
            ruling = replace(step.ruling, grade="wrong") if is_off else step.ruling
            findings.steps.append(Checked(place, replace(step, ruling=ruling)))
