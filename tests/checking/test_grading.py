"""Chains of many shapes, right and wrong. The grades are model-labelled, from the definitions."""

import pytest

from exactprob import Population
from tests.models import model

TEST = "P(ill) = 0.02; P(pos | ill) = 0.9; P(pos | not ill) = 0.05"
PAIR = "P(A) = 0.5; P(B) = 0.25; P(A and B) = 0.2"
URN = "C := draws({red: 4, blue: 6}, 2)"
DIE = "X ~ Die(6)"
SPREAD = "E[X] = 2; Var(X) = 9"
NORMAL = "X ~ Normal(mean=100, sd=15)"
WALK = (
    "X := chain(start=0, step={0: {0: 1/2, 1: 1/2}, 1: {0: 1/2, 2: 1/2}, 2: {2: 1}}); "
    "T := X.hitting_time(2)"
)
THIRDS = "P(A) = 1/3; P(B | A) = 1/7; P(B | not A) = 2/7"

# Facts, working, the first letter of each step's grade (? for undecided), and the mistake.
CHAINS = [
    (TEST, "P(ill | pos) = 0.018/0.067 = 0.269", "er", None),
    (NORMAL, "P(X > 115) = P(Z > 1) = 0.1587", "er", None),
    (NORMAL, "P(X > 115) = P(Z > 2)", "w", None),
    (NORMAL, "z = (120 - 100)/15 = 1.33; P(X > 120) = 1 - Phi(z) = 0.0918", "rec", None),
    (TEST, "P(ill | pos) = 0.018/0.067 = 0.268", "ew", "wrong rounding"),
    (TEST, "P(ill | pos) = 0.018/0.067 ≈ 27%", "er", None),
    (TEST, "P(ill | pos) = 0.9 * 0.02 = 0.018", "wf", "joint for conditional"),
    (TEST, "P(pos) = 0.9 * 0.02", "w", "missing term"),
    (TEST, "P(pos) = 0.9 + 0.05 = 0.95", "wf", "neglected base rate"),
    (TEST, "P(ill | pos) = 0.9*0.02/(0.9*0.02 + 0.1*0.98)", "w", "complemented condition"),
    (TEST, "P(ill | pos) = 0.9*0.2/(0.9*0.2 + 0.05*0.98)", "w", "misquoted given"),
    (TEST, "P(ill | pos) = 0.4321", "w", None),
    (TEST, "P(ill and pos) = P(pos | ill)", "w", "conditional for joint"),
    (TEST, "0.269 ≈ P(ill | pos) = 18/67", "re", None),
    (PAIR, "P(A and B) = P(A) P(B) = 0.125", "wf", "assumed independence"),
    (PAIR, "P(A) P(B) = 0.4 * 0.3", "w", None),
    (PAIR, "P(A or B) = 1 - (1 - 0.5)(1 - 0.25)", "w", "assumed independence"),
    (PAIR, "P(A or B) = 0.5 + 0.25 + 0.2", "w", "sign slip"),
    (PAIR, "P(A or B) <= P(A) + P(B) = 0.75 < 1", "eee", None),
    (PAIR, "P(A or B) >= P(A) + P(B)", "w", None),
    (PAIR, "P(A | B) = 0.2/0.25 = 0.8 ≈ 1", "eew", "wrong rounding"),
    (PAIR, "P(A | B) = 0.2/(0.25 - 0.25)", "w", None),
    (THIRDS, "P(A | B) = (0.143)(0.333)/0.238 = 0.2001", "rc", None),
    (THIRDS, "P(A | B) = (0.143)(0.335)/0.238", "w", None),
    (THIRDS, "P(B) = 1/21 + 4/21 = 0.048 + 0.190 = 0.238", "ere", None),
    (THIRDS, "P(B) = 0.33*0.14 + 0.67*0.29 = 0.046 + 0.194 = 0.240", "rce", None),
    (THIRDS, "P(B) = 0.048 + 0.190 = 5/21", "rr", None),
    (THIRDS, "P(B) = 5/21 ≈ 1/4", "e?", None),
    (THIRDS, "P(B) = 5/21 = 1/4", "ew", "arithmetic slip"),
    (
        THIRDS,
        "P(B) = 1/7 + 2/7 = 3/7\nP(A | B) = (1/21)/(3/7) = 1/9",
        "wfff",
        "neglected base rate",
    ),
    (THIRDS, "P(B) = 5/21 ≈ 0.24\nP(A | B) = (1/21)/0.24 ≈ 0.198", "errc", None),
    ("", "P(A or B) = P(A) + P(B) - P(A and B)", "e", None),
    ("", "P(A | B) P(B) = P(B | A) P(A)", "e", None),
    ("", "P(A or B) = P(A) + P(B)", "u", "union without the intersection"),
    ("", "P(A | B) = P(B | A)", "u", "transposed conditional"),
    ("", "P(A | B) + P(A | not B) = 1", "u", "complemented condition"),
    ("", "P(A) + P(not A) = 2", "w", None),
    ("", "Var(2X + 1) = 4 Var(X)", "e", None),
    ("", "(a + b)^2 = a^2 + b^2", "w", "algebra slip"),
    ("", "0.00001 ≈ 0", "r", None),
    ("", "0.139 ≈ 0", "w", "wrong rounding"),
    ("", "C(52, 5) = 2598960 ≈ 2600000 = 2.6e6", "ere", None),
    ("", "1/8 = 0.12", "r", None),
    ("", r"\sum_{k=0}^{\infty} (1/2)^k = 2", "e", None),
    ("", r"\sum_{k=1}^{n} k = n(n - 1)/2", "w", "sign slip"),
    ("", r"\int_0^1 3x^2 dx = [x^3]_{x=0}^{1} = 1", "ee", None),
    ("", r"\int_0^1 x^2 dx = 1/2", "w", None),
    ("P(A) = p", "P(not A) = 1 - p = 0.7", "eu", None),
    ("P(A) = p", "P(A) = q", "u", None),
    ("P(A) = 0.3", "P(A and B) = 0.5", "w", None),
    ("P(A) = 0.3", "P(A and B) = 0.1", "u", None),
    ("P(A) = 0.3", "P(A) P(B) = 0.4 P(B)", "w", "misquoted given"),
    ("P(A) = 1/3", "P(A) P(B) ≈ 0.33 P(B)", "r", None),
    ("P(A) = 1/3", "P(A or B) = 0.33", "u", None),
    ("P(A) = 0.3", "P(B) = 0.28/0.61 = 0.45", "u?", None),
    ("P(A) = 0.18 ± 0.005", "P(not A) ≈ 0.82", "r", None),
    ("P(A) = 0.18 ± 0.005", "P(not A) ≈ 0.820", "u", None),
    (TEST, "x = 0.9 * 0.02 = 0.018\nP(ill and pos) = x", "ee", None),
    (TEST, "First the joint.\n$$P(ill and pos) = 0.018$$\nThis holds for $0 < q < 1$.", "e", None),
    (TEST, "P(ill | pos) = 0.9 * 0.067 / 0.02", "w", "Bayes' theorem upside down"),
    ("", "P(A or B or C) = P(A) + P(B) + P(C) - P(AB) - P(AC) - P(BC)", "u", "missing term"),
    ("", "exp(exp(exp(100))) = 2.5", "?", None),
    ("", "sqrt(x^2) = x", "u", None),
    (DIE, "P(X = k) = 1/6", "u", None),
    (DIE, "P(X <= k) = k/6", "u", None),
    ("X ~ Exponential(2)", "P(X > t) = exp(-2t)", "u", None),
    ("X ~ Exponential(2); t > 0", "P(X > t) = exp(-2t)", "e", None),
    ("X ~ Exponential(2)", "P(X > t) = exp(-t/2)", "w", "rate and mean confused"),
    (WALK, "E[T | X_0 = 0] = 1 + (1/2) E[T | X_0 = 0] + (1/2) E[T | X_0 = 1] = 6", "ee", None),
    (WALK, "E[T | X_0 = 1] = 3", "w", None),
    (URN, "P(C[1] = red, C[2] = red) = (4/10)(3/9) = 2/15", "ee", None),
    (URN, "P(C[1] = red, C[2] = red) = (4/10)(4/10)", "w", "replacement confused"),
    (URN, "P(C[2] = red) ≈ P(C[3] = red)", "w", None),
    (NORMAL, "P((X - m)/15 > 1) = P(Z > 1)", "u", None),
    ("P(A) = 0.3", "P(A and B) = 0.51 * 0.59", "?", None),
    ("P(A) = 0.3", "P(A and B) = 0.61 * 0.59", "w", None),
    ("P(A) = 1/3", "2 P(A) = 2 * 0.3", "r", None),
    ("P(A) = 1/3; P(B) = 0.3", "2 P(A) = 2 * 0.3", "w", None),
    ("P(A) = 1/3", "P(A) = 1 - 0.7", "r", None),
    ("P(A) = 1/3", "P(A) P(B) ≈ 0.33 P(C)", "?", None),
    ("", "(1/3)(1/7)(3/11) = 0.05 * (3/11)", "r", None),
    ("X ~ Categorical({0: 0.5, 1: 0.44, 2: 0.06})", "SD(X) = sqrt(0.7 - 0.56^2)", "r", None),
    (DIE, "P(X >= 5) = P(X > 5) = 1/6", "wf", "boundary miscounted"),
    (DIE, "Var(X) = E[X^2] = 91/6", "wf", "squared mean not subtracted"),
    (DIE, "E[X^2] = 3.5^2 = 12.25", "wf", "function of the mean"),
    (DIE, "SD(X) = sqrt(35/12) ≈ sqrt(2.92) ≈ 1.709", "erc", None),
    (SPREAD, "Var(3X + 2) = 3 Var(X) + 2 = 29", "wf", "variance of a multiple"),
    (SPREAD, "Var(3X) = 3 * 9", "w", "variance of a multiple"),
    (SPREAD, "SD(X) = 9", "w", "variance and standard deviation confused"),
    ("Var(X) = 1; Var(Y) = 4", "Var(X + Y) = Var(X) + Var(Y) = 5", "uf", "variance of a sum"),
    (NORMAL, "P(X < 110) = Phi(10/15) ≈ Phi(0.67) = 0.7486", "erc", None),
    (NORMAL, "P(X < 110) = Phi(0.67)", "r", None),
    (NORMAL, "P(X < 85) = Phi(-1) = 1 - Phi(1) = 1 - 0.8413 = 0.1587", "eere", None),
    (NORMAL, "P(X < 110) = Phi(10/225)", "w", "variance and standard deviation confused"),
    ("X ~ Binomial(100, 0.01)", "P(X = 0) = 0.99^100 ≈ exp(-1) ≈ 0.368", "e?r", None),
    ("X ~ Binomial(4, 1/6)", "P(X >= 1) = 4/6", "w", "union without the intersection"),
    ("X ~ Binomial(n, p)", "P(X >= 1) = 1 - P(X = 0) = 1 - (1 - p)^n", "ee", None),
    ("X ~ Binomial(1000, p)", "P(X >= 1) = 1 - P(X < 1) = 1 - (1 - p)^1000", "ee", None),
    ("N ~ Poisson(3); X | N ~ Binomial(N, 1/2)", "E[X] = E[E[X | N]] = E[N/2]", "ee", None),
    (NORMAL, "P(X < 110) = 0.7486", "c", None),
    (NORMAL, "P(X < 110) = 0.7496", "w", None),
    (NORMAL, "P(85 < X < 115) = 2 Phi(1) - 1 = 0.6826", "ec", None),
    (NORMAL, "quantile(X, 0.9) = 119.20", "c", None),
    (NORMAL, "P(X > 115) = P((X - μ)/σ > 1) = P(z > 1)", "ee", None),
    ("X ~ Binomial(10, 0.3)", "E[X] = np = 3; Var(X) = npq = 2.1", "eeee", None),
    ("X ~ Binomial(10, 0.3)", "Var(X) = np = 3", "wf", None),
    ("X ~ Binomial(10, 0.3)", "P(X = n) = 0.3^10", "u", None),
    ("X ~ Exponential(rate=2)", "E[X] = λ", "u", None),
    ("X ~ Poisson(2)", "P(X = 0) = exp(-λ) = 0.135", "er", None),
    (SPREAD, "E[X^2] = σ_X^2 + μ_X^2", "e", None),
    (PAIR, "P(A | B) = 0.2/0.25 * 100 = 80%", "ee", None),
    (PAIR, "P(A | B) = 0.2/0.25 * 100 = 85%", "ew", "arithmetic slip"),
    ("", "0.001 * 100 = 10%", "e", None),
    ("", "30/100 = 0.3%", "w", "arithmetic slip"),
    ("", "1234 * 2 = 2500 (2 s.f.)", "r", None),
    ("", "Var(U) = E[Var(U | V)] + Var(E[U | V])", "e", None),
    ("P(A) = 0.43; P(B) = 0.434; P(A, B) = 0.1", "P(A | B) = 0.43", "w", "assumed independence"),
    ("P(A) = 0.432; P(B) = 0.5; P(A, B) = 0.186", "P(A | B) = 0.43", "w", None),
    ("X ~ Geometric(1/4)", "P(X = 3) = (3/4)^3 (1/4)", "w", "trials and failures confused"),
    ("X ~ Exponential(2)", r"E[X] = \int_0^\infty 2x e^{-2x} dx = 1/2", "ee", None),
]


@pytest.mark.parametrize(("facts", "working", "grades", "mistake"), CHAINS)
def test_grades_and_mistake(facts, working, grades, mistake):
    report = model(facts).check(working)
    letters = "".join("?" if s.grade == "undecided" else s.grade[0] for s in report.steps)
    assert (letters, report.mistake) == (grades, mistake)
    assert report.correct == set(grades).isdisjoint("wu?")


@pytest.mark.parametrize(
    ("answer", "grades", "mistake"),
    [
        ("0.269", ["rounded"], None),
        ("18/67", ["exact"], None),
        ("= 0.018/0.067 = 0.27", ["exact", "rounded"], None),
        ("P(ill | pos) = 18/67", ["exact"], None),
        ("0.9", ["wrong"], "transposed conditional"),
        ("0.947", ["wrong"], "neglected base rate"),
        ("0", ["wrong"], None),
        ("p = 0.269", ["rounded"], None),
        ("p = 0.9", ["wrong"], "transposed conditional"),
        ("P(pos | ill) = 0.9", ["wrong", "follows"], "transposed conditional"),
        ("P(pos) = 0.067\nP(ill | pos) = 0.018/0.067", ["exact", "exact"], None),
    ],
)
def test_working_is_judged_as_an_answer_to_the_question(answer, grades, mistake):
    report = model(TEST).check(answer, asked="P(ill | pos)")
    assert ([step.grade for step in report.steps], report.mistake) == (grades, mistake)
    assert report.value * 67 == 18


@pytest.mark.parametrize(
    ("working", "grades"),
    [
        ("P(A, B) = P(A) + P(B) - P(A or B) >= 0.6 + 0.7 - 1 = 0.3", "exact exact exact"),
        ("P(A or B) <= P(A) + P(B) = 1.3 <= 1", "exact exact wrong"),
        ("For 0 < p < 1, we have P(A, B) <= P(A) < 1", "exact exact"),
        ("P(A, B) > 0.3", "unsupported"),
    ],
)
def test_chains_of_inequalities(working, grades):
    report = Population("P(A) = 0.6", "P(B) = 0.7").check(working)
    assert [step.grade for step in report.steps] == grades.split()


def test_signs_that_point_both_ways_are_remarked_on():
    assert "both ways" in str(Population("P(A) = 0.6").check("P(not A) <= P(A) >= 0.5"))


def test_a_step_is_graded_though_the_search_for_its_mistake_runs_out_of_time(monkeypatch):
    monkeypatch.setattr("exactprob.checking.diagnosis._SECONDS", 1e-9)
    (step,) = Population(*TEST.split("; ")).check("P(ill | pos) = 0.9").steps
    assert (step.grade, step.mistake) == ("wrong", None)
