"""Says which moments a question lacks."""

import math

import sympy

from exactprob.errors import Undecided, Undetermined
from exactprob.inference.as_facts import blank
from exactprob.inference.moments.expansion import Monomial, as_variable, covaried, ordered
from exactprob.inference.moments.system import System
from exactprob.inference.results import Extent
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Independent
from exactprob.model.terms import Moment, Probability, Term, expectation, probability


def undetermined(
    system: System, expr: Expr, value: sympy.Expr, extent: Extent | None
) -> Undetermined:
    engine = system.stated.engine
    show, unknowns = engine.show, system.expansion.unknowns
    ends = extent and f": the facts allow anything from {show(extent.low)} to {show(extent.high)}"
    opening = f"{show(expr)} is not determined{ends or ''}."
    if isinstance(expr, Probability):
        names = ", ".join(sorted(expr.mentions))
        said = f"{opening}\nMoments do not fix a probability. State the law of {names}."
        return Undetermined(said, bounds=extent, missing=(blank(engine, expr),))
    free = [symbol for symbol in unknowns if symbol in value.free_symbols]
    terms, pairs = [term_of(unknowns[s]) for s in free], [covaried(unknowns[s]) for s in free]
    missing, advice = tuple(blank(engine, term) for term in terms), "Add"
    are_covariances = all(len(set(pair)) == 2 for pair in pairs)
    if are_covariances and system.point(*[sympy.Eq(s, 0) for s in free]) is not None:
        every = tuple(dict.fromkeys(x for pair in pairs for x in pair))
        groups = [every] if len(pairs) == math.comb(len(every), 2) else pairs
        missing = tuple(show(Independent(group)) for group in groups)
        advice = "State that, or, if the variables are independent, add"
    lacking = " or ".join(map(show, terms))
    said = f"{opening}\nThe facts do not give {lacking}.\n{advice}: {', '.join(missing)}"
    return Undetermined(said, bounds=extent, missing=missing)


def unsettled(system: System, expr: Expr, value: sympy.Expr) -> Undecided:
    engine = system.stated.engine
    if system.stated.is_all_rest and system.stated.premises:
        return engine.no_method(expr)
    terms = [term_of(system.expansion.unknowns[symbol]) for symbol in system.free(value)]
    lacking = " and ".join(sorted(engine.show(term) for term in terms if term != expr))
    return Undecided(
        f"Linearity does not settle {engine.show(expr)}{lacking and ' without '}{lacking}.\n"
        "State that, or the laws of the variables and how they depend on each other."
    )


def term_of(monomial: Monomial) -> Term:
    """The term that a user would state to give this unknown."""
    if pair := covaried(monomial):
        return Moment("Var", pair[:1]) if pair[0] == pair[1] else Moment("Cov", pair)
    events = [f.event for f, _ in ordered(monomial) if isinstance(f, ex.Indicator)]
    others = frozenset(part for part in monomial if not isinstance(part[0], ex.Indicator))
    return expectation(as_variable(others), *events) if others else probability(ev.all_of(*events))
