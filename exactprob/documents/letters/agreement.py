"""Whether two formulas in unknowns are equal: by algebra where it can be, and else by trial."""

import random
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal

import sympy
from sympy.core.function import AppliedUndef

from exactprob.algebra.polynomials import tidy
from exactprob.checking.judge import is_small
from exactprob.documents.letters.evaluation import Point, value_at
from exactprob.documents.letters.unknowns import is_bound
from exactprob.errors import ExactProbError

Agreement = Literal["proved", "tested", "differs", "unknown"]
AGREEING = ("proved", "tested")
OPERATIONS = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)

_CLOSE = 10**-8
_NEEDED, _TRIES, _TRIES_BY_CASES = 3, 12, 40
_COUNTS = {"N": (23, 30), "n": (8, 15), "M": (11, 18), "m": (5, 8)}
_PARAMETERS = ("theta", "lambda", "p", "mu")
_SCALES = (1, 1, 1, 3, 1, 6, 2, 12)


@lru_cache(maxsize=256)
def agreement(left: sympy.Expr, right: sympy.Expr, where: Any = sympy.true) -> Agreement:
    """Letters are tried at positive values that meet `where`, counts at whole ones, and those
    under a modulus at either sign.

    A formula by cases agrees with one that it equals in one of its cases.
    """
    if left == right or (left.is_Rational and right.is_Rational):
        return "proved" if left == right else "differs"
    if (left - right).has(*OPERATIONS) and _functions(left) != _functions(right):
        return "unknown"
    if any(not x.is_Symbol for d in (left - right).atoms(sympy.Derivative) for x in d.variables):
        return "unknown"
    by_cases = left.has(sympy.Piecewise) != right.has(sympy.Piecewise)
    is_fixed = not (left.free_symbols or right.free_symbols or (left + right).atoms(AppliedUndef))
    needed = 1 if is_fixed else _NEEDED
    same = other = 0
    for a, b in _values(left, right, where, is_fixed):
        if not are_close(a, b, 0 in (left, right)):
            other += 1
        elif a or 0 in (left, right):
            same += 1
        if same == needed and (by_cases or not other):
            return "proved" if _cancels(left - right) else "tested"
        if other >= min(needed, 2) and not by_cases:
            break
    if same > 1 and not other:
        return "tested"
    return "differs" if other and not same else "unknown"


def are_proportional(left: sympy.Expr, right: sympy.Expr) -> bool:
    """Whether their ratio does not depend on the parameter, or else on some shared letter."""
    ratio, shared = left / right, sorted(left.free_symbols & right.free_symbols, key=str)
    parameters = [x for name in _PARAMETERS for x in shared if x.name == name]
    return any(
        agreement(ratio, ratio.xreplace({x: sympy.Symbol(f"other {x}")})) in AGREEING
        for x in parameters[:1] or shared
    )


def are_close(a: Any, b: Any, to_zero: bool = False) -> bool:
    return bool(abs(a - b) <= _CLOSE * max(abs(a), abs(b), 1e-4 if to_zero else 0))


def _functions(formula: sympy.Expr) -> set[Any]:
    return {call.func for call in formula.atoms(AppliedUndef)}


def _cancels(gap: sympy.Expr) -> bool:
    try:
        return not gap.has(*OPERATIONS) and is_small(gap) and tidy(gap) == 0
    except ExactProbError:
        return False


def _values(
    left: sympy.Expr, right: sympy.Expr, where: Any, is_fixed: bool
) -> Iterator[tuple[Any, Any]]:
    whole = _counts(sympy.Tuple(left, right, where))
    left, right, where = _in_general(sympy.Tuple(left, right, where))
    letters = sorted(sympy.Tuple(left, right, where).free_symbols, key=str)
    signed = sympy.Tuple(*(left - right).atoms(sympy.Abs)).free_symbols - whole
    is_cut = where is not sympy.true or (left - right).has(sympy.Piecewise)
    for turn in range(1 if is_fixed else _TRIES_BY_CASES if is_cut else _TRIES):
        point = _point(letters, whole, turn, is_cut)
        point = {x: -v if x in signed and turn % 2 else v for x, v in point.items()}
        a = value_at(left, point) if value_at(where, point) else None
        if a is not None and (b := value_at(right, point)) is not None:
            yield a, b


def _counts(formulas: sympy.Basic) -> set[sympy.Symbol]:
    parts = [*formulas.atoms(sympy.factorial, sympy.binomial, sympy.Contains)]
    parts += [power.exp for power in formulas.atoms(sympy.Pow) if power.base.is_negative]
    parts += [end for series in formulas.atoms(sympy.Sum, sympy.Product) for end in series.limits]
    return {letter for part in parts for letter in part.free_symbols}


def _point(letters: list[sympy.Symbol], whole: set[sympy.Symbol], turn: int, wide: bool) -> Point:
    """The same on every run. A count is odd and even by turns."""
    point = {}
    for letter in letters:
        chance = random.Random(f"{letter.name} {turn}")
        if letter in whole or letter.name in _COUNTS:
            count = chance.randint(*_COUNTS.get(letter.name, (1, 5)))
            point[letter] = float(count + (count + turn) % 2 * (letter.name in _COUNTS))
        else:
            scale = _SCALES[turn % len(_SCALES)] if wide or turn >= _NEEDED else 1
            point[letter] = chance.uniform(0.1 if scale == 1 else -0.2 * wide, 0.8) * scale
    return point


def _in_general(formulas: sympy.Tuple) -> Any:
    """With a smooth function of no special kind for each that is not defined."""
    endless = [
        part
        for part in formulas.atoms(sympy.Sum, sympy.Integral)
        if any(end.is_infinite for limits in part.limits for end in limits)
    ]
    fading = {
        call.func
        for part in endless
        for call in part.atoms(AppliedUndef)
        if any(map(is_bound, call.free_symbols))
    }

    if fading and any(part.limits[1:] or part.function.has(sympy.Integral) for part in endless):
        # Linearity and a change of order hold for a short sum just as well, and that is quick.
        formulas = formulas.replace(_is_over_the_line, _as_sum)

    def curve(call: Any) -> sympy.Expr:
        name = f"{call.func.__name__} {len(call.args)}"
        slopes = [sympy.Symbol(f"slope {at} of {name}") for at in range(len(call.args))]
        line = sympy.Add(*[slope * x for slope, x in zip(slopes, call.args, strict=True)])
        wave = (2 + sympy.sin(line + 9 * sympy.Symbol(f"phase of {name}"))) / 4
        fade = sympy.exp(-sympy.Add(*[x**2 for x in call.args]) / 8)
        return wave * fade if call.func in fading else wave

    return with_slopes(formulas.replace(lambda part: isinstance(part, AppliedUndef), curve))


def _is_over_the_line(part: Any) -> bool:
    whole = (-sympy.oo, sympy.oo)
    return isinstance(part, sympy.Integral) and all(ends[1:] == whole for ends in part.limits)


def _as_sum(integral: sympy.Integral) -> sympy.Expr:
    return sympy.Sum(integral.function, *[(x, -2, 2) for x, *_ in integral.limits])


def with_slopes(formula: Any) -> Any:
    """With each derivative taken, now that its function is known."""
    if not formula.has(sympy.Derivative, sympy.Subs):
        return formula
    taken = formula.replace(
        lambda part: isinstance(part, sympy.Derivative),
        lambda part: part.expr.diff(*part.variable_count),
    )
    return taken.replace(
        lambda part: isinstance(part, sympy.Subs) and not part.expr.has(sympy.Derivative),
        lambda part: part.expr.xreplace(dict(zip(part.variables, part.point, strict=True))),
    )
