"""LaTeX for anything that a caller holds."""

from exactprob import printing
from exactprob.api.embedded_text import Reading
from exactprob.errors import ParseError
from exactprob.model.handle import Arguments
from exactprob.model.scope import Scope


def latex(thing: object) -> str:
    r"""LaTeX for a term, statement, population, derivation, table, report or SymPy value.

    A formula comes without delimiters, and anything larger as a whole environment.

    >>> from exactprob import P, events
    >>> print(latex(P(events("A")) == "18%"))
    P(A) = 18\%
    """
    # Looked up on the class: a frame would answer to a column named "latex".
    if callable(own := getattr(type(thing), "latex", None)):
        return str(own(thing))
    if type(thing).__module__.startswith("pandas"):
        from exactprob.api import data_frames

        return data_frames.frame_latex(thing)  # type: ignore[arg-type]
    read = Arguments()
    node = read.node(thing)
    reading = Reading(Scope(read.declarations), "")
    try:
        node = reading.node(node, "term")
    except ParseError:
        node = reading.node(node, "statement")
    return printing.latex(node, reading.scope)
