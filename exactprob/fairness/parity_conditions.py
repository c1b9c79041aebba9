"""A fairness condition: the statement that some terms are alike in every group."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

from exactprob import printing
from exactprob.api.handles import Statement, Term
from exactprob.errors import Misuse, Undecided
from exactprob.fairness.roles import Roles
from exactprob.inference import each_value
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import terms
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Declarations, Scope
from exactprob.model.statements import Independent

MOST_COMPARISONS = 20_000

Row = list[Expr]
"""Values that are to be equal."""


@dataclass(frozen=True)
class Demand:
    """That each of `measures` is the same in every group, or there equals `target`.

    `rates` names the measures, where they are rates of a confusion matrix; those of a score that
    is read as the chance of being selected are `soft`. A causal condition compares worlds and not
    groups: each pair in `worlds` is to be equal, and all have the conditions of `measures`.
    """

    roles: Roles
    title: str
    measures: tuple[terms.Term, ...]
    rates: tuple[str, ...] = ()
    soft: bool = False
    target: Expr | None = None
    strata: terms.Given = ()
    tolerance: Expr | None = None
    least_ratio: Expr | None = None
    worlds: tuple[tuple[terms.Term, Any], ...] = ()

    @property
    def exact(self) -> bool:
        return self.tolerance is None and self.least_ratio is None

    def _under(self, measure: terms.Term, *more: Proposition) -> terms.Term:
        return replace(measure, given=terms.conditions(*measure.given, *self.strata, *more))

    @property
    def variables(self) -> tuple[Expr, ...]:
        """The variables conditioned on, at each of whose values the rates are compared."""
        return self._under(self.measures[0]).given_variables

    def rows(self) -> list[Row]:
        if self.worlds:
            return [[self._under(a), b if b == ex.ZERO else self._under(b)] for a, b in self.worlds]
        groups = self.roles.groups.values()
        rows: list[Row] = [[self._under(m, member) for member in groups] for m in self.measures]
        if self.target is None:
            return rows
        return [[term, self.target] for row in rows for term in row]

    def rows_at_each_value(self) -> list[Row]:
        names = self.roles.names()
        ranges = [map(ex.literal, names.listed_values(variable)) for variable in self.variables]
        each = [dict(zip(self.variables, row, strict=True)) for row in itertools.product(*ranges)]
        rows = [[each_value.fixing(x, at) for x in row] for at in each for row in self.rows()]
        return [row for row in rows if names.may_occur(row[0].condition)] if self.worlds else rows

    def statement(self) -> Proposition:
        if not self.exact:
            return ev.all_of(*[part for pair in self._pairs() for part in self._close(*pair)])
        if not self.variables:
            pairs = [pair for row in self.rows() for pair in itertools.pairwise(row)]
            return ev.all_of(*[ev.Compare("=", *pair) for pair in pairs])
        # The forms below say nothing of a value that a group never has, and so allow that.
        if self.target is not None and all(map(self.roles.names().values, self.variables)):
            return ev.all_of(*[_multiplied_out(*row) for row in self.rows_at_each_value()])
        if not (self.target or self.worlds) and isinstance(self.measures[0], terms.Probability):
            return ev.all_of(*map(self._independence, self.measures))
        return ev.all_of(*[ev.Compare("=", *pair) for pair in self._pairs()])

    def _pairs(self) -> list[tuple[Expr, Expr]]:
        rows = self.rows()
        if sum(len(row) * (len(row) - 1) // 2 for row in rows) > MOST_COMPARISONS:
            raise Undecided(
                f"This takes more than the limit of {MOST_COMPARISONS:,} comparisons.\n"
                "Compare its .gap with the tolerance instead, or choose fewer groups."
            )
        return [pair for row in rows for pair in itertools.combinations(row, 2)]

    def _close(self, a: Expr, b: Expr) -> list[Proposition]:
        parts: list[Proposition] = []
        if self.tolerance is not None:
            parts.append(ev.Compare("<=", _spread([a, b]), self.tolerance))
        if (least := self.least_ratio) is not None:
            parts += [ev.Compare(">=", x, ex.multiply(least, y)) for x, y in ((a, b), (b, a))]
        return parts

    def _independence(self, measure: Any) -> Independent:
        given = self._under(measure, self.roles.compared).given
        return Independent((measure.event, self.roles.block), given=given)


def _multiplied_out(term: Any, value: Expr) -> Proposition:
    both = terms.probability(ev.all_of(term.event, term.condition))
    return ev.Compare("=", both, ex.multiply(value, terms.probability(term.condition)))


def _extreme(function: str, values: list[Expr]) -> Expr:
    return values[0] if len(values) == 1 else ex.Apply(function, tuple(values))


def _spread(row: Row) -> Expr:
    if row[1] == ex.ZERO and isinstance(row[0], terms.Probability):
        return row[0]
    if len(row) == 2:
        return ex.Apply("abs", (ex.subtract(*row),))
    return ex.subtract(_extreme("max", row), _extreme("min", row))


class Condition(Statement):
    """A statement like any other, which also has a gap and can be relaxed.

    >>> from exactprob import fairness, indicators
    >>> A, H = indicators("A H")
    >>> print(fairness.Classifier(group=A, prediction=H).statistical_parity.within(0.05))
    abs(P(H = 1 | A = 0) - P(H = 1 | A = 1)) <= 0.05
    """

    _demand: Demand

    def __init__(self, demand: Demand) -> None:
        super().__init__(demand.statement(), demand.roles.declarations)
        self.__dict__["_demand"] = demand

    def __invert__(self) -> Statement:
        return Statement(ev.complement(self._node), self._declarations)

    @property
    def title(self) -> str:
        """Its name in words."""
        own = self._demand
        return "approximate " * (not own.exact) + "conditional " * bool(own.strata) + own.title

    @property
    def gap(self) -> Term:
        """The largest difference between two groups, in any rate, stratum or score compared."""
        spreads = [_spread(row) for row in self._demand.rows_at_each_value()]
        return Term(_extreme("max", spreads), self._declarations)

    @property
    def ratio(self) -> Term:
        """The lowest group's rate over the highest group's; of several rates, the least such."""
        rows = self._demand.rows_at_each_value()
        ratios = [ex.divide(_extreme("min", row), _extreme("max", row)) for row in rows]
        return Term(_extreme("min", ratios), self._declarations)

    def within(self, tolerance: object) -> "Condition":
        """The condition that the gap is at most `tolerance`, a number or a symbol."""
        return self._bounded("tolerance", tolerance)

    def ratio_at_least(self, ratio: object) -> "Condition":
        """The condition that each group's rate is at least `ratio` times any other's."""
        return self._bounded("least_ratio", ratio)

    def given(self, *strata: object) -> "Condition":
        """The condition within each value of some variables, or within some events."""
        names = self._demand.roles.names()
        nodes = [names.node(stratum, "given") for stratum in strata]
        given = terms.conditions(*self._demand.strata, *nodes)
        return self._changed(names.read.declarations, strata=given)

    def _bounded(self, field: str, bound: object) -> "Condition":
        read = self._demand.roles.names().read
        node = read.expr(bound)
        if node.is_random or (isinstance(node, ex.Number) and node.value < 0):
            raise Misuse(f"Give a number that is not negative, or a symbol; {bound!r} is neither.")
        return self._changed(read.declarations, **{field: node})

    def _changed(self, declarations: Declarations, **changes: Any) -> "Condition":
        roles = replace(self._demand.roles, declarations=declarations)
        return Condition(replace(self._demand, roles=roles, **changes))

    def latex(self) -> str:
        """The definition, as a textbook prints it."""
        demand, scope = self._demand, Scope(self._declarations)
        letters = [letter for letter in "rzuxk" if letter not in scope.names]
        letters += [f"z_{i}" for i in range(len(demand.variables))]
        at: dict[Expr, Expr] = dict(zip(demand.variables, map(ex.Dummy, letters), strict=False))

        def show(node: Node) -> str:
            return printing.latex(node, scope)

        lines = []
        for row in demand.rows():
            first, *others = row = [each_value.fixing(value, at) for value in row]
            if demand.exact:
                lines += [f"{show(first) * (i == 0)} &= {show(x)}" for i, x in enumerate(others)]
            if demand.tolerance is not None:
                lines.append(rf"{show(_spread(row))} &\le {show(demand.tolerance)}")
            if demand.least_ratio is not None:
                least = ex.multiply(demand.least_ratio, _extreme("max", row))
                lines.append(rf"{show(_extreme('min', row))} &\ge {show(least)}")
        every = rf" \quad \text{{for all }} {', '.join(map(show, at.values()))}" * bool(at)
        if len(lines) == 1:
            return lines[0].replace(" &", " ") + every
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}" + every
