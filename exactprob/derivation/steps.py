"""What a derivation is made of. The planner makes these records, and the verifier tests them."""

from dataclasses import dataclass
from typing import NamedTuple

import sympy

from exactprob.derivation.knowledge import Earlier
from exactprob.derivation.rule import Origin
from exactprob.inference.results import Basis, Conditions
from exactprob.model.node import Expr, Node

GIVEN = "the given numbers"
ARITHMETIC = "arithmetic"
COMPLEMENT = "complement"
EACH_VALUE = "taking each value"
SOLVING = "solving for the unknown"
COMPUTED = "computed"
"""The rule of a step that has no teachable route: its `remark` names the method."""
BY_CASES = "collecting the cases"
COMBINATION = "counting each outcome"
FIRST_STEP = "conditioning on the first step"
"""Its terms are given X_0 = s for each state s, as if the chain could start there."""

NO_ROUTE = "no short route by hand"
NO_TIME = "time ran out for the working"
NOT_VERIFIED = "no working passed its check"


class Change(NamedTuple):
    """One part of a line, what takes its place, and the rule that offered that, if any did."""

    old: Expr
    new: Expr
    source: Origin | None = None


@dataclass(frozen=True)
class Step:
    """`before` = `after`, because `rule` makes the `changes`. The verifier sets its `basis`.

    `because` has the statements that the rule draws on, for the reader. A step with a `case`
    is claimed only where those conditions hold. `lack` says why a computed step has no working.
    """

    rule: str
    before: Expr
    after: Expr
    changes: tuple[Change, ...] = ()
    because: tuple[Node, ...] = ()
    remark: str = ""
    case: Conditions = ()
    lack: str = NO_ROUTE
    basis: Basis = "computed"


Calculation = tuple[Step, ...]
"""One chain of equalities. Later ones may use that its two ends are equal."""
Recalled = tuple[Earlier, ...]


@dataclass(frozen=True)
class Working:
    """The last calculation leads from `question` to `value`, wherever `conditions` hold.

    `recalled` are terms that were worked out further up the page.
    """

    question: Expr
    value: sympy.Expr
    formula: Expr
    conditions: Conditions
    calculations: tuple[Calculation, ...]
    recalled: Recalled = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for calculation in self.calculations for step in calculation)

    @property
    def is_worked(self) -> bool:
        """Whether every step is one that a reader can follow by hand."""
        return all(step.rule != COMPUTED for step in self.steps)
