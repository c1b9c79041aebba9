"""Runs a whole sheet, and goes on past a line that fails wherever that is sound."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from exactprob.errors import ExactProbError, Inconsistent, Place
from exactprob.notation.sheets import MACRO, Line
from exactprob.worksheet import running
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.question_lines import QUESTIONS
from exactprob.worksheet.results import Question, Result
from exactprob.worksheet.sheet import Sheet

_STATE_NOTHING = ("title", "text", "style", "facts", MACRO)
_CHANGE_THE_FACTS_IN_USE = ("population", "replacing")


@dataclass(frozen=True)
class Failure:
    """Any `error` but an ExactProbError is a fault of our own."""

    error: Exception
    place: Place | None

    @classmethod
    def of(cls, error: Exception, place: Place | None) -> "Failure":
        return cls(error, error.at(place).place if isinstance(error, ExactProbError) else place)


@dataclass
class Solution:
    """`unanswered` are the lines of the questions that rest on facts which failed."""

    results: list[Result] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    unanswered: list[int] = field(default_factory=list)


def solution(
    text: str, file: str | None = None, questions: Mapping[str, Question] = QUESTIONS
) -> Solution:
    """All that a sheet gives, and all that goes wrong in it.

    >>> found = solution("P(A) = 0\\nfind P(A | A)\\nfind P(not A)")
    >>> found.failures[0].place.line, found.results[0].record["value"]
    (2, '1')
    """
    run = _Run(questions)
    for line in run.sheet.in_order(lines_of(text, file, questions)):
        run.take(line)
    run.finish()
    return run.found


class _Run:
    """With a fact left out, an answer could be wrong, so none is given until the next `reset`."""

    def __init__(self, questions: Mapping[str, Question]) -> None:
        self.sheet, self.found = Sheet(), Solution()
        self._questions = {word: partial(self._ask, own) for word, own in questions.items()}
        self._fact_is_lost = self._facts_fail = False
        self._said_of_facts: set[str] = set()

    def take(self, line: Line) -> None:
        asks = line.keyword in self._questions
        if line.keyword == "reset" and not line.text:
            self.finish()
            self.sheet.start_afresh()
        elif asks and (self._fact_is_lost or self._facts_fail):
            self.found.unanswered.append(line.place.line)
        elif not self._fact_is_lost or line.keyword in ("style", MACRO):
            self._facts_fail &= line.keyword not in _CHANGE_THE_FACTS_IN_USE
            self._attempt(line, asks)

    def _attempt(self, line: Line, asks: bool) -> None:
        try:
            if line.keyword == "facts":
                self._check_facts()
            result = running.run(self.sheet, line, self._questions)
        except Exception as error:
            in_a_gap = line.keyword in ("text", "title") and isinstance(error, Inconsistent)
            if in_a_gap or (self._facts_fail and (asks or line.keyword == "facts")):
                self.found.unanswered += [line.place.line] * asks
                self._blame_facts(error, line.place)
                return
            harmless = asks or line.keyword in _STATE_NOTHING or isinstance(error, running.NoFact)
            self._fact_is_lost |= not harmless
            self.found.failures.append(Failure.of(error, line.place))
        else:
            self.found.results += [result] if result else []

    def _ask(self, question: Question, sheet: Sheet, line: Line) -> Result:
        self._check_facts()
        return question(sheet, line)

    def _check_facts(self) -> None:
        self._facts_fail = True
        _ = self.sheet.population
        self._facts_fail = False

    def _blame_facts(self, error: Exception, place: Place | None) -> None:
        if (said := getattr(error, "message", repr(error))) not in self._said_of_facts:
            self._said_of_facts.add(said)
            self.found.failures.append(Failure.of(error, place))

    def finish(self) -> None:
        """Checks the facts that no question came after, and forgets what failed."""
        try:
            if not (self._fact_is_lost or self._facts_fail):
                self.sheet.finish()
        except Exception as error:
            self._blame_facts(error, None)
        self._fact_is_lost = self._facts_fail = False
        self._said_of_facts.clear()
