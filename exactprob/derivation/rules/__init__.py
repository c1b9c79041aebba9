"""The rules for events, conditions, tables and moments. An earlier one wins a tie."""

from exactprob.derivation.rules import conditioning, events, moments, stated

RULES = (*stated.RULES, *events.RULES, *conditioning.RULES, *moments.RULES)
