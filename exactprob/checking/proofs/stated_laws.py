"""The steps that quote a stated law, set up a sum or an integral, or evaluate a standard one."""

from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.checking.proofs import axioms
from exactprob.checking.proofs.event_logic import leaves
from exactprob.checking.proofs.formulas import Formulas, Rule
from exactprob.errors import ExactProbError
from exactprob.inference.attempts import attempt
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.sequences import Element, Summary
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Moment, Probability


def value_of(formulas: Formulas, node: Expr) -> sympy.Expr | None:
    """The engine's, without the cases that the letters' ranges rule out or that are infinite."""
    engine = formulas.logic.engine

    def one_case(cases: sympy.Piecewise) -> sympy.Expr:
        left = [
            (v, when)
            for v, when in cases.args
            if not v.is_infinite and engine.parameters.allows(when)
        ]
        return (
            left[0][0]
            if len(left) == 1 or (left and engine.parameters.implies(left[0][1]))
            else cases
        )

    with attempt(ExactProbError):
        value = plain(engine.solve(node).value)
        return value.replace(lambda part: isinstance(part, sympy.Piecewise), one_case)
    return None


@dataclass(frozen=True)
class StatedLaws:
    formulas: Formulas

    def ladders(self) -> list[list[Rule]]:
        """In each, a later rule rests on the earlier ones."""
        quoted = [
            self.chances,
            self._quoting("E"),
            self._quoting("E", "mgf"),
            self._quoting("E", "Var", "SD"),
        ]
        return [quoted[:1], quoted[1:], [self._weighted], [self._standard], [self._antiderivative]]

    def _is_stated(self, variable: Node) -> bool:
        return isinstance(variable, Element) or self.formulas.logic.law(variable) is not None

    def chances(self, term: Any) -> sympy.Expr | None:
        """The pmf, density or cdf of a variable with a stated law."""
        if isinstance(term, DensityAt):
            variables = {term.variable}
        elif isinstance(term, Probability):
            variables = {_subject(leaf) for leaf in leaves(term.event)}
        else:
            return None
        is_quoted = len(variables) == 1 and not term.given and self._is_stated(*variables)
        return value_of(self.formulas, term) if is_quoted else None

    def _quoting(self, *kinds: str) -> Rule:
        """Those of a stated law, or of the sum or the mean of a sample."""

        def rule(term: Any) -> sympy.Expr | None:
            if not isinstance(term, Moment) or term.given:
                return None
            kind, variable = str(term.kind), self.formulas.variable(term.arguments[0])
            random = self.formulas.random(variable)
            if len(random) != 1:
                return None
            node = self.formulas.node(random[0])
            if (
                kind == "E"
                and isinstance(variable, sympy.exp)
                and not (variable.exp / random[0]).has(random[0])
            ):
                kind = "mgf"
            elif variable != random[0]:
                return None
            is_total = (
                isinstance(node, Summary) and node.method in ("sum", "mean") and not node.arguments
            )
            is_quoted = kind in kinds and (is_total or self._is_stated(node))
            return value_of(self.formulas, term) if is_quoted else None

        return rule

    def _weighted(self, term: Any) -> sympy.Expr | None:
        """A mean as the sum or integral against the pmf or density. Two values are written out."""
        if not axioms.is_plain(term, Moment, "E") or term.given:
            return None
        variable = self.formulas.variable(term.arguments[0])
        random = self.formulas.random(variable)
        law = self.formulas.logic.law(self.formulas.node(random[0])) if len(random) == 1 else None
        if law is None or self.formulas.symbols(variable) != random:
            return None
        x = sympy.Symbol("summed")
        body = from_sympy(variable.xreplace({random[0]: x}) * law.at(x), frozenset([x.name]))
        low, high = map(from_sympy, law.support)
        if law.discrete and law.support[1] - law.support[0] == 1:
            each = (variable.subs(random[0], v) * law.at(v) for v in law.support)
            return sympy.Add(*each)
        binder = ex.Sum if law.discrete else ex.Integral
        return self.formulas.of(binder(ex.Dummy(x.name), low, high, body))

    def _standard(self, node: Any) -> sympy.Expr | None:
        """A polynomial or an exponential; the geometric, exponential or binomial series."""
        if not isinstance(node, ex.Sum | ex.Integral):
            return None

        def is_standard(body: Expr, index: sympy.Symbol) -> bool:
            formula = self.formulas.of(body)
            if self.formulas.symbols(formula):
                return False
            rest = [f for f in sympy.Mul.make_args(formula) if not _is_exponential(f, index)]
            if isinstance(node, ex.Integral) or not rest:
                return not rest or bool(formula.is_polynomial(index))
            is_series = node.high == ex.INFINITY and rest[0].as_base_exp()[1] == -1
            weight = 1 / rest[0] if is_series else rest[0]
            is_weight = isinstance(weight, sympy.factorial if is_series else sympy.binomial)
            return (is_weight and not rest[1:]) or bool(formula.is_polynomial(index))

        return value_of(self.formulas, node) if self.formulas.opened(node, is_standard) else None

    def _antiderivative(self, node: Any) -> sympy.Expr | None:
        if not isinstance(node, ex.Between):
            return None
        slope = self.formulas.of(node.body).diff(sympy.Symbol(node.index.name))
        body = from_sympy(slope, frozenset([node.index.name]))
        return self.formulas.of(ex.Integral(node.index, node.low, node.high, body))

    def splits(self, term: Expr, total: Expr) -> bool:
        """Whether a probability or a density is split by some variable's values."""
        if not (
            isinstance(term, Probability | DensityAt) and isinstance(total, ex.Sum | ex.Integral)
        ):
            return False
        factors = total.body.factors if isinstance(total.body, ex.Mul) else [total.body]
        if not all(
            isinstance(f, Probability | DensityAt) and total.index in f.descendants for f in factors
        ):
            return False
        values = [value_of(self.formulas, side) for side in (term, total)]
        return None not in values and self.formulas.is_zero(values[0] - values[1])  # type: ignore[operator]


def _subject(event: Any) -> Any:
    """The variable that a comparison holds against a constant."""
    sides = [event.element] if isinstance(event, ev.Member) else event.children
    random = [side for side in sides if side.is_random]
    return random[0] if len(random) == 1 else event


def _is_exponential(factor: sympy.Expr, index: sympy.Symbol) -> bool:
    """A constant is one too."""
    base, power = factor.as_base_exp()
    return not base.has(index) and not power.diff(index).has(index)
