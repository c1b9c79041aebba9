"""The bounds that moments give: Cauchy-Schwarz, Markov, Cantelli and Chebyshev."""

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.inference.moments.moment_facts import Support
from exactprob.inference.moments.system import System
from exactprob.inference.results import Extent
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.terms import Moment, Probability, expectation

ZERO, ONE = sympy.S.Zero, sympy.S.One


def _extent(low: sympy.Expr, high: sympy.Expr, attained: tuple[bool, bool]) -> Extent:
    """An end is not `attained` if no distribution reaches it, whatever the parameters are."""
    at_low, at_high = (() if reached else None for reached in attained)
    return Extent(sympy.S(low), sympy.S(high), at_low, at_high)


def within(extent: Extent, value: sympy.Expr) -> list[Condition]:
    below, above = (sympy.Lt if at is None else sympy.Le for at in (extent.at_low, extent.at_high))
    return [below(extent.low, value), above(value, extent.high)]


def of_formula(system: System, value: sympy.Expr) -> Extent | None:
    """The sharp bounds on a formula that is a line in one free moment, or the root of one."""
    if len(system.free(value)) != 1 or not system.is_exact(value):
        return None
    (t,) = system.free(value)
    scale, curve = value.as_independent(t, as_Add=False)
    inside, power = curve.as_base_exp()
    line = inside.as_poly(t)
    ends = _interval(system, t)
    if ends is None or line is None or line.degree() != 1 or power not in (1, sympy.S.Half):
        return None
    rising = _sign(system, scale * line.LC() if power == 1 else scale)
    if rising is None or (power != 1 and _sign(system, line.LC()) is None):
        return None
    rising *= 1 if power == 1 else _sign(system, line.LC()) or 1
    found = [
        (end * rising, False) if end.is_infinite else (sympy.expand(value.subs(t, end)), reached)
        for end, reached in ends
    ]
    (low, at_low), (high, at_high) = found[::rising]
    return _extent(low, high, (at_low, at_high))


def _sign(system: System, value: sympy.Expr) -> int | None:
    return next((sign for sign in (1, -1) if system.region.implies(sign * value > 0)), None)


def _interval(system: System, t: sympy.Symbol) -> list[tuple[sympy.Expr, bool]] | None:
    """The ends of the values that a free moment may take."""
    own = [c for c, _ in system.requirements if system.free(c) == {t}]
    lows, highs = [-sympy.oo], [sympy.oo]
    for condition in own:
        if _takes_points(condition, t):
            continue
        if not isinstance(condition, sympy.Rel) or condition.is_Equality:
            return None
        curve = (condition.gts - condition.lts).as_poly(t)
        sign = None if curve is None else _sign(system, curve.LC())
        if sign is None or curve.degree() > (2 if sign < 0 else 1):
            return None
        if curve.degree() == 1:
            (lows if sign > 0 else highs).append(-curve.TC() / curve.LC())
        else:
            a, b, c = curve.all_coeffs()
            half = sympy.sqrt(system.region.sharpen(sympy.factor((b / a) ** 2 / 4 - c / a)))
            lows.append(-b / a / 2 - half)
            highs.append(-b / a / 2 + half)
    ends = sympy.Max(*lows), sympy.Min(*highs)
    tied = any(t in c.free_symbols and len(system.free(c)) > 1 for c, _ in system.requirements)
    for end, far in zip(ends, (t < -(10**9), t > 10**9), strict=True):
        if tied and system.point(far if end.is_infinite else sympy.Eq(t, end)) is None:
            return None
    return [
        (end, not end.is_infinite and all(c.subs(t, end) is not sympy.false for c in own))
        for end in ends
    ]


def _takes_points(condition: Condition, t: sympy.Symbol) -> bool:
    """Whether it rules out no more than a few values of t."""
    return any(isinstance(c, sympy.Ne) and c.has(t) for c in sympy.Or.make_args(condition))


def of_tail(system: System, term: Node) -> Extent | None:
    """The sharp bounds on P(X >= a) or P(|X - mean| >= t), for an X known by its moments."""
    if not isinstance(term, Probability) or term.given:
        return None
    found = tail_of(term.event)
    if found is None:
        return None
    x, edges, outside, closed = found
    mean, variance = map(system.formula, (expectation(x), Moment("Var", (x,))))
    tied = {x.name, *system.stated.inner}
    said = [p.statement for p in system.stated.facts if tied & p.statement.mentions]
    support = system.stated.supports.get(x.name, Support())
    simple = all(isinstance(s, ev.Compare) and s.relation == "=" for s in said)
    if x.name in system.stated.covered or support.whole or system.split or not simple:
        return None
    if x.name in system.stated.inner or any(s.mentions != {x.name} for s in said):
        return None
    if not system.is_exact(mean + variance):
        return None
    low, high = (None if edge is None else system.formula(edge) for edge in edges)
    tail = _beyond(system, mean, variance, support, low, high)
    if tail is None:
        return None
    reached = _attainable(system, mean, variance, support, (low, high), tail, closed)
    if outside:
        return _extent(*tail, reached)
    return _extent(1 - tail[1], 1 - tail[0], reached[::-1])


def classical(system: System, term: Probability) -> list[Condition]:
    """The inequalities of Markov, Cantelli and Chebyshev, on whichever side the edge may lie."""
    event, expansion = _variable_first(term.event), system.expansion
    if term.given or not isinstance(event, ev.Compare) or event.relation in ("=", "!="):
        return []
    x, edge = event.left, event.right
    if edge.is_random or x.mentions <= system.split:
        return []
    chance, at = system.formula(term), system.formula(edge)
    above = chance if ">" in event.relation else 1 - chance
    found = [chance >= 0, chance <= 1]
    if isinstance(x, ex.Apply) and x.function == "abs":
        square = system.formula(expectation(ex.Pow(x.arguments[0], ex.Number(2))))
        return [*found, (at <= 0) | (at**2 * above <= square)]
    mean, variance = map(system.formula, (expectation(x), Moment("Var", (x,))))
    for side, tail in (1, above), (-1, 1 - above):
        found.append((side * (at - mean) <= 0) | ((variance + (at - mean) ** 2) * tail <= variance))
        if (least := _least(system, side * expansion.variable(x))).is_infinite is not True:
            found.append((side * at - least) * tail <= side * mean - least)
    return found


def _variable_first(event: Node) -> Node:
    if isinstance(event, ev.Compare) and not event.left.is_random:
        return ev.Compare(ev.MIRRORED[event.relation], event.right, event.left)
    return event


def _least(system: System, polynomial: sympy.Expr) -> sympy.Expr:
    """A lower bound on a sum of multiples of variables with ranges, and of squares."""
    supports = {
        system.expansion.variable(ex.Variable(name)): support
        for name, support in system.stated.supports.items()
    }
    total = ZERO
    for part in sympy.Add.make_args(polynomial):
        scale, rest = part.as_coeff_Mul()
        if not any(symbol.name.startswith("?") for symbol in rest.free_symbols):
            end = rest
        elif rest.is_Pow and rest.exp.is_even and scale > 0:
            end = ZERO
        else:
            support = supports.get(rest, Support())
            end = support.low if scale > 0 else support.high
        if end.is_infinite:
            return -sympy.oo
        total += scale * end
    return total


def _attainable(
    system: System,
    mean: sympy.Expr,
    variance: sympy.Expr,
    support: Support,
    edges: tuple[sympy.Expr | None, sympy.Expr],
    tail: tuple[sympy.Expr, sympy.Expr],
    closed: bool,
) -> tuple[bool, bool]:
    """The laws that come near these bounds have values at the edges, and at a range's end."""
    holds, (low, high), (least, most) = system.region.implies, edges, tail
    if system.free(mean):
        return True, True
    # How far the tails' mass must lie beyond their edges, on average.
    beyond = mean - high if low is None else variance - (high - mean) ** 2
    crossed = beyond >= 0 if closed else beyond > 0
    is_crossed, is_short = holds(crossed), holds(~crossed)
    if is_short and most != 1:
        return True, closed and not (system.free(variance) and support.low in support.excluded)
    if is_crossed and least != 0:
        return not closed and not (system.free(variance) and support.high in support.excluded), True
    return not is_crossed, not is_short


def tail_of(event: Node) -> tuple[ex.Variable, tuple[Expr | None, Expr | None], bool, bool] | None:
    """The variable and the edges of its tails; whether the event is the tails or the rest; and
    whether the tails include their edges."""
    match _variable_first(event):
        case ev.Compare(">" | ">=" | "<" | "<=" as relation, left, edge) if not edge.is_random:
            outside, closed = ">" in relation, relation in (">=", "<")
            match left:
                case ex.Variable():
                    return left, (None, edge), outside, closed
                case ex.Apply("abs", (ex.Variable() as x,)):
                    return x, (ex.Neg(edge), edge), outside, closed
                case ex.Apply("abs", (ex.Add((ex.Variable() as x, shift)),)) if not shift.is_random:
                    edges = ex.Neg(ex.add(shift, edge)), ex.subtract(edge, shift)
                    return x, edges, outside, closed
        case ev.And((first, second)):
            one, other = tail_of(first), tail_of(second)
            if one and other and one[0] == other[0] and one[1][0] is other[1][0] is None:
                above, below = (one, other) if one[2] else (other, one)
                if above[2] and not below[2] and above[3] != below[3]:
                    return one[0], (above[1][1], below[1][1]), False, below[3]
        case ev.Or((first, second)):
            inner = tail_of(ev.And((ev.complement(first), ev.complement(second))))
            return inner and (inner[0], inner[1], True, inner[3])
    return None


def _beyond(
    system: System,
    mean: sympy.Expr,
    variance: sympy.Expr,
    support: Support,
    low: sympy.Expr | None,
    high: sympy.Expr,
) -> tuple[sympy.Expr, sympy.Expr] | None:
    """The least and greatest chance of being at or below `low`, or at or above `high`."""
    holds = system.region.implies
    if system.free(high) or (low is not None and system.free(low)):
        return None
    if support != Support() and not _has_room(system, mean, variance, support, low, high):
        known_mean_only = system.free(variance) and not system.free(mean)
        inside = low is None and holds(high > support.low) and holds(high < support.high)
        if not (known_mean_only and inside and holds(mean > support.low)):
            return None
        bottom, top = support.low, support.high
        least = ZERO if top == sympy.oo else sympy.Max(0, (mean - high) / (top - high))
        most = ONE if bottom == -sympy.oo else sympy.Min(1, (mean - bottom) / (high - bottom))
        return least, most
    if system.free(mean) or system.free(variance):
        untied = mean != variance and all(m.is_Symbol for m in (mean, variance) if system.free(m))
        return (ZERO, ONE) if low is None and untied and variance != 0 else None
    t = sympy.factor(high - mean)
    if not holds(variance > 0):
        return None
    if low is None:
        if holds(t >= 0):
            return ZERO, variance / (variance + t**2)
        return (t**2 / (variance + t**2), ONE) if holds(t < 0) else None
    if sympy.factor(mean - low - t) != 0 or not holds(t > 0):
        return None
    return ZERO, variance / t**2 if holds(variance <= t**2) else sympy.Min(1, variance / t**2)


def _has_room(
    system: System,
    mean: sympy.Expr,
    variance: sympy.Expr,
    support: Support,
    low: sympy.Expr | None,
    high: sympy.Expr,
) -> bool:
    """Whether the laws that reach Cantelli's or Chebyshev's bound lie inside the support."""
    edges = [high] if low is None else [low, high]
    if system.free(mean + variance) or any(system.region.allows(sympy.Eq(e, mean)) for e in edges):
        return False
    if low is not None and not system.region.implies(variance < (high - mean) ** 2):
        return False
    points = [x for edge in edges for x in (edge, mean - variance / (edge - mean))]
    return all(system.region.implies((x > support.low) & (x < support.high)) for x in points)
