"""Makes one world from another: with facts added or replaced, or parameters given values."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from exactprob import printing
from exactprob.errors import ExactProbError, InvalidVariable, Misuse
from exactprob.inference.lowering import Lowering
from exactprob.inference.table_entries import replace_entries
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph
from exactprob.model.facts import Fact, World, defined_by
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.scope import Declaration, Scope, did_you_mean
from exactprob.model.sequences import Process
from exactprob.model.statements import Counts, Follows, Network
from exactprob.model.substitution import substitute
from exactprob.model.terms import Conditional, Probability, Term


def extended(world: World, facts: Iterable[Fact]) -> World:
    """`world` with facts that are given together, and whose names are in its scope."""
    new = _separate(facts)
    if _graphs(world.facts) and (graphs := _graphs(new)):
        raise Misuse(
            "There is a graph above, and more arrows would take back what it claims.\n"
            "Give all the arrows together, or replace that graph with `replacing`.",
            place=graphs[0].place,
        )
    return _with_graph(world, (*world.facts, *[_with_parents(world, f, new) for f in new]))


def _graphs(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if isinstance(fact.statement, CausalGraph)]


def _with_graph(world: World, facts: tuple[Fact, ...]) -> World:
    """The world of these facts, whose graphs are made one."""
    graphs = _graphs(facts)
    if not graphs:
        return replace(world, facts=facts)
    for fact in graphs:
        if fact.among.parent:
            raise Misuse(
                "A graph is about everyone, and choosing some of them can tie their causes.\n"
                "State it of the outermost population.",
                place=fact.place,
            )
    parts: list[Any] = [fact.statement for fact in graphs]
    graph = reduce(CausalGraph.joined, parts)
    whole = replace(graphs[0], statement=graph) if graphs[1:] else graphs[0]
    try:
        _ = graph.diagram
    except InvalidVariable as cycle:
        raise cycle.at(graphs[-1].place) from None
    kept = [whole if f is graphs[0] else f for f in facts if f is graphs[0] or f not in graphs]
    return replace(world, scope=replace(world.scope, graph=graph), facts=tuple(kept))


def _separate(facts: Iterable[Fact]) -> list[Fact]:
    """One fact for each statement of a line, less the declarations."""
    found = []
    for fact in facts:
        if not isinstance(fact.statement, ev.And | Declaration):
            found.append(fact)
            continue
        runs: list[list[Proposition]] = []
        for part in ev.conjuncts(fact.statement):
            if runs and _continues(runs[-1][-1], part):
                runs[-1].append(part)
            elif not isinstance(part, Declaration) and part != ev.ALWAYS:
                runs.append([part])
        found += [replace(fact, statement=each) for run in runs for each in _unchained(run)]
    return found


def _unchained(run: list[Proposition]) -> list[Proposition]:
    """P(A) = P(B) = 1/2 gives each term its value."""
    links = [part for part in run if isinstance(part, ev.Compare) and part.relation == "="]
    if len(links) == len(run) > 1 and not any(link.is_random for link in links):
        sides = list(dict.fromkeys(side for link in links for side in (link.left, link.right)))
        values = [side for side in sides if not side.mentions]
        if len(values) == 1:
            return [ev.Compare("=", side, values[0]) for side in sides if side.mentions]
    return [ev.all_of(*run)]


def _continues(before: Proposition, part: Proposition) -> bool:
    if before.is_random and part.is_random:
        return True
    if not (isinstance(before, ev.Compare) and isinstance(part, ev.Compare)):
        return False
    shared = {before.left, before.right} & {part.left, part.right}
    return any(side.mentions or side.parameters for side in shared)


def _with_parents(world: World, fact: Fact, along: list[Fact]) -> Fact:
    node = fact.statement
    if not isinstance(node, Network) or node.parents is not None:
        return fact
    order = {m.name: at for at, m in enumerate(node.members) if isinstance(m, ex.RandomName)}
    if len(order) < len(node.members):
        raise Misuse("network takes named events and variables, each once.", place=fact.place)
    links, earlier = _links(world.scope, along), _links(world.scope, world.facts)
    within = ev.all_of(*fact.among.conditions).mentions
    for name in order:
        if complaint := _misplaced(name, order, links, earlier[name], within):
            raise Misuse(complaint, place=fact.place)
    parents = [
        sorted((other for other in links[name] if order.get(other, at) < at), key=order.__getitem__)
        for name, at in order.items()
    ]
    return replace(fact, statement=replace(node, parents=tuple(map(tuple, parents))))


def _misplaced(
    name: str,
    order: Mapping[str, int],
    links: Mapping[str, set[str]],
    earlier: set[str],
    within: frozenset[str],
) -> str | None:
    """Why the network would lose a link that the facts about `name` suggest, if it would."""
    at = order[name]
    if any(order.get(other, at) < at for other in earlier - links[name]):
        return (
            f"The facts that say what {name} depends on were given before this network.\n"
            "Give the network along with them, with no question in between."
        )
    for other in sorted(links[name]):
        opening = f"A fact about {name} is conditional on {other}, which this network"
        if other not in order and other not in within:
            return f"{opening} leaves out.\nList {other} in it, before {name}."
        if order.get(other, at) > at and name not in links[other]:
            return (
                f"{opening} lists later.\nList {other} before {name}, or add that fact afterwards."
            )
    return None


def _links(scope: Scope, facts: Iterable[Fact]) -> dict[str, set[str]]:
    """For each name, those that its facts condition on or state jointly with it."""
    links: dict[str, set[str]] = defaultdict(set)
    for fact in facts:
        for part in outermost(Lowering(scope, fact.among).node(fact.statement), Conditional):
            if isinstance(part, Term | Follows | Counts):
                own = part.variable if isinstance(part, Follows) else replace(part, given=())
                for name in own.mentions:
                    links[name].update(part.mentions - {name})
    return links


def replaced(world: World, facts: Iterable[Fact]) -> World:
    """`world` with each new fact in the place of those about the same thing."""
    world = _with_graph(world, world.facts)  # A new graph was joined to it as that was read.
    old, new = replace_entries(world.facts, tuple(_separate(facts)))
    subjects = [_subject(world.scope, fact) for fact in old]
    changes: dict[Hashable, list[Fact]] = {}
    for fact in new:
        subject = _subject(world.scope, fact)
        if subject not in subjects:
            raise _nothing_to_replace(world, fact)
        changes.setdefault(subject, []).append(fact)
    kept: list[Fact] = []
    for index, (fact, subject) in enumerate(zip(old, subjects, strict=True)):
        if subject not in changes:
            kept.append(fact)
        elif subjects.index(subject) == index:
            kept += changes[subject]
    return _with_graph(world, _put_in(kept))


def _subject(scope: Scope, fact: Fact) -> Hashable:
    """What a fact gives a value or a law to, whatever the order in which it was written."""
    node = Lowering(scope, fact.among).node(fact.statement)
    match node:
        case CausalGraph():
            return CausalGraph
        case Follows():
            return node.variable, frozenset(node.given)
        case Process():
            return node.sequence, frozenset(node.given)
        case Counts():
            return frozenset(node.variables), frozenset(node.given)
        case Conditional():
            return node
    return frozenset(map(_term_key, outermost(node, Term))) or node.parameters or node


def _term_key(term: Term) -> Hashable:
    what = frozenset(ev.conjuncts(term.event)) if isinstance(term, Probability) else None
    return what or replace(term, given=()), frozenset(term.given)


def _nothing_to_replace(world: World, fact: Fact) -> ExactProbError:
    known = [printing.text(old.seen_from(fact.among), world.scope) for old in world.facts]
    shown = printing.text(fact.statement, world.scope)
    hint = did_you_mean(shown, known[:200]).replace("you mean", "you mean to replace")
    return Misuse(
        f"{shown} replaces nothing: no fact of this population is about the same thing.{hint}\n"
        "To add a fact, use assuming.",
        place=fact.place,
    )


def with_values(world: World, values: Mapping[str, Expr]) -> World:
    """`world` with values for parameters, in the facts and in whatever is asked later."""
    known = [name for name, d in world.scope.names.items() if d.kind == "parameter"]
    for name, value in values.items():
        if name not in known:
            listed = f"Its parameters are {', '.join(known)}." if known else "It has none."
            raise InvalidVariable(
                f"This population has no parameter {name}.{did_you_mean(name, known)}\n{listed}"
            )
        if value.mentions or value.parameters.intersection(values):
            raise Misuse(f"The value of {name} must be a number, or a formula in other symbols.")
    given = [Fact(ev.Compare("=", ex.Parameter(name), value)) for name, value in values.items()]
    kept = [
        fact
        for fact in world.facts
        if defined_by(fact.statement) not in values or len(fact.statement.parameters) > 1
    ]
    return replace(world, facts=_put_in([*kept, *given], values))


def _put_in(facts: list[Fact], names: Iterable[str] = ()) -> tuple[Fact, ...]:
    """The facts with the present values of `names`, and of those that were put in before."""
    before = [f.general.parameters - f.statement.parameters for f in facts if f.general]
    put = {*names}.union(*before)
    values: dict[Node, Node] = {}
    for fact in facts:
        if defined_by(fact.statement) in put:
            parameter, value = fact.statement.children
            values = {old: substitute(was, {parameter: value}) for old, was in values.items()}
            values[parameter] = value
    return tuple(
        replace(fact, statement=substitute(general, values), general=general)
        if (general := fact.general or fact.statement).mentions and general.parameters & put
        else fact
        for fact in facts
    )
