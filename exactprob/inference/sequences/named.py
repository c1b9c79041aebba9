"""Stand-ins with named laws: a count is Binomial, a sum of Exponentials is Gamma, and so on."""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.inference.results import Premise
from exactprob.inference.sequences import families
from exactprob.inference.sequences.elements import segments
from exactprob.inference.sequences.facts import Facts
from exactprob.inference.sequences.indices import length, plus, whole
from exactprob.inference.sequences.mixing import Mixture
from exactprob.inference.sequences.monomials import polynomial
from exactprob.inference.sequences.standins import StandIns
from exactprob.inference.sequences.statistics import (
    HERE,
    Statistic,
    at,
    is_local,
    leaves,
    normalised,
    written_out,
)
from exactprob.inference.sequences.successes import Meanings, Successes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, rewrite
from exactprob.model.statements import Independent
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy

_MOST_ELEMENTS, _MOST_FINITE = 12, 3


def stand_ins(facts: Facts, node: Node) -> StandIns | None:
    nodes = [node, *[premise.statement for premise in facts.others]]
    mixture = Mixture(facts, ex.Tuple(tuple(nodes)))  # type: ignore[arg-type]
    stated = [process for name in mixture.lineage for process in facts.processes[name]]
    if len(stated) > len(mixture.lineage) or not facts.drivers(mixture.lineage).isdisjoint(
        mixture.lineage
    ):
        return None
    if any(not isinstance(p, sq.Iid | sq.Draws) or p.condition != ev.ALWAYS for p in stated):
        return None
    return _Naming(mixture).of(nodes)


class _Naming(Successes):
    """Cuts each sequence into stretches, and names what is asked of each."""

    def of(self, nodes: list[Node]) -> StandIns | None:
        def read(part: Node) -> Node | None:
            if (
                isinstance(part, sq.Element | sq.Summary | ex.Sum | ex.Product)
                and part.is_random
                and self.facts.sequences(part)
            ):
                return normalised(self.mixture.fixed(part, {}), self.setting)  # type: ignore[no-any-return]
            return None

        nodes = [rewrite(node, read) for node in nodes]
        for name in self.mixture.lineage:
            found = [leaf for node in nodes for leaf in leaves(node) if name in leaf.mentions]
            self.blocks = []
            meanings = self._named(name, list(dict.fromkeys(found)))
            if meanings is None:
                self.result.forget(name)
                longest = _MOST_FINITE if name in self.setting.rows else _MOST_ELEMENTS
                nodes = [_in_elements(node, name, longest) for node in nodes]
                found = [leaf for node in nodes for leaf in leaves(node) if name in leaf.mentions]
                self.blocks = []
                meanings = self._named(name, list(dict.fromkeys(found)))
            if meanings is None:
                return None
            self._independent(name)
            nodes = [rewrite(node, meanings.get) for node in nodes]
        result = self.result
        result.needs = self.mixture.discharged(self.setting)
        result.node, *others = [
            substitute(substitute(node, self.back), self.replaced) for node in nodes
        ]
        result.others = [Premise(s, p.fact) for s, p in zip(others, self.facts.others, strict=True)]
        return (
            None
            if isinstance(result.node, Independent) and self.facts.sequences(result.node)
            else result
        )

    def _independent(self, name: str) -> None:
        drivers = self.facts.drivers([name]).difference(*[old.mentions for old in self.replaced])
        blocks = tuple(
            block[0] if len(block) == 1 else ex.Tuple(tuple(block)) for block in self.blocks
        )
        if len(blocks) > 1:
            self.result.statements.append(
                Independent(blocks, given=tuple(map(ex.Variable, sorted(drivers))))
            )

    def _named(self, name: str, found: list[Any]) -> Meanings | None:
        if any(leaf.mentions != {name} for leaf in found):
            return None
        if len(found) == 1 and getattr(found[0], "method", "") == "first":
            return self._waiting(name, found[0])
        spans = {
            leaf: leaf
            if isinstance(leaf, Statistic)
            else Statistic(HERE, leaf.index, leaf.index, replace(leaf, index=HERE), "sum")
            for leaf in found
        }
        stretches = (
            segments(self.setting, list(spans.values()))
            if all(map(is_local, spans.values()))
            else None
        )
        if stretches is None or (len(stretches) > 1 and not self.setting.is_trials(name)):
            return None
        pieces: dict[Statistic, list[Expr]] = {statistic: [] for statistic in spans.values()}
        for start, size, readers in stretches:
            part = sq.Slice(sq.Sequence(name), start, plus(ex.add(start, size), -1))
            values = self._stretch(part, size, sorted(readers, key=repr), len(stretches) == 1)
            if values is None:
                return None
            for statistic, value in values.items():
                pieces[statistic].append(value)
        return {
            leaf: _joined(statistic.method, pieces[statistic]) for leaf, statistic in spans.items()
        }

    def _stretch(
        self, part: sq.Slice, size: Expr, readers: list[Statistic], alone: bool
    ) -> dict[Statistic, Expr] | None:
        name, process = part.sequence.name, self.setting.processes[part.sequence.name]
        element = sq.Element(part.sequence, ex.ONE)
        bodies = {statistic: at(statistic, ex.ONE) for statistic in readers}
        if (
            isinstance(process, sq.Iid)
            and size == ex.ONE
            and {s.method for s in readers} <= {"sum", "max", "min"}
        ):
            variable = self._variable(
                name, sq.Element(part.sequence, part.low or ex.ONE), process.law
            )
            self.blocks.append([variable])
            return {s: substitute(body, {element: variable}) for s, body in bodies.items()}
        if all(s.method == "sum" for s in readers):
            lines = {
                s: polynomial(b, lambda p: p == element or isinstance(p, ex.Indicator))
                for s, b in bodies.items()
            }
            products = list(
                dict.fromkeys(product for line in lines.values() for product in line if product)
            )
            if any(c.mentions for line in lines.values() for c in line.values()):
                return None
            totals = self._totals(part, size, products, alone)
            if totals is None:
                return None
            return {
                s: ex.add(*[_scaled(c, totals.get(p, size)) for p, c in line.items()])
                for s, line in lines.items()
            }
        return self._ranked(part, size, bodies, alone)

    def _ranked(
        self, part: sq.Slice, size: Expr, bodies: dict[Statistic, Expr], alone: bool
    ) -> dict[Statistic, Expr] | None:
        """The least, the greatest or another order statistic, if it is all that is asked."""
        name, process = part.sequence.name, self.setting.processes[part.sequence.name]
        element = sq.Element(part.sequence, ex.ONE)
        (statistic, body), *others = bodies.items()
        ranks = {"min": ex.ONE, "max": size, "smallest": statistic.rank if alone else None}
        rank = ranks.get(statistic.method)
        if others or body != element or rank is None or not isinstance(process, sq.Iid):
            return None
        found = families.of_rank(process.law, to_sympy(size), to_sympy(rank))
        if found is None:
            return None
        self.setting.needs += [to_sympy(rank) >= 1, to_sympy(size) >= to_sympy(rank)]
        variable = self._variable(
            name,
            sq.Summary(part, statistic.method, (rank,) if statistic.method == "smallest" else ()),
            found[0],
        )
        self.blocks.append([variable])
        scaled = _scaled(from_sympy(sympy.S(found[1])), variable)
        return {statistic: scaled if found[2] == 0 else ex.add(from_sympy(found[2]), scaled)}

    def _totals(
        self, part: sq.Slice, size: Expr, products: list[tuple[Expr, ...]], alone: bool
    ) -> dict[tuple[Expr, ...], Expr] | None:
        """The sum over the stretch of each product of the element and indicators."""
        name, process = part.sequence.name, self.setting.processes[part.sequence.name]
        values = set(self.setting.rows.get(name, {None: {None: 1}})[None])
        element = sq.Element(part.sequence, ex.ONE)
        if values <= {0, 1} or all(isinstance(f, ex.Indicator) for p in products for f in p):
            events = {
                p: ev.all_of(
                    *dict.fromkeys(getattr(f, "event", ev.Compare("=", element, ex.ONE)) for f in p)
                )
                for p in products
            }
            counts = self._counts(part, size, list(dict.fromkeys(events.values())), alone)
            return None if counts is None else {p: counts[event] for p, event in events.items()}
        if not isinstance(process, sq.Iid) or products not in ([(element,)], [(element, element)]):
            return None
        law = (families.of_sum if len(products[0]) == 1 else families.of_squares)(
            process.law, to_sympy(size)
        )
        if law is None:
            return None
        self.setting.needs += [to_sympy(size) >= 1] if law.family != "Binomial" else []
        rule = sq.AtIndex(
            ex.Dummy("i"), ex.Pow(replace(element, index=ex.Dummy("i")), ex.Number(2))
        )
        self.blocks.append(
            [self._variable(name, sq.Summary(part, "sum", (rule,) if products[0][1:] else ()), law)]
        )
        return {products[0]: self.blocks[-1][0]}


def _scaled(coefficient: Expr, value: Expr) -> Expr:
    return value if coefficient == ex.ONE else ex.Mul((coefficient, value))


def _joined(method: str, pieces: list[Expr]) -> Expr:
    return ex.Apply(method, tuple(pieces)) if method != "sum" and pieces[1:] else ex.add(*pieces)


def _in_elements(node: Node, name: str, longest: int) -> Any:
    """`node` with its short statistics of one sequence written out."""

    def rule(part: Node) -> Any:
        if not (isinstance(part, Statistic) and name in part.mentions):
            return None
        size = whole(length(part.low, part.high))
        is_short = size is not None and size <= longest
        return _in_elements(written_out(part), name, longest) if is_short else part

    return rewrite(node, rule)
