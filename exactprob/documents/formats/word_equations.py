"""Turns Word's equations into LaTeX, with dwml, and mends what it would drop or refuse."""

import re
import unicodedata
from typing import Any
from xml.etree.ElementTree import Element

from dwml.omml import OMML_NS, oMath2Latex

_BARS = ("\u0304", "\u0305", "‾", "¯")
_WHOLE = ("borderBox", "fName", "func", "lim")


def latex(equation: Element) -> str:
    return " ".join(_Mended(equation).latex.split())


def _setting(element: Element, path: str, default: str = "") -> str:
    found = element.find("/".join(OMML_NS + name for name in path.split("/")))
    return default if found is None else found.get(f"{OMML_NS}val", "on")


class _Mended(oMath2Latex):  # type: ignore[misc]
    def call_method(self, elm: Element, stag: str) -> Any:
        if stag == "r":
            return _run(elm)
        if stag == "acc" and _setting(elm, "accPr/chr") in _BARS:
            return rf"\bar{{{self.process_children(elm.find(f'{OMML_NS}e'))}}}"
        if stag in _WHOLE:
            return f"{self.process_children(elm, include=_parts_of(elm))} "
        if stag not in ("f", "d", "sPre", "limLow", "nary", "eqArr", "phant"):
            return super().call_method(elm, stag)
        parts = [self.process_children(part) for part in elm if not part.tag.endswith("Pr")]
        if stag == "d":
            return _bracketed(elm, parts)
        if stag == "eqArr":
            return r"\begin{aligned}" + r" \\ ".join(parts) + r"\end{aligned}"
        if stag == "nary":
            sign = _setting(elm, "naryPr/chr", "∫")
            limits = "".join(f"{m}{{{p}}}" for m, p in zip("_^", parts, strict=False) if p.strip())
            return f"{_OPERATORS.get(sign, sign)}{limits} {parts[-1]}"
        kind = "noBar" if _setting(elm, "fPr/type") == "noBar" else stag
        return _FORMS[kind] % tuple(parts[: _FORMS[kind].count("%s")])


_OPERATORS = {"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "⋃": r"\bigcup", "⋂": r"\bigcap"}
_FORMS = {
    "f": r"\frac{%s}{%s}",
    "noBar": r"{%s \atop %s}",
    "sPre": "{}_{%s}^{%s}%s",
    "limLow": "%s_{%s}",
    "phant": " ",
}


def _parts_of(element: Element) -> list[str]:
    return [part.tag.removeprefix(OMML_NS) for part in element if not part.tag.endswith("Pr")]


def _run(run: Element) -> str:
    text = "".join(part.text or "" for part in run.iter(f"{OMML_NS}t"))
    text = re.sub("[\U0001d400-\U0001d7ff]", lambda m: unicodedata.normalize("NFKC", m[0]), text)
    text = re.sub(r"[%#${}]", r"\\\g<0>", re.sub("[\u200b\u2061-\u2063]", "", text))
    if _setting(run, "rPr/nor") and re.search(r"[^\W\d]", text):
        return rf"\text{{{text}}}"
    if _setting(run, "rPr/scr") == "double-struck":
        return re.sub("[A-Z]", r"\\mathbb{\g<0>}", text)
    return re.sub("^(?:ln|log|exp|lim|max|min|sin|cos|tan)$", r"\\\g<0> ", text).replace(
        "\u2001", r"\quad "
    )


def _bracketed(element: Element, parts: list[str]) -> str:
    ends = _setting(element, "dPr/begChr", "("), _setting(element, "dPr/endChr", ")")
    inside = _setting(element, "dPr/sepChr", "|").join(parts)
    if ends == ("(", ")") and element.find(f"{OMML_NS}e/{OMML_NS}f") is not None:
        inside = re.sub(r"^\{(.*) \\atop (.*)\}$", r"\\binom{\1}{\2}", inside)
    if ends == ("{", "") and (rows := re.fullmatch(r"\\begin\{\w+\}(.*)\\end\{\w+\}", inside)):
        return rf"\begin{{cases}}{rows[1]}\end{{cases}}"
    left, right = (re.sub("[{}]", r"\\\g<0>", end) or "." for end in ends)
    return rf"\left{left} {inside} \right{right}"
