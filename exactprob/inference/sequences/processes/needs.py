"""Side conditions on the parameters: where the question is defined, and where a formula holds."""

from __future__ import annotations

from dataclasses import dataclass, replace

from exactprob.inference.results import Answer, Conditions


@dataclass(frozen=True)
class Needs:
    """Without one of the `conditions` the question has no value. Without one of the `provisos`
    it may have one, which the formula need not give. What is in doubt is a proviso."""

    conditions: Conditions = ()
    provisos: Conditions = ()

    def __add__(self, other: Needs) -> Needs:
        return Needs((*self.conditions, *other.conditions), (*self.provisos, *other.provisos))

    @property
    def both(self) -> Conditions:
        return *self.conditions, *self.provisos

    def on(self, answer: Answer) -> Answer:
        """The answer, with these needs besides its own."""
        both = self + Needs(answer.conditions, answer.provisos)
        return replace(answer, conditions=both.conditions, provisos=both.provisos)
