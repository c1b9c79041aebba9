"""The result of one line of a worksheet: its printed blocks and its JSON record."""

from dataclasses import dataclass, field
from typing import Any

from exactprob.errors import Place
from exactprob.printing.blocks import Block, Heading


@dataclass(frozen=True)
class Result:
    """`blocks` print it, and `record` is its entry in the JSON list named `kind`.

    `outcome` is what the same question gives in Python: a Derivation, an Undetermined, Bounds,
    a Verdict or a Report. A line that starts a section has a `heading`.
    """

    kind: str | None
    place: Place
    blocks: tuple[Block, ...]
    record: dict[str, Any] = field(default_factory=dict)
    outcome: Any = None
    heading: Heading | None = None
