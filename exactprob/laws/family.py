"""What every named family of laws provides. An instance is one law, with SymPy parameters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import sympy
from sympy import Expr
from sympy.functions.combinatorial.numbers import stirling

from exactprob.algebra.kinds import Condition
from exactprob.laws.textbook import Formulas, evaluated
from exactprob.model.expressions import Value

Requirement = tuple[Condition, str]
"""A condition on the parameters, and its wording."""


@dataclass(frozen=True)
class Need:
    """What a parameter has to be; `wording` completes "must be ..."."""

    wording: str
    holds: Callable[[Expr], Condition]


def whole(x: Expr) -> Condition:
    return sympy.Contains(x, sympy.S.Integers)


REAL = Need("a finite number", lambda x: sympy.true)
POSITIVE = Need("positive", lambda x: x > 0)
NOT_NEGATIVE = Need("zero or more", lambda x: x >= 0)
CHANCE = Need("between 0 and 1", lambda x: (x >= 0) & (x <= 1))
POSITIVE_CHANCE = Need("above 0 and at most 1", lambda x: (x > 0) & (x <= 1))
WHOLE = Need("a whole number", whole)
COUNT = Need("a whole number, 0 or more", lambda x: whole(x) & (x >= 0))
POSITIVE_COUNT = Need("a whole number, 1 or more", lambda x: whole(x) & (x >= 1))


class Family:
    """A subclass with `needs` or `forms` is a law under its own name, in Python and in text.

    Its docstring is that of its public constructor, and its fields follow its first form.
    """

    named: ClassVar[dict[str, type["Family"]]] = {}

    needs: ClassVar[Mapping[str, Need]] = {}
    """What each keyword's value has to be."""
    forms: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """The sets of keywords that it takes. By default all those in `needs`, by position too."""
    positional: ClassVar[tuple[str, ...]] = ()
    disagreement: ClassVar[str] = ""
    """Why the keywords that are not `positional` have to be named."""
    discrete: ClassVar[bool] = False

    formulas: ClassVar[Formulas] = Formulas()
    variants: ClassVar[Mapping[str | tuple[str, Value], Formulas]] = {}
    """The formulas instead, where a keyword is given, or is given a certain value."""
    letters: ClassVar[Mapping[str, str]] = {}
    """What the formulas call a keyword, if not by its name."""
    implied: ClassVar[Mapping[str, str]] = {}
    """The formula of each letter that some form leaves out."""

    def __init_subclass__(cls) -> None:
        if cls.needs and not cls.forms:
            cls.positional = tuple(cls.needs)
            cls.forms = (cls.positional,)
        if cls.forms:
            Family.named[cls.__name__] = cls

    @classmethod
    def formulas_for(cls, arguments: Mapping[str, object]) -> Formulas:
        marks = [*arguments, *arguments.items()]
        return next((own for mark, own in cls.variants.items() if mark in marks), cls.formulas)

    @classmethod
    def of(cls, **given: Any) -> Self:
        """The law that has these keywords, in any of the `forms`."""
        return cls(**given)

    def relations(self) -> Iterator[Requirement]:
        """The conditions that tie parameters to each other."""
        yield from ()

    @property
    def dimension(self) -> int:
        return 1


class Univariate(Family):
    """A law of one number. Its SymPy comes from its `formulas`, unless a method is overridden."""

    def arguments(self) -> dict[str, Expr | str]:
        """The inverse of `of`."""
        return dict(zip(self.forms[0], vars(self).values(), strict=True))

    def _formula(self, what: str, x: Expr = sympy.S.Zero) -> Expr | None:
        arguments = self.arguments()
        if not (formula := getattr(self.formulas_for(arguments), what)):
            return None
        values = {self.letters.get(keyword, keyword): v for keyword, v in arguments.items()}
        left_out = {letter: text for letter, text in self.implied.items() if letter not in values}
        values |= {letter: evaluated(text, values) for letter, text in left_out.items()}
        return evaluated(formula, values | {"x": x})

    @property
    def support(self) -> tuple[Expr, Expr]:
        """Its least and greatest values, which may be infinite."""
        raise NotImplementedError

    def at(self, x: Expr) -> Expr:
        """The pmf or density, on the support."""
        return self._formula("at", x)

    def lacks_moment(self, order: int) -> bool:
        """Whether its tail is plainly too heavy for it."""
        index = self._formula("tail_index")
        return index is not None and bool((index - order).is_nonpositive)

    @property
    def mean(self) -> Expr:
        """It is nan where no formula gives it, and so is the variance."""
        mean = self._formula("E")
        return sympy.nan if mean is None or self.lacks_moment(1) else mean

    @property
    def variance(self) -> Expr:
        variance = self._formula("Var")
        return sympy.nan if variance is None or self.lacks_moment(2) else variance

    def cdf(self, x: Expr) -> Expr | None:
        """On the support. None where it is just the sum or integral of `at`."""
        return None if (above := self._formula("above", x)) is None else 1 - above

    def quantile(self, level: Expr) -> Expr | None:
        """None where it has no closed form."""
        return self._formula("quantile", level)

    def mgf(self, t: Expr) -> Expr | None:
        """E[exp(tX)] wherever `mgf_exists(t)`; None where it has no closed form."""
        return self._formula("mgf", t)

    def mgf_exists(self, t: Expr) -> Condition:
        return sympy.true

    def falling_moment(self, order: int) -> Expr | None:
        """E[X (X - 1) ... (X - order + 1)], for the families where that is the simpler kind."""
        return None

    def moment(self, order: int) -> Expr | None:
        """E[X^order]; None unless every moment is finite and has a closed form."""
        falling = [self.falling_moment(j) for j in range(order + 1)]
        if None in falling:
            return None
        return sympy.Add(*[stirling(order, j) * each for j, each in enumerate(falling)])

    def plus(self, other: "Univariate") -> "Univariate | None":
        """The law of its sum with an independent variable, if that is in a named family."""
        return None

    def affine(self, slope: Expr, shift: Expr) -> "Univariate | None":
        """The law of slope X + shift, if that is in a named family; `slope` is not zero."""
        return self if slope == 1 and shift == 0 else None


def rising(x: Expr, count: int) -> Expr:
    return sympy.Mul(*[x + j for j in range(count)])


def falling(x: Expr, count: int) -> Expr:
    return sympy.Mul(*[x - j for j in range(count)])
