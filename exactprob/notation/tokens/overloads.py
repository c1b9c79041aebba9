"""Settles the marks that have several meanings: braces, !=, ~ and the letter x."""

from exactprob.model.signatures import CONSTRUCTORS
from exactprob.notation.syntax import ENDS_OPERAND, Syntax, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import reserved, software

_WORDS = ("WORD", "UPRIGHT", "LETTER", "TEXT")
_BEFORE_EVENT = ("END", "OPEN", "BAR", "AND", "OR", "COMMA", "DEFINE", "ALIGN", "NOT")
_AFTER_EVENT = ("CLOSE", "BAR", "COMMA")
_SPACED = ("implies", "iff", "if", "but", "subset", "independent", "dependent")
"""After these, LaTeX's tilde stands with no space before it, and that of "not" has one."""


def unwrapped(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    done: list[Syntax] = []
    for index, token in enumerate(tokens):
        if token.text == "}" and len(done) > 1 and done[-2].text == "{":
            inner, before = done[-1], at(done, len(done) - 3)
            applied = inner.text in ("P", "E", "Pr", "Var") and at(tokens, index + 1).type == "OPEN"
            sign = inner.type in ("RELATION", "FUNCTION", "BAR", "TIMES", "PLUS", "POSTFIX")
            if (sign or applied) and before.type not in ("SUB", "POWER", "FUNCTION"):
                done[-2:] = [inner.become(inner.type, gap=done[-2].gap)]
                continue
        done.append(token)
    return done


def with_factorials(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """5!=120 may have a factorial, and P(A)!=0.4 and P(X!=2) have none."""
    done: list[Syntax] = []
    opened: list[int] = []
    closed = 0
    for index, token in enumerate(tokens):
        if token.type == "OPEN":
            opened.append(index)
        elif token.type == "CLOSE" and opened:
            closed = opened.pop()
        elif token.text == "!=" == excerpt.quote(token) and not (token.gap or opened):
            called = at(tokens, closed - 1).type in ("WORD", "UPRIGHT", "FUNCTION")
            done += _exclaimed(at(tokens, index - 1), token, called, excerpt)
            continue
        done.append(token)
    return done


def _exclaimed(before: Syntax, token: Syntax, called: bool, excerpt: Excerpt) -> list[Syntax]:
    r"""LaTeX has \ne for the other reading, and a chain of working has no use for it."""
    is_letter = before.text in ("n", "k", "m")
    if not (is_letter or before.text.isdigit() or (before.text == ")" and not called)):
        return [token]
    if "\\" in excerpt.text or (excerpt.working and not is_letter):
        return [token.become("POSTFIX", "!"), token.become("RELATION", "=")]
    readings = f"{before.text}! =", f"{before.text} != "
    return [excerpt.ambiguous_token(before.start, token.end, *readings)]


def with_tildes(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    done: list[Syntax] = []
    spaces = False
    for index, token in enumerate(tokens):
        if token.type == "FOLLOWS" and token.text == "~":
            token = _tilde(at(done, len(done) - 1), tokens, index, spaces, excerpt)
            spaces = spaces or token.type == "GAP"
        done.append(token)
    return done


def _tilde(before: Syntax, tokens: list[Syntax], i: int, spaces: bool, source: Excerpt) -> Syntax:
    """`spaces` says that an earlier tilde was a space, as it is in LaTeX."""
    token, after, beyond = (at(tokens, i + step) for step in range(3))
    may_negate = not spaces and (
        after.type in (*_WORDS, "OPEN") or (after.type == "PLUS" and beyond.type in _AFTER_EVENT)
    )
    is_plain = "\\" not in source.text
    is_typeset = source.notes and not is_plain
    signed = before.text in _SPACED and (token.gap or is_plain)
    joins = signed or before.text in ("and", "or", "given", "not")
    if before.type in (*ENDS_OPERAND, *_WORDS, "PLUS") and not joins:
        if _starts_law(tokens, i + 1):
            return token
        if token.gap and is_plain and after.type == "NUMBER" and not spaces:
            return token.become("RELATION", "≈")
        is_unclear = is_plain and after.text.istitle() and not after.gap and beyond.type != "OPEN"
    elif before.text == "=" and token.gap and not after.gap and after.type == "NUMBER":
        return token.become("WORD", "about")
    elif not (may_negate and (joins or before.type in _BEFORE_EVENT)):
        is_unclear = False
    elif after.gap:
        is_unclear = is_plain and before.type not in ("END", "ALIGN")
    elif not (is_unclear := before.type == "COMMA" and (is_typeset or not token.gap)):
        return token.become("NOT", "¬")
    if is_unclear and may_negate:
        readings = f"not {after.text}", f"a space and {after.text}"
        return source.ambiguous_token(token.start, after.end, *readings)
    return token.become("GAP")


def _starts_law(tokens: list[Syntax], index: int) -> bool:
    """An unknown function counts as one, so that its spelling is questioned."""
    first, following = at(tokens, index), at(tokens, index + 1)
    name = (at(tokens, index + 2) if first.text == "cal" else first).text
    if reserved.law_named(name) or name in CONSTRUCTORS:
        return len(name) > 1 or following.type == "OPEN"
    is_called = first.type == "WORD" and len(name) > 2 and following.text == "("
    return is_called and not (reserved.is_function(name) or software.function(name))


def with_crosses(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """An x is a multiplication sign if every x stands, with spaces, between two values."""
    found = [index for index, token in enumerate(tokens) if token.text == "x"]
    for index in found:
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        ends = before.type in ("NUMBER", "CLOSE", "POSTFIX")
        starts = after.type in ("NUMBER", "OPEN", "CALL")
        if not (ends and starts and tokens[index].gap and after.gap) or "x" in excerpt.scope.names:
            return tokens
    for index in found:
        tokens[index] = tokens[index].become("TIMES", "*")
    return tokens
