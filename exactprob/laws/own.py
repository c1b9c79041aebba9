"""Laws that are given by a table, by a formula of one's own, or only by moments."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Misuse
from exactprob.laws import family as f
from exactprob.laws.textbook import Formulas
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.outcomes import NoValue, Symbolic, evaluator
from exactprob.model.statements import Formula
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy

Letter = ex.Parameter | ex.Variable | ex.Dummy

MOST_VALUES = 20_000


@dataclass(frozen=True)
class Categorical(f.Family):
    """Each value with its probability.

    >>> from exactprob import Population, Variable, laws
    >>> law = laws.Categorical({0: 0.25, 4: 0.75})
    >>> Population(Variable("X").follows(law)).E("X")
    3
    """

    chances: tuple[tuple[Expr, sympy.Expr], ...]

    discrete = True
    forms = (positional := ("chances",),)

    def relations(self) -> Iterator[f.Requirement]:
        for _, chance in self.chances:
            yield chance >= 0, "no probability can be negative"
        total = sympy.expand(sympy.Add(*[chance for _, chance in self.chances]))
        yield sympy.Eq(total, 1), f"the probabilities add up to {total}, not 1"

    @property
    def dimension(self) -> int:
        first = self.chances[0][0]
        return len(first.items) if isinstance(first, ex.Tuple) else 1


@dataclass(frozen=True)
class Moments(f.Family):
    """A law of which nothing more is known.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Moments(mean=3, variance=2))).E("X^2")
    11
    """

    mean: sympy.Expr | None
    variance: sympy.Expr | None

    forms = (("mean", "variance"), ("mean", "sd"), ("mean",), ("variance",), ("sd",))
    needs: ClassVar = {"mean": f.REAL, "variance": f.NOT_NEGATIVE, "sd": f.NOT_NEGATIVE}
    disagreement = "A second number could be the variance or the sd."
    letters: ClassVar = {"mean": "m", "sd": "s", "variance": "v"}
    implied: ClassVar = {"v": "s^2", "s": "sqrt(v)"}
    formulas = Formulas(E="m", Var="v", SD="s")

    @classmethod
    def of(cls, **given: sympy.Expr) -> Self:
        return cls(given.get("mean"), given["sd"] ** 2 if "sd" in given else given.get("variance"))


@dataclass(frozen=True)
class Density(f.Family):
    """A density of one's own, zero outside `on`. An unknown constant in it is solved for.

    `formula` is text, SymPy, arithmetic of variables, or a list of (formula, condition) pieces.
    `on` is a condition or a pair of ends. The formula is a function of x (and y), or of `of`.

    >>> from exactprob import Population, Variable, laws
    >>> law = laws.Density("k/x^3", on="x >= 1")
    >>> Population(Variable("X").follows(law)).P("X >= 3")
    1/9
    """

    formula: Formula

    positional = ("formula", "on")
    forms = (("formula",), ("formula", "on"), ("formula", "of"), ("formula", "on", "of"))

    @property
    def dimension(self) -> int:
        return len(self.formula.dummies)


class Mass(Density):
    """A pmf of one's own, written as a Density is: on whole numbers, or on a set of values.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Mass("c*x", on=(1, 4)))).P("X = 4")
    2/5
    """

    discrete = True


def formula_of(family: str, given: Mapping[str, Node]) -> Formula:
    """The Formula of a Density or Mass, from its `formula`, `on` and `of` as they were written."""
    body, on, of = given["formula"], given.get("on", ev.ALWAYS), given.get("of")
    if isinstance(body, Formula):
        return body
    is_open = isinstance(on, ev.Interval) and not on.includes_low and on.low != ex.Neg(ex.INFINITY)
    if family == "Mass" and is_open:
        raise Misuse(
            "It is not clear whether this Mass includes the ends of its range.\n"
            "List its values, as in {1, ..., 4}, or write a condition, as in 1 <= x <= 4."
        )
    if isinstance(on, ex.Tuple) and len(on.items) == 2:
        on = (ev.Integers if family == "Mass" else ev.Interval)(on.items[0], on.items[1])
    if not isinstance(body, Expr) or not isinstance(on, Proposition | ev.Set):
        raise Misuse(f"{family} takes a formula and where it holds: {family}(c*x, on=(1, 4)).")
    named = arguments_in(body, on) if of is None else getattr(of, "items", (of,))
    names = [name for name in named if isinstance(name, Letter)]
    if not names or len(names) < len(named):
        raise Misuse(
            f"It is not clear which letter this {family} is a function of.\n"
            "Call it x (or two of them x and y), or name it, as in of=t."
        )
    taken = {node.name for node in _names(body, on) if node not in names}
    dummies = {n: ex.Dummy(n.name if n.name.lower() in taken else n.name.lower()) for n in names}
    if isinstance(on, ev.Set):
        on = ev.all_of(*[ev.Member(dummy, on) for dummy in dummies.values()])
    return Formula(tuple(dummies.values()), substitute(body, dummies), substitute(on, dummies))


def _names(*nodes: Node) -> list[Letter]:
    parts = [part for node in nodes for part in walk(node)]
    bound = {part.index for part in parts if isinstance(part, ex.Binder)}
    found = {part for part in parts if isinstance(part, Letter)} - bound
    return sorted(found, key=lambda node: node.name)


def arguments_in(body: Expr, on: Node) -> tuple[Letter, ...]:
    """The names that a formula is a function of, where `of` does not say; none if unclear."""
    names = _names(body, on)
    if usual := tuple(name for name in names if name.name in ("x", "y", "z")):
        return usual
    if isinstance(on, ev.Set) and not isinstance(body, ex.Cases):
        free = [name for name in _names(body) if name not in _names(on)]
        random = [name for name in free if name.is_random]
        return tuple(random or free or [ex.Dummy("x")]) if len(random or free) < 2 else ()
    tests = [on, *[when for _, when in getattr(body, "branches", ())]]
    members = [p.element for t in tests for p in walk(t) if isinstance(p, ev.Member)]
    tested = _names(*tests) or names
    if len(tested) == 1:
        return tuple(tested)
    ranged = _names(*[element for element in members if isinstance(element, Letter)])
    return tuple(ranged or [name for name in tested if name.is_random])


def pieces(formula: Formula) -> tuple[tuple[Expr, Proposition], ...]:
    """Each expression with the condition under which it applies. Of cases, the first one wins."""
    if not isinstance(formula.body, ex.Cases):
        return ((formula.body, formula.on),)
    found: list[tuple[Expr, Proposition]] = []
    earlier: list[Proposition] = []
    for body, when in formula.body.branches:
        found.append((body, ev.all_of(formula.on, when, *earlier)))
        earlier.append(ev.complement(when))
    return tuple(found)


def listed(condition: Proposition, dummy: ex.Dummy) -> tuple[Expr, ...] | None:
    """The values that the condition lists for an argument, if it does."""
    for part in ev.conjuncts(condition):
        if isinstance(part, ev.Member) and part.element == dummy and type(part.of) is ev.Values:
            return part.of.items
        if isinstance(part, ev.Compare) and part.relation == "=" and part.left == dummy:
            if not any(isinstance(node, ex.Dummy) for node in walk(part.right)):
                return (part.right,)
        elif isinstance(part, ev.Or):
            each = [listed(option, dummy) for option in part.parts]
            if None not in each:
                return tuple(dict.fromkeys(item for items in each for item in items or ()))
    return None


def mass_table(formula: Formula) -> dict[ex.Value, Expr] | None:
    """The probability of each value of a Mass, if it has a fixed and modest number of them."""
    table: dict[ex.Value, Expr] = {}
    for body, when in pieces(formula):
        ranges = _box(formula.dummies, when)
        if ranges is None or when.is_random or math.prod(map(len, ranges)) > MOST_VALUES:
            return None
        holds = evaluator(when)
        for point in itertools.product(*ranges):
            deadline.check()
            outcome = dict(zip(formula.dummies, point, strict=True))
            try:
                if holds(outcome):
                    table[point if len(point) > 1 else point[0]] = _entry(body, outcome)
            except Symbolic:
                return None
    return table


def _entry(body: Expr, outcome: Mapping[ex.Dummy, ex.Value]) -> Expr:
    if body.is_random:
        entry: Expr = substitute(body, {dummy: ex.literal(v) for dummy, v in outcome.items()})
        return entry
    try:
        return ex.literal(evaluator(body)(outcome))
    except NoValue:
        at = ", ".join(f"{dummy.name} = {value}" for dummy, value in outcome.items())
        raise NoValue(f"This Mass has no value at {at}. Leave that out of its range.") from None


def _box(dummies: tuple[ex.Dummy, ...], when: Proposition) -> list[Sequence[ex.Value]] | None:
    """For each argument, finitely many values among which are all that the condition allows."""
    symbols = [to_sympy(dummy) for dummy in dummies]
    ends = {symbol: [-sympy.oo, sympy.oo] for symbol in symbols}
    lists = {symbol: listed(when, dummy) for symbol, dummy in zip(symbols, dummies, strict=True)}
    for symbol, items in lists.items():
        if items and all(isinstance(item, ex.Number) for item in items):
            ends[symbol] = [min(map(to_sympy, items)), max(map(to_sympy, items))]
    if None in lists.values() and not when.is_random:
        for part in [*sympy.And.make_args(to_sympy(when))] * (len(dummies) + 1):
            if part.is_Relational and part.rel_op not in ("==", "!="):
                _narrow(ends, part.gts - part.lts)
    ranges: list[Sequence[ex.Value]] = []
    for symbol, (low, high) in ends.items():
        if (items := lists[symbol]) is not None:
            ranges.append([ex.value_of(item) for item in items])
        elif low.is_finite and high.is_finite and high - low <= MOST_VALUES:
            ranges.append(range(math.ceil(low), math.floor(high) + 1))
        else:
            return None
    return ranges


def _narrow(ends: dict[sympy.Symbol, list[sympy.Expr]], excess: sympy.Expr) -> None:
    """Tighten `ends` by what `excess >= 0` says, if it is linear in the arguments."""
    slopes = dict(excess.expand().as_coefficients_dict())
    constant = slopes.pop(sympy.S.One, 0)
    if not slopes.keys() <= ends.keys():
        return
    for x, slope in slopes.items():
        most = constant + sum(b * ends[y][bool(b > 0)] for y, b in slopes.items() if y != x)
        if slope > 0:
            ends[x][0] = max(ends[x][0], -most / slope)
        else:
            ends[x][1] = min(ends[x][1], -most / slope)
