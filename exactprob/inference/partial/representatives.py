"""Lumps a name's values into the regions that the facts compare, with one value for each."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from exactprob.algebra.numbers import Exact, reduced
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import in_order
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Independent
from exactprob.model.terms import Conditional, Term

Ranges = dict[str, tuple[ex.Value, ...]]


@dataclass
class Usage:
    """`tests` compare a variable with constants. `whole` says where it is used in other ways."""

    tests: dict[Proposition, None] = field(default_factory=dict)
    whole: dict[Proposition, None] = field(default_factory=dict)

    @property
    def constants(self) -> list[ex.Value]:
        """The values that the tests name, numbers first and in order."""
        parts = [part for test in self.tests for part in _operands(test) if not _is_endless(part)]
        found = dict.fromkeys(evaluator(part)({}) for part in parts if not part.is_random)
        numbers = sorted(value for value in found if isinstance(value, int | Fraction))
        return [*numbers, *[value for value in found if value not in numbers]]

    def representatives(self, values: Iterable[ex.Value], name: str) -> tuple[ex.Value, ...]:
        """The first of the values for each way in which the tests can come out."""
        tests = [evaluator(test) for test in self.tests]
        first: dict[tuple[bool, ...], ex.Value] = {}
        for value in values:
            first.setdefault(tuple([test({name: value}) for test in tests]), value)
        return tuple(first.values())

    def every_region(self) -> list[ex.Value]:
        """The constants, and a whole number and a fraction from each gap that they leave."""
        constants = self.constants
        numbers = [value for value in constants if isinstance(value, int | Fraction)]
        if len(numbers) < len(constants):
            words = ("other" + "'" * k for k in itertools.count())
            return [*constants, next(word for word in words if word not in constants)]
        ends: list[Exact] = [*numbers] or [0]
        gaps = [(ends[-1], ends[-1] + 2), *itertools.pairwise(ends), (ends[0] - 2, ends[0])]
        wholes = [math.floor(low) + 1 for low, high in gaps if math.floor(low) + 1 < high]
        parts = [Fraction(low + min(high, math.floor(low) + 1), 2) for low, high in gaps]
        return [*constants, *wholes, *map(reduced, parts)]


def usages(facts: Iterable[Proposition], questions: Iterable[Node]) -> dict[str, Usage]:
    """How each name is used.

    Stated independence does not tell values apart: it carries over from the values to their
    regions, and back again if each region's probability is put on one value.
    """
    found: dict[str, Usage] = {}
    pending: list[tuple[Node, Proposition]] = [(node, ev.ALWAYS) for node in questions]
    for fact in facts:
        if isinstance(fact, Independent):
            blocks = [block for block in fact.blocks if not isinstance(block, ex.Variable)]
            pending += [(node, ev.ALWAYS) for node in (*blocks, *fact.given)]
            for name in fact.mentions:
                found.setdefault(name, Usage())
        else:
            pending.append((fact, ev.ALWAYS))
    while pending:
        node, where = pending.pop()
        if isinstance(node, Proposition) and _is_test(node):
            (name,) = node.mentions
            found.setdefault(name, Usage()).tests[node] = None
        elif isinstance(node, ex.RandomName):
            found.setdefault(node.name, Usage()).whole[where] = None
        else:
            own = node.condition if isinstance(node, Conditional) else where
            tested: set[Node] = set(ev.conjuncts(own))
            pending += [
                (child, ev.ALWAYS if child in tested or own.contains(Term) else own)
                for child in node.children
                if child.mentions
            ]
    return found


def ranges_of(engine: Engine, used: dict[str, Usage]) -> tuple[Ranges, list[str]]:
    """A value for each region of each name, and the names that have endlessly many regions.

    Those get a few values, with which examples can be made but nothing can be ruled out.
    """
    ranges, endless = {}, []
    for name in in_order(engine, used):
        usage, values = used[name], engine.values(name)
        if not usage.whole:
            ranges[name] = usage.representatives(values or usage.every_region(), name)
        elif values is None:
            endless.append(name)
            some = usage.representatives(usage.every_region(), name)
            far = () if any(isinstance(value, str) for value in some) else _far(engine, name)
            ranges[name] = tuple(dict.fromkeys([*some, *usage.constants, *far]))
        else:
            ranges[name] = values
    return ranges, endless


def _far(engine: Engine, name: str) -> tuple[int, ...]:
    """Small values, and some large enough for any mean that the facts are likely to state."""
    parts = [part for premise in engine.about([name]) for part in walk(premise.statement)]
    numbers = [part.value for part in parts if isinstance(part, ex.Number)]
    reach = 10 * max([1, *[abs(math.ceil(number)) for number in numbers]])
    return 0, 1, -1, reach, -reach


def _operands(test: Proposition) -> tuple[Node, ...]:
    return (test.element, *test.of.children) if isinstance(test, ev.Member) else test.children


def _is_test(node: Proposition) -> bool:
    if not isinstance(node, ev.Compare | ev.Member):
        return False
    operands = _operands(node)
    others = [part for part in operands if not _is_constant(part) and not _is_endless(part)]
    subject = len(others) == 1 and isinstance(others[0], ex.Variable)
    return subject and (isinstance(node, ev.Compare) or others[0] is node.element)


def _is_constant(node: Node) -> bool:
    kinds = ex.Number | ex.Label | ex.Add | ex.Neg | ex.Mul | ex.Div
    return all(isinstance(part, kinds) for part in walk(node))


def _is_endless(node: Node) -> bool:
    return node in (ex.INFINITY, ex.Neg(ex.INFINITY))
