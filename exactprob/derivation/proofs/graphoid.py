"""The rules for conditional independence, and a search for the fewest that give a claim."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from exactprob.algebra import deadline
from exactprob.derivation.independence import parents_in
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs.principles import Premises
from exactprob.derivation.steps import Deduction, Principle, principle
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.inference.independence import Graph, items
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Independent, Network

_MOST_STATEMENTS = 3_000
Group = frozenset[Any]


class Triple(NamedTuple):
    """`left` is independent of `right` at each value of `given`, where `condition` happens."""

    left: Group
    right: Group
    given: Group
    condition: Proposition

    @property
    def mirrored(self) -> "Triple":
        return self._replace(left=self.right, right=self.left)


def _triples(statement: Proposition) -> Iterator[Triple]:
    """Each way to deal the blocks into two groups."""
    if isinstance(statement, Independent) and len(statement.blocks) <= 6:
        blocks, given = (
            [frozenset(items(b)) for b in statement.blocks],
            frozenset(statement.given_variables),
        )
        for sides in itertools.product((0, 1), repeat=len(blocks)):
            left, right = (
                Group().union(*[b for b, s in zip(blocks, sides, strict=True) if s == at])
                for at in (0, 1)
            )
            if left and right:
                yield Triple(left, right, given, statement.condition)


def _pair(claim: Proposition) -> Triple | None:
    return next(_triples(claim), None) if len(getattr(claim, "blocks", ())) == 2 else None


def _dropped(one: Triple) -> Iterator[Triple]:
    return (one._replace(right=one.right - part) for part in _proper_parts(one.right))


def _moved(one: Triple) -> Iterator[Triple]:
    return (
        one._replace(right=one.right - p, given=one.given | p) for p in _proper_parts(one.right)
    )


def _proper_parts(group: Group) -> Iterator[Group]:
    each = sorted(group, key=repr)
    return (
        Group(part) for size in range(1, len(each)) for part in itertools.combinations(each, size)
    )


def _contracted(one: Triple, other: Triple) -> Triple | None:
    """X ⊥ Y | K and X ⊥ Z | K, Y give X ⊥ (Y, Z) | K."""
    fits = (one.left, one.given | one.right, one.condition) == (
        other.left,
        other.given,
        other.condition,
    )
    return one._replace(right=one.right | other.right) if fits else None


def _among(claim: Proposition, found: Iterator[Triple | None]) -> bool:
    wanted = _pair(claim)
    return wanted is not None and any(each in (wanted, wanted.mirrored) for each in found)


def _stated(premises: Premises, state: ProofState) -> list[Triple]:
    """A statement about another population says nothing here."""
    elsewhere = {s for s, among in state.known.stated if among != state.among}
    return [one for each in premises if each not in elsewhere for one in _triples(each)]


@principle(
    "the decomposition rule (what is independent of a group is independent of each part)", "cited"
)
def decomposition(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return _among(
        claim, (each for one in _stated(premises, state) for each in (one, *_dropped(one)))
    )


@principle("the weak union rule (a part of an independent group may be given)", "cited")
def weak_union(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return _among(claim, (each for one in _stated(premises, state) for each in _moved(one)))


@principle("the contraction rule (the chain rule for independence)", "cited")
def contraction(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    return _among(
        claim, itertools.starmap(_contracted, itertools.permutations(_stated(premises, state), 2))
    )


@principle("the rule that functions of independent variables are independent", "cited")
def functions(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    known = state.known
    if (
        not isinstance(claim, Independent)
        or len(premises) != 1
        or not isinstance(premises[0], Independent)
    ):
        return False
    stated = premises[0]
    if set(stated.given) != set(claim.given) or not _stated(premises, state):
        return False
    whole = [
        {
            known.names(i)
            for i in items(block)
            if isinstance(i, ex.RandomName) and not known.definition(i)
        }
        for block in stated.blocks
    ]
    block_of = {name: at for at, own in enumerate(whole) for names in own for name in names}
    used = [{block_of.get(name) for name in known.names(block)} for block in claim.blocks]
    are_apart = sum(map(len, used)) == len(every := set().union(*used))
    return are_apart and None not in every and known.independence.are_observed(*claim.blocks)


@principle("d-separation", "cited")
def separation(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    if state.known.scope.graph in premises:
        return state.known.independence.by_graph(claim, state.among)
    wanted = _pair(claim)
    if wanted is None or wanted.condition != ev.ALWAYS or state.among.conditions:
        return False
    if not all(isinstance(each, ex.RandomName) for group in wanted[:3] for each in group):
        return False
    groups = [frozenset(each.name for each in group) for group in wanted[:3]]
    for network, among in state.known.stated:
        if (
            network in premises
            and isinstance(network, Network)
            and not network.given
            and not among.conditions
        ):
            graph = Graph(parents_in(network))
            return frozenset().union(*groups) <= graph.names and graph.separates(*groups)
    return False


def deductions(claim: Independent, known: Knowledge) -> tuple[Deduction, ...]:
    state = ProofState(known.assumptions, known.among, ())
    if (graph := known.scope.graph) and separation.test((graph,), claim, state):
        from exactprob.derivation.separations import argument

        words = argument(claim, known.scope, known.among)
        return (Deduction(separation, (graph,), claim, tuple(words)),)
    stated = [s for s in known.statements if isinstance(s, Independent | Network)]
    for by, statement in itertools.product((decomposition, separation), stated):
        if by.test((statement,), claim, state):
            return (by(claim, statement),)
    if found := _searched(claim, stated, state):
        return found
    return next(((functions(claim, s),) for s in stated if functions.test((s,), claim, state)), ())


def _searched(claim: Independent, stated: list[Any], state: ProofState) -> tuple[Deduction, ...]:
    """Breadth first, keeping for each statement the deductions that lead to it."""
    wanted = _pair(claim)
    order = list(dict.fromkeys(i for s in (claim, *stated) for c in s.children for i in items(c)))
    reached: dict[Triple, tuple[Proposition, tuple[Deduction, ...]]] = {
        one: (each, ()) for each in reversed(stated) for one in _stated((each,), state)
    }

    def written(one: Triple) -> Independent:
        left, right, given = (tuple(sorted(group, key=order.index)) for group in one[:3])
        blocks: list[Node] = [
            group[0] if len(group) == 1 else ex.Tuple(group) for group in (left, right)
        ]
        return Independent(tuple(blocks), given=(*ev.conjuncts(one.condition), *given))

    def reach(new: Triple | None, by: Principle, *used: Triple) -> None:
        if new is not None and new not in reached:
            statement = claim if wanted in (new, new.mirrored) else written(new)
            above = dict.fromkeys(each for one in used for each in reached[one][1])
            last = by(statement, *[reached[one][0] for one in used])
            reached[new] = reached[new.mirrored] = statement, (*above, last)
            pending.extend((new, new.mirrored))

    pending = list(reached)
    for at, one in enumerate(pending if wanted else ()):
        deadline.check()
        for by, rule in (decomposition, _dropped), (weak_union, _moved):
            for new in rule(one):
                reach(new, by, one)
        for pair in [
            pair
            for other in pending[:at]
            if other.left == one.left
            for pair in ((one, other), (other, one))
        ]:
            reach(_contracted(*pair), contraction, *pair)
        if wanted in reached or len(pending) > _MOST_STATEMENTS:
            break
    return reached[wanted][1] if wanted in reached else ()
