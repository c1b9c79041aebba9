"""Rules that write an effect through what is observed, and say why that may be done."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.rules.stated import each_summand
from exactprob.derivation.separations import MOST_PATHS, as_set
from exactprob.inference.causal import identification as ids
from exactprob.inference.causal.adjustment import back_door_paths
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.terms import Moment, Probability

_MOST_FORMULAS = 4
_WHY = {
    ids.NO_EFFECT: "No directed path leads from #0 to #1.",
    ids.NO_CONFOUNDING: "No back-door path from #0 to #1 is open, so doing is the same as seeing.",
    ids.BACK_DOOR: "The set #2 has no descendant of #0, and blocks every back-door path to #1{}.",
    ids.FRONT_DOOR: "The set #2 intercepts every directed path from #0 to #1. No back-door path "
    "from #0 to it is open, and #0 blocks every back-door path from it to #1.",
    ids.TRUNCATED: "We cut the arrows into #0. Everything else keeps its law given its parents.",
    ids.MEDIATION: "No hidden cause ties what happens under one setting to the other.",
}


def estimands(term: Any, known: Knowledge) -> Iterator[ids.Estimand]:
    """Of a lowered term, in the names that the facts speak of."""
    mechanisms = Mechanisms(known.scope)
    term = mechanisms.folded(term)
    spoken = term.mentions.union(*[each.subject for each in known.dependences])
    return ids.estimands(term, mechanisms.seen(spoken | known.causes(spoken)), known.scope)


@rule("identification", on=Probability | Moment, basis="cited", is_causal=True)
def identified(term: Any, known: Knowledge) -> Iterator[Rewrite]:
    lowered = known.in_full(term)
    found = estimands(lowered, known) if is_causal(lowered) else iter(())
    for rank, each in enumerate(itertools.islice(found, _MOST_FORMULAS)):
        formula = known.placed(each.formula, known.root)
        how = replace(explained(term, each, known), after=formula, cost=1 + rank / 2)
        if not (isinstance(formula, ex.SumOver) or formula.contains(ex.SumOver)):
            yield how
            continue
        for written in each_summand(formula, known):
            yield replace(
                how.followed_by(written), cost=how.cost + written.cost, basis=written.basis
            )


def explained(term: Any, found: ids.Estimand, known: Knowledge) -> Rewrite:
    """With the set that is adjusted for, and the paths that it blocks."""
    diagram, causes = Mechanisms(known.scope).diagram, ids.settings_in(term).keys()
    effects = replace(term, given=()).mentions - causes
    sides = [known.nodes(names) for names in (causes, effects)]
    gaps: list[Any] = [x[0] if len(x) == 1 else as_set(vars(n)["name"] for n in x) for x in sides]
    gaps.append(through := as_set(found.through))
    how = Rewrite(found.formula, rule=found.method)
    paths: tuple[Any, ...] = ()
    if found.method == ids.BACK_DOOR:
        paths = tuple(itertools.islice(back_door_paths(diagram, causes, effects), MOST_PATHS))
        paths = paths if len(paths) < MOST_PATHS else ()
        blocked = ", ".join(["{}"] * len(paths)) or "every back-door path"
        how = replace(how, remark=f"{{}} blocks {blocked}", because=(through, *paths))
    elif found.through:
        said = "through {}" if found.method == ids.FRONT_DOOR else "any values of {} will do"
        how = replace(how, remark=said, because=(through,))
    if why := _WHY.get(found.method) if effects and not effects & {*found.through} else None:
        listed = ", ".join(f"#{at}" for at, _ in enumerate(paths, len(gaps)))
        return replace(how, explained=saying(why.format(listed and f": {listed}"), *gaps, *paths))
    return how
