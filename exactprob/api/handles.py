"""Variables, events, terms and statements as Python values with operators."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

import sympy

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.errors import InvalidVariable, Misuse, Undecided
from exactprob.laws import families
from exactprob.model import causes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.handle import Arguments, Handle
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition, Unread
from exactprob.model.scope import Declaration, Declarations
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute

Handle._printing = printing

DEEPEST = 100

Made = Any
"""An Event or a Variable if it is random, and else a Statement or a Term: only its node tells."""

Labels = Mapping[Any, str]


class _NoNumber(Misuse, sympy.SympifyError):  # type: ignore[misc]
    """SymPy's operators catch this, and so leave `p * X` to the variable."""


def _binary(
    build: Callable[[Expr, Expr], Node], *, swap: bool = False
) -> Callable[[Handle, object], Made]:
    def operator(self: Handle, other: object) -> Made:
        read = Arguments()
        left, right = read.expr(self), read.expr(other)
        node = build(right, left) if swap else build(left, right)
        return wrap(shallow(node), read.declarations)

    return operator


def _sum(left: Expr, right: Expr) -> Expr:
    return ex.add(*(left.terms if isinstance(left, ex.Add) else [left]), right)


def _product(left: Expr, right: Expr) -> Expr:
    return ex.multiply(*(left.factors if isinstance(left, ex.Mul) else [left]), right)


def _difference(left: Expr, right: Expr) -> Expr:
    return _sum(left, ex.negate(right))


def _remainder(left: Expr, right: Expr) -> Expr:
    return ex.Apply("mod", (left, right))


def _quotient(left: Expr, right: Expr) -> Expr:
    return ex.Apply("floor", (ex.divide(left, right),))


class Quantity(Handle):
    """Anything with arithmetic and comparisons."""

    __add__, __radd__ = _binary(_sum), _binary(_sum, swap=True)
    __sub__, __rsub__ = _binary(_difference), _binary(_difference, swap=True)
    __mul__, __rmul__ = _binary(_product), _binary(_product, swap=True)
    __truediv__, __rtruediv__ = _binary(ex.divide), _binary(ex.divide, swap=True)
    __floordiv__, __rfloordiv__ = _binary(_quotient), _binary(_quotient, swap=True)
    __mod__, __rmod__ = _binary(_remainder), _binary(_remainder, swap=True)
    __pow__, __rpow__ = _binary(ex.Pow), _binary(ex.Pow, swap=True)
    __lt__ = _binary(lambda left, right: ev.Compare("<", left, right))
    __le__ = _binary(lambda left, right: ev.Compare("<=", left, right))
    __gt__ = _binary(lambda left, right: ev.Compare(">", left, right))
    __ge__ = _binary(lambda left, right: ev.Compare(">=", left, right))
    __hash__ = Handle.__hash__

    def __neg__(self) -> Made:
        return wrap(ex.negate(Arguments().expr(self)), self._declarations)

    def __xor__(self, other: object) -> Made:
        raise Misuse("In Python, ^ is not a power. Write X**2.")

    def __abs__(self) -> Made:
        return wrap(ex.Apply("abs", (Arguments().expr(self),)), self._declarations)

    def __floor__(self) -> Made:
        return self.apply(sympy.floor)

    def __ceil__(self) -> Made:
        return self.apply(sympy.ceiling)

    def __float__(self) -> NoReturn:
        raise _NoNumber(
            "A variable or a term is not a number, so functions of math and SymPy cannot take it.\n"
            'Write X.apply(sympy.exp), or the string "exp(X)"; for the value of a term, ask '
            "population.value(term)."
        )

    def __eq__(self, other: object) -> Made:
        return self._equated("=", other)

    def __ne__(self, other: object) -> Made:
        return self._equated("!=", other)

    def _equated(self, relation: ev.Relation, other: object) -> Made:
        read = Arguments()
        node = ev.Compare(relation, read.expr(self), self._operand(read, other))
        return wrap(node, read.declarations)

    def _operand(self, read: Arguments, other: object) -> Expr:
        """Beside a variable, text is one of its values unless it is a number that it could take."""
        if not self._node.is_random:
            return read.expr(other)
        if isinstance(other, str) and numbers.from_text(other) is not None:
            own = self._declarations.get(getattr(self._node, "name", ""))
            if own is None or other not in (*(own.values or ()), *dict(own.labels).values()):
                return read.expr(other)
        return read.value(other)

    def between(self, low: object, high: object) -> Made:
        """That it lies from `low` to `high`, both included.

        >>> print(Variable("X").between(1, 3))
        1 <= X <= 3
        """
        read = Arguments()
        middle = read.expr(self)
        ends = ev.Compare("<=", read.expr(low), middle), ev.Compare("<=", middle, read.expr(high))
        return wrap(ev.And(ends), read.declarations)

    def under(self, *settings: object) -> Made:
        """What it would have been, had these been set.

        >>> X, M, Y = map(Variable, "XMY")
        >>> print(Y.under(X == 1, M == M.under(X == 0)))
        Y_{X=1, M=M_{X=0}}
        """
        from exactprob.notation.interventions import settings_of

        read = Arguments()
        node = causes.under(read.node(self), settings_of(map(read.proposition, settings)))
        return wrap(shallow(node), read.declarations)

    def apply(self, function: Callable[[sympy.Symbol], sympy.Expr]) -> Made:
        """A SymPy function of it.

        >>> print(Variable("X").apply(sympy.sin))
        sin(X)
        """
        read, slot = Arguments(), sympy.Symbol("the argument")
        formula = substitute(read.expr(function(slot)), {ex.Parameter(slot.name): read.expr(self)})
        return wrap(formula, {n: d for n, d in read.declarations.items() if n != slot.name})


class Term(Quantity):
    """P(A), E(X) and their like, or arithmetic of those, not yet evaluated."""

    def __bool__(self) -> NoReturn:
        raise Misuse(f"{self!r} has no value yet. Ask a population: population.value({self!r})")


class Variable(Quantity):
    """A random variable. With no `values`, nothing is assumed of its range.

    >>> X = Variable("X", values=[1, 2, 3], labels={1: "low"})
    >>> print(2 * X + 1 > 4)
    2X + 1 > 4
    """

    def __init__(
        self,
        name: str,
        values: Iterable[object] | None = None,
        labels: Labels | None = None,
    ) -> None:
        read = Arguments()
        declaration = declared(read, name, values, labels)
        super().__init__(declaration.node, {**read.declarations, declaration.name: declaration})

    @property
    def name(self) -> str | None:
        """None for a variable that is made from others and has no name of its own."""
        return self._node.name if isinstance(self._node, ex.Variable) else None

    def isin(self, values: Iterable[object]) -> Made:
        """The event that it takes one of `values`.

        >>> Variable("X").isin([1, 4, 9])
        X.isin([1, 4, 9])
        """
        read = Arguments()
        items = tuple(self._operand(read, value) for value in _listed(values, "isin"))
        return wrap(ev.Member(read.expr(self), ev.Values(items)), read.declarations)

    def follows(self, law: object, given: object = None) -> "Statement":
        """The statement that it has this law. That states no independence.

        >>> from exactprob.laws import Die
        >>> print(Variable("X").follows(Die(6)))
        X ~ Die(6)
        """
        read = Arguments()
        variable, node, conditions = read.expr(self), read.node(law), read.given(given)
        if isinstance(node, Unread):
            return Statement(Follows(variable, node, given=conditions), read.declarations)  # type: ignore[arg-type]
        if not isinstance(node, Law):
            raise Misuse(f"{law!r} is not a law. Take one from exactprob.laws, such as Die(6).")
        return Statement(families.follows(variable, node, conditions), read.declarations)

    def _no_event(self, *others: object) -> NoReturn:
        raise Misuse(
            f"{self!r} is a variable, not an event. Compare it, in brackets of its own: "
            f"({self!r} == 1) & (...)"
        )

    __bool__ = __invert__ = __and__ = __rand__ = __or__ = __ror__ = _no_event


class Logical(Handle):
    """Anything that holds or does not."""

    def __and__(self, other: object) -> Made:
        return self._joined(ev.all_of, self, other)

    def __rand__(self, other: object) -> Made:
        return self._joined(ev.all_of, other, self)

    def __or__(self, other: object) -> Made:
        return self._joined(ev.any_of, self, other)

    def __ror__(self, other: object) -> Made:
        return self._joined(ev.any_of, other, self)

    def __xor__(self, other: Any) -> Made:
        return (self | other) & ~(self & other)

    def __invert__(self) -> Made:
        return type(self)(ev.Not(self._node), self._declarations)

    def _joined(self, join: Callable[..., Proposition], left: object, right: object) -> Made:
        read = Arguments()
        node = shallow(join(read.proposition(left), read.proposition(right)))
        if isinstance(self, Event) and join is ev.any_of:
            return Either(node, read.declarations)
        return wrap(node, read.declarations)

    def __bool__(self) -> bool:
        node = self._node
        # A dictionary compares a key with its equal, so that one comparison has a truth value.
        if isinstance(node, ev.Compare) and node.left == node.right and node.relation == "=":
            return True
        raise Misuse(
            f"{self!r} is neither True nor False by itself, so Python's and, or, not, if, in "
            "and a < X < b cannot take it.\n"
            "Write a & b, a | b (or any_of(a, b)), ~a, X.isin([...]) or (a < X) & (X < b); "
            "to test a claim, ask population.decide(claim)."
        )


class Event(Logical, Quantity):
    """Something that happens or does not. In arithmetic it is its indicator."""

    def __invert__(self) -> "Event":
        return Event(ev.Not(self._node), self._declarations)


class Either(Event):
    """What `a | b` gives: at the top of P( ) it could as well have meant "given"."""


class Statement(Logical):
    """A fact or a claim."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Statement) and bool(self._node == other._node)

    __hash__ = Handle.__hash__


def wrap(node: Node, declarations: Declarations) -> Made:
    """The handle for a node."""
    if isinstance(node, Proposition):
        return (Event if node.is_random else Statement)(node, declarations)
    return holding(Variable if node.is_random else Term, node, declarations)


def holding(kind: type[Handle], node: Node, declarations: Declarations) -> Made:
    """A handle of a `kind` whose own constructor takes a name."""
    handle = object.__new__(kind)
    Handle.__init__(handle, node, declarations)
    return handle


def shallow(node: Node) -> Node:
    """`node`, unless it is nested so deeply that Python could not print or pickle it."""
    if node.depth > DEEPEST:
        raise Undecided(
            f"This is nested more deeply than the limit of {DEEPEST}.\n"
            "Multiply out the brackets: a sum, a product, all_of or any_of may be of any length."
        )
    return node


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise Misuse(f'A name is a string such as "X", and {name!r} is not one.')
    return canonical(name)


def declared(
    read: Arguments,
    name: str,
    values: Iterable[object] | None,
    labels: Labels | None,
    definition: Node | None = None,
) -> Declaration:
    """The declaration of a variable from a caller's arguments."""
    name = checked_name(name)
    listed = None
    if values is not None:
        listed = tuple(ex.value_of(read.value(value)) for value in _listed(values, "values="))
        if not listed or len(set(listed)) < len(listed):
            raise InvalidVariable(f"List each value of {name} once, and at least one.")
    if labels and not isinstance(labels, Mapping):
        raise Misuse('labels= takes a dictionary from values to words, such as {0: "no"}.')
    named = tuple((ex.value_of(read.value(key)), str(word)) for key, word in (labels or {}).items())
    for value, word in named:
        if listed is not None and value not in listed:
            raise InvalidVariable(
                f'{name} has no value {value}, so it cannot be labelled "{word}".'
            )
    if len({word for _, word in named}) < len(named):
        raise InvalidVariable(f"Two values of {name} have the same label. Give each its own.")
    return Declaration(name, "variable", None if definition else listed, named, definition)


def _listed(values: object, where: str) -> list[object]:
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise Misuse(f"{where} takes a list of values, such as [0, 1], and {values!r} is not one.")
    if isinstance(values, set | frozenset):
        return sorted(
            values, key=lambda v: (0, v, "") if isinstance(v, int | float) else (1, 0, str(v))
        )
    return list(values)
