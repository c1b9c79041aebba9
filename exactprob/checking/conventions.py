"""Reads μ, σ, n and p as a law's parameters, and `* 100` as a percentage, if a chain does so."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from exactprob.checking.judge import Judge
from exactprob.checking.rounding import is_decimal, rounds_to
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost, walk
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Term

_HUNDRED = ex.Number(100)


def as_intended(judge: Judge, expressions: Sequence[Expr]) -> list[Expr]:
    meant = _with_usual_letters(judge, expressions)
    following = [*meant[1:], None]
    return [_as_share(judge, *pair) for pair in zip(meant, following, strict=True)]


def _as_share(judge: Judge, expr: Expr, following: Expr | None) -> Expr:
    """The 100 of 3/12 * 100 = 25% is 100%."""
    percent = isinstance(following, ex.Number) and (following.written or "").endswith("%")
    scaled = any(isinstance(part, ex.Mul) and _HUNDRED in part.children for part in walk(expr))
    if not (percent and scaled and following):
        return expr
    value, share = judge.number(expr), judge.number(following)
    return ex.Div(expr, _HUNDRED) if value and share and value / share > 10 else expr


def _with_usual_letters(judge: Judge, expressions: Sequence[Expr]) -> Sequence[Expr]:
    """The np of E[X] = np = 3 has the n and p of X's law, if that makes one of its steps true."""
    whole = ex.Tuple(tuple(expressions))
    if not whole.parameters:
        return expressions
    facts = ex.Tuple(tuple(part for part in judge.stated if isinstance(part, Expr)))
    asked = {name for term in outermost(expressions[0], Term) for name in term.parameters}
    free = whole.parameters - facts.parameters - asked
    mentioned = whole.mentions & facts.mentions
    mentioned = whole.mentions if judge.lenient and not mentioned else mentioned
    meanings: dict[Expr, Expr] = {
        ex.Parameter(name): meaning
        for name, meaning in _usual_letters(judge, mentioned)
        if name in free and (judge.lenient or judge.value(meaning) is not None)
    }
    meant = [substitute(expr, meanings) for expr in expressions]
    changed = [new != old for new, old in zip(meant, expressions, strict=True)]
    for (left, right), touched in zip(pairwise(meant), pairwise(changed), strict=True):
        value = judge.number(left) if any(touched) else None
        rounds = value is not None and is_decimal(right) and rounds_to(value, right)
        is_tried = value is not None or (judge.lenient and any(touched))
        if rounds or (is_tried and judge.equal(left, right)):
            return meant
    return expressions


def _usual_letters(judge: Judge, mentioned: frozenset[str]) -> Iterator[tuple[str, Expr]]:
    kinds = judge.engine.scope.names
    every = [ex.Variable(name) for name, known in kinds.items() if known.kind == "variable"]
    chosen = [x for x in every if x.name in mentioned]
    for x in every:
        for mark in [f"_{x.name}", *[""] * (chosen == [x])]:
            yield f"mu{mark}", Moment("E", (x,))
            yield f"sigma{mark}", Moment("SD", (x,))
    for x, y in permutations(chosen, 2):
        for mark in [f"_{x.name}{y.name}", f"_{x.name},{y.name}", *[""] * (len(chosen) == 2)]:
            yield f"rho{mark}", Moment("Corr", (x, y))
    for stated in judge.stated:
        if isinstance(stated, Follows) and [stated.variable] == chosen and not stated.given:
            yield from _letters_of_law(stated)


def _letters_of_law(stated: Follows) -> Iterator[tuple[str, Expr]]:
    given = {word: node for word, node in stated.law.arguments if isinstance(node, Expr)}
    yield from ((word, node) for word, node in given.items() if len(word) == 1)
    if "rate" in given:
        yield "lambda", given["rate"]
    if "p" in given:
        yield "q", ex.subtract(ex.ONE, given["p"])
    if "p" in given and "n" in given:
        yield "np", ex.multiply(given["n"], given["p"])
        yield "npq", ex.multiply(given["n"], given["p"], ex.subtract(ex.ONE, given["p"]))
