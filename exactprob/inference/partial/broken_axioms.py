"""Says which rule of probability some facts break, with the arithmetic where it can."""

import contextlib
import itertools
from collections.abc import Iterator
from functools import partial

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.semialgebraic.samples import rational
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference import as_facts
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.ranges import stated_probability
from exactprob.inference.partial.linear.linearizing import through_fewest
from exactprob.inference.partial.problem import Problem
from exactprob.inference.partial.quantity import AskedQuantity
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition, outermost
from exactprob.model.statements import Possible
from exactprob.model.terms import Probability, Term, probability

RANGE = "a probability lies between 0 and 1"
TOTAL = "the probabilities of all outcomes add up to 1"
SIGN = "no probability is negative"
POSSIBLE = "a condition must be possible"
ONE_VALUE = "a quantity has one value"
RULES = "probabilities are not negative, and add up over disjoint events"

_MOST_FACTS = 16
_MOST_NAMES = 5
_STEPS = 8_000

Reason = tuple[str, str]


def clash(problem: Problem, premises: tuple[Premise, ...]) -> Inconsistent:
    """A long list of facts gets no arithmetic: the engine pares it down, and asks again."""
    message, axiom = "No distribution has them all.", RULES
    ways = (_out_of_range, _wrong_total, _negative_cell, _impossible_condition, _against_the_rest)
    with contextlib.suppress(Undecided), deadline.effort(_STEPS):
        reasons = (reason for way in ways for reason in way(problem))
        if len(premises) <= _MOST_FACTS:
            message, axiom = next(reasons, (message, axiom))
    return Inconsistent(message, facts=premises, axiom=axiom)


def _stated(problem: Problem) -> list[tuple[Proposition, Probability, ex.Number]]:
    found = [(fact, *stated) for fact in problem.facts if (stated := stated_probability(fact))]
    return [(fact, term, p) for fact, term, p in found if isinstance(p, ex.Number)]


def _without(problem: Problem, *facts: Proposition) -> Problem:
    return Problem(problem.engine, [f for f in problem.facts if f not in facts], facts)


def _out_of_range(problem: Problem) -> Iterator[Reason]:
    for _, _, chance in _stated(problem):
        if not 0 <= chance.value <= 1:
            shown = problem.engine.show(chance)
            hint = f" If it is a percentage, write {shown}%." if 2 <= chance.value <= 100 else ""
            yield f"{shown} is {'negative' if chance.value < 0 else 'more than 1'}.{hint}", RANGE


def _wrong_total(problem: Problem) -> Iterator[Reason]:
    stated = [entry for entry in _stated(problem) if not entry[0].is_random]
    for condition in dict.fromkeys(term.condition for _, term, _ in stated):
        own = [(f, t.event, p.value) for f, t, p in stated if t.condition == condition and p.value]
        facts, events, chances = zip(*own, strict=True) if own else ((), (), ())
        rest, total = _without(problem, *facts), sum(chances)
        is_possible = partial(rest.allows, condition)
        if len(own) < 2 or total == 1 or is_possible(ev.AtLeast(2, events)):
            continue
        shown = problem.engine.show(ex.literal(total))
        if not is_possible(ev.Not(ev.Or(events))):
            yield f"The probabilities add up to {shown}, not 1.", TOTAL
        elif total > 1:
            yield f"The events are disjoint, and their probabilities add up to {shown}.", TOTAL


def _negative_cell(problem: Problem) -> Iterator[Reason]:
    """A conjunction that the equations alone give a negative probability."""
    if len(problem.ranges) > _MOST_NAMES:
        return
    events = list(itertools.islice(_conjunctions(problem), 300))
    masses = [problem.masses.chance(event) for event in events]
    system = problem.linearized([], sympy.S.Zero)
    if system is None or len(system.columns.cliques) > 1:
        return
    columns = system.columns
    equations = [vector for vector in system.equations if vector != columns.total]
    null = [v for v in equations if min(v) >= 0 or max(v) <= 0]
    live = [j for j in range(columns.size) if not any(vector[j] for vector in null)]
    for event, mass in zip(events, masses, strict=True):
        if mass.is_Symbol:
            vectors = {mass: columns.vector(problem.masses.forms[mass])}
            known = through_fewest(vectors, equations, live, columns.total)[0].get(mass)
            if known is not None and (value := rational(known.poly())) < 0:
                show = problem.engine.show
                yield f"{show(probability(event))} would be {show(value)}.", SIGN


def _conjunctions(problem: Problem) -> Iterator[Proposition]:
    scope, engine = problem.engine.scope, problem.engine
    names = [name for name, values in problem.ranges.items() if engine.values(name) == values]
    for size in range(1, len(names) + 1):
        for chosen in itertools.combinations(names, size):
            nodes = [as_facts.name_node(scope, name) for name in chosen]
            for values in itertools.product(*[problem.ranges[name] for name in chosen]):
                yield ev.all_of(*map(takes, nodes, values))


def _impossible_condition(problem: Problem) -> Iterator[Reason]:
    for fact in reversed(problem.facts):
        events = [term.condition for term in outermost(fact, Term) if term.given]
        events += [ev.all_of(fact.condition, fact.event)] if isinstance(fact, Possible) else []
        rest = _without(problem, fact)
        for event in events if events and rest.region().exists() else ():
            if not rest.allows(event):
                shown = problem.engine.show(probability(event))
                yield f"{shown} is 0, so nothing can be conditional on it.", POSSIBLE


def _against_the_rest(problem: Problem) -> Iterator[Reason]:
    """What the other facts allow the two sides of a comparison to be."""
    show = problem.engine.show
    for fact in reversed(problem.facts):
        if not isinstance(fact, ev.Compare) or fact.is_random or fact.parameters:
            continue
        rest, told = _without(problem, fact), []
        for side in (side for side in (fact.left, fact.right) if side.mentions):
            question = AskedQuantity(rest, side)
            if question.spread is not None and question.spread.value is not None:
                told.append(f"{show(side)} is {show(question.spread.value)}")
            elif question.spread is not None and (extent := question.bounded().extent):
                told.append(f"{show(side)} lies between {show(extent.low)} and {show(extent.high)}")
        if told:
            opening = "By the others" if rest.facts else "In any distribution"
            is_fixed = not any(" lies between " in sentence for sentence in told)
            yield f"{opening}, {' and '.join(told)}.", ONE_VALUE if is_fixed else RULES
