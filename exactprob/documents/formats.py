"""Finds the code, comments and headings of each kind of file."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from exactprob.documents.segments import BLOCK, Heading, Outline
from exactprob.errors import ParseError, Place

Span = tuple[int, int]

_REMARK = re.compile(r"\s*(?:<!--|%+)\s*exactprob\s*:\s*(.*?)\s*(?:-->\s*)?\Z", re.I | re.S)
_COMMENT = r"<!--(?:(?!<!--|-->).)*+-->|^[ \t]*%+[ \t]*exactprob[ \t]*:[^\n]*"
_HIDDEN = re.compile(
    rf"{_COMMENT}|(?<![`\\$])(`++)(?!\w[^`\n]*'')(?:(?!\n\n)[^`])++\1(?!`)"
    r"|<(pre|code|script|style)\b(?:(?!</?\2).)*+</\2>|^(?:[ ]{0,3}>)+|~~\$[^\n~]+\$~~",
    re.S | re.M | re.I,
)
_TITLED = re.compile(
    r"^(?:\#+ .*|(?<=\n\n)\(?\d+(?:\.\d+)*[.)]? +[A-Z][^\n=\\$]{0,100}(?<![.,:;])(?=\n\n)"
    r"|[^\n=]{1,100}(?=\n(?:={3,}|-{3,})$))",
    re.M,
)
_SECTIONS = ("chapter", "section", "subsection", "subsubsection", "paragraph", "frametitle")
_VERBATIM = re.compile(
    r"[vV]erbatim\*?|lstlisting|minted|alltt|comment|S(?:in|out)put|knitrout|py\w+|tikzpicture"
)
_BLOCKS = re.compile(
    r"(prob|exer|exam|exmp|ex$|eg$|quest|task|theorem|thm|lemma|prop|cor|def|frame|sol)", re.I
)
_ARGUMENT = re.compile(r"\*?\s*(?:\[([^\]\n]{0,200})\])?(?:\{([^}\n]{0,200})\})?")
_MISSHAPEN = (ValueError, AttributeError, KeyError, TypeError, RecursionError)
_IS_READ = {"markdown": True, "code": False, "raw": False}
_BLOCK_TITLES = {"ex": "example", "eg": "example", "exmp": "example", "prob": "problem"}


def blanked(text: str, spans: list[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        parts += [text[done:start], re.sub(r"[^\n]", " ", text[start:end])]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _remarks(text: str, spans: list[Span]) -> list[tuple[int, str]]:
    found = (_REMARK.match(text, start, end) for start, end in spans)
    return [(said.start(1), said[1]) for said in found if said]


def plain(text: str) -> Outline:
    fenced = [match.span() for match in re.finditer(r"^```(?:(?!^```).)*+^```", text, re.S | re.M)]
    text = blanked(text, fenced)
    comments = [match.span() for match in re.finditer(_COMMENT, text, re.S | re.M | re.I)]
    visible = blanked(text, comments)
    headings = [(match.start(), Heading(1, match[0])) for match in _TITLED.finditer(visible)]
    return Outline(visible, headings, _remarks(text, comments))


def markdown(text: str) -> Outline:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("commonmark").use(front_matter_plugin).use(amsmath_plugin)
    tokens = parser.disable(["inline", "html_block"]).parse(text)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    code: list[Span] = []
    headings, characters = [], list(text)
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        start, end = (min(starts[line], len(text)) for line in token.map or (0, 0))
        if token.type == "fence" and token.info.strip("{}= ") in ("math", "latex", "tex"):
            code += _unfenced(characters, start, end, token.info)
        elif token.type in ("fence", "code_block"):
            code.append((start, end))
        elif token.type == "heading_open" and following and "$$" not in following.content:
            headings.append((start, Heading(int(token.tag[1]), following.content)))
        elif token.type == "hr":
            headings.append((start, Heading(BLOCK - 1, "")))
    text = blanked("".join(characters), code)
    hidden = [match.span() for match in _HIDDEN.finditer(text)]
    visible = blanked(text, hidden)
    headings = [
        (start, heading) for start, heading in headings if visible[start : start + 4].strip()
    ]
    inputs = re.findall(r"\{\{< *include +([^ >]+) *>\}\}", visible)
    return Outline(visible, headings, _remarks(text, hidden), inputs)


def _unfenced(characters: list[str], start: int, end: int, info: str) -> list[Span]:
    """A ```math block is a display and a ```{=latex} block is LaTeX; ```latex is only shown."""
    if info.strip() in ("latex", "tex"):
        return [(start, end)]
    block = "".join(characters[start:end])
    for fence in re.finditer(r"(?:```+|~~~+)[^\n]*", block):
        marks = "$$" if "math" in info else ""
        characters[start + fence.start() : start + fence.end()] = marks.ljust(len(fence[0]))
    return []


def latex(text: str) -> Outline:
    from pylatexenc import latexwalker

    walker = latexwalker.LatexWalker(text, tolerant_parsing=True)
    outline = Outline(text, has_plain_maths=False)
    hidden: list[Span] = []
    position = 0
    while found := re.compile(r"[\\%](?=.)", re.S).search(text, position):
        start = found.start()
        try:
            token = walker.get_token(start)
        except (latexwalker.LatexWalkerError, IndexError):
            position = start + 1
            continue
        position = start + token.len
        if (end := _hides_until(text, token.tok, token.arg, start, position)) is not None:
            hidden.append((start, end))
            position = end
        elif token.tok == "macro" and token.arg in ("input", "include", "usepackage"):
            outline.inputs += _argument(text, position).split(",")
        elif heading := _heading(token.tok, token.arg, _argument(text, position)):
            outline.headings.append((start, heading))
    outline.remarks = _remarks(text, hidden)
    outline.text = blanked(text, hidden)
    return outline


def _hides_until(text: str, kind: str, name: str, start: int, after: int) -> int | None:
    """Where what is not typeset as text ends, if it starts with this token."""
    if kind == "comment":
        return start + 1 + len(name)
    if kind == "end_environment" and name == "document":
        return len(text)
    if kind == "begin_environment" and _VERBATIM.fullmatch(name):
        closing = f"\\end{{{name}}}"
    elif kind == "macro" and name in ("verb", "lstinline", "url"):
        after += text[after : after + 1] == "*"
        closing, after = text[after : after + 1].replace("{", "}"), after + 1
    elif kind == "macro" and name == "iffalse":
        closing = r"\fi"
    else:
        return None
    end = text.find(closing, after)
    return len(text) if end < 0 else end + len(closing)


def _argument(text: str, position: int) -> str:
    match = _ARGUMENT.match(text, position)
    return (match and (match[2] or match[1])) or ""


def _heading(kind: str, name: str, title: str) -> Heading | None:
    if kind == "macro" and name in _SECTIONS:
        return Heading(_SECTIONS.index(name) + 1, title) if title else None
    block = kind == "begin_environment" and _BLOCKS.match(name) and name != "questions"
    if block or (kind == "macro" and name in ("question", "problem", "exercise")):
        word = _BLOCK_TITLES.get(name, name)
        return Heading(BLOCK - 1, title) if name == "frame" else Heading(BLOCK, f"{word} {title}")
    return None


def notebook_text(text: str, file: str) -> tuple[str, list[int]]:
    """A notebook's Markdown cells as one text, and the line in the file of each of its lines."""
    import nbformat

    try:
        cells = nbformat.convert(nbformat.reader.reads(text), 4).cells  # type: ignore[no-untyped-call]
        sources = [(_IS_READ[cell.cell_type], str(cell.source)) for cell in cells]
    except (*_MISSHAPEN, nbformat.ValidationError):
        raise ParseError(
            "This is not a Jupyter notebook.\nOpen it in Jupyter and save it again.",
            place=Place(file),
        ) from None
    rows, numbers = [], []
    for (is_read, source), lines in zip(sources, _lines_in_file(text, sources), strict=True):
        if is_read:
            # A blank line and an empty comment close whatever the cell left open.
            rows += [*source.split("\n"), "", "<!-- -->", ""]
            numbers += [*lines, *lines[-1:] * 3]
    return "\n".join(rows), numbers


def _lines_in_file(text: str, sources: list[tuple[bool, str]]) -> Iterator[list[int]]:
    position, line = 0, 1
    starts = re.compile(r'"(?:source|input)"\s*:\s*(\[?)')
    strings = re.compile(r'\s*,?\s*("(?:[^"\\]|\\.)*+")')
    for _, source in sources:
        numbers: list[int] = []
        found = starts.search(text, position)
        end, fresh = found.end() if found else position, True
        while found and (string := strings.match(text, end)):
            line += text.count("\n", position, string.start(1))
            position, end = string.start(1), string.end()
            part = json.loads(string[1], strict=False)
            numbers += [line] * (fresh + part[:-1].count("\n"))
            fresh = part.endswith("\n")
            if not found[1]:
                break
        line += text.count("\n", position, end)
        position, count = end, source.count("\n") + 1
        yield (numbers + (numbers[-1:] or [line]) * count)[:count]


OUTLINES: dict[str, Callable[[str], Outline]] = {
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd", ".ipynb"), markdown),
    **dict.fromkeys((".tex", ".ltx"), latex),
    ".txt": plain,
}
