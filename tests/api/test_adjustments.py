"""What a graph says with no numbers, as a program and a worksheet ask it."""

import json
import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population, worksheet
from exactprob.api.population import context_of
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import graphoid
from exactprob.derivation.separations import holds
from exactprob.errors import ExactProbError
from exactprob.printing.blocks import page
from tests.causal_diagrams import as_digraph
from tests.structural_models import models

PRIMER = "graph B -> Z, C -> Z, B -> A, A -> X, C -> D, D -> Y, Z -> X, Z -> Y, X -> W, W -> Y"
FAME = "graph A -> B, C -> B, B -> D, A -> G\nA, B, C, D, G in {0, 1}"


def printed(sheet, form="text"):
    *_, last = worksheet.solve(sheet)
    return " ".join(page(last.blocks, form).replace("# ", "").split())


@pytest.mark.parametrize(
    ("causes", "sets"),
    [("X", "AZ BZ CZ DZ"), ("D", "C AZ BZ XZ WZ"), ("W, D", "Z CX"), (["W", "D"], "Z CX")],
)
def test_the_back_door_sets_of_the_primers_figure_3_8(causes, sets):
    found = Population(PRIMER).adjust(causes, "Y")
    assert set(map(frozenset, found.back_door)) == set(map(frozenset, sets.split()))
    assert found.identified
    assert found.complete


@pytest.mark.parametrize(
    ("arrows", "wanted", "words"),
    [
        ("Z -> X, Z -> Y, X -> Y", {"back_door": [["Z"]]}, "blocked by the fork at Z"),
        ("X -> Y, X <-> Z, Z <-> Y", {"back_door": [[]]}, "blocked by the collider at Z"),
        ("X -> Z, Z -> Y, X <-> Y", {"front_door": [["Z"]]}, "criterion is met by {Z}"),
        ("X -> Y, X <-> Y", {"identified": False}, "does not identify"),
        ("Y -> X", {}, "there is no effect"),
        (
            "U [latent], U -> X, U -> Y, X -> Y, I -> X, W -> I, W -> Y",
            {"instruments": [["I", ["W"]]], "identified": False},
            "I is an instrument given W.",
        ),
        (
            "W -> Z, Z -> X, X -> Y, W <-> X, W <-> Y",
            {"instruments": [["Z", ["W"]]]},
            "identified all the same",
        ),
    ],
)
def test_adjust_says_what_serves_and_nothing_else(arrows, wanted, words):
    (result,) = worksheet.solve(sheet := f"graph {arrows}\nadjust X -> Y")
    usual = {"back_door": [], "front_door": [], "instruments": [], "identified": True}
    assert (usual | wanted).items() <= json.loads(json.dumps(result.record)).items()
    assert words in printed(sheet)
    assert ("front-door" in printed(sheet)) == ("front_door" in wanted)
    assert ("adjust for" in printed(sheet)) == any(wanted.get("back_door", ()))


def test_a_long_list_of_sets_says_that_it_is_cut_short():
    arrows = ", ".join(f"A_{i} -> X, A_{i} -> B_{i}, B_{i} -> Y" for i in range(30))
    found = Population(f"graph X -> Y, {arrows}").adjust("X", "Y")
    assert ({*map(len, found.back_door)}, found.complete) == ({30}, False)
    assert "Only the first 12" in str(found)


def test_paths_and_sets_are_typeset():
    sheet = "graph Z -> \\hat{X}, Z <-> Y, \\hat{X} -> Y\nadjust \\hat{X} \\to Y"
    assert r"$\hat{X} \leftarrow Z \leftrightarrow Y$" in printed(sheet, "latex")
    assert r"$\{Z\}$" in printed(sheet, "markdown")


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("P(A) = 0.5\nadjust A -> B", "needs a causal graph"),
        ("independences", "needs a causal graph"),
        ("graph smoking -> cancer\nadjust smoking -> cancre", "Did you mean cancer"),
        ("graph X -> Y\nP(x2) = 0.5\nadjust x2 -> Y", "not among the graph's observed names"),
        ("graph U [latent], U -> Y\nadjust U -> Y", "not among the graph's observed names"),
        ("graph X -> Y\nadjust X -> X", "both a cause and an effect"),
        ("graph X -> Y\nadjust X", "as in: adjust X -> Y"),
        ("graph X -> Y, Z\nadjust X -> Y | Z", "takes no conditions"),
        ("graph X -> Y\nindependences X", "stands alone"),
        ("population a\ngraph X -> Y\npopulation b = a where Y = 1\nadjust X -> Y", "a part of"),
    ],
)
def test_a_bad_question_says_what_is_wrong(sheet, words):
    with pytest.raises(ExactProbError, match=words):
        list(worksheet.solve(sheet))


@pytest.mark.parametrize(
    "sheet",
    [
        "adjust = 1\nfind adjust",
        "adjust - 1 = 0\nfind adjust",
        "P(adjust) = 0.2\nP(B) = 0.5\nadjust implies B\nfind P(B | adjust)",
        "P(independences) > 0\nindependences\nfind P(independences)",
    ],
)
def test_the_keywords_yield_to_a_sheets_names(sheet):
    assert [result.record["value"] for result in worksheet.solve(sheet)] == ["1"]


def test_the_implied_independences_are_listed_and_each_follows():
    population = Population("graph X -> Z, Z -> Y, W -> Y")
    listed = population.independences()
    assert {*map(str, listed)} == {
        "independent(X, W)",
        "independent(X, Y | Z)",
        "independent(W, Z)",
    }
    assert all(population.decide(each).proof.verify() for each in listed)
    assert "implies no independence" in printed("graph X -> Y\nindependences")


def test_dagittys_text_reads_back():
    population = Population("graph U [latent], U -> X, X -> Y, X <-> Y")
    again = Population(f"graph {population.to_dagitty()}")
    assert context_of(again).scope.graph.latent == ("U",)
    assert again.to_dagitty() == population.to_dagitty()


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("prove independent(A, C)", "A -> B <- C is blocked by the collider at B, which is not"),
        ("prove independent(G, D | A = 1)", "G <- A -> B -> D is blocked by the fork at A"),
        ("prove independent(G, D | do(B = 1))", "cut the arrows into B, which then counts"),
        ("decide independent(A, C | D)", "the collider at B has the given descendant D"),
        ("decide independent(A, B)", "A -> B is open, since nothing lies on it"),
    ],
)
def test_a_verdict_is_told_by_its_paths(question, words):
    assert words in printed(f"{FAME}\n{question}")
    assert "->" not in printed(f"{FAME}\n{question}", "latex")


@given(models(least=4), st.integers(0, 10**6))
def test_a_separation_under_do_is_one_in_the_cut_graph(model, seed):
    x, y, known, done = random.Random(seed).sample(list(model.parents), 4)
    claim = f"independent({x}, {y} | do({done} = 1), {known})"
    context, node = context_of(Population(model.facts[0])).read(claim, "claim")
    graph = as_digraph(model.graph.diagram)
    graph.remove_node(done)
    wanted = nx.is_d_separator(graph, x, y, known)
    assert holds(node, context.scope, context.among) == wanted


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        ("graph X -> Z, Z -> Y", "independent(X, Y | Z > 0)"),
        ("graph X -> Y, Z -> Y\nindependent((X, Y), Z)", "independent(Y_{X=1}, Z)"),
        ("graph X -> Y, Z -> Y\nindependent((X, Y), Z)\nD := Y_{X=1}", "independent(D, Z)"),
        ("graph X -> Y, Z -> Y\nindependent(Y, Z)", "independent(Y, Z | do(X = 1))"),
    ],
)
def test_no_rule_gives_an_independence_that_can_fail(facts, claim):
    population = Population(facts, "X, Y in {0, 1}", "Z in {0, 1, 2}")
    context, node = context_of(population).read(claim, "claim")
    known = Knowledge(context.engine, context.among)
    assert known.independence.of(node.blocks[:1], node.blocks[1:], node.given) is None
    assert graphoid.deductions(node, known) == ()


@pytest.mark.parametrize(
    ("facts", "question"),
    [
        ("graph A -> B, B -> C\nP(C | B) = 0.4\nP(A) > 0", "P(C | A, B)"),
        ("graph A -> B, B <-> C, D -> C\nP(C | D) = 0.4\nP(A) > 0", "P(C | A, D)"),
        (
            "graph X -> S, W -> S, S -> Y\nX, W in {0, 1}\nS := X + W\nP(Y | S = 1) = 0.4",
            "P(Y | S = 1, X = 1)",
        ),
    ],
)
def test_working_cites_the_graph(facts, question):
    working = Population(facts).derive(question)
    assert (str(working.value), working.verify()) == ("2/5", True)
    assert "independence in the graph" in str(working)
    assert "independence in the graph" in working.latex()
