"""Reads a sum or product with dots, by the one rule that fits its written terms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy

from exactprob.errors import ParseError, Undecided, Undefined
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.notation.context import Context
from exactprob.notation.syntax import Syntax
from exactprob.notation.values import ellipses

_STEP = sympy.Symbol("?")


@dataclass
class _Rule:
    """Gives the last `size` terms before the dots, with _STEP from `start`, and so on to `end`."""

    term: Expr
    size: int
    start: int
    end: sympy.Expr


def read(context: Context, syntax: Syntax, binder: type[ex.Binder]) -> Expr:
    with context.strictly():
        if not context.notes:
            return _plain(context, syntax, binder)
        if not _may_be_geometric(context, syntax.parts[::2]):
            with suppress(ParseError):
                return _plain(context, syntax, binder)
            if fitted := _fitted(context, syntax, binder):
                return fitted
    raise ellipses.unclear(context, syntax)


def _plain(context: Context, syntax: Syntax, binder: type[ex.Binder]) -> Expr:
    """Its last term may have a letter where the first has a number."""
    terms, signs = syntax.parts[::2], {sign.text for sign in syntax.parts[1::2]}
    if len(terms) > 2 and terms[-2].type == "DOTS" and signs in ({"+"}, {"*"}):
        first, last = ellipses.shown_leaves(terms[0]), ellipses.shown_leaves(terms[-1])
        changed = ellipses.changed_leaves(first, last)
        ends = {(first[i].type, first[i].text, last[i].type, last[i].text) for i in changed}
        if len(ends) == 1 and (end := ends.pop())[::2] == ("NUMBER", "NAME") and end[1].isdigit():
            for step, term in enumerate(terms[:-2]):
                expected = ellipses.with_texts(
                    terms[0], {i: str(int(end[1]) + step) for i in changed}
                )
                if ellipses.texts_of(expected) != ellipses.texts_of(term):
                    raise ellipses.unclear(context, syntax)
            index = next(name for name in ("i", "j", "k", "index") if not context.knows(name))
            with context.binding(index):
                body = context.value(ellipses.with_texts(terms[0], dict.fromkeys(changed, index)))
            high = context.constant(last[changed[0]])
            return binder(ex.Dummy(index), ex.Number(int(end[1])), high, body)
    return context.value(ellipses.filled(context, syntax))


def _formula(context: Context, syntax: Syntax) -> sympy.Expr:
    """It is not a number if it has a term or a function of the writer's own."""
    try:
        return to_sympy(context.constant(syntax))
    except (Undecided, Undefined):
        return sympy.nan


def _may_be_geometric(context: Context, terms: list[Syntax]) -> bool:
    """1/2 + 1/4 + ... + 1/64 has two rules."""
    if [term.type == "DOTS" for term in terms] != [False, False, True, False]:
        return False
    if any(leaf.type == "NAME" for term in terms for leaf in term.leaves()):
        return False
    first, second, last = (_formula(context, term) for term in (*terms[:2], terms[3]))
    are_plain = all(value.is_Rational and value != 0 for value in (first, second, last))
    return (
        are_plain
        and first != 1
        and any(first * (second / first) ** n == last for n in range(3, 40))
    )


def _fitted(context: Context, syntax: Syntax, binder: type[ex.Binder]) -> Expr | None:
    """One term may stand before the rule starts, and any number after it ends."""
    terms, signs = syntax.parts[::2], ["+", *[sign.text for sign in syntax.parts[1::2]]]
    dots, *more = [index for index, term in enumerate(terms) if term.type == "DOTS"]
    before, after = terms[:dots], terms[dots + 1 : len(terms) - len(more)]
    is_endless = bool(more) or not after
    if not before or more not in ([], [len(terms) - 1]) or {*signs} - {*"+-*"}:
        return None
    last = after[0] if after else None
    turn = -1 if (signs[dots] == "-") != (signs[dots - 1] == "-") else 1
    for rule in [*_by_shape(context, before, last), *_by_value(context, before, last)]:
        first = dots - rule.size
        sign = -1 if signs[first] == "-" else 1
        turns = [(signs[first + n] == "-") == (sign * turn**n < 0) for n in range(rule.size + 1)]
        if last and (turn < 0 or (signs[dots + 1] == "-") != (sign < 0)):
            continue
        if first > 1 or not all(turns) or not _is_count(rule.end):
            continue
        if is_endless and (binder is ex.Product or _grows(rule.term)):
            continue
        names = (name for name in ("i", "j", "k", "index") if name not in context.letters)
        index = ex.Dummy(next((name for name in names if not context.knows(name)), "?"))
        term = substitute(rule.term, {ex.Dummy(_STEP.name): index})
        if turn < 0:
            term = ex.multiply(ex.Pow(ex.Number(-1), index), term)
        end = ex.INFINITY if is_endless else from_sympy(rule.end, frozenset(context.bound))
        whole: Expr = binder(index, ex.Number(rule.start), end, term)
        rest = [*range(first), *([] if is_endless else range(dots + 2, len(terms)))]
        values = [context.operand(terms[n]) for n in rest]
        values = [ex.negate(v) if signs[n] == "-" else v for n, v in zip(rest, values, strict=True)]
        values.insert(first, ex.negate(whole) if sign * turn**rule.start < 0 else whole)
        return ex.add(*values) if binder is ex.Sum else ex.multiply(*values)
    return None


def _is_count(end: sympy.Expr) -> bool:
    """Whether it is infinite, or whole multiples of letters and of 1."""
    parts = [part.as_coeff_Mul() for part in sympy.Add.make_args(end)]
    is_linear = all(n.is_Integer and (x.is_Symbol or x == 1) for n, x in parts)
    return end is sympy.oo or (is_linear and not end.is_negative)


def _grows(term: Expr) -> bool:
    """Whoever writes 1 + 2 + 3 + ... has an end in mind."""
    try:
        return bool(to_sympy(term).is_polynomial(_STEP))
    except Undecided:
        return False


def _by_shape(context: Context, before: list[Syntax], last: Syntax | None) -> Iterator[_Rule]:
    """Rules by which some whole numbers in the latest term go in equal steps."""
    model, leaves = before[-1], ellipses.shown_leaves(before[-1])
    numbers = {i: int(x.text) for i, x in enumerate(leaves) if x.text.isdigit() and not x.text[9:]}
    seen = ellipses.differences(before[-2], model) if before[1:] else {}
    guesses = [{i: 1 for i in numbers if numbers[i] == n} for n in sorted({*numbers.values()})]
    for steps in [seen] if seen else guesses:
        if not steps.keys() <= numbers.keys() or (last is None and min(steps.values()) < 0):
            continue
        size = 1
        while size < len(before):
            earlier = {i: str(numbers[i] - size * step) for i, step in steps.items()}
            if not _is_same(context, model, earlier, before[-size - 1]):
                break
            size += 1
        is_indexed = last and all(leaves[i - 1].type == "SUB" for i in steps)
        if size < (1 if is_indexed else 2 if {*seen.values()} in ({1}, {-1}, {1, -1}) else 3):
            continue
        here = min((numbers[i] for i in steps if steps[i] == 1), default=size - 1)
        ends = {sympy.oo} if last is None else set()
        found = _aligned(model, last, {id(leaves[i]): i for i in steps}) if last else []
        for i, part in found or []:
            ends.add(here + (_formula(context, part) - numbers[i]) / steps[i])
        if len(ends) == 1:
            names = {i: f"?{i}" for i in steps}
            with context.binding(*names.values()):
                term = context.value(ellipses.with_texts(model, names))
            lines = {ex.Dummy(names[i]): numbers[i] + (_STEP - here) * steps[i] for i in steps}
            nodes = {name: from_sympy(line, frozenset("?")) for name, line in lines.items()}
            yield _Rule(substitute(term, nodes), size, here - size + 1, ends.pop())


def _is_same(context: Context, model: Syntax, texts: dict[int, str], written: Syntax) -> bool:
    if not all(map(str.isdigit, texts.values())):
        return False
    expected = ellipses.with_texts(model, texts)
    if ellipses.texts_of(expected) == ellipses.texts_of(written):
        return True
    value = _formula(context, expected)
    return value is not sympy.nan and bool(value == _formula(context, written))


def _aligned(model: Syntax, other: Syntax, at: dict[int, int]) -> list[tuple[int, Syntax]] | None:
    """What `other` has in place of some leaves of `model`, if it is otherwise the same."""
    model, other = model.bare("{("), other.bare("{(")
    if id(model) in at:
        return [(at[id(model)], other)]
    if (model.type, model.text, len(model.parts)) != (other.type, other.text, len(other.parts)):
        return None
    found = [_aligned(a, b, at) for a, b in zip(model.parts, other.parts, strict=True)]
    return None if None in found else [pair for pairs in found for pair in pairs or []]


def _is_small(value: sympy.Expr) -> bool:
    return value.count_ops() < 12 and all(power.exp == -1 for power in value.atoms(sympy.Pow))


def _by_value(context: Context, before: list[Syntax], last: Syntax | None) -> Iterator[_Rule]:
    """Equal differences up to a last term, or equal ratios without end."""
    values = [_formula(context, term) for term in before]
    for run in (values, values[1:]):
        if len(run) < (2 if last and run is values else 3) or sympy.nan in run or 0 in run:
            continue
        step, ratio = run[1] - run[0], run[1] / run[0]
        if last and step != 0 and all(map(_is_small, [*run, final := _formula(context, last)])):
            term, end = run[0] + _STEP * step, sympy.cancel((final - run[0]) / step)
        elif not last and not (ratio.is_number and ratio.is_real and abs(ratio) >= 1):
            term, end = run[0] * ratio**_STEP, sympy.oo
        else:
            continue
        # Two numbers and a third are in some progression by chance too often.
        is_short = len(run) == 2 and (end.is_number or not sympy.numer(step.together()).is_number)
        if not is_short and all(term.subs(_STEP, n) == value for n, value in enumerate(run)):
            yield _Rule(from_sympy(term, frozenset(["?", *context.bound])), len(run), 0, end)
