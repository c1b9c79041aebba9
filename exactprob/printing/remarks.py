"""Writes the `exactprob:` comments by which a typeset page tells the checker what it means.

| Comment | Says that |
| --- | --- |
| `told 3 0.5` | the next paragraph is not to be parsed, and has these numbers |
| `read T as X.first(6)` | in the next display, this form stands for that, with #1 for an argument |
| `working [when …]` | a display of our own comes next, which holds under these conditions |
| `follows [when …]` | the same, and the comments since `reset` have all the facts that it uses |

After either, `noting 3 0.5` has the numbers of the reasons that stand beside the steps. In
`follows [3fa2]`, the brackets hold a digest of the display's numbers.
"""

import re
import zlib

from exactprob.printing.textbook.prose import Typeset

NOTE = re.compile(r"\\text\{\(.*\)\}(?=\}?(?: \\(?:notag|tag|label|\\)|$))", re.M)
"""A reason in brackets, at the end of a row."""

# What could end a comment, or start code that Quarto or knitr would run even inside one.
_UNSAFE = {
    "latex": re.compile(r"&(?=#)|[^\S ]|[\0-\x1f\x7f]"),
    "markdown": re.compile(r"&(?=#)|[^\S ]|[\0-\x1f\x7f`$]|-(?=-)|(?<=\{)<|<(?=[A-Za-z/!?])"),
}


def comment(said: str, form: Typeset) -> str:
    """
    >>> print(comment('X = "-->"', "markdown"))
    <!-- exactprob: X = "&#45;->" -->
    """
    safe = _UNSAFE[form].sub(lambda found: f"&#{ord(found[0])};", said)
    return f"% exactprob: {safe}" if form == "latex" else f"<!-- exactprob: {safe} -->"


def unescaped(said: str) -> str:
    return re.sub(r"&#(\d{1,4});", lambda found: chr(int(found[1])), said)


def numbers_in(typeset: str) -> list[re.Match[str]]:
    """Those that a reader sees, and so not a slide's number."""
    found = re.finditer(r"\\uncover<\d+->|\\\\\[\d+pt\]|(\d+(?:\.\d+)?)", typeset)
    return [number for number in found if number[1]]


def digest(display: str) -> str:
    """Of the numbers in its steps, to tell if one has changed in a step that cannot be graded."""
    steps = re.sub(r"\\(?:tag|label)\{[^{}]*\}", "", NOTE.sub("", display))
    numbers = " ".join(number[0] for number in numbers_in(steps))
    return f"{zlib.crc32(numbers.encode()) % 0x10000:04x}"
