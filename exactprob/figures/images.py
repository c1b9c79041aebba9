"""Draws shapes as SVG, PNG or PDF with matplotlib, which needs no TeX."""

import re
import threading
from collections.abc import Iterable
from io import BytesIO
from typing import Any

import matplotlib.figure
from matplotlib import mathtext, patches
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from pylatexenc.latex2text import LatexNodes2Text

from exactprob.figures.primitives import Box, Circle, Colour, Label, Shape, Text, opacity

_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {"Software": None}}
_WORDS = re.compile(r"\\text(?:tt)?\{((?:\\.|[^{}\\]|\{(?:\\.|[^{}\\])*\})*)\}")
# Matplotlib would stack the limits of sums and extremes, which take no room for that in a line.
_SIGNS = {
    "le": r"\leq", "ge": r"\geq", "ne": r"\neq", "lvert": "|", "rvert": "|", "tfrac": r"\frac",
    "sum": r"\Sigma", "prod": r"\Pi", "min": r"\mathrm{min}", "max": r"\mathrm{max}",
    **dict.fromkeys(("textstyle", "nolimits", "bigl", "bigr"), ""),
}  # fmt: skip
_CHARACTERS = {
    "textless": "<", "textgreater": ">", "textbar": "|", "textasciicircum": "^",
    "textasciitilde": "~", "textbackslash": "\\",
}  # fmt: skip
# Matplotlib has one parser of maths for all threads.
_DRAWING = threading.Lock()


def image(shapes: Iterable[Shape], box: Box, form: str, dpi: float) -> bytes:
    figure = matplotlib.figure.Figure((box.width / 72, box.height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(box.left, box.right), ylim=(box.bottom, box.top))
    axes.set_axis_off()
    written = BytesIO()
    with _DRAWING:
        for order, shape in enumerate(shapes):
            _draw(axes, shape).set(zorder=order, clip_on=False)
        figure.savefig(written, format=form, dpi=dpi, facecolor="white", metadata=_UNDATED[form])
    return written.getvalue()


def _rgba(colour: Colour | None, alpha: float = 1) -> str | tuple[float, ...]:
    return "none" if colour is None else (*[part / 255 for part in colour], alpha)


def _draw(axes: Axes, shape: Shape) -> Artist:
    if isinstance(shape, Text):
        maths = as_mathtext(shape.label)
        return axes.text(
            shape.x, shape.y, maths or shape.label.spoken, parse_math=bool(maths), usetex=False,
            size=10, color="black", family="STIXGeneral", math_fontfamily="stix",
            ha=shape.align, va="center",
            bbox={"facecolor": "white", "linewidth": 0, "pad": 1} if shape.backed else None,
        )  # fmt: skip
    paint: dict[str, Any] = {
        "edgecolor": _rgba(shape.stroke),
        "facecolor": _rgba(shape.fill, opacity(shape)),
        "linewidth": shape.thickness,
        "joinstyle": "round",
    }
    if isinstance(shape, Circle):
        return axes.add_patch(patches.Circle((shape.x, shape.y), shape.radius, **paint))
    if shape.dashes:
        paint["linestyle"] = 0, [length / shape.thickness for length in shape.dashes]
    closed = bool(shape.fill) or shape.points[0] == shape.points[-1]
    return axes.add_patch(patches.Polygon(shape.points, closed=closed, **paint))


def as_mathtext(label: Label) -> str | None:
    """The label in the part of LaTeX that matplotlib knows, if it can be put so."""
    parts = _WORDS.split(label.latex)
    parts[::2] = [re.sub(r"\\([a-z]+)", lambda m: _SIGNS.get(m[1], m[0]), p) for p in parts[::2]]
    parts[1::2] = map(_words, parts[1::2])
    maths = f"${''.join(parts)}$"
    try:
        mathtext.MathTextParser("path").parse(maths)
    except ValueError:
        return None
    return maths


def _words(latex: str) -> str:
    parts = re.split(rf"\\({'|'.join(_CHARACTERS)})\{{\}}", latex)
    parts[::2] = map(LatexNodes2Text().latex_to_text, parts[::2])
    parts[1::2] = map(_CHARACTERS.__getitem__, parts[1::2])
    return r"\text{" + re.sub(r"[\\{}$]", r"\\\g<0>", "".join(parts)) + "}"
