"""Writes the effect of an intervention through what can be observed, the textbook's way first."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.causal import adjustment
from exactprob.inference.causal.ctf_factors import Identification
from exactprob.inference.causal.products import Algebra, Ratio, equal, has, index_for
from exactprob.inference.causal.separation import separated
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Potential, is_causal, without_do
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Probability, Term, conditions, probability

NO_EFFECT = "rule 3 of the do-calculus"
NO_CONFOUNDING = "rule 2 of the do-calculus"
CONSISTENCY = "consistency"
BACK_DOOR = "back-door adjustment"
FRONT_DOOR = "front-door adjustment"
TRUNCATED = "the truncated product"
G_FORMULA = "the g-formula"
MEDIATION = "the mediation formula"
GENERAL = "the ID algorithm"

_MOST_CHOICES = 6
"""Of sets to adjust for, or of values for the names that a formula leaves free."""
_MOST_MEMBERS = 10
"""A formula in more is offered only if the effect cannot be found from fewer."""


@dataclass(frozen=True)
class Estimand:
    """A formula with no intervention in it. `method` completes "by ...".

    `through` has the names that are adjusted for, or those whose values make no difference.
    """

    method: str
    formula: Expr
    through: tuple[str, ...] = ()


def estimands(term: Probability | Moment, diagram: Diagram, scope: Scope) -> Iterator[Estimand]:
    """Formulas that equal the term in every model of the diagram in which both have a value."""
    term = without_do(term)
    if term.contains(Term) or not term.mentions <= diagram.parents.keys():
        return
    diagram, seen = diagram.induced(diagram.ancestors(term.mentions)), set()
    for each in itertools.chain(_adjusted(term, diagram, scope), _general(term, diagram, scope)):
        if (key := _spelling(each.formula)) not in seen:
            seen.add(key)
            yield each


def _spelling(formula: Expr) -> Any:
    terms = outermost(formula, Term)
    return frozenset((replace(t, given=()), frozenset(t.given)) for t in terms) or formula


def consistent(term: Any) -> Any:
    """With Y for Y_{X=x} wherever X = x."""

    def within(node: Any, events: Collection[Node]) -> Any:
        def rule(part: Node) -> Node | None:
            is_so = isinstance(part, Potential) and all(equal(*s) in events for s in part.settings)
            return vars(part)["subject"] if is_so else None

        return rewrite(node, rule)

    if isinstance(term, Probability):
        term = replace(term, event=within(term.event, [*ev.conjuncts(term.event), *term.given]))
    return within(term, term.given)


def _acting(atom: Any, settings: dict[str, Any], diagram: Diagram) -> dict[str, Any]:
    """The settings that can make a difference to it."""
    causes = diagram.cut(into=settings).ancestors([getattr(atom, "subject", atom).name])
    return {name: value for name, value in settings.items() if name in causes}


def settings_in(node: Node) -> dict[str, Expr]:
    """Each name that is set somewhere in it, with one of its values."""
    parts = (part for part in walk(node) if isinstance(part, Potential | Do))
    return {name.name: value for part in parts for name, value in part.settings}


def factual(node: Node) -> Any:
    """Without its subscripts."""
    return rewrite(node, lambda part: part.subject if isinstance(part, Potential) else None)


def _adjusted(term: Any, diagram: Diagram, scope: Scope) -> Iterator[Estimand]:
    """For one intervention. Conditions on what its targets were pick out the treated."""
    atoms: list[Any] = list(outermost(term, Potential | ex.RandomName))  # type: ignore[arg-type]
    written = {a: {n.name: v for n, v in getattr(a, "settings", ())} for a in atoms}
    acting = {atom: _acting(atom, own, diagram) for atom, own in written.items()}
    causes = {name: value for own in acting.values() for name, value in own.items()}
    if not causes:
        yield Estimand(NO_EFFECT, factual(term))
        return
    if not is_causal(seen := consistent(term)):
        yield Estimand(CONSISTENCY, seen)
        return
    treated = [part for part in term.given if part.mentions <= {*causes} and not is_causal(part)]
    rest = replace(term, given=tuple(part for part in term.given if part not in treated))
    own: list[Any] = list(outermost(rest, Potential | ex.RandomName))  # type: ignore[arg-type]
    if any(acting[atom] != _acting(atom, causes, diagram) for atom in own):
        return
    rest = factual(rest)
    if any(value.is_random for value in causes.values()) or rest.mentions & causes.keys():
        return
    effects, known = replace(rest, given=()).mentions, ev.And(rest.given).mentions
    is_early = diagram.descendants(causes).isdisjoint(known)
    doing = [equal(scope.names[name].node, value) for name, value in causes.items()]
    sets = adjustment.back_door_sets(diagram, causes, effects, diagram.parents.keys() - effects)
    # Only a condition that gives a name one value closes the paths through it.
    exact = {n for part in rest.given if _is_exact(part) for n in part.mentions}
    cut = diagram.cut(out_of=causes)
    for names in itertools.chain([()], itertools.islice(sets, _MOST_CHOICES)):
        through = tuple(name for name in names if name not in exact)
        if not separated(cut, causes, (effects | known) - exact, {*through, *exact}):
            continue
        if not through and (is_early or not treated):
            yield Estimand(NO_CONFOUNDING, replace(rest, given=conditions(*doing, *rest.given)))
            return
        if is_early and getattr(term, "kind", "E") == "E" and not term.given_variables:
            yield Estimand(BACK_DOOR, _back_door(rest, doing, treated, through, scope), through)


def _is_exact(part: Node) -> bool:
    if isinstance(part, ev.Compare) and part.relation == "=" and not part.right.is_random:
        part = part.left
    return isinstance(part.operand if isinstance(part, ev.Not) else part, ex.RandomName)


def _back_door(term: Any, doing: Any, treated: Any, names: tuple[str, ...], scope: Scope) -> Expr:
    indices: dict[Any, ex.Dummy] = {}
    taken = [p.name for part in (term, *doing) for p in outermost(part, ex.Dummy)]
    for name in names:
        indices[scope.names[name].node] = index = index_for(name, scope, taken)
        taken.append(index.name)
    cell = ev.all_of(*itertools.starmap(equal, indices.items()))
    stratum = replace(term, given=conditions(*doing, *term.given, cell))
    formula: Expr = ex.Mul((stratum, probability(cell, *treated, *term.given)))
    for member, index in reversed(indices.items()):
        formula = ex.SumOver(index, member, formula)
    return formula


def _general(term: Any, diagram: Diagram, scope: Scope) -> Iterator[Estimand]:
    """In the fewest members from which it can be found, and then in all."""
    if getattr(term, "kind", "E") != "E" or term.given_variables:
        return
    items = term.arguments if isinstance(term, Moment) else tuple(ev.conjuncts(term.event))

    def among(names: Collection[str]) -> Identification:
        deadline.check()
        return Identification(Algebra(diagram.projected(names), scope), items, term.given)

    kept = set(diagram.parents)
    if not (whole := among(kept)).is_possible:
        return
    settings = [pair for p in walk(term) if isinstance(p, Potential) for pair in p.settings]
    causes = {name.name for name, _ in settings}
    is_nested = any(value.is_random for _, value in settings)
    if not is_nested and (effects := term.mentions - causes):
        sets = adjustment.front_door_sets(diagram, causes, effects, kept)
        for names in itertools.islice(sets, _MOST_CHOICES):
            if (found := among(term.mentions.union(names))).is_possible:
                yield from (replace(e, through=names) for e in _each(found, FRONT_DOOR, term))
    for name in reversed(diagram.parents):
        if name not in term.mentions and among(kept - {name}).is_possible:
            kept.remove(name)
    for found in [among(kept), whole][: 1 + (len(kept) < len(diagram.parents) <= _MOST_MEMBERS)]:
        method = G_FORMULA if len(causes) > 1 else GENERAL
        is_one_world = len(set(settings)) == len(causes)
        method = TRUNCATED if is_one_world and not found.diagram.hidden else method
        yield from _each(found, MEDIATION if is_nested else method, term)


def _each(found: Identification, method: str, term: Term) -> Iterator[Estimand]:
    """A name that the formula leaves free may have any value, or be averaged over."""
    algebra, product = found.algebra, found.product()
    free = [index for index in found.free.values() if has(product, index)]
    if method == G_FORMULA and any(isinstance(p, Ratio) for f in product for p in walk(f)):
        method = GENERAL
    members = [algebra.scope.names[index.name] for index in free]
    ranges = [(1, 0) if each.kind == "event" else each.values or () for each in members]
    choices = [
        tuple(substitute(f, dict(zip(free, map(ex.literal, at), strict=True))) for f in product)
        for at in itertools.islice(itertools.product(*ranges), _MOST_CHOICES)
    ]
    if not choices:
        chance = algebra.factor(tuple((index.name, index) for index in free), {})
        choices = [algebra.summed(free, (chance, *product))]
    first = {name.name for p in walk(term) if isinstance(p, Potential) for name, _ in p.settings}
    taken = {each.name for each in outermost(term, ex.Dummy)}
    for each in choices:
        yield Estimand(method, algebra.written(each, first, taken), tuple(i.name for i in free))
