"""The lines that work out the integrals and sums in an expression."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeGuard

import sympy

from exactprob.algebra import calculus, deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import kernel_law
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import ARITHMETIC, COMPUTED, Change, Step
from exactprob.derivation.writing import factorial, formula, minus, replaced, scaled, times
from exactprob.errors import Undecided, Undefined
from exactprob.inference.parameters import plain
from exactprob.laws.continuous import Beta, Gamma
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.symbolic import to_sympy

_MOST_TERMS = 6
_EFFORT = 4_000
_GEOMETRIC = "a geometric series"
_SERIES = {(0, 0): _GEOMETRIC, (0, 1): "the exponential series", (1, 1): "the binomial series"}


def evaluation(line: Expr, known: Knowledge) -> Iterator[Step]:
    while how := next(working_out(line, known), None):
        change = Change(line, how.after, how.source)
        yield Step(how.rule, line, how.after, (change,), remark=how.remark)
        line = how.after


@rule(ARITHMETIC, on=Expr)
def working_out(line: Expr, known: Knowledge) -> Iterator[Rewrite]:
    yield from _next_line(line, known, computing=True)


def _next_line(line: Expr, known: Knowledge, computing: bool) -> Iterator[Rewrite]:
    """Of the innermost sums and integrals, all that are done by one rule."""
    if innermost := list(filter(_is_innermost, dict.fromkeys(walk(line)))):
        each = {p: _Operation(p, _around(p, line), known, computing).step() for p in innermost}
        name = next(iter(each.values()))[0]
        changes: dict[Any, Expr] = {part: new for part, (own, new) in each.items() if own == name}
        remark = "exact summation or integration" if name == COMPUTED else ""
        yield Rewrite(replaced(line, changes, keep_sums=True), rule=name, remark=remark)


def is_by_hand(line: Expr, known: Knowledge) -> bool:
    """Whether each sum and integral in it has a rule. Nothing is left to SymPy's long searches."""
    if _is_plain(line):
        return True
    try:
        with deadline.effort(_EFFORT):
            while how := next(_next_line(line, known, computing=False), None):
                if how.rule == COMPUTED:
                    return False
                line = how.after
        return True
    except (Undecided, Undefined):
        deadline.check()
        return False


def _is_plain(line: Expr) -> bool:
    """Finite sums, and polynomials times exponentials between straight lines, always have one."""
    binders = [part for part in walk(line) if isinstance(part, ex.Binder)]
    ends = sympy.Tuple(*[to_sympy(end) for b in binders for end in (b.low, b.high)])
    xs = sorted({to_sympy(binder.index) for binder in binders}, key=str)
    if all(isinstance(binder, ex.Sum) for binder in binders):
        return ends.free_symbols <= set(xs) and not ends.has(sympy.oo, -sympy.oo)

    def is_line(expr: sympy.Expr) -> bool:
        return not any(expr.diff(x).has(*xs) for x in xs)

    bodies = sympy.Tuple(*[to_sympy(b.body) for b in binders if _is_innermost(b)])
    rest = bodies.replace(
        sympy.exp, lambda power: sympy.Dummy() if is_line(power) else sympy.exp(power)
    )
    are_integrals = all(isinstance(binder, ex.Integral) for binder in binders)
    return are_integrals and all(map(is_line, ends)) and all(b.is_polynomial(*xs) for b in rest)


def _is_innermost(node: Node) -> TypeGuard[ex.Binder]:
    inside = (part for child in node.children for part in walk(child))
    is_binder = isinstance(node, ex.Binder) and not node.mentions
    return is_binder and not any(isinstance(part, ex.Binder) for part in inside)


def _around(node: Node, line: Expr) -> list[ex.Binder]:
    return [p for p in walk(line) if isinstance(p, ex.Binder) and p != node and node in walk(p)]


@dataclass(frozen=True)
class _Operation:
    """One sum, integral or bracket, with what is known of the other letters in it."""

    node: ex.Binder
    outer: list[ex.Binder]
    known: Knowledge
    computing: bool

    @cached_property
    def parts(self) -> list[sympy.Expr]:
        node = self.node
        return [to_sympy(part) for part in (node.body, node.index, node.low, node.high)]

    @cached_property
    def where(self) -> list[Condition]:
        ranges = [condition for binder in self.outer for condition in _range(binder)]
        return [*self.known.parameters.conditions, *ranges]

    def written(self, value: sympy.Expr) -> Expr:
        letters = [binder.index.name for binder in (*self.outer, self.node)]
        return formula(plain(value), self.known.uses_decimals, letters)

    def value(self) -> Expr:
        return self.written(calculus.evaluated(to_sympy(self.node), self.where))

    def computed(self) -> tuple[str, Expr]:
        if not self.computing:
            raise Undecided("No rule works this out.")
        return COMPUTED, self.value()

    def step(self) -> tuple[str, Expr]:
        if isinstance(self.node, ex.Between):
            return "putting in the limits", self._at_limits()
        if isinstance(self.node, ex.Integral):
            return self._standard() or self._antiderivative() or self.computed()
        return self._summed() if isinstance(self.node, ex.Sum) else self._multiplied()

    def _at_limits(self) -> Expr:
        body, x, low, high = self.parts
        top = calculus.limit(body, x, high, "-", self.where)
        bottom = calculus.limit(body, x, low, "+", self.where)
        if not self.outer:
            return minus(self.written(top), self.written(bottom))
        forms = sympy.expand(top - bottom), tidy(top - bottom)
        return self.written(min(forms, key=sympy.count_ops))

    def _antiderivative(self) -> tuple[str, Expr] | None:
        body, x, low, high = self.parts
        whole = sympy.Poly(body, x).integrate() if body.is_polynomial(x) else None
        if whole is not None and len(whole.terms()) <= _MOST_TERMS:
            curve = sympy.Add(*[tidy(c) * x**n for (n,), c in whole.terms()])
        else:
            try:
                curve = calculus.antiderivative(body, x, low, high, self.where)
            except Undecided:
                deadline.check()
                return None
            curve = _multiplied_through(curve, x)
        if curve.has(sympy.Piecewise, sympy.lowergamma, sympy.uppergamma):
            return None
        node = self.node
        return "antiderivative", ex.Between(node.index, node.low, node.high, self.written(curve))

    def _standard(self) -> tuple[str, Expr] | None:
        """An integral that is quicker recognised than worked."""
        body, x, low, high = map(self.known.parameters.sharpen, self.parts)
        if (low, high) == (-sympy.oo, sympy.oo):
            bell = sympy.Mul(*[f for f in sympy.Mul.make_args(body) if isinstance(f, sympy.exp)])
            is_normal = (body / bell).is_polynomial(x) and kernel_law(bell, x, (low, high))
            return ("a normal integral", self.value()) if is_normal else None
        if (stretched := self._stretched(body, x, (low, high))) is not None:
            return stretched
        if (low, high) not in ((0, 1), (0, sympy.oo)):
            return None
        law = kernel_law(_factored(body), x, (low, high))
        if isinstance(law, Beta | Gamma) and not self._are_positive(*vars(law).values()):
            return self._divergent()
        if isinstance(law, Beta) and law.b not in (1, 2, 3):
            name, kernel = "a beta integral", x ** (law.a - 1) * (1 - x) ** (law.b - 1)
            above = times(self._gamma(law.a), self._gamma(law.b))
            total: Expr = ex.Div(above, self._gamma(law.a + law.b))
        elif isinstance(law, Gamma) and law.shape != 1:
            name, kernel = "a gamma integral", x ** (law.shape - 1) * sympy.exp(-law.rate * x)
            total = self._gamma_integral(law)
        else:
            return None
        constant = calculus.simplify(plain(body / kernel), [*self.where, *_range(self.node)])
        if constant.has(plain(x)):
            return name, self.value()
        return name, scaled(self.written(constant), total)

    def _are_positive(self, *values: sympy.Expr) -> bool:
        return all(
            calculus.is_zero(abs(plain(v)) - plain(v), self.where) and v != 0 for v in values
        )

    def _divergent(self) -> tuple[str, Expr] | None:
        """One with a power of -1 or less at an end, if no antiderivative shows it."""
        if self.outer or self._antiderivative():
            return None
        value = self.value()
        return ("a divergent integral", value) if to_sympy(value).is_infinite else None

    def _stretched(
        self, body: sympy.Expr, x: sympy.Symbol, ends: tuple[sympy.Expr, sympy.Expr]
    ) -> tuple[str, Expr] | None:
        """x^a exp(-r x^k) is a gamma integral in u = x^k."""
        powers = {p.exp for e in body.atoms(sympy.exp) for p in e.atoms(sympy.Pow) if p.base == x}
        if ends != (0, sympy.oo) or len(powers) != 1 or not (k := powers.pop()).is_positive:
            return None
        u = sympy.Dummy(positive=True)
        changed = sympy.powsimp(body.xreplace({x: u ** (1 / k)}) * u ** (1 / k - 1) / k)
        law = kernel_law(changed, u, ends)
        if not isinstance(law, Gamma) or law.shape == 1:
            return None
        constant = calculus.simplify(changed * u ** (1 - law.shape) * sympy.exp(law.rate * u))
        if constant.has(u) or not self._are_positive(law.shape, law.rate):
            return None
        total = self._gamma_integral(law)
        return "a gamma integral, by substitution", scaled(self.written(constant), total)

    def _gamma_integral(self, law: Gamma) -> Expr:
        if law.rate == 1:
            return self._gamma(law.shape)
        power = ex.Pow(self.written(law.rate), self.written(law.shape))
        return ex.Div(self._gamma(law.shape), power)

    def _gamma(self, value: sympy.Expr) -> Expr:
        if value.is_integer:
            return factorial(self.written(sympy.expand(value - 1)))
        return ex.Apply("gamma", (self.written(value),))

    def _summed(self) -> tuple[str, Expr]:
        body, k, low, high = self.parts
        if low.is_Integer and high.is_Integer:
            if self.outer or high - low >= _MOST_TERMS:
                return ARITHMETIC, self.value()
            terms = (body.xreplace({k: sympy.Integer(at)}) for at in range(low, high + 1))
            return ARITHMETIC, ex.add(*map(self.written, terms))
        if (name := _series(body, k)) == COMPUTED:
            return self.computed()
        ratio = sympy.hypersimp(body, k) if name == _GEOMETRIC and high is sympy.oo else None
        if ratio is None or ratio.has(k) or self.outer or not self._is_small(ratio):
            return name, self.value()
        first = self.written(body.xreplace({k: low}))
        return name, ex.Div(first, minus(ex.ONE, self.written(ratio)))

    def _is_small(self, ratio: sympy.Expr) -> bool:
        return self.known.parameters.implies(sympy.And(ratio < 1, ratio > -1))

    def _multiplied(self) -> tuple[str, Expr]:
        _, _, low, high = self.parts
        return ARITHMETIC if low.is_Integer and high.is_Integer else COMPUTED, self.value()


def _factored(body: sympy.Expr) -> sympy.Expr:
    """Not inside functions: to SymPy, exp(1234x/5678) is a power of exp(x/5678)."""
    hidden = {part: sympy.Dummy() for part in sorted(body.atoms(sympy.Function), key=str)}
    return sympy.factor(body.xreplace(hidden)).xreplace({v: k for k, v in hidden.items()})


def _multiplied_through(curve: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """r (-x/r - 1/r^2) exp(-r x) is written (-x - 1/r) exp(-r x)."""
    slopes: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(sympy.expand_mul(curve)):
        factors = sympy.Mul.make_args(term)
        special = sympy.Mul(*[f for f in factors if f.has(x) and not f.is_polynomial(x)])
        slopes[special] = slopes.get(special, 0) + term / special
    gathered = sympy.Add(*[slope * special for special, slope in slopes.items()])
    return gathered if sympy.count_ops(gathered) <= sympy.count_ops(curve) + 4 else curve


def _range(binder: ex.Binder) -> list[Condition]:
    x, low, high = map(to_sympy, (binder.index, binder.low, binder.high))
    inside = [x >= low] * (not low.is_infinite) + [x <= high] * (not high.is_infinite)
    if isinstance(binder, ex.Sum | ex.Product):
        return [*inside, sympy.Contains(x, sympy.S.Integers)]
    return [condition.strict for condition in inside]


def _series(body: sympy.Expr, k: sympy.Symbol) -> str:
    """The name of a sum, told by the ratio of each term to the one before."""
    if body.is_polynomial(k):
        return "a sum of powers"
    if body.is_rational_function(k):
        return "a harmonic sum" if sympy.degree(sympy.denom(body), k) == 1 else "partial fractions"
    names = set()
    for part in sympy.Add.make_args(sympy.expand_mul(body) if body.is_Add else body):
        powers = [f for f in sympy.Mul.make_args(part) if f.is_polynomial(k) and f.has(k)]
        ratio = sympy.hypersimp(part / sympy.Mul(*powers), k)
        degrees = ratio and tuple(sympy.degree(side, k) for side in sympy.fraction(ratio))
        name = _SERIES.get(degrees, COMPUTED)
        names.add("differentiating a geometric series" if powers and name == _GEOMETRIC else name)
    return names.pop() if len(names) == 1 else COMPUTED
