"""What a derivation is made of. The planner makes these records, and the verifier tests them."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from exactprob.derivation.knowledge import Earlier
from exactprob.derivation.rule import Origin
from exactprob.inference.results import Basis, Conditions
from exactprob.model.events import Compare, Relation
from exactprob.model.node import Expr, Node, Proposition

GIVEN = "the given numbers"
ARITHMETIC = "arithmetic"
COMPLEMENT = "complement"
EACH_VALUE = "taking each value"
SOLVING = "solving for the unknown"
SPARE = "_0"
"""Marks a letter that stands in for one which another question has."""
COMPUTED = "computed"
"""The rule of a step that has no teachable route: its `remark` names the method."""
DIFFERENTIATING = ("differentiating the mgf", "differentiating again")
BY_CASES = "collecting the cases"
PROPORTIONAL = "multiplying the prior by the likelihood"
"""Its `because` has the posterior density, to which its two sides are proportional."""
KERNEL = "by recognising this kernel"
REGROUPING = "regrouping the factors"
"""It ends at a family's own formula, which is not simplified."""
REACHING = "definition of a quantile"
ABDUCTION = "abduction"
"""Its conditions are those of the line before, solved for the noises."""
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


Test = Callable[[tuple[Proposition, ...], Proposition, Any], bool]
"""Whether a conclusion follows from premises, in a ProofState, which has no engine."""


@dataclass(frozen=True)
class Principle:
    """A way to get from statements to a statement: an axiom, a definition or a theorem."""

    name: str
    test: Test
    basis: Basis

    def __reduce__(self) -> tuple[object, ...]:
        """Its test goes by name, which a principle made from that test may have taken over."""
        return _named, (self.name, f"{self.test.__module__}:{self.test.__name__}", self.basis)

    def __call__(self, conclusion: Proposition, *premises: Proposition) -> "Deduction":
        return Deduction(self, premises, conclusion)


def _named(name: str, test: str, basis: Basis) -> Principle:
    found = pkgutil.resolve_name(test)
    return Principle(name, getattr(found, "test", found), basis)


def principle(name: str, basis: Basis = "proved") -> Callable[[Test], Principle]:
    """`name` follows "by" in a sentence. With none, the conclusion needs no reason."""
    return lambda test: Principle(name, test, basis)


@dataclass(frozen=True)
class Deduction:
    """Each premise is a fact, the two ends of a calculation above, or an earlier conclusion."""

    principle: Principle
    premises: tuple[Proposition, ...]
    conclusion: Proposition
    argument: tuple[str | Node, ...] = ()
    """Words and formulas that show a reader why the principle applies."""


@dataclass(frozen=True)
class Step:
    """`before` = `after`, because `rule` makes the `changes`. The verifier sets its `basis`.

    A step with a `warrant` has any `relation`: it applies the comparison that that concludes.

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
    relation: Relation = "="
    warrant: Deduction | None = None


Calculation = tuple[Step, ...]
"""One chain of equalities. Later ones may use that its two ends are equal."""
Recalled = tuple[Earlier, ...]


class _Calculations:
    """What working and a proof have in common."""

    calculations: tuple[Calculation, ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for calculation in self.calculations for step in calculation)

    @property
    def is_worked(self) -> bool:
        """Whether every step is one that a reader can follow by hand."""
        return all(step.rule != COMPUTED for step in self.steps)


@dataclass(frozen=True)
class Working(_Calculations):
    """The last calculation leads from `question` to `value`, wherever `conditions` hold.

    `recalled` are terms that were worked out further up the page.
    """

    question: Expr
    value: sympy.Expr
    formula: Expr
    conditions: Conditions
    calculations: tuple[Calculation, ...]
    recalled: Recalled = ()


@dataclass(frozen=True)
class Proof(_Calculations):
    """Calculations, and then deductions of which the last concludes the `claim`."""

    claim: Proposition
    calculations: tuple[Calculation, ...]
    deductions: tuple[Deduction, ...]
    conditions: Conditions = ()
    recalled: Recalled = ()


def ends(calculation: Calculation) -> Compare | None:
    """What a calculation shows of its first and last lines; None if its signs point both ways."""
    signs = {step.relation for step in calculation}
    for weak, strict in ("=", "="), ("<=", "<"), (">=", ">"):
        if signs <= {"=", weak, strict}:
            relation: Any = strict if strict in signs else weak
            return Compare(relation, calculation[0].before, calculation[-1].after)
    return None
