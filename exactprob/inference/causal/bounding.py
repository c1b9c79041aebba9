"""Values, bounds and verdicts over all the structural models that fit."""

from typing import Any

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.causal.row_facts import RowFacts
from exactprob.inference.causal.structural_examples import structural
from exactprob.inference.causal.translation import Translation
from exactprob.inference.partial.refusals import SOMETIMES
from exactprob.inference.results import Answer, Conditions, Decision, Extent
from exactprob.model import events as ev
from exactprob.model.node import Node
from exactprob.model.symbolic import from_sympy

_METHOD = "allowing for every mechanism that fits"
_DETAIL_STEPS = 20_000


class Bounding:
    """One question. It is put to a looser model first, which is linear more often."""

    def __init__(self, facts: CausalFacts, asked: Node) -> None:
        self.facts, self.asked = facts, asked
        self._extent: Extent | None = None

    @cached_property
    def translation(self) -> Translation:
        return Translation(RowFacts(self.facts, self.asked.mentions, detailed=False), self.asked)

    @cached_property
    def _detailed(self) -> Translation | None:
        """An exact model, where the first is not."""
        if not self.translation.stated.is_exact:
            with attempt(Undecided):
                stated = RowFacts(self.facts, self.asked.mentions, detailed=True)
                return Translation(stated, self.asked) if stated.is_exact else None
        return None

    def _conditions(self, translation: Translation, own: Conditions) -> Conditions:
        region = self.facts.engine.parameters
        needs = (*own, *translation.engine.parameters.conditions)
        return tuple(condition for condition in needs if not region.implies(condition))

    def answer(self) -> Answer:
        for translation in self._translations():
            with attempt(*self._failures(translation), steps=self._steps(translation)):
                found = translation.engine.solve(translation.engine.lower(translation.question))
                return Answer(found.value, self._conditions(translation, found.conditions), _METHOD)
        raise Undetermined(f"{self.facts.engine.show(self.asked)} is not determined.")

    def _translations(self) -> Any:
        yield self.translation
        yield from filter(None, [self._detailed])

    def _failures(self, translation: Translation) -> tuple[type[Exception], ...]:
        return (Undetermined,) if translation is self.translation else (Undetermined, Undecided)

    def _steps(self, translation: Translation) -> int | None:
        return None if translation is self.translation else _DETAIL_STEPS

    def extent(self) -> Extent:
        if self._extent is None and (detailed := self._detailed):
            with attempt(Undecided, steps=_DETAIL_STEPS):
                self._extent = self._extent_in(detailed)
        self._extent = self._extent or self._extent_in(self.translation)
        return self._extent

    def _extent_in(self, translation: Translation) -> Extent:
        found, asked = translation.engine.extent(translation.question), self.asked
        ends = (found.low, found.at_low), (found.high, found.at_high)
        at_low, at_high = (
            structural(translation, at, ev.Compare("=", asked, from_sympy(end)))  # type: ignore[arg-type]
            for end, at in ends
        )
        low, high = (
            unshown or not translation.stated.is_exact or (own is None) != (at is None)
            for unshown, own, (_, at) in zip(found.unshown, (at_low, at_high), ends, strict=True)
        )
        needs = self._conditions(translation, found.conditions)
        return Extent(found.low, found.high, at_low, at_high, needs, (low, high))

    def decision(self) -> Decision:
        found = self._decision_in(self.translation)
        if found.status == "undecided" and (detailed := self._detailed):
            with attempt(Undecided, steps=_DETAIL_STEPS):
                return self._decision_in(detailed)
        return found

    def _decision_in(self, translation: Translation) -> Decision:
        claim: Any = self.asked
        found = translation.engine.decision(translation.question)
        deadline.check()
        needs = self._conditions(translation, found.conditions)
        if found.status in ("always", "never"):
            verb = "holds" if found.status == "always" else "fails"
            return Decision(found.status, f"It {verb} in every model that fits the facts.", needs)
        example = structural(translation, found.example, claim)
        counterexample = structural(translation, found.counterexample, ev.complement(claim))
        if found.status == "sometimes" and example and counterexample:
            reason = found.reason if found.conditions and not translation.question.mentions else ""
            return Decision("sometimes", reason or SOMETIMES, needs, example, counterexample)
        reason = "No proof was found, and no model with just these hidden causes that settles it."
        return Decision("undecided", reason)
