"""Refuses a juxtaposition that may be no product: two numbers, a unit, an unknown function."""

from exactprob.model.scope import did_you_mean
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, name_of
from exactprob.notation.syntax import NAMES, Syntax, tree
from exactprob.notation.values import superscripts
from exactprob.notation.vocabulary import reserved

_FUNCTIONS = frozenset({*"fghFGH", "phi", "psi"})
ARITHMETIC = NAMES | {"sum", "product", "signed", "postfix", "call", "group", "own", "NUMBER"}
_OPERATORS_UNREAD = {
    **dict.fromkeys(
        ("min", "max", "sup", "inf", "argmin", "argmax"),
        "Ask for the formula itself, or for its range with `bounds`.",
    ),
    "lim": "Say where it goes, as in lim_{n -> oo}.",
    "int": "Give both its limits, as in int_0^1 x dx.",
}


def is_new_word(context: Context, word: str) -> bool:
    symbol = word in reserved.CONSTANTS or is_small_letter(word) or word.isupper()
    return len(word) > 1 and not symbol and not context.knows(word)


def is_plain(syntax: Syntax) -> bool:
    while syntax.type == "postfix":
        syntax = syntax.parts[0]
    return syntax.type == "NAME"


def check(context: Context, left: Syntax, right: Syntax) -> None:
    both = tree("product", [left, right])
    point = left.type == "NAME" and right.text.startswith(".") and not right.gap
    if (left.type == "NUMBER" or point) and right.leaves()[0].type == "NUMBER":
        raise context.error(
            f"{context.quote(both)} is two numbers with no sign between them.\n"
            "Add the sign, or take out the space.",
            right,
        )
    superscripts.check_reach(context, left, right)
    is_raised = right.type == "postfix"
    while right.type == "postfix":
        right = right.parts[0]
    name = name_of(left)
    _check_not_an_operator(context, left)
    bracket = right.type == "group" and right.parts[0].text in "(["
    is_word = context.quote(left).isalpha() and is_new_word(context, left.text)
    if name and bracket and (not right.gap or is_word):
        _check_not_a_call(context, name, left, right, is_raised)
    _check_words(context, both, left, right.bare("(") if right.gap else right)


def _check_words(context: Context, both: Syntax, left: Syntax, right: Syntax) -> None:
    """The words of "3 minutes" and "twice P(A)" are not factors, unless they are known names."""
    for word in (left, right):
        plain = word.type in ("NAME", "PROSE") and word.text.isalpha() and word.text.isascii()
        marked = context.quote(word).startswith(("`", "\\texttt", "\\mathit"))
        scaled = context.random and word.text.istitle() and left.type == "NUMBER"
        new = plain and is_new_word(context, word.text) and not (marked or scaled)
        if new and not _is_factor(context, word.text):
            raise context.error(
                f'The word "{word.text}" is not read.\n'
                "Leave out units and remarks, or join it with a * if it is a factor.",
                word,
            )


def _is_factor(context: Context, word: str) -> bool:
    """Whether a new word is the `se` of a later P(T | D) = se, or the `np` of np(1 - p)."""
    ahead = context.ahead
    if ahead.has(word, "pinned", "whole", "law"):
        return True
    return len(word) == 2 and ahead.has(word, "head") and ahead.is_name(word[1])


def _check_not_an_operator(context: Context, left: Syntax) -> None:
    """The min_c of min_c E[(X - c)^2] is no new name."""
    name = name_of(left) or ""
    stem, _, below = name.partition("_")
    if below and stem in _OPERATORS_UNREAD and not context.knows(name):
        raise context.error(
            f"{context.quote(left)} is not read as an operator.\n{_OPERATORS_UNREAD[stem]}", left
        )


def _check_not_a_call(
    context: Context, name: str, left: Syntax, group: Syntax, is_raised: bool
) -> None:
    """p(1 - p) is a product; f(2), do(X = 1) and Binomal(3, p) are not."""
    if name in context.bound or name in reserved.CONSTANTS or left.error:
        return
    parts = group.inside
    content = parts[0] if len(parts) == 1 and parts[0].type in ARITHMETIC else None
    if context.notes and content and not is_new_word(context, name.partition("_")[0]):
        return
    is_sum = content is not None and content.type in ("sum", "product", "signed")
    kind = context.kind(name)
    if kind == "parameter" and content and (is_sum or group.parts[0].text == "("):
        if (name not in ("f", "g", "h") or is_sum) and content.type != "NAME":
            return
    elif content and is_sum:
        # A product needs no brackets round another, so L(1/2) and M(2t) are values of functions.
        needless = content.type != "sum" and not is_raised and name.isupper()
        if kind or not (needless or _looks_like_a_function(context, name)):
            return
    if len(name) > 2 and name[1] != "_":
        suggestion = did_you_mean(name, [n for n in reserved.FUNCTION_NAMES if len(n) > 1])
    else:
        suggestion = " Did you mean P?" if name in ("p", "pr", "PR") else ""
    if content and kind == "parameter" and name not in _FUNCTIONS:
        advice = f"For a product, write {context.quote(left)} * {context.quote(group)}."
    else:
        advice = "Functions of your own are not read. Write its formula out, or give it a name."
    raise context.error(f"There is no function called {name}.{suggestion}\n{advice}", left)


def _looks_like_a_function(context: Context, name: str) -> bool:
    stem, _, below = name.partition("_")
    if name in _FUNCTIONS or (context.kind(below) == "variable" and stem in (*_FUNCTIONS, "M")):
        return not context.ahead.has(name, "pinned", "whole")
    return is_new_word(context, name) and not _is_factor(context, name)
