"""A large call gives in the worker what it gives here, and can be stopped."""

import flint
import pytest

from exactprob.algebra import costly, deadline
from exactprob.algebra.optimisation import simplex
from exactprob.errors import Undecided


@pytest.mark.parametrize("context", [flint.fmpz_mpoly_ctx, flint.fmpq_mpoly_ctx])
def test_polynomials_come_back_the_same(context, monkeypatch):
    monkeypatch.setattr(costly, "_LARGEST_POLYNOMIAL", 0)
    x, y, _ = context.get(("x", 3), "lex").gens()
    first, second = -6 * (x - 3 * y + 10**5000) ** 4 * (x * y + 1) ** 2, x**2 * y**2 - 1
    first = first / 7 if context is flint.fmpq_mpoly_ctx else first
    assert costly.factor(first) == first.factor()
    assert costly.factor_squarefree(first) == first.factor_squarefree()
    assert costly.gcd(first, second) * x == (x * y + 1) * x
    assert costly.resultant(second, x - y, 0) == y**4 - 1


def test_matrices_come_back_the_same(monkeypatch):
    monkeypatch.setattr(costly, "_LARGEST_MATRIX", 0)
    square, sides = flint.fmpz_mat([[2, 1], [1, 3]]), flint.fmpz_mat([[1], [0]])
    assert costly.solve(square, sides) * 5 == flint.fmpq_mat([[3], [-1]])
    assert costly.solve(square * 0, sides) is None
    assert costly.rref(flint.fmpq_mat([[2, 4], [1, 2]])) == (flint.fmpq_mat([[1, 2], [0, 0]]), 1)


def test_a_long_factorisation_is_stopped():
    (x,) = flint.fmpz_mpoly_ctx.get(("x", 1), "lex").gens()
    with pytest.raises(deadline.OutOfTime), deadline.limited(0.2):
        costly.factor(x**30_000 + x + 7)


def test_a_vast_linear_program_is_refused_before_it_is_built():
    with pytest.raises(Undecided, match="1,000 conditions on 60,000 unknowns"):
        simplex.Program([[1] * 60_000] * 1_000, [1] * 1_000)
