"""Graphs, interventions, potential outcomes and sums over a variable, read and printed."""

from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactprob
from exactprob import P, do, events, graph, indicators, printing
from exactprob.errors import ExactProbError, Misuse, Place
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, Do, potential
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts, Independent
from exactprob.model.terms import Moment, Probability
from exactprob.notation import Reader, sheets
from exactprob.notation.remarks import written_out
from exactprob.printing.pages import Page
from tests.notation.test_round_trip import STYLES


def read_sheet(text):
    """Its scope, and the node of its last line."""
    lines, scope = list(sheets.lines(text, None, ["find", "decide"])), Scope()
    around = sheets.surroundings(lines, "")
    for line in lines:
        how = {None: "statement", "find": "term", "decide": "claim"}[line.keyword]
        node = getattr(Reader(scope, sheet=around), how)(line.text, line.place)
        scope = scope.meeting(node)
    return scope, node


def shown(text):
    scope, node = read_sheet(text)
    return printing.text(node, scope)


SCENE = r"""graph X -> M -> Y, X -> Y_1, T -> \hat Y, smoke -> ill, U -> smoke
T in {drug, placebo}
P(ill | smoke) = 0.3
"""
SCOPE = read_sheet(SCENE)[0]
VARIABLES = [ex.Variable(name) for name in ("X", "M", "Y", "Y_1", "Y_hat", "T")]
EVENTS = [ev.Event("smoke"), ev.Event("ill")]
DAGITTY = """dag "my model" {
bb="-1,0,1,1"
"blood \\"B\\" pressure" [exposure,pos="-2.2,1.5"]
U [latent;pos="1,2"]
age.group [o]
{U age.group} -> Y [pos="0,1",beta=-0.5] Y <-> Z
}"""


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        ("graph: A → B ← C; C ↔ D, E", "A -> B, C -> B, C <-> D, E"),
        (r"graph $A \to \hat{Y} \leftarrow X_{12} \leftrightarrow \text{b c}$.",
         "A -> Y\u0302, X_12 -> Y\u0302, X_12 <-> `b c`"),
        ("Graph A->B<-C,\n  U [latent] -> A  # a remark", "A -> B, C -> B, U -> A, U [latent]"),
        ("graph {A B} -> {C -> D}", "C -> D, A -> C, A -> D, B -> C, B -> D"),
        ("graph A, B [u]", "A, B, B [latent]"),
        ('graph("dag { "a b" -> C }")', "`a b` -> C"),
        ("graph(A -> B, A -> B)", "A -> B"),
        ("graph strict digraph g {\nA\n  -> B\ngraph [bb=\"0,0,1,1\"]\n}", "A -> B"),
        *[
            (word + DAGITTY.replace(' "my model"', name),
             'U -> Y, `age.group` -> Y, Y <-> Z, `blood "B" pressure`, U [latent]')
            for word, name in [("", ""), ("graph ", ' "my model"')]
        ],
    ],
)  # fmt: skip
def test_a_graph_as_people_write_it(written, meaning):
    assert shown(written) == f"graph {meaning}"


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("graph A -- B", (1, 9), "which causes which"),
        ("graph dag {\nA @-> B\n}", (2, 3), "which causes which"),
        ("graph pdag { A -> B }", (1, 7), "class of graphs"),
        ("mag { A -> B }", (1, 1), "class of graphs"),
        ("graph A -> S, S [selected]", (1, 17), "adjusted or selected"),
        ("graph A -> S, S [adjusted]", (1, 17), "adjusted or selected"),
        ("graph X <- U [latent]", (1, 14), "by itself"),
        ("graph U [latnet]", (1, 9), "only as latent"),
        ("graph A <-> A", (1, 9), "A to itself"),
        ("graph A ->", (1, 11), "name is missing"),
        ("graph {A -> B", (1, 14), "brace is missing"),
        ("graph blood pressure -> Y", (1, 13), "backticks"),
        ("graph A -> B + C", (1, 14), "no meaning"),
        ("P(A) = p\ngraph p -> A", (2, 7), "already a parameter"),
        ("decide graph A -> B", (1, 8), "not a claim"),
        ("find P(do(X = 1))", (1, 8), "after the bar"),
        ("find P(A | not do(X = 1))", (1, 16), "after the bar"),
        ("find P(A | do(X = 1) or B)", (1, 12), "after the bar"),
        ("find P(A | do(X > 1))", (1, 12), "does not set"),
        ("find P(A | do(X = 1, X = 0))", (1, 12), "each once"),
        ("events(B)\nfind P(A | do(B = 2))", (2, 12), "does not set"),
        ("find P(A | do())", (1, 12), "one name or more"),
        ("X in {0, 1}\nfind P(A | do(X))", (2, 15), "X = 1"),
        ("graph X -> Y\nfind E[Y_{X > 0}]", (2, 9), "does not set"),
        ("graph X -> Y\nfind E[Y^2_{X=0}]", (2, 8), "straight after a name"),
        ("graph X -> Y\nfind sum_z E[Y | X = z] E[X | Y = z]", (2, 10), "two ways"),
    ],
)
def test_what_is_refused(text, place, words):
    with pytest.raises(ExactProbError, match=words) as raised:
        read_sheet(text)
    assert (raised.value.place.line, raised.value.place.column) == place


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        *[
            (f"E[{x}]", "E[Y_{X=0}]")
            for x in (r"Y_{X \leftarrow 0}", "Y_{X <- 0}", "Y_{X ← 0}", "Y_{do(X=0)}", "Y^{X=0}",
                      "Y(X=0)", "Y^{(X=0)}")
        ],
        *[
            (rf"P(ill \mid \{font}{{do}}(\neg smoke))", "P(ill | do(not smoke))")
            for font in ("text", "operatorname", "mathrm", "mathit")
        ],
        ("E[-Y(X=1)^2]", "E[-Y_{X=1}^2]"),
        ("E[U(X=1)]", "E[U_{X=1}]"),
        ("P(ill_{smoke}, ill_{not smoke}^c)", "P(ill_{smoke=1}, not ill_{smoke=0})"),
        ("E[U_{smoke} + Y_X]", "E[U_smoke + Y_X]"),
        (r"P({Y_1}_{T=drug} = 1 | T_{X=x} = placebo)", "P(Y_1_{T=drug} = 1 | T_{X=x} = placebo)"),
        ("E[Y | do(X = x') and M = 0, do(smoke)]", "E[Y | do(X = x'), M = 0, do(smoke)]"),
        ("sum_s P(ill | smoke = s) P(smoke = s)", "sum_{s} P(ill | smoke = s) P(smoke = s)"),
    ],
)  # fmt: skip
def test_other_spellings(written, meaning):
    assert shown(f"{SCENE}find {written}") == meaning


@pytest.mark.parametrize(
    ("lines", "are_events"),
    [
        ("decide independent(A, B)", ""),
        ("counts(A, B, {(0, 2): 1})", ""),
        ("P(B | A) = 0.3", "AB"),
        ("P(B = 1 | A) = 0.3", "A"),
        ("P(B = 1 | A) = A/2", ""),
        ("find P(B | do(A))", "AB"),
        ("P(B_{A=1}) = 0.3", "B"),
        ("B in {0, 1}\nB := A = 1 or U = 1", ""),
        ("B := A or U", "AB"),
    ],
)
def test_a_member_is_an_event_if_it_is_used_as_one(lines, are_events):
    names = read_sheet(f"graph A -> B\n{lines}")[0].names
    assert "".join(name for name in "AB" if names[name].kind == "event") == are_events


def test_a_subscript_is_an_intervention_only_with_a_graph():
    fact = "P(Y_{X=0} = 1) = 1/2"
    assert [*read_sheet(fact)[0].names] == ["Y_X=0"]
    assert [*read_sheet(f"{fact}\ngraph X -> Y")[0].names] == ["Y", "X"]
    with pytest.raises(ExactProbError, match="Give the graph before"):
        exactprob.Population(fact).assuming(graph("X -> Y"))


@pytest.mark.parametrize(
    "text",
    [
        "graph = 1/2", "graph in {0, 1}", "graph in [a, b]", "graph, B in {0, 1}", "graph ~ Die(6)",
        "graph := X + 1", "graph flag in {0, 1}", "graph <-1", "P(graph) = 1/2\ngraph implies B",
        "P(graph) = 1\ngraph", "graph = lim_{n -> oo} 1/n", "graph size ~ Poisson(2)",
        "do = 1/2\nP(A) = do(1 - p)", "P(A) = do(1 - p)\nP(B) = do",
        "d = 1/2\no = 1/3\nP(A) = do(1 - p)",
    ],
)  # fmt: skip
def test_a_thing_called_graph_or_do_keeps_its_meaning(text):
    scope, node = read_sheet(text)
    assert scope.graph is None
    assert not node.contains(Do)


def test_notes_sum_over_an_event_only_with_a_graph():
    def summed(scope):
        return Reader(scope).notes(r"1 = \sum_s P(\text{smoke} = s)", Place())[0][1].expression

    assert summed(SCOPE) == Reader(SCOPE).term("P(smoke) + P(not smoke)")
    assert isinstance(summed(Scope(SCOPE.names)), ex.Sum | ExactProbError)


def test_python_builds_what_the_text_says():
    (X, M, Y), (smoke, ill) = indicators("X M Y"), events("smoke ill")
    natural = M.under(X == 0)
    term = P(Y.under(X == 1, M == natural) == 1, ill.under(~smoke), given=do(smoke, X == 0))  # noqa: SIM300
    assert str(term) == "P(Y_{X=1, M=M_{X=0}} = 1, ill_{smoke=0} | do(smoke, X = 0))"
    assert str((X + Y).under(M == 1)) == "X_{M=1} + Y_{M=1}"
    for settings in [(), (X,), (X > 0,), (X == 0, X == 1), ("X = 1",), (X + Y == 1,)]:
        with pytest.raises(Misuse):
            do(*settings)
    with pytest.raises(Misuse, match="given="):
        P(do(X == 1))


NAMES = ["A", "E", "P", "Y_1", "Y_hat", "sigma", "smoke", "a b", "x.y", 'q"r', "dag", "in", "é"]


@st.composite
def graphs(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=6, unique=True))
    pairs = [*combinations(names, 2)]
    parts = [[x for x in each if draw(st.booleans())] for each in (pairs, pairs, names)]
    return CausalGraph(tuple(map(ex.Variable, names)), *map(tuple, parts))


@given(graphs())
def test_a_graph_reads_back_from_its_text_and_from_dagitty(drawn):
    for written in (printing.text(drawn), printing.dagitty(drawn)):
        found = read_sheet(written)[1]
        assert (found.arrows, found.confounded) == (drawn.arrows, drawn.confounded)
        assert ({*found.members}, {*found.latent}) == ({*drawn.members}, {*drawn.latent})


def values(draw, name):
    if name.name == "T":
        return ex.Label(draw(st.sampled_from(["drug", "placebo"])))
    return ex.Number(
        draw(st.sampled_from([0, 1] if name in EVENTS else [0, 1, -2, Fraction(1, 2)]))
    )


def as_value(node):
    return node if isinstance(node, ex.Expr) else ex.Indicator(node)


def settings(draw, depth):
    names = draw(st.lists(st.sampled_from(VARIABLES + EVENTS), min_size=1, max_size=2, unique=True))
    return tuple(
        (n, as_value(potential(n, settings(draw, depth - 1))))
        if depth and draw(st.booleans())
        else (n, values(draw, n))
        for n in names
    )


def happening(draw):
    name = draw(st.sampled_from(VARIABLES + EVENTS))
    node = potential(name, settings(draw, 2))
    if name in EVENTS:
        return ev.Not(node) if draw(st.booleans()) else node
    return ev.Compare("=", node, values(draw, name))


@st.composite
def terms(draw):
    summed = draw(st.lists(st.sampled_from(VARIABLES + EVENTS), max_size=3, unique=True))
    indices = [*map(ex.Dummy, draw(st.permutations(["z", "x'", "x''", "w_1"])))]
    given = [Do(settings(draw, 1)), happening(draw)][: draw(st.integers(0, 2))]
    for name, index in zip(summed, indices, strict=False):
        seen = ev.Compare("=", as_value(name), index)
        given.append(seen if draw(st.booleans()) else Do(((name, index),)))
    term = Probability(happening(draw), given=tuple(given))
    if draw(st.booleans()):
        term = Moment("E", (potential(VARIABLES[2], settings(draw, 1)),), given=tuple(given))
    for name, index in zip(summed, indices, strict=False):
        term = ex.SumOver(index, name, term)
        term = ex.Mul((Probability(EVENTS[0]), term)) if draw(st.booleans()) else term
    return term


@given(terms(), STYLES)
def test_a_causal_term_reads_back(term, style):
    assert Reader(SCOPE).term(printing.text(term, SCOPE, style)) == term
    with Page() as page:
        typeset = printing.latex(term, SCOPE, style)
    assert Reader(SCOPE).term(written_out(typeset, page.glossary.readings.items())) == term


@given(st.data())
def test_a_causal_statement_reads_back(data):
    names = tuple(potential(name, settings(data.draw, 1)) for name in (VARIABLES[2], EVENTS[1]))
    table = Counts(names, (((0, 1), ex.Number(3)), ((1, 0), ex.Number(4))))
    for node in (table, Independent(names, given=(Do(settings(data.draw, 0)), VARIABLES[1]))):
        assert Reader(SCOPE).statement(printing.text(node, SCOPE)) == node
