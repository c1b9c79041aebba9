"""Jointly normal variables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import sympy

from exactprob.errors import Misuse
from exactprob.laws import family as f
from exactprob.laws.continuous import Normal


@dataclass(frozen=True)
class MultivariateNormal(f.Family):
    """Jointly normal variables, with a positive definite covariance matrix.

    >>> from exactprob import Population, Variable, joint, laws
    >>> law = laws.MultivariateNormal([1, 0], [[2, 1], [1, 3]])
    >>> Population(joint(Variable("X"), Variable("Y")).follows(law)).Var("X + Y")
    7
    """

    means: tuple[sympy.Expr, ...]
    covariance: sympy.ImmutableMatrix

    positional: ClassVar[tuple[str, ...]] = ("means", "covariance")
    forms: ClassVar[tuple[tuple[str, ...], ...]] = (positional,)

    @classmethod
    def of(cls, **given: Any) -> Self:
        means, rows = given["means"], given["covariance"]
        if not _is_list(means) or not _is_list(rows, len(means), depth=2):
            raise Misuse(
                "MultivariateNormal takes a list of means, and a square matrix of covariances "
                "with a row for each, as in MultivariateNormal((1, 0), ((2, 1), (1, 3)))."
            )
        return cls(means, sympy.ImmutableMatrix(rows))

    @property
    def dimension(self) -> int:
        return len(self.means)

    def relations(self) -> Iterator[f.Requirement]:
        matrix = self.covariance
        for size in range(1, self.dimension + 1):
            for j in range(size - 1):
                yield sympy.Eq(matrix[size - 1, j], matrix[j, size - 1]), "it must be symmetric"
            minor = sympy.factor(matrix[:size, :size].det())
            yield minor > 0, "the covariance matrix must be positive definite"

    def given_earlier(self, earlier: tuple[sympy.Expr, ...]) -> Normal:
        """The law of the next variable, given the values of those before it."""
        k, matrix = len(earlier), self.covariance
        slopes = matrix[k, :k] * matrix[:k, :k].inv() if k else []
        mean = self.means[k] + sum(b * (earlier[j] - self.means[j]) for j, b in enumerate(slopes))
        variance = matrix[k, k] - sum(b * matrix[j, k] for j, b in enumerate(slopes))
        return Normal(mean, sympy.sqrt(sympy.factor(variance)))


class BivariateNormal(MultivariateNormal):
    """Takes `means`, then `sds` or `variances`, then `correlation` or `covariance`.

    >>> from exactprob import Population, Variable, joint, laws
    >>> law = laws.BivariateNormal(means=(0, 0), sds=(1, 2), correlation=0.5)
    >>> Population(joint(Variable("X"), Variable("Y")).follows(law)).E("X*Y")
    1
    """

    positional = ("means",)
    forms = tuple(
        ("means", spread, tie)
        for spread in ("sds", "variances")
        for tie in ("correlation", "covariance")
    )
    needs: ClassVar = {
        "sds": f.POSITIVE,
        "variances": f.POSITIVE,
        "correlation": f.Need("above -1 and below 1", lambda x: (x > -1) & (x < 1)),
    }
    disagreement = "Textbooks list its five numbers in different ways."

    @classmethod
    def of(cls, **given: Any) -> Self:
        spreads: Any = given.get("sds", given.get("variances"))
        tie = given.get("correlation", given.get("covariance"))
        if not (_is_list(given["means"], 2) and _is_list(spreads, 2)) or isinstance(tie, tuple):
            raise Misuse(
                "BivariateNormal takes two pairs and a number, as in "
                "BivariateNormal(means=(1, 0), sds=(2, 3), correlation=0.5)."
            )
        first, second = [s**2 for s in spreads] if "sds" in given else spreads
        if "correlation" in given:
            tie *= spreads[0] * spreads[1] if "sds" in given else sympy.sqrt(first * second)
        return cls(given["means"], sympy.ImmutableMatrix([[first, tie], [tie, second]]))


def _is_list(thing: object, length: int | None = None, depth: int = 1) -> bool:
    if depth == 0:
        return isinstance(thing, sympy.Expr)
    if not isinstance(thing, tuple) or not thing or length not in (None, len(thing)):
        return False
    return all(_is_list(item, length, depth - 1) for item in thing)
