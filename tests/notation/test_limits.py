"""Whatever the text, the reader gives a result or a placed error."""

import random
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactprob.errors import Inconsistent, InvalidVariable, ParseError
from exactprob.model.scope import Scope
from exactprob.notation import Reader
from exactprob.notation.vocabulary import reserved, spellings
from tests.notation.formulas import SCOPE
from tests.notation.test_reader import STATEMENTS, TERMS, pairs

METHODS = ["statement", "claim", "term", "event", "conditional", "names", "law", "chains"]
SAMPLES = [re.findall(r"\\[A-Za-z]+|\w+|.", text) for _, text in pairs(TERMS | STATEMENTS)]
PIECES = [piece for sample in SAMPLES for piece in sample] + sorted(
    {*spellings.SIGNS, *spellings.BUILT_IN, *reserved.FUNCTION_NAMES, r"\def", "#1", "\0", "`"}
)


def read_or_refuse(text, method, scope):
    try:
        getattr(Reader(scope), method)(text)
    except (ParseError, InvalidVariable, Inconsistent) as error:
        assert error.place is not None, text


@given(st.integers(0, 2**32))
@example(873894)
def test_damaged_notation(seed):
    chance = random.Random(seed)
    for _ in range(100):
        pieces = list(chance.choice(SAMPLES))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(pieces) + 1)
            pieces[at : at + chance.randrange(3)] = chance.choices(PIECES, k=chance.randrange(3))
        read_or_refuse("".join(pieces), chance.choice(METHODS), chance.choice([SCOPE, Scope()]))


@given(st.text(), st.sampled_from(METHODS))
def test_any_text(text, method):
    read_or_refuse(f"P({text}) = {text}", method, SCOPE)


@pytest.mark.parametrize(
    ("text", "macros"),
    [
        pytest.param("(" * 10_000 + "1" + ")" * 10_000, "", id="brackets"),
        pytest.param(r"\frac{" * 3_000, "", id="fractions"),
        pytest.param("-" * 1_000 + "1", "", id="signs"),
        pytest.param("2^" * 1_000 + "2", "", id="powers"),
        pytest.param("1/" * 1_000 + "1", "", id="quotients"),
        pytest.param("1 + " * 1_000_000, "", id="length"),
        pytest.param(r"\a", r"\def\a{\b} \def\b{\a}", id="a circle of macros"),
        pytest.param(r"\a x", r"\def\a#1{\a{#1#1}}", id="a macro that doubles"),
    ],
)
def test_text_beyond_a_limit_is_refused(text, macros):
    with pytest.raises(ParseError, match="limit"):
        Reader(Scope(), macros).term(text)
