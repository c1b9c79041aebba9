from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactprob
from exactprob import laws
from exactprob.model import expressions as ex
from exactprob.model import networks, sequences, statements
from exactprob.model.events import Compare, Event
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Declaration, Scope
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Conditional, Term, probability
from exactprob.notation import Reader
from exactprob.notation.remarks import written_out
from exactprob.printing import latex, python, text
from exactprob.printing.blocks import Facts
from exactprob.printing.pages import Page
from exactprob.printing.plain import Plain
from tests.printing.gallery import AWKWARD, STATEMENTS
from tests.typesetting import compile_latex, parse_in_katex


def read(statement):
    return Reader(Scope()).statement(statement)


def kinds_of(kind):
    for below in kind.__subclasses__():
        yield below
        yield from kinds_of(below)


def test_every_kind_of_node_can_be_printed():
    abstract = {Expr, Proposition, Conditional, Term, ex.Binder, ex._Fixed, statements.Structure}
    kinds = {k for k in kinds_of(Node) if k.__module__.startswith("exactprob.model")} - abstract
    assert {networks.ConditionalTable, sequences.Summary} < kinds
    unprinted = [k for k in kinds if not any(hasattr(Plain, f"on_{a.__name__}") for a in k.__mro__)]
    assert unprinted == []


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_statement_prints_as_it_was_written(statement):
    assert text(read(statement)) == statement


@pytest.mark.parametrize("statement", STATEMENTS)
def test_typeset_values_read_back_with_their_readings(statement):
    """Laws and structure are set as words, and a page has them in its comments."""
    node = read(statement)
    if isinstance(node, statements.Structure | Declaration):
        assert ":=" not in latex(node)
        return
    with Page() as page:
        typeset = latex(node)
    assert read(written_out(typeset, page.glossary.readings.items())) == node


ARITHMETIC = st.recursive(
    st.sampled_from([*map(ex.Number, [2, -3, Fraction(1, 2), Fraction(-2, 3)]), ex.Parameter("p")]),
    lambda inner: st.one_of(
        st.builds(ex.add, inner, inner),
        st.builds(ex.multiply, inner, inner),
        st.builds(ex.Neg, inner),
        st.builds(lambda a, b: ex.Div(a, ex.Add((ex.Parameter("q"), b))), inner, inner),
        st.builds(ex.Pow, inner, st.sampled_from([ex.Number(2), ex.Number(3)])),
    ),
    max_leaves=8,
)


@given(ARITHMETIC)
def test_brackets_keep_the_value_under_the_rules_of_python(node):
    point = {"p": sympy.Rational(3, 7), "q": sympy.Rational(101, 13)}
    assert sympy.sympify(python(node)).subs(point) == to_sympy(node).subs(point)


@pytest.mark.parametrize(
    "typed",
    [
        "P(X == 0, given=A) == 0.3",
        "P(A, ~B, given=[X > 1, Y == 2]) <= 1/3",
        "P(any_of(A, B)) == 0.5",
        "P(~(A | (X == 1))) == 0.5",
        "P(X.isin([1, 2])) == 2 * P(A) - 1",
        "E(maximum(X, Y)**2) == Var(abs(X), given=A)",
        "P(X % 2 == 0) == 0.5",
        "independent(X, Y, given=A)",
        "X.follows(Binomial(10, 0.5), given=A)",
        "X.follows(Normal(mean=0, sd=1))",
    ],
)
def test_python_prints_what_the_caller_typed(typed):
    names = {name: getattr(module, name) for module in (laws, exactprob) for name in module.__all__
             if name in typed}  # fmt: skip
    names |= dict(zip("AB", exactprob.events("A B"), strict=True))
    names |= {name: exactprob.Variable(name) for name in "XY"}
    assert python(eval(typed, names)._node) == typed


def awkward_nodes():
    for words in AWKWARD:
        yield probability(Event(words))
        yield probability(Compare("=", ex.Variable("X"), ex.Label(words)))


def test_all_of_it_compiles_and_parses_in_katex(program, tmp_path):
    bodies = [f"$${latex(node)}$$" for node in awkward_nodes()]
    bodies += [Facts([read(statement)]).latex() for statement in STATEMENTS]
    compile_latex(program, tmp_path, bodies)
    parse_in_katex(program, bodies)
