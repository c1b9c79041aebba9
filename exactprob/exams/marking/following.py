"""Follow-through marking: whether a wrong answer follows from the student's earlier answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, product

from exactprob.algebra import deadline
from exactprob.checking import Result
from exactprob.checking.judge import Judge
from exactprob.checking.mistakes.decompositions import routes
from exactprob.checking.rounding import may_be_loose, rounds_to
from exactprob.errors import ExactProbError
from exactprob.exams.marking.answer_outcomes import Earlier
from exactprob.exams.marking.asked_parts import Asked
from exactprob.exams.paper import is_number
from exactprob.model import expressions as ex
from exactprob.model.events import Compare
from exactprob.model.node import Expr, Node, rewrite, walk
from exactprob.model.statements import Follows, Formula
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile
from exactprob.printing.decimals import approximation

_MOST_USED = 3
_RANGES: dict[object, tuple[int, int | None]] = {
    Probability: (0, 1), "Var": (0, None), "SD": (0, None), "Corr": (-1, 1),
}  # fmt: skip


def claimed(earlier: Sequence[Earlier]) -> dict[Expr, Expr]:
    """Each quantity with the value that the student took it to have, where that is off."""
    return dict(
        (own.expression, own.number) if isinstance(own, Result) else (own.asked, own.gave)
        for own in earlier
        if not isinstance(own, Result) or own.grade != "exact"
    )


def _standardised(asked: Asked, claims: Iterable[Expr]) -> Iterator[Expr]:
    """The question about a variable, as one about its mean, its spread and its z-score."""
    moments = [term for term in claims if isinstance(term, Moment) and not term.given]
    if not isinstance(asked.term, Probability | Quantile):
        return
    for variable in dict.fromkeys(term.arguments[0] for term in moments):
        mean, variance, sd = (Moment(kind, (variable,)) for kind in ("E", "Var", "SD"))
        with suppress(ExactProbError):
            centre, scale = (from_sympy(asked.value_of(term)) for term in (mean, sd))
            score = ex.Div(ex.subtract(variable, centre), scale)
            for spread in (sd, ex.Apply("sqrt", (variance,))):
                again = ex.add(mean, ex.multiply(spread, score))
                yield substitute(_about(asked.term, variable), {variable: again})


def _about(term: Expr, variable: Expr) -> Expr:
    """P(X > Y) as P(X - Y > 0), if the variable is that difference."""

    def moved(part: Node) -> Node | None:
        if isinstance(part, Compare) and ex.subtract(part.left, part.right) == variable:
            return Compare(part.relation, variable, ex.ZERO)
        if isinstance(part, Compare) and ex.subtract(part.right, part.left) == variable:
            return Compare(part.relation, ex.ZERO, variable)
        return None

    found: Expr = rewrite(term, moved)
    return found


def _scaled(asked: Asked, claims: Iterable[Expr]) -> Iterator[Expr]:
    """What is integrated from a density is in proportion to that density's constant factor."""
    term = asked.term
    if not isinstance(term, Probability | DensityAt | Moment) or term.given:
        return
    if isinstance(term, Moment) and term.kind != "E":
        return
    facts = [fact.statement for fact in asked.context.engine.world.facts]
    laws = [f.law for f in facts if isinstance(f, Follows) and term.mentions <= f.mentions]
    formulas = [part for law in laws for part in walk(law) if isinstance(part, Formula)]
    for constant, formula in product(claims, formulas):
        if isinstance(constant, ex.Parameter) and constant not in walk(formula.on):
            with suppress(ExactProbError):
                factor = to_sympy(constant)
                if not (to_sympy(formula.body) / factor).has(factor):
                    share = ex.Div(constant, from_sympy(asked.value_of(constant)))
                    yield ex.multiply(share, term)


def _formulas(asked: Asked, claims: Iterable[Expr]) -> Iterator[Expr]:
    """The textbook's formulas for the answer, and each line of the key's working."""
    yield from routes(asked.term, Judge(asked.context.engine, asked.context.among))
    yield from _standardised(asked, claims)
    yield from asked.part._lines
    yield from _scaled(asked, claims)


def followed(asked: Asked, typed: Expr, off: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
    """The earlier answers, of those that are `off`, that account for this one, if any do."""
    if not off:
        return {}
    for formula in _formulas(asked, off):
        usable = [pair for pair in off.items() if substitute(formula, dict([pair])) != formula]
        for size in range(1, min(len(usable), _MOST_USED) + 1):
            for used in map(dict, combinations(usable, size)):
                with suppress(ExactProbError):
                    is_answer = asked.is_right(formula, asked.part.value)
                    if is_answer and _comes_to(asked, substitute(formula, used), typed):
                        return used
                deadline.check()
    return {}


def is_possible(asked: Asked, typed: Expr) -> bool:
    """No probability is above 1, and no variance below 0, whatever it follows from."""
    value = asked.value_of(typed)
    kind = asked.term.kind if isinstance(asked.term, Moment) else type(asked.term)
    low, high = _RANGES.get(kind, (None, None))
    is_below = low is not None and (value - low).is_negative
    return not (is_below or (high and (value - high).is_positive))


def _comes_to(asked: Asked, formula: Expr, typed: Expr) -> bool:
    value = asked.value_of(formula)
    is_rounded = may_be_loose(typed) and is_number(value)
    return asked.is_right(typed, value) or (is_rounded and rounds_to(approximation(value), typed))
