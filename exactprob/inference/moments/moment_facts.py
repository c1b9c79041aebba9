"""Sorts the facts into moments, conditional moments, ranges, independence and whole laws."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.inference.engine import Engine
from exactprob.inference.independence import Independences, plain_names
from exactprob.inference.results import Premise
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.sequences import Process
from exactprob.model.statements import Follows, Independent, Law, Possible
from exactprob.model.symbolic import Leaf, from_sympy, to_sympy
from exactprob.model.terms import Moment, MomentKind, Probability, Term, probability

Inner = tuple[frozenset[str], dict[str, Any]]
"""The names that a variable is given, and its "law" or its "E", "Var" and "SD" given those."""

_KINDS: dict[str, MomentKind] = {"mean": "E", "variance": "Var", "sd": "SD"}
_ENDLESS = sympy.oo, -sympy.oo


@dataclass(frozen=True)
class Support:
    low: sympy.Expr = -sympy.oo
    high: sympy.Expr = sympy.oo
    whole: bool = False
    excluded: frozenset[sympy.Expr] = frozenset()

    @property
    def open_ends(self) -> list[sympy.Expr]:
        """The finite ends that the variable never takes."""
        return [e for e in (self.low, self.high) if e in self.excluded and not e.is_infinite]

    def tightened(self) -> "Support":
        """With each numeric end of a whole variable moved in to a value that it can take."""
        low, high = self.low, self.high
        if self.whole and low.is_number:
            low = sympy.floor(low) + 1 if low in self.excluded else sympy.ceiling(low)
        if self.whole and high.is_number:
            high = sympy.ceiling(high) - 1 if high in self.excluded else sympy.floor(high)
        return replace(self, low=low, high=high)

    def allowing(self, mean: sympy.Expr, variance: sympy.Expr | None = None) -> Iterator[Condition]:
        """Conditions that hold just when some law on it has this mean, and any given variance."""
        gaps = [gap for gap in (mean - self.low, self.high - mean) if not gap.has(*_ENDLESS)]
        yield from (gap >= 0 for gap in gaps)
        yield from (sympy.Ne(mean, end) for end in self.open_ends)
        if variance is None:
            return
        if len(gaps) == 2 and (self.whole or not self.open_ends):
            yield variance <= sympy.Mul(*gaps)
        elif gaps:
            yield sympy.Eq(variance, 0) | (variance < sympy.Mul(*gaps) if gaps[1:] else gaps[0] > 0)
        if self.whole:
            least = (mean - sympy.floor(mean)) * (sympy.ceiling(mean) - mean)
            yield (4 * variance >= 1) | (variance >= least)


class Stated:
    """The `covered` names are finite or have a law, and `rest` has the facts about them alone.

    `facts` compare moments. `inner` has the conditional law, or conditional mean and variance, of
    each variable that is stated given others. That puts `implied` events on those others and
    `needs` on the parameters. `certain` has all events of probability 1; `unread` has what is left.
    """

    def __init__(self, engine: Engine, premises: tuple[Premise, ...]) -> None:
        self.engine = engine
        self.premises = premises
        self.rest: list[Premise] = []
        self.facts: list[Premise] = []
        self.unread: list[Premise] = []
        self.implied: list[Proposition] = []
        self.certain: list[Proposition] = []
        self.needs: list[Condition] = []
        self.independence: list[Independent] = []
        self.inner: dict[str, Inner] = {}
        self.supports: dict[str, Support] = {}
        self.names = frozenset[str]().union(*[p.statement.mentions for p in premises])
        self.covered = self._covered()
        for premise in premises:
            self._sort(premise)
        kept: dict[str, Support] = {}
        while ranged := [n for n in self.inner if self.supports.get(n) != kept.get(n)]:
            deadline.check()
            kept[ranged[0]] = self.supports[ranged[0]]
            self._keep_in_range(ranged[0])

    @cached_property
    def closure(self) -> Independences:
        """All the independence that follows from the premises."""
        return Independences.among([p.statement for p in self.premises], self.engine.values)

    @property
    def is_all_rest(self) -> bool:
        has_more = self.facts or self.inner or self.supports or self.unread
        return not has_more and self.names <= self.covered

    @property
    def is_all_read(self) -> bool:
        """Whether the facts, the supports and the rest leave out no constraint."""
        tied = self.inner.keys() & {*self.covered, *self.supports}
        return not (self.unread or self.implied or tied)

    @property
    def is_plainly_independent(self) -> bool:
        """Whether all the independence that is stated is of whole names, and given nothing."""
        blocks = [block for statement in self.independence for block in statement.blocks]
        is_given = any(statement.given for statement in self.independence)
        return not is_given and all(plain_names(block) == block.mentions for block in blocks)

    @property
    def laws(self) -> list[Proposition]:
        return [p.statement for p in self.rest if not isinstance(p.statement, Independent)]

    @property
    def ranged(self) -> frozenset[str]:
        """The names that have a law, or cannot take every value."""
        return self.covered.union(self.supports)

    def are_alone(self, names: frozenset[str]) -> bool:
        """Whether no law ties any of these names to another."""
        return all(len(law.mentions) == 1 for law in self.laws if law.mentions & names)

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
        while led := [names for names, of in needs if names & covered and not of <= covered]:
            covered.difference_update(*led)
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
        elif (
            isinstance(statement, Follows)
            and self._is_inner(statement.variable, statement)
            and self._keeps_all_values(statement)
        ):
            self._note_inner(statement.variable, statement, "law", statement.law)
            stand_ins = families.StandIns()
            for condition, _ in families.requirements(statement.law, stand_ins):
                self._require(stand_ins.node(sympy.S(condition)))
        elif isinstance(statement, Possible) and self.is_finite(statement.mentions):
            chance = probability(statement.event)
            self.facts.append(Premise(ev.Compare(">", chance, ex.ZERO), premise.fact))
        elif isinstance(statement, Possible) and statement.mentions.isdisjoint(self.covered):
            chance = probability(statement.event, *statement.given)
            self.facts.append(Premise(ev.Compare(">", chance, ex.ZERO), premise.fact))
        else:
            if statement.is_random and not statement.contains(Term):
                self.certain.append(statement)
            if not (statement.is_random and self._ranged(statement)):
                self.unread.append(premise)

    def _is_about_moments(self, statement: ev.Compare) -> bool:
        terms = list(outermost(statement, Term))
        if statement.is_random and not any(term.given_variables for term in terms):
            return False
        if any(isinstance(term, Moment) for term in terms):
            return not (self.is_finite(statement.mentions) and statement.mentions <= self.covered)
        are_chances = all(isinstance(term, Probability) for term in terms)
        return are_chances and not statement.mentions <= self.covered

    def _independent(self, premise: Premise, statement: Independent) -> None:
        self.independence.append(statement)
        blocks = tuple(block for block in statement.blocks if block.mentions <= self.covered)
        if len(blocks) > 1 and all(part.mentions <= self.covered for part in statement.given):
            self.rest.append(Premise(replace(statement, blocks=blocks), premise.fact))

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
                if term.kind != "E":
                    self._require(ev.Compare(">=", value, ex.ZERO))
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
        is_taken = clashes or (kind == "law" and known[1])
        return plain and known[0] == outer and not (is_taken or circular)

    def _keeps_all_values(self, statement: Follows) -> bool:
        """Whether no other fact narrows the variable to some of the values of its law."""
        listed = self.engine.values(*statement.variable.mentions)
        own = families.finite_values(statement.law)
        return not listed or (own is not None and set(own) <= set(listed))

    def _note_inner(self, subject: Node, node: Node, kind: str, value: Expr | Law) -> None:
        (name,) = subject.mentions
        self.inner.setdefault(name, (node.mentions - {name}, {}))[1][kind] = value

    def _keep_in_range(self, name: str) -> None:
        """Its range holds at each value of the variables that its moments are stated in."""
        known, stand_ins = self.inner[name][1], families.StandIns()
        if "E" in known:
            mean, second = (inner_moment(known, order, stand_ins) for order in (1, 2))
            variance = None if mean is None or second is None else sympy.expand(second - mean**2)
            for condition in self.supports[name].allowing(mean, variance):
                self._require(stand_ins.node(sympy.S(condition)))

    def stays_in_range(self, name: str) -> bool:
        """Whether an inner name can be drawn within its range, wherever the certain events hold."""
        known, support = self.inner[name][1], self.supports[name]
        if "law" not in known:
            return "E" in known
        member = families.member(known["law"], families.StandIns())
        if not isinstance(member, Univariate) or support.whole > member.discrete:
            return False
        low, high = map(sympy.S, member.support)
        if member.discrete and not support.excluded.isdisjoint({low, high} - {*_ENDLESS}):
            return False
        return all(
            end.is_infinite or (own.is_number and is_evident(side(own, end)))
            for own, side, end in ((low, sympy.Ge, support.low), (high, sympy.Le, support.high))
        )

    def _require(self, event: Proposition) -> None:
        """A variable that is a law's parameter, or a variance, keeps to the range of one."""
        for part in ev.conjuncts(event):
            if part not in self.certain and not is_evident(to_sympy(part, families.StandIns())):
                if not part.mentions:
                    self.needs.append(to_sympy(part))
                    continue
                self.certain.append(part)
                if not (part.mentions.isdisjoint(self.covered) and self._ranged(part)):
                    self.implied.append(part)

    def _ranged(self, event: Proposition) -> bool:
        """Note an event, stated as certain, that bounds one variable."""
        low: Expr = ex.Neg(ex.INFINITY)
        high: Expr = ex.INFINITY
        whole, excluded = False, []
        match event := _isolated(event):
            case ev.Member(ex.Variable(name), ev.Integers(low, high)):
                whole = True
            case ev.Member(ex.Variable(name), ev.Interval(low, high) as ends):
                excluded = [low] * (not ends.includes_low) + [high] * (not ends.includes_high)
            case ev.Compare(">" | ">=" as relation, ex.Variable(name), low):
                excluded = [low] * (relation == ">")
            case ev.Compare("<" | "<=" as relation, ex.Variable(name), high):
                excluded = [high] * (relation == "<")
            case _:
                return False
        if low.mentions or high.mentions:
            return False
        old = self.supports.get(name, Support())
        self.supports[name] = Support(
            sympy.Max(old.low, to_sympy(low)),
            sympy.Min(old.high, to_sympy(high)),
            old.whole or whole,
            old.excluded.union(map(to_sympy, excluded)),
        ).tightened()
        return True

    def is_gaussian(self, name: str) -> bool:
        """Whether the name's own law, if it has one, is a Normal."""
        laws = [law for law in self.laws if name in law.mentions]
        are_normal = all(isinstance(s, Follows) and s.law.family == "Normal" for s in laws)
        return are_normal and self.are_alone(frozenset([name]))


def _isolated(event: Proposition) -> Proposition:
    """An inequality that is a line in one variable, with that variable alone on the left."""
    if not isinstance(event, ev.Compare) or event.relation in ("=", "!="):
        return event
    stand_ins = families.StandIns()
    gap = to_sympy(
        ex.subtract(event.left, event.right),
        lambda node: stand_ins(node) if isinstance(node, ex.Variable | Term) else None,
    )
    line = gap.as_poly(*stand_ins.symbols.values()) if len(stand_ins.symbols) == 1 else None
    if line is None or line.degree() != 1 or not line.LC().is_number:
        return event
    relation = event.relation if line.LC() > 0 else ev.MIRRORED[event.relation]
    return ev.Compare(relation, stand_ins.node(line.gen), from_sympy(-line.TC() / line.LC()))


def is_evident(condition: Condition) -> bool:
    """Whether SymPy sees that it holds of all real numbers, as it does of a square's sign."""
    real = {symbol: sympy.Symbol(symbol.name, real=True) for symbol in condition.free_symbols}
    return condition.xreplace(real) is sympy.true


def inner_moment(known: dict[str, Any], order: int, leaf: Leaf) -> sympy.Expr | None:
    """E[X^order] given the variables that `known` is stated in; None if that is not known."""
    if "law" in known:
        member = families.member(known["law"], leaf)
        if not isinstance(member, Univariate):
            return None
        if order > 2:
            return member.moment(order)
        mean, variance = (None if m is sympy.nan else m for m in (member.mean, member.variance))
    else:
        mean = to_sympy(known["E"], leaf) if "E" in known else None
        variance = to_sympy(known["Var"], leaf) if "Var" in known else None
        variance = to_sympy(known["SD"], leaf) ** 2 if "SD" in known else variance
    if order == 1 or mean is None:
        return mean
    return variance + mean**2 if order == 2 and variance is not None else None
