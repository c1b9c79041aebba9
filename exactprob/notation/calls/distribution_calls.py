"""Reads pnorm(1.5), binompdf(5, 0.3, 2) and their like as the formulas of their families."""

import itertools
from collections.abc import Callable

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Inconsistent, Misuse
from exactprob.laws import continuous, discrete, families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.notation.calls.arguments import Call, opened
from exactprob.notation.context import Context
from exactprob.notation.syntax import Syntax
from exactprob.notation.vocabulary import software

MOST_STEPS = 10_000
_FLAGS = ("lower.tail", "log.p", "log", "cumulative")
# R counts the failures before the last success.
_CONVENTIONS: dict[str, dict[str, Expr]] = {
    "Geometric": {"start": ex.ZERO},
    "NegativeBinomial": {"counts": ex.Label("failures")},
}
_ENDLESS = 10**99
"""What is typed on a calculator for infinity."""
_POINT_NAMES = {"d": "x", "p": "q", "q": "p"}
"""R's name for the point at which each kind of function is taken."""
_POINT = sympy.Symbol("?")


def read(context: Context, function: software.Function, found: Call) -> Expr:
    word = found.name
    if word[1:] == "exp" and context.knows(word[0]) and len(found.arguments) == 1:
        inner = context.quote(found.arguments[0])
        if not found.keywords:
            readings = f"{word[0]} * exp({inner})", f"R's {word}({inner}, rate=1)"
            raise context.source.ambiguous(found.syntax, *readings)
    with context.placed(found.syntax):
        given = _matched(function, found)
        flags = {name: _truth(context, given.pop(name)) for name in _FLAGS if name in given}
        values = {name: _value(context, part) for name, part in given.items()}
        law, point = _law(function, values), values[_POINT_NAMES[function.kind]]
        is_upper, is_log = not flags.get("lower.tail", True), flags.get("log", flags.get("log.p"))
        if function.kind == "q":
            level = ex.Apply("exp", (point,)) if is_log else point
            return law.quantile(_minus(ex.ONE, level) if is_upper else level)
        if function.kind == "d" or not flags.get("cumulative", True):
            result = law.at(point)
        elif "from" in values:
            result = _between(law, values["from"], point)
        else:
            result = _minus(ex.ONE, law.cdf(point)) if is_upper else law.cdf(point)
        return ex.Apply("log", (result,)) if is_log else result


def summed(context: Context, call: Syntax) -> Expr | None:
    """R's sum(dbinom(0:2, 5, 0.3)), from what is inside the sum."""
    function = software.function(call.head)
    if function is None or function.formals[0] != "x" or len(call.parts) != 2:
        return None
    found = opened(context, call.parts[0].text, call, call.parts[1])
    with context.placed(call):
        given = _matched(function, found)
        span = given.pop("x").parts
        # The colon binds tightly in R, where 0:n-1 starts at -1.
        ends = [end for end in span[::2] if end.type in ("NUMBER", "NAME", "group")]
        if len(ends) != 2 or span[1].text != ":" or found.given or "log" in given:
            return None
        values = {name: _value(context, part) for name, part in given.items()}
        return _law(function, values).total(*[_value(context, end) for end in ends])


def _matched(function: software.Function, found: Call) -> dict[str, Syntax]:
    """As R does it: by whole names, then by the start of a name, and then by position."""
    usage = f"Its arguments are {', '.join(function.formals)}."
    given = {name: part for name, part in found.keywords.items() if name in function.formals}
    for start in [name for name in found.keywords if name not in given]:
        fitting = [n for n in function.formals if n.startswith(start) and n not in given]
        if len(fitting) != 1:
            raise Misuse(f"{start}= does not name one argument of {found.name}.\n{usage}")
        given[fitting[0]] = found.keywords[start]
    free = [name for name in function.formals if name not in given]
    if len(found.arguments) > len(free):
        raise Misuse(f"{found.name} is given too many arguments.\n{usage}")
    given |= dict(zip(free, found.arguments, strict=False))
    optional = {*function.defaults, "lower.tail", "log.p", "log", "ncp", "mu", "scale"}
    for name in function.formals:
        if name not in given and name not in optional and not (name == "prob" and "mu" in given):
            raise Misuse(f"{found.name} lacks its argument {name}.\n{usage}")
    for pair in ("prob", "mu"), ("rate", "scale"):
        if given.keys() >= {*pair}:
            raise Misuse(f"{found.name} is given both {' and '.join(pair)}.\nGive one of them.")
    return given


def _value(context: Context, syntax: Syntax) -> Expr:
    written = "".join(leaf.text for leaf in syntax.leaves())
    if written in ("Inf", "-Inf") and not context.knows("Inf"):
        return ex.INFINITY if written == "Inf" else ex.negate(ex.INFINITY)
    node = context.operand(syntax)
    value = to_sympy(node, families.StandIns())
    if value.is_extended_real is False or value.has(sympy.nan):
        raise context.error(f"{context.quote(syntax)} is not a real number.\nCorrect it.", syntax)
    return node


def _truth(context: Context, syntax: Syntax) -> bool:
    truth = software.TRUTHS.get(syntax.bare().text.upper())
    if truth is None:
        raise context.error(
            f"{context.quote(syntax)} stands where TRUE or FALSE belongs.\n"
            "Check the order of the arguments.",
            syntax,
        )
    return truth


def _law(function: software.Function, values: dict[str, Expr]) -> "_Law":
    given = {function.keywords[n]: node for n, node in values.items() if n in function.keywords}
    if given.pop("ncp", ex.ZERO) != ex.ZERO:
        raise Misuse("Non-central laws are not read.\nLeave out ncp, or name the arguments.")
    if (mean := given.pop("mu", None)) is not None:
        given["p"] = ex.divide(given["r"], ex.add(given["r"], mean))
    fixed = dict(_CONVENTIONS.get(function.family, {}))
    for name, default in function.defaults.items():
        if name not in values and not (name == "rate" and "scale" in values):
            fixed[function.keywords[name]] = ex.Number(default)
    try:
        return _Law(function.family, given, fixed)
    except Inconsistent as problem:
        raise Misuse(
            f"{problem.message}\nIts arguments are {', '.join(function.formals)}."
        ) from None


def _minus(left: Expr, right: Expr) -> Expr:
    return left if right == ex.ZERO else ex.subtract(left, right)


def _between(law: "_Law", low: Expr, high: Expr) -> Expr:
    start, end = law.value(low), law.value(high)
    if (end - start).is_extended_negative:
        raise Misuse("The lower end comes first, and here it is the larger.\nSwap the two ends.")
    below = ex.ZERO if (start + _ENDLESS).is_nonpositive else law.cdf(low)
    return _minus(ex.ONE if (end - _ENDLESS).is_nonnegative else law.cdf(high), below)


class _Law:
    """A family's formulas, with the arguments put in as they were written."""

    def __init__(self, family: str, given: dict[str, Expr], fixed: dict[str, Expr]) -> None:
        self.stand_ins = families.StandIns()
        self.actual = families.member(families.build(family, (), given | fixed), self.stand_ins)
        self.written = {ex.Parameter(f"?{keyword}"): node for keyword, node in given.items()}
        letters = {keyword: ex.Parameter(f"?{keyword}") for keyword in given}
        self.general = families.member(families.build(family, (), {**letters, **fixed}))

    def value(self, node: Expr) -> sympy.Expr:
        return to_sympy(node, self.stand_ins)

    def _filled(self, formula: sympy.Expr, point: Expr) -> Expr:
        nodes = {**self.written, ex.Parameter(_POINT.name): point}
        filled: Expr = substitute(from_sympy(sympy.S(formula)), nodes)
        return filled

    def _formula(self, point: Expr) -> Expr:
        return self._filled(self.general.at(_POINT), point)

    def at(self, point: Expr) -> Expr:
        if self.value(point).is_infinite:
            return ex.ZERO
        if self.actual.discrete and self.value(point).is_integer is False:
            raise Misuse(
                "This law takes only whole values, and it is asked about another.\n"
                "Check the order of the arguments."
            )
        # These formulas are 0 by themselves at the other whole numbers.
        vanishing = (discrete.Binomial, discrete.Poisson, discrete.Hypergeometric)
        plain = isinstance(self.actual, vanishing)
        return self._on_support(point, self._formula, ex.ZERO, plain=plain)

    def cdf(self, point: Expr) -> Expr:
        if (value := self.value(point)).is_infinite:
            return ex.ONE if value.is_extended_positive else ex.ZERO
        if self.actual.discrete and not value.is_integer:
            point = ex.Apply("floor", (point,))
        return self._on_support(point, self._cdf, ex.ONE)

    def _cdf(self, point: Expr) -> Expr:
        law = self.general
        if (closed := law.cdf(_POINT)) is not None:
            return self._filled(closed, point)
        if isinstance(law, continuous.GammaLike):
            part = sympy.lowergamma(law.shape, law.rate * _POINT)
            return self._filled(part / sympy.gamma(law.shape), point)
        letter = self._letter(point)
        if not law.discrete:
            return ex.Integral(letter, ex.ZERO, point, self._formula(letter))
        end = self.value(point)
        last = from_sympy(end) if end.is_Integer else point
        return ex.Sum(letter, ex.ZERO, last, self._formula(letter))

    def total(self, first: Expr, last: Expr) -> Expr:
        start, end = self.value(first), self.value(last)
        if not self.actual.discrete or start.is_integer is False or (end - start).is_negative:
            raise Misuse("This sum is not read.\nAdd up a pmf over whole numbers that rise.")
        if start.is_number and end.is_number:
            return _minus(self.cdf(last), self.cdf(from_sympy(start - 1)))
        letter = self._letter(ex.add(first, last))
        return ex.Sum(letter, first, last, self.at(letter))

    def _letter(self, point: Expr) -> ex.Dummy:
        nodes = (point, *self.written.values())
        taken = {getattr(part, "name", None) for node in nodes for part in walk(node)}
        stem = "j" if self.general.discrete else "u"
        names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(1)))
        return ex.Dummy(next(name for name in names if name not in taken))

    def _on_support(
        self, point: Expr, inside: Callable[[Expr], Expr], above: Expr, plain: bool = False
    ) -> Expr:
        """`inside` holds on the support. Below it is 0, and beyond it `above`."""
        x, branches, within = self.value(point), [], []
        sides: dict[ev.Relation, Expr] = {"<": ex.ZERO, ">": above}
        for end, (relation, outside) in zip(self.actual.support, sides.items(), strict=True):
            is_outside = sympy.false if end.is_infinite else RELATIONS[relation](x, end)
            if is_outside is sympy.true:
                return outside
            if is_outside is not sympy.false and not plain:
                test = ev.Compare(relation, point, self.stand_ins.node(end))
                branches.append((outside, test))
                within.append(ev.complement(test))
        if not branches:
            return inside(point)
        return ex.Cases(((inside(point), ev.all_of(*within)), *branches))

    def quantile(self, level: Expr) -> Expr:
        chance = self.value(level)
        if chance.is_extended_negative or (1 - chance).is_extended_negative:
            raise Misuse("A quantile is taken at a probability.\nGive a number from 0 to 1.")
        if (closed := self.general.quantile(_POINT)) is not None:
            return self._filled(closed, level)
        if not self.general.discrete:
            raise Misuse("This quantile has no closed form.\nWrite its value as a decimal.")
        values = [self.value(node) for node in (level, *self.written.values())]
        if any(not each.is_number or each.has(sympy.Sum, sympy.Integral) for each in values):
            raise Misuse("This quantile has no formula.\nGive it plain numbers.")
        low, high = self.actual.support
        total = sympy.S.Zero
        with deadline.limited():
            for k in range(low, low + MOST_STEPS * (chance != 1 or high.is_finite)):
                deadline.check()
                total += self.value(self._formula(ex.Number(k)))
                if (is_reached := (total - chance).is_nonnegative) is None:
                    break
                if is_reached:
                    return ex.Number(k)
        raise Misuse(
            f"This quantile was not found among the first {MOST_STEPS:,} values.\n"
            "Write its value instead."
        )
