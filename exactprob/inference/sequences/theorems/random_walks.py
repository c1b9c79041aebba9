"""The simple random walk, stopped at one level or at either of two (Feller I, XIV)."""

from dataclasses import dataclass
from typing import ClassVar

import sympy

from exactprob.algebra.polynomials import affine
from exactprob.inference.parameters import Parameters
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    at,
    compared,
    is_local,
    leaves,
)
from exactprob.inference.sequences.theorems.theorem import Letters, Theorem, theorem
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import from_sympy, to_sympy


@dataclass(frozen=True)
class Walk:
    """Each trial of `name` is a step, up for the values in `ups` and else down.

    `levels` has the distance to the level on the side 1 or -1; for the first return, 0 on both.
    """

    name: str
    ups: frozenset[ex.Value]
    levels: dict[int, sympy.Expr]

    def chances(self, side: int, processes: Processes) -> Letters:
        """p for a step towards that side, and q for one away."""
        row = processes.rows[self.name][None]
        towards = sum(weight for value, weight in row.items() if (value in self.ups) == (side > 0))
        p = sympy.S(towards) / sympy.expand(sum(row.values()))
        return {"p": p, "q": 1 - p}


def _walk(wait: Node, processes: Processes) -> Walk | None:
    """For the first time that a level is met by a sum whose terms are c or -c, however spelt."""
    if not (isinstance(wait, Statistic) and isinstance(wait.body, ex.Indicator)):
        return None
    name, *others = sorted(wait.mentions)
    if others or (wait.method, wait.low, wait.high) != ("first", ex.ONE, ex.INFINITY):
        return None
    if not (processes.is_trials(name) and name in processes.rows) or processes.attributes(name):
        return None
    region, walk = processes.parameters, None
    tests = _tests(wait.body.event, region)
    for test in tests:
        if (line := _line(test, wait, processes)) is None or test.relation == "!=":
            return None
        steps, level = line
        ups = frozenset(value for value, step in steps.items() if step > 0)
        walk = walk or Walk(name, ups, {})
        turn = 1 if ups == walk.ups else -1 if ups == steps.keys() - walk.ups else 0
        if level == 0 and test.relation == "=" and len(tests) == 1:
            return Walk(name, ups, {1: level, -1: level})
        sides = {"=": (1, -1), ">": (1,), "<": (-1,)}[test.relation[0]]
        found = {side: _distance(side * level, test.relation) for side in sides}
        side = next((s for s, far in found.items() if region.implies(far > 0)), 0)
        is_new = side * turn and side * turn not in walk.levels
        if not (is_new and region.sharpen(found[side]).is_integer):
            return None
        walk.levels[side * turn] = found[side]
    return walk


def _tests(event: Proposition, region: Parameters) -> list[ev.Compare]:
    """The comparisons, any one of which makes the event happen; none if it is no such union."""
    match event:
        case ev.Not(ev.And(parts)):
            return _tests(ev.Or(tuple(map(ev.complement, parts))), region)
        case ev.Not(ev.Compare() as operand):
            return _tests(ev.complement(operand), region)
        case ev.Member(x, ev.Values(items)):
            return _tests(ev.Or(tuple(ev.Compare("=", x, item) for item in items)), region)
        case ev.Compare("=" | ">=" | ">" as relation, ex.Apply("abs", (x,)), level):
            if not level.mentions and region.implies(to_sympy(level) >= 0):
                return [ev.Compare(relation, side, level) for side in (x, ex.negate(x))]
        case ev.Or(parts) if all(each := [_tests(part, region) for part in parts]):
            return [test for tests in each for test in tests]
    return [event] if isinstance(event, ev.Compare) else []


def _line(
    test: ev.Compare, wait: Statistic, processes: Processes
) -> tuple[dict[ex.Value, sympy.Expr], sympy.Expr] | None:
    """The test as that of a walk against a level: each value's step, and the level in steps."""
    sums, name = list(dict.fromkeys(leaves(test))), min(wait.mentions)
    so_far = "sum", ex.ONE, wait.index
    if not all(isinstance(s, Statistic) and (s.method, s.low, s.high) == so_far for s in sums):
        return None
    if not all(is_local(s) and not s.parameters for s in sums):
        return None
    symbols = {part: sympy.Dummy() for part in (*sums, wait.index)}
    gap = to_sympy(ex.subtract(test.left, test.right), symbols.get)
    if (line := affine(gap, *symbols.values())) is None:
        return None
    element, (*slopes, time, start) = sq.Element(sq.Sequence(name), ex.ONE), line
    terms = [ex.Mul((from_sympy(c), at(s, ex.ONE))) for s, c in zip(sums, slopes, strict=True)]
    step = evaluator(ex.add(*terms))
    steps = {v: to_sympy(ex.literal(step({element: v}))) + time for v in processes.rows[name][None]}
    size, *others = set(map(abs, steps.values()))
    return None if others or not size else (steps, sympy.expand(-start / size))


def _distance(level: sympy.Expr, relation: str) -> sympy.Expr:
    """The steps up that it takes to be at the level, or at it or beyond, or beyond it."""
    if level.is_number and relation != "=":
        return sympy.ceiling(level) if "=" in relation else sympy.floor(level) + 1
    return level + int("=" not in relation)


def _one_level(wait: Expr, processes: Processes) -> Letters | None:
    if (walk := _walk(wait, processes)) is None or len(walk.levels) != 1:
        return None
    ((side, distance),) = walk.levels.items()
    return {**walk.chances(side, processes), "a": distance}


def _two_levels(wait: Expr, processes: Processes) -> Letters | None:
    if (walk := _walk(wait, processes)) is None or len(walk.levels) != 2 or not walk.levels[1]:
        return None
    a, b = walk.levels[1], walk.levels[-1]
    return {**walk.chances(1, processes), "a": a, "b": b, "w": a + b}


def _race(indicator: Expr, processes: Processes) -> Letters | None:
    """For T < U, where the level of T is a steps away, and that of U is b steps the other way."""
    relation, *waits = compared(indicator) or ("=", ex.ONE, ex.ONE)
    one, other = (_walk(wait, processes) for wait in waits[:: -1 if ">" in relation else 1])
    if relation in ("=", "!=") or not (one and other and one.name == other.name):
        return None
    downs = processes.rows[one.name][None].keys() - one.ups
    turn = 1 if other.ups == one.ups else -1 if other.ups == downs else 0
    (side, a), *more = one.levels.items()
    if more or other.levels.keys() != {-side * turn}:
        return None
    b = other.levels[-side * turn]
    return {**one.chances(side, processes), "a": a, "b": b, "w": a + b}


RUIN = "the gambler's ruin formula"
_POSITION = "Measured from the %s end, the walk starts at $[[b]]$ and stops at $0$ or $[[w]]$. "
_EQUATION = "$#h_k = %s[[p]]s #h_{k+1} + [[q]]s #h_{k-1}$"
_CHANCE = (
    f"{_POSITION % 'losing'}Let $#h_k$ be the probability of reaching $[[w]]$ first from $k$. "
    f"Conditioning on the first step gives {_EQUATION % ''}, with $#h_0 = 0$ and "
    f"$#h_{{[[w]]}} = 1$. "
)
_TIME = (
    f"{_POSITION % 'lower'}Let $#h_k$ be the mean number of steps from $k$. Conditioning on "
    f"the first step gives {_EQUATION % '1 + '}, with $#h_0 = #h_{{[[w]]}} = 0$. "
)
_ONE_UP = "The level is $[[a]]$ away, and the walk starts afresh whenever it gets one step nearer. "


class _Passage(Theorem):
    """Of the paths that are at the level after x steps, a/x have not been there before."""

    match = staticmethod(_one_level)
    before_automaton = True
    support, spacing = ("a", "oo"), 2
    mass = "(a / x) * binomial(x, (x + a) / 2) * p^((x + a) / 2) * q^((x - a) / 2)"
    mean = "oo"
    names: ClassVar = {"mass": "the hitting time theorem"}
    ideas: ClassVar[dict[str, str]] = {
        "mass": "To be at the level after $[[x]]$ steps, the walk needs $[[(x + a) / 2]]$ steps "
        "towards it. Of such paths, the proportion $[[=a / x]]$ have not been there before."
    }


@theorem(RUIN, provided="p > 1/2")
class PassageWithTheDrift(_Passage):
    remark = "with one level, for a walk that drifts towards the level"
    mean = "a / (p - q)"
    variance = "4 * p * q * a / (p - q)^3"
    ideas: ClassVar = _Passage.ideas | {
        "mean": _ONE_UP + "Conditioning on the first step, the mean time $#t$ to do so, which "
        "is finite because of the drift, satisfies $#t = 1 + [[q]] \\cdot 2#t$."
    }


@theorem(RUIN, provided="p < 1/2")
class PassageAgainstTheDrift(_Passage):
    remark = "with one level, for a walk that drifts away"
    ever = "(p / q)^a"
    ideas: ClassVar = _Passage.ideas | {
        "ever": _ONE_UP + "Conditioning on the first step, the probability $#h$ of ever doing "
        "so satisfies $#h = [[p]]s + [[q]]s #h^2$. As the walk drifts away, $#h$ is the "
        "smaller root, $[[p / q]]$."
    }


@theorem(RUIN, provided="p = 1/2")
class FairPassage(_Passage):
    remark = "with one level, for a walk that has no drift"


@theorem("the first return of a simple walk")
class FirstReturn(Theorem):
    """After its first step, the walk has to pass to the level 1 away."""

    before_automaton = True
    support, spacing = ("2", "oo"), 2
    mass = "binomial(x, x / 2) * (p * q)^(x / 2) / (x - 1)"
    ever, mean = "1 - abs(p - q)", "oo"

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        walk = _walk(variable, processes)
        return walk.chances(1, processes) if walk and walk.levels.get(1) == 0 else None


@theorem(RUIN, provided="p = 1/2")
class FairRace(Theorem):
    """The walk's mean position stays 0."""

    match = staticmethod(_race)
    before_automaton = True
    first_step = (0, 1)
    mean = "b / w"
    ideas: ClassVar = {
        "mean": _CHANCE
        + "So the differences $#h_{k+1} - #h_k$ are all equal, and $#h_k = k/[[w]]$."
    }


@theorem(RUIN, provided="p > 0 and p != 1/2")
class BiasedRace(FairRace):
    """The mean of (q/p)^position stays 1."""

    mean = "(1 - (q / p)^b) / (1 - (q / p)^w)"
    ideas: ClassVar = {
        "mean": _CHANCE + "So the differences $#h_{k+1} - #h_k$ form a geometric sequence with "
        "ratio $#r = [[q / p]]$, and adding them gives $#h_k = (1 - #r^k)/(1 - #r^{[[w]]})$."
    }


@theorem(RUIN, provided="p = 0")
class LostRace(FairRace):
    ideas: ClassVar = {}
    mean = "0"


@theorem(RUIN, provided="p = 1/2")
class FairDuration(Theorem):
    """The mean of the position squared, less the time, stays 0."""

    match = staticmethod(_two_levels)
    support = ("1", "oo")
    first_step = (1, 0)
    mean = "a * b"
    ideas: ClassVar = {
        "mean": _TIME + "So the second differences of $#h_k$ are all $-2$, and the quadratic with "
        "these end values is $#h_k = k([[w]] - k)$."
    }
    variance = "a * b * (a^2 + b^2 - 2) / 3"


@theorem(RUIN, provided="p > 0 and p != 1/2")
class BiasedDuration(FairDuration):
    """By Wald's identity, the drift times the mean time is the mean of the last position."""

    mean, variance = f"(w * ({BiasedRace.mean}) - b) / (p - q)", ""
    ideas: ClassVar = {
        "mean": _TIME + "The general solution is a constant, plus a multiple of $#r^k$ with "
        "$#r = [[q / p]]$, plus $k/([[=q - p]])$. Fitting the end values gives "
        r"$#h_k = \frac{[[w]] (1 - #r^k)/(1 - #r^{[[w]]}) - k}{[[=p - q]]}$."
    }


@theorem(RUIN, provided="p = 0")
class StraightDown(FairDuration):
    ideas: ClassVar = {}
    mean, variance = "b", "0"
