"""Reads facts and claims, and the statements of structure such as independent(A, B)."""

from collections.abc import Callable

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.sequences import Sequence
from exactprob.notation.calls.arguments import Call
from exactprob.notation.context import Context
from exactprob.notation.inspection import name_of, phrase, split
from exactprob.notation.propositions import connectives, declarations, law_calls
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import binders, literals
from exactprob.notation.vocabulary import reserved


def statement(context: Context, syntax: Syntax) -> Proposition:
    """A whole line, where `X in {0, 1}` declares X."""
    _check_not_a_constant(context, syntax)
    if declared := declarations.ranges(context, syntax):
        return declared
    if syntax.type in ("list", "conjunction") and _has_declarations(syntax):
        return ev.all_of(*[statement(context, part) for part in syntax.parts[::2]])
    for part in syntax.parts[::2] if syntax.type in ("list", "conjunction") else [syntax]:
        _check_not_prose(context, part, name_of(part))
    return claim(context, syntax)


def _check_not_a_constant(context: Context, syntax: Syntax) -> None:
    """Whoever states that e > 0, or that pi = 0.3, means a parameter."""
    if syntax.type != "comparison" or syntax.parts[1].text == "in":
        return
    named = [side for side in syntax.parts[::2] if side.type != "NUMBER"]
    if len(named) == 1 and named[0].text in ("e", "pi") and not context.knows(named[0].text):
        name = context.quote(named[0])
        raise context.invalid(
            f"{name} is the constant {'2.718' if name == 'e' else '3.141'}...\n"
            f"Give a parameter another name, such as {name}_0.",
            named[0],
        )


def _check_not_prose(context: Context, syntax: Syntax, words: str | None) -> None:
    """The "B are independent" of a sentence is no new event that is sure to happen."""
    if words and not connectives.is_event(context, syntax) and words not in reserved.TRUTHS:
        raise context.error(
            f'"{context.quote(syntax)}" states nothing, for sentences are not read.\n'
            "Write a fact like P(A) = 0.3, X ~ Die(6), independent(A, B) or disjoint(A, B).",
            syntax,
        )


def _has_declarations(syntax: Syntax) -> bool:
    ranges = [p for p in syntax.parts if p.type == "comparison" and p.parts[1].text == "in"]
    return bool(ranges) and all(sign.text != "without" for sign in syntax.parts[1::2])


def claim(context: Context, syntax: Syntax) -> Proposition:
    if syntax.type == "quantified":
        return _for_all(context, syntax)
    if syntax.type == "statement":
        return _infix(context, syntax)
    if found := _independence(context, syntax) or _of_sets(context, syntax):
        return found
    if syntax.type == "comparison":
        _check_not_a_definition(context, syntax)
    _check_not_prose(context, syntax, phrase(syntax))
    return connectives.connected(context, syntax, claim) or connectives.condition(context, syntax)


def _for_all(context: Context, syntax: Syntax) -> Proposition:
    letters, body = binders.quantifiers(context, syntax)
    with context.binding(*[name for name, _ in letters]):
        result = claim(context, body)
    for name, over in reversed(letters):
        result = st.ForAll(ex.Dummy(name), over, result)
    return result


def _infix(context: Context, syntax: Syntax) -> Proposition:
    (left, before), (right, after) = map(split, syntax.parts[::2])
    if before and after:
        raise context.error("This has two bars.\nList all the conditions after one.", after)
    constructed = right.head in ("iid", "draws", "chain")
    if syntax.parts[1].type == "DEFINE" or constructed:
        return declarations.definition(context, left, right, before or after)
    return law_calls.follows(context, left, law_calls.law(context, right), before or after)


def _independence(context: Context, syntax: Syntax) -> Proposition | None:
    """A ⊥ B | C"""
    left, after = split(syntax)
    if left.type != "comparison" or not left.parts[1].text.endswith("dependent"):
        return None
    if len(left.parts) > 3:
        raise context.source.ambiguous(left, "independent(A, B, C)", "independence in pairs")
    blocks = tuple(block(context, part) for part in left.parts[::2])
    found = st.Independent(blocks, given=connectives.given(context, after))
    return found if left.parts[1].text == "independent" else ev.Not(found)


def _of_sets(context: Context, syntax: Syntax) -> Proposition | None:
    """A ∩ B = ∅ and A ∪ B = Ω, in which the = binds last."""
    last = syntax.parts[-1] if syntax.type in ("conjunction", "disjunction") else syntax
    if last.relations != ["="]:
        return None
    whole = name_of(last.parts[2])
    if whole not in ("false", "Omega") or context.knows(whole):
        return None
    if not connectives.is_event(context, last.parts[0], new=True):
        return None
    parts = [*syntax.parts[:-1], last.parts[0]]
    event = connectives.event(context, parts[-1] if last is syntax else tree(syntax.type, parts))
    if whole == "Omega":
        return event
    if type(event) is ev.And and len(event.parts) == 2:
        return st.Disjoint(event.parts)
    return ev.Not(event)


def _check_not_a_definition(context: Context, syntax: Syntax) -> None:
    name, right = name_of(syntax.parts[0]), syntax.parts[2]
    if name and syntax.parts[1].text == "=" and not context.knows(name):
        new = dict(context.new)
        is_random = connectives.is_event(context, right) or (
            "±" not in [part.text for part in right.parts] and context.constant(right).is_random
        )
        context.new = new
        if is_random and context.kind(name.partition("_")[0]) != "sequence":
            raise context.invalid(
                f"{name} is not known, and what it is set equal to is random.\n"
                f"To define it, write {name} := {context.quote(right)}",
                syntax,
            )


def block(context: Context, syntax: Syntax) -> Node:
    """An event, a variable, several in brackets, or a whole sequence."""
    name = name_of(syntax)
    if name and context.kind(name) == "sequence":
        return Sequence(name)
    if syntax.type == "group" and len(parts := syntax.inside) > 1:
        members = [connectives.event_or_variable(context, part) for part in parts]
        return ex.Tuple(tuple(m if isinstance(m, Expr) else ex.Indicator(m) for m in members))
    return connectives.event_or_variable(context, syntax)


def _several(context: Context, found: Call, least: int = 2) -> list[Syntax]:
    if len(found.arguments) < least:
        raise context.error(
            f"{found.name} needs at least {least}.\nWrite it as {found.name}(A, B).", found.syntax
        )
    return found.arguments


def _independent(context: Context, found: Call) -> Node:
    blocks = tuple(block(context, part) for part in _several(context, found))
    return st.Independent(blocks, given=connectives.given(context, found.given))


def _exclusive(context: Context, found: Call) -> Node:
    parts = _several(context, found, 1 if found.name == "partition" else 2)
    words = [name_of(part) or phrase(part) or "" for part in parts]
    # Beside A and B, the AB of a partition can only be a name of its own.
    for index, word in enumerate(words):
        if parts[index].type == "product" and word and set(word) <= set(words):
            parts[index] = parts[index].become("PROSE", word)
    kind = st.Partition if found.name == "partition" else st.Disjoint
    members = tuple(connectives.event(context, part) for part in parts)
    return kind(members, given=connectives.given(context, found.given))


def _network(context: Context, found: Call) -> Node:
    members = tuple(block(context, part) for part in _several(context, found, 1))
    return st.Network(members, given=connectives.given(context, found.given))


def _possible(context: Context, found: Call) -> Node:
    _several(context, found, 1)
    assert found.content is not None
    event = connectives.event(context, found.content)
    return st.Possible(event, given=connectives.given(context, found.given))


def _counts(context: Context, found: Call) -> Node:
    *names, last = _several(context, found)
    variables = tuple(
        connectives.event(context, n) if connectives.is_event(context, n) else context.variable(n)
        for n in names
    )
    table = literals.structure(context, last, True)
    cells = []
    for key, count in table.entries if isinstance(table, st.Table) else [(ex.Tuple(()), table)]:
        values = key.items if isinstance(key, ex.Tuple) else (key,)
        if len(values) != len(variables) or not isinstance(count, Expr):
            raise context.error(
                "counts takes variables, and then a count for each combination of their values.\n"
                "Write it as counts(A, D, {(0, 0): 12, (0, 1): 3}).",
                last,
            )
        cells.append((tuple(map(ex.value_of, values)), count))
    if len(dict(cells)) < len(cells):
        raise context.error("A combination of values is listed twice.\nList it once.", last)
    return st.Counts(variables, tuple(cells), given=connectives.given(context, found.given))


STATEMENTS: dict[str, Callable[[Context, Call], Node]] = {
    "independent": _independent,
    "disjoint": _exclusive,
    "partition": _exclusive,
    "network": _network,
    "possible": _possible,
    "counts": _counts,
    "events": declarations.several,
    "indicators": declarations.several,
}
