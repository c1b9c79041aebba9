"""Turns working into the chains that are printed: notes, rounded values and conditions."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy

from exactprob import printing
from exactprob.derivation.steps import (
    ARITHMETIC,
    COMPUTED,
    GIVEN,
    Calculation,
    Deduction,
    Proof,
    Step,
    Working,
)
from exactprob.inference.results import Conditions
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.scope import Scope
from exactprob.model.statements import Independent, Network
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Among
from exactprob.printing import Style, chain_layout
from exactprob.printing.blocks import Sentence
from exactprob.printing.chain_layout import Chain, Line

_LONGEST_EXACT = 60
"""The characters in an exact value beyond which its formula and a rounded value say more."""
_LONGEST_PLAIN = 6
"""An intermediate result that is no longer than this needs no decimal."""
_LONGEST_REASON = 52


@dataclass(frozen=True)
class Display:
    working: Working | Proof
    scope: Scope
    among: Among
    style: Style

    def text(self) -> str:
        parts = [
            textwrap.indent(str(part), "# ")
            if isinstance(part, Sentence)
            else chain_layout.chain_text(part, self.scope, self.style)
            for part in self._parts(printing.text)
        ]
        return "\n\n".join(parts)

    def latex(self, reveal: bool = False) -> str:
        parts: list[str] = []
        slide, each = 0, list(self._parts(_inline_latex))
        for part in each:
            if isinstance(part, Sentence):
                due = slide + (part is not each[-1])
                parts.append(rf"\uncover<{due}->" * reveal + part.latex())
                continue
            whole = chain_layout.chain_latex(part, self.scope, self.style)
            revealed, slide = _revealed(whole, slide) if reveal else (whole, slide)
            parts.append(revealed)
        return "\n".join(parts)

    def markdown(self) -> str:
        parts = [
            part.markdown()
            if isinstance(part, Sentence)
            else chain_layout.chain_markdown(part, self.scope, self.style)
            for part in self._parts(_inline_latex)
        ]
        return "\n\n".join(parts)

    def _parts(self, show: Callable[..., str]) -> Iterator[Chain | Sentence]:
        """`show` prints the formulas in the notes."""
        maths = partial(show, scope=self.scope, style=self.style, among=self.among)
        case: Conditions = ()
        for calculation in self.working.calculations:
            if case != (case := calculation[0].case):
                yield self._sentence("For ", case, ":") if case else Sentence(["In all cases:"])
            yield Chain(calculation[0].before, list(self._lines(calculation, maths)), self.among)
        if isinstance(self.working, Proof):
            yield from map(self._deduced, self.working.deductions)
        if self.working.conditions:
            yield self._sentence("This holds for ", self.working.conditions, ".")

    def _deduced(self, deduction: Deduction) -> Sentence:
        name, premises = deduction.principle.name, deduction.premises
        listed = [part for premise in premises for part in (" and ", premise)][1:]
        if not name:
            return Sentence(["So ", deduction.conclusion, "."], self.scope, self.among)
        opening = ["Since ", *listed, f", by {name}, "] if premises else [f"By {name}, "]
        return Sentence([*opening, deduction.conclusion, "."], self.scope, self.among)

    def _sentence(self, opening: str, conditions: Conditions, end: str) -> Sentence:
        each = _run_together([from_sympy(condition) for condition in conditions])
        joints = [opening, *[", "] * (len(each) - 2), *[" and "] * (len(each) > 1)]
        parts = [part for pair in zip(joints, each, strict=False) for part in pair]
        return Sentence([*parts, end], self.scope, self.among)

    def _lines(self, calculation: Calculation, maths: Callable[[Node], str]) -> Iterator[Line]:
        shown, end = calculation[0].before, calculation[-1].after
        for step in calculation:
            is_first = step is calculation[0]
            is_long = isinstance(step.after, ex.Number) and self._size(step.after) > _LONGEST_EXACT
            if is_long and step is calculation[-1] and step.rule in (ARITHMETIC, COMPUTED):
                note = self.note(step, maths, is_first) if self.style.rules else ""
                yield from (replace(line, note=note) for line in self._decimal(end, shown))
                return
            if is_first or self.plain(step.after) != self.plain(shown):
                is_sum = step.rule == ARITHMETIC and not step.after.mentions
                note = self.note(step, maths, is_first) if self.style.rules else ""
                yield Line(step.relation, step.after, note, inline=is_sum)
                shown = step.after
        is_answer = calculation is self.working.calculations[-1]
        if is_answer or self._size(end) > _LONGEST_PLAIN:
            yield from self._decimal(end, shown)

    def _decimal(self, end: Expr, shown: Expr) -> Iterator[Line]:
        """The value in digits, unless it already stands in few enough."""
        if end.mentions or end.parameters:
            return
        value = end.value if isinstance(end, ex.Number) else to_sympy(end)
        if isinstance(value, sympy.Expr) and not value.is_finite:
            return
        digits = printing.rounded(value, self.style)
        is_exact = value == digits.value
        if isinstance(shown, ex.Number) and "/" not in self.plain(shown):
            kept = len(self.plain(shown).replace(".", "").lstrip("-0"))
            if is_exact or value.denominator == 1 or kept <= self.style.digits + 2:
                return
        yield Line("=" if is_exact else "≈", digits, inline=True)

    def plain(self, node: Node) -> str:
        return printing.text(node, self.scope, self.style, among=self.among)

    def _size(self, node: Node) -> int:
        return len(self.plain(node))

    def note(self, step: Step, maths: Callable[[Node], str], is_first: bool) -> str:
        if step.rule == COMPUTED:
            return f"{step.lack}: by {step.remark or 'exact inference'}"
        if step.rule in (GIVEN, ARITHMETIC):
            return "given" if step.rule == GIVEN and is_first and len(step.changes) == 1 else ""
        stated = [s for s in step.because if not isinstance(s, Independent | Network)]
        reasons = [maths(s) for s in stated if sum(map(self._size, stated)) <= _LONGEST_REASON]
        details = ", ".join(filter(None, [step.remark, *reasons]))
        return f"{step.rule}: {details}" if details else step.rule


def _inline_latex(node: Node, **setting: Any) -> str:
    return f"${printing.latex(node, **setting)}$"


def _run_together(conditions: list[Any]) -> list[Node]:
    """Each parameter's own conditions as one: 0 < p < 1, and n in {1, 2, ...}."""
    groups: dict[Any, list[Any]] = {}
    for condition in conditions:
        subject, *rest = condition.children or (None,)
        is_own = isinstance(subject, ex.Parameter) and not any(part.parameters for part in rest)
        groups.setdefault(subject if is_own else condition, []).append(condition)
    return [one for group in groups.values() for one in _as_range(group)]


def _as_range(group: list[Any]) -> list[Any]:
    ends = {getattr(each, "relation", "in"): each for each in group}
    low, high = ends.get(">") or ends.get(">="), ends.get("<") or ends.get("<=")
    if "in" in ends and low and ends.keys() <= {"in", ">=", "<="}:
        return [ev.Member(low.left, ev.Integers(low.right, high.right if high else ex.INFINITY))]
    if low and high and len(group) == 2:
        return [ev.And((ev.Compare(ev.MIRRORED[low.relation], low.right, low.left), high))]
    return group


def _revealed(environment: str, slide: int) -> tuple[str, int]:
    """Each step of an align* on a slide of its own after `slide`, cell by cell; and the last."""
    begin, *rows, end = environment.split("\n")
    for at, row in enumerate(rows):
        slide += _opens_a_step(row)
        body = row.removesuffix(r" \\")
        cells = [rf"\uncover<{slide}->{{{{}}{c}}}" if c.strip() else c for c in _cells(body)]
        rows[at] = "&".join(cells) + row[len(body) :]
    return "\n".join([begin, *rows, end]), slide


def _opens_a_step(row: str) -> bool:
    """Not the rest of a long formula, nor a rule's name under it."""
    return not row.startswith((r"&\quad", r"&\qquad"))


def _cells(row: str) -> list[str]:
    """The row cut at each & that is neither escaped nor inside braces or an environment."""
    cells, depth, at = [""], 0, 0
    while at < len(row):
        token = row[at : at + 2] if row[at] == "\\" else row[at]
        depth += (token == "{") + row.startswith(r"\begin", at)
        depth -= (token == "}") + row.startswith(r"\end", at)
        if token == "&" and not depth:
            cells.append("")
        else:
            cells[-1] += token
        at += len(token)
    return cells
