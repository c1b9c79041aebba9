"""What a book says beside an integral or a change of variable: its limits, and the inverse map."""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.laws.finding import members
from exactprob.derivation.laws.formulas import upright
from exactprob.derivation.laws.joint import Total
from exactprob.derivation.laws.spans import Span
from exactprob.derivation.rule import Rewrite
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Follows
from exactprob.model.terms import DensityAt, Probability, Term


def _saying(line: Rewrite, remark: str, *parts: Node) -> Rewrite:
    return replace(line, remark=remark, because=parts)


def _between(part: Total, x: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> Proposition:
    written = part.joint.formula
    a, b = (None if end.is_infinite else written(upright(sympy.expand(end))) for end in (low, high))
    return Span(written(x), a, b, False, False).event


def _limits(part: Total) -> tuple[str, list[Proposition]]:
    """The words for where its pieces lie, with a gap for each stretch."""
    each = [[_between(part, *limits) for limits in piece.limits] for piece in part.pieces]
    each = [[stretch for stretch in piece if stretch != ev.ALWAYS] for piece in each]
    words = ", or ".join(" and ".join(["{}"] * len(piece)) for piece in each)
    return words if all(each) else "", [stretch for piece in each for stretch in piece]


def with_region(line: Rewrite, term: Term, part: Total) -> Rewrite:
    """For the double integral that gives a probability."""
    is_plane = len(part.free) == 2 and not any(x.is_integer for x in part.free)
    words, stretches = _limits(part)
    if not (isinstance(term, Probability) and is_plane and words and len(part.pieces) < 3):
        return line
    event = part.joint.written(term.event, part.values)
    if event in stretches:
        return line
    return _saying(line, f"the density is positive and {{}} just when {words}", event, *stretches)


def with_limits(line: Rewrite, part: Total) -> Rewrite | None:
    """For the integral that gives a density, if its limits are not plain from the laws."""
    joint, (words, stretches) = part.joint, _limits(part)
    if len(part.free) != 1 or part.free[0].is_integer or not words:
        return None
    if len(joint.laws) == 1:
        ends = [end for piece in part.pieces for end in piece.limits[0][1:]]
        if len(part.pieces) == 1 and not any(end.free_symbols for end in ends):
            return None
        return _saying(line, f"the joint density is positive just when {words}", *stretches)
    supports = [each for law in joint.laws if (each := _support(law, part)) != ev.ALWAYS]
    if None in supports or set(supports) <= set(stretches) or len(supports) > 2:
        return _saying(line, f"the integrand is positive just when {words}", *stretches)
    both = " and ".join(["{}"] * len(supports))
    said = f"the integrand is positive just when {both}, that is, when {words}"
    return _saying(line, said, *filter(None, supports), *stretches)


def _support(law: Follows, part: Total) -> Proposition | None:
    """Where one variable's density is positive, at the value that is put for the variable."""
    (x, *others), at = members(law), sympy.Dummy(real=True)
    cases = [] if others else [on for on, _, _ in part.joint.factor(law, {**part.values, x: at})]
    tests = [test for on in cases for test in sympy.And.make_args(on) if test is not sympy.true]
    if len(cases) != 1 or not all(hasattr(test, "gts") and at in test.args for test in tests):
        return None
    low = sympy.Max(-sympy.oo, *[test.lts for test in tests if test.gts == at])
    high = sympy.Min(sympy.oo, *[test.gts for test in tests if test.lts == at])
    return _between(part, part.values[x], low, high)


def jacobian(term: Term, part: Total) -> sympy.Matrix | None:
    """The derivatives of the inverse map, if the density is taken at letters that are free."""
    joint, point = part.joint, getattr(term, "at", ex.ZERO)
    letters, inverses = getattr(point, "items", (point,)), list(part.values.values())
    spoken = {
        *joint.known.fixed,
        *term.condition.parameters,
        *getattr(term, "variable", ex.ZERO).parameters,
    }
    are_free = all(isinstance(x, ex.Parameter) and x.name not in spoken for x in letters)
    if not are_free or len({*letters}) != len(inverses) or inverses[2:]:
        return None
    return sympy.Matrix([[h.diff(joint.exact(x)) for x in letters] for h in inverses])


def with_inverse(line: Rewrite, term: Term, parts: list[Total]) -> Rewrite:
    """For a change of variable in a density."""
    joint, part = parts[0].joint, parts[0]
    if not isinstance(term, DensityAt) or any(x.is_integer for x in joint.symbols.values()):
        return line
    letters: dict[Any, Expr] = {x: joint.formula(each) for x, each in joint.symbols.items()}
    if isinstance(term.variable, ex.Tuple) and letters.keys() & {*term.variable.items}:
        letters = {x: x for x in letters}
    inverses = [
        ev.Compare("=", letters[x], joint.formula(value))
        for each in parts
        for x, value in each.values.items()
        if value != joint.symbols[x]
    ]
    gaps, matrix = " and ".join(["{}"] * len(inverses)), jacobian(term, part)
    if not parts[1:] and matrix is not None and matrix.rows == 2:
        rows = [ex.Tuple(tuple(map(joint.formula, row))) for row in matrix.tolist()]
        said = "whose Jacobian matrix has the rows {} and {} and the determinant {}"
        return _saying(
            line, f"the inverse map is {gaps}, {said}", *inverses, *rows, determinant(matrix, part)
        )
    if isinstance(term.at, ex.Tuple):
        return _saying(line, f"the inverse map is {gaps}", *inverses)
    forward = ev.Compare("=", term.at, joint.written(term.variable, joint.symbols))
    if parts[1:]:
        return _saying(line, f"the solutions of {{}} are {gaps}", forward, *inverses)
    if part.free or len(joint.symbols) > 1:
        return _saying(line, f"the solution of {{}} is {gaps}", forward, *inverses)
    whole = Total(joint, joint.symbols).pieces
    (x, low, _), (_, _, high) = whole[0].limits[0], whole[-1].limits[0]
    if not (way := _direction(joint.exact(term.variable), x, low, high)):
        said = f"the only solution of {{}} with a positive density is {gaps}"
        return _saying(line, said, forward, *inverses)
    on = [each for each in [_between(part, x, low, high)] if each != ev.ALWAYS]
    said = f"the map {{}} is {way}{' for {}' * len(on)}, with the inverse {gaps}"
    return _saying(line, said, forward, *on, *inverses)


def determinant(matrix: sympy.Matrix, part: Total) -> Expr:
    return part.joint.formula(sympy.factor(matrix.det()))


def _direction(curve: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> str:
    """Which way it goes between the ends, if the sign of its slope is evident."""
    t = sympy.Dummy(positive=True)
    if low.is_infinite:
        inside = x if high.is_infinite else high - t
    else:
        inside = low + t if high.is_infinite else (low + high * t) / (1 + t)
    slope = sympy.together(curve.diff(x).xreplace({x: inside}))
    if slope.is_finite and slope.is_polynomial(x) and not slope.has(t):
        return "increasing" * bool(slope.is_nonnegative) or "decreasing" * bool(
            slope.is_nonpositive
        )
    return "increasing" * bool(slope.is_positive) or "decreasing" * bool(slope.is_negative)
