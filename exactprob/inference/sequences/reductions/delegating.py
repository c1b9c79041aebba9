"""Asks the other methods a question about stand-ins, and words their errors for sequences."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from exactprob.errors import Undecided, Undetermined
from exactprob.inference.as_facts import table
from exactprob.inference.engine import Engine, first_answer
from exactprob.inference.results import Decision, Extent, Witness
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.reductions import mixture, named_summaries, sum_laws
from exactprob.inference.sequences.reductions.mixture import Mixture
from exactprob.inference.sequences.reductions.stand_ins import StandIns, tabulated
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, outermost, rewrite
from exactprob.model.statements import Counts, Follows, Independent
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment, Probability, Term

R = TypeVar("R")
Builder = Callable[[Facts, Node], StandIns | None]
STAND_INS: tuple[Builder, ...] = tabulated, named_summaries.stand_ins


def asking(facts: Facts, node: Node, ask: Callable[[Engine, Any], R]) -> tuple[R, Needs] | None:
    """What `ask` finds of the first reduction that serves, and the conditions that this needs.

    Examples are kept only if they are about the outside variables.
    """

    def outside() -> tuple[R, Needs] | None:
        form = outer_form(facts, node)
        return form and (ask(facts.outer, form[0]), form[1])

    def standing_in(build: Builder) -> tuple[R, Needs] | None:
        if (stand_ins := build(facts, node)) is None or not stand_ins.apply:
            return None
        with stand_ins.asking() as engine:
            found: Any = ask(engine, stand_ins.node)
        if isinstance(found, Decision):
            reason = stand_ins.reworded(found.reason, engine)
            holding, failing = (_outside(facts, w) for w in (found.example, found.counterexample))
            found = replace(found, reason=reason, example=holding, counterexample=failing)
        elif isinstance(found, Extent):
            found = without_witnesses(found)
        return found, stand_ins.needs

    if any(outermost(node, sq.LongRun)) or any(outermost(node, ex.Limit)):
        return None
    attempts: list[Callable[[], Any]] = [outside, *[partial(standing_in, b) for b in STAND_INS]]
    return first_answer(attempts)


def outer_form(facts: Facts, node: Node) -> tuple[Any, Needs] | None:
    """`node` with each term reduced to the outside variables."""
    if not facts.is_complete:
        return None
    terms: dict[Node, Node] = {}
    needs = Needs()
    for term in filter(facts.sequences, outermost(node, Term)):
        if (found := mixture.reduced(facts, term, True)) is None:
            return None
        terms[term] = found.value if isinstance(found.value, Node) else from_sympy(found.value)
        needs += found.needs
    form = rewrite(node, terms.get)
    return None if facts.sequences(form) else (form, needs)


def _outside(facts: Facts, witness: Witness | None) -> Witness | None:
    """The margin of a table of stand-ins that is about the outside variables."""
    match witness:
        case (Counts(variables=variables, cells=cells, given=()),):
            names = {n for n, d in facts.engine.scope.names.items() if d.kind != "sequence"}
            kept = [k for k, variable in enumerate(variables) if variable.mentions <= names]
            margin: dict[tuple[ex.Value, ...], Any] = defaultdict(int)
            for values, chance in cells:
                margin[tuple(values[k] for k in kept)] += to_sympy(chance)
            own = [min(variables[k].mentions) for k in kept]
            return table(facts.engine.scope, own, margin) or None
    return None


def by_moments(facts: Facts, node: Node) -> StandIns | None:
    """For the one sum or average in a probability, any variable with its mean and variance.

    More laws fit that than fit the facts, so only what holds of them all carries over.
    """
    terms, summaries = list(outermost(node, Term)), set(outermost(node, sq.Summary))
    laws = [p for name in facts.sequences(node) for p in facts.processes[name]]
    if len(summaries) != 1 or not all(isinstance(term, Probability) for term in terms):
        return None
    (summary,) = summaries
    vague = any(isinstance(p, sq.Iid) and p.law.family == "Moments" for p in laws)
    if not vague or summary.method not in ("sum", "mean"):
        return None
    try:
        mean, variance = (facts.engine.solve(Moment(k, (summary,))).value for k in ("E", "Var"))
    except Undetermined:
        return None
    result = StandIns(facts)
    variable = result.variable(summary.of.sequence.name, summary)
    law = sum_laws.named("Moments", mean=mean, variance=variance)
    result.statements.append(Follows(variable, law))
    result.node = rewrite(node, {summary: variable}.get)  # type: ignore[arg-type]
    return None if facts.sequences(result.node) else result


def undetermined(facts: Facts, expr: Expr, error: Undetermined) -> Undetermined:
    """The error of a question that `expr` was reduced to, said of `expr`."""
    show = facts.engine.show
    mixture, extent = Mixture(facts, facts.started(expr)), without_witnesses(error.bounds)
    missing, starts = error.missing, [name for name in mixture.lineage if name in facts.starts]
    if not mixture.applies and not facts.others:
        statement = _independence(mixture)
        missing = (show(statement),)
        why = (
            f"They do not say how {' and '.join(map(show, statement.blocks))} go together.\n"
            f"If they are independent, add: {missing[0]}"
        )
    elif starts:
        start = show(sq.Element(sq.Sequence(starts[0]), ex.ZERO))
        why = f"It depends on where {starts[0]} starts.\nState that, or condition on {start}."
    else:
        why = "\n".join(error.advice) or error.what
    ends = ""
    if extent:
        ends = f": the facts allow anything from {show(extent.low)} to {show(extent.high)}"
    said = f"{show(expr)} is not determined{ends}.\n{why}"
    return Undetermined(said, bounds=extent, missing=missing)


def refuse_unrelated(facts: Facts, term: Term) -> None:
    """Names the independence that the routes need, where the facts do not state it."""
    mixture, show = Mixture(facts, facts.started(term)), facts.engine.show
    if not mixture.applies and facts.drivers(mixture.lineage).isdisjoint(mixture.lineage):
        statement = _independence(mixture)
        raise Undecided(
            f"{show(term)} needs to know how {' and '.join(map(show, statement.blocks))} go "
            f"together.\nIf they are independent, add: {show(statement)}"
        )


def _independence(mixture: Mixture) -> Independent:
    """The statement that would keep the sequences apart from each other and from the rest."""
    facts, known = mixture.facts, mixture.facts.engine.scope.names
    drivers = facts.drivers(mixture.lineage)
    names = [*dict.fromkeys(map(facts.root, mixture.lineage)), *sorted(mixture.names - drivers)]
    given: Any = tuple(known[name].node for name in sorted(drivers) if name in known)
    return Independent(tuple(known[name].node for name in names), given=given)


def without_witnesses(extent: Extent | None) -> Extent | None:
    """A witness for stand-ins picks out no law of the sequence; it only shows an end attained."""
    return extent and replace(extent, at_low=extent.at_low and (), at_high=extent.at_high and ())
