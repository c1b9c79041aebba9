import subprocess
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from exactprob.printing.escaping import latex_prose, latex_text, markdown_prose, markdown_text
from tests.printing.gallery import AWKWARD
from tests.typesetting import compile_latex

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"]).use(dollarmath_plugin)


def rendered(markdown):
    opening, inline, _ = MARKDOWN.parse(markdown)
    assert opening.type == "paragraph_open"
    return [(token.type, token.content) for token in inline.children]


@given(st.sampled_from(AWKWARD) | st.text("ab1. )-+=#>*_`[]<&;$|\\!~", min_size=1).map(str.strip))
def test_markdown_shows_the_very_words(words):
    if words:
        assert rendered(markdown_text(words)) == [("text", words)]


def test_maths_between_dollars_stays_maths_and_prices_do_not():
    prose = "5% pay $3 or $4 if $X_1 < 2$ & more"
    assert latex_prose(prose) == r"5\% pay \$3 or \$4 if $X_1 < 2$ \& more"
    assert rendered(markdown_prose(prose)) == [
        ("text", "5% pay $3 or $4 if "),
        ("math_inline", "X_1 < 2"),
        ("text", " & more"),
    ]


@pytest.mark.parametrize("words", ["R&D 50% #1 $5 {x} <y>", "café Größe Ñandú"])
def test_the_page_shows_the_very_words(words, program, tmp_path):
    page = compile_latex(program, tmp_path, [latex_text(words)])
    shown = subprocess.check_output([program("pdftotext"), page, "-"], encoding="utf-8")
    assert unicodedata.normalize("NFC", shown).splitlines()[0] == words


def test_a_combining_mark_accents_the_letter_before_it():
    assert latex_text("Π̄ D̂") == r"$\bar{\Pi}$ \^{D}"


def test_any_character_compiles(program, tmp_path):
    characters = "".join(map(chr, [*range(0x500), *range(0x1E00, 0x2300), 0x75C5, 0x1F600]))
    rows = [latex_text(characters[at : at + 6]) for at in range(0, len(characters), 6)]
    compile_latex(program, tmp_path, rows)
