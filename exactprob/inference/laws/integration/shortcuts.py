"""Removes variables before integrating: by their moments, sums of laws and changes of variable."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.polar import in_polar, ring_length, spread
from exactprob.algebra.calculus.standard_forms.power_products import MOST_DEGREE, coefficients
from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import PhiInverse
from exactprob.inference.laws.joint.scenarios import Scenario, symbol
from exactprob.laws.continuous import Beta, Gamma, GammaLike, Normal
from exactprob.laws.family import Univariate


@dataclass(frozen=True)
class PartialMean:
    """The mean of `factor` over where `events` happen, with a Dirac delta at each of `spikes`."""

    scenario: Scenario
    events: tuple[Condition, ...]
    factor: sympy.Expr
    spikes: tuple[sympy.Expr, ...] = ()

    @property
    def asked(self) -> sympy.Tuple:
        return sympy.Tuple(self.factor, *self.events, *self.spikes)

    def asking(
        self,
        asked: sympy.Tuple,
        without: tuple[sympy.Symbol, ...],
        new: Mapping[sympy.Symbol, Univariate],
    ) -> "PartialMean":
        old, count = self.scenario, len(self.events) + 1
        variables = (*[v for v in old.variables if v not in without], *new)
        laws = {**{x: law for x, law in old.laws.items() if x not in without}, **new}
        scenario = replace(old, variables=variables, laws=laws)
        return PartialMean(scenario, tuple(asked[1:count]), asked[0], tuple(asked[count:]))

    @property
    def last(self) -> list[sympy.Symbol]:
        """The variables of named laws on which no other depends."""
        scenario = self.scenario
        arguments = [part for law in scenario.laws.values() for part in vars(law).values()]
        used = sympy.Tuple(scenario.weight, *scenario.conditions, *arguments).free_symbols
        return [x for x in scenario.laws if x not in used]


def shortened(total: PartialMean, *, by_moments: bool) -> PartialMean:
    """`by_moments` needs a factor that has one sign, or whose mean converges absolutely."""
    while True:
        deadline.check()
        others = (way(total) for way in (_summed, _squared, _shared, _standardised, _radial))
        shorter = _averaged(total, by_moments) or next(filter(None, others), None)
        if shorter is None:
            return total
        total = shorter


def _averaged(total: PartialMean, by_moments: bool) -> PartialMean | None:
    """A childless variable that is only in the factor, as a polynomial, is put as its moments."""
    elsewhere = sympy.Tuple(*total.events, *total.spikes).free_symbols
    for x in reversed(total.last):
        slopes = None if x in elsewhere else _polynomial(total.factor, x)
        if slopes is not None and (by_moments or len(slopes) == 1):
            moments = [total.scenario.laws[x].moment(j) if j else 1 for j in range(len(slopes))]
            if all(m is not None and not sympy.S(m).has(sympy.nan, sympy.zoo) for m in moments):
                factor = sympy.Add(*[c * m for c, m in zip(slopes, moments, strict=True)])
                return total.asking([factor, *total.asked[1:]], (x,), {})
    return None


def _polynomial(expr: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr] | None:
    high = any(p.has(x) and p.exp.is_Integer and p.exp > MOST_DEGREE for p in expr.atoms(sympy.Pow))
    return None if high else coefficients(expr, x)


def _summed(total: PartialMean) -> PartialMean | None:
    """Two last variables that come only as x + b y are one, where their family allows it."""
    laws, asked, last = total.scenario.laws, _one_sided(total.asked), total.last
    for part in sorted(asked.atoms(sympy.Add), key=sympy.default_sort_key):
        for x, y in itertools.combinations([v for v in last if part.has(v)], 2):
            slopes = part.coeff(x), part.coeff(y)
            if not all(s.is_nonzero and not s.has(*total.scenario.variables) for s in slopes):
                continue
            for a, b, slope in ((x, y, slopes[1] / slopes[0]), (y, x, slopes[0] / slopes[1])):
                # Taking away successes is adding failures.
                shift = laws[b].support[1] if laws[b].discrete and slope == -1 else 0
                scaled = laws[b].affine(slope, shift)
                if scaled is not None and (law := laws[a].plus(scaled)) is not None:
                    s = symbol(f"{a.name}+{b.name}", law.discrete)
                    if not (left := spread(asked.xreplace({a: s - slope * b - shift}), b)).has(b):
                        return total.asking(left, (a, b), {s: law})
    return None


def _one_sided(asked: sympy.Tuple) -> sympy.Tuple:
    return asked.replace(lambda part: part.is_Relational, lambda r: r.func(r.lhs - r.rhs, 0))


def _squared(total: PartialMean) -> PartialMean | None:
    """The square of a centred Normal is a Gamma, which pays when squares are added."""
    laws, asked = total.scenario.laws, total.asked
    centred = [x for x in total.last if isinstance(laws[x], Normal) and laws[x].mean == 0]
    squares = {x: symbol(x.name, False) for x in centred if asked.has(x**2)}
    squares = {x: s for x, s in squares.items() if not asked.xreplace({x**2: s}).has(x)}
    if len(squares) < 2:
        return None
    new = {s: Gamma(sympy.S.Half, 1 / (2 * laws[x].variance)) for x, s in squares.items()}
    changed = total.asking(asked.xreplace({x**2: s for x, s in squares.items()}), (*squares,), new)
    return _summed(changed)


def _shared(total: PartialMean) -> PartialMean | None:
    """Two Gammas with one rate are a Gamma total and, independently, a Beta share of it."""
    laws, asked = total.scenario.laws, total.asked
    gammas = {x: law for x in total.last if isinstance(law := laws[x], GammaLike)}
    for (x, first), (y, second) in itertools.combinations(gammas.items(), 2):
        divides = any(p.base == x + y and p.exp.is_negative for p in asked.atoms(sympy.Pow))
        if divides and (law_of_sum := first.plus(second)):
            both, share = symbol(f"{x.name}+{y.name}", False), symbol("share", False)
            changed = asked.xreplace({x: both * share, y: both - both * share})
            changed = changed.replace(lambda part: part.is_Add, sympy.expand_mul)
            new = {both: law_of_sum, share: Beta(first.shape, second.shape)}
            return total.asking(changed, (x, y), new)
    return None


def _standardised(total: PartialMean) -> PartialMean | None:
    """A Normal whose parameters are long formulas is a line in a standard one."""
    for x in total.last:
        law = total.scenario.laws[x]
        if isinstance(law, Normal) and sympy.Tuple(law.mu, law.sd).has(PhiInverse):
            z = symbol(x.name, False)
            changed = total.asked.xreplace({x: law.mu + law.sd * z})
            return total.asking(changed, (x,), {z: Normal(sympy.S.Zero, sympy.S.One)})
    return None


def _radial(total: PartialMean) -> PartialMean | None:
    scenario = total.scenario
    if scenario.laws or len(scenario.variables) != 2:
        return None
    whole = _one_sided(sympy.Tuple(scenario.weight, sympy.Tuple(*scenario.conditions), total.asked))
    radius = symbol("r", False)
    if (turned := in_polar(whole, *scenario.variables, radius)) is None:
        return None
    weight, conditions, asked = turned
    weight, conditions = sympy.Mul(*ring_length(radius), weight), (radius > 0, *conditions)
    ring = replace(scenario, variables=(radius,), weight=weight, conditions=conditions)
    return replace(total, scenario=ring).asking(asked, (), {})
