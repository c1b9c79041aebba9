"""The routes from a question about sequences to an answer, in the order in which they are tried."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from exactprob.errors import Inconsistent, Undecided, Undefined, Undetermined
from exactprob.inference import each_value, provisos
from exactprob.inference.assumptions import NoMethod
from exactprob.inference.definitions import Definitions, in_means
from exactprob.inference.determined import Determined
from exactprob.inference.engine import Engine, Joint, first_answer
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise
from exactprob.inference.sequences import linearity
from exactprob.inference.sequences.automaton import finite_valued
from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes import stated_checks
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.reductions import mixture
from exactprob.inference.sequences.reductions.delegating import (
    STAND_INS,
    Builder,
    asking,
    by_moments,
    outer_form,
    refuse_unrelated,
    undetermined,
)
from exactprob.inference.sequences.reductions.mixture import Mixture
from exactprob.inference.sequences.stationary import METHOD as BALANCE
from exactprob.inference.sequences.stationary import LongRun, as_limiting
from exactprob.inference.sequences.statistics.canonical import normalised
from exactprob.inference.sequences.statistics.gathering import gathered
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Follows, Independent
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Term, conditions, probability


class Routes:
    def __init__(self, engine: Engine, premises: tuple[Premise, ...]) -> None:
        self.engine = engine
        self.facts = Facts(engine, premises)

    def _read(self, node: Node) -> Any:
        self.facts.lineage(self.facts.sequences(node))
        stated_checks.require_known_words(self.facts, node)
        return self.facts.started(gathered(node))

    def check(self) -> Conditions | None:
        """None if there are facts that the processes settle: the engine tests those."""
        facts = self.facts
        for premise in [*facts.stated.values(), *facts.independence, *facts.others]:
            facts.lineage(facts.sequences(premise.statement))
        needs = stated_checks.conditions(facts)
        if not (facts.others or facts.outside or facts.independence):
            return tuple(needs)
        engine = facts.outer
        if facts.others:
            said = ev.And(tuple(premise.statement for premise in facts.others))
            stated_checks.require_known_words(facts, said)
            mixture = Mixture(facts, said)
            starts = {start.name for start in facts.starts.values()}
            if mixture.applies and mixture.names.isdisjoint(starts):
                return None
            stand_ins = first_answer(partial(build, facts, ev.ALWAYS) for build in STAND_INS)
            if stand_ins is None:
                return None
            provisos.require(self.engine, said, stand_ins.needs.provisos)
            engine, needs = stand_ins.engine(), [*needs, *stand_ins.needs.conditions]
        for group in engine.groups:
            try:
                found = engine.first(lambda method, group=group: method.check(group))  # type: ignore[misc]
            except Inconsistent as error:
                error.facts = ()
                raise
            if found is None:
                return None
            needs += found
        return tuple(needs)

    def value(self, term: Term) -> Answer | None:
        asked = self._read(term)
        if isinstance(term, sq.LongRun):
            return self._long_run(term)
        by_stand_ins = [partial(self._solved, build, term, asked) for build in STAND_INS]
        if not self.facts.sequences(asked):
            return first_answer([partial(self._outside, term, asked), *by_stand_ins])
        if isinstance(term, Moment) and term.kind != "E" and not term.given_variables:
            return first_answer(
                [partial(self.engine.using(Definitions).value, term), *by_stand_ins]
            )
        quickly, thoroughly = (partial(self._mixed, term, asked, how) for how in (False, True))
        tables, laws = by_stand_ins

        def attempts() -> Iterator[Callable[[], Answer | None]]:
            yield quickly
            is_mixture = Mixture(self.facts, asked).applies
            yield from [laws, thoroughly, tables] if is_mixture else by_stand_ins
            yield partial(self._refuse_with_moments, term, asked)
            yield partial(refuse_unrelated, self.facts, term)

        return first_answer(attempts())

    def _refuse_with_moments(self, term: Term, asked: Term) -> None:
        """Says what Chebyshev's inequality gives, where only the elements' moments are known."""
        stand_ins = by_moments(self.facts, asked)
        if stand_ins is not None:
            show, extent = self.engine.show, stand_ins.engine().bounds(stand_ins.node)
            raise Undecided(
                f"{show(term)} needs the law of the elements, and only their moments are given.\n"
                f"Those place it from {show(extent.low)} to {show(extent.high)}, though these "
                "bounds need not be sharp. For its value, state the law."
            )

    def _long_run(self, term: sq.LongRun) -> Answer:
        chain = LongRun(self.facts, term)
        if term.method == "stationary":
            return chain.stationary()
        formula, needs = chain.limiting()
        try:
            answer = self.engine.solve(formula)
        except Undetermined as error:
            raise undetermined(self.facts, term, error) from None
        return needs.on(replace(answer, method=BALANCE))

    def _outside(self, term: Term, asked: Expr) -> Answer | None:
        try:
            return self.facts.outer.solve(asked)
        except Undetermined:
            if self.facts.is_complete:
                raise
        return None

    def _mixed(self, term: Term, asked: Term, thorough: bool) -> Answer | None:
        found = mixture.reduced(self.facts, asked, thorough)
        if found is None or not isinstance(found.value, Node):
            return None if found is None else found.needs.on(Answer(found.value, (), found.method))
        try:
            answer = self.facts.outer.solve(found.value)  # type: ignore[arg-type]
        except Undetermined as error:
            if self.facts.is_complete:
                raise undetermined(self.facts, term, error) from None
            return None
        except Undefined:
            return mixture.impossible(self.facts, asked, found.needs)
        return found.needs.on(replace(answer, method=found.method))

    def _solved(self, build: Builder, term: Expr, asked: Expr) -> Answer | None:
        stand_ins = build(self.facts, asked)
        if stand_ins is None or not stand_ins.apply:
            return None
        try:
            with stand_ins.asking() as engine:
                answer = engine.solve(stand_ins.node)
        except Undetermined as error:
            raise undetermined(self.facts, term, error) from None
        except Undefined as error:
            return provisos.despite(self.engine, term, error, stand_ins.needs.on(provisos.UNSAID))
        except NoMethod:
            return None
        return stand_ins.needs.on(answer)

    def combined(self, expr: Expr) -> Answer | None:
        if (limits := as_limiting(self.facts, expr)) != expr:
            return self.engine.solve(limits)
        asked = self._read(expr)
        if (answer := self._by_linearity(asked)) is not None:
            return answer
        try:
            found = asking(self.facts, asked, lambda engine, node: engine.solve(node))
        except Undetermined as error:
            raise undetermined(self.facts, expr, error) from None
        return found and found[1].on(found[0])

    def _by_linearity(self, expr: Expr) -> Answer | None:
        """Means of sums taken together, so that what is unknown of the law may cancel."""
        mixture, terms = Mixture(self.facts, expr), list(outermost(expr, Term))
        are_means = all(isinstance(t, Moment) and t.kind == "E" and not t.given for t in terms)
        if mixture.names or not mixture.applies or not are_means:
            return None
        element = OneElement(setting := mixture.setting({}))
        means = {t: linearity.formula(element, normalised(t.children[0], setting)) for t in terms}
        if any(mean is None for mean in means.values()):
            return None
        value = element.solved(sympy.factor(to_sympy(expr, means.get)))
        return setting.needs.on(Answer(value, (), linearity.METHOD))

    def bounds(self, expr: Expr) -> Extent | None:
        found = asking(self.facts, self._read(expr), lambda engine, node: engine.bounds(node))
        if found is None:
            return None
        provisos.require(self.engine, expr, found[1].provisos)
        return found[0]

    def decide(self, claim: Proposition) -> Decision | None:
        def ask(engine: Engine, node: Proposition) -> Decision:
            if (decision := engine.decide(node)).status == "undecided":
                raise Undecided(decision.reason)
            return decision

        asked = self._read(claim)
        if (stand_ins := by_moments(self.facts, asked)) is not None:
            status = stand_ins.engine().decide(stand_ins.node).status
            if status in ("always", "never"):
                return Decision(status, "The mean and the variance alone settle it.")
        if isinstance(claim, Independent) and all(isinstance(b, sq.Sequence) for b in claim.blocks):
            apart = not claim.given and self.facts.are_separate(sorted(claim.mentions), frozenset())
            if apart and not self.facts.drivers(claim.mentions):
                separate = len(set(map(self.facts.root, claim.mentions))) == len(claim.blocks)
                return Decision("always", "The facts say so.") if separate else None
        elif (determined := self.engine.using(Determined).decide(claim)) is not None:
            return determined
        found = asking(self.facts, asked, ask)
        if found is None:
            return None
        decision, needs = found
        if isinstance(claim, Follows) and claim.law.parameters and not claim.law.mentions:
            needs += Needs(tuple(sympy.S(c) for c, _ in families.requirements(claim.law)))
        unsure = [c for c in needs.conditions if not self.engine.parameters.implies(c)]
        decision = replace(decision, conditions=(*decision.conditions, *unsure))
        for case, there in provisos.elsewhere(self.engine, claim, needs.on(provisos.UNSAID), ask):
            if there and there.status != decision.status and decision.status != "sometimes":
                where = f"Where {self.engine.show(case.when)} it is otherwise. {there.reason}"
                return Decision("sometimes", f"{decision.reason} {where}")
        return decision

    def restated(self, claim: Proposition) -> Proposition | None:
        form = outer_form(self.facts, in_means(asked := self._read(claim)))
        return form[0] if form and self.facts.sequences(asked) and not form[1].provisos else None

    def joint(self, variables: tuple[Expr, ...], given: Proposition) -> Joint | None:
        whole = self._read(ex.Cases(((ex.Tuple(variables), given),)))
        mixture = Mixture(self.facts, whole)
        setting = mixture.setting({}) if mixture.applies and not mixture.names else None
        if setting is None or not finite_valued.applies(setting, whole):
            term = Moment("E", whole.branches[0][0].items, given=(whole.branches[0][1],))
            found = first_answer(
                partial(self._joint_of_stand_ins, build, term) for build in STAND_INS
            )
            return found and self._everywhere(*found, variables, given)
        variable, condition = normalised(whole, setting).branches[0]
        law = finite_valued.weighed(setting, variable, condition, whole_law=True)
        if setting.ring.is_zero(law.mass):
            raise Undefined(f"The condition {self.engine.show(given)} has probability 0.")
        table = {key: setting.ring.quotient([w], [law.mass]) for key, w in law.table.items()}
        return self._everywhere(table, setting.needs, variables, given)

    def _everywhere(
        self, table: Joint, needs: Needs, variables: tuple[Expr, ...], given: Proposition
    ) -> Joint:
        """Where the table rests on provisos, its cells and any others, each asked by itself."""

        def ask(engine: Engine, term: Moment) -> Joint:
            return engine.joint(term.arguments, term.condition)

        term, answer = Moment("E", variables, given=conditions(given)), needs.on(provisos.UNSAID)
        others = [found for _, found in provisos.elsewhere(self.engine, term, answer, ask) if found]
        if not others:
            return table
        events = {
            key: each_value.event_of(dict(zip(variables, map(ex.literal, key), strict=True)))
            for cells in (table, *others)
            for key in cells
        }
        return {key: self.engine.solve(probability(e, given)).value for key, e in events.items()}

    def _joint_of_stand_ins(self, build: Builder, term: Moment) -> tuple[Joint, Needs] | None:
        if (stand_ins := build(self.facts, term)) is None:
            return None
        with stand_ins.asking() as engine:
            return engine.joint(stand_ins.node.arguments, stand_ins.node.condition), stand_ins.needs
