"""Quotes the formula of a theorem, with its letters filled in."""

import re
from collections.abc import Iterator

import sympy

from exactprob.derivation.laws.formulas import folded
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.spans import span_of, surely, whole
from exactprob.derivation.rule import Explanation, Rewrite, saying
from exactprob.derivation.sequences.reading import Reading, sequence_rule
from exactprob.derivation.writing import minus, plus, times, total
from exactprob.inference.sequences.statistics.canonical import compared
from exactprob.inference.sequences.theorems.theorem import Instance, instances
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability

_FEW = 4

Use = tuple[str, sympy.Expr, bool]
"""The name of a formula, its x, and whether the term is 1 less that."""


@sequence_rule("a theorem", on=Probability | Moment)
def by_a_theorem(reading: Reading) -> Iterator[Rewrite]:
    form = reading.form
    subjects = [form]
    if isinstance(reading.term, Probability):
        events = ex.Indicator(form), ex.Indicator(ev.complement(form))
        subjects = [*events, *[span.variable for span in [span_of(form)] if span]]
    for subject in subjects:
        for instance in instances(subject, reading.setting):
            if surely(instance.condition, reading.known):
                for use in _uses(reading, subject, instance):
                    yield from quoted(reading, instance, *use)


def _uses(reading: Reading, subject: Expr, instance: Instance) -> Iterator[Use]:
    origin, form = instance.letters.get("from"), reading.form
    if isinstance(reading.term, Moment):
        formula = {"E": "mean", "Var": "variance"}.get(reading.kind)
        yield from [(formula, 0, False)] if formula and origin is None else ()
    elif isinstance(subject, ex.Indicator):
        yield "mean", 0, subject.event != form
    elif (test := compared(ex.Indicator(form))) and test[2] == ex.INFINITY:
        yield from [("ever", 0, test[0] != "<")] if test[0] in ("<", "=") else ()
    elif (span := span_of(form)) and (span := whole(span, reading.known)):
        low, high = (to_sympy(end or ex.INFINITY) for end in (span.low, span.high))
        (least, most), spacing = instance.support, instance.theorem.spacing
        x = high + 1 if span.low is None else low if origin is None else origin - low
        if not (surely(x >= least, reading.known) and surely(x <= most, reading.known)):
            return
        if span.low == span.high and (spacing == 1 or (x - least) % spacing == 0):
            yield "mass", x, False
        elif None in (span.low, span.high) and origin is None:
            yield "at_least", x, span.low is None


def _by_cases(
    reading: Reading, instance: Instance, x: sympy.Expr, is_below: bool
) -> Iterator[Rewrite]:
    """With no formula for the tail, the few values before it are taken one by one."""
    span, least = span_of(reading.subject), instance.support[0]
    if span and (x - least).is_Integer and 0 < x - least <= _FEW * instance.theorem.spacing:
        values = (reading.number(least + k) for k in range(0, x - least, instance.theorem.spacing))
        before = total(reading.probability(ev.Compare("=", span.variable, v)) for v in values)
        if is_below:
            yield Rewrite(before, rule="adding the cases", cost=2.1)
        else:
            yield Rewrite(minus(ex.ONE, before), rule="the opposite event", cost=2.1)


def quoted(
    reading: Reading, instance: Instance, formula: str, x: sympy.Expr, is_opposite: bool
) -> Iterator[Rewrite]:
    theorem = instance.theorem
    text = getattr(theorem, formula)
    if formula == "at_least" and not text:
        yield from _by_cases(reading, instance, x, is_opposite)
    elif text and (text != "1" or theorem.remark):
        line = instance.written(text, x, reading.number)
        for binder in outermost(line, ex.Binder):
            line = rewrite(line, {binder.index: letter_for(binder.index.name, reading.known)}.get)  # type: ignore[arg-type]
        line = _in_the_head(line) if formula in ("mass", "at_least") else line
        line = folded(line) if line.contains(ex.Sum) else line
        equations = _first_step(reading, instance) if formula == "mean" else ()
        what = "chance" if reading.kind == "P" else "mean"
        origin = f"the first-step equations for the {what} from each position"
        remark = origin if equations else theorem.remark
        yield Rewrite(
            minus(ex.ONE, line) if is_opposite else line,
            because=equations,
            explained=_idea(reading, instance, formula, x),
            rule=theorem.names.get(formula, theorem.name),
            remark="" if formula in theorem.names else remark,
            cost=theorem.costs.get(formula, 1),
        )


def _idea(
    reading: Reading, instance: Instance, formula: str, x: sympy.Expr
) -> tuple[Explanation, ...]:
    term = reading.term
    span = span_of(term.event) if isinstance(term, Probability) else None
    gaps = [span.variable if span else term.children[0]]

    def gap(found: re.Match[str]) -> str:
        text = found[1]
        worked = text[0] != "="
        gaps.append(
            reading.number(instance.value(text, x))
            if worked
            else instance.written(text[1:], x, reading.number)
        )
        return f"#{len(gaps) - 1}"

    ideas = instance.theorem.ideas
    text = (x != 0 and ideas.get(f"{formula} beyond 0")) or ideas.get(formula, "")
    text = re.sub(r"\[\[([^][]*)]]", gap, text)
    return saying(text, *gaps) if text else ()


def _first_step(reading: Reading, instance: Instance) -> tuple[Node, ...]:
    """h_k = p h_{k+1} + q h_{k-1} and its two ends, where h_k is the value from position k."""
    if instance.theorem.first_step is None:
        return ()
    step, top = map(ex.Number, instance.theorem.first_step)
    name, k = (letter_for(letter, reading.known) for letter in "hk")
    p, q, width = (reading.number(sympy.expand(instance.letters[letter])) for letter in "pqw")

    def h(position: Expr) -> Expr:
        return ex.Subscripted(name, position)

    moves = times(p, h(plus(k, ex.ONE))), times(q, h(minus(k, ex.ONE)))
    sides = (
        (h(k), plus(*[step] * (step != ex.ZERO), *moves)),
        (h(ex.ZERO), ex.ZERO),
        (h(width), top),
    )
    return tuple(ev.Compare("=", *pair) for pair in sides)


def _in_the_head(line: Expr) -> Expr:
    """6/2 is 3, and 0! is 1."""

    def done(node: Node) -> Node | None:
        match node:
            case ex.Div(ex.Number(int(above)), ex.Number(int(below))) if not above % below:
                return ex.Number(above // below)
            case ex.Apply("factorial", (ex.Number(0 | 1),)):
                return ex.ONE
        return None

    return folded(rewrite(folded(line), done))  # type: ignore[no-any-return]
