"""The stationary and limiting laws of a chain."""

import math
from collections.abc import Iterable
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.errors import InvalidVariable, Undecided, Undefined, Undetermined
from exactprob.inference.finite.cells import takes
from exactprob.inference.results import Answer, Conditions, Extent
from exactprob.inference.sequences.automaton.linear_systems import (
    Field,
    Visits,
    classes,
    is_closed,
    parts,
    ratio,
)
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.statistics.indices import dummies, split, whole
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, rewrite, walk
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Probability

METHOD = "solving the balance equations"


class LongRun:
    """`closed` has the classes of states that the chain never leaves."""

    def __init__(self, facts: Facts, term: sq.LongRun) -> None:
        self.engine, self.term = facts.engine, term
        name = term.sequence.name
        chain, *others = facts.processes[name]
        if not isinstance(chain, sq.Chain):
            raise InvalidVariable(f"{name} is not a chain, so it has no {term.method} law.")
        if others or chain.given or chain.step.mentions:
            raise Undecided(f"The step of {name} depends on a variable. Give that a value.")
        self.setting = Processes(facts.engine, {name: sq.Chain(chain.sequence, chain.step)})
        self.rows = self.setting.rows[name]
        self.closed = [members for members in classes(self.rows) if is_closed(members, self.rows)]
        self.state = ex.value_of(term.state)
        if self.state not in self.rows:
            raise InvalidVariable(f"The chain {name} has no state {self.engine.show(term.state)}.")
        self.home = next((members for members in self.closed if self.state in members), None)

    def _chances(self, states: Iterable[Any]) -> dict[Any, dict[Any, Field]]:
        ring = self.setting.ring
        return {s: {t: ratio(*ring.fraction(w)) for t, w in self.rows[s].items()} for s in states}

    @cached_property
    def _return(self) -> tuple[Field, Field]:
        """The state's mean return time, and the determinant of the equations for that."""
        rows = self._chances(self.home or ())
        leaving = rows.pop(self.state)
        solver = Visits(rows)
        return sum(solver.of(leaving).values(), ratio(1, 1)), solver.determinant

    def _share(self) -> sympy.Expr:
        """The state's stationary probability within its class: one over its mean return time."""
        length, below = parts(self._return[0])
        return self.setting.ring.quotient([below], [length])

    def _no_more_classes(self) -> Conditions:
        """When a chance is 0, no state that the chain left becomes closed off, and the state's
        class does not split. The stationary laws are then as many as before, and continuous."""
        if not self.setting.doubts:
            return ()
        passed = [s for s in self.rows if not any(s in members for members in self.closed)]
        sizes = [Visits(self._chances(passed)).determinant]
        # By the Markov chain tree theorem, this product is the weight of all spanning trees.
        sizes += [self._return[0] * self._return[1]] if self.home else []
        return tuple(sympy.Ne(self.setting.ring.quotient([parts(s)[0]], [1]), 0) for s in sizes)

    def stationary(self) -> Answer:
        needs = self._no_more_classes()
        if self.home is None:
            return Answer(sympy.S.Zero, needs, METHOD)
        if len(self.closed) == 1:
            return Answer(self._share(), needs, METHOD)
        show = self.engine.show
        listed = " and ".join(
            show(ev.Values(tuple(ex.literal(s) for s in self.rows if s in c))) for c in self.closed
        )
        extent = Extent(sympy.S.Zero, self._share(), (), (), needs)
        raise Undetermined(
            f"{show(self.term)} is not determined: the stationary law is not unique, and allows "
            f"anything from 0 to {show(extent.high)}.\nThe chain has the closed classes {listed}, "
            "and any mixture of their laws is stationary.\n"
            "For the long run from a given start, ask for "
            f"{self.term.sequence.name}.limiting({show(self.term.state)}).",
            bounds=extent,
        )

    def limiting(self) -> tuple[Expr, Needs]:
        """The limit as arithmetic of other terms, where every move can be made."""
        term, needs = self.term, Needs(provisos=tuple(self.setting.doubts))
        indices = [whole(p.index) for g in term.given for p in walk(g) if isinstance(p, sq.Element)]
        if None in indices or term.given_variables or term.contains(sq.Summary):
            shown = self.engine.show(term)
            raise Undecided(f"{shown} can be found only given elements at fixed indices.")
        if self.home is None:
            never = ex.Mul((ex.ZERO, Probability(term.condition, given=term.given)))
            return never if term.given else ex.ZERO, needs
        later = sq.Slice(term.sequence, ex.Number(max(indices, default=0)))  # type: ignore[type-var,arg-type]
        arrival = sq.Summary(later, "first", (ev.Values(tuple(map(ex.literal, self.home))),))
        arrives = Probability(ev.Compare("<", arrival, ex.INFINITY), given=term.given)
        self._require_even_phases(arrival)
        share, is_sure = from_sympy(self._share()), len(self.closed) == 1 and not term.given
        return share if is_sure else ex.Mul((share, arrives)), needs

    def _require_even_phases(self, arrival: sq.Summary) -> None:
        """A periodic class passes its mass round, so a limit needs the same in each phase."""
        depth, pending = {self.state: 0}, [self.state]
        for state in pending:
            pending += [t for t in self.rows[state] if t not in depth]
            depth |= {t: depth[state] + 1 for t in self.rows[state] if t not in depth}
        period = math.gcd(*[depth[s] + 1 - depth[t] for s in depth for t in self.rows[s]])
        if period == 1:
            return
        where = sq.Element(self.term.sequence, arrival)
        when = ex.Apply("mod", (arrival, ex.Number(period)))

        def phase(k: int) -> Proposition:
            places = [
                ev.And((takes(where, state), takes(when, (steps - k) % period)))
                for state, steps in depth.items()
            ]
            return ev.And((ev.Compare("<", arrival, ex.INFINITY), ev.Or(tuple(places))))

        first, *others = [Probability(phase(k), given=self.term.given) for k in range(period)]
        even = self.engine.decide(ev.all_of(*[ev.Compare("=", first, share) for share in others]))
        why = f"the state has period {period}, so its probability keeps swinging"
        if even.status == "never":
            raise Undefined(
                f"{self.engine.show(self.term)} does not exist: {why}.\n"
                "For the long-run share of time, ask for the stationary law."
            )
        if even.status != "always":
            raise Undecided(
                f"{self.engine.show(self.term)} need not exist: {why} from most starts.\n"
                "State the start, or ask for the stationary law."
            )


def as_limiting(facts: Facts, expr: Expr) -> Any:
    """`expr` with each limit of P(X_n = state | ...) as n grows written as X.limiting(state)."""

    def rule(node: Node) -> Node | None:
        if not (isinstance(node, ex.Limit) and node.towards == ex.INFINITY):
            return None
        match node.body:
            case Probability(ev.Compare("=", sq.Element(chain, index), state), given=given):
                fixed = not any(map(dummies, (state, *given)))
                is_chain = isinstance(facts.processes.get(chain.name, [None])[0], sq.Chain)
                if fixed and is_chain and split(index)[0] == node.index:
                    return sq.LongRun(chain, "limiting", state, given=given)
        return None

    return rewrite(expr, rule)
