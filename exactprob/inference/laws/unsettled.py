"""Shows that a term is not determined, by two couplings of the same marginal laws.

Take two values of each. Moving a little probability from the two crossed corners to the two others
changes the law of nothing that leaves out one of the variables. It changes a mean unless the
values at the four corners balance.
"""

import itertools
import random
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, Undecided, Undetermined
from exactprob.inference import each_value
from exactprob.inference.attempts import attempt
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.space import Cell
from exactprob.inference.laws.integration.sections import pinned
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.laws.joint.kernels import Kernel, LawModel
from exactprob.inference.laws.joint.scenarios import Scenario, extended
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.outcomes import Evaluator, evaluator
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment, Probability, Term

_TRIES = 300
_ASIDE = Fraction(1, 997)


def refusal(dependence: Dependence, term: Term) -> ExactProbError:
    """Undetermined if that can be shown, and otherwise Undecided; both say what to add."""
    model = dependence.model
    show = model.engine.show
    missing = tuple(map(show, dependence.lacking(term.mentions)))
    names = [show(model.node(name)) for name in sorted(model.ancestry(term.mentions))]
    listed = f"{', '.join(names[:-1])} and {names[-1]}"
    advice = f"The facts give the laws of {listed}, but not how they go together."
    if missing:
        advice += f"\nIf they are independent, add: {', '.join(missing)}"
    if varies(model, term):
        return Undetermined(f"{show(term)} is not determined.\n{advice}", missing=missing)
    return Undecided(f"No method here settles {show(term)}.\n{advice}")


def unlinked(model: LawModel, first: str, second: str) -> bool:
    """Whether no fact speaks of both."""
    return not any({first, second} <= premise.statement.mentions for premise in model.premises)


def varies(model: LawModel, term: Term) -> bool:
    """True only if two distributions that fit the facts give the term different values."""
    if isinstance(term, Probability):
        value: Expr = ex.Indicator(term.event)
    elif isinstance(term, Moment) and term.kind == "E":
        value = term.arguments[0]
    elif isinstance(term, Moment) and term.kind in ("Cov", "Corr") and not term.given:
        if any(len(part.mentions) > 1 for part in term.arguments):
            return False
        value = ex.Mul(term.arguments)
    else:
        return False
    pairs = [p for p in itertools.combinations(sorted(term.mentions), 2) if unlinked(model, *p)]
    if model.spare or not pairs:
        return False
    search = _Corners(model, term)
    parts = [search.numeric(value), search.numeric(ex.Indicator(term.condition))]
    first = None
    for pair in itertools.islice(itertools.cycle(pairs), _TRIES):
        deadline.check()
        if (change := search.change(pair, *map(evaluator, parts))) is None or not any(change):
            continue
        first = first or change
        if change[1] == 0 or abs(first[0] * change[1] - first[1] * change[0]) > 1e-9:
            return True
    return False


class _Corners:
    """Tries values near the numbers that the facts and the question mention."""

    def __init__(self, model: LawModel, term: Term) -> None:
        self.model, self.random = model, random.Random(0)
        point = model.engine.parameters.point() or {}
        nodes = [term, *[premise.statement for premise in model.premises]]
        names = frozenset[str]().union(*[node.parameters for node in nodes])
        values = {name: point.get(sympy.Symbol(name), sympy.S.One) for name in names}
        self.at = {ex.Parameter(name): from_sympy(value) for name, value in values.items()}
        parts = [part for node in nodes for part in walk(self.numeric(node))]
        numbers = {part.value for part in parts if isinstance(part, ex.Number)}
        marks = sorted({0, 1, 2, 3, -1, *sorted(numbers)[:30]})
        near = [Fraction(a + b, 2) for a, b in itertools.pairwise(marks)]
        beside = [mark + step for mark in marks for step in (-1, 1)]
        self.pool = sorted({*marks, *near, *beside, 3 * marks[-1], -3 * marks[-1]})
        self.pins = {n: evaluator(self.numeric(v))({}) for n, v in pinned(term).items() if v}
        needed = model.ancestry(term.mentions)
        self.finite = {
            name: [
                v
                for v in model.engine.values(name) or ()
                if each_value.is_possible(model.finite, takes(model.node(name), v))
            ]
            for name in sorted(needed - model.wide)
        }
        self.kernels = [k for k in model.laws if k.names[0] in needed]
        self._options: dict[Hashable, list[Cell]] = {}

    def numeric(self, node: Node) -> Any:
        return substitute(node, self.at)

    def options(self, kernel: Kernel, outcome: dict[str, ex.Value]) -> list[Cell]:
        """Values that the kernel's names may take, given those of its parents."""
        key = (kernel, *[outcome[name] for name in sorted(kernel.parents)])
        if key not in self._options:
            values = {name: ex.literal(outcome[name]) for name in kernel.parents}
            known = {name: to_sympy(value) for name, value in self.at.items()}
            cases = extended(Scenario(self.model.engine.parameters, values | known), kernel)
            lawful = [scenario for scenario in cases if not scenario.lawless]
            self._options[key] = [cell for s in lawful for cell in self._inside(s, kernel)]
        return self._options[key]

    def _inside(self, scenario: Scenario, kernel: Kernel) -> Iterator[Cell]:
        pools = []
        for x in scenario.variables:
            whole = [v for v in self.pool if v == int(v)]
            exact = [v for v in [self.pins.get(x.name)] if isinstance(v, int | Fraction)]
            pools.append(whole if x.is_integer else [*exact * 8, *[v + _ASIDE for v in self.pool]])
        support = sympy.And(*scenario.support)
        points = list(itertools.islice(itertools.product(*pools), 5_000))
        for point in self.random.sample(points, min(len(points), 150)):
            at = dict(zip(scenario.variables, map(sympy.S, point), strict=True))
            if support.xreplace(at) is sympy.true and scenario.density.xreplace(at) != 0:
                values = [scenario.values[name] for name in kernel.names]
                nodes = [v if isinstance(v, Node) else from_sympy(v.xreplace(at)) for v in values]
                yield tuple(evaluator(self.numeric(node))({}) for node in nodes)

    def _outcome(self) -> dict[str, ex.Value]:
        outcome = {name: self.random.choice(values) for name, values in self.finite.items()}
        for kernel in self.kernels:
            values = self.random.choice(self.options(kernel, outcome))
            outcome |= dict(zip(kernel.names, values, strict=True))
        return outcome

    def change(
        self, pair: tuple[str, str], value: Evaluator, weight: Evaluator
    ) -> tuple[float, float] | None:
        """By how much one rectangle moves the mean of value * weight, and that of weight."""
        kernels = self.model.kernels
        with attempt(ExactProbError, IndexError, TypeError, OverflowError):
            base, other = self._outcome(), self._outcome()
            groups = [kernels[name].names if name in kernels else (name,) for name in pair]
            if not all(unlinked(self.model, a, b) for a in groups[0] for b in groups[1]):
                return None
            moved = [0.0, 0.0]
            for swaps in itertools.product((False, True), repeat=2):
                swapped = itertools.chain(*itertools.compress(groups, swaps))
                corner = base | {name: other[name] for name in swapped}
                for kernel in self.kernels:
                    if tuple(corner[n] for n in kernel.names) not in self.options(kernel, corner):
                        return None
                if weight(corner):
                    moved[0] += (-1) ** sum(swaps) * float(to_sympy(ex.literal(value(corner))))
                    moved[1] += (-1) ** sum(swaps)
            return (moved[0] if abs(moved[0]) > 1e-6 else 0.0), moved[1]
        return None
