"""Rules for given values of some members of a network."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.derivation.independence import parents_in
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.conditioning import under
from exactprob.derivation.rules.events import parts_of
from exactprob.derivation.writing import times, total
from exactprob.inference.finite.cells import in_order, point
from exactprob.model import events as ev
from exactprob.model.networks import ancestors
from exactprob.model.node import Proposition
from exactprob.model.terms import Probability

_MOST_HIDDEN_CASES = 8

Parents = dict[str, tuple[str, ...]]


def _values(term: Probability, known: Knowledge) -> tuple[dict[str, Proposition], Parents]:
    """The event that gives each member its value, and the network; empty if it is no such term."""
    parts = parts_of(term, known)
    named = {name: part for part in parts for name in point(known.lowered(part)) or ()}
    network = known.independence.network(frozenset(named), known.assumed(term))
    return (named, parents_in(network)) if network and len(named) == len(parts) else ({}, {})


def _row(
    name: str, values: dict[str, Proposition], parents: Parents, term: Probability, known: Knowledge
) -> Probability:
    above = [values[parent] for parent in in_order(known.assumptions, parents[name])]
    row: Probability = under(replace(term, event=values[name]), known, *above)
    return row


@rule("the network's factors", on=Probability, basis="cited")
def factors(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Values of some members and all their ancestors: each given its parents, multiplied."""
    values, parents = _values(term, known)
    if hidden := ancestors(parents, values).difference(values):
        cells = known.cells(known.nodes(hidden), known.inside(term), _MOST_HIDDEN_CASES) or []
        if len(cells) > 1:
            after = total(replace(term, event=ev.all_of(term.event, cell)) for cell in cells)
            yield Rewrite(after, rule="marginalization", cost=1 + 0.1 * len(cells))
    elif len(values) > 2:
        each = [_row(name, values, parents, term, known) for name in parents if name in values]
        name = "the graph's factors" if known.scope.graph else ""
        yield Rewrite(times(*each), provided=tuple(each[:-1]), rule=name, cost=0.8)


@rule("summing over the parents", on=Probability, basis="cross-checked")
def last_member(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """The last member depends on the rest only through its parents. Zeros are left out."""
    values, parents = _values(term, known)
    name = next((name for name in reversed(parents) if name in values), None)
    if name is None or not parents[name]:
        return
    hidden = known.nodes(set(parents[name]).difference(values))
    products = []
    for cell in known.cells(hidden, known.inside(term), _MOST_HIDDEN_CASES) or ():
        filled = {**values, **{min(part.mentions): part for part in ev.conjuncts(cell)}}
        members = [n for n in parents if n in filled]
        whole = replace(term, event=ev.all_of(*[filled[n] for n in members]))
        rest = replace(term, event=ev.all_of(*[filled[n] for n in members if n != name]))
        if known.inferred(whole) != 0:
            products.append(times(_row(name, filled, parents, term, known), rest))
    if products:
        yield Rewrite(total(products))
