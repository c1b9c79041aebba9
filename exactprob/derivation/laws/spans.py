"""An event about one variable as the stretch of values that it allows."""

from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.algebra.reals import holds
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import regions
from exactprob.derivation.laws.formulas import folded
from exactprob.derivation.writing import formula, plus
from exactprob.errors import Undecided
from exactprob.inference.parameters import Parameters
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Term

_ROOM = 30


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


def value_of(node: Node, known: Knowledge) -> Any:
    """The SymPy of a number or formula, with fixed parameters put in and signs known."""
    return known.engine.parameters.sharpen(to_sympy(known.lowered(node)))


def surely(condition: Any, known: Knowledge) -> bool:
    if condition in (sympy.true, sympy.false):
        return bool(condition)
    return known.engine.parameters.implies(condition)


def clipped(span: Span, support: tuple[Any, Any], known: Knowledge) -> Span | None:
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


def whole(span: Span, known: Knowledge) -> Span | None:
    """The same whole numbers, with both ends included."""
    ends: list[Any] = []
    for end, included, step in (
        (span.low, span.includes_low, 1),
        (span.high, span.includes_high, -1),
    ):
        value = None if end is None else value_of(end, known)
        if value is None or end is None:
            ends.append(None)
        elif value.is_integer:
            ends.append(end if included else folded(plus(end, ex.Number(step))))
        elif value.is_number:
            ends.append(from_sympy(sympy.ceiling(value) if step > 0 else sympy.floor(value)))
        else:
            return None
    return Span(span.variable, *ends)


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


def sample(known: Knowledge, *formulas: Any) -> dict[Any, Any]:
    """Admissible values of the parameters, as unlike each other as can easily be found."""
    region = known.engine.parameters
    symbols = sorted(set().union(*[each.free_symbols for each in formulas]), key=str)
    inside = [p for p in region.samples() if all(holds(c, p) for c in region.others)]
    inside.sort(key=lambda p: -len({0, 1, *p.values()}))
    point = {s.name: v for s, v in (inside[0] if inside else region.point() or {}).items()}
    for at, s in enumerate(sorted(region.symbols, key=lambda s: -point.get(s.name, 0)), 1):
        # Between small whole numbers, a stretch of values may be empty by accident.
        raised = {t: point.get(t.name, t) + _ROOM // at * (t == s) for t in region.symbols}
        if region.sharpen(s).is_integer and s.name in point and _fits(region, raised):
            point[s.name] += _ROOM // at
    point |= {
        name: v.xreplace({s: point.get(s.name, s) for s in v.free_symbols})
        for name, v in known.fixed.items()
    }
    return {s: point.get(s.name, sympy.Rational(2 * at + 7, 3)) for at, s in enumerate(symbols)}


def _fits(region: Parameters, point: dict[Any, Any]) -> bool:
    return all(condition.xreplace(point) is sympy.true for condition in region.conditions)


def solved(event: Proposition, support: tuple[Any, Any], discrete: bool, known: Knowledge) -> Any:
    """An event about one name as plain spans of it: |X| > 2 is X < -2 or X > 2."""
    (name,) = event.mentions
    variable, x = ex.Variable(name), sympy.Dummy(**{"integer" if discrete else "real": True})
    condition = to_sympy(known.lowered(event), lambda node: x if node == variable else None)
    if condition.has(sympy.Mod, sympy.floor, sympy.ceiling, sympy.sin, sympy.cos, sympy.tan):
        raise Undecided("This event is not a few stretches of values.")
    within = sympy.And(*[c for c in (x >= support[0], x <= support[1]) if c.has(x)])
    point = sample(known, condition, within)

    def happens(at: Any) -> int:
        return int(holds(within, at) and holds(condition, at))

    def end_of(end: Any, limit: Any, is_point: bool) -> tuple[Expr | None, bool]:
        is_idle = end.is_infinite or (not is_point and sympy.expand(end - limit) == 0)
        included = not end.is_infinite and happens({**point, x: end.xreplace(point)})
        return None if is_idle else formula(end, known.uses_decimals), bool(included)

    others = {symbol: value for symbol, value in point.items() if symbol != x}
    events = []
    for piece in regions.pieces([x], regions.boundaries(condition, within), happens, others):
        _, a, b = piece.limits[0]
        (low, has_low), (high, has_high) = (
            end_of(a, support[0], a == b),
            end_of(b, support[1], a == b),
        )
        events.append(Span(variable, low, high, has_low, has_high).event)
    return ev.any_of(*events)
