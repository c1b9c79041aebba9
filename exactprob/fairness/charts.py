"""Parametrises a group's confusion matrix by independent rates.

Once a rate has a value, it is a linear equation in the four cells. So independent rates and
"the cells add up to 1" are a linear system, whose determinant says where they fail to fix it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.fairness import rates as rt
from exactprob.fairness.rates import RATES

_PREFERRED = ("base_rate", "tpr", "fpr")
# A matrix with no coincidence among its rates, but for the equal errors that calibration gives.
_TYPICAL = {False: (41, 7, 13, 29), True: (41, 7, 7, 29)}

Matrix = Sequence[sympy.Expr]


def total(matrix: Matrix, cells: rt.Cells) -> sympy.Expr:
    return sympy.Add(*[matrix[cell] for cell in cells])


def share(matrix: Matrix, name: str) -> sympy.Expr:
    rate = RATES[name]
    return total(matrix, rate.event & rate.given) / total(matrix, rate.given)


def equation(name: str, value: sympy.Expr) -> list[sympy.Expr]:
    """The coefficients of the cells in "the rate has this value"."""
    rate = RATES[name]
    return [int(cell in rate.event) - value if cell in rate.given else 0 for cell in range(4)]


def _fixed_rows(calibrated: bool) -> list[list[int]]:
    # A calibrated score's mean is the base rate, so its two kinds of error weigh the same.
    return [[1, 1, 1, 1], *[[0, 1, -1, 0]] * calibrated]


def coordinates(shared: Sequence[str], asked: Collection[str], calibrated: bool) -> tuple[str, ...]:
    """Independent rates that fix a matrix: the shared ones first, and those asked about last."""
    typical = [sympy.Integer(weight) for weight in _TYPICAL[calibrated]]
    rows, chosen = _fixed_rows(calibrated), []
    first = sorted(shared, key=rt.MAIN_RATES.index)
    for name in dict.fromkeys([*first, *sorted(_PREFERRED, key=lambda name: name in asked)]):
        row = equation(name, share(typical, name))
        if sympy.Matrix([*rows, row]).rank() > len(rows):
            rows.append(row)
            chosen.append(name)
    return tuple(chosen)


@dataclass(frozen=True)
class Chart:
    """The matrix of the group whose own symbols carry `subscript`."""

    coordinates: tuple[str, ...]
    shared: tuple[str, ...]
    calibrated: bool
    subscript: str

    def symbol(self, name: str) -> sympy.Symbol:
        letter = RATES[name].letter
        return sympy.Symbol(letter if name in self.shared else f"{letter}_{self.subscript}")

    @cached_property
    def _system(self) -> sympy.Matrix:
        rows = [equation(name, self.symbol(name)) for name in self.coordinates]
        return sympy.Matrix([*_fixed_rows(self.calibrated), *rows])

    @cached_property
    def determinant(self) -> sympy.Expr:
        return sympy.expand(self._system.det(method="berkowitz"))

    @cached_property
    def matrix(self) -> Matrix:
        """The cells, wherever the determinant is not 0."""
        minors = [self._system.cofactor(0, cell) for cell in range(4)]
        return [factored(minor / self.determinant) for minor in minors]

    @cached_property
    def cells(self) -> Matrix:
        """The cells as unknowns of their own, which mean something everywhere."""
        return [sympy.Symbol(f"cell{cell}_{self.subscript}") for cell in range(4)]

    def domain(self, defined: Collection[str]) -> list[sympy.Expr]:
        """All that ties the unknown cells to the symbols, where the rates named are `defined`."""
        facts = [cell >= 0 for cell in self.cells]
        for at, row in enumerate(_fixed_rows(self.calibrated)):
            facts.append(sympy.Eq(sympy.Matrix(row).dot(self.cells), int(at == 0)))
        for name in dict.fromkeys([*self.coordinates, *self.shared]):
            symbol = self.symbol(name)
            left = sympy.Matrix(equation(name, symbol)).dot(self.cells)
            facts += [sympy.Eq(left, 0), symbol >= 0, symbol <= 1]
        return facts + [total(self.cells, RATES[name].given) > 0 for name in defined]


def factors(polynomial: sympy.Expr) -> list[sympy.Expr]:
    return [factor for factor, _ in sympy.factor_list(polynomial)[1]]


def factored(value: sympy.Expr) -> sympy.Expr:
    """A product in which 1 - p is not written -(p - 1)."""
    sign, parts = sympy.S.One, []
    for polynomial, side in zip(sympy.fraction(sympy.cancel(value)), (1, -1), strict=True):
        coefficient, own = sympy.factor_list(polynomial)
        sign *= coefficient**side
        for factor, power in own:
            minuses = sum(term.could_extract_minus_sign() for term in factor.as_ordered_terms())
            complement = len(factor.args) == 2 and factor.as_coeff_Add()[0] < 0
            if factor.is_Add and (complement or 2 * minuses > len(factor.args)):
                factor, sign = -factor, sign * (-1) ** power
            parts.append((factor, power * side))
    for at, (factor, power) in enumerate(parts):
        if sign < 0 and factor.is_Add and power == 1 and not factor.as_coeff_Add()[0]:
            parts[at], sign = (-factor, power), -sign
    return sympy.Mul(sign, *[factor**power for factor, power in parts])
