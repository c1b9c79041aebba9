"""Puts facts and a question about causes as partial facts about the mechanisms' rows."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Inconsistent, Undefined, Undetermined
from exactprob.inference import clashes, consistency
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.row_facts import RowFacts
from exactprob.inference.causal.rows import Choice, Row, Rows
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import takes
from exactprob.inference.partial.masses import InMasses, Masses, Unsupported
from exactprob.inference.results import Conditions, Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, atoms, subject_of
from exactprob.model.facts import Fact, World
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Declaration, Scope
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Probability

_MOST_QUOTED, _PARING_STEPS = 6, 2_000
_VERMA = (
    "With each hidden cause apart from the others, the graph gives some effect two formulas, and "
    "here they differ (a Verma constraint)."
)


class Translation:
    """`engine` has the facts, and `question` is the one asked, with a plain name for each row.

    Unless it `is_exact`, it allows more than the graph does: it gives a district one hidden cause.
    """

    def __init__(self, stated: RowFacts, asked: Node = ev.ALWAYS) -> None:
        self.stated, self.rows, self.asked = stated, stated.rows, asked
        self.names: dict[Row, Declaration] = {}
        nodes = [asked, *[premise.statement for premise in stated.others]]
        masses, renamed = _Products.of(self.rows, nodes)
        try:
            reading, *readings = [masses.read(substitute(node, renamed)) for node in nodes]
        except Unsupported:
            raise stated.facts.engine.no_method(asked) from None
        self._terms = {ex.Parameter(s.name): self._chance(c) for c, s in self.rows.symbols.items()}
        self.question = self._node(reading.formula)
        self._needs = [self._node(need) for need in reading.needs]
        said = [ev.Compare("=", self._chance(c), from_sympy(p)) for c, p in self.rows.known.items()]
        said += [self._node(c) for each in readings for c in (each.formula, *each.needs)]
        self.statements = [part for each in said for part in ev.conjuncts(each)]
        self.is_exact = stated.is_whole and self.rows.diagram.has_one_cause_a_district

    def narrowed(self, statements: Iterable[Proposition]) -> "Translation":
        """The same with more facts about its rows, which keep the hidden causes apart."""
        other = copy.copy(self)
        other.statements, other.is_exact = [*self.statements, *statements], True
        for kept in "engine", "_blank":
            vars(other).pop(kept, None)
        return other

    def require_facts(self) -> None:
        consistency.extended(self._blank, (), self.statements)

    def _node(self, formula: sympy.Basic) -> Any:
        return substitute(from_sympy(sympy.S(formula)), self._terms)

    def _chance(self, choice: Choice) -> Probability:
        order = list(self.rows.diagram.parents)
        ordered = sorted(choice, key=lambda x: (order.index(x[0][0]), ex.natural_order(x[0][1])))
        return Probability(ev.all_of(*[takes(self._name(row), value) for row, value in ordered]))

    def _name(self, row: Row) -> Node:
        if row not in self.names:
            own = self.stated.facts.engine.scope.names[row[0]]
            name = f"{row[0]} {len(self.names)}" if row[1] else row[0]
            self.names[row] = replace(own, name=name, values=self.rows.values(row[0]), labels=())
        return self.names[row].node

    def back(self, node: Node) -> Any:
        """With each row as the potential outcome that it is."""
        return substitute(node, {d.node: self.rows.node(row) for row, d in self.names.items()})

    @cached_property
    def _blank(self) -> Engine:
        engine = self.stated.facts.engine
        used = ev.And((self.question, *self.statements, *self._needs)).mentions
        names = {n: d for n, d in engine.scope.names.items() if d.kind == "parameter"}
        names |= {each.name: each for each in self.names.values() if each.name in used}
        facts = tuple(map(Fact, (*self.statements, *self._needs)))
        return Dispatcher(World(Scope(names), facts), (), engine.parameters)

    def conditions(self) -> Conditions:
        """When, for the parameters, the facts fit. Raises Inconsistent if they never do."""
        premises = [Premise(s, Fact(s)) for s in self.statements]
        try:
            engine = consistency.settled(self._blank, premises)
        except Inconsistent as error:
            pare = partial(clashes.pared, self._blank, premises, error, consistency.settled)
            raise _Clash(self, pare) from None
        try:
            products = list(self._products(engine))
            engine = consistency.extended(engine, engine.premises, products) if products else engine
        except Inconsistent:
            raise Inconsistent(_VERMA) from None
        return engine.parameters.within(self._blank.parameters)

    def _products(self, engine: Engine) -> Iterator[Proposition]:
        """Where known probabilities must multiply. Verma's constraints are among these."""
        for part in dict.fromkeys(self.stated.splits()):
            each = tuple(map(self._chance, self.rows.factors(part)))
            if sum(not _has_a_value(engine, term) for term in each) < 2:
                yield ev.Compare("=", self._chance(part), ex.Mul(each))

    @cached_property
    def engine(self) -> Engine:
        """With the facts, and that the question is defined."""
        stated = [Premise(s, Fact(s)) for s in self.statements if s.mentions]
        engine = self._blank.restricted(stated)
        if not self._needs:
            return engine
        tied = engine.about(ev.And(tuple(self._needs)).mentions)
        try:
            there = consistency.extended(engine, tied, self._needs)
        except Inconsistent:
            raise Undefined(
                f"{self.stated.facts.engine.show(self.asked)} is undefined: wherever the facts "
                "hold, it divides by zero or has a condition of probability 0."
            ) from None
        rest = [(there.parameters.put_in(p.statement), p.fact) for p in stated if p not in tied]
        return there.restricted([*there.premises, *itertools.starmap(Premise, rest)])


def _has_a_value(engine: Engine, term: Probability) -> bool:
    with attempt(Undetermined):
        return bool(engine.solve(term))
    return False


class _Clash(Inconsistent):
    """Its reason is dear, and is read only once the clashing facts have been pared down."""

    def __init__(self, translation: Translation, pare: Callable[[], Inconsistent]) -> None:
        super().__init__("No mechanisms with these arrows give those probabilities.")
        self._translation, self._pare = translation, pare

    @property
    def message(self) -> str:
        with deadline.effort(_PARING_STEPS):
            needed, show = self._pare(), self._translation.stated.facts.engine.show
        each = [f"  {show(self._translation.back(fact.statement))}" for fact in needed.facts]
        if not 0 < len(each) <= _MOST_QUOTED:
            return self.what
        return "\n".join(["By the graph they come to this, which no population has:", *each])


class _Products(Masses):
    """Reads each probability and mean as a polynomial in the districts' probabilities."""

    rows: Rows

    @classmethod
    def of(cls, rows: Rows, nodes: Iterable[Node]) -> tuple["_Products", dict[Node, Node]]:
        """It takes plain names, so each potential outcome gets one, which is given with it."""
        engine, renamed, declared = rows.facts.engine, dict[Node, Node](), {}
        for atom in dict.fromkeys(itertools.chain(*map(atoms, nodes))):
            subject = subject_of(atom).name
            name = f"{subject}*{len(renamed)}" if isinstance(atom, Potential) else subject
            own = replace(engine.scope.names[subject], name=name, values=rows.values(subject))
            declared[name], renamed[atom], rows.stand_ins[name] = own, own.node, atom
        scope = replace(engine.scope, names={**engine.scope.names, **declared})
        ranges = {name: each.values or () for name, each in declared.items()}
        masses = cls(rows.facts.observer().widened(scope), ranges)
        masses.rows = rows
        return masses, renamed

    def chance(self, *events: Proposition, reading: InMasses | None = None) -> sympy.Expr:
        return self.mean(ex.ONE, ev.all_of(*events), reading or InMasses())

    def mean(self, variable: Expr, event: Proposition, reading: InMasses) -> sympy.Expr:
        if isinstance(variable, ex.Add):
            return sympy.Add(*[self.mean(term, event, reading) for term in variable.terms])
        if any(name.startswith("Dummy_") for name in variable.parameters):
            raise Unsupported
        weighted = ex.Cases(((variable, event), (ex.ZERO, ev.ALWAYS)))
        terms = [
            to_sympy(ex.literal(value)) * self.rows.weight(choice)
            for choice, value in self.rows.cases(weighted)
            if value != 0
        ]
        return sympy.factor_terms(sympy.Add(*terms))
