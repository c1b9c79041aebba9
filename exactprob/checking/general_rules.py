"""Equalities that hold whatever the laws are: linearity, complements, rearranged inequalities."""

from collections import defaultdict

import sympy

from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.parameters import Parameters
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, without_do
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_RANDOM, _NAMED, _MEAN, _HOLDS = sympy.symbols("random named mean holds", cls=sympy.Function)
_LARGEST, _MOST_PARTS = 200, 8


def are_equal(left: Expr, right: Expr, region: Parameters) -> bool:
    """Each term is written through means of products, and then algebra must make them equal."""
    named: dict[object, sympy.Dummy] = defaultdict(sympy.Dummy)

    def leaf(node: Node) -> sympy.Expr | None:
        match node:
            case ex.Subscripted(base, index) if not index.is_random:
                return _RANDOM(named[base], to_sympy(index, leaf))
            case ex.Variable() | ev.Event():
                return _RANDOM(named[node])
            case Potential(subject, settings):
                values = [to_sympy(value, leaf) for _, value in settings]
                return _RANDOM(named[subject, *dict(settings)], *values)
            case Term() if (plain := without_do(node)) is not node:
                return leaf(plain)
            case ev.Not(operand):
                return 1 - to_sympy(operand, leaf)
            case ev.And(parts) if sum(isinstance(p, Proposition) for p in walk(node)) < _MOST_PARTS:
                return sympy.Mul(*[to_sympy(part, leaf) for part in parts])
            case ev.Compare("<" | "<=" as sign, ex.Apply("abs", (inner,)), edge):
                sides = (ev.Compare(sign, side, edge) for side in (inner, ex.negate(inner)))
                return leaf(ev.And(tuple(sides)))
            case ev.Compare(sign, one, other):
                return _indicator(sign, to_sympy(ex.subtract(one, other), leaf), region)
            case ex.Sum(index, low, high, body) if ex.INFINITY not in (*walk(low), *walk(high)):
                return _total(*[to_sympy(part, leaf) for part in (body, index, low, high)])
            case Probability(event=event) if not node.given:
                return _mean(to_sympy(event, leaf), named[node.among])
            case Moment(kind="E" | "Var" | "Cov") if not node.given:
                x, y = (to_sympy(node.arguments[at], leaf) for at in (0, -1))
                means = [_mean(each, named[node.among]) for each in (x, y, x * y)]
                return means[0] if node.kind == "E" else means[2] - means[0] * means[1]
            case Term() | Proposition() | ex.Binder() | ex.Limit() | ex.Cases() | ex.Indicator():
                raise Undecided("No rule applies.")
        return None

    try:
        return bool(_terms(to_sympy(ex.subtract(left, right), leaf).as_dummy()) == (0,))
    except ExactProbError:
        return False


def _terms(value: sympy.Expr) -> tuple[sympy.Expr, ...]:
    is_modest = all(not p.exp.is_Number or abs(p.exp) < 9 for p in value.atoms(sympy.Pow))
    is_small = is_modest and sympy.count_ops(value) < _LARGEST
    return tuple(sympy.Add.make_args(sympy.expand(value) if is_small else value))


def _indicator(sign: ev.Relation, gap: sympy.Expr, region: Parameters) -> sympy.Expr:
    """Of `gap sign 0`, with the factor of its first variable divided out if its sign is known."""
    parts = (term.as_independent(_RANDOM, as_Add=False) for term in _terms(gap))
    scale, _ = min(parts, key=lambda part: (part[1] == 1, str(part[1])))
    known = region.sharpen(scale)
    if known.is_negative or known.is_positive:
        gap, sign = gap / scale, ev.MIRRORED[sign] if known.is_negative else sign
    below, at = (_HOLDS(side, sympy.Add(*_terms(gap))) for side in (-1, 0))
    signs = {"<": below, "=": at, "<=": below + at}
    return signs[sign] if sign in signs else 1 - signs[ev.OPPOSITE[sign]]


def _total(body: sympy.Expr, index: sympy.Symbol, *ends: sympy.Expr) -> sympy.Expr:
    parts = (term.as_independent(index, as_Add=False) for term in _terms(body))
    return sympy.Add(*[scale * sympy.Sum(rest, (index, *ends)) for scale, rest in parts])


def _mean(value: sympy.Expr, among: sympy.Dummy) -> sympy.Expr:
    def of(part: sympy.Expr) -> sympy.Expr:
        if isinstance(part, sympy.Sum) and not part.limits[-1].has(_RANDOM):
            *inner, outer = part.limits
            body = sympy.Sum(part.function, *inner) if inner else part.function
            return _total(_mean(body, among), *outer)
        return part if part == 1 else _MEAN(part.replace(_RANDOM, _NAMED), among)

    parts = (term.as_independent(_RANDOM, as_Add=False) for term in _terms(value))
    return sympy.Add(*[scale * of(rest) for scale, rest in parts])
