"""The formulas of the simple random walk, against following its probability step by step."""

from collections import Counter

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population

chances = st.sampled_from(["1/5", "1/3", "2/3", "3/4"])
distances = st.integers(1, 3)


def steps(p):
    return f"X := iid(Categorical({{1: {p}, -1: 1 - {p}}}))"


def stops(p, levels, longest=700):
    """The chance of stopping at each time and level."""
    p, alive, found = float(sympy.S(p)), {0: 1.0}, {}
    for time in range(1, longest):
        moved = Counter()
        for place, chance in alive.items():
            moved[place + 1] += chance * p
            moved[place - 1] += chance * (1 - p)
        found |= {(time, level): moved.pop(level, 0) for level in levels}
        alive = {place: chance for place, chance in moved.items() if chance > 1e-18}
    return found


@given(chances, st.integers(-3, 3), st.booleans())
def test_one_level(p, level, or_beyond):
    relation = "=" if not (or_beyond and level) else ">=" if level > 0 else "<="
    walk = Population(steps(p), f"T := X.first(i: X[:i].sum() {relation} {level})")
    law = stops(p, [level])
    ever, mean, square = (sum(t**k * q for (t, _), q in law.items()) for k in range(3))
    working = walk.derive("P(T < oo)")
    assert float(working.value) == pytest.approx(ever)
    assert working.verify()
    if working.value == 1:
        assert float(walk.E("T")) == pytest.approx(mean)
        assert float(walk.Var("T")) == pytest.approx(square - mean**2)
    else:
        assert walk.E("T") == sympy.oo
    assert walk.derive("E[T]").verify()


@given(st.one_of(chances, st.just("1/2")), distances, distances)
def test_two_levels_that_are_symbols(p, a, b):
    walk = Population("a in {1, 2, ...}", "b in {1, 2, ...}", steps(p))
    law = stops(p, [a, -b])
    wins = walk.derive("P(X.first(i: X[:i].sum() = a) < X.first(i: X[:i].sum() = -b))")
    lasts = walk.derive("E[X.first(i: X[:i].sum() in {a, -b})]")
    at = {"a": a, "b": b}
    assert float(wins.value.subs(at)) == pytest.approx(
        sum(q for (_, x), q in law.items() if x == a)
    )
    assert float(lasts.value.subs(at)) == pytest.approx(sum(t * q for (t, _), q in law.items()))
    assert wins.verify()
    assert lasts.verify()


@pytest.mark.parametrize("p", ["0", "1/4", "1/2", "3/4", "1"])
def test_a_chance_that_is_a_symbol_keeps_its_cases(p):
    wait = "T := X.first(i: X[:i].sum() = 2)"
    general, chance = Population(steps("p"), wait), sympy.S(p)
    ever = (chance / (1 - chance)) ** 2 if 2 * chance < 1 else 1
    assert general.P("T < oo").subs("p", chance) == ever
    assert general.E("T").subs("p", chance) == (
        2 / (2 * chance - 1) if 2 * chance > 1 else sympy.oo
    )
