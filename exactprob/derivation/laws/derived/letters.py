"""The letter at which a variable's pmf, density, cdf or mgf is written."""

from collections.abc import Collection, Iterable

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
    variables: Iterable[Expr], function: str, names: Collection[str]
) -> tuple[Expr, ...]:
    """One for each of several variables; u and v, if free, for those that have no names."""
    found: list[ex.Parameter] = []
    for variable in variables:
        taken = {*names, *[x.name for x in found]}
        are_free = not hasattr(variable, "name") and {"u", "v"}.isdisjoint(map(str.lower, names))
        found.append(letter_of(variable, function, {*taken, *"zwyxt" * are_free}))
    return tuple(found)
