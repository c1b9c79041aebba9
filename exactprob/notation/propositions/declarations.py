"""Reads what is said of a name before any fact: its values, its labels, its definition."""

from dataclasses import replace

from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import Declaration, Kind
from exactprob.notation.calls import sequence_calls
from exactprob.notation.calls.arguments import Call, opened
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, name_of, phrase
from exactprob.notation.propositions import connectives
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import ellipses, literals

MOST_VALUES = 100_000
_SIZES = ("N", "M", "K")


def ranges(context: Context, syntax: Syntax) -> Proposition | None:
    """W, B in {0, 1}"""
    last = syntax.items[-1]
    if last.relations != ["in"]:
        return None
    listing = tree("list", [*syntax.parts[:-1], last.parts[0]]) if syntax is not last else None
    parts = (ellipses.filled(context, listing) if listing else last.parts[0]).items
    names = [name_of(part) or phrase(part) or "" for part in parts]
    if any(not name or context.kind(name.partition("_")[0]) == "sequence" for name in names):
        return None
    named = zip(names, parts, strict=True)
    return ev.all_of(*[_range(context, name, part, last.parts[2]) for name, part in named])


def _range(context: Context, name: str, where: Syntax, syntax: Syntax) -> Proposition:
    if literals.is_dictionary(syntax):
        return _labelled(context, _declared(context, name, "variable", where), syntax)
    with context.among_variables(False):
        of = literals.set_of(context, syntax, None)
    values = _values(context, of, syntax)
    kind = context.kind(name)
    if kind is None:
        letter = is_small_letter(name) and not isinstance(of, ev.Values)
        if letter or (name in _SIZES and values is None):
            constant = not context.ahead.is_variable(name)
        else:
            constant = context.ahead.is_constant(name)
        kind = "parameter" if constant else "variable"
    if kind == "parameter" or (kind == "variable" and values is None):
        return ev.Member(context.named(name, kind, where), of)
    return replace(_declared(context, name, "variable", where), values=values)


def _values(context: Context, of: Node, syntax: Syntax) -> tuple[ex.Value, ...] | None:
    match of:
        case ev.Integers(ex.Number(int(low)), ex.Number(int(high))) if high - low < MOST_VALUES:
            values: tuple[ex.Value, ...] = tuple(range(low, high + 1))
        case ev.Values(members) if not of.is_random:
            values = tuple(_computed(context, member, syntax) for member in members)
        case _:
            return None
    if not values:
        raise context.error(f"{context.quote(syntax)} is empty.\nList at least one value.", syntax)
    if len(set(values)) < len(values):
        raise context.error(f"{context.quote(syntax)} lists a value twice.\nList it once.", syntax)
    return values


def _computed(context: Context, member: Expr, syntax: Syntax) -> ex.Value:
    """-0 and 2^3 are plain numbers."""
    try:
        return evaluator(member)({}) if member.children else ex.value_of(member)
    except ExactProbError:
        raise context.error(
            f"A member of {context.quote(syntax)} cannot be worked out.\nList plain values.", syntax
        ) from None


def _declared(context: Context, name: str, kind: Kind, where: Syntax) -> Declaration:
    declaration = Declaration(name, kind)
    context.named(name, kind, where)
    with context.placed(where):
        Declaration(name, context.kind(name) or kind).joined(declaration)
    return declaration


def _labelled(context: Context, declaration: Declaration, syntax: Syntax) -> Declaration:
    labels = []
    for entry in syntax.inside if literals.is_dictionary(syntax) else [syntax]:
        label = literals.word_of(entry.parts[-1]) if entry.type == "item" else None
        if label is None:
            raise context.error('Give each value a word, as in {0: "no", 1: "yes"}.', entry)
        labels.append((ex.value_of(literals.value_for(context, entry.parts[0], None)), label))
    if len(dict(labels)) < len(labels) or len({word for _, word in labels}) < len(labels):
        raise context.error("A value or a label is listed twice.\nList each once.", syntax)
    values = declaration.values or tuple(value for value, _ in labels)
    return replace(declaration, values=values, labels=tuple(labels))


def several(context: Context, found: Call) -> Proposition:
    """events(A, B) and indicators(W, B)"""
    declared = []
    for part in found.arguments or [found.syntax]:
        words = name_of(part) or phrase(part)
        if words is None or part is found.syntax:
            raise context.error(f"{found.name} takes names, as in {found.name}(A, B).", part)
        for name in words.replace(",", " ").split() if part.type == "QUOTED" else [words]:
            if found.name == "events":
                declared.append(_declared(context, canonical(name), "event", part))
            else:
                declaration = _declared(context, canonical(name), "variable", part)
                declared.append(replace(declaration, values=(0, 1)))
    return ev.all_of(*declared)


def definition(context: Context, left: Syntax, right: Syntax, after: Syntax | None) -> Proposition:
    name = name_of(left) or phrase(left)
    if name is None:
        raise context.error(
            f"{context.quote(left)} is not a name, so it cannot be defined.\n"
            "Write a name before :=, or state an equation with =.",
            left,
        )
    if process := sequence_calls.process(context, name, right, connectives.given(context, after)):
        if not context.knows(name) and (earlier := context.family_member(name)):
            raise context.invalid(
                f"{earlier} came earlier as a name of its own, and would now be an element of "
                f"{name}.\nDefine {name} before any fact about its elements, or rename one.",
                left,
            )
        _declared(context, name, "sequence", left)
        return process
    if after:
        raise context.error(
            "A definition holds everywhere, so it takes no condition.\n"
            "Write cases(... if ..., ... if ...).",
            after,
        )
    head = right.head
    found = opened(context, head, right, right.parts[-1]) if head else None
    if found and head == "Variable":
        return _variable(context, _declared(context, name, "variable", left), found)
    node = _meaning(context, name, right)
    if name in node.mentions:
        raise context.invalid(f"{name} is defined by itself.\nGive the new one another name.", left)
    if not node.is_random and isinstance(node, Expr) and context.kind(name) != "variable":
        return ev.Compare("=", _declared(context, name, "parameter", left).node, node)  # type: ignore[arg-type]
    if isinstance(node, Proposition) and context.scope.graph:
        node = ex.Indicator(node) if context.kind(name) == "variable" else node
    kind: Kind = "variable" if isinstance(node, Expr) else "event"
    declaration = replace(_declared(context, name, kind, left), definition=node)
    if found and "labels" in found.keywords:
        return replace(_labelled(context, declaration, found.keywords["labels"]), values=None)
    return declaration


def _meaning(context: Context, name: str, syntax: Syntax) -> Node:
    is_arithmetic = syntax.type == "product" and context.kind(name)
    if syntax.type == "list" or (connectives.is_event(context, syntax) and not is_arithmetic):
        return connectives.event(context, syntax)
    with context.among_variables(not is_small_letter(name)):
        return context.value(syntax)


def _variable(context: Context, declaration: Declaration, found: Call) -> Declaration:
    given = {**dict(zip(("values", "labels"), found.arguments, strict=False)), **found.keywords}
    has_others = given.keys() - {"values", "labels"}
    if has_others or len(given) != len(found.arguments) + len(found.keywords):
        raise context.error(
            'Write it as X := Variable(values={0, 1}, labels={0: "no", 1: "yes"}).', found.syntax
        )
    if syntax := given.get("values"):
        read = literals.listed if syntax.type == "group" else literals.set_of
        values = _values(context, read(context, syntax, None), syntax)
        if values is None:
            raise context.error(f"List the values, at most {MOST_VALUES:,} of them.", syntax)
        declaration = replace(declaration, values=values)
    return _labelled(context, declaration, given["labels"]) if "labels" in given else declaration
