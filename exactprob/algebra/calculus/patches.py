"""A weight on a region, which is cut up and totalled patch by patch."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, S, Symbol, floor

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import NOT_NEGATIVE, POSITIVE, ZERO, Constraint
from exactprob.algebra.calculus.isolating import holds_solved, root_of
from exactprob.algebra.calculus.known import Known, cases, too_many_cases
from exactprob.algebra.calculus.standard_forms.summands import substituted
from exactprob.errors import Undecided

_MOST_FLOORS = 3


@dataclass(frozen=True)
class Patch:
    """A weight where the constraints hold, still to be totalled over `variables`.

    Each of `spikes` is the argument of a Dirac delta that multiplies the weight.
    """

    weight: Expr
    constraints: tuple[Constraint, ...] = ()
    variables: tuple[Symbol, ...] = ()
    spikes: tuple[Expr, ...] = ()
    floors: int = 0

    def at(self, x: Expr, value: Expr) -> "Patch":
        # The constraints without x come first, since they may be what gives `value` a value.
        ordered = sorted(self.constraints, key=lambda c: c.expr.has(x))
        return Patch(
            substituted(self.weight, x, value),
            tuple(Constraint(c.expr.xreplace({x: value}), c.signs) for c in ordered),
            tuple(v for v in self.variables if v != x),
            tuple(spike.xreplace({x: value}) for spike in self.spikes),
            self.floors,
        )

    def each(self, x: Symbol, values: Iterable[int]) -> list["Patch"]:
        return [self.at(x, S(value)) for value in values]

    def where(self, *constraints: Constraint) -> "Patch":
        return replace(self, constraints=(*self.constraints, *constraints))


def value_in(patches: Iterable[Patch], known: Known) -> Expr:
    """The sum of the patches that apply; forks until that is settled."""
    return sympy.Add(*[p.weight for p in patches if all(known.holds(*c) for c in p.constraints)])


def merged(patches: Iterable[Patch]) -> list[Patch]:
    found: dict[Hashable, Patch] = {}
    for patch in patches:
        key = (frozenset(patch.constraints), patch.variables, patch.spikes)
        before = found[key].weight if key in found else S.Zero
        found[key] = replace(patch, weight=before + patch.weight)
    return [patch for patch in found.values() if patch.weight != 0]


def solved(patch: Patch, known: Known) -> list[Patch]:
    """With each constraint on a single symbol solved for it, where that can be done."""

    def applies(here: Known) -> bool:
        return all(holds_solved(constraint, here) for constraint in patch.constraints)

    try:
        return [replace(patch, constraints=case) for case, holds in cases(applies, known) if holds]
    except Undecided:
        deadline.check()
        return [patch]


def at_root(patch: Patch, x: Symbol, expr: Expr) -> Patch:
    root = root_of(expr, x)
    at = patch.at(x, root)
    return at.where(Constraint(root - floor(root), ZERO)) if x.is_integer else at


def with_floor_named(patch: Patch, part: Expr) -> list[Patch]:
    """floor(u) is the one whole number m with m <= u < m + 1."""
    if patch.floors >= _MOST_FLOORS:
        raise too_many_cases()
    m, u = sympy.Dummy("m", integer=True), part.args[0]
    step = Constraint(u - m, NOT_NEGATIVE), Constraint(m + 1 - u, POSITIVE)
    named = patch.at(part, m).where(*step)
    return [replace(named, variables=(*patch.variables, m), floors=patch.floors + 1)]
