"""The probability tree, and the tree of natural frequencies."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.api.population import Population
from exactprob.api.verdicts_and_bounds import Bounds
from exactprob.errors import Misuse
from exactprob.figures.figure import Figure
from exactprob.figures.pen import ABOUT, Pen
from exactprob.figures.primitives import GREY, Label, Path, Shape, Text
from exactprob.model import expressions as ex
from exactprob.model.events import all_of
from exactprob.model.node import Proposition
from exactprob.model.terms import probability

MOST_LEAVES = 36
_ROW, _FORK, _GAP = 25.0, 22.0, 4.0


@dataclass(frozen=True)
class _Branch:
    """`along` stands on the branch, and `joint` after a leaf."""

    name: Label
    along: Label
    joint: Label
    children: list["_Branch"]
    y: float


def tree(
    population: Population, *levels: object, size: int | None = None, blank: bool = False
) -> Figure:
    """A tree that branches on each event or variable in turn.

    With `size`, it counts that many people. `blank` leaves out the joint probabilities.

    >>> tree(Population("P(A) = p", "P(B | A) = 0.9", "P(B | not A) = 0.2"), "A", "B")
    Figure: Tree of A, B
    """
    if size is not None and (type(size) is not int or size < 1):
        raise Misuse(f"size is a whole number of people, such as 1000, and not {size!r}.")
    pen = Pen(population)
    with deadline.limited():
        nodes = pen.listed(levels)
        cases = [pen.cases(node) for node in nodes]
        branches = list(_Growth(pen, cases, size, blank).branches(()))
    rows = [branches]
    while below := [child for branch in rows[-1] for child in branch.children]:
        rows.append(below)
    middle = (branches[0].y + branches[-1].y) / 2
    shapes: list[Shape] = [Text(-_GAP, middle, pen.label(size), "right")] if size else []
    x, forks = 0.0, [((0.0, middle), branches)]
    for row in rows:
        end = x + _FORK + max(branch.along.width for branch in row) + 2 * _GAP
        for start, branch in [(start, each) for start, children in forks for each in children]:
            shapes.append(Path((start, (x + _FORK, branch.y), (end, branch.y)), GREY))
            shapes.append(Text(end + _GAP, branch.y, branch.name, "left"))
            if branch.along.latex:
                above = branch.y + branch.along.height / 2 + 1.5
                shapes.append(Text((x + _FORK + end) / 2, above, branch.along))
        x = end + max(branch.name.width for branch in row) + 2 * _GAP
        forks = [((x, branch.y), branch.children) for branch in row]
        if row is not rows[-1]:
            after = [(end + b.name.width + 2 * _GAP, b.y) for b in row if b.children]
            shapes += [Path((point, (x, point[1])), GREY) for point in after if point[0] < x]
    if len(nodes) > 1 and not (size or blank):
        shapes.append(Text(x + 10, rows[-1][0].y + 18, pen.label("joint"), "left"))
        shapes += [Text(x + 10, leaf.y, leaf.joint, "left") for leaf in rows[-1]]
    return pen.figure("Tree of", nodes, shapes)


class _Growth:
    def __init__(
        self, pen: Pen, cases: list[list[Proposition]], size: int | None, blank: bool
    ) -> None:
        self.pen, self.cases, self.size, self.blank = pen, cases, size, blank
        self.leaves = itertools.count()

    def branches(self, path: tuple[Proposition, ...]) -> Iterator[_Branch]:
        """Those that are possible, from the top down."""
        pen, nothing = self.pen, Label("", "")
        for case in self.cases[len(path)]:
            whole = probability(all_of(*path, case))
            if (joint := pen.known(whole)) == 0:
                continue
            is_leaf = len(path) + 1 == len(self.cases)
            children = [] if is_leaf else list(self.branches((*path, case)))
            y = -_ROW * self._leaf() if is_leaf else (children[0].y + children[-1].y) / 2
            if self.size:
                count = pen.known(ex.multiply(ex.Number(self.size), whole))
                along = nothing if self.blank and is_leaf else self._count(count)
            else:
                along = pen.number(pen.known(probability(case, *path)))
            shown = is_leaf and len(path) and not (self.size or self.blank)
            product = pen.fitted(pen.number(joint), 130) if shown else nothing
            yield _Branch(pen.label(case), pen.fitted(along, 90), product, children, y)

    def _leaf(self) -> int:
        if (count := next(self.leaves)) == MOST_LEAVES:
            sizes = " by ".join(str(len(cases)) for cases in self.cases)
            raise Misuse(
                f"This tree of {sizes} branches has more than {MOST_LEAVES} leaves, which is all "
                "that fit a page.\nBranch on fewer things, or on events such as X > 3."
            )
        return count

    def _count(self, count: sympy.Expr) -> Label:
        """A count that is not whole is not made to look so."""
        if isinstance(count, Bounds) or not count.is_number or count.is_Integer:
            return self.pen.number(count)
        digits = printing.rounded(count, replace(self.pen.style, digits=len(str(self.size)) + 1))
        return self.pen.label(*[ABOUT] * (count != digits.value), digits)
