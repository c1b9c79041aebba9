"""Cuts text into its smallest pieces, as TeX would, with Unicode mathematics spelled out."""

import re
import unicodedata
from functools import lru_cache

from exactprob.model.names import GREEK, MARKS, canonical
from exactprob.notation.syntax import DEEPEST_NESTING, NOTHING, BeyondLimit, Source, Syntax
from exactprob.notation.vocabulary.software import DOTTED
from exactprob.notation.vocabulary.spellings import OVERLAYS, SIGNS

LONGEST_TEXT = 200_000
MOST_PIECES = 30_000

_RAISED, _LOWERED = "⁰¹²³⁴-⁾ⁿⁱʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿ", "₀-₎ₐ-ₜᵢ-ᵪⱼ"
_LETTER = rf"[^\W\d_{_RAISED}{_LOWERED}¼-¾µͰ-Ͽ℀-↏\U0001d400-\U0001d7ff]"
_LONG_SIGNS = sorted((s for s in SIGNS if len(s) > 1 and s[0] != "\\"), key=len, reverse=True)
_SCRIPT = r"(?:\{[\w+ -]{1,20}\}|[0-9]{1,9}|[a-z])"
_COMBINATION = (
    rf"[0-9]{{1,9}}[CP][0-9]+|(?:\{{\}}|(?<![\w)\]}}!]))[_^]{_SCRIPT}[CP]_{_SCRIPT}"
    r"|(?<![\w)\]])[⁰¹²³⁴-⁹]+C[₀-₉]+"
)
_AFTER_BEAMER = "|".join(rf"(?<=\\{name})" for name in (*OVERLAYS, "alt", "color", "textcolor"))
_KERN = r"\\(?:m?kern|[hm]skip)[ ]?[-+]?[0-9.]{1,9}[ ]?(?:mu|pt|em|ex|mm|cm)"
_PIECES = rf"""
    (?P<gap>(?:[^\S\n\r]|[\u200b-\u200f\u2060-\u2064\ufeff])*+)(?:
    (?P<combination>(?:{_COMBINATION})(?!\w))
  | (?P<times>(?<=[0-9)%])x(?=[0-9]|\.[0-9]))
  | (?P<NUMBER>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{{1,4}}(?![0-9.]))?)
  | (?P<WORD>(?i:{"|".join(map(re.escape, DOTTED))})(?=[ ]*[(=])
      |{_LETTER}(?:{_LETTER}|[0-9\u0300-\u036f])*+|[Ά-ώ]{{4,}}
      |[Ά-ξρ-ώµ][0-9]{{1,2}}(?![0-9]|\.[0-9])|[Ά-ώ][\u0300-\u036f])
  | (?P<NEWLINE>\r\n?|\n)
  | (?P<PARAMETER>\#[1-9])
  | (?P<comment>(?:COMMENT)[^\r\n]*|\(\\?\#eq:[\w/:-]{{1,80}}\)|{_KERN})
  | (?P<OVERLAY>(?=<)(?:{_AFTER_BEAMER})<[^<>\n]{{0,40}}>)
  | (?P<QUOTED>"[^"\n]*"|“[^“”\n]*”|``[^`\n]*?''|(?<![\w)\]}}'+-])['‘][^'‘’\n]+['’](?!\w))
  | (?P<NAME>`[^`\n]+`)
  | (?P<raised>[{_RAISED}]+) | (?P<lowered>[{_LOWERED}]+)
  | (?P<SIGN>\\(?:@?[A-Za-z]+|[\s\S])|{"|".join(map(re.escape, _LONG_SIGNS))}|.)
  | $)
"""


@lru_cache(maxsize=4)
def _pattern(latex: bool, notes: bool) -> re.Pattern[str]:
    # In LaTeX a % starts a comment, but people also leave the backslash off a percentage.
    comment = r"(?<![0-9])%(?![ ]*[0-9(])(?:(?<![0-9][ ]%)|(?=[ ]*[A-Za-z]{2}))"
    comments = [comment, r"(?:(?<=\n)|(?<=\n[ ]{2})|(?<=\n[ ]{4}))%"] * latex
    comments += [] if latex and notes else [r"\#"]
    return re.compile(_PIECES.replace("COMMENT", "|".join(comments)), re.VERBOSE)


def scan(text: str, notes: bool = False) -> list[Syntax]:
    """The pieces of `text`. A SIGN is one mark or one LaTeX command.

    In the LaTeX of `notes`, # starts no comment.
    """
    if len(text) > LONGEST_TEXT:
        raise _too_long()
    pieces: list[Syntax] = []
    for match in _pattern("\\" in text, notes).finditer(text):
        kind = match.lastgroup
        if kind is None or kind in ("gap", "comment"):
            continue
        if len(pieces) > MOST_PIECES:
            raise _too_long()
        written, (start, end) = match[kind], match.span(kind)
        gap = start - match.start()
        is_plain = written.isascii() and kind not in ("combination", "times")
        if is_plain or (spelled := _spelled_out(kind, written)) is None:
            pieces.append(Syntax(kind, written, start, end, gap))
            continue
        for i, piece in enumerate(scan(spelled)):
            pieces.append(Syntax(piece.type, piece.text, start, end, 0 if i else gap))
    return pieces


def _too_long() -> BeyondLimit:
    return BeyondLimit(
        f"This is beyond the limit of {MOST_PIECES:,} symbols, or {LONGEST_TEXT:,} characters, for "
        "one piece of notation.\nSplit it into shorter ones."
    )


def _spelled_out(kind: str, written: str) -> str | None:
    """LaTeX for 5C2, or for a piece of Unicode mathematics that is not a sign by itself."""
    if kind in ("QUOTED", "NAME") or written in SIGNS:
        return None
    plain = unicodedata.normalize("NFKC", written)
    if kind == "times":
        return "*"
    if kind == "combination":
        n, letter, k = re.split("([CP])", re.sub("[_^{}]", "", plain), maxsplit=1)
        return rf"\binom{{{n}}}{{{k}}}" if letter == "C" else rf"\frac{{{n}!}}{{({n} - {k})!}}"
    if kind == "WORD" and plain[1:].isdigit() and (letter := canonical(plain[0])) in GREEK:
        return letter + plain[1:]
    if kind in ("raised", "lowered"):
        return f"{'^' if kind == 'raised' else '_'}{{{plain if plain != written else '?'}}}"
    parts = unicodedata.normalize("NFD", written)
    letters = re.findall("(.)([\u0300-\u036f]?)", parts)
    short = len(letters) == 1 or (len(letters) < 4 and parts.isupper())
    if short and any(mark in MARKS for _, mark in letters):
        return "".join(f"\\{MARKS[m]}{{{c}}}" if m in MARKS else f" {c}" for c, m in letters)
    if len(written) == 1 and "⁄" in plain[1:-1]:
        return r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    if written in ("ℝ", "ℤ", "ℕ"):
        return rf"\mathbb{{{plain}}}"
    return plain if plain != written else None


class Pieces:
    """Pieces waiting to be read, from which a command takes its arguments."""

    def __init__(self, pieces: list[Syntax], source: Source) -> None:
        self.waiting = pieces[::-1]
        self.source = source

    def peek(self) -> Syntax:
        return self.waiting[-1] if self.waiting else NOTHING

    def push(self, pieces: list[Syntax]) -> None:
        self.waiting.extend(reversed(pieces))

    def take(self, sign: str) -> Syntax | None:
        """The next piece, if it is this sign."""
        piece = self.peek()
        return self.waiting.pop() if piece.text == sign and piece.type == "SIGN" else None

    def argument(self, command: Syntax) -> tuple[list[Syntax], int]:
        """A group in braces or else one character, and where it ends."""
        while self.peek().type == "NEWLINE":
            self.waiting.pop()
        if opening := self.take("{"):
            return self._until("}", opening)
        if not self.waiting or self.peek().text == "}":
            raise self.source.error(
                f"{command.text} lacks an argument.\nPut each of its arguments in braces.", command
            )
        piece = self.waiting.pop()
        if piece.type in ("NUMBER", "WORD") and len(piece.text) > 1:
            middle = min(piece.start + 1, piece.end)
            for rest in reversed(scan(piece.text[1:])):
                self.waiting.append(Syntax(rest.type, rest.text, middle, piece.end))
            piece = Syntax(scan(piece.text[0])[0].type, piece.text[0], piece.start, middle)
        return [piece], piece.end

    def bracketed(self) -> tuple[list[Syntax], int] | None:
        """Round brackets with all that is in them, if they come next, and where they end."""
        depth, inside = 0, list[Syntax]()
        while self.waiting and (depth or (not inside and self.peek().text == "(")):
            inside.append(piece := self.waiting.pop())
            depth += (piece.text in ("(", "[")) - (piece.text in (")", "]"))
        return (inside, inside[-1].end) if inside else None

    def optional(self) -> list[Syntax] | None:
        """An argument in square brackets, if one comes next."""
        opening = self.take("[")
        return self._until("]", opening)[0] if opening else None

    def _until(self, closing: str, opening: Syntax) -> tuple[list[Syntax], int]:
        inside: list[Syntax] = []
        depth = 0
        while self.waiting:
            piece = self.waiting.pop()
            if piece.text == closing and depth == 0:
                return inside, piece.end
            depth += (piece.text == "{") - (piece.text == "}")
            if depth > DEEPEST_NESTING:
                raise self.source.too_deep(piece)
            inside.append(piece)
        raise self.source.error(f"This {opening.text} is never closed.\nAdd a {closing}.", opening)


def joined(pieces: list[Syntax]) -> str:
    """The text of some pieces, with single spaces."""
    words = [" " if p.type == "NEWLINE" else " " * bool(p.gap) + p.text for p in pieces]
    return " ".join("".join(words).split())
