"""Eliminates unknowns by substitution, from the equations that are linear in them."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass

import sympy

from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.samples import Sample
from exactprob.algebra.semialgebraic.sign_formulas import Formula, Poly


@dataclass(frozen=True)
class Solved:
    """The unknown is `above / below`."""

    unknown: int
    above: Poly
    below: Poly


def presolved(formula: Formula, movable: Set[int]) -> tuple[Formula, list[Solved]]:
    """A formula in fewer of the `movable` unknowns, and how to get the others back."""
    steps = []
    formula = fm.simplified(formula)
    while options := list(_options(formula, movable)):
        step = min(options, key=lambda option: option[0])[1]
        steps.append(step)
        changed = fm.substituted(formula, step.unknown, step.above, step.below)
        formula = fm.simplified(changed)
    return formula, steps


def _options(formula: Formula, movable: Set[int]) -> Iterator[tuple[tuple[int, ...], Solved]]:
    """Each way to solve an equation without dividing by what may be zero, with its cost."""
    known = fm.literals(formula)
    uses: Counter[int] = Counter()
    for factor in fm.factors(formula):
        uses.update(dict.fromkeys(factor.degrees, int(factor.poly.total_degree()) ** 2))
    for factor in [factor for factor, signs in known.items() if signs == fm.ZERO]:
        for unknown, degree in factor.degrees.items():
            if degree == 1 and unknown in movable:
                shift, slope = fm.coefficients(factor.poly, unknown)
                if all(0 not in known.get(part, fm.ANY) for part in fm.factors_of(slope)):
                    size = int(slope.total_degree()), int(shift.total_degree()), len(shift)
                    yield (*size, uses[unknown], -unknown), Solved(unknown, -shift, slope)


def restored(point: Sample, steps: list[Solved]) -> Sample:
    """The point with the values of the unknowns that were solved for."""
    for step in reversed(steps):
        value = point.value(step.above) / point.value(step.below)
        point = point.but({step.unknown: value if value.is_Rational else sympy.radsimp(value)})
    return point
