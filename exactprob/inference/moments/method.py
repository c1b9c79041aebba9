"""Answers from linearity, and says which moment is missing where that is not enough."""

from contextlib import suppress
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Point
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.as_facts import blank, settings
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.evidence import examples
from exactprob.inference.moments import bounds
from exactprob.inference.moments.expansion import covaried
from exactprob.inference.moments.fitting import EFFORT, Fitting, compared
from exactprob.inference.moments.missing_moments import term_of, undetermined, unsettled
from exactprob.inference.moments.moment_facts import Stated
from exactprob.inference.moments.system import System, is_high
from exactprob.inference.parameters import plain
from exactprob.inference.results import Answer, Decision, Extent, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, walk
from exactprob.model.statements import ForAll, Independent, Structure
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_METHOD = "linearity of expectation"
_FOR_ALL = (
    Decision("always", "It holds whatever the unknown moments are."),
    Decision("never", "It fails whatever the unknown moments are."),
)


class Linearity(Fitting):
    """Every moment that a fact or a question mentions is taken to exist."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._open: set[Expr] = set()

    def _stated(self, node: Node) -> Stated:
        return Stated(self.engine, self.engine.about(node.mentions))

    def _system(self, node: Node) -> System:
        stated = self._stated(node)
        return System(stated, self._laws(stated), node)

    def value(self, term: Term) -> Answer | None:
        stated = self._stated(term)
        covered = term.mentions <= stated.covered
        if covered and not stated.is_all_rest:
            with suppress(Undetermined):
                return self._laws(stated).solve(term)
        if not isinstance(term, Moment | Probability):
            return None
        if isinstance(term, Moment):
            self._require_mention(stated, term)
        if term.given_variables:
            return self._given_variables(stated, term)
        if isinstance(term, Probability) and covered and stated.is_all_rest:
            return None
        return self._answer(System(stated, self._laws(stated), term), term)

    def _require_mention(self, stated: Stated, term: Moment) -> None:
        """A moment of a variable of which nothing is known can be anything."""
        x, *others = term.arguments
        if others or not isinstance(x, ex.Variable) or self.engine.values(x.name):
            return
        if x.name not in stated.names and not any(x.name in g.mentions for g in term.given):
            low, at_low = (-sympy.oo, None) if term.kind == "E" else (sympy.S.Zero, ())
            line = blank(self.engine, term)
            raise Undetermined(
                f"{self.engine.show(term)} is not determined: no fact mentions {x.name}.\n"
                f"State its law, or add: {line}",
                bounds=Extent(low, sympy.oo, at_low),
                missing=(line,),
            )

    def _given_variables(self, stated: Stated, term: Term) -> Answer | None:
        """E[X | N] as a formula in N."""
        if not stated.inner or not all(isinstance(g, ex.Variable) for g in term.given):
            return None
        expansion = System(stated, self._laws(stated)).expansion
        names = {expansion.symbol(g): sympy.Symbol(*g.mentions) for g in term.given_variables}
        value = sympy.factor(expansion.variable(term).xreplace(names))
        unknown = any(symbol.name.startswith("?") for symbol in value.free_symbols)
        return None if unknown else Answer(value, (), _METHOD)

    def combined(self, expr: Expr) -> Answer | None:
        return self._answer(self._system(expr), expr) if _is_algebraic(expr) else None

    def _answer(self, system: System, expr: Expr) -> Answer | None:
        value = system.formula(expr)
        if any(divisor == 0 for divisor in system.divisors):
            why = "It divides by zero."
            if getattr(expr, "kind", "") == "Corr":
                why = "A correlation needs both variances to be above zero."
            raise Undefined(f"{self.engine.show(expr)} is undefined.\n{why}")
        method = _METHOD
        if system.free(value):
            value, method = self._forced(system, expr, value), "bounds on it that meet"
        if value is None:
            return None
        needs = [sympy.Ne(d, 0) for d in system.divisors if not system.free(d)]
        value = sympy.factor(self.engine.parameters.sharpen(value), deep=True)
        return Answer(value, (*system.expansion.conditions, *needs), method)

    def _forced(self, system: System, expr: Expr, value: sympy.Expr) -> sympy.Expr | None:
        """The one value that the inequalities leave. Raises Undetermined if it finds two."""
        is_loose = system.is_loose(value) or self._is_between_groups(system, value)
        extent = self._extent(system, expr, value, by_programs=not is_loose)
        if extent and sympy.expand(extent.low - extent.high) == 0:
            return extent.low
        if extent:
            raise undetermined(system, expr, value, extent)
        defined = [sympy.Ne(divisor, 0) for divisor in system.divisors]
        if not is_loose:
            with attempt(Undecided, steps=EFFORT // 6):
                one = value.xreplace(system.point(*defined) or {})
                if one.is_Rational and system.point(sympy.Ne(value, one), *defined) is None:
                    return one
            raise unsettled(system, expr, value)
        high = any(is_high(system.expansion.unknowns[symbol]) for symbol in system.free(value))
        room = system.room() if high else []
        point = system.point(*defined, *room) or system.point(*defined)
        if point is None:
            return None
        moments = {s: point.get(s, sympy.S.One) for s in system.free(value)}
        one = sympy.factor(value.xreplace(moments))
        at = [sympy.Eq(s, v) for s, v in point.items() if not system.free(s)]
        if system.point(sympy.Ne(value, one), *defined, *room, *at) is not None:
            self._open.add(expr)
            raise undetermined(system, expr, value, None)
        return one if system.point(sympy.Ne(value, one), *defined) is None else None

    def _is_between_groups(self, system: System, value: sympy.Expr) -> bool:
        """Whether only covariances are free, of variables that no fact ties together."""
        for symbol in system.free(value):
            pair = covaried(system.expansion.unknowns[symbol])
            if not pair or not all(isinstance(x, ex.Variable) for x in pair):
                return False
            first, second = (x.mentions for x in pair)
            if any(second & premise.statement.mentions for premise in self.engine.about(first)):
                return False
        is_lone = len(system.free(value)) == 1
        return is_lone or (system.stated.is_all_rest and not value.has(sympy.Pow))

    def _extent(
        self, system: System, expr: Expr, value: sympy.Expr, *, by_programs: bool = True
    ) -> Extent | None:
        """By Cauchy-Schwarz, by linear programs, or with symbols by the classical formulas."""
        enclosure = bounds.of_formula(system, value)
        if enclosure is None and by_programs and not system.stated.is_all_rest:
            with attempt(Undecided, steps=EFFORT):
                if extent := self._few_points(system.stated, expr).extent():
                    return extent
        found = enclosure or bounds.of_tail(system, expr)
        return found and replace(found, low=plain(found.low), high=plain(found.high))

    def explained(self, expr: Expr) -> Undetermined | None:
        if expr not in self._open or (extent := self.bounds(expr)) is None:
            return None
        system = self._system(expr)
        return undetermined(system, expr, system.formula(expr), extent)

    def bounds(self, expr: Expr) -> Extent | None:
        if not _is_algebraic(expr):
            return None
        system = self._system(expr)
        return self._extent(system, expr, system.formula(expr))

    def decide(self, claim: Proposition) -> Decision | None:
        if isinstance(claim, Independent):
            return self._independent(claim)
        if claim.is_random or not _is_algebraic(claim):
            return None
        system = self._system(claim)
        tails = {t: e for t in outermost(claim, Probability) if (e := bounds.of_tail(system, t))}
        condition = to_sympy(claim, lambda node: compared(system, node))
        needs = tuple(sympy.Ne(d, 0) for d in system.divisors if not system.free(d))
        if condition in (sympy.true, sympy.false):
            reason = "Linearity of expectation shows it " + ("true." if condition else "false.")
            needs = tuple(need for need in needs if need is not sympy.true)
            return Decision("always" if condition else "never", reason, needs)
        known = [sympy.Ne(divisor, 0) for divisor in system.divisors]
        for term in outermost(claim, Probability):
            known += [] if term in tails else bounds.classical(system, term)
        for term, enclosure in tails.items():
            known += bounds.within(enclosure, system.formula(term))
        sides = (ev.complement(claim), sympy.Not(condition)), (claim, condition)
        points = [system.point(side, *known) for _, side in sides]
        if None in points:
            return _FOR_ALL[points.index(None)]
        if not system.free(condition):
            reason = f"It holds just when {self.engine.show(condition)}."
            failing, holding = (_parameters(system, point) for point in points)
            return Decision("sometimes", reason, (condition,), holding, failing)
        witnesses: list[Witness | None] = []
        for verdict, (statement, _), point in zip(_FOR_ALL, sides, points, strict=True):
            try:
                if (found := self._table(system.stated, statement)) is None:
                    return verdict
            except Undecided:
                deadline.check()
                if not examples.SOUGHT.get():
                    return None
                found = examples.found(self.engine, statement, _parameters(system, point))
            if found is None and examples.is_ruled_out(self.engine, statement):
                return verdict
            witnesses.append(found)
        if None in witnesses:
            return None
        unknowns = system.expansion.unknowns
        terms = sorted(self.engine.show(term_of(unknowns[s])) for s in system.free(condition))
        reason = f"It depends on {' and '.join(terms)}, which the facts do not give."
        failing_case, holding_case = witnesses
        return Decision("sometimes", reason, (), holding_case, failing_case)

    def _independent(self, claim: Independent) -> Decision | None:
        stated = self._stated(claim)
        alike = [each for each in stated.independence if each.given == claim.given]
        if any(set(claim.blocks) <= set(each.blocks) for each in alike):
            return Decision("always", "The facts say so.")
        if stated.closure.imply(claim):
            return Decision("always", "It follows from the stated independence.")
        pair = tuple(block for block in claim.blocks if isinstance(block, ex.Variable))
        if claim.given or not len(pair) == len(claim.blocks) == 2:
            return None
        covariance = Moment("Cov", pair)
        try:
            uncorrelated = self.engine.decide(ev.Compare("=", covariance, ex.ZERO))
        except Undefined:
            return None
        if uncorrelated.status == "never":
            return Decision("never", f"{self.engine.show(covariance)} is not zero.")
        system = self._system(covariance)
        spreads = [system.formula(Moment("Var", (x,))) for x in covariance.arguments]
        if claim.mentions & stated.covered:
            return None
        if not system.is_exact(sum(spreads) + system.formula(covariance)):
            return None
        is_unsure = uncorrelated.status == "undecided" or stated.independence
        if is_unsure or system.point(*[s > 0 for s in spreads]) is None:
            return None
        return Decision("sometimes", "Moments allow independence, but do not force it.")


def _parameters(system: System, point: Point | None) -> Witness:
    return settings({s: v for s, v in (point or {}).items() if not s.name.startswith("?")})


def _is_algebraic(node: Node) -> bool:
    parts = list(walk(node))
    if any(isinstance(part, Structure | ForAll | ex.Binder | ex.Limit) for part in parts):
        return False
    terms = list(outermost(node, Term))
    return bool(terms) and all(
        isinstance(t, Moment | Probability) and not t.given_variables for t in terms
    )
