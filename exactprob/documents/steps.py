"""Grades a chain's steps by the engine or by the table, and is slow to call one wrong."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from exactprob import checking
from exactprob.checking import Step
from exactprob.checking.graded_steps import Grade, Ruling
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, excuses, readings, verbal_cues
from exactprob.documents.findings import Checked
from exactprob.documents.givens import View
from exactprob.documents.letters.trials import Outcome, Trial
from exactprob.documents.passage import Passage, known_numbers
from exactprob.errors import ExactProbError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Unread, walk
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment
from exactprob.notation import Chain, Link

_MOST_RESULTS = 20
_HOLDS = ("exact", "rounded", "carried")
_IN_DOUBT = "It rests on givens that may be another problem's."
_REPEATED = "It repeats an earlier line, which was not checked."
_OPEN = "It does not follow from what the document has defined so far."


class Steps:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.givens = passage.givens

    def grade(self, links: Sequence[Link], on_purpose: bool = False) -> set[Grade]:
        grades: set[Grade] = set()
        run = [*links[:1]]
        for pair in pairwise(links):
            if on_purpose or self._is_for_engine(pair):
                run.append(pair[1])
                continue
            grades |= self._by_engine(run)
            grades.add(self._second_opinion(pair, None, _OPEN))
            run = [pair[1]]
        return grades | self._by_engine(run, on_purpose)

    def grade_claim(self, links: Sequence[Link]) -> None:
        """A value put forward without working, and judged to be about all that is known."""
        view, working = self.passage.view(), self.passage.has_working
        self._record(links, self._graded(links, view), view)
        self.passage.has_working = working

    def settles(self, pair: Sequence[Link]) -> bool:
        """Grades a step that may be a definition, unless nothing so far bears on it."""
        return self._by_table(pair, None, may_define=True) is not None

    def _is_for_engine(self, pair: Sequence[Link]) -> bool:
        """It knows the usual letters of a law, as in E[X] = np = 3, but no writer's functions."""
        both = ex.Tuple(tuple(map(_expression, pair)))
        if pair[1].sign == "∝" or both.contains(ex.Call | Unread):
            return False
        if has_terms(both) or not both.parameters:
            return True
        is_of_a_term = has_terms(_expression(self.passage.chain[0]))
        return is_of_a_term and caution.is_arithmetic(pair[1]) and not both.contains(ex.Binder)

    def _graded(
        self, links: Sequence[Link], view: View, explains: bool = False
    ) -> checking.Findings:
        """Where a chain overruns or fails, each step is tried alone."""
        expressions = tuple(map(_expression, links))
        signs = tuple(link.sign or "=" for link in links[1:])
        places, texts = tuple(k.place for k in links), tuple(k.text for k in links)
        names = {name for node in expressions for name in node.mentions}
        earlier = [r for r in self.passage.results if not names or names & r.expression.mentions]
        with self.passage.budget.attempt() as attempt:
            near = view.about(expressions)
            try:
                engine = self.givens.engine(near)
            except ExactProbError:
                engine = near.told.engine
            chain = Chain(expressions, signs, places, texts)
            found = checking.grade(
                [chain], engine, near.told.among, earlier=earlier, explains=explains, lenient=True
            )
        if not attempt.failure:
            return found
        if len(links) > 2:
            alone = [self._graded(pair, view, explains).steps for pair in pairwise(links)]
            return checking.Findings(tuple(alone))
        ruling = Ruling("undecided", (attempt.failure,))
        return checking.Findings(((Step(expressions[0], signs[0], expressions[1], ruling),),))

    def _by_engine(self, links: Sequence[Link], on_purpose: bool = False) -> set[Grade]:
        if len(links) < 2:
            return set()
        passage = self.passage
        view = passage.view()
        found = self._graded(links, view)
        if _is_wrong(found) and not on_purpose and self._has_new_data(links, found):
            self.givens.doubt(lambda given: True)
        if _is_wrong(found) and not on_purpose and view != passage.view(wide=False):
            near = view.about(map(_expression, links))
            sure = known_numbers(passage.view(wide=False))
            known = passage.numbers_so_far(near.firm)
            if not caution.uses_givens(links, known, sure, passage.in_words):
                view = passage.view(wide=False)
                found = self._graded(links, view)
                if not _is_wrong(found) and any(caution.numbers_of(_expression(k)) for k in links):
                    self.givens.forget(lambda given: given.doubtful and given in near.givens)
        return self._record(links, found, view, on_purpose)

    def _has_new_data(self, links: Sequence[Link], found: checking.Findings) -> bool:
        """Whether the words just before a chain may have changed the problem that it is about."""
        fault, passage = found.first_fault, self.passage
        if fault is None or not has_terms(fault.left) or isinstance(fault.right, ex.Number):
            return False
        said = verbal_cues.numbers_in(passage.maths.prose[-500:])
        return caution.brings_data(links, passage.numbers_so_far(passage.view()), said)

    def _record(
        self, links: Sequence[Link], found: checking.Findings, view: View, on_purpose: bool = False
    ) -> set[Grade]:
        passage, grades = self.passage, set[Grade]()
        passage.has_working = True
        for index, step in enumerate(found.steps):
            pair = links[index : index + 2]
            if step.grade == "wrong" and not on_purpose and (grade := self._spared(links, index, step, view)):
                rest = links[index + 1 :]
                later = self._record(rest, self._graded(rest, view), view) if rest[1:] else set()
                return {*grades, grade, *later}
            if step.grade in caution.UNCONFIRMED:
                grades.add(self._second_opinion(pair, step, step.sentence))
                continue
            if step.grade == "wrong":
                explained = self._graded(links, view, explains=True).steps[index]
                step = explained if explained.grade == "wrong" else step
            grades.add(self._keep(pair, step, on_purpose))
        if not on_purpose:
            new = [result for result in found.results[-1:] if result not in passage.results]
            passage.results = [*passage.results, *new][-_MOST_RESULTS:]
        return grades

    def _spared(self, links: Sequence[Link], index: int, step: Step, view: View) -> Grade | None:
        """What becomes of a step that fails as it is read, unless it is wrong in every reading."""
        pair, near = links[index : index + 2], view.about(map(_expression, links))
        for reading in readings.of_conventions(links, near):
            other = self._graded(reading.links, reading.view).steps[index]
            if other.grade in (*_HOLDS, "follows"):
                words = (f"It holds {reading.how}.",)
                return self._keep(pair, replace(step, ruling=Ruling(other.grade, words)))
        why = excuses.in_any_step(self.passage, step, pair)
        why = why or excuses.under_givens(self.passage, step)
        if not why and near.firm != near:
            why = None if self._graded(links, near.firm).steps[index].grade == "wrong" else _IN_DOUBT
        if why is None:
            return None
        return self._second_opinion(pair, replace(step, ruling=Ruling("undecided", ())), _but(why, step))

    def _second_opinion(self, pair: Sequence[Link], step: Step | None, why: str) -> Grade:
        """`step` is as the engine left it, if that was asked."""
        passage, left, right = self.passage, *map(_expression, pair)
        if problem := next(filter(None, map(_problem, pair)), None):
            passage.skip_chain(pair, problem)
            return "undecided"
        self._why = why
        if grade := self._by_table(pair, step):
            return grade
        is_plain = not has_terms(ex.Tuple((left, right)))
        if is_plain and step is None and self._is_an_equation(pair):
            passage.define(pair)
            return "undecided"
        if len(passage.chain) > 2 and pair[1].sign == "=":
            passage.enter(left, right, "unchecked", pair[0].proviso)
        if step and step.grade == "unsupported" and not is_plain:
            return self._keep(pair, step)
        passage.skip_chain(pair, _OPEN if step and step.grade == "unsupported" else self._why)
        return "undecided"

    def _is_an_equation(self, pair: Sequence[Link]) -> bool:
        """One that is laid down for its letters, and works nothing out."""
        left, right = map(_expression, pair)
        both = ex.Tuple((left, right))
        is_laid_down = len(self.passage.chain) == 2 and not self.passage.is_concluded
        is_worked = both.contains(Unread) or (both.contains(ex.Binder) and right.parameters)
        return is_laid_down and pair[1].sign == "=" and not is_worked and self._why == _OPEN

    def _by_table(
        self, pair: Sequence[Link], step: Step | None, may_define: bool = False
    ) -> Grade | None:
        """None leaves the step unsettled, with any better reason for that in `_why`."""
        passage, (left, right), sign = self.passage, map(_expression, pair), pair[1].sign or "="
        if sign not in ("=", "≈", "∝") or any(map(_problem, pair)):
            return None

        def kept(outcome: Outcome) -> Step:
            scope = passage.view().scope
            return Step(left, sign, right, outcome.ruling, outcome.value, pair[1].place, scope)

        with passage.budget.attempt() as attempt:
            trial = Trial(passage.table, left, sign, right, pair[0].proviso)
            outcome = trial.confirmed()
            if outcome is None and step and step.grade == "unsupported" and step.value is not None:
                known = Trial(passage.table, from_sympy(step.value), sign, right, pair[0].proviso)
                outcome = known.confirmed()
        if attempt.failure:
            self._why = attempt.failure
            return None
        if outcome and trial.is_restated(outcome):
            self._why = _REPEATED if outcome.used[0].kind == "unchecked" else _OPEN
            outcome = None if may_define or outcome.used[0].kind != "checked" else outcome
        if outcome:
            return self._keep(pair, kept(outcome))
        if grade := self._by_meaning(pair):
            return grade
        fault, why = None, None
        with passage.budget.attempt():
            if step is None or step.grade == "unsupported" or not step.ruling.words[1:]:
                fault, why = self._fault(trial, pair)
        if fault and not (why := why or excuses.in_any_step(passage, kept(fault), pair)):
            if step is None or step.ruling.words:
                return self._keep(pair, kept(fault))
        if fault and why and why != caution.AN_EQUATION and step is None:
            self._why = _but(why, kept(fault))
        return None

    def _fault(self, trial: Trial, pair: Sequence[Link]) -> tuple[Outcome | None, str | None]:
        fault, why = trial.failing_numbers(), None
        if fault and not (why := excuses.at_numbers(self.passage, fault, trial.left, trial.right)):
            return fault, None
        slip = None if excuses.in_letters(self.passage, pair) else trial.slip()
        if slip and excuses.are_sure(self.passage, slip):
            return slip, None
        return fault, why

    def _by_meaning(self, pair: Sequence[Link]) -> Grade | None:
        """By what its functions, sums and letters usually stand for."""
        view = self.passage.view()
        for reading in readings.of_meanings(self.passage, pair):
            step = self._graded(reading.links, view).steps[0]
            if step.grade in _HOLDS:
                left, right = map(_expression, pair)
                ruling = Ruling(step.grade, (f"It holds {reading.how}: ", step.text, "."))
                return self._keep(pair, replace(step, left=left, right=right, ruling=ruling))
        return None

    def _keep(self, pair: Sequence[Link], step: Step, on_purpose: bool = False) -> Grade:
        self.passage.findings.steps.append(Checked(pair[1].place, step, on_purpose))
        return step.grade


def _but(why: str, step: Step) -> str:
    return f"{why} As it is read, it does not hold: {step.sentence}"


def _is_wrong(found: checking.Findings) -> bool:
    return any(step.grade == "wrong" for step in found.steps)


def _problem(link: Link) -> str | None:
    """Why a link cannot be graded."""
    node = link.expression
    if isinstance(node, ExactProbError):
        return node.message
    if node.is_random and has_terms(node):
        return f"{link.text} is random, so it has no one value."
    for part in walk(node):
        if isinstance(part, Moment) and all(isinstance(a, ex.Number) for a in part.arguments):
            return f"In {link.text}, {part.kind} may be a function of the writer's own."
    return None


def _expression(link: Link) -> Expr:
    node = link.expression
    return node if isinstance(node, Expr) and not _problem(link) else Unread(link.text)
