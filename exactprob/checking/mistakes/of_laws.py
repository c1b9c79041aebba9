"""Mistakes about which law a variable has, and in using its formula."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from exactprob.checking.judge import Judge
from exactprob.checking.mistakes.decompositions import values_of
from exactprob.checking.mistakes.mistake import Faulty, Rewrite, mistake
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, rewrite
from exactprob.model.sequences import Draws
from exactprob.model.statements import Follows, Law
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Probability, Term

_AT_EITHER: tuple[ev.Relation, ...] = ("<=", ">=")


def _misreading(change: Callable[[Node], Node | None]) -> Rewrite:
    """Gives a term the value that it has to a writer who reads the facts as `change` has them."""

    def misread(term: Term, judge: Judge) -> Iterator[Faulty]:
        engine = judge.engine
        with suppress(ExactProbError):
            lowered = engine.lower(term, judge.among)
            about = engine.about(lowered.mentions)
            premises = tuple(replace(p, statement=rewrite(p.statement, change)) for p in about)
            if premises != about:
                yield Faulty(from_sympy(engine.restricted(premises).solve(lowered).value))

    return misread


def _swapping(family: str, first: str, second: str) -> Rewrite:
    other = {first: second, second: first}

    def change(node: Node) -> Node | None:
        if not (isinstance(node, Law) and node.family == family):
            return None
        return Law(family, tuple((other.get(word, word), x) for word, x in node.arguments))

    return _misreading(change)


def _trials(variable: Expr, judge: Judge) -> Iterator[tuple[Expr, Expr]]:
    """The number of trials and the chance of each, if `variable` is stated to be binomial."""
    for stated in judge.stated:
        plain = isinstance(stated, Follows) and stated.variable == variable and not stated.given
        if plain and (law := vars(stated)["law"]).family == "Binomial":
            yield dict(law.arguments)["n"], dict(law.arguments)["p"]


@mistake(
    "binomial coefficient left out",
    Probability,
    "This is the chance of one order of successes and failures. Multiply by the number of orders.",
)
def one_order(term: Probability, judge: Judge) -> Iterator[Faulty]:
    event = term.event
    if isinstance(event, ev.Compare) and event.relation == "=" and not term.given:
        for n, p in _trials(event.left, judge):
            failures = ex.Pow(ex.subtract(ex.ONE, p), ex.subtract(n, event.right))
            yield Faulty(ex.multiply(ex.Pow(p, event.right), failures))


@mistake(
    "union without the intersection",
    Probability,
    "Adding the chances of the trials counts some outcomes more than once. "
    "For at least one success, subtract the chance of none from 1.",
)
def trials_added(term: Probability, judge: Judge) -> Iterator[Faulty]:
    event = term.event
    some = ((">=", ex.ONE), (">", ex.ZERO))
    if isinstance(event, ev.Compare) and (event.relation, event.right) in some and not term.given:
        yield from (Faulty(ex.multiply(n, p)) for n, p in _trials(event.left, judge))


@mistake(
    "replacement confused",
    Term,
    "With replacement every draw is alike. Without it, each draw changes what is left.",
)
@_misreading
def replacement(node: Node) -> Node | None:
    if isinstance(node, Draws) and node.size is not None:
        return replace(node, replace=not node.replace)
    if isinstance(node, Law) and node.family == "Hypergeometric":
        given = {word: x for word, x in node.arguments if isinstance(x, Expr)}
        size = given.get("total") or ex.add(given["successes"], given["failures"])
        share = ex.divide(given["successes"], size)
        return Law("Binomial", (("n", given["draws"]), ("p", share)))
    return None


@mistake(
    "rate and mean confused",
    Term,
    "The mean of an exponential variable is 1 over its rate, and it is the rate that goes in "
    "the exponent.",
)
def rate_for_mean(term: Term, judge: Judge) -> Iterator[Faulty]:
    yield from _swapping("Exponential", "rate", "mean")(term, judge)
    yield from _swapping("Gamma", "rate", "scale")(term, judge)


@mistake(
    "variance and standard deviation confused",
    Probability,
    "To standardise, divide by the standard deviation, which is the square root of the variance.",
)
@_misreading
def variance_for_sd(node: Node) -> Node | None:
    if not (isinstance(node, Law) and node.family == "Normal"):
        return None
    (mean, (word, spread)), two = node.arguments, ex.Number(2)
    assert isinstance(spread, Expr)
    return Law("Normal", (mean, ("sd", ex.Pow(spread, two) if word == "sd" else spread)))


@mistake(
    "trials and failures confused",
    Term,
    "The number of trials up to the first success is one more than the number of failures.",
)
@_misreading
def geometric_start(node: Node) -> Node | None:
    if not (isinstance(node, Law) and node.family == "Geometric"):
        return None
    start = ex.ONE if dict(node.arguments).get("start") == ex.ZERO else ex.ZERO
    return Law("Geometric", (node.arguments[0], ("start", start)))


@mistake(
    "success and failure swapped",
    Term,
    "This takes the chance of a failure for that of a success.",
)
@_misreading
def chances_swapped(node: Node) -> Node | None:
    if not isinstance(node, Law) or node.family == "Bernoulli":
        return None
    given = dict(node.arguments)
    if isinstance(p := given.get("p"), Expr):
        given["p"] = ex.subtract(ex.ONE, p)
    return Law(node.family, tuple(given.items()))


@mistake(
    "one value for a range",
    Probability,
    "The chance of one value, or a density there, is not the chance of a range of values. "
    "For a range, add up or integrate.",
)
def point_for_range(term: Probability, judge: Judge) -> Iterator[Faulty]:
    event = term.event
    if not isinstance(event, ev.Compare) or event.right.is_random or event.relation == "!=":
        return
    if event.relation == "=":
        if len(values_of(event.left, judge)) != 2:
            yield from (Faulty(replace(term, event=replace(event, relation=r))) for r in _AT_EITHER)
    elif judge.value(point := replace(term, event=replace(event, relation="="))) != 0:
        yield Faulty(point)
    else:
        yield Faulty(DensityAt(event.left, event.right, given=term.given, among=term.among))
