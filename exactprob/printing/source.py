"""Prints what a Python caller would type."""

import keyword
import re
from collections.abc import Mapping
from typing import ClassVar

from exactprob.algebra import numbers
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model import statements as st
from exactprob.model import terms
from exactprob.model.causes import CausalGraph, Potential
from exactprob.model.node import Expr, Node, Unread
from exactprob.model.scope import Declaration
from exactprob.printing.plain import Plain
from exactprob.printing.printer import Level, Printed, unmarked

_FUNCTIONS = {"min": "minimum", "max": "maximum", "abs": "abs"}


class Python(Plain):
    SIGNS: ClassVar[Mapping[str, str]] = {
        "=": "==", "^": "**", ":=": "=", "e": "sympy.E", "pi": "sympy.pi", "oo": "sympy.oo",
    }  # fmt: skip
    truth = "True"

    def name(self, name: str) -> str:
        if name.isidentifier() and not keyword.iskeyword(name):
            return name
        return f"population[{self.quoted(name)}]"

    def bare_label(self, word: str) -> str:
        return self.quoted(word)

    def as_text(self, node: Node) -> Printed:
        """What has no Python syntax of its own is typed as a string."""
        printed = Plain(self.scope, self.style, self.among).show(node)
        return self.quoted(unmarked(printed)), Level.ATOM

    on_Binder = on_Sum = on_Product = on_Integral = on_Between = on_Limit = on_SumOver = as_text
    on_Call = on_Derivative = on_ForAll = on_Subscripted = on_DensityAt = on_Quantile = as_text
    on_Parameter = Plain.on_RandomName

    def on_CausalGraph(self, node: CausalGraph) -> Printed:
        return self.call("graph", self.as_text(node)[0].replace("graph ", "", 1))

    def on_Potential(self, node: Potential) -> Printed:
        return self.method(node.subject, "under", *self.settings(node.settings))

    def on_Unread(self, node: Unread) -> Printed:
        return self.quoted(node.text), Level.ATOM

    def unsigned(self, written: str) -> Printed:
        value = numbers.from_text(written)
        if written.endswith("%") and value is not None:
            written = numbers.as_decimal(value, numbers.decimal_places(value) or 0)
        # Python's floats hold a short decimal or a simple fraction well enough to read it back.
        if written.isdigit() or re.fullmatch(r"[\d.]{1,13}(e-?\d\d?)?|\d{1,6}/\d{1,6}", written):
            return super().unsigned(written)
        return self.call("Fraction", self.quoted(written))

    def times(self, left: Expr, right: Expr, before: str, after: str) -> str:
        return " * "

    def on_Apply(self, node: ex.Apply) -> Printed:
        if node.function == "mod":
            x, m = node.arguments
            return f"{self.show(x, Level.POWER)} % {self.show(m, Level.POWER)}", Level.QUOTIENT
        return self.call(_FUNCTIONS.get(node.function, f"sympy.{node.function}"), *node.arguments)

    def on_Indicator(self, node: ex.Indicator) -> Printed:
        return self.piece(node.event)

    def on_Cases(self, node: ex.Cases, name: str = "X") -> Printed:
        return self.call("cases", self.quoted(name), st.Table(node.branches))

    def on_Member(self, node: ev.Member) -> Printed:
        x, of = node.element, node.of
        if x.is_random and isinstance(of, ev.Values):
            return self.method(x, "isin", self.bracket(self.listed(of.items), "[]"))
        if not isinstance(of, ev.Interval):
            return self.as_text(node)
        if x.is_random and of.includes_low and of.includes_high:
            return self.method(x, "between", of.low, of.high)
        return self.piece(of.holding(x))

    def on_Not(self, node: ev.Not) -> Printed:
        return "~" + self.show(node.operand, Level.ATOM), Level.POWER

    def on_And(self, node: ev.And | ev.Or) -> Printed:
        sign, empty = (" & ", "all_of") if isinstance(node, ev.And) else (" | ", "any_of")
        parts = [self.show(part, Level.POWER) for part in node.parts]
        return (sign.join(parts), Level.JOINED) if parts else self.call(empty)

    on_Or = on_And

    def conditioned(self, inside: str, given: terms.Given) -> str:
        if not given:
            return inside
        listed = self.listed(given)
        return f"{inside}, given={listed if len(given) == 1 else self.bracket(listed, '[]')}"

    def term(self, symbol: str, inside: str, node: terms.Term, pair: str = "()") -> Printed:
        among = node.among or self.among
        beyond = [part for part in among.conditions if part not in self.among.conditions]
        return self.call(symbol, self.conditioned(inside, terms.conditions(*node.given, *beyond)))

    def symbol(self, letter: str) -> str:
        return letter

    def all_of(self, parts: tuple[Node, ...]) -> str:
        """`P(a | b)` is refused as ambiguous, so a union there is spelt out."""
        return self.listed(
            self.call("any_of", *part.parts)[0] if isinstance(part, ev.Or) else part
            for part in parts
        )

    def on_Follows(self, node: st.Follows) -> Printed:
        if isinstance(node.variable, ex.Tuple):
            return self.as_text(node)
        law = self.conditioned(self.show(node.law), node.given)
        return self.method(node.variable, "follows", law)

    def on_Possible(self, node: st.Possible) -> Printed:
        chance = terms.probability(node.event, *node.given)
        return self.piece(ev.Compare(">", chance, ex.ZERO))

    def on_Declaration(self, node: Declaration) -> Printed:
        name = self.quoted(node.name)
        if isinstance(node.definition, ex.Cases):
            return self.defined(node.node, self.on_Cases(node.definition, node.name))
        if node.definition is None and node.kind == "event":
            return self.defined(node.node, self.call("events", name))
        if node.definition is not None or node.values is None:
            return super().on_Declaration(node)
        values = self.bracket(self.listed(map(ex.literal, node.values)), "[]")
        return self.defined(node.node, self.call("Variable", name, self.keyword("values", values)))

    def on_Process(self, node: sq.Process) -> Printed:
        call = self.constructor(node, self.quoted(node.sequence.name))
        return self.conditioned(call[:-1], node.given) + ")", Level.ATOM

    def on_AtIndex(self, node: sq.AtIndex) -> Printed:
        return f"lambda {super().on_AtIndex(node)[0]}", Level.STATEMENT
