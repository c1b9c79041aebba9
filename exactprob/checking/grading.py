"""Grades each step of a hand calculation against the facts, and reports on them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.checking.carried_results import Result, result_of
from exactprob.checking.conventions import as_intended
from exactprob.checking.graded_steps import FAULTS, Step, exact_json
from exactprob.checking.judge import Judge, has_terms
from exactprob.checking.step_rulings import Grader
from exactprob.errors import ExactProbError
from exactprob.inference.engine import Engine
from exactprob.model.node import Expr, Node
from exactprob.model.terms import EVERYONE, Among
from exactprob.notation import Chain
from exactprob.printing import chain_layout
from exactprob.printing.blocks import Block, Display, Sentence
from exactprob.printing.chain_layout import Line

_EXPLAINED = (*FAULTS, "carried", "undecided")
_MOST_EARLIER = 20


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
        said = f"{verdict}: {len(steps)} step{'s' * (len(steps) > 1)} ({counted})."
        if any({"<", ">"} <= {step.sign[0] for step in chain} for chain in self.chains):
            said += " A chain whose signs point both ways says nothing of its two ends."
        return said

    def blocks(self) -> Iterator[Block]:
        """The verdict, then each chain with its grades and what there is to say of its steps."""
        yield Sentence([self.summary])
        done = 0
        for chain in self.chains:
            numbered = list(enumerate(chain, done + 1))
            scope, among = chain[0].scope, chain[0].among
            done += len(chain)
            lines = [Line(step.sign, step.right, _note(at, step)) for at, step in numbered]
            yield Display(chain_layout.Chain(chain[0].left, lines, among), scope)
            for at, step in numbered:
                correction = step.ruling.correction
                words: list[str | Node] = [f"Step {at} ({step.grade}): ", *step.words]
                if step.grade in _EXPLAINED:
                    yield Sentence(words + [" Corrected:"] * bool(correction), scope, among)
                if correction:
                    yield Display(chain_layout.Chain(step.left, correction, among), scope)

    def json(self) -> dict[str, Any]:
        return {
            "correct": self.correct,
            **exact_json(self.value),
            "mistake": self.mistake,
            "steps": [step.json() for step in self.steps],
        }


def _note(number: int, step: Step) -> str:
    return f"{number}. " + (f"{step.grade.upper()} ←" if step.grade in FAULTS else step.grade)


def _graded(
    judge: Judge, expressions: Sequence[Expr], chain: Chain, earlier: Sequence[Result]
) -> tuple[Step, ...]:
    """`expressions` are the chain's, with the question before them if there is one."""
    signs = ["=", *chain.signs][-(len(expressions) - 1) :] if len(expressions) > 1 else []
    places = chain.places[len(chain.places) - len(signs) :]
    meant = as_intended(judge, expressions)
    grader = Grader(judge, earlier[-_MOST_EARLIER:], meant[0], [meant[0]])
    steps = []
    for at, (sign, place) in enumerate(zip(signs, places, strict=True)):
        left, right = expressions[at : at + 2]
        ruling, value = grader.step(meant[at], sign, meant[at + 1])
        steps.append(Step(left, sign, right, ruling, value, place, judge.engine.scope, judge.among))
    return tuple(steps)


def grade(
    chains: Sequence[Chain],
    engine: Engine,
    among: Among = EVERYONE,
    *,
    asked: Expr | None = None,
    earlier: Sequence[Result] = (),
    corrects: bool = True,
    explains: bool = True,
    lenient: bool = False,
) -> Findings:
    """The findings on `chains`, of which the last, or the last that starts so, answers `asked`.

    The switches are those of `Judge`.
    """
    scope = engine.scope
    for expr in [e for chain in chains for e in chain.expressions] + ([asked] if asked else []):
        with suppress(ExactProbError):
            scope = scope.meeting(expr)
    engine = engine if scope is engine.scope else engine.widened(scope)
    judge = Judge(engine, among, corrects, explains, lenient)
    starting = [at for at, chain in enumerate(chains) if chain.expressions[0] == asked]
    main = starting[-1] if starting else len(chains) - 1
    graded, results = [], list(earlier)
    for at, chain in enumerate(chains):
        question = [asked] if asked and at == main and not starting else []
        if steps := _graded(judge, [*question, *chain.expressions], chain, results):
            graded.append(steps)
            results += result_of(steps)
    subject = asked or (chains[main].expressions[0] if chains and explains else None)
    lasting = tuple(result for result in results if has_terms(result.expression))
    return Findings(tuple(graded), subject and judge.value(subject), lasting)
