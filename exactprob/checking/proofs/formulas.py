"""Turns a line of a proof into algebra, with a symbol for each probability, moment and sum.

Two terms have one symbol only if their events are equal and their variables multiply out alike.
So what is zero here is zero by arithmetic, with no law of probability.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import tidy
from exactprob.algebra.reals import holds
from exactprob.checking.proofs.event_logic import EventLogic
from exactprob.derivation.points import differ, inner_points
from exactprob.errors import Undecided
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Given, Moment, Probability, Term

Rule = Callable[[Any], sympy.Expr | None]
"""What to put for a term or a sum, as it was written; None leaves it."""

_ARITHMETIC = ex.Add | ex.Neg | ex.Mul | ex.Div | ex.Pow | ex.Apply
_MOST_ZEROS, _LARGEST = 3, 150


@dataclass(frozen=True)
class Atom:
    """What a symbol stands for.

    `kind` is "P", that of a moment, "indicator", "variable", a kind of binder, or "term".
    """

    kind: str
    arguments: tuple[Any, ...]
    given: Proposition = ev.ALWAYS

    @property
    def is_random(self) -> bool:
        return self.kind in ("indicator", "variable")


class Formulas:
    def __init__(self, logic: EventLogic) -> None:
        self.logic = logic
        self.atoms: dict[sympy.Symbol, Atom] = {}
        self._symbols: dict[Atom, sympy.Symbol] = {}
        self._events: list[Proposition] = [ev.ALWAYS, ev.NEVER]
        self._known: dict[object, Any] = {}
        self._depth = 0

    def of(self, node: Node, rule: Rule | None = None) -> sympy.Expr:
        def leaf(part: Node) -> sympy.Expr | None:
            if rule and isinstance(part, Term | ex.Binder) and (new := rule(part)) is not None:
                return new
            if isinstance(part, ex.Binder):
                return self._binder(part, rule)
            return self._leaf(part)

        deadline.check()
        return to_sympy(node, leaf)

    def _leaf(self, node: Node) -> sympy.Expr | None:
        if isinstance(node, Term) and node.given_variables:
            return self._symbol(Atom("variable", (node,)))
        match node:
            case Probability():
                return self.chance(node.event, node.condition)
            case Moment():
                return self.moment(node.kind, map(self.variable, node.arguments), node.condition)
            case Term() | ex.Limit():
                return self._symbol(Atom("term", (node,)))
            case ex.Indicator(event):
                return self._of_event("indicator", event)
        if node.is_random and not isinstance(node, _ARITHMETIC):
            return self._symbol(Atom("variable", (node,)))
        return None

    def variable(self, node: Expr) -> sympy.Expr:
        """Inside a moment, E[X + Y] and E[X] + E[Y] are the same constant."""

        def rule(term: Any) -> sympy.Expr | None:
            is_mean = isinstance(term, Moment) and term.kind == "E" and not term.given_variables
            return (
                self.linear(self.variable(term.arguments[0]), term.condition) if is_mean else None
            )

        return sympy.expand(self.of(node, rule))

    def chance(self, event: Proposition, given: Proposition = ev.ALWAYS) -> sympy.Expr:
        return self._of_event("P", event, given)

    def moment(self, kind: str, variables: Iterable[sympy.Expr], given: Proposition) -> sympy.Expr:
        arguments = sorted(map(sympy.expand, variables), key=sympy.default_sort_key)
        if not self.random(*arguments) and kind in ("E", "Var"):
            return arguments[0] if kind == "E" else sympy.S.Zero
        return self._symbol(Atom(kind, tuple(arguments), self._event(given)))

    def summands(self, variable: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Each as a constant and the random thing that it multiplies."""
        random, terms = self.random(variable), sympy.Add.make_args(sympy.expand(variable))
        return (
            [term.as_independent(*random, as_Add=False) for term in terms]
            if random
            else [(variable, sympy.S.One)]
        )

    def linear(self, variable: sympy.Expr, given: Proposition) -> sympy.Expr:
        """Its mean, term by term."""

        def mean(part: sympy.Expr) -> sympy.Expr:
            if part in self.atoms and self.atoms[part].kind == "indicator":
                return self.chance(self.atoms[part].arguments[0], given)
            return self.moment("E", [part], given)

        return sympy.Add(*[factor * mean(part) for factor, part in self.summands(variable)])

    def random(self, *formulas: sympy.Expr) -> list[sympy.Symbol]:
        return [s for s in self.symbols(*formulas) if self.atoms[s].is_random]

    def symbols(self, *formulas: sympy.Expr) -> list[sympy.Symbol]:
        """Those of its atoms, in the order in which they were met."""
        free = sympy.Tuple(*formulas).free_symbols
        return [symbol for symbol in self.atoms if symbol in free]

    def node(self, formula: sympy.Expr) -> Any:
        """The node for a formula in variables, probabilities and moments."""

        def rule(part: Node) -> Node | None:
            atom = (
                self.atoms.get(sympy.Symbol(part.name)) if isinstance(part, ex.Parameter) else None
            )
            if atom is None:
                return None
            given: Given = tuple(ev.conjuncts(atom.given))
            if atom.kind in ("P", "indicator"):
                (event,) = atom.arguments
                return Probability(event, given=given) if atom.kind == "P" else ex.Indicator(event)
            if atom.kind in ("variable", "term"):
                return atom.arguments[0]  # type: ignore[no-any-return]
            if atom.kind in ("Sum", "Integral", "Product"):
                raise Undecided("A sum inside a variable is not checked.")
            return Moment(atom.kind, tuple(map(self.node, atom.arguments)), given=given)  # type: ignore[arg-type]

        return rewrite(from_sympy(formula), rule)

    def is_zero(self, formula: sympy.Expr) -> bool:
        deadline.check()
        if formula == 0 or formula.has(sympy.nan, sympy.zoo):
            return bool(formula == 0)
        if formula.is_rational_function() and not formula.atoms(sympy.Function):
            return bool(tidy(formula) == 0)
        return self.simplified(formula, is_zero=True) == 0  # type: ignore[no-any-return]

    def simplified(self, formula: sympy.Expr, *, is_zero: bool = False) -> sympy.Expr:
        """If it is only asked whether it `is_zero`, one value that is not will do."""
        region = self.logic.engine.parameters
        if is_zero:
            # An exact root of a fraction can take minutes, so exponents are whole if they may be.
            powers = sympy.Tuple(*[power.exp for power in formula.atoms(sympy.Pow)]).free_symbols
            for point in inner_points(region, formula)[:2]:
                whole = {s: sympy.ceiling(v) if s in powers else v for s, v in point.items()}
                fits = whole != point and all(holds(each, whole) for each in region.conditions)
                if differ(formula, sympy.S.Zero, whole if fits else point):
                    return formula
        sharp = region.sharpen(formula).rewrite(sympy.binomial, sympy.gamma)
        return plain(sympy.simplify(sharp)) if sympy.count_ops(sharp) < _LARGEST else formula

    def _symbol(self, atom: Atom) -> sympy.Symbol:
        if atom not in self._symbols:
            self._symbols[atom] = symbol = sympy.Symbol(f"atom{len(self.atoms)}x")
            self.atoms[symbol] = atom
        return self._symbols[atom]

    def _of_event(
        self, kind: str, event: Proposition, given: Proposition = ev.ALWAYS
    ) -> sympy.Expr:
        event = self._event(event)
        if event in (ev.ALWAYS, ev.NEVER):
            return sympy.Integer(event == ev.ALWAYS)
        return self._symbol(Atom(kind, (event,), self._event(given)))

    def _event(self, event: Proposition) -> Proposition:
        """The first event that was met which equals it."""
        key = event, self.logic.engine.parameters.conditions
        if key not in self._known:
            alike = (e for e in self._events if not e.mentions or e.mentions & event.mentions)
            same = (
                event
                if event in self._events
                else next((e for e in alike if self.logic.are_equal(e, event)), event)
            )
            self._events += [event] * (same not in self._events)
            self._known[key] = same
        return self._known[key]  # type: ignore[no-any-return]

    def opened(self, node: ex.Binder, read: Callable[[Expr, sympy.Symbol], Any]) -> Any:
        """What `read` makes of its body and its index, while that is between the limits."""
        index = sympy.Symbol(f"index{self._depth}x")
        low, high = self.of(node.low), self.of(node.high)
        ranges = [sympy.Contains(index, sympy.S.Integers)] * (not isinstance(node, ex.Integral))
        ranges += [index >= low] * (not low.is_infinite) + [index <= high] * (not high.is_infinite)
        self._depth += 1
        try:
            with self.logic.assuming(*ranges):
                return read(substitute(node.body, {node.index: ex.Parameter(index.name)}), index)
        finally:
            self._depth -= 1

    def varying(self, formula: sympy.Expr, index: sympy.Symbol) -> list[sympy.Symbol]:
        """The symbols in it that change with the index."""

        def varies(part: Any) -> bool:
            if isinstance(part, Node):
                return index.name in part.parameters
            return isinstance(part, sympy.Expr) and bool(self.varying(part, index))

        own = [
            s
            for s in self.symbols(formula)
            if any(map(varies, (*self.atoms[s].arguments, self.atoms[s].given)))
        ]
        return [index] * formula.has(index) + own

    def _binder(self, node: ex.Binder, rule: Rule | None) -> sympy.Expr:
        """Constant factors come out, and a sum of a formula starts at 0 with a term that is not."""
        if isinstance(node, ex.Between):
            return plain(self.logic.engine.solve(node).value)
        kind, low, high = type(node).__name__, self.of(node.low), self.of(node.high)

        def read(body: Expr, index: sympy.Symbol) -> sympy.Expr:
            formula, ends = self.of(body, rule), (low, high)
            if kind == "Product":
                return self._symbol(Atom(kind, (formula, *ends)))
            if not self.varying(formula, index) and (high - low).is_finite is not False:
                return formula * (high - low + int(kind == "Sum"))
            if kind == "Sum" and self.varying(formula, index) == [index] and low.is_Integer:
                firsts = (low + k for k in range(_MOST_ZEROS))
                start = next((k for k in firsts if formula.xreplace({index: k}) != 0), low)
                formula, ends = formula.xreplace({index: index + start}), (0, high - start)
            return self._multiple(Atom(kind, (formula, *map(sympy.S, ends))), index)

        return self.opened(node, read)

    def _multiple(self, atom: Atom, index: sympy.Symbol) -> sympy.Expr:
        body = atom.arguments[0]
        for symbol, other in list(self.atoms.items()) * (atom not in self._symbols):
            if replace(other, arguments=(body, *other.arguments[1:])) == atom:
                key = body, other.arguments[0]
                if key not in self._known:
                    self._known[key] = self.simplified(body / other.arguments[0])
                if not self.varying(self._known[key], index):
                    return self._known[key] * symbol
        return self._symbol(atom)
