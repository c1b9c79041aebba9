"""Writes the effect of an intervention through what can be observed, the textbook's way first."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from exactprob.inference.causal import adjustment
from exactprob.inference.causal.ctf_factors import Identification
from exactprob.inference.causal.products import Algebra, Index, equal
from exactprob.inference.causal.separation import separated
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Potential, atoms, is_causal, subject_of, without_do
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.terms import Probability, Term, conditions, probability

NO_EFFECT, NO_CONFOUNDING = "rule 3 of the do-calculus", "rule 2 of the do-calculus"
BACK_DOOR, FRONT_DOOR = "back-door adjustment", "front-door adjustment"
TRUNCATED, MEDIATION = "the truncated product", "the mediation formula"
_MOST_CHOICES = 6
"""Of sets to adjust for, of values for free names, and of members that could have been left out."""


@dataclass(frozen=True)
class Estimand:
    """A formula with no intervention in it. `method` completes "by ...".

    `through` has the names that are adjusted for, or those whose values make no difference.
    """

    method: str
    formula: Expr
    through: tuple[str, ...] = ()


def estimands(term: Term, diagram: Diagram, scope: Scope) -> Iterator[Estimand]:
    """Formulas that equal the term in every model of the diagram in which both have a value."""
    term, seen = without_do(term), set()
    if not term.contains(Term | ex.SumOver) and term.mentions <= diagram.parents.keys():
        algebra = Algebra(diagram.induced(diagram.ancestors(term.mentions)), scope)
        for each in itertools.chain(_adjusted(term, algebra), _general(term, algebra)):
            if each.formula not in seen:
                seen.add(each.formula)
                yield each


def is_mean(term: Any) -> bool:
    """Whether it is a probability or an expectation, and is given no variable."""
    return getattr(term, "kind", type(term)) in ("E", Probability) and not term.given_variables


def settings_in(node: Node) -> dict[str, Expr]:
    """Each name that is set somewhere in it, with one of its values."""
    parts = (part for part in walk(node) if isinstance(part, Potential | Do))
    return {name.name: value for part in parts for name, value in part.settings}


def factual(node: Node) -> Any:
    return rewrite(node, lambda part: part.subject if isinstance(part, Potential) else None)


def _adjusted(term: Any, algebra: Algebra) -> Iterator[Estimand]:
    """For one intervention. Conditions on what its targets were pick out the treated."""
    diagram = algebra.diagram

    def acting(atom: Any, settings: dict[str, Expr]) -> dict[str, Expr]:
        reaching = diagram.cut(into=settings).ancestors([subject_of(atom).name])
        return {name: value for name, value in settings.items() if name in reaching}

    own = {a: acting(a, {n.name: v for n, v in getattr(a, "settings", ())}) for a in atoms(term)}
    causes = {name: value for each in own.values() for name, value in each.items()}
    doing = [equal(algebra.node[name], value) for name, value in causes.items()]
    if {*doing} <= {*term.given} and all(each.items() <= causes.items() for each in own.values()):
        yield Estimand("consistency" if causes else NO_EFFECT, factual(term))
        return
    treated = [part for part in term.given if part.mentions <= {*causes} and not is_causal(part)]
    rest = replace(term, given=tuple(part for part in term.given if part not in treated))
    is_one_world = all(own[atom] == acting(atom, causes) for atom in atoms(rest))
    rest = factual(rest)
    if not is_one_world or rest.mentions & {*causes} or any(v.is_random for v in causes.values()):
        return
    effects, known = replace(rest, given=()).mentions, ev.And(rest.given).mentions
    is_early = diagram.descendants(causes).isdisjoint(known)
    exact = ev.And(tuple(filter(is_exact, rest.given))).mentions
    sets = adjustment.back_door_sets(diagram, causes, effects, diagram.parents.keys() - effects)
    for names in itertools.chain([()], itertools.islice(sets, _MOST_CHOICES)):
        indices = [Index(name, 0) for name in names if name not in exact]
        if separated(
            diagram.cut(out_of=causes), causes, (effects | known) - exact, {*names, *exact}
        ):
            cell = ev.all_of(*[equal(algebra.node[index.name], index) for index in indices])
            formula = replace(rest, given=conditions(*doing, *rest.given, cell))
            if not indices and (is_early or not treated):
                yield Estimand(NO_CONFOUNDING, formula)
                return
            formula = ex.Mul((formula, probability(cell, *treated, *rest.given)))
            for index in reversed(indices):
                formula = ex.SumOver(index, algebra.node[index.name], formula)
            if is_early and is_mean(term):
                yield Estimand(BACK_DOOR, _written(formula, term, algebra), names)


def is_exact(condition: Node) -> bool:
    """Whether it leaves its name one value: only then does it block a chain or a fork."""
    if isinstance(condition, ev.Compare) and condition.relation == "=":
        return isinstance(condition.left, ex.Variable) and not condition.right.is_random
    return isinstance(getattr(condition, "operand", condition), ex.RandomName)


def _written(formula: Expr, term: Term, algebra: Algebra) -> Any:
    return algebra.written(formula, settings_in(term), {x.name for x in outermost(term, ex.Dummy)})


def _general(term: Any, algebra: Algebra) -> Iterator[Estimand]:
    """In the fewest members from which it can be found, and then in all, row by row."""
    diagram, kept, causes = algebra.diagram, set(algebra.node), settings_in(term)

    def among(names: Collection[str], joins: bool = True) -> Identification:
        return Identification(Algebra(diagram.projected(names), algebra.scope, joins), term)

    if (
        not (causes and is_mean(term))
        or not (whole := among(kept, joins=bool(diagram.hidden))).is_possible
    ):
        return
    is_nested = any(part.contains(Potential) for part in atoms(term))
    sets = adjustment.front_door_sets(diagram, causes, term.mentions - {*causes}, kept)
    for names in () if is_nested else itertools.islice(sets, _MOST_CHOICES):
        if (found := among(term.mentions.union(names))).is_possible:
            yield from (replace(each, through=names) for each in _each(found, FRONT_DOOR, term))
    for name in reversed(algebra.node):
        if name not in term.mentions and among(kept - {name}).is_possible:
            kept.remove(name)
    for found in [among(kept), whole][: 1 + (0 < len(algebra.node) - len(kept) <= _MOST_CHOICES)]:
        is_cut = not found.diagram.hidden and causes.keys().isdisjoint(factual(term).mentions)
        method = "the g-formula" if len(causes) > 1 else TRUNCATED if is_cut else "the ID algorithm"
        yield from _each(found, MEDIATION if is_nested else method, term)


def _each(found: Identification, method: str, term: Term) -> Iterator[Estimand]:
    """A name that the formula leaves free may have any value, or be averaged over."""
    algebra, product = found.algebra, ex.Mul(found.product())
    free = {name: index for name, index in found.free.items() if index in walk(product)}
    ranges = [map(ex.literal, algebra.scope.names[name].values or ()) for name in free]
    rows = itertools.islice(itertools.product(*ranges), _MOST_CHOICES)
    choices = [substitute(product, dict(zip(free.values(), row, strict=True))) for row in rows]
    weighed = (algebra.factor(tuple(free.items()), {}), *product.factors)
    for each in choices or [ex.Mul(algebra.summed(free.values(), weighed))]:
        yield Estimand(method, _written(each, term, algebra), tuple(free))
