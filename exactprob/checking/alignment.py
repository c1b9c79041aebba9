"""Narrows a false step down to the one part that differs between its sides."""

import itertools

from exactprob.checking import rounding
from exactprob.checking.judge import Judge
from exactprob.checking.rounding import may_be_loose
from exactprob.model import expressions as ex
from exactprob.model.node import Expr

_MOST_PARTS = 12


def _agree(judge: Judge, left: Expr, right: Expr) -> bool:
    if left == right:
        return True
    value = judge.number(left)
    if value is not None and may_be_loose(right):
        return rounding.rounds_to(value, right)
    return judge.value(left) is not None and judge.equal(left, right)


def _unmatched(judge: Judge, left: ex.Add | ex.Mul, right: Expr) -> list[tuple[Expr, Expr]]:
    """The terms or factors that are left when equal ones, or equal runs of them, are paired."""
    join = ex.add if isinstance(left, ex.Add) else ex.multiply
    before: list[Expr] = [part for part in left.children if isinstance(part, Expr)]
    after: list[Expr] = [part for part in right.children if isinstance(part, Expr)]
    for part in list(after):
        runs = sorted(itertools.combinations(range(len(before) + 1), 2), key=lambda r: r[1] - r[0])
        for start, end in runs:
            spare = end - start - 1 <= len(before) - len(after)
            if spare and _agree(judge, join(*before[start:end]), part):
                del before[start:end]
                after.remove(part)
                break
    return [(join(*before), after[0])] if before and len(after) == 1 else []


def _pairs(judge: Judge, left: Expr, right: Expr) -> list[tuple[Expr, Expr]]:
    if isinstance(left, ex.Neg) and isinstance(right, ex.Number) and right.value < 0:
        size = ex.Number(-right.value, right.written and right.written.removeprefix("-"))
        return [(left.operand, size)]
    if type(left) is not type(right) or len(left.children) > _MOST_PARTS:
        return []
    if isinstance(left, ex.Add | ex.Mul):
        return _unmatched(judge, left, right)
    if not isinstance(left, ex.Div | ex.Pow | ex.Neg):
        return []
    pairs = zip(left.children, right.children, strict=True)
    exprs = [(a, b) for a, b in pairs if isinstance(a, Expr) and isinstance(b, Expr)]
    return [(a, b) for a, b in exprs if not _agree(judge, a, b)]


def difference(judge: Judge, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The smallest part of each side outside which they agree: the sides, if there is none."""
    pairs = _pairs(judge, left, right)
    return difference(judge, *pairs[0]) if len(pairs) == 1 else (left, right)
