"""Random structural models with hidden causes, and their answers by listing every unit.

It shares no code with inference: a unit is a value for each noise, and an intervention replaces a
function by a constant.
"""

import itertools
import math
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from hypothesis import strategies as st

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, Do, Potential
from exactprob.model.outcomes import evaluator
from exactprob.model.terms import Probability, Term

NAMES = "VWXYZ"


@dataclass(repr=False)
class Model:
    """`noises` has the weights of each name's own noise, and of each confounded pair's."""

    parents: dict
    confounded: tuple
    sizes: dict
    noises: dict
    functions: dict

    def __repr__(self):
        return "\n".join(self.facts)

    @cached_property
    def units(self):
        whole = math.prod(map(sum, self.noises.values()))
        return [
            (
                dict(zip(self.noises, [at for at, _ in each], strict=True)),
                Fraction(math.prod(weight for _, weight in each), whole),
            )
            for each in itertools.product(*map(enumerate, self.noises.values()))
        ]

    def solve(self, unit, **settings):
        """The value of every name for one unit, with some set from outside."""
        values = {}
        for name, parents in self.parents.items():
            noise = [unit[name], *[unit[pair] for pair in self.confounded if name in pair]]
            inputs = (*[values[parent] for parent in parents], *noise)
            values[name] = settings.get(name, self.functions[name][inputs])
        return values

    def joint(self, **settings):
        law = {}
        for unit, weight in self.units:
            cell = tuple(self.solve(unit, **settings).values())
            law[cell] = law.get(cell, 0) + weight
        return law

    @property
    def graph(self):
        arrows = tuple((p, name) for name, parents in self.parents.items() for p in parents)
        return CausalGraph(tuple(map(ex.Variable, self.parents)), arrows, self.confounded)

    @property
    def facts(self):
        """The graph, the ranges and the observed table, as lines of a worksheet."""
        edges = [f"{a} -> {b}" for a, b in self.graph.arrows]
        edges += [f"{a} <-> {b}" for a, b in self.confounded]
        ranges = [f"{n} in {{{', '.join(map(str, range(k)))}}}" for n, k in self.sizes.items()]
        table = ", ".join(f"{cell}: {chance}" for cell, chance in sorted(self.joint().items()))
        names = ", ".join(self.parents)
        return [f"graph {', '.join([names, *edges])}", *ranges, f"counts({names}, {{{table}}})"]

    def value(self, expr, indices=None):
        """Of arithmetic of P and E with no parameters. Raises ZeroDivisionError if it has none."""
        indices = indices or {}
        if isinstance(expr, ex.SumOver):
            values = range(self.sizes[expr.variable.name])
            return sum(self.value(expr.body, indices | {expr.index: v}) for v in values)
        if isinstance(expr, Term):
            return self._term(expr, indices)
        parts = [self.value(child, indices) for child in expr.children]
        if isinstance(expr, ex.Div):
            return Fraction(*parts)
        joins = {ex.Add: sum, ex.Mul: math.prod, ex.Neg: lambda each: -each[0]}
        return joins[type(expr)](parts) if parts else evaluator(expr)(indices)

    def _term(self, term, indices):
        done = [pair for part in term.given if isinstance(part, Do) for pair in part.settings]
        seen = ev.And(tuple(part for part in term.given if not isinstance(part, Do)))
        asked = ex.Indicator(term.event) if isinstance(term, Probability) else term.arguments[0]
        above = below = 0
        for unit, weight in self.units:
            settings = {name.name: self._at(value, unit, {}, indices) for name, value in done}
            if self._at(seen, unit, settings, indices):
                above += weight * self._at(asked, unit, settings, indices)
                below += weight
        return Fraction(above, below)

    def _at(self, node, unit, settings, indices):
        outcome = self.solve(unit, **settings) | indices
        for part in (node, *node.descendants):
            if isinstance(part, Potential):
                own = {n.name: self._at(v, unit, settings, indices) for n, v in part.settings}
                outcome[part] = self.solve(unit, **settings | own)[part.subject.name]
        return evaluator(node)(outcome)


def model_of(parents, confounded, chance, *, positive=True, sizes=None):
    """A random model of one graph. If `positive`, every combination of values is possible."""
    sizes = dict.fromkeys(parents, 2) | (sizes or {})
    kinds = {name: sizes[name] + 1 if positive else chance.randint(1, 3) for name in parents}
    kinds |= dict.fromkeys(confounded, 2)
    noises = {key: [chance.randint(1, 4) for _ in range(count)] for key, count in kinds.items()}
    functions = {}
    for name, own in parents.items():
        hidden = [range(2) for pair in confounded if name in pair]
        inputs = itertools.product(*[range(sizes[p]) for p in own], range(kinds[name]), *hidden)
        functions[name] = {
            each: each[len(own)]
            if positive and each[len(own)] < sizes[name]
            else chance.randrange(sizes[name])
            for each in inputs
        }
    return Model(parents, tuple(confounded), sizes, noises, functions)


@st.composite
def models(draw, least=2, most=4, most_hidden=2, positive=True):
    """Models of the last few of V, W, X, Y and Z, whose arrows follow the alphabet."""
    names = NAMES[-draw(st.integers(least, most)) :]
    parents = {
        name: tuple(other for other in names[:at] if draw(st.booleans()))
        for at, name in enumerate(names)
    }
    pairs = st.sampled_from(list(itertools.combinations(names, 2)))
    confounded = draw(st.lists(pairs, max_size=most_hidden, unique=True))
    chance = random.Random(draw(st.integers(0, 10**6)))
    return model_of(parents, confounded, chance, positive=positive)
