"""Finds a number of the words that a calculation copies with two digits swapped."""

import re
from collections.abc import Sequence
from fractions import Fraction

from exactprob.checking import Step
from exactprob.checking.graded_steps import Ruling
from exactprob.documents import caution
from exactprob.documents.passage import Passage
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.notation import Link

_FEWEST_DIGITS = 4
"""With fewer, two numbers of one paragraph are too often alike by chance."""


def find(passage: Passage, links: Sequence[Link]) -> None:
    maths = passage.maths
    said = {*re.findall(r"\d*\.\d+", maths.prose.rpartition("\n\n")[2][-500:])}
    first = next(filter(caution.is_arithmetic, links[:-1]), None)
    if first is None or not isinstance(first.expression, Expr):
        return
    for number in outermost(first.expression, ex.Number):
        text = (number.written or "").strip("-%")
        if text in said or len(text.replace(".", "").lstrip("0")) < _FEWEST_DIGITS:
            continue
        swaps = {f"{text[:i]}{text[i + 1]}{text[i]}{text[i + 2 :]}" for i in range(len(text) - 1)}
        for meant in sorted(swaps & said):
            if meant not in maths.text and meant.index(".") == text.find("."):
                words = (f"The words before it give {meant}. Two digits have changed places.",)
                written = (number.written or "").replace(text, meant)
                given = ex.Number(number.value * Fraction(meant) / Fraction(text), written)
                passage.keep([first, first], Step(number, "=", given, Ruling("wrong", words)))
