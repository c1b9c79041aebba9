"""BIF files: real networks, other programs' dialects, faults, and writing."""

import json
import pickle
import re
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import (
    ExactProbError,
    Inconsistent,
    P,
    ParseError,
    Population,
    Variable,
    network,
)
from exactprob.api.population import context_of
from exactprob.laws import Categorical, Die
from tests.inference.complete.networks import networks

LAWN = """network lawn {
}
variable rain {
  type discrete [ 2 ] { yes, no };
}
variable wet {
  type discrete [ 3 ] { <5, 5-12, 12+ };
}
probability ( rain ) {
  table 0.2, 0.8;
}
probability ( wet | rain ) {
  (yes) 0.1, 0.3, 0.6;
  (no) 0.7, 0.2, 0.1;
}
"""
JAVABAYES = """// From http://example.org/lawn
NETWORK "my lawn" { property "source = http://example.org; {draft}" ; }
probability ( "wet" "rain" ) { /* by columns */ table 0.1 0.7 0.3 0.2 0.6 0.1 ; }
variable "wet" { type discrete[3] { "<5" "5-12" "12+" }; property position = (10, 20) ; }
variable "rain" { property weight = None; type discrete[2] { "yes" "no" }; }
probability ( "rain" ) { table 2e-1 .8 ; property note = x; }
"""


def read(folder, text, **options):
    (folder / "net.bif").write_bytes(text.encode())
    return Population.from_bif(folder / "net.bif", **options)


def test_the_published_networks(shared):
    loaded = {}
    for query in json.loads((shared / "networks" / "answers.json").read_text()):
        name = query["network"]
        if name not in loaded:
            loaded[name] = Population.from_bif(shared / "networks" / f"{name}.bif")
        net = loaded[name]
        given = [net[variable] == state for variable, state in query["evidence"].items()]
        answer = net.P(net[query["target"]] == query["state"], given=given)
        assert answer == sympy.Rational(query["exact"]), name
    assert len(loaded) == 12


@pytest.mark.parametrize(
    "text",
    [
        LAWN,
        JAVABAYES,
        "\ufeff" + LAWN.replace("\n", "\r\n"),
        LAWN.replace("(no)", "default"),
        LAWN.replace("\n", " ").replace(", ", ","),
        LAWN.replace("rain", "heavy rain").replace("no", "not (yet)"),
    ],
)
def test_dialects(tmp_path, text):
    lawn = read(tmp_path, text)
    rain = lawn["rain" if "rain" in lawn else "heavy rain"]
    assert lawn.P(rain == "yes", given=lawn["wet"] == "12+") == Fraction(3, 5)


def test_rows_that_miss_one(tmp_path):
    text = LAWN.replace("0.7,", "0.699998,")
    with pytest.raises(Inconsistent, match=r"bif:14:3: .*wet for rain = no adds up to 0\.999998"):
        read(tmp_path, text)
    lawn = read(tmp_path, text, normalize=True)
    assert lawn.P('wet = "<5" | rain = no') == Fraction(699998, 999998)
    assert "rounded" in lawn.to_bif()
    assert read(tmp_path, lawn.to_bif()).P('wet = "<5" | rain = no') == Fraction(699998, 999998)


@pytest.mark.parametrize(
    ("row", "first"),
    [
        ("0.699999988079071 0.20000000298023224 0.10000000149011612", Fraction(7, 10)),
        ("0.3333333134651184 0.3333333134651184 0.3333333134651184", Fraction(1, 3)),
        ("9.999999974752427e-07 0.9999989867210388 0", Fraction(1, 10**6)),
        ("0.3499999940395355 0.25 0.4000000059604645", Fraction(7, 20)),
        ("0.000244140625, 0.999755859375, 0", Fraction(1, 4096)),
        ("0.7, 0.30000000000000004, 0.0", Fraction(7, 10)),
        ("0.3333333333333333, 0.3333333333333333, 0.3333333333333333", Fraction(1, 3)),
        ("0.333333, 0.333333, 0.333333", Fraction(1, 3)),
        ("0.6999999, 0.2, 0.1", Fraction(6999999, 9999999)),
        ("1e-30, 0.5, 0.5", Fraction(1, 10**30 + 1)),
        ("0.12345678901234567891, 0.87654321098765432109, 0", Fraction("0.12345678901234567891")),
    ],
)
def test_rows_of_printed_floats(tmp_path, row, first):
    lawn = read(tmp_path, LAWN.replace("0.7, 0.2, 0.1", row))
    assert lawn.P('wet = "<5" | rain = no') == first


NAMES = st.sampled_from(["<5", "lt_5", "0.5", "1e", "table", "table1", "Y", "y", 'a "b"', "é", "_"])


@given(
    st.lists(NAMES | st.text(min_size=1), min_size=1, max_size=5, unique=True),
    st.sampled_from(["age group", "type", "Größe", "Z", "T+"]),
)
def test_odd_names_are_written_as_plain_words_and_read_back(tmp_path_factory, states, name):
    states = list(dict.fromkeys(["word", *states]))
    chances = {state: Fraction(1, 2**i) for i, state in enumerate(states[1:], 1)}
    chances["word"] = 1 - sum(chances.values())
    odd, z = Variable(name), Variable("z")
    population = Population(odd.follows(Categorical(chances)), z.follows(Die(2)), network(odd, z))
    text = population.to_bif()
    assert re.fullmatch(r"[\w\s{}()\[\],;|.-]*", re.sub("//.*", "", text), re.ASCII)
    again = read(tmp_path_factory.mktemp("bif"), text)
    assert {state: again.P(again[name] == state) for state in states} == chances
    assert again.to_bif() == text


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(no)", "(No)", "14:3: rain has no state No. Did you mean no"),
        ("(no)", "(yes)", "given twice"),
        ("  (no) 0.7, 0.2, 0.1;\n", "", "rain = no is missing"),
        ("0.6;", "0.6", "semicolon"),
        ("0.2, 0.8", "0,2, 0,8", "4 numbers, and needs 2"),
        ("0.2, 0.8", "-0.2, 1.2", "-0.2 is not a probability"),
        ("0.2, 0.8", "1e-999999, 1", "not a probability"),
        ("[ 3 ]", "[ 4 ]", "said to have 4 states"),
        ("| rain", "| rian", "Did you mean rain"),
        ("( rain ) {\n  table", "( rain | wet ) {\n  default", "cycle"),
        ("probability ( rain ) {\n  table 0.2, 0.8;\n}", "", "rain has no table"),
        ("0.1;\n}", "0.1;", "12:1: This probability block cannot be read"),
        ("network lawn", "<?xml", "XMLBIF"),
        (LAWN, "", "no variables"),
    ],
)
def test_faults_are_placed(tmp_path, old, new, said):
    with pytest.raises(ParseError, match=said):
        read(tmp_path, LAWN.replace(old, new))


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "packed.bif").write_bytes(b"\x1f\x8b\x08\xff")
    for path in tmp_path / "packed.bif", tmp_path / "absent.bif", tmp_path, LAWN, 3:
        with pytest.raises(ExactProbError):
            Population.from_bif(path)


def test_an_entry_becomes_a_symbol_and_the_rest_keep_their_proportions(tmp_path):
    lawn, t = read(tmp_path, LAWN), sympy.Symbol("t")
    rain, wet = lawn["rain"], lawn["wet"]
    varied = lawn.replacing(P(wet == "12+", given=rain == "yes") == t)
    assert sympy.cancel(varied.P(rain == "yes", given=wet == "12+") - 5 * t / (5 * t + 2)) == 0
    assert sympy.expand(varied.P(wet == "<5", given=rain == "yes") - (1 - t) / 4) == 0
    assert varied.conditions == (t >= 0, t <= 1)
    back = varied.replacing('P(wet = "12+" | rain = yes) = 0.6', "P(rain = no) = 0.8")
    assert pickle.loads(pickle.dumps(back)).to_bif() == lawn.to_bif()
    with pytest.raises(ExactProbError, match="subs"):
        varied.to_bif()


def test_a_further_fact_is_checked_against_the_tables(tmp_path):
    lawn = read(tmp_path, LAWN)
    assert lawn.assuming('P(wet = "12+") = 0.2').P("rain = yes") == Fraction(1, 5)
    with pytest.raises(Inconsistent, match="cannot all hold"):
        lawn.assuming('P(wet = "12+") = 0.5')


def test_independence_is_not_written_unless_stated():
    with pytest.raises(ExactProbError, match="network"):
        Population("P(A) = 0.5", "P(B) = 0.5").to_bif()


@given(networks(most=3), st.data())
def test_what_is_written_reads_back(tmp_path_factory, net, data):
    population = Population(*net.facts(data.draw), network(*net.variables))
    again = read(tmp_path_factory.mktemp("bif"), population.to_bif())
    table, found = net.table, context_of(again).engine.table(tuple(x._node for x in net.variables))
    for cell, count in table.counts.items():
        assert found.get(cell, 0) == Fraction(count, table.weight())
