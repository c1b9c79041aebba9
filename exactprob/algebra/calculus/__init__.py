"""Exact calculus on real symbols. It gives a closed form or raises Undecided, and never hangs.

`where` lists SymPy conditions on the other symbols, whose own assumptions count too. A result that
depends on more than that is a Piecewise. A divergent sum or integral is oo or -oo, or is Undefined.
"""

from collections.abc import Callable, Iterable

import sympy
from sympy import Expr, S, Symbol

from exactprob.algebra import deadline
from exactprob.algebra.calculus import iterated, last_resort
from exactprob.algebra.calculus.branches import NotReal, is_true, resolved
from exactprob.algebra.calculus.constraints import (
    NOT_NEGATIVE,
    POSITIVE,
    ZERO,
    Constraint,
    Fork,
    shown,
)
from exactprob.algebra.calculus.isolating import isolated, root_of
from exactprob.algebra.calculus.known import Known, cases, whole_numbers
from exactprob.algebra.calculus.patches import value_in
from exactprob.algebra.calculus.piecewise import by_cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.calculus.standard_forms import antiderivatives, limits
from exactprob.algebra.calculus.standard_forms.antiderivatives import NoClosedForm, no_closed_form
from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import with_phi
from exactprob.errors import Undecided, Undefined

_OPERATIONS = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)
_FEW = 4


class _Real:
    """Swaps each symbol for one that is known to be real, and perhaps whole, and back again."""

    def __init__(self, parts: Iterable[sympy.Basic], where: Iterable[Condition]) -> None:
        where = [part for condition in where for part in sympy.And.make_args(S(condition))]
        whole = {c.args[0] for c in where if isinstance(c, sympy.Contains)}
        self.symbols = {
            s: sympy.Dummy(s.name, **s.assumptions0 | {"integer" if s in whole else "real": True})
            for s in sympy.Tuple(*parts, *where).free_symbols
            if not s.is_real or (s in whole and not s.is_integer)
        }
        self.known = Known.of(map(self, where))

    def __call__(self, expr: Expr) -> Expr:
        return with_phi(S(expr)).xreplace(self.symbols)

    def back(self, expr: Expr) -> Expr:
        return expr.xreplace({new: old for old, new in self.symbols.items()})

    def by_cases(self, work: Callable[[Known], Expr], what: str) -> Expr:
        def valued(known: Known) -> Expr | None:
            try:
                value = work(known)
            except NotReal:
                return None
            return None if value.has(S.NaN, S.ComplexInfinity) else value

        value, defined = by_cases(valued, self.known)
        if value is None:
            raise Undefined(f"This {what} has no value.")
        return self.back(sympy.Piecewise((value, defined)))


def integrate(
    expr: Expr, x: Symbol, low: Expr, high: Expr, where: Iterable[Condition] = ()
) -> Expr:
    """The integral of `expr` as x runs from `low` to `high`.

    >>> x = sympy.Symbol("x")
    >>> integrate(x**2 * sympy.exp(-x), x, 0, sympy.oo)
    2
    """
    return _between(expr, x, sympy.Dummy(x.name, real=True), (low, high), where)


def antiderivative(
    expr: Expr, x: Symbol, low: Expr, high: Expr, where: Iterable[Condition] = ()
) -> Expr:
    """One formula whose derivative is `expr` wherever low < x < high.

    >>> x = sympy.Symbol("x")
    >>> antiderivative(1 / x, x, -2, -1)
    log(-x)
    """
    u = sympy.Dummy(x.name, real=True)
    inside = [c.strict for c in _inside(u, S(low), S(high)) if c.is_Relational]
    real = _Real([body := S(expr).xreplace({x: u})], [*where, *inside])
    known = real.known.along(u)
    try:
        curve = antiderivatives.antiderivative(resolved(real(body), known), u, known)
    except (Fork, NotReal):
        raise Undecided("No single formula is an antiderivative over the whole range.") from None
    return real.back(curve).xreplace({u: x})


def summation(
    expr: Expr, k: Symbol, low: Expr, high: Expr, where: Iterable[Condition] = ()
) -> Expr:
    """The sum over the whole numbers from `low` to `high`; symbols that are a limit are whole.

    >>> k, n = sympy.symbols("k n")
    >>> summation(k, k, 1, n)
    n*(n + 1)/2
    """
    low, high = S(low), S(high)
    loose = [s for s in sympy.Tuple(low, high).free_symbols if not s.is_integer]
    rounded = sympy.Tuple(low, high).has(sympy.floor, sympy.ceiling)
    where = [*where, *[sympy.Contains(s, S.Integers) for s in loose if not rounded]]
    if loose and not rounded and not (low.is_infinite or high.is_infinite):
        where.append(low <= high + 1)
    return _between(expr, k, sympy.Dummy(k.name, integer=True), (low, high), where)


def _inside(x: Symbol, low: Expr, high: Expr) -> list[Condition]:
    return [c for end, c in ((low, x >= low), (high, x <= high)) if not end.is_infinite]


def _between(
    expr: Expr, x: Symbol, u: Symbol, ends: tuple[Expr, Expr], where: Iterable[Condition]
) -> Expr:
    body = S(expr).xreplace({x: u})
    real = _Real([body, *ends], where)
    low, high = map(real, ends)
    pieces = []
    for side in (1,) if u.is_integer else (1, -1):
        a, b = (low, high)[::side]
        if a != sympy.oo and b != -sympy.oo:
            inside = _inside(u, a, b)
            pieces += iterated.total(S(side), inside, [u], real.known, factor=real(body))
    what = "sum" if u.is_integer else "integral"
    return real.by_cases(lambda known: value_in(pieces, known), what)


def limit(
    expr: Expr, x: Symbol, point: Expr, side: str = "+", where: Iterable[Condition] = ()
) -> Expr:
    """As x comes to `point` from above ("+"), from below ("-") or from both sides ("+-").

    >>> n = sympy.Symbol("n")
    >>> limit((1 - 2 / n) ** n, n, sympy.oo)
    exp(-2)
    """
    u, point = sympy.Dummy(x.name, real=True), S(point)
    real = _Real([body := S(expr).xreplace({x: u}), point], where)
    body, point = real(body), real(point)
    sides = [-int(sympy.sign(point))] if point.is_infinite else [int(f"{s}1") for s in side]

    def one_side(direction: int, known: Known) -> Expr:
        try:
            if body.has(sympy.Piecewise, sympy.floor, sympy.ceiling, sympy.sign, sympy.Mod):
                raise no_closed_form("limit", body)
            positive = [p.base for p in body.atoms(sympy.Pow) if p.exp.has(u) and not p.base.has(u)]
            if not all(known.holds(base, POSITIVE) for base in positive):
                raise no_closed_form("limit", body)
            return limits.limit(_with_one_base(body, u), u, point, direction, known)
        except NoClosedForm:
            arrow = "+" if direction > 0 else "-"
            if (found := last_resort.done(sympy.Limit(body, u, point, arrow), known)) is None:
                raise
            return found

    def work(known: Known) -> Expr:
        values = {simplified(one_side(direction, known), known) for direction in sides}
        return values.pop() if len(values) == 1 else S.NaN

    return real.by_cases(work, "limit")


def _with_one_base(body: Expr, n: Symbol) -> Expr:
    """a^n / b^n is (a/b)^n, whose limit the facts may settle though they settle neither part's."""

    def joined(product: Expr) -> Expr:
        powers = [f for f in product.args if f.is_Pow and f.exp.has(n) and not f.base.has(n)]
        if len(powers) < 2 or any((f.exp / powers[0].exp) not in (1, -1) for f in powers):
            return product
        base = sympy.Mul(*[f.base ** (f.exp / powers[0].exp) for f in powers])
        return sympy.Mul(*[f for f in product.args if f not in powers], base ** powers[0].exp)

    return body.replace(lambda part: part.is_Mul, joined)


def evaluated(expr: Expr, where: Iterable[Condition] = ()) -> Expr:
    """`expr` with each Integral, Sum, Product and Limit in it worked out."""
    if not expr.has(*_OPERATIONS):
        return expr
    where = tuple(where)
    if isinstance(expr, sympy.Limit):
        body, x, point, side = expr.args
        return limit(evaluated(body, where), x, point, str(side), where)
    if not isinstance(expr, _OPERATIONS):
        return expr.func(*[evaluated(part, where) for part in expr.args])
    *inner, outer = expr.limits
    if len(outer) != 3:
        raise Undecided("An integral needs both of its limits to have a value.")
    x, low, high = [evaluated(part, where) for part in outer]
    inside = _inside(x, low, high)
    if isinstance(expr, sympy.Integral):
        inside = [c.strict for c in inside if c.is_Relational and _is_forwards(low, high, where)]
    else:
        inside.append(sympy.Contains(x, S.Integers))
    body = expr.func(expr.function, *inner) if inner else expr.function
    body = evaluated(body, [*where, *inside])
    if isinstance(expr, sympy.Product):
        return _product(body, x, low, high, where)
    return (summation if isinstance(expr, sympy.Sum) else integrate)(body, x, low, high, where)


def _is_forwards(low: Expr, high: Expr, where: Iterable[Condition]) -> bool:
    real = _Real([low, high], where)
    if low.is_infinite or high.is_infinite:
        return bool(low == -sympy.oo or high == sympy.oo)
    return real.known.surely(real(high - low), NOT_NEGATIVE)


def _product(body: Expr, k: Symbol, low: Expr, high: Expr, where: Iterable[Condition]) -> Expr:
    if not body.has(k) and not (high - low).is_number:
        return body ** (high - low + 1)
    operation = sympy.Product(body, (k, low, high))
    whole = [sympy.Contains(s, S.Integers) for s in (high - low).free_symbols]
    real = _Real([operation], [*where, *whole, low <= high])

    def work(known: Known) -> Expr:
        if (found := last_resort.done(real(operation), known)) is None:
            raise no_closed_form("product", body)
        return found

    return real.by_cases(work, "product")


def simplify(expr: Expr, where: Iterable[Condition] = ()) -> Expr:
    """An equal formula in compact form; it is 0 for most that vanish identically."""
    real = _Real([expr], where)
    return real.back(simplified(real(expr), real.known))


def is_zero(expr: Expr, where: Iterable[Condition] = ()) -> bool | None:
    """True if it is zero wherever it has a value, False if it is seen not to be, else None."""
    real = _Real([expr], where)
    expr = real(expr)

    def work(known: Known) -> bool | None:
        try:
            rest = simplified(resolved(expr, known), known)
        except NotReal:
            return True
        if rest == 0 or known.surely(rest, ZERO):
            return True
        for k in sorted(rest.free_symbols, key=str):
            values = whole_numbers(known, k) if k.is_integer else None
            if values and len(values) <= _FEW:
                each = (simplified(rest.xreplace({k: S(value)}), known) for value in values)
                if all(value == 0 for value in each):
                    return True
        for point in known.points(rest.free_symbols, 3):
            value = rest.xreplace(point)
            if value.is_extended_real and not Known().surely(value, ZERO):
                return False
        return None

    try:
        verdicts = [verdict for _, verdict in cases(work, real.known)]
    except Undecided:
        deadline.check()
        return None
    return False if False in verdicts else all(verdicts) or None


def solve(expr: Expr, x: Symbol, where: Iterable[Condition] = ()) -> list[Expr]:
    """All the real x at which `expr` is zero and the conditions on x hold, if finitely many.

    >>> x = sympy.Symbol("x")
    >>> solve(1 - sympy.exp(-2 * x) - sympy.S.Half, x)
    [log(2)/2]
    """
    where = [part for condition in where for part in sympy.And.make_args(S(condition))]
    u = sympy.Dummy(x.name, real=True)
    own = [condition.xreplace({x: u}) for condition in where if condition.has(x)]
    real = _Real([body := S(expr).xreplace({x: u}), *own], [c for c in where if not c.has(x)])
    body, own = real(body), [real(condition) for condition in own]
    try:
        found = _roots(body, u, own, real.known)
    except Undecided:
        deadline.check()
        if (roots := last_resort.roots(body, u)) is None:
            raise
        found = [root for root in roots if all(c.xreplace({u: root}) for c in own)]
    return sorted({real.back(root) for root in found}, key=sympy.default_sort_key)


def line_like(expr: Expr, x: Symbol, where: Iterable[Condition] = ()) -> Expr:
    """x - c, c - x or a constant, that has the sign of `expr` wherever the conditions hold.

    >>> x = sympy.Symbol("x")
    >>> line_like(8 - 2**x, x)
    3 - x
    """
    real = _Real([expr, x], where)
    body, u = real(expr), real(x)
    found = cases(lambda here: isolated(resolved(body, here, [u]), u, here), real.known)
    if len(lines := {line for _, line in found}) > 1:
        raise Undecided(f"No one line has the sign of {shown(expr)}.")
    return real.back(lines.pop())


def _roots(expr: Expr, x: Symbol, conditions: list[Condition], known: Known) -> list[Expr]:
    def work(here: Known) -> Expr:
        try:
            if not all(is_true(condition, here, [x]) for condition in conditions):
                return S.One
            return isolated(resolved(expr, here, [x]), x, here)
        except NotReal:
            return S.One

    found = []
    for case, line in cases(work, known):
        if line.has(x):
            root = root_of(line, x)
            at = [Constraint(c.expr.xreplace({x: root}), c.signs) for c in case]
            if any(c.expr.has(S.NaN, S.ComplexInfinity) or known.truth(c) is False for c in at):
                continue
            if not all(map(known.truth, at)):
                raise Undecided(f"The roots of {shown(expr)} depend on the other symbols.")
            found.append(simplified(root, known))
        elif known.given(*case).truth(Constraint(line, ZERO)) is not False:
            point = next((c for c in case if known.given(*case).surely(c.expr, ZERO)), None)
            if point is None or point.expr == expr:
                raise Undecided(f"{shown(expr)} is zero on a whole range.")
            others = [c.relation for c in case if c.expr != point.expr]
            found += _roots(point.expr, x, others, known)
    return found
