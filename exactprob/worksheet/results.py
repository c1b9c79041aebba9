"""The result of a worksheet's line."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from exactprob.errors import Place
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Heading
from exactprob.worksheet.habits import Habits
from exactprob.worksheet.sheet import Sheet

Record = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """`blocks` print it, and `record` is its entry in the JSON list named `kind`.

    `outcome` is what the same question gives in Python: a Derivation, an Undetermined, Bounds,
    a Verdict or a Report. A line that starts a section has a `heading`. The `habits` grow until
    the next `reset` is reached. The `setting` has the facts that a typeset page states first.
    """

    kind: str | None
    place: Place
    blocks: tuple[Block, ...]
    record: Record = field(default_factory=dict)
    outcome: Any = None
    heading: Heading | None = None
    habits: Habits = field(default_factory=Habits, compare=False)
    setting: tuple[Block, ...] = ()


Question = Callable[[Sheet, Line], Result]


def result_of(
    kind: str, sheet: Sheet, line: Line, blocks: list[Block], record: Record, outcome: object
) -> Result:
    asked = {"question": line.text, "line": line.place.line, "population": sheet.population.name}
    return Result(kind, line.place, tuple(blocks), asked | record, outcome)
