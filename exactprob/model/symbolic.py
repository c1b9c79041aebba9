"""Nodes to SymPy and back. A parameter is the plain symbol of its name."""

import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import intervals, numbers, sizes
from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import Phi, PhiInverse
from exactprob.errors import Misuse, Undecided, Undefined
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition

FUNCTIONS: dict[str, sympy.FunctionClass] = {
    "abs": sympy.Abs, "mod": sympy.Mod, "min": sympy.Min, "max": sympy.Max,
    "floor": sympy.floor, "ceiling": sympy.ceiling, "sign": sympy.sign,
    "sqrt": sympy.sqrt, "exp": sympy.exp, "log": sympy.log,
    "sin": sympy.sin, "cos": sympy.cos, "tan": sympy.tan,
    "asin": sympy.asin, "acos": sympy.acos, "atan": sympy.atan,
    "sinh": sympy.sinh, "cosh": sympy.cosh, "tanh": sympy.tanh,
    "factorial": sympy.factorial, "binomial": sympy.binomial, "harmonic": sympy.harmonic,
    "gamma": sympy.gamma, "beta": sympy.beta,
    "lowergamma": sympy.lowergamma, "uppergamma": sympy.uppergamma,
    "erf": sympy.erf, "Phi": Phi, "PhiInverse": PhiInverse,
}  # fmt: skip
RELATIONS: dict[ev.Relation, type[sympy.Rel]] = {
    "=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
}  # fmt: skip
_CONSTANTS = {ex.Constant("e"): sympy.E, ex.Constant("pi"): sympy.pi, ex.INFINITY: sympy.oo}
_BINDERS = {ex.Sum: sympy.Sum, ex.Product: sympy.Product, ex.Integral: sympy.Integral}
_FUNCTION_NAMES = {function: name for name, function in FUNCTIONS.items()}
_RELATION_NAMES = {relation: name for name, relation in RELATIONS.items()}

Leaf = Callable[[Any], Any]


def rational(value: numbers.Exact) -> sympy.Rational:
    return sympy.Rational(value.numerator, value.denominator)


def to_sympy(node: Node, leaf: Leaf | None = None) -> sympy.Basic:
    """`node` as a SymPy expression or condition; sums and integrals are left unevaluated.

    `leaf` is asked first about each part, and gives its SymPy or None. It must answer for terms
    and random names.
    """

    def convert(part: Node) -> sympy.Basic:
        known = leaf(part) if leaf else None
        return _converted(part, convert) if known is None else known

    return convert(node)


def _converted(node: Node, convert: Leaf) -> sympy.Basic:
    match node:
        case ex.Number(value):
            return rational(value)
        case ex.Parameter(name) | ex.Dummy(name):
            return sympy.Symbol(name)
        case ex.Constant():
            return _CONSTANTS[node]
        case ex.Add(terms):
            return sympy.Add(*map(convert, terms))
        case ex.Neg(operand):
            return -convert(operand)
        case ex.Mul(factors):
            return sympy.Mul(*map(convert, factors))
        case ex.Div(numerator, denominator):
            return convert(numerator) * sizes.power(convert(denominator), sympy.S.NegativeOne)
        case ex.Pow(base, exponent):
            return sizes.power(convert(base), convert(exponent))
        case ex.Apply(function, arguments):
            return _applied(function, [convert(argument) for argument in arguments])
        case ex.Indicator(event):
            return sympy.Piecewise((1, convert(event)), (0, True))
        case ex.Cases(branches):
            return sympy.Piecewise(*[(convert(value), convert(when)) for value, when in branches])
        case ex.Between(index, low, high, body):
            x, curve = convert(index), convert(body)
            return sympy.Limit(curve, x, convert(high), "-") - sympy.Limit(curve, x, convert(low))
        case ex.Binder(index, low, high, body):
            return _BINDERS[type(node)](convert(body), tuple(map(convert, (index, low, high))))
        case ex.Limit(index, towards, body):
            return sympy.Limit(convert(body), convert(index), convert(towards))
        case ex.Derivative(letter, body) if (x := convert(letter)).is_Symbol:
            real = sympy.Dummy(**x.assumptions0 | {"real": True})
            return convert(body).xreplace({x: real}).diff(real).xreplace({real: x})
    return _condition(node, convert)


def _condition(node: Node, convert: Leaf) -> Condition:
    match node:
        case ev.Compare(relation, left, right):
            return RELATIONS[relation](convert(left), convert(right))
        case ev.Not(operand):
            return sympy.Not(convert(operand))
        case ev.And(parts):
            return sympy.And(*map(convert, parts))
        case ev.Or(parts):
            return sympy.Or(*map(convert, parts))
        case ev.AtLeast(count, parts):
            return sympy.Add(*[convert(ex.Indicator(part)) for part in parts]) >= count
        case ev.Member(element, ev.Values(items)):
            return sympy.Or(*[convert(ev.Compare("=", element, item)) for item in items])
        case ev.Member(element, ev.Integers(low, high)):
            whole = sympy.Contains(convert(element), sympy.S.Integers)
            return whole & convert(ev.Member(element, ev.Interval(low, high)))
        case ev.Member(element, ev.Interval(low, high, includes_low, includes_high)):
            x, a, b = convert(element), convert(low), convert(high)
            above = a == -sympy.oo or (x >= a if includes_low else x > a)
            return sympy.And(above, b == sympy.oo or (x <= b if includes_high else x < b))
        case ex.Label(text):
            raise Undefined(f'"{text}" is not a number, so it has no arithmetic and no order.')
    raise Undecided(f"No method here turns this {type(node).__name__.lower()} into a formula.")


def _applied(function: str, arguments: list[sympy.Expr]) -> sympy.Expr:
    if function == "binomial":
        return sizes.binomial(*arguments)
    if function in ("factorial", "gamma", "harmonic"):
        sizes.countable(arguments[0], function)
    if function in ("exp", "sinh", "cosh"):
        sizes.modest(arguments[0])
    if function == "mod" and arguments[1] == 0:
        raise Undefined("This takes a remainder on dividing by zero.")
    value = FUNCTIONS[function](*arguments)
    # SymPy makes |exp(y)| exp(re(y)), not knowing that every letter here is real.
    return value.replace(sympy.re, lambda real: real) if function == "abs" else value


def from_sympy(value: sympy.Basic, dummies: frozenset[str] = frozenset()) -> Any:
    """The node for a SymPy expression or condition. Symbols named in `dummies` are bound."""

    def convert(part: sympy.Basic) -> Any:
        return from_sympy(part, dummies)

    if value.is_Rational:
        return ex.Number(value.p if value.q == 1 else Fraction(value.p, value.q))
    if value.is_Float:
        return ex.Number(*numbers.from_float(float(value)))
    if value.is_Symbol:
        name = canonical(value.name)
        return ex.Dummy(name) if name in dummies else ex.Parameter(name)
    for constant, known in _CONSTANTS.items():
        if value is known:
            return constant
    if value is sympy.S.NegativeInfinity:
        return ex.Neg(ex.INFINITY)
    if value.is_Add:
        terms = value.as_ordered_terms()
        lead = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        return ex.add(*map(convert, [lead, *[term for term in terms if term is not lead]]))
    if value.is_Mul or value.is_Pow:
        return _product(value, convert)
    if value.func in _FUNCTION_NAMES:
        return ex.Apply(_FUNCTION_NAMES[value.func], tuple(map(convert, value.args)))
    if isinstance(value, sympy.Piecewise):
        return _cases(value, convert)
    for kind, binder in _BINDERS.items():
        if type(value) is binder and all(len(limit) == 3 for limit in value.limits):
            *inner, (x, low, high) = value.limits
            body = binder(value.function, *inner) if inner else value.function
            name, ends = canonical(x.name), (convert(low), convert(high))
            return kind(ex.Dummy(name), *ends, from_sympy(body, dummies | {name}))
    return _proposition(value, convert)


def _product(value: sympy.Expr, convert: Leaf) -> Expr:
    coefficient, factors = value.as_coeff_mul()
    above: list[Expr] = [ex.Number(abs(coefficient.p))] if abs(coefficient.p) != 1 else []
    below: list[Expr] = [ex.Number(coefficient.q)] if coefficient.q != 1 else []
    for factor in sorted(factors, key=sympy.default_sort_key):
        if not factor.is_Pow:
            above.append(convert(factor))
            continue
        inverted = factor.exp.as_coeff_Mul()[0].is_negative
        base, exponent = convert(factor.base), -factor.exp if inverted else factor.exp
        if exponent == sympy.S.Half:
            base = ex.Apply("sqrt", (base,))
        elif exponent != 1:
            base = ex.Pow(base, convert(exponent))
        (below if inverted else above).append(base)
    size = ex.divide(ex.multiply(*above), ex.multiply(*below)) if below else ex.multiply(*above)
    return ex.negate(size) if coefficient < 0 else size


def _cases(value: sympy.Piecewise, convert: Leaf) -> Expr:
    """A branch of a Piecewise applies only where no earlier one does; Cases say so outright."""
    branches: list[tuple[Expr, Proposition]] = []
    for i, (piece, when) in enumerate(value.args):
        if when is sympy.true:
            before = ev.any_of(*[event for _, event in branches])
            only = ev.complement(before) if isinstance(before, ev.Compare) else ev.Not(before)
        else:
            earlier = [other for _, other in value.args[:i] if not _are_apart(when, other)]
            unmet = [ev.complement(convert(other)) for other in earlier]
            only = ev.all_of(_in_order(when, convert), *unmet)
        branches.append((convert(piece), only))
    return ex.Cases(tuple(branches))


def _are_apart(first: Condition, second: Condition) -> bool:
    """Whether the two conditions plainly give some quantity ranges that do not meet."""
    spans: dict[sympy.Expr, intervals.Span] = {}
    x = sympy.Symbol("x")
    for part in (*sympy.And.make_args(first), *sympy.And.make_args(second)):
        if part.is_Relational:
            shift, gap = (part.lhs - part.rhs).as_coeff_Add()
            side = -1 if gap.could_extract_minus_sign() else 1
            if bound := intervals.as_span(part.func(side * x + shift, 0)):
                spans[side * gap] = spans.get(side * gap, intervals.Span()) & bound[1]
    return any(span.is_empty for span in spans.values())


def _in_order(condition: Condition, convert: Leaf) -> Proposition:
    """With `x > 0 and x < 1` as `0 < x < 1`."""
    parts = list(ev.conjuncts(convert(condition)))
    tests = [part for part in parts if isinstance(part, ev.Compare)]
    for low, high in itertools.permutations(tests, 2):
        if low.left == high.left and low.relation[0] == ">" and high.relation[0] == "<":
            rest = [part for part in parts if part not in (low, high)]
            mirrored = ev.Compare(ev.MIRRORED[low.relation], low.right, low.left)
            return ev.all_of(*rest, mirrored, high)
    return ev.all_of(*parts)


def _proposition(value: sympy.Basic, convert: Leaf) -> Node:
    if value is sympy.true or value is sympy.false:
        return ev.ALWAYS if value else ev.NEVER
    if type(value) in _RELATION_NAMES:
        return ev.Compare(_RELATION_NAMES[type(value)], convert(value.lhs), convert(value.rhs))
    if isinstance(value, sympy.And | sympy.Or):
        join = ev.all_of if isinstance(value, sympy.And) else ev.any_of
        return join(*map(convert, value.args))
    if isinstance(value, sympy.Not):
        return ev.Not(convert(value.args[0]))
    if isinstance(value, sympy.Contains) and value.args[1] is sympy.S.Integers:
        return ev.Member(convert(value.args[0]), ev.Integers(ex.Neg(ex.INFINITY), ex.INFINITY))
    raise Misuse(
        f"{value} cannot be used here. A formula is built from real numbers, symbols, "
        f"arithmetic and the functions {', '.join(FUNCTIONS)}."
    )
