"""Typesets working as a book does: displays, joined by sentences that give the reasons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import sympy

from exactprob import printing
from exactprob.derivation import steps
from exactprob.derivation.steps import Proof, Working
from exactprob.derivation.telling import deductions, ranges, reasons
from exactprob.derivation.telling.passages import Passage, Passages
from exactprob.inference.results import Conditions
from exactprob.model.events import Or
from exactprob.model.expressions import Cases, Number
from exactprob.model.node import Node, outermost, walk
from exactprob.model.statements import Follows, Law
from exactprob.printing import chain_layout
from exactprob.printing.chain_layout import Chain, Tag
from exactprob.printing.pages import Page
from exactprob.printing.textbook import prose
from exactprob.printing.textbook.prose import Prose, Typeset, series
from exactprob.printing.textbook.statements import clause
from exactprob.printing.textbook.symbols import Textbook

_INSTEAD = {"then": "next", "next": "", "similarly": "likewise"}
"""What is said where a word would open two sentences running."""
_QED = {"latex": r"\hspace*{\fill}$\square$", "markdown": r" $\square$"}


@dataclass(frozen=True)
class Narration:
    """The reader is told the `conditions`, and the checker all the `provisos`.

    A proof that `finds` its claim, where none was put forward, is told as working.
    """

    working: Working | Proof
    conditions: Conditions
    provisos: Conditions
    out: Textbook
    page: Page
    form: Typeset
    tag: Tag | None = None
    finds: bool = False

    def typeset(self) -> str:
        working, written = self.working, []
        passages = Passages(working, self.out).all()
        if passages[1:] and self._adds_an_edge(passages[-1]):
            passages.pop()
        is_proof = isinstance(working, Proof)
        case = passages[-1].case if passages else ()
        left = tuple(
            c for c in self.conditions if not (isinstance(c, sympy.Or) and {*c.args} & {*case})
        )
        runs_on = not (self.finds or self._conclusions()) if is_proof else bool(left)
        joint = ""
        for at, passage in enumerate(passages):
            before, joint = joint, self._joint(passage, passages[:at])
            joint = _INSTEAD.get(joint, joint) if joint == before else joint
            is_last = passage is passages[-1]
            written.append(self._told(self._opening(passage, passages[:at], joint)))
            tag = self.tag if is_last and not is_proof else None
            written.append(self._display(passage, "," if is_last and runs_on else ".", tag))
        if is_proof:
            written += self._deductions()
        elif left:
            written.append(self._told(f"for {self._range(left)}."))
        return ("\n" if self.form == "latex" else "\n\n").join(written)

    def _range(self, conditions: Conditions) -> Prose:
        each = ranges.tidied(conditions)
        said = [self.out.maths(one) for one in each if not isinstance(one, Or)]
        either = [series(map(self.out.maths, x.parts), "or") for x in each if isinstance(x, Or)]
        return ", with ".join([series(said), *either] if said else either)

    def _told(self, said: Prose, after: str = "") -> str:
        said = f"{self.page.introductions()} {said}".strip()
        return self.page.told(prose.set_in(said, self.form) + after, self.form)

    def _display(self, passage: Passage, end: str, tag: Tag | None) -> str:
        *rest, last = passage.chains
        chains = (*[replace(chain, end=",") for chain in rest], replace(last, end=end))
        self.out.glossary.readings.clear()
        display = chain_layout.TYPESET[self.form](chains, self.out.scope, self.out.style, tag)
        if any(x.sign == "∝" or _has_pieces(x.formula) for chain in chains for x in chain.lines):
            return self.page.told(display, self.form)
        holds = ranges.tidied((*passage.case, *self.provisos))
        return self.page.working(
            display, self.form, [printing.text(x, self.out.scope) for x in holds]
        )

    def _opening(self, passage: Passage, above: Sequence[Passage], joint: Prose) -> Prose:
        said, calculation = "we have", passage.calculation
        if self._only_restates(passage):
            return f"{passage.preface} Hence".strip()
        if laws := [law for r in passage.reasons if r.aside == steps.KERNEL for law in r.grounds]:
            law = reasons.in_words(laws[0], self.out)
            return f"{passage.preface} We recognise this kernel: {law}. Hence".strip()
        if passage.reasons:
            said = reasons.lead(passage.reasons, self.out)
        elif (
            isinstance(self.working, Working)
            and self.working.recalled
            and not self.working.steps[1:]
        ):
            said = "as found above,"
        elif calculation[0].rule == steps.GIVEN and len(calculation) == 1 and not above:
            said = said if isinstance(self.working, Proof) else "we are given that"
        if joint == "so" and passage.reasons and above and passage.reasons == above[-1].reasons:
            said = f"{said[:-1]} again," if said.startswith("by ") else said
        if joint in ("similarly", "likewise"):
            left = reasons.beyond(passage.reasons, above[-1].reasons)
            said = reasons.lead(left, self.out) if left else ""
            joint = joint if passage.reasons else "also"
        if said == "solving," and above:
            since = takewhile(lambda each: each.calculation[0].rule != steps.SOLVING, above[::-1])
            is_system = above[-1].chains[1:] or sum(map(_is_equation, since)) > 1
            joint, said = "", "solving these equations," if is_system else said
            if passage.solved:
                said = f"{said[:-1]} gives {', '.join(map(self.out.maths, passage.solved))} and"
        elif joint == "so" and said.startswith("since"):
            joint = "finally" if above[1:] else "then"
        elif joint == "then" and " and then " in said:
            joint = "next"
        if joint in ("so", "then") and said == "we have":
            said = "so" if isinstance(self.working, Proof) else "hence"
        elif joint:
            said = f"{joint}, {said}"
        return f"{passage.preface} {prose.capitalised(said)}".strip()

    def _adds_an_edge(self, passage: Passage) -> bool:
        """Whether it only says that the formula just found holds outside its case too."""
        step = passage.calculation[0]
        if step.rule != steps.BY_CASES or not step.remark:
            return False
        cases = {each.case for each in self.working.steps}
        return len(cases) == 2 and not isinstance(step.after, Cases)

    def _only_restates(self, passage: Passage) -> bool:
        """Whether it gives the one case that was worked as the whole answer."""
        step, cases = passage.calculation[0], {step.case for step in self.working.steps}
        is_collected = step.rule in (steps.BY_CASES, steps.EACH_VALUE) and not step.remark
        return is_collected and not step.case and len(cases) == 2 and not passage.calculation[1:]

    def _joint(self, passage: Passage, above: Sequence[Passage]) -> Prose:
        """The word that ties a display to those above it."""
        calculation = passage.calculation
        if passage.case != (above[-1].case if above else ()):
            if passage.case:
                return f"for {self._range(passage.case)}"
            return "" if calculation[0].rule == steps.BY_CASES else "so"
        if not above or passage.preface:
            return ""
        if passage.resumes:
            return "then"
        used = {part for s in calculation for part in (*s.before.descendants, *walk(s.after))}
        is_last = calculation is self.working.calculations[-1]
        if is_last and not isinstance(self.working, Proof):
            return "so"
        if above[-1].calculation[0].before in used:
            return "so" if is_last else "then"
        if calculation[0].rule == above[-1].calculation[0].rule and not above[-1].resumes:
            return "similarly"
        return "next"

    def _conclusions(self) -> list[deductions.Conclusion]:
        """A numbered claim needs a display of its own."""
        assert isinstance(self.working, Proof)
        found = list(deductions.sentences(self.working))
        if self.finds and found:
            family = getattr(getattr(self.working.claim, "law", None), "family", "")
            found[-1:] = [] if family == "Categorical" else [(["Hence "], found[-1][1])]
        if self.tag and not (found and found[-1][1] == self.working.claim):
            found.append((["That is, "], self.working.claim))
        return found

    def _alias(self, conclusion: Node) -> Prose:
        """A gamma law with rate 1/2 that comes of normal variables is known as chi-squared."""
        stated = {s.law.family for s in self.out.glossary.stated if isinstance(s, Follows)}
        match conclusion:
            case Follows(x, Law("Gamma", (("shape", Number(shape)), ("rate", Number(rate))))):
                if self.finds and "Normal" in stated and 2 * rate == 1 and 2 * shape % 1 == 0:
                    law = Law("ChiSquared", (("df", Number(int(2 * shape))),))
                    return f"; that is, {clause(Follows(x, law, given=conclusion.given), self.out)}"
        return ""

    def _deductions(self) -> Iterator[str]:
        said, conclusions = list[Prose](), self._conclusions()
        for at, (parts, conclusion) in enumerate(conclusions, 1):
            opening = "".join(reasons.in_words(part, self.out) for part in parts)
            if self.tag and at == len(conclusions):
                chain = Chain(conclusion, among=self.out.among, end=".")
                display = chain_layout.TYPESET[self.form](chain, self.out.scope, None, self.tag)
                yield self._told(" ".join([*said, opening]))
                yield self.page.told(display, self.form)
                said = []
            else:
                said.append(f"{opening}{clause(conclusion, self.out)}{self._alias(conclusion)}.")
        said = said if conclusions or self.finds else ["as required."]
        said += [f"This holds for {self._range(self.conditions)}."] if self.conditions else []
        if said or not self.finds:
            yield self._told(" ".join(said), "" if self.finds else _QED[self.form])


def _has_pieces(formula: Node) -> bool:
    """Whether it has cases by a parameter, each of which the checker has graded above."""
    return any(not cases.is_random for cases in outermost(formula, Cases))


def _is_equation(passage: Passage) -> bool:
    """Whether it ends with an unknown in it, or starts from more than one."""
    first, last = passage.calculation[0].before, passage.calculation[-1].after
    return bool(last.mentions) or not hasattr(first, "given")
