"""Picks the calculations out of pasted working, which may have sentences between them."""

import re
from collections.abc import Container
from dataclasses import replace

from exactprob.checking.judge import has_terms
from exactprob.errors import ExactProbError
from exactprob.model.expressions import Number, Parameter
from exactprob.model.node import Expr, Unread, walk
from exactprob.model.substitution import substitute
from exactprob.notation import Chain, Link, Reader, remarks

_TWO_WORDS = re.compile(r"[^\W\d_]{2,},? [^\W\d_]{2,}")


def _is_remark(links: list[Link]) -> bool:
    """Words, or a condition on the parameters such as 0 < p < 1: neither is a step."""
    if any(link.sign in ("=", "≈") for link in links):
        return False
    read = [link.expression for link in links if isinstance(link.expression, Expr)]
    if len(read) < len(links):
        return len(links) == 1 or bool(_TWO_WORDS.match(links[0].text))
    return len(links) > 1 and any(e.parameters for e in read) and not any(map(has_terms, read))


def _is_calculation(links: list[Link]) -> bool:
    """An equation, or an inequality of probabilities or moments."""
    read = [link.expression for link in links if isinstance(link.expression, Expr)]
    is_bound = len(read) == len(links) > 1 and any(map(has_terms, read))
    return is_bound or any(link.sign in ("=", "≈") for link in links)


def _chain(links: list[Link], lenient: bool) -> Chain:
    for link in links[-1:] if lenient else links:
        if isinstance(link.expression, ExactProbError):
            raise link.expression
    return Chain(
        tuple(k.expression if isinstance(k.expression, Expr) else Unread(k.text) for k in links),
        tuple(link.sign for link in links if link.sign),
        tuple(link.place for link in links),
        tuple(link.text for link in links),
    )


def _with_names_put_in(chains: list[Chain], known: Container[str]) -> list[Chain]:
    """`x = 0.9 * 0.02`, for a new name x, only says what x stands for from here on.

    Once it has been brought to a number, a new calculation may take the name again.
    """
    meanings: dict[Expr, Expr] = {}
    finished: set[Expr] = set()
    plain = []
    for chain in chains:
        head, *rest = chain.expressions
        if head in finished and rest and not isinstance(rest[0], Number):
            meanings.pop(head, None)
        if isinstance(head, Parameter) and isinstance(chain.expressions[-1], Number):
            finished.add(head)
        else:
            finished.discard(head)
        head, *rest = expressions = [substitute(expr, meanings) for expr in chain.expressions]
        new = isinstance(head, Parameter) and head.name not in known
        if new and chain.signs[:1] in (("=",), ("≈",)) and head not in walk(rest[0]):
            meanings[head] = rest[0]
            named = tuple(substitute(expr, meanings) for expr in rest)
            plain.append(Chain(named, chain.signs[1:], chain.places[1:], chain.texts[1:]))
        else:
            plain.append(replace(chain, expressions=tuple(expressions)))
    return plain


def chains_in(working: str, reader: Reader, *, lenient: bool = False) -> list[Chain]:
    """Raises the ParseError of the first step that cannot be read.

    If `lenient`, only the end of a chain has to be read, and any other step may be Unread.
    """
    working = remarks.working_in(working)
    clauses = [links for links in reader.links(working) if links]
    if not any(map(_is_calculation, clauses)):
        return list(reader.chains(working))
    chains = [_chain(links, lenient) for links in clauses if not _is_remark(links)]
    # Beside calculations, a number by itself may be the answer, but a formula is only mentioned.
    chains = [chain for chain in chains if chain.signs or isinstance(chain.expressions[0], Number)]
    return _with_names_put_in(chains, reader.scope.names)
