"""Counts each type of unit, to write a counterfactual through what surveys and trials measure.

That gives the effect on the treated, and with monotonicity, necessity and Wald's ratio.
"""

import itertools
import math
import operator
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from exactprob.derivation.causal.formulas import estimands
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.verifier.identities import ruled_out
from exactprob.derivation.writing import scaled, times, total
from exactprob.inference.causal.identification import settings_in
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.finite.cells import takes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, atoms, is_causal, subject_of, under
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node
from exactprob.model.outcomes import evaluator
from exactprob.model.terms import Moment, Probability, expectation

Column = tuple[Any, ...]
"""A value for each type of unit."""

_MOST_TYPES, _MOST_TERMS, _MOST_WAYS = 1024, 200, 3
_SORTED = "Sort the units by how each would respond to every setting. {} So each type of unit that "
_SORTED += "can occur is counted as often on one side as on the other."
_WHY = {
    "consistency": "A unit's observed response is its response to the setting that it had.",
    "monotonicity": "Monotonicity rules some types out.",
    "the assumed responses": "The facts rule some types out.",
    "the certain mechanisms": "A response that the tables make certain is the same for all.",
}


class _Types:
    """Each gives every member a value at each row of its parents. `rows` are certain or open."""

    def __init__(self, diagram: Diagram, nulls: list[Any], known: Knowledge) -> None:
        self.diagram, self.known, self.column = diagram, known, cache(self._column)
        self.node = {name: known.scope.names[name].node for name in diagram.parents}
        self.values = {name: known.values(node) or () for name, node in self.node.items()}
        rows = {
            (name, row): self._open(name, row)
            for name, parents in diagram.parents.items()
            for row in itertools.islice(itertools.product(*map(self.values.get, parents)), 65)  # type: ignore[arg-type]
        }
        self.has_certain = any(len(own) < len(self.values[name]) for (name, _), own in rows.items())
        is_few = len(rows) <= 64 and math.prod(map(len, rows.values())) <= _MOST_TYPES
        each = itertools.product(*rows.values()) if is_few else ()
        self.units = [dict(zip(rows, values, strict=True)) for values in each]
        ruled = self._column(ev.Or(tuple(nulls)))
        self.units = [unit for unit, is_out in zip(self.units, ruled, strict=True) if not is_out]

    def _open(self, name: str, row: tuple[ex.Value, ...]) -> list[ex.Value]:
        sets, parents = self.known.sets, map(self.node.__getitem__, self.diagram.parents[name])
        there = sets.all_of(map(takes, parents, row), self.known.possible)
        seen = [v for v in self.values[name] if sets.all_of([takes(self.node[name], v)], there)]
        return seen if seen and not self.diagram.siblings[name] else list(self.values[name])

    def _column(self, node: Node) -> Column:
        read = cache(evaluator)

        def at(part: Node, unit: Any) -> Any:
            outcome = {}
            for atom in atoms(part):
                values = {n.name: at(v, unit) for n, v in getattr(atom, "settings", ())}
                for name, parents in self.diagram.parents.items():
                    if name not in values:
                        values[name] = unit[name, tuple(map(values.get, parents))]
                name = subject_of(atom).name
                outcome[atom if isinstance(atom, Potential) else name] = values[name]
            return read(part)(outcome)

        return tuple(at(node, unit) for unit in self.units)

    def measured(self, causes: list[str], means: list[Node]) -> Iterator[tuple[Expr, Node]]:
        """Terms of one world, the simplest first, each with that of which it is the mean."""
        worlds = [((self.node[n], ex.literal(v)),) for n in causes for v in self.values[n]]
        for size, world in itertools.product((0, 1, 2, 3), [(), *worlds]):
            free = [name for name in self.node if self.node[name] not in dict(world)]
            for names in itertools.combinations(free, size):
                for cell in itertools.product(*[self.values[name][::-1] for name in names]):
                    event = ev.all_of(*map(takes, map(self.node.__getitem__, names), cell))
                    for y in means:
                        weighed: Any = times(y, ex.Indicator(event)) if size else y  # type: ignore[arg-type]
                        yield expectation(weighed := under(weighed, world)), weighed
                    yield Probability(event := under(event, world)) if size else ex.ONE, event


def _subject(term: Any) -> Any:
    """That of which it is the mean, where its conditions hold, and 0 elsewhere."""
    if isinstance(term, Probability):
        return ev.all_of(term.event, *term.given)
    return times(*term.arguments, ex.Indicator(term.condition)) if term.given else term.arguments[0]


def _is_mean(term: Any) -> bool:
    return getattr(term, "kind", "E") == "E" and not term.given_variables


@rule(
    "definition of conditional probability", on=Probability | Moment, basis="cited", is_causal=True
)
def taken_apart(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """Potential outcomes are variables, so the usual definitions hold of them."""
    if (
        not is_causal(term := known.in_full(term))
        or not _is_mean(term)
        or any(estimands(term, known))
    ):
        return
    if isinstance(term, Moment) and not (form := linear(term.arguments[0])).is_plain:
        each = [scaled(c, replace(term, arguments=(x,))) for c, x in form.parts]
        after = known.placed(total([*each, *form.constants]), known.root)
        yield Rewrite(after, rule="linearity of expectation", cost=2)
    if term.given:
        is_mean, below = isinstance(term, Moment), Probability(term.condition)
        above = (expectation if is_mean else Probability)(_subject(term))
        after = known.placed(ex.Div(above, below), known.root)
        name = "definition of conditional expectation" * is_mean
        yield Rewrite(after, rule=name, provided=(after.denominator,))


@rule("consistency", on=Probability | Moment, basis="cited", is_causal=True)
def by_types(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    if (term := known.in_full(term)).given or not is_causal(term) or not _is_mean(term):
        return
    whole = Mechanisms(known.scope).diagram
    certain = [each for each in known.causal if any(ruled_out(each))]
    is_order = all(len({*map(subject_of, atoms(each))}) == 1 for each in certain)
    stages: list[tuple[str, list[Any], Any]] = [("consistency", [], term.mentions)]
    stages += [(list(_WHY)[2 - is_order], certain, ev.And((term, *certain)).mentions)] * bool(
        certain
    )
    stages += [("the certain mechanisms", [], whole.ancestors(term.mentions & {*whole.parents}))]
    for rank, (name, facts, names) in enumerate(stages):
        nulls = [event for each in facts for event in ruled_out(known.in_full(each))]
        if not term.mentions <= names <= whole.parents.keys():
            return
        types = _Types(whole.projected(names), nulls, known)
        if types.units and (types.has_certain or name != "the certain mechanisms"):
            why = saying(_SORTED.format(_WHY[name]))
            ways = _ways(term, types, [*settings_in(ev.And((term, *facts)))], known)
            for after in itertools.islice(ways, _MOST_WAYS):
                after = known.placed(after, known.root)
                yield Rewrite(after, rule=name, because=tuple(facts), explained=why, cost=3 + rank)


def _ways(term: Any, types: _Types, causes: list[str], known: Knowledge) -> Iterator[Expr]:
    """Sums and differences of up to three terms that are stated, observed or identified."""
    columns: dict[Column, Expr] = {(0,) * len(types.units): ex.ZERO}
    means = [subject_of(atom) for atom in atoms(term)[:1] if isinstance(term, Moment)]
    for left, _ in known.trials:
        stated = known.in_full(left) if isinstance(left, Probability | Moment) else None
        if stated and _is_mean(stated) and stated.mentions <= types.node.keys():
            share = [known.placed(Probability(stated.condition), known.root)] * bool(stated.given)
            columns.setdefault(types.column(_subject(stated)), times(left, *share))
    for each, subject in itertools.islice(types.measured(causes, means), _MOST_TERMS):
        if (column := types.column(subject)) not in columns:
            lowered = known.lowered(each)
            if not is_causal(lowered) or any(estimands(lowered, known)):
                columns[column] = lowered
    signed = {tuple(-x for x in column): ex.negate(each) for column, each in columns.items()}
    signed |= columns
    for size in range(3):
        for chosen in itertools.combinations(signed, size):
            rest = types.column(_subject(term))
            for column in chosen:
                rest = tuple(map(operator.sub, rest, column))
            parts = [signed.get(rest), *map(signed.get, chosen)]
            if None not in parts and (not size or ex.ZERO not in parts) and term not in parts:
                yield total(sorted(parts, key=lambda part: isinstance(part, ex.Neg)))  # type: ignore[arg-type]
                return
