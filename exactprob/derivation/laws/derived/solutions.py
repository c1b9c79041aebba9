"""Solves equations for the variables of a joint density, with the Jacobian of doing so."""

from collections.abc import Iterator
from typing import Any

import sympy

from exactprob.derivation.laws import regions
from exactprob.derivation.laws.derived.rearranging import without_bars
from exactprob.derivation.laws.formulas import upright
from exactprob.derivation.laws.joint import JointDensity, Values
from exactprob.errors import Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.terms import DensityAt

Solution = tuple[Values, sympy.Expr]


def placed(term: DensityAt) -> dict[Any, Expr]:
    """The value at which a density takes each of its variables."""
    if isinstance(term.variable, ex.Tuple) and isinstance(term.at, ex.Tuple):
        return dict(zip(term.variable.items, term.at.items, strict=True))
    return {term.variable: term.at}


def solutions(joint: JointDensity, equations: dict[Any, Expr]) -> list[Solution]:
    found: list[Solution] = [(joint.symbols, sympy.S.One)]
    for equation in equations.items():
        found = [
            (solved, stretch * more)
            for values, stretch in found
            for solved, more in _solved(joint, values, *equation)
        ]
    return [
        (
            {x: _tidied(value) for x, value in values.items()},
            stretch.xreplace({x: values[each] for each, x in joint.symbols.items()}),
        )
        for values, stretch in found
    ]


def _solved(joint: JointDensity, values: Values, left: Expr, right: Expr) -> Iterator[Solution]:
    """For the last variable that can be, but X / Y = z for X: that does not divide by z."""
    side, level = joint.exact(left, values), joint.exact(right, values)
    options = list(_roots(joint, values, sympy.numer(sympy.together(side - level))))
    if not options:
        raise Undecided("This equation has no solutions to put in.")
    x, roots = min(options, key=lambda each: sympy.denom(each[1][0]).has(*level.free_symbols))
    for root in roots:
        slope = sympy.S.One if x.is_integer else side.diff(x).xreplace({x: root})
        solved = {each: value.xreplace({x: root}) for each, value in values.items()}
        if sympy.Tuple(*solved.values()).has(sympy.zoo, sympy.nan):
            raise Undecided("An earlier equation has no solution at this value.")
        yield solved, without_bars(1 / sympy.Abs(sympy.powsimp(sympy.cancel(slope))))


def _tidied(value: sympy.Expr) -> sympy.Expr:
    """u - u v is u (1 - v), and u - (u + v)/2 is (u - v)/2."""
    is_plain = value.is_Add and value.is_polynomial()
    return upright(sympy.factor_terms(sympy.expand(value)) if is_plain else value)


def _roots(
    joint: JointDensity, values: Values, gap: sympy.Expr
) -> Iterator[tuple[sympy.Symbol, list[sympy.Expr]]]:
    letters = joint.symbols.values()
    for variable, x in reversed(joint.symbols.items()):
        try:
            roots = regions.roots(gap, x) if values[variable] == x else []
        except Undecided:
            continue
        # X Y = 0 has other solutions than Y = 0.
        is_lossy = roots and sympy.factor(gap).as_independent(x, as_Add=False)[0].has(*letters)
        if roots and not is_lossy and all(root.is_integer or not x.is_integer for root in roots):
            yield x, roots
