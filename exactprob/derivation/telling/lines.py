"""Chooses the lines that show a calculation: how many, and which numbers to round."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.derivation.steps import ARITHMETIC, GIVEN, Calculation, Step
from exactprob.errors import ExactProbError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import to_sympy
from exactprob.printing import Style
from exactprob.printing.chain_layout import Line
from exactprob.printing.decimals import approximation, is_long

_LONGEST_PLAIN = 6
"""An intermediate result that is no longer than this needs no decimal."""
_LONGEST_EXACT = 12
"""Nor does such a bound, and only such a fraction is worth giving after a rounded line."""
_LONGEST_NUMERATOR = 4
_MOST_HANDS = 10**8
_TABLE_PLACES = (4, 5, 6)
_MOST_EXTRA_DIGITS = 12
_RATIONAL = (ex.Number, ex.Add, ex.Neg, ex.Mul, ex.Div, ex.Pow)


class Shown(NamedTuple):
    """A line, and the step that it shows. A decimal or a stage of some arithmetic has none."""

    line: Line
    step: Step | None = None


@dataclass(frozen=True)
class Lines:
    """`look` gives a formula as it will be printed, so that no line repeats the one before.

    A page that `is_typeset` has the normal table's values, and does not end in a long fraction.
    """

    style: Style
    look: Callable[[Node], str]
    is_typeset: bool = True

    def of(
        self, calculation: Calculation, *, is_answer: bool, is_carried: bool = False
    ) -> list[Shown]:
        """A result that `is_carried` exactly into a later line needs no decimal."""
        found: list[Shown] = []
        last, is_rounded = calculation[0].before, False
        for step in self._kept(calculation):
            is_repeat = step.relation == "=" and self.look(step.after) == self.look(last)
            if is_repeat and (found or step is not calculation[-1]):
                continue
            if self.style.detail == "full" and step.rule == ARITHMETIC and not is_rounded:
                found += [Shown(Line("=", stage)) for stage in self._stages(last, step.after)]
            elif self.is_typeset and step.rule == ARITHMETIC and not is_rounded:
                counted = _counted(last)
                is_new = counted and self.look(counted) != self.look(step.after)
                found += [Shown(Line("=", counted))] if counted and is_new and found else []
            short = self._shortened(step.after) if step.relation == "=" else None
            is_end = step is calculation[-1] and isinstance(step.after, ex.Number)
            if is_rounded and is_end and not short and self._length(step.after) > _LONGEST_EXACT:
                continue
            if is_end and is_answer and found and not short and self._is_unwieldy(step):
                continue
            sign = "≈" if step.relation == "=" and (short or is_rounded) else step.relation
            is_short = step.rule == ARITHMETIC or self.style.detail == "brief"
            inline = bool(found) and is_short and not step.after.mentions
            found.append(Shown(Line(sign, short or step.after, inline=inline), step))
            last, is_rounded = short or step.after, bool(short)
        end = calculation[-1].after
        is_bound = any(step.relation != "=" for step in calculation)
        least = _LONGEST_EXACT if is_bound else 0 if is_answer else _LONGEST_PLAIN
        is_idle = is_carried and not (is_rounded or _has_entries(end) or self._shortened(end))
        if self._length(end) > least and not is_idle:
            decimal = self._decimal(end, last)
            is_read = self.is_typeset and not is_rounded and not is_bound
            found += map(Shown, self._from_tables(calculation, decimal) if is_read else decimal)
        if self.style.detail == "full":
            return [
                Shown(replace(line, inline=line.inline and not step), step) for line, step in found
            ]
        return found

    def _length(self, value: Expr) -> int:
        return len(printing.text(value, style=self.style))

    def _is_unwieldy(self, step: Step) -> bool:
        """Whether it turns an exact line into a number that says less than its rounded decimal."""
        above, bar, below = printing.text(step.after, style=self.style).partition("/")
        is_vast = bar and len(above) > _LONGEST_NUMERATOR and len(above + below) > _LONGEST_EXACT
        is_vast = is_vast or (above.startswith("0.") and _figures(above) > self.style.digits + 2)
        return bool(self.is_typeset and step.rule == ARITHMETIC and is_vast)

    def _from_tables(self, calculation: Calculation, decimal: Iterator[Line]) -> Iterator[Line]:
        """The table's values go before the decimal, or beside it if a score has to be rounded."""
        end = calculation[-1].after
        entries: list[Any] = list(dict.fromkeys(filter(_is_in_the_table, walk(end))))
        first = next((step for step in calculation if _has_entries(step.after)), None)
        is_new = first and first.rule != GIVEN
        for line in decimal:
            if not is_new or len(entries) > 2:
                yield line
            elif all(_at_two_places(entry) == entry for entry in entries):
                worked = (_looked_up(end, places) for places in _TABLE_PLACES)
                fit = (
                    x for x in worked if printing.rounded(to_sympy(x), self.style) == line.formula
                )
                if entries and isinstance(read := next(fit, None), ex.Add | ex.Mul | ex.Div):
                    yield Line("≈", read)
                yield line
            else:
                near = rewrite(end, lambda p: _at_two_places(p) if p in entries else None)
                said = [
                    rf"${self.look(x)} \approx {self.look(_looked_up(x))}$"
                    for x in map(_at_two_places, entries)
                ]
                if len(entries) == 1 and end not in entries:
                    value = _to_places(to_sympy(_looked_up(near)), _TABLE_PLACES[0])
                    said.append(f"giving ${self.look(value)}$")
                is_listed = all(0 < to_sympy(_looked_up(x)) < 1 for x in entries)
                note = f"(tables: {', '.join(said)})"
                yield replace(line, inline=False, note=note) if is_listed else line

    def _kept(self, calculation: Calculation) -> list[Step]:
        """In brief, the first step, each inequality with the line before it, and the end."""
        if self.style.detail != "brief":
            return list(calculation)
        following = [*calculation[1:], None]
        return [
            step
            for step, after in zip(calculation, following, strict=True)
            if step is calculation[0] or not after or {step.relation, after.relation} != {"="}
        ]

    def _shortened(self, line: Expr) -> Expr | None:
        """With its long numbers rounded, to as many digits as the line's own decimal needs."""
        if line.mentions or line.parameters or not any(is_long(n, self.style) for n in walk(line)):
            return None
        if line.contains(ex.Binder | ex.Limit):
            return None
        true = printing.rounded(to_sympy(line), self.style)
        for extra in range(_MOST_EXTRA_DIGITS):
            style = self.style.changed(digits=min(self.style.digits + extra, 1000))

            def rounding(part: Node, style: Style = style) -> Node | None:
                written = (part.written or "") if isinstance(part, ex.Number) else ""
                is_unwieldy = "." in written and len(written) > style.digits + 4
                is_cut = is_unwieldy or is_long(part, self.style)
                return printing.rounded(part, style) if is_cut else None

            short: Expr = rewrite(line, rounding)
            value = to_sympy(short)
            if value.is_finite and printing.rounded(value, self.style) == true:
                return short
        return None

    def _decimal(self, end: Expr, shown: Expr) -> Iterator[Line]:
        """The value in digits, unless it already stands in few enough."""
        if end.mentions or end.parameters:
            return
        value = end.value if isinstance(end, ex.Number) else to_sympy(end)
        if isinstance(value, sympy.Expr) and not value.is_finite:
            return
        digits = printing.rounded(value, self.style)
        is_exact, written = value == digits.value, printing.text(shown, style=self.style)
        if isinstance(shown, ex.Number) and "/" not in written:
            kept = _figures(written)
            if is_exact or shown != end or value.denominator == 1 or kept <= self.style.digits + 2:
                return
        yield Line("=" if is_exact else "≈", digits, inline=True)

    def _stages(self, line: Expr, end: Expr) -> Iterator[Expr]:
        """The same arithmetic with its innermost operations done, time after time."""
        if not all(isinstance(part, _RATIONAL) or _is_count(part) for part in walk(line)):
            return
        uses_decimals = any("." in (getattr(n, "written", "") or "") for n in walk(line))
        while line.depth > 2:
            stage = _innermost_done(line, uses_decimals)
            if stage in (line, end) or any(is_long(n, self.style) for n in walk(stage)):
                return
            yield (line := stage)


def _figures(decimal: str) -> int:
    return len(decimal.replace(".", "").lstrip("-0"))


def _is_in_the_table(node: Node) -> bool:
    return isinstance(node, ex.Apply) and node.function in ("Phi", "PhiInverse")


def _has_entries(line: Expr) -> bool:
    return any(map(_is_in_the_table, walk(line)))


def _to_places(value: sympy.Expr, places: int) -> ex.Number:
    near = numbers.rounded(approximation(value, 2 * _TABLE_PLACES[-1]), places)
    return ex.Number(near, numbers.as_decimal(near, places))


def _at_two_places(entry: Any) -> Any:
    if entry.function != "Phi":
        return entry
    return replace(entry, arguments=(_to_places(to_sympy(entry.arguments[0]), 2),))


def _looked_up(line: Expr, places: int = _TABLE_PLACES[0]) -> Expr:
    def value(part: Any) -> Node | None:
        return _to_places(to_sympy(part), places) if _is_in_the_table(part) else None

    result: Expr = rewrite(line, value)
    return result


def _is_count(node: Node) -> bool:
    return isinstance(node, ex.Apply) and node.function in ("binomial", "factorial")


def _counted(line: Expr) -> Expr | None:
    """Favourable hands over all hands, each as a number: (350 + 175 + 21) / 792."""
    terms: Any = line.terms if isinstance(line, ex.Add) else (line,)
    below = {getattr(term, "denominator", ex.ONE) for term in terms}
    if len(below) > 1 or not _is_count(*below) or line.mentions or line.parameters:
        return None
    counts = [to_sympy(x) for x in (*[term.numerator for term in terms], *below)]
    if not all(count.is_Integer and count < _MOST_HANDS for count in counts):
        return None
    *ways, hands = (ex.Number(int(count)) for count in counts)
    return ex.Div(ex.add(*ways), hands)


def _innermost_done(node: Expr, uses_decimals: bool) -> Expr:
    if not node.children or not all(isinstance(child, ex.Number) for child in node.children):
        return map_children(node, lambda child: _innermost_done(child, uses_decimals))
    try:
        value = evaluator(node)({})
    except ExactProbError:
        return node
    if not isinstance(value, int | Fraction):
        return node
    places = numbers.decimal_places(value) if uses_decimals else None
    return ex.Number(value, None if places is None else numbers.as_decimal(value, places))
