"""Bounds on a formula in two conditional probabilities or means, by linear programs alone.

This covers the gap between two groups' rates, the largest of several such gaps, and a variance,
under linear facts with far more cells than real algebra can take.
"""

import itertools
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.algebra.optimisation.cones import Vector, Weights, dot, whole
from exactprob.algebra.optimisation.envelopes import Arc, Ratio, arcs
from exactprob.algebra.semialgebraic.samples import sign_of
from exactprob.errors import Undecided
from exactprob.inference.definitions import in_means
from exactprob.inference.partial.linear.linearizing import Algebra
from exactprob.inference.partial.linear.polyhedra import End, Polyhedra
from exactprob.inference.partial.problem import Problem
from exactprob.model.node import Expr, Node, outermost
from exactprob.model.symbolic import rational, to_sympy
from exactprob.model.terms import Moment, Term

_CHOICES = (sympy.Abs, sympy.Min, sympy.Max)
_TRIES = 12


@dataclass(frozen=True)
class _Rate:
    ratio: Ratio
    low: Fraction
    high: Fraction


@dataclass(frozen=True)
class _Peak:
    """A value that is taken at `weights`. With none it is only approached, unless `unsure`."""

    value: sympy.Expr
    weights: Weights | None = None
    unsure: bool = False


class RateDifferences:
    """Raises Undecided if the facts are not convex and linear, or the terms are not ratios."""

    def __init__(self, problem: Problem, expr: Expr, needs: list[Condition]) -> None:
        watched = problem.watched([problem.masses.read(t).formula for t in outermost(expr, Term)])
        region = problem.region(needs, watching=watched)
        if not isinstance(region, Polyhedra) or not region.is_convex:
            raise _other()
        self._problem, self._region, self._cone = problem, region, region.cone
        self._rates: dict[sympy.Symbol, _Rate] = {}
        self._suprema: dict[sympy.Expr, _Peak] = {}
        self._symbols: dict[Node, sympy.Expr] = {}
        self._shape = to_sympy(expr, self._symbol)
        if self._shape.free_symbols - self._rates.keys():
            raise _other()

    def end(self, side: int) -> End:
        """The infimum (side -1) or supremum (side 1)."""
        options = _options(side * self._shape)
        best = _highest([self._supremum(option) for option in options]) if options else None
        if best is None and side < 0:
            best = self._floor()
        if best is None or best.unsure:
            raise _other()
        return side * best.value, self._region.witness(best.weights) if best.weights else None

    def _symbol(self, node: Node) -> sympy.Expr | None:
        if isinstance(node, Moment) and node.kind == "Var":
            return to_sympy(in_means(node), self._symbol)
        if isinstance(node, Term) and node not in self._symbols:
            self._symbols[node] = self._rate(node)
        return self._symbols.get(node)

    def _rate(self, term: Term) -> sympy.Expr:
        masses = self._problem.masses
        algebra = Algebra(masses, self._region.columns, [], masses.read(term).formula)
        if len(algebra.pieces) != 1 or not algebra.is_linear_piece(piece := algebra.pieces[0]):
            raise _other()
        both = whole([*algebra.vector(piece.above), *algebra.vector(piece.below)])
        ratio = Ratio(both[: len(both) // 2], both[len(both) // 2 :])
        low = self._cone.infimum(ratio.above, ratio.below).value
        high = self._cone.infimum(_negated(ratio).above, ratio.below).value
        if low is None or high is None:
            raise _other()
        if low == -high:
            return rational(low)
        self._rates[symbol := sympy.Dummy("rate")] = _Rate(ratio, low, -high)
        return symbol

    def _floor(self) -> _Peak | None:
        """The negated infimum of the largest of some formulas, if it is that of one of them.

        The distribution at which one is least is tried, and then those in which all rates agree.
        """
        if not (options := _options(self._shape)):
            return None
        peaks = [self._supremum(-option) for option in options]
        floor = min((peak.value for peak in peaks), key=lambda value: value.evalf(50))
        if any(sign_of(peak.value - floor) < 0 for peak in peaks):
            return None
        tries = itertools.chain((p.weights for p in peaks if p.value == floor), self._agreeing())
        for weights in filter(None, tries):
            at = {symbol: _value(rate.ratio, weights) for symbol, rate in self._rates.items()}
            if sign_of(self._shape.xreplace(at) + floor) == 0:
                return _Peak(floor, weights)
        return None

    def _agreeing(self) -> Iterator[Weights | None]:
        """Distributions in which rates that are compared all equal their pooled rate somewhere."""
        pairs = [option.free_symbols for option in _options(self._shape) or ()]
        groups = {frozenset().union(*[p for p in pairs if symbol in p]) for symbol in self._rates}
        for seed in range(_TRIES):
            weights, levels = self._region.typical_weights(seed), []
            for group in groups:
                ratios = [self._rates[symbol].ratio for symbol in group]
                shares = [dot(r.below, weights) / max(r.below) for r in ratios]
                rates = [dot(r.above, weights) / dot(r.below, weights) for r in ratios]
                level = Fraction(sum(map(operator.mul, shares, rates)), sum(shares))
                levels += [ratio.fixed_at(level) for ratio in ratios]
            yield self._cone.also(levels).point()

    def _supremum(self, formula: sympy.Expr) -> _Peak:
        if formula not in self._suprema:
            self._suprema[formula] = self._swept(formula)
        return self._suprema[formula]

    def _swept(self, formula: sympy.Expr) -> _Peak:
        symbols = sorted(formula.free_symbols, key=lambda symbol: symbol.dummy_index)
        if not symbols:
            return _Peak(formula, self._cone.point())
        if len(symbols) > 2 or not _is_rational(formula):
            raise _other()
        for t, y in itertools.permutations([*symbols, sympy.Dummy()][:2]):
            slope = sympy.cancel(formula.diff(y))
            is_line = t in self._rates and not slope.has(y)
            if is_line and not self._turns(t, slope, formula.subs(y, 0)):
                return _highest(list(self._peaks(formula, t, y, slope)))
        raise _other()

    def _turns(self, t: sympy.Symbol, slope: sympy.Expr, shift: sympy.Expr) -> bool:
        """Whether the slope changes sign, or there is a pole, within the range of t."""
        rate, parts = self._rates[t], [*sympy.fraction(slope), sympy.denom(sympy.cancel(shift))]
        return any(_roots(part, t, rate.low, rate.high) for part in parts)

    def _peaks(
        self, formula: sympy.Expr, t: sympy.Symbol, y: sympy.Symbol, slope: sympy.Expr
    ) -> Iterator[_Peak]:
        """Every value that may be the supremum. At each t, y is as far as it goes the right way."""
        rate = self._rates[t]
        side = 1 if slope.subs(t, rational((rate.low + rate.high) / 2)) < 0 else -1
        other = self._rates.get(y, rate).ratio
        least = other if side > 0 else _negated(other)

        def at(value: Fraction) -> _Peak | None:
            cone = self._cone.also([rate.ratio.fixed_at(value)])
            if (anywhere := cone.point()) is None:
                return None
            if slope.xreplace({t: rational(value)}) == 0:
                return _Peak(formula.xreplace({t: rational(value), y: 0}), anywhere)
            found = cone.infimum(least.above, least.below)
            assert found.value is not None
            end = {t: rational(value), y: side * rational(found.value)}
            return _Peak(formula.xreplace(end), found.at)

        places = set()
        for arc in arcs(self._cone, least, rate.ratio, rate.low, rate.high):
            places |= {arc.start, arc.end}
            if arc.start == arc.end:
                continue
            along = _on(arc, other.above, t) / _on(arc, other.below, t)
            curve = sympy.cancel(formula.xreplace({y: along}))
            middle = (arc.start + arc.end) / 2
            yield _Peak(_limit(curve, t, arc.start, 1))
            yield _Peak(_limit(curve, t, arc.end, -1))
            places |= set() if curve.has(t) else {middle}
            for root in _roots(sympy.numer(sympy.cancel(curve.diff(t))), t, arc.start, arc.end):
                if root.is_Rational:
                    places.add(Fraction(root.p, root.q))
                else:
                    weights = self._on_arc(arc, root)
                    yield _Peak(_tidy(curve.subs(t, root)), weights, unsure=not weights)
        yield from filter(None, map(at, sorted(places)))

    def _on_arc(self, arc: Arc, root: sympy.Expr) -> Weights | None:
        strict = [c.vector for c in self._cone.constraints if c.relation == ">"]
        if root.has(sympy.CRootOf) or not all(sign_of(_on(arc, v, root)) > 0 for v in strict):
            return None
        total = _on(arc, self._cone.total, root)
        return {
            j: _tidy((rational(a) + rational(b) * root) / total)
            for j, (a, b) in arc.weights.items()
        }


def _options(formula: sympy.Expr) -> list[sympy.Expr] | None:
    """Formulas with no choices in them, of which `formula` is the largest; None if it is not so."""
    if not formula.has(*_CHOICES):
        return [formula]
    scale, rest = formula.as_coeff_Mul()
    if isinstance(rest, sympy.Abs) and scale > 0:
        parts = [scale * rest.args[0], -scale * rest.args[0], sympy.S.Zero]
    elif isinstance(rest, sympy.Max if scale > 0 else sympy.Min) or rest.is_Add:
        parts = [scale * part for part in rest.args]
    else:
        return None
    each = [found for part in parts if (found := _options(part)) is not None]
    if len(each) < len(parts):
        return None
    every = map(sum, itertools.product(*each)) if rest.is_Add else itertools.chain(*each)
    return list(dict.fromkeys(every))


def _is_rational(formula: sympy.Expr) -> bool:
    if formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        return all(map(_is_rational, formula.args))
    return bool(formula.is_Rational or formula.is_Symbol)


def _highest(peaks: list[_Peak]) -> _Peak:
    best = peaks[0]
    for peak in peaks:
        if peak.value.is_infinite or best.value.is_infinite:
            best = peak if peak.value > best.value else best
        elif (lead := sign_of(peak.value - best.value)) > 0 or (
            lead == 0 and not best.weights and (peak.weights or peak.unsure)
        ):
            best = peak
    return best


def _roots(poly: sympy.Expr, t: sympy.Symbol, low: Fraction, high: Fraction) -> list[sympy.Expr]:
    roots = sympy.Poly(poly, t).real_roots() if poly.has(t) else []
    return [r for r in roots if sign_of(r - rational(low)) > 0 > sign_of(r - rational(high))]


def _limit(curve: sympy.Expr, t: sympy.Symbol, end: Fraction, inward: int) -> sympy.Expr:
    value = curve.xreplace({t: rational(end)})
    return value if value.is_finite else sympy.limit(curve, t, rational(end), "+-"[inward < 0])


def _on(arc: Arc, vector: Vector, t: sympy.Expr) -> sympy.Expr:
    shift, slope = (dot(vector, {j: line[k] for j, line in arc.weights.items()}) for k in (0, 1))
    return rational(shift) + rational(slope) * t


def _value(ratio: Ratio, weights: Weights) -> sympy.Expr:
    return sympy.S(dot(ratio.above, weights)) / dot(ratio.below, weights)


def _negated(ratio: Ratio) -> Ratio:
    return Ratio(tuple([-entry for entry in ratio.above]), ratio.below)


def _tidy(number: sympy.Expr) -> sympy.Expr:
    return sympy.expand(sympy.radsimp(number))


def _other() -> Undecided:
    return Undecided("This is not a formula in two ratios under linear facts.")
