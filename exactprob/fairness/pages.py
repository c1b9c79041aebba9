"""Sets the headings, sentences, tables and chains of a report or a proof as a page."""

from collections.abc import Iterable
from typing import Any

from exactprob.model.scope import Scope
from exactprob.printing import blocks
from exactprob.printing.chain_layout import Chain
from exactprob.printing.rendering import as_node
from exactprob.printing.tabular import Grid

Paragraph = str | list[Any]
"""Words; or words, nodes and SymPy values in turn."""

Block = blocks.Heading | Grid | Chain | Paragraph


def heading(words: str) -> blocks.Heading:
    return blocks.Heading(words.replace("$", r"\$"), words)


def as_blocks(parts: Iterable[Block], scope: Scope) -> list[blocks.Block]:
    return [_block(part, scope) for part in parts]


def _block(part: Block, scope: Scope) -> blocks.Block:
    match part:
        case blocks.Heading():
            return part
        case Grid():
            return blocks.Tabular(part, scope)
        case Chain():
            return blocks.Display(part, scope)
    pieces = [part] if isinstance(part, str) else part
    return blocks.Sentence([x if isinstance(x, str) else as_node(x) for x in pieces], scope)
