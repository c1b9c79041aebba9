"""What a graph says of observed names, as statements that the other methods take."""

from collections.abc import Collection, Iterator

from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.finite.rows import valued
from exactprob.inference.independence import Statement
from exactprob.model import expressions as ex
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Node
from exactprob.model.statements import Independent, Network


def undefined(mechanisms: Mechanisms, names: Collection[str]) -> Diagram:
    """The diagram of those of the names that have no equation. An equation adds no noise."""
    parents: dict[str, tuple[str, ...]] = {}
    whole = mechanisms.diagram
    for name, own in whole.parents.items():
        through = {n for p in own for n in (parents[p] if p in mechanisms.inputs else [p])}
        parents[name] = whole.in_order(through)
    plain = {name: own for name, own in parents.items() if name not in mechanisms.inputs}
    return Diagram(plain, whole.hidden).projected(names)


def network(mechanisms: Mechanisms, diagram: Diagram) -> Network:
    """Richardson's ordered local Markov property. With no hidden cause, it is all there is."""
    members = tuple(map(mechanisms.node, diagram.parents))
    return Network(members, tuple(map(diagram.blanket, diagram.parents)))


def statements(mechanisms: Mechanisms, names: Collection[str]) -> Iterator[Statement]:
    """Lowered statements about these names that hold in every model of the graph."""
    diagram = undefined(mechanisms, names)
    stated = network(mechanisms, diagram)
    if not any(diagram.parents.values()) and all(map(_is_clique, _parts(diagram))):
        if len(diagram.districts) > 1:
            yield Independent(tuple(_block(mechanisms, each) for each in diagram.districts))
    elif any(len(own) < at for at, own in enumerate(stated.parents or ())):
        yield stated
    seen = mechanisms.seen(names)
    for name, own in diagram.parents.items():
        through = [parent for parent in own if parent not in seen.parents[name]]
        given = [valued(mechanisms.lowered(mechanisms.node(p))) for p in seen.parents[name]]
        if through and not seen.siblings[name] and ex.Tuple(tuple(given)).mentions <= {*own}:
            blocks = mechanisms.node(name), _block(mechanisms, through)
            yield Independent(blocks, given=tuple(x for x in given if x.is_random))


def _parts(diagram: Diagram) -> Iterator[Diagram]:
    return map(diagram.induced, diagram.districts)


def _is_clique(diagram: Diagram) -> bool:
    return all(len(own) + 1 == len(diagram.parents) for own in diagram.siblings.values())


def _block(mechanisms: Mechanisms, names: Collection[str]) -> Node:
    nodes = list(map(mechanisms.node, names))
    return nodes[0] if len(nodes) == 1 else ex.Tuple(tuple(map(valued, nodes)))
