"""The rules for sequences."""

from exactprob.derivation.rule import Rule
from exactprob.derivation.sequences import chains, hands, totals, trials, waiting

RULES: tuple[Rule, ...] = tuple(
    found
    for module in (trials, hands, totals, waiting, chains)
    for found in vars(module).values()
    if isinstance(found, Rule)
)
