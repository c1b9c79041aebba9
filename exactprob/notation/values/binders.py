"""Reads sums, products, derivatives and "for all": what binds a letter."""

from collections.abc import Callable

from exactprob.errors import InvalidVariable, ParseError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, N, Proposition, walk
from exactprob.model.substitution import substitute
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, name_of, script_text
from exactprob.notation.syntax import DEEPEST_NESTING, Syntax, at, tree
from exactprob.notation.values import ellipses, integrals, literals

OPERATORS = frozenset({"sum", "product", "lim", "derivative", "union", "intersection"})
_BINDERS: dict[str, tuple[type[ex.Binder], Callable[..., Expr]]] = {
    "sum": (ex.Sum, ex.add),
    "product": (ex.Product, ex.multiply),
}
_MOST_WRITTEN_OUT = 1000


def letter_of(syntax: Syntax) -> str | None:
    """A name with any primes, as the index of a sum may have."""
    if (syntax := syntax.bare()).type == "postfix" and syntax.parts[1].text == "'":
        return (inner := letter_of(syntax.parts[0])) and f"{inner}'"
    return name_of(syntax)


def ranging(context: Context, syntax: Syntax) -> tuple[str, ev.Set]:
    """The letter and the set of `i in S`, `k >= 0` or `1 <= i <= n`."""
    parts, signs = syntax.parts, syntax.relations
    name = letter_of(parts[2 if len(signs) == 2 else 0]) if signs else None
    if name and signs == ["in"]:
        return name, literals.set_of(context, parts[2], None, ranges=True)
    if name and signs in ([">="], [">"]):
        return name, ev.Integers(_past(context, parts[2], signs[0], 1), ex.INFINITY)
    if name and len(signs) == 2 and set(signs) <= {"<", "<="}:
        low, high = _past(context, parts[0], signs[0], 1), _past(context, parts[4], signs[1], -1)
        return name, ev.Integers(low, high)
    raise context.error(
        f"{context.quote(syntax)} does not say what a letter runs over.\n"
        "Write it as i in {1, ..., n}.",
        syntax,
    )


def _past(context: Context, limit: Syntax, sign: str, step: int) -> Expr:
    value = context.constant(limit)
    if "=" in sign:
        return value
    if isinstance(value, ex.Number):
        return ex.Number(value.value + step)
    return ex.add(value, ex.Number(step))


def _range(
    context: Context, sign: Syntax, scripts: list[Syntax], body: Syntax
) -> tuple[str, ev.Set]:
    low, high = integrals.limits_of(scripts)
    if low is None:
        letters = {letter for _, letter in _equated(context, body) if not context.knows(letter)}
        low = sign.become("NAME", letters.pop()) if len(letters) == 1 else None
    if low is None:
        raise context.error(
            f"{context.quote(sign)} does not say what it runs over.\n"
            "Give it limits, as in sum_{i=1}^{n}.",
            sign,
        )
    name, start = integrals.lettered(low)
    if name and high:
        is_random = any(context.kind(leaf.text) == "variable" for leaf in high.leaves())
        with context.among_variables():
            end = context.value(high) if is_random else None
        return name, ev.Integers(context.constant(start), end or context.constant(high))
    if name := letter_of(low):
        return name, _implied_range(context, name, low, body)
    return ranging(context, low)


def _equated(context: Context, body: Syntax) -> list[tuple[str, str]]:
    """Each variable that is set equal to a name, with that name: the X and x of P(X = x)."""
    leaves = body.leaves()
    return [
        (variable.text, letter.text)
        for variable, sign, letter in zip(leaves, leaves[1:], leaves[2:], strict=False)
        if context.kind(variable.text) == "variable" and sign.text == "=" and letter.type == "NAME"
    ]


def _implied_range(context: Context, name: str, low: Syntax, body: Syntax) -> ev.Set:
    """What x runs over, judging by an X = x or a B_x under the sum."""
    pending, others = [body], set()
    while pending:
        part = pending.pop()
        pending += reversed(part.parts)
        first = at(part.parts, 0)
        other = name_of(first.parts[0] if first.type == "potential" else first)
        if other and part.type == "comparison" and part.parts[1].text == "=":
            if letter_of(part.parts[2]) == name and context.kind(other) == "variable":
                _check_range(context, name, other, low, body)
                return ev.RangeOf(ex.Variable(other))
            if letter_of(part.parts[2]) == name and not is_small_letter(other):
                others |= {other} if context.kind(other) in ("event", None) else set()
        elif other and part.parts[-1].type == "script" and script_text(part.parts[-1]) == name:
            ends = [n.removeprefix(f"{other}_") for n in context.scope.names if n.startswith(other)]
            if indices := sorted(int(end) for end in ends if end.isdecimal()):
                return ev.Values(tuple(map(ex.Number, indices)))
    if len(others) == 1 and (context.scope.graph or not context.notes):
        node = context.member(others.pop(), low.become("PROSE"))
        return ev.RangeOf(node if isinstance(node, Expr) else ex.Indicator(node))
    raise context.error(
        f"It is not clear what {name} runs over.\nGive it limits, as in sum_{{{name}=1}}^{{n}}.",
        low,
    )


def _check_range(context: Context, name: str, variable: str, low: Syntax, body: Syntax) -> None:
    """A rival with further values matters unless P(variable = name) is a factor, and is 0 there."""
    factors = body.parts if body.type == "product" else [body]
    for chance in [factor for factor in factors if factor.head == "P"]:
        for event in chance.parts[-1].inside:
            if event.relations == ["="] and _equated(context, event) == [(variable, name)]:
                return
    own = context.values(variable)
    for rival, letter in _equated(context, body):
        is_wider = not {*own} >= {*(context.values(rival) or ())} if own else rival != variable
        if letter == name and is_wider and (own or not context.notes):
            raise context.source.ambiguous(low, f"{name} in {variable}", f"{name} in {rival}")


def listed(context: Context, over: ev.Set, syntax: Syntax) -> tuple[Expr, ...]:
    """The members of a short finite set."""
    match over:
        case ev.Values(members):
            return members
        case ev.RangeOf(ex.Variable(name)) if values := context.values(name):
            return tuple(map(ex.literal, values))
        case ev.RangeOf(ex.Indicator()):
            return ex.ONE, ex.ZERO
        case ev.Integers(ex.Number(int(low)), ex.Number(int(high))):
            if high - low < _MOST_WRITTEN_OUT:
                return tuple(map(ex.Number, range(low, high + 1)))
    raise context.error(
        "The values that this runs over are not known, or are too many to write out.\n"
        "List them, as in x in {1, 2, 3}, or give limits, as in sum_{i=1}^{n}.",
        syntax,
    )


def _written_out(context: Context, name: str, over: ev.Set, node: N, at: Syntax) -> list[N]:
    values = listed(context, over, at)
    if len(values) * sum(1 for _ in walk(node)) > 50 * _MOST_WRITTEN_OUT:
        raise context.error("This is too long to write out.\nUse limits: sum_{i=1}^{n}.", at)
    if isinstance(over, ev.RangeOf) and isinstance(of := over.variable, ex.Indicator):
        seen = ev.Compare("=", of, index := ex.Dummy(name))
        sides = zip((of.event, ev.Not(of.event)), values, strict=True)
        return [substitute(node, {seen: side, index: value}) for side, value in sides]
    return [substitute(node, {ex.Dummy(name): value}) for value in values]


def operator(context: Context, sign: Syntax, scripts: list[Syntax], body: Syntax) -> Expr:
    if sign.text == "lim":
        name, towards = integrals.lettered(integrals.limits_of(scripts)[0] or sign)
        if name is None:
            raise context.error("A limit says where it goes, as in lim_{n -> oo}.", sign)
        return integrals.limit_at(context, name, towards, body)
    if sign.text == "derivative":
        with context.strictly():
            letter, inner = (
                context.value(integrals.limits_of(scripts)[0] or sign),
                context.value(body),
            )
        if context.notes and letter in walk(inner) and not inner.is_random:
            return ex.Derivative(letter, inner)
        if not isinstance(letter, ex.Parameter) or inner.mentions or context.notes:
            raise context.error(
                "Only a formula in a symbol is differentiated.\nWrite out the formula first.", sign
            )
        return ex.Derivative(letter, inner)
    if sign.text not in _BINDERS:
        return ex.Indicator(joined_events(context, sign, scripts, body))
    low, high = integrals.limits_of(scripts)
    if low is not None and low.type == "group" and len(low.inside) > 1 and high is None:
        return _over_each(context, sign, low.inside, body)
    new = dict(context.new)
    try:
        name, over = _range(context, sign, scripts, body)
        if context.notes and not isinstance(over, ev.Integers):
            listed(context, over, body)
    except (ParseError, InvalidVariable):
        context.new = new
        index = _open_letter(low, body) if context.notes and high is None else None
        if index is None:
            raise
        ends = integrals.unknown_range(context, low.parts[2] if low and low.relations else None)
        name, over = index, ev.Integers(ends, ends)
    return over_set(context, sign.text, name, over, body)


def _open_letter(low: Syntax | None, body: Syntax) -> str | None:
    """The letter of a sum that has no limits: the one named, or else the only index."""
    if low is not None:
        is_worded = low.type == "product" and [p.type for p in low.parts] == ["PROSE", "NAME"]
        is_all = is_worded and low.parts[0].text.lower() in ("all", "every", "each")
        name = name_of(low.parts[is_all] if is_all or low.relations == ["in"] else low)
        return name if name and is_small_letter(name) else None
    leaves = [leaf.text for leaf in body.leaves() if leaf.text not in ("{", "}")]
    triples = zip(leaves, leaves[1:], [*leaves[2:], ""], strict=False)
    found = {b for a, b, c in triples if a == "_" or (a in ("(", "=") and c == ")")}
    found = {letter for letter in found if is_small_letter(letter)}
    return found.pop() if len(found) == 1 else None


def _over_each(context: Context, sign: Syntax, letters: list[Syntax], body: Syntax) -> Expr:
    """sum_{x, y} is sum_x sum_y."""
    if len(letters) > DEEPEST_NESTING or not all(map(letter_of, letters)):
        raise context.error("Give each letter a sum of its own, with its limits.", letters[0])
    for letter in reversed(letters):
        script = tree("script", [letter.become("SUB", "_"), letter])
        body = tree("product", [tree("postfix", [sign, script]), body])
    return context.value(body)


def over_set(context: Context, word: str, name: str, over: ev.Set, body: Syntax) -> Expr:
    with context.binding(name):
        inner = context.value(body)
    if word == "integral" and isinstance(over, ev.Interval):
        return ex.Integral(ex.Dummy(name), over.low, over.high, inner)
    if word == "integral":
        raise context.error("An integral runs over an interval, such as [0, 1].", body)
    binder, join = _BINDERS[word]
    if isinstance(over, ev.Integers):
        return binder(ex.Dummy(name), over.low, over.high, inner)
    match over:
        case ev.RangeOf(ex.Variable() as of) | ev.RangeOf(ex.Indicator(ev.Event() as of)):
            is_kept = context.ahead.has_graph and not context.source.working
            if word == "sum" and not context.notes and (is_kept or not context.values(of.name)):
                return ex.SumOver(ex.Dummy(name), of, inner)
    return join(*_written_out(context, name, over, inner, body))


def joined_events(
    context: Context, sign: Syntax, scripts: list[Syntax], body: Syntax
) -> Proposition:
    name, over = _range(context, sign, scripts, body)
    with context.binding(name):
        event = context.descent.event(context, body)
    join = ev.any_of if sign.text == "union" else ev.all_of
    ellipses.check_few(context, len(listed(context, over, sign)), sign)
    return join(*_written_out(context, name, over, event, sign))


def check_reach(context: Context, earlier: list[Expr], term: Expr, whole: Syntax) -> None:
    """The letter of a sum must not turn up in the term after it."""
    last = earlier[-1] if earlier else None
    if isinstance(last, ex.Sum | ex.SumOver) and last.index.name in term.parameters:
        raise context.source.ambiguous(whole, "sum (a + b)", "(sum a) + b")


def quantifiers(context: Context, syntax: Syntax) -> tuple[list[tuple[str, ev.Set]], Syntax]:
    """The letters of "for all x, y in S" with their sets, and what is said of them."""
    leading = syntax.parts[0].type == "FOR"
    clause, body = (syntax.parts[1], syntax.parts[3]) if leading else syntax.parts[::-2]
    found: list[tuple[str, ev.Set]] = []
    waiting: list[tuple[str, Syntax]] = []
    for item in clause.items:
        if name := name_of(item):
            waiting.append((name, item))
            continue
        name, over = ranging(context, item)
        if item.parts[1].text != "in":
            raise context.source.ambiguous(item, f"{name} in {{1, ..., n}}", f"{name} in [a, b]")
        found += [(letter, over) for letter in (*[w for w, _ in waiting], name)]
        waiting = []
    return found + [(n, _implied_range(context, n, item, body)) for n, item in waiting], body
