"""Turns what a Python caller passes into nodes, keeping the declarations that come with it."""

import numbers as abstract
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

import sympy

from exactprob.algebra import numbers
from exactprob.errors import Misuse
from exactprob.model import expressions as ex
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition, Unread, walk
from exactprob.model.scope import Declaration, Declarations, Scope, merged
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Given, conditions

# The same few values are compared with again and again.
_whole = lru_cache(maxsize=256)(ex.Number)


class Handle:
    """An immutable public object: a node, and the declarations of the names in it."""

    _node: Any
    _declarations: Declarations
    # Laws are handles too, and lie below the printers, so the layer above hands those down.
    _printing: ClassVar[Any]
    # NumPy would otherwise take `array_element == X` for itself.
    __array_ufunc__ = None

    def __init__(self, node: Node, declarations: Declarations) -> None:
        self.__dict__.update(_node=node, _declarations=declarations)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A {type(self).__name__} cannot be changed. Make a new one.")

    def __hash__(self) -> int:
        return hash(self._node)

    def __repr__(self) -> str:
        return str(self._printing.python(self._node, Scope(self._declarations)))

    def __str__(self) -> str:
        return str(self._printing.text(self._node, Scope(self._declarations)))

    def latex(self) -> str:
        return str(self._printing.latex(self._node, Scope(self._declarations)))

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    _repr_markdown_ = _repr_latex_


class Arguments:
    """Reads the arguments of one call, and gathers their `declarations`."""

    def __init__(self) -> None:
        self.declarations: Declarations = {}

    def declare(self, declarations: Declarations) -> None:
        if (known := self.declarations) is not declarations:
            self.declarations = merged(known, declarations) if known else declarations

    def node(self, thing: object) -> Any:
        """A handle's node, a number, a SymPy formula, or text to be read later."""
        if isinstance(thing, Handle):
            self.declare(thing._declarations)
            return thing._node
        if type(thing) is int:
            return _whole(thing)
        if type(thing) is Fraction:
            return ex.Number(numbers.reduced(thing))
        if isinstance(thing, Node):
            return thing
        if isinstance(thing, str):
            value = numbers.from_text(thing)
            return Unread(thing) if value is None else ex.Number(value, _spelling(thing))
        if isinstance(thing, sympy.Basic) and thing is not sympy.true and thing is not sympy.false:
            names = {canonical(symbol.name): symbol for symbol in thing.free_symbols}
            self.declare({n: Declaration(n, "parameter", symbol=s) for n, s in names.items()})
            return from_sympy(thing)
        if isinstance(thing, tuple):
            return ex.Tuple(tuple(map(self.value, thing)))
        return _number(thing)

    def expr(self, thing: object) -> Expr:
        """Something with a value; an event stands for its indicator."""
        node = self.node(thing)
        if isinstance(node, Expr):
            return node
        if isinstance(node, Proposition) and node.is_random:
            return ex.Indicator(node)
        raise Misuse(f"{thing!r} has no value, so it cannot be used as a number or a variable.")

    def value(self, thing: object) -> Expr:
        """One of a variable's values: text is a label, and True and False are 1 and 0."""
        if type(thing) is int:
            return _whole(thing)
        if isinstance(thing, str):
            return ex.Label(str(thing))
        return ex.Number(int(bool(thing))) if _is_truth(thing) else self.expr(thing)

    def proposition(self, thing: object) -> Proposition:
        """An event or a statement."""
        node = self.node(thing)
        if isinstance(node, Proposition):
            return node
        if isinstance(node, Expr) and node.is_random:
            raise Misuse(f"{thing!r} is a variable, not an event. Compare it: {thing!r} == 1")
        raise Misuse(
            f"{thing!r} is not an event or a statement. Compare it with something, "
            "as in P(A) == 0.3 or X > 2."
        )

    def given(self, thing: object) -> Given:
        """None, one condition, or a list of them."""
        if thing is None:
            return ()
        parts = thing if isinstance(thing, list | tuple) else [thing]
        nodes = [self.node(part) for part in parts]
        for node in nodes:
            if not (node.is_random or any(isinstance(part, Unread) for part in walk(node))):
                raise Misuse(f"given= takes events and variables, and {thing!r} is neither.")
        return conditions(*nodes)


def _spelling(text: str) -> str:
    return "".join(text.split()).replace("−", "-").removeprefix("+")


def _is_truth(thing: object) -> bool:
    return type(thing).__name__ in ("bool", "bool_", "BooleanTrue", "BooleanFalse")


def _number(thing: Any) -> Expr:
    if _is_truth(thing):
        raise Misuse(
            f"Got a plain {thing} where an event, a fact or a number belongs: Python worked out "
            "a comparison before exactprob could see it.\n"
            "Put a variable or a term on one side, as in X == 1 or P(A) == 0.3. For a set write "
            "X.isin([1, 4, 9]), and for an equation of symbols sympy.Eq(p, q)."
        )
    if isinstance(thing, abstract.Rational):
        return ex.Number(numbers.reduced(Fraction(int(thing.numerator), int(thing.denominator))))
    if isinstance(thing, Decimal) and (value := numbers.from_text(str(thing))) is not None:
        return ex.Number(value, format(thing, "f"))
    if isinstance(thing, abstract.Real | Decimal):
        # Through its digits, so that a 32-bit 0.18 is read as it prints.
        real = float(str(thing))
        if abs(real) == float("inf"):
            return ex.INFINITY if real > 0 else ex.Neg(ex.INFINITY)
        return ex.Number(*numbers.from_float(real))
    raise Misuse(
        f"{thing!r} cannot be used here. Give a number, a SymPy expression, a string, "
        "or an event, variable or term of exactprob."
    )
