"""SymPy conditions as signs of polynomials, and back."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import flint
import sympy

from exactprob.algebra import costly, deadline
from exactprob.algebra.booleans import CHOICES
from exactprob.algebra.kinds import Condition
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.samples import Sample, fmpq, rational, written
from exactprob.algebra.semialgebraic.sign_formulas import Formula, Poly, all_of, sign, some_of
from exactprob.algebra.semialgebraic.transcendental import properties
from exactprob.errors import Undecided

_LARGEST_POWER = 200
_MOST_TERMS = 200_000
_RELATION_OF = {signs: relation for relation, signs in fm.SIGNS.items()}


@dataclass(frozen=True)
class Polynomial:
    """A flint polynomial whose unknowns are `symbols`."""

    poly: Poly
    symbols: tuple[sympy.Symbol, ...]


Definitions = Mapping[sympy.Symbol, Polynomial]


@dataclass(frozen=True)
class Branch:
    """Where `guard` holds, the value is `above / below`, and `below` is not zero."""

    guard: Formula
    above: Poly
    below: Poly


class Ring:
    """The polynomials in which some conditions can be written.

    Its unknowns are their symbols, and their roots, floors and other functions. A function that
    is not algebraic is `loose`: an unknown with a few of the function's properties, so that a
    formula has all the true solutions and perhaps others.
    """

    def __init__(
        self, things: Iterable[sympy.Basic], definitions: Definitions | None = None
    ) -> None:
        self._definitions = definitions or {}
        found = dict.fromkeys(s for defined in self._definitions.values() for s in defined.symbols)
        for thing in things:
            found |= dict.fromkeys(_unknowns_in(thing))
        self.unknowns = dict(enumerate(u for u in found if u not in self._definitions))
        self.index = {unknown: i for i, unknown in self.unknowns.items()}
        self.symbols = {i for i, u in self.unknowns.items() if u.is_Symbol}
        self.whole = {i for i, u in self.unknowns.items() if isinstance(u, sympy.floor)}
        roots = {i for i, u in self.unknowns.items() if _is_power(u)}
        self.movable = self.symbols | roots
        self.loose = self.unknowns.keys() - self.movable - self.whole
        self.context = flint.fmpq_mpoly_ctx.get(("x", len(self.unknowns)), "lex")
        self.one = self.context.constant(1)
        self._pieces: dict[sympy.Expr, list[Branch]] = {}

    def formula(self, claim: Condition, truth: bool = True) -> Formula:
        """Where `claim` is `truth`. A comparison is neither where a side has no real value."""
        if claim in (sympy.true, sympy.false):
            return fm.TRUE if bool(claim) == truth else fm.FALSE
        if isinstance(claim, sympy.Not):
            return self.formula(claim.args[0], not truth)
        if isinstance(claim, sympy.And | sympy.Or):
            join = all_of if isinstance(claim, sympy.And) == truth else some_of
            return join(*[self.formula(part, truth) for part in claim.args])
        if isinstance(claim, sympy.logic.boolalg.BooleanFunction):
            return self.formula(claim.to_nnf(simplify=False), truth)
        if isinstance(claim, sympy.Contains) and claim.args[1] is sympy.S.Integers:
            claim = sympy.Eq(claim.args[0], _unknown(claim), evaluate=False)
        if not isinstance(claim, sympy.Rel):
            raise Undecided(f"No method here settles the condition {claim}.")
        if {claim.lhs, claim.rhs} & {sympy.oo, -sympy.oo}:
            sides = [side if side.is_infinite else sympy.S.Zero for side in claim.args]
            return self.formula(claim.func(*sides), truth)
        allowed = fm.SIGNS[claim.rel_op]
        left, right = self.pieces(claim.lhs), self.pieces(claim.rhs)
        return _compared(left, right, allowed if truth else fm.ANY - allowed)

    def pieces(self, expr: sympy.Expr) -> list[Branch]:
        """The value of `expr` case by case; no guard holds where it has none."""
        if expr not in self._pieces:
            deadline.check()
            self._pieces[expr] = [piece for piece in self._cases(expr) if piece.guard != fm.FALSE]
        return self._pieces[expr]

    def _cases(self, expr: sympy.Expr) -> list[Branch]:
        if expr.is_Rational:
            return [Branch(fm.TRUE, self.one * fmpq(expr), self.one)]
        if expr in self._definitions:
            defined = self._definitions[expr]
            gens = [self.context.gen(self.index[symbol]) for symbol in defined.symbols]
            poly = defined.poly.compose(*gens, ctx=self.context) if gens else defined.poly()
            return [Branch(fm.TRUE, self.one * poly, self.one)]
        if expr.is_Add or expr.is_Mul:
            join = _plus if expr.is_Add else _times
            return reduce(lambda a, b: _paired(join, a, b), map(self.pieces, expr.args))
        if _is_power(expr):
            base = self.pieces(expr.base) if expr.exp.q == 1 else self._function(_unknown(expr))
            return [_raised(piece, expr.exp.p) for piece in base]
        if isinstance(expr, CHOICES):
            return self._chosen(expr)
        if isinstance(expr, sympy.ceiling):
            return [Branch(p.guard, -p.above, p.below) for p in self.pieces(_unknown(expr))]
        if isinstance(expr, sympy.Mod):
            multiple = _paired(_times, self.pieces(-expr.args[1]), self.pieces(_unknown(expr)))
            return _paired(_plus, self.pieces(expr.args[0]), multiple)
        return self._function(expr)

    def _function(self, expr: sympy.Expr) -> list[Branch]:
        """An unknown, guarded by what makes it the function that it stands for."""
        if _is_unreal(expr):
            return []
        y = self.context.gen(self.index[expr])
        bare = [Branch(fm.TRUE, y, self.one)]
        if expr.is_Symbol:
            return bare
        if _is_power(expr):
            power = [Branch(sign(fm.NONNEGATIVE, y), y**expr.exp.q, self.one)]
            guard = _compared(power, self.pieces(expr.base), fm.ZERO)
        elif isinstance(expr, sympy.floor):
            inner, following = self.pieces(expr.args[0]), [Branch(fm.TRUE, y + 1, self.one)]
            reached = _compared(bare, inner, fm.NONPOSITIVE)
            guard = all_of(reached, _compared(following, inner, fm.POSITIVE))
        else:
            stand_in = sympy.Dummy()
            self._pieces[stand_in] = bare
            guard = all_of(*map(self.formula, properties(expr, stand_in)))
        return [Branch(guard, y, self.one)]

    def _chosen(self, expr: sympy.Expr) -> list[Branch]:
        found = []
        if isinstance(expr, sympy.Piecewise):
            unmatched: Formula = fm.TRUE
            for value, when in expr.args:
                found += _guarded(self.pieces(value), all_of(unmatched, self.formula(when)))
                unmatched = all_of(unmatched, self.formula(when, False))
            return found
        options = [self.pieces(part) for part in expr.args]
        if isinstance(expr, sympy.sign):
            for s in (-1, 0, 1):
                guard = _compared(options[0], self.pieces(sympy.S.Zero), fm.Signs([s]))
                found.append(Branch(guard, s * self.one, self.one))
            return found
        if isinstance(expr, sympy.Abs):
            options.append([Branch(p.guard, -p.above, p.below) for p in options[0]])
        wins = fm.NONPOSITIVE if isinstance(expr, sympy.Min) else fm.NONNEGATIVE
        for option in options:
            for piece in option:
                beaten = [_compared([piece], o, wins) for o in options if o is not option]
                found += _guarded([piece], all_of(*beaten))
        return found

    def expression(self, poly: Poly) -> sympy.Expr:
        return written(poly, self.unknowns)

    def quotient(self, above: Poly, below: Poly, at: Sample) -> sympy.Expr:
        """The ratio in factors that are positive at a point, as a probability is best read."""
        scale, powers, common = sympy.S.One, [], costly.gcd(above, below)
        for poly, direction in (above / common, 1), (below / common, -1):
            content, parts = costly.factor(poly)
            scale *= rational(content) ** direction
            for part, power in parts:
                side = at.sign(part) or 1
                scale *= side ** int(power)
                powers.append(self.expression(side * part) ** (direction * int(power)))
        return sympy.Mul(scale, *powers)

    def condition(self, formula: Formula) -> Condition:
        """The formula in SymPy, with no minus signs where it can do without."""
        if not isinstance(formula, fm.Sign):
            join = sympy.And if isinstance(formula, fm.All) else sympy.Or
            return join(*map(self.condition, formula.parts))
        relation = _RELATION_OF[formula.allowed]
        parts = [self.expression(factor.poly) for factor in formula.factors]
        if len(parts) > 1:
            return sympy.Rel(sympy.Mul(*parts), 0, relation)
        shift, rest = parts[0].as_coeff_Add()
        if not rest.is_Add:
            slope, rest = rest.as_coeff_Mul()
            return sympy.Rel(rest, -shift / slope, relation)
        right = sympy.Add(*[-term for term in parts[0].args if term.as_coeff_Mul()[0] < 0])
        return sympy.Rel(parts[0] + right, right, relation)


def _is_power(expr: sympy.Expr) -> bool:
    is_algebraic = expr.is_Pow and expr.exp.is_Rational
    return bool(is_algebraic and max(abs(expr.exp.p), expr.exp.q) <= _LARGEST_POWER)


def _unknown(part: sympy.Basic) -> sympy.Expr | None:
    """The unknown that a part of a condition needs, if it needs one."""
    if isinstance(part, sympy.Contains):
        return sympy.floor(part.args[0], evaluate=False)
    if not isinstance(part, sympy.Expr) or part.is_Rational or part.is_Add or part.is_Mul:
        return None
    if _is_power(part):
        root = sympy.Pow(part.base, sympy.Rational(1, part.exp.q), evaluate=False)
        return None if part.exp.q == 1 else root
    if isinstance(part, sympy.ceiling):
        return sympy.floor(-part.args[0], evaluate=False)
    if isinstance(part, sympy.Mod):
        return sympy.floor(operator.truediv(*part.args), evaluate=False)
    return None if isinstance(part, CHOICES) or _is_unreal(part) else part


def _is_unreal(expr: sympy.Expr) -> bool:
    return bool(expr is sympy.nan or (expr.is_number and expr.is_real is False))


def _unknowns_in(thing: sympy.Basic) -> Iterator[sympy.Expr]:
    for part in sympy.postorder_traversal(thing):
        if (unknown := _unknown(part)) is not None:
            if isinstance(part, sympy.ceiling | sympy.Mod):
                yield from _unknowns_in(unknown.args[0])
            yield unknown


def _guarded(pieces: list[Branch], guard: Formula) -> list[Branch]:
    return [Branch(all_of(piece.guard, guard), piece.above, piece.below) for piece in pieces]


def _paired(
    join: Callable[[Branch, Branch], tuple[Poly, Poly]], first: list[Branch], second: list[Branch]
) -> list[Branch]:
    found = []
    for a in first:
        for b in second:
            above, below = join(a, b)
            deadline.check(1 + (len(above) + len(below)) // 20)
            common = costly.gcd(above, below) if not below.is_constant() else below
            found.append(Branch(all_of(a.guard, b.guard), above / common, below / common))
    return found


def _plus(a: Branch, b: Branch) -> tuple[Poly, Poly]:
    return _product(a.above, b.below) + _product(b.above, a.below), _product(a.below, b.below)


def _times(a: Branch, b: Branch) -> tuple[Poly, Poly]:
    return _product(a.above, b.above), _product(a.below, b.below)


def _product(a: Poly, b: Poly) -> Poly:
    _require_small(len(a) * len(b) // 10)
    return a * b


def _raised(piece: Branch, power: int) -> Branch:
    guard, above, below = piece.guard, piece.above, piece.below
    if power < 0:
        guard, above, below = all_of(guard, sign(fm.NONZERO, above)), below, above
    power = abs(power)
    for poly in (above, below):
        dense = math.prod(int(degree) * power + 1 for degree in poly.degrees() if degree > 0)
        _require_small(min(dense, math.comb(len(poly) + power, power)))
    return Branch(guard, above**power, below**power)


def _require_small(terms: int) -> None:
    if terms > _MOST_TERMS:
        raise Undecided(
            f"A polynomial here would have over {_MOST_TERMS:,} terms.\n"
            "Ask about fewer variables, or put numbers for some symbols."
        )


def _compared(left: list[Branch], right: list[Branch], allowed: fm.Signs) -> Formula:
    negated = [Branch(piece.guard, -piece.above, piece.below) for piece in right]
    signed = len(allowed & fm.NONZERO) == 1
    cases = [
        fm.conjuncts(all_of(p.guard, sign(allowed, p.above, *[p.below] * signed)))
        for p in _paired(_plus, left, negated)
    ]
    shared = [part for part in cases[0] if all(part in case for case in cases)] if cases else []
    return all_of(*shared, some_of(*[all_of(*[p for p in c if p not in shared]) for c in cases]))
