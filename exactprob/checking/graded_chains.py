"""All the steps of some working with their grades, and the report on them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.checking.carried_results import Result
from exactprob.checking.graded_steps import FAULTS, Step, exact_json
from exactprob.printing.blocks import Block, Display, Sentence
from exactprob.printing.chain_layout import Chain, Line

_EXPLAINED = (*FAULTS, "carried", "undecided")


@dataclass(frozen=True)
class Findings:
    """`value` is that of the quantity worked out, or None if the facts give it none."""

    chains: tuple[tuple[Step, ...], ...]
    value: sympy.Expr | None = None
    results: tuple[Result, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for chain in self.chains for step in chain)

    @property
    def first_fault(self) -> Step | None:
        return next((step for step in self.steps if step.grade in FAULTS), None)

    @property
    def correct(self) -> bool:
        """A step that could not be decided is no fault, but neither is it approved."""
        grades = {step.grade for step in self.steps}
        return bool(grades) and grades.isdisjoint((*FAULTS, "undecided"))

    @property
    def mistake(self) -> str | None:
        return self.first_fault.mistake if self.first_fault else None

    @property
    def summary(self) -> str:
        steps = self.steps
        if not steps:
            return "Nothing was checked: there is no step with = or ≈."
        if fault := self.first_fault:
            number = next(at for at, step in enumerate(steps, 1) if step is fault)
            return f"Not correct: step {number} of {len(steps)} is {fault.grade}."
        grades = Counter(step.grade for step in steps)
        counted = ", ".join(f"{count} {grade}" for grade, count in grades.items())
        verdict = "Correct" if self.correct else "No fault found, but not all could be checked"
        return f"{verdict}: {len(steps)} step{'s' * (len(steps) > 1)} ({counted})."

    def blocks(self) -> Iterator[Block]:
        """The verdict, then each chain with its grades and what there is to say of its steps."""
        yield Sentence([self.summary])
        done = 0
        for chain in self.chains:
            numbered = list(enumerate(chain, done + 1))
            scope, among = chain[0].scope, chain[0].among
            done += len(chain)
            lines = [Line(step.sign, step.right, _note(at, step)) for at, step in numbered]
            yield Display(Chain(chain[0].left, lines, among), scope)
            for at, step in numbered:
                ending = [" Corrected:"] * bool(step.ruling.correction)
                if step.grade in _EXPLAINED:
                    yield Sentence(
                        [f"Step {at} ({step.grade}): ", *step.words, *ending], scope, among
                    )
                if step.ruling.correction:
                    yield Display(Chain(step.left, step.ruling.correction, among), scope)

    def json(self) -> dict[str, Any]:
        return {
            "correct": self.correct,
            **exact_json(self.value),
            "mistake": self.mistake,
            "steps": [step.json() for step in self.steps],
        }


def _note(number: int, step: Step) -> str:
    return f"{number}. " + (f"{step.grade.upper()} ←" if step.grade in FAULTS else step.grade)
