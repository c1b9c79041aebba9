"""Tests an example against the facts and a claim, and looks for one where a method gave none.

A table is counted out. Any other example is a construction: statements that are shown to fit the
facts, as stated ones are, and under which the claim is settled.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import partial

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.reals import holds
from exactprob.errors import ExactProbError, Inconsistent, Undecided, Undefined
from exactprob.inference import consistency
from exactprob.inference.as_facts import settings
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.evidence.counting import SampleSpace
from exactprob.inference.finite.rows import valued
from exactprob.inference.parameters import Point
from exactprob.inference.results import Conditions, Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.causes import CausalGraph
from exactprob.model.facts import defined_by
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Counts, Follows, Independent
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.model.terms import Moment, Term

REPORT = "That is a fault in exactprob. Please report it, with these facts and the question."

SOUGHT = ContextVar("whether examples are sought", default=True)

_MOST_POINTS, _MOST_EVEN = 5, 8
_SMALL_RANGES = (0, 1), (1, 2), (-1, 1)
_FREE_VALUES = [sympy.S(value) for value in (1, 2, "1/2", 3, -1)]


@contextmanager
def sought(wanted: bool) -> Iterator[None]:
    """Without examples, "sometimes" only says that no proof was found either way."""
    token = SOUGHT.set(wanted)
    try:
        yield
    finally:
        SOUGHT.reset(token)


def _point_of(witness: Witness) -> Point:
    given = [part for part in witness if defined_by(part) and len(part.parameters) == 1]
    return dict([to_sympy(side) for side in part.children] for part in given)


def _meets(conditions: Conditions, point: Point) -> bool:
    return all(holds(c, point) for c in conditions if c.free_symbols <= point.keys())


def _bearing(engine: Engine, node: Node, point: Point) -> tuple[Premise, ...]:
    """The premises that are connected to the node, or that have one of the given parameters."""
    names = {symbol.name for symbol in point}
    tied = [p.statement.mentions for p in engine.premises if p.statement.parameters & names]
    return engine.about(node.mentions.union(*tied))


def facts_fit(engine: Engine, node: Node, point: Point) -> bool:
    """Whether these values of the parameters are shown to be admissible."""
    with attempt(ExactProbError):
        return not point or bool(_under(engine, node, settings(point)))
    return False


def is_ruled_out(engine: Engine, statement: Proposition) -> bool:
    try:
        _under(engine, statement, (statement,))
    except Inconsistent:
        return True
    except ExactProbError:
        deadline.check()
    return False


def _under(engine: Engine, node: Node, witness: Witness) -> Engine:
    return consistency.extended(engine, _bearing(engine, node, _point_of(witness)), witness)


def is_structural(witness: Witness) -> bool:
    return any(isinstance(part, CausalGraph) for part in witness)


def counted(engine: Engine, witness: Witness, claim: Proposition) -> bool | None:
    """Whether the witness's tables have every connected fact and the claim; None if it has none.

    One with a graph is a structural model, which was counted out when it was made.
    """
    if is_structural(witness):
        return True
    facts = [premise.statement for premise in engine.about(claim.mentions)]
    return _has(engine, witness, [claim, *facts])


def _has(engine: Engine, witness: Witness, statements: Sequence[Proposition]) -> bool | None:
    point = _point_of(witness)
    numbers = {from_sympy(symbol): from_sympy(value) for symbol, value in point.items()}
    tables = [substitute(part, numbers) for part in witness if isinstance(part, Counts)]
    statements = [substitute(statement, numbers) for statement in statements]
    if not tables or any(part.parameters for part in (*tables, *statements)):
        return None
    try:
        space = SampleSpace.of(engine.scope, tables)
        if not all(statement.mentions <= space.names for statement in statements):
            return None
        is_admissible = _meets(engine.parameters.conditions, point)
        return is_admissible and space.is_distribution() and all(map(space.holds, statements))
    except Undefined:
        return False
    except Undecided:
        deadline.check()
        return None


def require_facts(engine: Engine, premises: tuple[Premise, ...], witness: Witness | None) -> None:
    """Counts out the example by which a solver found that these facts fit."""
    if witness and _has(engine, witness, [premise.statement for premise in premises]) is False:
        raise Undecided(f"The example that was found does not have these facts.\n{REPORT}")


def shows(engine: Engine, witness: Witness, claim: Proposition) -> bool:
    """Whether the witness fits the facts, and the claim holds in it."""
    if (by_counting := counted(engine, witness, claim)) is not None:
        return by_counting
    with attempt(ExactProbError):
        there = _under(engine, claim, witness)
        if claim in witness:
            return True
        denied = isinstance(claim, ev.Not) and not claim.is_random
        asked = there.parameters.put_in(claim.children[0] if denied else claim)
        return there.decide(asked).status == ("never" if denied else "always")
    return False


def evenly(engine: Engine, claim: Proposition) -> Witness | None:
    """A table of a few equally likely outcomes that has the facts and the claim, if one does."""
    facts = [premise.statement for premise in engine.about(claim.mentions)]
    names = claim.mentions.union(*[fact.mentions for fact in facts])
    declared = [each for name, each in engine.scope.names.items() if name in names]
    if any(each.kind == "sequence" for each in declared) or any(
        isinstance(fact, Follows) for fact in facts
    ):
        return None
    ranges = [engine.values(each.name) for each in declared]
    # With a cell of a listed variable left empty, a rate within some group may be undefined.
    is_whole = any(r and each.kind == "variable" for each, r in zip(declared, ranges, strict=True))
    for rows in _even_tables(ranges, is_whole):
        cells = tuple((row, ex.Number(Fraction(1, len(rows)))) for row in rows)
        witness = (Counts(tuple(each.node for each in declared), cells),)
        if counted(engine, witness, claim):
            return witness
    return None


def _even_tables(
    ranges: Sequence[Sequence[ex.Value] | None], is_whole: bool
) -> Iterator[list[tuple[ex.Value, ...]]]:
    """Every combination of values, and then each half of those unless it `is_whole`."""
    for small in _SMALL_RANGES if not all(ranges) else _SMALL_RANGES[:1]:
        each = [values or small for values in ranges]
        if ranges and math.prod(map(len, each)) <= _MOST_EVEN:
            yield (rows := list(itertools.product(*each)))
            halves = itertools.combinations(rows, max(len(rows) // 2, 2))
            yield from (list(half) for half in halves if not is_whole and _all_vary(half))


def _all_vary(rows: Sequence[tuple[ex.Value, ...]]) -> bool:
    return all(len(set(column)) > 1 for column in zip(*rows, strict=True))


def found(engine: Engine, claim: Proposition, offered: Witness | None = None) -> Witness | None:
    """A witness that shows the claim. One that was `offered` may give only parameters' values."""
    if offered and offered != (claim,) and shows(engine, offered, claim):
        return offered
    for point in points(engine, claim, _point_of(offered or ())):
        for statement in map(partial(_plainest, engine), _sufficient(engine, claim)):
            witness = _with(engine, statement, settings(point))
            if witness is not None and (statement in witness or shows(engine, witness, statement)):
                return witness
    return None


def _plainest(engine: Engine, statement: Proposition) -> Proposition:
    with attempt(ExactProbError):
        return engine.first(lambda method: method.restated(statement)) or statement
    return statement


def _with(engine: Engine, statement: Proposition, values: Witness) -> Witness | None:
    """A table that has the statement, or else the statement itself; None unless it fits."""
    there = table = None
    with attempt(ExactProbError):
        there = _under(engine, statement, (*values, statement))
        table = there.witness(there.about(statement.mentions)) if statement.mentions else None
    return None if there is None else (*values, *(table or [statement]))


def _sufficient(engine: Engine, claim: Proposition) -> Iterator[Proposition]:
    """Statements that imply the claim and are easier to meet, and last the claim itself."""
    match claim:
        case ev.Not(Independent(blocks=(first, second, *_), given=())):
            x, y = (b.items[0] if isinstance(b, ex.Tuple) else b for b in (first, second))
            powers = [(valued(v), ex.Pow(valued(v), ex.Number(2))) for v in (x, y)]
            for pair in itertools.product(*powers):
                yield ev.Compare("!=", Moment("Cov", pair), ex.ZERO)
        case ev.Compare(relation, Term() as term, ex.Number() as edge) if term.contains(
            sq.Sequence
        ):
            ends: list[sympy.Expr] = []
            with attempt(Undecided):
                extent = engine.bounds(term)
                ends = [end for end in (extent.low, extent.high) if end.is_Rational]
            meeting = [end for end in ends if RELATIONS[relation](end, to_sympy(edge))]
            yield from (ev.Compare("=", term, from_sympy(end)) for end in meeting)
    yield claim


def points(engine: Engine, claim: Proposition, offered: Point | None = None) -> Iterator[Point]:
    """Admissible values for all the parameters that bear on the claim."""
    nodes = [claim, *[premise.statement for premise in engine.about(claim.mentions)]]
    free = sorted({sympy.Symbol(name) for node in nodes for name in node.parameters}, key=str)
    if not free:
        yield {}
        return
    region = engine.parameters
    own = [*region.samples(), region.point() or {}]
    samples = ([offered] if offered else []) + own * _MOST_POINTS
    filled = (
        {s: _FREE_VALUES[turn * (k + 1) % _MOST_POINTS] for k, s in enumerate(free)} | sample
        for turn, sample in enumerate(samples)
    )
    admissible = (point for point in filled if _meets(region.conditions, point))
    distinct = dict.fromkeys(tuple(point.items()) for point in admissible)
    yield from map(dict, itertools.islice(distinct, _MOST_POINTS))
