"""Finds the exact values behind the rounded numbers of a formula.

That the digits' error bars allow the right value is too little: wide ones would hide a wrong
number. So each decimal is traced to a quantity of the problem, and only a decimal that no such
quantity rounds to may be anything within its digits.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactprob.algebra.numbers import Exact
from exactprob.checking import rounding
from exactprob.checking.judge import Judge, close
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite, walk
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import EVERYONE, Moment, Probability, Term, probability

Pool = dict[Exact, Expr]
"""Quantities that a decimal may stand for, by their values."""

_MOST_TRIES, _MOST_DECISIONS, _MOST_EVENTS, _LONGEST_RUN = 512, 16, 8, 12


def numbers_in(expr: Expr) -> list[ex.Number]:
    return [part for part in walk(expr) if isinstance(part, ex.Number)]


def with_numbers(expr: Expr, changes: dict[int, Expr]) -> Any:
    """`expr` with some of `numbers_in(expr)` replaced, by position."""
    position = itertools.count()
    return rewrite(
        expr, lambda part: changes.get(next(position)) if isinstance(part, ex.Number) else None
    )


def _quantities(judge: Judge, exprs: Iterable[Expr]) -> Pool:
    pool: Pool = {}
    for expr in exprs:
        if (number := judge.number(expr)) is not None:
            exact = from_sympy(judge.value(expr))
            pool.setdefault(number, exact)
            pool.setdefault(-number, ex.negate(exact))
            if 0 < number < 1:
                pool.setdefault(1 - number, ex.subtract(ex.ONE, exact))
    return pool


def _parts(expr: Expr) -> Iterator[Expr]:
    """What a writer may work out on the way: each part, and each run of terms or factors."""
    for part in walk(expr):
        if isinstance(part, Expr) and not part.is_random and not isinstance(part, ex.Label):
            yield part
        if isinstance(part, ex.Add | ex.Mul) and 2 < len(part.children) <= _LONGEST_RUN:
            for start, end in itertools.combinations(range(len(part.children) + 1), 2):
                if end - start > 1 and not part.is_random:
                    yield type(part)(part.children[start:end])  # type: ignore[arg-type]


def _seen(judge: Judge, exprs: Sequence[Expr]) -> Pool:
    """The parts of `exprs`, with their sums written out, and the numbers of the facts."""
    pool = _quantities(judge, judge.stated_numbers)
    outermost = Judge(judge.engine, EVERYONE)
    for expr in exprs:
        try:
            pool |= _quantities(outermost, _parts(judge.engine.lower(expr, judge.among)))
        except ExactProbError:
            continue
    return pool


def _unwritten(judge: Judge, exprs: Sequence[Expr]) -> Pool:
    """The simple probabilities and moments of what `exprs` and the facts speak of."""
    written = [part for expr in exprs for part in walk(expr) if isinstance(part, Term)]
    terms = [*written, *[part for part in judge.stated if isinstance(part, Term)]]
    events: dict[Proposition, None] = {}
    for term in terms if written else ():
        parts = [term.event, term.condition] if isinstance(term, Probability) else [term.condition]
        events |= dict.fromkeys(e for part in parts for e in (part, *ev.conjuncts(part)))
    some = [event for event in events if event.is_random][:_MOST_EVENTS]
    asked: list[Expr] = [probability(event) for event in some]
    for a, b in itertools.permutations(some, 2):
        asked += [probability(ev.all_of(a, b)), probability(ev.all_of(a, ev.complement(b)))]
        asked.append(probability(a, b))
    variables = {part for term in written for part in walk(term) if isinstance(part, ex.Variable)}
    for x in sorted(variables, key=lambda x: x.name):
        asked += [Moment("E", (x,)), Moment("Var", (x,)), Moment("SD", (x,))]
        asked.append(Moment("E", (ex.Pow(x, ex.Number(2)),)))
    return _quantities(judge, asked)


def spread(judge: Judge, expr: Expr, loose: Iterable[int]) -> tuple[Exact, Exact] | None:
    """The least and greatest value of `expr` as the numbers at `loose` vary within their digits."""
    middle, numbers = judge.number(expr), numbers_in(expr)
    if middle is None:
        return None
    up: dict[int, Expr] = {}
    down: dict[int, Expr] = {}
    for at in loose:
        half = rounding.unit(numbers[at]) / 2
        more, less = ex.Number(numbers[at].value + half), ex.Number(numbers[at].value - half)
        moved = judge.number(with_numbers(expr, {at: more}))
        if moved is not None:
            up[at], down[at] = (more, less) if moved >= middle else (less, more)
    ends = [judge.number(with_numbers(expr, changes)) for changes in (down, up)]
    values = [middle, *[end for end in ends if end is not None]]
    return min(values), max(values)


def may_be_loose(number: Node) -> bool:
    """One digit, as in 0.4, is taken at its word unless a known quantity rounds to it."""
    return rounding.is_decimal(number) and rounding.significant(number) > 1


def unrounded(
    judge: Judge, shown: Expr, target: Expr, sign: str, earlier: Sequence[Expr]
) -> Expr | None:
    """`shown` with exact values for its roundings, if correct roundings make it `target`."""
    numbers = numbers_in(shown)
    rounded = [
        at
        for at, number in enumerate(numbers)
        if rounding.is_decimal(number) or (sign == "≈" and not -9 <= number.value <= 9)
        if rounding.places(number) is not None
    ]
    wanted = judge.number(target)
    if not rounded or (wanted is not None and not _reaches(judge, shown, rounded, wanted)):
        return None
    pool = _seen(judge, [target, *earlier])
    found = _traced(judge, shown, target, rounded, pool, loosely=False)
    if found is None:
        pool = _unwritten(judge, [target, *earlier]) | pool
        found = _traced(judge, shown, target, rounded, pool, loosely=wanted is not None)
    return found


def _reaches(judge: Judge, expr: Expr, loose: Iterable[int], wanted: Exact) -> bool:
    ends = spread(judge, expr, loose)
    return ends is not None and (ends[0] <= wanted <= ends[1] or close(ends[0], wanted))


def _traced(
    judge: Judge, shown: Expr, target: Expr, rounded: list[int], pool: Pool, *, loosely: bool
) -> Expr | None:
    numbers, wanted = numbers_in(shown), judge.number(target)
    sources = {
        at: [node for value, node in pool.items() if rounding.rounds_to(value, numbers[at])]
        for at in rounded
    }
    choices: list[list[int]] = [[]]
    if loosely:
        vague = [at for at in rounded if may_be_loose(numbers[at])]
        untraced = [at for at in vague if not sources[at]]
        # A quantity may round to a decimal by chance, so any one may stand for something else.
        others = [[at] for at in vague if numbers[at].value not in pool]
        choices = [untraced] if untraced else [[], *others]
    for loose in choices:
        options = {
            at: sources[at]
            if sources[at] and loosely and at in vague
            else [*sources[at], numbers[at]]
            for at in rounded
            if at not in loose
        }
        if loosely and math.prod(map(len, options.values())) > _MOST_TRIES:
            return shown
        tries = _MOST_DECISIONS if wanted is None else _MOST_TRIES
        for row in itertools.islice(itertools.product(*options.values()), tries):
            changes = dict(zip(options, row, strict=True))
            exact: Expr = with_numbers(shown, changes)
            if wanted is None:
                if judge.equal(exact, target):
                    return exact
            elif _reaches(judge, exact, _moved(numbers, changes, loose), wanted):
                return exact
    return None


def _moved(numbers: list[ex.Number], changes: dict[int, Expr], positions: list[int]) -> list[int]:
    """Where the numbers at `positions` are, once others have given way to formulas."""
    sizes = [len(numbers_in(changes.get(at, number))) for at, number in enumerate(numbers)]
    return [sum(sizes[:at]) for at in positions]
