"""Compares two causal formulas in one arbitrary model of the graph, at each value of a letter."""

import itertools
import math
from collections import defaultdict
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.evidence.counting import SampleSpace
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, Potential, Settings, atoms, subject_of, without_do
from exactprob.model.node import Expr, Node, Unread, rewrite, walk
from exactprob.model.scope import Declaration
from exactprob.model.substitution import substitute
from exactprob.model.terms import Among, Term

_MOST_UNITS = 600


def agree(left: Expr, right: Expr, engine: Engine, among: Among) -> bool | None:
    """False only if no other fact could make them agree. A name with no values is given three."""
    gap, graph, chance = ex.subtract(left, right), engine.scope.graph, Random(0)
    if graph is None or among.parent or not gap.mentions <= graph.diagram.parents.keys():
        return None
    diagram = graph.diagram.induced(graph.diagram.ancestors(gap.mentions))
    values = {name: engine.values(name) or (0, 1, 2) for name in diagram.parents}
    weights: dict[Any, int] = defaultdict(lambda: chance.randint(1, 999))

    def row(name: str, unit: dict[Any, Any]) -> Fraction:
        inputs = [*diagram.parents[name], *[each for each in diagram.hidden if name in each]]
        odds = {v: weights[name, v, *map(unit.get, inputs)] for v in values[name]}
        return Fraction(odds[unit[name]], sum(odds.values()))

    @cache
    def space(settings: Settings) -> SampleSpace:
        fixed = {name.name: [ex.value_of(value)] for name, value in settings}
        every: dict[Any, Any] = {**values, **fixed, **dict.fromkeys(diagram.hidden, (0, 1))}
        if math.prod(map(len, every.values())) > _MOST_UNITS:
            raise Undecided("This graph is too large.")
        units = [dict(zip(every, x, strict=True)) for x in itertools.product(*every.values())]
        masses = [math.prod(row(n, unit) for n in values if n not in fixed) for unit in units]
        shares = [Fraction(mass, 2 ** len(diagram.hidden)) for mass in masses]
        return SampleSpace(engine.scope, zip(units, shares, strict=True))

    def taken(letter: Node, node: Node) -> list[dict[Node, Node]]:
        pairs = [pair for part in walk(node) for pair in getattr(part, "settings", ())]
        pairs += [(part.left, part.right) for part in walk(node) if isinstance(part, ev.Compare)]
        names = [subject_of(atoms(x)[0]).name for x, v in pairs if v == letter and x.mentions]
        if not names:
            raise Undecided("This letter is no value of a name.")
        return [{letter: ex.literal(value)} for value in values[names[0]]]

    def worked(node: Any) -> Any:
        deadline.check()
        if isinstance(node, ex.SumOver) or (type(node) is ex.Sum and type(node.low) is Unread):
            each = [substitute(node.body, value) for value in taken(node.index, node.body)]
            return rewrite(ex.add(*each), worked)
        if not isinstance(node, Term):
            return None
        found = atoms(term := without_do(node))
        settings: Settings = max((getattr(x, "settings", ()) for x in found), key=len, default=())
        moved = diagram.descendants(name.name for name, _ in settings)
        rest = [x for x in found if getattr(x, "settings", ()) != settings]
        is_mixed = any(x.mentions & moved or isinstance(x, Potential) for x in rest)
        if node.among or is_mixed or not all(isinstance(v, ex.Number) for _, v in settings):
            raise Undecided("Tables of chances do not settle this.")
        value = space(settings).value(substitute(term, {x: subject_of(x) for x in found}))
        if value in (0, 1) or term.contains(ex.Label):
            raise Undecided("It may speak of values that this model lacks.")
        return ex.literal(value)

    with attempt(ExactProbError):
        cases = [gap]
        for letter in map(ex.Parameter, sorted(gap.parameters)):
            cases = [substitute(case, value) for case in cases for value in taken(letter, gap)]
        if all(space(()).value(rewrite(case, worked)) == 0 for case in cases):
            return True
        stated = [part for fact in engine.world.facts for part in ev.conjuncts(fact.statement)]
        is_bare = all(isinstance(part, CausalGraph | Declaration) for part in stated)
        if is_bare and not any(own.definition for own in engine.scope.names.values()):
            return False
    return None
