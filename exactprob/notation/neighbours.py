"""Refuses what stands side by side but may be no product."""

from exactprob.model.scope import did_you_mean
from exactprob.notation import vocabulary
from exactprob.notation.context import Context, bare, inside, is_small_letter, name_of
from exactprob.notation.syntax import Syntax, tree


def is_new_word(context: Context, word: str) -> bool:
    symbol = word in vocabulary.CONSTANTS or is_small_letter(word) or word.isupper()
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
    script = left.parts[1] if left.type == "postfix" else left
    if script.type == "script" and len(script.parts) == 3 and not right.gap and is_plain(right):
        base, power = context.quote(left.parts[0]), context.quote(script)[1:]
        last = context.quote(right)
        raise context.source.ambiguous(both, f"{base}^({power}{last})", f"{base}^({power}) {last}")
    while right.type == "postfix":
        right = right.parts[0]
    name = name_of(left)
    if name and right.type == "group" and right.parts[0].text in "([" and not right.gap:
        _check_not_a_call(context, name, left, right)
    _check_words(context, both, left, bare(right, "(") if right.gap else right)


def _check_words(context: Context, both: Syntax, left: Syntax, right: Syntax) -> None:
    """The words of "3 minutes" and "twice P(A)" are not factors, unless they are known names."""
    for word in (left, right):
        plain = word.type in ("NAME", "PROSE") and word.text.isalpha() and word.text.isascii()
        marked = context.quote(word).startswith(("`", "\\texttt", "\\mathit"))
        scaled = context.random and word.text.istitle() and left.type == "NUMBER"
        if plain and is_new_word(context, word.text) and not (marked or scaled):
            raise context.error(
                f'The word "{word.text}" is not read.\n'
                "Leave out units and remarks, or join it with a * if it is a factor.",
                word,
            )


def _check_not_a_call(context: Context, name: str, left: Syntax, group: Syntax) -> None:
    """p(1 - p) is a product; f(2) and Binomal(3, p) are not."""
    parts = inside(group)
    is_sum = len(parts) == 1 and parts[0].type in ("sum", "product", "signed")
    if name in context.bound or name in vocabulary.CONSTANTS:
        return
    if context.kind(name) == "parameter" and (is_sum or group.parts[0].text == "("):
        if len(parts) == 1 and (name not in "fgh" or is_sum) and parts[0].type != "NAME":
            return
    elif is_sum and (
        context.kind(name) or (not is_new_word(context, name) and name not in "fghFG")
    ):
        return
    if len(name) > 2:
        suggestion = did_you_mean(name, [n for n in vocabulary.FUNCTION_NAMES if len(n) > 1])
    else:
        suggestion = " Did you mean P?" if name in ("p", "pr", "PR") else ""
    raise context.error(
        f"There is no function called {name}.{suggestion}\n"
        f"For a product, write {context.quote(left)} * {context.quote(group)}.",
        left,
    )
