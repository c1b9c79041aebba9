"""Sorts premises into facts about moments, and what gives whole laws."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import sympy

from exactprob.inference.results import Premise
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.sequences import Process
from exactprob.model.statements import Follows, Independent, Law, Possible
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, MomentKind, Probability, Term, probability

if TYPE_CHECKING:
    from exactprob.inference.engine import Engine

_KINDS: dict[str, MomentKind] = {"mean": "E", "variance": "Var", "sd": "SD"}


@dataclass(frozen=True)
class Support:
    low: Any = -sympy.oo
    high: Any = sympy.oo
    whole: bool = False


class Stated:
    """`covered` names are finite or have a law, and `rest` is all that is said of them alone.

    `facts` compare moments. `inner` has what is known of a variable given others, as its Law or
    as its mean and variance. `unread` is whatever fits none of these.
    """

    def __init__(self, engine: Engine, premises: tuple[Premise, ...]) -> None:
        self.engine = engine
        self.premises = premises
        self.rest: list[Premise] = []
        self.facts: list[Premise] = []
        self.unread: list[Premise] = []
        self.independence: list[Independent] = []
        self.inner: dict[str, tuple[frozenset[str], dict[str, Any]]] = {}
        self.supports: dict[str, Support] = {}
        self.names = frozenset[str]().union(*[p.statement.mentions for p in premises])
        self.covered = self._covered()
        for premise in premises:
            self._sort(premise)

    @property
    def is_all_rest(self) -> bool:
        return not (self.facts or self.inner or self.supports or self.unread) and (
            self.names <= self.covered
        )

    def is_finite(self, names: frozenset[str]) -> bool:
        return all(self.engine.values(name) for name in names)

    def _covered(self) -> frozenset[str]:
        covered = {name for name in self.names if self.engine.values(name)}
        needs: list[tuple[frozenset[str], frozenset[str]]] = []
        for premise in self.premises:
            statement = premise.statement
            if isinstance(statement, Process):
                covered.add(statement.sequence.name)
            elif isinstance(statement, Follows) and statement.law.family != "Moments":
                subject = statement.variable.mentions
                needs.append((subject, statement.mentions - subject))
        while ready := [names for names, of in needs if of <= covered and not names <= covered]:
            covered.update(*ready)
        return frozenset(covered)

    def _sort(self, premise: Premise) -> None:
        statement = premise.statement
        if isinstance(statement, Independent):
            self._independent(premise, statement)
        elif isinstance(statement, Follows) and statement.law.family == "Moments":
            self._moments(premise, statement)
        elif isinstance(statement, ev.Compare) and self._is_about_moments(statement):
            self._compared(premise, statement)
        elif statement.mentions <= self.covered:
            self.rest.append(premise)
        elif isinstance(statement, Follows) and self._is_inner(statement.variable, statement):
            self._note_inner(statement.variable, statement, "law", statement.law)
            self._in_range(statement.law)
        elif isinstance(statement, Possible) and self.is_finite(statement.mentions):
            self.facts.append(
                Premise(ev.Compare(">", probability(statement.event), ex.ZERO), premise.fact)
            )
        elif not (statement.is_random and self._ranged(statement)):
            self.unread.append(premise)

    def _is_about_moments(self, statement: ev.Compare) -> bool:
        terms = list(outermost(statement, Term))
        if statement.is_random and not any(term.given_variables for term in terms):
            return False
        if any(isinstance(term, Moment) for term in terms):
            return not self.is_finite(statement.mentions)
        are_chances = all(isinstance(term, Probability) for term in terms)
        return are_chances and not statement.mentions <= self.covered

    def _independent(self, premise: Premise, statement: Independent) -> None:
        self.independence.append(statement)
        blocks = tuple(block for block in statement.blocks if block.mentions <= self.covered)
        if len(blocks) > 1 and all(part.mentions <= self.covered for part in statement.given):
            whole = len(blocks) == len(statement.blocks)
            self.rest.append(
                premise if whole else Premise(replace(statement, blocks=blocks), premise.fact)
            )

    def _moments(self, premise: Premise, statement: Follows) -> None:
        drivers = tuple(ex.Variable(name) for name in sorted(statement.law.mentions))
        given = (*statement.given, *[d for d in drivers if d not in statement.given])
        for keyword, value in statement.law.arguments:
            assert isinstance(value, Expr)
            term = Moment(_KINDS[keyword], (statement.variable,), given=given)
            self._compared(premise, ev.Compare("=", term, value))

    def _compared(self, premise: Premise, statement: ev.Compare) -> None:
        if not any(term.given_variables for term in outermost(statement, Term)):
            self.facts.append(Premise(statement, premise.fact))
            return
        for term, value in (statement.left, statement.right), (statement.right, statement.left):
            if (
                statement.relation == "="
                and isinstance(term, Moment)
                and term.kind in _KINDS.values()
                and self._is_inner(term.arguments[0], term)
                and value.mentions <= term.mentions - term.arguments[0].mentions
            ):
                self._note_inner(term.arguments[0], term, term.kind, value)
                return
        self.unread.append(premise)

    def _is_inner(self, subject: Node, node: Follows | Moment) -> bool:
        if not isinstance(subject, ex.Variable) or node.condition != ev.ALWAYS:
            return False
        outer = node.mentions - subject.mentions
        known = self.inner.get(subject.name, (outer, {}))
        kind = node.kind if isinstance(node, Moment) else "law"
        clashes = {kind, "law", *({"Var", "SD"} if kind != "E" else ())} & set(known[1])
        plain = all(isinstance(part, ex.Variable) for part in node.given)
        circular = any(subject.name in self.inner.get(name, ((), {}))[0] for name in outer)
        return (
            plain
            and known[0] == outer
            and not (clashes or circular or (kind == "law" and known[1]))
        )

    def _note_inner(self, subject: Node, node: Node, kind: str, value: Expr | Law) -> None:
        (name,) = subject.mentions
        self.inner.setdefault(name, (node.mentions - {name}, {}))[1][kind] = value

    def _in_range(self, law: Law) -> None:
        """A variable that is a law's parameter keeps to that parameter's range."""
        stand_ins = families.StandIns()
        for condition, _ in families.requirements(law, stand_ins):
            for part in ev.conjuncts(stand_ins.node(sympy.S(condition))):
                if part.mentions and part.mentions.isdisjoint(self.covered):
                    self._ranged(part)

    def _ranged(self, event: Proposition) -> bool:
        """Note an event, stated as certain, that bounds one variable."""
        match event:
            case ev.Member(ex.Variable(name), ev.Integers() | ev.Interval() as ends):
                low, high, whole = ends.low, ends.high, isinstance(ends, ev.Integers)
            case ev.Compare(">" | ">=", ex.Variable(name), low) | ev.Compare(
                "<" | "<=", low, ex.Variable(name)
            ):
                high, whole = ex.INFINITY, False
            case ev.Compare("<" | "<=", ex.Variable(name), high) | ev.Compare(
                ">" | ">=", high, ex.Variable(name)
            ):
                low, whole = ex.Neg(ex.INFINITY), False
            case _:
                return False
        if low.mentions or high.mentions:
            return False
        old = self.supports.get(name, Support())
        self.supports[name] = Support(
            sympy.Max(old.low, to_sympy(low)),
            sympy.Min(old.high, to_sympy(high)),
            old.whole or whole,
        )
        return True

    def is_gaussian(self, name: str) -> bool:
        """Whether the name's own law, if it has one, is a Normal."""
        laws = [p.statement for p in self.rest if name in p.statement.mentions]
        return all(
            isinstance(law, Independent)
            or (isinstance(law, Follows) and law.law.family == "Normal" and len(law.mentions) == 1)
            for law in laws
        )


def inner_moment(known: dict[str, Any], order: int, leaf: Any) -> Any:
    """E[X^order] given the variables that `known` is stated in; None if that is not known."""
    if "law" in known:
        member = families.member(known["law"], leaf)
        if not isinstance(member, Univariate):
            return None
        if order > 2:
            return member.moment(order)
        mean, variance = member.mean, member.variance
    else:
        mean = to_sympy(known["E"], leaf) if "E" in known else None
        variance = to_sympy(known["Var"], leaf) if "Var" in known else None
        variance = to_sympy(known["SD"], leaf) ** 2 if "SD" in known else variance
    if order == 1 or mean is None:
        return mean
    return variance + mean**2 if order == 2 and variance is not None else None
