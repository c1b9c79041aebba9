"""First-step equations, told from the automaton, against following the trials one at a time."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population
from tests.derivation.worked import with_step, working

runs = st.lists(st.integers(0, 2), min_size=1, max_size=3).map(tuple)
STEPS = {0: 1 / 2, 1: 1 / 3, 2: 1 / 6}
TRIALS = "X := iid(Categorical({0: 1/2, 1: 1/3, 2: 1/6}))"


def ends(*runs):
    """The chance of each time at which one of the runs is first complete, and of which."""
    alive, found, time = {(): 1.0}, Counter(), 0
    while sum(alive.values()) > 1e-13:
        moved, time = Counter(), time + 1
        for seen, chance in alive.items():
            for value, p in STEPS.items():
                now = (*seen[-2:], value)
                if done := tuple(run for run in runs if now[-len(run) :] == run):
                    found[time, done] += chance * p
                else:
                    moved[now] += chance * p
        alive = moved
    return found


def spelt(run, as_a_rule):
    if not as_a_rule:
        return f"X.waiting_time({', '.join(map(str, run))})"
    return f"X.first(i: {' and '.join(f'X[i - {k}] = {v}' for k, v in enumerate(run[::-1]))})"


@given(runs, st.booleans(), st.integers(1, 2))
def test_a_wait_has_working_however_it_is_spelt(run, as_a_rule, power):
    steps = Population(TRIALS).derive(f"E[{spelt(run, as_a_rule)}{'^2' * (power - 1)}]")
    assert float(steps.value) == pytest.approx(sum(t**power * p for (t, _), p in ends(run).items()))
    assert steps.verify()


@given(runs, runs, st.booleans())
def test_a_race_has_working_however_it_is_spelt(one, other, as_a_rule):
    steps = Population(TRIALS).derive(f"P({spelt(one, as_a_rule)} < {spelt(other, False)})")
    wins = sum(p for (_, done), p in ends(one, other).items() if other not in done)
    assert float(steps.value) == pytest.approx(wins)
    assert steps.verify() or wins in (0, pytest.approx(1))


BENT = "X := iid(Bernoulli(p)); 0 < p < 1"
COIN, DIE = "X := iid(Bernoulli(1/2))", "X := iid(Die(6))"


@pytest.mark.parametrize(
    ("facts", "question", "value", "equations"),
    [
        (COIN, "E[X.first(i: X[:i].longest_run(1) = 3)]", "14", 3),
        (COIN, "E[X.waiting_time(1, 1) | X_1 = 1]", "5", 2),
        (COIN, "E[min(X.waiting_time(1, 1), X.waiting_time(0, 0))]", "3", 2),
        (BENT, "P(X.waiting_time(1, 1) < X.waiting_time(1, 0, 0))", "p/(p**2 - p + 1)", 3),
        (DIE, "E[X.first(i: X_i = X_{i-1})]", "7", 2),
        (DIE, "E[X.first(i: X_i > X_{i-1})]", "46656/15625", 6),
        (DIE + "; Y := iid(Die(4)); independent(X, Y)", "P(X.first(6) < Y.first(4))", "1/3", 1),
        ("X := chain(start=0, step=[[0.9, 0.1], [0.5, 0.5]])", "E[X.waiting_time(1, 1)]", "22", 2),
    ],
)
def test_states_with_one_future_share_an_equation(facts, question, value, equations):
    steps = working(facts, question)
    assert str(steps.value) == value
    assert sum(step.rule.startswith("conditioning on the") for step in steps.steps) == equations
    assert {step.basis for step in steps.steps} <= {"proved", "cited"}


def test_a_value_that_does_not_solve_the_equations_fails():
    steps = working(COIN, "E[X.waiting_time(1, 1)]")
    assert not with_step(steps, -1, after=steps.steps[-1].after + 1).verify()
