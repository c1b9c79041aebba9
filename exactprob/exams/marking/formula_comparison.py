"""Compares a typed formula, with any ranges, with an answer that has symbols.

The ranges cut the symbols' values into cells, in each of which both are single formulas. Those are
compared to 160 digits, at points in general position and on the cell's edges.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.algebra.booleans import branches, negation
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.derivation.points import differ, inner_points, points, value_at
from exactprob.inference.parameters import Parameters, Point, plain

Case = tuple[sympy.Expr, Condition]
"""A formula, and the condition under which it holds."""

_OPENED = {sympy.Le: sympy.Lt, sympy.Ge: sympy.Gt}
_ROUNDED = sympy.Rational(1, 200)


@dataclass(frozen=True)
class Difference:
    """In a formula, perhaps by no more than a rounding; in its range; or by a case left out."""

    kind: Literal["formula", "rounding", "range", "case"]
    note: str


@dataclass(frozen=True)
class Function:
    """An answer over the `region` of its symbols. The facts do not mention its `arguments`."""

    value: sympy.Expr
    region: Parameters
    arguments: frozenset[sympy.Symbol]
    is_density: bool = False

    @classmethod
    def of(
        cls, value: sympy.Expr, region: Parameters, names: Iterable[str], *, is_density: bool
    ) -> "Function":
        """What the value rounds, or needs to be whole, is taken to be whole."""
        value = plain(value)
        counted = value.atoms(sympy.Contains, sympy.floor, sympy.ceiling)
        arguments = frozenset(map(sympy.Symbol, names))
        sums = [part.args[0].as_coeff_Add()[1] for part in counted]
        wholes = {x for x in arguments if x in sums or -x in sums}
        region = region.also(*[sympy.Contains(x, sympy.S.Integers) for x in wholes])
        return cls(value, region, arguments, is_density)

    @cached_property
    def main(self) -> list[Case]:
        """The cases that a textbook writes out. In the others it is 0, certain or infinite."""
        cases = [case for case in branches(self.value) if any(self.cells(case[1]))]
        telling = [case for case in cases if case[0] != 0 and not case[0].is_infinite]
        uncertain = [case for case in telling if case[0] != 1 or self.is_density]
        return uncertain or telling or cases

    def cells(self, *conditions: Condition, opened: bool = False) -> Iterator[Parameters]:
        """The parts of the region where all hold. A density says nothing on their edges."""
        for choice in product(*map(_alternatives, conditions)):
            deadline.check()
            stated = [*self.region.conditions, *[part for some in choice for part in some]]
            cell = Parameters(self._opened(part, opened or self.is_density) for part in stated)
            if inner_points(cell, self.value):
                yield cell

    def _opened(self, condition: Condition, arguments_too: bool) -> Condition:
        symbols = condition.free_symbols
        if symbols <= self.region.wholes or (symbols & self.arguments and not arguments_too):
            return condition
        if isinstance(condition, sympy.Eq) and arguments_too:
            return sympy.false
        return _OPENED.get(condition.func, condition.func)(*condition.args)

    def difference(self, typed: Sequence[Case]) -> Difference | None:
        """The first case that applies is the one that holds. A lone formula needs no range."""
        main = self.main
        if len(typed) == 1 and not typed[0][1].free_symbols & self.arguments:
            return self._lone(typed[0][0], main)
        faults = sorted(self._faults(typed, main), key=lambda fault: not fault[0])
        if not faults:
            return None
        off = faults[0][1]
        has_each_formula = all(
            any(not self._within(self.cells(when), formula, own) for formula, _ in typed)
            for own, when in main
        )
        return Difference("range", f"The range is wrong. {off.note}") if has_each_formula else off

    def _faults(self, typed: Sequence[Case], main: list[Case]) -> Iterator[tuple[bool, Difference]]:
        """Each with whether it is a wrong value within a `main` case."""
        unmet: list[Condition] = []
        for formula, condition in typed:
            for case in branches(self.value):
                if off := self._within(self.cells(*unmet, condition, case[1]), formula, case[0]):
                    yield case in main, off
            unmet.append(negation(condition))
        for formula, condition in main:
            for cell in self.cells(*unmet, condition, opened=True):
                point = inner_points(cell, formula)[0]
                value = _number(value_at(formula, point))
                note = f"It leaves out {_shown(point)}, where the answer is {value}."
                yield False, Difference("formula", note)

    def _lone(self, formula: sympy.Expr, main: list[Case]) -> Difference | None:
        """A special value of the facts' own symbols, such as p = 1/2, need not be set apart."""
        usual = [case for case in main if not self._is_special(case[1])] or main
        found = [(when, self._within(self.cells(when), formula, own)) for own, when in usual]
        failing = [(when, off) for when, off in found if off]
        if not failing:
            return None
        when, off = failing[0]
        if len(failing) < len(found) and not when.free_symbols & self.arguments:
            return Difference("case", f"This is right in some cases only. {off.note}")
        return off

    def _is_special(self, condition: Condition) -> bool:
        return not condition.free_symbols & self.arguments and all(
            any(isinstance(part, sympy.Eq) for part in some) for some in _alternatives(condition)
        )

    def _within(
        self, cells: Iterator[Parameters], typed: sympy.Expr, true: sympy.Expr
    ) -> Difference | None:
        for cell in cells:
            tried = points(cell, typed, true)
            seen = {at: differ(typed, true, point) for at, point in enumerate(tried)}
            off = sorted([tried[at] for at in seen if seen[at]], key=lambda at: len(str(at)))
            if off:
                values = [(value_at(typed, point), value_at(true, point)) for point in off]
                is_near = all(_is_near(*pair) for pair in values)
                given, right = map(_number, values[0])
                note = f"At {_shown(off[0])} this gives {given}, but the answer is {right}."
                return Difference("rounding" if is_near else "formula", note)
            is_open = not any(isinstance(part, sympy.Eq) for part in cell.conditions)
            if False not in seen.values() and len(tried) > 1 and is_open:
                return Difference("formula", f"This has no value at {_shown(tried[0])}.")
        return None


def _alternatives(condition: Condition) -> list[tuple[Condition, ...]]:
    """The condition as a choice of lists of comparisons."""
    if isinstance(condition, sympy.Or):
        return [some for part in condition.args for some in _alternatives(part)]
    if isinstance(condition, sympy.And):
        return [sum(choice, ()) for choice in product(*map(_alternatives, condition.args))]
    if isinstance(condition, sympy.Not) and isinstance(condition.args[0], sympy.And | sympy.Or):
        return _alternatives(negation(condition.args[0]))
    return [] if condition is sympy.false else [() if condition is sympy.true else (condition,)]


def _is_near(given: sympy.Expr, right: sympy.Expr) -> bool:
    return bool(given.is_finite and right.is_finite and abs(given - right) <= _ROUNDED * abs(right))


def _number(value: sympy.Expr) -> str:
    is_finite = value is not None and value.is_finite
    return printing.text(printing.rounded(value) if is_finite else value)


def _shown(point: Point) -> str:
    pairs = sorted(point.items(), key=str)
    return " and ".join(f"{printing.text(name)} = {printing.text(value)}" for name, value in pairs)
