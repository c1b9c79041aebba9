"""Finds the terms of a question that can take the route asked for, and the ways in which they can.

A term takes it directly, or passes it on: Var(X) is E[X^2] - E[X]^2, and those two take it.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from exactprob.derivation.approaches import STEPS, Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, Rule
from exactprob.derivation.search import Directed, offers
from exactprob.derivation.steps import EACH_VALUE, FIRST_STEP
from exactprob.derivation.writing import unknowns
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.sequences import Element
from exactprob.model.terms import Moment, Term

_PASSING = frozenset({
    "definition", "the same event", "the value of the inner term", EACH_VALUE,
    "writing out the sum", "variance from the moments", "covariance from the moments",
    "covariance with itself", "definition of standard deviation", "definition of correlation",
    "linearity of expectation", "multiplying out", "variance of a linear function",
    "variance of a sum", "variance of an independent sum", "bilinearity of covariance",
    "the mean of an indicator", "change of population",
})  # fmt: skip
_FIRST_STEPS = (FIRST_STEP, "conditioning on the next trial")
_DEEPEST = 5
_DETOUR = 12
"""What it costs to pass over a better kind of way: first a route's own preparation, then the
route itself, and last an everyday step that passes it on."""


def takes(rewrite: Rewrite, by: Approach) -> bool:
    if rewrite.source and rewrite.source.rule.by:
        return not rewrite.onward
    hows = [rewrite, *[how for _, how in rewrite.equations]]
    lines = [line for how in hows for line in how.lines if line.rule in STEPS[by.name]]
    return any(_is_on(line, rewrite, by.on) for line in lines) if by.on else bool(lines)


def _is_on(line: Rewrite, whole: Rewrite, on: tuple[Node, ...]) -> bool:
    """Whether an everyday step conditions on just what was named."""
    if line.rule in _FIRST_STEPS:
        return all(isinstance(node, Element) and node.index == ex.ONE for node in on)
    before = getattr(whole.source and whole.source.term, "given", ())
    terms = [part for part in walk(line.after) if isinstance(part, Term)]
    added = {each for term in terms for each in term.given if each not in before}
    if added:
        return added == set(on)
    return line.after.mentions != frozenset() and set(on) <= set(walk(line.after))


def directed(question: Expr, rules: Iterable[Rule], known: Knowledge, by: Approach) -> Directed:
    """It is empty if the route does not apply.

    A part of the question that is stated, or was worked out above by this route, is just used.
    """
    usable = [each for each in rules if each.by in ("", by.name)]
    settled = {known.key(left) for left, _ in known.equalities}
    settled |= {key for key, each in known.earlier.items() if each.route == by.name}
    found: dict[Hashable, tuple[Expr, list[Rewrite]]] = {}

    def leads(expr: Expr, depth: int) -> bool:
        """Every term is visited, so that each takes the route if it can."""
        terms = [term for term in unknowns(expr, {}) if isinstance(term, Term) or term.mentions]
        return any([visit(term, depth) for term in terms])  # noqa: C419

    def passes(rewrite: Rewrite, depth: int) -> bool:
        return leads(ex.Tuple((rewrite.result, *rewrite.uses)), depth + 1)

    def visit(term: Expr, depth: int) -> bool:
        key = known.key(term)
        if key not in found and depth <= _DEEPEST and not (depth and key in settled):
            found[key] = term, []
            each = [r for r in offers(usable, term, known) if not _is_refused(r, known)]
            own = [rewrite for rewrite in each if rewrite.onward and passes(rewrite, depth)]
            direct = [rewrite for rewrite in each if takes(rewrite, by)]
            leads(ex.Tuple(tuple(term for r in direct for term in r.uses)), depth + 1)
            is_enough = own or (direct and not isinstance(term, Moment))
            others = [r for r in each if not (is_enough or r in direct) and _prepares(r)]
            others = [rewrite for rewrite in others if passes(rewrite, depth)]
            ranks = filter(None, [own, direct, others])
            ranked = [(r, r.cost + _DETOUR * at) for at, rank in enumerate(ranks) for r in rank]
            found[key] = term, [replace(_mean_first(term, r), cost=cost) for r, cost in ranked]
        return key in found and bool(found[key][1])

    leads(question, 0)
    return {key: each for key, each in found.items() if each[1]}


def _mean_first(term: Expr, rewrite: Rewrite) -> Rewrite:
    """The mean is the easier sum, so a book does it before the second moment."""
    if isinstance(term, Moment) and term.kind == "Var" and not rewrite.uses:
        mean = replace(term, kind="E")
        return replace(rewrite, uses=(mean,) * (mean in walk(rewrite.result)))
    return rewrite


def _is_refused(rewrite: Rewrite, known: Knowledge) -> bool:
    return any(line.rule in known.refused for line in rewrite.lines)


def _prepares(rewrite: Rewrite) -> bool:
    return all(line.rule in _PASSING for line in rewrite.lines)
