"""The rules that are tried only when their route is asked for."""

from exactprob.derivation.routes import definition
from exactprob.derivation.rule import Rule

RULES: tuple[Rule, ...] = (*definition.RULES,)
