"""Integrals of a power times an exponential, by parts or the gamma function; beta integrals."""

import sympy

from exactprob.algebra import calculus
from exactprob.derivation.calculus.factors import Factors, exponential, power
from exactprob.derivation.calculus.operation import Lines, Operation, line, range_of
from exactprob.derivation.laws.finding import kernel_law, log_slope
from exactprob.derivation.writing import factorial, minus, plus, times
from exactprob.inference.parameters import plain
from exactprob.laws.continuous import Beta, Gamma
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy

_HALF_LINE = (0, sympy.oo)


def _constant(operation: Operation, kernel: sympy.Expr) -> Factors | None:
    """What multiplies the kernel, as far as possible as it was written."""
    constant, varying = Factors.of(operation.node.body).split(operation.node.index)
    ratio = plain(operation.known.parameters.sharpen(varying.value / kernel))
    rest = calculus.simplify(ratio, [*operation.where, *range_of(operation.node)])
    rest = rest.replace(sympy.exp, lambda exponent: sympy.exp(sympy.cancel(exponent)))
    return None if rest.has(operation.parts[1]) else constant * operation.factors(rest)


def _collecting(operation: Operation, constant: Factors, kernel: Expr) -> Lines:
    """The line with the kernel alone under the integral sign, if that is news."""
    node = operation.node
    _, varying = Factors.of(node.body).split(node.index)
    is_news = len((*varying.above, *varying.below)) > len(Factors.of(kernel).above)
    after = constant.before(ex.Integral(node.index, node.low, node.high, kernel))
    if is_news and not operation.outer:
        return [line("collecting the powers", after)]
    is_wanted = operation.is_thorough and constant != Factors() and not operation.outer
    return [line("taking out the constant", after)] * is_wanted


def _gamma(operation: Operation, value: sympy.Expr) -> Expr:
    if operation.known.parameters.sharpen(value).is_integer:
        return ex.ONE if value in (1, 2) else factorial(operation.written(sympy.expand(value - 1)))
    return ex.Apply("gamma", (operation.written(value),))


def _ending(operation: Operation, name: str, constant: Factors, total: Factors) -> Lines:
    """The standard integral put in, and then the gamma functions cancelled."""
    lines = [line(name, constant.before(total.node))]
    value = to_sympy(lines[0].after)
    if operation.outer and total.value.is_Rational:
        return [line(name, operation.written(value))]
    if operation.outer or not value.has(sympy.gamma):
        return lines
    simple = calculus.simplify(value, operation.where)
    if len(value.atoms(sympy.gamma)) > 1 and not simple.has(sympy.gamma, sympy.factorial):
        s = operation.letter("suvw")
        step, own = (ex.Apply("gamma", (operation.written(at),)) for at in (s + 1, s))
        reason = step, times(operation.written(s), own)
        lines.append(line("the gamma function's recurrence", operation.written(simple), *reason))
    return lines


def kernel_of(operation: Operation) -> Beta | Gamma | None:
    """The law to whose density the integrand is in proportion, over just its support."""
    body, x, low, high = map(operation.known.parameters.sharpen, operation.parts)
    if (low, high) not in ((0, 1), _HALF_LINE):
        return None
    law = kernel_law(_factored(body), x, (low, high))
    return type(law)(*map(plain, vars(law).values())) if isinstance(law, Beta | Gamma) else None


def _factored(body: sympy.Expr) -> sympy.Expr:
    """Not inside functions: to SymPy, exp(1234x/5678) is a power of exp(x/5678)."""
    hidden = {part: sympy.Dummy() for part in sorted(body.atoms(sympy.Function), key=str)}
    return sympy.factor(body.xreplace(hidden)).xreplace({v: k for k, v in hidden.items()})


def beta(operation: Operation, law: Beta) -> Lines:
    written, x = operation.written, operation.parts[1]
    if law.b in (1, 2, 3) or not (
        c := _constant(operation, x ** (law.a - 1) * (1 - x) ** (law.b - 1))
    ):
        return []
    sides = (written(x), law.a), (minus(ex.ONE, written(x)), law.b)
    kernel = Factors.of(*[power(base, written(exponent - 1)) for base, exponent in sides])
    above = Factors.of(*[_gamma(operation, exponent) for _, exponent in sides])
    total = Factors(above.above, (_gamma(operation, law.a + law.b),))
    return _collecting(operation, c, kernel.node) + _ending(operation, "a beta integral", c, total)


def rescaled(operation: Operation) -> Lines:
    """x^a (z - x)^b from 0 to z is a beta integral in u = x/z."""
    body, x, low, z = operation.parts
    if low != 0 or z == 1 or z.is_infinite or not operation.are_positive(z):
        return []
    slope = sympy.cancel(log_slope(body, x) * x * (z - x)).as_poly(x)
    if slope is None or slope.degree() > 1:
        return []
    a, b = sympy.cancel(slope.eval(0) / z), sympy.cancel(-slope.eval(z) / z)
    if 0 in (a, b) or (a.is_Integer and b.is_Integer):
        return []
    if (constant := _constant(operation, x**a * (z - x) ** b)) is None:
        return []
    written, u = operation.written, operation.letter("uvwy")
    kernel = times(power(written(u), written(a)), power(written(1 - u), written(b)))
    constant *= Factors.of(power(written(z), written(a + b + 1)))
    after = constant.before(operation.over(u, sympy.S.Zero, sympy.S.One, kernel))
    return [line("substituting", after, written(u), written(x / z))]


def _decay(operation: Operation, rate: sympy.Expr, x: sympy.Expr) -> Expr:
    if rate.is_Rational:
        return exponential(operation.written(-rate * x))
    above, below = map(operation.factors, sympy.fraction(sympy.together(rate)))
    product = above * operation.factors(x) / below
    return exponential(ex.negate(product.node))


def _raised(operation: Operation, rate: sympy.Expr, exponent: sympy.Expr) -> Factors:
    """With a scale b, 1/rate^a is written b^a."""
    above, below = (operation.written(side) for side in sympy.fraction(sympy.together(rate)))
    if above != ex.ONE and rate.is_number:
        above, below = operation.written(rate), ex.ONE
    top, bottom = (Factors.of(power(side, operation.written(exponent))) for side in (above, below))
    return top / bottom


def gamma(operation: Operation, law: Gamma, order: sympy.Expr = sympy.S.One) -> Lines:
    """The integrand is in proportion to the law's density in x^order."""
    written, x = operation.written, operation.parts[1]
    exponent = sympy.expand(law.shape * order - 1)
    constant = _constant(operation, x**exponent * sympy.exp(-law.rate * x**order))
    if constant is None:
        return []
    kernel = Factors.of(power(written(x), written(exponent)), _decay(operation, law.rate, x**order))
    lines = _collecting(operation, constant, kernel.node) if order == 1 else []
    if law.shape == 1:
        return lines if any(each.rule == "collecting the powers" for each in lines) else []
    scale = _raised(operation, law.rate, law.shape) * operation.factors(order)
    whole = Factors.of(_gamma(operation, law.shape))
    if whole == Factors() and scale.value.is_Rational:
        scale = operation.factors(scale.value)
    if operation.outer or (order == 1 and (law.rate == 1 or not operation.is_thorough)):
        return lines + _ending(operation, "a gamma integral", constant, whole / scale)
    u = operation.letter("uvwy")
    body = times(power(written(u), written(law.shape - 1)), exponential(written(-u)))
    constant = (constant / scale).grouped()
    constant = operation.factors(constant.value) if constant.value.is_number else constant
    after = constant.before(operation.over(u, sympy.S.Zero, sympy.oo, body))
    lines.append(line("substituting", after, written(u), written(law.rate * x**order)))
    return lines + _ending(operation, "a gamma integral", constant, whole)


def stretched(operation: Operation) -> Lines:
    """x^a exp(-r x^k) is a gamma integral in u = r x^k."""
    body, x, *ends = map(operation.known.parameters.sharpen, operation.parts)
    powers = {p.exp for e in body.atoms(sympy.exp) for p in e.atoms(sympy.Pow) if p.base == x}
    if tuple(ends) != _HALF_LINE or len(powers) != 1 or not (k := powers.pop()).is_positive:
        return []
    u = sympy.Dummy(positive=True)
    changed = sympy.powsimp(body.xreplace({x: u ** (1 / k)}) * u ** (1 / k - 1) / k)
    law = kernel_law(changed, u, _HALF_LINE)
    if not isinstance(law, Gamma) or not operation.are_positive(law.shape, law.rate):
        return []
    return gamma(operation, Gamma(plain(law.shape), plain(law.rate)), plain(k))


def by_parts(operation: Operation) -> Lines:
    """x or x^2 times an exponential."""
    body, x, low, high = operation.parts
    slope = sympy.cancel(x * log_slope(body, x)).as_poly(x)
    if slope is None or slope.degree() != 1 or slope.nth(0) not in (1, 2):
        return []
    order, rate = slope.nth(0), -slope.nth(1)
    constant = _constant(operation, x**order * sympy.exp(-rate * x))
    decays = [-rate] * bool(low.is_infinite) + [rate] * bool(high.is_infinite)
    if constant is None or not operation.are_positive(*decays or [rate]):
        return []
    size, decay = sympy.factor(constant.value / rate), _decay(operation, rate, x)
    curve = operation.factors(-size * x**order).before(decay)
    inner = operation.over(x, low, high, operation.factors(x ** (order - 1)).before(decay))
    rest = operation.factors(size * order).before(inner)
    bracket = ex.Between(operation.node.index, operation.node.low, operation.node.high, curve)
    ends = Operation(bracket, [], operation.known).at_limits()
    if ends != ex.ZERO and order > 1:
        return []
    after = rest if ends == ex.ZERO else plus(ends, rest)
    return [line("integrating by parts", plus(bracket, rest)), line("putting in the limits", after)]
