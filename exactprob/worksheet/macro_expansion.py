"""Expands a sheet's own macros in the maths of its prose, so that no definition goes to TeX.

The notation's expander will not do here: it respells what it reads, and prose stays as typed.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from exactprob.errors import ParseError
from exactprob.printing.escaping import prose_parts

_MOST_TOKENS = 100_000
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|#[1-9]|.", re.DOTALL)
_PARAMETER = re.compile("#[1-9]")
_DEFINER = re.compile(r"\\((re)?newcommand|providecommand|DeclareMathOperator|def|let)")


@dataclass(frozen=True)
class _Macro:
    r"""`default` stands for the first argument. A `final` body is a command that \let copied."""

    body: list[str]
    arity: int = 0
    default: list[str] | None = None
    final: bool = False


class _Tokens:
    """TeX's tokens, waiting to be read."""

    def __init__(self, text: str) -> None:
        self.waiting: list[str] = _TOKEN.findall(text)[::-1]

    def peek(self) -> str:
        return next((token for token in reversed(self.waiting) if not token.isspace()), "")

    def pop(self) -> str:
        while self.waiting and self.waiting[-1].isspace():
            self.waiting.pop()
        return self.waiting.pop() if self.waiting else ""

    def take(self, sign: str) -> bool:
        return self.peek() == sign and bool(self.pop())

    def argument(self, command: str) -> list[str]:
        if self.peek() in ("", "}"):
            raise ParseError(f"{command} lacks an argument.\nPut each of its arguments in braces.")
        return self._until("}") if self.take("{") else [self.pop()]

    def optional(self) -> list[str] | None:
        return self._until("]") if self.take("[") else None

    def _until(self, closing: str) -> list[str]:
        inside: list[str] = []
        depth = 0
        while self.waiting:
            token = self.waiting.pop()
            if token == closing and depth == 0:
                return inside
            depth += (token == "{") - (token == "}")
            inside.append(token)
        raise ParseError(f"The argument of a macro is never closed.\nAdd a {closing}.")


def expanded(prose: str, preamble: str) -> str:
    r"""`prose` with the macros of `preamble` written out wherever they stand in maths.

    >>> print(expanded(r"So $\p{A} = 1$.", r"\newcommand{\p}[1]{\Pr(#1)}  # probability"))
    So $\Pr(A) = 1$.
    """
    parts = prose_parts(prose)
    parts[::2] = [words.replace("$", r"\$") for words in parts[::2]]
    formulas = [_formula(maths, _defined_in(preamble)) for maths in parts[1::2]]
    if formulas == parts[1::2]:
        return prose
    parts[1::2] = formulas
    return "".join(parts)


@lru_cache(maxsize=8)
def _defined_in(preamble: str) -> Mapping[str, _Macro]:
    """All that is not a whole definition is passed over, and so is a comment."""
    macros = {r"\ensuremath": _Macro(["{", "#1", "}"], 1), r"\xspace": _Macro([])}
    for tokens in map(_Tokens, preamble.split("\n")):
        with suppress(ParseError):
            while (token := tokens.pop()) and token[0] not in "#%":
                if _DEFINER.fullmatch(token):
                    _define(token, tokens, macros)
    return macros


def _define(definer: str, tokens: _Tokens, macros: dict[str, _Macro]) -> None:
    star = ["*"] * tokens.take("*")
    name = "".join(tokens.argument(definer)).strip()
    if definer == r"\let":
        tokens.take("=")
        other = tokens.argument(definer)
        macro = macros.get("".join(other)) or _Macro(other, final=True)
    elif definer == r"\DeclareMathOperator":
        macro = _Macro([r"\operatorname", *star, "{", *tokens.argument(definer), "}"])
    elif definer == r"\def":
        arity = 0
        while _PARAMETER.fullmatch(tokens.peek()):
            arity += bool(tokens.pop())
        macro = _Macro(tokens.argument(definer), arity)
    else:
        count, default = "".join(tokens.optional() or []).strip(), tokens.optional()
        arity = int(count) if count in set("123456789") else 0
        macro = _Macro(tokens.argument(definer), arity, default)
    if name.startswith("\\") and (definer != r"\providecommand" or name not in macros):
        macros[name] = macro


def _formula(maths: str, macros: Mapping[str, _Macro]) -> str:
    fence = "$$" if maths.startswith("$$") else "$"
    inside = maths[len(fence) : -len(fence)]
    tokens, done, spent = _Tokens(inside), list[str](), 0
    while tokens.waiting:
        token = tokens.waiting.pop()
        if (macro := macros.get(token)) is None or macro.final:
            done += macro.body if macro else [token]
            continue
        arguments = _arguments(token, macro, tokens)
        for part in reversed(macro.body):
            tokens.waiting += reversed(meant := arguments.get(part, [part]))
            if (spent := spent + len(meant) + 1) > _MOST_TOKENS:
                raise ParseError(
                    f"The macro {token} expands without end, or beyond the limit of "
                    f"{_MOST_TOKENS:,} symbols.\nDefine it without using itself."
                )
    if (written := _joined(done)) == inside:
        return maths
    # Maths is not empty, and has no space beside its dollar signs.
    written = written + "{}" if written.rstrip().endswith("\\") else written
    return f"{fence}{written.strip() or '{}'}{fence}"


def _arguments(command: str, macro: _Macro, tokens: _Tokens) -> dict[str, list[str]]:
    found = []
    if macro.default is not None:
        given = tokens.optional()
        found.append(macro.default if given is None else given)
    while len(found) < macro.arity:
        found.append(tokens.argument(command))
    return {f"#{at}": argument for at, argument in enumerate(found, 1)}


def _joined(tokens: list[str]) -> str:
    """A space keeps a command's name from running into a letter."""
    text = [""]
    for token in tokens:
        is_open = text[-1].startswith("\\") and text[-1][1:].isalpha()
        text += [" ", token] if is_open and token.isascii() and token.isalpha() else [token]
    return "".join(text)
