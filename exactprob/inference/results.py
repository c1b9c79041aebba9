"""What inference takes and gives. Values are SymPy, in the plain symbols of the parameters."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.model.facts import Fact
from exactprob.model.node import Proposition

Conditions = tuple[Condition, ...]
"""SymPy conditions on the parameters, all of which hold."""

Witness = tuple[Proposition, ...]
"""Statements that pick out an example: a value for each parameter, and Counts tables.

Where a table cannot hold it, they are further facts, which a construction shows to fit.
"""

Status = Literal["always", "never", "sometimes", "undecided"]

Basis = Literal["proved", "cited", "cross-checked", "computed"]
"""What stands behind a step, from the most to the least."""
BASES: tuple[Basis, ...] = get_args(Basis)


@dataclass(frozen=True)
class Premise:
    """One fact, or one part of it, lowered: see `lowering`."""

    statement: Proposition
    fact: Fact = field(compare=False)


@dataclass(frozen=True)
class Answer:
    """`conditions` say where the question is defined; `method` completes "by ...".

    `provisos` say where the formula is known to hold, if that is less than the whole range.
    """

    value: sympy.Expr
    conditions: Conditions = ()
    method: str = ""
    provisos: Conditions = ()


@dataclass(frozen=True)
class Extent:
    """Infimum and supremum, with a witness at each end that is attained.

    An end that is `unshown` is a bound, but nothing shows that it is attained or approached.
    """

    low: sympy.Expr
    high: sympy.Expr
    at_low: Witness | None = None
    at_high: Witness | None = None
    conditions: Conditions = ()
    unshown: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class Decision:
    """A claim that holds "sometimes" does so exactly under `conditions`, if there are any.

    `formulas` pairs the text of each formula in the reason with its node or value.
    """

    status: Status
    reason: str
    conditions: Conditions = ()
    example: Witness | None = None
    counterexample: Witness | None = None
    formulas: tuple[tuple[str, Any], ...] = ()

    @property
    def opposite(self) -> "Decision | None":
        """On the claim's denial, where it always holds or never does."""
        if self.status not in ("always", "never") or self.conditions:
            return None
        status: Status = "never" if self.status == "always" else "always"
        return replace(
            self, status=status, example=self.counterexample, counterexample=self.example
        )
