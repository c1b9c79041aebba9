"""Exact, symbolic probability: facts in, answers and their working out."""

import importlib
from typing import Any

_HOMES = {
    "api.counts": "counts",
    "api.display": "latex",
    "api.handles": "Variable",
    "api.population": "Population",
    "api.sequences": "chain draws iid",
    "api.settings": "set_time_limit",
    "api.statements": "disjoint independent network partition",
    "api.terms": "Corr Cov E P SD Var",
    "api.variables": "all_of any_of at_least cases events indicators joint maximum minimum",
    "errors": "ExactProbError Inconsistent InvalidVariable ParseError Undecided Undefined "
    "Undetermined",
    "printing": "set_style",
}
__all__ = [name for names in _HOMES.values() for name in names.split()]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(name)
