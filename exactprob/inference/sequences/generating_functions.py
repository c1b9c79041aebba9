"""A formula in a symbolic size or index n, read off from a generating function.

Stopping at a geometric time with ratio z turns the answers for all n into one rational function.
"""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.reals import holds
from exactprob.algebra.recurrences import coefficient
from exactprob.inference.sequences.automaton import finite_valued
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import HERE, Statistic, leaves, over
from exactprob.inference.sequences.statistics.indices import plus, split
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, map_children, walk
from exactprob.model.statements import Law
from exactprob.model.symbolic import to_sympy

METHOD = "solving the recurrence in the number of steps"
_Z, _STOP = ex.Parameter("?z"), sq.Sequence("?stop")
_LATEST_START = 100
_ROUNDING = {">": sympy.floor, "<=": sympy.floor, ">=": sympy.ceiling, "<": sympy.ceiling}


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    both = ex.Tuple((value, ex.Indicator(condition)))
    names = _sizes(both)
    roots = setting.roots(both)
    if len(names) != 1 or not finite_valued.applies(setting, both):
        return None
    if any(isinstance(setting.processes[r], sq.Draws) and not setting.is_trials(r) for r in roots):
        return None
    size = ex.Parameter(*names)
    n = to_sympy(size)
    if any(isinstance(p, Statistic) and size.name in p.body.parameters for p in walk(both)):
        return None
    own = [need for need in setting.needs.both if sympy.S(need).free_symbols == {n}]
    starts = (k for k in range(1, _LATEST_START) if all(holds(c, {n: sympy.S(k)}) for c in own))
    if (start := next(starts, None)) is None:
        return None
    series = _series(setting, size, start, value, condition)
    if series.has(sympy.oo, -sympy.oo):
        return None
    found, needs = coefficient(series, to_sympy(_Z), n, start)
    is_whole = sympy.Contains(n, sympy.S.Integers)
    rounding = None if n in setting.parameters.wholes else _rounding(both, size)
    if rounding and not any(need.has(n) for need in (*needs, *setting.formulas)):
        setting.provided(n >= start if rounding is sympy.floor else n > start - 1, *needs)
        return found.xreplace({n: rounding(n)})
    setting.provided(is_whole, n >= start, *needs)
    return _possible_pieces(setting, found)


def _sizes(node: Node) -> set[str]:
    """The parameters that are indices, or are compared with a first index."""
    found: set[str] = set()
    for part in walk(node):
        if isinstance(part, sq.Element):
            found |= part.index.parameters
        elif isinstance(part, Statistic):
            found |= {p.name for end in (part.low, part.high) for p in _outside(end)}
        elif _is_about_time(part):
            found |= {p.name for p in _outside(part)}
    return found


def _outside(node: Node) -> list[ex.Parameter]:
    if isinstance(node, ex.Parameter):
        return [node]
    children = () if isinstance(node, Statistic | sq.Element) else node.children
    return [parameter for child in children for parameter in _outside(child)]


def _is_about_time(node: Node) -> bool:
    found = leaves(node) if isinstance(node, ev.Compare) else []
    return any(getattr(leaf, "method", "") == "first" for leaf in found)


def _series(
    setting: Processes, size: ex.Parameter, start: int, value: Expr, condition: Proposition
) -> sympy.Expr:
    """The sum over k of z^k times the answer for n = start + k."""
    stops = ex.Indicator(ev.Compare("=", sq.Element(_STOP, HERE), ex.ONE))
    time = plus(Statistic(HERE, ex.ONE, ex.INFINITY, stops, "first"), start - 1)

    def timed(node: Node, is_index: bool = False) -> Any:
        if node == size:
            return time if is_index else node
        if isinstance(node, sq.Element) and node.index.parameters:
            index = plus(timed(node.index, True))
            return over(HERE, index, index, replace(node, index=HERE), "at")
        if isinstance(node, Statistic):
            return replace(node, low=plus(timed(node.low, True)), high=plus(timed(node.high, True)))
        return map_children(node, lambda child: timed(child, is_index or _is_about_time(node)))

    z = to_sympy(_Z)
    coin = sq.Iid(_STOP, Law("Bernoulli", (("p", ex.subtract(ex.ONE, _Z)),)))
    engine = setting.assumptions.restricted(setting.assumptions.premises, z > 0, z < 1)
    stopped = Processes(engine, {**setting.processes, _STOP.name: coin})
    found = finite_valued.weighed(stopped, timed(value), timed(condition))
    series = finite_valued.mean(stopped, found, 1, [found.total]) / (1 - z)
    for need in stopped.needs.both:
        factors = sympy.Mul.make_args(need.lhs) if isinstance(need, sympy.Ne) else ()
        setting.provided(*[sympy.Ne(factor, 0) for factor in factors if not factor.has(z)])
    return series


def _rounding(node: Node, size: ex.Parameter) -> Any:
    """A time is above x just if it is above floor(x), and below x just if below ceiling(x).

    The function that serves every use of `size` in the node, if one does.
    """
    found = []
    for part in walk(node):
        if isinstance(part, ev.Compare):
            for relation, time, level in (
                (part.relation, part.left, part.right),
                (ev.MIRRORED[part.relation], part.right, part.left),
            ):
                if getattr(time, "method", "") == "first" and split(level)[0] == size:
                    found.append(_ROUNDING.get(relation))
    uses = sum(part == size for part in walk(node))
    return found[0] if len(found) == uses and len(set(found)) == 1 else None


def _possible_pieces(setting: Processes, formula: sympy.Expr) -> sympy.Expr:
    if not isinstance(formula, sympy.Piecewise):
        return formula
    return sympy.Piecewise(*[p for p in formula.args if setting.parameters.allows(p.cond)])
