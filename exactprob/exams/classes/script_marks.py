"""Gives a script its marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from string import ascii_lowercase

from exactprob.algebra import numbers
from exactprob.exams.classes.exports import Answer, Script
from exactprob.exams.marking.answer_outcomes import Earlier, Outcome, Ruling, Shares
from exactprob.exams.marking.rulings import ruling
from exactprob.exams.paper import Part


@dataclass(frozen=True)
class Mark:
    """One student's answer to one part. `points` is None where a person has to look.

    `student` differs between any two scripts. `comment` is a person's own, for the student.
    """

    student: str
    version: str
    part: str
    answer: str
    outcome: Outcome
    points: numbers.Exact | None
    out_of: numbers.Exact
    step: int | None
    mistake: str | None
    follows_through: bool
    note: str
    student_id: str = ""
    comment: str = ""

    @property
    def explanation(self) -> str:
        if self.mistake and self.mistake.lower() not in self.note.lower():
            return f"{self.mistake[0].upper()}{self.mistake[1:]}. {self.note}".strip()
        return self.note


def graded(name: str, script: Script, shares: Shares) -> Iterator[Mark]:
    earlier: dict[tuple[str, int | None], list[Earlier]] = {}
    for label, grouped in groupby(script.answers, lambda answer: answer.label):
        answers = list(grouped)
        first = answers[0]
        most = first.part.points if first.part else 0
        index = first.question.index if first.question else None
        results = earlier.setdefault((label.rstrip(ascii_lowercase), index), [])
        doubt = next((answer.doubt for answer in answers if answer.doubt), "")
        if [answer.side for answer in answers] not in ([None], ["lower", "upper"]):
            doubt = doubt or "The quiz does not ask this part exactly once."
        if doubt or first.part is None:
            found, points = Ruling("flagged", doubt), None
        elif first.side:
            found, points = _of_ends(answers, most)
        else:
            found = ruling(first.part, first.meant, results)
            points = shares.points(found, most)
            if first.meant != first.text and not first.part.options and found.outcome == "wrong":
                found = replace(found, note=f"This stands for {first.meant}. {found.note}")
        results += [result for result in found.results if result not in results]
        versions = " / ".join(dict.fromkeys(a.version for a in answers if a.version))
        texts = [answer.text for answer in answers]
        yield Mark(
            name, versions, label, " / ".join(texts) * any(texts), found.outcome, points, most,
            found.step, found.mistake, found.follows_through, found.note, script.student.identifier,
        )  # fmt: skip


def _of_ends(ends: Sequence[Answer], most: numbers.Exact) -> tuple[Ruling, numbers.Exact | None]:
    """Online, each end of bounds is asked by itself, for half the points."""
    found = {end.side: _of_end(end, end.part) for end in ends if end.part}
    if flagged := [each for each in found.values() if each.outcome == "flagged"]:
        return flagged[0], None
    outcomes = [each.outcome for each in found.values()]
    points = numbers.reduced(Fraction(most, 2) * outcomes.count("right"))
    if outcomes[0] == outcomes[1] != "wrong":
        return Ruling(outcomes[0]), points
    note = " ".join(f"The {side} bound is {each.outcome}." for side, each in found.items())
    return Ruling("wrong", note), points


def _of_end(end: Answer, part: Part) -> Ruling:
    value = part.low if end.side == "lower" else part.high
    both = f"[{end.meant}, {end.meant}]" * bool(end.meant)
    return ruling(replace(part, low=value, high=value), both, [])
