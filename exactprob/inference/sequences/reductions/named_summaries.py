"""Stand-ins with named laws: a count is Binomial, a sum of Exponentials is Gamma, and so on."""

from dataclasses import replace
from functools import partial
from typing import Any

from exactprob.inference.results import Premise
from exactprob.inference.sequences.one_element import numbered, segments
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.reductions import order_laws, sum_laws
from exactprob.inference.sequences.reductions.mixture import Mixture
from exactprob.inference.sequences.reductions.order_statistics import Ranked
from exactprob.inference.sequences.reductions.renewals import Renewals
from exactprob.inference.sequences.reductions.stand_ins import StandIns
from exactprob.inference.sequences.reductions.success_counts import Meanings
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    as_statistic,
    at,
    is_local,
    leaves,
    normalised,
    opened,
)
from exactprob.inference.sequences.statistics.indices import plus, whole
from exactprob.inference.sequences.statistics.monomials import polynomial
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, rewrite, walk
from exactprob.model.statements import Follows, Independent, Law, Table
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term, expectation

_MOST_ELEMENTS, _MOST_FINITE = 12, 3
_HIGHEST_SHARED = 4


def stand_ins(facts: Facts, node: Node) -> StandIns | None:
    nodes = [node, *[premise.statement for premise in facts.others]]
    mixture = Mixture(facts, ex.Tuple(tuple(nodes)))  # type: ignore[arg-type]
    stated = [process for name in mixture.lineage for process in facts.processes[name]]
    is_led = not facts.drivers(mixture.lineage).isdisjoint(mixture.lineage)
    if is_led or len(stated) > len(mixture.lineage):
        return None
    if any(not isinstance(p, sq.Iid | sq.Draws) or p.condition != ev.ALWAYS for p in stated):
        return None
    return _Naming(mixture).of(nodes)


class _Naming(Ranked, Renewals):
    """Cuts each sequence into stretches, and names what is asked of each."""

    def of(self, nodes: list[Node]) -> StandIns | None:
        def read(part: Node) -> Node | None:
            is_summary = isinstance(part, sq.Element | sq.Summary | ex.Sum | ex.Product)
            if is_summary and part.is_random and self.facts.sequences(part):
                return normalised(self.mixture.fixed(part, {}), self.setting)  # type: ignore[no-any-return]
            return None

        terms = [part for node in nodes for part in walk(node) if isinstance(part, Term)]
        self.kept = {name for term in terms for x in term.given_variables for name in x.mentions}
        nodes = [rewrite(node, read) for node in nodes]
        for name in self.mixture.lineage:
            if (meanings := self._apart(name, nodes)) is None:
                self.result.forget(name)
                nodes = [opened(node, partial(self._is_short, name)) for node in nodes]
                meanings = self._apart(name, nodes)
            if meanings is None:
                return None
            self._independent(name)
            self._alike(name)
            nodes = [rewrite(node, meanings.get) for node in nodes]
        result = self.result
        result.needs = self.mixture.discharged(self.setting)
        result.node, *others = [substitute(substitute(n, self.back), self.replaced) for n in nodes]
        result.others = [Premise(s, p.fact) for s, p in zip(others, self.facts.others, strict=True)]
        is_left = isinstance(result.node, Independent) and self.facts.sequences(result.node)
        return None if is_left else result

    def _is_short(self, name: str, statistic: Statistic) -> bool:
        longest = _MOST_FINITE if name in self.setting.rows else _MOST_ELEMENTS
        size = whole(statistic.size)
        return name in statistic.mentions and size is not None and size <= longest

    def _independent(self, name: str) -> None:
        drivers = self.facts.drivers([name]).difference(*[old.mentions for old in self.replaced])
        blocks = tuple(b[0] if len(b) == 1 else ex.Tuple(tuple(b)) for b in self.blocks)
        if len(blocks) > 1:
            given = tuple(map(ex.Variable, sorted(drivers)))
            self.result.statements.append(Independent(blocks, given=given))

    def _alike(self, name: str) -> None:
        """Elements known only by their moments have one law, and so share the unstated moments."""
        process = self.setting.processes[name]
        if isinstance(process, sq.Iid) and process.law.family == "Moments":
            stated = {1 if keyword == "mean" else 2 for keyword, _ in process.law.arguments}
            for order in range(1, _HIGHEST_SHARED + 1):
                if not set(range(1, order + 1)) <= stated:
                    means = [expectation(ex.Pow(x, ex.Number(order))) for x, *_ in self.blocks]
                    self.result.statements += [ev.Compare("=", m, means[0]) for m in means[1:]]

    def _apart(self, name: str, nodes: list[Node]) -> Meanings | None:
        """Another variable may be taken as a parameter only if it is independent of the trials.

        Each stand-in has its law at every value of the drivers, whether it mentions them or not.
        """
        found = list(dict.fromkeys(p for node in nodes for p in leaves(node) if name in p.mentions))
        self.blocks = []
        drivers, statements = self.facts.drivers([name]), self.result.statements
        outside = self.mixture.names - drivers
        if not self.mixture.applies and any(leaf.parameters & outside for leaf in found):
            return None
        before, meanings = len(statements), self._named(name, found)
        drivers = drivers.difference(*[old.mentions for old in self.replaced])
        for k, stated in enumerate(statements[before:], before):
            if isinstance(stated, Follows):
                unsaid = map(ex.Variable, sorted(drivers - stated.law.mentions))
                statements[k] = replace(stated, given=(*stated.given, *unsaid))
        return meanings

    def _named(self, name: str, found: list[Any]) -> Meanings | None:
        if any(leaf.mentions != {name} for leaf in found):
            return None
        if renewals := self._renewals(name, found):
            return renewals
        if len(found) == 1 and getattr(found[0], "method", "") == "first":
            return self._waiting(name, found[0])
        are_few = len(found) <= _MOST_FINITE and all(
            isinstance(leaf, sq.Element) and whole(leaf.index) for leaf in found
        )
        is_listed = name in self.setting.rows or self.setting.is_trials(name)
        if found and are_few and not is_listed and (urn := numbered(self.setting.processes[name])):
            joint = self._together(name, found, order_laws.of_draws(urn, len(found)))
            return dict(zip(found, joint, strict=True))
        spans = {leaf: as_statistic(leaf, "sum") for leaf in found}
        are_local = all(map(is_local, spans.values()))
        stretches = segments(self.setting, list(spans.values())) if are_local else None
        if stretches is None or (len(stretches) > 1 and not self.setting.is_trials(name)):
            return None
        pieces: dict[Statistic, list[Expr]] = {statistic: [] for statistic in spans.values()}
        for start, size, readers in stretches:
            part = sq.Slice(sq.Sequence(name), start, plus(ex.add(start, size), -1))
            if size != ex.ONE and (start, size) == self.setting.extent(name):
                part = sq.Slice(part.sequence)
            values = self._stretch(part, size, sorted(readers, key=repr), len(stretches) == 1)
            if values is None:
                return None
            for statistic, value in values.items():
                pieces[statistic].append(value)
        return {leaf: _joined(each.method, pieces[each]) for leaf, each in spans.items()}

    def _stretch(
        self, part: sq.Slice, size: Expr, readers: list[Statistic], alone: bool
    ) -> dict[Statistic, Expr] | None:
        name, process = part.sequence.name, self.setting.processes[part.sequence.name]
        element = sq.Element(part.sequence, ex.ONE)
        bodies = {statistic: at(statistic, ex.ONE) for statistic in readers}
        methods = {statistic.method for statistic in readers}
        if isinstance(process, sq.Iid) and size == ex.ONE and methods <= {"sum", "max", "min"}:
            only = sq.Element(part.sequence, part.low or ex.ONE)
            variable = self._variable(name, only, process.law)
            self.blocks.append([variable])
            return {s: substitute(body, {element: variable}) for s, body in bodies.items()}
        if all(s.method == "sum" for s in readers):
            lines = {
                s: polynomial(b, lambda p: p == element or isinstance(p, ex.Indicator))
                for s, b in bodies.items()
            }
            products = list(dict.fromkeys(p for line in lines.values() for p in line if p))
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

    def _totals(
        self, part: sq.Slice, size: Expr, products: list[tuple[Expr, ...]], alone: bool
    ) -> dict[tuple[Expr, ...], Expr] | None:
        """The sum over the stretch of each product of the element and indicators."""
        name, process = part.sequence.name, self.setting.processes[part.sequence.name]
        values = set(self.setting.rows.get(name, {None: {None: 1}})[None])
        element = sq.Element(part.sequence, ex.ONE)
        if values <= {0, 1} or all(isinstance(f, ex.Indicator) for p in products for f in p):
            is_one = ev.Compare("=", element, ex.ONE)
            parts = {p: dict.fromkeys(getattr(f, "event", is_one) for f in p) for p in products}
            events = {p: ev.all_of(*each) for p, each in parts.items()}
            counts = self._counts(part, size, list(dict.fromkeys(events.values())), alone)
            return None if counts is None else {p: counts[event] for p, event in events.items()}
        is_binomial = isinstance(process, sq.Iid) and process.law.family == "Binomial"
        if name in self.setting.rows and not is_binomial:
            return self._by_values(part, size, products, alone)
        if not isinstance(process, sq.Iid) or products not in ([(element,)], [(element, element)]):
            return None
        law_of = sum_laws.of_sum if len(products[0]) == 1 else sum_laws.of_squares
        if (law := law_of(process.law, to_sympy(size))) is None:
            return None
        i = ex.Dummy("i")
        rule = sq.AtIndex(i, ex.Pow(replace(element, index=i), ex.Number(2)))
        meaning = sq.Summary(part, "sum", (rule,) if products[0][1:] else ())
        (total,) = self._together(name, [meaning], law)
        if size not in self.back:
            self.setting.provided(to_sympy(size) >= int(law.family != "Binomial"))
        elif law.family not in ("Binomial", "Poisson", "Gamma"):
            # Those three are 0 where there are no terms; the others have no member for that.
            none = ev.Compare("=", self.back[size], ex.ZERO)  # type: ignore[arg-type]
            zero = Law("Categorical", (("chances", Table(((ex.ZERO, ex.ONE),))),))
            some = Follows(total, substitute(law, self.back), given=(ev.complement(none),))
            self.result.statements[-1:] = [some, Follows(total, zero, given=(none,))]
        return {products[0]: total}


def _scaled(coefficient: Expr, value: Expr) -> Expr:
    return value if coefficient == ex.ONE else ex.Mul((coefficient, value))


def _joined(method: str, pieces: list[Expr]) -> Expr:
    return ex.Apply(method, tuple(pieces)) if method != "sum" and pieces[1:] else ex.add(*pieces)
