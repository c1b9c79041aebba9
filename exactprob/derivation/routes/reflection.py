"""Arguments by the symmetry of a distribution about its centre."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from exactprob import printing
from exactprob.algebra import calculus
from exactprob.derivation import points
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import instance, law_of
from exactprob.derivation.laws.formulas import formula_of
from exactprob.derivation.laws.mixing import is_continuous
from exactprob.derivation.laws.spans import Span, span_of, surely
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.moments import of, probability_of
from exactprob.derivation.writing import formula, minus, times
from exactprob.errors import Undecided, Undefined
from exactprob.inference.attempts import attempt
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term

_NAME = "symmetry"
_HALF = ex.divide(ex.ONE, ex.Number(2))
_EFFORT = 2_000


def _centre(x: Expr, term: Term, known: Knowledge) -> sympy.Expr:
    """The point about which its law is symmetric."""
    if term.given_variables:
        raise Undecided("Its law varies with what is given.")
    centre = None
    with attempt(Undefined):
        centre = known.inferred(of(term, "E", x))
    if centre is None or centre.is_infinite:
        centre = known.inferred(Quantile(x, _HALF, given=term.given, among=term.among))
    with attempt(Undecided, steps=_EFFORT):
        if all(_are_equal(*pair, known) for pair in _mirrored(x, centre, term, known)):
            return centre
    raise Undecided("Its law is not shown to be symmetric.")


def _mirrored(
    x: Expr, centre: sympy.Expr, term: Term, known: Knowledge
) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Pairs of formulas that are equal if it is symmetric."""
    at = ex.Parameter("the value")
    u, nodes = to_sympy(at), known.nodes(known.names(x))
    if known.values(x) is not None:
        given = ev.all_of(*map(known.lowered, known.assumed(term)))
        law = known.engine.joint((known.lowered(x),), given)
        masses = {to_sympy(ex.literal(value)): sympy.S(p) for (value,), p in law.items()}
        yield from ((p, masses.get(2 * centre - v, sympy.S.Zero)) for v, p in masses.items())
    elif all(isinstance(node, Expr) and is_continuous(node, known) for node in nodes):
        curve = known.inferred(DensityAt(x, at, given=term.given, among=term.among))
        yield curve, curve.xreplace({u: 2 * centre - u})
    elif (found := law_of(x, term, known)) and (mass := formula_of(found.law, "at", at)):
        yield plain(sum(instance(found.law, known).support)), 2 * centre
        curve = to_sympy(mass)
        yield tuple(sympy.gammasimp(curve.xreplace({u: v})) for v in (u, 2 * centre - u))
    else:
        raise Undecided("It has no one formula to reflect.")


def _are_equal(left: sympy.Expr, right: sympy.Expr, known: Knowledge) -> bool:
    """Most laws are seen at once not to be symmetric."""
    region = known.parameters
    if any(points.differ(left, right, at) for at in points.inner_points(region, left, right)):
        return False
    return left == right or bool(calculus.is_zero(left - right, region.conditions))


@rule(_NAME, on=Moment | Quantile, basis="cited", by="symmetry")
def at_the_centre(term: Moment | Quantile, known: Knowledge) -> Iterator[Rewrite]:
    """The mean and the median are at the centre, and what is odd about it has mean 0."""
    if isinstance(term, Quantile):
        if term.level == _HALF and is_continuous(term.variable, known):
            centre = _centre(term.variable, term, known)
            yield _about(formula(centre, known.uses_decimals), centre)
        return
    subject = term.arguments[0]
    if term.kind != "E" or len(subject.mentions) != 1 or any(outermost(subject, Term)):
        return
    (x,) = known.nodes(subject.mentions)
    if isinstance(x, ex.Variable):
        centre, u = _centre(x, term, known), sympy.Dummy()
        curve = to_sympy(subject, {x: u}.get)
        level = sympy.expand(curve + curve.xreplace({u: 2 * centre - u})) / 2
        if not level.has(u):
            rewrite = _about(formula(sympy.factor(level), known.uses_decimals), centre)
            odd = " and the function is odd" * (level == 0 and subject != x)
            yield replace(rewrite, remark=rewrite.remark + odd)


def _about(after: Expr, centre: sympy.Expr) -> Rewrite:
    is_short = centre.is_Rational or centre.is_Symbol
    where = printing.text(formula(centre, False)) if is_short else "its centre"
    return Rewrite(after, remark=f"the distribution is symmetric about {where}")


@rule(_NAME, on=Probability, basis="cited", by="symmetry")
def tails(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """The two tails that are equally far from the centre are equally likely."""
    if (span := span_of(term.event)) is None or span.low == span.high:
        return
    x, offset = span.variable, None
    if isinstance(x, ex.Apply) and x.function == "abs":
        x, offset = x.arguments[0], span.low or span.high
    centre, two = _centre(x, term, known), ex.Number(2)

    def beyond(end: Expr, includes: bool) -> Probability:
        return probability_of(term, Span(x, low=end, includes_low=includes).event)

    low, high = (end and to_sympy(end) for end in (span.low, span.high))
    if offset is not None:
        if centre == 0 and None in (low, high) and surely(to_sympy(offset) > 0, known):
            both = times(
                two, beyond(offset, span.includes_low if span.low else not span.includes_high)
            )
            yield _about(both if span.low else minus(ex.ONE, both), centre)
    elif span.low and span.high:
        if (
            sympy.expand(to_sympy(ex.add(span.low, span.high)) - 2 * centre) == 0
            and span.includes_low == span.includes_high
        ):
            outside = times(two, beyond(span.high, not span.includes_high))
            yield _about(minus(ex.ONE, outside), centre)
    elif sympy.expand((high if low is None else low) - centre) == 0:
        tie = probability_of(term, ev.Compare("=", x, span.low or span.high or ex.ZERO))
        includes = span.includes_low if span.low else span.includes_high
        half = ex.Div(ex.add(ex.ONE, tie if includes else ex.negate(tie)), two)
        yield _about(_HALF if known.inferred(tie) == 0 else half, centre)
    else:
        end = formula(
            sympy.expand(2 * centre - (high if low is None else low)), known.uses_decimals
        )
        image = Span(x, span.high and end, span.low and end, span.includes_high, span.includes_low)
        yield _about(probability_of(term, image.event), centre)


RULES = (at_the_centre, tails)
