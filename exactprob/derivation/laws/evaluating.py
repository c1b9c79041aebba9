"""The lines that work out the integrals and sums in an expression."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any, TypeGuard

import sympy

from exactprob.algebra import calculus, deadline
from exactprob.algebra.polynomials import tidy
from exactprob.derivation.calculus import gamma_integrals, normal_integrals, series
from exactprob.derivation.calculus.factors import Factors
from exactprob.derivation.calculus.operation import Lines, Operation, line
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import ARITHMETIC, COMPUTED, SPARE, Change, Step
from exactprob.derivation.writing import formula, replaced, scaled, times
from exactprob.errors import Undecided, Undefined
from exactprob.laws.continuous import Beta
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, walk
from exactprob.model.symbolic import to_sympy

_MOST_TERMS = 6
_EFFORT = 4_000
_GEOMETRIC = "a geometric series"
_SERIES = {(0, 0): _GEOMETRIC, (0, 1): "the exponential series", (1, 1): "the binomial series"}


def evaluation(whole: Expr, known: Knowledge) -> Iterator[Step]:
    """Where a line of the longer way has failed its check, the shorter is taken."""
    while True:
        how = None
        for how in working_out(whole, known):
            if not any(each.rule in known.refused for each in how.lines):
                break
        if how is None:
            yield from _like_terms(whole, known)
            return
        for each in how.lines:
            change = Change(whole, each.after, how.source)
            yield Step(each.rule, whole, each.after, (change,), each.because, each.remark)
            whole = each.after


def _like_terms(whole: Expr, known: Knowledge) -> Iterator[Step]:
    """Integrating by parts may leave exp(-1) + exp(-1)."""
    if isinstance(whole, ex.Add) and not (whole.mentions or whole.parameters):
        value = to_sympy(whole)
        if not value.is_Rational and len(sympy.Add.make_args(value)) < len(whole.terms):
            yield Step(ARITHMETIC, whole, formula(value, known.uses_decimals))


@rule(ARITHMETIC, on=Expr)
def working_out(whole: Expr, known: Knowledge) -> Iterator[Rewrite]:
    for method in _in_full, _at_once:
        yield from _next_lines(whole, known, method)


def _next_lines(
    whole: Expr, known: Knowledge, method: Callable[[Operation], Lines]
) -> Iterator[Rewrite]:
    """Of the innermost sums and integrals, all that are done by the same rules."""
    innermost = filter(_is_innermost, dict.fromkeys(walk(whole)))
    each = {p: method(Operation(p, _around(p, whole), known)) for p in innermost}
    if not each:
        return
    names = [[one.rule for one in lines] for lines in each.values()]
    alike = {p: each[p] for p, own in zip(each, names, strict=True) if own == names[0]}
    rows = []
    for row in zip(*alike.values(), strict=True):
        changes: dict[Any, Expr] = {p: one.after for p, one in zip(alike, row, strict=True)}
        after = _gathered(replaced(whole, changes, keep_sums=len(each) > 1))
        is_shared = all(one.because == row[0].because for one in row)
        rows.append(replace(row[0], after=after, because=row[0].because * is_shared))
    explained = tuple(said for lines in alike.values() for one in lines for said in one.explained)
    yield replace(reduce(Rewrite.followed_by, rows), explained=explained)


def _gathered(whole: Expr) -> Expr:
    """With one constant in front of a sum or integral, and no factor 1 or -1 left by one."""
    match whole:
        case ex.Mul((*first, ex.Number(1 | -1) as sign)):
            return scaled(sign, times(*first))
        case ex.Mul((_, *more, ex.Binder() as last)) if any(isinstance(f, ex.Div) for f in more):
            return Factors.of(*whole.factors[:-1]).before(last)
        case ex.Neg(operand):
            inner = _gathered(operand)
            return inner.operand if isinstance(inner, ex.Neg) else ex.negate(inner)
        case ex.Add(terms):
            return ex.add(*map(_gathered, terms))
    return whole


def is_by_hand(whole: Expr, known: Knowledge) -> bool:
    """Whether each sum and integral in it has a rule. Nothing is left to SymPy's long searches."""
    if _is_plain(whole):
        return True
    try:
        with deadline.effort(_EFFORT):
            while how := next(_next_lines(whole, known, _by_a_rule), None):
                whole = how.result
        return True
    except (Undecided, Undefined):
        deadline.check()
        return False


def _is_plain(whole: Expr) -> bool:
    """Finite sums, and polynomials times exponentials between straight lines, always have one."""
    binders = [part for part in walk(whole) if isinstance(part, ex.Binder)]
    ends = sympy.Tuple(*[to_sympy(end) for b in binders for end in (b.low, b.high)])
    xs = sorted({to_sympy(binder.index) for binder in binders}, key=str)
    if all(isinstance(binder, ex.Sum) for binder in binders):
        return ends.free_symbols <= set(xs) and not ends.has(sympy.oo, -sympy.oo)

    def is_line(expr: sympy.Expr) -> bool:
        return not any(expr.diff(x).has(*xs) for x in xs)

    bodies = sympy.Tuple(*[to_sympy(b.body) for b in binders if _is_innermost(b)])
    rest = bodies.replace(
        sympy.exp, lambda power: sympy.Dummy() if is_line(power) else sympy.exp(power)
    )
    are_integrals = all(isinstance(binder, ex.Integral) for binder in binders)
    return are_integrals and all(map(is_line, ends)) and all(b.is_polynomial(*xs) for b in rest)


def _is_innermost(node: Node) -> TypeGuard[ex.Binder]:
    inside = (part for child in node.children for part in walk(child))
    is_binder = isinstance(node, ex.Binder) and not node.mentions
    return is_binder and not any(isinstance(part, ex.Binder) for part in inside)


def _around(node: Node, whole: Expr) -> list[ex.Binder]:
    return [p for p in walk(whole) if isinstance(p, ex.Binder) and p != node and node in walk(p)]


def _in_full(operation: Operation) -> Lines:
    lines = _worked(operation) if not operation.outer else []
    starts = [operation.node, *[each.after for each in lines]]
    news = [each for each, start in zip(lines, starts, strict=False) if each.after != start]
    return news or _at_once(operation)


def _worked(operation: Operation) -> Lines:
    _, _, low, high = operation.parts
    if isinstance(operation.node, ex.Sum):
        is_short = low.is_Integer and high.is_Integer and high - low < _MOST_TERMS
        return [] if is_short else series.summed(operation)
    if not isinstance(operation.node, ex.Integral):
        return []
    methods = [
        normal_integrals.normal,
        gamma_integrals.rescaled,
        _standard,
        gamma_integrals.by_parts,
    ]
    if operation.is_thorough:
        methods = [gamma_integrals.by_parts, *methods[:-1], _constant_out]
    return next(filter(None, (method(operation) for method in methods)), [])


def _constant_out(operation: Operation) -> Lines:
    constant, rest = Factors.of(operation.node.body).split(operation.node.index)
    if not any(factor.parameters for factor in constant.below) or rest == Factors():
        return []
    after = constant.before(replace(operation.node, body=rest.node))
    return [line("taking out the constant", after)]


def _at_once(operation: Operation) -> Lines:
    return _ruled(operation) or [
        line(COMPUTED, operation.value(), remark="exact summation or integration")
    ]


def _by_a_rule(operation: Operation) -> Lines:
    if not (lines := _ruled(operation)):
        raise Undecided("No rule works this out.")
    return lines


def _ruled(operation: Operation) -> Lines:
    """In one line."""
    body, k, low, high = operation.parts
    if isinstance(operation.node, ex.Between):
        return [line("putting in the limits", operation.at_limits())]
    if isinstance(operation.node, ex.Integral):
        if not body.has(k) and (high - low).is_finite is not False:
            length = operation.written(sympy.expand(high - low))
            is_bare = operation.node.index not in walk(operation.node.body)
            height = Factors.of(operation.node.body) if is_bare else operation.factors(body)
            is_product = not (high - low).is_Add and (high - low).free_symbols
            after = operation.written(body * (high - low)) if is_product else height.before(length)
            letter = operation.node.index.name.removesuffix(SPARE)
            return [
                line("the integrand is constant" + f" in {letter}" * bool(body.free_symbols), after)
            ]
        if low.is_infinite and high.is_infinite and normal_integrals.normal(operation):
            return [line("a normal integral", operation.value())]
        ends = [
            each for each in _standard(operation) if not any(outermost(each.after, ex.Integral))
        ]
        return ends[:1] or _antiderivative(operation)
    if low.is_Integer and high.is_Integer:
        if operation.outer or high - low >= _MOST_TERMS or isinstance(operation.node, ex.Product):
            return [line(ARITHMETIC, operation.value())]
        terms = (body.xreplace({k: sympy.Integer(at)}) for at in range(low, high + 1))
        return [line(ARITHMETIC, ex.add(*map(operation.written, terms)))]
    name = _series(body, k) if isinstance(operation.node, ex.Sum) else COMPUTED
    return [] if name == COMPUTED else [line(name, operation.value())]


def _antiderivative(operation: Operation) -> Lines:
    body, x, low, high = operation.parts
    whole = sympy.Poly(body, x).integrate() if body.is_polynomial(x) else None
    if whole is not None and len(whole.terms()) <= _MOST_TERMS:
        curve = sympy.Add(*[tidy(c) * x**n for (n,), c in whole.terms()])
    else:
        try:
            curve = calculus.antiderivative(body, x, low, high, operation.where)
        except Undecided:
            deadline.check()
            return _of_an_exponential(operation)
        curve = _with_plain_signs(_multiplied_through(curve, x), operation)
    if curve.has(sympy.Piecewise, sympy.lowergamma, sympy.uppergamma):
        return []
    node = operation.node
    bracket = ex.Between(node.index, node.low, node.high, operation.written(curve))
    return [line("antiderivative", bracket, remark="by parts" * _needs_parts(body, x))]


def _of_an_exponential(operation: Operation) -> Lines:
    """exp(tx)/t serves on both sides of t = 0."""
    body, x, _, _ = operation.parts
    rate, node = sympy.cancel(body.diff(x) / body), operation.node
    if rate.has(x) or not operation.known.parameters.implies(sympy.Ne(rate, 0)):
        return []
    bracket = ex.Between(node.index, node.low, node.high, operation.written(body / rate))
    return [line("antiderivative", bracket)]


def _needs_parts(body: sympy.Expr, x: sympy.Symbol) -> bool:
    """Whether it is a polynomial times the exponential, sine or logarithm of a straight line."""
    factors = [f for f in sympy.Mul.make_args(body) if f.has(x)]
    match [f for f in factors if not f.is_polynomial(x)]:
        case [sympy.exp() | sympy.sin() | sympy.cos() | sympy.log() as curve] if factors[1:]:
            return not curve.args[0].diff(x).has(x)
    return False


def _standard(operation: Operation) -> Lines:
    """A gamma or beta integral, which is quicker recognised than worked."""
    if lines := gamma_integrals.stretched(operation):
        return lines
    if (law := gamma_integrals.kernel_of(operation)) is None:
        return []
    if not operation.are_positive(*vars(law).values()):
        return _divergent(operation)
    if isinstance(law, Beta):
        return gamma_integrals.beta(operation, law)
    return gamma_integrals.gamma(operation, law)


def _divergent(operation: Operation) -> Lines:
    """One with a power of -1 or less at an end, if no antiderivative shows it."""
    if operation.outer or _antiderivative(operation):
        return []
    value = operation.value()
    return [line("a divergent integral", value)] if to_sympy(value).is_infinite else []


def _multiplied_through(curve: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """r (-x/r - 1/r^2) exp(-r x) is written (-x - 1/r) exp(-r x)."""
    slopes: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(sympy.expand_mul(curve)):
        factors = sympy.Mul.make_args(term)
        special = sympy.Mul(*[f for f in factors if f.has(x) and not f.is_polynomial(x)])
        slopes[special] = slopes.get(special, 0) + term / special
    gathered = sympy.Add(*[slope * special for special, slope in slopes.items()])
    return gathered if sympy.count_ops(gathered) <= sympy.count_ops(curve) + 4 else curve


def _with_plain_signs(curve: sympy.Expr, operation: Operation) -> sympy.Expr:
    """exp(x (t - r)) / (t - r) is written -exp(-x (r - t)) / (r - t), where t < r."""
    x = operation.parts[1]
    slopes = {part.args[0].diff(x) for part in curve.atoms(sympy.exp)}
    tops = {sympy.numer(sympy.together(slope)) for slope in slopes}
    for slope in sorted((each for each in tops if each.is_Add), key=str):
        if not slope.has(x) and operation.are_positive(-slope):
            rate = sympy.Dummy()
            curve = curve.xreplace({slope: -rate}).xreplace({rate: -slope})
    return curve


def _series(body: sympy.Expr, k: sympy.Symbol) -> str:
    """The name of a sum, told by the ratio of each term to the one before."""
    if body.is_polynomial(k):
        return "a sum of powers"
    if body.is_rational_function(k):
        return "a harmonic sum" if sympy.degree(sympy.denom(body), k) == 1 else "partial fractions"
    names = set()
    for part in sympy.Add.make_args(sympy.expand_mul(body) if body.is_Add else body):
        powers = [f for f in sympy.Mul.make_args(part) if f.is_polynomial(k) and f.has(k)]
        ratio = sympy.hypersimp(part / sympy.Mul(*powers), k)
        degrees = ratio and tuple(sympy.degree(side, k) for side in sympy.fraction(ratio))
        name = _SERIES.get(degrees, COMPUTED)
        names.add("differentiating a geometric series" if powers and name == _GEOMETRIC else name)
    return names.pop() if len(names) == 1 else COMPUTED
