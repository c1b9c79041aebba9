"""The closed form of a sequence whose generating function is rational."""

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Undecided


def coefficient(
    series: sympy.Expr, z: sympy.Symbol, n: sympy.Symbol, start: int
) -> tuple[sympy.Expr, list[Condition]]:
    """The coefficient of z^(n - start), and the conditions on other symbols that it needs.

    >>> z, n = sympy.symbols("z n")
    >>> coefficient(1 / (1 - 2 * z) ** 2, z, n, 0)[0]
    2**n*(n + 1)
    """
    above, below = sympy.fraction(tidy(series))
    factors = dict(f.as_base_exp() for f in sympy.Mul.make_args(below) if f.has(z))
    terms, needs = [], []
    for factor, times in factors.items():
        deadline.check()
        rest = above / (below / factor**times)
        curve = sympy.Poly(factor, z)
        if curve.degree() == 1:
            scale, ratio = _of_line(rest, curve, int(times), n - start)
            scale, power = _simplest(scale, ratio, n, start)
            terms.append(scale * ratio**power)
            needs.append(sympy.Ne(sympy.denom(scale), 0))
        elif curve.degree() == 2 and times == 1 and series.free_symbols <= {z, n}:
            terms.append(_of_quadratic(rest, curve, n, start))
        else:
            raise Undecided(
                "The formula in the number of steps would need the roots of "
                f"{factor.subs(z, sympy.Symbol('z'))}.\nGive the number of steps a value."
            )
    formula = sympy.Add(*terms)
    if above == 0 or sympy.degree(above, z) < sympy.degree(below, z):
        return formula, needs
    early = sympy.Poly(sympy.quo(above, below, z), z).terms()
    pieces = [
        (tidy(sympy.expand(formula + c).subs(n, start + k)), sympy.Eq(n, start + k))
        for (k,), c in early
    ]
    return sympy.Piecewise(*pieces[::-1], (formula, True)), needs


def _of_line(
    rest: sympy.Expr, line: sympy.Poly, times: int, k: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr]:
    """Minus the residue of rest / (line^times z^(k + 1)), as scale × ratio^k."""
    slope, constant = line.all_coeffs()
    root, total = -constant / slope, sympy.S.Zero
    for order in range(times):
        left = times - 1 - order
        of_power = sympy.Mul(*[-k - 1 - j for j in range(left)]) / root ** (left + 1)
        term = rest.subs(line.gen, root) * of_power
        total += term / sympy.factorial(order) / sympy.factorial(left)
        rest = tidy(rest.diff(line.gen))
    return tidy(-total / slope**times), tidy(1 / root)


def _simplest(
    scale: sympy.Expr, ratio: sympy.Expr, n: sympy.Symbol, start: int
) -> tuple[sympy.Expr, sympy.Expr]:
    """Moves the exponent from n - start towards n, for as long as that divides by no symbol."""
    while start and (
        ratio.is_number
        or not tidy(sympy.denom(tidy(scale / ratio)) / sympy.denom(scale)).free_symbols
    ):
        scale, start = tidy(scale / ratio), start - 1
    return scale, n - start


def _of_quadratic(rest: sympy.Expr, curve: sympy.Poly, n: sympy.Symbol, start: int) -> sympy.Expr:
    a, b, c = curve.all_coeffs()
    terms = []
    for sign in 1, -1:
        root = (-b + sign * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a)
        scale = -(rest / curve.diff().as_expr()).subs(curve.gen, root) * root ** (start - 1)
        terms.append([sympy.expand(sympy.radsimp(sympy.expand(x))) for x in (scale, 1 / root)])
    if b**2 > 4 * a * c:
        return sympy.Add(*[scale * ratio**n for scale, ratio in terms])
    scale, ratio = max(terms, key=lambda term: sympy.im(term[1]))
    scale = scale.subs(n, sympy.Symbol(n.name, real=True))
    real, imaginary = sympy.expand_complex(scale).as_real_imag()
    angle = sympy.acos(sympy.re(ratio) / abs(ratio))
    return 2 * abs(ratio) ** n * (real * sympy.cos(n * angle) - imaginary * sympy.sin(n * angle))
