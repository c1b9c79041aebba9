"""The method for a world with a graph: surgery, then identification, then bounds."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Misuse, Undecided, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal import advice, independence, surgery
from exactprob.inference.causal.abduction import by_abduction
from exactprob.inference.causal.bounding import Bounding
from exactprob.inference.causal.formulas import Formulas
from exactprob.inference.causal.lettered_claims import for_each_value
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.definitions import in_means
from exactprob.inference.determined import Determined
from exactprob.inference.each_value import Unlisted, range_of
from exactprob.inference.engine import Joint, Method, R
from exactprob.inference.partial.refusals import SOMETIMES
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, is_causal
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.statements import Independent
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Quantile, Term, probability

_OPEN = (Undetermined, Undecided)


class Causes(Method):
    """It takes every question, so that no other method meets an intervention."""

    @cached_property
    def facts(self) -> CausalFacts:
        return CausalFacts(self.engine)

    @cached_property
    def formulas(self) -> Formulas:
        return Formulas(self.facts)

    def bounding(self, node: Node) -> Bounding:
        return self.engine.once((Bounding, node), lambda: Bounding(self.facts, node))

    def _is_observed(self, node: Node) -> bool:
        """Whether the methods for observed terms have the last word on it."""
        return not is_causal(node) and self.facts.says_all(node.mentions)

    def _ask(self, node: Node, ask: Callable[[Method], R | None]) -> R | None:
        return self.facts.observer(node.mentions).first(ask)

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        return self._ask(ev.ALWAYS, lambda method: method.check(premises))

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        return self._ask(ev.ALWAYS, lambda method: method.witness(premises))

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        asked = ex.Tuple((*variables, ex.Indicator(given)))
        if is_causal(asked):
            return None
        if self._is_observed(asked):
            return self._ask(asked, lambda method: method.joint(variables, given))
        with attempt(*_OPEN):
            return self._ask(asked, lambda method: method.joint(variables, given))
        return None

    def value(self, term: Term) -> Answer | None:
        if not is_causal(term):
            return self._of_observed(term)
        self._require_possible(term)
        ways = self._at_each_setting, self._by_surgery, self._by_parts, self._by_listing
        for way in (*ways, self.formulas.value):
            with attempt(*_OPEN):
                if (answer := way(term)) is not None:
                    return answer
        return self._by_rows(term)

    def combined(self, expr: Expr) -> Answer | None:
        if not is_causal(expr):
            return self._of_observed(expr)
        with attempt(*_OPEN):
            if (answer := self.formulas.value(expr)) is not None:
                return answer
        return self._by_rows(expr)

    def _of_observed(self, expr: Expr) -> Answer:
        observer = self.facts.observer(expr.mentions)
        is_endless = not all(map(observer.values, expr.mentions))
        if is_endless and self.facts.mechanisms.inputs and (answer := by_abduction(observer, expr)):
            return answer
        try:
            return observer.solve(expr)
        except deadline.OutOfTime:
            raise
        except _OPEN as error:
            failure = error
        if not self._is_observed(expr):
            with attempt(Undecided):
                return self.bounding(expr).answer()
            if isinstance(failure, Undetermined):
                raise advice.loosened(failure)
        raise failure

    def _require_possible(self, term: Term) -> None:
        """A formula may leave out a condition that makes no difference, even an impossible one."""
        event = term.condition
        if event.mentions and all(map(self.engine.values, event.mentions)):
            with attempt(*_OPEN):
                if self.engine.solve(probability(event)).value == 0:
                    shown = self.engine.show(term)
                    raise Undefined(f"{shown} is undefined: its condition has probability 0.")

    def _at_each_setting(self, term: Term) -> Answer | None:
        """Where a name with few values is set to a symbol."""
        pairs = (pair for x in walk(term) if isinstance(x, Potential) for pair in x.settings)
        for name, letter in pairs:
            if isinstance(letter, ex.Parameter) and (values := self.engine.values(name.name)):
                return self._by_cases(term, letter, [ex.literal(value) for value in values])
        return None

    def _by_cases(self, term: Term, letter: ex.Parameter, values: list[Expr]) -> Answer | None:
        pieces, needs = [], []
        for value in values:
            if not isinstance(value, ex.Number):
                shown = self.engine.show(value)
                raise Misuse(f"{letter.name} is a number, and {shown} is not.\nSet it to {shown}.")
            when = to_sympy(ev.Compare("=", letter, value))
            if self.engine.parameters.allows(when):
                found = self.engine.solve(self.engine.lower(substitute(term, {letter: value})))
                pieces.append((found.value.xreplace({when.lhs: when.rhs}), when))
                needs.append(sympy.And(when, *found.conditions))
        if not pieces:
            return None
        same = len({value for value, _ in pieces}) == 1
        value = pieces[0][0] if same else sympy.Piecewise(*pieces)
        return Answer(value, (sympy.Or(*needs),), "taking each value")

    def _by_surgery(self, term: Term) -> Answer | None:
        if (found := surgery.operated(self.facts, term)) is None:
            return None
        there, question = found
        answer = there.solve(question)
        needs = (*answer.conditions, *there.parameters.within(self.engine.parameters))
        return Answer(answer.value, needs, "surgery on the graph")

    def _by_parts(self, term: Term) -> Answer | None:
        """A mean of a sum needs no joint law of its parts, which may lie in different worlds."""
        if not isinstance(term, Moment):
            return None
        parts = _linear(term, term.arguments[0]) if term.kind == "E" else in_means(term)
        return None if parts == term else self.engine.solve(parts)

    def _by_listing(self, term: Term) -> Answer | None:
        """A mass or a quantile of a variable with few values, from its probabilities."""
        if not isinstance(term, DensityAt | Quantile):
            return None
        if not (values := range_of(self.engine, x := term.variable)):
            return None
        if isinstance(term, DensityAt):
            return self.engine.solve(probability(ev.Compare("=", x, term.at), *term.given))
        level = to_sympy(term.level)
        for value in map(ex.literal, sorted(values, key=ex.natural_order)):
            below = self.engine.solve(probability(ev.Compare("<=", x, value), *term.given)).value
            if not (below.is_Rational and level.is_Rational and 0 < level <= 1):
                return None
            if below >= level:
                return Answer(to_sympy(value), method="adding up its probabilities")
        return None

    def _by_rows(self, expr: Expr) -> Answer:
        try:
            return self.bounding(expr).answer()
        except deadline.OutOfTime:
            raise
        except Undecided as error:
            if (estimand := self.formulas.general(expr)) is None:
                raise advice.unidentified(self.facts, expr, error) from None
            if not self.formulas.lacks_facts(estimand):
                raise advice.unevaluated(self.facts, expr, estimand) from None
        raise Undetermined(f"{self.engine.show(expr)} is not determined.")

    def bounds(self, expr: Expr) -> Extent | None:
        if self._is_observed(expr):
            return self._ask(expr, lambda method: method.bounds(expr))
        return self.bounding(expr).extent

    def explained(self, expr: Expr) -> Undetermined | None:
        if is_causal(expr):
            return advice.undetermined(self.formulas, self.bounding(expr), expr)
        found = self._ask(expr, lambda method: method.explained(expr))
        if self._is_observed(expr):
            return found
        with attempt(Undecided):
            return advice.bounded(self.facts, expr, self.bounding(expr).extent, found)
        return found and advice.loosened(found)

    def decide(self, claim: Proposition) -> Decision | None:
        if not isinstance(claim, Independent):
            return for_each_value(self.engine, claim) or self._decided(claim)
        if found := independence.by_separation(self.facts, claim):
            self._require_possible(probability(ev.ALWAYS, claim.condition))
            return found
        found = independence.by_construction(self.facts, claim) or self._decided(claim)
        is_open = found.status == "sometimes" and found.reason in ("", SOMETIMES)
        if is_open and (path := independence.path_against(self.facts, claim)):
            return replace(found, reason=f"The path {path} is open, so they may be dependent.")
        return found

    def _decided(self, claim: Proposition) -> Decision:
        if not is_causal(claim):
            seen = self.facts.observer(claim.mentions).decision(claim)
            if self._is_observed(claim):
                return seen
            if seen.status in ("always", "never"):
                return replace(seen, example=None, counterexample=None)
        with attempt(Undecided):
            known = Determined(self.engine).decide(claim)
            if known := known or self.formulas.decision(claim):
                return known
        try:
            return self.bounding(claim).decision()
        except Unlisted:
            if (found := self._with_two_values(claim)) is None:
                raise
            return found

    def _with_two_values(self, claim: Proposition) -> Decision | None:
        """Names of which nothing is stated may be given few values, to show what is possible."""
        facts, names = self.facts, self.engine.scope.names
        free = facts.in_graph(claim.mentions).difference(facts.spoken, facts.mechanisms.inputs)
        chosen = {n: replace(names[n], values=(0, 1)) for n in free if not self.engine.values(n)}
        if chosen and not facts.causal:
            found = self.engine.widened(self.engine.scope.declaring(chosen)).decide(claim)
            if found.example and found.counterexample:
                listed = tuple(chosen.values())
                both = (*found.example, *listed), (*found.counterexample, *listed)
                return replace(found, example=both[0], counterexample=both[1])
        return None


def _linear(mean: Moment, x: Expr) -> Any:
    """The mean, taken through sums and constant factors."""
    match x:
        case _ if not x.is_random:
            return x
        case ex.Add(terms):
            return ex.add(*[_linear(mean, term) for term in terms])
        case ex.Neg(operand):
            return ex.negate(_linear(mean, operand))
        case ex.Mul(factors) if sum(factor.is_random for factor in factors) == 1:
            return ex.multiply(*[_linear(mean, factor) for factor in factors])
    return replace(mean, arguments=(x,))
