"""Picks the chains of a typed proof out of its sentences, in the order in which they are used."""

import re
from collections.abc import Container
from dataclasses import dataclass

from exactprob.errors import ExactProbError, ParseError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.substitution import substitute
from exactprob.model.terms import Term
from exactprob.notation import Link, Reader

_REASON = re.compile(
    r"(?i)\b(since|because|as|using|from|where)\b(?:(?!\b(so|hence|thus|therefore|then)\b)[^.;])*$"
)
AIM = re.compile(
    r"(?i)\b(show|shown|prove|proved|want|need|claim|wts|rtp|goal|aim|verify)\b[^.;]*$"
)
_JOINED = re.compile(r"(?<=\))\s+(or|and)\s+(?=\()")
_NOTE = re.compile(
    r"(?m)(?:&&|\\qquad)\s*\\text\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|^#|(?<=[ \t])#.*"
    r"|\$[^$]*\\sim\b[^$]*\$"
)
_REMARK = re.compile(r"(?m)(?<=  )\[[^][()=<>\n]*[A-Za-z]{4}[^][()=<>\n]*\][ \t]*$")
_LABEL = re.compile(r"(?m)^[ \t]*\(?\d+[.)](?=[ \t]+[=<>≤≥])")
_HEADING = re.compile(r"(?i)\b((?:for|when|if) [^:(){}\n]*):")
_TYPESETTERS = re.compile(r"(?m)^(?:%|<!--) exactprob: (?:working|told)\b.*")
_COUNTING = re.compile(r"\b(\w) ?= ?((?:\d+, ?)+(?:\.\.\.|…|\\l?dots)(?:, ?\w\b(?![(\[]))?)")
_SIGN = re.compile(r"(?:[<>]=?|[=≤≥≈⩽⩾]|\\[lg](?:eq?|t|eqslant))(?=(?:[\s&]|\\[,; ])*\Z)")
_WORD = re.compile(r"(?<![\\\w{^-])[A-Za-z]{2,}(?![\w(\[])|\\(text|mbox|math[ri])")
_FIRST_MARK = 0xE000
CHAIN = "[\ue000-\uf8ff]"
"""Matches the character that stands for a chain in the rest of the text."""


@dataclass(frozen=True)
class Passage:
    """A chain. It `is_aim` if the words before it only announce what is to be shown."""

    expressions: tuple[Expr, ...]
    signs: tuple[str, ...]
    texts: tuple[str, ...]
    is_aim: bool

    def text(self, at: int) -> str:
        return f"{self.texts[at]} {self.signs[at]} {self.texts[at + 1]}"


@dataclass(frozen=True)
class Reading:
    """`rest` is all that the passages leave of the text. `meanings` are of the proof's names."""

    passages: list[Passage]
    rest: str
    reader: Reader
    meanings: dict[Node, Node]

    @staticmethod
    def number(mark: str) -> int:
        """Of the passage that the character stands for."""
        return ord(mark) - _FIRST_MARK


def read(text: str, reader: Reader, taken: Container[str]) -> Reading:
    """`taken` are the names that the question has. Raises if a step cannot be read."""
    text = _LABEL.sub("", _TYPESETTERS.sub("", re.sub(CHAIN, "?", text.replace(":=", "="))))
    text = _COUNTING.sub(r"\1 in {\2}", _HEADING.sub(r"\1,", "\n".join(text.splitlines())))
    text = _JOINED.sub(lambda match: " ∪ " if match[1] == "or" else " ∩ ", text)
    rest = list(text)
    for note in _NOTE, _REMARK:
        text = note.sub(lambda match: re.sub(".", " ", match[0]), text)
    reader = _knowing(text, reader, taken)
    rows, meanings, found = ["", *text.split("\n")], dict[Node, Node](), list[Passage]()
    for whole in _in_order(reader.links(text), rows):
        links = whole
        for link in links:
            if isinstance(link.expression, ExactProbError):
                raise ParseError(f'"{link.text}" could not be read. {link.expression.what}')
        head, *others = expressions = [substitute(link.expression, meanings) for link in links]  # type: ignore[arg-type]
        if _is_range(expressions, links, taken):
            continue
        name = _name(head)
        if name and name not in taken and links[1].sign == "=" and head not in walk(others[0]):
            if any(head in walk(each) for passage in found for each in passage.expressions):
                raise ParseError(f"{name} is given a value after it has been used.")
            meanings |= {ex.Parameter(name): others[0], ex.Variable(name): others[0]}
            if isinstance(others[0], ex.Indicator):
                meanings[ev.Event(name)] = others[0].event
            links, expressions = links[1:], [substitute(each, meanings) for each in others]
        signs, texts = [str(link.sign) for link in links[1:]], [link.text for link in links]
        _strike(whole, text, rest, chr(_FIRST_MARK + len(found)) if signs else ";", reader)
        is_aim = bool(AIM.search(_before(links[0], rows)))
        found += [Passage(tuple(expressions), tuple(signs), tuple(texts), is_aim)] * bool(signs)
    return Reading(found, "".join(rest), reader, meanings)


def _strike(links: list[Link], text: str, rest: list[str], mark: str, reader: Reader) -> None:
    """Takes the links and their signs out of `rest`, and leaves the mark in place of each link."""
    rows = text.split("\n")
    for link in links:
        start = sum(len(row) + 1 for row in rows[: (link.place.line or 1) - 1])
        start += (link.place.column or 1) - 1
        span = re.compile(r"\s+".join(map(re.escape, link.text.split()))).match(text, start)
        # Working may have words and comments inside an expression, and a term may not.
        alone = reader.term(re.sub(r"\\\\|&|\\q?quad", " ", link.text))
        is_changed = alone != link.expression and _WORD.search(link.text)
        if not span or is_changed or re.search("[#%]", link.text):
            raise ParseError(f'"{link.text}" could not be read.')
        sign = _SIGN.search(text, 0, start) if link is not links[0] else None
        for at in [*range(*span.span()), *(range(*sign.span()) if sign else ())]:
            rest[at] = rest[at] if text[at].isspace() else " "
        rest[start] = mark


def _knowing(text: str, reader: Reader, taken: Container[str]) -> Reader:
    """With the events and variables that the proof names, as in: let Y = X^2."""
    scope = reader.scope
    for head, meaning, *_ in (links for links in reader.links(text) if len(links) > 1):
        name = _name(head.expression) if isinstance(head.expression, Node) else None
        if name and name not in taken and getattr(meaning.expression, "is_random", False):
            is_event = isinstance(meaning.expression, ex.Indicator) and not re.match(
                r"[1I]|\\math", meaning.text
            )
            scope = scope.meeting(ev.Event(name) if is_event else ex.Variable(name))
    return Reader(scope, reader.macros, reader.ranges)


def _name(node: Node) -> str | None:
    node = node.event if isinstance(node, ex.Indicator) else node
    return node.name if isinstance(node, ex.Parameter | ex.RandomName) else None


def _before(link: Link, rows: list[str]) -> str:
    return rows[link.place.line or 0][: (link.place.column or 1) - 1]


def _in_order(chains: list[list[Link]], rows: list[str]) -> list[list[Link]]:
    """A reason comes before the chain that it follows, and a row below it carries on that chain."""
    found: list[list[Link]] = []
    for links in (links for links in chains if len(links) > 1):
        row, before = links[0].place.line, _before(links[0], rows)
        is_beside = bool(found) and found[-1][-1].place.line == row
        reason = _REASON.search(before, len(_before(found[-1][-1], rows))) if is_beside else None
        if reason and not re.search(r"\.\s", before[len(_before(found[-1][-1], rows)) :]):
            own = [link for link in links if link.place.line == row]
            found[-1] += links[len(own) :]
            found[-1:-1] = [own] * (len(own) > 1)
        else:
            found.append(list(links))
    return found


def _is_range(expressions: list[Expr], links: list[Link], taken: Container[str]) -> bool:
    """Such as "for x > 0", of a letter of the proof's own. It is left for the rest of the text."""
    parts = [part for node in expressions for part in walk(node)]
    if any(isinstance(part, Term | ex.Binder) or part.is_random for part in parts):
        return False
    is_plain = all(isinstance(node, ex.Parameter | ex.Number) for node in expressions)
    is_own = any(name not in taken for node in expressions for name in node.parameters)
    return is_own and (is_plain or any(link.sign != "=" for link in links[1:]))
