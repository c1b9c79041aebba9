"""An outcome that is spoken of only through its means may as well take just its two end values."""

from collections.abc import Sequence
from typing import NamedTuple

from exactprob.algebra.numbers import Exact
from exactprob.inference.causal.premises import CausalFacts
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Atom, Potential, subject_of
from exactprob.model.node import Node, Proposition, walk
from exactprob.model.statements import Structure
from exactprob.model.terms import Moment, Term

_FAR = 10**12


class Ends(NamedTuple):
    """An end that the facts do not give is put far beyond any number in them.

    That keeps a quantity's one value, if it has one, but gives it no true bounds.
    """

    values: tuple[Exact, Exact]
    are_stated: bool


def ends_of(facts: CausalFacts, name: str, asked: Node) -> Ends | None:
    """None unless the name is such an outcome, and affects nothing."""
    diagram = facts.mechanisms.diagram
    if diagram.children[name] or name in facts.mechanisms.inputs or facts.engine.values(name):
        return None
    stated = [p.statement for p in (*facts.plain, *facts.causal)]
    lows: list[Exact] = []
    highs: list[Exact] = []
    rest = [asked]
    for statement in (each for each in stated if name in each.mentions):
        if not (_takes_ends(statement, ex.Variable(name), lows, highs) or _orders(statement, name)):
            rest.append(statement)
    if not all(_is_in_means(node, name) for node in rest):
        return None
    if lows and highs:
        return Ends((max(lows), min(highs)), True) if max(lows) < min(highs) else None
    if any(node.parameters for node in rest):
        return None
    far = _FAR * max([1, *[abs(int(x.value)) for x in _numbers([*stated, asked])]])
    return Ends((max(lows, default=-far), min(highs, default=far)), False)


def _numbers(nodes: Sequence[Node]) -> list[ex.Number]:
    return [part for node in nodes for part in walk(node) if isinstance(part, ex.Number)]


def _takes_ends(
    statement: Proposition, x: ex.Variable, lows: list[Exact], highs: list[Exact]
) -> bool:
    """Whether it says only that x is at least, or at most, some numbers."""
    match statement:
        case ev.Member(own, ev.Interval() as interval) if own == x:
            return all(_takes_ends(c, x, lows, highs) for c in ev.conjuncts(interval.holding(x)))
        case ev.Compare(relation, ex.Number() as end, own) if own == x:
            return _takes_ends(ev.Compare(ev.MIRRORED[relation], x, end), x, lows, highs)
        case ev.Compare("<=" | ">=" as relation, own, ex.Number(end)) if own == x:
            (highs if relation == "<=" else lows).append(end)
            return True
    return False


def _orders(statement: Proposition, name: str) -> bool:
    """Whether it is monotonicity, which the two ends keep if one coin chooses for every row."""
    match statement:
        case ev.Compare("<=" | ">=", Potential() as one, Potential() as other):
            return one.subject.name == other.subject.name == name
    return False


def _is_in_means(node: Node, name: str) -> bool:
    """Whether the name stands only inside means, which are linear in it."""
    if name not in node.mentions:
        return True
    if isinstance(node, Moment) and node.kind == "E":
        is_given = any(name in part.mentions for part in node.given)
        return not is_given and _is_linear(node.arguments[0], name)
    is_whole = isinstance(node, Term | Structure | Atom)
    return not is_whole and all(_is_in_means(child, name) for child in node.children)


def _is_linear(x: Node, name: str) -> bool:
    own = [child for child in x.children if name in child.mentions]
    if isinstance(x, Atom):
        return subject_of(x).name != name or len(own) <= 1
    is_scaled = isinstance(x, ex.Mul) and len(own) == 1
    is_scaled |= isinstance(x, ex.Div) and name not in x.denominator.mentions
    is_sum = is_scaled or isinstance(x, ex.Add | ex.Neg)
    return not own or (is_sum and all(_is_linear(child, name) for child in own))
