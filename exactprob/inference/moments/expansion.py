"""Writes any moment as a formula in the means of products, by linearity and independence."""

import itertools
from collections.abc import Callable, Iterator

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.engine import Engine
from exactprob.inference.independence import Names, plain_names
from exactprob.inference.moments.moment_facts import Stated, inner_moment
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Independent
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Given, Moment, Probability, Term, expectation, probability

Monomial = frozenset[tuple[Expr, int]]
"""A product of powers of factors. A factor is a variable that linearity cannot take apart."""

Mean = Callable[[sympy.Expr], sympy.Expr]

_HIGHEST_POWER = 12
_LARGEST_SPLIT = 2
_MOST_EXCLUDED = 12


class Expansion:
    """`unknowns` has a symbol for each mean that the laws do not give.

    For two factors that are not indicators the symbol is their covariance. The finite names in
    `split` are written through the indicators of their values, so that events about them combine.
    The `divisors` are not zero, and those that are also in `positive` are above it.
    """

    def __init__(self, stated: Stated, laws: Engine, split: frozenset[str]) -> None:
        self.stated = stated
        self.laws = laws
        self.split = split
        self.unknowns: dict[sympy.Symbol, Monomial] = {}
        self.divisors: list[sympy.Expr] = []
        self.positive: list[sympy.Expr] = []
        self.conditions: list[Condition] = []
        self._symbols: dict[Expr, sympy.Symbol] = {}
        self.means: dict[Monomial, sympy.Expr] = {}

    def formula(self, node: Node) -> sympy.Basic:
        """Arithmetic of terms, or a comparison of such."""
        return to_sympy(node, self._term)

    def free(self, value: sympy.Basic) -> set[sympy.Symbol]:
        """The unknown moments in a formula or a condition."""
        return set(value.free_symbols).intersection(self.unknowns)

    def _term(self, node: Node) -> sympy.Expr | None:
        if isinstance(node, ex.Div):
            self.divisors.append(self.formula(node.denominator))
        if isinstance(node, ex.Binder | ex.Limit) and not node.mentions:
            return self.laws.solve(node).value
        if not isinstance(node, Term):
            return None
        if node.given_variables or not isinstance(node, Moment | Probability):
            raise self.laws.no_method(node)
        if not node.given:
            return self._moment(node, self.mean)
        within = self.variable(node.condition)
        chance = self.mean(within)
        if chance == 0:
            raise self.laws.no_method(node)
        self.divisors.append(chance)
        self.positive.append(chance)
        return self._moment(node, lambda x: self.mean(x * within) / chance)

    def _moment(self, term: Moment | Probability, mean: Mean) -> sympy.Expr:
        if isinstance(term, Probability):
            return mean(self.variable(term.event))
        x, y = self.variable(term.arguments[0]), self.variable(term.arguments[-1])
        if term.kind == "E":
            return mean(x)

        def covariance(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
            return factored(mean(a * b) - mean(a) * mean(b))

        if term.kind != "Corr":
            return sympy.sqrt(covariance(x, y)) if term.kind == "SD" else covariance(x, y)
        spreads = [covariance(x, x), covariance(y, y)]
        self.divisors += spreads
        self.positive += spreads
        return covariance(x, y) / sympy.sqrt(spreads[0]) / sympy.sqrt(spreads[1])

    def variable(self, node: Node) -> sympy.Expr:
        """A variable, or an event's indicator, as a polynomial in the symbols of its factors."""
        return to_sympy(node, self.part)

    def part(self, node: Node) -> sympy.Expr | None:
        if isinstance(node, Term):
            return self._inner_term(node) if node.given_variables else self._term(node)
        if isinstance(node, Proposition):
            return self._event(node)
        assert isinstance(node, Expr)
        if not _varies(node):
            return self.formula(node)
        match node:
            case ex.Add() | ex.Neg() | ex.Mul():
                return None
            case ex.Div(_, below) if not _varies(below):
                return None
            case ex.Pow(_, ex.Number(int(power))) if 0 <= power <= _HIGHEST_POWER:
                return None
            case ex.Indicator(event):
                return self._event(event)
            case ex.Cases(branches):
                return sum(self.variable(value) * self._event(when) for value, when in branches)
        return self._by_values(node) if self._is_split(node) else self.symbol(node)

    def _inner_term(self, term: Term) -> sympy.Expr:
        """E[X | Y] inside another moment, as a variable."""
        if term.condition != ev.ALWAYS or not isinstance(term, Moment | Probability):
            raise self.laws.no_method(term)
        return self._moment(term, lambda x: self._linear(x, lambda m: self._given(m, term.given)))

    def _given(self, monomial: Monomial, given: Given) -> sympy.Expr:
        outer = frozenset[str]().union(*[g.mentions for g in given if isinstance(g, ex.Variable)])
        fixed = frozenset(part for part in monomial if _names(part[0]) <= outer)
        free = monomial - fixed
        if not free:
            return self._product(fixed)
        inner = self._by_inner_moment(free, outer)
        if inner is None and self._is_unrelated(free, given):
            inner = self._mean_of(free)
        if inner is None:
            inner = self.symbol(expectation(as_variable(free), *given))
        return self._product(fixed) * inner

    def _is_unrelated(self, monomial: Monomial, given: Given) -> bool:
        """Whether it is independent of the given variables together."""
        own = frozenset((g, 1) for g in given if isinstance(g, ex.Variable))
        return len(own) == len(given) and self._are_independent(monomial, own)

    def _are_independent(self, first: Monomial, second: Monomial) -> bool:
        """By the closure over names, or by one statement, whose blocks may be any variables."""
        left, right = (Names().union(*[_names(f) for f, _ in side]) for side in (first, second))
        ways = (_apart(first | second, s) for s in self.stated.independence if not s.given)
        return self.stated.closure.separates(left, right, Names()) or any(
            all(part <= first or part <= second for part in parts) for parts in ways if parts
        )

    def _event(self, event: Proposition) -> sympy.Expr:
        match event:
            case ev.Not(operand):
                return 1 - self._event(operand)
            case ev.And(parts):
                return _multiplied(list(map(self._event, parts)))
            case ev.Or(parts):
                return 1 - _multiplied([1 - self._event(part) for part in parts])
        if self._is_split(event):
            return self._by_values(ex.Indicator(event))
        if isinstance(event, ev.Compare) and event.relation in ("!=", "<", "<="):
            return 1 - self._event(ev.complement(event))
        return self.symbol(ex.Indicator(event))

    def _is_split(self, node: Node) -> bool:
        return len(node.mentions) == 1 and node.mentions <= self.split and not node.parameters

    def _by_values(self, node: Expr) -> sympy.Expr:
        (name,) = node.mentions
        value = evaluator(node)
        first, *others = self.stated.engine.values(name) or ()
        at = {v: to_sympy(ex.literal(value({name: v}))) for v in (first, *others)}
        return at[first] + sum((at[v] - at[first]) * self.takes(name, v) for v in others)

    def takes(self, name: str, value: ex.Value) -> sympy.Symbol:
        """The symbol of the indicator that a split name has a value other than its first."""
        if self.stated.engine.scope.names[name].kind == "event":
            return self.symbol(ex.Indicator(ev.Event(name)))
        return self.symbol(ex.Indicator(ev.Compare("=", ex.Variable(name), ex.literal(value))))

    def symbol(self, factor: Expr) -> sympy.Symbol:
        return self._symbols.setdefault(factor, sympy.Symbol(f"?x{len(self._symbols)}"))

    def _product(self, monomial: Monomial) -> sympy.Expr:
        return sympy.Mul(*[self.symbol(factor) ** power for factor, power in monomial])

    def halves(self, monomial: Monomial) -> list[sympy.Expr]:
        """Two products of nearly equal degree that make it up, apart from its indicators."""
        xs = [self.symbol(f) for f in _repeated(monomial) if not isinstance(f, ex.Indicator)]
        return [sympy.Mul(*xs[start::2]) for start in (0, 1)]

    def mean(self, polynomial: sympy.Expr) -> sympy.Expr:
        return self._linear(polynomial, self._mean_of)

    def _linear(self, polynomial: sympy.Expr, of: Callable[[Monomial], sympy.Expr]) -> sympy.Expr:
        return sympy.Add(*[scale * of(monomial) for monomial, scale in self._terms(polynomial)])

    def _terms(self, polynomial: sympy.Expr) -> Iterator[tuple[Monomial, sympy.Expr]]:
        present = sympy.S(polynomial).free_symbols
        factors = [factor for factor, symbol in self._symbols.items() if symbol in present]
        if not factors:
            yield frozenset(), polynomial
            return
        expanded = polynomial.as_poly(*map(self.symbol, factors))
        if expanded is None:
            raise Undecided("A moment here is not a polynomial in the other variables.")
        collected: dict[Monomial, sympy.Expr] = {}
        for powers, scale in expanded.terms():
            deadline.check()
            parts = [
                (f, 1 if isinstance(f, ex.Indicator) else p)
                for f, p in zip(factors, powers, strict=True)
                if p
            ]
            values = [f.mentions for f, _ in parts if self._is_split(f)]
            if len(values) == len(set(values)):
                collected[frozenset(parts)] = collected.get(frozenset(parts), 0) + scale
        yield from ((monomial, scale) for monomial, scale in collected.items() if scale != 0)

    def _mean_of(self, monomial: Monomial) -> sympy.Expr:
        if not monomial:
            return sympy.S.One
        if monomial not in self.means:
            ways = self._factored, self._by_laws, self._by_tower, self._unknown
            self.means[monomial] = next(m for way in ways if (m := way(monomial)) is not None)
        return self.means[monomial]

    def _factored(self, monomial: Monomial) -> sympy.Expr | None:
        for statement in self.stated.independence:
            parts = None if statement.given else _apart(monomial, statement)
            if parts and len(parts) > 1:
                return sympy.Mul(*map(self._mean_of, parts))
        factors = ordered(monomial) if self.stated.closure.stated else []
        for size in range(1, min(len(factors) // 2, _LARGEST_SPLIT) + 1):
            for part in map(frozenset, itertools.combinations(factors, size)):
                if self._are_independent(part, monomial - part):
                    return self._mean_of(part) * self._mean_of(monomial - part)
        return None

    def _by_laws(self, monomial: Monomial) -> sympy.Expr | None:
        variable = as_variable(monomial)
        if not variable.mentions <= self.stated.covered:
            return None
        events = [f.event for f, _ in monomial if isinstance(f, ex.Indicator)]
        whole = len(events) == len(monomial)
        term = probability(ev.all_of(*events)) if whole else expectation(variable)
        try:
            answer = self.laws.solve(term)
        except deadline.OutOfTime:
            raise
        except Undetermined:
            return None
        except Undecided:
            if len(variable.mentions) > 1:
                return None
            raise
        except Undefined as error:
            raise Undecided(error.message) from None
        if answer.value.has(sympy.oo, -sympy.oo):
            raise Undecided(f"{self.laws.show(term)} is infinite, so linearity says nothing.")
        self.conditions += answer.conditions
        return answer.value

    def _by_tower(self, monomial: Monomial) -> sympy.Expr | None:
        """E[X g(N)] = E[E[X | N] g(N)], read in either direction."""
        for part in ordered(monomial):
            factor, power = part
            others = monomial - {part}
            used = frozenset[str]().union(*[_names(other) for other, _ in others])
            if isinstance(factor, Moment):
                if not used <= Names().union(*map(plain_names, factor.given)):
                    if all(_is_of(other, factor.given) for other, _ in others):
                        return self.mean(self._given(monomial, factor.given))
                elif power == 1 and not any(isinstance(other, Term) for other, _ in others):
                    return self.mean(self.variable(factor.arguments[0]) * self._product(others))
            elif (name := _only(factor)) in self.stated.inner:
                outer = self.stated.inner[name][0]
                inner = self._by_inner_moment(frozenset([part]), outer)
                if inner is not None and self.stated.closure.separates({name}, used, outer):
                    return self.mean(inner * self._product(others))
        return None

    def _by_inner_moment(self, monomial: Monomial, given: frozenset[str]) -> sympy.Expr | None:
        (factor, power), *others = monomial
        outer, known = self.stated.inner.get(name := _only(factor), (None, {}))
        if outer != given or others:
            return None
        if isinstance(factor, ex.Variable):
            return inner_moment(known, power, self.part)
        table = families.finite_table(known["law"]) if "law" in known else None
        if table is None or not self._is_split(factor):
            return None
        holds = evaluator(factor)
        chances = [chance for value, chance in table.items() if holds({name: value})]
        return sympy.Add(*map(self.variable, chances))

    def _unknown(self, monomial: Monomial) -> sympy.Expr:
        symbol = sympy.Symbol(f"?m{len(self.unknowns)}")
        self.unknowns[symbol] = monomial
        pair = covaried(monomial)
        return symbol + sympy.Mul(*[self.mean(self.symbol(x)) for x in pair]) if pair else symbol


def factored(value: sympy.Expr) -> sympy.Expr:
    """In lowest terms, inside any roots too. flint is much the quicker for a polynomial."""
    value = sympy.S(value)
    return tidy(value) if value.is_polynomial() else sympy.factor(value, deep=True)


def ordered(monomial: Monomial) -> list[tuple[Expr, int]]:
    return sorted(monomial, key=repr)


def _repeated(monomial: Monomial) -> list[Expr]:
    return [factor for factor, power in ordered(monomial) for _ in range(power)]


def degree(monomial: Monomial) -> int:
    return sum(power for factor, power in monomial if not isinstance(factor, ex.Indicator))


def covaried(monomial: Monomial) -> tuple[Expr, ...]:
    """The two factors whose covariance the monomial's unknown stands for, or nothing."""
    factors = _repeated(monomial)
    plain = not any(isinstance(factor, ex.Indicator) for factor in factors)
    return tuple(factors) if len(factors) == 2 and plain else ()


def as_variable(monomial: Monomial) -> Expr:
    return ex.multiply(*[f if p == 1 else ex.Pow(f, ex.Number(p)) for f, p in ordered(monomial)])


def _names(factor: Expr) -> frozenset[str]:
    """The names that a factor is a function of."""
    if isinstance(factor, Term):
        return Names().union(*[part.mentions for part in factor.given])
    return factor.mentions


def _is_of(factor: Expr, given: Given) -> bool:
    """Whether it is conditioned on just these variables, if on any."""
    are_plain = all(isinstance(part, ex.Variable) for part in given)
    return are_plain and (not isinstance(factor, Term) or factor.given == given)


def _only(factor: Expr) -> str:
    """The name of a variable, or of the one variable in an indicator."""
    is_plain = isinstance(factor, ex.Variable | ex.Indicator) and len(factor.mentions) == 1
    return min(factor.mentions) if is_plain else ""


def _multiplied(indicators: list[sympy.Expr]) -> sympy.Expr:
    if sum(sympy.S(each).is_Add for each in indicators) > _MOST_EXCLUDED:
        raise Undecided(
            f"Inclusion and exclusion of more than {_MOST_EXCLUDED} events has too many terms.\n"
            "State their laws, and how they depend on each other."
        )
    return sympy.Mul(*indicators)


def _varies(node: Node) -> bool:
    if isinstance(node, Term):
        return bool(node.given_variables)
    return node.is_random or any(map(_varies, node.children))


def _apart(monomial: Monomial, statement: Independent) -> list[Monomial] | None:
    """The monomial's part in each block, if each factor lies within one."""
    parts: dict[Node, set[tuple[Expr, int]]] = {}
    for factor, power in monomial:
        homes = (b for b in statement.blocks if b == factor or _names(factor) <= plain_names(b))
        if (home := next(homes, None)) is None:
            return None
        parts.setdefault(home, set()).add((factor, power))
    return [frozenset(part) for part in parts.values()]
