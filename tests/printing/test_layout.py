import re
from fractions import Fraction

import pytest
import sympy
from markdown_it import MarkdownIt

from exactprob.model import expressions as ex
from exactprob.model.events import Compare, Event, Not
from exactprob.model.scope import Scope
from exactprob.model.terms import probability
from exactprob.notation import Reader
from exactprob.printing import Style, text
from exactprob.printing.chain_layout import Chain, Line, chain_latex, chain_markdown, chain_text
from exactprob.printing.tabular import Grid, grid_latex, grid_markdown, grid_text
from tests.printing.gallery import AWKWARD
from tests.typesetting import compile_latex, parse_in_katex

ILL, POSITIVE = Event("has the illness"), Event("positive")
CASES = [Compare("=", ex.Variable("Machine"), ex.Number(k)) for k in range(9)]
TOTAL = ex.add(*[ex.multiply(probability(POSITIVE, c), probability(c)) for c in CASES])
NUMBERS = ex.add(*[ex.multiply(*map(ex.Number, (Fraction(k, 977), k))) for k in range(1, 30)])
NOTE = "the law of total probability, over the cases of $X_1$ & 50% of the other things it needs"
CHAINS = [
    Chain(probability(ILL), [Line("=", Fraction(1, 3), "stated"), Line("≈", 0, inline=True)]),
    Chain(probability(POSITIVE), [Line("=", TOTAL, NOTE), Line("=", NUMBERS, "the numbers")]),
    Chain(
        probability(ILL, POSITIVE, Not(ILL), *CASES),
        [Line("=", ex.Div(TOTAL, TOTAL), "Bayes"), Line("=", ex.Apply("sqrt", (NUMBERS,)))],
    ),
    Chain(probability(ILL), [Line("=", ex.multiply(*[probability(c, ILL) for c in CASES]))]),
    Chain(probability(ILL), [Line("=", ex.multiply(ex.Number(2), NUMBERS, NUMBERS), "x")]),
]
HUGE = Chain(probability(ILL), [Line("=", sympy.Rational(7**100, 6**200 + 1), "counting")])


def test_a_short_chain_keeps_its_rounding_on_the_row():
    assert chain_text(CHAINS[0]) == "P(`has the illness`) = 1/3 ≈ 0   # stated"


@pytest.mark.parametrize("width", [50, 88])
@pytest.mark.parametrize("chain", CHAINS)
def test_no_line_of_text_is_longer_than_the_width(chain, width):
    assert max(map(len, chain_text(chain, style=Style(width=width)).splitlines())) <= width


@pytest.mark.parametrize("write", [chain_text, chain_latex, chain_markdown])
@pytest.mark.parametrize("chain", [*CHAINS, HUGE])
def test_a_broken_chain_reads_back(chain, write):
    (read,) = Reader(Scope()).chains(write(chain))
    assert list(map(text, read.expressions)) == [
        text(formula) for formula in (chain.first, *[line.formula for line in chain.lines])
    ]


WIDE = Grid(["", *map(str, range(30))], [[w, *[Fraction(k, 991) for k in range(30)]] for w in "ab"])
WORDS = Grid(["name", "share"], [[words, Fraction(1, 2)] for words in AWKWARD], totals=True)


def test_chains_and_tables_fit_the_page(program, tmp_path):
    tables = [rf"\begin{{center}}{grid_latex(grid)}\end{{center}}" for grid in (WIDE, WORDS)]
    compile_latex(program, tmp_path, [*map(chain_latex, [*CHAINS, HUGE]), *tables])
    parse_in_katex(program, [*map(chain_markdown, [*CHAINS, HUGE]), grid_markdown(WORDS)])


def test_a_table_too_wide_for_the_page_keeps_every_entry():
    assert len(re.findall(r"\{991\}", grid_latex(WIDE))) == 2 * 29


def test_a_markdown_table_keeps_awkward_words_in_their_cells():
    tokens = MarkdownIt().enable("table").parse(grid_markdown(WORDS))
    cells = ["".join(c.content for c in t.children) for t in tokens if t.type == "inline"]
    assert cells[2::2] == AWKWARD


def test_columns_line_up_around_wide_letters():
    assert grid_text(Grid(["", "n"], [["病気", 1], ["well", 22]])).splitlines()[2:] == [
        "病気   1",
        "well  22",
    ]


def test_a_table_taller_than_a_page_is_set_in_parts():
    rows = [[f"row{number}", number] for number in range(70)]
    parts = grid_latex(Grid(["name", "n"], rows, totals=True)).split(r"\toprule")[1:]
    assert [part.count("row") for part in parts] == [24, 24, 22]
    assert [(part.count("name"), part.count(r"\midrule")) for part in parts] == [
        (1, 1),
        (1, 1),
        (1, 2),
    ]
