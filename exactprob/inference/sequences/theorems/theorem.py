"""How a theorem is stated: what it matches, and the law that it gives, as printed formulas."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.errors import InvalidVariable, Undefined
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.notation import Reader

Letters = Mapping[str, sympy.Expr]
"""The value of each letter in a theorem's formulas."""


class Theorem:
    """The law of a whole-valued variable T. Each formula is optional, and x is a value of T.

    - `support`: the first and last finite values at which `mass` holds, `spacing` apart.
    - `mass`, `at_least`, `ever`: P(T = x), P(T >= x) and P(T < oo).
    - `mean`, `variance`; `binomial_moment`, which is E[C(T, x)] for x in the support.

    A theorem about an event matches its indicator, and gives the probability as `mean`.
    The working calls a formula by its entry in `names`, or else by the theorem's name, and takes
    it to be `costs` lines long. Those that are `before_automaton` spare it too many states.
    `ideas` has the argument for a formula, in which #0 is T, [[m - 1]] is worked out, and
    [[=m - 1]] only has its letters filled in.
    For a walk between 0 and w, `first_step` has what a step adds to the mean, and the mean at w.
    """

    name: ClassVar[str]
    provided: ClassVar[str]
    remark: ClassVar[str] = ""
    names: ClassVar[Mapping[str, str]] = {}
    ideas: ClassVar[Mapping[str, str]] = {}
    costs: ClassVar[Mapping[str, float]] = {}
    before_automaton: ClassVar[bool] = False
    first_step: ClassVar[tuple[int, int] | None] = None

    support: ClassVar[tuple[str, str]] = ("0", "1")
    spacing: ClassVar[int] = 1
    mass: ClassVar[str] = ""
    at_least: ClassVar[str] = ""
    ever: ClassVar[str] = "1"
    mean: ClassVar[str] = ""
    variance: ClassVar[str] = ""
    binomial_moment: ClassVar[str] = ""

    @staticmethod
    def match(variable: Expr, processes: Processes, /) -> Letters | None:
        """Of a normalised variable. With the letter "from", the variable is that less T."""
        raise NotImplementedError


_STATED: list[type[Theorem]] = []


def theorem(name: str, *, provided: str = "") -> Callable[[type[Theorem]], type[Theorem]]:
    """Theorems that match one variable under different conditions make the cases of its value."""

    def listed(stated: type[Theorem]) -> type[Theorem]:
        stated.name, stated.provided = name, provided
        _STATED.append(stated)
        return stated

    return listed


@dataclass(frozen=True)
class Instance:
    """A theorem with its letters filled in."""

    theorem: type[Theorem]
    letters: Letters

    def written(self, text: str, x: sympy.Expr, spelt: Callable[[sympy.Expr], Node]) -> Expr:
        values = {**self.letters, "x": x}
        nodes = {ex.Parameter(letter): spelt(sympy.S(value)) for letter, value in values.items()}
        filled: Expr = substitute(_read(text, "term"), nodes)
        return filled

    def value(self, text: str, x: sympy.Expr = 0, kind: str = "term") -> sympy.Expr:
        values = {**self.letters, "x": x}
        taken = {symbol.name for symbol in sympy.Tuple(*values.values()).free_symbols}

        def leaf(node: Node) -> sympy.Expr | None:
            if isinstance(node, ex.Dummy):
                return sympy.Symbol(node.name + "'" * (node.name in taken))
            return sympy.S(values[node.name]) if isinstance(node, ex.Parameter) else None

        return to_sympy(_read(text, kind), leaf)

    @property
    def condition(self) -> Condition:
        return self.value(self.theorem.provided or "0 = 0", kind="claim")

    @property
    def support(self) -> tuple[sympy.Expr, sympy.Expr]:
        low, high = map(self.value, self.theorem.support)
        return low, high


def instances(
    variable: Expr, processes: Processes, early: bool | None = None
) -> Iterator[Instance]:
    """Of the theorems that match, those that hold for some values of the parameters."""

    @cache
    def letters(match: Callable[[Expr, Processes], Letters | None]) -> Letters | None:
        with suppress(Undefined, InvalidVariable):  # A word stands where a number is matched.
            return match(variable, processes)
        return None

    for each in theorems():
        if early in (None, each.before_automaton) and (found := letters(each.match)) is not None:
            instance = Instance(each, found)
            if processes.parameters.allows(instance.condition):
                yield instance


@cache
def theorems() -> list[type[Theorem]]:
    """All those stated in this folder."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return _STATED


@cache
def _read(text: str, kind: str) -> Node:
    node: Node = getattr(Reader(Scope()), kind)(text)
    return node
