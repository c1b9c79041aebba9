"""Values and verdicts in symbols hold at every small size and boundary value."""

from contextlib import suppress
from functools import cache

import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Inconsistent, InvalidVariable, Undecided, Undefined, Undetermined
from exactprob.algebra import deadline
from exactprob.algebra.reals import holds
from exactprob.api.population import context_of
from tests.inference.sequences.sheets import RELATIONS, sheets, with_numbers
from tests.models import model

_MOST_POINTS = 24
_MOST_STEPS = 3_000


@cache
def numeric_model(facts):
    with suppress(Inconsistent, InvalidVariable):
        return model(facts)


def numeric_values(sheet):
    """The value at points that the facts allow, by the same sheet with numbers; None if none.

    The first points of a long grid, which are the smallest, are all kept.
    """
    points = sheet.points()
    few = _MOST_POINTS // 2
    for point in points[:few] + points[few :: max(1, len(points) // few - 1) | 1]:
        if (population := numeric_model(with_numbers(sheet.facts.text, point))) is None:
            continue
        counted = sheet.counted(point)
        try:
            with deadline.effort(_MOST_STEPS):
                value = population.value(with_numbers(sheet.term.text, point))
        except (Undefined, InvalidVariable):
            value = None
        except (Undecided, Undetermined):
            value = counted
        assert counted is NotImplemented or value == counted, f"counting differs at {point}"
        if value is not NotImplemented:
            yield {sympy.Symbol(s): sympy.S(x) for s, x in point.items()}, sympy.S(value)


def is_close(one, other):
    return one == other or ((one - other).is_finite and abs(sympy.N(one - other, 30)) < 1e-20)


def answer_to(facts, term):
    """With its conditions; None if it is undefined."""
    context, node = context_of(model(facts)).read(term, "term")
    with suppress(Undefined, InvalidVariable), deadline.effort(_MOST_STEPS):
        return context.engine.answer(node)


def check_value(answer, known):
    if answer is None:
        assert all(value is None for _, value in known), "it is called undefined"
        return
    for point, value in known:
        if all(holds(condition, point) for condition in answer.conditions):
            assert value is not None, f"{answer} is given at {point}, where there is no value"
            assert is_close(answer.value.xreplace(point), value), (
                f"{answer} is not {value} at {point}"
            )
        else:
            assert value is None or value.is_infinite, f"{answer} leaves out {point}"


@deadline.effort(_MOST_STEPS)
def check_claim(sheet, known, sign, level):
    claim = f"{sheet.term.text} {sign} {level}"
    truths = [
        (point, bool(RELATIONS[sign](value, level)))
        for point, value in known
        if value is not None and (value.is_Rational or value == level == sympy.oo)
    ]
    verdict = model(sheet.facts.text).decide(claim)
    for point, truth in truths if verdict.status != "undecided" else ():
        said = verdict.status != "never" and all(holds(c, point) for c in verdict.conditions)
        assert said == truth, f"{claim} is {verdict.status} if {verdict.conditions}: see {point}"
        assert verdict.status != "always" or truth, f"{claim} is not always so: see {point}"
    if fitting := [point for point, truth in truths if truth and level.is_finite]:
        there = " and ".join(f"{symbol} = {value}" for symbol, value in fitting[0].items())
        stated = model(f"{sheet.facts.text}; {claim}")
        assert not there or stated.decide(there).status != "never", f"{claim} rules out {there}"


@given(sheets(), st.sampled_from(list(RELATIONS)), st.integers(0, _MOST_POINTS))
def test_symbols_against_numbers(sheet, sign, which):
    with suppress(Undecided, Undetermined):
        answer, known = answer_to(sheet.facts.text, sheet.term.text), list(numeric_values(sheet))
        check_value(answer, known)
        if levels := [v for _, v in known if v is not None and (v.is_Rational or v.is_infinite)]:
            check_claim(sheet, known, sign, levels[which % len(levels)])
