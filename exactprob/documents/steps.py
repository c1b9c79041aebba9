"""Grades a chain's steps by the engine or by the table, and is slow to call one wrong."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from exactprob import checking
from exactprob.checking import Step, sample_models
from exactprob.checking.graded_steps import RIGHT, UNCONFIRMED, Grade, Ruling
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, excuses, readings, verbal_cues
from exactprob.documents.givens import View
from exactprob.documents.passage import Passage, known_numbers
from exactprob.documents.review import Review
from exactprob.documents.under_facts import expression_of, graded, is_out_of_reach
from exactprob.model import expressions as ex
from exactprob.model.node import Unread
from exactprob.notation import Link

_MOST_RESULTS = 20
_IN_DOUBT = "It rests on givens that may be another problem's."


class Steps:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.givens = passage.givens

    def grade(self, links: Sequence[Link], on_purpose: bool = False) -> set[Grade]:
        grades: set[Grade] = set()
        run = [*links[:1]]
        for pair in pairwise(links):
            tried = None if on_purpose else self._in_a_model(pair)
            if on_purpose or (not tried and self._is_for_engine(pair)):
                run.append(pair[1])
                continue
            grades |= self._by_engine(run)
            grades.add(
                self.passage.keep(pair, tried) if tried else Review(self.passage, pair).grade()
            )
            run = [pair[1]]
        return grades | self._by_engine(run, on_purpose)

    def grade_claim(self, links: Sequence[Link]) -> None:
        """A value put forward without working, and judged to be about all that is known."""
        view, working = self.passage.view(), self.passage.has_working
        self._record(links, graded(self.passage, links, view), view)
        self.passage.has_working = working

    def _in_a_model(self, pair: Sequence[Link]) -> Step | None:
        """For a formula in letters, or with a sum of no stated range, under a graph."""
        (left, right), view = map(expression_of, pair), self.passage.view()
        is_general = pair[1].sign == "=" and (left.parameters or right.contains(Unread))
        if not (view.scope.graph and is_general and has_terms(left) and has_terms(right)):
            return None
        with self.passage.budget.attempt():
            found = sample_models.agree(left, right, self.givens.engine(view), view.told.among)
            if found is not None:
                words = (f"It {'holds' if found else 'fails'} in an arbitrary model of the graph.",)
                ruling = Ruling("tested" if found else "unsupported", words)
                return Step(left, "=", right, ruling, None, pair[1].place, view.scope)
        return None

    def _is_for_engine(self, pair: Sequence[Link]) -> bool:
        """It knows the usual letters of a law, as in E[X] = np = 3, but no writer's functions."""
        both = ex.Tuple(tuple(map(expression_of, pair)))
        if pair[1].sign == "∝" or both.contains(ex.Call | Unread) or both.is_random:
            return False
        if not both.parameters:
            return True
        if has_terms(both):
            if is_out_of_reach(pair, self.passage.view()):
                return False
            return not (expression_of(pair[1]).parameters and Review(self.passage, pair).is_plain())
        is_of_a_term = has_terms(expression_of(self.passage.chain[0]))
        return is_of_a_term and caution.is_arithmetic(pair[1]) and not both.contains(ex.Binder)

    def _by_engine(self, links: Sequence[Link], on_purpose: bool = False) -> set[Grade]:
        if len(links) < 2:
            return set()
        passage = self.passage
        view = passage.view()
        found = graded(self.passage, links, view)
        if _is_wrong(found) and not on_purpose and self._has_new_data(links, found):
            self.givens.doubt(lambda given: True)
        if _is_wrong(found) and not on_purpose and view != passage.view(wide=False):
            near = view.about(map(expression_of, links))
            sure = known_numbers(passage.view(wide=False))
            known = passage.numbers_so_far(near.firm)
            if not caution.uses_givens(links, known, sure, passage.in_words):
                view = passage.view(wide=False)
                found = graded(self.passage, links, view)
                if not _is_wrong(found) and any(
                    caution.numbers_of(expression_of(k)) for k in links
                ):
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
            if (
                step.grade == "wrong"
                and not on_purpose
                and (grade := self._spared(links, index, step, view))
            ):
                rest = links[index + 1 :]
                view = self.passage.view() if grade != "undecided" else view
                later = (
                    self._record(rest, graded(self.passage, rest, view), view)
                    if rest[1:]
                    else set()
                )
                return {*grades, grade, *later}
            if step.grade in UNCONFIRMED:
                grades.add(Review(passage, pair, step).grade())
                continue
            if step.grade == "wrong":
                explained = graded(self.passage, links, view, explains=True).steps[index]
                step = explained if explained.grade == "wrong" else step
            elif has_terms(step.left):
                self._rule_out_rivals(pair, view)
            grades.add(self.passage.keep(pair, step))
        if not on_purpose:
            new = [result for result in found.results[-1:] if result not in passage.results]
            passage.results = [*passage.results, *new][-_MOST_RESULTS:]
        return grades

    def _settle_on(self, chosen: View, near: View) -> None:
        """The first step that tells a law's conventions apart shows which is the writer's."""
        for old, new in zip(near.givens, chosen.givens, strict=True):
            if old is not new:
                self.givens.withdraw([old.fact])
                self.passage.adopt(replace(new, rivals=()), [old.fact])

    def _rule_out_rivals(self, pair: Sequence[Link], view: View) -> None:
        near = view.about(map(expression_of, pair))
        for reading in readings.of_laws(pair, near):
            if _is_wrong(graded(self.passage, pair, reading.view)):
                self.givens.drop_rivals({*near.givens} - {*reading.view.givens})

    def _spared(self, links: Sequence[Link], index: int, step: Step, view: View) -> Grade | None:
        """What becomes of a step that fails as it is read, unless it is wrong in every reading."""
        pair, near = links[index : index + 2], view.about(map(expression_of, links))
        why = None
        for reading in readings.of_conventions(links, near):
            other = graded(self.passage, reading.links, reading.view).steps[index]
            if other.grade in (*RIGHT, "follows"):
                words = (f"It holds {reading.how}.",)
                if reading.view != near:
                    self._settle_on(reading.view, near)
                return self.passage.keep(pair, replace(step, ruling=Ruling(other.grade, words)))
            if other.grade != "wrong":
                why = f"It may hold {reading.how}."
        why = why or excuses.in_any_step(self.passage, step, pair)
        why = why or excuses.under_givens(self.passage, step)
        if not why and excuses.may_be_varied(self.passage, step, near.givens):
            named = graded(self.passage, links, view, explains=True).steps[index]
            why = excuses.unless_a_slip(named)
        if not why and near.firm != near:
            firmly = graded(self.passage, links, near.firm).steps[index]
            why = None if firmly.grade == "wrong" else _IN_DOUBT
        return None if why is None else Review(self.passage, pair, step, why).grade()


def _is_wrong(found: checking.Findings) -> bool:
    return any(step.grade == "wrong" for step in found.steps)
