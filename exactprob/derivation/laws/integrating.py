"""Writes a probability, mean or density as the sum or integral of a joint density."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import regions
from exactprob.derivation.laws.finding import law_of, members, parents
from exactprob.derivation.laws.formulas import folded, formula_of
from exactprob.derivation.laws.joint import JointDensity, Total, Values
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import EACH_VALUE
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import minus, plus, squared
from exactprob.errors import Undecided
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Follows
from exactprob.model.terms import DensityAt, Moment, Probability, Term, conditions

_OWN = ("Density", "Mass")
_MEANS = ("E", "Var")
_COSTS = (1, 2.5, 8, 14)
"""With no sum or integral, with one, with a double one and with a triple one."""


def _variables(nodes: list[Node], known: Knowledge) -> list[Node]:
    """The variables that have laws, through the definitions of any others."""
    subjects = {x for s in known.statements if isinstance(s, Follows) for x in members(s)}
    found: list[Node] = []
    for node in known.nodes(frozenset[str]().union(*[node.mentions for node in nodes])):
        definition = None if node in subjects else known.definition(node)
        found += [node] if definition is None else _variables([definition], known)
    return found


def _split(term: Term, known: Knowledge) -> tuple[list[Proposition], list[Proposition]]:
    """Its conditions: those that choose which laws apply, and those on the variables themselves."""
    chooses = {name for d in known.dependences for event in d.events for name in event.mentions}
    assumed = known.assumed(term)
    background = [event for event in assumed if event.mentions <= chooses]
    return background, [event for event in assumed if event not in background]


def _solutions(joint: JointDensity, equations: dict[Any, Expr]) -> list[tuple[Values, sympy.Expr]]:
    """The variables' values under the equations, each with the Jacobian of solving for them."""
    found: list[tuple[Values, sympy.Expr]] = [(joint.symbols, sympy.S.One)]
    for equation in equations.items():
        found = [
            (solved, stretch * more)
            for values, stretch in found
            for solved, more in _solved(joint, values, *equation)
        ]
    return [
        (values, stretch.xreplace({x: values[each] for each, x in joint.symbols.items()}))
        for values, stretch in found
    ]


def _solved(
    joint: JointDensity, values: Values, left: Expr, right: Expr
) -> Iterator[tuple[Values, sympy.Expr]]:
    side = joint.exact(left, values)
    gap = sympy.numer(sympy.together(side - joint.exact(right, values)))
    letters = joint.symbols.values()
    for variable, x in reversed(joint.symbols.items()):
        roots = regions.roots(gap, x) if values[variable] == x else []
        # X Y = 0 has other solutions than Y = 0.
        is_lossy = roots and sympy.factor(gap).as_independent(x, as_Add=False)[0].has(*letters)
        if roots and not is_lossy and all(root.is_integer or not x.is_integer for root in roots):
            for root in roots:
                slope = sympy.S.One if x.is_integer else side.diff(x).xreplace({x: root})
                solved = {each: value.xreplace({x: root}) for each, value in values.items()}
                if sympy.Tuple(*solved.values()).has(sympy.zoo, sympy.nan):
                    raise Undecided("An earlier equation has no solution at this value.")
                yield solved, 1 / sympy.Abs(sympy.powsimp(sympy.cancel(slope)))
            return
    raise Undecided("This equation has no solutions to put in.")


def _totals(term: Term, joint: JointDensity, seen: list[Proposition]) -> Iterator[Total]:
    asked = list(ev.conjuncts(term.event)) if isinstance(term, Probability) else []
    equations = {x: v for x, v in observed(asked).items() if joint.exact(x).is_integer}
    equations = {term.variable: term.at} if isinstance(term, DensityAt) else equations
    if (steps := _in_steps(equations, joint)) and not seen and len(asked) == 1:
        yield Total(joint, steps)
        return
    if isinstance(term, DensityAt) and term.variable in observed(seen):
        return
    equations = {**observed(seen), **equations}
    solved = [ev.Compare("=", *sides) for sides in equations.items()]
    tests = [event for event in (*seen, *asked) if event not in solved]
    weight = term.arguments[0] if isinstance(term, Moment) else ex.ONE
    for values, stretch in _solutions(joint, equations):
        condition = joint.exact(ev.all_of(*tests), values)
        if condition.has(sympy.Mod, sympy.floor, sympy.ceiling):
            raise Undecided("This event is not a few stretches of values.")
        yield Total(joint, values, condition, weight, stretch)


def _in_steps(equations: dict[Any, Expr], joint: JointDensity) -> Values | None:
    """X mod m = r: the values r, r + m, r + 2m and so on."""
    match list(equations.items()):
        case [(ex.Apply("mod", (x, ex.Number(int(m)))), ex.Number(int(r)))] if 0 <= r < m:
            if list(joint.symbols) == [x]:
                return {x: m * joint.symbols[x] + r}
    return None


@rule("integrating the density", on=Probability | Moment | DensityAt, basis="cross-checked")
def integral(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    if getattr(term, "kind", "E") != "E" or any(any(outermost(c, Term)) for c in term.children):
        return
    if not any(isinstance(statement, Follows) for statement in known.statements):
        return
    background, seen = _split(term, known)
    variables = _variables([replace(term, given=()), *seen], known)
    if all(any(known.tables(x.mentions)) for x in variables):
        return
    if seen and isinstance(term, Probability) and not observed(seen):
        return
    joint = JointDensity(variables, background, known)
    if _has_formula(term, joint):
        return
    if not (parts := list(_totals(term, joint, seen))):
        return
    rings = parts[0].in_rings()
    lines = [(part, rings or part.written()) for part in parts]
    after = plus(*[line for _, line in lines if line != ex.ZERO])
    parts = [part for part, line in lines if line != ex.ZERO] or parts
    name = "polar coordinates" if rings else _name(term, parts[0], bool(seen))
    because: tuple[Node, ...] = tuple(s for s in joint.laws if s.law.family not in _OWN)
    if name == "change of variable" and not parts[0].free:
        at = [(x, value) for part in parts for x, value in part.values.items()]
        because = tuple(ev.Compare("=", x, joint.formula(value)) for x, value in at)
        name = "the density times the slope"
    cost = _COSTS[1 if rings else len(parts[0].free)]
    cost += len(after.terms) / 2 if isinstance(after, ex.Add) else 0
    if not seen:
        yield Rewrite(after, rule=name, because=because, cost=cost)
    elif below := _evidence(term, seen, joint):
        after = ex.Div(after, below)
        yield Rewrite(after, provided=(below,), rule=name, because=because, cost=cost)


@rule(EACH_VALUE, on=Moment, basis="cross-checked")
def given_a_variable(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[X | Y] is a function of Y, which stands in it as a letter."""
    match term.given_variables:
        case (ex.Variable(name) as y,) if not (term.given[1:] or known.assumptions.values(name)):
            letter = ex.Parameter(name)
        case _:
            return
    fixed = replace(term, given=(ev.Compare("=", y, letter),))
    found = law_of(term.arguments[0], fixed, known)
    if found and (after := formula_of(found.law, term.kind)):
        because = (replace(found.statement, given=term.given),)
        yield Rewrite(folded(after), because=because, remark=found.remark)
        return
    joint = JointDensity(_variables([term], known), [], known)
    if len(joint.symbols) != 2 or y not in joint.symbols or term.kind not in _MEANS:
        return
    inside = sympy.Symbol(name, **joint.symbols[y].assumptions0)
    values, at = {**joint.symbols, y: inside}, {inside: _typical(joint, y)}

    def mean(weight: Expr) -> Expr:
        return Total(joint, values, weight=weight, at=at).written()

    x, below = term.arguments[0], mean(ex.ONE)
    first: Expr = ex.Div(mean(x), below)
    if term.kind == "Var":
        first = minus(ex.Div(mean(squared(x)), below), squared(first))
    if joint.is_by_hand(first):
        yield Rewrite(first, remark="the joint law over the marginal one", cost=3)


def _typical(joint: JointDensity, variable: Node) -> sympy.Expr:
    """A value that the variable takes, at which to read off the limits of the other."""
    own, mean = joint.symbols[variable], joint.known.inferred(Moment("E", (variable,)))  # type: ignore[arg-type]
    if mean.is_infinite:
        raise Undecided("This variable has no mean.")
    return sympy.ceiling(mean) if own.is_integer else mean


def _has_formula(term: Term, joint: JointDensity) -> bool:
    """Whether it is a stretch of one named discrete law, which has its own rule."""
    if not isinstance(term, Probability) or len(joint.symbols) > 1:
        return False
    span, ((variable, symbol),) = span_of(term.event), joint.symbols.items()
    is_named = joint.laws[0].law.family not in _OWN
    return bool(is_named and symbol.is_integer and span and span.variable == variable)


def _evidence(term: Term, seen: list[Proposition], joint: JointDensity) -> Term | None:
    """The probability or density of what is observed."""
    given = conditions(*[event for event in term.given if event not in seen])
    if not set(seen) <= set(term.given):
        return None
    smooth = [(x, v) for x, v in observed(seen).items() if not joint.exact(x).is_integer]
    if not smooth:
        return Probability(ev.all_of(*seen), given=given, among=term.among)
    return DensityAt(*smooth[0], given=given, among=term.among) if len(seen) == 1 else None


def _name(term: Term, total: Total, is_conditional: bool) -> str:
    joint = total.joint
    is_mixture = any(parents(law, joint.known) for law in joint.laws)
    is_sum = all(x.is_integer for x in total.free)
    if is_conditional:
        return "Bayes' theorem for laws" if is_mixture else "the conditional law"
    if isinstance(term, Moment):
        return "the mean as a sum" if is_sum else "the mean as an integral"
    if len(total.free) == len(joint.symbols):
        return "summing the mass function" if is_sum else "integrating the density"
    if is_mixture:
        return "total probability over the parameter"
    subject = term.variable if isinstance(term, DensityAt) else vars(term)["event"].children[0]
    if subject in joint.symbols or isinstance(subject, Proposition):
        return "the marginal law" if total.free else "the law's formula"
    return "convolution" if isinstance(subject, ex.Add) and total.free else "change of variable"


@rule("the total is 1", on=ex.Number, basis="cross-checked")
def totals(one: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """1 as the whole of each density or mass function that has an unknown in it."""
    for statement, among in known.stated:
        if not isinstance(statement, Follows) or statement.law.family not in _OWN:
            continue
        if statement.parameters & known.fixed.keys() and not parents(statement, known):
            background = [*among.conditions, *ev.conjuncts(statement.condition)]
            with suppress(Undecided):
                joint = JointDensity(list(members(statement)), background, known)
                yield Rewrite(Total(joint, joint.symbols).written())


RULES = (integral, given_a_variable)
