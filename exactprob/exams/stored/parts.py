"""Makes a part as a key says that it was printed, and has the engine confirm its answer."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from string import ascii_uppercase
from typing import Any

import sympy

from exactprob.algebra import deadline, numbers
from exactprob.api.query_context import QueryContext
from exactprob.checking.judge import agree_on_a_range
from exactprob.derivation.points import differ, inner_points
from exactprob.errors import ExactProbError, ParseError
from exactprob.exams.paper import Distractor, Option, Part, is_number
from exactprob.exams.setting import distractors, faults, part_kinds
from exactprob.exams.setting.variants import Draft
from exactprob.exams.stored.exact_values import read_value
from exactprob.model.expressions import Number
from exactprob.model.node import Node
from exactprob.model.symbolic import to_sympy
from exactprob.printing.blocks import Sentence
from exactprob.printing.records import sympy_string

Record = Mapping[str, Any]

_TYPED = {"numeric", "formula"}
_STEP = re.compile(r"# step \d+$", re.MULTILINE)


class Disagrees(ExactProbError):
    """The key says something of a part that its worksheet does not bear out."""


def stored_part(draft: Draft, made: Part, record: Record) -> Part:
    """`made` is what the draft's maker gives, with nothing wrong on purpose in it."""
    if record["kind"] != made.kind and not {record["kind"], made.kind} <= _TYPED:
        raise Disagrees(f"it is a {made.kind} part, and not a {record['kind']} one")
    part = replace(made, points=_points(record["points"], made), distractors=_distractors(record))
    with draft.working():
        if part.kind == "faulty-step":
            part = _with_working(part, record["prompt"])
        for name in ("value", "low", "high"):
            stored, value = record.get(name), getattr(part, name)
            if not _confirms(part.query_context, value, stored, record["symbols"]):
                raise Disagrees(f"the answer is {sympy_string(value)}, and not {stored}")
        for wrong in part.distractors:
            if _equal(part.query_context, wrong.value, part.value):
                raise Disagrees("a wrong option is the right answer")
        if part.kind == "choice":
            part = part_kinds.lettered(part, _options(part, record))
            if part.letter != record["answer"]:
                raise Disagrees(f"the answer is {part.letter}, and not {record['answer']}")
    return draft.finished(part)


def _points(stored: Any, made: Part) -> numbers.Exact:
    """A key holds a third of a point as a float."""
    if type(stored) not in (int, float) or not stored > 0:
        raise ValueError(stored)
    return made.points if stored == float(made.points) else numbers.reduced(Fraction(str(stored)))


def _distractors(record: Record) -> tuple[Distractor, ...]:
    return tuple(
        Distractor(read_value(d["value"], record["symbols"]), str(d["mistake"]), str(d["feedback"]))
        for d in record["distractors"]
    )


def _confirms(
    context: QueryContext, value: sympy.Expr, stored: str | None, symbols: list[str]
) -> bool:
    if stored == sympy_string(value):
        return True
    if stored is None or not isinstance(value, sympy.Expr):
        return False
    old = read_value(stored, symbols)
    if _equal(context, old, value):
        return True
    # A formula that now states its range, or its special cases.
    narrowed = value.has(sympy.Piecewise) and old.free_symbols and not old.has(sympy.Piecewise)
    return bool(narrowed) and agree_on_a_range(old, value, context.engine.parameters)


def _equal(context: QueryContext, first: sympy.Expr, second: sympy.Expr) -> bool:
    """Formulas are compared at admissible values of their parameters."""
    if first == second or (first.is_Rational and second.is_Rational):
        return bool(first == second)
    seen = False
    for point in inner_points(context.engine.parameters, first, second):
        if verdict := differ(first, second, point):
            return False
        seen |= verdict is False
    return seen


def _with_working(part: Part, prompt: str) -> Part:
    """The working is the last paragraph of the prompt."""
    text = " ".join(_STEP.sub("", prompt.rpartition("\n\n")[2]).split())
    context, _ = part.query_context.read(part.asked, "term")
    try:
        chain = context.reader.chain(text)
    except ParseError as error:
        raise Disagrees(f"its working cannot be read ({error.what})") from None
    with deadline.limited():
        steps = faults.graded(context, chain)
        deadline.check()
    if faults.first_wrong(steps) is None:
        raise Disagrees("no step of its working is wrong")
    return part_kinds.with_working(part, steps)


def _options(part: Part, record: Record) -> list[Option]:
    """Each option shows the answer or a distractor, and no two show the same."""
    left: list[Distractor | None] = [None, *part.distractors]
    options = []
    for letter in ascii_uppercase[: len(record["options"])]:
        text = record["options"][letter]
        for wrong in left:
            if node := _showing(part, text, wrong.value if wrong else part.value):
                options.append(Option(Sentence([node]), wrong is None, wrong))
                left.remove(wrong)
                break
        else:
            raise Disagrees(
                f"option {letter}, {text}, is neither the answer nor a stored wrong one"
            )
    if None in left:
        raise Disagrees("no option is the answer")
    return options


def _showing(part: Part, text: str, value: sympy.Expr) -> Node | None:
    """The option's text as a node, if it shows this value."""
    node = distractors.shown(value)
    if is_number(value):
        number = numbers.from_text(text)
        return Number(number, text) if number is not None and Number(number) == node else None
    if Sentence([node]).line() == text:
        return node
    try:
        node = part.query_context.reader.term(text)
        stored = sympy_string(to_sympy(node))
    except ExactProbError:
        return None
    symbols = [symbol.name for symbol in value.free_symbols]
    return node if _confirms(part.query_context, value, stored, symbols) else None
