"""Takes a question about sequences to the first route that answers it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from exactprob.inference.engine import Joint, Method
from exactprob.inference.provisos import minding_divisors
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.terms import Term

if TYPE_CHECKING:
    from exactprob.inference.engine import Engine
    from exactprob.inference.sequences.routes import Routes


class Sequences(Method):
    """Loads the rest of its package only once there is a sequence."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._names = {name for name, d in engine.scope.names.items() if d.kind == "sequence"}
        self._known: dict[tuple[int, ...], Routes] = {}

    def routes(self, *nodes: Node) -> Routes | None:
        """None unless the nodes mention a sequence, or are tied to one by the facts."""
        if not self._names:
            return None
        names = frozenset[str]().union(*[node.mentions for node in nodes])
        return self._routes(self.engine.about(names), not names.isdisjoint(self._names))

    def _routes(self, premises: tuple[Premise, ...], asked: bool = False) -> Routes | None:
        if not (asked or any(not self._names.isdisjoint(p.statement.mentions) for p in premises)):
            return None
        from exactprob.inference.sequences.routes import Routes

        key = tuple(map(id, premises))
        if key not in self._known:
            self._known[key] = Routes(self.engine, premises)
        return self._known[key]

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        routes = self._routes(premises) if self._names else None
        return routes.check() if routes else None

    def value(self, term: Term) -> Answer | None:
        routes = self.routes(term)
        answer = routes.value(term) if routes else None
        return answer and minding_divisors(self.engine, answer)

    def combined(self, expr: Expr) -> Answer | None:
        routes = self.routes(expr)
        return routes.combined(expr) if routes else None

    def bounds(self, expr: Expr) -> Extent | None:
        routes = self.routes(expr)
        return routes.bounds(expr) if routes else None

    def decide(self, claim: Proposition) -> Decision | None:
        routes = self.routes(claim)
        return routes.decide(claim) if routes else None

    def restated(self, claim: Proposition) -> Proposition | None:
        routes = self.routes(claim)
        return routes.restated(claim) if routes else None

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        routes = self.routes(*variables, given)
        return routes.joint(variables, given) if routes else None
