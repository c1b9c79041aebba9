"""Changes single entries of a network's tables, as in sensitivity analysis."""

from dataclasses import replace

from exactprob import printing
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Misuse
from exactprob.inference.finite.cells import point
from exactprob.inference.finite.ranges import stated_probability
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr
from exactprob.model.statements import Follows, Law, Table
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Among, Conditional

RowKey = tuple[Among, str, frozenset[tuple[str, ex.Value]]]
"""A population, a variable, and the values of its parents."""


def replace_entries(
    facts: tuple[Fact, ...], new: tuple[Fact, ...]
) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    """The facts with new entries in their tables and Categorical laws, and the new facts left over.

    The other entries of a row keep their proportions, as is usual in sensitivity analysis.
    """
    changes: dict[RowKey, dict[ex.Value, Fact]] = {}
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


def _changed(law: Follows, changes: dict[ex.Value, Fact]) -> Follows:
    table = law.law.arguments[0][1]
    assert isinstance(table, Table)
    old = {ex.value_of(value): chance for value, chance in table.entries}
    new: dict[ex.Value, Expr] = {}
    for value, fact in changes.items():
        stated = stated_probability(fact.statement)
        assert stated is not None
        new[value] = stated[1]
    others = {value: to_sympy(chance) for value, chance in old.items() if value not in new}
    left = 1 - sum(map(to_sympy, new.values()))
    before = tidy(sum(others.values(), to_sympy(ex.ZERO)))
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
