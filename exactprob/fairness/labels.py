"""Which labels count as positive. Only 0 and 1, or False and True, go without saying."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

from exactprob.errors import Misuse
from exactprob.fairness.data_columns import in_order, is_number
from exactprob.fairness.rates import listed
from exactprob.readers import cell_values

MOST_LABELS = 100

Label = Any
"""A value in a column of outcomes or predictions, or what such a value means."""


def _keys(labels: Collection[Label]) -> dict[Label, Label]:
    """What each label means. Beyond 0 and 1, codes that are one number, as 1.1 and 1.10, differ."""
    keys = {label: cell_values.meaning(label) for label in labels}
    if set(keys.values()) <= {0, 1}:
        return keys
    uses = Counter(filter(None, map(cell_values.unpadded, set(map(str, labels)))))
    return keys | {x: (str(x),) for x in labels if uses[cell_values.unpadded(str(x)) or ""] > 1}


def named_labels(positive: Label | Iterable[Label]) -> list[Label]:
    """What `positive=` names, as a list."""
    several = isinstance(positive, Iterable) and not isinstance(positive, str)
    named = list(positive) if several else [1 if positive is None else positive]
    if not named or not all(isinstance(label, Hashable) for label in named):
        raise Misuse(f"positive= takes a label or a list of labels, and {positive!r} is neither.")
    return named


def refuse_many(name: str, labels: Collection[Label]) -> None:
    if len(labels) > MOST_LABELS:
        raise _scores(name, labels)


def _scores(name: str, labels: Collection[Label]) -> Misuse:
    return Misuse(
        f"{name} has the values {listed(in_order(labels))}, which look like scores, not labels.\n"
        "Give a column of scores as the score, with a threshold."
    )


def positives(
    labels: Mapping[str, Collection[Label]], positive: object, option: str = "positive="
) -> tuple[dict[str, set[Label]], tuple[str, ...]]:
    """The positive labels of each named column, and notes on what was counted as negative."""
    meant = {name: _keys(own) for name, own in labels.items()}
    keys = {name: set(own.values()) for name, own in meant.items()}
    for name, own in keys.items():
        if len(own) > 2 and all(map(is_number, own)) and any(key % 1 for key in own):
            raise _scores(name, labels[name])
    if positive is None:
        for name, own in keys.items():
            if not own <= {0, 1}:
                raise Misuse(
                    f"{name} has the label{'s' * (len(own) > 1)} {listed(in_order(labels[name]))}"
                    f", so the positive one must be named.\nAdd {_example(labels[name], option)}, "
                    "or whichever label is the positive one."
                )
    named = named_labels(positive)
    wanted = set(map(cell_values.meaning, named))
    wanted |= {(str(label),) for label in named} & set().union(*keys.values())
    found, notes = {}, []
    for name, own in keys.items():
        chosen = _chosen(own, wanted, keys.values())
        if chosen is None:
            raise Misuse(
                f"{name} never has the positive label {listed(named)}: it has "
                f"{listed(in_order(labels[name]))}.\nName its positive label, as in "
                f"{_example(labels[name], option)}; name several if the columns differ."
            )
        found[name] = {label for label in labels[name] if meant[name][label] in chosen}
        if len(own - chosen) > 1 or (not chosen and wanted != {1}):
            negative = in_order(set(labels[name]) - found[name])
            notes.append(f"In {name}, all of these count as negative: {listed(negative)}.")
    return found, tuple(notes)


def _chosen(
    own: set[Label], wanted: set[Label], every: Collection[set[Label]]
) -> set[Label] | None:
    if own & wanted:
        return own & wanted
    if own <= {0, 1} and wanted <= {0, 1}:
        return set()
    spoken_for = [keys for keys in every if keys & wanted]
    if any(own <= keys for keys in spoken_for) or len(set().union(*every)) == 1:
        return set()
    # A model's 0 and 1 beside outcomes in words.
    if spoken_for and own <= {0, 1} and not any(map(is_number, wanted)):
        return {1}
    return None


def _example(labels: Collection[Label], option: str) -> str:
    label = in_order(labels)[-1]
    return f'{option}"{label}"' if isinstance(label, str) else f"{option}{label}"
