"""Reads the facts as a Markov kernel for each variable, beside a part that is finite."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.inference.as_facts import name_node
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import point
from exactprob.inference.independence import items, name_of
from exactprob.inference.results import Premise
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Follows, ForAll, Independent, Law, Network, Table
from exactprob.model.substitution import substitute
from exactprob.model.terms import Given, Probability, Term

_LISTED, _LISTED_WITH_SYMBOLS = 100, 12


@dataclass(frozen=True)
class KernelRow:
    """The law wherever `condition` holds, given the variables in `given` and in the law."""

    condition: Proposition
    given: tuple[Node, ...]
    law: Law

    @property
    def mentions(self) -> frozenset[str]:
        return self.condition.mentions.union(self.law.mentions, *[v.mentions for v in self.given])


@dataclass(frozen=True)
class Kernel:
    """The law of some names given their parents.

    The law is not given the whole value of a `coarse` parent, but only the `views` of it.
    """

    names: tuple[str, ...]
    rows: tuple[KernelRow, ...]
    parents: frozenset[str]
    coarse: frozenset[str]
    views: tuple[Node, ...]
    premises: tuple[Premise, ...]


def law_in(statement: Proposition) -> Follows | None:
    """The law that a statement gives. One given X = x for all x is the law given X."""
    if isinstance(statement, ForAll) and isinstance(statement.of, ev.RangeOf):
        inner, variable = statement.statement, statement.of.variable
        each = ev.Compare("=", variable, statement.index)
        if isinstance(inner, Follows) and each in inner.given:
            given = tuple(variable if part == each else part for part in inner.given)
            statement = substitute(replace(inner, given=given), {statement.index: variable})
    return statement if isinstance(statement, Follows) else None


def is_wide(statement: Proposition) -> bool:
    """Whether it states a law whose values are too many to list."""
    if (stated := law_in(statement)) is None:
        return False
    law = stated.law
    if law.family in ("Moments", "Categorical", "Bernoulli"):
        return False
    values = families.finite_values(law)
    most = _LISTED_WITH_SYMBOLS if law.parameters and law.family != "Mass" else _LISTED
    return values is None or len(values) > most


class LawModel:
    """The `kernels` by name, parents first; the `finite` premises; and the `spare` ones.

    A name is `wide` if it has too many values to list, or depends on one that has. With
    `every_law`, so is each variable that has a named law.
    """

    def __init__(
        self, engine: Engine, premises: tuple[Premise, ...], every_law: bool = False
    ) -> None:
        self.engine, self.premises = engine, premises
        self.structure = [p for p in premises if isinstance(p.statement, Independent | Network)]
        self.wide = self._wide(every_law)
        self.kernels: dict[str, Kernel] = {}
        pending = list(self._kernels())
        while ready := [k for k in pending if not any(k.parents & {*o.names} for o in pending)]:
            for kernel in ready:
                if self.kernels.keys().isdisjoint(kernel.names):
                    self.kernels |= dict.fromkeys(kernel.names, kernel)
            pending = [kernel for kernel in pending if kernel not in ready]
        used = {id(p) for kernel in self.kernels.values() for p in kernel.premises}
        used.update(map(id, self.structure))
        rest = [premise for premise in premises if id(premise) not in used]
        self.spare = [premise for premise in rest if premise.statement.mentions & self.wide]
        self._narrow = [premise for premise in rest if not premise.statement.mentions & self.wide]

    @cached_property
    def finite(self) -> Engine:
        """An engine for the names that are not wide."""
        parts = [(self.narrowed(premise.statement), premise.fact) for premise in self.structure]
        structure = [Premise(part, fact) for part, fact in parts if part]
        return self.engine.restricted([*self._narrow, *structure])

    @property
    def laws(self) -> list[Kernel]:
        """Each kernel once, parents first."""
        return list({kernel.names: kernel for kernel in self.kernels.values()}.values())

    def narrowed(self, statement: Any) -> Proposition | None:
        """What a statement of independence says of the names that are not wide."""
        if not statement.mentions & self.wide:
            return statement  # type: ignore[no-any-return]
        if any(part.mentions & self.wide for part in statement.given):
            return None
        if isinstance(statement, Network):
            pairs = zip(statement.members, statement.parents or (), strict=False)
            kept = [(m, up) for m, up in pairs if self.wide.isdisjoint([*m.mentions, *up])]
            members, parents = zip(*kept, strict=True) if len(kept) > 1 else ((), ())
            return replace(statement, members=members, parents=parents) if members else None
        blocks = [[x for x in items(b) if not x.mentions & self.wide] for b in statement.blocks]
        left = tuple(b[0] if len(b) == 1 else ex.Tuple(tuple(b)) for b in blocks if b)
        return replace(statement, blocks=left) if len(left) > 1 else None

    def ancestry(self, names: Iterable[str], stop: Iterable[str] = ()) -> set[str]:
        """The names, those in their joint laws, and all above them short of `stop`."""
        found, pending, stop = set(), list(names), set(stop)
        while pending:
            found.add(name := pending.pop())
            if name not in stop and (kernel := self.kernels.get(name)):
                pending += {*kernel.names, *kernel.parents} - found
        return found

    def node(self, name: str) -> Any:
        return name_node(self.engine.scope, name)

    def _wide(self, every_law: bool) -> set[str]:
        statements = [premise.statement for premise in self.premises]
        laws = [law for law in map(law_in, statements) if law is not None]
        wide = {name for s in laws if is_wide(s) for name in s.variable.mentions}
        if every_law:
            wide.update(name for s in laws if not s.given for name in s.variable.mentions)
        names = frozenset[str]().union(*[statement.mentions for statement in statements])
        wide.update(name for name in names - wide if not self.engine.values(name))
        links = [(s.variable.mentions, s.mentions) for s in laws]
        for statement in statements:
            if found := _chance(statement):
                links.append((frozenset([found[0]]), statement.mentions))
        while more := [own for own, seen in links if seen & wide and not own <= wide]:
            wide.update(*more)
        return wide

    def _kernels(self) -> Iterator[Kernel]:
        groups: dict[tuple[tuple[str, ...], bool], list[tuple[KernelRow, list[Premise]]]] = {}
        for names, row, premises in (*self._stated_laws(), *self._stated_chances()):
            if row.mentions.isdisjoint(names):
                groups.setdefault((names, not row.mentions), []).append((row, premises))
        taken: set[str] = set()
        # A joint law says more than its margins, and a conditional one more than its mixture.
        for names, plain in sorted(groups, key=lambda key: (-len(key[0]), key[1])):
            entries = groups[names, plain]
            if any(row.condition == ev.ALWAYS for row, _ in entries):
                entries = [next(entry for entry in entries if entry[0].condition == ev.ALWAYS)]
            if taken.isdisjoint(names):
                taken.update(names)
                yield self._kernel(names, entries)

    def _stated_laws(self) -> Iterator[tuple[tuple[str, ...], KernelRow, list[Premise]]]:
        for premise in self.premises:
            statement = law_in(premise.statement)
            if statement is not None and statement.law.family != "Moments":
                subjects = items(statement.variable)
                names = tuple({x.name: None for x in subjects if isinstance(x, ex.Variable)})
                if len(names) == len(subjects) and statement.mentions & self.wide:
                    row = KernelRow(statement.condition, statement.given_variables, statement.law)
                    yield names, row, [premise]

    def _stated_chances(self) -> Iterator[tuple[tuple[str, ...], KernelRow, list[Premise]]]:
        """P(A | X) = X and its like, once all values but one have their chance, or one is sure."""
        tables: dict[tuple[str, Given], dict[ex.Value, tuple[Expr, Premise]]] = {}
        for premise in self.premises:
            if (found := _chance(premise.statement)) and found[0] in self.wide:
                name, value, given, chance = found
                is_whole_law = chance == ex.ONE and not self.engine.values(name)
                if is_whole_law or any(part.mentions & self.wide for part in given):
                    tables.setdefault((name, given), {}).setdefault(value, (chance, premise))
        for (name, given), table in tables.items():
            certain = [value for value, (chance, _) in table.items() if chance == ex.ONE]
            values = self.engine.values(name) or certain[:1]
            left = [value for value in values if value not in table]
            if values and len(left) <= 1 and table.keys() <= set(values):
                entries = [(ex.literal(value), chance) for value, (chance, _) in table.items()]
                rest = ex.subtract(ex.ONE, ex.add(*[chance for _, chance in entries]))
                entries += [(ex.literal(value), rest) for value in left]
                law = Law("Categorical", (("chances", Table(tuple(entries))),))
                stated = Follows(ex.ZERO, law, given=given)
                row = KernelRow(stated.condition, stated.given_variables, law)
                yield (name,), row, [premise for _, premise in table.values()]

    def _kernel(
        self, names: tuple[str, ...], entries: list[tuple[KernelRow, list[Premise]]]
    ) -> Kernel:
        rows = list(dict.fromkeys(row for row, _ in entries))
        parents = frozenset[str]().union(*[row.mentions for row in rows])
        coarse = frozenset[str]().union(*[parents - self._seen_whole(row) for row in rows])
        views = [part for row in rows for part in (*ev.conjuncts(row.condition), *row.given)]
        premises = tuple(premise for _, each in entries for premise in each)
        split = tuple(part for row in rows for part in _without_degenerate(row))
        return Kernel(names, split, parents, coarse, tuple(views), premises)

    def _seen_whole(self, row: KernelRow) -> set[str]:
        derived = [v for v in row.given if name_of(v) is None]
        names = set(substitute(row.law, dict.fromkeys(derived, ex.ZERO)).mentions)
        names.update(name for v in row.given if (name := name_of(v)))
        for part in ev.conjuncts(row.condition):
            binary = len(part.mentions) == 1 and len(self.engine.values(*part.mentions) or ()) == 2
            names.update(part.mentions if binary else point(part) or ())
        return names


def _chance(statement: Proposition) -> tuple[str, ex.Value, Given, Expr] | None:
    """The four parts of a statement P(name = value | conditions) = chance."""
    if isinstance(statement, ev.Compare) and statement.relation == "=":
        for term, chance in (statement.left, statement.right), (statement.right, statement.left):
            if type(term) is Probability and term.given and not any(outermost(chance, Term)):
                at = point(term.event) or {}
                return (*next(iter(at.items())), term.given, chance) if len(at) == 1 else None
    return None


def _without_degenerate(row: KernelRow) -> Iterator[KernelRow]:
    """A Gamma whose random shape is 0 is a sum of no waiting times, which is 0."""
    shape: Any = dict(row.law.arguments).get("shape")
    if shape is None or not shape.is_random:
        yield row
        return
    zero = Law("Categorical", (("chances", Table(((ex.ZERO, ex.ONE),))),))
    yield KernelRow(ev.all_of(row.condition, ev.Compare("=", shape, ex.ZERO)), row.given, zero)
    yield replace(row, condition=ev.all_of(row.condition, ev.Compare("!=", shape, ex.ZERO)))
