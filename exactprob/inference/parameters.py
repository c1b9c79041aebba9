"""The values that the parameters may take, and those that the facts fix."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.booleans import put
from exactprob.algebra.caching import cached_property
from exactprob.algebra.intervals import Span, as_span, span_conditions
from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import find_point, holds
from exactprob.errors import InvalidVariable, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.results import Conditions, Extent
from exactprob.model.events import Compare, Relation
from exactprob.model.expressions import Parameter
from exactprob.model.node import Node
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import RELATIONS, from_sympy

Point = dict[sympy.Symbol, sympy.Expr]

_SHARES = [sympy.Rational(*share) for share in [(1, 2), (1, 3), (3, 4), (1, 5), (2, 3), (1, 10)]]
_READY_STEPS = 2_000
_ASSUMED: dict[str, Callable[[sympy.Symbol], Condition]] = {
    "integer": lambda x: sympy.Contains(x, sympy.S.Integers),
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "zero": lambda x: sympy.Eq(x, 0),
    "even": lambda x: sympy.Contains(x / 2, sympy.S.Integers),
    "odd": lambda x: sympy.Contains((x + 1) / 2, sympy.S.Integers),
}


def assumed(name: str, symbol: sympy.Symbol) -> list[Condition]:
    """The assumptions of a caller's symbol, as conditions on the parameter."""
    known, plain = symbol.assumptions0, sympy.Symbol(name)
    if known.get("real") is False:
        raise InvalidVariable(f"The symbol {name} is not a real number. Declare it without that.")
    found = [condition(plain) for key, condition in _ASSUMED.items() if known.get(key)]
    signed = known.get("positive") or known.get("negative")
    found += [sympy.Ne(plain, 0)] if known.get("nonzero") and not signed else []
    return list(Parameters(found).conditions)


def plain(value: sympy.Basic) -> sympy.Basic:
    """`value` with the assumptions taken off its symbols."""
    sharp = [symbol for symbol in value.free_symbols if len(symbol.assumptions0) > 1]
    return value.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in sharp})


def related(relation: Relation, left: sympy.Expr, right: sympy.Expr) -> Condition:
    """SymPy's own attempt to evaluate a relation is slow, and of use only between numbers."""
    left, right = sympy.S(left), sympy.S(right)
    return RELATIONS[relation](left, right, evaluate=bool(left.is_number and right.is_number))


def _parts(conditions: Iterable[Condition]) -> Iterator[Condition]:
    for condition in map(sympy.S, conditions):
        if condition is not sympy.true:
            yield from map(_unshifted, sympy.And.make_args(plain(condition)))


def _unshifted(condition: Condition) -> Condition:
    """That n - 1 is whole says that n is, which a solver may search for ever to see."""
    if isinstance(condition, sympy.Not) and isinstance(condition.args[0], sympy.Contains):
        return sympy.Not(_unshifted(condition.args[0]))
    if isinstance(condition, sympy.Contains) and condition.args[1] is sympy.S.Integers:
        shift, rest = condition.args[0].as_coeff_Add()
        if shift.is_Integer and rest.free_symbols:
            rest = -rest if rest.could_extract_minus_sign() else rest
            return sympy.Contains(rest, sympy.S.Integers, evaluate=False)
    return condition


class Parameters:
    """A region of parameter values. `stated` is the part of it that was given outright."""

    def __init__(
        self,
        conditions: Iterable[Condition] = (),
        stated: Conditions = (),
        fixed: Mapping[str, sympy.Expr] | None = None,
    ) -> None:
        self.stated = stated
        self.fixed = fixed or {}
        self.spans: dict[sympy.Symbol, Span] = {}
        self.others: list[Condition] = []
        self._implied: dict[Condition, bool] = {}
        for condition in dict.fromkeys(_parts(conditions)):
            if bound := as_span(condition):
                symbol, span = bound
                self.spans[symbol] = self.spans[symbol] & span if symbol in self.spans else span
            else:
                self.others.append(condition)

    @cached_property
    def conditions(self) -> Conditions:
        if any(span.is_empty for span in self.spans.values()):
            return (sympy.false,)
        bounds = [c for symbol, span in self.spans.items() for c in span_conditions(symbol, span)]
        return (*bounds, *self.others)

    @cached_property
    def needed(self) -> Conditions:
        """The conditions at their plainest, given each parameter's own range."""
        box = Parameters(c for c in self.conditions if c not in self.others)
        return box.also(*[box._as_bound(c) for c in self.others if not box.implies(c)]).conditions

    def _as_bound(self, condition: Condition) -> Condition:
        """99p / (97p + 2) >= 1/2 is p >= 2/101, where the denominator is positive."""
        if condition.is_Relational and len(condition.free_symbols) == 1:
            above, below = sympy.fraction(sympy.together(condition.lhs - condition.rhs))
            for sign in (1, -1):
                cleared = condition.func(sympy.expand(sign * above), 0)
                if as_span(cleared) and self.implies(sign * below > 0):
                    return cleared
        return condition

    def extent(self, name: str) -> Extent | None:
        """The range of one parameter, if nothing but its own ends restricts it."""
        symbol, region = sympy.Symbol(name), Parameters(self.needed)
        if any(symbol in condition.free_symbols for condition in region.others):
            return None
        span = region.spans.get(symbol, Span())
        at_low, at_high = (
            None if is_open else (Compare("=", Parameter(name), from_sympy(end)),)
            for end, is_open in ((span.low, span.open_low), (span.high, span.open_high))
        )
        return Extent(span.low, span.high, at_low, at_high)

    @cached_property
    def symbols(self) -> list[sympy.Symbol]:
        return sorted(set(self.spans).union(*[c.free_symbols for c in self.others]), key=str)

    @cached_property
    def wholes(self) -> set[sympy.Symbol]:
        """The symbols that are whole numbers."""
        return {symbol for symbol, span in self.spans.items() if span.whole}

    def also(self, *conditions: Condition) -> "Parameters":
        return Parameters([*self.conditions, *conditions], self.stated, self.fixed)

    def fixing(self, values: Point) -> "Parameters":
        """The region of the other symbols, where these have the values."""
        fixed = {name: sympy.factor(value.xreplace(values)) for name, value in self.fixed.items()}
        fixed |= {symbol.name: value for symbol, value in values.items()}
        return Parameters([put(c, values) for c in self.conditions], self.stated, fixed)

    def within(self, wider: "Parameters") -> Conditions:
        """Its conditions, and an equation for each value fixed since it was made from `wider`."""
        fixed = [sympy.Eq(sympy.Symbol(name), value) for name, value in self.fixed.items()]
        return (*self.conditions, *fixed[len(wider.fixed) :])

    def put_in(self, node: Node) -> Any:
        """`node` with the fixed parameters replaced by their values."""
        names = node.parameters.intersection(self.fixed) if self.fixed else ()
        return substitute(node, {Parameter(name): from_sympy(self.fixed[name]) for name in names})

    def sharpen(self, value: sympy.Basic) -> sympy.Basic:
        """`value` in symbols that carry the signs and wholeness that the facts give them."""
        return value.xreplace({
            symbol: sympy.Symbol(symbol.name, **self.spans.get(symbol, Span()).assumptions)
            for symbol in value.free_symbols
            if type(symbol) is sympy.Symbol and len(symbol.assumptions0) == 1
        })  # fmt: skip

    def samples(self) -> Iterator[Point]:
        """A few simple points that lie in the spans; they need not meet the other conditions."""
        for turn in range(2 * len(_SHARES) if self.symbols else 1):
            step = turn // len(_SHARES) * 4 + 1 if turn else 0
            yield {
                symbol: self.spans.get(symbol, Span()).inside(_SHARES[(turn + step * i) % 6])
                for i, symbol in enumerate(self.symbols)
            }

    def point(self) -> Point | None:
        """Values that meet every condition, or None if there are none. May raise Undecided."""
        if sympy.false in self.conditions:
            return None
        for point in self.samples():
            if all(holds(condition, point) for condition in self.others):
                return point
        return find_point(self.conditions)

    def allows(self, condition: Condition) -> bool:
        """False only if no admissible values meet `condition`."""
        return not self.implies(sympy.Not(condition))

    def implies(self, condition: Condition) -> bool:
        """True only if all admissible values meet `condition`."""
        if condition not in self._implied:
            self._implied[condition] = all(map(self._implies, _parts([condition])))
        return self._implied[condition]

    def readily_implies(self, condition: Condition) -> bool:
        """As `implies`, within a bounded effort."""
        with attempt(deadline.OutOfTime, steps=_READY_STEPS):
            return self.implies(condition)
        return False

    def _fails_in_a_corner(self, condition: Condition) -> bool:
        """Most conditions that can fail do so with every parameter at its least or its greatest."""
        if sympy.false in self.conditions:
            return False
        wanted = [sympy.Not(condition), *self.others]
        spans = {s: self.spans.get(s, Span()) for s in condition.free_symbols.union(self.symbols)}
        corners = ({s: span.ends[side] for s, span in spans.items()} for side in (0, 1))
        return any(all(holds(each, corner) for each in wanted) for corner in corners)

    def _implies(self, condition: Condition) -> bool:
        if condition in self.others:
            return True
        if bound := as_span(condition):
            span = self.spans.get(bound[0], Span())
            if span & bound[1] == span:
                return True
            if not any(bound[0] in other.free_symbols for other in self.others):
                return False
        if self._fails_in_a_corner(condition):
            return False
        with suppress(TypeError):  # SymPy will not compare 1/x where x is known to be 0.
            if self.sharpen(condition) is sympy.true:
                return True
        try:
            return self.also(sympy.Not(condition)).point() is None
        except deadline.OutOfTime:
            raise
        except Undecided:
            return False
