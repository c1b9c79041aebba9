"""Applies each mistake of the catalogue wherever it fits in a formula."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy

from exactprob.checking.judge import Judge
from exactprob.checking.mistakes import of_causes, of_events, of_laws, of_moments
from exactprob.checking.mistakes.decompositions import defined, done, routes, undone
from exactprob.checking.mistakes.mistake import Entry, Faulty, Mistake
from exactprob.inference.engine import Engine
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.substitution import substitute
from exactprob.model.terms import EVERYONE, Among, Probability, Term

# Where two give one value the earlier is named, so the more particular come first.
CATALOGUE = tuple(
    entry
    for module in (of_causes, of_laws, of_moments, of_events)
    for entry in vars(module).values()
    if isinstance(entry, Entry)
)


@dataclass(frozen=True)
class WrongAnswer:
    """What `mistake` leads to: `expression` is put for the question, and is worth `value`."""

    mistake: Mistake
    expression: Expr
    value: sympy.Expr


def _sites(node: Node) -> Iterator[Expr]:
    if isinstance(node, Expr):
        yield node
    if not isinstance(node, Term | ex.Binder):
        for child in node.children:
            yield from _sites(child)


def faults(expr: Expr, judge: Judge) -> Iterator[tuple[Mistake, Faulty]]:
    """`expr` with one mistake made in it, in each way that the catalogue knows."""
    shown = (expr, defined(expr, judge))
    for route in routes(expr, judge):
        sites = list(dict.fromkeys(_sites(route)))
        for entry in [entry for entry in CATALOGUE if route in shown or entry.on_the_way]:
            if entry.applies_to is Expr:
                for faulty in entry.rewrite(route, judge):
                    feedback = f"{faulty.why} {entry.mistake.feedback}"
                    yield replace(entry.mistake, feedback=feedback), faulty
                continue
            for site in [site for site in sites if isinstance(site, entry.applies_to)]:
                plain, interventions = undone(site)
                for faulty in entry.rewrite(plain, judge):
                    whole = substitute(route, {site: done(faulty.expression, interventions)})
                    yield entry.mistake, Faulty(whole, None if interventions else faulty.needs)


def wrong_answers(term: Expr, engine: Engine, among: Among = EVERYONE) -> Iterator[WrongAnswer]:
    """The answers that one mistake leads to, each unlike the right one and unlike the others.

    Those for a probability lie strictly between 0 and 1, as others would give themselves away.
    """
    judge = Judge(engine, among)
    seen = [judge.value(term)]
    if seen[0] is None:
        return
    for mistake, faulty in faults(term, judge):
        value, number = judge.value(faulty.expression), judge.number(faulty.expression)
        if isinstance(term, Probability) and number is not None and not 0 < number < 1:
            continue
        if value is not None and all(judge.differ(value, other) for other in seen):
            seen.append(value)
            yield WrongAnswer(mistake, faulty.expression, value)
