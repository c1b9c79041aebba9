"""Separates the prose, labels and notes in a row of working from its mathematics."""

import re
from fractions import Fraction

from exactprob.algebra.numbers import as_decimal
from exactprob.model.names import GREEK
from exactprob.model.scope import Scope
from exactprob.notation.syntax import (
    ENDS_OPERAND,
    OPERATIONS,
    STARTS_OPERAND,
    Syntax,
    after_group,
    at,
)
from exactprob.notation.vocabulary import reserved
from exactprob.notation.vocabulary.prose import ONWARD

_KEYWORDS = frozenset({"and", "or", "not", "given", "if", "for", "in"})
_CONDITION = re.compile(r"(if|for|when|whenever|unless|provided)\b")
_REASON = re.compile(r"\(|(by|since|as|because|from|using|which|is|are|or|given)\b")
_SYMBOLS = frozenset({*GREEK, *reserved.CONSTANTS, "ell"})
_SUBJECT = re.compile(r"(ans|answer|prob|probability|result)$", re.I)
_ALTERS_BEFORE = re.compile(
    r"(hundred|thousand|million|billion|trillion|k$|per ?cent|times|in$|out of|over|divided|"
    r"multiplied|squared|cubed)\b"
)
_ALTERS_AFTER = re.compile(r"(?<!value )\b(of|over|twice|half|than|(divided|multiplied) by)$")


class Asides:
    """Leaves a JOINT wherever the mathematics breaks off, and a UNIT for a word after a number."""

    def __init__(self, row: list[Syntax], scope: Scope, notes: bool = False) -> None:
        self.row = row
        self.notes = notes
        self.scope = scope
        self.kept: list[Syntax] = []

    def run(self) -> list[Syntax]:
        index, apart = self._label(), False
        while index < len(self.row):
            token = self.row[index]
            if token.type in ("GAP", "ALIGN"):
                apart = apart or token.text != "~" or at(self.row, index + 1).type == "GAP"
                index += 1
                continue
            index, apart = self._take(index, apart), False
        return self.kept

    @property
    def _ended(self) -> bool:
        return bool(self.kept) and self.kept[-1].type in (*ENDS_OPERAND, "UNIT")

    def _label(self) -> int:
        """The length of the (a) or 2) that a row starts with."""
        start = int(at(self.row, 0).text == "(")
        mark, closing, following = (at(self.row, start + i) for i in range(3))
        short = mark.text.isdigit() or re.fullmatch("[a-h]|[ivx]{1,4}", mark.text)
        spaced = following.gap and following.type in ("CALL", "NAME", "GAP")
        labelled = short and closing.text == ")" and spaced and mark.text not in self.scope.names
        return start + 2 if labelled else 0

    def _take(self, index: int, apart: bool) -> int:
        token = self.row[index]
        end = after_group(self.row, index)
        if token.type == "OPEN" and self._is_note(index, end, apart or token.gap > 1):
            return end
        if (end_of_words := self._words_end(index, apart)) > index:
            return self._words(index, end_of_words, apart)
        if cut := _cut_short(self.row[index : index + 3]):
            self.kept.append(cut)
            return index + 2
        if self._is_joint(token, at(self.row, end)):
            self.kept.append(token.become("JOINT"))
            return end
        if apart and self._ended and token.type in STARTS_OPERAND and not self._is_factor(index):
            self.kept.append(token.become("JOINT"))
        self.kept.append(token.become(token.type, gap=max(token.gap, apart)))
        self.kept += self.row[index + 1 : end]
        return end

    def _is_factor(self, index: int) -> bool:
        """A term after a wide space, with no sign of its own to come, as in 5 ~~ P(A)."""
        is_term = self.row[index].type in ("CALL", "OPERATOR", "INTEGRAL")
        if not (self.notes and is_term and self.row[index - 1].type == "GAP"):
            return False
        while index < len(self.row) and self.row[index].type not in ("RELATION", "FOLLOWS"):
            index = after_group(self.row, index)
        return index >= len(self.row)

    def _is_joint(self, token: Syntax, following: Syntax) -> bool:
        if token.type == "PAIR":
            # The colon of odds, 3 : 1, joins two values.
            labels = self.kept[-2:-1] and self.kept[-2].type == "JOINT"
            labels = labels or [part.text for part in self.kept[:2]] == ["H", "_"]
            ratio = self._ended and self.kept[-1].type in ("NUMBER", "CLOSE") and not labels
            return not (ratio and following.type in ("NUMBER", "CALL", "OPEN"))
        if token.type == "RELATION":
            return token.text in ("!=", "?") and not self.notes
        return token.type in ("COMMA", "IMPLIES", "STOP") or self._is_keyword(token)

    def _is_note(self, start: int, end: int, apart: bool) -> bool:
        """(by the product rule), or an equation's number."""
        inside = self.row[start + 1 : end - 1]
        if not inside or (self.kept and not self._ended) or self.row[start].text == "{":
            return False
        if apart and end == len(self.row) and len(inside) == 1 and inside[0].text.isdigit():
            return True
        worded = self._is_word(inside[0]) or (len(inside) > 1 and self._is_keyword(inside[0]))
        spaced = apart or self.row[start].gap > 0 or not self.kept
        return worded and spaced and (at(inside, 1).type not in OPERATIONS or not inside[1].gap)

    def _is_word(self, token: Syntax) -> bool:
        if token.text in self.scope.names or token.type not in ("NAME", "PROSE"):
            return False
        symbol = token.text in _SYMBOLS or token.text.isupper() or token.text[:-1] == "Δ"
        is_spelt = token.text.isalpha() and len(token.text) > 1
        return token.type == "PROSE" or (is_spelt and not symbol)

    def _is_keyword(self, token: Syntax) -> bool:
        """Whether it is a connective that was written as a word."""
        return token.text in _KEYWORDS and token.worded

    def _words_end(self, start: int, apart: bool) -> int:
        """Where the words that start here end; `start` if they are names in the mathematics."""
        end = start
        while end < len(self.row) and self._is_prose(end, end > start):
            end += 1
        following = at(self.row, end)
        if end == start or (self.kept and self.kept[-1].type in (*OPERATIONS, "SUB", "POWER")):
            return start
        if end == start + 1 and following.type in (*OPERATIONS, "POWER", "SUB", "OPEN"):
            named = following.type != "OPEN" or not following.gap
            unit = self._ended and self.row[start].type == "PROSE"
            if self.notes and named and following.text == "(" and self.row[start].text.isalpha():
                return end if ONWARD.match(self.row[start].text) else start
            if named and not (unit or apart or _SUBJECT.match(self.row[start].text)):
                return start
        return end

    def _is_prose(self, index: int, continuing: bool) -> bool:
        token, following = self.row[index], at(self.row, index + 1)
        if self._is_word(token) or (self._is_keyword(token) and token.text != "and"):
            return True
        if token.text in ("a", "A", "I") and following.gap and self._is_word(following):
            return True
        joining = token.text in ("'", "-", "and") or at(self.row, index - 1).text == "'"
        return continuing and joining and (not token.gap or token.text == "and")

    def _words(self, start: int, end: int, apart: bool) -> int:
        first, following = self.row[start], at(self.row, end)
        words = " ".join(token.text for token in self.row[start:end])
        span = Syntax("JOINT", words, first.start, self.row[end - 1].end)
        attached = self._ended and not apart and first.gap < 2
        if attached and _ALTERS_BEFORE.match(words):
            self.kept.append(_unread(span))
            return end
        if attached and not any(kind.match(words) for kind in (ONWARD, _CONDITION, _REASON)):
            self.kept.append(span.become("UNIT"))
            if following.type in OPERATIONS:
                return end
            if self.notes and following.type in STARTS_OPERAND:
                self.kept += [_unread(span), span, _unread(span)]
                return end
        typeset = first.type == "PROSE" or first.end - first.start > len(first.text)
        is_after = self._ended and self.kept[-1].type != "UNIT"
        aside = is_after or at(self.row, start - 1).type == "GAP"
        if aside and (_CONDITION.match(words) or (typeset and not ONWARD.match(words))):
            return len(self.row)
        self.kept.append(span)
        if following.type in STARTS_OPERAND and _ALTERS_AFTER.search(words):
            self.kept.append(_unread(span))
        return end


def _cut_short(tokens: list[Syntax]) -> Syntax | None:
    """Whatever digits follow those of 0.1666..., it rounds to 0.167."""
    number, dots, following = (at(tokens, index) for index in range(3))
    decimal = re.fullmatch(r"\d*\.(\d{2,50})", number.text)
    if not decimal or dots.type != "DOTS" or following.type in (*STARTS_OPERAND, "TIMES", "PLUS"):
        return None
    shorter = as_decimal(Fraction(number.text), len(decimal[1]) - 1)
    return Syntax("NUMBER", shorter, number.start, dots.end, number.gap)


def _unread(words: Syntax) -> Syntax:
    return words.become(
        "ERROR", f'The words "{words.text}" are not read as arithmetic.\nWrite them with signs.'
    )
