"""Rules that take an event apart, under the same conditions."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.intersections import simplified
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.steps import COMPLEMENT
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, total
from exactprob.inference.finite.cells import Cells, in_order, point
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.statements import Partition
from exactprob.model.terms import Probability

_MOST_JOINED = 4


def chance(term: Probability, known: Knowledge, *events: Proposition) -> Probability:
    """The probability of all the events, under the conditions of `term`."""
    event = _pruned(known.both(*events, within=known.inside(term)), known)
    if isinstance(event, ev.And) and not known.causes(known.names(event)):
        order = in_order(known.assumptions, event.mentions)
        first = {part: min(map(order.index, part.mentions), default=0) for part in event.parts}
        event = ev.And(tuple(sorted(first, key=first.__getitem__)))
    return replace(term, event=event)


def _pruned(event: Proposition, known: Knowledge) -> Proposition:
    """Not A, and (not B or A), is not A and not B."""
    parts, sets = list(ev.conjuncts(event)), known.sets
    for at, part in enumerate(parts):
        if isinstance(part, ev.Or):
            rest = sets.all_of(parts[:at] + parts[at + 1 :])
            if possible := [
                option for option in part.parts if sets.all_of([option], rest) != EMPTY
            ]:
                parts[at] = ev.any_of(*possible)
    return ev.all_of(*parts)


def parts_of(term: Probability, known: Knowledge) -> list[Proposition]:
    return list(ev.conjuncts(known.plain(term.event)))


@rule("an impossible event", on=Probability, basis="cross-checked")
def settled(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    sets, inside = known.sets, known.inside(term)
    for event, value in (term.event, ex.ZERO), (ev.Not(term.event), ex.ONE):
        if sets.meet(inside, sets.of(event)) == EMPTY:
            because = known.ruling_out(sets.all_of([*known.assumed(term), event]))
            name = "a certain event" if value == ex.ONE else ""
            yield Rewrite(value, because=because, rule=name, cost=0.5)


@rule(COMPLEMENT, on=Probability)
def complement(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A) = 1 - P(not A)."""
    other = replace(term, event=known.opposite(term.event))
    if not known.is_listed(other.event):
        other = replace(other, event=simplified(other.event, known))
    is_union = isinstance(other.event, ev.Or) and len(other.event.mentions) > 1
    if is_union and not known.is_listed(term.event):
        return
    is_simple = not isinstance(other.event, ev.And | ev.Or)
    if is_simple and (known.key(other) in known.given or (point(other.event) and not term.given)):
        cost = 0.5
    elif known.names(term.event) & known.names(*term.given):
        cost = 3  # The complement belongs inside the quotient.
    else:
        cost = 2 if term.given and is_simple else 0.95
    yield Rewrite(minus(ex.ONE, other), cost=cost)
    for statement in known.statements:
        if isinstance(statement, Partition) and term.event in statement.events:
            others = [event for event in statement.events if event != term.event]
            rest = known.sets.meet(known.sets.any_of(others), known.inside(term))
            if rest == known.sets.without(known.inside(term), known.sets.of(term.event)):
                taken = (ex.negate(replace(term, event=event)) for event in others)
                yield Rewrite(plus(ex.ONE, *taken), cost=0.9)


@rule(COMPLEMENT, on=Probability)
def entry_left_out(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """The one value of a variable whose probability is not stated."""
    if point(known.plain(term.event)) and len(term.event.mentions) == 1:
        rest = known.sets.without(known.inside(term), known.sets.of(term.event))
        cells = known.cells(known.nodes(term.event.mentions), rest) or []
        others = [replace(term, event=cell) for cell in cells]
        if others and all(known.key(other) in known.given for other in others):
            yield Rewrite(plus(ex.ONE, *map(ex.negate, others)), cost=0.5)


def _alternatives(term: Probability, known: Knowledge) -> list[Proposition]:
    parts = parts_of(term, known)
    union = next((part for part in parts if isinstance(part, ev.Or)), ev.NEVER)
    rest = [part for part in parts if part is not union]
    return [ev.all_of(option, *rest) for option in union.parts]


@rule("inclusion-exclusion", on=Probability)
def union(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A or B) = P(A) + P(B) - P(A, B), where the last is 0 for disjoint events."""
    sets, inside, options = known.sets, known.inside(term), _alternatives(term, known)
    if not 2 <= len(options) <= MOST_CASES:
        return
    overlaps = [sets.all_of(pair) for pair in itertools.combinations(options, 2)]
    if all(sets.meet(overlap, inside) == EMPTY for overlap in overlaps):
        overlap = sets.all_of(known.assumed(term), reduce(sets.join, overlaps))
        after = total(chance(term, known, option) for option in options)
        yield Rewrite(after, rule="disjoint events", because=known.ruling_out(overlap))
    elif len(options) <= _MOST_JOINED:
        terms: list[Expr] = []
        for size in range(1, len(options) + 1):
            for chosen in itertools.combinations(options, size):
                if sets.all_of(chosen, inside) != EMPTY:
                    each = chance(term, known, *chosen)
                    terms.append(each if size % 2 else ex.negate(each))
        yield Rewrite(plus(*terms))


@rule("inclusion-exclusion", on=Probability)
def overlap(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A, B) = P(A) + P(B) - P(A or B)."""
    parts = parts_of(term, known)
    if len(parts) == 2 and known.is_listed(term.event) and _stated_together(term, known):
        first, second, either = (replace(term, event=e) for e in (*parts, ev.any_of(*parts)))
        yield Rewrite(minus(plus(first, second), either), cost=1.2)


def _stated_together(term: Probability, known: Knowledge) -> bool:
    names = known.names(term.event)
    return any(len(names & each.subject) > 1 for each in known.dependences) or len(names) == 1


@rule("taking away the other case", on=Probability)
def difference(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A, not B) = P(A) - P(A, B)."""
    parts = parts_of(term, known)
    for part in parts if 2 <= len(parts) <= 3 and known.is_listed(term.event) else ():
        rest = [other for other in parts if other is not part]
        other = chance(term, known, *rest, known.opposite(part))
        whole = chance(term, known, *rest)
        how = Rewrite(minus(whole, other), cost=1.4)
        if not any(isinstance(each, ev.Compare) for each in walk(term.event)):
            pieces = (whole.event, other.event, term.event)
            how = replace(how, remark="{} is the disjoint union of {} and {}", because=pieces)
        yield how
        for statement in known.statements:
            is_outright = isinstance(statement, Partition) and not statement.given
            if is_outright and part in (events := vars(statement)["events"]) and events[2:]:
                others = [chance(term, known, *rest, e) for e in events if e != part]
                after = plus(chance(term, known, *rest), *map(ex.negate, others))
                yield Rewrite(after, rule="taking away the other cases")


@rule("adding the cases", on=Probability, basis="cross-checked")
def cases(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """An event is the combinations of values for which it happens."""
    inside = known.inside(term)
    happens = known.sets.meet(known.sets.of(term.event), inside)
    if point(known.plain(term.event)) is not None:
        return
    parts: list[Node] = known.nodes(term.event.mentions)
    if isinstance(term.event, ev.AtLeast):
        parts = list(term.event.parts)
    cells = known.cells(parts, happens, 4 * MOST_CASES) or []
    fitting = (known.sets.implies(known.sets.all_of([c], inside), happens) for c in cells)
    if 0 < len(cells) <= MOST_CASES and all(fitting):
        after = total(chance(term, known, cell) for cell in cells)
        name = "the same event" if len(cells) == 1 else ""
        yield Rewrite(after, rule=name, cost=1 + 0.1 * len(cells), inline=True)


@rule("marginalization", on=Probability)
def marginalization(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A) = P(A, B) + P(A, not B), over what the facts state along with A."""
    names = known.names(term.event)
    happens = known.sets.meet(known.sets.of(term.event), known.inside(term))
    others = [each.subject - names for each in known.dependences if each.subject & names]
    for extra in dict.fromkeys(others):
        cells = known.cells(known.nodes(extra), happens) or []
        if len(cells) > 1:
            after = total(chance(term, known, term.event, cell) for cell in cells)
            yield Rewrite(after, cost=1 + 0.1 * len(cells))


@rule("equally likely outcomes", on=Probability, basis="cited")
def equally_likely(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Independent variables that are each uniform: the favourable outcomes, out of all."""
    assumed = known.assumed(term)
    variables = known.nodes(known.names(term.event, *assumed))
    anywhere = known.moved(term, known.root, given=())
    if len(variables) < 2 or term.mentions - known.names(term):
        return
    ranges = {}
    for at, variable in enumerate(variables):
        tables = [t for t in known.tables(variable.mentions) if t.inside == known.possible]
        table = next((t for t in tables if t.variables == (variable,) and t.is_uniform), None)
        if table is None or (at and not known.independent([variable], variables[:at], anywhere)):
            return
        ranges[vars(variable)["name"]] = tuple(entry.values[0] for entry in table.entries)
    if math.prod(map(len, ranges.values())) > 10_000 or known.lowered(term.event).parameters:
        return
    cells = Cells(ranges)
    possible = cells.mask(known.lowered(ev.all_of(*assumed)))
    favourable = possible & cells.mask(known.lowered(term.event))
    counts = [ex.Number(mask.bit_count()) for mask in (favourable, possible)]
    listed = [tuple(o.values()) for i, o in enumerate(cells) if favourable >> i & 1]
    because: tuple[Node, ...] = ()
    if 0 < len(listed) <= 6 and all(isinstance(v, Expr) for v in variables):
        pairs = ev.Values(tuple(map(ex.literal, listed)))
        because = (ev.Member(ex.Tuple(tuple(variables)), pairs),)  # type: ignore[arg-type]
    yield Rewrite(ex.divide(*counts), because=because, cost=1.5 + len(variables) / 4, inline=True)


RULES = (
    settled, union, complement, entry_left_out, difference, overlap, marginalization,
    equally_likely, cases,
)  # fmt: skip
