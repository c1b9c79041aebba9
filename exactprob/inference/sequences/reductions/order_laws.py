"""The laws of order statistics."""

from itertools import combinations, pairwise

import sympy

from exactprob.algebra import deadline, sizes
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided, Undefined
from exactprob.inference.parameters import Parameters
from exactprob.inference.sequences.reductions.sum_laws import named
from exactprob.laws import families, own
from exactprob.laws.family import Univariate, falling
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.statements import Formula, Law
from exactprob.model.symbolic import from_sympy, to_sympy

Shifted = tuple[Law, sympy.Expr, sympy.Expr]
"""The law of shift + slope × a variable: that variable's law, the slope and the shift."""


def of_rank(law: Law, size: sympy.Expr, rank: sympy.Expr, region: Parameters) -> Shifted | None:
    """The law of the `rank`th smallest of `size` independent copies."""
    one = families.member(law)
    if law.family == "Uniform":
        return named("Beta", a=rank, b=size + 1 - rank), one.b - one.a, one.a
    if law.family == "Exponential" and rank == 1:
        return named("Exponential", rate=size * one.rate), 1, 0
    if law.family == "Geometric" and rank == 1:
        return named("Geometric", p=1 - (1 - one.p) ** size), 1, one.start - 1
    return (joint, 1, 0) if (joint := of_ranks(law, size, [rank], region)) else None


def of_ranks(law: Law, size: sympy.Expr, ranks: list[sympy.Expr], region: Parameters) -> Law | None:
    """The joint density of order statistics, whose ranks increase.

    It is multinomial: one trial at each value, and so many in each gap between them.
    """
    x = sympy.Symbol("?x")
    if (curves := _curves(law, x, region.conditions)) is None:
        return None
    density, cdf, low, high = curves
    xs = [sympy.Symbol(f"?x{k}") for k in range(len(ranks))]
    names = frozenset(each.name for each in xs)
    below = [0, *[cdf.xreplace({x: each}) for each in xs], 1]
    counts = [sympy.expand(b - a - 1) for a, b in pairwise([0, *ranks, size + 1])]
    longest = max(counts, key=lambda count: sympy.oo if count.free_symbols else count)
    others, rest = list(counts), sympy.expand(size - longest)
    others.remove(longest)
    ways = 1 / sympy.Mul(*map(sizes.factorial, others))
    if rest.is_Integer:
        ways *= falling(size, sizes.countable(rest, "the factorial"))
    else:
        ways *= sizes.factorial(size) / sizes.factorial(longest)
    gaps = [
        ex.Pow(from_sympy(b - a, names), from_sympy(n)) if n != 1 else from_sympy(b - a, names)
        for (a, b), n in zip(pairwise(below), counts, strict=True)
        if n != 0
    ]
    each = [from_sympy(density.xreplace({x: each}), names) for each in xs]
    dummies = tuple(ex.Dummy(each.name) for each in xs)
    ends = [from_sympy(end) for end in (low, high)]
    on = [ev.Member(dummy, ev.Interval(ends[0], ends[1], False, False)) for dummy in dummies]
    order = [ev.Compare("<", a, b) for a, b in pairwise(dummies)]
    body = ex.multiply(*[f for f in (from_sympy(ways), *gaps, *each) if f != ex.ONE])
    return Law("Density", (("formula", Formula(dummies, body, ev.all_of(*on, *order))),))


def _curves(law: Law, x: sympy.Symbol, where: Condition) -> tuple[sympy.Expr, ...] | None:
    """The density, the cdf and the two ends of a law that has one formula on one interval."""
    from exactprob.algebra import calculus

    one = families.member(law)
    if isinstance(one, Univariate) and not one.discrete:
        density, cdf, (low, high) = one.at(x), one.cdf(x), one.support
    elif type(one) is own.Density and one.dimension == 1:
        (body, on), *others = own.pieces(one.formula)
        leaf = {one.formula.dummies[0]: x}.get
        density, cdf, ends = to_sympy(body, leaf), None, _ends(to_sympy(on, leaf), x)
        if others or ends is None:
            return None
        low, high = ends
    else:
        return None
    if cdf is None:
        try:
            curve = calculus.antiderivative(density, x, low, high, where)
            cdf = sympy.expand(curve - calculus.limit(curve, x, low, "+", where))
        except (Undecided, Undefined):
            deadline.check()
            return None
    return None if cdf.has(sympy.Piecewise, sympy.oo, -sympy.oo) else (density, cdf, low, high)


def _ends(condition: Condition, x: sympy.Symbol) -> tuple[sympy.Expr, sympy.Expr] | None:
    ends = {}
    for part in () if condition is sympy.true else sympy.And.make_args(condition):
        if not hasattr(part, "gts") or (side := int(part.gts == x) - int(part.lts == x)) in ends:
            return None
        ends[side] = part.lts if side > 0 else part.gts
    if 0 in ends or any(end.has(x) for end in ends.values()):
        return None
    return ends.get(1, -sympy.oo), ends.get(-1, sympy.oo)


def of_drawn_rank(urn: ev.Integers, size: sympy.Expr, rank: sympy.Expr) -> Law:
    """Of numbers drawn without replacement: choose those below it, and those above it."""
    x, low, high = sympy.Symbol("?x"), to_sympy(urn.low), to_sympy(urn.high)
    ways = sizes.binomial(x - low, rank - 1) * sizes.binomial(high - x, size - rank)
    mass = from_sympy(ways / sizes.binomial(high - low + 1, size), frozenset([x.name]))
    ends = ev.Interval(from_sympy(low + rank - 1), from_sympy(high - size + rank))
    dummy = ex.Dummy(x.name)
    return Law("Mass", (("formula", Formula((dummy,), mass, ev.Member(dummy, ends))),))


def of_draws(urn: ev.Integers, count: int) -> Law:
    """The joint law of so many of the numbers drawn: any that differ are equally likely."""
    dummies = tuple(ex.Dummy(f"?x{k}") for k in range(count))
    mass = 1 / falling(to_sympy(urn.high) - to_sympy(urn.low) + 1, count)
    on = [ev.Member(dummy, ev.Interval(urn.low, urn.high)) for dummy in dummies]
    differ = [ev.Compare("!=", a, b) for a, b in combinations(dummies, 2)]
    return Law("Mass", (("formula", Formula(dummies, from_sympy(mass), ev.all_of(*on, *differ))),))
