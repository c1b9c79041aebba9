"""Tells which paragraph and which items each place lies in, and which items are options."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from exactprob.documents.segments import BLOCK, Heading, Item, Outline

_STYLE = (
    r"(?:\*\*?|__?|\\(?:text(?:bf|it|sc)|emph|underline)\{|\{\\(?:bf|it|em|sc)\w* ?|<(?:b|strong)>)"
)
_INDENT = r"[ \t]*+(?:\\(?:noindent|(?:small|med|big)skip|par)\b\s*+)*+"
_LETTER = r"(?:[a-z]|[ivx]{2,4})"
_RUN_IN = re.compile(
    rf"^{_INDENT}(?P<first>{_STYLE}{{0,2}}(?:\(?(?:{_LETTER}|[A-H]|\d\d?)\)|(?:[a-hA-H]|\d\d?)\.)"
    rf"(?=[\s~*_}}<]))|(?:(?<=[.?:;$][ \n])|(?<=\{{)|(?<=quad ))(?P<later>{_STYLE}?\({_LETTER}\)"
    rf"(?=[ ~*}}]))|(?P<tied>\({_LETTER}\)(?=~))",
    re.M,
)
_LABEL = re.compile(
    rf"(?:\A|\n[ \t\xa0]*\n){_INDENT}(?P<label>{_STYLE}{{1,3}}+"
    rf"(?P<title>[^\W_][^\n$*_{{}}<=\\]{{0,80}}+)"
    r"(?:[*_}]++|</\w+>))(?:(?<=[.:\d][*_}])|(?<=[.:\d]\*\*)|(?! *[,a-zà-ÿ]))"
)
_BREAK = re.compile(r"(?:\n[ \t]*\n|\\par\b)\s*+(?!\$\$)")
_ASKS = re.compile(r"[?？؟][^\n?]{0,60}\Z|\b[Ww]hich\b[^.?]{0,200}:\Z")
_NOT_WORDS = re.compile(r"\$+[^$]*\$+|\\\(.*?\\\)|\\\w+(?:\{[a-z*]+\})?(?:\[[^][]*\])?")
_DEEPEST = 20


class Structure:
    """`bare` is the outline's text with its maths masked. Only a display's mask starts with $$."""

    def __init__(self, outline: Outline, bare: str, headings: list[tuple[int, Heading]]) -> None:
        labels = [m for m in _LABEL.finditer(bare) if not _RUN_IN.match(f"{m['title']} ")]
        known = {bare.rfind("\n", max(0, at - 80), at) for at, _ in headings}
        self.headings = headings + [
            (m.start("label"), Heading(BLOCK, m["title"].strip()))
            for m in labels
            if bare.rfind("\n", 0, m.start("label")) not in known
        ]
        stops = sorted(at for at, heading in self.headings if heading.level < BLOCK)
        listed = list(_continued(outline.items, stops))
        items = [*listed, *_run_in(bare, listed, sorted(at for at, _ in self.headings))]
        self._items = sorted(_with_options(items, outline.text), key=lambda i: (i.start, -i.end))
        self._starts = [item.start for item in self._items]
        self._chains: list[list[int]] = []
        for number, item in enumerate(self._items):
            around = self._around(item.start, number - 1)
            self._chains.append([*around[:_DEEPEST], number])
        self._breaks = sorted({m.end() for m in _BREAK.finditer(bare)} | set(self._starts))

    def _around(self, offset: int, last: int) -> list[int]:
        return [n for n in self._chains[last] if offset < self._items[n].end] if last >= 0 else []

    def at(self, offset: int) -> tuple[int, tuple[int, ...], bool]:
        """The paragraph, the numbered items, and whether this is in an option."""
        around = self._around(offset, bisect_right(self._starts, offset) - 1)
        within = tuple(n + 1 for n in around if self._items[n].label)
        is_option = any(self._items[n].is_option for n in around)
        return bisect_right(self._breaks, offset), within, is_option


def _continued(items: list[Item], stops: list[int]) -> Iterator[Item]:
    """What lies between items 1 and 2 belongs to the first, even if it is not indented."""
    following: dict[str, Item] = {}
    for item in reversed(items):
        label = item.label.strip("(.)")
        later = following.get(_next_label(label))
        if later and bisect_right(stops, item.start) == bisect_right(stops, later.start):
            item = replace(item, end=max(item.end, later.start))
        following.pop(_next_label(label), None)
        following[label] = item
        yield item


def _next_label(label: str) -> str:
    if label.isdecimal():
        return str(int(label[:9]) + 1)
    return chr(ord(label) + 1) if len(label) == 1 else "?"


def _run_in(bare: str, listed: list[Item], stops: list[int]) -> list[Item]:
    """Each lasts until the next of its style, a heading, or the edge of an item of a list."""
    starts = {item.start for item in listed}
    stops = sorted([*stops, *starts, *(item.end for item in listed), len(bare)])
    items, opened = list[Item](), dict[str, int]()
    for found in _RUN_IN.finditer(bare):
        start, label = found.start(), re.sub(r"\\\w+|<\w+>|[\W_]", "", found[0])
        if start in starts:
            continue
        opened = {style: at for style, at in opened.items() if items[at].end > start}
        is_after_h = "a" in opened and _next_label(items[opened["a"]].label) == label
        is_roman = re.fullmatch("[ivx]+", label) and not is_after_h
        style = "i" if is_roman else "1" if label.isdigit() else "a" if label.islower() else "A"
        family = items[opened[style]].family if style in opened else start
        while style in opened:
            at = opened.popitem()[1]
            items[at] = replace(items[at], end=start)
        opened[style] = len(items)
        items.append(Item(start, stops[bisect_right(stops, start)], label, family))
    return items


def _with_options(items: list[Item], text: str) -> Iterator[Item]:
    families = defaultdict(list)
    for item in sorted(items, key=lambda item: item.start):
        families[item.family].append(item)
    for family in families.values():
        bodies = [text[i.start : min(i.end, i.start + 400)].strip() for i in family]
        lead = text[max(0, family[0].start - 300) : family[0].start]
        are_options = len(family) > 1 and _are_options(family, bodies, lead)
        for item, body in zip(family, bodies, strict=True):
            is_task = re.match(r"\S+ +(?:\[[ xX]?\]|\([ xX]\)) ", body)
            yield replace(item, is_option=True) if are_options or is_task else item


def _are_options(family: list[Item], bodies: list[str], lead: str) -> bool:
    """Short items after a question, or lettered in capitals, or that give one thing two values."""
    if any("\n\n" in body or "?" in body for body in bodies[:-1]):
        return False
    bodies = [re.sub(r"^\S+\s*", "", body.partition("\n\n")[0]) for body in bodies]
    lead = re.sub(r"\\begin\{\w+\}(?:\[[^][]*\]|\{\d\})?", "", lead).rstrip()
    words = max(len(re.findall(r"[^\W\d_]{3,}", _NOT_WORDS.sub("", body))) for body in bodies)
    sides = sorted(filter(None, (body.rpartition("=")[0] for body in bodies)))
    is_repeated = any(first == second for first, second in pairwise(sides))
    is_lettered = len(family) > 2 and family[0].label.strip("(.)") == "A"
    is_asked = _ASKS.search(lead) if family[0].label else re.search(r"\?\Z|Answerlist\W*\Z", lead)
    return bool(is_asked and words < 15) or (words < 4 and (is_repeated or is_lettered))
