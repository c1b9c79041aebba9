"""The rules for sequences."""

from exactprob.derivation.rule import Rule
from exactprob.derivation.sequences import (
    chains,
    citing,
    compound,
    extremes,
    first_steps,
    hands,
    known_trials,
    symmetry,
    through_stand_ins,
    totals,
    trials,
    values,
    waiting,
)

_MODULES = (
    trials, hands, totals, waiting, chains, first_steps, symmetry, values, compound,
    known_trials, extremes, through_stand_ins, citing,
)  # fmt: skip
"""An earlier one wins a tie."""

RULES: tuple[Rule, ...] = tuple(
    found for module in _MODULES for found in vars(module).values() if isinstance(found, Rule)
)
