"""Conditions on means as the rows of a linear program, as far as they are linear."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy

from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.optimisation.bernstein import Values
from exactprob.algebra.optimisation.moment_problem import Row
from exactprob.errors import Undecided
from exactprob.inference.moments.examples.tied_names import DIGITS, approximately

_MOST_BRANCHES = 16
_TOLERANCE = Fraction(1, 10 ** (DIGITS - 3))


class LinearRows:
    """`means` has a symbol for each function. The first is the total mass, and stands for 1.

    Each of the `positive` formulas is above zero.
    """

    def __init__(self, means: Sequence[sympy.Symbol], positive: Sequence[sympy.Expr]) -> None:
        self.means, self._positive = list(means), positive

    def branches(self, condition: Condition) -> list[list[Condition]]:
        """Lists of relations =, >= and > with zero, all of one of which hold."""
        if isinstance(condition, sympy.And):
            each = [self.branches(part) for part in condition.args]
            ways = itertools.islice(itertools.product(*each), _MOST_BRANCHES + 1)
            found = [list(itertools.chain(*way)) for way in ways]
        elif isinstance(condition, sympy.Or):
            found = [branch for part in condition.args for branch in self.branches(part)]
        elif isinstance(condition, sympy.Not) and (plain := condition.to_nnf()) != condition:
            found = self.branches(plain)
        elif isinstance(condition, sympy.Ne):
            sides = condition.lhs - condition.rhs, condition.rhs - condition.lhs
            found = [[sympy.Gt(sympy.numer(sympy.together(s)), 0, evaluate=False)] for s in sides]
        elif condition is sympy.false:
            found = []
        else:
            found = [[] if condition is sympy.true else [condition]]
        if len(found) > _MOST_BRANCHES:
            raise Undecided("These facts leave too many cases.")
        return found

    def settled(self, relations: Sequence[Condition], pins: Point) -> list[Condition]:
        """The relations without denominators, and with each mean that one of them fixes put in."""
        known, left = dict(pins), list(relations)
        while True:
            left = [self._cleared(relation, known) for relation in left]
            if not (found := self._fixed(left)):
                fixed = [sympy.Eq(mean - value, 0, evaluate=False) for mean, value in known.items()]
                return [*fixed, *[relation for relation in left if relation is not sympy.true]]
            known |= found

    def _fixed(self, relations: Sequence[Condition]) -> dict[sympy.Symbol, sympy.Expr]:
        lone = [r for r in relations if r.is_Equality and len(r.free_symbols) == 1]
        return {
            mean: -line[0] / slope
            for line in filter(None, [self._line(relation.lhs) for relation in lone])
            for mean, slope in zip(self.means[1:], line[1:], strict=True)
            if slope
        }

    def _cleared(self, relation: Condition, known: Point) -> Condition:
        if not isinstance(relation, sympy.Rel):
            return relation
        is_equation = relation.is_Equality
        gap = relation.lhs - relation.rhs if is_equation else relation.gts - relation.lts
        gap = sympy.S(gap).xreplace(known)
        kind = sympy.Eq if is_equation else sympy.Gt if relation.rel_op in "<>" else sympy.Ge
        if gap.is_number:
            return kind(sympy.expand(gap), 0) if gap.is_real else sympy.false
        above, below = gap, sympy.S.One
        if not gap.is_polynomial():
            above, below = sympy.fraction(sympy.factor(gap))
        if sign := is_equation or self._sign(below, known):
            return kind(sympy.expand(int(sign) * above), 0, evaluate=False)
        return kind(gap, 0, evaluate=False)

    def _sign(self, product: sympy.Expr, known: Point) -> int:
        """0 if it is not known."""
        sign = 1
        for factor in sympy.Mul.make_args(product):
            base, power = factor.as_base_exp()
            if factor.is_number or not power.is_odd:
                sign *= int(sympy.sign(factor)) if factor.is_number else 1
                continue
            ratios = [sympy.cancel(p.xreplace(known) / base) for p in self._positive]
            sign *= next((int(sympy.sign(r)) for r in ratios if r.is_Rational and r), 0)
        return sign

    def _line(self, formula: sympy.Expr) -> list[sympy.Expr] | None:
        """Of an expanded formula: the constant, and then the coefficient of each other mean."""
        line = dict.fromkeys([sympy.S.One, *self.means[1:]], sympy.S.Zero)
        for term in sympy.Add.make_args(formula):
            scale, mean = term.as_independent(*term.free_symbols or self.means[:1], as_Add=False)
            if term != 0 and mean not in line:
                return None
            line[mean if term != 0 else sympy.S.One] += scale
        return list(line.values())

    def is_linear(self, relation: Condition) -> bool:
        return isinstance(relation, sympy.Rel) and self._line(relation.lhs) is not None

    def is_rational(self, relation: Condition) -> bool:
        return all(entry.is_Rational for entry in self._line(relation.lhs) or ())

    def ratio(
        self, formula: sympy.Expr, relations: Sequence[Condition]
    ) -> tuple[Values, Values] | None:
        """The formula as one line over another that is above zero, if it is that."""
        known = self._fixed(relations)
        above, below = sympy.fraction(sympy.factor(formula.xreplace(known)))
        sign = self._sign(below, known)
        lines = [self._line(sympy.expand(sign * side)) or [sympy.oo] for side in (above, below)]
        if not sign or not all(entry.is_Rational for line in lines for entry in line):
            return None
        return _rounded(lines[0]), _rounded(lines[1])

    def row(self, relation: Condition) -> Row:
        """Of a linear relation, with any irrational numbers rounded."""
        return Row(_rounded(self._line(relation.lhs) or []), relation.rel_op.replace("==", "="))

    def implied(self, relation: Condition) -> Iterator[Row]:
        """Rows that follow from a linear relation in spite of any rounding."""
        if self.is_rational(relation):
            yield self.row(relation)
        elif all(entry.is_Rational for entry in (self._line(relation.lhs) or [])[1:]):
            first, *rest = self.row(relation).coefficients
            for side in (1, -1)[: 1 + relation.is_Equality]:
                room = (1 + abs(first)) * _TOLERANCE
                yield Row((side * first + room, *[side * entry for entry in rest]), ">=")


def _rounded(line: list[sympy.Expr]) -> Values:
    return tuple(approximately(entry, DIGITS) for entry in line)
