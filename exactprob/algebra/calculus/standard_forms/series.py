"""Sums in closed form: geometric, exponential, binomial, Vandermonde's and rational ones."""

import itertools
from collections.abc import Callable

import sympy
from sympy import Add, Expr, S, Symbol, exp, gamma, oo

from exactprob.algebra import polynomials
from exactprob.algebra.calculus import fourier_motzkin
from exactprob.algebra.calculus.branches import extreme
from exactprob.algebra.calculus.constraints import (
    NOT_NEGATIVE,
    NOT_ZERO,
    POSITIVE,
    Constraint,
    Fork,
)
from exactprob.algebra.calculus.known import Known, whole_numbers
from exactprob.algebra.calculus.standard_forms import summands
from exactprob.algebra.calculus.standard_forms.antiderivatives import no_closed_form
from exactprob.algebra.calculus.standard_forms.power_products import Product, coefficients, terms
from exactprob.algebra.calculus.standard_forms.radicals import partial_fractions
from exactprob.algebra.calculus.standard_forms.summands import Summand, substituted, term_by_term

_Ends = tuple[Expr, Expr]

_FEW = 4
_MOST_SPLIT = 40


def series(expr: Expr, k: Symbol, low: Expr, high: Expr, known: Known) -> Expr:
    """Over the whole numbers low <= k <= high, of which there is at least one.

    It is infinite or nan if it diverges. May fork, and raises NoClosedForm if there is no rule.
    """
    if low == -oo:
        if high == oo:
            return series(expr, k, S.Zero, oo, known) + series(expr, k, -oo, S.NegativeOne, known)
        return series(expr.xreplace({k: -k}), k, -high, oo, known)
    constant, expr = expr.as_independent(k, as_Add=False)
    count = sympy.expand(high - low + 1)
    found = None if count.is_Integer and count <= _FEW else _closed(expr, k, low, high, known)
    if found is None and count.is_Integer:
        found = term_by_term(expr, k, low, int(count))
    if found is None:
        return constant * _by_each_end(expr, k, low, high, known)
    if found.is_infinite or found is S.NaN:
        return side * found if (side := known.sign(constant)) else S.Zero
    return constant * found


def _closed(expr: Expr, k: Symbol, low: Expr, high: Expr, known: Known) -> Expr | None:
    whole = expr.is_rational_function(k) and not expr.is_polynomial(k)
    total = S.Zero
    for term in [polynomials.tidy(expr)] if whole else terms(expr, k):
        parsed = summands.summand(term, k)
        if parsed is None:
            return None
        if any(abs(slope) > 1 for slope, _ in parsed.gammas):
            found = _multisection(term, parsed, low, high, known)
        elif parsed.gammas:
            found = _hypergeometric(term, parsed, low, high, known)
        else:
            found = (_rational if parsed.poles else _geometric)(parsed, low, high, known)
        if found is None:
            return None
        if found.is_infinite and total.is_infinite and found != total:
            return None
        total += found
    return total


def _by_each_end(expr: Expr, k: Symbol, low: Expr, high: Expr, known: Known) -> Expr:
    """One case for each value of a symbol in the limits, if it has few."""
    ends = [fourier_motzkin.row(end, False) for end in (low, high) if not end.is_infinite]
    for atom in sorted(fourier_motzkin.atoms(ends), key=sympy.default_sort_key):
        values = whole_numbers(known, atom) if atom.is_integer else None
        if values and len(values) == 1:
            at = {atom: sympy.Integer(values[0])}
            return series(expr.xreplace(at), k, low.xreplace(at), high.xreplace(at), known)
        if values and len(values) <= _MOST_SPLIT:
            raise Fork(Constraint(values[0] - atom, NOT_NEGATIVE))
    raise no_closed_form("sum", expr)


def _converges(ratio: Expr, known: Known) -> bool:
    if ratio.has(sympy.I):
        ratio = ratio.as_independent(sympy.I, as_Add=False)[0]
    return known.holds(1 - ratio, POSITIVE) and known.holds(1 + ratio, POSITIVE)


def _divergent(term: Summand, known: Known) -> Expr | None:
    if term.ratio.has(sympy.I) or not known.holds(term.ratio, POSITIVE):
        return S.NaN
    side = known.sign(term.coefficient * (coefficients(term.polynomial, term.k) or [])[-1])
    return side * oo if side else None


def _geometric(term: Summand, low: Expr, high: Expr, known: Known) -> Expr | None:
    """A polynomial times z^k telescopes: it is the difference of Q(k) z^k for a polynomial Q."""
    k, z = term.k, term.ratio
    slopes = coefficients(term.polynomial, k) or []
    if high == oo and not _converges(z, known):
        return _divergent(term, known)
    if not z.has(sympy.I) and not known.holds(z - 1, NOT_ZERO):
        curve = Add(*[c * sympy.bernoulli(j + 1, k) / (j + 1) for j, c in enumerate(slopes)])
    else:
        found = [S.Zero] * len(slopes)
        for j in reversed(range(len(slopes))):
            carried = Add(*[sympy.binomial(i, j) * found[i] for i in range(j + 1, len(slopes))])
            found[j] = (slopes[j] - z * carried) / (z - 1)
        curve = Add(*[c * k**j for j, c in enumerate(found)]) * z**k
    last = 0 if high == oo else substituted(curve, k, high + 1)
    return term.coefficient * (last - substituted(curve, k, low))


def _rational(term: Summand, low: Expr, high: Expr, known: Known) -> Expr | None:
    k, z = term.k, term.ratio
    powers = {k + c: n for c, n in term.poles.items()}
    if term.polynomial != 1:
        powers[term.polynomial] = powers.get(term.polynomial, 0) + S.One
    if not all(known.surely(low + c, POSITIVE) for c in term.poles) or (high - low).is_Integer:
        return None
    if (parts := partial_fractions(Product(k, S.One, powers), known)) is None:
        return None
    whole, simple = parts[0][0], Add(*[top for top, _, n in parts if n == 1])
    if z == 1 and high == oo and (whole != 0 or known.holds(simple, NOT_ZERO)):
        return _divergent(term, known)
    if z != 1 and high == oo and not _converges(z, known):
        return _divergent(term, known) if known.holds(z - 1, POSITIVE) else None
    leading = Summand(k, S.One, z, whole, {}, {})
    total = S.Zero if whole == 0 else _geometric(leading, low, high, known)
    for top, base, n in parts[1:]:
        first = base.xreplace({k: low})
        if z == 1:
            last = 0 if high == oo and n == 1 else sympy.harmonic(base.xreplace({k: high}), n)
            total += top * (last - sympy.harmonic(first - 1, n))
        elif high == oo and n == 1 and first.is_Integer and first <= _MOST_SPLIT:
            start = Add(*[z**j / j for j in range(1, first)])
            total -= top * z ** (low - first) * (sympy.log(1 - z) + start)
        else:
            return None
    total = sympy.expand_func(total).replace(lambda s: type(s) is sympy.Sum, lambda s: s.doit())
    return None if total.has(sympy.zeta, sympy.polygamma) else term.coefficient * total


def _multisection(expr: Expr, term: Summand, low: Expr, high: Expr, known: Known) -> Expr | None:
    """Every other term of a series is half the sum of the series at z and at -z."""
    slopes = {abs(slope) for slope, _ in term.gammas}
    if slopes != {2} or not known.surely(term.ratio, NOT_NEGATIVE):
        return None
    k = term.k
    stretched = sympy.powdenest(expr.xreplace({k: k / 2}))
    halves = [_closed(stretched * S(z) ** k, k, 2 * low - 1, 2 * high + 1, known) for z in (1, -1)]
    return None if None in halves else Add(*halves) / 2


def _hypergeometric(expr: Expr, term: Summand, low: Expr, high: Expr, known: Known) -> Expr | None:
    """The sum over all k at which the factorials allow a term, less the terms left out."""
    k = term.k
    starts = [1 - c for c in term.constants(1, -1) if c.is_integer]
    stops = [c - 1 for c in term.constants(-1, -1) if c.is_integer]
    if term.poles or not starts or _shape(term) not in _STANDARD:
        return None
    start = min(starts, key=lambda s: not known.surely(low - s, NOT_NEGATIVE))
    stop = extreme(stops, -1, known) if stops else oo
    beyond = S.Zero if high == oo else oo if stop == oo else stop - high
    gaps = [(start, (low - start).expand()), (high + 1, beyond.expand())]
    gaps = [(at, size) for at, size in gaps if size == oo or not known.surely(-size, NOT_NEGATIVE)]
    count = oo if high == oo else sympy.expand(high - low + 1)
    skipped = Add(*[size for _, size in gaps])
    if count.is_Integer and (not skipped.is_Integer or skipped >= count):
        return None
    if not all(size.is_Integer for _, size in gaps):
        if stop != oo:
            return _half_series(expr, term, (start, stop), (low, high), known)
        return _exponential_part(term, start, low, high, known)
    if (total := _whole_series(term, start, known)) is None:
        return None
    curve = sympy.Mul(*[gamma(s * k + c) ** n for (s, c), n in term.gammas.items()])
    formula = term.coefficient * term.ratio**k * term.polynomial * curve
    for first, size in gaps:
        # The term as it was given has a value at more parameters, but may hide a pole.
        part = term_by_term(expr, k, first, int(size))
        if part is not None and part.has(S.NaN, S.ComplexInfinity):
            part = term_by_term(formula, k, first, int(size))
        if part is None or part.has(S.NaN, S.ComplexInfinity):
            return None
        total -= part
    return total


def _half_series(expr: Expr, term: Summand, whole: _Ends, part: _Ends, known: Known) -> Expr | None:
    """The binomial coefficients on each side of the middle have the same sum."""
    if _shape(term) != (0, 0, 1, 1) or (term.ratio, term.polynomial) != (1, 1):
        return None
    middle = (whole[0] + whole[1]) / 2
    for outer, side in (0, 1), (1, -1):
        beyond = sympy.expand(side * (part[1 - outer] - middle))
        if sympy.expand(part[outer] - whole[outer]) == 0 and beyond in (-S.Half, 0, -1):
            centre = 0 if beyond == -S.Half else (1 + 2 * beyond) * expr.xreplace({term.k: middle})
            total = _whole_series(term, whole[0], known)
            return None if total is None else (total + centre) / 2
    return None


def _shape(term: Summand) -> tuple[int, ...]:
    return tuple(len(term.constants(slope, side)) for side in (1, -1) for slope in (1, -1))


def _falling_basis(polynomial: Expr, k: Symbol) -> list[Expr]:
    """The coefficients of 1, k, k (k - 1), ..., by forward differences."""
    row = [polynomial.xreplace({k: S(j)}) for j in range(len(coefficients(polynomial, k) or ()))]
    found: list[Expr] = []
    while row:
        found.append(sympy.expand(row[0]) / sympy.factorial(len(found)))
        row = [b - a for a, b in itertools.pairwise(row)]
    return found


def _whole_series(term: Summand, start: Expr, known: Known) -> Expr | None:
    """With j = k - start, the term is a standard one in j over j!."""
    k, z, total = term.k, term.ratio, S.Zero
    for order, share in enumerate(_falling_basis(term.polynomial.xreplace({k: k + start}), k)):
        if share == 0:
            continue
        lower = term.constants(1, -1)
        lower.remove(1 - start)
        rising = [c + start + order for c in (*term.constants(1, 1), *lower)]
        falling = [c - start - order for c in (*term.constants(-1, 1), *term.constants(-1, -1))]
        found = _STANDARD[_shape(term)](z, known, *[c.expand() for c in (*rising, *falling)])
        if found is None or found is oo:
            return found and _divergent(term, known)
        total += share * z ** (start + order) * found
    return term.coefficient * total


def _negative_binomial(z: Expr, known: Known, r: Expr) -> Expr | None:
    if not known.surely(r, POSITIVE):
        return None
    return gamma(r) * polynomials.tidy(1 - z) ** -r if _converges(z, known) else oo


def _binomial(z: Expr, known: Known, m: Expr) -> Expr | None:
    if not m.is_integer or (z == -1 and not known.surely(m - 1, POSITIVE)):
        return None
    return polynomials.tidy(1 + z) ** (m - 1) / gamma(m)


def _vandermonde(z: Expr, known: Known, c: Expr, a: Expr, b: Expr) -> Expr | None:
    if z != 1 or not (a.is_integer or b.is_integer) or not known.surely(a + b + c - 2, POSITIVE):
        return None
    return gamma(a + b + c - 2) / (gamma(a) * gamma(b) * gamma(a + c - 1) * gamma(b + c - 1))


def _beta_binomial(z: Expr, known: Known, a: Expr, b: Expr, m: Expr) -> Expr | None:
    other = sympy.expand(b - m + 1)
    if z != 1 or not m.is_integer or not all(known.surely(n, POSITIVE) for n in (a, other)):
        return None
    return gamma(a) * gamma(other) * gamma(a + b) / (gamma(m) * gamma(a + other))


# Keyed by how many gammas rise and fall above the line, and how many below it.
_STANDARD: dict[tuple[int, ...], Callable[..., Expr | None]] = {
    (0, 0, 1, 0): lambda z, known: exp(z),
    (1, 0, 1, 0): _negative_binomial,
    (0, 0, 1, 1): _binomial,
    (0, 0, 2, 2): _vandermonde,
    (1, 1, 1, 1): _beta_binomial,
}


def _exponential_part(
    term: Summand, start: Expr, low: Expr, high: Expr, known: Known
) -> Expr | None:
    """The exponential series up to z^m/m! is exp(z) uppergamma(m + 1, z)/m!."""
    z = term.ratio
    if _shape(term) != (0, 0, 1, 0) or term.polynomial != 1 or not known.surely(z, NOT_NEGATIVE):
        return None

    def below(end: Expr) -> Expr:
        if end == oo or not known.holds(end - start, POSITIVE):
            return S(int(end == oo))
        return sympy.uppergamma(end - start, z) / gamma(end - start)

    return term.coefficient * z**start * exp(z) * (below(high + 1) - below(low))
