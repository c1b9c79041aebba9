"""Tells a value that a document gives from one that it claims, and adopts the first kind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.documents import caution
from exactprob.documents.chains import Passage
from exactprob.documents.findings import Adopted
from exactprob.documents.givens import Given, View
from exactprob.errors import ExactProbError, Inconsistent, Place, Undetermined
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Proposition
from exactprob.model.scope import Declaration, declared_by
from exactprob.model.statements import Follows
from exactprob.model.terms import Probability, Term
from exactprob.notation import Link
from exactprob.notation.context import is_small_letter
from exactprob.notation.syntax import BeyondLimit


class Values:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.givens = passage.givens
        self.met_under: dict[str, int] = {}

    def take(self, links: list[Link]) -> None:
        """One chain: its stated values are adopted, and the rest is graded."""
        nodes = [link.expression for link in links]
        if len(links) == 2 and isinstance(nodes[0], ex.Number) and isinstance(nodes[1], Term):
            links = [replace(links[1], sign=None), replace(links[0], sign=links[1].sign)]
            nodes.reverse()
        terms = next((i for i, node in enumerate(nodes) if not _is_plain_term(node)), 0)
        if isinstance(nodes[0], ex.Parameter):
            self._named(nodes[0], links)
        elif terms and _is_stated(links[terms], alone=len(links) == terms + 1):
            self._stated(links, terms)
        else:
            self._worked(links)
        for node in nodes:
            for name in node.mentions if isinstance(node, Expr) else ():
                self.met_under.setdefault(name, self.givens.section)

    def _stated(self, links: list[Link], terms: int) -> None:
        """P(A) = P(B) = 1/2 = 0.5"""
        number = links[terms]
        if self._is_given(links[terms - 1], number):
            for index in reversed(range(terms - 1)):
                alike = type(links[index].expression) is type(links[terms - 1].expression)
                if not (alike and self._is_given(links[index], number)):
                    self._claimed([links[index], links[index + 1]])
            if len(links) > terms + 1:
                self.passage.grade(links[terms:])
        elif terms == 1:
            self._claimed(links)
        else:
            self._worked(links)

    def _claimed(self, links: list[Link]) -> None:
        view = self.passage.view()
        working = self.passage.has_working
        self.passage.record(links, self.passage.graded(links, view), view)
        self.passage.has_working = working

    def _worked(self, links: list[Link]) -> None:
        """A result that could not be confirmed is still what later working will use."""
        term = links[0].expression
        known = self.passage.view().scope.names
        if _is_plain_term(term) and _is_number(links[1]) and term.mentions.isdisjoint(known):
            grades = self.passage.grade(links[1:]) if links[2:] else set()
            grades.add("unsupported")
        else:
            grades = self.passage.grade(links)
        number = next((k for k in links if _is_number(k)), None)
        unconfirmed = "wrong" not in grades and grades & {"unsupported", "undecided"}
        if unconfirmed and number and _is_plain_term(term):
            fact = self._fact(term, number)
            if self._fits(fact, self.passage.view()) is True:
                self._adopt(fact, doubtful=True)
            elif term.mentions.isdisjoint(known):
                self.passage.grade(links[:2])

    def _named(self, letter: ex.Parameter, links: list[Link]) -> None:
        """z = (74 - 64)/8 = 1.25 says what z is, whatever z was before."""
        told = self.passage.view().told._scope.names
        if letter.name in told:
            self.passage.grade(links)
            return
        if len(links) > 2:
            self.passage.grade(links[1:])
        number = next((k for k in links[1:] if _is_number(k)), None)
        if number and is_small_letter(letter.name) and letter.name not in "ijkxyt":
            fact = self._fact(letter, number)
            old = self.givens.restated_by(fact)
            self.givens.withdraw(old)
            if self._fits(fact, self.passage.view()) is not True:
                self.givens.forget(lambda given: letter.name in given.names)
            self._adopt(fact, doubtful=True, old=old)
        elif not number:
            self.givens.forget(lambda given: given.fact.statement.children[:1] == (letter,))
            self.passage.skip_chain(links[:2], f"It may define {links[0].text}.")

    def _is_given(self, term: Link, number: Link) -> bool:
        """Adopts the value, unless it is a claim to be checked."""
        fact, passage = self._fact(term.expression, number), self.passage
        wide, narrow = passage.view(), passage.view(wide=False)
        pair = [term, number]
        fits = self._fits(fact, wide)
        if fits is None and passage.graded(pair, wide).steps[0].grade != "wrong":
            stands = wide == narrow or self._fits(fact, narrow) is not True
            exact = passage.graded(pair, wide).steps[0].grade == "exact"
            if stands or not exact:
                return False
            if not (old := self.givens.restated_by(fact)) or passage.maths.mood == "concluding":
                return False
            self.givens.withdraw(old)
            self._adopt(fact)
            return True
        if fits is True and passage.maths.mood != "asking":
            self._adopt(fact, doubtful=number.expression in (ex.ZERO, ex.ONE))
            return True
        if passage.maths.mood == "asking" or (passage.maths.hearsay and wide == narrow):
            return False
        return self._overrules(fact, pair)

    def _overrules(self, fact: Fact, pair: list[Link]) -> bool:
        """A value that does not fit what is known either starts another problem or is wrong."""
        passage, mood = self.passage, self.passage.maths.mood
        old = self.givens.restated_by(fact)
        if mood == "supposing":
            self.givens.doubt(lambda given: given.sentence != passage.maths.sentence)
        narrow = passage.view(wide=False)
        sure = {other.place for other in narrow.world.facts}
        if old and (any(other.place not in sure for other in old) or self._may_restate(fact, old)):
            self.givens.withdraw(old)
            narrow = passage.view(wide=False)
        elif mood == "concluding" and not narrow.givens and not passage.in_words:
            return False
        else:
            old = []
        if self._fits(fact, narrow) is not True:
            return False
        if self._fits(fact, passage.view()) is not True:
            old += [g.fact for g in passage.view().about([fact.statement]).givens if g.doubtful]
            self.givens.forget_doubtful(fact.statement)
        passage.results = []
        self._adopt(fact, old=old)
        return True

    def _may_restate(self, fact: Fact, old: list[Fact]) -> bool:
        mood, section = self.passage.maths.mood, self.givens.section
        met = [self.met_under.get(name, section) for name in fact.statement.mentions]
        if mood == "supposing" or max(met, default=section) < section:
            return True
        told = {other.place for other in self.passage.view().facts}
        return mood == "plain" and not any(other.place in told for other in old)

    def _fits(self, fact: Fact, view: View) -> bool | None:
        """Whether the fact can be added to the view; None if that determines its value already."""
        subject = fact.statement.children[0]
        assert isinstance(subject, Expr)
        view = view.about([fact.statement])
        new = Given(fact, declared_by(fact.statement), 0, 0, False)
        if _is_free(fact.statement, view):
            return True
        try:
            with deadline.limited():
                engine = self.givens.engine(view)
                engine = engine.widened(engine.scope.meeting(subject))
                if not engine.solve(engine.lower(subject, fact.among)).value.free_symbols:
                    return None
        except Undetermined:
            pass
        except ExactProbError:
            return False
        try:
            self.givens.engine(replace(view, givens=(*view.givens, new)))
        except Inconsistent:
            return False
        except ExactProbError:
            return None
        return True

    def _fact(self, subject: object, number: Link) -> Fact:
        assert isinstance(subject, Expr) and isinstance(number.expression, Expr)
        among = self.passage.view().told._among
        return Fact(ev.Compare("=", subject, number.expression), among, number.place)

    def _adopt(self, fact: Fact, doubtful: bool = False, old: Sequence[Fact] = ()) -> None:
        self.givens.adopt(fact, self.passage.maths.sentence, doubtful or self.passage.maths.hearsay)
        text = printing.text(fact.statement, self.passage.view().scope, among=fact.among)
        replaced = tuple(other.place for other in old if other.place)
        self.passage.findings.givens.append(Adopted(fact.place or Place(), text, replaced))

    def law(self) -> bool:
        """X ~ Binomial(10, 0.3) puts an end to all that was taken as given about X."""
        maths = self.passage.maths
        view = self.passage.view(wide=False)
        subject = re.match(r"\W*(\w+)", maths.text)
        try:
            statement = self.passage.reader(replace(view, givens=())).statement(
                maths.text, maths.place
            )
        except BeyondLimit:
            raise
        except ExactProbError as error:
            self.givens.forget(lambda given: bool(subject and subject[1] in given.names))
            if "=" in maths.text:
                return False
            self.passage.skip(maths.place, maths.text, error.message)
            return True
        laws = [part for part in ev.conjuncts(statement) if isinstance(part, Follows)]
        for part in laws:
            names = part.variable.mentions
            if not names.isdisjoint(view.told._scope.names) and any(
                names & f.statement.mentions and isinstance(f.statement, Follows)
                for f in view.facts
            ):
                continue
            self._about(names, part, keeps=bool(part.given))
        return bool(laws)

    def _about(self, names: frozenset[str], statement: Proposition, keeps: bool = False) -> None:
        view = self.passage.view()
        old = [g for g in view.givens if names & g.names.keys() and (g.doubtful or not keeps)]
        old = [
            g
            for g in old
            if g.doubtful
            or not isinstance(g.fact.statement, Declaration)
            or g.fact.statement.name in names
        ]
        self.givens.forget(old.__contains__)
        fact = Fact(statement, view.told._among, self.passage.maths.place)
        new = Given(fact, declared_by(statement), 0, 0, False)
        for _ in range(2):
            view = self.passage.view().about([statement])
            try:
                self.givens.engine(replace(view, givens=(*view.givens, new)))
            except ExactProbError as error:
                self.givens.forget_doubtful(statement)
                problem = error
            else:
                self._adopt(fact, old=[given.fact for given in old])
                return
        self.passage.skip(fact.place or Place(), self.passage.maths.text, problem.message)

    def definition(self, chains: list[list[Link]]) -> None:
        """Let S = X + Y."""
        if [len(links) for links in chains] != [2] or chains[0][1].sign != "=":
            return
        (left, right), view = chains[0], self.passage.view()
        name, node = getattr(left.expression, "name", None), right.expression
        if not name or not isinstance(node, Expr) or not node.is_random or not node.children:
            return
        if name in view.told._scope.names or name in node.mentions or node.parameters:
            return
        if isinstance(left.expression, ex.Parameter) or self.passage.maths.mood == "supposing":
            if not isinstance(node, ex.Cases | ex.Indicator):
                self._about(frozenset([name]), Declaration(name, "variable", definition=node))


def _is_plain_term(node: object) -> TypeGuard[Term]:
    return (
        isinstance(node, Term)
        and not node.parameters
        and not node.given_variables
        and bool(node.mentions)
    )


def _is_number(link: Link) -> bool:
    node = link.expression
    return isinstance(node, Expr) and caution.is_numeric(node) and not link.has_unit


def _is_stated(link: Link, alone: bool) -> bool:
    """A number, and not arithmetic on numbers."""
    node = link.expression
    return isinstance(node, ex.Number) and (alone or not link.has_unit)


def _is_free(statement: Proposition, view: View) -> bool:
    """Whether it gives a probability strictly between 0 and 1 to an event that nothing mentions."""
    match statement:
        case ev.Compare(_, Probability(ev.Event(name)) as term, ex.Number(value)):
            fresh = name not in view.scope.names and name not in term.condition.mentions
            return fresh and 0 < value < 1 and not term.given
    return False
