"""The method: checks facts, and answers questions, wherever tables and independence suffice."""

from dataclasses import replace

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.errors import Inconsistent, Undefined
from exactprob.inference.complete import means, row_checks
from exactprob.inference.complete.model import Model, Weights
from exactprob.inference.complete.structure import Comparison, Open
from exactprob.inference.definitions import Definitions
from exactprob.inference.engine import Engine, Joint, Method
from exactprob.inference.finite.cells import in_order
from exactprob.inference.results import Answer, Conditions, Decision, Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Counts, ForAll, Possible, Structure
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment, Probability, Term, probability

_HOW = "summing over the tables"
_ONE_VALUE = "a quantity has one value"
_MOST_LISTED = 4096


class CompleteModels(Method):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._models: dict[str, Model] = {}

    def _model(self, node: Node) -> Model | None:
        """The model of the one group of facts that the node's names are in."""
        names = node.mentions
        if not names or not all(map(self.engine.values, names)):
            return None
        model = self._models.get(min(names))
        if model is None:
            model = Model(self.engine, self.engine.about([min(names)]))
            self._models.update(dict.fromkeys(model.names, model))
        return model if names <= model.names else None

    def determining(self, node: Node) -> Model | None:
        """A model, if the facts determine the joint law of the node's names in it."""
        model = self._model(node)
        return model if model and model.is_determined(node.mentions, ev.ALWAYS) else None

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        """The tables must hold in any case, and where they do, their product is a distribution."""
        model = self._model(ev.And(tuple([premise.statement for premise in premises])))
        if model is None:
            return None
        rows = (row_checks.row_conditions(self.engine, model, family) for family in model.families)
        needs = [condition for conditions in rows for condition in conditions]
        if sympy.false in needs:
            return (sympy.false,)
        needs += row_checks.possibility_conditions(self.engine, model)
        try:
            for premise in model.others:
                needs += self._required_by(model, premise.statement)
        except Open:
            return None
        return tuple(dict.fromkeys(need for need in needs if need is not sympy.true))

    def _required_by(self, model: Model, statement: Proposition) -> list[Condition]:
        """When the model meets one more fact. Raises Inconsistent if it never does."""
        if isinstance(statement, Possible):
            event = ev.all_of(statement.event, statement.condition)
            if not (weights := model.weights((), event)).cells:
                raise row_checks.impossible(self.engine, event)
            return row_checks.positive(model, model.probability(weights))
        if isinstance(statement, Structure):
            gaps = Comparison(self.engine, model).gaps(statement)
            if gaps and gaps[0].size.is_number:
                raise Inconsistent(f"By the others, {gaps[0].why}", axiom=_ONE_VALUE)
            return [sympy.Eq(gap.size, 0) for gap in gaps]
        if any(outermost(statement, Structure)) or any(outermost(statement, ForAll)):
            raise Open
        if statement.is_random:
            statement = ev.Compare("=", probability(statement), ex.ONE)
        answers = {term: self._stated(term) for term in outermost(statement, Term)}
        holds = to_sympy(statement, {term: a.value for term, a in answers.items()}.get)
        if holds is sympy.false and not all(a.value.is_Rational for a in answers.values()):
            raise Open
        if holds is sympy.false:
            show = self.engine.show
            said = " and ".join(f"{show(term)} is {show(a.value)}" for term, a in answers.items())
            raise Inconsistent(f"By the others, {said}.", axiom=_ONE_VALUE)
        return [holds, *[condition for a in answers.values() for condition in a.conditions]]

    def _stated(self, term: Term) -> Answer:
        if isinstance(term, Moment) and term.kind != "E":
            raise Open
        try:
            answer = self.value(term)
        except Undefined as error:
            raise Inconsistent(error.message, axiom=row_checks.POSSIBLE) from None
        if answer is None:
            raise Open
        return answer

    def value(self, term: Term) -> Answer | None:
        model = self._model(term) if isinstance(term, Probability | Moment) else None
        if model is None or term.given_variables or term.contains(Term):
            return None
        if isinstance(term, Probability):
            found = means.chance(model, term.event, term.condition)
        elif isinstance(term, Moment) and term.kind == "E":
            found = means.mean(model, term.arguments[0], term.condition)
        else:
            assert isinstance(term, Moment)
            settled = model.is_determined(term.mentions, term.condition)
            return self.engine.using(Definitions).value(term) if settled else None
        if found is None:
            return None
        value, weights = found
        return Answer(value, self._possible(model, weights, term, term.condition), _HOW)

    def _possible(self, model: Model, weights: Weights, of: Node, given: Proposition) -> Conditions:
        """When the condition, whose weights these are, has a probability above zero."""
        if not weights.cells:
            raise Undefined(
                f"{self.engine.show(of)} is undefined: its condition has probability 0.\n"
                "Condition on something that the facts leave possible."
            )
        if not model.ring.atoms or given == ev.ALWAYS:
            return ()
        return tuple(row_checks.positive(model, model.probability(weights)))

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        asked = ex.Tuple((*variables, ex.Indicator(given)))
        if (model := self._model(asked)) is None or asked.contains(Term):
            return None
        if (weights := model.determined(variables, given)) is None:
            return None
        if not weights.cells:
            raise Undefined(
                f"There is no table given {self.engine.show(given)}, which has probability 0."
            )
        return dict(zip(weights.cells, means.shares(model, weights, given), strict=True))

    def decide(self, claim: Proposition) -> Decision | None:
        """Each statement of structure in the claim becomes what it says of the parameters."""
        parts = list(outermost(claim, Structure))
        if not parts or any(outermost(claim, ForAll)):
            return None
        try:
            judged = {part: self._judged(part) for part in parts}
        except Open:
            return None
        rest = substitute(claim, {part: meaning for part, (meaning, _, _) in judged.items()})
        needs = tuple(dict.fromkeys(need for _, _, each in judged.values() for need in each))
        engine = self.engine.restricted(self.engine.premises, *needs) if needs else self.engine
        if needs and engine.parameters.point() is None:
            raise Undefined(f"The condition of {self.engine.show(claim)} is never possible.")
        decision = engine.decide(rest)
        reasons = [reason for _, reason, _ in judged.values()]
        if rest.parameters or rest.mentions:
            reasons.append(decision.reason)
        reason, conditions = " ".join(dict.fromkeys(reasons)), (*decision.conditions, *needs)
        return replace(decision, reason=reason, conditions=conditions)

    def _judged(self, claim: Structure) -> tuple[Proposition, str, Conditions]:
        """What the claim says of the parameters, why, and when its condition is possible."""
        model = self._model(claim)
        if model is None or claim.contains(Term) or not model.factorises(claim.mentions):
            raise Open
        needs = self._possible(model, model.weights((), claim.condition), claim, claim.condition)
        if isinstance(claim, Possible):
            term = probability(ev.all_of(claim.event, claim.condition))
            return ev.Compare(">", term, ex.ZERO), "", needs
        comparison = Comparison(self.engine, model)
        gaps = comparison.gaps(claim)
        if not gaps:
            return ev.ALWAYS, comparison.why_it_holds(claim), needs
        equations = [ev.Compare("=", from_sympy(gap.size), ex.ZERO) for gap in gaps]
        return ev.all_of(*equations), gaps[0].why, needs

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        statements = tuple([premise.statement for premise in premises])
        model = self._model(ev.And(statements))
        if model is None or self.check(premises) is None:
            return None
        if model.space.count(model.space.widened(model.names)) > _MOST_LISTED:
            return statements if model.is_determined(model.names, ev.ALWAYS) else None
        names = [self.engine.scope.names[name].node for name in in_order(self.engine, model.names)]
        weights = model.weights(names, ev.ALWAYS)
        chances = map(from_sympy, means.shares(model, weights, ev.ALWAYS))
        return (Counts(tuple(names), tuple(zip(weights.cells, chances, strict=True))),)
