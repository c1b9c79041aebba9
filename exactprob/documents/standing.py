"""Tests a stated value against the facts so far: it is new, agrees, or contradicts them."""

from typing import Literal

from exactprob.checking.rounding import rounds_to
from exactprob.documents.givens import Givens, View
from exactprob.documents.passage import Passage
from exactprob.errors import Inconsistent, Undetermined
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Node
from exactprob.model.terms import EVERYONE, Probability
from exactprob.printing.decimals import approximation

Standing = Literal["new", "agrees", "clashes", "unknown"]
Row = tuple[str, dict[str, bool]]
"""The event of P(A | B, not C), and whether each of its conditions happens."""


def standing(fact: Fact, passage: Passage, view: View) -> Standing:
    """`fact` sets a term or a letter equal to a number, or gives a variable a law.

    If that is not known, it may be meant to replace the givens, so they are no longer relied on.
    """
    view = view.about([fact.statement])
    if _is_a_tree([*view.facts, *[given.fact for given in view.givens], fact]):
        return "new"
    with passage.budget.attempt():
        return _by_engine(fact, view, passage.givens)
    passage.givens.weaken(view.givens.__contains__)
    return "unknown"


def _by_engine(fact: Fact, view: View, givens: Givens) -> Standing:
    try:
        if isinstance(fact.statement, ev.Compare):
            settled = _against_value(fact, fact.statement.left, fact.statement.right, view, givens)
            if settled:
                return settled
        givens.engine(view.adding(fact))
    except Inconsistent:
        return "clashes"
    return "new"


def _against_value(
    fact: Fact, subject: Expr, number: Expr, view: View, givens: Givens
) -> Standing | None:
    engine = givens.engine(view)
    engine = engine.widened(engine.scope.meeting(subject))
    try:
        value = engine.solve(engine.lower(subject, fact.among)).value
        stated = engine.solve(number).value
    except Undetermined:
        return None
    if stated.free_symbols:
        return "agrees" if value.free_symbols else "clashes"
    if value.free_symbols:
        return None
    close = value == stated or (value.is_finite and rounds_to(approximation(value), number, "≈"))
    return "agrees" if close else "clashes"


def _is_a_tree(facts: list[Fact]) -> bool:
    """Whether each fact labels another branch of a probability tree, so that none can clash."""
    rows: list[Row] = []
    for fact in facts:
        row = _row(fact)
        if row is None:
            return False
        name, conditions = row
        for other, earlier in rows:
            apart = any(conditions.get(key) is (not happens) for key, happens in earlier.items())
            if name in earlier or (other == name and not apart):
                return False
        rows.append(row)
    return True


def _row(fact: Fact) -> Row | None:
    match fact.statement:
        case ev.Compare("=", Probability(event, given=given, among=None), ex.Number(chance)):
            signed = [_signed(part) for part in (event, *given)]
            found = dict(filter(None, signed))
            if len(found) == len(signed) and 0 < chance < 1 and fact.among == EVERYONE:
                name = next(iter(found))
                del found[name]
                return name, found
    return None


def _signed(node: Node) -> tuple[str, bool] | None:
    inner = node.operand if isinstance(node, ev.Not) else node
    return (inner.name, inner is node) if isinstance(inner, ev.Event) else None
