"""Outlines plain text, and Markdown as Pandoc, knitr, MyST, MkDocs and GitHub extend it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from exactprob.documents.formats import tables
from exactprob.documents.formats.overwriting import Span, blanked, computed, overwritten, remarks
from exactprob.documents.segments import BLOCK, Heading, Item, Outline

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

CELL_END = "<!-- end of cell -->"
"""Closes whatever a notebook's cell left open."""

_COMMENT = r"<!--(?:(?!<!--|-->).)*+-->|^[ \t]*%+[ \t]*exactprob[ \t]*:[^\n]*"
_HIDDEN = re.compile(
    rf"{_COMMENT}|(?<![`\\$])(`++)(?!\w[^`\n]*'')(?:(?!\n\n)[^`])++\1(?!`)"
    r"|<(pre|code|script|style)\b(?:(?!</?\2).)*+</\2>|~~\$[^\n~]+\$~~",
    re.S | re.M | re.I,
)
_TITLED = re.compile(
    r"^(?:\#+ .*|(?<=\n\n)\(?\d+(?:\.\d+)*[.)]? +[A-Z][^\n=\\$]{0,100}(?<![.,:;])(?=\n\n)"
    r"|[^\n=]{1,100}(?=\n(?:={3,}|-{3,})$))",
    re.M,
)
_INLINE_CODE = re.compile(
    r"(?<!`)`(?:r[ #]|\{(?:r|python|julia|ojs)\} )[^`]{1,2000}`|\{(?:eval|glue[:\w]*)\}`[^`\n]+`"
    r"|\{\{< *(?:var|meta) [^>\n]{1,80}>\}\}|\{\{ [\w.]{1,80} \}\}"
)
_OTHER_DELIMITERS = re.compile(
    r"(\$`|\{math\}`)[^`]{1,2000}(`\$?)|(\\\\\()[^\n]{1,500}?(\\\\\))"
    r"|(\\\\\[)(?!-?[\d.]+ ?[a-z]{2}\])(?:(?!\n\n|\\\\\[).){1,2000}?(\\\\\])",
    re.S,
)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " ", "&times;": "×", "&minus;": "−"}
_FENCE = re.compile(r"^([ \t>]*+(?:(?:[-*+]|\d+\.) +)?)(`{3,}+|~{3,}+|:{3,}+)([^\n]*)", re.M)
_OPTIONS = re.compile(r"(?:\n[ \t>]*:[\w-]+:(?: .*)?(?=\n))*+")
_CODE = re.compile(
    r"r(?:cpp|script|uby|aw)?|i?python3?|julia|(?:ba|z)?sh|sql|stan|tikz|dot|mermaid|o?js|s?css|c+"
    r"|sas|stata|octave|matlab|perl|go|scala|haskell|fortran\d*|awk|sed|node|asy|cat|comment|embed"
    r"|verbatim|exec|code(?:-\w+)?|sourcecode|literalinclude|eval-rst|graphviz|webr.*|pyodide.*"
    r"|shinylive.*|jupyter-.*|testcode|doctest",
    re.I,
)
_LAYOUT = re.compile(
    r"column|fragment|incremental|nonincr|notes$|aside|margin|hidden|content-|cent|small|layout"
    r"|style|cell|fig|tbl|table|list-table|image|r-|asis|block2?$|include|only|=|math|div"
)
_DISPLAY = re.compile(
    r"(?:\$\$|\\\[|\\begin\{(\w+\*?)\})(?:(?!\n[ \t]*(?:\n|```)|\$\$|\\\[(?!\d)).){1,4000}?"
    r"(?:\$\$|\\\]|\\end\{\1\})",
    re.S,
)
_FANCY = r"\(?(?:[a-z#]|[ivx]{2,4}|@[\w-]*)[.)]|\(?(?:[A-Z]|[IVX]{2,4})(?:\)|\.(?=  |\t))|\(\d+\)"
_MARKERS = re.compile(rf"^([ \t>]*+)((?:(?:{_FANCY})(?:[ \t]+|$))++)", re.M)


def plain(text: str) -> Outline:
    fenced = [match.span() for match in re.finditer(r"^```(?:(?!^```).)*+^```", text, re.S | re.M)]
    text = blanked(text, fenced)
    comments = [match.span() for match in re.finditer(_COMMENT, text, re.S | re.M | re.I)]
    visible = blanked(text, comments)
    headings = [(match.start(), Heading(1, match[0])) for match in _TITLED.finditer(visible)]
    return Outline(visible, headings, remarks(text, comments), tables=tables.drawn(visible))


def outline(text: str) -> Outline:
    text, rules, headings = _unfenced(text)
    text = _INLINE_CODE.sub(computed, text)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    tokens = _parser().parse(_as_commonmark(overwritten(text, rules)))
    code, items = list[Span](), list[Item]()
    lists = list[int]()
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        start, end = (min(starts[line], len(text)) for line in token.map or (0, 0))
        if token.type == "code_block" and not _is_maths(token, text, start):
            code.append((start, end))
        elif token.type == "blockquote_open":
            marks = re.compile(r"^[ \t]*>[> ]*", re.M).finditer(text, start, end)
            code += [mark.span() for mark in marks]
        elif token.type == "heading_open" and "$$" not in following.content:
            headings.append((start, Heading(int(token.tag[1]), following.content)))
        elif token.type == "admonition_open":
            headings.append((start, Heading(BLOCK, token.info.strip())))
        elif token.type == "hr" and re.search("[-*_]{2}|[-*_] [-*_]", text[start:end]):
            headings.append((start, Heading(BLOCK - 1, "")))
        elif token.type.endswith("_list_open"):
            lists[token.level :] = [start] * (token.level + 1 - len(lists[: token.level]))
        elif token.type == "list_item_open":
            label = re.compile(r"[ \t>]*(\S*)").match(text, start)
            named = label[1] if label and token.markup in ".)" else ""
            items.append(Item(start, end, named, lists[token.level - 1] + token.level))
    text = _OTHER_DELIMITERS.sub(_delimited, blanked(text, code))
    hidden = [match.span() for match in _HIDDEN.finditer(text)]
    visible = blanked(text, hidden)
    visible = re.sub("|".join(_ENTITIES), lambda m: _ENTITIES[m[0]].ljust(len(m[0])), visible)
    edges = [edge for span in hidden for edge in span]
    headings = [
        (start, heading) for start, heading in headings if bisect_right(edges, start) % 2 == 0
    ]
    for found in re.finditer(r"<h([1-6])\b[^<>]*>([^\n]{0,200}?)</h", visible):
        headings.append((found.start(), Heading(int(found[1]), found[2])))
    found_tables = [*tables.drawn(visible), *tables.marked_up(visible)]
    return Outline(visible, headings, remarks(text, hidden), tables=found_tables, items=items)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins import admon, amsmath, deflist, footnote, front_matter

    parser = MarkdownIt("commonmark", {"maxNesting": 40}).use(front_matter.front_matter_plugin)
    parser.use(amsmath.amsmath_plugin).use(admon.admon_plugin).use(deflist.deflist_plugin)
    parser.use(footnote.footnote_plugin)
    return parser.disable(["inline", "html_block", "fence", "footnote_tail", "reference"])


def _as_commonmark(text: str) -> str:
    """With Pandoc's list markers as numbers, and no row of a display like the start of a block."""

    def masked(display: re.Match[str]) -> str:
        line = text[max(0, display.start() - 200) : display.start()].rpartition("\n")[2]
        first = r"(\n[ \t>]*+)\S" if line.lstrip().startswith(">") else r"(\n[ \t]*+)\S"
        return re.sub(first, r"\1¤", display[0])

    def numbered(marker: re.Match[str]) -> str:
        return f"{'1'.zfill(min(len(marker[0]) - 1, 9))}.".ljust(len(marker[0]))

    return _MARKERS.sub(lambda m: m[1] + re.sub(r"\S+", numbered, m[2]), _DISPLAY.sub(masked, text))


def _is_maths(block: "Token", text: str, start: int) -> bool:
    """Dialects differ on how far the content of a list or of HTML may be indented."""
    is_inside = block.level > 0 or re.search(
        r'(?:</?\w[^<>]*>|=== ".*")\s*$', text[max(0, start - 200) : start]
    )
    return bool(is_inside and re.search(r"(?<![\w)\]])\$|\\[(\[]|\\begin", block.content))


def _delimited(maths: re.Match[str]) -> str:
    opening, closing = filter(None, maths.groups())
    pair = (r"\[", r"\]") if "[" in opening else (r"\(", r"\)")
    inside = maths[0][len(opening) : -len(closing)]
    room = len(opening) + len(closing) - 4
    return f"{pair[0]}{' ' * room}{inside}{pair[1]}"


def _unfenced(text: str) -> tuple[str, list[tuple[int, int, str]], list[tuple[int, Heading]]]:
    """The text less its code and its fences, a rule in place of each fence, and the blocks."""
    edits, rules, headings = [], [], []
    for opening, closing, name in _fenced(text):
        options = _OPTIONS.match(text, opening.end())
        ends = [(opening.start(2), options.end() if options else opening.end())]
        ends += [(closing.start(2), closing.end())] if closing else []
        rules += [(start, end, "***") for start, end in ends]
        if name is None and closing:
            edits.append((opening.start(2), closing.end(), ""))
            continue
        if "$" in opening[3]:
            ends[0] = opening.start(2), opening.start(3) + opening[3].index("$")
        edits += [(start, end, "$$" * (name == "math" and bool(closing))) for start, end in ends]
        if name == "math":
            del rules[-len(ends) :]
        elif name and not _LAYOUT.match(name):
            named = re.search(r"""(?:name|title)=["']([^"']*)|\} *([^:\s].*)""", opening[3])
            title = (named[1] or named[2] or "") if named else ""
            kind = "" if title and name in ("admonition", "dropdown") else name
            headings.append((opening.start(2), Heading(BLOCK, f"{kind} {title}".strip())))
    return overwritten(text, edits), rules, headings


def _fenced(text: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None, str | None]]:
    """Each pair of fences with the name of its block, or None for code.

    CommonMark's rule will not do: knitr's chunks may be indented at will, and Pandoc's divs nest.
    """
    opened: list[tuple[re.Match[str], str | None]] = []
    for fence in re.finditer(f"{_FENCE.pattern}|^{CELL_END}", text, re.M):
        last, name = opened[-1] if opened else (None, "")
        if fence[0] == CELL_END:
            yield from ((opening, None, name) for opening, name in opened)
            opened = []
        elif fence[2][0] != ":" and fence[2][0] in fence[3]:
            continue
        elif last and not fence[3].strip() and _closes(fence[2], last[2], name):
            yield opened.pop()[0], fence, name
        elif name is not None and (fence[3].strip() or fence[2][0] != ":"):
            opened.append((fence, _block_name(fence[2], fence[3].strip())))
    yield from ((opening, None, name) for opening, name in opened)


def _closes(fence: str, opening: str, name: str | None) -> bool:
    return fence.startswith(opening) or (name is not None and fence[0] == opening[0] == ":")


def _block_name(fence: str, info: str) -> str | None:
    if chunk := re.match(r"\{ *(=?[A-Za-z][\w:-]*+)(?!=)", info):
        kind = re.search(r"""\btype *= *["'](\w+)""", info) if "block" in chunk[1] else None
        name = kind[1] if kind else chunk[1].removeprefix("prf:")
        is_code = _CODE.fullmatch(name) or "engine=" in info
        return None if is_code else name
    if fence[0] != ":":
        return "math" if info == "math" else None
    names = re.findall(r"(?:^|[{ ][#.])([A-Za-z][\w-]*)", info)
    return " ".join(name for name in names if not _LAYOUT.match(name))
