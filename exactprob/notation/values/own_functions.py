"""Tells a writer's own f(x) from a product such as p(1 - p), in a document's notes."""

import re
from collections.abc import Iterable, Iterator

from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_subscript, is_whole, name_of, script_text, split
from exactprob.notation.syntax import NAMES, Syntax, tree
from exactprob.notation.values import counts, neighbours, operands, superscripts
from exactprob.notation.vocabulary import reserved

_USUAL = re.compile(r"([fghFGHM]|phi|psi)(_.*)?|.*_[A-Z].*|.*['^].*")
_IN_AN_EVENT = ("RELATION", "AND", "OR", "NOT")
_TIMES = frozenset({"s", "t", "h", "tau"})


def survey(context: Context, sides: Iterable[Syntax]) -> None:
    """Note which names a text uses as plain letters, and which only as functions."""
    called = set()
    for name, bracket in (use for side in sides for use in _uses(side)):
        if bracket is None:
            context.letters.add(name)
        elif name_of(bracket.parts[1]) or is_whole(bracket.parts[1]):
            called.add(name)
    context.functions |= called - context.letters - context.scope.names.keys()


def letters_in(syntax: Syntax) -> set[str]:
    return {name for name, bracket in _uses(syntax) if bracket is None}


def _uses(syntax: Syntax) -> Iterator[tuple[str, Syntax | None]]:
    """Each name, with the bracket that follows it."""
    if name := name_of(syntax) or (syntax.text if syntax.type == "DIFFERENTIAL" else None):
        yield name, None
        return
    if syntax.type in ("own", "unclear"):
        yield from _uses(syntax.parts[1])
        return
    for part, following in zip(syntax.parts, [*syntax.parts[1:], None], strict=False):
        bracket = _bracket(following) if following and syntax.type == "product" else None
        if bracket and (name := _head(part.parts[1] if part.type == "signed" else part)):
            yield name, bracket
        else:
            yield from _uses(part)


def _bracket(syntax: Syntax) -> Syntax | None:
    while syntax.type == "postfix" and not is_subscript(syntax.parts[1]):
        syntax = syntax.parts[0]
    is_bracket = syntax.type == "group" and len(syntax.parts) == 3 and syntax.parts[0].text in "(["
    return syntax if is_bracket else None


def _head(syntax: Syntax) -> str | None:
    """The one name of a function: its letter, its subscript, and then any primes or label."""
    if syntax.type != "postfix":
        name = name_of(syntax)
        return name if name and " " not in name else None
    inner, mark = _head(syntax.parts[0]), syntax.parts[1]
    written = (script_text(mark) if mark.parts else mark.text) or ""
    if inner and is_subscript(mark):
        return re.sub(r"(?=['^]|$)", lambda _: f"_{written}".replace("given", "|"), inner, count=1)
    if inner and set(written) == {"'"}:
        return inner + written
    is_inverse = written == "-1" and _USUAL.fullmatch(inner or "")
    is_label = mark.parts and superscripts.bracketed_label(mark) and inner != "e"
    return f"{inner}^{written}" if inner and (is_inverse or is_label or written == "*") else None


def marked(context: Context, syntax: Syntax) -> Syntax:
    """With an "own" construct for each function and its bracket, and "unclear" if it may be one."""
    if not syntax.parts:
        return syntax
    parts: list[Syntax] = []
    for part in (marked(context, each) for each in syntax.parts):
        both = _joined(context, parts[-1], part) if parts and syntax.type == "product" else None
        parts[len(parts) - bool(both) :] = [both or part]
    if syntax.type == "postfix" and parts[0].type == "integral" and is_subscript(parts[1]):
        *rest, last = parts[0].parts
        letter = Syntax(last.type, f"{last.text}_{script_text(parts[1])}", last.start, syntax.end)
        return tree("integral", [*rest, letter])
    if syntax.type == "call" and (own := _of_reserved(context, parts)):
        return own
    return parts[0] if len(parts) == 1 else tree(syntax.type, parts)


def _joined(context: Context, left: Syntax, right: Syntax, raised: bool = False) -> Syntax | None:
    if _bracket(right) is None:
        return None
    if left.type == "signed":
        inner = _joined(context, left.parts[1], right)
        return inner and tree("signed", [left.parts[0], inner])
    if right.type == "postfix":
        inner = _joined(context, left, right.parts[0], raised=True)
        return inner and tree("postfix", [inner, *right.parts[1:]])
    if name := _head(left):
        kind = _reading(context, name, right.parts[1], raised)
    else:
        base = _head(left.parts[0]) if left.type == "postfix" else None
        is_lone = base and name_of(right.parts[1]) and not raised
        kind = "unclear" if is_lone or base in context.functions - context.letters else None
    return tree(kind, [left, right]) if kind else None


def _reading(context: Context, name: str, content: Syntax, raised: bool) -> str | None:
    """A product needs no brackets round one letter, and a function is not its own argument."""
    if content.type in ("list", "given") or counts.is_count(context, name, content):
        return "own"
    inside = letters_in(content)
    if content.type not in neighbours.ARITHMETIC or name in inside or context.kind(name) == "event":
        return None
    is_known = name in context.functions or _USUAL.fullmatch(name)
    is_lone = name_of(content) or is_whole(content)
    if name in context.letters or name in context.scope.names:
        if (is_lone and (is_known or not raised)) or re.match("[fF]_[A-Z]", name):
            return "own"
        may_be = content.type == "NUMBER" and (name in ("p", "pi") or name.isupper())
        return "unclear" if is_known or (may_be and not raised) else None
    is_timed = (name.isupper() or "_" in name) and inside and inside <= _TIMES
    is_transition = re.fullmatch(r"[pP]_\w,?\w", name) and content.leaves()[0].text != "1"
    if is_known or name_of(content) or is_timed or is_transition:
        return "own"
    return None if raised or content.type == "sum" else "own"


def _of_reserved(context: Context, parts: list[Syntax]) -> Syntax | None:
    """The letters of P(A), E[X] and C(n, k) name other functions too: P_n(t), E(2), p(x | y)."""
    word, *scripts, group = parts
    if word.text not in reserved.LETTERS or _bracket(group) is None:
        return None
    head = word.become("NAME")
    for script in scripts:
        head = tree("postfix", [head, script])
    name, content, leaves = _head(head), group.parts[1], group.leaves()
    words = {leaf.text for leaf in leaves if leaf.type in NAMES}
    is_random = any(
        context.kind(w) in ("event", "variable") or not re.fullmatch(r"[a-z]\d?", w)
        for w in words - {"lambda", "mu", "omega", "sigma", "theta", "tau"}
    )
    is_numeric = not is_random and all(leaf.type not in _IN_AN_EVENT for leaf in leaves)
    if name is None:
        return tree("unclear", [head, group]) if is_numeric else None
    if name.partition("_")[2] in context.scope.populations:
        return None
    if word.text in ("f", "F") or (scripts and (is_numeric or word.text in ("p", "B", "C"))):
        return tree("own", [head, group])
    is_called = word.text in ("p", "I") or name in context.functions
    if word.text == "P":
        is_called |= words <= {*"ijkmntxyz", "omega"} and bool(
            words or content.type in ("list", "signed")
        )
    elif word.text in ("E", "V"):
        is_called |= not words
    is_called &= group.parts[0].text == "(" and "\\{" not in [leaf.text for leaf in leaves]
    return tree("own", [head, group]) if is_numeric and is_called else None


def call(context: Context, syntax: Syntax) -> Expr:
    """Within a term, the N(t) of a random process is a variable."""
    head, group = syntax.parts
    name, content = _head(head) or "", group.parts[1]
    if syntax.type == "unclear":
        product = f"{context.quote(head)} * {context.quote(group)}"
        raise context.source.ambiguous(syntax, "the value of a function", product)
    if counts.is_count(context, name, content):
        return counts.size(context, content)
    whole = f"{name}({''.join(leaf.text for leaf in content.leaves())})"
    is_process = context.random and re.match(r"[A-EI-LN-Z](?![a-z]|_[A-Z])", name)
    is_fixed = not any(letter[0].isupper() for letter in letters_in(content))
    if context.kind(whole) == "variable" or (is_process and is_fixed):
        variable: Expr = context.named(whole, "variable", syntax)
        return variable
    before, after = split(content)
    items = [*before.items, *(after.items if after else [])]
    stem, _, below = name.rpartition("_")
    if stem and re.fullmatch(r"[\di-n],?[\di-n]?", below) and {*below} & {*context.bound}:
        arguments = tuple(map(context.operand, items))
        return operands.indexed(context, stem, head, below.replace(",", ""), *arguments)
    if name != f"f_{name_of(content)}":
        context.check_free(name, head)
    name = re.sub(r"^P(?=_[A-Z])", "p", name)
    if len(items) == 2:
        name = re.sub(r"(?<=_[A-Z])(?=[A-Z]$)", ",", name)
    if after and "|" not in name:
        name += "," * (len(before.items) - 1 - name.count(",")) + "|"
    if len(items) == 1 and (side := superscripts.side(content)):
        name, items = name + side, content.parts[:1]
    arguments = tuple(context.operand(item) for item in items)
    if any(isinstance(each, ex.Indicator | ex.Label) for each in arguments):
        raise context.error(f"{context.quote(syntax)} is not a function of numbers.", syntax)
    return ex.Call(name, arguments)
