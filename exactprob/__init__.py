"""Exact, symbolic probability: facts in, answers and their working out."""

import importlib
from typing import TYPE_CHECKING, Any

from exactprob.api.counts import counts
from exactprob.api.display import latex
from exactprob.api.handles import Event, Statement, Term, Variable
from exactprob.api.population import Population
from exactprob.api.sequences import Sequence, chain, draws, iid
from exactprob.api.settings import set_time_limit
from exactprob.api.statements import disjoint, independent, network, partition
from exactprob.api.terms import SD, Corr, Cov, E, P, Var
from exactprob.api.variables import (
    all_of,
    any_of,
    at_least,
    cases,
    events,
    indicators,
    joint,
    maximum,
    minimum,
)
from exactprob.api.verdicts import Bounds, Verdict
from exactprob.errors import (
    ExactProbError,
    Inconsistent,
    InvalidVariable,
    ParseError,
    Undecided,
    Undefined,
    Undetermined,
)
from exactprob.printing import set_style

__all__ = [
    "SD", "Bounds", "Corr", "Cov", "Derivation", "Distribution", "E", "Event", "ExactProbError",
    "Inconsistent", "InvalidVariable", "P", "ParseError", "Population", "Report", "Sequence",
    "Statement", "Term", "Undecided", "Undefined", "Undetermined", "Var", "Variable", "Verdict",
    "all_of", "any_of", "at_least", "cases", "chain", "counts", "disjoint", "draws", "events",
    "iid", "independent", "indicators", "joint", "latex", "maximum", "minimum", "network",
    "partition", "set_style", "set_time_limit",
]  # fmt: skip

if TYPE_CHECKING:
    from exactprob.api.derivation import Derivation
    from exactprob.api.distribution import Distribution
    from exactprob.api.report import Report
else:

    def __getattr__(name: str) -> Any:
        """The larger parts load on first use."""
        if name in ("Derivation", "Distribution", "Report"):
            return getattr(importlib.import_module(f"exactprob.api.{name.lower()}"), name)
        if name in ("documents", "exams", "fairness", "figures"):
            return importlib.import_module(f"exactprob.{name}")
        raise AttributeError(f"module 'exactprob' has no attribute {name!r}")
