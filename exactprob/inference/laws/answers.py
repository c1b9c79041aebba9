"""The value of a term under one model: as a whole, in a sub-population, or term by term."""

from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.branches import NotReal, resolved
from exactprob.algebra.calculus.constraints import ZERO, Constraint, constraint_of
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.piecewise import by_cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import InvalidVariable, Undecided, Undefined, Undetermined
from exactprob.inference import each_value
from exactprob.inference.attempts import attempt
from exactprob.inference.laws import unsettled
from exactprob.inference.laws.integration.lawless import Lawless
from exactprob.inference.laws.integration.sections import pinned
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.laws.joint.scenarios import Scenario, ScenarioTree, known_of
from exactprob.inference.laws.quantiles import quantile
from exactprob.inference.laws.term_values import TermValue
from exactprob.inference.results import Answer, Premise
from exactprob.laws.families import StandIns
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Structure
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Given, Moment, Quantile, Term, conditions

_SMALL_POWERS = [ex.Number(n) for n in range(2, 7)]


def value(dependence: Dependence, term: Term) -> Answer | None:
    model = dependence.model
    if isinstance(term, Moment) and any(isinstance(x, ex.Tuple) for x in term.arguments):
        raise InvalidVariable(
            f"{model.engine.show(term)} has a tuple where it needs a number.\n"
            "Ask about each of its items."
        )
    if isinstance(term, Quantile) and not term.mentions & model.wide:
        return _quantile(dependence, term, frozenset())
    unfixed = dependence.unfixed(term, pinned(term).keys())
    if unfixed is not None:
        try:
            if isinstance(term, Quantile):
                return _quantile(dependence, term, unfixed)
            return TermValue(model, term, unfixed).answer()
        except Lawless as gap:
            return _within(dependence, term) or _without_law(dependence, term, gap)
    for route in (_within, _term_by_term, _without_certainties):
        if found := route(dependence, term):
            return found
    needed = model.ancestry(term.mentions)
    if model.spare or not needed & model.wide <= model.kernels.keys():
        return None
    # Other methods find bounds for finite variables, and for the covariances of separate laws.
    separate = not any(model.kernels[name].parents for name in needed & model.wide)
    if all(map(model.engine.values, needed)) or (separate and getattr(term, "kind", "E") != "E"):
        return None
    raise unsettled.refusal(dependence, term)


def _without_certainties(dependence: Dependence, term: Term) -> Answer | None:
    """A comparison that the supports settle needs no joint law."""
    model = dependence.model
    if not model.ancestry(term.mentions) & model.wide <= model.kernels.keys():
        return None
    scenarios = ScenarioTree(model, term.mentions, Scenario(model.engine.parameters)).scenarios
    if any(scenario.lawless for scenario in scenarios):
        return None
    known, settled = known_of(model.engine.parameters), {}
    for part in outermost(term, ev.Compare):
        if part.is_random and part.relation not in ("=", "!="):
            verdicts = {_is_certain(part, scenario, known) for scenario in scenarios}
            if verdicts in ({True}, {False}):
                settled[part] = ev.ALWAYS if True in verdicts else ev.NEVER
    simpler = substitute(term, settled)
    if simpler.mentions == term.mentions:
        return None
    if not simpler.mentions:
        return TermValue(model, simpler).answer()
    return model.engine.solve(replace(simpler, given=conditions(*simpler.given)))


def _is_certain(event: Proposition, scenario: Scenario, known: Known) -> bool | None:
    if (constraint := constraint_of(scenario.formula(event))) is None:
        return bool(scenario.formula(event))
    ends = Known.of(scenario.support).constraints
    smooth = [x for x in scenario.variables if not x.is_integer]
    inside = [Constraint(e, s - ZERO if e.has(*smooth) and len(s) > 1 else s) for e, s in ends]
    return known.given(*inside).truth(constraint)


def _quantile(dependence: Dependence, term: Quantile, unfixed: frozenset[str]) -> Answer | None:
    model = dependence.model
    if term.given_variables:
        return None
    if not term.variable.mentions & model.wide:
        return quantile(model.engine, term, each_value.range_of(model.engine, term.variable), False)
    whole = TermValue(model, term, unfixed).law.is_whole(term.variable)
    return quantile(model.engine, term, None, whole)


def _within(dependence: Dependence, term: Term) -> Answer | None:
    """From the facts that are stated under one of the term's own conditions."""
    model = dependence.model
    for event in ev.conjuncts(term.condition):
        inside = [
            Premise(replace(p.statement, given=_less(p.statement.given, event)), p.fact)
            for p in model.premises
            if isinstance(p.statement, Structure) and event in p.statement.given
        ]
        if inside:
            there = replace(term, given=_less(term.given, event))
            with attempt(Undetermined, Undecided):
                return model.engine.restricted(inside).solve(there)
    return None


def _less(given: Given, event: Node) -> Given:
    return tuple(part for part in given if part != event)


def _without_law(dependence: Dependence, term: Term, gap: Lawless) -> Answer | None:
    model, show = dependence.model, dependence.model.engine.show
    if model.spare:
        return None
    names = ", ".join(show(model.node(name)) for name in gap.kernel.names)
    elsewhere = ev.complement(ev.any_of(*[row.condition for row in gap.kernel.rows]))
    missing = f"the law of {names} given {show(elsewhere)}"
    advice = "State that law too."
    if any(row.condition.parameters & row.law.parameters for row in gap.kernel.rows):
        advice = "For a law at each value of a variable, put the variable itself in the law."
    raise Undetermined(
        f"{show(term)} is not determined: it depends on {missing}.\n{advice}", missing=(missing,)
    )


def _term_by_term(dependence: Dependence, term: Term) -> Answer | None:
    """The mean of a sum needs no joint law."""
    if not isinstance(term, Moment) or term.kind != "E":
        return None
    engine, stand_ins = dependence.model.engine, StandIns()

    def leaf(node: Node) -> sympy.Symbol | None:
        whole_power = isinstance(node, ex.Pow) and node.exponent in _SMALL_POWERS
        opened = isinstance(node, ex.Add | ex.Mul | ex.Neg) or whole_power
        by_constant = isinstance(node, ex.Div) and not node.denominator.is_random
        return None if opened or by_constant else stand_ins(node)

    groups: dict[frozenset[str], list[Expr]] = {}
    for part in sympy.Add.make_args(sympy.expand(to_sympy(term.arguments[0], leaf))):
        node = stand_ins.node(part)
        groups.setdefault(node.mentions, []).append(node)
    if term.arguments[0].mentions in groups:
        return None
    try:
        answers = [engine.solve(replace(term, arguments=(ex.add(*g),))) for g in groups.values()]
    except (Undetermined, Undecided, Undefined):
        deadline.check()
        return None
    needs = tuple(condition for answer in answers for condition in answer.conditions)
    parts = [engine.parameters.sharpen(answer.value) for answer in answers]
    total = _sum(parts, known_of(engine.parameters.also(*needs)))
    return None if total is None else Answer(total, needs, "linearity of expectation")


def _sum(means: list[sympy.Expr], known: Known) -> sympy.Expr | None:
    """None if they may be infinite with opposite signs, when the sum depends on the joint law."""
    if not any(mean.has(sympy.oo, -sympy.oo) for mean in means):
        return simplified(sympy.Add(*means), known)

    def work(here: Known) -> sympy.Expr | None:
        try:
            total = sympy.Add(*[resolved(mean, here) for mean in means])
        except NotReal:
            return None
        return None if total.has(sympy.nan) else total

    total, defined = by_cases(work, known)
    return total if defined is sympy.true else None
