"""Draws from a discrete law with exact weights, the same for a seed on any machine."""

import bisect
import hashlib
from collections.abc import Sequence

from exactprob.algebra import deadline, numbers

_BLOCK = 4096


class Lots:
    """Takes its bytes from SHAKE-256 of the seed and a counter, which no library can change."""

    def __init__(self, seed: int) -> None:
        self._seed, self._blocks = numbers.digits(seed), 0
        self._bytes, self._at = b"", 0

    def pick(self, cumulative: Sequence[int]) -> int:
        """A position, in proportion to the weights that have these running totals."""
        bits = (cumulative[-1] - 1).bit_length()
        while True:
            lot = int.from_bytes(self._take((bits + 7) // 8)) >> (-bits % 8)
            if lot < cumulative[-1]:
                return bisect.bisect_right(cumulative, lot)

    def _take(self, count: int) -> bytes:
        while self._at + count > len(self._bytes):
            deadline.check()
            block = hashlib.shake_256(f"{self._seed} {self._blocks}".encode()).digest(_BLOCK)
            self._bytes, self._at = self._bytes[self._at :] + block, 0
            self._blocks += 1
        self._at += count
        return self._bytes[self._at - count : self._at]
