"""Reads the smallest operands: numbers, signs, and names with their subscripts."""

import re

from exactprob.algebra import numbers
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.scope import NODE_OF_KIND, Kind
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, name_of, script_text
from exactprob.notation.syntax import Syntax
from exactprob.notation.vocabulary import reserved

NO_NUMBER = "Sets, lists and intervals are not checked."
_PAIR = r"(?!2[kn]|in|mi|ml|km|mm)(?:[i-n][i-n\d]|\d[i-n])"
_LISTED = re.compile(r"(?!.*(?:[a-z]{2}|\.\.))[-+a-z\d.]+(?:,[-+a-z\d.]+)+")
_AS_A_LETTER = re.compile(
    r"(?:\b1 - |hat \{ |given )(pi)(?= [)}=]|$)"
    r"|(?:^|, )(pi) [=≈] (?!3\.1|3$)[\d.]+(?:$| [,.%])"
    r"|^(e) [=≈] (?!2\.7|[12] \+|sum|lim|frac|\(|.*\be \^)"
)


def constants_as_letters(tokens: list[Syntax]) -> list[str]:
    """The π of 1 - π or of π = 0.3 is a proportion."""
    text = " ".join(token.text for token in tokens if token.type not in ("ROW", "ALIGN"))
    return ["".join(found) for found in _AS_A_LETTER.findall(text)]


def number(context: Context, syntax: Syntax, suffix: str = "") -> ex.Number:
    written = syntax.text + suffix
    exact = numbers.from_text(written)
    if exact is None:
        raise context.error(f"{written} is not a number.\nWrite it as a decimal.", syntax)
    return ex.Number(exact, written)


def with_sign(context: Context, sign: Syntax, node: Expr) -> Expr:
    if sign.text == "±":
        raise context.error("± gives two values, not one.\nWrite the one that you mean.", sign)
    return ex.negate(node) if sign.text == "-" else node


def script_value(context: Context, script: Syntax) -> Expr:
    result = context.value(script.parts[-1])
    return with_sign(context, script.parts[1], result) if len(script.parts) == 3 else result


def _kind_of(context: Context, name: str) -> Kind:
    """The kind of a name in arithmetic. Beside a variable, a new capital or word is one too."""
    if known := context.kind(name):
        return known
    ahead = context.ahead
    if is_small_letter(name) and (context.notes or (context.source.working and ahead.has_graph)):
        return "parameter"
    if not context.random or is_small_letter(name):
        return "variable" if not context.in_formula and ahead.is_variable(name) else "parameter"
    if ahead.is_indicator(name):
        return "event"
    return "parameter" if ahead.is_constant(name) else "variable"


def named(context: Context, name: str, syntax: Syntax) -> Node:
    if name in context.bound:
        return ex.Dummy(name)
    if context.kind(name) is None:
        if context.notes and context.quote(syntax) == "pi" and "\\" in context.source.text:
            raise context.source.ambiguous(syntax, "\\pi", "p * i")
        if name in reserved.CONSTANTS:
            return ex.Constant(reserved.CONSTANTS[name])  # type: ignore[arg-type]
        if context.notes and name == "false" and not context.quote(syntax).endswith(name):
            raise context.error(NO_NUMBER, syntax)
        if name in reserved.TRUTHS:
            return ex.Number(int(reserved.TRUTHS[name]))
        if name.endswith(("+", "-")) and not (context.notes and name[-2:-1] == "_"):
            raise context.error(
                f"Something is missing after {name[-1]}\nPut a number, a name or a term there.",
                syntax,
            )
    if context.kind(name) == "sequence":
        raise context.invalid(
            f"{name} is a whole sequence, and has no single value.\n"
            f"Write {name}_1 for one element, or {name}.sum() or its like.",
            syntax,
        )
    node: Node = context.named(name, _kind_of(context, name), syntax)
    return node


def indexed(context: Context, base: str, below: Syntax, text: str, *more: Expr) -> ex.Call:
    """Its indices are listed `below`, or else are the characters of `text`."""
    each = [below.become("NUMBER" if mark.isdigit() else "NAME", mark) for mark in text]
    with context.strictly():
        indices = [*map(context.operand, each if text else below.inside)]
    return ex.Call(f"{base}_{'·' * len(indices)}", (*indices, *more))


def subscripted(context: Context, syntax: Syntax, kind: Kind | None) -> Node:
    """B_1 is a name, and B_i under a sum over i is a name to be.

    In notes, x_{i,2} and p_{ij} have two indices, and so has a p_{12} beside the latter.
    """
    base, script = name_of(syntax.parts[0]), syntax.parts[1]
    is_plain = context.notes and kind is None and not context.random
    if base and is_plain:
        below, text = script.parts[-1].bare(), script_text(script) or ""
        if _LISTED.fullmatch(text) and below.inside[1:]:
            return indexed(context, base, below, "")
        pair = re.search(rf"{re.escape(base)}_\{{{_PAIR}\}}", context.source.text)
        if re.fullmatch(rf"{_PAIR}|\d\d" if pair else _PAIR, text):
            return indexed(context, base, below, text)
    words = [leaf.text for leaf in script.leaves() if leaf.type == "NAME"]
    is_worked = is_plain and script.parts[-1].bare().type == "sum"
    is_worked &= all(is_small_letter(word) or word in "NM" for word in words)
    if base and (is_worked or any(leaf.text in context.bound for leaf in script.leaves())):
        whole = name_of(syntax)
        if whole in context.bound:
            return ex.Dummy(whole)
        index = "".join(leaf.text for leaf in script.parts[-1].bare().leaves())
        if context.notes and re.fullmatch(r"(?!2[kn])\w[a-z]|[a-z]\d|.*,.*", index):
            raise context.error(f"The indices of {context.quote(syntax)} are not read.", script)
        kind = context.family_kind(base) or kind or _kind_of(context, base)
        with context.among_variables(False), context.strictly():
            return ex.Subscripted(NODE_OF_KIND[kind](base), script_value(context, script))
    name = name_of(syntax)
    if name is None:
        raise context.error(
            f"{context.quote(syntax)} is not a name with a subscript.\n"
            "Put the subscript straight after a name, as in X_1.",
            syntax,
        )
    node: Node = context.named(name, kind, syntax) if kind else named(context, name, syntax)
    return node
