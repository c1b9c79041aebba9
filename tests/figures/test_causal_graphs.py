"""A causal graph is read back from its ink, with matplotlib's geometry."""

import itertools
import math
from xml.etree import ElementTree

import matplotlib.path
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import ExactProbError, Population, do, events, figures, graph, worksheet
from exactprob.figures import primitives
from exactprob.figures.figure_lines import QUESTIONS
from tests.typesetting import compile_latex

TRIANGLE = "graph Z -> X, Z -> Y, X -> Y\nZ, X, Y in {0, 1}\n"


def drawn(sheet):
    return [r.outcome for r in worksheet.solve(sheet, "s.prob", QUESTIONS) if r.kind == "figures"]


def members(figure):
    """Each label, with the rim round it and its centre."""
    return {
        text.label.plain: (rim, complex(text.x, text.y))
        for rim, text in itertools.pairwise(figure._shapes)
        if isinstance(text, primitives.Text) and text.align == "center"
    }


def edges(figure):
    """Each line as (tail, sign, head, whether it is faint). None may touch a member."""
    rims = {name: matplotlib.path.Path(rim.points) for name, (rim, _) in members(figure).items()}
    paths = [shape for shape in figure._shapes if isinstance(shape, primitives.Path)]
    tips = [path.points[0] for path in paths if path.stroke is None]

    def nearest(point):
        return min(rims, key=lambda name: min(math.dist(point, p) for p in outlines[name]))

    outlines = {name: rim.interpolated(12).vertices.tolist() for name, rim in rims.items()}
    for one, other in itertools.combinations(rims.values(), 2):
        assert not one.intersects_path(other)
    for line in paths:
        first, last = line.points[0], line.points[-1]
        if first != last and line.stroke not in (None, primitives.COLOURS[4]):
            ink = matplotlib.path.Path(line.points)
            assert not any(rim.intersects_path(ink, filled=False) for rim in rims.values())
            assert last in tips and (not line.dashes or first in tips)
            sign = "<->" if line.dashes else "->"
            yield nearest(first), sign, nearest(last), line.stroke != primitives.BLACK


@st.composite
def graphs(draw, most):
    pool = ["X", "Y", "Z", "treatment", "W", "socioeconomic", "A", "M", "age", "B", "C", "income"]
    names = draw(st.permutations(pool))[: draw(st.integers(2, most))]
    pairs = itertools.product(itertools.combinations(names, 2), ["->", "<->"])
    chosen = [(a, sign, b) for (a, b), sign in pairs if draw(st.integers(0, len(names) // 2)) == 0]
    return names, chosen, draw(st.sets(st.sampled_from(names), max_size=2))


def check(names, chosen, done):
    text = ", ".join([*map(" ".join, chosen), *names])
    population = Population(f"{', '.join(names)} in {{0, 1}}", f"graph {text}")
    figure = figures.graph(population, [f"do({name} = 1)" for name in sorted(done)])
    label = {name: f"{name} = 1" if name in done else name for name in names}
    assert members(figure).keys() == set(label.values())
    assert sorted(edges(figure)) == sorted(
        (label[a], sign, label[b], b in done or (sign == "<->" and a in done))
        for a, sign, b in chosen
    )


@settings(max_examples=5)
@given(graphs(6))
def test_every_edge_is_drawn_once_and_clears_every_member(case):
    check(*case)


def test_arrows_bend_round_the_members_of_a_complete_graph():
    names = list("ABCEFGH")
    check(names, [(a, "->", b) for a, b in itertools.combinations(names, 2)], {"E"})


@pytest.mark.slow
@settings(max_examples=60)
@given(graphs(12))
def test_larger_graphs_too(case):
    check(*case)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("X -> Z -> Y, X <-> Y", ["XZY"]),
        ("Z -> X, Z -> Y", ["Z", "XY"]),
        ("X -> Y, Z -> Y", ["XZ", "Y"]),
        ("X -> Z, Y -> Z", ["XY", "Z"]),
        ("Z -> X, Z -> Y, X -> Y", ["Z", "XY"]),
        ("X -> M, X -> Y, M -> Y", ["M", "XY"]),
        ("Z -> X -> Y, U -> X, U -> Y", ["U", "ZXY"]),
        ("U -> X, U -> Z, V -> Z, V -> Y, X -> Y", ["UV", "Z", "XY"]),
        ("C -> S -> W, C -> R -> W", ["C", "SR", "W"]),
        ("X -> Y, X -> W -> Y, Z -> W, Z -> Y, X <-> Z", ["Z", "XY", "W"]),
    ],
)
def test_the_usual_graphs_stand_as_in_a_textbook(text, rows):
    at = {name: at for name, (_, at) in members(figures.graph(Population(graph(text)))).items()}
    order = sorted(at, key=lambda name: (-at[name].imag, at[name].real))
    assert ["".join(row) for _, row in itertools.groupby(order, lambda n: at[n].imag)] == rows


def test_marks_change_the_paint_and_not_the_places():
    sheet = TRIANGLE + "graph U [latent], U -> Y\nfigure graph\nfigure graph | Z, do(X = x)"
    before, after = drawn(sheet)
    rims = {name: rim for name, (rim, _) in members(after).items()}
    assert [at for _, at in members(before).values()] == [at for _, at in members(after).values()]
    assert {name for name, rim in rims.items() if rim.fill} == {"Z", "X = x"}
    assert {name for name, rim in rims.items() if rim.dashes} == {"U"}
    assert after.markdown().startswith(
        "![Causal graph Z → X, Z → Y, X → Y, U → Y, U unobserved, gi"
    )


def test_events_as_handles():
    rain, wet, slip = events("rain wet slip")
    figure = figures.graph(
        Population("P(rain, wet, slip) = 0.1", "graph rain -> wet -> slip"), [do(~wet), slip]
    )
    assert (
        sorted(edges(figure))
        == [("rain", "->", "not wet", True), ("not wet", "->", "slip", False)][::-1]
    )
    assert members(figure)[str(rain)][0].fill is None


def test_an_arc_that_two_lines_state_is_drawn_once():
    (figure,) = drawn("graph X <-> Y\ngraph Y <-> X\nfigure graph")
    assert len(list(edges(figure))) == 1


def test_awkward_names_stay_text_and_fit_the_page(program, tmp_path):
    long = "years of schooling that were completed by the age of thirty"
    (figure,) = drawn(f"graph `R&D <50% #$ {{x}}` -> alpha_1 -> `{long}` -> theta\nfigure graph")
    assert len(list(edges(figure))) == 3
    assert ElementTree.fromstring(figure.svg()).tag.endswith("svg")
    assert compile_latex(program, tmp_path, [r"\noindent" + figure.latex()]).exists()


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("P(A) = 1/2\nfigure graph", "There is no graph to draw"),
        (TRIANGLE + "figure graph | Q", "No fact mentions Q"),
        (TRIANGLE + "P(B) = 1/2\nfigure graph | B", "B is not about one name in the graph"),
        (TRIANGLE + "figure graph | X + Z = 1", "Choose from Z, X, Y"),
        (TRIANGLE + "figure graph | Y_{X=0} = 1", "is not about one name"),
        (TRIANGLE + "figure graph X", "Write it like this: figure graph | Z"),
        (TRIANGLE + "figure graph |", "Write it like this"),
        (f"graph {' -> '.join(f'V{at}' for at in range(41))}\nfigure graph", "at most 40 names"),
    ],
)
def test_refusals_name_the_line(sheet, message):
    with pytest.raises(ExactProbError) as caught:
        drawn(sheet)
    assert message in str(caught.value) and caught.value.place.line == sheet.count("\n") + 1
