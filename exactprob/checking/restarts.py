"""Reads "given X_0 = b" as "started from b", for a chain that the facts start elsewhere.

First-step analysis is always written so, although that condition then has probability 0.
"""

from dataclasses import replace
from typing import Any

from exactprob.errors import Undefined
from exactprob.inference.engine import Engine
from exactprob.model.events import Compare
from exactprob.model.expressions import ZERO
from exactprob.model.node import Node, rewrite
from exactprob.model.sequences import Chain, Element
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Term


def _names_a_start(term: Term) -> bool:
    firsts = [part.left for part in term.given if isinstance(part, Compare)]
    return any(isinstance(first, Element) and first.index == ZERO for first in firsts)


def restarted(engine: Engine, lowered: Node) -> Any:
    """`lowered` with the value of each term that is conditional on such a start."""

    def value(part: Node) -> Any:
        if not (isinstance(part, Term) and _names_a_start(part)):
            return None
        try:
            engine.solve(part)
        except Undefined:
            premises = [
                replace(p, statement=replace(p.statement, start=None))
                if isinstance(p.statement, Chain)
                else p
                for p in engine.about(part.mentions)
            ]
            return from_sympy(engine.restricted(premises).solve(part).value)
        return part

    return rewrite(lowered, value)
