"""Reads events and conditions, and the connectives that join events or statements."""

from collections.abc import Callable
from functools import partial
from typing import cast

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.terms import Given, conditions
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_complement, is_subscript, name_of, phrase
from exactprob.notation.propositions import comparisons, outcomes, phrases
from exactprob.notation.syntax import NAMES, Syntax, tree
from exactprob.notation.values import binders, ellipses, juxtaposition, literals, operands
from exactprob.notation.vocabulary import reserved

CONNECTIVES = frozenset({"implication", "disjunction", "conjunction", "negation", "comparison"})
Read = Callable[[Context, Syntax], Proposition]
_LETTERS_AS_SIGNS = {"n": "∩ or `and`", **dict.fromkeys("uUv", "∪ or `or`")}
_LOOSE = ("but", "but not both", "and either", "without", "-")
_EVENT_FUNCTIONS = frozenset({"all_of", "any_of", "at_least", "between", "isin"})


def proposition(context: Context, syntax: Syntax) -> Node:
    r"""An event within arithmetic, or n \choose k."""
    if syntax.type == "comparison" and syntax.parts[1].text in ("choose", "over"):
        if len(syntax.parts) > 3:
            raise context.error(f"Put brackets round each {syntax.parts[1].text}.", syntax)
        above, below = (context.value(part) for part in syntax.parts[::2])
        if syntax.parts[1].text == "over":
            return ex.divide(above, below)
        return ex.Apply("binomial", (above, below))
    return event(context, syntax) if context.random else condition(context, syntax)


def event(context: Context, syntax: Syntax) -> Proposition:
    """A new name that stands bare is an event, and one that is compared is a variable."""
    if syntax.type == "comparison":
        read = partial(comparisons.comparison, context, syntax)
        result: Proposition = context.randomly(read)
        if not result.is_random and result.parameters and not context.bound:
            name = min(result.parameters)
            raise context.invalid(
                f"{context.quote(syntax)} is not an event, since {name} is a parameter.\n"
                f"If {name} is random, state its law or its values before the lines that use it.",
                syntax,
            )
        return result
    if context.notes and (listed := outcomes.listed(context, syntax)):
        return listed
    return connected(context, syntax, event) or _simple(context, syntax)


def proviso(context: Context, syntax: Syntax) -> Proposition:
    """A condition on letters, such as 0 < x < 1 or k = 1, 2, 3. Words name no event here."""
    first, *others = syntax.items
    if others and first.relations == ["="] and not any(other.relations for other in others):
        values = tree("list", [first.parts[2], *syntax.parts[1:]])
        braces = tree("group", [first.become("OPEN", "\\{"), values, first.become("CLOSE", "\\}")])
        syntax = tree("comparison", [first.parts[0], first.become("RELATION", "in"), braces])
    known = {*context.scope.names, *context.new}
    with context.strictly():
        found = condition(context, syntax)
    if found.mentions - known:
        raise _no_event(context, syntax)
    return found


def condition(context: Context, syntax: Syntax) -> Proposition:
    """A new name that is compared is a parameter."""
    if syntax.type == "comparison":
        with context.among_variables(False):
            return comparisons.comparison(context, syntax)
    return connected(context, syntax, condition) or _simple(context, syntax)


def connected(context: Context, syntax: Syntax, read: Read) -> Proposition | None:
    """The parts of `syntax`, each by `read`, if it is a connective or a bracket."""
    if syntax.type in ("list", "conjunction", "disjunction"):
        if grouped := _loosely_joined(context, syntax, read):
            return grouped
        parts = ellipses.filled(context, syntax).parts
        ellipses.check_few(context, len(parts) // 2 + 1, syntax)
        found = [read(context, part) for part in _spelled_out(syntax.type, parts[::2])]
        if context.notes and syntax.type != "disjunction" and len({*found}) < len(found):
            raise context.source.ambiguous(syntax, "one event", "the same result of two trials")
        for i, sign in enumerate(parts[1::2], 1):
            found[i] = ev.Not(found[i]) if sign.text == "without" else found[i]
        return (ev.any_of if syntax.type == "disjunction" else ev.all_of)(*found)
    if syntax.type == "negation":
        sign, operand = syntax.parts
        if operand.type == "product" and not phrases.one_name(context, operand):
            first, *others = operand.parts
            if sign.text == "¬":
                return read(context, tree("product", [tree("negation", [sign, first]), *others]))
            if others[0].gap and is_event(context, operand):
                one, rest = context.quote(first), context.quote(tree("product", others))
                raise context.source.ambiguous(syntax, f"(not {one}) {rest}", f"not ({one} {rest})")
        return ev.Not(read(context, operand))
    if syntax.type == "implication":
        left, right = read(context, syntax.parts[0]), read(context, syntax.parts[2])
        onward = ev.any_of(ev.Not(left), right)
        if syntax.parts[1].text == "iff":
            return ev.all_of(onward, ev.any_of(ev.Not(right), left))
        return onward
    if syntax.type == "group" and len(syntax.parts) == 3 and syntax.parts[0].text in "([\\{":
        if syntax.parts[0].text + syntax.parts[2].text in ("(]", "[)"):
            raise context.error("These brackets do not match.\nUse a matching pair.", syntax)
        return read(context, syntax.parts[1])
    return None


def _loosely_joined(context: Context, syntax: Syntax, read: Read) -> Proposition | None:
    """`and` binds before `or`, but a set difference, "but not" and "either" have no such rule."""
    terms = syntax.parts[::2] if syntax.type == "disjunction" else [syntax]
    loose = [(i, sign) for i, term in enumerate(terms) for sign in _loose_signs(term)]
    if not loose:
        return None
    index, sign = loose[0]
    if sign.text == "but not both":
        if index != 1 or len(terms) != 2 or len(terms[1].parts) != 3:
            raise context.error('Write "but not both" after two events joined by or.', sign)
        first, second = read(context, terms[0]), read(context, terms[1].parts[0])
        return ev.all_of(ev.any_of(first, second), ev.Not(ev.all_of(first, second)))
    if len({i for i, _ in loose}) == len(terms):
        return None
    term = terms[index]
    position = term.parts.index(sign)
    before, after = term.parts[position - 1], term.parts[position + 1]
    after = after.parts[-1] if sign.text == "but" and after.type == "negation" else after
    wide = (syntax.start, before.end) if index else (after.start, syntax.end)
    text = context.source.text
    readings = [
        f"{text[syntax.start : start]}({text[start:end]}){text[end : syntax.end]}"
        for start, end in (wide, (term.start, term.end))
    ]
    raise context.source.ambiguous(syntax, *readings)


def _loose_signs(term: Syntax) -> list[Syntax]:
    signs = term.parts[1::2] if term.type in ("conjunction", "sum") else []
    return [sign for sign in signs if sign.text in _LOOSE]


def _spelled_out(connective: str, parts: list[Syntax]) -> list[Syntax]:
    """X = 1 or 2 is X = 1 or X = 2."""
    first = parts[0]
    if connective != "disjunction" or first.relations != ["="]:
        return parts
    return [tree("comparison", [*first.parts[:2], p]) if p.type == "NUMBER" else p for p in parts]


def _simple(context: Context, syntax: Syntax) -> Proposition:
    name = name_of(syntax) or phrases.one_name(context, syntax) or phrases.signed_name(syntax)
    if name and not context.knows(name) and (said := phrases.said(context, name, syntax)):
        return said
    if name and (syntax.type in NAMES or context.knows(name) or not name_of(syntax)):
        return _named(context, name, syntax)
    if syntax.type == "postfix":
        return _marked(context, syntax)
    if syntax.type == "product" and all(part.type != "TIMES" for part in syntax.parts):
        return _side_by_side(context, syntax)
    if syntax.type == "sum" and all(sign.text == "-" for sign in syntax.parts[1::2]):
        first, *others = syntax.parts[::2]
        if is_event(context, first, new=context.notes):
            return ev.all_of(event(context, first), *[ev.Not(event(context, o)) for o in others])
    if syntax.type == "potential" and is_event(context, syntax):
        return cast(Proposition, context.descent.node(context, syntax))
    if syntax.type == "call":
        if syntax.parts[0].text == "bar" and len(syntax.parts) == 2:
            return ev.Not(event(context, syntax.parts[1]))
        if name:
            return _named(context, name, syntax)
        if isinstance(node := context.descent.node(context, syntax), Proposition):
            return node
    raise _no_event(context, syntax)


def _no_event(context: Context, syntax: Syntax) -> Exception:
    written = context.quote(syntax)
    if syntax.type == "given" or any(leaf.text == "|" for leaf in syntax.leaves()[1:-1]):
        advice = "A bar goes straight inside P( ), once: P(A | B, C). For either of two, write or."
    elif any(part.text in ("is", "are", "equals") for part in syntax.parts):
        advice = "Sentences are not read. Write a sign, as in P(A) = 0.3 or X ~ Die(6)."
    elif syntax.type in ("sum", "product") and is_event(context, syntax.parts[0], new=True):
        advice = "Join events with and, or, not, and a bar for a condition; compare variables."
    else:
        advice = f"Compare it with something, as in {written} = 1."
    return context.error(f"{written} is not an event or a statement.\n{advice}", syntax)


def _named(context: Context, name: str, syntax: Syntax) -> Proposition:
    if not context.knows(name) and (name in reserved.TRUTHS or name == "Omega"):
        return ev.ALWAYS if reserved.TRUTHS.get(name, True) else ev.NEVER
    node = None if name in context.bound else context.named(name, "event", syntax)
    if isinstance(node, ev.Event):
        return node
    if isinstance(node, ex.Variable):
        values = [*(literals.labels_of(context, node) or context.values(name) or (1,))]
        advice = f"Compare it with a value: {name} = {1 if 1 in values else values[0]}"
    else:
        advice = "Give the event another name."
    kind = context.kind(name) or "letter of a sum"
    raise context.invalid(f"{name} is a {kind}, not an event.\n{advice}", syntax)


def _marked(context: Context, syntax: Syntax) -> Proposition:
    base, mark = syntax.parts[:2]
    if is_complement(mark):
        return ev.Not(event(context, base))
    if is_subscript(mark):
        if base.head == "bar":
            return ev.Not(event(context, tree("postfix", [base.parts[-1], mark])))
        if base.type == "postfix" and name_of(base) is None:
            subscripted = tree("postfix", [base.parts[0], mark])
            return event(context, tree("postfix", [subscripted, *base.parts[1:]]))
        if context.kind(name_of(base) or "") != "sequence":
            node = operands.subscripted(context, syntax, "event")
            if isinstance(node, Proposition):
                return node
    if mark.type == "METHOD" and mark.text in ("between", "isin", "follows"):
        return cast(Proposition, context.descent.node(context, syntax))
    raise _no_event(context, syntax)


def _side_by_side(context: Context, syntax: Syntax) -> Proposition:
    found: list[Proposition] = []
    parts = syntax.parts
    if any(part.type == "DOTS" for part in parts):
        spaced = [p for part in parts for p in (part.become("AND", "and"), part)]
        return event(context, tree("conjunction", spaced[1:]))
    for index, part in enumerate(parts):
        sign = _LETTERS_AS_SIGNS.get(part.text)
        if sign and 0 < index < len(parts) - 1 and part.gap and context.kind(part.text) != "event":
            raise context.error(
                f"The letter {part.text} is not read as a sign here.\nWrite {sign}.", part
            )
        operator = juxtaposition.operator_of(part)
        if operator and operator[0].text in ("union", "intersection") and parts[index + 1 :]:
            body = juxtaposition.joined(juxtaposition.factors_of(syntax)[index + 1 :])
            return ev.all_of(*found, binders.joined_events(context, *operator, body))
        name = name_of(part)
        called = name and index + 1 < len(parts) and parts[index + 1].type == "group"
        if called and not context.knows(name or "") and len(name or "") > 1:
            context.value(syntax)
        if not name and not is_event(context, part, new=True):
            context.variable(syntax)
            raise _no_event(context, syntax)
        found.append(event(context, part))
    return ev.all_of(*found)


def is_event(context: Context, syntax: Syntax, new: bool = False) -> bool:
    """Whether it is plainly an event; with `new`, a name not yet met counts as one."""
    syntax = syntax.bare("{([")
    if syntax.type in CONNECTIVES:
        return syntax.parts[1].text not in ("choose", "over")
    if syntax.type == "potential":
        subject = syntax.parts[0]
        return isinstance(context.member(name_of(subject.bare("{(")) or "", subject), ev.Event)
    name = name_of(syntax) or phrase(syntax) or phrases.signed_name(syntax)
    if name and (context.knows(name) or syntax.type in NAMES):
        return context.kind(name) == "event" or (new and not context.knows(name))
    if syntax.head == "bar":
        return is_event(context, syntax.parts[1], new)
    if syntax.type == "call":
        return syntax.head in _EVENT_FUNCTIONS
    if syntax.type == "postfix":
        mark = syntax.parts[1]
        if is_complement(mark):
            return is_event(context, syntax.parts[0], new)
        return mark.text in _EVENT_FUNCTIONS or (new and name is not None)
    if syntax.type == "product":
        return all(is_event(context, part, new) for part in syntax.parts)
    return False


def event_or_variable(context: Context, syntax: Syntax) -> Proposition | Expr:
    """A condition, or a member of a list such as that of independent( )."""
    inner = syntax.bare("{(")
    if inner.type == "group" and inner.parts[0].text == "(":
        parts = [event_or_variable(context, part) for part in inner.inside]
        if all(isinstance(part, Proposition) for part in parts) and parts:
            return ev.all_of(*cast(list[Proposition], parts))
    if _is_condition_an_event(context, inner):
        return event(context, syntax)
    node = context.variable(syntax)
    if not node.is_random and not isinstance(node, ex.Subscripted):
        raise context.invalid(
            f"{context.quote(syntax)} is neither an event nor a variable, since it is not random.\n"
            "Give an event such as X = 1, or a variable.",
            syntax,
        )
    return node


def _is_condition_an_event(context: Context, syntax: Syntax) -> bool:
    if context.notes and syntax.type == "group" and syntax.parts[0].text == "\\{":
        return True
    name = name_of(syntax) or phrases.signed_name(syntax)
    if name is None or context.knows(name):
        if syntax.type == "list" or is_event(context, syntax, new=True):
            return True
        words = phrases.one_name(context, syntax)
        return words is not None and not context.knows(words)
    stem = name.partition("_")[0]
    is_of_variables = stem != name and context.family_kind(stem) == "variable"
    if is_of_variables or context.kind(stem) == "sequence":
        return False
    if context.ahead.is_variable(name, listed=True):
        context.new[name] = "variable"
    return name not in context.new


def given(context: Context, syntax: Syntax | None) -> Given:
    if syntax is None:
        return ()
    if syntax.type == "group" and syntax.parts[0].text == "[" and len(syntax.parts) == 3:
        syntax = syntax.parts[1]
    parts = (ellipses.filled(context, syntax) if syntax.type == "list" else syntax).items
    return conditions(*[found for part in parts for found in _conditions(context, part)])


def _conditions(context: Context, syntax: Syntax) -> Given:
    """do(X = 1) ∩ Z = 0 is two."""
    inner = syntax.bare("{(")
    if inner.head == "do":
        return (cast(Proposition, context.descent.node(context, tree("intervention", [inner]))),)
    if any(p.head == "do" for p in inner.parts) and {p.text for p in inner.parts[1::2]} == {"and"}:
        return given(context, tree("list", inner.parts))
    return (event_or_variable(context, syntax),)
