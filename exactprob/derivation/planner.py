"""Finds the working that a teacher would write for a question that has an answer."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.derivation import resorts, rules
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import integrating, mixing, routes
from exactprob.derivation.layout import Layout, is_short
from exactprob.derivation.plan import Plan, Unusable
from exactprob.derivation.rule import Rewrite, Rule
from exactprob.derivation.search import GIVING_UP, Goal, Route, Search
from exactprob.derivation.solving import Solver
from exactprob.derivation.steps import COMPUTED, Step, Working
from exactprob.derivation.writing import formula, has_decimals
from exactprob.errors import ExactProbError
from exactprob.inference.engine import Engine
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Answer, Conditions
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Network
from exactprob.model.terms import Among, Probability, Term

_EFFORTS = (150, 450, 1_200)
"""How many routes are looked at before each attempt to solve for an unknown."""
_MOST_RETRIES = 30
_LOW_DEGREE = 12
_COUNTING = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.Piecewise)
_RESORT = "last resort"


def _rules(known: Knowledge) -> tuple[Rule, ...]:
    """Those for sequences are loaded only where there is one."""
    found = (*rules.RULES, *routes.RULES, *mixing.RULES, *integrating.RULES)
    if all(declaration.kind != "sequence" for declaration in known.scope.names.values()):
        return found
    from exactprob.derivation.sequences.rules import RULES

    return (*found, *RULES)


def work_out(
    question: Expr, engine: Engine, among: Among, earlier: Iterable[tuple[Working, Among]] = ()
) -> Working:
    """Raises whatever the question itself does: Undetermined, Undefined or Undecided."""
    results = [
        (steps[0].before, steps[-1].after, home)
        for working, home in earlier
        for steps in working.calculations
        if isinstance(steps[0].before, Term | ex.Parameter) and is_short(steps[-1].after)
    ]
    answer = engine.answer(question, among)
    with suppress(*GIVING_UP), deadline.limited():
        if working := _planned(question, answer, Knowledge(engine, among, results)):
            return working
    value = formula(answer.value, False)
    step = Step(COMPUTED, question, value, ((question, value),), remark=answer.method)
    conditions = _conditions(answer, [], [question, value], engine)
    return Working(question, answer.value, question, conditions, ((step,),))


def _planned(question: Expr, answer: Answer, known: Knowledge) -> Working | None:
    known.earlier.pop(known.key(question), None)
    known.uses_decimals |= has_decimals([question])
    plan = _plan(question, known)
    if plan is None:
        return None
    root = list(plan.routes)[-1]
    if not _agree(plan.values[root], answer, known.engine):
        return None
    layout = Layout(plan, known)
    layout.answer(root, answer.value)
    lines = [step.after for steps in layout.calculations for step in steps]
    conditions = _conditions(answer, plan.positive, [question, *lines], known.engine)
    calculations = tuple(layout.calculations)
    recalled = tuple(
        (goal.term, route.result)
        for goal, route in plan.routes.items()
        if route.is_given and known.key(goal.term) in known.earlier
    )
    in_facts = layout.formula(root)
    return Working(question, answer.value, in_facts, conditions, calculations, recalled)


def _plan(question: Expr, known: Knowledge) -> Plan | None:
    search = Search(known, _rules(known))
    root = search.asked(question)
    in_network = any(isinstance(statement, Network) for statement in known.statements)
    plan = _searched(search, root, _EFFORTS[:2] if in_network else _EFFORTS)
    if plan is None and in_network:
        narrow = Search(known, rules.NETWORK_RULES)
        plan = _searched(narrow, narrow.asked(question), _EFFORTS[:1])
    return plan or _with_resorts(search, root)


def _searched(search: Search, root: Goal, efforts: tuple[int, ...]) -> Plan | None:
    """Looks further and further, and each time in between for an unknown to solve for."""
    search.want(root, 0)
    solver = None
    for effort in efforts:
        for _ in range(_MOST_RETRIES):
            search.explore(root, effort)
            if root not in search.costs:
                break
            if plan := _carried_out(search, root):
                return plan
        solver = solver or Solver(search, root, integrating.totals(search.known))
        search.explore(root, search.effort + effort // 2)
        while root not in search.costs and solver.solve():
            search.explore(root, search.effort + effort // 2)
        if root in search.costs and (plan := _carried_out(search, root)):
            return plan
    return None


def _carried_out(
    search: Search, root: Goal, settle: Callable[[Route], Route] | None = None
) -> Plan | None:
    """The cheapest plan; if one of its routes is unusable, that route is banned instead."""
    plan = Plan(search.costs, search.known.engine.parameters, settle)
    try:
        plan.value(root)
    except Unusable as failure:
        search.costs = search.without([failure.route])
        return None
    return plan


def _with_resorts(search: Search, root: Goal) -> Plan | None:
    """Any goal may now be had from inference, at a price."""
    derived = sorted(search.costs, key=search.costs.__getitem__)
    for goal in [each for each in (root, *search.goals.values()) if each not in search.costs]:
        price = resorts.price(goal.term, search.known)
        search.add(Route(goal, Rewrite(goal.term, rule=_RESORT), {}, price))

    def settle(route: Route) -> Route:
        if route.rewrite is None or route.rewrite.rule != _RESORT:
            return route
        # Only what is cheaper than the goal is sure not to rest on it.
        cheaper = [g for g in derived if search.costs.get(g, math.inf) < search.costs[route.goal]]
        terms = [goal.term for goal in cheaper if isinstance(goal.term, Probability)]
        try:
            how = resorts.last_resort(route.goal.term, terms, search.known)
        except ExactProbError:
            deadline.check()
            raise Unusable(route) from None
        unworked = how.rule == COMPUTED and isinstance(root.term, Term)
        if unworked or (settled := search.route(route.goal, how)) is None:
            raise Unusable(route)
        return settled

    for _ in range(_MOST_RETRIES):
        if root in search.costs and (plan := _carried_out(search, root, settle)):
            return plan
    return None


def _agree(planned: sympy.Expr, answer: Answer, engine: Engine) -> bool:
    inferred = answer.value
    if planned == inferred or (planned.is_Rational and inferred.is_Rational):
        return bool(planned == inferred)
    difference = planned - inferred
    if difference.is_rational_function() and sympy.cancel(difference) == 0:
        return True
    from exactprob.algebra import calculus

    return bool(calculus.is_zero(difference, [*engine.parameters.conditions, *answer.conditions]))


def _conditions(
    answer: Answer, positive: list[Any], lines: list[Expr], engine: Engine
) -> Conditions:
    """What the facts allow of the parameters in the working, and what it needs beyond that."""
    names = frozenset[str]().union(*[line.parameters for line in lines])
    region = engine.parameters
    found = [c for c in region.conditions if {s.name for s in c.free_symbols} <= names]
    # Inference has said already where a probability made of factorials or cases can be 0.
    own = [sympy.Ne(value, 0) for value in dict.fromkeys(positive) if not value.has(*_COUNTING)]
    for condition in (*own, *answer.conditions):
        for part in _by_factors(condition, region):
            if not region.implies(part):
                found.append(part)
                region = region.also(part)
    return Parameters(found).needed


def _by_factors(condition: Any, region: Parameters) -> Iterator[Any]:
    """p^2 (1 - p) != 0 is read more easily as p > 0 and p < 1."""
    if not isinstance(condition, sympy.Ne):
        yield condition
        return
    size = condition.lhs - condition.rhs
    if len(size.free_symbols) == 1 and size.is_polynomial() and sympy.degree(size) <= _LOW_DEGREE:
        size = sympy.factor(size)
    for factor in sympy.Mul.make_args(size):
        base = factor.base if factor.is_Pow and factor.exp.is_positive else factor
        if base.free_symbols and region.implies(base >= 0):
            yield base > 0
        elif base.free_symbols:
            yield base < 0 if region.implies(base <= 0) else sympy.Ne(base, 0)
