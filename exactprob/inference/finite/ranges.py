"""The finitely many values that a name can take, where the facts say so. It is never assumed."""

import math
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import ExactProbError
from exactprob.inference.finite.cells import MOST_CELLS, Cells, point
from exactprob.inference.finite.rows import as_rows
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Premise
from exactprob.laws.families import finite_values
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts, Follows, Partition
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term

Listing = tuple[Proposition, tuple[ex.Value, ...]]
"""Wherever the condition holds, the name is certain to have one of the values."""

_DEEPEST = 20
_open: ContextVar[frozenset[str]] = ContextVar("ranges being found", default=frozenset())


class FiniteRanges:
    """The statements by name, and the ranges found from them."""

    def __init__(self, scope: Scope, premises: tuple[Premise, ...], parameters: Parameters) -> None:
        self.scope, self.premises, self._parameters = scope, premises, parameters
        self._found: dict[str, tuple[ex.Value, ...] | None] = {}
        self._fixed: dict[str, tuple[ex.Value, ...]] = {}

    def values(self, name: str) -> tuple[ex.Value, ...] | None:
        """Values outside which the name has probability zero; None if the facts give no such list.

        Some of them may be impossible too. A declared range is given as it was declared.
        """
        declaration = self.scope.names.get(name)
        if declaration is not None and declaration.kind != "variable":
            return (0, 1) if declaration.kind == "event" else None
        found = declaration.values if declaration else None
        found = self._stated(name) if found is None else found
        if found and self._parameters.fixed and name not in self._fixed:
            known = (self._parameters.put_in(ex.literal(value)) for value in found)
            self._fixed[name] = tuple(dict.fromkeys(evaluator(value)({}) for value in known))
        return self._fixed.get(name, found)

    @cached_property
    def _statements(self) -> dict[str, list[Proposition]]:
        found: dict[str, list[Proposition]] = {}
        for premise in sorted(self.premises, key=lambda p: len(p.statement.mentions)):
            for name in premise.statement.mentions:
                found.setdefault(name, []).append(premise.statement)
        return found

    def _stated(self, name: str) -> tuple[ex.Value, ...] | None:
        if name in self._found or name in _open.get():
            return self._found.get(name)
        token = _open.set(_open.get() | {name})
        try:
            if len(_open.get()) > _DEEPEST:
                self._find_ancestors(name)
            listings = _listings(self, name, self._statements.get(name, []))
            self._found[name] = _covered(self, name, listings)
        finally:
            _open.reset(token)
        return self._found[name]

    def _find_ancestors(self, name: str) -> None:
        """Work from the far end of a long chain, since recursion would not reach it."""
        path, seen = [name], set(_open.get())
        while path:
            waiting = (n for n in self._conditions(path[-1]) if n not in self._found)
            if (parent := next((n for n in waiting if n not in seen), None)) is not None:
                path.append(parent)
                seen.add(parent)
            elif (last := path.pop()) != name:
                self._found[last] = self.values(last)

    def _conditions(self, name: str) -> Iterator[str]:
        for statement in self._statements.get(name, []):
            stated = stated_probability(statement)
            about = (stated[0].event,) if stated else subjects(statement)
            if any(name in part.mentions for part in about):
                yield from statement.mentions


def stated_probability(statement: Proposition) -> tuple[Probability, Expr] | None:
    """The two sides of `P(...) = x`, where x has no terms. An event as a fact has x = 1."""
    if statement.is_random and next(outermost(statement, Term), None) is None:
        return Probability(statement), ex.ONE
    if isinstance(statement, ev.Compare) and statement.relation == "=":
        for term, value in (statement.left, statement.right), (statement.right, statement.left):
            plain = not value.is_random and next(outermost(value, Term), None) is None
            if type(term) is Probability and plain:
                return term, value
    return None


def _covered(
    ranges: FiniteRanges, name: str, listings: Iterable[Listing]
) -> tuple[ex.Value, ...] | None:
    conditional = []
    for condition, found in listings:
        if condition == ev.ALWAYS:
            return _sorted(found)
        if name not in condition.mentions:
            conditional.append((condition, found))
    finite = [p for p in conditional if all(ranges.values(n) for n in p[0].mentions)]
    somewhere = ev.Or(tuple(condition for condition, _ in finite))
    if not finite or not _is_certain(ranges, somewhere):
        return None
    return _sorted([value for _, found in finite for value in found])


def _is_certain(ranges: FiniteRanges, event: Proposition) -> bool:
    """Whether the event holds on every cell that the facts do not plainly rule out."""
    try:
        cells = Cells.of(ranges, event.mentions)
        assert cells is not None
        left = cells.everything ^ cells.mask(event)
        for premise in ranges.premises if left else ():
            if premise.statement.mentions <= event.mentions:
                left &= ~cells.mask(_ruled_out(premise.statement))
    except deadline.OutOfTime:
        raise
    except ExactProbError:
        return False
    return not left


def _ruled_out(statement: Proposition) -> Proposition:
    if isinstance(statement, Partition):
        return ev.all_of(statement.condition, ev.Not(ev.Or(statement.events)))
    term, chance = stated_probability(statement) or (None, None)
    if term is None or chance not in (ex.ZERO, ex.ONE):
        return ev.NEVER
    return ev.all_of(term.condition, term.event if chance == ex.ZERO else ev.Not(term.event))


def _sorted(found: Iterable[ex.Value]) -> tuple[ex.Value, ...] | None:
    distinct = list(dict.fromkeys(found))
    if not any(isinstance(value, str | tuple | Expr) for value in distinct):
        distinct.sort()
    return tuple(distinct) or None


def _listings(ranges: FiniteRanges, name: str, statements: list[Proposition]) -> Iterator[Listing]:
    variable = ex.Variable(name)
    points: dict[tuple[Proposition, frozenset[str]], dict[Node, tuple[ex.Value, Expr]]] = {}
    for statement in statements:
        if (found := _listed_by(statement, variable)) is not None:
            yield found
        elif variable in subjects(statement):
            for row in as_rows(ranges, statement) or ():
                i = row.variables.index(variable)
                yield row.condition, tuple(key[i] for key in row.chances)
        elif (stated := stated_probability(statement)) and not stated[0].given_variables:
            term, chance = stated
            if chance in (ex.ZERO, ex.ONE):
                certain = term.event if chance == ex.ONE else ev.complement(term.event)
                if (allowed := _allowed(certain, variable)) is not None:
                    yield term.condition, allowed
            if (at := point(term.event)) and name in at:
                key = ex.Tuple(tuple(ex.literal(at[n]) for n in sorted(at)))
                points.setdefault((term.condition, frozenset(at)), {})[key] = at[name], chance
    for (condition, _), chances in points.items():
        if _add_up_to_one([chance for _, chance in chances.values()]):
            yield condition, tuple(value for value, _ in chances.values())


def _listed_by(statement: Proposition, variable: ex.Variable) -> Listing | None:
    """The values of a law that has the same ones whatever it is conditional on."""
    if not isinstance(statement, Follows) or statement.variable != variable:
        return None
    found = finite_values(statement.law)
    if found is None or any(isinstance(value, Expr | tuple) for value in found):
        return None
    return statement.condition, tuple(found)


def subjects(statement: Proposition) -> tuple[Node, ...]:
    """The variables that a law or a table is stated of."""
    if isinstance(statement, Follows | ConditionalTable):
        subject = statement.variable
        return subject.items if isinstance(subject, ex.Tuple) else (subject,)
    return statement.variables if isinstance(statement, Counts) else ()


def _add_up_to_one(chances: list[Expr]) -> bool:
    """Chances that add up to more than 1 count too: the check of validity then names them."""
    numbers = [chance.value for chance in chances if isinstance(chance, ex.Number)]
    if len(numbers) == len(chances):
        return sum(numbers) >= 1
    return bool(sympy.cancel(to_sympy(ex.add(*chances)) - 1) == 0)


def _allowed(event: Proposition, variable: ex.Variable) -> tuple[ex.Value, ...] | None:
    """A finite list of the values that the variable can have where the event happens."""
    match event:
        case ev.Member(x, ev.Values(items)) if x == variable and not event.of.is_random:
            return tuple(evaluator(item)({}) for item in items)
        case ev.Member(x, ev.Integers(ex.Number(low), ex.Number(high))) if x == variable:
            span = range(math.ceil(low), math.floor(high) + 1)
            return tuple(span) if high - low < MOST_CELLS else None
        case ev.Compare() if (at := point(event)) and variable.name in at:
            return (at[variable.name],)
        case ev.And(parts):
            return next((v for part in parts if (v := _allowed(part, variable)) is not None), None)
        case ev.Or(parts):
            each = [_allowed(part, variable) for part in parts]
            return None if None in each else tuple(v for found in each for v in found or ())
    return None
