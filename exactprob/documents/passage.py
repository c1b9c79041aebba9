"""The maths at hand, and what the document has said and worked out before it."""

import re
from collections.abc import Callable, Sequence

from exactprob import printing
from exactprob.algebra.numbers import Exact
from exactprob.checking import Result, Step
from exactprob.checking.graded_steps import Grade
from exactprob.documents import caution, verbal_cues
from exactprob.documents.budget import Budget
from exactprob.documents.findings import Adopted, Checked, Findings, Skipped
from exactprob.documents.givens import Given, Givens, View
from exactprob.documents.letters.table import Entry, Kind, Table
from exactprob.documents.letters.unknowns import formula
from exactprob.documents.segments import Heading, Maths
from exactprob.errors import Place
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Proposition, Unread
from exactprob.model.scope import declared_by
from exactprob.notation import Link, Reader
from exactprob.notation.tokens.tex_macros import defined_in

_BLOCK_END = re.compile(r"(?:\\end\{exa?m?\w*\}|:::|```)\s*\n[A-Z][a-z]* [a-z]")
_RECENT = 300
_LONGEST_PAUSE = 3
"""After more paragraphs than this with no equation, the story may have moved on."""


class Passage:
    """`owners` has the variable that the words give to a function such as f."""

    def __init__(
        self, givens: Givens, findings: Findings, budget: Budget, in_file: Callable[[Place], Place]
    ) -> None:
        self.in_file = in_file
        self.givens = givens
        self.findings = findings
        self.budget = budget
        self.table = Table()
        self.maths = Maths("", Place())
        self.chain: Sequence[Link] = ()
        self.following = ""
        """The next equation of the document, if it comes soon."""
        self.narrow = False
        self.case: int | None = None
        self.f_is_mass = False
        self.worked_at = 0
        self.forget()

    def forget(self) -> None:
        self.results: list[Result] = []
        self.in_words: set[Exact] = set()
        self.owners: dict[str, tuple[str, ...]] = {}
        self.has_densities = False
        self.words = ""
        self.scene = -1
        """The last sentence that may have varied the problem in words."""
        self.has_working = False
        self.has_story = False
        """Whether a sentence with no maths has come since the heading: it may give data."""

    def reset(self) -> None:
        self.givens.reset()
        self.table = Table()
        self.forget()

    def start(self, heading: Heading) -> None:
        self.givens.enter(heading)
        self.has_story, self.words = False, f"{self.words} {heading.title}"
        if verbal_cues.starts_a_problem(heading.title):
            self.forget()
            self.table.forget(lambda entry: not self.givens.is_open(entry.section))
        if not verbal_cues.SAME_PROBLEM.search(heading.title):
            self.doubt()
            self.table.forget(lambda entry: entry.kind == "unchecked")
            self.owners, self.has_densities = {}, False

    def doubt(self) -> None:
        """Another problem may have begun."""
        self.givens.doubt(lambda given: True)
        self.table.doubt(lambda entry: True)
        self.in_words, self.has_working = set(), False

    def read_on(self, maths: Maths) -> None:
        def is_left(within: tuple[int, ...]) -> bool:
            return maths.within[: len(within)] != within

        self.givens.weaken(lambda given: is_left(given.within))
        self.table.doubt(lambda entry: bool(entry.maths and is_left(entry.maths.within)))
        if is_left(self.maths.within):
            self.results = []
        is_late = maths.paragraph - self.worked_at > _LONGEST_PAUSE
        if is_late:
            self.doubt()
        if is_late or "=" in maths.text or maths.mood == "supposing":
            self.worked_at = maths.paragraph
        self.maths, self.narrow = maths, False
        if maths.sentence != self.case and verbal_cues.CASE.search(maths.lead):
            ended, self.case = self.case, maths.sentence
            self.givens.doubt(lambda given: given.sentence == ended)
        is_scene = verbal_cues.sets_a_scene(maths.lead) and maths.sentence != self.case
        if is_scene or _BLOCK_END.search(maths.prose[-_RECENT:]):
            self.scene = maths.sentence
        self.words = f"{self.words}{maths.prose}"[-_RECENT:]
        self.has_story |= verbal_cues.has_sentence(maths.prose)
        for name in verbal_cues.names_introduced(f"{maths.prose[-500:]}{maths.text}{maths.rest}"):
            self.givens.forget(lambda g, name=name: name in g.names and g.sentence < maths.sentence)  # type: ignore[misc]
        unread = verbal_cues.is_foreign_paragraph(maths.prose, maths.rest)
        if unread or (self.has_working and verbal_cues.FRESH_START.search(maths.prose)):
            self.doubt()
        words = re.sub(
            r"(?m)^\W*(?:\w+ )?[\d.]+\W|\\\w*(?:ref|label|cite)\{[^}]*\}", "", maths.prose
        )
        self.in_words |= verbal_cues.numbers_in(words[-2000:])

    @property
    def recent_words(self) -> str:
        """Those before the maths at hand, in it, and in the rest of its sentence."""
        return f"{self.words} {self.maths.text} {self.maths.rest}"

    @property
    def is_concluded(self) -> bool:
        """Whether the chain at hand is put forward as following from what came before."""
        return self.maths.mood == "concluding" or self.chain[0].is_implied

    def view(self, wide: bool = True) -> View:
        return self.givens.view(wide and not self.narrow)

    def reader(self, view: View, later: Sequence[str] = ()) -> Reader:
        macros = {**defined_in(view.told.macros), **self.maths.macros}
        return Reader(view.scope, macros, view.told.engine.values, later)

    def keep(self, pair: Sequence[Link], step: Step) -> Grade:
        self.findings.steps.append(Checked(pair[1].place, step))
        return step.grade

    def skip(self, place: Place, text: str, why: str) -> None:
        self.findings.skipped.append(Skipped(place, " ".join(text.split()), " ".join(why.split())))

    def skip_chain(self, links: Sequence[Link], why: str) -> None:
        self.skip(links[0].place, _written(links), why)

    def fact(self, statement: Proposition) -> Fact:
        return Fact(statement, self.view().told.among, self.maths.place)

    def given(self, fact: Fact, doubtful: bool = False) -> Given:
        maths = self.maths
        where = self.givens.section, maths.sentence, maths.within
        return Given(fact, declared_by(fact.statement), *where, doubtful or maths.hearsay)

    def adopt(self, given: Given, old: Sequence[Fact] = ()) -> None:
        """`old` are the facts that it takes the place of."""
        self.givens.adopt(given)
        fact = given.fact
        text = printing.text(fact.statement, self.view().scope, among=fact.among)
        replaced = tuple(other.place for other in old if other.place)
        place = fact.place or self.maths.place
        self.findings.givens.append(Adopted(place, text, replaced, given.is_result))
        if old:
            self.results = []

    def define(self, pair: Sequence[Link], is_result: bool = False) -> None:
        """Lists an equation that goes into the table."""
        self.findings.givens.append(Adopted(pair[0].place, _written(pair), (), is_result))

    def enter(self, left: object, right: object, kind: Kind, on: Proposition | None = None) -> None:
        """Puts an equation into the table, if its sides make formulas."""
        if isinstance(left, Expr) and isinstance(right, Expr):
            with self.budget.attempt(is_plain=True):
                about = self.maths, (left, right), self.givens.section, on
                sure, line = (
                    not (self.maths.hearsay or isinstance(on, Unread)),
                    self.in_file(self.maths.place).line,
                )
                self.table.add(Entry(formula(left), formula(right), kind, *about, sure, line))

    def numbers_so_far(self, view: View) -> set[Exact]:
        return known_numbers(view) | {result.number.value for result in self.results}


def known_numbers(view: View) -> set[Exact]:
    return {value for fact in view.world.facts for value in caution.numbers_of(fact.statement)}


def _written(links: Sequence[Link]) -> str:
    return " ".join([links[0].text, *[f"{link.sign} {link.text}" for link in links[1:]]])
