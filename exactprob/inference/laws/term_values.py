"""Probabilities, moments and densities under a determined joint law, given any conditions."""

import math
from collections.abc import Callable, Collection, Iterable

import sympy

from exactprob.algebra.booleans import negation
from exactprob.algebra.calculus.constraints import NOT_ZERO, POSITIVE, ZERO
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.piecewise import by_cases, condition_of
from exactprob.algebra.calculus.poles import clear_of_poles
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.calculus.solver import is_algebraic
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Misuse, Undecided, Undefined
from exactprob.inference.laws import mixtures
from exactprob.inference.laws.integration import sections
from exactprob.inference.laws.integration.sections import Conditioning, Section, gap_of
from exactprob.inference.laws.joint.kernels import LawModel
from exactprob.inference.laws.joint.scenarios import Scenario
from exactprob.inference.results import Answer, Conditions
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.terms import DensityAt, Moment, Probability, Term

_NO_VALUE = "it divides by zero, or has no real value, at outcomes that are possible"
_IMPOSSIBLE = "its condition is impossible"
_DIVERGES = "it does not exist, because its positive and negative parts are both infinite"
_ATOM = "that value has positive probability, so there is no density at it"
_METHOD = "summing and integrating over the stated laws"


class TermValue:
    """One term. `unfixed` names take the values that its conditions give them, and have no law."""

    def __init__(self, model: LawModel, term: Term, unfixed: Collection[str] = ()) -> None:
        self.model, self.term, self.engine = model, term, model.engine
        self.law = Conditioning(model, term, unfixed)
        self._reasons: list[str] = []
        self._divisors: set[sympy.Expr] = set()
        self._located: set[sympy.Symbol] = set()

    def answer(self) -> Answer:
        law, unknown = self.law, self.law.joint.unknown
        value, defined = by_cases(self._value, law.known)
        used = [event for w, event in unknown.items() if any(d.has(w) for d in self._divisors)]
        if used and not mixtures.may_happen(self.model, ev.any_of(*used)):
            value, self._reasons = None, [_IMPOSSIBLE]
        if value is None:
            raise Undefined(f"{self.engine.show(self.term)} is undefined: {self._reasons[0]}.")
        needs, provisos = self._side_conditions(value, defined)
        by_name = Scenario(self.engine.parameters, {n: sympy.Symbol(n) for n in self.term.mentions})
        derived = [v for v in law.points if not isinstance(v, ex.Variable)]
        value = value.xreplace({law.points[v]: by_name.formula(v) for v in derived})
        answer = Answer(value, needs, _METHOD, provisos)
        return mixtures.weighed(self.model, self.term, answer, unknown)

    def _side_conditions(
        self, value: sympy.Expr, defined: Condition
    ) -> tuple[Conditions, Conditions]:
        """Where the question is defined, and where in that range its formula has a value.

        A formula that was reached by cancelling may have none at a boundary, such as p = 0.
        """
        known, written = self.law.known, self._written_divisors()
        symbolic = [whole for whole in self._divisors if whole.free_symbols]
        wholes = [form for whole in symbolic for form in (whole, tidy(whole))]
        divisors = {*written, *[base for whole in wholes for base in _bases(whole)]}
        powers = [] if value.has(sympy.Piecewise) else value.atoms(sympy.Pow)
        below = [p.base for p in powers if p.exp.is_negative and p.base.free_symbols]
        located = [base for base in below if base.has(*self._located)]
        kept = [base for base in below if {base, -base} & divisors or not is_algebraic(base)]
        needs = [*sympy.And.make_args(defined)] + [
            sympy.Ne(base, 0)
            for base in sorted({*written, *kept, *located}, key=sympy.default_sort_key)
            if not known.surely(base, NOT_ZERO)
        ]
        inner = [*self.law.points.values(), *self.law.joint.unknown]
        ignored = [*inner, *self._located]
        clear = clear_of_poles(value, known, needs, divisors, ignored)
        for whole in sorted(self._divisors, key=sympy.default_sort_key):
            # The zero of one factor may be the pole of another, as in q^(n - 1) (n p + q) at n = 0.
            if any({base, -base} & {*kept} for base in _bases(whole)):
                powers = [f for f in sympy.Mul.make_args(whole) if f.is_Pow and f.exp.free_symbols]
                clear += clear_of_poles(sympy.Mul(*powers), known, [defined], (), ignored)
        needs += self._clear_of_zeros([*kept, *[-base for base in kept]])
        return (*self.law.needs, *[c for c in needs if not c.has(*inner)]), clear

    def _clear_of_zeros(self, said: list[sympy.Expr]) -> list[Condition]:
        """Given X = 0, of probability (1 - p)^n, p is 1 only if n is 0; yet that factor cancels.

        It is found apart from the value, whose cases it would multiply.
        """
        law = self.law

        def powers(whole: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
            pairs = (factor.as_base_exp() for factor in sympy.Mul.make_args(whole))
            return [
                (base, power)
                for base, power in pairs
                if power.free_symbols and base.is_polynomial() and base not in said
                if not law.known.surely(base, NOT_ZERO) and not law.known.surely(power, POSITIVE)
            ]

        def is_zero(known: Known) -> bool | None:
            whole = law.total(law.slice(known), known)
            if any(known.holds(b, ZERO) and known.holds(n, POSITIVE) for b, n in powers(whole)):
                return True
            return None if sections.vanishes(whole, known) else False

        if not law.conditions or not any(map(powers, self._divisors)):
            return []
        found = cases(is_zero, law.known)
        zero, other = ([case for case, is_so in found if is_so is side] for side in (True, False))
        return list(map(negation, sympy.Or.make_args(condition_of(zero, other, law.known))))

    def _written_divisors(self) -> list[sympy.Expr]:
        """The formulas in the parameters by which the term itself divides."""
        plain = Scenario(self.law.parameters)
        below = [p.denominator for p in walk(self.term) if isinstance(p, ex.Div)]
        if self.term.contains((ex.Cases, ex.Binder)):
            return []
        found = [plain.formula(d) for d in below if d.parameters and not d.mentions]
        return [base for divisor in found for base in _bases(divisor) if base.free_symbols]

    def _value(self, known: Known) -> sympy.Expr | None:
        law, within, whole = self.law, self.law.slice(known), sympy.S.One
        if law.conditions or law.joint.unknown:
            whole = law.total(within, known)
        if whole.has(sympy.nan, sympy.oo):
            return self._none("its condition has no value at some outcomes that are possible")
        if sections.vanishes(whole, known):
            return self._none(_IMPOSSIBLE)
        self._divisors.add(whole)
        self._locate(c for c in law.conditions if c not in within.events)

        def mean(factor: Expr, part: Section = within) -> sympy.Expr:
            found = law.total(part, known, factor)
            return found if found.is_infinite else found / whole

        if isinstance(self.term, DensityAt):
            if (point := self._at_point(self.term, within, known)) is None:
                return self._none(_ATOM)
            value = mean(ex.ONE, point)
        else:
            value = self._combined(mean, within, known)
        if value.has(sympy.nan, sympy.zoo):
            return self._none(self._why_not(within, known))
        return value

    def _none(self, reason: str) -> sympy.Expr | None:
        """A mean that diverges is nan, so that its formula is not read where it is false."""
        self._reasons.append(reason)
        return sympy.nan if reason == _DIVERGES and not self.law.joint.unknown else None

    def _locate(self, equations: Iterable[Proposition]) -> None:
        """Notes the symbols of the points at which a density is taken."""
        names = [n for e in equations for s in e.children if not s.is_random for n in s.parameters]
        self._located.update(self.law.parameters.sharpen(sympy.Symbol(n)) for n in names)

    def _combined(
        self, mean: Callable[..., sympy.Expr], within: Section, known: Known
    ) -> sympy.Expr:
        term = self.term
        if isinstance(term, Probability):
            if self._is_upper_tail(term.event):
                return 1 - mean(ex.ONE, within.where(ev.complement(term.event)))
            return mean(ex.ONE, within.where(term.event))
        assert isinstance(term, Moment)
        if term.kind == "E":
            return mean(term.arguments[0])

        def covariance(x: Expr, y: Expr) -> sympy.Expr:
            means = [mean(x), mean(y)]
            if any(m.has(sympy.oo, -sympy.oo, sympy.nan) for m in means):
                return sympy.nan
            product = mean(ex.Pow(x, ex.Number(2)) if x == y else ex.Mul((x, y)))
            return product if product.is_infinite else simplified(product - math.prod(means), known)

        x, y = term.arguments[0], term.arguments[-1]
        if term.kind != "Corr":
            return sympy.sqrt(covariance(x, y)) if term.kind == "SD" else covariance(x, y)
        spread = covariance(x, x) * covariance(y, y)
        if spread.has(sympy.oo, sympy.nan) or not known.holds(spread, POSITIVE):
            return sympy.nan
        self._divisors.add(spread)
        return covariance(x, y) / sympy.sqrt(simplified(spread, known))

    def _at_point(self, term: DensityAt, within: Section, known: Known) -> Section | None:
        """A discrete variable counts by its pmf. None if a continuous one has an atom there."""
        law, show = self.law, self.engine.show
        equations = list(sections.opened([ev.Compare("=", term.variable, term.at)]))
        if any(isinstance(side, ex.Tuple) for e in equations for side in e.children):
            raise Misuse(f"{show(term)} needs one value for each variable.")
        levels = [equation for equation in equations if law.is_continuous(equation.left)]
        self._locate(levels)
        within = within.where(*[equation for equation in equations if equation not in levels])
        if len(equations) == 1:
            if levels and law.atom(levels[0], within, known) != 0:
                return None
        elif levels and not law.has_density(*within.spikes, *map(gap_of, levels)):
            raise Undecided(
                f"No method here finds {show(term)}: the variables are not seen to have a joint "
                "density, as one may be flat or tied to the others.\nAsk for a probability instead."
            )
        return within.at(*map(gap_of, levels))

    def _is_upper_tail(self, event: Proposition) -> bool:
        """Of several counts together, it has endless outcomes where its complement has few."""
        if not isinstance(event, ev.Compare) or event.relation not in (">", ">=", "!="):
            return False
        are_counts = all(x.is_integer for s in self.law.scenarios for x in s.variables)
        return are_counts and len(event.left.mentions) > 2 and not event.right.is_random

    def _why_not(self, within: Section, known: Known) -> str:
        term = self.term
        if self.law.has_no_value:
            self._require_whole_powers(within, known)
        if isinstance(term, Moment) and term.kind == "E" and self._has_values(term.arguments[0]):
            return _DIVERGES
        if self.law.has_no_value:
            return _NO_VALUE
        if isinstance(term, DensityAt):
            return "the density has no finite value there"
        is_correlation = isinstance(term, Moment) and term.kind == "Corr"
        need = "finite variances above zero" if is_correlation else "a finite mean"
        return f"it needs {need}, so it does not exist"

    def _has_values(self, variable: Expr) -> bool:
        """Whether a mean that came to nan did so by diverging."""
        return not self.law.has_no_value or not any(
            isinstance(part, ex.Div | ex.Apply)
            or (isinstance(part, ex.Pow) and not self.law.is_whole(part.exponent))
            for part in walk(variable)
        )

    def _require_whole_powers(self, within: Section, known: Known) -> None:
        """A negative number has a power just if that is whole, which is not a range of values."""
        for part in walk(self.term):
            if isinstance(part, ex.Pow) and part.base.is_random and not part.exponent.is_random:
                may_be_whole = part.exponent.parameters and not self.law.is_whole(part.exponent)
                negative = within.where(ev.Compare("<", part.base, ex.ZERO))
                if may_be_whole and self.law.total(negative, known) != 0:
                    power = self.engine.show(part.exponent)
                    raise Undecided(
                        f"{self.engine.show(self.term)} may take a power of a negative number, so "
                        f"it depends on whether {power} is whole.\n"
                        f"State that {power} is whole, or take the power of an absolute value."
                    )


def _bases(product: sympy.Expr) -> list[sympy.Expr]:
    """The factors whose zeros are those of a product."""
    pairs = [factor.as_base_exp() for factor in sympy.Mul.make_args(product)]
    return [base for base, power in pairs if not power.is_negative]
