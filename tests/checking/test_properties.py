"""Honest rounding raises no false alarm, and a changed number does not get through."""

from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import E, P, Population, Var, strategies
from tests import problems
from tests.checking.printed import FORMATS, is_caught, objections, tamperings

CHANCES = st.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=60)


@given(CHANCES, CHANCES, CHANCES, st.integers(2, 4))
def test_a_writer_who_rounds_at_every_line_is_never_wrong(prior, hit, alarm, digits):
    def cut(value):
        return Context(digits, ROUND_HALF_UP).divide(*map(Decimal, value.as_integer_ratio()))

    p, q, h, a = map(cut, (prior, 1 - prior, hit, alarm))
    first, second = cut(h * p), cut(a * q)
    whole = cut(first + second)
    answer = cut(Fraction(first) / Fraction(whole))
    assume(answer < 1)
    report = Population(f"P(D) = {prior}", f"P(T | D) = {hit}", f"P(T | not D) = {alarm}").check(
        f"P(D | T) = {h} * {p} / ({h} * {p} + {a} * {q}) = {first} / ({first} + {second})"
        f" = {first} / {whole} = {answer}"
    )
    assert report.correct, report
    true = hit * prior / (hit * prior + alarm * (1 - prior))
    if report.steps[-1].grade != "exact":
        is_true = abs(Fraction(answer) - true) <= Fraction(10) ** answer.as_tuple().exponent / 2
        assert report.steps[-1].grade == ("rounded" if is_true else "carried")


@st.composite
def derivations(draw):
    table = draw(strategies.joint_tables(zeros=False, max_variables=2))
    a, b = draw(strategies.events(table)), draw(strategies.events(table))
    x = draw(strategies.variables(table))
    assume(table.weight(b))
    return table.population.derive(
        [P(a), P(a, given=b), E(x, given=b), Var(x)][draw(st.integers(0, 3))]
    )


@given(derivations(), st.sampled_from(list(FORMATS)))
def test_a_printed_derivation_passes(derivation, form):
    assert objections(derivation, form) == []


@given(derivations(), st.data())
def test_a_changed_number_is_caught_at_its_step(derivation, data):
    places = list(tamperings(derivation))
    assume(places)
    chain, step, at = places[data.draw(st.integers(0, len(places) - 1))]
    assert is_caught(derivation._context, chain, step, at) is not False


# The first of each kind of problem; benchmarks are the place for all of them.
SAMPLE = sorted({name.split("-")[0]: name for name in reversed(problems.PUBLISHED)}.values())


@pytest.mark.parametrize("name", SAMPLE)
def test_the_working_of_a_problem_passes_in_every_format(name):
    for outcome in problems.outcomes(name):
        for form in FORMATS if hasattr(outcome, "verify") else ():
            assert objections(outcome, form) == []
