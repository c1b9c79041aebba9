"""A readable proof of when one fairness condition holds, given that others do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

import sympy

from exactprob.algebra import deadline
from exactprob.api.handles import Statement
from exactprob.api.population import Population
from exactprob.errors import Inconsistent, Misuse, Undecided
from exactprob.fairness import charts, factored_gaps, pages
from exactprob.fairness import rates as rt
from exactprob.fairness.charts import Chart
from exactprob.fairness.factored_gaps import Identity, equation
from exactprob.fairness.parity_conditions import Condition, Demand
from exactprob.fairness.proof_wording import TwoGroups, proof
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
from exactprob.printing.blocks import Block, Displayed


def explained(
    roles: Roles, asked: Condition, assuming: list[object], pair: Sequence[Group]
) -> "Explanation":
    if not (_equates(asked, roles) and asked._demand.rates):
        raise Undecided(
            "explain takes one of this classifier's conditions that equates rates or mean scores, "
            "with no tolerance or stratum.\nFor any other claim, use decide."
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
            "within groups.\nFor other combinations, use decide."
        )
    shared = tuple(dict.fromkeys(name for each in assumed for name in each.rates))
    coordinates = charts.coordinates(shared, target.rates, calibrated)
    plain = all(type(group) is int and group >= 0 for group in pair)
    own = {
        group: Chart(coordinates, shared, calibrated, str(group if plain else number))
        for number, group in enumerate(pair)
    }
    two = TwoGroups(roles, target, assumed, others, own)
    with deadline.limited():
        found = factored_gaps.identity(list(own.values()), target.rates, _domain(two))
    return Explanation(two, found, tuple(assuming))


def _equates(thing: object, roles: Roles) -> TypeGuard[Condition]:
    if not isinstance(thing, Condition):
        return False
    demand: Demand = thing._demand
    known = bool(demand.rates) or demand.target is not None
    return known and demand.exact and not demand.strata and demand.roles == roles


def _parts(thing: object, roles: Roles, pair: Sequence[Group]) -> Iterator[Demand | Proposition]:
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


def _domain(two: TwoGroups) -> list[sympy.Basic]:
    shares: dict[Node, sympy.Expr] = {
        term: charts.share(chart.cells, name) for name, chart, term in two.terms()
    }

    def leaf(node: Node) -> sympy.Expr | None:
        unknown = isinstance(node, terms.Conditional | ex.Parameter | Unread) or node.is_random
        if unknown and node not in shares:
            raise Misuse(
                "Each assumption must be a condition of this classifier, or compare numbers and "
                "the rates of the two groups.\nFor any other, use decide."
            )
        return shares.get(node)

    domain = [fact for chart in two.charts.values() for fact in chart.domain(two.defined)]
    domain += [to_sympy(other, leaf) for other in two.others]
    if not factored_gaps.possible(*domain):
        raise Inconsistent(
            "No classifier meets all of these assumptions and has the rates asked about.\n"
            "Leave one out."
        )
    return domain


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Displayed):
    """What `Classifier.explain` returns.

    >>> from exactprob import fairness, indicators
    >>> A, Y, H = indicators("A Y H")
    >>> clf = fairness.Classifier(group=A, outcome=Y, prediction=H)
    >>> why = clf.explain(clf.statistical_parity, assuming=clf.equalized_odds)
    >>> why.gaps, why.condition
    ({'selection_rate': (-f + t)*(p_0 - p_1)}, Eq(p_0, p_1) | Eq(t, f))
    """

    _two: TwoGroups
    _identity: Identity
    _assuming: tuple[object, ...]

    @property
    def gaps(self) -> dict[str, sympy.Expr]:
        """For each rate compared, the first group's minus the second's."""
        return dict(self._identity.gaps)

    def rate(self, name: str) -> sympy.Expr:
        """Any rate of a group g, in the rates that the proof starts from."""
        rt.named(RATES, name, "rate")
        return charts.factored(charts.share(self._two.general.matrix, name))

    @property
    def condition(self) -> sympy.Basic:
        """Exactly when the gaps vanish, as a SymPy condition on the rates."""
        identity = self._identity
        return sympy.Or(*[sympy.And(*map(equation, case)) for case in identity.cases])

    @property
    def exceptions(self) -> sympy.Basic:
        """Where the rates do not fix the gaps, so that `condition` says nothing."""
        return sympy.Or(*[equation(s.factor) for s in self._identity.singular if s.status])

    @property
    def theorem(self) -> Statement:
        """The conclusion, as a statement in the classifier's terms."""
        two = self._two
        meanings = {
            ex.Parameter(chart.symbol(name).name): term for name, chart, term in two.terms()
        }
        said, exception = (
            substitute(from_sympy(formula), meanings)
            for formula in (self.condition, self.exceptions)
        )
        groups = {group: two.roles.groups[group] for group in two.charts}
        holds = replace(two.asked, roles=replace(two.roles, groups=groups)).statement()
        alike = ev.all_of(holds, said), ev.all_of(ev.Not(holds), ev.Not(said))
        return Statement(ev.any_of(*alike, exception), two.roles.declarations)

    def verify(self) -> bool:
        """Has the engine decide `theorem` from the assumptions, without this proof."""
        return bool(Population(*self._assuming).decide(self.theorem))

    def _blocks(self) -> list[Block]:
        scope = Scope(self._two.roles.declarations)
        return pages.as_blocks(proof(self._two, self._identity), scope)
