"""Gathers the uses of each name from many lines, before any of them is read for its meaning."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from exactprob.algebra.caching import cached_property
from exactprob.errors import ParseError, Place
from exactprob.model.scope import Scope
from exactprob.notation.grammar import parse
from exactprob.notation.naming.uses import Use, uses_in
from exactprob.notation.tokens import passes
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.tokens.tex_macros import Macro, Macros
from exactprob.notation.vocabulary.spellings import GRAPH_LINE

_LONGEST_PRODUCT = 4


class Survey:
    """The uses in some texts, found when first wanted. A text that does not parse has none."""

    def __init__(self, texts: Iterable[str], macros: Macros) -> None:
        self._texts = texts
        self._macros = macros

    @cached_property
    def has_graph(self) -> bool:
        return any(map(GRAPH_LINE.match, self._texts))

    @cached_property
    def uses(self) -> Mapping[str, set[Use]]:
        found: dict[str, set[Use]] = defaultdict(set)
        macros = tuple(self._macros.items())
        for text in self._texts:
            for name, use in _uses(text, macros if "\\" in text else ()):
                found[name].add(use)
        return dict(found)


@lru_cache(maxsize=4096)
def _uses(text: str, macros: tuple[tuple[str, Macro], ...]) -> tuple[tuple[str, Use], ...]:
    excerpt = Excerpt(text, Place(), Scope(), dict(macros))
    found: list[tuple[str, Use]] = []
    if GRAPH_LINE.match(text):
        return ()
    with suppress(ParseError, RecursionError):
        for part in passes.statements_in(passes.tokens_of(excerpt), excerpt):
            if tokens := passes.run("expression", part, excerpt):
                found += uses_in(parse(tokens, excerpt))
    return (*found, *_of_letters(found))


def _of_letters(found: list[tuple[str, Use]]) -> Iterator[tuple[str, Use]]:
    """Each letter of the XY in E[XY] has that use too, should the word prove to be a product."""
    for word, use in found:
        if 1 < len(word) <= _LONGEST_PRODUCT and word.isalpha() and not word.islower():
            role = "random" if use.role == "label" else use.role
            for letter in word if role in ("random", "value", "constant") else ():
                beside = use.beside | ({*word} - {letter} if role == "random" else set())
                yield letter, replace(use, role=role, beside=beside, within=word)
