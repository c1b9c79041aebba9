"""Expands a term that is given a variable into one term for each of that variable's values."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

from exactprob.algebra import deadline
from exactprob.errors import InvalidVariable, Undecided, Undefined, Undetermined
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import Cells, takes
from exactprob.inference.phrasing import phrased
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, atoms, is_causal
from exactprob.model.node import Expr, Node, Proposition, map_children, outermost, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import did_you_mean
from exactprob.model.statements import ForAll, Structure
from exactprob.model.substitution import substitute
from exactprob.model.terms import Among, Probability, Term, conditions, probability

_MOST_OUTCOMES = 1_000_000


class Unlisted(Undecided):
    """A name's values are needed, and the facts do not list them."""


def range_of(known: Assumptions, variable: Node) -> tuple[ex.Value, ...] | None:
    """The values that a lowered variable may take, if they are finitely many."""
    if isinstance(variable, ex.Variable | ev.Event):
        return known.values(variable.name)
    if isinstance(variable, ex.Indicator):
        return (0, 1)
    if isinstance(variable, ex.Cases) and not any(v.is_random for v, _ in variable.branches):
        return tuple(dict.fromkeys(evaluator(value)({}) for value, _ in variable.branches))
    parts: Any = atoms(variable) if is_causal(variable) else sorted(variable.mentions)
    ranges, size = {}, 1
    for part in parts:
        key: Any = part.name if isinstance(part, ex.RandomName) else part
        values = _of_potential(known, key) if isinstance(key, Potential) else known.values(key)
        if values is None or (size := size * len(values)) > _MOST_OUTCOMES:
            return None
        ranges[key] = values
    found = Cells(ranges).values(variable)
    return tuple(found) if any(isinstance(v, Expr | str) for v in found) else tuple(sorted(found))


def _of_potential(known: Assumptions, atom: Potential) -> tuple[ex.Value, ...] | None:
    """Values that were not declared are all only while each setting is one that is listed too."""
    own = known.scope.names[atom.subject.name]
    pairs = ((known.values(name.name), range_of(known, value)) for name, value in atom.settings)
    if own.kind == "event" or own.values or all(a and b and {*b} <= {*a} for a, b in pairs):
        return known.values(own.name)
    return known.values_under(atom)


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


def summed(engine: Engine, node: Node, among: Among) -> Any:
    """`node` with each sum over a name's values written out, less the summands of weight 0."""

    def rule(part: Node) -> Node | None:
        if not isinstance(part, ex.SumOver):
            return None
        variable = part.variable
        is_event = isinstance(variable, ev.Event)
        values = (1, 0) if is_event else range_of(engine, engine.lower(variable, among))
        if values is None:
            raise Unlisted(
                f"The values of {engine.show(variable)} are not known to be finitely many, so "
                f"they cannot be summed over.\nState them, as in: {variable.name} in {{0, 1}}"
            )
        deadline.check(len(values))
        each = [at_value(part, value) for value in values]
        return ex.add(*[rewrite(x, rule) for x in each if not _is_weightless(engine, x, among)])

    is_needed = isinstance(node, ex.SumOver) or node.contains(ex.SumOver)
    return rewrite(node, rule) if is_needed else node


def at_value(total: ex.SumOver, value: ex.Value) -> Any:
    """One summand."""
    chosen: dict[Node, Node] = {total.index: ex.literal(value)}
    if isinstance(event := total.variable, ev.Event):
        chosen[ev.Compare("=", ex.Indicator(event), total.index)] = takes(event, value)
    return substitute(total.body, chosen)


def _is_weightless(engine: Engine, summand: Expr, among: Among) -> bool:
    for factor in summand.factors if isinstance(summand, ex.Mul) else ():
        if isinstance(factor, Probability) and not factor.contains(ex.Dummy):
            with attempt(Undefined, Undetermined, Undecided):
                if engine.solve(engine.lower(factor, among)).value == 0:
                    return True
    return False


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
    pairs: list[tuple[Any, Expr]] = []
    for part in walk(node):
        if type(part) is ev.Compare and part.relation in ("=", "!="):
            pairs += (part.left, part.right), (part.right, part.left)
        elif type(part) is ev.Member and isinstance(part.of, ev.Values):
            pairs += [(part.element, item) for item in part.of.items]
        elif isinstance(part, Potential):
            pairs += part.settings
    pairs = [(x.subject if isinstance(x, Potential) else x, value) for x, value in pairs]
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
