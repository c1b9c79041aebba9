"""A population: every probability distribution that satisfies some facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.api import fact_lists, term_makers
from exactprob.api.by_clauses import approach
from exactprob.api.handles import Statement, checked_name, wrap
from exactprob.api.query_context import QueryContext
from exactprob.api.sequence_makers import Sequence
from exactprob.api.variable_makers import all_of
from exactprob.api.verdicts_and_bounds import Bounds, Verdict, decision_on
from exactprob.errors import InvalidVariable, Misuse, Undecided, Undetermined
from exactprob.inference import lone_parameters, validity, worlds
from exactprob.inference.results import Conditions, Extent
from exactprob.model.facts import Fact, World
from exactprob.model.handle import Arguments
from exactprob.model.names import canonical
from exactprob.model.node import Node
from exactprob.model.scope import Scope, did_you_mean
from exactprob.model.statements import Possible
from exactprob.model.terms import Among

if TYPE_CHECKING:
    import pandas as pd

    from exactprob.api.adjustments import Adjustment
    from exactprob.api.derivation import Derivation
    from exactprob.api.distribution import Distribution
    from exactprob.api.graded_working import Report


class Population:
    """Every distribution that satisfies `facts`. It is immutable, and checked when built.

    Any fact, event or term may be a string; `macros` is a LaTeX preamble to read those with.

    >>> test = Population("P(ill) = 2%", "P(+ | ill) = 0.98", "P(+ | not ill) = 0.26")
    >>> test.P("ill | +")
    1/14
    """

    _context: QueryContext

    def __init__(self, *facts: object, name: str | None = None, macros: str = "") -> None:
        among = Among(name and _written(name))
        blank = QueryContext(World(Scope().naming(among), syntax="python"), among, macros)
        self.__dict__["_context"] = blank.assuming(facts)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Population cannot be changed. Use assuming, replacing or where.")

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, weight: str | None = None) -> Population:
        """A row picked at random, in proportion to the column `weight` if one is named."""
        from exactprob.readers.dataframes import read_rows

        return cls(Statement(*read_rows(frame, weight)))

    @classmethod
    def from_csv(cls, path: str | PathLike[str], weight: str | None = None) -> Population:
        """As `from_frame`, from a CSV file or an .xlsx workbook, whose numbers are read exactly."""
        from exactprob.readers import csv

        return cls.from_frame(csv.read_frame(path), weight)

    @classmethod
    def from_bif(cls, path: str | PathLike[str], normalize: bool = False) -> Population:
        """A Bayesian network. A row that misses 1 by more than a millionth needs `normalize`."""
        from exactprob.api import bif_files

        return cls(*bif_files.facts_of_bif(path, normalize))

    def to_bif(self) -> str:
        """The text of a BIF file for this network."""
        from exactprob.api import bif_files

        return bif_files.to_bif(self._context)

    def to_dagitty(self) -> str:
        """The causal graph, as text for dagitty.net and its R package."""
        from exactprob.api import adjustments

        return printing.dagitty(adjustments.graph_of(self._context))

    @property
    def name(self) -> str | None:
        return self._context.among.name

    @property
    def parent(self) -> Population | None:
        """The population that `where` took this one from, with every fact added since."""
        above = self._context.among.parent
        return None if above is None else population_in(self._context.with_among(above))

    @property
    def facts(self) -> tuple[Statement, ...]:
        """Every fact of this population and those around it, in the order given."""
        world, among = self._context.world, self._context.among
        return tuple(Statement(fact.seen_from(among), world.scope.names) for fact in world.facts)

    @property
    def conditions(self) -> Conditions:
        """The region of valid parameters, as SymPy conditions that all hold.

        >>> Population("P(A) = 2p").conditions
        (p >= 0, p <= 1/2)
        """
        return tuple(map(self._context.outward, self._context.engine.parameters.needed))

    def __getitem__(self, name: str) -> Any:
        """The event, variable, sequence or parameter of this name."""
        names = self._context.scope.names
        declaration = names.get(name) or names.get(checked_name(name))
        if declaration is None:
            raise InvalidVariable(f"This population has no {name}.{did_you_mean(name, names)}")
        if declaration.kind == "parameter":
            return self._context.outward(sympy.Symbol(declaration.name))
        needed = self._context.scope.needed_by(declaration.node)
        if declaration.kind == "sequence":
            return Sequence(declaration.definition, needed)  # type: ignore[arg-type]
        return wrap(declaration.node, needed)

    def __contains__(self, name: str) -> bool:
        names = self._context.scope.names
        return name in names or checked_name(name) in names

    def where(self, *conditions: object, name: str | None = None) -> Population:
        """The sub-population in which `conditions` hold. This states that they are possible.

        >>> Population("P(A and B) = 0.1", "P(B) = 0.4").where("B").P("A")
        1/4
        """
        context, event = self._context.read(all_of(*conditions), "event")
        if not event.is_random:
            raise Misuse("where takes an event, as in where(X > 0). For a fact, use assuming.")
        among = Among(name and _written(name), event, context.among)
        taken = context.scope.populations.get(canonical(name or ""), among)
        if taken != among:
            raise InvalidVariable(f"Another population is already named {name}. Choose a new name.")
        world = replace(context.world, scope=context.scope.naming(among))
        world = worlds.extended(world, [Fact(Possible(event), context.among)])
        return population_in(QueryContext(world, among, context.macros).checked())

    def assuming(self, *facts: object) -> Population:
        """This population with more facts. They are conditional on it, and its parent has them.

        >>> Population("P(A) = 0.4").assuming("P(A or B) = 0.7", "independent(A, B)").P("B")
        1/2
        """
        return population_in(self._context.assuming(facts))

    def replacing(self, *facts: object) -> Population:
        """This population with each new fact in the place of the one about the same thing.

        >>> Population("P(A) = 0.4").replacing("P(A) = 0.1").P("not A")
        9/10
        """
        world = worlds.replaced(*self._context.stating(facts))
        return population_in(self._context.with_world(world))

    def subs(self, values: dict[Any, object] | None = None, /, **named: object) -> Population:
        """This population with values for parameters, by keyword or in a dictionary.

        >>> Population("P(A) = p").subs(p=0.004).P("not A")
        249/250
        """
        read = Arguments()
        nodes = {canonical(str(k)): read.expr(v) for k, v in {**(values or {}), **named}.items()}
        reading = self._context.reading_with(read.declarations)
        nodes = {name: reading.node(node, "term") for name, node in nodes.items()}
        world = worlds.with_values(replace(self._context.world, scope=reading.scope), nodes)
        return population_in(self._context.with_world(world))

    def value(self, term: object) -> sympy.Expr:
        """The value of any arithmetic of terms, or of a parameter that the facts fix.

        >>> Population("P(A) = 3k", "P(not A) = k").value("k")
        1/4
        """
        with asking(self._context, term) as (context, node):
            return context.outward(context.solving_for(node).answer(node).value)

    def P(self, *events: object, given: object = None) -> sympy.Expr:
        """The probability that all of `events` happen."""
        return self.value(term_makers.P(*events, given=given))

    def E(self, variable: object, *, given: object = None) -> sympy.Expr:
        """The expectation."""
        return self.value(term_makers.E(variable, given=given))

    def Var(self, variable: object, *, given: object = None) -> sympy.Expr:
        """The variance."""
        return self.value(term_makers.Var(variable, given=given))

    def SD(self, variable: object, *, given: object = None) -> sympy.Expr:
        """The standard deviation."""
        return self.value(term_makers.SD(variable, given=given))

    def Cov(self, first: object, second: object, *, given: object = None) -> sympy.Expr:
        """The covariance."""
        return self.value(term_makers.Cov(first, second, given=given))

    def Corr(self, first: object, second: object, *, given: object = None) -> sympy.Expr:
        """The correlation."""
        return self.value(term_makers.Corr(first, second, given=given))

    def bounds(self, term: object) -> Bounds[Population]:
        """The least and greatest values that the facts allow or approach."""
        with asking(self._context, term) as (context, node):
            extent = lone_parameters.extent(context.engine, node, context.among)
            return Bounds(context, population_in, extent, node)

    def decide(self, claim: object, *, by: str | None = None) -> Verdict[Population]:
        """Whether `claim` holds always, never or sometimes, over all that the facts allow."""
        with asking(self._context, claim, "claim") as (context, node):
            route, decision = approach(context, by), decision_on(context, node)
            return Verdict(context, population_in, decision, node, route)

    def validate(self, variable: object) -> Verdict[Population]:
        """Whether a variable made by `cases` has exactly one value at each possible outcome."""
        context, (node, *_), _ = self._context.listing([variable], None)
        with deadline.limited():
            decision = validity.validate(context.engine, node, context.among)
        return Verdict(context, population_in, decision)

    def derive(
        self, term: object, *, earlier: Iterable[Derivation] = (), by: str | None = None
    ) -> Derivation:
        """The working for a term, which may use the results of `earlier` derivations as known."""
        from exactprob.api import derivation

        with asking(self._context, term) as (context, node):
            context = context.solving_for(node)
            context.answer(node)
            return derivation.derive(context, node, earlier, approach(context, by))

    def check(self, working: str, asked: object = None) -> Report[Population]:
        """Grades each step of a hand calculation, as an answer to `asked` if that is given."""
        from exactprob.api.graded_working import Report
        from exactprob.checking import grade
        from exactprob.checking.pasted_working import chains_in

        if not isinstance(working, str):
            raise Misuse('check takes the working as a string, such as "P(not A) = 1 - 0.3".')
        context, node = self._context, None
        if asked is not None:
            context, node = context.read(asked, "term")
        chains = chains_in(working, context.reader)
        findings = grade(chains, context.engine, context.among, asked=node)
        return Report(context, population_in, findings)

    def distribution(
        self, variable: object, given: object = None, *, by: str | None = None
    ) -> Distribution:
        """The law of a variable: its pmf or density, cdf, quantiles and mgf."""
        from exactprob.api.distribution import Distribution

        context, nodes, conditions = self._context.listing([variable], given)
        if len(nodes) > 1:
            raise Misuse("distribution takes one variable. For several, use table.")
        return Distribution(context, nodes[0], conditions, approach(context, by))

    def table(
        self, *variables: object, given: object = None, margins: bool = False
    ) -> pd.DataFrame:
        """A frame of exact probabilities: joint, marginal or conditional."""
        from exactprob.api import data_frames

        context, nodes, conditions = self._context.listing(variables, given)
        return data_frames.table(context, nodes, conditions, margins=margins)

    def census(self, *variables: object, size: int) -> pd.DataFrame:
        """Exactly `size` rows in the population's proportions, by largest remainder."""
        from exactprob.api import data_frames

        context, nodes, _ = self._context.listing(variables, None)
        return data_frames.census(context, nodes, size=size)

    def sample(self, *variables: object, size: int, seed: int) -> pd.DataFrame:
        """`size` independent random rows, the same for the same `seed`."""
        from exactprob.api import data_frames

        context, nodes, _ = self._context.listing(variables, None)
        return data_frames.sample(context, nodes, size=size, seed=seed)

    def adjust(self, causes: object, effects: object) -> Adjustment:
        """What to adjust for, by the graph, to find the effect of `causes` on `effects`."""
        from exactprob.api import adjustments

        with deadline.limited():
            return adjustments.adjust(self._context, causes, effects)

    def independences(self) -> tuple[Statement, ...]:
        """Each pair of names that the graph separates, given each minimal set that does."""
        from exactprob.api import adjustments

        with deadline.limited():
            return adjustments.independences(self._context)

    def latex(self) -> str:
        """The definitions and facts, as a display."""
        return fact_lists.population_latex(self._context, "align*")

    def __repr__(self) -> str:
        return fact_lists.population_text(self._context)

    def _repr_latex_(self) -> str:
        return f"$$\n{fact_lists.population_latex(self._context, 'aligned')}\n$$"

    _repr_markdown_ = _repr_latex_


def context_of(population: Population) -> QueryContext:
    """For the tools that are built on populations."""
    return population._context


def population_in(context: QueryContext) -> Population:
    """The inverse of `context_of`."""
    population = object.__new__(Population)
    population.__dict__["_context"] = context
    return population


@contextmanager
def asking(
    context: QueryContext, thing: object, how: str = "term"
) -> Iterator[tuple[QueryContext, Any]]:
    """Reads a question, and puts the errors of answering it in outward form."""
    wider, node = context.read(thing, how)
    try:
        yield wider, node
    except (Undetermined, Undecided) as error:
        if isinstance(error, Undetermined) and isinstance(error.bounds, Extent):
            error.bounds = Bounds(wider, population_in, error.bounds, node)
        if isinstance(error, Undetermined) and isinstance(error.formula, Node):
            error.formula = wrap(error.formula, wider.scope.names)
        raise context.unmentioned(node, wider, [thing], error) or error from None


def _written(name: str) -> str:
    checked_name(name)
    return name.strip()
