"""Conditions on the signs of polynomials, kept factored so that known signs cancel."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import flint

from exactprob.algebra import costly, deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.polynomials import product

Poly: TypeAlias = flint.fmpq_mpoly
Signs = frozenset[int]

ZERO, POSITIVE, NEGATIVE = Signs([0]), Signs([1]), Signs([-1])
NONZERO, NONNEGATIVE, NONPOSITIVE = POSITIVE | NEGATIVE, POSITIVE | ZERO, NEGATIVE | ZERO
ANY = NONZERO | ZERO
SIGNS = {
    "==": ZERO, "!=": NONZERO, ">": POSITIVE, ">=": NONNEGATIVE, "<": NEGATIVE, "<=": NONPOSITIVE,
}  # fmt: skip


@dataclass(frozen=True, order=True)
class Factor:
    """An irreducible polynomial. flint's own cannot be hashed, so its text stands for it."""

    text: str
    poly: Poly = field(compare=False, repr=False)

    @cached_property
    def degrees(self) -> dict[int, int]:
        """The degree in each unknown that it has."""
        return {i: int(degree) for i, degree in enumerate(self.poly.degrees()) if degree > 0}


@dataclass(frozen=True)
class Sign:
    """The product of the factors has one of the allowed signs."""

    factors: tuple[Factor, ...]
    allowed: Signs


@dataclass(frozen=True)
class All:
    parts: tuple["Formula", ...]


@dataclass(frozen=True)
class Some:
    parts: tuple["Formula", ...]


Formula: TypeAlias = Sign | All | Some
Known = Mapping[Factor, Signs]

TRUE, FALSE = All(()), Some(())


def all_of(*parts: Formula) -> Formula:
    return _joined(All, FALSE, parts)


def some_of(*parts: Formula) -> Formula:
    return _joined(Some, TRUE, parts)


def _joined(kind: type[All | Some], absorbing: Formula, parts: Iterable[Formula]) -> Formula:
    flat = dict.fromkeys(
        p for part in parts for p in (part.parts if type(part) is kind else [part])
    )
    if absorbing in flat:
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else kind(tuple(flat))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, All) else (formula,)


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Sign):
        return Sign(formula.factors, ANY - formula.allowed)
    join = some_of if isinstance(formula, All) else all_of
    return join(*map(negation, formula.parts))


def flipped(signs: Signs, by: int = -1) -> Signs:
    return Signs(by * sign for sign in signs)


def factors_of(poly: Poly) -> list[Factor]:
    return [Factor(str(part), part) for part, _ in costly.factor(poly)[1]]


def sign(allowed: Signs, *polys: Poly | Factor) -> Formula:
    """The product of `polys` has one of the allowed signs."""
    powers: Counter[Factor] = Counter()
    for poly in polys:
        if isinstance(poly, Factor):
            powers[poly] += 1
            continue
        if poly.is_zero():
            return TRUE if 0 in allowed else FALSE
        content, parts = costly.factor(poly)
        allowed = allowed if content > 0 else flipped(allowed)
        powers.update({Factor(str(part), part): int(power) for part, power in parts})
    odd = [factor for factor, power in powers.items() if power % 2]
    return _product(odd, [factor for factor in powers if factor not in odd], allowed)


def _product(signed: list[Factor], unsigned: list[Factor], allowed: Signs) -> Formula:
    """The sign of a product in which only the zeros of the `unsigned` factors matter."""
    core: Formula
    if len(allowed & NONZERO) == 1 and signed:
        core = Sign(tuple(sorted(signed)), allowed)
    else:
        core, unsigned = TRUE if 1 in allowed else FALSE, signed + unsigned
    if 0 in allowed:
        return some_of(core, *[Sign((factor,), ZERO) for factor in unsigned])
    return all_of(core, *[Sign((factor,), NONZERO) for factor in unsigned])


def atoms(formula: Formula) -> Iterator[Sign]:
    if isinstance(formula, Sign):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms(part)


def factors(formula: Formula) -> list[Factor]:
    return list(dict.fromkeys(factor for atom in atoms(formula) for factor in atom.factors))


def unknowns(formula: Formula) -> set[int]:
    return {i for factor in factors(formula) for i in factor.degrees}


def literals(formula: Formula) -> dict[Factor, Signs]:
    """The signs that the formula states outright of single factors."""
    found: dict[Factor, Signs] = {}
    for part in conjuncts(formula):
        if isinstance(part, Sign) and len(part.factors) == 1:
            found[part.factors[0]] = found.get(part.factors[0], ANY) & part.allowed
    return found


def cube(signs: Known) -> Formula:
    """The inverse of `literals`."""
    return all_of(*[sign(allowed, factor) for factor, allowed in signs.items()])


def mapped(formula: Formula, change: Callable[[Sign], Formula]) -> Formula:
    if isinstance(formula, Sign):
        return change(formula)
    join = all_of if isinstance(formula, All) else some_of
    return join(*[mapped(part, change) for part in formula.parts])


def simplified(formula: Formula, known: Known | None = None) -> Formula:
    """An equivalent formula wherever the factors have the known signs."""
    known = known or {}
    if isinstance(formula, Sign):
        return _sign_under(formula, known)
    if isinstance(formula, Some):
        return some_of(*[simplified(part, known) for part in formula.parts])
    deadline.check()
    inner: dict[Factor, Signs] = dict(known)
    own: dict[Factor, Signs] = {}
    rest: Formula = formula
    while True:
        news = literals(rest)
        for factor, allowed in news.items():
            if (narrower := inner.get(factor, ANY) & allowed) != inner.get(factor, ANY):
                inner[factor] = narrower
                own[factor] = narrower if narrower == ZERO else own.get(factor, ANY) & allowed
            if not narrower:
                return FALSE
        rest = all_of(*[simplified(part, inner) for part in conjuncts(rest)])
        if not literals(rest):
            return all_of(cube(own), rest)


def _sign_under(atom: Sign, known: Known) -> Formula:
    if len(atom.factors) == 1:
        possible = known.get(atom.factors[0], ANY)
        if possible <= atom.allowed:
            return TRUE
        left = possible & atom.allowed
        return FALSE if not left else Sign(atom.factors, ZERO) if left == ZERO else atom
    allowed = atom.allowed
    signed: list[Factor] = []
    unsigned: list[Factor] = []
    for factor in atom.factors:
        possible = known.get(factor, ANY)
        (signed if possible >= NONZERO else unsigned).append(factor)
        allowed = flipped(allowed) if possible <= NONPOSITIVE else allowed
    return simplified(_product(signed, unsigned, allowed), known) if unsigned else atom


def coefficients(poly: Poly, unknown: int) -> list[Poly]:
    """The coefficients of the powers of one unknown, from the constant term up."""
    found, x = [], poly.context().gen(unknown)
    while not poly.is_zero():
        found.append(poly.subs({unknown: 0}))
        poly = (poly - found[-1]) / x
    return found


def substituted(formula: Formula, unknown: int, above: Poly, below: Poly) -> Formula:
    """The formula with a ratio put for an unknown, wherever `below` is not zero."""
    images: dict[Factor, list[Poly | Factor]] = {}

    def image(factor: Factor) -> list[Poly | Factor]:
        if unknown not in factor.degrees:
            return [factor]
        if factor not in images:
            deadline.check()
            degree = factor.degrees[unknown]
            terms = enumerate(coefficients(factor.poly, unknown))
            cleared = sum(product([*[above] * k, *[below] * (degree - k), c]) for k, c in terms)
            images[factor] = [cleared, below] if degree % 2 else [cleared]
        return images[factor]

    def change(atom: Sign) -> Formula:
        return sign(atom.allowed, *[part for factor in atom.factors for part in image(factor)])

    return mapped(formula, change)


def branches(formula: Formula) -> Iterator[dict[Factor, Signs]]:
    """Conjunctions, with no `!=` in them, of which one holds wherever the formula does."""
    pending = [formula]
    while pending:
        current = simplified(pending.pop())
        for part in conjuncts(current):
            if (choices := _choices(part)) is not None:
                rest = [other for other in conjuncts(current) if other != part]
                pending += [all_of(*rest, choice) for choice in reversed(choices)]
                break
        else:
            yield literals(current)


def _choices(part: Formula) -> list[Formula] | None:
    if isinstance(part, Sign) and len(part.factors) > 1:
        return [all_of(part, sign(side, part.factors[0])) for side in (NONNEGATIVE, NEGATIVE)]
    if isinstance(part, Sign):
        sides: list[Formula] = [Sign(part.factors, side) for side in (POSITIVE, NEGATIVE)]
        return sides if part.allowed == NONZERO else None
    if not part.parts:
        return []
    first, *others = part.parts
    return [first, all_of(negation(first) if isinstance(first, Sign) else TRUE, some_of(*others))]
