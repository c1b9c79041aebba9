"""Reads the strings that a Python caller left inside nodes."""

from dataclasses import replace
from typing import Any

from exactprob.errors import ParseError
from exactprob.laws import families
from exactprob.model import expressions as ex
from exactprob.model.events import And, AtLeast, Not, Or
from exactprob.model.node import Expr, Node, Proposition, Unread, map_children
from exactprob.model.scope import Scope
from exactprob.model.sequences import Iid
from exactprob.model.statements import Disjoint, Follows, Independent, Law, Network, Partition
from exactprob.model.terms import Conditional, Given, Moment, Probability, conditions
from exactprob.notation import Reader, closed_forms


class Reading:
    """Reads one piece after another, so that each knows the names of those before."""

    def __init__(self, scope: Scope, macros: str) -> None:
        self.scope = scope
        self.macros = macros

    def node(self, node: Node, how: str) -> Any:
        """`how` names the Reader's method for text that stands in the place of `node`."""
        if isinstance(node, Unread):
            return self._text(node, how)
        if not node.contains(Unread):
            return node
        if isinstance(node, Conditional):
            inner = self._inside(replace(node, given=()))
            return replace(inner, given=conditions(*inner.given, *self.given(node.given)))
        if isinstance(node, ex.Cases):
            branches = [(self.node(v, "variable"), self.node(e, "event")) for v, e in node.branches]
            return ex.Cases(tuple(branches))
        if isinstance(node, Law):
            read = {key: self.node(argument, "term") for key, argument in node.arguments}
            return Law(node.family, tuple(read.items()))
        if not isinstance(node, And | Or | Not | AtLeast):
            how = "variable" if node.is_random or how in ("event", "variable") else "term"
        how = "event" if isinstance(node, ex.Indicator) else how
        return map_children(node, lambda child: self.node(child, how))

    def given(self, parts: Given) -> Given:
        read = [
            self._text(part, "given") if isinstance(part, Unread) else [self.node(part, "event")]
            for part in parts
        ]
        return conditions(*[condition for part in read for condition in part])

    def names(self, parts: tuple[Node, ...]) -> tuple[tuple[Node, ...], Given]:
        """Events, variables and sequences, and the conditions after any bar."""
        found: list[Node] = []
        given: Given = ()
        for part in parts:
            read, more = self._text(part, "names") if isinstance(part, Unread) else ([part], ())
            found += [self.node(item, "variable") for item in read]
            given += more
        return tuple(found), given

    def _inside(self, node: Conditional) -> Any:
        match node:
            case Probability(Unread() as text):
                event, given = self._text(text, "conditional")
                return replace(node, event=event, given=given)
            case Moment(_, (Unread(text),)) if "|" in text:
                found, given = self.names(node.arguments)
                if len(found) != 1:
                    raise ParseError("This takes one variable, and the text lists several.")
                return replace(node, arguments=(as_variable(found[0]),), given=given)
            case Follows(variable, law) if isinstance(law, Unread):
                return families.follows(variable, self._text(law, "law"), ())
            case Iid(law=law) if isinstance(law, Unread):
                return self._inside(replace(node, law=self._text(law, "law")))
            case Independent(blocks):
                blocks, given = self.names(blocks)
                return replace(node, blocks=blocks, given=given)
            case Network(members):
                return replace(node, members=self.names(members)[0])
        events = isinstance(node, Probability | Disjoint | Partition)
        how = "event" if events else "variable" if isinstance(node, Moment) else "term"
        return map_children(node, lambda child: self.node(child, how))

    def _text(self, text: Unread, how: str) -> Any:
        read = getattr(Reader(self.scope, self.macros), how)(text.text)
        if isinstance(read, Node):
            read = closed_forms.in_terms(read)
        pending = [read]
        while pending:
            part = pending.pop(0)
            if isinstance(part, Node):
                self.scope = self.scope.meeting(part)
            else:
                pending += part
        return read


def as_variable(node: Node) -> Expr:
    """An event as its indicator."""
    if isinstance(node, Proposition):
        return ex.Indicator(node)
    if not isinstance(node, Expr):
        raise ParseError("A whole sequence is not one variable. Take an element or a summary.")
    return node
