"""Guards against false alarms: conventions and idioms under which a false step is no mistake."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import permutations

from exactprob.algebra.numbers import Exact
from exactprob.checking import Step
from exactprob.checking.judge import has_terms
from exactprob.checking.rounding import approximates, is_decimal, places, rounds_to, significant
from exactprob.documents import verbal_cues
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Unread, outermost, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term
from exactprob.notation import Link
from exactprob.printing.decimals import approximation

AN_EQUATION = "It may be an equation for its letters, not an identity."

_ROUGH = "It is a rough approximation, not a rounding."
_SIMPLE = 6
_MOST_COUNTS = 8
_LOOSE = Fraction(1, 10)


def is_numeric(node: Node) -> bool:
    """Whether it is pure arithmetic."""
    unread = any(outermost(node, Unread))
    return not (unread or node.mentions or node.parameters or has_terms(node))


def is_arithmetic(link: Link) -> bool:
    return isinstance(link.expression, Expr) and is_numeric(link.expression)


def nodes_of(links: Iterable[Link]) -> tuple[Expr, ...]:
    """The expressions of those links that could be read."""
    return tuple(link.expression for link in links if isinstance(link.expression, Expr))


def unread_sign(text: str) -> str | None:
    """Of the maths as typed, since the reader keeps no trace of these."""
    return "It may be a congruence." if re.search(r"\d\s*(?:\\equiv|≡)", text) else None


def of_notation(step: Step, pair: Sequence[Link]) -> str | None:
    both = ex.Tuple((step.left, step.right))
    if any(link.has_unit for link in pair) and not _is_in_millions(step, pair):
        return "It has units, which are not read."
    if any(
        isinstance(part, ex.Add | ex.Mul) and ex.INFINITY in _signless(part) for part in walk(both)
    ):
        return "Arithmetic with ∞ has no one meaning."
    if any(_is_barely_begun(link.text) for link in pair):
        return "One term before its dots does not show what they stand for."
    if pair[0].sign is None and re.fullmatch(r"(\\left)?\([^()]*\)", pair[0].text):
        return "Its brackets may hold the argument of a function that the words name."
    if any(re.search(r"\\exp\s*\^", link.text) for link in pair):
        return "Its exp may stand for the number e."
    if pair[0].sign is None and _are_unrelated(step.left, step.right):
        return "It sets two unlike figures equal, so a part of it may have been lost."
    if events_with_values(both):
        return "It gives a value to a name that was read as an event."
    raised = [p.children[-1] for p in walk(both) if isinstance(p, ex.Pow) or _applies(p, "exp")]
    if any(isinstance(p, ex.Pow) and p.is_random and p.exponent == ex.ZERO for p in walk(both)):
        return "Its raised 0 may be a label, as in a potential outcome."
    if ex.Tuple(tuple(raised)).contains(ex.Between):  # type: ignore[arg-type]
        return "Its evaluation bar stands in an exponent."
    rooted = [p for n in walk(both) if _applies(n, "sqrt") for p in walk(n)]
    if any(c in walk(both) and c not in rooted for c in (ex.Constant("pi"), ex.Constant("e"))):
        return "Its π or e may be a parameter, not the constant."
    if all(
        isinstance(n, ex.Number) and (n.written or "").rstrip("%").isdigit() for n in both.items
    ):
        is_first = step.value == getattr(step.left, "value", 0)
        return "It may be said for effect." if is_first else None
    return _of_approximation(step)


def _are_unrelated(left: Expr, right: Expr) -> bool:
    if not (isinstance(left, ex.Number) and isinstance(right, ex.Number)):
        return False
    are_plain = all(re.fullmatch(r"\d*\.\d+", side.written or "") for side in (left, right))
    return are_plain and not approximates(left.value, right.value, _LOOSE, False)


def _is_in_millions(step: Step, pair: Sequence[Link]) -> bool:
    """Whether the right side's only unit is a scale, and the left is no count of those."""
    is_scaled = not pair[0].has_unit and "e" in (getattr(step.right, "written", "") or "")
    return bool(is_scaled and step.value is not None and step.value.is_number and step.value > 1e5)


def _is_barely_begun(text: str) -> bool:
    """4 + ... + 3 may be a list of data."""
    for dots in re.finditer(r"\\[lch]?dots|\.\.\.|…", text):
        before, count = text[: dots.start()], 1
        while count:
            before, count = re.subn(r"[({][^(){}]*[)}]", "", before)
        signs = re.findall(r"[-+*×]|\\cdot\b|\\times", re.split(r"[({]", before)[-1])
        if len(signs) == 1:
            return True
    return False


def events_with_values(*nodes: Node) -> set[str]:
    """What was taken for an event, as the X of P(X), but is here set to a value."""
    tests = (part for node in nodes for part in walk(node) if isinstance(part, ev.Compare))
    sides = (test.left for test in tests if isinstance(test.left, ex.Indicator))
    return {side.event.name for side in sides if isinstance(side.event, ev.Event)}


def has_phi(node: Node) -> bool:
    return any(_applies(part, "Phi") for part in walk(node))


def _applies(node: Node, function: str) -> bool:
    return isinstance(node, ex.Apply) and node.function == function


def _signless(node: Node) -> list[Node]:
    return [part.operand if isinstance(part, ex.Neg) else part for part in node.children]


def _of_approximation(step: Step) -> str | None:
    right, value = step.right, step.value
    if value is None or not (value.is_number and value.is_finite):
        return None
    true = Fraction(approximation(value) or 0)
    if not isinstance(right, ex.Number):
        short = all(significant(number) <= 2 for number in outermost(right, ex.Number))
        simplified = step.sign == "≈" and short and is_numeric(step.left)
        return _ROUGH if simplified and _is_within(true, right) else None
    if is_numeric(step.left) and true < 1 < right.value and rounds_to(true * 100, right):
        return "It may be a percentage with its sign left off."
    if step.sign != "≈":
        return None
    is_as_long = isinstance(step.left, ex.Number) and places(step.left) == places(right)
    if is_as_long and approximates(true, right.value, _LOOSE / 10, False):
        return "It compares two figures, and rounds neither."
    digits = re.sub(r"e.*|\D", "", right.written or "").strip("0")
    rough = "/" in (right.written or "") or len(digits) < 2
    if right.value > 1 and (right.written or "").isdigit() and abs(true - right.value) < 1:
        return "It may be rounded up or down to a whole count."
    return _ROUGH if rough and _is_within(true, right) else None


def is_near(step: Step) -> bool:
    """Whether it gives a term about the right value."""
    known = step.value is not None and step.value.is_number and step.value.is_finite
    is_rough = has_terms(step.left) or (step.sign == "≈" and not is_decimal(step.right))
    true = approximation(step.value) if known and is_rough else None
    is_chance = step.sign == "≈" and isinstance(step.left, Probability)
    return true is not None and _is_within(true, step.right, is_chance)


def _is_within(true: Exact, side: Expr, is_chance: bool = False) -> bool:
    try:
        written = approximation(to_sympy(side)) if is_numeric(side) else None
    except ExactProbError:
        return False
    return written is not None and approximates(written, true, _LOOSE, is_chance)


def of_kind(step: Step, links: Sequence[Link]) -> str | None:
    """Formulas and equations hold under conditions that only the words give."""
    left, right = step.left.parameters, step.right.parameters
    symbolic = step.value is not None and bool(step.value.free_symbols)
    if left or right or symbolic:
        return None if step.value is not None and not symbolic and not right else AN_EQUATION
    if not any(map(is_arithmetic, links)):
        return "It has no numbers, so it may be a general rule under conditions given in words."
    return None


def numbers_of(node: Node) -> list[Exact]:
    """The numbers that could be data: not 0, 1 or 2, nor those that only name an event."""
    naming = {id(part) for term in outermost(node, Term) for part in walk(term)}
    found = [p.value for p in walk(node) if isinstance(p, ex.Number) and id(p) not in naming]
    return [value for value in found if value not in (0, 1, 2)]


def uses_givens(
    links: Sequence[Link], known: set[Exact], sure: set[Exact], in_words: set[Exact]
) -> bool:
    """Whether a chain's first numbers show that it works from `known` ones beyond the `sure`."""
    used = _inputs(links)
    if len(known - sure) > 1 and {*map(_folded, known)} <= {*used}:
        return True
    known, sure, in_words = ({*map(_folded, values)} for values in (known, sure, in_words))
    strange = [value for value in used if value not in known]
    shared = known.intersection(used)
    telling = len(shared) > 1 or any(value.denominator > _SIMPLE for value in shared)
    borrowed = bool(shared - sure) and in_words.isdisjoint(strange)
    return telling and borrowed and len(strange) * 2 < len(used)


def brings_data(links: Sequence[Link], known: set[Exact], in_words: set[Exact]) -> bool:
    """Whether a chain starts from a chance that the words give, and the maths so far does not."""
    fresh = {*map(_folded, in_words)} - {*map(_folded, known)}
    return any(0 < value < 1 and value in fresh for value in _inputs(links))


def is_from_words(step: Step, known: set[Exact], words: str) -> bool:
    """Whether it gives a probability the chance, or the share of two counts, that words give."""
    if not (isinstance(step.left, Probability) and isinstance(step.right, ex.Number)):
        return False
    said = verbal_cues.numbers_in(words) - known
    counts = [Fraction(n) for n in said if n >= 1 and n == int(n)][:_MOST_COUNTS]
    shares = {a / whole for a, b in permutations(counts, 2) for whole in (b, a + b)}
    fresh = {_folded(value) for value in said | shares if 0 < value < 1} - {*map(_folded, known)}
    return _folded(step.right.value) in fresh


def _inputs(links: Sequence[Link]) -> list[Exact]:
    return [*map(_folded, next(filter(None, map(numbers_of, nodes_of(links))), []))]


def _folded(value: Exact) -> Exact:
    """A probability and its complement count as one."""
    return min(value, 1 - value) if 0 < value < 1 else value
