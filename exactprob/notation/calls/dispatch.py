"""Reads a function with its arguments, by a table from names to readers."""

from exactprob.errors import ParseError
from exactprob.model.node import Node
from exactprob.model.scope import did_you_mean
from exactprob.model.signatures import CONSTRUCTORS, LONG_RUN, SUMMARIES
from exactprob.notation.calls import built_in, distribution_calls, quantities, sequence_calls
from exactprob.notation.calls.arguments import opened
from exactprob.notation.context import Context
from exactprob.notation.propositions import assertions, law_calls
from exactprob.notation.syntax import Syntax
from exactprob.notation.values import counts
from exactprob.notation.vocabulary import reserved, software


def call(context: Context, syntax: Syntax) -> Node:
    head, *scripts, group = syntax.parts
    word = head.text
    name = reserved.TERMS.get(word) or reserved.OTHERS.get(word) or word
    if word == "count" and context.notes:
        return counts.size(context, group if group.parts[1:] or not group.parts else group.parts[0])
    found = opened(context, name, syntax, group)
    found.scripts = scripts
    if name in quantities.TERMS:
        return quantities.term(context, found)
    if node := sequence_calls.as_function(context, found):
        return node
    if name in assertions.STATEMENTS and not scripts:
        return assertions.STATEMENTS[name](context, found)
    if found.given is not None:
        raise context.error(
            f"{word} takes no condition.\nA bar goes inside a term, as in P(A | B).", found.given
        )
    if (function := software.function(word)) and not scripts:
        return distribution_calls.read(context, function, found)
    if word in reserved.ARITHMETIC:
        return built_in.function(context, reserved.ARITHMETIC[word], found)
    if name in built_in.OTHERS and not scripts:
        return built_in.OTHERS[name](context, found)
    raise _misplaced(context, word, syntax)


def _misplaced(context: Context, word: str, syntax: Syntax) -> ParseError:
    written = context.quote(syntax)
    if word == "do":
        advice = "Put it by itself after the bar, as in P(Y = 1 | do(X = 1), Z = 0)."
        return context.error(f"{written} is an intervention, not an event.\n{advice}", syntax)
    if reserved.law_named(word):
        return context.error(f"{word} is a law.\nGive it to a variable: X ~ {written}", syntax)
    if word in CONSTRUCTORS or word == "Variable":
        return context.error(f"{word}( ) needs a name.\nWrite X := {written}", syntax)
    if word in SUMMARIES or word in LONG_RUN:
        return context.error(f"{word} is taken of a sequence.\nWrite X.{word}(...)", syntax)
    return context.error(f"{written} has no value here.", syntax)


def method(context: Context, syntax: Syntax) -> Node:
    """X.between(1, 5) is between(X, 1, 5)."""
    receiver, word, group = syntax.parts
    found = opened(context, word.text, syntax, group)
    if word.text == "follows":
        law = law_calls.law(context, found.exactly(context, 1, "X ~ Die(6)")[0])
        return law_calls.follows(context, receiver, law, found.given)
    if word.text in ("between", "isin"):
        found.arguments.insert(0, receiver)
        return built_in.OTHERS[word.text](context, found)
    known = [*SUMMARIES, *LONG_RUN, "between", "isin"]
    if word.text in known:
        name = context.quote(receiver)
        raise context.invalid(
            f"{name} is not a sequence, so it has no {word.text}().\n"
            f"Define it first, as in {name} := iid(Die(6), 10).",
            receiver,
        )
    raise context.error(
        f"There is no method called {word.text}.{did_you_mean(word.text, known)}\n"
        f"The methods are {', '.join(known)}.",
        word,
    )
