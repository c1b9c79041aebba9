"""Compares pmfs and densities under the conditions of a claim, at every point at once."""

from collections.abc import Callable, Iterator
from typing import Literal

import sympy

from exactprob.algebra.calculus.constraints import ZERO, Constraint
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.piecewise import by_cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.inference.independence import Names
from exactprob.inference.laws.integration.sections import Conditioning, Section, vanishes
from exactprob.inference.laws.joint.kernels import LawModel
from exactprob.inference.laws.joint.scenarios import symbol
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Follows, Independent

Pairs = list[tuple[sympy.Expr, sympy.Expr]]
Sides = Callable[[Section, sympy.Expr, Known], Pairs | None]
"""Pairs that must be equal, from the conditions and their total; None where nothing is claimed."""


class Vacuous(Exception):
    """The conditions of a claim are impossible, so that each side of it would be 0."""


class Densities(Conditioning):
    """A claim must hold at each value of the `arguments`, but for a set of probability 0."""

    def __init__(self, model: LawModel, claim: Follows | Independent, fixed: Names) -> None:
        super().__init__(model, claim, fixed)
        self.arguments = {
            t
            for variable, t in self.points.items()
            if variable.mentions.isdisjoint(fixed)
            and (self.is_regular or not self.is_continuous(variable))
        }
        if self.is_regular:
            self.known = self.known.along(*self._smooth_levels())

    def _smooth_levels(self) -> Iterator[sympy.Symbol]:
        """The x of X = x for a continuous X, if it is free to take a range of values."""
        for variable, value in self.levels():
            x = self.parameters.sharpen(plain := sympy.Symbol(value.name))
            low, high = self.known.extent(x)
            is_tied = x.is_integer or any(c.has(plain) for c in self.parameters.others)
            if self.is_continuous(variable) and not is_tied and (low is None or low != high):
                yield x

    def argument(self, *, whole: bool = False, smooth: bool = False) -> sympy.Symbol:
        """A new symbol for the value of a variable."""
        t = symbol("t", whole)
        self.arguments.add(t)
        self.known = self.known.along(t) if smooth else self.known
        return t

    def node_of(self, value: sympy.Expr) -> ex.Parameter:
        """A node that stands for a formula."""
        parameter = ex.Parameter(sympy.srepr(value))
        self.name(parameter, value)
        return parameter

    def taking(
        self, within: Section, variable: Expr, value: ex.Parameter, *, smooth: bool
    ) -> Section:
        if smooth:
            return within.at(ex.subtract(variable, value))
        return within.where(ev.Compare("=", variable, value))

    def _possible(self, known: Known) -> tuple[Section, sympy.Expr] | None:
        within = self.slice(known)
        whole = self.total(within, known) if self.conditions else sympy.S.One
        if whole.has(sympy.nan, sympy.oo) or vanishes(whole, known):
            return None
        return within, whole

    def defined(self) -> Condition:
        """The condition on the parameters under which the claim's conditions are possible."""
        _, where = by_cases(lambda known: self._possible(known) and sympy.S.One, self.known)
        return sympy.And(*self.needs, where)

    def agree(self, sides: Sides) -> bool | None:
        """Whether they are equal wherever the conditions are possible: always, never or unknown."""

        def work(known: Known) -> list[sympy.Expr] | Literal[False] | None:
            if (possible := self._possible(known)) is None:
                return False
            found = sides(*possible, known)
            return found and [_difference(*pair, known) for pair in found]

        possible = [(case, found) for case, found in cases(work, self.known) if found is not False]
        if not possible:
            raise Vacuous
        compared = [(case, found) for case, found in possible if found is not None]
        verdicts = {self._is_zero(gap, case) for case, found in compared for gap in found}
        return False if False in verdicts else True if compared and None not in verdicts else None

    def _is_zero(self, gap: sympy.Expr, case: tuple[Constraint, ...]) -> bool | None:
        """False only if it differs from 0 on more than a boundary, whatever the parameters are."""
        here = self.known.given(*case)
        if gap == 0 or any(_is_boundary(constraint, here) for constraint in case):
            return True
        ends = {t: here.extent(t) for t in gap.free_symbols}
        at = {t: sympy.S(low) for t, (low, high) in ends.items() if low is not None and low == high}
        if at and simplified(gap.xreplace(at), here) == 0:
            return True
        if not gap.free_symbols.union(*[c.expr.free_symbols for c in case]) <= self.arguments:
            return None
        inner = [Constraint(e, s - ZERO if e.has(*here.smooth) else s) for e, s in case]
        if not all(signs for _, signs in inner):
            return None
        values = [gap.xreplace(at) for at in Known((*inner,)).points(self.arguments, 3)]
        finite = [value for value in values if value.is_real]
        return False if any(not Known().surely(value, ZERO) for value in finite) else None


def _difference(left: sympy.Expr, right: sympy.Expr, known: Known) -> sympy.Expr:
    """Two products are compared by their ratio, in which the exponents are gathered."""
    if right != 0 and left.has(sympy.exp):
        ratio = sympy.powsimp(left / right, combine="exp")
        if simplified(ratio.replace(sympy.exp, lambda u: sympy.exp(tidy(u))), known) == 1:
            return sympy.S.Zero
    return simplified(left - right, known)


def _is_boundary(constraint: Constraint, known: Known) -> bool:
    """Whether it holds a smooth symbol to isolated values, as t = floor(t) does."""
    expr = constraint.expr
    steps = {part: sympy.Dummy(integer=True) for part in expr.atoms(sympy.floor)}
    is_flat = 0 in Known(smooth=known.smooth).signs(expr.xreplace(steps))
    return expr.has(*known.smooth) and known.surely(expr, ZERO) and not is_flat
