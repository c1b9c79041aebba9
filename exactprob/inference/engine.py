"""What the engine and its methods may ask of each other. `dispatcher` has the engine itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.assumptions import Assumptions, NoMethod
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise, Witness
from exactprob.model.events import ALWAYS
from exactprob.model.expressions import Parameter, Value
from exactprob.model.facts import World
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.terms import EVERYONE, Among, Term

Joint = Mapping[tuple[Value, ...], sympy.Expr]
M = TypeVar("M", bound="Method")
R = TypeVar("R")


class Engine(Assumptions, ABC):
    """Assumptions, with the methods that answer questions about them."""

    @classmethod
    @abstractmethod
    def of(cls, world: World) -> "Engine":
        """The engine of a world whose facts have been checked."""

    @abstractmethod
    def once(self, key: object, work: Callable[[], R]) -> R:
        """The result of the work, which this engine keeps under the key."""

    def using(self, method: type[M]) -> M:
        return self.once(method, lambda: method(self))

    @abstractmethod
    def first(self, ask: Callable[["Method"], R | None]) -> R | None:
        """The first answer of the methods; if there is none, the first reason why not."""

    @abstractmethod
    def lower(self, node: Node, among: Among = EVERYONE) -> Any:
        """`node` as methods see it. Raises InvalidVariable where it uses one."""

    # Lowered questions, which methods ask one another.
    @abstractmethod
    def solve(self, expr: Expr) -> Answer: ...
    @abstractmethod
    def bounds(self, expr: Expr) -> Extent: ...
    @abstractmethod
    def decide(self, claim: Proposition) -> Decision: ...
    @abstractmethod
    def joint(self, variables: tuple[Expr, ...], given: Proposition = ALWAYS) -> Joint: ...

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        return self.first(lambda method: method.witness(premises))

    # Questions as they were written. Every result leaves by these, and is checked as it does.
    @abstractmethod
    def answer(self, expr: Expr, among: Among = EVERYONE) -> Answer: ...
    @abstractmethod
    def extent(self, expr: Expr, among: Among = EVERYONE) -> Extent: ...
    @abstractmethod
    def decision(self, claim: Proposition, among: Among = EVERYONE) -> Decision: ...
    @abstractmethod
    def parameter_extent(self, parameter: Parameter) -> Extent | None:
        """The values that the facts leave it, if nothing but its own ends restricts it."""

    @abstractmethod
    def table(
        self, variables: tuple[Expr, ...], given: Proposition = ALWAYS, among: Among = EVERYONE
    ) -> dict[tuple[Value, ...], sympy.Expr]:
        """The probability of each combination of values; zeros may be left out."""


def first_answer(attempts: Iterable[Callable[[], R | None]]) -> R | None:
    """If none answers, the first reason why not that says more than "no method"."""
    refusal: Undecided | None = None
    for attempt in attempts:
        try:
            if (found := attempt()) is not None:
                return found
        except deadline.OutOfTime:
            raise
        except Undecided as error:
            refusal = error if refusal is None or isinstance(refusal, NoMethod) else refusal
    if refusal:
        raise refusal
    return None


def engine_of(assumptions: Assumptions) -> Engine:
    """For code that the checker runs too. It has no engine, so what needs one is not checked."""
    if not isinstance(assumptions, Engine):
        raise NoMethod("This needs inference.")
    return assumptions


class Method:
    """It answers None wherever it does not apply.

    It is made once for each engine, on first use, so it may keep what it has worked out.

    Every node that it is given is lowered. It raises Undetermined, Undefined or Inconsistent only
    where it has proved that. Undecided passes the question to the next method, and is reported if
    none answers.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        """Exactly when, for the parameters, some distribution fits these connected premises.

        Raises Inconsistent, with the clashing premises as its `facts`, if none ever does.
        """
        return None

    def value(self, term: Term) -> Answer | None:
        """The value of one term."""
        return None

    def combined(self, expr: Expr) -> Answer | None:
        """The value of arithmetic of terms, asked when some term has no value by itself."""
        return None

    def explained(self, expr: Expr) -> Undetermined | None:
        """The full error, with bounds and missing facts, where `value` raised a cheap one."""
        return None

    def bounds(self, expr: Expr) -> Extent | None:
        """Sharp bounds on arithmetic of terms, asked when it has no single value."""
        return None

    def decide(self, claim: Proposition) -> Decision | None:
        """Whether the claim holds in all, some or none of the distributions that fit."""
        return None

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        """The probability of each combination of values in one pass; zeros may be left out."""
        return None

    def witness(self, premises: tuple[Premise, ...]) -> Witness | None:
        """Any one distribution that fits these connected premises, which have no parameters."""
        return None

    def restated(self, claim: Proposition) -> Proposition | None:
        """The same claim about plainer names, for which an example is easier to find."""
        return None
