"""The unknowns of a linear program: the cells of all the names, or of overlapping sets of them.

Tables over the cliques of a junction tree that agree where they overlap are the margins of one
distribution. So facts that each speak of a few names need far fewer unknowns than there are
outcomes.
"""

import itertools
import math
from collections.abc import Iterable, Mapping

import sympy

from exactprob.algebra.numbers import Exact
from exactprob.algebra.optimisation.cones import Constraint, Vector
from exactprob.algebra.optimisation.simplex import require_small
from exactprob.errors import Undecided
from exactprob.inference.partial.masses import Form
from exactprob.inference.partial.representatives import Ranges
from exactprob.model.expressions import Value

Names = tuple[str, ...]

MOST_COLUMNS = 1 << 16
_FEW = 1 << 10


def cliques_for(ranges: Ranges, scopes: Iterable[Names]) -> tuple[Names, ...]:
    """Sets of names, one holding each scope, each meeting those before it within a single one."""

    def size(names: Iterable[str]) -> int:
        return math.prod(len(ranges[name]) for name in names)

    if size(ranges) <= _FEW:
        return (tuple(ranges),)
    neighbours = {name: {name} for name in ranges}
    for scope in scopes:
        for name in scope:
            neighbours[name].update(scope)
    cliques: list[set[str]] = []
    while neighbours:
        last = min(neighbours, key=lambda name: size(neighbours[name]))
        clique = neighbours.pop(last)
        for name in clique - {last}:
            neighbours[name] = (neighbours[name] | clique) - {last}
        cliques.append(clique)
    tree: list[set[str]] = []
    for clique in reversed(cliques):
        # A clique that adds only new names to one in the tree takes its place.
        shared = clique.intersection(set().union(*tree))
        if shared in tree:
            tree[tree.index(shared)] = clique
        else:
            tree.append(clique)
    links = sum(size(clique & set().union(*tree[:i])) for i, clique in enumerate(tree))
    if size(ranges) <= MOST_COLUMNS and links**2 > size(ranges):
        return (tuple(ranges),)
    # One long range costs no more than it took to list.
    longest = max(map(len, ranges.values()))
    if (total := sum(map(size, tree))) > MOST_COLUMNS + longest:
        raise Undecided(
            f"These facts tie together about 10^{math.log10(total):.0f} outcomes, and the limit is "
            f"{MOST_COLUMNS:,}.\nAsk about fewer variables, or state a whole model."
        )
    require_small(links, total)
    return tuple(tuple(name for name in ranges if name in clique) for clique in tree)


class CliqueCells:
    def __init__(self, ranges: Ranges, cliques: tuple[Names, ...]) -> None:
        self.ranges, self.cliques = ranges, cliques
        sizes = [math.prod(len(ranges[name]) for name in clique) for clique in cliques]
        self._starts = [0, *itertools.accumulate(sizes)]
        self.size = self._starts[-1]
        self._vectors: dict[Form, tuple[Exact, ...]] = {}
        self.total: Vector = (1,) * sizes[0] + (0,) * (self.size - sizes[0])
        self.links = [link for k in range(1, len(cliques)) for link in self._links(k)]

    def vector(self, form: Form) -> tuple[Exact, ...]:
        if form not in self._vectors:
            home = next(k for k, clique in enumerate(self.cliques) if {*form.names} <= {*clique})
            self._vectors[form] = self._spread(form, home)
        return self._vectors[form]

    def cells(self, weights: Mapping[int, sympy.Expr]) -> dict[tuple[Value, ...], sympy.Expr]:
        """A joint table with the cliques' tables as margins, and with few cells that are not 0."""
        if len(self.cliques) == 1:
            cells = enumerate(itertools.product(*self.ranges.values()))
            return {values: weights[j] for j, values in cells if j in weights}
        joint: list[tuple[dict[str, Value], sympy.Expr]] = [({}, 1)]
        for k, clique in enumerate(self.cliques):
            shared = self._shared(k)
            waiting: dict[tuple[Value, ...], list[tuple[dict[str, Value], sympy.Expr]]] = {}
            for outcome, weight in joint:
                waiting.setdefault(tuple(outcome[n] for n in shared), []).append((outcome, weight))
            joint = []
            own_cells = itertools.product(*[self.ranges[name] for name in clique])
            for j, values in enumerate(own_cells, self._starts[k]):
                own, left = dict(zip(clique, values, strict=True)), weights.get(j, 0)
                while left:
                    queue = waiting[tuple(own[name] for name in shared)]
                    outcome, weight = queue.pop()
                    if weight > left:
                        queue.append((outcome, weight - left))
                    joint.append((outcome | own, min(weight, left)))
                    left -= joint[-1][1]
        return {tuple(outcome[name] for name in self.ranges): weight for outcome, weight in joint}

    def _shared(self, k: int) -> Names:
        return tuple(n for n in self.cliques[k] if any(n in other for other in self.cliques[:k]))

    def _spread(self, form: Form, k: int) -> tuple[Exact, ...]:
        places = [0]
        for name in self.cliques[k]:
            count = len(self.ranges[name])
            if name in form.names:
                places = [place * count + i for place in places for i in range(count)]
            else:
                places = [place for place in places for _ in range(count)]
        before, after = self._starts[k], self.size - self._starts[k + 1]
        return (0,) * before + tuple([form.weights[place] for place in places]) + (0,) * after

    def _links(self, k: int) -> Iterable[Constraint]:
        shared = self._shared(k)
        count = math.prod(len(self.ranges[name]) for name in shared)
        for cell in range(count):
            form = Form(shared, tuple(int(i == cell) for i in range(count)))
            pairs = zip(self._spread(form, k), self.vector(form), strict=True)
            yield Constraint(tuple([int(own - earlier) for own, earlier in pairs]), "=")
