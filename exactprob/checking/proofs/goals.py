"""The lines at which a proof of a claim may end."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.checking.proofs.event_logic import within
from exactprob.checking.proofs.formulas import Formulas
from exactprob.checking.proofs.stated_laws import value_of
from exactprob.inference.engine import Engine
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Follows, Independent
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term, probability

_MOST_VALUES = 4

Goal = list[ev.Compare]
"""Lines that together show the claim."""


def _letter(node: Node, taken: frozenset[str]) -> str | None:
    """Its name, if it is a letter of the proof's own, and so stands for any value."""
    return node.name if isinstance(node, ex.Parameter) and node.name not in taken else None


def _point(term: Term, variable: Expr, taken: frozenset[str]) -> str | None:
    """The letter at which the term is the variable's pmf, density, cdf or tail."""
    match term:
        case Probability(ev.Compare("=" | "<" | "<=" | ">" | ">=", left, at)) | DensityAt(left, at):
            return _letter(at, taken) if left == variable else None
    return None


def ranges(claim: Proposition, terms: Sequence[Term], taken: frozenset[str]) -> list[Condition]:
    """A law is shown on its support, so the letter for its value lies there."""
    law = (
        families.member(claim.law)
        if isinstance(claim, Follows) and not claim.law.is_random
        else None
    )
    if not (isinstance(claim, Follows) and isinstance(law, Univariate)):
        return []
    letters = dict.fromkeys(filter(None, (_point(term, claim.variable, taken) for term in terms)))
    return [condition for letter in letters for condition in within(law, sympy.Symbol(letter))]


def goals(
    claim: Proposition, formulas: Formulas, terms: Sequence[Term], taken: frozenset[str]
) -> list[Goal]:
    """Those with letters take them from the `terms` that the proof has."""
    parts: list[Any] = list(ev.conjuncts(claim))
    if all(isinstance(part, ev.Compare) and part.relation != "!=" for part in parts):
        return [parts]
    if isinstance(claim, Follows):
        return [[line] for line in _of_law(claim, formulas, terms, taken)]
    if isinstance(claim, Independent):
        return list(_of_independence(claim, formulas.logic.engine, terms, taken))
    return []


def _of_law(
    claim: Follows, formulas: Formulas, terms: Sequence[Term], taken: frozenset[str]
) -> Iterator[ev.Compare]:
    """The claim is true, so the engine's formula for the term is the law's."""
    for term in terms:
        letters = term.parameters - taken
        is_mgf = isinstance(term, Moment) and term.kind == "E" and len(letters) == 1
        if is_mgf:
            exponent = sympy.Symbol(*letters) * formulas.variable(claim.variable)
            is_mgf = formulas.variable(term.children[-1]) == sympy.expand(sympy.exp(exponent))  # type: ignore[arg-type]
        if term.given == claim.given and (is_mgf or _point(term, claim.variable, taken)):
            value = value_of(formulas, term)
            if value is not None and value.free_symbols & set(map(sympy.Symbol, letters)):
                yield ev.Compare("=", term, from_sympy(value))


def _of_independence(
    claim: Independent, engine: Engine, terms: Sequence[Term], taken: frozenset[str]
) -> Iterator[Goal]:
    given = [part for part in claim.given if isinstance(part, Proposition)]
    fixed = [
        _cases(variable, engine, terms, taken, is_whole=True) for variable in claim.given_variables
    ]
    blocks = [_cases(block, engine, terms, taken) for block in claim.blocks]
    for choice in itertools.product(*blocks, *fixed):
        letters = [name for events in choice for name in events[0].parameters - taken]
        if len(set(letters)) < len(letters):
            continue
        each = list(itertools.product(*choice))
        size = len(blocks)
        pairs = [(events[:size], (*given, *events[size:])) for events in each]
        yield [line for events, conditions in pairs for line in _products(events, conditions)]
        for at in (0, 1) if size == 2 else ():
            yield [_unmoved(events[at], events[1 - at], conditions) for events, conditions in pairs]


def _cases(
    block: Any,
    engine: Engine,
    terms: Sequence[Term],
    taken: frozenset[str],
    *,
    is_whole: bool = False,
) -> list[list[Proposition]]:
    """Each list has enough events to stand for the block.

    Unless it must be `is_whole`, one value of a variable may be left out, as the others fix it.
    """
    if isinstance(block, Proposition):
        return [[block]]
    values = engine.values(block.name) if isinstance(block, ex.Variable) else None
    tests = dict.fromkeys(
        part for term in terms for part in term.descendants if isinstance(part, ev.Compare)
    )
    law = [
        fact.statement
        for fact in engine.premises
        if isinstance(fact.statement, Follows) and fact.statement.variable == block
    ]
    is_discrete = bool(values) or any(
        not f.law.is_random and families.member(f.law).discrete for f in law
    )
    relations = ["="] * is_discrete + ["<", "<=", ">", ">="] * (not is_whole)
    found: list[list[Proposition]] = [
        [test]
        for test in tests
        if test.left == block and test.relation in relations and _letter(test.right, taken)
    ]
    events = [ev.Compare("=", block, ex.literal(value)) for value in values or ()]
    if 1 < len(events) <= _MOST_VALUES:
        found += map(list, itertools.combinations(events, len(events) - (not is_whole)))
    return found


def _products(events: Sequence[Proposition], given: Sequence[Proposition]) -> Iterator[ev.Compare]:
    for size in range(2, len(events) + 1):
        for some in itertools.combinations(events, size):
            product = ex.multiply(*[probability(event, *given) for event in some])
            yield ev.Compare("=", probability(ev.all_of(*some), *given), product)


def _unmoved(event: Proposition, other: Proposition, given: Sequence[Proposition]) -> ev.Compare:
    return ev.Compare("=", probability(event, other, *given), probability(event, *given))
