"""Explores the ways to rewrite a term, nearest first, and keeps the cost of the cheapest route."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy.polys.polyerrors import BasePolynomialError

from exactprob.algebra import deadline
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Origin, Rewrite, Rule, rule
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.steps import EACH_VALUE, GIVEN
from exactprob.derivation.writing import replaced, unknowns
from exactprob.errors import ExactProbError
from exactprob.model.expressions import Apply, Parameter
from exactprob.model.node import Expr, Node, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term

GIVING_UP = (ExactProbError, NotImplementedError, BasePolynomialError)
"""How we and SymPy say that something cannot be evaluated or compared. Only that route is lost."""
_LEAST_COST = 0.01
_PATIENCE = 12
"""The routes looked at for a better way, for each line of the best one so far."""
_GUESS = 1.0
"""What a term not yet derived is taken to cost, in choosing which to look at next."""

Directed = Mapping[Hashable, tuple[Expr, list[Rewrite]]]
"""By its key, each term that has to take the route that was asked for, with the ways it can."""


@dataclass(eq=False)
class Goal:
    """An expression to be derived, its routes, and the routes of others that need it."""

    term: Expr
    distance: float = math.inf
    is_expanded: bool = False
    routes: list[Route] = field(default_factory=list)
    needed_by: list[Route] = field(default_factory=list)


@dataclass(eq=False)
class Route:
    """`rewrite` is None where the goal is just arithmetic of what it needs.

    `equations` are worked first, each along its own routes, with the unknown left standing.
    """

    goal: Goal
    rewrite: Rewrite | None
    needs: Mapping[Expr, Goal]
    cost: float
    equations: tuple[tuple[Goal, Mapping[Goal, Route]], ...] = ()

    @property
    def result(self) -> Expr:
        return self.rewrite.result if self.rewrite else self.goal.term

    @property
    def source(self) -> Origin | None:
        return self.rewrite.source if self.rewrite else None

    @property
    def is_given(self) -> bool:
        return self.rewrite is not None and self.rewrite.rule == GIVEN and self.rewrite.inline


class Costs(dict[Goal, float]):
    """The cost of each goal that can be derived without the `banned` routes."""

    def __init__(self, banned: Collection[Route] = ()) -> None:
        self.banned = set(banned)

    def of(self, route: Route) -> float:
        if route in self.banned:
            return math.inf
        return route.cost + sum([self.get(goal, math.inf) for goal in route.needs.values()])

    def lower(self, offers: Iterable[tuple[Goal, float]]) -> None:
        order = itertools.count()
        pending = [(cost, next(order), goal) for goal, cost in offers if cost < math.inf]
        heapq.heapify(pending)
        while pending:
            cost, _, goal = heapq.heappop(pending)
            if cost < self.get(goal, math.inf):
                self[goal] = cost
                for route in goal.needed_by:
                    if (through := self.of(route)) < self.get(route.goal, math.inf):
                        heapq.heappush(pending, (through, next(order), route.goal))

    def assuming(self, goals: Iterable[Goal]) -> Costs:
        costs = Costs(self.banned)
        costs.update(self)
        costs.lower((goal, 0) for goal in goals)
        return costs


class Search:
    """A term that is in `directed` is rewritten only in the ways that are listed there."""

    def __init__(
        self, known: Knowledge, rules: Iterable[Rule], directed: Directed | None = None
    ) -> None:
        self.known, self.rules = known, tuple(each for each in rules if not each.by)
        self.directed = dict(directed or {})
        self.goals: dict[Hashable, Goal] = {}
        self.costs = Costs()
        self.effort = 0
        self._spellings: dict[Expr, Goal | None] = {}
        self._leaves: list[Route] = []
        self._queue: list[tuple[float, int, Goal]] = []
        self._order = itertools.count()

    def goal(self, term: Expr) -> Goal | None:
        """The goal that every spelling of `term` shares; None if its condition is impossible."""
        if term in self._spellings:
            return self._spellings[term]
        if isinstance(term, Term) and self.known.inside(term) == EMPTY:
            return self._spellings.setdefault(term, None)
        key = self.known.key(term)
        if key not in self.goals and key in self.directed:
            spelt, rewrites = self.directed[key]
            self.goals[key] = goal = Goal(spelt, is_expanded=True)
            for rewrite in rewrites:
                self.offer(goal, rewrite)
        elif key not in self.goals:
            self.goals[key] = goal = Goal(self.known.given.get(key, term))
            self._apply(self.rules[:1], goal)
        self._spellings[term] = self.goals[key]
        return self.goals[key]

    def asked(self, expr: Expr) -> Goal:
        """The goal of an expression just as it is spelt."""
        parts = list(dict.fromkeys(unknowns(expr, self.known.fixed)))
        if parts != [expr]:
            goal = Goal(expr, is_expanded=True)
            self.add(Route(goal, None, {part: self.asked(part) for part in parts}, _LEAST_COST))
            self._apply([each for each in self.rules if each.is_causal], goal)
            return goal
        shared = self.goal(expr)
        if shared and shared.term == expr:
            return shared
        goal = Goal(expr, is_expanded=True)
        if shared:
            self.offer(goal, replace(next(_respelling(expr, self.known)), after=shared.term))
        return goal

    def offer(self, goal: Goal, rewrite: Rewrite) -> Route | None:
        self.effort += 1
        if route := self.route(goal, rewrite):
            self.add(route)
        return route

    def route(self, goal: Goal, rewrite: Rewrite) -> Route | None:
        """The route of a rewrite, with its terms spelt as their goals are."""
        fixed, refused = self.known.fixed, self.known.refused
        if refused and any(line.rule in refused for line in rewrite.lines):
            return None
        rewrite = self._without_bars(rewrite)
        terms = [*unknowns(rewrite.result, fixed), *rewrite.provided, *rewrite.uses]
        found = {term: self.goal(term) for term in terms}
        needs = {term: each for term, each in found.items() if each and each is not goal}
        if len(needs) < len(found):
            return None
        if spelt := {term: each.term for term, each in needs.items() if each.term != term}:
            rewrite = _respelt(rewrite, spelt)
        needs = {each.term: each for each in needs.values()}
        return Route(goal, rewrite, needs, max(rewrite.cost, _LEAST_COST))

    def _without_bars(self, rewrite: Rewrite) -> Rewrite:
        """|s| is written s where that is positive."""
        found, is_sure = sizes(rewrite.after).items(), self.known.parameters.readily_implies
        if plain := {bars: s for bars, s in found if is_sure(to_sympy(s) > 0)}:
            rewrite = replace(rewrite, after=substitute(rewrite.after, plain))
        return replace(rewrite, then=self._without_bars(rewrite.then)) if rewrite.then else rewrite

    def add(self, route: Route) -> None:
        route.goal.routes.append(route)
        for goal in route.needs.values():
            goal.needed_by.append(route)
        if not route.needs:
            self._leaves.append(route)
        if (cost := self.costs.of(route)) < self.costs.get(route.goal, math.inf):
            self.costs.lower([(route.goal, cost)])

    def without(self, banned: Collection[Route]) -> Costs:
        costs = Costs([*self.costs.banned, *banned])
        costs.lower((route.goal, costs.of(route)) for route in self._leaves)
        return costs

    def want(self, goal: Goal, distance: float) -> None:
        if distance < goal.distance:
            goal.distance = distance
            heapq.heappush(self._queue, (distance, next(self._order), goal))

    def explore(self, root: Goal, effort: int) -> None:
        """Look at goals until `effort` routes are known, or well past the first way to `root`."""
        while self._queue and self.effort < effort:
            deadline.check()
            if root in self.costs:
                further = self.effort // 3 + int(_PATIENCE * self.costs[root])
                effort = min(effort, self.effort + further)
                if self._queue[0][0] >= self.costs[root]:
                    return
            distance, _, goal = heapq.heappop(self._queue)
            if distance > goal.distance:
                continue
            if self.costs.get(goal, math.inf) > 2 * _LEAST_COST:
                self.expand(goal)
            self.reach(goal.routes, distance)

    def expand(self, goal: Goal) -> None:
        if not goal.is_expanded:
            goal.is_expanded = True
            self._apply(self.rules[1:], goal)

    def release(self, key: Hashable) -> None:
        """Let a directed term be rewritten in any way."""
        del self.directed[key]
        if goal := self.goals.get(key):
            self._apply(self.rules, goal)
            self.reach(goal.routes, goal.distance)

    def reach(self, routes: Iterable[Route], distance: float) -> None:
        for route in routes:
            guesses = {each: self.costs.get(each, _GUESS) for each in route.needs.values()}
            whole = distance + route.cost + sum(guesses.values())
            for each, guess in guesses.items():
                self.want(each, whole - guess)

    def _apply(self, rules: Iterable[Rule], goal: Goal) -> None:
        for rewrite in offers(rules, goal.term, self.known):
            with suppress(*GIVING_UP):
                self.offer(goal, rewrite)


def offers(rules: Iterable[Rule], term: Expr, known: Knowledge) -> Iterator[Rewrite]:
    if isinstance(term, Term) and term.given_variables:
        rules = [each for each in rules if each.by or each.name in (GIVEN, EACH_VALUE)]
    for each in rules:
        with suppress(*GIVING_UP):
            yield from each(term, known)
    deadline.check()


@rule("symmetry", on=Expr, basis="cross-checked", is_causal=None)
def _respelling(term: Expr, known: Knowledge) -> Iterator[Rewrite]:
    name = "the same event" if isinstance(term, Probability) else ""
    yield Rewrite(term, rule=name, cost=0, inline=True)


def sizes(line: Expr) -> dict[Node, Expr]:
    """Each |s| in it, where s is a parameter, and that s."""
    return {
        part: part.arguments[0]
        for part in (walk(line) if line.parameters and not isinstance(line, Term) else ())
        if isinstance(part, Apply) and part.function == "abs"
        if isinstance(part.arguments[0], Parameter)
    }


def _respelt(rewrite: Rewrite, spelt: Mapping[Expr, Expr]) -> Rewrite:
    return replace(
        rewrite,
        after=replaced(rewrite.after, spelt),
        provided=tuple(spelt.get(term, term) for term in rewrite.provided),
        uses=tuple(spelt.get(term, term) for term in rewrite.uses),
        then=rewrite.then and _respelt(rewrite.then, spelt),
    )
