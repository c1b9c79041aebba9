"""What the digits of a number claim, at the edges, and what is said of lost digits."""

from fractions import Fraction

import pytest

from exactprob import Population
from exactprob.checking import rounding
from exactprob.model.scope import Scope
from exactprob.notation import Reader

number = Reader(Scope()).term


@pytest.mark.parametrize(
    ("sign", "shown", "inside", "outside"),
    [
        ("=", "0.50", "0.505", "0.5051"),
        ("=", "38%", "0.375", "0.3749"),
        ("=", "0", "0.005", "0.0051"),
        ("≈", "0", "0.005", "0.0051"),
        ("=", "1", "0.995", "0.9949"),
        ("≈", "1", "0.95", "0.9499"),
        ("=", "1", "1.5", "1.51"),
        ("=", "-1", "-0.995", "-0.9949"),
        ("=", "-1", "-1.5", "-1.51"),
        ("=", "2600", "2600.5", "2601"),
        ("≈", "2600", "2550", "2549"),
    ],
)
def test_the_edge_of_a_rounding(sign, shown, inside, outside):
    assert rounding.rounds_to(Fraction(inside), number(shown), sign)
    assert not rounding.rounds_to(Fraction(outside), number(shown), sign)


@pytest.mark.parametrize(
    ("shown", "written"), [("0.50", "0.67"), ("12.5%", "66.7%"), ("1.0e-1", "6.7e-1")]
)
def test_a_true_value_is_shown_in_the_manner_of_the_writer(shown, written):
    assert rounding.like(Fraction(2, 3), number(shown)).written == written


def test_the_true_value_is_recalled_only_while_digits_are_lost():
    steps = Population().check("1/3 + 1/7 = 0.33 + 0.14 = 0.47; 1/3 = 0.33 = 1/3 = 2/6").steps
    assert ["Without rounding" in step.sentence for step in steps] == [False, True, *[False] * 3]
