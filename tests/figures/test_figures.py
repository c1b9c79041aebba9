"""Figures say what the population says, and say it legibly in both back ends."""

import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import (
    ExactProbError,
    P,
    Population,
    cases,
    chain,
    events,
    figures,
    strategies,
    worksheet,
)
from exactprob.figures import images, primitives
from exactprob.figures.figure_lines import QUESTIONS
from exactprob.figures.plot_axes import HIGH, WIDE
from tests.typesetting import compile_latex

SCREENING = "P(ill) = 2%\nP(+ | ill) = 0.9\nP(+ | not ill) = 0.05\n"
SQUARE = "X ~ Uniform(0, 1)\nY ~ Uniform(0, 1)\nindependent(X, Y)\n"
TRIANGLE = "(X, Y) ~ Density(2, 0 < x < y < 1)\n"
DISC = "(X, Y) ~ Density(1/pi, x^2 + y^2 < 1)\n"
WAITS = "X ~ Exponential(1)\nY ~ Exponential(2)\nindependent(X, Y)\n"
COIN = "Q ~ Uniform(0, 1)\nH ~ Binomial(10, Q)\n"


def drawn(sheet):
    return [r.outcome for r in worksheet.solve(sheet, "s.prob", QUESTIONS) if r.kind == "figures"]


def texts(figure):
    return [shape for shape in figure._shapes if isinstance(shape, primitives.Text)]


def words(figure):
    return [text.label.plain for text in texts(figure)]


def shaded(figure):
    """The blue shapes in the plot, which leaves out the key below it."""
    paths = [shape for shape in figure._shapes if isinstance(shape, primitives.Path)]
    return [path for path in paths if path.fill == primitives.COLOURS[0] and path.box.bottom >= 0]


@pytest.fixture(scope="module")
def gallery():
    return drawn(Path(__file__).with_name("gallery.prob").read_text("utf-8"))


def test_no_labels_overlap_and_matplotlib_knows_them_all(gallery):
    for figure in gallery:
        for one, other in itertools.combinations(texts(figure), 2):
            assert not one.box.meets(other.box), (figure, one, other)
    assert all(map(images.as_mathtext, {t.label for figure in gallery for t in texts(figure)}))


def test_all_compile_within_the_page(gallery, program, tmp_path):
    bodies = [r"\noindent" + figure.latex() for figure in gallery]
    assert compile_latex(program, tmp_path, bodies).exists()


def test_awkward_names_stay_text():
    name = r"R&D_1 <50% #$ {é} ^~|\x"
    event = events([name])
    label = texts(figures.tree(Population(P(event) == 0.5), event))[0].label
    assert images.as_mathtext(label) == r"$\text{R&D_1 <50% #\$ \{é\} ^~|\\x}$"


@given(strategies.joint_tables(), st.data())
def test_each_venn_label_is_the_weight_of_the_region_it_lies_in(table, data):
    chosen = [data.draw(strategies.events(table)) for _ in range(data.draw(st.integers(2, 3)))]
    figure = figures.venn(table.population, *chosen)
    circles = [shape for shape in figure._shapes if isinstance(shape, primitives.Circle)]
    found = {}
    for text in [text for text in texts(figure) if text.label.plain.replace("/", "").isdigit()]:
        (inside,) = {
            tuple(abs(complex(x - c.x, y - c.y)) < c.radius for c in circles)
            for x, y in text.box.corners
        }
        found[inside] = Fraction(text.label.plain)
    assert len(found) == 2 ** len(chosen)
    total = table.weight(chosen[0] | ~chosen[0])
    for inside, value in found.items():
        first, *rest = [event if i else ~event for event, i in zip(chosen, inside, strict=True)]
        assert value == Fraction(table.weight(first & rest[0] & rest[-1]), total)


@pytest.mark.parametrize(
    ("sheet", "present", "absent"),
    [
        (SCREENING + "figure tree ill, +", ["0.98", "0.1", "0.95", "0.018", "0.931"], []),
        (SCREENING + "figure tree ill, + blank", ["0.95"], ["0.018"]),
        (SCREENING + "Figure Tree ill, +, size 1000", ["20", "980", "18", "2", "49", "931"], []),
        (SCREENING + "figure tree +, ill size 100", ["6.7", "1.8", "93.1"], []),
        (SCREENING + "figure area ill, +", ["P(ill | +) = 18/67 ≈ 0.2687"], ["not to scale"]),
        ("P(A) = p\nP(B | A) = 1\nP(B | not A) = q\nfigure area A, B", ["not to scale"], []),
        ("P(A) = 0.6\nP(B) = 0.7\nfigure venn A, B", ["[0.3, 0.6]", "[0.1, 0.4]"], []),
        ("D := draws({red: 1, blue: 2})\nfigure tree D_1, D_2", ["2/3", "1/2", "1"], ["0"]),
        (TRIANGLE + "figure region X, Y shade X + Y > 1", ["x + y = 1", "y = x", "1/2"], []),
        (TRIANGLE + "figure law (X, Y) shade X > 1/2 blank", ["P(X > 1/2)", "x = 1/2"], []),
        (DISC + "figure region X, Y", ["x^2 + y^2 = 1", "-1", "1"], []),
        (WAITS + "figure law X, Y shade X > Y", ["y = x", "P(X > Y) = 2/3 ≈ 0.6667"], []),
        ("X ~ Uniform(0, 2)\nY | X ~ Uniform(0, X^2)\nfigure region X, Y", ["y = x^2", "4"], []),
        (COIN + "figure law Q, Q | H = 7", ["Q | H = 7 ~ Beta(8, 4)"], []),
        (COIN + "figure law Q, Q | H > 2, H < 5 blank", ["Q | H > 2, H < 5"], []),
        ("X ~ Poisson(3)\nfigure law X shade X = 0 blank", ["P(X = 0)"], []),
        ("X := chain(step={0: {0: 1 - p, 1: p}, 1: {0: 1, 1: 0}})\nfigure chain X", ["1 - p"], []),
    ],
)
def test_labels(sheet, present, absent):
    labels = set(words(drawn(sheet)[0]))
    assert labels >= set(present) and labels.isdisjoint(absent)


def test_each_nested_share_is_of_its_parent():
    town = Population("P(car) = 0.6", "P(car, bike) = 0.15", name="Town")
    labels = words(figures.nested(town.where("car", name="Drivers").where("bike")))
    assert {"P_Town(car) = 0.6", "P_Drivers(bike) = 0.25"} <= set(labels)


def test_what_is_shaded_is_the_event():
    bars = shaded(figures.law(Population("X ~ Binomial(4, 1/2)"), "X", shade="X >= 3"))
    assert [bar.box.height / bars[1].box.height for bar in bars] == pytest.approx([4, 1])
    assert bars[0].box.left > WIDE / 2
    normal = Population("Z ~ Normal(mean=0, sd=1)")
    left, right = shaded(figures.law(normal, "Z", shade="Z^2 > 2", low=-4, high=4))
    edges = [8 * x / WIDE - 4 for x in (left.box.right, right.box.left)]
    assert edges == pytest.approx([-(2**0.5), 2**0.5], abs=0.001)


def area(path):
    sides = itertools.pairwise([*path.points, path.points[0]])
    return abs(sum(a * d - b * c for (a, b), (c, d) in sides)) / 2


@pytest.mark.parametrize(
    ("facts", "event", "share"),
    [
        (SQUARE, "abs(X - Y) < 1/4", 7 / 16),
        (SQUARE, "X Y < 1/2", (1 + math.log(2)) / 2),
        (SQUARE, "max(X, Y) < 1/2 or X > 3/4", 1 / 2),
        (TRIANGLE, "Y > 2X", 1 / 2),
        (DISC, "X + Y > 1", 1 / 4 - 1 / (2 * math.pi)),
        (DISC, "X^2 + Y^2 > 1/4", 3 / 4),
    ],
)
def test_under_a_flat_density_the_shaded_share_is_the_chance(facts, event, share):
    (figure,) = drawn(f"{facts}figure region X, Y shade {event}")
    fills = [s for s in figure._shapes if getattr(s, "fill", None) and s.box.bottom >= 0]
    assert sum(map(area, shaded(figure))) / sum(map(area, fills)) == pytest.approx(share, abs=2e-3)


def test_a_region_of_finite_values_has_a_dot_for_each_pair():
    dice = Population("X ~ Die(6)", "Y ~ Die(6)", "independent(X, Y)")
    figure = figures.law(dice, ("X", "Y"), shade="X + Y >= 10")
    dots = [shape for shape in figure._shapes if isinstance(shape, primitives.Circle)]
    assert (len(dots), sum(bool(dot.fill) for dot in dots)) == (36, 6)


def test_beside_a_density_the_area_of_a_bar_is_its_chance():
    both = Population("X ~ Binomial(8, 1/2)", "Y ~ Uniform(0, 4)")
    figure = figures.law(both, ["X / 2", "Y"], shade="X <= 2")
    (curve,) = [s for s in figure._shapes if len(getattr(s, "points", ())) > 100]
    assert sum(map(area, shaded(figure))) / area(curve) == pytest.approx(37 / 256, abs=1e-3)


def test_laws_differ_in_more_than_their_colour():
    figure = figures.law(Population(*COIN.split("\n")), ["Q", "Q | H = 7", "Q | H = 1"])
    curves = [s for s in figure._shapes if len(getattr(s, "points", ())) > 100]
    assert len({curve.dashes for curve in curves}) == 3
    assert "dash pattern" in figure.latex() and "stroke-dasharray" in figure.svg()


def test_a_summary_gets_a_letter_and_a_sentence():
    (figure,) = drawn("X := iid(Die(6))\nfigure law X.first(6)")
    assert "Let }T" in figure.latex() and "first(" not in figure.latex() + figure.markdown()


def test_handles_and_labels():
    A = events("A")
    group = cases("G", {0: A, 1: ~A}, labels={0: "in", 1: "out"})
    figure = figures.law(Population(P(A) == 0.8), group, shade=group == "out")
    (bar,) = shaded(figure)
    assert bar.box.left > WIDE / 2 and {"in", "out", "0.2"} <= set(words(figure))
    walk = chain("C", step={"a": {"a": 0.5, "b": 0.5}, "b": {"a": 1}})
    assert sorted(words(figures.chain(Population(walk), walk))) == ["0.5", "0.5", "1", "a", "b"]


def test_a_curve_stays_where_the_facts_can_hold():
    figure = figures.curve(Population("P(A) = 2p"), "P(A)^2", low=-0.5, high=1.5)
    (line,) = [s for s in figure._shapes if getattr(s, "stroke", None) == primitives.COLOURS[0]]
    ps = [2 * x / WIDE - 0.5 for x, _ in line.points]
    assert (ps[0], ps[-1]) == pytest.approx((0, 0.5))
    assert [1.05 * y / HIGH for _, y in line.points] == pytest.approx([4 * p * p for p in ps])


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SCREENING + "figure tre ill", "Did you mean tree"),
        (SCREENING + "figure tree", "one or more events"),
        (SCREENING + "figure tree il", "No fact mentions il"),
        (SCREENING + "figure tree ill size 0", "whole number"),
        (SCREENING + "figure tree ill | +", "no condition"),
        (SCREENING + "figure venn ill", "two or three events, not 1"),
        (SCREENING + "figure venn ill, + size 3", "figure venn A, B"),
        (SCREENING + "figure nested", "lies in no other"),
        (SCREENING + "figure chain ill", "name of one chain"),
        (SCREENING + "figure curve P(ill)", "depends on none"),
        (SCREENING + "figure law ill", "one variable"),
        ("P(A) = 0.6\nP(B) = 0.7\nfigure area A, B", "not determined"),
        ("X ~ Die(7)\nY ~ Die(7)\nindependent(X, Y)\nfigure tree X, Y", "7 by 7"),
        ("X ~ Die(6)\nY ~ Die(6)\nindependent(X, Y)\nfigure law X shade X > Y", "about X alone"),
        ("Z ~ Normal(mean=0, sd=1)\nfigure law max(Z, 0)", "chance of its own"),
        ("T := iid(Bernoulli(p), 3)\nfigure tree T", "Name its elements"),
        ("X ~ Die(6)\nfigure region X", "two variables"),
        ("X ~ Poisson(1)\nY | X ~ Uniform(0, X + 1)\nfigure region X, Y", "have neither"),
        (SQUARE + "Z ~ Uniform(0, 1)\nfigure region X, Y shade X > Z", "about X and Y alone"),
        (SQUARE + "figure region X, Y shade X > t", "a number for t"),
        (SQUARE + "figure law X | Y", "given an event"),
        ("X ~ Die(1000)\nfigure law X", "1,000 values"),
        ("X ~ Poisson(3)\nfigure law X from 5 to 2", "from 5 to 2"),
        ("X ~ Bernoulli(p)\nfigure law X", "a number for p"),
        ("X ~ Poisson(m)\nfigure curve P(X = 0)", "Give its ends"),
        (f"P({'long' * 40}) = 0.5\nfigure tree {'long' * 40}", r"would be \d+ by \d+ points"),
    ],
)
def test_refusals_name_the_line(sheet, message):
    with pytest.raises(ExactProbError, match=message) as caught:
        drawn(sheet)
    assert caught.value.place.line == len(sheet.splitlines())


def test_files_and_threads(tmp_path):
    figure = figures.tree(Population(SCREENING), "ill", "+")
    starts = {"png": b"\x89PNG", "SVG": b"<?xml", "pdf": b"%PDF", "tex": b"\\begin{tikz"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(figure.save, [tmp_path / f"tree.{suffix}" for suffix in starts]))
    for suffix, start in starts.items():
        assert (tmp_path / f"tree.{suffix}").read_bytes().startswith(start)
    assert ElementTree.fromstring(figure.svg()).tag.endswith("svg")
    assert pickle.loads(pickle.dumps(figure)).svg() == figure.svg()
    for name, message in (("tree.doc", "names no format"), ("no/tree.png", "cannot be written")):
        with pytest.raises(ExactProbError, match=message):
            figure.save(tmp_path / name)
    assert len(list(tmp_path.iterdir())) == len(starts)


@pytest.mark.parametrize(
    ("sheet", "share"),
    [
        ("X ~ Normal(mean=3.3, sd=0.01)\nfigure law X from 0 to 100", 0.033),
        (
            "P(B) = 0.2\nX | B ~ Uniform(0.5031, 0.5032)\nX | not B ~ Uniform(0, 1)\n"
            "figure law X from 0 to 1",
            0.5031,
        ),
        ("P(A) = p/2 + 1/(2 + 10^9 (p - 0.7031)^2)\nfigure curve P(A) from 0 to 1", 0.7031),
    ],
)
def test_a_spike_narrower_than_the_grid_is_drawn(sheet, share):
    (figure,) = drawn(sheet)
    paths = [shape for shape in figure._shapes if isinstance(shape, primitives.Path)]
    x, y = max(max(paths, key=lambda path: len(path.points)).points, key=lambda point: point[1])
    assert x / WIDE == pytest.approx(share, abs=0.0002) and y > 0.9 * HIGH
