"""Pairs brackets and bars, and settles signs and commas by their neighbours."""

from exactprob.model.scope import Scope
from exactprob.model.signatures import CONSTRUCTORS
from exactprob.notation.syntax import (
    DEEPEST_NESTING,
    ENDS_OPERAND,
    NAMES,
    NOTHING,
    STARTS_OPERAND,
    Source,
    Syntax,
    after_group,
    at,
)
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import reserved, software

_CLOSING = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "⌊": "⌋", "⌈": "⌉"}
_AFTER_EVENT = frozenset(
    {"CLOSE", "BAR", "COMMA", "AND", "OR", "POWER", "SUB", "POSTFIX", "END", "FOLLOWS", "DEFINE"}
)
_LAYOUT = frozenset({"ROW", "NEWLINE", "GAP"})
_WITH_KEYWORDS = frozenset({*CONSTRUCTORS, "Variable", "cases"})


def without_errors(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    for token in tokens:
        if token.type == "ERROR":
            raise token.error or excerpt.error(token.text, token)
    return tokens


def paired(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    done: list[Syntax] = []
    opened: list[tuple[Syntax, bool, list[int]]] = [(NOTHING, False, [])]
    for index, token in enumerate(tokens):
        before, after = at(done, len(done) - 1), at(tokens, index + 1)
        if token.type == "OPEN":
            if token.text == "[" and not token.gap and _is_sequence(before, excerpt.scope):
                done.append(token.become("SUB", "_"))
            opened.append((token, _takes_keywords(before), []))
        elif token.type == "CLOSE":
            _check_pair(opened[-1][0], token, excerpt)
            _pair_bars(done, opened.pop()[2], excerpt)
        elif token.type == "BAR":
            if after.type in ("SUB", "POWER") and _has_limits(tokens, index + 1, excerpt.notes):
                token = token.become("OPERATOR", "between")
            else:
                opened[-1][2].append(len(done))
        elif token.text == "=" and opened[-1][1] and _starts_argument(done):
            done[-1] = before.become("KEYWORD")
            continue
        elif token.type == "PLUS" and _is_suffix(before, token, after):
            done[-1] = Syntax("NAME", before.text + token.text, before.start, token.end, before.gap)
            continue
        else:
            token = _by_neighbours(before, token, after, excerpt)
        done.append(token)
    if len(opened) > 1:
        opening = opened[-1][0]
        raise excerpt.error(
            f"This {opening.text} is never closed.\nAdd a {_CLOSING[opening.text]}.", opening
        )
    _pair_bars(done, opened[0][2], excerpt)
    return done


def without_layout(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    done: list[Syntax] = []
    gap = 0
    for index, token in enumerate(tokens):
        if token.type == "ALIGN":
            before, after = at(tokens, index - 1), at(tokens, index + 1)
            after = at(tokens, index + 2) if after.type == "ALIGN" else after
            if before.type in ENDS_OPERAND and after.type in STARTS_OPERAND:
                token = token.become("AND", "and")
        if token.type in _LAYOUT or token.type == "ALIGN":
            gap = 1
        elif token.text == "}" and done and done[-1].text == "{" and len(done) > 1:
            if done[-2].text in ("in", "(", "=", ","):
                done.append(token)
            else:
                done.pop()
        elif token.type == "RELATION" and token.text == "independent" == at(tokens, index - 1).text:
            pass
        else:
            done.append(token.become(token.type, gap=1) if gap and not token.gap else token)
            gap = 0
    while done and done[-1].type in ("STOP", "COMMA"):
        done.pop()
    return done


def _is_sequence(token: Syntax, scope: Scope) -> bool:
    known = scope.names.get(token.text)
    return token.type == "ATTRIBUTE" or (
        token.type in NAMES and known is not None and known.kind == "sequence"
    )


def _takes_keywords(token: Syntax) -> bool:
    if token.type not in ("CALL", "METHOD", "NAME") or token.text in reserved.TERMS:
        return False
    if token.type == "CALL" and software.function(token.text):
        return True
    return token.text in _WITH_KEYWORDS or reserved.law_named(token.text) is not None


def _starts_argument(done: list[Syntax]) -> bool:
    word = done[-1]
    return word.type in NAMES and at(done, len(done) - 2).type in ("OPEN", "COMMA")


def _check_pair(opening: Syntax, closing: Syntax, source: Source) -> None:
    if opening is NOTHING:
        raise source.error(
            f"This {closing.text} closes nothing.\nRemove it, or add the bracket that opens it.",
            closing,
        )
    if _CLOSING[opening.text] != closing.text and opening.text + closing.text not in ("(]", "[)"):
        raise source.error(
            f"This {opening.text} is closed by {closing.text}.\n"
            f"Close it with {_CLOSING[opening.text]}.",
            opening,
        )


def _has_limits(tokens: list[Syntax], index: int, notes: bool) -> bool:
    """In notes, the one value of |_{t=0} will do."""
    second = after_group(tokens, index + 1 + (at(tokens, index + 1).type == "PLUS"))
    if notes and tokens[index].type == "SUB" and any(t.text == "=" for t in tokens[index:second]):
        return True
    return {tokens[index].type, at(tokens, second).type} == {"SUB", "POWER"}


def _is_suffix(before: Syntax, token: Syntax, after: Syntax) -> bool:
    """The sign in T+ and D-."""
    return before.type == "NAME" and not token.gap and after.type in _AFTER_EVENT - {"END", "BAR"}


def _by_neighbours(before: Syntax, token: Syntax, after: Syntax, source: Source) -> Syntax:
    if token.type == "PLUS" and token.text != "±":
        alone = before.type not in ENDS_OPERAND and after.type in _AFTER_EVENT - {"BAR"}
        return token.become("NAME") if alone and before.type + after.type != "ENDEND" else token
    if token.text in ("!", "sim") and before.type not in ENDS_OPERAND:
        return token.become("NOT", "¬")
    if token.text == "%" and token.type == "POSTFIX" and after.type in STARTS_OPERAND:
        if before.type in ENDS_OPERAND - {"NUMBER"} and after.gap and not token.gap:
            raise source.ambiguous(token, "% *", "mod")
        if before.type != "NUMBER" or (token.gap and after.type == "NUMBER"):
            return token.become("TIMES")
    return token


def _pair_bars(done: list[Syntax], bars: list[int], source: Source) -> None:
    """Within one bracket, all bars but one are those of absolute values."""
    if len(bars) > 4 * DEEPEST_NESTING:
        raise source.too_deep(done[bars[0]])
    marked = [i for i in bars if done[i].text == "given"]
    choices: list[int | None] = [None] if len(bars) % 2 == 0 else [*bars]
    if len(marked) == 1:
        choices = [*marked]
    readings = {c: pairs for c in choices if (pairs := _pairs(done, bars, c)) is not None}
    if len(readings) > 1:
        spaced = [c for c in readings if c is not None and done[c].gap and at(done, c + 1).gap]
        if len(spaced) != 1:
            raise source.error(
                "A bar here can be read in two ways: as a condition, or as an absolute value.\n"
                "Write abs(X) for the absolute value.",
                done[bars[0]],
            )
        readings = {spaced[0]: readings[spaced[0]]}
    for index, kind in next(iter(readings.values()), {}).items():
        done[index] = done[index].become(kind, "|")


def _pairs(done: list[Syntax], bars: list[int], given: int | None) -> dict[int, str] | None:
    kinds: dict[int, str] = {}
    depth = 0
    for index in bars:
        before, after = kinds.get(index - 1, at(done, index - 1).type), at(done, index + 1).type
        if index == given:
            if depth or (before not in ENDS_OPERAND and before != "PLUS"):
                return None
        elif depth and before in ENDS_OPERAND:
            kinds[index], depth = "CLOSE", depth - 1
        elif after in STARTS_OPERAND or after in ("PLUS", "BAR"):
            kinds[index], depth = "OPEN", depth + 1
        else:
            return None
    return None if depth else kinds


def with_unary_signs(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """Tell the sign of a number from an operation, and both from the events + and -."""
    done: list[Syntax] = []
    integrand = -1
    for index, token in enumerate(tokens):
        if token.type == "INTEGRAL" or (index == integrand and token.type in ("SUB", "POWER")):
            limit = index + 1 + (at(tokens, index + 1).type == "PLUS")
            integrand = index + 1 if token.type == "INTEGRAL" else after_group(tokens, limit)
        elif index == integrand and token.type == "DIFFERENTIAL":
            done.append(token.become("NUMBER", "1", 1))
        elif index == integrand and token.type == "PLUS" and token.gap:
            token = token.become("SIGN")
        elif token.type == "PLUS":
            before, conditioned = at(done, len(done) - 1), at(tokens, index + 1).type == "BAR"
            if conditioned and before.type == "NAME" and not token.gap:
                done[-1] = Syntax("NAME", before.text + token.text, before.start, token.end)
                continue
            if before.type not in ENDS_OPERAND:
                token = token.become("NAME" if conditioned or len(tokens) == 1 else "SIGN")
        done.append(token)
    return done


def with_exponents(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """In 2^X.sum() and 2^X[1], all that follows the sequence belongs to the exponent."""
    for index in reversed(range(1, len(tokens))):
        first, end = tokens[index], index + 1
        if tokens[index - 1].type == "POWER" and _is_sequence(first, excerpt.scope):
            while (kind := at(tokens, end).type) in ("SUB", "METHOD", "ATTRIBUTE"):
                end = end + 1 if kind == "ATTRIBUTE" else after_group(tokens, end + 1)
            tokens.insert(end, first.become("CLOSE", "}"))
            tokens.insert(index, first.become("OPEN", "{"))
    return tokens


def with_quantifiers(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """Drop the comma before "for all", and mark where a leading one ends."""
    done: list[Syntax] = []
    depth, leading, ranged = 0, None, False
    for token in tokens:
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if token.type == "FOR":
            if done and done[-1].type == "COMMA":
                done.pop()
            if not done or done[-1].type in ("THEN", "OPEN"):
                leading, ranged = depth, False
        elif depth == leading:
            ranged = ranged or token.type == "RELATION"
            if token.text == ":" or (token.type == "COMMA" and ranged):
                token, leading = token.become("THEN"), None
        done.append(token)
    return done
