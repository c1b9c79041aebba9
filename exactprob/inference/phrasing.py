"""Puts lowered nodes back in the words of the question, for messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from exactprob.errors import InvalidVariable
from exactprob.inference.lowering import Lowering
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import World
from exactprob.model.node import Node, map_children, rewrite, walk
from exactprob.model.terms import EVERYONE, Among, Conditional, Term, conditions

_question: ContextVar[tuple[Node, Among]] = ContextVar("question", default=(ev.ALWAYS, EVERYONE))
_shown: ContextVar[dict[str, Any]] = ContextVar("formulas shown")


@contextmanager
def asking(node: Node, among: Among) -> Iterator[None]:
    """Until it ends, messages speak as one who asks about `node` in this population."""
    token = _question.set((node, among))
    try:
        yield
    finally:
        _question.reset(token)


@contextmanager
def noting() -> Iterator[dict[str, Any]]:
    """Collects the formulas that are shown meanwhile, by their text, so they can be typeset."""
    shown: dict[str, Any] = {}
    token = _shown.set(shown)
    try:
        yield shown
    finally:
        _shown.reset(token)


def note(shown: Iterable[tuple[str, Any]]) -> None:
    _shown.get({}).update(shown)


def population() -> Among:
    return _question.get()[1]


def phrased(world: World, node: Node) -> Any:
    """`node` with definitions folded, and without the conditions of the population asked in."""
    question, among = _question.get()
    names = _definitions(world, node)
    names |= {when: case for when, case in cases(world).items() if when not in walk(question)}
    if not names and among.parent is None:
        return node

    def rule(part: Node) -> Node | None:
        if isinstance(part, Conditional):
            part = _placed(world, part, among)
            return map_children(part, lambda child: rewrite(child, rule))
        return names.get(part)

    return rewrite(node, rule)


def cases(world: World) -> dict[Node, ev.Compare]:
    """`A = 0` for the event that it stands for, where A is in use in the population asked in."""
    question, among = _question.get()
    defined = {n: d for n, d in world.scope.names.items() if isinstance(d.definition, ex.Cases)}
    if not defined:
        return {}
    around = list(_outwards(among))
    stated = [fact.statement.mentions for fact in world.facts if fact.among in around]
    used = question.mentions.union(*stated)
    return {
        when: ev.Compare("=", ex.Variable(name), value)
        for name in defined
        if name in used and isinstance(lowered := _lowered(world, ex.Variable(name)), ex.Cases)
        and len({value for value, _ in lowered.branches if not value.mentions})
        == len(lowered.branches)
        for value, when in lowered.branches
    }  # fmt: skip


def _definitions(world: World, node: Node) -> dict[Node, Node]:
    """The names of the compound things that `node` may have in it."""
    named = [
        declaration.node
        for declaration in world.scope.names.values()
        if declaration.definition and declaration.kind != "sequence"
        and declaration.name not in node.mentions
    ]  # fmt: skip
    return {lowered: name for name in named if (lowered := _lowered(world, name)).children}


def _lowered(world: World, node: Node) -> Node:
    with suppress(InvalidVariable):
        node = Lowering(world.scope, EVERYONE).node(node)
    return node


def _outwards(among: Among) -> Iterator[Among]:
    yield among
    if among.parent:
        yield from _outwards(among.parent)


def _placed(world: World, node: Conditional, among: Among) -> Conditional:
    """`node` as taken in the innermost population whose conditions it has."""
    for home in _outwards(among):
        within = conditions(*Lowering(world.scope, home).population(home))
        if {*within} <= {*node.given}:
            inside = replace(node, given=tuple(c for c in node.given if c not in within))
            if home == among:
                return inside
            if isinstance(inside, Term) and inside.among is None and home.name:
                return replace(inside, among=home)
    return node
