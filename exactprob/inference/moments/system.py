"""Solves the facts for the unknown moments, and gives the inequalities on those left free."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import find_point, holds
from exactprob.errors import Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.moments.expansion import Expansion, Monomial, covaried, degree, factored
from exactprob.inference.moments.moment_facts import Stated, is_evident
from exactprob.inference.moments.range_conditions import RANGE, VARIANCE, RangeConditions
from exactprob.laws.family import Requirement
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, walk
from exactprob.model.statements import Follows
from exactprob.model.symbolic import RELATIONS
from exactprob.model.terms import Moment, Probability, Term, expectation

CAUCHY_SCHWARZ = "a correlation lies between -1 and 1 (Cauchy-Schwarz)"
SEMIDEFINITE = "no combination of variables has a negative variance"
ONE_VALUE = "a quantity has one value"
CONSTANT = "a product of constants does not vary"
_FEW_CELLS, _MOST_CELLS = 4, 64
_MOST_ROWS = 4
_MOST_MINORS = 5
_EFFORT = 8_000


class System:
    """The facts, solved for as many unknown moments as they fix, with `asked` in view."""

    def __init__(self, stated: Stated, laws: Engine, asked: Node | None = None) -> None:
        self.stated = stated
        self.region = stated.engine.parameters
        nodes = [p.statement for p in stated.facts] + ([] if asked is None else [asked])
        self.split = _in_events(stated, nodes)
        self.sides = self.split.difference(stated.inner)
        self.expansion = Expansion(stated, laws, self.split)
        self.free = self.expansion.free
        self.ranges = RangeConditions(self.expansion, self.reduced)
        self.solved: dict[sympy.Symbol, sympy.Expr] = {}
        self._left: list[Requirement] = []
        self._has_matrices = True
        facts: list[Any] = [*[p.statement for p in stated.facts], *self._on_split_names()]
        equations = [equation for fact in facts for equation in self._read(fact)]
        self._stated_divisors = list(dict.fromkeys(self.expansion.divisors))
        self._in_facts = set(self.expansion.unknowns)
        self._solve(equations)

    def _on_split_names(self) -> Iterator[ev.Compare]:
        """Facts on finite names that may tie their probabilities without fixing them."""
        for statement in self.stated.laws:
            terms = list(outermost(statement, Term))
            if isinstance(statement, ev.Compare) and terms and statement.mentions <= self.split:
                yield statement

    def _read(self, fact: ev.Compare) -> Iterator[sympy.Expr]:
        left, right = self.expansion.formula(fact.left), self.expansion.formula(fact.right)
        for term, value in (fact.left, right), (fact.right, left):
            if isinstance(term, Moment) and fact.relation == "=":
                if term.kind in ("Var", "SD"):
                    self._left.append((value >= 0, VARIANCE))
                if term.kind == "Corr":
                    self._left += [(value >= -1, CAUCHY_SCHWARZ), (value <= 1, CAUCHY_SCHWARZ)]
                if term.kind == "SD":
                    left, right = left**2, right**2
                    break
        if fact.relation == "=":
            yield left - right
        else:
            self._left.append((RELATIONS[fact.relation](left, right), ONE_VALUE))

    def _solve(self, equations: list[sympy.Expr]) -> None:
        equations = list(map(self._cleared, equations))
        while equations:
            deadline.check()
            equations.sort(key=lambda equation: len(self.free(equation)))
            found = next(((e, s) for e in equations if (s := self._isolated(e))), None)
            if found is None:
                break
            equations.remove(found[0])
            self.solved = {
                s: factored(v.xreplace(found[1])) if v.has(*found[1]) else v
                for s, v in self.solved.items()
            }
            self.solved |= found[1]
            equations = [self._cleared(e) if e.has(*found[1]) else e for e in equations]
        self._left += [(sympy.Eq(equation, 0), ONE_VALUE) for equation in equations]

    def _cleared(self, equation: sympy.Expr) -> sympy.Expr:
        """The equation without denominators, and without factors that cannot be zero."""
        numerator = factored(sympy.numer(sympy.together(equation.xreplace(self.solved))))
        factors = sympy.Mul.make_args(numerator)
        return sympy.Mul(*[f for f in factors if not (self.free(f) and self._is_nonzero(f))])

    def _is_nonzero(self, value: sympy.Expr) -> bool:
        if not self.free(value):
            return bool(value) if value.is_Rational else self.region.implies(sympy.Ne(value, 0))
        if not self._stated_divisors:
            return False
        divisors = [factored(d.xreplace(self.solved)) for d in self._stated_divisors]
        known = {f.as_base_exp()[0] for d in divisors for f in sympy.Mul.make_args(d)}
        bases = [f.as_base_exp()[0] for f in sympy.Mul.make_args(factored(value))]
        return all(b in known or (not self.free(b) and self._is_nonzero(b)) for b in bases)

    def _isolated(self, equation: sympy.Expr) -> dict[sympy.Symbol, sympy.Expr]:
        def rank(symbol: sympy.Symbol) -> tuple[int, int, str]:
            monomial = self.expansion.unknowns[symbol]
            return degree(monomial), len(monomial), symbol.name

        for symbol in sorted(self.free(equation), key=rank, reverse=True):
            line = equation.as_poly(symbol)
            if line is not None and line.degree() == 1 and self._is_nonzero(line.LC()):
                return {symbol: factored(-line.TC() / line.LC())}
        return {}

    def formula(self, node: Node) -> sympy.Basic:
        """Arithmetic of terms, in the moments that the facts leave free."""
        return self.reduced(self.expansion.formula(node))

    def reduced(self, value: sympy.Expr) -> sympy.Expr:
        return factored(sympy.S(value).xreplace(self.solved))

    @property
    def divisors(self) -> list[sympy.Expr]:
        return [self.reduced(divisor) for divisor in dict.fromkeys(self.expansion.divisors)]

    @cached_property
    def requirements(self) -> list[Requirement]:
        """What every distribution satisfies. Ask only after the formula of the question."""
        found = [*self._left, *self._matrices()]
        found += self.ranges.requirements(list(self.cells()) if self.sides else [])
        for matrix in self.ranges.matrices():
            found += [(minor, RANGE) for minor, _ in _semidefinite(matrix.applyfunc(self.reduced))]
        found += [(sympy.Ne(d, 0), "a condition is possible") for d in self._stated_divisors]
        put_in = [(self.reduced_condition(condition), rule) for condition, rule in found]
        return [(c, rule) for c, rule in dict.fromkeys(put_in) if not is_evident(c)]

    def stated_conditions(self) -> list[Condition]:
        """All that the facts say of the unknown moments, and that every term so far exists."""
        expansion = self.expansion
        found = [sympy.Eq(symbol, value, evaluate=False) for symbol, value in self.solved.items()]
        said = [condition for condition, _ in self._left]
        said += [d > 0 if d in expansion.positive else sympy.Ne(d, 0) for d in expansion.divisors]
        return [*found, *map(self.reduced_condition, said)]

    def reduced_condition(self, condition: Condition) -> Condition:
        if not isinstance(condition, sympy.Rel):
            return sympy.S(condition).xreplace(self.solved)
        difference = self.reduced(condition.lhs - condition.rhs)
        if difference.is_number and not difference.is_real:
            return sympy.false
        return condition.func(difference, 0)

    def _factors(self) -> list[Expr]:
        """The variables whose covariances are in play."""
        used = [f for m in self.expansion.unknowns.values() for f, _ in sorted(m, key=repr)]
        return [f for f in dict.fromkeys(used) if not isinstance(f, ex.Indicator)]

    def _projections(self) -> list[sympy.Expr]:
        """Where some E[Y | X] is in play, so is the mean given X of each other variable."""
        factors = self._factors()
        givens = {factor.given for factor in factors if isinstance(factor, Moment)}
        plain = [factor for factor in factors if isinstance(factor, ex.Variable)]
        means = [expectation(x, *given) for given in givens for x in plain if len(givens) == 1]
        return [self.expansion.variable(mean) for mean in means]

    def cells(self) -> Iterator[sympy.Expr]:
        """The indicator of each combination of values of the split names."""
        sides = []
        for name in sorted(self.sides):
            _, *values = self.stated.engine.values(name) or ()
            others = [self.expansion.takes(name, value) for value in values]
            sides.append([1 - sum(others), *others])
        return (sympy.Mul(*cell) for cell in itertools.product(*sides))

    def _matrix(self, xs: list[sympy.Expr], cell: sympy.Expr) -> sympy.Matrix | None:
        """The covariances of `xs`; or, on a cell, the second moments of 1 and `xs`."""
        mean, rows = self.expansion.mean, [sympy.S.One, *xs] if self.sides else xs
        with attempt(Undecided):
            pairs = [(x, 0 if self.sides else mean(x)) for x in rows]
            return sympy.Matrix([
                [self.reduced(mean(a * b * cell) - m * n) for b, n in pairs] for a, m in pairs
            ])  # fmt: skip
        self._has_matrices = False
        return None

    def _halves(self) -> list[sympy.Expr]:
        """Products whose second moments are the unknown moments above the second, if few."""
        high = filter(is_high, self.expansion.unknowns.values())
        found = [half for monomial in high for half in self.expansion.halves(monomial)]
        found = [half for half in dict.fromkeys(found) if not half.is_Symbol]
        fits = len(found) + len(self._factors()) + bool(self.sides) <= _MOST_ROWS
        return found if fits else []

    def _matrices(self) -> Iterator[Requirement]:
        """On each cell of the split names, the matrix of second moments is semidefinite."""
        xs = [self.expansion.symbol(factor) for factor in self._factors()]
        xs += [mean for mean in self._projections() if mean not in xs]
        halves = self._halves()
        for cell in self.cells():
            if (matrix := self._matrix([*xs, *halves], cell)) is None:
                continue
            yield from _semidefinite(matrix, 1 if self.sides else 0)
            for i in range(1, matrix.rows) if self.sides else ():
                yield sympy.Ne(matrix[0, 0], 0) | sympy.Eq(matrix[i, i], 0), SEMIDEFINITE
            for i, half in enumerate(() if self.sides else halves, len(xs)):
                moving = [sympy.Ne(matrix[j, j], 0) for j, x in enumerate(xs) if half.has(x)]
                yield sympy.Or(*moving, sympy.Eq(matrix[i, i], 0)), CONSTANT

    def room(self) -> list[Condition]:
        """Conditions under which the first two moments leave the laws free to change shape."""
        xs = [self.expansion.symbol(factor) for factor in self._factors()]
        matrices = [self._matrix(xs, cell) for cell in self.cells()]
        found = [sympy.false if m is None else m.det(method="berkowitz") > 0 for m in matrices]
        return found + self.ranges.room()

    def with_less_spread(self, shares: dict[Expr, sympy.Expr]) -> list[Condition]:
        """The covariances are still semidefinite with only these shares of some variances."""
        factors = self._factors()
        matrix = self._matrix([self.expansion.symbol(x) for x in factors], sympy.S.One)
        if matrix is None or self.sides:
            return [sympy.false]
        for i, factor in enumerate(factors):
            matrix[i, i] *= shares.get(factor, 1)
        return [minor for minor, _ in _semidefinite(matrix)]

    def point(self, *also: Condition) -> dict[sympy.Symbol, sympy.Expr] | None:
        """Values of the free moments and the parameters that meet every requirement."""
        conditions = [*[c for c, _ in self.requirements], *also, *self.region.conditions]
        symbols = set().union(*[sympy.S(c).free_symbols for c in conditions])
        for sample, spread in itertools.product(self.region.samples(), (10**6, 1)):
            guess: dict[sympy.Symbol, sympy.Expr] = dict.fromkeys(symbols, sympy.S.One) | sample
            guess |= {s: self._guess(m, spread) for s, m in self.expansion.unknowns.items()}
            if all(holds(sympy.S(condition), guess) for condition in conditions):
                return guess
        return find_point(conditions, tidy=False)

    def points(self, *also: Condition) -> Iterator[dict[sympy.Symbol, sympy.Expr]]:
        """A few such: first with small values well inside the requirements, and then any."""
        bounds = [c for c, _ in self.requirements if isinstance(c, sympy.Ge)]
        inside = [bound.strict for bound in bounds if self.free(bound)]
        free = set().union(*map(self.free, [*inside, *also]))
        small = [bound for symbol in free for bound in (symbol > -10, symbol < 10)]
        for more in [*inside, *small], inside, []:
            point = None
            with attempt(Undecided, steps=_EFFORT):
                point = self.point(*also, *more)
            if point is not None:
                yield point

    def _guess(self, monomial: Monomial, spread: int) -> sympy.Expr:
        """A value as if all were independent, with mean zero."""
        parts = [
            sympy.Rational(1, 16) if isinstance(f, ex.Indicator) else 0 if p % 2 else spread
            for f, p in monomial
        ]
        return sympy.Mul(*parts)

    @property
    def stated_monomials(self) -> list[Monomial]:
        """Those whose unknown means are in the facts."""
        return [m for symbol, m in self.expansion.unknowns.items() if symbol in self._in_facts]

    @property
    def has_all_minors(self) -> bool:
        """Whether every matrix of second moments could be written down."""
        return self.requirements is not None and self._has_matrices

    def is_open(self, monomial: Monomial) -> bool:
        return bool(self.free(self.reduced(self.expansion.means[monomial])))

    def fills_range(self, name: str) -> bool:
        """Whether a ranged variable can have any mean and variance that the requirements allow."""
        own = [m for m in self.expansion.unknowns.values() if dict(m).keys() == {ex.Variable(name)}]
        mean = self.formula(Moment("E", (ex.Variable(name),)))
        is_vague = self.stated.supports[name].whole and not mean.is_number
        return not is_vague and self.ranges.allow(name, own, own)

    @property
    def has_curves(self) -> bool:
        """Whether a fact is about a function, such as |X|, whose tie to X linearity cannot see."""
        factors = (f for symbol in self._in_facts for f, _ in self.expansion.unknowns[symbol])
        functions = (f for f in factors if not isinstance(f, ex.Variable | Term))
        return any(not function.mentions <= self.split for function in functions)

    def is_exact(self, value: sympy.Expr) -> bool:
        """Whether some distribution has any values of these moments that meet the requirements.

        Above the second order, that is known only for the third and fourth of a lone variable.
        """
        asked = [self.expansion.unknowns[symbol] for symbol in self.free(value)]
        high = list(filter(is_high, asked))
        alone = len(self.stated.names | {n for m in high for f, _ in m for n in f.mentions}) == 1
        modest = alone and not self.stated.supports and all(degree(m) <= 4 for m in high)
        return (
            (not high or (modest and len(self._factors()) == 1))
            and all(self.ranges.allow(name, asked, asked) for name in self.stated.supports)
            and self.is_loose(value)
        )

    def is_loose(self, value: sympy.Expr) -> bool:
        """Whether Normal variables would meet the facts, on each cell of the split names."""
        unknowns = self.expansion.unknowns
        monomials = [unknowns[symbol] for symbol in self._in_facts | self.free(value)]
        factors = {factor for monomial in monomials for factor, _ in monomial}
        stated = self.stated
        return (
            self.has_all_minors
            and stated.is_all_read
            and all(degree(unknowns[symbol]) <= 2 for symbol in self._in_facts)
            and all(self._is_free(factor, monomials) for factor in factors)
            and stated.is_plainly_independent
            and not any(isinstance(s, Follows) and len(s.mentions) > 1 for s in stated.laws)
            and all(self.is_known_cell(m) for m in monomials)
        )

    def _is_free(self, factor: Expr, monomials: list[Monomial]) -> bool:
        if isinstance(factor, ex.Indicator):
            return factor.mentions <= self.sides
        if not isinstance(factor, ex.Variable) or factor.name in self.stated.inner:
            return False
        if self.stated.is_finite(factor.mentions):
            return False
        if factor.name in self.stated.supports:
            own = [m for m in monomials if factor in dict(m)]
            stated = [m for m in map(self.expansion.unknowns.get, self._in_facts) if m in own]
            return all(len(m) == 1 for m in own) and self.ranges.allow(factor.name, own, stated)
        if factor.name in self.stated.covered:
            pairs = all(covaried(m) for m in monomials if factor in dict(m))
            return pairs and self.stated.is_gaussian(factor.name)
        return True

    def is_known_cell(self, monomial: Monomial) -> bool:
        """Whether all that is said of the probability of a cell has been read here."""
        if degree(monomial):
            return True
        read = list(self._on_split_names())
        said = [p.statement for p in self.stated.rest if p.statement.mentions & self.split]
        return all(s in read or s in self.stated.independence for s in said)


def is_high(monomial: Monomial) -> bool:
    return degree(monomial) > 2


def _in_events(stated: Stated, nodes: list[Node]) -> frozenset[str]:
    """The finite names that events mention or that have no law, unless they make too many cells."""
    names: set[str] = set()
    for part in (part for node in nodes for part in walk(node)):
        if isinstance(part, Term):
            names |= part.condition.mentions
        if isinstance(part, Probability | ex.Indicator | ex.Cases):
            names |= part.mentions
    with_laws = [p.statement.mentions for p in stated.premises if isinstance(p.statement, Follows)]
    lawless = {name for node in nodes for name in node.mentions}.difference(*with_laws)
    for chosen, most in (names | lawless, _FEW_CELLS), (names, _MOST_CELLS):
        ranges = {name: values for name in chosen if (values := stated.engine.values(name))}
        if math.prod(map(len, ranges.values())) <= most:
            return frozenset(ranges)
    return frozenset()


def _semidefinite(matrix: sympy.Matrix, constants: int = 0) -> Iterator[Requirement]:
    """Its principal minors; for a large one, the small minors and the sums of the others."""
    rules = {0: "a probability is never negative", 1: VARIANCE, 2: CAUCHY_SCHWARZ}
    size = matrix.rows
    highest = 1 if matrix.is_diagonal() else size if size <= _MOST_MINORS else 2
    for order in range(1, highest + 1):
        for rows in itertools.combinations(range(size), order):
            deadline.check()
            minor = matrix.extract(list(rows), list(rows)).det(method="berkowitz")
            yield minor >= 0, rules.get(sum(row >= constants for row in rows), SEMIDEFINITE)
    if size > _MOST_MINORS and not matrix.is_diagonal():
        if len(matrix.free_symbols) > 3 * _MOST_MINORS:
            raise Undecided("Too many of the covariances are unknown. State more of them.")
        for order, coefficient in enumerate(matrix.charpoly().all_coeffs()):
            yield (-1) ** order * coefficient >= 0, SEMIDEFINITE
