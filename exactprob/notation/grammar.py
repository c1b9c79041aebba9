"""The grammar: it settles what binds to what, and leaves the meaning for later."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Transformer, UnexpectedToken
from lark.lexer import Lexer

from exactprob.errors import ParseError
from exactprob.notation.syntax import DEEPEST_NESTING, Source, Syntax, tree

_GRAMMAR = """
?quantified: statement | quantified FOR list | FOR list THEN quantified
?statement: given | given INFIX given
?given: list | list BAR list
?list: item (COMMA item)*
?item: implication | implication PAIR item | implication PAIR | PAIR implication | KEYWORD item
?implication: disjunction | disjunction IMPLIES implication
?disjunction: conjunction (OR conjunction)*
?conjunction: negation (AND negation)*
?negation: comparison | NOT negation
?comparison: sum (RELATION sum | EVENT_RELATION event)*
?event: sum | NOT event -> negation
?sum: product (PLUS product)*
?product: signed (TIMES signed | postfix)*
?signed: postfix | SIGN signed
?postfix: atom | postfix script | postfix POSTFIX | postfix METHOD group
script: SCRIPT atom | SCRIPT SIGN atom
?atom: ATOM | group | call | integral
group: OPEN quantified CLOSE | OPEN CLOSE
call: CALL script* group
integral: INTEGRAL script* sum DIFFERENTIAL
%declare FOR THEN INFIX BAR COMMA PAIR KEYWORD IMPLIES OR AND NOT RELATION PLUS TIMES SIGN
%declare POSTFIX METHOD SCRIPT ATOM OPEN CLOSE CALL INTEGRAL DIFFERENTIAL EVENT_RELATION
"""
_TERMINALS = {
    **dict.fromkeys(("NUMBER", "NAME", "PROSE", "QUOTED", "DOTS", "OPERATOR"), "ATOM"),
    "FOLLOWS": "INFIX", "DEFINE": "INFIX", "POWER": "SCRIPT", "SUB": "SCRIPT",
    "ATTRIBUTE": "POSTFIX",
}  # fmt: skip
_EVENT_RELATIONS = ("subset", "independent", "dependent")


@dataclass(slots=True)
class _Terminal:
    type: str
    token: Syntax


class _Fed(Lexer):
    """Stands in for a lexer: the tokens are made beforehand, and fed to the parser."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *state: object) -> Any:
        return iter(())


class _Trees(Transformer[Any, Syntax]):
    def negation(self, parts: list[Any]) -> Syntax:
        """The ¬ of ¬A ⊆ B is the complement of A, while that of ¬X = 1 denies the comparison."""
        sign, operand = parts[0].token, getattr(parts[1], "token", parts[1])
        if sign.text == "¬" and operand.type == "comparison":
            first, relation, *rest = operand.parts
            if relation.text in _EVENT_RELATIONS:
                return tree("comparison", [tree("negation", [sign, first]), relation, *rest])
        return tree("negation", [sign, operand])

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Syntax]:
        if rule.startswith("_") or not rule.islower():
            raise AttributeError(rule)
        name, build = str(rule), _joined if rule in ("conjunction", "disjunction") else tree
        return lambda parts: build(name, [p.token if type(p) is _Terminal else p for p in parts])


def _joined(rule: str, parts: list[Syntax]) -> Syntax:
    """The ∩ of A ∩ B ⊆ C joins events, while the word in A ⊆ B and B ⊆ C joins statements."""

    def whole(run: list[Syntax]) -> Syntax:
        return tree(rule, run) if run[1:] else run[0]

    runs: list[list[Syntax]] = [[]]
    for at, part in enumerate(parts):
        if at % 2 and part.worded:
            runs += [[part], []]
        else:
            runs[-1].append(part)
    for run in runs[::2]:
        related = [part for part in run[::2] if part.relations]
        if len(related) == 1 and related[0].relations in ([r] for r in _EVENT_RELATIONS):
            at, (left, sign, right) = run.index(related[0]), related[0].parts
            run[:] = [
                tree("comparison", [whole([*run[:at], left]), sign, whole([right, *run[at + 1 :]])])
            ]
    return whole([part for run in runs for part in run])


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="quantified", parser="lalr", lexer=_Fed, transformer=_Trees())


def parse(tokens: list[Syntax], source: Source) -> Syntax:
    """The tree of some tokens. A construct's `type` is its rule, and its `parts` include signs."""
    if len(tokens) == 1 and _TERMINALS.get(tokens[0].type) == "ATOM":
        return tokens[0]
    state: Any = _parser().parse_interactive("").parser_state
    try:
        for token in tokens:
            of_events = token.type == "RELATION" and token.text in _EVENT_RELATIONS
            kind = "EVENT_RELATION" if of_events else _TERMINALS.get(token.type, token.type)
            state.feed_token(_Terminal(kind, token))
        token = Syntax("END", "", tokens[-1].end, tokens[-1].end)
        result: Syntax = state.feed_token(_Terminal("$END", token), True)
    except UnexpectedToken as problem:
        raise _unexpected(token, tokens, problem.expected, source) from None
    if result.depth > 3 * DEEPEST_NESTING:
        raise source.too_deep(result)
    return result


def _unexpected(
    token: Syntax, tokens: list[Syntax], expected: set[str], source: Source
) -> ParseError:
    position = len(tokens) if token.type == "END" else tokens.index(token)
    written = source.quote(token)
    before = source.quote(tokens[position - 1]) if position else ""
    earlier = [other.type for other in tokens[:position]]
    if earlier.count("INTEGRAL") > earlier.count("DIFFERENTIAL") and "PLUS" in expected:
        message = "The integral does not say what it is over.\nEnd it with dx, or its like."
    elif "PLUS" not in expected and position:
        message = f"Something is missing after {before}\nPut a number, a name or a term there."
    elif "PLUS" not in expected:
        message = f"Something is missing before {written}\nPut a number, a name or a term there."
    elif token.type == "BAR":
        message = "This is a second bar.\nList all the conditions after one: P(A | B, C)."
    else:
        message = (
            f"{written} cannot follow {before}\nAdd the sign or the brackets that are missing."
        )
    return source.error(message, token)
