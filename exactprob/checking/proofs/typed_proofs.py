"""Follows a typed proof to its claim, and gives the first reason to doubt it."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from exactprob.checking import truth
from exactprob.checking.judge import Judge
from exactprob.checking.proofs import axioms, goals, reading, verbal_steps
from exactprob.checking.proofs.elementary import Steps
from exactprob.checking.proofs.event_logic import EventLogic
from exactprob.checking.proofs.formulas import Formulas
from exactprob.checking.proofs.lines import Established, Line
from exactprob.checking.proofs.reading import Passage
from exactprob.checking.proofs.samples import summarised
from exactprob.checking.proofs.signs import Signs
from exactprob.derivation.steps import Calculation, Proof
from exactprob.errors import ExactProbError
from exactprob.inference.engine import Engine
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.statements import Follows
from exactprob.model.terms import EVERYONE, Among, Probability, Term, expectation, probability
from exactprob.notation import Reader, remarks


def doubt(
    text: str,
    claim: Proposition,
    reader: Reader,
    engine: Engine,
    among: Among,
    key: Proof | None,
) -> str | None:
    """None if each step is elementary and the claim is reached. The `key`'s steps count as such."""
    said = list(reading.assertions(text, reader))
    judge = Judge(engine, among, corrects=False)
    if found_in_words := next(verbal_steps.misstatements(text, said, claim, judge), None):
        return found_in_words
    stated = [claim, *[fact.statement for fact in engine.world.facts]]
    names = {
        name
        for name, own in engine.scope.names.items()
        if own.kind != "parameter" or own.definition
    }
    taken = frozenset(names).union(
        *[node.parameters for node in stated], *[p.statement.parameters for p in engine.premises]
    )
    found = reading.passages(remarks.working_in(text), reader, taken)
    if not found:
        is_argued = (
            key and not key.steps and verbal_steps.follows_the_key(text, said, key.deductions)
        )
        return None if is_argued else "There is no calculation here to check."
    scope = engine.scope
    for expr in (expr for passage in found for expr in passage.expressions):
        scope = scope.meeting(expr)
    marker = _Marker(
        engine.widened(scope), among, claim, found, key.calculations if key else (), taken
    )
    return next(marker.doubts(), None)


class _Marker:
    def __init__(
        self,
        engine: Engine,
        among: Among,
        claim: Proposition,
        passages: list[Passage],
        model: Sequence[Calculation],
        taken: frozenset[str],
    ) -> None:
        def lower(node: Node) -> Any:
            return engine.lower(summarised(node, engine.scope), among)

        self.whole, self.claim = engine, lower(claim)
        self.passages = [replace(p, expressions=tuple(map(lower, p.expressions))) for p in passages]
        written = [expr for passage in self.passages for expr in passage.expressions]
        terms = list(
            dict.fromkeys(p for expr in written for p in walk(expr) if isinstance(p, Term))
        )
        ranges = goals.ranges(self.claim, terms, taken)
        self.logic = EventLogic(engine.restricted(engine.premises, *ranges))
        self.formulas = Formulas(self.logic)
        keys = [[lower(ev.Compare(s.relation, s.before, s.after)) for s in each] for each in model]
        self.signs = Signs(self.formulas, [self.claim, *self.logic.facts, *itertools.chain(*keys)])
        self.known = Established(self.signs)
        facts = [f for f in self.logic.facts if isinstance(f, ev.Compare) and f.contains(Term)]
        for fact in (fact for fact in facts if fact.relation != "!="):
            self.known.add(Line.of(fact))
        found = goals.goals(self.claim, self.formulas, terms, taken)
        self.goals = [[Line.of(line) for line in goal] for goal in found]
        # Where the facts give the claim by algebra alone, the key shows what has to be written.
        has_middle = bool(keys) and len(keys[-1]) > 1 and keys[-1][0].right in written
        self.is_bare = not has_middle and any(all(map(self.known.imply, g)) for g in self.goals)
        allowed = [*self._first_hand(keys), *itertools.chain(*map(self._multiplied_out, facts))]
        self.steps = Steps(self.known, [*itertools.chain(*self.goals)], [*map(Line.of, allowed)])
        self.shown: list[Line] = []
        self.heads: list[Expr] = []

    def _first_hand(self, keys: list[list[ev.Compare]]) -> Iterator[ev.Compare]:
        """The key's steps, but for those that draw on a calculation which it has made above."""
        above = Established(self.signs)
        for calculation in keys:
            yield from (step for step in calculation if not above.imply(Line.of(step)))
            for step in calculation:
                above.add(Line.of(step))

    def _multiplied_out(self, fact: ev.Compare) -> list[ev.Compare]:
        """P(A | B) > c says that P(A, B) > c P(B)."""
        formulas, gap = self.formulas, ex.subtract(fact.left, fact.right)
        given = {
            part.condition for part in walk(gap) if isinstance(part, Probability) and part.given
        }
        if len(given) != 1 or fact.relation == "!=":
            return []
        cleared = formulas.of(gap, partial(axioms.conditioning, formulas)) * formulas.chance(*given)
        return [ev.Compare(fact.relation, formulas.node(sympy.expand(cleared)), ex.ZERO)]

    @property
    def _is_done(self) -> bool:
        return any(all(map(self._is_shown, goal)) for goal in self.goals)

    def doubts(self) -> Iterator[str]:
        if self.is_bare:
            yield "The claim is only a rewording of the facts, so no step stands between them."
        for passage in self.passages:
            if "≈" in passage.signs:
                yield "It has an approximation, which proves nothing."
            if not (passage.is_aim and self._is_only_the_claim(passage)):
                yield from self._follow(passage)
        if not self._is_done:
            yield "Each step holds, but no line of it is the claim."

    def _is_only_the_claim(self, passage: Passage) -> bool:
        return len(passage.signs) == 1 and self.steps.is_claim(_between(passage, 0, 1))  # type: ignore[arg-type]

    def _is_shown(self, goal: Line) -> bool:
        """In one chain, or in two that start from its two sides and meet."""
        if any(self.known.says(line, goal) for line in self.shown):
            return True
        heads = {self.formulas.of(head) for head in self.heads}
        return {
            self.formulas.of(goal.high),
            self.formulas.of(goal.low),
        } <= heads and self.known.imply(goal)

    def _follow(self, passage: Passage) -> Iterator[str]:
        for at in range(len(passage.signs)):
            line: Any = _between(passage, at, at + 1)
            if risk := next(self._risks(line.gap), None):
                yield f"The step {passage.text(at)} {risk}."
            if self.formulas.random(self.formulas.of(line.high), self.formulas.of(line.low)):
                holds = self._holds_at_each_outcome(line)
            else:
                holds = self.steps.holds(line)
                if holds:
                    self.known.add(line)
            if not (holds or self._is_aside(line)):
                yield f"The step {passage.text(at)} {self._fault(line)}."
        self.heads.append(passage.expressions[0])
        for first, last in itertools.combinations(range(len(passage.expressions)), 2):
            if line := _between(passage, first, last):
                self.shown.append(line)
                if last - first > 1 and first == 0 and not line.gap.is_random:
                    self.known.add(line)

    def _risks(self, gap: Expr) -> Iterator[str]:
        show = self.whole.show
        for part in walk(gap):
            if isinstance(part, Term) and not self.signs.is_possible(part.condition):
                yield f"conditions on {show(part.condition)}, which may have probability 0"
            is_quotient = isinstance(part, ex.Div) and not part.denominator.contains(ex.Dummy)
            below = part.children[-1] if is_quotient else ex.ONE
            if not isinstance(below, ex.Dummy) and not self.signs.is_nonzero(
                self.formulas.of(below)
            ):
                yield f"divides by {show(below)}, which may be 0"

    def _holds_at_each_outcome(self, line: Line) -> bool:
        """If so, the means of its sides stand in the same way."""
        formulas, relation = self.formulas, line.relation
        gap = formulas.variable(line.gap)
        if not (
            (relation != ">" and formulas.is_zero(gap))
            or any(self.known.says(own, line) for own in self.steps.model)
            or self.signs.is_pointwise(gap, ev.ALWAYS, relation)  # type: ignore[arg-type]
        ):
            return False
        sides = line.high, line.low
        self.known.add(Line(expectation(sides[0]), relation, expectation(sides[1])))
        with suppress(ExactProbError):
            high, low = map(self._mean, sides)
            self.known.add(Line(high, relation, low))
        return True

    def _mean(self, variable: Expr) -> Any:
        """Term by term, and for a disjoint union part by part."""
        match variable:
            case ex.Indicator(ev.Or(parts)) if self.logic.are_disjoint(parts):
                return ex.add(*map(probability, parts))
        terms = variable.terms if isinstance(variable, ex.Add) else [variable]
        each = [self.formulas.summands(self.formulas.variable(term)) for term in terms]
        means = [
            expectation(term)
            if pairs[1:]
            else self.formulas.node(self.formulas.linear(self.formulas.variable(term), ev.ALWAYS))
            for term, pairs in zip(terms, each, strict=True)
        ]
        return ex.add(*means)

    def _is_aside(self, line: Line) -> bool:
        """A true remark once the claim is reached, or a law's 0 or 1 beyond its support."""
        if (
            isinstance(self.claim, Follows)
            and line.relation == "="
            and line.low in (ex.ZERO, ex.ONE)
        ):
            value = Judge(self.whole, EVERYONE).value(line.high)
            if isinstance(value, sympy.Piecewise) and self.formulas.of(line.low) in [
                v for v, _ in value.args
            ]:
                return True
        return self._is_done and self._status(line) == "always"

    def _status(self, line: Line) -> str:
        judge = Judge(self.logic.engine, EVERYONE, corrects=False)
        return truth.decision(judge, line.high, line.relation, line.low).status

    def _fault(self, line: Line) -> str:
        if self.steps.is_claim(line):
            return "is the claim itself, and the lines before it do not give it"
        status = self._status(line)
        if status == "always":
            return "is true, but is more than one elementary step, and may assume the claim"
        return "could not be checked" if status == "undecided" else "does not follow from the facts"


def _between(passage: Passage, first: int, last: int) -> Line | None:
    """What the chain says of two of its members; None if its signs point both ways."""
    signs = set(passage.signs[first:last]) - {"="}
    if len({sign[0] for sign in signs}) > 1:
        return None
    relation: Any = min(signs, key=len, default="=")
    return Line.of(ev.Compare(relation, passage.expressions[first], passage.expressions[last]))
