"""The rules for sequences."""

from exactprob.derivation.rule import Rule
from exactprob.derivation.sequences import (
    chains,
    compound,
    hands,
    standins,
    symmetry,
    totals,
    trials,
    values,
    waiting,
)

RULES: tuple[Rule, ...] = tuple(
    found
    for module in (trials, hands, totals, waiting, chains, symmetry, values, compound, standins)
    for found in vars(module).values()
    if isinstance(found, Rule)
)
