"""Reads a function with its arguments, by a table from names to readers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from exactprob.errors import ExactProbError, Misuse, ParseError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import terms
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node
from exactprob.model.scope import did_you_mean
from exactprob.model.signatures import CONSTRUCTORS, LONG_RUN, SUMMARIES
from exactprob.model.symbolic import FUNCTIONS
from exactprob.notation import (
    arithmetic,
    binders,
    ellipses,
    events,
    sequences,
    sets,
    statements,
    vocabulary,
)
from exactprob.notation.context import Context, bare, items, name_of, script_text
from exactprob.notation.syntax import Syntax, tree


@dataclass
class Call:
    """`content` is all that stands before any bar, and `arguments` are its items."""

    name: str
    syntax: Syntax
    content: Syntax | None = None
    given: Syntax | None = None
    arguments: list[Syntax] = field(default_factory=list)
    keywords: dict[str, Syntax] = field(default_factory=dict)
    scripts: list[Syntax] = field(default_factory=list)

    def exactly(self, context: Context, count: int, example: str) -> list[Syntax]:
        if len(self.arguments) != count or self.keywords:
            wanted = "one argument" if count == 1 else f"{count} arguments"
            raise context.error(f"{self.name} takes {wanted}.\nWrite it as {example}.", self.syntax)
        return self.arguments


def opened(context: Context, name: str, syntax: Syntax, group: Syntax) -> Call:
    """The call of `name` on what is between the brackets of `group`."""
    found = Call(name, syntax)
    opening = group.parts[0].text if group.type == "group" else None
    if opening == "{" and len(group.parts) == 3 and group.parts[1].type == "group":
        return opened(context, name, syntax, group.parts[1])
    if opening and opening + group.parts[-1].text in ("(]", "[)"):
        raise context.error("These brackets do not match.\nUse a matching pair.", group)
    if opening is not None and len(group.parts) == 2:
        return found
    found.content, found.given = events.split(group.parts[1] if opening else group)
    content = found.content
    for item in items(ellipses.filled(context, content) if content.type == "list" else content):
        if item.type != "item" or item.parts[0].type != "KEYWORD":
            found.arguments.append(item)
        elif found.keywords.setdefault(item.parts[0].text, item.parts[1]) is not item.parts[1]:
            raise context.error(f"{item.parts[0].text}= is given twice.\nGive it once.", item)
    return found


@contextmanager
def placed(context: Context, syntax: Syntax) -> Iterator[None]:
    """Give a place to the errors of builders that Python and the notation share."""
    try:
        yield
    except Misuse as problem:
        raise context.error(problem.message, syntax) from None
    except ExactProbError as problem:
        raise problem.at(context.source.place_of(syntax)) from None


def call(context: Context, syntax: Syntax) -> Node:
    head, *scripts, group = syntax.parts
    return _read(context, head, scripts, group, syntax)


def applied(context: Context, operator: Syntax, scripts: list[Syntax], operand: Syntax) -> Expr:
    r"""An operator that has no brackets, as in \ln 2."""
    if operator.text == "indicator":
        operand = bare(operand)
    elif operand.type == "group":
        operand = tree("product", [operand])
    return arithmetic.value(context, tree("call", [operator, *scripts, operand]))


def _read(
    context: Context, head: Syntax, scripts: list[Syntax], group: Syntax, syntax: Syntax
) -> Node:
    word = head.text
    name = vocabulary.TERMS.get(word) or vocabulary.OTHERS.get(word) or word
    found = opened(context, name, syntax, group)
    found.scripts = scripts
    if name in _TERMS:
        return _term(context, found)
    if node := sequences.as_function(context, found):
        return node
    if name in statements.STATEMENTS and not scripts:
        return statements.STATEMENTS[name](context, found)
    if found.given is not None:
        raise context.error(
            f"{word} takes no condition.\nA bar goes inside a term, as in P(A | B).", found.given
        )
    if word in vocabulary.ARITHMETIC:
        return _function(context, vocabulary.ARITHMETIC[word], found)
    if name in _OTHERS and not scripts:
        return _OTHERS[name](context, found)
    raise _misplaced(context, word, syntax)


def _misplaced(context: Context, word: str, syntax: Syntax) -> ParseError:
    written = context.quote(syntax)
    if vocabulary.law_named(word):
        return context.error(f"{word} is a law.\nGive it to a variable: X ~ {written}", syntax)
    if word in CONSTRUCTORS or word == "Variable":
        return context.error(f"{word}( ) needs a name.\nWrite X := {written}", syntax)
    if word in SUMMARIES or word in LONG_RUN:
        return context.error(f"{word} is taken of a sequence.\nWrite X.{word}(...)", syntax)
    return context.error(f"{written} has no value here.", syntax)


def _term(context: Context, found: Call) -> Expr:
    of_variable = found.syntax.parts[0].text in ("f", "F", "p")
    if of_variable and found.scripts:
        found.arguments.insert(0, found.scripts[0].parts[-1])
        found.name, found.scripts = "mass" if found.name == "P" else found.name, found.scripts[1:]
    below = [script for script in found.scripts if script.parts[0].type == "SUB"]
    keywords: dict[str, Any] = {"among": _population(context, below)}
    with context.among_variables(False):
        term = _TERMS[found.name](context, found)
        keywords["given"] = events.given(context, found.given)
    result: Expr = term(**keywords)
    for script in found.scripts:
        if script not in below:
            result = ex.Pow(result, arithmetic.script_value(context, script))
    return result


def _population(context: Context, scripts: list[Syntax]) -> terms.Among | None:
    if not scripts:
        return None
    name = "_".join(script_text(script) or "" for script in scripts)
    known = context.scope.populations
    for spelling in (name, canonical(name), canonical(context.quote(bare(scripts[0].parts[-1])))):
        if spelling in known:
            return known[spelling]
    if name == "Omega":
        among = next(iter(known.values()), terms.EVERYONE)
        while among.parent:
            among = among.parent
        return among
    raise context.invalid(
        f"There is no population called {name}.{did_you_mean(name, known)}\n"
        f"Name it first, as in: population {name} = ... where ...",
        scripts[0].parts[-1],
    )


Build = Callable[..., Expr]


def _probability(context: Context, found: Call) -> Build:
    if found.content is None:
        raise context.error("P( ) is empty.\nPut an event in it, as in P(A).", found.syntax)
    event = events.event(context, found.content)
    return lambda **keywords: terms.Probability(event, **keywords)


def _moment(context: Context, found: Call) -> Build:
    two = found.name in ("Cov", "Corr")
    parts = found.exactly(context, 1 + two, f"{found.name}({'X, Y' if two else 'X'})")
    arguments = tuple(arithmetic.variable(context, part) for part in parts)
    kind: Any = found.name
    return lambda **keywords: terms.Moment(kind, arguments, **keywords)


def _at_a_point(context: Context, found: Call) -> Build:
    parts = found.arguments
    if len(parts) == 1 and parts[0].type == "comparison" and parts[0].parts[1].text == "=":
        found.arguments = parts[0].parts[::2]
    first, second = found.exactly(context, 2, f"{found.name}(X, 0.5)")
    of, at = arithmetic.variable(context, first), arithmetic.constant(context, second)
    if found.name in ("cdf", "mass"):
        event = ev.Compare("<=" if found.name == "cdf" else "=", of, at)
        return lambda **keywords: terms.Probability(event, **keywords)
    kind = terms.DensityAt if found.name == "density" else terms.Quantile
    return lambda **keywords: kind(of, at, **keywords)


def _median(context: Context, found: Call) -> Build:
    of = arithmetic.variable(context, found.exactly(context, 1, "median(X)")[0])
    return lambda **keywords: terms.Quantile(of, ex.divide(ex.ONE, ex.Number(2)), **keywords)


_TERMS: dict[str, Callable[[Context, Call], Build]] = {
    "P": _probability,
    **dict.fromkeys(("E", "Var", "SD", "Cov", "Corr"), _moment),
    **dict.fromkeys(("density", "cdf", "mass", "quantile"), _at_a_point),
    "median": _median,
}


def check_squared_mean(context: Context, power: Syntax) -> None:
    """Textbooks write E(X - m)^2 for the mean of a square."""
    base = power.parts[0]
    if base.type == "call" and base.parts[0].text == "E" and base.parts[-1].type == "group":
        group = base.parts[-1]
        if group.parts[0].text == "(" and group.parts[1].type == "sum":
            inner, exponent = context.quote(group), context.quote(power.parts[1])
            raise context.source.ambiguous(power, f"E[{inner}{exponent}]", f"(E{inner}){exponent}")


def _function(context: Context, name: str, found: Call) -> Expr:
    scripts = {s.parts[0].type: arithmetic.script_value(context, s) for s in found.scripts}
    arguments = tuple(arithmetic.operand(context, part) for part in found.arguments)
    if name == "log" and len(arguments) == 2:
        arguments, scripts["SUB"] = arguments[:1], arguments[1]
    count = 2 if name in ("binomial", "beta", "mod", "lowergamma", "uppergamma") else 1
    if name in ("min", "max") and arguments:
        count = len(arguments)
    if name == "harmonic" and len(arguments) == 2:
        count = 2
    if len(arguments) != count:
        found.exactly(context, count, f"{found.name}({'a, b' if count == 2 else 'x'})")
    inverse = {"Phi": "PhiInverse"}.get(name, f"a{name}")
    if scripts.get("POWER") == ex.Number(-1) and inverse in FUNCTIONS:
        name, _ = inverse, scripts.pop("POWER")
    result: Expr = ex.Apply(name, arguments)
    if "SUB" in scripts and name != "log":
        raise context.error(f"{found.name} takes no subscript.\nList its arguments.", found.syntax)
    if "SUB" in scripts:
        result = ex.Div(result, ex.Apply("log", (scripts["SUB"],)))
    return ex.Pow(result, scripts["POWER"]) if "POWER" in scripts else result


def _fraction(context: Context, found: Call) -> Node:
    above, below = found.exactly(context, 2, r"\frac{a}{b}")
    if [leaf.text for leaf in bare(above).leaves()] == ["d"] and not context.knows("d"):
        raise context.error("Derivatives are not read.\nWrite the result instead.", found.syntax)
    return ex.divide(arithmetic.value(context, above), arithmetic.value(context, below))


def _accented(context: Context, found: Call) -> Node:
    name = name_of(found.syntax)
    if found.name == "bar" and not context.knows(name or "") and found.content:
        if events.is_event(context, found.content):
            return events.event(context, found.syntax)
        if mean := sequences.mean(context, found.content):
            return mean
    if name is None:
        raise context.error("An accent goes on a name, or a bar over an event.", found.syntax)
    return arithmetic.named(context, name, found.syntax)


def _indicator(context: Context, found: Call) -> Node:
    if found.content is None:
        found.exactly(context, 1, "indicator(A)")
    assert found.content is not None
    return ex.Indicator(
        events.proposition(context, found.content)
        if _formula(context)
        else events.event(context, found.content)
    )


def _formula(context: Context) -> bool:
    return "formula" in context.bound


def cases(context: Context, found: Call) -> Node:
    branches: list[tuple[Expr, Any]] = []
    read = events.condition if _formula(context) else events.event
    for part in found.arguments:
        if part.type == "item" and len(part.parts) == 3:
            outcome, when = part.parts[0], part.parts[2]
        elif part.type == "product" and part.parts[-1].text in ("otherwise", "else"):
            outcome, when = tree("product", part.parts[:-1]), part.parts[-1]
            outcome = outcome.parts[0] if len(outcome.parts) == 1 else outcome
        else:
            raise context.error(
                "Each case is a value and an event.\nWrite cases(0 if A, 1 if not A).", part
            )
        if name_of(bare(when, "{(")) in ("otherwise", "else", "elsewhere") and branches:
            event = ev.Not(ev.any_of(*[earlier for _, earlier in branches]))
        else:
            event = read(context, when)
        branches.append((sets.value_for(context, outcome, None), event))
    if not branches:
        found.exactly(context, 2, "cases(0 if A, 1 if not A)")
    return ex.Cases(tuple(branches))


def _joined(context: Context, found: Call) -> Node:
    join = ev.all_of if found.name == "all_of" else ev.any_of
    return join(*[events.event(context, part) for part in found.arguments])


def _at_least(context: Context, found: Call) -> Node:
    count, *parts = found.arguments or [found.syntax]
    if not arithmetic.is_whole(count) or len(count.text) > 9 or not parts:
        raise context.error(
            "at_least takes a whole number and then events: at_least(2, A, B, C).", found.syntax
        )
    return ev.AtLeast(int(bare(count).text), tuple(events.event(context, p) for p in parts))


def _between(context: Context, found: Call) -> Node:
    of, *ends = found.exactly(context, 3, "X.between(1, 5)")
    low, high = (arithmetic.constant(context, end) for end in ends)
    return ev.Member(arithmetic.variable(context, of), ev.Interval(low, high))


def _isin(context: Context, found: Call) -> Node:
    first, group = found.exactly(context, 2, "X.isin({1, 4, 9})")
    of = arithmetic.variable(context, first)
    read = sets.listed if group.type == "group" else sets.set_of
    return ev.Member(of, read(context, group, of))


def _over_set(context: Context, found: Call) -> Node:
    if found.content is None or found.content.type != "quantified":
        raise context.error(
            f"Say what it runs over: {found.name}(f for i in {{1, ..., n}}).", found.syntax
        )
    letters, body = binders.quantifiers(context, found.content)
    if len(letters) > 1:
        raise context.error(f"Give each letter a {found.name}( ) of its own.", found.syntax)
    return binders.over_set(context, found.name, *letters[0], body)


def _joint(context: Context, found: Call) -> Node:
    return ex.Tuple(tuple(arithmetic.variable(context, part) for part in found.arguments))


_OTHERS: dict[str, Callable[[Context, Call], Node]] = {
    "frac": _fraction,
    **dict.fromkeys(("hat", "bar", "tilde", "cal"), _accented),
    "indicator": _indicator,
    "cases": cases,
    "all_of": _joined,
    "any_of": _joined,
    "at_least": _at_least,
    "between": _between,
    "isin": _isin,
    "joint": _joint,
    **dict.fromkeys(("sum", "product", "integral"), _over_set),
}


def method(context: Context, syntax: Syntax) -> Node:
    """X.between(1, 5) is between(X, 1, 5)."""
    receiver, word, group = syntax.parts
    found = opened(context, word.text, syntax, group)
    if word.text == "follows":
        law = statements.law(context, found.exactly(context, 1, "X ~ Die(6)")[0])
        return statements.follows(context, receiver, law, found.given)
    if word.text in ("between", "isin"):
        found.arguments.insert(0, receiver)
        return _OTHERS[word.text](context, found)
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
