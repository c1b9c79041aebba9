"""Tries one step against the table: it follows, or it fails at numbers, or it is one slip away."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.checking import rounding
from exactprob.checking.graded_steps import Grade, Ruling
from exactprob.checking.unrounding import numbers_in, with_numbers
from exactprob.documents.letters.agreement import (
    AGREEING,
    OPERATIONS,
    agreement,
    are_close,
    are_proportional,
)
from exactprob.documents.letters.evaluation import FINE, value_at
from exactprob.documents.letters.table import USUAL, Entry, Stage, Table
from exactprob.documents.letters.unknowns import condition, formula, unknowns
from exactprob.errors import Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, map_children
from exactprob.model.terms import Term
from exactprob.printing import decimals

_HOLDS: dict[Grade, str] = {
    "exact": "The two sides are equal",
    "follows": "The two sides are equal",
    "tested": "It is not proved, but the two sides agree to 8 digits at every value tried",
    "rounded": "This is right to the digits shown",
}
_LONGEST_NUMBER = 4
_BY_CASES = (sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.sign)


@dataclass(frozen=True)
class Outcome:
    """`used` are the entries that the ruling rests on. `value` is the left side's, if a number."""

    ruling: Ruling
    used: tuple[Entry, ...]
    value: sympy.Expr | None = None


class Trial:
    def __init__(
        self, table: Table, left: Expr, sign: str, right: Expr, proviso: Proposition | None
    ) -> None:
        self.table, self.left, self.sign, self.right = table, left, sign, right
        self.where = condition(proviso)
        self.failed: list[Stage] = []
        """The stages at which the sides were seen to differ."""

    def confirmed(self, most_moves: int | None = None) -> Outcome | None:
        try:
            return self._first_agreement(most_moves)
        except (TypeError, ValueError, NotImplementedError):  # SymPy's words for a pole in a case.
            raise Undecided("The definitions so far give it no value that can be had.") from None

    def _first_agreement(self, most_moves: int | None) -> Outcome | None:
        left, right = formula(self.left), formula(self.right)
        for stages in chain(self.table.ways(left, right), [self._roots(left, right)]):
            for stage in islice(stages, most_moves and most_moves + 1):
                if grade := self._grade(stage):
                    is_unchecked = any(entry.kind == "unchecked" for entry in stage.used)
                    grade = "follows" if is_unchecked else grade
                    return Outcome(Ruling(grade, (f"{_HOLDS[grade]}{_by(stage)}.",)), stage.used)
        return None

    def _grade(self, stage: Stage) -> Grade | None:
        deadline.remaining()
        if self.sign == "∝":
            return "tested" if are_proportional(stage.left, stage.right) else None
        found = agreement(stage.left, stage.right, stage.applied(self.where))
        if found in AGREEING:
            return "exact" if found == "proved" else "tested"
        if found == "differs":
            self.failed.append(stage)
        a, b = number_of(stage.left), number_of(stage.right)
        if a is None or b is None:
            return None
        rounds = rounding.rounds_to(a, self.right, self.sign) and (
            self.sign == "≈" or not rounding.is_bare_digit_off(a, self.right)
        )
        is_close = rounds or abs(a - b) <= slack(self.right, lambda n: stage.applied(formula(n)))
        return "rounded" if is_close else None

    def _roots(self, left: sympy.Expr, right: sympy.Expr) -> Iterator[Stage]:
        """For a letter set to a number: the root near it, of the last equation in it alone."""
        start = number_of(right)
        equations = (e for e in self.table.entries if e.unknowns == {left} and not e.defines)
        if start is None or not left.is_Symbol or (entry := next(equations, None)) is None:
            return
        with suppress(ArithmeticError, TypeError, ValueError):
            gap, near = entry.left - entry.right, (float(start), float(start) * 1.01 + 1e-6)
            root = FINE.findroot(lambda x: value_at(gap, {left: x}), near, tol=1e-24)
            found = sympy.Rational(FINE.nstr(root, 20))
            yield Stage(right if are_close(root, near[0]) else found, right, (entry,))

    def failing_numbers(self) -> Outcome | None:
        """If the table gives both sides numbers, and those differ.

        An integral over an endless range is not trusted, as the rule may miss a narrow peak.
        """
        for stage in self.failed:
            a, b = number_of(stage.left), number_of(stage.right)
            integrals = sympy.Tuple(stage.left, stage.right).atoms(sympy.Integral)
            if a is not None and b is not None and not any(map(_is_endless, integrals)):
                sides = ("the left side is ", decimals.rounded(a), " and the right ")
                words = (f"With numbers{_by(stage)}, ", *sides, decimals.rounded(b), ".")
                return Outcome(Ruling("wrong", words), stage.used, sympy.Rational(a))
        return None

    def slip(self) -> Outcome | None:
        """If one sign or number stands between it and an identity.

        Nobody poses such an equation, and no convention left unsaid would explain it.
        """
        for stage in self.failed:
            letters = unknowns(stage.left)
            is_by_sign = sympy.Tuple(stage.left, stage.right).has(*_BY_CASES)
            if not letters or letters != unknowns(stage.right) or is_by_sign:
                continue
            for side, other, name in (
                (self.right, stage.left, "right"),
                (self.left, stage.right, "left"),
            ):
                if name == "left" and stage.left.has(*OPERATIONS):
                    continue
                for edit in _edits(side):
                    deadline.remaining()
                    if agreement(stage.applied(formula(edit)), other) in AGREEING:
                        said = f"The two sides differ{_by(stage)}. They agree if the {name} is "
                        return Outcome(Ruling("wrong", (said, edit, ".")), stage.used)
        return None

    def is_restated(self, outcome: Outcome) -> bool:
        """Whether it only says again what its one entry says."""
        sides = {formula(self.left), formula(self.right)}
        return [{*map(formula, entry.sides)} for entry in outcome.used] == [sides]


def slack(node: Expr, valued: Callable[[Expr], sympy.Expr]) -> Fraction:
    """How far a value moves as its longer decimals vary within their last digits."""
    total, value = Fraction(0), number_of(valued(node))
    for at, number in enumerate(numbers_in(node)):
        if rounding.may_be_loose(number) or (rounding.places(number) or 0) > 2:
            moved = ex.Number(number.value + rounding.unit(number) / 2)
            other = number_of(valued(with_numbers(node, {at: moved})))
            total += 0 if other is None or value is None else abs(other - value)
    return total


def number_of(side: sympy.Expr) -> Fraction | None:
    if side.is_Rational:
        return Fraction(side.p, side.q)
    value = None if side.free_symbols or unknowns(side) else value_at(side, {})
    return None if value is None or abs(FINE.mag(value or 1)) > 3000 else Fraction(str(value))


def _is_endless(integral: sympy.Integral) -> bool:
    return bool(sympy.Tuple(*integral.limits).has(sympy.oo, -sympy.oo))


def _by(stage: Stage) -> str:
    lines = sorted({entry.line for entry in stage.used if entry.maths})
    sources = [f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"] * bool(lines)
    sources += [USUAL[entry] for entry in stage.used if entry in USUAL]
    return f", by {' and '.join(sources)}" if sources else ""


def _edits(node: Any) -> Iterator[Any]:
    """With one sign or one number changed, but no limit, subscript or event."""
    match node:
        case Term() | ex.Subscripted() | ex.Call() | Proposition():
            return
        case ex.Binder() | ex.Limit() | ex.Derivative():
            yield from (replace(node, body=body) for body in _edits(node.body))
            return
        case ex.Number():
            yield from other_numbers(node)
        case ex.Neg(operand):
            yield operand
        case ex.Add(terms):
            for at, term in enumerate(terms):
                if not isinstance(term, ex.Neg | ex.Number):
                    yield ex.Add((*terms[:at], ex.Neg(term), *terms[at + 1 :]))
    for at, child in enumerate(node.children):
        for edit in _edits(child):
            yield _with_child(node, at, edit)


def _with_child(node: Node, at: int, child: Node) -> Node:
    children = iter([*node.children[:at], child, *node.children[at + 1 :]])
    return map_children(node, lambda _: next(children))


def other_numbers(number: ex.Number) -> Iterator[Expr]:
    yield ex.Number(-number.value)
    text = number.written or str(number.value)
    for at in range(len(text) if sum(map(str.isdigit, text)) <= _LONGEST_NUMBER else 0):
        for digit in "123456789".replace(text[at], "") if text[at].isdigit() else "":
            with suppress(ValueError):
                written = f"{text[:at]}{digit}{text[at + 1 :]}"
                yield ex.Number(Fraction(written), written)
