"""Draws sweeps and audits. Figures are made without pyplot, so that they work from threads."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any

import matplotlib.figure
import numpy as np
import sympy
from matplotlib.axes import Axes

from exactprob.errors import Misuse
from exactprob.fairness.data_columns import Array
from exactprob.fairness.ranking import Ranking, Share, shares
from exactprob.fairness.rates import RATES, Group, group_text

MOST_DRAWN = 40
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^v<>P"


class Figure(matplotlib.figure.Figure):
    """Shows itself in a notebook even if pyplot was never loaded."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def _figure(width: float, height: float, groups: int = 0) -> Figure:
    if groups > MOST_DRAWN:
        raise Misuse(f"At most {MOST_DRAWN} groups can be drawn, not {groups:,}. Choose fewer.")
    return Figure(figsize=(width, height), layout="constrained")


def _literal(text: str) -> str:
    """Matplotlib would set what is between dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _floats(values: Iterable[Share]) -> Array:
    return np.array([np.nan if value is None else float(value) for value in values])


def _finish(axes: Axes, names: list[str], **labels: Any) -> None:
    axes.set(**labels)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    lines = axes.lines[: len(names)]
    axes.legend(
        lines, [*map(_literal, names)], frameon=False, loc="upper left", bbox_to_anchor=(1, 1)
    )


def tradeoff(
    ranking: Ranking,
    thresholds: Array,
    accuracy: list[Share],
    gaps: Mapping[str, list[Share]],
    complete: bool,
) -> Figure:
    """Steps if every threshold is there, since nothing changes between two of them."""
    figure = _figure(7.5, 5)
    upper, lower = figure.subplots(2, sharex=True)
    order = np.argsort(thresholds)
    finite = thresholds[np.isfinite(thresholds)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
    margin = (high - low) / 20 or 1
    xs = np.clip(thresholds[order], low - margin, high + margin)
    style = "default"
    if complete:
        # The last step runs on for ever, on the side that has no infinite threshold.
        style = "steps-pre" if ranking.inclusive else "steps-post"
        xs = np.concatenate([[low - margin], xs, [high + margin]])
        order = np.concatenate([order[:1], order, order[-1:]])
    dots = "." if len(xs) <= 30 and not complete else ""
    upper.plot(xs, _floats(accuracy)[order], "k", drawstyle=style, marker=dots)
    for i, values in enumerate(gaps.values()):
        lower.plot(xs, _floats(values)[order], ls=_DASHES[i % 4], drawstyle=style, marker=dots)
    sign = "≥" if ranking.inclusive else ">"
    rule = f"threshold t (selected if {_literal(ranking.score)} {sign} t)"
    _finish(upper, ["accuracy"], ylabel="accuracy")
    names = [name.replace("_", " ") for name in gaps]
    _finish(lower, names, xlabel=rule, ylabel="largest gap between groups")
    return figure


def roc(ranking: Ranking) -> Figure:
    figure = _figure(7, 4.6, len(ranking.piles))
    axes, names = figure.subplots(), []
    for i, (group, piles) in enumerate(ranking.piles.items()):
        matrices = ranking.matrices(group, ranking.every_threshold(group))
        xs, ys = (_floats(shares(matrices, RATES[rate])) for rate in ("fpr", "tpr"))
        axes.plot(xs, ys, ls=_DASHES[i % 4])
        names.append(group_text(group) + " (undefined)" * (not all(p.total for p in piles)))
    axes.plot([0, 1], [0, 1], color="0.7", linewidth=0.8, zorder=0)
    _finish(axes, names, xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    return figure


def calibration(ranking: Ranking, table: Any) -> Figure:
    figure = _figure(7, 4.6, len(ranking.piles))
    axes = figure.subplots()
    xs = np.asarray(getattr(table.index, "mid", table.index))
    for i, (_, column) in enumerate(table.items()):
        axes.plot(xs, _floats(column), marker=_MARKERS[i % 8], markersize=4, ls=_DASHES[i % 4])
    if xs[0] >= 0 and xs[-1] <= 1:
        axes.plot(xs[[0, -1]], xs[[0, -1]], color="0.7", linewidth=0.8, zorder=0)
    share = f"share for whom {_literal(ranking.outcome)}"
    _finish(
        axes, list(map(group_text, ranking.piles)), xlabel=_literal(ranking.score), ylabel=share
    )
    return figure


def confusion(matrices: Mapping[Group, Any]) -> Figure:
    across = min(len(matrices), 3)
    down = -(-len(matrices) // across)
    figure = _figure(3 * across, 2.8 * down, len(matrices))
    for place, (group, matrix) in enumerate(matrices.items(), start=1):
        entries = matrix.to_numpy()
        if not all(entry.is_number for entry in entries.flat):
            raise Misuse("A matrix with symbols cannot be drawn. Put numbers in first with subs.")
        axes = figure.add_subplot(down, across, place)
        sizes = np.nan_to_num(entries.astype(float))
        shades = sizes / (1 if sizes.max() <= 1 else sizes.max())
        axes.imshow(shades, cmap="Blues", vmin=0, vmax=1)
        for (row, column), entry in np.ndenumerate(entries):
            colour = "white" if shades[row, column] > 0.55 else "black"
            axes.text(column, row, _entry(entry), ha="center", va="center", color=colour)
        axes.set_xticks([0, 1], ["negative", "positive"])
        axes.set_yticks([0, 1], ["negative", "positive"], rotation=90, va="center")
        axes.set(title=_literal(group_text(group)), xlabel="prediction", ylabel="outcome")
    return figure


def _entry(value: sympy.Expr) -> str:
    if value is sympy.nan or value.is_Integer:
        return "undefined" if value is sympy.nan else str(value)
    exact = f"{value}\n" if len(str(value)) <= 11 else ""
    return f"{exact}≈ {float(value):.3g}"
