"""Terms and statements as formulas in masses: symbols for linear forms in the cells' chances."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.numbers import Exact, reduced
from exactprob.errors import InvalidVariable, Undecided
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import Cells, takes
from exactprob.inference.finite.rows import Row, as_rows, valued
from exactprob.inference.independence import items
from exactprob.inference.parameters import related
from exactprob.inference.partial.representatives import Ranges
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.node import Expr, Node, Proposition, rewrite, walk
from exactprob.model.outcomes import NoValue, evaluator
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term, conditions


class Unsupported(Exception):
    """A fact or question that is not about finitely many outcomes."""


@dataclass(frozen=True)
class Form:
    """The mean of a number that is given for each cell of some names."""

    names: tuple[str, ...]
    weights: tuple[Exact, ...]


@dataclass
class InMasses:
    """A formula, and what it takes for granted.

    `guards` say that conditions are possible and divisors are not zero. `gaps` are the masses of
    the outcomes at which a variable has no value, each with the error that says so. `lemmas` are
    true of every distribution.
    """

    formula: sympy.Basic = sympy.true
    guards: dict[Condition, None] = field(default_factory=dict)
    gaps: dict[sympy.Expr, NoValue] = field(default_factory=dict)
    lemmas: list[Condition] = field(default_factory=list)

    @property
    def needs(self) -> list[Condition]:
        return [*self.guards, *[related("=", gap, 0) for gap in self.gaps]]


class Masses:
    """Reads nodes over fixed ranges. Each form that it meets gets a symbol, in `forms`."""

    def __init__(self, engine: Engine, ranges: Ranges) -> None:
        self.engine, self.ranges = engine, ranges
        self.forms: dict[sympy.Symbol, Form] = {}
        self._symbols: dict[Form, sympy.Symbol] = {}
        self._cells: dict[frozenset[str], Cells] = {}
        self._inner: dict[Node, sympy.Expr] = {}
        self._readings: dict[Node, InMasses] = {}

    def read(self, node: Node) -> InMasses:
        """A statement, or arithmetic of terms."""
        if node not in self._readings:
            reading = InMasses()
            reading.formula = self._formula(node, reading)
            self._readings[node] = reading
        return self._readings[node]

    def within(self, things: Iterable[sympy.Basic]) -> list[sympy.Symbol]:
        """The masses in some formulas, those of fewer names first."""
        found = {s for thing in things for s in thing.free_symbols if s in self.forms}
        return sorted(found, key=lambda s: (len(self.forms[s].names), s.dummy_index))

    def cells(self, names: frozenset[str]) -> Cells:
        if names not in self._cells:
            self._cells[names] = Cells({n: v for n, v in self.ranges.items() if n in names})
        return self._cells[names]

    def chance(self, *events: Proposition, reading: InMasses | None = None) -> sympy.Expr:
        """The probability that all the events happen."""
        deadline.check()
        event = ev.all_of(*events)
        cells = self.cells(event.mentions)
        try:
            digits = bin(cells.mask(event))[:1:-1].ljust(cells.size, "0")
        except NoValue:
            return self.mean(ex.ONE, event, reading or InMasses())
        return self._mass(Form(cells.names, tuple(map(int, digits))))

    def _mass(self, form: Form) -> sympy.Expr:
        if len(set(form.weights)) == 1:
            return to_sympy(ex.Number(form.weights[0]))
        if form not in self._symbols:
            self.forms[symbol := sympy.Dummy("mass")] = form
            self._symbols.setdefault(form, symbol)
        return self._symbols[form]

    def mean(self, variable: Expr, event: Proposition, reading: InMasses) -> sympy.Expr:
        """The mean of the variable times the event's indicator."""
        if isinstance(variable, ex.Add):
            return sympy.Add(*[self.mean(term, event, reading) for term in variable.terms])
        cells = self.cells(variable.mentions | event.mentions)
        value, happens = evaluator(variable), evaluator(event)
        parts: dict[sympy.Expr, list[Exact]] = {}
        for i, outcome in enumerate(cells):
            try:
                shares = self._shares(value(outcome)) if happens(outcome) else {}
            except NoValue as error:
                shares = {error.message: 1}
            for unit, share in shares.items():
                if unit not in parts:
                    parts[unit] = [0] * cells.size
                parts[unit][i] = share
        masses = {unit: self._mass(Form(cells.names, tuple(w))) for unit, w in parts.items()}
        reading.gaps |= {m: NoValue(why) for why, m in masses.items() if isinstance(why, str)}
        return sympy.Add(*[unit * m for unit, m in masses.items() if not isinstance(unit, str)])

    def _shares(self, value: ex.Value) -> dict[sympy.Expr, Exact]:
        """A value as rational multiples of 1 and of products of symbols."""
        if isinstance(value, int | Fraction):
            return {1: value}
        if not isinstance(value, Expr):
            raise InvalidVariable(
                f"The value {value!r} is not a number, so it has no mean.\n"
                "Give the variable numbers as values, and the words as its labels."
            )
        formula = to_sympy(value, lambda node: self._inner.get(node))
        if formula.has(sympy.oo, -sympy.oo):
            raise Unsupported
        terms = sympy.expand(formula).as_coefficients_dict().items()
        return {1 if unit == 1 else unit: reduced(Fraction(c)) for unit, c in terms}

    def _formula(self, node: Node, reading: InMasses) -> sympy.Basic:
        def leaf(part: Node) -> sympy.Basic | None:
            if isinstance(part, Term):
                return self._term(part, reading)
            if isinstance(part, st.Structure):
                return sympy.And(*self._structure(part, reading))
            is_event = part.is_random and not part.contains(Term | st.Structure)
            if is_event and isinstance(part, Proposition):
                return related("=", self.chance(ev.Not(part), reading=reading), 0)
            if isinstance(part, ex.RandomName | st.ForAll | ex.Binder | ex.Limit):
                raise Unsupported
            if isinstance(part, ev.Compare):
                return related(part.relation, to_sympy(part.left, leaf), to_sympy(part.right, leaf))
            if isinstance(part, ex.Div):
                above, below = (to_sympy(side, leaf) for side in part.children)
                return self._ratio(above, below, reading)
            if isinstance(part, ex.Pow) and (power := to_sympy(part.exponent, leaf)).is_negative:
                return self._ratio(1, to_sympy(part.base, leaf) ** -power, reading)
            return None

        return to_sympy(node, leaf)

    def _ratio(
        self, above: sympy.Expr, below: sympy.Expr, reading: InMasses, sign: ev.Relation = "!="
    ) -> sympy.Expr:
        if (guard := related(sign, below, 0)) is not sympy.true:
            reading.guards[guard] = None
        return above / below if guard is not sympy.false else sympy.S.Zero

    def _term(self, term: Term, reading: InMasses) -> sympy.Expr:
        if not isinstance(term, Probability | Moment) or term.given_variables:
            raise Unsupported
        if term.condition.contains(Term):
            raise Unsupported
        whole = self.chance(term.condition, reading=reading)
        if isinstance(term, Probability):
            if term.event.contains(Term):
                raise Unsupported
            both = self.chance(term.condition, term.event, reading=reading)
            return self._ratio(both, whole, reading, ">")
        x, y = [self._with_inner_terms(term.arguments[i], reading) for i in (0, -1)]

        def mean(variable: Expr) -> sympy.Expr:
            return self._ratio(self.mean(variable, term.condition, reading), whole, reading, ">")

        def covariance(a: Expr, b: Expr) -> sympy.Expr:
            return mean(ex.Mul((a, b))) - mean(a) * mean(b)

        if term.kind == "E":
            return mean(x)
        if term.kind in ("Var", "SD"):
            reading.lemmas.append(related(">=", variance := covariance(x, x), 0))
            return variance if term.kind == "Var" else sympy.sqrt(variance)
        spread = covariance(x, x) * covariance(y, y)
        reading.lemmas.append(related(">=", spread, covariance(x, y) ** 2))
        if term.kind == "Corr":
            reading.guards[related(">", spread, 0)] = None
            return covariance(x, y) / sympy.sqrt(spread) if spread != 0 else spread
        return covariance(x, y)

    def _with_inner_terms(self, variable: Expr, reading: InMasses) -> Any:
        """E[X] inside a mean becomes a symbol, and E[X | Y] a symbol for each value of Y."""

        def stand_in(value: sympy.Expr) -> Expr:
            self._inner[node := ex.Parameter(sympy.Dummy().name)] = value
            return node

        def rule(part: Node) -> Node | None:
            if not isinstance(part, Term):
                return None
            if not part.given_variables:
                return stand_in(self._term(part, reading))
            branches = []
            for case in self.partition(ex.Tuple(part.given_variables)):
                own = InMasses()
                value = self._term(replace(part, given=conditions(part.condition, case)), own)
                if own.gaps or len(own.guards) > 1:
                    raise Unsupported
                possible = related(">", self.chance(part.condition, case), 0)
                branches.append((stand_in(sympy.Piecewise((value, possible), (0, True))), case))
            return ex.Cases(tuple(branches))

        return rewrite(variable, rule)

    def partition(self, block: Node) -> list[Proposition]:
        """The events that an event, a variable or a Tuple of them has each of its values."""
        if any(isinstance(part, Term) for part in walk(block)):
            raise Unsupported
        found = self.cells(block.mentions).values(ex.Tuple(tuple(map(valued, items(block)))))
        return [ev.all_of(*map(takes, items(block), values)) for values in found]

    def _structure(self, statement: st.Structure, reading: InMasses) -> Iterator[Condition]:
        if (rows := as_rows(self.engine, statement)) is not None:
            for row in rows:
                yield from self._row(row, reading)
            return
        for case in self.partition(ex.Tuple(statement.given_variables)):
            where = ev.all_of(statement.condition, case)
            match statement:
                case st.Possible(event=event):
                    yield related(">", self.chance(where, event, reading=reading), 0)
                case st.Disjoint(events=events) | st.Partition(events=events):
                    yield related("=", self.chance(where, ev.AtLeast(2, events)), 0)
                    if isinstance(statement, st.Partition):
                        yield related("=", self.chance(where, ev.Not(ev.Or(events))), 0)
                case st.Independent(blocks=blocks):
                    yield from self._independence(blocks, where)
                case st.Network():
                    for member, others, parents in _screenings(statement):
                        for at in self.partition(parents):
                            yield from self._independence((member, others), ev.all_of(where, at))
                case _:
                    raise Unsupported

    def _independence(self, blocks: tuple[Node, ...], where: Proposition) -> Iterator[Condition]:
        """Each block is independent of those before it. The last value of each then follows."""
        whole, before = self.chance(where), [ev.ALWAYS]
        for block in blocks:
            own = self.partition(block)
            for a, b in itertools.product(before[:-1], own[:-1]):
                both = self.chance(where, a, b) * whole
                yield related("=", both, self.chance(where, a) * self.chance(where, b))
            before = [ev.all_of(a, b) for a in before for b in own]  # type: ignore[misc]

    def _row(self, row: Row, reading: InMasses) -> Iterator[Condition]:
        whole = self.chance(row.condition, reading=reading)
        events = [row.event(values) for values in row.chances]
        for event, chance in zip(events, row.chances.values(), strict=True):
            share = self._formula(chance, reading) * whole
            yield related("=", self.chance(row.condition, event, reading=reading), share)
        yield related("=", self.chance(row.condition, ev.Not(ev.Or(tuple(events)))), 0)


def _screenings(network: st.Network) -> Iterator[tuple[Node, ex.Tuple, ex.Tuple]]:
    """Each member, the earlier ones that it is independent of, and the parents given which."""
    if network.parents is None:
        raise Undecided("A network says something only along with the facts about its members.")
    for i, (member, names) in enumerate(zip(network.members, network.parents, strict=True)):
        earlier = network.members[:i]
        parents = [valued(other) for other in earlier if other.mentions <= set(names)]
        outside = set(names).difference(*[parent.mentions for parent in parents])
        if outside - network.condition.mentions:
            raise Unsupported
        others = [valued(other) for other in earlier if valued(other) not in parents]
        yield member, ex.Tuple(tuple(others)), ex.Tuple(tuple(parents))
