"""The rules that are tried only when their route is asked for."""

from exactprob.derivation.routes import (
    conditioning,
    counts,
    definition,
    events,
    generating,
    indicators,
    reflection,
    symmetry,
)

_MODULES = (definition, events, conditioning, indicators, counts, symmetry, reflection, generating)

RULES = tuple(each for module in _MODULES for each in module.RULES)
