"""Proves that two expressions are equal in every distribution, whatever its probabilities are.

Each outcome gets a symbol for its probability, and one for each moment of the variables that are
not listed. Terms become ratios of sums of those, and the two sides are compared by algebra.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.outcomes import NoValue, Symbolic, evaluator
from exactprob.model.statements import Disjoint, Partition
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_MOST_OUTCOMES = 50_000
_MOST_ASKED = 64
_CONNECTIVES = ev.And | ev.Or | ev.Not | ev.AtLeast

Outcome = dict[str, Any]


def by_identity(
    old: Expr, new: Expr, state: ProofState, is_null: Callable[[Proposition], bool] | None = None
) -> bool:
    """`is_null` may rule out further events, which no one fact does."""
    sides = [state.lower(side) for side in (old, new)]
    terms = [term for side in sides for term in outermost(side, Term)]
    kinds = {getattr(term, "kind", type(term)) for term in terms}
    if not kinds <= {Probability, "E", "Var", "Cov"} or any(t.given_variables for t in terms):
        return False
    events = [part for term in terms for part in outermost(term, Proposition)]
    in_events = frozenset[str]().union(*[event.mentions for event in events])
    for names in dict.fromkeys([in_events, sides[0].mentions | sides[1].mentions, frozenset()]):
        listed = {n: values for n in sorted(names) if (values := state.assumptions.values(n))}
        try:
            space = _Space(sides, listed, state)
        except (_TooLarge, Symbolic):
            continue
        if space.proves() or (is_null and space.drop(is_null) and space.proves()):
            return True
    return False


class _TooLarge(Exception):
    pass


class _Space:
    """The outcomes of the `listed` names, and of a free yes or no for each other event."""

    def __init__(self, sides: list[Expr], listed: dict[str, Any], state: ProofState) -> None:
        self.state, self.listed = state, dict(listed)
        self.free: dict[Proposition, ev.Event] = {}
        self.atoms: dict[Node, sympy.Symbol] = {}
        nulls = self._nulls()
        self.sides = [rewrite(side, self._freed) for side in sides]
        self.listed |= {event.name: (0, 1) for event in self.free.values()}
        terms = list(dict.fromkeys(t for side in self.sides for t in outermost(side, Term)))
        self.parts = list(dict.fromkeys(p for t in terms for p in (t.condition, *_subjects(t))))
        readers = [self._reader(part) for part in self.parts]
        self.classes: dict[tuple[Any, ...], list[Outcome]] = {}
        for outcome in self._outcomes(nulls):
            try:
                signature = tuple([read(outcome) for read in readers])
            except NoValue:
                continue
            self.classes.setdefault(signature, []).append(outcome)

    def _nulls(self) -> list[Proposition]:
        """Events about the listed names that the facts rule out; their other names join them."""
        facts, found = self.state.assumptions, []
        for premise in facts.about(self.listed):
            for event in ruled_out(premise.statement):
                ranges = {name: facts.values(name) for name in sorted(event.mentions)}
                if all(ranges.values()) and not event.parameters:
                    self.listed |= ranges
                    found.append(event)
        return found

    def _freed(self, node: Node) -> Node | None:
        if not isinstance(node, Proposition) or isinstance(node, _CONNECTIVES):
            return None
        is_listed = node.mentions <= self.listed.keys() and not is_causal(node)
        if not node.is_random or (is_listed and not node.parameters):
            return node
        flipped = isinstance(node, ev.Compare) and node.relation in ("!=", ">", ">=")
        key = ev.complement(node) if flipped else node
        event = self.free.setdefault(key, ev.Event(f"event {len(self.free)}"))
        return ev.Not(event) if flipped else event

    def _outcomes(self, nulls: list[Proposition]) -> list[Outcome]:
        outcomes: list[Outcome] = [{}]
        seen: set[str] = set()
        for name, values in self.listed.items():
            deadline.check()
            if len(outcomes) * len(values) > _MOST_OUTCOMES:
                raise _TooLarge
            seen.add(name)
            due = [evaluator(n) for n in nulls if name in n.mentions and n.mentions <= seen]
            outcomes = [{**outcome, name: value} for outcome in outcomes for value in values]
            outcomes = [outcome for outcome in outcomes if not any(null(outcome) for null in due)]
        return outcomes

    def _reader(self, part: Node) -> Any:
        if isinstance(part, Proposition):
            return evaluator(part)
        pieces = {p: evaluator(p) for p in walk(part) if isinstance(p, Expr) and self._is_listed(p)}

        def read(outcome: Outcome) -> Any:
            def leaf(node: Node) -> sympy.Expr | None:
                if self._is_listed(node):
                    return to_sympy(ex.literal(pieces[node](outcome)))  # type: ignore[index]
                if isinstance(node, Term):
                    return self.state.symbol(node)
                if node.is_random and not _is_polynomial(node):
                    return self.atoms.setdefault(node, sympy.Symbol(f"x{len(self.atoms)} "))
                return None

            return to_sympy(part, leaf)

        return read

    def _is_listed(self, node: Node) -> bool:
        has_terms = any(outermost(node, Term)) or is_causal(node)
        return node.is_random and node.mentions <= self.listed.keys() and not has_terms

    def drop(self, is_null: Callable[[Proposition], bool]) -> bool:
        if self.free or len(self.classes) > _MOST_ASKED or not self.listed:
            return False
        events = [(at, p) for at, p in enumerate(self.parts) if isinstance(p, Proposition)]
        before = len(self.classes)
        for signature in list(self.classes):
            event = ev.all_of(*[p if signature[at] else ev.Not(p) for at, p in events])
            if event.mentions and is_null(event):
                del self.classes[signature]
        return len(self.classes) < before

    def proves(self) -> bool:
        try:
            left, right = (to_sympy(side, self._term) for side in self.sides)
        except ExactProbError:
            return False
        # One point refutes at once what would take minutes to multiply out.
        point = {sympy.Symbol(f"w{i} 1"): sympy.Integer(i**3 + 2) for i in range(len(self.classes))}
        if (gap := (left - right).xreplace(point)).is_Rational and gap != 0:
            return False
        return not (left - right).has(sympy.nan, sympy.zoo) and self.state.equal(left, right)

    def _term(self, term: Node) -> sympy.Expr | None:
        if not isinstance(term, Probability | Moment):
            return None
        at = [self.parts.index(part) for part in (term.condition, *_subjects(term))]
        rows = [(i, [s[j] for j in at[1:]]) for i, s in enumerate(self.classes) if s[at[0]]]
        whole = sympy.Add(*[sympy.Symbol(f"w{i} 1") for i, _ in rows])
        if isinstance(term, Probability):
            return sympy.Add(*[sympy.Symbol(f"w{i} 1") for i, (hit,) in rows if hit]) / whole

        def mean(*which: int) -> sympy.Expr:
            products = ((i, math.prod(values[k] for k in which)) for i, values in rows)
            return sympy.Add(*itertools.starmap(self._integral, products)) / whole

        return mean(0) if term.kind == "E" else mean(0, -1) - mean(0) * mean(-1)

    def _integral(self, index: int, value: sympy.Expr) -> sympy.Expr:
        summands = sympy.Add.make_args(sympy.expand(value))
        parts = (t.as_independent(*self.atoms.values(), as_Add=False) for t in summands)
        return sympy.Add(*[c * sympy.Symbol(f"w{index} {monomial}") for c, monomial in parts])


def _subjects(term: Term) -> tuple[Node, ...]:
    return (term.event,) if isinstance(term, Probability) else vars(term)["arguments"]


def _is_polynomial(node: Node) -> bool:
    match node:
        case ex.Pow(_, ex.Number(int(exponent))):
            return exponent >= 0
        case ex.Div(_, below):
            return not below.is_random
    return isinstance(node, ex.Add | ex.Mul | ex.Neg)


def ruled_out(statement: Proposition) -> Iterator[Proposition]:
    if statement.is_random:
        yield ev.Not(statement)
    elif isinstance(statement, Disjoint | Partition) and not statement.given_variables:
        for pair in itertools.combinations(statement.events, 2):
            yield ev.all_of(statement.condition, *pair)
        if isinstance(statement, Partition):
            yield ev.all_of(statement.condition, ev.Not(ev.Or(statement.events)))
    match statement:
        case ev.Compare("=", Probability() as term, ex.Number(0 | 1 as chance)):
            if not term.given_variables:
                yield ev.all_of(term.condition, ev.Not(term.event) if chance else term.event)
