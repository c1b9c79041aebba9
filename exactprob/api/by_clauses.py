"""Reads the route that a caller asks for, as in `by="conditioning on Y"`."""

from exactprob.api.query_context import QueryContext
from exactprob.derivation.approaches import NAMES, Approach
from exactprob.errors import Misuse
from exactprob.model.scope import did_you_mean


def approach(context: QueryContext, by: object) -> Approach | None:
    if by is None:
        return None
    words, _, on = " ".join(str(by).split()).partition(" on ")
    name = {each.lower(): each for each in NAMES}.get(words.lower())
    if name is None or (on and name != "conditioning"):
        raise Misuse(
            f"There is no route called {by}.{did_you_mean(words, NAMES)}",
            f"The routes are: {', '.join(NAMES)}.",
        )
    return Approach(name, context.listing([on], None)[1] if on else ())
