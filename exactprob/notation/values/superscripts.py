"""Refuses raised and lowered text that has a second reading: Y^{(1)}, e^tX, X^1/2."""

import re

from exactprob.notation.context import Context
from exactprob.notation.inspection import is_power, is_small_letter, name_of, script_text
from exactprob.notation.syntax import NAMES, Syntax, tree


def bracketed_label(script: Syntax, brackets: str = "([") -> Syntax | None:
    """The 1 of ^{(1)} or _{(1)}, whose brackets are there to be seen."""
    outer = script.parts[-1]
    inner = outer.bare()
    is_single = inner.type == "group" and inner.parts[0].text in brackets and len(inner.inside) == 1
    return inner.parts[1] if is_single and inner is not outer else None


def side(syntax: Syntax) -> str | None:
    """The - of 3^-, which is approached from below."""
    sign = script_text(syntax.parts[1]) if is_power(syntax) else None
    return sign if sign in ("+", "-") else None


def labelled(context: Context, power: Syntax) -> str | None:
    """The name that s^{(0)} or z^* is in a document's notes. q^{(n-1)} is a power."""
    base, script = power.parts
    name, label, written = name_of(base), bracketed_label(script, "("), script_text(script)
    if name in (None, "e") or not (label or written in ("*", "'", "+", "-")):
        return None
    if label and label.parts and name in ("p", "q", "x", *context.bound):
        return None
    if label and label.parts:
        raise context.source.ambiguous(power, "a name with a label", "a power")
    if context.kind(name or "") == "event":
        return None
    return f"{name}'" if written == "'" else f"{name}^{written}"


def check_digits(context: Context, power: Syntax) -> None:
    """TeX raises one digit of 5^24. Only in the likes of 0.4^10 can the rest be no factor."""
    base, script = power.parts
    digits = script.parts[-1].text
    if script.parts[-1].type == "NUMBER" and re.fullmatch(r"[2-9][1-9]\d*|\d\d+\.\d+", digits):
        below = context.quote(base)
        readings = f"{below}^{{{digits}}}", f"{below}^{digits[0]} * {digits[1:]}"
        raise context.source.ambiguous(power, *readings)


def check_not_a_label(context: Context, power: Syntax) -> None:
    """Y^{(1)} and Y^{a=1} are outcomes under a treatment, and p^{(n)} is a chance after n steps."""
    base, script = power.parts
    name = name_of(base)
    if name is None or (name == "e" and not context.knows(name)):
        return
    exponent, label = script.parts[-1].bare("{(["), bracketed_label(script)
    is_variable = context.kind(name) == "variable" or context.kind(name.split("_")[0]) == "sequence"
    equates = exponent.type == "comparison" and exponent.parts[1].text == "="
    in_brackets = exponent is not script.parts[-1].bare()
    if (
        (label is not None and (is_variable or not label.parts))
        or (is_variable and equates)
        or (is_variable and in_brackets and exponent.text in ("0", "1"))
        or (is_variable and _is_one_of_two_outcomes(context, name, exponent))
    ):
        quoted, written = context.quote(base), "".join(leaf.text for leaf in exponent.leaves())
        own = f"a name of its own, such as {quoted}_{''.join(filter(str.isalnum, written))}"
        raised = f"({written})" if exponent.parts else written
        raise context.source.ambiguous(power, own, f"the power {quoted}^{raised}")


def _is_one_of_two_outcomes(context: Context, name: str, exponent: Syntax) -> bool:
    """Nobody raises Y to the powers 0 and 1, and to no other."""
    if exponent.text not in ("0", "1"):
        return False
    powers = re.findall(rf"\b{re.escape(name)}\^[{{(]?([-\w]+)", context.source.text)
    return {*powers} == {"0", "1"}


def check_reach(context: Context, left: Syntax, right: Syntax) -> None:
    """In e^tX, e^-2p and 2^3n, what follows the exponent may be more of it. In p^2q it is not."""
    script = left.parts[1] if left.type == "postfix" else left
    factor = right
    while factor.type == "postfix":
        factor = factor.parts[0]
    is_random = context.random and _holds_a_variable(factor)
    is_bracket = is_random and factor.type == "group" and factor.parts[0].text == "("
    if script.type != "script" or right.gap or not (factor.type == "NAME" or is_bracket):
        return
    is_signed = len(script.parts) == 3 and not is_bracket
    if is_signed or (_may_reach(context, left, is_random) and (is_random or not is_power(right))):
        base, power, last = (context.quote(part) for part in (left.parts[0], script, right))
        power, both = power.lstrip("^*"), tree("product", [left, right])
        raise context.source.ambiguous(both, f"{base}^({power}{last})", f"{base}^({power}) {last}")


def _may_reach(context: Context, power: Syntax, is_random: bool) -> bool:
    """Whether it is a base that takes long exponents: e, a number, or a generating function's."""
    base, script = power.parts
    exponent = script.parts[-1]
    if not is_power(power) or exponent.parts or not context.quote(script).startswith(("^", "*")):
        return False
    if "\\" in context.source.text and not is_random:
        return False  # LaTeX shows its author that the exponent is one character.
    names = [leaf.text for leaf in base.leaves() if leaf.type in NAMES]
    if not names or (names == ["e"] and not context.knows("e")):
        return True
    is_letter = exponent.type == "NAME" and is_small_letter(exponent.text)
    return is_random and not _holds_a_variable(base) and (is_letter or base.text in ("s", "z"))


def _holds_a_variable(syntax: Syntax) -> bool:
    return any(leaf.type == "NAME" and leaf.text[0].isupper() for leaf in syntax.leaves())


def check_slash(context: Context, power: Syntax, divisor: Syntax) -> None:
    """Nobody raises X to the power 1 in X^1/2, and the 2 of e^-x^2/2 may be in the exponent."""
    leaves = [leaf.text for leaf in power.leaves()]
    if not is_power(power) or divisor.parts or "{" in leaves[-2:] or leaves[-1] in ")}":
        return
    base, script = power.parts
    is_root = context.quote(script) == "^1" and base.type != "NUMBER" and divisor.text in "234"
    is_decay = leaves[:3] == ["e", "^", "-"] and leaves[3].lower() in ("x", "y", "z", "t")
    if is_root or is_decay:
        below = context.quote(base) if is_root else "e"
        above, both = context.quote(power)[len(below) + 1 :], tree("product", [power, divisor])
        readings = f"{below}^({above}/{divisor.text})", f"{below}^({above})/{divisor.text}"
        raise context.source.ambiguous(both, *readings)
