"""Finite laws and tables, written out as the chances of values under conditions."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from exactprob.errors import Inconsistent
from exactprob.inference.finite.cells import Cells, Ranges, takes
from exactprob.laws.families import finite_table
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, NEVER, Event, all_of
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Counts, Follows, Law, Structure
from exactprob.model.substitution import substitute

Chances = Mapping[tuple[ex.Value, ...], Expr]


@dataclass(frozen=True)
class Row:
    """Wherever `condition` is possible, the variables take each tuple of values with its chance.

    Any other tuple has chance zero. Whether the chances are valid is not yet checked. `law` is
    the one that they come from, if any.
    """

    variables: tuple[Node, ...]
    condition: Proposition
    chances: Chances
    law: Law | None = None

    def event(self, values: tuple[ex.Value, ...]) -> Proposition:
        return all_of(*map(takes, self.variables, values))


def as_rows(ranges: Ranges, statement: Proposition) -> tuple[Row, ...] | None:
    """The rows of a lowered Follows, Counts or ConditionalTable; None if it is not finite."""
    if isinstance(statement, ConditionalTable):
        laws = [as_rows(ranges, law) for law in statement.laws()]
        return None if None in laws else tuple(row for rows in laws for row in rows or ())
    if not isinstance(statement, Follows | Counts):
        return None
    if (cases := _cases(ranges, statement)) is None:
        return None
    rows = []
    for case in cases:
        condition = all_of(statement.condition, *map(takes, case, case.values()))
        if isinstance(statement, Counts):
            rows.append(Row(statement.variables, condition, _unlabelled(ranges, statement)))
        elif (row := _law_row(statement, case, condition)) is not None:
            rows.append(row)
        else:
            return None
    return tuple(rows)


def _cases(ranges: Ranges, statement: Structure) -> list[dict[Node, ex.Value]] | None:
    """Each combination of values of the variables that a statement is conditional on.

    Those are the ones in `given`, and any other in a law's arguments. None if they are not
    finite. Combinations that plainly contradict the statement's own condition are left out.
    """
    variables: list[Node] = list(statement.given_variables)
    if isinstance(statement, Follows) and statement.law.is_random:
        rest = substitute(statement.law, dict.fromkeys(variables, ex.ZERO))
        variables += dict.fromkeys(outermost(rest, ex.RandomName))
    if not variables:
        return [{}]
    names = frozenset[str]().union(*[variable.mentions for variable in variables])
    if (cells := Cells.of(ranges, names)) is None:
        return None
    events = [c for c in statement.given if isinstance(c, Proposition) and c.mentions <= names]
    found = cells.values(ex.Tuple(tuple(map(valued, variables))), all_of(*events))
    return [dict(zip(variables, values, strict=True)) for values in found]


def valued(node: Node) -> Expr:
    """A variable itself, or an event's indicator."""
    if isinstance(node, Expr):
        return node
    assert isinstance(node, Proposition)
    return ex.Indicator(node)


def _law_row(statement: Follows, case: dict[Node, ex.Value], condition: Proposition) -> Row | None:
    known = {
        node: (ALWAYS if value else NEVER) if type(node) is Event else ex.literal(value)
        for node, value in case.items()
    }
    law = substitute(statement.law, known)
    table = finite_table(law)
    if table is None:
        return None
    joint = statement.variable.items if isinstance(statement.variable, ex.Tuple) else None
    chances: dict[tuple[ex.Value, ...], Expr] = {}
    for listed, chance in table.items():
        # A listed value may be a formula, and two formulas may come to one value.
        value = listed if type(listed) is int else evaluator(ex.literal(listed))({})
        cell = (value,) if joint is None else value
        if not isinstance(cell, tuple) or len(cell) != len(joint or cell):
            return None
        chances[cell] = ex.add(chances[cell], chance) if cell in chances else chance
    return Row(joint or (statement.variable,), condition, chances, law)


def _unlabelled(ranges: Ranges, table: Counts) -> Chances:
    """A table may give a value by its label."""
    declarations = [ranges.scope.names.get(getattr(x, "name", "")) for x in table.variables]
    values: list[dict[ex.Value, ex.Value]] = [
        {word: value for value, word in each.labels} if each else {} for each in declarations
    ]
    if not any(values):
        return _proportions(table)
    return {
        tuple(own.get(value, value) for own, value in zip(values, cell, strict=True)): chance
        for cell, chance in _proportions(table).items()
    }


def _proportions(table: Counts) -> Chances:
    counts = [n.value for _, n in table.cells if isinstance(n, ex.Number) and type(n.value) is int]
    if len(counts) < len(table.cells):
        return dict(table.cells)
    total = sum(counts)
    if total <= 0 or min(counts) < 0:
        raise Inconsistent(
            "Counts cannot be negative, and at least one must be above 0.",
            axiom="probabilities are not negative, and add up to 1",
        )
    return {
        values: ex.literal(Fraction(count, total))
        for (values, _), count in zip(table.cells, counts, strict=True)
    }
