"""Decides a claim such as P(Y = y | do(X = x)) = ..., at each value that its letters stand for."""

import itertools
import math
from contextlib import suppress

from exactprob.errors import Undefined
from exactprob.inference.each_value import range_of
from exactprob.inference.engine import Engine
from exactprob.inference.evidence import examples
from exactprob.inference.results import Decision
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, is_causal
from exactprob.model.node import Node, Proposition, rewrite, walk
from exactprob.model.substitution import substitute

_MOST_CASES = 64


def for_each_value(engine: Engine, claim: Proposition) -> Decision | None:
    """None unless it always holds. A letter in no setting may also be none of the values."""
    if not is_causal(claim) or (ranges := _ranges(engine, claim)) is None:
        return None
    statuses = set()
    for case in itertools.product(*ranges.values()):
        with suppress(Undefined), examples.sought(False):
            put = engine.lower(substitute(claim, dict(zip(ranges, case, strict=True))))
            statuses.add(engine.decide(put).status)
        if statuses - {"always"}:
            return None
    letters = " and ".join(map(engine.show, ranges))
    return Decision("always", f"It holds at each value of {letters}.") if statuses else None


def _ranges(engine: Engine, claim: Proposition) -> dict[Node, list[Node]] | None:
    """None unless each letter is only ever a value of names with the same few numbers."""
    settings = [pair for x in walk(claim) if isinstance(x, Potential) for pair in x.settings]
    tests = [x for x in walk(claim) if isinstance(x, ev.Compare) and x.relation == "="]
    pairs = [*settings, *[(test.left, test.right) for test in tests if test.left.is_random]]
    found: dict[Node, set[tuple[ex.Value, ...] | None]] = {}
    for name, letter in pairs:
        if isinstance(letter, ex.Parameter):
            found.setdefault(letter, set()).add(range_of(engine, name))
    stated = {name for fact in engine.world.facts for name in fact.statement.parameters}
    if not found or not stated.isdisjoint(claim.parameters) or _has_other_use(claim, set(found)):
        return None
    ranges: dict[Node, list[Node]] = {}
    for key, (values, *others) in found.items():
        numbers = [value for value in values or () if isinstance(value, int)]
        if others or not values or len(numbers) < len(values):
            return None
        is_set = any(key == value for _, value in settings)
        ranges[key] = [*map(ex.Number, [*numbers, *[max(numbers) + 1] * (not is_set)])]
    return ranges if math.prod(map(len, ranges.values())) <= _MOST_CASES else None


def _has_other_use(claim: Proposition, letters: set[Node]) -> bool:
    def rule(part: Node) -> Node | None:
        if isinstance(part, ev.Compare) and part.relation == "=" and part.left.is_random:
            return rewrite(part.left, rule) if part.right in letters else None
        if isinstance(part, Potential):
            others = tuple(
                rewrite(value, rule) for _, value in part.settings if value not in letters
            )
            return ex.Tuple(others)
        return None

    return not letters.isdisjoint(walk(rewrite(claim, rule)))
