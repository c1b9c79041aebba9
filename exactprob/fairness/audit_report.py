"""An audit as a report, with why any figure is missing: as the blocks of a page, and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, TypeAlias

import sympy

from exactprob import printing
from exactprob.api.verdicts_and_bounds import Bounds
from exactprob.errors import Undetermined
from exactprob.fairness import pages
from exactprob.fairness import rates as rt
from exactprob.fairness.causal_parts import Causes
from exactprob.fairness.counted import Counted
from exactprob.fairness.pages import Block, heading
from exactprob.fairness.rate_table import RateTable
from exactprob.fairness.rates import RATES, Group, group_text, listed
from exactprob.model.events import Compare
from exactprob.model.scope import Scope
from exactprob.model.symbolic import from_sympy
from exactprob.printing.tabular import Grid

_CELLS = {"tp": rt.TP, "fp": rt.FP, "fn": rt.FN, "tn": rt.TN}
_TABLES = {
    "Rates": {"base_rate": "base rate", "selection_rate": "selected", "accuracy": "accuracy"},
    "Given the outcome": {"tpr": "TPR", "fpr": "FPR", "fnr": "FNR"},
    "Given the prediction": {"ppv": "PPV", "npv": "NPV"},
}
_FOUR_FIFTHS = sympy.Rational(4, 5)

Figure: TypeAlias = sympy.Expr | None
"""None where the facts do not determine it."""


def _known(table: RateTable, rate: str, group: Group) -> Figure:
    figure = table.figure(rate, group)
    return None if isinstance(figure, Undetermined) else figure


def with_decimal(value: Figure) -> str | sympy.Expr | Compare:
    """The exact value, and its decimal."""
    if value is None or value is sympy.nan:
        return "not determined" if value is None else "undefined"
    if not value.is_number or value.is_Integer:
        return value
    decimal = printing.rounded(value)
    sign: Any = "=" if decimal.value == value else "≈"
    return Compare(sign, from_sympy(value), decimal)


def _figures(stub: str, titles: list[str], rows: dict[str, list[Figure]], totals: bool) -> Grid:
    body = [[name, *map(with_decimal, row)] for name, row in rows.items()]
    return Grid([stub, *titles], body, totals=totals)


def _row_names(table: RateTable) -> dict[Group, str]:
    """Groups that would print alike, such as 1 and "1", are shown as Python writes them."""
    labels = table.evidence.labels
    names = {group: labels.get(group, group_text(group)) for group in (*table.groups, None)}
    alike = len(set(names.values())) < len(names)
    return {g: repr(g) if alike and g is not None else name for g, name in names.items()}


def _counts(table: RateTable, group: Group) -> dict[str, sympy.Expr]:
    cells = {name: frozenset({cell}) for name, cell in _CELLS.items()}
    if not table.evidence.outcome:
        cells = {"selected": rt.SELECTED}
    each = (cells | {"total": rt.EVERY_CELL}).items()
    return {name: table.evidence.size(own, group) for name, own in each}


def blocks(table: RateTable) -> list[printing.blocks.Block]:
    return pages.as_blocks(_parts(table), Scope())


def _parts(table: RateTable) -> Iterator[Block]:
    evidence, names = table.evidence, _row_names(table)
    stub = ", ".join(evidence.attributes)
    yield heading(f"Fairness audit by {listed(evidence.attributes)}")
    outcome = f" The outcome is positive if {evidence.outcome}." if evidence.outcome else ""
    yield f"A case is selected if {evidence.rule}.{outcome}"
    yield from evidence.notes
    if isinstance(evidence, Counted):
        header = [name.upper() if name in _CELLS else name for name in _counts(table, None)]
        rows = [[name, *_counts(table, group).values()] for group, name in names.items()]
        yield Grid([stub, *header], rows, totals=True)
    tables = _TABLES if evidence.outcome else {"Rates": {"selection_rate": "selected"}}
    for title, columns in tables.items():
        yield heading(title)
        each = {n: [_known(table, rate, g) for rate in columns] for g, n in names.items()}
        yield _figures(stub, list(columns.values()), each, totals=True)
    yield from _gaps(table)
    if evidence.causes:
        yield from _causes(table, evidence.causes)
    if evidence.strata:
        yield from _strata(table)
    if notes := list(caveats(table)):
        yield heading("Notes")
        yield from notes


def _gaps(table: RateTable) -> Iterator[Block]:
    yield heading("Gaps")
    yield (
        "A gap is the largest difference between two groups, and a ratio is the lowest rate over "
        "the highest."
    )
    unknown = {rate for (_, rate), x in table.figures.items() if isinstance(x, Undetermined)}
    ratios, rows = table.ratios(), {}
    for name, gap in table.gaps().items():
        rates = rt.CRITERIA.get(name, ("selection_rate",))
        compared = ", ".join(rate.upper() for rate in rates if len(rate) == 3)
        title = name.replace("_", " ") + f" ({compared})" * bool(compared)
        rows[title] = [None, None] if unknown & set(rates) else [gap, ratios[name]]
    yield _figures("condition", ["gap", "ratio"], rows, totals=False)
    ratio, selected = ratios["statistical_parity"], table.column("selection_rate")
    if ratio.is_comparable and ratio >= _FOUR_FIFTHS:
        yield "The four-fifths rule is met: no selection rate is under 4/5 of the highest."
    elif ratio.is_comparable:
        rates_of, top = dict(zip(table.groups, selected, strict=True)), max(selected)
        under = [group for group, rate in rates_of.items() if rate < _FOUR_FIFTHS * top]
        yield (
            f"The four-fifths rule is not met: for {listed(under)}, the selection rate is under "
            f"4/5 of that for {group_text(table.groups[selected.index(top)])}."
        )


def _causes(table: RateTable, causes: Causes) -> Iterator[Block]:
    names = _row_names(table)
    yield heading(f"Causes of the disparity from {names[table.groups[0]]}")
    yield (
        "The total is a group's selection rate less the baseline's. Were the baseline's members in "
        "that group, their rate would move by the direct part along the direct arrow, and by the "
        "indirect part along the other paths. The rest is spurious. All this rests on the graph."
    )
    for group, parts in causes.against_first(table.groups):
        if isinstance(parts, str):
            yield f"For {names[group]}, the parts were not found. {parts}"
            continue
        is_open = any(isinstance(x, Bounds) for x in parts.values())
        rows = {part: _range(x)[: 1 + is_open] for part, x in parts.items()}
        yield _figures(names[group], ["at least", "at most"] if is_open else ["value"], rows, False)
        if not all(getattr(part, "sharp", True) for part in parts.values()):
            yield "These bounds hold, but closer ones may hold too."


def _range(part: Any) -> list[Figure]:
    return [*part] if isinstance(part, Bounds) else [part, part]


def _strata(table: RateTable) -> Iterator[Block]:
    stratum = str(table.evidence.stratum)
    yield heading(f"Selection rates within each {stratum}")
    rows = {
        group_text(at): [_known(own, "selection_rate", group) for group in table.groups]
        for at, own in table.strata.items()
    }
    yield _figures(stratum, [group_text(group) for group in table.groups], rows, totals=False)
    for reversal in table.reversals:
        yield f"Simpson's reversal. {reversal}"
    if not table.reversals:
        yield "No group that is ahead overall is behind in most strata."


def _exact(value: Figure) -> str | None:
    return None if value is None or value is sympy.nan else str(value)


def _plain(value: Group) -> object:
    """A group's value as JSON holds it."""
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if isinstance(value, int | str | None) else str(value)


def as_data(table: RateTable) -> dict[str, Any]:
    evidence = table.evidence
    names = rt.RATES if evidence.outcome else table.names

    def figures(group: Group) -> dict[str, Any]:
        rates = {"rates": {name: _exact(_known(table, name, group)) for name in names}}
        if not isinstance(evidence, Counted):
            return rates
        return {"counts": {k: _exact(n) for k, n in _counts(table, group).items()}, **rates}

    symbols = {symbol.name for value in table.values.values() for symbol in value.free_symbols}
    data = {
        "attributes": evidence.attributes,
        "selected_if": evidence.rule,
        "positive_if": evidence.outcome,
        "symbols": sorted(symbols),
        "groups": [{"group": _plain(group), **figures(group)} for group in table.groups],
        "everyone": figures(None),
        "accuracy": _exact(_known(table, "accuracy", None)) if evidence.outcome else None,
        "gaps": {name: _exact(gap) for name, gap in table.gaps().items()},
        "ratios": {name: _exact(ratio) for name, ratio in table.ratios().items()},
        "notes": (*evidence.notes, *caveats(table)),
    }
    if evidence.causes:
        data["disparities"] = [
            {"baseline": _plain(table.groups[0]), "group": _plain(group)}
            | ({"error": x} if isinstance(x, str) else {k: [*map(_exact, _range(x[k]))] for k in x})
            for group, x in evidence.causes.against_first(table.groups)
        ]
    if evidence.strata:
        data["strata"] = [{"stratum": _plain(k), **as_data(a)} for k, a in table.strata.items()]
        data["reversals"] = [{k: _plain(x) for k, x in asdict(r).items()} for r in table.reversals]
    return data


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
