"""Follows a typed proof to its claim, and gives the first reason to doubt it."""

import itertools
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.checking import truth
from exactprob.checking.judge import Judge
from exactprob.checking.proofs import axioms, goals, reading, sentences, verbal_steps
from exactprob.checking.proofs.elementary import Steps
from exactprob.checking.proofs.event_logic import EventLogic
from exactprob.checking.proofs.formulas import Formulas
from exactprob.checking.proofs.lines import Established, Line
from exactprob.checking.proofs.reading import Passage
from exactprob.checking.proofs.samples import summarised
from exactprob.checking.proofs.sentences import Remark
from exactprob.checking.proofs.signs import Signs
from exactprob.derivation.steps import Calculation, Proof
from exactprob.errors import ExactProbError, ParseError
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import (
    EVERYONE,
    Among,
    Moment,
    Probability,
    Term,
    expectation,
    probability,
)
from exactprob.notation import Reader


def doubt(
    text: str,
    claim: Proposition,
    reader: Reader,
    engine: Engine,
    among: Among,
    key: Proof | None,
) -> str | None:
    """None if each step is elementary and the claim is reached. The `key`'s steps count as such."""
    if found_in_words := next(verbal_steps.misstatements(text, claim, engine), None):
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
    try:
        found = reading.read(text, reader, taken)
    except ParseError as error:
        return error.what
    deductions = key.deductions if key else ()
    subject = engine.show(claim.variable) if isinstance(claim, Follows) else ""
    said = list(sentences.remarks(found, subject, verbal_steps.citations(stated[1:], deductions)))
    is_argued = key and not key.steps and verbal_steps.follows_the_key(text, said, deductions)
    if not (found.passages or is_argued):
        return "There is no calculation here to check."
    scope, written = engine.scope, [e for passage in found.passages for e in passage.expressions]
    defined = [own.definition for own in scope.names.values() if own.definition]
    if any(map(is_causal, [*stated, *written, *defined])):
        return "The rules for interventions are not checked in a proof."
    for expr in written:
        scope = scope.meeting(expr)
    model = key.calculations if key else ()
    marker = _Marker(engine.widened(scope), among, claim, found.passages, model, taken)
    remarked = (why for remark in said if (why := marker.objection(remark, stated)))
    return next(itertools.chain(remarked, marker.doubts() if found.passages else ()), None)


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

        self.whole, self.claim, self.lower, self.taken = engine, lower(claim), lower, taken
        self.passages = [replace(p, expressions=tuple(map(lower, p.expressions))) for p in passages]
        written = [expr for passage in self.passages for expr in passage.expressions]
        terms = list(
            dict.fromkeys(p for expr in written for p in walk(expr) if isinstance(p, Term))
        )
        ranges = goals.ranges(self.claim, terms, taken)
        self.terms, self.ranges = terms, ranges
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
        self.beyond: set[int] = set()

    def _first_hand(self, keys: list[list[ev.Compare]]) -> Iterator[ev.Compare]:
        """The key's steps, but for those that draw on a calculation which it has made above.

        Nor those that evaluate a series, which a proof has to put in a standard form first.
        """
        above = Established(self.signs)
        for calculation in keys:
            for step in calculation:
                is_summed = step.left.contains(ex.Sum) and not any(
                    map(step.right.contains, (ex.Sum, Term))
                )
                if not (is_summed or above.imply(Line.of(step))):
                    yield step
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

    def objection(self, remark: Remark, stated: Sequence[Proposition]) -> str | None:
        """None if it is shown to hold. `stated` has the claim and then the facts."""
        statement, quoted = remark.statement, f'"{remark.words}"'
        with attempt(ExactProbError):
            if remark.function:
                return None if self._names_the_law(remark) else f"{quoted} could not be confirmed."
            if re.search(r"(?i)\bfor\b[a-z ]*$", remark.lead) and len(remark.words) == 1:
                is_free = not any(remark.words in fact.parameters for fact in stated[1:])
                if is_free and self._is_its_range(sympy.true, {remark.words}):
                    return None
                return f"It does not hold for every {remark.words}."
            names = {
                name for name, own in self.whole.scope.names.items() if own.kind != "parameter"
            }
            if statement is None or not statement.mentions <= names:
                return f"It has {quoted}, which is not checked."
            if verbal_steps.is_among(statement, stated[1:]):
                return None
            if verbal_steps.is_among(statement, stated[:1]) or self._restates(statement):
                return f"It gives the claim as a reason: {quoted}." if remark.is_reason else None
            letters = statement.parameters - self.taken
            if letters and not statement.mentions:
                condition = to_sympy(statement)
                if self._is_its_range(condition, letters) or self._is_beyond(condition, remark):
                    return None
                return f"{quoted} is not the range that the claim needs."
            if self._is_true(statement):
                return None
        return f"{quoted} could not be shown from the facts."

    def _is_true(self, statement: Proposition) -> bool:
        node = self.lower(statement)
        if isinstance(node, ev.Compare) and node.relation != "!=":
            line = Line.of(node)
            if line.gap.is_random:
                gap = self.formulas.variable(line.gap)
                return self.signs.is_pointwise(gap, ev.ALWAYS, line.relation)  # type: ignore[arg-type]
            return self.steps.holds(line) or self._status(line) == "always"
        judge = Judge(self.logic.engine, EVERYONE)
        return not isinstance(node, Follows) and judge.decision(node).status == "always"

    def _restates(self, statement: Proposition) -> bool:
        node = self.lower(statement)
        if isinstance(node, Follows) and isinstance(self.claim, Follows):
            return verbal_steps.is_same_law(node, self.claim, self.formulas)
        is_line = isinstance(node, ev.Compare) and node.relation != "!="
        return is_line and self._is_a_goal(Line.of(node))

    def _is_a_goal(self, line: Any) -> bool:
        return any(self.known.says(goal, line) for goal in self.steps.goals)

    def _names_the_law(self, remark: Remark) -> bool:
        """As in "…, which is the cdf of an exponential with rate 2"."""
        if not isinstance(self.claim, Follows) or remark.chain is None:
            return False
        head = self.passages[remark.chain].expressions[0]
        is_named = str(remark.function) in verbal_steps.function_names(head)
        if not (is_named and any(goal.high == head for goal in self.steps.goals)):
            return False
        if remark.statement:
            return self._restates(remark.statement)
        is_bare = "with" not in remark.words
        return is_bare and remark.lead.lower() == self.claim.law.family.lower()

    def _is_its_range(self, condition: Condition, letters: Set[str]) -> bool:
        """The steps are checked on the law's support, or where its mgf is finite."""
        needed = [each for each in self.ranges if letters & set(map(str, each.free_symbols))]
        for term in self.terms:
            if isinstance(term, Moment) and letters & term.parameters:
                value = Judge(self.whole, EVERYONE).value(term)
                cases = plain(value).atoms(sympy.Piecewise) if value is not None else ()
                needed += [each.args[0].cond for each in cases]
        return verbal_steps.is_just(condition, needed, self.whole)

    def _is_beyond(self, condition: Condition, remark: Remark) -> bool:
        """Whether it is the range of a line which rightly gives a law's 0 or 1 off its support."""
        passage = self.passages[remark.chain] if remark.chain is not None else None
        if (
            not passage
            or passage.signs != ("=",)
            or passage.expressions[1] not in (ex.ZERO, ex.ONE)
        ):
            return False
        judge = Judge(self.whole.restricted(self.whole.premises, condition), EVERYONE)
        if not judge.engine.parameters.point() or not judge.equal(*passage.expressions):
            return False
        self.beyond.add(remark.chain or 0)
        return True

    def doubts(self) -> Iterator[str]:
        if self.is_bare:
            yield "The claim is only a rewording of the facts, so no step stands between them."
        for at, passage in enumerate(self.passages):
            if "≈" in passage.signs:
                yield "It has an approximation, which proves nothing."
            is_aim = passage.is_aim and len(passage.signs) == 1
            if not (at in self.beyond or (is_aim and self._is_a_goal(_between(passage, 0, 1)))):
                yield from self._follow(passage)
        if not self._is_done:
            yield "Each step holds, but no line of it is the claim."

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
        """A true remark once the claim is reached."""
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
