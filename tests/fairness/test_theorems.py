"""The impossibility results, decided by the engine and proved by factoring."""

import itertools
import subprocess
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Eq, Rational, Symbol, simplify, symbols

from exactprob import E, Population, Variable, indicators
from exactprob.errors import ExactProbError
from exactprob.fairness import Classifier
from exactprob.fairness.rates import RATES
from tests.fairness import rows

A, Y, H = indicators("A Y H")
R = Variable("R", [0, 0.25, 0.75, 1])
CLF = Classifier(group=A, outcome=Y, prediction=H)
SCORE = Classifier(group=A, outcome=Y, score=R)
T, F = CLF.rate("tpr", 0), CLF.rate("fpr", 0)
UNEQUAL = ~CLF.equal_base_rates
BALANCED = [
    SCORE.calibration_within_groups,
    SCORE.balance_for_positives,
    SCORE.balance_for_negatives,
]
t, f, v, p, p0, p1, s0, s1 = symbols("t f v p_g p_0 p_1 s_0 s_1")

THEOREMS = {
    "Chouldechova": ([CLF.equalized_odds, CLF.predictive_parity, UNEQUAL], (T == 0) | (F == 0)),
    "not both 0": ([CLF.equalized_odds, CLF.predictive_parity], (T > 0) | (F > 0)),
    "independence, separation": ([CLF.statistical_parity, CLF.equalized_odds, UNEQUAL], T == F),
    "independence, sufficiency": ([CLF.statistical_parity, CLF.sufficiency], CLF.equal_base_rates),
    "separation, sufficiency": (
        [CLF.equalized_odds, CLF.sufficiency, UNEQUAL],
        ((T == 1) & (F == 0)) | ((T == 0) & (F == 1)),
    ),
    "Kleinberg, Mullainathan, Raghavan": (
        BALANCED,
        SCORE.equal_base_rates | ((E(R, given=Y == 1) == 1) & (E(R, given=Y == 0) == 0)),
    ),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem(name):
    facts, claim = THEOREMS[name]
    assert Population(*facts).decide(claim).status == "always"


def test_calibration_across_groups_is_too_weak_for_the_theorem_on_balance():
    claim = THEOREMS["Kleinberg, Mullainathan, Raghavan"][1]
    assert Population(SCORE.calibration, *BALANCED[1:]).decide(claim).status == "sometimes"


def counted(population):
    return {
        a: [(y, h, Fraction(population.P(a == A, y == Y, h == H))) for y in (0, 1) for h in (0, 1)]
        for a in (0, 1)
    }


@given(st.permutations(list(rows.COMPARED)))
def test_a_counterexample_satisfies_the_facts_and_breaks_the_claim(names):
    fact, claim = names[:2]
    verdict = Population(getattr(CLF, fact), UNEQUAL).decide(getattr(CLF, claim))
    if set(rows.COMPARED[claim]) <= set(rows.COMPARED[fact]):
        assert verdict.status == "always"
        return
    groups = counted(verdict.counterexample)
    assert rows.gap(fact, groups) == 0
    assert rows.rate("base_rate", groups[0]) != rows.rate("base_rate", groups[1])
    assert rows.gap(claim, groups) > 0


def test_the_gap_in_predictive_value_under_equalized_odds():
    why = CLF.explain(CLF.predictive_parity, assuming=CLF.equalized_odds)
    selected = (t * p0 + f * (1 - p0)) * (t * p1 + f * (1 - p1))
    assert simplify(why.gaps["ppv"] - t * f * (p0 - p1) / selected) == 0
    assert why.condition == Eq(t, 0) | Eq(f, 0) | Eq(p0, p1)
    assert r"\frac{f t (p_{0} - p_{1})}{s_{0} s_{1}}" in why.latex().replace(r" \,", "")
    assert why.verify()


def test_equalities_typed_by_hand_count_as_shared_rates():
    typed = (CLF.rate("tpr", 1) == T) & CLF.predictive_equality & (T > 0)
    assert CLF.explain(CLF.predictive_parity, assuming=typed).condition == Eq(f, 0) | Eq(p0, p1)


def test_chouldechovas_identity_and_where_it_fails():
    assumed = [CLF.predictive_parity, CLF.equal_opportunity]
    why = CLF.explain(CLF.predictive_equality, assuming=assumed)
    assert simplify(why.rate("fpr") - p / (1 - p) * (1 - v) / v * t) == 0
    assert (why.condition, why.exceptions) == (Eq(v, 1) | Eq(p0, p1), Eq(v, 0))
    assert why.verify()


def test_balance_under_calibration():
    why = SCORE.explain(BALANCED[2], assuming=BALANCED[:2])
    assert why.condition == Eq(t, 1) | Eq(p0, p1)
    assert why.verify()


def small_matrices():
    for weights in itertools.product(range(3), repeat=4):
        own = [(*divmod(cell, 2), weight) for cell, weight in enumerate(weights)]
        if any(weights):
            yield {name: rows.rate(name, own) for name in rows.DEFINITIONS}


@pytest.mark.parametrize(
    "names",
    [
        "equalized_odds predictive_parity",
        "sufficiency equalized_odds",
        "statistical_parity sufficiency",
        "equalized_odds predictive_equality accuracy_parity",
        "equal_opportunity statistical_parity",
    ],
)
def test_an_explanation_is_right_for_pairs_of_small_matrices(names):
    asked, *assumed = names.split()
    shared = {rate for name in assumed for rate in rows.COMPARED[name]}
    why = CLF.explain(getattr(CLF, asked), assuming=[getattr(CLF, name) for name in assumed])
    defined = [m for m in small_matrices() if None not in m.values()]
    pairs = [(a, b) for a in defined for b in defined if all(a[r] == b[r] for r in shared)]
    assert len(pairs) > 50
    for a, b in pairs[:: 1 + len(pairs) // 100]:
        point = {
            RATES[name].letter + end: value
            for end, rates in (("", a), ("_0", a), ("_1", b))
            for name, value in rates.items()
        }
        point = {Symbol(name): Rational(value) for name, value in point.items()}
        if not why.exceptions.xreplace(point):
            assert bool(why.condition.xreplace(point)) == all(a[r] == b[r] for r in why.gaps)


def test_proofs_compile_within_the_page(tmp_path, program):
    proofs = [
        CLF.explain(CLF.sufficiency, assuming=[CLF.equalized_odds, UNEQUAL]),
        CLF.explain(CLF.statistical_parity, assuming=CLF.sufficiency),
        SCORE.explain(BALANCED[2], assuming=BALANCED[:2]),
    ]
    body = "\n\n".join(proof.latex() for proof in proofs)
    packages = r"\documentclass{article}\usepackage{amsmath,booktabs}"
    (tmp_path / "a.tex").write_text(f"{packages}\\begin{{document}}\n{body}\n\\end{{document}}")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Overfull" not in done.stdout


@pytest.mark.parametrize(
    ("asked", "assumed", "words"),
    [
        (CLF.four_fifths, [], "decide"),
        (CLF.sufficiency, [E(R) > 0], "Each assumption"),
        (CLF.sufficiency, [CLF.equal_base_rates, UNEQUAL], "No classifier"),
    ],
)
def test_what_cannot_be_explained_is_refused(asked, assumed, words):
    with pytest.raises(ExactProbError, match=words):
        CLF.explain(asked, assuming=assumed)
