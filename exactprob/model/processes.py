"""Builds the nodes of sequences from the arguments that a caller or a worksheet gives."""

from collections import Counter
from itertools import product
from math import prod

import sympy

from exactprob.errors import InvalidVariable, Misuse, Undecided
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.events import Integers, Values
from exactprob.model.node import Expr, Node, Proposition, Unread, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import did_you_mean
from exactprob.model.signatures import CONSTRUCTORS, LONG_RUN, SUMMARIES, bound
from exactprob.model.statements import Law, Table
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Given

MOST_ITEMS = 100_000
Arguments = dict[str, Node]


def process(
    sequence: sq.Sequence,
    constructor: str,
    positional: list[Node],
    keywords: Arguments,
    given: Given = (),
    source: sq.Sequence | None = None,
) -> sq.Process:
    """The statement `sequence | given := constructor(...)`; `source` is what emits."""
    arguments = bound(constructor, CONSTRUCTORS[constructor], list(positional), dict(keywords))
    if constructor != "emitting":
        built = _BUILDERS[constructor](sequence, arguments, given)
    elif source is None:
        raise Misuse(f"emitting is a method of a sequence: {sequence.name} := X.emitting(...)")
    else:
        built = sq.Emitting(sequence, source, _emissions(arguments), given=given)
    if any(sequence.name in child.mentions for child in built.children if child is not sequence):
        raise Misuse(f"{sequence.name} cannot be defined through itself.\nUse another name.")
    return built


def summary(of: sq.Slice, method: str, arguments: list[Node]) -> sq.Summary:
    """The variable `of.method(arguments)`."""
    if method not in SUMMARIES:
        known = [*SUMMARIES, *LONG_RUN, "emitting"]
        raise Misuse(
            f"A sequence has no method {method}.{did_you_mean(method, known)}\n"
            f"Its methods are {', '.join(known)}."
        )
    signature = SUMMARIES[method]
    bound(method, signature, list(arguments[:1] if signature.repeats else arguments), {})
    for argument in arguments:
        form = signature.form(0)
        if form == "rule" and not isinstance(argument, sq.AtIndex):
            raise Misuse(
                f"{method} takes nothing, or a variable for each index.\n"
                f"Write X.{method}(), or X.{method}(i: X_i^2); in Python, lambda i: X[i]**2."
            )
        if (form == "number" or signature.repeats) and not isinstance(argument, Expr):
            raise Misuse(f"{method} takes single values, not a set or a rule.")
        body = argument.body if isinstance(argument, sq.AtIndex) else None
        is_variable = body is not None and not isinstance(body, Proposition)
        if form == "values" and (is_variable or isinstance(argument, Proposition | Table)):
            raise Misuse(
                f"{method} takes a value, a set of values, or an event for each index.\n"
                f"Write X.{method}(6), X.{method}({{5, 6}}) or X.{method}(i: X_i > 4); in Python, "
                "lambda i: X[i] > 4."
            )
    return sq.Summary(of, method, tuple(arguments))


def long_run(
    sequence: sq.Sequence, method: str, arguments: list[Node], given: Given = ()
) -> sq.LongRun:
    """The term `sequence.stationary(state)` or `sequence.limiting(state | given)`."""
    state = bound(method, LONG_RUN[method], list(arguments), {})["state"]
    if not isinstance(state, Expr):
        raise Misuse(f"{method} takes one state. For several, add their probabilities.")
    return sq.LongRun(sequence, method, state, given=given)


def listed(node: Node, what: str) -> tuple[Expr, ...]:
    """The members of a set or a list."""
    if isinstance(node, Values | ex.Tuple):
        return node.items
    if isinstance(node, Integers):
        low, high = (None if end.is_random else to_sympy(end) for end in (node.low, node.high))
        if isinstance(low, sympy.Integer) and isinstance(high, sympy.Integer):
            _within_limit(int(high - low) + 1)
            return tuple(map(ex.Number, range(low, high + 1)))
        raise Undecided(f"{what} must have whole numbers as ends here. Give the symbols values.")
    raise Misuse(f"{what} must be a list or a set, such as [1, 2, 3].")


def attributes_of(draws: sq.Draws) -> tuple[str, ...]:
    """The names of the parts of each item."""
    if not _is_deck(draws.urn):
        return draws.attributes
    assert isinstance(draws.urn, Table)
    return tuple(str(ex.value_of(name)) for name, _ in draws.urn.entries)


def contents(draws: sq.Draws) -> dict[ex.Value, Expr]:
    """How many there are of each item."""
    urn = draws.urn
    if not isinstance(urn, Table):
        return dict.fromkeys(map(ex.value_of, listed(urn, "An urn")), ex.ONE)
    if not _is_deck(urn):
        return {ex.value_of(item): count for item, count in urn.entries}  # type: ignore[misc]
    sides = [[ex.value_of(v) for v in listed(side, "An attribute")] for _, side in urn.entries]
    _within_limit(prod(map(len, sides)))
    return {item: ex.Number(count) for item, count in Counter(product(*sides)).items()}


def stock(draws: sq.Draws) -> Expr:
    """How many items the urn holds."""
    if isinstance(draws.urn, Integers):
        return computed(ex.add(draws.urn.high, ex.negate(draws.urn.low), ex.ONE))
    counts = contents(draws).values()
    numbers = [count.value for count in counts if isinstance(count, ex.Number)]
    return ex.literal(sum(numbers)) if len(numbers) == len(counts) else computed(ex.add(*counts))


def extent(process: sq.Process) -> tuple[Expr, Expr | None]:
    """The first and last index of a sequence that is not emitted; None if it has no end."""
    if isinstance(process, sq.Draws) and process.size is None and not process.replace:
        return ex.ONE, stock(process)
    if isinstance(process, sq.Iid | sq.Draws):
        return ex.ONE, process.size
    return ex.ZERO, None


def require_index(sequence: sq.Sequence, index: ex.Number, first: Expr, last: Expr | None) -> None:
    """Raise unless there is an element at `index`, as far as the ends are numbers."""
    low, high, name = ex.value_of(first), last and ex.value_of(last), sequence.name
    early = isinstance(low, int) and index.value < low
    if early or (isinstance(high, int) and index.value > high) or not isinstance(index.value, int):
        span = f"{name}[{low}]" if isinstance(low, int) else "its start"
        span += f" to {name}[{high}]" if isinstance(high, int) else ""
        raise InvalidVariable(
            f"There is no {name}[{index.value}]: the elements run from {span}.\n"
            "An index is the printed subscript: from 1 for iid and draws, and from 0 for chains."
        )


def _is_deck(urn: Node) -> bool:
    return isinstance(urn, Table) and any(isinstance(e, Values | Integers) for _, e in urn.entries)


def _within_limit(size: int) -> None:
    if size > MOST_ITEMS:
        raise Undecided(
            f"This lists {size:,} items, and the limit is {MOST_ITEMS:,}.\n"
            "Count alike items together, as in {winning: 6, other: 999994}."
        )


def _size(arguments: Arguments) -> Expr | None:
    size = arguments.get("size")
    if size is None or size == ex.INFINITY:
        return None
    whole = not isinstance(size, ex.Number) or (isinstance(size.value, int) and size.value >= 0)
    if not whole or not isinstance(size, Expr) or isinstance(size, ex.Label | ex.Tuple):
        raise Misuse("The size of a sequence is a whole number, a symbol or a variable.")
    return size


def _iid(sequence: sq.Sequence, arguments: Arguments, given: Given) -> sq.Process:
    law = arguments["law"]
    if not isinstance(law, Law):
        raise Misuse("iid takes a law, such as Die(6) or Bernoulli(p), and then a size.")
    return sq.Iid(sequence, law, _size(arguments), given=given)


def _draws(sequence: sq.Sequence, arguments: Arguments, given: Given) -> sq.Process:
    urn = arguments["urn"]
    if isinstance(urn, ex.Tuple):
        tally = Counter(urn.items)
        urn = Table(tuple((item, ex.Number(count)) for item, count in tally.items()))
    if not isinstance(urn, Table | Values | Integers) or not urn.children:
        raise Misuse("draws takes an urn with something in it: {red: 3, blue: 5}, or a list.")
    named = listed(arguments.get("attributes", ex.Tuple(())), "attributes")
    names = tuple(getattr(name, "name", None) or str(ex.value_of(name)) for name in named)
    if isinstance(urn, Table):
        urn = _distinct_keys(urn, "The urn")
        if any(isinstance(entry, Values | Integers | ex.Tuple) for _, entry in urn.entries):
            urn, names = Table(tuple((_word(k), _as_set(e)) for k, e in urn.entries)), ()
        elif not all(isinstance(count, Expr) for _, count in urn.entries):
            raise Misuse("An urn has a count for each item, as in {red: 3, blue: 5}.")
    replace = arguments.get("replace", ex.ZERO)
    if replace not in (ex.ZERO, ex.ONE):
        raise Misuse("replace is true or false.")
    if replace == ex.ONE and isinstance(urn, Integers) and urn.parameters:
        law = Law("DiscreteUniform", (("a", urn.low), ("b", urn.high)))
        return sq.Iid(sequence, law, _size(arguments), given=given)
    draws = sq.Draws(sequence, urn, _size(arguments), names, replace == ex.ONE, given=given)
    if names and any(not isinstance(i, tuple) or len(i) != len(names) for i in contents(draws)):
        raise Misuse(f"Each item needs a value for each of the attributes {', '.join(names)}.")
    return draws


def _word(name: Expr) -> Expr:
    return ex.Label(name.name) if isinstance(name, ex.Parameter | ex.Variable) else name


def _as_set(side: Node) -> Node:
    return side if isinstance(side, Integers) else Values(listed(side, "Each attribute"))


def _distinct_keys(table: Table, what: str) -> Table:
    for key, times in Counter(key for key, _ in table.entries).items():
        if times > 1:
            raise Misuse(f"{what} lists {ex.value_of(key)} twice.\nList it once.")
    return table


def _chain(sequence: sq.Sequence, arguments: Arguments, given: Given) -> sq.Process:
    step = arguments["step"]
    states = listed(arguments["states"], "states") if "states" in arguments else None
    stays = arguments.get("absorbing", ex.Tuple(()))
    absorbing = (stays,) if isinstance(stays, ex.Number | ex.Label) else listed(stays, "absorbing")
    if isinstance(step, sq.AtIndex):
        if states is None:
            raise Misuse("A step given by a rule needs the states: add states={0, ..., 10}.")
        step = Table(tuple((s, _row_at(step, s)) for s in states if s not in absorbing))
    elif isinstance(step, ex.Tuple):
        states = states or tuple(map(ex.Number, range(len(step.items))))
        step = _keyed(step, states, "The matrix", "rows")
    if not isinstance(step, Table) or not (step.entries or absorbing):
        raise Misuse("step is a matrix, or a row for each state: {0: {0: 0.7, 1: 0.3}, ...}.")
    states = states or tuple(state for state, _ in step.entries)
    rows = {s: _keyed(row, states, "A row") for s, row in _distinct_keys(step, "step").entries}
    rows |= {s: Table(((s, ex.ONE),)) for s in absorbing if isinstance(s, Expr)}
    start = arguments.get("start")
    if start is not None:
        is_state = isinstance(start, Expr) and (start in rows or not isinstance(start, ex.Tuple))
        start = Table(((start, ex.ONE),)) if is_state else _keyed(start, states, "start")  # type: ignore[arg-type]
    met = [state for row in [*rows.values(), start] if row for state, _ in row.entries]
    for state in [*states, *met]:
        if state not in rows:
            raise Misuse(
                f"The chain {sequence.name} has no row for the state {_shown(state)}.\n"
                "Give each state a row, or list it under absorbing= if the chain stays there."
            )
    step = Table(tuple((s, rows[s]) for s in dict.fromkeys([*states, *rows])))
    return sq.Chain(sequence, step, start, given=given)


def _shown(state: Expr) -> object:
    return getattr(state, "name", None) or ex.value_of(state)


def _row_at(rule: sq.AtIndex, state: Expr) -> Table:
    row = substitute(rule.body, {rule.index: state})
    if not isinstance(row, Table):
        raise Misuse("A rule for the step gives a row, as in k: {k + 1: p, k - 1: 1 - p}.")
    chances: dict[Expr, list[Expr]] = {}
    for target, chance in row.entries:
        if not isinstance(chance, Expr):
            raise Misuse("A row has a probability for each next state.")
        if computed(chance) != ex.ZERO:
            chances.setdefault(computed(target), []).append(computed(chance))
    return Table(tuple((target, computed(ex.add(*parts))) for target, parts in chances.items()))


def computed(node: Expr) -> Expr:
    """Arithmetic of numbers and symbols, worked out."""
    if node.mentions or not node.children or any(isinstance(p, Unread) for p in walk(node)):
        return node
    return ex.literal(evaluator(node)({}))


def _keyed(row: Node, keys: tuple[Expr, ...], what: str, parts: str = "entries") -> Table:
    if isinstance(row, Table):
        return _distinct_keys(row, what)
    if not isinstance(row, ex.Tuple):
        raise Misuse(f"{what} is a list of probabilities, or a dictionary such as {{0: 1}}.")
    if len(row.items) != len(keys):
        raise Misuse(
            f"{what} has {len(row.items)} {parts}, and needs {len(keys)}: one for each of "
            f"{', '.join(str(_shown(key)) for key in keys)}."
        )
    return _distinct_keys(Table(tuple(zip(keys, row.items, strict=True))), what)


def _emissions(arguments: Arguments) -> Table:
    rows = arguments["rows"]
    if not isinstance(rows, Table) or not rows.entries:
        raise Misuse("emitting takes a row for each state: {0: {0: 0.9, 1: 0.1}, 1: ...}.")
    if "values" in arguments:
        values = listed(arguments["values"], "values")
    else:
        values = tuple(map(ex.Number, range(len(rows.entries[0][1].children))))
    entries = _distinct_keys(rows, "emitting").entries
    return Table(tuple((state, _keyed(row, values, "A row")) for state, row in entries))


_BUILDERS = {"iid": _iid, "draws": _draws, "chain": _chain}
