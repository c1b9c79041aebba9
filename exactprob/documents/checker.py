"""Goes through a document's pieces in order, adopting givens and grading chains."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from exactprob.documents import caution
from exactprob.documents.chains import Passage
from exactprob.documents.findings import Findings, Skipped
from exactprob.documents.givens import Givens
from exactprob.documents.pieces import Heading, Maths, Piece, Remark
from exactprob.documents.values import Values
from exactprob.errors import ExactProbError, ParseError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.scope import declared_by
from exactprob.model.terms import Term
from exactprob.notation import Link, Reader
from exactprob.notation.context import is_small_letter
from exactprob.notation.sheets import Line
from exactprob.notation.syntax import BeyondLimit
from exactprob.worksheet import running

_SIGN = re.compile(r"[=≈<>≤≥]|\\(?:approx|simeq|doteq|equiv|[lg]e)")
_LAW = re.compile(r"\\sim(?![a-z])|∼|[\w}] ?~ ?[\\A-Z][^(]{1,24}\(")
_ALTERED = "The words after it change its value."
_EQUATIONS = ("=", "≈", None)


class Checker:
    def __init__(self, facts: tuple[Line, ...]) -> None:
        self.givens = Givens(facts)
        self.findings = Findings()
        self.passage = Passage(self.givens, self.findings)
        self.values = Values(self.passage)
        self.marks: list[Remark] = []

    def take(self, piece: Piece) -> None:
        if isinstance(piece, Heading):
            self.givens.enter(piece)
            self.passage.start(piece)
        elif isinstance(piece, Remark):
            self._remark(piece)
        else:
            self._maths(piece)

    def finish(self) -> Findings:
        self.givens.settle()
        for mark in self.marks:
            self._unused(mark, "No calculation follows this comment.")
        return self.findings

    def _unused(self, mark: Remark, why: str) -> None:
        self.findings.skipped.append(Skipped(mark.place, f"exactprob: {mark.text}", why))

    def _remark(self, remark: Remark) -> None:
        word = re.match(r"(skip|wrong|reset)\b(?=\s*(?:$|[-:;,.(#]|on\b))", remark.text, re.I)
        if word and word[1].lower() == "reset":
            self.givens.settle()
            self.givens.reset()
            self.passage.forget()
        elif word:
            self.marks.append(replace(remark, text=word[1].lower()))
        else:
            for line in running.lines_of(remark.text, remark.place.file):
                below = remark.place.line + line.place.line - 1
                column = line.place.column + (remark.place.column - 1) * (line.place.line == 1)
                place = replace(line.place, line=below, column=column)
                if line.keyword not in running.QUESTIONS:
                    self.givens.tell(replace(line, place=place))

    def _maths(self, maths: Maths) -> None:
        self.passage.read_on(maths)
        is_law = bool(_LAW.search(maths.text))
        if not (is_law or _SIGN.search(maths.text) or maths.macros):
            return
        self.givens.settle()
        if is_law and not self.marks and self.values.law():
            return
        try:
            chains = [part for links in self._chains(maths) for part in self._equations(links)]
        except BeyondLimit:
            raise
        except ExactProbError as error:
            if _SIGN.search(maths.text):
                self.passage.skip(maths.place, maths.text, error.message)
            return
        calculations = [links for links in chains if self._is_calculation(links)]
        if not calculations:
            self.values.definition(chains)
            return
        if not all(
            isinstance(links[0].expression, ex.Parameter) and len(links) == 2
            for links in calculations
        ) or self._is_display(maths):
            marks, self.marks = self.marks, []
        else:
            marks = []
        for links in calculations:
            self._chain(links, {m.text for m in marks if _covers(m, maths, links)})
        for mark in marks:
            if mark.text == "wrong" and not self.passage.found_fault(maths):
                self._unused(mark, "The step is marked wrong, but no fault was found in it.")

    def _is_display(self, maths: Maths) -> bool:
        return maths.text.startswith(("$$", "\\[", "\\begin"))

    def _chain(self, links: list[Link], marks: set[str]) -> None:
        if "skip" in marks:
            self.passage.skip_chain(links, "A comment says to skip it.")
        elif "wrong" in marks:
            self.passage.grade(links, on_purpose=True)
        else:
            self.values.take(links)

    def _chains(self, maths: Maths) -> list[list[Link]]:
        """Names from another problem give way if this one uses them for something else."""
        wide, narrow = self.givens.view(wide=True), self.givens.view(wide=False)
        chains = self.passage.reader(wide).links(maths.text, maths.place)
        if wide != narrow and any(len(links) > 1 for links in chains):
            own = Reader(narrow.scope, self.passage.macros(narrow)).links(maths.text, maths.place)
            known = wide.scope.names
            used = [d for node in _expressions(own) for d in declared_by(node).values()]
            changed = [d for d in used if d.name in known and known[d.name].kind != d.kind]
            failed = len([*_expressions(own)]) > len([*_expressions(chains)])
            if any(d.kind == "variable" or (failed and d.kind == "event") for d in changed):
                chains, self.passage.narrow = own, True
        if maths.runs_on and chains:
            chains[-1][-1] = replace(chains[-1][-1], expression=ParseError(_ALTERED))
        return chains

    def _equations(self, links: list[Link]) -> Iterator[list[Link]]:
        """A chain, cut at each inequality that is not between plain numbers."""
        part = links[:1]
        for before, link in zip(links, links[1:], strict=False):
            if link.sign in _EQUATIONS or all(map(_is_arithmetic, (before, link))):
                part.append(link)
                continue
            yield part
            part = [replace(link, sign=None)]
            ends = {before.text, link.text}
            if any(map(_has_term, (before, link))) and ends.isdisjoint("01"):
                self.passage.skip_chain([before, link], "An inequality is not checked.")
        yield part

    def _is_calculation(self, links: list[Link]) -> bool:
        """Not so are X = 1, which names an event, and Y = 2X, which defines a variable."""
        if len(links) < 2:
            return False
        first, second = links[0].expression, links[1].expression
        if len(links) == 2 and isinstance(first, ex.Parameter) and not is_small_letter(first.name):
            return _has_term(links[1])
        if len(links) == 2 and any(isinstance(e, Expr) and e.is_random for e in (first, second)):
            return any(map(_has_term, links))
        return not (
            len(links) == 2 and re.search(r"\\\{|cases", links[1].text) and not _has_term(links[0])
        )


def _expressions(chains: Sequence[Sequence[Link]]) -> Iterator[Expr]:
    return (k.expression for links in chains for k in links if isinstance(k.expression, Expr))


def _is_arithmetic(link: Link) -> bool:
    return isinstance(link.expression, Expr) and caution.is_numeric(link.expression)


def _has_term(link: Link) -> bool:
    return isinstance(link.expression, Expr) and any(outermost(link.expression, Term))


def _covers(mark: Remark, maths: Maths, links: list[Link]) -> bool:
    """A comment inside a display is about the chain on its own line, or else on the next."""
    lines = maths.text.split("\n")
    row = mark.place.line - maths.place.line
    if not 0 < row < len(lines) - 1:
        return True
    line = mark.place.line + (not lines[row].strip())
    return links[0].place.line <= line <= links[-1].place.line
