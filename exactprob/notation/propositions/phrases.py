"""Reads several words inside P( ): as the name of an event, or as "X is even"."""

import re

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_power, is_small_letter, name_of, phrase, script_text
from exactprob.notation.syntax import NAMES, Syntax

_LOGIC_IN_WORDS = re.compile(
    r"\b(?:one|two|none|all|any|both|each|either|neither) of [A-Z]\d?$"
    r"|^[A-Z]\d? (?:when|unless|xor) "
)


def one_name(context: Context, syntax: Syntax) -> str | None:
    """Words that together name one event: "owns bike", "2 heads", "HH"."""
    words = phrase(syntax)
    if words is None or context.knows(words):
        return words
    names = [leaf.text for leaf in syntax.leaves() if leaf.type in NAMES]
    if any(len(n) > 1 and not context.knows(n) and not n.isupper() for n in names):
        return None if all(map(is_small_letter, names)) else words
    is_no_product = len(set(names)) < len(names) or "parameter" in map(context.kind, names)
    return words if words.isalpha() and is_no_product else None


def signed_name(syntax: Syntax) -> str | None:
    """T^+ is the name T+."""
    if not is_power(syntax):
        return None
    base, sign = name_of(syntax.parts[0]), script_text(syntax.parts[1])
    return base + sign if base and sign in ("+", "-") else None


def said(context: Context, words: str, syntax: Syntax) -> Proposition | None:
    """Words about a variable, or that join events, are no name for a new event."""
    if context.quote(syntax).startswith(("`", "\\texttt")):
        return None
    subject, _, rest = words.partition(" ")
    parity = {"even": ex.ZERO, "odd": ex.ONE}.get(rest.removeprefix("is "))
    about_variable = bool(rest) and context.kind(subject) == "variable"
    if about_variable and parity is not None:
        return ev.Compare("=", ex.Apply("mod", (ex.Variable(subject), ex.Number(2))), parity)
    if about_variable or _LOGIC_IN_WORDS.search(words):
        example = f"{subject} >= 3" if about_variable else "A and not B, or at_least(2, A, B, C)"
        raise context.error(
            f'The words "{words}" are not read.\n'
            f"Write an event such as {example}; or, if they are one name, `{words}`.",
            syntax,
        )
    return None
