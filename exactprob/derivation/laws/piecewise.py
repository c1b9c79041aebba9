"""The last line of a value that has cases, in the order of their ranges."""

from collections.abc import Sequence
from typing import Any

import sympy

from exactprob.algebra.booleans import branches, count_branches
from exactprob.derivation import conditions, points
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.steps import Calculation
from exactprob.derivation.writing import formula
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Conditions
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Probability

_MOST_BRANCHES = 8


def place(case: Conditions, region: Parameters) -> float:
    """Where a case lies along the letters that it limits, with any others at one typical value."""
    symbols = sympy.Tuple(*case).free_symbols
    letters = symbols - {*region.symbols} or set(sorted(symbols, key=str)[:1])
    typical = next(iter(points.inner_points(region, *symbols)), {})
    others = {s: value for s, value in typical.items() if s not in letters}
    there = Parameters(condition.xreplace(others) for condition in case)
    found = points.inner_points(there, *letters)
    return float(sum(found[0][letter] for letter in letters)) if found else 0


def idle_letters(steps: Calculation, known: Knowledge) -> set[sympy.Symbol]:
    """Those that its case limits, and that neither it nor any fact about variables has."""
    facts = [statement for statement in known.statements if statement.mentions]
    lines = [known.lowered(steps[0].before), *[step.after for step in steps]]
    spoken = frozenset[str]().union(*[each.parameters for each in (*facts, *lines)])
    return {x for x in sympy.Tuple(*steps[0].case).free_symbols if x.name not in spoken}


def collected(
    value: sympy.Expr, question: Expr, worked: Sequence[Calculation], region: Parameters
) -> Expr:
    """Each case has the formula with which its working ends, and a 0 that is left comes last."""
    if not value.is_Piecewise or count_branches(value) > _MOST_BRANCHES:
        return formula(value, False)
    ends = {steps[0].case: steps[-1].after for steps in worked if steps[0].before == question}
    found = [(f, conditions.only(when, region)) for f, when in branches(value)]
    cases = [(f, case) for f, case in found if case]
    is_tangled = any(isinstance(c, sympy.Or) for f, case in cases if f != 0 for c in case)
    if is_tangled or () in [case for _, case in found] or not region.implies(_any(cases)):
        return formula(value, False)
    is_cdf = (
        isinstance(question, Probability)
        and any(f == 1 for f, _ in cases)
        and sum(f == 0 for f, _ in cases) == 1
    )
    listed = [each for each in cases if each[0] != 0 or (is_cdf and len(each[1]) == 1)]
    listed.sort(key=lambda each: place(each[1], region))
    shown = [(ends.get(case, formula(f, False)), _as_written(case)) for f, case in listed]
    if len(listed) < len(cases):
        shown.append((ex.ZERO, ev.Not(ev.any_of(*[when for _, when in shown]))))
    return ex.Cases(tuple(shown))


def _any(cases: list[tuple[sympy.Expr, Conditions]]) -> sympy.Basic:
    return sympy.Or(*[sympy.And(*case) for _, case in cases])


def _as_written(case: Conditions) -> Proposition:
    """With x > 0 and x < 1 as 0 < x < 1, and x > y and y > 0 as 0 < y < x."""
    if len(case) == 2 and all(hasattr(c, "gts") for c in case):
        for low, high in case, case[::-1]:
            if low.gts == high.lts and low.gts.is_Symbol and high.gts.free_symbols:
                relations: Any = ["<=" if "=" in c.rel_op else "<" for c in (low, high)]
                a, b, c = map(from_sympy, (low.lts, low.gts, high.gts))
                return ev.all_of(ev.Compare(relations[0], a, b), ev.Compare(relations[1], b, c))
    when: Proposition = from_sympy(sympy.Piecewise((1, sympy.And(*case)))).branches[0][1]
    return when
