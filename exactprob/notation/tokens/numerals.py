"""Joins the tokens of one number: thousands, repeating decimals, and digits split over lines."""

import re
from fractions import Fraction

from exactprob.notation.syntax import NAMES, Source, Syntax, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import reserved
from exactprob.notation.vocabulary.spellings import unread

_GROUP = re.compile(r"\d{3}(\.\d+)?")
_LEADING = re.compile(r"[1-9]\d{0,2}")
_MOST_GROUPS = 30
_MOST_SEEN = 300
_ONE_INSIDE = frozenset(
    {"P", "Pr", "E", "Var", "SD", "sqrt", "abs", "exp", "log", "ln", "Poisson", "Bernoulli", "Die"}
)
_BEFORE_A_LIST = ("in", "not in", "(", "[", "{", ",", ":")
_LETTERS = ("WORD", "LETTER", "UPRIGHT")
_BEFORE_ITEMS = (*_LETTERS, "TEXT", "SUB", "FOLLOWS")
_BEFORE_A_PERIOD = ("CALL", "OPERATOR", "OPEN", "ERROR")
_PERIOD = re.compile(r"bar\{\d+\}|\(\d+\)|•(?:\{\d\}|\d)(?:\d*•(?:\{\d\}|\d))?")
_SUCCESSIVE = frozenset(f"{n}{n + 1}" for n in range(10))
_LONGEST_PERIOD = 9


def joined(tokens: list[Syntax], source: Excerpt) -> list[Syntax]:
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
    tokens: list[Syntax], first: int, bracket: int | None, source: Excerpt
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
    counts = at(tokens, first - 1).text == "=" and at(tokens, first - 2).text in tuple("ijkmnxy")
    listed |= source.notes and counts and text + at(tokens, end + 1).text in _SUCCESSIVE
    if _separator(tokens, end)[0] == "," and at(tokens, end + 1).type == "NUMBER" and not listed:
        return _decimal_comma(tokens, whole, end, bracket, source)
    return _repeating(tokens, whole, end, source)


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


def _repeating(
    tokens: list[Syntax], whole: Syntax, end: int, excerpt: Excerpt
) -> tuple[Syntax, int]:
    r"""0.1\overline{6} and 0.1\dot{6} are 1/6. So may 0.1(6) be."""
    start = end + ("." not in whole.text and at(tokens, end).type == "STOP")
    if not (start > end or "." in whole.text) or at(tokens, start).type not in _BEFORE_A_PERIOD:
        return whole, end
    coming = tokens[start : start + _LONGEST_PERIOD]
    texts = ["•" if token.text == unread(r"\dot") else token.text for token in coming]
    spellings = [(size, _PERIOD.fullmatch("".join(texts[:size]))) for size in range(len(texts) + 1)]
    size, found = next((each for each in reversed(spellings) if each[1]), (0, None))
    period = re.sub(r"\D", "", found[0]) if found else ""
    if not period or len(whole.text + period) > 1000 or "e" in whole.text.lower():
        return whole, end
    places = len(whole.text.partition(".")[2])
    value = Fraction(whole.text) + Fraction(int(period), 10**places * (10 ** len(period) - 1))
    number = Syntax("NUMBER", str(value), whole.start, coming[size - 1].end, whole.gap)
    if texts[0] != "(" or (whole.text == "0" and excerpt.notes):
        return number, start + size
    around = {at(tokens, end - 2).type, at(tokens, start + size).type}
    likely = value.denominator in (6, 12) or around <= {"RELATION", "ROW", "END", "STOP", "COMMA"}
    if not (excerpt.notes and likely) or coming[0].gap:
        return whole, end
    readings = number.text, f"{whole.text} * {period}"
    return excerpt.ambiguous_token(number.start, number.end, *readings, whole.gap), start + size


def with_decimal_commas(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """If one comma between digits can only be a point, so are all that no list may hold."""
    if not excerpt.notes or any(t.type == "NUMBER" and "." in t.text for t in tokens):
        return tokens
    written, tokens = tokens, []
    for token in written:
        tokens.append(token)
        if _separator(tokens, len(tokens) - 3)[0] == "{,}":
            tokens[-3:] = [token.become("POSTFIX", "'", 0)]
    marks: list[int] = []
    opened: list[int] = []
    is_sure = False
    for index, token in enumerate(tokens):
        opened = [*opened, index] if token.type == "OPEN" else opened
        opened = opened[:-1] if token.type == "CLOSE" else opened
        left, right = at(tokens, index - 1), at(tokens, index + 1)
        if token.text not in (",", "'") or not left.type == right.type == "NUMBER":
            continue
        listed = any(_is_comma_before_value(tokens, index + step) for step in (-2, 2))
        bracket, head = (at(tokens, opened[-1] - n if opened else -1) for n in (0, 1))
        holds_list = bracket.text in ("\\{", "[") or head.type in _BEFORE_ITEMS or head.text == "in"
        holds_list = holds_list and not (
            head.text == "P" and at(tokens, index - 2).type == "RELATION"
        )
        scripted = at(tokens, index - 2).type in ("SUB", "POWER")
        if token.gap or right.gap or listed or scripted or (holds_list and token.text == ","):
            continue
        marks.append(index)
        is_set = at(tokens, index - 2).text == "=" and at(tokens, index - 3).type in _LETTERS
        two = bracket.text == "(" or (is_set and len(right.text) == 1 and token.text == ",")
        two = two and not (left.text == "0" and at(tokens, index - 3).text in ("p", "q", "alpha"))
        is_sure |= not (two or (_LEADING.fullmatch(left.text) and _GROUP.fullmatch(right.text)))
    for index in reversed(marks):
        left, right = tokens[index - 1], tokens[index + 1]
        if re.fullmatch(r"\d+\.\d+", text := f"{left.text}.{right.text}"):
            tokens[index - 1 : index + 2] = [
                Syntax("NUMBER", text, left.start, right.end, left.gap)
            ]
    return tokens if is_sure else written
