"""What identifies a law, and the criterion for independence. Their tests are given no engine.

Each reads the calculations above, which are made at a letter that ranges over a case.
"""

from collections.abc import Iterator
from typing import Any

import sympy

from exactprob.algebra.booleans import is_algebraic
from exactprob.derivation import points
from exactprob.derivation.laws.finding import are_normal_together, instance
from exactprob.derivation.steps import principle
from exactprob.derivation.verifier.collecting import free_letters, has_total_one
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.inference.distribution_functions import TERMS
from exactprob.inference.parameters import plain
from exactprob.inference.results import Conditions
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.statements import Follows, Independent
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term

Premises = tuple[Proposition, ...]
_SMOOTH = (sympy.exp, sympy.log, sympy.sin, sympy.cos)


def term_of(function: str, claim: Follows, at: Expr) -> Term:
    """The claim's "pmf", "density", "cdf", "tail" or "mgf"."""
    if function == "tail":
        return Probability(ev.Compare(">", claim.variable, at), given=claim.given)
    return TERMS[function](claim.variable, at, claim.given)


def value_of(function: str, member: Univariate, x: sympy.Symbol) -> sympy.Expr | None:
    """The family's function on the range that `range_of` gives; None if it has no formula."""
    if function in ("pmf", "density"):
        return member.at(x) if member.discrete == (function == "pmf") else None
    if function == "mgf":
        return member.mgf(x) if member.mgf_exists(x).func is not sympy.Eq else None
    cdf = member.cdf(x)
    return cdf if cdf is None or function == "cdf" else 1 - cdf


def range_of(function: str, member: Univariate, x: sympy.Symbol) -> Conditions:
    """An mgf is taken wherever it is finite, which is an open interval about 0."""
    if function == "mgf":
        return tuple(plain(c) for c in [member.mgf_exists(x)] if c is not sympy.true)
    less = sympy.Le if member.discrete else sympy.Lt
    low, high = member.support
    ends = [less(low, x).reversed] * (low != -sympy.oo) + [less(x, high)] * (high != sympy.oo)
    return (*[sympy.Contains(x, sympy.S.Integers)] * member.discrete, *map(plain, ends))


def _agrees(function: str, claim: Any, state: ProofState) -> bool:
    """Equal on the family's support, which has all the probability, they are equal everywhere."""
    if not isinstance(claim, Follows) or claim.law.mentions or claim.given_variables:
        return False
    member = instance(state.lower(claim.law), state.known)
    for shown, case in state.cases if isinstance(member, Univariate) else ():
        for letter in map(ex.Parameter, shown.left.parameters - claim.parameters):
            x = to_sympy(letter)
            if shown.left != term_of(function, claim, letter) or x in state.parameters.symbols:
                continue
            where, wanted = range_of(function, member, x), value_of(function, member, x)
            is_covered = all(map(state.parameters.also(*where).implies, case))
            is_free = wanted is not None and free_letters(letter, shown.left, state)
            if (
                is_covered
                and is_free
                and state.equal(state.algebra(shown.right), plain(wanted), where)
            ):
                return True
    return False


@principle("comparing mass functions")
def same_masses(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return _agrees("pmf", claim, state) or _agrees_at_each_value(claim, state)


def _agrees_at_each_value(claim: Proposition, state: ProofState) -> bool:
    if not isinstance(claim, Follows) or claim.law.mentions:
        return False
    found = {shown.left: shown.right for shown, case in state.cases if not case}
    table = families.finite_table(state.lower(claim.law)) or {}
    pairs = [(found.get(term_of("pmf", claim, ex.literal(v))), p) for v, p in table.items()]
    return bool(pairs) and all(
        own is not None and state.equal(state.algebra(own), state.algebra(p)) for own, p in pairs
    )


@principle("comparing densities")
def same_density(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return _agrees("density", claim, state)


@principle("comparing distribution functions")
def same_cdf(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """A discrete law needs more: a variable might have the same cdf at whole numbers alone."""
    is_smooth = isinstance(claim, Follows) and not families.FAMILIES[claim.law.family].discrete
    return is_smooth and (_agrees("cdf", claim, state) or _agrees("tail", claim, state))


@principle("comparing tail probabilities")
def same_tail(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return same_cdf.test(premises, claim, state)


@principle("the uniqueness of moment generating functions", "cited")
def same_mgf(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return _agrees("mgf", claim, state)


def joint_term(claim: Independent, letters: tuple[Expr, ...], is_discrete: bool) -> Term:
    xs: Any = claim.blocks
    if is_discrete:
        each = (ev.Compare("=", *pair) for pair in zip(xs, letters, strict=True))
        return Probability(ev.all_of(*each), given=claim.given)
    return DensityAt(ex.Tuple(xs), ex.Tuple(letters), given=claim.given)


@principle("the factorisation criterion", "cited")
def factorises(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """The joint density or mass function is a product of laws, on a product of their ranges."""
    if not isinstance(claim, Independent) or claim.given_variables:
        return False
    for shown, case, letters, is_discrete in _joint_formulas(claim, state):
        xs = list(map(to_sympy, letters))
        parts = [state.algebra(factor) for factor in getattr(shown.right, "factors", ())]
        are_apart = all(len(each.free_symbols & {*xs}) <= 1 for each in (*parts, *case))
        if parts and are_apart and all(condition.has(*xs) for condition in case):
            own = [sympy.Mul(*[part for part in parts if part.has(x)]) for x in xs]
            own[0] *= sympy.Mul(*[part for part in parts if not part.has(*xs)])
            laws = (
                (f, tuple(c for c in case if c.has(x)), x) for f, x in zip(own, xs, strict=True)
            )
            return all(has_total_one([(f, on)], [x], state, is_discrete) for f, on, x in laws)
    return False


def _joint_formulas(
    claim: Independent, state: ProofState
) -> Iterator[tuple[ev.Compare, Conditions, tuple[Expr, ...], bool]]:
    for shown, case in state.cases:
        new = shown.left.parameters - claim.parameters - {*map(str, state.parameters.symbols)}
        letters = tuple(p for p in outermost(shown.left, ex.Parameter) if p.name in new)
        is_discrete = isinstance(shown.left, Probability)
        fits = len(letters) == len(claim.blocks)
        is_joint = fits and shown.left == joint_term(claim, letters, is_discrete)
        if is_joint and free_letters(ex.Tuple(letters), shown.left, state):
            yield shown, case, letters, is_discrete


@principle("noting that the joint density is not the product of the marginal ones", "cited")
def does_not_factorise(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """Continuous formulas that differ at a point of an open range differ on a set with an area."""
    match claim:
        case ev.Not(Independent((Expr(), Expr()), given=()) as denied):
            xs: Any = denied.blocks
        case _:
            return False
    for shown, case, letters, is_discrete in _joint_formulas(denied, state):
        region = state.parameters.also(*case)
        found = {s.left: s.right for s, where in state.cases if all(map(region.implies, where))}
        own = [found.get(DensityAt(*pair)) for pair in zip(xs, letters, strict=True)]
        is_open = all(isinstance(c, sympy.Lt | sympy.Gt) and is_algebraic(c) for c in case)
        if own[0] and own[1] and is_open and not is_discrete:
            gap = state.algebra(shown.right) - state.algebra(own[0]) * state.algebra(own[1])
            is_bare = sympy.Tuple(gap, *case).free_symbols <= set(map(to_sympy, letters))
            if is_bare and all(isinstance(f, _SMOOTH) for f in gap.atoms(sympy.Function)):
                places = points.inner_points(region, gap)
                values = (points.value_at(gap, place) for place in places)
                return any(v is not None and v.is_finite and v.is_zero is False for v in values)
    return False


@principle("the independence of uncorrelated, jointly normal variables", "cited")
def uncorrelated_normals(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    match premises, claim:
        case (ev.Compare("=", Moment("Cov") as term, ex.Number(0)),), Independent(blocks):
            is_theirs = term == Moment("Cov", blocks, given=claim.given)  # type: ignore[arg-type]
            return is_theirs and are_normal_together(term.arguments, term, state.known)
    return False
