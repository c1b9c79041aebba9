"""What a lemma is, and what is in view when one is looked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import values
from exactprob.derivation.steps import GIVEN, Calculation, Deduction, Principle, Proof
from exactprob.derivation.verifier.claims.deductions import follows
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.derivation.writing import formula, has_decimals
from exactprob.errors import ExactProbError
from exactprob.inference.attempts import attempt
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Independent
from exactprob.model.substitution import substitute
from exactprob.model.terms import Probability, Term


@dataclass(frozen=True)
class Lemma:
    """`part` stands in the `relation` to `after`. Its `cost` is about that of one line.

    One that `is_basic` is an axiom, a definition or a fact, so it may be used to prove itself.
    One that `is_routine` only simplifies, so all such are also tried at once.
    `because` and the `remark` are shown beside its name, and `calculations` show its premises.
    One with `stages` is found as a whole, and written as those.
    """

    principle: Principle
    part: Expr
    after: Expr
    relation: ev.Relation = "="
    premises: tuple[Proposition, ...] = ()
    cost: float = 1
    is_basic: bool = False
    because: tuple[Node, ...] = ()
    calculations: tuple[Calculation, ...] = ()
    is_routine: bool = False
    remark: str = ""
    stages: "tuple[Lemma, ...]" = ()

    @property
    def comparison(self) -> ev.Compare:
        return ev.Compare(self.relation, self.part, self.after)

    @property
    def deduction(self) -> Deduction:
        return self.principle(self.comparison, *self.premises)


class View:
    """A comparison that is to be proved, as a part of the `whole` claim."""

    def __init__(self, claim: ev.Compare, whole: Proposition, known: Knowledge) -> None:
        self.claim, self.known = claim, known
        self.state = ProofState(known.assumptions, known.among, ())
        self.state.claim = whole
        self.quantities = self.state.quantities
        self.is_about_independence = any(
            isinstance(part, Independent) for part in ev.conjuncts(whole)
        )

    @cached_property
    def terms(self) -> list[Term]:
        """Those of the claim, and of the facts that are connected to it."""
        own = self.known.names(self.claim)
        own = own.union(*[each.statement.mentions for each in self.known.assumptions.about(own)])
        facts = [each for each in self.quantities.comparisons if self.known.names(each) & own]
        found = [term for each in (self.claim, *facts) for term in outermost(each, Term)]
        for term in found:
            self.quantities.symbol(term)
        return list(dict.fromkeys(found))

    @cached_property
    def events(self) -> list[Proposition]:
        """Those of which the terms' events are made."""
        chances = [term for term in self.terms if isinstance(term, Probability)]
        parts = [
            part
            for term in chances
            for event in (term.event, term.condition)
            for part in _leaves(event)
        ]
        sets = self.known.sets
        by_sides = {min(sets.of(e), sets.opposite(sets.of(e))): e for e in reversed(parts)}
        return sorted(by_sides.values(), key=repr)

    def has_laws(self, node: Node) -> bool:
        return values.have_laws(node, self.known)

    @property
    def has_values(self) -> bool:
        """Whether a law or a fact gives some of the terms their values."""
        is_stated = any(not each.right.mentions for each in self.quantities.comparisons)
        return is_stated or self.has_laws(self.claim)

    def has(self, term: Any) -> bool:
        return self.quantities.symbol(term) in map(self.quantities.symbol, self.terms)

    def is_the_claim(self, other: ev.Compare) -> bool:
        """Whether one gap is the other times a product, as when a formula is rearranged."""
        own, claimed = map(self.quantities.gap, (other, self.claim))
        if own.free_symbols != claimed.free_symbols:
            return False
        return claimed != 0 and not sympy.cancel(own / claimed).has(sympy.Add)

    def is_quoted_in(self, proof: Proof) -> bool:
        """Whether the working for a value uses the very relation between terms that is claimed."""
        changes = [c for step in proof.steps if step.rule != GIVEN for c in step.changes]
        with attempt(ExactProbError):
            equations = (ev.Compare("=", c.old, c.new) for c in changes if c.new.contains(Term))
            return any(map(self.is_the_claim, equations))
        return False

    def written(self, value: sympy.Expr) -> Expr:
        """The node for a formula in the symbols of terms and variables."""
        back: dict[Any, Any] = {ex.Parameter(s.name): t for s, t in self.quantities.terms.items()}
        back |= {ex.Parameter(s.name): node for node, s in self.quantities.atoms.items()}
        decimal = self.known.uses_decimals or has_decimals([self.claim])
        node: Expr = substitute(formula(value, decimal), back)
        return node

    def holds(self, lemma: Lemma) -> bool:
        """For a lemma with side conditions, which is offered only where they are met."""
        self.state.shown += [premise for premise in lemma.premises if lemma.calculations]
        with attempt(ExactProbError):
            return self.quantities.is_defined(lemma.after) and follows(lemma.deduction, self.state)
        return False


def _leaves(event: Any) -> Iterator[Proposition]:
    if isinstance(event, ev.And | ev.Or | ev.Not | ev.AtLeast):
        for part in event.children:
            yield from _leaves(part)
    else:
        yield event
