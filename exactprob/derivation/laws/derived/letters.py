"""The letter at which a variable's pmf, density, cdf or mgf is written."""

from collections.abc import Collection, Iterable

from exactprob.derivation.steps import SPARE
from exactprob.model import expressions as ex
from exactprob.model.node import Expr

_USUAL = {"pmf": "kjnm", "mgf": "tsu"}


def letter_of(variable: Expr, function: str, names: Collection[str]) -> ex.Parameter:
    """A named variable's own small letter, and none of another variable's or among `names`."""
    own = getattr(variable, "name", "").lower()
    usual = _USUAL.get(function, "zwuv" if len(variable.mentions) > 1 else "yxtzuv")
    first = [own] if function not in _USUAL and (len(own) == 1 or own == "theta") else []
    unusable = {*names, *{name.lower() for name in names} - {*first}, *"ediol"}
    letters = [*first, *usual, *[f"{usual[0]}_{i}" for i in range(1, len(unusable) + 2)]]
    return ex.Parameter(next(letter for letter in letters if letter not in unusable))


def letters_of(
    variables: Iterable[Expr], function: str, names: Collection[str], idle: Collection[str] = ()
) -> tuple[Expr, ...]:
    """One for each of several variables; u and v for those that have no names.

    One of the `idle` names, which only other questions have, is marked, and given back in print.
    """
    found: list[str] = []
    for variable in variables:
        spare = "" if hasattr(variable, "name") else "zwyxt"
        found.append(letter_of(variable, function, {*{*names} - {*idle}, *spare, *found}).name)
    return tuple(ex.Parameter(name + SPARE * (name in idle)) for name in found)
