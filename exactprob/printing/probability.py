"""Prints events and terms in the plain notation."""

import unicodedata
from collections.abc import Iterable
from typing import cast

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import terms
from exactprob.model.causes import Do, Potential, Settings
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.paths import Path
from exactprob.printing.algebraic import Arithmetic
from exactprob.printing.identifiers import is_plain
from exactprob.printing.printer import AT_SUM, Level, Printed

_RISING = ("<", "<=")
_OUTERMOST = "Omega"


class Probability(Arithmetic):
    def related(self, left: str, relation: str, right: str) -> Printed:
        return f"{left} {self.sign(relation)} {right}", Level.RELATION

    def value(self, node: Node, of: Node) -> str:
        """A value of the variable `of`. One of its declared labels needs no quotes."""
        of = of.subject if isinstance(of, Potential) else of
        declared = self.scope.names.get(of.name) if isinstance(of, ex.Variable) else None
        if isinstance(node, ex.Label) and declared and node.text not in self.scope.names:
            known = (*(declared.values or ()), *dict(declared.labels).values())
            if node.text in known and is_plain(node.text) and node.text.isalpha():
                return self.bare_label(node.text)
        return self.show(node, Level.SUM)

    def bare_label(self, word: str) -> str:
        return word

    def on_Compare(self, node: ev.Compare) -> Printed:
        is_indexed = node.relation == "=" and isinstance(node.right, ex.Dummy)
        left = self.show(_named_event(node.left) if is_indexed else node.left, Level.SUM)
        return self.related(left, node.relation, self.value(node.right, node.left))

    def settings(self, settings: Settings) -> list[Node]:
        """Each as the event that it brings about."""
        return [
            (name if value == ex.ONE else ev.Not(name))
            if isinstance(name, ev.Event) and value in (ex.ONE, ex.ZERO)
            else ev.Compare("=", cast(Expr, name), cast(Expr, _named_event(value)))
            for name, value in settings
        ]

    def on_Do(self, node: Do) -> Printed:
        return self.call("do", *self.settings(node.settings))

    def on_Potential(self, node: Potential) -> Printed:
        subject = self.show(node.subject)
        below = self.listed(
            f"{self.show(name)}={self.value(_named_event(value), name)}"
            for name, value in node.settings
        )
        subject = self.bracket(subject) if "_{" in subject else subject
        return subject + self.script("_", below), Level.ATOM

    def on_Member(self, node: ev.Member) -> Printed:
        return self.related(self.show(node.element, Level.SUM), "in", self.show(node.of))

    def on_Values(self, node: ev.Values) -> Printed:
        return self.bracket(self.listed(node.items), "{}"), Level.ATOM

    def on_Integers(self, node: ev.Integers) -> Printed:
        low, high, dots = node.low, node.high, self.sign("...")
        items: list[Node | str] = [low, dots, high]
        if low == ex.Neg(ex.INFINITY):
            if high == ex.INFINITY:
                return self.sign("Integers"), Level.ATOM
            items = [dots, high]
        elif high == ex.INFINITY:
            second = [ex.Number(low.value + 1)] if isinstance(low, ex.Number) else []
            items = [low, *second, dots]
        return self.bracket(self.listed(items), "{}"), Level.ATOM

    def on_Interval(self, node: ev.Interval) -> Printed:
        pair = "(["[node.includes_low] + ")]"[node.includes_high]
        return self.bracket(self.listed([node.low, node.high]), pair), Level.ATOM

    def on_RangeOf(self, node: ev.RangeOf) -> Printed:
        return self.call("range", node.variable)

    def on_Path(self, node: Path) -> Printed:
        first, *rest = map(self.show, node.shown or map(ex.Variable, node.names))
        steps = map("{} {}".format, map(self.sign, node.edges), rest)
        return " ".join([first, *steps]), Level.RELATION

    def on_Not(self, node: ev.Not) -> Printed:
        return f"not {self.show(node.operand, Level.SUM)}", Level.NEGATED

    def _conjuncts(self, parts: Iterable[Node]) -> list[Printed]:
        """Each part, with `0 < X` and `X < 1` run together."""
        pieces: list[Printed] = []
        before: ev.Compare | None = None
        for part in parts:
            rising = part if isinstance(part, ev.Compare) and part.relation in _RISING else None
            if before and rising and before.right == rising.left:
                right = self.show(rising.right, Level.SUM)
                pieces[-1] = self.related(pieces[-1][0], rising.relation, right)
            else:
                pieces.append(self.piece(part))
            before = rising
        return pieces

    def joined(self, word: str, pieces: list[Printed], node: Node) -> Printed:
        if len(pieces) == 1:
            return pieces[0]
        shown = [self.held(piece, Level.NEGATED) for piece in pieces]
        return f"{AT_SUM} {self.connective(word, node)} ".join(shown), Level.JOINED

    def connective(self, word: str, node: Node) -> str:
        return word

    def on_And(self, node: ev.And) -> Printed:
        if not node.parts:
            return self.sign("true"), Level.ATOM
        return self.joined("and", self._conjuncts(node.parts), node)

    def on_Or(self, node: ev.Or) -> Printed:
        if not node.parts:
            return self.sign("false"), Level.ATOM
        return self.joined("or", [self.piece(part) for part in node.parts], node)

    def on_AtLeast(self, node: ev.AtLeast) -> Printed:
        return self.call("at_least", str(node.count), *node.parts)

    def all_of(self, parts: tuple[Node, ...]) -> str:
        """Events that all happen, inside a term's brackets."""
        pieces = self._conjuncts(parts)
        if len(pieces) == 1:
            return pieces[0][0]
        shown = [self.held(piece, Level.NEGATED) for piece in pieces]
        if self.style.conjunction == "," or not all(isinstance(p, Proposition) for p in parts):
            return self.listed(shown)
        return f"{AT_SUM} {self.sign('∩')} ".join(shown)

    def conditioned(self, inside: str, given: terms.Given) -> str:
        return f"{inside}{AT_SUM} {self.sign('|')} {self.all_of(given)}" if given else inside

    def _population(self, node: terms.Term) -> tuple[str | None, terms.Given]:
        """The population's name if it is to be shown, and the conditions that it leaves unsaid."""
        among, given = node.among or self.among, node.given
        while among != self.among and among.name is None and among.parent is not None:
            among, given = among.parent, terms.conditions(*given, among.condition)
        if among == self.among and not (self.style.subscript and among.name):
            return None, given
        return canonical(among.name or _OUTERMOST), given

    def term(self, symbol: str, inside: str, node: terms.Term, pair: str = "()") -> Printed:
        name, given = self._population(node)
        if name is not None:
            symbol = self.subscripted(symbol, self.name(name))
        return symbol + self.bracket(self.conditioned(inside, given), pair), Level.ATOM

    def subscripted(self, symbol: str, below: str) -> str:
        one_word = all(letter.isalpha() or unicodedata.combining(letter) for letter in below)
        return symbol + (f"_{below}" if one_word else self.script("_", below))

    def symbol(self, letter: str) -> str:
        """P or E, in the style's notation."""
        return "Pr" if letter == "P" and self.style.probability == r"\Pr" else letter

    def on_Probability(self, node: terms.Probability) -> Printed:
        event = node.event
        parts = event.parts if isinstance(event, ev.And) and event.parts else (event,)
        return self.term(self.symbol("P"), self.all_of(parts), node)

    def on_Moment(self, node: terms.Moment) -> Printed:
        inside = self.listed(node.arguments)
        if node.kind == "E":
            return self.term(self.symbol("E"), inside, node, "[]")
        return self.term(self.word(node.kind), inside, node)

    def on_DensityAt(self, node: terms.DensityAt) -> Printed:
        return self.term(self.word("density"), self.listed([node.variable, node.at]), node)

    def on_Quantile(self, node: terms.Quantile) -> Printed:
        return self.term(self.word("quantile"), self.listed([node.variable, node.level]), node)


def _named_event(node: Node) -> Node:
    """The event itself, where it is plain that its indicator is meant."""
    is_named = isinstance(node, ex.Indicator) and isinstance(node.event, ev.Event | Potential)
    return node.children[0] if is_named else node
