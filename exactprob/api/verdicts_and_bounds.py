"""The verdict on a claim and the bounds on a quantity, each with its examples."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import sympy

from exactprob import printing
from exactprob.algebra.caching import cached_property
from exactprob.api.query_context import QueryContext
from exactprob.derivation.approaches import Approach
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference import witnesses
from exactprob.inference.results import Conditions, Decision, Extent, Status, Witness
from exactprob.model.node import Expr, Proposition
from exactprob.printing.blocks import Sentence

if TYPE_CHECKING:
    from exactprob.api.derivation import Derivation

_ARTICLE = r"[aA] (?!(?:and|or|is|are) )[a-z]{2}"

Example = TypeVar("Example")
"""What an example is handed out as: a Population, whose class lies above this module."""


@dataclass(frozen=True, eq=False, repr=False)
class Witnessed(Generic[Example]):
    """A result found in `_context`, whose witnesses are completed only when they are asked for."""

    _context: QueryContext
    _as_example: Callable[[QueryContext], Example]

    def _realised(self, witness: Witness | None) -> Example | None:
        """None too if the parameters' values that complete the witness turn out not to fit."""
        with suppress(Inconsistent):
            if witness is not None:
                world = witnesses.world_of(self._context.engine, witness)
                return self._as_example(self._context.with_world(world))
        return None

    def _proof_of(self, claim: Proposition, by: Approach | None = None) -> "Derivation | None":
        from exactprob.api.derivation import derivation_of
        from exactprob.derivation.proofs.proving import proof_of

        found = proof_of(claim, self._context.engine, self._context.among, by)
        return derivation_of(self._context, found) if found else None


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Witnessed[Example]):
    """Whether a claim holds over all the distributions that the facts allow.

    Only "always" is truthy, and "undecided" raises when it is used as a bool.

    >>> from exactprob import Population
    >>> verdict = Population("P(A) = 0.6", "P(B) = 0.7").decide("P(A and B) > 0.5")
    >>> verdict.status, verdict.counterexample.P("A and B") <= 0.5
    ('sometimes', True)
    """

    _decision: Decision
    _claim: Proposition | None = None
    _by: Approach | None = None

    @cached_property
    def proof(self) -> "Derivation | None":
        """The verified argument for a claim that always holds."""
        if self._claim is None or self.status != "always":
            return None
        return self._proof_of(self._claim, self._by)

    @property
    def status(self) -> Status:
        return self._decision.status

    @property
    def reason(self) -> str:
        return self._decision.reason

    @property
    def conditions(self) -> Conditions:
        """SymPy conditions on the parameters, under which the claim holds."""
        return tuple(map(self._context.outward, self._decision.conditions))

    @cached_property
    def example(self) -> Example | None:
        """A fully determined population that fits the facts, in which the claim holds."""
        return self._realised(self._decision.example)

    @cached_property
    def counterexample(self) -> Example | None:
        """A fully determined population that fits the facts, in which the claim fails."""
        return self._realised(self._decision.counterexample)

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise Undecided(
                f"The claim was not decided, so it is neither true nor false.\n{self.reason}"
            )
        return self.status == "always"

    def __repr__(self) -> str:
        return f"{self.status}: {self.reason}"

    def latex(self) -> str:
        return rf"\textbf{{{self.status.capitalize()}.}} {self._sentence.inline_latex()}"

    def _repr_markdown_(self) -> str:
        return f"**{self.status.capitalize()}.** {self._sentence.markdown()}"

    @property
    def _sentence(self) -> Sentence:
        """The reason with its formulas picked out. An "a" before most words is the article."""
        shown = dict(self._decision.formulas)
        texts = "|".join(map(re.escape, sorted(shown, key=len, reverse=True))) or "(?!)"
        pieces = re.split(rf"(?<!\S)(?!{_ARTICLE})({texts})(?=[,.;:]?(?:\s|$))", self.reason)
        parts = [shown[piece] if at % 2 else piece for at, piece in enumerate(pieces)]
        return Sentence(parts, self._context.scope)


@dataclass(frozen=True, eq=False, repr=False)
class Bounds(Witnessed[Example]):
    """The infimum and supremum of a quantity. It unpacks as `low, high`.

    >>> from exactprob import Population
    >>> bounds = Population("P(A) = 0.7", "P(B) = 0.6").bounds("P(A and B)")
    >>> bounds.low, bounds.high, bounds.at_high.P("A | B")
    (3/10, 3/5, 1)
    """

    _extent: Extent
    _term: Expr

    @property
    def low(self) -> sympy.Expr:
        return self._context.outward(self._extent.low)

    @property
    def high(self) -> sympy.Expr:
        return self._context.outward(self._extent.high)

    @property
    def conditions(self) -> Conditions:
        """SymPy conditions on the parameters, which the bounds need."""
        return tuple(map(self._context.outward, self._extent.conditions))

    @cached_property
    def at_low(self) -> Example | None:
        """A population in which the quantity equals `low`; None if it is only approached."""
        return self._realised(self._extent.at_low)

    @cached_property
    def at_high(self) -> Example | None:
        """A population in which the quantity equals `high`; None if it is only approached."""
        return self._realised(self._extent.at_high)

    @property
    def sharp(self) -> bool:
        """False if the bounds hold, but closer ones may hold too."""
        return not any(self._extent.unshown)

    def __iter__(self) -> Iterator[sympy.Expr]:
        return iter((self.low, self.high))

    @property
    def _attained(self) -> tuple[bool, bool]:
        """False only for an end that is known to be out of reach."""
        extent = self._extent
        return (
            extent.at_low is not None or not extent.low.is_number or extent.unshown[0],
            extent.at_high is not None or not extent.high.is_number or extent.unshown[1],
        )

    def _interval(self, show: Callable[[sympy.Expr], str]) -> str:
        below, above = self._attained
        left, right = "[" if below else "(", "]" if above else ")"
        return f"{left}{show(self._extent.low)}, {show(self._extent.high)}{right}"

    def __repr__(self) -> str:
        return self._interval(printing.text) + ("" if self.sharp else ", perhaps not sharp")

    def latex(self) -> str:
        interval = self._interval(printing.latex)
        return rf"\left{interval[:-1]}\right{interval[-1]}"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    _repr_markdown_ = _repr_latex_
