"""SymPy conditions as polynomial constraints in SMT-LIB, the language that z3 reads."""

from typing import Any

import sympy

from exactprob.algebra.normal import Phi
from exactprob.algebra.numbers import digits
from exactprob.errors import Undecided

_SIGNS = {"==": "=", "!=": "distinct", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_LARGEST_POWER = 200
_CONSTANT_DIGITS = 40

Ratio = tuple[str, str]
"""A numerator and a denominator: z3's own division would accept 0/0."""

ONE = "1.0"


class Script:
    """`text` states the claim, with `names` for its symbols.

    A function that is not algebraic becomes an unknown with a few of its properties. The script
    is then not `exact`: it has every solution of the claim, and perhaps others.
    """

    def __init__(self, claim: Any) -> None:
        symbols = sorted(claim.free_symbols, key=sympy.default_sort_key)
        self.names = {symbol: f"x{i}" for i, symbol in enumerate(symbols)}
        self.exact, self.has_integers = True, False
        self._unknowns: dict[Any, str] = {}
        self._axioms: list[str] = []
        body = self._condition(claim, True)
        declared = [*self.names.values(), *self._unknowns.values()]
        self.text = "".join(f"(declare-const {name} Real)" for name in declared) + "".join(
            f"(assert {part})" for part in [body, *self._axioms]
        )

    def _condition(self, claim: Any, truth: bool) -> str:
        if claim in (sympy.true, sympy.false):
            return "true" if bool(claim) == truth else "false"
        if isinstance(claim, sympy.Not):
            return self._condition(claim.args[0], not truth)
        if isinstance(claim, sympy.And | sympy.Or):
            join = "and" if isinstance(claim, sympy.And) == truth else "or"
            return _call(join, *[self._condition(part, truth) for part in claim.args])
        if isinstance(claim, sympy.logic.boolalg.BooleanFunction):
            return self._condition(claim.to_nnf(simplify=False), truth)
        guards: list[str] = []
        if isinstance(claim, sympy.Contains) and claim.args[1] is sympy.S.Integers:
            self.has_integers = True
            whole = _call("is_int", self._single(claim.args[0], guards))
            return _call("and", whole if truth else _call("not", whole), *guards)
        if not isinstance(claim, sympy.Rel):
            raise Undecided(f"No method here settles the condition {claim}.")
        claim = claim if truth else claim.negated
        if {claim.lhs, claim.rhs} & {sympy.oo, -sympy.oo}:
            sides = [side if side.is_infinite else sympy.S.Zero for side in claim.args]
            return self._condition(claim.func(*sides), True)
        (a, b), (c, d) = self._ratio(claim.lhs, guards), self._ratio(claim.rhs, guards)
        above = _call("-", _times(a, d), _times(c, b))
        signed = above if claim.rel_op in ("==", "!=") else _times(above, b, d)
        return _call("and", _call(_SIGNS[claim.rel_op], signed, "0.0"), *guards)

    def _ratio(self, expr: Any, guards: list[str]) -> Ratio:
        if expr.is_Symbol:
            return self.names[expr], ONE
        if expr.is_Rational:
            return _number(expr), ONE
        if expr.is_Add:
            above, below = self._ratio(expr.args[0], guards)
            for a, b in [self._ratio(term, guards) for term in expr.args[1:]]:
                if b == below:
                    above = _call("+", above, a)
                else:
                    above, below = _call("+", _times(above, b), _times(a, below)), _times(below, b)
            return above, below
        if expr.is_Mul:
            aboves, belows = zip(*[self._ratio(part, guards) for part in expr.args], strict=True)
            return _times(*aboves), _times(*belows)
        if expr.is_Pow and expr.exp.is_Rational and _is_small(expr.exp):
            return self._power(expr.base, expr.exp, guards)
        if isinstance(expr, sympy.Abs | sympy.Min | sympy.Max | sympy.sign | sympy.Piecewise):
            return self._chosen(expr, guards)
        if isinstance(expr, sympy.Mod):
            a, b = expr.args
            return self._ratio(a - b * sympy.floor(a / b, evaluate=False), guards)
        if isinstance(expr, sympy.floor | sympy.ceiling):
            self.has_integers = True
            sign = ONE if isinstance(expr, sympy.floor) else "(- 1.0)"
            inner = _times(sign, self._single(expr.args[0], guards))
            return _times(sign, f"(to_real (to_int {inner}))"), ONE
        return self._opaque(expr, guards), ONE

    def _single(self, expr: Any, guards: list[str]) -> str:
        above, below = self._ratio(expr, guards)
        if below == ONE:
            return above
        name = self._unknown(("ratio", expr))
        self._axioms.append(f"(or (= {below} 0.0) (= (* {name} {below}) {above}))")
        return name

    def _power(self, base: Any, exponent: Any, guards: list[str]) -> Ratio:
        if exponent.q == 1:
            above, below = self._ratio(base, guards)
        else:
            radicand = self._single(base, guards)
            above, below = self._unknown(("root", base, exponent.q)), ONE
            guards.append(f"(>= {radicand} 0.0)")
            raised = _times(*[above] * exponent.q)
            self._axioms.append(
                f"(or (< {radicand} 0.0) (and (>= {above} 0.0) (= {raised} {radicand})))"
            )
        if exponent < 0:
            guards.append(f"(distinct {above} 0.0)")
            above, below = below, above
        return _times(*[above] * abs(exponent.p)), _times(*[below] * abs(exponent.p))

    def _chosen(self, expr: Any, guards: list[str]) -> Ratio:
        if isinstance(expr, sympy.Piecewise):
            value, defined = "0.0", "false"
            for piece, when in reversed(expr.args):
                needs: list[str] = ["true"]
                test = self._condition(when, True)
                value = _call("ite", test, self._single(piece, needs), value)
                defined = _call("ite", test, _call("and", *needs), defined)
            guards.append(defined)
            return value, ONE
        value, *others = [self._single(part, guards) for part in expr.args]
        if isinstance(expr, sympy.sign):
            return f"(ite (> {value} 0.0) 1.0 (ite (< {value} 0.0) (- 1.0) 0.0))", ONE
        sign = "<" if isinstance(expr, sympy.Min) else ">"
        for other in others or [f"(- {value})"]:
            value = f"(let ((a {value}) (b {other})) (ite ({sign} a b) a b))"
        return value, ONE

    def _opaque(self, expr: Any, guards: list[str]) -> str:
        if expr.is_number and not expr.is_real:
            guards.append("false")
            return "0.0"
        self.exact = False
        known = expr in self._unknowns
        name = self._unknown(expr)
        if not known:
            stand_in = sympy.Dummy()
            self.names[stand_in] = name
            self._axioms += [self._condition(fact, True) for fact in _properties(expr, stand_in)]
            del self.names[stand_in]
        return name

    def _unknown(self, key: Any) -> str:
        return self._unknowns.setdefault(key, f"u{len(self._unknowns)}")


def _properties(expr: Any, y: sympy.Symbol) -> list[Any]:
    """What is true of y = expr wherever that is a real number."""
    implies = sympy.Implies
    if expr.is_number:
        near = sympy.Rational(expr.evalf(_CONSTANT_DIGITS + 10))
        error = (abs(near) or 1) / sympy.Integer(10) ** _CONSTANT_DIGITS
        return [y > near - error, y < near + error]
    x = expr.args[0]
    if isinstance(expr, sympy.exp):
        return [y > 0, implies(sympy.Ne(x, 0), y > 1 + x), implies(x < 1, y * (1 - x) <= 1)]
    if isinstance(expr, sympy.log):
        return [y <= x - 1, implies(x > 0, x * y >= x - 1)]
    if isinstance(expr, Phi):
        return [y > 0, y < 1, implies(x > 0, 2 * y > 1), implies(x < 0, 2 * y < 1)]
    if isinstance(expr, sympy.sin | sympy.cos | sympy.tanh | sympy.erf):
        return [y >= -1, y <= 1]
    if isinstance(expr, sympy.factorial | sympy.gamma):
        return [implies(x > 0, y > 0)]
    if expr.is_Pow:
        n = expr.exp
        return [
            implies(x > 0, y > 0),
            implies(sympy.Eq(x, 0) & (n > 0), sympy.Eq(y, 0)),
            implies(sympy.Eq(x, 1) | sympy.Eq(n, 0), sympy.Eq(y, 1)),
            implies((x > 0) & ((x - 1) * n > 0), y > 1),
            implies((x > 0) & ((x - 1) * n < 0), y < 1),
            implies((x > 0) & (n >= 1), (y - x) * (x - 1) >= 0),
        ]
    return []


def _is_small(exponent: sympy.Rational) -> bool:
    return bool(max(abs(exponent.p), exponent.q) <= _LARGEST_POWER)


def _call(function: str, *arguments: str) -> str:
    return f"({function} {' '.join(arguments)})"


def _times(*factors: str) -> str:
    kept = [factor for factor in factors if factor != ONE]
    return _call("*", *kept) if len(kept) > 1 else kept[0] if kept else ONE


def _number(value: sympy.Rational) -> str:
    size = f"{digits(abs(value.p))}.0"
    size = size if value.q == 1 else f"(/ {size} {digits(value.q)}.0)"
    return f"(- {size})" if value < 0 else size
