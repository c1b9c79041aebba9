"""Has the engine grade a chain under a document's facts, within the time that a step may take."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from exactprob import checking
from exactprob.algebra import deadline
from exactprob.checking import Step
from exactprob.checking.graded_steps import Ruling
from exactprob.checking.judge import has_terms
from exactprob.documents import caution
from exactprob.documents.givens import View
from exactprob.documents.passage import Passage
from exactprob.documents.segments import COMPUTED
from exactprob.errors import ExactProbError
from exactprob.model.node import Expr, Unread
from exactprob.model.terms import Term
from exactprob.notation import Chain, Link


def graded(
    passage: Passage, links: Sequence[Link], view: View, explains: bool = False
) -> checking.Findings:
    """Givens that cannot all hold are left out. If the chain overruns, each step goes alone,
    and at last with no givens.
    """
    expressions = tuple(map(expression_of, links))
    signs = tuple(link.sign or "=" for link in links[1:])
    chain = Chain(expressions, signs, tuple(k.place for k in links), tuple(k.text for k in links))
    names = {name for node in expressions for name in node.mentions}
    earlier = [r for r in passage.results if not names or names & r.expression.mentions]
    with passage.budget.attempt(explains or all(map(caution.is_arithmetic, links))) as attempt:
        deadline.remaining()
        near = view.about(expressions)
        try:
            engine = passage.givens.engine(near)
        except ExactProbError:
            engine = near.told.engine
        found = checking.grade(
            [chain], engine, near.told.among, earlier=earlier, explains=explains, lenient=True
        )
    if not attempt.failure:
        return found
    slow = view.about(expressions)
    passage.givens.forget(lambda given: given.is_weak and given in slow.givens)
    if len(links) > 2:
        alone = (graded(passage, pair, view.firm, explains).steps for pair in pairwise(links))
        return checking.Findings(tuple(alone))
    if slow.givens and all(map(has_terms, expressions)):
        general = graded(passage, links, replace(view, givens=()))
        if general.steps[0].grade == "exact":
            return general
    ruling = Ruling("undecided", (attempt.failure,))
    return checking.Findings(((Step(expressions[0], signs[0], expressions[1], ruling),),))


def is_out_of_reach(links: Sequence[Link], view: View) -> bool:
    """Whether it gives a formula to a term about which there is no fact."""
    term, other = map(expression_of, links)
    is_unknown = term.mentions and term.mentions.isdisjoint({*view.scope.names, "Z"})
    return bool(isinstance(term, Term) and is_unknown and other.parameters and not has_terms(other))


def problem_of(link: Link) -> str | None:
    """Why a link cannot be graded."""
    node = link.expression
    if COMPUTED in link.text:
        return "Code fills in a part of it when the document is built."
    if isinstance(node, ExactProbError):
        if re.search(r"\bdo\W+[a-z]'?\)", link.text):
            return "A letter in do( ) is read only if a comment gives a graph that has its capital."
        return node.message
    is_mixed = node.is_random and has_terms(node)
    return f"{link.text} is random, so it has no one value." if is_mixed else None


def expression_of(link: Link) -> Expr:
    node = link.expression
    return node if isinstance(node, Expr) and not problem_of(link) else Unread(link.text)
