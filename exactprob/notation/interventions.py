"""Reads do(X = 1) and the potential outcome Y_{X=1}, and checks what is set in them."""

from collections import Counter
from collections.abc import Iterable

from exactprob import printing
from exactprob.errors import Misuse
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Settings, potential
from exactprob.model.node import Node
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, is_subscript, name_of
from exactprob.notation.syntax import Syntax, tree

_GETS = (r"\leftarrow", r"\gets")


def settings_of(conditions: Iterable[Node]) -> Settings:
    """What these events set. Raises Misuse unless each gives a name of its own one value."""
    found: list[tuple[ex.RandomName, ex.Expr]] = []
    for condition in conditions:
        match condition:
            case Do(settings):
                found += settings
            case ev.And(parts) if parts:
                found += settings_of(parts)
            case ev.Event():
                found.append((condition, ex.ONE))
            case ev.Not(ev.Event() as event):
                found.append((event, ex.ZERO))
            case ev.Compare("=", ex.Variable() as variable, value):
                found.append((variable, value))
            case ev.Compare("=", ex.Indicator(ev.Event() as event), value) if not isinstance(
                value, ex.Number | ex.Label
            ) or value in (ex.ZERO, ex.ONE):
                found.append((event, value))
            case _:
                raise Misuse(
                    f"{printing.text(condition)} does not set a name to one of its values.\n"
                    "An intervention is such as X = 1, or for an event, A or not A."
                )
    for name, times in Counter(name.name for name, _ in found).items():
        if times > 1:
            raise Misuse(f"{name} is set twice in one intervention.\nGive it one value.")
    return tuple(found)


def do(context: Context, syntax: Syntax) -> Do:
    if len(syntax.parts) != 2 or not syntax.parts[1].inside:
        raise context.error("This sets nothing.\nWrite it as do(X = 1).", syntax)
    return Do(_settings(context, syntax.parts[1].inside, syntax))


def outcome(context: Context, syntax: Syntax) -> Node:
    subject, mark = syntax.parts
    name = context.member(name_of(subject.bare("{(")) or "", subject)
    node: Node = potential(name, _settings(context, _items(mark), mark))
    return node


def _settings(context: Context, items: list[Syntax], whole: Syntax) -> Settings:
    with context.among_variables(False), context.strictly(), context.placed(whole):
        return settings_of(
            do(context, item) if item.head == "do" else context.descent.event(context, _set(item))
            for item in items
        )


def _set(item: Syntax) -> Syntax:
    """X ← 0 and X <- 0 as X = 0."""
    parts, equals = item.parts, item.become("RELATION", "=")
    if item.type == "item" and parts[0].type == "KEYWORD":
        return tree("comparison", [parts[0].become("NAME"), equals, parts[1]])
    if item.relations == ["<"] and parts[2].type == "signed" and not parts[2].gap:
        return tree("comparison", [parts[0], equals, parts[2].parts[1]])
    is_arrow = item.relations in ([arrow] for arrow in _GETS)
    return tree("comparison", [parts[0], equals, parts[2]]) if is_arrow else item


def _items(mark: Syntax) -> list[Syntax]:
    inner = (mark.parts[-1] if mark.type == "script" else mark).bare("{(")
    return inner.inside if inner.type == "group" else [inner]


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
    name, items = name_of(subject.bare("{(")), [*map(_set, _items(mark))]
    if name is None:
        return False
    kind = context.kind(name) or context.kind(name.partition("_")[0])
    if kind in ("parameter", "sequence") or (kind is None and is_small_letter(name)):
        return False
    if any(item.head == "do" or item.relations == ["="] for item in items):
        return True
    if not is_subscript(mark) or context.knows(name_of(tree("postfix", [subject, mark])) or ""):
        return False
    are_events = all(context.kind(name_of(item) or "") == "event" for item in items)
    is_compound = any(item.type in ("comparison", "negation", "conjunction") for item in items)
    return is_compound or bool(items and kind and are_events)
