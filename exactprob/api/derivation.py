"""The working for a question, as a teacher would write it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from exactprob import printing
from exactprob.api.handles import Term, wrap
from exactprob.api.query_context import QueryContext
from exactprob.derivation import verifier
from exactprob.derivation.answering import work_out
from exactprob.derivation.display import Display
from exactprob.derivation.steps import Recalled, Working
from exactprob.derivation.steps import Step as Found
from exactprob.inference.results import Basis, Conditions
from exactprob.model.handle import Arguments
from exactprob.model.names import canonical
from exactprob.model.node import Expr
from exactprob.printing.records import symbol_names, sympy_string


@dataclass(frozen=True, eq=False)
class Step:
    """One equals sign: `before` equals `after` by `rule`, wherever the conditions in `case` hold.

    Its `basis` is "proved", "cited" (a standard theorem), "cross-checked" (two methods that share
    no code agree) or "computed" (only inference stands behind it).

    >>> from exactprob import Population
    >>> step = Population("P(A) = 0.3").derive("P(not A)").steps[0]
    >>> print(step.before, "=", step.after, "by", step.rule)
    P(not A) = 1 - P(A) by complement
    >>> step.basis
    'proved'
    """

    rule: str
    before: Term
    after: Term
    case: Conditions
    _found: Found = field(repr=False)
    _opens: bool = field(repr=False)

    @property
    def basis(self) -> Basis:
        return self._found.basis

    def _as_it_stands(self) -> Found:
        before, after = map(Arguments().expr, (self.before, self.after))
        case = tuple(map(_inward, self.case))
        return replace(self._found, rule=self.rule, before=before, after=after, case=case)


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """The lines from a question to its `value`, which holds under `conditions`.

    `formula` is the question in the terms that the facts give. `steps` are in reading order:
    intermediate results first, and the question's own calculation last.

    >>> from exactprob import Population
    >>> print(Population("P(A) = 0.6", "P(B) = 0.5", "P(A, B) = 0.3").derive("P(A or B)"))
    P(A or B) = P(A) + P(B) - P(A, B)   # inclusion-exclusion
              = 0.6 + 0.5 - 0.3 = 0.8
    """

    question: Term
    value: sympy.Expr
    formula: Term
    conditions: Conditions
    steps: tuple[Step, ...]
    _context: QueryContext
    _recalled: Recalled
    _verified: tuple[QueryContext, Working] | None = None

    @property
    def worked(self) -> bool:
        """False if some step has no working, and only names the method used."""
        return self._working.is_worked

    def verify(self) -> bool:
        """Whether the steps lead from the question to the value, and none is merely computed."""
        return not self.faults()

    def faults(self) -> list[str]:
        """A sentence for each step that fails its check, or is merely computed."""
        context, working, show = self._context, self._working, self._display.plain
        if self._verified and self._verified[0] is context and self._verified[1] == working:
            found = verifier.unshown(working.steps)
        else:
            found = list(verifier.faults(working, context.engine, context.among))
        return [
            f"{show(step.before)} = {show(step.after)} ({step.rule}): {why}." if step else why
            for step, why in ((fault.step, fault.reason) for fault in found)
        ]

    def latex(self, *, reveal: bool = False) -> str:
        """An align* for each calculation. With `reveal`, each beamer slide adds a line."""
        return self._display.latex(reveal)

    def markdown(self) -> str:
        return self._display.markdown()

    def json(self) -> dict[str, Any]:
        """Plain data. Formulas are in the notation, and exact values are SymPy strings."""
        working, show = self._working, self._display.plain
        return {
            "question": show(working.question),
            "value": sympy_string(self.value),
            "symbols": symbol_names(self.value, *self.conditions),
            "formula": show(working.formula),
            "conditions": [sympy_string(condition) for condition in self.conditions],
            "worked": self.worked,
            "steps": [
                {"rule": step.rule, "before": show(step.before), "after": show(step.after)}
                | {"basis": step.basis}
                | ({"case": list(map(sympy_string, step.case))} if step.case else {})
                for step in working.steps
            ],
        }

    def __str__(self) -> str:
        return self._display.text()

    __repr__ = __str__
    _repr_latex_, _repr_markdown_ = latex, markdown

    @property
    def _display(self) -> Display:
        context = self._context
        return Display(self._working, context.scope, context.among, printing.current_style())

    @property
    def _working(self) -> Working:
        """Rebuilt from the public fields, so that what is verified is what the caller holds."""
        calculations: list[list[Found]] = []
        for step in self.steps:
            if step._opens or not calculations:
                calculations.append([])
            calculations[-1].append(step._as_it_stands())
        return Working(
            self.question._node,
            _inward(sympy.S(self.value)),
            self.formula._node,
            tuple(map(_inward, self.conditions)),
            tuple(map(tuple, calculations)),
            self._recalled,
        )


def _inward(value: sympy.Basic) -> sympy.Basic:
    return value.xreplace({s: sympy.Symbol(canonical(s.name)) for s in value.free_symbols})


def derive(context: QueryContext, question: Expr, earlier: Iterable[Derivation] = ()) -> Derivation:
    """What the `earlier` derivations on the page worked out is used without its lines."""
    above = [(each._working, each._context.among) for each in earlier]
    working = work_out(question, context.engine, context.among, above)
    names = context.scope.names

    def outward(conditions: Conditions) -> Conditions:
        return tuple(c for c in map(context.outward, conditions) if c is not sympy.true)

    each = tuple(
        Step(s.rule, wrap(s.before, names), wrap(s.after, names), outward(s.case), s, not at)
        for calculation in working.calculations
        for at, s in enumerate(calculation)
    )
    made = Derivation(
        wrap(question, names),
        context.outward(working.value),
        wrap(working.formula, names),
        outward(working.conditions),
        each,
        context,
        working.recalled,
    )
    return replace(made, _verified=(context, made._working))
