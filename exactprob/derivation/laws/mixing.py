"""Rules for a law whose parameters are random, and for a hypothesis tested by a density."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import conditional_laws, jointly_normal, posteriors
from exactprob.derivation.laws.finding import (
    instance,
    law_of,
    members,
    normal_member,
    parents,
    stated_laws,
    thinned,
)
from exactprob.derivation.laws.formulas import folded, formula_of, letters
from exactprob.derivation.laws.joint import JointDensity, Total, at_any_value
from exactprob.derivation.laws.spans import span_of, surely
from exactprob.derivation.linear import Linear, linear
from exactprob.derivation.neatness import neat
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.conditioning import partitions, under
from exactprob.derivation.rules.moments import moment_rule, of, probability_of
from exactprob.derivation.steps import REACHING, SOLVING
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import (
    formula,
    minus,
    plus,
    replaced,
    root,
    scaled,
    times,
    total,
    unknowns,
)
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term, conditions

_CONDITIONAL = "the conditional moments"


def _random_law(variable: Expr, term: Term, known: Knowledge) -> tuple[Follows, Any] | None:
    """The variable's law given others, and the term with those as conditions.

    Given those others, the variable has to be independent of anything else that was observed.
    """
    assumed = known.assumed(term)
    for data in ((), tuple(e for e in term.given if observed((e,)))):
        background = [event for event in assumed if event not in data]
        for statement in stated_laws(variable, background, known):
            above = parents(statement, known)
            given = (*background, *at_any_value(above))
            is_apart = not data or known.independence.of((variable,), data, given)
            if above and statement.variable == variable and is_apart:
                kept = [event for event in term.given if event not in data]
                return statement, replace(term, given=conditions(*above, *kept))
    return None


def _conditioned(variable: Expr, term: Term, known: Knowledge) -> Any:
    """The term given the variables in which the variable's law or its mean is stated."""
    if found := _random_law(variable, term, known):
        return found[1]
    for left, _ in known.equalities:
        if not (isinstance(left, Moment) and left.given_variables):
            continue
        if replace(left, given=conditions(left.condition)) == of(term, "E", variable):
            return replace(term, given=left.given)
    return None


@rule("total expectation over the parameter", on=Probability, basis="cited")
def success(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """A trial whose chance is random succeeds with the mean of that chance."""
    for left, right in known.equalities:
        is_law = isinstance(left, Probability) and left.given_variables and left.event == term.event
        if is_law and isinstance(left, Term) and known.inside(left) == known.inside(term):
            yield Rewrite(of(term, "E", right), because=(ev.Compare("=", left, right),))
    match term.event:
        case ev.Compare("=", x, ex.Number(1)) if found := _random_law(x, term, known):
            if found[0].law.family == "Bernoulli":
                chance = formula_of(found[0].law, "E") or ex.ZERO
                yield Rewrite(of(term, "E", chance), because=(found[0],))


@rule("Poisson thinning", on=Probability, basis="cited")
def thinning(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """The successes and the failures of a Poisson number of trials are independent."""
    spans = [span_of(part) for part in ev.conjuncts(term.event)]
    found = [span and thinned(span.variable, term, known) for span in spans]
    match found:
        case [(first, True, _), (second, False, _)] | [(first, False, _), (second, True, _)]:
            if first == second:
                each = (replace(term, event=part) for part in ev.conjuncts(term.event))
                yield Rewrite(times(*each), remark="the two counts are independent")


@rule("competing exponentials", on=Probability, basis="cited")
def first_of_several(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Of three or more independent exponentials, each is the least with its share of the rates."""
    match term.event:
        case ev.Compare("=", x, ex.Apply("min", xs)) | ev.Compare("=", ex.Apply("min", xs), x):
            others = [other for other in xs if other != x] if x in xs else []
        case ev.Compare("<" | "<=", x, ex.Apply("min", xs)):
            others = list(xs)
        case ev.And((ev.Compare(_, x, _), *_) as parts):
            tests = [p for p in parts if isinstance(p, ev.Compare) and p.relation[0] == "<"]
            others = [p.right for p in tests if p.left == x]
            others *= len(others) == len(parts)
        case _:
            return
    least = ex.Apply("min", (x, *others))
    if others[1:] and x not in others and (found := law_of(least, term, known)):
        laws = [each.law for y in least.arguments if (each := law_of(y, term, known))]
        rates = [formula(instance(law, known).rate, known.uses_decimals) for law in laws]
        if found.law.family == "Exponential":
            remark = "each comes first in proportion to its rate"
            yield Rewrite(ex.Div(rates[0], ex.add(*rates)), remark=remark)


@moment_rule("the law's mgf", "E", basis="cited")
def generating(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[exp(tX)]."""
    match term.arguments[0]:
        case ex.Apply("exp", (power,)) | ex.Pow(ex.Constant("e"), power):
            form = linear(power)
            if len(form.parts) == 1 and not form.constants:
                ((t, x),) = form.parts
                found = law_of(x, term, known) or normal_member(x, term, known)
                member, at = found and instance(found.law, known), to_sympy(t)
                if found and isinstance(member, Univariate) and member.mgf(at) is not None:
                    after = formula_of(found.law, "mgf", t) or formula(member.mgf(at), False)
                    if surely(member.mgf_exists(at), known):
                        yield Rewrite(after, because=(found.statement,), uses=found.uses)


@moment_rule("total expectation over the parameter", "E", basis="cross-checked")
def tower(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[g(Y) X] = E[g(Y) E[X | Y]], in either direction."""
    (variable,) = term.arguments
    match variable:
        case Moment("E", (x,)) if variable.given_variables and variable.condition == term.condition:
            yield Rewrite(of(term, "E", x))
    factors = variable.factors if isinstance(variable, ex.Mul) else (variable,)
    for x in factors:
        if inner := _conditioned(x, term, known):
            rest = [factor for factor in factors if factor is not x]
            if known.names(*rest) <= known.names(*inner.given_variables):
                mean = of(inner, "E", x)
                how = Rewrite(of(term, "E", times(*rest, mean)), cost=0.5)
                yield _stating(how, _inner_values(mean, known))


@moment_rule("total expectation over the parameter", "Cov", basis="cited")
def covariance_with_a_parent(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Cov(Y, X) = Cov(Y, E[X | Y])."""
    for y, x in term.arguments, term.arguments[::-1]:
        found = None if term.given else _random_law(x, term, known)
        if found and found[1].given_variables == (y,) and (mean := formula_of(found[0].law, "E")):
            given = of(found[1], "E", x)
            inner = _stating(
                Rewrite(of(term, "Cov", y, given), cost=0.5), _inner_values(given, known)
            )
            after = of(term, "Cov", y, _with_one_coefficient(folded(mean), known))
            yield inner.followed_by(Rewrite(after, rule=_CONDITIONAL, because=(found[0],)))


@moment_rule("Poisson thinning", "E", "Var", basis="cited")
def trials_given_successes(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """The failures among a Poisson number of trials are independent of the successes."""
    free = replace(term, given=())
    for successes, value in observed(term.given).items() if len(term.given) == 1 else ():
        failures = minus(term.arguments[0], successes)
        if found := thinned(failures, free, known):
            rests = of(free, term.kind, failures), letters(found[2])["m"]
            first, second = (plus(value, rest) if term.kind == "E" else rest for rest in rests)
            name = "the law's mean" if term.kind == "E" else "the law's variance"
            then = Rewrite(second, rule=name, because=(Follows(failures, found[2]),))
            yield Rewrite(first, remark="the failures are independent of the successes", then=then)


@moment_rule("total variance", "Var", basis="cross-checked")
def total_variance(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Var(X) = E[Var(X | Y)] + Var(E[X | Y])."""
    (x,) = term.arguments
    if inner := _conditioned(x, term, known):
        yield Rewrite(plus(of(term, "E", inner), of(term, "Var", of(inner, "E", x))), cost=0.5)


def _inner_values(variable: Expr, known: Knowledge) -> dict[Expr, Expr]:
    """The conditional moments in it, as they are stated or as a stated law has them."""
    values: dict[Expr, Expr] = {}
    for inner in outermost(variable, Moment):
        if inner.given_variables and (stated := dict(known.equalities).get(inner)):
            values[inner] = stated
        for statement in stated_laws(inner.arguments[0], list(known.assumed(inner)), known):
            fits = set(parents(statement, known)) == set(inner.given_variables) != set()
            if fits and (value := formula_of(statement.law, inner.kind)):
                values[inner] = _with_one_coefficient(folded(value), known)
    return values


def _stating(how: Rewrite, values: dict[Expr, Expr]) -> Rewrite:
    said = tuple(ev.Compare("=", inner, neat(value)) for inner, value in values.items())
    return replace(how, remark=" and ".join(["{}"] * len(said)), because=said)


@moment_rule(_CONDITIONAL, "E", "Var", basis="cross-checked")
def conditional_moments(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[X | Y] and Var(X | Y), read from the law of X given Y."""
    if values := _inner_values(term.arguments[0], known):
        put = replaced(term.arguments[0], values)
        after = of(term, term.kind, put) if put.mentions or term.kind != "E" else put
        yield _stating(Rewrite(after, cost=0.4), values)


def _with_one_coefficient(value: Expr, known: Knowledge) -> Expr:
    """N (1/2) (1 - 1/2) is N / 4, and 1 / (1 / K) is K."""
    match value:
        case ex.Div(ex.ONE, ex.Div(ex.ONE, x)):
            return x
        case ex.Div(ex.ONE, ex.Pow(ex.Div(ex.ONE, x), exponent)):
            return ex.Pow(x, exponent)
    match linear(value):
        case Linear(((scale, x),), ()) if not (scale.parameters or scale.mentions):
            size = to_sympy(scale)
            if size.is_Rational and size.p == 1 < size.q and not known.uses_decimals:
                return ex.Div(x, ex.Number(size.q))
            return scaled(formula(size, known.uses_decimals), x)
    return value


@rule("total probability for densities", on=DensityAt, basis="cited")
def mixture(term: DensityAt, known: Knowledge) -> Iterator[Rewrite]:
    """f(x) = f(x | B_1) P(B_1) + ... + f(x | B_n) P(B_n)."""
    for cases in partitions(term, known):
        weights = tuple(probability_of(term, case) for case in cases)
        after = total(times(under(term, known, w.event), w) for w in weights)
        yield Rewrite(after, provided=weights)


def is_continuous(variable: Expr, known: Knowledge) -> bool:
    laws = [s.law for s in known.statements if isinstance(s, Follows) and variable in members(s)]
    return bool(laws) and not any(families.FAMILIES[law.family].discrete for law in laws)


@rule("Bayes' theorem for laws", on=Probability, basis="cited")
def bayes_by_density(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | X = x) = f(x | A) P(A) / f(x)."""
    given = term.given
    for x, value in observed(given).items():
        if is_continuous(x, known) and all(map(known.assumptions.values, known.names(term.event))):
            prior = replace(term, given=tuple(e for e in given if getattr(e, "left", None) != x))
            evidence = DensityAt(x, value, given=prior.given, among=term.among)
            after = ex.Div(times(under(evidence, known, term.event), prior), evidence)
            yield Rewrite(after, provided=(prior, evidence))


@rule(SOLVING, on=Quantile, basis="cross-checked")
def quantile(term: Quantile, known: Knowledge) -> Iterator[Rewrite]:
    """The value at which the cdf reaches the level."""
    from exactprob.algebra import calculus

    if not is_continuous(term.variable, known):
        return
    joint = JointDensity([term.variable], list(known.assumed(term)), known)
    if len(joint.symbols) > 1:
        return
    value = known.inferred(term)
    (x,), q = joint.symbols.values(), sympy.Symbol("the quantile", real=True)
    below = Total(joint, joint.symbols, x <= q, at={q: value}).written()
    fixed = tuple(dict.fromkeys(unknowns(below, known.fixed)))
    # The limits were read off at the quantile, so it lies above the start of each integral.
    whole = joint.exact(known.lowered(below))
    starts = [each.limits[0][1] for each in whole.atoms(sympy.Integral)]
    inside = [joint.exact(ex.Parameter(q.name)) > low for low in starts if not low.is_infinite]
    area = calculus.evaluated(whole, [*known.parameters.conditions, *inside])
    cdf = substitute(joint.formula(sympy.expand(area)), {ex.Parameter(q.name): term})
    event = ev.Compare("<=", term.variable, term)
    reached = Rewrite(probability_of(term, event), rule=REACHING)
    integral = substitute(known.lowered(below), {ex.Parameter(q.name): term})
    reached = reached.followed_by(Rewrite(integral, rule="integrating the density"))
    equation = term.level, reached.followed_by(Rewrite(cdf, rule="antiderivative"))
    answer = joint.formula(value)
    if value.is_Mul and all(f.is_Pow and f.exp == sympy.S.Half for f in value.args):
        answer = root(joint.formula(value**2))
    match cdf:
        case ex.Pow(base, ex.Number(int(n))) if base == term and n > 2 and not value.is_Rational:
            answer = ex.Pow(term.level, ex.Div(ex.ONE, ex.Number(n)))
    yield Rewrite(answer, equations=(equation,), uses=fixed, cost=3)


@rule("an increasing function keeps the order", on=Quantile, basis="cited")
def quantile_of_function(term: Quantile, known: Knowledge) -> Iterator[Rewrite]:
    """The median of exp(X) is exp of the median of X."""
    match term.variable:
        case ex.Apply("exp" | "log" | "sqrt", (x,)) as outer:
            yield Rewrite(replace(outer, arguments=(replace(term, variable=x),)))
        case ex.Pow(ex.Constant("e"), x) as outer:
            yield Rewrite(replace(outer, exponent=replace(term, variable=x)))


@rule("the least value whose cdf reaches the level", on=Quantile, basis="cross-checked")
def whole_quantile(term: Quantile, known: Knowledge) -> Iterator[Rewrite]:
    """The cdf just below the value and at it shows that it is the one."""
    if is_continuous(term.variable, known):
        return
    value = formula(known.inferred(term), known.uses_decimals)
    if isinstance(value, ex.Number):
        events = (ev.Compare(relation, term.variable, value) for relation in ("<", "<="))
        yield Rewrite(value, uses=tuple(probability_of(term, event) for event in events))


RULES = (
    tower, success, thinning, trials_given_successes, generating, covariance_with_a_parent,
    total_variance, conditional_moments, mixture, bayes_by_density, jointly_normal.stated_moment,
    jointly_normal.regression, quantile, quantile_of_function, whole_quantile,
    first_of_several, posteriors.by_precisions, *conditional_laws.RULES,
)  # fmt: skip
