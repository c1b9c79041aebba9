"""Writes the effect of an intervention through what can be observed."""

from collections.abc import Iterator
from dataclasses import dataclass

from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr
from exactprob.model.scope import Scope
from exactprob.model.terms import Moment, Probability


@dataclass(frozen=True)
class Estimand:
    """A formula with no intervention in it. `method` completes "by ..."."""

    method: str
    formula: Expr


def estimands(term: Probability | Moment, diagram: Diagram, scope: Scope) -> Iterator[Estimand]:
    """Formulas that equal the term in every model of the diagram in which they have a value."""
    yield from ()
