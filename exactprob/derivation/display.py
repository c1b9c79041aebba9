"""Prints working: in text with its reasons as comments, or typeset with them in sentences."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from exactprob import printing
from exactprob.derivation.steps import COMPUTED, GIVEN, Calculation, Proof, Step, Working
from exactprob.derivation.telling import deductions, ranges, reasons
from exactprob.derivation.telling.lines import Lines
from exactprob.derivation.telling.narration import Narration
from exactprob.inference.results import Conditions
from exactprob.model.events import Or
from exactprob.model.node import Node, outermost
from exactprob.model.scope import Scope
from exactprob.model.statements import Independent, Network
from exactprob.model.terms import Among
from exactprob.printing import Style, chain_layout, pages
from exactprob.printing.blocks import Sentence
from exactprob.printing.chain_layout import Chain, Tag
from exactprob.printing.textbook.prose import Typeset
from exactprob.printing.textbook.statements import is_set

_LONGEST_REASON = 52


@dataclass(frozen=True)
class Display:
    """`conditions` are those of the working that are worth saying. The facts have `given` some."""

    working: Working | Proof
    scope: Scope
    among: Among
    style: Style
    conditions: Conditions = ()
    given: Conditions = ()

    def typeset(self, form: Typeset, tag: Tag | None = None, *, finds: bool = False) -> str:
        with pages.current_page(comments=True) as page:
            out = pages.printer(self.scope, self.style, self.among)
            if page.glossary.intersects is None:
                page.glossary.intersects = self._has_union or None
            conditions = ranges.unsaid(
                self.working, self.conditions, self.given, page.glossary.stated
            )
            conditions = ranges.for_a_reader(conditions, self.scope)
            return Narration(
                self.working, conditions, self.conditions, out, page, form, tag, finds
            ).typeset()

    @property
    def _has_union(self) -> bool:
        lines = [line for step in self.working.steps for line in (step.before, step.after)]
        return any(is_set(union) for line in lines for union in outermost(line, Or))

    def text(self, tag: Tag | None = None) -> str:
        parts = [
            textwrap.indent(str(part), "# ")
            if isinstance(part, Sentence)
            else chain_layout.chain_text(part, self.scope, self.style)
            for part in self._parts()
        ]
        return "\n\n".join([*parts, *([f"# This is ({tag.number})."] if tag else [])])

    def _parts(self) -> Iterator[Chain | Sentence]:
        case: Conditions = ()
        for calculation in self.working.calculations:
            if case != (case := calculation[0].case):
                yield self._sentence("For ", case, ":") if case else Sentence(["So:"])
            yield self._chain(calculation)
        if isinstance(self.working, Proof):
            for opening, conclusion in deductions.sentences(self.working):
                yield Sentence([*opening, conclusion, "."], self.scope, self.among)
        if conditions := ranges.not_cited(self.working, self.conditions):
            yield self._sentence("This holds for ", conditions, ".")

    def _sentence(self, opening: str, conditions: Conditions, end: str) -> Sentence:
        each = ranges.tidied(conditions)
        joints = [opening, *[", "] * (len(each) - 2), *[" and "] * (len(each) > 1)]
        parts = [part for pair in zip(joints, each, strict=False) for part in pair]
        return Sentence([*parts, end], self.scope, self.among)

    def _chain(self, calculation: Calculation) -> Chain:
        is_answer = calculation is self.working.calculations[-1]
        shown = Lines(self.style, self.plain, is_typeset=False).of(calculation, is_answer=is_answer)
        lines = [
            replace(line, note=self._note(step, step is calculation[0]) if step else "")
            for line, step in shown
        ]
        return Chain(calculation[0].before, lines, self.among)

    def plain(self, node: Node) -> str:
        return printing.text(node, self.scope, self.style, among=self.among)

    def _note(self, step: Step, is_first: bool) -> str:
        if not self.style.rules:
            return ""
        if step.rule == COMPUTED:
            return f"{step.lack}: by {step.remark or 'exact inference'}"
        if step.rule in reasons.UNSPOKEN:
            is_named = step.rule == GIVEN and is_first and len(step.changes) == 1
            above = {steps[0].before for steps in self.working.calculations if step not in steps}
            above |= {each.term for each in getattr(self.working, "recalled", ())}
            return "given" if is_named and step.changes[0].old not in above else ""
        step = reasons.filled_in(step, self.plain)
        because = reasons.statements_for(step)
        stated = [self.plain(s) for s in because if not isinstance(s, Independent | Network)]
        grounds = [step.remark, *stated * (sum(map(len, stated)) <= _LONGEST_REASON)]
        details, name = ", ".join(filter(None, grounds)), reasons.name_of(step)
        return ": ".join(filter(None, [name, details]))
