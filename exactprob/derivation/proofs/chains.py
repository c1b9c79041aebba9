"""Looks for a chain of lemmas from one side of a comparison to the other.

Both sides are rewritten, best first, until they are equal or differ by what has an evident sign.
"""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.derivation.proofs import setting_out
from exactprob.derivation.proofs.lemmas import events, inequalities, moments, stated
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.proofs.slopes import EXTREME, NO_VALUE, Point
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.steps import Calculation
from exactprob.inference.attempts import attempt
from exactprob.model.node import Expr, outermost, rewrite, walk
from exactprob.model.terms import Moment, Probability, Term

_PATIENCE = 16
"""The states looked at for a better chain, once there is one."""
_CLOSING = 10
"""What an attempt to join the two sides costs, in states."""
_SLACK = 0.5
"""How much more than the best so far a chain may cost, and still be looked at."""
_MOST_OFFERED = 4
_MOST_LEMMAS = 14
_TINY = 1e-7
_WAYS = {"=": 0, "<=": 1, "<": 1, ">=": -1, ">": -1}


@dataclass(frozen=True)
class _State:
    """Each side as it now stands, and the lemmas that have brought it there."""

    sides: tuple[Expr, ...]
    used: tuple[tuple[Lemma, ...], ...] = ((), ())
    cost: float = 0

    @property
    def is_strict(self) -> bool:
        return any(lemma.relation in ("<", ">") for side in self.used for lemma in side)

    def after(self, side: int, lemma: Lemma) -> "_State":
        sides, used = list(self.sides), list(self.used)
        for stage in lemma.stages or (lemma,):
            sides[side] = setting_out.applied(sides[side], [stage])
            used[side] += (stage,)
        return _State(
            tuple(sides),
            tuple(used),
            self.cost + lemma.cost + 0.01 * side + 0.2 * bool(used[1 - side]),
        )


def chains(
    view: View, effort: int, *, quoting: bool = False, in_general: bool = False
) -> list[tuple[Calculation, ...]]:
    """A few proofs, the shortest first.

    With `quoting`, a lemma may be the claim itself. Those `in_general` put in no term's value.
    """
    with attempt(*NO_VALUE):
        return sorted(_Search(view, quoting, in_general).found(effort), key=length)[:_MOST_OFFERED]
    return []


def length(calculations: tuple[Calculation, ...]) -> float:
    """How much there is to read."""
    return sum(1 + len(step.after.descendants) / 15 for steps in calculations for step in steps)


class _Search:
    def __init__(self, view: View, quoting: bool, in_general: bool) -> None:
        self.in_general = in_general
        self.view, self.claim, self.quoting = view, view.claim, quoting
        self.way = _WAYS[self.claim.relation]
        quantities, region = view.quantities, view.known.parameters
        inside = region.point() or {}
        letters = {
            s: value * 1.0137 if s not in region.wholes else value for s, value in inside.items()
        }
        self.points = [Point(quantities, seed, letters) for seed in (1, 2)]
        self.samples = [
            Point(quantities, seed, inside, signed=True) for seed in range(3, 5 * EXTREME)
        ]
        self._lemmas: dict[tuple[Expr, bool], list[Lemma]] = {}
        # The side of an identity with more probabilities in it is where the other is to lead.
        sides = sorted((set(outermost(side, Term)) for side in self.claim.children), key=len)
        is_goal = not self.way and len(sides[1]) > 2 * len(sides[0]) and not self._has_moments
        own = sides[0] if is_goal else sides[0] | sides[1]
        self._stated = {quantities.symbol(term) for term in view.terms if term not in own}

    def found(self, effort: int) -> Iterator[tuple[Calculation, ...]]:
        order = itertools.count()
        pending = [(0.0, next(order), _State((self.claim.left, self.claim.right)))]
        least: dict[Hashable, float] = {}
        tries, dearest = 8 * effort, math.inf
        while pending and tries > 0 and len(least) < effort:
            deadline.check()
            *_, state = heapq.heappop(pending)
            if state.cost > dearest:
                continue
            tries -= 1
            is_argued = any(state.used) or self.quoting
            if is_argued and self._may_close(state):
                tries -= _CLOSING
                if found := setting_out.chain(state.used, self.view, self.points[0]):
                    effort = min(effort, len(least) + _PATIENCE)
                    tries = min(tries, _CLOSING * _PATIENCE)
                    least[found], dearest = state.cost, min(dearest, state.cost + _SLACK)
                    yield found
                    continue
            mark = round(self._gap(state.sides), 9), state.is_strict, *map(bool, state.used)
            if least.get(mark, math.inf) <= state.cost:
                continue
            least[mark] = state.cost
            for child in self._children(state):
                with suppress(*NO_VALUE):
                    simpler = self._simplified(child)
                    for each in [child] if simpler is child else [child, simpler]:
                        heapq.heappush(
                            pending,
                            (round(each.cost + self._left_to_do(each), 6), next(order), each),
                        )

    def _gap(self, sides: tuple[Any, ...], point: Point | None = None) -> float:
        left, right = map((point or self.points[0]).value, sides)
        return (right - left) * (self.way or 1)

    def _slopes(self, state: _State) -> list[Counter[Any]]:
        found = [Counter[Any](), Counter[Any]()]
        for side, weight, own in zip(state.sides, (-1, 1), found, strict=True):
            self.points[0].slopes(side, weight * (self.way or 1), own)
        return found

    def _live(self, state: _State) -> set[Any]:
        """The symbols of the terms that do not cancel."""
        total = Counter[Any]()
        for part, slope in itertools.chain(*[own.items() for own in self._slopes(state)]):
            if isinstance(part, Term):
                total[self.view.quantities.symbol(part)] += slope
        return {symbol for symbol, slope in total.items() if abs(slope) > _TINY}

    def _may_close(self, state: _State) -> bool:
        if abs(self._gap(state.sides)) < _TINY**1.5:
            return state.is_strict or self.claim.relation not in ("<", ">")
        if not self.way:
            return False
        gaps = []
        for point in self.samples:
            try:
                gaps.append(self._gap(state.sides, point))
            except NO_VALUE:
                continue
            if gaps[-1] < -_TINY:
                return False
        return bool(gaps)

    def _left_to_do(self, state: _State) -> float:
        live = self._live(state)
        if self._may_close(state):
            return 0.5 * bool(live) + 0.2 * len(live)
        terms = self.view.quantities.terms
        sizes = [
            0.4 if s in self._stated else 0.6 + min(len(terms[s].descendants), 12) / 8 for s in live
        ]
        return sum(sizes) + 10 * (not live)

    def _children(self, state: _State) -> Iterator[_State]:
        live, symbol = self._live(state), self.view.quantities.symbol
        for at, slopes in enumerate(self._slopes(state)):
            for part, slope in slopes.items() if sum(map(len, state.used)) < _MOST_LEMMAS else ():
                if live.isdisjoint(map(symbol, outermost(part, Term))):
                    continue
                for lemma in self._lemmas_for(part, bool(self.way)):
                    way = _WAYS[lemma.relation]
                    if not way:
                        yield state.after(at, lemma)
                    elif way * slope < -_TINY and self._narrows(state.sides[at], at, part, way):
                        is_repeated = state.sides[at].descendants.count(part) > 1
                        yield state.after(at, replace(lemma, cost=lemma.cost + 1.5 * is_repeated))

    def _narrows(self, side: Expr, at: int, part: Expr, way: int) -> bool:
        """Whether moving the part that way narrows the gap at the sample points too."""
        for point in self.samples[:5]:
            slopes = Counter[Any]()
            with suppress(*NO_VALUE):
                point.slopes(side, (2 * at - 1) * self.way * way, slopes)
            if slopes[part] > _TINY and isinstance(part, Probability):
                return False
        return True

    def _simplified(self, state: _State) -> _State:
        """With routine lemmas used for as long as there are any, and the two sides differ."""
        for _ in range(_MOST_LEMMAS):
            live, symbol = self._live(state), self.view.quantities.symbol
            terms = [(at, t) for at, side in enumerate(state.sides) for t in outermost(side, Term)]
            lemmas = (
                (at, e) for at, t in terms if symbol(t) in live for e in self._lemmas_for(t, False)
            )
            if (found := next(((at, e) for at, e in lemmas if e.is_routine), None)) is None:
                break
            state = state.after(*found)
        return state

    def _lemmas_for(self, part: Expr, named: bool) -> list[Lemma]:
        if (part, named) not in self._lemmas:
            makers: list[Any] = [stated.facts, inequalities.cauchy_schwarz]
            if isinstance(part, Probability | Moment) and not part.given_variables:
                own = events.LEMMAS if isinstance(part, Probability) else moments.LEMMAS
                makers += [stated.definitions, *[stated.worked_out] * (not self.in_general), *own]
                if named and len(part.descendants) < 20 and self._has_moments:
                    is_chance = isinstance(part, Probability)
                    makers += inequalities.OF_CHANCES if is_chance else inequalities.OF_MOMENTS
            found: list[Lemma] = []
            for maker in makers:
                with attempt(*GIVING_UP, *NO_VALUE):
                    found += [
                        each
                        for each in map(self._respelt, maker(part, self.view))
                        if self._fits(each)
                    ]
            self._lemmas[part, named] = found
        return self._lemmas[part, named]

    @property
    def _has_moments(self) -> bool:
        has_values = any(isinstance(part, Expr) and part.is_random for part in walk(self.claim))
        return has_values or any(isinstance(term, Moment) for term in self.view.terms)

    def _respelt(self, lemma: Lemma) -> Lemma:
        """With each term written as it first was."""
        quantities = self.view.quantities

        def first(node: Any) -> Any:
            if not isinstance(node, Term):
                return None
            found = quantities.terms[quantities.symbol(node)]
            return found if found.mentions == node.mentions else node

        return replace(lemma, after=rewrite(lemma.after, first))

    def _fits(self, lemma: Lemma) -> bool:
        if self.in_general and lemma.premises and not lemma.after.mentions:
            return False
        if (lemma.relation != "=" and not self.way) or not self.view.quantities.is_defined(
            lemma.after
        ):
            return False
        return lemma.is_basic or self.quoting or not self.view.is_the_claim(lemma.comparison)
