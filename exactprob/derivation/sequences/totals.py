"""Rules for the means and variances of sums and counts: indicators, linearity and symmetry."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.derivation.laws.spans import surely
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Explanation, Rewrite, saying
from exactprob.derivation.sequences import explanations
from exactprob.derivation.sequences.reading import Reading, places, sequence_rule
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, squared, times, total
from exactprob.inference.sequences.automaton.online_statistics import is_stopping
from exactprob.inference.sequences.one_element import moved
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    at,
    event_at,
    is_local,
    is_steady,
    leaves,
    normalised,
)
from exactprob.inference.sequences.theorems.matches import matching
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, MomentKind

_WIDEST_PATTERN = 3


def _sum(reading: Reading, kind: MomentKind) -> tuple[Statistic, Expr] | None:
    """The sum that the term is this moment of, and its number of terms."""
    found = reading.form
    if reading.kind != kind or not isinstance(found, Statistic) or found.method != "sum":
        return None
    is_usable = found.high != ex.INFINITY and not (leaves(found.high) or found.low.mentions)
    return (found, found.size) if is_usable and reading.is_exchangeable else None


@sequence_rule("the mean is the sum over the size", on=Moment)
def of_an_average(reading: Reading) -> Iterator[Rewrite]:
    """E[S / n] = E[S] / n, and Var(S / n) = Var(S) / n^2."""
    summary, kind = reading.subject, reading.kind
    if isinstance(summary, sq.Summary) and summary.method == "mean" and kind in ("E", "Var"):
        size = reading.form.denominator
        if not size.mentions:
            whole = reading.moment(kind, replace(summary, method="sum"))
            yield Rewrite(ex.Div(whole, size if kind == "E" else squared(size)))


@sequence_rule("linearity, with every term alike", on=Moment)
def of_a_sum(reading: Reading) -> Iterator[Rewrite]:
    """E[X_1 + ... + X_n] = n E[X_1]; for a count, each term is an indicator."""
    if (found := _sum(reading, "E")) is None:
        return
    statistic, size = found
    counts = isinstance(statistic.body, ex.Indicator)
    name = "indicators and linearity" if counts else ""
    matches = matching(statistic, reading.setting) is not None
    if size.mentions:
        if is_local(statistic) and reading.is_trials:
            mean = _mean_of_one(reading, statistic)
            yield from _given_the_size(
                reading, size, times(reading.moment("E", size), mean), E=mean
            )
    elif is_steady(statistic) or matches:
        after = times(size, reading.mean(at(statistic, statistic.low)))
        said = explanations.of_indicators(reading, statistic) if counts else ()
        yield Rewrite(after, rule=name, explained=said, cost=0.2, inline=True)
    elif all(isinstance(e, sq.Element) for e in leaves(statistic.body)):
        yield from term_by_term(reading, statistic)


def _mean_of_one(reading: Reading, statistic: Statistic) -> Expr:
    """Of a random number of trials there may be no first, so a trial's chance is just stated."""
    one = at(statistic, ex.ONE)
    if statistic.size.mentions and isinstance(one, ex.Indicator):
        return reading.number(reading.chance(one.event))
    return reading.mean(one)


def _given_the_size(reading: Reading, size: Expr, after: Expr, **of_one: Expr) -> Iterator[Rewrite]:
    """Total expectation or variance, from these moments of one term."""
    direct = Rewrite(after, rule="conditioning on the number of terms")
    if not isinstance(size, ex.Variable):
        yield direct
        return
    inner = [replace(reading.term, kind=kind, given=(*reading.term.given, size)) for kind in of_one]
    outer = plus(reading.moment("E", inner[-1]), *[reading.moment("Var", x) for x in inner[:-1]])
    is_stated = getattr(getattr(reading.process, "law", None), "family", "") == "Moments"
    terms = "indicators" if isinstance(reading.form.body, ex.Indicator) else "terms"
    openings = (
        f"Given $#0$, we are adding $#0$ {terms} with the same mean",
        f"Given $#0$, the {terms} are independent and their variances add",
    )
    said: tuple[Explanation, ...] = ()
    for opening, moment, one in zip(openings, inner, of_one.values(), strict=False):
        sides = [moment, times(size, one) if one.mentions else times(one, size)]
        if is_stated and isinstance(one, Moment) and isinstance(one.arguments[0], sq.Element):
            sides.append(times(reading.number(reading.known.inferred(one)), size))
        shown = " = ".join(f"#{at + 1}s" for at in range(len(sides)))
        said += saying(f"{opening}, so $${shown}$$.", size, *sides)
    name = "total variance" if inner[1:] else "total expectation"
    first = Rewrite(outer, rule=name, explained=said, uses=(reading.moment("E", size),), cost=0.2)
    yield first.followed_by(Rewrite(after, rule="the conditional moments"))
    # Where inference cannot confirm the nested moments, one step serves.
    yield replace(direct, explained=said)


def term_by_term(reading: Reading, statistic: Statistic) -> Iterator[Rewrite]:
    """The mean of a short sum."""
    if 0 < (size := indices.whole(statistic.size) or 0) <= MOST_CASES:
        each = [at(statistic, indices.plus(statistic.low, k)) for k in range(size)]
        name = "indicators and linearity"
        counts = "The count is a sum of indicators, each with its event's probability as its mean."
        said = saying(counts) * isinstance(statistic.body, ex.Indicator)
        yield Rewrite(total(map(reading.mean, each)), rule=name, explained=said)


@sequence_rule("variances of independent terms add", on=Moment)
def spread_of_a_sum(reading: Reading) -> Iterator[Rewrite]:
    """n Var(X_1); with a random n, plus Var(n) E[X_1]^2; without replacement, a little less."""
    if (found := _sum(reading, "Var")) is None or not is_local(found[0]):
        return
    one, size = at(found[0], ex.ONE), found[1]
    mean, is_count = _mean_of_one(reading, found[0]), isinstance(one, ex.Indicator)
    spread = times(mean, minus(ex.ONE, mean)) if is_count else reading.moment("Var", one)
    if size.mentions and reading.is_trials:
        within = times(reading.moment("E", size), spread)
        between = times(reading.moment("Var", size), squared(mean))
        yield from _given_the_size(reading, size, plus(within, between), E=mean, Var=spread)
    elif reading.is_trials:
        yield Rewrite(times(size, spread), inline=not is_count)
    elif reading.items is not None and reading.items != 1 and not size.mentions:
        items = reading.number(reading.items)
        correction = ex.Div(minus(items, size), minus(items, ex.ONE))
        yield Rewrite(times(size, spread, correction), rule="the correction for a finite urn")


@sequence_rule("variance of an independent sum", on=Moment)
def spread_of_separate_trials(reading: Reading) -> Iterator[Rewrite]:
    """Terms that share no trial have no covariance."""
    parts = linear(reading.subject).parts if reading.kind == "Var" and reading.is_trials else ()
    each = [places(normalised(x, reading.setting)) or set() for _, x in parts]
    if len(parts) > 1 and all(each) and len(set().union(*each)) == sum(map(len, each)):
        spreads = [(c, reading.moment("Var", x)) for c, x in parts]
        units = ex.ONE, ex.Number(-1)
        yield Rewrite(
            total(v if c in units else times(squared(c), v) for c, v in spreads), cost=0.7
        )


@sequence_rule("only neighbouring indicators are dependent", on=Moment)
def spread_of_a_pattern_count(reading: Reading) -> Iterator[Rewrite]:
    """Of m indicators, m - d pairs are d apart; those that share no trial have no covariance."""
    found = _sum(reading, "Var")
    if not (found and reading.is_trials and isinstance(found[0].body, ex.Indicator)):
        return
    count, size = found
    if is_local(count) or not is_steady(count) or size.mentions:
        return
    offsets = [indices.split(leaf.index)[1] for leaf in leaves(count.body)]
    reach = max(offsets) - min(offsets)
    if reach > _WIDEST_PATTERN or not surely(to_sympy(size) > reach, reading.known):
        return
    events = [event_at(count, indices.plus(count.low, d)) for d in range(reach + 1)]
    one = reading.probability(events[0])
    terms = [times(size, one, minus(ex.ONE, one))]
    for d, later in enumerate(events[1:], 1):
        both = ev.all_of(*dict.fromkeys([*ev.conjuncts(events[0]), *ev.conjuncts(later)]))
        tie = minus(reading.probability(both), squared(one))
        terms.append(times(ex.Number(2), indices.plus(size, -d), tie))
    yield Rewrite(total(terms), explained=explanations.of_pairs(reading, count))


@sequence_rule("indicators of single places and of pairs", on=Moment)
def spread_of_matches(reading: Reading) -> Iterator[Rewrite]:
    """E[X^2] = n P(one matches) + n (n - 1) P(two match), which gives the variance too."""
    if (found := _sum(reading, "Var")) and matching(found[0], reading.setting):
        x, said = reading.term.arguments[0], explanations.of_indicators(reading, found[0])
        after = minus(reading.moment("E", squared(x)), squared(reading.moment("E", x)))
        yield Rewrite(after, rule="variance from the moments", explained=said, cost=0.1)
    match reading.kind, reading.term.arguments[0], reading.form:
        case "E", ex.Pow(x, ex.Number(2)) as square, ex.Pow(Statistic(method="sum") as count, _):
            if not matching(count, reading.setting):
                return
            size = count.size
            first, second = (event_at(count, indices.plus(count.low, k)) for k in (0, 1))
            both = reading.probability(ev.And((first, second)))
            after = plus(reading.moment("E", x), times(size, indices.plus(size, -1), both))
            said = explanations.of_indicators(reading, count) + saying(
                r"Squaring the sum, and using $#I_i^2 = #I_i$, gives "
                r"$$#0 = \sum_i #E[#I_i] + \sum_{i \ne j} #E[#I_i #I_j]$$. By symmetry, each "
                "$#E[#I_i #I_j]$ is $#1$.",
                reading.moment("E", square),
                both,
            )
            yield Rewrite(after, explained=said, cost=0.1)


@sequence_rule("splitting the sum of squares", on=Moment)
def of_squared_deviations(reading: Reading) -> Iterator[Rewrite]:
    """The squares about the average are those about the mean, less n (average - mean)^2."""
    match reading.subject, _sum(reading, "E") or _sum(reading, "Var"):
        case sq.Summary(
            part, "sum", (sq.AtIndex(i, ex.Pow(ex.Add((element, ex.Neg(average))), two)),)
        ), (_, size):
            own = element == sq.Element(part.sequence, i, part.attribute) and two == ex.Number(2)
            if own and average == sq.Summary(part, "mean") and not size.mentions:
                one = reading.moment("Var", moved(element, ex.ONE))
                if reading.kind == "E":
                    spread = reading.moment("Var", average)
                    yield Rewrite(minus(times(size, one), times(size, spread)))
                elif isinstance(reading.process, sq.Iid) and reading.process.law.family == "Normal":
                    remark = "over the variance, it has one degree of freedom less than the size"
                    after = times(two, indices.plus(size, -1), squared(one))
                    yield Rewrite(after, rule="the variance of a chi-square", remark=remark)


@sequence_rule("Wald's identity", on=Moment)
def of_a_stopped_sum(reading: Reading) -> Iterator[Rewrite]:
    """Whether a trial is made depends only on those before it, so E[S_T] = E[T] E[X_1]."""
    match reading.kind, reading.subject, reading.form:
        case "E", sq.Summary(part), Statistic(method="sum", low=ex.ONE, high=stop) as found:
            is_stopped = getattr(stop, "method", "") == "first" and is_stopping(stop)
            if is_stopped and reading.is_trials and is_local(found):
                wait = reading.moment("E", part.high or stop)
                said = saying("Whether a trial takes place depends only on the trials before it.")
                yield Rewrite(times(wait, reading.mean(at(found, ex.ONE))), explained=said)
