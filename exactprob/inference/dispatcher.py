"""Takes each question to the first method that answers it, and has the result checked."""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference import each_value, method_order, phrasing, term_arithmetic, validity
from exactprob.inference.consistency import checked, settled
from exactprob.inference.engine import Engine, Joint, Method, R, first_answer
from exactprob.inference.evidence import checks, examples, value_ranges
from exactprob.inference.lowering import Lowering
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Answer, Decision, Extent, Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import World
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.terms import EVERYONE, Among, Term, conditions, probability

_asking: ContextVar[frozenset[Any]] = ContextVar("asking", default=frozenset())


class Dispatcher(Engine):
    """The Engine. It keeps its methods, and what they have worked out."""

    def __init__(self, world: World, premises: tuple[Premise, ...], parameters: Parameters) -> None:
        super().__init__(world, premises, parameters)
        self._known: dict[object, Any] = {}

    @classmethod
    def of(cls, world: World) -> Engine:
        with deadline.limited():
            if world.scope.graph is None:
                return checked(Dispatcher(world, (), Parameters()), settled)
            # Named, not imported: it builds on this class, and only a graph needs it.
            causal: Engine = pkgutil.resolve_name(f"{__package__}.causal.engine:checked")(world)
            return causal

    def first(self, ask: Callable[[Method], R | None]) -> R | None:
        def asked(method: type[Method]) -> R | None:
            return ask(self.using(method))

        def attempts() -> Iterator[Callable[[], R | None]]:
            for method in method_order.in_order():
                deadline.check()
                yield partial(asked, method)

        return first_answer(attempts())

    def once(self, key: object, work: Callable[[], R]) -> R:
        if key not in self._known:
            self._known.setdefault(key, work())
        result: R = self._known[key]
        return result

    @contextmanager
    def _working_on(self, node: Node) -> Iterator[None]:
        """Stops methods that reduce questions to one another from going round in a circle."""
        key = (id(self), node)
        if key in _asking.get():
            raise self.no_method(node)
        token = _asking.set(_asking.get() | {key})
        try:
            yield
        finally:
            _asking.reset(token)

    def solve(self, expr: Expr) -> Answer:
        def work() -> Answer:
            with self._working_on(expr):
                return term_arithmetic.solve(self, expr)

        return self.once(expr, work)

    def bounds(self, expr: Expr) -> Extent:
        try:
            answer = self.solve(expr)
        except Undetermined as error:
            extent: Extent | None = error.bounds
            with suppress(Undetermined):
                extent = extent or self.first(lambda method: method.bounds(expr))
            if extent is None:
                raise Undecided(f"No sharp bounds were found.\n{error.message}") from None
            return extent
        return Extent(answer.value, answer.value, (), (), answer.conditions)

    def decide(self, claim: Proposition) -> Decision:
        def work() -> Decision:
            each = each_value.expanded(self, claim, only_possible=True)
            with self._working_on(claim), phrasing.noting() as shown:
                decision = self.first(lambda method: method.decide(each))
                if decision is None and isinstance(claim, ev.Not):
                    decision = self.decide(claim.operand).opposite
            if decision is None:
                raise self.no_method(claim)
            return replace(decision, formulas=tuple(shown.items()))

        try:
            decision = self.once((claim, phrasing.population(), examples.SOUGHT.get()), work)
        except deadline.OutOfTime:
            raise
        except Undecided as error:
            return Decision("undecided", error.message)
        phrasing.note(decision.formulas)
        return decision

    def joint(self, variables: tuple[Expr, ...], given: Proposition = ev.ALWAYS) -> Joint:
        found = self.first(lambda method: method.joint(variables, given))
        if found is not None:
            return found
        rows = each_value.assignments(self, variables)
        if rows is None:
            unlisted = next(v for v in variables if each_value.range_of(self, v) is None)
            raise Undecided(
                f"{self.show(unlisted)} is not known to have finitely many values, so they "
                "cannot be listed.\nState its values, or ask for its distribution."
            )
        return {
            tuple(ex.value_of(row[variable]) for variable in variables): self._explaining(
                probability(each_value.event_of(row), given)
            ).value
            for row in rows
        }

    def lower(self, node: Node, among: Among = EVERYONE) -> Any:
        lowering = Lowering(self.scope, among)
        lowered = self.parameters.put_in(lowering.node(each_value.summed(self, node, among)))
        for use in dict.fromkeys(lowering.uses):
            given = use.given if use.among else conditions(*lowering.population(among))
            placed = replace(use, given=given, among=use.among or among)
            self.once(placed, partial(validity.require, self, placed))
        each_value.require_known_labels(self, lowered)
        return lowered

    def answer(self, expr: Expr, among: Among = EVERYONE) -> Answer:
        with self._asked(expr, among) as lowered:
            return self._explaining(lowered)

    def _explaining(self, expr: Expr) -> Answer:
        """As `solve`, but an undetermined answer comes with its bounds and missing facts."""
        try:
            answer = self.solve(expr)
        except Undetermined as error:
            full = self.first(lambda method: method.explained(expr)) or error
            full.bounds = full.bounds and self._checked(expr, full.bounds)
            raise full from None
        self._require_in_range(expr)
        return answer

    def _require_in_range(self, node: Node) -> None:
        for term in outermost(node, Term):
            if (answer := self._known.get(term)) is not None:
                check = partial(value_ranges.require_in_range, self, term, answer)
                self.once((term, "in range"), check)

    def _checked(self, expr: Expr, extent: Extent) -> Extent:
        self._require_in_range(expr)
        return self.once((expr, extent), partial(checks.extent, self, expr, extent))

    def extent(self, expr: Expr, among: Among = EVERYONE) -> Extent:
        with self._asked(expr, among) as lowered:
            return self._checked(lowered, self.bounds(lowered))

    def parameter_extent(self, parameter: ex.Parameter) -> Extent | None:
        with deadline.limited():
            extent = self.parameters.extent(parameter.name)
            return extent and self._checked(parameter, extent)

    def decision(self, claim: Proposition, among: Among = EVERYONE) -> Decision:
        try:
            if not claim.is_random or each_value.has_each(claim):
                with self._asked(claim, among) as lowered:
                    decision = self.decide(lowered)
                    self._require_in_range(lowered)
                    if decision.status == "sometimes" and not examples.SOUGHT.get():
                        return decision
                    check = partial(checks.decision, self, lowered, decision)
                    return self.once((lowered, decision), check)
            found = self.decision(ev.Compare("=", probability(claim), ex.ONE), among)
            return replace(found, reason=f"To claim an event is to call it certain. {found.reason}")
        except (deadline.OutOfTime, value_ranges.OutOfRange) as error:
            return Decision("undecided", error.message)

    def table(
        self, variables: tuple[Expr, ...], given: Proposition = ev.ALWAYS, among: Among = EVERYONE
    ) -> dict[tuple[ex.Value, ...], sympy.Expr]:
        event = ev.Compare("=", ex.Tuple(variables), ex.Tuple(variables))
        with self._asked(probability(event, given), among) as term:
            table = dict(self.joint(term.event.left.items, term.condition))
            value_ranges.require_law(self, term, table.values())
            return table

    @contextmanager
    def _asked(self, written: Node, among: Among) -> Iterator[Any]:
        """Starts the clock and lowers a question; errors quote it as it was written."""
        with deadline.limited():
            lowered = self.lower(written, among)
            try:
                with phrasing.asking(written, among):
                    yield lowered
            except (Undetermined, Undecided, Undefined) as error:
                if lowered != written:
                    with phrasing.asking(written, among):
                        shown = self.show(lowered)
                    error.renaming(shown, self._printed(written), 1)
                raise
