"""The first special item of a shuffled urn whose counts are symbols."""

import sympy

from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.processes import stock
from exactprob.model.sequences import Draws
from exactprob.model.symbolic import to_sympy

METHOD = "the symmetry of the gaps between special items"


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    """K special items among N leave K + 1 gaps that are alike, so the first is at (N+1)/(K+1)."""
    if not (isinstance(value, Statistic) and value.method == "first" and is_local(value)):
        return None
    urn = setting.processes[min(value.mentions)]
    if condition != ev.ALWAYS or not isinstance(urn, Draws) or urn.replace or value.low != ex.ONE:
        return None
    items, element = to_sympy(stock(urn)), OneElement(setting)
    if items.is_number or sympy.expand(to_sympy(value.high) - items) != 0:
        return None
    special = sympy.cancel(items * element.solved(element.mean(at(value, ex.ONE))))
    if not setting.parameters.allows(special >= 1):
        return sympy.oo
    setting.provided(special >= 1)
    return (items + 1) / (special + 1)
