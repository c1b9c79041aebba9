"""Cuts the line or the plane into pieces, each with limits for a sum or an integral.

The cuts are where some comparison changes; one point of each piece says what holds on it.
Parameters stay in the limits. They are put in order at one admissible point, and the pieces are
then tried at others.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition, Limits, Point
from exactprob.algebra.normal import Phi, PhiInverse
from exactprob.algebra.reals import holds
from exactprob.derivation.points import real_at
from exactprob.errors import Undecided

_SWITCHES = (sympy.Abs, sympy.Min, sympy.Max)
_MOST_CUTS = 24
_SLACK = 1e-25
_FAR = 12
"""Whole numbers this far apart have others between them, whatever the offsets in the limits."""
_INVERSES: dict[type, Callable[[sympy.Expr], tuple[sympy.Expr, sympy.Expr]]] = {
    sympy.sin: lambda value: (sympy.asin(value), sympy.pi - sympy.asin(value)),
    sympy.cos: lambda value: (sympy.acos(value), -sympy.acos(value)),
    sympy.tan: lambda value: (sympy.atan(value), sympy.pi + sympy.atan(value)),
}

Symbols = Sequence[sympy.Symbol]
"""What is summed or integrated over, from the outermost in."""
Zeros = list[sympy.Expr]
"""Formulas that are zero on the cuts."""
Body = Callable[[Point], object]


@dataclass(frozen=True)
class Region:
    """`limits` go from the outermost in. `body` is what is summed or integrated there."""

    limits: tuple[Limits, ...]
    body: Any


class Varies(Undecided):
    """The pieces are not the same on the two sides of `split`."""

    def __init__(self, split: Condition) -> None:
        super().__init__("The shape of this region depends on the parameters.")
        self.split = split


def smooth(expr: sympy.Expr, point: Point, symbols: Sequence[sympy.Symbol]) -> sympy.Expr:
    """The one formula in `symbols` that `expr` is near `point`."""

    def chosen(part: sympy.Expr) -> sympy.Expr:
        if isinstance(part, sympy.Piecewise):
            applying = (value for value, when in part.args if holds(when, {**point}))
            return next(applying, sympy.S.Zero)
        if not part.has(*symbols):
            return part
        options = [part.args[0], -part.args[0]] if isinstance(part, sympy.Abs) else part.args
        pick = min if isinstance(part, sympy.Min) else max
        return pick(options, key=lambda option: _number(option, point))

    return expr.replace(lambda part: isinstance(part, (*_SWITCHES, sympy.Piecewise)), chosen)


def _number(expr: sympy.Expr, point: Point) -> sympy.Expr:
    """Its value at the point, in a form that can be compared."""
    if (value := real_at(expr, point)) is None:
        raise Undecided("A formula here has no real value on part of the region.")
    return value if value.is_Rational else value.evalf(30)


def boundaries(*formulas: sympy.Expr) -> list[sympy.Expr]:
    """Formulas that are zero wherever one of these changes its truth or its form."""
    found = []
    for each in formulas:
        found += [r.lhs - r.rhs for r in each.atoms(sympy.Rel)]
        found += [part.args[0] for part in each.atoms(sympy.Abs)]
        for part in each.atoms(sympy.Min, sympy.Max):
            found += [a - b for a, b in itertools.combinations(part.args, 2)]
    branches = [b for one in found if not one.has(sympy.oo, -sympy.oo) for b in _branches(one)]
    parts = (part for branch in branches for part in sympy.fraction(sympy.together(branch)))
    return sorted(set(parts), key=sympy.default_sort_key)


def _branches(expr: sympy.Expr) -> list[sympy.Expr]:
    part = min(expr.atoms(*_SWITCHES, sympy.Piecewise), key=sympy.default_sort_key, default=None)
    if part is None:
        return [expr]
    options = [part.args[0], -part.args[0]] if isinstance(part, sympy.Abs) else part.args
    options = [value for value, _ in options] if part.is_Piecewise else options
    return [branch for option in options for branch in _branches(expr.xreplace({part: option}))]


@lru_cache(maxsize=1024)
def roots(expr: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """Formulas for where `expr` is zero; at some values of the other symbols they are not real."""
    if not expr.has(x):
        return []
    polynomial = expr.as_poly(x)
    if polynomial is not None:
        found = sympy.roots(polynomial, cubics=False, quartics=False)
        return [root for root in found if root.is_real is not False]
    inner = [p for p in expr.atoms(sympy.Pow, sympy.exp, sympy.log, Phi, *_INVERSES) if p.has(x)]
    inner = [p for p in inner if not (p.is_Pow and p.exp.is_Integer)]
    t = sympy.Dummy()
    if len(inner) != 1 or (outer := expr.xreplace({inner[0]: t})).has(x):
        raise Undecided("The ends of this region have no short formulas.")
    zeros = [zero for value in roots(outer, t) for zero in _undone(inner[0], value, x)]
    return list(dict.fromkeys(root for zero in zeros for root in roots(zero, x)))


def _undone(part: sympy.Expr, value: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """Formulas that are zero where `part` equals `value`; for an angle, within a turn of 0."""
    if isinstance(part, sympy.log):
        return [part.args[0] - sympy.exp(value)]
    if isinstance(part, Phi):
        return [part.args[0] - PhiInverse(value)]
    if type(part) in _INVERSES:
        angles = _INVERSES[type(part)](value)
        return [part.args[0] - a - 2 * turns * sympy.pi for a in angles for turns in (-1, 0, 1)]
    base, power = part.as_base_exp()
    if power.has(x):
        return [power - sympy.log(value) / sympy.log(base)] if value != 0 else []
    return [base - value ** (1 / power)]


def steady_pieces(symbols: Symbols, zeros: Zeros, body: Body, points: list[Point]) -> list[Region]:
    """The pieces at the first point, if they are right at the others too; else raises Varies."""
    first, *others = points
    for x, y in itertools.combinations(symbols, 2):
        if y.is_integer and not x.is_integer and any(z.has(x) and z.has(y) for z in zeros):
            raise Undecided("The limits of the inner sum would go in steps.")
    found = pieces(symbols, zeros, body, first)
    marks = _marks(symbols, zeros, first) if others else []
    is_double_sum = sum(bool(x.is_integer) for x in symbols) > 1
    if is_double_sum and not _fit(found, symbols, zeros, body, first):
        raise Undecided("The limits of the inner sum are not the same all along the outer range.")
    verdicts = {_signs(marks, first): True}
    for point in others:
        if (signs := _signs(marks, point)) not in verdicts:
            verdicts[signs] = _fit(found, symbols, zeros, body, point)
    if all(verdicts.values()):
        return found
    usual = _signs(marks, first)

    def misplaced(option: tuple[int, tuple[int, ...]]) -> int:
        at, allowed = option
        return sum((signs[at] in allowed) != fits for signs, fits in verdicts.items())

    sides = [(at, (sign, 0)[:n]) for at, sign in enumerate(usual) if sign for n in (2, 1)]
    if not sides:
        raise Undecided("The shape of this region depends on the parameters.")
    at, allowed = min(sides, key=misplaced)
    gap = allowed[0] * marks[at]
    raise Varies(gap >= 0 if 0 in allowed else gap > 0)


def _marks(symbols: Symbols, zeros: Zeros, point: Point) -> list[sympy.Expr]:
    """Formulas in the parameters, whose signs settle the order of all the cuts."""
    own = _without_inner(symbols, zeros)
    cuts = [root for zero in own for x in symbols[:1] for root in roots(zero, x)]
    edges = [p.base for c in (*cuts, *zeros) for p in c.atoms(sympy.Pow) if not p.exp.is_Integer]
    gaps = [a - b for a, b in itertools.combinations(dict.fromkeys(cuts), 2)]
    parts = (p for each in (*own, *gaps, *edges) for p in sympy.fraction(sympy.together(each)))
    marks = {p.primitive()[1] for p in parts if p.free_symbols and p.free_symbols <= point.keys()}
    if symbols and symbols[0].is_integer:
        marks |= {cut - sympy.floor(cut) for cut in cuts if cut.free_symbols and not cut.is_integer}
    return sorted(marks.union(point), key=lambda m: (sympy.count_ops(m), sympy.default_sort_key(m)))


def _signs(marks: list[sympy.Expr], point: Point) -> tuple[int | None, ...]:
    def sign(mark: sympy.Expr) -> int | None:
        try:
            return int(sympy.sign(_number(mark, point)))
        except Undecided:
            return None

    return tuple(map(sign, marks))


def _fit(found: list[Region], symbols: Symbols, zeros: Zeros, body: Body, point: Point) -> bool:
    """Whether each part of the space is in just the piece that has its body, with these values."""
    try:
        for at in _cells(symbols, zeros, point):
            bodies = [piece.body for piece in found if _covers(piece, at)]
            if bodies != [each for each in [body(at)] if each != 0]:
                return False
    except Undecided:
        deadline.check()
        return False
    return True


def _cells(symbols: Symbols, zeros: Zeros, point: Point) -> Iterator[Point]:
    """A point of each part that the cuts make, and in a double sum its ends too: an inner stretch
    of whole numbers may be empty in the middle of the part, and not elsewhere."""
    if not symbols:
        yield point
        return
    x, *inner = symbols
    for low, high, inside in _stretches(x, _cuts(x, inner, zeros, point), point):
        ends = (low, high) if x.is_integer and any(y.is_integer for y in inner) else ()
        near = [end.xreplace(point) for end in ends if not end.is_infinite]
        for value in dict.fromkeys([inside, *near]):
            deadline.check()
            yield from _cells(inner, zeros, {**point, x: value})


def _covers(piece: Region, point: Point) -> bool:
    for x, *ends in piece.limits:
        low, high = (_number(end, point) for end in ends)
        if low > high + (1 if x.is_integer else 0) and _number(ends[0] - ends[1], point) > _SLACK:
            raise Undecided("The limits of this piece cross.")
        if not low <= _number(x, point) <= high:
            return False
    return True


def pieces(symbols: Symbols, zeros: Zeros, body: Body, point: Point) -> list[Region]:
    """The pieces on which `body` is not 0. A symbol that is an integer is summed over."""
    if not symbols:
        return [piece for piece in [Region((), body(point))] if piece.body != 0]
    x, *inner = symbols
    each: list[tuple[sympy.Expr, sympy.Expr, list[Region]]] = []
    for low, high, inside in _stretches(x, _cuts(x, inner, zeros, point), point):
        deadline.check()
        each.append((low, high, pieces(inner, zeros, body, {**point, x: inside})))
    found: list[tuple[sympy.Expr, sympy.Expr, Region]] = []
    running: dict[Region, int] = {}
    for at, (low, high, below) in enumerate(each):
        if inner and below and low == high:
            # A single value of the outer sum is usually one more term of the stretch beside it.
            here = {**point, x: low.xreplace(point)}
            beside = (other for a, b, other in each[max(at - 1, 0) : at + 2] if a != b)
            below = next((o for o in beside if _placed(o, here) == _placed(below, here)), below)
        # A piece goes on for as long as its inner limits and its body stay the same.
        running = {piece: place for piece, place in running.items() if piece in below}
        for piece in below:
            if piece in running:
                found[running[piece]] = found[running[piece]][0], high, piece
            else:
                running[piece] = len(found)
                found.append((low, high, piece))
    return [Region(((x, low, high), *piece.limits), piece.body) for low, high, piece in found]


def _placed(found: list[Region], point: Point) -> list[object]:
    """The pieces that are not empty at a point, with numbers for their limits."""
    ends = [[(a.xreplace(point), b.xreplace(point)) for _, a, b in p.limits] for p in found]
    pairs = zip(ends, found, strict=True)
    return [(own, p.body) for own, p in pairs if not any((b - a).is_negative for a, b in own)]


def _without_inner(symbols: Symbols, zeros: Zeros) -> Zeros:
    for outer, y in reversed(list(itertools.pairwise(symbols))):
        zeros = _projected(tuple(zeros), y, outer)
    return zeros


def _cuts(x: sympy.Symbol, inner: Symbols, zeros: Zeros, point: Point) -> list[sympy.Expr]:
    cuts: dict[sympy.Expr, sympy.Expr] = {}
    found = (root for zero in _without_inner([x, *inner], zeros) for root in roots(zero, x))
    for cut in sorted(found, key=lambda cut: (-len(cut.free_symbols), sympy.default_sort_key(cut))):
        value = real_at(cut, point)
        if value is not None and value.is_finite:
            if x.is_integer and not cut.is_integer:
                cut, value = sympy.floor(cut), sympy.floor(value)
            cuts.setdefault(sympy.N(value, 20), cut)
    if len(cuts) > _MOST_CUTS:
        raise Undecided("This region has too many pieces to write out.")
    return [cuts[value] for value in sorted(cuts)]


@lru_cache(maxsize=256)
def _projected(zeros: tuple[sympy.Expr, ...], y: sympy.Symbol, outer: sympy.Symbol) -> Zeros:
    """Formulas without y, that are zero where its cuts cross each other or cease to exist."""
    curves = list(dict.fromkeys(curve for zero in zeros for curve in roots(zero, y)))
    if len(curves) > _MOST_CUTS:
        raise Undecided("This region has too many pieces to write out.")
    gaps = [_cleared(a - b, outer) for a, b in itertools.combinations(curves, 2)]
    edges = [p.base for c in curves for p in c.atoms(sympy.Pow) if p.exp != abs(p.exp) // 1]
    return list(dict.fromkeys([*[zero for zero in zeros if not zero.has(y)], *gaps, *edges]))


def _cleared(gap: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """A formula with at least the zeros of `gap`, and one square root fewer."""
    gap = sympy.numer(sympy.together(gap))
    for power in gap.atoms(sympy.Pow):
        if power.exp == sympy.S.Half and power.has(x):
            return sympy.expand(gap * gap.xreplace({power: -power}))
    return gap


def _stretches(x: sympy.Symbol, cuts: list[sympy.Expr], point: Point) -> Iterator[Limits]:
    """The two ends of each stretch between cuts, and a value inside it."""
    ends = [-sympy.oo, *cuts, sympy.oo]
    for low, high in itertools.pairwise(ends):
        a, b = low.xreplace(point), high.xreplace(point)
        far = _FAR if x.is_integer else 1
        inside = (a + b) / 2 if a.is_finite and b.is_finite else a + far if a.is_finite else b - far
        inside = inside if cuts else sympy.S.Zero
        if not x.is_integer:
            yield low, high, inside
            continue
        if b - a > 1:
            yield low + 1, high - 1, sympy.floor(inside)
        if b.is_finite:
            yield high, high, b
