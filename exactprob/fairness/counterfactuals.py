"""What the prediction would have been in another group, along all paths of a graph or some."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from exactprob.algebra import deadline
from exactprob.api.embedded_text import as_variable
from exactprob.api.handles import Term
from exactprob.api.variable_makers import flattened
from exactprob.errors import Misuse
from exactprob.fairness.parity_conditions import Demand
from exactprob.fairness.rates import SELECTED, Group, named
from exactprob.fairness.roles import Names, Roles
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Settings, potential, under
from exactprob.model.names import canonical
from exactprob.model.node import Node
from exactprob.model.substitution import substitute
from exactprob.model.terms import probability

Path = tuple[str, ...]


class Disparity(SimpleNamespace):
    """Terms: `total` = `direct` + `indirect` + `spurious`, Zhang and Bareinboim's DE - IE - SE."""


def features(names: Names, given: object, group: Sequence[Node], roles: Mapping[str, Node]) -> Any:
    """By default, observed members other than the group, outcome, prediction and its effects."""
    if given is None and names.context and (graph := names.context.scope.graph):
        own = [getattr(roles.get(role), "name", "") for role in ("prediction", "score")]
        left_out = {*graph.latent, *graph.diagram.descendants(graph.diagram.in_order(own))}
        left_out.update(*[each.mentions for each in (*group, roles.get("outcome", ex.ZERO))])
        given = [member.name for member in graph.members if member.name not in left_out]
    return None if given is None else tuple(names.node(x, "features") for x in flattened([given]))


def _joining(roles: Roles, group: Group) -> Settings:
    names: Any = roles.attributes
    are_names = all(isinstance(each, ex.Variable | ev.Event) for each in names)
    if not are_names or (roles.context and not roles.context.scope.graph):
        raise Misuse("This needs a graph of which the group is a member, as in: graph A -> H")
    return tuple(zip(names, map(ex.literal, group if len(names) > 1 else [group]), strict=True))


def _prediction(roles: Roles) -> Any:
    """As a variable where it is one, and otherwise the event of being selected."""
    match roles.decision:
        case ev.Compare("=", name, ex.ZERO), ev.Compare("=", same, ex.ONE) if name == same:
            return name
    return roles.score if roles.is_score_alone else roles.event(SELECTED)


class Paths:
    """The directed paths from the group to the prediction. A definition counts as arrows."""

    def __init__(self, roles: Roles) -> None:
        if roles.context is None or (graph := roles.context.scope.graph) is None:
            raise Misuse("Paths need a graph. In Python, give the classifier a population= too.")
        self._roles, self._names = roles, {**roles.context.scope.names, **roles.declarations}
        defined = {n: sorted(d.definition.mentions) for n, d in self._names.items() if d.definition}
        self._parents: dict[str, Sequence[str]] = {**defined, **graph.diagram.parents}
        with deadline.limited():
            ends = sorted(_prediction(roles).mentions)
            self.all = [path for end in ends for path in self._to((end,))]
        if self._parents.keys().isdisjoint(ends):
            raise Misuse(f"{ends[0]} is not in the graph. Add it, with its arrows.")

    def _to(self, tail: Path) -> Iterator[Path]:
        deadline.check()
        is_start = tail[0] in self._roles.block.mentions
        yield from [tail] * is_start
        for parent in () if is_start else self._parents.get(tail[0], ()):
            yield from self._to((parent, *tail))

    def chosen(self, written: Sequence[object], through: Sequence[object]) -> set[Path]:
        if not (written or through):
            raise Misuse('Say which paths are unfair, as in "A -> H", or through= which mediators.')
        paths = {" -> ".join(path): path for path in self.all}
        mediators = {name: name for path in self.all for name in path[1:]}
        spelt = [" -> ".join(map(canonical, re.split(r"\s*(?:->|→)\s*", str(x)))) for x in written]
        passed = {named(mediators, canonical(str(each)), "mediator") for each in through}
        return {named(paths, x, "path") for x in spelt} | {p for p in self.all if passed & {*p}}

    def along(self, node: Node, paths: Collection[Path], own: Group, other: Group) -> Any:
        """`node` where `other` is felt along `paths`, and `own` along the rest."""

        def felt(tail: Path) -> Any:
            name: Any = self._names[tail[0]].node
            kinds = {path in paths for path in self._to(tail)}
            if len(kinds) == 2:
                parents = [p for p in self._parents[tail[0]] if any(self._to((p, *tail)))]
                each: Any = [(self._names[p].node, as_variable(felt((p, *tail)))) for p in parents]
                return potential(name, tuple(each))
            settings = _joining(self._roles, other if True in kinds else own) if kinds else ()
            return dict(settings).get(name) or potential(name, settings)

        return substitute(node, {self._names[end].node: felt((end,)) for end in node.mentions})


def fairness(roles: Roles, unfair: Collection[Path] = ()) -> Demand:
    """With no `unfair` paths named, all are."""
    title = "path-specific fairness" if unfair else "counterfactual fairness"
    subject, groups, paths = _prediction(roles), roles.groups, Paths(roles) if unfair else None
    pairs = list(itertools.permutations(groups, 2))

    def moved(node: Node, own: Group, other: Group) -> Any:
        settings = _joining(roles, other)
        return paths.along(node, unfair, own, other) if paths else under(node, settings)

    if roles.per_individual:
        each = [as_variable(under(subject, _joining(roles, group))) for group in groups]
        changes: list[Any] = [ev.Compare("!=", *pair) for pair in itertools.pairwise(each)]
        if paths:
            felt = [(groups[a], as_variable(moved(subject, a, b))) for a, b in pairs]
            changes = [ev.all_of(own, ev.Compare("!=", x, as_variable(subject))) for own, x in felt]
        share = probability(ev.any_of(*changes), roles.compared)
        return Demand(roles, f"{title} for each individual", (share,), worlds=((share, ex.ZERO),))
    if roles.features is None:
        raise Misuse(
            "This is judged given the observed features, and no graph says what they are.\nState "
            "one (in Python, in the classifier's population=), or give the classifier features=."
        )
    seen = [as_variable(each) for each in roles.features]
    rows = tuple(
        (probability(moved(event, a, b), groups[a], *seen), probability(event, groups[a], *seen))
        for event, (a, b) in itertools.product(roles.predictions(), pairs)
    )
    return Demand(roles, title, (rows[0][0],), worlds=rows)


def disparity(roles: Roles, baseline: Group, group: Group) -> Disparity:
    paths, selected, among = Paths(roles), roles.event(SELECTED), roles.groups[baseline]
    direct = [path for path in paths.all if len(path) <= 1 + (len(selected.mentions) == 1)]
    start, end = probability(selected, among), probability(selected, roles.groups[group])
    first = probability(paths.along(selected, direct, baseline, group), among)
    second = probability(under(selected, _joining(roles, group)), among)
    steps = {"total": (end, start), "direct": (first, start)}
    steps |= {"indirect": (second, first), "spurious": (end, second)}
    return Disparity(**{k: Term(ex.subtract(*x), roles.declarations) for k, x in steps.items()})
