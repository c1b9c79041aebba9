"""Checks a model's tables row by row, and that what they condition on is possible."""

from collections.abc import Iterable, Iterator

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.errors import Inconsistent
from exactprob.inference.complete.model import Model
from exactprob.inference.complete.stated_tables import NodeFamily, TableRow
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.space import Cell
from exactprob.inference.parameters import related
from exactprob.laws.families import requirements
from exactprob.model.events import ALWAYS, all_of
from exactprob.model.expressions import Number
from exactprob.model.node import Proposition
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import probability

POSSIBLE = "a condition must be possible"
_NOT_NEGATIVE = "no probability is negative"
_TOTAL = "the probabilities of all outcomes add up to 1"


def row_conditions(engine: Engine, model: Model, family: NodeFamily) -> Iterator[Condition]:
    """When each row of the family is part of a distribution. Raises if one never is."""
    for case, line in family.lines.items():
        if line.law is not None and line.law.family not in ("Categorical", "Mass"):
            # Its numbers were checked when it was written out.
            if any(type(chance) is not Number for chance in line.chances.values()):
                yield from (condition for condition, _ in requirements(line.law))
            continue
        for cell, chance in line.chances.items():
            if isinstance(chance, Number) and chance.value >= 0:
                continue
            if (valid := related(">=", to_sympy(chance), 0)) is sympy.false:
                message = f"{_term(engine, family, case, cell)} would be {engine.show(chance)}."
                raise Inconsistent(message, facts=tuple(line.premises), axiom=_NOT_NEGATIVE)
            yield valid
        yield from _total_conditions(engine, model, family, case, line)


def _total_conditions(
    engine: Engine, model: Model, family: NodeFamily, case: Cell, line: TableRow
) -> Iterator[Condition]:
    table = model.table(family)
    rest = table.rests[case]
    whole = line.whole or len(line.chances) == model.space.count(family.subjects)
    if model.ring.is_zero(rest) or (not whole and type(rest) is int and rest > 0):
        return
    total = model.ring.quotient([table.denominator - rest], [table.denominator])
    valid = sympy.Eq(total, 1) if whole else related("<=", total, 1)
    if valid is sympy.false:
        if len(line.chances) == 1:
            said = f"{_term(engine, family, case, *line.chances)} would be"
        else:
            condition = event_of(engine, family.parents, case)
            given = f" given {engine.show(condition)}" * (condition != ALWAYS)
            said = f"The probabilities for {', '.join(family.subjects)}{given} add up to"
        message = f"{said} {engine.show(total)}, {'not' if whole else 'which is above'} 1."
        axiom = _TOTAL if whole or len(line.chances) > 1 else "no probability is above 1"
        raise Inconsistent(message, facts=tuple(line.premises), axiom=axiom)
    yield valid


def possibility_conditions(engine: Engine, model: Model) -> Iterator[Condition]:
    """When every condition of a stated probability is possible. Raises if one never is."""
    without_zeros: set[str] = set()
    for family in model.families:
        stated = [case for case, line in family.lines.items() if line.possible and case]
        safe = without_zeros.issuperset(family.parents)
        if stated and not safe:
            weights = model.weights([engine.scope.names[n].node for n in family.parents], ALWAYS)
            for case in stated:
                if case not in weights.cells:
                    raise impossible(engine, event_of(engine, family.parents, case))
                yield from positive(model, model.probability(weights, weights.cells[case]))
        if safe and not family.grid and _has_no_zeros(model, family):
            without_zeros.update(family.subjects)


def _has_no_zeros(model: Model, family: NodeFamily) -> bool:
    weights = model.table(family).filled.weights
    cells = model.space.count(family.parents) * model.space.count(family.subjects)
    return len(weights) == cells and all(type(weight) is int and weight for weight in weights)


def impossible(engine: Engine, event: Proposition) -> Inconsistent:
    message = f"They condition on {engine.show(event)}, which they also give probability 0."
    return Inconsistent(message, axiom=POSSIBLE)


def positive(model: Model, chance: sympy.Expr) -> list[Condition]:
    """Conditions for a factored probability to be above zero: p > 0 and q < 1 for p(1 - q)."""
    if chance.is_number:
        return []
    conditions, rest = [], []
    for factor in sympy.Mul.make_args(chance):
        base, power = factor.as_base_exp()
        if power.is_Integer and base.free_symbols and base in model.never_negative:
            conditions.append(related(">", base, 0))
        else:
            rest.append(factor)
    return [c for c in (*conditions, related(">", sympy.Mul(*rest), 0)) if c is not sympy.true]


def event_of(engine: Engine, names: Iterable[str], cell: Cell) -> Proposition:
    return all_of(*map(takes, [engine.scope.names[name].node for name in names], cell))


def _term(engine: Engine, family: NodeFamily, case: Cell, cell: Cell) -> str:
    event = event_of(engine, family.subjects, cell)
    return engine.show(probability(event, event_of(engine, family.parents, case)))
