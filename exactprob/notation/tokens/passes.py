"""The passes that make tokens ready for the grammar, in their order.

The first stage takes a whole text. That is then cut into statements, which get the second and the
third stage, or into the expressions of some working, which get only the third.
"""

from collections.abc import Callable
from typing import Literal

from exactprob.algebra import deadline
from exactprob.errors import ParseError
from exactprob.notation.syntax import Syntax
from exactprob.notation.tokens import (
    commands,
    derivatives,
    layouts,
    marks,
    numerals,
    overloads,
    punctuation,
    raised_points,
    stock_phrases,
    units,
    words,
)
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.tokens.scanning import scan

Stage = Literal["text", "statement", "expression"]
Pass = Callable[[list[Syntax], Excerpt], list[Syntax]]


def _with_short_forms(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    if not (excerpt.scope.graph and excerpt.working):
        return tokens
    from exactprob.notation.tokens.short_forms import Speller

    return Speller(excerpt, excerpt.scope.graph, tokens).spelt(tokens)


PASSES: dict[Stage, tuple[Pass, ...]] = {
    "text": (
        commands.carried_out,  # Expands macros, and gives each sign one spelling.
        layouts.laid_out,  # Makes cases, a matrix or plain rows of each environment.
        derivatives.with_derivatives,  # Makes an operator of d/dx.
        overloads.unwrapped,  # Drops braces that only wrap a sign or a function: {=}, {\rm P}.
        overloads.with_factorials,  # Tells the != of 5!=120 from that of X!=2.
        overloads.with_tildes,  # Tells whether a ~ is a law, "not", "about" or a space.
        raised_points.with_points,  # Tells the point of 0·25 from the dots of 5·4·3.
        marks.with_stops,  # In notes, tells the full stop of P(A).P(B) from that of a sentence.
        numerals.with_decimal_commas,  # In notes, reads 0,25 and 0'25.
        marks.with_names,  # In notes, makes one name of Δt, and a subscript of the * in σ_*.
        stock_phrases.with_signs,  # Makes ≈ of "about" and "(3 d.p.)", and drops a restated value.
        words.classified,  # Makes each word a keyword, a function, a name or a product of names.
        stock_phrases.with_connectives,  # Makes and, or and not of "A U B" and "neither A nor B".
        numerals.joined,  # Makes one token of 1,200 and of a repeating decimal.
        units.with_units,  # In notes, reads "3 million", and marks the km of "3 km".
        marks.with_stars,  # In notes, makes one name of z^*.
        _with_short_forms,  # In working with a graph, spells out Y(1) and P(y | do(x)).
    ),
    "statement": (
        stock_phrases.without_opening,  # Drops a label such as (a), and "Let" or "Suppose that".
        stock_phrases.with_listed_values,  # Makes a set of the values in "for k = 1, 2, 3".
    ),
    "expression": (
        punctuation.without_layout,  # Drops line breaks, alignment and a closing full stop.
        overloads.with_crosses,  # Makes * of the x in 0.3 x 0.5.
        punctuation.without_errors,  # Raises what an earlier pass could not read.
        punctuation.paired,  # Pairs brackets and bars, and marks keywords and names such as T+.
        punctuation.with_unary_signs,  # Tells the sign of a number from an operation.
        punctuation.with_exponents,  # Brackets the exponent of 2^X.sum().
        punctuation.with_quantifiers,  # Marks where a leading "for all" ends.
    ),
}


def run(stage: Stage, tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    for each in PASSES[stage]:
        tokens = each(tokens, excerpt)
    return tokens


def tokens_of(excerpt: Excerpt) -> list[Syntax]:
    deadline.remaining()
    try:
        return run("text", scan(excerpt.text, excerpt.notes), excerpt)
    except ParseError as problem:
        raise problem.at(excerpt.place) from None


def statements_in(tokens: list[Syntax], excerpt: Excerpt) -> list[list[Syntax]]:
    """The statements on a line. A comma or an "and" ends one that has a ~ in it."""
    parts: list[list[Syntax]] = [[]]
    depth, has_law = 0, False
    for token in tokens:
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if depth == 0 and token.type in ("FOLLOWS", "BAR", "FOR"):
            has_law = token.type == "FOLLOWS"
        if depth == 0 and (token.text == ";" or (has_law and token.type in ("COMMA", "AND"))):
            parts.append([])
            has_law = False
        else:
            parts[-1].append(token)
    return [run("statement", part, excerpt) for part in parts if part] or [[]]
