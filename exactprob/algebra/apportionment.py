"""Shares out a whole number in proportion to weights."""

from collections.abc import Sequence


def apportioned(weights: Sequence[int], size: int) -> list[int]:
    """Whole shares that add up to `size`, by largest remainder; a tie goes to the earlier one.

    >>> apportioned([1, 1, 1], 10)
    [4, 3, 3]
    """
    total = sum(weights)
    parts = [divmod(weight * size, total) for weight in weights]
    shares = [share for share, _ in parts]
    for i in sorted(range(len(parts)), key=lambda i: -parts[i][1])[: size - sum(shares)]:
        shares[i] += 1
    return shares
