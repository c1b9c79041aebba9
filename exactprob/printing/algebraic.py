"""Prints numbers, names and arithmetic in the plain notation."""

import re

from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, Compare, Event, Not, any_of
from exactprob.model.node import Expr, Node, Unread, walk
from exactprob.model.terms import Term
from exactprob.printing.decimals import spelling
from exactprob.printing.identifiers import is_plain, name_text
from exactprob.printing.printer import (
    AT_FACTOR,
    AT_PRODUCT,
    AT_SUM,
    BEGIN,
    END,
    Level,
    Printed,
    Printer,
    unmarked,
)

_FUNCTIONS = {"gamma": "Gamma", "binomial": "C"}


class Arithmetic(Printer):
    def name(self, name: str) -> str:
        return name_text(name)

    def quoted(self, words: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", words) + '"'

    def script(self, mark: str, inside: str) -> str:
        """A subscript or a limit."""
        return f"{mark}{{{unmarked(inside)}}}"

    def slashed(self, node: Node) -> str:
        """As it stands in an exponent, a limit or a matrix."""
        return self.show(node)

    def on_Unread(self, node: Unread) -> Printed:
        return node.text, Level.STATEMENT

    def on_Number(self, node: ex.Number) -> Printed:
        written = spelling(node, self.style)
        size, level = self.unsigned(written.removeprefix("-"))
        return (f"-{size}", Level.SIGNED) if written.startswith("-") else (size, level)

    def unsigned(self, written: str) -> Printed:
        if "/" in written:
            return written, Level.QUOTIENT
        return written, Level.ATOM if written.replace(".", "").isdigit() else Level.POWER

    def on_Label(self, node: ex.Label) -> Printed:
        return self.quoted(node.text), Level.ATOM

    def on_Constant(self, node: ex.Constant) -> Printed:
        return self.sign(node.name), Level.ATOM

    def on_RandomName(self, node: ex.RandomName | ex.Parameter | ex.Dummy) -> Printed:
        return self.name(node.name), Level.ATOM

    def on_Parameter(self, node: ex.Parameter | ex.Dummy) -> Printed:
        pattern = r"(\w+)('+)" if isinstance(node, ex.Dummy) else "([a-z])(')"
        if primed := re.fullmatch(pattern, node.name):
            return self.name(primed[1]) + primed[2], Level.POWER
        return self.on_RandomName(node)

    on_Dummy = on_Parameter

    def on_Subscripted(self, node: ex.Subscripted) -> Printed:
        index = self.show(node.index)
        below = f"_{index}" if len(index) == 1 else self.script("_", index)
        return self.show(node.base) + below, Level.ATOM

    def on_Tuple(self, node: ex.Tuple) -> Printed:
        return self.bracket(self.listed(node.items) + "," * (len(node.items) == 1)), Level.ATOM

    def on_Add(self, node: ex.Add) -> Printed:
        first, *others = [self.show(term, Level.SIGNED) for term in node.terms]
        signed = [f"- {term[1:]}" if term.startswith("-") else f"+ {term}" for term in others]
        return f"{AT_SUM} ".join([first, *signed]), Level.SUM

    def on_Neg(self, node: ex.Neg) -> Printed:
        return "-" + self.show(node.operand, Level.OPERATOR), Level.SIGNED

    def on_Mul(self, node: ex.Mul) -> Printed:
        pieces = [self.piece(factor) for factor in node.factors]
        # A sum or an integral reaches to the end of the product, so last it needs no brackets.
        level = Level.OPERATOR if pieces[-1][1] == Level.OPERATOR else Level.PRODUCT
        shown = [self.held(piece, Level.POWER) for piece in pieces]
        if isinstance(node.factors[-1], ex.Mul):
            level = Level.PRODUCT
        if level == Level.OPERATOR:
            shown[-1] = pieces[-1][0]
        product = [shown[0]]
        for at in range(1, len(shown)):
            sign = self.times(node.factors[at - 1], node.factors[at], shown[at - 1], shown[at])
            product += [sign, shown[at]]
        return "".join(product), level

    def times(self, left: Expr, right: Expr, before: str, after: str) -> str:
        """What stands between two factors, which print as `before` and `after`."""
        if isinstance(left, Term) and isinstance(right, Term | ex.SumOver):
            return f"{AT_FACTOR} "
        is_letter = re.fullmatch(r"[a-df-zA-DF-Z](\^\d+)?", after)
        if is_letter and re.fullmatch("[2-9]|[1-9][0-9]+", before):
            return ""
        return f"{AT_PRODUCT} * "

    def on_Div(self, node: ex.Div) -> Printed:
        above = self.show(node.numerator, Level.PRODUCT)
        below = self.show(node.denominator, Level.POWER)
        slash = " / " if {" ", "%"} & set(above + below) else "/"
        return above + AT_PRODUCT + slash + below, Level.QUOTIENT

    def on_Pow(self, node: ex.Pow) -> Printed:
        base, exponent = self.show(node.base, Level.ATOM), self.show(node.exponent, Level.ATOM)
        if exponent.startswith("C("):  # It would look like a complement.
            exponent = self.bracket(exponent)
        return base + self.sign("^") + exponent, Level.POWER

    def on_Apply(self, node: ex.Apply) -> Printed:
        special = getattr(self, f"apply_{node.function}", None)
        word = _FUNCTIONS.get(node.function, node.function)
        return special(*node.arguments) if special else self.call(word, *node.arguments)

    def apply_factorial(self, n: Expr) -> Printed:
        shown = self.show(n, Level.ATOM)
        is_barred = shown.endswith(r"\rvert")  # After a bar, ! would be read as "not".
        return (self.bracket(shown) if is_barred else shown) + "!", Level.POWER

    def on_Call(self, node: ex.Call) -> Printed:
        shown = [self.show(argument) for argument in node.arguments]
        if size := node.name.count("·"):
            name = self.name(node.name[: -size - 1]) + self.script("_", ", ".join(shown[:size]))
            return name + self.bracket(", ".join(shown[size:])) * (size < len(shown)), Level.ATOM
        base, marks = re.split(r"(?=['^]|[-+]$|$)", node.name.rstrip(",|"), maxsplit=1)
        letter, _, below = base.partition("_")
        is_one = is_plain(base) or not below
        name = self.name(base) if is_one else self.name(letter) + self.script("_", below)
        primes, _, raised = marks.rstrip("+-").partition("^")
        name += primes + (self.script("^", raised) if raised else "")
        if marks.endswith(("+", "-")):
            shown[0] = self.show(node.arguments[0], Level.ATOM) + self.script("^", marks[-1])
        before = node.name.partition("|")[0].count(",") + 1 if "|" in node.name else len(shown)
        sides = [self.listed(side) for side in (shown[:before], shown[before:]) if side]
        return name + self.bracket(f" {self.sign('|')} ".join(sides)), Level.ATOM

    def on_Indicator(self, node: ex.Indicator) -> Printed:
        return self.call("indicator", node.event)

    def branches(self, node: ex.Cases) -> list[tuple[str, str]]:
        """Each value and its condition; none for a last that only says "otherwise"."""
        shown = [(self.show(value), self.show(when)) for value, when in node.branches]
        *earlier, last = [when for _, when in node.branches]
        is_rest = earlier and last == Not(any_of(*earlier)) and not isinstance(earlier[0], Event)
        if is_rest or (earlier and last == ALWAYS):
            shown[-1] = (shown[-1][0], "")
        return shown

    def on_Cases(self, node: ex.Cases) -> Printed:
        branches = self.branches(node)
        return self.call("cases", *[f"{x} if {e}" if e else f"{x} otherwise" for x, e in branches])

    def _operator(self, word: str, below: str, above: Node | None, body: Expr) -> str:
        limits = self.script("_", below) + (self.script("^", self.slashed(above)) if above else "")
        return f"{self.sign(word)}{limits} {BEGIN}{self.show(body, Level.OPERATOR)}{END}"

    def _starting(self, node: ex.Binder) -> str:
        return f"{self.show(node.index)}={self.slashed(node.low)}"

    def _ranging(self, word: str, below: str, node: ex.Binder) -> str:
        """A document may leave the limits unsaid."""
        if isinstance(node.low, Unread):
            return self._operator(word, self.show(node.index), None, node.body)
        return self._operator(word, below, node.high, node.body)

    def on_Sum(self, node: ex.Sum) -> Printed:
        return self._ranging("sum", self._starting(node), node), Level.OPERATOR

    def on_SumOver(self, node: ex.SumOver) -> Printed:
        """The variable goes unsaid where the body compares the index with it, and with no other."""
        indices, body = [node.index], node.body
        while _says_variable(node) and isinstance(body, ex.SumOver) and _says_variable(body):
            indices, body = [*indices, body.index], body.body
        over = "" if _says_variable(node) else f" {self.sign('in')} {self.show(node.variable)}"
        return self._operator("sum", self.listed(indices) + over, None, body), Level.OPERATOR

    def on_Product(self, node: ex.Product) -> Printed:
        return self._ranging("prod", self._starting(node), node), Level.OPERATOR

    def on_Integral(self, node: ex.Integral) -> Printed:
        integral = self._ranging("int", self.slashed(node.low), node)
        return f"{integral} {self.sign('d')}{self.show(node.index)}", Level.OPERATOR

    def on_Between(self, node: ex.Between) -> Printed:
        limits = self.script("_", self._starting(node)) + self.script("^", self.slashed(node.high))
        return self.bracket(self.show(node.body), "[]") + limits, Level.POWER

    def on_Limit(self, node: ex.Limit) -> Printed:
        towards = f"{self.show(node.index)} {self.sign('->')} {self.show(node.towards)}"
        return self._operator("lim", towards, None, node.body), Level.OPERATOR

    def on_Derivative(self, node: ex.Derivative) -> Printed:
        sign = self.derivative(self.show(node.letter))
        level = Level.ATOM if isinstance(node.body, ex.Div) else Level.OPERATOR
        return f"{sign} {self.show(node.body, level)}", Level.OPERATOR

    def derivative(self, letter: str) -> str:
        return f"d/d{letter}"


def _says_variable(node: ex.SumOver) -> bool:
    equated = [part for part in walk(node.body) if isinstance(part, Compare)]
    sides = {part.left for part in equated if (part.relation, part.right) == ("=", node.index)}
    return {getattr(side, "event", side) for side in sides} == {node.variable}
