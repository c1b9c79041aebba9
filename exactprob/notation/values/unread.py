"""Says which parts of a document's notes may be left unread, as unknown numbers."""

import re
from itertools import pairwise

from exactprob.errors import ParseError
from exactprob.notation.context import Context
from exactprob.notation.grammar import parse
from exactprob.notation.inspection import is_complement, is_subscript
from exactprob.notation.syntax import Syntax, after_group, at, tree
from exactprob.notation.tokens import passes
from exactprob.notation.values import ellipses, operands
from exactprob.notation.vocabulary import reserved

_BOLD = r"\\(?:mathbf|mathsf|boldsymbol|bm|pmb|vec)(?![a-z])"
_IN_A_NAME = {"PROSE", "QUOTED", "ERROR", "NUMBER", "STOP", "POSTFIX", "OPEN", "CLOSE", "PLUS"}
_WIDE_SPACE = re.compile(r"\\q?quad|\\[; ]|[~&]")


def is_factor(syntax: Syntax) -> bool:
    """Whether it is surely a value, and no word or operator that acts on what follows."""
    while syntax.type in ("postfix", "signed"):
        syntax = syntax.parts[syntax.type == "signed"]
    if syntax.type == "NAME":
        return len(syntax.text) == 1 or syntax.error is not None
    is_value = syntax.type in ("NUMBER", "group", "call", "own", "unclear", "integral")
    return is_value and not is_derivative(syntax)


def is_summand(syntax: Syntax) -> bool:
    parts = syntax.parts if syntax.type == "product" else [syntax]
    return all(
        is_factor(part) or part.type == "TIMES" or part.leaves()[0].text in ("sum", "product")
        for part in parts
    )


def is_derivative(syntax: Syntax) -> bool:
    """Whether it is a fraction with a differential above and below."""
    parts = syntax.parts[-1].inside if syntax.head == "frac" else []
    texts = ["".join(ellipses.texts_of(part)) for part in parts]
    return len(texts) == 2 and all(map(re.match, (r"d(?![-+])", r"d[\w{]"), texts))


def check_numbers(context: Context, syntax: Syntax, is_whole: bool = True) -> None:
    """Refuse vectors and matrices, whose products are not those of numbers."""
    is_mark = is_subscript(syntax) or is_complement(syntax)
    if is_mark or syntax.head in (*reserved.TERMS, "cases", "indicator"):
        return
    before = context.source.text[max(0, syntax.start - 14) : syntax.start]
    is_bold = syntax.type == "NAME" and not syntax.error and syntax.text != "e"
    if is_bold and re.search(rf"{_BOLD}[ {{]*$", before) is None:
        is_bold = re.search(_BOLD, context.spelling(syntax)) is not None
    if syntax.head == "binomial" and (kind := re.search(r"(\w?)matrix", context.spelling(syntax))):
        entries = "".join(ellipses.texts_of(syntax.parts[-1]))
        is_bold = kind[1] != "p" or not re.fullmatch(r"[-+\d(),;ijkmnrxN]+", entries)
    is_listed = syntax.type == "group" and syntax.parts[1].type in ("list", "item", "given")
    if is_whole and is_listed and syntax.parts[0].text + syntax.parts[-1].text != "()":
        raise context.error(operands.NO_NUMBER, syntax)
    is_bracket = syntax.type == "group" and syntax.parts[0].text in "(["
    if is_bold or (
        is_bracket and ((syntax.inside[1:] and not is_whole) or _is_row(context, syntax))
    ):
        raise context.error("Vectors and matrices are not read.", syntax)
    has_arguments = syntax.type in ("call", "own", "unclear")
    for part in syntax.parts[-1].inside if has_arguments else syntax.parts:
        check_numbers(context, part, is_whole=False)


def _is_row(context: Context, group: Syntax) -> bool:
    parts = group.parts[1].parts if group.parts[1].type == "product" else []
    gaps = [context.source.text[a.end : b.start] for a, b in pairwise(parts)]
    return bool(gaps) and all(map(_WIDE_SPACE.search, gaps)) and all(map(is_summand, parts))


def sealed(context: Context, tokens: list[Syntax]) -> list[Syntax]:
    """With one name, which holds the error, for each term or unknown macro that cannot be parsed.

    Words and odd characters with no letter among them are the name of an event.
    """
    done: list[Syntax] = []
    index = 0
    while index < len(tokens):
        first, end = tokens[index], index + 1
        if first.type == "CALL" and first.text in reserved.TERMS and at(tokens, end).type == "OPEN":
            end = after_group(tokens, end)
        while first.text.endswith("the macros.") and at(tokens, end).text == "{":
            end = after_group(tokens, end)
        part = tokens[index : (index := end)]
        try:
            if part[-1].type == "CLOSE" and part[1:]:
                parse(passes.run("expression", part, context.source), context.source)
        except ParseError as problem:
            words = " ".join(token.text for token in part if token.type != "ERROR")
            if first.text == "P" and part[3:] and {x.type for x in part[2:-1]} <= _IN_A_NAME:
                span = tree("event", part[2:-1])
                part[2:-1] = [span.become("PROSE", context.quote(span))]
            else:
                part = [Syntax("NAME", words, first.start, part[-1].end, first.gap)]
                part[0].error = problem
        done += part
    return done
