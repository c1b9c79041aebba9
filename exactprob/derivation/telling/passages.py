"""Cuts working into displays, and finds each reason a place: beside its step, or in a sentence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from exactprob import printing
from exactprob.derivation import steps
from exactprob.derivation.steps import Calculation, Proof, Step, Working
from exactprob.derivation.telling import explaining, generating, reasons, unknowns
from exactprob.derivation.telling.lines import Lines, Shown
from exactprob.derivation.telling.reasons import Reason
from exactprob.inference.results import Conditions
from exactprob.model.events import Compare, Member
from exactprob.model.expressions import Dummy
from exactprob.model.node import Node, outermost, rewrite
from exactprob.model.scope import Declaration
from exactprob.model.sequences import Summary
from exactprob.model.statements import Follows, Independent, Network
from exactprob.model.terms import Quantile
from exactprob.printing import chain_layout
from exactprob.printing.chain_layout import Chain, Line
from exactprob.printing.textbook import prose
from exactprob.printing.textbook.prose import Prose
from exactprob.printing.textbook.summaries import ends
from exactprob.printing.textbook.symbols import Textbook

_EQUALLY_LIKELY = "equally likely outcomes"
_LONGEST_GROUNDS = 110
_MOST_REPEATS = _MOST_SOLVED = 4


@dataclass
class Passage:
    """One display, and the reasons that the words before it give.

    One that `resumes` goes on with the calculation of the display above. The equations that it
    solves also give the values in `solved`.
    """

    chains: list[Chain]
    reasons: list[Reason]
    calculation: Calculation
    resumes: bool = False
    preface: Prose = ""
    solved: tuple[Node, ...] = ()

    @property
    def case(self) -> Conditions:
        return self.calculation[0].case


@dataclass(frozen=True)
class Passages:
    working: Working | Proof
    out: Textbook

    def all(self) -> list[Passage]:
        self._name_sums()
        found, names = list[Passage](), generating.lettered(self.working, self.out)
        system = unknowns.unknowns(self.working.calculations)
        for calculation in self.working.calculations:
            self._name_medians(calculation)
            preface = ""
            if not names and calculation[0].before in system:
                names, preface = unknowns.lettered(system, self.out)
                preface = f"{self.out.glossary.introductions()} {preface}"
            first, *rest = self._of(calculation, names)
            first.preface = f"{preface} {self.out.glossary.introductions()}".strip()
            idea = explaining.before(calculation, self.working, names, self.out)
            first.preface = f"{first.preface} {idea}".strip()
            first.solved = tuple(rewrite(each, names.get) for each in _solved(calculation))
            if found and not (first.preface or rest) and self._are_alike(found[-1], first):
                found[-1].chains += first.chains
            else:
                found += [first, *rest]
        return found

    def _is_answer(self, calculation: Calculation) -> bool:
        """A law has a calculation for each value, and the last is like any other."""
        is_law = isinstance(self.working, Proof) and isinstance(self.working.claim, Follows)
        return calculation is self.working.calculations[-1] and not is_law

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
            if not isinstance(total, Summary) or total.contains(Dummy):
                continue
            last = ends(total.of, self.out.scope)[1]
            if count > (1 if last and last.mentions else _MOST_REPEATS):
                self.out.abbreviate(total, "STU")

    def _name_medians(self, calculation: Calculation) -> None:
        """One that is solved for is an unknown, with a letter."""
        for step in calculation:
            for part in step.after.descendants if step.rule == steps.REACHING else ():
                if isinstance(part, Quantile):
                    self.out.name_median(part)

    def _are_alike(self, above: Passage, below: Passage) -> bool:
        """Calculations with one and the same reason share a display."""
        chains = (*above.chains, *below.chains)
        if self._is_answer(below.calculation) or above.resumes:
            return False
        same = (above.reasons, above.case) == (below.reasons, below.case)
        has_notes = any(line.note for chain in chains for line in chain.lines)
        return (
            same and not has_notes and chain_layout.line_up(chains, self.out.scope, self.out.style)
        )

    def _of(self, calculation: Calculation, names: dict[Node, Node]) -> Iterator[Passage]:
        """A reason with no room beside its step joins the sentence above, or starts a new one."""
        out, is_answer = self.out, self._is_answer(calculation)
        put_in = (c.old for s in self.working.steps if s.rule == steps.GIVEN for c in s.changes)
        is_carried = not is_answer and calculation[0].before in put_in
        shown = Lines(out.style, out.show).of(
            calculation, is_answer=is_answer, is_carried=is_carried
        )
        first = calculation[0].before if is_answer else rewrite(calculation[0].before, names.get)
        why = [self._reason(each, is_first=each is shown[0]) for each in shown]
        lines = [replace(line, formula=rewrite(line.formula, names.get)) for line, _ in shown]
        if calculation[0].rule == steps.PROPORTIONAL:
            is_flat = out.show(first) == out.show(lines[0].formula)
            lines = [Line("∝", first), *[replace(lines[0], inline=True)] * (not is_flat)]
            first = calculation[0].because[-1]
        if names and is_answer and Reason("solving") in why:
            why = [Reason("solving"), *[Reason()] * len(why[1:])]
            lines[1:] = [replace(line, inline=True) for line in lines[1:]]
        start, told = 0, why[:1] if why[0] else []
        for at, reason in enumerate(why):
            if at == 0 or not reason:
                continue
            if noted := self._noted(
                Chain(first, lines[start:], out.among, ","), at - start, reason
            ):
                lines[at] = noted
            elif reason.name in reasons.MINOR:
                continue
            elif told in ([], [reason]) or _can_join(told, reason, lines[start:at]):
                told = list(dict.fromkeys([*told, reason]))
            else:
                yield Passage(
                    [Chain(first, lines[start:at], out.among)], told, calculation, start > 0
                )
                lines[at] = replace(lines[at], sign=_overall(lines[start : at + 1]), inline=False)
                start, told = at, [reason]
        yield Passage([Chain(first, lines[start:], out.among)], told, calculation, start > 0)

    def _noted(self, chain: Chain, at: int, reason: Reason) -> Line | None:
        """The line with its reason, or with just the name of that, if there is room."""
        line = chain.lines[at]
        is_enough = reason.name and line.sign == "=" and not reason.is_substitution
        is_enough = is_enough and not isinstance(self.working, Proof)
        for said in [reason, *([Reason(reason.name)] if is_enough else [])]:
            noted = replace(line, note=f"({prose.as_note(said.beside(self.out))})")
            whole = replace(chain, lines=[*chain.lines[:at], noted, *chain.lines[at + 1 :]])
            if chain_layout.has_room_for_notes(whole, self.out.scope, self.out.style):
                return noted
        return None

    def _reason(self, shown: Shown, *, is_first: bool) -> Reason:
        step, style = shown.step, self.out.style
        if step is None or not (style.rules or step.rule == steps.COMPUTED):
            return Reason()
        step = explaining.unexplained(step)
        step = reasons.filled_in(step, lambda node: f"${self.out.inline(node)}$")
        is_routine = step.rule in reasons.ROUTINE or " its " in reasons.name_of(step)
        is_routine &= not (isinstance(self.working, Proof) and step.rule == "the same event")
        if not is_first and is_routine and style.detail != "full":
            return Reason()
        if step.rule == steps.GIVEN and style.detail == "full" and not is_first:
            return Reason("putting in the values")
        equations = [each for each in step.because if isinstance(each, Compare)]
        if step.rule in reasons.WITH_AN_OBJECT and len(equations) == 1:
            return Reason(f"{reasons.WITH_AN_OBJECT[step.rule]} ${self.out.inline(*equations)}$")
        if equations and _is_near_zero(step, equations):
            near = prose.series(f"${self.out.inline(each)}$" for each in equations)
            reason = reasons.reason_for(step, [s for s in self._because(step) if s.mentions])
            return replace(reason, aside=f"for {near}")
        listed = [each for each in step.because if isinstance(each, Member)]
        if step.rule.endswith(_EQUALLY_LIKELY) and len(listed) == 1:
            occurs = f"the favourable ones are those with ${self.out.inline(*listed)}$"
            return Reason(grounds=(*Reason.of(_EQUALLY_LIKELY).grounds, occurs))
        if step.rule == "independence" and any(
            isinstance(each, Independent) and each.given for each in step.because
        ):
            step = replace(step, rule="conditional independence")
        if step.rule in ("independence", "conditional independence") and not is_first:
            return Reason(reasons.name_of(step))
        return reasons.reason_for(step, self._because(step))

    def _because(self, step: Step) -> list[Node]:
        """A law that the page has stated is not stated again."""
        stated, cited = reasons.statements_for(step), self.out.glossary.stated
        if not isinstance(self.working, Proof):
            stated = [s for s in stated if not isinstance(s, Independent | Network)]
        stated = [s for s in stated if not (isinstance(s, Follows | Declaration) and s in cited)]
        if sum(len(printing.text(each, self.out.scope)) for each in stated) > _LONGEST_GROUNDS:
            stated = []
        cited.update(stated)
        return stated


def _is_near_zero(step: Step, equations: list[Compare]) -> bool:
    """Whether these only say for which t the step's mgf is finite."""
    by = next((change.source.by for change in step.changes if change.source), None)
    is_range = all(each.relation != "=" and not each.mentions for each in equations)
    return bool(by and by.name == "mgf" and is_range)


def _solved(calculation: Calculation) -> list[Node]:
    """The values of the other unknowns, if they are few."""
    said = [each for step in calculation if step.rule == steps.SOLVING for each in step.because]
    values: list[Node] = [x for x in said if isinstance(x, Compare) and not x.right.mentions]
    return values if len(values) <= _MOST_SOLVED else []


def _can_join(told: list[Reason], reason: Reason, above: list[Line]) -> bool:
    """A sentence takes a second reason if both are names, and no other comes between."""
    is_plain = len(told) == 1 and told[0].name and reason.name and "$" not in reason.name
    return bool(is_plain) and not any(line.note or line.sign != "=" for line in above)


def _overall(lines: list[Line]) -> str:
    """The sign between the start of a calculation and the last of these lines."""
    signs = {line.sign for line in lines}
    return next((sign for sign in ("<", ">", "<=", ">=", "≈") if sign in signs), "=")
