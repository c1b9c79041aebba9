"""The conditions on the parameters under which working holds, and the cases of a value."""

from collections.abc import Iterable, Iterator

import sympy

from exactprob.algebra.booleans import branches, count_branches, is_algebraic
from exactprob.algebra.intervals import Span, as_span
from exactprob.algebra.kinds import Condition
from exactprob.derivation import points
from exactprob.derivation.agreement import SWITCHES
from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.parameters import Parameters, plain
from exactprob.inference.results import Conditions
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, walk
from exactprob.model.sequences import Element
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Among, Term

_LOW_DEGREE = 12
_MOST_BRANCHES = 16
_COUNTING = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.Piecewise)


def of_lines(
    lines: list[Expr], positive: Iterable[sympy.Expr], defined: Conditions, region: Parameters
) -> Conditions:
    """What the facts allow of the parameters in the lines, and what those need beyond that."""
    names = frozenset[str]().union(*[line.parameters for line in lines])
    found = [c for c in region.conditions if {s.name for s in c.free_symbols} <= names]
    # Inference has said already where a probability made of factorials or cases can be 0.
    own = [sympy.Ne(value, 0) for value in dict.fromkeys(positive) if not value.has(*_COUNTING)]
    return Parameters([*found, *beyond([*own, *defined], region)]).needed


def beyond(conditions: Iterable[Condition], region: Parameters) -> Conditions:
    """The parts of the conditions that do not follow from the region, or from those before."""
    found = []
    for condition in conditions:
        for part in _by_factors(condition, region):
            if not region.implies(part):
                found.append(part)
                region = region.also(part)
    return tuple(found)


def _by_factors(condition: Condition, region: Parameters) -> Iterator[Condition]:
    """p^2 (1 - p) != 0 is read more easily as p > 0 and p < 1."""
    if not isinstance(condition, sympy.Ne):
        yield condition
        return
    size = condition.lhs - condition.rhs
    if len(size.free_symbols) == 1 and size.is_polynomial() and sympy.degree(size) <= _LOW_DEGREE:
        size = sympy.factor(size)
    for factor in sympy.Mul.make_args(size):
        base = factor.base if factor.is_Pow and factor.exp.is_positive else factor
        if base.free_symbols and region.implies(base >= 0):
            yield base > 0
        elif base.free_symbols:
            yield base < 0 if region.implies(base <= 0) else sympy.Ne(base, 0)


def for_meaning(lines: list[Expr], engine: Engine, among: Among, region: Parameters) -> Conditions:
    """What keeps the lines from dividing by 0, or naming an element that cannot be there."""
    divisors = dict.fromkeys(below for line in lines for below in _divisors(line, region))
    needs = [sympy.Ne(sympy.numer(sympy.together(below)), 0) for below in divisors]
    is_sized = any(span.whole for span in region.spans.values())
    for term in dict.fromkeys(term for line in lines for term in outermost(line, Term)):
        may_lack = is_sized and term.contains(Element) and not term.contains(ex.Dummy)
        if may_lack or (region.symbols and term.condition.contains(Element)):
            with attempt(ExactProbError):
                needs += engine.answer(term, among).conditions
    return beyond(needs, region)


def _divisors(node: Node, region: Parameters) -> Iterator[sympy.Expr]:
    if not node.parameters or isinstance(node, Term | ex.Cases | ex.Limit):
        return
    if isinstance(node, ex.Div) and not node.denominator.mentions:
        is_closed = not any(isinstance(p, ex.Dummy | Term) for p in walk(node.denominator))
        if is_closed and (below := to_sympy(region.put_in(node.denominator))).free_symbols:
            is_plain = below.is_rational_function()
            if is_plain or 0 in (points.value_at(below, p) for p in points.points(region, below)):
                yield below
    for child in node.children:
        yield from _divisors(child, region)


def cases_of(value: sympy.Expr, region: Parameters) -> list[tuple[Conditions, sympy.Expr]]:
    """The cases that call for working, with the longest formula first.

    Those are not special values of a parameter beside a wide case, nor where the value is 0 or 1,
    unless there is no other.
    """
    if not value.has(*SWITCHES) or not value.free_symbols:
        return []
    if not value.has(sympy.Piecewise):
        value = plain(region.sharpen(value).rewrite(sympy.Piecewise))
    every = branches(value) if 1 < count_branches(value) <= _MOST_BRANCHES else []
    found: list[tuple[Conditions, sympy.Expr]] = []
    for formula, when in sorted(every, key=lambda branch: branch[0] in (0, 1)):
        if (formula not in (0, 1) or not found) and is_quick(when):
            case = only(when, region)
            found += [(case, formula)] if case and not _is_single(case, region) else []
    wide = [each for each in found if is_wide(each[0], region)]
    return sorted(wide or found, key=lambda each: -sympy.count_ops(each[1]))


def flat_cases(value: sympy.Expr, region: Parameters) -> list[tuple[Conditions, sympy.Expr]]:
    """Each stretch on which the value is 0 or 1."""
    every = branches(value) if 1 < count_branches(value) <= _MOST_BRANCHES else []
    usable = [(f, when) for f, when in every if is_quick(when) and not when.has(sympy.Contains)]
    flat = [(f, when) for f, when in usable if f in (0, 1)]
    each = ((only(part, region), f) for f, when in flat for part in _alternatives(when, region))
    return list(dict.fromkeys((case, f) for case, f in each if case))


def _alternatives(condition: Condition, region: Parameters) -> list[Condition]:
    """One comparison each, where that will do: a joint cdf is 0 for s <= 0, and for t <= 0."""
    tests = sorted(condition.atoms(sympy.Rel), key=sympy.default_sort_key)
    singles: list[Condition] = []
    for test in (*tests, *map(sympy.Not, tests)):
        there = region.also(test)
        is_enough = region.allows(test) and there.implies(condition)
        if is_enough and not there.implies(sympy.Or(*singles)):
            singles = [other for other in singles if not region.also(other).implies(test)] + [test]
    if singles and region.also(condition).implies(sympy.Or(*singles)):
        return singles
    return list(sympy.Or.make_args(sympy.to_dnf(condition)))


def single_values(value: sympy.Expr, x: sympy.Symbol, region: Parameters) -> list[sympy.Expr]:
    """The values of x that have a case to themselves."""
    every = branches(value) if 1 < count_branches(value) <= _MOST_BRANCHES else []
    cases = (only(when, region) for _, when in every if is_quick(when))
    spans = (region.also(*case).spans.get(x, Span()) for case in cases if case)
    return [span.low for span in spans if span.low == span.high]


def ends_of(x: sympy.Symbol, region: Parameters) -> tuple[sympy.Expr, sympy.Expr]:
    """The ends of the one stretch that the conditions leave x."""
    span = region.spans.get(x, Span())
    ends = {1: [span.low], -1: [span.high]}
    for condition in (c for c in region.others if c.has(x)):
        line = hasattr(condition, "gts") and (condition.gts - condition.lts).as_poly(x)
        if not line or line.degree() != 1:
            raise Undecided("These conditions do not leave one stretch of values.")
        side = next((s for s in ends if region.implies(s * line.nth(1) > 0)), None)
        if side is None:
            raise Undecided("These conditions do not leave one stretch of values.")
        ends[side].append(-line.nth(0) / line.nth(1))
    return sympy.Max(*ends[1]), sympy.Min(*ends[-1])


def is_quick(condition: Condition) -> bool:
    """Whether it has no exp, log or the like, of which each question takes the solver seconds."""
    functions = (part for r in condition.atoms(sympy.Rel) for part in r.atoms(sympy.Function))
    return is_algebraic(condition) and not any(part.free_symbols for part in functions)


def only(condition: Condition, region: Parameters) -> Conditions | None:
    """The condition at its plainest; None if it cannot hold in the region."""
    parts = sympy.And.make_args(_joined(condition))
    kept = [part for part in parts if not isinstance(part, sympy.Or)]
    for choice in (part for part in parts if isinstance(part, sympy.Or)):
        here = region.also(*kept)
        kept += sympy.And.make_args(sympy.Or(*filter(here.allows, choice.args)))
    if not region.allows(sympy.And(*kept)):
        return None
    holes = [c for c in region.conditions if isinstance(c, sympy.Ne)]
    kept = [c.strict if hasattr(c, "strict") and sympy.Ne(*c.args) in holes else c for c in kept]
    return plainest(kept, region)


def _joined(condition: Condition) -> Condition:
    """-1 <= x <= 0 or 0 <= x <= 1 is one stretch."""
    tests = condition.atoms(sympy.Rel)
    is_plain = len(condition.free_symbols) == 1 and all(map(as_span, tests))
    if is_plain and condition.has(sympy.Or) and not condition.has(sympy.Contains):
        stretch = condition.as_set()
        if isinstance(stretch, sympy.Interval):
            parts = sympy.And.make_args(stretch.as_relational(*condition.free_symbols))
            return sympy.And(*[part for part in parts if not part.has(sympy.oo, -sympy.oo)])
    return condition


def plainest(conditions: Iterable[Condition], region: Parameters) -> Conditions:
    """With none that the region and the others imply."""
    kept = list(Parameters(beyond(conditions, region)).conditions)
    for condition in kept[:]:
        if region.also(*[other for other in kept if other != condition]).implies(condition):
            kept.remove(condition)
    return tuple(_balanced(solved(condition, region)) for condition in kept)


def solved(condition: Condition, region: Parameters) -> Condition:
    """For its one letter that the region leaves free: (bt - 1)/b < 0 is t < 1/b."""
    letters = condition.free_symbols - {*region.symbols}
    if len(letters) != 1 or len(condition.free_symbols) == 1 or not hasattr(condition, "gts"):
        return condition
    (t,), gap = letters, sympy.expand(condition.lhs - condition.rhs)
    if condition.lhs != t and not (slope := gap.diff(t)).has(t) and gap.is_rational_function():
        for sign, relation in (1, condition), (-1, condition.reversed):
            if region.implies(sign * slope > 0):
                return relation.func(t, sympy.factor_terms(sympy.expand(t - gap / slope)))
    return condition


def _balanced(condition: Condition) -> Condition:
    """2d - L >= 0 is 2d >= L."""
    if not condition.is_Relational or condition.rhs != 0 or not condition.lhs.is_Add:
        return condition
    moved = [term for term in condition.lhs.args if term.could_extract_minus_sign()]
    right = sympy.Add(*(moved or [term for term in condition.lhs.args if term.is_number]))
    balanced = condition.func(condition.lhs - right, -right)
    return balanced.reversed if balanced.lhs.is_number else balanced


def is_wide(case: Conditions, region: Parameters) -> bool:
    """Whether it leaves the parameters more than a few special values."""
    few = [s for s, span in region.also(*case).spans.items() if _is_few(span)]
    were_few = all(_is_few(region.spans.get(symbol, Span())) for symbol in few)
    return were_few and not _is_single(case, region)


def leaves_one_out(condition: Condition, region: Parameters) -> bool:
    return region.allows(condition) and _is_single((~condition,), region)


def _is_few(span: Span) -> bool:
    return bool(span.whole and (span.high - span.low).is_finite)


def _is_single(case: Conditions, region: Parameters) -> bool:
    spans = region.also(*case).spans.items()
    is_pinned = any(span.low == span.high and span != region.spans.get(s) for s, span in spans)
    return is_pinned or any(isinstance(condition, sympy.Eq) for condition in case)
