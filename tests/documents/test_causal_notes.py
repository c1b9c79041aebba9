"""Notes on causes, with and without a comment that gives their graph."""

import pytest

FRONT_DOOR = "<!-- exactprob: graph X -> M, M -> Y, X <-> Y -->\n"
TRIAL = r"Suppose $P(Y = 1 \mid X = 1) = 0.3$ and $P(Y = 1 \mid \textsf{do}(X = 1)) = 0.5$. So "


def grades(findings):
    return [step["grade"] for step in findings.json()["steps"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TRIAL + r"$$P(Y \neq 1 \mid do(X = 1)) = 1 - 0.5$$", ["exact"]),
        (TRIAL + r"$$P(Y = 1 \mid do(X = 1)) = P(Y = 1 \mid X = 1) = 0.3$$", ["wrong", "follows"]),
        (r"$$P(Y \mid \text{do}(X)) = P(Y \mid X)$$", ["unsupported"]),
        (r"$$P(Y \mid do(X)) = P(do(X) \mid Y) P(Y) / P(do(X))$$", []),
        (r"$$P(y \mid do(x)) = \sum_z P(y \mid x, z) P(z)$$", []),
        (r"$$E[Y(1) - Y(0)] = E[Y(1)] - E[Y(0)]$$", ["exact"]),
        ("Here $E[Y^0] = 0.2$.", []),
    ],
)
def test_with_no_graph_doing_is_never_seeing(check, text, expected):
    assert grades(check(text)) == expected


@pytest.mark.parametrize(
    ("formula", "grade"),
    [
        (r"\sum_m P(m \mid x) \sum_{x'} P(y \mid x', m) P(x')", "tested"),
        (r"\sum_m P(y \mid do(m)) P(m \mid do(x))", "tested"),
        (r"\sum_m P(m \mid x) P(y \mid x, m)", "unsupported"),
        (r"\sum_m P(m) P(y \mid x, m)", "unsupported"),
    ],
)
def test_a_formula_in_letters_is_tried_in_its_graph(check, formula, grade):
    assert grades(check(rf"{FRONT_DOOR}$$P(y \mid \mathrm{{do}}(x)) = {formula}$$")) == [grade]


def test_values_in_the_text_are_worked_under_the_graph(check):
    text = r"""<!-- exactprob: graph Z -> X, Z -> Y, X -> Y -->
<!-- exactprob: X, Y, Z in {0, 1} -->
Suppose $P(Z = 1) = 0.5$, $P(X = 1 \mid Z = 1) = 0.8$, $P(X = 1 \mid Z = 0) = 0.2$,
$P(Y = 1 \mid X = 1, Z = 1) = 0.4$ and $P(Y = 1 \mid X = 1, Z = 0) = 0.9$. Then
$$E[Y^{x=1}] = 0.9 \cdot 0.5 + 0.4 \cdot 0.5$$
$$P(Y = 1 \mid do(X = 1)) = 0.9 \cdot 0.2 + 0.4 \cdot 0.8$$
"""
    found = check(text)
    assert grades(found) == ["exact", "wrong"] and "seeing for doing" in found.text()


def test_a_later_sections_graph_replaces_an_earlier_one(check):
    step = r"$$P(y \mid do(x)) = P(y \mid x)$$"
    text = (
        f"# Hidden causes\n{FRONT_DOOR}{step}\n\n# Trials\n<!-- exactprob: graph X -> Y -->\n{step}"
    )
    assert grades(check(text)) == ["unsupported", "tested"]


def test_the_graph_outlasts_a_value_that_is_restated(check):
    text = r"""<!-- exactprob: graph X -> Y -->
Suppose $P(Y = 1 \mid X = 1) = 0.9$.

Now suppose instead that $P(Y = 1 \mid X = 1) = 0.8$. Then $P(Y = 1 \mid do(X = 1)) = 0.5$."""
    assert grades(check(text)) == ["wrong"]


@pytest.mark.parametrize(("value", "grade"), [(5, "exact"), (6, "wrong")])
def test_a_supposed_equation_is_a_mechanism(check, value, grade):
    text = rf"Let $Y = 2X + U$. Then $E[Y_{{X=2}} \mid X = 1, Y = 3] = {value}$."
    assert grades(check(f"<!-- exactprob: graph X -> Y -->\n{text}")) == [grade]
