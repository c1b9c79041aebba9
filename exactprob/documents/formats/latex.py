"""Outlines LaTeX, with the code that Sweave and knitr allow in it."""

import re
from dataclasses import replace

from exactprob.documents.formats import tables
from exactprob.documents.formats.overwriting import Span, blanked, computed, overwritten, remarks
from exactprob.documents.segments import BLOCK, Heading, Item, Outline

_SECTIONS = ("chapter", "section", "subsection", "subsubsection", "paragraph", "frametitle")
_VERBATIM = re.compile(
    r"[vV]erbatim\*?|lstlisting|minted|alltt|comment|S(?:in|out)put|knitrout|py\w+|tikzpicture"
)
_ARGUMENT = re.compile(r"\*?\s*(?:\[([^\]\n]{0,200})\])?(?:\{([^}\n]{0,200})\})?")
_BLOCK_TITLES = {"ex": "example", "eg": "example", "exmp": "example", "prob": "problem"}
_LAYOUT = re.compile(
    r"document|center|flush|minipage|col|multicol|tab|longtab|fig|subfig|wrap|small|footnote|script"
    r"|tiny|[lL]arge|quot|spacing|adjust|fitted|over|only|uncover|visible|samepage|landscape|abstract"
    r"|equation|subeq|align|[fx]+l?align|gather|multline|.*array|.*math|.*matrix|d?cases|split|empheq"
)
_NUMBERED = re.compile(r".*enum.*|questions|(?:sub)*parts|tasks|problems|exercises")
_CHOICES = re.compile(r".*(?:choices|checkboxes)|answerlist|multiplechoice|options|multi", re.I)
_BULLETED = re.compile(r".*item.*|description|list")
_ITEM = re.compile(
    r"item|(?:titled|bonus)?question|(?:sub|bonus)*part|task|(?:[cC]orrect)?[cC]hoice"
)
_CHUNK = re.compile(
    r"^[ \t]*<<[^\n]*>>=(?:(?!^[ \t]*(?:@|<<[^\n]*>>=)).)*+(?:[ \t]*@)?", re.M | re.S
)
_INLINE_CODE = re.compile(
    r"\\(?:Sexpr|rinline|py|sage)\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\}){1,2000}+\}"
)
_CONDITIONAL = re.compile(
    r"\\[\\%]|%.*|\\newif\s*\\[A-Za-z]+|\\(if(?!f\b|thenelse)[A-Za-z@]*+(?!\{)|else|fi)(?![A-Za-z])"
)


def outline(text: str) -> Outline:
    from pylatexenc import latexwalker

    text = _INLINE_CODE.sub(computed, blanked(text, (c.span() for c in _CHUNK.finditer(text))))
    walker = latexwalker.LatexWalker(text, tolerant_parsing=True)
    theorems = dict(re.findall(r"\\newtheorem\*?\{(\w+)\}(?:\[\w+\])?\{([^{}]{1,80})\}", text))
    found, lists = Outline(text, has_plain_maths=False), _Lists(len(text))
    hidden: list[Span] = []
    position = 0
    while mark := re.compile(r"[\\%](?=.)", re.S).search(text, position):
        start = mark.start()
        try:
            token = walker.get_token(start)
        except (latexwalker.LatexWalkerError, IndexError):
            position = start + 1
            continue
        position = start + token.len
        if (end := _hides_until(text, token.tok, token.arg, start, position)) is not None:
            hidden.append((start, end))
            position = end
            continue
        lists.take(token.tok, token.arg, start)
        name = theorems.get(token.arg, token.arg) if token.tok != "macro" else token.arg
        if heading := _heading(token.tok, name, _argument(text, position)):
            found.headings.append((start, heading))
    found.remarks, found.items = remarks(text, hidden), lists.items
    # A line that holds only a comment does not end a paragraph, so it must not look blank.
    spaces = ["\xa0" * (text[span[0]] == "%" and not remarks(text, [span])) for span in hidden]
    found.text = overwritten(text, ((*span, s) for span, s in zip(hidden, spaces, strict=True)))
    found.tables = tables.marked_up(found.text)
    return found


class _Lists:
    """Follows the lists that are open. The outermost is for a fragment's stray items."""

    def __init__(self, end: int) -> None:
        self.items, self.end = list[Item](), end
        self.open: list[tuple[str, int, int | None]] = [("enumerate", -1, None)]

    def take(self, kind: str, name: str, at: int) -> None:
        environment, start, current = self.open[-1]
        is_item = kind == "macro" and _ITEM.fullmatch(name) and (start >= 0 or name != "part")
        is_end = kind == "end_environment" and name == environment and start >= 0
        if (is_item or is_end) and current is not None:
            self.items[current] = replace(self.items[current], end=at)
        if is_end:
            self.open.pop()
        elif is_item:
            self.open[-1] = environment, start, len(self.items)
            is_option = bool(_CHOICES.fullmatch(environment)) or name.lower().endswith("choice")
            label = "" if _BULLETED.fullmatch(environment) else "#"
            self.items.append(Item(at, self.end, label, start, is_option))
        elif kind == "begin_environment" and _is_list(name):
            self.open.append((name, at, None))


def _is_list(name: str) -> bool:
    return any(kind.fullmatch(name) for kind in (_NUMBERED, _CHOICES, _BULLETED))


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
        return _end_of_branch(text, after)
    else:
        return None
    end = text.find(closing, after)
    return len(text) if end < 0 else end + len(closing)


def _argument(text: str, position: int) -> str:
    match = _ARGUMENT.match(text, position)
    return (match and (match[2] or match[1])) or ""


def _end_of_branch(text: str, position: int) -> int:
    depth = 0
    for found in _CONDITIONAL.finditer(text, position):
        if found[1] in ("else", "fi") and not depth:
            return found.end()
        depth += (found[1] or "").startswith("if") - (found[1] == "fi")
    return len(text)


def _heading(kind: str, name: str, title: str) -> Heading | None:
    """Authors name their own theorem-like environments, so all count but lists and layout."""
    if kind == "macro" and name in _SECTIONS:
        return Heading(_SECTIONS.index(name) + 1, title) if title else None
    block = kind == "begin_environment" and not (_LAYOUT.match(name) or _is_list(name))
    if block or (kind == "macro" and name in ("question", "problem", "exercise")):
        word = _BLOCK_TITLES.get(name, name)
        if name == "frame":
            return Heading(BLOCK - 1, title) if title else None
        return Heading(BLOCK, f"{word} {title}")
    return None
