"""One form for every summary: a method applied to a variable at each index of a range."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.errors import InvalidVariable, Undecided, Undefined
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.indices import (
    dummies,
    earlier,
    length,
    plus,
    split,
    whole,
)
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.processes import computed, require_index
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy

HERE = ex.Dummy("#")
LONGEST_WRITTEN_OUT = 2_000
_SAME_AS = {"count": "sum", "mean": "sum", "hitting_time": "first", "waiting_time": "first"}
_OF_EVENTS = ("count", "first", "longest_run", "hitting_time")
_NEEDS_ONE = ("mean", "max", "min")
OF_NOTHING: dict[str, Expr] = {"product": ex.ONE, "first": ex.INFINITY, "pattern": ex.Tuple(())}
OF_NOTHING |= dict.fromkeys(("sum", "longest_run", "distinct", "most_alike"), ex.ZERO)


@dataclass(frozen=True)
class Statistic(ex.Binder):
    """`body` is an indicator for "first" and "longest_run". "at" is the last value of `body`."""

    method: str
    rank: Expr = ex.ONE

    @property
    def size(self) -> Expr:
        return length(self.low, self.high)


def normalised(node: Node, setting: Processes) -> Any:
    """`node` with Statistics for its summaries, and for its elements at random indices."""

    def rule(part: Node) -> Node | None:
        if is_observation(part):
            _element(vars(part)["left"], setting)
            return part
        if not part.mentions:
            return part
        match part:
            case sq.Element():
                return _element(part, setting)
            case sq.Summary():
                return _summary(part, setting)
            case ex.Sum() | ex.Product() if setting.roots(part.body):
                inside = [normalised(n, setting) for n in (part.low, part.high, part.body)]
                return over(part.index, *inside, type(part).__name__.lower())  # type: ignore[call-arg]
        return None

    return rewrite(node, rule)


def is_observation(node: Any) -> bool:
    """Whether it is like Y_3 = 1. A question may have thousands of these, so they go quickly."""
    return (
        type(node) is ev.Compare
        and type(node.left) is sq.Element
        and type(node.left.index) is ex.Number
        and type(node.right) in (ex.Number, ex.Label)
    )


def over(
    index: ex.Dummy, low: Expr, high: Expr, body: Expr, method: str, rank: Expr = ex.ONE
) -> Statistic:
    """Its index is named after its depth, so that equal statistics are equal nodes."""
    inner = [len(part.index.name) for part in walk(body) if isinstance(part, Statistic)]
    own = ex.Dummy("#" * (max(inner, default=0) + 1))
    body = body if own == index else substitute(body, {index: own})
    return Statistic(own, plus(low), plus(high), body, method, rank)


def _element(element: sq.Element, setting: Processes) -> Expr:
    index, name = element.index, element.sequence.name
    first, last = setting.extent(name)
    last = None if name in setting.open_ended else last
    if not isinstance(index, ex.Number):
        index = plus(normalised(index, setting))
        element = replace(element, index=index)
    if isinstance(index, ex.Number):
        require_index(element.sequence, index, first, last)
        if last is None or isinstance(last, ex.Number):
            return element
    if dummies(index):
        return element
    if index.is_random:
        high = earlier(index, last or ex.INFINITY)
        return over(HERE, index, high, replace(element, index=HERE), "at")
    _need_within(setting, index, index, first, last)
    return element


def _need_within(setting: Processes, low: Expr, high: Expr, first: Expr, last: Expr | None) -> None:
    """The ends are indices, though a slice may stop just before the first element: X[:n - 1]."""
    _in_order(setting.defined_if, (high, last))
    before = ex.ZERO if isinstance(high, ex.Parameter) else plus(first, -1)
    for end, least in {high: before, low: first}.items():
        if _is_symbolic(end):
            setting.defined_if(to_sympy(ev.Member(end, ev.Integers(least, ex.INFINITY))))


def _is_symbolic(index: Expr) -> bool:
    return bool(index.parameters) and not (index.mentions or dummies(index))


def _in_order(note: Callable[[Any], None], *pairs: tuple[Expr, Expr | None]) -> None:
    """Note that the first index of each pair is at most the second, where symbols decide it."""
    for one, other in pairs:
        if other is None or one.mentions or other.mentions or dummies(one) or dummies(other):
            continue
        if (one.parameters or other.parameters) and one != other:
            note(to_sympy(ev.Compare("<=", one, other)))


def _summary(summary: sq.Summary, setting: Processes) -> Expr:
    part, method, show = summary.of, summary.method, setting.assumptions.show
    index, body = _rule(summary)
    first, last = setting.extent(part.sequence.name)
    low = first if part.low is None else plus(normalised(part.low, setting))
    high = (last or ex.INFINITY) if part.high is None else plus(normalised(part.high, setting))
    if isinstance(low, ex.Number):
        require_index(part.sequence, low, first, None)
    if isinstance(high, ex.Number) and high != plus(first, -1):
        require_index(part.sequence, high, first, last)
    if high.is_random and part.high is not None:
        high = earlier(high, last or ex.INFINITY) if not (last and last.is_random) else high
    elif high != ex.INFINITY:
        _need_within(setting, low, high, first, last)
    if method == "waiting_time":
        low = plus(low, len(summary.arguments) - 1)
    if summary.arguments and isinstance(summary.arguments[0], sq.AtIndex):
        low, high = _existing(index, low, high, body, setting)
    size = length(low, high)
    if _is_symbolic(size) and high != ex.INFINITY:
        if not setting.parameters.allows(to_sympy(size) > 0):
            high, size = plus(low, -1), ex.ZERO
        elif method in _NEEDS_ONE:
            setting.defined_if(to_sympy(size) >= 1)
    if method in _NEEDS_ONE and size == ex.ZERO:
        raise Undefined(f"{show(summary)} is undefined: there are no elements.")
    if method in ("sum", "mean") and not summary.arguments and setting.is_coin(part.sequence.name):
        body = ev.Compare("=", body, ex.ONE)  # type: ignore[arg-type]
    body = normalised(body, setting)
    if size == ex.ZERO and _SAME_AS.get(method, method) in OF_NOTHING:
        return OF_NOTHING[_SAME_AS.get(method, method)]
    body = ex.Indicator(body) if isinstance(body, Proposition) else body
    rank = computed(summary.arguments[0]) if method == "smallest" else ex.ONE  # type: ignore[arg-type]
    if isinstance(rank, ex.Number) and not 1 <= (whole(rank) or 0) <= (whole(size) or rank.value):
        raise InvalidVariable(
            f"The rank in {show(summary)} must be from 1 to the number of elements."
        )
    statistic = over(index, low, high, body, _SAME_AS.get(method, method), rank)
    if method == "mean" and high == ex.INFINITY:
        raise Undefined(f"{show(summary)} is undefined: the sequence has no end. Give it a size.")
    return ex.Div(statistic, length(low, high)) if method == "mean" else statistic


def _rule(summary: sq.Summary) -> tuple[ex.Dummy, Node]:
    """The variable or event that the summary looks at, at each index."""
    which = summary.arguments[0] if summary.arguments else None
    if isinstance(which, sq.AtIndex):
        return which.index, which.body
    element = sq.Element(summary.of.sequence, HERE, summary.of.attribute)
    if summary.method == "waiting_time":
        run: Any = enumerate(summary.arguments, 1 - len(summary.arguments))
        parts = [ev.Compare("=", replace(element, index=plus(HERE, back)), v) for back, v in run]
        return HERE, ev.all_of(*parts)
    if summary.method not in _OF_EVENTS:
        return HERE, element
    if isinstance(which, Expr):
        return HERE, ev.Compare("=", element, which)
    return HERE, ev.Member(element, which)  # type: ignore[arg-type]


def _positions(body: Node, setting: Processes) -> Iterator[tuple[Expr, Expr | None, Expr | None]]:
    """Each index that `body` uses, with the least and the greatest that it may be."""
    for part in walk(body):
        if isinstance(part, sq.Element):
            yield part.index, *setting.extent(part.sequence.name)
        elif isinstance(part, sq.Summary):
            first, last = setting.extent(part.of.sequence.name)
            if part.of.low is not None:
                yield part.of.low, first, None
            if part.of.high is not None:
                least = part.of.low or first
                needs_one = part.method in _NEEDS_ONE and not dummies(least)
                yield part.of.high, least if needs_one else None, last


def _existing(
    index: ex.Dummy, low: Expr, high: Expr, body: Node, setting: Processes
) -> tuple[Expr, Expr]:
    """The part of a range at which every element in `body` exists."""
    for position, first, last in _positions(body, setting):
        base, offset = split(position)
        if base == index:
            if first is not None and whole(low) is not None and whole(first) is not None:
                low = ex.Number(max(whole(low) or 0, (whole(first) or 0) - offset))
            elif first is not None and offset < 0:
                _in_order(setting.provided, (first, plus(low, offset)))
            is_fixed = not high.is_random and high != ex.INFINITY
            if last is not None and is_fixed and split(last)[0] != split(high)[0]:
                _in_order(setting.provided, (plus(high, offset), last))
            elif last is not None:
                high = earlier(high, plus(last, -offset))
        elif dummies(position) == {index}:
            places = {i: substitute(position, {index: i}) for i in _indices(low, high)}
            fits = [i for i, place in places.items() if _within(place, first, last)]
            low, high = (fits[0], fits[-1]) if fits else (ex.ONE, ex.ZERO)
    return low, high


def _within(position: Expr, first: Expr | None, last: Expr | None) -> bool:
    at, low, high = whole(position), whole(first), whole(last)
    return at is None or ((low is None or at >= low) and (high is None or at <= high))


def _indices(low: Expr, high: Expr) -> list[Expr]:
    size = whole(length(low, high))
    if size is None or size > LONGEST_WRITTEN_OUT:
        raise Undecided(
            "This rule can be followed only over a range of a fixed length, up to "
            f"{LONGEST_WRITTEN_OUT:,}.\nTake a slice, or use indices of the form i + c."
        )
    return [plus(low, step) for step in range(size)]


def written_out(statistic: Statistic) -> Expr:
    """Arithmetic of the body at each index."""
    indices = _indices(statistic.low, statistic.high)
    parts = [at(statistic, index) for index in indices]
    match statistic.method:
        case "sum":
            return ex.add(*parts)
        case "product":
            return ex.multiply(*parts)
        case "max" | "min" if parts:
            return ex.Apply(statistic.method, tuple(parts)) if parts[1:] else parts[0]
        case "first":
            hits = [
                part.event if isinstance(part, ex.Indicator) else ev.Compare("=", part, ex.ONE)
                for part in parts
            ]
            events = [ev.all_of(*map(ev.Not, hits[:k]), hit) for k, hit in enumerate(hits)]
            events.append(ev.all_of(*map(ev.Not, hits)))
            return ex.Cases(tuple(zip([*indices, ex.INFINITY], events, strict=True)))
        case "distinct":
            new = [
                ev.all_of(*[ev.Compare("!=", p, q) for q in parts[:k]]) for k, p in enumerate(parts)
            ]
            return ex.add(*map(ex.Indicator, new))
    raise Undecided(f"No method here finds {statistic.method} over these indices.")


def opened(node: Node, is_short: Callable[[Statistic], bool]) -> Any:
    """`node` with its short statistics written out, and then those that were inside them."""

    def rule(part: Node) -> Node | None:
        if isinstance(part, Statistic):
            return opened(written_out(part), is_short) if is_short(part) else part
        return None

    return rewrite(node, rule)


def as_statistic(leaf: Statistic | sq.Element, method: str) -> Statistic:
    """An element is the sum, the largest or the least of a stretch of one."""
    if isinstance(leaf, Statistic):
        return leaf
    return Statistic(HERE, leaf.index, leaf.index, replace(leaf, index=HERE), method)


def event_at(count: Statistic, index: Expr = ex.ONE) -> Any:
    """The event that its body indicates there."""
    return vars(at(count, index))["event"]


def at(statistic: Statistic, index: Expr) -> Expr:
    """The body at one index."""

    def tidy(part: Node) -> Node | None:
        if isinstance(part, sq.Element):
            return replace(part, index=plus(part.index))
        if isinstance(part, Statistic):
            return replace(
                part, low=plus(part.low), high=plus(part.high), body=rewrite(part.body, tidy)
            )
        return None

    return rewrite(substitute(statistic.body, {statistic.index: index}), tidy)  # type: ignore[no-any-return]


def leaves(node: Node) -> list[Any]:
    """The statistics and elements that lie inside no other."""
    return list(outermost(node, (Statistic, sq.Element)))  # type: ignore[arg-type]


def is_local(statistic: Statistic) -> bool:
    """Whether the body is a function of the one element at its index, and of nothing else."""
    single = len(statistic.body.mentions) == 1 and dummies(statistic.body) == {statistic.index}
    indices = (leaf.index for leaf in leaves(statistic.body))
    return single and is_steady(statistic) and all(index == statistic.index for index in indices)


def is_steady(statistic: Statistic) -> bool:
    """Whether the body is the same function of the elements around each index."""
    found = leaves(statistic.body)
    uses = sum(part == statistic.index for part in walk(statistic.body))
    return uses == len(found) and all(
        isinstance(leaf, sq.Element) and split(leaf.index)[0] == statistic.index for leaf in found
    )


def fixed_length(statistic: Statistic) -> sympy.Expr | None:
    """How many indices it has, if its ends are finite and not random. A symbol may be below 0."""
    low, high = statistic.low, statistic.high
    is_fixed = not (low.mentions or high.mentions or dummies(high)) and high != ex.INFINITY
    return to_sympy(length(low, high)) if is_fixed else None


def compared(indicator: Node) -> tuple[ev.Relation, Expr, Expr] | None:
    """The comparison that it indicates, with no negation, and with any statistic on the left."""
    event = indicator.event if isinstance(indicator, ex.Indicator) else None
    event = ev.complement(event.operand) if isinstance(event, ev.Not) else event
    if not isinstance(event, ev.Compare):
        return None
    if isinstance(event.right, Statistic) and not isinstance(event.left, Statistic):
        return ev.MIRRORED[event.relation], event.right, event.left
    return event.relation, event.left, event.right


def reaching(wait: Node) -> tuple[Statistic, Expr] | None:
    """For the first index at which a count so far reaches a whole number: those two."""
    if not (isinstance(wait, Statistic) and wait.method == "first"):
        return None
    match compared(wait.body):
        case "=" | ">=" | ">" as relation, Statistic() as so_far, level:
            is_fixed = not (level.mentions or dummies(level))
            if is_fixed and (so_far.low, so_far.high) == (wait.low, wait.index):
                return so_far, plus(level, int(relation == ">"))
    return None


def nth_success(wait: Node) -> tuple[Proposition, Expr] | None:
    """For the index of the r-th element that is of some kind: that event of the first, and r."""
    each, number = reaching(wait) or (wait, ex.ONE)
    if not (isinstance(each, Statistic) and is_local(each)):
        return None
    body, method = at(each, ex.ONE), "first" if each is wait else "sum"
    if isinstance(body, ex.Indicator) and each.method == method:
        return body.event, number
    return None
