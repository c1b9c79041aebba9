"""Reads comparisons: of a variable with its values, of terms, and within a margin."""

import re
from fractions import Fraction
from typing import cast

from exactprob.algebra import numbers
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.notation.context import Context
from exactprob.notation.inspection import name_of
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import literals


def comparison(context: Context, syntax: Syntax) -> Proposition:
    """0 < X < 1 is two comparisons."""
    parts = syntax.parts
    found: list[Proposition] = []
    if syntax.relations == ["subset"]:
        inner, outer = (context.descent.event(context, part) for part in parts[::2])
        return ev.any_of(ev.Not(inner), outer)
    left = _first(context, parts[0], parts[2])
    for sign, part in zip(parts[1::2], parts[2::2], strict=True):
        if sign.text in ("in", "not in"):
            member = ev.Member(left, literals.set_of(context, part, left))
            found.append(member if sign.text == "in" else ev.Not(member))
        elif sign.text in ("=", "≈") and part.type == "sum" and part.parts[-2].text == "±":
            found.append(_within(context, left, part))
        elif sign.text == "≈" and (context.is_claim or context.random):
            found.append(_rounds_to(context, left, part, sign))
        elif sign.text in ("≈", *ev.OPPOSITE):
            equality = sign.text in ("=", "!=", "≈") and left.is_random
            right = literals.value_for(context, part, left) if equality else context.value(part)
            found.append(ev.Compare(cast(ev.Relation, sign.text.replace("≈", "=")), left, right))
            left = right
        else:
            raise context.error(
                f"{context.quote(sign)} has no meaning here.\nCompare with =, !=, <, <= or in.",
                sign,
            )
    return ev.all_of(*found)


def _first(context: Context, syntax: Syntax, other: Syntax) -> Expr:
    """The left side, which may be a label of the variable on the right."""
    name, word = name_of(other), literals.word_of(syntax)
    if word and name and word in (literals.labels_of(context, ex.Variable(name)) or ()):
        return context.value(syntax) if context.knows(word) else ex.Label(word)
    if word and syntax.type == "QUOTED" and (context.knows(word) or not context.knows(name or "")):
        return context.value(syntax.become("PROSE"))
    return context.value(syntax)


def _within(context: Context, left: Expr, syntax: Syntax) -> Proposition:
    *middle, _, margin = syntax.parts
    centre = context.value(middle[0] if len(middle) == 1 else tree("sum", middle))
    radius = context.value(margin)
    low, high = ex.subtract(centre, radius), ex.add(centre, radius)
    if isinstance(centre, ex.Number) and isinstance(radius, ex.Number):
        percents = [(number.written or "").endswith("%") for number in (centre, radius)]
        if percents == [False, True] or (percents == [True, False] and radius.value >= 1):
            raise context.error(
                f"In {context.quote(syntax)}, only one number is a percentage.\nWrite both alike.",
                syntax,
            )
        low, high = (_decimal(centre.value + sign * radius.value) for sign in (-1, 1))
    return ev.And((ev.Compare("<=", low, left), ev.Compare("<=", left, high)))


def _rounds_to(context: Context, left: Expr, syntax: Syntax, sign: Syntax) -> Proposition:
    """A claim that P(A) ≈ 0.33 is true if P(A) rounds to 0.33."""
    number = context.value(syntax)
    written = re.fullmatch(r"-?\d*(?:\.(\d+))?(%?)", getattr(number, "written", None) or "none")
    if context.random or not (written and isinstance(number, ex.Number)) or written[0] in "01":
        raise context.error(
            "It is not clear how near is meant.\nWrite =, or give a margin, as in 0.33 ± 0.01.",
            sign,
        )
    half = Fraction(1, 2 * 10 ** (len(written[1] or "") + 2 * len(written[2])))
    low, high = (_decimal(number.value + step * half) for step in (-1, 1))
    return ev.And((ev.Compare("<=", low, left), ev.Compare("<=", left, high)))


def _decimal(value: numbers.Exact) -> ex.Number:
    places = numbers.decimal_places(value)
    written = None if places is None else numbers.as_decimal(value, places)
    return ex.Number(numbers.reduced(value), written)
