"""Goes through a document's segments in order, adopting givens and grading chains."""

import re
from collections.abc import Callable
from dataclasses import replace

from exactprob.algebra.runtime.progress import tracked
from exactprob.checking.graded_steps import FAULTS
from exactprob.documents import (
    budget,
    miscopies,
    own_pages,
    stated_in_words,
    stated_laws,
)
from exactprob.documents.chains import SIGN, Chains, is_calculation
from exactprob.documents.findings import Bookmark, Findings
from exactprob.documents.givens import CommentContext, Givens
from exactprob.documents.passage import Passage
from exactprob.documents.segments import Heading, Maths, Remark, Said, Segment
from exactprob.documents.stated_values import Values
from exactprob.errors import Place
from exactprob.model import expressions as ex
from exactprob.notation import FORESIGHT, Link, remarks
from exactprob.notation.sheets import Line
from exactprob.printing.remarks import digest
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.question_lines import QUESTIONS

_NEXT_FEW = 8


class Checker:
    def __init__(
        self, pieces: list[Segment], facts: tuple[Line, ...], in_file: Callable[[Place], Place]
    ) -> None:
        self.waiting = pieces[::-1]
        self.givens = Givens(facts)
        self.findings = Findings()
        self.passage = Passage(self.givens, self.findings, budget.Budget(len(pieces)), in_file)
        self.chains = Chains(self.passage)
        self.values = Values(self.passage)
        self.marks: list[Remark] = []
        self.readings: list[remarks.Reading] = []
        self.marking: re.Match[str] | None = None
        self.has_reset = False

    def run(self) -> Findings:
        for done in tracked(range(len(self.waiting)), "pieces checked"):
            self.passage.budget.done = done
            piece = self.waiting.pop()
            if isinstance(piece, Heading):
                self.passage.start(piece)
            elif isinstance(piece, Remark):
                self._remark(piece)
            elif isinstance(piece, Said):
                self._said(piece)
            else:
                self._maths(piece)
        self._settle()
        for mark in self.marks:
            self._unused(mark, "No calculation follows this comment.")
        return self.findings

    def _settle(self) -> None:
        if self.givens.is_settled:
            return
        maths = self.passage.maths
        later = [piece.text for piece in self._coming()]
        preamble = "".join(f"{macro.definition}\n" for macro in maths.macros.values())
        self.givens.settle(CommentContext(preamble, (maths.text, *later)))

    def _coming(self) -> list[Maths]:
        return [piece for piece in reversed(self.waiting[-FORESIGHT:]) if isinstance(piece, Maths)]

    def _unused(self, mark: Remark, why: str) -> None:
        self.passage.skip(mark.place, f"exactprob: {mark.text}", why)

    def _remark(self, remark: Remark) -> None:
        word = re.match(r"(skip|wrong|reset)\b(?=\s*(?:$|[-:;,.(#]|on\b))", remark.text, re.I)
        if own_pages.TOLD.fullmatch(remark.text):
            own_pages.compare_paragraph(remark, self.findings)
        elif reading := remarks.reading(remark.text):
            self.readings.append(reading)
        elif marking := remarks.marking(remark.text):
            self.marking = marking
        elif word and word[1].lower() == "reset":
            self.has_reset = True
            self._settle()
            self.passage.reset()
        elif word:
            self.marks.append(replace(remark, text=word[1].lower()))
        else:
            for line in lines_of(remark.text, remark.place.file):
                below = remark.place.line + line.place.line - 1
                column = line.place.column + (remark.place.column - 1) * (line.place.line == 1)
                place = replace(line.place, line=below, column=column)
                if line.keyword not in QUESTIONS:
                    self.givens.tell(replace(line, place=place))

    def _own_display(self, maths: Maths, marking: re.Match[str]) -> None:
        """One that was typeset here. Unless its page gave the facts, it is read like any other."""
        own_pages.compare_notes(maths, marking["noted"] or "", self.findings)
        is_edited = marking["digest"] not in (None, digest(maths.text))
        maths = replace(maths, text=remarks.written_out(maths.text, self.readings))
        self.readings, self.marking = [], None
        provisos = [
            replace(line, place=maths.place) for line in lines_of(marking["when"] or "", None)
        ]
        if marking["word"] == "follows" and self.has_reset and not self.marks:
            context = self.givens.only_told(provisos)
            with budget.guarded() as attempt:
                own_pages.grade_display(maths, context, self.findings, is_edited=is_edited)
            if attempt.failure:
                self.passage.skip(maths.place, maths.text, attempt.failure)
        elif not provisos:
            self._maths(maths)
        else:
            self.passage.read_on(maths)
            self._settle()
            with self.givens.supposing(provisos):
                self._maths(maths)

    def _said(self, said: Said) -> None:
        passage = self.passage
        coming = self._coming()[:_NEXT_FEW]
        maths = Maths(
            said.text,
            said.place,
            [*coming, passage.maths][0].macros,
            mood="supposing",
            sentence=passage.maths.sentence,
            hearsay=not said.is_certain,
            paragraph=said.paragraph,
            within=said.within,
        )
        passage.read_on(maths)
        self._settle()
        with budget.guarded():
            stated_in_words.take(passage, [later.text for later in coming])

    def _maths(self, maths: Maths) -> None:
        if self.marking:
            self._own_display(maths, self.marking)
            return
        passage = self.passage
        passage.read_on(maths)
        self._settle()
        with budget.guarded() as attempt:
            if self.marks or maths.is_option or not stated_laws.takes_law(passage):
                self._calculations(maths)
        if attempt.failure and SIGN.search(maths.text):
            passage.skip(maths.place, maths.text, attempt.failure)

    def _calculations(self, maths: Maths) -> None:
        chains = self.chains.of(maths)
        if len(chains) == 1 and stated_laws.take_definition(self.passage, chains[0]):
            return
        calculations = [links for links in chains if is_calculation(links)]
        soon = (later.text for later in self._coming()[:3] if "=" in later.text)
        self.passage.following = next(soon, "") if calculations else ""
        marks, start = [], Bookmark(self.findings)
        is_display = maths.text.startswith(("$$", r"\[", r"\begin"))
        if is_display or not all(map(_is_setting, calculations)):
            marks, self.marks = self.marks, []
        for links in calculations:
            with budget.guarded() as attempt:
                self._chain(links, {mark.text for mark in marks if _covers(mark, maths, links)})
            if attempt.failure:
                self.passage.skip_chain(links, attempt.failure)
        if not any(checked.step.grade in FAULTS for checked in start.since().steps):
            for mark in marks:
                if mark.text == "wrong":
                    self._unused(mark, "The step is marked wrong, but no fault was found in it.")

    def _chain(self, links: list[Link], marks: set[str]) -> None:
        self.passage.chain = links
        if "skip" in marks:
            self.passage.skip_chain(links, "A comment says to skip it.")
        elif "wrong" in marks:
            start = Bookmark(self.findings)
            self.values.steps.grade(links, on_purpose=True)
            marked = [replace(step, on_purpose=True) for step in start.since().steps]
            self.findings.steps[start.steps :] = marked
        elif self.passage.maths.is_option:
            self.passage.skip_chain(links, "It is one of the answers to choose from.")
        else:
            miscopies.find(self.passage, links)
            self.values.take(links)


def _is_setting(links: list[Link]) -> bool:
    """Whether it only gives a letter a value, as n = 10 does."""
    return len(links) == 2 and isinstance(links[0].expression, ex.Parameter)


def _covers(mark: Remark, maths: Maths, links: list[Link]) -> bool:
    """A comment inside a display is about the chain on its own line, or else on the next."""
    lines = maths.text.split("\n")
    row = mark.place.line - maths.place.line
    if not 0 < row < len(lines) - 1:
        return True
    line = mark.place.line + (not lines[row].strip())
    return links[0].place.line <= line <= links[-1].place.line
