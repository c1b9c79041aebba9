"""Whether two laws can have a covariance: their shapes may allow less than Cauchy-Schwarz.

Cut each law into cells. Pairing the cells in order, with independence inside each pair, is a joint
law, and so is any mixture of that with independence. No joint law does better than it by more than
what the spread inside the cells can add (Hoeffding, 1940).
"""

import itertools
import math
from contextlib import suppress
from fractions import Fraction
from statistics import NormalDist

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided
from exactprob.inference.engine import Engine
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Follows
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, expectation, probability

SHAPES = "a covariance lies between those of pairing two laws in the opposite and the same order"
_GRIDS = ((1, 1), (5, 1), (41, 5))
"""How many cuts, and how many of them to a standard deviation."""
_DIGITS, _EFFORT = 50, 1_000
_MARGIN = 1e-12

Cell = tuple[sympy.Expr, sympy.Expr]
"""Its probability, and the mean within it of the standardised variable."""


def is_attainable(laws: Engine, x: Expr, y: Expr, covariance: sympy.Expr) -> bool | None:
    """None if that is not settled. It is taken to be true where there are parameters."""
    (mx, sx), (my, sy) = (
        [laws.solve(Moment(kind, (v,))).value for kind in ("E", "SD")] for v in (x, y)
    )
    if covariance == 0 or sympy.Tuple(covariance, mx, sx, my, sy).free_symbols:
        return True
    side = sympy.sign(covariance)
    wanted = (abs(covariance) / (sx * sy)).evalf(_DIGITS)
    line = ex.add(from_sympy(mx - side * my * sx / sy), ex.Mul((from_sympy(side * sx / sy), y)))
    if abs(wanted - 1) < _MARGIN and _has_law_of(laws, line, x):
        return True
    for cuts, fineness in _GRIDS:
        try:
            first = _cells(laws, x, mx, sx, cuts, fineness)
            second = _cells(laws, y, my, sy, cuts, fineness)
        except Undecided:
            deadline.check()
            break
        reached = _paired(first, [(p, side * mean) for p, mean in second[::side]])
        slack = sum(abs(1 - sum(p * m**2 for p, m in cells)) ** 0.5 for cells in (first, second))
        if wanted < reached - _MARGIN:
            return True
        if wanted > reached + slack + _MARGIN:
            return False
    return None


def normal_share(laws: Engine, x: Expr) -> sympy.Expr:
    """No more than the squared correlation of x with a Normal that rises with it."""
    mean, sd = (laws.solve(Moment(kind, (x,))).value for kind in ("E", "SD"))
    cells = _cells(laws, x, mean, sd, 9, 2) if sd.is_positive else [(1, 0)]
    # Summing by parts, each step between two cells' means counts by the Normal's density there.
    normal, levels = NormalDist(), itertools.accumulate(float(chance) for chance, _ in cells)
    reached = sum(
        normal.pdf(normal.inv_cdf(level)) * float(above - below)
        for level, ((_, below), (_, above)) in zip(levels, itertools.pairwise(cells), strict=False)
        if 0 < level < 1
    )
    return sympy.Rational(max(math.floor(1000 * reached**2 - _MARGIN), 0), 1000)


def _has_law_of(laws: Engine, line: Expr, x: Expr) -> bool:
    stated = [p.statement for p in laws.premises if isinstance(p.statement, Follows)]
    own = [s.law for s in stated if s.variable == x and s.mentions == x.mentions]
    with suppress(Undecided), deadline.effort(_EFFORT):
        return any(laws.decide(Follows(line, law)).status == "always" for law in own)
    return False


def _cells(
    laws: Engine, x: Expr, mean: sympy.Expr, sd: sympy.Expr, cuts: int, fineness: int
) -> list[Cell]:
    below: list[Cell] = [(0, 0)]
    for step in range(-(cuts // 2), cuts // 2 + 1):
        # Any cut will do, and a short one keeps the formulas short.
        cut = Fraction(f"{float(mean)!r}") + Fraction(f"{float(sd * step / fineness):.2e}")
        event = ev.Compare("<=", x, ex.literal(cut))
        terms = probability(event), expectation(ex.Mul((x, ex.Indicator(event))))
        chance, part = (laws.solve(term).value for term in terms)
        below.append((chance.evalf(_DIGITS), ((part - mean * chance) / sd).evalf(_DIGITS)))
    steps = [(q - p, n - m) for (p, m), (q, n) in itertools.pairwise([*below, (1, 0)])]
    return [(chance, part / chance) for chance, part in steps if chance > _MARGIN**3]


def _paired(first: list[Cell], second: list[Cell]) -> sympy.Expr:
    """The mean of the product when both run through their cells together."""
    spans = [
        zip(itertools.pairwise([0, *itertools.accumulate(p for p, _ in cells)]), cells, strict=True)
        for cells in (first, second)
    ]
    return sum(
        max(0, min(b, d) - max(a, c)) * u * v
        for ((a, b), (_, u)), ((c, d), (_, v)) in itertools.product(*spans)
    )
