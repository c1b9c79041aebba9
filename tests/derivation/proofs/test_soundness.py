"""The provers are given claims that may be false. Whatever they prove must hold, by counting."""

import itertools
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob.api.population import context_of
from exactprob.derivation.proofs import comparisons, proving
from exactprob.errors import Undefined
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.symbolic import RELATIONS, to_sympy
from exactprob.model.terms import Probability, Term
from tests.models import model

XY = "X := Variable(); Y := Variable()"


def proof_of(facts, claim):
    context, node = context_of(model(facts)).read(claim, "claim")
    return proving.proof_of(node, context.engine, context.among)


def value(node, table, outcome=None):
    """In a list of outcomes with weights. A term that is given a variable is taken at `outcome`."""

    def leaf(part):
        if isinstance(part, ev.Event):
            return sympy.S(bool(outcome[part.name]))
        if isinstance(part, ex.Variable):
            return sympy.S(outcome[part.name])
        if not isinstance(part, Term):
            return None
        inside = [
            (o, w)
            for o, w in table
            if w and value(part.condition, table, o)
            if all(o[x.name] == outcome[x.name] for x in part.given_variables)
        ]
        if not inside:
            raise Undefined("impossible")

        def mean(*xs):
            total = sum(w * sympy.Mul(*[value(x, table, o) for x in xs]) for o, w in inside)
            return total / sum(w for _, w in inside)

        if isinstance(part, Probability):
            return mean(ex.Indicator(part.event))
        x, y = part.arguments[0], part.arguments[-1]
        vx, vy, cov = (mean(a, b) - mean(a) * mean(b) for a, b in ((x, x), (y, y), (x, y)))
        spread = {"SD": sympy.sqrt(vx), "Corr": cov / sympy.sqrt(vx * vy)}
        return mean(x) if part.kind == "E" else spread.get(part.kind, cov)

    return to_sympy(node, leaf)


def holds(relation, left, right, table):
    gap = value(left, table) - value(right, table)
    gap = sympy.N(gap.subs(dict.fromkeys(gap.free_symbols, sympy.Rational(-3, 2))), 40, chop=1e-30)
    return gap is sympy.nan or bool(RELATIONS[relation](sympy.Rational(str(gap)), 0))


def require_true(proof, table):
    try:
        assert holds(proof.claim.relation, *proof.claim.children, table)
    except Undefined:
        return
    for step in proof.steps:
        assert holds(step.relation, step.before, step.after, table), step


def tables(names, values):
    outcomes = [
        dict(zip(names, row, strict=True)) for row in itertools.product(values, repeat=len(names))
    ]
    weights = st.lists(st.integers(0, 4), min_size=len(outcomes), max_size=len(outcomes)).filter(
        any
    )
    return weights.map(lambda each: list(zip(outcomes, each, strict=True)))


EVENTS = [
    "A",
    "B",
    "not A",
    "A and B",
    "A or B",
    "A and not B",
    "A or C",
    "B and C",
    "A | B",
    "B | A",
]
chances = st.sampled_from([f"P({event})" for event in EVENTS])
sides = st.one_of(
    chances,
    st.builds("{} {} {}".format, chances, st.sampled_from("+-*"), chances),
    st.builds("{} + {} - 1".format, chances, chances),
)
signs = st.sampled_from(["<=", ">=", "<=", ">=", "=", "<"])


@pytest.fixture(autouse=True)
def quick_search(monkeypatch):
    monkeypatch.setattr(comparisons, "_EFFORT", 30)


@given(tables("ABC", (0, 1)), st.lists(st.tuples(chances, signs), max_size=2), sides, signs, sides)
def test_what_is_proved_of_events_is_true(table, stated, left, sign, right):
    facts = []
    for term, relation in stated:
        try:
            chance = value(context_of(model("")).read(term, "term")[1], table)
        except Undefined:
            continue
        facts.append(f"{term} {relation.replace('<', '<=').replace('==', '=')} {chance}")
    if proof := proof_of("; ".join(facts), f"{left} {sign} {right}"):
        require_true(proof, table)


MOMENTS = [
    ("E[X^2]", "E[X]^2"),
    ("E[X Y]^2", "E[X^2] E[Y^2]"),
    ("Cov(X, Y)", "SD(X) SD(Y)"),
    ("E[1/X]", "1/E[X]"),
    ("E[1/X^2]", "1/E[X]^2"),
    ("E[X^3]", "E[X]^3"),
    ("E[exp(X)]", "exp(E[X])"),
    ("P(X >= 2)", "E[X]/2"),
    ("P(abs(X - E[X]) >= 1)", "Var(X)"),
    ("E[abs(X)]", "abs(E[X])"),
    ("Var(X + Y)", "Var(X) + Var(Y)"),
    ("Var(Y)", "Var(E[Y | X])"),
    ("E[X E[Y | X]]", "E[X Y]"),
    ("E[Y E[Y | X]]", "E[Y^2]"),
    ("E[max(X, Y)]", "E[X]"),
    ("E[(X - 1)^2]", "Var(X)"),
    ("E[X Y]", "E[X] E[Y]"),
    ("E[X^2]", "E[X]"),
    ("E[X | X > 1]", "E[X]"),
    ("Corr(X, Y)", "1"),
    ("2 Cov(X, Y)", "Var(X) + Var(Y)"),
    ("E[max(X, Y)]", "E[X] + E[Y] - E[min(X, Y)]"),
]


@pytest.mark.parametrize("is_positive", [False, True])
@pytest.mark.parametrize(("left", "right"), MOMENTS)
@pytest.mark.slow
def test_what_is_proved_of_moments_is_true(left, right, is_positive):
    facts = f"{XY}; X > 0" if is_positive else XY
    values = (Fraction(1, 2), 1, 3) if is_positive else (-2, Fraction(1, 2), 3)
    proofs = [proof_of(facts, f"{left} {sign} {right}") for sign in ("<=", ">=", "=", ">")]

    @settings(max_examples=8)
    @given(tables("XY", values))
    def check(table):
        for proof in filter(None, proofs):
            require_true(proof, table)

    check()


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        (XY, "P(X >= 2) <= E[X]/2"),
        (f"{XY}; X != 0", "E[1/X^2] >= 1/E[X]^2"),
        (f"{XY}; X > 0", "E[log(X)] >= log(E[X])"),
        (f"{XY}; X > 0", "E[1/X] > 1/E[X]"),
        (f"{XY}; X >= 0", "P(X >= a) <= E[X]/a"),
        (XY, "E[(X^2)^(1/3)] <= (E[X]^2)^(1/3)"),
        ("Cov(X, Y) = 0", "E[X^2 Y] = E[X^2] E[Y]"),
        ("E[X] = 5; Var(X) = 1", "P(abs(X - 4) >= 2) <= 1/4"),
        ("independent(A, B); independent(A, C)", "independent(A, B or C)"),
        ("independent(A, B); independent(A, C); independent(B, C)", "independent(A, B, C)"),
        ("X, Y, Z in {0, 1}; independent(X, Y)", "independent(X, Y | Z)"),
        ("X, Y, Z in {0, 1}; independent(X, Y | Z); independent(X, Z | Y)", "independent(X, Y)"),
        (f"{XY}; independent(X^2, Y)", "independent(X, Y)"),
        (f"{XY}; independent(X, Y)", "independent(X + Y, Y)"),
        ("P(A | B) >= P(A)", "P(B | A) > P(B)"),
        ("", "P(A | B) >= P(A)"),
        (XY, "E[max(X, Y)] = E[X] + E[Y]"),
        (XY, "P(a < X <= b) = P(X <= b) - P(X <= a)"),
        (f"{XY}; a < b", "P(a < X < b) = P(X <= b) - P(X <= a)"),
        (XY, "Var(X + Y) <= Var(X) + 2 Var(Y)"),
        ("X ~ Uniform(0, 1); Y ~ Uniform(0, 2); independent(X, Y)", "not independent(X, Y^2)"),
    ],
)
def test_a_false_claim_has_no_proof(facts, claim):
    assert proof_of(facts, claim) is None
