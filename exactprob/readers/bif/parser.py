"""Reads a BIF file into exact conditional tables."""

import graphlib
import itertools
import math
import re
from collections.abc import Mapping
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.errors import Inconsistent, ParseError
from exactprob.model.expressions import Value, Variable
from exactprob.model.names import canonical
from exactprob.model.networks import ConditionalTable, Grid, parents_first
from exactprob.model.scope import did_you_mean
from exactprob.readers.bif import floats
from exactprob.readers.bif.aliases import originals
from exactprob.readers.bif.lexer import Source, words

MOST_ENTRIES = 5_000_000
_SINGLE_DIGITS = 10**8
_MOST_BITS = 1 << 31
LONGEST_NUMBER = 400
_UNNUMBERED = re.compile(r"\s*(table|default)\b", re.IGNORECASE)

Row = tuple[int, list[str]]
"""Where a row starts in the text, and its numbers as written."""


def read_bif(
    text: str, file: str | None = None, *, normalize: bool = False
) -> tuple[dict[str, tuple[Value, ...]], list[ConditionalTable]]:
    """Each variable's values in the file's order, and the tables with parents first."""
    return _Network(Source(text, file), originals(text), normalize).read()


class _Network:
    def __init__(self, source: Source, originals: Mapping[str, str], normalize: bool) -> None:
        self.originals = originals
        self.source, self.error, self.normalize = source, source.error, normalize
        self.states: dict[str, list[str]] = {}
        self.values: dict[str, tuple[Value, ...]] = {}
        self.variables: dict[str, Variable] = {}
        self.starts: dict[str, int] = {}
        self.numbers: dict[str, tuple[int, int]] = {}

    def read(self) -> tuple[dict[str, tuple[Value, ...]], list[ConditionalTable]]:
        blocks = list(self.source.blocks())
        for block in blocks:
            if block["variable"]:
                self._declare(block)
        if not self.states:
            raise self.error(0, "This file has no variables.\nGive a network in the BIF format.")
        tables: dict[str, ConditionalTable] = {}
        for block in blocks:
            if block["probability"]:
                table = self._table(block)
                if tables.setdefault(table.variable.name, table) is not table:
                    message = f"{table.variable.name} has a second table here.\nKeep one of them."
                    raise self.error(block.start(), message)
        for name in self.values:
            if name not in tables:
                message = f"{name} has no table.\nAdd a block: probability ( {name} ) {{ ... }}"
                raise self.error(self.starts[name], message)
        return self.values, self._parents_first(tables)

    def _declare(self, block: re.Match[str]) -> None:
        written, states = " ".join(words(block["name"])), words(block["states"])
        name = canonical(self.originals.get(written, written))
        labels = [self.originals.get(state, state) for state in states]
        if name in self.values or not name:
            raise self.error(block.start(), f"{written} is declared twice.\nRename or remove one.")
        if not 0 < int(block["count"]) == len(states) == len(set(labels) - {""}):
            raise self.error(
                block.start("states"),
                f"{written} is said to have {block['count']} states, and lists "
                f"{len(set(labels) - {''})} different ones.\nList each once, or correct the count.",
            )
        self.states[written], self.variables[written] = states, Variable(name)
        self.values[name], self.starts[name] = _values(labels), block.start()

    def _table(self, block: re.Match[str]) -> ConditionalTable:
        first, _, rest = block["names"].partition("|")
        child, *parents = names = self._names(first) + self._names(rest) or [""]
        for name in names:
            if name not in self.states:
                hint = did_you_mean(name, self.states)
                message = f"No variable {name} is declared.{hint}\nCorrect the name, or declare it."
                raise self.error(block.start("names"), message)
        if len(set(names)) < len(names):
            raise self.error(block.start("names"), "This lists a variable twice.\nList it once.")
        if math.prod([len(self.states[name]) for name in names]) > MOST_ENTRIES:
            message = f"The table of {child} has more than the limit of {MOST_ENTRIES:,} entries."
            raise self.error(block.start(), message)
        variables = [self.variables[name] for name in (*parents, child)]
        ranges = tuple([self.values[variable.name] for variable in variables])
        grid = Grid(ranges, *self._entries(child, parents, self._rows(block, child, parents)))
        return ConditionalTable(variables[-1], tuple(variables[:-1]), grid)

    def _names(self, text: str) -> list[str]:
        return [text.strip()] if text.strip() in self.states else words(text)

    def _rows(
        self, block: re.Match[str], child: str, parents: list[str]
    ) -> dict[tuple[str, ...], Row]:
        """The row for each combination of the parents' states, the last changing fastest."""
        cases = list(itertools.product(*[self.states[name] for name in parents]))
        rows: dict[tuple[str, ...], Row] = dict.fromkeys(cases, (-1, []))
        at, default, width = block.start("rows"), None, len(self.states[child])
        for text in block["rows"].split(";"):
            head, bracket, tail = text.rpartition(")")
            if bracket and (head := head.lstrip())[:1] == "(":
                # The one state of a single parent may have spaces in it.
                case: tuple[str, ...] = (head[1:].strip(),)
                case = case if case in rows else tuple(words(head[1:]))
                if case not in rows or rows[case][1]:
                    raise self._bad_case(at, case, parents, rows)
                rows[case] = at, self._written(at, tail, width)
            elif start := _UNNUMBERED.match(text):
                if start[1].lower() == "default":
                    default = at, self._written(at, text[start.end() :], width)
                elif any(row for _, row in rows.values()):
                    raise self.error(at, "This table repeats rows above it.\nGive each row once.")
                else:
                    # Along a `table`, the variable's own state changes slowest.
                    every = self._written(at, text[start.end() :], width * len(cases))
                    rows = {case: (at, every[i :: len(cases)]) for i, case in enumerate(cases)}
            elif text.strip():
                form = "(yes, no) 0.2, 0.8;" if parents else "table 0.2, 0.8;"
                raise self.error(at, f"This row cannot be read.\nWrite it like {form}")
            at += len(text) + 1
        for case in [case for case, (_, row) in rows.items() if not row]:
            if default is None:
                raise self.error(
                    block.start(), f"{_row(child, parents, case)} is missing.\nAdd it."
                )
            rows[case] = default
        return rows

    def _bad_case(
        self,
        at: int,
        case: tuple[str, ...],
        parents: list[str],
        rows: Mapping[tuple[str, ...], Row],
    ) -> ParseError:
        if case in rows:
            return self.error(at, f"The row ({', '.join(case)}) is given twice.\nKeep one of them.")
        for name, state in zip(parents, case, strict=True) if len(case) == len(parents) else ():
            if state not in (known := self.states[name]):
                hint = f"{did_you_mean(state, known)}\nIts states are {', '.join(known)}."
                return self.error(at, f"{name} has no state {state}.{hint}")
        listed = ", ".join(parents) or "none"
        return self.error(
            at,
            f"This row does not start with one state for each parent ({listed}).\n"
            "Correct it, and see that it and the row before end with a semicolon.",
        )

    def _written(self, at: int, text: str, count: int) -> list[str]:
        found = text.replace(",", " ").split()
        if len(found) != count:
            raise self.error(
                at,
                f"This has {len(found)} numbers, and needs {count}.\n"
                "Write decimals with a point, and end each row with a semicolon.",
            )
        for word in found:
            if word not in self.numbers:
                self.numbers[word] = self._number(at, self.originals.get(word, word))
        return found

    def _number(self, at: int, word: str) -> tuple[int, int]:
        whole, _, decimals = word.partition(".")
        if (digits := whole + decimals).isdecimal() and len(word) < LONGEST_NUMBER:
            return int(digits), 10 ** len(decimals)
        value = numbers.from_text(word) if len(word) < LONGEST_NUMBER else None
        if value is None or not 0 <= value < 10**LONGEST_NUMBER > value.denominator:
            raise self.error(
                at,
                f"{word[:40]} is not a probability.\nWrite a number from 0 to 1, with fewer than "
                f"{LONGEST_NUMBER} decimal places.",
            )
        return value.numerator, value.denominator

    def _entries(
        self, child: str, parents: list[str], rows: dict[tuple[str, ...], Row]
    ) -> tuple[tuple[int, ...], int]:
        width = len(self.states[child])
        entries, totals, denominator = self._scaled([row for _, row in rows.values()], width)
        if totals.count(denominator) < len(totals) or denominator > _SINGLE_DIGITS:
            meant = []
            for (case, (at, row)), total in zip(rows.items(), totals, strict=True):
                is_rounded = abs(total - denominator) <= floats.ROUNDING * denominator
                if not (is_rounded or (self.normalize and total)):
                    raise self._not_one(at, _row(child, parents, case), total, denominator)
                values = [Fraction(*self.numbers[word]) for word in row]
                decimals = None if self.normalize else floats.decimals_meant(values)
                meant.append(self._written(at, " ".join(decimals), width) if decimals else row)
            entries, totals, denominator = self._scaled(meant, width)
        if totals.count(denominator) < len(totals):
            if sum(map(int.bit_length, set(totals))) * len(entries) > _MOST_BITS:
                message = (
                    f"The table of {child} is too large to normalize.\nMake its rows add to 1."
                )
                raise self.error(self.starts[self.variables[child].name], message)
            denominator = math.lcm(*set(totals))
            entries = [n * (denominator // totals[i // width]) for i, n in enumerate(entries)]
        if (shared := math.gcd(*entries)) > 1:
            entries, denominator = [n // shared for n in entries], denominator // shared
        return tuple(entries), denominator

    def _scaled(self, rows: list[list[str]], width: int) -> tuple[list[int], list[int], int]:
        """The entries and each row's total, over their common denominator, which comes last."""
        pairs = [self.numbers[word] for row in rows for word in row]
        denominator = math.lcm(*{below for _, below in pairs})
        entries = [above * (denominator // below) for above, below in pairs]
        return entries, list(map(sum, zip(*[iter(entries)] * width, strict=True))), denominator

    def _not_one(self, at: int, row: str, above: int, below: int) -> Inconsistent:
        total = Fraction(above, below)
        places = numbers.decimal_places(total)
        shown = str(total) if places is None else numbers.as_decimal(total, places)
        fix = ", or pass normalize=True to divide each row by its own sum" if total else ""
        return Inconsistent(
            f"{row} adds up to {shown}, not 1.\nCorrect it{fix}.",
            axiom="the probabilities of all outcomes add up to 1",
            place=self.error(at, "").place,
        )

    def _parents_first(self, tables: dict[str, ConditionalTable]) -> list[ConditionalTable]:
        graph = {name: [parent.name for parent in tables[name].parents] for name in self.values}
        try:
            return [tables[name] for name in parents_first(graph)]
        except graphlib.CycleError as error:
            cycle = error.args[1]
            message = f"These tables form a cycle: {' -> '.join(cycle)}.\nRemove one of its links."
            raise self.error(self.starts[cycle[0]], message) from None


def _values(states: list[str]) -> tuple[Value, ...]:
    """States are numbers if all of them are, and all differ as numbers."""
    if states[0][0].isalpha():
        return tuple(states)
    found = [numbers.from_text(s) if len(s) < 30 and "e" not in s.lower() else None for s in states]
    values = tuple(value for value in found if value is not None)
    return values if len(set(values)) == len(states) else tuple(states)


def _row(child: str, parents: list[str], case: tuple[str, ...]) -> str:
    at = ", ".join(f"{name} = {state}" for name, state in zip(parents, case, strict=True))
    return f"The row of {child} for {at}" if at else f"The row of {child}"
