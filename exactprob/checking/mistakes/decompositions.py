"""Expands a term by total probability, Bayes' theorem or inclusion-exclusion, as by hand."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, filterfalse

from exactprob.checking.judge import Judge
from exactprob.errors import ExactProbError
from exactprob.inference.each_value import range_of
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, is_causal
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.statements import Follows, Partition
from exactprob.model.terms import Given, Probability, Term, probability

_MOST_CASES = 12


def values_of(variable: Expr | ev.Event, judge: Judge) -> list[Expr]:
    """Its values, if they are few enough to be written out by hand."""
    if isinstance(variable, ev.Event):
        return [ex.ZERO, ex.ONE]
    try:
        values = range_of(judge.engine, judge.engine.lower(variable, judge.among)) or ()
    except ExactProbError:
        return []
    return list(map(ex.literal, values)) if len(values) <= _MOST_CASES else []


def alternatives(event: Proposition, judge: Judge) -> tuple[Proposition, ...]:
    """The cases of which `event` is one."""
    for stated in judge.stated:
        if isinstance(stated, Partition) and event in stated.events:
            return stated.events
    if isinstance(event, ev.Compare) and event.relation == "=":
        values = values_of(event.left, judge)
        if event.right in values:
            return tuple(ev.Compare("=", event.left, value) for value in values)
    return event, ev.complement(event)


def cases_for(event: Proposition, judge: Judge) -> list[tuple[Proposition, ...]]:
    """Each set of cases within which the facts speak of `event`."""
    found: dict[frozenset[Proposition], tuple[Proposition, ...]] = {}
    for stated in filterfalse(is_causal, judge.stated):
        if isinstance(stated, Probability | Follows) and stated.condition.is_random:
            about = stated.event if isinstance(stated, Probability) else stated.variable
            if about.mentions & event.mentions and not stated.condition.mentions & event.mentions:
                cases = alternatives(stated.condition, judge)
                found.setdefault(frozenset(cases), cases)
    return list(found.values())[:3]


def total(event: Proposition, cases: tuple[Proposition, ...]) -> Expr:
    return ex.add(*[ex.multiply(probability(event, case), probability(case)) for case in cases])


def _expansions(term: Probability, judge: Judge) -> Iterator[Expr]:
    event, evidence = term.event, term.condition
    if not term.given:
        yield from (total(event, cases) for cases in cases_for(event, judge))
    elif not term.given_variables:
        joint = ex.multiply(probability(evidence, event), probability(event))
        yield ex.Div(joint, total(evidence, alternatives(event, judge)))
        yield ex.Div(joint, probability(evidence))
    if isinstance(event, ev.And) and len(event.parts) == 2:
        for a, b in (event.parts, event.parts[::-1]):
            yield ex.multiply(probability(a, *term.given), probability(b, a, *term.given))
    if isinstance(event, ev.Or):
        neither = ev.all_of(*map(ev.complement, event.parts))
        yield ex.subtract(ex.ONE, probability(neither, *term.given))
    if isinstance(event, ev.Or) and len(event.parts) == 3:
        one, two, three = (
            [probability(ev.all_of(*some), *term.given) for some in combinations(event.parts, size)]
            for size in (1, 2, 3)
        )
        yield ex.add(*one, *map(ex.Neg, two), *three)


def defined(expr: Expr, judge: Judge) -> Expr:
    """`expr` with its definitions written out, but for those by cases."""

    def definition(part: Node) -> Node | None:
        named = isinstance(part, ex.Variable | ev.Event)
        declared = judge.engine.scope.names.get(vars(part)["name"]) if named else None
        meaning = declared.definition if declared else None
        return None if isinstance(meaning, ex.Cases) else meaning

    written_out: Expr = rewrite(expr, definition)
    return written_out


def undone(expr: Expr) -> tuple[Expr, Given]:
    """A term apart from its `do`, which is no event: the rules for events apply only under it."""
    given = expr.given if isinstance(expr, Term) else ()
    interventions = tuple(part for part in given if isinstance(part, Do))
    if not (interventions and isinstance(expr, Term)):
        return expr, ()
    return replace(expr, given=tuple(p for p in given if p not in interventions)), interventions


def done(expr: Expr, interventions: Given) -> Expr:
    def under(part: Node) -> Node | None:
        return replace(part, given=interventions + part.given) if isinstance(part, Term) else None

    return rewrite(expr, under) if interventions else expr


def routes(expr: Expr, judge: Judge) -> list[Expr]:
    """`expr`, then with its definitions written out, then as a textbook would expand it."""
    plain = defined(expr, judge)
    found = list(dict.fromkeys([expr, plain]))
    term, interventions = undone(plain)
    if isinstance(term, Probability) and term.among is None:
        found += [done(each, interventions) for each in _expansions(term, judge)]
    return found
