"""Sets a plan out as calculations: the formula, then the numbers, then the arithmetic."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

import sympy

from exactprob import printing
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.neatness import in_decimals, length, neat
from exactprob.derivation.plan import Plan, evaluated
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.search import Goal, Route
from exactprob.derivation.simplifying import final_form
from exactprob.derivation.steps import (
    ARITHMETIC,
    COMPLEMENT,
    DIFFERENTIATING,
    GIVEN,
    REGROUPING,
    SOLVING,
    Calculation,
    Change,
    Step,
)
from exactprob.derivation.writing import formula, has_decimals, replaced, unknowns
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Term

_LONGEST_CARRIED = 25
"""The characters in a number that is carried into later lines in place of its formula."""
_ROUND = 10_000
"""Among decimals, a result of fractions alone is a decimal if this makes it whole."""
_LONGEST_INLINE, _MOST_REASONS = 5, 3
_UNFAMILIAR = ("lowergamma", "uppergamma")
"""A sum says more to a reader than its closed form in these."""


class Layout:
    def __init__(self, plan: Plan, known: Knowledge) -> None:
        self.plan, self.known = plan, known
        self.calculations: list[Calculation] = []
        self._results: dict[Goal, Expr] = {}
        self._shown: set[Any] = set()
        routes = plan.routes.values()
        self._uses = Counter(goal for route in routes for goal in route.needs.values())
        opened = [r for route in routes for _, each in route.equations for r in each.values()]
        stated = [r.result for r in (*routes, *opened) if r.rewrite and r.rewrite.rule != SOLVING]
        self.decimal = has_decimals([*stated, *[g.term for r in routes for g, _ in r.equations]])

    def answer(self, root: Goal, value: sympy.Expr) -> None:
        steps = self._chain(root, self.plan.routes)
        last = steps[-1].after if steps else root.term
        if not (steps and steps[-1].rule == REGROUPING and last.parameters):
            steps += self._arithmetic(last, value, is_answer=True)
        self.calculations.append(tuple(steps) or (Step(ARITHMETIC, last, last),))

    def _result(self, goal: Goal) -> Expr:
        """What stands for a goal in later lines, once it has had its own."""
        route = self.plan.routes[goal]
        if route.is_given:
            return route.result
        if given := self._opposite(route):
            return replaced(route.result, {given.goal.term: given.result}, keep_sums=True)
        if goal not in self._results:
            steps = self._chain(goal, self.plan.routes)
            steps += self._arithmetic(steps[-1].after, self.plan.values[goal], is_answer=False)
            self.calculations.append(tuple(steps))
            self._results[goal] = steps[-1].after
        return self._results[goal]

    def _opposite(self, route: Route) -> Route | None:
        """For a complement that needs no line of its own, the route of the stated probability."""
        if not (route.rewrite and route.rewrite.rule == COMPLEMENT and len(route.needs) == 1):
            return None
        given = self.plan.routes.get(next(iter(route.needs.values())))
        is_plain = given and given.is_given and not given.needs and _is_easy(given.result)
        event = getattr(route.goal.term, "event", None)
        if not (given and is_plain and event) or isinstance(event, ev.Or | ev.And):
            return None
        is_evident = self.known.opposite(event) == getattr(given.goal.term, "event", None)
        return given if is_evident or len(event.mentions) == 1 else None

    def _chain(self, goal: Goal, routes: Mapping[Goal, Route]) -> list[Step]:
        """From the goal to numbers. Of an equation's `routes`, all are taken within the line."""
        steps: list[Step] = []
        goals: dict[Expr, Goal] = {}
        is_open = routes is not self.plan.routes
        line = goal.term
        pending = [routes[goal]]
        while pending:
            for each in pending:
                self._prepare(each)
                goals.update(each.needs)
            steps += _steps(line, pending)
            line = steps[-1].after if steps else line
            present = [goals[t] for t in dict.fromkeys(self._unknowns(line)) if t in goals]
            within = [routes[g] for g in present if g in routes and not routes[g].is_given]
            within = within if is_open else self._inline(within, present, line)
            pending = [r for r in within if _name(r) == _name(within[0])]
        while changes := self._numbers(line, goals, routes):
            is_plain = not line.mentions and not any(outermost(line, ex.Binder))
            if is_plain and sum(1 for _ in self._unknowns(line)) > len(changes):
                steps += self._collected(line)
                line = steps[-1].after if steps else line
            after = replaced(line, {old: new for old, new, _ in changes}, keep_sums=True)
            steps.append(Step(GIVEN, line, after, tuple(changes)))
            line = steps[-1].after
        if any(outermost(line, ex.Binder)):
            from exactprob.derivation.laws.evaluating import evaluation

            steps += takewhile(_is_familiar, evaluation(line, self.known))
        return list(self._each_said_once(_with_the_law_first(_merged(steps))))

    def _each_said_once(self, steps: list[Step]) -> Iterable[Step]:
        """A remark that states formulas is not made twice."""
        said = {(step.remark, step.because) for above in self.calculations for step in above}
        for step in steps:
            is_repeat = "{}" in step.remark and (step.remark, step.because) in said
            said.add((step.remark, step.because))
            yield replace(step, remark="", because=()) if is_repeat else step

    def _unknowns(self, line: Expr) -> Iterable[Expr]:
        return unknowns(line, self.known.fixed)

    def _inline(self, routes: list[Route], present: list[Goal], line: Expr) -> list[Route]:
        """Those that are taken within the line. Terms with one rule are all treated alike."""
        shared = {
            _name(route)
            for route in routes
            if (self._uses[route.goal] > 1 or route.goal in self._results)
            and not (route.rewrite and route.rewrite.inline and route.result in route.needs)
        }
        kinds = {(_name(route), route.rewrite and route.rewrite.inline) for route in routes}
        alike = 1 < len(routes) == len(present) and len(kinds) == 1 and not shared
        is_question = line == list(self.plan.routes)[-1].term

        def fits(route: Route, how: Rewrite) -> bool:
            if line == route.goal.term:
                return how.rule != SOLVING
            if len(present) == 1 and isinstance(line, ex.Add):
                return how.inline
            if how.then or not how.inline or (isinstance(how.after, ex.Add) and route.needs):
                return False
            is_alone = len(present) == 1 and length(how.after) <= _LONGEST_INLINE
            is_quoted = isinstance(route.goal.term, Moment) and how.after != ex.ZERO and how.because
            is_number = isinstance(how.after, ex.Number) and not is_quoted
            return alike or is_alone or bool(route.needs) or is_number

        if is_question and (opposites := [r for r in routes if self._opposite(r)]):
            return opposites
        taken = [r for r in routes if _name(r) not in shared and r.rewrite and fits(r, r.rewrite)]
        if len(taken) == len(present) and len(set(map(_name, taken))) == 1:
            return taken
        # A line is not written again only to put in some of its numbers.
        opening = {_name(r) for r in taken if r.needs}
        return [r for r in taken if _name(r) in opening or r.result == ex.ZERO]

    def _numbers(
        self, line: Expr, goals: dict[Expr, Goal], routes: Mapping[Goal, Route]
    ) -> list[Change]:
        changes = []
        for term in dict.fromkeys(self._unknowns(line)):
            goal = goals.get(term)
            route = (routes.get(goal) or self.plan.routes.get(goal)) if goal else None
            if goal and route and not (goal in self._shown and routes is not self.plan.routes):
                value = route.result if route.is_given else self._result(goal)
                value = value if line == term else in_decimals(value)
                read = route if route.is_given else self._opposite(route)
                changes.append(Change(term, value, read.source if read else None))
                goals.update(route.needs if route.is_given else {})
        return changes

    def _prepare(self, route: Route) -> None:
        """Write the calculations that a route draws on without their terms being in its line."""
        for need in filter(None, map(self.plan.routes.get, route.needs.values())):
            equations = need.rewrite.equations if need.rewrite else ()
            if any(how.rule in DIFFERENTIATING for _, how in equations):
                self._prepare(need)  # An mgf's derivatives come together, and then their values.
        for term in route.rewrite.uses if route.rewrite else ():
            self._result(route.needs[term])
        for start, how in route.rewrite.equations if route.rewrite else ():
            self._equation(tuple(_lines(start, replace(how, source=route.source))))
        for goal, routes in route.equations:
            closed = set(route.needs.values())
            unknown = {g for r in routes.values() for g in r.needs.values()} - closed - set(routes)
            self._shown |= unknown
            steps = self._chain(goal, routes)
            self._shown -= unknown
            self._equation((*steps, *self._collected(steps[-1].after)))

    def _equation(self, steps: Calculation) -> None:
        if _sides(steps) not in map(_sides, self.calculations):
            self.calculations.append(steps)

    def _collected(self, line: Expr) -> list[Step]:
        """The side of an equation with like terms gathered."""
        terms = dict.fromkeys(self._unknowns(line))
        symbols = {term: sympy.Symbol(f"~{i:03}") for i, term in enumerate(terms)}
        value = sympy.expand(evaluated(line, symbols, self.known.parameters))
        back: dict[Any, Expr] = {ex.Parameter(s.name): term for term, s in symbols.items()}
        after = rewrite(formula(value, self.decimal), back.get)
        return [Step(ARITHMETIC, line, after)] if length(after) < length(line) else []

    def _arithmetic(self, line: Expr, value: sympy.Expr, is_answer: bool) -> list[Step]:
        if value.is_Rational:
            after: Expr | None
            is_round = (value * _ROUND).is_Integer
            after = formula(value, has_decimals([line]) or (self.decimal and is_round))
            if isinstance(line, ex.Number):
                reduces = "/" in (line.written or "") and line.written != printing.text(value)
                return [Step(ARITHMETIC, line, after)] if reduces else []
            short = is_short(after) or length(after) <= length(line)
            return [Step(ARITHMETIC, line, after)] if short or is_answer else []
        after = final_form(line, value, self.decimal)
        return [Step(ARITHMETIC, line, rewrite(after, self._larger_first))] if after else []

    def _larger_first(self, node: Node) -> Node | None:
        """(a - b)^2 is (b - a)^2, where a < b."""
        match node:
            case ex.Pow(ex.Add((ex.Parameter() as a, ex.Neg(ex.Parameter() as b))), ex.Number(2)):
                if self.known.parameters.readily_implies(to_sympy(a) <= to_sympy(b)):
                    return ex.Pow(ex.subtract(b, a), node.exponent)
        return None

    def formula(self, goal: Goal, is_root: bool = True) -> Expr:
        """The goal in the terms that the facts give outright."""
        route = self.plan.routes[goal]
        terms = [t for t in self._unknowns(route.result) if not isinstance(t, ex.Parameter)]
        if not terms:
            how = route.rewrite
            return how.after if how and is_root and not route.is_given else goal.term
        whole = is_root and terms == [route.result]
        return replaced(route.result, {t: self.formula(route.needs[t], whole) for t in set(terms)})


def _is_familiar(step: Step) -> bool:
    is_strange = any(getattr(part, "function", "") in _UNFAMILIAR for part in walk(step.after))
    return not (is_strange and any(outermost(step.before, ex.Sum)))


def _sides(steps: Calculation) -> list[Expr]:
    return [steps[0].before, *[step.after for step in steps]]


def _merged(steps: list[Step]) -> list[Step]:
    """One rule that takes a term to another, and that to a third, needs only one line."""
    kept: list[Step] = []
    for step in steps:
        if step.rule == ARITHMETIC and repr(step.before) == repr(step.after):
            continue
        last = kept[-1] if kept else None
        is_same = last and last.rule == step.rule != GIVEN and "{}" not in last.remark + step.remark
        if (
            last
            and is_same
            and all(isinstance(e, Term) for e in (last.before, last.after, step.after))
        ):
            because = tuple(dict.fromkeys([*kept.pop().because, *step.because]))
            step = Step(step.rule, last.before, step.after, last.changes + step.changes, because)
        kept.append(step)
    return kept


def _with_the_law_first(steps: list[Step]) -> list[Step]:
    """A law that was not stated opens the calculation, where there is room to say why it holds."""
    match steps:
        case [Step(because=(), remark="") as first, Step(because=(Follows(),)) as second, *rest]:
            if second.remark and first.rule in (COMPLEMENT, "the same event", "adding the cases"):
                opening = replace(first, because=second.because, remark=second.remark)
                return [opening, replace(second, remark=""), *rest]
    return steps


def _name(route: Route) -> Any:
    """Routes with the same name are taken in one step."""
    how = route.rewrite
    return route if how is None or how.then else how.rule


def is_short(result: Expr) -> bool:
    """Whether it is worth carrying into later lines."""
    return not isinstance(result, ex.Number) or length(result) <= _LONGEST_CARRIED


def _is_easy(given: Expr) -> bool:
    """Whether 1 less it can be seen at a glance."""
    return "/" not in printing.text(given, style=printing.Style()) or length(given) <= 5


def _lines(start: Expr, how: Rewrite) -> Iterable[Step]:
    for line in how.lines:
        after = line.after if line.rule == GIVEN else neat(line.after)
        change = Change(start, after, how.source)
        yield Step(line.rule, start, after, (change,), line.because, line.remark)
        start = after


def _steps(line: Expr, routes: list[Route]) -> list[Step]:
    """The steps that take all these routes, which have one rule, inside `line`."""
    hows = {route.goal.term: route.rewrite for route in routes if route.rewrite}
    if not hows:
        return []
    if line in hows:
        return list(_lines(line, hows[line]))
    steps: list[Step] = []
    for parts in zip(*[_lines(term, how) for term, how in hows.items()], strict=True):
        after = replaced(line, {term: part.after for term, part in zip(hows, parts, strict=True)})
        changes = tuple(change for part in parts for change in part.changes)
        because = tuple(dict.fromkeys(reason for part in parts for reason in part.because))
        because = because if len(because) <= _MOST_REASONS else ()
        before = steps[-1].after if steps else line
        remark = parts[0].remark
        if "{}" in remark:
            remark, because = ("", ()) if parts[1:] else (remark, parts[0].because)
        steps.append(Step(parts[0].rule, before, after, changes, because, remark))
    return steps
