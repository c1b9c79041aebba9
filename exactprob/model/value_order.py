"""The order in which values are listed when nobody gave one."""

from fractions import Fraction

from exactprob.model.expressions import Value


def natural_order(value: Value) -> tuple[object, ...]:
    """A key that sorts numbers first, then words, then tuples."""
    if isinstance(value, tuple):
        return 2, tuple(map(natural_order, value))
    return (0, value) if isinstance(value, int | Fraction) else (1, str(value))
