"""flint's slow operations. Nothing can interrupt one, so the large ones run in the worker."""

import copyreg
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import flint

from exactprob.algebra.runtime import worker

Polynomial: TypeAlias = flint.fmpz_mpoly | flint.fmpq_mpoly
Matrix: TypeAlias = flint.fmpz_mat | flint.fmpq_mat
Number: TypeAlias = flint.fmpz | flint.fmpq
Factored = tuple[Number, list[tuple[Polynomial, int]]]

_LARGEST_POLYNOMIAL = 200_000
_LARGEST_MATRIX = 50_000_000
"""The sizes below at which a call may take some tenths of a second."""


def factor(poly: Polynomial) -> Factored:
    return cast(Factored, _run(_is_large(poly), poly, "factor"))


def factor_squarefree(poly: Polynomial) -> Factored:
    return cast(Factored, _run(_is_large(poly), poly, "factor_squarefree"))


def gcd(first: Polynomial, second: Polynomial) -> Polynomial:
    plain = min(len(first), len(second)) <= 1
    return _run(not plain and (_is_large(first) or _is_large(second)), first, "gcd", second)


def resultant(first: Polynomial, second: Polynomial, unknown: int) -> Polynomial:
    degrees = int(first.degrees()[unknown] * second.degrees()[unknown])
    large = len(first) * len(second) * degrees**2 > _LARGEST_POLYNOMIAL // 4
    return _run(large, first, "resultant", second, unknown)


def solve(square: Matrix, sides: Matrix) -> Matrix | None:
    """None if the matrix is singular."""
    if _is_large_matrix(square):
        return worker.call(_solve, square, sides)
    return _solve(square, sides)


def rref(matrix: Matrix) -> tuple[Matrix, int]:
    return cast(tuple[Matrix, int], _run(_is_large_matrix(matrix), matrix, "rref"))


def _solve(square: Matrix, sides: Matrix) -> Matrix | None:
    try:
        return square.solve(sides)
    except ZeroDivisionError:
        return None


def _run(large: bool, subject: object, method: str, *arguments: object) -> Any:
    call = operator.methodcaller(method, *arguments)
    return worker.call(call, subject) if large else call(subject)


def _is_large(poly: Polynomial) -> bool:
    degree = int(poly.total_degree())
    if degree <= 1 or len(poly) == 1 or len(poly) * degree < 100:
        return False
    degrees = [int(each) for each in poly.degrees() if each > 0]
    size = (len(poly) * len(degrees) + max(degrees)) * max(degrees)
    return size * _words(poly.coeffs(), 256) > _LARGEST_POLYNOMIAL


def _is_large_matrix(matrix: Matrix) -> bool:
    rows, columns = matrix.nrows(), matrix.ncols()
    size = rows * columns * min(rows, columns)
    if size < _LARGEST_MATRIX // 1_000:
        return False
    sample = [matrix[k * 7 % rows, k * 13 % columns] for k in range(200)]
    return bool(size * _words(sample, 16) ** 2 > _LARGEST_MATRIX)


def _words(entries: list[Number], bits: int) -> int:
    """The length of the longest entry, in units of `bits`."""
    return 1 + int(max(entry.height_bits() for entry in entries)) // bits


def _polynomial(
    kind: type[Polynomial], context: Any, names: tuple[str, ...], text: str
) -> Polynomial:
    return kind(text, context.get(names, "lex"))


def _pickled_polynomial(poly: Polynomial) -> tuple[Callable[..., object], tuple[object, ...]]:
    context = poly.context()
    return _polynomial, (type(poly), type(context), context.names(), str(poly))


def _pickled_matrix(matrix: Matrix) -> tuple[Callable[..., object], tuple[object, ...]]:
    return type(matrix), (matrix.nrows(), matrix.ncols(), matrix.entries())


copyreg.pickle(flint.fmpz_mpoly, _pickled_polynomial)
copyreg.pickle(flint.fmpq_mpoly, _pickled_polynomial)
copyreg.pickle(flint.fmpz_mat, _pickled_matrix)
copyreg.pickle(flint.fmpq_mat, _pickled_matrix)
