"""Rules that count: hands by binomial coefficients, repeats, and small sample spaces."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product, zip_longest
from typing import Any

import sympy

from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.named_families import in_rising_order
from exactprob.derivation.rule import Explanation, Rewrite, saying
from exactprob.derivation.sequences import explanations
from exactprob.derivation.sequences.outcomes import listed_outcomes
from exactprob.derivation.sequences.reading import (
    Reading,
    by_element,
    choose,
    places,
    power,
    sequence_rule,
)
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import factorial, minus, scaled, times, total
from exactprob.inference.sequences.every_trial import combination_of
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    event_at,
    is_local,
    leaves,
    normalised,
)
from exactprob.inference.sequences.statistics.indices import length, plus, whole
from exactprob.laws.family import falling
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.outcomes import evaluator
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability

_LONGEST_PRODUCT, _LARGEST_HAND = 6, 13
_MOST_LISTED, _FEW_FAVOURABLE, _MOST_NAMED = 6**4, 36, 6


def _orders(size: Expr, counts: list[Expr]) -> Expr:
    """The multinomial coefficient."""
    return ex.Div(factorial(size), times(*map(factorial, counts)))


@sequence_rule("counting equally likely hands", on=Probability)
def so_many_of_each(reading: Reading) -> Iterator[Rewrite]:
    """Choose the items of each kind, and the rest from what is left."""
    wanted: dict[Any, Expr] = {}
    sizes = set()
    for part in ev.conjuncts(reading.form):
        match part:
            case ev.Compare("=", Statistic(method="sum", body=ex.Indicator()) as count, k) if (
                is_local(count) and not k.mentions
            ):
                if wanted.setdefault(event_at(count), k) != k:
                    return
                sizes.add((count.low, count.high))
            case _:
                return
    if len(sizes) != 1 or not reading.is_single or ex.INFINITY in (ends := sizes.pop()):
        return
    if not reading.is_exchangeable:
        return
    size = length(*ends)
    if any(reading.chance(ev.And(pair)) != 0 for pair in combinations(wanted, 2)):
        yield from _of_overlapping_kinds(reading, wanted, size)
        return
    kinds = [(reading.chance(event), k) for event, k in wanted.items()]
    rest = to_sympy(size) - sum(to_sympy(k) for _, k in kinds)
    kinds += [(1 - sum(chance for chance, _ in kinds), reading.number(rest))] if rest != 0 else []
    if reading.is_urn and reading.items is not None and not rest.is_negative:
        stocks = [reading.number((chance * reading.items).factor()) for chance, _ in kinds]
        ways = [choose(n, k) for n, (_, k) in zip(stocks, kinds, strict=True)]
        said = _chosen(reading, size, [*wanted], stocks, [k for _, k in kinds])
        after = reading.of_all_hands(times(*ways), size)
        yield Rewrite(after, explained=said, cost=0.3, inline=True)
    elif len(wanted) > 1 and not rest.is_negative:
        orders = _orders(size, [k for _, k in kinds])
        chances = [power(reading.number(chance), k) for chance, k in kinds]
        said = saying(
            "Every sequence of results with these counts has the same probability, and a "
            "multinomial coefficient counts such sequences."
            + " The remaining $#0$ must be of the other kinds."
            * (rest != 0),
            reading.number(rest),
        )
        after = times(orders, *chances)
        yield Rewrite(after, rule="counting the orders", explained=said, inline=True)


def _choosing(reading: Reading, size: Expr, how: str, *gaps: Expr) -> tuple[Explanation, ...]:
    """`how` the favourable hands are chosen, after a word on all the hands."""
    is_deck = "suit" in reading.setting.attributes(reading.name)
    hands = explanations.of_all_hands(reading.number(reading.items), size, is_deck)
    return hands + saying(how, *gaps)


def _chosen(
    reading: Reading, size: Expr, kinds: list[Proposition], stocks: list[Expr], taken: list[Expr]
) -> tuple[Explanation, ...]:
    parts, gaps = list[str](), list[Expr]()
    for event, stock, k in zip_longest(kinds, stocks, taken):
        k_at, stock_at, kind_at = (f"#{len(gaps) + at}" for at in range(3))
        match event:
            case None:
                part, value = f"the remaining ${k_at}$ from the other ${stock_at}$", k
            case ev.Compare("=", sq.Element(attribute=None | "suit"), ex.Label() as value):
                part = f"${k_at}$ of the ${stock_at}$ {kind_at}s"
            case ev.Compare("=", sq.Element(attribute="rank"), value):
                part = f"${k_at}$ of the ${stock_at}$ of rank {kind_at}"
            case _:
                which = "the next" if parts else "the first" if kinds[1:] else "this"
                part, value = f"${k_at}$ of the ${stock_at}$ of {which} kind", k
        parts.append(part)
        gaps += k, stock, value
    listed = ", ".join(parts[:-1]) + " and " * bool(parts[1:]) + parts[-1]
    return _choosing(reading, size, f"We choose {listed}.", *gaps)


def _of_overlapping_kinds(
    reading: Reading, wanted: dict[Proposition, Expr], size: Expr
) -> Iterator[Rewrite]:
    """Two aces and three hearts: with the ace of hearts, or without it."""
    numbers: list[Any] = [whole(k) for k in (*wanted.values(), size)]
    if len(wanted) != 2 or None in numbers or not reading.is_urn or reading.items is None:
        return
    a, b, both = (reading.chance(e) * reading.items for e in (*wanted, ev.And(tuple(wanted))))
    stocks = both, a - both, b - both, reading.items - a - b + both
    (first, second, drawn), terms = numbers, []
    for j in range(min(first, second) + 1):
        taken = list(
            zip(stocks, (j, first - j, second - j, drawn - first - second + j), strict=True)
        )
        if all(k >= 0 and not (n - k).is_negative for n, k in taken):
            terms.append(times(*[choose(reading.number(n), ex.Number(k)) for n, k in taken if k]))
    if 0 < len(terms) <= _MOST_NAMED:
        remark = "by the number of items that are of both kinds" if terms[1:] else ""
        yield Rewrite(reading.of_all_hands(total(terms), size), remark=remark)


@sequence_rule("adding the cases", on=Probability)
def each_composition(reading: Reading) -> Iterator[Rewrite]:
    """An event about several counts of one hand is the values of those at which it happens."""
    event = reading.subject
    counts = list(dict.fromkeys(outermost(event, sq.Summary)))
    forms = [normalised(count, reading.setting) for count in counts]
    if not 2 <= len(counts) <= 3 or not (reading.is_single and reading.is_exchangeable):
        return
    if not all(isinstance(getattr(f, "body", None), ex.Indicator) and is_local(f) for f in forms):
        return
    size = whole(forms[0].size)
    if len({(f.method, f.low, f.high) for f in forms}) > 1 or forms[0].method != "sum":
        return
    is_alone = not substitute(event, dict.fromkeys(counts, ex.ZERO)).mentions
    if not size or size > _LARGEST_HAND or event.parameters or not is_alone:
        return
    kinds = [event_at(form) for form in forms]
    if any(reading.chance(ev.And(pair)) != 0 for pair in combinations(kinds, 2)):
        return
    shares = [*map(reading.chance, kinds)]
    shares.append(1 - sum(shares))
    stocks = [share * reading.items if reading.is_urn else size * (share != 0) for share in shares]
    cases = []
    for values in product(range(size + 1), repeat=len(counts)):
        taken, named = (
            (*values, size - sum(values)),
            dict(zip(counts, map(ex.Number, values), strict=True)),
        )
        is_possible = all(
            k >= 0 and not sympy.S(n - k).is_negative for k, n in zip(taken, stocks, strict=True)
        )
        if is_possible and evaluator(substitute(event, named))({}):
            cases.append(ev.all_of(*[ev.Compare("=", *pair) for pair in named.items()]))
    if 0 < len(cases) <= MOST_CASES:
        name = "" if cases[1:] else "the same event"
        yield Rewrite(total(map(reading.probability, cases)), rule=name, cost=1 + len(cases) / 4)


@sequence_rule("counting equally likely hands", on=Probability)
def all_within(reading: Reading) -> Iterator[Rewrite]:
    """The largest is at most k just when the whole hand comes from the items up to k."""
    found = set(leaves(reading.form))
    extreme: Any = found.pop() if len(found) == 1 else None
    if not reading.is_urn or getattr(extreme, "method", "") not in ("max", "min"):
        return
    combination = combination_of(reading.form) if is_local(extreme) else None
    size, terms = extreme.size, []
    for events, scale in sorted((combination or {}).items(), key=lambda item: -item[1]):
        share: Any = reading.chance(ev.all_of(*events)) if events else 1
        terms.append(scaled(ex.Number(scale), choose(reading.number(share * reading.items), size)))
    if terms and not size.mentions:
        side = "largest is at most" if extreme.method == "max" else "smallest is at least"
        how = f"The {side} a given number exactly when all $#0$ are chosen from the numbers "
        how += "up to that one." if extreme.method == "max" else "from that one upwards."
        if getattr(reading.subject, "relation", "") == "=":
            how = (
                f"The {side.split()[0]} is $#1$ when all $#0$ numbers are {side.split(' is ')[1]} "
            )
            how += f"$#1$, but not all are {'below' if extreme.method == 'max' else 'above'} it."
        said = _choosing(reading, size, how, size, reading.subject.children[-1])
        yield Rewrite(reading.of_all_hands(total(terms), size), explained=said)


@sequence_rule("counting equally likely hands", on=Probability)
def with_a_rank(reading: Reading) -> Iterator[Rewrite]:
    """The k-th smallest is v when the hand has v, k - 1 items below it and the rest above."""
    match reading.subject:
        case ev.Compare(
            "=", sq.Summary(part, "smallest", (ex.Number(int(k)),)) as kth, ex.Number()
        ):
            element, value = (
                sq.Element(part.sequence, ex.ONE, part.attribute),
                reading.subject.right,
            )
        case _:
            return
    size = normalised(kth, reading.setting).size
    if reading.is_urn and reading.items and 1 <= k <= (whole(size) or 0):
        events = (ev.Compare(relation, element, value) for relation in ("<", "=", ">"))
        below, equal, above = (reading.number(reading.chance(e) * reading.items) for e in events)
        if equal == ex.ONE:
            ways = times(choose(below, ex.Number(k - 1)), choose(above, plus(size, -k)))
            remark = "choosing the numbers below it and above it"
            how = "Besides $#0$, we choose $#1$ of the $#2$ below it and $#3$ of the $#4$ above it."
            said = _choosing(
                reading, size, how, value, ex.Number(k - 1), below, plus(size, -k), above
            )
            yield Rewrite(reading.of_all_hands(ways, size), remark=remark, explained=said)


def _alike(reading: Reading, body: Expr) -> tuple[Expr, Expr] | None:
    """How many values the elements have, and how many items each, if that is the same for all."""
    if not isinstance(body, sq.Element) or reading.items is None or not reading.is_exchangeable:
        return None
    if reading.name not in reading.setting.rows:
        return reading.number(reading.items), ex.ONE
    weights = reading.weights(body.attribute)
    if len(set(weights.values())) != 1:
        return None
    return ex.Number(len(weights)), reading.number(reading.items / len(weights))


@sequence_rule("counting equally likely hands", on=Probability)
def with_a_pattern(reading: Reading) -> Iterator[Rewrite]:
    """Choose the values that come so often, and then the items of each."""
    match reading.form:
        case ev.Compare("=", Statistic(method="pattern") as statistic, ex.Tuple() as pattern):
            shape: Any = ex.value_of(pattern)
        case ev.Compare("=", Statistic(method="distinct") as statistic, ex.ONE):
            shape = (whole(statistic.size),)
        case _:
            return
    size, alike = statistic.size, _alike(reading, statistic.body)
    if alike is None or not all(type(n) is int for n in shape):
        return
    if ex.Number(sum(shape)) != size or list(shape) != sorted(shape, reverse=True):
        return
    (values, each), factors, parts = alike, [], list[str]()
    noun = getattr(statistic.body, "attribute", "")
    noun = noun if noun in ("rank", "suit") else "value"
    gaps = [each]
    for alike_items, how_many in Counter(shape).items():
        part = f"${how_many}$ of the {'other ' * bool(parts)}$#{len(gaps)}$ {noun}s"
        one = "that" if how_many == 1 else "each such"
        of_it = f" and ${alike_items}$ of the $#0${' cards' * (noun != 'value')} of {one} {noun}"
        often = f" to appear {'once' if alike_items == 1 else f'${alike_items}$ times'}"
        parts.append(part + (of_it if reading.is_urn else often))
        gaps.append(values)
        factors.append(choose(values, ex.Number(how_many)))
        if reading.is_urn:
            factors.append(power(choose(each, ex.Number(alike_items)), ex.Number(how_many)))
        values = plus(values, -how_many)
    how = f"We choose {', then '.join(parts)}"
    if reading.is_urn:
        said = _choosing(reading, size, f"{how}.", *gaps)
        yield Rewrite(reading.of_all_hands(times(*factors), size), explained=said)
    else:
        orders, outcomes = _orders(size, [*map(ex.Number, shape)]), ex.Pow(alike[0], size)
        said = saying("All $#0$ sequences of results are equally likely.", outcomes)
        said += saying(f"{how}, and then arrange them in order.", *gaps)
        after = times(*factors, orders, ex.Div(ex.ONE, outcomes))
        yield Rewrite(after, rule="counting the orders", explained=said)


@sequence_rule("conditioning on the first of the two", on=Probability)
def two_alike(reading: Reading) -> Iterator[Rewrite]:
    match reading.form:
        case ev.Compare("=" | "!=", sq.Element() as x, sq.Element() as y) if reading.is_single:
            is_pair = len(places(reading.form) or ()) == 2 and x.attribute == y.attribute
            if is_pair and (alike := _alike(reading, x)):
                items = reading.number(reading.items)
                after = (
                    ex.divide(plus(alike[1], -1), plus(items, -1))
                    if reading.is_urn
                    else ex.divide(ex.ONE, alike[0])
                )
                text = "Whatever $#0$ is, $#1$ matches it with probability $#2$."
                line = after if reading.form.relation == "=" else minus(ex.ONE, after)
                yield Rewrite(line, explained=saying(text, x, y, after))


@sequence_rule("symmetry", on=Probability)
def increasing(reading: Reading) -> Iterator[Rewrite]:
    """Each set of different values can come in just one increasing order."""
    order = in_rising_order(reading.form, ("<", ">"))
    size, kinds = ex.Number(len(order)), {getattr(x, "attribute", x) for x in order}
    if len(kinds) == 1 and reading.is_single and len(places(reading.form) or ()) == len(order):
        match _alike(reading, order[0]):
            case _, ex.ONE if reading.is_urn:
                after = ex.divide(ex.ONE, factorial(size) if order[2:] else size)
                yield Rewrite(after, rule="every order is equally likely")
            case values, _ if not reading.is_urn:
                remark = "each set of different values has one such order"
                after = ex.Div(choose(values, size), ex.Pow(values, size))
                yield Rewrite(after, rule="counting the orders", remark=remark)
            case _ if len(order) == 2 and reading.is_exchangeable:
                tie = reading.probability(ev.Compare("=", *order))
                remark = "unless they tie, either is as likely to be the larger"
                yield Rewrite(ex.Div(minus(ex.ONE, tie), size), remark=remark)


@sequence_rule("each must differ from those before", on=Probability)
def all_different(reading: Reading) -> Iterator[Rewrite]:
    """365/365 × 364/365 × ..."""
    match reading.form:
        case ev.Compare("=" | "<" as relation, Statistic(method="distinct") as distinct, size):
            alike = _alike(reading, distinct.body) if size == distinct.size else None
        case _:
            return
    if alike is None:
        return
    values, each = alike if reading.is_urn else (alike[0], ex.ONE)
    items = reading.number(reading.items) if reading.is_urn else values
    count = whole(size) or 0
    said = saying("For all the values to differ, each in turn must avoid those that came before.")
    if count > (whole(values) or count):
        name = "there are too few values for all to differ"
        yield Rewrite(ex.Number(int(relation == "<")), rule=name, cost=0.05, inline=True)
    elif relation == "<":
        return
    elif 0 < count <= _LONGEST_PRODUCT:
        left = [reading.number(to_sympy(items) - k * to_sympy(each)) for k in range(count)]
        shares = [ex.divide(n, plus(items, -k * reading.is_urn)) for k, n in enumerate(left)]
        yield Rewrite(times(*shares), explained=said)
    elif not (reading.is_urn or size.parameters or values.parameters):
        k = letter_for("k", reading.known)
        after = ex.Product(k, ex.ZERO, plus(size, -1), ex.Div(minus(values, k), values))
        yield Rewrite(after, explained=said)


@sequence_rule("listing the equally likely outcomes", on=Probability, basis="computed")
def few_outcomes(reading: Reading) -> Iterator[Rewrite]:
    """Where the elements in question have few outcomes, the favourable ones out of all."""
    items, indices = reading.items, set[int]()
    if by_element(ev.conjuncts(reading.subject)):
        return
    if not reading.is_single or items is None or not items.is_Integer or reading.subject.parameters:
        return
    for leaf in leaves(reading.form):
        ends = (leaf.low, leaf.high) if isinstance(leaf, Statistic) else (leaf.index, leaf.index)
        low, high = map(whole, ends)
        if low is None or high is None or high - low > 10:
            return
        is_plain = isinstance(leaf, sq.Element) or is_local(leaf)
        last = high if is_plain else whole(reading.setting.extent(reading.name)[1])
        if last is None or last > low + 10:
            return
        indices.update(range(low if is_plain else 1, last + 1))
    outcomes = falling(items, len(indices)) if reading.is_urn else items ** len(indices)
    if len(indices) > 1 and outcomes <= _MOST_LISTED**2:
        favourable = sympy.Integer(reading.known.inferred(reading.term) * outcomes)
        if outcomes > _MOST_LISTED and not 0 < favourable <= _FEW_FAVOURABLE:
            return
        after = ex.divide(reading.number(favourable), reading.number(outcomes))
        cost = 2.5 if outcomes <= 36 else 6
        because = _favourable(reading) if 0 < favourable <= _MOST_NAMED else ()
        remark = "" if because else f"{favourable} of {outcomes}"
        said: tuple[Explanation, ...] = ()
        if favourable > _MOST_NAMED and (grouped := _in_groups(reading)):
            counts, remark, how = grouped
            said = saying(f"All ${outcomes}$ ordered outcomes are equally likely. {how}")
            after = ex.Div(ex.add(*map(ex.Number, counts)), reading.number(outcomes))
        yield Rewrite(after, because=because, remark=remark, explained=said, cost=cost)


def _in_groups(reading: Reading) -> tuple[list[int], str, str] | None:
    """The favourable outcomes, counted by their values in any order, or by the first value."""
    listing = listed_outcomes(reading, _MOST_LISTED)
    outcomes = [values for values, happens in listing.rows if happens] if listing else []
    if not listing or not all(type(value) is int for values in outcomes for value in values):
        return None
    unordered = Counter(tuple(sorted(values)) for values in outcomes)
    alike = sum(tuple(sorted(values)) in unordered for values, _ in listing.rows)
    if len(listing.elements) > 2 and alike == len(outcomes) and len(unordered) <= _MOST_NAMED:
        each = [", ".join(map(str, values)) for values in unordered]
        sets = ", ".join(f"$({values})$" for values in each)
        how = f"The favourable ones are the rearrangements of {sets}, which we count in turn."
        return list(unordered.values()), "the orders of " + "; of ".join(each), how
    firsts = Counter(values[0] for values in outcomes)
    if 1 < len(firsts) <= _MOST_NAMED and len(listing.elements) <= 3:
        starts = ", ".join(map(str, firsts))
        how = f"We count the favourable ones whose first value is ${starts}$ in turn."
        return list(firsts.values()), f"with the first value {starts}", how
    return None


def _favourable(reading: Reading) -> tuple[Proposition, ...]:
    listing = listed_outcomes(reading, _MOST_LISTED)
    outcomes = [values for values, happens in listing.rows if happens] if listing else []
    if not listing or len(set(outcomes)) < len(outcomes):
        return ()
    return (ev.Member(ex.Tuple(listing.elements), ev.Values(tuple(map(ex.literal, outcomes)))),)


@sequence_rule("listing the equally likely outcomes", on=Moment, basis="computed")
def mean_of_few_outcomes(reading: Reading) -> Iterator[Rewrite]:
    """Each value, times the share of the outcomes that give it."""
    own = places(reading.form) if reading.kind == "E" else None
    listing = listed_outcomes(reading, 6**3) if own and 1 < len(own) <= 7 else None
    counts = Counter(value for _, value in listing.rows) if listing else {}
    if listing and len(counts) <= 2 * MOST_CASES and not any(isinstance(v, Expr) for v in counts):
        outcomes = ex.Number(len(listing.rows))
        shares = [(v, ex.divide(ex.Number(n), outcomes)) for v, n in sorted(counts.items())]
        yield Rewrite(total(times(ex.literal(v), share) for v, share in shares), cost=10)
