"""The conditional law, given events or given values of continuous variables."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import POSITIVE, ZERO
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.patches import Patch, value_in
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import Undefined
from exactprob.inference.laws import mixtures
from exactprob.inference.laws.integration import fubini
from exactprob.inference.laws.integration.lawless import Lawless, LawlessCase
from exactprob.inference.laws.integration.shortcuts import PartialMean
from exactprob.inference.laws.joint import continuity
from exactprob.inference.laws.joint.kernels import LawModel
from exactprob.inference.laws.joint.scenarios import NoRealValue, Scenario, ScenarioTree, known_of
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.terms import Conditional

_Share = tuple[LawlessCase, tuple[list[Patch], bool]]


@dataclass(frozen=True)
class Section:
    """The outcomes where the `events` happen and each of `spikes` is 0.

    A spike is a continuous variable. It enters an integral as a Dirac delta at 0.
    """

    events: tuple[Proposition, ...] = ()
    spikes: tuple[Expr, ...] = ()

    def where(self, *events: Proposition) -> "Section":
        return replace(self, events=(*self.events, *events))

    def at(self, *spikes: Expr) -> "Section":
        return replace(self, spikes=(*self.spikes, *spikes))


def opened(parts: Iterable[Node]) -> Iterator[Any]:
    """With a tuple as its items, and an equation between tuples as one for each item."""
    for part in parts:
        match part:
            case ex.Tuple(items):
                yield from opened(items)
            case ev.Compare("=", ex.Tuple(left), ex.Tuple(right)) if len(left) == len(right):
                yield from opened(map(partial(ev.Compare, "="), left, right))
            case _:
                yield part


def pinned(node: Conditional) -> dict[str, Expr | None]:
    """The names to which the conditions give a value; None for each of its values in turn."""
    found: dict[str, Expr | None] = {}
    for part in opened(node.given):
        match part:
            case ex.Variable(name):
                found[name] = None
            case ev.Event(name):
                found[name] = ex.ONE
            case ev.Not(ev.Event(name)):
                found[name] = ex.ZERO
            case ev.Compare("=", left, right):
                for side, value in (left, right), (right, left):
                    if isinstance(side, ex.Variable) and not value.is_random:
                        found[side.name] = value
    return found


def gap_of(equation: Any) -> Expr:
    return ex.subtract(equation.left, equation.right)


def vanishes(chance: sympy.Expr, known: Known) -> bool:
    """Splits into cases on each polynomial factor, whose zeros would be lost when it cancels."""
    for factor in sympy.Mul.make_args(chance):
        base, power = factor.as_base_exp()
        if base.is_polynomial() and known.surely(power, POSITIVE) and known.holds(base, ZERO):
            return True
    return known.surely(chance, ZERO)


class Conditioning:
    """Integrals under the conditions of a term or a claim. They may split `known` into cases.

    A variable among the conditions is given a symbol for its value, in `points`. The `fixed` names
    have no law: each has the value that it is pinned to, or that symbol. `parameters` are the
    engine's, with the `needs` that the conditions plainly put on them.
    """

    def __init__(self, model: LawModel, node: Conditional, fixed: Collection[str]) -> None:
        self.model, self.node, self.engine = model, node, model.engine
        values = {name: pinned(node)[name] or self.stand_in(ex.Variable(name)) for name in fixed}
        start = Scenario(self.engine.parameters, values)
        self.joint = ScenarioTree(model, node.mentions, start, fixed)
        self.points: dict[Expr, sympy.Symbol] = {}
        self.scenarios = [s for s in self.joint.scenarios if not s.lawless]
        self._lawless = [s for s in self.joint.scenarios if s.lawless]
        self._found: dict[tuple[Section, Expr], tuple[list[Patch], list[_Share]]] = {}
        self._densities: dict[tuple[Expr, ...], bool] = {}
        self.conditions = list(opened(ev.conjuncts(node.condition)))
        counts = list(self._counts())
        self.needs = [sympy.Contains(sympy.Symbol(n.name), sympy.S.Integers) for n in counts]
        self.parameters = self.engine.parameters.also(*self.needs)
        self.known = known_of(self.parameters)
        for count in counts:
            self.name(count, self.parameters.sharpen(sympy.Symbol(count.name)))
        given = list(dict.fromkeys(opened(node.given_variables)))
        for variable in given:
            whole = variable.mentions.isdisjoint(fixed) and self.is_whole(variable)
            kind = {"integer" if whole else "real": True}
            self.points[variable] = sympy.Symbol(self.stand_in(variable).name, **kind)
            self.name(self.stand_in(variable), self.points[variable])
            self.conditions.append(ev.Compare("=", variable, self.stand_in(variable)))
        self.gaps = [gap_of(c) for c in self.conditions if self._is_smooth(c)]
        self.is_regular = self.has_density(*self.gaps)
        if self.is_regular:
            self.known = self.known.along(*[self.points[v] for v in given if self.is_continuous(v)])

    def levels(self) -> Iterator[tuple[Expr, ex.Parameter]]:
        """Each X and x of a condition X = x, where no law depends on x."""
        tied = {name for p in self.model.premises for name in p.statement.parameters}
        for part in opened(self.node.given):
            if isinstance(part, ev.Compare) and part.relation == "=":
                for variable, value in itertools.permutations((part.left, part.right)):
                    if isinstance(value, ex.Parameter) and value.name not in tied:
                        yield variable, value

    def _counts(self) -> Iterator[ex.Parameter]:
        """The parameters that must be whole for the conditions to be possible."""
        return (n for x, n in self.levels() if x.is_random and self.is_whole(x))

    def stand_in(self, variable: Expr) -> ex.Parameter:
        return ex.Parameter(getattr(variable, "name", None) or self.engine.show(variable))

    def name(self, parameter: ex.Parameter, symbol: sympy.Expr) -> None:
        """From now on, the parameter is that symbol."""
        self.scenarios = [s.taking({parameter: symbol}) for s in self.scenarios]
        self._lawless = [s.taking({parameter: symbol}) for s in self._lawless]

    def is_whole(self, variable: Expr) -> bool:
        return continuity.is_whole(variable, self.scenarios)

    def is_continuous(self, variable: Expr) -> bool:
        return continuity.is_continuous(variable, self.scenarios)

    def has_density(self, *variables: Expr) -> bool:
        """True only if they have a joint density, given the conditions that are plain events."""
        if variables not in self._densities:
            events = [c for c in self.conditions if not self._is_smooth(c)]
            known = known_of(self.parameters)
            found = continuity.have_density(variables, self.scenarios, known, events)
            self._densities[variables] = found
        return self._densities[variables]

    def _is_smooth(self, condition: Proposition) -> bool:
        """Whether it equates something continuous to a value."""
        is_equation = isinstance(condition, ev.Compare) and condition.relation == "="
        return is_equation and self.is_continuous(gap_of(condition))

    def slice(self, known: Known) -> Section:
        """The conditions, each as an event or a spike."""
        found = Section(tuple(c for c in self.conditions if not self._is_smooth(c)))
        levels = filter(self._is_smooth, self.conditions)
        for level in sorted(levels, key=lambda c: not self.has_density(gap_of(c))):
            if vanishes(self.atom(level, found, known), known):
                self._require_one_meaning(level)
                found = found.at(gap_of(level))
            else:
                found = found.where(level)
        return found

    def atom(self, equation: Proposition, within: Section, known: Known) -> sympy.Expr:
        """The total of the part of a slice where an equation holds."""
        if self.has_density(*within.spikes, gap_of(equation)):
            return sympy.S.Zero
        return self.total(within.where(equation), known)

    def _require_one_meaning(self, spike: Any) -> None:
        """For X = Y, conditioning on X - Y and on X/Y differ: this is Borel's paradox."""
        if self.is_continuous(spike.left) and self.is_continuous(spike.right):
            instead = self.engine.show(ev.Compare("=", gap_of(spike), ex.ZERO))
            raise Undefined(
                f"{self.engine.show(self.node)} is undefined: its condition has probability "
                "0, and the answer depends on how it is approached.\n"
                f"Condition on one variable's value, such as {instead}."
            )

    def total(self, within: Section, known: Known, factor: Expr = ex.ONE) -> sympy.Expr:
        """The integral of `factor` over a slice."""
        if (within, factor) not in self._found:
            gaps = [LawlessCase(scenario, self.known) for scenario in self._lawless]
            self._found[within, factor] = (
                [piece for s in self.scenarios for piece in self._pieces(s, within, factor)],
                [(gap, gap.pieces(within.events, factor, within.spikes)) for gap in gaps],
            )
        pieces, in_gaps = self._found[within, factor]
        shares = [self._in_gap(share, known) for share in in_gaps]
        return simplified(sum(shares, value_in(pieces, known)), known)

    @property
    def has_no_value(self) -> bool:
        """Whether something that was totalled has no value at some possible outcomes."""
        return any(p.weight is sympy.nan for pieces, _ in self._found.values() for p in pieces)

    def _pieces(self, scenario: Scenario, within: Section, factor: Expr) -> list[Patch]:
        deadline.check()
        conditions = []
        try:
            for event in within.events:
                conditions.append(scenario.formula(event))
                if conditions[-1] is sympy.false:
                    return []
            spikes = tuple(map(scenario.formula, within.spikes))
            total = PartialMean(scenario, tuple(conditions), scenario.formula(factor), spikes)
        except NoRealValue:
            return [Patch(sympy.nan)]
        return fubini.pieces(total, self.known)

    def _in_gap(self, found: _Share, known: Known) -> sympy.Expr:
        gap, (pieces, is_known) = found
        share = value_in(pieces, known)
        cells = [event for w, event in self.joint.unknown.items() if gap.scenario.weight.has(w)]
        if not is_known and share != 0 and all(mixtures.may_happen(self.model, c) for c in cells):
            raise Lawless(gap.kernel)
        return share if is_known else sympy.S.Zero
