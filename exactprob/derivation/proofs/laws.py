"""Proofs that a variable has a law, and that variables with laws are independent."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation import conditions
from exactprob.derivation.answering import hoisted, step_by, worked_to
from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import mixing
from exactprob.derivation.laws.derived.letters import letter_of, letters_of
from exactprob.derivation.laws.derived.rearranging import (
    as_in_a_book,
    cancelled,
    gathered,
    size,
    spelt,
)
from exactprob.derivation.laws.derived.transforms import preimage, subject_of
from exactprob.derivation.laws.finding import (
    QUOTING,
    QUOTING_GIVEN,
    are_normal_together,
    instance,
    members,
    stated_laws,
)
from exactprob.derivation.laws.formulas import formula_of
from exactprob.derivation.laws.joint import JointDensity, asked_only
from exactprob.derivation.linear import linear
from exactprob.derivation.proofs.prover import Prover
from exactprob.derivation.steps import (
    ARITHMETIC,
    REGROUPING,
    Calculation,
    Deduction,
    Proof,
    Recalled,
    Step,
    Working,
)
from exactprob.derivation.verifier.claims import laws as principles
from exactprob.derivation.writing import formula, has_decimals, minus
from exactprob.inference.distribution_functions import TERMS
from exactprob.inference.laws.outline import Outline
from exactprob.inference.parameters import plain
from exactprob.inference.results import Conditions
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.sequences import Summary
from exactprob.model.statements import Follows, Independent, Law
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Given, Moment, expectation

_MOST_VALUES = 12
_PRINCIPLES = {
    "pmf": principles.same_masses, "density": principles.same_density,
    "cdf": principles.same_cdf, "tail": principles.same_tail, "mgf": principles.same_mgf,
}  # fmt: skip
_BY_CONVOLUTION = ("Poisson", "Geometric", "Exponential")
"""The families for which a textbook adds two members by convolution, and not by their mgfs."""

Shown = tuple[tuple[Calculation, ...], Conditions, Recalled]


def of_a_law(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """One of the variable's functions is worked out from the stated laws, and recognised."""
    if not isinstance(claim, Follows) or claim.law.mentions or claim.given_variables:
        return
    member = instance(known.lowered(claim.law), known)
    for function, by in _functions(claim, member, known) if isinstance(member, Univariate) else ():
        letter = letter_of(claim.variable, function, {*known.scope.names, *claim.parameters})
        x = to_sympy(letter)
        if (value := principles.value_of(function, member, x)) is not None:
            term, case = (
                principles.term_of(function, claim, letter),
                principles.range_of(function, member, x),
            )
            goal = _spelling(function, claim.law, letter) or spelt(cancelled(value), known)
            if shown := _calculated(term, goal, case, known, by):
                yield _concluded([shown], _PRINCIPLES[function](claim))
    yield from _value_by_value(claim, known)


def _functions(claim: Follows, member: Univariate, known: Knowledge) -> list[tuple[str, Any]]:
    """Those to try, each with the route for its calculation; the textbook's choice is first."""
    variable = known.lowered(claim.variable)
    own = "pmf" if member.discrete else "density"
    how = getattr(variable, "function", getattr(variable, "method", ""))
    cdf = (
        []
        if member.discrete or claim.law.family == "Normal"
        else ["tail" if how == "min" else "cdf"]
    )
    is_of_trials = known.lowered(variable).contains(Summary) or isinstance(variable, Summary)
    match known.by and known.by.name:
        case "mgf":
            return [("mgf", None)]
        case "cdf":
            return [*[(each, None) for each in cdf], (own, known.by)]
        case str():
            return [(own, known.by)]
    if is_of_trials:
        is_ranked = how in ("min", "max", "smallest", "largest")
        return [(each, None) for each in ([*cdf, own] if is_ranked else ["mgf"])]
    if claim.given or isinstance(variable, ex.Variable):
        return [(each, None) for each in (own, *cdf)]
    names = known.names(variable)
    laws = {s.law.family for s in known.statements if isinstance(s, Follows) and s.mentions & names}
    parts = len(linear(variable).parts)
    is_long = parts > 2 or (parts == 2 and not laws <= {*_BY_CONVOLUTION})
    order = ["mgf", own] if is_long else [own, "mgf"] if parts > 1 else [*cdf, own, "mgf"]
    return [(each, None) for each in order]


def _spelling(function: str, law: Law, at: Expr) -> Expr | None:
    """The family's formula as it is printed, so that the reader knows it by sight."""
    if law.family == "Uniform":
        return None
    if function in ("cdf", "tail"):
        above = formula_of(law, "above", at)
        above = above and _with_numbers_worked(above)
        return above if above is None or function == "tail" else minus(ex.ONE, above)
    found = formula_of(law, "mgf" if function == "mgf" else "at", at)
    return found and _with_numbers_worked(found)


def _with_numbers_worked(line: Expr) -> Expr:
    """1 - (1 - q) is q, and C(k, 1) and sqrt(k)^2 are k."""

    def plainer(part: Node) -> Node | None:
        match part:
            case ex.Add((ex.Number(1), ex.Neg(ex.Add((ex.Number(1), ex.Neg(q)))))):
                return q
            case ex.Apply("binomial", (k, ex.Number(1))):
                return k
            case ex.Pow(ex.Apply("sqrt", (k,)), ex.Number(2)):
                return k
            case ex.Apply(
                "exp", (ex.Neg(ex.Mul((ex.Mul() | ex.Div() | ex.Number(), _)) as power),)
            ):
                return ex.Apply(
                    "exp", (ex.negate(formula(to_sympy(power), has_decimals([power]))),)
                )
        return None

    result: Expr = rewrite(line, plainer)
    return result


def _worked(
    term: Expr, value: sympy.Expr, case: Conditions, known: Knowledge, by: Approach | None = None
) -> Shown | None:
    """The calculations that lead to `value` in the case, and what else they take for granted."""
    engine = known.engine.restricted(known.engine.premises, *case)
    refused = [QUOTING_GIVEN] if getattr(term, "given", ()) else [QUOTING, mixing.thinning.name]
    value = plain(engine.parameters.sharpen(value))
    found = worked_to(term, value, engine, known.among, by, refused, known.above)
    if found and (circular := quoting(found, subject_of(term), known)):
        found = worked_to(term, value, engine, known.among, by, [*refused, *circular], known.above)
    if found is None or any(step.basis == "computed" for step in found.steps):
        return None
    needs = conditions.beyond([*found.conditions, *found.steps[0].case], engine.parameters)
    *earlier, last = (tuple(replace(s, case=case) for s in steps) for steps in found.calculations)
    return (*hoisted(earlier, known.engine, known.among, refused), last), needs, found.recalled


def _calculated(
    term: Expr,
    goal: Expr,
    case: Conditions,
    known: Knowledge,
    by: Approach | None = None,
    *,
    as_spelt: bool = False,
) -> Shown | None:
    """They end at `goal`; unless it is wanted `as_spelt`, a spelling that is as plain will do."""
    if not (found := _worked(term, to_sympy(known.parameters.put_in(goal)), case, known, by)):
        return None
    (*earlier, last), needs, recalled = found
    while last[1:] and last[-1].rule == ARITHMETIC:
        last = last[:-1]
    end = last[-1].after
    is_as_plain = size(end) <= size(goal) and sympy.expand_mul(to_sympy(minus(end, goal))) == 0
    is_as_plain = last[-1].rule == REGROUPING or (is_as_plain and type(end) is not ex.Derivative)
    if end != goal and (as_spelt or not is_as_plain):
        last = (*last, Step(ARITHMETIC, end, goal, case=case))
    return (*earlier, last), needs, recalled


def quoting(working: Working, variable: Expr | None, known: Knowledge) -> list[str]:
    """The rules of the steps that cite a law of the variable which the facts do not state."""
    return [
        step.rule
        for step in working.steps
        for law in step.because
        if isinstance(law, Follows) and law.variable == variable and law not in known.statements
    ]


def _concluded(shown: list[Shown], deduction: Deduction) -> Proof:
    calculations = dict.fromkeys(steps for each, _, _ in shown for steps in each)
    needs = dict.fromkeys(need for _, each, _ in shown for need in each)
    recalled = dict.fromkeys(result for _, _, each in shown for result in each)
    return Proof(
        deduction.conclusion, tuple(calculations), (deduction,), tuple(needs), tuple(recalled)
    )


def _value_by_value(claim: Follows, known: Knowledge) -> Iterator[Proof]:
    table = families.finite_table(known.lowered(claim.law)) or {}
    if not 0 < len(table) <= _MOST_VALUES or (known.by and known.by.name == "mgf"):
        return
    shown = []
    for value, chance in table.items():
        term = principles.term_of("pmf", claim, ex.literal(value))
        how = None if known.by else next(preimage(term, known), None)
        if not (found := _calculated(how.after if how else term, chance, (), known, known.by)):
            return
        (*earlier, last), needs, recalled = found
        shown.append(((*earlier, (step_by(how, term), *last) if how else last), needs, recalled))
    yield _concluded(shown, principles.same_masses(claim))


def of_independence(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """The joint density or mass function is the product of the variables' own."""
    if not isinstance(claim, Independent) or claim.given_variables:
        return
    xs: list[Any] = list(claim.blocks)
    if not all(isinstance(x, Expr) and not isinstance(x, ex.Tuple) for x in xs):
        return
    if all(map(known.assumptions.values, known.names(*xs))):
        return
    function = "pmf" if _is_whole(xs[0], known) else "density"
    idle = asked_only(known) - claim.parameters
    letters = letters_of(xs, function, {*known.scope.names, *claim.parameters}, idle)
    laws = [_marginal(x, at, claim.given, known) for x, at in zip(xs, letters, strict=True)]
    term = principles.joint_term(claim, letters, function == "pmf")
    goal, case = ex.Mul(tuple(own for own, _ in laws)), tuple(c for _, on in laws for c in on)
    if shown := _calculated(term, goal, case, known, known.by, as_spelt=True):
        (*earlier, (*steps, last)), needs, recalled = shown
        remark = f"a {'mass function' if function == 'pmf' else 'density'} in each letter"
        last = replace(last, remark=remark) if last.rule == ARITHMETIC else last
        yield _concluded(
            [((*earlier, (*steps, last)), needs, recalled)], principles.factorises(claim)
        )


def of_dependence(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """Where a stated joint density is positive, it is not the product of the marginal ones."""
    match claim:
        case ev.Not(Independent((ex.Variable() as x, ex.Variable() as y), given=())) if (
            not known.by
        ):
            law = next(stated_laws(x, [], known), None)
        case _:
            return
    if law is None or law.law.family != "Density" or {*members(law)} != {x, y}:
        return
    a, b = letters_of((x, y), "density", known.scope.names, asked_only(known))
    (on, _, _), *_ = JointDensity([x], [], known).factor(law, {x: to_sympy(a), y: to_sympy(b)})
    inside = [getattr(c, "strict", c) for c in sympy.And.make_args(plain(on))]
    shown = []
    for variable, at in (x, a), (y, b):
        own, case = _marginal(variable, at, (), known)
        shown.append(_worked(DensityAt(variable, at), to_sympy(own), case, known))
        inside += case
    case = conditions.plainest(inside, known.parameters)
    both = DensityAt(ex.Tuple((x, y)), ex.Tuple((a, b)))
    shown.append(_worked(both, known.restricted(*case).inferred(both), case, known))
    if all(shown):
        yield _concluded([*filter(None, shown)], principles.does_not_factorise(claim))


def _is_whole(variable: Expr, known: Knowledge) -> bool:
    return not any(mixing.is_continuous(x, known) for x in known.nodes(known.names(variable)))  # type: ignore[arg-type]


def _marginal(
    variable: Expr, letter: Expr, given: Given, known: Knowledge
) -> tuple[Expr, Conditions]:
    """The variable's formula, and the range on which that holds."""
    outline = Outline(known.engine, known.engine.lower(expectation(variable, *given), known.among))
    function = "pmf" if _is_whole(variable, known) else "density"
    x = to_sympy(letter)
    if outline.law and isinstance(outline.member, Univariate):
        spelling = _spelling(function, outline.law, letter) or spelt(outline.member.at(x), known)
        return spelling, principles.range_of(function, outline.member, x)
    whole = (sympy.Contains(x, sympy.S.Integers),) * (function == "pmf")
    engine = known.engine.restricted(known.engine.premises, *whole)
    value = engine.answer(TERMS[function](variable, letter, given), known.among).value
    (case, value), *_ = conditions.cases_of(value, engine.parameters) or [((), value)]
    inside = (c if whole else getattr(c, "strict", c) for c in case)
    return spelt(gathered(as_in_a_book(value)), known), (*whole, *inside)


def of_normals(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    match claim:
        case Independent((Expr() as x, Expr() as y)) if not (claim.given_variables or known.by):
            term = Moment("Cov", (x, y), given=claim.given)
            are_normal = are_normal_together((x, y), term, known)
            if are_normal and (shown := _calculated(term, ex.ZERO, (), known)):
                premise = ev.Compare("=", term, ex.ZERO)
                yield _concluded([shown], principles.uncorrelated_normals(claim, premise))


PROVERS: tuple[Prover, ...] = (of_a_law, of_normals, of_independence)
