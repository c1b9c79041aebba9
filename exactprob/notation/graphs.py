"""Reads a graph line. Its grammar is dagitty's, with commas, and with names and arrows in LaTeX."""

import re
from collections.abc import Callable
from itertools import product

from exactprob.errors import ParseError
from exactprob.model.causes import CausalGraph, Edge
from exactprob.model.names import canonical
from exactprob.notation.context import Context
from exactprob.notation.syntax import DEEPEST_NESTING, Syntax
from exactprob.notation.tokens.scanning import MOST_PIECES
from exactprob.notation.vocabulary import spellings

_STRING = r'"(?:\\"|[^"\n])*"'
_WORD = r"(?:[\w'\u0300-\u036f]|\.(?=\w)|(?<=_)\{\w+\})"
_COMMAND = r"\\[A-Za-z]+(?:\{(?:[^{}]|\{[^{}]*\})*\})?"
_PIECE = re.compile(
    rf"""(?:[^\S\n]|[$\u200b\ufeff]|\\[,; ]|\\q?quad|\#.*)*+(?:
      {"|".join(f"(?P<{kind}>{arrow})" for kind, arrow in spellings.ARROWS.items())}
    | (?P<type>(?i:(?:strict\s+)?(?:p?dag|[mp]ag|(?:di)?graph))(?:\s+(?:\w+|{_STRING}))?\s*\{{)
    | (?P<open>\\?\{{) | (?P<close>\\?\}}) | (?P<apart>[,;\n]|\.\s*\Z)
    | (?P<attributes>\[(?:{_STRING}|[^]"])*\])
    | (?P<option>(?:bb\s*=\s*{_STRING}|graph\s*\[[^]]*\]))
    | (?P<QUOTED>{_STRING}|`[^`\n]*`|“[^”\n]*”)
    | (?P<NAME>\\(?:hat|bar|tilde)[ ]+\\?{_WORD}+|{_COMMAND}{_WORD}*|{_WORD}+)
    | (?P<END>\Z) | (?P<stray>.))""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf'"?([\w.]+)"?\s*(=\s*(?:{_STRING}|[-\w.]+))?')
_LATENT = ("latent", "l", "unobserved", "u")
_CONDITIONED = ("adjusted", "a", "selected", "s")
_ROLES = ("exposure", "source", "e", "outcome", "target", "o")


def read(context: Context, spelled: Callable[[Syntax], str | None]) -> CausalGraph:
    """The graph of a line. `spelled` gives the name that a piece of LaTeX spells."""
    drawing = _Drawing(context, spelled)
    drawing.statements(drawing.pieces[-1], 0)
    edges = [*drawing.arrows, *drawing.confounded]
    names = dict.fromkeys([*[name for edge in edges for name in edge], *drawing.names])
    whole = Syntax("", "", 0, 0)
    if not names:
        raise context.error("This graph is empty.\nWrite it as graph Z -> X, X -> Y.", whole)
    for name, known in context.scope.names.items():
        if "=" in name and known.kind != "parameter" and name.partition("_")[0] in names:
            raise context.invalid(
                f"{name} came earlier as a name of its own, and under a graph its subscript "
                "would be an intervention.\nGive the graph before the facts that use it.",
                whole,
            )
    members = tuple(context.member(name, drawing.names[name]) for name in names)
    latent = tuple(name for name in names if name in drawing.latent)
    graph = CausalGraph(members, tuple(drawing.arrows), tuple(drawing.confounded), latent)
    with context.placed(whole):
        _ = (context.scope.graph or graph).joined(graph).diagram
    return graph


class _Drawing:
    def __init__(self, context: Context, spelled: Callable[[Syntax], str | None]) -> None:
        self.context, self.spelled = context, spelled
        text = context.source.text
        opening = spellings.GRAPH_LINE.match(text)
        start = opening.end() if opening else 0
        call = re.compile(r'\(\s*(?:"(.*(?:->|<-|\{).*)"|(.*))\s*\)\s*', re.DOTALL)
        called = call.fullmatch(text, start)
        span = called.span(called.lastindex or 0) if called else (start, len(text))
        self.pieces = [
            Syntax(kind, found[kind], *found.span(kind))
            for found in _PIECE.finditer(text, *span)
            if (kind := found.lastgroup)
        ][::-1]
        self.names: dict[str, Syntax] = {}
        self.arrows: dict[Edge, None] = {}
        self.confounded: dict[Edge, None] = {}
        self.latent: set[str] = set()

    def take(self, *kinds: str) -> Syntax | None:
        return self.pieces.pop() if self.pieces[-1].type in kinds else None

    def statements(self, opening: Syntax, depth: int) -> list[str]:
        """The names up to the end of a group. Only within braces does a space set them apart."""
        if depth > DEEPEST_NESTING:
            raise self.context.source.too_deep(opening)
        found: list[str] = []
        while not self.take("close" if depth else "END"):
            if self.pieces[-1].type == "END":
                raise self.context.error("This { is never closed.\nAdd a }.", opening)
            if not self.take("apart", "option"):
                found += self.chain(depth)
                if not depth and self.pieces[-1].type in ("NAME", "QUOTED"):
                    raise self.context.error(
                        f"A comma or an arrow is missing before {self.pieces[-1].text}.\n"
                        "Add it, or put a name of several words in `backticks`.",
                        self.pieces[-1],
                    )
        return found

    def chain(self, depth: int) -> list[str]:
        found = [*(last := self.group(depth))]
        self.attributes(last)
        while arrow := self.arrow():
            before, last = last, self.group(depth)
            found += last
            if len(self.arrows) + len(self.confounded) + len(before) * len(last) > MOST_PIECES:
                raise self.context.error(f"A graph may have at most {MOST_PIECES:,} arrows.", arrow)
            for one, other in product(before, last):
                self.join(one, other, arrow)
            self.attributes([])
        return found

    def arrow(self) -> Syntax | None:
        """An arrow may end a line, or start the next."""
        if self.pieces[-1].text == "\n" and self.pieces[-2].type in spellings.ARROWS:
            self.pieces.pop()
        arrow = self.take(*spellings.ARROWS)
        while arrow and self.pieces[-1].text == "\n":
            self.pieces.pop()
        return arrow

    def join(self, one: str, other: str, arrow: Syntax) -> None:
        if arrow.type == "other":
            raise self.context.error(
                f"{one} {arrow.text} {other} does not say which causes which.\n"
                "Write -> or <-, or <-> for a hidden common cause.",
                arrow,
            )
        if one == other:
            raise self.context.invalid(
                f"This arrow joins {one} to itself.\nRemove it, or give each time its own name.",
                arrow,
            )
        if arrow.type != "both":
            self.arrows[(one, other) if arrow.type == "right" else (other, one)] = None
        elif (other, one) not in self.confounded:
            self.confounded[one, other] = None

    def group(self, depth: int) -> list[str]:
        piece = self.pieces.pop()
        if piece.type == "type" and re.match(r"(?i)(strict\s+)?(pdag|[mp]ag)", piece.text):
            raise self.context.error(
                "This stands for a class of graphs, whose edges are not all causes.\n"
                "Choose one graph of the class, and write it as dag { ... }.",
                piece,
            )
        if piece.type in ("type", "open"):
            return self.statements(piece, depth + 1)
        name = piece.text[1:-1].replace('\\"', '"') if piece.type == "QUOTED" else piece.text
        if piece.type == "NAME" and "\\" in name:
            name = self.spelled(piece) or ""
        if piece.type not in ("NAME", "QUOTED") or not name.strip() or "`" in name:
            raise self._no_name(piece)
        self.names.setdefault(canonical(name), piece)
        return [canonical(name)]

    def _no_name(self, piece: Syntax) -> ParseError:
        what = f"{piece.text} is not a name or an arrow"
        return self.context.error(
            f"{what if piece.type in ('stray', 'NAME') else 'A name is missing here'}.\n"
            "Write it as graph Z -> X, X -> Y, X <-> Y, with any odd name in `backticks`.",
            piece,
        )

    def attributes(self, names: list[str]) -> None:
        """Of these names, or else of an arrow. One with a value, such as pos, claims nothing."""
        piece = self.take("attributes")
        for word, value in _ATTRIBUTE.findall(piece.text) if piece else ():
            assert piece is not None
            if names and word in _LATENT:
                self.latent.update(names)
            elif word in _CONDITIONED:
                raise self.context.error(
                    "A graph is of the whole population, so none of its names is adjusted or "
                    f"selected.\nRemove {word}, and put that name after the bar of a question.",
                    piece,
                )
            elif not value and not (names and word in _ROLES):
                raise self.context.error(
                    f"{word} is not an attribute of {'a name' if names else 'an arrow'}.\n"
                    "Mark a name that is never observed by itself, as in U -> X, U [latent].",
                    piece,
                )
