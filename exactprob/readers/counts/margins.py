"""Matches one side or column of a table with an event or variable, and reads its values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from exactprob.algebra import numbers
from exactprob.errors import InvalidVariable, ParseError
from exactprob.model import expressions as ex
from exactprob.model.events import Event
from exactprob.model.expressions import Value
from exactprob.model.names import canonical
from exactprob.model.node import Node, Proposition
from exactprob.model.scope import Scope, did_you_mean
from exactprob.readers import cell_values
from exactprob.readers.counts.layouts import TOTAL
from exactprob.readers.counts.splitting import Cell

_NEGATED = re.compile(
    r"(?:(?i:not?) |[¬~] ?|\\neg )(.+)|(.+?)(?:\^c|\^\{c\}|ᶜ|['′])|\\(?:bar|overline)\{(.+)\}"
)
_TRUTH = {"yes": 1, "true": 1, "no": 0, "false": 0}


def variable_of(name: Cell, column: Sequence[Cell], scope: Scope) -> Node | None:
    """What a side is about: its name's variable, or the event A if it lists A and not A."""
    texts = {cell.text for cell in column if not TOTAL.fullmatch(cell.text)}
    event = next((text for text in texts if _denies(texts - {text}, text)), None)
    if (not name.text and event is None) or numbers.from_text(name.text) is not None:
        return None
    own = canonical((name.text or event or "").strip('"`'))
    declaration = scope.names.get(own)
    if declaration is None:
        return Event(own) if event and canonical(event) == own else ex.Variable(own)
    if declaration.kind not in ("event", "variable"):
        raise InvalidVariable(
            f"{own} is a {declaration.kind}, so a table cannot list its values.\n"
            "Give the variable another name.",
            place=name.place,
        )
    return declaration.node


def _denies(others: set[str], name: str) -> bool:
    match = _NEGATED.fullmatch(min(others)) if len(others) == 1 else None
    return match is not None and match[match.lastindex or 0].casefold() == name.casefold()


def values_of(variable: Node, column: Sequence[Cell], scope: Scope) -> list[Value | None]:
    """The value in each cell; None where it says Total."""
    name = getattr(variable, "name", "this event")
    distinct = list({(cell.text, cell.node): cell for cell in reversed(column)}.values())[::-1]
    listed = [cell for cell in distinct if not TOTAL.fullmatch(cell.text)]
    reader, texts = cell_values.Column(name, ","), [cell.text.strip('"') for cell in listed]
    try:
        read = reader.values(texts)
    except cell_values.Unclear as error:
        raise error.at(listed[error.position].place) from None
    found = {}
    for cell, value in zip(listed, read, strict=True):
        if not cell.text:
            raise ParseError(f"A value of {name} is missing here.\nWrite it in.", place=cell.place)
        plain = cell.text if value is None else int(value) if isinstance(value, bool) else value
        own = plain if cell.node is None else ex.value_of(cell.node)
        match = _outcome if isinstance(variable, Proposition) else _declared
        found[cell.text, cell.node] = match(name, own, cell, scope)
    numerals = ["" if isinstance(v, str) else t for t, v in zip(texts, found.values(), strict=True)]
    if doubt := reader.merged_codes(numerals):
        raise doubt.at(listed[doubt.position].place)
    return [found.get((cell.text, cell.node)) for cell in column]


def _outcome(name: str, value: Value, cell: Cell, scope: Scope) -> Value:
    if value in (0, 1):
        return value
    if (truth := _TRUTH.get(cell.text.lower())) is not None:
        return truth
    denied = _NEGATED.fullmatch(cell.text)
    for text, outcome in (cell.text, 1), (denied[denied.lastindex or 0] if denied else "", 0):
        if canonical(text).casefold() == name.casefold():
            return outcome
    raise InvalidVariable(
        f'{name} is an event, and "{cell.text}" does not say whether it happens.\n'
        "Write yes and no, or 1 and 0.",
        place=cell.place,
    )


def _declared(name: str, value: Value, cell: Cell, scope: Scope) -> Value:
    declaration = scope.names.get(name)
    if declaration is None:
        return value
    words = {word: labelled for labelled, word in declaration.labels}
    words |= {each: each for each in declaration.values or () if isinstance(each, str)}
    if cell.text.strip('"') in words:
        return words[cell.text.strip('"')]
    if declaration.values is None or value in declaration.values:
        return value
    listed = ", ".join(map(str, declaration.values[:12]))
    raise InvalidVariable(
        f"{name} has no value {cell.text}.{did_you_mean(cell.text, words)}\n"
        f"Its values are {listed}.",
        place=cell.place,
    )
