"""Tells a raised decimal point, as in 0·25, from the dot of a product, as in 5·4·3."""

from exactprob.notation.syntax import Syntax, at
from exactprob.notation.tokens.excerpt import Excerpt

_RAISED = "·"
_DOTS = (_RAISED, "⋅", "∙", "•", r"\cdot", r"\cdotp", r"\centerdot")


def with_points(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """A dot between digits is a point if every dot there follows or precedes a leading 0.

    Otherwise it multiplies where something in the text shows that, and is refused where nothing
    does. In working, where products of whole numbers abound, it needs no such showing.
    """
    dots = [i for i, t in enumerate(tokens) if t.type == "TIMES" and excerpt.quote(t) in _DOTS]
    tight = [index for index in dots if _is_between_digits(tokens, index)]
    if not tight:
        return tokens
    zeros = [index for index in tight if _has_leading_zero(tokens, index)]
    has_decimals = any(token.type == "NUMBER" and "." in token.text for token in tokens)
    are_points = zeros == dots and not has_decimals
    multiplies = excerpt.working or has_decimals or len(tight) < len(dots)
    done = tokens[:]
    for index in reversed(tight):
        left, right = tokens[index - 1], tokens[index + 1]
        whole = Syntax("NUMBER", f"{left.text}.{right.text}", left.start, right.end, left.gap)
        if are_points:
            done[index - 1 : index + 2] = [whole]
        elif excerpt.quote(tokens[index]) == _RAISED and _is_unclear(tokens, index, multiplies):
            readings = whole.text, f"{left.text} * {right.text}"
            done[index] = excerpt.ambiguous_token(whole.start, whole.end, *readings, whole.gap)
    return done


def _is_between_digits(tokens: list[Syntax], index: int) -> bool:
    left, dot, right = (at(tokens, index + step) for step in (-1, 0, 1))
    digits = all(side.type == "NUMBER" and side.text.isdigit() for side in (left, right))
    scripted = at(tokens, index - 2).type in ("SUB", "POWER")
    return digits and not (dot.gap or right.gap or scripted)


def _has_leading_zero(tokens: list[Syntax], index: int) -> bool:
    right = tokens[index + 1].text
    return tokens[index - 1].text == "0" or (right[0] == "0" and len(right) > 1)


def _is_unclear(tokens: list[Syntax], index: int, multiplies: bool) -> bool:
    """The dots of 5·4·3, 2·1/6 and 0·1/4 + 1·3/4 are those of products."""
    above, slash, below = (at(tokens, index + step) for step in (1, 2, 3))
    digits = below.type == "NUMBER" and below.text.isdigit()
    is_proper = digits and (len(above.text), above.text) < (len(below.text), below.text)
    if slash.text == "/" and is_proper and above.text[0] != "0":
        return False
    if _has_leading_zero(tokens, index):
        return True
    chained = any(
        _is_between_digits(tokens, i) and at(tokens, i).text == "*" for i in (index - 2, index + 2)
    )
    return not (multiplies or chained)
