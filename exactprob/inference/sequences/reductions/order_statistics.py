"""Stand-ins for the least, the greatest and the other order statistics."""

from itertools import pairwise

import sympy

from exactprob.inference.sequences.one_element import numbered
from exactprob.inference.sequences.reductions import order_laws
from exactprob.inference.sequences.reductions.success_counts import Successes
from exactprob.inference.sequences.statistics.canonical import Statistic
from exactprob.inference.sequences.statistics.indices import whole
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr
from exactprob.model.symbolic import from_sympy, to_sympy


class Ranked(Successes):
    def _ranked(
        self, part: sq.Slice, size: Expr, bodies: dict[Statistic, Expr], alone: bool
    ) -> dict[Statistic, Expr] | None:
        """The least, the greatest and other order statistics, if they are all that is asked."""
        name, process = part.sequence.name, self.setting.processes[part.sequence.name]
        element = sq.Element(part.sequence, ex.ONE)
        by_method = {"min": ex.ONE, "max": size}
        ranks = {s: by_method.get(s.method, s.rank) for s in bodies}
        methods = {*by_method, *["smallest"] * alone}
        if any(body != element or s.method not in methods for s, body in bodies.items()):
            return None
        region, n = self.setting.parameters, to_sympy(size)
        order = sorted(ranks, key=lambda s: (s.method == "max", whole(ranks[s]) or 0))
        places = [to_sympy(ranks[s]) for s in order]
        meanings = [
            sq.Summary(part, s.method, (s.rank,) if s.method == "smallest" else ()) for s in order
        ]
        # One stretch among several may be empty, and the whole still have a largest element.
        note = self.setting.defined_if if alone else self.setting.provided
        if not isinstance(process, sq.Iid):
            if not (urn := numbered(process)) or order[1:] or self.setting.is_trials(name):
                return None
            note(places[0] >= 1, n >= places[0])
            drawn = order_laws.of_drawn_rank(urn, n, places[0])
            return dict(zip(order, self._together(name, meanings, drawn), strict=True))
        if len(order) > 1:
            law = order_laws.of_ranks(process.law, n, places, region)
            is_ordered = all(region.implies(a < b) for a, b in pairwise(places))
            # A few Normals are better taken one by one, as their differences are Normal.
            if not (law and is_ordered) or (process.law.family == "Normal" and n.is_number):
                return None
            note(places[0] >= 1, n >= places[-1])
            return dict(zip(order, self._together(name, meanings, law), strict=True))
        found = order_laws.of_rank(process.law, n, places[0], region)
        if found is None:
            return None
        note(places[0] >= 1, n >= places[0])
        slope, shift = (from_sympy(sympy.S(each)) for each in found[1:])
        meaning: Expr = meanings[0] if shift == ex.ZERO else ex.subtract(meanings[0], shift)
        meaning = meaning if slope == ex.ONE else ex.Div(meaning, slope)
        (variable,) = self._together(name, [meaning], found[0])
        scaled = variable if slope == ex.ONE else ex.Mul((slope, variable))
        return {order[0]: scaled if shift == ex.ZERO else ex.add(shift, scaled)}
