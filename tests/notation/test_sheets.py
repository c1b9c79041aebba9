"""A worksheet is read as a whole: its names by all their uses, and nothing by a guess."""

import pytest
import sympy

from exactprob import Population, set_time_limit, worksheet
from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, InvalidVariable, ParseError
from exactprob.model.scope import Scope
from exactprob.notation import Reader
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.sheet import Sheet


def read(text):
    """The nodes of each line, and the kinds of the names in the facts. `//` ends a line."""
    sheet, nodes = Sheet(), []
    for line in sheet.in_order(lines_of(text.replace(" // ", "\n"), None)):
        if line.keyword == "reset":
            sheet.reset()
        elif line.keyword:
            nodes.append(
                sheet.read("claim", line) if line.keyword == "decide" else asked(sheet, line)
            )
        else:
            nodes.append(sheet.fact(line).statement)
    return nodes, {name: known.kind for name, known in sheet.reader.scope.names.items()}


def asked(sheet, line):
    return sheet.read("term", line.split(" when ")[0])


@pytest.mark.parametrize(
    ("text", "events", "variables", "parameters"),
    [
        ("P(D) = p // P(T | D) = se // P(not T | not D) = sp", "D T", "", "p se sp"),
        ("prev in (0, 1) // P(D) = prev", "D", "", "prev"),
        ("fpr := 1 - sp // P(T | not D) = fpr", "D T", "", "fpr sp"),
        ("P(A) = p // P(B) = pb // P(C) = pC", "A B C", "", "p pb pC"),
        ("P(D) = p // P(T', D') = sp(1 - p)", "D T", "", "p sp"),
        ("X ~ N(μ0, se^2)", "", "X", "mu0 se"),
        ("E[X] = lam // E[(X - lam)^2] = 4", "", "X", "lam"),
        ("E[X] = mX // E[Y] = my", "", "X Y", "mX my"),
        ("E[X] = np // Var(X) = npq // find E[X^2] when n = 5, p = 1/2, q = 1/2", "", "X", "n p q"),
        ("X ~ Poisson(rt) // find E[X]/t + r", "", "X", "r t"),
        ("X ~ Poisson(rt) // reset // X ~ Poisson(rt) // find E[X]", "", "X", "rt"),
        ("P(A) = p^kq^{n-k}", "A", "", "p k q n"),
        ("X ~ Poisson(λt)", "", "X", "lambda t"),
        ("E[X] = np_1 // P(A) = p_1 // n > 0", "A", "X", "n p_1"),
        ("(X, Y) ~ Density(kxy, 0 < x < 1 and 0 < y < 1)", "", "X Y", "k"),
        ("P(X = k) = ck for k = 1, 2, 3", "", "X", "c"),
        ("S := cN // N ~ Poisson(2)", "", "N S", "c"),
        ("P(AB) = 0.1 // P(A) = 0.3 // find P(B | A)", "A B", "", ""),
        ("P(AB) = 0.04 // P(A) = 0.4 // partition(A, B, AB)", "A B AB", "", ""),
        ("P(on) = 1/2 // n = 3 // o = 1", "on", "", "n o"),
        ("E[Y | W] = W", "", "W Y", ""),
        ("E[Y | X] = 0", "", "X Y", ""),
        ("E[Y | X] = 3 // P(X) = 1/2", "X", "Y", ""),
        ("T >= 0 // decide E[T] >= 0", "", "T", ""),
        ("x >= 0 // E[x] = 5", "", "x", ""),
        ("independent(S, T) // decide E[ST] = E[S] E[T]", "", "S T", ""),
        ("independent(X, Y) // decide P(X | Y) = P(X)", "X Y", "", ""),
        ("S := A + B // P(A) = 0.3 // P(B) = 0.4", "A B", "S", ""),
        ("X ~ Uniform(0, L) // find P(X < L/2)", "", "X", "L"),
        ("X ~ Binomial(N, p) // find E[X/N] // find Var(p)", "", "X", "N p"),
        ("X ~ Binomial(N, p) // find E[X | N = 4]", "", "N X", "p"),
        ("E[X] = M // E[(X - M)^2] = V", "", "X", "M V"),
    ],
)
def test_names_are_settled_by_all_their_uses(text, events, variables, parameters):
    kinds = {"event": events, "variable": variables, "parameter": parameters}
    assert read(text)[1] == {name: kind for kind, names in kinds.items() for name in names.split()}


FACTS = "events(A, B, C) // X, Y in {1, 2} // S := iid(Die(6), 3)"


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("find E[min(X,2,000)]", "find E[min(X, 2000)]"),
        ("find E[max(X,500)]", "find E[max(X, 500)]"),
        ("find P((X,Y) = (1,500))", "find P((X, Y) = (1, 500))"),
        ("Z ~ Normal(mean=1,500, sd=2)", "Z ~ Normal(mean=1500, sd=2)"),
        ("Z ~ Uniform(1,500)", "Z ~ Uniform(1, 500)"),
        ("P(A) = 0·25 × 1·05", "P(A) = 0.25 * 1.05"),
        (r"P(A) = 0{\cdot}25", "P(A) = 0.25"),
        ("E[X] = 5·4·3", "E[X] = 5 * 4 * 3"),
        ("E[X] = 0·1/4 + 1·3/4", "E[X] = 0*1/4 + 1*3/4"),
        (r"Z ~ U\{1,6\}", "Z ~ DiscreteUniform(1, 6)"),
        (r"Z \sim \mathcal{U}\{1, \dots, n\}", "Z ~ DiscreteUniform(1, n)"),
        ("Z ~ Unif{0, 2, 4}", "Z ~ Categorical({0: 1/3, 2: 1/3, 4: 1/3})"),
        (r"Z \sim \mathcal{U}[0, 1]", "Z ~ Uniform(0, 1)"),
        ("find E[X^mY^n + p^2X]", "find E[X^m * Y^n + p^2 * X]"),
        ("find P(A or B but not both)", "find P((A or B) and not (A and B))"),
        ("find P(A or B, or both)", "find P(A or B)"),
        ("find P(A but not B or B but not A)", "find P((A, not B) or (B, not A))"),
        ("find sum_x P(X = x)", "find P(X = 1) + P(X = 2)"),
        ("find Π_x P(X = x)", "find P(X = 1) * P(X = 2)"),
        ("find Σ x P(X = x)", r"find \sum_x x P(X = x)"),
        ("find sum_{x,y} P(X = x, Y = y)", r"find \sum_x \sum_y P(X = x, Y = y)"),
        ("find E[S_{(2)}]", "find E[S.smallest(2)]"),
        ("E[X] = 2ᵐ", "E[X] = 2^m"),
        ("decide P(A) ≈ 0.33", "decide 0.325 <= P(A) <= 0.335"),
    ],
)
def test_spellings_in_a_sheet(written, plain):
    assert read(f"{FACTS} // {written}")[0][-1] == read(f"{FACTS} // {plain}")[0][-1]


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ("find E[max(0, X - 1,500)]", "1500", "1, 500"),
        ("find P(X in [0,1,500])", "1500", "1, 500"),
        ("find E[max(X, 0,5)]", "0.5", "0, 5"),
        ("find P(X < 1·96)", "1.96", "1 * 96"),
        ("E[X] = 10–20", "[10, 20]", "10 - 20"),
        ("Z ~ U{-1, 1}", "DiscreteUniform(-1, 1)", "Categorical({-1: 1/2, 1: 1/2})"),
        ("find E[e^tX]", "e^(tX)", "e^(t) X"),
        ("find E[(1/2)^2X]", "(1/2)^(2X)", "(1/2)^(2) X"),
        ("find E[e^-X^2/2]", "e^(-X^2/2)", "e^(-X^2)/2"),
        ("find E[X^1/2]", "X^(1/2)", "X^(1)/2"),
        ("find P(A or B but not C)", "(A or B) but not C", "A or (B but not C)"),
        ("find P(A but not B or C)", "A but not (B or C)", "(A but not B) or C"),
        ("find P(A ∪ B ∖ C)", "(A ∪ B) ∖ C", "A ∪ (B ∖ C)"),
        ("find P(neither A nor B or C)", "neither A nor (B or C)", "(neither A nor B) or C"),
        ("find P(either A or B and C)", "(A or B) and C", "A or (B and C)"),
        ("find E[Y^{(1)} - Y^{(0)}]", "Y_1", "Y^1"),
        ("find E[Y^1] - E[Y^0]", "Y_1", "Y^1"),
        ("find P(Y^{a=1} = 1)", "Y_a1", "Y^(a=1)"),
        ("decide (2) E[X] = 1", "the factor in 2 * …", "a label to leave out"),
        ("find E[S_(1)]", "S.smallest(1)", "S[1]"),
    ],
)
def test_two_readings_are_both_shown(line, first, second):
    with pytest.raises(ParseError, match="two ways") as raised:
        read(f"{FACTS} // {line}")
    assert first in raised.value.message and second in raised.value.message


@pytest.mark.parametrize(
    "term", ["P(Y = 1 | see(X = 1))", "mle(p)", "logit (p)", "L(1/2)", "M_X(2t)", "E[Y(1)]"]
)
def test_no_product_is_advised_for_a_function(term):
    with pytest.raises(ParseError, match="no function called") as raised:
        read(f"{FACTS} // find {term}")
    assert "*" not in raised.value.message and "product" not in raised.value.message


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ("find max_x P(X = x)", ParseError, "not read as an operator"),
        ("find P(X ≈ 1.5)", ParseError, "how near"),
        ("e > 0", InvalidVariable, "e is the constant"),
    ],
)
def test_what_has_no_sure_reading_is_refused(line, error, words):
    with pytest.raises(error, match=words):
        read(f"{FACTS} // {line}")


@pytest.mark.parametrize(
    ("fact", "value"),
    [
        (r"P(A) = \lim_{n \to \infty} (1 - 1/n)^n", sympy.exp(-1)),
        (r"P(A) = \int_0^1 x^2 dx", sympy.Rational(1, 3)),
        ("P(A) = sum_{k=1}^{oo} (1/3)^k", sympy.Rational(1, 2)),
    ],
)
def test_calculus_in_a_fact_is_worked_out(fact, value):
    assert Population(fact).P("A") == value


def test_a_word_is_no_value_of_a_numerical_law():
    with pytest.raises(ExactProbError, match="thr"):
        list(worksheet.solve("X ~ Poisson(2)\nfind P(X = thr)"))


def test_a_sheet_too_long_for_the_limit_is_refused_unread():
    with set_time_limit(1), pytest.raises(deadline.OutOfTime, match="too long to read"):
        lines_of("not even a fact\n" * 5_000, None)


def test_reading_checks_the_deadline():
    with pytest.raises(deadline.OutOfTime), deadline.limited(0):
        Reader(Scope()).term("P(A)")
