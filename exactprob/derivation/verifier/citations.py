"""Applies a rule afresh, to see that it gives a line under the name that the step has."""

from collections.abc import Hashable, Iterator

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.steps import Change
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.derivation.writing import unknowns
from exactprob.errors import Undecided
from exactprob.inference.attempts import attempt
from exactprob.model import expressions as ex
from exactprob.model.node import Expr


def is_given_by(name: str, change: Change, known: Knowledge, state: ProofState) -> bool:
    """Terms may be spelt otherwise. A rule that needs an engine gives nothing without one."""
    letters: dict[Hashable, Expr] = {}

    def formula(side: Expr) -> sympy.Expr:
        named = {}
        for term in unknowns(side, {}):
            named[term] = letters.setdefault(known.key(term), ex.Parameter(f"#{len(letters)}"))
        return state.algebra(side, named)

    old, new, source = change
    if source is None:
        return False
    if (source, known) not in state.replayed:
        lines = state.replayed.setdefault((source, known), [])
        with attempt(Undecided), known.asked_by(source.by):
            for rewrite in source.rule(source.term, known):
                lines += _lines(source.term, rewrite)
    return any(
        formula(start) == formula(old) and state.equal(formula(line.after), formula(new))
        for start, line in state.replayed[source, known]
        if line.rule == name
    )


def _lines(start: Expr, rewrite: Rewrite) -> Iterator[tuple[Expr, Rewrite]]:
    for left, right in rewrite.equations:
        yield from _lines(left, right)
    for line in rewrite.lines:
        yield start, line
        start = line.after
