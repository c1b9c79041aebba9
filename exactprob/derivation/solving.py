"""Finds an unknown by writing a stated fact in terms of it, and solving the equation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from exactprob import printing
from exactprob.derivation.agreement import Disagreement
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.plan import Plan, Unusable, evaluated
from exactprob.derivation.points import differ, inner_points
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.search import Costs, Goal, Route, Search
from exactprob.derivation.steps import GIVEN, SOLVING
from exactprob.derivation.writing import formula, minus, total, unsigned
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost, walk
from exactprob.model.statements import Counts, Follows, Partition
from exactprob.model.terms import Moment, Probability, Term

_MOST_EQUATIONS = 16
_MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Equation:
    """`goal` is the known side. `circular` are the routes that would only restate the fact."""

    goal: Goal
    circular: tuple[Route, ...]


@dataclass(frozen=True)
class Opened:
    """An equation with the routes that bring the unknowns into it."""

    goal: Goal
    routes: dict[Goal, Route]
    closed: dict[Goal, None]
    cost: float


@rule("probabilities add up to 1", on=ex.Number, basis="cross-checked")
def totals(one: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """Sums of probabilities that are 1, where the facts do not give them as plain numbers."""
    for statement, among in known.stated:
        if isinstance(statement, Partition) and not statement.given_variables:
            terms = (Probability(event, given=statement.given) for event in statement.events)
            yield Rewrite(known.placed(total(terms), among))
        elif isinstance(statement, Follows | Counts) and statement.parameters & known.fixed.keys():
            for table in known.tables(frozenset()):
                if table.statement is statement and not table.counted:
                    weights = [entry.weight for entry in table.entries if entry.weight != ex.ZERO]
                    yield Rewrite(total(weights))
    unknown = [left for left, right in known.equalities if right.mentions or right.parameters]
    for term in (left for left in unknown if isinstance(left, Probability)):
        cells = known.cells(known.nodes(term.event.mentions), known.inside(term)) or []
        if len(cells) > 1:
            terms = (known.moved(term, known.population(term), event=cell) for cell in cells)
            yield Rewrite(total(terms))


@rule("the two are stated to be equal", on=ex.Number, basis="cited")
def balances(zero: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """P(X = 1) - P(X = 2) is 0, where their being equal is what fixes a parameter."""
    for left, right in known.equalities if known.fixed and zero == ex.ZERO else ():
        if (
            left.mentions
            and right.mentions
            and not any(t.given_variables for t in outermost(left, Term))
        ):
            yield Rewrite(minus(left, right))


class Solver:
    """`more` are further ways to write 1."""

    def __init__(self, search: Search, root: Goal, more: Iterable[Rewrite]) -> None:
        self.search, self.root, self.known = search, root, search.known
        self.equations: list[Equation] = []
        known = self.known
        linked = known.assumptions.about(known.names(root.term))
        names = known.names(root.term, *[premise.statement for premise in linked])
        stated = [
            (left, right)
            for left, right in known.equalities
            if not right.mentions
            and not isinstance(left, ex.Parameter)
            and (known.names(left) & names or known.fixed)
        ]
        for rewrite in dict.fromkeys([*more, *totals(ex.ONE, known)]):
            self._add(ex.ONE, rewrite)
        for rewrite in balances(ex.ZERO, known):
            self._add(ex.ZERO, rewrite)
        for left, right in stated[:_MOST_EQUATIONS]:
            self._add(right, Rewrite(left, rule=GIVEN, cost=0))

    def _add(self, side: Expr, rewrite: Rewrite) -> None:
        search, goal = self.search, Goal(side, is_expanded=True)
        route = search.offer(goal, rewrite)
        stated = route.needs.get(rewrite.after) if route and rewrite.rule == GIVEN else None
        circular = tuple(r for r in stated.routes if r.result == side) if stated else ()
        if stated:
            search.expand(stated)
            search.reach(stated.routes, 0.5)
        search.want(goal, 0.5)
        self.equations.append(Equation(goal, circular))

    def solve(self) -> bool:
        """Add a route to one more unknown, if there is one."""
        search = self.search
        unsolved = [g for g in search.goals.values() if g not in search.costs]
        unsolved.sort(key=lambda goal: goal.distance)
        parameters = [goal for goal in unsolved if isinstance(goal.term, ex.Parameter)]
        bases = [(each, search.without(each.circular)) for each in self.equations]
        options = []
        for goal in parameters or unsolved[:_MOST_CANDIDATES]:
            rest = search.costs.assuming([goal]).get(self.root, 100)
            rest += sum(isinstance(part, ev.Not) for part in walk(goal.term)) * (goal != self.root)
            options += [(rest + o.cost, goal, o) for o in self._opened(bases, [goal])]
        for _, goal, opened in sorted(options, key=lambda option: option[0])[:_MOST_CANDIDATES]:
            if self._solved([goal], [opened]):
                return True
        together = parameters or [goal for goal in unsolved if _is_basic(goal.term)]
        return len(together) > 1 and self._solved(together, list(self._opened(bases, together)))

    def _opened(self, bases: list[tuple[Equation, Costs]], goals: list[Goal]) -> Iterator[Opened]:
        for equation, base in bases:
            own = equation.goal.term.parameters
            side = any(isinstance(g.term, ex.Parameter) and g.term.name in own for g in goals)
            costs = base.assuming(goals) if side or equation.goal not in base else {}
            if isinstance(costs, Costs) and equation.goal in costs:
                opened = Opened(equation.goal, {}, {}, costs[equation.goal])
                pending = [equation.goal]
                while pending:
                    goal = pending.pop()
                    if goal in base and goal is not equation.goal:
                        opened.closed[goal] = None
                    elif goal not in goals and goal not in opened.routes:
                        opened.routes[goal] = min(goal.routes, key=costs.of)
                        pending += reversed(list(opened.routes[goal].needs.values()))
                yield opened

    def _solved(self, goals: list[Goal], equations: list[Opened]) -> bool:
        symbols = {goal: sympy.Dummy() for goal in goals}
        try:
            sides = [(each, *self._sides(each, symbols)) for each in equations]
        except (Unusable, ExactProbError):
            return False
        found = False
        for goal, symbol in symbols.items():
            linked = _linked(sides, symbol, set(symbols.values()))
            if not found and (after := self._solution(goal, symbol, linked, symbols)) is not None:
                used = [each for each, _, _ in linked]
                needs = {g.term: g for each in used for g in each.closed}
                cost = 1 + sum(route.cost for each in used for route in each.routes.values())
                how = Rewrite(after, rule=SOLVING, because=self._inequalities(goal))
                shown = tuple((each.goal, each.routes) for each in used)
                self.search.add(Route(goal, how, needs, cost, shown))
                found = len(goals) == 1
        return any(goal in self.search.costs for goal in goals)

    def _inequalities(self, goal: Goal) -> tuple[Proposition, ...]:
        """The facts that choose among several roots."""
        stated = (s for s in self.known.statements if isinstance(s, ev.Compare))
        return tuple(s for s in stated if s.relation != "=" and goal.term in s.children)

    def _sides(
        self, equation: Opened, symbols: dict[Goal, sympy.Symbol]
    ) -> tuple[sympy.Expr, sympy.Expr]:
        parameters = self.known.parameters
        plan = Plan(self.search.costs, parameters)
        values = {**{goal: plan.value(goal) for goal in equation.closed}, **symbols}

        def value(goal: Goal) -> sympy.Expr:
            if goal not in values:
                route = equation.routes[goal]
                needs = {term: value(need) for term, need in route.needs.items()}
                if route.rewrite and any(needs[term] == 0 for term in route.rewrite.provided):
                    raise Unusable(route)
                values[goal] = evaluated(route.result, needs, parameters)
            return values[goal]

        own = {goal.term: symbol for goal, symbol in symbols.items()}
        return evaluated(equation.goal.term, own, parameters), value(equation.goal)

    def _require_root(
        self, goal: Goal, differences: list[sympy.Expr], symbols: dict[Goal, sympy.Symbol]
    ) -> None:
        """The unknowns' values come from inference, so it is here that the two can disagree."""
        engine = self.known.engine
        try:
            answers = {g: engine.answer(g.term, self.known.among) for g in symbols}
        except ExactProbError:
            return
        values = {symbols[g]: answer.value for g, answer in answers.items()}
        region = engine.parameters.also(*[c for a in answers.values() for c in a.conditions])
        for gap in (difference.xreplace(values) for difference in differences):
            if gap != 0 and any(differ(gap, sympy.S.Zero, p) for p in inner_points(region, gap)):
                raise Disagreement(goal.term, answers[goal].value)

    def _solution(
        self, goal: Goal, x: sympy.Symbol, linked: list[Any], symbols: dict[Goal, sympy.Symbol]
    ) -> Expr | None:
        """The unknown's value, if the equations leave it finitely many and the facts choose."""
        differences = [sympy.numer(sympy.together(left - right)) for _, left, right in linked]
        differences = [d for d in map(sympy.expand, differences) if d != 0]
        present = [s for s in symbols.values() if any(d.has(s) for d in differences)]
        if x not in present:
            return None
        slopes = sympy.Matrix(differences).jacobian(present)
        others = [at for at, symbol in enumerate(present) if symbol != x]
        if len(present) > 1 and slopes.rank() == slopes[:, others].rank():
            return None
        try:
            value = self.known.inferred(goal.term)
        except ExactProbError:
            return None
        self._require_root(goal, differences, {g: s for g, s in symbols.items() if s in present})
        decimal = self.known.uses_decimals
        if len(linked) == 1 and linked[0][1].is_Rational and value.is_Rational:
            line = linked[0][2].as_poly(x)
            if line is not None and line.degree() == 1 and line.domain.is_Numerical:
                slope, shift = (formula(c, decimal) for c in line.all_coeffs())
                return _rearranged(linked[0][0].goal.term, slope, shift) or formula(value, decimal)
        return formula(value, decimal)


def _rearranged(side: Expr, slope: Any, shift: Any) -> Expr | None:
    """x, where side = slope x + shift."""
    if not (isinstance(slope, ex.Number) and isinstance(shift, ex.Number)) or shift.value < 0:
        return None
    if any("/" in printing.text(each) for each in (side, slope, shift)):
        return None
    above = minus(side, shift) if shift.value else side
    if slope.value < 0:
        above, slope = minus(shift, side), unsigned(slope)
    return above if slope == ex.ONE else ex.divide(above, slope)


def _linked(sides: list[Any], symbol: sympy.Symbol, symbols: set[sympy.Symbol]) -> list[Any]:
    """The equations that have `symbol`, or an unknown of such an equation, and so on."""
    reached = {symbol}
    for _ in sides:
        for _, left, right in sides:
            own = (left - right).free_symbols & symbols
            reached |= own if own & reached else set()
    return [each for each in sides if (each[1] - each[2]).free_symbols & reached]


def _is_basic(term: Expr) -> bool:
    """Whether it is a term that no rule takes apart."""
    if isinstance(term, Probability):
        return isinstance(term.event, ev.Event) and not term.given
    plain = isinstance(term, Moment) and all(isinstance(x, ex.Variable) for x in term.arguments)
    return plain and vars(term)["kind"] in ("E", "Var", "Cov")
