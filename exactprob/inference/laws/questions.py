"""Probabilities, moments and densities under a determined joint law, given any conditions."""

from collections.abc import Callable, Iterable
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import NOT_ZERO, POSITIVE, ZERO
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.piecewise import by_cases
from exactprob.algebra.calculus.regions import Piece, value_in
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.laws import kinds, totals
from exactprob.inference.laws.kernels import Kernel, Model
from exactprob.inference.laws.scenarios import Joint, Scenario, known_of
from exactprob.inference.laws.shortcuts import Total
from exactprob.inference.results import Answer
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term, probability

_NO_VALUE = "it divides by zero, or has no real value, at outcomes that are possible"
_METHOD = "summing and integrating over the stated laws"


class Lawless(Exception):
    """The question reaches a case in which the facts give a variable no law."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel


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
        self._found: dict[Any, list[Piece]] = {}

    def _stand_in(self, variable: Expr) -> ex.Parameter:
        return ex.Parameter(getattr(variable, "name", None) or self.engine.show(variable))

    def answer(self) -> Answer:
        for part in self.conditions:
            both = isinstance(part, ev.Compare) and part.relation == "="
            if both and all(kinds.has_no_atoms(side, self.scenarios) for side in part.children):
                raise Undefined(
                    f"{self.engine.show(self.term)} is undefined: its condition has probability "
                    "0, and the answer depends on how it is approached.\nCondition on one "
                    f"variable's value, such as {self.engine.show(ev.Compare('=', ex.subtract(*part.children), ex.ZERO))}."
                )
        reasons: list[str] = []
        value, defined = by_cases(lambda known: self._value(known, reasons), self.known)
        if value is None:
            raise Undefined(f"{self.engine.show(self.term)} is undefined: {reasons[0]}.")
        needs = [
            c
            for c in (*sympy.And.make_args(defined), *self._divisors(value))
            if not c.has(*self.each.values())
        ]
        names = {name: sympy.Symbol(name) for name in self.term.mentions}
        by_name = Scenario(self.engine.parameters, names)
        derived = [v for v in self.term.given_variables if not isinstance(v, ex.Variable)]
        value = value.xreplace({self.each[self._stand_in(v)]: by_name.formula(v) for v in derived})
        answer = Answer(value, tuple(needs), _METHOD)
        return self._with_unknowns(answer) if self.joint.unknown else answer

    def _divisors(self, value: Any) -> list[Any]:
        """A formula that was reached by cancelling may have no value at a boundary."""
        if value.has(sympy.Piecewise) or not value.free_symbols:
            return []
        below = {
            p.base for p in value.atoms(sympy.Pow) if p.exp.is_negative and p.base.free_symbols
        }
        unsure = [
            b
            for b in below
            if not self.known.surely(b, NOT_ZERO) and not b.has(*self.joint.unknown)
        ]
        return [sympy.Ne(base, 0) for base in sorted(unsure, key=sympy.default_sort_key)]

    def _value(self, known: Known, reasons: list[str]) -> Any:
        spikes = tuple(c for c in self.conditions if self._is_spike(c, known))
        events = tuple(c for c in self.conditions if c not in spikes)
        self._require_laws(events, known)
        plain = not self.conditions and not self.joint.unknown
        whole = (
            sympy.S.One if plain else simplified(self._total(events, ex.ONE, spikes, known), known)
        )
        if whole.has(sympy.nan, sympy.oo):
            reasons.append("its condition has no value at some outcomes that are possible")
            return None
        if known.surely(whole, ZERO):
            reasons.append("its condition is impossible")
            return None
        self._whole = whole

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
            gaps = [ex.subtract(spike.left, spike.right) for spike in spikes]
            self._found[key] = [
                p for s in self.scenarios for p in self._pieces(s, events, factor, gaps)
            ]
        return value_in(self._found[key], known)

    def _pieces(
        self, scenario: Scenario, events: tuple[Any, ...], factor: Expr, gaps: list[Expr]
    ) -> list[Piece]:
        deadline.check()
        conditions = []
        try:
            for event in events:
                conditions.append(scenario.formula(event))
                if conditions[-1] is sympy.false:
                    return []
            total = Total(
                scenario, (*conditions,), scenario.formula(factor), (*map(scenario.formula, gaps),)
            )
        except TypeError:  # SymPy's way of saying that a side is not a real number
            return [Piece(sympy.nan)]
        return totals.pieces(total, self.known)

    def _require_laws(self, events: tuple[Any, ...], known: Known) -> None:
        for index, scenario in enumerate(self.joint.scenarios):
            if scenario.lawless:
                if index not in self._found:
                    scenario = scenario.taking(self.each)
                    earlier = [e for e in events if e.mentions <= scenario.values.keys()]
                    formulas = [scenario.formula(event) for event in earlier]
                    self._found[index] = totals.occurs(scenario, formulas, self.known)
                if value_in(self._found[index], known) != 0 and self._may_happen(scenario):
                    raise Lawless(scenario.lawless)  # type: ignore[arg-type]

    def _may_happen(self, scenario: Scenario) -> bool:
        events = [e for w, e in self.joint.unknown.items() if scenario.weight.has(w)]
        return not events or _may_be_positive(self.model, probability(events[0]))

    def _with_unknowns(self, answer: Answer) -> Answer:
        """Puts the probabilities of the finite events for their symbols."""
        terms = {ex.Parameter(w.name): probability(e) for w, e in self.joint.unknown.items()}
        used = [event for w, event in self.joint.unknown.items() if self._whole.has(w)]
        if not _may_be_positive(self.model, probability(ev.any_of(*used))):
            raise Undefined(
                f"{self.engine.show(self.term)} is undefined: its condition is impossible."
            )
        if not answer.value.has(*self.joint.unknown):
            return answer
        expr = substitute(from_sympy(answer.value), terms)
        try:
            found = self.model.finite.solve(expr)
        except (Undetermined, Undecided) as error:
            deadline.check()
            raise self._unsettled(error) from None
        return Answer(found.value, (*answer.conditions, *found.conditions), _METHOD)

    def _unsettled(self, error: Exception) -> Exception:
        show = self.engine.show
        missing = tuple(
            f"{show(probability(event))} = ..." for event in list(self.joint.unknown.values())[1:]
        )
        if self.engine.world.syntax == "python":
            missing = tuple(line.replace(" = ...", " == ...") for line in missing)
        why = "it depends on probabilities that the facts leave open.\nState them: " + ", ".join(
            missing[:4]
        )
        if isinstance(error, Undetermined) and not self.model.spare:
            return Undetermined(
                f"{show(self.term)} is not determined: {why}", bounds=error.bounds, missing=missing
            )
        return Undecided(f"No method here settles {show(self.term)}: {why}")


def _may_be_positive(model: Model, chance: Probability) -> bool:
    try:
        return bool(model.finite.solve(chance).value != 0)
    except (Undetermined, Undecided):
        deadline.check()
        return True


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
