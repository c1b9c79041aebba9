"""The report on a hand calculation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob import checking
from exactprob.algebra.caching import cached_property
from exactprob.api.query_context import QueryContext
from exactprob.api.verdicts_and_bounds import Example, Witnessed
from exactprob.checking.graded_steps import Grade
from exactprob.printing.blocks import Block, Displayed


@dataclass(frozen=True, eq=False, repr=False)
class GradedStep(Witnessed[Example]):
    """One `=` or `≈` of some working.

    >>> from exactprob import Population
    >>> (step,) = Population("P(A) = 0.3").check("P(not A) = 0.6").steps
    >>> step.grade, step.value, step.sentence
    ('wrong', 7/10, 'P(not A) is 0.7, not 0.6.')
    """

    _step: checking.Step

    @property
    def grade(self) -> Grade:
        """exact, rounded, carried, wrong, unsupported, follows, or undecided."""
        return self._step.grade

    @property
    def sentence(self) -> str:
        return self._step.sentence

    @property
    def text(self) -> str:
        """The step as it was read."""
        return self._step.text

    @property
    def line(self) -> int | None:
        return self._step.place.line if self._step.place else None

    @property
    def value(self) -> sympy.Expr | None:
        """What both sides should be worth, without any rounding; None if the facts do not say."""
        return _outward(self._context, self._step.value)

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake that reproduces the step, if one does."""
        return self._step.mistake

    @property
    def needs(self) -> tuple[str, ...]:
        """Facts that would settle an unsupported step."""
        return self._step.ruling.needs

    @cached_property
    def counterexample(self) -> Example | None:
        """A population that fits the facts, in which a faulty general step fails."""
        wider = replace(self, _context=self._context.knowing(self._step.scope))
        return wider._realised(self._step.ruling.counterexample)

    def __repr__(self) -> str:
        return f"{self.text}  # {self.grade}: {self.sentence}"


@dataclass(frozen=True, eq=False, repr=False)
class Report(Displayed, Witnessed[Example]):
    """The grade of each step of some working. It is truthy if the working is correct.

    >>> from exactprob import Population
    >>> test = Population("P(ill) = 2%", "P(+ | ill) = 0.98", "P(+ | not ill) = 0.26")
    >>> report = test.check("P(ill | +) = P(+ | ill) = 0.98")
    >>> report.correct, report.value, report.mistake
    (False, 1/14, 'transposed conditional')
    >>> [step.grade for step in report.steps]
    ['wrong', 'follows']
    """

    _findings: checking.Findings

    @property
    def correct(self) -> bool:
        """Whether there are steps, and none is wrong, unsupported or undecided."""
        return self._findings.correct

    @property
    def value(self) -> sympy.Expr | None:
        """The true value of what was worked out; None if the facts do not determine it."""
        return _outward(self._context, self._findings.value)

    @property
    def mistake(self) -> str | None:
        """The name of the mistake in the first faulty step, if it is a known one."""
        return self._findings.mistake

    @property
    def steps(self) -> tuple[GradedStep[Example], ...]:
        return tuple(
            GradedStep(self._context, self._as_example, step) for step in self._findings.steps
        )

    def json(self) -> dict[str, Any]:
        """Plain data for `json.dumps`, with exact values as SymPy strings."""
        return self._findings.json()

    def _blocks(self) -> Iterable[Block]:
        return self._findings.blocks()

    def __bool__(self) -> bool:
        return self.correct


def _outward(context: QueryContext, value: sympy.Expr | None) -> sympy.Expr | None:
    return None if value is None else context.outward(value)
