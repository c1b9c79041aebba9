"""The elements of a sequence, and the variables that summarise them."""

from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.api.handles import Made, Term, Variable, holding, wrap
from exactprob.errors import Misuse
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.events import Integers, Values
from exactprob.model.handle import Arguments, Handle
from exactprob.model.node import Expr, Node, outermost
from exactprob.model.scope import Declarations, did_you_mean
from exactprob.model.signatures import SUMMARIES, Form
from exactprob.model.statements import Table

Rule = Callable[[Term], object]
_indices: ContextVar[tuple[str, ...]] = ContextVar("indices in use", default=())


class NoAttribute(Misuse, AttributeError):
    """The items of a sequence have no such attribute."""


class Slice(Handle):
    """Some elements of a sequence, or one attribute of each. `X[2:5]` includes both ends.

    Where a method takes a rule, that is a function from an index to an event or a variable. The
    indices at which it would mention an element that does not exist are left out.

    >>> from exactprob.laws import Die
    >>> from exactprob import iid
    >>> X = iid("X", Die(6), 10)
    >>> print(X[2:5].count(lambda i: X[i] > X[i - 1]))
    X[2:5].count(i: X[i] > X[i - 1])
    """

    @property
    def _slice(self) -> sq.Slice:
        return self._node  # type: ignore[no-any-return]

    @cached_property
    def _ends(self) -> tuple[Expr, Expr | None]:
        part = self._slice
        first, last = _extent(self._declarations, part.sequence)
        return part.low or first, part.high or last

    def __getitem__(self, key: Any) -> Any:
        part, read = self._slice, Arguments()
        read.declare(self._declarations)
        if isinstance(key, str) and key in _attributes(self._declarations, part):
            return Slice(replace(part, attribute=key), self._declarations)
        if not isinstance(key, slice):
            node = sq.Element(part.sequence, self._index(read, key), part.attribute)
            return holding(Element, node, read.declarations)
        if key.step is not None:
            raise Misuse("A slice takes no step. Use a rule, as in X.sum(lambda i: X[2 * i]).")
        low = part.low if key.start is None else self._index(read, key.start)
        high = part.high if key.stop is None else self._index(read, key.stop)
        return Slice(replace(part, low=low, high=high), read.declarations)

    def _index(self, read: Arguments, key: object) -> Expr:
        index = read.expr(key)
        if isinstance(index, ex.Number):
            processes.require_index(self._slice.sequence, index, *self._ends)
        return index

    def __getattr__(self, name: str) -> "Slice":
        if name.startswith("_"):
            raise AttributeError(name)
        _require_attribute(self._declarations, self._slice, name, list(SUMMARIES))
        return Slice(replace(self._slice, attribute=name), self._declarations)

    def _range(self) -> range:
        low, high = (end and ex.value_of(end) for end in self._ends)
        if not (isinstance(low, int) and isinstance(high, int)):
            name = self._slice.sequence.name
            raise Misuse(
                f"{name} has no fixed length, so Python cannot list it.\n"
                f"Take a slice such as {name}[:10], or use {name}.sum() and its like."
            )
        return range(low, high + 1)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, self._range())

    def __len__(self) -> int:
        return len(self._range())

    def _summary(self, method: str, *things: object) -> Variable:
        read, form = Arguments(), SUMMARIES[method].form(0)
        read.declare(self._declarations)
        nodes = [argument(read, thing, form) for thing in things if thing is not None]
        summary: Variable = wrap(processes.summary(self._slice, method, nodes), read.declarations)
        return summary

    def sum(self, each: Rule | None = None) -> Variable:
        """The total of the elements, or of a rule's variable at each index."""
        return self._summary("sum", each)

    def mean(self, each: Rule | None = None) -> Variable:
        """Their average."""
        return self._summary("mean", each)

    def product(self, each: Rule | None = None) -> Variable:
        """Their product."""
        return self._summary("product", each)

    def max(self, each: Rule | None = None) -> Variable:
        """The largest of them."""
        return self._summary("max", each)

    def min(self, each: Rule | None = None) -> Variable:
        """The smallest of them."""
        return self._summary("min", each)

    def smallest(self, rank: object) -> Variable:
        """The order statistic: `smallest(1)` is the minimum."""
        return self._summary("smallest", rank)

    def distinct(self) -> Variable:
        """How many different values occur."""
        return self._summary("distinct")

    def pattern(self) -> Variable:
        """How often each value occurs, largest first: a full house is (3, 2)."""
        return self._summary("pattern")

    def most_alike(self) -> Variable:
        """How often the commonest value occurs."""
        return self._summary("most_alike")

    def count(self, which: object) -> Variable:
        """The number of indices with a value, with one of a set, or with a rule's event."""
        return self._summary("count", _as_set(which))

    def first(self, which: object) -> Variable:
        """The first such index; infinite if there is none."""
        return self._summary("first", _as_set(which))

    def longest_run(self, which: object) -> Variable:
        """The most such indices in a row."""
        return self._summary("longest_run", _as_set(which))

    def hitting_time(self, which: object) -> Variable:
        """The first index with a state, or with one of a set; infinite if there is none."""
        return self._summary("hitting_time", _as_set(which))

    def waiting_time(self, *run: object) -> Variable:
        """The first index at which these values have just come in a row."""
        values = run[0] if len(run) == 1 and isinstance(run[0], list) else run
        return self._summary("waiting_time", *values)


class Element(Variable):
    """One element, which has the attributes of its sequence."""

    def __getattr__(self, name: str) -> Made:
        if name.startswith("_"):
            raise AttributeError(name)
        whole = sq.Slice(self._node.sequence, attribute=self._node.attribute)
        _require_attribute(self._declarations, whole, name, [])
        return holding(Element, replace(self._node, attribute=name), self._declarations)

    def _operand(self, read: Arguments, other: object) -> Expr:
        """Text that looks like a number is a label if the sequence has that label."""
        if isinstance(other, str):
            process = self._declarations[self._node.sequence.name].definition
            if process and ex.Label(other) in outermost(process, ex.Label):
                return ex.Label(other)
        return super()._operand(read, other)


def _extent(declarations: Declarations, sequence: sq.Sequence) -> tuple[Expr, Expr | None]:
    process = declarations[sequence.name].definition
    if isinstance(process, sq.Emitting):
        return _extent(declarations, process.source)
    assert isinstance(process, sq.Process)
    first, last = processes.extent(process)
    # Under another condition the same sequence may have another size.
    return first, None if process.given else last


def _attributes(declarations: Declarations, part: sq.Slice) -> tuple[str, ...]:
    process = declarations[part.sequence.name].definition
    whole = isinstance(process, sq.Draws) and part.attribute is None
    return processes.attributes_of(process) if whole else ()  # type: ignore[arg-type]


def _require_attribute(
    declarations: Declarations, part: sq.Slice, name: str, methods: list[str]
) -> None:
    known = _attributes(declarations, part)
    if name not in known:
        listed = f"\nIts items have {', '.join(known)}." if known else ""
        hint = did_you_mean(name, [*known, *methods])
        raise NoAttribute(f"{part.sequence.name} has no attribute or method {name}.{hint}{listed}")


def _as_set(which: object) -> object:
    return Values(tuple(map(Arguments().value, which))) if isinstance(which, list) else which


def argument(read: Arguments, thing: Any, form: Form) -> Node:
    """The node for an argument of a sequence's constructor or method."""
    if isinstance(thing, Handle | Node) or form == "law":
        return read.node(thing)  # type: ignore[no-any-return]
    if type(thing) is int:
        return ex.Number(thing)
    if isinstance(thing, dict | Mapping):
        return Table(tuple((read.value(key), _entry(read, e, form)) for key, e in thing.items()))
    if isinstance(thing, range) and thing.step == 1 and len(thing) > 2:
        return Integers(ex.Number(thing[0]), ex.Number(thing[-1]))
    if isinstance(thing, set | frozenset):
        return Values(tuple(map(read.value, sorted(thing, key=lambda v: (len(str(v)), str(v))))))
    if hasattr(thing, "tolist"):
        thing = thing.tolist()
    if hasattr(thing, "__iter__") and not isinstance(thing, str):
        each = _entry if form == "chances" and not isinstance(thing, tuple) else argument
        return ex.Tuple(tuple(each(read, item, form) for item in thing))  # type: ignore[misc]
    if callable(thing) and not hasattr(thing, "free_symbols"):
        return _rule(read, thing)
    return read.expr(thing) if form in ("number", "rule") else read.value(thing)


def _entry(read: Arguments, thing: Any, form: Form) -> Node:
    if isinstance(thing, tuple):
        thing = list(thing)
    single = isinstance(thing, str | Handle) or not hasattr(thing, "__iter__")
    return read.expr(thing) if single else argument(read, thing, form)


def _rule(read: Arguments, function: Rule) -> sq.AtIndex:
    used = _indices.get()
    name = "ijkl"[len(used)] if len(used) < 4 else f"i_{len(used)}"
    token = _indices.set((*used, name))
    try:
        return sq.AtIndex(ex.Dummy(name), read.node(function(wrap(ex.Dummy(name), {}))))
    except (TypeError, IndexError, KeyError) as error:
        if isinstance(error, Misuse):
            raise
        raise Misuse(
            f"The rule failed on a symbolic index: {error}\nA rule takes the index, and may use "
            "it in arithmetic and in a sequence: lambda i: X[i] == X[i - 1]."
        ) from error
    finally:
        _indices.reset(token)
