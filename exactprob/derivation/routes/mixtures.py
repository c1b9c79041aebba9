"""A probability or a mean as the average, over the values y of a variable, of its value given y."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import sympy

from exactprob.algebra.kinds import Condition, Point
from exactprob.derivation.calculus.factors import Factors
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import regions, spans
from exactprob.derivation.laws.finding import law_of
from exactprob.derivation.laws.formulas import formula_of
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.mixing import is_continuous
from exactprob.derivation.neatness import neat
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.rules.conditioning import subject_of
from exactprob.derivation.rules.moments import probability_of
from exactprob.derivation.writing import formula, has_decimals, times, total
from exactprob.errors import Undecided
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Probability, Term

_MOST_PIECES = 3


def _solved(term: Term) -> Term:
    """P(x + Y < 1) is P(Y < 1 - x), and P(x < Y) is P(Y > x)."""
    match term:
        case Probability(event=ev.Compare(relation, left, right) as event):
            variables = set(outermost(event, ex.Variable))
            if len(variables) == 1 and not isinstance(left, ex.Variable):
                y, u = variables.pop(), sympy.Dummy()
                gap = to_sympy(ex.subtract(left, right), {y: u}.get)
                if (slope := gap.diff(u)).is_number and slope != 0:
                    relation = relation if slope > 0 else ev.MIRRORED[relation]
                    level = formula(sympy.expand(u - gap / slope), has_decimals([event]))
                    return replace(term, event=ev.Compare(relation, y, level))
    return term


def _without_ones(mass: Expr) -> Expr:
    whole = Factors.of(mass)
    return mass if whole.without_ones() == whole else whole.without_ones().node


class Mixture:
    def __init__(self, term: Term, variable: ex.Variable, known: Knowledge) -> None:
        self.term, self.variable, self.known = term, variable, known
        self.index = letter_for(variable.name, known, term.parameters)
        self.letter = ex.Parameter(self.index.name)
        self.is_smooth = is_continuous(variable, known)
        self.y = sympy.Symbol(self.index.name, **{"real" if self.is_smooth else "integer": True})
        self.seen = ev.Compare("=", variable, self.letter)

    def lines(self, name: str) -> Rewrite:
        """The general formula, y put in for the variable, and then the laws' own formulas."""
        term, y = self.term, self.y
        weight: Term = probability_of(term, self.seen)
        if self.is_smooth:
            weight = DensityAt(self.variable, self.letter, among=term.among)
        mass = self._value(weight)
        support = self._pieces(mass, sympy.S.One)
        low, high = support[0].limits[0][1], support[-1].limits[0][2]
        inner = replace(term, given=(self.seen,))
        lines = Rewrite(self._over(low, high, times(inner, weight)), rule=name)
        if self.variable.name in term.mentions:
            inner = replace(substitute(term, {self.variable: self.letter}), given=(self.seen,))
            inner = _solved(inner)
            is_apart = self.known.independent(subject_of(inner), [self.variable], term)
            inner = replace(inner, given=()) if is_apart else inner
            name = "independence" if is_apart else "putting in the known value"
            lines = lines.followed_by(
                Rewrite(self._over(low, high, times(inner, weight)), rule=name)
            )
        within = [y > low, y < high] if self.is_smooth else [y >= low, y <= high]
        pieces = self._pieces(mass, self._value(inner, *within))
        parts = list(self._joined(inner, pieces))
        if len(parts) > _MOST_PIECES:
            raise Undecided("This has too many cases to write out.")
        spelt = {self._spelt(inner, *piece.body) for piece in pieces}
        is_whole = (pieces[0].limits[0][1], pieces[-1].limits[0][2]) == (low, high)
        if len(spelt) == 1 and is_whole and not lines.then:
            sides = zip((inner, weight), spelt.pop(), strict=True)
            said = tuple(ev.Compare("=", left, neat(right)) for left, right in sides)
            lines = replace(lines, remark="{} and {}", because=said)
        return lines.followed_by(Rewrite(total(parts), rule="putting in the formulas"))

    def _value(self, term: Term, *within: Condition) -> sympy.Expr:
        engine, y = self.known.engine, self.y
        whole = [sympy.Contains(plain(y), sympy.S.Integers)] * (not self.is_smooth)
        there = engine.restricted(engine.premises, *map(plain, map(sympy.S, within)), *whole)
        value = there.answer(term, self.known.among).value.xreplace({plain(y): y})
        return self.known.parameters.sharpen(value)

    def _pieces(self, mass: sympy.Expr, value: sympy.Expr) -> list[regions.Region]:
        def body(at: Point) -> object:
            if (weight := regions.smooth(mass, at, [self.y])) == 0:
                return 0
            own = regions.smooth(value, at, [self.y])
            return 0 if own == 0 else (own, weight)

        if not (pieces := spans.steady_pieces([self.y], [mass, value], body, self.known)):
            raise Undecided("This variable has no values to sum over.")
        return pieces

    def _joined(self, inner: Term, pieces: list[regions.Region]) -> Iterator[Expr]:
        """One sum or integral for each run of pieces that one formula serves."""
        for factors, run in itertools.groupby(
            pieces, lambda piece: self._spelt(inner, *piece.body)
        ):
            limits = [piece.limits[0] for piece in run]
            body = times(*[factor for factor in factors if factor != ex.ONE])
            yield self._over(limits[0][1], limits[-1][2], body)

    def _spelt(self, inner: Term, value: sympy.Expr, weight: sympy.Expr) -> tuple[Expr, Expr]:
        """Each in its family's own formula, where it has one."""
        own, mass = (formula(plain(part), self.known.uses_decimals) for part in (value, weight))
        match inner:
            case Probability(event=ev.Compare("=", ex.Variable() as x, at)) if not at.is_random:
                found = law_of(x, inner, self.known)
                own = (found and value != 1 and formula_of(found.law, "at", at)) or own
        found = law_of(self.variable, self.term, self.known)
        if found and weight.has(self.y):
            mass = formula_of(found.law, "at", self.letter) or mass
        return _without_ones(own), _without_ones(mass)

    def _over(self, low: sympy.Expr, high: sympy.Expr, body: Expr) -> Expr:
        a, b = (formula(plain(sympy.expand(end)), self.known.uses_decimals) for end in (low, high))
        kind = ex.Integral if self.is_smooth else ex.Sum
        return kind(self.index, a, b, substitute(body, {self.letter: self.index}))
