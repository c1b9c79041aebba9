"""Rules that work in the model that an intervention leaves: its equations, or its laws."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from exactprob.derivation import rules
from exactprob.derivation.causal.formulas import estimands
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import integrating, mixing, named_families
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.search import offers
from exactprob.derivation.steps import ABDUCTION, GIVEN
from exactprob.derivation.writing import formula
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.causal import abduction, observed, premises, surgery
from exactprob.inference.causal import identification as ids
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model.causes import Atom, Do, Potential, atoms, is_causal, under, without_do
from exactprob.model.facts import Fact
from exactprob.model.node import Node, map_children, rewrite
from exactprob.model.statements import Network
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Conditional, Term

_ORDINARY = (*rules.RULES, *named_families.RULES, *mixing.RULES, *integrating.RULES)
_CUT = saying("By surgery, we cut the arrows into whatever is set, and keep the other mechanisms.")
_THREE_STEPS = saying(
    "Abduction finds what the evidence says of the noises. Action replaces the equation of "
    "whatever is set. Prediction uses the same noises in the new equations."
)


@rule("action and prediction", on=Term, basis="cited", is_causal=True)
def by_equations(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """Where writing out the definitions leaves no intervention."""
    if is_causal(acted := known.in_full(term)) or known.names(term) == term.mentions:
        return
    solved: Any = abduction.solved(acted.condition).items()
    values = {x: formula(to_sympy(v), known.uses_decimals) for x, v in solved if not v.is_random}
    if len(values) == len(acted.given) == len(acted.condition.mentions):
        acted = replace(acted, given=tuple(ev.Compare("=", *pair) for pair in values.items()))
    how = Rewrite(known.placed(acted, known.root), rule="action and prediction")
    if (last := replace(substitute(acted, values), given=acted.given)) != acted:
        is_sure = getattr(last, "kind", "") == "E" and not last.arguments[0].is_random
        last = last.arguments[0] if is_sure else known.placed(last, known.root)
        how = replace(how, rule="action", then=Rewrite(last, rule="prediction"))
    seen = replace(term := without_do(term), given=acted.given)
    is_news = seen != term and not known.population(term).parent
    yield Rewrite(seen, rule=ABDUCTION, then=how, explained=_THREE_STEPS) if is_news else how


@rule("surgery", on=Term, basis="cross-checked", is_causal=True)
def after_surgery(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """If each mechanism is needed in one world only, that world has the ordinary rules."""
    needed = known.mechanisms.copies([lowered := known.in_full(term)])
    copies = {ids.factual(atom): atom for atom in needed}
    changed = {atom.subject.name for atom in needed if isinstance(atom, Potential)}
    is_listed = not known.trials and all(map(known.values, copies))
    if not changed or len(copies) < len(needed) or (is_listed and any(estimands(lowered, known))):
        return
    doing = [p for p in term.given if isinstance(p, Do) and not term.contains(Potential)]

    def done(part: Node) -> Any:
        if not doing or not isinstance(part, Conditional) or changed.isdisjoint(part.mentions):
            return None if doing else copies.get(part)
        inner = map_children(part, lambda child: rewrite(child, done))
        return replace(inner, given=(*doing, *inner.given))

    def back(node: Node) -> Any:
        return known.placed(rewrite(node, done), known.root)

    def lines(how: Rewrite) -> Rewrite:
        parts: Any = {f: tuple(map(back, getattr(how, f))) for f in ("provided", "uses", "because")}
        parts["equations"] = tuple((back(left), lines(right)) for left, right in how.equations)
        return replace(how, after=back(how.after), then=how.then and lines(how.then), **parts)

    for how in offers(_ORDINARY, ids.factual(lowered), _operated(known, tuple(needed))):
        how = replace(lines(how), basis=how.source.basis if how.source else None)
        name = "surgery" if how.rule == GIVEN and not how.then else how.rule
        yield replace(how, rule=name, explained=_CUT + how.explained, cost=how.cost + 0.1)


@lru_cache(maxsize=8)
def _operated(known: Knowledge, copies: tuple[Atom, ...]) -> Knowledge:
    """The facts about these names and potential outcomes alone, with no subscripts."""
    before: Any = known.assumptions
    mechanisms = (facts := premises.CausalFacts(before)).mechanisms
    stated = [premise.statement for premise in (*facts.plain, *facts.causal)]
    for atom in (atom for atom in copies if isinstance(atom, Potential)):
        laws = surgery.laws_of(facts, atom.subject.name)
        fed = [known.lowered(under(law, atom.settings)) for law in laws]
        stated += [law for law in fed if law.condition != ev.NEVER]
    kept = [ids.factual(each) for each in stated if {*atoms(each)} <= {*copies}]
    nodes = {node.name: node for node in map(ids.factual, copies)}
    diagram = observed.undefined(mechanisms, mechanisms.diagram.parents).induced(nodes)
    members = tuple(nodes[name] for name in diagram.parents)
    kept.append(Network(members, tuple(map(diagram.blanket, diagram.parents))))
    each = tuple(Premise(statement, Fact(statement)) for statement in kept)
    scope = replace(known.scope, graph=None)
    world = replace(before.world, scope=scope, facts=tuple(premise.fact for premise in each))
    kind = Dispatcher if isinstance(before, Dispatcher) else Assumptions
    return Knowledge(kind(world, each, known.parameters), known.root)
