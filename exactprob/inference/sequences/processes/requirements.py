"""What the numbers in one process must satisfy."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.node import Node, Proposition
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy

Show = Callable[[object], str]
Requirement = tuple[Condition, str, str]
"""A condition, what is wrong if it fails, and the rule that it comes from."""

_TOTAL = "the probabilities of all the cases add up to 1"
_SIGN = "a probability is never negative"
_COUNT = "a count is a whole number, 0 or more"


def requirements(show: Show, process: Any, drivers: Iterable[str]) -> Iterator[Requirement]:
    """Each of the `drivers` stands in the conditions as a symbol of the same name."""
    process = substitute(process, {ex.Variable(n): ex.Parameter(n) for n in drivers})
    name = process.sequence.name
    if getattr(process, "size", None) is not None:
        yield _is_count(process.size), f"The size of {name} is not a whole number.", _COUNT
    match process:
        case sq.Iid(_, law):
            for condition, wording in families.requirements(law) if law.parameters else ():
                yield condition, f"This {law.family} is no distribution.", wording
        case sq.Draws():
            counts = {} if isinstance(process.urn, ev.Integers) else processes.contents(process)
            for item, count in counts.items():
                if (is_count := _is_count(count)) is not True:
                    wrong = f"The urn has {show(count)} of {show(ex.literal(item))}."
                    yield is_count, wrong, _COUNT
            stock = processes.stock(process)
            least = ex.ONE if process.replace or process.size is None else process.size
            if least != ex.ONE and not drivers:
                yield to_sympy(stock) >= 1, "The urn is empty.", "an urn has something in it"
            if isinstance(process.urn, ev.Integers):
                yield _is_count(stock), "The urn's size is not a whole number.", _COUNT
            wrong = f"The urn holds {show(stock)}, which is too few to draw {show(least)}."
            yield to_sympy(stock) >= to_sympy(least), wrong, "an item is drawn only if it is there"
        case sq.Chain() | sq.Emitting():
            table = process.step if isinstance(process, sq.Chain) else process.rows
            for state, row in table.entries:
                yield from _is_law(show, row, lambda s=state: f"The row of {name} for {show(s)}")
            if isinstance(process, sq.Chain) and process.start:
                yield from _is_law(show, process.start, lambda: f"The start of {name}")


def as_event(condition: Condition, drivers: Iterable[str]) -> Proposition:
    """A requirement's condition, with the `drivers` as variables again."""
    variables: dict[Node, Node] = {ex.Parameter(n): ex.Variable(n) for n in drivers}
    event: Proposition = substitute(from_sympy(sympy.S(condition)), variables)
    return event


def _is_count(node: Node) -> Condition:
    if isinstance(node, ex.Number):
        return type(node.value) is int and node.value >= 0
    return to_sympy(ev.Member(node, ev.Integers(ex.ZERO, ex.INFINITY)))  # type: ignore[arg-type]


def _is_law(show: Show, row: Any, what: Any) -> Iterator[Requirement]:
    chances: Any = [c.value if isinstance(c, ex.Number) else to_sympy(c) for _, c in row.entries]
    for chance in chances:
        if (chance >= 0) is not True:
            yield chance >= 0, f"{what()} has the entry {show(sympy.S(chance))}.", _SIGN
    if (total := sum(chances)) != 1:
        total = sympy.factor(total)
        yield sympy.Eq(total, 1), f"{what()} adds up to {show(total)}, not 1.", _TOTAL
