"""How a rule is stated: it offers other ways to write a term, and the planner picks one."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.inference.results import Basis, Conditions
from exactprob.model.node import Expr, Node

Role = Literal["reason", "opening", "background"]


@dataclass(frozen=True)
class Explanation:
    """Whole sentences for a typeset page, with LaTeX between dollar signs (two for a display).

    #0, #1, ... stand for the `gaps`; #0s is a plural in words, and a stacked fraction in maths.
    In maths, #E, #P, #V and #C are the page's signs for E, P, Var and Cov; #I is I or a spare.
    It takes the place of the step's remark, unless it is only "background". An "opening" comes
    before the calculations that the step draws on.
    """

    text: str
    gaps: tuple[Node, ...] = ()
    role: Role = "reason"


def saying(text: str, *gaps: Node, role: Role = "reason") -> tuple[Explanation, ...]:
    return (Explanation(text, gaps, role),)


@dataclass(frozen=True)
class Rewrite:
    """The term equals `after`. The terms in `after` are derived in their turn.

    - `provided`: terms that must be positive.
    - `uses`: other terms whose values it takes.
    - `because`: statements shown beside the rule's name.
    - `explained`: the key idea, said before the display.
    - `then`: the next line, which rewrites the whole of `after` and names its own `rule`.
    - `equations`: each is an expression and its Rewrite, shown first and left unevaluated.
    - `cost`: about the number of lines; the cheapest route is taken.
    - `inline`: done inside the line that needs it, and not on a line of its own.
    - `assuming`: conditions on a letter that it brings in, which the working then states.
    - `onward`: it only prepares for the route that is asked for, which its terms then take.
    - `basis`: if it is not that of the rule. `source` is filled in by the rule.
    """

    after: Expr
    provided: tuple[Expr, ...] = ()
    uses: tuple[Expr, ...] = ()
    because: tuple[Node, ...] = ()
    remark: str = ""
    explained: tuple[Explanation, ...] = ()
    then: Rewrite | None = None
    equations: tuple[tuple[Expr, Rewrite], ...] = ()
    rule: str = ""
    cost: float = 1
    inline: bool = False
    assuming: Conditions = ()
    onward: bool = False
    basis: Basis | None = None
    source: Origin | None = field(default=None, compare=False)

    @property
    def lines(self) -> Iterator[Rewrite]:
        yield self
        if self.then:
            yield from self.then.lines

    @property
    def result(self) -> Expr:
        return self.then.result if self.then else self.after

    def followed_by(self, last: Rewrite) -> Rewrite:
        """This rewrite with one more line at its end."""
        return replace(self, then=self.then.followed_by(last) if self.then else last)


Offer = Callable[[Any, "Knowledge"], Iterable[Rewrite]]


@dataclass(frozen=True)
class Rule:
    name: str
    on: Any
    offer: Offer
    basis: Basis | None
    by: str = ""
    is_causal: bool | None = False

    def __reduce__(self) -> tuple[object, ...]:
        """It is pickled by name, as the function that it is made from would be."""
        return pkgutil.resolve_name, (f"{self.offer.__module__}:{self.offer.__name__}",)

    def __call__(self, term: Expr, known: Knowledge) -> Iterator[Rewrite]:
        if isinstance(term, self.on) and self.is_causal in (None, known.is_causal(term)):
            for rewrite in self.offer(term, known):
                basis = rewrite.basis or self.basis
                source = Origin(self, term, basis, known.by, rewrite.explained)
                yield replace(rewrite, rule=rewrite.rule or self.name, source=source)


@dataclass(frozen=True)
class Origin:
    """The rule that gave some lines, the term to which it was applied, and the route asked for."""

    rule: Rule
    term: Expr
    basis: Basis | None
    by: Approach | None = None
    explained: tuple[Explanation, ...] = field(default=(), compare=False)


def rule(
    name: str, *, on: Any, basis: Basis | None = None, by: str = "", is_causal: bool | None = False
) -> Callable[[Offer], Rule]:
    """Make a rule for the terms of class `on`.

    With no `basis`, its lines are identities, and are proved from their two sides or not shown.
    One that only reads the facts is "proved", and a standard theorem "cited", if the checker gets
    the same lines from it with no engine. Failing that, they are "cross-checked" against inference.
    A rule that takes its values from the engine is "computed". One with a route in `by` is tried
    only when that route is asked for, and only on the terms that have to take it.
    A term with an intervention in it is left to the rules that say so; None is for any term.
    """
    return lambda offer: Rule(name, on, offer, basis, by, is_causal)
