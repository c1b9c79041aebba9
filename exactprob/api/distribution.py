"""The law of one variable: its pmf or density, cdf, quantiles, mgf and family."""

from __future__ import annotations

import itertools
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import InvalidVariable, Misuse, Undecided, Undefined
from exactprob.inference.finite.rows import valued
from exactprob.inference.laws.kernels import is_wide
from exactprob.inference.laws.recognition import named_law
from exactprob.inference.results import Premise
from exactprob.laws import families
from exactprob.laws.calls import Law
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.facts import Fact
from exactprob.model.handle import Arguments
from exactprob.model.node import Expr, Node
from exactprob.model.scope import declared_by
from exactprob.model.sequences import Sequence
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import DensityAt, Given, Moment, Quantile, Term, expectation, probability
from exactprob.printing.blocks import Block, Display, Paragraph, Tabular, page
from exactprob.printing.chains import Chain, Line
from exactprob.printing.tables import Grid

if TYPE_CHECKING:
    from exactprob.api.population import Population

_MOST_SHOWN = 40
_ALONE = ex.Variable("the variable")


def distribution(population: Population, variable: Node, given: Given) -> Distribution:
    if isinstance(variable, Sequence):
        raise Misuse("distribution takes one variable, such as a sequence's sum or an element.")
    found = Distribution(population, valued(variable), given)
    found._kind  # noqa: B018 (a law that is not determined is refused at once)
    return found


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

    def pmf(self, value: object = None) -> sympy.Expr:
        """The probability of a value."""
        if self._kind == "continuous":
            raise Misuse(f"{self._name} is continuous, so it has no pmf. Use density or cdf.")
        word = isinstance(value, str | tuple) and self._table is not None and self._has_words
        population, at = self._read(Arguments().value(value) if word else value, "k")
        if at.parameters and self._member is not None:
            return self._formula(population, to_sympy(at))
        if at.parameters and self._table is not None:
            x = to_sympy(at)
            return self._branches(population, [(p, sympy.Eq(x, v)) for v, p in self._numbers])
        return self._ask(population, lambda x, given: probability(ev.Compare("=", x, at), *given))

    def density(self, value: object = None) -> sympy.Expr:
        """The density at a value."""
        if self._kind in ("discrete", "mixed"):
            raise Misuse(
                f"{self._name} has values of positive probability, so it has no density. "
                "Use pmf or cdf."
            )
        population, at = self._read(value, "x")
        if at.parameters and self._member is not None:
            return self._formula(population, to_sympy(at))
        return self._ask(population, lambda x, given: DensityAt(x, at, given=given))

    def cdf(self, value: object = None) -> sympy.Expr:
        """The probability of a value or less."""
        population, at = self._read(value, "x")
        if at.parameters and self._table is not None and self._law is None:
            values, chances = zip(*self._numbers, strict=True)
            steps = zip(itertools.accumulate(chances), values, strict=True)
            return self._branches(population, [(p, to_sympy(at) >= v) for p, v in steps][::-1])
        return self._ask(population, lambda x, given: probability(ev.Compare("<=", x, at), *given))

    def quantile(self, level: object = None) -> sympy.Expr:
        """The least value at which the cdf reaches `level`."""
        population, at = self._read(level, "q")
        return self._ask(population, lambda x, given: Quantile(x, at, given=given))

    def mgf(self, t: object = None) -> sympy.Expr:
        """E[exp(tX)], which is oo where that diverges."""
        population, at = self._read(t, "t")
        x = to_sympy(at)
        if self._table is not None and self._member is not None and self._member.mgf(x):
            return population._outward(self._member.mgf(x))
        if self._table is not None:
            terms = [p * sympy.exp(v * x) for v, p in self._numbers]
            return population._outward(sympy.Add(*terms))
        power = lambda x: ex.Apply("exp", (ex.Mul((at, x)),))  # noqa: E731
        return self._ask(population, lambda x, given: expectation(power(x), *given))

    @property
    def family(self) -> str | None:
        """The name of its family in `exactprob.laws`, if it is found to have one."""
        return self._law and self._law.family

    @property
    def law(self) -> Law | None:
        """That family's member, which another variable can follow."""
        if self._law is None:
            return None
        names = self._population._scope.names
        return Law(self._law, {n: names.get(n, new) for n, new in declared_by(self._law).items()})

    @property
    def _name(self) -> str:
        return self._population._engine.show(self._variable)

    @cached_property
    def _lowered(self) -> Moment:
        population = self._population
        term = expectation(self._variable, *self._given)
        with deadline.limited():
            return population._engine.lower(term, population._among)  # type: ignore[no-any-return]

    @cached_property
    def _table(self) -> dict[ex.Value, Any] | None:
        """The probability of each value, if they can be listed."""
        engine, term = self._population._engine, self._lowered
        if term.given_variables:
            return None
        with deadline.limited():
            try:
                if any(
                    is_wide(p.statement) and p.statement.variable == term.arguments[0]
                    for p in engine.premises
                ):  # type: ignore[attr-defined]
                    return None
                return {
                    v: p
                    for (v,), p in engine.joint(term.arguments, term.condition).items()
                    if p != 0
                }
            except Undecided:
                deadline.check()
                return None

    @property
    def _has_words(self) -> bool:
        declaration = self._population._scope.names.get(getattr(self._variable, "name", ""))
        words = any(isinstance(value, str | tuple) for value in self._table or ())
        return words or bool(declaration and declaration.labels)

    @cached_property
    def _numbers(self) -> list[tuple[Any, Any]]:
        table = self._table or {}
        if any(isinstance(v, str | tuple) or ex.literal(v).parameters for v in table):
            raise InvalidVariable(
                f"The values of {self._name} are not all numbers, so there is no such formula.\n"
                "Ask for the pmf at one value, or for its table."
            )
        return sorted(
            [(to_sympy(ex.literal(v)), p) for v, p in table.items()], key=lambda row: row[0]
        )

    @cached_property
    def _kind(self) -> str | None:
        """ "discrete", "continuous" or "mixed"; None if no formula shows which."""
        if self._table is not None:
            return "discrete"
        population, at = self._read(None, "x")
        try:
            atoms = population._answer(
                probability(ev.Compare("=", self._variable, at), *self._given)
            )
            if atoms.value == 0:
                return "continuous"
            density = population._answer(DensityAt(self._variable, at, given=self._given))
        except Undecided:
            return None
        return "discrete" if density.value == atoms.value else "mixed"

    @cached_property
    def _law(self) -> st.Law | None:
        if self._kind == "mixed" or any(isinstance(v, str | tuple) for v in self._table or ()):
            return None
        engine, term = self._population._engine, self._lowered
        with deadline.limited():
            return named_law(
                engine, term.arguments[0], term.given, is_discrete=self._kind != "continuous"
            )

    @cached_property
    def _member(self) -> Any:
        return None if self._law is None or self._law.is_random else families.member(self._law)

    def _formula(self, population: Population, x: Any) -> sympy.Expr:
        """The family's pmf or density, as textbooks print it."""
        low, high = self._member.support
        inside = [sympy.Contains(x, sympy.S.Integers)] if self._member.discrete else []
        inside += [c for end, c in ((low, x >= low), (high, x <= high)) if not end.is_infinite]
        needed = [c for c in inside if not population._engine.parameters.implies(c)]
        return population._outward(
            sympy.Piecewise((self._member.at(x), sympy.And(*needed)), (0, True))
        )

    def _read(self, thing: object, letter: str) -> tuple[Population, Any]:
        names = self._population._scope.names
        if thing is None:
            letters = itertools.chain([letter], (f"{letter}_{i}" for i in itertools.count(1)))
            thing = ex.Parameter(next(name for name in letters if name not in names))
        population, node = self._population._reading(thing, "term")
        if node.is_random:
            raise Misuse(f"{thing!r} is random. Give a number or a symbol.")
        return population, node

    def _ask(self, population: Population, term_of: Any) -> sympy.Expr:
        """A finite variable is asked about by itself, where each of its laws has a formula."""
        term: Term = term_of(self._variable, self._given)
        formula = term.parameters - self._lowered.parameters or isinstance(term, Quantile)
        if self._table is None or not formula:
            return population._outward(population._answer(term).value)
        entries = tuple((ex.literal(v), from_sympy(p)) for v, p in self._table.items())
        stated = st.Follows(
            _ALONE, self._law or st.Law("Categorical", (("chances", st.Table(entries)),))
        )
        alone = population._engine.restricted([Premise(stated, Fact(stated))])
        return population._outward(alone.answer(term_of(_ALONE, ())).value)

    def _branches(self, population: Population, branches: list[tuple[Any, Any]]) -> sympy.Expr:
        return population._outward(sympy.Piecewise(*branches, (0, True), evaluate=False))

    def _blocks(self) -> list[Block]:
        scope, among, given = self._population._scope, self._population._among, self._given
        found: list[Block] = []
        if self._law is not None:
            found.append(
                Display(
                    Chain(st.Follows(self._variable, self._law, given=given), among=among), scope
                )
            )
        if self._table is not None and len(self._table) <= _MOST_SHOWN:
            return [*found, Tabular(self._grid(), scope)]
        if self._table is not None and self._law is None:
            return [
                Paragraph(f"{self._name} has {len(self._table):,} values. Its table lists them.")
            ]
        _, at = self._read(None, "k" if self._kind == "discrete" else "x")
        shown: Any = (self.cdf, probability(ev.Compare("<=", self._variable, at), *given))
        if self._kind == "discrete":
            shown = (self.pmf, probability(ev.Compare("=", self._variable, at), *given))
        elif self._kind == "continuous":
            shown = (self.density, DensityAt(self._variable, at, given=given))
        try:
            return [*found, Display(Chain(shown[1], [Line("=", shown[0](at))], among), scope)]
        except (Undecided, Undefined):
            return found or [
                Paragraph(
                    f"No formula was found for the law of {self._name}. Ask for its cdf at a number."
                )
            ]

    def _grid(self) -> Grid:
        declaration = self._population._scope.names.get(getattr(self._variable, "name", ""))
        labels = dict(declaration.labels) if declaration else {}
        table = self._table or {}
        plain = not any(isinstance(value, str | tuple | Expr) for value in table)
        rows = [
            [labels.get(v, v if isinstance(v, str) else ex.literal(v)), table[v]]
            for v in (sorted(table) if plain else table)
        ]  # type: ignore[type-var]
        return Grid([self._variable, "probability"], rows)

    def __repr__(self) -> str:
        return page(self._blocks(), "text")

    def latex(self) -> str:
        return page(self._blocks(), "latex")

    def markdown(self) -> str:
        return page(self._blocks(), "markdown")

    _repr_latex_, _repr_markdown_ = latex, markdown
