"""The rules for events, conditions, tables and moments. An earlier one wins a tie."""

from exactprob.derivation.rules import (
    conditioning,
    events,
    intersections,
    moments,
    networks,
    stated,
)

RULES = (
    *stated.RULES,
    *intersections.RULES,
    *events.RULES,
    *conditioning.RULES,
    networks.factors,
    *moments.RULES,
)

NETWORK_RULES = (
    stated.given, stated.from_table, events.entry_left_out, events.cases, moments.definition,
    conditioning.whole_condition, conditioning.product, networks.last_member,
)  # fmt: skip
"""So few that they lead one way only: they reach further into a network than a search by all."""
