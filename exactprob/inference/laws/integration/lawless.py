"""Cases in which the facts give a variable no law, and whether a question needs one there."""

from dataclasses import replace

import sympy

from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.patches import Patch
from exactprob.algebra.kinds import Condition
from exactprob.inference.laws.integration import fubini
from exactprob.inference.laws.integration.shortcuts import PartialMean
from exactprob.inference.laws.joint.kernels import Kernel
from exactprob.inference.laws.joint.scenarios import Scenario
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.symbolic import to_sympy


class Lawless(Exception):
    """The question reaches a case in which the facts give a variable no law."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel


class LawlessCase:
    """One such case. A dummy symbol stands for each part that needs the missing law."""

    def __init__(self, scenario: Scenario, known: Known) -> None:
        assert scenario.lawless is not None
        self.scenario, self.kernel, self.known = scenario, scenario.lawless, known
        self._blanks: dict[Node, sympy.Symbol] = {}

    def pieces(
        self, events: tuple[Proposition, ...], factor: Expr, spikes: tuple[Expr, ...]
    ) -> tuple[list[Patch], bool]:
        """Its share of a total, and True; or pieces that apply where that needs the law."""
        tests = [c for event in events for c in sympy.And.make_args(self._formula(event))]
        body, gaps = self._formula(factor), tuple(map(self._formula, spikes))
        total = PartialMean(self.scenario, tuple(tests), body, gaps)
        blanks = [*self._blanks.values()]
        if sympy.false in tests or total.factor == 0 or not total.asked.has(*blanks):
            return fubini.pieces(total, self.known), True
        scale = total.factor.as_independent(*blanks, as_Add=False)[0]
        clear = [test for test in (*tests, sympy.Ne(scale, 0)) if not test.has(*blanks)]
        if not (points := tuple(gap for gap in total.spikes if not gap.has(*blanks))):
            return fubini.occurs(self.scenario, clear, self.known), False
        there = replace(total, events=(*clear,), factor=sympy.S.One, spikes=points)
        return fubini.pieces(there, self.known), False

    def _formula(self, node: Node) -> sympy.Basic:
        return to_sympy(node, self._leaf)

    def _leaf(self, node: Node) -> sympy.Basic | None:
        if node.mentions <= self.scenario.values.keys():
            formula = self.scenario.formula(node)
            return self._settled(formula) if isinstance(node, Proposition) else formula
        if not isinstance(node, ex.Variable | ev.Event | ev.Compare | ev.Member):
            return None
        blank = self._blanks.setdefault(node, sympy.Dummy())
        return blank if isinstance(node, ex.Variable) else blank > 0

    def _settled(self, event: Condition) -> Condition:
        """True or false, if it is so throughout this case."""
        for side, truth in (event, sympy.false), (~event, sympy.true):
            if not fubini.occurs(self.scenario, [side], self.known):
                return truth
        return event
