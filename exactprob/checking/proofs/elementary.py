"""Whether one step of a proof is elementary.

A step may use one principle, as often as it likes. But a principle that would prove the claim by
itself may be used only on fewer terms than the claim has, and one that rests on it not at all.
So the claim cannot pass for a step, however it is arranged, padded or split.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from exactprob.checking.proofs import axioms
from exactprob.checking.proofs.formulas import Rule
from exactprob.checking.proofs.independence import Independence
from exactprob.checking.proofs.lines import Established, Line
from exactprob.checking.proofs.stated_laws import StatedLaws
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS
from exactprob.model.node import Expr, outermost
from exactprob.model.statements import Independent
from exactprob.model.terms import Moment, Probability

_MOST_CHANCES = 4
"""In an identity of the axioms that is used towards a larger one: those of inclusion-exclusion."""


@dataclass(frozen=True)
class Principle:
    """It may rewrite fewer than `limit` terms. One that `is_literal` needs them written just so."""

    rule: Rule
    limit: float
    is_fact: bool
    is_literal: bool
    is_quoted: bool


class Steps:
    """`goals` are the lines at which the proof may end, and `model` those of the key's proof."""

    def __init__(self, known: Established, goals: Sequence[Line], model: Sequence[Line]) -> None:
        self.known, self.signs, self.formulas = known, known.signs, known.formulas
        self.goals, self.model, self.laws = goals, model, StatedLaws(self.formulas)
        gaps = [self.formulas.of(goal.gap) for goal in goals]
        self._identities = [gap for gap in gaps if axioms.is_identity(self.formulas, gap)]
        self._principles = list(self._limited())
        ordered = [gap for gap, goal in zip(gaps, goals, strict=True) if goal.relation != "="]
        self._inequalities = {gap: self.signs.inequality(gap) for gap in ordered}

    def _limited(self) -> Iterator[Principle]:
        formulas = self.formulas
        facts = [fact for fact in formulas.logic.facts if isinstance(fact, Independent)]
        ladders = [ladder for fact in facts for ladder in Independence(formulas, fact).ladders()]
        identities = axioms.rules(formulas)
        literal = self.laws.chances, identities["additivity"]
        quoted = self.laws.ladders()
        for ladder in [*ladders, *quoted, *[[rule] for rule in identities.values()]]:
            is_fact, is_barred = ladder[0] not in identities.values(), False
            for rule in ladder:
                sizes = [self._size(rule, goal.gap, self._vanishes(is_fact)) for goal in self.goals]
                limit = 0 if is_barred else min(filter(None, sizes), default=math.inf)
                is_barred = limit < math.inf
                yield Principle(rule, limit, is_fact, rule in literal, ladder in quoted)

    def _vanishes(self, is_fact: bool) -> Callable[[sympy.Expr], bool]:
        """A fact proves the claim by itself if all that is left to do is an identity."""
        if is_fact and not self._identities:
            return lambda gap: axioms.is_identity(self.formulas, gap)
        return self.formulas.is_zero

    def _size(self, rule: Rule, gap: Expr, vanishes: Callable[[sympy.Expr], bool]) -> int:
        """How many terms the rule rewrites, if it makes the gap vanish; else 0."""
        formulas, changed = self.formulas, set()

        def noting(term: Any) -> sympy.Expr | None:
            new = rule(term)
            if new is not None and new != (old := formulas.of(term)):
                changed.add(old)
            return new

        rest = formulas.of(gap, noting)
        return len(changed) if changed and vanishes(rest) else 0

    def is_claim(self, line: Line) -> bool:
        """Whether it is a line that the proof is to end at, but for its arrangement."""
        formulas, gap = self.formulas, self.formulas.of(line.gap)
        for goal in self.goals:
            other = formulas.of(goal.gap)
            factors = sympy.Mul.make_args(sympy.factor(gap)) if formulas.symbols(gap) else ()
            if any(self.known.ratio(part, other) is not None for part in (gap, *factors)):
                return True
        return False

    def holds(self, line: Line) -> bool:
        """By algebra from the lines so far, or by one principle."""
        if line.relation != ">" and self.formulas.is_zero(self.formulas.of(line.gap)):
            return True
        if self._is_direct(line) or self.known.imply(line):
            return True
        if line.relation != ">" and not self.is_claim(line) and self._by_rule(line, is_helped=True):
            return True
        return any(map(self._is_direct, self.known.remainders(line))) or self._by_dropping(line)

    def _is_direct(self, line: Line) -> bool:
        formulas, gap = self.formulas, self.formulas.of(line.gap)
        if line.relation != ">" and (formulas.is_zero(gap) or self._by_rule(line)):
            return True
        if self.is_claim(line):
            return line.relation == "=" and any(map(self._is_written_out, (line, line.flipped)))
        if any(self.known.says(own, line) for own in self.model):
            return not self._skips_expanding(line)
        if line.relation == ">":
            return self.signs.is_positive(gap)
        sides = line.high, line.low
        if self._is_axiom(gap) or self.laws.splits(*sides) or self.laws.splits(*sides[::-1]):
            return True
        return line.relation == ">=" and self._is_ordered(gap)

    def _is_written_out(self, line: Line) -> bool:
        """Whether it puts each conditional probability as its quotient, and these then cancel."""
        formulas = self.formulas
        unfold = partial(axioms.conditioning, formulas)
        quotients = [formulas.of(term, unfold) for term in outermost(line.high, Probability)]
        written = [formulas.of(term) for term in outermost(line.low, Probability)]
        return (
            Counter(written) == Counter(s for each in quotients for s in formulas.symbols(each))
            and len(formulas.symbols(formulas.of(line.low))) < len(set(written))
            and len(written) > len(quotients)
            and formulas.is_zero(formulas.of(line.high, unfold) - formulas.of(line.low))
        )

    def _is_ordered(self, gap: sympy.Expr) -> bool:
        plain, valued = self.signs.is_plain, self.known.valued
        if plain(gap) or (
            plain(valued(gap)) and not any(map(plain, map(valued, self._inequalities)))
        ):
            return True
        name, size = self.signs.inequality(gap) or ("", math.inf)
        found = (self._inequalities[goal] for goal in self._rivals(gap, self._inequalities))
        return size < min((n for own, n in filter(None, found) if own == name), default=math.inf)

    def _rivals(self, gap: sympy.Expr, goals: Iterable[sympy.Expr]) -> list[sympy.Expr]:
        """The goals that a step could assume. A conditional one rests on its plain form."""

        def is_conditional(formula: sympy.Expr) -> bool:
            atoms = self.formulas.atoms
            return any(atoms[s].given != ALWAYS for s in self.formulas.symbols(formula))

        return [goal for goal in goals if is_conditional(gap) or not is_conditional(goal)]

    def _by_dropping(self, line: Line) -> bool:
        """From an earlier equation, by leaving out what is plainly not negative."""
        gap = self.formulas.of(line.gap)
        gaps = [self.formulas.of(k.gap) for k in self.known.lines if k.relation == "="]
        rests = (gap + sign * other for other in gaps for sign in (1, -1) if other != 0)
        fewer = (
            r for r in rests if len(self.formulas.symbols(r)) < len(self.formulas.symbols(gap))
        )
        return line.relation == ">=" and any(map(self.signs.is_plain, fewer))

    def _is_axiom(self, gap: sympy.Expr) -> bool:
        """If the claim is an identity too, it must be a short one, of fewer probabilities."""
        formulas = self.formulas
        if self._identities:
            gap = sympy.expand(sympy.numer(sympy.together(gap)))
            symbols, rivals = formulas.symbols(gap), self._rivals(gap, self._identities)
            most = min([_MOST_CHANCES, *[len(formulas.symbols(goal)) - 1 for goal in rivals]])
            atoms = {(formulas.atoms[s].kind, formulas.atoms[s].given) for s in symbols}
            is_linear = all(gap.diff(symbol).is_number for symbol in symbols)
            if len(symbols) > most or not is_linear or [kind for kind, _ in atoms] != ["P"]:
                return False
        return axioms.is_identity(formulas, gap)

    def _by_rule(self, line: Line, *, is_helped: bool = False) -> bool:
        """A fact may be used beside the equations so far, but an identity may not."""
        formulas, is_claim = self.formulas, self.is_claim(line)

        def vanishes(gap: sympy.Expr) -> bool:
            return formulas.is_zero(self.known.reduced(gap) if is_helped else gap)

        for principle in self._principles:
            is_open = principle.limit > 1 and (principle.is_literal or not is_claim)
            if is_open and (principle.is_fact or not is_helped):
                size = self._size(principle.rule, line.gap, vanishes)
                if 0 < size < principle.limit and not self._hides_its_work(line, principle):
                    return True
        return False

    def _hides_its_work(self, line: Line, principle: Principle) -> bool:
        """A law's formula has to be seen, so it is quoted for the terms of one side only."""
        if not principle.is_quoted:
            return self._skips_expanding(line)
        sides = line.high, line.low
        return all(
            self.formulas.of(side, principle.rule) != self.formulas.of(side) for side in sides
        )

    def _skips_expanding(self, line: Line) -> bool:
        """Whether it goes from the definition of the claim's variance to the claim's other side.

        That is the whole proof, so the product has to be seen multiplied out.
        """
        formulas, gap = self.formulas, self.formulas.of(line.gap)
        unfold = partial(axioms.definition, formulas)
        unfolded = {formulas.of(goal.gap, unfold) for goal in self.goals} - set(self._identities)
        is_last = any(self.known.ratio(gap, goal) is not None for goal in unfolded)
        if not (self._identities and is_last and len(formulas.symbols(gap)) > 2):
            return False
        means = [part.arguments[0] for part in line.gap.descendants if isinstance(part, Moment)]
        kept = {t.as_coeff_Mul()[1] for t in sympy.Add.make_args(sympy.expand(gap))}

        def count(side: Expr) -> int:
            terms = side.terms if isinstance(side, ex.Add) else [side]
            return sum(sympy.expand(formulas.of(t)).as_coeff_Mul()[1] in kept for t in terms)

        is_written_out = any(isinstance(mean, ex.Add) and len(mean.terms) > 2 for mean in means)
        return not is_written_out and max(count(line.high), count(line.low)) < 3
