"""Reads a run of factors: products, quotients, mixed numbers, and operators without brackets."""

import math
from dataclasses import dataclass
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_whole, phrase
from exactprob.notation.syntax import DEEPEST_NESTING, NOTHING, Syntax, tree
from exactprob.notation.values import binders, integrals, neighbours, operands, series, unread
from exactprob.notation.values.superscripts import check_slash


@dataclass(frozen=True)
class Factor:
    """`sign` is the *, / or mod before it, or None where it stands side by side."""

    sign: Syntax | None
    syntax: Syntax

    @property
    def operation(self) -> str:
        return self.sign.text if self.sign else ""


def factors_of(syntax: Syntax) -> list[Factor]:
    factors, sign = [], None
    for part in syntax.parts if syntax.type == "product" else [syntax]:
        if part.type == "TIMES":
            sign = part
        else:
            factors.append(Factor(sign, part))
            sign = None
    return factors


def operator_of(syntax: Syntax) -> tuple[Syntax, list[Syntax]] | None:
    r"""An operator such as \sum or \log, with its scripts."""
    scripts: list[Syntax] = []
    while syntax.type == "postfix" and syntax.parts[1].type == "script":
        syntax, scripts = syntax.parts[0], [syntax.parts[1], *scripts]
    return (syntax, scripts) if syntax.type == "OPERATOR" else None


def joined(factors: list[Factor]) -> Syntax:
    parts = [part for factor in factors for part in (factor.sign, factor.syntax) if part]
    parts = parts[1:] if factors[0].sign else parts
    return parts[0] if len(parts) == 1 else tree("product", parts)


def product(context: Context, syntax: Syntax) -> Expr:
    factors = factors_of(syntax)
    first = factors[0].syntax
    if first.type == "signed" and not any(f.operation in ("%", "mod") for f in factors):
        rest = joined([Factor(None, first.parts[1]), *factors[1:]])
        return operands.with_sign(context, first.parts[0], context.value(rest))
    is_sealed = any(part.error for part in syntax.parts)
    if not is_sealed and (words := phrase(syntax)) and _is_one_name(context, syntax, words):
        return context.value(syntax.become("PROSE", words))
    if any(factor.syntax.type == "DOTS" for factor in factors):
        return series.read(context, _with_times(factors), ex.Product)
    nested = [f for f in factors if f.operation not in ("", "*") or operator_of(f.syntax)]
    if len(nested) > DEEPEST_NESTING:
        raise context.source.too_deep(syntax)
    for index, factor in reversed([*enumerate(factors)]):
        operator = operator_of(factor.syntax)
        if index and operator and operator[0].text == "between":
            body = integrals.evaluated(context, joined(factors[:index]), operator[1])
            return _run(context, syntax, factors[index + 1 :], [body])
    return _run(context, syntax, factors, [])


def _is_one_name(context: Context, syntax: Syntax, words: str) -> bool:
    if context.knows(words):
        return True
    new = [p for p in syntax.parts if p.type == "NAME" and neighbours.is_new_word(context, p.text)]
    if len(new) < 2:
        return False
    if context.random:
        return True
    raise context.source.ambiguous(syntax, f"the one name `{words}`", " * ".join(words.split()))


def _with_times(factors: list[Factor]) -> Syntax:
    parts = [part for f in factors for part in (f.sign or f.syntax.become("TIMES", "*"), f.syntax)]
    return tree("product", parts[1:])


def _run(context: Context, whole: Syntax, factors: list[Factor], done: list[Expr]) -> Expr:
    index = 0
    while index < len(factors):
        factor = factors[index]
        following = factors[index + 1] if index + 1 < len(factors) else None
        beside = following and not following.sign and not operator_of(factor.syntax)
        if following and beside and not _mixed(context, whole, factors, index):
            neighbours.check(context, factor.syntax, following.syntax)
        operand, end = _operand(context, whole, factors, index)
        if factor.operation in ("", "*"):
            done.append(operand)
        else:
            _check_divisor(context, factors, index, end)
            left = ex.multiply(*done)
            divides = factor.operation == "/"
            done = [ex.divide(left, operand) if divides else ex.Apply("mod", (left, operand))]
        index = end
    return ex.multiply(*done)


def _operand(context: Context, whole: Syntax, factors: list[Factor], i: int) -> tuple[Expr, int]:
    """The value that starts at factor `i`, and the index after it."""
    syntax = factors[i].syntax
    if operator := operator_of(syntax):
        return _applied(context, *operator, factors, i)
    if factors[i].operation in ("", "*") and syntax.type == "NUMBER":
        numeral = _mixed(context, whole, factors, i) or _scientific(factors[i : i + 2], i)
        if numeral:
            return numeral
        spaced = i == 0 or syntax.gap or not factors[i].sign
        if spaced and _is_fraction(factors, i):
            # 1/2 x is a half of x, but 1/2x may not be.
            if i + 2 < len(factors) and not (factors[i + 2].sign or factors[i + 2].syntax.gap):
                _check_divisor(context, factors, i + 1, i + 2)
            above, below = (operands.number(context, f.syntax) for f in factors[i : i + 2])
            return ex.divide(above, below), i + 2
    if context.is_lenient and unread.is_factor(syntax):
        return context.or_unread(syntax, context.operand), i + 1
    return context.operand(syntax), i + 1


def _is_fraction(factors: list[Factor], index: int) -> bool:
    """Whether two whole numbers with a slash and no spaces between them start here."""
    if index < 0 or index + 1 >= len(factors):
        return False
    above, below = factors[index], factors[index + 1]
    tight = below.sign is not None and below.sign.gap == below.syntax.gap == 0
    numerals = all(f.syntax.type == "NUMBER" and f.syntax.text.isdigit() for f in (above, below))
    return tight and below.operation == "/" and numerals


def _mixed(
    context: Context, whole: Syntax, factors: list[Factor], i: int
) -> tuple[Expr, int] | None:
    if i + 1 == len(factors) or factors[i + 1].sign or not factors[i].syntax.text.isdigit():
        return None
    fraction = _digits_of_fraction(factors[i + 1].syntax)
    plain = _is_fraction(factors, i + 1)
    if plain:
        fraction = [factor.syntax.text for factor in factors[i + 1 : i + 3]]
    texts = [factors[i].syntax.text, *fraction]
    if not fraction or max(map(len, texts)) > 100:
        return None
    units, above, below = map(int, texts)
    if not (units and 0 < above < below):
        return None
    is_unlikely = context.notes and (below > 12 or (units > 3 and units % below == 0))
    if not plain and (len(factors) > 2 or math.gcd(above, below) > 1 or is_unlikely):
        raise _mixed_or_product(context, factors[i].syntax, factors[i + 1].syntax)
    exact = numbers.reduced(units + Fraction(above, below))
    return ex.Number(exact, f"{units} {above}/{below}"), i + 2 + plain


def _digits_of_fraction(syntax: Syntax) -> list[str]:
    if syntax.head != "frac":
        return []
    parts = syntax.parts[-1].inside
    return [p.bare().text for p in parts] if all(map(is_whole, parts)) else []


def _mixed_or_product(context: Context, units: Syntax, fraction: Syntax) -> Exception:
    part = "/".join(_digits_of_fraction(fraction))
    both = tree("product", [units, fraction])
    return context.source.ambiguous(both, f"({units.text} + {part})", f"{units.text} * {part}")


def _scientific(factors: list[Factor], index: int) -> tuple[Expr, int] | None:
    r"""1.5 \times 10^{-6} is one number, so that its digits can be graded."""
    if len(factors) < 2 or factors[1].operation != "*" or factors[1].syntax.type != "postfix":
        return None
    texts = [leaf.text for leaf in factors[1].syntax.leaves() if leaf.text not in "{}()"]
    exponent = "".join(texts[2:])
    if texts[:2] != ["10", "^"] or not exponent.lstrip("-").isdigit() or len(exponent) > 6:
        return None
    written = f"{factors[0].syntax.text}e{exponent}"
    exact = numbers.from_text(written)
    return None if exact is None else (ex.Number(exact, written), index + 2)


def _applied(
    context: Context, operator: Syntax, scripts: list[Syntax], factors: list[Factor], index: int
) -> tuple[Expr, int]:
    rest = factors[index + 1 :]
    if operator.text == "indicator" and scripts:
        return _called(context, operator, [], scripts[0].parts[-1]), index + 1
    if not rest or rest[0].sign or operator.text == "between":
        written = context.quote(operator)
        raise context.error(
            f"{written} has nothing to act on.\nPut that after it, in brackets.", operator
        )
    if operator.text in binders.OPERATORS:
        if any(f.operation == "/" and operator_of(f.syntax) for f in rest):
            whole = joined(factors[index:])
            raise context.source.ambiguous(whole, "a quotient of two sums", "one sum of quotients")
        return context.or_unread(
            joined(factors[index:]),
            lambda _: binders.operator(context, operator, scripts, joined(rest)),
        ), len(factors)
    first = context.quote(rest[0].syntax)
    if _is_fraction(rest, 0) and (operator.text != "sqrt" or first == "1"):
        below = rest[1].syntax.text
        readings = f"{operator.text}({first}/{below})", f"{operator.text}({first})/{below}"
        raise context.source.ambiguous(joined(factors[index : index + 3]), *readings)
    size = 1
    while size < len(rest) and not rest[size].sign and neighbours.is_plain(rest[size].syntax):
        size += 1
    if context.notes and operator.text == "E" and rest[size:] and _goes_on(rest[size]):
        size += 1
    if size > 1 and operator.text != "E" and (operator.text == "sqrt" or rest[1].syntax.gap):
        others = context.quote(joined(rest[1:size]))
        readings = f"{operator.text}({first} {others})", f"{operator.text}({first}) {others}"
        raise context.source.ambiguous(joined(factors[index : index + size + 1]), *readings)
    return _called(context, operator, scripts, joined(rest[:size])), index + size + 1


def _goes_on(factor: Factor) -> bool:
    """Whether it is the random bracket of E X(X - 1)."""
    leaves = factor.syntax.leaves()
    is_random = any(leaf.type == "NAME" and leaf.text.isupper() for leaf in leaves)
    has_term = any(leaf.type in ("CALL", "OPERATOR") for leaf in leaves)
    return not factor.sign and leaves[0].text == "(" and is_random and not has_term


def _check_divisor(context: Context, factors: list[Factor], index: int, end: int) -> None:
    if factors[index].operation != "/":
        return
    if not (factors[index].syntax.gap or (factors[index].sign or NOTHING).gap):
        check_slash(context, factors[index - 1].syntax, factors[index].syntax)
    if end == len(factors):
        return
    following = factors[end]
    spaced = factors[index].syntax.gap and _is_fraction(factors, index)
    # Whoever brackets a product under the slash has put the whole divisor in it.
    divisor = factors[index].syntax
    closed = divisor.type == "group" and divisor.bare("([").type == "product"
    if (following.sign and not spaced) or (closed and following.syntax.gap):
        return
    above, below = context.quote(joined(factors[:index])), context.quote(factors[index].syntax)
    last = ("/" if spaced else " ") + context.quote(following.syntax)
    raise context.source.ambiguous(
        joined(factors[: end + 1]), f"({above}/{below}){last}", f"{above}/({below}{last})"
    )


def check_scope(context: Context, whole: Syntax, term: Syntax) -> None:
    """Refuse a term of a sum that could also be meant to reach beyond itself."""
    if term.type != "product":
        return
    factors = factors_of(term)
    units = factors[0].syntax
    if len(factors) == 2 and units.type == "NUMBER" and _mixed(context, term, factors, 0):
        raise _mixed_or_product(context, units, factors[1].syntax)
    if term is whole.parts[0]:
        return
    if any(factor.operation == "mod" for factor in factors):
        raise context.source.ambiguous(whole, "(a + b) mod m", "a + (b mod m)")
    if _is_evaluated(term) and not _is_evaluated(whole.parts[0]):
        raise context.source.ambiguous(whole, "[a + b] between the limits", "a + [b] between them")


def _is_evaluated(term: Syntax) -> bool:
    operators = (operator_of(factor.syntax) for factor in factors_of(term))
    return any(operator and operator[0].text == "between" for operator in operators)


def _called(context: Context, operator: Syntax, scripts: list[Syntax], operand: Syntax) -> Expr:
    r"""An operator that has no brackets, as in \ln 2."""
    if operator.text == "indicator":
        operand = operand.bare()
    elif operand.type == "group":
        operand = tree("product", [operand])
    return context.value(tree("call", [operator, *scripts, operand]))
