"""A variable's pmf, density, cdf, quantiles and mgf, at a number or as a formula."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import sympy

from exactprob.inference.engine import Engine
from exactprob.inference.laws.outline import ALONE, Outline
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Among, DensityAt, Given, Quantile, Term, expectation, probability

TERMS: dict[str, Callable[[Expr, Expr, Given], Term]] = {
    "pmf": lambda x, at, given: probability(ev.Compare("=", x, at), *given),
    "density": lambda x, at, given: DensityAt(x, at, given=given),
    "cdf": lambda x, at, given: probability(ev.Compare("<=", x, at), *given),
    "quantile": lambda x, at, given: Quantile(x, at, given=given),
    "mgf": lambda x, at, given: expectation(ex.Apply("exp", (ex.Mul((at, x)),)), *given),
}


@dataclass(frozen=True)
class DistributionFunctions:
    """Formulas come from the outline's family or table if it has one, and else from the engine."""

    engine: Engine
    among: Among
    variable: Expr
    given: Given
    outline: Outline

    def pmf(self, at: Expr) -> sympy.Expr:
        if at.parameters and self.outline.member is not None:
            return self._textbook_formula(to_sympy(at))
        if at.parameters and self.outline.table is not None:
            return _branches([(p, sympy.Eq(to_sympy(at), v)) for v, p in self.outline.numbers])
        return self._asked("pmf", at)

    def density(self, at: Expr) -> sympy.Expr:
        if at.parameters and self.outline.member is not None:
            return self._textbook_formula(to_sympy(at))
        return self._asked("density", at)

    def cdf(self, at: Expr) -> sympy.Expr:
        if at.parameters and self.outline.table is not None and self.outline.law is None:
            values, chances = zip(*self.outline.numbers, strict=True)
            steps = zip(itertools.accumulate(chances), values, strict=True)
            return _branches([(p, to_sympy(at) >= v) for p, v in steps][::-1])
        return self._asked("cdf", at)

    def quantile(self, at: Expr) -> sympy.Expr:
        return self._asked("quantile", at)

    def mgf(self, at: Expr) -> sympy.Expr:
        outline = self.outline
        if outline.table is None:
            return self._asked("mgf", at)
        t = self.engine.answer(ex.Add((at, ex.ZERO)), self.among).value
        total = sympy.Add(*[chance * sympy.exp(v * t) for v, chance in outline.numbers])
        return (outline.member and outline.member.mgf(t)) or total

    def _asked(self, function: str, at: Expr) -> sympy.Expr:
        """A formula in a finite variable is found from its table alone."""
        if self.outline.table is not None and (at.parameters or function == "quantile"):
            return self.outline.alone().answer(TERMS[function](ALONE, at, ())).value
        return self.engine.answer(TERMS[function](self.variable, at, self.given), self.among).value

    def _textbook_formula(self, x: sympy.Expr) -> sympy.Expr:
        """The family's pmf or density on its support, and 0 elsewhere."""
        member = self.outline.member
        low, high = member.support
        inside = [sympy.Contains(x, sympy.S.Integers)] if member.discrete else []
        inside += [c for end, c in ((low, x >= low), (high, x <= high)) if not end.is_infinite]
        needed = [c for c in inside if not self.engine.parameters.implies(c)]
        return sympy.Piecewise((member.at(x), sympy.And(*needed)), (0, True))


def _branches(branches: list[tuple[sympy.Expr, sympy.Basic]]) -> sympy.Expr:
    return sympy.Piecewise(*branches, (0, True), evaluate=False)
