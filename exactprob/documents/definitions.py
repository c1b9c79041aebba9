"""Puts what a chain defines or works out into the table."""

from collections.abc import Sequence
from dataclasses import replace

from exactprob.documents import caution, stated_laws
from exactprob.documents.findings import Findings
from exactprob.documents.letters.table import Kind
from exactprob.documents.letters.unknowns import formula
from exactprob.documents.passage import Passage
from exactprob.documents.review import NO_DATA, OPEN, Review
from exactprob.documents.standing import standing
from exactprob.documents.steps import Steps
from exactprob.documents.under_facts import expression_of, problem_of
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr
from exactprob.model.terms import Term
from exactprob.notation import Link
from exactprob.notation.inspection import is_small_letter

_INDICES = frozenset("ijkxyt")


def is_named(passage: Passage, links: Sequence[Link]) -> bool:
    """Whether a chain starts with what it may define: a letter, a function, or a new pmf."""
    head = links[0].expression
    if isinstance(head, ex.Pow) and head.exponent == ex.Number(2):
        return isinstance(head.base, ex.Parameter)
    if isinstance(head, ex.Parameter):
        return head.name not in passage.view().told.scope.names or len(links) == 2
    if isinstance(head, Term) and head.parameters:
        if ex.Tuple((expression_of(links[1]),)).contains(Term | ex.Call):
            return False
        return head.mentions.isdisjoint(passage.view(wide=False).scope.names)
    return isinstance(head, ex.Call | ex.Subscripted | ex.Variable) and links[1].sign != "∝"


def take(steps: Steps, links: Sequence[Link]) -> None:
    """z = (74 - 64)/8 = 1.25 says what z is, unless what came before has settled that."""
    passage, head = steps.passage, expression_of(links[0])
    review = Review(passage, links[:2])
    is_settled = review.settled()
    steps.grade(links[1:])
    number = next(filter(caution.is_arithmetic, links[1:]), None)
    is_worked = bool(number) and not isinstance(links[1].expression, ex.Number)
    is_value = isinstance(head, ex.Call) and not head.parameters
    if not is_settled:
        if review.why != OPEN or _is_owed(passage, head):
            passage.skip_chain(links[:2], review.why)
        elif is_worked and is_value:
            passage.skip_chain(links[:2], NO_DATA)
        else:
            passage.define(links[:2], is_result=is_worked or passage.is_concluded)
    if isinstance(head, ex.Parameter):
        _letter(steps, head, links[0], number)


def _is_owed(passage: Passage, head: Expr) -> bool:
    """Whether a value is drawn from what the table holds about it, and so is a claim."""
    name, entries = formula(head), [entry for entry in passage.table.entries if entry.is_sure]
    is_solved = any(name in entry.unknowns and not entry.defines for entry in entries)
    is_instance = any(e.is_rule and e.left.func == name.func and e.left != name for e in entries)
    return (is_instance or is_solved) and passage.is_concluded


def _letter(steps: Steps, letter: ex.Parameter, link: Link, number: Link | None) -> None:
    """The engine is told too, since a law or a given may have that letter in it."""
    passage, givens = steps.passage, steps.givens
    cases = [e for e in passage.table.entries if e.is_sure and e.sides[0] == letter]
    is_changed = number and cases and cases[0].sides[1] != number.expression
    if is_changed and (case := cases[0].maths) and case.mood == "supposing":
        givens.weaken(lambda given: given.sentence >= case.sentence)
        passage.table.doubt(lambda e: bool(e.maths and e.maths.sentence >= case.sentence))
    view = passage.view()
    givens.withdraw([g.fact for g in view.givens if g.fact.statement.children[:1] == (letter,)])
    if number and is_small_letter(letter.name) and letter.name not in _INDICES:
        fact = Fact(ev.Compare("=", letter, expression_of(number)), view.told.among, number.place)
        if standing(fact, passage, passage.view()) == "new":
            givens.adopt(passage.given(fact, doubtful=True))
        elif letter.name in view.told.scope.names:
            steps.grade_claim([link, replace(number, sign="=")])


def learn(passage: Passage, links: Sequence[Link], found: Findings) -> None:
    """Enters a chain's head, and each name in it, with the value that it comes to."""
    grades = {checked.step.grade for checked in found.steps}
    read = [link for link in links if not problem_of(link)]
    if len(read) < 2 or any(link.sign not in (None, "=", "≈") for link in links):
        return
    exact = next(filter(caution.is_arithmetic, read[1:]), read[-1])
    value = read[-1] if "wrong" in grades else exact
    kind: Kind = "stated" if found.givens else "checked"
    is_drawn = found.givens and passage.is_concluded and not caution.is_arithmetic(value)
    if is_drawn or found.skipped or grades & {"wrong", "unsupported"}:
        kind = "unchecked"
    if value.sign == "≈" and not caution.is_arithmetic(value):
        return
    for link in reversed(read):
        node = expression_of(link)
        is_name = isinstance(node, ex.Parameter | ex.Call | Term)
        if link is not value and (link is read[0] or is_name):
            passage.enter(node, value.expression, kind, link.proviso)
    if found.givens:
        stated_laws.take_formula(passage)
