"""Words the proof of a gap between two groups: hypotheses, notation, algebra and conclusion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.fairness import charts
from exactprob.fairness import rates as rt
from exactprob.fairness.charts import Chart
from exactprob.fairness.factored_gaps import Identity, equation
from exactprob.fairness.pages import Block
from exactprob.fairness.parity_conditions import Demand
from exactprob.fairness.rates import RATES, Group, listed
from exactprob.fairness.roles import Roles
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import terms
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment
from exactprob.printing.chain_layout import Chain, Line
from exactprob.printing.tabular import Grid


@dataclass(frozen=True)
class TwoGroups:
    """`others` are assumptions that equate no rates."""

    roles: Roles
    asked: Demand
    assumed: tuple[Demand, ...]
    others: tuple[Proposition, ...]
    charts: dict[Group, Chart]

    @property
    def defined(self) -> tuple[str, ...]:
        """The rates that the conditions speak of, and so take to exist."""
        return tuple(dict.fromkeys(n for each in (*self.assumed, self.asked) for n in each.rates))

    @property
    def general(self) -> Chart:
        """That of any group g."""
        return replace(next(iter(self.charts.values())), subscript="g")

    def term(self, name: str, member: Proposition) -> terms.Term:
        """A rate in a group. For a score, its mean takes the place of the chance of selection."""
        rate = RATES[name]
        given = self.roles.event(rate.given), member
        if self.asked.soft and rate.event == rt.SELECTED:
            return terms.expectation(self.roles.score, *given)
        return terms.probability(self.roles.event(rate.event), *given)

    def terms(self) -> Iterator[tuple[str, Chart, terms.Term]]:
        """Each rate of each group that the classifier has a term for."""
        names = ("base_rate", "selection_rate", "tpr", "fpr") if self.asked.soft else RATES
        for group, chart in self.charts.items():
            for name in names:
                yield name, chart, self.term(name, self.roles.groups[group])


_MARGINS = {
    rt.POSITIVE: ("base_rate", False),
    rt.NEGATIVE: ("base_rate", True),
    rt.SELECTED: ("selection_rate", False),
    rt.REJECTED: ("selection_rate", True),
}
_THERE = {"always": "always holds", "never": "never holds", "sometimes": "may or may not hold"}


def proof(two: TwoGroups, identity: Identity) -> Iterator[Block]:
    yield _assumptions(two)
    yield _notation(two)
    yield from _matrix(two, identity)
    for name, gap in identity.gaps.items():
        yield from _algebra(two, name, gap)
    yield _conclusion(two, identity)


def _joined(items: Sequence[list[Any]], last: str) -> list[Any]:
    marks = ["", *[", "] * (len(items) - 2), last][: len(items)]
    return [part for mark, item in zip(marks, items, strict=True) for part in (mark, *item)]


def _assumptions(two: TwoGroups) -> Block:
    items: list[list[Any]] = [[each.title] for each in two.assumed]
    items += [[other] for other in two.others]
    members = {RATES[name].members: None for name in two.defined}
    members.pop("members", None)
    exist = f"The rates compared exist only if both groups have {listed(members)}."
    assumed = ["Assume ", *_joined(items, " and "), ". "] if items else []
    return [*assumed, exist * bool(members), " " * bool(members), "Name the rates:"]


def _notation(two: TwoGroups) -> Grid:
    rows = []
    for name in two.general.coordinates:
        term = two.term(name, ev.ALWAYS)
        title = "mean score" if isinstance(term, Moment) else RATES[name].title
        rows.append([title, term, *[chart.symbol(name) for chart in two.charts.values()]])
    members = [two.roles.groups[group] for group in two.charts]
    return Grid(["", "within a group", *members], rows, stubs=2)


def _matrix(two: TwoGroups, identity: Identity) -> Iterator[Block]:
    general, event = two.general, two.roles.event
    unless = [[~equation(singular.factor)] for singular in identity.singular]
    provided = [", provided that ", *_joined(unless, " and ")] if unless else []
    group = ex.Parameter("g")
    if general.calibrated:
        score = two.roles.score
        header = ["", score, ex.subtract(ex.ONE, score)]
        yield [
            "Calibration makes a group's mean score equal to its base rate. So in group ", group,
            ", the means of ", score, " and ", header[2], " split between the outcomes like this",
            *provided, ":",
        ]  # fmt: skip
    else:
        header = ["", event(rt.SELECTED), event(rt.REJECTED)]
        yield ["These rates fix the joint probabilities within group ", group, *provided, ":"]
    cells = [from_sympy(cell) for cell in general.matrix]
    if "base_rate" in general.coordinates:
        # The last cell often has no short product form, but is the rest of its row.
        row = from_sympy(1 - general.symbol("base_rate"))
        rest = ex.subtract(row, cells[rt.FP])
        cells[rt.TN] = min(cells[rt.TN], rest, key=lambda cell: len(list(walk(cell))))
    rows = [
        [event(rt.POSITIVE), cells[rt.TP], cells[rt.FN]],
        [event(rt.NEGATIVE), cells[rt.FP], cells[rt.TN]],
    ]
    yield Grid(header, rows)


def _sum(chart: Chart, cells: rt.Cells) -> Expr:
    return ex.add(*[from_sympy(chart.matrix[cell]) for cell in sorted(cells, reverse=True)])


def _algebra(two: TwoGroups, name: str, gap: sympy.Expr) -> Iterator[Block]:
    rate, pair = RATES[name], list(two.charts.values())
    asked = [two.term(name, two.roles.groups[group]) for group in two.charts]
    margin, opposite = _MARGINS.get(rate.given, ("", False))
    wholes = [sympy.cancel(charts.total(chart.matrix, rate.given)) for chart in pair]
    parts = [_sum(chart, rate.event & rate.given) for chart in pair]
    values = [from_sympy(charts.factored(charts.share(chart.matrix, name))) for chart in pair]
    first = name == two.asked.rates[0]
    opening: list[Any] = ["Reading from the table," if first else "Also from the table,"]
    if name in pair[0].coordinates:
        opening = ["By definition,"]
    elif not margin and all(cell.is_polynomial() for cell in pair[0].matrix):
        values = parts
    elif margin and margin not in pair[0].coordinates and wholes[0].is_polynomial():
        # A sum in the denominator is itself a rate, and reads better by its own letter.
        symbols = [chart.symbol(margin) for chart in pair]
        named = [1 - symbol if opposite else symbol for symbol in symbols]
        letter = from_sympy(two.general.symbol(margin))
        meaning = ev.Compare("=", letter, _sum(two.general, RATES[margin].event))
        if first:
            opening = ["Reading from the table, with ", meaning, f" for the {RATES[margin].title},"]
        values = [ex.divide(x, from_sympy(whole)) for x, whole in zip(parts, named, strict=True)]
        gap = charts.factored(gap * wholes[0] * wholes[1] / (named[0] * named[1]))
    difference = ex.subtract(*values)
    lines = [Line("=", difference), Line("=", gap)]
    yield opening
    yield Chain(ex.subtract(*asked), lines[: 1 if from_sympy(gap) == difference else 2])


def _conclusion(two: TwoGroups, identity: Identity) -> Block:
    title, several = two.asked.title, len(two.roles.groups) > 2
    exceptions = [singular for singular in identity.singular if singular.status]
    unless = _joined([[equation(singular.factor)] for singular in exceptions], " or ")
    words = ["So, unless ", *unless, ", "] if unless else ["So "]
    words.append(title + " between these two groups" * several)
    cases = [_joined([[equation(f)] for f in case], " and ") for case in identity.cases]
    if identity.cases in ((), ((),)):
        words.append(" always holds." if identity.cases else " never holds.")
    elif max(map(len, identity.cases)) == 1:
        words += [" holds exactly when ", *_joined(cases, " or "), "."]
    else:
        words += [" holds exactly when ", *[x for c in cases for x in ("; or when ", *c)][1:], "."]
    for singular in exceptions:
        words += [" If ", equation(singular.factor), f", it {_THERE[str(singular.status)]}."]
    return words
