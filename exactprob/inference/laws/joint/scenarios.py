"""A joint law as a mixture of scenarios, in each of which its density is one formula."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.kinds import Condition
from exactprob.errors import ExactProbError, Undecided, Undefined, Undetermined
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.rows import valued
from exactprob.inference.independence import items
from exactprob.inference.laws.joint.kernels import Kernel, LawModel
from exactprob.inference.parameters import Parameters
from exactprob.laws import families, own
from exactprob.laws.continuous import Normal
from exactprob.laws.family import Univariate
from exactprob.laws.multivariate_normal import MultivariateNormal
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import compare
from exactprob.model.statements import Law
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term

_MOST_SCENARIOS = 3_000


class NoRealValue(Undefined):
    """A variable or an event has no value in some scenario."""


def known_of(parameters: Parameters) -> Known:
    return Known.of(map(parameters.sharpen, parameters.conditions))


@dataclass(frozen=True)
class Scenario:
    """Where `conditions` hold, the variables have the density `weight` times those of `laws`.

    `values` gives each name in terms of `variables`, which come parents first. Where the facts
    leave a name without a law, the scenario stops there and says what is `lawless`.
    """

    parameters: Parameters
    values: Mapping[Any, Any] = field(default_factory=dict)
    weight: sympy.Expr = sympy.S.One
    conditions: tuple[Condition, ...] = ()
    variables: tuple[sympy.Symbol, ...] = ()
    laws: Mapping[sympy.Symbol, Univariate] = field(default_factory=dict)
    lawless: Kernel | None = None

    def formula(self, node: Node) -> sympy.Basic:
        """The SymPy of a variable or an event."""
        try:
            return to_sympy(node, self.leaf)
        except (TypeError, ValueError) as error:
            # SymPy has no class of error for comparing what is not a real number.
            if isinstance(error, ExactProbError) or "compar" not in str(error):
                raise
            raise NoRealValue(
                "This divides by zero, or has no real value, at outcomes that are possible."
            ) from None

    def leaf(self, node: Node) -> sympy.Basic | None:
        match node:
            case ex.Parameter(name):
                return self.values.get(node, self.parameters.sharpen(sympy.Symbol(name)))
            case ex.Variable(name):
                value = self.values[name]
                return self.formula(value) if isinstance(value, Node) else value
            case ex.Dummy():
                return self.values.get(node)
            case ev.Event(name):
                return sympy.Eq(self.leaf(ex.Variable(name)), 1)
            case ev.Compare(relation, left, right):
                return self._comparison(relation, left, right)
            case Term():
                raise Undecided("A term inside this one has no single value.")
        return None

    def _comparison(self, relation: ev.Relation, left: Expr, right: Expr) -> Condition | None:
        sides = [self.values[x.name] if isinstance(x, ex.Variable) else x for x in (left, right)]
        if isinstance(left, ex.Tuple) and isinstance(right, ex.Tuple) and relation in ("=", "!="):
            if len(left.items) != len(right.items):
                return None
            same = sympy.And(*map(partial(self._is, "="), left.items, right.items))
            return same if relation == "=" else ~same
        if not any(isinstance(side, ex.Label | ex.Tuple) for side in sides):
            return None
        for i, side in enumerate(sides):
            if isinstance(side, ex.Cases):
                return sympy.Or(*[
                    self.formula(when) & self._is(relation, *[value, sides[1 - i]][:: 1 - 2 * i])
                    for value, when in side.branches
                ])  # fmt: skip
        plain = [ex.value_of(side) if isinstance(side, Expr) else 0 for side in sides]
        return sympy.S(compare(relation, *plain))

    def _is(self, relation: ev.Relation, left: Expr, right: Expr) -> Condition:
        return self.formula(ev.Compare(relation, left, right))

    def taking(
        self, values: Mapping[Any, Any], weight: sympy.Expr = 1, *conditions: Condition
    ) -> Self:
        kept = (*self.conditions, *[c for c in conditions if c is not sympy.true])
        values = {**self.values, **values}
        return replace(self, values=values, weight=self.weight * weight, conditions=kept)

    def drawing(self, name: str, law: Univariate) -> Self:
        """A Normal whose mean is a line in other Normals is that line plus noise of its own."""
        if law.discrete and law.variance == 0:
            return self.taking({name: law.mean})
        x = symbol(name, law.discrete)
        value = x
        normals = [v for v, other in self.laws.items() if isinstance(other, Normal)]
        if isinstance(law, Normal) and law.mu.has(*normals):
            constants = sympy.Tuple(law.sd, *[law.mu.diff(v) for v in self.variables])
            if not constants.has(*self.variables):
                value, law = law.mu + x, Normal(sympy.S.Zero, law.sd)
        variables, laws = (*self.variables, x), {**self.laws, x: law}
        return replace(self, values={**self.values, name: value}, variables=variables, laws=laws)

    @property
    def support(self) -> list[Condition]:
        found = []
        for x, law in self.laws.items():
            low, high = law.support
            found += [x >= end for end in _ends(low, sympy.Max)]
            found += [x <= end for end in _ends(high, sympy.Min)]
        return [*found, *self.conditions]

    @property
    def density(self) -> sympy.Expr:
        return sympy.Mul(self.weight, *[law.at(x) for x, law in self.laws.items()])


def _ends(end: sympy.Expr, kind: type) -> list[sympy.Expr]:
    return [each for each in (end.args if end.func is kind else [end]) if not each.is_infinite]


def symbol(name: str, whole: bool) -> sympy.Symbol:
    return sympy.Dummy(name, integer=True) if whole else sympy.Dummy(name, real=True)


class ScenarioTree:
    """The `scenarios` for some names and all that they depend on; `fixed` names are not random.

    Where the finite names have no determined law, each event in `unknown` has a symbol for its
    probability.
    """

    def __init__(
        self, model: LawModel, names: Iterable[str], start: Scenario, fixed: Iterable[str] = ()
    ) -> None:
        self.model = model
        self.unknown: dict[sympy.Symbol, Proposition] = {}
        needed = model.ancestry(names, fixed) - set(fixed)
        self.scenarios = list(self._cells(sorted(needed - model.wide), start))
        for kernel in model.laws:
            if kernel.names[0] in needed:
                self.scenarios = [new for old in self.scenarios for new in extended(old, kernel)]
                if len(self.scenarios) > _MOST_SCENARIOS:
                    raise _too_many()

    def _cells(self, names: list[str], start: Scenario) -> Iterator[Scenario]:
        nodes = tuple(map(self.model.node, names))
        try:
            table = self.model.finite.joint(tuple(map(valued, nodes))) if names else {(): 1}
        except (Undetermined, Undecided):
            deadline.check()
            ranges = [self._values(name) for name in names]
            cells = list(itertools.islice(itertools.product(*ranges), _MOST_SCENARIOS + 1))
            table = {cell: sympy.Symbol(f"?{i}", positive=True) for i, cell in enumerate(cells)}
            self.unknown = {w: ev.all_of(*map(takes, nodes, cell)) for cell, w in table.items()}
        if len(table) > _MOST_SCENARIOS:
            raise _too_many()
        for cell, weight in table.items():
            if weight != 0:
                values = dict(zip(names, map(ex.literal, cell), strict=True))
                yield start.taking(values, start.parameters.sharpen(sympy.S(weight)))

    def _values(self, name: str) -> tuple[ex.Value, ...]:
        if values := self.model.engine.values(name):
            return values
        raise Undecided(
            f"{name} has no law of its own, and no method here works back from the law of a "
            "function of it.\nGive the law to a new variable, and define the other from that, as "
            "in: Z ~ Normal(0, sd=1) and X := exp(Z)"
        )


def _too_many() -> Undecided:
    return Undecided(
        f"This has more than the limit of {_MOST_SCENARIOS:,} combinations of finite values "
        "beside its other laws.\nAsk about fewer variables."
    )


def extended(scenario: Scenario, kernel: Kernel) -> Iterator[Scenario]:
    """The cases of a scenario once the kernel's names are drawn."""
    if scenario.lawless:
        yield scenario
        return
    earlier: list[Condition] = []
    for row in kernel.rows:
        deadline.check()
        condition = scenario.formula(row.condition)
        if condition is not sympy.false:
            yield from drawn(scenario.taking({}, 1, condition, *earlier), kernel.names, row.law)
            earlier.append(~condition)
    if sympy.false not in earlier:
        yield replace(scenario.taking({}, 1, *earlier), lawless=kernel)


def drawn(scenario: Scenario, names: tuple[str, ...], law: Law) -> Iterator[Scenario]:
    """The cases of a scenario once the names are drawn from a law."""
    instance = families.member(law, scenario.leaf)
    if isinstance(instance, Univariate):
        yield scenario.drawing(names[0], instance)
    elif isinstance(instance, MultivariateNormal):
        for i, name in enumerate(names):
            earlier = tuple(scenario.values[other] for other in names[:i])
            scenario = scenario.drawing(name, instance.given_earlier(earlier))
        yield scenario
    elif isinstance(instance, own.Categorical):
        for value, chance in instance.chances:
            parts = items(value) if len(names) > 1 else (value,)
            if chance != 0:
                yield scenario.taking(dict(zip(names, parts, strict=True)), chance)
    else:
        yield from _by_formula(scenario, names, instance)


def _by_formula(scenario: Scenario, names: tuple[str, ...], law: own.Density) -> Iterator[Scenario]:
    dummies = law.formula.dummies
    for body, when in own.pieces(law.formula):
        lists = [own.listed(when, dummy) if law.discrete else None for dummy in dummies]
        options = [
            [symbol(name, law.discrete)]
            if listed is None
            else dict.fromkeys(map(scenario.formula, listed))
            for name, listed in zip(names, lists, strict=True)
        ]
        for point in itertools.product(*options):
            inside = scenario.taking(dict(zip(dummies, point, strict=True)))
            if (condition := inside.formula(when)) is not sympy.false:
                fresh = [x for x, listed in zip(point, lists, strict=True) if listed is None]
                values = dict(zip(names, point, strict=True))
                found = scenario.taking(values, inside.formula(body), condition)
                yield replace(found, variables=(*scenario.variables, *fresh))
