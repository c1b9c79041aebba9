"""The rules for laws, applied to what has a law of its own: an element, a sum, a largest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import integrating, mixing, named_families
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.sequences.reading import is_about_sequences
from exactprob.derivation.steps import GIVEN
from exactprob.inference.sequences import Sequences
from exactprob.inference.sequences.reductions import named_summaries
from exactprob.inference.sequences.reductions.stand_ins import StandIns
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.facts import Fact
from exactprob.model.node import Node, outermost, walk
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term

_RULES = (
    named_families.named, named_families.plainly, integrating.integral, mixing.generating,
    mixing.quantile, mixing.tower, mixing.total_variance, mixing.conditional_moments,
)  # fmt: skip
_DETOUR = 1.0
"""A rule that speaks of the trials themselves wins a tie."""
_ORDERS = ("max", "min", "smallest")
_SOURCES: dict[tuple[str, ...], str] = {
    ("Density", "max"): "the largest has density n F(x)^(n - 1) f(x)",
    ("Density", "min"): "the smallest has density n (1 - F(x))^(n - 1) f(x)",
    ("Density", "smallest"): "the density of an order statistic",
    **{("Density", first, "two"): "the joint density of order statistics" for first in _ORDERS},
    **{("Mass", rank): "choosing the numbers below it and above it" for rank in _ORDERS},
    ("Mass", "count"): "k of them add up to at most u with probability u^k/k!",
    ("Poisson", "count", "two"): "counts in separate intervals are independent",
}


@rule("the law's formula", on=Probability | Moment | DensityAt | Quantile, basis="cross-checked")
def by_their_laws(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    if not is_about_sequences(term, known) or term.among or known.among.conditions:
        return
    if any(not inner.given_variables for part in term.children for inner in outermost(part, Term)):
        return
    lowered = known.lowered(term)
    facts = known.engine.using(Sequences).routes(lowered).facts  # type: ignore[union-attr]
    stand_ins = named_summaries.stand_ins(facts, lowered)
    if stand_ins is None or not _is_of_use(stand_ins):
        return
    inner = _knowledge(stand_ins, known)
    meanings = stand_ins.meanings | dict(_as_asked(stand_ins.node, term, stand_ins))
    for each in _RULES:
        with suppress(*GIVING_UP):
            for rewrite in each(stand_ins.node, inner):
                if rewrite.rule != GIVEN:
                    spoken = _in_own_words(rewrite, meanings)
                    remark = spoken.remark or _remark(stand_ins)
                    yield replace(spoken, cost=spoken.cost + _DETOUR, remark=remark)


def _as_asked(node: Node, asked: Node, stand_ins: StandIns) -> Iterator[tuple[Node, Node]]:
    """The question's own words for each stand-in that it is directly about."""
    if node in stand_ins.meanings:
        yield node, asked
    elif isinstance(node, Moment) and isinstance(asked, Moment):
        for pair in zip(node.arguments, asked.arguments, strict=True):
            yield from _as_asked(*pair, stand_ins)
    elif isinstance(node, Probability) and isinstance(asked, Probability):
        match node.event, asked.event:
            case ev.Compare() as one, ev.Compare() as other if replace(other, left=one.left) == one:
                yield from _as_asked(one.left, other.left, stand_ins)


def _is_of_use(stand_ins: StandIns) -> bool:
    """Trials with a few values each are better counted, and their random sum conditioned on."""
    if stand_ins.dropped and any(isinstance(part, ex.Mul) for part in walk(stand_ins.node)):
        return False
    laws = [s for s in stand_ins.statements if isinstance(s, Follows)]
    if len(laws) > 1 and any(s.law.family == "Hypergeometric" for s in laws):
        return False
    singles = [s for s in laws if isinstance(stand_ins.meanings.get(s.variable), sq.Element)]
    return not any(s.law.family in ("Die", "Bernoulli", "Categorical") for s in singles)


def _knowledge(stand_ins: StandIns, known: Knowledge) -> Knowledge:
    engine = stand_ins.engine()
    world = replace(engine.world, facts=tuple(Fact(p.statement) for p in engine.premises))
    inner = Knowledge(type(engine)(world, engine.premises, engine.parameters), known.among)
    inner.uses_decimals, inner.splits = known.uses_decimals, known.splits
    return inner


def _remark(stand_ins: StandIns) -> str:
    """Says where a law comes from that no family names."""
    for statement in stand_ins.statements:
        if isinstance(statement, Follows):
            meaning = substitute(statement.variable, stand_ins.meanings)
            methods = [summary.method for summary in outermost(meaning, sq.Summary)]
            source = statement.law.family, *methods[:1], *["two"] * len(methods[1:2])
            if source in _SOURCES:
                return _SOURCES[source]
    return ""


def _in_own_words(rewrite: Rewrite, meanings: dict[Node, Node]) -> Rewrite:
    def each(nodes: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(substitute(node, meanings) for node in nodes)

    return replace(
        rewrite,
        after=substitute(rewrite.after, meanings),
        provided=each(rewrite.provided),
        uses=each(rewrite.uses),
        because=each(rewrite.because),
        then=rewrite.then and _in_own_words(rewrite.then, meanings),
        equations=tuple(
            (substitute(start, meanings), _in_own_words(how, meanings))
            for start, how in rewrite.equations
        ),
    )
