"""Reads the functions of arithmetic, and those that make events and variables."""

from collections.abc import Callable

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.symbolic import FUNCTIONS
from exactprob.notation.calls import distribution_calls
from exactprob.notation.calls.arguments import Call
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_whole, name_of, names_in
from exactprob.notation.propositions import connectives
from exactprob.notation.syntax import NAMES, Syntax, tree
from exactprob.notation.values import binders, literals, operands, unread

_OTHERWISE = ("otherwise", "else", "elsewhere")


def function(context: Context, name: str, found: Call) -> Expr:
    scripts = {s.parts[0].type: operands.script_value(context, s) for s in found.scripts}
    if context.notes and name == "binomial" and (ways := _multinomial(context, found.arguments)):
        return ways
    arguments = [context.operand(part) for part in found.arguments]
    if name == "log" and len(arguments) == 2:
        arguments, scripts["SUB"] = arguments[:1], arguments[1]
    count = 2 if name in ("binomial", "beta", "mod", "lowergamma", "uppergamma") else 1
    if (name in ("min", "max") and arguments) or (name == "harmonic" and len(arguments) == 2):
        count = len(arguments)
    if len(arguments) != count:
        found.exactly(context, count, f"{found.name}({'a, b' if count == 2 else 'x'})")
    inverse = {"Phi": "PhiInverse"}.get(name, f"a{name}")
    if scripts.get("POWER") == ex.Number(-1) and inverse in FUNCTIONS:
        name, _ = inverse, scripts.pop("POWER")
    result: Expr = ex.Apply(name, tuple(arguments))
    if "SUB" in scripts and name != "log":
        raise context.error(f"{found.name} takes no subscript.\nList its arguments.", found.syntax)
    if "SUB" in scripts:
        result = ex.Div(result, ex.Apply("log", (scripts["SUB"],)))
    return ex.Pow(result, scripts["POWER"]) if "POWER" in scripts else result


def _multinomial(context: Context, arguments: list[Syntax]) -> Expr | None:
    if len(arguments) != 2 or arguments[1].type != "group" or not arguments[1].inside[1:]:
        return None
    sizes = [context.operand(part) for part in (arguments[0], *arguments[1].inside)]
    whole, *parts = (ex.Apply("factorial", (size,)) for size in sizes)
    return ex.Div(whole, ex.multiply(*parts))


def _fraction(context: Context, found: Call) -> Node:
    above, below = found.exactly(context, 2, r"\frac{a}{b}")
    is_operator = [leaf.text for leaf in above.bare().leaves()] == ["d"] and not context.knows("d")
    if unread.is_derivative(found.syntax) if context.notes else is_operator:
        raise context.error("Derivatives are not read.\nWrite the result instead.", found.syntax)
    return ex.divide(
        *[
            context.or_unread(part.bare() if context.notes else part, context.value)
            for part in (above, below)
        ]
    )


def _accented(context: Context, found: Call) -> Node:
    name = name_of(found.syntax)
    barred = None if found.name != "bar" or context.knows(name or "") else found.content
    if barred and connectives.is_event(context, barred):
        return connectives.event(context, found.syntax)
    if name is None:
        raise context.error("An accent goes on a name, or a bar over an event.", found.syntax)
    return operands.named(context, name, found.syntax)


def _indicator(context: Context, found: Call) -> Node:
    content = found.content or found.exactly(context, 1, "indicator(A)")[0]
    read = connectives.condition if context.in_formula else connectives.event
    if context.is_lenient and not any(map(str.isupper, names_in(content))):
        read = connectives.proviso
    return ex.Indicator(read(context, content))


def cases(context: Context, found: Call) -> Node:
    branches: list[tuple[Expr, Proposition]] = []
    read = connectives.condition if context.in_formula else connectives.event
    for part in found.arguments:
        if part.type == "item" and len(part.parts) == 3:
            outcome, when = part.parts[0], part.parts[2]
        elif part.type == "product" and part.parts[-1].text in ("otherwise", "else"):
            outcome, when = tree("product", part.parts[:-1]), part.parts[-1]
            outcome = outcome.parts[0] if len(outcome.parts) == 1 else outcome
        else:
            raise context.error(
                "Each case is a value and an event.\nWrite cases(0 if A, 1 if not A).", part
            )
        event: Proposition
        if context.is_lenient:
            branches.append(
                (
                    context.value(outcome),
                    _when(context, when, branches, part is found.arguments[-1]),
                )
            )
            continue
        if branches and (name_of(when.bare("{(")) or "").rstrip(".,") in _OTHERWISE:
            event = ev.Not(ev.any_of(*[earlier for _, earlier in branches]))
        else:
            event = read(context, when)
        branches.append((literals.value_for(context, outcome, None), event))
    if not branches:
        found.exactly(context, 2, "cases(0 if A, 1 if not A)")
    return ex.Cases(tuple(branches))


def _when(
    context: Context, when: Syntax, earlier: list[tuple[Expr, Proposition]], is_last: bool
) -> Proposition:
    """After conditions that were read, a last one of words alone says "otherwise"."""
    leaves = [leaf for leaf in when.leaves() if leaf.type not in ("OPEN", "CLOSE", "NOT")]
    is_worded = all(leaf.type in NAMES and leaf.text[1:] and leaf.text.isascii() for leaf in leaves)
    is_after = earlier and not any(event in context.unread for _, event in earlier)
    if (
        is_last
        and is_worded
        and (is_after or any(x.text.rstrip(".,") in _OTHERWISE for x in leaves))
    ):
        return ev.ALWAYS
    when = when.parts[1] if when.type == "group" and len(when.parts) == 3 else when
    return context.or_unread(when, lambda part: connectives.proviso(context, part))


def _joined(context: Context, found: Call) -> Node:
    join = ev.all_of if found.name == "all_of" else ev.any_of
    return join(*[connectives.event(context, part) for part in found.arguments])


def _at_least(context: Context, found: Call) -> Node:
    count, *parts = found.arguments or [found.syntax]
    if not is_whole(count) or len(count.text) > 9 or not parts:
        raise context.error(
            "at_least takes a whole number and then events: at_least(2, A, B, C).", found.syntax
        )
    return ev.AtLeast(int(count.bare().text), tuple(connectives.event(context, p) for p in parts))


def _between(context: Context, found: Call) -> Node:
    of, *ends = found.exactly(context, 3, "X.between(1, 5)")
    low, high = (context.constant(end) for end in ends)
    return ev.Member(context.variable(of), ev.Interval(low, high))


def _isin(context: Context, found: Call) -> Node:
    first, group = found.exactly(context, 2, "X.isin({1, 4, 9})")
    of = context.variable(first)
    read = literals.listed if group.type == "group" else literals.set_of
    return ev.Member(of, read(context, group, of))


def _over_set(context: Context, found: Call) -> Node:
    summand = found.content if found.name == "sum" else None
    if summand and (total := distribution_calls.summed(context, summand)):
        return total
    if found.content is None or found.content.type != "quantified":
        raise context.error(
            f"Say what it runs over: {found.name}(f for i in {{1, ..., n}}).", found.syntax
        )
    letters, body = binders.quantifiers(context, found.content)
    if len(letters) > 1:
        raise context.error(f"Give each letter a {found.name}( ) of its own.", found.syntax)
    return binders.over_set(context, found.name, *letters[0], body)


def _joint(context: Context, found: Call) -> Node:
    return ex.Tuple(tuple(context.variable(part) for part in found.arguments))


OTHERS: dict[str, Callable[[Context, Call], Node]] = {
    "frac": _fraction,
    **dict.fromkeys(("hat", "bar", "tilde", "cal"), _accented),
    "indicator": _indicator,
    "cases": cases,
    "all_of": _joined,
    "any_of": _joined,
    "at_least": _at_least,
    "between": _between,
    "isin": _isin,
    "joint": _joint,
    **dict.fromkeys(("sum", "product", "integral"), _over_set),
}
