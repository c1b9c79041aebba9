"""Proves independence by its definition, or by the rules for conditional independence."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import comparisons, graphoid, principles
from exactprob.derivation.proofs.principles import Premises
from exactprob.derivation.steps import Proof, principle
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import ExactProbError
from exactprob.inference.attempts import attempt
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.statements import Independent
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, Probability, conditions

_MOST_EQUATIONS, _MOST_LEVELS = 9, 3
_LEVELS = [sympy.Rational(each) for each in ("0", "1", "1/2", "1/4", "2", "-1", "-1/2")]


def equations(claim: Independent, known: Knowledge) -> Iterator[ev.Compare]:
    """All that the definition asks, for events or finite variables; none for anything else."""
    blocks: Any = claim.blocks
    cases = [
        [b] if isinstance(b, Proposition) else known.cells([b], known.possible)
        for b in blocks
        if not isinstance(b, ex.Tuple)
    ]
    contexts = known.cells(
        claim.given_variables, known.sets.all_of([claim.condition], known.possible)
    )
    if len(cases) < len(blocks) or not all(cases) or not contexts:
        return
    has_events = any(isinstance(block, Proposition) for block in blocks)
    sizes = range(2, len(blocks) + 1) if has_events else [len(blocks)]
    for context, size in itertools.product(contexts, sizes):
        given = conditions(claim.condition, context)
        for chosen in itertools.combinations(cases, size):
            for events in itertools.product(*chosen):  # type: ignore[arg-type]
                each = tuple(Probability(event, given=given) for event in events)
                yield ev.Compare("=", Probability(ev.all_of(*events), given=given), ex.Mul(each))


def at_levels(claim: Proposition, *levels: Iterable[Expr]) -> Iterator[ev.Compare]:
    """P(X <= a, Y <= b) = P(X <= a) P(Y <= b), which any two independent variables satisfy."""
    for pair in itertools.product(*levels) if _variables(claim) else ():
        events = [ev.Compare("<=", x, a) for x, a in zip(_variables(claim), pair, strict=True)]
        each = tuple(map(Probability, events))
        yield ev.Compare("=", Probability(ev.all_of(*events)), ex.Mul(each))


def _variables(claim: Proposition) -> tuple[Expr, ...]:
    match claim:
        case Independent(blocks=(Expr() as x, Expr() as y), given=()):
            return () if any(isinstance(z, ex.Tuple) for z in (x, y)) else (x, y)
    return ()


def _levels(x: Expr, known: Knowledge) -> list[Expr]:
    """A few round numbers that the variable may lie on either side of."""

    def value(term: Expr) -> sympy.Expr:
        with attempt(ExactProbError):
            return known.engine.solve(known.engine.lower(term, known.among)).value
        return sympy.nan

    mean = value(Moment("E", (x,)))
    numbers = [*_LEVELS, *[mean, mean / 2] * bool(mean.is_Rational)]
    chances = {a: value(Probability(ev.Compare("<=", x, a))) for a in map(from_sympy, numbers)}
    inside = [a for a, chance in chances.items() if chance not in (0, 1, sympy.nan)]
    return sorted(inside, key=lambda a: not chances[a].is_Rational)[:_MOST_LEVELS]


@principle("the definition of independence")
def definition(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """Every equation follows from the premises; for the opposite claim, the failure of one does."""
    stated = claim.operand if isinstance(claim, ev.Not) else claim
    needed = list(equations(stated, state.known)) if isinstance(stated, Independent) else []
    if stated is not claim:
        shown = [t for each in premises for t in outermost(each, Probability)]
        levels = {n for term in shown for n in outermost(term.event, Expr) if not n.mentions}
        needed = needed or [e for e in at_levels(stated, levels, levels) if e.left in shown]
        return any(principles.SO.test(premises, ev.complement(each), state) for each in needed)
    return bool(needed) and all(principles.SO.test(premises, each, state) for each in needed)


def by_definition(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    if not isinstance(claim, Independent):
        return
    needed = list(itertools.islice(equations(claim, known), _MOST_EQUATIONS + 1))
    if not 0 < len(needed) <= _MOST_EQUATIONS:
        return
    for proof in comparisons.by_values(ev.all_of(*needed), known):
        yield comparisons.concluding(proof, definition, claim)
    if found := comparisons.together(needed, ev.And((claim, *needed)), known):
        yield comparisons.concluding(found, definition, claim)
    for proof in comparisons.by_values(ev.all_of(*needed), known, is_last=True):
        yield comparisons.concluding(proof, definition, claim)


def of_dependence(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """By one equation of the definition that fails."""
    if not (isinstance(claim, ev.Not) and isinstance(claim.operand, Independent)):
        return
    listed = list(itertools.islice(equations(claim.operand, known), 4 * _MOST_EQUATIONS))
    levels = [] if listed else [_levels(x, known) for x in _variables(claim.operand)]
    for each in listed or at_levels(claim.operand, *levels):
        if known.engine.decision(each, known.among).status == "never":
            for proof in comparisons.of_comparisons(ev.complement(each), known):
                yield comparisons.concluding(proof, definition, claim)


def by_rules(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    if isinstance(claim, Independent) and (deductions := graphoid.deductions(claim, known)):
        yield Proof(claim, (), deductions)


def of_independence(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """Events go by the definition, and variables and the members of a graph by the rules."""
    has_events = not known.scope.graph and any(isinstance(x, Proposition) for x in claim.children)
    for prover in (
        (by_definition, by_rules) if has_events or known.by else (by_rules, by_definition)
    ):
        yield from prover(claim, known)
    yield from of_dependence(claim, known)
