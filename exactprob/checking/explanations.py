"""Says why a step is wrong or unsupported, and what would put it right."""

from typing import Any

from exactprob.checking import rounding
from exactprob.checking.alignment import difference
from exactprob.checking.diagnosis import assumption, diagnose
from exactprob.checking.judge import Judge
from exactprob.checking.steps import Ruling, Words
from exactprob.errors import Undetermined
from exactprob.inference.finite.cells import takes
from exactprob.inference.results import Decision, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.statements import Counts
from exactprob.model.symbolic import from_sympy, rational
from exactprob.model.terms import Term, probability
from exactprob.printing import rounded, text
from exactprob.printing.chains import Line

_LONGEST_QUOTED, _MOST_CELLS = 60, 8


def _is_short(node: Node) -> bool:
    return len(text(node)) <= _LONGEST_QUOTED


def worth(judge: Judge, expr: Expr) -> Words:
    """The value of `expr`, exactly if that is short, and as a decimal if it is a number."""
    exact, number = from_sympy(judge.value(expr)), judge.number(expr)
    if number is None or isinstance(number, int):
        return (exact,)
    decimal = rounded(number)
    if decimal.value == number:
        return (exact, " = ", decimal) if not _in_decimals(judge, expr) else (decimal,)
    return (exact, " ≈ ", decimal) if _is_short(exact) else ("about ", decimal)


def _in_decimals(judge: Judge, expr: Expr) -> bool:
    return any(map(rounding.is_decimal, [*outermost(expr, ex.Number), *judge.stated_numbers]))


def _correction(judge: Judge, left: Expr, repaired: Expr | None) -> tuple[Line, ...]:
    if judge.value(left) is None:
        return (Line("=", repaired),) if repaired else ()
    shown = [part for part in worth(judge, left) if isinstance(part, Expr)]
    number = judge.number(left)
    lines = [Line("=", repaired)] if repaired and repaired not in shown else []
    for value in shown:
        exact = not isinstance(value, ex.Number) or value.value == number
        if text(value) != text(left):
            lines.append(Line("=" if exact else "≈", value, inline=True))
    return tuple(lines)


def _true_part(judge: Judge, part: Expr) -> Expr:
    """The value of `part`, as the facts write it if they do."""
    exact: Expr = from_sympy(judge.value(part))
    shown = worth(judge, part)
    if len(shown) == 1 and isinstance(shown[0], Expr):
        exact = shown[0]
    return next((number for number in judge.stated_numbers if number == exact), exact)


def wrong(judge: Judge, left: Expr, right: Expr, decision: Decision) -> Ruling:
    part, put = difference(judge, left, right)
    if judge.value(part) is None or judge.value(put) is None:
        part, put = left, right
    found = diagnose(judge, (left, right), (part, put))
    repaired = found.repaired
    if judge.value(part) is None or judge.value(put) is None:
        words: Words = ("The facts rule this out.", *_range(judge, left))
    else:
        subject: Words = (part,) if _is_short(part) else ("the left side",)
        claimed = (put,) if isinstance(put, ex.Number) else worth(judge, put)
        if isinstance(put, ex.Number) and not isinstance(part, ex.Number):
            words = (*subject, " is ", *worth(judge, part), ", not ", put, ".")
        elif text(part) == text(from_sympy(judge.value(part))) or isinstance(part, ex.Number):
            words = (*subject, " is not equal to ", put, ".")
        else:
            other: Words = (put,) if _is_short(put) else ("the right side",)
            words = (*subject, " is ", *worth(judge, part), ", but ", *other, " is ", *claimed, ".")
        if isinstance(words[0], str):
            words = (words[0].capitalize(), *words[1:])
        if repaired is None and put is not right:
            true = _true_part(judge, part)
            mended = rewrite(right, lambda node: true if node is put else None)
            repaired = mended if judge.equal(left, mended) else None
    words += _instance(judge, decision.counterexample) if decision.status == "sometimes" else ()
    correction = _correction(judge, left, repaired)
    return Ruling("wrong", words, found.mistake, (), decision.counterexample, correction)


def _range(judge: Judge, expr: Expr) -> Words:
    outcome = judge.outcome(expr)
    if not isinstance(outcome, Exception):
        return (" The left side is ", *worth(judge, expr), ".")
    ends = outcome.bounds if isinstance(outcome, Undetermined) else None
    if ends is None:
        return ()
    return (
        " The left side lies between ",
        from_sympy(ends.low),
        " and ",
        from_sympy(ends.high),
        ".",
    )


def _cells(counts: Counts) -> list[Proposition]:
    """The probability of each cell that is not empty."""
    entries = [entry.value for _, entry in counts.cells if isinstance(entry, ex.Number)]
    whole = len(entries) == len(counts.cells) and all(isinstance(n, int) for n in entries)
    return [
        ev.Compare(
            "=",
            probability(ev.all_of(*map(takes, counts.variables, key)), *counts.given),
            from_sympy(_share(entry, sum(entries))) if whole else entry,
        )
        for key, entry in counts.cells
        if entry != ex.ZERO
    ]


def _share(entry: Any, total: Any) -> Any:
    return rational(entry.value) / rational(total)


def _instance(judge: Judge, witness: Witness | None) -> Words:
    """A counterexample, in words if it is small enough to be read."""
    facts = [f for s in witness or () for f in (_cells(s) if isinstance(s, Counts) else [s])]
    if not 0 < len(facts) <= _MOST_CELLS:
        return ()
    listed = [part for fact in facts for part in (", ", fact)][1:]
    if len(facts) > 1:
        listed[-2] = " and "
    return (" It fails when ", *listed, ".")


def unsupported(judge: Judge, left: Expr, right: Expr, decision: Decision) -> Ruling:
    found = assumption(judge, left, right)
    stated = [found.needs] if found.needs else list(map(from_sympy, decision.conditions[:1]))
    needs = tuple(judge.engine.show(part) for need in stated for part in ev.conjuncts(need))
    words: Words = ("This does not follow from the facts.",)
    if stated:
        words += (" It needs ", stated[0], ".")
    elif needs := _missing(judge, left, right):
        words += (f" They leave it open without {' and '.join(needs)}.",)
    words += _instance(judge, decision.counterexample)
    return Ruling("unsupported", words, found.mistake, needs, decision.counterexample)


def _missing(judge: Judge, left: Expr, right: Expr) -> tuple[str, ...]:
    for expr in (left, right, *outermost(left, Term), *outermost(right, Term)):
        outcome = judge.outcome(expr)
        if isinstance(outcome, Undetermined) and outcome.missing:
            return outcome.missing
    return ()
