"""Comparisons as differences, and what follows by algebra from those that are established."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import tidy
from exactprob.checking.proofs.signs import Signs
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr


@dataclass(frozen=True)
class Line:
    """`high` is equal to, at least, or above `low`, as `relation` is "=", ">=" or ">"."""

    high: Expr
    relation: str
    low: Expr

    @classmethod
    def of(cls, comparison: ev.Compare) -> "Line":
        if comparison.relation.startswith("<"):
            return cls(comparison.right, ev.MIRRORED[comparison.relation], comparison.left)
        return cls(comparison.left, comparison.relation, comparison.right)

    @property
    def gap(self) -> Expr:
        return ex.subtract(self.high, self.low)

    @property
    def flipped(self) -> "Line":
        return Line(self.low, self.relation, self.high)


class Established:
    """The facts, and the lines of the proof so far."""

    def __init__(self, signs: Signs) -> None:
        self.signs, self.formulas = signs, signs.formulas
        self.lines: list[Line] = []
        self._solved: dict[sympy.Symbol, sympy.Expr] = {}

    def add(self, line: Line) -> None:
        """An equation is solved for a term, where that divides by nothing that may be 0."""
        self.lines.append(line)
        if line.relation != "=":
            return
        gap = sympy.numer(sympy.together(self.reduced(self.formulas.of(line.gap))))
        slopes = {s: gap.diff(s) for s in self.formulas.symbols(gap)}
        for symbol, slope in sorted(slopes.items(), key=lambda pair: not pair[1].is_number):
            if (
                not slope.has(symbol)
                and not self.formulas.is_zero(slope)
                and self.signs.is_nonzero(slope)
            ):
                value = {symbol: -gap.xreplace({symbol: sympy.S.Zero}) / slope}
                self._solved = {s: v.xreplace(value) for s, v in self._solved.items()} | value
                return

    def reduced(self, formula: sympy.Expr) -> sympy.Expr:
        return sympy.S(formula.xreplace(self._solved))

    def valued(self, formula: sympy.Expr) -> sympy.Expr:
        """With the values that are known for its terms."""
        values = {s: v for s, v in self._solved.items() if not self.formulas.symbols(v)}
        return sympy.S(formula.xreplace(values))

    def ratio(self, gap: sympy.Expr, other: sympy.Expr) -> sympy.Expr | None:
        """The factor by which the first is the second, if that has no term in it."""
        formulas = self.formulas
        if set(formulas.symbols(gap)) != set(formulas.symbols(other)) or formulas.is_zero(other):
            return None
        symbols = formulas.symbols(other)
        slope = next((s for s in symbols if other.diff(s) != 0), None)
        factors = (
            [tidy(gap.diff(slope) / other.diff(slope))]
            if slope is not None
            else [sympy.S.One, -sympy.S.One]
        )
        fitting = (
            f
            for f in factors
            if f != 0 and not formulas.symbols(f) and formulas.is_zero(gap - f * other)
        )
        return next(fitting, None)

    def says(self, line: Line, other: Line) -> bool:
        """Whether the first is the other but for its arrangement, or says more."""
        factor = self.ratio(self.formulas.of(other.gap), self.formulas.of(line.gap))
        if factor is None or line.relation == "=":
            return factor is not None and other.relation != ">"
        return other.relation in (">=", line.relation) and self.signs.is_positive(factor)

    def imply(self, line: Line) -> bool:
        """By the equations, and by a multiple of an inequality or the sum of two."""
        formulas, gap = self.formulas, self.formulas.of(line.gap)
        if line.relation != ">" and formulas.is_zero(self.reduced(gap)):
            return True
        known = [(formulas.of(k.gap), k.relation) for k in self.lines if k.relation != "="]
        for other, relation in known if line.relation != "=" else ():
            rests = [
                (gap, relation),
                *[(gap - more, max(relation, sign, key=">".__eq__)) for more, sign in known],
            ]
            for rest, strength in rests:
                deadline.check()
                if line.relation in (">=", strength) and self._is_multiple(rest, other, strength):
                    return True
        return False

    def _is_multiple(self, gap: sympy.Expr, other: sympy.Expr, relation: str) -> bool:
        test = self.signs.is_positive if relation == ">" else self.signs.is_plain
        for above, below in (gap, other), (self.reduced(gap), self.reduced(other)):
            if not self.formulas.is_zero(below) and not self.formulas.is_zero(above):
                factor = tidy(above / below)
                # Were the known gap to divide, this would only say that the new one is plain.
                is_whole = self.signs.is_nonzero(sympy.factor(sympy.denom(factor)))
                if is_whole and test(factor):
                    return True
        return False

    def remainders(self, line: Line) -> Iterator[Line]:
        """What is left to show, if the line carries on from an earlier one that shares a side."""
        formulas = self.formulas
        for known in reversed(self.lines):
            is_equation = known.relation == "="
            if not is_equation and (line.relation == "=" or line.relation == ">" != known.relation):
                continue
            relation = line.relation if is_equation else ">="
            for old in [known, known.flipped][: 1 + is_equation]:
                if formulas.of(old.high) == formulas.of(line.high):
                    yield Line(old.low, relation, line.low)
                if formulas.of(old.low) == formulas.of(line.low):
                    yield Line(line.high, relation, old.high)
