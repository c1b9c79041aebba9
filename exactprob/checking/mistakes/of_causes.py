"""Mistakes with interventions. Each is made in every term of a formula at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from exactprob.checking.judge import Judge
from exactprob.checking.mistakes.decompositions import values_of
from exactprob.checking.mistakes.mistake import Faulty, mistake
from exactprob.inference.causal.adjustment import back_door_sets
from exactprob.inference.causal.separation import open_path, paths
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Potential, Settings, is_causal
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.terms import Moment, Probability, Term, conditions

_MOST_CASES, _MOST_PATHS = 24, 200


@dataclass(frozen=True)
class _Effect:
    """What `term` would be under `settings`. If `is_factual`, its conditions hold without them."""

    term: Term
    settings: Settings
    is_factual: bool = False

    @property
    def causes(self) -> frozenset[str]:
        return frozenset(name.name for name, _ in self.settings)

    @property
    def outcomes(self) -> frozenset[str]:
        return replace(self.term, given=()).mentions

    def given(self, *more: Proposition) -> Term:
        """With these conditions in the place of any that speak of the cause or the outcome."""
        kept = [c for c in self.term.given if c.mentions.isdisjoint(self.causes | self.outcomes)]
        return replace(self.term, given=conditions(*more, *kept))

    @property
    def seen(self) -> list[Proposition]:
        return [_takes(*pair) for pair in self.settings]


def _takes(name: Any, value: Expr) -> Proposition:
    if isinstance(name, ev.Event):
        return ev.Not(name) if value == ex.ZERO else name
    return ev.Compare("=", name, value)


def _effect(term: Term) -> _Effect | None:
    """None unless it is about one intervention, with fixed values."""
    done = tuple(pair for part in term.given if isinstance(part, Do) for pair in part.settings)
    worlds = {part.settings for part in outermost(term, Potential)} | ({done} - {()})
    if len(worlds) != 1 or any(value.is_random for _, value in next(iter(worlds))):
        return None
    plain = replace(term, given=tuple(part for part in term.given if not isinstance(part, Do)))
    plain = rewrite(plain, lambda part: part.subject if isinstance(part, Potential) else None)
    return _Effect(plain, worlds.pop(), not done and bool(term.given))


def _apart(node: Node) -> Node | None:
    """E[Y_1 - Y_0] as E[Y_1] - E[Y_0]."""
    match node:
        case Moment("E", (ex.Add((first, ex.Neg(second))),)):
            return ex.subtract(*[replace(node, arguments=(part,)) for part in (first, second)])
    return None


def _in_each(expr: Expr, change: Callable[[_Effect], Expr]) -> Expr:
    def rule(part: Node) -> Node | None:
        return change(effect) if isinstance(part, Term) and (effect := _effect(part)) else None

    changed: Expr = rewrite(rewrite(expr, _apart), rule)
    return changed


def _first(expr: Expr, judge: Judge) -> Iterator[tuple[_Effect, Diagram]]:
    graph = judge.engine.scope.graph
    for effect in filter(None, map(_effect, outermost(rewrite(expr, _apart), Term))):
        if graph and effect.term.mentions | effect.causes <= graph.diagram.parents.keys():
            yield effect, graph.diagram
            return


def _listed(names: frozenset[str]) -> str:
    return " and ".join(sorted(names))


@mistake(
    "seeing for doing",
    Expr,
    "To condition is to pick out those who have a value anyway, and they may differ in other "
    "ways. To intervene is to give that value to everyone.",
)
def seeing(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for effect, diagram in _first(expr, judge):
        known = effect.given().condition.mentions
        path = open_path(diagram.cut(out_of=effect.causes), effect.causes, effect.outcomes, known)
        why = f"This conditions on {_listed(effect.causes)}"
        why += f", which leaves the back-door path {path} open." if path else "."
        yield Faulty(_in_each(expr, lambda each: each.given(*each.seen)), why=why)


@mistake(
    "doing for seeing",
    Expr,
    "What is seen is evidence about its own causes too. An intervention cuts it off from them.",
)
def doing(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    def setting(name: ex.RandomName, part: Node) -> Node | None:
        if not isinstance(part, Term):
            return None
        values = [ex.ONE, ex.ZERO, *[c.right for c in part.given if isinstance(c, ev.Compare)]]
        done: dict[Node, Do] = {_takes(name, value): Do(((name, value),)) for value in values}
        return replace(part, given=tuple(done.get(each, each) for each in part.given))

    graph = judge.engine.scope.graph
    for name in graph.members if graph and not is_causal(expr) else ():
        if (done := rewrite(expr, partial(setting, name))) != expr:
            yield Faulty(done, why=f"This sets {name.name}, which is only observed here.")


@mistake(
    "intervention for counterfactual",
    Expr,
    "The question is about those of whom that is known. Update on it first, and then intervene.",
)
def forgetting(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for effect, _ in _first(expr, judge):
        if effect.is_factual:
            done = _in_each(expr, lambda e: replace(e.term, given=(Do(e.settings),)))
            known = _listed(effect.term.condition.mentions)
            yield Faulty(done, why=f"This leaves out what was in fact seen of {known}.")


def _adjusted(
    names: tuple[str, ...], judge: Judge, effect: _Effect, *, by_treated: bool = False
) -> Expr:
    """The adjustment formula, with a term for each stratum if they are few."""
    nodes: list[Any] = [judge.engine.scope.names[name].node for name in names]
    strata: list[list[Proposition]] = [[]]
    for node in nodes:
        values = [ex.ONE, ex.ZERO] if isinstance(node, ev.Event) else values_of(node, judge)
        strata = [[*stratum, _takes(node, v)] for stratum in strata for v in values][:_MOST_CASES]
    given = effect.given(*effect.seen * by_treated).given
    weight = partial(Probability, given=given, among=effect.term.among)
    terms = [ex.multiply(effect.given(*effect.seen, *s), weight(ev.all_of(*s))) for s in strata]
    return ex.add(*terms) if 0 < len(terms) < _MOST_CASES else effect.given(Do(effect.settings))


def _controls(effect: _Effect, diagram: Diagram, judge: Judge) -> tuple[list[str], tuple[str, ...]]:
    """The names that one might adjust for, and a back-door set among them if there is one."""
    taken = {*effect.causes, *effect.term.mentions, *getattr(judge.engine.scope.graph, "latent", ())}
    free = [name for name in diagram.parents if name not in taken]
    return free, next(back_door_sets(diagram, effect.causes, effect.outcomes, free), ())


def _bad_controls(
    blame: Callable[[_Effect, Diagram, tuple[str, ...]], str | None], expr: Expr, judge: Judge
) -> Iterator[Faulty]:
    """Each name is tried with a back-door set, and alone. `blame` is asked about the last."""
    for effect, diagram in _first(expr, judge):
        free, good = _controls(effect, diagram, judge)
        for names in dict.fromkeys((*some, n) for some in (good, ()) for n in free if n not in good):
            if why := blame(effect, diagram, names):
                yield Faulty(_in_each(expr, partial(_adjusted, names, judge)), why=why)


@mistake(
    "adjusted for a mediator",
    Expr,
    "Holding it fixed blocks a part of the very effect that is asked for.",
)
def mediator(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    def blame(effect: _Effect, diagram: Diagram, names: tuple[str, ...]) -> str | None:
        between = diagram.descendants(effect.causes) & diagram.ancestors(effect.outcomes)
        ends = f"from {_listed(effect.causes)} to {_listed(effect.outcomes)}"
        return f"{names[-1]} lies on a causal path {ends}." if names[-1] in between else None

    return _bad_controls(blame, expr, judge)


@mistake(
    "adjusted for a collider",
    Expr,
    "Conditioning on a common effect, or on its descendant, opens a path that was blocked.",
)
def collider(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    def blame(effect: _Effect, diagram: Diagram, names: tuple[str, ...]) -> str | None:
        known = [*effect.given().condition.mentions, *names]
        for path in islice(paths(diagram, effect.causes, effect.outcomes), _MOST_PATHS):
            shut = path.blocker(diagram, known[:-1])
            if shut and not path.blocker(diagram, known):
                role = "is" if shut == names[-1] else f"descends from {shut}, which is"
                return f"{names[-1]} {role} a collider on the path {path}."
        is_later = names[-1] in diagram.descendants(effect.outcomes)
        later = f"{names[-1]} descends from {_listed(effect.outcomes)}, where all its causes meet."
        return later if is_later else None

    return _bad_controls(blame, expr, judge)


@mistake(
    "strata weighted by treatment",
    Expr,
    "That only gives the conditional back. Weight each by its share of the whole population.",
)
def weights(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for effect, diagram in _first(expr, judge):
        if good := _controls(effect, diagram, judge)[1]:
            why = f"This weights the values of {' and '.join(good)} given {_listed(effect.causes)}."
            yield Faulty(_in_each(expr, partial(_adjusted, good, judge, by_treated=True)), why=why)
