"""Rules that save a second integration: by a density found above, or by one that factorises."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.reals import holds
from exactprob.derivation.knowledge import Earlier, Knowledge
from exactprob.derivation.laws import regions, spans
from exactprob.derivation.laws.derived.rearranging import as_in_a_book
from exactprob.derivation.laws.derived.solutions import placed
from exactprob.derivation.laws.joint import JointDensity, Total, letter_for
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import Step
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import plus, times
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term

FOUND_ABOVE = "as found above"


def _formulas(term: DensityAt, known: Knowledge) -> Iterator[Expr]:
    """Each formula that was found above for this density, with the term's values put in."""
    wanted = {**placed(term), **observed(term.given)}
    for each in known.densities:
        found: Any = each.term
        letters = {**placed(found), **observed(found.given)}
        if found.variable == term.variable and letters.keys() == wanted.keys():
            put = {at: wanted[x] for x, at in letters.items() if isinstance(at, ex.Parameter)}
            if substitute(found, put) == term and each.home == known.among:
                yield substitute(each.value, put)


def drawn_on(steps: tuple[Step, ...], known: Knowledge) -> list[Earlier]:
    """The densities found above that these steps use."""
    terms = (t for s in steps if s.rule == FOUND_ABOVE for t in outermost(s.before, DensityAt))
    variables = {term.variable for term in terms}
    return [each for each in known.densities if vars(each.term)["variable"] in variables]


def _are_equal(first: sympy.Expr, second: sympy.Expr) -> bool:
    gap = as_in_a_book(plain(first)) - as_in_a_book(plain(second))
    return bool(sympy.expand(sympy.numer(sympy.together(gap))) == 0)


@rule(FOUND_ABOVE, on=DensityAt, basis="cross-checked")
def at_another_point(term: DensityAt, known: Knowledge) -> Iterator[Rewrite]:
    for value in _formulas(term, known):
        if _are_equal(to_sympy(value), known.inferred(term)):
            yield Rewrite(value, cost=0.3)


@rule("integrating the density", on=Probability | Moment, basis="cross-checked")
def by_its_density(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """A marginal, a conditional density or that of a function serves for its one variable."""
    subject = term.event if isinstance(term, Probability) else vars(term)["arguments"][0]
    if getattr(term, "kind", "E") != "E" or not known.densities or len(subject.mentions) != 1:
        return
    variable = ex.Variable(*subject.mentions)
    letter = letter_for(variable.name, known, term.parameters)
    density = DensityAt(variable, letter, given=term.given, among=term.among)
    spellings = list(_formulas(density, known))
    if not spellings or any(outermost(subject, Term)):
        return
    x, joint = sympy.Symbol(letter.name, real=True), JointDensity([], [], known)
    joint.symbols[variable] = x
    whole = known.inferred(replace(density, at=ex.Parameter(x.name)))
    whole = known.parameters.sharpen(whole.xreplace({sympy.Symbol(x.name): x}))
    happens = joint.exact(subject) if isinstance(term, Probability) else sympy.true
    if happens.has(sympy.Mod, sympy.floor, sympy.ceiling):
        return

    def body(at: Any) -> object:
        return regions.smooth(whole, at, [x]) if holds(happens, at) else 0

    pieces = spans.steady_pieces([x], [whole, happens], body, known)
    own = [next((f for f in spellings if _are_equal(to_sympy(f), p.body)), None) for p in pieces]
    if not pieces or None in own:
        return
    if term.given and not term.condition.parameters:
        own = [joint.formula(piece.body) for piece in pieces]
    weight = [] if isinstance(term, Probability) else [joint.written(subject, joint.symbols)]
    over = Total(joint, joint.symbols).over
    general = plus(*[over(piece.limits, times(*weight, density)) for piece in pieces])
    after = plus(
        *[over(p.limits, times(*weight, f)) for p, f in zip(pieces, own, strict=True) if f]
    )
    name = "the mean as an integral" if weight else ""
    first = Rewrite(general, rule=name, cost=2 if term.given else 3.2)
    if joint.is_by_hand(after):
        yield first.followed_by(Rewrite(after, rule=FOUND_ABOVE))


@rule("a density that factorises", on=Probability | Moment, basis="cross-checked")
def whatever_the_other(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """Where a joint density is g(x) h(y) on a rectangle, a condition on X tells nothing of Y."""
    free, seen = replace(term, given=()), ev.all_of(*known.assumed(term))
    xs = known.nodes(known.names(free)) + known.nodes(known.names(seen))
    if len(xs) != 2 or xs[0] == xs[1] or not (free.mentions and seen.mentions and term.given):
        return
    joint = JointDensity(xs, [], known)
    if len(joint.laws) != 1 or len(joint.symbols) != 2 or joint.laws[0].law.family != "Density":
        return
    (x, y), (piece, *others) = joint.symbols.values(), Total(joint, joint.symbols).pieces
    body = joint.exact(piece.body, {ex.Dummy(each.name): each for each in (x, y)})
    is_box = not others and not any(end.has(x, y) for _, *ends in piece.limits for end in ends)
    if is_box and sympy.cancel(body.diff(x) / body).diff(y) == 0:
        remark = "the joint density factorises on a rectangle, so that {} and {} are independent"
        yield Rewrite(free, because=tuple(joint.symbols), remark=remark)


RULES = (at_another_point, by_its_density, whatever_the_other)
