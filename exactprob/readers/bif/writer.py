"""Writes conditional tables as a BIF file."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.errors import Misuse
from exactprob.model.expressions import Value
from exactprob.model.networks import ConditionalTable
from exactprob.readers.bif.aliases import Names, comment
from exactprob.readers.bif.parser import LONGEST_NUMBER

_DIGITS = 17


def bif_text(tables: Sequence[ConditionalTable], labels: Mapping[str, Mapping[Value, str]]) -> str:
    """A row whose decimals never end is rounded so that it adds up to 1; comments undo that."""
    texts = {
        table.variable.name: {
            value: _text(labels.get(table.variable.name, {}).get(value, value))
            for value in table.grid.ranges[-1]
        }
        for table in tables
    }
    names = Names(list(texts), [text for each in texts.values() for text in each.values()])
    states = {
        name: {value: names.states[text] for value, text in each.items()}
        for name, each in texts.items()
    }
    lines = ["network unknown {", "}", *names.comments()]
    for name, each in states.items():
        listed = f"[ {len(each)} ] {{ {', '.join(each.values())} }}"
        lines += [f"variable {names.variables[name]} {{", f"  type discrete {listed};", "}"]
    meant: dict[str, set[Fraction]] = {}
    for table in tables:
        lines += _block(table, names.variables, states, meant)
    for word, (chance, *others) in meant.items():
        is_short = chance.denominator < 10 ** (LONGEST_NUMBER // 2 - 1)
        if is_short and not others and chance != numbers.from_text(word):
            lines.append(comment(word, str(chance)))
    return "\n".join(lines) + "\n"


def _block(
    table: ConditionalTable,
    words: Mapping[str, str],
    states: Mapping[str, Mapping[Value, str]],
    meant: dict[str, set[Fraction]],
) -> Iterator[str]:
    """`meant` gathers the chances for which each decimal is written."""
    parents = [parent.name for parent in table.parents]
    rows, is_rounded = [], False
    for case, row in table.grid.rows():
        total = sum(row)
        written, exact = _decimals(row)
        for word, entry in zip(written, row, strict=True):
            meant.setdefault(word, set()).add(Fraction(entry, total))
        rows.append((case, written))
        is_rounded |= not exact
    if is_rounded:
        yield f"// The next table is rounded to {_DIGITS} significant digits."
    given = f" | {', '.join(words[name] for name in parents)}" if parents else ""
    yield f"probability ( {words[table.variable.name]}{given} ) {{"
    for case, written in rows:
        at = ", ".join(states[name][value] for name, value in zip(parents, case, strict=True))
        yield f"  {f'({at})' if parents else 'table'} {', '.join(written)};"
    yield "}"


def _decimals(row: Sequence[int]) -> tuple[list[str], bool]:
    total = sum(row)
    chances = [Fraction(entry, total) for entry in row]
    exact = None not in map(numbers.decimal_places, chances)
    if not exact:
        unit = 10 ** (_DIGITS - 1 + len(numbers.digits(total // min(filter(None, row)))))
        chances = [Fraction(units, unit) for units in numbers.apportioned(row, unit)]
    return [numbers.as_decimal(p, numbers.decimal_places(p) or 1) for p in chances], exact


def _text(value: Value) -> str:
    if isinstance(value, int | Fraction):
        places = numbers.decimal_places(value)
        return str(value) if places is None else numbers.as_decimal(value, places)
    if not isinstance(value, str) or not value:
        raise Misuse(
            f"A state in a BIF file is a number or some text; {value!r} is neither.\n"
            "Give that value a plain label."
        )
    return value
