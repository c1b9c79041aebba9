"""Reads the words that give a variable its law, its moments, or its density and range."""

import re
from collections.abc import Iterator

from exactprob.documents.worded.sentences import (
    ANY,
    IS,
    LETTER,
    NAMES,
    Given,
    Sentence,
    names_in,
    value_of,
)

_FAMILIES = {
    "Binomial": "binomial(?:e|ly|verteilt)?",
    "Poisson": "poisson(?:verteilt)?",
    "Normal": "normal(?:e|ly|verteilt)?|gaussian",
    "Exponential": "exponential(?:ly|verteilt)?|exponencial|exponentielle|esponenziale",
    "Geometric": "geometric(?:ally)?|g[eé]om[eé]tri(?:ca|que)",
    "Bernoulli": "bernoulli",
    "Uniform": "uniform(?:e|ly)?",
}
_LABELS = {
    "mean": r"mean|expect(?:ation|ed value)|media|média|moyenne|Erwartungswert|\\mu|μ",
    "variance": r"variance|varianza?|variância|(?:\\sigma|σ)\^\{?2\}?",
    "sd": r"standard deviation|SD|desviación (?:típica|estándar)|écart type|\\sigma|σ",
    "rate": r"rate(?: parameter)?",
    "n": "n",
    "p": "(?:success )?probability(?: of success)?|p",
}
_ARGUMENTS = {
    # The labels that a law is given with: what they become, and whether all books agree on it.
    "Binomial": dict.fromkeys(("n p", "_ _", "_ p", "n _"), ("{}, {}", True)),
    "Poisson": dict.fromkeys(("_", "mean", "rate"), ("{}", True)),
    "Normal": {
        **dict.fromkeys(("mean sd", "_ sd"), ("{}, sd={}", True)),
        **dict.fromkeys(("mean variance", "_ variance"), ("{}, variance={}", True)),
    },
    "Exponential": {"rate": ("rate={}", True), "mean": ("mean={}", True), "_": ("rate={}", False)},
    "Geometric": dict.fromkeys(("_", "p"), ("{}", False)),
    "Bernoulli": dict.fromkeys(("_", "p"), ("{}", True)),
}
_MOMENTS = {"mean": "E[{}]", "variance": "Var({})", "sd": "SD({})"}
_NOUN = r"(?: (?:distribut\w+|random|variables?|rvs?|trials?))*"
_SUBJECT = (
    rf"(?P<names>{NAMES})(?: ,)? (?:{IS}|has|have|follows?|sigue|suit|segue|tiene)"
    r"(?: (?:an?|the|un[ae]?|uma|also|both|each|independent|iid|IID|continuous|distributed|as|"
    r"distribu\w+n|loi|de|(?P<rough>approximately)))*"
)
_LABEL = "|".join(_LABELS.values())
_PARAMETER = re.compile(
    rf"(?: ,)?(?: (?:with|and|con|y|de|et|mit|und|e|com))?(?: (?:an?|par[aáâ]m[eè]t\w+))*"
    rf"(?: (?P<label>(?i:{_LABEL}))(?: (?:of|=|equal to))?)? (?P<value>{ANY})(?: trials)?"
    r"(?P<unit> (?!(?:and|y|et|und|e|so|then|where|if|for|is|are|be|or|given|condition\w+|times|"
    r"plus|minus|more|less|thousand|[mb]illion)\b)[^\W\d]+\b)?"
)
_PARAMETERS = rf"(?P<parameters>(?:{re.sub(r'[?]P<[a-z]+>', '?:', _PARAMETER.pattern)}){{1,2}})"
_WORDED = re.compile(
    rf"{_SUBJECT}(?P<standard> standard)? (?i:(?P<family>{'|'.join(_FAMILIES.values())}))\b{_NOUN}"
    rf"(?: (?:on|over|in|en|sur)(?: the interval)? ⟦(?P<range>[(\[][^⟧]*[)\]])⟧"
    rf"| (?:⟦\(|\( ⟦)(?P<listed>[^⟧]*)(?:\)⟧|⟧ \)){_NOUN}|{_PARAMETERS})?"
    r"(?: on ⟦\\\{ ?(?P<least>[01]) ?,[^⟧]*⟧)?"
)
_CALL = r"⟦(?:\\\w+\{|\\)?(?:Bin|Po|N|Exp|Geo|Ber|Unif)[a-z]*\}? ?\([^⟧]*\)⟧"
_WRITTEN = re.compile(
    rf"{_SUBJECT} (?P<laws>{_CALL}(?: and {_CALL})?){_NOUN}(?:(?: ,)? respectively)?"
)
_UNSETTLED = re.compile(
    r"_\{?\d|=[^,⟧]*=|Neg|"
    r"N(?:orm\w*)?\}? ?\((?!0, ?1\)|[^⟧]*(?:sigma ?=|\^\{?2\}?\)))"
)
"""Arguments with working or a course's own names, or a spread that may be an sd or a variance."""
_DIE = re.compile(
    rf"⟦({LETTER})⟧ (?:is|be|denotes?) the (?:score|result|outcome|number(?: shown| rolled)?) "
    r"(?:of|on|from|when)(?: (?:rolling|throwing|a (?:single )?(?:roll|throw) of))? "
    r"(?:a|one) fair (?:(?:six|⟦6⟧ -) sided )?die\b"
    r"(?!(?: [,(])? (?:with|that|which|whose|\w+ed|having)\b)"
)
_HAS = re.compile(
    rf"(?P<names>{NAMES}) (?:has|have|{IS}(?: a)?(?: \w+)? random variables?(?= with))"
    rf"{_PARAMETERS}"
)
_DENSITY = r"(?i:(?:probability )?(?:density|mass)(?: function)?|p[dm]f|(?:función de )?densidad)"
_FUNCTION = re.compile(
    rf"(?:⟦(?P<owner>{LETTER})⟧(?: ,)? (?:has|have|(?:(?:is|be) a(?: \w+)? random variable )?with)"
    rf"(?: (?:an?|the|following))* {_DENSITY}|{_DENSITY}(?: (?:of|for|de) ⟦(?P<of>{LETTER})⟧)?)"
    r"(?: (?:is|es|given|by|[:,]))* "
    r"⟦(?P<function>[a-z](?:_\w|_\{\w+\})?) ?\((?P<letter>[a-z])\) ?&?=[^⟧]*⟧"
    r"(?:(?: ,)? (?:on|for|when|if|where|over|para)(?: the interval)? ⟦(?P<range>[^⟧]*)⟧"
    r"(?:(?: [,(])?(?: and)? (?:zero|⟦(?:[^⟧=]*= ?)?0⟧) (?:otherwise|elsewhere)(?: \))?)?)?"
)
_INTERVAL = re.compile(r"([(\[])([^,]+),([^,]+)([)\]])")


def stated(sentence: Sentence) -> Iterator[Given]:
    for phrase in _WORDED.finditer(sentence.words):
        if found := _law(phrase):
            text = "; ".join(f"{name} ~ {found[0]}" for name in names_in(phrase["names"]))
            yield from sentence.gives(phrase, text, found[1] and not phrase["rough"])
    for phrase in _WRITTEN.finditer(sentence.words):
        names, laws = names_in(phrase["names"]), re.findall("⟦([^⟧]*)⟧", phrase["laws"])
        laws *= len(names) if len(laws) == 1 else 1
        if len(laws) == len(names) and not _UNSETTLED.search(phrase["laws"]):
            text = "; ".join(rf"{name} \sim {law}" for name, law in zip(names, laws, strict=True))
            is_clear = not (phrase["rough"] or re.search("Exp|Geo|Unif", text))
            yield from sentence.gives(phrase, text, is_clear)
    for phrase in _DIE.finditer(sentence.words):
        yield from sentence.gives(phrase, f"{phrase[1]} ~ Die(6)", True)
    for phrase in _HAS.finditer(sentence.words):
        labels, values, is_clear = _parameters(phrase["parameters"])
        if labels and set(labels) <= set(_MOMENTS):
            text = "; ".join(
                f"{_MOMENTS[label].format(name)} = {value}"
                for name in names_in(phrase["names"])
                for label, value in zip(labels, values, strict=True)
            )
            yield from sentence.gives(phrase, text, is_clear)


def _law(phrase: re.Match[str]) -> tuple[str, bool] | None:
    family = _key(_FAMILIES, phrase["family"])
    if phrase["standard"]:
        return ("Normal(0, sd=1)", True) if family == "Normal" else None
    if family == "Uniform":
        ends = _INTERVAL.fullmatch(phrase["range"] or f"({phrase['listed']})")
        low, high = (value_of(ends[2]), value_of(ends[3])) if ends else (None, None)
        is_real = (low, high) == ("0", "1") or "continuous" in phrase[0]
        return (f"Uniform({low}, {high})", is_real) if low and high else None
    listed = "".join(f" ⟦{part}⟧" for part in (phrase["listed"] or "").split(","))
    labels, values, is_clear = _parameters(phrase["parameters"] or listed)
    if family == "Normal" and labels == ["_", "_"] and re.search(r"\^\{?2\}?$|^1$", values[1]):
        labels[1] = "variance"
    form = _ARGUMENTS[family].get(" ".join(labels))
    is_mu = labels == ["mean"] and not re.search("mean|expect|m[eé]dia|moyenne|Erwart", phrase[0])
    if not form or (family == "Exponential" and is_mu):
        return None
    start = ", start=0" if family == "Geometric" and phrase["least"] == "0" else ""
    return f"{family}({form[0].format(*values)}{start})", form[1] and is_clear


def _parameters(words: str) -> tuple[list[str], list[str], bool]:
    """Their labels, their values, and whether they are free of units."""
    labels, values, units = [], [], set()
    for item in _PARAMETER.finditer(words):
        for part in re.split(r", ?(?=[^,=]+=)", item["value"][1:-1]):
            if (value := value_of(part)) is None:
                return [], [], False
            labels.append(_key(_LABELS, item["label"] or part.partition("=")[0].strip()))
            values.append(value)
        units |= {item["unit"]} - {None}
    return (labels, values, not units) if len(units) < 2 else ([], [], False)


def _key(table: dict[str, str], word: str) -> str:
    return next((key for key, words in table.items() if re.fullmatch(words, word, re.I)), "_")


def functions(sentence: Sentence) -> Iterator[Given]:
    """Gives `X has f` for a density or a pmf, and `f on 0 <= x <= 1` for the range after it."""
    for phrase in _FUNCTION.finditer(sentence.words):
        function, letter = phrase["function"], phrase["letter"]
        if owner := phrase["owner"] or phrase["of"]:
            yield from sentence.gives(phrase, f"{owner} has {function}", True)
        in_pieces = re.search(r"⟧ (?:for|if|when|on) ⟦", sentence.words[phrase.end() :])
        if not in_pieces and (condition := _condition(phrase["range"] or "", letter)):
            yield from sentence.gives(phrase, f"{function} on {condition}", True)


def _condition(maths: str, letter: str) -> str | None:
    maths = re.sub(rf"^{letter} ?\\in\b ?|\\left|\\right", "", maths)
    if ends := _INTERVAL.fullmatch(maths):
        low = "" if "infty" in ends[2] else f"{ends[2].strip()} <{'=' * (ends[1] == '[')} "
        high = "" if "infty" in ends[3] else f" <{'=' * (ends[4] == ']')} {ends[3].strip()}"
        return f"{low}{letter}{high}" if low or high else None
    if listed := re.fullmatch(rf"{letter} ?= ?(.*,.*)|\\\{{(.*,.*)\\\}}", maths):
        return f"{letter} in {{{listed[1] or listed[2]}}}"
    maths = re.sub(
        r"\\([lg])eq?(?:slant)?(?![a-z])", lambda m: "<=" if m[1] == "l" else ">=", maths
    )
    sides = [side.strip() for side in re.split("[<>]=?|[≤≥]", maths)]
    return maths if letter in sides and len(sides) > 1 else None
