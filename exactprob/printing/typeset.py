"""Prints arithmetic, events and terms in LaTeX, for amsmath and amssymb alone."""

import re
from collections.abc import Mapping
from typing import ClassVar

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Unread, walk
from exactprob.printing.escaping import latex_text
from exactprob.printing.identifiers import name_latex
from exactprob.printing.plain import Plain
from exactprob.printing.printer import (
    AT_DIGIT,
    AT_FACTOR,
    AT_PRODUCT,
    BEGIN,
    END,
    Level,
    Printed,
    unmarked,
)
from exactprob.printing.widths import page_width, width

_OPERATORS = {
    "log": r"\ln", "min": r"\min", "max": r"\max", "sin": r"\sin", "cos": r"\cos", "tan": r"\tan",
    "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "sinh": r"\sinh", "cosh": r"\cosh",
    "tanh": r"\tanh", "gamma": r"\Gamma", "Phi": r"\Phi", "PhiInverse": r"\Phi^{-1}",
}  # fmt: skip
_DELIMITERS = {"abs": "vert", "floor": "floor", "ceiling": "ceil"}
_TALL = re.compile(r"(?<!\\textstyle)\\(?:frac|binom|sum|prod|int|begin|bigl)(?![a-z])")
_NUMERIC = re.compile(r"[\d.]|\\frac")


class Latex(Plain):
    SIGNS: ClassVar[Mapping[str, str]] = {
        "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "in": r"\in", "~": r"\sim", "|": r"\mid",
        "∩": r"\cap", "pi": r"\pi", "oo": r"\infty", "...": r"\dots", "->": r"\to", "d": r"\,d",
        "sum": r"\sum", "prod": r"\prod", "int": r"\int", "lim": r"\lim", "*": r"\cdot",
        "Integers": r"\mathbb{Z}", "true": r"\Omega", "false": r"\varnothing", "≈": r"\approx",
        "for all": r"\text{ for all }", "∝": r"\propto", "<->": r"\leftrightarrow",
        "<-": r"\leftarrow",
    }  # fmt: skip
    share = 0.85
    """The part of a line that a fraction or a bracket may take before it is made breakable."""

    def _fits(self, maths: str) -> bool:
        return len(maths) < 30 or width(maths) <= self.share * page_width(self.style)

    def bracket(self, inside: str, pair: str = "()") -> str:
        left, right = (r"\{", r"\}") if pair == "{}" else (pair[0], pair[1])
        if not _TALL.search(inside):
            return f"{left}{inside}{right}"
        return self._fenced(left, inside, right)

    def _fenced(self, left: str, inside: str, right: str) -> str:
        if self._fits(inside):
            return rf"\left{left} {unmarked(inside)} \right{right}"
        return rf"\bigl{left} {inside} \bigr{right}"

    def name(self, name: str) -> str:
        return name_latex(name)

    def word(self, word: str) -> str:
        if len(word) == 1 and word.isascii():
            return word
        return rf"\operatorname{{{latex_text(word)}}}" if word.isascii() else self.bare_label(word)

    def quoted(self, words: str) -> str:
        return rf"\text{{``{latex_text(words)}''}}"

    def bare_label(self, word: str) -> str:
        return rf"\text{{{latex_text(word)}}}"

    def on_Unread(self, node: Unread) -> Printed:
        return self.bare_label(node.text), Level.STATEMENT

    def unsigned(self, written: str) -> Printed:
        if match := re.fullmatch(r"(\d+ )?([\d.]+)/(\d+)", written):
            whole, above, below = match.groups("")
            fraction, level = self._fraction(self.unsigned(above), self.unsigned(below))
            return (self.bracket(whole + fraction), Level.ATOM) if whole else (fraction, level)
        if match := re.fullmatch(r"([\d.]+)[eE]\+?(-?)0*(\d+)", written):
            return rf"{match[1]} \times 10^{{{match[2]}{match[3]}}}", Level.QUOTIENT
        if not self._fits(written):
            return AT_DIGIT.join(re.findall(".{1,10}", written)), Level.ATOM
        return written.replace("%", r"\%"), super().unsigned(written)[1]

    def _fraction(self, above: Printed, below: Printed) -> Printed:
        if self._fits(above[0]) and self._fits(below[0]):
            return unmarked(rf"\frac{{{above[0]}}}{{{below[0]}}}"), Level.POWER
        parts = self.held(above, Level.PRODUCT), self.held(below, Level.POWER)
        return rf"{AT_PRODUCT} \big/ ".join(parts), Level.QUOTIENT

    def on_Div(self, node: ex.Div) -> Printed:
        return self._fraction(self.piece(node.numerator), self.piece(node.denominator))

    def times(self, left: Expr, right: Expr, before: str, after: str) -> str:
        words = (r"\text", r"\texttt")
        is_worded = before.startswith(words) or after.startswith(words)
        if _NUMERIC.match(after) or before == "1" or is_worded:
            return rf"{AT_PRODUCT} \cdot "
        close = isinstance(left, ex.Number) and re.fullmatch(r"[a-df-zA-Z](\^\{\w+\})?", after)
        return "" if close else rf"{AT_FACTOR} \, "

    def on_Pow(self, node: ex.Pow) -> Printed:
        base = self.show(node.base, Level.ATOM)
        return base + self.script("^", self.slashed(node.exponent)), Level.POWER

    def slashed(self, node: Node) -> str:
        """A fraction is too small to read up there unless it has a slash."""
        inner = node.operand if isinstance(node, ex.Neg) else node
        if isinstance(inner, ex.Div) and not inner.contains(ex.Div):
            above = self.show(inner.numerator, Level.SIGNED if inner is node else Level.PRODUCT)
            slashed = (
                f"{'-' * (inner is not node)}{above}/{self.show(inner.denominator, Level.POWER)}"
            )
            if not _TALL.search(slashed):
                return slashed
        return re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", self.show(node))

    def on_Apply(self, node: ex.Apply) -> Printed:
        if node.function in _DELIMITERS:
            return self._delimited(_DELIMITERS[node.function], *node.arguments)
        if node.function not in _OPERATORS:
            return super().on_Apply(node)
        return _OPERATORS[node.function] + self.bracket(self.listed(node.arguments)), Level.ATOM

    def apply_exp(self, x: Expr) -> Printed:
        exponent = self.slashed(x)
        if "e" in self.scope.names or width(exponent) > 100:
            return r"\exp" + self.bracket(self.show(x)), Level.ATOM
        return "e" + self.script("^", exponent), Level.POWER

    def apply_sqrt(self, x: Expr) -> Printed:
        inside = self.show(x)
        if not self._fits(inside):
            return self.call("sqrt", inside)
        return rf"\sqrt{{{unmarked(inside)}}}", Level.POWER

    def apply_binomial(self, n: Expr, k: Expr) -> Printed:
        return unmarked(rf"\binom{{{self.show(n)}}}{{{self.show(k)}}}"), Level.ATOM

    def _delimited(self, delimiter: str, x: Expr) -> Printed:
        left, inside, right = rf"\l{delimiter}", self.show(x), rf"\r{delimiter}"
        tall = _TALL.search(inside)
        return self._fenced(
            left, inside, right
        ) if tall else f"{left} {BEGIN}{inside}{END} {right}", Level.ATOM

    def apply_mod(self, x: Expr, m: Expr) -> Printed:
        return rf"{self.show(x, Level.POWER)} \bmod {self.show(m, Level.POWER)}", Level.SUM

    def derivative(self, letter: str) -> str:
        d = r"\mathrm{d}" if "d" in self.scope.names else "d"
        return rf"\frac{{{d}}}{{{d}{letter}}}"

    def on_Indicator(self, node: ex.Indicator) -> Printed:
        return r"\mathbf{1}" + self.bracket(self.show(node.event), "{}"), Level.ATOM

    def on_Cases(self, node: ex.Cases) -> Printed:
        rows = [
            rf"{x} & \text{{if }} {when}" if when else rf"{x} & \text{{otherwise}}"
            for x, when in self.branches(node)
        ]
        return unmarked(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"), Level.OPERATOR

    def on_Not(self, node: ev.Not) -> Printed:
        operand = self.show(node.operand, Level.ATOM)
        if self.style.complement == r"\neg" or not node.is_random:
            return rf"\neg {operand}", Level.NEGATED
        if isinstance(node.operand, ev.Event) and " " in node.operand.name:
            operand = self.bracket(operand)
        return operand + self.style.complement, Level.POWER

    def connective(self, word: str, node: Node) -> str:
        sets = not any(isinstance(part, ev.Compare | ev.Member) for part in walk(node))
        if node.is_random and (sets or self.style.conjunction == r"\cap"):
            return r"\cap" if word == "and" else r"\cup"
        return rf"\text{{ {word} }}"

    def subscripted(self, symbol: str, below: str) -> str:
        r"""In a display, \Pr would put the subscript under itself."""
        return symbol + r"\nolimits" * (symbol == r"\Pr") + self.script("_", below)

    def symbol(self, letter: str) -> str:
        chosen = self.style.probability
        if letter == "P":
            return chosen
        return rf"\mathbb{{{letter}}}" if "mathbb" in chosen else letter
