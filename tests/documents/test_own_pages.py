"""Typeset pages read as a book does, pass `exactprob check`, and fail it once a number changes."""

import json
import re
from functools import cache

import pytest

from exactprob import documents
from exactprob.worksheet import typesetting
from exactprob.worksheet.solution import solution
from tests import problems
from tests.typesetting import compile_latex, parse_in_katex

SHEETS = {
    "bayes": "P(ill) = 2%\nP(T | ill) = 0.9\nP(T | not ill) = 0.05\nfind P(ill | T)",
    "birthdays": "B := iid(Die(365), 23)\nfind P(B.distinct() < 23)",
    "coupons": "X := iid(Die(6))\nfind E[X.first(i: X[:i].distinct() = 6)]",
    "urn": "U := draws({red: 5, blue: 3}, 3)\nfind P(U.count(red) = 2)",
    "sample": "X := iid(Normal(mean=mu, variance=sigma^2), n)\nfind Var(X.mean())",
    "chain": (
        "X := chain(step={dry: {dry: 0.9, wet: 0.1}, wet: {dry: 0.5, wet: 0.5}}, start=dry)\n"
        "find X.stationary(wet)"
    ),
    "quantile": "X ~ Normal(mean=70, sd=8)\nfind quantile(X, 0.9)",
    "density": "X ~ Density(3x^2, 0 < x < 1)\nfind density(X, 1/2)\nfind P(X > 1/2)",
    "when": "X ~ Binomial(10, p)\nfind P(X = 0) when p = 0.1",
    "proof": "independent(A, B)\nprove P(A or B) = 1 - P(not A) P(not B)",
    "bounds": "P(A) = 0.7\nP(B) = 0.6\nbounds P(A and B)\nfind P(A or B)",
    "do": "graph Z -> X, Z -> Y, X -> Y\nX, Y, Z in {0, 1}\nP(Z = 1) = 0.4\n"
    "P(X = 1 | Z) = 0.2 + 0.6 Z\nP(Y = 1 | X, Z) = 0.6 + 0.3 X - 0.5 Z\n"
    "find P(Y = 1 | do(X = 1))\nfind E[Y_{X=0} | X = 1]",
    "law": "X ~ Exponential(rate=2)\nY ~ Exponential(rate=3)\nindependent(X, Y)\n"
    "distribution min(X, Y)",
}
ENDINGS = {"latex": ".tex", "markdown": ".md"}
COMMENT = re.compile(r"(?m)^(?:%|<!--) exactprob:.*$")
PROGRAM = re.compile(
    r":=|==|!=|<=|>=|\*\*\d|\\texttt|\[:|[A-Za-z}\]]\.(?:\\operatorname\{)?[a-z_]+\}?(?:\\left)?\("
    r"|\b(?:iid|draws|chain|density|Density|Mass|Moments|Categorical|Die|quantile|independent"
    r"|disjoint|partition|cases|at\\?_least)\}?(?:\\left)?\("
    r"|\b(?:mean|variance|sd|rate|shape|start|step)\}? ?="
)
RESULT = re.compile(r"(\d+)[})\]]*[.,]?(?: (?:&&|\\q+uad) \\text.*)?\n\\end\{align")


@cache
def results(sheet):
    return solution(sheet).results


def typeset(sheet, form="latex"):
    return typesetting.body(results(sheet), form)


def seen(page):
    """What a reader sees."""
    return COMMENT.sub(lambda comment: " " * len(comment[0]), page)


def checked(folder, page, form):
    path = folder / f"page{ENDINGS[form]}"
    path.write_text(page, "utf-8")
    return documents.check(path)


def with_slip(page, end):
    """With the digit before `end` changed by more than any rounding."""
    return page[: end - 1] + str((int(page[end - 1]) + 3) % 10) + page[end:]


def assert_reads_well_and_passes(sheet, form, folder):
    page = typeset(sheet, form)
    assert not PROGRAM.findall(seen(page)), page
    findings = checked(folder, page, form)
    assert not findings.has_wrong_step, findings.text()
    return findings


@pytest.mark.parametrize(
    "printed",
    [r"X := 1", r"H.\operatorname{count}(1)", "X.sum()", r"\operatorname{density}(X, x)",
     r"N(\text{mean} = 0)", "add: independent(A, B)"],
)  # fmt: skip
def test_the_pattern_knows_a_program(printed):
    assert PROGRAM.search(printed)


@pytest.mark.parametrize("form", ENDINGS)
@pytest.mark.parametrize("name", SHEETS)
def test_a_page_is_checked_in_full_and_a_changed_result_is_caught(name, form, tmp_path):
    findings = assert_reads_well_and_passes(SHEETS[name], form, tmp_path)
    assert findings.steps and not findings.skipped, findings.text()
    page = typeset(SHEETS[name], form)
    for result in list(RESULT.finditer(seen(page)))[-1:]:
        assert checked(tmp_path, with_slip(page, result.end(1)), form).has_wrong_step


@pytest.mark.parametrize(("name", "form"), [("bayes", "markdown"), ("urn", "latex")])
def test_any_changed_number_is_caught(name, form, tmp_path):
    page = typeset(SHEETS[name], form)
    ends = [number.end() for number in re.finditer(r"\d+(?:\.\d+)?", seen(page))]
    assert len(ends) > 10
    missed = [x for x in ends if not checked(tmp_path, with_slip(page, x), form).has_wrong_step]
    assert [page[end - 20 : end] for end in missed] == []


@pytest.mark.parametrize("form", ENDINGS)
def test_a_change_is_caught_in_a_step_that_can_no_longer_be_read(form, tmp_path):
    page = typeset("X := iid(Bernoulli(1/2), 4)\nfind E[X.sum()]", form)
    end = seen(page).index("{i=1}^{4") + len("{i=1}^{4")
    assert not checked(tmp_path, page, form).has_wrong_step
    assert "A number has changed" in checked(tmp_path, with_slip(page, end), form).text()


def test_a_changed_number_is_caught_on_slides(tmp_path):
    page = typesetting.beamer(results(SHEETS["bayes"]))
    findings = checked(tmp_path, page, "latex")
    assert findings.steps and not findings.skipped and not findings.has_wrong_step
    for number in ("0.05", "0.067", "0.2687"):
        assert checked(
            tmp_path, with_slip(page, seen(page).rindex(number) + len(number)), "latex"
        ).has_wrong_step


def test_a_page_may_be_reworded_and_a_step_added(tmp_path):
    page = typeset(SHEETS["bayes"]).replace("So, by Bayes' theorem,", "Bayes' rule now gives")
    longer = page.replace(r"= \frac{18}{67}", r"= \frac{0.018}{0.067} = \frac{18}{67}")
    findings = checked(tmp_path, longer, "latex")
    assert longer != page and not findings.has_wrong_step and not findings.skipped


def test_the_pages_compile(program, tmp_path):
    compile_latex(program, tmp_path, [typeset(sheet) for sheet in SHEETS.values()])
    parse_in_katex(program, [seen(typeset(sheet, "markdown")) for sheet in SHEETS.values()])


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.stem for path in problems.SHEETS.glob("*.prob")))
def test_every_stored_sheet(name, tmp_path):
    assert_reads_well_and_passes(problems.text_of(name), "latex", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("cases", ["year", "proofs", "causal"])
def test_a_year_of_problems(cases, shared, tmp_path):
    for case in json.loads((shared / "cases" / f"{cases}.json").read_text("utf-8")):
        assert_reads_well_and_passes(case.get("sheet") or "", "markdown", tmp_path)
