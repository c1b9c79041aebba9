"""The inequalities that have names: Markov, Chebyshev, Cauchy-Schwarz and Jensen."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.proofs import principles
from exactprob.derivation.proofs.lemmas import stated
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.proofs.principles import monotonicity, of
from exactprob.derivation.writing import minus, plus, root, squared, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost, walk
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Probability, Term

_MONOTONE = monotonicity("monotonicity of expectation")


def _means(term: Term, view: View) -> list[Any]:
    """The variables whose means are in view, under the conditions of `term`."""
    moments = [each for each in view.terms if isinstance(each, Moment)]
    return [m.arguments[0] for m in moments if m == of(term, m.arguments[0])]


def _thresholds(term: Probability) -> Iterator[tuple[Expr, Expr]]:
    for each in outermost(term.event, ev.Compare):
        if each.left.is_random != each.right.is_random:
            yield (each.left, each.right) if each.left.is_random else (each.right, each.left)


def _over(above: Expr, below: Expr) -> Expr:
    return above if below == ex.ONE else ex.Div(above, below)


def markov(term: Probability, view: View) -> Iterator[Lemma]:
    """P(X >= a) <= E[g(X)] / g(a), where g(X) is never negative and is at least g(a) there."""
    algebra = view.quantities.algebra
    for x, level in _thresholds(term):
        inner = x.arguments[0] if isinstance(x, ex.Apply) and x.function == "abs" else x
        for g in dict.fromkeys([x, *[squared(inner)] * (inner != x), *_means(term, view)]):
            least = algebra(g).subs(algebra(x), algebra(level)).subs(algebra(inner), algebra(level))
            least = algebra(level) ** 2 if g == squared(inner) else least
            if not least.has(*view.quantities.atoms.values()) and least != 0:
                after = _over(of(term, g), view.written(least))
                lemma = Lemma(monotonicity("Markov's inequality"), term, after, "<=")
                if g == x and _is_general(term, view):
                    ordered = ev.Compare("<=", ex.Indicator(term.event), _over(x, level))
                    lemma = replace(lemma, principle=_MONOTONE, because=(ordered,), is_basic=True)
                yield from [lemma] * view.holds(lemma)


def _is_general(term: Probability, view: View) -> bool:
    """With letters and no law, the claim is the inequality itself, which is not to be quoted."""
    return bool(term.parameters) and not view.has_laws(term)


def chebyshev(term: Probability, view: View) -> Iterator[Lemma]:
    """P(|X - E[X]| >= d) <= Var(X) / d^2, for an event that lies that far from the mean."""
    algebra = view.quantities.algebra
    for side, level in _thresholds(term):
        x, centre = _distance(side)
        mean, variance = of(term, x), Moment("Var", (x,), given=term.given, among=term.among)
        found = (
            [] if centre == mean else [*stated.facts(mean, view), *stated.worked_out(mean, view)]
        )
        known = next(
            (each for each in found if each.relation == "=" and not each.after.mentions), None
        )
        at = algebra(known.after if known else mean)
        distance = level if centre is not None else view.written(sympy.expand(algebra(level) - at))
        if isinstance(distance, ex.Number | ex.Neg) and (algebra(distance) < 0) is sympy.true:
            distance = view.written(-algebra(distance))
        premises, shown = (known.premises, known.calculations) if known else ((), ())
        after = _over(variance, squared(distance))
        lemma = Lemma(
            monotonicity("Chebyshev's inequality"), term, after, "<=", premises, calculations=shown
        )
        lemma = replace(lemma, because=premises, cost=4 if _is_general(term, view) else 1)
        if not view.holds(lemma):
            continue
        if centre is not None:
            yield lemma
            continue
        far = ex.Apply("abs", (minus(x, known.after if known else mean),))
        yield from _by_way_of(replace(term, event=ev.Compare(">=", far, distance)), lemma, view)
        if known:
            yield from _one_sided(term, x, at, algebra(level), variance, view)


def _by_way_of(far: Probability, bound: Lemma, view: View) -> Iterator[Lemma]:
    """The event is first shown to be, or to lie in, the one that the inequality is about."""
    same = Lemma(monotonicity("the same event"), bound.part, far)
    within = Lemma(monotonicity("monotonicity"), bound.part, far, "<=")
    for first in itertools.islice(filter(view.holds, (same, within)), 1):
        yield replace(bound, stages=(first, replace(bound, part=far)))


def _one_sided(
    term: Probability, x: Expr, mean: sympy.Expr, level: sympy.Expr, variance: Moment, view: View
) -> Iterator[Lemma]:
    """Cantelli: the squared distance from the best centre, in Markov's inequality."""
    for fact in stated.facts(variance, view):
        if fact.relation == "=" and not fact.after.mentions:
            centre = sympy.cancel(mean - view.quantities.algebra(fact.after) / (level - mean))
            shifted = view.written(view.quantities.algebra(x) - centre)
            after = ex.Div(
                of(term, squared(shifted)), squared(view.written(sympy.cancel(level - centre)))
            )
            lemma = Lemma(monotonicity("Markov's inequality"), term, after, "<=", cost=1.5)
            yield from [lemma] * view.holds(lemma)


def _distance(side: Expr) -> tuple[Expr, Expr | None]:
    """X and c, from |X - c|."""
    match side:
        case ex.Apply("abs", (ex.Add((x, less)),)) if not less.is_random:
            return x, less.operand if isinstance(less, ex.Neg) else ex.negate(less)
        case ex.Apply("abs", (x,)):
            return x, ex.ZERO
    return side, None


def cauchy_schwarz(part: Expr, view: View) -> Iterator[Lemma]:
    term = next((each for each in (part, *part.children[:1]) if isinstance(each, Moment)), None)
    if term is None or (pair := principles.squares_of(term)) is None:
        return
    by, bound = principles.cauchy_schwarz, root(times(*pair))
    if part == squared(term):
        yield Lemma(by, part, times(*pair), "<=")
    elif part in (term, ex.Apply("abs", (term,))):
        yield Lemma(by, part, bound, "<=", cost=1.2)
        yield from [Lemma(by, part, ex.Neg(bound), ">=", cost=1.2)] * (part == term)


def by_a_variance(term: Moment, view: View) -> Iterator[Lemma]:
    """Twice a covariance is no further from 0 than the sum of the variances."""
    if term.kind == "Cov" and (pair := principles.squares_of(term)):
        half, by = ex.Div(plus(*pair), ex.Number(2)), monotonicity("a variance is not negative")
        for relation, bound, joined in ("<=", half, minus), (">=", ex.Neg(half), plus):
            spread = replace(term, kind="Var", arguments=(joined(*term.arguments),))
            because = (ev.Compare(">=", spread, ex.ZERO),)
            yield Lemma(by, term, bound, relation, cost=1.1, because=because)  # type: ignore[arg-type]


def jensen(term: Moment, view: View) -> Iterator[Lemma]:
    quantities, s = view.quantities, sympy.Symbol("?s")
    whole = quantities.algebra(term.arguments[0])
    alone = [part for part in walk(term.arguments[0]) if isinstance(part, ex.Variable)]
    for x in dict.fromkeys([*_means(term, view), *alone]) if term.kind == "E" else ():
        inner = quantities.algebra(x)
        curve = whole.subs(inner, s)
        curve = curve.subs(inner.args[0], s) if isinstance(inner, sympy.Abs) else curve
        if curve.has(*quantities.atoms.values()) or not curve.has(s) or curve.diff(s).is_number:
            continue
        after = substitute(term.arguments[0], {x: of(term, x)})
        if after.is_random:
            after = view.written(curve.xreplace({s: quantities.symbol(of(term, x))}))
        for relation in (">=", "<="):
            shape = "convex" if relation == ">=" else "concave"
            lemma = Lemma(principles.jensen, term, after, relation, cost=1.6)
            remark, because = f"{{}} is a {shape} function of {{}}", (*term.arguments, x)
            if view.holds(lemma):
                yield replace(lemma, remark=remark, because=because)
                break


def ordered(term: Moment, view: View) -> Iterator[Lemma]:
    """E[X] <= E[Y], where X <= Y at every outcome."""
    x = term.arguments[0]
    for y in (
        dict.fromkeys([ex.ZERO, *_means(term, view), *outermost(x, ex.Variable)])
        if term.kind == "E"
        else ()
    ):
        for relation in ("<=", ">=") if y != x else ():
            because = ev.Compare(relation, x, y)
            lemma = Lemma(
                _MONOTONE,
                term,
                of(term, y) if y.mentions else y,
                because.relation,
                because=(because,),
            )
            yield from [lemma] * view.holds(lemma)


OF_CHANCES, OF_MOMENTS = (markov, chebyshev), (jensen, ordered, by_a_variance)
