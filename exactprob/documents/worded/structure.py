"""Reads the words that call events or variables independent, disjoint or a partition."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from exactprob.documents.worded.sentences import ANY, IS, LETTER, NAMES, Given, Sentence, names_in

_KIND = (
    r"(?:(?P<pairwise>pairwise )|mutually |statistically )?"
    r"(?:(?P<independent>ind[eéi]pend[aei]+nte?[si]?|unabhängig|iid|IID)"
    r"|(?P<partition>partition|(?:exclusive|disjoint) and (?:\w+ly )?exhaustive)"
    r"|(?P<disjoint>disjoint[es]*|(?<=mutually )exclusive|incompatibles?|disjunt[oa]s|disjunkt|"
    r"disgiunti|mutuamente (?:excluyentes|exclusivos)))\b"
)
_THINGS = r"(?:events|(?:random )?variables|rvs?|sets|propositions)"
_AFTER = re.compile(
    rf"(?P<names>{NAMES}) (?:(?:{IS}|forms?) (?:(?:also|both|all|two|three|a|sucesos|"
    rf"assumed(?: to be)?) )*|(?=partition )){_KIND}"
    rf"(?:(?: (?!(?:of|from|given|if|when|for|or)\b|condition)(?:\w+|{ANY})){{0,4}}? {_THINGS}\b)?"
    rf"(?: (?:of |from |(?=the sample))(?:each other|one another|the sample space|⟦(?:\\Omega|S)⟧"
    rf"|(?P<others>{NAMES})))?+(?! (?:of|de|from|von|the|increments)\b)"
)
_BEFORE = re.compile(rf"{_KIND} {_THINGS}(?: ,)? (?P<names>{NAMES})(?P<others>)")
_INSIDE = re.compile(
    rf"⟦({LETTER})(?: ?(?:\\subset(?:eq)?|⊂|⊆) ?|⟧ is a subset of ⟦)(?!S⟧)({LETTER})⟧"
    r"(?= (?:$|[,;:]|and |then ))"
)
_INVOKED = re.compile(
    r"\b(?:(?:by|using|from|por|par) (?:the )?ind[eé]pend[ae]nc|(?:since|because|as) "
    r"(?:they|the(?:se)?(?: \w+){1,2}) are independent\b(?! of))",
    re.I,
)
_TERM = re.compile(r"(?:P|Pr|\\p|E|Var|Cov)\}? ?(?:\\left|\\big)?[(\[]([^()\[\]]*)[)\]]")


def stated(sentence: Sentence) -> Iterator[Given]:
    for phrase in (*_AFTER.finditer(sentence.words), *_BEFORE.finditer(sentence.words)):
        names, others = names_in(phrase["names"]), names_in(phrase["others"] or "")
        kind = next(kind for kind in ("independent", "partition", "disjoint") if phrase[kind])
        groups: list[tuple[str, ...]] = [tuple(names)]
        if others:
            groups = list(product(names, others))
        elif phrase["pairwise"] and kind == "independent":
            groups = list(combinations(names, 2))
        is_cut = re.search(r"⟧ (?:, )?(?:and )?$", sentence.words[: phrase.start()])
        if kind == "partition" and (others or is_cut):
            continue
        if groups and all(len(set(group)) == len(group) > 1 for group in groups):
            text = "; ".join(f"{kind}({', '.join(group)})" for group in groups)
            yield from sentence.gives(phrase, text, phrase.re is _AFTER)
    for phrase in _INSIDE.finditer(sentence.words):
        yield from sentence.gives(phrase, f"{phrase[1]} ⊆ {phrase[2]}", False)


def invoked(sentence: Sentence) -> Iterator[Given]:
    """What "by independence" speaks of, if the terms of its sentence join just one set of names."""
    if not _INVOKED.search(sentence.words) or re.search(r"condition|\bnot\b|\?", sentence.words):
        return
    joined: dict[frozenset[str], int] = {}
    for maths in re.finditer(ANY, sentence.words):
        for term in _TERM.findall(maths[0]):
            names = frozenset(re.findall(LETTER, re.sub(r"\\[A-Za-z]+|\^\{?C", " ", term)))
            if re.search(r"dots|\.\.|_\{?[a-z]|[A-Z][a-z]", term):
                return
            if len(names) > 2 and re.search(r"\||\\mid|\\given", term):
                return
            if len(names) > 1:
                joined.setdefault(names, sentence.span(maths.end())[0])
    if len(joined) == 1:
        ((names, offset),) = joined.items()
        yield offset, f"independent({', '.join(sorted(names))})", False
