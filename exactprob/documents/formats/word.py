"""Writes a Word document as Markdown, and keeps the number of each paragraph."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from exactprob.errors import ParseError, Place
from exactprob.readers.text import unreadable

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LARGEST_PART = 50_000_000
_PARTS = ("document", "footnotes", "endnotes", "styles", "numbering")
_MISSHAPEN = (zipfile.BadZipFile, zlib.error, SyntaxError, RuntimeError, EOFError, LookupError)
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr")
_SIGNS = {"tab": " ", "br": "; ", "noBreakHyphen": "-", "sym": "\ufffd"}


class Converted:
    """`numbers` has the paragraph of each line, and `unread` those with an embedded equation."""

    def __init__(self, file: str) -> None:
        self.lines, self.numbers, self.unread = list[str](), list[int](), list[int]()
        self._count = 0
        try:
            parts = dict(_parts(file))
            self._index(parts.get("styles", Element("")), parts.get("numbering", Element("")))
            self._blocks(parts["document"].findall(f"{_W}body")[0])
            for name in filter(parts.__contains__, ("footnotes", "endnotes")):
                self._add("***", "")
                self._blocks(parts[name])
        except OSError as error:
            raise unreadable(file, error) from None
        except ParseError:
            raise
        except (*_MISSHAPEN, ValueError, TypeError):
            message = "This is not a Word document.\nOpen it in Word and save it again as .docx."
            raise ParseError(message, place=Place(file)) from None

    def _index(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in styles}
        kinds = {kind.get(f"{_W}abstractNumId"): kind for kind in numbering}
        self._lists = {
            n.get(f"{_W}numId"): kinds.get(_value(n, "abstractNumId")) for n in numbering
        }

    def _add(self, *lines: str) -> None:
        self.lines += lines
        self.numbers += [max(self._count, 1)] * len(lines)

    def _blocks(self, parent: Element) -> None:
        for block in parent:
            if block.tag == f"{_W}p":
                text = self._paragraph(block)
                self._add(self._marker(block) + text if text else "", "")
            elif block.tag == f"{_W}tbl":
                for at, row in enumerate(block.findall(f"{_W}tr")):
                    cells = [self._cell(cell) for cell in row.findall(f"{_W}tc")]
                    self._add(f"|{'|'.join(cells)}|", *["|---|"] * (at == 0))
                self._add("")
            else:
                self._blocks(block)

    def _cell(self, cell: Element) -> str:
        text = "; ".join(filter(None, map(self._paragraph, cell.iter(f"{_W}p"))))
        text = re.sub(r"(\$[^$]+\$)|\|", lambda found: found[1] or "∣", text)
        return text + "|" * (int(_value(cell, "tcPr/gridSpan")[:2] or 1) - 1)

    def _marker(self, paragraph: Element) -> str:
        style = self._styles.get(_value(paragraph, "pPr/pStyle"), Element(""))
        if heading := re.fullmatch(r"[hH]eading (\d)", _value(style, "name")):
            return "#" * min(int(heading[1]), 6) + " "
        kind = self._lists.get(
            _value(paragraph, "pPr/numPr/numId") or _value(style, "pPr/numPr/numId")
        )
        level = int(_value(paragraph, "pPr/numPr/ilvl")[:1] or 0)
        levels = [] if kind is None else kind.findall(f"{_W}lvl")[level:]
        if not levels:
            return ""
        if not _value(levels[0], "lvlText").strip():
            return "    " * (level + 1)
        markers = {"bullet": "-   ", "upperLetter": "A)  "}
        return "    " * level + markers.get(_value(levels[0], "numFmt"), "#.  ")

    def _paragraph(self, paragraph: Element) -> str:
        self._count += 1
        text = "".join(self._inline(paragraph)).replace("\0\0", "")
        text = text.replace(")\1\2^(", "").replace("\1", "").replace("\2", "")
        return re.sub("^\0(.*?)( *)\0", r"**\1**\2", text.strip()).replace("\0", "")

    def _inline(self, parent: Element) -> Iterator[str]:
        from exactprob.documents.formats import word_equations

        for part in parent:
            name = part.tag.rpartition("}")[2]
            if name == "oMath":
                _accept_changes(part)
                marks = "$$" if parent.tag.endswith("oMathPara") else "$"
                written = word_equations.latex(part)
                yield f" {marks}{written}{marks} " if written else ""
            elif name == "OLEObject" and "Equation" in part.get("ProgID", ""):
                self.unread.append(self._count)
                yield "\ufffd"
            elif name == "t":
                yield re.sub(r"\s", " ", part.text or "").replace("$", r"\$").replace("`", "'")
            elif name == "r":
                yield _styled(part, "".join(self._inline(part)))
            elif name not in _UNSEEN:
                yield _SIGNS.get(name) or "".join(self._inline(part))


def _styled(run: Element, text: str) -> str:
    """Word cuts runs anywhere, so the control characters mark ends that may be joined again."""
    if not text or any(_is_on(run, name) for name in ("strike", "dstrike", "vanish")):
        return ""
    forms = {"superscript": "\2^(%s)\1", "subscript": "_%s"}
    return forms.get(_value(run, "rPr/vertAlign"), "\0%s\0" if _is_on(run, "b") else "%s") % text


def _is_on(run: Element, name: str) -> bool:
    return _value(run, f"rPr/{name}") not in ("", "0", "false")


def _accept_changes(element: Element) -> None:
    for parent in reversed(list(element.iter())):
        kept = [part for part in parent if part.tag != f"{_W}del"]
        parent[:] = [new for part in kept for new in (part if part.tag == f"{_W}ins" else [part])]


def _value(element: Element, path: str) -> str:
    found = element.find("/".join(_W + name for name in path.split("/")))
    return "" if found is None else found.get(f"{_W}val", "on")


def _parts(file: str) -> Iterator[tuple[str, Element]]:
    with zipfile.ZipFile(file) as archive:
        for name in (name for name in _PARTS if f"word/{name}.xml" in archive.namelist()):
            with archive.open(f"word/{name}.xml") as part:
                content = part.read(_LARGEST_PART + 1)
            if len(content) > _LARGEST_PART:
                message = (
                    f"Unpacked, this is beyond the limit of {_LARGEST_PART:,} bytes. Split it."
                )
                raise ParseError(message, place=Place(file))
            yield name, ElementTree.fromstring(content)
