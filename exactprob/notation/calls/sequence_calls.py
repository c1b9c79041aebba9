"""Reads the constructors, elements and methods of sequences, by their table of signatures."""

from dataclasses import replace

from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node
from exactprob.model.signatures import CONSTRUCTORS, LONG_RUN, SUMMARIES, Form, Signature
from exactprob.model.terms import Given
from exactprob.notation.calls.arguments import Call, opened
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_subscript, name_of
from exactprob.notation.propositions import connectives, law_calls
from exactprob.notation.syntax import Syntax
from exactprob.notation.values import literals, operands, superscripts


def _part(context: Context, syntax: Syntax) -> sq.Slice | sq.Element | None:
    """A sequence, with any attribute, index or span."""
    name = name_of(syntax)
    if name and context.kind(name) == "sequence":
        return sq.Slice(sq.Sequence(name))
    inner = _part(context, syntax.parts[0]) if syntax.type == "postfix" else None
    if inner is None:
        return None
    mark = syntax.parts[1]
    if mark.type == "ATTRIBUTE" and inner.attribute is None:
        if mark.text in SUMMARIES:
            raise context.error(f"A method ends with brackets.\nWrite {mark.text}()", mark)
        return replace(inner, attribute=mark.text)
    whole = isinstance(inner, sq.Slice) and inner.low is inner.high is None
    if not whole or not is_subscript(mark):
        return None
    index = mark.parts[-1].bare("{[")
    index = index.parts[1] if index.type == "group" and len(index.parts) == 3 else index
    if index.type != "item" and not any(part.type == "DOTS" for part in index.parts):
        return sq.Element(inner.sequence, _index(context, mark), inner.attribute)
    ends = [
        None if p.type in ("PAIR", "DOTS") else context.constant(p)
        for p in (index.parts[0], index.parts[-1])
    ]
    return sq.Slice(inner.sequence, ends[0], ends[1], inner.attribute)


def _index(context: Context, script: Syntax) -> Expr:
    with context.among_variables(False):
        return operands.script_value(context, script)


def part_of(context: Context, syntax: Syntax) -> Expr | None:
    """An element of a sequence, or the result of one of its methods."""
    receiver, mark = syntax.parts[:2]
    if mark.type == "METHOD":
        of = _part(context, receiver)
        if not isinstance(of, sq.Slice) or mark.text not in (*SUMMARIES, *LONG_RUN):
            return None
        return _method(context, of, opened(context, mark.text, syntax, syntax.parts[2]))
    if receiver.type == "call" and is_subscript(mark):
        average = _mean(context, receiver.parts[-1]) if receiver.parts[0].text == "bar" else None
        return average and replace(average, of=replace(average.of, high=_index(context, mark)))
    if ordered := _order_statistic(context, syntax):
        return ordered
    found = _part(context, syntax)
    if isinstance(found, sq.Slice):
        written = context.quote(syntax)
        raise context.error(
            f"{written} is several variables.\nWrite {written}.sum() or its like.", syntax
        )
    return found


def _order_statistic(context: Context, syntax: Syntax) -> Expr | None:
    """X_{(k)} is X.smallest(k)."""
    receiver, mark = syntax.parts[:2]
    name = name_of(receiver) or ""
    if context.kind(name) != "sequence" or not is_subscript(mark):
        return None
    if rank := superscripts.bracketed_label(mark, "("):
        whole, found = sq.Slice(sq.Sequence(name)), Call("smallest", syntax, arguments=[rank])
        return _method(context, whole, found)
    index = mark.parts[-1].bare("(")
    if index is not mark.parts[-1] and not index.parts:
        readings = f"{name}.smallest({index.text})", f"{name}[{index.text}]"
        raise context.source.ambiguous(syntax, *readings)
    return None


def _mean(context: Context, syntax: Syntax) -> sq.Summary | None:
    of = _part(context, syntax.bare())
    return sq.Summary(of, "mean") if isinstance(of, sq.Slice) else None


def as_function(context: Context, found: Call) -> Expr | None:
    """sum(X) is X.sum(), and X with a bar over it is X.mean()."""
    if found.name == "bar" and not (found.scripts or context.knows(name_of(found.syntax) or "")):
        return _mean(context, found.syntax.parts[-1])
    if (found.name not in SUMMARIES and found.name not in LONG_RUN) or not found.arguments:
        return None
    name = name_of(found.arguments[0].leaves()[0])
    of = _part(context, found.arguments[0]) if context.kind(name or "") == "sequence" else None
    if not isinstance(of, sq.Slice):
        return None
    return _method(context, of, replace(found, arguments=found.arguments[1:]))


def _method(context: Context, of: sq.Slice, found: Call) -> Expr:
    signature = SUMMARIES.get(found.name) or LONG_RUN[found.name]
    arguments, _ = _arguments(context, signature, found)
    given = connectives.given(context, found.given)
    if given and found.name in SUMMARIES:
        raise context.error("A condition goes inside a term, as in E[X.sum() | A].", found.syntax)
    with context.placed(found.syntax):
        if found.name in LONG_RUN:
            return processes.long_run(of.sequence, found.name, arguments, given)
        return processes.summary(of, found.name, arguments)


def _arguments(
    context: Context, signature: Signature, found: Call
) -> tuple[list[Node], dict[str, Node]]:
    positional = [_argument(context, p, signature.form(i)) for i, p in enumerate(found.arguments)]
    keywords = {k: _argument(context, p, signature.form(k)) for k, p in found.keywords.items()}
    return positional, keywords


def _argument(context: Context, syntax: Syntax, form: Form) -> Node:
    rule = syntax.bare("(")
    if rule.type == "item" and len(rule.parts) == 3 and (letter := name_of(rule.parts[0])):
        with context.binding(letter):
            return sq.AtIndex(ex.Dummy(letter), _body(context, rule.parts[2]))
    if form == "law":
        return law_calls.law(context, syntax)
    if form in ("values", "chances"):
        return literals.structure(context, syntax, form == "values" or syntax.type != "group")
    return context.constant(syntax)


def _body(context: Context, syntax: Syntax) -> Node:
    if literals.is_dictionary(syntax):
        return literals.structure(context, syntax, False)
    if connectives.is_event(context, syntax):
        return connectives.event(context, syntax)
    return context.variable(syntax)


def process(context: Context, name: str, syntax: Syntax, given: Given) -> sq.Process | None:
    """The sequence that `name := syntax` defines, if it is one."""
    source = None
    if syntax.type == "postfix" and syntax.parts[1].text == "emitting":
        of = _part(context, syntax.parts[0])
        if not isinstance(of, sq.Slice):
            raise context.invalid(
                f"{context.quote(syntax.parts[0])} is not a sequence.\n"
                "Define it first, as in X := chain(start=..., step=...).",
                syntax,
            )
        word, source = "emitting", of.sequence
    elif syntax.head in CONSTRUCTORS:
        word = syntax.parts[0].text
    else:
        return None
    found = opened(context, word, syntax, syntax.parts[-1])
    positional, keywords = _arguments(context, CONSTRUCTORS[word], found)
    given += connectives.given(context, found.given)
    with context.placed(syntax):
        return processes.process(sq.Sequence(name), word, positional, keywords, given, source)
