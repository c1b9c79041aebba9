"""The rules that a graph adds. An earlier one wins a tie."""

from exactprob.derivation.causal.formulas import identified
from exactprob.derivation.causal.response_types import by_types, taken_apart
from exactprob.derivation.causal.surgery import after_surgery, by_equations

RULES = (by_equations, identified, after_surgery, taken_apart, by_types)
