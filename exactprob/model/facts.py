"""Facts as they were stated, and the world that they describe."""

from dataclasses import dataclass, field
from typing import Literal

from exactprob.errors import Place
from exactprob.model.node import Proposition
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among

Syntax = Literal["python", "notation"]


@dataclass(frozen=True)
class Fact:
    """A statement as it was written, and the population of which it was stated."""

    statement: Proposition
    among: Among = EVERYONE
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class World:
    """All that nested populations share. `syntax` is the one in which errors suggest lines."""

    scope: Scope = field(default_factory=Scope)
    facts: tuple[Fact, ...] = ()
    syntax: Syntax = "notation"
