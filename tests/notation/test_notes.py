"""The reading of a document's maths, which takes more than a worksheet does."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from exactprob import printing
from exactprob.errors import ExactProbError, ParseError, Place
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Unread, outermost
from exactprob.model.scope import Declaration, Scope
from exactprob.model.symbolic import to_sympy
from exactprob.notation import Reader

READER = Reader(Scope())


def last(text, functions=(), reader=READER):
    return reader.notes(text, Place(), functions)[0][-1].expression


def value(text):
    return to_sympy(last(text)).doit()


CALLS = [
    ("f(x)", "f", "f(x)"),
    ("F_Z(-4)", "F_Z", "F_Z(-4)"),
    ("P_X(2)", "p_X", "p_X(2)"),
    ("p_{XY}(1, 2)", "p_X,Y", "p_{X,Y}(1, 2)"),
    (r"p_{Y \mid X} (2 \mid 1)", "p_Y|X", "p_{Y|X}(2 | 1)"),
    (r"f(x, y \mid \theta)", "f,|", "f(x, y | θ)"),
    (r"\pi(0.3)", "pi", "pi(0.3)"),
    (r"p_{ij}(n + 1)", "p_ij", "p_ij(n + 1)"),
    (r"G^{\prime}_X(1)", "G_X'", "G_X'(1)"),
    ("G''(1)", "G''", "G''(1)"),
    ("F^{-1}(u)", "F^-1", "F^{-1}(u)"),
    ("F(3^-)", "F-", "F(3^{-})"),
    ("f(f(x))", "f", "f(f(x))"),
    (r"u(\$5)", "u", "u(5)"),
    ("E(2)", "E", "E(2)"),
    ("P(n)", "P", "P(n)"),
]


@pytest.mark.parametrize(("text", "name", "shown"), CALLS)
def test_a_function_has_one_name_and_prints_as_it_reads(text, name, shown):
    node = last(text)
    assert (type(node), node.name, printing.text(node)) == (ex.Call, name, shown)
    assert last(shown) == last(printing.latex(node)) == node


def test_a_bracketed_sum_is_a_factor_unless_the_letter_is_a_function():
    assert last("w(x + 1)") == READER.term("w * (x + 1)")
    assert last("w(x + 1)", ["w"]) == last("w(0) = w(x + 1)")
    assert type(last("w(x + 1)", ["w"])) is ex.Call
    assert last("p(1 - p)", ["p"]) == READER.term("p * (1 - p)")
    reader = Reader(Scope().declaring({"n": Declaration("n", "parameter")}))
    assert last("n(0.3)", reader=reader) == READER.term("n * 0.3")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("P(N(3) = 2)", "P(`N(3)` = 2)"),
        (r"\mathbb E(X - \mu)^2", "E[(X - mu)^2]"),
        (r"\mathbb EX(X - 1)", "E[X * (X - 1)]"),
        (r"P(A \cap B / C)", "P(A and B | C)"),
        ("P(X > 3 / X > 1)", "P(X > 3 | X > 1)"),
        ("P(1 < X/Y < 2)", "P(1 < X/Y < 2)"),
        (r"P(\{3\})", "P(`the number` = 3)"),
        ("P(3)", "P(`the number` = 3)"),
        (r"P(\{HT, TH\})", 'P(`the outcome` = "HT" or `the outcome` = "TH")'),
        (r"P(\maltese)", r"P(`\maltese`)"),
        (r"\frac{n(A)}{|\Omega|}", "`|A|` / `|Ω|`"),
        (r"|\{1, 2, 5, 2\}|", "3"),
        (r"\#\{\text{HT, TH}\}", "2"),
        (r"\#\{\text{even numbers}\}", "`|even numbers|`"),
        (r"P(\text{red and red})", "P(`red and red`)"),
        (r"P(\{1\} \mid \{1, 2\})", "P(`the number` = 1 | `the number` = 1 or `the number` = 2)"),
        ("s^{(0)}_1", "`s_1^(0)`"),
        ("C_1^2", "(C_1)^2"),
        (r"\binom{7}{2, 2, 3}", "7! / (2! * 2! * 3!)"),
        (r"\int_0^1 a w_1 \, dw_1 = [a w_1^2]_0^1", "[a * w_1^2]_{w_1=0}^{1}"),
        (r"\int_0^1 x \, dv = [x v]_0^1", "[x * v]_{v=0}^{1}"),
        (r"x_1 + \dots + x_{n-1}", "sum_{i=1}^{n-1} x_i"),
        (r"(1/(1 - r))'", "d/dr (1/(1 - r))"),
        (r"0.4^10 \cdot 2", "0.4^{10} * 2"),
    ],
)
def test_notes_mean_what_the_plain_notation_says(text, plain):
    assert last(text) == READER.term(plain)


@pytest.mark.parametrize(
    "text",
    [
        r"P(A \odot B)",
        r"\mathsf P \mathsf Q - \mathsf Q \mathsf P",
        r"2 \boldsymbol\pi",
        r"(\tfrac12 \quad \tfrac12)",
        r"2 \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}",
        r"\sum_{k=1}^3 E(X_{ik})",
        r"\sum_{k=1}^3 f_{k+1}(1)",
        r"\frac{\partial}{\partial \sigma^2} \sigma^4",
        r"\frac{d}{d\unknown{p}} p^2",
        r"\sum_{k=1}^3 P(\text{exactly k heads})",
        r"\sum_{k=1}^3 P(N(k) = 1)",
        r"\sum_{k=1}^3 2 P(A \odot k)",
        r"\frac{d}{dx} y",
        r"E[2 (X \odot Y)]",
        r"E(X - 1)^2",
        r"P(6 \cap 6)",
        r"P(H \cap H)",
        r"P(R \mid R)",
        "V_{12}^n",
        r"40\frac{1}{40}",
        r"\begin{bmatrix} 3 \\ 2 \end{bmatrix}",
        r"P(\bigcup_{i=1}^{18} B_i)",
        r"P(B_1 \cup \dots \cup B_{18})",
        r"\frac12 + \frac14 + \dots",
        r"\frac12 + \frac14 + \dots + \frac{1}{64}",
        r"1 + 2 + \dots + 2^n",
        r"1 + 2 + 3 + \dots",
        r"365 \times \dots \times (366 - n)",
        r"\left(5^24\right)",
        "0.4^20.6^3",
    ],
)
def test_what_has_no_sure_reading_keeps_its_error(text):
    assert isinstance(last(text), ExactProbError)


def test_an_unreadable_factor_is_the_same_unknown_each_time():
    node = last(r"2 P(A  \odot B) + \frac{P(A \odot B)}{3}")
    assert [*outermost(node, Unread)] == [Unread(r"P(A \odot B)")] * 2


def test_a_sum_or_integral_without_limits_has_unknown_ones():
    x, everything = ex.Dummy("x"), Unread("all")
    body = ex.Call("f", (x,))
    assert last(r"\sum_x f(x)") == ex.Sum(x, everything, everything, body)
    assert last(r"\sum_{x \in S} f(x)") == ex.Sum(x, Unread("S"), Unread("S"), body)
    assert last(r"\int f(x) \, dx") == ex.Integral(x, everything, everything, body)


def test_letters_and_constants_are_told_apart():
    assert last(r"\pi (1 - \pi)").parameters == {"pi"}
    assert READER.notes("e = 7 - 6.5", Place())[0][0].expression == ex.Parameter("e")
    assert last(r"1 - \pi/4").parameters == set()
    assert last("r_{i+1}") == ex.Subscripted(ex.Parameter("r"), READER.term("i + 1"))


def test_cases_compare_letters():
    rows = r"x & 0 < x < 1 \\ 2 & x = 1, 2 \\ 0 & \text{sonst}"
    node = last(rf"\begin{{cases}} {rows} \end{{cases}}")
    x, two = ex.Parameter("x"), ex.Number(2)
    assert [when for _, when in node.branches] == [
        ev.all_of(ev.Compare("<", ex.ZERO, x), ev.Compare("<", x, ex.ONE)),
        ev.Member(x, ev.Values((ex.ONE, two))),
        ev.ALWAYS,
    ]


def test_limits_keep_their_side():
    assert value(r"\lim_{x \to 0^-} \frac{x}{|x|}") == -1
    assert value(r"\lim_{x \to 0^+} \frac{x}{|x|}") == 1
    assert value(r"\left. \frac{d}{dt} e^{2t} \right|_{t=0}") == 2


@pytest.mark.parametrize("text", ["f(2)", "|A| + P(A)", "C_9^3", "P(A/B)", r"\int x dx"])
def test_a_worksheet_still_refuses(text):
    with pytest.raises(ParseError):
        READER.term(f"P(A) + {text}")


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("N(1, 4)", ["Normal(1, variance=4)", "Normal(1, sd=4)"]),
        (r"N(\mu = 1, \sigma^2 = 2)", ["Normal(1, variance=2)"]),
        ("Ge(0.3)", ["Geometric(0.3)", "Geometric(0.3, start=0)"]),
        ("Exp(3)", ["Exponential(3)", "Exponential(mean=3)"]),
        ("U(1, 3)", ["Uniform(1, 3)", "DiscreteUniform(1, 3)"]),
        (r"\mathcal B(1/3)", ["Bernoulli(1/3)"]),
        (r"\mathcal P(2)", ["Poisson(2)"]),
    ],
)
def test_a_law_has_each_of_its_conventions(text, readings):
    expected = [READER.statement(f"X ~ {law}") for law in readings]
    assert READER.laws(rf"X \sim {text}", Place()) == expected


@seed(15)
@settings(max_examples=15, deadline=None)
@given(st.integers(3, 12), st.integers(1, 3))
def test_counts_agree_with_the_standard_library(n, k):
    assert value(f"C_{{{n}}}^{k}") == value(f"C^{{{n}}}_{k}") == math.comb(n, k)
    assert value(f"V_{{{n}}}^{k}") == value(rf"{n}^{{\underline {k}}}")
    assert value(f"V_{{{n}}}^{k}") == math.perm(n, k)
    assert value(f"VR_{{{k}}}^{{{n}}}") == k**n
    assert value(f"CR_{{{n}}}^{k}") == math.comb(n + k - 1, k)


@seed(15)
@settings(max_examples=15, deadline=None)
@given(st.integers(2, 6), st.integers(1, 4), st.sampled_from("+-"), st.booleans())
def test_a_geometric_series_has_its_closed_form(base, start, sign, as_powers):
    written = [f"{base}^{n}" if as_powers else base**n for n in range(start, start + 3)]
    a, b, c = (rf"\frac{{3}}{{{below}}}" for below in written)
    ratio = Fraction(-1 if sign == "-" else 1, base)
    assert value(rf"{a} {sign} {b} + {c} {sign} \dots") == Fraction(3, base**start) / (1 - ratio)


@seed(15)
@settings(max_examples=15, deadline=None)
@given(st.integers(0, 5), st.integers(1, 3), st.integers(3, 6))
def test_dots_up_to_a_letter_agree_with_a_loop(start, step, n):
    terms = [start + step * k for k in range(n + 1)]
    total = rf"{terms[0]} + {terms[1]} + {terms[2]} + \dots + ({start} + {step} n)"
    falling = rf"m (m - {step}) \cdots (m - {step} n)"
    for text, expected in (total, sum(terms)), (falling, math.prod(30 + start - t for t in terms)):
        assert to_sympy(last(text)).subs({"n": n, "m": 30}).doit() == expected


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"a_i = \sum_{i=1}^4 a_i", "sum_{i=1}^{4} a_i"),
        (r"P(B_k) = \sum_{k=1}^4 P(B_k)", "sum_{k=1}^{4} P(B_k)"),
        (r"\sum_{i=1}^4 \pi(i)", "sum_{i=1}^{4} pi(i)"),
        (r"\sum_{k=1}^3 q_{ik}(t)", "sum_{k=1}^{3} q_{i, k}(t)"),
        (r"w_{k-1\,0} + w_{k,2} + w_{2n}", "w_{k - 1, 0} + w_{k, 2} + w_2n"),
        (r"r_{2j} + r_{21} + s_{21}", "r_{2, j} + r_{2, 1} + s_21"),
        (r"s_{_{\text{old}}} + \tau^2_*", "s_old + `tau_*`^2"),
        (r"y_23e^{y_1}", "y_2 * 3 * exp(y_1)"),
        (r"\frac{\partial^2 L}{\partial \beta^2}", "`∂^2L/∂β^2`"),
        (r"du/dt", "`du/dt`"),
        (r"\frac{d x^3}{dx}", "d/dx x^3"),
        (r"E_\theta(T)", "E[T]"),
        (r"P(R = \textsf{R}^- \mid D)", 'P(R = "R-" | D)'),
        (r"P(X = \texttt{1})", "P(X = 1)"),
        (r"P(\text{not all \mine})", "P(not `all red`)"),
        (r"P($two heads$) + P(A$ or $B)", "P(`two heads`) + P(A or B)"),
    ],
)
def test_names_are_read_whole(text, shown):
    reader = Reader(Scope(), r"\newcommand{\mine}{red}")
    assert printing.text(last(f"${text}$", reader=reader)) == shown


@pytest.mark.parametrize("text", [r"\emptyset", "[2, 5]", r"\{1, 3\}", r"\{x : x > 2\}"])
def test_a_set_or_a_list_is_no_number(text):
    assert last(f"$S = {text}$").message == "Sets, lists and intervals are not checked."


def test_an_unknown_macro_with_its_arguments_is_one_unknown():
    assert set(outermost(last(r"\odd{p}{q}(1 - \odd{p}{q})"), Unread)) == {Unread(r"\odd{p}{q}")}


def test_a_random_index_is_kept():
    node = last(r"P(\bigcap_{i=1}^2 B_{N_i})", reader=Reader(Scope()))
    assert printing.text(node) == "P(B_{N_1}, B_{N_2})"


@seed(1)
@settings(max_examples=10, deadline=None)
@given(st.integers(-3, 3), st.integers(4, 9), st.integers(1, 9))
def test_an_integrand_may_be_absent_or_signed(low, high, c):
    assert value(rf"\int_{{{low}}}^{high} dx") == high - low
    assert value(rf"\int_{{{low}}}^{high} -{c} dx") == c * (low - high)
    assert value(rf"\int_{c}^d x \, dx").subs("d", high) * 2 == high**2 - c**2
