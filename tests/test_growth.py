"""Long models meet no limit of Python's own."""

import functools
import operator
import pickle
from decimal import Decimal

import pytest
import sympy

import exactprob as ep
from exactprob import P, Population, Undecided
from exactprob.laws import Bernoulli


@pytest.fixture(scope="module")
def coins():
    heads = ep.events([f"H_{i}" for i in range(1100)])
    return heads, Population(*[P(head) == 0.5 for head in heads], ep.independent(*heads))


def test_long_chains_of_one_operation_stay_flat(coins):
    heads, population = coins
    assert population.P(functools.reduce(operator.and_, heads)) == sympy.Rational(1, 2**1100)
    assert population.E(sum(heads)) == 550
    assert population.E(functools.reduce(ep.minimum, heads)) == sympy.Rational(1, 2**1100)


def alternating(heads):
    event = heads[0]
    for at, head in enumerate(heads[1:]):
        event = event & head if at % 2 else event | head
    return event


def test_the_deepest_nesting_allowed_is_answered_printed_and_pickled(coins):
    heads, population = coins
    event, chance = alternating(heads[:99]), sympy.Rational(1, 2)
    for at in range(98):
        chance = chance / 2 if at % 2 else (1 + chance) / 2
    assert population.P(pickle.loads(pickle.dumps(event))) == chance
    assert all("98" in text for text in (str(event), repr(event), event.latex()))


def test_deeper_nesting_is_refused(coins):
    with pytest.raises(Undecided, match="limit of 100"):
        alternating(coins[0])
    definitions = [f"X_{i + 1} := X_{i} + 1" for i in range(400)]
    with pytest.raises(Undecided, match="nested"):
        Population("X_0 ~ Die(6)", *definitions).E("X_400")


@pytest.mark.parametrize("power", [-10_000, 10_000])
@pytest.mark.parametrize("sign", ["", "-"])
def test_an_answer_of_ten_thousand_digits_prints(sign, power):
    answer = Population("P(A) = 0.1").value(f"{sign}(P(A)^({power}))")
    plain, digits = sympy.Rational(f"{sign}1") / sympy.Integer(10) ** power, "1" + "0" * 10_000
    assert str(answer) == repr(answer) == f"{answer}" == sign + "1/" * (power > 0) + digits
    assert digits in sympy.latex(answer) and digits in ep.latex(answer)
    assert answer == plain == pickle.loads(pickle.dumps(answer)) and hash(answer) == hash(plain)
    assert answer - plain == 0 and answer * sympy.Symbol("x") == plain * sympy.Symbol("x")


def test_a_long_answer_has_the_right_digits():
    flips = ep.iid("X", Bernoulli("1/7"), 12_000)
    answer = Population(flips).P(flips.max() == 0)
    assert str(answer) == f"{Decimal(6**12_000)}/{Decimal(7**12_000)}"


def test_a_network_that_would_not_fit_is_refused_with_its_size():
    causes = ep.indicators([f"C_{i}" for i in range(26)])
    pairs = [(a, b) for at, a in enumerate(causes) for b in causes[:at]]
    effects = ep.indicators([f"E_{i}" for i in range(len(pairs))])
    facts = [P(cause == 1) == 0.5 for cause in causes]
    for effect, (a, b) in zip(effects, pairs, strict=True):
        facts.append(effect.follows(Bernoulli((1 + a + b) / 4)))
    population = Population(*facts, ep.network(*causes, *effects))
    with pytest.raises(Undecided, match=r"table of up to [\d,]+ entries"):
        population.P(causes[0] == 1, given=[effect == 1 for effect in effects])
