"""The other readings that a document leaves open. A step is wrong only if it is wrong in all."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from exactprob.documents.givens import View
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, rewrite
from exactprob.notation import Link

_ANGLES = ("sin", "cos", "tan")


@dataclass(frozen=True)
class Reading:
    """`how` completes "It holds …"."""

    how: str
    links: Sequence[Link]
    view: View


def other_readings(links: Sequence[Link], view: View) -> Iterator[Reading]:
    if any(re.search(r"log(?!_)", link.text) for link in links):
        for base in (10, 2):
            yield Reading(f"for logarithms to base {base}", rewritten(links, _to_base(base)), view)
    if (in_degrees := rewritten(links, _in_degrees)) != [*links]:
        yield Reading("for angles in degrees", in_degrees, view)
    for given in view.givens:
        for rival in given.rivals:
            givens = tuple(replace(g, fact=rival) if g is given else g for g in view.givens)
            how = "if its law is defined in the other way that textbooks have"
            yield Reading(how, links, replace(view, givens=givens))


def rewritten(links: Sequence[Link], rule: Callable[[Node], Node | None]) -> list[Link]:
    return [
        replace(link, expression=rewrite(link.expression, rule))
        if isinstance(link.expression, Expr)
        else link
        for link in links
    ]


def _to_base(base: int) -> Callable[[Node], Node | None]:
    def rule(node: Node) -> Node | None:
        is_log = isinstance(node, ex.Apply) and node.function == "log" and not node.arguments[1:]
        return ex.Div(node, ex.Apply("log", (ex.Number(base),))) if is_log else None  # type: ignore[arg-type]

    return rule


def _in_degrees(node: Node) -> Node | None:
    if not (isinstance(node, ex.Apply) and node.function in _ANGLES):
        return None
    angle = ex.Div(ex.multiply(node.arguments[0], ex.Constant("pi")), ex.Number(180))
    return ex.Apply(node.function, (angle,))
