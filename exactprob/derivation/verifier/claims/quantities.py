"""Terms as real unknowns, with the signs that the axioms and the facts give them."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.derivation.knowledge import Knowledge
from exactprob.errors import ExactProbError
from exactprob.inference.attempts import attempt
from exactprob.inference.parameters import Parameters, related
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, walk
from exactprob.model.statements import Follows, Possible
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_MOST_VALUES = 12
_ARITHMETIC = ex.Add | ex.Mul | ex.Neg | ex.Div | ex.Pow | ex.Apply | ex.Indicator | ex.Cases


class Quantities:
    """The `claim` is taken to be defined: its conditions are possible, and it divides by no 0."""

    def __init__(self, known: Knowledge, parameters: Parameters, claim: Proposition) -> None:
        self.known, self.parameters, self.claim = known, parameters, claim
        self.terms: dict[sympy.Symbol, Term] = {}
        self.atoms: dict[Node, sympy.Symbol] = {}
        self._keys: dict[Hashable, sympy.Symbol] = {}
        self._symbols: dict[Term, sympy.Symbol] = {}
        self._implied: dict[Condition, bool] = {}

    def symbol(self, term: Term) -> sympy.Symbol:
        """One for all the spellings of a term."""
        if term not in self._symbols:
            key = self._key(term)
            symbol = self._keys.setdefault(key, sympy.Symbol(f"?t{len(self._keys):03}"))
            self._symbols[term] = symbol
            self.terms.setdefault(symbol, term)
        return self._symbols[term]

    def _key(self, term: Term) -> Hashable:
        if isinstance(term, Moment):
            with attempt(ExactProbError):
                arguments = frozenset(map(self.algebra, term.arguments))
                return term.kind, arguments, frozenset(term.given), term.among
        if isinstance(term, Probability) and not term.given_variables:
            sets = self.known.sets
            return sets.of(term.event), sets.of(term.condition), term.among
        return term

    def algebra(self, node: Node, changes: Mapping[sympy.Expr, sympy.Expr] | None = None) -> Any:
        """With a symbol for each term and random name. `changes` are for whole parts."""

        def leaf(part: Node) -> Any:
            if changes and isinstance(part, Term | ex.Pow | ex.Apply):
                new = changes.get(self.algebra(part))
                if new is not None:
                    return new
            if isinstance(part, Term):
                return self.symbol(part)
            is_over_terms = isinstance(part, ex.Binder | ex.Limit) and part.mentions
            is_whole = (
                part.is_random and isinstance(part, Expr) and not isinstance(part, _ARITHMETIC)
            )
            if is_over_terms or is_whole:
                return self._atom(part)
            is_label = isinstance(part, ev.Compare | ev.Member) and part.contains(ex.Label)
            return self._atom(part) > 0 if isinstance(part, ev.Event) or is_label else None

        return to_sympy(self.parameters.put_in(node), leaf)

    def _atom(self, node: Node) -> sympy.Symbol:
        return self.atoms.setdefault(node, sympy.Symbol(f"?x{len(self.atoms):03}"))

    def gap(self, comparison: ev.Compare) -> sympy.Expr:
        """The greater side less the other."""
        gap = self.algebra(comparison.right) - self.algebra(comparison.left)
        return -gap if comparison.relation in (">", ">=") else gap

    def condition(self, comparison: ev.Compare) -> Condition:
        return related(comparison.relation, *map(self.algebra, comparison.children))

    @cached_property
    def comparisons(self) -> tuple[ev.Compare, ...]:
        """The facts that compare terms."""
        stated = [each for each in self.known.statements if isinstance(each, ev.Compare)]
        return tuple(each for each in stated if each.mentions and is_constant(each))

    def ranges(self, symbol: sympy.Symbol) -> Iterator[Condition]:
        """What holds of a term whatever the facts."""
        match self.terms.get(symbol):
            case Probability():
                yield from (symbol >= 0, symbol <= 1)
            case Moment("Var"):
                yield symbol >= 0
            case Moment("SD") as term:
                yield from (
                    symbol >= 0,
                    sympy.Eq(symbol**2, self.symbol(replace(term, kind="Var"))),
                )
            case Moment("E", (argument,)):
                value = self.algebra(argument)
                real = {s: sympy.Symbol(s.name, real=True) for s in value.free_symbols}
                if value.xreplace(real).is_nonnegative or self._is_a_variance(value):
                    yield symbol >= 0

    def _is_a_variance(self, value: sympy.Expr) -> bool:
        return getattr(self.terms.get(value), "kind", "") == "Var"

    def entail(self, premises: tuple[Condition, ...], conclusion: Condition) -> bool:
        """By algebra and the terms' ranges. It is true wherever the conclusion has no value."""
        if conclusion in (sympy.true, sympy.false):
            return bool(conclusion)
        symbols = sorted(conclusion.free_symbols, key=str)
        found: list[Condition] = []
        for symbol in symbols:
            own = [*self.ranges(symbol), *[p for p in premises if symbol in p.free_symbols]]
            found += own
            symbols += sorted({s for each in own for s in each.free_symbols} - {*symbols}, key=str)
        return self.parameters.also(*found).readily_implies(conclusion)

    def implies(self, condition: Condition) -> bool:
        """As `entail`, from the facts that compare terms and what must be possible."""
        if condition not in self._implied:
            terms = {self.terms.get(symbol): symbol for symbol in condition.free_symbols}
            chances = {t: s for t, s in terms.items() if isinstance(t, Probability)}
            signs = [s > 0 for t, s in chances.items() if self._is_likely(t, t.event)]
            signs += [s < 1 for t, s in chances.items() if self._is_likely(t, ev.Not(t.event))]
            self._implied[condition] = self.entail((*self.stated, *signs), condition)
            means = [s for t, s in terms.items() if isinstance(t, Moment) and t.kind == "E"]
            if means and not self._implied[condition]:
                signs += [sign for mean in means for sign in self._sign_of_mean(mean)]
                self._implied[condition] = self.entail((*self.stated, *signs), condition)
        return self._implied[condition]

    def _sign_of_mean(self, mean: sympy.Symbol) -> list[Condition]:
        variable = self.algebra(self.known.lowered(vars(self.terms[mean])["arguments"][0]))
        return [side(mean, 0) for side in (sympy.Gt, sympy.Ge) if self.always(side(variable, 0))]

    def always(self, condition: Condition, *premises: Condition) -> bool:
        """Whether it holds at each outcome that the facts allow, and where it has a value."""
        ranges = [
            sympy.Or(*[sympy.Eq(symbol, sympy.Rational(value)) for value in values])
            for node, symbol in list(self.atoms.items())
            if isinstance(node, ex.Variable) and symbol in condition.free_symbols
            for values in [self.known.assumptions.values(node.name) or ()]
            if 0 < len(values) <= _MOST_VALUES
            and all(type(ex.literal(v)) is ex.Number for v in values)
        ]
        return self.entail((*self.certainties, *ranges, *self.stated, *premises), condition)

    @cached_property
    def certainties(self) -> tuple[Condition, ...]:
        """What the facts say of the variables' values."""
        found: list[Condition] = []
        for premise in self.known.assumptions.premises:
            with attempt(ExactProbError):
                found += self._certain(premise.statement)
        return tuple(each for each in found if each.free_symbols)

    def _certain(self, statement: Proposition) -> Iterator[Condition]:
        match statement:
            case ev.Compare("=", Probability(event, given=()), ex.Number(0 | 1 as chance)):
                yield self.algebra(event if chance else ev.Not(event))
            case Follows(ex.Variable() as x, law, given=()) if not law.mentions:
                if law.family != "Moments" and isinstance(
                    member := families.member(law), Univariate
                ):
                    ends = zip((sympy.Ge, sympy.Le), map(sympy.S, member.support), strict=True)
                    yield from (
                        side(self.algebra(x), end) for side, end in ends if not end.is_infinite
                    )
            case _ if statement.is_random and not statement.contains(Term):
                yield self.algebra(statement)

    @cached_property
    def stated(self) -> tuple[Condition, ...]:
        found: list[Condition] = []
        for statement in (*self.comparisons, self.claim):
            with attempt(ExactProbError):
                found += [sympy.Ne(self.algebra(d), 0) for d in _divisors(statement)]
                if isinstance(statement, ev.Compare) and statement is not self.claim:
                    found.append(self.condition(statement))
        return tuple(each for each in found if each.free_symbols)

    def _is_likely(self, term: Term, event: Proposition) -> bool:
        return self.is_possible(*self.known.assumed(term), event)

    def is_possible(self, *events: Proposition) -> bool:
        """Whether the events together are seen to have positive probability."""
        sets = self.known.sets
        outcomes = sets.all_of(events)
        return any(sets.implies(each, outcomes) for each in self._possible)

    @cached_property
    def _possible(self) -> list[int]:
        known = self.known
        found: list[tuple[Proposition, ...]] = [(), known.among.conditions]
        found += [(s.event,) for s in known.statements if isinstance(s, Possible) and not s.given]
        for statement in (*self.comparisons, self.claim):
            for term in outermost(statement, Term):
                # A continuous variable may be given a value that has no probability.
                if self._is_listed(term.condition):
                    found.append(known.assumed(term))
                if isinstance(term, Probability) and self._is_listed(term.condition):
                    chance = self.symbol(term)
                    sides = (term.event, chance > 0), (ev.Not(term.event), chance < 1)
                    found += [
                        (*known.assumed(term), e) for e, c in sides if self.entail(self.stated, c)
                    ]
        return [known.sets.all_of(events, known.possible) for events in found]

    def _is_listed(self, condition: Proposition) -> bool:
        known = self.known
        values = [
            p for p in walk(known.lowered(condition)) if isinstance(p, ev.Member | ev.Compare)
        ]
        points = [p for p in values if getattr(p, "relation", "=") == "="]
        if all(known.assumptions.values(name) for point in points for name in point.mentions):
            return len(points) == len(values) or len(values) == 1 or known.is_listed(condition)
        return False

    def is_defined(self, line: Expr) -> bool:
        claimed = {frozenset(term.given) for term in outermost(self.claim, Term)}
        for term in outermost(line, Term):
            is_claimed = frozenset(term.given) in claimed or not term.given
            if not (is_claimed or self.is_possible(*self.known.assumed(term))):
                return False
        return all(map(self._is_nonzero, _divisors(line)))

    def _is_nonzero(self, divisor: Any) -> bool:
        terms = getattr(divisor, "terms", ())
        if terms and all(isinstance(t, Probability) and not t.given and not t.among for t in terms):
            return self.is_possible(
                *self.known.among.conditions, ev.Or(tuple(t.event for t in terms))
            )
        return self.implies(sympy.Ne(self.algebra(divisor), 0))


def is_constant(node: Node) -> bool:
    """Neither random, nor with a term like E[X | Y], which is a function of Y."""
    return not node.is_random and not any(t.given_variables for t in outermost(node, Term))


def _divisors(node: Node) -> Iterator[Expr]:
    for part in walk(node):
        match part:
            case ex.Div(_, below) if is_constant(below) and not below.contains(ex.Dummy):
                yield from [below] * (not isinstance(below, ex.Dummy))
            case Moment("Corr", arguments):
                yield from (replace(part, kind="SD", arguments=(x,)) for x in arguments)
