"""Evaluates the formulas that identify an effect, on what the facts say of observed names."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import replace

from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.identification import Estimand, estimands
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.engine import Engine
from exactprob.inference.finite.ranges import subjects
from exactprob.inference.results import Answer, Decision
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Probability, Term, probability

_MOST_TRIED = 8


class Formulas:
    def __init__(self, facts: CausalFacts) -> None:
        self.facts = facts

    def _of(self, node: Node, observed: Collection[str]) -> Iterator[Estimand]:
        """For arithmetic or a claim: with a formula for each term, their first ones first."""
        terms = [term for term in dict.fromkeys(outermost(node, Term)) if is_causal(term)]
        if not terms or not all(isinstance(term, Probability | Moment) for term in terms):
            return
        diagram = self.facts.mechanisms.seen({*observed, *node.mentions})
        each = [estimands(term, diagram, self.facts.engine.scope) for term in terms]
        for found in itertools.islice(zip(*each, strict=False), _MOST_TRIED):
            formula = substitute(node, {t: x.formula for t, x in zip(terms, found, strict=True)})
            method = " and ".join(dict.fromkeys(x.method for x in found))
            if not is_causal(formula):
                yield replace(found[0], method=method, formula=formula)

    def general(self, node: Node) -> Estimand | None:
        """The best formula in the names that the facts speak of, or else in any observed ones."""
        spoken, observed = self.facts.spoken, self.facts.mechanisms.graph.observed
        options = self._of(node, spoken), self._of(node, observed | spoken)
        return next(itertools.chain(*options), None)

    def value(self, expr: Expr) -> Answer | None:
        for each in self._of(expr, self.facts.spoken):
            if each.formula.mentions and not self.facts.spoken:
                return None
            observer = self.facts.observer(each.formula.mentions)
            with attempt(Undetermined, Undecided, Undefined):
                answer = observer.solve(formula := observer.lower(each.formula))
                if _has_a_value(observer, formula, expr):
                    return replace(answer, method=each.method)
        return None

    def lacks_facts(self, estimand: Estimand) -> bool:
        """Whether it is the facts, and not the methods, that leave a formula with no value."""
        names, observer = estimand.formula.mentions, self.facts.observer(estimand.formula.mentions)
        if names.isdisjoint(self.facts.spoken):
            return True
        stated = [premise.statement for premise in self.facts.plain]
        described = {name for each in stated for x in subjects(each) for name in x.mentions}
        try:
            with attempt(Undecided):
                return bool(observer.solve(observer.lower(estimand.formula)))
        except (Undetermined, Undefined):
            return True
        return not names.difference(self.facts.mechanisms.inputs) <= described

    def decision(self, claim: Proposition) -> Decision | None:
        """A claim that holds, or fails, whatever the observed law is."""
        for each in self._of(claim, self.facts.mechanisms.graph.observed):
            observer = self.facts.observer(each.formula.mentions)
            with attempt(Undecided, Undefined):
                formula = observer.lower(each.formula)
                if _has_a_value(observer, formula, claim):
                    status = observer.decide(formula).status
                    if status in ("always", "never"):
                        verb = "holds" if status == "always" else "fails"
                        return Decision(status, f"It {verb} by {each.method}.")
        return None


def _has_a_value(observer: Engine, formula: Node, question: Node) -> bool:
    """Whether each condition is sure to be possible, if only because the question has it too."""
    granted = [set(term.given) for term in outermost(question, Term)]
    events = dict.fromkeys(term.condition for term in outermost(formula, Term) if term.given)
    return all(
        any(set(ev.conjuncts(event)) <= given for given in granted) or _is_possible(observer, event)
        for event in events
    )


def _is_possible(observer: Engine, event: Proposition) -> bool:
    """Where that depends on parameters alone, the answer has it among its conditions."""
    wanted = set(ev.conjuncts(event))
    stated = [premise.statement for premise in observer.about(event.mentions)]
    terms = (term for each in stated if type(each) is ev.Compare for term in outermost(each, Term))
    if any(wanted <= set(term.given) for term in terms):
        return True
    with attempt(Undetermined):
        return observer.solve(probability(event)) is not None
    return observer.decide(ev.Compare(">", probability(event), ex.ZERO)).status == "always"
