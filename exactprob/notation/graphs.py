"""Reads a graph line. Its grammar is dagitty's, with commas, and with names and arrows in LaTeX."""

import re
from dataclasses import replace
from itertools import chain, product

from exactprob.model.causes import CausalGraph, Edge
from exactprob.model.names import canonical
from exactprob.notation.context import Context
from exactprob.notation.grammar import parse
from exactprob.notation.inspection import name_of
from exactprob.notation.syntax import NOTHING, Syntax
from exactprob.notation.tokens import passes
from exactprob.notation.tokens.scanning import MOST_PIECES
from exactprob.notation.vocabulary.spellings import ARROWS, GRAPH_LINE

Edges = tuple[list[Edge], list[Edge]]
"""The arrows, and the pairs that share a hidden cause."""
_STRING = r'"(?:\\"|[^"\n])*+"'
_WORD = r"(?:[\w'\u0300-\u036f]|\.(?=\w)|(?<=_)\{\w+\})"
_PIECE = re.compile(
    rf"""(?:[^\S\n]|\n(?=[ \t]*[-<→←↔])|[$\u200b\ufeff]|\\[,; ]|\\q?quad|\#.*)*+(?:
    {"|".join(f"(?P<{kind}>{arrow})" for kind, arrow in ARROWS.items())}
    | (?P<OPEN>(?i:(?:strict\s+)?(?:p?dag|[mp]ag|(?:di)?graph)(?:\s+\w+|\s*{_STRING})?\s*)?\\?\{{)
    | (?P<CLOSE>\\?\}}) | (?P<APART>[,;\n]|\.\s*\Z|bb\s*=\s*{_STRING}|graph\s*\[[^][]*\])
    | (?P<ATTRIBUTES>\[(?:{_STRING}|[^]["])*+\]) | (?P<QUOTED>{_STRING}|`[^`\n]*`|“[^“”\n]*”)
    | (?P<NAME>(?:\\(?:hat|bar|tilde)[ ]+)?
        (?:\\[A-Za-z]+(?:\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})?|\w){_WORD}*)
    | (?P<END>\Z) | (?P<STRAY>.))""",
    re.VERBOSE,
)
_CALLED = re.compile(r'\(\s*+(?:"((?:[^"]*|\s*\w+\s*\{.*))"\s*|(.*))\)\s*', re.DOTALL)
_LATENT = frozenset({"latent", "l", "unobserved", "u"})
_KNOWN = _LATENT | {"exposure", "source", "e", "outcome", "target", "o"}
_USAGE = "Write it as graph Z -> X, X <-> Y, U [latent], with any odd name in `backticks`."
_REFUSED = {
    "other": "This edge does not say which causes which.\nWrite ->, <-, or <-> for a hidden cause.",
    "OPEN": "This stands for a class of graphs.\nChoose one of them, and write it as dag { ... }.",
    "ATTRIBUTES": "Only a name by itself is marked, and only as latent, exposure or outcome.\n"
    "For a name that is adjusted or selected, put it after the bar of the question instead.",
    **dict.fromkeys(("NAME", "QUOTED"), f"A comma or an arrow is missing before this.\n{_USAGE}"),
    "STRAY": f"This has no meaning in a graph.\n{_USAGE}",
}


def read(context: Context) -> CausalGraph:
    places, edges, latent = _drawn(context)
    arrows, confounded = (tuple(dict.fromkeys(each)) for each in edges)
    names = dict.fromkeys(chain(*arrows, *confounded, places))
    for name, known in context.scope.names.items():
        if "=" in name and known.kind != "parameter" and name.partition("_")[0] in names:
            advice = "Give the graph before the facts with such subscripts."
            raise context.invalid(f"{name} came earlier as a plain name.\n{advice}", NOTHING)
    members = tuple(context.member(name, places[name]) for name in names)
    graph = CausalGraph(members, arrows, confounded, tuple(n for n in names if n in latent))
    with context.placed(NOTHING):
        _ = graph.diagram
    return graph


def _drawn(context: Context) -> tuple[dict[str, Syntax], Edges, set[str]]:
    """The names with their places, the edges, and the latent names.

    `last` has the names before any `arrow`, and `lone` those that an attribute would be about.
    """
    text, opening = context.source.text, GRAPH_LINE.match(context.source.text)
    called = _CALLED.fullmatch(text, start := opening.end() if opening else 0)
    span = called.span(called.lastindex or 0) if called else (start, len(text))
    places, latent, edges = dict[str, Syntax](), set[str](), (list[Edge](), list[Edge]())
    group, last, lone, arrow = list[str](), list[str](), list[str](), NOTHING
    outer: list[tuple[list[str], list[str], Syntax]] = []
    for found in _PIECE.finditer(text, *span):
        kind = found.lastgroup or ""
        piece, is_due, names = Syntax(kind, found[kind], *found.span(kind)), bool(arrow.text), None
        if kind == "OPEN" and not re.match(r"(?i)(strict\s+)?(pdag|[mp]ag)", piece.text):
            outer.append((group, last, arrow))
            group, last, lone, arrow = [], [], [], NOTHING
        elif kind in ("NAME", "QUOTED") and (is_due or outer or not last):
            places.setdefault((names := [_name(context, piece)])[0], piece)
        elif kind == "CLOSE" and outer and not is_due:
            names, (group, last, arrow) = group, outer.pop()
        elif kind in ("right", "left", "both") and last and not is_due:
            arrow, lone = piece, []
        elif kind == "ATTRIBUTES" and (flags := _flags(piece.text)) <= (_KNOWN if lone else set()):
            latent.update(lone if flags & _LATENT else ())
        elif (kind == "APART" or (kind == "END" and places and not outer)) and not is_due:
            last, lone = [], []
        elif piece.text != "\n":
            missing = "A name" if is_due or not (places and kind in ("CLOSE", "END")) else "A brace"
            raise context.error(_REFUSED.get(kind, f"{missing} is missing.\n{_USAGE}"), piece)
        if names is not None:
            _join(context, last if arrow.text else [], arrow, names, edges)
            group += names
            last, lone, arrow = names, [] if arrow.text else names, NOTHING
    return places, edges, latent


def _flags(attributes: str) -> set[str]:
    """An attribute with a value, such as pos, claims nothing."""
    each = re.findall(rf'"?([\w.]+)"?\s*(=\s*(?:{_STRING}|[-\w.]+))?', attributes)
    return {word for word, value in each if not value or word in (*_KNOWN, "selected", "adjusted")}


def _join(context: Context, left: list[str], arrow: Syntax, right: list[str], to: Edges) -> None:
    if loops := {*left} & {*right}:
        raise context.invalid(f"This joins {min(loops)} to itself.\nRemove the arrow.", arrow)
    if sum(map(len, to)) + len(left) * len(right) > MOST_PIECES:
        raise context.error(f"A graph may have at most {MOST_PIECES:,} arrows.", arrow)
    pairs = product(right, left) if arrow.type == "left" else product(left, right)
    to[arrow.type == "both"].extend(pairs)


def _name(context: Context, piece: Syntax) -> str:
    name = piece.text[1:-1].replace('\\"', '"') if piece.type == "QUOTED" else piece.text
    if piece.type == "NAME" and "\\" in name:
        source = replace(context.source, text=name, place=context.source.place_of(piece))
        tokens = passes.run("expression", passes.tokens_of(source), source)
        name = name_of(parse(tokens, source) if tokens else piece.become("")) or ""
    if not name.strip() or "`" in name:
        raise context.error(f"{piece.text} is not a name.\n{_USAGE}", piece)
    return canonical(name)
