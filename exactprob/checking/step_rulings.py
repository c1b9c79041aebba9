"""Rules on each step of one chain, keeping track of rounding and of earlier faults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.normal import Phi
from exactprob.checking import fault_wording, general_rules, rounding, truth
from exactprob.checking.carried_results import Result, reused
from exactprob.checking.counterexamples import counterexample
from exactprob.checking.fault_wording import worth
from exactprob.checking.graded_steps import FAULTS, RIGHT, UNCONFIRMED, Grade, Ruling, Words
from exactprob.checking.judge import Judge, has_terms
from exactprob.checking.normal_tables import USUAL_PLACES, from_tables
from exactprob.checking.rounding import may_be_loose
from exactprob.checking.suppositions import supposed
from exactprob.checking.unrounding import is_within_roundings, numbers_in, spread, unrounded
from exactprob.errors import ExactProbError, InvalidVariable, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.results import Decision
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Unread, outermost, walk
from exactprob.model.sequences import Element
from exactprob.model.terms import Probability, Term

_APPROXIMATION = Fraction(1, 5)
_SAME = Fraction(1, 10**50)


@dataclass
class Grader:
    """Grades one chain, from left to right.

    `anchor` has the value that the chain would have without rounding; after a fault it starts
    again. `exact` has the expressions since then, with their roundings undone. `bounding` is
    the <= or >= after which the chain is that of a bound, which may be rounded under the same sign.
    `compared` is the anchor and the sign of the step before, if that was a true inequality.
    """

    judge: Judge
    earlier: Sequence[Result]
    anchor: Expr
    exact: list[Expr]
    drifted: bool = False
    faulty: bool = False
    unsourced: bool = False
    bounding: str = ""
    compared: tuple[Expr, str] | None = None

    def step(self, left: Expr, sign: str, right: Expr) -> tuple[Ruling, sympy.Expr | None]:
        """The ruling, and the value that both sides should have."""
        value = None
        try:
            with deadline.limited():
                if self._is_general(left, sign, right):
                    ruling = Ruling("exact", ("This holds whatever the laws are.",))
                else:
                    value = self.judge.value(self.anchor)
                    ruling = self._ruling(left, sign, right)
                if self.judge.lenient and ruling.grade in UNCONFIRMED:
                    ruling = self._supposing(left, sign, right) or ruling
        except deadline.OutOfTime as error:
            ruling = Ruling("undecided", (" ".join(error.message.split()),))
        is_open = ruling.grade in UNCONFIRMED
        if self.faulty and ruling.grade in RIGHT:
            ruling = Ruling("follows", ("This follows from the line before it.",))
        self.faulty |= ruling.grade in (*FAULTS, "follows")
        self.unsourced = is_open or (self.unsourced and ruling.grade != "wrong")
        is_compared = sign not in ("=", "≈") and ruling.grade == "exact"
        self.compared = (self.anchor, sign) if is_compared else None
        if sign not in ("=", "≈"):
            self.bounding = f"{sign[0]}="
        if ruling.grade == "wrong" or is_open or sign not in ("=", "≈"):
            self._restart(right)
        elif not self.drifted:
            self.exact.append(right)
        return ruling, value

    def _is_general(self, left: Expr, sign: str, right: Expr) -> bool:
        """Where no value is to be quoted, this spares working out the sides."""
        is_tried = sign == "=" and not self.judge.explains and has_terms(left) and has_terms(right)
        return is_tried and general_rules.are_equal(left, right, self.judge.engine.parameters)

    def _supposing(self, left: Expr, sign: str, right: Expr) -> Ruling | None:
        with attempt(ExactProbError):
            for engine, words in supposed(self.judge, left, right):
                there = Grader(replace(self.judge, engine=engine, explains=False), (), left, [left])
                if (ruling := there._ruling(left, sign, right)).grade in RIGHT:
                    self._restart(right)
                    self.unsourced = True
                    return Ruling(ruling.grade, (*ruling.words, *words))
        return None

    def _restart(self, anchor: Expr) -> None:
        self.anchor, self.exact, self.drifted = anchor, [anchor], False

    def _ruling(self, left: Expr, sign: str, right: Expr) -> Ruling:
        judge = self.judge
        if unread := next(outermost(ex.Tuple((left, right)), Unread), None):
            return Ruling("undecided", (f'"{unread.text.strip()}" could not be read.',))
        for side in (right, left):
            outcome = judge.outcome(side)
            no_element = isinstance(outcome, InvalidVariable) and side.contains(Element)
            if isinstance(outcome, Undefined) or no_element:
                grade: Grade = "undecided" if self.faulty and side is left else "wrong"
                return Ruling(grade, (" ".join([outcome.what, *map(str.strip, outcome.advice)]),))
        equation = sign in ("=", "≈")
        decision = truth.decision(judge, left, "=" if equation else sign, right)
        may_round = equation or (sign == self.bounding and not _is_whole(right))
        if decision.status == "always":
            after_rounding = self.drifted and not may_round
            if after_rounding and (off := self._on_rounding(self.anchor, sign, right)):
                return off
            return Ruling("exact", self._holds(left) if equation else ("The facts imply this.",))
        ruling = self._rounding(left, sign, right) if may_round else None
        if ruling is None and equation:
            ruling = self._follow_through(left, sign, right) or self._unknown_digits(left, right)
            ruling = ruling or self._doubt(left, sign, right, decision)
        if ruling is not None:
            return ruling
        deadline.remaining()  # An excuse may have been missed for want of time.
        if equation and judge.explains and (found := counterexample(judge, left, right, decision)):
            status = "sometimes" if decision.status == "undecided" else decision.status
            decision = Decision(status, decision.reason, counterexample=found)
        reason = " ".join(decision.reason.split())
        if decision.status == "undecided":
            return Ruling("undecided", (reason,))
        if not equation and decision.status == "never":
            return Ruling("wrong", (f"This inequality is false. {reason}",))
        if not equation:
            words = (f"This inequality does not follow from the facts. {reason}",)
            return Ruling("unsupported", words, counterexample=decision.counterexample)
        if truth.is_false(judge, left, right, decision):
            return fault_wording.wrong(judge, left, right, decision)
        return fault_wording.unsupported(judge, left, right, decision)

    def _holds(self, left: Expr) -> Words:
        judge = self.judge
        if judge.value(left) is None:
            return ("The two sides are equal whatever the facts leave open.",)
        if judge.value(left).free_symbols:
            return ("The two sides are equal for all values that the facts allow.",)
        words = ("Both sides are ", *worth(judge, left), ".")
        if self.drifted and judge.number(self.anchor) is not None:
            return (*words, " Without rounding it is ", *worth(judge, self.anchor), ".")
        return words

    def _rounding(self, left: Expr, sign: str, right: Expr) -> Ruling | None:
        """Rounded if the digits are the true ones, and carried if they are only the left side's."""
        judge = self.judge
        if self.drifted and judge.equal(self.anchor, right):
            self.drifted = False
            return Ruling("rounded", ("The left side is a rounding of this.",))
        if sign != "≈" and self._is_unmarked(left, right):
            return None
        if self._rounds(self.anchor, sign, right):
            return Ruling("rounded", ("This is rounded correctly to the digits shown.",))
        if self.drifted and self._rounds(left, sign, right):
            return self._carried("This is right for its rounded inputs", right)
        if self._is_from_tables(left, right):
            self.drifted = True
            return self._carried("This is what printed tables of the normal law give", right)
        value = judge.number(right)
        backwards = (left is self.anchor or sign == "≈") and rounding.places(right) is None
        if backwards and value and may_be_loose(left) and rounding.rounds_to(value, left):
            self._restart(right)
            found = self.compared and self._on_rounding(*self.compared, right)
            return found or Ruling("rounded", ("The left side is a rounding of this.",))
        return None

    def _is_unmarked(self, left: Expr, right: Expr) -> bool:
        """Whether a whole number, with no sign of rounding, is too far off to be one."""
        for side in (left, self.anchor):
            if (value := self.judge.number(side)) is not None:
                is_off = isinstance(side, Term) and rounding.is_bare_digit_off(value, right)
                if is_off or rounding.is_half_off(value, right):
                    return True
        return False

    def _is_from_tables(self, left: Expr, right: Expr) -> bool:
        """Whether `right` is such a value rounded, its entries' arithmetic, or Phi at its rows."""
        judge = self.judge
        values = [v for v in map(judge.value, {left, self.anchor}) if v is not None]
        tabled = [v for value in values for v in from_tables(value, (3, *USUAL_PLACES))]
        if (number := judge.number(right)) is not None and judge.value(right).has(Phi):
            return any(abs(Fraction(number) - v) < _SAME for v in tabled)
        if not any(map(may_be_loose, numbers_in(right))):
            return False
        return number in tabled or any(rounding.rounds_to(v, right) for v in tabled)

    def _on_rounding(self, left: Expr, sign: Any, right: Expr) -> Ruling | None:
        """The ruling on an inequality that fails once a side's rounding is undone."""
        if None in (self.judge.number(left), self.judge.number(right)):
            return None
        if truth.decision(self.judge, left, sign, right).status != "never":
            return None
        sides = (*worth(self.judge, left), " and ", *worth(self.judge, right))
        return Ruling("wrong", ("The inequality rests on a rounding: its sides are ", *sides, "."))

    def _carried(self, reason: str, right: Expr) -> Ruling:
        words: Words = (reason,)
        if (true := self.judge.number(self.anchor)) is not None:
            words += (", but the true value is ", *worth(self.judge, self.anchor))
            if isinstance(right, ex.Number):
                words += (", which rounds to ", rounding.like(true, right))
        return Ruling("carried", (*words, "."))

    def _rounds(self, target: Expr, sign: str, right: Expr) -> bool:
        judge = self.judge
        if isinstance(right, ex.Number):
            value = judge.number(target)
            if value is None:
                bounded = isinstance(judge.outcome(target), Undetermined)
                found = bounded and truth.within_digits(judge, target, right) == "always"
            else:
                found = rounding.rounds_to(value, right, sign)
        else:
            known = [*self.exact[-4:], *[result.expression for result in self.earlier]]
            exact = unrounded(judge, right, target, sign, known)
            found = exact is not None
            self.exact += [exact] if exact and target is self.anchor else []
        self.drifted |= found
        return found

    def _follow_through(self, left: Expr, sign: str, right: Expr) -> Ruling | None:
        """Whether the step only uses a number that an earlier chain got wrong."""
        used = reused(self.judge, self.earlier, left, sign, right)
        if not used:
            return None
        words = ("This uses ", ev.Compare("=", used[0].expression, used[0].number), " from before")
        if all(result.grade == "carried" for result in used):
            self.drifted = True
            return Ruling("carried", (*words, ", which is not its exact value."))
        self._restart(right)
        return Ruling("follows", (*words, "."))

    def _unknown_digits(self, left: Expr, right: Expr) -> Ruling | None:
        """Whether decimals of unknown source, if they are roundings, explain the right side."""
        if self.unsourced and not (self.drifted or has_terms(self.anchor)):
            left = self.anchor  # The 2.4 that was worked out as 0.8 * 3 is no rounding.
        judge, loose = self.judge, rounding.loose_numbers(left, right)
        likely = rounding.likely_rounded(left, right, 2 if self.unsourced else 3)
        is_given = not (self.faulty or has_terms(self.anchor))
        if judge.lenient and (self.unsourced or is_given):
            unstated = [number for number in likely if number not in judge.stated_numbers]
            if is_within_roundings(judge, left, right, unstated):
                self._restart(right)
                return Ruling("carried", ("This is right if the decimals before it are rounded.",))
        if self.unsourced and is_within_roundings(judge, left, right, loose):
            unknown = ", but its numbers may be rounded, and their exact values are not known."
            return Ruling("undecided", ("The left side is ", *worth(judge, left), unknown))
        return None

    def _doubt(self, left: Expr, sign: str, right: Expr, decision: Decision) -> Ruling | None:
        """Reasons not to call a step wrong although its sides differ."""
        judge = self.judge
        first, second = judge.number(left), judge.number(right)
        worked = second is not None and not isinstance(right, ex.Number)
        is_ruled_out = first is None and decision.status == "never"
        if is_ruled_out and worked and self._is_just_outside(left, right, second):
            near = "The right side is just beyond what the facts allow, but it may be rounded."
            return Ruling("undecided", (near,))
        if sign != "≈" or not _is_formula(right):
            return None
        if first is None or second is None:
            return Ruling("undecided", ("This is an approximation, and how close is not known.",))
        if not rounding.approximates(first, second, _APPROXIMATION, self._is_limit(left, right)):
            return None
        sides = ("the left side is ", *worth(judge, left), " and the right ", *worth(judge, right))
        return Ruling("undecided", ("This is an approximation, not a rounding: ", *sides, "."))

    def _is_limit(self, left: Expr, right: Expr) -> bool:
        """Whether a normal or Poisson probability is put for a probability of some other law."""
        values = [self.judge.value(side) for side in (left, right)]
        has_curves = [value.has(Phi, sympy.exp) for value in values]
        is_normal = values[1].has(Phi) and not values[0].has(Phi)
        return isinstance(self.anchor, Probability) and (is_normal or has_curves == [False, True])

    def _is_just_outside(self, left: Expr, right: Expr, value: sympy.Expr) -> bool:
        """Whether rounded inputs could explain a value outside the bounds on `left`."""
        loose = [at for at, number in enumerate(numbers_in(right)) if may_be_loose(number)]
        bounds = loose and getattr(self.judge.left_open(left), "bounds", None)
        if not bounds or not (bounds.low.is_number and bounds.high.is_number):
            return False
        low, high = spread(self.judge, right, loose) or (value, value)
        inside = bounds.low <= value <= bounds.high
        return bool(not inside and bounds.low <= high and low <= bounds.high)


def _is_whole(expr: Expr) -> bool:
    return isinstance(expr, ex.Number) and not rounding.is_decimal(expr)


def _is_formula(expr: Expr) -> bool:
    """Whether it may be put forward as an approximation: more than arithmetic of decimals."""
    if isinstance(expr, ex.Number):
        return rounding.places(expr) is None
    kinds = Term | ex.Parameter | ex.Constant | ex.Binder
    return any(
        isinstance(part, kinds) or getattr(part, "function", "") in ("exp", "Phi", "log", "sqrt")
        for part in walk(expr)
    )
