"""Names the mistake behind a faulty step, where a known one reproduces what was written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from exactprob.algebra import deadline
from exactprob.checking import rounding
from exactprob.checking.judge import Judge, agree_on_a_range, has_terms, same_formula
from exactprob.checking.mistakes.catalogue import faults
from exactprob.checking.mistakes.mistake import Faulty, Mistake
from exactprob.checking.rounding import may_be_loose
from exactprob.checking.unrounding import numbers_in, with_numbers
from exactprob.inference.attempts import attempt
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost, rewrite, walk
from exactprob.model.terms import Term

WRONG_ROUNDING = Mistake(
    "wrong rounding", "Round to the nearest digit, and keep enough digits to show the value."
)
MISQUOTED = Mistake("misquoted given", "A number is not the one that the facts give.")
SIGN_SLIP = Mistake("sign slip", "One term has the wrong sign.")
ARITHMETIC_SLIP = Mistake("arithmetic slip", "Work this part out again.")
ALGEBRA_SLIP = Mistake("algebra slip", "Multiply out both sides and compare.")

Made = list[tuple[Mistake, Faulty]]

_SECONDS = 5.0
_MOST_REPAIRS = 400


@dataclass(frozen=True)
class Diagnosis:
    """`needs` would make the step right, and `repaired` is its right side without the slip."""

    mistake: Mistake | None = None
    needs: Proposition | None = None
    repaired: Expr | None = None


def reproduces(judge: Judge, formula: Expr, written: Expr) -> bool:
    """Whether `written` is the value of `formula`, to enough digits that it is no accident."""
    second = judge.value(written)
    if second is None or any(judge.value(term) is None for term in outermost(formula, Term)):
        return False
    first, value = judge.value(formula), judge.number(formula)
    if value is not None and may_be_loose(written):
        return rounding.rounds_to(value, written)
    if first is None:
        return False
    if judge.equal(formula, written):
        return True
    return bool(second.free_symbols) and agree_on_a_range(first, second, judge.engine.parameters)


def _from_catalogue(judge: Judge, left: Expr, right: Expr) -> Iterator[Diagnosis]:
    """Those that give the very formula, then those that give its value."""
    made, true = list(faults(left, judge)), judge.value(left)
    for mistake, faulty in made if true is None or has_terms(right) else ():
        if same_formula(faulty.expression, right):
            yield Diagnosis(mistake, faulty.needs)
    fitting: Iterable[tuple[Mistake, Faulty]] = (
        (mistake, faulty)
        for mistake, faulty in made
        if reproduces(judge, faulty.expression, right) and judge.value(faulty.expression) != true
    )
    if rounding.is_decimal(right) and rounding.significant(right) == 2:
        fitting = _singled_out(judge, list(fitting), right)
    yield from (Diagnosis(mistake, faulty.needs) for mistake, faulty in fitting)


def _singled_out(judge: Judge, fitting: Made, written: Expr) -> Made:
    """Two digits that fit several mistakes by chance name none, unless one gives them exactly."""
    exact = [pair for pair in fitting if judge.equal(pair[1].expression, written)]
    values = {judge.value(faulty.expression) for _, faulty in fitting}
    return exact or (fitting if len(values) == 1 or len(dict(fitting)) == 1 else [])


def _misrounded(judge: Judge, left: Expr, right: Expr) -> Iterator[Diagnosis]:
    value = judge.number(left)
    if value is None or not isinstance(right, ex.Number) or rounding.places(right) is None:
        return
    off = abs((value - right.value) / rounding.unit(right))
    cut = may_be_loose(right) and off < 1
    if cut or (off <= 0.5 and not has_terms(left)):
        yield Diagnosis(WRONG_ROUNDING)


def _misquoted(judge: Judge, left: Expr, right: Expr) -> Iterator[Diagnosis]:
    written, stated = numbers_in(right), judge.stated_numbers
    given = not isinstance(left, Term) or left in judge.stated or not isinstance(right, ex.Number)
    if not (has_terms(left) and given) or len(written) * len(stated) > _MOST_REPAIRS:
        return
    for wrong in [number for number in dict.fromkeys(written) if number not in stated]:
        for number in stated:
            changes = {at: number for at, each in enumerate(written) if each == wrong}
            repaired = with_numbers(right, dict(changes))
            if judge.value(repaired) is not None and judge.equal(left, repaired):
                yield Diagnosis(MISQUOTED, repaired=repaired)


def _opposite(term: Expr) -> Expr:
    if isinstance(term, ex.Number) and term.value < 0:
        return ex.Number(-term.value, term.written and term.written.removeprefix("-"))
    return term.operand if isinstance(term, ex.Neg) else ex.negate(term)


def _sign_slips(judge: Judge, left: Expr, right: Expr) -> Iterator[Diagnosis]:
    for total in [part for part in walk(right) if isinstance(part, ex.Add) and not part.is_random]:
        for at, term in enumerate(total.terms):
            mended = ex.Add((*total.terms[:at], _opposite(term), *total.terms[at + 1 :]))
            repaired = rewrite(right, lambda part, a=total, b=mended: b if part is a else None)  # type: ignore[misc]
            if judge.value(repaired) is not None and judge.equal(left, repaired):
                yield Diagnosis(SIGN_SLIP, repaired=repaired)


def _slips(judge: Judge, left: Expr, right: Expr) -> Iterator[Diagnosis]:
    parts = [*walk(left), *walk(right)]
    is_plain = not any(isinstance(p, Term | ex.Binder | ex.Limit | ex.RandomName) for p in parts)
    if is_plain and not isinstance(left, ex.Parameter):
        yield Diagnosis(ALGEBRA_SLIP if left.parameters else ARITHMETIC_SLIP)


def diagnose(judge: Judge, sides: tuple[Expr, Expr], parts: tuple[Expr, Expr]) -> Diagnosis:
    """Why a step is wrong. `parts` are where its two `sides` differ."""
    tests = [
        (_misrounded, parts), (_from_catalogue, parts), (_from_catalogue, sides),
        (_misquoted, sides), (_misquoted, parts), (_sign_slips, sides), (_slips, parts),
    ]  # fmt: skip
    with attempt(deadline.OutOfTime), deadline.limited(_SECONDS):
        for test, pair in dict.fromkeys(tests):
            for found in test(judge, *pair):
                return found if pair == sides else Diagnosis(found.mistake)
    return Diagnosis()


def assumption(judge: Judge, left: Expr, right: Expr) -> Diagnosis:
    """What an unsupported step takes for granted."""
    with attempt(deadline.OutOfTime), deadline.limited(_SECONDS):
        return next(_from_catalogue(judge, left, right), Diagnosis())
    return Diagnosis()
