"""The moment problem: finds a law with a few values that has the moments, or shows none does.

The names fall into blocks that no unknown moment ties together. An example is the product of a
law for each block, and is accepted only once it has been counted out against the facts.
"""

import itertools
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.algebra.optimisation.bernstein import Box, Values
from exactprob.algebra.optimisation.moment_problem import MomentProblem, Point, Row
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.as_facts import table
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.evidence.counting import SampleSpace
from exactprob.inference.finite.cells import in_order, takes
from exactprob.inference.finite.rows import valued
from exactprob.inference.moments.examples.linear_rows import LinearRows
from exactprob.inference.moments.examples.tied_names import DIGITS, TiedNames, part_of
from exactprob.inference.moments.examples.ties import Ties
from exactprob.inference.moments.expansion import Monomial, as_variable, degree
from exactprob.inference.moments.moment_facts import Stated
from exactprob.inference.moments.system import System
from exactprob.inference.results import Extent, Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, rewrite
from exactprob.model.outcomes import Outcome
from exactprob.model.statements import Counts, Independent
from exactprob.model.symbolic import RELATIONS, from_sympy, rational
from exactprob.model.terms import Term, probability

Means = dict[sympy.Symbol, sympy.Expr]

_NEAR = sympy.Rational(1, 10**9)
_MOST_BOUNDS = 4
_MOST_JOINED = 16
_EFFORT = 3_000


class FewPoints:
    """For facts with no parameters. Raises Undecided wherever it can show neither."""

    def __init__(self, stated: Stated, laws: Engine, asked: Node | None, fineness: int) -> None:
        self.system = system = System(stated, laws, asked)
        self._asked = None if asked is None else system.expansion.formula(asked)
        self._ties = Ties(system)
        certain = self._ties.certain
        self._blocks = [TiedNames(system, names, certain, fineness) for names in self._ties.blocks]
        if not self._blocks:
            raise Undecided("No moment here is open.")
        self._means: dict[tuple[int, Expr], sympy.Symbol] = {}
        self._formulas: dict[sympy.Symbol, sympy.Expr] = {}
        self._degrees: dict[sympy.Symbol, int] = {}
        self._in_means: dict[sympy.Symbol, sympy.Expr] = {}
        self._equations: list[Condition] = []
        self._relaxed: list[Condition] = []
        monomials = dict(system.expansion.means)
        for number, block in enumerate(self._blocks):
            mass = self._mean(number, ex.ONE)
            self._equations += [sympy.Eq(mass, 1)] if number else []
            self._read_finite(number, block)
            self._read_laws(number, block)
            self._read_moments(number, block, monomials)
        means = [self._means[k, f] for k, block in enumerate(self._blocks) for f in block.functions]
        self._rows = LinearRows(means, [self._raw(chance) for chance in system.expansion.positive])

    def _mean(self, number: int, function: Expr) -> sympy.Symbol:
        if (number, function) not in self._means:
            self._means[number, function] = sympy.Symbol(f"?f{len(self._means)}")
            self._blocks[number].functions.append(function)
        return self._means[number, function]

    def _read_finite(self, number: int, block: TiedNames) -> None:
        """The probabilities that the facts on the finite names fix."""
        names = block.stated.engine.scope.names
        for some in dict.fromkeys([tuple(block.finite), *[(name,) for name in block.finite]]):
            for cell in block.cells(some) if some else ():
                event = ev.all_of(*[takes(names[name].node, value) for name, value in cell.items()])
                with suppress(Undetermined):
                    chance = block.laws.solve(probability(event)).value
                    mean = self._mean(number, ex.Indicator(event))
                    self._equations.append(sympy.Eq(mean, chance))

    def _read_laws(self, number: int, block: TiedNames) -> None:
        """Of each law: the chance of each cell, and the part of the mean that lies in it."""
        for x, below in block.tails():
            for factor, kept in (ex.ONE, self._equations), (x, self._relaxed):
                mean = self._mean(number, part_of(factor, below))
                value = block.mean_below(factor, below)
                value = value if value.is_Rational else value.evalf(2 * DIGITS)
                kept += [sympy.Eq(mean, value)] * ((factor, below) != (ex.ONE, ev.ALWAYS))
        for event in block.certain:
            if isinstance(event, ev.Compare) and len(event.mentions) > 1 and event.relation != "!=":
                gap = self._mean(number, ex.subtract(event.left, event.right))
                self._relaxed.append(RELATIONS[event.relation](gap, 0))

    def _read_moments(
        self, number: int, block: TiedNames, means: dict[Monomial, sympy.Expr]
    ) -> None:
        """Ties the mean of each product to its formula in the unknown moments."""
        unknown = {monomial: s for s, monomial in self.system.expansion.unknowns.items()}
        for monomial, formula in sorted(means.items(), key=lambda pair: degree(pair[0])):
            function = as_variable(monomial)
            if not function.mentions <= set(block.names):
                continue
            mean = self._mean(number, rewrite(function, self._inner_value))
            self._formulas[mean], self._degrees[mean] = formula, degree(monomial)
            if symbol := unknown.get(monomial):
                self._in_means[symbol] = mean - (formula - symbol)
            elif len(function.mentions) == 1 and function.mentions <= set(block.lawful):
                self._relaxed.append(sympy.Eq(mean, formula, evaluate=False))
            else:
                self._equations.append(sympy.Eq(mean, formula, evaluate=False))

    def _inner_value(self, node: Node) -> Node | None:
        if not isinstance(node, Term):
            return None
        if node.given_variables or not (value := self.system.formula(node)).is_number:
            raise Undecided("A moment inside another is not known.")
        return from_sympy(value)  # type: ignore[no-any-return]

    def _raw(self, formula: sympy.Basic) -> sympy.Basic:
        """In the means of the functions, where it was in covariances and the like."""
        formula = sympy.S(formula)
        while formula.free_symbols & self._in_means.keys():
            formula = formula.xreplace(self._in_means)
        return formula

    @cached_property
    def _facts(self) -> Condition:
        return sympy.And(*map(self._raw, [*self._equations, *self.system.stated_conditions()]))

    @property
    def is_rational(self) -> bool:
        formulas = sympy.Tuple(self._facts, 0 if self._asked is None else self._asked)
        powers = formulas.atoms(sympy.Pow, sympy.Function, sympy.Float)
        return not any(power.is_number for power in powers)

    @cached_property
    def _boxes(self) -> list[Box]:
        sizes = [len(block.functions) for block in self._blocks]
        each = [
            block.boxes(k, sum(sizes[:k]), sum(sizes[k + 1 :]))
            for k, block in enumerate(self._blocks)
        ]
        return [] if None in each else [box for boxes in each for box in boxes or ()]

    @cached_property
    def _problem(self) -> MomentProblem:
        starts = [
            [point for k, block in enumerate(self._blocks) for point in block.starts(k, far)]
            for far in (False, True)
        ]
        return MomentProblem(self._boxes, starts, self._values)

    def _values(self, point: Point) -> Values | None:
        label: Any = point[0]
        if (own := self._blocks[label[0]].values(point)) is None:
            return None
        zeros = [(Fraction(0),) * len(block.functions) for block in self._blocks]
        return tuple(itertools.chain(*zeros[: label[0]], own, *zeros[label[0] + 1 :]))

    def _implied(self, relations: Iterable[Condition]) -> list[Row]:
        """The rows that the boxes can speak for."""
        relaxed = self._rows.settled([self._raw(relation) for relation in self._relaxed], {})
        usable = [r for r in (*relations, *relaxed) if not self._is_opaque(r)]
        return [row for r in filter(self._rows.is_linear, usable) for row in self._rows.implied(r)]

    def example(self, condition: Condition = sympy.true) -> Witness | None:
        """One that also meets a condition on the unknown moments; None if there is none.

        It lists no tables if it is built from cells of a law, or with rounded numbers.
        """
        refusal = None
        for branch in self._rows.branches(self._facts & self._raw(condition)):
            try:
                found = self._example_in(self._rows.settled(branch, {}), condition)
                if found is not None:
                    return found
            except deadline.OutOfTime:
                raise
            except Undecided as error:
                refusal = error
        if refusal:
            raise refusal
        return None

    def _example_in(self, relations: list[Condition], condition: Condition) -> Witness | None:
        if (weights := self._measure(relations)) is None:
            return None
        if all(map(self._rows.is_linear, relations)):
            return self._checked(weights, relations)
        for values in self._guesses(weights, condition):
            pinned = self._pinned(relations, values)
            with attempt(Undecided, steps=_EFFORT):
                if all(map(self._rows.is_linear, pinned)) and (found := self._measure(pinned)):
                    return self._checked(found, pinned)
        raise Undecided("No example was found.")

    def _measure(self, relations: list[Condition]) -> dict[Point, Fraction] | None:
        if sympy.false in relations:
            return None
        rows = map(self._rows.row, filter(self._rows.is_linear, relations))
        return self._problem.measure(list(rows), self._implied(relations))

    def _guesses(self, weights: dict[Point, Fraction], condition: Condition) -> Iterator[Means]:
        """Values for the means: under weights that meet the linear facts, and at likely moments."""
        columns = [[w * x for x in self._values(point) or ()] for point, w in weights.items()]
        totals = [sum(entries, Fraction(0)) for entries in zip(*columns, strict=True)]
        yield {m: rational(t / totals[0]) for m, t in zip(self._rows.means, totals, strict=True)}
        for point in self.system.points(self.system.reduced_condition(condition)):
            at = {s: point.get(s, sympy.S.Zero) for s in self.system.expansion.unknowns}
            yield {m: self.system.reduced(f).xreplace(at) for m, f in self._formulas.items()}

    def _pinned(self, relations: list[Condition], values: Means) -> list[Condition]:
        """With values for as many means as make them linear, the lowest moments first."""
        while curved := [r for r in relations if not self._rows.is_linear(r)]:
            means = set().union(*[relation.free_symbols for relation in curved]) & values.keys()
            if not means:
                break
            mean = min(means, key=lambda m: (self._degrees.get(m, 0), self._rows.means.index(m)))
            relations = self._rows.settled(relations, {mean: values[mean]})
        return relations

    def _checked(self, weights: dict[Point, Fraction], relations: list[Condition]) -> Witness:
        self._ties.require_rest_fits()
        is_rounded = not all(map(self._rows.is_rational, relations))
        if is_rough := is_rounded or any(block.lawful for block in self._blocks):
            self._ties.require_blocks_fit()
        stated = self.system.stated
        tables = [self._table(number, weights) for number in range(len(self._blocks))]
        space = SampleSpace.of(stated.engine.scope, tables)
        if is_rough:
            # A cell's number stands for its values here, so only the finite facts can be counted.
            _require(space, stated.rest, {name for b in self._blocks for name in b.finite})
            return ()
        _require(space, stated.premises, space.names)
        if len(space.outcomes) > _MOST_JOINED and len(tables) > 1:
            apart = tuple(ex.Tuple(tuple(map(valued, each.variables))) for each in tables)
            return (*tables, Independent(apart))
        return _as_table(stated.engine, space.outcomes)

    def _table(self, number: int, weights: dict[Point, Fraction]) -> Counts:
        block = self._blocks[number]
        own: Any = {point: w for point, w in weights.items() if point[0][0] == number}  # type: ignore[index]
        total = sum(own.values())
        law = [(o, w * p / total) for point, w in own.items() for o, p in block.law(point) or ()]
        found: Any = _as_table(block.stated.engine, self._ties.screened(block.names, law))
        return found[0]  # type: ignore[no-any-return]

    def extent(self) -> Extent | None:
        """The sharp bounds on what was asked, if it is a ratio of two lines in the means."""
        branches = [self._rows.settled(b, {}) for b in self._rows.branches(self._facts)]
        if len(branches) != 1 or not all(block.is_compact for block in self._blocks):
            return None
        asked = self.system.reduced(self._asked)
        ratio = self._rows.ratio(self._raw(asked), branches[0])
        if ratio is None or not self._boxes or self._is_opaque(self._raw(asked)):
            return None
        above, below = ratio
        rows = self._implied(branches[0])
        ends = []
        for side in (1, -1):
            values = self._problem.infima(rows, tuple(side * entry for entry in above), below)
            shown = (self._end(side * asked, v) for v in itertools.islice(values, _MOST_BOUNDS))
            if (end := next(filter(None, shown), None)) is None:
                return None
            ends.append(end)
        (low, at_low), (high, at_high) = ends
        return Extent(low, -high, at_low, at_high)

    def _is_opaque(self, formula: sympy.Expr) -> bool:
        return any(
            mean in formula.free_symbols and function in self._blocks[k].pieces.opaque
            for (k, function), mean in self._means.items()
        )

    def _end(
        self, asked: sympy.Expr, bound: Fraction | None
    ) -> tuple[sympy.Expr, Witness | None] | None:
        """A lower bound and its example, or none if it is only approached. None if not sharp."""
        with attempt(Undecided):
            if bound is None:
                return None if self.example(asked < -1 / _NEAR) is None else (-sympy.oo, None)
            least = rational(bound)
            if (found := self.example(sympy.Eq(asked, least))) is not None:
                return least, found
            return None if self.example(asked < least + _NEAR) is None else (least, None)
        return None


def _require(space: SampleSpace, premises: Iterable[Premise], names: Set[str]) -> None:
    statements = [p.statement for p in premises if p.statement.mentions <= names]
    with suppress(Undefined):
        if space.is_distribution() and all(map(space.holds, statements)):
            return
    raise Undecided("The example that was found does not have all the facts.")


def _as_table(engine: Engine, law: list[tuple[Outcome, sympy.Expr]]) -> Witness:
    names = in_order(engine, law[0][0])
    cells: dict[tuple[ex.Value, ...], sympy.Expr] = {}
    for outcome, weight in law:
        key = tuple(outcome[name] for name in names)
        cells[key] = cells.get(key, 0) + weight
    are_numbers = all(isinstance(value, int | Fraction) for key in cells for value in key)
    return table(engine.scope, names, dict(sorted(cells.items())) if are_numbers else cells)
