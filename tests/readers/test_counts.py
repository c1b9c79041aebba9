"""Tables as people type them."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import (
    ExactProbError,
    Inconsistent,
    InvalidVariable,
    ParseError,
    Population,
    Variable,
    counts,
    events,
    indicators,
)

A, D = indicators("A D")
CELLS = {(0, 0): 1200, (0, 1): 30, (1, 0): 5, (1, 1): 0}
LONG = pd.DataFrame([(*cell, n) for cell, n in CELLS.items()], columns=["A", "D", "count"])
CROSSED = LONG.pivot_table(index="A", columns="D", values="count", aggfunc="sum", margins=True)

TYPED = [
    "| A \\ D | 0 | 1 |\n|---|---|---|\n| 0 | 1200 | 30 |\n| 1 | 5 | 0 |",
    "A\\D 0 1\n0 1200 30\n1 5 0",
    "A \\ D 0 1 total\n0 1,200 30 1,230\n1 5 - 5\nTOTAL 1,205 30 1,235",
    "      D = 0  D = 1\nA = 0  1 200    30\nA = 1      5     0",
    "D=0 D=1\nA=0 1200 30\nA=1 5 0",
    "| | D = 0 | D = 1 | **Total** |\n| A = 0 | 1200 | 30 | 1230 |\n| A = 1 | 5 | 0 | 5 |",
    "| D = 0 | D = 1\nA = 0 | 1200 | 30\nA = 1 | 5 | 0",
    "A | D = 0 | D = 1\n0 | 1200 | 30\n1 | 5 | 0",
    "A / D | 0 1\n------+-----\n0 | 1200 30\n1 | 5 0",
    "\ufeffTable 3: Drug use\r\n\r\nA;D;Count\r\n0;0;1200\r\n0;1;30\r\n;;\r\n1;0;5\r\n",
    "Table 3. Drug use by group\nA D n\n0 0 1200\n0 1 30\n1 0 5",
    '```csv\n"A","D","count"\n"0","0","1200"\n"0","1","30"\n"1","0","5"\n```',
    "A,D,count\n0,0,1200\n0,1,30\n1,0,5",
    'A, D, count\n0, 0, "1,200"\n0, 1, 30\n1, 0, 5',
    "\tD = 0\tD = 1\nA = 0\t1200\t30\nA = 1\t5\t0",
    "| A | D | count |\n| 0 | 0 | 1200 |\n| | 1 | 30 |\n| 1 | 0 | 5 |\n| Total | | 1235 |",
    "| | | D | |\n| | | 0 | 1 |\n| A | 0 | 1200 | 30 |\n| | 1 | 5 | 0 |",
    "\\begin{tabular}{c|cc}\n$A \\backslash D$ & 0 & 1 \\\\ \\hline\n0 & 1200 & 30 \\\\\n"
    "1 & 5 & 0\n\\end{tabular}",
    str(CROSSED),
]
OBJECTS = [
    (CELLS, A, D),
    (A, D, CELLS),
    (CELLS, "A D"),
    ({0: {0: 1200, 1: 30}, 1: {0: 5}}, [A, D]),
    ({"A = 0": {"D = 0": "1,200", "D = 1": 30}, "A = 1": {"D = 0": 5}},),
    ([[1200, 30], [5, 0]], A, D),
    (np.array([[1200, 30], [5, 0]]), A, D),
    ([(0, 0, 1200), (0, 1, 30), (1, 0, 5)], A, D),
    ([["A \\ D", 0, 1], [0, 1200, 30], [1, 5, 0]],),
    ([["A", "D", "count"], [0, 0, 1200], [0, 1, 30], [1, 0, 5]], D, A),
    ("0 1\n0 1200 30\n1 5 0", A, D),
    ("A D people\n0 0 1200\n0 1 30\n1 0 5", A, D),
    (LONG,),
    (LONG.to_dict("records"),),
    (LONG.set_index(["A", "D"])["count"],),
    (CROSSED,),
]


@pytest.mark.parametrize("arguments", [(text,) for text in TYPED] + OBJECTS)
def test_every_form_is_the_same_table(arguments):
    population = Population(counts(*arguments))
    for (a, d), count in CELLS.items():
        assert population.P(f"A = {a}, D = {d}") == Fraction(count, 1235)


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [
        ("x 1 2 5\nP(X=x) 0.2 1/2 30%", "E[X]", "27/10"),
        ("| x | P(X = x) |\n| -1 | 0,25 |\n| 3 | 0,75 |", "E[X]", "2"),
        ("count reply\n1 yes\n3 no", "P(reply = yes)", "1/4"),
        ("reply percent\nyes 45.5\nno 54.5", "P(reply = yes)", "91/200"),
        ("   ill  not ill\n+  9  20\nnot +  1  70", "P(ill | +)", "9/29"),
        ("| | B | B^c |\n| A | 1 | 2 |\n| A^c | 3 | 4 |", "P(A | B)", "1/4"),
        ("X \\ Y  0  1\n0  2k  k\n1  3k  0", "k", "1/6"),
        ("X \\ Y  0  1\n0  10  x\n1  5  5", "P(X = 1)", "10/(x + 20)"),
        ("X \\ Y  0  1  Total\n0  10  x  30\n1  5  5  10", "P(X = 1)", "1/4"),
        ("X \\ Y | 0 | 1\n0 | a | b\n1 | 1 - a - b | 0", "P(Y = 1 | X = 0)", "b/(a + b)"),
        ("X count\n0 a\n1 b\nTotal n", "P(X = 1) + P(X = 0)", "1"),
        (
            "sex  dept  admitted = yes  admitted = no\nman  a  5  3\nman  b  1  1\nwoman  a  9  1",
            "P(admitted = yes | sex = man)",
            "3/5",
        ),
        ("age group | people\n18-25 | 1\nover 25 | 3", 'P(`age group` = "over 25")', "3/4"),
    ],
)
def test_layouts_and_entries(text, question, value):
    assert Population(counts(text)).value(question) == sympy.S(value)


def test_labels_and_events_take_their_words():
    group, ill = Variable("G", [0, 1], labels={0: "White", 1: "Black"}), events("ill")
    text = "G \\ ill  yes  no\nWhite  1  2\nBlack  3  4"
    assert Population(counts(text, group, ill)).P(group == 1, given=ill) == Fraction(3, 4)
    assert Population(counts(text), group >= 0).P(group == 1) == Fraction(7, 10)


def test_a_table_may_be_conditional():
    B = events("B")
    tables = counts([1, 3], A, given=B), counts([1, 1], A, given=~B)
    assert Population(*tables, "P(B) = 1/2").P(A == 1) == Fraction(5, 8)


@pytest.mark.parametrize(
    ("arguments", "error", "said"),
    [
        (("A \\ D 0 1 Total\n0 1 2 4\n1 3 4 7",), Inconsistent, "line 2, column 7: .* add up to 3"),
        (("A \\ D 0 1\n0 100% 0%\n1 0% 100%",), Inconsistent, "add up to 2"),
        (("A \\ D 0 1\n0 0.2 0.3\n1 0.1 0.3",), Inconsistent, "add up to 0.9"),
        (("A \\ D 0 1\n0 1 -2\n1 3 4",), Inconsistent, "negative"),
        (("A count\n0 1.000\n1 250",), Inconsistent, "not 1.250"),
        (('A,B,count\n"one\ntwo",x,1\nthree,y,2',), ParseError, "left open"),
        (("A count\n0 0\n1 0",), Inconsistent, "add up to 0"),
        (("A \\ D 0 1\n0 1 2\n1 3",), ParseError, "line 3.*2 cells"),
        (("| A \\ D | 0 | 1 |\n| 0 | 1 | |\n| 1 | 3 | 4 |",), ParseError, "entry is missing"),
        (("A \\ D 0 1\n0 1 2\n0 3 4",), ParseError, "given twice"),
        (("yes no\nman 1 2\nwoman 3 4",), ParseError, "which variable takes the values man"),
        (("A | count\n0 | many\n1 | 3",), ParseError, '"many" stands where'),
        (("A | count\n0 | 12 (80%)\n1 | 3",), ParseError, "stands where"),
        (("A | count\nyes | 1\nYes | 3",), ParseError, "letter case"),
        (("A count\n0 1\n2 3", A), InvalidVariable, "A has no value 2"),
        ((CELLS,), ExactProbError, "which variables"),
        ((CELLS, A), ExactProbError, "2 variable"),
        (([[1, 2], [3, 4]],), ExactProbError, "header|which variable"),
        (("data.csv",), ExactProbError, "from_csv"),
        (({}, A), ExactProbError, "at least one"),
    ],
)
def test_what_is_refused(arguments, error, said):
    with pytest.raises(error, match=said):
        counts(*arguments)


PIECES = ["A", "D = 0", "A \\ D", "0", "1", "2.5", "", "Total", "count", "not A", "k", "P(X=x)"]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=4), max_size=4),
    st.sampled_from([" | ", " ", "  ", ",", "\t"]),
)
def test_any_text_is_read_or_refused_clearly(rows, separator):
    try:
        statement = counts("\n".join(map(separator.join, rows)))
    except ExactProbError as error:
        assert error.message
    else:
        assert str(statement).startswith("counts(")
