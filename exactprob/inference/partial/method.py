"""The method for finite facts in general: determined or bounded, and claims decided."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.method import Method
from exactprob.inference.partial import wording
from exactprob.inference.partial.linear import Spread
from exactprob.inference.partial.masses import Reading, Unsupported, related
from exactprob.inference.partial.problem import Problem, Workings
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise, Witness
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.statements import Structure
from exactprob.model.terms import Term

if TYPE_CHECKING:
    from exactprob.inference.engine import Engine

R = TypeVar("R")

_BOUNDS_SECONDS = 4.0
_ADVICE_SECONDS = 2.0


class PartialFacts(Method):
    """For names with finitely many values, or that are only compared with constants."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._workings = Workings(engine)
        self._open: dict[Expr, _Question] = {}

    def _takes(self, problem: Problem) -> bool:
        return not problem.endless

    def _with(
        self, premises: tuple[Premise, ...], asked: list[Node], job: Callable[[Problem], R]
    ) -> R | None:
        try:
            problem = Problem(self._workings, [premise.statement for premise in premises], asked)
            return job(problem) if self._takes(problem) else None
        except Unsupported:
            return None

    def _about(self, node: Node, job: Callable[[Problem], R]) -> R | None:
        return self._with(self.engine.about(node.mentions), [node], job) if node.mentions else None

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        def job(problem: Problem) -> Conditions | None:
            admissible = problem.region().admissible()
            if problem.endless:
                return () if admissible is sympy.true else None
            if admissible is sympy.false:
                from exactprob.inference.partial.clashes import clash

                raise clash(problem, premises)
            return _parts(admissible)

        return self._with(premises, [], job)

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        def job(problem: Problem) -> Witness | None:
            region = problem.region()
            return region.example() if region.exists() else None

        return self._with(premises, [], job)

    def value(self, term: Term) -> Answer | None:
        return self.combined(term)

    def combined(self, expr: Expr) -> Answer | None:
        question = self._open.get(expr) or self._about(expr, lambda p: _Question(p, expr))
        if question is None:
            return None
        if question.spread is not None and question.spread.value is None:
            self._open[expr] = question
            raise wording.undetermined(question.problem, expr, question.spread)
        if question.problem.endless:
            return None
        if question.spread is None:
            raise wording.undefined(question.problem, expr)
        return Answer(question.spread.value, question.conditions(), question.region.method)

    def bounds(self, expr: Expr) -> Extent | None:
        try:
            answer = self.combined(expr)
        except Undetermined:
            return self._open[expr].bounded().extent
        return answer and Extent(answer.value, answer.value, (), (), answer.conditions)

    def explained(self, expr: Expr) -> Undetermined | None:
        from exactprob.inference.partial.missing import missing

        if (question := self._open.get(expr)) is None or question.spread is None:
            return None
        spread = _within(_BOUNDS_SECONDS, question.bounded) or question.spread
        advice = _within(_ADVICE_SECONDS, lambda: missing(question.problem, expr, spread))
        return wording.undetermined(question.problem, expr, spread, advice or ())

    def decide(self, claim: Proposition) -> Decision | None:
        return self._about(claim, lambda problem: _decision(problem, claim))


class FiniteExamples(PartialFacts):
    """For variables with no stated range: a few values show what is possible, but no more."""

    def _takes(self, problem: Problem) -> bool:
        return bool(problem.endless)


class _Question:
    """A quantity, and what the facts leave of its values."""

    def __init__(self, problem: Problem, expr: Expr) -> None:
        self.problem, self._reading = problem, _read(problem, expr)
        self.region = problem.region(self._reading.needs, self._reading.formula)
        self.spread = self.region.spread(bounded=False)
        if self.spread is not None and problem.endless:
            self.spread = replace(self.spread, extent=None)

    def conditions(self) -> Conditions:
        """When, for the parameters, the quantity is defined."""
        if not self._reading.guards or not self.problem.parameters:
            return ()
        return _parts(self.problem.region(self._reading.needs).admissible())

    def bounded(self) -> Spread:
        assert self.spread is not None
        if self.spread.extent is None and not self.problem.endless:
            spread = self.region.spread(bounded=True)
            assert spread is not None and spread.extent is not None
            self.spread = replace(
                spread, extent=replace(spread.extent, conditions=self.conditions())
            )
        return self.spread


def _read(problem: Problem, node: Node) -> Reading:
    """Refuses a variable that may have no value, since nothing is assumed to rule that out."""
    reading = problem.masses.read(node)
    for gap, error in reading.gaps.items():
        if problem.endless:
            raise Unsupported
        if problem.region([*reading.guards, related(">", gap, 0)]).exists():
            raise error
    return reading


def _decision(problem: Problem, claim: Proposition) -> Decision | None:
    reading = _read(problem, claim)
    conditions = [part.condition for part in walk(claim) if isinstance(part, Structure)]
    needs = [*reading.needs, *[related(">", problem.masses.chance(c), 0) for c in conditions]]
    failing = problem.region([*needs, sympy.Not(reading.formula)])
    if not failing.exists():
        defined = problem.region(needs)
        if problem.endless:
            return None
        if not defined.exists():
            raise wording.undefined(problem, claim)
        return Decision("always", wording.always(problem), example=defined.example())
    holding = problem.region([*needs, reading.formula])
    if not holding.exists():
        if problem.endless:
            return None
        return Decision("never", wording.never(problem), counterexample=failing.example())
    exact, reason = (), wording.SOMETIMES
    if problem.parameters and not problem.endless:
        told = _within(
            _BOUNDS_SECONDS,
            lambda: wording.by_parameters(problem, holding.admissible(), failing.admissible()),
        )
        exact, reason = told or (exact, reason)
    return Decision("sometimes", reason, exact, holding.example(), failing.example())


def _within(seconds: float, work: Callable[[], R]) -> R | None:
    """Work that adds to an answer, and can be done without."""
    with contextlib.suppress(Undecided, Unsupported), deadline.limited(seconds):
        return work()
    return None


def _parts(condition: Any) -> Conditions:
    return () if condition is sympy.true else tuple(sympy.ordered(sympy.And.make_args(condition)))
