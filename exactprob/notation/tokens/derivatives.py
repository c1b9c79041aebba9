"""Makes one operator of d/dx, however it is written, with its letter as a subscript."""

from exactprob.notation.syntax import Syntax, at
from exactprob.notation.tokens.excerpt import Excerpt

_FRACTION = ["frac", "(", "{", "d", "}", ",", "{"]
_LETTERS = ("WORD", "LETTER", "UPRIGHT")


def with_derivatives(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    done: list[Syntax] = []
    index = 0
    while index < len(tokens):
        first = tokens[index]
        letter, after = _letter(tokens, index, "d" in excerpt.scope.names)
        if letter:
            opening = [("OPERATOR", "derivative"), ("SUB", "_"), ("OPEN", "{")]
            done += [first.become(*each, gap=0 if n else None) for n, each in enumerate(opening)]
            done += [*letter, letter[-1].become("CLOSE", "}", gap=0)]
        else:
            done.append(first)
        index = after if letter else index + 1
    return done


def _letter(tokens: list[Syntax], start: int, d_is_a_name: bool) -> tuple[list[Syntax], int]:
    """The x of a d/dx that starts here, and where the rest of the text goes on."""
    if tokens[start].text not in ("d", "frac"):
        return [], start
    texts = [token.text for token in tokens[start : start + len(_FRACTION)]]
    is_fraction = texts == _FRACTION and (tokens[start + 3].type == "UPRIGHT" or not d_is_a_name)
    if not is_fraction and texts[:2] != ["d", "/"]:
        return [], start
    index = start + (len(_FRACTION) if is_fraction else 2)
    below = at(tokens, index)
    if below.type not in _LETTERS or not below.text.startswith("d"):
        return [], start
    if len(below.text) == 2:
        letter = [below.become("WORD", below.text[1])]
    elif is_fraction and below.text == "d" and at(tokens, index + 1).type in _LETTERS:
        letter = [tokens[index := index + 1]]
    else:
        return [], start
    index += 1
    if at(tokens, index).type == "SUB":
        size = 4 if at(tokens, index + 1).text == "{" else 2
        letter += tokens[index : (index := index + size)]
    closing = ["}", ")"] if is_fraction else []
    end = index + len(closing)
    is_whole = [token.text for token in tokens[index:end]] == closing
    acts = at(tokens, end).type in (*_LETTERS, "OPEN", "FUNCTION", "NUMBER")
    return letter if is_whole and acts else [], end
