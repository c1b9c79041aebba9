"""Reads the words that change a typed number, such as "minus", "out of" and "at most"."""

import re

from exactprob.errors import ParseError
from exactprob.model.node import Expr
from exactprob.model.terms import Moment

_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {"(?:a |one )?half": "(1/2)", "infinity|infinite|inf": "oo"}
_NUMBERS |= {word: str(number) for number, word in enumerate(_COUNTS)}
_BEFORE = {r"(?:the )?(?:square )?root(?: of)?": "sqrt ", "minus|negative": "-", "twice": "2 *"}
_BETWEEN = {
    "plus": "+",
    "times|multiplied by": "*",
    r"out of|over|divided by|(?<=\d )in(?= [\d.]+(?![\d.]| [a-z]))": "/",
    "to the(?: power(?: of)?)?": "^",
    "choose": "C",
}
_AFTER = {"squared": "^2", "cubed": "^3"}
_OPERAND = rf"(?:\d[\d.]*%?|\b(?:{'|'.join(_NUMBERS)})\b)"
_ARITHMETIC = re.compile(
    rf"(?i)(?:\b(?:{'|'.join(_BEFORE)}) )*{_OPERAND}(?: (?:{'|'.join(_AFTER)})\b)?"
    rf"(?: (?:(?:{'|'.join([*_BETWEEN, *_BEFORE])}) )+{_OPERAND}(?: (?:{'|'.join(_AFTER)})\b)?)*"
)
_UNFINISHED = re.compile(
    r"(?i)\b(root(ed)?|minus|subtract\w*|complement|multipl\w+|divide\w*|squared?|halve|double)\b\D*$"
)
_QUALIFIED = re.compile(
    r"(?i)\b(?:at (?:most|least)|up to|under|below|above)(?= -?[\d./%]+\D*$)"
    r"|(?<=[\d%] )(?:or (?:more|less|fewer|higher|lower|above|below)|and a half"
    r"|(?:hundred|thousand|million|ten(?=th))(?:th)?s?|(?:above|below|from) the mean"
    r"|is (?:wrong|not|incorrect|false))\b(?=\D*$)"
)
_LABELS = {
    "E": "mean|expectation|expected value",
    "Var": r"variance|var|σ(?:\^2|²)",
    "SD": r"standard deviation|s\.?d\.?|std(?: dev)?|σ",
}
_LABEL = re.compile(
    rf"(?i)\b(?:{'|'.join(f'(?P<{kind}>{words})' for kind, words in _LABELS.items())})"
    r"\s*(?:[=:≈]|is\b)"
)


def with_signs(text: str) -> str:
    """With each word for a sign or a number replaced."""
    for words, sign in (_BEFORE | _BETWEEN | _AFTER | _NUMBERS).items():
        text = re.sub(rf"(?i)\b(?:{words})\b", sign, text)
    return text


def with_arithmetic(text: str) -> str:
    """With signs for just those words that act on a number.

    >>> with_arithmetic("One test is negative with chance one minus 0.3")
    'One test is negative with chance 1 - 0.3'
    """
    return _ARITHMETIC.sub(lambda m: with_signs(m[0]) if " " in m[0] else m[0], text)


def last_step(text: str) -> str | None:
    """The words of an operation that comes after the last number."""
    match = _UNFINISHED.search(text)
    return match and match[0]


def require_unqualified(text: str) -> None:
    if match := _QUALIFIED.search(text):
        raise ParseError(f'The words "{match[0]}" may change what its last number says.')


def up_to_answer(text: str, asked: Expr) -> str:
    """Without a last value that is named as another moment than the one that is asked for."""
    labels = list(_LABEL.finditer(text))
    if not (labels and isinstance(asked, Moment) and asked.kind in _LABELS):
        return text
    last = labels[-1]
    goes_on = re.search(r"\d.*?(?:[,;\n]|\. |so\b).*\d", text[last.end() :])
    if last.lastgroup == asked.kind or goes_on:
        return text
    before = text[: last.start()]
    if not (any(label.lastgroup == asked.kind for label in labels) or "=" in before):
        raise ParseError(
            f'This gives "{last[last.lastgroup or 0]}", which is not what is asked for.'
        )
    return re.sub(r"(?i)(?:[\s,;]|\b(?:and|so|the|hence|thus)\b)+$", "", before)
