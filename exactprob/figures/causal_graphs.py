"""The causal graph, with what is conditioned on and what an intervention cuts."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.algebra import deadline
from exactprob.api.embedded_text import as_variable
from exactprob.api.population import Population
from exactprob.errors import Misuse
from exactprob.figures.figure import Figure
from exactprob.figures.pen import Pen
from exactprob.figures.primitives import BLACK, COLOURS, GREY, Label, Path, Shape, Text, arrowhead
from exactprob.model.causes import Do, is_causal
from exactprob.model.events import Compare, Event, complement
from exactprob.model.expressions import ONE, ZERO, RandomName
from exactprob.model.node import Expr, Proposition

MOST_MEMBERS, MOST_EDGES = 40, 80
_RADIUS, _WIDEST, _FAINT, _DASHES = 11, 150, (185, 185, 185), (3, 2)
_ARROW, _ARC = Label(r"\to{}", " -> "), Label(r"\leftrightarrow{}", " <-> ")


def graph(population: Population, given: object = None) -> Figure:
    """The causal graph. It shades what is `given`, and strikes out the arrows that a `do` cuts.

    >>> graph(Population("graph Z -> X, X -> Y, X <-> Y"), given="Z, do(X = 1)")
    Figure: Causal graph Z -> X, X -> Y, X <-> Y, given Z, do(X = 1)
    """
    from exactprob.figures import graph_layout

    pen = Pen(population)
    if (causes := pen.context.scope.graph) is None:
        raise Misuse("There is no graph to draw.\nState one first, as in: graph Z -> X, X -> Y")
    names = {member.name: pen.label(member) for member in causes.members}
    causes = replace(
        causes, confounded=tuple({frozenset(e): e for e in causes.confounded}.values())
    )
    edges = [*[(e, _ARROW) for e in causes.arrows], *[(e, _ARC) for e in causes.confounded]]
    if len(names) > MOST_MEMBERS or len(edges) > MOST_EDGES:
        raise Misuse(f"A figure holds at most {MOST_MEMBERS} names and {MOST_EDGES} arrows.")
    pen.context, _, conditions = pen.context.listing(causes.members, given)
    seen, done = dict[str, Label](), dict[str, Label]()
    for part in conditions:
        if isinstance(part, Do):
            done |= {name.name: pen.label(_set(name, value)) for name, value in part.settings}
        else:
            seen |= {
                name: names[name] if name in seen else pen.label(part) for name in part.mentions
            }
        is_plain = isinstance(part, Do) or (len(part.mentions) == 1 and not is_causal(part))
        if not is_plain or (seen | done).keys() - names:
            raise Misuse(
                f"{pen.label(part).plain} is not about one name in the graph.\n"
                f"Choose from {', '.join(names)}."
            )
    labels = [pen.fitted(label, _WIDEST) for label in (names | seen | done).values()]
    # A small graph has room to keep one layout before and after an intervention.
    sized = list(names.values()) if len(names) <= graph_layout.SMALL else labels
    with deadline.limited():
        centres = graph_layout.centres(causes, [*map(_reach, sized)])
        for stretch in (1, 1.1, 1.25, 1.5, 2, 3):
            places = [centre * stretch for centre in centres]
            routes = graph_layout.routes(causes, places, [*map(_reach, labels)], _RADIUS)
            if routes is not None:
                break
        else:
            raise Misuse(f"These {len(edges)} arrows cannot all be drawn clearly.\nDraw fewer.")
    shapes: list[Shape] = []
    for ((tail, head), sign), route in zip(edges, routes, strict=True):
        shapes += _edge(route, sign is _ARC, is_cut=head in done or (sign is _ARC and tail in done))
    for name, at, label in zip(names, places, labels, strict=True):
        half = [_reach(label) + _RADIUS * (1j ** (step / 8) - 1) for step in range(-8, 9)]
        rim = _path([at + way for way in (*half, *[-way for way in half], half[0])])
        rim = replace(
            rim, dashes=_DASHES * (name in causes.latent), fill=GREY if name in seen else None
        )
        shapes.append(replace(rim, fill=COLOURS[1], thickness=1.5) if name in done else rim)
        shapes.append(Text(at.real, at.imag, label))
    about = [pen.label(names[tail], sign, names[head]) for (tail, head), sign in edges]
    about += [names[name] for name in names if not any(name in edge for edge, _ in edges)]
    about += [pen.label(names[name], " unobserved") for name in causes.latent]
    about += [pen.label("given " * (at == 0), part) for at, part in enumerate(conditions)]
    return pen.figure("Causal graph", about, shapes)


def _set(name: RandomName, value: Expr) -> Proposition:
    if isinstance(name, Event) and value in (ONE, ZERO):
        return name if value == ONE else complement(name)
    return Compare("=", as_variable(name), value)


def _reach(label: Label) -> float:
    """Half the width of a circle that is drawn out sideways to hold the label, or its letter."""
    return _RADIUS if not 2 * _RADIUS - 3 < label.width <= _WIDEST else label.width / 2 + 5


def _path(points: list[complex]) -> Path:
    return Path([(point.real, point.imag) for point in points])


def _edge(route: list[complex], is_arc: bool, *, is_cut: bool) -> Iterator[Path]:
    ink = _FAINT if is_cut else BLACK
    line = replace(_path([*route[:-1:6], route[-1]]), stroke=ink, dashes=_DASHES * is_arc)
    yield line
    for points in [line.points, line.points[::-1]][: 1 + is_arc]:
        yield replace(arrowhead(points), fill=ink, opacity=1)
    # An arrow is struck near its head, as others often cross it at its middle.
    struck = max(len(route) // 2, 0 if is_arc else len(route) - 15)
    at, way = route[struck], route[struck + 1] - route[struck]
    for arm in [way / abs(way) * slant for slant in (3 + 3j, 3 - 3j) if is_cut]:
        yield replace(_path([at - arm, at + arm]), stroke=COLOURS[4], thickness=1)
