"""Proves a linear inequality of events from the dual of its linear program.

Each side is a sum over the same disjoint cases. The dual says which multiples of the facts to
add, so that the two sums can be compared case by case.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.optimisation.simplex import Program
from exactprob.derivation.proofs import principles
from exactprob.derivation.proofs.lemmas.events import ADDITIVITY
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.proofs.setting_out import equal, meeting, steps_by, warranted
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.steps import Calculation, Deduction, Principle, Step
from exactprob.derivation.writing import replaced, scaled, times, total
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.terms import Probability, Term

_MOST_EVENTS = 4


def by_duality(view: View) -> Iterator[tuple[Calculation, ...]]:
    claim, cells = view.claim, _cells(view)
    if not claim.left.mentions:
        claim = ev.Compare(ev.MIRRORED[claim.relation], claim.right, claim.left)
    if not cells or claim.relation not in ("=", "<=", ">="):
        return
    left, right = (_weights(side, cells, view) for side in (claim.left, claim.right))
    if left is None or right is None:
        return
    way = -1 if claim.relation == ">=" else 1
    facts = list(_linear_facts(cells, view))
    gap = [way * (b - a) for a, b in zip(left, right, strict=True)]
    if (multiples := _multiples(gap, [row for _, row, _ in facts], claim.relation != "=")) is None:
        return
    used = [
        (fact, sign * multiple)
        for (fact, _, sign), multiple in zip(facts, multiples, strict=True)
        if multiple
    ]
    lines = [claim.right]
    back: list[Step] = []
    for fact, multiple in used:
        stated: Any = fact.conclusion
        gaps = view.quantities.algebra(lines[-1]) - way * multiple * view.quantities.gap(stated)
        lines.append(view.written(sympy.expand(gaps)))
        relation = "=" if stated.relation == "=" else claim.relation
        back.insert(0, warranted(lines[-1], relation, lines[-2], fact, *fact.premises))
    facts_used: list[Any] = [fact.conclusion for fact, _ in used]
    if used and all(
        isinstance(each.left, Term) and not each.right.mentions and each in view.known.statements
        for each in facts_used
    ):
        given = [Lemma(principles.GIVEN, e.left, e.right, e.relation, (e,)) for e in facts_used]
        (step,) = steps_by(lines[-1], [given], claim.relation)
        back = [step, *equal(step.after, claim.right, view)]
    sums = [
        _sum(weights, cells, view) for weights in (left, _weights(lines[-1], cells, view) or [])
    ]
    middle = meeting(sums[0], claim.relation, sums[1], view)
    if middle is not None:
        yield (
            (*_added(claim.left, sums[0], view), *middle, *_added(sums[1], lines[-1], view), *back),
        )


def by_cells(view: View) -> Iterator[tuple[Calculation, ...]]:
    """For conditional probabilities whose gap, written in the cases, has an evident sign."""
    claim, cells, sets = view.claim, _cells(view), view.known.sets
    terms: list[Any] = list(outermost(claim, Term))
    if not 0 < len(cells) <= 8 or not all(
        isinstance(t, Probability) and t.given and not t.among for t in terms
    ):
        return

    def within(*events: Proposition) -> Expr:
        return total(Probability(c) for c in cells if sets.implies(sets.of(c), sets.all_of(events)))

    ratios = {t: ex.Div(within(t.event, t.condition), within(t.condition)) for t in terms}
    left, right = (replaced(side, ratios) for side in (claim.left, claim.right))
    by = principles.identity("definition of conditional probability")
    if (middle := meeting(left, claim.relation, right, view)) is not None:
        yield (
            (*_added(claim.left, left, view, by), *middle, *_added(right, claim.right, view, by)),
        )


def _cells(view: View) -> list[Proposition]:
    known = view.known
    if not 0 < len(view.events) <= _MOST_EVENTS:
        return []
    signs = itertools.product(*[(event, known.opposite(event)) for event in view.events])
    here = known.sets.all_of(known.among.conditions, known.possible)
    return [ev.all_of(*cell) for cell in signs if known.sets.all_of(cell, here) != EMPTY]


def _added(before: Expr, after: Expr, view: View, by: Principle = ADDITIVITY) -> list[Step]:
    same = ev.Compare("=", before, after)
    if view.quantities.gap(same) == 0:
        return equal(before, after, view)
    return [warranted(before, "=", after, by(same))]


def _sum(weights: list[sympy.Expr], cells: list[Proposition], view: View) -> Expr:
    pairs = zip(weights, cells, strict=True)
    return total(
        scaled(view.written(weight), Probability(cell)) for weight, cell in pairs if weight
    )


def _weights(side: Expr, cells: list[Proposition], view: View) -> list[sympy.Expr] | None:
    """How often a linear combination of probabilities counts each cell."""
    quantities, sets = view.quantities, view.known.sets
    terms: Any = list(outermost(side, Term))
    if not all(isinstance(t, Probability) and not t.given and not t.among for t in terms):
        return None
    value, symbols = (
        quantities.algebra(side),
        {quantities.symbol(t): sets.of(t.event) for t in terms},
    )
    if not all(value.diff(symbol).is_Rational for symbol in symbols):
        return None
    hits = [
        {s: sympy.Integer(sets.implies(sets.of(cell), own)) for s, own in symbols.items()}
        for cell in cells
    ]
    weights = [value.xreplace(hit) for hit in hits]
    return weights if all(weight.is_Rational for weight in weights) else None


def _linear_facts(
    cells: list[Proposition], view: View
) -> Iterator[tuple[Deduction, list[sympy.Expr], int]]:
    """Each with the weights of its gap, and their sign: an equation is there with both."""
    for fact in view.quantities.comparisons:
        terms: Any = list(outermost(fact, Term))
        is_usable = fact.relation == "=" or (fact.relation != "!=" and view.claim.relation != "=")
        if not is_usable or not all(term in view.terms for term in terms):
            continue
        deduction = principles.GIVEN(fact, fact)
        match fact:
            case ev.Compare(
                relation, Probability(event, given=(_, *_)) as term, ex.Number() as value
            ):
                joint = replace(term, event=ev.all_of(event, term.condition), given=())
                product = times(value, replace(joint, event=term.condition))
                deduction = principles.cleared(ev.Compare(relation, joint, product), fact)
        stated: Any = deduction.conclusion
        way = -1 if fact.relation in (">", ">=") else 1
        if weights := _weights(ex.subtract(stated.right, stated.left), cells, view):
            for sign in (1, -1) if fact.relation == "=" else (1,):
                yield deduction, [sign * way * weight for weight in weights], sign


def _multiples(
    gap: list[sympy.Expr], rows: list[list[sympy.Expr]], slack: bool
) -> list[sympy.Expr] | None:
    """Multiples of the rows, with the least total, whose sum is at most the gap in each cell."""
    units = [[sympy.Integer(slack and i == j) for i in range(len(gap))] for j in range(len(gap))]
    matrix = []
    for *row, side in zip(*rows, *units, gap, strict=True):
        scale = math.lcm(*[each.q for each in (*row, side)]) * (-1 if side < 0 else 1)
        matrix.append([int(each * scale) for each in (*row, side)])
    program = Program([row[:-1] for row in matrix], [row[-1] for row in matrix])
    if program.vertex is None:
        return None
    best = program.minimize([1] * len(rows) + [0] * len(units)) or {}
    return [sympy.Rational(best.get(at, 0)) for at in range(len(rows))]
