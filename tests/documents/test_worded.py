"""The givens that tables and prose state."""

import re
from fractions import Fraction

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from exactprob import Population
from exactprob.documents.formats import OUTLINES
from exactprob.documents.segments import Outline
from exactprob.documents.worded import said
from exactprob.model.scope import Scope
from exactprob.notation import Reader


def outline(text: str) -> Outline:
    """Rules off the first row of a table."""
    return OUTLINES[".md"](re.sub(r"\A(\|.*\n)", r"\1|---|---|\n", text))


def read(text: str) -> list[str]:
    """A reading that is not certain ends in a question mark."""
    return [statement + "?" * (not certain) for _, statement, certain in said(outline(text))]


READINGS = {
    "The events $A$ and $B$ are disjoint, with $P(A) = 0.1$.": ["disjoint(A, B)"],
    "Suppose A and B are *mutually exclusive*.": ["disjoint(A, B)"],
    "Let $B_1$, $B_2$ and $B_3$ form a partition of $\\Omega$.": ["partition(B_1, B_2, B_3)"],
    "$A$ and $B$ are mutually exclusive and exhaustive.": ["partition(A, B)"],
    "Let $X, Y$ be independent continuous random variables.": ["independent(X, Y)"],
    "Let $X \\sim Po(1)$ and $Y \\sim Po(2)$ be independent.": ["independent(X, Y)"],
    "$A$, $B$, $C$ are pairwise independent.": [
        "independent(A, B); independent(A, C); independent(B, C)"
    ],
    "$A$ is independent of $B$, and $B$ is independent of $C^c$.": [
        "independent(A, B)",
        "independent(B, C^c)?",
    ],
    "Sean $A$ y $B$ dos sucesos. $A$ y $B$ son incompatibles.": ["disjoint(A, B)"],
    "Take independent events $E$ and $F$.": ["independent(E, F)?"],
    "If $A$ and $B$ are independent, what is $P(A \\cap B)$?": ["independent(A, B)?"],
    "$A$ and $B$ are independent if $P(A | B) = P(A)$.": ["independent(A, B)?"],
    "True or false? $A$ and $B$ are independent.": ["independent(A, B)?"],
    "(a) $A$ and $B$ are disjoint.\n(b) None of these.": ["disjoint(A, B)?"],
    "By independence, $P(A \\cap B) = P(A) P(B)$.": ["independent(A, B)?"],
    "Suppose $A \\subset B$.": ["A ⊆ B?"],
    "$X$ is binomial with $n = 10$ and $p = 0.3$.": ["X ~ Binomial(10, 0.3)"],
    "Let $X$ have the binomial $(8, 1/4)$ distribution.": ["X ~ Binomial(8, 1/4)"],
    "$N$ follows a Poisson distribution with mean 3.": ["N ~ Poisson(3)"],
    "$N$ is Poisson with rate 3 per hour.": ["N ~ Poisson(3)?"],
    "X is normally distributed with mean -5 and standard deviation 2.": ["X ~ Normal(-5, sd=2)"],
    "$X$ is normal with $\\mu = 5$, $\\sigma^2 = 4$.": ["X ~ Normal(5, variance=4)"],
    "$X$ is normal $(1, 3^2)$.": ["X ~ Normal(1, variance=3^2)"],
    "$X$ is approximately normal with mean 1 and SD 2.": ["X ~ Normal(1, sd=2)?"],
    "Let $Z$ be standard normal.": ["Z ~ Normal(0, sd=1)"],
    "$T$ is exponential with mean $4$.": ["T ~ Exponential(mean=4)"],
    "$T$ is exponential with parameter $4$.": ["T ~ Exponential(rate=4)?"],
    "$G$ is geometric $(p)$ on $\\{0, 1, \\dots\\}$.": ["G ~ Geometric(p, start=0)?"],
    "$U$ is uniform on $[0, 1]$.": ["U ~ Uniform(0, 1)"],
    "$U$ is uniform on $[1, 6]$.": ["U ~ Uniform(1, 6)?"],
    "$X$ is a $\\text{Binomial}(n=4, p=0.2)$ random variable.": [
        "X \\sim \\text{Binomial}(n=4, p=0.2)"
    ],
    "Let $X$ be the score of a fair die.": ["X ~ Die(6)"],
    "$X$ has mean $\\mu$ and variance $\\sigma^2$.": ["E[X] = \\mu; Var(X) = \\sigma^2"],
    "The probability of $A$ is 0.3.": ["P(A) = 0.3"],
    "The probability of $A$ given $B$ is $\\frac{1}{3}$.": ["P(A | B) = \\frac{1}{3}"],
    "$A$ has probability 30\\%.": ["P(A) = 30%"],
    "3% of people have the disease. Of those who do not have the disease, 8% test positive. Let $D$"
    " be the event that a patient has the disease, and $T$ the event that they test positive.": [
        "P(D) = 3%?",
        "P(T | not D) = 8%?",
    ],
    "|$x$|0|1|\n|$P(X = x)$|0.25|$1 - 1/4 = 3/4$|": ["P(X = 0) = 0.25; P(X = 1) = 3/4"],
    "|Value of $Y$|Probability|\n|-1|40%|\n|1,000|60%|\n|Total|100%|": [
        "P(Y = -1) = 40%; P(Y = 1000) = 60%"
    ],
    "|$k$|1|2|3|\n|$P(N=k)$|.33|.33|.33|": ["P(N = 1) = .33; P(N = 2) = .33; P(N = 3) = .33?"],
    "|$x$|1|2|\n|$P(X=x)$|.33|.67|": ["P(X = 1) = .33; P(X = 2) = .67?"],
    "|$x$|1|2|$\\cdots$|\n|$P(X=x)$|.5|.25|$\\cdots$|": ["P(X = 1) = .5; P(X = 2) = .25?"],
    "|$x$|1|2|\n|$P(X=x)$|$c$|$2c$|": ["P(X = 1) = c; P(X = 2) = 2c"],
    "|$x$|1|2|\n|$P(X \\le x)$|0.4|1|": ["P(X <= 1) = 0.4; P(X <= 2) = 1"],
    "| |$B$|$B^c$|Total|\n|$A$|1|2|3|\n|$A^c$|3|4|7|": [
        "P(A, B) = 1/10; P(A, B^c) = 2/10; P(A^c, B) = 3/10; P(A^c, B^c) = 4/10; "
        "partition(A, A^c); partition(B, B^c)?"
    ],
}
FUNCTIONS = {
    "$X$ has density $f(x) = 3x^2$ on $[0, 1]$.": ["X has f", "f on 0 <= x <= 1"],
    "The p.d.f. of $T$ is \\[ g(t) = e^{-t} \\] for $t \\geq 0$, and 0 otherwise.": [
        "T has g",
        "g on t >= 0",
    ],
    "Let $N$ have pmf $p(n) = n/6$ for $n = 1, 2, 3$.": ["N has p", "p on n in {1, 2, 3}"],
    "$X$ has pdf $f(x) = x$ for $x < 1$ and $f(x) = 2 - x$ for $x > 1$.": ["X has f?"],
    "For $W$: \\[\\begin{array}{c|cc} w & 2 & 5 \\\\ \\hline p(w) & .5 & .5 \\end{array}\\]": [
        "p(2) = .5; p(5) = .5",
        "W has p",
    ],
}
SILENT = [
    "$A$ and $B$ are not independent.",
    "It isn't true that $A$ and $B$ are disjoint.",
    "Are $A$ and $B$ independent?",
    "Can we say that $A$ and $B$ are independent?",
    "Show that $A$ and $B$ are independent.",
    "Decide whether $A$ and $B$ are disjoint.",
    "$A$ and $B$ are conditionally independent given $C$.",
    "$A$ and $B$ are independent events, given $C$.",
    "Given $C$, $A$ and $B$ are independent.",
    "$A$ and $B$ are independent of the weather.",
    "The complements of $A$ and $B$ are disjoint.",
    "$A$ and $B$ form a partition of $C$.",
    "$A$ and $B$ partition the event $C$.",
    "$A \\cap C$, $B$ and $D$ form a partition.",
    "By independence, $P(A \\cap B | C) = 0.1$.",
    "Given that $N = n$, $X$ is binomial with parameters $n$ and $p$.",
    "The sum of $X$ and $Y$ is Poisson with mean 3.",
    "X + Y is Poisson with mean 3.",
    "Machine B is Poisson with mean 3.",
    "$X$ is a Poisson process with rate 3.",
    "$X$ is Poisson with mean 2,5.",
    "$X$ is negative binomial with parameters 3 and 0.5.",
    "$X$ is normal with parameters 0 and 4.",
    "$X$ is a $N(0, 4)$ random variable.",
    "$X$ is normal with mean 2 m and standard deviation 5 cm.",
    "$X$ is normal with mean 1 and variance 2^2.",
    "$T$ is exponential with parameter $\\mu = 2$.",
    "$T$ has the exponential $(\\mu)$ distribution.",
    "Let $C$ be the event that it rains. Hence the probability that it rains is 0.2.",
    "$X$ has mean 3 times that of $Y$.",
    "$X$ is the score of a fair die with four sides.",
    "$X$ is the score of a fair die minus one.",
    "$A$ and $B$ has probability 0.1.",
    "The posterior probability of $A$ is 0.3.",
    "The probability of $A$ is 0.3 higher.",
    "Let $S$ be the event that mail is spam. In 10% of spam mail, a prize is offered.",
    "|$x$|1|2|\n|$P(X = x)$|0.7|0.7|",
    "|$x$|1|1|\n|$P(X = x)$|0.5|0.5|",
    "|$x$|1|2|\n|$x P(X = x)$|0.5|0.5|",
    "|$x$|1|2|\n|$P(X = x)$|0,5|0,5|",
    "| |$y=0$|$y=1$|\n|$x=0$|0.5|0.5|\n|$x=1$|0.1|0.9|",
    "| |Tea|Milk|Total|\n|Old|1|2|3|\n|Young|3|4|7|",
]


@pytest.mark.parametrize("text", READINGS)
def test_a_phrase_or_table_gives_statements_of_the_notation(text):
    assert read(text) == READINGS[text]
    for statement in READINGS[text]:
        Reader(Scope()).statement(statement.rstrip("?"))


@pytest.mark.parametrize("text", FUNCTIONS)
def test_a_function_is_tied_to_its_variable_and_range(text):
    assert read(text) == FUNCTIONS[text]


@pytest.mark.parametrize("text", SILENT)
def test_what_is_denied_asked_or_open_to_doubt_gives_nothing(text):
    assert read(text) == []


def test_counts_under_words_are_read_once_a_term_uses_a_label():
    (statement,) = read("| |Tea|Milk|Total|\n|Old|1|2|3|\n|Young|3|4|7|\n\nSo $P(Old) = 0.3$.")
    assert Population(statement.rstrip("?")).P("Tea | Old") == Fraction(1, 3)


def test_a_statement_takes_effect_before_the_working_that_uses_it():
    text = "As $A$ and $B$ are disjoint, $P(A B) = 0$. Also $E[X Y] = 2$ by independence."
    assert [offset for offset, _, _ in said(Outline(text))] == [text.index(","), text.index("$E")]


@seed(1)
@settings(max_examples=20, deadline=None)
@given(st.lists(st.integers(1, 9), min_size=6, max_size=6), st.integers(0, 3))
def test_a_joint_table_gives_its_law_in_each_layout(weights, layout):
    total = sum(weights)
    first, second = ([f"{w}/{total}" for w in weights[at : at + 3]] for at in (0, 3))
    rows = [
        [["", "y = 0", "y = 1", "y = 2"], ["x = 0", *first], ["x = 1", *second]],
        [["X \\backslash Y", "0", "1", "2"], ["0", *first], ["1", *second]],
        [
            ["Y \\backslash X", "0", "1"],
            *[[str(y), first[y], second[y]] for y in range(3)],
            ["Total", "a", "b"],
        ],
        [["x", "1", *second], ["", "0", *first], ["", "", "0", "1", "2"], ["", "", "", "y"]],
    ][layout]
    body = " \\\\ ".join(" & ".join(row) for row in rows)
    (statement,) = read(f"$$\\begin{{array}}{{c|c}} {body} \\end{{array}}$$")
    expected = Fraction(sum(w * (at // 3 + 2 * (at % 3)) for at, w in enumerate(weights)), total)
    assert Population(statement).E("X + 2Y") == expected


_TEXTS = [*READINGS, *FUNCTIONS, *SILENT]
_PIECES = sorted({piece for text in _TEXTS for piece in re.findall(r"\$[^$]*\$|\w+|\W", text)})


@seed(2)
@settings(max_examples=200, deadline=None)
@given(st.sampled_from(_TEXTS), st.integers(0, 80), st.integers(0, 4), st.sampled_from(_PIECES))
def test_damaged_text_gives_offsets_in_order_and_within_it(text, at, cut, piece):
    damaged = outline(text[:at] + piece + text[at + cut :])
    offsets = [0, *[offset for offset, _, _ in said(damaged)], len(damaged.text)]
    assert offsets == sorted(offsets)
