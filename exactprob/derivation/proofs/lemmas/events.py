"""Lemmas for probabilities: the axioms, the definitions, and their first consequences."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.proofs import principles
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.proofs.principles import identity, monotonicity
from exactprob.derivation.rules import conditioning
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.writing import minus, plus, scaled, times, total
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.statements import Independent, Partition
from exactprob.model.terms import Probability, conditions

ADDITIVITY = identity("additivity")
_CONDITIONAL = identity("definition of conditional probability")
_DE_MORGAN = "complement and De Morgan's law"
_NULL = "ignoring outcomes of probability 0"
_MOST_JOINED = 4
_WAYS: tuple[ev.Relation, ...] = ("<=", ">=")


def _chance(term: Probability, view: View, *events: Proposition) -> Probability:
    """Of all the events, less any that the others imply by logic alone."""
    event = view.known.both(*events, within=view.known.sets.all_of(view.known.assumed(term)))
    order = {
        event: at
        for at, each in enumerate(view.events)
        for event in (each, view.known.opposite(each))
    }
    parts = sorted(ev.conjuncts(event), key=lambda part: order.get(part, len(order)))
    return replace(term, event=ev.all_of(*parts))


def _halves(parts: list[Proposition]) -> Iterator[tuple[list[Proposition], Proposition]]:
    if 2 <= len(parts) <= _MOST_JOINED + 1:
        yield from (([p for p in parts if p is not part], part) for part in reversed(parts))


def _parts(term: Probability, view: View) -> list[Proposition]:
    return list(ev.conjuncts(view.known.plain(term.event)))


def _options(term: Probability, view: View) -> list[Proposition]:
    """The event as a union, with any other factors taken inside."""
    parts = _parts(term, view)
    union = next((part for part in parts if isinstance(part, ev.Or)), ev.NEVER)
    rest = [part for part in parts if part is not union]
    return [_chance(term, view, *rest, option).event for option in union.parts]


def complements(term: Probability, view: View) -> Iterator[Lemma]:
    opposite = view.known.opposite(term.event)
    other = replace(term, event=rewrite(opposite, _variable_first))
    is_joined = isinstance(opposite, ev.And | ev.Or) and not isinstance(term.event, ev.Not)
    name = _DE_MORGAN if is_joined and len(term.event.mentions) > 1 else "complement"
    by = identity(name) if other.event == opposite else monotonicity(name, "proved")
    cost, is_routine = 1.2 if is_joined else 0.8, isinstance(term.event, ev.Not)
    yield Lemma(by, term, minus(ex.ONE, other), cost=cost, is_routine=is_routine)
    either = replace(term, event=ev.Or((other.event, term.event)))
    if not is_joined:
        yield Lemma(ADDITIVITY, term, minus(either, other), cost=2.5, is_basic=True)


def _variable_first(event: Node) -> Node | None:
    if isinstance(event, ev.Compare) and not event.left.is_random:
        return ev.Compare(ev.MIRRORED[event.relation], event.right, event.left)
    return None


def unions(term: Probability, view: View) -> Iterator[Lemma]:
    known, options = view.known, _options(term, view)
    if not 2 <= len(options) <= 2 * _MOST_JOINED:
        return
    each = total(replace(term, event=option) for option in options)
    overlaps = known.sets.any_of(ev.And(pair) for pair in itertools.combinations(options, 2))
    if known.sets.meet(overlaps, known.inside(term)) == EMPTY:
        because = known.ruling_out(known.sets.all_of(known.assumed(term), overlaps))
        yield Lemma(ADDITIVITY, term, each, is_basic=True, because=because)
        return
    yield Lemma(monotonicity("the union bound"), term, each, "<=")
    if 2 < len(options) <= _MOST_JOINED:
        groups = [
            g for size in range(len(options)) for g in itertools.combinations(options, size + 1)
        ]
        signed = (scaled(ex.Number((-1) ** (len(g) + 1)), _chance(term, view, *g)) for g in groups)
        yield Lemma(identity("inclusion-exclusion"), term, total(signed))
    for rest, last in itertools.islice(_halves(options), 2):
        first = ev.any_of(*rest)
        one, other = replace(term, event=first), replace(term, event=last)
        both = replace(term, event=ev.any_of(*[_chance(term, view, e, last).event for e in rest]))
        yield Lemma(identity("inclusion-exclusion"), term, minus(plus(one, other), both))
        yield Lemma(monotonicity("the union bound"), term, plus(one, other), "<=", cost=1.6)
        further = _chance(term, view, known.opposite(first), last)
        yield Lemma(ADDITIVITY, term, plus(one, further), cost=1.3, is_basic=True)


def intersections(term: Probability, view: View) -> Iterator[Lemma]:
    parts = _parts(term, view)
    for rest, last in _halves(parts):
        one, other = _chance(term, view, *rest), replace(term, event=last)
        without = _chance(term, view, *rest, view.known.opposite(last))
        yield Lemma(ADDITIVITY, term, minus(one, without))
        if last is parts[-1]:
            cost = 2.5 if view.claim.relation == "=" else 1
            after = minus(plus(one, other), replace(term, event=ev.Or((one.event, last))))
            yield Lemma(identity("inclusion-exclusion"), term, after, cost=cost)
    if len(parts) > 2:
        yield _bonferroni(term, parts, view)


def _bonferroni(term: Probability, parts: list[Proposition], view: View) -> Lemma:
    """By the union bound for the complements."""
    whole = next(complements(term, view))
    chances = [replace(term, event=view.known.opposite(part)) for part in parts]
    (union,) = outermost(whole.after, Probability)
    bound = Lemma(monotonicity("the union bound"), union, total(chances), "<=")
    each = [next(complements(chance, view)) for chance in chances]
    after = minus(ex.ONE, total(lemma.after for lemma in each))
    return replace(whole, after=after, relation=">=", is_basic=True, stages=(whole, bound, *each))


def splits(term: Probability, view: View) -> Iterator[Lemma]:
    """By the cases of another event, or of a partition."""
    known, sets = view.known, view.known.sets
    stated = [list(each.events) for each in known.statements if isinstance(each, Partition)]
    pairs = [[event, known.opposite(event)] for event in view.events[: _MOST_JOINED + 1]]
    for cases in (*stated, *pairs):
        happens = sets.all_of([*known.assumed(term), term.event])
        if any(sets.implies(happens, sets.of(case)) for case in cases):
            continue
        after = total(_chance(term, view, term.event, case) for case in cases)
        yield Lemma(ADDITIVITY, term, after, cost=1.1, is_basic=True)
        under = [replace(term, given=conditions(case, *term.given)) for case in cases]
        if any(map(view.has, under)):
            products = (times(u, replace(term, event=c)) for u, c in zip(under, cases, strict=True))
            yield Lemma(identity("total probability"), term, total(products))


def ranges(term: Probability, view: View) -> Iterator[Lemma]:
    """By other events in view, where only the order of the variables' values relates them."""
    if term not in view.terms or all(map(view.known.assumptions.values, view.known.names(term))):
        return
    alike = [t for t in view.terms if isinstance(t, Probability) and t != term]
    others = [t for t in alike if replace(t, event=term.event) == term][:_MOST_JOINED]
    ways: list[tuple[str, ev.Relation, Expr]] = []
    for one, other in itertools.combinations(others, 2):
        both, either = (replace(term, event=j((one.event, other.event))) for j in (ev.And, ev.Or))
        ways += [("additivity", "=", plus(one, other)), ("the same event", "=", both)]
        ways += [("monotonicity", "<=", either), ("monotonicity", ">=", both)]
    ways += [("monotonicity", relation, other) for other in others for relation in _WAYS]
    for name, relation, after in ways:
        lemma = Lemma(monotonicity(name), term, after, relation, is_basic=True)
        is_new = view.quantities.gap(lemma.comparison) != 0
        yield from [lemma] * (is_new and view.holds(lemma))


def conditionals(term: Probability, view: View) -> Iterator[Lemma]:
    given: Any = term.given
    kept_options = [(), *[(part,) for part in given if len(given) == 2]] if given else []
    for kept in kept_options:
        prior = replace(term, given=kept)
        seen = ev.all_of(*[part for part in given if part not in kept])
        below = replace(prior, event=seen)
        after = ex.Div(_chance(prior, view, term.event, seen), below)
        yield Lemma(_CONDITIONAL, term, after, cost=1 + len(kept), is_basic=True)
        reverse = replace(below, given=conditions(term.event, *kept))
        if view.has(reverse):
            yield Lemma(identity("Bayes' theorem"), term, ex.Div(times(reverse, prior), below))
    sets, assumed = view.known.sets, view.known.assumed(term)
    for other in view.terms:
        if isinstance(other, Probability) and set(term.given) < set(other.given):
            extra: Any = [part for part in other.given if part not in term.given]
            own, stated = (
                sets.all_of([*assumed, *e]) for e in ([term.event], [other.event, *extra])
            )
            product = times(other, replace(term, event=ev.all_of(*extra)))
            if own == stated and other.among == term.among:
                yield Lemma(
                    identity("the multiplication rule"), term, product, cost=0.9, is_routine=True
                )


def independences(term: Probability, view: View) -> Iterator[Lemma]:
    """It is basic where the events are the very ones that are stated to be independent."""
    sets = view.known.sets
    for found in conditioning.product(term, view.known):
        stated: Any = [part for each in found.because for part in ev.conjuncts(each)]  # type: ignore[arg-type]
        blocks = [b for each in stated if isinstance(each, Independent) for b in each.blocks]
        events = {sets.of(block) for block in blocks if isinstance(block, Proposition)}
        factors: Any = found.after.children
        if not events or all(sets.of(factor.event) in events for factor in factors):
            yield Lemma(
                principles.independence,
                term,
                found.after,
                "=",
                tuple(stated),
                0.5,
                True,
                is_routine=True,
            )
        elif not view.is_about_independence:
            yield Lemma(principles.independence, term, found.after, "=", tuple(stated), 3)


def by_the_facts(term: Probability, view: View) -> Iterator[Lemma]:
    """Outcomes that the facts rule out have no probability."""
    known, sets = view.known, view.known.sets
    inside, assumed = known.inside(term), sets.all_of(known.assumed(term))
    own = sets.of(term.event)
    parts = _parts(term, view)
    simpler = [rest for rest, _ in _halves(parts)] + [[option] for option in _options(term, view)]
    settled: list[list[Proposition]] = [[ev.NEVER], [ev.ALWAYS]]
    for events in (*settled, *simpler):
        other = sets.all_of(events)
        differ = sets.without(sets.join(own, other), sets.meet(own, other))
        if sets.meet(differ, inside) == EMPTY:
            because = known.ruling_out(sets.meet(differ, assumed))
            name, after = _SETTLED.get(events[0]) or (
                "the same event",
                _chance(term, view, *events),
            )
            name = _NULL if any(each.contains(Probability) for each in because) else name
            by = monotonicity(name, "proved") if because and term.given else identity(name)
            yield Lemma(by, term, after, "=", because, 0.8, not because, because)
            return


_SETTLED: dict[Any, Any] = {
    ev.NEVER: ("an impossible event", ex.ZERO),
    ev.ALWAYS: ("a certain event", ex.ONE),
}


def inclusions(term: Probability, view: View) -> Iterator[Lemma]:
    yield Lemma(principles.algebra("a probability is at most 1"), term, ex.ONE, "<=", cost=0.8)
    yield Lemma(principles.algebra("a probability is not negative"), term, ex.ZERO, ">=", cost=1.2)
    known, sets = view.known, view.known.sets
    others = [
        t for t in view.terms if isinstance(t, Probability) and replace(t, event=term.event) == term
    ]
    others += [replace(term, event=part) for part in (*_parts(term, view), *_options(term, view))]
    for other in dict.fromkeys(others):
        for relation, (small, large) in zip(_WAYS, [(term, other), (other, term)], strict=True):
            beyond = sets.all_of([*known.assumed(term), small.event, ev.Not(large.event)])
            more = sets.all_of([*known.assumed(term), large.event, ev.Not(small.event)])
            if sets.meet(beyond, known.possible) == EMPTY != sets.meet(more, known.possible):
                by, because = monotonicity("monotonicity"), known.ruling_out(beyond)
                yield Lemma(by, term, other, relation, cost=1.1, because=because)


LEMMAS = (
    complements,
    unions,
    intersections,
    splits,
    ranges,
    conditionals,
    independences,
    by_the_facts,
    inclusions,
)
