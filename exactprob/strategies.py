"""Hypothesis strategies for testing your own formulas on small tables, by plain counting.

They need the `strategies` extra: `pip install exactprob[strategies]`.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st

from exactprob.algebra.caching import cached_property
from exactprob.api.counts import counts
from exactprob.api.handles import Event, Variable
from exactprob.api.population import Population
from exactprob.api.variable_makers import any_of
from exactprob.errors import Misuse
from exactprob.model.handle import Arguments
from exactprob.model.outcomes import evaluator

__all__ = ["JointTable", "events", "joint_tables", "variables"]

_NAMES = "ABCDFGHJ"
_MOST_CELLS = 4096


@dataclass(frozen=True, eq=False)
class JointTable:
    """A count for each combination of the variables' values.

    >>> A, B = Variable("A", [0, 1]), Variable("B", [0, 1])
    >>> table = JointTable((A, B), {(0, 0): 1, (0, 1): 2, (1, 0): 3, (1, 1): 4})
    >>> table.weight(A == 1), table.weight(), table.population.P(A == 1)
    (7, 10, 7/10)
    """

    variables: tuple[Variable, ...]
    counts: Mapping[tuple[int, ...], int]

    @cached_property
    def population(self) -> Population:
        """The population in which one is picked at random from the table."""
        return Population(counts(self.counts, *self.variables))

    def weight(self, event: Event | None = None) -> int:
        """How many the event holds of, found by looking at each cell; all, if none is given."""
        return sum(self.counts.values()) if event is None else int(self.total(event))

    def total(self, variable: Variable | Event) -> Any:
        """The sum of a variable over all who are counted, found by looking at each cell."""
        names, node = [each.name for each in self.variables], Arguments().expr(variable)
        if strangers := sorted(node.mentions.difference(names)):
            raise Misuse(f"This table has no {strangers[0]}. Build on its own `variables`.")
        value = evaluator(node)
        return sum(
            count * value(dict(zip(names, cell, strict=True)))
            for cell, count in self.counts.items()
            if count
        )


def joint_tables(
    *, min_variables: int = 2, max_variables: int = 3, max_values: int = 3, zeros: bool = True
) -> st.SearchStrategy[JointTable]:
    """Tables of variables A, B, ... with the values 0, 1, ...; with `zeros`, cells may be empty.

    >>> from hypothesis import given
    >>> @given(joint_tables(), st.data())
    ... def complement_rule(table, data):
    ...     a = data.draw(events(table))
    ...     assert table.population.P(~a) == 1 - table.population.P(a)
    >>> complement_rule()
    """
    fits = 1 <= min_variables <= max_variables <= len(_NAMES) and max_values >= 2
    if not fits or max_values**max_variables > _MOST_CELLS:
        raise Misuse(
            f"A table has from 1 to {len(_NAMES)} variables, each with 2 or more values, "
            f"and at most {_MOST_CELLS:,} cells."
        )

    def filled(sizes: list[int]) -> st.SearchStrategy[JointTable]:
        own = tuple(map(Variable, _NAMES, map(range, sizes)))
        cells, size = list(itertools.product(*map(range, sizes))), math.prod(sizes)
        entries = st.lists(st.integers(0 if zeros else 1, 9), min_size=size, max_size=size)
        return entries.filter(any).map(lambda n: JointTable(own, dict(zip(cells, n, strict=True))))

    sizes = st.lists(st.integers(2, max_values), min_size=min_variables, max_size=max_variables)
    return sizes.flatmap(filled)


def variables(table: JointTable) -> st.SearchStrategy[Variable]:
    """The table's variables, and sums, differences and products of them.

    >>> from hypothesis import given
    >>> @given(joint_tables(), st.data())
    ... def variance_is_not_negative(table, data):
    ...     assert table.population.Var(data.draw(variables(table))) >= 0
    >>> variance_is_not_negative()
    """

    def combined(parts: st.SearchStrategy[Variable]) -> st.SearchStrategy[Variable]:
        others = parts | st.integers(1, 3)
        return st.one_of(
            st.builds(lambda x, y: x + y, parts, others),
            st.builds(lambda x, y: x - y, parts, others),
            st.builds(lambda x, y: x * y, parts, others),
        )

    return st.recursive(_one_of(table.variables), combined, max_leaves=3)


def events(table: JointTable) -> st.SearchStrategy[Event]:
    """Comparisons of the table's variables, joined by and, or and not. Some are impossible.

    >>> from hypothesis import given
    >>> @given(joint_tables(), st.data())
    ... def counting(table, data):
    ...     a = data.draw(events(table))
    ...     assert table.population.P(a) * table.weight() == table.weight(a)
    >>> counting()
    """
    own = _one_of(table.variables)
    others = st.integers(0, max(map(max, table.counts))) | own
    simple = st.one_of(
        st.builds(lambda x, y: x == y, own, others), st.builds(lambda x, y: x > y, own, others)
    )

    def combined(parts: st.SearchStrategy[Event]) -> st.SearchStrategy[Event]:
        return st.one_of(
            st.builds(lambda a: ~a, parts),
            st.builds(lambda a, b: a & b, parts, parts),
            st.builds(lambda a, b: any_of(a, b), parts, parts),
        )

    return st.recursive(simple, combined, max_leaves=4)


def _one_of(handles: tuple[Variable, ...]) -> st.SearchStrategy[Variable]:
    """By position, since Hypothesis would compare the handles, and that makes an event."""
    return st.integers(0, len(handles) - 1).map(handles.__getitem__)
