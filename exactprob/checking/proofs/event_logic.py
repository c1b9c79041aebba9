"""Which events are impossible, equal or nested, by logic and by what the facts rule out."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.verifier.claims.quantities import Quantities
from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Follows
from exactprob.model.terms import EVERYONE, probability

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


class EventLogic:
    """`engine` has the facts, and whatever is assumed for now of the letters."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.facts = [part for p in engine.premises for part in ev.conjuncts(p.statement)]
        self._known = Knowledge(engine, EVERYONE)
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
        sets, cells = self._known.sets, [(Cell(), self._known.possible)]
        for leaf in dict.fromkeys(leaf for event in events for leaf in leaves(event)):
            deadline.check()
            sides = (True, sets.of(leaf)), (False, sets.opposite(sets.of(leaf)))
            cells = [
                ({**cell, leaf: truth}, part)
                for (cell, outcomes), (truth, side) in itertools.product(cells, sides)
                if (part := sets.meet(outcomes, side)) != EMPTY
            ]
            if not isinstance(leaf, ev.Event):
                cells = [each for each in cells if self._fits(each[0], leaf)]
            if len(cells) > _MOST_CELLS:
                raise Undecided("This step has too many events to check.")
        each = (tuple(sets.implies(part, sets.of(e)) for e in events) for _, part in cells)
        return list(dict.fromkeys(each))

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
        quantities = Quantities(self._known, self.engine.parameters, ev.ALWAYS)
        condition = quantities.algebra(event)
        variables = [ex.Variable(name) for name in sorted(event.mentions)]
        laws = [self.law(variable) for variable in variables]
        if variables and all(laws) and condition.has(sympy.exp, sympy.log):
            with attempt(Undecided):
                return bool(self.engine.solve(probability(event)).value != 0)
        if len(laws) == 1 and laws[0] and not laws[0].discrete:
            condition = _without_ties(condition, quantities.algebra(variables[0]))
        ranges = [
            each
            for variable, law in zip(variables, laws, strict=True)
            for each in (within(law, quantities.algebra(variable)) if law else ())
        ]
        return not quantities.always(sympy.Not(condition), *ranges)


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
