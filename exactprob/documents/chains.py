"""Reads the maths at hand into chains, with the names that are in force."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from exactprob.algebra import deadline
from exactprob.checking.judge import has_terms
from exactprob.documents import caution, meanings, readings, verbal_cues
from exactprob.documents.passage import Passage
from exactprob.documents.segments import Maths
from exactprob.errors import ExactProbError, ParseError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.scope import declared_by
from exactprob.notation import Link

SIGN = re.compile(r"[=≈<>≤≥]| ~ ?\.?\d|\\(?:approx|simeq|doteq|equiv|[lg]e|propto|sim)|∝")
_ALTERED = "The words after it change its value."
_EQUATIONS = ("=", "≈", "∝", None)


class Chains:
    """`last` is the link that the maths before ended on, which words may carry on from."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.last: Link | None = None

    def of(self, maths: Maths) -> list[list[Link]]:
        return [part for links in self._whole(maths) for part in self._equations(links)]

    def _whole(self, maths: Maths) -> list[list[Link]]:
        last, self.last = self.last, None
        is_continued = last and verbal_cues.SAME_VALUE.fullmatch(maths.prose)
        if not (maths.macros or is_continued or SIGN.search(maths.text)):
            return []
        with deadline.limited(self.passage.budget.to_read):
            chains = self._read(maths)
            if misread := caution.events_with_values(*_expressions(chains)):
                self.passage.givens.forget(lambda given: not misread.isdisjoint(given.names))
                chains = self._read(maths)
        if not self.passage.view().scope.graph:
            chains = [readings.rewritten(links, meanings.with_own_names) for links in chains]
        if maths.runs_on and chains and chains[-1]:
            chains[-1][-1] = replace(chains[-1][-1], expression=ParseError(_ALTERED))
        if last and is_continued and [len(links) for links in chains] == [1]:
            chains = [[replace(last, sign=None), replace(chains[0][0], sign="=")]]
        self.last = chains[-1][-1] if chains and chains[-1][1:] else None
        return chains

    def _read(self, maths: Maths) -> list[list[Link]]:
        """Names from another problem give way if this one uses them for something else."""
        wide, narrow = self.passage.givens.view(wide=True), self.passage.givens.view(wide=False)
        functions = self.passage.table.functions
        chains = self.passage.reader(wide).notes(maths.text, maths.place, functions)
        known = wide.scope.names
        if known.keys() == narrow.scope.names.keys() or all(len(links) < 2 for links in chains):
            return chains
        own = self.passage.reader(narrow).notes(maths.text, maths.place, functions)
        used = [d for node in _expressions(own) for d in declared_by(node).values()]
        kinds = {d.kind for d in used if d.name in known and known[d.name].kind != d.kind}
        failed = len(_expressions(own)) > len(_expressions(chains))
        self.passage.narrow = "variable" in kinds or (failed and "event" in kinds)
        return own if self.passage.narrow else chains

    def _equations(self, links: list[Link]) -> Iterator[list[Link]]:
        """A chain, cut at each inequality that is not between plain numbers."""
        part = links[:1]
        for before, link in pairwise(links):
            if link.sign in _EQUATIONS or all(map(caution.is_arithmetic, (before, link))):
                part.append(link)
                continue
            yield part
            part = [replace(link, sign=None)]
            ends = {before.text, link.text}
            if any(map(_has_term, (before, link))) and ends.isdisjoint("01"):
                self.passage.skip_chain([before, link], "An inequality is not checked.")
        yield part


def is_calculation(links: list[Link]) -> bool:
    """Not so are X = 1, which names an event, Y = 2X, and a set or a matrix given a name."""
    nodes = [link.expression for link in links]
    is_event = any(isinstance(node, ex.Variable) for node in nodes)
    if is_event and all(isinstance(node, ex.Variable | ex.Parameter | ex.Number) for node in nodes):
        return False
    if len(links) != 2 or any(map(_has_term, links)):
        return len(links) > 1
    first, second = (link.expression for link in links)
    if isinstance(first, ex.Parameter) and re.fullmatch(r"[U-Y](_\w+)?", first.name):
        return isinstance(second, Expr) and caution.is_numeric(second) and bool(second.children)
    sides = [side for side in (first, second) if isinstance(side, Expr)]
    is_random = any(side.is_random for side in sides) and not all(s.children for s in sides)
    is_listed = isinstance(second, ExactProbError) and re.match(
        r"\\\{|\\begin\{\w?mat", links[1].text
    )
    return not (is_random or is_listed)


def _expressions(chains: Sequence[Sequence[Link]]) -> tuple[Expr, ...]:
    return caution.nodes_of(link for links in chains for link in links)


def _has_term(link: Link) -> bool:
    return isinstance(link.expression, Expr) and has_terms(link.expression)
