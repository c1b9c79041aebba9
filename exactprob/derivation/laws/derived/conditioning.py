"""Conditions on some of several independent variables, which leaves the others' own laws."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.derived.general_formulas import factor_of
from exactprob.derivation.laws.derived.rearranging import GATHERING, gathered, spelt
from exactprob.derivation.laws.finding import are_independent, instance, law_of
from exactprob.derivation.laws.formulas import folded, formula_of
from exactprob.derivation.laws.joint import JointDensity, Total
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import minus, plus, times
from exactprob.errors import Undecided
from exactprob.inference.parameters import plain
from exactprob.laws.families import StandIns
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term

_MOST_CELLS = 6


def _variables(term: Probability, known: Knowledge) -> list[Any]:
    """Its variables, if there are several and the event only compares them."""
    xs: list[Any] = known.nodes(term.mentions)
    are_plain = all(type(x) is ex.Variable and not known.definition(x) for x in xs)
    compares = all(isinstance(part, ev.Compare) for part in ev.conjuncts(term.event))
    is_usable = are_plain and compares and not term.given and not term.contains(Term)
    return xs if is_usable and len(xs) > 1 else []


@rule("total probability", on=Probability, basis="cross-checked")
def on_few_values(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(g(I, X) > 0) is the sum of P(g(i, X) > 0) P(I = i), for an I with few values."""
    xs = _variables(term, known)
    few = [
        x for x in xs if len(known.assumptions.values(x.name) or ()) in range(1, _MOST_CELLS + 1)
    ]
    wide = [x for x in xs if not known.assumptions.values(x.name)]
    if not (few and wide and len(few + wide) == len(xs) and known.independent(few, wide, term)):
        return
    parts = []
    for cell in known.cells(few, known.inside(term), _MOST_CELLS) or ():
        event = _reduced(substitute(term.event, observed(ev.conjuncts(cell))))
        if ev.NEVER not in event.children and event != ev.NEVER:
            rest = [] if event == ev.ALWAYS else [replace(term, event=event)]
            parts.append(times(*rest, replace(term, event=cell)))
    if parts:
        yield Rewrite(plus(*parts), remark="by independence", cost=1.5)


def _reduced(event: Proposition) -> Proposition:
    """1 Y > 0 X is Y > 0."""

    def reduced(part: Node) -> Node | None:
        if not isinstance(part, ev.Compare):
            return None
        stand_ins = StandIns()
        test = to_sympy(part, lambda node: stand_ins(node) if type(node) is ex.Variable else None)
        is_turned = test.is_Relational and test.lhs.is_number
        found: Node = stand_ins.node(test.reversed if is_turned else test)
        return found

    return ev.all_of(*ev.conjuncts(rewrite(event, reduced)))


@rule("total probability", on=Probability, basis="cross-checked")
def by_tails(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(X < Y) is the integral of P(Y > x) f_X(x), where the tail of Y has a formula."""
    xs = _variables(term, known)
    found = {x: law_of(x, term, known) for x in xs}
    with_tails = [x for x, one in found.items() if one and formula_of(one.law, "above")]
    if not xs or len(with_tails) < len(xs) - 1 or not are_independent(xs, term, known):
        return
    for pivot in (x for x in xs if set(xs) - {x} <= set(with_tails)):
        joint = JointDensity([pivot], list(known.assumed(term)), known, term.parameters)
        whole = Total(joint, joint.symbols)
        if len(joint.symbols) == 1 == len(whole.pieces):
            try:
                tails = [_tail(part, term, whole) for part in ev.conjuncts(term.event)]
            except Undecided:
                continue
            if len({chance.mentions for chance, _ in tails}) == len(tails):
                yield from _weighed(term, whole, tails)


def _tail(event: Any, term: Probability, whole: Total) -> tuple[Expr, Expr]:
    """The chance of a comparison at the pivot's letter, and its formula."""
    joint, known = whole.joint, whole.joint.known
    others: list[Any] = [x for x in known.nodes(event.mentions) if x not in joint.symbols]
    found = law_of(others[0], term, known) if len(others) == 1 else None
    if found is None or event.relation in ("=", "!="):
        raise Undecided("This does not compare one other variable.")
    w, member = sympy.Dummy(), instance(known.lowered(found.law), known)
    gap = joint.exact(minus(event.left, event.right), {**joint.symbols, found.variable: w})
    if (slope := gap.diff(w)).has(w, *whole.free) or not (slope.is_positive or slope.is_negative):
        raise Undecided("This is not one end of a stretch.")
    relation = event.relation if slope.is_positive else ev.MIRRORED[event.relation]
    bound = sympy.expand(w - gap / slope)
    end = bound - int(member.discrete and relation in ("<", ">="))
    ((x, low, high),) = whole.pieces[0].limits
    inside = [c for c in (x >= low, x <= high) if c is not sympy.true]
    least = plain(sympy.S(end >= member.support[0] - int(member.discrete)))
    if (member.discrete and not end.is_integer) or not known.parameters.also(*inside).implies(
        least
    ):
        raise Undecided("The tail's formula does not hold all along the range.")
    above = formula_of(found.law, "above", joint.formula(end)) or ex.ZERO
    chance = replace(term, event=ev.Compare(relation, found.variable, joint.formula(bound)))
    return chance, above if ">" in relation else minus(ex.ONE, above)


def _weighed(term: Probability, whole: Total, tails: list[tuple[Expr, Expr]]) -> Iterator[Rewrite]:
    joint, (piece,) = whole.joint, whole.pieces
    general = times(*[chance for chance, _ in tails], factor_of(term, joint.laws[0], whole))
    body = times(*[folded(tail) for _, tail in tails], piece.body)
    letters = {ex.Dummy(x.name): x for x in whole.free}
    opened = gathered(sympy.expand_mul(joint.exact(body, letters), deep=False))
    last = whole.over(piece.limits, spelt(opened, joint.known, map(str, whole.free)))
    if joint.is_by_hand(last):
        cost = 4 + sympy.count_ops(opened) / 100
        first = Rewrite(whole.over(piece.limits, general), remark="by independence", cost=cost)
        formulas = Rewrite(whole.over(piece.limits, body), rule="the law's formula")
        yield first.followed_by(formulas).followed_by(Rewrite(last, rule=GATHERING))


RULES = (on_few_values, by_tails)
