"""Evaluates terms and statements on a listed distribution, by their definitions and no method."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, Self, TypeAlias

import sympy

from exactprob.algebra import deadline, numbers
from exactprob.errors import Undecided, Undefined
from exactprob.laws.families import finite_table
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.outcomes import Outcome, compare, evaluator
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Conditional, Moment, MomentKind, Probability, Quantile, Term

Number: TypeAlias = sympy.Expr
"""An int or a Fraction; SymPy where it is irrational."""

MOST_OUTCOMES = 20_000


class SampleSpace:
    """Outcomes with their probabilities, none of which is zero.

    Its methods take lowered nodes with no parameters. They raise Undefined where a term does not
    exist, and Undecided for what has no meaning on a list of outcomes.
    """

    def __init__(self, scope: Scope, outcomes: Iterable[tuple[Outcome, Number]]) -> None:
        self.scope = scope
        self.outcomes = [(outcome, weight) for outcome, weight in outcomes if weight != 0]
        self._known: dict[Node, Any] = {}

    @classmethod
    def of(cls, scope: Scope, tables: Iterable[st.Counts]) -> Self:
        """Each table in turn gives the law of more names, wherever its condition holds."""
        outcomes: list[tuple[Outcome, Number]] = [({}, 1)]
        for table in tables:
            applies, cells = evaluator(table.condition), _chances(scope, table)
            names = [min(variable.mentions) for variable in table.variables]
            outcomes = [
                ({**outcome, **dict(zip(names, values, strict=False))}, weight * chance)
                for outcome, weight in outcomes
                for values, chance in (cells.items() if applies(outcome) else [((), 1)])
                if chance != 0
            ]
            if len(outcomes) > MOST_OUTCOMES:
                raise Undecided("This example has too many outcomes to list.")
        return cls(scope, outcomes)

    @property
    def names(self) -> frozenset[str]:
        """Those that have a value at every outcome."""
        first, *others = [frozenset(outcome) for outcome, _ in self.outcomes] or [frozenset()]
        return first.intersection(*others)

    def is_distribution(self) -> bool:
        """Whether Kolmogorov's axioms hold, and each name keeps to its declared values."""
        weights = [weight for _, weight in self.outcomes]
        if not (_related("=", sum(weights), 1) and all(_related(">", w, 0) for w in weights)):
            return False
        declared = [d for name in self.names if (d := self.scope.names.get(name))]
        listed = {d.name: (0, 1) if d.kind == "event" else d.values for d in declared}
        return all(
            outcome[name] in values
            for name, values in listed.items()
            if values and not any(isinstance(value, Expr) for value in values)
            for outcome, _ in self.outcomes
        )

    def holds(self, statement: Proposition) -> bool:
        """An event holds if it is certain, and a statement given variables, at all their values."""
        if isinstance(statement, st.Structure):
            return all(part._has(statement) for part in self._cases(statement))
        if not statement.is_random and isinstance(statement, ev.And | ev.Or):
            return (all if isinstance(statement, ev.And) else any)(map(self.holds, statement.parts))
        if not statement.is_random and isinstance(statement, ev.Not):
            return not self.holds(statement.operand)
        each = [term.condition for term in outermost(statement, Term) if term.given_variables]
        return all(value for value, _ in self._values(statement, self.given(ev.all_of(*each))))

    def value(self, expr: Expr) -> ex.Value:
        """Of arithmetic of terms."""
        return self._function(expr)({})  # type: ignore[no-any-return]

    def given(self, event: Proposition) -> Self:
        if event == ev.ALWAYS:
            return self
        happens = self._function(event)
        return self._among([pair for pair in self.outcomes if happens(pair[0])])

    def _among(self, kept: list[tuple[Outcome, Number]]) -> Self:
        if not kept:
            raise Undefined("The condition has probability 0.")
        total = sum(weight for _, weight in kept)
        return type(self)(self.scope, [(o, _divided(weight, total)) for o, weight in kept])

    def _function(self, node: Node) -> Callable[[Outcome], Any]:
        """As `evaluator`, with the terms inside taken in this space."""
        plain, terms = evaluator(node), list(outermost(node, Term))
        if not terms:
            return plain
        return lambda outcome: plain({**outcome, **{t: self._term(t, outcome) for t in terms}})

    def _values(self, node: Node, within: Self) -> list[tuple[Any, Number]]:
        deadline.check()
        value = self._function(node)
        return [(value(outcome), weight) for outcome, weight in within.outcomes]

    def _term(self, term: Term, outcome: Outcome) -> ex.Value:
        at = [
            ev.Compare("=", x, ex.literal(self._function(x)(outcome))) for x in term.given_variables
        ]
        if (key := ex.Tuple((term, *map(ex.Indicator, at)))) not in self._known:
            value = self._defined(term, self.given(ev.all_of(term.condition, *at)))
            self._known[key] = _as_value(value)
        return self._known[key]  # type: ignore[no-any-return]

    def _defined(self, term: Term, within: Self) -> Number:
        def mean(*factors: Expr) -> Number:
            pairs = self._values(ex.multiply(*factors), within)
            return sum(_as_number(value) * weight for value, weight in pairs)

        def covariance(x: Expr, y: Expr) -> Number:
            return _as_number(_as_value(mean(x, y) - mean(x) * mean(y)))

        match term:
            case Probability(event=event):
                return mean(ex.Indicator(event))
            case Moment(kind="E", arguments=(x,)):
                return mean(x)
            case Moment(kind="Var" | "Cov", arguments=arguments):
                return covariance(arguments[0], arguments[-1])
            case Moment(kind="SD", arguments=(x,)):
                return sympy.sqrt(covariance(x, x))
            case Moment(kind="Corr", arguments=(x, y)):
                return _divided(covariance(x, y), sympy.sqrt(covariance(x, x) * covariance(y, y)))
            case Quantile(variable=x, level=level):
                values = sorted(_as_number(value) for value, _ in self._values(x, within))
                below = [(v, ev.Compare("<=", x, ex.literal(_as_value(v)))) for v in values]
                wanted = _as_number(self.value(level))
                return next(v for v, e in below if _related(">=", mean(ex.Indicator(e)), wanted))
        raise Undecided("This term has no value on a list of outcomes.")

    def _law(self, *parts: Node) -> dict[tuple[ex.Value, ...], Number]:
        law: dict[tuple[ex.Value, ...], Number] = {}
        for values, weight in self._values(ex.Tuple(tuple(map(_valued, parts))), self):
            law[values] = law.get(values, 0) + weight
        return law

    def _split(self, parts: Iterable[Node]) -> list[Self]:
        """This space given each combination of values of the parts."""
        value = self._function(ex.Tuple(tuple(map(_valued, parts))))
        cases: dict[Hashable, list[tuple[Outcome, Number]]] = {}
        for pair in self.outcomes:
            cases.setdefault(value(pair[0]), []).append(pair)
        return [self._among(kept) for kept in cases.values()]

    def _cases(self, statement: Conditional) -> list[Self]:
        """A statement of structure says nothing where its condition is impossible."""
        if not any(happens for happens, _ in self._values(statement.condition, self)):
            return []
        parents: list[Node] = [*statement.given_variables]
        if isinstance(statement, st.Follows):
            own = substitute(statement.law, dict.fromkeys(parents, ex.ZERO))
            parents += outermost(own, ex.RandomName)
        return self.given(statement.condition)._split(parents)

    def _has(self, statement: st.Structure) -> bool:
        match statement:
            case st.Possible(event=event):
                return any(happens for happens, _ in self._values(event, self))
            case st.Disjoint(events=events) | st.Partition(events=events):
                least = int(isinstance(statement, st.Partition))
                return all(least <= row.count(True) <= 1 for row in self._law(*events))
            case st.Independent(blocks=blocks):
                return self._are_independent(blocks)
            case st.Network(members=members, parents=parents) if parents is not None:
                return all(self._is_screened(members[: i + 1], of) for i, of in enumerate(parents))
            case st.Counts(variables=variables):
                return _same(self._law(*variables), _chances(self.scope, statement))
            case ConditionalTable():
                return all(map(self.holds, statement.laws()))
            case st.Follows():
                return self._follows(statement)
        raise Undecided("This statement has no meaning on a list of outcomes.")

    def _are_independent(self, blocks: tuple[Node, ...]) -> bool:
        joint, own = self._law(*blocks), [self._law(block) for block in blocks]
        if math.prod(map(len, own)) != len(joint):
            return False
        cells = itertools.product(*[law.items() for law in own])
        product = {sum((v for v, _ in c), ()): math.prod(p for _, p in c) for c in cells}
        return _same(joint, product)

    def _is_screened(self, members: tuple[Node, ...], parents: tuple[str, ...]) -> bool:
        *earlier, last = members
        cases = self._split(member for member in earlier if member.mentions <= set(parents))
        before = ex.Tuple(tuple(map(_valued, earlier)))
        return all(case._are_independent((last, before)) for case in cases)

    def _follows(self, statement: st.Follows) -> bool:
        outcome, x = self.outcomes[0][0], statement.variable
        known: dict[Node, Node] = {}
        for part in (*statement.given_variables, *outermost(statement.law, ex.RandomName)):
            value = self._function(_valued(part))(outcome)
            is_event = isinstance(part, Proposition)
            known[part] = (ev.ALWAYS if value else ev.NEVER) if is_event else ex.literal(value)
        law = substitute(statement.law, known)
        if law.family == "Moments":
            kinds: dict[str, MomentKind] = {"mean": "E", "variance": "Var", "sd": "SD"}
            said = [(Moment(kinds[key], (x,)), value) for key, value in law.arguments]
            return all(self.holds(ev.Compare("=", *sides)) for sides in said)
        if (table := finite_table(law)) is None:
            raise Undecided("This law has too many values to list.")
        stated: dict[tuple[ex.Value, ...], Number] = {}
        for listed, chance in table.items():
            key = (self.value(ex.literal(listed)),)
            stated[key] = stated.get(key, 0) + _as_number(self.value(chance))
        return _same(self._law(x), stated)


def _valued(node: Node) -> Expr:
    return ex.Indicator(node) if isinstance(node, Proposition) else node  # type: ignore[return-value]


def _chances(scope: Scope, table: st.Counts) -> dict[tuple[ex.Value, ...], Number]:
    entries = [_as_number(evaluator(entry)({})) for _, entry in table.cells]
    total = sum(entries) if all(isinstance(entry, int) for entry in entries) else 1
    declared = [scope.names.get(getattr(x, "name", "")) for x in table.variables]
    codes: list[Mapping[ex.Value, ex.Value]] = [
        {word: code for code, word in d.labels} if d else {} for d in declared
    ]
    chances: dict[tuple[ex.Value, ...], Number] = {}
    for (values, _), entry in zip(table.cells, entries, strict=True):
        plain = [evaluator(ex.literal(value))({}) for value in values]
        key = tuple(own.get(value, value) for own, value in zip(codes, plain, strict=True))
        chances[key] = chances.get(key, 0) + _divided(entry, total)
    return chances


def _same(first: Mapping[Any, Number], second: Mapping[Any, Number]) -> bool:
    return all(_related("=", first.get(key, 0), second.get(key, 0)) for key in {*first, *second})


def _as_number(value: ex.Value) -> Number:
    if isinstance(value, str | tuple):
        raise Undefined("Only numbers have a mean.")
    return to_sympy(value) if isinstance(value, Expr) else value


def _as_value(number: Number) -> ex.Value:
    if isinstance(number, int | Fraction):
        return numbers.reduced(number)
    return ex.value_of(from_sympy(sympy.expand(sympy.radsimp(number))))


def _divided(above: Number, below: Number) -> Number:
    if _related("=", below, 0):
        raise Undefined("This divides by zero.")
    exact = isinstance(above, int | Fraction) and isinstance(below, int | Fraction)
    return Fraction(above, below) if exact else sympy.S(above) / below


def _related(relation: ev.Relation, left: Number, right: Number) -> bool:
    return compare(relation, _as_value(left - right), 0)
