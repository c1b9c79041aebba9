"""Writes shapes in TikZ, with none of its libraries."""

import textwrap
from collections.abc import Iterable

from exactprob.figures.primitives import Box, Circle, Colour, Point, Shape, Text, opacity

_ANCHORS = {"left": "west", "center": "center", "right": "east"}


def picture(shapes: Iterable[Shape], box: Box, scale: float) -> str:
    # The layout is for 10-point labels, whatever the size of the document's text.
    options = r"x=1pt, y=1pt, inner sep=0pt, line join=round, font=\fontsize{10}{12}\selectfont"
    options += f", scale={scale:.3f}, transform shape" if scale < 1 else ""
    corners = _point((box.left, box.bottom)), _point((box.right, box.top))
    frame = rf"\useasboundingbox {corners[0]} rectangle {corners[1]};"
    lines = [rf"\begin{{tikzpicture}}[{options}]", frame, *map(_shape, shapes)]
    return "\n".join([*lines, r"\end{tikzpicture}"])


def _point(point: Point) -> str:
    return f"({round(point[0], 1) + 0:g},{round(point[1], 1) + 0:g})"


def _colour(colour: Colour) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*colour) if any(colour) else "black"


def _shape(shape: Shape) -> str:
    if isinstance(shape, Text):
        options = f"anchor={_ANCHORS[shape.align]}" + ", fill=white, inner sep=1pt" * shape.backed
        return rf"\node[{options}] at {_point((shape.x, shape.y))} {{${shape.label.latex}$}};"
    paint = []
    if shape.stroke:
        paint.append(f"draw={_colour(shape.stroke)}, line width={shape.thickness}pt")
    if shape.fill:
        paint.append(f"fill={_colour(shape.fill)}, fill opacity={opacity(shape)}")
    if isinstance(shape, Circle):
        route = f"{_point((shape.x, shape.y))} circle[radius={shape.radius:.1f}]"
    else:
        pairs = zip(shape.dashes[::2], shape.dashes[1::2], strict=True)
        if pattern := " ".join(f"on {on:g}pt off {off:g}pt" for on, off in pairs):
            paint.append(f"dash pattern={pattern}")
        route = " -- ".join([*map(_point, shape.points), *["cycle"] * bool(shape.fill)])
    wrapped = textwrap.fill(route, 96, subsequent_indent="  ", break_on_hyphens=False)
    return rf"\path[{', '.join(paint)}] {wrapped};"
