"""Each theorem's formulas against a law found by listing, and its questions in many spellings."""

import itertools
import math
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import ExactProbError, Population
from exactprob.inference.sequences.theorems.theorem import Instance, theorems

FORMULAS = ("mass", "at_least", "ever", "mean", "variance", "binomial_moment")
CHANCES = [sympy.Rational(k, 6) for k in (0, 1, 3, 5)]


def law_of(values):
    tally = Counter(values)
    return {value: count / tally.total() for value, count in tally.items()}


def orders(n):
    return itertools.permutations(range(n))


def special(N, K, r, n):
    places = itertools.combinations(range(1, N + 1), K)
    return law_of(p[r - 1] if r <= K and p[r - 1] <= n else math.inf for p in places)


def matches(n, N):
    return law_of(sum(i == x for i, x in enumerate(p)) for p in itertools.permutations(range(N), n))


def seen(m, n):
    return law_of(len(set(trials)) for trials in itertools.product(range(m), repeat=n))


def all_different(m, n):
    return law_of(len(set(trials)) == n for trials in itertools.product(range(m), repeat=n))


def records(a, n):
    return law_of(sum(p[i] == max(p[: i + 1]) for i in range(a - 1, n)) for p in orders(n))


@cache
def stopped(step, levels, steps=400):
    """The chance of each time and level at which a chain from 0 stops. `step` lists its moves."""
    alive, found = {0: 1.0}, Counter()
    for time in range(1, steps):
        moved = Counter()
        for place, chance in alive.items():
            for after, p in step(place):
                moved[after] += chance * p
        found.update({(time, level): moved.pop(level, 0) for level in levels})
        alive = {place: chance for place, chance in moved.items() if chance > 1e-18}
    return found


def time_of(found):
    law = Counter()
    for (time, _), chance in found.items():
        law[time] += chance
    return {**law, math.inf: 1 - law.total()}


@cache
def walk(p):
    return lambda place: [(place + 1, float(p)), (place - 1, 1 - float(p))]


def race(p, a, b, **_):
    won = sum(chance for (_, level), chance in stopped(walk(p), (a, -b)).items() if level == a)
    return {1: won, 0: 1 - won}


def coupons(m, r, **_):
    return time_of(stopped(lambda k: [(k, k / m), (k + 1, 1 - k / m)], (r,)))


def grid(**ranges):
    return [dict(zip(ranges, each, strict=True)) for each in itertools.product(*ranges.values())]


URNS = grid(N=[5, 7], K=[0, 2, 3], r=[1, 2], n=[3, 5, 7])
WALKS = [e | {"q": 1 - e["p"], "w": e["a"] + e["b"]} for e in grid(p=CHANCES, a=[1, 2], b=[3])]
ORACLES = {
    "Special": ([e for e in URNS if e["n"] <= e["N"]], special),
    "Matches": (grid(n=[2, 4], N=[4, 6]), matches),
    "Occupancy": (grid(m=[1, 3, 4], n=[2, 5]), seen),
    "AllDifferent": (grid(m=[3, 4], n=[2, 5]), all_different),
    "Coupon": ([e | {"s": e["m"] - e["r"] + 1} for e in grid(m=[3, 4], r=[2, 3])], coupons),
    "Extreme": (grid(k=[2], n=[5]), lambda k, n: law_of(p.index(0) < k for p in orders(n))),
    "Rank": (grid(r=[2], k=[1], n=[5]), lambda r, k, n: law_of(p[0] < r for p in orders(n))),
    "Records": (grid(a=[1, 2], n=[5]), records),
    "Passage": (WALKS, lambda p, a, **_: time_of(stopped(walk(p), (a,)))),
    "Return": (WALKS, lambda p, **_: time_of(stopped(walk(p), (0,)))),
    "Race": (WALKS, race),
    "Duration|Down": (WALKS, lambda p, a, b, **_: time_of(stopped(walk(p), (a, -b)))),
}  # fmt: skip
"""For the theorems whose names have that word: some letters, and the law for those."""


def listed(law, formula, x):
    """A fair walk is slow to arrive, so what is left of it after 400 steps is taken to arrive."""
    finite = {value: chance for value, chance in law.items() if value < math.inf}
    never, mean = 1 - sum(finite.values()), sum(v * chance for v, chance in finite.items())
    is_slow = any(value > 300 and chance > 1e-6 for value, chance in finite.items())
    return {
        "mass": law.get(x, 0),
        "at_least": sum(chance for value, chance in law.items() if value >= x),
        "ever": 1 if is_slow else 1 - never,
        "mean": math.inf if never > 1e-9 else mean,
        "variance": sum((value - mean) ** 2 * chance for value, chance in finite.items()),
        "binomial_moment": sum(math.comb(value, x) * chance for value, chance in finite.items()),
    }[formula]


def comparisons(theorem, formula, text):
    ((examples, oracle),) = [v for word, v in ORACLES.items() if re.search(word, theorem.__name__)]
    for letters in examples:
        instance = Instance(theorem, letters)
        if instance.condition:
            (low, high), law = instance.support, oracle(**letters)
            for x in range(low, min(high, 7) + 1, theorem.spacing) if "x" in text else [0]:
                yield instance.value(text, x).doit(), listed(law, formula, x)


def holds(theorem, formula, text):
    pairs = list(comparisons(theorem, formula, text))
    assert pairs
    return all(a.is_extended_real and float(a) == pytest.approx(b, abs=1e-9) for a, b in pairs)


SAME = "binomial(x, (x - a) / 2)"
"""The one flip that changes nothing, as the coefficients are symmetric."""
STATED = [(each, formula) for each in theorems() for formula in FORMULAS if getattr(each, formula)]


@pytest.mark.parametrize(("theorem", "formula"), STATED)
def test_a_formula_holds_and_fails_with_any_sign_flipped(theorem, formula):
    text = getattr(theorem, formula)
    assert holds(theorem, formula, text)
    for sign in re.finditer(r" [-+] |(?<=\()-", text):
        flipped = {" + ": " - ", " - ": " + ", "-": ""}[sign[0]]
        spoilt = text[: sign.start()] + flipped + text[sign.end() :]
        with suppress(ExactProbError):
            assert SAME in spoilt or not holds(theorem, formula, spoilt), spoilt


relations = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])


def chance(law, relation, level):
    test = sympy.Rel(sympy.Symbol("x"), level, relation.replace("=", "==", relation == "="))
    return sum(p for value, p in law.items() if test.subs("x", value))


def is_near(value, number):
    return float(value) == pytest.approx(number)


@given(st.integers(1, 3), st.integers(0, 3), st.integers(1, 2), relations, st.integers(0, 5))
def test_the_place_of_a_special_item_among_symbols(red, blue, r, relation, level):
    urn = Population("a in {1, 2, ...}", "b in {0, 1, ...}", "C := draws({red: a, blue: b})")
    wait = "C.first(red)" if r == 1 else "C.first(i: 2 <= C[:i].count(red))"
    law, at = special(red + blue, red, r, red + blue), {"a": red, "b": blue}
    assert is_near(urn.P(f"{wait} {relation} {level}").subs(at), chance(law, relation, level))
    assert is_near(urn.E(wait).subs(at), listed(law, "mean", 0))


@given(
    st.sampled_from(["i = K_i", "K_i - i = 0", "K_i = 7 - i", "not K_i != i", "K_i = L_i"]),
    st.booleans(), st.integers(2, 6), relations, st.integers(0, 6),
)  # fmt: skip
def test_matches_however_they_are_spelt(rule, misses, n, relation, level):
    hats = Population("K := draws({1, ..., 6})", "L := draws({1, ..., 6})", "independent(K, L)")
    count = f"K[:{n}].count(i: {'not ' * misses}({rule}))"
    law = {n - value if misses else value: p for value, p in matches(n, 6).items()}
    assert is_near(hats.P(f"{count} {relation} {level}"), chance(law, relation, level))
    assert is_near(hats.Var(count), listed(law, "variance", 0))


WALKING = [
    ("Categorical({2: p, -2: 1 - p})", "X[:i].sum() / 2"),
    ("Categorical({-3: p, 3: 1 - p})", "-X[:i].sum() / 3"),
    ("Bernoulli(p)", "X[:i].count(1) - X[:i].count(0)"),
    ("Bernoulli(p)", "2 * X[:i].sum() - i"),
    ("Categorical({win: p, lose: 1 - p})", "i - 2 * X[:i].count(lose)"),
]


@given(
    st.sampled_from(WALKING), st.sampled_from(CHANCES[1::2]), st.integers(1, 3),
    st.sampled_from(["{0} = {1}", "{1} <= {0}", "{0} > {1} - 1/2", "{1} - ({0}) < 1"]),
)  # fmt: skip
def test_a_walk_however_it_is_spelt(walking, p, a, test):
    law, position = walking
    wait, other = (f"X.first(i: {rule})" for rule in (test.format(position, a), f"{position} = -2"))
    walker = Population("X := iid({})".format(re.sub(r"\bp\b", str(p), law)))
    times = time_of(stopped(walk(p), (a,)))
    assert is_near(walker.P(f"{wait} < oo"), listed(times, "ever", 0))
    assert is_near(walker.E(wait), listed(times, "mean", 0))
    assert is_near(walker.P(f"{wait} > 4"), chance(times, ">", 4))
    assert is_near(walker.P(f"{other} > {wait}"), race(p, a, 2)[1])


@pytest.mark.parametrize(
    ("values", "times"),
    [
        ("in [2, 5]", [3, 5]),
        ("in (1, 5)", [3]),
        ("in {1, ..., 4}", [1, 3]),
        ("in {1, 5}", [1, 5]),
        ("in (-oo, 3]", [1, 3]),
    ],
)
def test_a_wait_in_a_set(values, times):
    walker = Population(
        "X := iid(Categorical({1: 1/6, -1: 5/6}))", "T := X.first(i: X[:i].sum() = 1)"
    )
    law = time_of(stopped(walk(CHANCES[1]), (1,)))
    assert is_near(walker.P(f"T {values}"), sum(map(law.get, times)))
    assert is_near(walker.P(f"not T {values}"), 1 - sum(map(law.get, times)))


stretches = st.tuples(st.integers(1, 5), st.integers(1, 5)).map(sorted)


@given(stretches, stretches, st.sampled_from([max, min]), relations)
def test_the_extremes_of_two_stretches_past_the_reach_of_listing(one, other, extreme, relation):
    """Each of five places is made three trials long, which leaves the chances as they are."""
    sides = [f"X[{3 * a - 2}:{3 * b}].{extreme.__name__}()" for a, b in (one, other)]
    leads = law_of(
        extreme(p[one[0] - 1 : one[1]]) - extreme(p[other[0] - 1 : other[1]])
        for p in itertools.permutations(range(5))
    )
    trials = Population("X := iid(Normal(mean=0, sd=1), 15)")
    assert is_near(trials.P(f" {relation} ".join(sides)), chance(leads, relation, 0))


@pytest.mark.parametrize(
    ("fact", "question", "value"),
    [
        ("X := iid(Normal(mean=0, sd=1), 9)", "P(X_9 = X.max())", "1/9"),
        ("X := iid(Cauchy(0, 1), 12)", "P(X_2 < X.smallest(5))", "1/3"),
        ("X := iid(Exponential(1), n)", "E[X.count(i: X_i = X[:i].min())]", "harmonic(n)"),
        ("X := iid(Die(m))", "E[X.first(i: X[:i].distinct() = m)]", "m*harmonic(m)"),
        ("K := draws({1, ..., 30})", "P(K.count(i: K_i != i) = 30)", "subfactorial(30)/30!"),
    ],
)
def test_neighbours_of_the_textbook_questions(fact, question, value):
    working = Population(fact).derive(question)
    assert working.value == sympy.sympify(value)
    assert working.verify()


FAIR = "X := iid(Categorical({1: 1/2, -1: 1/2}))"


@pytest.mark.parametrize(
    ("fact", "question", "value"),
    [
        (FAIR, "P(X.first(i: X[:i].sum() = cases(3 if i < 2, 2 otherwise)) = 2)", "1/4"),
        (FAIR, "P(X.first(i: X[:i].sum() + indicator(i > 1) = 2) = 2)", "0"),
        (FAIR, "P(X.first(i: abs(X[:i].sum()) = -2) < 9)", "0"),
        ("K := draws({1, ..., 5})", "P(K.count(i: K_i = i + indicator(i = 2)) = 0)", "7/20"),
        ("K := draws({1, ..., 5})", "P(K.count(i: K_i = i + 1) = 4)", "1/120"),
        ("X := iid(Die(3))", "E[X[X.first(1):X.first(1)].distinct()]", "1"),
    ],
)
def test_what_only_looks_like_a_theorem(fact, question, value):
    assert str(Population(fact).derive(question).value) == value


def test_a_slice_may_start_past_the_end():
    chance = Population("X := iid(Die(6), n)").P("X[4:].distinct() = 1")
    assert [chance.subs("n", n) for n in range(6)] == [0, 0, 0, 0, 1, sympy.Rational(1, 6)]


def test_a_step_function_of_a_wait_is_not_taken_for_a_line():
    urn = Population("b in {1, 2, ...}", "C := draws({red: 2, blue: b})", "T := C.first(red)")
    with pytest.raises(ExactProbError):
        urn.P("T + indicator(T > 2) >= 4")


def test_the_theorem_in_the_manual_gives_values_and_working():
    page = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    try:
        trials = Population("n in {2, 3, ...}", "X := iid(Exponential(1), n)")
        mean = trials.derive("E[X.first(i: X_i = X.max())]")
        assert mean.value.subs("n", 9) == 5
        assert mean.steps[0].basis == "cited"
        assert trials.P("X.first(i: X.max() = X_i) = 2") == 1 / sympy.Symbol("n")
    finally:
        theorems().remove(names["PlaceOfTheLargest"])
