"""Rules that change what a term is conditional on."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.events import chance, parts_of
from exactprob.derivation.rules.intersections import simplified
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import times, total
from exactprob.inference.finite.cells import point
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Partition
from exactprob.model.terms import Moment, Probability, Term, conditions


def under(term: Any, known: Knowledge, *events: Proposition) -> Any:
    """`term` with the events as further conditions."""
    within = known.sets.all_of(known.population(term).conditions, known.possible)
    return replace(term, given=conditions(known.both(*events, *term.given, within=within)))


def subject_of(term: Term) -> tuple[Node, ...]:
    return replace(term, given=()).children


def _reversals(term: Probability, known: Knowledge) -> Iterator[tuple[Probability, Proposition]]:
    """The term with only some background conditions kept, and the conditions taken from it."""
    given: Any = term.given
    causes = known.causes(known.names(term))
    for size in range(len(given) if len(given) <= 3 else 1):
        for kept in itertools.combinations(given, size):
            if known.names(*kept) <= causes:
                taken = ev.all_of(*[part for part in given if part not in kept])
                yield replace(term, given=kept), taken


@rule("Bayes' theorem", on=Probability)
def bayes(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | B) = P(B | A) P(A) / P(B), where P(A) > 0."""
    for prior, seen in _reversals(term, known):
        if known.names(term.event) & known.causes(known.names(seen)):
            evidence = replace(prior, event=seen)
            likelihood = chance(under(evidence, known, term.event), known, seen)
            after = ex.Div(times(likelihood, prior), evidence)
            yield Rewrite(after, provided=(prior, evidence), cost=1 + len(prior.given) / 4)


@rule("definition of conditional probability", on=Probability)
def conditional(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | B) = P(A, B) / P(B)."""
    for prior, seen in _reversals(term, known):
        below = replace(prior, event=seen)
        both = chance(prior, known, term.event, seen)
        how = Rewrite(ex.Div(both, below), provided=(below,), cost=1.05 + len(prior.given) / 4)
        event = both.event if known.is_listed(both.event) else simplified(both.event, known)
        if event != both.event:
            same = Rewrite(ex.Div(replace(both, event=event), below), rule="the same event")
            how = replace(how.followed_by(same), basis="cross-checked")
        yield how


@rule("definition of conditional probability", on=Probability)
def whole_condition(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Only the first of those: with no condition kept."""
    return itertools.islice(conditional(term, known), 1)


@rule("definition of conditional probability", on=Probability)
def of_condition(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(B) = P(A, B) / P(A | B), where the last is stated."""
    happens = known.sets.meet(known.sets.of(term.event), known.inside(term))
    for stated in known.given.values():
        if not isinstance(stated, Probability) or not stated.given or stated.given_variables:
            continue
        if stated.among == term.among and known.inside(stated) == happens:
            after = ex.Div(chance(term, known, stated.event, term.event), stated)
            yield Rewrite(after, provided=(stated,), cost=1.5)


@rule("chain rule", on=Probability)
def chain(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A, B) = P(A | B) P(B), and P(A, B, C) = P(A) P(B | A) P(C | A, B)."""
    parts = parts_of(term, known)
    for size in {1, len(parts) - 1} if 2 <= len(parts) <= 3 else ():
        for chosen in itertools.combinations(parts, size):
            rest = [part for part in parts if part not in chosen]
            is_case = known.is_listed(ev.all_of(*chosen)) or point(ev.all_of(*chosen))
            if is_case and known.names(*chosen) & known.causes(known.names(*rest)):
                first = chance(term, known, *chosen)
                second = under(chance(term, known, *rest), known, *chosen)
                yield Rewrite(times(second, first), provided=(first,), inline=True)
    if 3 <= len(parts) <= MOST_CASES and known.causes(known.names(term.event)):
        parts.sort(key=lambda part: len(known.causes(known.names(part))))
        factors = [under(replace(term, event=p), known, *parts[:at]) for at, p in enumerate(parts)]
        yield Rewrite(times(*factors), provided=tuple(factors[:-1]))


def partitions(term: Term, known: Knowledge) -> Iterator[list[Proposition]]:
    """Ways to split the outcomes of `term` into the cases that the facts are conditional on."""
    sets, inside = known.sets, known.inside(term)
    names = known.names(*subject_of(term))
    relevant = names | known.causes(names)
    groups: dict[Any, list[Proposition]] = {}
    variables: list[tuple[Node, ...]] = []
    for each in known.dependences:
        left = [event for event in each.events if not sets.implies(inside, sets.of(event))]
        if each.subject & relevant and sets.all_of(left, inside) != EMPTY:
            case = ev.all_of(*left)
            for group in (each.subject, (each.subject, case.mentions)) if left else ():
                groups.setdefault(group, []).append(case)
            named = (*known.nodes(case.mentions), *each.variables)
            variables += [named, *[(name,) for name in named]]
    options = [_completed(cases, inside, known) for cases in groups.values()]
    options += [list(s.events) for s in known.statements if isinstance(s, Partition)]
    options += [known.cells(group, inside) or [] for group in dict.fromkeys(variables) if group]
    seen = set()
    for cases in options:
        cases = [case for case in cases if sets.meet(sets.of(case), inside) != EMPTY]
        parts = frozenset(sets.meet(sets.of(case), inside) for case in cases)
        if 2 <= len(cases) <= MOST_CASES and parts not in seen and _splits(cases, inside, known):
            seen.add(parts)
            yield cases


def _completed(cases: list[Proposition], inside: int, known: Knowledge) -> list[Proposition]:
    sets = known.sets
    cases = list({sets.meet(sets.of(case), inside): case for case in cases}.values())
    if sets.without(inside, sets.any_of(cases)) == EMPTY or len(cases) > MOST_CASES:
        return cases
    return [*cases, known.opposite(ev.any_of(*cases))]


def _splits(cases: list[Proposition], inside: int, known: Knowledge) -> bool:
    left = inside
    for case in cases:
        if not known.sets.implies(known.sets.all_of([case], inside), left):
            return False
        left = known.sets.without(left, known.sets.of(case))
    return left == EMPTY


def _in_case(term: Probability, known: Knowledge, case: Proposition) -> Any:
    """P(A, not B_3 | B_1) is P(A | B_1)."""
    sets, there = known.sets, under(term, known, case)
    parts = parts_of(term, known)
    open_ = [part for part in parts if not sets.implies(known.inside(there), sets.of(part))]
    return replace(there, event=ev.all_of(*open_)) if 0 < len(open_) < len(parts) else there


@rule("total probability", on=Probability)
def total_probability(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A) = P(A | B_1) P(B_1) + ... + P(A | B_n) P(B_n), where the B's form a partition."""
    happens = known.sets.meet(known.sets.of(term.event), known.inside(term))
    for cases in partitions(term, known):
        meeting = [case for case in cases if known.sets.all_of([case], happens) != EMPTY]
        cases = [
            c for c in cases if c in meeting or known.key(under(term, known, c)) in known.given
        ]
        if len(cases) > 1:
            weights = [replace(term, event=case) for case in cases]
            products = (times(_in_case(term, known, w.event), w) for w in weights)
            yield Rewrite(total(products), provided=tuple(weights), cost=1 + 0.1 * len(cases))


@rule("independence", on=Probability | Moment, basis="cited")
def irrelevant(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | B) = P(A), where A and B are independent."""
    if not (known.independence.stated or known.scope.graph):
        return
    kept = term
    because: dict[Node, None] = {}
    for part in term.given:
        without = replace(kept, given=tuple(other for other in kept.given if other != part))
        if statement := known.independent(subject_of(term), [part], without):
            kept, because[statement] = without, None
    if because:
        yield Rewrite(kept, because=tuple(because), cost=0.5, inline=True)


@rule("independence", on=Probability, basis="cited")
def product(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A, B) = P(A) P(B), where A and B are independent."""
    parts = parts_of(term, known) if known.independence.stated or known.scope.graph else []
    groups = []
    because: dict[Node, None] = {}
    while parts:
        # The least group that has the first part, and is independent of all that is left.
        group = parts[:1]
        while len(group) < len(parts):
            rest = [part for part in parts if part not in group]
            if statement := known.independent(group, rest, term):
                because[statement] = None
                break
            tied = [part for part in rest if not known.independent(group, [part], term)]
            group += tied or rest
        groups.append(ev.all_of(*group))
        parts = [part for part in parts if part not in group]
    if len(groups) > 1:
        after = times(*[replace(term, event=group) for group in groups])
        yield Rewrite(after, because=tuple(because), cost=0.7, inline=True)


@rule("change of population", on=Probability | Moment)
def population(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """In those for whom B holds, the probability of A is P(A, B) / P(B) of the wider population."""
    here = known.population(term)
    by_cases = any(isinstance(known.definition(n), ex.Cases) for n in known.nodes(term.mentions))
    if here.parent and not by_cases:
        wider, narrowing = here.parent, here.condition
        while wider.parent and not known.is_named(wider):
            wider, narrowing = wider.parent, ev.all_of(wider.condition, narrowing)
        moved, names = known.moved(term, wider), known.names(term)
        # What is stated of this population is worked in it, and a named one is not skipped over.
        own = (d for d in known.dependences if set(here.conditions) <= set(d.events))
        cost = 1 + 30 * any(each.subject & names for each in own)
        cost += isinstance(getattr(term, "event", None), ev.Or)
        if isinstance(moved, Probability) and not moved.given:
            below = replace(moved, event=narrowing)
            above = chance(moved, known, moved.event, narrowing)
            yield Rewrite(ex.Div(above, below), provided=(below,), cost=cost)
            cost += 6 * (wider.parent is not None)
        yield Rewrite(under(moved, known, narrowing), cost=cost + 0.1)
    inside, sets = known.inside(term), known.sets
    for among in dict.fromkeys(among for _, among in known.stated):
        narrower = among != here and set(here.conditions) < set(among.conditions)
        within = sets.all_of(among.conditions, known.possible)
        if narrower and known.is_named(among) and sets.implies(inside, within):
            given: Any = term.given
            left = tuple(part for part in given if not sets.implies(within, sets.of(part)))
            yield Rewrite(known.moved(term, among, given=left))


RULES = (
    bayes,
    conditional,
    irrelevant,
    product,
    total_probability,
    chain,
    of_condition,
    population,
)
