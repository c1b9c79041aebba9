"""A probability under a constant density on the plane, from triangles, rectangles and the like."""

from collections import Counter
from collections.abc import Iterator

import sympy

from exactprob.derivation.laws.joint import Total
from exactprob.derivation.laws.regions import Region
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.writing import plus, squared, times
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.terms import Probability, Term

_HALF = ex.divide(ex.ONE, ex.Number(2))
_COUNTS = ("a", "two", "three", "four", "five", "six")


def by_areas(term: Term, total: Total) -> Iterator[Rewrite]:
    joint, xs = total.joint, total.free
    if not isinstance(term, Probability) or len(xs) != 2 or any(x.is_integer for x in xs):
        return
    letters = {ex.Dummy(x.name): x for x in xs}
    height, *others = {joint.exact(piece.body, letters) for piece in total.pieces}
    shapes = [shape for piece in total.pieces if (shape := _shape(piece, total))]
    if others or height.has(*xs) or len(shapes) < len(total.pieces):
        return
    alike = Counter(area for _, area in shapes).items()
    area = plus(*[times(ex.Number(count), each) if count > 1 else each for each, count in alike])
    if height != 1:
        is_share = sympy.numer(height) == 1
        area = (
            ex.Div(area, joint.formula(1 / height))
            if is_share
            else times(joint.formula(height), area)
        )
    kinds = Counter(kind for kind, _ in shapes).items()
    remark = " and ".join(f"{_COUNTS[n - 1]} {kind}{'s' * (n > 1)}" for kind, n in kinds)
    said = f"the density is constant and the event covers {remark}"
    cost = 2.5 + 1.5 * len(alike) + sum(kind == "trapezoid" for kind, _ in shapes)
    yield Rewrite(area, rule="the share of the area", remark=said, cost=cost)


def _shape(piece: Region, total: Total) -> tuple[str, Expr] | None:
    (x, left, right), (_, bottom, top) = piece.limits
    if any(end.diff(x).has(x) for end in (bottom, top)):
        return None
    sides = [sympy.expand((top - bottom).xreplace({x: end})) for end in (left, right)]
    width, *heights = (total.joint.formula(v) for v in (sympy.expand(right - left), *sides))
    if 0 not in sides and sides[0] != sides[1]:
        return "trapezoid", times(_HALF, width, ex.Add(tuple(heights)))
    height = heights[sides[0] == 0]
    box = squared(width) if width == height else times(width, height)
    if 0 in sides:
        return "triangle", times(_HALF, box)
    return "parallelogram" if top.has(x) else "square" if width == height else "rectangle", box
