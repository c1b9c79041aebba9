"""Reads the counts of a document's notes: |A|, n(A), C_9^3 and falling factorials."""

import re

from exactprob import printing
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_subscript, name_of
from exactprob.notation.propositions import connectives
from exactprob.notation.syntax import NAMES, Syntax
from exactprob.notation.values import ellipses, operands


def is_set(context: Context, syntax: Syntax) -> bool:
    """The X of |X| is more likely a number."""
    first = next((leaf for leaf in syntax.leaves() if leaf.type in NAMES), syntax)
    is_new = first.type == "PROSE" or re.fullmatch(r"[A-T]\d*|Omega", first.text)
    is_listed = syntax.type == "group" and syntax.parts[0].text == "\\{"
    return is_listed or connectives.is_event(context, syntax, new=bool(is_new))


def is_count(context: Context, function: str, content: Syntax) -> bool:
    is_free = function not in context.letters and not context.random
    return function in ("n", "card", "Card") and is_free and is_set(context, content)


def size(context: Context, syntax: Syntax) -> Expr:
    """How many members a set has: a letter of its own, unless they are listed."""
    syntax = syntax.bare("{(")
    if syntax.type == "group" and syntax.parts[0].text == "\\{":
        leaves = [leaf for member in syntax.inside for leaf in member.leaves()]
        if all(leaf.type in ("NUMBER", "OPEN", "CLOSE", "COMMA", "SIGN") for leaf in leaves):
            return ex.Number(len({context.constant(member) for member in syntax.inside}))
        members = re.split(", *", "".join(ellipses.texts_of(syntax.parts[1])))
        if members[1:] and all(re.fullmatch("[A-Z]+|[a-z]{3,}", each) for each in members):
            return ex.Number(len({*members}))
        if members[1:]:
            raise context.error(f"The members of {context.quote(syntax)} are not counted.", syntax)
        syntax = syntax.parts[1]
    new = dict(context.new)
    event = connectives.event(context, syntax)
    context.new = new
    name = f"|{'Ω' if event == ev.ALWAYS else printing.text(event).replace('`', '')}|"
    context.check_free(name, syntax)
    return ex.Parameter(name)


def falling(n: Expr, k: Expr) -> Expr:
    return ex.multiply(ex.Apply("binomial", (n, k)), ex.Apply("factorial", (k,)))


def scripted(context: Context, power: Syntax) -> Expr | None:
    """Combinations and variations, with or without repetition, if this is surely one."""
    base, script = power.parts
    if "underline" in context.spelling(script):
        return falling(context.operand(base), operands.script_value(context, script))
    is_lowered = base.type == "postfix" and is_subscript(base.parts[1])
    letter = name_of(base.parts[0]) if is_lowered else None
    if letter not in ("C", "V", "CR", "VR", "P") or context.kind(name_of(base) or ""):
        return None
    ends = [mark.parts[-1].bare() for mark in (base.parts[1], script)]
    if letter == "P" and ends[1].text != "c":
        raise context.source.ambiguous(power, "a power", "a count or an entry of a matrix")
    if any(end.text in ("c", "C") for end in ends) or context.random:
        return None
    n, k = (context.constant(end.parts[2] if end.relations == ["="] else end) for end in ends)
    if letter == "VR":
        return ex.Pow(n, k)
    if letter == "CR":
        return ex.Apply("binomial", (ex.add(n, k, ex.Number(-1)), k))
    totals = [end.leaves()[0].text in ("n", "N") for end in ends]
    if isinstance(n, ex.Number) and isinstance(k, ex.Number) and max(n.value, k.value) > 2:
        totals = [n.value >= k.value, n.value < k.value]
    elif ex.Number(2) == k:
        return None
    elif isinstance(n, ex.Number) and n.value > 2:
        totals[0] = True
    if totals[0] == totals[1]:
        raise context.source.ambiguous(power, "a power", "a count")
    n, k = (n, k) if totals[0] else (k, n)
    return ex.Apply("binomial", (n, k)) if letter == "C" else falling(n, k)
