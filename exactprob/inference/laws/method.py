"""The method for laws with too many values to list. Calculus is loaded only once it applies."""

from collections.abc import Callable

from exactprob.errors import Undetermined
from exactprob.inference.engine import Engine, Joint, Method, R
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.laws.joint.kernels import LawModel, is_wide
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise
from exactprob.laws.families import finite_values
from exactprob.model import events as ev
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.sequences import Sequence
from exactprob.model.statements import Follows, Independent
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term


class Laws(Method):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._has_wide = any(is_wide(premise.statement) for premise in engine.premises)

    def _model(self, premises: tuple[Premise, ...], every_law: bool = False) -> Dependence | None:
        if not every_law and not (self._has_wide and any(is_wide(p.statement) for p in premises)):
            return None
        key = (LawModel, *map(id, premises), every_law)
        return self.engine.once(key, lambda: Dependence(LawModel(self.engine, premises, every_law)))

    def _about(self, node: Node, every_law: bool = False) -> Dependence | None:
        if not (self._has_wide or every_law) or node.contains(Sequence):
            return None
        found = self._model(self.engine.about(node.mentions), every_law)
        is_listed = found and all(map(self.engine.values, node.mentions - found.model.wide))
        return found if is_listed else None

    def _if_finite(self, node: Node, ask: Callable[[Engine], R]) -> R | None:
        """A question that has only finite names in it is for the finite facts."""
        found = self._about(node)
        if found is None or not node.mentions or node.mentions & found.model.wide:
            return None
        try:
            return ask(found.model.finite)
        except Undetermined:
            if found.model.spare:
                return None
            raise

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        found = self._model(premises)
        if found is None or any(premise.statement.contains(Sequence) for premise in premises):
            return None
        from exactprob.inference.laws import law_checks

        return law_checks.conditions(found)

    def value(self, term: Term) -> Answer | None:
        if not isinstance(term, Probability | Moment | DensityAt | Quantile):
            return None
        only_here = isinstance(term, DensityAt | Quantile) or _has_symbolic_threshold(term)
        if not only_here and (answer := self._if_finite(term, lambda finite: finite.solve(term))):
            return answer
        found = self._about(term) or (self._about(term, every_law=True) if only_here else None)
        if found is None or not (only_here or term.mentions & found.model.wide):
            return None
        from exactprob.inference.laws import answers

        return answers.value(found, term)

    def combined(self, expr: Expr) -> Answer | None:
        return self._if_finite(expr, lambda finite: finite.solve(expr))

    def bounds(self, expr: Expr) -> Extent | None:
        found = self._about(expr)
        if found is None or found.model.spare:
            return None
        return self._if_finite(expr, lambda finite: finite.bounds(expr))

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        whole = ev.And((given, *[ev.Compare("=", v, v) for v in variables]))
        found = self._about(whole)
        if found is not None and all(map(self.engine.values, found.model.wide)):
            return None
        return self._if_finite(whole, lambda finite: finite.joint(variables, given))

    def decide(self, claim: Proposition) -> Decision | None:
        is_endless = isinstance(claim, Follows) and is_wide(claim) and not finite_values(claim.law)
        found = self._about(claim) or (self._about(claim, every_law=True) if is_endless else None)
        if found is None:
            return None
        if not (is_endless or claim.mentions & found.model.wide):
            decision = self._if_finite(claim, lambda finite: finite.decide(claim))
            is_unsure = decision and decision.status == "sometimes" and found.model.spare
            return None if is_unsure else decision
        if not isinstance(claim, Follows | Independent):
            return None
        from exactprob.inference.laws.claims import deciding

        return deciding.decided(found, claim, is_question=True)


def _has_symbolic_threshold(term: Term) -> bool:
    """Whether an event in it happens at outcomes that depend on the parameters."""
    return bool(term.parameters) and any(
        isinstance(part, ev.Compare | ev.Member) and part.is_random and part.parameters
        for part in walk(term)
    )
