"""Finds which item of the exam a response in an export answers."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from exactprob.algebra import numbers
from exactprob.exams.classes.exports import Table
from exactprob.exams.classes.reports import WITH_TEXT, Attempt, Response
from exactprob.exams.classes.resemblance import resemblance, tokens
from exactprob.exams.online import items, moodle
from exactprob.exams.online.items import Field, Item
from exactprob.exams.paper import Version, counted
from exactprob.printing.blocks import Block, page

CODE = re.compile(r"Item ([0-9a-f]{8})")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def _untagged(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


def _gist(text: str) -> str:
    """What is left of a text by any export: they change its case, its spaces and some signs."""
    return re.sub(r"[^\w.+=-]|_", "", text.casefold())


def _is_figure(block: Block) -> bool:
    return block.markdown().startswith("![")


def option_at(field: Field, text: str) -> int | None:
    """Which option a quiz reports as this text."""
    *shown, given = [
        re.sub(r"^[A-Z]\.\s|[\s<>&~]", "", words).casefold()
        for words in [*map(_untagged, field.options), text]
    ]
    return shown.index(given) if shown.count(given) == 1 else None


class Bank:
    """Every item that a quiz of these versions may hold."""

    def __init__(self, versions: Sequence[Version]) -> None:
        self._layouts = [moodle.groups(versions), items.groups(versions)]
        self._by_code = {i.code: i for groups in self._layouts for g in groups.values() for i in g}
        self._seen: dict[str, Item | None] = {"": None}

    def recognised(self, table: Table, attempts: Sequence[Attempt]) -> list[list[Item | None]]:
        """An item for each response: by its code or its text, or else by its place."""
        found = [[self._item(r.asked) for r in attempt.responses] for attempt in attempts]
        order = None if all(map(all, found)) else self._placed(attempts, found)
        if order is None:
            if any(map(any, found)):
                return found
            raise table.error(self._why_not(attempts))
        table.notices.append(
            "The export does not say which question each column answers, so they were taken in "
            "the exam's order."
        )
        return [list(order) for _ in attempts]

    def _item(self, asked: str) -> Item | None:
        if asked not in self._seen:
            code = CODE.search(asked)
            self._seen[asked] = self._by_code.get(code[1]) if code else self._like(asked)
        return self._seen[asked]

    @cached_property
    def _openings(self) -> list[tuple[str, Item]]:
        """How each item's text starts. Moodle gives a figure's description, and Canvas nothing."""
        return [
            (_gist(_untagged(re.sub(r'<img [^>]*alt="([^"]*)"[^>]*>', figure, text))), item)
            for group in self._layouts[1].values()
            for item in group
            for text in [item.setting + item.fields[0].prompt]
            for figure in (r"\1", "")
        ]

    @cached_property
    def _plain_openings(self) -> list[tuple[list[str], Item]]:
        """For a quiz whose maths was set otherwise, as it may be by another release."""
        return [
            (tokens(page([b for b in blocks if not _is_figure(b)], "text")), item)
            for group in self._layouts[1].values()
            for item in group
            for blocks in [[*item.told, *item.fields[0].part.bare_prompt]]
        ]

    def _like(self, asked: str) -> Item | None:
        gist = _gist(asked)
        side = re.search(
            "(?:enter|type|multiply)the(lower|upper)bound(?!.*the(?:lower|upper))", gist
        )
        sides, words = (None, side and side[1]), tokens(asked)
        fitting = [
            (len(opening), item)
            for opening, item in self._openings
            if gist.startswith(opening) and item.fields[0].side in sides
        ] or [
            (score, item)
            for opening, item in self._plain_openings
            if item.fields[0].side in sides and (score := resemblance(opening, words))
        ]
        longest = max((length for length, _ in fitting), default=0)
        best = [item for length, item in fitting if length == longest]
        # Versions may differ in a number that only a later part shows.
        keys = {(item.group, str(item.fields[0].value)) for item in best}
        return best[0] if len(keys) == 1 else None

    def _placed(
        self, attempts: Sequence[Attempt], found: Sequence[Sequence[Item | None]]
    ) -> list[Item] | None:
        """The exam's items in order, if they do not vary and nothing speaks against that order."""
        for groups in self._layouts:
            order = [item for group in groups.values() for item in group]
            if len(order) > len(groups) or any(len(row) != len(order) for row in found):
                continue
            columns = list(zip(*[attempt.responses for attempt in attempts], strict=True))
            agree = all(
                own is None or own.code == item.code
                for row in found
                for own, item in zip(row, order, strict=True)
            )
            if agree and all(map(_may_ask, columns, order)) and not _are_swapped(columns, order):
                return order
        return None

    def _why_not(self, attempts: Sequence[Attempt]) -> str:
        if any(response.asked for attempt in attempts for response in attempt.responses):
            return (
                "No question in this export is one of this exam's.\n"
                "Give the key.json that was written with the quiz."
            )
        groups = self._layouts[0]
        if varied := [name for name, group in groups.items() if group[1:]]:
            why = f"{varied[0]} has several versions, and this export does not say who had which."
        elif all(len(attempts[0].responses) != len(layout) for layout in self._layouts):
            given, asked = counted(len(attempts[0].responses), "response"), len(groups)
            why = f"This export has {given} a student, and the exam's quiz has {asked}."
        else:
            why = "The responses do not seem to be in the exam's order."
        return f"{why}\n{WITH_TEXT}"


def _may_ask(column: Sequence[Response], item: Item) -> bool:
    """A text that was reworded still has no number that the item lacks, and no code."""
    asked = " ".join({response.asked for response in column}).strip()
    told = asked and _untagged(item.setting + "".join(field.prompt for field in item.fields))
    return not CODE.search(asked) and set(_NUMBER.findall(asked)) <= set(_NUMBER.findall(told))


def _are_swapped(columns: Sequence[Sequence[Response]], order: Sequence[Item]) -> bool:
    """Whether a column and another's item suit each other better than either suits its own."""
    texts = [Counter(response.text for response in column if response.text) for column in columns]
    fit = [[sum(n * _fit(t, item) for t, n in each.items()) for item in order] for each in texts]
    places = range(len(order))
    return any(fit[i][j] > max(fit[i][i], fit[j][j]) for i in places for j in places)


def _fit(text: str, item: Item) -> int:
    """How many of its fields the response suits; and one more for having as many as it has."""
    if not item.fields[1:]:
        return _suits(text, item.fields[0])
    pieces = re.split(r"(?i);?\s*\bpart \d+:\s*", text)[1:]
    return 1 + sum(map(_suits, pieces, item.fields)) if len(pieces) == len(item.fields) else 0


def _suits(text: str, field: Field) -> bool:
    if field.kind != "number":
        return option_at(field, text) is not None
    number = numbers.from_text(text[:100])
    return number is not None and field.part.precision.accepts(field.value, number)
