"""The most accurate thresholds, one a group, within a gap: by branch and bound on windows."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from exactprob.algebra import deadline
from exactprob.fairness.ranking import Share


class Option(NamedTuple):
    group: int
    threshold: float
    gain: int
    rates: tuple[Share, ...]


def best_options(
    options: Sequence[Option], groups: int, width: Share, axis: int = 0, to_beat: int = -1
) -> list[Option] | None:
    """The choice with the most gain in which each rate, from `axis` on, varies by at most `width`.

    Some option has the lowest rate of the best choice, so windows starting at each suffice.
    A window's gain on this rate alone bounds its gain on all rates, which prunes most windows.
    """
    ordered = sorted(options, key=lambda option: option.rates[axis])
    best: list[Option] | None = None
    for gain, start, end in sorted(_windows(ordered, groups, width, axis), reverse=True):
        if gain <= to_beat:
            break
        deadline.check()
        inside = ordered[start:end]
        if axis + 1 == len(inside[0].rates):
            inside.sort(key=lambda option: (option.gain, option.threshold))
            leaders = {option.group: option for option in inside}
            return [leaders[group] for group in range(groups)]
        if found := best_options(inside, groups, width, axis + 1, to_beat):
            best, to_beat = found, sum(option.gain for option in found)
    return best


def _windows(
    ordered: list[Option], groups: int, width: Share, axis: int
) -> list[tuple[int, int, int]]:
    """The best total gain, start and end of each window that no other contains."""
    leaders: list[deque[int]] = [deque() for _ in range(groups)]
    found, end = [], 0
    for start, first in enumerate(ordered):
        reach, before = first.rates[axis] + width, end
        while end < len(ordered) and ordered[end].rates[axis] <= reach:
            queue = leaders[ordered[end].group]
            while queue and ordered[queue[-1]].gain <= ordered[end].gain:
                queue.pop()
            queue.append(end)
            end += 1
        if end > before and all(leaders):
            found.append((sum(ordered[queue[0]].gain for queue in leaders), start, end))
        if leaders[first.group][0] == start:
            leaders[first.group].popleft()
    return found
