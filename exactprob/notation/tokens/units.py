"""Reads the units and scales of the numbers in notes, and says where a step may convert them."""

import re

from exactprob.notation.syntax import Syntax, after_group, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import prose

_CURRENCY = re.compile(r"\\\$|[£€¥₹]|\\pounds|\\euro")
_LONGEST_SIGN = len(r"\pounds ")


def with_units(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """A UNIT follows each number that has a measure, a scale, or one of several currencies."""
    if not excerpt.notes:
        return tokens
    is_exchange = len({*_CURRENCY.findall(excerpt.text)}) > 1
    done: list[Syntax] = []
    index = term_end = 0
    while index < len(tokens):
        token, word = tokens[index], at(tokens, index + 1)
        done.append(token)
        index += 1
        if (
            token.type in ("CALL", "NAME")
            and token.text not in ("frac", "sqrt")
            and word.text in "(["
        ):
            term_end = max(term_end, after_group(tokens, index))
        if token.type != "NUMBER" or at(tokens, index - 2).type in ("SUB", "POWER"):
            continue
        before = excerpt.text[max(0, token.start - _LONGEST_SIGN) : token.start].rstrip()
        money = next((m[0] for m in _CURRENCY.finditer(before) if m.end() == len(before)), "")
        first = word.text.lower().partition(" ")[0] if word.type in ("NAME", "PROSE") else ""
        is_text = word.type == "PROSE" or word.end - word.start > len(word.text)
        is_short = money and (word.text.isupper() or is_text or first in ("k", "bn"))
        power = prose.SCALES.get(first) or (is_short and prose.MONEY_SCALES.get(first))
        if power and re.fullmatch(r"[\d.]+", token.text):
            done[-1] = Syntax("NUMBER", f"{token.text}e{power}", token.start, word.end, token.gap)
            done.append(word.become("UNIT", f"1e{power}"))
            index += 1
        elif word.text in ("percent", "per cent"):
            done.append(word.become("POSTFIX", "%"))
            index += 1
        elif is_text and index >= term_end and prose.MEASURE.fullmatch(word.text):
            end = _end_of_unit(tokens, index + 1)
            if at(tokens, end).type != "NUMBER":
                done.append(word.become("UNIT", "".join(t.text for t in tokens[index:end])))
                index = end
        elif is_exchange and money:
            done.append(token.become("UNIT", money))
    return done


def _end_of_unit(tokens: list[Syntax], index: int) -> int:
    """Past the rest of cm^2 or km/h."""
    while at(tokens, index).type == "POWER" or (
        at(tokens, index).text == "/" and at(tokens, index + 1).type == "PROSE"
    ):
        index = after_group(tokens, index + 1)
    return index


def converted(sides: list[list[Syntax]]) -> set[int]:
    """The sides whose units may make them differ from a neighbour. Things counted do not."""
    units = [{token.text for token in side if token.type == "UNIT"} for side in sides]
    found = set()
    for index, own in enumerate(units):
        others = [other for other in units[max(0, index - 1) : index + 2] if other != own]
        counted = all(
            re.fullmatch("[a-z]{3,}s|people", u) and not prose.MEASURE.fullmatch(u) for u in own
        )
        if len(own) > 1 or (own and others and (any(others) or not counted)):
            found.add(index)
    return found
