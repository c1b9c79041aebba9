"""Probabilities, moments and densities under a determined joint law, given any conditions."""

from collections.abc import Callable, Iterable
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import NOT_ZERO, POSITIVE, ZERO
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.pieces import Piece, value_in
from exactprob.algebra.calculus.piecewise import by_cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import Undefined
from exactprob.inference.laws import kinds, mixtures, totals
from exactprob.inference.laws.kernels import Model
from exactprob.inference.laws.lawless import Gap, Lawless
from exactprob.inference.laws.scenarios import Joint, Scenario, known_of
from exactprob.inference.laws.shortcuts import Total
from exactprob.inference.results import Answer
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.terms import DensityAt, Moment, Probability, Term

_NO_VALUE = "it divides by zero, or has no real value, at outcomes that are possible"
_IMPOSSIBLE = "its condition is impossible"
_METHOD = "summing and integrating over the stated laws"


def pinned(term: Term) -> dict[str, Expr | None]:
    """The names to which the conditions give a value; None for each of its values in turn."""
    found: dict[str, Expr | None] = {}
    for part in term.given:
        match part:
            case ex.Variable(name):
                found[name] = None
            case ev.Event(name):
                found[name] = ex.ONE
            case ev.Not(ev.Event(name)):
                found[name] = ex.ZERO
            case ev.Compare("=", left, right):
                for side, value in (left, right), (right, left):
                    if isinstance(side, ex.Variable) and not value.is_random:
                        found[side.name] = value
    return found


class Question:
    """One term. `unfixed` names take the values that its conditions give them, and have no law."""

    def __init__(self, model: Model, term: Term, unfixed: Iterable[str] = ()) -> None:
        self.model, self.term, self.engine = model, term, model.engine
        values = {name: pinned(term)[name] or self._stand_in(ex.Variable(name)) for name in unfixed}
        self.joint = Joint(model, term.mentions, Scenario(self.engine.parameters, values), unfixed)
        self.scenarios = [s for s in self.joint.scenarios if not s.lawless]
        self.known = known_of(self.engine.parameters)
        self.each: dict[Any, Any] = {}
        self.conditions = list(ev.conjuncts(term.condition))
        for variable in term.given_variables:
            stand_in = self._stand_in(variable)
            self.conditions.append(ev.Compare("=", variable, stand_in))
            if variable.mentions.isdisjoint(unfixed) and kinds.is_whole(variable, self.scenarios):
                self.each[stand_in] = sympy.Symbol(stand_in.name, integer=True)
            else:
                self.each[stand_in] = sympy.Symbol(stand_in.name, real=True)
                if kinds.has_no_atoms(variable, self.scenarios):
                    self.known = self.known.along(self.each[stand_in])
        self.scenarios = [scenario.taking(self.each) for scenario in self.scenarios]
        self._gaps = [
            Gap(s.taking(self.each), self.known) for s in self.joint.scenarios if s.lawless
        ]
        self._in_gaps: dict[Any, list[Any]] = {}
        self._found: dict[Any, list[Piece]] = {}
        self._weights: set[Any] = set()

    def _stand_in(self, variable: Expr) -> ex.Parameter:
        return ex.Parameter(getattr(variable, "name", None) or self.engine.show(variable))

    def answer(self) -> Answer:
        self._require_one_meaning()
        reasons: list[str] = []
        value, defined = by_cases(lambda known: self._value(known, reasons), self.known)
        used = [event for w, event in self.joint.unknown.items() if w in self._weights]
        if used and not mixtures.may_happen(self.model, ev.any_of(*used)):
            value, reasons = None, [_IMPOSSIBLE]
        if value is None:
            raise Undefined(f"{self.engine.show(self.term)} is undefined: {reasons[0]}.")
        inner = [*self.each.values(), *self.joint.unknown]
        needs = [
            c for c in (*sympy.And.make_args(defined), *self._divisors(value)) if not c.has(*inner)
        ]
        by_name = Scenario(self.engine.parameters, {n: sympy.Symbol(n) for n in self.term.mentions})
        derived = [v for v in self.term.given_variables if not isinstance(v, ex.Variable)]
        value = value.xreplace({self.each[self._stand_in(v)]: by_name.formula(v) for v in derived})
        answer = Answer(value, tuple(needs), _METHOD)
        return mixtures.weighed(self.model, self.term, answer, self.joint.unknown)

    def _require_one_meaning(self) -> None:
        """For X = Y, conditioning on X - Y and on X/Y differ: this is Borel's paradox."""
        for part in self.conditions:
            sides = (part.left, part.right) if isinstance(part, ev.Compare) else ()
            both = sides and all(kinds.has_no_atoms(side, self.scenarios) for side in sides)
            if both and vars(part)["relation"] == "=":
                instead = self.engine.show(ev.Compare("=", ex.subtract(*sides), ex.ZERO))
                raise Undefined(
                    f"{self.engine.show(self.term)} is undefined: its condition has probability "
                    "0, and the answer depends on how it is approached.\n"
                    f"Condition on one variable's value, such as {instead}."
                )

    def _divisors(self, value: Any) -> list[Any]:
        """A formula that was reached by cancelling may have no value at a boundary."""
        powers = () if value.has(sympy.Piecewise) else value.atoms(sympy.Pow)
        below = {p.base for p in powers if p.exp.is_negative and p.base.free_symbols}
        unsure = [base for base in below if not self.known.surely(base, NOT_ZERO)]
        return [sympy.Ne(base, 0) for base in sorted(unsure, key=sympy.default_sort_key)]

    def _value(self, known: Known, reasons: list[str]) -> Any:
        spikes = tuple(c for c in self.conditions if self._is_spike(c, known))
        events = tuple(c for c in self.conditions if c not in spikes)
        whole = sympy.S.One
        if self.conditions or self.joint.unknown:
            whole = simplified(self._total(events, ex.ONE, spikes, known), known)
        if whole.has(sympy.nan, sympy.oo):
            reasons.append("its condition has no value at some outcomes that are possible")
            return None
        if _vanishes(whole, known):
            reasons.append(_IMPOSSIBLE)
            return None
        self._weights |= whole.free_symbols

        def mean(factor: Expr, *more: Proposition, at: Proposition | None = None) -> Any:
            found = self._total((*events, *more), factor, (*spikes, *[at] * bool(at)), known)
            return _over(simplified(found, known), whole)

        value = self._combined(mean, known)
        if value.has(sympy.nan, sympy.zoo):
            broken = any(p.weight is sympy.nan for found in self._found.values() for p in found)
            reasons.append(_NO_VALUE if broken else _why_not(self.term))
            return None
        return value

    def _combined(self, mean: Callable[..., Any], known: Known) -> Any:
        term = self.term
        if isinstance(term, Probability):
            if self._is_upper_tail(term.event):
                return 1 - mean(ex.ONE, ev.complement(term.event))
            return mean(ex.ONE, term.event)
        if isinstance(term, DensityAt):
            at = ev.Compare("=", term.variable, term.at)
            if not kinds.is_continuous(term.variable, self.scenarios):
                return mean(ex.ONE, at)
            return mean(ex.ONE, at=at) if self._is_spike(at, known) else sympy.nan
        assert isinstance(term, Moment)
        if term.kind == "E":
            return mean(term.arguments[0])

        def covariance(x: Expr, y: Expr) -> Any:
            means = [mean(x), mean(y)]
            if any(m.has(sympy.oo, -sympy.oo, sympy.nan) for m in means):
                return sympy.nan
            product = mean(ex.Pow(x, ex.Number(2)) if x == y else ex.Mul((x, y)))
            return (
                product if product.is_infinite else simplified(product - means[0] * means[1], known)
            )

        x, y = term.arguments[0], term.arguments[-1]
        if term.kind != "Corr":
            return sympy.sqrt(covariance(x, y)) if term.kind == "SD" else covariance(x, y)
        spread = covariance(x, x) * covariance(y, y)
        if spread.has(sympy.oo, sympy.nan) or not known.holds(spread, POSITIVE):
            return sympy.nan
        return covariance(x, y) / sympy.sqrt(simplified(spread, known))

    def _is_upper_tail(self, event: Proposition) -> bool:
        """Of several counts together, it has endless outcomes where its complement has few."""
        if not isinstance(event, ev.Compare) or event.relation not in (">", ">=", "!="):
            return False
        are_counts = all(x.is_integer for s in self.scenarios for x in s.variables)
        return are_counts and len(event.left.mentions) > 2 and not event.right.is_random

    def _is_spike(self, condition: Proposition, known: Known) -> bool:
        """Whether it gives a continuous variable a value that has probability 0."""
        if not isinstance(condition, ev.Compare) or condition.relation != "=":
            return False
        gap = ex.subtract(condition.left, condition.right)
        if not kinds.is_continuous(gap, self.scenarios):
            return False
        return (
            kinds.has_no_atoms(gap, self.scenarios)
            or self._total((condition,), ex.ONE, (), known) == 0
        )

    def _total(
        self, events: tuple[Any, ...], factor: Expr, spikes: tuple[Any, ...], known: Known
    ) -> Any:
        key = (events, factor, spikes)
        if key not in self._found:
            points = [ex.subtract(spike.left, spike.right) for spike in spikes]
            self._in_gaps[key] = [(g, g.pieces(events, factor, points)) for g in self._gaps]
            self._found[key] = [
                p for s in self.scenarios for p in self._pieces(s, events, factor, points)
            ]
        shares = [self._in_gap(gap, found, known) for gap, found in self._in_gaps[key]]
        return sum(shares, value_in(self._found[key], known))

    def _pieces(
        self, scenario: Scenario, events: tuple[Any, ...], factor: Expr, points: list[Expr]
    ) -> list[Piece]:
        deadline.check()
        conditions = []
        try:
            for event in events:
                conditions.append(scenario.formula(event))
                if conditions[-1] is sympy.false:
                    return []
            total = Total(
                scenario,
                (*conditions,),
                scenario.formula(factor),
                (*map(scenario.formula, points),),
            )
        except TypeError:  # SymPy's way of saying that a side is not a real number
            return [Piece(sympy.nan)]
        return totals.pieces(total, self.known)

    def _in_gap(self, gap: Gap, found: tuple[list[Piece], bool], known: Known) -> Any:
        share, is_known = value_in(found[0], known), found[1]
        cells = [event for w, event in self.joint.unknown.items() if gap.scenario.weight.has(w)]
        if not is_known and share != 0 and all(mixtures.may_happen(self.model, c) for c in cells):
            raise Lawless(gap.kernel)
        return share if is_known else sympy.S.Zero


def _vanishes(chance: Any, known: Known) -> bool:
    """Forks on each plain factor, whose zeros would be lost when it cancels."""
    for factor in sympy.Mul.make_args(chance):
        base, power = factor.as_base_exp()
        if base.is_polynomial() and known.surely(power, POSITIVE) and known.holds(base, ZERO):
            return True
    return known.surely(chance, ZERO)


def _over(part: Any, whole: Any) -> Any:
    """An infinite part stays so, since the whole is positive."""
    return part if part.is_infinite else part / whole


def _why_not(term: Term) -> str:
    if isinstance(term, DensityAt):
        return "that value has positive probability, so there is no density at it"
    if isinstance(term, Moment) and term.kind != "E":
        need = "finite variances above zero" if term.kind == "Corr" else "a finite mean"
        return f"it needs {need}, so it does not exist"
    return "it does not exist, because its positive and negative parts are both infinite"
