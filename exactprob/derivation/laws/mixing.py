"""Rules for a law whose parameters are random, and for a hypothesis tested by a density."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import spans
from exactprob.derivation.laws.finding import members, observed, parents, stated_laws
from exactprob.derivation.laws.formulas import formula_of, letters
from exactprob.derivation.laws.integrating import Joint, Question
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.conditioning import partitions, under
from exactprob.derivation.rules.moments import moment_rule, of, probability_of
from exactprob.derivation.steps import GIVEN, SOLVING
from exactprob.derivation.writing import formula, minus, plus, squared, times, total
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term


def _random_law(variable: Expr, term: Term, known: Knowledge) -> tuple[Follows, Any] | None:
    """The variable's law given others, and the term with those as conditions."""
    for statement in stated_laws(variable, list(known.assumed(term)), known):
        if (above := parents(statement, known)) and statement.variable == variable:
            return statement, replace(term, given=(*above, *term.given))
    return None


@moment_rule("total expectation over the parameter", "E")
def tower(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[g(Y) X] = E[g(Y) E[X | Y]]."""
    (variable,) = term.arguments
    factors = variable.factors if isinstance(variable, ex.Mul) else (variable,)
    for x in factors:
        if found := _random_law(x, term, known):
            statement, inner = found
            rest = [factor for factor in factors if factor is not x]
            mean = formula_of(statement.law, "E")
            if mean and known.names(*rest) <= known.names(*parents(statement, known)):
                first, second = (of(term, "E", times(*rest, m)) for m in (of(inner, "E", x), mean))
                last = Rewrite(second, rule="the conditional moments", because=(statement,))
                yield Rewrite(first).followed_by(last)


@moment_rule("total variance", "Var")
def total_variance(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Var(X) = E[Var(X | Y)] + Var(E[X | Y])."""
    (x,) = term.arguments
    if found := _random_law(x, term, known):
        statement, inner = found
        mean, spread = formula_of(statement.law, "E"), formula_of(statement.law, "Var")
        if mean and spread:
            first, second = (
                plus(of(term, "E", v), of(term, "Var", m))
                for v, m in [(inner, of(inner, "E", x)), (spread, mean)]
            )
            last = Rewrite(second, rule="the conditional moments", because=(statement,))
            yield Rewrite(first).followed_by(last)


@rule("total probability for densities", on=DensityAt)
def mixture(term: DensityAt, known: Knowledge) -> Iterator[Rewrite]:
    """f(x) = f(x | B_1) P(B_1) + ... + f(x | B_n) P(B_n)."""
    for cases in partitions(term, known):
        weights = tuple(probability_of(term, case) for case in cases)
        after = total(times(under(term, known, w.event), w) for w in weights)
        yield Rewrite(after, provided=weights)


def is_continuous(variable: Expr, known: Knowledge) -> bool:
    laws = [s.law for s in known.statements if isinstance(s, Follows) and variable in members(s)]
    return bool(laws) and not any(families.FAMILIES[law.family].discrete for law in laws)


@rule("Bayes' theorem for laws", on=Probability)
def bayes_by_density(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | X = x) = f(x | A) P(A) / f(x)."""
    given: Any = term.given
    for x, value in observed(given).items():
        if is_continuous(x, known) and all(map(known.engine.values, known.names(term.event))):
            prior = replace(term, given=tuple(e for e in given if getattr(e, "left", None) != x))
            evidence = DensityAt(x, value, given=prior.given, among=term.among)
            after = ex.Div(times(under(evidence, known, term.event), prior), evidence)
            yield Rewrite(after, provided=(prior, evidence))


@rule(GIVEN, on=Moment)
def jointly_normal(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """The means, variances and covariance that a bivariate or multivariate normal law states."""
    for statement in stated_laws(term.arguments[0], list(known.assumed(term)), known):
        xs, given = members(statement), letters(statement.law)
        if not statement.law.family.endswith("variateNormal") or not set(term.arguments) <= set(xs):
            continue
        i, j = xs.index(term.arguments[0]), xs.index(term.arguments[-1])
        word = {"E": "means", "SD": "sds", "Var": "variances", "Cov": "covariance"}.get(term.kind)
        node = given.get(word or "correlation")
        if len(term.arguments) == 1 and node is not None:
            yield Rewrite(node.items[i], cost=0, inline=True)
        elif term.kind in ("Var", "Cov") and isinstance(given.get("covariance"), ex.Tuple):
            yield Rewrite(given["covariance"].items[i].items[j], cost=0, inline=True)
        elif node is not None and i != j:
            yield Rewrite(node, cost=0, inline=True)


@moment_rule("the conditional normal law", "E", "Var")
def regression(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Of jointly normal variables, one given the other has a mean that is linear in it."""
    (y,), given = term.arguments, term.given
    for x, value in observed(known.assumed(term)).items():
        free = replace(term, given=tuple(e for e in given if getattr(e, "left", None) != x))
        for statement in stated_laws(y, list(known.assumed(free)), known):
            if statement.law.family.endswith("variateNormal") and x in members(statement):
                tie, spread = of(free, "Cov", x, y), of(free, "Var", x)
                if term.kind == "E":
                    shift = times(ex.Div(tie, spread), minus(value, of(free, "E", x)))
                    yield Rewrite(plus(free, shift))
                else:
                    yield Rewrite(minus(free, ex.Div(squared(tie), spread)))


@rule(SOLVING, on=Quantile)
def quantile(term: Quantile, known: Knowledge) -> Iterator[Rewrite]:
    """The value at which the cdf reaches the level."""
    from exactprob.algebra import calculus

    if not is_continuous(term.variable, known):
        return
    joint = Joint([term.variable], list(known.assumed(term)), known)
    if len(joint.symbols) > 1:
        return
    value = known.engine.answer(term, known.among).value
    (x,), q = joint.symbols.values(), sympy.Symbol("the quantile", real=True)
    below = Question(
        joint, joint.symbols, x <= q, at={q: value.xreplace(spans.sample(known, value))}
    ).written()
    if below is not None:
        cdf = formula(sympy.expand(calculus.evaluated(joint.sympy(below))), known.uses_decimals)
        event = ev.Compare("<=", term.variable, term)
        reached = Rewrite(probability_of(term, event), rule="definition of a quantile")
        cdf = Rewrite(substitute(cdf, {ex.Parameter(q.name): term}), rule="the cdf")  # type: ignore[assignment]
        equation = (term.level, reached.followed_by(cdf))  # type: ignore[arg-type]
        yield Rewrite(formula(value, known.uses_decimals), equations=(equation,), cost=3)


RULES = (tower, total_variance, mixture, bayes_by_density, jointly_normal, regression, quantile)
