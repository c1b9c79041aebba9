"""Brings a sum to a standard series: the weight is absorbed, and the index shifted."""

from dataclasses import replace

import sympy

from exactprob.algebra import calculus
from exactprob.derivation.calculus.factors import Factors, exponential, power
from exactprob.derivation.calculus.operation import Lines, Operation, line
from exactprob.derivation.calculus.summands import ONE, Series, read
from exactprob.derivation.laws.formulas import folded
from exactprob.derivation.rule import saying
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.writing import minus, plus, scaled, times, total
from exactprob.laws.family import falling, rising
from exactprob.laws.textbook import template
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy

_HIGHEST = 4
_MOST_MISSING = 2
_DERIVATIVES = {
    1: r"\sum_{#j \ge 1} #j #z^{#j - 1} = 1/(1 - #z)^2",
    2: r"\sum_{#j \ge 2} #j (#j - 1) #z^{#j - 2} = 2/(1 - #z)^3",
}
_SUMS_OF_POWERS = (
    "n", "n * (n + 1) / 2", "n * (n + 1) * (2 * n + 1) / 6", "n^2 * (n + 1)^2 / 4",
    "n * (n + 1) * (2 * n + 1) * (3 * n^2 + 3 * n - 1) / 30",
)  # fmt: skip


def summed(operation: Operation) -> Lines:
    if (series := read(operation)) is None or series.low.is_infinite:
        return _every_other_term(operation)
    if not (series.counts or series.powers):
        return _of_powers(series)
    lines = _standard(series) or _split(series)
    if lines and to_sympy(lines[-1].after).has(sympy.binomial):
        lines.append(line(ARITHMETIC, operation.value()))
    if not (lines and series.high.is_infinite):
        return lines
    value = calculus.evaluated(to_sympy(operation.node), operation.where)
    if not value.has(sympy.oo, -sympy.oo):
        return lines
    match operation.written(value):
        case ex.INFINITY:
            return [line("a divergent series", ex.INFINITY)]
        case ex.Cases(((ex.INFINITY, beyond), (_, within))):
            cases = ex.Cases(((ex.INFINITY, beyond), (lines[-1].after, within)))
            return [*lines[:-1], replace(lines[-1], after=cases)]
    return []


def _every_other_term(operation: Operation) -> Lines:
    """The even terms of the series for e^z add up to (e^z + e^-z)/2; the odd, to (e^z - e^-z)/2."""
    body, x, low, high = operation.parts
    counts = [each.args[0] for each in body.atoms(sympy.factorial) if each.has(x)]
    if len(counts) != 1 or counts[0].diff(x) != 2 or not high.is_infinite:
        return []
    (k,), start = counts, counts[0].xreplace({x: low})
    bases = [each.base for each in body.atoms(sympy.Pow) if each.exp.diff(x) == 2]
    if start not in (0, 1) or len(bases) != 1:
        return []
    if (constant := sympy.powsimp(body * sympy.factorial(k) / bases[0] ** k)).has(x):
        return []
    rising, falling = (exponential(operation.written(sign * bases[0])) for sign in (1, -1))
    half = ex.Div((minus if start else plus)(rising, falling), ex.Number(2))
    name = f"the {'odd' if start else 'even'} terms of the exponential series"
    return [line(name, operation.factors(constant).before(half))]


def factorial_power(series: Series, order: int) -> sympy.Expr:
    """x (x - 1) ..., or x (x + 1) ... where it is that which the counts absorb."""
    is_rising = any(count.top == series.x - 1 for count in series.counts)
    return (rising if is_rising else falling)(series.x, order)


def in_factorial_powers(series: Series, weight: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """A polynomial as multiples of those, the highest first."""
    found, rest = [], sympy.Poly(weight, series.x)
    while not rest.is_zero:
        found.append((sympy.factor(rest.LC()), factorial_power(series, rest.degree())))
        rest -= sympy.Poly(rest.LC() * found[-1][1], series.x)
    return found


def _standard(series: Series) -> Lines:
    if not series.counts:
        return _geometric(series)
    if (grouped := series.regrouped()) != series:
        name = "making a binomial coefficient" if grouped.counts[0].top else "cancelling factorials"
        return (rest := _standard(grouped)) and [line(name, grouped.node), *rest]
    if (bare := _absorbed(series)) is None:
        return []
    end = _counted(bare, has_divisor=not series.weight.is_polynomial(series.x))
    if end and _may_cross(bare):
        bare, end = replace(bare, low=series.low, high=series.high), end[-1:]
    return end and [*(_absorbing(series, bare) if series.weight != 1 else ()), *end]


def _may_cross(series: Series) -> bool:
    """Whether its limits can be out of order, where no factor in front of it is 0."""
    if series.high.is_infinite:
        return False
    factors = [to_sympy(factor) for factor in series.constant.above]
    nonzero = [sympy.Ne(factor, 0) for factor in factors if factor.is_polynomial()]
    region = series.operation.known.parameters.also(*nonzero)
    return not region.readily_implies(series.low <= series.high + 1)


def _absorbed(series: Series) -> Series | None:
    """With no weight, and without the terms that are then plainly 0."""
    while series.weight.has(series.x):
        sides = zip(sympy.fraction(sympy.cancel(series.weight)), (False, True), strict=True)
        factors = [(f, below) for side, below in sides for f, _ in sympy.factor_list(side)[1]]
        tries = (series.absorbing(s * f, below) for f, below in factors for s in (1, -1))
        if (next_one := next(filter(None, tries), None)) is None:
            return None
        series = next_one
    late, early = [z - series.low for z in series.zeros(1)], series.zeros(-1)
    low = series.low + max([0, *[gap for gap in late if gap.is_Integer]])
    high = series.high + min([0, *[z - series.high for z in early if (z - series.high).is_Integer]])
    constant = series.constant * series.operation.factors(series.weight)
    return replace(series, low=low, high=high, weight=ONE, constant=constant)


def _absorbing(series: Series, bare: Series) -> Lines:
    operation = series.operation
    changed = [pair for pair in zip(series.counts, bare.counts, strict=True) if len(set(pair)) > 1]
    old, new = (tuple(pair[side] for pair in changed) for side in (0, 1))
    before = replace(series, counts=old, powers=()).summand
    after = bare.constant / series.constant * replace(bare, counts=new, powers=()).summand
    lines = [line("absorbing the factor", bare.node, before.node, after.node)]
    dropped = bare.low - series.low + (0 if bare.high.is_infinite else series.high - bare.high)
    # With two terms gone, a finite sum's limits may cross where the factor in front would be 0.
    if operation.is_thorough and dropped and (dropped == 1 or bare.high.is_number):
        shorter = operation.over(series.x, bare.low, bare.high, operation.node.body)
        return [line("dropping the zero term" + "s" * int(dropped != 1), shorter), *lines]
    return lines


def _reindexed(series: Series, start: sympy.Expr) -> tuple[Series, tuple[Expr, ...]]:
    """From `start`, and the equation of the new index if there is one."""
    if start == 0:
        return series, ()
    operation = series.operation
    j = operation.letter("jkim")
    return series.shifted(start, j), (operation.written(j), operation.written(series.x - start))


def _tidied(before: Series, after: Series, shift: tuple[Expr, ...]) -> Lines:
    if shift:
        return [line("shifting the index", after.node, *shift)]
    if len(before.powers) > len([p for p in after.powers if p.base != ex.ONE]):
        return [line("collecting the powers", after.node)]
    return [line("taking out the constant", after.node)] * (after.constant != Factors())


def _counted(series: Series, has_divisor: bool) -> Lines:
    """The series with factorials: exponential, binomial, negative binomial and Vandermonde's."""
    if not (starts := series.zeros(1)):
        return []
    moved, shift = _reindexed(series, 0 if 0 in starts else starts[0])
    if (found := _recognised(moved)) is None:
        return []
    name, tidy, value = found
    missing = 0 if tidy.low in tidy.zeros(1) else tidy.low
    if missing not in range(_MOST_MISSING + 1 if has_divisor or tidy.high.is_infinite else 1):
        return []
    first = [to_sympy(tidy.summand.node).xreplace({tidy.x: sympy.S(j)}) for j in range(missing)]
    value = plus(value, *[ex.negate(series.operation.written(term)) for term in first])
    is_reciprocal = isinstance(value, ex.Div)
    after = tidy.constant.into(value) if is_reciprocal else tidy.constant.before(value)
    is_one = isinstance(value, ex.Pow) and sympy.expand(to_sympy(value.base)) == 1
    last = [line(ARITHMETIC, tidy.constant.node)] * (is_one and bool(after.parameters))
    return [*_tidied(series, tidy, shift), line(name, after), *last]


def _recognised(series: Series) -> tuple[str, Series, Expr] | None:
    """The name of a series that starts at 0, its standard form, and the value of the whole."""
    written, j, (first, *others) = series.operation.written, series.x, series.counts
    is_whole = series.high in series.zeros(-1)
    if others:
        counts = sorted(series.counts, key=lambda count: count.low != j)
        (a, k), (b, rest) = counts[0], counts[-1]
        if others[1:] or series.powers or a is None or b is None:
            return None
        if (a + b).has(j) or (k + rest).has(j):
            return None
        ways = ex.Apply("binomial", (written(sympy.expand(a + b)), written(k + rest)))
        return ("Vandermonde's identity", series, ways) if is_whole else None
    if first.top is not None and not first.top.has(j):
        tidy = series.collected(j, first.top - j)
        both: Expr = ex.Add(tuple(each.base for each in tidy.powers))
        both = both if to_sympy(both) == 1 else plus(*[each.base for each in tidy.powers])
        return ("the binomial theorem", tidy, power(both, written(first.top))) if is_whole else None
    if not series.high.is_infinite or (first.top is not None and (first.top - j).has(j)):
        return None
    tidy = series.collected(j)
    ratio = tidy.powers[0].base
    if first.top is None:
        return "the exponential series", tidy, exponential(ratio)
    below = power(_one_less(ratio), written(sympy.expand(first.top - j + 1)))
    return "the negative binomial series", tidy, ex.Div(ex.ONE, below)


def _one_less(ratio: Expr) -> Expr:
    return ex.Add((ex.ONE, ratio.operand if isinstance(ratio, ex.Neg) else ex.negate(ratio)))


def _geometric(series: Series) -> Lines:
    """The sum of x (x - 1) ... z^(x - d) is the d-th derivative of that of z^x."""
    written, x = series.operation.written, series.x
    if not series.weight.is_polynomial(x):
        return []
    if order := int(sympy.degree(series.weight, x)):
        scale = sympy.cancel(series.weight / falling(x, order))
        if scale.has(x) or series.low not in range(order + 1) or not series.high.is_infinite:
            return []
        constant = series.constant * series.operation.factors(scale)
        bare = replace(series, weight=falling(x, order), constant=constant, low=sympy.S(order))
        tidy = bare.collected(x - order)
        below = power(_one_less(tidy.powers[0].base), written(order + 1))
        value = tidy.constant.into(ex.Div(written(sympy.factorial(order)), below))
        times_over = {1: "", 2: "twice"}.get(order, f"{order} times")
        last = line("differentiating a geometric series", value, remark=times_over)
        if order in _DERIVATIVES:
            said = f"We use that ${_DERIVATIVES[order]}$ for $-1 < #z < 1$."
            last = replace(last, explained=saying(said, role="background"))
        return [*_tidied(series, tidy, ()), last]
    constant = series.constant * series.operation.factors(series.weight)
    moved, shift = _reindexed(replace(series, constant=constant, weight=ONE), series.low)
    tidy = moved.collected(moved.x)
    if to_sympy(ratio := tidy.powers[0].base) == 1:
        return [line("equal terms", tidy.constant.into(written(tidy.high + 1)))]
    above: Expr = ex.ONE
    if not tidy.high.is_infinite:
        above = minus(ex.ONE, tidy.raised(ratio, tidy.high + 1).node)
    value = tidy.constant.into(ex.Div(above, _one_less(ratio)))
    return [*_tidied(series, tidy, shift), line("a geometric series", value)]


def _split(series: Series) -> Lines:
    """x^2 is x (x - 1) + x, and each part gives a standard series."""
    operation, weight = series.operation, series.weight
    if not weight.is_polynomial(series.x) or not 0 < sympy.degree(weight, series.x) <= _HIGHEST:
        return []
    lines: Lines = []
    if not series.counts and series.low not in (0, 1):
        series, shift = _reindexed(series, series.low)
        lines = [line("shifting the index", series.node, *shift)]
    parts = in_factorial_powers(series, series.weight)
    each = [_standard(replace(series, weight=w, constant=Factors())) for _, w in parts]
    if not all(each):
        return []
    sizes = [operation.written(size) for size, _ in parts]
    weights = [series.spelt(w).node for _, w in parts]
    opened = total(Factors.of(c).before(w) for c, w in zip(sizes, weights, strict=True))
    if not lines and series.weight.is_Pow:
        body = times(ex.Mul((opened, replace(series, weight=ONE).summand.node)))
        whole = operation.over(series.x, series.low, series.high, body)
        lines = [line("in factorial powers", series.constant.before(whole))]
    value = total(scaled(size, own[-1].after) for size, own in zip(sizes, each, strict=True))
    return [*lines, line(each[0][-1].rule, series.constant.before(value), remark="term by term")]


def _of_powers(series: Series) -> Lines:
    operation = series.operation
    if not series.weight.is_polynomial(series.x) or series.high.is_infinite:
        return []
    if sympy.degree(series.weight, series.x) not in range(1, len(_SUMS_OF_POWERS)):
        return []
    moved, shift = _reindexed(series, 0 if series.low in (0, 1) else series.low)
    last = {ex.Parameter("n"): operation.written(moved.high)}
    terms = []
    for (order,), size in sympy.Poly(moved.weight, moved.x).terms():
        whole = folded(substitute(template(_SUMS_OF_POWERS[order]), last))
        whole = whole if order else operation.written(moved.high - moved.low + 1)
        terms.append(scaled(operation.written(sympy.factor(size)), whole))
    value = moved.constant.before(total(terms))
    return [*_tidied(series, moved, shift), line("a sum of powers", value)]
