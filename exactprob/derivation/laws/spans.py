"""An event about one variable as the stretch of values that it allows."""

import itertools
from dataclasses import dataclass, replace
from types import MappingProxyType

import sympy

from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.reals import holds
from exactprob.derivation import points
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import regions
from exactprob.derivation.laws.formulas import folded, one_fraction, upright
from exactprob.derivation.writing import plus
from exactprob.errors import Undecided
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Term


@dataclass(frozen=True)
class Span:
    """An end that is None is infinite."""

    variable: Expr
    low: Expr | None = None
    high: Expr | None = None
    includes_low: bool = True
    includes_high: bool = True

    @property
    def event(self) -> Proposition:
        x, low, high = self.variable, self.low, self.high
        if low is not None and low == high:
            return ev.Compare("=", x, low)
        below = [ev.Compare("<=" if self.includes_high else "<", x, high)] if high else []
        if low and not high:
            return ev.Compare(">=" if self.includes_low else ">", x, low)
        above = [ev.Compare("<=" if self.includes_low else "<", low, x)] if low else []
        return ev.all_of(*above, *below)


def span_of(event: Proposition) -> Span | None:
    """None unless the event plainly gives one variable at most one end on each side."""
    spans = [_span(part) for part in ev.conjuncts(event)]
    if any(outermost(event, Term)):
        return None
    match spans:
        case [one]:
            return one
        case [Span() as a, Span() as b] if a.variable == b.variable:
            a, b = (a, b) if a.low else (b, a)
            if a.high is None and b.low is None:
                return replace(a, high=b.high, includes_high=b.includes_high)
    return None


def _span(event: Proposition) -> Span | None:
    match event:
        case ev.Compare(relation, left, right) if right.is_random and not left.is_random:
            return _span(ev.Compare(ev.MIRRORED[relation], right, left))
        case ev.Compare("=", x, end) if not end.is_random:
            return Span(x, end, end)
        case ev.Compare("<" | "<=" as relation, x, end) if not end.is_random:
            return Span(x, high=end, includes_high=relation == "<=")
        case ev.Compare(">" | ">=" as relation, x, end) if not end.is_random:
            return Span(x, low=end, includes_low=relation == ">=")
        case ev.Member(x, ev.Interval(low, high, includes_low, includes_high) as of):
            ends = [None if ex.INFINITY in (end, *end.children) else end for end in (low, high)]
            return None if of.is_random else Span(x, ends[0], ends[1], includes_low, includes_high)
    return None


def value_of(node: Node, known: Knowledge) -> sympy.Expr:
    """The SymPy of a number or formula, with fixed parameters put in and signs known."""
    return known.parameters.sharpen(to_sympy(known.lowered(node)))


def surely(condition: Condition, known: Knowledge) -> bool:
    if condition in (sympy.true, sympy.false):
        return bool(condition)
    return known.parameters.implies(_without_log(condition, known))


def _without_log(condition: Condition, known: Knowledge) -> Condition:
    """log(v/5) > 2 is v > 5 exp(2), which is far quicker to decide."""
    if not hasattr(condition, "gts") or len(condition.free_symbols) != 1:
        return condition
    (v,), gap = condition.free_symbols, condition.lhs - condition.rhs
    rest, varying = gap.as_independent(v, as_Add=True)
    size, log = varying.as_independent(v, as_Add=False)
    scale = log.args[0] / v if isinstance(log, sympy.log) else sympy.S.Zero
    if scale.has(v) or not scale.is_positive or not known.parameters.implies(plain(v) > 0):
        return condition
    relation = condition if size.is_positive else condition.reversed
    return relation.func(v, sympy.exp(-rest / size) / scale)


def clipped(span: Span, support: tuple[sympy.Expr, sympy.Expr], known: Knowledge) -> Span | None:
    """Without the ends that the support makes idle. None if it is not clear where they lie."""
    least, most = support
    low, high = (end and value_of(end, known) for end in (span.low, span.high))
    for end, inner, outer in (low, -1, least), (high, 1, most):
        if end is not None and not surely(end >= least, known) and inner == 1:
            return None
        if end is not None and not surely(end <= most, known) and inner == -1:
            return None
        if end is not None and not surely(inner * (outer - end) >= 0, known):
            if not surely(inner * (end - outer) >= 0, known):
                return None
            span = replace(span, **{"low" if inner < 0 else "high": None})  # type: ignore[arg-type]
    return span


def _is_whole(value: sympy.Expr, known: Knowledge) -> bool:
    """A case may say so outright, as it does of (k - 1)/2 for the pmf of 2X + 1."""
    stated = sympy.Contains(plain(value), sympy.S.Integers, evaluate=False)
    return bool(value.is_integer) or stated in known.parameters.conditions


def whole(span: Span, known: Knowledge) -> Span | None:
    """The same whole numbers, with both ends included."""
    ends: list[Expr | None] = []
    sides = (span.low, span.includes_low, 1), (span.high, span.includes_high, -1)
    for end, included, step in sides:
        value = None if end is None else value_of(end, known)
        if value is None or end is None:
            ends.append(None)
        elif _is_whole(value, known):
            ends.append(end if included else folded(plus(end, ex.Number(step))))
        elif value.is_number:
            ends.append(from_sympy(sympy.ceiling(value) if step > 0 else sympy.floor(value)))
        else:
            return None
    return Span(span.variable, ends[0], ends[1])


def within(span: Span) -> Span | None:
    """|X - Y| < 1 is -1 < X - Y < 1."""
    match span:
        case Span(ex.Apply("abs", (x,)), None, Expr() as high, _, closed) if len(x.mentions) > 1:
            return Span(x, ex.negate(high), high, closed, closed)
    return None


def unrounded(span: Span, known: Knowledge) -> Span | None:
    """floor(X) = 3 is 3 <= X < 4."""
    is_rounded = getattr(span.variable, "function", "") in ("floor", "ceiling")
    match span.variable, is_rounded and whole(span, known):
        case ex.Apply("floor", (x,)), Span(_, low, high):
            return Span(x, low, high and folded(plus(high, ex.ONE)), includes_high=False)
        case ex.Apply("ceiling", (x,)), Span(_, low, high):
            return Span(x, low and folded(plus(low, ex.Number(-1))), high, includes_low=False)
    return None


def samples(known: Knowledge, *formulas: sympy.Expr) -> list[Point]:
    """Admissible values of the formulas' symbols. The first are unlike each other, and positive."""
    region = known.parameters
    symbols = sympy.Tuple(*formulas).free_symbols
    wanted = [*formulas, *known.fixed.values()]
    whole = [s for s, span in region.spans.items() if span.whole]

    def awkwardness(point: Point) -> tuple[int, int]:
        # Between whole numbers that are close, a stretch of values may be empty by accident.
        values = sorted([0, *[point[s] for s in whole]])
        room = min((b - a for a, b in itertools.pairwise(values)), default=0)
        return sum(bool(value < 0) for value in point.values()), -room

    def placed(point: Point) -> Point:
        each = {s: known.fixed.get(s.name, sympy.Symbol(s.name)) for s in symbols}
        return {s: value.xreplace(point) for s, value in each.items()}

    if not (inner := points.inner_points(region, *wanted)):
        raise Undecided("No admissible values of the parameters were found.")
    found = map(placed, [min(inner, key=awkwardness), *points.points(region, *wanted)])
    return list({tuple(point.values()): point for point in found}.values())


def steady_pieces(
    symbols: regions.Symbols,
    formulas: list[sympy.Expr],
    body: regions.Body,
    known: Knowledge,
    at: Point = MappingProxyType({}),
) -> list[regions.Region]:
    """The pieces for all admissible values. `at` has a formula for each other symbol."""
    others = sympy.Tuple(*formulas, *at.values()).free_symbols - {*symbols, *at}
    each: list[Point] = [
        {**point, **{s: value.xreplace(point) for s, value in at.items()}}
        for point in samples(known, *others)
    ]
    each = [point for point in each if all(point[s].is_real for s in at)]
    if not each:
        raise Undecided("This has no value at which to read off the limits.")
    try:
        return regions.steady_pieces(symbols, regions.boundaries(*formulas), body, each)
    except regions.Varies as varies:
        if not varies.split.has(*at):
            known.splits.append(plain(varies.split))
        raise


def solved(
    event: Proposition, support: tuple[sympy.Expr, sympy.Expr], discrete: bool, known: Knowledge
) -> Proposition:
    """An event about one name as plain spans of it: |X| > 2 is X < -2 or X > 2."""
    (name,) = event.mentions
    variable, x = ex.Variable(name), sympy.Dummy(**{"integer" if discrete else "real": True})
    condition = to_sympy(known.lowered(event), lambda node: x if node == variable else None)
    condition = known.parameters.sharpen(condition)
    if condition.has(sympy.Mod, sympy.floor, sympy.ceiling, sympy.sin, sympy.cos, sympy.tan):
        raise Undecided("This event is not a few stretches of values.")
    within = sympy.And(*[c for c in (x >= support[0], x <= support[1]) if c.has(x)])
    point = samples(known, *(condition.free_symbols | within.free_symbols) - {x})[0]

    def happens(at: Point) -> int:
        return int(holds(within, at) and holds(condition, at))

    def end_of(end: sympy.Expr, limit: sympy.Expr, is_point: bool) -> tuple[Expr | None, bool]:
        end = end.replace(sympy.floor, lambda u: u if _is_whole(u, known) else sympy.floor(u))
        is_idle = end.is_infinite or (not is_point and sympy.expand(end - limit) == 0)
        included = not end.is_infinite and happens({**point, x: end.xreplace(point)})
        return None if is_idle else one_fraction(upright(end), known.uses_decimals), bool(included)

    events = []
    for piece in steady_pieces([x], [condition, within], happens, known):
        _, a, b = piece.limits[0]
        low, has_low = end_of(a, support[0], a == b)
        high, has_high = end_of(b, support[1], a == b)
        events.append(Span(variable, low, high, has_low, has_high).event)
    return ev.any_of(*events)
