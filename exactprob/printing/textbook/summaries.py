"""Says in words what a summary of a sequence is, such as the first time that a six appears."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from string import ascii_letters
from typing import Any, TypeGuard

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, walk
from exactprob.model.scope import Scope
from exactprob.printing.textbook.prose import (
    Prose,
    Wording,
    maths,
    numeral,
    series,
    times,
    words,
)

_POKER = {
    (4, 1): "four of a kind", (3, 2): "a full house", (3, 1, 1): "three of a kind",
    (2, 2, 1): "two pairs", (2, 1, 1, 1): "one pair",
}  # fmt: skip
_NOUNS = (
    "ace king queen jack heart spade club diamond joker card boy girl student adult senior junior "
    "coin ticket prize winner loser blank apple pear head tail other"
)
_PLURALS = {noun: f"{noun}s" for noun in _NOUNS.split()} | {
    "man": "men", "woman": "women", "child": "children", "success": "successes",
    "failure": "failures", "miss": "misses", "hit": "hits", "win": "wins", "loss": "losses",
}  # fmt: skip
_COIN: dict[Node, str] = {ex.Label("H"): "heads", ex.Label("T"): "tails"}
_FACES = {1: "ones", 2: "twos", 3: "threes", 4: "fours", 5: "fives", 6: "sixes"}
_RANKS = {1: "", 2: "second ", 3: "third ", 4: "fourth ", 5: "fifth ", 6: "sixth "}
_WHOLES = {"sum": "sum", "mean": "mean", "product": "product", "max": "largest", "min": "smallest"}


def process_of(sequence: sq.Sequence, scope: Scope) -> sq.Process | None:
    found = getattr(scope.names.get(sequence.name), "definition", None)
    return found if isinstance(found, sq.Process) else None


def is_word(value: Node) -> TypeGuard[ex.Label]:
    return isinstance(value, ex.Label) and len(value.text) > 1


def is_deck(draws: sq.Draws) -> bool:
    sides = [side for _, side in getattr(draws.urn, "entries", ())]
    return "suit" in processes.attributes_of(draws) and not any(isinstance(s, Expr) for s in sides)


def _sequences(scope: Scope) -> list[str]:
    return [name for name, declared in scope.names.items() if declared.kind == "sequence"]


def is_sample(sequence: sq.Sequence, scope: Scope) -> bool:
    """Whether it is told as a sample or a hand, whose draws get a letter only if they need one."""
    draws = process_of(sequence, scope)
    if not isinstance(draws, sq.Draws) or draws.given or draws.size in (None, ex.ONE):
        return False
    items = [item for item, count in getattr(draws.urn, "entries", ()) if isinstance(count, Expr)]
    has_kinds = is_deck(draws) or (bool(items) and all(map(is_word, items)))
    return has_kinds and _sequences(scope)[0] == sequence.name


def _sample(of: sq.Slice, out: Wording) -> Prose | None:
    """The words for all the draws of one."""
    draws = process_of(of.sequence, out.scope)
    if not (isinstance(draws, sq.Draws) and is_sample(of.sequence, out.scope)):
        return None
    first = "first " * (len(_sequences(out.scope)) > 1)
    return None if of.low or of.high else f"the {first}{'hand' if is_deck(draws) else 'sample'}"


def draw(sequence: sq.Sequence, i: Expr, out: Wording) -> Prose:
    whole = _sample(sq.Slice(sequence), out) or ""
    where = f" for {whole}" * ("first" in whole)
    if "hand" in whole:
        return f"the {out.maths(i)}th card drawn{where}"
    return f"the result of draw {out.maths(i)}{where}"


def kind(value: Node, out: Wording, ones: str = "") -> Prose:
    """Several things with this label: "aces", or "red" and then `ones`."""
    text = value.text if isinstance(value, ex.Label) else ""
    is_plural = text in _PLURALS.values() or (
        text.endswith("s") and not text.endswith(("ss", "us"))
    )
    return _PLURALS.get(text) or out.item(value) + ones * (not is_plural)


def initial(summary: sq.Summary) -> str:
    """R for the number of red ones."""
    match summary.method, summary.arguments:
        case "count", (which,) if is_word(which) and which.text[0] in ascii_letters:
            return which.text[0].upper().strip("IO")
    return ""


def ends(of: sq.Slice, scope: Scope) -> tuple[Expr, Expr | None]:
    """Its first and last index. The last is None if it is not known, or differs by case."""
    process = process_of(of.sequence, scope)
    if isinstance(process, sq.Emitting):
        return ends(replace(of, sequence=process.source), scope)
    low, high = processes.extent(process) if process else (ex.ONE, None)
    return of.low or low, of.high or (None if not process or process.given else high or ex.INFINITY)


def canonical(summary: sq.Summary, scope: Scope) -> sq.Summary:
    """One spelling for summaries that are the same, so that they get one letter."""
    of, arguments = summary.of, summary.arguments
    low, high = ends(sq.Slice(of.sequence), scope)
    of = replace(of, low=None if of.low == low else of.low)
    of = replace(of, high=None if of.high == high else of.high)
    method = "first" if summary.method == "hitting_time" else summary.method
    match arguments:
        case (sq.AtIndex(i, ev.Compare("=", x, ex.Number() | ex.Label() as value)),):
            if method in ("count", "first", "longest_run") and x == element(of, i):
                arguments = (value,)
    law = getattr(process := process_of(of.sequence, scope), "law", None)
    is_binary = process and law and law.family == "Bernoulli" and not process.given
    if is_binary and (method, arguments) == ("count", (ex.ONE,)):
        return sq.Summary(of, "sum")
    return sq.Summary(of, method, arguments)


def element(of: sq.Slice, index: Expr) -> sq.Element:
    return sq.Element(of.sequence, index, of.attribute)


def listed(low: Expr, high: Expr | None, each: Callable[[Expr], str], joint: str = ", ") -> str:
    """X_1, …, X_n."""
    second = processes.computed(ex.add(low, ex.ONE))
    if high is None or high == ex.INFINITY:
        return joint.join([each(low), each(second), r"\dots"])
    third = processes.computed(ex.add(second, ex.ONE))
    if high in (low, second, third):
        return joint.join(map(each, dict.fromkeys([low, low if high == low else second, high])))
    return joint.join([each(low), r"\dots", each(high)])


def elements(of: sq.Slice, out: Wording) -> Prose:
    if sample := _sample(of, out):
        return f"the {_plural(of.attribute)} in {sample}" if of.attribute else "those in " + sample
    low, high = ends(of, out.scope)
    each = maths(listed(low, high, lambda i: out.show(sq.Element(of.sequence, i))))
    if high is None and of.low is None:
        each = f"the {out.maths(sq.Element(of.sequence, out.index(of)))}"
    return f"the {_plural(of.attribute)} of {each}" if of.attribute else each


def _within(of: sq.Slice, out: Wording) -> Prose:
    whole = replace(of, attribute=None)
    return f"in {sample}" if (sample := _sample(whole, out)) else f"among {elements(whole, out)}"


def _plural(noun: str) -> Prose:
    return words(noun) + ("s" if noun.isalpha() and noun[-1] not in "sxy" else " values")


def deadline_of(summary: sq.Summary, scope: Scope) -> Expr | None:
    """The t of a count of the partial sums up to t, where those are the times of arrivals."""
    law = getattr(process_of(summary.of.sequence, scope), "law", None)
    whole = sq.Slice(summary.of.sequence)
    match summary:
        case sq.Summary(of, "count", (sq.AtIndex(i, ev.Compare("<=", sq.Summary() as total, t)),)):
            is_partial_sum = canonical(total, scope) == sq.Summary(replace(whole, high=i), "sum")
            is_endless = of == whole and ends(of, scope)[1] == ex.INFINITY
            is_gap = law and law.family in ("Exponential", "Gamma")
            return t if is_partial_sum and is_endless and is_gap and i not in walk(t) else None
    return None


def described(summary: sq.Summary, out: Wording) -> Prose:
    """A noun phrase, for a summary in its canonical spelling."""
    among, arguments = elements(summary.of, out), summary.arguments
    match summary.method, arguments:
        case "distinct", _:
            noun = summary.of.attribute or ("kind" if _sample(summary.of, out) else "value")
            return f"the number of different {_plural(noun)} {_within(summary.of, out)}"
        case "most_alike", _:
            return f"the number of times that the commonest value appears among {among}"
        case "pattern", _:
            return f"the list of how often each value appears among {among}, largest first"
        case "smallest", (rank,):
            place = _RANKS.get(getattr(rank, "value", 0), f"{out.maths(rank)}th ")
            if isinstance(rank, ex.Parameter | ex.Dummy) or getattr(rank, "value", 0) in range(
                1, 21
            ):
                return f"the {place}smallest of {among}"
            return f"the value in place {out.maths(rank)} when {among} are put in increasing order"
        case "waiting_time", run:
            if len(set(run)) == 1 and isinstance(run[0], ex.Number | ex.Label):
                row = f"{times(len(run))} in a row " * (len(run) > 1)
                return f"the first time that {_quoted(run[0], out)} has appeared {row}in {among}"
            pattern = ", ".join(map(out.item, run))
            return f"the time at which the pattern {pattern} is first completed in {among}"
        case method, ():
            return f"the {_WHOLES[method]} of {among}"
        case _, (sq.AtIndex() as rule,):
            return _special(summary, rule, out) or _by_rule(summary, rule, out)
    return _by_value(summary, arguments[0], out)


def _quoted(value: Node, out: Wording) -> Prose:
    """A label would otherwise read as a word of the sentence."""
    return f"“{out.item(value)}”" if is_word(value) else out.item(value)


def _by_value(summary: sq.Summary, which: Any, out: Wording) -> Prose:
    is_chain = isinstance(process_of(summary.of.sequence, out.scope), sq.Chain)
    if is_chain or not isinstance(which, ex.Number | ex.Label):
        i = out.index(summary, "nk" if is_chain else "ijk")
        x = element(summary.of, i)
        event = ev.Compare("=", x, which) if isinstance(which, Expr) else ev.Member(x, which)
        return _by_rule(summary, sq.AtIndex(i, event), out)
    if summary.method == "count" and (counted := _counted(summary.of, which, out)):
        return f"the number of {counted}"
    value, among = _quoted(which, out), elements(summary.of, out)
    is_drawn = isinstance(process_of(summary.of.sequence, out.scope), sq.Draws)
    if summary.method == "first" and is_drawn and is_word(which) and not summary.of.low:
        one = out.item(which) + " one" * kind(which, out, " ones").endswith(" ones")
        return f"the position of the first {one} {_within(summary.of, out)}"
    return {
        "count": f"the number of times that {value} appears among {among}",
        "first": f"the first time that {value} appears in {among}",
        "longest_run": f"the length of the longest run of {value} in {among}",
    }[summary.method]


def _counted(of: sq.Slice, value: Expr, out: Wording) -> Prose | None:
    """Such as "red ones in the sample", or "sixes among X_1, …, X_n"."""
    process = process_of(of.sequence, out.scope)
    law = getattr(process, "law", None)
    faces = {face for table in (law.children if law else ()) for face in walk(table)}
    if of.attribute and not (of.attribute == "suit" and is_word(value)):
        noun = "cards" if isinstance(process, sq.Draws) and is_deck(process) else "those"
        return f"{noun} {_within(of, out)} with {words(of.attribute)} {out.item(value)}"
    if is_word(value) and (isinstance(process, sq.Draws) or value.text in _PLURALS):
        return f"{kind(value, out, ' ones')} {_within(of, out)}"
    if {face for face in faces if isinstance(face, ex.Label)} == set(_COIN) and value in _COIN:
        return f"{_COIN[value]} {_within(of, out)}"
    if law and law.family == "Die" and (face := _FACES.get(getattr(value, "value", 0))):
        return f"{face} {_within(of, out)}"
    return None


def _special(summary: sq.Summary, rule: sq.AtIndex, out: Wording) -> Prose | None:
    of, i, among = summary.of, rule.index, elements(summary.of, out)
    if (t := deadline_of(summary, out.scope)) is not None:
        return f"the number of arrivals by time {out.maths(t)} (with interarrival times {among})"
    if of.low is not None:
        return None
    so_far = sq.Summary(replace(of, high=i), "distinct")
    match summary.method, rule.body:
        case "first", ev.Compare("=" | ">=", sq.Summary() as seen, count) if i not in walk(count):
            if count != ex.ONE and canonical(seen, out.scope) == so_far:
                whole = getattr(count, "value", None)
                many = numeral(whole) if isinstance(whole, int) else out.maths(count)
                return f"the first time that {many} different values have appeared in {among}"
        case "first", ev.Compare("<", sq.Summary() as seen, bound):
            if canonical(seen, out.scope) == so_far and bound == i and _starts_at_one(of, out):
                return f"the first time that a value is repeated in {among}"
        case "count", ev.Compare("=", x, place) if x == element(of, i) and place == i:
            return (
                f"the number of matches, that is, of {_indices(of, i, out)} with {_body(rule, out)}"
            )
    return None


def _starts_at_one(of: sq.Slice, out: Wording) -> bool:
    return ends(of, out.scope)[0] == ex.ONE


def _by_rule(summary: sq.Summary, rule: sq.AtIndex, out: Wording) -> Prose:
    of, i, body = summary.of, rule.index, _body(rule, out)
    of = of if summary.method == "first" else _where_defined(of, rule, out.scope)
    match summary.method:
        case "count":
            return f"the number of {_indices(of, i, out)} for which {body}"
        case "first":
            return f"the first time {_range(of, i, out)} at which {body}"
        case "longest_run":
            return f"the length of the longest run of {_indices(of, i, out)} for which {body}"
    return f"the {_WHOLES[summary.method]} of {body} over the {_indices(of, i, out)}"


def _where_defined(of: sq.Slice, rule: sq.AtIndex, scope: Scope) -> sq.Slice:
    """Without the indices at either end at which the rule would lack an element."""
    parts = list(walk(rule.body))
    read = [x.index for x in parts if isinstance(x, sq.Element) and x.sequence == of.sequence]
    read += [
        x.of.high
        for x in parts
        if isinstance(x, sq.Summary) and x.method in ("max", "min", "mean") and x.of.high
        if x.of == sq.Slice(of.sequence, None, x.of.high, x.of.attribute)
    ]
    gaps = [processes.computed(ex.subtract(index, rule.index)) for index in read]
    shifts = [0, *[gap.value for gap in gaps if isinstance(gap, ex.Number)]]
    low, high = ends(sq.Slice(of.sequence), scope)
    if min(shifts) and of.low is None:
        of = replace(of, low=processes.computed(ex.subtract(low, ex.Number(min(shifts)))))
    if max(shifts) and of.high is None and high and high != ex.INFINITY:
        of = replace(of, high=processes.computed(ex.subtract(high, ex.Number(max(shifts)))))
    return of


def _body(rule: sq.AtIndex, out: Wording) -> Prose:
    return out.maths(rule.body)


def _indices(of: sq.Slice, i: ex.Dummy, out: Wording) -> Prose:
    return f"indices {_range(of, i, out)}"


def _range(of: sq.Slice, i: ex.Dummy, out: Wording) -> Prose:
    low = ends(of, out.scope)[0]
    if of.high is not None:
        return out.maths(ev.And((ev.Compare("<=", low, i), ev.Compare("<=", i, of.high))))
    return out.maths(i if of.low is None and low == ex.ONE else ev.Compare(">=", i, low))


def pattern_clause(of: sq.Slice, pattern: Node, out: Wording) -> Prose | None:
    """That the values appear so often; None unless the pattern is of numbers."""
    items = pattern.items if isinstance(pattern, ex.Tuple) else ()
    counts: Any = tuple(item.value for item in items if isinstance(item, ex.Number))
    if not counts or len(counts) < len(items) or not all(type(n) is int and n > 0 for n in counts):
        return None
    noun, said = words(of.attribute or "value"), list[Prose]()
    for size, many in Counter(counts).items():
        if many == 1:
            said.append(f"another {times(size)}" if said else f"one {noun} appears {times(size)}")
        else:
            what = "others" if said else f"{_plural(of.attribute or 'value')} appear"
            said.append(f"{numeral(many)} {what} {times(size)} each")
    if of.attribute == "rank" and counts in _POKER:
        hand = _sample(of, out) or f"the hand {elements(replace(of, attribute=None), out)}"
        return f"{hand} has {_POKER[counts]}: {series(said)}"
    return f"{_within(of, out)}, {series(said)}"
