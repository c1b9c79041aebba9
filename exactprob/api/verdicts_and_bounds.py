"""The verdict on a claim and the bounds on a quantity, each with its examples."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.api.query_context import QueryContext
from exactprob.derivation.approaches import Approach
from exactprob.errors import ExactProbError, Inconsistent, Undecided
from exactprob.inference import witnesses
from exactprob.inference.attempts import attempt
from exactprob.inference.evidence import examples
from exactprob.inference.results import Conditions, Decision, Extent, Status, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.sequences import Process
from exactprob.model.statements import Counts, Follows
from exactprob.model.terms import Moment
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

    def _proof_of(
        self, claim: Proposition, by: Approach | None = None, earlier: "tuple[Derivation, ...]" = ()
    ) -> "Derivation | None":
        from exactprob.api.derivation import derivation_of
        from exactprob.derivation.proofs.proving import proof_of

        above = [(each._working, each._context.among) for each in earlier]
        found = proof_of(claim, self._context.engine, self._context.among, by, above)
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
    _above: "tuple[Derivation, ...]" = ()

    @cached_property
    def proof(self) -> "Derivation | None":
        """The verified argument for a claim that always holds, or against one that never does."""
        if self._claim is None or self.status not in ("always", "never"):
            return None
        claim = self._claim if self.status == "always" else ev.complement(self._claim)
        return (
            None
            if claim.is_random and self.status == "never"
            else self._proof_of(claim, self._by, self._above)
        )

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
        return self._realised(self._even(holds=True) or self._decision.example)

    @cached_property
    def counterexample(self) -> Example | None:
        """A fully determined population that fits the facts, in which the claim fails."""
        return self._realised(self._even(holds=False) or self._decision.counterexample)

    def _even(self, *, holds: bool) -> Witness | None:
        """Equally likely outcomes are easier to follow than a solver's."""
        if self._claim is None or self._claim.is_random or self.status != "sometimes":
            return None
        engine = self._context.engine
        if engine.scope.graph:
            return None
        with attempt(ExactProbError), deadline.limited():
            claim = engine.lower(self._claim, self._context.among)
            return examples.evenly(engine, claim if holds else ev.complement(claim))
        return None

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


def decision_on(context: QueryContext, claim: Proposition) -> Decision:
    """The engine's, or else that of a proof.

    The proof goes first for the mean of a curve, where the engine would search long for examples.
    """

    def proved() -> Decision | None:
        from exactprob.derivation.proofs.proving import settles

        if settles(claim, context.engine, context.among):
            return Decision("always", "It has a proof, each step of which is checked.")
        return None

    is_curved = any(_is_curved(mean, context) for mean in outermost(claim, Moment))
    if is_curved and (found := proved()):
        return found
    decision = context.engine.decision(claim, context.among)
    return (decision.status == "undecided" and not is_curved and proved()) or decision


def _is_curved(moment: Moment, context: QueryContext) -> bool:
    """Whether it is of a function, other than a polynomial, of variables that have no law."""
    premises = context.engine.about(moment.mentions)
    if any(isinstance(p.statement, Follows | Counts | Process) for p in premises):
        return False
    curves = [part for part in moment.descendants if isinstance(part, ex.Apply | ex.Div)]
    return any(curve.children[-1].is_random for curve in curves)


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

    @cached_property
    def proof(self) -> "Derivation | None":
        """The verified argument that the quantity lies between its finite ends."""
        (low, high), term = self._written, self._term
        if low == high:
            return self._proof_of(ev.Compare("=", term, low))
        below = [] if self._extent.low.is_infinite else [ev.Compare("<=", low, term)]
        above = [] if self._extent.high.is_infinite else [ev.Compare("<=", term, high)]
        return self._proof_of(ev.And((*below, *above))) if below or above else None

    @property
    def _written(self) -> tuple[Expr, Expr]:
        """The ends, as decimals where the facts have those."""
        from exactprob.derivation.writing import formula, has_decimals

        decimal = has_decimals(fact.statement for fact in self._context.world.facts)
        return formula(self._extent.low, decimal), formula(self._extent.high, decimal)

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
