"""Writes a probability, mean or density as the sum or integral of a joint density."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any

import sympy

from exactprob.derivation.calculus.gamma_integrals import by_parts
from exactprob.derivation.calculus.operation import Operation
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import named_families
from exactprob.derivation.laws.derived import conditioning, reusing, transforms
from exactprob.derivation.laws.derived.setting_up import OWN, outright, under_conditions
from exactprob.derivation.laws.derived.solutions import placed, solutions
from exactprob.derivation.laws.finding import are_normal_together, law_of, members, parents
from exactprob.derivation.laws.formulas import folded, formula_of
from exactprob.derivation.laws.joint import JointDensity, Total, Values, is_convolution, letter_for
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import EACH_VALUE
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, minus, replaced, scaled, squared
from exactprob.errors import Undecided
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term

_MEANS = ("E", "Var")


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


def _totals(term: Term, joint: JointDensity, seen: list[Proposition]) -> Iterator[Total]:
    asked = list(map(_one_sided, ev.conjuncts(term.event))) if isinstance(term, Probability) else []
    equations = {x: v for x, v in observed(asked).items() if joint.exact(x).is_integer}
    equations = placed(term) if isinstance(term, DensityAt) else equations
    if (steps := _in_steps(equations, joint)) and not seen and len(asked) == 1:
        yield Total(joint, steps)
        return
    if isinstance(term, DensityAt) and term.variable in observed(seen):
        return
    equations = {**observed(seen), **equations}
    solved = [ev.Compare("=", *sides) for sides in equations.items()]
    tests = [event for event in (*seen, *asked) if event not in solved]
    weight = term.arguments[0] if isinstance(term, Moment) else ex.ONE
    for values, stretch in solutions(joint, equations):
        condition = joint.exact(ev.all_of(*tests), values)
        if condition.has(sympy.Mod, sympy.floor, sympy.ceiling):
            raise Undecided("This event is not a few stretches of values.")
        yield Total(joint, values, condition, weight, stretch)


def _one_sided(event: Proposition) -> Proposition:
    match event:
        case ev.Compare("=", left, right) if left.is_random and right.is_random:
            return ev.Compare("=", minus(left, right), ex.ZERO)
    return event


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
    if variables[1:] and _is_one_normal(term, known):
        return
    joint = JointDensity(variables, background, known, term.parameters)
    joint.is_open_ended = is_convolution(term, joint)
    if _has_formula(term, joint):
        return
    if parts := list(_totals(term, joint, seen)):
        for how in under_conditions(term, parts, seen) if seen else outright(term, parts):
            yield how
            yield from _with_constants(how, known)


def _with_constants(how: Rewrite, known: Knowledge) -> Iterator[Rewrite]:
    """A density's constant is put in at once, unless the integral may be needed to find it."""
    letters = [ex.Parameter(name) for name in sorted(how.result.parameters & known.fixed.keys())]
    if not letters:
        return
    values: dict[Expr, Expr] = {
        c: formula(known.fixed[c.name], known.uses_decimals) for c in letters
    }
    lines = [replace(line, after=replaced(line.after, values), then=None) for line in how.lines]
    may_be_needed = any(left.mentions for left, _ in known.equalities)
    is_better = not may_be_needed or all(c in known.earlier for c in letters)
    whole = reduce(Rewrite.followed_by, lines)
    yield replace(whole, uses=(*letters, *how.uses), cost=how.cost + (-0.02 if is_better else 0.02))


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


def at_a_value(term: Expr, known: Knowledge) -> Moment | None:
    """E[Y | X = x] for E[Y | X], where no family gives the law of Y at each value."""
    match term:
        case Moment(kind="E" | "Var", given=(ex.Variable(name) as x,)) if not known.assumed(term):
            joint = JointDensity(_variables([term], known), [], known)
            fixed = replace(
                term, given=(ev.Compare("=", x, ex.Parameter(letter_for(name, known).name)),)
            )
            is_normal = any(law.law.family.endswith("variateNormal") for law in joint.laws)
            is_smooth = x in joint.symbols and not joint.symbols[x].is_integer
            if is_smooth and len(joint.symbols) == 2 and not is_normal:
                return None if law_of(term.arguments[0], fixed, known) else fixed
    return None


@rule(EACH_VALUE, on=Moment, basis="cross-checked")
def as_a_function(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[Y | X] is E[Y | X = x], with X for x. It ends the working of that, and is not planned."""
    yield Rewrite(formula(known.inferred(term), False))


def _typical(joint: JointDensity, variable: Node) -> sympy.Expr:
    """A value that the variable takes, at which to read off the limits of the other."""
    own, mean = joint.symbols[variable], joint.known.inferred(Moment("E", (variable,)))  # type: ignore[arg-type]
    if mean.is_infinite:
        raise Undecided("This variable has no mean.")
    return sympy.ceiling(mean) if own.is_integer else mean


def _is_one_normal(term: Term, known: Knowledge) -> bool:
    """Whether it is about one linear function of normal variables, which is standardised."""
    if not isinstance(term, Probability):
        return False
    span, event = span_of(term.event), term.event
    sides = [span.variable] if span else event.children if isinstance(event, ev.Compare) else []
    inner: list[Any] = [x.children[0] if getattr(x, "function", "") == "abs" else x for x in sides]
    return are_normal_together(inner, term, known)


def _has_formula(term: Term, joint: JointDensity) -> bool:
    """Whether it is a stretch of one named discrete law, which has its own rule."""
    if not isinstance(term, Probability) or len(joint.symbols) > 1:
        return False
    span, ((variable, symbol),) = span_of(term.event), joint.symbols.items()
    is_named = joint.laws[0].law.family not in OWN
    return bool(is_named and symbol.is_integer and span and span.variable == variable)


@rule("the total is 1", on=ex.Number, basis="cross-checked")
def totals(one: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """1 as the whole of each density or mass function that has an unknown in it."""
    for statement, among in known.stated:
        if not isinstance(statement, Follows) or statement.law.family not in OWN:
            continue
        if statement.parameters & known.fixed.keys() and not parents(statement, known):
            background = [*among.conditions, *ev.conjuncts(statement.condition)]
            with suppress(Undecided):
                joint = JointDensity(list(members(statement)), background, known)
                whole = Total(joint, joint.symbols).written()
                if not _is_one_anyway(whole, known):
                    yield Rewrite(whole)


def _is_one_anyway(whole: Expr, known: Knowledge) -> bool:
    """The total of t x^(t - 1) tells nothing of t, which another fact must fix."""
    from exactprob.algebra import calculus

    has_others = any(left.mentions for left, _ in known.equalities)
    signs = [sympy.Symbol(name) > 0 for name, value in known.fixed.items() if value.is_positive]
    return has_others and calculus.evaluated(to_sympy(whole), signs) == 1


@rule("the cdf", on=Probability, basis="cross-checked", by="cdf")
def cdf_of_a_function(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Its inequality is solved, or else the density is integrated where that holds."""
    span = span_of(term.event)
    if span and span.low != span.high and not known.definition(span.variable):
        for each in (named_families.plainly, named_families.named, integral):
            yield from each(term, known)


@rule("the same event", on=Probability, basis="cross-checked")
def of_cases(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """An event about a variable that is defined by cases is solved at once."""
    span = span_of(term.event)
    if span and isinstance(known.definition(span.variable), ex.Cases):
        for how in named_families.plainly(replace(term, event=known.lowered(term.event)), known):
            if isinstance(how.after, Probability):
                both = term.event, how.after.event
                how = replace(how, because=both, remark="{} holds just when {}", inline=False)
            yield how


@rule("the mean as an integral", on=Moment, basis="cross-checked", by="definition")
def from_the_moment_below(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """For an exponential variable, integrating E[X^2] by parts leaves a multiple of E[X]."""
    match term.kind, term.arguments[0]:
        case "E", ex.Pow(ex.Variable() as x, ex.Number(2)) if not term.given:
            found = law_of(x, term, known)
        case _:
            return
    if found and found.law.family == "Exponential":
        whole = next(integral(term, known), None)
        is_plain = whole and isinstance(whole.result, ex.Integral)
        if whole and is_plain and (lines := by_parts(Operation(whole.result, [], known))):  # type: ignore[arg-type]
            mean = replace(term, arguments=(x,))
            ratio = formula(sympy.cancel(known.inferred(term) / known.inferred(mean)), False)
            last = Rewrite(scaled(ratio, mean), rule="recognising the integral for the mean")
            yield replace(reduce(Rewrite.followed_by, [whole, *lines, last]), onward=True)


RULES = (
    integral, given_a_variable, cdf_of_a_function, of_cases, from_the_moment_below,
    *transforms.RULES, *conditioning.RULES, *reusing.RULES,
)  # fmt: skip
