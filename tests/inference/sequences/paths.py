"""Small sequences with every path listed, and variables that can be read off a path by hand."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import sympy
from hypothesis import strategies as st

from exactprob import chain, draws, iid
from exactprob.laws import Categorical


@dataclass
class Model:
    """`paths` pairs a dictionary from indices to values with its probability."""

    sequence: object
    paths: list
    first: int
    last: int

    @property
    def part(self):
        return self.sequence[self.first : self.last]

    def mean(self, value, given=lambda path: True):
        kept = [(path, p) for path, p in self.paths if given(path)]
        mass = sum(p for _, p in kept)
        return sympy.Rational(sum(p * value(path) for path, p in kept) / mass) if mass else None


def laws(size):
    weights = st.lists(st.integers(0, 3), min_size=size, max_size=size).filter(any)
    return weights.map(lambda ws: {v: Fraction(w, sum(ws)) for v, w in enumerate(ws)})


def _listed(sequence, first, last, values, chance):
    indices = range(first, last + 1)
    paths = [
        (dict(zip(indices, path, strict=True)), chance(path))
        for path in itertools.product(values, repeat=len(indices))
    ]
    return Model(sequence, [(path, p) for path, p in paths if p], first, last)


@st.composite
def trials(draw, name="X", longest=5):
    law, size = draw(laws(3)), draw(st.integers(3, longest))
    return _listed(
        iid(name, Categorical(law), size), 1, size, law, lambda path: math.prod(map(law.get, path))
    )


@st.composite
def urns(draw, name="X", longest=5):
    counts = dict(enumerate(draw(st.lists(st.integers(1, 3), min_size=3, max_size=4))))
    size = draw(st.integers(3, min(longest, sum(counts.values()))))

    def chance(path):
        ways = math.prod(math.perm(counts[value], n) for value, n in Counter(path).items())
        return Fraction(ways, math.perm(sum(counts.values()), size))

    return _listed(draws(name, counts, size), 1, size, counts, chance)


@st.composite
def chains(draw, name="X", longest=5):
    start, step = draw(laws(3)), {state: draw(laws(3)) for state in range(3)}

    def chance(path):
        return start[path[0]] * math.prod(step[a][b] for a, b in itertools.pairwise(path))

    return _listed(
        chain(name, start=start, step=step), 0, draw(st.integers(3, longest - 1)), start, chance
    )


def models(**options):
    return st.one_of(trials(**options), urns(**options), chains(**options))


def first(indices, test):
    return next((i for i in indices if test(i)), math.inf)


def _run(path):
    return max((len(list(run)) for v, run in itertools.groupby(path.values()) if v == 1), default=0)


def _upto(path, last):
    return [value for index, value in path.items() if index <= last]


def _stopped(path):
    return first(path, lambda i: path[i] == 2)


# Each is written twice: of the sequence X with its slice S, and of a path p.
VARIABLES = {
    "element": (lambda X, S: X[2], lambda p: p[2]),
    "two elements": (lambda X, S: X[1] * X[3] - X[2], lambda p: p[1] * p[3] - p[2]),
    "same": (lambda X, S: 1 * (X[1] == X[3]), lambda p: int(p[1] == p[3])),
    "sum": (lambda X, S: S.sum(), lambda p: sum(p.values())),
    "mean": (lambda X, S: S.mean(), lambda p: Fraction(sum(p.values()), len(p))),
    "part sum": (lambda X, S: X[2:3].sum(), lambda p: p[2] + p[3]),
    "product": (lambda X, S: S.product(), lambda p: math.prod(p.values())),
    "max": (lambda X, S: S.max(), lambda p: max(p.values())),
    "range": (lambda X, S: S.max() - S.min(), lambda p: max(p.values()) - min(p.values())),
    "second": (lambda X, S: S.smallest(2), lambda p: sorted(p.values())[1]),
    "count": (lambda X, S: S.count(1), lambda p: list(p.values()).count(1)),
    "count set": (lambda X, S: S.count({0, 2}), lambda p: sum(v in (0, 2) for v in p.values())),
    "parity": (lambda X, S: S.count(1) % 2, lambda p: list(p.values()).count(1) % 2),
    "distinct": (lambda X, S: S.distinct(), lambda p: len(set(p.values()))),
    "late distinct": (lambda X, S: X[2:3].distinct(), lambda p: len({p[2], p[3]})),
    "most alike": (lambda X, S: S.most_alike(), lambda p: max(Counter(p.values()).values())),
    "pattern": (
        lambda X, S: 1 * S.pattern().isin([(2, 1), (2, 2), (3, 2), (2, 1, 1)]),
        lambda p: int(sorted(Counter(p.values()).values()) in ([1, 2], [2, 2], [2, 3], [1, 1, 2])),
    ),
    "run": (lambda X, S: S.longest_run(1), _run),
    "repeats": (
        lambda X, S: S.count(lambda i: X[i] == X[i - 1]),
        lambda p: sum(a == b for a, b in itertools.pairwise(p.values())),
    ),
    "rises ahead": (
        lambda X, S: S[:2].count(lambda i: X[i + 1] > X[i]),
        lambda p: sum(p[i + 1] > p[i] for i in p if i <= 2),
    ),
    "two back": (
        lambda X, S: S.sum(lambda i: X[i] * X[i - 2]),
        lambda p: sum(p[i] * p[i - 2] for i in p if i - 2 in p),
    ),
    "matches": (
        lambda X, S: S.count(lambda i: X[i] == i),
        lambda p: sum(i == v for i, v in p.items()),
    ),
    "weighted": (
        lambda X, S: S.sum(lambda i: i * X[i]),
        lambda p: sum(i * v for i, v in p.items()),
    ),
    "records": (
        lambda X, S: S.count(lambda i: X[i] > X[: i - 1].max()),
        lambda p: sum(p[i] > max(_upto(p, i - 1)) for i in p if i - 1 in p),
    ),
    "above mean": (
        lambda X, S: S.count(lambda i: X[i] > S.mean()),
        lambda p: sum(v * len(p) > sum(p.values()) for v in p.values()),
    ),
    "like third": (
        lambda X, S: S.count(lambda i: X[i] == X[3]),
        lambda p: list(p.values()).count(p[3]),
    ),
    "squares": (
        lambda X, S: S.sum(lambda i: (X[i] - S.mean()) ** 2),
        lambda p: sum((v - Fraction(sum(p.values()), len(p))) ** 2 for v in p.values()),
    ),
    "inversions": (
        lambda X, S: S.sum(lambda i: X[:i].count(lambda j: X[j] > X[i])),
        lambda p: sum(a > b for a, b in itertools.combinations(p.values(), 2)),
    ),
    "windows": (
        lambda X, S: S.max(lambda i: X[i - 1 : i].sum()),
        lambda p: max(map(sum, itertools.pairwise(p.values()))),
    ),
    "early first": (lambda X, S: 1 * (S.first(2) <= 2), lambda p: int(_stopped(p) <= 2)),
    "race": (
        lambda X, S: 1 * (S.first(2) < S.first(0)),
        lambda p: int(_stopped(p) < first(p, lambda i: p[i] == 0)),
    ),
    "pair soon": (
        lambda X, S: 1 * (S.waiting_time(1, 2) <= 3),
        lambda p: int(first(p, lambda i: (p.get(i - 1), p[i]) == (1, 2)) <= 3),
    ),
    "passage": (
        lambda X, S: 1 * (S.first(lambda i: X[:i].sum() >= 3) == 3),
        lambda p: int(first(p, lambda i: sum(_upto(p, i)) >= 3) == 3),
    ),
    "stopped sum": (
        lambda X, S: S.sum(lambda i: X[i] * (i <= S.first(2))),
        lambda p: sum(_upto(p, _stopped(p))),
    ),
    "chosen": (lambda X, S: X[X[1] % 2 + 2], lambda p: p[p[1] % 2 + 2]),
}
