"""Whether the stated independence makes the joint law the product of the stated tables."""

from collections import Counter
from collections.abc import Mapping, Sequence

from exactprob.algebra import deadline
from exactprob.inference.independence import Graph, Independences, Names

Parents = Mapping[Names, Sequence[str]]


def factorises(families: Parents, independences: Independences) -> bool:
    """Whether the joint law must be the product of each set's law given its parents.

    It is if the sets can be taken off one by one, each having no child left, and being
    independent of all that is left given its parents.
    """
    graphs = (each for each in independences.stated if isinstance(each, Graph))
    if len(families) < 2 or any(_is_part_of(families, graph) for graph in graphs):
        return True
    left = {name for names in families for name in names}
    children = Counter(name for parents in families.values() for name in parents)
    pending = list(families)
    while pending:
        deadline.check()
        for i in reversed(range(len(pending))):
            names = pending[i]
            childless = not any(children[name] for name in names)
            if childless and independences.separates(names, left - names, set(families[names])):
                break
        else:
            return False
        left -= pending.pop(i)
        children.subtract(families[names])
    return True


def _is_part_of(families: Parents, graph: Graph) -> bool:
    return not graph.given and all(
        len(names) == 1 and name in graph.parents and {*graph.parents[name]} == {*parents}
        for names, parents in families.items()
        for name in names
    )
