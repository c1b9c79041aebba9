"""The identities that hold in every distribution: all at once, and one kind at a time."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy

from exactprob.checking.proofs.formulas import Formulas, Rule
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.model.terms import Moment, Probability, Term


def is_identity(formulas: Formulas, gap: sympy.Expr) -> bool:
    """Whether the axioms, the definitions and linearity make it zero."""
    return formulas.is_zero(_ByOutcomes(formulas, gap).value(gap))


class _ByOutcomes:
    """A symbol for the chance of each pattern of the events, and for each moment on it."""

    def __init__(self, formulas: Formulas, gap: sympy.Expr) -> None:
        self.formulas = formulas
        self.events = list(dict.fromkeys([ev.ALWAYS, *self._events(gap)]))
        self.patterns = formulas.logic.patterns(self.events)
        weights = [sympy.Symbol(f"weight {at}") for at in range(1, len(self.patterns))]
        self.weights = [1 - sympy.Add(*weights), *weights]

    def _events(self, formula: sympy.Expr) -> Iterator[Proposition]:
        for atom in map(self.formulas.atoms.__getitem__, self.formulas.symbols(formula)):
            yield atom.given
            if atom.kind in ("P", "indicator"):
                yield atom.arguments[0]
            elif atom.kind in _MOMENTS:
                yield from self._events(sympy.Tuple(*atom.arguments))

    def value(self, formula: sympy.Expr) -> sympy.Expr:
        return formula.xreplace({s: self._atom(s) for s in self.formulas.symbols(formula)})

    def _atom(self, symbol: sympy.Symbol) -> sympy.Expr:
        atom = self.formulas.atoms[symbol]
        mean = partial(self._mean, atom.given)
        if atom.kind == "P":
            return mean(self.formulas.of(ex.Indicator(atom.arguments[0])))
        if atom.kind not in _MOMENTS:
            return symbol
        x, y = atom.arguments[0], atom.arguments[-1]
        if atom.kind == "E":
            return mean(x)
        both, first, second = (
            sympy.expand(mean(a * b) - mean(a) * mean(b)) for a, b in ((x, y), (x, x), (y, y))
        )
        return {"SD": sympy.sqrt(first), "Corr": both / sympy.sqrt(first) / sympy.sqrt(second)}.get(
            atom.kind, both
        )

    def _mean(self, given: Proposition, variable: sympy.Expr) -> sympy.Expr:
        atoms, total, whole = self.formulas.atoms, [], []
        indicators = [s for s in self.formulas.random(variable) if atoms[s].kind == "indicator"]
        for at, (pattern, weight) in enumerate(zip(self.patterns, self.weights, strict=True)):
            happens = dict(zip(self.events, map(sympy.Integer, pattern), strict=True))
            if happens[given]:
                whole.append(weight)
                there = variable.xreplace({s: happens[atoms[s].arguments[0]] for s in indicators})
                for factor, part in self.formulas.summands(there):
                    moment = weight if part == 1 else sympy.Symbol(f"mean {at} of {part}")
                    total.append(self.value(factor) * moment)
        return sympy.Add(*total) / sympy.Add(*whole)


_MOMENTS = ("E", "Var", "SD", "Cov", "Corr")


def is_plain(term: Any, kind: type[Term], *kinds: str) -> bool:
    """Whether it is such a term, given no variable."""
    is_such = isinstance(term, kind) and getattr(term, "kind", None) in (kinds or [None])
    return is_such and not term.given_variables


def additivity(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """For a union that is written out, of disjoint events."""
    if not (is_plain(term, Probability) and isinstance(term.event, ev.Or)):
        return None
    parts = term.event.parts
    is_sum = formulas.logic.are_disjoint(parts)
    return sympy.Add(*[formulas.chance(part, term.condition) for part in parts]) if is_sum else None


def complement(formulas: Formulas, term: Any) -> sympy.Expr | None:
    if not (is_plain(term, Probability) and isinstance(term.event, ev.Not)):
        return None
    return 1 - formulas.chance(term.event.operand, term.condition)


def inclusion_exclusion(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """For a union of two."""
    if not (
        is_plain(term, Probability) and isinstance(term.event, ev.Or) and len(term.event.parts) == 2
    ):
        return None
    first, second, both = (
        formulas.chance(event, term.condition)
        for event in (*term.event.parts, ev.And(term.event.parts))
    )
    return first + second - both


def conditioning(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """The definition of a conditional probability."""
    if not (is_plain(term, Probability) and term.given):
        return None
    return formulas.chance(ev.all_of(term.event, term.condition)) / formulas.chance(term.condition)


def definition(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """Of a variance or a covariance, as the mean of a product of deviations."""
    if not is_plain(term, Moment, "Var", "Cov"):
        return None
    x, y = _pair(formulas, term)
    deviations = [z - formulas.linear(z, term.condition) for z in (x, y)]
    return formulas.moment("E", [math.prod(deviations)], term.condition)


def shortcut(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """The mean of the product, less the product of the means."""
    if not is_plain(term, Moment, "Var", "Cov"):
        return None
    x, y = _pair(formulas, term)
    both, first, second = (formulas.moment("E", [z], term.condition) for z in (x * y, x, y))
    return both - first * second


def linearity(formulas: Formulas, term: Any) -> sympy.Expr | None:
    if not is_plain(term, Moment, "E"):
        return None
    return formulas.linear(formulas.variable(term.arguments[0]), term.condition)


def spreads(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """Cov(X, X), SD and Corr by their definitions."""
    if not is_plain(term, Moment, "Cov", "SD", "Corr"):
        return None
    x, y = _pair(formulas, term)
    sds = [sympy.sqrt(formulas.moment("Var", [z], term.condition)) for z in (x, y)]
    both = sds[0] ** 2 if x == y else formulas.moment("Cov", [x, y], term.condition)
    return {"SD": sds[0], "Corr": both / math.prod(sds)}.get(term.kind, both)


def bilinearity(formulas: Formulas, kinds: tuple[str, ...], term: Any) -> sympy.Expr | None:
    if not is_plain(term, Moment, *kinds):
        return None
    total = sympy.S.Zero
    for (a, x), (b, y) in itertools.product(*map(formulas.summands, _pair(formulas, term))):
        if 1 not in (x, y):
            kind, variables = ("Var", [x]) if x == y and "Var" in kinds else ("Cov", [x, y])
            total += a * b * formulas.moment(kind, variables, term.condition)
    return total


def tower(formulas: Formulas, term: Any) -> sympy.Expr | None:
    """E[E[X | Y]] = E[X]."""
    inner = term.arguments[0] if is_plain(term, Moment, "E") and not term.given else None
    if isinstance(inner, Moment) and inner.kind == "E" and inner.given == inner.given_variables:
        return formulas.moment("E", [formulas.variable(inner.arguments[0])], ev.ALWAYS)
    return None


def _pair(formulas: Formulas, term: Moment) -> tuple[sympy.Expr, sympy.Expr]:
    return formulas.variable(term.arguments[0]), formulas.variable(term.arguments[-1])


def rules(formulas: Formulas) -> dict[str, Rule]:
    plain = complement, inclusion_exclusion, conditioning, definition, shortcut, linearity, spreads
    return {
        **{rule.__name__: partial(rule, formulas) for rule in (additivity, *plain, tower)},
        "bilinearity": partial(bilinearity, formulas, ("Cov",)),
        "variance of a sum": partial(bilinearity, formulas, ("Cov", "Var")),
    }
