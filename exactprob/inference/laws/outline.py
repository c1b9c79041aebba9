"""What kind of law a variable has: a table, discrete, continuous or mixed, and of what family."""

import itertools
from typing import Any, Literal

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import InvalidVariable, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.laws.joint.kernels import is_wide
from exactprob.inference.laws.moment_matching import named_law
from exactprob.inference.results import Premise
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr
from exactprob.model.statements import Follows, Law, Table
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import DensityAt, Moment, probability

ALONE = ex.Variable("the variable")


def free_point(engine: Engine, variable: Expr, letter: str) -> Expr:
    """A parameter for the variable's value, or one for each item of a tuple."""
    names = (f"{letter}_{i}" for i in itertools.count(1))
    free = (ex.Parameter(name) for name in names if name not in engine.scope.names)
    if isinstance(variable, ex.Tuple):
        return ex.Tuple(tuple(itertools.islice(free, len(variable.items))))
    return next(free) if letter in engine.scope.names else ex.Parameter(letter)


class Outline:
    """Of the variable in a lowered mean, under its conditions. Raises if that is not determined."""

    def __init__(self, engine: Engine, mean: Moment) -> None:
        self.engine, self.mean, self.variable = engine, mean, mean.arguments[0]
        with deadline.limited():
            self.table = self._table()
            self.kind = self._kind()

    def _table(self) -> dict[ex.Value, sympy.Expr] | None:
        laws = [p.statement for p in self.engine.premises if is_wide(p.statement)]
        if self.mean.given_variables or any(vars(s).get("variable") == self.variable for s in laws):
            return None
        with attempt(Undecided):
            joint = self.engine.joint((self.variable,), self.mean.condition)
            return {value: chance for (value,), chance in joint.items() if chance != 0}
        return None

    def _kind(self) -> Literal["discrete", "continuous", "mixed"] | None:
        """None if no formula shows which."""
        if self.table is not None:
            return "discrete"
        at, given = free_point(self.engine, self.variable, "x"), self.mean.given
        with attempt(Undecided):
            atoms = self.engine.solve(probability(ev.Compare("=", self.variable, at), *given))
            if atoms.value == 0:
                return "continuous"
            density = self.engine.solve(DensityAt(self.variable, at, given=given))
            return "discrete" if density.value in (0, atoms.value) else "mixed"
        return None

    @property
    def has_words(self) -> bool:
        is_tuple = isinstance(self.variable, ex.Tuple)
        return is_tuple or any(isinstance(value, str | tuple) for value in self.table or ())

    @cached_property
    def numbers(self) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """The table's values and probabilities in SymPy, in increasing order."""
        table = self.table or {}
        if self.has_words or any(ex.literal(value).parameters for value in table):
            raise InvalidVariable(
                f"The values of {self.engine.show(self.variable)} are not all numbers, so there "
                "is no such formula.\nAsk for the pmf at one value, or for its table."
            )
        return sorted([(to_sympy(ex.literal(v)), p) for v, p in table.items()], key=lambda r: r[0])

    @cached_property
    def law(self) -> Law | None:
        if self.kind == "mixed" or self.has_words:
            return None
        with deadline.limited():
            discrete = self.kind != "continuous"
            return named_law(self.engine, self.variable, self.mean.given, is_discrete=discrete)

    @cached_property
    def member(self) -> Any:
        """The family's member, if it has one whose parameters are not random."""
        return None if self.law is None or self.law.is_random else families.member(self.law)

    @property
    def listed(self) -> Law:
        """The table as a law."""
        rows = sorted((self.table or {}).items(), key=lambda row: ex.natural_order(row[0]))
        entries = tuple((ex.literal(value), from_sympy(chance)) for value, chance in rows)
        return Law("Categorical", (("chances", Table(entries)),))

    def alone(self) -> Engine:
        """An engine in which ALONE has the law of the table, and there is nothing else."""
        stated = Follows(ALONE, self.law or self.listed)
        return self.engine.restricted([Premise(stated, Fact(stated))])
