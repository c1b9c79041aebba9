"""Settles the marks that have several meanings: braces, !=, ~ and the letter x."""

from exactprob.model.signatures import CONSTRUCTORS
from exactprob.notation.syntax import ENDS_OPERAND, Source, Syntax, at
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import reserved, software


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
    """5!=120 has a factorial, and P(A)!=0.4 and P(X!=2) have none."""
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
    is_letter = before.text in ("n", "k", "m")
    if is_letter and "\\" not in excerpt.text:
        readings = f"{before.text}! =", f"{before.text} != "
        return [excerpt.ambiguous_token(before.start, token.end, *readings)]
    if is_letter or before.type == "NUMBER" or (before.text == ")" and not called):
        return [token.become("POSTFIX", "!"), token.become("RELATION", "=")]
    return [token]


def with_tildes(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    done: list[Syntax] = []
    spaces = False
    for index, token in enumerate(tokens):
        if token.type == "FOLLOWS" and token.text == "~":
            token = _tilde(at(done, len(done) - 1), tokens, index, spaces, excerpt)
            spaces = spaces or token.type == "GAP"
        done.append(token)
    return done


def _tilde(before: Syntax, tokens: list[Syntax], i: int, spaces: bool, source: Source) -> Syntax:
    token, after = tokens[i], at(tokens, i + 1)
    name = at(tokens, i + 3) if after.text == "cal" else after
    words = ("WORD", "UPRIGHT", "LETTER", "TEXT")
    connective = before.text in ("and", "or", "given", "not")
    if (before.type in ENDS_OPERAND or before.type in (*words, "PLUS")) and not connective:
        law = reserved.law_named(name.text) or name.text in CONSTRUCTORS
        called = after.type == "WORD" and len(after.text) > 2 and at(tokens, i + 2).text == "("
        unknown = called and not (reserved.is_function(after.text) or software.function(after.text))
        if unknown or (law and (len(name.text) > 1 or at(tokens, i + 2).type == "OPEN")):
            return token
        plain = token.gap and "\\" not in source.text and after.type == "NUMBER"
        return token.become("RELATION", "≈") if plain else token.become("GAP")
    if before.text == "=" and token.gap and not after.gap and after.type == "NUMBER":
        return token.become("WORD", "about")
    negates = before.type in ("END", "OPEN", "BAR", "AND", "OR", "COMMA", "DEFINE", "ALIGN", "NOT")
    if spaces or after.gap or after.type not in (*words, "OPEN") or not (negates or connective):
        return token.become("GAP")
    if before.type == "COMMA" and not token.gap:
        readings = f"not {after.text}", f"a space and {after.text}"
        return source.ambiguous_token(token.start, after.end, *readings)
    return token.become("NOT", "¬")


def with_crosses(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """An x is a multiplication sign if every x stands, with spaces, between two values."""
    found = [index for index, token in enumerate(tokens) if token.text == "x"]
    for index in found:
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        between = before.type in ("NUMBER", "CLOSE", "POSTFIX") and after.type in (
            "NUMBER",
            "OPEN",
            "CALL",
        )
        if not (between and tokens[index].gap and after.gap) or "x" in excerpt.scope.names:
            return tokens
    for index in found:
        tokens[index] = tokens[index].become("TIMES", "*")
    return tokens
