"""Mistakes with events and conditions."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from exactprob.checking.judge import Judge
from exactprob.checking.mistakes.decompositions import alternatives, cases_for
from exactprob.checking.mistakes.mistake import Faulty, mistake
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.statements import Disjoint, Independent
from exactprob.model.terms import Probability, conditions


def _p(like: Probability, event: Proposition, *given: Proposition | Expr) -> Probability:
    """A probability in the population of `like`."""
    return replace(like, event=event, given=conditions(*given))


def _has_evidence(term: Probability) -> bool:
    return bool(term.given) and not term.given_variables


@mistake(
    "transposed conditional",
    Probability,
    "The chance of A given B is not the chance of B given A. Bayes' theorem links the two.",
)
def transposed(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if _has_evidence(term):
        alike = ev.Compare("=", _p(term, term.event), _p(term, term.condition))
        yield Faulty(_p(term, term.condition, term.event), alike)


@mistake(
    "neglected base rate",
    Probability,
    "This treats the cases as equally likely. Weight each by its own probability, its base rate.",
)
def base_rate(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if _has_evidence(term):
        cases = alternatives(term.event, judge)
        every = ex.add(*[_p(term, term.condition, case) for case in cases])
        yield Faulty(ex.Div(_p(term, term.condition, term.event), every), _even(term, cases))
    for cases in [] if term.given else cases_for(term.event, judge):
        every = ex.add(*[_p(term, term.event, case) for case in cases])
        yield Faulty(ex.Div(every, ex.Number(len(cases))), _even(term, cases))
        yield Faulty(every)


def _even(like: Probability, cases: tuple[Proposition, ...]) -> Proposition:
    share = ex.Number(Fraction(1, len(cases)))
    return ev.all_of(*[ev.Compare("=", _p(like, case), share) for case in cases[:-1]])


@mistake(
    "Bayes' theorem upside down",
    Probability,
    "Multiply by the probability of the event asked about, and divide by that of the condition.",
)
def upside_down(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if _has_evidence(term):
        event, evidence = term.event, term.condition
        above = ex.multiply(_p(term, evidence, event), _p(term, evidence))
        yield Faulty(ex.Div(above, _p(term, event)))


@mistake(
    "union without the intersection",
    Probability,
    "Adding the probabilities counts twice the outcomes where both events happen. "
    "Subtract those, unless the events are disjoint.",
)
def union(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if isinstance(term.event, ev.Or):
        parts = [_p(term, part, *term.given) for part in term.event.parts]
        yield Faulty(ex.add(*parts), Disjoint(term.event.parts, given=term.given))


@mistake(
    "replacement confused",
    Probability,
    "This takes the second draw to be like the first. Without replacement, one item is gone.",
    on_the_way=True,
)
def second_draw(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if not _has_evidence(term):
        return
    earlier = _p(term, term.condition)
    first, second = judge.number(earlier), judge.number(term)
    if first is not None and second is not None and 0 < second < first < 1:
        # From k of n to k - 1 of n - 1, for whole numbers k and n.
        size = Fraction(1 - second) / (first - second)
        are_whole = size.denominator == 1 == (first * size).denominator
        if are_whole and any(_is_over(size - 1, number) for number in judge.stated_numbers):
            yield Faulty(earlier)


def _is_over(size: Fraction, number: ex.Number) -> bool:
    written = number.written
    return written.endswith(f"/{size}") if written else number.value.denominator == size


@mistake(
    "assumed independence",
    Probability,
    "This holds for independent events, and the facts do not make these independent.",
)
def independence(term: Probability, judge: Judge) -> Iterator[Faulty]:
    event, given = term.event, term.given
    if isinstance(event, ev.And | ev.Or):
        parts = [_p(term, part, *given) for part in event.parts]
        needs = Independent(event.parts, given=given)
        if isinstance(event, ev.And):
            yield Faulty(ex.multiply(*parts), needs)
        else:
            neither = ex.multiply(*[ex.subtract(ex.ONE, part) for part in parts])
            yield Faulty(ex.subtract(ex.ONE, neither), needs)
    for dropped in given:
        rest = tuple(part for part in given if part != dropped)
        yield Faulty(_p(term, event, *rest), Independent((event, dropped), given=rest))


@mistake(
    "complemented condition",
    Probability,
    "An event and its opposite add up to 1 under one and the same condition. The chances of "
    "one event under opposite conditions need not.",
    on_the_way=True,
)
def complemented_condition(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if _has_evidence(term) and len(cases := alternatives(term.condition, judge)) == 2:
        other = cases[cases[0] == term.condition]
        yield Faulty(ex.subtract(ex.ONE, _p(term, term.event, other)))


@mistake(
    "joint for conditional",
    Probability,
    "This is the chance that both happen. Divide it by the probability of the condition.",
)
def joint(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if _has_evidence(term):
        yield Faulty(_p(term, ev.all_of(term.event, term.condition)))


@mistake(
    "conditional for joint",
    Probability,
    "This is the chance of one event given the other. Multiply it by the chance of that other.",
)
def conditional(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if isinstance(term.event, ev.And) and len(term.event.parts) == 2:
        for a, b in (term.event.parts, term.event.parts[::-1]):
            yield Faulty(_p(term, a, b, *term.given))


@mistake(
    "missing term",
    ex.Add,
    "One term of the sum is left out. Every case has to be counted.",
    on_the_way=True,
)
def missing_term(node: ex.Add, judge: Judge) -> Iterator[Faulty]:
    for at in reversed(range(len(node.terms))):
        if node.terms[0] != ex.ONE or len(node.terms) > 2:
            yield Faulty(ex.add(*node.terms[:at], *node.terms[at + 1 :]))


@mistake(
    "and for or",
    Probability,
    '"And" asks that all of the events happen, and "or" that at least one does.',
)
def and_for_or(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if isinstance(term.event, ev.And | ev.Or):
        other = ev.Or if isinstance(term.event, ev.And) else ev.And
        yield Faulty(replace(term, event=other(term.event.parts)))


@mistake(
    "added instead of multiplied",
    Probability,
    "For the chance that all of the events happen, probabilities multiply. They do not add.",
)
def added(term: Probability, judge: Judge) -> Iterator[Faulty]:
    if isinstance(term.event, ev.And):
        yield Faulty(ex.add(*[_p(term, part, *term.given) for part in term.event.parts]))


@mistake(
    "boundary miscounted",
    Probability,
    'The value at the boundary matters: "at least" and "at most" include it, and "more than" and '
    '"fewer than" do not.',
)
def boundary(term: Probability, judge: Judge) -> Iterator[Faulty]:
    other: dict[ev.Relation, ev.Relation] = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
    parts = list(ev.conjuncts(term.event))
    for at, part in enumerate(parts):
        if isinstance(part, ev.Compare) and part.relation in other:
            moved = replace(part, relation=other[part.relation])
            yield Faulty(replace(term, event=ev.all_of(*parts[:at], moved, *parts[at + 1 :])))


@mistake(
    "complement not taken",
    Probability,
    "This is the probability of the opposite event. Subtract it from 1.",
)
def opposite(term: Probability, judge: Judge) -> Iterator[Faulty]:
    yield Faulty(replace(term, event=ev.complement(term.event)))
