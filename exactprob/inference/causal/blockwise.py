"""Bounds on a quantity that is made of independent blocks of rows, one block at a time.

A ratio that is linear in each block is extreme at a corner of each. So the corners of all but one
district are listed, and the last is left to a linear program.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import sympy

from exactprob.algebra.optimisation.cones import dot
from exactprob.errors import Undetermined
from exactprob.inference import consistency
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.evidence import examples
from exactprob.inference.partial.linear.polyhedra import Polyhedra
from exactprob.inference.partial.problem import Problem
from exactprob.inference.results import Extent, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.diagrams import Names
from exactprob.model.networks import ancestors
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, rational, to_sympy
from exactprob.model.terms import Probability

_MOST_CORNERS, _MOST_CELLS = 256, 32

Block = list[Probability]
Corner = tuple[dict[sympy.Symbol, sympy.Expr], Witness]


def in_parts(engine: Engine, question: Expr) -> Extent | None:
    """None where the engine does as well with the whole, or nothing here applies."""

    def work() -> Extent | None:
        parts = _largest_of(question)
        is_split = parts[1:] and question.mentions and not engine.parameters.symbols
        return (
            _of_largest(engine, question, parts) if is_split else _Blocks(engine, question).extent()
        )

    return engine.once((in_parts, question), work)


def _largest_of(question: Expr) -> list[Expr]:
    match question:
        case ex.Apply("max", each):
            return [part for one in each for part in _largest_of(one)]
        case ex.Apply("abs", (inner,)):
            return [inner, ex.negate(inner)]
    return [question]


def _of_largest(engine: Engine, question: Expr, parts: list[Expr]) -> Extent | None:
    """Its least value is the least share of a new event that, scaled, is above each part."""
    each = [in_parts(engine, part) or engine.extent(part) for part in parts]
    top = max(sorted(each, key=lambda x: x.at_high is None), key=lambda x: x.high)
    floor = max(extent.low for extent in each)
    if not (top.high.is_Rational and floor.is_Rational):
        return None
    if top.high == floor:
        return Extent(floor, floor, (), ())

    def at_most(level: Expr) -> list[Proposition]:
        return [ev.Compare("<=", part, level) for part in parts if part.mentions]

    low, stated = floor, engine.about(question.mentions)
    if (at_low := examples.found(engine, ev.all_of(*at_most(from_sympy(low))))) is None:
        share = Probability(ev.Event("#level"))
        level = ex.add(from_sympy(floor), ex.multiply(from_sympy(top.high - floor), share))
        wider = consistency.extended(
            engine.widened(engine.scope.meeting(share)), stated, at_most(level)
        )
        low = wider.extent(level).low
        at_low = examples.found(engine, ev.all_of(*at_most(from_sympy(low))))
    return Extent(low, top.high, at_low, top.at_high)


class _Blocks:
    def __init__(self, engine: Engine, question: Expr) -> None:
        self.engine = engine
        terms = dict.fromkeys(outermost(question, Probability))
        self.symbols = {term: sympy.Symbol(f"#{at}") for at, term in enumerate(terms)}
        self.formula = to_sympy(question, self.symbols.get)

    def extent(self) -> Extent | None:
        if len(_blocks(self.engine, list(self.symbols))) < 2:
            return None
        if not self.formula.is_rational_function(*self.symbols.values()):
            return None
        for term, symbol in self.symbols.items():
            with attempt(Undetermined):
                self.formula = self.formula.xreplace({symbol: self.engine.solve(term).value})
        above, below = sympy.fraction(sympy.together(self.formula))
        left = [term for term, symbol in self.symbols.items() if self.formula.has(symbol)]
        blocks = _blocks(self.engine, left)
        if self._is_linear([above], left) and not below.has(*self.symbols.values()):
            return self._added(blocks) if self._has_symbols(left) else None
        if self._has_symbols(left) or not all(self._is_linear([above, below], b) for b in blocks):
            return None
        last: Block = []
        for block in sorted(blocks, key=lambda own: -len(_names(self.engine, own))):
            last += block if self._is_linear([above, below], last + block) else []
        return self._at_corners([block for block in blocks if block[0] not in last], below)

    def _has_symbols(self, terms: Block) -> bool:
        stated = self.engine.about(Names().union(*[term.mentions for term in terms]))
        free = self.formula.free_symbols.difference(self.symbols.values())
        return bool(free) or any(premise.statement.parameters for premise in stated)

    def _is_linear(self, parts: list[sympy.Expr], terms: Block) -> bool:
        own = [self.symbols[term] for term in terms]
        return not own or all(sympy.Poly(part, *own).total_degree() <= 1 for part in parts)

    def _node(self, formula: sympy.Expr) -> Any:
        return substitute(from_sympy(formula), {from_sympy(s): t for t, s in self.symbols.items()})

    def _added(self, blocks: list[Block]) -> Extent:
        """A sum over blocks has the sums of their ends, and each block has few of the symbols."""
        low = high = self.formula.xreplace(dict.fromkeys(self.symbols.values(), 0))
        for block in blocks:
            slopes = {self.symbols[term]: self.formula.diff(self.symbols[term]) for term in block}
            scale, part = sympy.factor(sum(s * x for s, x in slopes.items())).as_independent(
                *slopes, as_Add=False
            )
            if not self.engine.parameters.implies(scale >= 0):
                is_turned = self.engine.parameters.implies(scale <= 0)
                scale, part = (-scale, -part) if is_turned else (1, scale * part)
            own = self.engine.extent(self._node(part))
            low, high = low + scale * own.low, high + scale * own.high
        return Extent(low, high)

    def _at_corners(self, blocks: list[Block], below: sympy.Expr) -> Extent | None:
        each = [list(self._corners(block)) for block in blocks]
        if not each or not 0 < math.prod(map(len, each)) <= _MOST_CORNERS:
            return None
        ends = []
        for corners in itertools.product(*each):
            values = {s: value for own, _ in corners for s, value in own.items()}
            if below.xreplace(values) == 0:
                return None
            own = self.engine.extent(self._node(sympy.together(self.formula.xreplace(values))))
            tables = tuple(part for _, witness in corners for part in witness)
            for end, at in (own.low, own.at_low), (own.high, own.at_high):
                ends.append((end, None if at is None else (*tables, *at)))
        ends.sort(key=lambda pair: pair[1] is None)
        (low, at_low), (high, at_high) = (pick(ends, key=lambda x: x[0]) for pick in (min, max))
        return Extent(low, high, at_low, at_high)

    def _corners(self, block: Block) -> Iterator[Corner]:
        """None at all unless its facts are linear, and hold at every corner."""
        stated = self.engine.about(_names(self.engine, block))
        problem = Problem(self.engine, [premise.statement for premise in stated], block)
        masses = {self.symbols[term]: problem.masses.read(term).formula for term in block}
        region = problem.region(watching=problem.watched(list(masses.values())))
        if not isinstance(region, Polyhedra) or not region.is_convex:
            return
        vectors = {s: region.columns.vector(problem.masses.forms[m]) for s, m in masses.items()}
        corners = region.cone.corners() if region.columns.size <= _MOST_CELLS else ()
        found = {tuple(dot(v, corner) for v in vectors.values()): corner for corner in corners}
        for values, corner in found.items():
            yield dict(zip(vectors, map(rational, values), strict=True)), region.witness(corner)


def _names(engine: Engine, terms: Block) -> Names:
    own = Names().union(*[term.mentions for term in terms])
    return own.union(*[premise.statement.mentions for premise in engine.about(own)])


def _blocks(engine: Engine, terms: Block) -> list[Block]:
    """The terms in groups that no name or fact joins."""
    names = {str(at): _names(engine, [term]) for at, term in enumerate(terms)}
    near = {a: [b for b in names if names[a] & names[b]] for a in names}
    groups = dict.fromkeys(tuple(sorted(map(int, ancestors(near, [a])))) for a in names)
    return [[terms[at] for at in group] for group in groups]
