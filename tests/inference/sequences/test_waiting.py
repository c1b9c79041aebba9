"""Waiting times and long runs of chains, against linear algebra on the matrix."""

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import Population, Undecided, Undefined, Undetermined, chain, iid, minimum
from exactprob.laws import Bernoulli, Categorical, Die
from tests.inference.sequences.paths import laws

steps = st.lists(laws(4), min_size=4, max_size=4)
third = sympy.Rational(1, 3)


def matrix(rows):
    return sympy.Matrix([[sympy.Rational(row[t]) for t in range(len(rows))] for row in rows])


def reaching(step, target):
    """The other states from which a target can be reached."""
    reach = (sympy.eye(step.rows) + step) ** step.rows
    return [s for s in range(step.rows) if s not in target and any(reach[s, t] for t in target)]


def absorbed(step, good, bad, z=1):
    """E[z^T; the chain reaches `good` before `bad`] from state 0, which is in neither."""
    stopped = sympy.Matrix(step.rows, step.rows, lambda s, t: 0 if s in bad else step[s, t])
    live = reaching(stopped, good)
    if 0 not in live:
        return sympy.S.Zero
    exits = step.extract(live, good) * sympy.ones(len(good), 1)
    system = sympy.eye(len(live)) - z * step.extract(live, live)
    replaced = (z * exits).row_join(system[:, 1:])
    return sympy.expand(replaced.det("laplace")) / sympy.expand(system.det("laplace"))


@given(steps)
def test_hitting_probabilities_times_and_parities(rows):
    X, z = chain("X", start=0, step=dict(enumerate(rows))), sympy.Symbol("z")
    population, T = Population(X), X.hitting_time(3)
    assert population.P(X.hitting_time(2) > T) == absorbed(matrix(rows), [3], [2])
    pgf = absorbed(matrix(rows), [3], [], z)
    ever = pgf.subs(z, 1)
    assert population.P(sympy.oo > T) == ever
    assert population.P(T <= 1) == rows[0][3]
    assert population.E(T) == (pgf.diff(z).subs(z, 1) if ever == 1 else sympy.oo)
    if ever:
        finite = sympy.oo > T
        assert population.E(T * (T - 1), given=finite) == pgf.diff(z, 2).subs(z, 1) / ever
        assert population.P(T % 2 == 0, given=finite) == (ever + pgf.subs(z, -1)) / 2 / ever


@given(steps, st.integers(0, 3))
def test_stationary_and_limiting_laws(rows, state):
    X, step = chain("X", start=0, step=dict(enumerate(rows))), matrix(rows)
    population, fixed = Population(X), (step.T - sympy.eye(4)).nullspace()
    if len(fixed) == 1:
        assert population.value(X.stationary(state)) == fixed[0][state] / sum(fixed[0])
    elif any(law[state] for law in fixed):
        with pytest.raises(Undetermined, match="not unique"):
            population.value(X.stationary(state))
    late = step.evalf(30) ** 4096
    swings = [(late * step**k)[0, state] for k in range(4)]
    if max(swings) - min(swings) < 1e-12:
        assert abs(population.value(X.limiting(state)) - swings[0]) < 1e-12
    else:
        with pytest.raises(Undefined, match="period"):
            population.value(X.limiting(state))


@given(st.lists(st.integers(0, 1), min_size=1, max_size=5))
def test_the_wait_for_a_run_is_the_sum_over_its_overlaps(run):
    X, chance = iid("X", Bernoulli(third)), {1: third, 0: 1 - third}
    overlaps = [k for k in range(1, len(run) + 1) if run[:k] == run[-k:]]
    expected = sum(1 / sympy.prod(chance[v] for v in run[:k]) for k in overlaps)
    assert Population(X).E(X.waiting_time(*run)) == expected


@given(laws(3), st.integers(0, 3))
def test_stopped_sums_and_gaps_between_times(law, gap):
    assume(law[1] and law[2])
    X = iid("X", Categorical(law))
    population, T, U = Population(X), X.first(1), X.first(2)
    q0, q1, q2 = (sympy.Rational(law[value]) for value in range(3))
    assert population.E(X[:T].sum()) == (q1 + 2 * q2) / q1
    assert population.E(minimum(T, U)) == 1 / (1 - q0)
    assert population.P(gap < U - T) == q1 / (q1 + q2) * (1 - q2) ** gap
    assert population.P(X[:T].count(2) == gap) == q1 / (q1 + q2) * (q2 / (q1 + q2)) ** gap
    assert population.E(X[T + 1 :].first(1)) == 2 / q1


def test_an_unknown_start_gives_bounds():
    X = chain("X", step=[[0.9, 0.1], [0.5, 0.5]])
    with pytest.raises(Undetermined, match="where X starts") as raised:
        Population(X).P(X[2] == 0)
    assert (raised.value.bounds.low, raised.value.bounds.high) == (
        sympy.S("7/10"),
        sympy.S("43/50"),
    )
    assert Population(X, "P(X_0 = 0) = 1/2").P(X[2] == 0) == sympy.S("39/50")
    assert Population(X, X[0] == 1).E(X.hitting_time(0)) == 2
    assert Population(X, "P(X_1 = 0) = 0.7").P(X[0] == 0) == sympy.S.Half


def test_a_walk_with_longer_steps_and_one_barrier_is_refused(monkeypatch):
    monkeypatch.setattr("exactprob.inference.sequences.automaton.absorption.MOST_STATES", 200)
    X = iid("X", Categorical({2: 0.5, -1: 0.5}))
    with pytest.raises(Undecided, match="Bound the wait"):
        Population(X).E(X.first(lambda i: X[:i].sum() == 1))


def test_an_endless_sum_is_infinite():
    X = iid("X", Die(6))
    assert Population(X).E(X.sum()) == sympy.oo


def test_a_wait_that_may_never_end_has_the_sign_of_its_highest_power():
    X = chain("X", start=0, step=[[0.5, 0.25, 0.25], [0, 1, 0], [0, 0, 1]])
    population, T = Population(X), X.hitting_time(1)
    assert population.E(T * (T - 5)) == sympy.oo
    assert population.E(T * (5 - T)) == -sympy.oo


def test_a_rule_that_cannot_be_followed_without_end_is_refused():
    with pytest.raises(Undecided, match="fixed length"):
        Population("X := iid(Die(2), n)").E("X.count(i: X_i = X_{n + 1 - i} + X_{2 i})")


def test_a_die_of_one_face_never_shows_a_second():
    die, wait = Population("X := iid(Die(m))"), "X.first(i: X[:i].distinct() = 2)"
    assert [die.P(f"{wait} = oo").subs("m", faces) for faces in (1, 2, 3)] == [1, 0, 0]
    assert not sympy.And(*die.derive(f"E[{wait}]").conditions).subs("m", 1)
