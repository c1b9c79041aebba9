"""Means that concern one element, to which several methods reduce a question."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import sympy

from exactprob.errors import Undetermined
from exactprob.inference.engine import engine_of
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Premise
from exactprob.inference.sequences.automaton import finite_valued
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, leaves
from exactprob.inference.sequences.statistics.indices import plus, whole
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.outcomes import Symbolic
from exactprob.model.scope import Declaration
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import expectation, probability


class OneElement:
    """Gives formulas in which a symbol stands for each mean that needs the element's law."""

    def __init__(self, setting: Processes) -> None:
        self.setting = setting
        self._terms: dict[Expr, sympy.Symbol] = {}
        self._laws: dict[str, Follows] = {}
        self._known: dict[Expr, sympy.Expr] = {}

    def mean(self, variable: Expr) -> sympy.Expr:
        """The mean of a function of the first element of an exchangeable sequence."""
        if variable not in self._known:
            self._known[variable] = self._mean(variable)
        return self._known[variable]

    def chance(self, event: Proposition) -> sympy.Expr:
        """The probability that one element is like this."""
        return self.solved(self.mean(ex.Indicator(moved(event, ex.ONE))))

    def _mean(self, variable: Expr) -> sympy.Expr:
        process = self.setting.processes[min(variable.mentions)]
        law = law_of_one(process)
        if process.sequence.name in self.setting.rows or law is None:
            try:
                found = finite_valued.weighed(self.setting, variable, ev.ALWAYS)
                return finite_valued.mean(self.setting, found, 1, [found.total])
            except Symbolic:
                if law is None:
                    raise
        name = f"{process.sequence.name}_1"
        while name in self.setting.assumptions.scope.names:
            name += "'"
        one = ex.Variable(name)
        self._laws[name] = Follows(one, law)
        plain = rewrite(variable, lambda part: one if isinstance(part, sq.Element) else None)
        term = probability(plain.event) if isinstance(plain, ex.Indicator) else expectation(plain)
        return self._terms.setdefault(term, sympy.Symbol(f"?{len(self._terms)}"))

    def solved(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula's value. Raises Undetermined if the laws are not known well enough."""
        if formula.free_symbols.isdisjoint(self._terms.values()):
            return formula
        engine = engine_of(self.setting.assumptions)
        scope = engine.scope.declaring({name: Declaration(name, "variable") for name in self._laws})
        premises = [Premise(law, Fact(law)) for law in self._laws.values()]
        terms = {ex.Parameter(symbol.name): term for term, symbol in self._terms.items()}
        try:
            alone = engine.widened(scope).restricted(premises)
            answer = alone.solve(substitute(from_sympy(formula), terms))
        except Undetermined as error:
            what = "The law of the elements is not known well enough."
            fix = "State more of it: Moments(mean=..., variance=...), or a named law."
            raise Undetermined(what, *error.advice[:1], fix) from None
        self.setting.defined_if(*answer.conditions)
        return answer.value


def numbered(process: sq.Process) -> ev.Integers | None:
    """The urn, if it holds one each of some consecutive whole numbers."""
    urn = getattr(process, "urn", None)
    values: Any = [whole(item) for item in urn.items] if isinstance(urn, ev.Values) else [None]
    if None not in values and len(set(values)) == max(values) - min(values) + 1:
        return ev.Integers(ex.Number(min(values)), ex.Number(max(values)))
    return urn if isinstance(urn, ev.Integers) else None


def law_of_one(process: sq.Process) -> Law | None:
    """The law of each element, where a family has it."""
    if urn := numbered(process):
        return Law("DiscreteUniform", (("a", urn.low), ("b", urn.high)))
    return process.law if isinstance(process, sq.Iid) else None


def moved(node: Node, index: Expr) -> Any:
    """The same event or variable, of the element at another index."""
    return rewrite(node, lambda p: replace(p, index=index) if isinstance(p, sq.Element) else None)


def is_exchangeable(setting: Processes, node: Node) -> bool:
    return all(isinstance(setting.processes[name], sq.Iid | sq.Draws) for name in node.mentions)


def segments(
    setting: Processes, statistics: list[Statistic]
) -> list[tuple[Expr, Expr, set[Statistic]]] | None:
    """Stretches of indices that no statistic's range cuts: start, length, and who reads them.

    None if the facts do not put the ends in order.
    """
    if any(end.mentions or end == ex.INFINITY for s in statistics for end in (s.low, s.high)):
        return None
    ends = {s: (to_sympy(s.low), to_sympy(plus(s.high, 1))) for s in statistics}
    if any(low.is_number and high.is_number and low > high for low, high in ends.values()):
        return None
    setting.provided(*[low <= high for low, high in ends.values()])
    cuts = {cut for pair in ends.values() for cut in pair}
    order: Any
    if len(cuts) == 2:
        order = list(max(ends.values(), key=lambda pair: pair[0] != pair[1]))
    elif all(cut.is_number for cut in cuts):
        order = sorted(cuts)
    elif (order := increasing(cuts, setting.parameters.also(*setting.needs.both))) is None:
        return None
    found = []
    for k, (start, stop) in enumerate(pairwise(order)):
        readers = {s for s, (a, b) in ends.items() if order.index(a) <= k < order.index(b)}
        found += [(from_sympy(start), from_sympy(stop - start), readers)] if readers else []
    return found


def increasing(cuts: set[sympy.Expr], region: Parameters) -> list[sympy.Expr] | None:
    """None unless they are in one order for all values of the parameters."""
    order = sorted(cuts, key=lambda cut: sum(region.implies(other <= cut) for other in cuts))
    return order if all(region.implies(a <= b) for a, b in pairwise(order)) else None


def relabelled(setting: Processes, node: Node) -> Any:
    """Elements at symbolic indices as the first few, which have the same joint law."""
    found = leaves(node)
    is_symbolic = any(leaf.parameters for leaf in found)
    are_elements = all(isinstance(leaf, sq.Element) for leaf in found)
    if not (is_symbolic and are_elements and is_exchangeable(setting, node)):
        return node
    region = setting.parameters
    places: dict[str, list[Expr]] = {}
    for leaf in found:
        known = places.setdefault(leaf.sequence.name, [])
        if leaf.index not in known:
            if not all(region.implies(sympy.Ne(to_sympy(leaf.index), to_sympy(o))) for o in known):
                return node
            known.append(leaf.index)

    def rule(part: Node) -> Node | None:
        if isinstance(part, sq.Element):
            return replace(part, index=ex.Number(places[part.sequence.name].index(part.index) + 1))
        return None

    return rewrite(node, rule)
