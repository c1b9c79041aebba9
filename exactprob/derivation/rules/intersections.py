"""Writes an intersection more simply, by what each of its parts says about the others."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.spans import Span, span_of, surely, value_of
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term


def simplified(event: Proposition, known: Knowledge) -> Proposition:
    """X > 16, X > 8 is X > 16; and X = 1, X + Y = 3 is X = 1, Y = 2."""
    parts = list(ev.conjuncts(event))
    has_words = any(isinstance(part, ex.Label | ex.Tuple) for part in walk(event))
    if len(parts) < 2 or has_words or any(outermost(event, Term)):
        return event
    values = observed(parts)
    parts = list(dict.fromkeys(with_values(part, values, known) for part in parts))
    for part in reversed(parts[:]):
        outer, others = span_of(part), [span_of(other) for other in parts if other != part]
        if outer and any(inner and _lies_within(inner, outer, known) for inner in others):
            parts.remove(part)
    span = span_of(ev.all_of(*parts))
    return span.event if span and parts[1:] and span.low != span.high else ev.all_of(*parts)


def with_values(part: Proposition, values: dict[Expr, Expr], known: Knowledge) -> Proposition:
    """A comparison of a sum, as one of the only term in it that has no value."""
    if not isinstance(part, ev.Compare) or part.right.is_random:
        return part
    form = linear(known.definition(part.left) or part.left)
    seen = [ex.Mul((c, values[x])) for c, x in form.parts if x in values]
    match [(c, x) for c, x in form.parts if x not in values]:
        case [(ex.ONE, x)] if seen:
            level = to_sympy(part.right) - to_sympy(ex.add(*seen, *form.constants))
            return ev.Compare(part.relation, x, formula(level, known.uses_decimals))
    return part


def _lies_within(inner: Span, outer: Span, known: Knowledge) -> bool:
    if inner.variable != outer.variable:
        return False
    sides = (
        (inner.low, outer.low, 1, outer.includes_low or not inner.includes_low),
        (inner.high, outer.high, -1, outer.includes_high or not inner.includes_high),
    )
    for near, far, sign, may_touch in sides:
        if far is not None:
            if near is None:
                return False
            gap = sign * (value_of(near, known) - value_of(far, known))
            if not surely(gap >= 0 if may_touch else gap > 0, known):
                return False
    return True


@rule("the same event", on=Probability, basis="cross-checked")
def simpler_intersection(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    is_open = isinstance(term.event, ev.And) and not known.is_listed(term.event)
    if is_open and (event := simplified(term.event, known)) != term.event:
        yield Rewrite(replace(term, event=event), cost=0.1, inline=True)


@rule("the same event", on=Probability, basis="cross-checked")
def zero_product(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """X Y = 0 just when X = 0 or Y = 0."""
    match term.event:
        case ev.Compare("=", ex.Mul(factors), ex.ZERO) if all(f.is_random for f in factors):
            either = ev.any_of(*[ev.Compare("=", factor, ex.ZERO) for factor in factors])
            yield Rewrite(replace(term, event=either), cost=0.5, inline=True)


RULES = (simpler_intersection, zero_product)
