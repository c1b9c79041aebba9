"""Proves identities of moments from linearity, the tower rule and taking out what is known."""

from typing import Any

import sympy

from exactprob.errors import Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_POLYNOMIAL = ex.Add | ex.Mul | ex.Neg


def are_equal_means(left: Expr, right: Expr) -> bool:
    """Of lowered terms that share their conditions, and are given one set of variables or none."""
    means = _Means()
    gap = means.formula(left) - means.formula(right)
    return bool(sympy.expand(sympy.numer(sympy.together(gap))) == 0)


class _Means:
    """Writes each moment in the means of products, with a symbol for each such mean."""

    def __init__(self) -> None:
        self._symbols: dict[Any, sympy.Symbol] = {}
        self._names: dict[sympy.Symbol, frozenset[Node]] = {}
        self._products: dict[sympy.Symbol, sympy.Expr] = {}
        self._under: set[Any] = set()
        self._given: frozenset[Node] = frozenset()

    def formula(self, expr: Expr) -> sympy.Expr:
        return to_sympy(expr, self._leaf)

    def _symbol(self, key: Any, depends_on: frozenset[Node] | None = None) -> sympy.Symbol:
        symbol = self._symbols.setdefault(key, sympy.Symbol(f"?{len(self._symbols)}", real=True))
        if depends_on is not None:
            self._names[symbol] = depends_on
        return symbol

    def _leaf(self, node: Node) -> sympy.Expr | None:
        if isinstance(node, Probability):
            mean = Moment("E", (ex.Indicator(node.event),), given=node.given, among=node.among)
            return self._moment(mean)
        if isinstance(node, Moment):
            return self._moment(node)
        if isinstance(node, Term):
            raise Undecided("Linearity says nothing of this term.")
        names = self._random_parts(node)
        match node:
            case ex.Apply("sqrt", (ex.Mul(factors),)) if all(
                getattr(f, "kind", "") == "Var" for f in factors
            ):
                return sympy.Mul(*[sympy.sqrt(self.formula(factor)) for factor in factors])
            case ex.Pow(_, ex.Number(int(power))) if power >= 0:
                return None
            case ex.Div(_, below) if not self._random_parts(below):
                return None
        return self._symbol(node, names) if names and not isinstance(node, _POLYNOMIAL) else None

    def _random_parts(self, node: Node) -> frozenset[Node]:
        if isinstance(node, Term):
            return frozenset(node.given_variables)
        if isinstance(node, ex.RandomName):
            return frozenset([node])
        return frozenset[Node]().union(*map(self._random_parts, node.children))

    def _moment(self, term: Moment) -> sympy.Expr:
        given = frozenset[Node](term.given_variables)
        self._under.add((term.condition, term.among))
        if len(self._under) > 1 or (given and self._given not in (given, frozenset())):
            raise Undecided("These terms are under different conditions.")
        self._given = self._given or given
        x, y = (self.formula(term.arguments[at]) for at in (0, -1))

        def covariance(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
            return sympy.expand(
                self._mean(a * b, given) - self._mean(a, given) * self._mean(b, given)
            )

        if term.kind == "Corr":
            return covariance(x, y) / sympy.sqrt(covariance(x, x)) / sympy.sqrt(covariance(y, y))
        if term.kind == "SD":
            return sympy.sqrt(covariance(x, x))
        return self._mean(x, given) if term.kind == "E" else covariance(x, y)

    def _mean(self, value: sympy.Expr, given: frozenset[Node]) -> sympy.Expr:
        varying = [s for s, names in self._names.items() if not names <= given]
        total = sympy.S.Zero
        for summand in sympy.Add.make_args(sympy.expand(value)):
            known, product = summand.as_independent(*varying, as_Add=False)
            total += known * self._mean_of_product(product, given)
        return total

    def _mean_of_product(self, product: sympy.Expr, given: frozenset[Node]) -> sympy.Expr:
        if product == 1:
            return product
        if given:
            symbol = self._symbol((product, given), given)
            self._products[symbol] = product
            return symbol
        inner = [factor for factor in sympy.Mul.make_args(product) if factor in self._products]
        rest = product / inner[0] if inner else product
        is_known = all(self._names.get(s, frozenset()) <= self._given for s in rest.free_symbols)
        if inner and is_known and not rest.has(*self._products):
            product = rest * self._products[inner[0]]
        return self._symbol((product, given))
