"""Why a step that fails as it is read is still not called wrong."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from exactprob.checking import Step, rounding
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, verbal_cues
from exactprob.documents.letters.agreement import OPERATIONS
from exactprob.documents.letters.table import Entry
from exactprob.documents.letters.trials import Outcome, number_of, slack
from exactprob.documents.letters.unknowns import formula, is_name
from exactprob.documents.passage import Passage, known_numbers
from exactprob.errors import ParseError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Unread, outermost, walk
from exactprob.model.terms import Probability
from exactprob.notation import Link

_CUT = re.compile("Something is missing after|is never closed")
_BOTH_SQUARES = re.compile(r"E\}?\s*[(\[]([A-Z])\^2[)\]].{0,20}E\}?\s*\1\^2")
_NEAR = 1
"""How many paragraphs back a letter's value may stand, and still be sure to hold."""


def in_any_step(passage: Passage, step: Step, pair: Sequence[Link]) -> str | None:
    maths = passage.maths
    if maths.hearsay:
        return "It was put together from a sentence."
    proviso = pair[0].proviso.text if isinstance(pair[0].proviso, Unread) else ""
    if (maths.mood == "asking" and len(passage.chain) == 2) or proviso == "?":
        return "It is asked, not stated."
    if proviso and ("mod" in proviso or not all(map(caution.is_arithmetic, pair))):
        return f"It holds under a condition that is not read: {proviso}."
    if verbal_cues.denies(maths.prose):
        return "The sentence says that this is false."
    if verbal_cues.ESTIMATED.search(maths.lead + maths.rest) and caution.is_near(step):
        return "The sentence speaks of an approximation or an estimate."
    links = [*pairwise(passage.chain)]
    if any(
        isinstance(a.expression, ParseError) and _CUT.search(a.expression.what)
        for a, b in links
        if b is pair[0]
    ):
        return "The side before it is unfinished, so a part of it may have been lost."
    if _is_from_unrounded(step):
        return "It may have been worked out before its inputs were rounded."
    return caution.unread_sign(maths.text) or caution.of_notation(step, pair)


def _is_from_unrounded(step: Step) -> bool:
    """Whether its result is as near as its measured inputs allow, and is no slip of one digit."""
    left, right = step.left, step.right
    if not (caution.is_numeric(left) and left.children and isinstance(right, ex.Number)):
        return False
    inputs = [*outermost(left, ex.Number)]
    is_score = any(getattr(part, "function", "") == "Phi" for part in walk(left))
    if not any(rounding.is_decimal(n) and rounding.significant(n) > 2 - is_score for n in inputs):
        return False
    true = number_of(formula(left))
    if true is None or not rounding.is_decimal(right):
        return False
    meant, written = (
        re.sub(r"\D", "", n.written or "").lstrip("0") for n in (rounding.like(true, right), right)
    )
    is_typed_amiss = sum(a != b for a, b in zip_longest(meant[:-1], written[:-1])) == 1
    is_near = abs(true - right.value) <= rounding.unit(right) * 3 / 2
    return not (is_typed_amiss or is_near) and abs(true - right.value) <= slack(left, formula)


def under_givens(passage: Passage, step: Step) -> str | None:
    """For a step that the engine finds wrong."""
    view = passage.view()
    known = known_numbers(view)
    own = [r.number for r in passage.results if r.expression == step.left and r.grade != "wrong"]
    inputs = [] if isinstance(step.right, ex.Number) else caution.numbers_of(step.right)
    if any(number.value in inputs and number.value not in known for number in own):
        return "It uses an earlier value of its own left side, so it may be an update."
    if caution.is_from_words(step, passage.numbers_so_far(view), passage.maths.prose[-500:]):
        return "Its value comes from the words before it, which may change the problem."
    beside = [g for g in view.about([step.left]).givens if g.sentence == passage.maths.sentence]
    is_listed = len(passage.chain) == 2 and isinstance(step.right, ex.Number)
    if beside and is_listed and not passage.is_concluded:
        return "It is stated with values that it contradicts, which may be the point."
    is_absurd = is_listed and not (step.left.mentions and 0 <= getattr(step.right, "value", 0) <= 1)
    if is_absurd and isinstance(step.left, Probability) and passage.maths.mood == "plain":
        return "No probability can be so, which may be the point."
    if any(_BOTH_SQUARES.search(link.text) for link in passage.chain):
        return "Its EX² stands beside E(X²), and so may be the square of the mean."
    return caution.of_kind(step, passage.chain)


def at_numbers(passage: Passage, outcome: Outcome, left: Expr, right: Expr) -> str | None:
    """For a step that fails with the table's numbers put in for its unknowns."""
    maths, used = passage.maths, [entry for entry in outcome.used if entry.maths]
    if not caution.is_numeric(right) or left.is_random or any(outermost(left, Unread)):
        return caution.AN_EQUATION
    if not used:
        is_set_equal = left.parameters and not _is_rewritten(passage)
        return caution.AN_EQUATION if is_set_equal or has_terms(left) else None
    if left == passage.chain[0].expression and (is_name(formula(left)) or not passage.chain[2:]):
        if not _is_claim(passage, left, used):
            return caution.AN_EQUATION
    elif not all(entry.defines and entry.kind != "unchecked" for entry in used):
        return caution.AN_EQUATION
    is_far = any(e.maths and maths.paragraph - e.maths.paragraph > _NEAR for e in used)
    if is_far or maths.mood == "supposing" or not are_sure(passage, outcome):
        return "Its letters may have other values here."
    if isinstance(right, ex.Number) and right.value in (0, 1):
        return "It may lie outside the range of a formula."
    given = {value for entry in used for side in entry.sides for value in caution.numbers_of(side)}
    said = passage.in_words | verbal_cues.numbers_in(passage.words)
    if not said.isdisjoint({*caution.numbers_of(right)} - given):
        return "It uses a number from the words before it, which may change the problem."
    return _of_rounding(outcome, right)


def may_be_an_equation(passage: Passage, pair: Sequence[Link]) -> bool:
    """Whether a step in letters may be a condition on them, and no identity."""
    nodes = [link.expression for link in pair if isinstance(link.expression, Expr)]
    is_worked_out = any(
        isinstance(part, ex.Binder | ex.Limit | ex.Derivative) for part in walk(nodes[0])
    )
    if pair[0] is passage.chain[0] and is_name(formula(nodes[0])):
        return True
    is_unread = ex.Tuple(tuple(nodes)).contains(Unread)
    return is_unread or pair[1].sign != "=" or not (is_worked_out or len(passage.chain) > 2)


def are_sure(passage: Passage, outcome: Outcome) -> bool:
    return all(_is_sure(passage, entry) for entry in outcome.used if entry.maths)


def _is_rewritten(passage: Passage) -> bool:
    """Whether the chain works out what heads it, and so sets up no equation."""
    head = passage.chain[0].expression
    if not isinstance(head, Expr):
        return False
    return (len(passage.chain) > 2 and is_name(formula(head))) or formula(head).has(*OPERATIONS)


def _is_claim(passage: Passage, left: Expr, used: list[Entry]) -> bool:
    """Whether a lone equation gives a function's value or a solution, and no new condition."""
    if any(isinstance(part, ex.Call) for part in walk(left)) or has_terms(left):
        return not left.parameters and all(entry.defines for entry in used)
    is_drawn = passage.is_concluded or passage.chain[1].sign == "≈"
    is_solved = not used[0].defines and not re.search(r"\bor\b", passage.maths.lead)
    return is_name(formula(left)) and is_drawn and is_solved


def _is_sure(passage: Passage, entry: Entry) -> bool:
    """A name with two values in one problem goes from case to case."""
    alike = [e for e in passage.table.entries if e.is_sure and e.left == entry.left]
    rivals = {e.right for e in alike if e.where == entry.where and e.maths is not entry.maths}
    return entry.is_sure and not (entry.defines and rivals - {entry.right})


def _of_rounding(outcome: Outcome, right: Expr) -> str | None:
    true, written = outcome.value, formula(right)
    if true is None or not written.is_Rational:
        return None
    if written.is_Integer and written > 1 and abs(true - written) < 1:
        return "It may be rounded up or down to a whole count."
    numbers = (part for entry in outcome.used for side in entry.sides for part in walk(side))
    is_loose = any("." in (getattr(number, "written", "") or "") for number in numbers)
    if is_loose and abs(true - written) * 50 < abs(true):
        return "The values of its letters may be rounded."
    return None
