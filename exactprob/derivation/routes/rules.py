"""The rules that are tried only when their route is asked for."""

from exactprob.derivation.rule import Rule

RULES: tuple[Rule, ...] = ()
