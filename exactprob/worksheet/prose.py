"""The words of a `text` line, with their `{{…}}` gaps filled and their macros written out."""

import re
from collections.abc import Mapping

from exactprob import printing
from exactprob.algebra import deadline, numbers
from exactprob.errors import ExactProbError, ParseError, Undetermined
from exactprob.model.expressions import Label, Number
from exactprob.model.names import canonical
from exactprob.model.node import Expr, outermost
from exactprob.model.scope import did_you_mean
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Term
from exactprob.notation.sheets import Line
from exactprob.printing import escaping
from exactprob.printing.decimals import approximation
from exactprob.worksheet import macro_expansion, naming
from exactprob.worksheet.sheet import Sheet

_GAP = re.compile(r"\{\{(?!\{)((?:[^{}]|\{[^{}]*\})+?)(?::([^{}:]*))?\}\}")
_FORMAT = re.compile(r"(?:\.(\d{1,2}))?([%f])|fraction")
_BEFORE_ARGUMENT = re.compile(r"(?:[{}\]]|\\[A-Za-z]+|(?:[_^]|frac|binom|sqrt)\s*)\Z")
_SINGLE = re.compile(r"\{(\w+)(?::[^{}]*)?\}")
_SLOT = re.compile("\0(\\d+)\0")


def prose(line: Line, sheet: Sheet, varied: Mapping[str, Expr] | None = None) -> str:
    """Prose in which a value is LaTeX between dollar signs, and plain text elsewhere.

    In an exam question, which has `varied` values, all double braces are gaps.
    """
    fillings: list[Expr] = []
    text, values = line.text.replace("\0", " "), varied or {}
    masked = escaping.masked(text)

    def slot(gap: re.Match[str]) -> str:
        inside, in_maths = line.part(*gap.span(1)), masked[gap.start()] != "{"
        with deadline.whole_question():
            if varied is None and not _is_gap(gap, inside, sheet, in_maths=in_maths):
                return gap[0]
            value = _value(inside, values, sheet)
            fillings.append(
                value if gap[2] is None else _formatted(value, line.part(*gap.span(2)), sheet)
            )
        return f"\0{len(fillings) - 1}\0"

    text = _GAP.sub(slot, text)
    parts = escaping.prose_parts(text)
    for at, part in enumerate(parts):
        show = _in_maths if at % 2 else _in_words
        if at % 2 == 0 and (names := values.keys() & set(_SINGLE.findall(part))):
            raise ParseError(f"A gap has two braces on each side: {{{{{min(names)}}}}}")
        part = part if at % 2 else part.replace("$", r"\$")
        parts[at] = _SLOT.sub(lambda found, show=show: show(fillings[int(found[1])]), part)  # type: ignore[misc]
    text = "".join(parts) if fillings else text
    return naming.expanded(macro_expansion.expanded(text, sheet.macros), sheet.named, sheet.macros)


def _is_gap(gap: re.Match[str], inside: Line, sheet: Sheet, *, in_maths: bool) -> bool:
    r"""Double braces are also those of sets, and of LaTeX such as \frac{{P(A)}}{2}."""
    if gap[2] is not None:
        return bool(_FORMAT.fullmatch(gap[2].strip()))
    if in_maths and _BEFORE_ARGUMENT.search(gap.string, max(gap.start() - 40, 0), gap.start()):
        return False
    try:
        node = sheet.read("term", inside)
    except ExactProbError:
        return False
    has_terms, names = any(outermost(node, Term)), node.mentions | node.parameters
    if has_terms and not in_maths:
        return True
    if not names or not names <= sheet.reader.scope.names.keys():
        return False
    try:
        return bool(has_terms or sheet.population.value(node).is_number)
    except ExactProbError:
        return False


def _in_words(value: Expr) -> str:
    if isinstance(value, Label):
        return re.sub(r"[$*]", r"\\\g<0>", value.text)
    return printing.text(value) if isinstance(value, Number) else f"${printing.latex(value)}$"


def _in_maths(value: Expr) -> str:
    if isinstance(value, Label):
        # Dollar signs inside would end the maths around it.
        words = re.sub(r"(?<!\\)\$(.*?)\$", r"}\1\\text{", escaping.latex_text(value.text))
        return rf"{{\text{{{words}}}}}"
    return f"{{{printing.latex(value)}}}"


def _value(gap: Line, values: Mapping[str, Expr], sheet: Sheet) -> Expr:
    name = canonical(gap.text)
    if name in values:
        return values[name]
    if name.isidentifier() and name not in sheet.reader.scope.names:
        hint = did_you_mean(name, [*values, *sheet.reader.scope.names])
        raise ParseError(
            f"No `vary` line or fact above gives {gap.text} a value.{hint}", place=gap.place
        )
    node: Expr = sheet.read("term", gap)
    try:
        return node if isinstance(node, Number) else from_sympy(sheet.population.value(node))
    except Undetermined as error:
        raise error.advising("A gap sees only the facts above its line.").at(gap.place) from None


def _formatted(value: Expr, form: Line, sheet: Sheet) -> Number:
    match = _FORMAT.fullmatch(form.text)
    if match is None or isinstance(value, Label):
        raise ParseError(
            "A number can be shown as {{p:%}}, {{p:.1%}}, {{p:.3f}} or {{p:fraction}}, "
            "and words only as they are.",
            place=form.place,
        )
    number = value if isinstance(value, Number) else sheet.population.value(value)
    exact = approximation(number)
    if form.text == "fraction":
        if not (isinstance(number, Number) or number.is_Rational):
            raise ParseError(
                f"{printing.text(value)} is no fraction. Show it as it is, or round it, as in :.3f",
                place=form.place,
            )
        return Number(exact, f"{exact.numerator}/{exact.denominator}".removesuffix("/1"))
    shown = exact * 100 if match[2] == "%" else exact
    places = int(match[1]) if match[1] else numbers.decimal_places(shown)
    if places is None or places > 30:
        raise ParseError(
            f"{printing.text(value)} has no exact decimal, so the text would differ from the "
            f"facts. Show it as it is, or say how many places to round to, as in :.2{match[2]}",
            place=form.place,
        )
    return Number(exact, numbers.as_decimal(shown, places) + "%" * (match[2] == "%"))
