"""Counts each type of unit, to write a counterfactual through what surveys and trials measure.

That gives the effect on the treated, and with monotonicity, necessity and Wald's ratio.
"""

import itertools
import math
import operator
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from exactprob.derivation.causal.formulas import estimands
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.verifier.identities import ruled_out
from exactprob.derivation.writing import scaled, times, total
from exactprob.inference.causal.identification import factual, is_mean, settings_in
from exactprob.inference.causal.products import less
from exactprob.inference.finite.cells import takes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Atom, atoms, is_causal, potential, under
from exactprob.model.node import Expr, Node, rewrite
from exactprob.model.outcomes import evaluator
from exactprob.model.terms import Moment, Probability, Term, expectation

_MOST_ROWS, _MOST_TYPES, _MOST_TERMS = 32, 256, 100
_WHY = saying(
    "We sort the units by how they would respond to each setting; what a unit shows is its "
    "response to the setting that it had. Each possible type counts equally on the two sides."
)


@lru_cache(maxsize=8)
class _Types:
    """Each gives every name a value at each row of its parents. A column has a value for each."""

    def __init__(self, known: Knowledge, names: frozenset[str], facts: tuple[Any, ...]) -> None:
        self.known, self.diagram = known, known.mechanisms.diagram.projected(names)
        self.node: dict[str, Any] = {n: known.scope.names[n].node for n in self.diagram.parents}
        self.values: Any = {name: known.values(node) or () for name, node in self.node.items()}
        ranges = {n: [self.values[p] for p in own] for n, own in self.diagram.parents.items()}
        every = ((name, row) for name in ranges for row in itertools.product(*ranges[name]))
        rows = {row: self._open(*row) for row in itertools.islice(every, _MOST_ROWS)}
        self.has_certain = any(own != self.values[name] for (name, _), own in rows.items())
        is_few = len(rows) < _MOST_ROWS and math.prod(map(len, rows.values())) <= _MOST_TYPES
        each = itertools.product(*rows.values()) if is_few else ()
        self.units = [dict(zip(rows, values, strict=True)) for values in each]
        self.column, self.measured = cache(self._column), cache(self._measured)
        is_out = self.column(ev.Or(tuple(x for f in facts for x in ruled_out(known.in_full(f)))))
        self.units = [unit for unit, out in zip(self.units, is_out, strict=True) if not out]
        self.column.cache_clear()

    def _open(self, name: str, row: tuple[ex.Value, ...]) -> Any:
        """With no hidden cause, a value that is never seen at a row is nobody's response to it."""
        sets, parents = self.known.sets, map(self.node.__getitem__, self.diagram.parents[name])
        there = sets.all_of(map(takes, parents, row), self.known.possible)
        seen = [v for v in self.values[name] if sets.all_of([takes(self.node[name], v)], there)]
        return tuple(seen) if seen and not self.diagram.siblings[name] else self.values[name]

    def _column(self, node: Node) -> tuple[Any, ...]:
        if not isinstance(node, Atom):
            keys, at = [getattr(atom, "name", atom) for atom in atoms(node)], evaluator(node)
            rows = zip(self.units, *map(self.column, atoms(node)), strict=True)
            return tuple(at(dict(zip(keys, row, strict=True))) for _, *row in rows)
        if (subject := factual(node)) in dict(settings := getattr(node, "settings", ())):
            return self.column(dict(settings)[subject])
        parents = [potential(self.node[p], settings) for p in self.diagram.parents[subject.name]]
        rows = zip(self.units, *map(self.column, parents), strict=True)
        return tuple(unit[subject.name, tuple(row)] for unit, *row in rows)

    def _identified(self, causes: tuple[str, ...], means: tuple[Any, ...]) -> Iterator[Any]:
        worlds = [(), *[((self.node[n], ex.literal(v)),) for n in causes for v in self.values[n]]]
        for size, world in itertools.product((1, 2, 3), worlds):
            for nodes in itertools.combinations(less(self.node.values(), [*dict(world)]), size):
                cells = itertools.product(*[self.values[x.name][::-1] for x in nodes])
                terms: Any = [expectation(*nodes)] if nodes == means else []
                terms += [Probability(ev.all_of(*map(takes, nodes, cell))) for cell in cells]
                if terms and any(estimands(under(terms[0], world), self.known)):
                    yield from (self.known.lowered(under(term, world)) for term in terms)

    def _measured(self, causes: tuple[str, ...], means: tuple[Any, ...]) -> dict[Any, Any]:
        """By its column: each stated or identified term, or its negative, and how late it came."""
        trials = [x for x, value in self.known.trials if isinstance(x, Term) and value != ex.ZERO]
        stated = [x for x in map(self.known.in_full, trials) if x.mentions <= self.node.keys()]
        found = {self.column(x): (0, x) for x in (ex.ZERO, ex.ONE, ex.negate(ex.ONE))}
        every = filter(is_mean, itertools.chain(stated, self._identified(causes, means)))
        for rank, term in enumerate(itertools.islice(every, _MOST_TERMS), 1):
            column = self.column(_weight(term))
            whole = times(term, Probability(term.condition)) if term.given else term
            found.setdefault(column, (rank, whole))
            found.setdefault(tuple(map(operator.neg, column)), (rank, ex.negate(whole)))
        return found

    def mean(self, measured: dict[Any, Any], weight: Node) -> Any:
        """As the sum of up to three of them, if it is one."""
        left: dict[Any, Any] = {self.column(weight): []}
        for size in range(3):
            for rest, column in itertools.product([*left] if size else (), measured):
                left.setdefault(
                    tuple(map(operator.sub, rest, column)), [*left[rest], measured[column]]
                )
            if ways := [[*left[rest], measured[rest]] for rest in left if rest in measured]:
                parts = [part for _, part in min(ways, key=lambda way: sum(at for at, _ in way))]
                return total(sorted(parts, key=lambda part: isinstance(part, ex.Neg)))
        return None


def _weight(term: Any) -> Any:
    """That of which it is the mean where its conditions hold, and 0 elsewhere."""
    asked = ex.Indicator(term.event) if isinstance(term, Probability) else term.arguments[0]
    return times(asked, ex.Indicator(term.condition))


@rule("linearity of expectation", on=Moment, basis="cited", is_causal=True)
def linearity(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    form = linear((term := known.in_full(term)).arguments[0])
    if is_causal(term) and is_mean(term) and not form.is_plain:
        each = [scaled(c, replace(term, arguments=(x,))) for c, x in form.parts]
        yield Rewrite(known.placed(total([*each, *form.constants]), known.root), cost=2)


@rule("consistency", on=Probability | Moment | ex.Add, basis="cited", is_causal=True)
def by_types(line: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """For a term, or a difference of terms with the same conditions."""
    line, whole = known.in_full(line), known.mechanisms.diagram
    terms: Any = [getattr(part, "operand", part) for part in getattr(line, "terms", [line])]
    if not all(isinstance(t, Probability | Moment) and is_mean(t) and is_causal(t) for t in terms):
        return
    if len({t.given for t in terms}) > 1 or line.parameters or any(estimands(terms[0], known)):
        return
    weight, given = rewrite(line, lambda x: _weight(x) if x in terms else None), terms[0].condition
    means = tuple(factual(atoms(weight)[0]) for term in terms[:1] if isinstance(term, Moment))
    certain = tuple(fact for fact in known.causal if any(ruled_out(fact)))
    is_order = all(len({*map(factual, atoms(fact))}) == 1 for fact in certain)
    stages: Any = ((), frozenset), (certain, frozenset), (certain, whole.ancestors)
    for facts, closure in dict.fromkeys(stages):
        both = ev.And((line, *facts))
        # A name outside the graph has no mechanism, and a setting outside its range has no row.
        with suppress(KeyError):
            types = _Types(known, closure(both.mentions), facts)
            if types.units and (types.has_certain or closure is frozenset):
                mean = partial(types.mean, types.measured((*settings_in(both),), means))
                below = mean(ex.Indicator(given)) if is_causal(given) else Probability(given)
                if below and (above := mean(weight)):
                    name = "the certain mechanisms" if types.has_certain else ""
                    name = ("the assumed responses", "monotonicity")[is_order] if facts else name
                    after = known.placed(
                        ex.Div(above, below) if terms[0].given else above, known.root
                    )
                    yield Rewrite(after, rule=name, because=facts, explained=_WHY, cost=2)
