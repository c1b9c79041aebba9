"""Puts a causal graph in rows by seeded simulated annealing on a grid, and routes its edges."""

import itertools
from typing import Any

import numpy as np

from exactprob.model.causes import CausalGraph

SMALL = 10
"""The most members of a graph that is drawn in a textbook's manner, on a coarse grid."""
_ROW, _GAP, _HALF_PAGE = 46, 24, 270
_BENDS = [0, *[sign * bend for bend in (8, 16, 24, 36, 50, 70, 95, 130) for sign in (1, -1)]]


def centres(graph: CausalGraph, reaches: list[float]) -> list[complex]:
    """Where each member stands, as a complex number, given half the width of each."""
    index = {member.name: at for at, member in enumerate(graph.members)}
    count, reach, level = len(index), np.array(reaches), dict[str, int]()
    for name, children in reversed(list(graph.diagram.children.items())):
        level[name] = max((level[child] + 1 for child in children), default=0)
    spine = [index[name] for name in _spine(graph) if count <= SMALL]
    spine *= bool(len(spine) * (reach.max() + _GAP) < _HALF_PAGE)
    step = (reach[spine].max() if spine else reach.mean()) + _GAP
    top, pitch = min(max(level.values()) + 2, 15), step if count <= SMALL else step / 2
    side = min(count, (_HALF_PAGE - reach.max()) // pitch)
    columns = np.arange(-side, side + 1) * pitch
    grid = np.add.outer(np.arange(top, -3, -1) * _ROW * 1j, columns).ravel()
    arrows, arcs = (
        np.array([[index[a], index[b]] for a, b in edges], int).reshape(-1, 2)
        for edges in (graph.arrows, graph.confounded)
    )

    def energy(at: Any, member: int, places: Any, care: float = 1) -> Any:
        """The cost of each place for one member. Little `care` lets it slip past the others."""
        here, others, own = places[:, None], np.arange(count) != member, (arrows == member).any(1)
        apart, (tails, heads) = here - at[others], at[arrows[~own].T]
        cost = 1e3 * ((apart.imag == 0) & (abs(apart) < reach[member] + reach[others] + _GAP))
        # The rest being equal, stay close and high, and read from left to right.
        cost += (apart.real * (np.flatnonzero(others) - member) > 0) / 10 / count
        cost = (cost + (abs(apart) + abs(apart.imag) - apart.imag / 2) / 400 / count).sum(1)
        cost += 12 * care * _grazes(tails, heads, here, reach[member]).sum(1)
        cost += 2 * (places.imag == 0) * (bool(spine) and member not in spine)
        for pair in arcs[(arcs == member).any(1)]:
            cost += abs(places - at[pair.sum() - member]) / step / 2
        for pair in arrows[own]:
            tail, head = (here if each == member else at[each] for each in pair)
            way, rest = (head - tail)[:, 0], others & (np.arange(count) != pair.sum() - member)
            cost += 1.5 * np.sqrt(1 + (way.real / step) ** 2 / 2 + (way.imag / _ROW) ** 2)
            climb = 0 if spine else 12 * way.imag / _ROW
            cost += (way.imag >= 0) * (np.where(way.real > 0, 1.5 if spine else 5, 9) + climb)
            cost += 12 * care * _grazes(tail, head, at[rest], reach[rest]).sum(1)
            crossed = _separates(tail, head, tails, heads) & _separates(tails, heads, tail, head)
            cost += (0.3 if count <= 6 else 2.5) * care * crossed.sum(1)
        return cost.round(6)

    chance, tries = np.random.RandomState(0), []
    for hottest in np.geomspace(1.5, 4, max(2, 40 // count)):
        at = np.array([1j * _ROW * level[name] for name in index])
        at[spine] = (2 * np.arange(len(spine)) - len(spine) + 1) * step
        for heat in (*np.geomspace(hottest, 0.1, 22), 0, 0):
            for member in (each for each in range(count) if each not in spine):
                costs = energy(at, member, grid, 1 / (1 + heat) ** 2) - heat * chance.gumbel(
                    size=len(grid)
                )
                at[member] = grid[costs.argmin()]
        tries.append(at)
    best = min(tries, key=lambda at: sum(energy(at, m, at[[m]])[0] for m in range(count)))
    return [complex(point) for point in best]


def _spine(graph: CausalGraph) -> list[str]:
    """The path that a textbook draws across the page: the one longest that has no branch.

    Only names tell a mediator from a confounder, so an arrow from a treatment to Y comes first.
    """
    children, runs = graph.diagram.children, dict[str, list[str]]()
    has_loop = len(graph.arrows) + len(graph.confounded) >= len(children)
    treated = [name for name in "XATD" if has_loop and "Y" in children.get(name, ())][:1]
    for name in reversed(list(children)):
        after = ["Y"] if name in treated else children[name]
        runs[name] = [name, *runs[after[0]]] if len(after) == 1 else [name]
    paths = [run for run in runs.values() if run[0] not in graph.latent and {*treated} <= {*run}]
    first, *ties = [run for run in paths if len(run) == max(map(len, paths))] or [[]]
    is_main = treated or sum(not own for own in children.values()) == 1
    return first if is_main and len(first) > 1 and not ties else []


def _grazes(tail: Any, head: Any, centre: Any, reach: Any) -> Any:
    """Whether a segment meets an ellipse a little larger than a member."""
    a, b = ((p - centre).real / (reach + 10) + 1j * (p - centre).imag / 19 for p in (tail, head))
    return abs(a + (b - a) * np.clip((a / (a - b + 1e-9)).real, 0, 1)) < 1


def _separates(tail: Any, head: Any, one: Any, other: Any) -> Any:
    """Whether two points lie on opposite sides of a line."""
    way = (head - tail).conjugate()
    return (way * (one - tail)).imag * (way * (other - tail)).imag < -1


def routes(
    graph: CausalGraph, places: list[complex], reaches: list[float], radius: float
) -> list[list[complex]] | None:
    """For each edge, rim to rim, the cubic that clears all members and bends and crosses least."""
    at, flat, names = np.array(places), np.array(reaches) - radius, [m.name for m in graph.members]

    def gaps(points: Any) -> Any:
        way = points[:, None] - at
        return np.hypot(np.maximum(abs(way.real) - flat, 0), way.imag) - radius

    if (gaps(at) < flat[:, None] + radius + 20)[np.equal.outer(at.imag, at.imag)].sum() > len(at):
        return None
    found: list[list[complex]] = []
    inked: set[complex] = set()
    for edge in (*graph.arrows, *graph.confounded):
        ends, is_arc = [names.index(name) for name in edge], len(found) >= len(graph.arrows)
        start, way = at[ends[0]], at[ends[1]] - at[ends[0]]
        ideal, outward = (10 + abs(way) / 5) * is_arc, ((start - at.mean() + 1j) / way).imag
        strains = (
            (2 * abs(abs(a + b) / 2 - ideal) + 2 * abs(a - b) + 20 * (a * outward < 0), a, b)
            for a, b in itertools.product(_BENDS, repeat=2)
        )
        least, best = np.inf, None
        for strain, a, b in sorted(strains):
            if strain >= least:
                break
            t = np.linspace(0, 1, int(abs(way)) + 2 * abs(a) + 2 * abs(b))
            curve = start + way * (t + 3j * t * (1 - t) * (a + (b - a) * t) / abs(way))
            gap = gaps(curve)
            curve = curve[gap[:, ends].min(1) > 0.5]
            cost = strain + 12 * len(inked & {*(curve / 4).round()}) * bool(is_arc or a or b)
            if cost < least and (np.delete(gap, ends, 1) > 4).all():
                least, best = cost, curve
        if best is None:
            return None
        found.append(best.tolist())
        inked.update((np.add.outer(best, [2, -2, 2j, -2j]) / 4).round().flat)
    return found
