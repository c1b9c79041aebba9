"""The least value at which a cdf reaches a level."""

import itertools
from collections.abc import Callable
from functools import reduce

import sympy

from exactprob.algebra.calculus.branches import resolved
from exactprob.algebra.calculus.constraints import NOT_NEGATIVE, POSITIVE, Constraint, Fork
from exactprob.algebra.calculus.isolating import holds_solved, isolated, root_of
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.piecewise import by_cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided, Undefined
from exactprob.inference.engine import Engine, Joint
from exactprob.inference.laws.joint.scenarios import known_of
from exactprob.inference.results import Answer
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Quantile, probability

_POINT = ex.Parameter("the quantile")
_METHOD = "solving the cdf for that level"


def quantile(
    engine: Engine, term: Quantile, values: tuple[ex.Value, ...] | None, whole: bool
) -> Answer:
    """`values` are the variable's, if it has finitely many; `whole` says that all are whole."""
    sharpen, known = engine.parameters.sharpen, known_of(engine.parameters)
    level = sharpen(engine.solve(term.level).value)
    needs: list[Condition] = []

    def cdf(at: Expr) -> sympy.Expr:
        answer = engine.solve(probability(ev.Compare("<=", term.variable, at), *term.given))
        needs.extend(answer.conditions)
        return sharpen(answer.value)

    def work(here: Known) -> sympy.Expr | None:
        if not (here.holds(level, POSITIVE) and here.holds(1 - level, NOT_NEGATIVE)):
            return None
        if values is not None:
            chances = engine.joint((term.variable,), term.condition)
            return _first_listed(chances, level, sharpen, here)
        if whole and not (level.free_symbols or cdf(ex.ONE).free_symbols or level == 1):
            return _by_halving(lambda k: here.holds(cdf(ex.Number(k)) - level, NOT_NEGATIVE))
        return _by_roots(cdf(_POINT), sharpen(to_sympy(_POINT)), level, here, whole)

    try:
        value, defined = by_cases(work, known)
    except Undecided as error:
        if type(error) is not Undecided:
            raise
        raise Undecided(
            f"No closed form was found for {engine.show(term)}: its cdf cannot be inverted.\n"
            "Ask for the cdf at some values instead."
        ) from None
    if value is None:
        raise Undefined(
            f"{engine.show(term)} is undefined: the level must be above 0 and at most 1."
        )
    return Answer(value, (*needs, defined), _METHOD)


def _first_listed(
    chances: Joint, level: sympy.Expr, sharpen: Callable[[sympy.Expr], sympy.Expr], known: Known
) -> sympy.Expr:
    left = {sharpen(to_sympy(ex.literal(value))): sharpen(p) for (value,), p in chances.items()}
    total = sympy.S.Zero
    for value in sorted(left) if all(v.is_number for v in left) else ():
        total += left[value]
        if known.holds(total - level, NOT_NEGATIVE):
            return value
    raise Undecided("The order of the values depends on the symbols.")


def _by_halving(reached: Callable[[int], bool]) -> sympy.Expr:
    low, high = -1, 1
    while not reached(high):
        low, high = high, 2 * high
    while reached(low):
        low, high = 2 * low, low
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reached(middle) else (middle, high)
    return sympy.Integer(high)


def _by_roots(
    cdf: sympy.Expr, t: sympy.Symbol, level: sympy.Expr, known: Known, whole: bool
) -> sympy.Expr | None:
    """The least of the left ends of the intervals on which the cdf has reached the level."""
    if whole:
        # Between whole numbers the cdf is flat, so its formula may be solved and rounded up.
        cdf = cdf.replace(sympy.floor, lambda u: u if (u - t).is_integer else sympy.floor(u))
    if cdf.has(sympy.floor):
        raise Undecided("The cdf has steps that are not at the whole numbers.")

    def reached(here: Known) -> bool:
        return here.holds(isolated(resolved(cdf, here) - level, t, here), NOT_NEGATIVE)

    starts = [_start(case, t, known) for case, holds in cases(reached, known) if holds]
    found = [start for start in starts if start is not None]
    if not found:
        return sympy.oo if known.sign(level - 1) == 0 else None
    least = _extreme(found, -1, known)
    return sympy.ceiling(simplified(least, known)) if whole else least


def _start(case: tuple[Constraint, ...], t: sympy.Symbol, known: Known) -> sympy.Expr | None:
    """The left end of the interval that the case allows t; None if that is empty."""
    if not all(known.holds(*c) for c in case if not c.expr.has(t)):
        return None
    ends: dict[int, list[tuple[sympy.Expr, bool]]] = {1: [], -1: []}
    for i, (expr, signs) in enumerate(case):
        try:
            line = isolated(expr, t, known.given(*case[:i]))
        except Fork as fork:
            if fork.sides[0].expr.has(t):
                raise Undecided("The cdf was not solved.") from None
            raise
        for side in (1, -1) if line.has(t) else ():
            if -side * line.diff(t) not in signs:
                ends[side].append((root_of(line, t), 0 in signs))
    for (low, with_low), (high, with_high) in itertools.product(ends[1], ends[-1]):
        if not known.holds(high - low, NOT_NEGATIVE if with_low and with_high else POSITIVE):
            return None
    if not ends[1]:
        raise Undecided("The cdf was not solved.")
    return _extreme([low for low, _ in ends[1]], 1, known)


def _extreme(options: list[sympy.Expr], direction: int, known: Known) -> sympy.Expr:
    """By conditions that are solved: p >= 1/2 has a value at 0, and log(2)/log(1 - p) has none."""

    def better(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
        return a if holds_solved(Constraint(direction * (a - b), NOT_NEGATIVE), known) else b

    return reduce(better, options)
