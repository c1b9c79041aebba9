"""Lists how a parsed text uses each of its names, without knowing what any of them is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from exactprob.model.signatures import CONSTRUCTORS
from exactprob.notation.inspection import is_complement, is_small_letter, name_of
from exactprob.notation.syntax import Syntax
from exactprob.notation.vocabulary import reserved, software

Role = Literal[
    "event", "law", "numeric", "sequence", "listed", "random", "label", "values", "range",
    "defined", "pinned", "constant", "value", "head", "whole",
]  # fmt: skip

_CONNECTIVES = frozenset({"list", "implication", "disjunction", "conjunction", "negation"})
_OF_EVENTS = frozenset(
    {"all_of", "any_of", "at_least", "disjoint", "partition", "possible", "events", "indicator"}
)
_OF_VARIABLES = frozenset({"E", "Var", "SD", "Cov", "Corr", "median"})
_AT_A_POINT = frozenset({"density", "cdf", "quantile"})
_NONE: frozenset[str] = frozenset()
IN_A_GRAPH = "graph:"
"""The `within` of a use that bears only on the kind of a graph's member."""


@dataclass(frozen=True)
class Use:
    """One way in which a name is used, by itself or as a letter `within` a word.

    | `role`     | the name is the N of             | `beside` holds                 |
    | event      | P(N)                             |                                |
    | law        | N ~ Die(6), indicators(N)        |                                |
    | numeric    | N ~ Poisson(2)                   |                                |
    | sequence   | N := iid(...)                    |                                |
    | listed     | P(A | N), independent(N, A)      |                                |
    | random     | E[N X], P(X < N)                 | the other names there          |
    | label      | P(X = N), where it may be a word | the other names there          |
    | values     | N in {1, 2}                      |                                |
    | range      | N in (0, 1)                      |                                |
    | defined    | N := X + Y                       | the names that it is made of   |
    | pinned     | P(A | B) = N                     | the names listed after the bar |
    | constant   | Binomial(N, p), E[X] = 2 N       |                                |
    | value      | N >= 0                           | any name that it helps define  |
    | head       | N(1 - p)                         |                                |
    | whole      | events(N), so it is no product   |                                |
    """

    role: Role
    beside: frozenset[str] = _NONE
    within: str = ""


Found = Iterator[tuple[str, Use]]


def uses_in(syntax: Syntax) -> list[tuple[str, Use]]:
    """The uses in a statement or a question, less those of the letters that it binds."""
    unnamed = {*_bound(syntax), *reserved.CONSTANTS}
    return [
        (name, use)
        for name, use in _stated(syntax)
        if name not in unnamed or use.role in ("event", "law")
    ]


def _stated(syntax: Syntax) -> Found:
    parts = syntax.parts
    if syntax.type == "statement":
        yield from _law_or_definition(syntax)
    elif ranged := _ranged(syntax):
        yield from ranged
    elif syntax.type == "given" or syntax.relations == ["independent"]:
        for part in parts[::2]:
            yield from _stated(part) if part.relations == ["independent"] else _listed(part)
    elif syntax.type in ("quantified", "list", "conjunction"):
        for part in parts:
            yield from _stated(part)
    elif syntax.type in _CONNECTIVES or syntax.relations == ["subset"]:
        for part in parts:
            yield from _event(part) if _name(part) else _stated(part)
    elif syntax.type == "comparison":
        yield from _compared(syntax)
    else:
        yield from _value(syntax, Use("value"))


def _ranged(syntax: Syntax) -> list[tuple[str, Use]]:
    """X, Y in {0, 1}"""
    *others, last = syntax.items
    if last.relations != ["in"]:
        return []
    names = [name for part in (*others, last.parts[0]) if (name := _name(part))]
    if len(names) <= len(others):
        return []
    members = last.parts[2].inside if last.parts[2].type == "group" else []
    finite = members and "{" in last.parts[2].parts[0].text and members[-1].type != "DOTS"
    finite = finite and not any(p.type == "DOTS" and _names(last.parts[2]) for p in members)
    uses = Use("values" if finite else "range"), Use("whole")
    return [(name, use) for name in names for use in uses] + [*_value(last.parts[2], Use("value"))]


def _law_or_definition(syntax: Syntax) -> Found:
    sides = [side.parts[0] if side.type == "given" else side for side in syntax.parts[::2]]
    for side in syntax.parts[::2]:
        yield from _regressors(side.parts[2]) if side.type == "given" else ()
    left, right = sides
    name, head = _name(left), right.head
    if name and head in CONSTRUCTORS:
        yield from [(name, Use("sequence")), (name, Use("whole"))]
        yield from _value(right, Use("constant"))
    elif syntax.parts[1].type != "DEFINE":
        for part in (left.bare("(") if left.type != "group" else left.parts[1]).items:
            yield from _as(part, "law")
            yield from _as(part, "numeric") if _is_numeric(right) else ()
        yield from _value(right, Use("constant"))
    elif name:
        is_event = right.type in (*_CONNECTIVES, "comparison")
        role: Role = "event" if is_event else "law" if head in ("Variable", "cases") else "defined"
        yield from [(name, Use(role, _names(right, in_terms=False))), (name, Use("whole"))]
        yield from _event(right) if is_event else _value(right, Use("value", frozenset([name])))


def _compared(syntax: Syntax) -> Found:
    """Outside any term, where a name that equals a term is as constant as that is."""
    sides = syntax.parts[::2]
    terms = [part for part in _all(syntax) if part.head in reserved.TERMS]
    if not terms or set(syntax.relations) - {"=", "≈"}:
        yield from _value(syntax, Use("value"))
        return
    listed = {name for term in terms for name, use in _call(term, None) if use.role == "listed"}
    outside = _names(syntax, in_terms=False)
    for side in sides:
        if name := _name(side):
            yield name, Use("pinned", frozenset(listed | outside - {name} | listed & {name}))
        else:
            yield from _value(side, Use("constant"))


def _event(syntax: Syntax) -> Found:
    if name := _name(syntax):
        yield name, Use("event")
        if "=" in name and syntax.type == "postfix":
            yield _name(syntax.parts[0]) or name, Use("event", within=IN_A_GRAPH)
    elif syntax.type == "comparison":
        yield from _random(syntax)
    elif syntax.type == "call" and syntax.head != "bar":
        yield from _call(syntax, Use("value"))
    elif syntax.type == "postfix":
        is_method = syntax.parts[1].type == "METHOD"
        yield from _random(syntax) if is_method else _event(syntax.parts[0])
    elif syntax.type != "product" or not any(map(_is_word, syntax.parts)):
        for index, part in enumerate(syntax.parts):
            between = syntax.type == "product" and 0 < index < len(syntax.parts) - 1
            yield from () if between and part.text in ("n", "u", "U", "v") else _event(part)


def _listed(syntax: Syntax) -> Found:
    for part in syntax.items:
        if name := _name(part):
            yield name, Use("listed")
        elif part.type == "group" and len(part.parts) == 3:
            yield from _listed(part.parts[1])
        elif part.type == "sum" or any(each.type == "TIMES" for each in part.parts):
            yield from _random(part)
        elif part.type == "product" and all(map(_name, part.parts)):
            yield from () if any(map(_is_word, part.parts)) else _random(part)
        elif part.type == "postfix" and not is_complement(part.parts[1]):
            yield from _random(part)
        else:
            yield from _event(part)


def _regressors(syntax: Syntax) -> Found:
    """The X of E[Y | X] is by custom a variable, unless something shows it to be an event."""
    for name, use in _listed(syntax):
        yield name, use
        if use.role == "listed" and name.partition("_")[0] in ("X", "Y", "Z"):
            yield name, Use("value")


def _random(syntax: Syntax) -> Found:
    """What must be random as a whole: the X + a of E[X + a], or the X = k of P(X = k)."""
    names = _names(syntax, in_terms=True)
    labelled = syntax.relations in (["="], ["!="]) and _name(syntax.parts[2])
    for name, use in _value(syntax, Use("random")):
        if use.role == "random" and use.beside is _NONE:
            role: Role = "label" if name == labelled and not is_small_letter(name) else "random"
            use = Use(role, frozenset([*names - {name}]))
        yield name, use


def _as(syntax: Syntax, role: Role) -> Found:
    """A lone name has the role, and anything else is random."""
    yield from [(name, Use(role))] if (name := _name(syntax)) else _random(syntax)


def _value(syntax: Syntax, use: Use) -> Found:
    """Each name in arithmetic has `use`. Those inside a term have uses of their own."""
    parts = syntax.parts
    if name := _name(syntax):
        yield name, use
    elif syntax.type == "call":
        yield from _call(syntax, use)
    elif syntax.type == "postfix" and parts[1].type == "METHOD":
        yield from _value(parts[0], use)
        yield from _members(parts[2], use)
    elif syntax.type == "postfix" and is_complement(syntax.parts[1]):
        yield from _value(parts[0], use)
    elif syntax.type == "group" and "{" in parts[0].text and len(syntax.inside) > 1:
        yield from _members(syntax, use)
    elif syntax.type == "item":
        yield from _entry(syntax, use)
    else:
        for part, following in zip(parts, [*parts[1:], syntax], strict=False):
            called = syntax.type == "product" and following.type == "group" and not following.gap
            if called and following is not syntax and (name := _name(part)) and _is_word(part):
                yield name, Use("head")
            elif part.type == "OPERATOR" and part.text in _OF_VARIABLES:
                yield from _random(following) if following is not syntax else ()
            else:
                yield from _value(part, use)


def _members(group: Syntax, use: Use) -> Found:
    """A lone word in a set or among a method's arguments may be a label, unless dots lead to it."""
    members = group.inside
    for member in members:
        if not _name(member) or any(other.type == "DOTS" for other in members[:3]):
            yield from _value(member, use)


def _entry(item: Syntax, use: Use) -> Found:
    """`key: value`, `value if event` or `keyword=value`."""
    first, last = item.parts[0], item.parts[-1]
    if any(part.type == "PAIR" and part.text == "if" for part in item.parts):
        yield from () if _name(first) else _value(first, use)
        yield from () if _is_word(last.bare("{(")) else _event(last)
    else:
        yield from _value(last, use)


def _call(syntax: Syntax, use: Use | None) -> Found:
    word, group = syntax.parts[0].text, syntax.parts[-1]
    name = reserved.TERMS.get(word) or reserved.OTHERS.get(word) or word
    content = group.parts[1] if len(group.parts) == 3 else group
    if content.type == "given":
        yield from (_regressors if name in _OF_VARIABLES else _listed)(content.parts[2])
        for each in filter(None, map(_name, content.parts[2].items)) if name == "P" else ():
            yield each, Use("listed", within=IN_A_GRAPH)
        content = content.parts[0]
    arguments = content.items
    if name in ("P", "do") or name in _OF_EVENTS:
        yield from _event(content)
        names = [*filter(None, map(_name, arguments))]
        for each in names if name in ("events", "partition", "disjoint") else ():
            yield from [(each, Use("whole"))] * (name == "events" or set(each) <= set(names))
    elif name in _OF_VARIABLES or name in _AT_A_POINT:
        for index, argument in enumerate(arguments):
            is_point = index and name in _AT_A_POINT
            yield from _value(argument, Use("constant")) if is_point else _random(argument)
    elif name in ("independent", "network"):
        yield from _listed(content)
    elif name in ("indicators", "joint", "counts"):
        for argument in arguments[: -1 if name == "counts" else None]:
            yield from _as(argument, "listed" if name == "counts" else "law")
    elif use and software.function(word):
        for argument in arguments:
            last = argument.parts[-1] if argument.type == "item" else argument
            yield from () if last.text.upper() in software.TRUTHS else _value(argument, use)
    elif use:
        for argument in arguments:
            yield from _value(argument, use)


def _bound(syntax: Syntax) -> Iterator[str]:
    """The letters of sums, integrals and "for all", and the arguments of a density."""
    for part in _all(syntax):
        parts = part.parts
        if part.type == "DIFFERENTIAL":
            yield part.text
        elif part.head in ("Density", "Mass"):
            yield from "xyz"
        elif part.type == "quantified":
            clause = parts[1] if parts[0].type == "FOR" else parts[2]
            yield from _first_names(clause.items)
        elif part.type == "postfix" and parts[0].type == "OPERATOR" and parts[0].text != "log":
            if parts[1].type == "script" and parts[0].text != "indicator":
                yield from _first_names([parts[1]])
        elif part.type == "postfix" and parts[1].type == "METHOD":
            yield from _first_names(each for each in parts[2].inside if each.type == "item")


def _first_names(parts: Iterable[Syntax]) -> Iterator[str]:
    for part in parts:
        yield from [leaf.text for leaf in part.leaves() if leaf.type == "NAME"][:1]


def _all(syntax: Syntax) -> Iterator[Syntax]:
    pending = [syntax]
    while pending:
        yield (part := pending.pop())
        pending += part.parts


def _names(syntax: Syntax, in_terms: bool = True) -> frozenset[str]:
    if name := _name(syntax):
        return _NONE if name in reserved.CONSTANTS else frozenset([name])
    if not in_terms and syntax.head in reserved.TERMS:
        return _NONE
    return _NONE.union(*[_names(part, in_terms) for part in syntax.parts])


def _name(syntax: Syntax) -> str | None:
    """The name that it spells, unless it is a quoted value, a complement or a big operator."""
    return None if syntax.bare().type == "QUOTED" or syntax.head == "bar" else name_of(syntax)


def _is_numeric(law: Syntax) -> bool:
    """Whether the values of this law are numbers, as those listed in braces need not be."""
    return bool(reserved.law_named(law.head)) and not any("{" in x.text for x in law.leaves()[:3])


def _is_word(syntax: Syntax) -> bool:
    text = syntax.text
    plain = len(text) > 1 and not text.isupper() and not is_small_letter(text)
    return syntax.type in ("NAME", "PROSE") and plain
