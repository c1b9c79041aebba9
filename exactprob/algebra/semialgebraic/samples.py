"""Sample points, and the exact signs of polynomials at them."""

from collections.abc import Mapping

import flint
import sympy

from exactprob.algebra.semialgebraic.sign_formulas import All, Formula, Poly, Sign
from exactprob.errors import Undecided

_DIGITS = 30


def rational(value: flint.fmpq) -> sympy.Rational:
    """A flint rational as SymPy's."""
    return sympy.Rational(int(value.p), int(value.q))


def fmpq(value: sympy.Rational) -> flint.fmpq:
    return flint.fmpq(value.p, value.q)


def written(poly: Poly, values: Mapping[int, sympy.Expr]) -> sympy.Expr:
    """The polynomial in SymPy, with `values` for its unknowns."""
    return sympy.Add(*[
        sympy.Mul(rational(c), *[values[i] ** int(k) for i, k in enumerate(powers) if k])
        for powers, c in poly.terms()
    ])  # fmt: skip


def real_roots(poly: sympy.Poly) -> list[sympy.Expr]:
    """In order, each once. Those of (1 - x)^n = c are radicals, which SymPy alone does not see."""
    return [_as_radical(root) for root in dict.fromkeys(poly.real_roots())]


def _as_radical(root: sympy.Expr) -> sympy.Expr:
    if not isinstance(root, sympy.CRootOf):
        return root
    poly = sympy.Poly(root.poly, domain="QQ")
    centre = -poly.all_coeffs()[1] / (poly.degree() * poly.LC())
    centred = poly.shift(centre)
    return centre + centred.real_roots()[root.index] if len(centred.terms()) == 2 else root


def sign_of(number: sympy.Expr) -> int:
    """The sign of a real number, which is never guessed."""
    if not number.is_Rational:
        number = sympy.expand(number)
    if number.is_Rational:
        return int(number.p > 0) - int(number.p < 0)
    try:
        return 1 if number.evalf(_DIGITS, strict=True, maxn=10 * _DIGITS) > 0 else -1
    except (sympy.PrecisionExhausted, TypeError):
        if number.is_algebraic or number.has(sympy.CRootOf):
            is_zero = sympy.minimal_polynomial(number).is_Symbol
        else:
            is_zero = sympy.cancel(number) == 0
    if not is_zero:
        raise Undecided(f"No method here tells the sign of {number}.")
    return 0


class Sample:
    """A real value for each unknown of a ring."""

    def __init__(self, values: Mapping[int, sympy.Expr]) -> None:
        self.values = dict(values)
        self._rational = {i: fmpq(v) for i, v in self.values.items() if v.is_Rational}
        whole = len(self._rational) == len(self.values)
        self._listed = [self._rational[i] for i in range(len(values))] if whole else None

    def but(self, changes: Mapping[int, sympy.Expr]) -> "Sample":
        return Sample({**self.values, **changes})

    def value(self, poly: Poly) -> sympy.Expr:
        if self._listed is not None:
            return rational(poly(*self._listed))
        return sympy.expand(written(poly.subs(self._rational), self.values))

    def sign(self, poly: Poly) -> int:
        if self._listed is None:
            return sign_of(self.value(poly))
        value = poly(*self._listed)
        return int(value > 0) - int(value < 0)

    def meets(self, formula: Formula) -> bool:
        if isinstance(formula, Sign):
            product = 1
            for factor in formula.factors:
                product *= self.sign(factor.poly)
            return product in formula.allowed
        join = all if isinstance(formula, All) else any
        return join(map(self.meets, formula.parts))
