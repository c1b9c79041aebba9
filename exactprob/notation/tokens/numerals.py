"""Joins the tokens of one number: thousands, repeating decimals, and digits split over lines."""

import re
from fractions import Fraction

from exactprob.notation.syntax import NAMES, Source, Syntax, at
from exactprob.notation.vocabulary import reserved

_GROUP = re.compile(r"\d{3}(\.\d+)?")
_LEADING = re.compile(r"[1-9]\d{0,2}")
_MOST_GROUPS = 30
_MOST_SEEN = 300
_ONE_INSIDE = frozenset(
    {"P", "Pr", "E", "Var", "SD", "sqrt", "abs", "exp", "log", "ln", "Poisson", "Bernoulli", "Die"}
)
_BEFORE_A_LIST = ("in", "not in", "(", "[", "{", ",", ":")


def joined(tokens: list[Syntax], source: Source) -> list[Syntax]:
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
    if dashed := _dashed(tokens, first, source):
        return dashed, first + 3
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
        is_tight = token.text == "," and token.gap == at(tokens, index + 1).gap == 0
        return ("," if is_tight else None), 1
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
        return before.text not in _ONE_INSIDE
    if before.type == "COMMA" and at(tokens, bracket - 2).text == "}":
        return False
    argument = before.text == "(" and at(tokens, bracket - 2).text in ("frac", "binomial")
    paired = before.text in ("=", "!=") and at(tokens, bracket - 3).type == "NAME"
    paired = paired and at(tokens, bracket - 4).type == "COMMA"
    listed = paired or before.text in _BEFORE_A_LIST or opening.text == "\\{"
    subscript = before.type == "SUB" and at(tokens, bracket - 2).type in NAMES
    return not argument and (listed or subscript)


def _in_list(
    tokens: list[Syntax], first: int, end: int, bracket: int, whole: Syntax, source: Source
) -> tuple[Syntax, int]:
    """Digits such as 1,500 among items. The other commas of the list may show what is meant."""
    groups = [token.text for token in tokens[first:end] if token.type == "NUMBER"]
    padded = [group.startswith("0") for group in groups[1:]]
    others = [i for i in _commas(tokens, bracket) if not first < i < end]
    spaced = any(at(tokens, i + 1).gap for i in others)
    opening, head = tokens[bracket].text, at(tokens, bracket - 1)
    keyword = head.type == "CALL" and at(tokens, first - 1).text == "="
    is_one = any(padded) and (spaced or not others or len(groups) == 2)
    if is_one or (keyword and reserved.law_named(head.text)):
        return whole, end
    interval = _is_interval(tokens, bracket) and len(others) + len(groups) > 2
    any_number = _takes_any_number(head)
    alone = not others and len(groups) == 2 and "{" in opening and head.type != "CALL"
    if spaced or alone or interval or any(padded) or (any_number and (others or groups[2:])):
        readings = whole.text, ", ".join(groups)
        return source.ambiguous_token(whole.start, whole.end, *readings, whole.gap), end
    return tokens[first], first + 1


def _commas(tokens: list[Syntax], bracket: int) -> list[int]:
    """Where the commas of this bracket are, as far as the first few hundred tokens go."""
    found, depth = [], 0
    for index in range(bracket, min(len(tokens), bracket + _MOST_SEEN)):
        depth += (tokens[index].type == "OPEN") - (tokens[index].type == "CLOSE")
        if depth == 0:
            break
        if depth == 1 and tokens[index].type == "COMMA":
            found.append(index)
    return found


def _decimal_comma(
    tokens: list[Syntax], whole: Syntax, end: int, bracket: int | None, source: Source
) -> tuple[Syntax, int]:
    if bracket is not None and not _may_be_decimal(tokens, end, bracket):
        return whole, end
    if not (whole.text + tokens[end + 1].text).isdigit():
        return whole, end
    left, right = whole.text, tokens[end + 1].text
    readings = f"{left}.{right}", f"the two numbers {left}, {right}"
    return source.ambiguous_token(whole.start, tokens[end + 1].end, *readings, whole.gap), end + 2


def _may_be_decimal(tokens: list[Syntax], comma: int, bracket: int) -> bool:
    """So it is in P(X < 0,5) and max(X, 0,5), and in {0,5; 1,5}, but not in Uniform(0,5)."""
    head = at(tokens, bracket - 1)
    if head.type == "CALL" and head.text in _ONE_INSIDE - {"log"}:
        return head.text not in ("P", "Pr") or at(tokens, comma + 2).type in ("CLOSE", "BAR")
    commas = _commas(tokens, bracket)
    if _takes_any_number(head) or _is_interval(tokens, bracket):
        return tokens[comma - 1].text == "0" and any(at(tokens, i + 1).gap for i in commas)
    return {tokens[index].text for index in commas} == {",", ";"}


def _takes_any_number(head: Syntax) -> bool:
    return head.type == "CALL" and reserved.ARITHMETIC.get(head.text) in ("min", "max")


def _is_interval(tokens: list[Syntax], bracket: int) -> bool:
    return tokens[bracket].text in "([" and at(tokens, bracket - 1).text in ("in", "not in")


def _dashed(tokens: list[Syntax], first: int, source: Source) -> Syntax | None:
    """A statement that ends in = 10–20 gives a range, more likely than a difference."""
    sign, low, dash, high = (at(tokens, first + step) for step in range(-1, 3))
    tight = first + 3 == len(tokens) and not (dash.gap or high.gap) and source.quote(dash) == "–"
    if not (tight and sign.type == "RELATION" and high.type == "NUMBER"):
        return None
    readings = f"in [{low.text}, {high.text}]", f"{low.text} - {high.text}"
    both = source.ambiguous_token(low.start, high.end, *readings, low.gap)
    return both if float(low.text) < float(high.text) else None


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
