"""Why a step that fails as it is read is still not called wrong."""

import re
from collections.abc import Sequence
from itertools import pairwise

from exactprob.checking import Step
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, evidence, verbal_cues
from exactprob.documents.givens import Given
from exactprob.documents.letters.agreement import OPERATIONS
from exactprob.documents.letters.table import Entry
from exactprob.documents.letters.trials import Outcome
from exactprob.documents.letters.unknowns import formula, is_name
from exactprob.documents.passage import Passage, known_numbers
from exactprob.errors import ParseError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Unread, outermost, walk
from exactprob.model.statements import Law
from exactprob.model.terms import Probability
from exactprob.notation import Link
from exactprob.notation.vocabulary.prose import MEASURE

_CUT = re.compile("Something is missing after|is never closed")
_BOTH_SQUARES = re.compile(r"E\}?\s*[(\[]([A-Z])\^2[)\]].{0,20}E\}?\s*\1\^2")
_VARIED = "The words before it may change the problem."
_NO_PROOF = (
    "assumed independence",
    "union without the intersection",
    "misquoted given",
    "arithmetic slip",
    "algebra slip",
    "sign slip",
    "wrong rounding",
    "missing term",
)
"""Mistakes whose working is just what another problem's would be."""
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
    if verbal_cues.denies(maths.lead, maths.rest):
        return "The sentence says that this is false."
    if verbal_cues.ESTIMATED.search(passage.recent_words) and caution.is_near(step):
        return "The words speak of an approximation or an estimate."
    unit = re.match(r"[ ~]*(?:per )?([^\W\d]+)", maths.rest)
    if unit and MEASURE.fullmatch(unit[1]) and evidence.is_converted(step):
        return "The word after it may be another unit."
    links = [*pairwise(passage.chain)]
    if any(
        isinstance(a.expression, ParseError) and _CUT.search(a.expression.what)
        for a, b in links
        if b is pair[0]
    ):
        return "The side before it is unfinished, so a part of it may have been lost."
    if evidence.is_from_unrounded(step):
        return "It may have been worked out before its inputs were rounded."
    return caution.unread_sign(maths.text) or caution.of_notation(step, pair)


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
    near = view.about([step.left, step.right]).givens
    families = {law.family for given in near for law in outermost(given.fact.statement, Law)}
    is_scored = "Z" in step.right.mentions or caution.has_phi(step.right)
    if evidence.is_by_the_normal_rule(step) or (is_scored and families - {"Normal"}):
        return "It may be an approximation by the normal law."
    beside = [g for g in near if g.sentence == passage.maths.sentence]
    is_listed = len(passage.chain) == 2 and isinstance(step.right, ex.Number)
    if beside and is_listed and not passage.is_concluded:
        return "It is stated with values that it contradicts, which may be the point."
    is_absurd = is_listed and not (step.left.mentions and 0 <= getattr(step.right, "value", 0) <= 1)
    if is_absurd and isinstance(step.left, Probability) and passage.maths.mood == "plain":
        return "No probability can be so, which may be the point."
    if any(_BOTH_SQUARES.search(link.text) for link in passage.chain):
        return "Its EX² stands beside E(X²), and so may be the square of the mean."
    return caution.of_kind(step, passage.chain)


def may_be_varied(passage: Passage, step: Step, givens: Sequence[Given]) -> bool:
    """Whether words since its givens set a new scene, or tell of a value without drawing it."""
    maths = passage.maths
    is_told = maths.mood == "plain" and not verbal_cues.only_connects(maths.lead)
    since = maths.sentence if is_told and isinstance(step.right, ex.Number) else passage.scene
    return has_terms(step.left) and any(given.sentence < since for given in givens)


def unless_a_slip(step: Step) -> str | None:
    """A step that may be about a varied problem must show that it is a slip in the old one."""
    is_known = step.mistake and step.mistake not in _NO_PROOF and step.right.children
    return None if is_known or evidence.is_one_digit_off(step) else _VARIED


def at_numbers(passage: Passage, outcome: Outcome, step: Step) -> str | None:
    """For a step that fails with the table's numbers put in for its unknowns."""
    left, right = step.left, step.right
    maths, used = passage.maths, [entry for entry in outcome.used if entry.maths]
    if not caution.is_numeric(right) or left.is_random or any(outermost(left, Unread)):
        return caution.AN_EQUATION
    if not used:
        is_set_equal = left.parameters and not _is_rewritten(passage)
        return caution.AN_EQUATION if is_set_equal or has_terms(left) else None
    is_own = all(e.defines and not e.is_rule and passage.givens.is_current(e.section) for e in used)
    if is_own and left.children and evidence.is_given_up(step, passage.following):
        return None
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
    is_beside = all(e.maths and e.maths.sentence == maths.sentence for e in used)
    is_in_scene = all(e.maths and e.maths.sentence >= passage.scene for e in used)
    is_direct = is_beside or (is_in_scene and verbal_cues.only_connects(maths.lead))
    is_ranged = all(entry.on or not _is_of_a_law(entry) for entry in used)
    is_solution = not used[0].defines
    if not (is_solution or (is_direct and is_ranged) or evidence.is_one_digit_off(step)):
        return _VARIED
    return _of_rounding(outcome, right)


def may_be_an_equation(passage: Passage, pair: Sequence[Link]) -> bool:
    """Whether a step in letters may be a condition on them, and no identity."""
    nodes = caution.nodes_of(pair)
    is_worked_out = any(
        isinstance(part, ex.Binder | ex.Limit | ex.Derivative) for part in walk(nodes[0])
    )
    if pair[0] is passage.chain[0] and is_name(formula(nodes[0])):
        return True
    is_unread = ex.Tuple(nodes).contains(Unread)
    return is_unread or pair[1].sign != "=" or not (is_worked_out or len(passage.chain) > 2)


def are_sure(passage: Passage, outcome: Outcome) -> bool:
    return all(_is_sure(passage, entry) for entry in outcome.used if entry.maths)


def _is_of_a_law(entry: Entry) -> bool:
    """A pmf, density or cdf holds on a range, which the words may give."""
    head = entry.sides[0]
    return entry.is_rule and (has_terms(head) or getattr(head, "name", "").startswith(tuple("pfF")))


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
    if is_name(formula(left)):
        return is_drawn and is_solved
    return passage.is_concluded and all(e.defines and e.kind != "unchecked" for e in used)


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
