"""A joint density as a product of stated laws, and its sum or integral over a region."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition, Limits, Point
from exactprob.algebra.reals import holds
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import regions, spans
from exactprob.derivation.laws.finding import members, parents, stated_laws
from exactprob.derivation.laws.formulas import formula_of, letters, one_fraction, upright
from exactprob.derivation.steps import SPARE
from exactprob.derivation.writing import formula, plus, times
from exactprob.errors import Undecided
from exactprob.laws import families, own
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy

_MOST_PIECES = 6
_MOST_FREE = 3
"""The most integrals inside each other; with a sum among them, one fewer."""
_GREEK = ("theta", "lambda", "mu")

Values = Mapping[Any, sympy.Expr]
"""The SymPy that stands for each variable: its own letter, or a value."""


def letter_for(name: str, known: Knowledge, taken: Iterable[str] = ()) -> ex.Dummy:
    """A letter to sum or integrate over that stands for nothing else."""
    is_own = len(name) == 1 or name.lower() in _GREEK
    others = {other.lower() for other in known.scope.names if other.isupper()}
    spare = [x for x in ("tuvkjxy" if name in ("X", "Y", "Z") else "xytuvkj") if x not in others]
    numbered = [f"x_{i}" for i in range(len(known.scope.names) + 3)]
    own = "lambda" if name == "L" else name.lower() if is_own else "x"
    is_elsewhere = own in asked_only(known) - {*taken}
    options = [own, *[own + SPARE] * is_elsewhere, *spare, *numbered]
    unusable = {*known.scope.names, *map(str, known.parameters.symbols), *taken, *"ediol"}
    return ex.Dummy(next(letter for letter in options if letter not in unusable))


def asked_only(known: Knowledge) -> set[str]:
    """The parameters that are in no definition, and in no fact about a random name."""
    declared = known.scope.names.values()
    parts = [*known.statements, *[each.definition for each in declared if each.definition]]
    spoken = set[str]().union(*[part.parameters for part in parts if part.mentions])
    return {each.name for each in declared if isinstance(each.node, ex.Parameter)} - spoken


class JointDensity:
    """The laws of some variables and their parents, stated just where `background` happens.

    `taken` has the parameters of the term. Another question's letter may then be used again.
    """

    def __init__(
        self,
        variables: list[Any],
        background: list[Proposition],
        known: Knowledge,
        taken: frozenset[str] | None = None,
    ):
        self.known, self.background, self._taken = known, background, taken
        self.laws: list[Follows] = []
        self.is_open_ended = False
        self.symbols: dict[Node, sympy.Symbol] = {}
        for variable in variables:
            self._add(variable, ())

    def _add(self, variable: Any, waiting: tuple[Node, ...]) -> None:
        if variable in self.symbols:
            return
        known = self.known
        statement = next(stated_laws(variable, self.background, known), None)
        if statement is None or variable in waiting:
            raise Undecided("This variable has no stated law.")
        above = parents(statement, known)
        for parent in above:
            self._add(parent, (*waiting, variable))
        others = tuple(x for x in self.symbols if x not in above)
        given = (*self.background, *at_any_value(above))
        if others and not known.independence.of(members(statement), others, given):
            raise Undecided("The facts do not make the joint density a product.")
        self.laws.append(statement)
        kind = "integer" if families.FAMILIES[statement.law.family].discrete else "real"
        for x in members(statement):
            taken = [*(self._taken or ()), *[symbol.name for symbol in self.symbols.values()]]
            name = getattr(x, "name", "x")
            idle = asked_only(known) - {*taken, *map(str, known.parameters.symbols)}
            is_idle = self._taken is not None and name.lower() in idle
            letter = name.lower() if is_idle else letter_for(name, known, taken).name
            self.symbols[x] = sympy.Symbol(letter, **{kind: True})

    def exact(self, node: Node, values: Values | None = None) -> sympy.Basic:
        return sympy.S(to_sympy(node, self._leaf(values or self.symbols)))

    def _leaf(self, values: Values) -> Any:
        def leaf(node: Node) -> sympy.Expr | None:
            if isinstance(node, ex.Parameter):
                return self.known.parameters.sharpen(to_sympy(node))
            definition = self.known.definition(node)
            if definition is not None and node not in values:
                return to_sympy(definition, leaf)
            return values.get(node) if isinstance(node, Expr) else None

        return leaf

    def formula(self, value: sympy.Expr) -> Expr:
        bound = [symbol.name for symbol in self.symbols.values()]
        return one_fraction(sympy.S(value), self.known.uses_decimals, bound)

    def written(self, node: Node, values: Values) -> Any:
        """`node` as it was written, with letters and values for its variables."""

        def put(part: Node) -> Node | None:
            if isinstance(part, ex.Variable | ex.Dummy) and part in values:
                return self.formula(values[part])
            definition = self.known.definition(part)
            return None if definition is None else rewrite(definition, put)

        return rewrite(node, put)

    def is_by_hand(self, line: Expr) -> bool:
        """A constant that is still to be found is as good as its value."""
        from exactprob.derivation.laws import evaluating

        return evaluating.is_by_hand(self.known.parameters.put_in(line), self.known)

    def _ends_by_itself(self, statement: Follows) -> bool:
        """C(n, x) is 0 beyond n, so a sum need not tell whether a letter n comes before its end."""
        if statement.law.family != "Binomial" or statement.law.mentions:
            return False
        given = letters(statement.law)
        is_below_one = to_sympy(given["p"]) < 1
        if not (given["n"].parameters or self._taken):
            return False
        if not (is_sure := spans.surely(is_below_one, self.known)) and is_below_one.free_symbols:
            self.known.splits.append(is_below_one)
        return is_sure

    def factor(
        self, statement: Follows, values: Values
    ) -> Iterator[tuple[Condition, sympy.Expr, Expr]]:
        """Each formula of a law: where it applies, its SymPy, and its spelling."""
        at = [values[x] for x in members(statement)]
        member = families.member(statement.law, self._leaf(values))
        if isinstance(member, own.Density):
            inner = {**values, **dict(zip(member.formula.dummies, at, strict=True))}
            if any(own.listed(member.formula.on, d) for d in member.formula.dummies):
                raise Undecided("A listed law is read from its table.")
            for body, on in own.pieces(member.formula):
                yield self.exact(on, inner), self.exact(body, inner), self.written(body, inner)
        elif isinstance(member, Univariate):
            (low, high), body = member.support, member.at(at[0])
            high = sympy.oo if self.is_open_ended and self._ends_by_itself(statement) else high
            ends = [at[0] >= low] * (low != -sympy.oo) + [at[0] <= high] * (high != sympy.oo)
            spelt = formula_of(self.written(statement.law, values), "at", self.formula(at[0]))
            if spelt is None or statement.law.family in ("Bernoulli", "Uniform"):
                constant, curve = body.as_independent(*at[0].free_symbols, as_Add=False)
                is_beta = statement.law.family == "Beta" and constant.has(sympy.gamma)
                spelt = self.formula(sympy.gammasimp(constant) * curve if is_beta else body)
            yield sympy.And(*ends), body, spelt
        else:
            raise Undecided("This law has no density to write out.")


def is_convolution(term: Expr, joint: JointDensity) -> bool:
    """Whether it is the chance that a sum of two counts has one value."""
    event = getattr(term, "event", None)
    is_sum = isinstance(event, ev.Compare) and isinstance(joint.known.lowered(event.left), ex.Add)
    is_plain = not getattr(term, "given", ()) and len(joint.laws) == 2
    return is_sum and is_plain and getattr(event, "relation", "") == "="


def at_any_value(variables: list[Any]) -> tuple[Proposition, ...]:
    """Conditions that fix the variables, for asking what is independent given them."""
    return tuple(ev.Compare("=", x, ex.Parameter(f"value {at}")) for at, x in enumerate(variables))


@dataclass(frozen=True)
class Total:
    """The sum or integral of `weight` times the density, over where `condition` holds.

    `stretch` is the Jacobian of any change of variable, and `at` places symbols that are no
    parameters.
    """

    joint: JointDensity
    values: Values
    condition: Condition = sympy.true
    weight: Expr = ex.ONE
    stretch: sympy.Expr = sympy.S.One
    at: Values = field(default_factory=dict)

    @property
    def free(self) -> list[sympy.Symbol]:
        values = self.values.values()
        return [x for x in self.joint.symbols.values() if any(value.has(x) for value in values)]

    def written(self) -> Expr:
        return plus(*map(self._node, self.pieces))

    @cached_property
    def pieces(self) -> list[regions.Region]:
        """The fewest, in an order of the variables that can be worked by hand."""
        most = _MOST_FREE - any(x.is_integer for x in self.free)
        orders = list(itertools.permutations(self.free)) if len(self.free) <= most else []
        options = []
        for order in orders if len(self.free) < _MOST_FREE else (orders[:1] + orders[-1:]):
            with suppress(Undecided):
                options.append(self._pieces(order))
        for pieces in sorted(options, key=len):
            line = plus(*map(self._node, pieces))
            if len(pieces) <= _MOST_PIECES and (len(self.free) < 2 or self.joint.is_by_hand(line)):
                return pieces
        raise Undecided("This takes too many sums and integrals to write out.")

    def in_rings(self) -> Expr | None:
        """In polar coordinates, where the angle does not matter."""
        from exactprob.algebra.calculus.polar import in_polar, ring_length

        joint, values = self.joint, self.values
        if len(self.free) != 2 or len(joint.symbols) != 2:
            return None
        (x, y), r = self.free, sympy.Symbol(letter_for("r", joint.known).name, positive=True)
        laws = ([(f, on) for on, f, _ in joint.factor(law, values)] for law in joint.laws)
        density = sympy.Mul(*[sympy.Piecewise(*cases, (0, True)) for cases in laws])
        whole = sympy.Piecewise((joint.exact(self.weight) * density, self.condition), (0, True))
        if (whole := in_polar(whole, x, y, r)) is None:
            return None
        pieces = spans.steady_pieces(
            [r],
            [whole, sympy.Gt(r, 0, evaluate=False)],
            lambda at: regions.smooth(whole, at, [r]) if at[r] > 0 else 0,
            joint.known,
        )
        ring = times(*[formula(factor, False, [r.name]) for factor in ring_length(r)])
        bodies = (formula(p.body, joint.known.uses_decimals, [r.name]) for p in pieces)
        each = (replace(p, body=times(b, ring)) for p, b in zip(pieces, bodies, strict=True))
        return plus(*map(self._node, each))

    def _pieces(self, order: tuple[sympy.Symbol, ...]) -> list[regions.Region]:
        joint, values = self.joint, self.values
        weight = joint.exact(self.weight, values), joint.written(self.weight, values)
        factors = [
            [(self.condition, *weight)],
            *[list(joint.factor(statement, values)) for statement in joint.laws],
            [(sympy.true, self.stretch, joint.formula(self.stretch))],
        ]
        tests = [sympy.S(part) for each in factors for on, body, _ in each for part in (on, body)]

        def integrand(at: Point) -> object:
            nodes = []
            for each in factors:
                body, spelt = next(((f, node) for on, f, node in each if holds(on, at)), (0, None))
                if (smooth := regions.smooth(sympy.S(body), at, order)) == 0:
                    return 0
                nodes += [spelt if smooth == body else joint.formula(smooth)] * (smooth != 1)
            return times(*nodes)  # type: ignore[arg-type]

        return spans.steady_pieces(order, tests, integrand, joint.known, self.at)

    def _node(self, piece: regions.Region) -> Expr:
        return self.over(piece.limits, piece.body)

    def over(self, limits: tuple[Limits, ...], body: Expr) -> Expr:
        for x, low, high in reversed(limits):
            kind = ex.Sum if x.is_integer else ex.Integral
            first, last = (self.joint.formula(upright(sympy.expand(end))) for end in (low, high))
            body = kind(ex.Dummy(x.name), first, last, body)
        return body
