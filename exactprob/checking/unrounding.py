"""Finds the exact values behind the rounded numbers of a formula.

That the digits' error bars allow the right value is too little: wide ones would hide a wrong
number. So each decimal is traced to a quantity of the problem, and only a decimal that no such
quantity rounds to may be anything within its digits.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from exactprob.algebra import deadline
from exactprob.algebra.numbers import Exact
from exactprob.checking import rounding
from exactprob.checking.judge import Judge, close
from exactprob.checking.rounding import may_be_loose
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, rewrite, walk
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import EVERYONE, Moment, Probability, Term, probability

Pool = dict[Exact, Expr]
"""Quantities that a decimal may stand for, by their values."""

_MOST_TRIES, _MOST_DECISIONS, _MOST_EVENTS, _LONGEST_RUN = 512, 16, 8, 12
_COARSEST = Fraction(1, 8)
_EFFORT_A_GUESS = 400
_ARITHMETIC = ex.Add | ex.Mul | ex.Div | ex.Neg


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
                pool.setdefault(number - 1, ex.subtract(exact, ex.ONE))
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
        with suppress(ExactProbError):
            pool |= _quantities(outermost, _parts(judge.engine.lower(expr, judge.among)))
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
    pool: Pool = {}
    # A judge of its own, since it remembers what it gave up on.
    hasty = Judge(judge.engine, judge.among)
    for guess in asked:
        with deadline.effort(_EFFORT_A_GUESS):
            hasty.value(guess)
        pool = _quantities(hasty, [guess]) | pool
    return pool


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


def is_within_roundings(judge: Judge, left: Expr, right: Expr, loose: Sequence[ex.Number]) -> bool:
    """Whether half a unit on each `loose` number can make `left` round to `right`, part by part."""
    if isinstance(left, ex.Number) or not loose:
        return False

    def fits(one: Any, other: Any) -> bool:
        at = [at for at, number in enumerate(numbers_in(one)) if number in loose]
        ends, wanted = spread(judge, one, at), judge.number(other)
        slack = rounding.unit(other) / 2 if rounding.places(other) is not None else 0
        is_exact = other is not right and not rounding.is_decimal(other)
        slack = 0 if is_exact else slack
        if ends and wanted is not None and ends[0] - slack <= wanted <= ends[1] + slack:
            return True
        alike = isinstance(one, _ARITHMETIC) and type(one) is type(other)
        parts = one.children, other.children
        return alike and len(parts[0]) == len(parts[1]) and all(map(fits, *parts))

    return fits(left, right)


def _sources(number: ex.Number, pool: Pool) -> list[Expr]:
    """What it may stand for. Within a formula, 0.1 for 0.05 is another number and no rounding."""
    return [
        node
        for value, node in pool.items()
        if rounding.rounds_to(value, number)
        if number.value == 0 or abs(Fraction(number.value) - value) <= abs(_COARSEST * value)
    ]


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
    if judge.value(target) is None and judge.value(shown) is not None:
        return None
    seen = _seen(judge, [target, *earlier])
    sources: dict[int, list[Expr]] = {}
    for at in rounded:
        quoted = numbers[at].value in seen and not may_be_loose(numbers[at])
        others = [] if quoted else _sources(numbers[at], seen)
        sources[at] = list(dict.fromkeys([*others, numbers[at]]))
    if found := _traced(judge, shown, target, sources):
        return found
    unquoted = [at for at in rounded if numbers[at].value not in seen]
    guesses = unquoted and (judge.explains or wanted is not None)
    pool = _unwritten(judge, [target, *earlier]) | seen if guesses else seen
    for at in unquoted:
        sources[at] = _sources(numbers[at], pool) + [numbers[at]] * (not may_be_loose(numbers[at]))
    untraced = [at for at in unquoted if not sources[at]]
    # A quantity may round to a decimal by chance, so any one may stand for something else.
    choices = [untraced] if untraced else [[], *[[at] for at in unquoted]]
    for loose in choices:
        if all(may_be_loose(numbers[at]) for at in loose):
            fixed = {at: options for at, options in sources.items() if at not in loose}
            if found := _traced(judge, shown, target, fixed, loose):
                return found
    vague = [at for at in unquoted if may_be_loose(numbers[at])]
    too_many = math.prod(len(options) or 1 for options in sources.values()) > _MOST_TRIES
    return shown if too_many and wanted and _reaches(judge, shown, vague, wanted) else None


def _reaches(judge: Judge, expr: Expr, loose: Iterable[int], wanted: Exact) -> bool:
    ends = spread(judge, expr, loose)
    return ends is not None and (ends[0] <= wanted <= ends[1] or close(ends[0], wanted))


def _traced(
    judge: Judge,
    shown: Expr,
    target: Expr,
    sources: dict[int, list[Expr]],
    loose: Sequence[int] = (),
) -> Expr | None:
    """`shown` with a source for each number, such that the `loose` ones can make it `target`."""
    numbers, wanted = numbers_in(shown), judge.number(target)
    tries = _MOST_DECISIONS if wanted is None else _MOST_TRIES
    for row in itertools.islice(itertools.product(*sources.values()), tries):
        changes = dict(zip(sources, row, strict=True))
        exact: Expr = with_numbers(shown, changes)
        if wanted is None:
            if exact != shown and judge.equal(exact, target):
                return exact
        else:
            # A formula in the place of a number moves the loose numbers after it.
            sizes = [len(numbers_in(changes.get(at, n))) for at, n in enumerate(numbers)]
            if _reaches(judge, exact, [sum(sizes[:at]) for at in loose], wanted):
                return exact
    return None
