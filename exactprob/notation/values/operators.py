"""Reads arithmetic by its operator: sums, signs, brackets, powers and subscripts."""

import re
from collections.abc import Callable

from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.notation.calls import dispatch, quantities, sequence_calls
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_complement, is_power, name_of, phrase, script_text
from exactprob.notation.propositions import connectives
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import (
    binders,
    counts,
    integrals,
    juxtaposition,
    operands,
    own_functions,
    series,
    superscripts,
    unread,
)

_BRACKETED = {"|": "abs", "⌊": "floor", "⌈": "ceiling"}


def node(context: Context, syntax: Syntax) -> Node:
    """Whatever stands in arithmetic: a value, or an event."""
    if syntax.error and context.notes:
        raise syntax.error
    if syntax.type in ("NAME", "PROSE"):
        return operands.named(context, syntax.text, syntax)
    if syntax.type == "QUOTED":
        return ex.Label(syntax.text)
    if read := _READERS.get(syntax.type):
        return read(context, syntax)
    if syntax.type in connectives.CONNECTIVES:
        return connectives.proposition(context, syntax)
    advice = {
        "DOTS": "Dots must stand between two like terms, as in X_1 + ... + X_5.",
        "given": "A condition goes inside a term, as in P(A | B) or E[X | B].",
        "list": "Give one value, or put brackets round a pair: (X, Y).",
    }.get(syntax.type, "Give a number, a variable, or a term such as P(A).")
    raise context.error(f"{context.quote(syntax)} has no value here.\n{advice}", syntax)


def _group(context: Context, group: Syntax) -> Node:
    opening, closing, parts = group.parts[0].text, group.parts[-1].text, group.inside
    if len(parts) == 1 and opening + closing in ("(]", "[)"):
        raise context.error(f"This {opening} is closed by {closing}.\nUse a matching pair.", group)
    if opening in _BRACKETED and len(parts) == 1:
        may_count = context.notes and opening == "|" and not context.random
        if may_count and counts.is_set(context, parts[0]):
            return counts.size(context, parts[0])
        inner = context.operand(parts[0])
        if opening == "|" and connectives.is_event(context, parts[0]):
            raise context.error(
                f"{context.quote(group)} would count the outcomes of an event, which are not "
                "known.\nWrite its probability instead.",
                group,
            )
        return ex.Apply(_BRACKETED[opening], (inner,))
    if len(parts) == 1:
        return context.value(parts[0])
    if opening + closing == "()" and parts:
        return ex.Tuple(tuple(context.value(part) for part in parts))
    raise context.error(
        f"{context.quote(group)} has no single value.\nPut one expression between the brackets.",
        group,
    )


def _sum(context: Context, syntax: Syntax) -> Node:
    if (words := phrase(syntax)) and context.knows(words):
        return operands.named(context, words, syntax)
    if any(part.type == "DOTS" for part in syntax.parts):
        return series.read(context, syntax, ex.Sum)
    terms: list[Expr] = []
    signs = ["+", *[sign.text for sign in syntax.parts[1::2]]]
    if "±" in signs:
        raise context.error(
            "± gives a range, not one value.\nIt ends a fact, as in P(A) = 0.18 ± 0.005.", syntax
        )
    for sign, part in zip(signs, syntax.parts[::2], strict=True):
        juxtaposition.check_scope(context, syntax, part)
        is_whole = context.is_lenient and unread.is_summand(part)
        term = context.or_unread(part, context.operand) if is_whole else context.operand(part)
        binders.check_reach(context, terms, term, syntax)
        terms.append(ex.negate(term) if sign == "-" else term)
    return ex.add(*terms)


def _causal(context: Context, syntax: Syntax) -> Node:
    from exactprob.notation import interventions

    return interventions.read(context, syntax)


def _signed(context: Context, syntax: Syntax) -> Node:
    return operands.with_sign(context, syntax.parts[0], context.operand(syntax.parts[1]))


def _postfix(context: Context, syntax: Syntax) -> Node:
    base, mark = syntax.parts[:2]
    if (name := name_of(syntax)) and context.kind(name):
        return operands.named(context, name, syntax)
    if part := sequence_calls.part_of(context, syntax):
        return part
    if mark.type == "METHOD":
        return dispatch.method(context, syntax)
    if mark.type == "script":
        if limits := integrals.between(context, syntax):
            return limits
        if mark.parts[0].type == "SUB":
            return _subscript(context, syntax)
        return _power(context, syntax)
    if mark.text == "!":
        if base.type == "postfix" and base.parts[1].text == "!":
            raise context.source.ambiguous(syntax, "a double factorial", "(n!)!")
        return ex.Apply("factorial", (context.value(base),))
    if mark.text == "%":
        if base.type == "NUMBER":
            return operands.number(context, base, "%")
        return ex.Div(context.value(base), ex.Number(100))
    if (name := binders.letter_of(syntax)) and name in context.bound:
        return ex.Dummy(name)
    if mark.text == "'" and (name := name_of(base)) and context.kind(name) != "event":
        return operands.named(context, f"{name}'", syntax)
    if mark.text == "'" and context.notes and not counts.is_set(context, base):
        with context.strictly():
            inner = context.operand(base)
        if len(inner.parameters) == 1 and not inner.mentions:
            return ex.Derivative(ex.Parameter(*inner.parameters), inner)
    if mark.text == "'":
        return connectives.event(context, syntax)
    raise context.error(
        f"{context.quote(base)} has no attribute {mark.text}.\n"
        "Only a sequence has attributes, and a method ends with brackets: X.sum()",
        mark,
    )


def _power(context: Context, syntax: Syntax) -> Node:
    base, script = syntax.parts
    if base.type == "OPERATOR":
        return juxtaposition.product(context, syntax)
    if is_power(base):
        inner, exponent = base.parts
        if context.notes and exponent.parts[-1].type == "NUMBER":
            raise context.source.ambiguous(syntax, "a tower of powers", "two powers side by side")
        tower = tree("postfix", [exponent.parts[-1], script])
        raised = tree("script", [*exponent.parts[:-1], tower])
        return _power(context, tree("postfix", [inner, raised]))
    if context.notes and (found := _noted_power(context, syntax)):
        return found
    texts = [leaf.text for leaf in syntax.leaves() if leaf.text not in "{}"]
    is_count = not context.notes and re.fullmatch(r"C _ \w+ \^ \w+", " ".join(texts[:6]))
    if is_count and not context.knows(f"C_{texts[2]}"):
        n, k = texts[2], texts[4]
        raise context.source.ambiguous(syntax, f"C({n}, {k})", f"C({k}, {n})")
    if is_complement(script) and connectives.is_event(context, base):
        return connectives.event(context, syntax)
    below, above = context.operand(base), operands.script_value(context, script)
    quantities.check_squared_mean(context, syntax)
    superscripts.check_not_a_label(context, syntax)
    return ex.Apply("exp", (above,)) if below == ex.Constant("e") else ex.Pow(below, above)


def _noted_power(context: Context, syntax: Syntax) -> Node | None:
    if "\\" in context.source.text:
        superscripts.check_digits(context, syntax)
    if name := superscripts.labelled(context, syntax):
        return operands.named(context, name, syntax)
    return counts.scripted(context, syntax) or quantities.central_moment(context, syntax)


def _subscript(context: Context, syntax: Syntax) -> Node:
    base, script = syntax.parts
    if base.type == "OPERATOR":
        return juxtaposition.product(context, syntax)
    if context.notes and base.type == "group" and script.parts[-1].bare().relations == ["="]:
        return integrals.evaluated(context, base, [script])
    if is_power(base):
        inner, power = base.parts
        exponent = power.parts[-1]
        if exponent.type == "NAME" and _is_subscript_raised(context, syntax):
            raised = tree("script", [*power.parts[:-1], tree("postfix", [exponent, script])])
            return _power(context, tree("postfix", [inner, raised]))
        return context.value(tree("postfix", [tree("postfix", [inner, script]), power]))
    if name_of(base) == "I" and context.kind(script_text(script) or "") == "event":
        return connectives.event(context, script.parts[-1])
    return operands.subscripted(context, syntax, None)


def _is_subscript_raised(context: Context, syntax: Syntax) -> bool:
    """The subscript of 2^k_1 is the exponent's, and that of p^k_1 the base's, as in TeX.

    With a capital, as in p^X_1, it goes to the one that is known to take subscripts.
    """
    (base, power), below = syntax.parts[0].parts, script_text(syntax.parts[1])
    exponent = power.parts[-1].text
    if not exponent.isupper() or base.text == "e" or name_of(base) is None:
        return exponent.isupper() or base.type == "NUMBER"
    lower, upper = (
        context.kind(name) == "sequence"
        or context.family_kind(name) is not None
        or context.ahead.is_name(f"{name}_{below}")
        for name in (name_of(base) or "", exponent)
    )
    if lower == upper:
        name = context.quote(base)
        readings = f"{name}^({exponent}_{below})", f"{name}_{below}^{exponent}"
        raise context.source.ambiguous(syntax, *readings)
    return upper


_READERS: dict[str, Callable[[Context, Syntax], Node]] = {
    "NUMBER": operands.number,
    "group": _group,
    "sum": _sum,
    "potential": _causal,
    "intervention": _causal,
    "signed": _signed,
    "postfix": _postfix,
    "OPERATOR": juxtaposition.product,
    "product": juxtaposition.product,
    "call": dispatch.call,
    "own": own_functions.call,
    "unclear": own_functions.call,
    "integral": integrals.integral,
}
