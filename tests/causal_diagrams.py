"""Random causal diagrams, and the same as networkx's graphs."""

import itertools

import networkx as nx
from hypothesis import strategies as st

from exactprob.model.diagrams import Diagram


def random_diagram(size, arrows, hidden, chance):
    names = [f"V{at}" for at in range(size)]
    parents = {
        name: tuple(other for other in names[:at] if chance.random() < arrows)
        for at, name in enumerate(names)
    }
    pairs = [pair for pair in itertools.combinations(names, 2) if chance.random() < hidden]
    return Diagram(parents, tuple(map(frozenset, pairs)))


def diagrams():
    chances = st.randoms(use_true_random=True)
    return st.builds(random_diagram, st.integers(5, 8), st.just(0.35), st.just(0.08), chances)


@st.composite
def sides(draw, diagram):
    """Two sets of one or two names, and the other names in order."""
    names = draw(st.permutations(list(diagram.parents)))
    left, right = ({*names[at : at + draw(st.sampled_from([1, 1, 2]))]} for at in (0, 2))
    return left, right, [name for name in diagram.parents if name not in left | right]


def as_digraph(diagram):
    """With a node for each hidden cause."""
    graph = nx.DiGraph([(p, name) for name, own in diagram.parents.items() for p in own])
    graph.add_nodes_from(diagram.parents)
    graph.add_edges_from((shared, name) for shared in diagram.hidden for name in shared)
    return graph


def subsets(names):
    return [each for size in range(len(names) + 1) for each in itertools.combinations(names, size)]


def least(sets):
    sets = list(sets)
    return [each for each in sets if not any(set(other) < set(each) for other in sets)]
