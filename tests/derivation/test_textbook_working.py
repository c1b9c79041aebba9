"""The working takes a textbook's short route, and ends in a textbook's form."""

import itertools
import math
import operator
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import Cov, P, Population, printing
from exactprob.printing.blocks import page
from exactprob.worksheet.solution import solution
from tests.derivation.worked import COUNTS, NORMALS, THINNED, UNIFORMS, WAITS, is_sound, working
from tests.inference.sequences.paths import chains, first, trials, urns

ARRIVALS = (
    "W := iid(Exponential(3)); A := W.count(i: W[:i].sum() <= 1); B := W.count(i: W[:i].sum() <= 3)"
)
SAMPLE = "T ~ Normal(50, variance=25); X := iid(Normal(T, variance=16), 4)"
TRANSFER = "A := draws({r: 3, g: 2}, 2); K := A.count(r); B := draws({r: 1 + K, g: 4 - K}, 1)"
SERIES = "G := iid(Bernoulli(1/3)); T := G.first(i: G[:i].count(1) = 2 or G[:i].count(0) = 2)"
CHILDREN = "C := iid(Categorical({g: 1/2, b: 1/2}), 2); K ~ Die(2); independent(C, K)"
THREE = "X ~ Exponential(1); Y ~ Exponential(2); Z ~ Exponential(3); independent(X, Y, Z)"
LEVELS = "partition(A, B, C); P(A) = 1/2; P(B) = 1/4; P(I) = 1/5; P(A | I) = 1/2; P(I | C) = 1/10"

FEW = settings(max_examples=max(settings().max_examples // 5, 6))

BY_HAND = [
    (CHILDREN, "P(C.count(g) = 2 | C[K] = g)", "1/2", "total probability"),
    ("K ~ Die(3); M := iid(Die(2), K)", "P(M.distinct() < K)", "1/2", "total probability"),
    (TRANSFER, "P(B_1 = r)", "11/25", "total probability"),
    (SERIES, "P(G_T = 1)", "7/27", "playing on to the end changes no winner"),
    ("X := iid(Die(2))", "P(X.first(i: X[:i].distinct() = 2) = 4)", "1/8", "independent trials"),
    ("D := iid(Die(6), 2)", "E[abs(D_1 - D_2)]", "35/18", "listing the equally likely outcomes"),
    ("H := draws({a: 4, b: 48}, 5)", "P(H.count(a) = 4 | H.count(a) > 3)", "1", "a certain event"),
    (LEVELS, "P(I, B)", "3/40", "taking away the other cases"),
    (ARRIVALS, "Cov(A, B)", "3", "bilinearity of covariance"),
    (ARRIVALS, "E[B | A = 2]", "8", "putting in the known value"),
    (SAMPLE, "Var(T | X.mean() = 56)", "100/29", "adding the precisions"),
    (SAMPLE, "E[T | X.mean() = 56]", "1600/29",
     "weighting the prior mean and the data by their precisions"),
    ("X := iid(Normal(0, sd=2), 5)", "Var(X.sum(i: (X_i - X.mean())^2))", "128",
     "the variance of a chi-square"),
    (NORMALS, "E[X | X + Y = 23]", "59/5", "the conditional normal law"),
    (NORMALS, "P(abs(X - 10) < 6)", "erf(sqrt(2))", "standardising"),
    (NORMALS, "Cov(X + Y, X - Y)", "-7", "symmetry of covariance"),
    (UNIFORMS, "P(U > V)", "1/2", "symmetry"),
    (UNIFORMS, "E[U^3 V^3]", "1/16", "symmetry"),
    (COUNTS, "E[(X - 1)^2]", "3", "the second moment"),
    (COUNTS, "E[X | X > 0]", "2/(1 - exp(-2))", "total expectation"),
    (COUNTS, "Cov(X, X)", "2", "covariance with itself"),
    (COUNTS, "E[min(X, 2)]", "2 - 4*exp(-2)", "definition of expectation"),
    ("K ~ Die(2); T ~ Exponential(1/K)", "Var(T)", "11/4", "the conditional moments"),
    ("X ~ Exponential(1); Y ~ Normal(X, sd=2)", "Var(Y)", "5", "the conditional moments"),
    ("X := iid(Bernoulli(1/3), 5)", "Cov(X_1, X.sum())", "2/9", "only the trials in common covary"),
    (THREE, "E[X Y Z]", "1/6", "independence"),
    (THREE, "P(X < Y, X < Z)", "1/6", "competing exponentials"),
    ("P(A) = 0.6; P(B) = 0.5; P(A or B) = 0.8", "P(A | not B)", "3/5", "inclusion-exclusion"),
    (WAITS, "E[X | X > 3]", "7/2", "memorylessness"),
    (WAITS, "E[max(X, Y)]", "19/30", "the larger and the smaller add up to the sum"),
    ("X ~ Geometric(1/5)", "E[X | X > 3]", "8", "memorylessness"),
    ("X ~ Uniform(0, 10)", "Var(X | X > 4)", "3", "the law's variance"),
    (COUNTS, "E[X | X + Y = 10]", "4", "the law's mean"),
    (COUNTS, "P(X Y = 0)", "exp(-2) + exp(-3) - exp(-5)", "independence"),
    ("X ~ Die(6); Y ~ Die(6); independent(X, Y)", "E[X | X + Y = 9]", "9/2", "symmetry"),
    (THINNED, "E[N | X = 2]", "5", "Poisson thinning"),
    (THINNED, "Cov(N, X)", "1", "total expectation over the parameter"),
    ("X ~ Poisson(r); r > 0; P(X = 1) = P(X = 2)", "r", "2", "solving for the unknown"),
    ("X ~ Normal(m, sd=4); P(X < 7) = 0.3", "m", "7 - 4*sqrt(2)*erfinv(-2/5)", "standardising"),
    ("X ~ Binomial(n, 2/n)", "lim_{n -> oo} P(X = 0)", "exp(-2)", "putting in the formula"),
    ("X := iid(Uniform(0, t), n); 0 < c < t", "lim_{n -> oo} P(X.max() < t - c)", "0",
     "putting in the formula"),
    ("X ~ Normal(0, variance=1/n)", "lim_{n -> oo} P(abs(X) > 1)", "0", "standardising"),
]  # fmt: skip


@pytest.mark.parametrize(("facts", "question", "value", "rule"), BY_HAND)
def test_the_short_route_reaches_the_value_found_by_hand(facts, question, value, rule):
    steps = working(facts, question)
    assert abs(sympy.N(steps.value) - sympy.N(sympy.parse_expr(value))) < 1e-12
    assert rule in {step.rule for step in steps.steps}, steps
    assert steps.verify(), steps


ENDINGS = [
    ("X ~ Binomial(1000, p)", "P(X >= 1)", "1 - (1 - p)^1000"),
    ("C ~ Die(3); P(A | C = 1) = 0; P(A | C != 1) = p", "P(A)", "2p/3"),
    ("a > 0; X ~ Density(a x^(a - 1), 0 < x < 1)", "Var(X)", "a / ((a + 1)^2 * (a + 2))"),
    ("Z ~ Normal(0, sd=1)", "E[max(Z, 0)]", "1 / sqrt(2 * pi)"),
    ("T ~ Uniform(-pi/2, pi/2)", "density(tan(T), x)", "1 / (pi * (x^2 + 1))"),
    ("K := draws({1, ..., n})", "P(K.count(i: K_i = i) = 0)", "sum_{j=0}^{n} (-1)^j/j!"),
    ("n in {2, 3, ...}; X := iid(Normal(0, variance=v), n)", "E[X.sum(i: (X_i - X.mean())^2) / n]",
     "v * (n - 1) / n"),
]  # fmt: skip


@pytest.mark.parametrize(("facts", "question", "ending"), ENDINGS)
def test_the_last_line_is_simplified(facts, question, ending):
    assert printing.text(working(facts, question).steps[-1]._found.after) == ending


def test_a_conjugate_update_adds_the_data_to_the_priors_parameters():
    steps = working("L ~ Gamma(a, rate=b); X ~ Poisson(L); s in {0, 1, ...}", "E[L | X = s]")
    kernel, mean = (step._found for step in steps.steps[:2])
    assert printing.text(kernel.after) == "λ^(a + s - 1) * exp(-(b + 1) * λ)"
    assert printing.text(mean.because[0].law) == "Gamma(shape=a + s, rate=b + 1)"


def test_a_condition_on_the_same_variable_is_not_met_by_a_complement():
    steps = working("X ~ Poisson(3)", "P(X >= 2 | X >= 1)")
    assert "X < 2" not in str(steps)
    assert "P(X >= 2) / P(X >= 1)" in str(steps)


def test_a_union_is_worked_from_its_complement_further_up():
    facts = "P(A) = 0.3; P(B) = 0.5; independent(A, B)"
    found = solution(f"{facts}\nfind P(not A and not B)\nfind P(A | A or B)")
    assert "0.3/0.65" in page(found.results[-1].blocks, "text")


def test_the_count_of_a_random_number_of_coins_has_a_mean():
    steps = working("N ~ Die(6); C := iid(Bernoulli(1/2), N)", "E[C.sum()]")
    assert steps.value == sympy.Rational(7, 4)
    assert steps.verify()


@given(st.booleans(), st.integers(1, 4), st.sampled_from("ab"), st.integers(0, 3))
def test_a_count_given_one_element_has_the_chance_found_by_listing(is_urn, place, seen, least):
    items = "aaabb"
    source = "draws({a: 3, b: 2}, 4)" if is_urn else "iid(Categorical({a: 3/5, b: 2/5}), 4)"
    ways = itertools.permutations(items, 4) if is_urn else itertools.product(items, repeat=4)
    kept = [way for way in ways if way[place - 1] == seen]
    steps = working(f"X := {source}", f"P(X.count(a) >= {least} | X_{place} = {seen})")
    assert steps.value == Fraction(sum(way.count("a") >= least for way in kept), len(kept))
    assert is_sound(steps)


def test_the_largest_of_a_lottery_has_the_mean_found_by_counting():
    mean = Fraction(sum(k * math.comb(k - 1, 2) for k in range(3, 21)), math.comb(20, 3))
    steps = working("T := draws({1, ..., 20}, 3)", "E[T.max()]")
    assert (steps.value, steps.verify()) == (mean, True)


def _is_worked_to(steps, value):
    return steps.value == value and steps.worked and is_sound(steps)


@FEW
@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 1))
def test_the_least_of_two_geometrics_has_the_sum_of_its_tails_as_mean(a, b, start):
    laws = f"X ~ Geometric({a}/5, start={start}); Y ~ Geometric({b}/5, start={start})"
    both_fail = Fraction((5 - a) * (5 - b), 25)
    steps = working(f"{laws}; independent(X, Y)", "E[min(X, Y)]")
    assert _is_worked_to(steps, start + both_fail / (1 - both_fail))


@FEW
@given(st.integers(0, 2), st.integers(0, 3))
def test_overlapping_kinds_are_counted_as_by_listing_the_hands(aces, clubs):
    hands = list(itertools.combinations(itertools.product(range(1, 5), "cdh"), 4))
    counts = [(sum(r == 1 for r, _ in hand), sum(s == "c" for _, s in hand)) for hand in hands]
    steps = working(
        "H := draws({rank: {1, ..., 4}, suit: {c, d, h}}, 4)",
        f"P(H.rank.count(1) = {aces}, H.suit.count(c) = {clubs})",
    )
    assert _is_worked_to(steps, Fraction(counts.count((aces, clubs)), len(hands)))


@FEW
@given(st.booleans(), st.integers(3, 5), st.permutations([1, 2, 3]), st.sampled_from(["<", ">"]))
def test_an_order_of_three_has_the_chance_found_by_listing(is_urn, top, order, sign):
    values = range(1, top + 1)
    ways = list(
        itertools.permutations(values, 3) if is_urn else itertools.product(values, repeat=3)
    )
    source = f"draws({{1, ..., {top}}}, 3)" if is_urn else f"iid(Die({top}), 3)"
    steps = working(f"X := {source}", "P(X_{} {sign} X_{} {sign} X_{})".format(*order, sign=sign))
    assert _is_worked_to(steps, Fraction(sum(a < b < c for a, b, c in ways), len(ways)))


@FEW
@given(st.one_of(trials(longest=4), urns(longest=4)))
def test_unequal_kinds_all_turn_up_as_often_as_by_listing(model):
    steps = Population(model.sequence).derive(P(model.sequence.distinct() == 3))
    assert steps.value == model.mean(lambda path: len(set(path.values())) == 3)
    assert is_sound(steps)


@FEW
@given(chains(longest=4), st.integers(0, 2))
def test_a_chain_is_worked_as_by_listing_its_paths(model, state):
    X = model.sequence
    avoided = Population(X).derive(P(X[0] != state, X[1] != state))
    assert _is_worked_to(avoided, model.mean(lambda path: state not in (path[0], path[1])))
    means = [model.mean(lambda path, at=at: path[at]) for at in (0, 1)]
    tie = model.mean(lambda path: path[0] * path[1]) - math.prod(means)
    assert _is_worked_to(Population(X).derive(Cov(X[0], X[1])), tie)


@FEW
@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 1), st.integers(4, 9))
def test_the_two_state_formula_agrees_with_powers_of_the_matrix(a, b, start, n):
    matrix = sympy.Matrix([[5 - a, a], [b, 5 - b]]) / 5
    steps = working(f"X := chain(step={matrix.tolist()})", f"P(X_{n} = 0 | X_0 = {start})")
    assert _is_worked_to(steps, (matrix**n)[start, 0])


@FEW
@given(
    chains(longest=4), st.integers(1, 3), st.sampled_from([operator.le, operator.eq, operator.gt])
)
def test_a_first_visit_by_a_deadline_has_the_chance_found_by_listing(model, last, compare):
    X = model.sequence
    steps = Population(X).derive(P(compare(X.hitting_time(2), last)))
    assert steps.value == model.mean(lambda p: compare(first(p, lambda i: p[i] == 2), last))
    assert is_sound(steps)


@FEW
@given(st.integers(1, 4), st.integers(1, 7))
def test_a_rank_in_a_lottery_has_the_chance_found_by_listing(rank, value):
    hands = list(itertools.combinations(range(1, 8), 4))
    steps = working("T := draws({1, ..., 7}, 4)", f"P(T.smallest({rank}) = {value})")
    assert _is_worked_to(steps, Fraction(sum(h[rank - 1] == value for h in hands), len(hands)))


def test_the_balance_equations_are_written_once_a_page():
    rows = "[[0.5, 0.3, 0.2], [0.2, 0.6, 0.2], [0.1, 0.4, 0.5]]"
    finds = "".join(f"\nfind X.stationary({state})" for state in range(3))
    found = solution(f"X := chain(step={rows}){finds}")
    _, second, third = (page(each.blocks, "text") for each in found.results[-3:])
    assert "23/49" in second and "2/7" in third
    assert "solving" not in second + third


def test_no_line_is_written_again_for_some_of_its_numbers():
    steps = working("K := draws({1, ..., 8})", "P(K_1 = 1 or K_2 = 2)")
    assert "1/8 + P(" not in str(steps)
