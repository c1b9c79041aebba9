"""d-separation against networkx, and separators against a listing of all subsets."""

import itertools
import random

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from exactprob.inference.causal.separation import implied, open_path, paths, separated, separators
from exactprob.model.diagrams import Diagram
from tests.causal_diagrams import as_digraph, diagrams, least, random_diagram, sides, subsets


@given(diagrams(), st.data())
def test_separation_and_paths_agree_with_networkx(diagram, data):
    left, right, rest = data.draw(sides(diagram))
    known, graph = set(data.draw(st.sampled_from(subsets(rest)))), as_digraph(diagram)
    every = list(paths(diagram, left, right))
    theirs = [
        tuple(name for name in path if name in diagram.parents)
        for start in left
        for path in nx.all_simple_paths(graph.to_undirected(), start, right)
        if (left | right).isdisjoint(path[1:-1])
    ]
    assert sorted(path.names for path in every) == sorted(theirs)
    opened = [path for path in every if path.blocker(diagram, known) is None]
    shortest = open_path(diagram, left, right, known)
    is_separated = nx.is_d_separator(graph, left, right, known)
    assert separated(diagram, left, right, known) == (not opened) == (not shortest) == is_separated
    if shortest:
        assert shortest in opened
        assert len(shortest.names) == min(len(path.names) for path in opened)


@given(diagrams(), st.data())
def test_separators_are_all_the_minimal_ones_smallest_first(diagram, data):
    left, right, rest = data.draw(sides(diagram))
    allowed, graph = rest[data.draw(st.integers(0, 1)) :], as_digraph(diagram)
    found = list(separators(diagram, left, right, allowed))
    wanted = least(s for s in subsets(allowed) if nx.is_d_separator(graph, left, right, set(s)))
    assert sorted(found) == sorted(wanted)
    assert found == sorted(found, key=len)


def test_a_latent_name_is_in_no_implied_independence():
    diagram = Diagram({"U": (), "X": ("U",), "Z": ("X",), "Y": ("U", "Z"), "W": ("Y",)})
    assert list(implied(diagram, ["U"])) == [("X", "W", "Y"), ("Z", "W", "Y")]


def test_a_large_graph_gives_its_first_paths_and_sets():
    diagram = random_diagram(70, 0.08, 0.002, random.Random(3))
    left, right = {"V60"}, {"V69"}
    assert len(set(itertools.islice(paths(diagram, left, right), 20))) == 20
    sets = list(itertools.islice(separators(diagram, left, right, diagram.parents), 5))
    assert len(sets) == 5
    assert all(nx.is_minimal_d_separator(as_digraph(diagram), left, right, set(s)) for s in sets)


def test_a_path_prints_with_its_arrows():
    diagram = Diagram({"Z": (), "X": ("Z",), "M": ("Z",), "Y": ()}, (frozenset("MY"),))
    (path,) = paths(diagram, ["X"], ["Y"])
    assert (str(path), path.roles) == ("X <- Z -> M <-> Y", {"Z": "fork", "M": "collider"})
