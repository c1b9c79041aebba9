"""The axioms and theorems by which comparisons of terms are proved, each with its test."""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.steps import Principle, principle
from exactprob.derivation.verifier.claims import pointwise
from exactprob.derivation.verifier.claims.linearity import are_equal_means
from exactprob.derivation.verifier.claims.quantities import is_constant
from exactprob.derivation.verifier.identities import by_identity
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.results import Basis
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition, outermost
from exactprob.model.terms import Moment, Probability, Term

Premises = tuple[Proposition, ...]


def identity(name: str, basis: Basis = "proved") -> Principle:
    """For an equation that holds in every distribution, whatever it is called."""
    return Principle(name, _is_identity, basis)


def _is_identity(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    if not isinstance(claim, ev.Compare) or claim.relation != "=":
        return False
    with attempt(Undecided):
        if are_equal_means(*map(state.lower, claim.children)):
            return True
    has_inner = any(child.contains(Term) for t in outermost(claim, Term) for child in t.children)
    return not has_inner and by_identity(claim.left, claim.right, state)


def monotonicity(name: str, basis: Basis = "cited") -> Principle:
    """For an inequality of means whose variables are so ordered at every outcome."""
    return Principle(name, _is_monotone, basis)


def _is_monotone(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    known = _comparisons(premises)
    return isinstance(claim, ev.Compare) and pointwise.by_monotonicity(
        claim, state.quantities, *known
    )


def algebra(name: str) -> Principle:
    """For what the premises give by algebra, and the range that each term has by its nature."""
    return Principle(name, _is_entailed, "proved")


def _comparisons(premises: Premises) -> list[ev.Compare]:
    return [each for each in premises if isinstance(each, ev.Compare) and is_constant(each)]


def _is_entailed(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    if claim in premises:
        return True
    if not isinstance(claim, ev.Compare) or not is_constant(claim):
        return False
    quantities, known = state.quantities, _comparisons(premises)
    sides = [[quantities.algebra(side) for side in each.children] for each in known]
    values = {a: b for each, (a, b) in zip(known, sides, strict=True) if each.relation == "="}
    left, right = (quantities.algebra(side, values) for side in claim.children)
    if claim.relation in ("=", "<=", ">=") and state.equal(left, right):
        return True
    if any(side.is_infinite for pair in sides for side in pair):
        return False
    valued = quantities.condition(claim).func(left, right)
    conditions = tuple(map(quantities.condition, known))
    return quantities.entail((), valued) or quantities.entail(
        conditions, quantities.condition(claim)
    )


SO, GIVEN = algebra(""), algebra("given")


@principle("given")
def cleared(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """A fact about conditional probabilities, times the probability of their one condition."""
    match _comparisons(premises), claim:
        case [fact], ev.Compare(relation, left, right) if relation == fact.relation:
            terms = list(outermost(fact, Term))
            weight = Probability(terms[0].condition, among=terms[0].among)
            if not state.quantities.is_possible(*state.known.assumed(terms[0])):
                return False
            scaled = ex.Mul((ex.subtract(fact.left, fact.right), weight))
            return by_identity(scaled, ex.subtract(left, right), state)
    return False


@principle("definition of variance")
def centring(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """E[(X - m)^2] = Var(X), where m is the mean or the premises say so."""
    match claim:
        case ev.Compare("=", square, Moment("Var", (x,)) as variance):
            for deviation in outermost(square, ex.Add):
                mean = ex.add(of(variance, x), *deviation.terms[1:])
                same = ev.Compare("=", square, ex.add(variance, ex.Pow(mean, ex.Number(2))))
                return _is_identity((), same, state) and _is_entailed(
                    premises, ev.Compare("=", mean, ex.ZERO), state
                )
    return False


@principle("independence", "cited")
def independence(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """The mean of a product of independent factors, or a probability, is the product of theirs."""
    if not (isinstance(claim, ev.Compare) and claim.relation == "=" and is_constant(claim)):
        return False
    whole, factors = claim.left, getattr(claim.right, "factors", ())
    if not isinstance(whole, Probability | Moment) or len(factors) < 2:
        return False
    if not all(type(f) is type(whole) and getattr(f, "kind", "E") == "E" for f in factors):
        return False
    parts: list[Any] = [f.event if isinstance(f, Probability) else f.arguments[0] for f in factors]
    symbol, known = state.quantities.symbol, state.known
    each = [symbol(f) == symbol(of(whole, part)) for f, part in zip(factors, parts, strict=True)]
    joint = ev.all_of(*parts) if isinstance(whole, Probability) else ex.Mul(tuple(parts))
    apart = (known.independent([part], parts[:at], whole) for at, part in enumerate(parts) if at)
    return all(each) and symbol(of(whole, joint)) == symbol(whole) and all(apart)


def of(term: Term, subject: Any) -> Term:
    """The probability of an event, or the mean of a variable, under the conditions of `term`."""
    if isinstance(subject, Proposition):
        return Probability(subject, given=term.given, among=term.among)
    return Moment("E", (subject,), given=term.given, among=term.among)


@principle("the Cauchy-Schwarz inequality", "cited")
def cauchy_schwarz(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """E[XY]^2 <= E[X^2] E[Y^2], and so of covariances, with or without the square root."""
    if not isinstance(claim, ev.Compare) or not is_constant(claim):
        return False
    quantities = state.quantities
    for term in outermost(claim.left, Moment):
        if pair := squares_of(term):
            mixed, first, second = map(quantities.symbol, (term, *pair))
            known = (mixed**2 <= first * second, first >= 0, second >= 0)
            return quantities.entail(known, quantities.condition(claim))
    return False


def squares_of(term: Moment) -> tuple[Moment, Moment] | None:
    """E[X^2] and E[Y^2] for E[XY], and the two variances for a covariance."""
    match term.kind, term.arguments:
        case "Cov", (x, y):
            return replace(term, kind="Var", arguments=(x,)), replace(
                term, kind="Var", arguments=(y,)
            )
        case "E", (ex.Mul((x, y)) | ex.Apply("abs", (ex.Mul((x, y)),)),):
            first, second = (replace(term, arguments=(ex.Pow(z, ex.Number(2)),)) for z in (x, y))
            return first, second
    return None


@principle("Jensen's inequality", "cited")
def jensen(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """E[g(X)] >= g(E[X]), where g is convex on an interval that holds X."""
    if not (
        isinstance(claim, ev.Compare) and claim.relation in ("<=", ">=") and is_constant(claim)
    ):
        return False
    quantities, whole = state.quantities, claim.left
    means = set(outermost(claim.right, Term))
    if len(means) != 1 or not isinstance(whole, Moment) or whole.kind != "E":
        return False
    (mean,) = means
    if not isinstance(mean, Moment) or mean != of(whole, inner := mean.arguments[0]):
        return False
    x, curve = quantities.symbol(mean), quantities.algebra(claim.right)
    gap = curve.xreplace({x: quantities.algebra(inner)}) - quantities.algebra(whole.arguments[0])
    real = {symbol: sympy.Symbol(symbol.name, real=True) for symbol in gap.free_symbols}
    if sympy.expand(gap.xreplace(real)) != 0:
        return False
    free = sympy.Symbol("?s")
    curve = curve.xreplace({x: free}) * (1 if claim.relation == ">=" else -1)
    return pointwise.is_convex(curve, free, pointwise.values_of(inner, quantities), quantities)


@principle("the discriminant of a quadratic that is never negative")
def discriminant(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """The premise holds for every value of a letter that is in no fact and not in the claim."""
    known, quantities = _comparisons(premises), state.quantities
    if (
        len(known) != 1
        or known[0].relation not in ("<=", ">=")
        or not isinstance(claim, ev.Compare)
    ):
        return False
    used = {*state.known.scope.names, *claim.parameters, *map(str, state.parameters.symbols)}
    letters = known[0].parameters - used
    inside = any(term.parameters & letters for term in outermost(known[0], Term))
    quadratic = (
        quantities.gap(known[0]).as_poly(*map(sympy.Symbol, letters)) if len(letters) == 1 else None
    )
    if inside or quadratic is None or quadratic.degree() != 2:
        return False
    a, b, c = quadratic.all_coeffs()
    return quantities.entail((b**2 <= 4 * a * c, a >= 0, c >= 0), quantities.condition(claim))
