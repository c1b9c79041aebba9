"""A readable proof of when one fairness condition holds, given that others do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.api.handles import Statement
from exactprob.api.population import Population
from exactprob.errors import Inconsistent, Misuse, Undecided
from exactprob.fairness import charts, identities, pages
from exactprob.fairness import rates as rt
from exactprob.fairness.charts import Chart
from exactprob.fairness.conditions import Condition, Demand
from exactprob.fairness.identities import Identity, equation
from exactprob.fairness.rates import RATES, Group
from exactprob.fairness.roles import Roles
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import terms
from exactprob.model.handle import Arguments
from exactprob.model.node import Node, Proposition, Unread
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.printing.blocks import Format


@dataclass(frozen=True)
class Setting:
    """What is asked and assumed of two groups. `others` are assumptions that equate no rates."""

    roles: Roles
    asked: Demand
    assumed: tuple[Demand, ...]
    others: tuple[Proposition, ...]
    charts: dict[Group, Chart]

    @property
    def defined(self) -> tuple[str, ...]:
        """The rates that the conditions speak of, and so take to exist."""
        return tuple(dict.fromkeys(n for each in (*self.assumed, self.asked) for n in each.rates))

    def term(self, name: str, member: Proposition) -> terms.Term:
        """A rate in a group. For a score, its mean takes the place of the chance of selection."""
        rate = RATES[name]
        given = self.roles.event(rate.given), member
        if self.asked.soft and rate.event == rt.SELECTED:
            return terms.expectation(self.roles.score, *given)
        return terms.probability(self.roles.event(rate.event), *given)

    def terms(self) -> Iterator[tuple[str, Chart, terms.Term]]:
        """Each rate of each group that the classifier has a term for."""
        names = ("base_rate", "selection_rate", "tpr", "fpr") if self.asked.soft else RATES
        for group, chart in self.charts.items():
            for name in names:
                yield name, chart, self.term(name, self.roles.groups[group])


def explained(roles: Roles, asked: Any, assuming: list[Any], pair: Sequence[Group]) -> Explanation:
    if not (_equates(asked, roles) and asked._demand.rates):
        raise Undecided(
            "explain takes one of this classifier's conditions that equates rates or mean scores, "
            "with no tolerance or stratum.\nFor any other claim, use Population(...).decide(claim)."
        )
    target: Demand = asked._demand
    parts = [part for each in assuming for part in _parts(each, roles, pair)]
    assumed = tuple(part for part in parts if isinstance(part, Demand))
    others = tuple(part for part in parts if not isinstance(part, Demand))
    calibrated = any(each.target is not None for each in assumed)
    if calibrated and target.rates == ("base_rate",):
        target = replace(target, soft=True)
    kinds = {each.soft for each in (*assumed, target) if each.rates != ("base_rate",)}
    if kinds - {calibrated}:
        raise Undecided(
            "explain takes conditions on the prediction, or else balance together with calibration "
            "within groups.\nFor other combinations, use Population(...).decide(claim)."
        )
    shared = tuple(dict.fromkeys(name for each in assumed for name in each.rates))
    coordinates = charts.coordinates(shared, target.rates, calibrated)
    plain = all(type(group) is int and group >= 0 for group in pair)
    own = {
        group: Chart(coordinates, shared, calibrated, str(group if plain else number))
        for number, group in enumerate(pair)
    }
    setting = Setting(roles, target, assumed, others, own)
    with deadline.limited():
        found = identities.identity(list(own.values()), target.rates, _domain(setting))
    return Explanation(setting, found, tuple(assuming))


def _equates(thing: Any, roles: Roles) -> bool:
    if not isinstance(thing, Condition):
        return False
    demand: Demand = thing._demand
    known = bool(demand.rates) or demand.target is not None
    return known and demand.exact and not demand.strata and demand.roles == roles


def _parts(thing: Any, roles: Roles, pair: Sequence[Group]) -> Iterator[Demand | Proposition]:
    """An assumption's equalities of one rate in the two groups, and whatever else it says."""
    if _equates(thing, roles):
        yield thing._demand
        return
    names = RATES if roles.outcome and roles.decision else {}
    equalities: dict[frozenset[Node], str] = {
        frozenset(roles.share(rate.event, rate.given, group) for group in pair): name
        for name, rate in names.items()
        if name in rt.MAIN_RATES
    }
    for part in ev.conjuncts(Arguments().proposition(thing)):
        equal = isinstance(part, ev.Compare) and part.relation == "="
        name = equalities.get(frozenset(part.children)) if equal else None
        yield Demand(roles, f"the same {RATES[name].title}", (), (name,)) if name else part


def _domain(setting: Setting) -> list[Any]:
    shares: dict[Node, Any] = {
        term: charts.share(chart.cells, name) for name, chart, term in setting.terms()
    }

    def leaf(node: Node) -> Any:
        unknown = isinstance(node, terms.Conditional | ex.Parameter | Unread) or node.is_random
        if unknown and node not in shares:
            raise Misuse(
                "Each assumption must be a condition of this classifier, or compare numbers and "
                "the rates of the two groups.\nFor any other, use Population(...).decide(claim)."
            )
        return shares.get(node)

    domain = [fact for chart in setting.charts.values() for fact in chart.domain(setting.defined)]
    domain += [to_sympy(other, leaf) for other in setting.others]
    if not identities.possible(*domain):
        raise Inconsistent(
            "No classifier meets all of these assumptions and has the rates asked about.\n"
            "Leave one out."
        )
    return domain


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """What `Classifier.explain` returns.

    >>> from exactprob import fairness, indicators
    >>> A, Y, H = indicators("A Y H")
    >>> clf = fairness.Classifier(group=A, outcome=Y, prediction=H)
    >>> why = clf.explain(clf.statistical_parity, assuming=clf.equalized_odds)
    >>> why.gaps, why.condition
    ({'selection_rate': (-f + t)*(p_0 - p_1)}, Eq(p_0, p_1) | Eq(t, f))
    """

    _setting: Setting
    _identity: Identity
    _assuming: tuple[Any, ...]

    @property
    def gaps(self) -> dict[str, sympy.Expr]:
        """For each rate compared, the first group's minus the second's."""
        return dict(self._identity.gaps)

    def rate(self, name: str) -> sympy.Expr:
        """Any rate of a group g, in the rates that the proof starts from."""
        rt.named(RATES, name, "rate")
        general = replace(next(iter(self._setting.charts.values())), subscript="g")
        return charts.factored(charts.share(general.matrix, name))

    @property
    def condition(self) -> Any:
        """Exactly when the gaps vanish, as a SymPy condition on the rates."""
        identity = self._identity
        return sympy.Or(*[sympy.And(*map(equation, case)) for case in identity.cases])

    @property
    def exceptions(self) -> Any:
        """Where the rates do not fix the gaps, so that `condition` says nothing."""
        return sympy.Or(*[equation(s.factor) for s in self._identity.singular if s.status])

    @property
    def theorem(self) -> Statement:
        """The conclusion, as a statement in the classifier's terms."""
        setting = self._setting
        meanings = {
            ex.Parameter(chart.symbol(name).name): term for name, chart, term in setting.terms()
        }
        said, exception = (
            substitute(from_sympy(formula), meanings)
            for formula in (self.condition, self.exceptions)
        )
        groups = {group: setting.roles.groups[group] for group in setting.charts}
        holds = replace(setting.asked, roles=replace(setting.roles, groups=groups)).statement()
        alike = ev.all_of(holds, said), ev.all_of(ev.Not(holds), ev.Not(said))
        return Statement(ev.any_of(*alike, exception), setting.roles.declarations)

    def verify(self) -> bool:
        """Has the engine decide `theorem` from the assumptions, without this proof."""
        return bool(Population(*self._assuming).decide(self.theorem))

    def _written(self, form: Format) -> str:
        from exactprob.fairness.proofs import proof

        scope = Scope(self._setting.roles.declarations)
        return pages.page(proof(self._setting, self._identity), form, scope)

    def latex(self) -> str:
        """The proof, for a document that loads amsmath and booktabs."""
        return self._written("latex")

    def markdown(self) -> str:
        return self._written("markdown")

    def __repr__(self) -> str:
        return self._written("text")

    _repr_markdown_ = markdown
    _repr_latex_ = latex
