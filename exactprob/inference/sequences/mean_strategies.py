"""The table of ways to find a mean on an event, for sequences that depend on no variable."""

from collections.abc import Callable
from functools import partial

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Undecided
from exactprob.inference.sequences import (
    by_theorems,
    every_trial,
    generating_functions,
    linearity,
    orderings,
    thresholds,
)
from exactprob.inference.sequences.automaton import finite_valued
from exactprob.inference.sequences.one_element import relabelled
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.statistics.canonical import leaves, normalised
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import to_sympy

Way = Callable[[Processes, Expr, Proposition], sympy.Expr | None]


class Impossible(Exception):
    """The condition has probability zero, wherever the `needs` are met."""

    def __init__(self, needs: Needs) -> None:
        self.needs = needs


class Strategies:
    """E[value; event] on normalised nodes. Recurrences are solved only if `thorough`."""

    def __init__(self, setting: Processes, thorough: bool) -> None:
        self.setting = setting
        self.method = ""
        self._ways: list[tuple[Way, str]] = [
            (linearity.mean, linearity.METHOD),
            (partial(by_theorems.mean, early=True), by_theorems.METHOD),
            (self._by_index, linearity.METHOD),
            (self._finite, ""),
            (orderings.mean, orderings.METHOD),
            (partial(by_theorems.mean, early=False), by_theorems.METHOD),
            (linearity.distinct_values, linearity.METHOD),
            (every_trial.mean, every_trial.METHOD),
        ]
        if thorough:
            self._ways += [
                (thresholds.binomial, thresholds.BINOMIAL),
                (generating_functions.mean, generating_functions.METHOD),
                (thresholds.each_value, thresholds.EACH_VALUE),
            ]

    def read(
        self, value: Expr, event: Proposition, condition: Proposition
    ) -> tuple[Expr, Proposition, Proposition]:
        """The parts of E[value × indicator(event) | condition], normalised."""
        whole = normalised(ex.Cases(((value, event), (ex.ZERO, condition))), self.setting)
        whole = relabelled(self.setting, whole) if whole.parameters else whole
        (value, event), (_, condition) = whole.branches
        return value, event, condition

    def mean(self, value: Expr, event: Proposition) -> sympy.Expr | None:
        if event.parameters:
            event = thresholds.settled(self.setting, event)
        settled = [part for part in ev.conjuncts(event) if not (part.mentions or part.parameters)]
        if not all(evaluator(part)({}) for part in settled):
            return sympy.S.Zero
        if settled:
            event = ev.all_of(*[part for part in ev.conjuncts(event) if part not in settled])
        if fixed := [part for part in ev.conjuncts(event) if not part.mentions]:
            found = self.mean(value, ev.all_of(*[p for p in ev.conjuncts(event) if p.mentions]))
            holds = to_sympy(ev.all_of(*fixed))
            return None if found is None else sympy.Piecewise((found, holds), (0, True))
        if not value.mentions and event == ev.ALWAYS:
            return to_sympy(value)
        refusal, before = None, self.setting.needs
        for way, method in self._ways:
            try:
                if (found := way(self.setting, value, event)) is not None:
                    self.method = method or self.method
                    return found
            except deadline.OutOfTime:
                raise
            except Undecided as error:
                if refusal is None or method == generating_functions.METHOD:
                    refusal = error
            self.setting.needs = before
        if refusal:
            raise refusal
        return None

    def _by_index(self, setting: Processes, value: Expr, event: Proposition) -> sympy.Expr | None:
        def of(term: Expr) -> sympy.Expr:
            is_event = isinstance(term, ex.Indicator)
            found = self.mean(*((ex.ONE, term.event) if is_event else (term, ev.ALWAYS)))  # type: ignore[attr-defined]
            if found is None:
                raise setting.assumptions.no_method(term)
            return found

        return linearity.by_index(setting, value, of) if event == ev.ALWAYS else None

    def _finite(self, setting: Processes, value: Expr, event: Proposition) -> sympy.Expr | None:
        if not (finite_valued.applies(setting, value) and finite_valued.applies(setting, event)):
            return None
        found = finite_valued.weighed(setting, value, event)
        self.method = found.method
        return finite_valued.mean(setting, found, 1, [found.total])

    def conditional(
        self, value: Expr, event: Proposition, condition: Proposition
    ) -> sympy.Expr | None:
        """Raises Impossible if the condition never holds."""
        if condition == ev.ALWAYS:
            return self.mean(value, event)
        parts = value, event, condition
        try:
            is_finite = all(finite_valued.applies(self.setting, part) for part in parts)
            if is_finite and not by_theorems.comes_first(self.setting, condition):
                return self._as_weights(value, event, condition)
        except deadline.OutOfTime:
            raise
        except Undecided:
            if not any(part.parameters for part in parts) and _is_plain(condition):
                raise
        below = self.mean(ex.ONE, condition)
        if below == 0 and not finite_valued.applies(self.setting, condition):
            return None  # A value of a continuous variable can still be conditioned on.
        if below == 0:
            raise Impossible(self.setting.needs)
        above = None if below is None else self.mean(value, ev.all_of(event, condition))
        if above is None:
            return None
        self.setting.defined_if(sympy.Ne(below, 0))
        return tidy(above / below)

    def _as_weights(self, value: Expr, event: Proposition, condition: Proposition) -> sympy.Expr:
        """Divides before anything becomes SymPy, and in one pass if the event is simple."""
        setting = self.setting
        has_random_index = any(getattr(part, "method", "") == "at" for part in walk(event))
        simple = not (isinstance(event, ev.And) or has_random_index)
        if event == ev.ALWAYS or (simple and value == ex.ONE):
            variable = value if event == ev.ALWAYS else ex.Indicator(event)
            above = below = finite_valued.weighed(setting, variable, condition)
        else:
            above = finite_valued.weighed(setting, value, ev.all_of(event, condition))
            below = finite_valued.weighed(setting, ex.ONE, condition)
        if setting.ring.is_zero(below.mass):
            raise Impossible(setting.needs)
        setting.needs += finite_valued.nonzero(setting, below.mass)
        self.method = above.method
        if above.total == below.total:
            return finite_valued.mean(setting, above, 1, [below.mass])
        return finite_valued.mean(setting, above, below.total, [above.total, below.mass])


def _is_plain(condition: Node) -> bool:
    """Whether no way but following the elements could apply, so that none is worth trying."""
    return {"sum", "max", "min"}.isdisjoint(getattr(s, "method", "") for s in leaves(condition))
