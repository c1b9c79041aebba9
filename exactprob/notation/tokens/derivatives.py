"""Makes one operator of d/dx, however it is written, with its letter as a subscript."""

import re

from exactprob.model.names import GREEK
from exactprob.notation.syntax import Syntax, after_group, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary.spellings import unread

_LETTERS = ("WORD", "LETTER", "UPRIGHT")
_PARTIAL = (unread(r"\partial"), unread("∂"))
_SLASHED = re.compile("d[A-Zu-z]/d[t-z]")
_SHOWN = {**GREEK, **dict.fromkeys(_PARTIAL, "∂"), "ell": "ℓ", ",": "/"}
_OF_ANY_ORDER = "A derivative of this order is not read.\nWrite d/dx for each."
_OF_A_POWER = "A derivative with respect to a power is not read.\nGive the power a letter."
_ORDERS = ("1", "2", "3", "4")


def with_derivatives(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """Notes may also have d²/dx² and df(x)/dx, as fractions. Their dy/dx is one name."""
    done: list[Syntax] = []
    index = 0
    while index < len(tokens):
        first = tokens[index]
        letters, operand, end = _derivative(tokens, index, excerpt)
        signs = {"(", "[", *[letter[0].text for letter in letters]}
        if letters and operand and signs.isdisjoint(token.text for token in operand):
            texts = [t.text for t in tokens[index:end] if t.text not in ("frac", *"{()}")]
            name = "".join(_SHOWN.get(text, text) for text in texts)
            done.append(Syntax("NAME", name, first.start, tokens[end - 1].end, first.gap))
            index = end
            continue
        for letter in letters:
            opening = [("OPERATOR", "derivative"), ("SUB", "_"), ("OPEN", "{")]
            done += [first.become(*each, gap=0 if n else None) for n, each in enumerate(opening)]
            done += [*letter, letter[-1].become("CLOSE", "}", gap=0)]
        if not letters:
            done.append(first)
        elif operand:
            done += [first.become("OPEN", "("), *operand, tokens[end - 1]]
        index = end if letters else index + 1
    return done


def _derivative(
    tokens: list[Syntax], start: int, excerpt: Excerpt
) -> tuple[list[list[Syntax]], list[Syntax], int]:
    """The letters of a d/dx that starts here, what is above its bar, and where it ends."""
    first, operand = tokens[start], list[Syntax]()
    if first.text == "d" and at(tokens, start + 1).text == "/":
        end = start + 3
        end = after_group(tokens, end + 1) if at(tokens, end).type == "SUB" else end
        letters = _letters(tokens[start + 2 : end])
    elif excerpt.notes and _SLASHED.fullmatch("".join(t.text for t in tokens[start : start + 3])):
        return _letters(tokens[start + 2 : start + 3]), _apart([first])[1:], start + 3
    elif first.text == "frac" and (above := _apart(tokens[start + 3 : start + 4])):
        middle, end = after_group(tokens, start + 2), after_group(tokens, start + 1)
        is_name = above[0].type == "WORD" and "d" in excerpt.scope.names
        if above[0].text != "d" or is_name:
            return [], [], end
        letters = _letters(tokens[middle + 2 : end - 2])
        operand = above[1:] + tokens[start + 4 : middle - 1]
        if (operand or letters[1:]) and not excerpt.notes:
            return [], [], end
        if at(operand, 0).type == "POWER":
            operand = operand[after_group(operand, 1) :]
        elif letters[1:]:  # ∂/∂σ² is of the first order, in σ².
            letters = [[letters[0][0].become("ERROR", _OF_A_POWER)]]
    else:
        return [], [], start
    acts = operand or at(tokens, end).type in (*_LETTERS, "OPEN", "FUNCTION", "NUMBER")
    return letters if acts or (excerpt.notes and first.text == "frac") else [], operand, end


def _apart(tokens: list[Syntax]) -> list[Syntax]:
    """With dx as two letters, and ∂ as d."""
    done: list[Syntax] = []
    for token in tokens:
        if token.type in _LETTERS and token.text[0] == "d" and len(token.text) == 2:
            done += [token.become(token.type, "d"), token.become("WORD", token.text[1], 0)]
        else:
            done.append(token.become("UPRIGHT", "d") if token.text in _PARTIAL else token)
    return done


def _letters(below: list[Syntax]) -> list[list[Syntax]]:
    """The x and y of dx dy, and the two of dx²."""
    tokens, index = _apart(below), 0
    found: list[list[Syntax]] = []
    while at(tokens, index).text == "d" and at(tokens, index + 1).type in _LETTERS:
        end = index + 2
        end = after_group(tokens, end + 1) if at(tokens, end).type == "SUB" else end
        letter, index, order = tokens[index + 1 : end], end, "1"
        if at(tokens, end).type == "POWER":
            index = after_group(tokens, end + 1)
            order = "".join(token.text for token in tokens[end + 1 : index]).strip("{}")
        if order not in _ORDERS:
            return [[letter[0].become("ERROR", _OF_ANY_ORDER)]]
        found += [letter] * int(order)
    return found if index == len(tokens) else []
