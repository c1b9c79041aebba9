"""Reads terms: probabilities, moments, densities and quantiles, with their populations."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from exactprob.errors import InvalidVariable, ParseError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import terms
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Proposition
from exactprob.model.scope import did_you_mean
from exactprob.notation.calls.arguments import Call
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, is_whole, name_of, script_text
from exactprob.notation.propositions import connectives, outcomes
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import ellipses, operands

_CENTRES = frozenset({"mu", "E", "m", "bar", "theta"})


def term(context: Context, found: Call) -> Expr:
    of_variable = found.syntax.parts[0].text in ("f", "F", "p")
    if of_variable and found.scripts:
        found.arguments.insert(0, found.scripts[0].parts[-1])
        found.name, found.scripts = "mass" if found.name == "P" else found.name, found.scripts[1:]
    below = [script for script in found.scripts if script.parts[0].type == "SUB"]
    among = _population(context, below)
    nested = context.random and found.name != "P"
    with context.among_variables(False), context.strictly():
        unconditioned = TERMS[found.name](context, found)
        # The mean of E[X | Y] is only of interest if Y is a variable.
        if nested and found.given and (name := name_of(found.given)) and not context.knows(name):
            context.variable(found.given)
        given = connectives.given(context, found.given)
    if context.notes and any(
        terms.Probability(e) == unconditioned for e in given if type(e) is ev.Event
    ):
        raise context.source.ambiguous(found.syntax, "one event", "the same result of two trials")
    result: Expr = replace(unconditioned, among=among, given=given)
    for script in found.scripts:
        if script not in below:
            result = ex.Pow(result, operands.script_value(context, script))
    return result


def _population(context: Context, scripts: list[Syntax]) -> terms.Among | None:
    if not scripts:
        return None
    name = "_".join(script_text(script) or "" for script in scripts)
    known = context.scope.populations
    for spelling in (name, canonical(name), canonical(context.quote(scripts[0].parts[-1].bare()))):
        if spelling in known:
            return known[spelling]
    if context.notes and name == "theta":
        return None
    if name == "Omega":
        return next(iter(known.values()), terms.EVERYONE).root
    raise context.invalid(
        f"There is no population called {name}.{did_you_mean(name, known)}\n"
        f"Name it first, as in: population {name} = ... where ...",
        scripts[0].parts[-1],
    )


def _probability(context: Context, found: Call) -> terms.Term:
    if found.content is None:
        raise context.error("P( ) is empty.\nPut an event in it, as in P(A).", found.syntax)
    variables = [name for name in context.met if context.kind(name) == "variable"]
    if is_whole(found.content) and len(variables) == 1 and not found.given:
        # P(X <= 1) = P(0) + P(1)
        at = ev.Compare("=", ex.Variable(variables[0]), context.value(found.content))
        return terms.Probability(at)
    if context.notes:
        content, group = found.content, found.syntax.parts[-1]
        numbers = content.parts[::2] if content.type == "disjunction" else [content]
        if all(map(is_whole, numbers)):
            return terms.Probability(outcomes.one_of(context, numbers))
        if content.type == "list" and (listed := outcomes.listed(context, group)):
            return terms.Probability(listed)
        return terms.Probability(_event_or_words(context, content))
    return terms.Probability(connectives.event(context, found.content))


def _event_or_words(context: Context, content: Syntax) -> Proposition:
    """Words that cannot be taken apart, as in "a six in 4 rolls", name one event."""
    try:
        return connectives.event(context, content)
    except (ParseError, InvalidVariable):
        types = {leaf.type for leaf in content.leaves()}
        if "PROSE" not in types or not types.isdisjoint({"NAME", "DOTS"}):
            raise
        words = " ".join(ellipses.texts_of(content))
        context.check_free(words, content)
        return ev.Event(words)


def _moment(context: Context, found: Call) -> terms.Term:
    two = found.name in ("Cov", "Corr")
    parts = found.exactly(context, 1 + two, f"{found.name}({'X, Y' if two else 'X'})")
    arguments = tuple(context.variable(part) for part in parts)
    for part, argument in zip(parts, arguments, strict=True):
        capitals = sorted(name for name in argument.parameters if not is_small_letter(name))
        if capitals and not argument.mentions:
            raise context.invalid(
                f"{context.quote(part)} is not random, since {capitals[0]} is a parameter.\n"
                f"If {capitals[0]} is random, state its law, its values or its mean as a fact.",
                part,
            )
    return terms.Moment(cast(terms.MomentKind, found.name), arguments)


def _at_a_point(context: Context, found: Call) -> terms.Term:
    parts = found.arguments
    if len(parts) == 1 and parts[0].type == "comparison" and parts[0].parts[1].text == "=":
        found.arguments = parts[0].parts[::2]
    first, second = found.exactly(context, 2, f"{found.name}(X, 0.5)")
    of, at = context.variable(first), context.constant(second)
    if found.name in ("cdf", "mass"):
        event = ev.Compare("<=" if found.name == "cdf" else "=", of, at)
        return terms.Probability(event)
    kind = terms.DensityAt if found.name == "density" else terms.Quantile
    return kind(of, at)


def _median(context: Context, found: Call) -> terms.Term:
    of = context.variable(found.exactly(context, 1, "median(X)")[0])
    return terms.Quantile(of, ex.divide(ex.ONE, ex.Number(2)))


TERMS: dict[str, Callable[[Context, Call], terms.Term]] = {
    "P": _probability,
    **dict.fromkeys(("E", "Var", "SD", "Cov", "Corr"), _moment),
    **dict.fromkeys(("density", "cdf", "mass", "quantile"), _at_a_point),
    "median": _median,
}


def central_moment(context: Context, power: Syntax) -> Expr | None:
    """E(X - μ)^2, where the square of the mean would be that of 0."""
    base, script = power.parts
    content = base.parts[-1].inside if base.head == "E" and len(base.parts) == 2 else []
    if len(content) != 1 or content[0].type != "sum":
        return None
    sign, centre = content[0].parts[-2:]
    if sign.text != "-" or _CENTRES.isdisjoint(leaf.text for leaf in centre.leaves()):
        raise context.source.ambiguous(power, "the mean of a power", "the power of a mean")
    return context.value(tree("call", [base.parts[0], tree("postfix", [base.parts[1], script])]))


def check_squared_mean(context: Context, power: Syntax) -> None:
    """Textbooks write E(X - m)^2 for the mean of a square."""
    base = power.parts[0]
    if base.head == "E" and base.parts[-1].type == "group":
        group = base.parts[-1]
        if group.parts[0].text == "(" and group.parts[1].type == "sum":
            inner, exponent = context.quote(group), context.quote(power.parts[1])
            raise context.source.ambiguous(power, f"E[{inner}{exponent}]", f"(E{inner}){exponent}")
