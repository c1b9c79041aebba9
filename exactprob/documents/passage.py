"""Grades a document's chains, and calls a step wrong only where that is beyond doubt."""

import re
from collections.abc import Sequence
from dataclasses import replace

from exactprob import checking, printing
from exactprob.algebra.numbers import Exact
from exactprob.checking import Result, Step
from exactprob.checking.graded_steps import Grade
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, verbal_cues
from exactprob.documents.findings import Adopted, Checked, Findings, Skipped
from exactprob.documents.givens import Givens, View
from exactprob.documents.segments import Heading, Maths
from exactprob.errors import ExactProbError, Place
from exactprob.model.expressions import Number, Tuple
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Unread, outermost, walk
from exactprob.model.statements import Law
from exactprob.model.terms import Moment
from exactprob.notation import Chain, Link, Reader
from exactprob.notation.tokens.tex_macros import defined_in

_MOST_RESULTS = 20


class Passage:
    """The maths at hand, and what the document has said and worked out since its last heading."""

    def __init__(self, givens: Givens, findings: Findings) -> None:
        self.givens = givens
        self.findings = findings
        self.maths = Maths("", Place())
        self.narrow = False
        self.case: int | None = None
        self.forget()

    def forget(self) -> None:
        self.results: list[Result] = []
        self.in_words: set[Exact] = set()
        self.has_working = False
        self.has_story = False
        """Whether a sentence with no maths has come since the heading: it may give data."""

    def start(self, heading: Heading) -> None:
        self.has_story = False
        if verbal_cues.starts_a_problem(heading.title):
            self.forget()
        elif not verbal_cues.SAME_PROBLEM.search(heading.title):
            self.in_words, self.has_working = set(), False

    def read_on(self, maths: Maths) -> None:
        self.maths, self.narrow = maths, False
        if maths.sentence != self.case and verbal_cues.CASE.search(maths.lead):
            ended, self.case = self.case, maths.sentence
            self.givens.doubt(lambda given: given.sentence == ended)
        self.has_story |= verbal_cues.has_sentence(maths.prose)
        for name in verbal_cues.names_introduced(f"{maths.prose[-500:]}{maths.text}{maths.rest}"):
            self.givens.forget(lambda g, name=name: name in g.names and g.sentence < maths.sentence)  # type: ignore[misc]
        unread = verbal_cues.is_foreign_paragraph(maths.prose, maths.rest)
        if unread or (self.has_working and verbal_cues.FRESH_START.search(maths.prose)):
            self.givens.doubt(lambda given: True)
            self.in_words, self.has_working = set(), False
        words = re.sub(
            r"(?m)^\W*(?:\w+ )?[\d.]+\W|\\\w*(?:ref|label|cite)\{[^}]*\}", "", maths.prose
        )
        self.in_words |= verbal_cues.numbers_in(words[-2000:])

    def view(self, wide: bool = True) -> View:
        return self.givens.view(wide and not self.narrow)

    def reader(self, view: View) -> Reader:
        macros = {**defined_in(view.told.macros), **self.maths.macros}
        return Reader(view.scope, macros, view.told.engine.values)

    def skip(self, place: Place, text: str, why: str) -> None:
        self.findings.skipped.append(Skipped(place, " ".join(text.split()), " ".join(why.split())))

    def skip_chain(self, links: Sequence[Link], why: str) -> None:
        text = " ".join(f"{k.sign} {k.text}" if k is not links[0] else k.text for k in links)
        self.skip(links[0].place, text, why)

    def adopt(self, fact: Fact, doubtful: bool = False, old: Sequence[Fact] = ()) -> None:
        """`old` are the facts that it takes the place of."""
        self.givens.adopt(fact, self.maths.sentence, doubtful or self.maths.hearsay)
        text = printing.text(fact.statement, self.view().scope, among=fact.among)
        replaced = tuple(other.place for other in old if other.place)
        self.findings.givens.append(Adopted(fact.place or self.maths.place, text, replaced))
        if old:
            self.results = []

    def _graded(self, links: Sequence[Link], view: View) -> checking.Findings:
        """Givens that cannot all hold are left out."""
        expressions = tuple(map(_expression, links))
        signs = tuple(link.sign or "=" for link in links[1:])
        places, texts = tuple(k.place for k in links), tuple(k.text for k in links)
        chain = Chain(expressions, signs, places, texts)
        view = view.about(expressions)
        try:
            engine = self.givens.engine(view)
        except ExactProbError:
            engine = view.told.engine
        names = {name for node in expressions for name in node.mentions}
        earlier = [r for r in self.results if not names or names & r.expression.mentions]
        return checking.grade([chain], engine, view.told.among, earlier=earlier)

    def grade(self, links: Sequence[Link], on_purpose: bool = False) -> set[Grade]:
        if len(links) < 2:
            return set()
        view = self.view()
        found = self._graded(links, view)
        if _is_wrong(found) and not on_purpose and self._has_new_data(links, found):
            self.givens.doubt(lambda given: True)
        if _is_wrong(found) and not on_purpose and view != self.view(wide=False):
            near = view.about(map(_expression, links))
            sure = self._known_numbers(self.view(wide=False))
            known = self._numbers_so_far(near)
            if not caution.uses_givens(links, known, sure, self.in_words):
                view = self.view(wide=False)
                found = self._graded(links, view)
                if not _is_wrong(found) and any(caution.numbers_of(_expression(k)) for k in links):
                    self.givens.forget(lambda given: given.doubtful and given in near.givens)
        return self._record(links, found, view, on_purpose)

    def _has_new_data(self, links: Sequence[Link], found: checking.Findings) -> bool:
        """Whether the words just before a chain may have changed the problem that it is about."""
        fault = found.first_fault
        if fault is None or not has_terms(fault.left) or isinstance(fault.right, Number):
            return False
        known = self._numbers_so_far(self.view())
        return caution.brings_data(links, known, verbal_cues.numbers_in(self.maths.prose[-500:]))

    def grade_claim(self, links: Sequence[Link]) -> None:
        """A value put forward without working, and judged to be about all that is known."""
        view, working = self.view(), self.has_working
        self._record(links, self._graded(links, view), view)
        self.has_working = working

    def _record(
        self, links: Sequence[Link], found: checking.Findings, view: View, on_purpose: bool = False
    ) -> set[Grade]:
        near = view.about(map(_expression, links)).givens
        laws = [law for given in near for law in outermost(given.fact.statement, Law)]
        self.has_working = True
        for index, step in enumerate(found.steps):
            pair = links[index : index + 2]
            why = None if on_purpose else self._excuse(step, links, view, laws)
            if why:
                self.skip_chain(pair, why)
                rest = links[index + 1 :]
                later = self._record(rest, self._graded(rest, view), view) if rest[1:] else set()
                return {*[s.grade for s in found.steps[:index]], "undecided", *later}
            if step.grade == "undecided":
                self.skip_chain(pair, next(filter(None, map(_problem, pair)), step.sentence))
            else:
                self.findings.steps.append(Checked(pair[1].place, step, on_purpose))
        if not on_purpose:
            new = [result for result in found.results[-1:] if result not in self.results]
            self.results = [*self.results, *new][-_MOST_RESULTS:]
        return {step.grade for step in found.steps}

    def _excuse(self, step: Step, links: Sequence[Link], view: View, laws: list[Law]) -> str | None:
        """Why a step that fails as it is read is passed over."""
        if step.grade == "unsupported" and not has_terms(Tuple((step.left, step.right))):
            return caution.AN_EQUATION
        if step.grade != "wrong":
            return None
        maths = self.maths
        if maths.hearsay:
            why: str | None = "It was put together from a sentence."
        elif maths.mood == "asking" and len(links) == 2:
            why = "It is asked, not stated."
        elif verbal_cues.ESTIMATED.search(maths.lead + maths.rest) and caution.is_near(step):
            why = "The sentence speaks of an approximation or an estimate."
        elif self._is_update(step):
            why = "It uses an earlier value of its own left side, so it may be an update."
        elif caution.is_from_words(step, self._numbers_so_far(self.view()), maths.prose[-500:]):
            why = "Its value comes from the words before it, which may change the problem."
        elif self._holds_if_discrete(step, links, view, laws):
            why = caution.TWO_WAYS.format("Uniform")
        else:
            why = caution.unread_sign(maths.text) or caution.excuse(step, links, laws)
        plain = replace(step, ruling=replace(step.ruling, mistake=None))
        return why and f"{why} As it is read, it does not hold: {plain.sentence}"

    def _holds_if_discrete(
        self, step: Step, links: Sequence[Link], view: View, laws: list[Law]
    ) -> bool:
        if all(caution.as_discrete(law) == law for law in laws):
            return False
        facts = (
            replace(g.fact, statement=caution.as_discrete(g.fact.statement)) for g in view.givens
        )
        givens = tuple(replace(g, fact=fact) for g, fact in zip(view.givens, facts, strict=True))
        found = self._graded(links, replace(view, givens=givens))
        return any(s.left == step.left and s.grade in ("exact", "rounded") for s in found.steps)

    def _is_update(self, step: Step) -> bool:
        """Whether a posterior is put in as the next prior, under the same name."""
        known = self._known_numbers(self.view())
        own = [r.number for r in self.results if r.expression == step.left and r.grade != "wrong"]
        inputs = [] if isinstance(step.right, Number) else caution.numbers_of(step.right)
        return any(number.value in inputs and number.value not in known for number in own)

    def _numbers_so_far(self, view: View) -> set[Exact]:
        return self._known_numbers(view) | {result.number.value for result in self.results}

    def _known_numbers(self, view: View) -> set[Exact]:
        statements = [fact.statement for fact in view.world.facts]
        return {value for node in statements for value in caution.numbers_of(node)}


def _is_wrong(found: checking.Findings) -> bool:
    return any(step.grade == "wrong" for step in found.steps)


def _problem(link: Link) -> str | None:
    """Why a link cannot be graded."""
    node = link.expression
    if isinstance(node, ExactProbError):
        return node.message
    if node.is_random:
        return f"{link.text} is random, so it has no one value."
    for part in walk(node):
        if isinstance(part, Moment) and all(isinstance(a, Number) for a in part.arguments):
            return f"In {link.text}, {part.kind} may be a function of the writer's own."
    return None


def _expression(link: Link) -> Expr:
    node = link.expression
    return node if isinstance(node, Expr) and not _problem(link) else Unread(link.text)
