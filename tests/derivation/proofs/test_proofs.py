"""Claims get a verified argument by the expected route, and altered arguments are refused."""

import json
import pickle
from dataclasses import replace

import pytest

from exactprob import Population
from exactprob.errors import Misuse
from exactprob.worksheet.solution import solution
from tests.models import model

XY = "X := Variable(); Y := Variable()"
DICE = "X ~ Die(6); Y ~ Die(6); independent(X, Y)"

# Each has the rules that its proof must use, and one that it must not: the claim's own name.
CLAIMS = [
    ("independent(A, B)", "independent(A, not B)", "additivity, independence", None),
    ("independent(A, B, C)", "independent(A, B or C)", "inclusion-exclusion, independence", None),
    ("P(A | B) = P(A | not B)", "independent(A, B)", "total probability", None),
    ("", "P(A or B) <= P(A) + P(B)", "inclusion-exclusion", "the union bound"),
    ("", "P(A or B or C) <= P(A) + P(B) + P(C)", "the union bound", None),
    ("", "P(A or B) = P(A) + P(B) - P(A, B)", "additivity", "inclusion-exclusion"),
    ("", "P(not A) = 1 - P(A)", "additivity", "complement"),
    ("A implies B", "P(A) <= P(B)", "additivity", "monotonicity"),
    ("", "P(A and B) >= P(A) + P(B) - 1", "a probability is at most 1", None),
    ("", "P(A | B) = P(B | A) P(A) / P(B)", "the multiplication rule", "Bayes' theorem"),
    ("P(A | B) > P(A)", "P(B | A) > P(B)", "Bayes' theorem, given", None),
    (f"{XY}; a < b", "P(a < X <= b) = P(X <= b) - P(X <= a)", "additivity", None),
    (XY, "P(X + Y > 2a) <= P(X > a) + P(Y > a)", "monotonicity, the union bound", None),
    (f"{XY}; independent(X, Y)", "P(max(X, Y) <= t) = P(X <= t) P(Y <= t)", "independence", None),
    ("", "Cov(indicator(A), indicator(B)) = P(A, B) - P(A) P(B)", "product of indicators", None),
    ("X ~ Bernoulli(p)", "Var(X) <= 1/4", "a square is not negative", None),
    ("P(A) = 0.3; P(B) = 0.4; independent(A, B)", "independent(A, not B)", "additivity", None),
    (
        "P(A) = 0.3; P(A, B) = 0.1; P(B) = 0.4",
        "P(A or B) = P(A) + P(B) - P(A, B)",
        "additivity",
        "given",
    ),
    ("X ~ Poisson(r)", "Var(X) = E[X^2] - E[X]^2", "definition of variance", "the law's variance"),
    ("X ~ Poisson(r)", "Var(X) = r", "the exponential series", "the law's variance"),
    (
        "X ~ Normal(m, sd=s)",
        "Var(a X + b) = a^2 Var(X)",
        "linearity",
        "variance of a linear function",
    ),
    ("X ~ Density(2/x^3, x >= 1)", "E[X^2] >= E[X]^2", "", None),
    ("E[X] = 0; E[Y] = 0; independent(X, Y)", "Var(X Y) = Var(X) Var(Y)", "independence", None),
    (
        "n in {1, 2, ...}; X := iid(Moments(mean=m, variance=v), n); c > 0",
        "P(abs(X.mean() - m) >= c) <= v/(n c^2)",
        "Chebyshev's inequality",
        None,
    ),
    ("A implies B", "P(A | C) <= P(B | C)", "additivity, the same event", "monotonicity"),
    ("P(A) = 1", "P(A, B) = P(B)", "probability 0", None),
    (XY, "Var(X + Y) <= 2 Var(X) + 2 Var(Y)", "a variance is not negative", None),
    (XY, "E[max(X, Y)] = E[X] + E[Y] - E[min(X, Y)]", "at every outcome", None),
    ("X ~ Uniform(-1, 1); Y := X^2", "not independent(X, Y)", "the share of the length", None),
    (
        "P(A | C) >= P(B | C); P(A | not C) >= P(B | not C)",
        "P(A) >= P(B)",
        "total probability",
        None,
    ),
    ("", "P(A, B) <= min(P(A), P(B))", "additivity", "monotonicity"),
    ("", "Var(X) = E[X^2] - E[X]^2", "definition of variance", "variance from the moments"),
    ("", "Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)", "multiplying out", "variance of a sum"),
    ("", "E[(X - c)^2] >= Var(X)", "a square is not negative", None),
    (
        f"{XY}; independent(X, Y)",
        "Cov(X, Y) = 0",
        "covariance from the moments, independence",
        None,
    ),
    (XY, "Var(Y) = E[Var(Y | X)] + Var(E[Y | X])", "the tower rule", "the law of total variance"),
    (XY, "Var(E[Y | X]) <= Var(Y)", "the law of total variance", None),
    (
        f"{XY}; X >= 0; a > 0",
        "P(X >= a) <= E[X]/a",
        "monotonicity of expectation",
        "Markov's inequality",
    ),
    (f"{XY}; X >= 0; E[X] = 50", "P(X >= 75) <= 2/3", "Markov's inequality", None),
    (
        "k > 0",
        "P(abs(X - E[X]) >= k) <= Var(X)/k^2",
        "Markov's inequality",
        "Chebyshev's inequality",
    ),
    ("E[X] = 50; Var(X) = 25", "P(40 < X < 60) >= 3/4", "Chebyshev's inequality", None),
    ("X ~ Poisson(r); r > 0", "P(X >= 2r) <= 1/r", "Chebyshev's inequality", None),
    ("", "E[X Y]^2 <= E[X^2] E[Y^2]", "a square is not negative", "the Cauchy-Schwarz inequality"),
    ("Var(X) > 0; Var(Y) > 0", "Corr(X, Y) <= 1", "the Cauchy-Schwarz inequality", None),
    ("P(X > 0) = 1; E[X] = 10", "E[1/(X + 1)] >= 1/11", "Jensen's inequality", None),
    ("P(X > 0) = 1; E[X] = 10", "E[log(sqrt(X))] <= log(10)/2", "Jensen's inequality", None),
    ("t > 0", "P(X >= a) <= exp(-t a) E[exp(t X)]", "monotonicity of expectation", None),
    (DICE, "independent(X + Y = 7, X = 4)", "the definition of independence", None),
    (
        "X ~ Exponential(r); s > 0; t > 0",
        "P(X > s + t | X > s) = P(X > t)",
        "definition of conditional probability",
        None,
    ),
    (
        "A, Y, H in {0, 1}; independent(H, A | Y); independent(Y, A)",
        "independent(H, A)",
        "contraction, decomposition",
        None,
    ),
    (f"{XY}; independent(X, Y)", "independent(X^2, exp(Y))", "functions of independent", None),
]


@pytest.mark.parametrize(("facts", "claim", "uses", "shuns"), CLAIMS, ids=[c[1] for c in CLAIMS])
def test_a_claim_is_proved_without_quoting_itself(facts, claim, uses, shuns):
    verdict = model(facts).decide(claim)
    assert verdict.status == "always"
    rules = [step.rule for step in verdict.proof.steps]
    assert all(any(name in rule for rule in rules) for name in uses.split(", ")), rules
    assert shuns not in rules
    assert verdict.proof.verify()
    assert pickle.loads(pickle.dumps(replace(verdict.proof, _verified=None))).verify()


@pytest.mark.parametrize(
    ("facts", "term", "uses"),
    [
        ("P(A) = 0.7; P(B) = 0.6", "P(A | B)", "inclusion-exclusion"),
        ("P(A) = a; P(B) = b", "P(A or B)", "the union bound"),
        ("P(A) = 0.5; P(B) = 0.4; P(C) = 0.3; P(A, B) = 0.2; P(B, C) = 0.25", "P(A, C)", "given"),
        ("E[X] = 50; Var(X) = 25", "P(X >= 60)", "Markov's inequality"),
        ("Var(X) = 4; Var(Y) = 9", "Var(X + Y)", "the Cauchy-Schwarz inequality"),
    ],
)
def test_bounds_are_proved(facts, term, uses):
    proof = model(facts).bounds(term).proof
    assert proof.verify()
    assert uses in [step.rule for step in proof.steps]


def test_an_end_that_is_out_of_reach_is_not_said_to_be_proved_so():
    (result,) = solution("X >= 0\nE[X] = 5\nbounds P(X > 10)").results
    said = " ".join(map(str, result.blocks))
    assert "We show that 0 <= P(X > 10) <= 1/2." in said
    assert "The upper bound is approached, but never reached." in said


def test_a_claim_that_never_holds_is_disproved():
    proof = model(DICE).decide("independent(X + Y = 6, X = 4)").proof
    assert proof.verify()
    assert "1/36" in str(proof) and "5/216" in str(proof)
    assert Population().decide("P(A or B) = P(A) + P(B)").proof is None


def altered(proof, at, **changes):
    steps = list(proof.steps)
    steps[at] = replace(steps[at], **changes)
    return replace(proof, steps=tuple(steps))


def test_an_altered_proof_fails():
    proof = Population().decide("P(A or B) <= P(A) + P(B)").proof
    first, second, conclusion = proof.steps
    other = Population().decide("P(A, B) <= P(A)").proof
    for wrong in (
        altered(proof, 1, relation=">="),
        altered(proof, 1, relation="<"),
        altered(proof, 1, relation="="),
        altered(proof, 0, rule="independence"),
        altered(altered(proof, 0, after=first.after + 1), 1, before=first.after + 1),
        replace(proof, steps=(first, conclusion)),
        replace(proof, steps=(conclusion,)),
        replace(proof, steps=(first, second)),
        replace(proof, question=other.question),
    ):
        assert not wrong.verify()


def test_a_proof_needs_its_facts():
    proof = model("independent(A, B)").decide("independent(A, not B)").proof
    elsewhere = model("P(A) > 0; P(B) > 0").decide("P(A) >= 0").proof._context
    assert not replace(proof, _context=elsewhere).verify()


def test_a_route_that_gives_no_proof_is_refused():
    population = model("P(A | B) > P(A)")
    assert population.decide("P(B | A) > P(B)", by="Bayes").proof.verify()
    with pytest.raises(Misuse, match="by Bayes"):
        _ = population.decide("P(B | A) > P(B)", by="mgf").proof


def test_prove_is_listed_with_the_verdicts():
    (result,) = solution("prove P(A or B) <= P(A) + P(B)").results
    assert result.kind == "verdicts"
    assert (result.record["worked"], result.record["verified"]) == (True, True)
    assert "inclusion-exclusion" in result.record["proof"]


def test_a_counterexample_has_equally_likely_outcomes_if_it_can():
    there = Population().decide("P(A or B) = P(A) + P(B)").counterexample
    assert {there.P(f"{a}A, {b}B") * 4 for a in ("", "not ") for b in ("", "not ")} == {1}


def test_a_counterexample_is_shown_to_have_the_stated_independence():
    (result,) = solution("independent(A, B)\nindependent(B, C)\ndecide independent(A, C)").results
    said = " ".join(" ".join(map(str, result.blocks)).split())
    assert "P(A, B) and P(A) P(B) are both 1/4; P(B, C) and P(B) P(C) are both 1/4" in said


def test_prove_refuses_a_false_claim_with_both_sides_worked_out():
    found = solution("P(A) = 1/2\nP(B) = 1/2\nprove P(A or B) = P(A) + P(B)\nfind P(not A)")
    (failure,) = found.failures
    assert failure.place.line == 3
    assert "For example, it fails" in failure.error.message
    assert "P(A) + P(B) = 1/2 + 1/2 = 1" in failure.error.message
    assert found.results[0].record["value"] == "1/2"


@pytest.mark.parametrize(
    "sheet",
    [
        "prove implies B\nP(prove) = 1/2\nfind P(prove and B)",
        "prove > 0\nprove = 1/2\nP(A) = prove\nfind P(A)",
        "by = 1/2\nP(A) = 1\nfind P(A) * by * P(A)",
        "P(by) = 1/2\nfind P(by and by and by)",
    ],
)
def test_the_new_words_yield_to_a_name(sheet):
    found = solution(sheet)
    assert not found.failures
    assert found.results[-1].record["value"] == "1/2"


def test_every_shared_claim_has_a_verified_proof(shared):
    for case in json.loads((shared / "cases" / "proofs.json").read_text("utf-8")):
        (result,) = solution(case["sheet"]).results
        assert result.record["verified"], case["id"]
