"""What the words round some maths say about it, and the maths that has no delimiters."""

import re
from collections.abc import Iterator
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.documents.pieces import Mood

_CUES = re.compile(
    r"\b(?:(?P<supposing>suppos\w+|assum\w+|let|if|when(?:ever)?|unless|whether|given|instead|"
    r"consider|imagine|say|told|another|were|would|changes?|now)"
    r"|(?P<concluding>so|then|thus|hence|therefore|gives|giving|get|obtain|yields|find|follows|"
    r"conclude|answer|solution|recall|since|because|finally|consequently|that is|i\.e))\b",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)[.?!](?=[\s*_]|$)|\\item\b")
_OPTION = re.compile(
    r"(?:(\?|\b[Ww]hich\b[^.?]{0,200}:)|^)[\s.,;]*(?:\\begin\{\w+\}(?:\[[^]]*\])?\s*)?"
    r"(?:[-*] )?(?:\(?[A-Ea-e1-5][.)]|[-*]|\[[ xX]?\]|\\item|\\\w*[cC]hoice)\s*$"
)
_FRESH_START = re.compile(
    r"\b(suppos|assum|consider|imagine|instead|another|different|second\b|next\b|now\b|new\b)"
    r"|\\item\b|^\s*\(?\d+[.)]\s",
    re.I | re.M,
)
PROBLEM = re.compile(r"\b(problem|exercise|example|question|task|exm|exr|exer|quiz|Q\d)", re.I)
SAME_PROBLEM = re.compile(
    r"^\W*(?:\w+\W+)?(sol|answer|working|part\b|step\b|hint)|^\W*\(?[a-h]\)", re.I
)
CONTINUED = re.compile(r"continu|cont['’]?d|cont\.|revisit|again|same\b", re.I)
RUN_IN_HEADING = (
    r"^[ \t]*(?:\\noindent\s*)?(?:\*\*?|__|\\textbf\{|\\emph\{|\{\\bf |:::+ *\{?[#.]?)?"
    r"(?P<title>(?:Problem|Exercise|Example|Question|Task)(?: \d+[\w.]*|(?=[.:*}]))[^\n$\\=]{0,20}"
    r"|ex[mr]-|(?<=[#.])(?:example|exercise))"
)
ALTERING = re.compile(
    r"[ ~]*(?:in\b(?= \d)|(?:out of|times|plus|minus|over|divided|squared|choose|per|to \d|"
    r"hundred|thousand|million|billion|trillion|degrees|cents?|mod|modulo)\b)",
    re.I,
)
_ALTERED = re.compile(r"\b(?:of|times|plus|minus|over|by|twice|half|and|to|from|than|with)\s*$")
_SAID = re.compile(
    r"\s+(?:is|equals|=)\s+(?:\$|\\\()?(\d*\.?\d+(?:/\d+|\\?%)?)(?:\$|\\\))?"
    r"(?=\s*(?:[,;)]|\.(?!\d)|and\b|$))",
    re.M,
)

_BRACKET = r"[(\[](?:[^()\[\]\n]|[(\[][^()\[\]\n]*+[)\]])*+[)\]]"
_TERM = rf"(?<![^\W\d])(?:Pr?|E|Var|SD|Cov|Corr){_BRACKET}"
_ITEM = (
    rf"(?:{_TERM}|(?:sqrt|exp|ln|Phi)(?=\()|\d+(?:[.,]\d+)*(?:[eE]-?\d+)?|\.\d+|\.\.\.|"
    r"(?<![^\W\d])(?![aIA] [a-z])[^\W\d_](?![^\W\d]|['’]\w)|[-+*/^=≈<>≤≥≠×·÷−%!()\[\]_…±√½-¾¼])"
)
_PLAIN = re.compile(rf"{_ITEM}(?:(?:[ \t]*+|[ \t]*\n[ \t]*+(?=[=≈][^=])){_ITEM})*+")
_MARKER = re.compile(r"(?:[-+*] +|\*\*|\(?[a-z\d]\) +|\d+\. +)*")


def mood(before: str, after: str, earlier: Mood) -> tuple[Mood, bool]:
    """The mood that `before` leads to, and whether a sentence ended in it."""
    option = _OPTION.search(before)
    if option and (option[1] or (earlier == "asking" and option.start() == 0)):
        return "asking", True
    *ended, sentence = _SENTENCE_END.split(before)
    cues = [match.lastgroup for match in _CUES.finditer(sentence)]
    end = _SENTENCE_END.search(after)
    found: Mood = "bare" if ended or "\n\n" in before else earlier
    if end and end[0] == "?" and "\n\n" not in after[: end.start()] and found != "supposing":
        found = "asking"
    if cues:
        found = "concluding" if cues[-1] == "concluding" else "supposing"
    elif found == "bare" and re.search(r"(?<![\\{])\b[A-Za-z]{2}", sentence):
        found = "plain"
    return found, bool(ended) or "\n\n" in before


def starts_afresh(prose: str) -> bool:
    """Whether these words may open another problem."""
    return bool(_FRESH_START.search(prose))


def numbers_in(prose: str) -> set[numbers.Exact]:
    """The numbers in some words, each also taken as a percentage."""
    texts = re.findall(r"\d{0,15}\.?\d{1,15}(?:/\d{1,15})?", prose)
    found = {value for text in texts if (value := numbers.from_text(text)) is not None}
    return found | {Fraction(value) / 100 for value in found}


def value_said(before: str, text: str, position: int) -> re.Match[str] | None:
    """The "is 0.3" after a term, unless the term is only part of what is 0.3."""
    if _ALTERED.search(before[-20:]) and not before.rstrip().endswith(("value of", ", and")):
        return None
    return _SAID.match(text, position)


def plain_maths(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Calculations typed without delimiters: those with a term, or with a line to themselves."""
    for match in _PLAIN.finditer(text, start, end):
        first, last = match.span()
        if not re.search(r"(?<!=)[=≈](?!=)", match[0]) or "==" in match[0]:
            continue
        opening = text[max(start, first - 80) : first].rpartition("\n")[2]
        marker = _MARKER.match(text, first, last)
        if marker and (not opening.strip() or marker[0] == "**"):
            first = marker.end()
        first, last = _balanced(text, first, last)
        written = text[first:last]
        alone = not opening.strip(" \t.0123456789") and re.match(
            r"[ .*]*(\n|$)", text[last : last + 9]
        )
        arithmetic = alone and not re.search("[A-Za-z_]{2}|^[A-Za-z]", written)
        cut = re.search(r"(?:\b(?:times|plus|minus|over|by|twice|half|of)\s*|\w)$", opening)
        if (re.search(_TERM, written) or arithmetic) and not cut and written[0] not in "+*/=":
            yield first, last


def _balanced(text: str, first: int, last: int) -> tuple[int, int]:
    """Leave out the brackets and stars that belong to the sentence."""
    while last > first:
        written = text[first:last]
        excess = written.count("(") - written.count(")")
        if written[-1] in " *([" or (excess < 0 and written[-1] == ")"):
            last -= 1
        elif excess > 0 and written[0] == "(":
            first += 1
        else:
            break
    return first, last
