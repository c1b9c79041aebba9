"""Tells a value that a document gives from one that it claims, and adopts the first kind."""

from dataclasses import replace
from typing import TypeGuard

from exactprob.checking.graded_steps import UNCONFIRMED
from exactprob.checking.idioms import implied_names
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, definitions, readings, stated_laws, verbal_cues
from exactprob.documents.findings import Bookmark
from exactprob.documents.passage import Passage
from exactprob.documents.review import NO_DATA, Review
from exactprob.documents.standing import Standing, standing
from exactprob.documents.steps import Steps
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Unread
from exactprob.model.statements import Partition
from exactprob.model.terms import Term
from exactprob.notation import Link


class Values:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.givens = passage.givens
        self.steps = Steps(passage)
        self.met_under: dict[str, int] = {}

    def take(self, links: list[Link]) -> None:
        """One chain: its stated values are adopted, and the rest is graded."""
        links, done = readings.as_terms(self.passage, links), Bookmark(self.passage.findings)
        nodes = [link.expression for link in links]
        if len(links) == 2 and isinstance(nodes[0], ex.Number) and _is_plain_term(nodes[1]):
            links = [replace(links[1], sign=None), replace(links[0], sign=links[1].sign)]
            nodes.reverse()
        self.passage.chain = links
        terms = next((i for i, node in enumerate(nodes) if not _is_plain_term(node)), 0)
        stated_laws.take_signs(self.passage, links if len(links) > 2 else [])
        if definitions.is_named(self.passage, links):
            definitions.take(self.steps, links)
        elif terms and (isinstance(nodes[terms], ex.Number) or _is_lone_formula(links[1:])):
            self._stated(links, terms)
        else:
            self._worked(links)
        definitions.learn(self.passage, links, done.since())
        for name in {name for node in nodes if isinstance(node, Expr) for name in node.mentions}:
            self.met_under.setdefault(name, self.givens.section)

    def _stated(self, links: list[Link], terms: int) -> None:
        """Adopts the value of the first `terms` links, as in P(A) = P(B) = 1/2 = 0.5."""
        last, number, maths = links[terms - 1], links[terms], self.passage.maths
        if verbal_cues.denies(maths.lead, maths.rest) and len(links) == 2:
            self.passage.skip_chain(links, "The sentence says that this is false.")
            return
        if self._is_of_a_score(links[:terms]) or not self._adopts(last, number):
            if terms == 1:
                self.steps.grade_claim(links)
            else:
                self._worked(links)
            return
        for index in reversed(range(terms - 1)):
            alike = type(links[index].expression) is type(last.expression)
            if not (alike and self._adopts(links[index], number)):
                self.steps.grade_claim(links[index : index + 2])
        if links[terms + 1 :]:
            self.steps.grade(links[terms:])

    def _is_of_a_score(self, terms: list[Link]) -> bool:
        """The P(Z > 1.5) after P(X > 65) has its value already, if X is normal."""
        nodes = caution.nodes_of(terms)
        if nodes[-1].mentions != {"Z"} or len(nodes) < 2:
            return False
        try:
            return bool(implied_names(self.givens.engine(self.passage.view().about(nodes))))
        except ExactProbError:
            return False

    def _worked(self, links: list[Link]) -> None:
        """A result that cannot be confirmed is still what later working will use."""
        term, number = links[0].expression, next(filter(caution.is_arithmetic, links), None)
        if not (_is_plain_term(term) and number):
            self.steps.grade(links)
            return
        fact = self._fact(term, number)
        old = self._worked_otherwise(fact)
        self.givens.withdraw(old)
        is_new = term.mentions.isdisjoint(self.passage.view().scope.names)
        if is_new and number is links[1] and self._standing(fact) == "new":
            Review(self.passage, links[:2], why=NO_DATA).grade()
            adopted = "wrong" not in self.steps.grade(links[1:])
        else:
            grades = self.steps.grade(links)
            unconfirmed = "wrong" not in grades and not grades.isdisjoint(UNCONFIRMED)
            adopted = unconfirmed and self._standing(fact) == "new"
        if adopted:
            self.passage.adopt(replace(self.passage.given(fact, True), is_result=True), old)

    def _worked_otherwise(self, fact: Fact) -> list[Fact]:
        """Unconfirmed working for the same term, which new words and new working supersede."""
        passage, subject = self.passage, fact.statement.children[0]
        givens = passage.view().givens
        old = [g.fact for g in givens if g.is_result and g.fact.statement.children[0] == subject]
        worded = passage.maths.mood in ("plain", "supposing") or verbal_cues.has_sentence(
            passage.maths.prose
        )
        return old if old and worded and self._standing(fact) == "clashes" else []

    def _adopts(self, term: Link, number: Link) -> bool:
        """Adopts the value, unless it is a claim to be checked."""
        fact, maths = self._fact(term.expression, number), self.passage.maths
        if maths.mood == "asking" or isinstance(term.proviso, Unread):
            return False
        sure = self._standing(fact, wide=False)
        if sure == "clashes" and maths.mood in ("plain", "supposing") and self._unpairs(fact):
            return True
        if sure == "agrees" or (sure == "clashes" and maths.hearsay):
            return False
        old = self.givens.restated_by(fact)
        if sure == "new":
            if not old and self._is_a_result(fact):
                return False
        elif not (old and self._may_restate(fact, old)):
            if maths.mood != "supposing":
                return False
            old = []
        self.givens.withdraw(old)
        if sure != "new" and self._standing(fact, wide=False) != "new":
            self.givens.doubt(lambda given: given.sentence != maths.sentence)
            if self._standing(fact, wide=False) != "new":
                return False
        if self._standing(fact) not in ("new", "agrees"):
            old += self.givens.forget_doubtful(fact.statement)
        self.passage.adopt(self.passage.given(fact, not _is_data(number)), old)
        return True

    def _unpairs(self, fact: Fact) -> bool:
        """Adopts a value that clashes only with our own guess that + and - are opposites."""
        view = self.passage.view(wide=False)
        guesses = [g for g in view.givens if isinstance(g.fact.statement, Partition)]
        rest = replace(view, givens=tuple(g for g in view.givens if g not in guesses))
        if not guesses or standing(fact, self.passage, rest) != "new":
            return False
        old = [guess.fact for guess in guesses]
        self.givens.withdraw(old)
        self.passage.adopt(self.passage.given(fact), old)
        return True

    def _is_a_result(self, fact: Fact) -> bool:
        """Whether a value that only doubtful givens bear on is put forward as following them."""
        passage = self.passage
        narrow = passage.view(wide=False)
        if passage.maths.mood == "supposing" or narrow == passage.view():
            return False
        found = self._standing(fact)
        drawn = passage.maths.mood == "concluding" and not narrow.givens and not passage.in_words
        return (found == "agrees" and (drawn or not narrow.givens)) or (
            found == "clashes" and drawn and not passage.has_story
        )

    def _may_restate(self, fact: Fact, old: list[Fact]) -> bool:
        """Under a later heading it may; under the same one, only if the words suggest it."""
        mood, section = self.passage.maths.mood, self.givens.section
        told = {other.place for other in self.passage.view().facts}
        if not any(other.place in told for other in old):
            return mood in ("supposing", "plain") or self.givens.are_earlier(old)
        met = [self.met_under.get(name, section) for name in fact.statement.mentions]
        return mood == "supposing" or min(met) < section

    def _standing(self, fact: Fact, wide: bool = True) -> Standing:
        return standing(fact, self.passage, self.passage.view(wide))

    def _fact(self, subject: object, number: Link) -> Fact:
        assert isinstance(subject, Expr) and isinstance(number.expression, Expr)
        among = self.passage.view().told.among
        return Fact(ev.Compare("=", subject, number.expression), among, number.place)


def _is_plain_term(node: object) -> TypeGuard[Term]:
    """One that could have a number for its value."""
    if not isinstance(node, Term):
        return False
    return bool(node.mentions) and not node.parameters and not node.given_variables


def _is_lone_formula(links: list[Link]) -> bool:
    """The p of P(A) = p, or 1 - p."""
    node = links[0].expression
    if len(links) > 1 or not isinstance(node, Expr):
        return False
    return bool(node.parameters) and not node.mentions and not has_terms(node)


def _is_data(link: Link) -> bool:
    """A letter, a 0 or a 1 is as often a case being discussed."""
    return isinstance(link.expression, ex.Number) and link.expression.value not in (0, 1)
