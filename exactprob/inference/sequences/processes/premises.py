"""Sorts the premises around some sequences into their processes, and all that lies outside."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.errors import Undetermined
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.engine import Engine, engine_of
from exactprob.inference.independence import plain_names
from exactprob.inference.moments.moment_facts import Stated, is_evident
from exactprob.inference.results import Premise
from exactprob.inference.sequences.processes.requirements import as_event, requirements
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Node, Proposition, rewrite
from exactprob.model.scope import Declaration
from exactprob.model.statements import Independent, Possible

Names = frozenset[str]


class Facts:
    """The `outer` engine knows the variables outside the sequences; an unknown X_0 is one.

    A sequence's drivers are the variables that its process mentions. `others` are the premises
    about elements and summaries.
    """

    def __init__(self, assumptions: Assumptions, premises: tuple[Premise, ...]) -> None:
        self.assumptions = assumptions
        self.processes: dict[str, list[sq.Process]] = {}
        self.stated: dict[sq.Process, Premise] = {}
        for premise in premises:
            if isinstance(process := premise.statement, sq.Process) and process not in self.stated:
                self.processes.setdefault(process.sequence.name, []).append(process)
                self.stated[process] = premise
        self.starts = {
            name: self.fresh(f"{name}_0")
            for name, processes in self.processes.items()
            if all(isinstance(p, sq.Chain) and p.start is None for p in processes)
        }
        self.independence: list[Premise] = []
        self.others = [premise for p, premise in self.stated.items() if self.is_led(p)]
        self.outside: list[Premise] = []
        for premise in premises:
            if not isinstance(premise.statement, sq.Process):
                self._sort(Premise(self.started(premise.statement), premise.fact))

    def _sort(self, premise: Premise) -> None:
        statement = premise.statement
        if not self.sequences(statement):
            self.outside.append(premise)
        elif (
            isinstance(statement, Independent)
            and all(self.sequences(block) <= plain_names(block) for block in statement.blocks)
            and not any(map(self.sequences, statement.given))
        ):
            self.independence.append(premise)
        else:
            self.others.append(premise)

    @property
    def engine(self) -> Engine:
        return engine_of(self.assumptions)

    @property
    def is_complete(self) -> bool:
        """Whether the outer engine knows all that could settle a question."""
        return all(isinstance(premise.statement, Possible) for premise in self.others)

    def fresh(self, name: str) -> ex.Variable:
        while name in self.assumptions.scope.names:
            name += "'"
        return ex.Variable(name)

    def sequences(self, node: Node) -> Names:
        known = self.assumptions.scope.names
        return frozenset([n for n in node.mentions if n in known and known[n].kind == "sequence"])

    def is_led(self, process: sq.Process) -> bool:
        """Whether its arguments or conditions are made from another sequence."""
        return any(self.sequences(c) for c in process.children if type(c) is not sq.Sequence)

    def started(self, node: Node) -> Any:
        """`node` with a variable for each unknown X_0."""

        def rule(part: Node) -> Node | None:
            if isinstance(part, sq.Element) and part.index == ex.ZERO:
                return self.starts.get(part.sequence.name)
            return None

        return rewrite(node, rule) if self.starts else node

    def lineage(self, names: Iterable[str]) -> list[str]:
        """The sequences, with those that emit them and those that their processes mention."""
        found = list(names)
        for name in found:
            if name not in self.processes:
                raise Undetermined(
                    f"The facts do not say how the sequence {name} comes about.\n"
                    f"Give it to the population as a fact, as in Population({name}, ...)."
                )
            for process in self.processes[name]:
                found += sorted(self.sequences(process).difference(found))
        return found

    def root(self, name: str) -> str:
        process = self.processes[name][0]
        return self.root(process.source.name) if isinstance(process, sq.Emitting) else name

    def drivers(self, names: Iterable[str]) -> Names:
        """Of these sequences, and of no others. They include any sequence in an argument."""
        found: set[str] = set()
        for name in names:
            for process in self.processes[name]:
                found |= process.mentions - {
                    name,
                    getattr(process, "source", process.sequence).name,
                }
            found |= self.starts[name].mentions if name in self.starts else set()
        return frozenset(found)

    def are_separate(self, lineage: list[str], outside: Names) -> bool:
        """Whether each root is stated independent of all the rest, given its own drivers."""
        roots = {self.root(name) for name in lineage}
        outside |= self.drivers(lineage)
        while roots:
            for root in sorted(roots):
                own = self.drivers([name for name in lineage if self.root(name) == root])
                if self._is_apart(root, own, (roots - {root} | outside) - own):
                    roots.remove(root)
                    break
            else:
                return False
        return True

    def _is_apart(self, root: str, drivers: Names, rest: set[str]) -> bool:
        for premise in self.independence if rest else ():
            statement: Any = premise.statement
            blocks = [self._held(block, statement) for block in statement.blocks]
            given = frozenset[str]().union(*map(plain_names, statement.given))
            apart = frozenset[str]().union(*[block for block in blocks if root not in block])
            if (
                all(isinstance(part, ex.Variable) for part in statement.given)
                and any(root in block for block in blocks)
                and given <= drivers <= given.union(*blocks)
                and rest <= apart
            ):
                return True
        return not rest

    def _held(self, block: Node, statement: Independent) -> Names:
        """The names that a block holds whole. A sequence holds its length and its first element."""
        names = plain_names(block)
        for name in names.intersection(self.processes):
            sizes = {getattr(process, "size", None) for process in self.processes[name]}
            own = [self.starts.get(name), *(sizes if len(sizes) == 1 else [])]
            names |= {v.name for v in own if isinstance(v, ex.Variable)} - statement.mentions
        return names

    def without_sequences(
        self, statement: Independent, more: dict[str, list[Any]]
    ) -> Independent | None:
        """The statement with each sequence replaced by the variables that are made from it."""
        blocks: list[Node] = []
        for block in statement.blocks:
            if not self.sequences(block):
                blocks.append(block)
                continue
            items = block.items if isinstance(block, ex.Tuple) else [block]
            parts = [item for item in items if not self.sequences(item)]
            parts += map(ex.Variable, sorted(self._held(block, statement) - plain_names(block)))
            parts += [x for name in sorted(self.sequences(block)) for x in more.get(name, [])]
            blocks += [ex.Tuple(tuple(parts))] if len(parts) > 1 else parts  # type: ignore[arg-type]
        return replace(statement, blocks=tuple(blocks)) if len(blocks) > 1 else None

    @cached_property
    def base(self) -> Engine:
        """An engine on the premises that mention no sequence."""
        declared = {
            start.name: Declaration(start.name, "variable", states(self.processes[name][0]))
            for name, start in self.starts.items()
        }
        widened = self.engine.widened(self.engine.scope.declaring(declared))
        outer = widened.restricted(self.outside)
        ranges = [
            Premise(event, premise.fact)
            for process, premise in self.stated.items()
            for event in self._required(process, outer)
        ]
        return widened.restricted([*self.outside, *ranges])

    def _required(self, process: sq.Process, outer: Engine) -> list[Proposition]:
        """What a process makes certain of those of its drivers that have no law to test."""
        names = self.drivers([process.sequence.name])
        lawless = {name for name in names if not outer.values(name)}
        if lawless:
            lawless -= Stated(outer, outer.about(lawless)).covered
        if not lawless or self.is_led(process):
            return []
        events = [
            as_event(condition, names)
            for condition, _, _ in requirements(self.engine.show, process, names)
            if not is_evident(sympy.S(condition))
        ]
        return [
            ev.any_of(ev.complement(process.condition), part) if process.given else part
            for part in dict.fromkeys(ev.conjuncts(ev.all_of(*events)))
            if part.mentions & lawless
        ]

    @cached_property
    def outer(self) -> Engine:
        kept = [(self.without_sequences(p.statement, {}), p.fact) for p in self.independence]  # type: ignore[arg-type]
        premises = [Premise(statement, fact) for statement, fact in kept if statement]
        return self.base.restricted([*self.base.premises, *premises])


def states(chain: Any) -> tuple[ex.Value, ...]:
    return tuple(ex.value_of(state) for state, _ in chain.step.entries)
