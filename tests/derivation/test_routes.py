"""The planner takes a teacher's route, and what it prints is proved, read back and typeset."""

import pytest
import sympy

from exactprob import Population, set_style, worksheet
from exactprob.api.derivation import derive
from exactprob.api.population import context_of
from tests.derivation.worked import CENSUS, FINITE, LAWS, TEST, TWO, is_sound, population, working
from tests.typesetting import compile_latex, parse_in_katex


@pytest.mark.parametrize(("facts", "question", "value", "rules"), FINITE + LAWS)
def test_route_value_and_proof(facts, question, value, rules):
    steps = working(facts, question)
    known = sympy.parse_expr(value, {name: sympy.Symbol(name) for name in "psf"})
    gap = (steps.value.rewrite(sympy.erf) - known).subs({"p": 0.25, "s": 0.5, "f": 0.125})
    assert abs(gap.evalf(30)) < 1e-14
    assert set(rules.split("; ")) <= {step.rule for step in steps.steps}, steps
    assert steps.worked, steps
    assert steps.faults() == []


@pytest.mark.parametrize(("facts", "question"), [case[:2] for case in FINITE + LAWS])
def test_printed_working_passes_the_checker(facts, question):
    report = population(facts).check(working(facts, question).latex())
    assert {step.grade for step in report.steps} <= {"exact", "rounded"}
    assert report.correct


def test_all_of_it_is_typeset(program, tmp_path):
    each = [working(*case[:2]) for case in FINITE + LAWS]
    compile_latex(program, tmp_path, [steps.latex() for steps in each])
    parse_in_katex(program, [steps.markdown() for steps in each])


def test_the_census_is_worked_in_the_populations_that_were_named():
    steps = working(CENSUS, "P(A = 1 | D = 1)")
    starts = [line.split(" = P")[0].split(" = 1 -")[0] for line in str(steps).split("\n\n")]
    assert starts == [
        "P_Σ(B = 1)", "P_Σ(W = 1)", "P_Σ(W = 1 or B = 1)",
        "P(A = 1)", "P(A = 0)", "P(D = 1)", "P(A = 1 | D = 1)",
    ]  # fmt: skip


def test_the_mean_of_a_binary_variable_ends_at_a_probability():
    afters = [str(step.after) for step in working(CENSUS, "E[D | A = 0]").steps]
    assert afters == ["0 * P(D = 0 | A = 0) + 1 * P(D = 1 | A = 0)", "P(D = 1 | A = 0)", "0.18"]


def test_numbers_stay_as_written_and_only_a_rounding_is_approximate():
    text = str(Population("P(A) = 18%", "P(B | A) = 0.50").derive("P(A, B)"))
    assert "0.50 * 0.18 = 0.09" in text
    assert "≈" not in text
    assert str(working(TWO, "P(B | A)")).endswith("0.11/0.35 = 11/35 ≈ 0.3143")


def test_the_formula_is_in_the_stated_terms_and_the_conditions_keep_its_denominator():
    steps = working(TEST, "P(ill | +)")
    p, s, f = sympy.symbols("p s f")
    assert str(steps.formula) == (
        "P(+ | ill) P(ill) / (P(+ | ill) P(ill) + P(+ | not ill) * (1 - P(ill)))"
    )
    region = sympy.And(*steps.conditions)
    assert region.subs({p: sympy.S.Half, s: 1, f: 0})
    assert not region.subs({p: sympy.S.Half, s: 0, f: 0})


def test_an_unnamed_wider_population_can_be_referred_to():
    everyone = Population("P(W, S) = 0.75", "P(not S) = 0.1")
    steps = everyone.where("S").derive("P(W)")
    assert steps.value == sympy.Rational(5, 6)
    assert steps.verify()
    assert everyone.where("S").check(str(steps)).correct


def test_no_route_conditions_on_what_turns_out_to_be_impossible():
    facts = "P(B, C) = 0.4", "P(C) = 0.4", "P(A, B, C) = 0.1"
    steps = Population(*facts).derive("P(A | C)")
    assert steps.value == sympy.Rational(1, 4)
    assert steps.verify()


def test_results_from_further_up_are_used_unless_their_facts_were_replaced():
    def after(asked, earlier):
        asking, node = context_of(asked).read("P(B | A or B)", "term")
        return derive(asking, node, [earlier])

    earlier = working(TWO, "P(A or B)")
    again = after(population(TWO), earlier)
    changed = after(population(TWO).replacing("P(A) = 0.5"), earlier)
    assert "inclusion-exclusion" not in str(again)
    assert "inclusion-exclusion" in str(changed)
    assert again.verify()
    assert changed.verify()


def test_an_answer_with_no_route_says_so_in_one_line():
    steps = Population("U := iid(Uniform(0, 1), 5)").derive("P(U.sum() < 1)")
    assert (steps.value, steps.worked, len(steps.steps)) == (sympy.Rational(1, 120), False, 1)
    assert "no short route by hand" in str(steps)
    assert not steps.verify()


def chain_of(length):
    links = [f"P(A_{i + 1} | A_{i}) = 0.9\nP(A_{i + 1} | not A_{i}) = 0.2" for i in range(length)]
    names = ", ".join(f"A_{i}" for i in range(length + 1))
    return worksheet.load("\n".join(["P(A_0) = 0.5", *links, f"network({names})"]), "chain.prob")


def test_a_long_network_is_answered_within_the_bound_on_the_search():
    steps = chain_of(30).derive("P(A_0 | A_30)")
    fade, steady = sympy.Rational(7, 10) ** 30, sympy.Rational(2, 3)
    on, off = steady + (1 - steady) * fade, steady - steady * fade
    assert steps.value == on / (on + off)
    assert is_sound(steps)


def test_a_real_network_is_worked_parent_by_parent(shared):
    steps = Population.from_bif(shared / "networks" / "asia.bif").derive("P(dysp = yes)")
    assert steps.value == sympy.Rational("0.4359706")
    assert steps.worked
    assert steps.verify()


def test_the_style_is_read_when_printing():
    steps = working(TWO, "P(B | A)")
    with set_style(rules=False, probability=r"\Pr", conjunction=r"\cap", digits=2):
        assert r"\Pr(A \cap B)" in steps.latex()
        assert "definition" not in steps.latex()
        assert str(steps).endswith("≈ 0.31")


def test_a_case_of_a_partition_is_not_told_again_that_it_is_no_other_case():
    facts = "partition(A, B, C); P(A) = 0.25; P(B) = 0.35; P(D | A) = 0.05; P(D | B) = 0.04"
    text = str(working(f"{facts}; P(D) = 0.0345", "P(D | C)"))
    assert text.startswith("P(D, not C) = P(D | A) P(A) + P(D | B) P(B)")
    assert text.endswith("0.008/0.4 = 0.02")


def test_conditions_are_as_few_and_as_plain_as_they_can_be():
    p, k = sympy.symbols("p k")
    three = "P(A) = p; P(B) = p; P(C) = p; independent(A, B, C)"
    assert set(working(three, "P(A | A or B or C)").conditions) == {p > 0, p <= 1}
    assert Population("k >= 2", "P(A) = 1/k").conditions == (k >= 2,)
