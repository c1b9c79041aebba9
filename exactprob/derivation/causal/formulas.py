"""Rules that write an effect through what is observed, and say why that may be done."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.rules.stated import each_level, each_summand
from exactprob.derivation.separations import MOST_PATHS, as_set
from exactprob.derivation.steps import EACH_VALUE
from exactprob.inference.causal import identification as ids
from exactprob.inference.causal.adjustment import back_door_paths
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term

_MOST_FORMULAS = 4
_WHY = {
    ids.NO_EFFECT: "No directed path leads from #0 to #1.",
    ids.NO_CONFOUNDING: "No back-door path from #0 to #1 is open, so doing is the same as seeing.",
    ids.BACK_DOOR: "The set #2 has no descendant of #0, and blocks every back-door path to #1{}.",
    ids.FRONT_DOOR: "The set #2 intercepts every directed path from #0 to #1. No back-door path "
    "from #0 to it is open, and #0 blocks every back-door path from it to #1.",
    ids.TRUNCATED: "We cut the arrows into #0, and all else keeps its law given its parents.",
    ids.MEDIATION: "No hidden cause ties what happens under one setting to the other.",
}
_REMARKS = {ids.BACK_DOOR: "{} blocks ", ids.FRONT_DOOR: "through {}"}


def estimands(term: Any, known: Knowledge) -> Iterator[ids.Estimand]:
    """Of a lowered term, in the names that the facts speak of."""
    spoken = term.mentions.union(*[each.subject for each in known.dependences])
    diagram = known.mechanisms.seen(spoken | known.causes(spoken))
    return ids.estimands(term, diagram, known.scope)


@rule("identification", on=Term, basis="cited", is_causal=True)
def identified(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    is_open = ids.settings_in(lowered := known.in_full(term)) or known.names(term) == term.mentions
    found = estimands(lowered, known) if is_open and not any(each_level(term, known)) else ()
    for rank, each in enumerate(itertools.islice(found, _MOST_FORMULAS)):
        how = replace(explained(term, each, known), cost=1 + rank / 2)
        for last in each_summand.offer(how.after, known):
            then = None if last.after == how.after else last
            yield replace(how, then=then, cost=how.cost + last.cost, basis=last.basis)


@rule(EACH_VALUE, on=Term, basis="proved", is_causal=True)
def each_setting(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    """do(X = x) is do(X = 0) if x = 0, and so on."""
    for name, x in ids.settings_in(term).items():
        values = known.values(*known.nodes([name])) if isinstance(x, ex.Parameter) else None
        whens = {v: ev.Compare("=", x, v) for v in map(known.literal, values or ())}
        is_free = all(known.parameters.allows(to_sympy(when)) for when in whens.values())
        if whens and x.parameters.isdisjoint(known.fixed) and is_free:
            each = tuple((substitute(term, {x: value}), when) for value, when in whens.items())
            yield Rewrite(ex.Cases(each), cost=0.5)


def explained(term: Any, found: ids.Estimand, known: Knowledge) -> Rewrite:
    """With the set that is adjusted for, and the paths that it blocks."""
    diagram, causes = known.mechanisms.diagram, sorted(ids.settings_in(term))
    effects = sorted(replace(term, given=()).mentions.intersection(diagram.parents) - {*causes})
    sides = [as_set(each) if len(each) != 1 else known.nodes(each)[0] for each in (causes, effects)]
    each = back_door_paths(diagram, causes, effects) if found.method == ids.BACK_DOOR else ()
    paths, more = [*itertools.islice(each, MOST_PATHS)], ", and so on" * any(each)
    because = (as_set(found.through), *paths) if found.through else ()
    remark = _REMARKS.get(found.method, "any values of {} will do") if because else ""
    remark = "for {}" if found.method == ids.BACK_DOOR and because and not paths else remark
    named = ", namely " * bool(paths) + ", ".join(f"#{3 + at}" for at in range(len(paths)))
    why = _WHY.get(found.method, "").format(named + more) if causes and effects else ""
    return Rewrite(
        known.placed(found.formula, known.root),
        rule=found.method,
        because=because,
        remark=remark + ", ".join(["{}"] * len(paths)) + more,
        explained=saying(why, *sides, *because) if why else (),
    )
