"""Mistakes with means and variances."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.checking.judge import Judge
from exactprob.checking.mistakes.decompositions import values_of
from exactprob.checking.mistakes.mistake import Faulty, mistake
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children
from exactprob.model.statements import Independent
from exactprob.model.terms import Moment, MomentKind

_TWO = ex.Number(2)
_ARITHMETIC = ex.Add | ex.Neg | ex.Mul | ex.Div | ex.Pow | ex.Apply


def _of(like: Moment, kind: MomentKind, *arguments: Expr) -> Moment:
    return replace(like, kind=kind, arguments=arguments)


def _summands(term: Moment) -> list[Expr]:
    """The random terms of the sum whose spread is asked for."""
    x = term.arguments[0]
    is_spread = term.kind in ("Var", "SD") and isinstance(x, ex.Add)
    return [part for part in x.children if isinstance(part, Expr) and part.is_random] * is_spread


def _unsigned(part: Expr) -> Expr:
    return part.operand if isinstance(part, ex.Neg) else part


@mistake(
    "variance of a sum",
    Moment,
    "The variance of a sum is the sum of the variances plus twice each covariance. "
    "Only uncorrelated variables have none.",
)
def covariance_dropped(term: Moment, judge: Judge) -> Iterator[Faulty]:
    parts = _summands(term)
    if term.kind == "Var" and len(parts) > 1:
        variances = [_of(term, "Var", _unsigned(part)) for part in parts]
        names = sorted(term.arguments[0].mentions)
        needs = Independent(tuple(map(ex.Variable, names)), given=term.given)
        yield Faulty(ex.add(*variances), needs if len(names) == len(parts) else None)
        if len(parts) == 2:
            yield Faulty(ex.add(*variances, _of(term, "Cov", *parts)))


@mistake(
    "variance of a difference",
    Moment,
    "Subtracting a variable adds its variance, since the factor -1 is squared.",
)
def variance_subtracted(term: Moment, judge: Judge) -> Iterator[Faulty]:
    parts = _summands(term)
    if term.kind == "Var" and any(isinstance(part, ex.Neg) for part in parts):
        each = [(_of(term, "Var", _unsigned(part)), isinstance(part, ex.Neg)) for part in parts]
        yield Faulty(ex.add(*[ex.Neg(variance) if minus else variance for variance, minus in each]))


@mistake(
    "standard deviations added",
    Moment,
    "Standard deviations do not add. Find the variance of the sum, then take its square root.",
)
def deviations_added(term: Moment, judge: Judge) -> Iterator[Faulty]:
    if term.kind == "SD" and len(parts := _summands(term)) > 1:
        yield Faulty(ex.add(*[_of(term, "SD", _unsigned(part)) for part in parts]))


@mistake(
    "variance of a multiple",
    Moment,
    "A constant factor comes out of a variance squared, and an added constant drops out.",
)
def factor_not_squared(term: Moment, judge: Judge) -> Iterator[Faulty]:
    x = term.arguments[0]
    if term.kind == "Var" and isinstance(x, ex.Add | ex.Mul | ex.Div | ex.Neg):
        parts = _summands(term) or [x]
        linear = [_inside(part, term, "Var") for part in parts]
        if any(not isinstance(_unsigned(part), Moment) for part in linear):
            yield Faulty(ex.add(*linear))
        if shifts := [c for c in x.children if isinstance(x, ex.Add) and not c.is_random]:
            yield Faulty(_inside(x, term, "Var"))
            yield Faulty(ex.Add((_of(term, "Var", ex.add(*parts)), *shifts)))  # type: ignore[arg-type]


def _inside(node: Node, like: Moment, kind: MomentKind) -> Expr:
    """The same arithmetic, done to the moment of each variable."""
    assert isinstance(node, Expr)
    if not node.is_random:
        return node
    if isinstance(node, _ARITHMETIC):
        return map_children(node, lambda child: _inside(child, like, kind))
    return _of(like, kind, node)


@mistake(
    "assumed independence",
    Moment,
    "The mean of a product is the product of the means only for uncorrelated variables.",
)
def product_of_means(term: Moment, judge: Judge) -> Iterator[Faulty]:
    x = term.arguments[0]
    if term.kind == "E" and isinstance(x, ex.Mul) and len(x.mentions) > 1:
        random = tuple(factor for factor in x.factors if factor.is_random)
        means = [_of(term, "E", factor) if factor.is_random else factor for factor in x.factors]
        if len(random) > 1:
            yield Faulty(ex.multiply(*means), Independent(random, given=term.given))


@mistake(
    "function of the mean",
    Moment,
    "The mean of a function is the function of the mean only if the function is linear. "
    "Apply it to each value, then average.",
)
def function_of_mean(term: Moment, judge: Judge) -> Iterator[Faulty]:
    if term.kind == "E" and isinstance(term.arguments[0], _ARITHMETIC):
        yield Faulty(_inside(term.arguments[0], term, "E"))


@mistake(
    "squared mean not subtracted",
    Moment,
    "A variance is the mean of the square less the square of the mean.",
)
def second_moment(term: Moment, judge: Judge) -> Iterator[Faulty]:
    if term.kind == "Var":
        square = _of(term, "E", ex.Pow(term.arguments[0], _TWO))
        yield Faulty(square)
        yield Faulty(ex.subtract(square, _of(term, "E", term.arguments[0])))


@mistake(
    "variance and standard deviation confused",
    Moment,
    "The standard deviation is the square root of the variance.",
)
def root_forgotten(term: Moment, judge: Judge) -> Iterator[Faulty]:
    if term.kind in ("Var", "SD"):
        yield Faulty(replace(term, kind="SD" if term.kind == "Var" else "Var"))


@mistake(
    "product of the means not subtracted",
    Moment,
    "A covariance is the mean of the product less the product of the means.",
)
def raw_covariance(term: Moment, judge: Judge) -> Iterator[Faulty]:
    if term.kind == "Cov":
        yield Faulty(_of(term, "E", ex.Mul(term.arguments)))


@mistake(
    "values not weighted",
    Moment,
    "This averages the values as if they were equally likely. Weight each by its probability.",
)
def unweighted(term: Moment, judge: Judge) -> Iterator[Faulty]:
    if term.kind == "E" and len(values := values_of(term.arguments[0], judge)) > 2:
        yield Faulty(ex.Div(ex.add(*values), ex.Number(len(values))))
