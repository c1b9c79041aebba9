"""A step that the facts alone do not settle: the table and the usual meanings may yet do so."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from exactprob.checking import Step
from exactprob.checking.graded_steps import RIGHT, Grade, Ruling
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, excuses, readings
from exactprob.documents.budget import OVERRUN
from exactprob.documents.letters.trials import Outcome, Trial
from exactprob.documents.passage import Passage
from exactprob.documents.under_facts import (
    expression_of,
    graded,
    is_out_of_reach,
    problem_of,
)
from exactprob.model import expressions as ex
from exactprob.model.node import Unread, outermost, walk
from exactprob.model.symbolic import from_sympy
from exactprob.notation import Link

OPEN = "It does not follow from what the document has defined so far."
NO_DATA = "Its data are not stated in maths, so only the arithmetic after it is checked."
_SHALLOW = 3
_REPEATED = "It repeats an earlier line, which was not checked."


class Review:
    """`step` is as the engine left it, if that was asked. `why` is the reason to skip it.

    It `is_drawn` if it must agree with the table's values for its terms.
    """

    def __init__(
        self,
        passage: Passage,
        pair: Sequence[Link],
        step: Step | None = None,
        why: str = OPEN,
        is_drawn: bool = False,
    ) -> None:
        self.is_drawn = is_drawn
        self.passage, self.pair, self.step, self.why = passage, pair, step, why
        self.left, self.right = map(expression_of, pair)
        self.both, self.sign = ex.Tuple((self.left, self.right)), pair[1].sign or "="
        if step and step.grade == "wrong":
            self._excuse(why, step)
        elif step and step.grade == "undecided":
            self.why = step.sentence
        if unread := next(outermost(self.both, Unread), None):
            is_range = any(isinstance(p, ex.Binder) and p.low == unread for p in walk(self.both))
            said = "The range of its sum or integral is not known."
            said = said if is_range else f"{unread.text} is not read."
            self.why = next(filter(None, map(problem_of, pair)), said)

    def grade(self) -> Grade:
        """Reports the step, whether it is settled or not."""
        passage, step = self.passage, self.step
        if grade := self.settled():
            return grade
        if len(passage.chain) > 2 and self.sign == "=" and not any(map(problem_of, self.pair)):
            passage.enter(self.left, self.right, "unchecked", self.pair[0].proviso)
        if step and step.grade == "unsupported" and has_terms(self.both):
            return passage.keep(self.pair, step)
        if self._is_laid_down():
            passage.define(self.pair)
        else:
            passage.skip_chain(self.pair, self.why)
        return "undecided"

    def settled(self) -> Grade | None:
        """Reports the step only if it is settled."""
        if self.sign not in ("=", "≈", "∝") or any(map(problem_of, self.pair)):
            return None
        passage, step, proviso = self.passage, self.step, self.pair[0].proviso
        with passage.budget.attempt(is_plain=self.both.depth < _SHALLOW) as attempt:
            trial = Trial(passage.table, self.left, self.sign, self.right, proviso)
            outcome = trial.confirmed()
            if not outcome and step and step.grade != "wrong" and step.value is not None:
                known = from_sympy(step.value)
                outcome = Trial(passage.table, known, self.sign, self.right, proviso).confirmed()
        if attempt.failure:
            self.why = attempt.failure
            return self._by_meaning()
        if not outcome:
            return self._by_meaning() or self._fault(trial)
        if not self.is_drawn and trial.is_restated(outcome) and outcome.used[0].kind != "checked":
            self.why = _REPEATED if outcome.used[0].kind == "unchecked" else self.why
            return None
        return passage.keep(self.pair, self._step(outcome))

    def is_plain(self) -> bool:
        """Whether the table confirms it at once, from lines that are not in question."""
        with self.passage.budget.attempt():
            trial = Trial(
                self.passage.table, self.left, self.sign, self.right, self.pair[0].proviso
            )
            outcome = trial.confirmed(most_moves=2) if self.sign == "=" else None
            is_new = outcome is not None and not trial.is_restated(outcome)
            return is_new and outcome is not None and outcome.ruling.grade == "exact"
        return False

    def _by_meaning(self) -> Grade | None:
        if self.sign == "∝":
            return None
        is_open = self.step is not None and self.step.grade == "unsupported"
        worded = readings.of_words(self.passage, self.pair) if is_open else ()
        for reading in chain(readings.of_meanings(self.passage, self.pair), worded):
            left, right = map(expression_of, reading.links)
            grade: Grade = "exact"
            if left != right:
                if self.why == OVERRUN or is_out_of_reach(reading.links, reading.view):
                    continue
                step = graded(self.passage, reading.links, reading.view).steps[0]
                grade, self.why = step.grade, OVERRUN if step.sentence == OVERRUN else self.why
            if grade in RIGHT:
                ruling = Ruling(grade, (f"It holds {reading.how}.",))
                return self.passage.keep(self.pair, self._step(Outcome(ruling, ())))
        return None

    def _fault(self, trial: Trial) -> Grade | None:
        passage, fault, why = self.passage, None, None
        if self.why == OVERRUN or (self.step and self.step.grade == "wrong"):
            return None
        with passage.budget.attempt() as attempt:
            if fault := trial.failing_numbers():
                why = excuses.at_numbers(passage, fault, self._step(fault))
                has_rule = any(entry.is_rule for entry in fault.used)
                is_doubted = self.step and self.step.value is not None and not fault.used
                if is_doubted or (has_terms(self.left) and not (has_rule or self.is_drawn)):
                    why = caution.AN_EQUATION
            if (why or not fault) and not excuses.may_be_an_equation(passage, self.pair):
                slip = trial.slip()
                fault, why = (
                    (slip, None) if slip and excuses.are_sure(passage, slip) else (fault, why)
                )
        if not fault or attempt.failure:
            return None
        if why == caution.AN_EQUATION and not self._is_at_odds(fault):
            return None
        step = self._step(fault)
        if why := why or excuses.in_any_step(passage, step, self.pair):
            self._excuse(why, step)
            return None
        return passage.keep(self.pair, step)

    def _is_at_odds(self, fault: Outcome) -> bool:
        """An equation that contradicts the values of its letters is not adopted in silence."""
        are_sure = fault.used and all(entry.defines and entry.is_sure for entry in fault.used)
        return bool(are_sure and self.left.children and self._is_laid_down())

    def _excuse(self, why: str, step: Step) -> None:
        plain = replace(step, ruling=replace(step.ruling, mistake=None))
        self.why = f"{why} As it is read, it does not hold: {plain.sentence}"

    def _is_laid_down(self) -> bool:
        """Whether it is an equation for its letters, which draws no conclusion."""
        is_alone = len(self.passage.chain) == 2 and not self.passage.is_concluded
        is_worked_out = self.both.contains(ex.Binder) and self.right.parameters
        is_plain = self.sign == "=" and not (has_terms(self.both) or is_worked_out)
        return is_alone and is_plain and self.why == OPEN and not caution.is_numeric(self.both)

    def _step(self, outcome: Outcome) -> Step:
        place, scope = self.pair[1].place, self.passage.view().scope
        return Step(self.left, self.sign, self.right, outcome.ruling, outcome.value, place, scope)
