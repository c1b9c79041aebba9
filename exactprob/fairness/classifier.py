"""A classifier, described by its variables, and the fairness conditions that it may meet."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn, Self

from exactprob import printing
from exactprob.api.embedded_text import as_variable
from exactprob.api.handles import Term
from exactprob.api.population import Population, context_of
from exactprob.api.variable_makers import flattened
from exactprob.errors import Misuse
from exactprob.fairness import counterfactuals
from exactprob.fairness import rates as rt
from exactprob.fairness.explanations import Explanation, explained
from exactprob.fairness.parity_conditions import Condition, Demand
from exactprob.fairness.rates import CRITERIA, RATES, Group, named
from exactprob.fairness.roles import Names, Roles, membership
from exactprob.model import events as ev
from exactprob.model.scope import Scope
from exactprob.model.terms import expectation, probability


def _many(groups: object) -> list[object]:
    """One group alone counts as a list of one, which is then refused as too short."""
    return [groups] if isinstance(groups, str) or not isinstance(groups, Iterable) else [*groups]


def _criterion(name: str, *rates: str) -> Any:
    title, rates = name.replace("_", " "), rates or CRITERIA[name]
    same = f"Every group has the same {rt.listed(RATES[x].title for x in rates)}."
    return property(lambda own: own._equal(title, rates), doc=same)


def _balance(side: str, rate: str) -> Any:
    def condition(classifier: "Classifier") -> Condition:
        roles, title = classifier._roles, f"balance for the {side} class"
        measure = expectation(roles.scored(), roles.event(RATES[rate].given))
        return Condition(Demand(roles, title, (measure,), (rate,), soft=True))

    return property(condition, doc=f"Actual {side}s have the same mean score in every group.")


class Classifier:
    """Says which variables are the group, the true outcome, and the prediction or score.

    `group` may be a list, for intersections; `groups` picks some of its values. A case is selected
    if `score > threshold` (`>=` if `inclusive`). `positive` names the positive value unless the
    values are 0 and 1. With `population`, any of these may be text, and its facts supply the
    values of variables that declare none. See `counterfactual_fairness` for the other keywords.

    >>> from exactprob import Population, indicators
    >>> A, Y, H = indicators("A Y H")
    >>> clf = Classifier(group=A, outcome=Y, prediction=H)
    >>> print(clf.predictive_parity)
    P(Y = 1 | H = 1, A = 0) = P(Y = 1 | H = 1, A = 1)
    >>> Population(clf.equalized_odds).decide(clf.predictive_parity).status
    'sometimes'
    """

    _roles: Roles

    def __init__(
        self,
        *,
        group: object,
        outcome: object = None,
        prediction: object = None,
        score: object = None,
        threshold: object = None,
        inclusive: bool = False,
        positive: object = None,
        groups: Iterable[object] | None = None,
        features: object = None,
        per_individual: bool = False,
        population: Population | None = None,
    ) -> None:
        if threshold is not None and (score is None or prediction is not None):
            raise Misuse("threshold= turns a score= into a prediction. Give it with a score only.")
        if not isinstance(population, Population | None):
            raise Misuse(f"population= takes a Population, not a {type(population).__name__}.")
        names = Names(None if population is None else context_of(population))
        attributes = tuple(names.node(part, "group") for part in flattened([group]))
        if groups is None:
            chosen = names.combinations(attributes)
        else:
            chosen = list(dict.fromkeys(names.group(attributes, each) for each in _many(groups)))
        if len(chosen) < 2:
            raise Misuse("Fairness compares groups. Give a group= that has at least two values.")

        given = {"outcome": outcome, "prediction": prediction, "score": score}
        nodes = {role: names.node(x, role) for role, x in given.items() if x is not None}
        sides = {role: names.sides(x, positive) for role, x in nodes.items() if role != "score"}
        truth, decision = sides.get("outcome"), sides.get("prediction")
        rating = None if score is None else as_variable(nodes["score"])
        if rating is not None and threshold is not None:
            above = ev.Compare(">=" if inclusive else ">", rating, names.read.expr(threshold))
            decision = ev.complement(above), above
        members = {each: membership(attributes, each) for each in chosen}
        seen = counterfactuals.features(names, features, attributes, nodes)
        declared = names.read.declarations
        self.__dict__["_roles"] = Roles(
            attributes, members, groups is None, truth, decision, rating, declared, names.context,
            seen, per_individual,
        )  # fmt: skip

    @classmethod
    def _of(cls, roles: Roles) -> Self:
        made = object.__new__(cls)
        made.__dict__["_roles"] = roles
        return made

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Classifier cannot be changed. Make a new one.")

    @property
    def groups(self) -> tuple[Group, ...]:
        return tuple(self._roles.groups)

    def _group(self, given: object) -> Group:
        roles = self._roles
        group = roles.names().group(roles.attributes, given)
        named(roles.groups, group, "group")
        return group

    def rate(self, name: str, group: object = None) -> Term:
        """The term for a rate of an audit, such as "fpr", in one group or among everyone."""
        rate = named(RATES, name, "rate")
        own = None if group is None else self._group(group)
        return Term(self._roles.share(rate.event, rate.given, own), self._roles.declarations)

    def _equal(self, title: str, rates: tuple[str, ...]) -> Condition:
        roles, each = self._roles, [RATES[name] for name in rates]
        if roles.is_score_alone and each[0].event == rt.SELECTED:
            # With no threshold, the score's whole law is to be the same.
            laws = [probability(x, roles.event(r.given)) for r in each for x in roles.predictions()]
            return Condition(Demand(roles, title, tuple(laws)))
        measures = tuple(roles.share(rate.event, rate.given) for rate in each)
        return Condition(Demand(roles, title, measures, rates))

    statistical_parity: Condition = _criterion("statistical_parity")
    predictive_parity: Condition = _criterion("predictive_parity")
    equal_opportunity: Condition = _criterion("equal_opportunity")
    predictive_equality: Condition = _criterion("predictive_equality")
    equalized_odds: Condition = _criterion("equalized_odds")
    accuracy_parity: Condition = _criterion("accuracy_parity")
    equal_base_rates: Condition = _criterion("equality of base rates", "base_rate")
    balance_for_positives: Condition = _balance("positive", "tpr")
    balance_for_negatives: Condition = _balance("negative", "fpr")

    @property
    def four_fifths(self) -> Condition:
        """Every group is selected at no less than 4/5 of any other group's rate."""
        return self.statistical_parity.ratio_at_least("4/5")

    @property
    def sufficiency(self) -> Condition:
        """Every group has the same predictive values; for a score alone, `calibration`."""
        scored = self._roles.is_score_alone
        return self.calibration if scored else self._equal("sufficiency", CRITERIA["sufficiency"])

    @property
    def calibration(self) -> Condition:
        """At each score, every group has the same share of actual positives."""
        roles = self._roles
        measure = probability(roles.event(rt.POSITIVE), roles.scored())
        return Condition(Demand(roles, "calibration", (measure,)))

    @property
    def calibration_within_groups(self) -> Condition:
        """In each group, the share of actual positives at each score is that score."""
        title, score = "calibration within groups", self._roles.scored()
        return Condition(replace(self.calibration._demand, title=title, target=score, soft=True))

    @property
    def counterfactual_fairness(self) -> Condition:
        """Given the group and `features`, the prediction's law would be the same in any group.

        This is Definition 5 of Kusner, Loftus, Russell and Silva (2017). With `per_individual`,
        nobody's prediction would differ, and the gap is the share whose prediction would.
        """
        return Condition(counterfactuals.fairness(self._roles))

    def path_specific_fairness(self, *paths: str, through: object = ()) -> Condition:
        """Counterfactual fairness, where the other group is felt only along the unfair paths.

        Those are `paths`, such as "A -> M -> H", and all that pass `through` some mediators.
        """
        unfair = counterfactuals.Paths(self._roles).chosen(paths, flattened([through]))
        return Condition(counterfactuals.fairness(self._roles, unfair))

    def disparity(self, baseline: object, group: object) -> counterfactuals.Disparity:
        """The selection rate of `group` less that of `baseline`, and its three causal parts."""
        return counterfactuals.disparity(self._roles, self._group(baseline), self._group(group))

    def explain(
        self, condition: Condition, *, assuming: object = (), between: object = None
    ) -> Explanation:
        """Writes the gap of `condition` in the rates that `assuming` leaves free, and factors it.

        The factors say exactly when the condition holds. `between` is a pair of groups; without
        it, the first two are compared.
        """
        pair = self.groups[:2] if between is None else tuple(map(self._group, _many(between)))
        if len(pair) != 2 or pair[0] == pair[1]:
            raise Misuse(f"between= takes two different groups, such as {self.groups[:2]}.")
        return explained(self._roles, condition, flattened([assuming]), pair)

    def __repr__(self) -> str:
        roles = self._roles
        shown = {
            "group": roles.block,
            "outcome": roles.outcome and roles.outcome[1],
            "prediction": roles.decision and roles.decision[1],
            "score": roles.score,
        }
        scope = Scope(roles.declarations)
        each = [f"{role}={printing.python(x, scope)}" for role, x in shown.items() if x is not None]
        return f"Classifier({', '.join(each)})"
