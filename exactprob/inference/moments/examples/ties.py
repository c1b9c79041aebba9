"""Groups the names whose joint law an example must choose, and checks its independence.

A name that is left out is drawn last, from its stated law, independently of all but its parents.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from exactprob.errors import Undecided
from exactprob.inference.independence import Names
from exactprob.inference.moments.expansion import as_variable
from exactprob.inference.moments.system import System
from exactprob.laws import families
from exactprob.model import expressions as ex
from exactprob.model.outcomes import Outcome
from exactprob.model.statements import Follows, Independent

_Cell = tuple[tuple[str, ex.Value], ...]

_MOST_DRAWN = 12


def joined(groups: Iterable[Iterable[str]]) -> list[Names]:
    """The least sets, with no name in two, that each group lies within one of."""
    found: list[Names] = []
    for group in filter(None, map(frozenset, groups)):
        apart = [other for other in found if other.isdisjoint(group)]
        found = [*apart, group.union(*[other for other in found if other not in apart])]
    return found


class Ties:
    def __init__(self, system: System) -> None:
        self.stated = stated = system.stated
        self.certain = [e for e in stated.certain if not e.mentions <= stated.covered]
        self._links = [as_variable(m).mentions for m in system.expansion.unknowns.values()]
        self._links += [event.mentions for event in self.certain]
        lawless = stated.names - stated.covered
        self._links += [frozenset([name]) for name in sorted(lawless) if name not in stated.inner]
        self._links += [
            outer | {name} for name, (outer, _) in stated.inner.items() if self._is_listed(name)
        ]
        self._groups = joined(statement.mentions for statement in stated.laws)
        used = Names().union(*self._links)
        finite = [frozenset(filter(stated.engine.values, group)) for group in self._groups]
        self._links += [names for names in finite if names & used]
        self.blocks = joined(self._links)
        self._used = Names().union(*self.blocks)
        for name in self._used:
            own = [statement for statement in stated.laws if name in statement.mentions]
            is_wide = name in stated.covered and not stated.engine.values(name)
            if (name in stated.inner and not self._is_listed(name)) or (
                is_wide and not all(isinstance(s, Follows) and s.mentions == {name} for s in own)
            ):
                raise Undecided(f"The law of {name} depends on other variables.")

    def _is_listed(self, name: str) -> bool:
        """Whether it has a few values at each outcome of the names that come first."""
        if name not in self.stated.inner:
            return name not in self.stated.covered or bool(self.stated.engine.values(name))
        outer, known = self.stated.inner[name]
        values = families.finite_values(known["law"]) if "law" in known else [0]
        return 0 < len(values or ()) <= _MOST_DRAWN and all(map(self._is_listed, outer))

    def _draws(self, names: Names, given: Names) -> set[Names]:
        """What is drawn to give the names their values, apart from the `given` names."""
        return set().union(*[self._sources(name, given) for name in names - given])

    def _sources(self, name: str, given: Names) -> set[Names]:
        if name in self._used:
            return {block for block in self.blocks if name in block}
        if name in self.stated.inner:
            parents = self.stated.inner[name][0]
        else:
            parents = Names().union(*[g for g in self._groups if name in g]) & self._used
        own = {group for group in self._groups if name in group} or {Names([name])}
        return own | self._draws(parents, given)

    def _keeps_apart(self, statement: Independent) -> bool:
        """Whether its blocks come from separate draws. The laws vouch for their own names."""
        if not all(isinstance(part, ex.Variable) for part in statement.given_variables):
            return False
        given = Names().union(*[part.mentions for part in statement.given_variables])
        left = self.stated.covered - self._used
        sources = [(b.mentions <= left, self._draws(b.mentions, given)) for b in statement.blocks]
        conditioned = self._draws(statement.condition.mentions | given, Names())
        touched = [own for _, own in sources if own & conditioned]
        return len(touched) <= 1 and all(
            (by_law and other_by_law) or own.isdisjoint(other)
            for (by_law, own), (other_by_law, other) in itertools.combinations(sources, 2)
        )

    def require_rest_fits(self) -> None:
        """Of the facts that mention a name which is left out."""
        unread = [p.statement for p in self.stated.unread]
        apart = [s for s in self.stated.independence if not s.mentions <= self._used]
        by_law = [s for s in apart if s.mentions <= self.stated.covered - self._used]
        if any(not s.mentions <= self._used for s in unread) or not all(
            s in by_law or self._keeps_apart(s) for s in apart
        ):
            raise Undecided("No example was found that has all the stated independence.")

    def require_blocks_fit(self) -> None:
        """For an example that cannot be counted out: only the rows speak for it."""
        stated = self.stated
        inside = [s for s in stated.independence if s.mentions <= self._used]
        inside = [s for s in inside if not stated.is_finite(s.mentions)]
        read = all(p.statement in self.certain for p in stated.unread)
        if not (read and all(map(self._keeps_apart, inside))):
            raise Undecided("No example was found that has all the facts.")

    def screened(
        self, names: Sequence[str], law: list[tuple[Outcome, Fraction]]
    ) -> list[tuple[Outcome, Fraction]]:
        """The law with the same unknown moments, and the stated conditional independence."""
        for statement in self.stated.independence:
            given = Names().union(*[part.mentions for part in statement.given])
            if given and statement.mentions <= set(names):
                parts = joined([link - given for link in self._links if link <= set(names)])
                law = _product_given(law, given, parts)
        return law


def _product_given(
    law: list[tuple[Outcome, Fraction]], given: Names, parts: list[Names]
) -> list[tuple[Outcome, Fraction]]:
    def marginal(some: Iterable[tuple[Outcome, Fraction]], names: Names) -> dict[_Cell, Fraction]:
        found: dict[_Cell, Fraction] = {}
        for outcome, weight in some:
            key = tuple((name, outcome[name]) for name in sorted(names))
            found[key] = found.get(key, Fraction(0)) + weight
        return found

    product: list[tuple[Outcome, Fraction]] = []
    for case, total in marginal(law, given).items():
        there = [(at, w / total) for at, w in law if dict(case).items() <= at.items()]
        for cells in itertools.product(*[marginal(there, part).items() for part in parts]):
            outcome = dict(itertools.chain(case, *[values for values, _ in cells]))
            product.append((outcome, math.prod((w for _, w in cells), start=total)))
    return product
