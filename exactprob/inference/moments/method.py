"""Answers from linearity, and says which moment is missing where that is not enough."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Inconsistent, Undecided, Undefined, Undetermined
from exactprob.inference.method import Method
from exactprob.inference.moments import bounds, couplings
from exactprob.inference.moments.expansion import covaried
from exactprob.inference.moments.missing import blank, term_of, undetermined, unsettled
from exactprob.inference.moments.stated import Stated
from exactprob.inference.moments.system import SEMIDEFINITE, System, is_high
from exactprob.inference.parameters import plain
from exactprob.inference.results import Answer, Conditions, Decision, Extent, Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, walk
from exactprob.model.statements import ForAll, Independent, Structure
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.model.terms import Moment, Probability, Term

if TYPE_CHECKING:
    from exactprob.inference.engine import Engine

_METHOD = "linearity of expectation"


class Linearity(Method):
    """Every moment that a fact or a question mentions is taken to exist."""

    def _stated(self, node: Node) -> Stated:
        return Stated(self.engine, self.engine.about(node.mentions))

    def _laws(self, stated: Stated) -> Engine:
        return self.engine if stated.is_all_rest else self.engine.restricted(stated.rest)

    def _system(self, node: Node) -> System:
        stated = self._stated(node)
        return System(stated, self._laws(stated), node)

    def check(self, premises: tuple[Premise, ...]) -> Conditions | None:
        stated = Stated(self.engine, premises)
        if stated.is_all_rest or stated.unread:
            return None
        laws = self.engine.restricted(stated.rest)
        needs: list[Any] = []
        for group in laws.groups:
            found = laws.first(lambda method, group=group: method.check(group))  # type: ignore[misc]
            if found is None:
                return None
            needs += found
        system = System(stated, laws.restricted(laws.premises, *needs))
        if stated.names <= stated.covered and not system.expansion.unknowns:
            return None
        for condition, rule in system.requirements:
            if condition is sympy.false:
                raise Inconsistent("No variables have these moments.", facts=premises, axiom=rule)
            needs += [] if system.free(condition) else [condition]
        if any(system.free(c) for c, _ in system.requirements) and system.point() is None:
            raise Inconsistent(
                "No variables have these moments.", facts=premises, axiom=SEMIDEFINITE
            )
        self._require_couplings(system, self._laws(stated), premises)
        if system.has_curves:
            return None
        return (*needs, *system.expansion.conditions)

    def _require_couplings(
        self, system: System, laws: Engine, premises: tuple[Premise, ...]
    ) -> None:
        stated, show = system.stated, self.engine.show
        for pair in filter(None, map(covaried, list(system.expansion.unknowns.values()))):
            term = Moment("Cov", pair)
            if not term.mentions <= stated.covered or all(map(stated.is_gaussian, term.mentions)):
                continue
            covariance = system.formula(term)
            said = f"{show(term)} = {show(covariance)}"
            verdict = couplings.is_attainable(laws, pair[0], pair[1], covariance)
            if verdict is None:
                raise Undecided(
                    f"No method here can tell whether these two laws allow {said}.\n"
                    "State only their means and variances, or state their joint law."
                )
            if not verdict:
                message = f"No joint law with these two laws has {said}."
                raise Inconsistent(message, facts=premises, axiom=couplings.SHAPES)

    def value(self, term: Term) -> Answer | None:
        stated = self._stated(term)
        covered = term.mentions <= stated.covered
        if covered and not stated.is_all_rest:
            try:
                return self._laws(stated).solve(term)
            except Undetermined:
                pass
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
            why = (
                "A correlation needs both variances to be above zero."
                if getattr(expr, "kind", "") == "Corr"
                else "It divides by zero."
            )
            raise Undefined(f"{self.engine.show(expr)} is undefined.\n{why}")
        if system.free(value):
            value = self._forced(system, expr, value)
        if value is None:
            return None
        needs = [sympy.Ne(d, 0) for d in system.divisors if not system.free(d)]
        value = sympy.factor(self.engine.parameters.sharpen(value), deep=True)
        return Answer(value, (*system.expansion.conditions, *needs), _METHOD)

    def _forced(self, system: System, expr: Expr, value: sympy.Expr) -> sympy.Expr | None:
        """The one value that the inequalities leave. Raises Undetermined if it finds two."""
        enclosure = bounds.of_tail(system, expr) or bounds.of_formula(system, value)
        if enclosure and sympy.expand(enclosure.low - enclosure.high) == 0:
            return enclosure.low
        if enclosure:
            raise undetermined(system, expr, value, self._extent(expr, enclosure))
        if not (system.is_loose(value) or self._is_between_groups(system, value)):
            raise unsettled(system, expr, value)
        defined = [sympy.Ne(divisor, 0) for divisor in system.divisors]
        high = any(is_high(system.expansion.unknowns[symbol]) for symbol in system.free(value))
        room = system.room() if high else []
        point = system.point(*defined, *room) or system.point(*defined)
        if point is None:
            return None
        moments = {s: point.get(s, sympy.S.One) for s in system.free(value)}
        one = sympy.factor(value.xreplace(moments))
        at = [sympy.Eq(s, v) for s, v in point.items() if not system.free(s)]
        if system.point(sympy.Ne(value, one), *defined, *room, *at) is not None:
            raise undetermined(system, expr, value, None)
        return one if system.point(sympy.Ne(value, one), *defined) is None else None

    def _is_between_groups(self, system: System, value: sympy.Expr) -> bool:
        """Whether only covariances are free, of variables that no fact ties together."""
        for symbol in system.free(value):
            pair = covaried(system.expansion.unknowns[symbol])
            if not pair or not all(isinstance(x, ex.Variable) for x in pair):
                return False
            if pair[1].mentions & {
                n for p in self.engine.about(pair[0].mentions) for n in p.statement.mentions
            }:
                return False
        return len(system.free(value)) == 1 or (
            system.stated.is_all_rest and not value.has(sympy.Pow)
        )

    def _extent(self, expr: Expr, enclosure: bounds.Enclosure) -> Extent:
        ends = [plain(sympy.S(end)) for end in (enclosure.low, enclosure.high)]
        witnesses = [
            (ev.Compare("=", expr, from_sympy(end)),)
            if reached and not isinstance(expr, Probability)
            else ()
            if reached
            else None
            for end, reached in zip(ends, enclosure.attained, strict=True)
        ]
        return Extent(ends[0], ends[1], witnesses[0], witnesses[1])

    def bounds(self, expr: Expr) -> Extent | None:
        if not _is_algebraic(expr):
            return None
        system = self._system(expr)
        value = system.formula(expr)
        enclosure = bounds.of_tail(system, expr) or bounds.of_formula(system, value)
        return None if enclosure is None else self._extent(expr, enclosure)

    def decide(self, claim: Proposition) -> Decision | None:
        if isinstance(claim, Independent):
            return self._independent(claim)
        if claim.is_random or not _is_algebraic(claim):
            return None
        system = self._system(claim)
        tails = {t: e for t in outermost(claim, Probability) if (e := bounds.of_tail(system, t))}
        condition = to_sympy(claim, lambda node: _compared(system, node))
        needs = tuple(sympy.Ne(d, 0) for d in system.divisors if not system.free(d))
        if condition in (sympy.true, sympy.false):
            reason = "Linearity of expectation shows it " + ("true." if condition else "false.")
            return Decision(
                "always" if condition else "never",
                reason,
                tuple(n for n in needs if n is not sympy.true),
            )
        known = [sympy.Ne(divisor, 0) for divisor in system.divisors]
        for term, enclosure in tails.items():
            known += [system.formula(term) >= enclosure.low, system.formula(term) <= enclosure.high]
        if system.point(sympy.Not(condition), *known) is None:
            return Decision("always", "It holds whatever the unknown moments are.")
        if system.point(condition, *known) is None:
            return Decision("never", "It fails whatever the unknown moments are.")
        only_tail = len(tails) == 1 == len(system.free(condition))
        if (
            only_tail
            or system.is_exact(condition)
            or (isinstance(condition, sympy.Eq) and self._is_between_groups(system, condition.lhs))
        ):
            unknowns = system.expansion.unknowns
            terms = sorted(self.engine.show(term_of(unknowns[s])) for s in system.free(condition))
            if terms:
                return Decision(
                    "sometimes",
                    f"It depends on {' and '.join(terms)}, which the facts do not give.",
                )
            return Decision(
                "sometimes", f"It holds just when {self.engine.show(condition)}.", (condition,)
            )
        return None

    def _independent(self, claim: Independent) -> Decision | None:
        stated = self._stated(claim)
        if any(
            s.given == claim.given and set(claim.blocks) <= set(s.blocks)
            for s in stated.independence
        ):
            return Decision("always", "The facts say so.")
        if (
            claim.given
            or len(claim.blocks) != 2
            or not all(isinstance(b, ex.Variable) for b in claim.blocks)
        ):
            return None
        covariance = Moment("Cov", claim.blocks)  # type: ignore[arg-type]
        try:
            uncorrelated = self.engine.decide(ev.Compare("=", covariance, ex.ZERO))
        except deadline.OutOfTime:
            raise
        except Undefined:
            return None
        if uncorrelated.status == "never":
            return Decision("never", f"{self.engine.show(covariance)} is not zero.")
        system = self._system(covariance)
        spreads = [system.formula(Moment("Var", (x,))) for x in covariance.arguments]
        if claim.mentions & stated.covered or not system.is_exact(
            sum(spreads) + system.formula(covariance)
        ):
            return None
        if (
            uncorrelated.status == "undecided"
            or stated.independence
            or system.point(*[s > 0 for s in spreads]) is None
        ):
            return None
        return Decision("sometimes", "Moments allow independence, but do not force it.")


def _is_algebraic(node: Node) -> bool:
    parts = list(walk(node))
    if any(isinstance(part, Structure | ForAll | ex.Binder | ex.Limit) for part in parts):
        return False
    terms = list(outermost(node, Term))
    return bool(terms) and all(
        isinstance(t, Moment | Probability) and not t.given_variables for t in terms
    )


def _compared(system: System, node: Node) -> Any:
    if not isinstance(node, ev.Compare):
        return None
    difference = system.reduced(system.formula(node.left) - system.formula(node.right))
    return RELATIONS[node.relation](plain(system.region.sharpen(difference)), 0)
