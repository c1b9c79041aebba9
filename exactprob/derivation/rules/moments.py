"""Rules for expectations, variances and covariances."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.linear import Linear, added, collected, linear, multiplied_out, product
from exactprob.derivation.rule import Offer, Rewrite, Rule, rule
from exactprob.derivation.rules.conditioning import partitions, under
from exactprob.derivation.rules.intersections import with_values
from exactprob.derivation.rules.stated import entries_in
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.vocabulary import MOST_CASES, observed
from exactprob.derivation.writing import minus, plus, root, scaled, squared, times, total
from exactprob.inference.each_value import event_of, fixing
from exactprob.inference.finite.cells import point, takes
from exactprob.inference.results import Basis
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.outcomes import NoValue, evaluator
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, MomentKind, Probability, Term


def moment_rule(
    name: str, *kinds: MomentKind, basis: Basis | None = None
) -> Callable[[Offer], Rule]:
    def make(offer: Offer) -> Rule:
        of_kinds = wraps(offer)(lambda t, known: offer(t, known) if t.kind in kinds else ())
        return Rule(name, Moment, of_kinds, basis)

    return make


def of(term: Term, kind: MomentKind, *arguments: Expr) -> Moment:
    """Another moment under the same conditions."""
    return Moment(kind, arguments, given=term.given, among=term.among)


def probability_of(term: Term, event: Proposition) -> Probability:
    return Probability(event, given=term.given, among=term.among)


@moment_rule("linearity of expectation", "E")
def linearity(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[aX + bY + c] = a E[X] + b E[Y] + c."""
    form = linear(term.arguments[0])
    if not form.is_plain:
        means = [scaled(c, of(term, "E", x)) for c, x in form.parts]
        starts_with_minus = means and isinstance(means[0], ex.Neg)
        terms = (*form.constants, *means) if starts_with_minus else (*means, *form.constants)
        yield Rewrite(plus(*terms), cost=0.8, inline=not means[1:])
    elif (opened := multiplied_out(term.arguments[0])) is not None:
        yield Rewrite(of(term, "E", opened), rule="multiplying out", cost=1.5)


def _at(variable: Expr, outcome: dict[str, ex.Value], known: Knowledge) -> Expr | None:
    """The variable with the values put in: (-1)^2, and not yet 1."""
    values = {name: known.literal(value) for name, value in outcome.items()}
    simple = ex.Add | ex.Mul | ex.Pow | ex.Neg | ex.Div | ex.Number | ex.Parameter | ex.Variable
    is_simple = all(isinstance(part, simple | ex.Apply | ex.Constant) for part in walk(variable))
    if is_simple and variable.mentions <= values.keys():
        put: Expr = substitute(variable, {ex.Variable(name): v for name, v in values.items()})
        return put
    lowered = known.lowered(variable)
    try:
        return ex.literal(evaluator(lowered)(outcome)) if lowered.mentions <= set(values) else None
    except NoValue:
        return None


def _done(value: Expr) -> Expr:
    """A value with its arithmetic done."""
    is_done = value.mentions or isinstance(value, ex.Number)
    return value if is_done else ex.literal(evaluator(value)({}))


def _detour(*variables: Expr) -> float:
    """What it costs to take a sum or a multiple as a whole, and not part by part."""
    return 0 if all(linear(variable).is_plain for variable in variables) else 3


@moment_rule("definition of expectation", "E", basis="cross-checked")
def definition(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[g(X)] is the sum of g(x) P(X = x)."""
    (variable,) = term.arguments
    if isinstance(variable, ex.Indicator):
        name = "the mean of an indicator"
        yield Rewrite(probability_of(term, variable.event), rule=name, cost=0.5, inline=True)
        return
    tables = list(known.tables(known.names(variable)))
    if any(isinstance(v, Expr) for t in tables for entry in t.entries for v in entry.values):
        return
    inside = known.inside(term)
    options: list[list[Any]] = []
    if inner := list(outermost(variable, Term)):
        over = list(dict.fromkeys(x for each in inner for x in each.given_variables))
        cells = known.cells(over, inside) if over and not variable.is_random else None
        rows = [{e.left: e.right for e in ev.conjuncts(cell)} for cell in cells or ()]  # type: ignore[attr-defined]
        options.append([(fixing(variable, row), event_of(row)) for row in rows])
    else:
        cells = known.cells(known.nodes(variable.mentions), inside) or []
        options.append([(_at(variable, point(cell) or {}, known), cell) for cell in cells])
        if not isinstance(variable, ex.Variable):
            events: Any = known.cells([variable], inside) or []
            options.append([(event.right, event) for event in events])
    for extra, cases in enumerate(options):
        if cases and all(value is not None for value, _ in cases):
            yield from _weighted(term, cases, 1 + extra + 0.1 * len(cases) + _detour(variable))


def _weighted(term: Moment, cases: list[Any], cost: float) -> Iterator[Rewrite]:
    whole = total(times(value, probability_of(term, event)) for value, event in cases)
    left = [scaled(_done(v), probability_of(term, e)) for v, e in cases if _done(v) != ex.ZERO]
    if len(left) == len(cases) or len(left) > 1:
        yield Rewrite(whole, cost=cost)
    if len(left) == 1 and len(cases) > 3:
        yield Rewrite(left[0], remark="it is 0 in every other case", cost=cost + 0.5)
    elif len(left) < len(cases):
        yield Rewrite(whole, cost=cost + 0.5).followed_by(Rewrite(total(left), rule=ARITHMETIC))


@moment_rule("definition of expectation", "E", basis="proved")
def over_table(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Each value times its entry, where naming every probability first would be tedious."""
    (variable,) = term.arguments
    inside = known.inside(term)
    for table in known.tables(known.names(variable)) if variable.is_random else ():
        entries = entries_in(table, inside, known) or []
        names = [getattr(node, "name", "") for node in table.variables]
        is_part = not (table.counted or table.inside == inside)
        whole = replace(term, given=())
        if is_part and not (term.given and table.inside == known.inside(whole)):
            continue
        outcomes = [dict(zip(names, entry.values, strict=True)) for entry in entries]
        values: list[Any] = [_at(variable, outcome, known) for outcome in outcomes]
        if not entries or None in values:
            continue
        pairs = [(value, entry.weight) for value, entry in zip(values, entries, strict=True)]
        if table.counted:
            counts: Counter[Expr] = Counter()
            for value, weight in pairs:
                counts[value] += vars(weight)["value"]
            pairs = [(value, ex.Number(count)) for value, count in counts.items()]
        if len(pairs) > 3 * MOST_CASES:
            continue
        if table.counted and all(weight == ex.ONE for _, weight in pairs):
            after = ex.divide(ex.add(*values), ex.Number(len(values)))
        else:
            after = total(_share(v, w) for v, w in pairs if len(pairs) <= 6 or _done(v) != ex.ZERO)
            if table.counted:
                after = ex.divide(after, ex.Number(sum(vars(w)["value"] for _, w in pairs)))
        short = isinstance(variable, ex.Variable) and len(pairs) <= 4 and not table.counted
        spread = len(table.variables) > len(variable.mentions) and not table.counted
        cost = 1.3 + 0.7 * short + spread * len(pairs) / 2 + _detour(variable)
        if is_part:
            below = probability_of(whole, term.condition)
            name = "the conditional law"
            yield Rewrite(ex.Div(after, below), provided=(below,), rule=name, cost=cost + 0.5)
        else:
            yield Rewrite(after, cost=cost)


def _share(value: Expr, weight: Expr) -> Expr:
    return scaled(_done(value), weight) if weight.parameters else times(value, weight)


@moment_rule("total expectation", "E")
def total_expectation(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[X] = E[X | B_1] P(B_1) + ... + E[X | B_n] P(B_n), where the B's form a partition."""
    for cases in partitions(term, known):
        weights = tuple(probability_of(term, case) for case in cases)
        after = total(times(under(term, known, w.event), w) for w in weights)
        yield Rewrite(after, provided=weights, cost=1 + 0.1 * len(cases))


@rule("putting in the known value", on=Moment | Probability, basis="cross-checked")
def known_value(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """Given Y = 2, E[XY] is E[2X]."""
    values, bare = observed(term.given), replace(term, given=())
    if isinstance(term, Moment) or len(term.event.mentions) > 1:
        put = rewrite(bare, lambda p: values.get(p) if isinstance(p, ex.Variable) else None)
        numbers = not any(isinstance(value, ex.Label) for value in values.values())
        if put is not bare and numbers and getattr(term, "kind", "") == "E" and not put.mentions:
            yield Rewrite(put.arguments[0], cost=0.3, inline=True)
        elif put is not bare and numbers:
            if (
                isinstance(term, Probability)
                and (event := with_values(term.event, values, known)) != term.event
            ):
                put = replace(bare, event=event)
            yield Rewrite(replace(put, given=term.given))


def _factors(variable: Expr) -> tuple[Expr, Expr] | None:
    match variable:
        case ex.Mul((first, *rest)) if all(f.is_random for f in (first, *rest)):
            return first, times(*rest)
        case ex.Pow(base, ex.Number(2)):
            return base, base
    return None


@moment_rule("independence", "E")
def mean_of_product(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[XY] = Cov(X, Y) + E[X] E[Y], and the covariance is 0 for independent variables."""
    if (pair := _factors(term.arguments[0])) is None:
        return
    x, y = pair
    means = times(of(term, "E", x), of(term, "E", y))
    if x == y:
        after = plus(of(term, "Var", x), squared(of(term, "E", x)))
        match linear(x):
            case Linear(((ex.ONE, shifted),), (c,)):
                after = plus(of(term, "Var", shifted), squared(plus(of(term, "E", shifted), c)))
        yield Rewrite(after, rule="the second moment", cost=1.2)
    elif statement := known.independent([x], [y], term):
        first, *rest = getattr(y, "factors", [y])
        if len(rest) == 1 and known.independent([first], rest, term):
            means = times(*[of(term, "E", each) for each in (x, first, *rest)])
        yield Rewrite(means, because=(statement,), cost=0.7, basis="cited")
    else:
        yield Rewrite(plus(of(term, "Cov", x, y), means), rule="the mean of a product", cost=1.2)


@moment_rule("the larger and the smaller add up to the sum", "E", basis="cited")
def larger_of_two(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[max(X, Y)] = E[X] + E[Y] - E[min(X, Y)]."""
    match term.arguments[0]:
        case ex.Apply("max", (x, y)) if x.is_random and y.is_random and not known.values(x):
            smaller = of(term, "E", ex.Apply("min", (x, y)))
            after = minus(plus(of(term, "E", x), of(term, "E", y)), smaller)
            same = ev.Compare("=", plus(*term.arguments, *smaller.arguments), plus(x, y))
            yield Rewrite(after, remark="{}", because=(same,), cost=1.5)


@moment_rule("variance from the moments", "Var")
def variance(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Var(X) = E[X^2] - E[X]^2."""
    (x,) = term.arguments
    if isinstance(x, ex.Indicator | ex.Variable) and set(known.values(x) or ()) == {0, 1}:
        p = probability_of(term, takes(x, 1))
        yield Rewrite(ex.Mul((p, minus(ex.ONE, p))), rule="the variance of an indicator")
    after = minus(of(term, "E", _square(x)), squared(of(term, "E", x)))
    yield Rewrite(after, cost=1 + _detour(x) + 3 * x.contains(Term))
    yield Rewrite(squared(of(term, "SD", x)), rule="definition of standard deviation")


def _square(x: Expr) -> Expr:
    match x:
        case ex.Pow(base, ex.Number(int(exponent))):
            return ex.Pow(base, ex.Number(2 * exponent))
    return ex.Mul(tuple(map(_square, x.factors))) if isinstance(x, ex.Mul) else squared(x)


@moment_rule("variance of a sum", "Var")
def variance_of_sum(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Var(aX + bY + c) = a^2 Var(X) + b^2 Var(Y) + 2ab Cov(X, Y)."""
    form = linear(term.arguments[0])
    if form.is_plain or len(form.parts) > MOST_CASES:
        return
    spreads = [(c, of(term, "Var", x)) for c, x in form.parts]
    terms = [v if c in (ex.ONE, ex.Number(-1)) else times(squared(c), v) for c, v in spreads]
    because: dict[Node, None] = {}
    for (a, x), (b, y) in itertools.combinations(form.parts, 2):
        if statement := known.independent([x], [y], term):
            because[statement] = None
        elif all(isinstance(c, ex.Number) for c in (a, b)) and {a, b} - {ex.ONE, ex.Number(-1)}:
            scales = [c for c in (a, b) if c != ex.ONE]
            terms.append(times(ex.Number(2), *scales, of(term, "Cov", x, y)))
        else:
            terms.append(scaled(product(ex.Number(2), product(a, b)), of(term, "Cov", x, y)))
    name = "variance of a linear function" if len(form.parts) < 2 else ""
    if because:
        how = "an" if len(terms) == len(form.parts) else "a partly"
        name = f"variance of {how} independent sum"
    basis: Basis | None = "cited" if because else None
    opened = Rewrite(plus(*terms), rule=name, because=tuple(because), cost=0.8, basis=basis)
    yield replace(opened, inline=len(form.parts) == 1)


@moment_rule("covariance from the moments", "Cov")
def covariance(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Cov(X, Y) = E[XY] - E[X] E[Y]."""
    x, y = term.arguments
    if x == y:
        yield Rewrite(of(term, "Var", x), rule="covariance with itself", cost=0.3, inline=True)
    elif statement := known.independent([x], [y], term):
        yield Rewrite(
            ex.ZERO, rule="independence", because=(statement,), cost=0.3, inline=True, basis="cited"
        )
    else:
        means = times(of(term, "E", x), of(term, "E", y))
        yield Rewrite(minus(of(term, "E", collected(x, y)), means), cost=1 + _detour(x, y))
        for spread in _spreads(term):
            yield Rewrite(times(of(term, "Corr", x, y), spread), rule="definition of correlation")


def _spreads(term: Moment) -> tuple[Expr, Expr]:
    """The product of the two standard deviations, from the variances and as it is."""
    variances = times(*[of(term, "Var", x) for x in term.arguments])
    return root(variances), times(*[of(term, "SD", x) for x in term.arguments])


@moment_rule("bilinearity of covariance", "Cov")
def bilinearity(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Cov(aX + bY, Z) = a Cov(X, Z) + b Cov(Y, Z), and so in the second place."""

    def between(*xs: Expr) -> Moment:
        return of(term, "Cov", *xs) if len(set(xs)) > 1 else of(term, "Var", xs[0])

    def gathered(scales: dict[tuple[Expr, ...], Expr]) -> Expr:
        return total(scaled(c, between(*xs)) for xs, c in scales.items())

    first, second = map(linear, term.arguments)
    pairs = list(itertools.product(first.parts, second.parts))
    if not (first.is_plain and second.is_plain) and len(pairs) <= MOST_CASES:
        after = total(scaled(product(a, b), between(x, y)) for (a, x), (b, y) in pairs)
        how = Rewrite(after, cost=0.8)
        like: dict[frozenset[Expr], list[Expr]] = {}
        for (a, x), (b, y) in pairs:
            like.setdefault(frozenset((x, y)), []).append(product(a, b))
        order = [x for _, x in first.parts + second.parts]
        kept = {
            tuple(sorted(xs, key=order.index)): c
            for xs, scales in like.items()
            if (c := added(scales)) != ex.ZERO
        }
        if len(like) < len(pairs):
            how = how.followed_by(Rewrite(gathered(kept), rule="symmetry of covariance"))
        apart = {xs: s for xs in kept if xs[1:] and (s := known.independent(xs[:1], xs[1:], term))}
        if apart:
            rest = gathered({xs: c for xs, c in kept.items() if xs not in apart})
            line = Rewrite(rest, rule="independence", because=tuple(dict.fromkeys(apart.values())))
            how = replace(how.followed_by(line), basis="cited")
        yield replace(how, inline=len(pairs) == 1)


@moment_rule("definition of standard deviation", "SD")
def deviation(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    yield Rewrite(root(of(term, "Var", *term.arguments)))


@moment_rule("definition of correlation", "Corr")
def correlation(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    match [linear(x).parts for x in term.arguments]:
        case [((ex.Number(a), x),), ((ex.Number(b), y),)] if x == y and a * b:
            sign = ex.Number(1 if a * b > 0 else -1)
            yield Rewrite(
                sign, rule="one is a linear function of the other", cost=0.3, basis="cited"
            )
    for spread in _spreads(term):
        yield Rewrite(ex.Div(of(term, "Cov", *term.arguments), spread))


RULES = (
    linearity, definition, over_table, total_expectation, known_value, mean_of_product,
    larger_of_two, variance_of_sum, variance, bilinearity, covariance, deviation, correlation,
)  # fmt: skip
