"""Reads integrals, limits, and formulas that are evaluated between limits."""

from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Unread
from exactprob.model.substitution import substitute
from exactprob.notation.context import Context
from exactprob.notation.inspection import name_of, names_in
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import superscripts
from exactprob.notation.vocabulary import reserved


def limits_of(scripts: list[Syntax]) -> tuple[Syntax | None, Syntax | None]:
    found = {}
    for script in scripts:
        limit = script.parts[-1] if len(script.parts) == 2 else tree("signed", script.parts[1:])
        found[script.parts[0].type] = limit.bare("{(")
    return found.get("SUB"), found.get("POWER")


def lettered(limit: Syntax) -> tuple[str | None, Syntax]:
    """The letter and the limit of x=0."""
    if limit.relations in (["="], ["to"]):
        return name_of(limit.parts[0]), limit.parts[2]
    return None, limit


def limit_at(context: Context, name: str, towards: Syntax, body: Syntax) -> Expr:
    """A limit is taken from above, so one from below is that of the mirror image."""
    letter, side = ex.Dummy(name), superscripts.side(towards) if context.notes else None
    with context.binding(name):
        inner = context.value(body)
    point = context.constant(towards.parts[0] if side else towards)
    if side == "-":
        return ex.Limit(letter, ex.negate(point), substitute(inner, {letter: ex.Neg(letter)}))
    return ex.Limit(letter, point, inner)


def unknown_range(context: Context, over: Syntax | None) -> Expr:
    if over is None:
        return Unread("all")
    context.check_free(" ".join(["", *[leaf.text for leaf in over.leaves()]]), over)
    return Unread(context.quote(over))


def integral(context: Context, syntax: Syntax) -> Expr:
    sign, *scripts, body, differential = syntax.parts
    low, high = limits_of(scripts)
    context.differentials.add(differential.text)
    if context.notes and high is None:
        with context.binding(differential.text):
            inner = context.value(body)
        over = unknown_range(context, low)
        return ex.Integral(ex.Dummy(differential.text), over, over, inner)
    if low is None or high is None:
        raise context.error("This integral has no limits.\nGive both, as in ∫_0^1 x dx.", sign)
    if scripts[-1].parts[-1].text[1:].isdigit() and not body.gap:
        digits = scripts[-1].parts[-1].text
        readings = f"the limit {{{digits}}}", f"the limit {{{digits[0]}}} and then {digits[1:]}"
        raise context.source.ambiguous(scripts[-1], *readings)
    with context.binding(differential.text):
        inner = context.value(body)
    ends = [context.constant(lettered(limit)[1]) for limit in (low, high)]
    return ex.Integral(ex.Dummy(differential.text), ends[0], ends[1], inner)


def between(context: Context, syntax: Syntax) -> Expr | None:
    """[F]_a^b, if this is one."""
    inner, second = syntax.parts
    if inner.type != "postfix" or inner.parts[0].type != "group" or inner.parts[1].type != "script":
        return None
    group, first = inner.parts
    if first.parts[0].type == second.parts[0].type or group.parts[0].text not in "[(":
        return None
    return evaluated(context, group, [first, second])


def evaluated(context: Context, body: Syntax, scripts: list[Syntax]) -> Expr:
    low, high = limits_of(scripts)
    if context.notes and low and high is None and (letter := lettered(low)[0]):
        return limit_at(context, letter, low.parts[2], body)
    if low is None or high is None:
        raise context.error("This needs both limits, as in [x^2]_{x=0}^{1}.", body)
    name, low = lettered(low)
    if name is None:
        words = names_in(body) - {*reserved.CONSTANTS, *context.bound}
        free = [word for word in words if not context.knows(word)]
        if context.notes:
            usual = words & {*"xyztu"} if len(words) > 1 else words
            free = [*(words & context.differentials or usual)]
        if len(free) != 1:
            raise context.error(
                "It is not clear which letter takes these limits.\nName it: [x^2]_{x=0}^{1}.", body
            )
        name = free[0]
    with context.binding(name):
        inner = context.value(body)
    ends = [context.constant(limit) for limit in (low, lettered(high)[1])]
    return ex.Between(ex.Dummy(name), ends[0], ends[1], inner)
