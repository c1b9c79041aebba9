"""Intervals for the conditions that bound a single symbol, which need no solver."""

from dataclasses import dataclass, replace

import sympy

from exactprob.algebra.kinds import Condition


@dataclass(frozen=True)
class Span:
    """The values left to one symbol."""

    low: sympy.Expr = -sympy.oo
    high: sympy.Expr = sympy.oo
    open_low: bool = True
    open_high: bool = True
    whole: bool = False

    def __and__(self, other: "Span") -> "Span":
        low, open_low = max((self.low, self.open_low), (other.low, other.open_low))
        high, closed = min((self.high, not self.open_high), (other.high, not other.open_high))
        span = Span(low, high, open_low, not closed, self.whole or other.whole)
        if span.whole and low.is_finite:
            least = sympy.floor(low) + 1 if open_low else sympy.ceiling(low)
            span = replace(span, low=least, open_low=False)
        if span.whole and high.is_finite:
            most = sympy.floor(high) if closed else sympy.ceiling(high) - 1
            span = replace(span, high=most, open_high=False)
        return span

    @property
    def is_empty(self) -> bool:
        touching = self.low == self.high and (self.open_low or self.open_high)
        return bool(touching or self.low > self.high)

    def inside(self, share: sympy.Rational) -> sympy.Expr:
        """A value about `share` of the way along."""
        if self.low.is_finite and self.high.is_finite:
            value = self.low + share * (self.high - self.low)
        elif self.high.is_finite:
            value = self.high - (1 - share) / share
        else:
            value = (self.low if self.low.is_finite else 0) + share / (1 - share)
        return sympy.floor(value + sympy.S.Half) if self.whole else value

    @property
    def ends(self) -> tuple[sympy.Expr, sympy.Expr]:
        """Its least and greatest values, with one from the middle for any that it lacks."""
        middle = self.inside(sympy.S.Half) if self.open_low or self.open_high else None
        return middle if self.open_low else self.low, middle if self.open_high else self.high

    @property
    def assumptions(self) -> dict[str, bool]:
        """What SymPy can be told of a symbol in this span."""
        known = {"integer" if self.whole else "real": True}
        if self.low >= 0:
            known["positive" if self.low > 0 or self.open_low else "nonnegative"] = True
        if self.high <= 0:
            known["negative" if self.high < 0 or self.open_high else "nonpositive"] = True
        return known


def as_span(condition: Condition) -> tuple[sympy.Symbol, Span] | None:
    """The symbol and span that `condition` amounts to, if it is that simple."""
    if isinstance(condition, sympy.Contains):
        symbol, among = condition.args
        simple = symbol.is_Symbol and among is sympy.S.Integers
        return (symbol, Span(whole=True)) if simple else None
    if not condition.is_Relational or condition.rel_op == "!=":
        return None
    shift, rest = (condition.lhs - condition.rhs).as_coeff_Add()
    slope, symbol = rest.as_coeff_Mul()
    if shift == 0 and symbol.is_Pow and symbol.exp == -1 and condition.rel_op in ("<", ">"):
        symbol = symbol.base  # 1/n has the sign of n.
    if not (symbol.is_Symbol and shift.is_Rational and slope.is_Rational):
        return None
    end, strict = -shift / slope, "=" not in condition.rel_op
    if condition.rel_op == "==":
        return symbol, Span(end, end, False, False)
    if (">" in condition.rel_op) == (slope > 0):
        return symbol, Span(low=end, open_low=strict)
    return symbol, Span(high=end, open_high=strict)


def span_conditions(symbol: sympy.Symbol, span: Span) -> list[Condition]:
    """The inverse of `as_span`."""
    found = [sympy.Contains(symbol, sympy.S.Integers, evaluate=False)] if span.whole else []
    if span.low == span.high:
        return [sympy.Eq(symbol, span.low, evaluate=False)]
    if span.low.is_finite:
        found.append((sympy.Gt if span.open_low else sympy.Ge)(symbol, span.low, evaluate=False))
    if span.high.is_finite:
        found.append((sympy.Lt if span.open_high else sympy.Le)(symbol, span.high, evaluate=False))
    return found
