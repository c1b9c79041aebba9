"""Reduces a term to simpler ones by its definition."""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.engine import Method
from exactprob.inference.results import Answer
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, rewrite
from exactprob.model.terms import Moment, Probability, Term, expectation, probability


class Definitions(Method):
    def value(self, term: Term) -> Answer | None:
        definition = _moment(term) if isinstance(term, Moment) else None
        definition = definition or self._ratio(term)
        if definition is None:
            return None
        try:
            return self.engine.solve(definition)
        except Undetermined as error:
            said = Undetermined(error.message, bounds=error.bounds, missing=error.missing)
            raise said.renaming(self.engine.show(definition), self.engine.show(term), 1) from None
        except Undefined as error:
            why = f"{self.engine.show(term)} is undefined."
            if isinstance(term, Moment) and term.kind == "Corr":
                why += " A correlation needs both variances to be finite and above zero."
            raise Undefined(f"{why}\n{error.message}") from None

    def _ratio(self, term: Term) -> Expr | None:
        if not term.given or term.given_variables or not isinstance(term, Probability | Moment):
            return None
        chance = probability(term.condition)
        try:
            impossible = self.engine.solve(chance).value == sympy.S.Zero
        except Undetermined:
            impossible = False
        if impossible:
            if all(self.engine.values(name) for name in chance.mentions):
                raise Undefined(
                    f"{self.engine.show(term)} is undefined: its condition has probability 0."
                )
            # A value of a continuous variable has probability 0, yet may be conditioned on.
            raise Undecided(
                f"The condition of {self.engine.show(term)} has probability 0, and no method "
                "here finds a conditional law given it."
            )
        if isinstance(term, Probability):
            return ex.Div(probability(ev.all_of(term.event, term.condition)), chance)
        weighted = ex.Mul((term.arguments[0], ex.Indicator(term.condition)))
        return ex.Div(expectation(weighted), chance)


def in_means(node: Node) -> Any:
    """With each variance, covariance and the like written through means."""

    def written(part: Node) -> Node | None:
        definition = _moment(part) if isinstance(part, Moment) else None
        return definition and in_means(definition)

    return rewrite(node, written)


def _moment(term: Moment) -> Expr | None:
    def mean(variable: Expr) -> Moment:
        return expectation(variable, *term.given)

    def spread(variable: Expr) -> Moment:
        return replace(term, kind="SD", arguments=(variable,))

    two = ex.Number(2)
    match term.kind, term.arguments:
        case "Var", (x,):
            return ex.subtract(mean(ex.Pow(x, two)), ex.Pow(mean(x), two))
        case "SD", _:
            return ex.Apply("sqrt", (replace(term, kind="Var"),))
        case "Cov", (x, y):
            return ex.subtract(mean(ex.Mul((x, y))), ex.Mul((mean(x), mean(y))))
        case "Corr", (x, y):
            return ex.Div(replace(term, kind="Cov"), ex.Mul((spread(x), spread(y))))
    return None
