"""Joins the tokens of one number: thousands, repeating decimals, and digits split over lines."""

import re
from fractions import Fraction

from exactprob.notation.syntax import NAMES, Source, Syntax, at

_GROUP = re.compile(r"\d{3}(\.\d+)?")
_LEADING = re.compile(r"[1-9]\d{0,2}")
_MOST_GROUPS = 30
_EVENTS_INSIDE = frozenset({"P", "Pr", "E", "Var", "SD", "sqrt", "abs", "exp", "log", "ln"})


def join_numerals(tokens: list[Syntax], source: Source) -> list[Syntax]:
    done: list[Syntax] = []
    opened: list[int] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.type == "OPEN":
            opened.append(index)
        elif token.type == "CLOSE" and opened:
            opened.pop()
        index += 1
        if token.type == "NUMBER" and at(tokens, index - 2).type not in ("SUB", "POWER"):
            token, index = _numeral(tokens, index - 1, opened[-1] if opened else None, source)
        done.append(token)
    return done


def _numeral(
    tokens: list[Syntax], first: int, bracket: int | None, source: Source
) -> tuple[Syntax, int]:
    """The number that starts at `first`, and the index after it."""
    token, end = tokens[first], first + 1
    text, commas = token.text, 0
    while True:
        mark, size = _separator(tokens, end)
        digits = at(tokens, end + size)
        if commas == _MOST_GROUPS:
            return token, first + 1
        if mark is None or digits.type != "NUMBER" or (mark != "\\" and not text.isdigit()):
            break
        thousands = _LEADING.fullmatch(token.text) and _GROUP.fullmatch(digits.text)
        if mark == "{,}" and not thousands and text == token.text and digits.text.isdigit():
            text += "."
        elif mark != "\\" and not thousands:
            break
        text, end, commas = text + digits.text, end + size + 1, commas + (mark == ",")
    whole = Syntax("NUMBER", text, token.start, tokens[end - 1].end, token.gap)
    if commas and bracket is not None and _is_list(tokens, bracket):
        return _in_list(tokens, first, end, bracket, whole, source)
    listed = _is_comma_before_value(tokens, end + 2) or _is_comma_before_value(tokens, first - 1)
    if _separator(tokens, end)[0] == "," and at(tokens, end + 1).type == "NUMBER" and not listed:
        return _decimal_comma(tokens, whole, end, bracket, source)
    return _repeating(tokens, whole, end)


def _is_comma_before_value(tokens: list[Syntax], index: int) -> bool:
    """A second such comma shows 1,2,3 to be a list, and no decimal."""
    kinds = [at(tokens, index + step).type for step in (-1, 1)]
    return _separator(tokens, index)[0] == "," and {*kinds} <= {"NUMBER", "DOTS"}


def _separator(tokens: list[Syntax], index: int) -> tuple[str | None, int]:
    token = at(tokens, index)
    if token.type == "NUMBER":
        return (" " if token.gap <= 1 else None), 0
    if token.type == "COMMA":
        return (
            "," if token.text == "," and token.gap == at(tokens, index + 1).gap == 0 else None
        ), 1
    if token.text == "{" and [t.text for t in tokens[index + 1 : index + 3]] == [",", "}"]:
        return "{,}", 3
    if token.text == "without" and at(tokens, index + 1).type in ("ROW", "NEWLINE"):
        size = 2
        while at(tokens, index + size).type in ("ALIGN", "GAP", "NEWLINE"):
            size += 1
        return "\\", size
    return None, 0


def _is_list(tokens: list[Syntax], bracket: int) -> bool:
    """Whether commas in this bracket separate items."""
    opening, before = tokens[bracket], at(tokens, bracket - 1)
    if before.type in ("CALL", "METHOD"):
        return before.text not in _EVENTS_INSIDE
    if before.type == "COMMA" and at(tokens, bracket - 2).text == "}":
        return False
    argument = before.text == "(" and at(tokens, bracket - 2).text in ("frac", "binomial")
    listed = before.text in ("in", "not in", "(", "[", "{", ",", ":") or opening.text == "\\{"
    return not argument and (
        listed or (before.type == "SUB" and at(tokens, bracket - 2).type in NAMES)
    )


def _in_list(
    tokens: list[Syntax], first: int, end: int, bracket: int, whole: Syntax, source: Source
) -> tuple[Syntax, int]:
    groups = [token.text for token in tokens[first:end] if token.type == "NUMBER"]
    others = [i for i in (first - 1, end) if at(tokens, i).type == "COMMA"]
    spaced = any(at(tokens, i + 1).gap for i in others)
    if any(group.startswith("0") for group in groups) and (spaced or not others):
        return whole, end
    alone = not others and len(groups) == 2 and "{" in tokens[bracket].text
    if spaced or alone:
        problem = source.ambiguous(whole, whole.text, ", ".join(groups))
        return whole.become("ERROR", problem.message), end
    return tokens[first], first + 1


def _decimal_comma(
    tokens: list[Syntax], whole: Syntax, end: int, bracket: int | None, source: Source
) -> tuple[Syntax, int]:
    if bracket is not None or not (whole.text + tokens[end + 1].text).isdigit():
        return whole, end
    both = Syntax("ERROR", "", whole.start, tokens[end + 1].end, whole.gap)
    left, right = whole.text, tokens[end + 1].text
    both.text = source.ambiguous(
        both, f"{left}.{right}", f"the two numbers {left}, {right}"
    ).message
    return both, end + 2


def _repeating(tokens: list[Syntax], whole: Syntax, end: int) -> tuple[Syntax, int]:
    r"""0.1\overline{6} is 1/6."""
    start = end + ("." not in whole.text and at(tokens, end).type == "STOP")
    bar = [token.text for token in tokens[start : start + 4]]
    decimal = start > end or "." in whole.text
    if not (decimal and bar[:2] == ["bar", "{"] and bar[3:] == ["}"] and bar[2].isdigit()):
        return whole, end
    if len(whole.text + bar[2]) > 1000 or "e" in whole.text.lower():
        return whole, end
    places = len(whole.text.partition(".")[2])
    value = Fraction(whole.text) + Fraction(int(bar[2]), 10**places * (10 ** len(bar[2]) - 1))
    return Syntax("NUMBER", str(value), whole.start, tokens[start + 3].end, whole.gap), start + 4
