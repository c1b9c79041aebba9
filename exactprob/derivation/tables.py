"""The stated tables and listed laws, with their entries as they were written."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from exactprob.derivation.vocabulary import Vocabulary
from exactprob.derivation.writing import has_decimals, number
from exactprob.inference.finite.rows import as_rows
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Counts, Follows
from exactprob.model.terms import Among

_MOST_ENTRIES = 3_000
_LISTED = ("Categorical", "Bernoulli", "Mass")
_EQUALLY_LIKELY = ("Die", "DiscreteUniform")


@dataclass(frozen=True)
class Entry:
    values: tuple[ex.Value, ...]
    outcomes: int
    weight: Expr


@dataclass(frozen=True)
class Table:
    """It applies to the set of outcomes `inside`. If `counted`, its weights are counts."""

    variables: tuple[Node, ...]
    inside: int
    entries: tuple[Entry, ...]
    counted: bool
    statement: Proposition

    @property
    def is_uniform(self) -> bool:
        return len({entry.weight for entry in self.entries}) == 1


def tables_of(
    statement: Proposition, among: Among, possible: int, known: Vocabulary
) -> Iterator[Table]:
    """One table for each condition that the statement covers, within the `possible` outcomes."""
    family = statement.law.family if isinstance(statement, Follows) else None
    if family and family not in _LISTED + _EQUALLY_LIKELY:
        return
    if isinstance(statement, ConditionalTable) and len(statement.grid.numerators) > _MOST_ENTRIES:
        return
    if isinstance(statement, Counts) and len(statement.cells) > _MOST_ENTRIES:
        return
    if isinstance(statement, Follows) and any(map(known.definition, statement.given_variables)):
        statement = replace(known.lowered(statement), variable=statement.variable)
    counts = _counts(statement)
    for row in as_rows(known.assumptions, statement) or ():
        if len(row.chances) > _MOST_ENTRIES:
            return
        weights = dict.fromkeys(row.chances, ex.ONE) if family in _EQUALLY_LIKELY else counts
        chances = row.chances
        if isinstance(statement, ConditionalTable):
            chances = {key: number(vars(chance)["value"], True) for key, chance in chances.items()}
        elif family == "Bernoulli" and has_decimals([statement]):
            chances = {key: _as_decimal(chance) for key, chance in chances.items()}
        entries = tuple(
            Entry(values, known.sets.of(row.event(values)), weight)
            for values, weight in (weights or chances).items()
        )
        inside = known.sets.of(ev.all_of(*among.conditions, row.condition))
        inside = known.sets.meet(inside, possible)
        yield Table(row.variables, inside, entries, bool(weights), statement)


def _as_decimal(chance: Expr) -> Expr:
    is_computed = isinstance(chance, ex.Number) and not chance.written
    return number(vars(chance)["value"], True) if is_computed else chance


def impossible_entries(statement: Proposition, known: Vocabulary) -> Iterator[Proposition]:
    """The events to which a listed law gives the probability 0."""
    if isinstance(statement, Follows) and statement.law.family == "Categorical":
        for row in as_rows(known.assumptions, statement) or ():
            for values, chance in row.chances.items():
                if chance == ex.ZERO:
                    yield ev.all_of(row.condition, row.event(values))


def _counts(statement: Proposition) -> dict[tuple[ex.Value, ...], Expr]:
    cells = dict(statement.cells) if isinstance(statement, Counts) else {}
    whole = all(isinstance(n, ex.Number) and type(n.value) is int for n in cells.values())
    return cells if whole else {}
