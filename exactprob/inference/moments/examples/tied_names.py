"""The candidate atoms from which a linear program mixes the joint law of some tied names.

An atom fixes each name that has no parents, and draws the others from their conditional laws.
A variable with a law of its own is not fixed, but kept to one interval of that law.
"""

import graphlib
import itertools
import math
import random
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import numbers
from exactprob.algebra.caching import cached_property
from exactprob.algebra.optimisation.bernstein import Box, Side, Values
from exactprob.algebra.optimisation.moment_problem import Point
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.finite.cells import Cells, in_order
from exactprob.inference.moments.examples.polynomial_boxes import PolynomialBoxes
from exactprob.inference.moments.moment_facts import Inner
from exactprob.inference.moments.system import System
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.outcomes import Evaluator, Outcome, evaluator
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Quantile, expectation, probability

Law = list[tuple[Outcome, Fraction]]

DIGITS = 20
_MOST_CELLS, _MOST_STARTS = 256, 1_200


class TiedNames:
    """`functions` are those whose means matter, and each `certain` event must happen.

    A law is cut `fineness` times to a standard deviation.
    """

    def __init__(
        self, system: System, names: frozenset[str], certain: list[Proposition], fineness: int
    ) -> None:
        self._fineness = fineness
        self.system, self.stated, self.laws = system, system.stated, system.expansion.laws
        self.names = in_order(self.stated.engine, names)
        self.certain = [event for event in certain if event.mentions <= names]
        inner, values = self.stated.inner, self.stated.engine.values
        self.drawn = _parents_first([name for name in self.names if name in inner], inner)
        first = [name for name in self.names if name not in inner]
        self._listed = [name for name in self.names if values(name)]
        self.finite = [name for name in first if values(name)]
        self.lawful = [n for n in first if n in self.stated.covered and n not in self.finite]
        spread = [name for name in self.drawn if "law" not in inner[name][1]]
        self.free = [name for name in first if name not in self.stated.covered] + spread
        self.functions: list[Expr] = []
        self._means: dict[tuple[Expr, int], Fraction] = {}
        if any(not event.mentions.isdisjoint(self.lawful) for event in self.certain):
            raise Undecided("A variable with a law is tied to the others by an event.")

    @property
    def is_compact(self) -> bool:
        """Whether corners can give its sharp bounds: it is a line, or has ends every way."""
        real = [name for name in self.names if name not in self._listed]
        ranges = [self.stated.supports.get(name) for name in real]
        is_box = all(r is not None and (r.high - r.low).is_finite for r in ranges)
        return not self.lawful and (len(real) < 2 or is_box)

    def cells(self, names: Sequence[str]) -> list[Outcome]:
        cells = Cells.of(self.stated.engine, names)
        if cells is None or cells.size > _MOST_CELLS:
            raise Undecided("These names have too many outcomes together.")
        return list(cells)

    @cached_property
    def cuts(self) -> dict[str, list[Fraction]]:
        """Where each law is cut: round its mean, and where an event could take all of a tail."""
        steps, found = self._fineness, {}
        nodes = [self.stated.engine.scope.names[name].node for name in self.finite]
        for name in self.lawful:
            x = ex.Variable(name)
            mean, sd = (self.laws.solve(Moment(kind, (x,))).value for kind in ("E", "SD"))
            marks = [mean + sd * k / max(steps, 1) for k in range(-2 * steps, 2 * steps + 1)]
            centre = Fraction(f"{float(mean):.6g}")
            cuts = {centre + Fraction(f"{float(mark - mean):.2g}") for mark in marks}
            for event in [node for node in nodes if isinstance(node, ev.Event)][:2]:
                with suppress(Undetermined, Undecided, Undefined):
                    ends = Quantile(x, probability(event)), Quantile(x, probability(ev.Not(event)))
                    cuts.update(approximately(self.laws.solve(end).value, 3) for end in ends)
            below = {self.laws.solve(probability(_below(name, c))).value: c for c in sorted(cuts)}
            found[name] = [cut for chance, cut in below.items() if chance not in (0, 1)]
        return found

    def tails(self) -> Iterator[tuple[Expr, Proposition]]:
        """Each variable with a law, and the event that it is at most a cut, or anything."""
        for name, cuts in self.cuts.items():
            events = [*[_below(name, cut) for cut in cuts], ev.ALWAYS]
            yield from ((ex.Variable(name), event) for event in events)

    def _support(self, name: str) -> list[Proposition]:
        laws: Any = [p.statement for p in self.laws.about([name]) if p.statement.mentions == {name}]
        members = [families.member(s.law) for s in laws if hasattr(s, "law")]
        ends = [member.support for member in members if isinstance(member, Univariate)]
        relations: tuple[ev.Relation, ...] = (">=", "<=")
        return [
            ev.Compare(relation, ex.Variable(name), ex.Number(Fraction(end.p, end.q)))
            for pair in ends
            for relation, end in zip(relations, pair, strict=True)
            if end.is_Rational
        ]

    @cached_property
    def _known(self) -> list[Proposition]:
        return [*self.certain, *[event for name in self.lawful for event in self._support(name)]]

    @cached_property
    def pieces(self) -> PolynomialBoxes:
        real = {name: self._is_whole(name) for name in self.names if name not in self._listed}
        return PolynomialBoxes(self.cells(self._listed), real, [*self._known, *self.functions])

    def _is_whole(self, name: str) -> bool:
        return name in self.stated.supports and self.stated.supports[name].whole

    def boxes(self, number: int, before: int, after: int) -> list[Box] | None:
        """They cover its outcomes. `before` and `after` count the other blocks' functions."""
        labels = [(number, tuple(cell.items()), True) for cell in self.cells(self._listed)]
        functions = [*[ex.ZERO] * before, *self.functions, *[ex.ZERO] * after]
        return self.pieces.boxes(labels, functions, self._known)

    def starts(self, number: int, far: bool) -> list[Point]:
        """Points that an example is likely to be made from; `far` ones too, or only near ones."""
        parts = [[(name, k) for k in range(len(cuts) + 1)] for name, cuts in self.cuts.items()]
        labels: list[Hashable] = [
            (number, (*cell.items(), *own), False)
            for cell in self.cells(self.finite)
            for own in itertools.product(*parts)
        ]
        axes: list[Sequence[Any]] = [labels, *[self._likely(name, far) for name in self.free]]
        picks: list[Sequence[Any]]
        if math.prod(map(len, axes)) <= _MOST_STARTS:
            picks = list(itertools.product(*axes))
        else:
            chance = random.Random(0)
            picks = [[chance.choice(axis) for axis in axes] for _ in range(_MOST_STARTS)]
        # The moments may leave the variables no choice but to be equal.
        equal = itertools.product(labels, itertools.chain(*axes[1:])) if far else ()
        picks += [(label, *[value] * len(self.free)) for label, value in equal]
        return [(label, tuple(values)) for label, *values in picks]

    def _likely(self, name: str, far: bool) -> list[Fraction]:
        x, cuts = ex.Variable(name), self.pieces.cuts.get(name, set())
        said = [part for premise in self.stated.facts for part in walk(premise.statement)]
        sizes = [abs(Fraction(part.value)) for part in said if isinstance(part, ex.Number)]
        reach = math.ceil(max([Fraction(1), *sizes]))
        mean, sd = (self.system.formula(Moment(kind, (x,))) for kind in ("E", "SD"))
        middle = approximately(mean, 3) if mean.is_number else Fraction(0)
        step = approximately(sd, 1) if sd.is_number and sd.is_positive else Fraction(1)
        steps = [0, 1, -1, *[2, -2, 5, -5] * far]
        found = [*sorted(cuts), *[middle + k * step for k in steps]]
        found += [side.inside for side in Side(None, None).cut(cuts)] * far
        found += [middle + 10 * reach, middle - 10 * reach] * (far and not sd.is_number)
        if name in self.drawn:
            wide = [-step, 2 * step, 5 * step, step / 10, 10 * reach * step]
            return [Fraction(0), step, *wide * far]
        if self._is_whole(name):
            found = [Fraction(near(value)) for value in found for near in (math.floor, math.ceil)]
        own = evaluator(ev.all_of(*[event for event in self.certain if event.mentions == {name}]))
        return [value for value in dict.fromkeys(found) if _is_true(own, {name: value})]

    def law(self, point: Point) -> Law | None:
        """None if it breaks a certain event, or is not rational."""
        label: Any = point[0]
        _, cell, is_box = label
        if is_box and self.lawful:
            return None
        names = list(self.pieces.cuts) if is_box else self.free
        outcome = {**dict(cell), **dict(zip(names, map(numbers.reduced, point[1]), strict=True))}
        law: Law = [({n: v for n, v in outcome.items() if n not in self.drawn}, Fraction(1))]
        with suppress(Undefined, Undecided):
            for name in self.drawn:
                if not self._allows(law):
                    return None
                law = [
                    ({**before, name: value}, weight * chance)
                    for before, weight in law
                    for value, chance in self._drawn(name, before, outcome.get(name, 0))
                    if chance
                ]
            return law if self._allows(law) else None
        return None

    def _allows(self, law: Law) -> bool:
        return all(
            test(outcome)
            for names, test in self._tests
            for outcome, _ in law
            if names <= outcome.keys()
        )

    @cached_property
    def _tests(self) -> list[tuple[frozenset[str], Evaluator]]:
        return [(event.mentions, evaluator(event)) for event in self.certain]

    def _drawn(self, name: str, given: Outcome, step: Any) -> list[tuple[ex.Value, Fraction]]:
        """Its stated law there; or two values with its stated moments, one `step` from the mean."""
        known = self.stated.inner[name][1]
        if "law" in known:
            put = {ex.Variable(n): ex.literal(value) for n, value in given.items()}
            table = families.finite_table(substitute(known["law"], put)) or {}
            return [(value, _rational(evaluator(chance)({}))) for value, chance in table.items()]
        said = {kind: _rational(evaluator(value)(given)) for kind, value in known.items()}
        variance = said["SD"] ** 2 if "SD" in said else said.get("Var", Fraction(step) ** 2)
        mean, up = (said["E"], Fraction(step or 1)) if "E" in said else (step, Fraction(1))
        share = variance / (variance + up**2)
        high, low = numbers.reduced(mean + up), numbers.reduced(mean - variance / up)
        return [(high, share), (low, 1 - share)]

    def values(self, point: Point) -> Values | None:
        """The mean of each function under the point's law."""
        if (law := self.law(point)) is None:
            return None
        with suppress(Undefined, Undecided):
            return tuple(
                sum((weight * self._value(parts, outcome) for outcome, weight in law), Fraction(0))
                for parts in self._factored
            )
        return None

    @cached_property
    def _factored(self) -> list[tuple[Evaluator, list[Expr]]]:
        """Of each function: its factors in no variable with a law, and those in each such one."""
        found = []
        for function in self.functions:
            factors = function.factors if isinstance(function, ex.Mul) else (function,)
            plain = [f for f in factors if f.mentions.isdisjoint(self.lawful)]
            own = [[f for f in factors if f.mentions == {name}] for name in self.lawful]
            if len(plain) + sum(map(len, own)) < len(factors):
                raise Undecided("This function ties a variable with a law to another.")
            found.append((evaluator(ex.multiply(*plain)), [ex.multiply(*f) for f in own if f]))
        return found

    def _value(self, parts: tuple[Evaluator, list[Expr]], outcome: Outcome) -> Fraction:
        plain, lawful = parts
        means = [self._mean_within(f, outcome[min(f.mentions)]) for f in lawful]
        return math.prod(means, start=_rational(plain(outcome)))

    def _mean_within(self, function: Expr, cell: int) -> Fraction:
        if (function, cell) not in self._means:
            (name,) = function.mentions
            ends = [ev.NEVER, *[_below(name, cut) for cut in self.cuts[name]], ev.ALWAYS]
            if isinstance(function, ex.Indicator) and function.event in ends:
                return Fraction(cell < ends.index(function.event))
            above, below = (
                self.mean_below(f, ends[cell + 1]) - self.mean_below(f, ends[cell])
                for f in (function, ex.ONE)
            )
            self._means[function, cell] = approximately(above / below, DIGITS)
        return self._means[function, cell]

    def mean_below(self, function: Expr, event: Proposition) -> sympy.Expr:
        if event == ev.NEVER or function == ex.ONE:
            return self.laws.solve(probability(event)).value
        return self.laws.solve(expectation(part_of(function, event))).value


def part_of(function: Expr, event: Proposition) -> Expr:
    """The function where the event happens, and 0 elsewhere."""
    factors = [function] * (function != ex.ONE) + [ex.Indicator(event)] * (event != ev.ALWAYS)
    return ex.multiply(*factors)


def approximately(number: sympy.Expr, digits: int) -> Fraction:
    """The number itself if it is rational, and otherwise a decimal."""
    if number.is_Rational:
        return Fraction(number.p, number.q)
    if not number.is_finite:
        raise Undecided("This number is not finite.")
    return Fraction(str(number.evalf(digits)))


def _rational(value: ex.Value) -> Fraction:
    if not isinstance(value, int | Fraction):
        raise Undecided("This value is not rational.")
    return Fraction(value)


def _below(name: str, cut: Fraction) -> Proposition:
    return ev.Compare("<=", ex.Variable(name), ex.literal(cut))


def _is_true(test: Evaluator, outcome: Outcome) -> bool:
    with suppress(Undefined):
        return bool(test(outcome))
    return False


def _parents_first(names: list[str], inner: Mapping[str, Inner]) -> list[str]:
    order = graphlib.TopologicalSorter({name: sorted(inner[name][0]) for name in names})
    try:
        return [name for name in order.static_order() if name in names]
    except graphlib.CycleError:
        raise Undecided("These variables are stated through one another.") from None
