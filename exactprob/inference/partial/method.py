"""The method for finite facts in general: determined or bounded, and claims decided."""

import contextlib
from collections.abc import Callable
from functools import partial

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.semialgebraic.satisfiability import is_empty
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.engine import Engine, Joint, Method, R
from exactprob.inference.evidence import examples
from exactprob.inference.finite.cells import takes
from exactprob.inference.parameters import related
from exactprob.inference.partial import refusals
from exactprob.inference.partial.masses import InMasses, Unsupported
from exactprob.inference.partial.problem import Problem
from exactprob.inference.partial.quantity import AskedQuantity, conjuncts, read
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Structure
from exactprob.model.terms import Term, probability

_BOUNDS_STEPS = 16_000
_ADVICE_STEPS = 8_000
_EXAMPLE_STEPS = 8_000
_FEW_STEPS = 4_000


class PartialFacts(Method):
    """For names with finitely many values, or that are only compared with constants."""

    _takes_endless = False

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._open: dict[Expr, AskedQuantity] = {}

    def _with(
        self, premises: tuple[Premise, ...], asked: list[Node], job: Callable[[Problem], R]
    ) -> R | None:
        try:
            problem = Problem(self.engine, [premise.statement for premise in premises], asked)
            return job(problem) if bool(problem.endless) == self._takes_endless else None
        except Unsupported:
            return None

    def _about(self, node: Node, job: Callable[[Problem], R]) -> R | None:
        return self._with(self.engine.about(node.mentions), [node], job) if node.mentions else None

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        def job(problem: Problem) -> Conditions | None:
            admissible = (region := problem.region()).admissible()
            if problem.endless:
                return () if admissible is sympy.true else None
            if admissible is sympy.false:
                from exactprob.inference.partial.broken_axioms import clash

                raise clash(problem, premises)
            if not problem.parameters:
                examples.require_facts(self.engine, premises, _within(_FEW_STEPS, region.example))
            return conjuncts(admissible)

        return self._with(premises, [], job)

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        def job(problem: Problem) -> Witness | None:
            region = problem.region()
            return region.example() if region.exists() else None

        return self._with(premises, [], job)

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        """For variables that have finitely many values only where `given` holds."""
        together = ex.Tuple(variables)
        if all(map(self.engine.values, together.mentions)):
            return None

        def job(problem: Problem) -> Joint | None:
            if problem.endless:
                return None
            cells = problem.masses.cells(together.mentions)
            rows = dict.fromkeys(map(evaluator(together), cells))
            events = {row: ev.all_of(*map(takes, variables, row)) for row in rows}
            found = {row: self.engine.solve(probability(e, given)) for row, e in events.items()}
            return {row: answer.value for row, answer in found.items() if answer.value != 0}

        return self._about(probability(ev.Compare("=", together, together), given), job)

    def value(self, term: Term) -> Answer | None:
        return self.combined(term)

    def combined(self, expr: Expr) -> Answer | None:
        question = self._open.get(expr) or self._about(expr, lambda p: AskedQuantity(p, expr))
        if question is None:
            return None
        if question.spread is not None and question.spread.value is None:
            self._open[expr] = question
            raise refusals.undetermined(question.problem, expr, question.spread)
        if question.problem.endless:
            return None
        if question.spread is None:
            raise refusals.undefined(question.problem, expr)
        return Answer(question.spread.value, question.conditions(), question.region.method)

    def bounds(self, expr: Expr) -> Extent | None:
        try:
            answer = self.combined(expr)
        except Undetermined:
            return self._open[expr].bounded().extent
        return Extent(answer.value, answer.value, (), (), answer.conditions) if answer else None

    def explained(self, expr: Expr) -> Undetermined | None:
        from exactprob.inference.partial.missing_facts import missing, own_terms

        if (question := self._open.get(expr)) is None or question.spread is None:
            return None
        spread = _within(_BOUNDS_STEPS, question.bounded) or question.spread
        advice = _within(_ADVICE_STEPS, lambda: missing(question.problem, expr, spread))
        return refusals.undetermined(question.problem, expr, spread, advice or own_terms(expr))

    def decide(self, claim: Proposition) -> Decision | None:
        return self._about(claim, lambda problem: _decision(problem, claim))


class FiniteExamples(PartialFacts):
    """For variables with no stated range: a few values show what is possible, but no more."""

    _takes_endless = True

    def _with(
        self, premises: tuple[Premise, ...], asked: list[Node], job: Callable[[Problem], R]
    ) -> R | None:
        return _within(_EXAMPLE_STEPS, partial(super()._with, premises, asked, job))

    def bounds(self, expr: Expr) -> None:
        return None

    def witness(self, premises: tuple[Premise, ...]) -> None:
        return None


def _decision(problem: Problem, claim: Proposition) -> Decision | None:
    reading = read(problem, claim)
    conditions = [part.condition for part in walk(claim) if isinstance(part, Structure)]
    needs = [*reading.needs, *[related(">", problem.masses.chance(c), 0) for c in conditions]]
    failing = problem.region([*needs, sympy.Not(reading.formula)])
    everywhere = "in every distribution" + " that fits the facts" * bool(problem.facts)
    if _is_ruled_out(problem, needs, reading) or not failing.exists():
        defined = problem.region(needs)
        if problem.endless:
            return None
        if not defined.exists():
            raise refusals.undefined(problem, claim)
        return Decision("always", f"It holds {everywhere}.", example=_example(defined.example))
    holding = problem.region([*needs, reading.formula])
    if not holding.exists():
        if problem.endless:
            return None
        return Decision(
            "never", f"It fails {everywhere}.", counterexample=_example(failing.example)
        )
    exact, reason = (), refusals.SOMETIMES
    if problem.parameters and not problem.endless and examples.SOUGHT.get():
        told = _within(
            _BOUNDS_STEPS,
            lambda: refusals.by_parameters(problem, holding.admissible(), failing.admissible()),
        )
        exact, reason = told or (exact, reason)
    return Decision(
        "sometimes", reason, exact, _example(holding.example), _example(failing.example)
    )


def _example(find: Callable[[], Witness | None]) -> Witness | None:
    return find() if examples.SOUGHT.get() else None


def _is_ruled_out(problem: Problem, needs: list[Condition], claim: InMasses) -> bool:
    """Whether the claim follows from the inequalities of Cauchy and Schwarz alone.

    Those take a solver far too long to find out from the cells.
    """
    if not claim.lemmas:
        return False
    conditions = [*needs, *claim.lemmas, sympy.Not(claim.formula)]
    if (system := problem.linearized(conditions, sympy.S.Zero)) is None:
        return False
    if system.is_linear:
        return not problem.region(conditions).exists()
    return bool(_within(_FEW_STEPS, lambda: is_empty(system.algebra.ring, system.algebra.formula)))


def _within(steps: int, work: Callable[[], R]) -> R | None:
    """Work that adds to an answer, and can be done without."""
    with contextlib.suppress(Undecided, Unsupported), deadline.effort(steps):
        return work()
    return None
