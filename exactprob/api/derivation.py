"""The working for a question, as a teacher would write it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy

from exactprob import printing
from exactprob.api import fact_lists
from exactprob.api.handles import Made, wrap
from exactprob.api.query_context import QueryContext
from exactprob.derivation import verifier
from exactprob.derivation.answering import work_out
from exactprob.derivation.approaches import Approach
from exactprob.derivation.display import Display
from exactprob.derivation.steps import Deduction, Proof, Recalled, Working
from exactprob.derivation.steps import Step as Found
from exactprob.derivation.telling.letters import with_plain_letters
from exactprob.derivation.telling.ranges import worth_saying
from exactprob.derivation.telling.slides import revealed
from exactprob.errors import Misuse
from exactprob.inference.results import Basis, Conditions
from exactprob.model.events import And
from exactprob.model.handle import Arguments
from exactprob.model.names import canonical
from exactprob.model.node import Expr
from exactprob.printing.chain_layout import Tag
from exactprob.printing.pages import current_page
from exactprob.printing.records import symbol_names, sympy_string
from exactprob.printing.textbook.prose import Typeset

_LABEL = re.compile(r"[A-Za-z0-9:._-]+")


@dataclass(frozen=True, eq=False)
class Step:
    """One sign: `before` equals `after` by `rule`, wherever the conditions in `case` hold.

    In a proof, the `relation` may also be "<=", "<", ">=" or ">", or "=>" between statements.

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
    before: Made
    after: Made
    case: Conditions
    _found: Found | Deduction = field(repr=False)
    _opens: bool = field(repr=False)
    relation: str = "="

    @property
    def basis(self) -> Basis:
        found = self._found
        return found.basis if isinstance(found, Found) else found.principle.basis

    def _as_it_stands(self) -> Found | Deduction:
        if isinstance(self._found, Deduction):
            premises, conclusion = map(Arguments().proposition, (self.before, self.after))
            each = premises.parts if isinstance(premises, And) else (premises,)
            return replace(self._found, premises=each, conclusion=conclusion)
        before, after = map(Arguments().expr, (self.before, self.after))
        case = tuple(map(_inward, self.case))
        relation: Any = self.relation
        return replace(
            self._found, rule=self.rule, before=before, after=after, case=case, relation=relation
        )


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """The lines from a question to its `value`, which holds under `conditions`.

    `formula` is the question in the terms that the facts give. `steps` are in reading order:
    intermediate results first, and the question's own calculation last. In a proof, the question
    is the claim, and the value is true.

    >>> from exactprob import Population
    >>> print(Population("P(A) = 0.6", "P(B) = 0.5", "P(A, B) = 0.3").derive("P(A or B)"))
    P(A or B) = P(A) + P(B) - P(A, B)   # inclusion-exclusion
              = 0.6 + 0.5 - 0.3 = 0.8
    """

    question: Made
    value: sympy.Expr
    formula: Made
    conditions: Conditions
    steps: tuple[Step, ...]
    _context: QueryContext
    _recalled: Recalled
    _verified: tuple[QueryContext, Working | Proof] | None = None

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
            f"{show(step.before)} {step.relation} {show(step.after)} ({step.rule}): {why}."
            if step
            else why
            for step, why in ((fault.step, fault.reason) for fault in found)
        ]

    def latex(self, *, reveal: bool = False, label: str | None = None) -> str:
        r"""Displays, joined by sentences. With `reveal`, each beamer slide adds a line.

        With a `label`, the result is numbered, for \eqref to refer to.
        """
        if label is not None and not (isinstance(label, str) and _LABEL.fullmatch(label)):
            raise Misuse(f"{label!r} cannot be a label. Use letters, digits and any of : - _ .")
        return self._typeset("latex", Tag(label) if label else None, reveal=reveal)

    def markdown(self) -> str:
        return self._typeset("markdown")

    def _typeset(
        self, form: Typeset, tag: Tag | None = None, *, reveal: bool = False, finds: bool = False
    ) -> str:
        with current_page(comments=True) as page:
            written = self._told.typeset(form, tag, finds=finds)
            written = revealed(written) if reveal else written
            if not page.public:
                return written
            return page.assuming(fact_lists.as_lines(self._context), written, form)

    def json(self) -> dict[str, Any]:
        """Plain data. Formulas are in the notation, and exact values are SymPy strings."""
        show = self._display.plain
        return {
            "question": show(self.question._node),
            "value": sympy_string(self.value),
            "symbols": symbol_names(self.value, *self.conditions),
            "formula": show(self.formula._node),
            "conditions": [sympy_string(condition) for condition in self.conditions],
            "worked": self.worked,
            "steps": [
                {
                    "rule": step.rule,
                    "before": show(step.before._node),
                    "after": show(step.after._node),
                }
                | {"relation": step.relation, "basis": step.basis}
                | ({"case": list(map(sympy_string, step.case))} if step.case else {})
                for step in self.steps
            ],
        }

    def __str__(self) -> str:
        return self._told.text()

    __repr__ = __str__
    _repr_latex_, _repr_markdown_ = latex, markdown

    @property
    def _display(self) -> Display:
        context = self._context
        working = with_plain_letters(self._working, context.scope)
        return Display(working, context.scope, context.among, printing.current_style())

    @property
    def _told(self) -> Display:
        """The display, with the conditions that a reader does not know already."""
        display, context = self._display, self._context
        model = [*context.scope.names.values(), *[fact.statement for fact in context.world.facts]]
        said = worth_saying(display.working, context.engine.parameters, model)
        return replace(display, conditions=said, given=context.engine.parameters.conditions)

    @property
    def _working(self) -> Working | Proof:
        """Rebuilt from the public fields, so that what is verified is what the caller holds."""
        calculations: list[list[Found]] = []
        deductions: list[Deduction] = []
        for step in self.steps:
            found = step._as_it_stands()
            if isinstance(found, Deduction):
                deductions.append(found)
                continue
            if step._opens or not calculations:
                calculations.append([])
            calculations[-1].append(found)
        question, chains = self.question._node, tuple(map(tuple, calculations))
        conditions = tuple(map(_inward, self.conditions))
        if not isinstance(question, Expr):
            return Proof(question, chains, tuple(deductions), conditions, self._recalled)
        value = _inward(sympy.S(self.value))
        return Working(question, value, self.formula._node, conditions, chains, self._recalled)


@dataclass(frozen=True)
class Labelled:
    """A derivation whose result has a number on its page."""

    derivation: Derivation
    tag: Tag

    def __str__(self) -> str:
        return self.derivation._told.text(self.tag)

    def latex(self, *, reveal: bool = False) -> str:
        with current_page(comments=True) as page:
            tag = self.tag if page.is_slide else Tag(self.tag.label)
            return self.derivation._typeset("latex", tag, reveal=reveal)

    def markdown(self) -> str:
        return self.derivation._typeset("markdown", self.tag)


@dataclass(frozen=True)
class Finding:
    """A proof that is told as working, since the reader was given no claim beforehand."""

    derivation: Derivation

    def __str__(self) -> str:
        return str(self.derivation)

    def latex(self) -> str:
        return self.derivation._typeset("latex", finds=True)

    def markdown(self) -> str:
        return self.derivation._typeset("markdown", finds=True)


def _inward(value: sympy.Basic) -> sympy.Basic:
    return value.xreplace({s: sympy.Symbol(canonical(s.name)) for s in value.free_symbols})


def derive(
    context: QueryContext,
    question: Expr,
    earlier: Iterable[Derivation] = (),
    by: Approach | None = None,
) -> Derivation:
    """What the `earlier` derivations on the page worked out is used without its lines."""
    above = [(each._working, each._context.among) for each in earlier]
    return derivation_of(context, work_out(question, context.engine, context.among, above, by))


def derivation_of(context: QueryContext, found: Working | Proof) -> Derivation:
    """The public form of working, or a proof, that has been verified."""
    made = partial(wrap, declarations=context.scope.names)

    def outward(conditions: Conditions) -> Conditions:
        return tuple(c for c in map(context.outward, conditions) if c is not sympy.true)

    steps = tuple(
        Step(s.rule, made(s.before), made(s.after), outward(s.case), s, not at, s.relation)
        for calculation in found.calculations
        for at, s in enumerate(calculation)
    )
    conditions = outward(found.conditions)
    if isinstance(found, Proof):
        for each in found.deductions:
            before = made(And(each.premises))
            steps += (
                Step(each.principle.name, before, made(each.conclusion), (), each, True, "=>"),
            )
        claim = made(found.claim)
        whole = Derivation(claim, sympy.true, claim, conditions, steps, context, found.recalled)
    else:
        question, value = made(found.question), context.outward(found.value)
        formula = made(found.formula)
        whole = Derivation(question, value, formula, conditions, steps, context, found.recalled)
    return replace(whole, _verified=(context, whole._working))
