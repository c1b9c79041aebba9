"""Turns the stock phrases of handwritten mathematics into signs."""

import re
from collections.abc import Iterator

from exactprob.algebra import numbers
from exactprob.algebra.numbers import Exact
from exactprob.model.scope import Scope
from exactprob.notation.syntax import (
    ENDS_OPERAND,
    OPERATIONS,
    STARTS_OPERAND,
    Syntax,
    after_group,
    at,
)
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import reserved
from exactprob.notation.vocabulary.reserved import JOINED

ACCURACY = (
    r"(?:correct ?)?(?:to ?)?(?:\d\d?|one|two|three|four|five) ?"
    r"(?:d\.? ?p|s\.? ?f|sig\.? ?figs?|decimal(?: ?place)?s?|significant ?(?:figure|digit)s?)"
)
HEDGE = r"about|around|roughly|approximately|approx\.?"

_ACCURACY = re.compile(rf"\({ACCURACY}\.?\)|,?{ACCURACY}", re.I)
_HEDGE = re.compile(HEDGE, re.I)
_ABBREVIATION = re.compile(r"i\.e\.|e\.g\.|s\.d\.?|percent", re.I)
_AGAIN = re.compile(r"\((?P<sign>[=≈])?(?P<number>[\d.]+%?)\)")
_VALUE = re.compile(
    r"(?:^|[=≈])(?:(?P<plain>[\d./]+%?)|frac\(\{(?P<above>\d+)\}[,;]\{(?P<below>\d+)\}\))$"
)
_INITIALS = frozenset({*"iesS", "per"})
_WRITTEN_OUT = {"sd": ("WORD", "SD"), "percent": ("POSTFIX", "%")}
_OPENERS = re.compile(r"let|suppose|assume|given|where|so|also|then", re.I)
_AS_SIGNS = {"n": ("AND", "and"), **dict.fromkeys("uUv", ("OR", "or"))}
_NO_NOTE = frozenset({*OPERATIONS, "CLOSE", "POWER"})
_LONGEST_PHRASE = 10


def with_signs(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """A note such as (3 d.p.) is dropped. It makes the = before it ≈, as "about" does."""
    done: list[Syntax] = []
    integral = any(token.type == "INTEGRAL" or token.text == "int" for token in tokens)
    index = 0
    while index < len(tokens):
        token, before = tokens[index], at(done, len(done) - 1)
        end = index
        if (before.type == "NUMBER" or before.text == "%") and token.type not in _NO_NOTE:
            # Under an integral, 3 dp is no note.
            end = index if integral and token.type == "NUMBER" else _end(_ACCURACY, tokens, index)
        elif before.text in ("=", "≈") and token.text not in excerpt.scope.names:
            end = _end(_HEDGE, tokens, index)
            end = end if at(tokens, end).type == "NUMBER" else index
        if end > index:
            _loosen(done)
        elif token.text == "(" and token.gap and (again := _again(done, tokens, index)):
            end = after_group(tokens, index)
            if not _restates(*again):
                readings = f"≈ {again[1]}", f"* {again[1]}"
                done.append(excerpt.ambiguous_token(token.start, tokens[end - 1].end, *readings))
        elif token.text in _INITIALS and (end := _end(_ABBREVIATION, tokens, index)) > index + 1:
            word = "".join(part.text for part in tokens[index:end] if part.type != "STOP").lower()
            meaning = _WRITTEN_OUT.get(word, ("TEXT", "that is"))
            done.append(Syntax(*meaning, token.start, tokens[end - 1].end, token.gap))
        else:
            done.append(token)
        index = max(end, index + 1)
    return done


def _end(phrase: re.Pattern[str], tokens: list[Syntax], start: int) -> int:
    """Where the longest run of tokens that spells `phrase` ends; `start` if there is none."""
    written, found = "", start
    for end, token in enumerate(tokens[start : start + _LONGEST_PHRASE], start + 1):
        written += token.text.replace(" ", "").rstrip("." * (token.type == "TEXT"))
        found = end if phrase.fullmatch(written) else found
    return found


def _again(done: list[Syntax], tokens: list[Syntax], index: int) -> tuple[Exact, str] | None:
    """The value and the bracket of 0.25 (25%) or 1/3 (≈ 0.33), if they are within a twentieth."""
    end = after_group(tokens[index : index + _LONGEST_PHRASE], 0) + index
    again = _AGAIN.fullmatch("".join(token.text for token in tokens[index:end]))
    value = again and _VALUE.search("".join(t.text for t in done[-2 * _LONGEST_PHRASE :]))
    if not (again and value) or at(tokens, end).type in (*OPERATIONS, "POWER", "OPEN"):
        return None
    first = numbers.from_text(value["plain"] or f"{value['above']}/{value['below']}")
    second = numbers.from_text(again["number"])
    other_form = again["sign"] or ("%" in again[0]) != ("%" in value[0]) or "." not in value[0]
    if first and second and other_form and again["number"] != value["plain"]:
        return (first, again[0][1:-1]) if -first <= (first - second) * 20 <= first else None
    return None


def _restates(value: Exact, written: str) -> bool:
    """Whether the bracket has a sign, or the value's own digits. Any other may be a factor."""
    places = len(written.rstrip("%").partition(".")[2]) + 2 * written.endswith("%")
    return written[0] in "=≈" or numbers.from_text(written) == numbers.rounded(value, places)


def _loosen(tokens: list[Syntax]) -> None:
    """Makes ≈ of the = before the last number."""
    for index in reversed(range(max(0, len(tokens) - _LONGEST_PHRASE), len(tokens))):
        if tokens[index].type == "RELATION":
            if tokens[index].text == "=":
                tokens[index] = tokens[index].become("RELATION", "≈")
            return


def without_opening(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """A statement less its label, such as (a), and a "Let" or "Suppose that"."""
    start = int(at(tokens, 0).text == "(")
    mark, closing, following = (at(tokens, start + i) for i in range(3))
    labelled = re.fullmatch(r"[a-h]|[ivx]{1,4}|\d\d?", mark.text) and closing.text in (")", ".")
    opens = following.gap and following.type in ("CALL", "NAME", "BAR")
    is_closed = closing.text == ")" or not start
    if labelled and opens and is_closed and mark.text not in excerpt.scope.names:
        tokens = tokens[start + 2 :]
    first = at(tokens, 0)
    if _OPENERS.fullmatch(first.text) and first.text not in excerpt.scope.names:
        size = 1 + (at(tokens, 1).text == "that")
        if at(tokens, size).type in ("CALL", "NAME", "NUMBER"):
            return tokens[size:]
    return tokens


def with_connectives(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """Within P( ): A U B, A n B, neither A nor B, either A or B, both A and B, A but not B."""
    changes: dict[int, list[tuple[str, str]]] = {}
    scope = excerpt.scope
    for level, is_compared in _levels(tokens):
        words = [tokens[i].text for i in level]
        for place, index in enumerate(level):
            word, token = words[place], tokens[index]
            if token.type != "NAME" or _is_event(word, scope) or index in changes:
                continue
            before, after = tokens[index - 1], tokens[index + 1]
            spaced = token.gap and after.gap and not is_compared
            if word in _AS_SIGNS and spaced and _are_events(before, after, scope):
                changes[index] = [_AS_SIGNS[word]]
            elif JOINED.fullmatch(word) and all(_is_event(name, scope) for name in word[::2]):
                changes[index] = [("NAME", word[0]), _AS_SIGNS[word[1]], ("NAME", word[2])]
            elif word in ("neither", "nor") and {"neither", "nor"} <= {*words}:
                joint = "but" if "or" in words[place:] else "and"
                changes[index] = [("AND", joint)] * (word == "nor") + [("NOT", "not")]
            elif word == "but" and after.type == "NOT":
                changes[index] = [("AND", "but")]
                changes |= {index - 1: []} if before.type == "COMMA" else {}
            elif word == "both" and "or" in words[:place] and after.type in ("CLOSE", "BAR"):
                changes |= _closing_both(tokens, index)
            elif word == "either" and "or" in words[place:] and "and" in words:
                loose = [("AND", "and either")]
                changes |= {i: loose for i in level if tokens[i].text == "and"} | {index: []}
            elif before.type != "NOT" and _opens_a_pair(words[place : place + 4], scope):
                changes[index] = []
    return [
        part
        for index, token in enumerate(tokens)
        for part in ([token.become(*m) for m in changes[index]] if index in changes else [token])
    ]


def _closing_both(tokens: list[Syntax], index: int) -> dict[int, list[tuple[str, str]]]:
    """The ends of "A or B or both" and of "A or B but not both"."""
    before = [at(tokens, index - step).text for step in (2, 1)]
    if before in (["but", "not"], ["and", "not"]):
        return {index - 2: [("AND", "but not both")], index - 1: [], index: [("NAME", "true")]}
    dropped = 0 if before[1] != "or" else 3 if before[0] == "," else 2
    return {index - step: [] for step in range(dropped)}


def _is_event(name: str, scope: Scope) -> bool:
    return name in scope.names and scope.names[name].kind == "event"


def _are_events(before: Syntax, after: Syntax, scope: Scope) -> bool:
    """Not so are the neighbours of the n in "exactly n heads"."""
    words = [token.text for token in (before, after) if token.type == "NAME"]
    named = all(len(word) == 1 or word.isupper() or _is_event(word, scope) for word in words)
    return named and before.type in ENDS_OPERAND and after.type in STARTS_OPERAND - {"NUMBER"}


def _opens_a_pair(words: list[str], scope: Scope) -> bool:
    """The "both" of "both A and B" says nothing, unlike that of "both red and one large"."""
    events = all(_is_event(word, scope) or re.fullmatch("[A-Z]", word) for word in words[1::2])
    return words[::2] in (["both", "and"], ["either", "or"]) and len(words) == 4 and events


def _levels(tokens: list[Syntax]) -> Iterator[tuple[list[int], bool]]:
    """Where the tokens of each bracket within P( ) are, and whether they may be arithmetic."""
    opened: list[tuple[list[int], bool]] = [([], False)]
    for index, token in enumerate(tokens):
        if token.type == "OPEN":
            head = at(tokens, index - 1)
            called = head.type == "CALL" and head.text != "bar"
            opened.append(([], reserved.TERMS.get(head.text) == "P" if called else opened[-1][1]))
        elif token.type == "CLOSE" and len(opened) > 1:
            level, is_event = opened.pop()
            if is_event:
                around = [*level, *opened[-1][0][-1:], index + 1] if opened[-1][1] else level
                yield level, any(at(tokens, i).type == "RELATION" for i in around)
        else:
            opened[-1][0].append(index)


def with_listed_values(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """A closing "for x = 1, 2, 3", with or without its "for", is "for x in {1, 2, 3}"."""
    end = len(tokens) - (at(tokens, len(tokens) - 1).type == "STOP")
    start = end
    while at(tokens, start - 1).type in ("NUMBER", "COMMA", "DOTS") or _is_limit(tokens, start - 1):
        start -= 1
    before = start - 3
    while at(tokens, before).type == "GAP":
        before -= 1
    joint, letter, sign = at(tokens, before), at(tokens, start - 2), at(tokens, start - 1)
    values = tokens[start:end]
    listed = sign.text == "=" and letter.type == "NAME" and at(values, 1).type == "COMMA"
    used = any(token.text == letter.text for token in tokens[: max(0, before)])
    if not (listed and used and joint.type in ("FOR", "COMMA")):
        return tokens
    opening = [joint.become("FOR", "for"), letter, sign.become("RELATION", "in")]
    closing = values[-1].become("CLOSE", "\\}")
    return [*tokens[:before], *opening, sign.become("OPEN", "\\{"), *values, closing]


def _is_limit(tokens: list[Syntax], index: int) -> bool:
    """The n of 1, ..., n, or the sign of a negative value."""
    token, before = at(tokens, index), at(tokens, index - 1)
    negative = token.text == "-" and before.text in (",", "=")
    return negative or (token.type == "NAME" and at(tokens, index - 2).type == "DOTS")
