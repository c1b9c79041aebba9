"""Lists the equally likely outcomes of a few elements, with or without replacement."""

import itertools
from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.derivation.sequences.reading import Reading
from exactprob.errors import Undecided
from exactprob.inference.sequences.statistics.canonical import leaves, opened
from exactprob.model import sequences as sq
from exactprob.model.outcomes import evaluator

_MOST_OUTCOMES = 10_000


@dataclass(frozen=True)
class Listing:
    """Each row has a value for each of the `elements`, and what the subject then comes to."""

    elements: tuple[sq.Element, ...]
    rows: list[tuple[tuple[Any, ...], Any]]

    @property
    def mean(self) -> sympy.Expr:
        return sympy.S(sum(value for _, value in self.rows)) / len(self.rows)


def listed_outcomes(reading: Reading, most: int = _MOST_OUTCOMES) -> Listing | None:
    rows = reading.setting.rows.get(reading.name)
    if not (rows and reading.is_single and reading.items and reading.kind in ("P", "E")):
        return None
    try:
        subject = opened(reading.form, lambda _: True)
    except Undecided:
        deadline.check()
        return None
    elements = tuple(dict.fromkeys(leaves(subject)))
    places = list(dict.fromkeys(element.index for element in elements))
    if subject.parameters or not reading.items.is_Integer or reading.items ** len(places) > most:
        return None
    unit = sympy.S(sum(rows[None].values())) / reading.items
    items = [item for item, weight in rows[None].items() for _ in range(weight / unit)]
    ways = itertools.product(items, repeat=len(places))
    names, worth = reading.setting.attributes(reading.name), evaluator(subject)

    def shown(item: Any, attribute: str | None) -> Any:
        return item[names.index(attribute)] if attribute else item

    found = []
    for drawn in itertools.permutations(items, len(places)) if reading.is_urn else ways:
        values = tuple(shown(drawn[places.index(e.index)], e.attribute) for e in elements)
        found.append((values, worth(dict(zip(elements, values, strict=True)))))
    return Listing(elements, found)
