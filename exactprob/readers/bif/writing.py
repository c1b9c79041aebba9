"""Writes conditional tables as a BIF file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.algebra.apportionment import apportioned
from exactprob.errors import Misuse
from exactprob.model.expressions import Value
from exactprob.model.networks import ConditionalTable

_DIGITS = 17
_PLAIN = re.compile(r'(?!.*(?://|/\*))(?!property$)[^\s{}()\[\];,|"]+', re.IGNORECASE)


def bif_text(tables: Sequence[ConditionalTable], labels: Mapping[str, Mapping[Value, str]]) -> str:
    """A row whose decimals never end is rounded so that it adds up to 1, and a comment says so."""
    states = {
        table.variable.name: {
            value: _word(labels.get(table.variable.name, {}).get(value, value))
            for value in table.grid.ranges[-1]
        }
        for table in tables
    }
    lines = ["network unknown {", "}"]
    for name, each in states.items():
        listed = f"[ {len(each)} ] {{ {', '.join(each.values())} }}"
        lines += [f"variable {_word(name)} {{", f"  type discrete {listed};", "}"]
    for table in tables:
        lines += _block(table, states)
    return "\n".join(lines) + "\n"


def _block(table: ConditionalTable, states: Mapping[str, Mapping[Value, str]]) -> Iterator[str]:
    parents = [parent.name for parent in table.parents]
    rows = [(case, *_decimals(row)) for case, row in table.grid.rows()]
    if not all(exact for _, _, exact in rows):
        yield f"// The next table is rounded to {_DIGITS} significant digits."
    given = f" | {', '.join(map(_word, parents))}" if parents else ""
    yield f"probability ( {_word(table.variable.name)}{given} ) {{"
    for case, written, _ in rows:
        at = ", ".join(states[name][value] for name, value in zip(parents, case, strict=True))
        yield f"  {f'({at})' if parents else 'table'} {', '.join(written)};"
    yield "}"


def _decimals(row: Sequence[int]) -> tuple[list[str], bool]:
    total = sum(row)
    chances = [Fraction(entry, total) for entry in row]
    exact = None not in map(numbers.decimal_places, chances)
    if not exact:
        unit = 10 ** (_DIGITS - 1 + len(numbers.digits(total // min(filter(None, row)))))
        chances = [Fraction(units, unit) for units in apportioned(row, unit)]
    return [numbers.as_decimal(p, numbers.decimal_places(p) or 1) for p in chances], exact


def _word(value: Value) -> str:
    if isinstance(value, int | Fraction):
        places = numbers.decimal_places(value)
        return str(value) if places is None else numbers.as_decimal(value, places)
    if not isinstance(value, str) or not value or '"' in value or not value.isprintable():
        raise Misuse(
            "A name or a state in a BIF file is a number, or one line of text without double "
            f"quotes; {value!r} is neither.\nGive that value a plain label."
        )
    return value if _PLAIN.fullmatch(value) else f'"{value}"'
