"""The mean and variance of a binomial or hypergeometric variable, as a sum of indicators."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import law_of
from exactprob.derivation.laws.formulas import folded, letters
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.sequences.explanations import spare_index
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.writing import minus, plus, squared, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.terms import Moment


def _less_one(number: Expr) -> Expr:
    return folded(plus(number, ex.Number(-1)))


def with_pairs(size: Expr, one: Expr, two: Expr) -> Expr:
    """n Var(I_1) + n (n - 1) Cov(I_1, I_2), from the chances of one and of two successes."""
    singles = ex.Mul((size, one, minus(ex.ONE, one)))
    return plus(singles, ex.Mul((size, _less_one(size), minus(two, squared(one)))))


@rule("indicators and linearity", on=Moment, basis="cited", by="indicators")
def of_a_named_count(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """A binomial or hypergeometric variable has one indicator for each trial or draw."""
    x = term.arguments[0]
    found = law_of(x, term, known) if term.kind in ("E", "Var") else None
    if not found or found.law.family not in ("Binomial", "Hypergeometric"):
        return
    given, is_urn = letters(found.law), found.law.family == "Hypergeometric"
    size, one = given["n"], ex.divide(given["K"], given["N"]) if is_urn else given["p"]
    base = ex.Variable(
        next(name for name in ("I", "J", "B", "Ind") if name not in known.scope.names)
    )
    i = spare_index(known)
    whole = ev.Compare("=", x, ex.Sum(i, ex.ONE, size, ex.Subscripted(base, i)))
    place = f"{'draw' if is_urn else 'trial'} {i.name}"
    remark = f"with {base.name}_{i.name} the indicator of a success at {place}"
    why = "By symmetry, each has" if is_urn else "These are independent, each with"
    said = saying(
        f"Write $#0$, where $#1$ is $1$ if {'draw' if is_urn else 'trial'} $#2$ is a success and "
        f"$0$ otherwise. {why} mean $#E[#1] = #3$.",
        *(whole, single := ex.Subscripted(base, i), i, one),
    )
    each = one if term.kind == "E" else times(one, minus(ex.ONE, one))
    if term.kind == "Var":
        text = "As $#0^2 = #0$, $$#V(#0) = #E[#0^2] - (#E[#0])^2 = #1s$$."
        said += saying(text, single, each)
    how = Rewrite(each, because=(whole,), remark=remark, explained=said)
    if term.kind == "Var" and is_urn:
        two = ex.Div(*[ex.Mul((given[letter], _less_one(given[letter]))) for letter in "KN"])
        text = "Two different draws are both successes with probability $#0$, so the covariance "
        said += saying(text + "of their indicators is $#1$.", two, minus(two, squared(one)))
        name = "adding the variances and the covariances of all pairs"
        yield replace(how, after=with_pairs(size, one, two), rule=name, explained=said)
        return
    name = "linearity of expectation" if term.kind == "E" else "variance of an independent sum"
    added = replace(how, after=ex.Sum(i, ex.ONE, size, each), rule=name)
    yield added.followed_by(Rewrite(times(size, each), rule=ARITHMETIC))


RULES = (of_a_named_count,)
