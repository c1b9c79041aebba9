"""What is printed reads back equal, in text and in LaTeX, in every style."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactprob import printing
from exactprob.notation import Reader
from exactprob.printing.style import CHOICES
from tests.notation.formulas import SCOPE, WHOLE, Formulas

NOTATIONS = ("probability", "conjunction", "complement")
STYLES = st.builds(printing.Style, **{name: st.sampled_from(CHOICES[name]) for name in NOTATIONS})


@pytest.mark.parametrize("write", [printing.text, printing.latex])
@pytest.mark.parametrize("kind", ["term", "event", "variable", "statement"])
@given(seed=st.integers(0, 2**32), style=STYLES)
@example(seed=802, style=printing.Style())
@example(seed=4445, style=printing.Style())
def test_what_is_printed_reads_back_equal(write, kind, seed, style):
    formulas, read = Formulas(seed), getattr(Reader(SCOPE), kind)
    for depth in (1, 1, 2, 2, 3):
        node = getattr(formulas, kind)(depth)
        written = write(node, SCOPE, style, among=WHOLE)
        assert read(written) == node, written
