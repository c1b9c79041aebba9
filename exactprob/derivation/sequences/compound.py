"""Rules for trials whose number, or whose chance, is random."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.spans import span_of, whole
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.moments import of
from exactprob.derivation.sequences.reading import is_about_sequences, power
from exactprob.derivation.vocabulary import MOST_CASES, observed
from exactprob.derivation.writing import formula, minus, times, total
from exactprob.inference.sequences.statistics import indices
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term, conditions

_NAME = "conditioning on the number of terms"
_MOST_TERMS = 6
_SUMMED = ("Bernoulli", "Poisson", "Exponential", "Geometric")


def _process(variable: Node, known: Knowledge) -> Any:
    """The trials of which this is the whole sum, if nothing about them is random but their size."""
    summary = known.lowered(variable)
    for process in known.statements:
        if isinstance(process, sq.Iid) and isinstance(process.size, ex.Variable):
            is_plain = not (process.given or process.law.is_random)
            if is_plain and summary == sq.Summary(sq.Slice(process.sequence), "sum"):
                return process
    return None


@rule(_NAME, on=Probability, basis="computed")
def small_total(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """If each term is at least 1, a sum of at most k has at most k terms."""
    span = span_of(term.event)
    if term.given or not span or not (process := _process(span.variable, known)):
        return

    def size_is(n: int) -> Probability:
        return replace(term, event=ev.Compare("=", process.size, ex.Number(n)))

    if process.law.family != "Moments" and not families.FAMILIES[process.law.family].discrete:
        if span.low == span.high == ex.ZERO:
            remark = "a sum of one or more is almost never 0"
            yield Rewrite(size_is(0), remark=remark, basis="cited")
        return
    one, ends = families.member(process.law), whole(span, known)
    values: Any
    values = one.support[:1] if isinstance(one, Univariate) else families.finite_table(process.law)
    most = indices.whole(ends.high) if ends and ends.high else None
    if most is None or most > _MOST_TERMS or not values or not all(v >= 1 for v in values):
        return
    terms = []
    for size in map(size_is, range(most + 1)):
        if known.inferred(size) != 0:
            chance = known.inferred(replace(term, given=conditions(size.event)))
            factor = [formula(chance, known.uses_decimals)] * (chance != 1)
            terms += [times(size, *factor)] * (chance != 0)
    yield Rewrite(total(terms), cost=0.5)


@rule("total probability", on=Probability, basis="cross-checked")
def each_value_put_in(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """A variable that stands in an event about a sequence is given each of its few values."""
    nodes = known.nodes(term.event.mentions)
    variables = [n for n in nodes if isinstance(n, ex.Variable) and known.values(n)]
    if term.given or not variables or not is_about_sequences(term, known):
        return
    cells = known.cells(variables, known.inside(term)) or []
    weights = tuple(replace(term, event=cell) for cell in cells)
    events = [substitute(term.event, observed(ev.conjuncts(cell))) for cell in cells]
    parts = [
        replace(term, event=e, given=conditions(c)) for e, c in zip(events, cells, strict=True)
    ]
    if len(cells) < 2 or not all(event.is_random for event in events):
        return
    how = Rewrite(total(map(times, parts, weights)), provided=weights)
    if statement := known.independent([n for n in nodes if n not in variables], variables, term):
        alone = total(map(times, [replace(part, given=()) for part in parts], weights))
        how = how.followed_by(Rewrite(alone, rule="independence", because=(statement,)))
    yield how


@rule("total probability", on=Probability, basis="cross-checked")
def over_an_earlier_hand(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Where an urn is made up from other draws, each value of their count is a case."""
    for urn in known.statements:
        if (
            isinstance(urn, sq.Draws)
            and known.names(term) == {urn.sequence.name}
            and not term.given
        ):
            random = outermost(urn, ex.Variable | sq.Summary | sq.Element)  # type: ignore[arg-type]
            match list(dict.fromkeys(random)):
                case [driver] if known.lowered(driver).contains(sq.Sequence):
                    law = known.engine.joint((known.lowered(driver),), ev.ALWAYS)
                    possible = (value for (value,), chance in law.items() if chance != 0)
                    values = sorted(possible, key=ex.natural_order)
                    cases = [ev.Compare("=", driver, ex.literal(value)) for value in values]
                    weights = tuple(replace(term, event=case) for case in cases)
                    parts = [replace(term, given=(case,)) for case in cases]
                    if len(cases) <= MOST_CASES:
                        yield Rewrite(total(map(times, parts, weights)), provided=weights)


@rule("the data matter only through their total", on=Term, basis="cited")
def sufficient_total(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """What the first few trials say about their parameter, their sum says."""
    seen = observed(term.given)
    for process in known.statements:
        if not isinstance(process, sq.Iid) or process.given or len(seen) < max(len(term.given), 2):
            continue
        first = {sq.Element(process.sequence, ex.Number(k + 1)) for k in range(len(seen))}
        unknown = [word for word, node in process.law.arguments if node.is_random]
        is_summed = process.law.family in _SUMMED or (process.law.family, unknown) == (
            "Normal",
            ["mean"],
        )
        about = known.names(replace(term, given=()))
        if seen.keys() == first and is_summed and unknown and about <= known.names(process.law):
            part, value = (
                sq.Slice(process.sequence, None, ex.Number(len(seen))),
                sum(map(to_sympy, seen.values())),
            )
            method, value = (
                ("mean", value / len(seen)) if process.law.family == "Normal" else ("sum", value)
            )
            data = ev.Compare("=", sq.Summary(part, method), formula(value, known.uses_decimals))
            yield Rewrite(replace(term, given=(data,)), cost=0.5)


@rule("total expectation over the parameter", on=Probability, basis="cited")
def next_trial(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Given other trials, one more succeeds with the posterior mean of their chance."""
    match known.lowered(term.event):
        case ev.Compare("=", sq.Element(sequence, index), ex.ONE) if term.given:
            data = known.lowered(term.condition)
        case _:
            return
    ends = [part.high for part in outermost(data, sq.Slice)]
    ends += [part.index for part in outermost(data, sq.Element)]
    last, now = [indices.whole(end) for end in ends], indices.whole(index)
    if data.mentions != {sequence.name} or not all(k and now and k < now for k in last):
        return
    for process in known.statements:
        if isinstance(process, sq.Iid) and process.sequence == sequence and not process.given:
            chance: Any = process.law.arguments[0][1]
            if process.law.family == "Bernoulli" and chance.is_random:
                remark = "given it, the trials are independent"
                yield Rewrite(of(term, "E", chance), remark=remark, cost=0.5)


@rule(_NAME, on=Moment, basis="cited")
def with_its_size(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[S | N] = N E[X_1], so Cov(N, S) = Var(N) E[X_1]."""
    for size, whole_sum in (term.arguments, term.arguments[::-1]) if term.kind == "Cov" else ():
        process = _process(whole_sum, known)
        if process and process.size == size and not term.given:
            one = sq.Element(process.sequence, ex.ONE)
            yield Rewrite(times(of(term, "Var", size), of(term, "E", one)))


@rule("total expectation over the parameter", on=Probability | Moment, basis="cited")
def shared_chance(term: Probability | Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Given their chance Q, some successes and failures have probability Q^a (1 - Q)^b."""
    parts: tuple[Any, ...]
    if isinstance(term, Probability):
        seen = observed(parts := tuple(ev.conjuncts(term.event)))
    else:
        parts = getattr(term.arguments[0], "factors", term.arguments) if term.kind == "E" else ()
        seen = dict.fromkeys(parts, ex.ONE)
    if term.given or not seen or len(seen) < len(parts) or set(seen.values()) - {ex.ZERO, ex.ONE}:
        return
    for process in known.statements:
        if not isinstance(process, sq.Iid) or process.given or process.law.family != "Bernoulli":
            continue
        chance: Any = process.law.arguments[0][1]
        own = (isinstance(x, sq.Element) and x.sequence == process.sequence for x in seen)
        if chance.is_random and all(own) and all(indices.whole(x.index) for x in seen):
            sides: dict[Expr, Expr] = {ex.ONE: chance, ex.ZERO: minus(ex.ONE, chance)}
            powers = [power(sides[v], ex.Number(n)) for v, n in Counter(seen.values()).items()]
            after = of(term, "E", times(*powers))
            yield Rewrite(after, remark="given it, the trials are independent")
