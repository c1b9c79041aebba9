"""Sorts conditions on masses into linear constraints and the rest, putting in what is known.

Independence is linear once one of the probabilities is known, and so is an equality of two
conditional probabilities whose conditions have known probabilities.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import flint
import sympy

from exactprob.algebra import costly, deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.numbers import Exact
from exactprob.algebra.optimisation.cones import Constraint, whole
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.translation import Branch, Definitions, Polynomial, Ring
from exactprob.inference.parameters import related
from exactprob.inference.partial.linear.cliques import CliqueCells
from exactprob.inference.partial.masses import Masses


class Algebra:
    """Conditions as a formula in masses, some of which `definitions` write through the others."""

    def __init__(
        self,
        masses: Masses,
        columns: CliqueCells,
        conditions: Sequence[Condition],
        quantity: sympy.Expr = sympy.S.Zero,
        definitions: Definitions | None = None,
    ) -> None:
        self._masses, self._columns = masses, columns
        self.ring = ring = Ring([*conditions, quantity], definitions)
        symbols = masses.within([*conditions, quantity])
        signed = [symbol for symbol in symbols if min(masses.forms[symbol].weights) >= 0]
        self._known = fm.literals(fm.all_of(*[ring.formula(related(">=", s, 0)) for s in signed]))
        self.formula = fm.simplified(fm.all_of(*map(ring.formula, conditions)), self._known)
        self.pieces = ring.pieces(quantity)

    def is_linear(self, poly: fm.Poly) -> bool:
        present = [self.ring.unknowns[i] for i, degree in enumerate(poly.degrees()) if degree > 0]
        return poly.total_degree() <= 1 and all(symbol in self._masses.forms for symbol in present)

    def vector(self, poly: fm.Poly) -> list[Exact]:
        """The weight of each column in a linear polynomial."""
        parts = []
        for powers, c in poly.terms():
            form = self._masses.forms[self.ring.unknowns[powers.index(1)]] if any(powers) else None
            vector = self._columns.total if form is None else self._columns.vector(form)
            share = int(c.p) if c.q == 1 else Fraction(int(c.p), int(c.q))
            parts.append([share * entry for entry in vector])
        return list(map(sum, zip(*parts, strict=True))) if parts else [0] * self._columns.size

    def constraints(self, signs: fm.Known) -> tuple[list[Constraint], dict[fm.Factor, fm.Signs]]:
        """The signs that are convex linear constraints, as such, and the others."""
        found, others = [], {}
        for factor, allowed in signs.items():
            narrowest = allowed & self._known.get(factor, fm.ANY)
            if narrowest == fm.NONZERO or not self.is_linear(factor.poly):
                others[factor] = allowed
                continue
            side = sum(narrowest)
            vector = whole(self.vector(factor.poly * (side or 1)))
            found.append(Constraint(vector, ">" if 0 not in narrowest else ">=" if side else "="))
        return found, others

    def split(self) -> tuple[list[Constraint], fm.Formula]:
        """The formula's linear constraints, and what is left of it."""
        if self.formula == fm.FALSE:
            return [Constraint(self._columns.total, "=")], fm.TRUE
        signs = fm.literals(self.formula)
        found, others = self.constraints(signs)
        rest = [part for part in fm.conjuncts(self.formula) if not fm.literals(part)]
        return found, fm.all_of(fm.cube(others), *rest)

    def branches(self, formula: fm.Formula) -> Iterable[list[Constraint]]:
        """The convex parts of a formula that is linear."""
        for signs in fm.branches(fm.all_of(formula, fm.cube(self._known))):
            yield self.constraints({f: s for f, s in signs.items() if s != self._known.get(f)})[0]

    def is_linear_piece(self, piece: Branch) -> bool:
        polys = [piece.above, piece.below, *[factor.poly for factor in fm.factors(piece.guard)]]
        return all(map(self.is_linear, polys))


class Linearized:
    """`constraints`, and `curved` conditions that are not known to follow from them."""

    def __init__(
        self,
        masses: Masses,
        columns: CliqueCells,
        constraints: list[Constraint],
        curved: list[Condition],
        guards: list[Condition],
        quantity: sympy.Expr,
    ) -> None:
        self.masses, self.columns, self.curved = masses, columns, curved
        self.constraints = dict.fromkeys([*columns.links, *constraints])
        conditions = [*curved, *guards]
        symbols = masses.within([*conditions, quantity])
        self.vectors = {symbol: columns.vector(masses.forms[symbol]) for symbol in symbols}
        while True:
            # The basis is independent only given the final equations and the final live columns.
            before = self.equations, self.live()
            self.definitions, self.basis = through_fewest(self.vectors, *before, columns.total)
            self.algebra = Algebra(masses, columns, conditions, quantity, self.definitions)
            found, self.rest = self.algebra.split()
            is_new = any(c not in self.constraints for c in found)
            self.constraints |= dict.fromkeys(found)
            if not is_new or before == (self.equations, self.live()):
                break

    @property
    def is_linear(self) -> bool:
        """Whether the facts are a union of polyhedra, on each of which the quantity is a ratio."""
        algebra = self.algebra
        if not all(algebra.is_linear(factor.poly) for factor in fm.factors(self.rest)):
            return False
        return all(map(algebra.is_linear_piece, algebra.pieces))

    @property
    def is_constant(self) -> bool:
        """Whether the equations alone leave the quantity one value."""
        polys = [poly for piece in self.algebra.pieces for poly in (piece.above, piece.below)]
        return all(poly.is_constant() for poly in polys) and len(polys) == 2

    @property
    def equations(self) -> list[Sequence[int]]:
        return [c.vector for c in self.constraints if c.relation == "="]

    def live(self) -> list[int]:
        """The columns that no constraint plainly makes zero."""
        live = list(range(self.columns.size))
        while True:
            count = len(live)
            for c in self.constraints:
                entries = [c.vector[j] for j in live]
                if entries and (max(entries) <= 0 or (c.relation == "=" and min(entries) >= 0)):
                    live = [j for j, entry in zip(live, entries, strict=True) if not entry]
            if len(live) == count:
                return live


def through_fewest(
    vectors: Mapping[sympy.Symbol, Sequence[Exact]],
    equations: Sequence[Sequence[int]],
    live: Sequence[int],
    total: Sequence[int],
) -> tuple[Definitions, list[sympy.Symbol]]:
    """Writes each mass that the equations allow through 1 and earlier ones; lists the others."""
    if not vectors:
        return {}, []
    deadline.check()
    every = [*equations, total, *vectors.values()]
    rows = dict.fromkeys(tuple([vector[j] for vector in every]) for j in live)
    reduced, rank = costly.rref(exact_matrix(list(rows), len(every)))
    table = [[reduced[i, j] for j in range(len(every))] for i in range(rank)]
    pivots = {next(j for j, entry in enumerate(row) if entry): row for row in table}
    places = dict(enumerate(vectors, len(equations) + 1))
    basis = {j: symbol for j, symbol in places.items() if j in pivots}
    context = flint.fmpq_mpoly_ctx.get(("x", len(basis)), "lex")
    units = dict(zip(basis, context.gens(), strict=True)) | {len(equations): context.constant(1)}

    def written(j: int) -> Polynomial:
        terms = (pivots[k][j] * unit for k, unit in units.items() if k in pivots)
        return Polynomial(sum(terms, context.constant(0)), tuple(basis.values()))

    definitions = {symbol: written(j) for j, symbol in places.items() if j not in basis}
    return definitions, list(basis.values())


def exact_matrix(rows: Sequence[Sequence[Exact]], width: int) -> flint.fmpq_mat:
    entries = [
        e if type(e) is int else flint.fmpq(e.numerator, e.denominator) for r in rows for e in r
    ]
    return flint.fmpq_mat(len(rows), width, entries)
