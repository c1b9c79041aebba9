"""Reads a law with its arguments, and the statement that variables follow it."""

from dataclasses import replace

from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.node import Node, Proposition
from exactprob.model.scope import did_you_mean
from exactprob.notation import closed_forms
from exactprob.notation.calls import built_in
from exactprob.notation.calls.arguments import Call, opened
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_small_letter, name_of
from exactprob.notation.propositions import connectives
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.values import ellipses, literals
from exactprob.notation.vocabulary import reserved

_LAW_KEYWORDS = {"var": "variance", "mu": "mean", "sigma": "sd", "lambda": "rate"}
_NOTED = {
    "P": "Poisson", "E": "Exponential", "G": "Geometric", "Ge": "Geometric", "Bi": "Binomial",
    "Be": "Beta", "BN": "NegativeBinomial", "Ga": "Gamma",
}  # fmt: skip
_LAST_ARGUMENT = {
    "Normal": (2, "variance", "sd"),
    "Exponential": (1, "rate", "mean"),
    "Gamma": (2, "rate", "scale"),
}
"""How many arguments a law has, and what textbooks mean by the last."""
_COUNTED: dict[str, tuple[str, Node, Node]] = {
    "Geometric": ("start", ex.ONE, ex.ZERO),
    "NegativeBinomial": ("counts", ex.Label("trials"), ex.Label("failures")),
}


def follows(context: Context, left: Syntax, of: st.Law, after: Syntax | None) -> Proposition:
    """X, Y ~ Die(6) gives each its law, and a law of two variables takes both."""
    parts = (ellipses.filled(context, left) if left.type == "list" else left).items
    variables = [context.variable(part) for part in parts]
    for part, variable in zip(parts, variables, strict=True):
        if not variable.is_random and not context.bound:
            written = context.quote(part)
            raise context.invalid(
                f"{written} is already a parameter, so it cannot have a law.\n"
                f"State the law of {written} before the lines that use it.",
                part,
            )
    given = connectives.given(context, after)
    formulas = [node for _, node in of.arguments if isinstance(node, st.Formula)]
    if len(parts) > 1 and ("variate" in of.family or any(len(f.dummies) > 1 for f in formulas)):
        variables = [ex.Tuple(tuple(variables))]
    with context.placed(left):
        return ev.all_of(*[families.follows(variable, of, given) for variable in variables])


def law(context: Context, syntax: Syntax) -> st.Law:
    syntax = syntax.bare()
    head = syntax.parts[0] if syntax.type in ("call", "product") else syntax
    word = head.text if head.type == "CALL" else (name_of(head) or "").removesuffix("_cal")
    name = reserved.law_named(word) or (_NOTED.get(word) if context.convention else None)
    if name is None or len(syntax.parts) != 2 or syntax.parts[1].type != "group":
        known = sorted(families.FAMILIES)
        if name is None and len(word) > 1:
            hint = did_you_mean(word, known) or f"\nThe laws are {', '.join(known)}."
            raise context.error(f"There is no law called {word}.{hint}", syntax)
        raise context.error(
            f"{context.quote(syntax)} is not a law.\nWrite one such as Binomial(10, p).", syntax
        )
    if name in ("Uniform", "DiscreteUniform") and (on := _uniform_on_set(context, syntax)):
        return on
    found = opened(context, name, syntax, syntax.parts[1])
    if found.given:
        raise context.error("A condition goes before the ~, as in X | A ~ Die(6).", found.given)
    if context.convention:
        name = _with_keywords(found)
    if name in ("Density", "Mass"):
        positional, keywords = _formula(context, found)
    else:
        positional = [_parameter(context, part) for part in found.arguments]
        keywords = {k: _parameter(context, part) for k, part in found.keywords.items()}
        known_words = {k for form in families.FAMILIES[name].forms for k in form}
        other_words = {k: word for k, word in _LAW_KEYWORDS.items() if k not in known_words}
        keywords = {other_words.get(k, k): node for k, node in keywords.items()}
        if name == "Normal" and len(positional) == 2 and _is_variance(positional[1]):
            keywords["variance"] = positional.pop()
        keywords |= {k: ex.Label(found.keywords[k].text) for k in keywords if k == "counts"}
        if context.convention:
            name = _settled(name, positional, keywords, context.convention)
    with context.placed(syntax):
        return families.build(name, positional, keywords)


def _with_keywords(found: Call) -> str:
    """Make a keyword of σ² = 4, and name the law: B(p) is Bernoulli's."""
    for part in [part for part in found.arguments if part.relations == ["="]]:
        if [x.text for x in part.parts[0].leaves() if x.text not in "{}"] == ["sigma", "^", "2"]:
            found.arguments.remove(part)
            found.keywords["variance"] = part.parts[2]
    is_single = len(found.arguments) + len(found.keywords) == 1
    return "Bernoulli" if is_single and found.name in ("Binomial", "Beta") else found.name


def _settled(name: str, positional: list[Node], keywords: dict[str, Node], convention: int) -> str:
    """Put the arguments as this convention has them, and name the family."""
    if name in _LAST_ARGUMENT and len(positional) == _LAST_ARGUMENT[name][0]:
        keywords[str(_LAST_ARGUMENT[name][convention])] = positional.pop()
    if name in _COUNTED:
        keyword, *values = _COUNTED[name]
        if (name, convention) != ("Geometric", 1):
            keywords.setdefault(keyword, values[convention - 1])
    ends = [*positional, *keywords.values()]
    are_whole = all(isinstance(end, ex.Number) and isinstance(end.value, int) for end in ends)
    is_discrete = name == "Uniform" and convention == 2 and are_whole and ends != [ex.ZERO, ex.ONE]
    return "DiscreteUniform" if is_discrete else name


def _uniform_on_set(context: Context, syntax: Syntax) -> st.Law | None:
    """U{1, 6}, U{1, ..., n} and Uniform({1, 3, 5}) are discrete."""
    outer = syntax.parts[1]
    group = outer.parts[1] if len(outer.parts) == 3 and outer.parts[1].type == "group" else outer
    if "{" not in group.parts[0].text or not group.inside:
        return None
    members = literals.listed(context, group, None)
    with context.placed(syntax):
        if isinstance(members, ev.Integers):
            return families.build("DiscreteUniform", [members.low, members.high], {})
        words = [m.text for m in members.items if isinstance(m, ex.Label)]
        if len(group.inside) == 2 and (len(words) < 2 or all(map(is_small_letter, words))):
            _check_ends(context, syntax, group.inside)
            values = [context.constant(part) for part in group.inside]
            return families.build("DiscreteUniform", values, {})
        chance = ex.divide(ex.ONE, ex.Number(len(members.items)))
        table = st.Table(tuple((member, chance) for member in members.items))
        return families.build("Categorical", [table], {})


def _check_ends(context: Context, law: Syntax, ends: list[Syntax]) -> None:
    """U{-1, 1} and Uniform({1, 6}) may have just the two values."""
    low, high = map(context.quote, ends)
    whole = not {*"./"} & {*low, *high}
    as_set = not whole or low == f"-{high}" or law.parts[1].parts[0].text == "("
    if as_set and (low, high) not in (("0", "1"), ("1", "2")):
        span = f"{'Discrete' * whole}Uniform({low}, {high})"
        raise context.source.ambiguous(law, span, f"Categorical({{{low}: 1/2, {high}: 1/2}})")


def _is_variance(node: Node) -> bool:
    """N(64, 8^2), N(64, 8^2/n) and N(0, 1) mean the same in every textbook."""
    if isinstance(node, ex.Div) and isinstance(node.children[0], ex.Pow):
        node = node.children[0]
    return node == ex.ONE or (isinstance(node, ex.Pow) and node.exponent == ex.Number(2))


def _parameter(context: Context, syntax: Syntax) -> Node:
    node = literals.structure(context, syntax.bare(), False)
    return closed_forms.in_fact(node) if ex.INFINITY in node.descendants else node


def _formula(context: Context, found: Call) -> tuple[list[Node], dict[str, Node]]:
    parts, keywords = found.arguments, dict(found.keywords)
    if len(parts) == 1 and parts[0].type == "quantified" and len(parts[0].parts) == 3:
        parts = parts[0].parts[::2]
    if len(parts) > 2 and parts[0].type != "item":
        parts = [parts[0], tree("conjunction", found.content.parts[2 : 2 * len(parts) - 1])]  # type: ignore[union-attr]
    with context.formula():
        if parts and parts[0].type == "item":
            positional = [built_in.cases(context, replace(found, arguments=parts))]
        else:
            positional = [context.value(part) for part in parts[:1]]
            positional += [_support(context, part) for part in parts[1:]]
        read = {k: _support(context, part) for k, part in keywords.items() if k != "of"}
        if "of" in keywords:
            read["of"] = context.value(keywords["of"])
    return positional, read


def _support(context: Context, syntax: Syntax) -> Node:
    if connectives.is_event(context, syntax):
        return connectives.condition(context, syntax)
    return literals.set_of(context, syntax, None)
