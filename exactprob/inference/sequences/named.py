"""Stand-ins with named laws: a count is Binomial, a sum of Exponentials is Gamma, and so on."""

import itertools
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.inference.results import Premise
from exactprob.inference.sequences import families
from exactprob.inference.sequences.elements import OneElement, segments
from exactprob.inference.sequences.facts import Facts
from exactprob.inference.sequences.indices import dummies, length, plus, whole
from exactprob.inference.sequences.mixing import Mixture
from exactprob.inference.sequences.monomials import polynomial
from exactprob.inference.sequences.setting import Setting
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
from exactprob.laws.families import member
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.processes import stock
from exactprob.model.statements import Follows, Independent, Law
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy

_MOST_ELEMENTS = 12
_MOST_EVENTS = 5

Meanings = dict[Node, Expr]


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


class _Naming:
    """Works with every outside variable as a parameter, and then turns them back."""

    def __init__(self, mixture: Mixture) -> None:
        self.mixture, self.facts = mixture, mixture.facts
        self.result = StandIns(self.facts)
        mixture.loosen()
        self.back = {parameter: variable for variable, parameter in mixture.as_parameters.items()}
        self.setting: Setting = mixture.setting({})
        self.element = OneElement(self.setting)
        self.blocks: list[list[Expr]] = []
        self.replaced: Meanings = {}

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
                nodes = [_in_elements(node, name) for node in nodes]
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

    def _variable(self, name: str, meaning: Node, law: Law) -> ex.Variable:
        variable = self.result.variable(name, substitute(meaning, self.back))
        self.result.statements.append(Follows(variable, substitute(law, self.back)))
        return variable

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
            return totals and {
                s: ex.add(*[_scaled(c, totals.get(p, size)) for p, c in line.items()])
                for s, line in lines.items()
            }
        (statistic, body), *others = bodies.items()
        ranks = {"min": ex.ONE, "max": size, "smallest": statistic.rank if alone else None}
        rank = ranks.get(statistic.method)
        if others or body != element or rank is None or not isinstance(process, sq.Iid):
            return None
        found = families.of_rank(process.law, to_sympy(size), to_sympy(rank))
        if found is None:
            return None
        self.setting.needs += [to_sympy(rank) >= 1, to_sympy(size) >= to_sympy(rank)]
        variable = self._variable(name, sq.Summary(part, "smallest", (rank,)), found[0])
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
            return counts and {product: counts[event] for product, event in events.items()}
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

    def _chance(self, event: Proposition) -> sympy.Expr:
        return self.element.solved(self.element.mean(ex.Indicator(event)))

    def _counts(
        self, part: sq.Slice, size: Expr, events: list[Proposition], alone: bool
    ) -> dict[Proposition, Expr] | None:
        """Counts the elements in each cell that the events make, one cell after another."""
        if len(events) > _MOST_EVENTS:
            return None
        name, cells = part.sequence.name, []
        for signs in itertools.product((True, False), repeat=len(events)):
            cell = ev.all_of(
                *[e if sign else ev.complement(e) for e, sign in zip(events, signs, strict=True)]
            )
            if (chance := self._chance(cell)) != 0:
                index = ex.Dummy("i")
                body = rewrite(
                    cell,
                    lambda p, i=index: replace(p, index=i) if isinstance(p, sq.Element) else None,
                )  # type: ignore[misc]
                cells.append((signs, chance, sq.Summary(part, "count", (sq.AtIndex(index, body),))))
        counts = (self._thinned(name, size, cells) if alone else None) or self._multinomial(
            name, size, cells
        )
        return {
            e: ex.add(*[c for c, (signs, _, _) in zip(counts, cells, strict=True) if signs[k]])
            for k, e in enumerate(events)
        }

    def _multinomial(self, name: str, size: Expr, cells: list[Any]) -> list[Expr]:
        process, counts, left = self.setting.processes[name], list[Expr](), sympy.S.One
        for _, chance, meaning in cells[:-1]:
            rest = ex.add(size, *map(ex.negate, counts))
            if isinstance(process, sq.Draws) and not process.replace:
                items = to_sympy(stock(process))
                law = families.named(
                    "Hypergeometric",
                    total=tidy(items * left),
                    successes=tidy(items * chance),
                    draws=rest,
                )
            else:
                law = families.named("Binomial", n=rest, p=tidy(chance / left))
            self.setting.needs.append(sympy.Ne(tidy(left), 0))
            counts.append(self._variable(name, meaning, law))
            left -= chance
        self.blocks += [list(counts)] if counts else []
        return [*counts, ex.add(size, *map(ex.negate, counts))]

    def _thinned(self, name: str, size: Expr, cells: list[Any]) -> list[Expr] | None:
        """A Poisson number of trials splits into independent Poisson counts."""
        number = self.back.get(size)
        said = [
            p
            for p in self.facts.outer.premises
            if number and number.mentions & p.statement.mentions
        ]
        fact = said[0].statement if len(said) == 1 and self.setting.is_trials(name) else None
        if not (
            isinstance(fact, Follows) and fact.law.family == "Poisson" and len(fact.mentions) == 1
        ):
            return None
        others = [n for n in self.mixture.lineage if n != name]
        if (
            fact.given
            or self.facts.drivers([name]) != fact.mentions
            or others
            or any(size.parameters & {s.name for s in c.free_symbols} for _, c, _ in cells)
        ):
            return None
        rate = member(fact.law).rate
        counts: list[Expr] = [
            self._variable(name, meaning, families.named("Poisson", rate=rate * chance))
            for _, chance, meaning in cells
        ]
        self.blocks += [[count] for count in counts]
        self.result.dropped.append(said[0])
        self.replaced[fact.variable] = ex.add(*counts)
        return counts

    def _waiting(self, name: str, first: Statistic) -> Meanings | None:
        """The first success is Geometric, and the r-th is NegativeBinomial."""
        successes, each = ex.ONE, first
        match first.body:
            case ex.Indicator(ev.Compare("=" | ">=", Statistic(method="sum") as count, successes)):
                each = count
                if (
                    (count.low, count.high) != (first.low, first.index)
                    or successes.mentions
                    or dummies(successes)
                ):
                    return None
        if first.high != ex.INFINITY or not (is_local(each) and self.setting.is_trials(name)):
            return None
        body = at(each, ex.ONE)
        if not isinstance(body, ex.Indicator):
            if not set(self.setting.rows.get(name, {None: {None: 1}})[None]) <= {
                0,
                1,
            } or not isinstance(body, sq.Element):
                return None
            body = ex.Indicator(ev.Compare("=", body, ex.ONE))
        chance = self._chance(body.event)
        self.setting.needs += [
            chance > 0,
            to_sympy(ev.Member(successes, ev.Integers(ex.ONE, ex.INFINITY))),
        ]
        law = families.named("Geometric", p=chance)
        if successes != ex.ONE:
            law = families.named(
                "NegativeBinomial", r=successes, p=chance, counts=ex.Label("trials")
            )
        wait = self._variable(
            name,
            sq.Summary(
                sq.Slice(sq.Sequence(name)), "first", (sq.AtIndex(ex.Dummy("i"), ex.Label("...")),)
            ),
            law,
        )
        return (
            None
            if chance == 0
            else {first: wait if first.low == ex.ONE else ex.add(wait, plus(first.low, -1))}
        )


def _scaled(coefficient: Expr, value: Expr) -> Expr:
    return value if coefficient == ex.ONE else ex.Mul((coefficient, value))


def _joined(method: str, pieces: list[Expr]) -> Expr:
    return ex.Apply(method, tuple(pieces)) if method != "sum" and pieces[1:] else ex.add(*pieces)


def _in_elements(node: Node, name: str) -> Any:
    """`node` with its short statistics of one sequence written out."""

    def rule(part: Node) -> Node | None:
        if isinstance(part, Statistic) and name in part.mentions:
            short = (whole(length(part.low, part.high)) or _MOST_ELEMENTS + 1) <= _MOST_ELEMENTS
            return (
                _in_elements(written_out(part), name)
                if short or length(part.low, part.high) == ex.ZERO
                else part
            )
        return None

    return rewrite(node, rule)
