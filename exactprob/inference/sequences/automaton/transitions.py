"""The transitions of one sequence, with items lumped where the question treats them alike."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from exactprob.algebra.polynomials import Weight
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.sequences.automaton.online_statistics import View
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.model import sequences as sq
from exactprob.model.outcomes import NoValue, evaluator

Sight = dict[str, Any]
"""The value of each view, under its key."""

Position = Any
"""What a source remembers: a chain's state, or what has been drawn of each kind of item."""

Move = tuple[Weight, Position, Sight]
"""A weight, the next state, and what is seen."""


@dataclass(frozen=True)
class Kind:
    """`copies` values that differ only in name. The items of each fall into the same `cells`."""

    copies: Weight
    cells: tuple[tuple[Sight, Weight], ...]


class Source:
    """A sequence and those that it emits. At any index, every state has the same `total`."""

    def __init__(
        self, setting: Processes, name: str, views: dict[str, View], only_counted: set[str]
    ) -> None:
        """Of the views that are `only_counted`, all that matters is whether a value is new."""
        self.setting, self.name = setting, name
        self.views = {key: v for key, v in views.items() if setting.root(v.sequence) == name}
        self.is_chain = isinstance(setting.processes[name], sq.Chain)
        self._own = self._views_of(name)
        named = [key for key, view in self._own.items() if view.identity]
        self.identity = named[0] if named and not self.is_chain else None
        self._only_counted = self.identity in only_counted and setting.is_trials(name)
        self._weights: dict[str, tuple[dict[Position, dict[Any, Weight]], Weight]] = {}
        self._known: dict[Hashable, list[Move]] = {}
        self._looks = {key: evaluator(view.function) for key, view in self.views.items()}
        self._attributes = {name: setting.attributes(name) for name in setting.processes}
        self.start: Position = None
        if not self.is_chain:
            self.kinds, self.unit = self._kinds()
            self.start = ((),) * len(self.kinds)

    def _views_of(self, name: str) -> dict[str, View]:
        return {key: view for key, view in self.views.items() if view.sequence == name}

    def _emitted(self, name: str, keys: Collection[str]) -> list[str]:
        """The sequences that `name` emits, which lead to any of these views."""
        processes = self.setting.processes.items()
        found = [n for n, p in processes if isinstance(p, sq.Emitting) and p.source.name == name]
        return [
            n
            for n in found
            if any(self.views[k].sequence == n for k in keys) or self._emitted(n, keys)
        ]

    def _sight(self, name: str, item: Any, keys: Collection[str]) -> Sight:
        outcome = {"": item}
        if self._attributes[name]:
            outcome.update(zip(self._attributes[name], item, strict=True))
        try:
            return {key: self._looks[key](outcome) for key in keys}
        except NoValue as error:
            raise Undecided(error.message) from None

    def showing(self, item: Any) -> Sight:
        """Each view of one item, with nothing taken together."""
        return self._sight(self.name, item, self._own)

    def _kinds(self) -> tuple[list[Kind], Weight]:
        ring, name = self.setting.ring, self.name
        keys = [key for key in self._own if key != self.identity]
        emits = bool(self._emitted(name, self.views))
        if name not in self.setting.rows:
            faces = self.setting.faces(name)
            if faces is None or keys or emits:
                raise self.setting.assumptions.no_method(sq.Sequence(name))
            return [Kind(ring.fraction(faces)[0], (({}, 1),))], 1
        row = self.setting.rows[name][None]
        whole = not self.setting.formulas and all(type(w) is int for w in set(row.values()))
        weights, unit = (
            (list(row.values()), 1) if whole else ring.over_one_denominator(row.values())
        )
        named = self.identity and min(self._own[self.identity].function.mentions)
        if whole and named == "" and not (keys or emits):
            return [Kind(copies, (({}, w),)) for w, copies in Counter(weights).items()], unit
        part = self._attributes[name].index(named) if named else None
        by_name: dict[Position, dict[Any, Weight]] = {}
        for item, weight in zip(row, weights, strict=True):
            cells = by_name.setdefault(self.identity and (item if part is None else item[part]), {})  # type: ignore[index]
            cell = (*self._sight(name, item, keys).values(), *[item] * emits)
            cells[cell] = cells.get(cell, 0) + weight
        return _alike(by_name.values(), [*keys, name]), unit

    @property
    def stock(self) -> Weight:
        """The weight of all the items."""
        return sum(kind.copies * weight for kind in self.kinds for _, weight in kind.cells)

    def _rows(
        self, name: str, first: bool = False
    ) -> tuple[dict[Position, dict[Any, Weight]], Weight]:
        key = f"{name} {first}"
        if key not in self._weights:
            rows = {s: row for s, row in self.setting.rows[name].items() if (s is None) == first}
            flat, total = self.setting.ring.over_one_denominator(
                w for row in rows.values() for w in row.values()
            )
            each = iter(flat)
            self._weights[key] = {s: {v: next(each) for v in row} for s, row in rows.items()}, total
        return self._weights[key]

    def total(self, state: Position, keys: Collection[str]) -> Weight:
        if self.is_chain:
            total = self._rows(self.name, state is None)[1]
        elif self.setting.is_trials(self.name):
            total = self.stock
        else:
            total = self.stock - self.unit * sum(sum(map(sum, drawn)) for drawn in state)
        pending = self._emitted(self.name, keys)
        while pending:
            total = total * self._rows(name := pending.pop())[1]
            pending += self._emitted(name, keys)
        return total

    def moves(
        self, state: Position, wanted: tuple[str, ...], required: tuple[str, ...]
    ) -> list[Move]:
        """The moves at which the `required` views are 1, told apart by the `wanted` ones."""
        key = state, wanted, required
        if key not in self._known:
            keys = {*wanted, *required}
            merged: dict[Any, Weight] = {}
            onward = self._steps if self.is_chain else self._picks
            for weight, after, sight in onward(state, keys):
                for share, seen in self._with_emitted(self.name, sight, keys):
                    if all(seen[name] for name in required):
                        end = after, tuple([seen[name] for name in wanted])
                        merged[end] = merged.get(end, 0) + weight * share
            self._known[key] = [
                (w, a, dict(zip(wanted, s, strict=True))) for (a, s), w in merged.items()
            ]
        return self._known[key]

    def _steps(self, state: Position, keys: set[str]) -> Iterator[Move]:
        own = keys.intersection(self._own)
        for after, weight in self._rows(self.name, state is None)[0][state].items():
            yield weight, after, {**self._sight(self.name, after, own), self.name: after}

    def _picks(self, state: Position, keys: set[str]) -> Iterator[Move]:
        """Values are numbered as they first appear; `state` has what was drawn of each."""
        replaced = self.setting.is_trials(self.name)
        for k, (kind, drawn) in enumerate(zip(self.kinds, state, strict=True)):
            if replaced and (self.identity not in keys or kind.copies == 1):
                for sight, weight in kind.cells:
                    yield kind.copies * weight, state, {**sight, self.identity or "": (k, 0)}
                continue
            old = [(0, len(drawn))] if self._only_counted else [(v, 1) for v in range(len(drawn))]
            for value, ways in [*old, (len(drawn), kind.copies - len(drawn))]:
                taken = drawn[value] if value < len(drawn) else (0,) * len(kind.cells)
                for c, (sight, weight) in enumerate(kind.cells if ways != 0 else ()):
                    now = taken if replaced else (*taken[:c], taken[c] + 1, *taken[c + 1 :])
                    own = (*drawn[:value], now, *drawn[value + 1 :])
                    after = (*state[:k], own, *state[k + 1 :])
                    if (left := weight - self.unit * taken[c]) != 0:
                        yield ways * left, after, {**sight, self.identity or "": (k, value)}

    def _with_emitted(self, name: str, sight: Sight, keys: set[str]) -> list[tuple[Weight, Sight]]:
        found = [(1, sight)]
        for child in self._emitted(name, keys):
            row = self._rows(child)[0].get(sight[name])
            if row is None:
                raise Undetermined(
                    f"The facts do not say what {child} is when {name} is {sight[name]}.\n"
                    "Give emitting a row for each value."
                )
            own = keys.intersection(self._views_of(child))
            found = [
                (weight * chance * share, seen)
                for weight, before in found
                for value, chance in row.items()
                for share, seen in self._with_emitted(
                    child, {**before, **self._sight(child, value, own), child: value}, keys
                )
            ]
        return found


def _alike(values: Iterable[dict[Any, Weight]], labels: list[str]) -> list[Kind]:
    """Takes together the values that have the same weight in each cell."""
    groups: dict[Hashable, list[dict[Any, Weight]]] = {}
    for cells in values:
        key = frozenset([(cell, w if type(w) is int else str(w)) for cell, w in cells.items()])
        groups.setdefault(key, []).append(cells)
    return [
        Kind(len(same), tuple((dict(zip(labels, c, strict=False)), w) for c, w in same[0].items()))
        for same in groups.values()
    ]
