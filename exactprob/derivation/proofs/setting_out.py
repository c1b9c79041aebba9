"""Writes the lemmas that join two sides as one calculation, from the side with more to do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.proofs import principles
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.proofs.slopes import Point
from exactprob.derivation.steps import ARITHMETIC, Calculation, Deduction, Step
from exactprob.derivation.verifier.proof_state import by_arithmetic
from exactprob.derivation.writing import minus, plus, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, map_children
from exactprob.model.terms import Moment, Probability, Term

_WEAK: dict[str, ev.Relation] = {"<": "<=", ">": ">=", "<=": "<=", ">=": ">=", "=": "="}
_STRICT: dict[str, ev.Relation] = {"<=": "<", ">=": ">"}


def applied(line: Expr, lemmas: Sequence[Lemma]) -> Expr:
    """The line with each lemma's part replaced. A sum that is added loses its brackets."""
    changes = {lemma.part: lemma.after for lemma in lemmas}

    def visit(part: Any) -> Any:
        if part in changes or isinstance(part, Term) or not part.mentions:
            return changes.get(part, part)
        match new := map_children(part, visit):
            case ex.Add(terms):
                return plus(*terms)
            case ex.Mul(factors):
                return times(*factors)
        return new

    result: Expr = visit(line)
    return result


def chain(
    used: Sequence[Sequence[Lemma]], view: View, point: Point
) -> tuple[Calculation, ...] | None:
    """What the lemmas draw on, and then the chain; None if its halves do not meet."""
    claim = view.claim
    way = _WEAK[claim.relation]
    left, right = (
        list(steps_by(side, _grouped(side, lemmas, point), sign))
        for side, lemmas, sign in zip(
            (claim.left, claim.right), used, (way, ev.MIRRORED[way]), strict=True
        )
    )
    is_strict = any(step.relation in ("<", ">") for step in (*left, *right))
    ends = [
        steps[-1].after if steps else side
        for steps, side in ((left, claim.left), (right, claim.right))
    ]
    relation = way if is_strict else claim.relation
    if len(right) > len(left):
        left, right, ends, relation = right, left, ends[::-1], ev.MIRRORED[relation]
    if (middle := meeting(ends[0], relation, ends[1], view)) is None:
        return None
    above = dict.fromkeys(each for side in used for lemma in side for each in lemma.calculations)
    if left and len(middle) == 1 and not right and _is_reordering(middle[0], view):
        left[-1], middle = replace(left[-1], after=middle[0].after), []
    return (*above, (*left, *middle, *_reversed(right)))


def _is_reordering(step: Step, view: View) -> bool:
    is_as_long = len(step.before.descendants) == len(step.after.descendants)
    return is_as_long and view.quantities.algebra(step.before) == view.quantities.algebra(
        step.after
    )


def _reversed(steps: Sequence[Step]) -> Calculation:
    return tuple(
        replace(s, before=s.after, after=s.before, relation=ev.MIRRORED[s.relation])
        for s in reversed(steps)
    )


def _grouped(side: Expr, lemmas: Sequence[Lemma], point: Point) -> list[list[Lemma]]:
    """Like lemmas in one line, and numbers put in last, wherever that leads to the same end."""

    def end(groups: list[list[Lemma]]) -> float | None:
        line = side
        for group in groups:
            parts = [lemma.part for lemma in group]
            if len(set(parts)) < len(parts) or not set(parts) <= set(_parts(line)):
                return None
            line = applied(line, group)
        return round(point.value(line), 9)

    groups = [[lemma] for lemma in lemmas]
    wanted = end(groups)
    for group in [
        g for g in groups if g[0].relation == "=" and g[0].premises and not g[0].after.mentions
    ]:
        later = [*[other for other in groups if other is not group], group]
        groups = later if end(later) == wanted else groups
    for group in groups[:]:
        at = next(index for index, other in enumerate(groups) if other is group)
        for to, first in enumerate(groups[:at]):
            rest = [*groups[to + 1 : at], *groups[at + 1 :]]
            joined = [*groups[:to], first + group, *rest]
            if first[0].principle == group[0].principle and end(joined) == wanted:
                groups = joined
                break
    return groups


def _parts(line: Any) -> Iterator[Expr]:
    yield line
    for child in () if isinstance(line, Term) else line.children:
        yield from _parts(child)


def steps_by(line: Expr, groups: list[list[Lemma]], way: ev.Relation) -> Iterator[Step]:
    for group in groups:
        relations = {lemma.relation for lemma in group}
        relation = _STRICT[way] if relations & {"<", ">"} else "=" if relations == {"="} else way
        premises = dict.fromkeys(premise for lemma in group for premise in lemma.premises)
        warrant = group[0].principle(ev.all_of(*[lemma.comparison for lemma in group]), *premises)
        because = tuple(dict.fromkeys(each for lemma in group for each in lemma.because))
        after = applied(line, group)
        step = warranted(line, relation, after, warrant, *because)
        yield replace(step, remark=group[0].remark if len(group) == 1 else "")
        line = after


def warranted(
    before: Expr, relation: ev.Relation, after: Expr, warrant: Deduction, *because: Any
) -> Step:
    return Step(
        warrant.principle.name, before, after, (), because, relation=relation, warrant=warrant
    )


def equal(before: Expr, after: Expr, view: View) -> list[Step]:
    """The step, if one is needed, between two forms of one formula."""
    if before == after:
        return []
    if by_arithmetic(before, after, view.state):
        return [Step(ARITHMETIC, before, after)]
    return [warranted(before, "=", after, principles.SO(ev.Compare("=", before, after)))]


def meeting(left: Expr, relation: ev.Relation, right: Expr, view: View) -> list[Step] | None:
    """The steps between two lines that are equal, or whose gap has an evident sign."""
    quantities, claim = view.quantities, ev.Compare(relation, left, right)
    gap = quantities.gap(claim)
    if view.state.equal(gap, sympy.S.Zero):
        return None if relation in ("<", ">") else equal(left, right, view)
    if relation == "=" or not quantities.entail((), quantities.condition(claim)):
        return None
    if not gap.has(*quantities.terms) and not gap.free_symbols:
        return _of_numbers(claim, view)
    if (form := _evident(gap, view)) is None:
        return None
    slack = view.written(form)
    fact = ev.Compare(">" if relation in ("<", ">") else ">=", slack, ex.ZERO)
    warrant = principles.algebra(_reason(form, view))(fact)
    small, large = (left, right) if relation in ("<", "<=") else (right, left)
    if _shows(large, form, view) or _shows(small, -form, view):
        return [warranted(left, relation, right, warrant, fact)]
    whole = plus(right, slack) if right != ex.ZERO else slack
    whole = minus(right, slack) if large is right else whole
    return [*equal(left, whole, view), warranted(whole, relation, right, warrant, fact)]


def _of_numbers(claim: ev.Compare, view: View) -> list[Step]:
    left, right = (
        side if side.mentions else view.written(view.quantities.algebra(side))
        for side in (claim.left, claim.right)
    )
    sides = ev.Compare(claim.relation, left, right)
    step = warranted(left, claim.relation, right, principles.SO(sides))
    return [*equal(claim.left, left, view), step, *equal(right, claim.right, view)]


def _shows(line: Expr, form: sympy.Expr, view: View) -> bool:
    """Whether each summand of the form is one of the line."""
    own = {view.quantities.algebra(term) for term in getattr(line, "terms", (line,))}
    return set(sympy.Add.make_args(form)) <= own


def _evident(gap: sympy.Expr, view: View) -> sympy.Expr | None:
    """The gap as a sum or product of squares, probabilities and variances."""
    quantities = view.quantities
    signed = [s for s in gap.free_symbols if any(True for _ in quantities.ranges(s))]
    assumed = {
        s: sympy.Symbol(s.name, real=True) for s in gap.free_symbols & quantities.terms.keys()
    }
    assumed |= {s: sympy.Symbol(s.name, nonnegative=True) for s in signed}

    def is_evident(form: sympy.Expr) -> bool:
        if not form.has(*quantities.terms):
            return quantities.entail((), form >= 0)
        if form.is_Mul and all(map(is_evident, form.args)):
            return True
        return bool(view.known.parameters.sharpen(form.xreplace(assumed)).is_nonnegative)

    summands = sympy.Add.make_args(sympy.expand(gap))
    plain = [each for each in summands if each.has(*signed) and is_evident(each)] if signed else []
    rest = sympy.factor(sympy.Add(*[each for each in summands if each not in plain]))
    whole = [[gap]] * gap.has(*quantities.terms)
    for parts in *whole, [sympy.factor(gap)], [*plain, rest]:
        if all(map(is_evident, parts)):
            return sympy.Add(*parts)
    return None


def _reason(form: sympy.Expr, view: View) -> str:
    def kind(summand: sympy.Expr) -> str:
        term = view.quantities.terms.get(summand.as_coeff_Mul()[1])
        if isinstance(term, Moment):
            is_variance = any(
                getattr(part, "kind", "") == "Var" for part in (term, *term.arguments)
            )
            return "a variance" if is_variance else "a square"
        if all(
            isinstance(view.quantities.terms.get(f), Probability)
            for f in sympy.Mul.make_args(summand.as_coeff_Mul()[1])
        ):
            return "a probability"
        has_square = any(power.exp.is_even for power in summand.atoms(sympy.Pow))
        return "a square" if has_square else ""

    kinds = set(map(kind, sympy.Add.make_args(form)))
    return f"{kinds.pop()} is not negative" if len(kinds) == 1 and "" not in kinds else ""
