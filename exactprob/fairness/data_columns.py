"""One column of data, read as categories, scores or weights."""

import math
import numbers as abstract
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from exactprob.algebra import numbers
from exactprob.errors import ExactProbError, Misuse, ParseError, Place
from exactprob.fairness.rates import Group, listed
from exactprob.model.expressions import Number
from exactprob.model.handle import Arguments
from exactprob.readers import cell_values

MOST_GROUPS = 10_000
Array = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Column:
    """`values` is a pandas Series; in a file, its index is the line number."""

    name: str
    values: Any
    file: str | None

    def _where(self, rows: Array) -> str:
        labels = self.values.index[rows]
        return f"{'line' if self.file else 'row'}{'s' * (len(labels) > 1)} {listed(labels)}"

    def _error(self, rows: Array, what: str, *advice: str) -> ExactProbError:
        """An error that is placed at the first of the `rows` of a mask."""
        place = Place(self.file, int(self.values.index[rows][0])) if self.file else None
        return ParseError(f"Column {self.name} {what}", *advice, place=place)

    def coded(self) -> tuple[Array, list[Group]]:
        """A number for each row, and the value that each number stands for."""
        import pandas as pd

        values = self.values
        # Text is factorized twice as fast out of pandas' own wrapper.
        plain = isinstance(values.dtype, pd.StringDtype) and values.dtype.storage == "python"
        try:
            codes, distinct = pd.factorize(np.asarray(values) if plain else values)
        except TypeError:
            codes, distinct = pd.factorize(values.map(self._hashable))
        found = distinct.tolist()
        gapped = [i for i, x in enumerate(found) if isinstance(x, tuple) and any(map(pd.isna, x))]
        self._refuse_missing(np.isin(codes, [-1, *gapped]) if gapped else codes < 0)
        return codes, found

    def _hashable(self, value: Any) -> Any:
        if isinstance(value, list | np.ndarray):
            return tuple(map(self._hashable, value))
        if isinstance(value, dict | set):
            raise Misuse(f"Column {self.name} holds {value!r}. Give it words or numbers.")
        return value

    def scores(self) -> Array:
        values = self.values
        if values.dtype.kind not in "biuf":
            self._refuse_missing(values.isna().to_numpy())
            words = ~values.map(is_number).to_numpy(bool)
            if words.any():
                raise self._error(
                    words,
                    f"has no number in {self._where(words)}: it has {values[words].iloc[0]!r}.",
                    "Put a number there. If the column holds labels, give it as the prediction.",
                )
            values = values.astype(object).map(as_float)
        scores: Array = values.to_numpy(float, na_value=np.nan)
        self._refuse_missing(np.isnan(scores))
        if values.dtype.kind == "f" and getattr(values.dtype, "itemsize", 8) < 8:
            # Widened as it stands, a 32-bit 0.1 would be above the threshold 0.1.
            distinct, codes = np.unique(scores, return_inverse=True)
            narrow = getattr(values.dtype, "numpy_dtype", values.dtype)
            scores = distinct.astype(narrow).astype(str).astype(float)[codes]
        elif self.values.dtype.kind != "f":
            self._refuse_rounded(scores)
        return scores

    def _refuse_rounded(self, scores: Array) -> None:
        rounded = np.abs(scores) >= 2.0**53
        pairs = zip(self.values[rounded].tolist(), scores[rounded].tolist(), strict=True)
        rounded[rounded] = [isinstance(x, int) and x != near for x, near in pairs]
        if rounded.any():
            raise self._error(
                rounded,
                f"has a score in {self._where(rounded)} with more digits "
                "than a 64-bit float holds.",
                "Subtract a constant from the scores and the threshold, or use their ranks.",
            )

    def weights(self) -> tuple[Array, int]:
        """Whole numbers that can be added without overflow, and their common denominator."""
        codes, distinct = self.coded()
        # A 32-bit float is read as it prints, which widening it would spoil.
        narrow = str(self.values.dtype).lower() == "float32"
        exact = []
        for code, value in enumerate(distinct):
            try:
                exact.append(_weight(np.float32(value) if narrow else value))
            except ExactProbError as error:
                rows = codes == code
                what = f"has a weight in {self._where(rows)} that cannot be used. {error.what}"
                refusal = self._error(rows, what, *error.advice)
                if isinstance(error, ParseError) and isinstance(value, float):
                    refusal.advising(
                        "For a column of such weights, round it first: column.round(6)."
                    )
                raise refusal from None
        unit = math.lcm(*[weight.denominator for weight in exact])
        whole = [int(weight * unit) for weight in exact]
        small = max(whole, default=0) * len(codes) < 2**62
        return np.array(whole, dtype=np.int64 if small else object)[codes], unit

    def _refuse_missing(self, missing: Array) -> None:
        if count := int(missing.sum()):
            option = "--drop-missing" if self.file else "drop_missing=True"
            raise self._error(
                missing,
                f"has {count:,} missing value{'s' * (count > 1)}, in {self._where(missing)}.",
                f"Fill in what is missing, or leave such rows out with {option}.",
            )


def is_number(value: Any) -> bool:
    return isinstance(value, abstract.Real | Decimal | np.bool_)


def as_float(value: Any) -> float:
    """A narrow float is read as it prints."""
    try:
        return float(str(value) if isinstance(value, np.float32 | np.float16) else value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def threshold_of(value: Any) -> float:
    """A threshold, as the float that scores are compared with."""
    number = numbers.from_text(value) if isinstance(value, str) else value
    real = is_number(number) or getattr(number, "is_comparable", False)
    if not real or math.isnan(as_float(number)):
        raise Misuse(f"The threshold {value!r} is not a number. Give one, as in 0.5.")
    return as_float(number)


def exact_number(value: Any, what: str) -> numbers.Exact:
    node = Arguments().node(value)
    if not isinstance(node, Number):
        raise Misuse(f"{what} must be a number such as 3, 0.05 or 1/20, and {value!r} is not.")
    return node.value


def _weight(value: Any) -> numbers.Exact:
    weight = int(value) if isinstance(value, int) else exact_number(value, "A weight")
    if weight < 0:
        raise Misuse(f"It is {value}, and a weight counts people, so it cannot be negative.")
    return weight


def combined(columns: list[Column]) -> tuple[Array, list[Group]]:
    """A number for each row's combination of values, and the combinations that occur."""
    import pandas as pd

    codes, values = columns[0].coded()
    groups: list[Group] = values if len(columns) == 1 else [(value,) for value in values]
    for column in columns[1:]:
        more, values = column.coded()
        codes, pairs = pd.factorize(codes * len(values) + more)
        groups = [(*groups[pair // len(values)], values[pair % len(values)]) for pair in pairs]
    refuse_too_many(len(groups), [column.name for column in columns])
    return codes, groups


def refuse_too_many(count: int, names: list[str]) -> None:
    if count > MOST_GROUPS:
        raise Misuse(
            f"There are over {MOST_GROUPS:,} different values of {listed(names)}, which is the "
            "limit.\nChoose a column of categories, or put its values into bands first."
        )


def in_order(groups: Iterable[Group]) -> tuple[Group, ...]:
    """Numbers by size, then words by the alphabet."""

    def key(value: Any) -> tuple[object, ...]:
        if isinstance(value, tuple):
            return 2, tuple(map(key, value))
        number = cell_values.meaning(value)
        return (0, number, str(value)) if is_number(number) else (1, str(value))

    return tuple(sorted(groups, key=key))
