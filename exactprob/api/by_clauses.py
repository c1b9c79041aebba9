"""Reads the route that a caller asks for, as in `by="conditioning on Y"`."""

import re

from exactprob.api.query_context import QueryContext
from exactprob.derivation.approaches import NAMES, Approach
from exactprob.errors import Misuse
from exactprob.model.scope import did_you_mean

_SPELLINGS = {
    "definition": r"definitions?( of .+)?|first principles",
    "Bayes": r"bayes('s?|s)?",
    "complement": r"complement(s|ation|ary event)?",
    "conditioning": r"conditioning|total (probability|expectation|variance)|tower|"
    r"iterated expectations?|first[ -]step",
    "indicators": r"indicators?( (random )?variables?)?",
    "symmetry": r"symmetry",
    "cdf": r"cdfs?|(cumulative )?distribution functions?",
    "mgf": r"mgfs?|moment[ -]generating functions?",
    "convolution": r"convolutions?",
    "Jacobian": r"jacobians?|change of variables?",
}
_BEFORE = r"(using |taking )?(the |an? )?((law|method) of )?"
_AFTER = r"( (theorem|rule|formula|law|property|method|analysis|argument))?"
_FIRST_TRIAL = re.compile(r"(?i)the first (trial|step|toss|flip|roll|throw|draw|move|game)")
_ROUTES = f"The routes are: {', '.join(NAMES)}."


def approach(context: QueryContext, by: object) -> Approach | None:
    if by is None:
        return None
    if not isinstance(by, str) or not by.strip():
        raise Misuse("`by` needs the name of a route.", _ROUTES)
    words, *on = re.split(r"(?i) on(?: |$)", " ".join(by.split()), maxsplit=1)
    name = _named(words)
    if not on:
        return Approach(name)
    if name != "conditioning":
        raise Misuse(f"The route {name} is not `on` anything.", f"Write `by {name}`.")
    if not on[0]:
        raise Misuse(
            "Nothing follows `on`.", "Name an event or a variable: `by conditioning on Y`."
        )
    if _FIRST_TRIAL.fullmatch(on[0]):
        return Approach(name)
    return Approach(name, context.listing(_listed(on[0]), None)[1])


def _named(words: str) -> str:
    plain = words.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").rstrip(".")
    for name, spellings in _SPELLINGS.items():
        if re.fullmatch(f"{_BEFORE}({spellings}){_AFTER}", plain):
            return name
    raise Misuse(f"There is no route called {words}.{did_you_mean(words, NAMES)}", _ROUTES)


def _listed(text: str) -> list[str]:
    """Cut at the commas that are outside brackets."""
    parts, depth = [""], 0
    for sign in text:
        depth += (sign in "([{") - (sign in ")]}")
        if sign == "," and not depth:
            parts.append("")
        else:
            parts[-1] += sign
    return [part.strip() for part in parts]
