"""Tests that the cases which were worked settle the whole of a value. It is given no engine.

Beyond them a cdf has already reached 0 or 1, and a density or a mass function has a total of 1.
"""

from collections.abc import Iterator

import sympy

from exactprob.algebra.booleans import branches
from exactprob.algebra.kinds import Condition
from exactprob.derivation.conditions import ends_of
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import Undecided, Undefined
from exactprob.inference.attempts import attempt
from exactprob.inference.results import Conditions
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Probability

_EFFORT = 3_000

Worked = list[tuple[sympy.Expr, Conditions]]


def is_whole(term: Expr, value: Expr, state: ProofState) -> bool:
    worked = [(state.algebra(s.right), case) for s, case in state.cases if s.left == term]
    covered = sympy.Or(*[sympy.And(*case) for _, case in worked])
    if state.parameters.implies(covered):
        return True
    with attempt(Undecided, Undefined, steps=_EFFORT):
        rest = [(f, when & ~covered) for f, when in branches(state.algebra(value))]
        rest = [(f, when) for f, when in rest if state.parameters.allows(when)]
        span = span_of(term.event) if isinstance(term, Probability) else None
        if isinstance(term, DensityAt) and (xs := free_letters(term.at, term, state)):
            is_idle = all(f == 0 or _is_thin(when, xs, state) for f, when in rest)
            return is_idle and has_total_one(worked, xs, state)
        if span and (xs := free_letters(span.low or span.high or ex.ZERO, term, state)):
            if span.low == span.high:
                return all(f == 0 for f, _ in rest) and has_total_one(worked, xs, state, True)
            if not (span.low and span.high):
                flat = list(_flat(worked, xs[0], span.low is None, state))
                return all(_is_among(f, when, flat, state) for f, when in rest)
    return False


def free_letters(point: Expr, term: Node, state: ProofState) -> list[sympy.Symbol]:
    """The letters of a point, if they stand once in the term, and in no fact about variables."""
    items = point.items if isinstance(point, ex.Tuple) else (point,)
    parts = state.lower(term).descendants
    spoken = [s.parameters for s in state.known.statements if s.mentions]
    are_free = all(
        isinstance(x, ex.Parameter) and parts.count(x) == 1 and not any(x.name in s for s in spoken)
        for x in items
    )
    return list(map(to_sympy, items)) if are_free else []


def has_total_one(
    worked: Worked, xs: list[sympy.Symbol], state: ProofState, is_mass: bool = False
) -> bool:
    """Each formula counts only where no earlier one does."""
    from exactprob.algebra import calculus

    stated = state.parameters.conditions
    own, where = [c for c in stated if c.has(*xs)], [c for c in stated if not c.has(*xs)]
    wholes = [sympy.Contains(x, sympy.S.Integers) for x in xs]
    is_mass |= any(whole in (*own, *case) for whole in wholes for _, case in worked)
    cases = [(f, sympy.And(*[c for c in (*case, *own) if c not in wholes])) for f, case in worked]
    total = sympy.Piecewise(*cases, (0, True))
    if is_mass and len(xs) == 1 and len(lattices := total.atoms(sympy.Contains)) == 1:
        total = _along(total, xs[0], *lattices)
    for x in xs:
        over = calculus.summation if is_mass else calculus.integrate
        total = over(total, x, -sympy.oo, sympy.oo, where)
    return bool(total == 1 or calculus.is_zero(total - 1, where))


def _along(masses: sympy.Expr, x: sympy.Symbol, lattice: sympy.Contains) -> sympy.Expr:
    """Masses that lie where (x - b)/a is whole, as a function of that whole number."""
    line = lattice.args[0].as_poly(x)
    is_everywhere = all(f == 0 or lattice in sympy.And.make_args(on) for f, on in branches(masses))
    if not (line and line.degree() == 1 and line.nth(1).is_number and is_everywhere):
        raise Undecided("These masses do not lie evenly.")
    return masses.xreplace({lattice: sympy.true}).xreplace({x: (x - line.nth(0)) / line.nth(1)})


def _is_thin(when: Condition, xs: list[sympy.Symbol], state: ProofState) -> bool:
    """Whether it holds only on boundaries, where a density's value is a matter of convention."""
    if state.parameters.wholes.intersection(xs):
        return False
    edges = [sympy.Ne(r.lhs, r.rhs) for r in when.atoms(sympy.Rel) if r.has(*xs)]
    return not state.parameters.allows(sympy.And(when, *edges))


def _flat(
    worked: Worked, x: sympy.Symbol, is_rising: bool, state: ProofState
) -> Iterator[tuple[int, Condition]]:
    """The value 0 or 1 of a cdf or a tail, and where it is so for having come to that."""
    from exactprob.algebra import calculus

    where = [c for c in state.parameters.conditions if not c.has(x)]
    for formula, case in worked:
        region = state.parameters.also(*case)
        low, high = ends_of(x, region)
        rest = sympy.And(*[c for c in region.conditions if not c.has(x)], low < high)
        for end, side, level in (low, "+", int(not is_rising)), (high, "-", int(is_rising)):
            if not end.is_infinite and x not in region.wholes:
                gap = calculus.limit(formula, x, end, side, where) - level
                if gap == 0 or calculus.is_zero(gap, where):
                    yield level, rest & (x <= end if side == "+" else x >= end)


def _is_among(
    value: sympy.Expr, when: Condition, flat: list[tuple[int, Condition]], state: ProofState
) -> bool:
    there = sympy.Or(*[where for level, where in flat if level == value])
    return state.parameters.also(when).implies(there)
