"""Total probability, expectation and variance, over the events or variables that were named."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from exactprob.algebra.polynomials import tidy
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import instance, law_of
from exactprob.derivation.laws.formulas import letters
from exactprob.derivation.routes.mixtures import Mixture
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.conditioning import subject_of, under
from exactprob.derivation.rules.moments import known_value, of, probability_of
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.steps import SOLVING
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import formula, minus, plus, squared, times, total
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, walk
from exactprob.model.sequences import Element
from exactprob.model.terms import Moment, Probability, Term, conditions

_FEW = 3
"""So few cases are written out, and not put under a summation sign."""
_CHOSEN = 4
"""The cost of conditioning on something that neither the question nor the facts suggest."""


def _choices(term: Term, known: Knowledge) -> Iterator[tuple[tuple[Any, ...], float]]:
    """What was named; else any one of the names or elements that the term rests on."""
    if term.given_variables or known.by is None:
        return
    if known.by.on:
        yield known.by.on, 1
        return
    subject = known.lowered(ex.Tuple(subject_of(term)))  # type: ignore[arg-type]
    names = known.names(subject) | known.causes(known.names(subject))
    nodes: list[Node] = [
        node for node in known.nodes(names) if isinstance(node, ex.Variable | ev.Event)
    ]
    nodes += dict.fromkeys(
        p for p in walk(subject) if isinstance(p, Element) and not p.contains(ex.Dummy)
    )
    for at, node in enumerate(nodes if nodes[1:] else ()):
        yield (node,), _CHOSEN + at / 100


def _name(term: Term) -> str:
    return "total probability" if isinstance(term, Probability) else "total expectation"


def _cases(on: tuple[Any, ...], term: Term, known: Knowledge) -> list[Proposition]:
    """Events that exclude each other are cases as they stand; others are crossed."""
    sets, inside = known.sets, known.inside(term)
    if all(isinstance(node, Proposition) for node in on):
        pairs = ((a, b) for at, a in enumerate(on) for b in on[:at])
        if all(sets.all_of(pair, inside) == EMPTY for pair in pairs):
            cases = [*on, known.opposite(ev.any_of(*on))]
            return [case for case in cases if sets.all_of([case], inside) != EMPTY]
    if (cells := known.cells(on, inside)) is not None or on[1:]:
        return cells or []
    is_drawn = any(known.scope.names[name].kind == "sequence" for name in known.names(*on))
    law = (
        known.engine.joint((known.lowered(on[0]),), known.lowered(term.condition))
        if is_drawn
        else {}
    )
    values = sorted((value for (value,), p in law.items() if p != 0), key=ex.natural_order)
    return [ev.Compare("=", on[0], known.literal(value)) for value in values]


@rule("total probability", on=Probability | Moment, basis="cross-checked", by="conditioning")
def over_cases(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """P(A) = P(A | B_1) P(B_1) + ... + P(A | B_n) P(B_n), and so for a mean."""
    for on, cost in _choices(term, known) if getattr(term, "kind", "E") == "E" else ():
        with suppress(*GIVING_UP):
            if 2 <= len(cases := _cases(on, term, known)) <= MOST_CASES:
                weights = tuple(probability_of(term, case) for case in cases)
                after = total(times(under(term, known, w.event), w) for w in weights)
                first = Rewrite(after, rule=_name(term), provided=weights, cost=cost + 0.2)
                apart = [_without_condition(under(term, known, c), known) for c in cases]
                if term.given or None in apart:
                    yield first
                else:
                    products = map(times, filter(None, apart), weights)
                    then = Rewrite(total(products), rule="independence")
                    yield replace(first, then=then, basis="cited")


def _without_condition(term: Term, known: Knowledge) -> Term | None:
    """P(X + Y = 7 | X = 1) is P(Y = 6), if the two are independent."""
    for rewrite in known_value(term, known):
        if isinstance(put := rewrite.result, Term):
            free = replace(put, given=())
            return free if known.independent(subject_of(put), put.given, free) else None
    return None


@rule("total variance", on=Moment, basis="cross-checked", by="conditioning")
def total_variance(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Var(X) = E[Var(X | Y)] + Var(E[X | Y]); over a few cases, with both written out."""
    for on, cost in _choices(term, known) if term.kind == "Var" else ():
        mean = replace(term, kind="E")
        if 2 <= len(cases := _cases(on, term, known)) <= MOST_CASES:
            weights = tuple(probability_of(term, case) for case in cases)
            within = (times(under(term, known, w.event), w) for w in weights)
            gaps = (times(squared(minus(under(mean, known, w.event), mean)), w) for w in weights)
            remark = "within the cases, and between them"
            yield Rewrite(plus(*within, *gaps), provided=weights, remark=remark, cost=cost + 1)
        elif all(isinstance(node, ex.Variable) for node in on):
            inner = replace(term, given=conditions(*on, *term.given))
            between = of(term, "Var", replace(inner, kind="E"))
            yield Rewrite(plus(of(term, "E", inner), between), cost=cost + 1)


@rule("total probability", on=Probability | Moment, basis="cited", by="conditioning")
def over_values(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """P(A) is the sum of P(A | Y = y) P(Y = y), or the integral of P(A | Y = y) f(y)."""
    for on, cost in _choices(term, known) if getattr(term, "kind", "E") == "E" else ():
        if isinstance(y := on[0], ex.Variable) and not on[1:] and not term.given:
            cells = known.cells(on, known.inside(term))
            is_regular = y.name not in known.names(term) and law_of(y, term, known) is not None
            if cells is not None and not (is_regular and len(cells) > _FEW):
                continue
            with suppress(*GIVING_UP):
                yield replace(Mixture(term, y, known).lines(_name(term)), cost=cost + 2)


@rule(SOLVING, on=Moment, basis="cited", by="conditioning")
def first_trial(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """A geometric wait ends at once with probability p, and otherwise starts afresh."""
    subject = term.arguments[0]
    x = (
        subject.base
        if isinstance(subject, ex.Pow) and subject == squared(subject.base)
        else subject
    )
    found = law_of(x, term, known) if term.kind == "E" and not (known.by and known.by.on) else None
    if not found or found.law.family != "Geometric":
        return
    member, p, mean = instance(found.law, known), letters(found.law)["p"], of(term, "E", x)
    again = plus(ex.ONE, mean) if x == subject else plus(ex.ONE, times(ex.Number(2), mean), term)
    after = plus(times(p, formula(member.start, False)), times(minus(ex.ONE, p), again))
    remark = "after a failure the wait starts afresh"
    line = Rewrite(after, rule="conditioning on the first trial", remark=remark)
    value = formula(tidy(plain(member.moment(1 + (x != subject)))), known.uses_decimals)
    yield Rewrite(value, equations=((term, line),), uses=(mean,) * (x != subject))


RULES = (over_cases, total_variance, over_values, first_trial)
