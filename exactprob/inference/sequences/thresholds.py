"""Events that compare a count or a sum with a symbol."""

import sympy

from exactprob.inference.sequences.automaton import finite_valued
from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local, leaves
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.symbolic import to_sympy

BINOMIAL = "the binomial formula"
EACH_VALUE = "taking each value in turn"
_MOST_VALUES = 500


def settled(setting: Processes, event: Proposition) -> Proposition:
    """The event less its comparisons of a count or a time with what it can never be."""

    def rule(part: Node) -> Node | None:
        if not isinstance(part, ev.Compare):
            return None
        relation, left, right = part.relation, part.left, part.right
        if isinstance(right, Statistic):
            relation, left, right = ev.MIRRORED[relation], right, left
        if not (isinstance(left, Statistic) and right.parameters) or right.mentions:
            return part
        holds = _comparison(setting, relation, left, to_sympy(right))
        return part if holds is None else ev.ALWAYS if holds else ev.NEVER

    return ev.all_of(*[rewrite(part, rule) for part in ev.conjuncts(event)])


def _comparison(
    setting: Processes, relation: ev.Relation, statistic: Statistic, level: sympy.Expr
) -> bool | None:
    is_count = statistic.method == "sum" and isinstance(statistic.body, ex.Indicator)
    size, region = statistic.size, setting.parameters
    if size.mentions or not (is_count or statistic.method == "first"):
        return None
    if region.implies(level < (0 if is_count else to_sympy(statistic.low))):
        return relation in (">", ">=", "!=")
    if is_count and region.implies(sympy.And(level > to_sympy(size), level > 0)):
        return relation in ("<", "<=", "!=")
    if relation in ("=", "!=") and region.readily_implies(~sympy.Contains(level, sympy.S.Integers)):
        return relation == "!="
    return None


def binomial(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    match condition:
        case ev.Compare("=", Statistic(method="sum", body=ex.Indicator()) as count, wanted):
            size = count.size
            fixed = not (value.mentions or wanted.mentions or size.mentions) and size != ex.INFINITY
            if fixed and is_local(count) and setting.is_trials(min(count.mentions)):
                element, n, k = OneElement(setting), to_sympy(size), to_sympy(wanted)
                p = element.solved(element.mean(at(count, ex.ONE)))
                setting.provided(sympy.Contains(k, sympy.S.Integers), k >= 0, k <= n)
                if k.free_symbols and not (k.free_symbols | n.free_symbols) & p.free_symbols:
                    return to_sympy(value) * sympy.binomial(n, k) * p**k * (1 - p) ** (n - k)
    return None


def each_value(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    """The probability as a sum of cases on the symbols, one for each value of what is random."""
    found = tuple(dict.fromkeys(leaves(condition)))
    variables = ex.Tuple(found)
    if value.mentions or variables.parameters or not condition.parameters:
        return None
    if not finite_valued.applies(setting, condition):
        return None
    if any(getattr(leaf, "high", None) == ex.INFINITY for leaf in found):
        return None
    law = finite_valued.weighed(setting, variables, ev.ALWAYS, whole_law=True)
    if len(law.table) > _MOST_VALUES:
        return None
    cases: dict[sympy.Basic, sympy.Expr] = {}
    for values, weight in law.table.items():
        outcome = dict(zip(found, map(ex.literal, values), strict=True))
        where = to_sympy(rewrite(condition, outcome.get))
        cases[where] = cases.get(where, 0) + setting.ring.quotient([weight], [law.total])
    pieces = [(p, where.canonical if where.is_Relational else where) for where, p in cases.items()]
    are_points = all(where.is_Equality and where.rhs.is_number for _, where in pieces)
    if are_points and len({where.lhs for _, where in pieces}) == 1:
        return to_sympy(value) * sympy.Piecewise(*pieces, (0, True))
    return to_sympy(value) * sympy.Add(*[sympy.Piecewise(piece, (0, True)) for piece in pieces])
