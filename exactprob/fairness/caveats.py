"""Says why a figure of an audit is missing, and what can be said without it."""

from collections.abc import Iterator

import sympy

from exactprob import printing
from exactprob.errors import Undetermined
from exactprob.fairness import rates as rt
from exactprob.fairness.rate_table import RateTable
from exactprob.fairness.rates import RATES, group_text, listed


def caveats(table: RateTable) -> Iterator[str]:
    figures = table.figures
    empty = [g for g in table.groups if figures[g, "selection_rate"] is sympy.nan]
    if empty:
        yield f"{_have(empty)} a total weight of 0, so each rate there is 0/0, which is undefined."
    for name in table.names:
        rate, values = RATES[name], table.column(name)
        undefined = [g for g in table.groups if figures[g, name] is sympy.nan and g not in empty]
        if undefined:
            yield f"{_have(undefined)} no {rate.members}, so the {rate.title} there is undefined."
        for group in table.groups:
            if isinstance(error := figures[group, name], Undetermined):
                yield f"The {rate.title} of {group_text(group)} is not determined{_ends(error)}."
        if any(name in rates for rates in table.criteria.values()):
            yield from _about_the_gap(rate.title, values)
    for stratum, own in table.strata.items():
        absent = [g for g in own.groups if own.figures[g, "selection_rate"] is sympy.nan]
        if absent:
            yield (
                f"{_have(absent)} no members where {table.evidence.stratum} is "
                f"{group_text(stratum)}, so the gap in that stratum is undefined."
            )


def _have(groups: list[rt.Group]) -> str:
    return f"Groups {listed(groups)} have" if len(groups) > 1 else f"Group {listed(groups)} has"


def _ends(error: Undetermined) -> str:
    if error.bounds is None:
        return " by the facts"
    low, high = printing.text(error.bounds.low), printing.text(error.bounds.high)
    return f": the facts allow anything from {low} to {high}"


def _about_the_gap(title: str, values: list[sympy.Expr]) -> Iterator[str]:
    known = [value for value in values if value is not sympy.nan]
    if 1 < len(known) < len(values):
        gap = printing.text(rt.difference(known))
        yield f"Among the other {len(known):,} groups, the gap in the {title} is {gap}."
    if all(value == 0 for value in values):
        yield f"The {title} is 0 in every group, so the ratio is 0/0, which is undefined."
