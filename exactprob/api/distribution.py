"""The law of one variable: its pmf or density, cdf, quantiles, mgf and family."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Misuse, Undecided
from exactprob.inference.finite.rows import valued
from exactprob.inference.laws.outline import ALONE, Outline, free_point
from exactprob.laws.constructors import Law
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.handle import Arguments
from exactprob.model.node import Expr, Node
from exactprob.model.scope import declared_by
from exactprob.model.sequences import Sequence
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Given, Quantile, Term, expectation, probability
from exactprob.printing.blocks import Block, Display, Paragraph, Tabular, page
from exactprob.printing.chain_layout import Chain, Line
from exactprob.printing.tabular import Grid

if TYPE_CHECKING:
    from exactprob.api.population import Population

_MOST_SHOWN = 40
_TERMS: dict[str, Callable[[Expr, Expr, Given], Term]] = {
    "pmf": lambda x, at, given: probability(ev.Compare("=", x, at), *given),
    "density": lambda x, at, given: DensityAt(x, at, given=given),
    "cdf": lambda x, at, given: probability(ev.Compare("<=", x, at), *given),
    "quantile": lambda x, at, given: Quantile(x, at, given=given),
    "mgf": lambda x, at, given: expectation(ex.Apply("exp", (ex.Mul((at, x)),)), *given),
}


def distribution(population: Population, variable: Node, given: Given) -> Distribution:
    if isinstance(variable, Sequence):
        raise Misuse("distribution takes one variable, such as a sequence's sum or an element.")
    return Distribution(population, valued(variable), given)


class Distribution:
    """Each function takes a number or a symbol; with no argument, it gives its formula.

    >>> from exactprob import Population
    >>> model = Population("Q ~ Uniform(0, 1)", "H ~ Binomial(10, Q)")
    >>> posterior = model.distribution("Q", given="H = 7")
    >>> posterior.family, posterior.cdf(0.5)
    ('Beta', 29/256)
    """

    def __init__(self, population: Population, variable: Expr, given: Given) -> None:
        self._population, self._variable, self._given = population, variable, given
        self._name = population._engine.show(variable)
        declaration = population._scope.names.get(getattr(variable, "name", ""))
        self._labels = dict(declaration.labels) if declaration else {}
        with deadline.limited():
            mean = population._engine.lower(expectation(variable, *given), population._among)
            self._outline = Outline(population._engine, mean)

    def __reduce__(self) -> tuple[Any, ...]:
        return Distribution, (self._population, self._variable, self._given)

    def pmf(self, value: object = None) -> sympy.Expr:
        """The probability of a value."""
        outline = self._outline
        if outline.kind == "continuous":
            raise Misuse(f"{self._name} is continuous, so it has no pmf. Use density or cdf.")
        word = isinstance(value, str | tuple) and (outline.has_words or self._labels)
        population, at = self._read(Arguments().value(value) if word else value, "k")
        if at.parameters and outline.member is not None:
            return self._formula(population, to_sympy(at))
        if at.parameters and outline.table is not None:
            rows = [(chance, sympy.Eq(to_sympy(at), v)) for v, chance in outline.numbers]
            return _branches(population, rows)
        return self._ask("pmf", population, at)

    def density(self, value: object = None) -> sympy.Expr:
        """The density at a value."""
        if self._outline.kind in ("discrete", "mixed"):
            raise Misuse(
                f"{self._name} has values of positive probability, so it has no density. "
                "Use pmf or cdf."
            )
        population, at = self._read(value, "x")
        if at.parameters and self._outline.member is not None:
            return self._formula(population, to_sympy(at))
        return self._ask("density", population, at)

    def cdf(self, value: object = None) -> sympy.Expr:
        """The probability of a value or less."""
        population, at = self._read(value, "x")
        if at.parameters and self._outline.table is not None and self._outline.law is None:
            values, chances = zip(*self._outline.numbers, strict=True)
            steps = zip(itertools.accumulate(chances), values, strict=True)
            return _branches(population, [(p, to_sympy(at) >= v) for p, v in steps][::-1])
        return self._ask("cdf", population, at)

    def quantile(self, level: object = None) -> sympy.Expr:
        """The least value at which the cdf reaches `level`."""
        return self._ask("quantile", *self._read(level, "q"))

    def mgf(self, t: object = None) -> sympy.Expr:
        """E[exp(tX)], which is oo where that diverges."""
        (population, at), outline = self._read(t, "t"), self._outline
        if outline.table is None:
            return self._ask("mgf", population, at)
        x = population._answer(ex.Add((at, ex.ZERO))).value
        total = sympy.Add(*[chance * sympy.exp(v * x) for v, chance in outline.numbers])
        return population._outward((outline.member and outline.member.mgf(x)) or total)

    @property
    def family(self) -> str | None:
        """The name of its family in `exactprob.laws`, if it is found to have one."""
        return self._outline.law.family if self._outline.law else None

    @property
    def law(self) -> Law | None:
        """That family's member, which another variable can follow."""
        law, names = self._outline.law, self._population._scope.names
        if law is None:
            return None
        return Law(law, {name: names.get(name, new) for name, new in declared_by(law).items()})

    def _read(self, thing: object, letter: str) -> tuple[Population, Any]:
        if thing is None:
            engine = self._population._engine
            is_joint = letter in "kx" and self._outline.table is None
            thing = free_point(engine, self._variable if is_joint else ALONE, letter)
        population, node = self._population._reading(thing, "term")
        if node.is_random:
            raise Misuse(f"{thing!r} is random. Give a number or a symbol.")
        return population, population._engine.parameters.put_in(node)

    def _ask(self, function: str, population: Population, at: Expr) -> sympy.Expr:
        """A formula in a finite variable is found from its table alone."""
        if self._outline.table is not None and (at.parameters or function == "quantile"):
            answer = self._outline.alone().answer(_TERMS[function](ALONE, at, ()))
        else:
            answer = population._answer(_TERMS[function](self._variable, at, self._given))
        return population._outward(answer.value)

    def _formula(self, population: Population, x: Any) -> sympy.Expr:
        """The family's pmf or density, as textbooks print it."""
        member = self._outline.member
        low, high = member.support
        inside = [sympy.Contains(x, sympy.S.Integers)] if member.discrete else []
        inside += [c for end, c in ((low, x >= low), (high, x <= high)) if not end.is_infinite]
        needed = [c for c in inside if not population._engine.parameters.implies(c)]
        return population._outward(sympy.Piecewise((member.at(x), sympy.And(*needed)), (0, True)))

    def _blocks(self) -> list[Block]:
        scope, among, outline = self._population._scope, self._population._among, self._outline
        found: list[Block] = []
        if outline.law is not None:
            stated = Follows(self._variable, outline.law, given=self._given)
            found.append(Display(Chain(stated, among=among), scope))
        if outline.table is not None and len(outline.table) <= _MOST_SHOWN:
            return [*found, Tabular(self._grid(outline.table), scope)]
        if outline.table is not None and outline.law is None:
            return [
                Paragraph(f"{self._name} has {len(outline.table):,} values: ask for its table.")
            ]
        other = "density" if outline.has_words else "cdf"
        function = {"discrete": "pmf", "continuous": "density"}.get(outline.kind or "", other)
        _, at = self._read(None, "k" if function == "pmf" else "x")
        try:
            line = Line("=", getattr(self, function)(at))
        except Undecided:
            words = (
                f"No formula was found for the law of {self._name}: ask for its cdf at a number."
            )
            return found or [Paragraph(words)]
        term = _TERMS[function](self._variable, at, self._given)
        return [*found, Display(Chain(term, [line], among), scope)]

    def _grid(self, table: dict[Any, Any]) -> Grid:
        numeric = not any(isinstance(value, str | tuple | Expr) for value in table)
        rows = [
            [
                self._labels.get(value, value if isinstance(value, str) else ex.literal(value)),
                chance,
            ]
            for value, chance in (sorted(table.items()) if numeric else table.items())
        ]
        return Grid([self._variable, "probability"], rows)

    def __repr__(self) -> str:
        return page(self._blocks(), "text")

    def latex(self) -> str:
        return page(self._blocks(), "latex")

    def markdown(self) -> str:
        return page(self._blocks(), "markdown")

    _repr_latex_, _repr_markdown_ = latex, markdown


def _branches(population: Population, branches: list[tuple[Any, Any]]) -> sympy.Expr:
    return population._outward(sympy.Piecewise(*branches, (0, True), evaluate=False))
