"""Reads the exact values of a key. Their text is parsed, and never run."""

import ast
import operator
import re
from collections.abc import Callable, Collection

import sympy

from exactprob.algebra import numbers, sizes
from exactprob.algebra.normal import with_phi
from exactprob.model import expressions as ex
from exactprob.model.symbolic import FUNCTIONS, rational, to_sympy

_CONSTANTS = {
    name: getattr(sympy, name)
    for name in ("E", "I", "pi", "oo", "zoo", "nan", "EulerGamma", "Catalan", "Integers")
}
_GUARDED = {function.__name__: name for name, function in FUNCTIONS.items()}
_FORMS = {
    name: getattr(sympy, name)
    for name in ("Piecewise", "Eq", "Ne", "ITE", "Contains", "Sum", "Product", "Integral")
}
_OPERATORS: dict[type, Callable[..., sympy.Basic]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.Pow: sizes.power, ast.BitAnd: sympy.And, ast.BitOr: sympy.Or,
    ast.USub: operator.neg, ast.Invert: sympy.Not,
    ast.Lt: sympy.Lt, ast.LtE: sympy.Le, ast.Gt: sympy.Gt, ast.GtE: sympy.Ge,
}  # fmt: skip
# Python refuses to parse a very long integer.
_LONG = re.compile(r"\b\d{1000,}\b")
_LONG_MARK = "_digits_"


def read_value(text: str, symbols: Collection[str]) -> sympy.Basic:
    """The value that `sympy_string` wrote. Raises ValueError for any other text.

    >>> read_value("erf(sqrt(2)/2)/2 + E*Symbol('lambda')/3 + 1/2", ["lambda"])
    E*lambda/3 + Phi(1)
    """
    try:
        tree = ast.parse(_LONG.sub(rf"{_LONG_MARK}\g<0>", text), mode="eval")
        return with_phi(_value(tree.body, symbols))
    except (SyntaxError, MemoryError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(text) from error


def _value(node: ast.expr, symbols: Collection[str]) -> sympy.Basic:
    match node:
        case ast.Constant(int(number)):
            return sympy.S(number)
        case ast.Name(name) if name.startswith(_LONG_MARK):
            return rational(numbers.from_text(name.removeprefix(_LONG_MARK)) or 0)
        case ast.Name(name):
            is_symbol = name in symbols or name not in _CONSTANTS
            return sympy.Symbol(name) if is_symbol else _CONSTANTS[name]
        case ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))], []):
            return sympy.Symbol(name)
        case ast.Call(ast.Name(name), arguments, []):
            return _applied(name, [_value(argument, symbols) for argument in arguments])
        case ast.Tuple(items):
            return sympy.Tuple(*[_value(item, symbols) for item in items])
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand, symbols))
        case ast.Compare(left, [sign], [right]):
            return _OPERATORS[type(sign)](_value(left, symbols), _value(right, symbols))
        case ast.BinOp():
            # A long sum nests too deeply for recursion.
            rest = []
            while isinstance(node, ast.BinOp):
                rest.append((_OPERATORS[type(node.op)], _value(node.right, symbols)))
                node = node.left
            value = _value(node, symbols)
            for apply, operand in reversed(rest):
                value = apply(value, operand)
            return value
    raise ValueError(type(node).__name__)


def _applied(name: str, arguments: list[sympy.Basic]) -> sympy.Basic:
    if name in _FORMS:
        return _FORMS[name](*arguments)
    if name in _GUARDED:
        # By way of a node, which refuses what is too large to work out.
        holes = {ex.Parameter(str(at)): argument for at, argument in enumerate(arguments)}
        return to_sympy(ex.Apply(_GUARDED[name], tuple(holes)), holes.get)
    function = vars(sympy.functions).get(name)
    if not isinstance(function, sympy.FunctionClass):
        raise ValueError(name)
    return function(*arguments, evaluate=False)
