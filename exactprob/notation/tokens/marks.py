"""Reads two marks as lecture notes use them: a full stop between factors, and a star on a name."""

from exactprob.notation.syntax import OPERATIONS, Syntax, after_group, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary.spellings import unread

_STARS = {"*": "star", unread(r"\star"): "star", unread(r"\dagger"): "dagger"}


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
