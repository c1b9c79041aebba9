"""Answers by real algebra, where the facts or the quantity are not linear or have parameters."""

import itertools
from collections.abc import Callable, Sequence

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import find_point
from exactprob.algebra.semialgebraic import satisfiability as sat
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.describing import shortest
from exactprob.algebra.semialgebraic.extremes import Fibres, beside, extreme
from exactprob.algebra.semialgebraic.presolve import presolved
from exactprob.algebra.semialgebraic.projection import projected
from exactprob.algebra.semialgebraic.samples import Sample
from exactprob.algebra.semialgebraic.translation import Ring
from exactprob.errors import Undecided
from exactprob.inference.as_facts import settings
from exactprob.inference.engine import R
from exactprob.inference.parameters import related
from exactprob.inference.partial.curved.coordinates import Coordinates
from exactprob.inference.partial.linear.polyhedra import End, Spread
from exactprob.inference.results import Witness

_FIRST_TURN = 2_000
_VALUE = sympy.Dummy("value")


class Curved:
    """The distributions that meet some conditions, in several systems of coordinates.

    No system is best for every problem, and the wrong one can take for ever. So they take turns,
    which grow longer, and the one that last succeeded goes first.
    """

    method = "solving the facts as equations"

    def __init__(
        self,
        builders: Sequence[Callable[[], Coordinates]],
        context: Sequence[Condition],
        quantity: sympy.Expr,
    ) -> None:
        self._context = context
        self._views = [_View(builder, context, quantity) for builder in builders]

    def exists(self) -> bool:
        return self._run(lambda view: view.point is not None)

    def example(self) -> Witness | None:
        """None if the one found cannot be written down."""
        try:
            return self._run(lambda view: view.witness(view.facts))
        except Undecided:
            return None

    def admissible(self) -> Condition:
        """The condition on the parameters under which there is such a distribution."""
        return self._run(_View.admissible)

    def typical(self) -> dict[sympy.Symbol, sympy.Expr]:
        return self._run(_View.typical)

    def spread(self) -> Spread | None:
        """None if the quantity is nowhere defined. It has no bounds: those are dear."""
        return self._run(_View.spread)

    def end(self, side: int) -> End:
        """The infimum (side -1) or supremum (side 1) of a quantity with several values."""
        return self._run(lambda view: view.end(side))

    def usual(self) -> tuple[sympy.Expr, Condition] | None:
        """The quantity's value at almost all values of the parameters, and just when it has it."""
        return self._run(_View.usual) if self._context else None

    def _run(self, job: Callable[["_View"], R]) -> R:
        views = list(self._views)
        for turn in itertools.count():
            for view in list(views):
                if len(views) == 1:
                    return job(view)
                try:
                    with deadline.effort(_FIRST_TURN * 3**turn):
                        result = job(view)
                except deadline.OutOfTime:
                    deadline.check()
                    continue
                except Undecided:
                    views.remove(view)
                    continue
                self._views = [view, *[other for other in self._views if other is not view]]
                return result
        raise AssertionError


class _View:
    """One system of coordinates. `context` is what is known of the parameters."""

    def __init__(
        self, build: Callable[[], Coordinates], context: Sequence[Condition], quantity: sympy.Expr
    ) -> None:
        self._build, self._context, self._quantity = build, context, quantity

    @cached_property
    def coordinates(self) -> Coordinates:
        return self._build()

    @cached_property
    def ring(self) -> Ring:
        things = [*self._context, *self.coordinates.conditions, self._quantity, _VALUE]
        ring = Ring(things, self.coordinates.definitions)
        if any(ring.unknowns[i].atoms(sympy.Dummy) for i in ring.loose | ring.whole):
            raise Undecided(
                "No method here handles this function of probabilities that are not known."
            )
        return ring

    @cached_property
    def parameters(self) -> set[int]:
        """The unknowns that are parameters, functions of them, or irrational constants."""
        return {i for i, unknown in self.ring.unknowns.items() if not unknown.atoms(sympy.Dummy)}

    @cached_property
    def context(self) -> fm.Formula:
        ring = self.ring
        constants = [ring.unknowns[i] for i in self.parameters if ring.unknowns[i].is_number]
        meanings = [piece.guard for constant in constants for piece in ring.pieces(constant)]
        return fm.all_of(*map(ring.formula, self._context), *meanings)

    @cached_property
    def facts(self) -> fm.Formula:
        return fm.all_of(self.context, *map(self.ring.formula, self.coordinates.conditions))

    @cached_property
    def graph(self) -> fm.Formula:
        """The facts, and that the unknown `value` is the quantity."""
        return fm.all_of(self.facts, self.ring.formula(related("=", _VALUE, self._quantity)))

    @cached_property
    def value(self) -> int:
        return self.ring.index[_VALUE]

    @cached_property
    def reduced(self) -> fm.Formula:
        return presolved(self.graph, self.ring.movable - self.parameters - {self.value})[0]

    @cached_property
    def point(self) -> Sample | None:
        return sat.true_point(self.ring, self.graph, tidy=False)

    @cached_property
    def fibres(self) -> Fibres:
        return Fibres(self.ring, self.reduced, self.value, self.parameters)

    def witness(self, formula: fm.Formula) -> Witness | None:
        if (point := sat.true_point(self.ring, formula)) is None:
            return None
        if any(value.has(sympy.CRootOf) for value in point.values.values()):
            raise Undecided("The distribution found has roots that the notation cannot write.")
        values = self._values(point)
        named = [self.ring.unknowns[i] for i in sorted(self.parameters & self.ring.symbols)]
        return (*self.coordinates.witness(values), *settings({s: values(s) for s in named}))

    def _values(self, point: Sample) -> Callable[[sympy.Symbol], sympy.Expr]:
        return lambda symbol: point.value(self.ring.pieces(symbol)[0].above)

    def typical(self) -> dict[sympy.Symbol, sympy.Expr]:
        point = sat.typical_point(self.ring, self.facts)
        assert point is not None
        symbols = [*self.coordinates.definitions, *map(self.ring.unknowns.get, self.ring.symbols)]
        return dict(zip(symbols, map(self._values(point), symbols), strict=True))

    def admissible(self) -> Condition:
        ring = self.ring
        if not self.parameters & ring.symbols:
            return sympy.false if self.point is None else sympy.true
        shadow = projected(ring, self.facts, self.parameters)
        return ring.condition(shortest(ring, shadow, self.context))

    def spread(self) -> Spread | None:
        if (point := sat.loose_point(self.ring, self.graph)) is None:
            return None
        symbols = self.parameters & self.ring.symbols
        if symbols:
            point = sat.typical_point(self.ring, self.graph) or point
        if (stated := self._stated(point)) is not None:
            return Spread(stated)
        if self.ring.loose and (point := self.point) is None:
            return None
        here = point.values
        is_algebraic = here[self.value].is_algebraic or here[self.value].has(sympy.CRootOf)
        if is_algebraic and all(here[i].is_Rational for i in symbols):
            other = beside(self.ring, self.value, fm.NONZERO, here[self.value])
            there = fm.all_of(self.reduced, sat.fixing(self.ring, point, symbols), other)
            if sat.true_point(self.ring, there, tidy=False):
                return Spread(None)
            if not symbols:
                return Spread(here[self.value])
        low = self.fibres.end(-1)
        return Spread(low if self._is_only(low) else None)

    def _stated(self, point: Sample) -> sympy.Expr | None:
        """The value, if one equation gives it wherever the facts hold."""
        ring = self.ring
        for factor, signs in fm.literals(self.reduced).items():
            if signs != fm.ZERO or factor.degrees.keys() - self.parameters != {self.value}:
                continue
            parts = fm.coefficients(factor.poly, self.value)
            if len(parts) > 3 or not sat.is_empty(ring, self.reduced, fm.sign(fm.ZERO, parts[-1])):
                continue
            if len(parts) == 2:
                return ring.quotient(-parts[0], parts[1], point)
            c, b, a = map(ring.expression, parts)
            slope = factor.poly.derivative(self.value)
            for side in (1, -1):
                if sat.is_empty(ring, self.reduced, fm.sign(fm.Signs([-side]), slope)):
                    root = sympy.sqrt(sympy.factor(b**2 - 4 * a * c))
                    return sympy.factor_terms((-b + side * root) / (2 * a))
        return None

    def _is_only(self, value: sympy.Expr) -> bool:
        if value.has(sympy.oo, -sympy.oo):
            return self.point is None
        values = self.ring.condition(self.fibres.values)
        return find_point([values, value < _VALUE], tidy=False) is None

    def end(self, side: int) -> End:
        if self.parameters:
            value, reaching = self.fibres.end(side), self.fibres.reaching(side)
        else:
            value = extreme(self.ring, self.reduced, self.value, side)
            reaching = fm.FALSE
            if value.is_finite:
                reaching = beside(self.ring, self.value, fm.ZERO, value)
        return value, self.witness(fm.all_of(self.graph, reaching))

    def usual(self) -> tuple[sympy.Expr, Condition] | None:
        return self.fibres.usual(self.context) if self.parameters else None
