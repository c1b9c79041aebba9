"""The uses of one statement of independence in a step, from its definition to its corollaries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from exactprob.checking.proofs import axioms
from exactprob.checking.proofs.formulas import Formulas, Rule
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Independent
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, Probability, Term


@dataclass(frozen=True)
class Independence:
    formulas: Formulas
    fact: Independent

    def ladders(self) -> list[list[Rule]]:
        """In each, a later rule rests on the earlier ones."""
        by_definition = partial(self._factored, conditional=False, derived=False)
        dropping = partial(self._factored, conditional=True, derived=False)
        of_functions = partial(self._factored, conditional=True, derived=True)
        return [
            [by_definition, dropping, of_functions],
            [
                self._product_of_means,
                partial(self._uncorrelated, "Cov"),
                partial(self._uncorrelated, "Var"),
            ],
        ]

    def _owners(self, node: Node) -> set[int] | None:
        """The blocks of which it is a function."""
        owners, rest = set(), node
        for at, block in enumerate(self.fact.blocks):
            for item in block.items if isinstance(block, ex.Tuple) else [block]:
                item = item.event if isinstance(item, ex.Indicator) else item
                less = substitute(
                    rest, {item: ev.ALWAYS if isinstance(item, Proposition) else ex.ZERO}
                )
                owners |= {at} if less != rest else set()
                rest = less
        return None if rest.mentions else owners

    def _groups(self, parts: Sequence[Node]) -> list[tuple[set[int], list[int]]]:
        """The blocks, and the places of the parts, in groups that share no block."""
        groups: list[tuple[set[int], list[int]]] = []
        for at, part in enumerate(parts):
            if (owners := self._owners(part)) is None:
                return []
            places = [at]
            for group in [group for group in groups if group[0] & owners]:
                groups.remove(group)
                owners, places = owners | group[0], places + group[1]
            groups.append((owners, places))
        return groups

    def _beyond(self, term: Term) -> list[Any] | None:
        """The term's conditions other than the fact's own; None if it lacks one of those."""
        rest: list[Any] = list(ev.conjuncts(term.condition))
        for own in self.fact.given:
            matching = [c for c in rest if c == own or _fixes(c, own)]
            if not matching:
                return None
            rest.remove(matching[0])
        return rest

    def _factored(self, term: Any, *, conditional: bool, derived: bool) -> sympy.Expr | None:
        """Unless it is `derived`, each factor is about one block, and is it if that is an event."""
        more = self._beyond(term) if axioms.is_plain(term, Probability) else None
        if more is None or (more and not conditional):
            return None
        events, base = self._conjuncts(term.event), [c for c in term.given if c not in more]
        parts = [*events, *more]
        groups = self._groups(parts)
        if len(groups) < 2:
            return None
        factors = []
        for owners, places in groups:
            if not (derived or self._is_block(owners, ev.all_of(*[parts[at] for at in places]))):
                return None
            event = ev.all_of(*[parts[at] for at in places if at < len(events)])
            given = ev.all_of(*base, *[parts[at] for at in places if at >= len(events)])
            factors.append(self.formulas.chance(event, given))
        return math.prod(factors)

    def _conjuncts(self, event: Proposition) -> list[Proposition]:
        if isinstance(event, ev.And) and event not in self.fact.blocks:
            return [part for each in event.parts for part in self._conjuncts(each)]
        return [event]

    def _is_block(self, owners: set[int], event: Proposition) -> bool:
        blocks = [self.fact.blocks[at] for at in owners]
        if all(isinstance(block, Proposition) for block in blocks):
            return self.formulas.logic.are_equal(ev.all_of(*blocks), event)  # type: ignore[arg-type]
        return len(blocks) == 1

    def _product_of_means(self, term: Any) -> sympy.Expr | None:
        if not axioms.is_plain(term, Moment, "E") or self._beyond(term) != []:
            return None
        formulas = self.formulas
        (factor, product), *others = formulas.summands(formulas.variable(term.arguments[0]))
        parts = sympy.Mul.make_args(product)
        groups = [] if others else self._groups([self._random(part) for part in parts])
        means = [
            formulas.moment("E", [math.prod(parts[at] for at in places)], term.condition)
            for _, places in groups
        ]
        return factor * math.prod(means) if means[1:] else None

    def _random(self, formula: sympy.Expr) -> Node:
        return ex.Tuple(tuple(map(self.formulas.node, self.formulas.random(formula))))

    def _uncorrelated(self, kind: str, term: Any) -> sympy.Expr | None:
        """A covariance of two blocks is 0, and so a variance is the sum of the blocks'."""
        formulas = self.formulas
        if not axioms.is_plain(term, Moment, kind) or self._beyond(term) != []:
            return None
        whole = axioms.bilinearity(formulas, ("Cov", "Var"), term)
        assert whole is not None
        pairs = {
            s: formulas.atoms[s].arguments
            for s in formulas.symbols(whole)
            if formulas.atoms[s].kind == "Cov"
        }
        zeros = [
            s for s, pair in pairs.items() if len(self._groups([*map(self._random, pair)])) == 2
        ]
        return whole.xreplace(dict.fromkeys(zeros, sympy.S.Zero)) if zeros else None


def _fixes(condition: Proposition, variable: Node) -> bool:
    match condition:
        case ev.Compare("=", left, right):
            return left == variable and not right.is_random
    return False
