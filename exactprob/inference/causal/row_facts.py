"""Chooses the mechanisms that bear on a question, and reads what the facts say of their rows."""

import itertools
from collections.abc import Collection, Iterator

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.inference.causal.mean_outcomes import ends_of
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.causal.rows import Choice, Rows
from exactprob.inference.complete import CompleteModels
from exactprob.inference.finite.cells import point
from exactprob.inference.finite.rows import as_rows, valued
from exactprob.inference.independence import name_of
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Node
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy

_MOST_SPLIT = 5


class RowFacts:
    """`rows.known` has what tables give, and `others` are the facts that are left to translate.

    A name of which only the values are known is a hidden cause, unless it `keeps_unseen`. Unless it
    `is_whole`, something that is known has been left out.
    """

    def __init__(
        self,
        facts: CausalFacts,
        asked: Node,
        about: Collection[str] = (),
        *,
        keeps_unseen: bool = False,
    ) -> None:
        self.facts, self._complete = facts, facts.observer().using(CompleteModels)
        stated = [premise.statement.mentions for premise in facts.causal]
        wanted = facts.in_graph(asked.mentions, about, *stated)
        each = {name: ends_of(facts, name, asked) for name in wanted | facts.spoken}
        self._ends = {name: ends for name, ends in each.items() if ends}
        diagram = self._diagram(wanted, keeps_unseen)
        self.rows = Rows(facts, diagram, {name: x.values for name, x in self._ends.items()})
        names = Names(diagram.parents)
        tabled = Names([name for name in diagram.parents if self._tabulate(name)])
        left = [
            premise
            for premise in facts.plain
            if not self._take_mechanism(premise)
            and not diagram.ancestors(premise.statement.mentions & names) <= tabled
        ]
        self.others = [*[p for p in left if p.statement.mentions <= names], *facts.causal]
        is_kept = len(self.others) == len(left) + len(facts.causal)
        self.is_whole = is_kept and not facts.loses(names)

    def require_ends(self) -> None:
        for name, ends in self._ends.items():
            if not ends.are_stated and name in self.rows.diagram.parents:
                raise self.rows.unlisted(name)

    def _diagram(self, wanted: Names, keeps_unseen: bool) -> Diagram:
        """Where the facts give the whole observed law, other districts say nothing of these."""
        facts, mechanisms = self.facts, self.facts.mechanisms
        finite = Names(filter(facts.engine.values, mechanisms.diagram.parents)).union(self._ends)
        spoken = facts.spoken & finite
        kept = wanted.union(finite if keeps_unseen else spoken, *mechanisms.inputs.values())
        diagram = mechanisms.seen(kept)
        everyone = ex.Tuple(tuple(valued(mechanisms.node(name)) for name in sorted(spoken)))
        is_tabled = spoken and not keeps_unseen and self._complete.determining(everyone)
        names, wider = Names(), diagram.ancestors(wanted if is_tabled else wanted | spoken)
        while names != wider:
            names = wider
            wider = diagram.ancestors(spoken & Names().union(*map(diagram.district, names)) | names)
        return diagram.induced(names)

    def splits(self) -> Iterator[Choice]:
        """Parts of the known cells that fall apart, since no hidden cause joins their names."""
        for cell in [each for each in self.rows.known if 2 < len(each) <= _MOST_SPLIT]:
            for size in range(2, len(cell)):
                parts = map(frozenset, itertools.combinations(cell, size))
                yield from (part for part in parts if len(self.rows.factors(part)) > 1)

    def _tabulate(self, name: str) -> bool:
        """Tian's factor: its law given its blanket is that of its row, given its district's."""
        rows, mechanisms = self.rows, self.facts.mechanisms
        if name in mechanisms.inputs:
            return True
        diagram, parameters = rows.diagram, self.facts.engine.parameters
        blanket = diagram.blanket(name)
        family = ex.Tuple(tuple(valued(mechanisms.node(n)) for n in (*blanket, name)))
        joint = self._complete.joint(parameters.put_in(mechanisms.lowered(family)).items, ev.ALWAYS)
        if joint is None:
            return False
        district, is_whole = diagram.induced([*blanket, name]).district(name), True
        totals: dict[tuple[ex.Value, ...], sympy.Expr] = {}
        for cell, chance in joint.items():
            totals[cell[:-1]] = totals.get(cell[:-1], 0) + chance
        for case, total in totals.items():
            at = dict(zip(blanket, case, strict=True))
            own = {n: (n, tuple(at[p] for p in diagram.parents[n])) for n in district}
            before: Choice = frozenset((own[n], at[n]) for n in district if n != name)
            is_known = all(part in rows.known for part in rows.factors(before))
            if not is_known or not (total.is_positive or parameters.implies(tidy(total) > 0)):
                is_whole = False
                continue
            for value in self.facts.engine.values(name) or ():
                share = rows.weight(before) * joint.get((*case, value), 0) / total
                rows.known[before | {(own[name], value)}] = tidy(share)
        return is_whole

    def _take_mechanism(self, premise: Premise) -> bool:
        """A law given just the parents holds in each of its rows, even one that never occurs."""
        law, rows, mechanisms = premise.statement, self.rows, self.facts.mechanisms
        name = name_of(law.variable) if isinstance(law, Follows | ConditionalTable) else None
        if not name or name not in rows.diagram.parents or not mechanisms.is_unconfounded(name):
            return False
        parents, values = rows.diagram.parents[name], self.facts.engine.values(name)
        lines = [(point(x.condition), x.chances) for x in as_rows(self.facts.engine, law) or ()]
        if not (values and lines and parents == mechanisms.diagram.parents[name]):
            return False
        if any(at is None or at.keys() != {*parents} for at, _ in lines):
            return False
        for at, chances in lines:
            row = name, tuple((at or {})[parent] for parent in parents)
            own = {value: to_sympy(chances.get((value,), ex.ZERO)) for value in values}
            is_signed = all(self.facts.engine.parameters.implies(p >= 0) for p in own.values())
            if is_signed and tidy(sum(own.values())) == 1:
                rows.known |= {frozenset([(row, value)]): chance for value, chance in own.items()}
        return True
