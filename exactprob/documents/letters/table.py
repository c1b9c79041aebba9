"""What a document has defined and equated so far, and a step's sides with that put in."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

import sympy
from sympy.core.function import AppliedUndef

from exactprob.algebra.polynomials import tidy
from exactprob.documents.letters.agreement import with_slopes
from exactprob.documents.letters.unknowns import condition, is_name, unknowns
from exactprob.documents.segments import Maths
from exactprob.model.node import Expr, Proposition

Kind = Literal["stated", "checked", "unchecked", "usual"]
"""A "usual" entry is a convention that the document may leave unsaid."""

_MOST_ENTRIES = 80
_MOST_MOVES = 12
_LARGEST = 400
_P, _Q = sympy.symbols("p q")


@dataclass(frozen=True, eq=False)
class Entry:
    """An equation of the document. `sides` are as written, and `on` is its range."""

    left: sympy.Expr
    right: sympy.Expr
    kind: Kind
    maths: Maths | None = None
    sides: tuple[Expr, ...] = ()
    section: int = 0
    on: Proposition | None = None
    is_sure: bool = False
    line: int = 0

    @cached_property
    def where(self) -> Any:
        return condition(self.on)

    @cached_property
    def unknowns(self) -> set[sympy.Expr]:
        return unknowns(self.left, self.right)

    @cached_property
    def defines(self) -> bool:
        return is_name(self.left) and not self.right.has(self.left)

    @cached_property
    def is_rule(self) -> bool:
        """Whether it defines a function, and not one value of it."""
        if not isinstance(self.left, AppliedUndef) or self.right.has(self.left.func):
            return False
        letters = [x for x in self.left.args if not x.is_number]
        are_plain = all(x.is_Symbol for x in letters) and len({*letters}) == len(letters)
        return are_plain and sympy.Tuple(self.right, self.where).has(*letters)


@dataclass(frozen=True)
class Stage:
    """The two sides, once the entries that are `used` have been put in as the `moves`."""

    left: sympy.Expr
    right: sympy.Expr
    used: tuple[Entry, ...] = ()
    moves: tuple[Callable[[sympy.Expr], sympy.Expr], ...] = ()

    def applied(self, formula: sympy.Expr) -> sympy.Expr:
        for move in self.moves:
            formula = move(formula)
        return formula

    def after(self, entry: Entry, move: Callable[[sympy.Expr], sympy.Expr]) -> "Stage":
        return Stage(move(self.left), move(self.right), (*self.used, entry), (*self.moves, move))


_COMPLEMENT = Entry(_Q, 1 - _P, "usual")
_BELL = sympy.exp(-(_P**2) / 2) / sympy.sqrt(2 * sympy.pi)
USUAL = {
    _COMPLEMENT: "q = 1 - p",
    Entry(sympy.Function("phi")(_P), _BELL, "usual"): "φ as the standard normal density",
}


class Table:
    """The newest entry comes first, and so overrules those that it contradicts."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []

    def add(self, entry: Entry) -> None:
        """σ² = 4 gives σ its positive root, and r_0 = 1 is a condition on the rule for r_i."""
        if entry.left.is_Pow and entry.left.exp == 2 and is_name(entry.left.base):
            entry = replace(entry, left=entry.left.base, right=sympy.sqrt(entry.right))
        if entry.defines and any(e.left == entry.left for e in self.entries):
            self.forget(lambda old: old.kind == "checked" and _leans_on(old, entry))
        new = [entry] * bool(entry.unknowns and entry.left != entry.right)
        rules = (e for e in self.entries if e.is_rule and _matched(e, entry.left) is not None)
        if new and not entry.is_rule and (rule := next(rules, None)):
            instance = _by_rule(rule, self.entries, Stage(entry.left, entry.right))(entry.left)
            new += [replace(entry, left=instance)] * bool(unknowns(instance))
        self.entries = [*new, *self.entries][:_MOST_ENTRIES]

    def doubt(self, which: Callable[[Entry], bool]) -> None:
        self.entries = [
            replace(entry, is_sure=False) if entry.is_sure and which(entry) else entry
            for entry in self.entries
        ]

    def forget(self, which: Callable[[Entry], bool]) -> None:
        self.entries = [entry for entry in self.entries if not which(entry)]

    @property
    def functions(self) -> set[str]:
        calls = (entry.left for entry in self.entries if isinstance(entry.left, AppliedUndef))
        return {call.func.__name__ for call in calls}

    def ways(self, left: sympy.Expr, right: sympy.Expr) -> Iterator[Iterator[Stage]]:
        """By all the entries; by the convention alone; then without each that may be a case.

        A name that was defined again has its newest value only.
        """
        start, used = Stage(left, right), list[Entry]()
        newest = {(e.left, e.on): e for e in reversed(self.entries) if e.defines}
        entries = [e for e in self.entries if not e.defines or newest[e.left, e.on] is e]

        def noted(stages: Iterator[Stage]) -> Iterator[Stage]:
            for stage in stages:
                used[:] = stage.used
                yield stage

        yield noted(_stages(start, [*entries, *USUAL]))
        if used and {_P, _Q} <= unknowns(left, right):
            yield _stages(start, [_COMPLEMENT])
        for first in used[:3]:
            yield _stages(start, [e for e in (*entries, *USUAL) if e is not first])


def _leans_on(old: Entry, new: Entry) -> bool:
    """Whether it was worked out from a name that is now defined again."""
    return old.left.has(new.left.func if new.is_rule else new.left) and old.maths is not new.maths


def _stages(stage: Stage, entries: list[Entry]) -> Iterator[Stage]:
    """Gaussian elimination, with definitions before equations, one unknown at a time."""
    for _ in range(_MOST_MOVES):
        yield stage
        waiting = [entry for entry in entries if entry not in stage.used]
        following = _by_definition(stage, waiting) or _by_equation(stage, waiting)
        if following is None or sympy.count_ops([following.left, following.right]) > _LARGEST:
            return
        stage = following


def _by_definition(stage: Stage, entries: list[Entry]) -> Stage | None:
    both = sympy.Tuple(stage.left, stage.right)
    wanted, calls = unknowns(both), both.atoms(AppliedUndef)
    named = [entry for entry in entries if entry.defines]
    # A letter waits while a function of it may yet be looked up.
    for entry in sorted(named, key=lambda entry: entry.left.is_Symbol):
        if entry.is_rule and any(_matched(entry, call) is not None for call in calls):
            return stage.after(entry, _by_rule(entry, entries, stage))
        if entry.is_rule or (name := stage.applied(entry.left)) not in wanted:
            continue
        if not (value := stage.applied(entry.right)).has(name):
            return stage.after(entry, _putting(name, value))
    return None


def _by_equation(stage: Stage, entries: list[Entry]) -> Stage | None:
    wanted = unknowns(stage.left, stage.right)
    met = wanted.union(*[entry.unknowns for entry in stage.used])
    for entry in entries:
        if met.isdisjoint(entry.unknowns):
            continue
        gap = stage.applied(entry.left - entry.right)
        for name in sorted(wanted & unknowns(gap), key=sympy.default_sort_key):
            value = _solved(gap, name)
            # Equations of two problems would leave only 0, which fits too much.
            if value is not None and (value != 0 or entry.right == 0):
                return stage.after(entry, _putting(name, value))
    return None


@lru_cache(maxsize=1024)
def _solved(gap: sympy.Expr, name: sympy.Expr) -> sympy.Expr | None:
    """The root, if the equation is linear in that unknown once its fractions are cleared."""
    line = gap if _degree(gap, name) == 1 else gap.as_numer_denom()[0]
    if _degree(line, name) != 1:
        return None
    at_0, at_1 = (line.xreplace({name: x}) for x in (sympy.S.Zero, sympy.S.One))
    slope = _tidied(at_1 - at_0)
    return None if slope == 0 else _tidied(-at_0 / slope)


def _degree(formula: sympy.Expr, name: sympy.Expr) -> int:
    """2 stands for all that is not linear."""
    if formula.is_Add or formula.is_Mul:
        degrees = [_degree(part, name) for part in formula.args]
        return max(degrees) if formula.is_Add else sum(degrees)
    return 1 if formula == name else 2 * formula.has(name)


def _tidied(formula: sympy.Expr) -> sympy.Expr:
    with suppress(ZeroDivisionError):
        return tidy(formula) if formula.args and not formula.has(sympy.Piecewise) else formula
    return sympy.nan


def _putting(name: sympy.Expr, value: sympy.Expr) -> Callable[[sympy.Expr], sympy.Expr]:
    def move(formula: sympy.Expr) -> sympy.Expr:
        is_varied = any(name in slope.variables for slope in formula.atoms(sympy.Derivative))
        return formula if is_varied else sympy.S(formula.xreplace({name: value}))

    return move


def _matched(rule: Entry, call: Any) -> dict[sympy.Expr, sympy.Expr] | None:
    if call.func != rule.left.func or len(call.args) != len(rule.left.args):
        return None
    pairs = dict(zip(rule.left.args, call.args, strict=True))
    return pairs if all(x.is_Symbol or x == value for x, value in pairs.items()) else None


def _by_rule(rule: Entry, entries: list[Entry], stage: Stage) -> Callable[[sympy.Expr], sympy.Expr]:
    """Rules for several ranges make one function, and a pmf or density is 0 outside them."""
    cases = [rule]
    if rule.where is not sympy.true:
        alike = [e for e in entries if e.left == rule.left and e.section == rule.section]
        cases = [e for e in alike if e.where is not sympy.true]
    otherwise = [(0, True)] * (rule.left.func.__name__[0] in "fpP")
    body = sympy.Piecewise(*[(case.right, case.where) for case in cases], *otherwise)

    def value(call: Any) -> sympy.Expr:
        pairs = _matched(rule, call)
        return call if pairs is None else stage.applied(sympy.S(body.xreplace(pairs)))

    return lambda formula: with_slopes(formula.replace(lambda p: p.func == rule.left.func, value))
