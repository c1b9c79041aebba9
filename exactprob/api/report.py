"""The report on a hand calculation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from exactprob import checking
from exactprob.algebra.caching import cached_property
from exactprob.api.verdicts import Verdict
from exactprob.checking.reading import chains_in
from exactprob.checking.steps import Grade
from exactprob.inference.results import Decision
from exactprob.model.node import Expr

if TYPE_CHECKING:
    from exactprob.api.population import Population


class GradedStep:
    """One `=` or `≈` of some working.

    >>> from exactprob import Population
    >>> (step,) = Population("P(A) = 0.3").check("P(not A) = 0.6").steps
    >>> step.grade, step.value, step.sentence
    ('wrong', 7/10, 'P(not A) is 0.7, not 0.6.')
    """

    def __init__(self, population: Population, step: checking.Step) -> None:
        self._population = population
        self._step = step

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
        return _outward(self._population, self._step.value)

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake that reproduces the step, if one does."""
        return self._step.mistake

    @property
    def needs(self) -> tuple[str, ...]:
        """Facts that would settle an unsupported step."""
        return self._step.needs

    @cached_property
    def counterexample(self) -> Population | None:
        """A population that fits the facts, in which a faulty general step fails."""
        decision = Decision("sometimes", "", counterexample=self._step.counterexample)
        return Verdict(self._population._knowing(self._step.scope), decision).counterexample

    def __repr__(self) -> str:
        return f"{self.text}  # {self.grade}: {self.sentence}"


class Report:
    """The grade of each step of some working. It is truthy if the working is correct.

    >>> from exactprob import Population
    >>> test = Population("P(ill) = 2%", "P(+ | ill) = 0.98", "P(+ | not ill) = 0.26")
    >>> report = test.check("P(ill | +) = P(+ | ill) = 0.98")
    >>> report.correct, report.value, report.mistake
    (False, 1/14, 'transposed conditional')
    >>> [step.grade for step in report.steps]
    ['wrong', 'follows']
    """

    def __init__(self, population: Population, findings: checking.Findings) -> None:
        self._population = population
        self._findings = findings

    @property
    def correct(self) -> bool:
        """Whether there are steps, and none is wrong, unsupported or undecided."""
        return self._findings.correct

    @property
    def value(self) -> sympy.Expr | None:
        """The true value of what was worked out; None if the facts do not determine it."""
        return _outward(self._population, self._findings.value)

    @property
    def mistake(self) -> str | None:
        """The name of the mistake in the first faulty step, if it is a known one."""
        return self._findings.mistake

    @property
    def steps(self) -> tuple[GradedStep, ...]:
        return tuple(GradedStep(self._population, step) for step in self._findings.steps)

    def json(self) -> dict[str, Any]:
        """Plain data for `json.dumps`, with exact values as SymPy strings."""
        return self._findings.json()

    def latex(self) -> str:
        return self._findings.latex()

    def markdown(self) -> str:
        return self._findings.markdown()

    _repr_markdown_ = markdown
    _repr_latex_ = latex

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return self._findings.text()


def _outward(population: Population, value: Any) -> Any:
    return None if value is None else population._outward(value)


def check(population: Population, working: str, asked: Expr | None) -> Report:
    chains = chains_in(working, population._reader)
    findings = checking.grade(chains, population._engine, population._among, asked=asked)
    return Report(population, findings)
