"""Keeps apart the hidden causes of a district where they meet in one name only.

The rows under each cause, less that name's, are then independent, and nothing more is needed. That
is linear once all but one of those sets of rows have a known law.
"""

import itertools
from collections.abc import Iterator

from exactprob.errors import Inconsistent, Undecided, Undetermined
from exactprob.inference import witnesses
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.translation import Translation
from exactprob.inference.each_value import range_of
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.rows import valued
from exactprob.inference.results import Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.node import Proposition
from exactprob.model.statements import Counts, Independent
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Probability

_MOST_TRIED = 4

Star = list[ex.Tuple]


def _rays(district: Diagram) -> list[Names]:
    centre = Names.intersection(*district.hidden)
    rays = [shared - centre for shared in district.hidden]
    return rays if len(centre) == 1 and sum(map(len, rays)) + 1 == len(district.parents) else []


def _stars(translation: Translation) -> list[Star] | None:
    """None if the model is loose in some other way."""
    diagram, known = translation.rows.diagram, translation.engine.scope.names
    districts = [diagram.induced(names) for names in diagram.districts]
    each = [_rays(district) for district in districts if len(district.hidden) > 1]
    if not (translation.stated.is_whole and each and all(each)):
        return None
    rows = [(row[0], valued(d.node)) for row, d in translation.names.items() if d.name in known]
    stars = [[[x for name, x in rows if name in ray] for ray in rays] for rays in each]
    return [[ex.Tuple(tuple(ray)) for ray in star if ray] for star in stars]


def _law(engine: Engine, ray: ex.Tuple) -> Counts | None:
    names = tuple(x.event if isinstance(x, ex.Indicator) else x for x in ray.items)
    with attempt(Undetermined, Undecided):
        cells = [
            (cell, engine.solve(Probability(ev.all_of(*map(takes, names, cell)))).value)
            for cell in itertools.product(*[range_of(engine, x) or () for x in names])
        ]
        return Counts(names, tuple((cell, from_sympy(chance)) for cell, chance in cells if chance))
    return None


def _independence(stars: list[Star]) -> list[Proposition]:
    return [Independent(tuple(star)) for star in stars if len(star) > 1]


def exactly(translation: Translation) -> Translation | None:
    """The model with the causes apart, if the facts give enough of those laws."""
    stars = _stars(translation)
    if stars is None or any(sum(not _law(translation.engine, r) for r in s) > 1 for s in stars):
        return None
    return translation.narrowed(_independence(stars))


def near(translation: Translation, witness: Witness) -> Iterator[Translation]:
    """Some of the models with the causes apart: those that keep a loose example's other laws."""
    if (stars := _stars(translation)) is None:
        return
    example = translation.engine.of(witnesses.world_of(translation.engine, witness))
    for free in itertools.islice(itertools.product(*filter(None, stars)), _MOST_TRIED):
        laws = [_law(example, ray) for star in stars for ray in star if ray not in free]
        if all(laws):
            with attempt(Inconsistent):
                narrow = translation.narrowed([*filter(None, laws), *_independence(stars)])
                narrow.require_facts()
                yield narrow
