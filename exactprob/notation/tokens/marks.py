"""Reads marks as lecture notes use them: a full stop between factors, and the parts of a name."""

import re

from exactprob.notation.syntax import OPERATIONS, Syntax, after_group, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary.spellings import unread

_STARS = {"*": "star", unread(r"\star"): "star", unread(r"\dagger"): "dagger"}
_SPACED_INDEX = re.compile(r"_\{[i-n\d](?: ?[-+] ?\d)? ?\\[,;] ?$")


def with_stops(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """One with a space on both sides or on neither multiplies. That of 5. + 2 ends a numeral."""
    done: list[Syntax] = []
    for index, token in enumerate(tokens if excerpt.notes else []):
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        if token.type == "STOP" and before.type == "NUMBER" and not token.gap:
            if after.type in OPERATIONS and before.text.isdigit():
                continue
            if after.text == "bar" or (before.text, after.text) == ("0", "("):
                done.append(token)
                continue
        is_initial = before.type == after.type == "WORD" and at(tokens, index + 2).type == "STOP"
        is_initial |= before.type == after.type == "WORD" and at(tokens, index - 2).type == "STOP"
        between = _is_factor(before, "CLOSE") and _is_factor(after, "OPEN") and not is_initial
        is_tight = not token.gap and before.type in ("CLOSE", "NUMBER", "POSTFIX")
        if token.type == "STOP" and between and bool(token.gap) == bool(after.gap):
            token = token.become("TIMES", "*")
        elif token.type == "NUMBER" and token.text[0] == "." and is_tight:
            readings = f" * 0{token.text}", f" * {token.text[1:]}"
            token = excerpt.ambiguous_token(token.start, token.end, *readings)
        done.append(token)
    return done or tokens


def _is_factor(token: Syntax, bracket: str) -> bool:
    is_letter = token.type == "WORD" and (len(token.text) == 1 or token.text in ("Pr", "Var"))
    return is_letter or token.text == "!" or token.type in (bracket, "NUMBER", "LETTER", "FUNCTION")


def with_names(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    r"""Reads Δt, σ_*, f_{i,·}, h_{i+1\,0} and s_{_x}. As in TeX, x_12y is x_1 2y."""
    done: list[Syntax] = []
    for index, token in enumerate(tokens if excerpt.notes else []):
        before, after = at(done, len(done) - 1), at(tokens, index + 1)
        is_letter = token.type == "LETTER" or (token.type == "WORD" and len(token.text) == 1)
        is_cut = before.type == "SUB" and after.type in ("WORD", "LETTER") and not after.gap
        is_mark = before.type == "SUB" or before.text + after.text in (",}", "{,")
        if before.text == "Delta" and is_letter and token.text.islower():
            token = Syntax("NAME", f"Δ{token.text}", before.start, token.end, done.pop().gap)
        elif token.type in ("RELATION", "TIMES") and is_mark:
            token = token.become("NAME")
        elif is_cut and re.fullmatch(r"\d[2-9]", token.text) and excerpt.text[0] in "$\\":
            done.append(token.become("NUMBER", token.text[0]))
            token = token.become("NUMBER", token.text[1])
        elif _SPACED_INDEX.search(excerpt.text, max(0, token.start - 14), token.start):
            done.append(token.become("COMMA", ","))
        if (at(done, len(done) - 2).type, before.text, token.type) != ("SUB", "{", "SUB"):
            done.append(token)
    return done or tokens


def with_stars(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """t_5^* is the name t_star with the subscript 5."""
    done = tokens[:]
    for index in reversed(range(len(tokens) if excerpt.notes else 0)):
        name = done[index]
        start = after_group(done, index + 2) if at(done, index + 1).type == "SUB" else index + 1
        if (
            name.type != "NAME"
            or at(done, start).type != "POWER"
            or at(done, index - 1).type == "SUB"
        ):
            continue
        end = after_group(done, start + 1)
        raised = [token.text for token in done[start + 1 : end] if token.text not in ("{", "}")]
        if len(raised) == 1 and raised[0] in _STARS:
            text = f"{name.text}_{_STARS[raised[0]]}"
            done[index] = Syntax("NAME", text, name.start, done[end - 1].end, name.gap)
            del done[start:end]
    return done
