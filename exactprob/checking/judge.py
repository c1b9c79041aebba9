"""Puts the checker's questions to the engine, and turns its refusals into answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.booleans import branches, count_branches
from exactprob.algebra.caching import cached_property
from exactprob.algebra.numbers import Exact
from exactprob.checking import general_rules
from exactprob.checking.idioms import as_meant
from exactprob.derivation.points import differ, inner_points
from exactprob.errors import ExactProbError, Undecided, Undetermined
from exactprob.inference.engine import Engine
from exactprob.inference.evidence import examples
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Decision
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, Unread, outermost, walk
from exactprob.model.sequences import Element
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Among, Term
from exactprob.printing.decimals import approximation

_NOISE = Fraction(1, 10**40)
_LARGEST_CANCELLED = 300
_MOST_CASES = 16
_BY_CASES = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling)
_USUAL_VALUES = [sympy.Integer(2), sympy.Integer(3), sympy.Rational(1, 3), sympy.Rational(3, 4)]


def close(first: Exact, second: Exact) -> bool:
    """Whether two 60-digit approximations may be of one number."""
    return abs(Fraction(first) - second) <= _NOISE * max(first, -first, second, -second)


def has_terms(node: Node) -> bool:
    return any(isinstance(part, Term) for part in walk(node))


def is_small(value: sympy.Expr) -> bool:
    """Whether it can be multiplied out or factored at once."""
    powers = [power.exp for power in value.atoms(sympy.Pow)]
    modest = all(exponent.is_Integer and abs(exponent) < 20 for exponent in powers)
    return modest and sympy.count_ops(value) < _LARGEST_CANCELLED


def same_formula(left: Expr, right: Expr) -> bool:
    """Whether algebra alone makes them equal, whatever their terms are worth."""
    unknowns: dict[Node, sympy.Dummy] = {}

    def leaf(node: Node) -> sympy.Dummy | None:
        opaque = isinstance(node, Term | ex.Binder | ex.Limit | ex.RandomName | Unread)
        return unknowns.setdefault(node, sympy.Dummy()) if opaque else None

    try:
        difference = to_sympy(ex.subtract(left, right), leaf)
    except ExactProbError:
        return False
    return bool((sympy.cancel(difference) if is_small(difference) else difference) == 0)


def agree_on_a_range(first: sympy.Expr, second: sympy.Expr, region: Parameters) -> bool:
    """Whether two formulas seem equal where one would use them, as P(X > t) is for t >= 0."""
    gap = first - second
    symbols, by_cases = sorted(gap.free_symbols, key=str), gap.has(*_BY_CASES)
    if not symbols or not (by_cases or any(not p.exp.is_Integer for p in gap.atoms(sympy.Pow))):
        return False
    usual = [
        {symbol: _USUAL_VALUES[(turn + step * at) % 4] for at, symbol in enumerate(symbols)}
        for turn in range(4)
        for step in range(4 if len(symbols) > 1 else 1)
    ]
    zeros = [differ(first, second, point) is False for point in usual]
    if not by_cases:
        return all(zeros)
    return sum(zeros) > 1 or any(_vanishes(gap, part) for part in _cases(gap, region))


def _cases(value: sympy.Expr, region: Parameters) -> Iterator[Parameters]:
    """The parts of the region that its cases make. What it rounds is taken to be whole."""
    rounded = sympy.Tuple(*value.atoms(sympy.floor, sympy.ceiling)).free_symbols
    whole = [sympy.Contains(symbol, sympy.S.Integers) for symbol in sorted(rounded, key=str)]
    for _, when in branches(value) if count_branches(value) <= _MOST_CASES else ():
        yield region.also(when, *whole)


def _vanishes(gap: sympy.Expr, region: Parameters) -> bool:
    tried = inner_points(region, gap)
    return len(tried) > 1 and all(differ(gap, sympy.S.Zero, point) is False for point in tried)


@dataclass(eq=False)
class Judge:
    """The facts, as seen from one population. Nothing here raises.

    If it `corrects`, a wrong step gets the working that mends it, which takes time to find.
    Unless it `explains`, no mistake is named, and no example, bound or missing fact is sought.
    If it is `lenient`, what lecture notes leave unsaid is supplied wherever it makes a step right.
    """

    engine: Engine
    among: Among
    corrects: bool = True
    explains: bool = True
    lenient: bool = False

    def __post_init__(self) -> None:
        self._outcomes: dict[Expr, sympy.Expr | ExactProbError] = {}
        self._open: dict[Expr, Undetermined | None] = {}

    def outcome(self, expr: Expr) -> sympy.Expr | ExactProbError:
        """The SymPy value of `expr`, or the error that says why it has none."""
        if isinstance(expr, ex.Number):
            return to_sympy(expr)
        if expr not in self._outcomes:
            try:
                deadline.remaining()
            except deadline.OutOfTime as error:
                return error  # Not kept, since a later step may have time for it.
            try:
                if unread := next(outermost(expr, Unread), None):
                    raise Undecided(f"{unread.text.strip()} could not be read.")
                with deadline.limited():
                    lowered = as_meant(self.engine, self.engine.lower(expr, self.among))
                    self._outcomes[expr] = self.engine.solve(lowered).value
            except ExactProbError as error:
                self._outcomes[expr] = error
        return self._outcomes[expr]

    def left_open(self, expr: Expr) -> Undetermined | None:
        """The bounds and the missing facts of what has no one value, which take long to find."""
        if not isinstance(self.outcome(expr), Undetermined):
            return None
        if expr not in self._open:
            try:
                self.engine.answer(expr, self.among)
            except ExactProbError as error:
                self._open[expr] = error if isinstance(error, Undetermined) else None
        return self._open.get(expr)

    def value(self, expr: Expr) -> sympy.Expr:
        outcome = self.outcome(expr)
        return None if isinstance(outcome, ExactProbError) else outcome

    def number(self, expr: Expr) -> Exact | None:
        """Its value if that is one finite number: exact if rational, else to 60 digits."""
        return expr.value if isinstance(expr, ex.Number) else _number(self.value(expr))

    def decision(self, claim: Proposition) -> Decision:
        try:
            if isinstance(claim, ev.Compare) and any(isinstance(p, Element) for p in walk(claim)):
                values = [self.value(claim.left), self.value(claim.right)]
                if None not in values:
                    claim = ev.Compare(claim.relation, *map(from_sympy, values))
            with deadline.limited(), examples.sought(self.explains):
                if isinstance(claim, ev.Compare) and self._by_general_rules(claim):
                    return Decision("always", "")
                return self.engine.decision(claim, self.among)
        except ExactProbError as error:
            return Decision("undecided", error.message)

    def _by_general_rules(self, claim: ev.Compare) -> bool:
        sides = claim.left, claim.right
        outcomes = map(self.outcome, sides if claim.relation == "=" else ())
        is_open = sum(isinstance(each, Undetermined | Undecided) for each in outcomes) == 2
        return is_open and general_rules.are_equal(*sides, self.engine.parameters)

    def equal(self, left: Expr, right: Expr) -> bool:
        """True only if they are proved equal under the facts."""
        first, second = self.value(left), self.value(right)
        if first is not None and second is not None:
            if first == second:
                return True
            if self.differ(first, second):
                return False
        elif first is not None or second is not None:
            return False
        return self.decision(ev.Compare("=", left, right)).status == "always"

    def differ(self, first: sympy.Expr, second: sympy.Expr) -> bool:
        """True only if two SymPy values are unequal at some admissible parameters."""
        if first.is_Rational and second.is_Rational:
            return bool(first != second)
        symbols = first.free_symbols | second.free_symbols
        if symbols:
            if self._point is None:
                return False
            # Whole numbers, since a parameter that the facts leave free may be a count.
            spare = sorted(symbols - set(self._point), key=str)
            point = {**self._point, **{x: sympy.Integer(3 + at) for at, x in enumerate(spare)}}
            first, second = first.xreplace(point), second.xreplace(point)
        a, b = _number(first), _number(second)
        return a is not None and b is not None and not close(a, b)

    @cached_property
    def _point(self) -> dict[sympy.Symbol, sympy.Expr] | None:
        try:
            return self.engine.parameters.point()
        except ExactProbError:
            return None

    @cached_property
    def stated(self) -> list[Node]:
        """Every part of every fact, as it was written."""
        return [part for fact in self.engine.world.facts for part in walk(fact.statement)]

    @cached_property
    def stated_numbers(self) -> list[ex.Number]:
        """The numbers that the facts give, and not those that only name an event."""
        naming = {id(part) for term in self.stated if isinstance(term, Term) for part in walk(term)}
        numbers = [p for p in self.stated if isinstance(p, ex.Number) and id(p) not in naming]
        return list(dict.fromkeys(numbers))


def _number(value: sympy.Expr) -> Exact | None:
    if value is None or not value.is_number:
        return None
    try:
        return approximation(value)
    except ExactProbError:
        return None
