"""Total expectation over the variables on which the sequences depend."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.errors import InvalidVariable, Undecided, Undefined, Undetermined
from exactprob.inference import each_value, provisos
from exactprob.inference.finite.cells import Cells, takes
from exactprob.inference.moments.moment_facts import Stated
from exactprob.inference.results import Answer, Conditions
from exactprob.inference.sequences.mean_strategies import Impossible, Strategies
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.processes.requirements import as_event
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import NODE_OF_KIND
from exactprob.model.statements import Follows, Table
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, Probability, Term, expectation, probability

MOST_OUTCOMES = 2_000


@dataclass(frozen=True)
class Reduced:
    """A SymPy value, or arithmetic of terms for the outer engine."""

    value: Any
    needs: Needs
    method: str


class Mixture:
    """The outside variables that bear on a node: each `finite` one is given each of its values
    in turn, and each `loose` one is treated as a parameter."""

    def __init__(self, facts: Facts, node: Node) -> None:
        self.facts = facts
        self.lineage = facts.lineage(sorted(facts.sequences(node)))
        drivers = facts.drivers(self.lineage)
        self.names = (node.mentions | drivers).difference(self.lineage)
        is_led = not drivers.isdisjoint(self.lineage)
        self.applies = not is_led and facts.are_separate(self.lineage, self.names)
        ranges = {name: facts.outer.values(name) for name in sorted(self.names)}
        self.finite = {name: values for name, values in ranges.items() if values}
        self.loose = self.names.difference(self.finite)
        self.as_parameters: dict[Node, Node] = {ex.Variable(n): ex.Parameter(n) for n in self.loose}

    def loosen(self) -> None:
        """Treat the finite variables as parameters too."""
        self.loose = self.names
        self.as_parameters = {ex.Variable(name): ex.Parameter(name) for name in self.names}

    def outcomes(self) -> list[dict[str, ex.Value]]:
        if math.prod(map(len, self.finite.values())) > MOST_OUTCOMES:
            raise Undecided(
                f"The variables around these sequences have more than the limit of "
                f"{MOST_OUTCOMES:,} outcomes.\nGive some of them values."
            )
        return list(Cells(self.finite))

    def _node(self, name: str) -> Node:
        return NODE_OF_KIND[self.facts.outer.scope.names[name].kind](name)

    def event(self, outcome: dict[str, ex.Value]) -> Proposition:
        return ev.all_of(*[takes(self._node(name), value) for name, value in outcome.items()])

    def fixed(self, node: Node, outcome: dict[str, ex.Value]) -> Any:
        values = dict(self.as_parameters)
        for name, value in outcome.items():
            values[ex.Variable(name)] = ex.literal(value)
            values[ev.Event(name)] = ev.ALWAYS if value == 1 else ev.NEVER
        return substitute(node, values)

    def setting(self, outcome: dict[str, ex.Value]) -> Processes:
        engine = self.facts.engine
        if self.loose:
            engine = engine.restricted((), *[c for name in self.loose for c in self._range(name)])
        stated = [process for name in self.lineage for process in self.facts.processes[name]]
        trials = [process for process in stated if isinstance(process, sq.Iid)]
        counted = [p.sequence.name for p in trials if p.size and p.size.mentions]
        processes = {name: self._process(name, outcome) for name in self.lineage}
        return Processes(engine, processes, counted)

    def _process(self, name: str, outcome: dict[str, ex.Value]) -> sq.Process:
        show, stated = self.facts.engine.show, self.facts.processes[name]
        if any(process.condition.mentions & self.loose for process in stated):
            raise Undecided(
                f"The process of {name} is stated under a condition on a variable with "
                "infinitely many values.\nPut that variable in its arguments instead."
            )
        found = [p for p in stated if not p.given or evaluator(p.condition)(outcome)]
        if not found:
            raise Undetermined(
                f"The facts do not say how {name} comes about when {show(self.event(outcome))}.\n"
                "State it for that case too."
            )
        process = self.fixed(replace(found[0], given=()), outcome) if self.names else found[0]
        if isinstance(process, sq.Chain) and process.start is None:
            if name not in self.facts.starts:
                raise Undecided(
                    f"Give the chain {name} a start under every condition, or under none."
                )
            start = ex.literal(outcome[self.facts.starts[name].name])
            return replace(process, start=Table(((start, ex.ONE),)))
        return process

    def _range(self, name: str) -> list[Any]:
        """What holds of a loose variable with probability 1."""
        outer, x = self.facts.outer, sympy.Symbol(name)
        if name in self.finite:
            numbers = all(isinstance(value, int | Fraction) for value in self.finite[name])
            return [sympy.Or(*[sympy.Eq(x, v) for v in self.finite[name]])] if numbers else []
        for premise in outer.about([name]):
            fact = premise.statement
            is_own = fact.mentions == {name}
            if is_own and isinstance(fact, Follows) and fact.variable == ex.Variable(name):
                law = families.member(fact.law)
                if isinstance(law, Univariate) and not fact.given:
                    return _between(x, *law.support, whole=law.discrete, strict=not law.discrete)
        support = Stated(outer, outer.about([name])).supports.get(name)
        return _between(x, support.low, support.high, support.whole, False) if support else []

    def discharged(self, setting: Processes) -> Needs:
        """The setting's needs on parameters. Those on loose variables must hold for certain."""
        needs = setting.needs
        return Needs(
            self._on_parameters(setting, needs.conditions, "This is defined"),
            self._on_parameters(setting, needs.provisos, "The formula for this holds"),
        )

    def _on_parameters(self, setting: Processes, needs: Conditions, what: str) -> Conditions:
        kept = []
        for need in dict.fromkeys(map(sympy.S, needs)):
            if not {symbol.name for symbol in need.free_symbols} & self.loose:
                kept.append(need)
            elif not setting.parameters.implies(need) and not self._is_certain(need):
                raise Undecided(
                    f"{what} only if {self.facts.engine.show(need)}, which the facts do "
                    "not make certain.\nState the variable's range."
                )
        return tuple(kept)

    def _is_certain(self, need: Condition) -> bool:
        """For a variable whose range is not plain from one law, as when its rate is random."""
        try:
            fails = probability(ev.Not(as_event(need, self.loose)))
            return bool(self.facts.outer.solve(fails).value == 0)
        except (Undetermined, Undecided):
            deadline.check()
            return False

    def is_possible(self, outcome: dict[str, ex.Value]) -> bool:
        return each_value.is_possible(self.facts.outer, self.event(outcome))


def _between(
    x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, whole: bool, strict: bool
) -> list[Any]:
    gaps = [gap for end, gap in ((low, x - low), (high, high - x)) if not sympy.S(end).is_infinite]
    inside = [gap > 0 if strict else gap >= 0 for gap in gaps]
    return [*inside, sympy.Contains(x, sympy.S.Integers)] if whole else inside


def reduced(facts: Facts, term: Term, thorough: bool) -> Reduced | None:
    """The term by the law of total expectation. Loose variables are taken on only if `thorough`,
    or if they leave a polynomial."""
    is_mean = isinstance(term, Moment) and term.kind == "E"
    if term.given_variables or not (is_mean or isinstance(term, Probability)):
        return None
    mixture = Mixture(facts, term)
    if not mixture.applies or (mixture.loose and not thorough and (term.given or not is_mean)):
        return None
    if mixture.names and any(True for child in term.children for _ in outermost(child, Term)):
        return None
    value = term.arguments[0] if isinstance(term, Moment) else ex.ONE
    event = term.event if isinstance(term, Probability) else ev.ALWAYS
    try:
        if not mixture.names:
            return _directly(mixture, {}, (value, event, term.condition), thorough)
        return _over_outcomes(mixture, value, event, term.condition, thorough)
    except Impossible as error:
        answer = impossible(facts, term, error.needs)
        return Reduced(answer.value, Needs(answer.conditions), answer.method)


def impossible(facts: Facts, term: Term, needs: Needs) -> Answer:
    """For a term whose condition is impossible where the needs are met. Raises if it always is."""
    error = Undefined(f"{facts.engine.show(term)} is undefined: its condition has probability 0.")
    return provisos.despite(facts.engine, term, error, needs.on(provisos.UNSAID))


def _directly(
    mixture: Mixture, outcome: dict[str, ex.Value], parts: tuple[Any, ...], thorough: bool
) -> Reduced | None:
    weighing = Strategies(mixture.setting(outcome), thorough)
    found = weighing.conditional(*weighing.read(*[mixture.fixed(p, outcome) for p in parts]))
    return None if found is None else Reduced(found, weighing.setting.needs, weighing.method)


def _sorted(
    event: Proposition, test: Callable[[Proposition], bool]
) -> tuple[Proposition, Proposition]:
    parts = list(ev.conjuncts(event))
    return ev.all_of(*filter(test, parts)), ev.all_of(*[part for part in parts if not test(part)])


def _over_outcomes(
    mixture: Mixture, value: Expr, event: Proposition, condition: Proposition, thorough: bool
) -> Reduced | None:
    def is_loose(part: Proposition) -> bool:
        return bool(part.mentions & mixture.loose) and part.mentions <= mixture.names

    given, condition = _sorted(condition, is_loose)
    also, event = _sorted(event, is_loose)
    fixing, inner = _sorted(condition, lambda part: part.mentions.issubset(mixture.finite))
    outcomes = list(filter(evaluator(fixing), mixture.outcomes()))
    if len(outcomes) == 1 and not mixture.loose:
        if not mixture.is_possible(outcomes[0]):
            raise Impossible(Needs())
        return _directly(mixture, outcomes[0], (value, event, inner), thorough)
    rows: list[tuple[Proposition, Any, Any]] = []
    needs, method = Needs(), ""
    for outcome in outcomes:
        deadline.check()
        try:
            weighing = Strategies(mixture.setting(outcome), thorough)
            read = weighing.read(*[mixture.fixed(part, outcome) for part in (value, event, inner)])
            row = weighing.mean(read[0], ev.all_of(*read[1:])), weighing.mean(ex.ONE, read[2])
        except (Undefined, Undetermined, InvalidVariable):
            if mixture.is_possible(outcome):
                raise
            continue
        if row[0] is None or row[1] is None:
            return None
        if not row[0].is_infinite or mixture.is_possible(outcome):
            rows.append((mixture.event(outcome), *row))
        needs += mixture.discharged(weighing.setting)
        method = weighing.method
    if all(below == 0 for _, _, below in rows):
        listed = mixture.setting(outcomes[0]).rows if outcomes else mixture.lineage
        if any(name not in listed for name in mixture.lineage):
            return None
        raise Impossible(needs)
    method = f"conditioning on {', '.join(sorted(mixture.names))}, then {method}"
    if any(worth.is_infinite for _, worth, _ in rows):
        is_plain = also == given == ev.ALWAYS
        return Reduced(_infinite(mixture, rows, fixing), needs, method) if is_plain else None
    worths, chances = ([(row[0], row[k]) for row in rows] for k in (1, 2))
    above = _averaged(mixture, worths, also, given, condition == ev.ALWAYS)
    if condition != ev.ALWAYS:
        above = ex.Div(above, _averaged(mixture, chances, ev.ALWAYS, given, False))
    return Reduced(above, needs, method)


def _infinite(
    mixture: Mixture, rows: list[tuple[Proposition, Any, Any]], given: Proposition
) -> sympy.Expr:
    """A mean that is infinite at some outcomes, where those are sure to have some probability."""
    outer, show = mixture.facts.outer, mixture.facts.engine.show
    worths = {worth for _, worth, _ in rows if worth.is_infinite}
    where = ev.any_of(*[where for where, worth, _ in rows if worth.is_infinite])
    status = outer.decide(ev.Compare(">", probability(where, given), ex.ZERO)).status
    if status == "always" and len(worths) == 1:
        return worths.pop()
    raise Undecided(
        f"This mean is infinite when {show(where)}, and the facts do not say that this has a "
        "probability above 0.\nState that it has, or condition on one outcome."
    )


def _averaged(
    mixture: Mixture,
    rows: list[tuple[Proposition, sympy.Expr]],
    also: Proposition,
    given: Proposition,
    is_all: bool,
) -> Expr:
    """The mean of a function of the outside variables; `is_all` if the rows cover every outcome."""
    alike: dict[sympy.Expr, list[Proposition]] = {}
    for where, worth in rows:
        alike.setdefault(worth, []).append(where)
    back = {parameter: variable for variable, parameter in mixture.as_parameters.items()}
    terms: list[Expr] = []
    for worth, places in alike.items():
        where = ev.all_of(also, ev.ALWAYS if is_all and len(alike) == 1 else ev.any_of(*places))
        node = substitute(from_sympy(worth), back)
        if node.is_random:
            restricted = node if where == ev.ALWAYS else ex.Mul((node, ex.Indicator(where)))
            terms.append(expectation(restricted, given))
        elif worth != 0:
            terms.append(node if where == ev.ALWAYS else ex.Mul((node, probability(where, given))))
    return ex.add(*terms)
