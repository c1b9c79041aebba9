"""Varies a part's options or its faulty step, and balances the right answers across versions."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from exactprob.algebra import deadline
from exactprob.exams.paper import Part
from exactprob.exams.setting import chance, distractors, faults, part_kinds
from exactprob.exams.setting.part_kinds import Request, Unsuitable
from exactprob.notation import Chain

Forms = dict[int, Part]
"""By the rank of a choice's answer among its options, or by the number of the faulty step."""


def forms(make: Callable[[Request], Part], request: Request) -> Forms:
    """The working comes after what a part cannot do without, as it may use up the time."""
    if make is part_kinds.choice:
        ranked = distractors.by_rank(request)
        part = make(request)
        return {
            rank: replace(
                part, distractors=tuple(wrong), options=distractors.options(part.value, wrong)
            )
            for rank, wrong in ranked.items()
        }
    if make is part_kinds.faulty_step:
        return _faulty(request)
    part = make(request)
    if make is part_kinds.numeric:
        part = replace(part, distractors=distractors.slips(request, part))
    return {0: part}


def _faulty(request: Request) -> Forms:
    own = isinstance(request.asked, Chain)
    with deadline.limited():
        if own:
            workings = [faults.graded(request.context, request.asked)]
        else:
            workings = faults.spoilt(request.context, request.asked, request.seed)
        # A step that was not graded in time must not pass for a sound one.
        deadline.check()
    found = {number: steps for steps in workings if (number := faults.first_wrong(steps))}
    if not found:
        why = "No step of this working is wrong" if own else "No known mistake spoils this working"
        raise Unsuitable(f"{why}. Write faulty working on a `check` line.")
    part = part_kinds.faulty_step(request)
    return {number: part_kinds.with_working(part, steps) for number, steps in found.items()}


def dealt(offered: Sequence[Forms], seed: str) -> list[Part]:
    """One form of a part for each version, with ranks, letters and steps spread evenly.

    Versions with the same numbers get the same options, in different orders. If they got
    different ones, the answer would be the option that two papers share.
    """
    if next(iter(offered[0].values())).kind != "choice":
        return [each[at] for each, at in zip(offered, _evenly(offered, seed), strict=True)]
    different = {id(each): each for each in offered}
    ranks = dict(zip(different, _evenly(list(different.values()), seed), strict=True))
    parts = [each[ranks[id(each)]] for each in offered]
    places = _evenly([range(len(part.options)) for part in parts], f"{seed} letters")
    found = []
    for version, (part, place) in enumerate(zip(parts, places, strict=True)):
        right, *wrong = part.options
        wrong = chance.shuffled(wrong, f"{seed} version {version}")
        found.append(part_kinds.lettered(part, [*wrong[:place], right, *wrong[place:]]))
    return found


def _evenly(allowed: Sequence[Collection[int]], seed: str) -> list[int]:
    """One of each collection: the least used so far, with the smallest collections served first."""
    used, found = Counter[int](), [0] * len(allowed)
    for at in sorted(chance.order(len(allowed), seed), key=lambda at: len(allowed[at])):
        found[at] = min(chance.shuffled(sorted(allowed[at]), f"{seed} {at}"), key=used.__getitem__)
        used[found[at]] += 1
    return found
