"""The `style` line, which holds for the rest of its own sheet and for nothing else."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from exactprob.errors import ExactProbError, ParseError
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block
from exactprob.printing.style import Style, overriding

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def options(line: Line) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item in line.split(r"(?:[,;]\s*|\s+)(?=\w+\s*=)"):
        name, equals, written = (part.strip() for part in item.text.partition("="))
        if not equals:
            raise ParseError(r"Give options and values, as in: style digits=3, probability=\Pr")
        if written.endswith('"'):
            written = written.removeprefix("r").strip('"')
        is_count = written.isdecimal() and len(written) < 10
        found[name.lower()] = int(written) if is_count else _SWITCHES.get(written.lower(), written)
        try:
            Style().changed(**found)
        except ExactProbError as error:
            raise error.at(item.place) from None
    return found


@dataclass(frozen=True)
class Styled:
    """A block whose methods all print it under a sheet's options, whenever they are called."""

    block: Any
    options: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self.block, name)
        return overriding(self.options)(found) if callable(found) else found

    def __str__(self) -> str:
        with overriding(self.options):
            return str(self.block)


def styled(blocks: Iterable[Block], options: Mapping[str, Any]) -> tuple[Any, ...]:
    """A block that has its options already keeps them."""
    return tuple(Styled(b, options) if options and not isinstance(b, Styled) else b for b in blocks)
