"""Independent sequences, each with one process that depends on no variable."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import Ring
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.laws import families
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.events import Integers
from exactprob.model.node import Expr, Node
from exactprob.model.statements import Law
from exactprob.model.symbolic import to_sympy

Row = dict[ex.Value, Any]
"""A weight for each value: an int, a Fraction or a SymPy formula, and never plainly zero."""


class Processes:
    """`needs` gathers the conditions on the parameters that the work so far rests on."""

    def __init__(
        self,
        assumptions: Assumptions,
        by_name: Mapping[str, sq.Process],
        open_ended: Iterable[str] = (),
    ) -> None:
        """A random size says how many of the `open_ended` trials count, not how many there are."""
        self.open_ended = frozenset(open_ended)
        self.assumptions, self.parameters = assumptions, assumptions.parameters
        self.processes = by_name
        self.needs = Needs()
        self._extents: dict[str, tuple[Expr, Expr | None]] = {}

    def defined_if(self, *conditions: Condition) -> None:
        """Note that the question has no value unless the conditions hold."""
        self.needs += Needs(conditions=conditions)

    def provided(self, *conditions: Condition) -> None:
        """Note that the formula in hand may be wrong unless the conditions hold."""
        self.needs += Needs(provisos=conditions)

    def root(self, name: str) -> str:
        """The sequence from which this one is emitted, at any remove; or itself."""
        while isinstance(process := self.processes[name], sq.Emitting):
            name = process.source.name
        return name

    def roots(self, node: Node) -> frozenset[str]:
        return frozenset(self.root(name) for name in node.mentions if name in self.processes)

    def extent(self, name: str) -> tuple[Expr, Expr | None]:
        if name not in self._extents:
            first, last = processes.extent(self.processes[self.root(name)])
            self._extents[name] = first, last and processes.computed(last)
        return self._extents[name]

    def attributes(self, name: str) -> tuple[str, ...]:
        process = self.processes[name]
        return processes.attributes_of(process) if isinstance(process, sq.Draws) else ()

    def is_coin(self, name: str) -> bool:
        process = self.processes[name]
        return isinstance(process, sq.Iid) and process.law.family == "Bernoulli"

    def is_trials(self, name: str) -> bool:
        """Whether the elements are independent, with one law."""
        process = self.processes[name]
        return isinstance(process, sq.Iid) or (isinstance(process, sq.Draws) and process.replace)

    def is_continuous(self, name: str) -> bool:
        """Whether the elements are independent, with one density."""
        family = getattr(getattr(self.processes[name], "law", None), "family", "Moments")
        return family != "Moments" and not families.FAMILIES[family].discrete

    @cached_property
    def rows(self) -> dict[str, dict[Any, Row]]:
        """For each sequence that has finitely many values, its weights given each state.

        Those of a first element are under None.
        """
        found = {name: rows_of(process) for name, process in self.processes.items()}
        return {name: rows for name, rows in found.items() if rows is not None}

    def faces(self, name: str) -> sympy.Expr | None:
        """How many equally likely values a die has, where that is a symbol."""
        process = self.processes[name]
        if isinstance(process, sq.Iid) and process.law.family == "Die" and name not in self.rows:
            return to_sympy(process.law.arguments[0][1])
        return None

    def equally_likely(self, name: str) -> sympy.Expr | None:
        """How many values an element has, if all have one weight."""
        if name not in self.rows:
            return self.faces(name)
        weights = list(self.rows[name][None].values())
        return sympy.Integer(len(weights)) if len(set(weights)) == 1 else None

    @cached_property
    def formulas(self) -> list[sympy.Expr]:
        """The weights that are not rational."""
        weights = [row.values() for rows in self.rows.values() for row in rows.values()]
        distinct = dict.fromkeys(itertools.chain(*weights, map(self.faces, self.processes)))
        return [weight for weight in distinct if isinstance(weight, sympy.Expr)]

    @cached_property
    def ring(self) -> Ring:
        return Ring(self.formulas)

    @cached_property
    def doubts(self) -> list[Condition]:
        """That each weight is above zero, where the facts leave that open."""
        return [w > 0 for w in self.formulas if not self.parameters.implies(w > 0)]


def rows_of(process: sq.Process) -> dict[Any, Row] | None:
    match process:
        case sq.Iid():
            row = _law(process.law)
            return None if row is None else {None: row}
        case sq.Draws(urn=Integers() as urn) if urn.parameters:
            return None
        case sq.Draws():
            return {None: _row(processes.contents(process).items())}
        case sq.Chain(_, table, start):
            first = {None: _keyed(start)} if start else {}
        case sq.Emitting(_, _, table):
            first = {}
    return {**first, **{ex.value_of(state): _keyed(row) for state, row in table.entries}}


def _keyed(table: Any) -> Row:
    return _row((ex.value_of(value), weight) for value, weight in table.entries)


def _row(entries: Any) -> Row:
    row = {v: w.value if isinstance(w, ex.Number) else _formula(w) for v, w in entries}
    return {value: weight for value, weight in row.items() if weight != 0}


def _formula(weight: Expr) -> Any:
    computed = processes.computed(weight)
    return computed.value if isinstance(computed, ex.Number) else to_sympy(computed)


def _law(law: Law) -> Row | None:
    if law.family in ("Die", "DiscreteUniform"):
        values = families.finite_values(law)
        return None if values is None else dict.fromkeys(values, 1)
    table = families.finite_table(law)
    return None if table is None else _row(table.items())
