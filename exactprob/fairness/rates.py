"""The rates of a confusion matrix, and the criteria that ask for some of them to be equal."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import sympy

from exactprob.errors import Misuse
from exactprob.model.scope import did_you_mean
from exactprob.readers import cell_values

TN, FP, FN, TP = range(4)
"""A cell's number is twice its outcome plus its prediction."""

Cells = frozenset[int]

EVERY_CELL = frozenset({TN, FP, FN, TP})
POSITIVE, NEGATIVE = frozenset({FN, TP}), frozenset({TN, FP})
SELECTED, REJECTED = frozenset({FP, TP}), frozenset({TN, FN})
CORRECT = frozenset({TN, TP})

Group = Any
"""One value of the group column, or a tuple of values for an intersection. None is everyone."""

_MEMBERS = {
    EVERY_CELL: "members",
    POSITIVE: "actual positives",
    NEGATIVE: "actual negatives",
    SELECTED: "predicted positives",
    REJECTED: "predicted negatives",
}


@dataclass(frozen=True)
class Rate:
    """The share of `given` that is in `event`. Proofs write it as `letter`."""

    title: str
    letter: str
    event: Cells
    given: Cells = EVERY_CELL

    @property
    def members(self) -> str:
        """Those of whom it is a share."""
        return _MEMBERS[self.given]


RATES = {
    "base_rate": Rate("base rate", "p", POSITIVE),
    "selection_rate": Rate("selection rate", "s", SELECTED),
    "tpr": Rate("true positive rate", "t", SELECTED, POSITIVE),
    "fpr": Rate("false positive rate", "f", SELECTED, NEGATIVE),
    "ppv": Rate("positive predictive value", "v", POSITIVE, SELECTED),
    "npv": Rate("negative predictive value", "w", NEGATIVE, REJECTED),
    "accuracy": Rate("accuracy", "a", CORRECT),
    "fnr": Rate("false negative rate", "m", REJECTED, POSITIVE),
    "tnr": Rate("true negative rate", "n", REJECTED, NEGATIVE),
}
MAIN_RATES = ("base_rate", "selection_rate", "tpr", "fpr", "ppv", "npv", "accuracy")

CRITERIA = {
    "statistical_parity": ("selection_rate",),
    "predictive_parity": ("ppv",),
    "equal_opportunity": ("tpr",),
    "predictive_equality": ("fpr",),
    "equalized_odds": ("tpr", "fpr"),
    "accuracy_parity": ("accuracy",),
    "sufficiency": ("ppv", "npv"),
}

T = TypeVar("T")


def named(table: Mapping[Any, T], name: Any, kind: str) -> T:
    """`table[name]`, or an error that lists the choices."""
    with suppress(KeyError, TypeError):
        return table[name]
    choices = [group_text(key) for key in table]
    raise Misuse(
        f"There is no {kind} {name!r}.{did_you_mean(str(name), choices)}\n"
        f"Choose from: {listed(choices, most=20)}."
    )


def named_group(groups: Mapping[Group, T], name: Group) -> T:
    """As `named`, but a number or a truth value also finds the one label that spells it."""

    def meaning(group: Group) -> object:
        if isinstance(group, tuple):
            return tuple(map(meaning, group))
        return cell_values.meaning(str(group))

    with suppress(KeyError, TypeError):
        return groups[name]
    if not isinstance(name, str):
        spelt = [group for group in groups if meaning(group) == meaning(name)]
        name = spelt[0] if len(spelt) == 1 else name
    return named(groups, name, "group")


def group_text(group: Group) -> str:
    if isinstance(group, tuple):
        return f"({', '.join(map(group_text, group))})"
    return "everyone" if group is None else str(group)


def listed(items: Iterable[object], *, most: int = 5) -> str:
    """ "a, b and c", cut short after `most`."""
    words = [group_text(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def difference(values: list[sympy.Expr]) -> sympy.Expr:
    """The largest difference between two of `values`."""
    if sympy.nan in values or not values:
        return sympy.nan
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 2:
        return abs(sympy.factor(distinct[0] - distinct[1]))
    return largest(distinct) - smallest(distinct)


def ratio(values: list[sympy.Expr]) -> sympy.Expr:
    """The smallest of `values` over the largest."""
    if sympy.nan in values or not any(value != 0 for value in values):
        return sympy.nan
    return smallest(values) / largest(values)


def _extreme(plain: Any, symbolic: Any, values: list[sympy.Expr]) -> sympy.Expr:
    if sympy.nan in values:
        return sympy.nan
    # SymPy's Max and Min compare every pair, which is too slow for thousands of groups.
    return plain(values) if all(x.is_Rational for x in values) else symbolic(*values)


largest, smallest = partial(_extreme, max, sympy.Max), partial(_extreme, min, sympy.Min)
