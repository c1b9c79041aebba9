"""Extends a formula that holds on part of the parameters' range to the whole of that range.

The question is asked again in each case that the provisos leave out. Where the formula turns out
to be right there, it stays as it is. Where the value differs, that is a piece of a Piecewise.
Where there is no value, that is one of the answer's conditions.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.booleans import branches, divisions, factors, is_algebraic, negation
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.errors import InvalidVariable, Undecided, Undefined, Undetermined
from exactprob.inference.engine import Engine, R
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Answer, Conditions
from exactprob.inference.subranges import Case, shortened
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import from_sympy

UNSAID = Answer(sympy.nan)
"""Carries the provisos of a result that is no formula, such as a verdict or a table."""

_MOST_PROVISOS = 8
_MOST_EXCEPTIONS = 6
_LONGEST_DIVISOR, _LONGEST_QUOTED = 120, 60


def covered(engine: Engine, expr: Expr, answer: Answer) -> Answer:
    """The answer with no provisos. An infinite mean at which the formula divides by 0, as 1/p
    does, counts as not existing, so that the formula stays plain."""
    if not answer.provisos:
        return answer
    if answer.value.has(sympy.nan, sympy.zoo):
        answer = replace(answer, value=sympy.nan, conditions=(*answer.conditions, sympy.false))
    return _Cover(engine, expr, answer, keeps_poles=False).whole()


def despite(engine: Engine, expr: Expr, error: Undefined, needs: Answer) -> Answer:
    """The value of what is undefined under some provisos, as P(A | T = oo) is for p > 0.

    Raises the error if it has none elsewhere either.
    """
    answer = covered(engine, expr, needs)
    if answer.value is sympy.nan:
        raise error from None
    return replace(answer, method="taking each case")


def with_poles(engine: Engine, expr: Expr) -> Answer:
    """The value even where it is infinite, for a claim that compares it with infinity."""
    answer = engine.solve(expr)
    sizes = engine.parameters.also(*answer.conditions).wholes
    kept = tuple(c for c in answer.conditions if c.free_symbols & sizes)
    doubted = tuple(c for c in answer.conditions if c not in kept)
    answer = replace(answer, conditions=kept, provisos=doubted)
    return _Cover(engine, expr, answer, keeps_poles=True).whole() if doubted else answer


def elsewhere(
    engine: Engine, node: Node, answer: Answer, ask: Callable[[Engine, Any], R]
) -> Iterator[tuple[Case, R | None]]:
    """Each case outside the answer's provisos, with what `ask` finds of the node there.

    That is None where the node is undefined. Raises Undecided if some case cannot be answered.
    """
    whole = engine.parameters.also(*filter(_is_range, answer.conditions))
    parts = dict.fromkeys(p for c in answer.provisos for p in sympy.And.make_args(sympy.S(c)))
    unsure = [part for part in parts if not whole.readily_implies(part)]
    if len(unsure) > _MOST_PROVISOS:
        raise _refusal(engine, node, answer.value, unsure, "Other values make too many cases.")
    rest = Case(whole)
    for proviso in unsure:
        for case in rest.where(negation(proviso)):
            try:
                if not case.values and not engine.parameters.allows(negation(case.when)):
                    raise engine.no_method(node)
                yield case, ask(case.engine(engine), case.region.put_in(node))
            except deadline.OutOfTime:
                raise
            except (Undetermined, Undecided) as error:
                is_open = isinstance(error, Undetermined)
                how = "it is not determined" if is_open else "no method settles it"
                why = f"Where {engine.show(shortened(case.when, whole))}, {how}."
                raise _refusal(engine, node, answer.value, unsure, why) from None
            except (Undefined, InvalidVariable):
                yield case, None
        rest = rest.also(proviso)


def require(engine: Engine, node: Node, provisos: Conditions) -> None:
    """Refuse unless the facts make the provisos true, for a result that cannot have cases."""
    if unsure := [c for c in map(sympy.S, provisos) if not engine.parameters.readily_implies(c)]:
        raise _refusal(engine, node, UNSAID.value, unsure, "No method settles the rest.")


def _is_range(condition: Condition) -> bool:
    """Whether it says where an index or a threshold lies, and so does not rest on a formula."""
    if isinstance(condition, sympy.And):
        return all(map(_is_range, condition.args))
    if isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt):
        line = (condition.lhs - condition.rhs).as_poly()
        return line is not None and line.is_linear and all(g.is_Symbol for g in line.gens)
    return isinstance(condition, sympy.Contains)


def _refusal(
    engine: Engine, node: Node, value: sympy.Expr, provisos: list[Condition], why: str
) -> Undecided:
    facts = "; ".join(map(engine.show, _as_facts(provisos, engine.parameters)))
    is_quoted = value is not sympy.nan and sympy.count_ops(value) <= _LONGEST_QUOTED
    known = f"is {engine.show(value)}" if is_quoted else "is settled"
    return Undecided(
        f"{engine.show(node)} {known} on part of the parameters' range. {why}\n"
        f"To keep to that part, add: {facts}"
    )


def _as_facts(conditions: list[Condition], region: Parameters) -> list[Node]:
    """As one would state them: n >= 2, and k in {0, 1, ...}."""
    wanted = Parameters(shortened(condition, region) for condition in conditions)
    facts, rest = list[Node](), list(wanted.conditions)
    for symbol, span in wanted.spans.items():
        if span.whole:
            values = ev.Integers(from_sympy(span.low), from_sympy(span.high))
            facts.append(ev.Member(ex.Parameter(symbol.name), values))
            rest = [c for c in rest if c in wanted.others or not c.has(symbol)]
    return [*facts, *map(from_sympy, rest)]


@dataclass
class _Cover:
    """Gathers the `pieces` at which the value is not the formula, and the `holes` where there is
    no value. One of the formula's conditions is `waived` where there is a value without it."""

    engine: Engine
    expr: Expr
    answer: Answer
    keeps_poles: bool
    pieces: dict[sympy.Expr, list[Condition]] = field(default_factory=dict)
    holes: list[Condition] = field(default_factory=list)
    waived: dict[Condition, list[Condition]] = field(default_factory=dict)

    def whole(self) -> Answer:
        ask = with_poles if self.keeps_poles else type(self.engine).solve
        for case, found in elsewhere(self.engine, self.expr, self.answer, ask):
            if found is None:
                self.holes.append(case.when)
            else:
                self._note(case, found)
        return Answer(self._value(), self._conditions(), self.answer.method)

    def _note(self, case: Case, found: Answer) -> None:
        self.holes += [case.when & negation(condition) for condition in found.conditions]
        case = case.also(*found.conditions)
        for condition in self.answer.conditions:
            if not case.region.readily_implies(case.at(condition)):
                self.waived.setdefault(condition, []).append(case.when)
        void = sympy.Or(*map(negation, divisions(self.answer.value)))
        for value, when in branches(found.value):
            if not case.allows(when):
                continue
            here = case.also(when)
            may_be_pole = value.is_infinite and not self.keeps_poles
            if may_be_pole and here.region.readily_implies(here.at(void)):
                self.holes.append(here.when)
            elif not _agrees(self.answer.value, value, case, when):
                self.pieces.setdefault(_plainest(value, here.region), []).append(here.when)
            elif here.allows(void):
                self.pieces.setdefault(value, []).append(here.when & void)

    def _conditions(self) -> Conditions:
        kept = [c for c in self.answer.conditions if c not in self.waived]
        region = self.engine.parameters.also(*filter(is_algebraic, kept))
        wider = [sympy.Or(condition, *whens) for condition, whens in self.waived.items()]
        for condition in *wider, *map(negation, self.holes):
            if not region.readily_implies(condition):
                kept.append(shortened(condition, region))
                region = region.also(kept[-1])
        return tuple(kept)

    def _value(self) -> sympy.Expr:
        """No piece is shortened into a hole, where it would seem to give a value."""
        region = self.engine.parameters.also(*filter(_is_range, self.answer.conditions))
        pieces = []
        for value, whens in self.pieces.items():
            when = shortened(sympy.Or(*whens), region)
            pieces.append((value, when))
            region = region.also(negation(when))
        formula = self.answer.value
        if pieces and formula is sympy.nan:
            return sympy.Piecewise(*pieces[:-1], (pieces[-1][0], True))
        if len(pieces) == 1 and not formula.is_Piecewise and not pieces[0][1].has(sympy.Eq):
            return sympy.Piecewise((formula, negation(pieces[0][1])), (pieces[0][0], True))
        last = formula.args if formula.is_Piecewise else [(formula, sympy.true)]
        return sympy.Piecewise(*pieces, *last) if pieces else formula


def _agrees(formula: sympy.Expr, value: sympy.Expr, case: Case, when: Condition) -> bool:
    """True only if they are equal, on that part of the case, wherever both have a value."""
    pieces = branches(formula)
    is_given = case.at(sympy.Or(negation(when), *[own for _, own in pieces]))
    return (not formula.has(sympy.Piecewise) or case.region.readily_implies(is_given)) and all(
        _is_same(part.at(piece), part.at(value), part.region)
        for piece, own in pieces
        for part in case.where(when & own)
    )


def _is_same(one: sympy.Expr, other: sympy.Expr, region: Parameters) -> bool:
    if any(side.has(sympy.nan, sympy.zoo) for side in (one, other)):
        return False
    if region.sharpen(one) == region.sharpen(other):
        return True
    if any(side.has(sympy.oo, -sympy.oo) for side in (one, other)):
        return False
    difference = one - other
    if difference.is_rational_function() and not difference.has(sympy.Function):
        if (difference := tidy(difference)) == 0:
            return True
        if difference.free_symbols.isdisjoint(region.wholes):
            return False
    from exactprob.algebra import calculus

    return bool(calculus.is_zero(difference, region.conditions))


def _plainest(value: sympy.Expr, region: Parameters) -> sympy.Expr:
    """A number, if it is the same throughout: n (1 - n) is 0 where n is 0 or 1."""
    if not value.free_symbols or not value.free_symbols <= region.wholes:
        return value
    sample = value.xreplace(next(region.samples()))
    return sample if _is_same(value, sample, region) else value


def minding_divisors(engine: Engine, answer: Answer) -> Answer:
    """With the proviso that the formula does not divide by 0, where nothing else says so."""
    if not answer.value.free_symbols:
        return answer
    divided = [c for c in divisions(answer.value) if _is_short(c) and is_algebraic(c)]
    if not divided:
        return answer
    said = [sympy.S(c) for c in (*answer.conditions, *answer.provisos)]
    region, unsure = engine.parameters.also(*filter(is_algebraic, said)), []
    known = {f for c in said if isinstance(c, sympy.Ne) for f in factors(c.lhs - c.rhs)}
    for condition in divided:
        is_known = isinstance(condition, sympy.Ne) and known & {condition.lhs, -condition.lhs}
        if not is_known and not region.readily_implies(condition):
            unsure.append(condition)
    return replace(answer, provisos=(*answer.provisos, *unsure))


def _is_short(condition: Condition) -> bool:
    is_vast = any(len(side.args) > _LONGEST_DIVISOR for side in condition.args)
    return not is_vast and sympy.count_ops(condition) < _LONGEST_DIVISOR


def as_provisos(answer: Answer, region: Parameters) -> Answer:
    """The inverse of `covered`, where a value differs from its formula only at a few places.

    Arithmetic of such values is then one formula, with one list of exceptions.
    """
    value = answer.value
    if not value.is_Piecewise or len(value.args) > _MOST_EXCEPTIONS:
        return answer
    *exceptions, (formula, otherwise) = value.args
    whole, unusual = Case(region.also(*answer.conditions)), sympy.Or(*[c for _, c in exceptions])
    if (
        otherwise is sympy.true
        and unusual.free_symbols <= set(whole.region.symbols)
        and all(case.values for case in whole.where(unusual))
        and not all(case.values for case in whole.where(negation(unusual)))
    ):
        return replace(answer, value=formula, provisos=(negation(unusual),))
    return answer
