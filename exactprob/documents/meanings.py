"""Translates a textbook's functions, sums and letters into the terms that they stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, without_do
from exactprob.model.node import Expr, Node, Proposition, Unread, map_children, rewrite, walk
from exactprob.model.substitution import substitute
from exactprob.model.terms import DensityAt, Moment, Probability, Term, expectation, probability

_FUNCTION = re.compile(
    r"(?P<kind>[pPfFMmG])(?:_(?P<of>[A-Z][\w,]*)(?:\|(?P<given>[A-Z][\w,]*))?)?(?P<mark>[-']?)"
)
_MOMENT = re.compile(r"(mu|sigma)(?:_([A-Z]\w*))?")
_WHOLE_LINE = (ex.Neg(ex.INFINITY), ex.INFINITY)


@dataclass(frozen=True)
class Meanings:
    """`owners` has the variables of each function whose name leaves them unsaid.

    An f is a pmf if `f_is_mass`, and otherwise a density. For a variable that is `lawful`, f and
    p are whichever it has.
    """

    owners: Mapping[str, tuple[str, ...]]
    f_is_mass: bool
    lawful: frozenset[str] = frozenset()

    def of_laws(self, node: Node) -> Any:
        """p_X(3) is P(X = 3), and likewise for a density and a cdf."""
        return self._translated(node, ("p", "P", "f", "F", "F-", "F'"))

    def of_all(self, node: Node) -> Any:
        """Generating functions too, and a sum or integral against a pmf or density is a mean."""
        return rewrite(self._translated(self.of_laws(node), ("M", "m", "G")), _mean)

    def _translated(self, node: Node, kinds: tuple[str, ...]) -> Any:
        def term(part: Node) -> Node | None:
            found = isinstance(part, ex.Call) and _FUNCTION.fullmatch(part.name)
            if not (isinstance(part, ex.Call) and found and found["kind"] + found["mark"] in kinds):
                return None
            of = _variables(found["of"]) or self.owners.get(part.name.rstrip("-'"), ())
            given = _variables(found["given"])
            if not of or len(of) + len(given) != len(part.arguments):
                return None
            values = [rewrite(argument, term) for argument in part.arguments]
            pairs = [
                (ex.Variable(x), value) for x, value in zip((*of, *given), values, strict=True)
            ]
            conditions = [ev.Compare("=", *pair) for pair in pairs[len(of) :]]
            return self._term(found["kind"] + found["mark"], pairs[: len(of)], conditions)

        return rewrite(node, term)

    def _term(self, kind: str, pairs: list[tuple[Any, Expr]], given: list[Any]) -> Term | None:
        x, at = pairs[0]
        if kind in "Mm" or kind == "G":
            weight = ex.Pow(at, x) if kind == "G" else ex.Apply("exp", (ex.multiply(at, x),))
            return None if pairs[1:] else expectation(weight, *given)
        is_either = kind in "pf" and x.name in self.lawful and not (pairs[1:] or given)
        if kind == "F'" or is_either or (kind == "f" and not self.f_is_mass):
            x, at = map(ex.Tuple, zip(*pairs, strict=True)) if pairs[1:] else (x, at)
            return DensityAt(x, at, given=tuple(given))
        relation: Any = {"F": "<=", "F-": "<"}.get(kind, "=")
        return probability(ev.all_of(*[ev.Compare(relation, *pair) for pair in pairs]), *given)


def _variables(subscript: str | None) -> tuple[str, ...]:
    if subscript and re.fullmatch("[A-Z]{2}", subscript):
        return tuple(subscript)
    return tuple(subscript.split(",")) if subscript else ()


def shows_mass(nodes: Sequence[Node]) -> bool | None:
    """Whether a chain treats its f as a pmf or as a density, if it shows that."""
    parts = [part for node in nodes for part in walk(node)]
    if any(isinstance(part, ex.Integral | ex.Derivative) for part in parts):
        return False
    events = (part.event for part in parts if isinstance(part, Probability))
    points = any(getattr(event, "relation", "") == "=" for event in events)
    return (points or any(isinstance(part, ex.Sum) for part in parts)) or None


def guessed_owners(nodes: Sequence[Node], variables: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The `variables` if they are as many as a function's arguments; else X for f(x)."""
    owners = {}
    for call in (part for node in nodes for part in walk(node) if isinstance(part, ex.Call)):
        letters = [getattr(argument, "name", "").upper() for argument in call.arguments]
        are_lettered = all(len(letter) == 1 for letter in letters)
        if are_lettered and ({*letters} <= {*variables} or len(variables) != len(letters)):
            owners[call.name.rstrip("-'")] = tuple(letters)
        elif len(variables) == len(letters):
            owners[call.name.rstrip("-'")] = tuple(variables)
    return owners


def with_own_names(node: Node) -> Node | None:
    """With no graph, P(Y | do(X = 1)) is about another name, of which Y tells nothing."""
    if isinstance(node, Potential) and all(isinstance(v, ex.Number) for _, v in node.settings):
        settings = ",".join(sorted(f"{x.name}={vars(v)['value']}" for x, v in node.settings))
        return type(node.subject)(f"{node.subject.name}_{settings}")
    if isinstance(node, Term) and (plain := without_do(node)) is not node:
        return node if (named := rewrite(plain, with_own_names)).contains(Potential) else named
    return None


def with_moments(node: Node, variables: Sequence[str]) -> Any:
    """μ_X is E[X] and σ_X is SD(X); with no subscript they are those of the only variable."""

    def moment(part: Node) -> Node | None:
        found = isinstance(part, ex.Parameter) and _MOMENT.fullmatch(part.name)
        if not found or not (found[2] or len(variables) == 1):
            return None
        return Moment("E" if found[1] == "mu" else "SD", (ex.Variable(found[2] or variables[0]),))

    return rewrite(node, moment)


def _mean(node: Node) -> Node | None:
    if not isinstance(node, ex.Sum | ex.Integral):
        return None
    binders: list[ex.Binder] = [node]
    while type(inner := binders[-1].body) is type(node):
        binders.append(inner)
    return _weighted(binders, inner) or map_children(node, lambda child: rewrite(child, _mean))


def _weighted(binders: list[ex.Binder], body: Expr) -> Expr | None:
    match body:
        case ex.Add() | ex.Neg():
            parts = [_weighted(binders, part) for part in body.children]  # type: ignore[arg-type]
            filled = iter(parts)
            return None if None in parts else map_children(body, lambda _: next(filled))  # type: ignore[arg-type,return-value]
    factors = body.factors if isinstance(body, ex.Mul) else (body,)
    for weight in factors:
        if isinstance(weight, Term) and (found := _places(binders, weight)):
            variables, others = found
            rest = ex.multiply(*[factor for factor in factors if factor is not weight])
            if rest.contains(Term) or isinstance(rest, Term):
                return None
            events = [*others, *[e for binder in binders for e in _within(binder)]]
            event, rest = substitute(ev.all_of(*events), variables), substitute(rest, variables)
            if rest == ex.ONE:
                return probability(event, *weight.given) if events else ex.ONE
            whole = ex.multiply(rest, ex.Indicator(event)) if events else rest
            return expectation(whole, *weight.given)
    return None


def _places(
    binders: list[ex.Binder], weight: Term
) -> tuple[dict[Expr, Expr], list[Proposition]] | None:
    """The variable that each bound letter is a value of, and the rest of the weight's event."""
    letters = {binder.index for binder in binders}
    events: list[Any] = []
    if isinstance(weight, DensityAt):
        events = _points(weight)
    elif isinstance(weight, Probability) and isinstance(binders[0], ex.Sum):
        events = [*ev.conjuncts(weight.event)]
    points = [e for e in events if isinstance(e, ev.Compare) and e.relation == "="]
    variables = {point.right: point.left for point in points if point.right in letters}
    others = [e for e in events if e not in points or e.right not in letters]
    is_free = letters.isdisjoint(walk(ex.Tuple(weight.given)))  # type: ignore[arg-type]
    is_marginal = others and isinstance(weight, DensityAt)
    return (
        (variables, others)
        if len(variables) == len(letters) and is_free and not is_marginal
        else None
    )


def _within(binder: ex.Binder) -> list[Proposition]:
    if isinstance(binder.low, Unread):
        return []
    ends = ((binder.low, binder.index), (binder.index, binder.high))
    return [ev.Compare("<=", *pair) for pair in ends if not {*pair} & {*_WHOLE_LINE}]


def with_no_lumps(node: Node) -> Any:
    """For variables with densities: each bound from above is <=, and each from below is >."""

    def alike(part: Node) -> Node | None:
        if not isinstance(part, ev.Compare) or part.relation[0] not in "<>":
            return None
        is_above = (part.relation[0] == "<") == part.left.is_random
        relation: Any = part.relation[0] + "=" * is_above
        return ev.Compare(relation, part.left, part.right)

    return rewrite(node, alike)


def with_cdfs(node: Node) -> Any:
    """P(a < X <= b) is P(X <= b) - P(X <= a), since whoever writes it has a below b."""

    def difference(part: Node) -> Node | None:
        match part:
            case Probability(ev.And((ev.Compare("<" | "<=" as sign, low, x), ev.Compare() as top))):
                if top.left == x and top.relation[0] == "<" and part.parameters:
                    below = ev.Compare("<=" if sign == "<" else "<", x, low)
                    return ex.subtract(replace(part, event=top), replace(part, event=below))
        return None

    return rewrite(node, difference)


def as_masses(node: Node) -> Any:
    """Densities at plain letters obey the rules of pmfs, with sums for integrals."""

    def mass(part: Node) -> Node | None:
        if isinstance(part, ex.Integral) and (part.low, part.high) == _WHOLE_LINE:
            return ex.Sum(part.index, Unread("all"), Unread("all"), rewrite(part.body, mass))
        points = _points(part) if isinstance(part, DensityAt) else []
        if points and all(isinstance(point.right, ex.Parameter | ex.Dummy) for point in points):
            return probability(ev.all_of(*points), *getattr(part, "given", ()))
        return None

    return rewrite(node, mass)


def over_all_values(node: Node) -> Any:
    """A mean's limits, such as 0 and ∞, are taken to cover all the values of its variable."""

    def unlimited(part: Node) -> Node | None:
        if not (isinstance(part, ex.Sum | ex.Integral) and isinstance(part.body, ex.Mul)):
            return None
        is_wide = part.low in (ex.ZERO, ex.ONE) and not isinstance(part.high, ex.Number)
        return replace(part, low=Unread("all"), high=Unread("all")) if is_wide else None

    return rewrite(node, unlimited)


def _points(density: DensityAt) -> list[ev.Compare]:
    sides = [s.items if isinstance(s, ex.Tuple) else (s,) for s in (density.variable, density.at)]
    return [ev.Compare("=", *pair) for pair in zip(*sides, strict=False)]
