"""Infers the kind of a new name from all its uses, in later lines and in questions too."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Protocol

from exactprob.model.scope import Scope
from exactprob.notation.inspection import is_small_letter
from exactprob.notation.naming.uses import IN_A_GRAPH, Role, Use

_USUALLY_RANDOM = frozenset(ascii_uppercase[ascii_uppercase.index("U") :])
_SURELY_RANDOM: tuple[Role, ...] = ("event", "law", "sequence", "listed")


class Surveyed(Protocol):
    @property
    def uses(self) -> Mapping[str, set[Use]]: ...
    @property
    def has_graph(self) -> bool: ...


class Foresight:
    """What the `facts` and `questions` round one text say of names that `scope` lacks.

    The facts outrank the questions. `others` only show what is a name, and not of what kind.
    """

    def __init__(
        self,
        scope: Scope,
        facts: Sequence[Surveyed],
        questions: Sequence[Surveyed],
        others: Sequence[Surveyed] = (),
    ) -> None:
        self.names = scope.names
        self._facts, self._questions = facts, questions
        self._everywhere = (*facts, *questions, *others)
        is_named = "graph" in scope.names
        self.has_graph = bool(scope.graph) or (not is_named and any(s.has_graph for s in facts))

    def is_name(self, word: str) -> bool:
        """Whether it stands by itself as a name anywhere."""
        return word in self.names or any(
            not use.within and use.role not in ("label", "head")
            for survey in self._everywhere
            for use in survey.uses.get(word, ())
        )

    def has(self, name: str, *roles: Role) -> bool:
        return any(use.role in roles for use in self._uses(name, *self._facts, *self._questions))

    def is_event(self, name: str) -> bool:
        if name in self.names:
            return self.names[name].kind == "event"
        return self.has(name, "event", "listed") and not self.is_variable(name, listed=True)

    def is_event_member(self, name: str) -> bool:
        """A new member of a graph is a variable, unless it stands bare in a probability."""
        for surveys in (self._facts, self._questions):
            uses = {use for survey in surveys for use in survey.uses.get(name, ())}
            roles = {use.role for use in uses if use.within in ("", IN_A_GRAPH)}
            if roles & {"event", "law", "values", "range", "random", "defined"}:
                return "event" in roles and not roles & {"law", "values"}
            if surveys is self._facts and Use("listed", within=IN_A_GRAPH) in uses:
                return roles.isdisjoint({"constant", "pinned", "value"})
        return False

    def is_indicator(self, name: str) -> bool:
        """Whether the A of E[A + B] is an event in another fact."""
        facts = self._uses(name, *self._facts)
        return any(use.role == "event" for use in facts) and not self._is_firm(name, "law")

    def is_variable(self, name: str, listed: bool = False) -> bool:
        """`listed` says that it is known to be random, and so is a variable unless an event."""
        return self._is_variable(name, listed, frozenset())

    def is_constant(self, name: str) -> bool:
        """Whether it is a parameter though it stands beside a variable, as in E[X - lam]."""
        return self._has_constant_use(name) and not self.is_variable(name)

    def _is_variable(self, name: str, listed: bool, open: frozenset[str]) -> bool:
        """`open` has the names whose definitions wait on this answer."""
        if name in self.names:
            return self.names[name].kind == "variable"
        facts, questions = self._uses(name, *self._facts), self._uses(name, *self._questions)
        small = is_small_letter(name)
        if small and not listed and name not in "xyz":
            questions = []
        for uses in (facts, questions):
            roles = {use.role for use in uses}
            if roles & {"law", "event", "sequence"}:
                return "law" in roles
            if "listed" in roles and not listed:
                return True
            if any(self._needs_randomness(name, use, open) for use in uses):
                return True
        if listed:
            return any(use.role not in ("listed", "whole", "head") for use in (*facts, *questions))
        if small or self._has_constant_use(name):
            return False
        usual = name[0] in _USUALLY_RANDOM and not name[1:2].isalpha()
        return any(self._suggests_randomness(name, use) for use in facts + questions * usual)

    def _needs_randomness(self, name: str, use: Use, open: frozenset[str]) -> bool:
        """Whether nothing else could make this use random: true of N in E[N], not in E[X/N]."""
        others = use.beside
        if use.role == "defined":
            return name not in open and any(
                self._is_firm(other, *_SURELY_RANDOM)
                or self._is_variable(other, False, open | {name})
                for other in others
            )
        if use.role != "random" or any(self._is_firm(other, *_SURELY_RANDOM) for other in others):
            return False
        rivals = {other for other in others if other not in self.names}
        if is_small_letter(name):
            return not others or (name in "xyz" and all(map(is_small_letter, rivals)))
        return name[0] in _USUALLY_RANDOM or _USUALLY_RANDOM.isdisjoint(rivals)

    def _is_firm(self, name: str, *roles: Role) -> bool:
        """Whether it is random by uses that lean on no other name."""
        stem = name.partition("_")[0]
        if known := self.names.get(name) or self.names.get(stem):
            return known.kind != "parameter"
        return self.has(stem, "sequence") or any(
            use.role in roles
            or (use.role == "random" and not use.beside and not is_small_letter(name))
            for use in self._uses(name, *self._facts, *self._questions)
        )

    def _suggests_randomness(self, name: str, use: Use) -> bool:
        if use.role == "range":
            return name not in ("N", "M", "K")
        if use.role == "value":
            return not all(map(is_small_letter, use.beside))
        if use.role == "defined":
            return not all(is_small_letter(n) or n in self.names for n in use.beside)
        return use.role in ("random", "label", "values")

    def _has_constant_use(self, name: str, defining: bool = False) -> bool:
        """A term pins any name; a word in small letters needs only to be a law's argument."""
        is_word = name.partition("_")[0].islower() and not self.has(name, "values")
        uses = self._uses(name, *self._facts)
        if any(use.role == "pinned" and not self._varies(name, use.beside) for use in uses):
            return True
        defined = {other for use in uses if use.role == "value" for other in use.beside}
        if is_word and any(use.role == "constant" for use in uses):
            return True
        return is_word and not defining and any(map(self._is_defined_constant, defined))

    def _varies(self, name: str, beside: frozenset[str]) -> bool:
        """Whether a term with these names after its bar, or beside it, is random."""
        return name in beside or any(
            self._is_firm(other, "law") and not self._is_bare(other) for other in beside
        )

    def _is_defined_constant(self, name: str) -> bool:
        if name in self.names:
            return self.names[name].kind == "parameter"
        return self._has_constant_use(name, defining=True)

    def _is_bare(self, name: str) -> bool:
        known = self.names.get(name)
        return known.kind == "event" if known else self.has(name, "event")

    def _uses(self, name: str, *surveys: Surveyed) -> list[Use]:
        return [use for s in surveys for use in s.uses.get(name, ()) if self._counts(use)]

    def _counts(self, use: Use) -> bool:
        """A use within a word counts if that is a product of names, or one such as aX."""
        word = use.within
        is_factor = len(word) == 2 and word[0].islower() and use.role == "random"
        return is_factor or all(map(self.is_name, word))
