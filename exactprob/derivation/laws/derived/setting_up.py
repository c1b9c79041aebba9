"""The lines that set up the sum or integral of a joint density, outright or under conditions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import sympy

from exactprob.derivation.laws.derived import areas, explanations
from exactprob.derivation.laws.derived.general_formulas import in_general
from exactprob.derivation.laws.derived.rearranging import rearranged
from exactprob.derivation.laws.finding import parents
from exactprob.derivation.laws.joint import JointDensity, Total
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, plus, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term, conditions

OWN = ("Density", "Mass")
_CHANGE, _FORMULAS, _APART = "change of variable", "the law's formula", "the integral factorises"
_MIXING, _LIMITS = "total probability over the parameter", "finding the limits"
_DETOUR, _OF_A_PRODUCT = 4, 2.6
_COSTS = (1, 2.5, 8, 14)
"""With no sum or integral, with one, with a double one and with a triple one."""


def outright(term: Term, parts: list[Total]) -> Iterator[Rewrite]:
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
        first = Rewrite(after, rule=name, because=_named(joint))
        yield _chain([explanations.with_region(first, term, parts[0]), *_apart(after)], cost)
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
        general, after = ex.Div(general, below), ex.Div(after, _marginal(below, joint) or below)
    provided = (below,) if below else ()
    kind = "mass function" if joint.laws[0].law.family == "Mass" else "density"
    own = _FORMULAS if _named(joint) else f"the given {kind}"
    if general != term:
        remark = "by independence" if name == "convolution" and len(joint.laws) > 1 else ""
        first = Rewrite(general, provided, provided, remark=remark, rule=name)
        formulas = Rewrite(after, rule=own, because=_named(joint))
        if name == _CHANGE and not below:
            first = explanations.with_inverse(first, term, parts)
        if isinstance(term, DensityAt) and len(parts) == 1 and parts[0].free:
            if name == _MIXING:
                first = explanations.with_limits(first, parts[0]) or first
            else:
                limited = explanations.with_limits(replace(formulas, rule=_LIMITS), parts[0])
                formulas = limited or formulas
        yield _chain([first, formulas, *rest], cost)
    alone = Rewrite(after, provided, provided, because=_named(joint), rule=own)
    yield _chain([alone, *rest], cost + 0.05)


def under_conditions(term: Term, parts: list[Total], seen: list[Proposition]) -> Iterator[Rewrite]:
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


def _marginal(below: Term, joint: JointDensity) -> Expr | None:
    """The density of what is observed, if it has one formula."""
    if not isinstance(below, DensityAt) or len(joint.laws) > 1:
        return None
    return _one_formula(below, joint)


def _one_formula(term: Term, joint: JointDensity) -> Expr | None:
    if (value := joint.known.inferred(term)).has(sympy.Piecewise) or value == 0:
        return None
    return joint.formula(min(sympy.expand(value), value, key=sympy.count_ops))


def _by_conditional_density(term: Term, part: Total, below: Term, cost: float) -> Iterator[Rewrite]:
    """The integral against f(y | x), which is the joint density over the marginal one."""
    joint, known = part.joint, part.joint.known
    own = [y for y, letter in joint.symbols.items() if part.free == [letter] == [part.values[y]]]
    if isinstance(term, DensityAt) or not own or part.free[0].is_integer or not part.pieces:
        return
    if (marginal := _one_formula(below, joint)) is None:
        return
    letter = joint.formula(part.free[0])
    density = DensityAt(own[0], letter, given=term.given, among=term.among)  # type: ignore[arg-type]
    weight = [w for w in [joint.written(part.weight, part.values)] if w != ex.ONE]
    bare = replace(part, weight=ex.ONE).pieces
    if [piece.limits for piece in bare] != [piece.limits for piece in part.pieces]:
        return
    ratios = [ex.Div(piece.body, marginal) for piece in bare]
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
    return tuple(statement for statement in joint.laws if statement.law.family not in OWN)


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
    if is_mixture and (total.free or total.stretch == 1):
        return _MIXING
    subject = term.variable if isinstance(term, DensityAt) else vars(term)["event"].children[0]
    if isinstance(subject, ex.Tuple) and set(subject.items) <= joint.symbols.keys():
        return "the marginal law" if total.free else "independence"
    subject = joint.known.lowered(subject)
    if isinstance(term, Probability) and any(side.is_random for side in term.event.children[1:]):
        return "adding the cases" if total.free else "independence"
    if subject in joint.symbols or isinstance(subject, Proposition):
        return "the marginal law" if total.free else "the law's formula"
    return "convolution" if isinstance(subject, ex.Add) and total.free else _CHANGE
