"""Tables, censuses, samples and frames as facts."""

import pickle
import subprocess
from collections import Counter
from fractions import Fraction

import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import (
    ExactProbError,
    P,
    Population,
    Variable,
    independent,
    indicators,
    latex,
    set_style,
)
from exactprob.laws import Die
from exactprob.strategies import joint_tables

# The top three bits of each byte of SHAKE-256("1 0"), plus 1, where that is a face of the die.
SAMPLE = [6, 5, 4, 6, 5, 2, 5, 3]
A, D = Variable("A", [0, 1], labels={0: "White", 1: "R&D"}), indicators("D")


def study(share, first, second):
    rates = P(D == 1, given=A == 0) == first, P(D == 1, given=A == 1) == second
    return Population(P(A == 0) == share, *rates)


def test_joint_marginal_and_conditional_tables():
    drugs = study(Fraction(753, 890), 0.18, 0.16)
    joint = drugs.table(A, D, margins=True)
    assert list(map(str, joint.loc["White"])) == ["30873/44500", "6777/44500", "753/890"]
    assert list(joint.loc["Total"]) == [Fraction(36627, 44500), Fraction(7873, 44500), 1]
    assert drugs.table(A, given=D).loc[1, "R&D"] == Fraction(1096, 7873)
    assert list(drugs.table(D, given=A == 1)["probability"]) == [Fraction(21, 25), Fraction(4, 25)]
    assert list(drugs.table(A + D).index) == [0, 1, 2]


def test_a_conditional_table_has_a_row_for_each_possible_value():
    known = Population("X in {1, 2, 3}", "P(X = 1) = 0", "P(X = 2) = p", "0 < p < 1")
    table = known.assuming("P(B | X = 2) = s", "P(B | X = 3) = 0").table("B", given="X")
    assert table[1].to_dict() == {2: sympy.Symbol("s"), 3: 0}


@pytest.mark.parametrize(
    ("rates", "expected"),
    [((0.18, 0.16), [694, 152, 129, 25]), ((0.004, 0.0105), [843, 3, 152, 2])],
)
def test_a_census(rates, expected):
    census = study(0.846, *rates).census(A, D, size=1000)
    assert list(census.groupby(["A", "D"]).size()) == expected


@given(joint_tables(), st.integers(0, 50))
def test_a_census_is_within_one_of_each_share(table, size):
    rows = table.population.census(*table.variables, size=size).itertuples(index=False)
    found = Counter(map(tuple, rows))
    assert found.total() == size
    for cell, count in table.counts.items():
        assert abs(found[cell] - Fraction(count * size, table.weight())) < 1


@given(joint_tables())
def test_a_full_census_reads_back(table):
    frame = table.population.census(*table.variables, size=table.weight())
    rows = frame.value_counts().rename("n").reset_index().assign(n=lambda f: f["n"] / 4)
    for again in Population.from_frame(frame), Population.from_frame(rows, "n"):
        assert again.E("A * B") == table.population.E("A * B")


def test_a_sample_depends_only_on_its_seed():
    die = Population("X ~ Die(6)")
    assert list(die.sample("X", size=8, seed=1)["X"]) == SAMPLE
    assert list(die.sample("X", size=8, seed=2)["X"]) != SAMPLE
    shares = study(0.8, 0.25, 0).sample(A, D, size=4000, seed=3).value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({(0, 0): 0.6, (0, 1): 0.2, (1, 0): 0.2}, abs=0.03)


def test_a_sample_of_many_variables_needs_no_joint_table():
    xs = [Variable(f"X_{i}") for i in range(30)]
    dice = Population(*[x.follows(Die(6)) for x in xs], independent(*xs))
    frame = dice.where(xs[0] > 4).sample(*xs, size=200, seed=0)
    assert set(frame["X_0"]) == {5, 6}
    assert frame.iloc[:, 1:].to_numpy().mean() == pytest.approx(3.5, abs=0.1)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: study(sympy.Symbol("p"), 0, 1).census(A, size=3), "subs"),
        (lambda: study(0.5, 0, 1).census(A, size=-1), "number of rows"),
        (lambda: study(0.5, 0, 1).sample(A, size=2.5, seed=1), "whole number"),
        (lambda: study(0.5, 0, 1).table(A, given=A), "once"),
        (lambda: Population.from_frame(pd.DataFrame({"a": [1, None]})), "no value in 1 row"),
        (lambda: Population.from_frame(pd.DataFrame({"a": [2**0.5]})), "Round the column"),
        (lambda: Population.from_frame(pd.DataFrame({"a": [1], "n": [-1]}), "n"), "not negative"),
        (lambda: Population.from_frame(pd.DataFrame({"a": [1], "size": [1]}), "siz"), "mean size"),
        (lambda: Population.from_frame(pd.DataFrame({"a": []})), "no data"),
        (lambda: Population.from_frame({"a": [1]}), "DataFrame"),
    ],
)
def test_what_is_refused(call, said):
    with pytest.raises(ExactProbError, match=said):
        call()


def test_real_counts(shared):
    berkeley = Population.from_csv(shared / "data" / "berkeley.csv", weight="count")
    assert berkeley.P("admit = Admitted | gender = Female, dept = A") == Fraction(89, 108)


def test_frames_compile(program, tmp_path):
    drugs = study(sympy.Symbol("p"), 0.18, 0.16)
    frames = [
        drugs.table(A, D, margins=True),
        drugs.table(A, A + D, given=D, margins=True),
        drugs.subs(p=0.5).census(A, D, size=3),
        pd.DataFrame({"50% of $": ["a_b", sympy.nan]}, index=["#1", "~"]),
    ]
    body = "\n\n".join(map(latex, frames))
    assert r"R\&D" in body
    preamble = r"\documentclass{article}\usepackage{amsmath,booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=batchmode", "t.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_notebook_shows_labels_and_follows_the_style():
    town = Population(
        "G in {0: women, 1: men}", "P(G = 0) = 1/3", "P(A | G = 0) = 1/2", "P(A | G = 1) = 1/4"
    )
    table, people = town.table("G", "A"), town.census("G", size=300)
    assert r"$\frac{1}{6}$" in table._repr_markdown_() and "$A^c$" in table._repr_markdown_()
    with set_style(numbers="decimals", digits=2, complement="'"):
        assert "$0.17$" in table._repr_markdown_() and "$A'$" in table._repr_markdown_()
        assert "0.17" in repr(table) and "0.17" in latex(table)
    assert table.loc["women", 1] == Fraction(1, 6)
    assert people["G"].sum() == 200 and "women" in repr(people.head())
    shown = pickle.loads(pickle.dumps(people))._repr_markdown_()
    assert shown.count("men") == 10 and shown.endswith("300 rows.")
    assert "men" not in repr(people.describe())
