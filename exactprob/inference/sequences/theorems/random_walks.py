"""The simple random walk, stopped at one level or at levels that are symbols (Feller I, XIV)."""

from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local, leaves
from exactprob.inference.sequences.statistics.indices import dummies
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import to_sympy

METHOD = "the formulas of the gambler's ruin"
_SUM = sympy.Symbol("?sum")


@dataclass(frozen=True)
class Walk:
    """It steps up with chance `p` and else down, until it is `above` or `below` its start.

    Either is None where nothing stops it, and both are 0 for its first return.
    """

    step: Expr
    p: Any
    above: Any
    below: Any

    @property
    def is_bounded(self) -> bool:
        return bool(self.above and self.below)

    @property
    def towards(self) -> tuple[Any, Any]:
        """For one level: the chance of a step towards it, and its distance."""
        return (self.p, self.above) if self.below is None else (1 - self.p, self.below)


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    if condition == ev.ALWAYS:
        timed, order = (value.base, 2) if _is_square(value) else (value, 1)  # type: ignore[attr-defined]
        walk = walk_of(setting, timed)
        return _duration(setting, walk, order) if walk and _is_open(walk) else None
    if value.mentions or not isinstance(condition, ev.Compare):
        return None
    chance = _comparison(setting, condition)
    return None if chance is None else to_sympy(value) * chance


def _is_square(value: Expr) -> bool:
    return isinstance(value, ex.Pow) and value.exponent == ex.Number(2)


def _is_open(walk: Walk) -> bool:
    """Between two numbers there are finitely many states, for the first-step equations."""
    return not (walk.is_bounded and (walk.above + walk.below).is_number and walk.above.is_number)


def _comparison(setting: Processes, event: ev.Compare) -> Any:
    if event.left == ex.INFINITY:
        event = ev.Compare(ev.MIRRORED[event.relation], event.right, event.left)
    walk = walk_of(setting, event.left)
    if walk and event.right == ex.INFINITY and event.relation in ("<", "!=", "=", ">="):
        chance = _ever(setting, walk) if _is_open(walk) else None
        return 1 - chance if chance is not None and event.relation in ("=", ">=") else chance
    both = race(setting, event)
    return _first(setting, both) if both else None


def race(setting: Processes, event: ev.Compare) -> Walk | None:
    """For T < U with a level on each side: the walk, turned so that T is the level above."""
    sooner, later = (event.left, event.right)[:: -1 if ">" in event.relation else 1]
    one, other = walk_of(setting, sooner), walk_of(setting, later)
    if not (one and other and event.relation not in ("=", "!=") and one.step == other.step):
        return None
    for near, far in (one.above, other.below), (one.below, other.above):
        if near and far and not (one.is_bounded or other.is_bounded):
            return Walk(one.step, one.towards[0], near, far)
    return None


def walk_of(setting: Processes, wait: Node) -> Walk | None:
    """For the first index at which a sum of steps of 1 and -1 meets a level, or either of two."""
    if not (isinstance(wait, Statistic) and isinstance(wait.body, ex.Indicator)):
        return None
    if (wait.method, wait.low, wait.high) != ("first", ex.ONE, ex.INFINITY):
        return None
    so_far, *others = dict.fromkeys(leaves(wait.body))
    if others or not isinstance(so_far, Statistic) or not is_local(so_far):
        return None
    name = min(so_far.mentions)
    if (so_far.method, so_far.low, so_far.high) != ("sum", ex.ONE, wait.index):
        return None
    step = at(so_far, ex.ONE)
    if not setting.is_trials(name) or name not in setting.rows or not _is_unit(setting, step):
        return None
    event: Any = rewrite(
        wait.body.event, lambda p: ex.Parameter(_SUM.name) if p == so_far else None
    )
    levels = None if dummies(event) else _levels(setting, event)
    if not levels:
        return None
    element = OneElement(setting)
    p = element.solved(element.mean(ex.Indicator(ev.Compare("=", step, ex.ONE))))
    return Walk(step, p, levels.get(1), levels.get(-1))


def _is_unit(setting: Processes, step: Expr) -> bool:
    (element,) = set(leaves(step))
    values = setting.rows[element.sequence.name][None]
    if element.attribute or step.parameters:
        return False
    return {evaluator(step)({element: value}) for value in values} <= {1, -1}


def _levels(setting: Processes, event: Proposition) -> dict[int, Any] | None:
    """The distance to the level on each side that has one."""
    match event:
        case ev.Or(parts):
            tests = list(parts)
        case ev.Member(position, ev.Values(items)):
            tests = [ev.Compare("=", position, item) for item in items]
        case ev.Compare("=" | ">=" as relation, ex.Apply("abs", (position,)), level):
            tests = [ev.Compare(relation, side, level) for side in (position, ex.negate(position))]
        case _:
            tests = [event]
    region, found = setting.parameters, {}
    for test in tests:
        if not isinstance(test, ev.Compare) or test.relation == "!=":
            return None
        gap = sympy.expand(to_sympy(test.left) - to_sympy(test.right))
        slope, strict = gap.diff(_SUM), test.relation in ("<", ">")
        level = sympy.expand(_SUM - gap * slope)
        if slope not in (1, -1) or not region.sharpen(level).is_integer:
            return None
        if level == 0 and test.relation == "=" and len(tests) == 1:
            return {1: level, -1: level}
        sides = (1, -1) if test.relation == "=" else (slope if ">" in test.relation else -slope,)
        side = next((s for s in sides if region.implies(s * level + int(strict) > 0)), None)
        if side is None or side in found:
            return None
        found[int(side)] = side * level + int(strict)
    return found


def _cases(setting: Processes, *branches: tuple[Any, Any]) -> Any:
    """Each value is a function, since it may have none where its condition fails."""
    region = setting.parameters
    kept = [(value(), when) for value, when in branches if region.allows(sympy.S(when))]
    return sympy.Piecewise(*kept[:-1], (kept[-1][0], True))


def _ever(setting: Processes, walk: Walk) -> Any:
    if walk.is_bounded:
        return sympy.S.One
    if walk.above == 0:
        return 1 - abs(2 * walk.p - 1)
    p, far = walk.towards
    return _cases(setting, (lambda: (p / (1 - p)) ** far, 2 * p < 1), (lambda: 1, 2 * p >= 1))


def _first(setting: Processes, walk: Walk) -> Any:
    """The chance that the level above is met before that below."""
    p, a, b = walk.p, walk.above, walk.below
    if p == 0:
        return sympy.S.Zero
    setting.provided(p > 0)
    return _cases(
        setting,
        (lambda: b / (a + b), sympy.Eq(2 * p, 1)),
        (lambda: (1 - (1 / p - 1) ** b) / (1 - (1 / p - 1) ** (a + b)), sympy.Ne(2 * p, 1)),
    )


def _duration(setting: Processes, walk: Walk, order: int) -> Any:
    """E[T] or E[T^2]. By Wald's identity, the drift times E[T] is the mean of the last position."""
    if walk.above == 0:
        return sympy.oo
    if walk.is_bounded:
        p, a, b = walk.p, walk.above, walk.below
        biased = Processes(setting.assumptions.restricted((), sympy.Ne(2 * p, 1)), {})
        setting.provided(*[p > 0] * (p != 0))
        return None if order > 1 else _cases(
            setting,
            (lambda: sympy.factor(a * b), sympy.Eq(2 * p, 1)),
            (lambda: ((a + b) * _first(biased, walk) - b) / (2 * p - 1), sympy.Ne(2 * p, 1)),
        )  # fmt: skip
    p, far = walk.towards

    def moment() -> Any:
        time, spread = far / (2 * p - 1), 4 * p * (1 - p) * far / (2 * p - 1) ** 3
        return sympy.factor(time if order == 1 else spread + time**2)

    return _cases(setting, (moment, 2 * p > 1), (lambda: sympy.oo, 2 * p <= 1))
