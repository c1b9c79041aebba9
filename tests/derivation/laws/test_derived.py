"""Working for the law of a function takes a textbook's route, and agrees with quadrature."""

import json
import math
import os
import pickle
from dataclasses import replace
from functools import cache

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import documents
from exactprob.api.population import context_of
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import laws, proving
from exactprob.derivation.proofs.prover import first_verified
from exactprob.errors import Misuse
from exactprob.worksheet import typesetting
from exactprob.worksheet.solution import solution
from tests.derivation.worked import with_step
from tests.models import model

slow = pytest.mark.slow
EXAMPLES = settings(max_examples=12 if os.environ.get("EXACTPROB_FULL_TESTS") else 2)
TWO = "X ~ {}; Y ~ {}; independent(X, Y)".format
POISSONS, WAITS = TWO("Poisson(a)", "Poisson(b)"), TWO("Exponential(1)", "Exponential(2)")
UNIFORMS, NORMALS = TWO(*["Uniform(0, 1)"] * 2), TWO(*["Normal(mean=0, sd=1)"] * 2)
BINOMIALS = TWO("Binomial(n, p)", "Binomial(m, p)")
TRIANGLE = "(X, Y) ~ Density(c x y, 0 < x < y < 1)"


@cache
def working(facts, variable, by=None):
    variable, _, condition = variable.partition(" | ")
    return model(facts).distribution(variable, given=condition or None, by=by).working


def afresh(derivation):
    return pickle.loads(pickle.dumps(replace(derivation, _verified=None)))


def proof_of(facts, claim):
    """The provers alone, with no verdict to keep a false claim from them."""
    context, node = context_of(model(facts)).read(claim, "claim")
    return proving.proof_of(node, context.engine, context.among)


ROUTES = [
    (POISSONS, "X + Y", None, "convolution, the binomial theorem, comparing mass functions"),
    (POISSONS, "X + Y", "mgf", "independence, the uniqueness of moment generating functions"),
    ("U ~ Uniform(0, 1)", "-log(U)", None, "the same event, comparing distribution functions"),
    ("U ~ Uniform(0, 1)", "-log(U)", "Jacobian", "change of variable, comparing densities"),
    ("X ~ DiscreteUniform(-2, 2)", "X^2", None, "adding the cases"),
    ("X ~ Poisson(2)", "2X + 1", None, "the same event, the law's formula"),
    ("X := iid(Uniform(0, 1), 4)", "X.max()", None, "differentiating the cdf"),
    *[
        pytest.param(*row, marks=slow)
        for row in [
            (
                WAITS,
                "max(X, Y)",
                None,
                "independence, differentiating the cdf, collecting the cases",
            ),
            (
                TRIANGLE,
                "X | Y = 1/2",
                None,
                "the total is 1, the marginal law, the conditional law",
            ),
            (UNIFORMS, "X + Y", None, "convolution, collecting the cases"),
            (UNIFORMS, "abs(X - Y)", None, "the share of the area"),
            (UNIFORMS, "X Y", None, "change of variable"),
            (WAITS, "min(X, Y)", None, "independence, comparing tail probabilities"),
            (NORMALS, "X^2", None, "differentiating the cdf, comparing densities"),
            (NORMALS, "X + Y", "convolution", "completing the square"),
            (NORMALS, "X^2 + Y^2", None, "polar coordinates"),
            (BINOMIALS, "X + Y", "convolution", "Vandermonde's identity"),
            (TWO(*["Geometric(p)"] * 2), "min(X, Y)", None, "the jump of the cdf"),
            ("Q ~ Beta(2, 3); X ~ Binomial(5, Q)", "Q | X = 2", None, "Bayes' theorem for laws"),
            ("X ~ Uniform(-1, 2)", "X^2", "cdf", "differentiating the cdf"),
            ("X := iid(Exponential(r), 5)", "X.sum()", None, "the law's mgf"),
            ("N ~ Poisson(r); X ~ Binomial(N, p)", "X", None, "the exponential series"),
            (
                "(X, Y) ~ Mass((x + y)/12, x in {1, 2} and y in {1, 2})",
                "X",
                None,
                "the marginal law",
            ),
        ]
    ],
]


@pytest.mark.parametrize(("facts", "variable", "by", "uses"), ROUTES)
def test_a_law_is_found_by_its_route(facts, variable, by, uses):
    found = working(facts, variable, by)
    assert {*uses.split(", ")} <= {step.rule for step in found.steps}, str(found)
    assert found.worked and afresh(found).faults() == []


@slow
@pytest.mark.parametrize(("facts", "variable", "by", "uses"), ROUTES[:6])
def test_its_typeset_page_passes_the_check(facts, variable, by, uses, tmp_path):
    lines = [*facts.split("; "), f"distribution {variable}" + (f" by {by}" if by else "")]
    path = tmp_path / "page.tex"
    path.write_text(typesetting.body(solution("\n".join(lines)).results, "latex"), "utf-8")
    findings = documents.check(path)
    assert findings.steps and not (findings.skipped or findings.has_wrong_step), findings.text()


def test_a_stated_law_has_no_working():
    assert working("X ~ Poisson(2)", "X") is None


@slow
def test_a_route_that_does_not_fit_is_refused():
    with pytest.raises(Misuse, match="by cdf"):
        working("U ~ Uniform(0, 1)", "-log(U)", "convolution")


def test_a_discrete_variable_has_no_jacobian():
    steps = model("X ~ Poisson(2); Y := 2X + 1").derive("density(Y, 7)")
    assert steps.value == 4 * sympy.exp(-2) / 3
    assert not any(word in str(steps) for word in ("slope", "abs(", "d/d"))


def test_json_has_the_working():
    found = json.loads(json.dumps(model("U ~ Uniform(0, 1)").distribution("-log(U)").json()))
    assert found["worked"] is found["verified"] is True
    assert "P(U >= exp(-y))" in found["working"]


@slow
def test_a_marginal_density_is_not_worked_twice():
    sheet = "(X, Y) ~ Density(exp(-y), 0 < x < y)\nfind density(X, x)\nfind E[Y | X]\n"
    first, second = (result.outcome for result in solution(sheet).results)
    assert "the marginal law" in [step.rule for step in first.steps]
    assert "the marginal law" not in [step.rule for step in second.steps]
    assert afresh(second).faults() == []


@slow
def test_a_joint_cdf_is_worked_in_all_its_cases():
    steps = model("(X, Y) ~ Density(4 x y, 0 < x < 1 and 0 < y < 1)").derive("P(X <= s, Y <= t)")
    assert afresh(steps).faults() == []


def test_a_marginal_density_comes_before_the_cases_of_a_conditional_one():
    steps = model("(X, Y) ~ Density(2, 0 < x < y < 1)").derive("density(Y, y | X = x)")
    assert (steps.steps[0].rule, steps.steps[0].case) == ("the marginal law", ())
    assert afresh(steps).faults() == []


@slow
def test_a_distance_of_two_normals_is_standardised():
    facts = TWO("Normal(500, sd=20)", "Normal(480, sd=15)")
    steps = model(facts).derive("P(abs(X - Y) < 10)")
    assert steps.worked
    assert float(steps.value) == pytest.approx(mpmath.ncdf(-0.4) - mpmath.ncdf(-1.2))


def test_a_case_is_solved_for_its_letter():
    steps = model("X ~ Exponential(mean=b)").derive("E[exp(t X)]")
    assert "t < 1/b" in str(steps)


def test_a_result_is_not_recalled_outside_its_case():
    sheet = "X ~ Uniform(0, 2)\nfind P(X <= t)\nfind P(X <= t) + 1\n"
    second = solution(sheet).results[1].outcome
    (t,) = second.value.free_symbols
    assert [second.value.subs(t, at) for at in (-1, 1, 3)] == [1, sympy.Rational(3, 2), 2]
    assert all(fault.endswith("stands behind it.") for fault in afresh(second).faults())


@pytest.mark.parametrize(("facts", "variable", "by", "uses"), [ROUTES[2], ROUTES[5]])
def test_an_altered_step_fails(facts, variable, by, uses):
    found = working(facts, variable, by)
    lines = [at for at, step in enumerate(found.steps) if not step.rule.startswith("comparing")]
    for at in lines[0], lines[-1]:
        wrong = with_step(found, at, after=found.steps[at].after * 2)
        if at + 1 in lines and found.steps[at + 1].before._node == found.steps[at].after._node:
            wrong = with_step(wrong, at + 1, before=wrong.steps[at].after)
        assert not wrong.verify()


def test_a_proof_shows_only_its_own_law_over_the_whole_of_its_range():
    facts = "U ~ Uniform(0, 1)"
    found, other = working(facts, "-log(U)"), working(facts, "-log(U)/2")
    *lines, conclusion = found.steps
    assert not replace(other, steps=(*lines, other.steps[-1])).verify()
    assert not replace(found, steps=(conclusion,)).verify()
    (y,) = lines[0].case[0].free_symbols
    narrow = [replace(step, case=(y > 1,)) for step in lines]
    assert not replace(found, steps=(*narrow, conclusion)).verify()


def test_a_law_is_not_proved_by_quoting_it():
    proof = proof_of("X := iid(Uniform(0, 1), 5)", "X.smallest(2) ~ Beta(2, 4)")
    assert proof is None or all(proof.claim not in step.because for step in proof.steps)


# Each family by hand: its cdf if it is continuous, or else its pmf.
BY_HAND = {
    "Exponential({})": lambda a: lambda x: 1 - math.exp(-a * x),
    "Uniform(0, {})": lambda a: lambda x: min(x / a, 1),
    "Gamma(2, rate={})": lambda a: lambda x: 1 - (1 + a * x) * math.exp(-a * x),
    "Poisson({})": lambda a: lambda k: math.exp(-a) * a**k / math.factorial(k),
    "Binomial({}, 1/3)": lambda a: lambda k: math.comb(a, k) * 2 ** (a - k) / 3**a,
}
SMOOTH, COUNTS = list(BY_HAND)[:3], list(BY_HAND)[3:]
SIZES = st.integers(1, 3)


def cdf_of_a_sum(f, g, z):
    edges = sorted({0, z, *[c for a in (1, 2, 3) for c in (a, z - a) if 0 < c < z]})
    step = 1e-6
    return mpmath.quad(lambda x: (f(x + step) - f(x)) / step * g(z - x), edges, maxdegree=4)


FUNCTIONS = {
    "min(X, Y)": lambda f, g, z: 1 - (1 - f(z)) * (1 - g(z)),
    "2X": lambda f, g, z: f(z / 2),
    "X + Y": cdf_of_a_sum,
    "max(X, Y)": lambda f, g, z: f(z) * g(z),
    "X^2": lambda f, g, z: f(math.sqrt(z)),
    "sqrt(X)": lambda f, g, z: f(z * z),
}
POINTS = (0.3, 1.4, 2.6, 4.5)


@EXAMPLES
@given(st.sampled_from(SMOOTH[:2]), SIZES, SIZES, st.sampled_from(list(FUNCTIONS)[:3]), st.data())
def test_a_continuous_law_is_proved_just_when_it_is_true(family, a, b, function, data):
    facts, own = TWO(family.format(a), family.format(b)), BY_HAND[family]
    near = st.sampled_from([a + b, a, 2 * a])
    for claimed in {family, data.draw(st.sampled_from(SMOOTH))}:
        c = data.draw(near)
        gaps = [FUNCTIONS[function](own(a), own(b), z) - BY_HAND[claimed](c)(z) for z in POINTS]
        is_true = max(map(abs, gaps)) < 1e-4
        assert bool(proof_of(facts, f"{function} ~ {claimed.format(c)}")) == is_true


@EXAMPLES
@given(st.sampled_from(COUNTS), st.sampled_from(COUNTS), SIZES, SIZES, st.sampled_from([0, 1, -1]))
def test_a_discrete_law_is_proved_just_when_it_is_true(family, claimed, a, b, slip):
    f, g, h = BY_HAND[family](a), BY_HAND[family](b), BY_HAND[claimed](a + b + slip)
    gaps = [sum(f(j) * g(k - j) for j in range(k + 1)) - h(k) for k in range(8)]
    facts = TWO(family.format(a), family.format(b))
    proof = proof_of(facts, f"X + Y ~ {claimed.format(a + b + slip)}")
    assert bool(proof) == (max(map(abs, gaps)) < 1e-12)


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        pytest.param("X ~ Exponential(1)", "ceiling(X) ~ Exponential(1)", marks=slow),
        pytest.param("X ~ Exponential(log(2))", "X ~ Geometric(1/2)", marks=slow),
        ("X ~ Uniform(0, 2)", "min(X, 1) ~ Uniform(0, 2)"),
        ("X ~ Poisson(1); Y ~ Poisson(1)", "X + Y ~ Poisson(2)"),
        ("X ~ Poisson(1); Y := X", "X + Y ~ Poisson(2)"),
        ("X ~ Normal(mean=0, sd=1); Y := X^2", "independent(X, Y)"),
    ],
)
def test_a_near_miss_is_not_proved(facts, claim):
    assert proof_of(facts, claim) is None


@slow
@EXAMPLES
@given(
    st.sampled_from(SMOOTH), st.sampled_from(SMOOTH), SIZES, SIZES, st.sampled_from([*FUNCTIONS])
)
def test_a_worked_density_is_the_slope_of_the_cdf_by_hand(first, second, a, b, function):
    steps = model(TWO(first.format(a), second.format(b))).derive(f"density({function}, z)")
    f, g, cdf = BY_HAND[first](a), BY_HAND[second](b), FUNCTIONS[function]
    assert all(fault.endswith("stands behind it.") for fault in afresh(steps).faults())
    for z in POINTS:
        slope = (cdf(f, g, z + 0.005) - cdf(f, g, z - 0.005)) / 0.01
        value = steps.value.subs(dict.fromkeys(steps.value.free_symbols, z))
        assert float(value) == pytest.approx(float(slope), abs=2e-3)


@EXAMPLES
@given(st.lists(st.integers(0, 2), min_size=4, max_size=4).filter(any), st.booleans())
def test_independence_is_proved_just_when_the_density_factorises(weights, is_square):
    p, q, r, s = weights
    region = "0 < x < 1 and 0 < y < 1" if is_square else "0 < x < y < 1"
    facts = f"(X, Y) ~ Density(c ({p} + {q} x + {r} y + {s} x y), {region})"
    assert bool(proof_of(facts, "independent(X, Y)")) == (is_square and p * s == q * r)


@pytest.mark.parametrize(
    ("facts", "claim", "principle"),
    [
        (TWO(*["Exponential(1)"] * 2), "independent(X + Y, X/(X + Y))", "the factorisation"),
        (NORMALS, "independent(X + Y, X - Y)", "the independence of uncorrelated"),
    ],
)
def test_independence_of_functions(facts, claim, principle):
    proof = model(facts).decide(claim).proof
    assert proof.steps[-1].rule.startswith(principle) and afresh(proof).verify()
    assert not with_step(proof, -2, after=proof.steps[-2].after + 1).verify()


def page_of(*lines):
    found = solution("\n".join(lines))
    assert not found.failures
    return typesetting.body(found.results, "markdown")


@pytest.mark.parametrize(
    ("facts", "question", "said"),
    [
        (WAITS, "distribution X + Y", "$x > 0$ and $z - x > 0$, that is, when $0 < x < z$"),
        (TRIANGLE, "distribution X", "the joint density is positive just when $x < y < 1$"),
        (TRIANGLE, "find P(X + Y < 1)", "just when $0 < x < 1/2$ and $x < y < 1 - x$"),
        ("X ~ Exponential(1)", "distribution 1/X by Jacobian", "is decreasing for $x > 0$"),
        ("X ~ Cauchy(0, 1)", "distribution 1/X by Jacobian", "the only solution of"),
        (NORMALS, "find density((X + Y, X - Y), (u, v))", "the determinant $-1/2$"),
    ],
)
def test_limits_and_inverse_maps_are_explained(facts, question, said):
    assert said in page_of(facts, question)


@EXAMPLES
@given(a=st.integers(0, 2), b=st.integers(0, 2), power=st.integers(1, 3))
def test_what_was_found_above_is_used(a, b, power):
    facts = model(f"(X, Y) ~ Density(c x^{a} y^{b}, 0 < x < y < 1); 0 < t < 1")
    above = [facts.derive("c")]
    above.append(facts.derive("density(Y, t)", earlier=above))
    above.append(facts.derive("density(X, s | Y = t)", earlier=above))
    total = a + b + 2
    for term, value in [
        (f"E[Y^{power}]", sympy.Rational(total, total + power)),
        ("density(Y, 1/2)", sympy.Rational(total, 2 ** (total - 1))),
        ("P(X < 1/4 | Y = 1/2)", sympy.Rational(1, 2 ** (a + 1))),
    ]:
        found = facts.derive(term, earlier=above)
        rules = {step.rule for step in found.steps}
        assert found.value == value and afresh(found).verify()
        assert "as found above" in rules and not rules & {"the marginal law", "the total is 1"}


def test_a_density_is_not_used_once_its_facts_are_gone():
    old = model("(X, Y) ~ Density(2, 0 < x < y < 1)").derive("density(Y, t)")
    found = model("(X, Y) ~ Density(8 x y, 0 < x < y < 1)").derive("E[Y]", earlier=[old])
    assert found.value == sympy.Rational(4, 5)
    assert "as found above" not in {step.rule for step in found.steps}


@EXAMPLES
@given(a=st.integers(1, 3), b=st.integers(1, 3), is_square=st.booleans())
def test_a_condition_is_dropped_just_when_the_density_factorises(a, b, is_square):
    on = "0 < x < 1 and 0 < y < 1" if is_square else "0 < x < y < 1"
    found = model(f"(X, Y) ~ Density(c x^{a} y^{b}, {on})").derive("E[Y | X > 1/2]")

    def total(power):
        def inner(x):
            return mpmath.quad(lambda y: x**a * y ** (b + power), [0 if is_square else x, 1])

        return mpmath.quad(inner, [0.5, 1])

    assert math.isclose(found.value, total(1) / total(0)) and afresh(found).verify()
    assert any(step.rule == "a density that factorises" for step in found.steps) == is_square


@EXAMPLES
@given(a=st.integers(1, 4), b=st.integers(1, 4), is_product=st.booleans())
def test_dependence_is_shown_just_when_the_density_is_no_product(a, b, is_product):
    corner = a * b + (not is_product)
    facts = f"(X, Y) ~ Density(c (1 + {a} x + {b} y + {corner} x y), 0 < x < 1 and 0 < y < 1)"
    context, claim = context_of(model(facts)).read("not independent(X, Y)", "claim")
    known = Knowledge(context.engine, context.among)
    assert (first_verified(laws.of_dependence(claim, known), known) is None) == is_product


@EXAMPLES
@given(rate=st.integers(1, 9))
def test_a_second_moment_is_integrated_down_to_the_mean(rate):
    found = model(f"X ~ Exponential({rate})").derive("Var(X)", by="definition")
    assert found.value == sympy.Rational(1, rate**2) and afresh(found).verify()
    assert sum(step.rule == "integrating by parts" for step in found.steps) == 2


@EXAMPLES
@given(level=st.integers(1, 9))
def test_an_event_about_a_variable_with_cases_is_solved_at_once(level):
    facts = "X ~ Uniform(-10, 30); Y := cases(10 if X > 10, X if 0 <= X <= 10, 0 if X < 0)"
    found = model(facts).derive(f"P(Y <= {level})")
    assert found.value == sympy.Rational(level + 10, 40) and "cases(" not in str(found)
