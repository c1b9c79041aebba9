"""Stand-ins for how many trials succeed, and for how long one waits."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.inference.sequences.one_element import OneElement, moved
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.reductions import sum_laws
from exactprob.inference.sequences.reductions.mixture import Mixture
from exactprob.inference.sequences.reductions.stand_ins import StandIns
from exactprob.inference.sequences.statistics.canonical import Statistic, nth_success
from exactprob.inference.sequences.statistics.indices import plus
from exactprob.laws.families import law_of, member
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.processes import stock
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy

_MOST_EVENTS, _MOST_VALUES = 5, 6

Meanings = dict[Node, Expr]


class Successes:
    """Works with every outside variable as a parameter, and then turns them back.

    The `blocks` of stand-ins for one sequence are independent, given its drivers.
    """

    def __init__(self, mixture: Mixture) -> None:
        self.mixture, self.facts = mixture, mixture.facts
        self.result = StandIns(self.facts)
        mixture.loosen()
        self.back = {parameter: variable for variable, parameter in mixture.as_parameters.items()}
        self.setting: Processes = mixture.setting({})
        self.element = OneElement(self.setting)
        self.blocks: list[list[Expr]] = []
        self.replaced: Meanings = {}
        self.kept: set[str] = set()
        """The variables that an answer is a function of, which nothing may replace."""

    def _variable(self, name: str, meaning: Node, law: Law) -> ex.Variable:
        variable: ex.Variable = self.result.variable(name, substitute(meaning, self.back))
        self.result.statements.append(Follows(variable, substitute(law, self.back)))
        return variable

    def _together(self, name: str, meanings: Sequence[Node], law: Law) -> list[Expr]:
        """One block of variables, with their joint law."""
        block = [self.result.variable(name, substitute(each, self.back)) for each in meanings]
        subject = ex.Tuple(tuple(block)) if block[1:] else block[0]
        self.result.statements.append(Follows(subject, substitute(law, self.back)))
        self.blocks.append(block)
        return block

    def _counts(
        self, part: sq.Slice, size: Expr, events: list[Proposition], alone: bool
    ) -> dict[Proposition, Expr] | None:
        """Counts the elements in each cell that the events make, one cell after another."""
        if len(events) > _MOST_EVENTS:
            return None
        name, cells = part.sequence.name, []
        for signs in itertools.product((True, False), repeat=len(events)):
            sides = [e if sign else ev.complement(e) for e, sign in zip(events, signs, strict=True)]
            cell = ev.all_of(*sides)
            if (chance := self.element.chance(cell)) != 0:
                cells.append((signs, chance, _each(part, "count", cell)))
        thinned = self._thinned(name, size, cells) if alone else None
        counts = thinned or self._multinomial(name, size, cells)
        return {
            e: ex.add(*[c for c, (signs, _, _) in zip(counts, cells, strict=True) if signs[k]])
            for k, e in enumerate(events)
        }

    def _by_values(
        self, part: sq.Slice, size: Expr, products: list[tuple[Expr, ...]], alone: bool
    ) -> dict[tuple[Expr, ...], Expr] | None:
        """A sum is each value times its count. Of a fixed size, it is better followed directly."""
        name, element = part.sequence.name, sq.Element(part.sequence, ex.ONE)
        values = list(self.setting.rows[name][None])
        most = _MOST_VALUES if size in self.back else 2 if size.parameters else 0
        if len(values) > most or self.setting.attributes(name):
            return None
        events = [ev.Compare("=", element, ex.literal(value)) for value in values]
        cells = [((), self.element.chance(e), _each(part, "count", e)) for e in events]
        thinned = self._thinned(name, size, cells) if alone else None
        counts = thinned or self._multinomial(name, size, cells)
        return {
            product: ex.add(*[
                ex.Mul((ex.literal(evaluator(ex.multiply(*product))({element: value})), count))
                for value, count in zip(values, counts, strict=True)
            ])
            for product in products
        }  # fmt: skip

    def _multinomial(self, name: str, size: Expr, cells: list[Any]) -> list[Expr]:
        process, counts, left = self.setting.processes[name], list[Expr](), sympy.S.One
        for _, chance, meaning in cells[:-1]:
            rest = ex.add(size, *map(ex.negate, counts))
            if isinstance(process, sq.Draws) and not process.replace:
                items = to_sympy(stock(process))
                total, good = tidy(items * left), tidy(items * chance)
                law = sum_laws.named("Hypergeometric", total=total, successes=good, draws=rest)
            else:
                law = sum_laws.named("Binomial", n=rest, p=tidy(chance / left))
            self.setting.provided(sympy.Ne(tidy(left), 0))
            counts.append(self._variable(name, meaning, law))
            left -= chance
        self.blocks += [list(counts)] if counts else []
        return [*counts, ex.add(size, *map(ex.negate, counts))]

    def _thinned(self, name: str, size: Expr, cells: list[Any]) -> list[Expr] | None:
        """A Poisson number of trials splits into independent Poisson counts."""
        number = self.back.get(size)
        said = [
            p
            for p in self.facts.outer.premises
            if number and number.mentions & p.statement.mentions
        ]
        fact = said[0].statement if len(said) == 1 and self.setting.is_trials(name) else None
        if not isinstance(fact, Follows) or fact.law.family != "Poisson" or fact.given:
            return None
        is_only_driver = len(fact.mentions) == 1 and self.facts.drivers([name]) == fact.mentions
        is_in_chances = any(size.parameters & {s.name for s in c.free_symbols} for _, c, _ in cells)
        if not is_only_driver or is_in_chances or set(self.mixture.lineage) - {name}:
            return None
        if fact.mentions & self.kept:
            return None
        whole = member(fact.law)
        counts: list[Expr] = [
            self._variable(name, meaning, law_of(whole.thinned(chance)))
            for _, chance, meaning in cells
        ]
        self.blocks += [[count] for count in counts]
        self.result.dropped.append(said[0])
        self.replaced[fact.variable] = ex.add(*counts)
        return counts

    def _waiting(self, name: str, first: Statistic) -> Meanings | None:
        """The first success is Geometric, and the r-th is NegativeBinomial."""
        found = nth_success(first)
        if not (found and first.high == ex.INFINITY and self.setting.is_trials(name)):
            return None
        event, successes = found
        self.setting.provided(to_sympy(ev.Member(successes, ev.Integers(ex.ONE, ex.INFINITY))))
        if (chance := self.element.chance(event)) == 0:
            return {first: ex.INFINITY}
        self.setting.provided(chance > 0)
        law, whole = sum_laws.named("Geometric", p=chance), sq.Slice(sq.Sequence(name))
        meaning = _each(whole, "first", event)
        if successes != ex.ONE:
            trials, last = ex.Label("trials"), ex.Dummy("j")
            law = sum_laws.named("NegativeBinomial", r=successes, p=chance, counts=trials)
            so_many = ev.Compare("=", _each(replace(whole, high=last), "count", event), successes)
            meaning = sq.Summary(whole, "first", (sq.AtIndex(last, so_many),))
        wait = self._variable(name, meaning, law)
        return {first: wait if first.low == ex.ONE else ex.add(wait, plus(first.low, -1))}


def _each(part: sq.Slice, method: str, event: Proposition) -> sq.Summary:
    """The summary whose rule asks `event` of each element."""
    index = ex.Dummy("i")
    return sq.Summary(part, method, (sq.AtIndex(index, moved(event, index)),))
