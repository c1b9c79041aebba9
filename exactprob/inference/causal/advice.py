"""What is said of an effect that the facts leave open: its formula, bounds, and what it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, Undecided, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.bounding import Bounding
from exactprob.inference.causal.formulas import Formulas
from exactprob.inference.causal.identification import Estimand
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.each_value import Unlisted, summed
from exactprob.inference.finite.cells import takes
from exactprob.inference.partial.refusals import as_missing
from exactprob.inference.results import Extent
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Potential, atoms, potential
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Node, outermost, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import EVERYONE, Probability, Term
from exactprob.printing.textbook.prose import series

_BOUNDS_STEPS, _ADVICE_STEPS = 4_000, 3_000
_MOST_NAMED = 12


def undetermined(formulas: Formulas, bounding: Bounding, expr: Expr) -> Undetermined:
    facts, estimand = formulas.facts, formulas.general(expr)
    extent, lines = None, list[str]()
    if estimand is None:
        try:
            extent = bounding.extent
        except Undecided as why:
            deadline.check()
            lines.append(why.message)
        lines += _obstacle(formulas, expr)
        needs = _experiments(facts, expr, is_hard=not extent or bounding.is_in_blocks)
    else:
        with attempt(Undecided, steps=_BOUNDS_STEPS):
            extent = bounding.extent
        inputs, said = _inputs(facts, estimand)
        lines += [f"By {estimand.method}, it is {facts.engine.show(estimand.formula)}.", *said]
        needs = inputs if inputs or said else _experiments(facts, expr, is_hard=True)
    opening, missing = _opening(facts, expr, extent), as_missing(facts.engine, needs)
    error = Undetermined(opening, *lines, *_asking(facts, needs), bounds=extent, missing=missing)
    if estimand and needs:
        error.formula, error.method = estimand.formula, estimand.method
    return error


def _asking(facts: CausalFacts, needs: Sequence[Node]) -> Iterator[str]:
    show = facts.engine.show
    if terms := [need for need in needs if isinstance(need, Term)]:
        values = "the value" if len(terms) == 1 else "the values"
        is_trial = all(term.contains(Do) for term in terms)
        listed = _listed([*map(show, terms)]) + ", as a trial would give" * is_trial
        yield f"To settle it, state {values} of {listed}."
    for claim in (need for need in needs if need not in terms):
        also = "also " * bool(terms)
        yield f"If it holds for everyone (monotonicity), {also}add: {show(claim)}"


def _obstacle(formulas: Formulas, expr: Expr) -> list[str]:
    """The hidden cause without which there would be a formula, if one alone is to blame."""
    engine, graph = formulas.facts.engine, formulas.facts.mechanisms.graph
    for pair in graph.confounded[:_MOST_NAMED]:
        fewer = replace(graph, confounded=tuple(x for x in graph.confounded if x != pair))
        if Formulas(CausalFacts(engine.widened(replace(engine.scope, graph=fewer)))).general(expr):
            edge = " <-> ".join(map(printing.name_text, pair))
            return [f"The graph gives it no formula, because of the hidden cause {edge}."]
    return ["The graph gives it no formula in what can be observed."]


def _opening(facts: CausalFacts, expr: Expr, extent: Extent | None) -> str:
    show = facts.engine.show
    if extent is None:
        return f"{show(expr)} is not determined."
    low, high = show(extent.low), show(extent.high)
    if any(extent.unshown):
        return f"{show(expr)} is not determined: it lies between {low} and {high}."
    return f"{show(expr)} is not determined: the facts allow values from {low} to {high}."


def _listed(words: Sequence[str]) -> str:
    if len(words) > _MOST_NAMED:
        return series([*words[:_MOST_NAMED], f"{len(words) - _MOST_NAMED} more"])
    return series(words)


def _inputs(facts: CausalFacts, estimand: Estimand) -> tuple[list[Term], list[str]]:
    """The formula's terms that have no value, and sentences on whatever else it lacks."""
    observer, lacking = facts.observer(estimand.formula.mentions), []
    try:
        written = summed(observer, estimand.formula, EVERYONE)
    except Unlisted:
        names = {x.variable for x in walk(estimand.formula) if isinstance(x, ex.SumOver)}
        shown = sorted(observer.show(x) for x in names if not observer.values(x.name))
        terms = list(dict.fromkeys(outermost(estimand.formula, Term)))
        said = f"The sums need a list of the values of {_listed(shown)}, such as {{0, 1}}."
        return terms, [said]
    for term in dict.fromkeys(outermost(written, Term)):
        try:
            with attempt(Undecided, steps=_ADVICE_STEPS):
                lowered = observer.lower(term)
                if not lowered.mentions.isdisjoint(facts.spoken) and observer.solve(lowered):
                    continue
        except Undefined:
            impossible = printing.text(term.condition, observer.scope)
            return [], [f"But {impossible} never happens, so the formula has no value."]
        except Undetermined:
            pass
        lacking.append(term)
    return _less_complements(facts, lacking), []


def _less_complements(facts: CausalFacts, terms: list[Term]) -> list[Term]:
    """Where each value of a name is asked for, the first follows from the others."""
    for term in terms[:]:
        match term:
            case Probability(event=ev.Compare("=", ex.Variable(name) as x, _)):
                events = [takes(x, value) for value in facts.engine.values(name) or ()]
                if events and all(replace(term, event=event) in terms for event in events):
                    terms.remove(term)
            case Probability(event=ev.Not(event)) if replace(term, event=event) in terms:
                terms.remove(term)
    return terms


def _experiments(facts: CausalFacts, expr: Expr, *, is_hard: bool) -> Sequence[Node]:
    """A trial's results, monotonicity, or both, if they would settle it; or else its own terms."""
    own = [term for term in dict.fromkeys(outermost(expr, Term)) if _is_open(facts, term)]
    if is_hard or all(_as_trial(term) != term for term in own):
        return [*map(_as_trial, own)]
    trials: list[Node] = [term for term in _trials(facts, expr) if _is_open(facts, term)]
    is_ordered = any(premise.statement.is_random for premise in facts.causal)
    orders: list[list[Node]] = [[claim] for claim in _orders(facts, expr) if not is_ordered]
    with attempt(Undecided, steps=_ADVICE_STEPS):
        for needs in filter(None, [trials, *orders, *[trials + x for x in orders if trials]]):
            with attempt(ExactProbError):
                if _settles(facts, expr, needs):
                    return [*map(_as_trial, needs)]
    return own


def _is_open(facts: CausalFacts, term: Term) -> bool:
    with attempt(Undetermined, Undecided):
        return not facts.engine.solve(term)
    return True


def _worlds(expr: Expr) -> list[Potential]:
    """The potential outcomes in it that an experiment could show."""
    found = [atom for atom in atoms(expr) if isinstance(atom, Potential)]
    return [atom for atom in found if not any(value.is_random for _, value in atom.settings)]


def _as_trial(term: Any) -> Any:
    """P(Y_{X=1} = 1) as P(Y = 1 | do(X = 1)). It is left as it is if it mixes worlds."""
    worlds = {getattr(atom, "settings", ()) for atom in atoms(term)}
    if not isinstance(term, Term) or len(worlds) != 1 or len(_worlds(term)) < len(atoms(term)):
        return term
    plain = substitute(term, {atom: atom.subject for atom in _worlds(term)})
    return replace(plain, given=(Do(worlds.pop()), *plain.given))


def _trials(facts: CausalFacts, expr: Expr) -> Iterator[Term]:
    for atom in _worlds(expr):
        for value in (facts.engine.values(atom.subject.name) or ())[1:]:
            yield Probability(takes(atom, value))


def _orders(facts: CausalFacts, expr: Expr) -> Iterator[ev.Compare]:
    """That raising a name of two values never lowers the outcome, or never raises it."""
    for subject, name in dict.fromkeys((x.subject, x.settings[0][0]) for x in _worlds(expr)):
        values = facts.engine.values(name.name) or ()
        if len(values) == 2:
            pair = [potential(subject, ((name, ex.literal(value)),)) for value in values]
            for low, high in pair, pair[::-1]:
                if isinstance(subject, ev.Event):
                    yield ev.Compare("=", Probability(ev.And((low, ev.Not(high)))), ex.ZERO)
                else:
                    yield ev.Compare(">=", high, low)


def _settles(facts: CausalFacts, expr: Expr, needs: Sequence[Any]) -> bool:
    """Each term is stated at the middle of its range."""
    engine = facts.engine
    for need in sorted(needs, key=lambda need: isinstance(need, Term)):
        if isinstance(need, Term):
            extent = engine.bounds(engine.lower(need))
            need = ev.Compare("=", need, from_sympy((extent.low + extent.high) / 2))
        engine = engine.of(replace(engine.world, facts=(*engine.world.facts, Fact(need))))
    return bool(engine.solve(expr))


def bounded(
    facts: CausalFacts, expr: Expr, extent: Extent, said: Undetermined | None
) -> Undetermined:
    """For an observed quantity. Its advice is that of the methods which know no causes."""
    advice, missing = (said.advice, said.missing) if said else ((), ())
    return Undetermined(_opening(facts, expr, extent), *advice, bounds=extent, missing=missing)


def loosened(error: Undetermined) -> Undetermined:
    """The error of a method that knew less than the graph says, so its bounds may be wide."""
    extent = error.bounds and replace(error.bounds, at_low=None, at_high=None, unshown=(True, True))
    return Undetermined(error.message, bounds=extent, missing=error.missing)


def unevaluated(facts: CausalFacts, expr: Expr, estimand: Estimand) -> Undecided:
    show = facts.engine.show
    return Undecided(
        f"No method here works out {show(expr)} under these facts.",
        f"By {estimand.method}, it is {show(estimand.formula)}; with a density, read an integral.",
        "State each mechanism by a definition, or by its law given just its parents.",
    )


def unidentified(facts: CausalFacts, expr: Expr, why: Undecided) -> Undecided:
    shown = facts.engine.show(expr)
    return Undecided(f"The graph gives {shown} no formula in what can be observed.", why.message)
