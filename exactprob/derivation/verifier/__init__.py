"""Tests working step by step, and says what stands behind each step.

The checker has no engine. The engine can only refuse a step, or be its second opinion.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

import sympy
from sympy.polys.polyerrors import BasePolynomialError

from exactprob.algebra import deadline, numbers
from exactprob.derivation.knowledge import Earlier, Knowledge
from exactprob.derivation.steps import (
    ABDUCTION,
    ARITHMETIC,
    BY_CASES,
    COMBINATION,
    COMPUTED,
    FIRST_STEP,
    GIVEN,
    SOLVING,
    Calculation,
    Change,
    Deduction,
    Proof,
    Step,
    Working,
    ends,
)
from exactprob.derivation.verifier import admissible_lines, checker, collecting, cross_checks
from exactprob.derivation.verifier.citations import is_given_by
from exactprob.derivation.verifier.claims import deductions
from exactprob.derivation.verifier.identities import by_identity
from exactprob.derivation.verifier.proof_state import ProofState, by_arithmetic
from exactprob.errors import ExactProbError
from exactprob.inference.engine import Engine
from exactprob.inference.results import BASES, Basis, Conditions
from exactprob.model import expressions as ex
from exactprob.model.node import Node, outermost, walk
from exactprob.model.statements import Follows
from exactprob.model.terms import Among, Term

_BEYOND_SYMPY = (TypeError, ValueError, NotImplementedError, BasePolynomialError)
_OWN = (GIVEN, ARITHMETIC, SOLVING, COMBINATION, COMPUTED, BY_CASES)
"""The steps that need no rule to offer them."""
_NOT_GIVEN = "the rule does not give that"


class Fault(Exception):
    """Why a step fails; with no `step`, why the working as a whole does."""

    def __init__(self, step: Step | None, reason: str) -> None:
        self.step, self.reason = step, reason


def verified(working: Working | Proof, engine: Engine, among: Among) -> tuple[Calculation, ...]:
    """The calculations, with each step's basis. Raises the first Fault."""
    steps = []
    for found in _examined(working, engine, among):
        if isinstance(found, Fault):
            raise found
        steps.append(found)
    each = iter(steps)
    return tuple(tuple(itertools.islice(each, len(old))) for old in working.calculations)


def faults(working: Working | Proof, engine: Engine, among: Among) -> Iterator[Fault]:
    """For working that may have been altered, so that even its rules' names are in doubt."""
    state = ProofState(engine, among, working.conditions)
    if not engine.parameters.allows(sympy.And(*working.conditions)):
        yield Fault(None, "its conditions cannot hold")
    for each in working.recalled:
        within = engine.restricted(engine.premises, *each.case) if each.case else engine
        there = ProofState(within, among, working.conditions) if each.case else state
        yield from _caught(_basis, Step(COMPUTED, each.term, each.value), within, there)

    @cache
    def known(case: Conditions) -> Knowledge:
        return Knowledge(engine.restricted(engine.premises, *case), among, working.recalled)

    for step in _examined(working, engine, among):
        if isinstance(step, Fault):
            yield step
        else:
            # A rule may or may not have been told where the question is defined.
            ranges = dict.fromkeys([step.case, (*working.conditions, *step.case)])
            yield from unshown([step]) or _caught(_require_name, step, map(known, ranges), state)


def unshown(steps: Iterable[Step]) -> list[Fault]:
    return [Fault(s, "only inference stands behind it") for s in steps if s.basis == "computed"]


def _caught(check: Callable[..., object], step: Step | None, *rest: object) -> Iterator[Fault]:
    try:
        with _failing(step):
            check(step, *rest)
    except Fault as fault:
        yield fault


def _require_name(step: Step, knowns: Iterable[Knowledge], state: ProofState) -> None:
    changes = [change for change in step.changes if change.source and step.rule != GIVEN]
    if not any(all(is_given_by(step.rule, c, known, state) for c in changes) for known in knowns):
        raise Fault(step, _NOT_GIVEN)


def _require_value(last: Step, value: sympy.Expr, state: ProofState) -> None:
    if last.after.mentions or not state.equal(state.algebra(last.after), value):
        raise Fault(last, "it does not end at the value")


def _examined(working: Working | Proof, engine: Engine, among: Among) -> Iterator[Step | Fault]:
    if not all(working.calculations) or not (isinstance(working, Proof) or working.calculations):
        yield Fault(None, "it has a calculation with no steps")
        return
    whole = ProofState(engine, among, working.conditions)
    whole.claim = working.claim if isinstance(working, Proof) else whole.claim
    recalled = working.recalled
    _recall(recalled, whole)
    cases: dict[Conditions, tuple[Engine, ProofState]] = {(): (engine, whole)}
    for calculation in working.calculations:
        if (case := calculation[0].case) not in cases:
            within = engine.restricted(engine.premises, *working.conditions, *case)
            cases[case] = within, ProofState(within, among, ())
            cases[case][1].proved += whole.proved
            _recall([each for each in recalled if each.case], cases[case][1])
            cases[case][1].shown += whole.shown
            cases[case][1].claim = whole.claim
        for earlier, step in itertools.pairwise(calculation):
            if (earlier.after, earlier.case) != (step.before, step.case):
                yield Fault(step, "it does not start where the step before it ends")
        for step in calculation:
            try:
                yield replace(step, basis=_basis(step, *cases[case]))
            except Fault as fault:
                yield fault
        if (shown := ends(calculation)) is None:
            yield Fault(calculation[-1], "the signs of its calculation point both ways")
            continue
        cases[case][1].shown.append(shown)
        if shown.relation == "=":
            cases[case][1].proved.append((shown.left, shown.right, "proved"))
            whole.cases.append((shown, case))
    if isinstance(working, Proof):
        yield from _of_deductions(working, whole)
        return
    first, last = working.calculations[-1][0], working.calculations[-1][-1]
    if first.before != working.question or first.case:
        yield Fault(first, "it does not start from the question")
    yield from _caught(_require_value, last, working.value, whole)


def _recall(results: Iterable[Earlier], state: ProofState) -> None:
    for each in results:
        if all(map(state.parameters.implies, each.case)):
            basis: Basis = "computed" if each.is_computed else "proved"
            state.proved.append((each.term, each.value, basis))


def _of_deductions(proof: Proof, state: ProofState) -> Iterator[Fault]:
    for step in proof.steps if isinstance(proof.claim, Follows) else ():
        if proof.claim in step.because and proof.claim not in state.known.statements:
            yield Fault(step, "it assumes what is to be shown")
    for deduction in proof.deductions:
        yield from _caught(_require_deduction, None, deduction, state)
        state.shown.append(deduction.conclusion)
    if not proof.deductions or proof.deductions[-1].conclusion != proof.claim:
        yield Fault(None, "it does not end at the claim")


def _require_deduction(_: None, deduction: Deduction, state: ProofState) -> None:
    if not deductions.follows(deduction, state):
        by = deduction.principle.name or "the lines above"
        raise Fault(None, f"a conclusion does not follow from {by}")


@contextmanager
def _failing(step: Step | None) -> Iterator[None]:
    """What cannot be checked is not proved."""
    try:
        with deadline.limited():
            yield
    except deadline.OutOfTime:
        raise
    except checker.Refuted:
        raise Fault(step, _NOT_GIVEN) from None
    except ExactProbError as error:
        raise Fault(step, error.message) from None
    except _BEYOND_SYMPY as error:
        raise Fault(step, f"SymPy could not do its algebra ({type(error).__name__})") from None


def _basis(step: Step, engine: Engine, state: ProofState) -> Basis:
    changes = step.changes or (Change(step.before, step.after),)
    with _failing(step):
        if not all(map(_is_as_written, walk(step.after))):
            raise Fault(step, "a number's digits are not its value")
        if step.warrant:
            if not deductions.is_warranted(step, step.warrant, state):
                raise Fault(step, _NOT_GIVEN)
            return step.warrant.principle.basis
        if step.relation != "=" or not _makes(changes, step, state):
            raise Fault(step, "its right side is not what the rule gives")
        bases = [_of_change(step, change, engine, state) for change in changes]
        is_value = step.rule in (COMPUTED, BY_CASES)
        if not is_value and (flaw := admissible_lines.flaw(step.before, step.after, state)):
            raise Fault(step, flaw)
    return max(bases, key=BASES.index)


def _of_change(step: Step, change: Change, engine: Engine, state: ProofState) -> Basis:
    old, new, source = change
    name = step.rule
    if source is None and name not in _OWN:
        raise Fault(step, _NOT_GIVEN)
    basis = None if name in (COMPUTED, BY_CASES) else checker.proof(name, change, state)
    if basis is None:
        basis = checker.citation(name, change, state) or _otherwise(step, change, engine, state)
        is_sum = name == COMPUTED and by_arithmetic(old, new, state)
        if basis is None or not (is_sum or cross_checks.agrees(name, old, new, engine, state)):
            raise Fault(step, _NOT_GIVEN)
    adds_terms = name != ARITHMETIC or set(outermost(new, Term)) - set(outermost(old, Term))
    is_new = adds_terms and name not in (FIRST_STEP, ABDUCTION)
    if is_new and not cross_checks.is_defined(old, new, engine, state):
        raise Fault(step, "it conditions on, or divides by, what may be impossible")
    return basis


def _otherwise(step: Step, change: Change, engine: Engine, state: ProofState) -> Basis | None:
    """What a change that the checker has not shown comes to, if the engine agrees with it."""
    source = change.source
    if step.rule == SOLVING:
        has_equation = state.equations_for(state.algebra(change.old))
        return "cross-checked" if has_equation else None
    if step.rule == BY_CASES:
        return "cross-checked" if collecting.is_whole(change.old, change.new, state) else "computed"
    if step.rule == COMPUTED or (source and source.basis == "computed"):
        return "computed"
    if step.rule in (GIVEN, ARITHMETIC):
        return None
    is_null = partial(cross_checks.is_null, engine)
    may_pass = (source and source.basis) or by_identity(change.old, change.new, state, is_null)
    return "cross-checked" if may_pass else None


def _is_as_written(node: Node) -> bool:
    if isinstance(node, ex.Number) and node.written:
        return numbers.from_text(node.written) in (node.value, None)
    return True


def _makes(changes: tuple[Change, ...], step: Step, state: ProofState) -> bool:
    """Whether the changes, and no others, lead from one side of the step to the other."""
    if changes[0].old == step.before:
        is_chain = all(one.new == other.old for one, other in itertools.pairwise(changes))
        return is_chain and by_arithmetic(changes[-1].new, step.after, state)
    made = {old: new for old, new, _ in changes}
    return state.equal(state.algebra(step.before, made), state.algebra(step.after))
