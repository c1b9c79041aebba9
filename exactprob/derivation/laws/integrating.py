"""Writes a probability, mean or density as the sum or integral of a joint density."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import areas, conditioning, transforms
from exactprob.derivation.laws.finding import law_of, members, parents, stated_laws
from exactprob.derivation.laws.formulas import folded, formula_of
from exactprob.derivation.laws.general_formulas import in_general
from exactprob.derivation.laws.joint import JointDensity, Total, Values, letter_for
from exactprob.derivation.laws.rearranging import rearranged
from exactprob.derivation.laws.solutions import solutions
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import EACH_VALUE
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, minus, plus, squared, times
from exactprob.errors import Undecided
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, walk
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term, conditions

_OWN = ("Density", "Mass")
_MEANS = ("E", "Var")
_CHANGE, _FORMULAS, _APART = "change of variable", "the law's formula", "the integral factorises"
_DETOUR, _OF_A_PRODUCT = 4, 2.6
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


def _totals(term: Term, joint: JointDensity, seen: list[Proposition]) -> Iterator[Total]:
    asked = list(ev.conjuncts(term.event)) if isinstance(term, Probability) else []
    equations = {x: v for x, v in observed(asked).items() if joint.exact(x).is_integer}
    equations = _placed(term) if isinstance(term, DensityAt) else equations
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


def _placed(term: DensityAt) -> dict[Any, Expr]:
    if isinstance(term.variable, ex.Tuple) and isinstance(term.at, ex.Tuple):
        return dict(zip(term.variable.items, term.at.items, strict=True))
    return {term.variable: term.at}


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
    joint = JointDensity(variables, background, known, term.parameters)
    if _has_formula(term, joint):
        return
    if parts := list(_totals(term, joint, seen)):
        yield from _given(term, parts, seen) if seen else _outright(term, parts)


def _outright(term: Term, parts: list[Total]) -> Iterator[Rewrite]:
    joint = parts[0].joint
    if rings := parts[0].in_rings():
        yield Rewrite(rings, rule="polar coordinates", because=_named(joint), cost=_COSTS[1])
        return
    parts = [part for part in parts if part.pieces] or parts[:1]
    name, after = _name(term, parts[0], False), plus(*[part.written() for part in parts])
    cost = _cost(parts, after) + _DETOUR * _is_roundabout(term, parts)
    if after == ex.ZERO:
        yield Rewrite(after, rule="outside the law's values", cost=1)
    elif len(parts[0].free) == len(joint.symbols):
        yield from areas.by_areas(term, parts[0])
        yield _chain([Rewrite(after, rule=name, because=_named(joint)), *_apart(after)], cost)
    else:
        yield from _in_general(term, parts, name, cost)


def _in_general(
    term: Term, parts: list[Total], name: str, cost: float, below: Term | None = None
) -> Iterator[Rewrite]:
    """The general formula and then the laws' own; or, should that fail, those at once."""
    joint, known = parts[0].joint, parts[0].joint.known
    general = plus(*[in_general(term, part) for part in parts])
    after = plus(*[part.written() for part in parts])
    rest = [] if below or after.parameters & known.fixed.keys() else list(rearranged(after, known))
    if below:
        general, after = ex.Div(general, below), ex.Div(after, below)
    provided = (below,) if below else ()
    if general != term:
        is_moved = name == _CHANGE and not parts[0].free
        at = [(x, joint.formula(value)) for part in parts for x, value in part.values.items()]
        because = tuple(ev.Compare("=", *each) for each in at if is_moved)
        remark = "by independence" if name == "convolution" and len(joint.laws) > 1 else ""
        remark = "with the Jacobian determinant" if is_moved and len(at) == 2 else remark
        first = Rewrite(general, provided, because=because, remark=remark, rule=name)
        formulas = Rewrite(after, rule=_FORMULAS, because=_named(joint))
        yield _chain([first, formulas, *rest], cost)
    alone = Rewrite(after, provided, because=_named(joint), rule=_FORMULAS)
    yield _chain([alone, *rest], cost + 0.05)


def _given(term: Term, parts: list[Total], seen: list[Proposition]) -> Iterator[Rewrite]:
    joint = parts[0].joint
    if not (below := _evidence(term, seen, joint)):
        return
    parts = [part for part in parts if part.pieces] or parts[:1]
    name, after = _name(term, parts[0], True), plus(*[part.written() for part in parts])
    cost = _cost(parts, after)
    if not parts[0].free and after != ex.ZERO:
        yield from _in_general(replace(term, given=below.given), parts, name, cost, below)
        return
    if len(parts) == 1 and observed(seen):
        yield from _by_conditional_density(term, parts[0], below, cost)
    lines = [after, *[line.after for line in _apart(after)]]
    steps = zip(lines, (name, _APART), strict=False)
    each = [Rewrite(ex.Div(line, below), (below,), rule=own) for line, own in steps]
    yield _chain([replace(each[0], because=_named(joint)), *each[1:]], cost + 0.05)


def _by_conditional_density(term: Term, part: Total, below: Term, cost: float) -> Iterator[Rewrite]:
    """The integral against f(y | x), which is the joint density over the marginal one."""
    joint, known = part.joint, part.joint.known
    own = [y for y, letter in joint.symbols.items() if part.free == [letter] == [part.values[y]]]
    if isinstance(term, DensityAt) or not own or part.free[0].is_integer or not part.pieces:
        return
    if (marginal := known.inferred(below)).has(sympy.Piecewise) or marginal == 0:
        return
    letter = joint.formula(part.free[0])
    density = DensityAt(own[0], letter, given=term.given, among=term.among)  # type: ignore[arg-type]
    weight = [w for w in [joint.written(part.weight, part.values)] if w != ex.ONE]
    bare = replace(part, weight=ex.ONE).pieces
    if [piece.limits for piece in bare] != [piece.limits for piece in part.pieces]:
        return
    ratios = [ex.Div(piece.body, joint.formula(marginal)) for piece in bare]
    general = plus(*[part.over(piece.limits, times(*weight, density)) for piece in bare])
    after = plus(
        *[part.over(p.limits, times(*weight, r)) for p, r in zip(bare, ratios, strict=True)]
    )
    first = Rewrite(general, (below,), (below,), rule="the conditional law")
    second = Rewrite(after, rule="the joint density over the marginal one", because=_named(joint))
    is_open = after.parameters & known.fixed.keys()
    yield _chain([first, second, *([] if is_open else rearranged(after, known))], cost)


def _apart(line: Expr) -> Iterator[Rewrite]:
    """A double integral of g(x) h(y) over a rectangle is the product of two single ones."""
    match line:
        case ex.Integral(x, body=ex.Integral(y, body=body) as inner) if not body.contains(
            ex.Binder
        ):
            if x not in (*walk(inner.low), *walk(inner.high)):
                opened = sympy.expand(to_sympy(body), mul=False, multinomial=False, log=False)
                opened = opened.replace(sympy.exp, lambda u: sympy.expand(sympy.exp(u)))
                first, second = opened.as_independent(to_sympy(y), as_Add=False)
                if first.has(to_sympy(x)) and second != 1 and not second.has(to_sympy(x)):
                    g, h = (formula(each, False, [x.name, y.name]) for each in (first, second))
                    yield Rewrite(times(replace(line, body=g), replace(inner, body=h)), rule=_APART)


def _chain(lines: list[Rewrite], cost: float) -> Rewrite:
    return replace(reduce(Rewrite.followed_by, lines), cost=cost)


def _named(joint: JointDensity) -> tuple[Node, ...]:
    return tuple(statement for statement in joint.laws if statement.law.family not in _OWN)


def _cost(parts: list[Total], after: Expr) -> float:
    free, size = len(parts[0].free), len(parts[0].joint.laws)
    lines = _COSTS[free] if free or size == 1 else _OF_A_PRODUCT
    return lines + (len(after.terms) / 2 if isinstance(after, ex.Add) else 0)


def _is_roundabout(term: Term, parts: list[Total]) -> bool:
    """A teacher first solves an event for its one variable, and takes the cdf of a square."""
    if len(parts[0].joint.symbols) > 1:
        return False
    if isinstance(term, Probability):
        span = span_of(term.event)
        return span is not None and span.variable not in parts[0].joint.symbols
    return len(parts) > 1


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
    """E[Y | X = x] for E[Y | X], where their joint density is stated."""
    match term:
        case Moment(kind="E" | "Var", given=(ex.Variable(name) as x,)) if not known.assumed(term):
            laws = [s for s in stated_laws(x, [], known) if s.law.family == "Density"]
            if any(set(_variables([term], known)) == set(members(s)) != {x} for s in laws):
                letter = ex.Parameter(letter_for(name, known).name)
                return replace(term, given=(ev.Compare("=", x, letter),))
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
    if isinstance(subject, ex.Tuple) and set(subject.items) <= joint.symbols.keys():
        return "the marginal law" if total.free else "independence"
    subject = joint.known.lowered(subject)
    if subject in joint.symbols or isinstance(subject, Proposition):
        return "the marginal law" if total.free else "the law's formula"
    return "convolution" if isinstance(subject, ex.Add) and total.free else _CHANGE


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


RULES = (integral, given_a_variable, *transforms.RULES, *conditioning.RULES)
