"""Chooses the wrong answers of a part: those that get feedback, and the options of a choice."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice

import sympy

from exactprob import printing
from exactprob.algebra import deadline, numbers
from exactprob.checking import wrong_answers
from exactprob.exams.paper import Distractor, Option, Part, is_number
from exactprob.exams.precision import DIGITS_ASKED
from exactprob.exams.setting.nearby import nearby
from exactprob.exams.setting.part_kinds import Request, Unsuitable
from exactprob.model.expressions import Number
from exactprob.model.node import Node
from exactprob.model.symbolic import rational, to_sympy
from exactprob.model.terms import Moment, Probability
from exactprob.printing.blocks import Sentence
from exactprob.printing.decimals import approximation, magnitude
from exactprob.printing.rendering import as_node

_OPTIONS = 4
_MOST_TRIED = 20
_PLAIN = ("plain wrong value", "It stands for no particular mistake.")


def _known(request: Request) -> Iterator[Distractor]:
    context, _ = request.context.read(request.asked, "term")
    found = wrong_answers(request.asked, context.engine, context.among)
    for wrong in islice(found, _MOST_TRIED):
        if not (value := context.outward(wrong.value)).is_infinite:
            yield Distractor(value, wrong.mistake.name, wrong.mistake.feedback)


def slips(request: Request, part: Part) -> tuple[Distractor, ...]:
    """For a typed answer. They only give feedback, and so can be done without."""

    def apart(wrong: sympy.Expr, other: sympy.Expr) -> bool:
        if part.kind != "numeric":
            return True
        gap = abs(Fraction(approximation(wrong) - approximation(other))) if is_number(wrong) else 0
        far = gap > 2 * part.precision.margin(part.value)
        return far and not part.precision.accepts(part.value, wrong)

    kept: dict[str, Distractor] = {}
    with suppress(deadline.OutOfTime), deadline.limited():
        for wrong in _known(request):
            others = (part.value, *[distractor.value for distractor in kept.values()])
            if wrong.mistake not in kept and all(apart(wrong.value, other) for other in others):
                kept[wrong.mistake] = wrong
            if len(kept) == _OPTIONS - 1:
                break
        deadline.check()
        return tuple(kept.values())
    return ()


def by_rank(request: Request) -> dict[int, list[Distractor]]:
    """Wrong options for a choice, under each number of them that can lie below the answer.

    Raises OutOfTime rather than give fewer than a faster machine would find.
    """
    right, count = request.population.value(request.asked), request.said.options or _OPTIONS
    is_spread = isinstance(request.asked, Moment) and request.asked.kind in ("Var", "SD")
    with deadline.limited():
        credible = [d for d in _known(request) if not (is_spread and d.value.is_negative)]
        known = _unlike(right, credible)
        deadline.check()
    if is_number(right):
        below, above = (_side(request, right, known, count - 1, above=a) for a in (False, True))
        ranks = range(count - 1 - len(above), len(below) + 1)
        found = {rank: below[:rank] + above[: count - 1 - rank] for rank in ranks}
        known = below + above
        if found:
            return found
    if len(known) < (needed := (request.said.options or 2) - 1):
        raise Unsuitable(
            f"The known mistakes give {len(known)} different wrong options here, and this part "
            f"needs {needed}. Ask for fewer options, or make the part numeric."
        )
    return {0: known[: count - 1]}


def _unlike(right: sympy.Expr, known: list[Distractor]) -> list[Distractor]:
    """Those that differ as they are shown, with one of each mistake before a second of any."""
    different: dict[Node, Distractor] = {}
    for wrong in known:
        different.setdefault(shown(wrong.value), wrong)
    different.pop(shown(right), None)
    kept = list(different.values())
    names = [wrong.mistake for wrong in kept]
    return [kept[at] for at in sorted(range(len(kept)), key=lambda at: names[at] in names[:at])]


def _side(
    request: Request, right: sympy.Expr, known: list[Distractor], count: int, *, above: bool
) -> list[Distractor]:
    """Known mistakes on one side of the answer, and then plain values, up to `count` in all."""
    value, numeric = approximation(right), [wrong for wrong in known if is_number(wrong.value)]
    mistaken = [wrong for wrong in numeric if (approximation(wrong.value) > value) == above]
    style = printing.current_style()
    coarse = style.changed(digits=min(style.digits, DIGITS_ASKED))
    taken = {printing.rounded(v, coarse) for v in (right, *[wrong.value for wrong in numeric])}

    def plain() -> Iterator[Distractor]:
        like = value if right.is_Rational else printing.rounded(right).value
        most = 1 if isinstance(request.asked, Probability) or (value and -1 < value < 1) else None
        for near in nearby(like, request.seed, above=above, most=most):
            if (look := printing.rounded(near, coarse)) not in taken:
                taken.add(look)
                yield Distractor(rational(near), *_PLAIN)

    return list(islice(chain(mistaken, plain()), count))


def options(right: sympy.Expr, wrong: Sequence[Distractor]) -> tuple[Option, ...]:
    """The right one first. If one is rounded, all get as many digits, so that none stands out."""
    values = [right, *[distractor.value for distractor in wrong]]
    padded = any(is_number(value) and to_sympy(shown(value)) != value for value in values)
    return tuple(
        Option(Sentence([shown(value, padded=padded)]), distractor is None, distractor)
        for value, distractor in zip(values, [None, *wrong], strict=True)
    )


def shown(value: sympy.Expr, *, padded: bool = False) -> Node:
    if not is_number(value):
        return as_node(value)
    number = printing.rounded(value)
    if not padded or number.value == 0 or "e" in str(number.written):
        return number
    places = printing.current_style().digits - 1 - magnitude(number.value)
    return Number(number.value, numbers.as_decimal(number.value, max(places, 0)))
