"""What is printed reads back equal, in every style: text alone, and LaTeX with its readings."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactprob import printing
from exactprob.notation import Reader
from exactprob.notation.remarks import written_out
from exactprob.printing.pages import Page
from exactprob.printing.style import CHOICES
from tests.notation.formulas import SCOPE, WHOLE, Formulas

NOTATIONS = ("probability", "conjunction", "complement")
STYLES = st.builds(printing.Style, **{name: st.sampled_from(CHOICES[name]) for name in NOTATIONS})


@pytest.mark.parametrize("kind", ["term", "event", "variable", "statement"])
@given(seed=st.integers(0, 2**32), style=STYLES)
@example(seed=802, style=printing.Style())
@example(seed=4445, style=printing.Style())
def test_what_is_printed_reads_back_equal(kind, seed, style):
    formulas, read = Formulas(seed), getattr(Reader(SCOPE), kind)
    for depth in (1, 1, 2, 2, 3):
        node = getattr(formulas, kind)(depth)
        written = printing.text(node, SCOPE, style, among=WHOLE)
        assert read(written) == node, written


@pytest.mark.parametrize("kind", ["term", "event", "variable"])
@given(seed=st.integers(0, 2**32), style=STYLES)
@example(seed=802, style=printing.Style())
@example(seed=4445, style=printing.Style())
def test_what_is_typeset_reads_back_with_its_readings(kind, seed, style):
    """Statements are set as sentences, which nothing reads. S[1:k] and S[:k] share a letter."""
    formulas, read = Formulas(seed), getattr(Reader(SCOPE), kind)
    for depth in (1, 1, 2, 2, 3):
        node = getattr(formulas, kind)(depth)
        with Page() as page:
            typeset = printing.latex(node, SCOPE, style, among=WHOLE)
        written = written_out(typeset, page.glossary.readings.items())
        plain = printing.text(node, SCOPE, style, among=WHOLE)
        assert read(written) in (node, read(plain.replace("S[1:", "S[:"))), written
