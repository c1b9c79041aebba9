"""The rules for laws, applied to what has a law of its own: an element, a sum, a largest."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import (
    conditional_laws,
    integrating,
    mixing,
    named_families,
    posteriors,
    standardising,
)
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Explanation, Rewrite, rule, saying
from exactprob.derivation.rules import conditioning, intersections, moments
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.sequences import explanations
from exactprob.derivation.sequences.reading import in_the_facts_numbers, is_about_sequences
from exactprob.derivation.steps import COMPLEMENT, GIVEN
from exactprob.derivation.writing import plus, root, scaled
from exactprob.inference.sequences import Sequences
from exactprob.inference.sequences.reductions import named_summaries
from exactprob.inference.sequences.reductions.stand_ins import StandIns
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term

_RULES = (
    named_families.named, named_families.plainly, integrating.integral, mixing.generating,
    mixing.quantile, mixing.tower, mixing.total_variance, mixing.conditional_moments,
    posteriors.by_precisions, standardising.about_the_mean, *conditional_laws.RULES,
)  # fmt: skip
_APART = (
    intersections.simpler_intersection, conditioning.product, conditioning.irrelevant,
    moments.known_value, moments.linearity, moments.bilinearity, moments.covariance,
    moments.mean_of_product,
)  # fmt: skip
"""For overlapping sums, which the stand-ins cut into independent stretches."""
_DETOUR = 1.0
"""A rule that speaks of the trials themselves wins a tie."""
_STRONGER = 10
"""A moment of a random sum is worked out, not read off the law of the sum."""
_SHORTCUT = 0.3
"""Taking overlapping sums apart is worth more than its lines cost."""
_ORDERS = ("max", "min", "smallest")
_SOURCES: dict[tuple[str, ...], str] = {
    ("Density", "max"): "the cdf of the largest is a power of one trial's cdf",
    ("Density", "min"): "the tail of the smallest is a power of one trial's tail",
    ("Density", "smallest"): "the density of an order statistic",
    **{("Density", first, "two"): "the joint density of order statistics" for first in _ORDERS},
    **{("Mass", rank): "choosing the numbers below it and above it" for rank in _ORDERS},
    ("Mass", "count"): "the chance that the first few add up to no more than the level",
    ("Poisson", "count", "two"): "counts in separate intervals are independent",
}


@rule("the law's formula", on=Probability | Moment | DensityAt | Quantile, basis="cross-checked")
def by_their_laws(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    if not is_about_sequences(term, known) or term.among or known.among.conditions:
        return
    if any(not inner.given_variables for part in term.children for inner in outermost(part, Term)):
        return
    lowered = known.lowered(term)
    match lowered:
        case Moment("E" | "Var", (sq.Summary(method="mean"),)) if not lowered.given:
            return
    facts = known.engine.using(Sequences).routes(lowered).facts  # type: ignore[union-attr]
    asked = list(dict.fromkeys(_summaries(term, known)))
    sizes = [getattr(p, "size", None) for n in facts.sequences(lowered) for p in facts.processes[n]]
    is_stronger = isinstance(term, Moment) and any(size and size.mentions for size in sizes)
    stand_ins = named_summaries.stand_ins(facts, ex.Tuple((lowered, *map(known.lowered, asked))))
    if stand_ins is None:
        return
    stand_ins.node, *images = stand_ins.node.items
    if not _is_of_use(stand_ins):
        return
    words = _words(stand_ins, dict(zip(images, asked, strict=True)), known)
    node, inner = rewrite(stand_ins.node, _cancelled), _knowledge(stand_ins, known)
    is_cut = any(isinstance(image, ex.Add) and image.mentions for image in images)
    for each in (*_RULES, *_APART * (is_cut or bool(stand_ins.dropped))):
        with suppress(*GIVING_UP):
            for offer in each(node, inner):
                if offer.rule not in (GIVEN, "multiplying out"):
                    spoken = _in_own_words(offer, words)
                    if each in _RULES:
                        remark = spoken.remark or _remark(stand_ins) * (offer.rule != COMPLEMENT)
                        spoken = replace(spoken, cost=spoken.cost + _DETOUR, remark=remark)
                    else:
                        spoken = _with_reason(spoken, _remark(stand_ins))
                        spoken = replace(spoken, cost=spoken.cost * _SHORTCUT)
                    said = _explained(stand_ins, words) * (offer.rule != COMPLEMENT)
                    said = (*said, *spoken.explained)
                    yield replace(
                        spoken, explained=said, cost=spoken.cost + _STRONGER * is_stronger
                    )


def _with_reason(how: Rewrite, remark: str) -> Rewrite:
    """Each line that rests on independence says why it holds."""
    then = how.then and _with_reason(how.then, remark)
    return replace(how, remark=remark * (how.rule == "independence"), then=then)


def _summaries(node: Node, known: Knowledge) -> Iterator[Expr]:
    """The parts of a term that are summaries of a sequence, or names for what is made of those."""
    is_named = isinstance(node, ex.Variable) and known.lowered(node).contains(sq.Sequence)
    if isinstance(node, Expr) and (is_named or isinstance(node, sq.Summary)):
        yield node
    elif not isinstance(node, ex.Binder):
        for child in node.children:
            yield from _summaries(child, known)


def _words(stand_ins: StandIns, asked: dict[Any, Expr], known: Knowledge) -> dict[Node, Node]:
    """How to speak of the stand-ins. `asked` has the question's own words for some of them."""
    words: dict[Node, Node] = {
        x: _plainly(m, stand_ins, asked.values()) for x, m in stand_ins.meanings.items()
    }
    for (early, one), (late, other) in permutations(asked.items(), 2):
        match getattr(late, "terms", ()):
            case (*start, step) if ex.add(*start) == early and isinstance(words.get(step), ex.Add):
                words[step] = ex.subtract(other, one)
    for image, own in asked.items():
        words[_as_a_mean(stand_ins, image, known.lowered(own))] = own
    return {image: own for image, own in words.items() if image.mentions}


def _plainly(meaning: Node, stand_ins: StandIns, asked: Iterable[Expr]) -> Node:
    """X.count(i: X_i = 6) is X.count(6); for coins whose sum is asked about, the count is a sum."""
    match meaning:
        case sq.Summary(part, "count" | "first", (sq.AtIndex(i, ev.Compare("=", x, value)),)):
            is_own = x == sq.Element(part.sequence, i, part.attribute)
            law = getattr(stand_ins.facts.processes[part.sequence.name][0], "law", None)
            is_coin = (
                law and law.family == "Bernoulli" and (meaning.method, value) == ("count", ex.ONE)
            )
            if is_own and is_coin and any(getattr(each, "method", "") == "sum" for each in asked):
                return sq.Summary(part, "sum")
            if is_own and isinstance(value, ex.Number | ex.Label):
                return replace(meaning, arguments=(value,))
    return meaning


def _as_a_mean(stand_ins: StandIns, image: Node, summary: Node) -> Node:
    """Where only the mean of normal trials is asked about, their stand-in becomes that mean."""
    match image, summary:
        case ex.Div(ex.Variable() as x, size), sq.Summary(part, "mean", ()) if not size.mentions:
            law = getattr(stand_ins.facts.processes[part.sequence.name][0], "law", None)
        case _:
            return image
    elsewhere = [
        substitute(stand_ins.node, {image: ex.ZERO}),
        *[p.statement for p in stand_ins.others],
    ]
    if law is None or law.family != "Normal" or any(x.name in e.mentions for e in elsewhere):
        return image
    divisors = {"variance": size, "sd": root(size)}
    spread = [(w, ex.Div(v, divisors[w]) if w in divisors else v) for w, v in law.arguments]
    for at, statement in enumerate(stand_ins.statements):
        if isinstance(statement, Follows) and statement.variable == x:
            stand_ins.statements[at] = replace(statement, law=replace(law, arguments=tuple(spread)))
    stand_ins.node = substitute(stand_ins.node, {image: x})
    return x


def _cancelled(node: Node) -> Node | None:
    """A count less an earlier one is the stand-in for the stretch between."""
    if not isinstance(node, ex.Add) or all(c != ex.ZERO for c, _ in linear(node).parts):
        return None
    form = linear(node)
    return plus(*form.constants, *[scaled(c, x) for c, x in form.parts if c != ex.ZERO])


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
    for at, stated in enumerate(stand_ins.statements):
        if isinstance(stated, Follows):
            stand_ins.statements[at] = replace(stated, law=in_the_facts_numbers(stated.law, known))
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


def _explained(stand_ins: StandIns, words: dict[Node, Any]) -> tuple[Explanation, ...]:
    """Why each summary has the law that it is given."""
    said, counts = list[Explanation](), list[Node]()
    for stated in stand_ins.statements:
        if not isinstance(stated, Follows) or (own := words.get(stated.variable)) is None:
            continue
        meaning = own if isinstance(own, sq.Summary) else stand_ins.meanings[stated.variable]
        family, summaries = stated.law.family, list(outermost(meaning, sq.Summary))
        is_arrivals = (
            family == "Poisson" and getattr(next(iter(summaries), None), "method", "") == "count"
        )
        is_scaled = family == "Beta" and len(summaries) == 1
        if is_arrivals or is_scaled or (summaries == [meaning] and family != "Hypergeometric"):
            one = getattr(stand_ins.facts.processes[summaries[0].of.sequence.name][0], "law", None)
            said += explanations.of_a_law(own, summaries[0], stated.law, one)
            if is_arrivals and one and one.family == "Exponential":
                counts.append(Follows(own, stated.law))
    if len(counts) == 2:
        text = "The counts $#0$ and $#1$ are for disjoint intervals, and so are independent."
        said += saying(text, *counts, role="background")
    return tuple(said)


def _in_own_words(how: Rewrite, meanings: dict[Node, Node]) -> Rewrite:
    def each(nodes: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(substitute(node, meanings) for node in nodes)

    return replace(
        how,
        after=substitute(how.after, meanings),
        provided=each(how.provided),
        uses=each(how.uses),
        because=each(how.because),
        explained=tuple(replace(said, gaps=each(said.gaps)) for said in how.explained),
        then=how.then and _in_own_words(how.then, meanings),
        equations=tuple(
            (substitute(start, meanings), _in_own_words(side, meanings))
            for start, side in how.equations
        ),
    )
