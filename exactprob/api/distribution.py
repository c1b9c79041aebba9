"""The law of one variable: its pmf or density, cdf, quantiles, mgf and family."""

from typing import TYPE_CHECKING, Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.api.query_context import QueryContext
from exactprob.derivation.approaches import Approach
from exactprob.derivation.laws.derived.letters import letter_of, letters_of
from exactprob.errors import Misuse, Undecided
from exactprob.inference.distribution_functions import TERMS, DistributionFunctions
from exactprob.inference.finite.rows import valued
from exactprob.inference.laws.outline import ALONE, Outline, free_point
from exactprob.inference.parameters import plain
from exactprob.laws.constructors import Law
from exactprob.model import expressions as ex
from exactprob.model.handle import Arguments
from exactprob.model.node import Expr, Node
from exactprob.model.scope import declared_by
from exactprob.model.sequences import Sequence
from exactprob.model.statements import Follows
from exactprob.model.terms import Given, Term, expectation
from exactprob.printing.blocks import Block, Display, Displayed, Paragraph, Tabular
from exactprob.printing.chain_layout import Chain, Line
from exactprob.printing.tabular import Grid

if TYPE_CHECKING:
    from exactprob.api.derivation import Derivation

_MOST_SHOWN = 40


class Distribution(Displayed):
    """Each function takes a number or a symbol; with no argument, it gives its formula.

    >>> from exactprob import Population
    >>> model = Population("Q ~ Uniform(0, 1)", "H ~ Binomial(10, Q)")
    >>> posterior = model.distribution("Q", given="H = 7")
    >>> posterior.family, posterior.cdf(0.5)
    ('Beta', 29/256)
    """

    def __init__(
        self, context: QueryContext, node: Node, given: Given, by: Approach | None = None
    ) -> None:
        if isinstance(node, Sequence):
            raise Misuse("distribution takes one variable, such as a sequence's sum or an element.")
        variable = valued(node)
        self._context, self._variable, self._given, self._by = context, variable, given, by
        self._above: tuple[Derivation, ...] = ()
        self._name = context.engine.show(variable)
        self._labels = context.labels(variable)
        with deadline.limited():
            mean = context.engine.lower(expectation(variable, *given), context.among)
            self._outline = Outline(context.engine, mean)

    def __reduce__(self) -> tuple[object, ...]:
        return Distribution, (self._context, self._variable, self._given, self._by)

    def pmf(self, value: object = None) -> sympy.Expr:
        """The probability of a value."""
        outline = self._outline
        if outline.kind == "continuous":
            raise Misuse(f"{self._name} is continuous, so it has no pmf. Use density or cdf.")
        word = isinstance(value, str | tuple) and (outline.has_words or self._labels)
        return self._at("pmf", Arguments().value(value) if word else value, "k")

    def density(self, value: object = None) -> sympy.Expr:
        """The density at a value."""
        if self._outline.kind in ("discrete", "mixed"):
            raise Misuse(
                f"{self._name} has values of positive probability, so it has no density. "
                "Use pmf or cdf."
            )
        return self._at("density", value, "x")

    def cdf(self, value: object = None) -> sympy.Expr:
        """The probability of a value or less."""
        return self._at("cdf", value, "x")

    def quantile(self, level: object = None) -> sympy.Expr:
        """The least value at which the cdf reaches `level`."""
        return self._at("quantile", level, "q")

    def mgf(self, t: object = None) -> sympy.Expr:
        """E[exp(tX)], which is oo where that diverges."""
        return self._at("mgf", t, "t")

    @property
    def family(self) -> str | None:
        """The name of its family in `exactprob.laws`, if it is found to have one."""
        return self._outline.law.family if self._outline.law else None

    @property
    def law(self) -> Law | None:
        """That family's member, which another variable can follow."""
        law, names = self._outline.law, self._context.scope.names
        if law is None:
            return None
        return Law(law, {name: names.get(name, new) for name, new in declared_by(law).items()})

    @cached_property
    def working(self) -> "Derivation | None":
        """The proof that it has its family's law, or else the derivation of its formula.

        It is None for a law that was stated, and where there is no working.
        """
        from exactprob.api.derivation import derivation_of
        from exactprob.derivation.proofs.distributions import working_for

        context, law = self._context, self._outline.law
        if law is None and self._outline.table is not None:
            law = self._outline.listed
        claim = Follows(self._variable, law, given=self._given) if law else None
        term = None if self._outline.table is not None else self._term()
        above = [(each._working, each._context.among) for each in self._above]
        found = working_for(claim, term, context.engine, context.among, self._by, above)
        return derivation_of(context, found) if found else None

    def json(self) -> dict[str, Any]:
        """Plain data: the law and its working as text."""
        working = self.working
        return {
            "text": str(self),
            "working": working and str(working),
            "worked": bool(working and working.worked),
            "verified": bool(working and working.verify()),
        }

    def _read(self, thing: object, letter: str) -> tuple[QueryContext, Expr]:
        if thing is None:
            engine = self._context.engine
            is_joint = letter in "kx" and self._outline.table is None
            thing = free_point(engine, self._variable if is_joint else ALONE, letter)
        context, node = self._context.read(thing, "term")
        if node.is_random:
            raise Misuse(f"{thing!r} is random. Give a number or a symbol.")
        return context, context.engine.parameters.put_in(node)

    def _at(self, function: str, thing: object, letter: str) -> sympy.Expr:
        context, at = self._read(thing, letter)
        law = DistributionFunctions(
            context.engine, context.among, self._variable, self._given, self._outline
        )
        return context.outward(getattr(law, function)(at))

    def _blocks(self) -> list[Block]:
        scope, among, outline = self._context.scope, self._context.among, self._outline
        found: list[Block] = []
        if outline.law is not None:
            stated = Follows(self._variable, outline.law, given=self._given)
            found.append(Display(Chain(stated, among=among), scope))
        if outline.table is not None and len(outline.table) <= _MOST_SHOWN:
            return [*found, Tabular(self._grid(outline.table), scope)]
        if outline.table is not None and outline.law is None:
            words = f"{self._name} has {len(outline.table):,} values: ask for its table."
            return [Paragraph(words)]
        from exactprob.derivation.laws.derived.rearranging import cancelled
        from exactprob.derivation.writing import formula

        function, at = self._shown()
        try:
            line = Line("=", formula(cancelled(plain(getattr(self, function)(at))), False))
        except Undecided:
            words = (
                f"No formula was found for the law of {self._name}: ask for its cdf at a number."
            )
            return found or [Paragraph(words)]
        return [*found, Display(Chain(self._term(), [line], among), scope)]

    def _shown(self) -> tuple[str, Expr]:
        """The function that gives the law, and the letter at which it is taken."""
        other = "density" if self._outline.has_words else "cdf"
        function = {"discrete": "pmf", "continuous": "density"}.get(self._outline.kind or "", other)
        names = self._context.engine.scope.names
        if isinstance(self._variable, ex.Tuple):
            return function, ex.Tuple(letters_of(self._variable.items, function, names))
        return function, letter_of(self._variable, function, names)

    def _term(self) -> Term:
        function, at = self._shown()
        return TERMS[function](self._variable, at, self._given)

    def _grid(self, table: dict[ex.Value, sympy.Expr]) -> Grid:
        numeric = not any(isinstance(value, str | tuple | Expr) for value in table)
        rows = []
        for value, chance in sorted(table.items()) if numeric else table.items():
            shown = value if isinstance(value, str) else ex.literal(value)
            rows.append([self._labels.get(value, shown), chance])
        return Grid([self._variable, "probability"], rows)
