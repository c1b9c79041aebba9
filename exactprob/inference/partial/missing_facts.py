"""Finds a few natural facts that would settle a quantity."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.inference import as_facts, phrasing
from exactprob.inference.finite.cells import point, takes
from exactprob.inference.parameters import related
from exactprob.inference.partial.linear.polyhedra import Spread
from exactprob.inference.partial.problem import Problem
from exactprob.model import events as ev
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Independent, Partition
from exactprob.model.terms import Conditional, Probability, Term, conditions, probability

_MOST_FACTS = 4
_MOST_CANDIDATES = 24
_MOST_CELLS = 256


def missing(problem: Problem, expr: Expr, spread: Spread) -> Sequence[Node]:
    """Statements of independence, or terms whose values would settle it, barring coincidences."""
    if problem.endless or spread.usually:
        return ()
    for statements in _independences(problem, expr):
        wider = Problem(problem.engine, [*problem.facts, *statements], [expr])
        reading = wider.masses.read(expr)
        settled = wider.region(reading.needs, reading.formula).spread()
        if settled is not None and settled.value is not None:
            return statements
    if not problem.products and math.prod(map(len, problem.ranges.values())) > _MOST_CELLS:
        return ()
    own = own_terms(expr)
    natural = [term for term in dict.fromkeys(_candidates(problem, expr)) if term not in own]
    natural = [term for term in natural if not _restates(problem, term, expr)]
    trial = _Trial(problem, expr, [*natural[:_MOST_CANDIDATES], *own])
    found = trial.fewest([term for term in trial.facts if term != expr])
    return found if 0 < len(found) <= _MOST_FACTS else trial.fewest(own)


def own_terms(expr: Expr) -> list[Term]:
    """The advice of last resort."""
    return list(dict.fromkeys(outermost(expr, Term)))


class _Trial:
    """States candidates at their values in a typical distribution, to see what then follows."""

    def __init__(self, problem: Problem, expr: Expr, candidates: list[Term]) -> None:
        self._problem = problem = Problem(problem.engine, problem.facts, [expr, *candidates])
        self._asked = problem.masses.read(expr)
        readings = {term: problem.masses.read(term) for term in candidates}
        things = [t for r in readings.values() for t in (r.formula, *r.guards)]
        values = problem.region(self._asked.needs, watching=problem.watched(things)).typical()
        self._fixed = {s: v for s, v in values.items() if not isinstance(s, sympy.Dummy)}
        self.facts: dict[Term, list[Condition]] = {}
        for term, reading in readings.items():
            if all(guard.xreplace(values) is sympy.true for guard in reading.guards):
                stated = related("=", reading.formula, reading.formula.xreplace(values))
                self.facts[term] = [stated, *reading.guards]

    def settles(self, terms: Sequence[Term]) -> bool:
        also = [*self._asked.needs, *[c for term in terms for c in self.facts.get(term, ())]]
        system = self._problem.linearized(also, self._asked.formula, fixed=self._fixed)
        if system is not None:
            return system.is_constant
        also += [related("=", symbol, value) for symbol, value in self._fixed.items()]
        spread = self._problem.region(also, self._asked.formula).spread()
        return spread is not None and spread.value is not None

    def fewest(self, terms: list[Term]) -> list[Term]:
        """One of the terms that settles it, or else some with none to spare, early ones first."""
        if not self.settles(terms):
            return []
        if single := next((term for term in terms if self.settles([term])), None):
            return [single]
        for term in reversed(terms):
            if self.settles(fewer := [other for other in terms if other != term]):
                terms = fewer
        return terms


def _restates(problem: Problem, term: Term, expr: Expr) -> bool:
    """Whether the term is the probability that was asked for, or that of its complement."""
    if not (isinstance(term, Probability) and isinstance(expr, Probability)):
        return False
    if set(term.given) != set(expr.given) or term.mentions != expr.mentions:
        return False
    chance = problem.masses.chance
    return chance(expr.event) in (chance(term.event), chance(ev.Not(term.event)))


def _population(problem: Problem, expr: Expr) -> tuple[Proposition, ...]:
    """The conditions of the population in which the question was asked."""
    first = next(outermost(expr, Term))
    return tuple(c for c in ev.conjuncts(first.condition) if c in problem.populations)


def _independences(problem: Problem, expr: Expr) -> Iterator[list[Independent]]:
    """Of the names asked about that no fact ties together, plainly or given a common cause."""
    within = _population(problem, expr)
    ties = [fact.mentions for fact in problem.facts if not isinstance(fact, Independent)]
    stated = [part for fact in problem.facts for part in outermost(fact, Conditional)]
    causes = {name for part in stated for given in part.given for name in given.mentions}
    causes -= {name for condition in within for name in condition.mentions}
    for given in dict.fromkeys([frozenset[str](), frozenset(causes)]):
        asked = expr.mentions.difference(given, *[condition.mentions for condition in within])
        if len(asked) > 1 and len(given) < 3 and all(len(asked & tie) < 2 for tie in ties):
            nodes = {n: as_facts.name_node(problem.engine.scope, n) for n in problem.ranges}
            sides = [
                (node, ev.Not(node)) if isinstance(node, ev.Event) else (node,)
                for name, node in nodes.items()
                if name in given
            ]
            blocks = tuple(node for name, node in nodes.items() if name in asked)
            cases = itertools.product(*sides)
            wanted = [Independent(blocks, given=conditions(*within, *case)) for case in cases]
            if new := [statement for statement in wanted if statement not in problem.facts]:
                yield new


def _candidates(problem: Problem, expr: Expr) -> Iterator[Term]:
    """What a textbook would state, most natural first."""
    within = _population(problem, expr)
    stated = [part for fact in problem.facts for part in outermost(fact, Conditional)]
    asked = list(outermost(expr, Term))

    def own(node: Conditional) -> list[Proposition]:
        return [c for c in ev.conjuncts(node.condition) if c not in within]

    def names(nodes: Sequence[Node]) -> list[str]:
        return [name for name in problem.ranges if any(name in node.mentions for node in nodes)]

    def cases(among: Sequence[str]) -> list[Proposition]:
        nodes = [as_facts.name_node(problem.engine.scope, name) for name in among]
        values = [
            problem.ranges[n][:: -1 if isinstance(x, ev.Event) else 1]
            for n, x in zip(among, nodes, strict=True)
        ]
        listed = itertools.islice(itertools.product(*values), _MOST_CANDIDATES)
        is_finite = among and all(map(problem.engine.values, among))
        return [ev.all_of(*map(takes, nodes, case)) for case in listed] if is_finite else []

    defined = phrasing.cases(problem.engine.world)
    partitions: list[Sequence[Any]] = [p.events for p in stated if isinstance(p, Partition)]
    partitions += [[w for w in defined if defined[w].left == c.left] for c in defined.values()]
    splits = [condition for part in stated for condition in own(part)]
    effects = names([p.event for p in stated if isinstance(p, Probability) and own(p)])
    yield from (probability(c, *within) for c in splits if c.mentions.isdisjoint(effects))
    for part in stated:
        if isinstance(part, Probability) and own(part):
            at = point(condition := ev.all_of(*own(part)))
            blocks = [events for events in partitions if condition in events]
            others = next(iter(blocks), None) or cases(list(at or ())) or [ev.complement(condition)]
            yield from (probability(part.event, *within, other) for other in others)
    for name in names([*asked, *[g for part in stated for g in part.given_variables]]):
        yield from (probability(case, *within) for case in cases([name])[:-1])
    events = [term.event for term in asked if isinstance(term, Probability)]
    if len(pair := names([*events, *[c for term in asked for c in own(term)]])) == 2:
        yield from (probability(case, *within) for case in cases(pair)[:-1])
    for term in asked:
        if isinstance(term, Probability) and own(term):
            for side in term.event, ev.complement(term.event):
                yield probability(ev.all_of(*own(term)), *within, side)
    for event in events:
        for name in names(stated):
            if name not in event.mentions:
                yield from (probability(event, *within, case) for case in cases([name]))
