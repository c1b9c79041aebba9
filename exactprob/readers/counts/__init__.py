"""Reads a table of counts or probabilities as a textbook prints it."""

from exactprob.errors import Place
from exactprob.model.node import Proposition
from exactprob.model.scope import Scope
from exactprob.readers.counts.layouts import tally_of
from exactprob.readers.counts.splitting import split
from exactprob.readers.counts.tally import statement


def read_counts(text: str, scope: Scope, place: Place | None = None) -> Proposition:
    """The Counts that a table states, and any equations that its totals put on symbols."""
    return statement(tally_of(split(text, place or Place())), scope)
