"""Gives back a letter such as x, which the rules kept off because another question has it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import sympy

from exactprob.derivation.steps import SPARE, Calculation, Proof, Step, Working
from exactprob.model import expressions as ex
from exactprob.model.node import Node, rewrite
from exactprob.model.scope import Scope

Argument = TypeVar("Argument", bound=Working | Proof)


def with_plain_letters(working: Argument, scope: Scope) -> Argument:
    """x for x_0, wherever x does not stand in the lines that have x_0."""
    calculations = working.calculations
    if isinstance(working, Working):
        plain = _plain(working.steps, ex.Parameter, scope)
        calculations = tuple(_renamed(steps, plain) for steps in calculations)
    else:
        calculations = tuple(_renamed(s, _plain(s, ex.Parameter, scope)) for s in calculations)
    each = (_renamed(steps, _plain(steps, ex.Dummy, scope)) for steps in calculations)
    return replace(working, calculations=tuple(each))


def _plain(
    steps: Sequence[Step], kind: type[ex.Parameter | ex.Dummy], scope: Scope
) -> dict[Node, Node]:
    lines = [line for step in steps for line in (step.before, step.after, *step.because)]
    letters = {
        x for line in lines for x in line.descendants if isinstance(x, ex.Parameter | ex.Dummy)
    }
    names = {letter.name for letter in letters}
    return {
        letter: kind(name)
        for letter in letters
        if isinstance(letter, kind) and letter.name not in scope.names
        if (name := letter.name.removesuffix(SPARE)) in scope.names and name not in names
    }


def _renamed(steps: Calculation, letters: Mapping[Node, Node]) -> Calculation:
    if not letters:
        return steps
    names = [[sympy.Symbol(vars(x)["name"]) for x in pair] for pair in letters.items()]
    return tuple(
        replace(
            step,
            before=rewrite(step.before, letters.get),
            after=rewrite(step.after, letters.get),
            because=tuple(rewrite(each, letters.get) for each in step.because),
            case=tuple(condition.xreplace(dict(names)) for condition in step.case),
        )
        for step in steps
    )
