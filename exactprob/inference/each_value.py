"""Expands a term that is given a variable into one term for each of that variable's values."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

from exactprob.errors import InvalidVariable, Undefined
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import Cells, Ranges
from exactprob.inference.phrasing import phrased
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, map_children, outermost, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import did_you_mean
from exactprob.model.statements import ForAll, Structure
from exactprob.model.substitution import substitute
from exactprob.model.terms import Term, conditions, probability

_MOST_OUTCOMES = 1_000_000


def range_of(known: Ranges, variable: Node) -> tuple[ex.Value, ...] | None:
    """The values that a lowered variable may take, if they are finitely many."""
    if isinstance(variable, ex.Variable | ev.Event):
        return known.values(variable.name)
    if isinstance(variable, ex.Indicator):
        return (0, 1)
    if isinstance(variable, ex.Cases) and not any(v.is_random for v, _ in variable.branches):
        return tuple(dict.fromkeys(evaluator(value)({}) for value, _ in variable.branches))
    ranges, size = {}, 1
    for name in sorted(variable.mentions):
        values = known.values(name)
        if values is None or (size := size * len(values)) > _MOST_OUTCOMES:
            return None
        ranges[name] = values
    found = Cells(ranges).values(variable)
    return tuple(found) if any(isinstance(v, Expr | str) for v in found) else tuple(sorted(found))


def assignments(engine: Engine, variables: tuple[Expr, ...]) -> list[dict[Expr, Expr]] | None:
    """Each combination of the variables' values."""
    ranges = [range_of(engine, variable) for variable in variables]
    if any(values is None for values in ranges):
        return None
    combinations = itertools.product(*[values or () for values in ranges])
    return [dict(zip(variables, map(ex.literal, row), strict=True)) for row in combinations]


def event_of(assignment: dict[Expr, Expr]) -> Proposition:
    return ev.all_of(*[_takes(variable, value) for variable, value in assignment.items()])


def _takes(variable: Expr, value: Expr) -> Proposition:
    if isinstance(variable, ex.Indicator):
        return variable.event if value == ex.ONE else ev.complement(variable.event)
    return ev.Compare("=", variable, value)


def fixing(node: Node, assignment: dict[Expr, Expr]) -> Any:
    """`node` where the conditioning variables take the assigned values."""

    def rule(part: Node) -> Node | None:
        if isinstance(part, Term):
            given = [
                _takes(c, assignment[c]) if isinstance(c, Expr) and c in assignment else c
                for c in part.given
            ]
            return replace(part, given=conditions(*given))
        return assignment.get(part) if isinstance(part, Expr) else None

    return rewrite(node, rule)


def has_each(statement: Node) -> bool:
    """Whether the statement stands for one statement a value."""
    if isinstance(statement, Structure):
        return False
    terms = [part for part in walk(statement) if isinstance(part, Term)]
    return any(term.given_variables for term in terms) or statement.contains(ev.RangeOf)


def expanded(engine: Engine, statement: Proposition, *, only_possible: bool) -> Proposition:
    """One statement for each value; with `only_possible`, not for those that never occur."""
    if not has_each(statement):
        return statement
    each = partial(expanded, engine, only_possible=only_possible)
    if isinstance(statement, ForAll) and isinstance(statement.of, ev.RangeOf):
        variables: tuple[Expr, ...] = (statement.of.variable,)
    elif isinstance(statement, ev.Compare):
        terms = outermost(statement, Term)
        variables = tuple(dict.fromkeys(v for term in terms for v in term.given_variables))
    else:
        return map_children(statement, each)
    rows = assignments(engine, variables) if variables else None
    if rows is None:
        return statement
    if isinstance(statement, ForAll):
        parts = [substitute(statement.statement, {statement.index: r[variables[0]]}) for r in rows]
        parts = list(map(each, parts))
    else:
        parts = [fixing(statement, row) for row in rows]
    if only_possible:
        parts = [part for part in parts if _can_be_asked(engine, part)]
        if not parts:
            raise Undefined(f"The conditions of {engine.show(statement)} are never possible.")
    return ev.all_of(*parts)


def _can_be_asked(engine: Engine, statement: Proposition) -> bool:
    return all(is_possible(engine, term.condition) for term in outermost(statement, Term))


def is_possible(engine: Engine, event: Proposition) -> bool:
    """False only if the facts make `event` impossible."""
    if event == ev.ALWAYS:
        return True
    return engine.decide(ev.Compare("=", probability(event), ex.ZERO)).status != "always"


def require_known_labels(engine: Engine, node: Node) -> None:
    """Refuse a word that the variable beside it never takes, since that is a slip of the pen."""
    if not node.contains((ex.Variable, ex.Cases)):
        return
    for variable, value in _equated(node):
        if isinstance(value, ex.Label | ex.Number) and variable.is_random:
            values = range_of(engine, variable)
            if not values or ex.value_of(value) in values:
                continue
            if isinstance(value, ex.Label) or all(isinstance(v, str) for v in values):
                raise _unknown_value(engine, variable, value, values)


def _equated(node: Node) -> list[tuple[Expr, Expr]]:
    """Each named variable or `cases` that is compared with something, and that."""
    pairs: list[tuple[Expr, Expr]] = []
    for part in walk(node):
        if type(part) is ev.Compare and part.relation in ("=", "!="):
            pairs += (part.left, part.right), (part.right, part.left)
        elif type(part) is ev.Member and isinstance(part.of, ev.Values):
            pairs += [(part.element, item) for item in part.of.items]
    return [pair for pair in pairs if type(pair[0]) in (ex.Variable, ex.Cases)]


def _unknown_value(
    engine: Engine, variable: Expr, value: Expr, values: tuple[ex.Value, ...]
) -> InvalidVariable:
    declaration = engine.scope.names.get(getattr(phrased(engine.world, variable), "name", ""))
    words = [v for v in values if isinstance(v, str)]
    words += [label for _, label in declaration.labels] if declaration else []
    listed = ", ".join(engine.show(ex.literal(v)) for v in (words or values)[:12])
    return InvalidVariable(
        f"{engine.show(variable)} has no value {engine.show(value)}."
        f"{did_you_mean(str(ex.value_of(value)), words)}\n"
        f"Its values are {listed}{', ...' * (len(values) > 12)}."
    )
