"""Marks a number, a formula, or working that ends in one."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from exactprob.checking import Findings, Result, Step, diagnosis, grade, rounding
from exactprob.checking.graded_steps import FAULTS
from exactprob.checking.judge import Judge, has_terms
from exactprob.errors import Place
from exactprob.exams.marking import following, typed
from exactprob.exams.marking.answer_outcomes import Claim, Earlier, Ruling
from exactprob.exams.marking.asked_parts import Asked
from exactprob.exams.marking.formula_comparison import Difference
from exactprob.exams.marking.typed_cases import pieces
from exactprob.exams.paper import is_number
from exactprob.exams.precision import is_within
from exactprob.inference.engine import Engine
from exactprob.model.events import ALWAYS
from exactprob.model.expressions import Number
from exactprob.model.node import Expr, walk
from exactprob.model.symbolic import to_sympy
from exactprob.notation import Chain

_LOOSE = Fraction(1, 100)


def worked(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    if asked.part.value.free_symbols:
        return _formula(asked, text, earlier)
    working = typed.working(text, asked.context.reader, asked.term, asked.known)
    findings = _graded(asked, working, asked.context.engine, earlier)
    return _ruled(asked, working, findings, earlier, asked.is_right(working.last, asked.part.value))


def _graded(
    asked: Asked, working: typed.Working, engine: Engine, earlier: Sequence[Earlier]
) -> Findings:
    results = [own for own in earlier if isinstance(own, Result)]
    among = asked.context.among
    return grade(working.chains, engine, among, asked=asked.term, earlier=results, corrects=False)


def _formula(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    """Its working is graded within the range where the formula is meant."""
    function = asked.function(asked.part.value)
    found = pieces(text, asked)
    workings = [
        typed.working(p.working, asked.context.reader, asked.term, asked.known) for p in found
    ]
    fixed = asked.context.engine.parameters
    cases = [
        (asked.value_of(working.last), to_sympy(fixed.put_in(piece.condition or ALWAYS)))
        for working, piece in zip(workings, found, strict=True)
    ]
    difference = function.difference(cases)
    if difference and difference.kind != "formula":
        return _near(difference, workings[0].last)
    rulings = []
    for working, (formula, condition) in zip(workings, cases, strict=True):
        if not working.is_bare or (difference and len(found) == 1):
            cells = [c for _, when in function.main for c in function.cells(when, condition)]
            is_constant = len(found) > 1 and not formula.free_symbols
            if cells and not is_constant:
                engine = asked.context.engine
                within = engine.restricted(engine.premises, *cells[0].conditions)
                findings = _graded(asked, working, within, earlier)
                rulings.append(_ruled(asked, working, findings, earlier, difference is None))
    if difference is None:
        doubts = [ruled for ruled in rulings if ruled.outcome != "right"]
        return next(iter(doubts + rulings), Ruling("right"))
    return rulings[0] if len(found) == 1 and rulings else Ruling("wrong", difference.note)


def _near(difference: Difference, last: Expr) -> Ruling:
    if difference.kind == "range":
        return Ruling("wrong", difference.note, mistake="wrong range", right_method=True)
    if difference.kind == "case":
        return Ruling("flagged", difference.note)
    if any(map(rounding.is_decimal, walk(last))):
        note = f"This may be right but for its rounded numbers. {difference.note}"
        return Ruling("flagged", note)
    return Ruling("wrong", difference.note)


def _ruled(
    asked: Asked,
    working: typed.Working,
    findings: Findings,
    earlier: Sequence[Earlier],
    ends_right: bool,
) -> Ruling:
    faults = [step for step in findings.steps if step.grade in FAULTS]
    # The paper's instruction, not the rules of rounding, judges a step to the answer itself.
    standing = (s for s in faults if not (ends_right and _comes_to_answer(asked, working, s)))
    fault = next(standing, None)
    grades = {step.grade for step in findings.steps} if not working.is_bare else set()
    results = (*findings.results, *_claims(asked, working.last, ends_right))
    is_reached = ends_right or ("follows" not in grades and _reaches(asked, working.answer))
    if fault is None and is_reached:
        if "undecided" in grades:
            return Ruling("flagged", "The answer is right, but a step could not be checked.")
        note = f"Not checked: {'; '.join(working.passed.values())}." * bool(working.passed)
        return Ruling("right", note, results=results)
    if doubt := _doubt(asked, working, fault, ends_right):
        return Ruling("flagged", doubt, results=results)
    found = _wrong(asked, working, findings, fault, () if ends_right else earlier)
    return replace(found, results=results)


def _comes_to_answer(asked: Asked, working: typed.Working, step: Step) -> bool:
    is_value = step.place in working.answer.places and not has_terms(step.right)
    return is_value and asked.is_right(step.right, asked.part.value)


def _claims(asked: Asked, last: Expr, is_right: bool) -> list[Earlier]:
    """A later part may start from a wrong answer, or from the rounding of a right one."""
    if is_right and (asked.part.value.free_symbols or asked.value_of(last) == asked.part.value):
        return []
    if isinstance(last, Number) and not is_right:
        return [Result(asked.term, last, "wrong")]
    return [Claim(asked.term, last)]


def _reaches(asked: Asked, chain: Chain) -> bool:
    """Whether it comes to the answer, though it may go on to round it."""
    values = [expr for expr in chain.expressions if not has_terms(expr)]
    return any(asked.is_right(expr, asked.part.value) for expr in reversed(values))


def _doubt(asked: Asked, working: typed.Working, fault: Step | None, ends_right: bool) -> str:
    """Why a person should look at an answer that would otherwise be wrong."""
    part = asked.part
    if ends_right and fault:
        is_aside = fault.place not in working.answer.places
        is_unwritten = fault.place == working.answer.places[0] and not has_terms(fault.right)
        if fault.grade != "wrong" or is_aside or is_unwritten or _is_loose(asked, fault):
            return f"The answer is right, but not the step {fault.text}. {fault.sentence}"
        return ""
    unnamed = working.answer.expressions[0] != asked.term
    others = [chain for chain in working.chains if chain != working.answer]
    if (unnamed or fault is None) and any(_reaches(asked, chain) for chain in others):
        return "The right value is here, but is not plainly the answer."
    value = asked.value_of(working.last)
    may_use_tables = not part.precision.is_exact and is_number(value)
    if may_use_tables and is_within(value, part.precision.tabled(part.value)):
        return "This is what printed normal tables give, but it is outside the stated tolerance."
    return ""


def _is_loose(asked: Asked, step: Step) -> bool:
    """Whether only its last digits are off, or its = means "and then": 0.8 * 0.3 = 0.24 / 0.31."""
    judge = Judge(asked.context.engine, asked.context.among)
    value, other = judge.number(step.left), judge.number(step.right)
    if value and other and rounding.approximates(value, other, _LOOSE, is_chance=False):
        return True
    value = None if has_terms(step.left) else value
    inner = [part for part in walk(step.right) if isinstance(part, Number) and part != step.right]
    return value is not None and any(
        value == part.value or (rounding.rounds_to(value, part) and rounding.is_decimal(part))
        for part in inner
    )


def _wrong(
    asked: Asked,
    working: typed.Working,
    findings: Findings,
    fault: Step | None,
    earlier: Sequence[Earlier],
) -> Ruling:
    last = working.last
    if used := _followed(asked, working, findings, earlier):
        show = asked.context.engine.show
        source = ", ".join(f"{show(term)} = {show(gave)}" for term, gave in used.items())
        if not following.is_possible(asked, last):
            return Ruling("wrong", f"This follows from the earlier {source}, but is impossible.")
        return Ruling("wrong", f"Right, given the earlier {source}.", follows_through=True)
    slips = [d.mistake for d in asked.part.distractors if asked.is_right(last, d.value)]
    named = next(iter(slips), None)
    if fault is None:
        if findings.correct and not named:
            note = "It is right but for its rounding, which is coarser than the question allows."
            shown = not (working.is_bare and isinstance(last, Number))
            return Ruling("wrong", note, mistake="rounded too far", right_method=shown)
        return Ruling("wrong", "The final value is not close enough.", mistake=named)
    number = next(at for at, step in enumerate(findings.steps, 1) if step is fault)
    where = fault.place or Place()
    number += sum((p.line, p.column) < (where.line, where.column) for p in working.passed)
    step = None if len(findings.steps) == 1 else number
    slips_only = not named and all(_is_slip(s, asked) for s in findings.steps if s.grade in FAULTS)
    return Ruling("wrong", fault.sentence, step, fault.mistake or named, right_method=slips_only)


def _is_slip(step: Step, asked: Asked) -> bool:
    """In working out a formula, or in copying a number into one; not in choosing it."""
    if step.ruling.mistake == diagnosis.MISQUOTED:
        return not isinstance(step.right, Number)
    return step.grade == "wrong" and step.left != asked.term and not has_terms(step.left)


def _followed(
    asked: Asked, working: typed.Working, findings: Findings, earlier: Sequence[Earlier]
) -> dict[Expr, Expr]:
    """By the student's own steps, or else by a right formula that gives their value."""
    off = following.claimed(earlier)
    by_steps = findings.first_fault is None and "follows" in {s.grade for s in findings.steps}
    return following.followed(asked, working.last, off) or (off if by_steps else {})
