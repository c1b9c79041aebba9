"""A world's facts, lowered, with all that can be read off them without inference."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from exactprob import printing
from exactprob.algebra.caching import cached_property
from exactprob.errors import Undecided
from exactprob.inference import phrasing
from exactprob.inference.finite.ranges import FiniteRanges
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Premise
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential
from exactprob.model.facts import World
from exactprob.model.node import Node
from exactprob.model.scope import Scope


class NoMethod(Undecided):
    """Every method declined."""


class Assumptions:
    """All that the checker of working is given. An Engine is this and its methods."""

    def __init__(self, world: World, premises: tuple[Premise, ...], parameters: Parameters) -> None:
        self.world = world
        self.premises = premises
        self.parameters = parameters

    def restricted(self, premises: Iterable[Premise], *also: Any) -> Self:
        """The same world with other premises, unchecked, with `also` true of the parameters."""
        parameters = self.parameters.also(*also) if also else self.parameters
        return type(self)(self.world, tuple(premises), parameters)

    def widened(self, scope: Scope) -> Self:
        """The same, with names that the facts do not mention."""
        return type(self)(replace(self.world, scope=scope), self.premises, self.parameters)

    @property
    def scope(self) -> Scope:
        return self.world.scope

    def show(self, thing: Any) -> str:
        """A node or a SymPy value, in the caller's syntax and the words of the question."""
        if isinstance(thing, Node):
            thing = phrasing.phrased(self.world, thing)
        phrasing.note([(text := self._printed(thing), thing)])
        return text

    def _printed(self, thing: Any) -> str:
        printer = printing.python if self.world.syntax == "python" else printing.text
        return printer(thing, self.scope)

    def values(self, name: str) -> tuple[ex.Value, ...] | None:
        """The finite range of a name, if the facts give it one."""
        return self._ranges.values(name)

    def values_under(self, atom: Potential) -> tuple[ex.Value, ...] | None:
        """Its finite range at settings that never occur, which takes surgery to find."""
        return None

    @cached_property
    def _ranges(self) -> FiniteRanges:
        return FiniteRanges(self.scope, self.premises, self.parameters)

    @cached_property
    def groups(self) -> tuple[tuple[Premise, ...], ...]:
        """The premises, in groups that share no event, variable or sequence."""
        leader: dict[Any, Any] = {}

        def find(name: Any) -> Any:
            while leader.setdefault(name, name) != name:
                leader[name] = name = leader[leader[name]]
            return name

        keys = [
            list(p.statement.mentions) or [f"#{index}"] for index, p in enumerate(self.premises)
        ]
        for names in keys:
            for name in names[1:]:
                leader[find(name)] = find(names[0])
        groups: dict[Any, list[Premise]] = {}
        for names, premise in zip(keys, self.premises, strict=True):
            groups.setdefault(find(names[0]), []).append(premise)
        return tuple(map(tuple, groups.values()))

    @cached_property
    def _group_of(self) -> dict[str, int]:
        return {
            name: index
            for index, group in enumerate(self.groups)
            for premise in group
            for name in premise.statement.mentions
        }

    def about(self, names: Iterable[str]) -> tuple[Premise, ...]:
        """The premises that are connected to any of `names`."""
        indices = sorted({self._group_of[name] for name in names if name in self._group_of})
        if len(indices) == 1:
            return self.groups[indices[0]]
        return tuple(premise for index in indices for premise in self.groups[index])

    def no_method(self, node: Node) -> NoMethod:
        has_symbols = node.parameters or self.parameters.symbols
        advice = "Try numbers in place of symbols, or ask" if has_symbols else "Ask"
        return NoMethod(
            f"No exact method here applies to {self.show(node)} under these facts.\n"
            f"{advice} for its parts one at a time."
        )
