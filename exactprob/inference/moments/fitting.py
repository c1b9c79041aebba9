"""Shows that facts on moments fit together, and finds a population that has them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.consistency import conditions_of
from exactprob.inference.engine import Engine, Method
from exactprob.inference.evidence import examples
from exactprob.inference.moments.examples import couplings, three_points
from exactprob.inference.moments.expansion import covaried
from exactprob.inference.moments.moment_facts import Stated
from exactprob.inference.moments.system import SEMIDEFINITE, System
from exactprob.inference.parameters import plain
from exactprob.inference.results import Conditions, Premise, Witness
from exactprob.model import events as ev
from exactprob.model.node import Node, Proposition, outermost
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.model.terms import Moment, Term, probability

if TYPE_CHECKING:
    from exactprob.inference.moments.examples.few_points import FewPoints

_NONE_HAVE = "No variables have these moments."
_AVERAGE = "whatever is never negative on the possible outcomes has a mean that is not negative"
EFFORT = 12_000


class Fitting(Method):
    """The part of `Linearity` that checks the facts."""

    def _laws(self, stated: Stated) -> Engine:
        if stated.is_all_rest:
            return self.engine
        key = (Fitting, *stated.rest)
        return self.engine.once(key, partial(self.engine.restricted, stated.rest))

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        """The conditions on parameters are necessary; the facts are shown to fit at one point."""
        stated = Stated(self.engine, premises)
        if stated.is_all_rest or any(p.statement not in stated.certain for p in stated.unread):
            return None
        laws = self.engine.restricted(stated.rest)
        if (needs := conditions_of(laws)) is None:
            return None
        laws = laws.restricted(laws.premises, *needs)
        needs += _implied(stated, laws)
        system = System(stated, laws)
        if stated.names <= stated.covered and not system.expansion.unknowns:
            return None
        for condition, rule in system.requirements:
            if condition is sympy.false:
                raise Inconsistent(_NONE_HAVE, facts=premises, axiom=rule)
            needs += [] if system.free(condition) else [condition]
        if any(system.free(c) for c, _ in system.requirements) and _has_no_point(system):
            raise Inconsistent(_NONE_HAVE, facts=premises, axiom=SEMIDEFINITE)
        self._require_couplings(system)
        needs += system.expansion.conditions
        return tuple(needs) if self._is_shown(system, needs) else None

    def _is_shown(self, system: System, needs: list[Condition]) -> bool:
        """By a construction, or by an example; with parameters, at some values of them."""
        from exactprob.inference.moments.examples.constructions import is_constructed

        stated = system.stated
        is_symbolic = _has_parameters(stated)
        if not (is_symbolic and stated.covered - system.split) and is_constructed(system):
            return True
        if is_symbolic:
            return self._fits_somewhere(system, needs)
        if three_points.example(system):
            return True
        for fineness in (0, 1, 3) if _has_wide_law(stated) else (0,):
            with attempt(Undecided, steps=EFFORT):
                if self._few_points(stated, None, fineness).example() is None:
                    raise Inconsistent(_NONE_HAVE, facts=stated.premises, axiom=_AVERAGE)
                return True
        return False

    def _fits_somewhere(self, system: System, needs: list[Condition]) -> bool:
        premises = system.stated.premises
        engine = self.engine.restricted(premises, *needs)
        facts = ev.And(tuple(premise.statement for premise in premises))
        if engine.parameters.point() is None:
            return True  # The caller says why no values of the parameters fit.
        guesses = (
            {s: value for s, value in point.items() if s.name in facts.parameters}
            for point in system.points(*needs)
        )
        points = itertools.chain(examples.points(engine, facts), guesses)
        return any(examples.facts_fit(engine, facts, point) for point in points if point)

    def _few_points(self, stated: Stated, asked: Node | None, fineness: int = 0) -> FewPoints:
        from exactprob.inference.moments.examples.few_points import FewPoints

        if _has_parameters(stated) or (asked is not None and asked.parameters):
            raise Undecided("An example needs values for the parameters.")
        return FewPoints(stated, self._laws(stated), asked, fineness)

    def _table(self, stated: Stated, statement: Proposition) -> Witness | None:
        """One that has the facts and the statement; None if no distribution has them."""
        if not _has_wide_law(stated, statement):
            with deadline.effort(EFFORT):
                search = self._few_points(stated, statement)
                if search.is_rational:
                    condition = to_sympy(statement, partial(compared, search.system))
                    return search.example(condition)
        raise Undecided("No table of fractions can have these facts.")

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        """A table; or, where none can hold the example, values for the terms of the last fact."""
        stated = Stated(self.engine, premises)
        if stated.is_all_rest or _has_parameters(stated):
            return None
        system = System(stated, self._laws(stated))
        if found := three_points.example(system):
            return found
        with attempt(Undecided, steps=EFFORT // 3):
            if found := self._table(stated, ev.ALWAYS):
                return found
        return self._with_values(system)

    def _with_values(self, system: System) -> Witness | None:
        *others, last = system.stated.premises
        is_equation = isinstance(last.statement, ev.Compare) and last.statement.relation == "="
        if is_equation and not last.statement.children[1].mentions:
            return None
        terms = dict.fromkeys(outermost(last.statement, Term))
        formulas = {term: system.formula(term) for term in terms if not term.given_variables}
        formulas = {term: formula for term, formula in formulas.items() if system.free(formula)}
        for point in system.points() if formulas else ():
            values = [from_sympy(formula.xreplace(point)) for formula in formulas.values()]
            said = tuple(ev.Compare("=", *pair) for pair in zip(formulas, values, strict=True))
            with attempt(Undecided, Inconsistent):
                if self.check((*others, *[Premise(each, last.fact) for each in said])) is not None:
                    return said
        return None

    def _require_couplings(self, system: System) -> None:
        stated, show, laws = system.stated, self.engine.show, self._laws(system.stated)
        for pair in filter(None, map(covaried, list(system.expansion.unknowns.values()))):
            term = Moment("Cov", pair)
            if not term.mentions <= stated.covered or all(map(stated.is_gaussian, term.mentions)):
                continue
            covariance = system.formula(term)
            said = f"{show(term)} = {show(covariance)}"
            verdict = couplings.is_attainable(laws, pair[0], pair[1], covariance)
            if verdict is None:
                raise Undecided(
                    f"No method here can tell whether these two laws allow {said}.\n"
                    "State only their means and variances, or state their joint law."
                )
            if not verdict:
                message = f"No joint law with these two laws has {said}."
                raise Inconsistent(message, facts=stated.premises, axiom=couplings.SHAPES)


def _has_no_point(system: System) -> bool:
    """Facts on curves get an example or are refused, so for those a short search will do."""
    if not system.has_curves:
        return system.point() is None
    with attempt(Undecided, steps=EFFORT // 6):
        return system.point() is None
    return False


def _has_parameters(stated: Stated) -> bool:
    return any(premise.statement.parameters for premise in stated.premises)


def _has_wide_law(stated: Stated, statement: Proposition = ev.ALWAYS) -> bool:
    """Whether the moments are of a variable with a law and too many values to list."""
    names = statement.mentions.union(*[premise.statement.mentions for premise in stated.facts])
    return not stated.is_finite(names & stated.covered)


def _implied(stated: Stated, laws: Engine) -> Iterator[Condition]:
    """When the variables with laws keep to what the conditional laws require of them."""
    for event in stated.implied:
        if event.mentions <= stated.covered:
            if (chance := laws.solve(probability(ev.complement(event))).value).is_positive:
                raise Inconsistent(
                    f"They need {laws.show(event)}, which fails with probability "
                    f"{laws.show(chance)}.",
                    facts=stated.premises,
                    axiom="a conditional law or moment is a possible one wherever it applies",
                )
            yield sympy.Eq(chance, 0)


def compared(system: System, node: Node) -> Condition | None:
    if not isinstance(node, ev.Compare):
        return None
    difference = system.reduced(system.formula(node.left) - system.formula(node.right))
    return RELATIONS[node.relation](plain(system.region.sharpen(difference)), 0)
