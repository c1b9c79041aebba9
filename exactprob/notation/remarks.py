"""Puts a typeset display back into notation, as its `exactprob: read … as …` comments say."""

import re
from collections.abc import Iterable

from exactprob.printing.remarks import NOTE, unescaped

_TOKEN = re.compile(
    r"\\(?:text[a-z]*|mathrm|operatorname|begin|end|label|tag)\{(?:\\.|[^{}\\]|\{[^{}]*\})*+\}"
    r"|\\uncover<\d+->|\\[A-Za-z]+|\\.|#\d|\S",
    re.S,
)
_UNSEEN = (r"\left", r"\right", r"\bigl", r"\bigr")
_COMMENT = re.compile(r"^[ \t]*(?:%|<!--) exactprob: (.*?)(?: -->)?[ \t]*$", re.M)
_DISPLAY = re.compile(r"\s*(\$\$.*?\$\$|\\begin\{align\*?\}.*?\\end\{align\*?\})", re.S)
_WORKING = re.compile(
    r"(?P<word>working|follows)(?: \[(?P<digest>[0-9a-f]{4})\])?"
    r"(?: noting(?P<noted>(?: [\d.]+)+))?(?: when (?P<when>.+))?",
    re.S,
)
_LONGEST_ARGUMENT, _DEEPEST = 400, 20

Reading = tuple[str, str]


def reading(said: str) -> Reading | None:
    """The form and its meaning, of a `read` comment. An "as" among words is in braces."""
    for joint in re.finditer(" as ", said if said.startswith("read ") else ""):
        form = said[len("read ") : joint.start()]
        if form.strip() and form.count("{") - form.count(r"\{") == form.count("}") - form.count(
            r"\}"
        ):
            return form, said[joint.end() :]
    return None


def marking(said: str) -> re.Match[str] | None:
    """The word of a `working` or `follows` comment, its numbers and its conditions."""
    return _WORKING.fullmatch(said)


def written_out(maths: str, readings: Iterable[Reading]) -> str:
    r"""
    >>> print(written_out(r"P(D_{23} < 23)", [("D_{#1}", "B[:#1].distinct()")]))
    P( B[:23].distinct()  < 23)
    """
    forms = [([token[0] for token in _tokens(form)], plain) for form, plain in readings]
    forms.sort(key=lambda form: -len(form[0]))
    maths = re.sub(r"[.,](?= \\end\{cases\})|(?<=->\{)\{\}", "", NOTE.sub("", maths))
    return _replaced(maths, [form for form in forms if form[0]], _DEEPEST)


def _tokens(maths: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(maths) if token[0] not in _UNSEEN]


def _replaced(maths: str, forms: list[tuple[list[str], str]], depth: int) -> str:
    tokens, done, at, kept = _tokens(maths), [], 0, 0
    while at < len(tokens) and depth:
        found = ((plain, m) for form, plain in forms if (m := _matched(form, tokens, at)))
        plain, match = next(found, ("", None))
        if match is None:
            at += 1
            continue
        end, arguments = match
        for slot, (start, stop) in arguments.items():
            argument = _replaced(maths[start:stop], forms, depth - 1).strip()
            plain = plain.replace(slot, argument if argument.isalnum() else f"({argument})")
        done += [maths[kept : tokens[at].start()], f" {plain} "]
        at, kept = end, tokens[end - 1].end()
    return "".join([*done, maths[kept:]])


def _matched(
    form: list[str], tokens: list[re.Match[str]], at: int
) -> tuple[int, dict[str, tuple[int, int]]] | None:
    """Where the form ends if it starts `at` this token, and the span of each argument."""
    arguments = {}
    for wanted, following in zip(form, [*form[1:], ""], strict=True):
        if at >= len(tokens) or (wanted[0] != "#" and tokens[at][0] != wanted):
            return None
        end, depth = at + (wanted[0] != "#"), 0
        while wanted[0] == "#" and (depth or tokens[end][0] != following):
            depth += (tokens[end][0] in "([{") - (tokens[end][0] in ")]}")
            is_bar = not depth and tokens[end][0] == r"\mid"
            end += 1
            if depth < 0 or is_bar or end >= min(len(tokens), at + _LONGEST_ARGUMENT):
                return None
        if wanted[0] == "#":
            inside = tokens[0].string[tokens[at - 1].end() : tokens[end].start()]
            size = len(inside.rstrip().removesuffix(r"\right").removesuffix(r"\bigr"))
            arguments[wanted] = tokens[at - 1].end(), tokens[at - 1].end() + size
        at = end
    return at, arguments


def working_in(text: str) -> str:
    """The displays of a typeset derivation, written out, each on the line where it was.

    Any other text is given as it is.
    """
    readings: list[Reading] = []
    found = ""
    for comment in _COMMENT.finditer(text):
        said = unescaped(comment[1])
        readings += filter(None, [reading(said)])
        if marking(said) and (display := _DISPLAY.match(text, comment.end())):
            found += "\n" * (text.count("\n", 0, display.start(1)) - found.count("\n"))
            found += written_out(display[1], readings)
            readings = []
    return found or text
