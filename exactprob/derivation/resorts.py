"""Working where no chain of rules reaches: by linear algebra on cells, or by a joint table."""

import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.derivation.agreement import Disagreement
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.steps import COMBINATION, COMPUTED, GIVEN, SOLVING
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import formula, minus, replaced, scaled, squared, times, total
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.finite.cells import point
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.outcomes import NoValue, Symbolic, evaluator
from exactprob.model.scope import Declaration
from exactprob.model.statements import Disjoint, Network, Partition, Possible
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_MOST_CELLS = 16
_EFFORT = 20_000
_MOST_ENTRIES = 3 * MOST_CASES


def price(term: Expr, known: Knowledge) -> float:
    """Such that a term is taken apart only by its definition, and only where there are cells."""
    if isinstance(term, Term) and not all(map(known.assumptions.values, known.names(term))):
        return 20
    if isinstance(term, Probability):
        return 50 if term.given else 20
    if isinstance(term, Moment):
        return {"E": 35, "Var": 80, "SD": 90, "Cov": 120, "Corr": 300}[term.kind]
    return 20 if isinstance(term, Term | ex.Parameter) else 1000


def last_resort(term: Expr, derived: list[Probability], known: Knowledge) -> Rewrite:
    """`derived` are the probabilities that have working, the simplest first."""
    with deadline.effort(_EFFORT):
        answer = known.engine.answer(term, known.among)
    derived = [each for each in derived if not known.is_causal(each)]
    for resort in () if known.is_causal(term) else (partial(_combination, derived), _cells, _table):
        with suppress(Undecided, Undetermined, NoValue, Symbolic):
            for rewrite in resort(term, known):
                return rewrite
    return Rewrite(formula(answer.value, known.uses_decimals), rule=COMPUTED, remark=answer.method)


def _combination(derived: list[Probability], term: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """A sum of multiples of known probabilities that counts each outcome as often as `term`."""
    asked = list(dict.fromkeys(outermost(term, Term)))
    probabilities = [t for t in asked if isinstance(t, Probability) and not t.given_variables]
    if not asked or probabilities != asked or len({known.inside(t) for t in asked}) > 1:
        return
    sets, inside = known.sets, known.inside(asked[0])
    usable = [t for t in derived if known.inside(t) == inside and t not in asked][:60]
    regions = [inside]
    for event in (sets.of(t.event) for t in (*probabilities, *usable)):
        halves = ((sets.meet(r, event), sets.without(r, event)) for r in regions)
        regions = [part for part in itertools.chain(*halves) if part != EMPTY]
        if len(regions) > 256:
            return
    symbols: dict[Node, sympy.Symbol] = {t: sympy.Dummy() for t in asked}
    form = to_sympy(term, symbols.get).as_poly(*symbols.values())
    if form is None or form.total_degree() != 1 or not form.domain.is_Numerical:
        return
    rows = []
    for region in regions:
        has = {t: int(sets.implies(region, sets.of(t.event))) for t in (*probabilities, *usable)}
        rows.append([1, *map(has.get, usable), form(*map(has.get, probabilities))])
    reduced, pivots = sympy.Matrix(rows).to_DM().to_field().rref()
    if len(usable) + 1 not in pivots:
        weights = [formula(w, False) for w in reduced.to_Matrix()[: len(pivots), -1]]
        pairs = [(w, at) for w, at in zip(weights, pivots, strict=True) if w != ex.ZERO]
        after = total(scaled(w, usable[at - 1]) if at else w for w, at in pairs)
        yield Rewrite(after, rule=COMBINATION)


@rule(SOLVING, on=Expr, basis="cross-checked")
def _cells(term: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """Every fact as an equation in the probabilities of the cells."""
    names = known.names(term, *[p.statement for p in known.assumptions.about(known.names(term))])
    related = [s for s in known.statements if known.names(s) & names]
    whole = known.moved(Probability(ev.ALWAYS), known.root)
    cells = known.cells(known.nodes(names), known.possible, _MOST_CELLS)
    if not names or not cells or not all(_is_equation(s) or s.is_random for s in related):
        return
    unknown = [replace(whole, event=cell) for cell in cells]

    def within(events: tuple[Proposition, ...]) -> list[Any]:
        return [t for t in unknown if known.sets.all_of([t.event, *events], known.possible)]

    def weighed(variable: Expr, events: tuple[Proposition, ...]) -> Expr:
        at = evaluator(known.lowered(variable))
        values = ((at(point(known.lowered(t.event)) or {}), t) for t in within(events))
        return total(scaled(ex.literal(value), t) for value, t in values if value)

    def opened_term(t: Any) -> Expr:
        assumed = known.assumed(t)
        if isinstance(t, Moment) and t.kind == "Var":
            mean = replace(t, kind="E")
            second = opened_term(replace(mean, arguments=(squared(*t.arguments),)))
            return minus(second, squared(dict(known.equalities).get(mean) or opened_term(mean)))
        if isinstance(t, Moment):
            above = weighed(t.arguments[0], assumed)
        else:
            above = total(within((t.event, *assumed)))
        return ex.Div(above, total(within(assumed))) if assumed else above

    def in_cells(expr: Expr) -> Rewrite | None:
        terms = list(outermost(expr, Term))
        if not all(map(_is_plain, terms)):
            return None
        after = replaced(expr, {t: opened_term(t) for t in terms})
        return Rewrite(after, rule="writing out the cells")

    as_cells = Rewrite(total(unknown), rule="probabilities add up to 1")
    equations: list[tuple[Expr, Rewrite]] = [(ex.ONE, as_cells)]
    for left, right in known.equalities:
        if known.names(left, right) & names and (opened := in_cells(left)):
            then = None if opened.after == left else opened
            equations.append((right, Rewrite(left, rule=GIVEN, then=then)))
    if (opened := in_cells(term)) and len(equations) <= _MOST_CELLS:
        value = formula(known.inferred(term), known.uses_decimals)
        needed = _needed(equations, term, (value, opened), unknown)
        own = [(term, opened)] * (opened.after != term)
        remark = "" if needed else "no cell can be negative"
        yield Rewrite(value, equations=(*(needed or equations), *own), remark=remark)


def _needed(
    equations: list[tuple[Expr, Rewrite]],
    term: Expr,
    wanted: tuple[Expr, Rewrite],
    cells: list[Probability],
) -> list[tuple[Expr, Rewrite]]:
    """Equations of which `wanted` is a combination, with none to spare; none if it is not one."""
    symbols: dict[Node, sympy.Symbol] = {cell: sympy.Dummy() for cell in cells}

    def polynomial(equation: tuple[Expr, Rewrite]) -> Any:
        gap = to_sympy(ex.subtract(equation[0], equation[1].result), symbols.get)
        return sympy.numer(sympy.together(gap)).as_poly(*symbols.values())

    if any(side.mentions for side, _ in equations):
        return equations
    lines = [polynomial(equation) for equation in (*equations, wanted)]
    if any(line is None or line.total_degree() > 1 for line in lines):
        return equations
    monomials = (1, *symbols.values())
    rows = sympy.Matrix([[line.coeff_monomial(each) for each in monomials] for line in lines])
    reduced, pivots = rows.T.to_DM().to_field().rref()
    weights = reduced.to_Matrix()[:, -1]
    if len(equations) in pivots:
        if not rows.free_symbols and rows[:, 1:].to_DM().rank() < len(pivots):
            raise Disagreement(term, to_sympy(wanted[0]))
        return []
    return [equations[at] for at, weight in zip(pivots, weights, strict=False) if weight != 0]


def _is_equation(statement: Node) -> bool:
    """Whether all that it says is in the cells' equations, or in which cells there are."""
    if isinstance(statement, ev.Compare):
        return statement.relation == "=" and all(map(_is_plain, outermost(statement, Term)))
    return isinstance(statement, Disjoint | Partition | Declaration | Possible)


def _is_plain(term: Term) -> bool:
    """Whether it is written in the cells' probabilities and plain numbers."""
    if term.parameters:
        return False
    if isinstance(term, Moment):
        is_listed = not any(outermost(term.arguments[0], Term))
        return term.kind in ("E", "Var") and is_listed and not term.given_variables
    return isinstance(term, Probability) and not term.given_variables


@rule("summing over the joint table", on=Probability | Moment, basis="computed")
def _table(term: Probability | Moment, known: Knowledge) -> Iterator[Rewrite]:
    """A sum over the cells of a table that the facts determine."""
    if getattr(term, "kind", "E") != "E":
        return
    subject = term.event if isinstance(term, Probability) else term.arguments[0]
    names = known.names(subject)
    if term.given_variables or any(outermost(subject, Term)):
        return
    everything = known.names(subject, *[p.statement for p in known.assumptions.about(names)])
    is_stated = any(isinstance(statement, Network | CausalGraph) for statement in known.statements)
    for over in dict.fromkeys([names, everything]):
        nodes = known.nodes(over)
        if known.cells(nodes, known.inside(term), 2_000) is None:
            continue
        variables = tuple(n if isinstance(n, Expr) else ex.Indicator(n) for n in nodes)  # type: ignore[arg-type]
        table = known.engine.table(variables, term.condition, known.population(term))
        at, keys = evaluator(known.lowered(subject)), [vars(node)["name"] for node in nodes]
        cells = [(at(dict(zip(keys, key, strict=True))), p) for key, p in table.items() if p != 0]
        entries = Counter((1 if v is True else v, p) for v, p in cells if v)
        # A lone cell is no working, unless the table is that of the whole of a stated model.
        is_sum = entries.total() > 1 or (over == everything and is_stated)
        if is_sum and len(entries) <= (_MOST_ENTRIES if over == names else _MOST_CELLS):
            parts = [
                times(*[ex.literal(x) for x in (n, v) if x != 1], formula(p, known.uses_decimals))
                for (v, p), n in entries.items()
            ]
            which = {0: "no possible cell", 1: "one cell"}.get(entries.total(), "the cells")
            remark = f"{which} of {', '.join(keys)}"
            yield Rewrite(total(parts), remark=remark)
