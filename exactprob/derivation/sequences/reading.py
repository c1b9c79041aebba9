"""What a term asks of which sequences, arranged for the rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.polynomials import tidy
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, Rule
from exactprob.derivation.steps import SOLVING
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, number
from exactprob.errors import Undecided
from exactprob.inference.engine import Joint
from exactprob.inference.results import Basis
from exactprob.inference.sequences.automaton.online_statistics import only_element
from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.statistics.canonical import is_local, leaves, normalised
from exactprob.inference.sequences.statistics.indices import whole
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.processes import stock
from exactprob.model.statements import Law
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, MomentKind, Probability, Term, conditions

Points = dict[tuple[str, int], Expr]
"""The value that some events give to each element, by its sequence and index."""

_LAST_PLACE, _MOST_OTHERS = 10_000, 4


class Reading:
    """A term whose sequences each have one process under its conditions.

    `inner` are its conditions on those sequences; any others pick the processes, or give a
    value to a variable in one.
    `kind` is "P" for a probability, and else that of the moment.
    """

    def __init__(self, term: Any, known: Knowledge, setting: Processes, inner: list[Proposition]):
        self.term, self.known, self.setting, self.inner = term, known, setting, inner
        self.kind: Any = getattr(term, "kind", "P")
        self.name = min(setting.processes)
        self.process = setting.processes[self.name]
        self.outer = tuple(g for g in term.given if not known.names(g) & setting.processes.keys())
        self.chance = OneElement(setting).chance

    @cached_property
    def subject(self) -> Any:
        """The event or the variable, with its definitions written out."""
        term = self.term
        if isinstance(term, DensityAt):
            return self.known.lowered(term.variable)
        subject = term.event if isinstance(term, Probability) else term.arguments[0]
        return self.known.lowered(subject)

    @cached_property
    def form(self) -> Any:
        """The subject, normalised."""
        return normalised(self.subject, self.setting)

    @property
    def is_single(self) -> bool:
        return len(self.setting.processes) == 1

    @property
    def is_trials(self) -> bool:
        return all(map(self.setting.is_trials, self.setting.processes))

    @property
    def is_urn(self) -> bool:
        return self.is_single and isinstance(self.process, sq.Draws) and not self.process.replace

    @property
    def is_exchangeable(self) -> bool:
        return self.is_trials or self.is_urn

    @cached_property
    def items(self) -> sympy.Expr | None:
        """How many equally likely items there are to draw from."""
        if isinstance(self.process, sq.Draws):
            return to_sympy(stock(self.process))
        is_trials = isinstance(self.process, sq.Iid)
        return self.setting.equally_likely(self.name) if is_trials else None

    def weights(self, attribute: str | None) -> Counter[Any]:
        """Of each value of an element, or of one of its attributes."""
        names, found = self.setting.attributes(self.name), Counter[Any]()
        row: Any = self.setting.rows[self.name][None]
        for item, weight in row.items():
            found[item[names.index(attribute)] if attribute else item] += weight
        return found

    def of_all_hands(self, ways: Expr, size: Expr) -> Expr:
        """So many ways, out of all the ways to choose `size` of the items."""
        return ex.Div(ways, choose(self.number(self.items), size))

    def number(self, value: sympy.Expr) -> Expr:
        return formula(sympy.S(value), self.known.uses_decimals)

    def law(self, variable: Expr) -> Joint:
        """From inference, under the term's conditions."""
        return self.known.engine.joint((variable,), self.known.lowered(self.term.condition))

    def solved(self, unknown: Expr, equations: Sequence[tuple[Expr, Rewrite]]) -> Rewrite:
        """The line that gives one unknown its value, with a few others to check it by."""
        values = self.solution(unknown, equations)
        after = self.number(values.pop(unknown))
        stated = {left for left, right in equations if isinstance(right.after, ex.Number)}
        others = tuple(
            ev.Compare("=", x, self.number(value)) for x, value in values.items() if x not in stated
        )
        is_brief = len(others) <= _MOST_OTHERS and not any(each.parameters for each in others)
        return Rewrite(after, rule=SOLVING, because=others if is_brief else ())

    def solution(self, unknown: Expr, equations: Iterable[tuple[Expr, Rewrite]]) -> dict[Any, Any]:
        """Each term that some linear equations settle, which must include `unknown`."""
        symbols: dict[Node, sympy.Symbol] = defaultdict(sympy.Dummy, {unknown: sympy.Dummy()})

        def leaf(node: Node) -> sympy.Symbol | None:
            return symbols[node] if isinstance(node, Term) else None

        gaps = [to_sympy(ex.subtract(left, right.after), leaf) for left, right in equations]
        for values in sympy.linsolve(gaps, list(symbols.values())):
            pairs = zip(symbols, values, strict=True)
            found = {x: tidy(value) for x, value in pairs if not value.has(*symbols.values())}
            if unknown in found:
                return found
        raise Undecided("These equations have no one solution.")

    def probability(self, event: Proposition, *given: Proposition) -> Probability:
        """In the term's population, and given just what picks the processes and `given`."""
        return Probability(event, given=conditions(*self.outer, *given), among=self.term.among)

    def moment(self, kind: MomentKind, variable: Expr, *given: Proposition) -> Moment:
        under = conditions(*self.outer, *given)
        return Moment(kind, (variable,), given=under, among=self.term.among)

    def mean(self, variable: Expr) -> Expr:
        if isinstance(variable, ex.Indicator):
            return self.probability(variable.event)
        return self.moment("E", variable)


def by_element(events: Iterable[Proposition]) -> dict[tuple[sq.Sequence, Expr], Proposition] | None:
    """What the events say of each element, if each is about just one."""
    found: dict[tuple[sq.Sequence, Expr], Proposition] = {}
    for event in events:
        if (element := only_element(event)) is None or element.index.mentions:
            return None
        place = element.sequence, element.index
        found[place] = ev.all_of(found.get(place, ev.ALWAYS), event)
    return found


def points(events: Iterable[Proposition]) -> Points | None:
    found: Points = {}
    for event in events:
        match event:
            case ev.Compare("=", sq.Element(sequence, ex.Number(int(index))), value):
                if value.mentions or found.setdefault((sequence.name, index), value) != value:
                    return None
            case _:
                return None
    return found


def places(node: Node) -> set[int] | None:
    """The indices that a normalised event or variable reads, if they are numbers."""
    found: set[int] = set()
    for leaf in leaves(node):
        is_one = isinstance(leaf, sq.Element)
        low, high = map(whole, (leaf.index, leaf.index) if is_one else (leaf.low, leaf.high))
        if low is None or high is None or high > _LAST_PLACE or not (is_one or is_local(leaf)):
            return None
        found.update(range(low, high + 1))
    return found


def in_the_facts_numbers(law: Law, known: Knowledge) -> Law:
    """A law that inference found, with decimals if the facts have them."""

    def spelt(node: Node) -> Node | None:
        return (
            number(node.value, known.uses_decimals)
            if isinstance(node, ex.Number) and not node.written
            else None
        )

    result: Law = rewrite(law, spelt)
    return result


def choose(n: Expr, k: Expr) -> Expr:
    return ex.Apply("binomial", (n, k))


def power(base: Expr, exponent: Expr) -> Expr:
    return base if exponent == ex.ONE else ex.Pow(base, exponent)


def is_about_sequences(term: Term, known: Knowledge) -> bool:
    return any(known.scope.names[name].kind == "sequence" for name in known.names(term))


def read(term: Term, known: Knowledge) -> Reading | None:
    if not is_about_sequences(term, known):
        return None
    assumed = [part for event in known.assumed(term) for part in ev.conjuncts(known.lowered(event))]
    own = known.lowered(replace(term, given=(), among=None))
    mentioned = own.mentions.union(*[event.mentions for event in assumed])
    facts = Facts(known.assumptions, known.assumptions.about(mentioned))
    if driven := _with_its_drivers(facts, facts.sequences(own), assumed):
        process, inner = driven
        name = process.sequence.name
        is_alone = own.mentions.union(*[event.mentions for event in inner]) == {name}
        return (
            Reading(term, known, Processes(known.assumptions, {name: process}), inner)
            if is_alone
            else None
        )
    inner = [event for event in assumed if facts.sequences(event)]
    outer = set(assumed).difference(inner)
    names = facts.lineage(sorted(facts.sequences(own).union(*map(facts.sequences, inner))))
    fitting = {n: [p for p in facts.processes[n] if set(p.given) <= outer] for n in names}
    picking = {event for found in fitting.values() if found for event in found[0].given}
    if not all(fitting.values()):
        return None
    processes = {name: replace(found[0], given=()) for name, found in fitting.items()}
    if outer != picking:
        return None
    lengths = filter(None, [getattr(process, "size", None) for process in processes.values()])
    sizes = {name for length in lengths for name in length.mentions}
    mentioned = own.mentions.union(*[node.mentions for node in (*inner, *processes.values())])
    if not mentioned <= sizes.union(names) or (sizes and not isinstance(term, Moment)):
        return None
    if len(set(map(facts.root, names))) > 1 and not facts.are_separate(names, frozenset()):
        return None
    return Reading(term, known, Processes(known.assumptions, processes), inner)


def _with_its_drivers(
    facts: Facts, names: Iterable[str], assumed: list[Proposition]
) -> tuple[sq.Process, list[Proposition]] | None:
    """The one process in question, if all that is random in it is given; and what else is."""
    match [process for name in names for process in facts.processes[name]]:
        case [sq.Iid() | sq.Draws() as process] if not process.given:
            own = {process.sequence.name}
            values = {
                x: v
                for x, v in observed(assumed).items()
                if x.mentions - own and x in process.descendants
            }
            fixed = substitute(process, values)
            if values and fixed.mentions == own:
                return fixed, [e for e in assumed if observed([e]).keys().isdisjoint(values)]
    return None


Offer = Callable[[Reading], Iterable[Rewrite]]


def sequence_rule(
    name: str, *, on: Any, conditional: bool = False, basis: Basis = "cited"
) -> Callable[[Offer], Rule]:
    """A rule that is given the Reading; one with conditions on the sequences if `conditional`."""

    def made(offer: Offer) -> Rule:
        @wraps(offer)
        def offers(term: Term, known: Knowledge) -> Iterable[Rewrite]:
            reading = read(term, known)
            return offer(reading) if reading and (conditional or not reading.inner) else ()

        return Rule(name, on, offers, basis)

    return made
