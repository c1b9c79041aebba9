"""When the stated laws are distributions: parameters in range, formulas not negative, total 1."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra import calculus, deadline
from exactprob.algebra.calculus import regions
from exactprob.algebra.calculus.branches import is_true
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.piecewise import by_cases, condition_of
from exactprob.algebra.calculus.regions import Piece, value_in
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference.laws import totals
from exactprob.inference.laws.kernels import Kernel, Model, Row
from exactprob.inference.laws.scenarios import Joint, Scenario, drawn, known_of, symbol
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.statements import Formula

_IN_RANGE = "the parameters of a law are in its range"
_NOT_NEGATIVE = "probabilities are not negative"
_TOTAL = "probabilities add up to 1"


class Validity:
    """The conditions on the parameters under which one kernel is a law."""

    def __init__(self, model: Model, kernel: Kernel) -> None:
        self.model, self.kernel, self.show = model, kernel, model.engine.show
        self.known = known_of(model.engine.parameters)
        self.subject = ", ".join(self.show(model.node(name)) for name in kernel.names)
        above = model.ancestry(kernel.parents)
        # A parent without a law can always be given values that suit.
        self.free = {n: symbol(n, False) for n in above & model.wide if n not in model.kernels}
        start = Scenario(model.engine.parameters, self.free)
        joint = Joint(model, kernel.parents, start, self.free)
        self.parents = [scenario for scenario in joint.scenarios if not scenario.lawless]
        self.sure = not joint.unknown

    def conditions(self) -> list[Any]:
        self._require_apart()
        found: list[Any] = []
        for row in self.kernel.rows:
            cases_of_row = [s.taking({}, 1, s.formula(row.condition)) for s in self.parents]
            inside = [s for s in cases_of_row if sympy.false not in s.conditions]
            if not row.law.mentions:
                inside = [Scenario(self.model.engine.parameters)] if inside else []
            for scenario in inside:
                deadline.check()
                if not (needs := list(self._in_range(row, scenario))) and self._is_own(row):
                    needs = self._of_formula(row, scenario)
                found += needs
        return [*found, *([] if found else self._within_declared())]

    def _is_own(self, row: Row) -> bool:
        return isinstance(row.law.arguments[0][1], Formula)

    def _require_apart(self) -> None:
        rows = self.kernel.rows
        for scenario in self.parents if len(rows) > 1 else ():
            conditions = [
                c for row in rows if (c := scenario.formula(row.condition)) is not sympy.false
            ]
            pairs = [[a, b] for i, a in enumerate(conditions) for b in conditions[:i]]
            if any(totals.occurs(scenario, pair, self.known) for pair in pairs):
                raise Undecided(
                    f"{self.subject} is given laws under conditions that overlap, and no method "
                    "here tells whether they fit.\nState one law for each of some separate cases."
                )

    def _never(self, pieces: list[Piece], message: str, axiom: str) -> Iterator[Any]:
        """The condition under which none of the pieces applies."""
        if pieces:
            value, safe = by_cases(
                lambda k: None if value_in(pieces, k) else sympy.S.One, self.known
            )
            if value is None:
                raise self._clash(message, axiom)
            if safe is not sympy.true:
                yield safe

    def _clash(self, message: str, axiom: str) -> Exception:
        if not self.sure and self.kernel.parents:
            return Undecided(f"{message}\nState which values its conditions can take.")
        return Inconsistent(message, axiom=axiom)

    def _in_range(self, row: Row, scenario: Scenario) -> Iterator[Any]:
        for condition, wording in families.requirements(row.law, scenario.leaf):
            if condition is not sympy.true and not condition.has(*self.free.values()):
                message = f"In the {row.law.family} law of {self.subject}, {wording}."
                if condition.has(*scenario.variables) or condition is sympy.false:
                    broken = totals.occurs(scenario, [~condition], self.known)
                    yield from self._never(broken, message, _IN_RANGE)
                elif not all(
                    holds for _, holds in cases(lambda k: is_true(condition, k), self.known)
                ):  # noqa: B023
                    if not any(h for _, h in cases(lambda k: is_true(condition, k), self.known)):  # noqa: B023
                        raise self._clash(message, _IN_RANGE)
                    yield condition

    def _of_formula(self, row: Row, parents: Scenario) -> list[Any]:
        start = Scenario(parents.parameters, parents.values)
        parts = list(drawn(start, self.kernel.names, row.law))
        if any(
            part.weight.has(*self.free.values())
            or sympy.Tuple(*part.conditions).has(*self.free.values())
            for part in parts
        ):
            raise Undecided(
                f"The law of {self.subject} needs laws for the variables in its formula."
            )
        known = self.known.given(*Known.of(parents.support).constraints)
        known = known.along(*[x for x in parents.variables if not x.is_integer])
        name = f"The {'pmf' if row.law.family == 'Mass' else 'density'} of {self.subject}"
        pieces = [
            piece
            for part in parts
            for piece in regions.total(
                sympy.S.One, part.conditions, part.variables[::-1], known, factor=part.weight
            )
        ]
        needs, solved = self._total_is_one(name, pieces, parents, known)
        if solved:
            return needs
        negative = [
            piece
            for part in parts
            for piece in totals.occurs(
                replace(parents, variables=(*parents.variables, *part.variables)),
                [*part.conditions, part.weight < 0],
                self.known.given(*Known.of(needs).constraints),
            )
        ]
        return [
            *needs,
            *self._never(negative, f"{name} is negative on part of its range.", _NOT_NEGATIVE),
        ]

    def _total_is_one(
        self, name: str, pieces: list[Piece], parents: Scenario, known: Known
    ) -> tuple[list[Any], bool]:
        """The conditions, and whether they fix a parameter, after which all is checked again."""
        found = [
            (case, simplified(v, known.given(*case)))
            for case, v in cases(lambda k: value_in(pieces, k), known)
        ]
        fitting = [
            (case, v)
            for case, v in found
            if v == 1 or (v.free_symbols and not v.has(sympy.oo, sympy.nan))
        ]
        shown = next((v for _, v in reversed(found) if v not in (0, 1)), sympy.S.Zero)
        ending = (
            "has no total"
            if shown.has(sympy.nan)
            else f"has total {self.show(shown.xreplace({x: sympy.Symbol(x.name) for x in parents.variables}))}, not 1"
        )
        clash = self._clash(f"{name} {ending}.", _TOTAL)
        if any(
            sympy.Tuple(v, *[c.expr for c in case]).has(*parents.variables) for case, v in found
        ):
            wrong = [[*[c.relation for c in case], sympy.Ne(v, 1)] for case, v in found if v != 1]
            broken = [piece for each in wrong for piece in totals.occurs(parents, each, self.known)]
            return list(self._never(broken, f"{name} {ending}.", _TOTAL)), False
        options = []
        for case, total in fitting:
            where = condition_of([case], [other for other, _ in found if other != case], known)
            options.append(sympy.And(where, self._equal_to_one(total, where)))
        if (condition := sympy.Or(*options)) is sympy.false:
            raise clash
        parts = [c for c in sympy.And.make_args(condition) if c is not sympy.true]
        return parts, any(c.is_Equality and c.lhs.is_Symbol and not c.rhs.has(c.lhs) for c in parts)

    def _equal_to_one(self, total: Any, where: Any) -> Any:
        order = list(self.model.engine.scope.names)
        unknowns = sorted(
            total.free_symbols, key=lambda s: -order.index(s.name) if s.name in order else 0
        )
        for unknown in sorted(
            unknowns,
            key=lambda s: (
                s
                in self.model.engine.parameters.sharpen(
                    sympy.Tuple(*self.model.engine.parameters.stated)
                ).free_symbols
            ),
        ):
            if not (rest := simplified(total / unknown, self.known)).has(unknown):
                return sympy.Eq(unknown, simplified(1 / rest, self.known))
        if len(unknowns) == 1:
            try:
                return sympy.Or(
                    *[
                        sympy.Eq(unknowns[0], root)
                        for root in calculus.solve(total - 1, unknowns[0], [where])
                    ]
                )
            except Undecided:
                deadline.check()
        return sympy.Eq(total, 1)

    def _within_declared(self) -> Iterator[Any]:
        for name in self.kernel.names:
            declaration = self.model.engine.scope.names.get(name)
            if declaration is not None and declaration.values and not self.free:
                outside = ev.Not(
                    ev.Member(
                        ex.Variable(name), ev.Values(tuple(map(ex.literal, declaration.values)))
                    )
                )
                joint = Joint(self.model, [name], Scenario(self.model.engine.parameters))
                found = [
                    p
                    for s in joint.scenarios
                    if not s.lawless
                    for p in totals.occurs(s, [s.formula(outside)], self.known)
                ]
                message = f"The law of {name} gives it values other than those it is declared with."
                yield from self._never(found, message, "a variable takes only its own values")
