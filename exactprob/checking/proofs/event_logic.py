"""Which events are impossible, equal or nested, by logic and by what the facts rule out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.derivation.verifier.identities import ruled_out
from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term, probability

_MOST_CELLS = 1024
_CONNECTIVES = ev.And | ev.Or | ev.Not | ev.AtLeast

Cell = dict[Proposition, bool]


def leaves(event: Proposition) -> Iterator[Proposition]:
    """The parts that the connectives join."""
    if isinstance(event, _CONNECTIVES):
        for part in event.children:
            yield from leaves(part)  # type: ignore[arg-type]
    else:
        yield event


def _happens(event: Any, cell: Cell) -> bool:
    if not isinstance(event, _CONNECTIVES):
        return cell[event]
    parts = [_happens(part, cell) for part in event.children]
    if isinstance(event, ev.Not):
        return not parts[0]
    return sum(parts) >= getattr(event, "count", len(parts) if isinstance(event, ev.And) else 1)


class EventLogic:
    """`engine` has the facts, and whatever is assumed for now of the letters."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.facts = [part for p in engine.premises for part in ev.conjuncts(p.statement)]
        self._nulls = [null for fact in self.facts for null in ruled_out(fact)]
        self._symbols: dict[Node, sympy.Symbol] = {}
        self._fitting: dict[object, bool] = {}

    @contextmanager
    def assuming(self, *conditions: Condition) -> Iterator[None]:
        outer = self.engine
        self.engine = outer.restricted(outer.premises, *conditions)
        try:
            yield
        finally:
            self.engine = outer

    def law(self, variable: Node) -> Univariate | None:
        """The one that is stated of it, if that depends on nothing random."""
        for fact in self.facts:
            if isinstance(fact, Follows) and fact.variable == variable and not fact.given:
                member = None if fact.law.is_random else families.member(fact.law)
                return member if isinstance(member, Univariate) else None
        return None

    def patterns(self, events: Sequence[Proposition]) -> list[tuple[bool, ...]]:
        """Each way in which the events can happen or fail together."""
        names = frozenset[str]().union(*[event.mentions for event in events])
        nulls = [null for null in self._nulls if null.mentions & names]
        cells: list[Cell] = [{}]
        for leaf in dict.fromkeys(leaf for event in (*events, *nulls) for leaf in leaves(event)):
            deadline.check()
            cells = [{**cell, leaf: truth} for cell in cells for truth in (True, False)]
            due = [null for null in nulls if cells and set(leaves(null)) <= cells[0].keys()]
            cells = [cell for cell in cells if not any(_happens(null, cell) for null in due)]
            if not isinstance(leaf, ev.Event):
                cells = [cell for cell in cells if self._fits(cell, leaf)]
            if len(cells) > _MOST_CELLS:
                raise Undecided("This step has too many events to check.")
        return list(dict.fromkeys(tuple(_happens(e, cell) for e in events) for cell in cells))

    def is_null(self, *events: Proposition) -> bool:
        """Whether they cannot all happen."""
        return not any(map(all, self.patterns(events)))

    def are_equal(self, first: Proposition, second: Proposition) -> bool:
        return first == second or all(a == b for a, b in self.patterns([first, second]))

    def are_disjoint(self, events: Sequence[Proposition]) -> bool:
        return all(sum(pattern) <= 1 for pattern in self.patterns(events))

    def _fits(self, cell: Cell, newest: Proposition) -> bool:
        """False only if the comparisons that bear on the newest are shown not to hold together."""
        tests = [(leaf, truth) for leaf, truth in cell.items() if not isinstance(leaf, ev.Event)]
        names = newest.mentions
        for leaf, _ in tests * 2:
            names |= leaf.mentions if leaf.mentions & names else frozenset()
        tests = [(leaf, truth) for leaf, truth in tests if leaf.mentions <= names]
        key = frozenset(tests), self.engine.parameters.conditions
        if key not in self._fitting:
            self._fitting[key] = True
            event = ev.all_of(*[leaf if truth else ev.complement(leaf) for leaf, truth in tests])
            with attempt(ExactProbError, TypeError):
                self._fitting[key] = self._can_happen(event)
        return self._fitting[key]

    def _can_happen(self, event: Proposition) -> bool:
        condition = to_sympy(event, self._symbol)
        variables = [ex.Variable(name) for name in sorted(event.mentions)]
        laws = [self.law(variable) for variable in variables]
        if variables and all(laws) and condition.has(sympy.exp, sympy.log):
            with attempt(Undecided):
                return bool(self.engine.solve(probability(event)).value != 0)
        if len(laws) == 1 and laws[0] and not laws[0].discrete:
            condition = _without_ties(condition, self._symbol(variables[0]))
        ranges = [c for variable in variables for c in self._range(variable)]
        return self.engine.parameters.also(*ranges).allows(condition)

    def _range(self, variable: ex.Variable) -> list[Condition]:
        if values := self.engine.values(variable.name):
            listed = ev.Member(variable, ev.Values(tuple(map(ex.literal, values))))
            return [to_sympy(listed, self._symbol)]
        law = self.law(variable)
        return within(law, self._symbol(variable)) if law else []

    def _symbol(self, node: Node) -> sympy.Expr | None:
        if isinstance(node, ex.Label):
            return sympy.Integer(int.from_bytes(f"a{node.text}".encode()))
        is_arithmetic = ex.Add | ex.Neg | ex.Mul | ex.Div | ex.Pow | ex.Apply | ex.Indicator
        is_whole = isinstance(node, Term) or (
            node.is_random and not isinstance(node, is_arithmetic)
        )
        if isinstance(node, ev.Event):
            return sympy.Gt(self._symbol(ex.Variable(node.name)), 0)
        if is_whole and isinstance(node, Expr):
            return self._symbols.setdefault(node, sympy.Symbol(f"value {len(self._symbols)}"))
        return None


def _without_ties(condition: Condition, x: sympy.Symbol) -> Condition:
    """A continuous variable takes no one value."""
    ties = [r.lhs - r.rhs for r in condition.atoms(sympy.Rel)]
    lines = [tie for tie in ties if tie.is_polynomial(x) and tie.diff(x).is_number and tie.has(x)]
    return sympy.And(condition, *[sympy.Ne(line, 0) for line in lines])


def within(law: Univariate, x: sympy.Symbol) -> list[Condition]:
    """That x is one of the law's values, and for a density not an end of them."""
    low, high = law.support
    ends = (
        [(x >= low, low), (x <= high, high)] if law.discrete else [(x > low, low), (x < high, high)]
    )
    whole = [sympy.Contains(x, sympy.S.Integers)] * law.discrete
    return [*whole, *[condition for condition, end in ends if not end.is_infinite]]
