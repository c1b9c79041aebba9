"""Reads do(X = 1) and the potential outcome Y_{X=1}, and checks what is set in them."""

from collections.abc import Iterable

from exactprob import printing
from exactprob.errors import Misuse
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Settings, potential
from exactprob.model.networks import ancestors
from exactprob.model.node import Expr, Node, Proposition, Unread
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, is_subscript, name_of
from exactprob.notation.syntax import Syntax, at, tree


def settings_of(conditions: Iterable[Proposition]) -> Settings:
    """What these events set. Raises Misuse unless each gives a name of its own one value."""
    found = tuple(_setting(part) for condition in conditions for part in ev.conjuncts(condition))
    if not found or len(dict(found)) < len(found):
        raise Misuse("An intervention sets one name or more, each once, as do(X = 1, Z = 0) does.")
    return found


def _setting(condition: Node) -> tuple[ex.RandomName, Expr]:
    match condition:
        case (ev.Event() as event) | ev.Not(ev.Event() as event):
            return event, ex.ONE if event is condition else ex.ZERO
        case ev.Compare("=", (ex.Variable() as name) | ex.Indicator(ev.Event() as name), value):
            is_plain = isinstance(value, ex.Number | ex.Label)
            if isinstance(name, ex.Variable) or not is_plain or value in (ex.ZERO, ex.ONE):
                return name, value
        case Unread(text):
            raise Misuse(
                f'Compare a variable, as in X == 1, or write it all as text: "do({text})".'
            )
    advice = "An intervention is such as X = 1, or for an event, A or not A."
    raise Misuse(f"{printing.text(condition)} does not set a name to a value.\n{advice}")


def read(context: Context, syntax: Syntax) -> Node:
    """An "intervention" has the call of do, and a "potential" a subject and its mark."""
    *subjects, mark = syntax.parts
    names = [context.member(name_of(each.bare("{(")) or "", each) for each in subjects]
    with context.among_variables(False), context.strictly(), context.placed(mark):
        settings = settings_of(context.descent.event(context, item) for item in _items(mark))
    found: Node = potential(names[0], settings) if names else Do(settings)
    return found


def _items(mark: Syntax) -> list[Syntax]:
    """The settings in a script, a bracket or a do( ), with X ← 0 and X <- 0 as X = 0."""
    parts = mark.parts
    if mark.type == "script" or mark.head == "do":
        return _items(parts[-1])
    if mark.type == "group":
        return [item for each in mark.inside for item in _items(each)]
    if mark.relations == ["<"] and parts[2].type == "signed" and not parts[2].gap:
        parts = [parts[0], parts[2].parts[1]]
    elif mark.relations not in ([r"\leftarrow"], [r"\gets"]) and at(parts, 0).type != "KEYWORD":
        return [mark]
    name = parts[0] if parts[0].parts else parts[0].become("NAME")
    return [tree("comparison", [name, mark.become("RELATION", "="), parts[-1]])]


def marked(context: Context, syntax: Syntax) -> Syntax:
    """With a "potential" construct for each name that has settings below, above or after it."""
    parts: list[Syntax] = []
    for part in (marked(context, each) for each in syntax.parts):
        may_join = parts and syntax.type == ("postfix" if part.type == "script" else "product")
        both = _joined(context, parts[-1], part) if may_join else None
        parts[len(parts) - bool(both) :] = [both or part]
    return syntax if parts == syntax.parts else tree(syntax.type, parts) if parts[1:] else parts[0]


def _joined(context: Context, subject: Syntax, mark: Syntax) -> Syntax | None:
    """The sign of -Y(X=1) and the power of Y(X=1)^2 are those of the whole."""
    if subject.type == "signed":
        inner = _joined(context, subject.parts[1], mark)
        return inner and tree("signed", [subject.parts[0], inner])
    if mark.type == "postfix":
        inner = _joined(context, subject, mark.parts[0])
        return inner and tree("postfix", [inner, *mark.parts[1:]])
    is_call = mark.type == "group" and mark.parts[0].text == "(" and not mark.gap
    is_one = (is_call or mark.type == "script") and _is_potential(context, subject, mark)
    return tree("potential", [subject, mark]) if is_one else None


def _is_potential(context: Context, subject: Syntax, mark: Syntax) -> bool:
    name, items = name_of(subject.bare("{(")), _items(mark)
    kind = name and (context.kind(name) or context.kind(name.partition("_")[0]))
    if not name or kind in ("parameter", "sequence") or (not kind and is_small_letter(name)):
        return False
    if not is_subscript(mark) or context.knows(name_of(tree("postfix", [subject, mark])) or ""):
        return any(item.relations == ["="] for item in items)
    # Y_{smoke} is set by an event that causes it, while the noise U_X is a name.
    causes = ancestors(context.scope.graph.diagram.parents, [name]) if context.scope.graph else ()
    are_causes = {(n := name_of(x) or "") in causes and context.kind(n) for x in items} == {"event"}
    return are_causes or any(item.type in ("comparison", "negation") for item in items)
