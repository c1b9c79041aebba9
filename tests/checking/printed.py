"""What the checker must say of the derivations that we print ourselves."""

from dataclasses import replace
from fractions import Fraction

from exactprob.api.population import population_in
from exactprob.checking import grade, rounding
from exactprob.checking.judge import Judge
from exactprob.checking.unrounding import numbers_in, with_numbers
from exactprob.model.expressions import Number

FORMATS = {"text": str, "latex": lambda d: d.latex(), "markdown": lambda d: d.markdown()}


def objections(derivation, form):
    """The steps of the printed derivation that the checker does not accept as they stand."""
    report = population_in(derivation._context).check(FORMATS[form](derivation))
    assert report.steps
    return [step for step in report.steps if step.grade not in ("exact", "rounded")]


def changed(number):
    """Two more in its last digit: just beyond any rounding."""
    if rounding.places(number) is None:
        return Number(number.value + Fraction(1, number.value.denominator + 1))
    return rounding.like(number.value + 2 * rounding.unit(number), number)


def tamperings(derivation):
    """For each number after a sign: its chain, the step, and the number's position there."""
    for chain in derivation._context.reader.chains(str(derivation)):
        for step, expression in enumerate(chain.expressions[1:]):
            yield from ((chain, step, at) for at in range(len(numbers_in(expression))))


def is_caught(context, chain, step, at):
    """Whether the first fault is at the changed step; None if the change leaves it true."""
    before = chain.expressions[step + 1]
    after = with_numbers(before, {at: changed(numbers_in(before)[at])})
    if Judge(context.engine, context.among).equal(before, after):
        return None
    expressions = (*chain.expressions[: step + 1], after, *chain.expressions[step + 2 :])
    tampered = replace(chain, expressions=expressions)
    findings = grade([tampered], context.engine, context.among)
    return findings.first_fault is findings.steps[step]
