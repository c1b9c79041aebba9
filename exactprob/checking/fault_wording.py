"""Says why a step is wrong or unsupported, and what would put it right."""

from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.checking import rounding
from exactprob.checking.alignment import difference
from exactprob.checking.diagnosis import Diagnosis, assumption, diagnose
from exactprob.checking.graded_steps import Ruling, Words
from exactprob.checking.judge import Judge, has_terms, is_small, same_formula
from exactprob.derivation.answering import work_out
from exactprob.errors import ExactProbError
from exactprob.inference.finite.cells import takes
from exactprob.inference.results import Decision, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.scope import did_you_mean
from exactprob.model.statements import Counts
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Term, probability
from exactprob.printing import rounded, text
from exactprob.printing.chain_layout import Line

_LONGEST_QUOTED, _LONGEST_FORMULA, _MOST_CELLS = 50, 160, 8
_SECONDS_TO_PLAN = 2.0


def _is_short(node: Node) -> bool:
    return len(text(node)) <= _LONGEST_QUOTED


def _exact(judge: Judge, expr: Expr) -> Expr:
    """Its value, as a decimal if that is short and the problem is put in decimals."""
    value = judge.value(expr)
    if value.is_Rational and (decimal := rounded(value)).value == judge.number(expr):
        written = [*outermost(expr, ex.Number), *judge.stated_numbers]
        if any(map(rounding.is_decimal, written)):
            return decimal
    small = value.free_symbols and value.is_rational_function() and is_small(value)
    exact: Expr = from_sympy(sympy.factor(value) if small else value)
    return exact


def _lines(judge: Judge, expr: Expr) -> list[Line]:
    """Its value, exactly, and then rounded unless that says nothing new."""
    exact, number = _exact(judge, expr), judge.number(expr)
    lines = [Line("=", exact, inline=True)]
    if number is not None and (rounding.places(exact) is None or not _is_short(exact)):
        decimal = rounded(number)
        lines.append(Line("=" if decimal.value == number else "≈", decimal, inline=True))
    return lines


def worth(judge: Judge, expr: Expr) -> Words:
    """The value of `expr`, to be put in a sentence."""
    exact, *decimal = _lines(judge, expr)
    restated = not isinstance(exact.formula, ex.Number) and not has_terms(expr)
    if decimal and (restated or not _is_short(exact.formula)):
        return "about ", decimal[0].formula
    return exact.formula, *[part for line in decimal for part in (f" {line.sign} ", line.formula)]


def _right_formula(judge: Judge, left: Expr) -> Expr | None:
    """`left` in the terms that the facts give, as a derivation would have it."""
    if not has_terms(left):
        return None
    try:
        with deadline.limited(_SECONDS_TO_PLAN):
            working = work_out(left, judge.engine, judge.among)
    except ExactProbError:
        return None
    readable = working.is_worked and len(text(working.formula)) <= _LONGEST_FORMULA
    return working.formula if readable else None


def _correction(judge: Judge, left: Expr, repaired: Expr | None) -> tuple[Line, ...]:
    if not (judge.corrects and judge.explains):
        return ()
    known = judge.value(left) is not None
    formula = repaired or (_right_formula(judge, left) if known else None)
    lines = [Line("=", formula)] * bool(formula) + (_lines(judge, left) if known else [])
    lines = [line for line in lines if len(text(line.formula)) <= 4 * _LONGEST_FORMULA]
    new = {text(line.formula): line for line in reversed(lines)}
    return tuple(line for shown, line in reversed(new.items()) if shown != text(left))


def _mended(judge: Judge, right: Expr, put: Expr, part: Expr) -> Any:
    """`right` with the value of `part` in the place of `put`, as the facts write that value."""
    exact = _exact(judge, part)
    true = next((number for number in judge.stated_numbers if number == exact), exact)
    return rewrite(right, lambda node: true if node is put else None)


def _stating(judge: Judge, side: Expr, name: str) -> Words:
    value = worth(judge, side)
    plain = not any(isinstance(part, Term | ex.Binder | ex.Limit) for part in walk(side))
    if plain and (isinstance(side, ex.Number) or judge.value(side).free_symbols):
        return (side,) if _is_short(side) else (name,)
    return (side if _is_short(side) else name, " is ", *value)


def _contrast(judge: Judge, part: Expr, put: Expr) -> Words:
    first, second = _stating(judge, part, "The left side"), _stating(judge, put, "the right side")
    if len(first) == 1:
        return (*first, " is not equal to ", second[0], ".")
    return (*first, ", not " if len(second) == 1 else ", but ", *second, ".")


def wrong(judge: Judge, left: Expr, right: Expr, decision: Decision) -> Ruling:
    part, put = difference(judge, left, right)
    if judge.value(part) is None or judge.value(put) is None:
        part, put = left, right
    found = diagnose(judge, (left, right), (part, put)) if judge.explains else Diagnosis()
    repaired = found.repaired
    if judge.value(part) is None or judge.value(put) is None:
        words: Words = ("The facts rule this out.", *_range(judge, left))
    else:
        words = _contrast(judge, part, put)
        if repaired is None and put is not right:
            mended = _mended(judge, right, put, part)
            repaired = mended if judge.equal(left, mended) else None
    if decision.status == "sometimes" and part is left:
        words += _instance(decision.counterexample)
    correction = _correction(judge, left, repaired)
    return Ruling("wrong", words, found.mistake, (), decision.counterexample, correction)


def _range(judge: Judge, expr: Expr) -> Words:
    if judge.value(expr) is not None:
        return (" The left side is ", *worth(judge, expr), ".")
    ends = getattr(judge.left_open(expr), "bounds", None) if judge.explains else None
    if ends is None or ends.low.is_infinite or ends.high.is_infinite:
        return ()
    low, high = from_sympy(ends.low), from_sympy(ends.high)
    return (" The left side may be anything from ", low, " to ", high, ".")


def _cells(counts: Counts) -> list[Proposition]:
    """The probability of each cell that is not empty."""
    cells = [(key, entry) for key, entry in counts.cells if entry != ex.ZERO]
    whole = [n for _, entry in cells if isinstance(n := ex.value_of(entry), int)]
    if len(whole) == len(cells):
        shares = [ex.literal(Fraction(n, sum(whole))) for n in whole]
        cells = list(zip(dict(cells), shares, strict=True))
    events = [ev.all_of(*map(takes, counts.variables, key)) for key, _ in cells]
    return [
        ev.Compare("=", probability(event, *counts.given), entry)
        for event, (_, entry) in zip(events, cells, strict=True)
    ]


def _instance(witness: Witness | None) -> Words:
    """A counterexample, if it is small enough to be read in a sentence."""
    facts = [f for s in witness or () for f in (_cells(s) if isinstance(s, Counts) else [s])]
    if not 0 < len(facts) <= _MOST_CELLS:
        return ()
    listed = [part for fact in facts for part in (", ", fact)][1:]
    if len(facts) > 1:
        listed[-2] = " and "
    return (" It fails when ", *listed, ".")


def _branch(judge: Judge, left: Expr, right: Expr) -> Proposition | None:
    """Where one side has a formula for each range, the range whose formula is the other side."""
    for cases, other in ((left, right), (right, left)):
        value, formula = judge.value(cases), judge.value(other)
        if value is None or formula is None or not value.has(sympy.Piecewise):
            continue
        for piece, when in getattr(from_sympy(sympy.piecewise_fold(value)), "branches", ()):
            if same_formula(piece, from_sympy(formula)):
                condition: Proposition = when
                return condition
    return None


def _equation(judge: Judge, left: Expr, right: Expr) -> Proposition | None:
    """What the parameters must meet for two known sides to be equal; solved, if that is simple."""
    first, second = judge.value(left), judge.value(right)
    if first is None or second is None or (first - second).has(sympy.Piecewise):
        return None
    gap = sympy.numer(sympy.together(first - second))
    symbols = gap.free_symbols if is_small(gap) else ()
    for symbol in sorted(symbols, key=lambda s: (s.name not in right.parameters, s.name)):
        line = gap.as_poly(symbol)
        if line is not None and line.degree() == 1 and line.LC().is_number:
            return ev.Compare("=", from_sympy(symbol), from_sympy(symbol - gap / line.LC()))
    plain = has_terms(left) or has_terms(right)
    return ev.Compare("=", _exact(judge, left), _exact(judge, right)) if plain else None


def unsupported(judge: Judge, left: Expr, right: Expr, decision: Decision) -> Ruling:
    """A formula gets a counterexample, and a value the range that the facts leave open."""
    if not judge.explains:
        return Ruling("unsupported", ("This was not shown to follow from the facts.",))
    is_formula = has_terms(right) or not isinstance(left, Term)
    general = is_formula and not judge.engine.world.facts
    words: Words = (f"This does not {'hold in general' if general else 'follow from the facts'}.",)
    words += _misspelt(judge, left.mentions | right.mentions)
    found = assumption(judge, left, right)
    needed = found.needs or _branch(judge, left, right) or _equation(judge, left, right)
    if judge.value(left) is None:
        words += _instance(decision.counterexample) if is_formula else _range(judge, left)
    needs: tuple[str, ...] = ()
    if needed is not None:
        needs = tuple(map(judge.engine.show, ev.conjuncts(needed)))
        words += (" It needs ", needed, ".")
    elif judge.value(left) is not None and judge.value(right) is not None:
        words += (" It holds for some values of its symbols.", *_instance(decision.counterexample))
    elif not general and (needs := _missing(judge, left, right)):
        advice = f" To settle it, state {' and '.join(needs)}"
        words += (advice if advice.endswith((".", "?")) else f"{advice}.",)
    return Ruling("unsupported", words, found.mistake, needs, decision.counterexample)


def _misspelt(judge: Judge, names: frozenset[str]) -> Words:
    known = {name for part in judge.stated for name in part.mentions}
    hints = [(name, did_you_mean(name, known)) for name in sorted(names - known)]
    return tuple(f" No fact mentions {name}.{hint}" for name, hint in hints if hint)


def _missing(judge: Judge, left: Expr, right: Expr) -> tuple[str, ...]:
    for expr in (left, right, *outermost(left, Term), *outermost(right, Term)):
        if (error := judge.left_open(expr)) and error.missing:
            return error.missing
    return ()
