"""Picks the chains of a typed proof out of its sentences, in the order in which they are used."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass

from exactprob.errors import ExactProbError, ParseError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.substitution import substitute
from exactprob.notation import Link, Reader

_REASON = re.compile(
    r"(?i)\b(since|because|as|using|from|where)\b(?:(?!\b(so|hence|thus|therefore|then)\b)[^.;])*$"
)
_AIM = re.compile(
    r"(?i)\b(show|shown|prove|proved|want|need|claim|wts|rtp|goal|aim|verify)\b[^.;]*$"
)
_JOINED = re.compile(r"(?<=\))\s+(or|and)\s+(?=\()")
_NOTE = re.compile(r"&&\s*\\text\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|^#", re.MULTILINE)
_REMARK = re.compile(r"(?m)(?<=  )\[[^][()=<>\n]*[A-Za-z]{4}[^][()=<>\n]*\][ \t]*$")
_LABEL = re.compile(r"(?m)^[ \t]*\(?\d+[.)](?=[ \t]+[=<>≤≥])")
_HEADING = re.compile(r"(?i)\b((?:for|when|if) [^:(){}\n]*):")
_THING = r"(?:not )?(?:\([^()]*\)|\S+)"
_STATED = re.compile(
    rf"(?P<pair>{_THING} and {_THING}) are (?:conditionally )?"
    rf"(?P<how>independent|disjoint|mutually exclusive)(?: given (?P<given>{_THING}))?"
    r"|(?P<call>independent\((?:[^()]|\([^()]*\))*\))"
)
_LEANING = re.compile(r"(?i)\b(since|because|as|by|assume|assuming|suppose|if|know)( that)?\W*$")


@dataclass(frozen=True)
class Passage:
    """A chain. It `is_aim` if the words before it only announce what is to be shown."""

    expressions: tuple[Expr, ...]
    signs: tuple[str, ...]
    texts: tuple[str, ...]
    is_aim: bool

    def text(self, at: int) -> str:
        return f"{self.texts[at]} {self.signs[at]} {self.texts[at + 1]}"


def passages(text: str, reader: Reader, taken: Container[str]) -> list[Passage]:
    """`taken` are the names that the question has. Raises if a step cannot be read."""
    text = _HEADING.sub(r"\1,", _LABEL.sub("", _REMARK.sub("", _NOTE.sub("", text))))
    text = _JOINED.sub(lambda match: " ∪ " if match[1] == "or" else " ∩ ", text)
    rows, meanings, found = ["", *text.split("\n")], dict[Node, Node](), []
    for links in _in_order(_knowing(text, reader, taken).links(text), rows):
        if _is_range(links, taken):
            continue
        for link in links:
            if isinstance(link.expression, ExactProbError):
                raise ParseError(f'"{link.text}" could not be read. {link.expression.what}')
        head, *rest = expressions = [substitute(link.expression, meanings) for link in links]  # type: ignore[arg-type]
        name = _name(head)
        if name and name not in taken and links[1].sign == "=" and head not in walk(rest[0]):
            meanings |= {ex.Parameter(name): rest[0], ex.Variable(name): rest[0]}
            if isinstance(rest[0], ex.Indicator):
                meanings[ev.Event(name)] = rest[0].event
            links, expressions = links[1:], [substitute(each, meanings) for each in rest]
        signs, texts = [str(link.sign) for link in links[1:]], [link.text for link in links]
        is_aim = bool(_AIM.search(_before(links[0], rows)))
        found += [Passage(tuple(expressions), tuple(signs), tuple(texts), is_aim)] * bool(signs)
    return found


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


def _is_range(links: list[Link], taken: Container[str]) -> bool:
    """Such as "for x > 0", of a letter of the proof's own. No step is allowed to rest on it."""
    nodes = [link.expression for link in links if isinstance(link.expression, Expr)]
    plain = all(isinstance(node, ex.Parameter | ex.Number) for node in nodes)
    return plain and any(name not in taken for node in nodes for name in node.parameters)


@dataclass(frozen=True)
class Assertion:
    """That some things are independent or disjoint, said in words."""

    words: str
    statement: Proposition
    is_reason: bool


def assertions(text: str, reader: Reader) -> Iterator[Assertion]:
    text = " ".join(re.sub(r"(?m)^#|\$", "", text).split())
    for match in _STATED.finditer(text):
        call = "independent" if match["how"] == "independent" else "disjoint"
        pair = re.sub(rf"^({_THING}) and ", r"\1, ", match["pair"] or "")
        given = f" | {match['given'].rstrip('.,;')}" if match["given"] else ""
        with suppress(ExactProbError):
            statement = reader.claim(match["call"] or f"{call}({pair}{given})")
            if statement.mentions <= reader.scope.names.keys():
                yield Assertion(match[0], statement, bool(_LEANING.search(text[: match.start()])))
