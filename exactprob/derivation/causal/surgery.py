"""Rules that work in the model that an intervention leaves: its equations, or its laws."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from exactprob.derivation import rules
from exactprob.derivation.causal.formulas import estimands, explained
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import integrating, mixing, named_families
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.search import offers
from exactprob.derivation.steps import ABDUCTION
from exactprob.derivation.writing import formula
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.causal import identification as ids
from exactprob.inference.causal.abduction import solved
from exactprob.inference.causal.observed import undefined
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.causal.surgery import laws_of
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model.causes import Do, Settings, atoms, is_causal, potential, under, without_do
from exactprob.model.facts import Fact
from exactprob.model.node import Node, map_children, rewrite
from exactprob.model.statements import Network
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Conditional, Term

_ORDINARY = (*rules.RULES, *named_families.RULES, *mixing.RULES, *integrating.RULES)
_THREE_STEPS = saying(
    "Abduction finds what the evidence says of the noises. Action replaces the equation of "
    "whatever is set. Prediction uses the same noises in the new equations."
)
_CUT = saying("We cut the arrows into whatever is set, and keep every other mechanism.")


@rule("action and prediction", on=Term, basis="cited", is_causal=True)
def by_equations(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """Where writing out the definitions leaves no intervention."""
    if is_causal(acted := known.in_full(term)):
        return
    if known.names(term) == term.mentions:
        found = ids.Estimand(ids.NO_EFFECT, known.placed(acted, known.root))
        yield explained(term, found, known)
        return
    values: Any = {x: v for x, v in solved(acted.condition).items() if not v.is_random}
    values = {x: formula(to_sympy(value), known.uses_decimals) for x, value in values.items()}
    is_exact = all(getattr(part, "relation", "") == "=" for part in acted.given)
    if is_exact and len(values) == len(acted.given) == len(acted.condition.mentions):
        acted = replace(acted, given=tuple(ev.Compare("=", *pair) for pair in values.items()))
    predicted = replace(substitute(replace(acted, given=()), values), given=acted.given)
    how = Rewrite(known.placed(acted, known.root), rule="action and prediction")
    if predicted != acted:
        is_sure = getattr(acted, "kind", "") == "E" and not predicted.arguments[0].is_random
        last = predicted.arguments[0] if is_sure else known.placed(predicted, known.root)
        how = replace(how, rule="action", then=Rewrite(last, rule="prediction"))
    seen = replace(without_do(term), given=acted.given)
    if acted.given and not known.population(term).parent and seen != without_do(term):
        how = Rewrite(seen, rule=ABDUCTION, then=how, explained=_THREE_STEPS)
    yield how


@rule("surgery", on=Term, basis="cross-checked", is_causal=True)
def after_surgery(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """What follows one intervention is a distribution like any other, and has the same rules."""
    lowered = known.in_full(term)
    settings: Any = tuple((*known.nodes([n]), v) for n, v in ids.settings_in(lowered).items())
    if (
        not settings
        or any(v.is_random for _, v in settings)
        or not _is_in(lowered, settings, known)
    ):
        return
    is_listed = all(known.values(node) for node in known.nodes(known.causes(lowered.mentions)))
    if is_listed and not known.trials and any(estimands(lowered, known)):
        return
    changed = known.scope.graph and known.scope.graph.diagram.descendants(ids.settings_in(lowered))

    def done(part: Node) -> Any:
        if not isinstance(part, Conditional) or part.mentions.isdisjoint(changed or ()):
            return None
        inner = map_children(part, lambda child: rewrite(child, done))
        return replace(inner, given=(Do(settings), *inner.given))

    def back(node: Node) -> Any:
        return known.placed(rewrite(node, done), known.root)

    def lines(how: Rewrite) -> Rewrite:
        parts: Any = {f: tuple(map(back, getattr(how, f))) for f in ("provided", "uses", "because")}
        parts["equations"] = tuple((back(left), lines(right)) for left, right in how.equations)
        return replace(how, after=back(how.after), then=how.then and lines(how.then), **parts)

    for how in offers(_ORDINARY, ids.factual(lowered), _operated(known, settings)):
        basis = how.source and how.source.basis
        yield replace(lines(how), basis=basis, explained=(*_CUT, *how.explained))


def _is_in(node: Node, settings: Settings, known: Knowledge) -> bool:
    """Whether all its names are as they would have been under the settings."""
    return all(a == known.lowered(potential(ids.factual(a), settings)) for a in atoms(node))


@lru_cache(maxsize=8)
def _operated(known: Knowledge, settings: Settings) -> Knowledge:
    """The facts that hold after the intervention, with no subscripts."""
    before: Any = known.assumptions
    facts = CausalFacts(before)
    laws = [law for name in facts.mechanisms.members for law in laws_of(facts, name)]
    fed = [
        known.lowered(under(law, settings)) for law in laws if law.variable not in dict(settings)
    ]
    stated = [premise.statement for premise in (*facts.plain, *facts.causal)]
    stated += [law for law in fed if is_causal(law) and law.condition != ev.NEVER]
    kept = [ids.factual(each) for each in stated if _is_in(each, settings, known)]
    diagram = undefined(facts.mechanisms, facts.mechanisms.diagram.parents)
    diagram = diagram.induced(diagram.parents.keys() - {name.name for name, _ in settings})
    members = tuple(map(facts.mechanisms.node, diagram.parents))
    kept.append(Network(members, tuple(map(diagram.blanket, diagram.parents))))
    premises = tuple(Premise(each, Fact(each)) for each in kept)
    scope = replace(known.scope, graph=None)
    world = replace(before.world, scope=scope, facts=tuple(premise.fact for premise in premises))
    kind = Dispatcher if isinstance(before, Dispatcher) else Assumptions
    return Knowledge(kind(world, premises, known.parameters), known.root)
