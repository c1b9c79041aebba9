"""Makes the statement of a table: reads its entries, and checks them against its totals."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.algebra.polynomials import tidy
from exactprob.errors import ExactProbError, Inconsistent, Misuse, ParseError
from exactprob.model import expressions as ex
from exactprob.model.events import Compare, all_of
from exactprob.model.expressions import Value
from exactprob.model.names import GREEK, canonical
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Given
from exactprob.readers import cell_values
from exactprob.readers.counts import margins
from exactprob.readers.counts.layouts import Tally
from exactprob.readers.counts.splitting import Cell

_DASHES = ("-", "–", "—")
_DIGITS = re.compile(r"[-+−\d.,'’ %]+")
_WORD = re.compile(r"(?<![\\\w])(?=[A-Z]*[a-z])[A-Za-z]{2,}(?![\w({])")
_NO_COUNT = re.compile(r"%|^[1-9]\d{0,2}\.\d{3}$")
_ADDS_UP = "the probabilities of all outcomes add up to 1"

Key = tuple["Value | None", ...]
"""A value for each variable, or None where an entry is the total over that variable."""


def statement(
    tally: Tally, scope: Scope, variables: Sequence[Node] = (), given: Given = ()
) -> Proposition:
    """`variables` say what the table is about, if it does not name them itself."""
    if not tally.entries:
        raise ParseError("This table has no entries.\nGive at least one count.")
    columns = list(zip(*[key for key, _ in tally.entries], strict=True))
    about = _variables(tally, columns, scope, variables)
    values = [margins.values_of(*pair, scope) for pair in zip(about, columns, strict=True)]
    keys = zip(*values, strict=True)
    written = [entry for _, entry in tally.entries]
    entries: dict[Key, tuple[Expr, Cell]] = {}
    for key, cell, node in zip(keys, written, _entries(written, tally.percent, scope), strict=True):
        if node is None and None not in key:
            raise ParseError("This entry is missing.\nWrite it in, or 0.", place=cell.place)
        if node is not None and entries.setdefault(key, (node, cell))[1] is not cell:
            at = ", ".join("Total" if value is None else str(value) for value in key)
            raise ParseError(f"The entry for {at} is given twice.\nKeep one.", place=cell.place)
    inner = {
        tuple(v for v in key if v is not None): node
        for key, (node, _) in entries.items()
        if None not in key
    }
    equations = list(_against_totals(entries, inner))
    if not inner:
        raise ParseError("This table has only totals.\nGive its entries.", place=written[0].place)
    shares = _shares(inner, entries)
    return all_of(Counts(tuple(about), tuple(shares.items()), given=given), *equations)


def _variables(
    tally: Tally, columns: list[tuple[Cell, ...]], scope: Scope, variables: Sequence[Node]
) -> list[Node]:
    found = [margins.variable_of(*pair, scope) for pair in zip(tally.names, columns, strict=True)]
    if variables and len(variables) != len(found):
        raise Misuse(
            f"This table is of {len(found)} variable(s), and {len(variables)} are given.\n"
            "Give one for each of its sides, in order."
        )
    if variables:
        # A side that bears a variable's name is that variable's, wherever it is listed.
        spare = iter([variable for variable in variables if variable not in found])
        found = [each if each in variables else next(spare, None) for each in found]
    about = [each for each in found if each is not None]
    if len(about) < len(found):
        column = columns[found.index(None)]
        listed = ", ".join(list(dict.fromkeys(cell.text for cell in column))[:3])
        raise ParseError(
            f"This table does not say which variable takes the values {listed}.\n"
            "Name the rows and the columns in the corner, as in `sex \\ reply`, or write values "
            "as `reply = yes`. If the last column holds the counts, head it `count`.",
            place=column[0].place,
        )
    if len(set(about)) < len(about):
        raise ParseError(
            "This table has the same variable twice.\nGive each its own name.",
            place=tally.names[0].place,
        )
    return about


def _entries(written: list[Cell], percent: bool, scope: Scope) -> Iterator[Expr | None]:
    for cell in written:
        value = _figure(cell)
        node = cell.node
        if node is None and value is not None:
            as_typed = numbers.from_text(cell.text) == value
            node = ex.Number(value, cell.text.replace(" ", "") if as_typed else None)
        elif node is None and cell.text:
            node = _formula(cell, scope)
        if isinstance(node, ex.Number):
            if node.value < 0:
                raise Inconsistent(
                    f"The entry {cell.text} is negative.\nCorrect it.",
                    axiom="no probability is negative",
                    place=cell.place,
                )
            if percent and "%" not in cell.text:
                share = numbers.reduced(Fraction(node.value) / 100)
                node = ex.Number(share, node.written and f"{node.written}%")
        elif node is not None and (node.mentions or isinstance(node, ex.Label | ex.Tuple)):
            raise _no_entry(cell)
        yield node


def _figure(cell: Cell) -> numbers.Exact | None:
    """A comma sets off thousands where it can, since no count or probability is 1.250."""
    text = cell.text.strip('"')
    if text in _DASHES:
        return 0
    values = [cell_values.value(text, mark) for mark in ".,"]
    return next((v for v in values if isinstance(v, int | Fraction) and type(v) is not bool), None)


def _formula(cell: Cell, scope: Scope) -> Expr:
    from exactprob.notation import Reader

    words = [canonical(word) for word in _WORD.findall(cell.text)]
    strange = any(word not in GREEK and word not in scope.names for word in words)
    if strange or _DIGITS.fullmatch(cell.text) or re.search(r"\d ?\(\d|^(?i:n/?a)$", cell.text):
        raise _no_entry(cell)
    try:
        return Reader(scope).term(cell.text, cell.place)
    except ExactProbError:
        raise _no_entry(cell) from None


def _no_entry(cell: Cell) -> ParseError:
    return ParseError(
        f'"{cell.text}" stands where a count or a probability belongs.\n'
        "Write one number, or a formula in symbols of one letter, and keep the header to one line.",
        place=cell.place,
    )


def _sum(nodes: Sequence[Expr]) -> sympy.Expr:
    figures = sum(node.value for node in nodes if isinstance(node, ex.Number))
    formulas = [node for node in nodes if not isinstance(node, ex.Number)]
    return tidy(to_sympy(ex.add(ex.literal(figures), *formulas)))


def _against_totals(
    entries: dict[Key, tuple[Expr, Cell]], inner: dict[tuple[Value, ...], Expr]
) -> Iterator[Proposition]:
    parts: dict[Key, list[Expr]] = {}
    for summed in {tuple(value is None for value in key) for key in entries if None in key}:
        for values, node in inner.items():
            key = tuple(None if out else v for out, v in zip(summed, values, strict=True))
            parts.setdefault(key, []).append(node)
    for key, (total, cell) in entries.items():
        if None not in key:
            continue
        found = _sum(parts.get(key, []))
        if (gap := tidy(found - to_sympy(total))) == 0:
            continue
        if gap.is_number:
            raise Inconsistent(
                f"This total is {cell.text}, and its entries add up to {_shown(found)}.\n"
                "Correct one of them, or leave the totals out if they differ by rounding.",
                axiom="a total is the sum of its parts",
                place=cell.place,
            )
        yield Compare("=", from_sympy(found), total)


def _shares(
    inner: dict[tuple[Value, ...], Expr], entries: dict[Key, tuple[Expr, Cell]]
) -> dict[tuple[Value, ...], Expr]:
    """The entries as Counts takes them: counts with symbols among them are divided here."""
    key, (_, first) = next(iter(entries.items()))
    grand, _ = entries.get((None,) * len(key), (None, None))
    figures = [node for node, _ in entries.values() if isinstance(node, ex.Number)]
    whole = all(type(n.value) is int and not _NO_COUNT.search(n.written or "") for n in figures)
    total = _sum(list(inner.values()))
    above_one = grand not in (None, ex.ONE) or any(node.value > 1 for node in figures)
    if whole and total.free_symbols and above_one:
        return {cell: ex.divide(node, from_sympy(total)) for cell, node in inner.items()}
    counted = whole and total != 0 and all(isinstance(n, ex.Number) for n in inner.values())
    if total.is_Rational and total != 1 and not counted:
        raise Inconsistent(
            f"The entries of this table add up to {_shown(total)}.\n"
            "Give whole counts (1,250, not 1.250), or joint "
            "probabilities that add up to 1. State conditional ones as P(D = 1 | A = 0) = 0.18.",
            axiom=_ADDS_UP,
            place=first.place,
        )
    return inner


def _shown(value: sympy.Expr) -> str:
    if value.is_Rational and (places := numbers.decimal_places(Fraction(value.p, value.q))):
        return numbers.as_decimal(Fraction(value.p, value.q), places)
    return printing.text(value)
