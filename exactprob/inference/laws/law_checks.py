"""When the stated laws are distributions, and fit the stated independence."""

import itertools
from collections.abc import Iterator
from functools import partial

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.branches import is_true
from exactprob.algebra.calculus.known import cases
from exactprob.algebra.kinds import Condition
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference.consistency import conditions_of
from exactprob.inference.laws.claims import deciding
from exactprob.inference.laws.integration import fubini
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.laws.joint.kernels import Kernel, KernelRow, LawModel
from exactprob.inference.laws.joint.scenarios import Scenario, ScenarioTree, known_of, symbol
from exactprob.inference.laws.normalising import OwnLaw, never
from exactprob.inference.results import Conditions
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.model.statements import Follows, Formula, Independent

_IN_RANGE = "the parameters of a law are in its range"


def conditions(dependence: Dependence) -> Conditions | None:
    """When the product of the laws is a distribution that meets all the premises."""
    model, engine = dependence.model, dependence.model.engine
    spare = [premise.statement for premise in model.spare]
    if len(spare) == 1 and isinstance(spare[0], ev.Not):
        return _if_dependent(model, spare[0].operand)
    if not all(isinstance(s, Follows) and s.law.family != "Moments" for s in spare):
        return None
    if (needs := conditions_of(model.finite)) is None:
        return None
    narrowed = model
    for kernel in model.laws:
        if more := _KernelCheck(narrowed, kernel).conditions():
            needs += more
            narrowed = LawModel(engine.restricted(model.premises, *needs), model.premises)
    doubtful = [p for p in model.structure if not dependence.holds(p.statement)] + model.spare
    rest = tuple(premise for premise in model.premises if all(premise is not p for p in doubtful))
    for claim in (premise.statement for premise in doubtful):
        others = Dependence(LawModel(engine.restricted(rest, *needs), rest))
        if (found := _required_by(others, claim)) is None:
            return None
        needs += found
    return tuple(needs)


def _if_dependent(model: LawModel, denied: Proposition) -> Conditions | None:
    """A stated dependence fits if the laws imply it, or some coupling of them has it."""
    rest = tuple(premise for premise in model.premises if premise not in model.spare)
    others = Dependence(LawModel(model.engine.restricted(rest), rest))
    decision = deciding.decided(others, denied) if isinstance(denied, Independent) else None
    is_open = decision and decision.status in ("sometimes", "never") and not decision.conditions
    return conditions(others) if is_open else None


def _required_by(others: Dependence, claim: Proposition) -> Conditions | None:
    decision = deciding.decided(others, claim) if isinstance(claim, Follows | Independent) else None
    if decision is None or (decision.status == "sometimes" and not decision.conditions):
        return None
    if decision.status == "never":
        shown = others.model.engine.show(claim)
        raise Inconsistent(f"The others rule out {shown}. {decision.reason}")
    return decision.conditions


class _KernelCheck:
    def __init__(self, model: LawModel, kernel: Kernel) -> None:
        self.model, self.kernel = model, kernel
        self.known = known_of(model.engine.parameters)
        self.subject = ", ".join(model.engine.show(model.node(name)) for name in kernel.names)
        # A parent without a law can always be given values that suit.
        lawless = (model.ancestry(kernel.parents) & model.wide) - model.kernels.keys()
        self.free = {name: symbol(name, False) for name in lawless}
        self.start = Scenario(model.engine.parameters)
        self.joint = ScenarioTree(model, kernel.parents, self.start.taking(self.free), self.free)
        self.parents = [scenario for scenario in self.joint.scenarios if not scenario.lawless]

    def conditions(self) -> list[Condition]:
        self._require_apart()
        try:
            found = [need for row in self.kernel.rows for need in self._of_row(row)]
            return found or list(self._within_declared())
        except Inconsistent as error:
            if self.joint.unknown and any(row.law.is_random for row in self.kernel.rows):
                advice = "State which values its conditions can take."
                raise Undecided(f"{error.message}\n{advice}") from None
            raise

    def _require_apart(self) -> None:
        for scenario in self.parents if len(self.kernel.rows) > 1 else ():
            each = [scenario.formula(row.condition) for row in self.kernel.rows]
            pairs = itertools.combinations([c for c in each if c is not sympy.false], 2)
            if any(fubini.occurs(scenario, list(pair), self.known) for pair in pairs):
                raise Undecided(
                    f"{self.subject} is given laws under conditions that overlap, and no method "
                    "here tells whether they fit.\nState one law for each of some separate cases."
                )

    def _of_row(self, row: KernelRow) -> Iterator[Condition]:
        inside = [s.taking({}, 1, s.formula(row.condition)) for s in self.parents]
        inside = [scenario for scenario in inside if sympy.false not in scenario.conditions]
        for scenario in [self.start] if inside and not row.law.is_random else inside:
            deadline.check()
            if not isinstance(row.law.arguments[0][1], Formula):
                yield from self._in_range(row, scenario)
            elif row.law.mentions.isdisjoint(self.free):
                own = OwnLaw(self.model.engine, self.subject, self.kernel.names, row.law, scenario)
                yield from own.conditions()
            else:
                raise Undecided(
                    f"The formula for {self.subject} has a variable with no law, so it cannot be "
                    "checked.\nState that variable's law too."
                )

    def _in_range(self, row: KernelRow, scenario: Scenario) -> Iterator[Condition]:
        for condition, wording in families.requirements(row.law, scenario.leaf):
            if condition is sympy.true or condition.has(*self.free.values()):
                continue
            message = f"In the {row.law.family} law of {self.subject}, {wording}."
            clash = Inconsistent(message, axiom=_IN_RANGE)
            if condition is sympy.false or condition.has(*scenario.variables):
                outside = fubini.occurs(scenario, [~condition], self.known)
                yield from never(outside, self.known, clash)
                continue
            verdicts = {holds for _, holds in cases(partial(is_true, condition), self.known)}
            if True not in verdicts:
                raise clash
            if False in verdicts:
                yield condition

    def _within_declared(self) -> Iterator[Condition]:
        for name in self.kernel.names if not self.free else ():
            declaration = self.model.engine.scope.names.get(name)
            if declaration is None or not declaration.values:
                continue
            values = ev.Values(tuple(map(ex.literal, declaration.values)))
            inside = ev.Member(ex.Variable(name), values)
            outside = [
                piece
                for scenario in ScenarioTree(self.model, [name], self.start).scenarios
                if not scenario.lawless
                for piece in fubini.occurs(scenario, [~scenario.formula(inside)], self.known)
            ]
            clash = Inconsistent(
                f"The law of {self.subject} gives it values other than those it is declared with.",
                axiom="a variable takes only its own values",
            )
            yield from never(outside, self.known, clash)
