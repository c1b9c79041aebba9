"""The simplex method against the enumeration of every basis, and against SciPy."""

import itertools
import random

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from exactprob.algebra.optimisation.simplex import Program


def corners(rows, sides):
    """Every solution whose columns in use are independent."""
    matrix = sympy.Matrix(rows)
    for size in range(len(rows) + 1):
        for used in itertools.combinations(range(matrix.cols), size):
            solved, pivots = matrix[:, list(used)].row_join(sympy.Matrix(sides)).rref()
            if pivots == tuple(range(size)) and all(solved[i, -1] >= 0 for i in range(size)):
                yield {j: solved[i, -1] for i, j in enumerate(used)}


def total(row, point):
    return sum(row[j] * value for j, value in point.items())


def is_feasible(rows, sides, point):
    return [total(row, point) for row in rows] == sides and min(point.values(), default=0) >= 0


vectors = st.lists(st.integers(-2, 2), min_size=5, max_size=5)


@given(st.lists(st.tuples(vectors, st.integers(0, 1)), max_size=3), vectors)
def test_small_programs_agree_with_trying_every_basis(equations, cost):
    rows = [[1] * 5, *[row for row, _ in equations]]
    sides = [1, *[side for _, side in equations]]
    expected = [total(cost, corner) for corner in corners(rows, sides)]
    program = Program(rows, sides)
    assert (program.vertex is not None) == bool(expected)
    if expected:
        best = program.minimize(cost)
        assert is_feasible(rows, sides, best)
        assert total(cost, best) == min(expected)


@pytest.mark.parametrize("seed", range(4))
def test_large_degenerate_programs_agree_with_scipy(seed):
    chance = random.Random(seed)
    inside = {j: chance.randint(1, 9) for j in chance.sample(range(300), 12 + 60 * seed)}
    rows = [[1] * 300, *[[chance.randint(0, 1) for _ in range(300)] for _ in range(20)]]
    rows.append([a + b for a, b in zip(rows[1], rows[2], strict=True)])
    sides = [total(row, inside) for row in rows]
    cost = [chance.randint(-3, 3) for _ in range(300)]
    best = Program(rows, sides).minimize(cost)
    assert is_feasible(rows, sides, best)
    assert total(cost, best) == pytest.approx(linprog(cost, A_eq=rows, b_eq=sides).fun)
    assert Program(rows, [*sides[:-1], sides[-1] + 1]).vertex is None


def test_a_clash_too_small_for_floats_is_found():
    big = 10**40
    rows = [[big] * 2000, [big] * 1000 + [0] * 1000, [0] * 1000 + [big] * 1000]
    assert Program(rows, [2 * big, big, big]).vertex is not None
    assert Program(rows, [2 * big, big, big + 1]).vertex is None


def test_a_cost_with_no_lower_bound_has_no_minimum():
    assert Program([[1, -1]], [1]).minimize([0, -1]) is None


def test_beales_program_does_not_cycle():
    rows = [[4, 0, 0, 1, -32, -4, 36], [0, 2, 0, 1, -24, -1, 6], [0, 0, 1, 0, 0, 1, 0]]
    cost = [0, 0, 0, -3, 80, -2, 24]
    assert total(cost, Program(rows, [0, 0, 1]).minimize(cost)) == -5
