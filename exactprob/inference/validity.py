"""Whether cases define a variable: each possible outcome must get exactly one value."""

import itertools
from dataclasses import replace

from exactprob import printing
from exactprob.errors import InvalidVariable, Undecided
from exactprob.inference.engine import Engine
from exactprob.inference.lowering import Lowering, Use
from exactprob.inference.results import Decision
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Proposition
from exactprob.model.terms import Among, Probability, conditions


def validate(engine: Engine, variable: Expr, among: Among) -> Decision:
    """Whether all the cases in `variable` make it a function on the population."""
    lowering = Lowering(engine.scope, among)
    lowering.node(variable)
    given = conditions(*lowering.population(among))
    uses = [replace(use, given=given, among=among) for use in dict.fromkeys(lowering.uses)]
    decisions = [_decided(engine, use) for use in uses]
    plain = Decision("always", f"{engine.show(variable)} has one value at each outcome.")
    return next((d for d in decisions if d.status != "always"), decisions[-1] if uses else plain)


def require(engine: Engine, use: Use) -> None:
    decision = _decided(engine, use)
    if decision.status == "undecided":
        raise Undecided(decision.reason)
    if decision.status != "always":
        raise InvalidVariable(decision.reason)


def _flaws(cases: ex.Cases) -> list[tuple[Proposition, str]]:
    """The events that must be impossible, and what is wrong with an outcome in each."""
    whens = [when for _, when in cases.branches]
    gap = ev.all_of(*map(ev.complement, whens))
    overlaps = [
        (ev.all_of(first, second), "overlap")
        for (a, first), (b, second) in itertools.combinations(cases.branches, 2)
        if a != b and second != ev.complement(first)
    ]
    covered = any(ev.complement(when) == gap or when == ev.ALWAYS for when in whens)
    paired = any(ev.complement(a) == b for a, b in itertools.permutations(whens, 2))
    return ([] if covered or paired else [(gap, "gap")]) + overlaps


def _decided(engine: Engine, use: Use) -> Decision:
    def impossible(event: Proposition) -> Decision:
        claim = ev.Compare("=", Probability(event, given=use.given), ex.ZERO)
        return engine.decide(engine.parameters.put_in(claim))

    name = engine.show(ex.Variable(use.name) if use.name else use.cases)
    population = use.among and use.among.name
    where = f" on {printing.name_text(canonical(population))}" if population else ""
    flaws = _flaws(use.cases)
    whole = impossible(ev.any_of(*[event for event, _ in flaws])) if flaws else None
    if whole is None or whole.status == "always":
        return Decision("always", f"{name} is valid{where}: everyone is in exactly one case.")
    if whole.status == "undecided":
        return replace(whole, reason=f"Whether {name} is valid{where} is open. {whole.reason}")
    lines = [f"{name} is {'not' if whole.status == 'never' else 'not known to be'} valid{where}."]
    fixes = []
    for event, flaw in flaws:
        status = impossible(event).status
        if status != "always":
            lines.append(_described(engine, event, flaw, certain=status == "never"))
            fixes.append(engine.show(ev.Compare("=", Probability(event), ex.ZERO)))
    if whole.status == "never":
        lines.append("Use it in a sub-population that leaves these out, or change its cases.")
    else:
        lines.append(f"If there is no such outcome, add: {'; '.join(fixes)}")
    return replace(whole, reason="\n".join(lines))


def _described(engine: Engine, event: Proposition, flaw: str, *, certain: bool) -> str:
    shown = engine.show(event)
    if flaw == "gap":
        opening = "The cases leave a gap" if certain else "The cases may leave a gap"
        return f"{opening}: where {shown}, none of them holds."
    opening = "The cases overlap" if certain else "The cases may overlap"
    return f"{opening}: where {shown}, two of them give different values."
