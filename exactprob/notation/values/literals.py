"""Reads sets, lists and dictionaries, and the words that are values of a variable."""

from itertools import pairwise

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import PotentialOutcome
from exactprob.model.node import Expr, Node, walk
from exactprob.model.scope import did_you_mean
from exactprob.model.sequences import Element, Summary
from exactprob.model.statements import Table
from exactprob.model.symbolic import to_sympy
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_power, is_small_letter, name_of, phrase
from exactprob.notation.propositions import phrases
from exactprob.notation.syntax import Syntax
from exactprob.notation.values import ellipses
from exactprob.notation.vocabulary import reserved

_LOWEST = ex.Neg(ex.INFINITY)
_NAMED: dict[str, ev.Set] = {
    **dict.fromkeys(("Integers", "integers", "Z"), ev.Integers(_LOWEST, ex.INFINITY)),
    **dict.fromkeys(("Reals", "reals", "R"), ev.Interval(_LOWEST, ex.INFINITY, False, False)),
    "Naturals_0": ev.Integers(ex.ZERO, ex.INFINITY),
    "Integers_+": ev.Integers(ex.ONE, ex.INFINITY),
    "Reals_+": ev.Interval(ex.ZERO, ex.INFINITY, False, False),
}


def word_of(syntax: Syntax) -> str | None:
    """The text of something that could be a label."""
    syntax = syntax.bare()
    words = phrase(syntax)
    if words and words[0].isdigit() and not any(len(p.text) > 2 for p in syntax.parts[1:]):
        return None
    return words or name_of(syntax)


def labels_of(context: Context, variable: Expr | None) -> list[str] | None:
    """The words that a variable takes, or None if its values have not been declared."""
    known = context.scope.names.get(variable.name) if isinstance(variable, ex.Variable) else None
    if known is None or not (known.values or known.labels):
        return None
    words = [value for value in known.values or () if isinstance(value, str)]
    return words + [label for _, label in known.labels]


def _words_drawn(context: Context, variable: Expr | None) -> list[str]:
    """The labels in the definition of the sequence that this is an element of."""
    name = variable.sequence.name if isinstance(variable, Element) else ""
    known = context.scope.names.get(name)
    parts = walk(known.definition) if known and known.definition else ()
    return [part.text for part in parts if isinstance(part, ex.Label)]


def value_for(context: Context, syntax: Syntax, variable: Expr | None) -> Expr:
    """What is compared with `variable`: a word that names nothing is one of its values."""
    if isinstance(variable, PotentialOutcome):
        variable = ex.Variable(variable.subject.name)
    if isinstance(variable, ex.Tuple) and syntax.type == "group":
        parts = syntax.inside
        if len(parts) == len(variable.items):
            pairs = zip(parts, variable.items, strict=True)
            return ex.Tuple(tuple(value_for(context, part, item) for part, item in pairs))
    if syntax.type == "group" and syntax.parts[0].text == "(" and len(syntax.inside) > 1:
        return ex.Tuple(tuple(value_for(context, part, None) for part in syntax.inside))
    word, labels = word_of(syntax), labels_of(context, variable)
    word = word or (phrases.signed_name(syntax) if context.notes and is_power(syntax) else None)
    if word is None or word in context.bound:
        return context.value(syntax)
    if word in (labels or _words_drawn(context, variable)):
        return ex.Label(word)
    quoted = syntax.type == "QUOTED"
    if not quoted and _is_arithmetic(context, syntax, word):
        return context.value(syntax)
    letter = not quoted and is_small_letter(word)
    if labels is not None and isinstance(variable, ex.Variable) and not letter:
        if not labels and not quoted and _is_capital(word):
            return context.value(syntax)
        known = context.scope.names[variable.name]
        listing = ", ".join(map(str, (labels or known.values or ())[:12]))
        raise context.invalid(
            f"{variable.name} has no value {word}.{did_you_mean(word, labels)}\n"
            f"Its values are {listing}.",
            syntax,
        )
    numeric = isinstance(variable, ex.Variable) and context.ahead.has(variable.name, "numeric")
    if quoted or (_takes_words(variable, word) and not numeric):
        return ex.Label(word)
    return context.value(syntax)


def _is_capital(word: str) -> bool:
    return len(word.partition("_")[0].rstrip("0123456789'")) == 1 and word[0].isupper()


def _is_arithmetic(context: Context, syntax: Syntax, word: str) -> bool:
    def symbol(text: str) -> bool:
        return context.knows(text) or text in reserved.CONSTANTS or text in reserved.TRUTHS

    names = [leaf.text for leaf in syntax.leaves() if leaf.type in ("NAME", "PROSE")]
    if syntax.type == "NAME" and word.islower() and context.ahead.is_constant(word):
        return True
    if symbol(word) or context.kind(word.partition("_")[0]) == "sequence":
        return True
    return syntax.type in ("sum", "product") and all(
        symbol(name) or is_small_letter(name) or _is_capital(name) for name in names
    )


def _takes_words(variable: Expr | None, word: str) -> bool:
    if is_small_letter(word):
        return False
    if variable is None or isinstance(variable, Element | Summary):
        return True
    if not isinstance(variable, ex.Variable):
        return False
    return not _is_capital(word) or not _is_capital(variable.name)


def is_dictionary(syntax: Syntax) -> bool:
    parts = syntax.inside if syntax.type == "group" else []
    return bool(parts) and all(p.type == "item" and len(p.parts) == 3 for p in parts)


def _has_dots(syntax: Syntax) -> bool:
    parts = syntax.parts if syntax.type == "product" else [syntax]
    return [part.type for part in parts].count("DOTS") == 1


def set_of(context: Context, syntax: Syntax, variable: Expr | None, ranges: bool = False) -> ev.Set:
    """With `ranges`, a new name is a variable that stands for the values it takes."""
    if syntax.type == "group":
        opening, parts = syntax.parts[0].text, syntax.inside
        if opening in "([" and len(parts) == 2 and not labels_of(context, variable):
            low, high = (context.value(part) for part in parts)
            closed = opening == "[" and low != _LOWEST, syntax.parts[-1].text == "]"
            return ev.Interval(low, high, closed[0], closed[1] and high != ex.INFINITY)
        return listed(context, syntax, variable)
    if syntax.head == "range":
        parts = syntax.parts[-1].inside
        if len(parts) == 1 and (of := context.variable(parts[0])).is_random:
            return ev.RangeOf(of)
    if syntax.type == "product" and _has_dots(syntax):
        return _span(context, syntax)
    name = name_of(syntax) or ""
    if name.startswith("R_cal_") or (name.startswith("R_") and not context.knows(name)):
        name, ranges = name.removeprefix("R_").removeprefix("cal_"), True
    if name in _NAMED and not context.knows(name) and not (ranges and len(name) == 1):
        return _NAMED[name]
    if name == "Naturals":
        raise context.source.ambiguous(syntax, "{0, 1, ...}", "{1, 2, ...}")
    if ranges and context.kind(name) == "event":
        return ev.RangeOf(context.value(syntax))
    if name and context.kind(name) in ("variable", None if ranges else "variable"):
        return ev.RangeOf(context.named(name, "variable", syntax))
    raise context.error(
        f"{context.quote(syntax)} is not a set.\n"
        "List the values, as in {1, 2, 3} or {1, ..., n}, or give an interval such as [0, 1].",
        syntax,
    )


def _span(context: Context, syntax: Syntax) -> ev.Integers:
    """1..n"""
    if len(syntax.parts) != 3 or syntax.parts[1].type != "DOTS":
        raise context.error("A range has one value at each end: {1, ..., n}.", syntax)
    return ev.Integers(*[context.constant(part) for part in syntax.parts[::2]])


def listed(context: Context, group: Syntax, variable: Expr | None) -> ev.Values | ev.Integers:
    """The values between brackets of any kind."""
    parts = group.inside
    if len(parts) == 1 and parts[0].type == "product" and _has_dots(parts[0]):
        return _span(context, parts[0])
    if any(part.type == "DOTS" for part in parts):
        if integers := _integers(context, parts):
            return integers
        parts = ellipses.filled(context, group.parts[1]).parts[::2]
    words = all(word_of(part) and not context.knows(word_of(part) or "") for part in parts)
    if words and labels_of(context, variable) is None:
        words = not any(word_of(part) in (*reserved.TRUTHS, "pi", "oo") for part in parts)
        if words and not any(_is_declared_arithmetic(context, part) for part in parts):
            return ev.Values(tuple(ex.Label(word_of(part) or "") for part in parts))
    return ev.Values(tuple(value_for(context, part, variable) for part in parts))


def _is_declared_arithmetic(context: Context, syntax: Syntax) -> bool:
    leaves = syntax.leaves()
    return any(context.knows(leaf.text) for leaf in leaves) or leaves[0].type == "NUMBER"


def _integers(context: Context, parts: list[Syntax]) -> ev.Integers | None:
    """Consecutive whole numbers, with dots in one place."""
    dots = [i for i, part in enumerate(parts) if part.type == "DOTS"]
    if len(dots) > 1 or len(parts) == 1:
        return None
    before = [context.constant(part) for part in parts[: dots[0]]]
    after = [context.constant(part) for part in parts[dots[0] + 1 :]]
    for run in (before, after):
        if not all(_is_next(a, b) for a, b in pairwise(run)):
            return None
    ends = before[0] if before else _LOWEST, after[-1] if after else ex.INFINITY
    if any(isinstance(end, ex.Number) and not isinstance(end.value, int) for end in ends):
        return None
    return ev.Integers(*ends)


def _is_next(first: Expr, second: Expr) -> bool:
    if isinstance(first, ex.Number) and isinstance(second, ex.Number):
        return second.value == first.value + 1
    return not (first.mentions or second.mentions) and to_sympy(second) - to_sympy(first) == 1


def structure(context: Context, syntax: Syntax, words: bool) -> Node:
    """An argument of a law or a sequence. With `words`, a word in a list is a label."""
    if is_dictionary(syntax):
        entries = [(part.parts[0], part.parts[2]) for part in syntax.inside]
        numeric = any(key.type == "NUMBER" for key, _ in entries)
        read = [(_key(context, key, numeric), _entry(context, entry)) for key, entry in entries]
        return Table(tuple(read))
    if syntax.type == "group":
        opening, parts = syntax.parts[0].text, syntax.inside
        if "{" in opening or any(map(_has_dots, parts)):
            return listed(context, syntax, None)
        if opening == "[" or len(parts) != 1:
            return ex.Tuple(tuple(_item(context, part, words) for part in parts))
    return _key(context, syntax) if words else context.constant(syntax)


def _item(context: Context, syntax: Syntax, words: bool) -> Expr:
    node = structure(context, syntax, words)
    if not isinstance(node, Expr):
        raise context.error("A list holds values or other lists, not sets.", syntax)
    return node


def _entry(context: Context, syntax: Syntax) -> Node:
    nested = syntax.type == "group" and syntax.parts[0].text != "("
    return structure(context, syntax, False) if nested else context.constant(syntax)


def _key(context: Context, syntax: Syntax, among_numbers: bool = False) -> Expr:
    if among_numbers and syntax.type == "NAME" and is_small_letter(syntax.text):
        return context.constant(syntax)
    if syntax.type == "group" and len(parts := syntax.inside) > 1:
        return ex.Tuple(tuple(_key(context, part) for part in parts))
    word = word_of(syntax)
    if word is None or word in ("oo", "pi", *reserved.TRUTHS) or word in context.bound:
        return context.constant(syntax)
    if syntax.type == "QUOTED" or context.kind(word) == "event":
        return ex.Label(word)
    known = context.knows(word) or (syntax.parts and _is_arithmetic(context, syntax, word))
    return context.constant(syntax) if known else ex.Label(word)
