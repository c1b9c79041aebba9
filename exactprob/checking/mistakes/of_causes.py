"""Mistakes with interventions. Each is made in every term of a formula at once."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from exactprob.checking.judge import Judge
from exactprob.checking.mistakes.decompositions import undone, values_of
from exactprob.checking.mistakes.mistake import Faulty, mistake
from exactprob.inference.causal.adjustment import back_door_sets
from exactprob.inference.causal.products import equal
from exactprob.inference.causal.separation import open_path, paths
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Potential, atoms, is_causal, subject_of, without_do
from exactprob.model.node import Expr, Node, outermost, rewrite
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Probability, Term, conditions

_MOST_PATHS, _MOST_STRATA = 200, 24


class _Effect:
    """`terms` has each term of `expr` as it would be with no intervention, and its settings."""

    def __init__(self, expr: Expr, terms: dict[Term, Any], judge: Judge, graph: Any) -> None:
        self.expr, self.terms, self.judge, self.diagram = expr, terms, judge, graph.diagram
        term, settings = next(iter(terms.values()))
        self.causes = [name.name for name, _ in settings]
        self.outcomes = sorted(replace(term, given=()).mentions)
        self.known = sorted(term.mentions.difference(self.causes, self.outcomes))
        self.free = [n for n in self.diagram.parents if n not in {*expr.mentions, *graph.latent}]
        self.good = next(back_door_sets(self.diagram, self.causes, self.outcomes, self.free), ())

    def controls(self) -> dict[tuple[str, ...], str]:
        """Each other name that one might adjust for: with a back-door set, and alone."""
        return {(*s, n): n for s in (self.good, ()) for n in self.free if n not in self.good}

    def adjusted(self, names: tuple[str, ...], why: str, *, treated: bool = False) -> list[Faulty]:
        """The adjustment formula. Its weights may be taken among the `treated`."""
        judge, changes = self.judge, dict[Node, Node]()
        usual = [ex.ZERO, ex.ONE] * (judge.value(self.expr) is None)
        nodes: list[Any] = [judge.engine.scope.names[name].node for name in names]
        cases = [[equal(x, v) for v in values_of(x, judge) or usual] for x in nodes]
        strata = list(islice(product(*cases), _MOST_STRATA))
        for written, (term, settings) in self.terms.items():
            kept = tuple(c for c in term.given if c.mentions <= {*self.known})
            seen = (*[equal(*pair) for pair in settings], *kept)
            weight = Probability(ev.ALWAYS, given=seen if treated else kept, among=term.among)
            parts = [replace(term, given=conditions(*seen, *each)) for each in strata]
            shares = [replace(weight, event=ev.all_of(*each)) for each in strata]
            changes[written] = ex.add(*map(ex.multiply, parts, shares)) if names else parts[0]
        return [Faulty(substitute(self.expr, changes), why=why)] * (0 < len(strata) < _MOST_STRATA)


def _shown(path: object) -> str:
    return str(path).replace("<->", "↔").replace("->", "→").replace("<-", "←")


def _apart(node: Node) -> Node | None:
    match node:
        case Moment("E", (ex.Add((first, ex.Neg(second))),)):
            return ex.subtract(*[replace(node, arguments=(part,)) for part in (first, second)])
    return None


def _effects(expr: Expr, judge: Judge) -> Iterator[_Effect]:
    """One, if the formula has terms that are each about a single intervention."""
    graph, terms = judge.engine.scope.graph, {}
    for term in outermost(expr := rewrite(expr, _apart), Term) if graph else ():
        worlds = {each.settings for each in outermost(without_do(term), Potential)}
        if len(worlds) == 1 and not any(value.is_random for _, value in min(worlds)):
            plain = substitute(undone(term)[0], {x: subject_of(x) for x in atoms(term)})
            terms[term] = plain, worlds.pop()
    if graph and terms and expr.mentions <= graph.diagram.parents.keys():
        yield _Effect(expr, terms, judge, graph)


@mistake("intervention for counterfactual", Expr, "Update on that first, and then intervene.")
def forgetting(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for each in _effects(expr, judge):
        facts = [term for term in each.terms if term.given and not undone(term)[1]]
        changes = {t: replace(each.terms[t][0], given=(Do(each.terms[t][1]),)) for t in facts}
        for term in facts[:1]:
            seen = " and ".join(sorted(term.condition.mentions))
            yield Faulty(substitute(each.expr, changes), why=f"This drops the evidence on {seen}.")


@mistake("seeing for doing", Expr, "Those who have a value anyway may differ in other ways too.")
def seeing(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for each in _effects(expr, judge):
        back = each.diagram.cut(out_of=each.causes)
        path = open_path(back, each.causes, each.outcomes, each.known)
        why = f"This conditions on {' and '.join(each.causes)}, where the question intervenes."
        why += f" The back-door path {_shown(path)} is open." * bool(path)
        yield from each.adjusted((), why)


@mistake("doing for seeing", Expr, "What is seen is evidence of its causes; what is set is not.")
def doing(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    graph, terms = judge.engine.scope.graph, list(outermost(expr, Term))
    for name in graph.members if graph and not is_causal(expr) else ():
        values = [ex.ZERO, ex.ONE, *[c.right for c in outermost(expr, ev.Compare)]]
        done: dict[Node, Do] = {equal(name, value): Do(((name, value),)) for value in values}
        changes = {t: replace(t, given=tuple(done.get(c, c) for c in t.given)) for t in terms}
        if (wrong := substitute(expr, changes)) != expr:
            yield Faulty(wrong, why=f"This sets {name.name}, which is only observed.")


@mistake("adjusted for a mediator", Expr, "Holding it fixed blocks a part of the effect itself.")
def mediator(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for each in _effects(expr, judge):
        between = each.diagram.descendants(each.causes) & each.diagram.ancestors(each.outcomes)
        ends = f"from {' and '.join(each.causes)} to {' and '.join(each.outcomes)}"
        for names, last in each.controls().items():
            if last in between:
                yield from each.adjusted(names, f"{last} lies on a causal path {ends}.")


@mistake("adjusted for a collider", Expr, "Conditioning on a common effect ties its causes.")
def collider(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for each in _effects(expr, judge):
        diagram = each.diagram
        for names, last in each.controls().items():
            known, is_late = [*each.known, *names], last in diagram.descendants(each.outcomes)
            why = f"{last} descends from the outcome, where all its causes meet." * is_late
            for path in islice(paths(diagram, each.causes, each.outcomes), _MOST_PATHS):
                if (shut := path.blocker(diagram, known[:-1])) and not path.blocker(diagram, known):
                    role = "is" if shut == last else f"descends from {shut}, which is"
                    why = f"{last} {role} a collider on the path {_shown(path)}."
            yield from each.adjusted(names, why) if why else ()


@mistake("strata weighted by treatment", Expr, "Use their shares of the whole population.")
def weights(expr: Expr, judge: Judge) -> Iterator[Faulty]:
    for each in _effects(expr, judge):
        why = f"This weights the values of {' and '.join(each.good)} as they are among the treated."
        yield from each.adjusted(each.good, why, treated=True) if each.good else ()
