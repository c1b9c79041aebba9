"""Typed proofs earn their mark only if they are whole, elementary and not circular."""

import re
from functools import cache
from pathlib import Path

import pytest

from exactprob import worksheet
from exactprob.checking.proofs.typed_proofs import doubt

TEXT = (Path(__file__).parents[1] / "cases" / "typed_proofs.txt").read_text("utf-8")
SHEETS = [re.split(r"(?m)^@ (\w+)\n", block) for block in TEXT.split("@@\n")[1:]]


def marks(at):
    return [] if at < 5 or at % 8 == 6 else [pytest.mark.slow]


CASES = [
    pytest.param(sheet, label, proof, id=f"{at}-{label}-{number}", marks=marks(at))
    for at, (sheet, *rest) in enumerate(SHEETS)
    for number, (label, proof) in enumerate(zip(rest[::2], rest[1::2], strict=True))
]


@cache
def verdict(sheet):
    return list(worksheet.solve(sheet, "s.prob"))[-1].outcome


def doubted(sheet, text):
    found = verdict(sheet)
    context, model = found._context, found.proof and found.proof._working
    return doubt(text, found._claim, context.reader, context.engine, context.among, model)


@pytest.mark.parametrize(("sheet", "label", "proof"), CASES)
def test_only_right_proofs_pass(sheet, label, proof):
    why = doubted(sheet, proof)
    assert (why is None) == (label == "right"), why


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        ("P(A, not B) = P(A) P(not B)", "is the claim itself"),
        ("P(A, not B) = P(A) - P(A) P(B)", "more than one elementary step"),
        ("P(A, not B) = P(A) - P(B)", "does not follow from the facts"),
        ("P(A, not B) = P(A) - P(A, B)", "no line of it is the claim"),
        ("P(not B | A) = 1 - P(B | A) = 1 - P(B) = P(not B)", "may have probability 0"),
        ("It is obvious.", "no calculation"),
    ],
)
def test_the_marker_is_told_why(proof, reason):
    assert reason in doubted(SHEETS[0][0], proof)


@pytest.mark.parametrize("at", [pytest.param(at, marks=marks(at)) for at in range(14)])
def test_the_keys_own_proof_passes_as_text_and_as_latex(at):
    sheet = SHEETS[at][0]
    proof = verdict(sheet).proof
    assert (doubted(sheet, str(proof)), doubted(sheet, proof.latex())) == (None, None)
