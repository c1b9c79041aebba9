"""The laws on two or three values that reach the classical bounds, where those are irrational."""

import itertools
from contextlib import suppress

import sympy

from exactprob.errors import Undecided, Undefined
from exactprob.inference.evidence.counting import SampleSpace
from exactprob.inference.moments.bounds import tail_of
from exactprob.inference.moments.system import System
from exactprob.inference.results import Witness
from exactprob.model import expressions as ex
from exactprob.model.node import outermost
from exactprob.model.statements import Counts
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, Probability


def example(system: System) -> Witness | None:
    """For one variable with a known mean and variance."""
    stated = system.stated
    if len(stated.names) != 1 or stated.covered:
        return None
    x, facts = ex.Variable(*stated.names), [premise.statement for premise in stated.premises]
    mean, variance = (system.formula(Moment(kind, (x,))) for kind in ("E", "Var"))
    tails = [tail_of(term.event) for fact in facts for term in outermost(fact, Probability)]
    edges = [system.formula(e) - mean for tail in filter(None, tails) for e in tail[1] if e]
    if sympy.Tuple(mean, variance, *edges).free_symbols:
        return None
    sd, root = sympy.sqrt(variance), sympy.sqrt(variance + mean**2)
    offsets = [sd, root - mean, *edges, *[(sd + edge) / 2 for edge in edges]]
    pairs = [(a, -variance / a) for a in offsets if a != 0]
    laws = [{a: b / (b - a), b: a / (a - b)} for a, b in pairs if a != b]
    for a, b in itertools.combinations([edge for edge in edges if edge != 0], 2):
        ends = {a: variance / (a * (a - b)), b: variance / (b * (b - a))} if a != b else {}
        laws.append({**ends, sympy.S.Zero: 1 - sympy.Add(*ends.values())})
    for law in laws:
        plain = [[sympy.expand(sympy.radsimp(v)) for v in (mean + a, p)] for a, p in law.items()]
        cells = tuple(((ex.value_of(from_sympy(v)),), from_sympy(p)) for v, p in sorted(plain) if p)
        with suppress(Undecided, Undefined):
            space = SampleSpace.of(stated.engine.scope, [Counts((x,), cells)])
            if space.is_distribution() and all(map(space.holds, facts)):
                return (Counts((x,), cells),)
    return None
