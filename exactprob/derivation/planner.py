"""Finds the working that a teacher would write for a question that has an answer."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.derivation import agreement, conditions, resorts, rules
from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import degenerate, integrating, mixing, named_families
from exactprob.derivation.layout import Layout
from exactprob.derivation.plan import Plan, Unusable
from exactprob.derivation.rule import Rewrite, Rule
from exactprob.derivation.search import Goal, Route, Search, offers, sizes
from exactprob.derivation.solving import Solver
from exactprob.derivation.steps import COMPUTED, Working
from exactprob.derivation.writing import has_decimals, squared
from exactprob.errors import ExactProbError
from exactprob.inference.parameters import Parameters, plain
from exactprob.inference.results import Answer
from exactprob.model.causes import CausalGraph
from exactprob.model.expressions import ONE, Apply, Mul, Parameter, Variable
from exactprob.model.node import Expr, walk
from exactprob.model.statements import Follows, Law, Network
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_EFFORTS = (150, 450, 1_200)
"""How many routes are looked at before each attempt to solve for an unknown."""
_MOST_RETRIES = 30
_RESORT = "last resort"


def _rules(known: Knowledge) -> tuple[Rule, ...]:
    """Those for sequences are loaded only where there is one."""
    found = (
        *rules.RULES,
        *named_families.RULES,
        *mixing.RULES,
        *integrating.RULES,
        *degenerate.RULES,
        *_causal_rules(known),
    )
    if all(declaration.kind != "sequence" for declaration in known.scope.names.values()):
        return found
    from exactprob.derivation.sequences.rules import RULES

    return (*found, *RULES)


def _causal_rules(known: Knowledge) -> tuple[Rule, ...]:
    if not known.scope.graph:
        return ()
    from exactprob.derivation.causal import formulas, surgery
    from exactprob.derivation.causal.response_types import by_types, linearity

    by_formulas = formulas.identified, formulas.each_setting
    return surgery.by_equations, *by_formulas, surgery.after_surgery, linearity, by_types


def planned(question: Expr, answer: Answer, known: Knowledge) -> Working | None:
    """Working, not yet verified, that ends at the answer; Disagreement if it ends elsewhere."""
    if _asks_for_an_mgf(question, known):
        with known.asked_by(Approach("definition")):
            if (working := planned(question, answer, known)) and working.is_worked:
                return working
    working = _worked(question, answer, known)
    barred = {s for step in (working.steps if working else ()) for s in sizes(step.after).values()}
    signs = [sympy.Gt(to_sympy(s), 0) for s in _deviations(known) if not working or s in barred]
    if signs and known.parameters.allows(sympy.And(*signs)):
        narrow = known.restricted(*signs)
        value = plain(narrow.parameters.sharpen(answer.value))
        if plainer := _worked(question, replace(answer, value=value), narrow):
            return replace(plainer, value=answer.value)
    return working


def _asks_for_an_mgf(question: Expr, known: Knowledge) -> bool:
    """To quote a family's mgf would only give the answer, so it is derived where that can be."""
    match question:
        case Moment("E", (Apply("exp", (Mul((Parameter(), Variable() as x)),)),), given=()):
            is_stated = any(isinstance(s, Follows) and s.variable == x for s in known.statements)
            return is_stated and not (known.by or known.refused)
    return False


def _deviations(known: Knowledge) -> list[Parameter]:
    """A variance s^2 brings |s| into the lines. If no fact has s but as s^2, a book takes s > 0."""
    parts = Counter(part for statement in known.statements for part in walk(statement))
    normal = [law for law in parts if isinstance(law, Law) and law.family == "Normal"]
    variances = [dict(law.arguments).get("variance", ONE) for law in normal]
    letters = map(Parameter, sorted({name for each in variances for name in each.parameters}))
    return [s for s in letters if parts[s] == parts[squared(s)]]


def _worked(question: Expr, answer: Answer, known: Knowledge) -> Working | None:
    if not isinstance(question, Parameter):
        known.earlier.pop(known.key(question), None)
    known.uses_decimals |= has_decimals([question])
    by = None if any(offers(degenerate.RULES, question, known)) else known.by
    plan = _plan_by(question, known, by) if by else _plan(question, known)
    if plan is None:
        return None
    root, region = list(plan.routes)[-1], known.parameters
    possible = [sympy.Ne(value, 0) for value in plan.positive]
    if not _agrees(question, plan.values[root], answer, region, possible):
        return None
    for route in plan.routes.values():
        # A rule takes the values of these from inference, so the end alone would not tell.
        for term in route.rewrite.uses if route.rewrite else ():
            inferred = known.engine.answer(term, known.among)
            _agrees(term, plan.values[route.needs[term]], inferred, region, possible)
    layout = Layout(plan, known)
    layout.answer(root, answer.value)
    lines = [step.after for steps in layout.calculations for step in steps]
    assumed = [c for route in plan.routes.values() if route.rewrite for c in route.rewrite.assuming]
    defined = (*answer.conditions, *dict.fromkeys(assumed))
    where = conditions.of_lines([question, *lines], plan.positive, defined, region)
    recalled = tuple(
        replace(known.earlier[key], term=goal.term)
        for goal, route in plan.routes.items()
        if route.is_given and (key := known.key(goal.term)) in known.earlier
    )
    calculations = tuple(layout.calculations)
    return Working(question, answer.value, layout.formula(root), where, calculations, recalled)


def _agrees(
    term: Expr, value: sympy.Expr, answer: Answer, region: Parameters, possible: list[Condition]
) -> bool:
    """False if that cannot be shown; it is a disagreement only where the plan's own steps hold."""
    region = region.also(*answer.conditions)
    if agreement.are_equal(value, answer.value, region):
        return True
    agreement.require_same(term, value, answer.value, region.also(*possible))
    return False


def _plan(question: Expr, known: Knowledge) -> Plan | None:
    search = Search(known, _rules(known))
    root = search.asked(question)
    in_network = any(isinstance(statement, Network | CausalGraph) for statement in known.statements)
    plan = _searched(search, root, _EFFORTS[:2] if in_network else _EFFORTS)
    if plan is None and in_network:
        narrow = Search(known, (*rules.NETWORK_RULES, *_causal_rules(known)))
        plan = _searched(narrow, narrow.asked(question), _EFFORTS[:1])
    return plan or _with_resorts(search, root)


def _plan_by(question: Expr, known: Knowledge, by: Approach) -> Plan | None:
    """A part of the question for which the route leads nowhere may be worked in another way."""
    from exactprob.derivation.routes import directing, rules

    usable = (*_rules(known), *rules.RULES)
    if not (directed := directing.directed(question, usable, known, by)):
        return None
    search = Search(known, usable, directed)
    root = search.asked(question)
    plan = _searched(search, root, _EFFORTS[:2])
    for key in reversed(list(directed)):
        if not plan and key != known.key(question) and search.goals.get(key) not in search.costs:
            search.release(key)
            plan = _searched(search, root, (search.effort + _EFFORTS[0],))
    plan = plan or _with_resorts(search, root)
    if plan is None:
        return None
    bound = [search.goals.get(key) for key in search.directed]
    taken = (route.rewrite for goal, route in plan.routes.items() if goal in bound)
    return plan if any(how and directing.takes(how, by) for how in taken) else None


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
        solver = solver or Solver(search, root, integrating.totals(ONE, search.known))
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
    plan = Plan(search.costs, search.known.parameters, settle)
    try:
        plan.value(root)
    except Unusable as failure:
        search.costs = search.without([failure.route])
        return None
    return plan


def _with_resorts(search: Search, root: Goal) -> Plan | None:
    """Any goal may now be had from inference, at a price."""
    derived = sorted(search.costs, key=search.costs.__getitem__)
    free = [goal for key, goal in search.goals.items() if key not in search.directed]
    free = free if search.known.by else [root, *free]
    for goal in [each for each in free if each not in search.costs]:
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
