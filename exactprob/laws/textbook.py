"""A family's formulas as textbooks print them, read as nodes for the working and as SymPy."""

import ast
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import sympy

from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import FUNCTIONS, to_sympy

ORDERS = {"E": 1, "Var": 2, "SD": 2}


class Formulas(NamedTuple):
    """Each is arithmetic in the family's letters and x.

    `at` is the pmf or density at x and `above` is P(X > x), both on the support. `quantile` is
    at the level x, and `mgf` is E[exp(xX)]. A heavy tail has moments only below its `tail_index`.
    """

    E: str = ""
    Var: str = ""
    SD: str = ""
    at: str = ""
    above: str = ""
    quantile: str = ""
    mgf: str = ""
    tail_index: str = ""


@cache
def template(formula: str) -> Expr:
    """Its node, in the order written, with a Parameter for each letter."""
    return _node(ast.parse(formula.replace("^", "**"), mode="eval").body)


def _node(tree: ast.expr) -> Expr:
    match tree:
        case ast.Constant(int(value)):
            return ex.Number(value)
        case ast.Name(name):
            return ex.Constant("pi") if name == "pi" else ex.Parameter(name)
        case ast.UnaryOp(ast.USub(), operand):
            return ex.negate(_node(operand))
        case ast.Call(ast.Name(function), arguments) if function in FUNCTIONS:
            return ex.Apply(function, tuple(map(_node, arguments)))
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            first, last = _node(left), _node(right)
            terms = first.terms if isinstance(first, ex.Add) else (first,)
            return ex.add(*terms, last if isinstance(sign, ast.Add) else ex.negate(last))
        case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
            return _product(_node(left), operator, _node(right))
        case ast.BinOp(left, ast.Pow(), right):
            return ex.Pow(_node(left), _node(right))
    raise SyntaxError(f"A family's formula cannot have {ast.unparse(tree)} in it.")


def _product(left: Expr, operator: ast.operator, right: Expr) -> Expr:
    """With its sign in front."""
    if isinstance(left, ex.Neg):
        return ex.Neg(_product(left.operand, operator, right))
    if isinstance(operator, ast.Div):
        return ex.divide(left, right)
    return ex.multiply(*(left.factors if isinstance(left, ex.Mul) else (left,)), right)


def evaluated(formula: str, letters: Mapping[str, sympy.Expr]) -> sympy.Expr:
    """Without the limits on what a user writes: exp(-10^7) is a fair chance for a Poisson."""

    def leaf(node: Node) -> sympy.Expr | None:
        match node:
            case ex.Parameter(name):
                return sympy.S(letters[name])
            case ex.Div(above, below):
                return to_sympy(above, leaf) / to_sympy(below, leaf)
            case ex.Pow(base, exponent):
                return to_sympy(base, leaf) ** to_sympy(exponent, leaf)
            case ex.Apply("exp", (power,)):
                return sympy.exp(to_sympy(power, leaf))
        return None

    return to_sympy(template(formula), leaf)
