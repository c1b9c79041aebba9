"""Suggests a family for a variable's law by the method of moments; a claim then checks it."""

import itertools
from collections.abc import Callable, Iterator

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.calculus.branches import NotReal, resolved
from exactprob.algebra.calculus.constraints import ZERO
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.numbers import Exact
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.laws.integration.sections import opened
from exactprob.inference.laws.joint.scenarios import known_of
from exactprob.inference.parameters import Parameters, plain
from exactprob.laws import continuous, discrete, families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute
from exactprob.model.terms import Given, Moment, Quantile, conditions, expectation

Suggestion = tuple[Callable[..., Univariate], tuple[sympy.Expr, ...], sympy.Expr]
"""A family, the parameters that give the moments, and what must be 0 for that."""

_MOST_BRANCHES = 4
_THREE = ex.Number(3)


def named_law(engine: Engine, variable: Expr, given: Given, *, is_discrete: bool) -> Law | None:
    """The law of a lowered variable, if it is found to be in a named family."""
    for fact in (premise.statement for premise in engine.about(variable.mentions)):
        if isinstance(fact, Follows) and (fact.variable, fact.given) == (variable, given):
            law = fact.law
            if issubclass(families.FAMILIES[law.family], Univariate) and not law.is_random:
                return law
    moments = _Moments(engine, variable, given)
    with attempt(Undecided, Undefined, Undetermined):
        for law in moments.suggested(is_discrete=is_discrete):
            if _is_proved(engine, Follows(variable, law, given=given), moments.region):
                return law
    return None


def _is_proved(engine: Engine, claim: Follows, region: Parameters) -> bool:
    """Whether it holds throughout the region, and not just where its law is a distribution."""
    try:
        decision = engine.decide(claim)
    except Undefined:
        return False
    return decision.status == "always" and all(map(region.implies, decision.conditions))


class _Moments:
    """Those of a variable, with a symbol for the value of each variable that it is given.

    `region` is where the ones found so far exist.
    """

    def __init__(self, engine: Engine, variable: Expr, given: Given) -> None:
        self.engine, self.variable, self.region = engine, variable, engine.parameters
        others = dict.fromkeys(opened(part for part in given if not isinstance(part, Proposition)))
        self.values = {ex.Parameter(f"value {i}"): other for i, other in enumerate(others)}
        self.given = conditions(
            *[part for part in given if isinstance(part, Proposition)],
            *[ev.Compare("=", other, value) for value, other in self.values.items()],
        )

    def _value(self, term: Expr) -> sympy.Expr:
        answer = self.engine.solve(term)
        self.region = self.region.also(*answer.conditions)
        return answer.value

    def suggested(self, *, is_discrete: bool) -> Iterator[Law]:
        seen = set()
        for family, formulas, gap in self._fitted(is_discrete):
            for *arguments, rest in self._branches(*formulas, gap):
                if known_of(self.region).surely(rest, ZERO):
                    law = families.law_of(member := family(*arguments))
                    if law not in seen and self._may_be_valid(law) and self._may_fit(member):
                        seen.add(law)
                        yield substitute(law, self.values)

    def _fitted(self, is_discrete: bool) -> Iterator[Suggestion]:
        x, given = self.variable, self.given
        try:
            moments = [self._value(Moment(kind, (x,), given=given)) for kind in ("E", "Var")]
        except Undefined:
            if not is_discrete:
                levels = (ex.divide(ex.Number(n), ex.Number(4)) for n in (2, 3))
                middle, upper = (self._value(Quantile(x, level, given=given)) for level in levels)
                yield continuous.Cauchy, (middle, upper - middle), 0
            return
        counts = {p.value for part in given for p in walk(part) if isinstance(p, ex.Number)}
        for mean, variance in self._branches(*moments):
            if variance != 0:
                yield from self._screened(_discrete if is_discrete else _continuous, mean, variance)
            if variance != 0 and is_discrete:
                yield from _hypergeometric(mean, variance, lambda: self._cube, counts)

    def _screened(
        self, fits: Callable[..., Iterator[Suggestion]], *moments: sympy.Expr
    ) -> Iterator[Suggestion]:
        """Numbers made of exp and Phi are slow to simplify, so each fit is tried in decimals."""
        if not all(m.is_number for m in moments) or all(m.is_Rational for m in moments):
            yield from fits(*moments)
            return
        rough = [m.evalf(50) for m in moments]
        for exact, (family, arguments, gap) in zip(fits(*moments), fits(*rough), strict=True):
            is_near = abs(gap) < 1e-20 * (1 + rough[0] ** 2 + rough[1])
            are_real = all(sympy.S(each).is_real for each in arguments)
            if is_near and are_real and self._may_fit(family(*arguments)):
                yield exact

    @cached_property
    def _cube(self) -> sympy.Expr:
        """The third moment; nan if it is not found."""
        with attempt(Undecided, Undefined):
            return self.engine.solve(expectation(ex.Pow(self.variable, _THREE), *self.given)).value
        return sympy.nan

    def _may_fit(self, member: Univariate) -> bool:
        """Its third moment, at one value of the parameters, is far cheaper to try than its law."""
        if (cube := member.moment(3)) is None:
            return True
        point = self.region.point() or {}
        sides = [plain(side).xreplace(point) for side in (self._cube, cube)]
        ones = dict.fromkeys(sympy.Tuple(*sides).free_symbols, sympy.S.One)
        found, wanted = (side.xreplace(ones).evalf(30) for side in sides)
        are_real = found.is_real and wanted.is_real
        return not are_real or abs(found - wanted) < 1e-9 * (1 + abs(found))

    def _branches(self, *formulas: sympy.Expr) -> list[tuple[sympy.Expr, ...]]:
        """The finite real values that the formulas have together, without cases or moduli."""
        sharp = [self.region.sharpen(plain(sympy.S(formula))) for formula in formulas]

        def work(known: Known) -> tuple[sympy.Expr, ...] | None:
            try:
                return tuple(simplified(resolved(formula, known), known) for formula in sharp)
            except NotReal:
                return None

        broken = (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I)
        if any(formula.has(sympy.zoo, sympy.nan, sympy.I) for formula in sharp):
            return []
        found = dict.fromkeys(values for _, values in cases(work, known_of(self.region)) if values)
        finite = (values for values in found if not sympy.Tuple(*values).has(*broken))
        return list(itertools.islice(finite, _MOST_BRANCHES))

    def _may_be_valid(self, law: Law) -> bool:
        """At the end of the range of a value that is given, the law may shrink to a point."""
        values = [sympy.Symbol(name) for part in self.given for name in part.parameters]
        needs = [need for need, _ in families.requirements(law)]
        return all(
            self.region.allows(need) if need.has(*values) else self.region.implies(need)
            for need in needs
        )


def _root(square: sympy.Expr) -> sympy.Expr:
    return sympy.sqrt(square if square.is_number else sympy.factor(square))


def _discrete(m: sympy.Expr, v: sympy.Expr) -> Iterator[Suggestion]:
    size = _root(12 * v + 1)
    yield discrete.Bernoulli, (m,), v - m * (1 - m)
    yield discrete.Die, (2 * m - 1,), 3 * v - m * (m - 1)
    yield discrete.Poisson, (m,), v - m
    yield discrete.Geometric, (1 / m,), v - m * (m - 1)
    yield discrete.Geometric, (1 / (m + 1), 0), v - m * (m + 1)
    yield discrete.Binomial, (m**2 / (m - v), 1 - v / m), 0
    yield discrete.NegativeBinomial, (m**2 / (m + v), m / (m + v), m**2 / (m + v)), 0
    yield discrete.NegativeBinomial, (m**2 / (v - m), m / v, 0), 0
    yield discrete.DiscreteUniform, (m - (size - 1) / 2, m + (size - 1) / 2), 0


def _hypergeometric(
    m: sympy.Expr, v: sympy.Expr, cube: Callable[[], sympy.Expr], counts: set[Exact]
) -> Iterator[Suggestion]:
    """Its falling moments have the ratios (draws - j) (successes - j)/(total - j), from j = 0.

    Draws and successes may change places; a count in the conditions is taken for the draws.
    """
    second = v + m**2 - m
    if not (m.is_Rational and v.is_Rational and 0 < v < m and second > 0):
        return
    ratios = m, second / m, (cube() - 3 * second - m) / second
    bend = ratios[0] - 2 * ratios[1] + ratios[2]
    if bend.is_Rational and bend != 0:
        total = 2 * (1 + ratios[2] - ratios[1]) / bend
        both = m * total + 1 - ratios[1] * (total - 1)
        reach = sympy.sqrt(both**2 - 4 * m * total)
        fewer, more = (both - reach) / 2, (both + reach) / 2
        is_drawn = any(more == count for count in counts)
        yield discrete.Hypergeometric, (total, *((fewer, more) if is_drawn else (more, fewer))), 0


def _continuous(m: sympy.Expr, v: sympy.Expr) -> Iterator[Suggestion]:
    weight, reach = m * (1 - m) / v - 1, _root(3 * v)
    yield continuous.Exponential, (1 / m,), v - m**2
    yield continuous.Normal, (m, sympy.sqrt(v)), 0
    yield continuous.Uniform, (m - reach, m + reach), 0
    yield continuous.Gamma, (m**2 / v, m / v), 0
    yield continuous.Beta, (m * weight, (1 - m) * weight), 0
