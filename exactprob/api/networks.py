"""Bayesian networks in and out of BIF files, and changes to single entries of their tables."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from exactprob import printing
from exactprob.algebra.polynomials import tidy
from exactprob.api.handles import Statement
from exactprob.errors import Misuse, Undetermined
from exactprob.inference.finite.cells import point
from exactprob.inference.finite.ranges import stated_probability
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, And
from exactprob.model.expressions import Value
from exactprob.model.facts import Fact
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr
from exactprob.model.scope import Declaration
from exactprob.model.statements import Follows, Law, Network, Table
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Among, Conditional
from exactprob.readers.bif.parser import read_bif
from exactprob.readers.text import read_text, shown

if TYPE_CHECKING:
    from exactprob.api.population import Population

LARGEST_FILE = 100_000_000

RowKey = tuple[Among, str, frozenset[tuple[str, Value]]]
"""A population, a variable, and the values of its parents."""


def facts_of_bif(path: str | os.PathLike[str], normalize: bool) -> list[Fact | Statement]:
    if not isinstance(path, str | os.PathLike) or "\n" in os.fspath(path):
        raise Misuse("from_bif takes the path of a file. Save the network to one first.")
    ranges, tables = read_bif(read_text(path, LARGEST_FILE), shown(path), normalize=normalize)
    network = Network(
        tuple([table.variable for table in tables]),
        tuple([tuple([parent.name for parent in table.parents]) for table in tables]),
    )
    declared = {name: Declaration(name, "variable", values) for name, values in ranges.items()}
    return [Statement(ALWAYS, declared), *map(Fact, tables), Fact(network)]


def to_bif(population: Population) -> str:
    from exactprob.inference.complete import CompleteModels
    from exactprob.inference.complete.conditionals import conditionals
    from exactprob.readers.bif.writer import bif_text

    engine = population._engine
    if population._among.parent is not None:
        raise Misuse("A BIF file cannot hold the condition of a sub-population. Use its .parent.")
    everything = And(tuple(premise.statement for premise in engine.premises))
    model = engine.using(CompleteModels).determining(everything)
    if model is None:
        raise Undetermined(
            "A BIF file holds a complete network of finite variables, and these facts are not one."
            "\nGive every row of each variable's table, and state network(...) along with them."
        )
    if model.ring.atoms:
        listed = ", ".join(map(engine.show, model.ring.atoms[:5]))
        raise Misuse(
            f"A BIF file holds only decimals, not {listed}.\nGive symbols values with subs."
        )
    rank = {name: i for i, name in enumerate(engine.scope.names)}
    tables = sorted(conditionals(model), key=lambda table: rank[table.variable.name])
    return bif_text(tables, {name: dict(d.labels) for name, d in engine.scope.names.items()})


def replace_entries(
    facts: tuple[Fact, ...], new: tuple[Fact, ...]
) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    """The facts with new entries in their tables and Categorical laws, and the new facts left over.

    The other entries of a row keep their proportions, as is usual in sensitivity analysis.
    """
    changes: dict[RowKey, dict[Value, Fact]] = {}
    whole_rows = {_row_of_law(fact) for fact in new}
    for fact in new:
        stated = stated_probability(fact.statement)
        if stated and len(at := point(stated[0].event) or {}) == 1:
            ((name, value),) = at.items()
            if key := _key(fact, name, stated[0]):
                changes.setdefault(key, {})[value] = fact
    wanted = {key for key in (*changes, *whole_rows) if key}
    result, used = [], set[Fact]()
    for fact in [part for each in facts for part in _split(each, wanted)]:
        key, law = _row_of_law(fact), fact.statement
        if key in changes and isinstance(law, Follows) and law.law.family == "Categorical":
            result.append(replace(fact, statement=_changed(law, changes[key])))
            used.update(changes[key].values())
        else:
            result.append(fact)
    return tuple(result), tuple(fact for fact in new if fact not in used)


def _key(fact: Fact, name: str, node: Conditional) -> RowKey | None:
    at = None if node.given_variables else point(node.condition)
    among = getattr(node, "among", None) or fact.among
    return None if at is None else (among, name, frozenset(at.items()))


def _row_of_law(fact: Fact) -> RowKey | None:
    law = fact.statement
    if isinstance(law, Follows) and isinstance(law.variable, ex.Variable):
        return _key(fact, law.variable.name, law)
    return None


def _split(fact: Fact, wanted: set[RowKey]) -> list[Fact]:
    """A table without the wanted rows, and each of those as a law of its own."""
    table = fact.statement
    if not isinstance(table, ConditionalTable):
        return [fact]
    if all(name != table.variable.name for _, name, _ in wanted):
        return [fact]
    taken = {
        case: row
        for (case, _), law in zip(table.grid.rows(), table.laws(), strict=True)
        if _row_of_law(row := replace(fact, statement=law)) in wanted
    }
    rest = replace(table, grid=table.grid.without(taken))
    return [replace(fact, statement=rest)] * any(rest.grid.numerators) + list(taken.values())


def _changed(law: Follows, changes: dict[Value, Fact]) -> Follows:
    table = law.law.arguments[0][1]
    assert isinstance(table, Table)
    old = {ex.value_of(value): chance for value, chance in table.entries}
    new: dict[Value, Expr] = {}
    for value, fact in changes.items():
        stated = stated_probability(fact.statement)
        assert stated is not None
        new[value] = stated[1]
    others = {value: to_sympy(chance) for value, chance in old.items() if value not in new}
    left, before = (
        1 - sum(map(to_sympy, new.values())),
        tidy(sum(others.values(), to_sympy(ex.ZERO))),
    )
    if before == 0 and left != 0 and len(others) > 1:
        raise Misuse(
            f"The other entries of this row are all 0, so they have no proportions to keep:\n"
            f"  {printing.text(law)}\nReplace all but one of its entries in the same call.",
            place=next(iter(changes.values())).place,
        )
    for value, chance in others.items():
        new[value] = from_sympy(tidy(left * chance / before) if before != 0 else left)
    entries = tuple((ex.literal(value), new[value]) for value in dict.fromkeys([*old, *new]))
    return replace(law, law=Law("Categorical", (("chances", Table(entries)),)))
