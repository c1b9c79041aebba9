"""Values, bounds and verdicts over all the structural models that fit."""

import math
from collections.abc import Callable
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal import separate_causes
from exactprob.inference.causal.blockwise import in_parts
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.causal.row_facts import RowFacts
from exactprob.inference.causal.structural_examples import structural
from exactprob.inference.causal.translation import Translation
from exactprob.inference.engine import R
from exactprob.inference.evidence import examples
from exactprob.inference.partial.refusals import SOMETIMES
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Witness
from exactprob.model import events as ev
from exactprob.model.node import Proposition
from exactprob.model.symbolic import from_sympy

_METHOD = "allowing for every mechanism that fits"
_EXACT_STEPS, _MOST_CELLS = 4_000, 24


class Bounding:
    """One question. It is put to a loose model, which is more often linear, or an exact one."""

    def __init__(self, facts: CausalFacts, asked: Any) -> None:
        self.facts, self.asked = facts, asked

    @cached_property
    def translation(self) -> Translation:
        return Translation(RowFacts(self.facts, self.asked), self.asked)

    @cached_property
    def _exact(self) -> Translation | None:
        """None if the loose one is exact already, or no linear one is."""
        return separate_causes.exactly(self.translation)

    @cached_property
    def _with_unseen(self) -> Translation | None:
        """A small exact model, in which names that no fact speaks of keep their few values."""
        stated = RowFacts(self.facts, self.asked, keeps_unseen=True)
        ranges = filter(None, map(self.facts.engine.values, stated.rows.diagram.parents))
        if math.prod(map(len, ranges)) > _MOST_CELLS:
            return None
        return whole if (whole := Translation(stated, self.asked)).is_exact else None

    def _exactly(self, work: Callable[[Translation], R]) -> R | None:
        with attempt(Undecided, steps=_EXACT_STEPS):
            return work(self._exact) if self._exact else None
        return None

    def _conditions(self, translation: Translation, own: Conditions) -> Conditions:
        region = self.facts.engine.parameters
        needs = (*own, *translation.engine.parameters.conditions)
        return tuple(condition for condition in needs if not region.implies(condition))

    def answer(self) -> Answer:
        if found := self._answer_in(self.translation) or self._exactly(self._answer_in):
            return found
        raise Undetermined(f"{self.facts.engine.show(self.asked)} is not determined.")

    def _answer_in(self, translation: Translation) -> Answer | None:
        engine = translation.engine
        with attempt(Undetermined):
            if extent := in_parts(translation.engine, translation.question):
                found = Answer(extent.low) if extent.low == extent.high else None
            else:
                found = engine.solve(engine.lower(translation.question))
            needs = self._conditions(translation, found.conditions if found else ())
            return found and Answer(found.value, needs, _METHOD)
        return None

    @property
    def is_in_blocks(self) -> bool:
        """Then a further fact that joins the blocks makes it much harder."""
        return in_parts(self.translation.engine, self.translation.question) is not None

    @cached_property
    def extent(self) -> Extent:
        self.translation.stated.require_ends()
        return self._exactly(self._extent_in) or self._extent_in(self.translation)

    def _extent_in(self, translation: Translation) -> Extent:
        found = in_parts(translation.engine, translation.question) or translation.engine.extent(
            translation.question
        )
        ends = (found.low, found.at_low), (found.high, found.at_high)
        at_low, at_high = (self._attaining(translation, end, at) for end, at in ends)
        low, high = (
            unshown or (own is None and not (translation.is_exact and at is None))
            for unshown, own, (_, at) in zip(found.unshown, (at_low, at_high), ends, strict=True)
        )
        needs = self._conditions(translation, found.conditions)
        return Extent(found.low, found.high, at_low, at_high, needs, (low, high))

    def _attaining(self, loose: Translation, end: sympy.Expr, at: Witness | None) -> Witness | None:
        return self._showing(loose, at, lambda asked: ev.Compare("=", asked, from_sympy(end)))

    def _showing(
        self, loose: Translation, at: Witness | None, claim: Callable[[Any], Proposition]
    ) -> Witness | None:
        """A structural model with the claim about the question, from a loose one that has it."""
        if loose.is_exact or at is None:
            return structural(loose, at, claim(self.asked))
        with attempt(Undecided, steps=_EXACT_STEPS):
            is_whole = loose.stated.is_whole
            for own in separate_causes.near(loose, at) if is_whole else [self._with_unseen]:
                if own and (found := examples.found(own.engine, claim(own.question))):
                    return structural(own, found, claim(self.asked))
        return None

    def decision(self) -> Decision:
        self.translation.stated.require_ends()
        if found := self._decision_in(self.translation) or self._exactly(self._decision_in):
            return found
        raise Undecided(
            "No proof was found, and no pair of models with just these hidden causes in which it "
            "holds and fails.\nTry stating more of the probabilities."
        )

    def _decision_in(self, translation: Translation) -> Decision | None:
        found = translation.engine.decision(translation.question)
        needs = self._conditions(translation, found.conditions)
        if found.status == "undecided":
            raise Undecided(found.reason)
        if found.status != "sometimes":
            verb = "holds" if found.status == "always" else "fails"
            return Decision(found.status, f"It {verb} in every model that fits the facts.", needs)
        example = self._showing(translation, found.example, lambda claim: claim)
        counterexample = self._showing(translation, found.counterexample, ev.complement)
        reason = (
            found.reason if found.conditions and not translation.question.mentions else SOMETIMES
        )
        both = example and counterexample
        return Decision("sometimes", reason, needs, example, counterexample) if both else None
