"""Factorials and binomial coefficients as gammas, which cancel, and back again."""

import math

import sympy
from sympy import Expr, Symbol, gamma

from exactprob.algebra.calculus.known import Known

_MOST_SHIFT = 200


def as_gammas(expr: Expr) -> Expr:
    """With every factorial, binomial coefficient and beta function through gamma."""

    def choose(n: Expr, k: Expr) -> Expr:
        for few in (k, sympy.expand(n - k)):
            if few.is_Integer and 0 <= few <= _MOST_SHIFT:
                return sympy.Mul(*[n - j for j in range(few)]) / math.factorial(few)
        return gamma(n + 1) / (gamma(k + 1) * gamma(sympy.expand(n - k + 1)))

    if not expr.has(sympy.binomial, sympy.factorial, sympy.beta):
        return expr
    expr = expr.replace(sympy.binomial, choose).replace(sympy.factorial, lambda n: gamma(n + 1))
    return expr.replace(sympy.beta, lambda a, b: gamma(a) * gamma(b) / gamma(a + b))


def lowest_gammas(expr: Expr, *symbols: Symbol) -> Expr:
    """Gammas whose arguments differ by whole numbers, all through the lowest of them.

    With `symbols`, only those that have one of them.
    """
    groups: dict[Expr, dict[gamma, Expr]] = {}
    for each in expr.atoms(gamma):
        if symbols and not each.has(*symbols):
            continue
        shift, rest = each.args[0].expand().as_coeff_Add()
        groups.setdefault(rest + shift % 1, {})[each] = shift // 1
    lower = {}
    for start, shifts in groups.items():
        least = min(shifts.values())
        for each, shift in shifts.items():
            if shift - least <= _MOST_SHIFT:
                steps = [start + j for j in range(least, shift)]
                lower[each] = sympy.Mul(gamma(start + least), *steps)
    return expr.xreplace(lower)


def absorb(powers: dict[Expr, Expr]) -> None:
    """x gamma(x) becomes gamma(x + 1), which has a value at more points."""
    pending = [base for base in powers if isinstance(base, gamma)]
    while pending:
        each = pending.pop()
        x, times = each.args[0], powers.get(each, 0)
        for side in (1, -1):
            beside = powers.get(side * x, sympy.S.Zero)
            are_whole = times and times.is_Integer and beside.is_Integer
            if are_whole and x.free_symbols and beside * times >= times**2:
                powers[side * x] -= times
                powers[sympy.S.NegativeOne] = powers.get(-1, sympy.S.Zero) + times * (side < 0)
                powers[gamma(x + 1)] = powers.get(gamma(x + 1), 0) + powers.pop(each)
                pending.append(gamma(x + 1))
                break


def as_factorials(powers: dict[Expr, Expr], known: Known) -> Expr:
    """Takes the gammas of whole numbers out of `powers`, and gives them as a textbook would."""
    counts = [b for b, n in powers.items() if isinstance(b, gamma) and n.is_Integer]
    counts = sorted([b for b in counts if known.is_whole(b.args[0])], key=sympy.default_sort_key)
    above: list[Expr] = []
    below: list[Expr] = []
    for each in counts:
        times = powers.pop(each)
        (above if times > 0 else below).extend([each.args[0] - 1] * abs(times))
    result = sympy.S.One
    for top in above:
        k = next((k for k in sorted(below, key=size) if _has_pair(below, k, top - k)), None)
        if k is None:
            result *= sympy.factorial(top)
        else:
            below.remove(k)
            below.remove(sympy.expand(top - k))
            result *= sympy.binomial(top, k)
    while below:
        k = below.pop(below.index(min(below, key=size)))
        rest = next((other for other in below if (k + other).is_Integer and k + other > 0), None)
        if rest is None:
            result /= sympy.factorial(k)
        else:
            below.remove(rest)
            result *= sympy.binomial(k + rest, k) / sympy.factorial(k + rest)
    return result


def _has_pair(items: list[Expr], first: Expr, second: Expr) -> bool:
    return items.count(sympy.expand(second)) > bool(first == sympy.expand(second))


def size(expr: Expr) -> int:
    return sum(1 for _ in sympy.preorder_traversal(expr))
