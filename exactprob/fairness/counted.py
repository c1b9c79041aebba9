"""Counts rows into one confusion matrix for each group and stratum."""

import itertools
import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.numbers import Exact, reduced
from exactprob.api.population import Population
from exactprob.fairness import labels
from exactprob.fairness.causal_parts import ColumnGraph, table_of
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.data_columns import Array, combined, in_order, refuse_too_many
from exactprob.fairness.data_rows import Part, Rows
from exactprob.fairness.evidence import Evidence
from exactprob.fairness.rates import Cells, Group, group_text, listed
from exactprob.model.symbolic import rational
from exactprob.readers.cell_values import meaning

Matrix = tuple[Exact, ...]
"""The weight in each cell."""
_KEY = ("group", "stratum", "outcome", "prediction", "graph")


@dataclass(frozen=True, kw_only=True)
class Counted(Evidence):
    """`matrices` are keyed by group and stratum; the stratum is None if there are no strata."""

    matrices: Mapping[tuple[Group, Group], Matrix]

    @cached_property
    def _totals(self) -> dict[Group, list[Exact]]:
        totals: dict[Group, list[Exact]] = {group: [0] * 4 for group in (*self.groups, None)}
        for (group, _), matrix in self.matrices.items():
            for cell, weight in enumerate(matrix):
                totals[group][cell] += weight
                totals[None][cell] += weight
        return totals

    def _weight(self, cells: Cells, group: Group) -> Exact:
        return sum(self._totals[group][cell] for cell in cells)

    def size(self, cells: Cells, group: Group) -> sympy.Expr:
        return rational(self._weight(cells, group))

    def share(self, event: Cells, given: Cells, group: Group) -> sympy.Expr:
        whole = self._weight(given, group)
        return rational(Fraction(self._weight(event & given, group), whole)) if whole else sympy.nan

    def within(self, stratum: Group) -> Self:
        own = {(group, None): m for (group, at), m in self.matrices.items() if at == stratum}
        return replace(self, matrices=own, stratum=None, strata=(), notes=(), causes=None)

    def among(self, groups: tuple[Group, ...]) -> Self:
        own = {key: matrix for key, matrix in self.matrices.items() if key[0] in groups}
        strata = in_order({stratum for _, stratum in own} - {None})
        return replace(self, groups=groups, matrices=own, strata=strata)

    def model(self) -> tuple[Population, Classifier]:
        """The group is A, the outcome Y and the prediction H."""
        cells = itertools.product(self.groups, range(4))
        weights = {(g, *divmod(cell, 2)): self._totals[g][cell] for g, cell in cells}
        population = Population(table_of("AYH", weights))
        return population, Classifier(group="A", outcome="Y", prediction="H", population=population)


def counted(
    rows: Rows,
    positive: object,
    threshold: float | None,
    inclusive: bool,
    graph: ColumnGraph | None,
) -> Counted:
    """Reads the rows a part at a time, so that only the totals are ever held."""
    totals: dict[tuple[Any, ...], Exact] = defaultdict(int)
    seen: list[set[Any]] = [set() for _ in _KEY]
    for part in rows:
        names = {role: [column.name for column in columns] for role, columns in part.items()}
        coded: list[Any] = [combined(part[role]) if role in part else (0, [None]) for role in _KEY]
        if threshold is not None:
            scores = part["score"][0].scores()
            coded[3] = (scores >= threshold if inclusive else scores > threshold), [False, True]
        for known, (_, values) in zip(seen, coded, strict=True):
            known.update(values)
        refuse_too_many(len(seen[0]) * len(seen[1]), names["group"] + names.get("stratum", []))
        labelled = {r: seen[i] for i, r in ((2, "outcome"), (3, "prediction")) if r in names}
        for role, own in labelled.items():
            labels.refuse_many(names[role][0], own)
        for key, weight in _summed(coded, part):
            totals[key] += weight
    option = "--positive " if part["group"][0].file else "positive="
    found, notes = labels.positives({names[r][0]: x for r, x in labelled.items()}, positive, option)
    yes = {role: found[names[role][0]] for role in labelled}
    matrices: dict[tuple[Group, Group], list[Exact]] = defaultdict(lambda: [0] * 4)
    joint: dict[tuple[Group, ...], Exact] = defaultdict(int)
    for (group, stratum, outcome, prediction, members), weight in totals.items():
        cell = 2 * (outcome in yes.get("outcome", ())) + (prediction in yes.get("prediction", [1]))
        matrices[group, stratum][cell] += weight
        joint[*(members if len(names.get("graph", ())) > 1 else [members]), cell % 2] += weight
    said = {role: saying(names[role][0], yes[role], positive) for role in labelled}
    groups, strata = in_order(seen[0]), in_order(seen[1] - {None})
    causes, more = graph.causes(joint) if graph else (None, [])
    return Counted(
        attributes=tuple(names["group"]),
        groups=groups,
        outcome=said.get("outcome"),
        rule=said.get("prediction") or cut(names["score"][0], threshold, inclusive),
        stratum=listed(names["stratum"]) if "stratum" in names else None,
        strata=strata,
        notes=(*rows.notes, *notes, *group_notes(groups), *_look_alikes(strata, "strata"), *more),
        causes=causes,
        matrices={key: tuple(map(reduced, matrix)) for key, matrix in matrices.items()},
    )


def _summed(coded: list[Any], part: Part) -> list[tuple[tuple[Any, ...], Exact]]:
    """The total weight of each combination of values that some row has."""
    import pandas as pd

    codes: Any = 0
    for more, values in coded:
        codes = codes * len(values) + more
    codes, keys = pd.factorize(codes)
    sums: Array
    if "weight" in part:
        weights, unit = part["weight"][0].weights()
        sums = np.zeros(len(keys), dtype=weights.dtype)
        np.add.at(sums, codes, weights)
    else:
        sums, unit = np.bincount(codes), 1
    places: Any = np.unravel_index(keys, [len(values) for _, values in coded])
    columns = [[values[i] for i in at] for at, (_, values) in zip(places, coded, strict=True)]
    exact = [reduced(Fraction(int(total), unit)) for total in sums.tolist()]
    return list(zip(zip(*columns, strict=True), exact, strict=True))


def saying(name: str, yes: set[Any], positive: object) -> str:
    """Who is positive in a column, in words."""
    shown = in_order(yes or labels.named_labels(positive))
    return f"{name} is {' or '.join(map(group_text, shown))}"


def cut(score: str, threshold: float | None, inclusive: bool) -> str:
    return f"{score} is {'at least' if inclusive else 'above'} {str(threshold).removesuffix('.0')}"


def _look_alikes(values: tuple[Group, ...], kind: str) -> list[str]:
    alike = defaultdict(list)
    for value in values:
        text = unicodedata.normalize("NFKC", group_text(value))
        alike[meaning("".join(text.split()).rstrip("."))].append(repr(value))
    spellings = [each for each in alike.values() if len(each) > 1]
    return [f"{listed(each)} look alike, but were kept as different {kind}." for each in spellings]


def group_notes(groups: tuple[Group, ...]) -> list[str]:
    """What a reader should know about the groups themselves."""
    notes = []
    if len(groups) == 1:
        notes.append(f"There is only one group, {group_text(groups[0])}, so every gap is 0.")
    notes += _look_alikes(groups, "groups")
    if all(isinstance(group, tuple) and len(group) == len(groups[0]) for group in groups):
        ranges = [in_order(set(values)) for values in zip(*groups, strict=True)]
        if count := math.prod(map(len, ranges)) - len(groups):
            present = set(groups)
            absent = (each for each in itertools.product(*ranges) if each not in present)
            shown = [group_text(each) for each in itertools.islice(absent, 10)]
            shown += [f"{count - 10:,} more"] * (count > 10)
            notes.append(
                f"{listed(shown, most=11)} {'have' if count > 1 else 'has'} no rows; the gaps "
                f"are among the {len(groups):,} combinations that occur."
            )
    return notes
