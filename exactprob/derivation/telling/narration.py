"""Typesets working as a book does: displays, joined by sentences that give the reasons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from exactprob import printing
from exactprob.derivation import steps
from exactprob.derivation.steps import Calculation, Proof, Step, Working
from exactprob.derivation.telling import deductions, ranges, reasons, unknowns
from exactprob.derivation.telling.lines import Lines, Shown
from exactprob.derivation.telling.reasons import Reason
from exactprob.inference.results import Conditions
from exactprob.model.events import Or
from exactprob.model.expressions import ZERO, Dummy
from exactprob.model.node import Node, outermost, rewrite, walk
from exactprob.model.scope import Declaration
from exactprob.model.sequences import Summary
from exactprob.model.statements import Follows, Independent, Network
from exactprob.printing import chain_layout
from exactprob.printing.chain_layout import Chain, Tag
from exactprob.printing.pages import Page
from exactprob.printing.textbook import prose
from exactprob.printing.textbook.prose import Prose, Typeset, series
from exactprob.printing.textbook.statements import clause
from exactprob.printing.textbook.symbols import Textbook

_LONGEST_GROUNDS = 110
_MOST_REPEATS = 4
_QED = {"latex": r"\hspace*{\fill}$\square$", "markdown": r" $\square$"}


@dataclass
class _Passage:
    """The calculations of one display, and the reasons that the words before it give."""

    chains: list[Chain]
    reasons: list[Reason]
    calculation: Calculation
    preface: Prose = ""

    @property
    def case(self) -> Conditions:
        return self.calculation[0].case


@dataclass
class Narration:
    """`conditions` are those worth saying, of which the facts have `given` some. `tag` numbers the result."""

    working: Working | Proof
    conditions: Conditions
    given: Conditions
    out: Textbook
    page: Page
    form: Typeset
    tag: Tag | None = None

    def typeset(self) -> str:
        is_proof = isinstance(self.working, Proof)
        self._name_sums()
        self.conditions = self._unsaid()
        passages, written = self._passages(), []
        for at, passage in enumerate(passages):
            is_last = passage is passages[-1]
            opening = self._opening(passage, passages[:at], is_last and not is_proof)
            end = "," if is_last and self._is_run_on else "."
            written += self._display(
                passage, opening, end, self.tag if is_last and not is_proof else None
            )
        closing = self._closing()
        if isinstance(self.working, Proof):
            written += self._conclusion(self.working, closing)
        elif closing:
            written.append(self._told(closing))
        return ("\n" if self.form == "latex" else "\n\n").join(written)

    def _unsaid(self) -> Conditions:
        """The page's own facts are repeated only for a letter that stands in the question."""
        stated = [fact for fact in self.out.glossary.stated if not fact.mentions]
        said = frozenset[str]().union(*[fact.parameters for fact in stated])
        question = self.working.claim if isinstance(self.working, Proof) else self.working.question
        hidden = rewrite(question, lambda part: ZERO if isinstance(part, Summary) else None)
        return tuple(
            condition
            for condition in self.conditions
            if condition not in self.given
            or {symbol.name for symbol in condition.free_symbols} - (said - hidden.parameters)
        )

    def _name_sums(self) -> None:
        """A sum that would fill line after line gets a letter."""
        lines = [each[0].before for each in self.working.calculations]
        lines += [step.after for step in self.working.steps]
        sums = Counter(
            self.out.key_of(part)
            for line in lines
            for part in outermost(line, Summary)
            if part.method == "sum" and not part.arguments
        )
        for total, count in sums.items():
            if count > _MOST_REPEATS and total and not (total.contains(Dummy)):
                self.out.abbreviate(total, "STU")

    @property
    def _is_run_on(self) -> bool:
        """Whether the last display's sentence goes on to its conditions."""
        return bool(self.conditions) and not isinstance(self.working, Proof)

    def _closing(self) -> Prose:
        if not self.conditions:
            return ""
        return f"{'for' if self._is_run_on else 'This holds for'} {self._range(self.conditions)}."

    def _range(self, conditions: Conditions) -> Prose:
        each = ranges.tidied(conditions)
        said = [self.out.maths(one) for one in each if not isinstance(one, Or)]
        either = [series(map(self.out.maths, x.parts), "or") for x in each if isinstance(x, Or)]
        return ", with ".join([series(said), *either] if said else either)

    def _told(self, said: Prose, after: str = "") -> str:
        said = f"{self.page.introductions()} {said}".strip()
        return self.page.told(prose.set_in(said, self.form) + after, self.form)

    def _display(self, passage: _Passage, opening: Prose, end: str, tag: Tag | None) -> list[str]:
        *rest, last = passage.chains
        chains = (*[replace(chain, end=",") for chain in rest], replace(last, end=end))
        self.out.glossary.readings.clear()
        display = chain_layout.TYPESET[self.form](chains, self.out.scope, self.out.style, tag)
        holds = (*passage.case, *self.conditions)
        when = [printing.text(each, self.out.scope) for each in ranges.tidied(holds)]
        return [self._told(opening), self.page.working(display, self.form, when)]

    def _passages(self) -> list[_Passage]:
        """Calculations that have one line each, and the same reason, share a display."""
        found: list[_Passage] = []
        names, preface = dict[Node, Node](), ""
        system = unknowns.unknowns(self.working.calculations)
        for calculation in self.working.calculations:
            if not names and calculation[0].before in system:
                introductions = [
                    self.out.show(term) for term in system
                ] and self.page.introductions()
                names, preface = unknowns.lettered(system, self.out)
                preface = f"{introductions} {preface}".strip()
            passage = self._passage(calculation, names)
            passage.preface = f"{preface} {self.page.introductions()}".strip()
            if found and not preface and self._are_alike(found[-1], passage):
                found[-1].chains += passage.chains
                found[-1].preface = f"{found[-1].preface} {passage.preface}".strip()
            else:
                found.append(passage)
            preface = ""
        return found

    def _are_alike(self, above: _Passage, below: _Passage) -> bool:
        is_answer = below.calculation is self.working.calculations[-1]
        has_notes = any(line.note for chain in above.chains + below.chains for line in chain.lines)
        same = (above.reasons, above.case) == (below.reasons, below.case)
        return (
            same and not has_notes and not is_answer and self._lines_up(above.chains + below.chains)
        )

    def _lines_up(self, chains: list[Chain]) -> bool:
        return chain_layout.line_up(tuple(chains), self.out.scope, self.out.style)

    def _passage(self, calculation: Calculation, names: dict[Node, Node]) -> _Passage:
        out, is_answer = self.out, calculation is self.working.calculations[-1]
        shown = Lines(out.style, out.show).of(calculation, is_answer=is_answer)
        first = calculation[0].before if is_answer else rewrite(calculation[0].before, names.get)
        why = [self._reason(each, is_first=each is shown[0]) for each in shown]
        lines = [
            replace(line, formula=rewrite(line.formula, names.get), note=self._note(reason))
            for (line, _), reason in zip(shown, [Reason(), *why[1:]], strict=True)
        ]
        told = why[:1]
        # A reason with no room beside its step joins the sentence, and so do those before it.
        for at, line in enumerate(lines):
            chain = Chain(first, lines, out.among, ".")
            if chain_layout.has_room_for_notes(chain, out.scope, out.style):
                break
            told += [why[at]] * bool(line.note)
            lines[at] = replace(line, note="")
        told = list(dict.fromkeys(filter(None, told)))
        return _Passage([Chain(first, lines, out.among)], told, calculation)

    def _reason(self, shown: Shown, *, is_first: bool) -> Reason:
        step, style = shown.step, self.out.style
        if step is None or not (style.rules or step.rule == steps.COMPUTED):
            return Reason()
        if not is_first and step.rule in reasons.ROUTINE and style.detail != "full":
            return Reason()
        if step.rule == steps.GIVEN and style.detail == "full":
            return Reason("putting in the values")
        return reasons.reason_for(step, self._because(step))

    def _because(self, step: Step) -> list[Node]:
        """What the page has stated is not stated again. Outside a proof, the rule's name says enough of independence."""
        stated, cited = list(step.because), self.out.glossary.stated
        if not isinstance(self.working, Proof):
            stated = [s for s in stated if not isinstance(s, Independent | Network)]
        stated = [s for s in stated if not (isinstance(s, Follows | Declaration) and s in cited)]
        if sum(len(printing.text(each, self.out.scope)) for each in stated) > _LONGEST_GROUNDS:
            stated = []
        cited.update(stated)
        return list(dict.fromkeys([*stated, *reasons.warrants(step)]))

    def _grounds(self, reason: Reason) -> list[Prose]:
        return [
            reasons.with_maths(each)
            if isinstance(each, str)
            else prose.in_line(clause(each, self.out))
            for each in reason.grounds
        ]

    def _note(self, reason: Reason) -> str:
        if not reason:
            return ""
        grounds = self._grounds(reason)
        name = reasons.with_maths(reason.name.removeprefix("the "))
        said = ", ".join(filter(None, [name, f"as {series(grounds)}" if grounds else ""]))
        is_owned_up = reason.aside.startswith("we omit")
        return f"({prose.as_note(said)}{'; details omitted' * is_owned_up})"

    def _opening(self, passage: _Passage, above: Sequence[_Passage], is_answer: bool) -> Prose:
        said = "we have"
        if passage.reasons:
            grounds = [each for reason in passage.reasons for each in self._grounds(reason)]
            said = reasons.lead(passage.reasons, list(dict.fromkeys(grounds)))
        elif passage.calculation[0].rule == steps.GIVEN and len(passage.calculation) == 1:
            said = "we are given that"
        if said == "solving," and above and above[-1].chains[1:]:
            return f"{passage.preface} Solving these equations,".strip()
        if passage.case != (above[-1].case if above else ()):
            joint = f"for {self._range(passage.case)}" if passage.case else ""
            is_collected = passage.calculation[0].rule == steps.BY_CASES
            joint = joint or ("" if is_collected else "in all cases")
        else:
            joint = self._joint(passage, above, is_answer) if not passage.preface else ""
        if joint and not passage.reasons and not joint.startswith(("for", "in all")):
            said = {"so": "hence", "then": "then"}.get(joint, f"{joint},")
        elif joint:
            if joint == "so" and said.startswith("since"):
                joint = "finally" if above[1:] else "then"
            said = f"{joint}, {said}"
        return f"{passage.preface} {prose.capitalised(said)}".strip()

    def _joint(self, passage: _Passage, above: Sequence[_Passage], is_answer: bool) -> str:
        if not above:
            return ""
        if is_answer:
            return "so"
        used = {part for step in passage.calculation for part in walk(step.after)}
        if above[-1].calculation[0].before in used:
            return "then"
        if passage.calculation[0].rule == above[-1].calculation[0].rule:
            return "similarly"
        return "next" if len(above) % 2 else "also"

    def _conclusion(self, proof: Proof, closing: Prose) -> Iterator[str]:
        said, conclusions = list[Prose](), list(deductions.sentences(proof))
        if self.tag and not (conclusions and conclusions[-1][1] == proof.claim):
            conclusions.append((["That is, "], proof.claim))
        for at, (parts, conclusion) in enumerate(conclusions, 1):
            opening = "".join(
                reasons.with_maths(p) if isinstance(p, str) else prose.in_line(clause(p, self.out))
                for p in parts
            )
            if self.tag and at == len(conclusions):
                chain = Chain(conclusion, among=self.out.among, end=".")
                display = chain_layout.TYPESET[self.form](chain, self.out.scope, None, self.tag)
                yield from (
                    self._told(" ".join([*said, opening])),
                    self.page.told(display, self.form),
                )
                said = []
            else:
                said.append(f"{opening}{clause(conclusion, self.out)}.")
        said = said if conclusions else ["This is what was to be shown."]
        yield self._told(" ".join([*said, closing]), _QED[self.form])
