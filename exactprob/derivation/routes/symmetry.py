"""Arguments by symmetry between variables that may be swapped."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra import calculus
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import law_of
from exactprob.derivation.laws.joint import JointDensity
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.conditioning import subject_of
from exactprob.derivation.rules.moments import of, probability_of
from exactprob.derivation.sequences.reading import read
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, minus, total
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, outermost
from exactprob.model.sequences import Element, Summary
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_NAME = "symmetry"
_ALIKE = "the variables are exchangeable"
_NO_TIES, _ONE_OF = "ties have probability 0", "exactly one of them happens"
_MOST_SWAPPED = 5
_MOST_LISTED = 3


def _symbol(node: Node) -> sympy.Symbol | None:
    is_leaf = isinstance(node, ex.Variable | Element | ex.Label)
    return sympy.Symbol(repr(node)) if is_leaf else None


def _form(node: Node) -> sympy.Basic:
    """What is the same for X < Y and Y > X, and for X + Y and Y + X."""
    whole = sympy.S(to_sympy(node, _symbol))
    return whole.replace(lambda part: part.is_Relational, lambda part: part.canonical)


def _are_exchangeable(nodes: list[Any], term: Term, known: Knowledge) -> bool:
    free = replace(term, given=())
    if all(isinstance(node, Element) for node in nodes):
        reading = read(free, known)
        is_alike = len({(node.sequence, node.attribute) for node in nodes}) == 1
        return bool(is_alike and reading and reading.is_exchangeable and not reading.inner)
    if not all(isinstance(node, ex.Variable) for node in nodes):
        return False
    found = [law_of(node, free, known) for node in nodes]
    if all(found) and len({each.law for each in found if each}) == 1:
        return all(known.independent([x], nodes[:at], free) for at, x in enumerate(nodes) if at)
    joint = JointDensity(nodes, list(known.assumed(free)), known)
    laws = ([(f, on) for on, f, _ in joint.factor(law, joint.symbols)] for law in joint.laws)
    density = sympy.Mul(*[sympy.Piecewise(*cases, (0, True)) for cases in laws])
    swaps = ({a: b, b: a} for a, b in itertools.pairwise(joint.symbols[node] for node in nodes))
    where = known.parameters.conditions
    return all(calculus.is_zero(density - density.xreplace(swap), where) for swap in swaps)


def _images(term: Term, known: Knowledge) -> list[Any]:
    """The subject, and the others that it becomes when exchangeable variables are swapped."""
    subject, *rest = map(known.lowered, (*subject_of(term), *term.given))
    whole = ex.Tuple((subject, *rest))
    nodes = list(dict.fromkeys(outermost(whole, ex.Variable | Element)))  # type: ignore[arg-type]
    if (
        not 2 <= len(nodes) <= _MOST_SWAPPED
        or any(outermost(whole, Summary))
        or any(outermost(whole, Term))
    ):
        return []
    found = {_form(subject): subject}
    for order in itertools.permutations(nodes) if _are_exchangeable(nodes, term, known) else ():
        swap = dict(zip(nodes, order, strict=True))
        if {_form(substitute(each, swap)) for each in rest} == set(map(_form, rest)):
            found.setdefault(_form(image := substitute(subject, swap)), image)
    return list(found.values()) if found.keys() - {_form(subject)} else []


@rule(_NAME, on=Probability, basis="cited", by="symmetry")
def equally_likely(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Of k equally likely events of which exactly one happens, each has probability 1/k."""
    if term.given_variables or not (events := _images(term, known)):
        return
    overlaps = (probability_of(term, ev.all_of(events[0], other)) for other in events[1:])
    if any(known.inferred(overlap) != 0 for overlap in overlaps):
        return
    size, each = ex.Number(len(events)), [probability_of(term, event) for event in events]
    first = Rewrite(ex.Div(total(each), size), remark=_ALIKE)
    if known.inferred(term) * len(events) == 1:
        share = ex.divide(ex.ONE, size)
        is_order = all(
            getattr(part, "relation", "=")[0] in "<>" for part in ev.conjuncts(events[0])
        )
        if len(events) > _MOST_LISTED:
            remark = f"exactly one of {len(events)} equally likely arrangements happens"
            yield Rewrite(share, remark=remark)
        else:
            yield first.followed_by(Rewrite(share, rule=_NO_TIES if is_order else _ONE_OF))
    elif isinstance(event := events[0], ev.Compare) and event.relation in ("<", ">"):
        tie = probability_of(term, replace(event, relation="="))
        if len(events) == 2 and _form(
            replace(event, relation=ev.MIRRORED[event.relation])
        ) == _form(events[1]):
            rest = ex.Div(minus(ex.ONE, tie), size)
            yield first.followed_by(Rewrite(rest, rule="the only other case is a tie"))


@rule(_NAME, on=Moment, basis="cited", by="symmetry")
def equal_shares(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Of k variables with one mean and a known total, each has 1/k of that as its mean."""
    if term.kind != "E" or not (parts := _images(term, known)) or len(parts) > _MOST_SWAPPED:
        return
    whole, size = sympy.cancel(_form(total(parts))), ex.Number(len(parts))
    stated = {
        **observed(term.given),
        **{x: ex.Parameter(x.name) for x in term.given_variables if isinstance(x, ex.Variable)},
    }
    values = [value for left, value in stated.items() if _form(known.lowered(left)) == whole]
    for value in [formula(whole, False)] if whole.is_number else values:
        means = ex.Div(total(of(term, "E", part) for part in parts), size)
        joined = ex.Div(of(term, "E", total(parts)), size)
        last = Rewrite(ex.divide(value, size), rule="the total is known")
        then = Rewrite(joined, rule="linearity of expectation", then=last)
        yield Rewrite(means, remark=_ALIKE, then=then)


@rule(_NAME, on=Moment, basis="cited", by="symmetry")
def share_of_the_total(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """The n shares X_i / (X_1 + ... + X_n) have one mean, and add up to 1."""
    if term.kind != "E" or not any(outermost(known.lowered(term), Summary)):
        return
    reading = read(term, known)
    match reading and reading.is_exchangeable and not reading.inner and reading.form:
        case ex.Div(part, Statistic(method="sum") as whole) if is_local(whole):
            size = part.size if isinstance(part, Statistic) else ex.ONE
            one = at(part, ex.ONE) if isinstance(part, Statistic) else part
            share = ex.divide(size, whole.size)
            is_alike = isinstance(one, Element) and isinstance(at(whole, ex.ONE), Element)
            if is_alike and not share.mentions and known.inferred(term) == to_sympy(share):
                yield Rewrite(share, remark="the shares of the total are alike and add up to 1")


@rule(_NAME, on=Probability | Moment, basis="cited", by="symmetry")
def first_places(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """Any trials or draws are like the first few, with those that are given coming first."""
    parts = ex.Tuple(tuple(map(known.lowered, (*term.given, *subject_of(term)))))
    elements: list[Any] = list(dict.fromkeys(outermost(parts, Element)))
    if any(outermost(parts, Summary)) or parts.mentions != term.mentions or not elements:
        return
    first = {each: replace(each, index=ex.Number(at)) for at, each in enumerate(elements, 1)}
    are_fixed = all(isinstance(each.index, ex.Number) for each in elements)
    is_moved = any(old != new for old, new in first.items())
    if are_fixed and is_moved and _are_exchangeable(elements, term, known):
        remark = "every order is equally likely"
        yield Rewrite(substitute(term, first), remark=remark, cost=1.5)


RULES = (equally_likely, equal_shares, share_of_the_total, first_places)
