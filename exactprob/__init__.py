"""Exact, symbolic probability: facts in, answers and their working out."""

import importlib

__all__ = [
    "SD", "Bounds", "Corr", "Cov", "Derivation", "Distribution", "E", "Event", "ExactProbError",
    "Inconsistent", "InvalidVariable", "P", "ParseError", "Population", "Report", "Sequence",
    "Statement", "Term", "Undecided", "Undefined", "Undetermined", "Var", "Variable", "Verdict",
    "all_of", "any_of", "at_least", "cases", "chain", "counts", "disjoint", "do", "draws",
    "events", "graph", "iid", "independent", "indicators", "joint", "latex", "maximum", "minimum",
    "network", "partition", "set_style", "set_time_limit",
]  # fmt: skip

# Each name loads on first use, so that the command is running before SymPy is imported.
_HOMES = {
    "api.counts": "counts",
    "api.derivation": "Derivation",
    "api.to_latex": "latex",
    "api.distribution": "Distribution",
    "api.handles": "Event Statement Term Variable",
    "api.population": "Population",
    "api.graded_working": "Report",
    "api.query_context": "set_time_limit",
    "api.sequence_makers": "Sequence chain draws iid",
    "api.statement_makers": "disjoint do graph independent network partition",
    "api.term_makers": "SD Corr Cov E P Var",
    "api.variable_makers": "all_of any_of at_least cases events indicators joint maximum minimum",
    "api.verdicts_and_bounds": "Bounds Verdict",
    "errors": "ExactProbError Inconsistent InvalidVariable ParseError Undecided Undefined "
    "Undetermined",
    "printing": "set_style",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from exactprob.api.counts import counts
    from exactprob.api.derivation import Derivation
    from exactprob.api.distribution import Distribution
    from exactprob.api.graded_working import Report
    from exactprob.api.handles import Event, Statement, Term, Variable
    from exactprob.api.population import Population
    from exactprob.api.query_context import set_time_limit
    from exactprob.api.sequence_makers import Sequence, chain, draws, iid
    from exactprob.api.statement_makers import disjoint, do, graph, independent, network, partition
    from exactprob.api.term_makers import SD, Corr, Cov, E, P, Var
    from exactprob.api.to_latex import latex
    from exactprob.api.variable_makers import (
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
    from exactprob.api.verdicts_and_bounds import Bounds, Verdict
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
else:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(f"exactprob.{home}"), name)
                return globals()[name]
        from importlib.util import find_spec

        if name.isidentifier() and name[0] != "_" and find_spec(f"exactprob.{name}"):
            return importlib.import_module(f"exactprob.{name}")
        raise AttributeError(f"module 'exactprob' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
