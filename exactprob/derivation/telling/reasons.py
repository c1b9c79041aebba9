"""Puts the name of any rule into a sentence: "By Bayes' theorem,", "Conditioning on Y,"."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from exactprob.derivation import steps
from exactprob.derivation.steps import Step
from exactprob.laws.families import FAMILIES
from exactprob.model import events as ev
from exactprob.model.causes import CausalGraph
from exactprob.model.expressions import ONE, Dummy
from exactprob.model.node import Node
from exactprob.model.scope import Declaration
from exactprob.model.statements import Follows
from exactprob.model.terms import Term
from exactprob.printing import name_latex
from exactprob.printing.textbook.laws import family_name
from exactprob.printing.textbook.prose import Prose, Wording, in_line, maths, series, words
from exactprob.printing.textbook.statements import clause

_OF_A_FAMILY = {
    "the law's formula": ("the {} formula", "the formula for its distribution"),
    "the law's density": ("the {} density", "the formula for its density"),
    "the law's tail": ("the {} distribution function", "its distribution function"),
    "the law's mean": ("the mean of {a} {} distribution", "the mean of its distribution"),
    "the law's mgf": ("the standard formula for {a} {} distribution", "the standard formula"),
    "the law's variance": (
        "the variance of {a} {} distribution",
        "the variance of its distribution",
    ),
}
_OMITTED = "we omit the details"
_UNNAMED = ("Categorical", "Moments", "Density", "Mass")
_IN_A_SENTENCE = {
    steps.COMPLEMENT: "taking the complement",
    steps.SOLVING: "solving",
    steps.PROPORTIONAL: "Bayes' theorem",
    steps.BY_CASES: "putting the cases together",
    "the opposite event": "taking the complement",
    "complement and De Morgan's law": "taking the complement and using De Morgan's law",
    "the mean of an indicator": "a probability is the mean of an indicator",
    "the same event": "rewriting the event",
    "taking away the other case": "additivity",
    "total probability": "the law of total probability",
    "total expectation": "the law of total expectation",
    "total variance": "the law of total variance",
    "total probability over the parameter": "the law of total probability",
    "total probability for densities": "the law of total probability",
    "total expectation over the parameter": "the law of total expectation",
    "Bayes' theorem for laws": "Bayes' theorem",
    "disjoint events": "the events are disjoint",
    "disjoint ranges": "the ranges are disjoint",
    "each must differ from those before": "multiplying",
    "independent trials": "independence",
    "equally likely outcomes": "the outcomes are equally likely",
    "equally likely items": "the outcomes are equally likely",
    "an impossible event": "the event is impossible",
    "outside the law's values": "the event is impossible",
    "a certain event": "the event is certain",
    "taking away the other cases": "additivity over the partition",
    "a transient state": "the state is transient",
    "the law of one trial": "for a single trial",
    "the mean as an integral": "writing the expectation as an integral",
    "the mean as a sum": "writing the expectation as a sum",
    "the share of the length": "the uniform distribution function",
    "change of variable": "the change-of-variables formula",
    "finding the limits": "",
    "a density that factorises": "",
    "variance from the moments": "the shortcut formula for the variance",
    "covariance from the moments": "the shortcut formula for the covariance",
    "the second moment": "rearranging the formula for the variance",
    "the conditional law": "the definition of a conditional distribution",
    "the marginal law": "marginalising",
    "the value of the inner term": "putting in the inner value",
    "antiderivative": "integrating",
    "balance": "the balance equations",
    "summing and integrating over the stated laws": "direct calculation",
    "exact summation or integration": "direct calculation",
    "putting in the formula": "from the formula above",
    "one draw after another": "taking the draws one after another",
    "what is left in the urn": "counting what is left",
    "cases for the first draw": "conditioning on the first draw",
    "no repeat so far": "looking at whether any value has been repeated",
    "the least value whose cdf reaches the level": (
        "taking the least value at which the distribution function reaches the level"
    ),
    "an indicator for each value": "linearity of expectation",
    "indicators and linearity": "linearity of expectation",
    "counting equally likely hands": "counting",
    "counting the places of the special items": "counting",
    "symmetry of the draws": "symmetry",
    "the gaps are alike": "symmetry",
    "each element has an equal share": "symmetry",
    "putting in the known trials": "using the given values",
    "the density of an order statistic": "independence",
    "only the trials in common covary": "bilinearity of covariance",
    "the mean return time": "taking the reciprocal",
    "the two-state formula": "solving the recursion",
    "conditioning on the first of the two": "conditioning",
    "the k-th trial is a record with probability 1/k": "adding over the indicators",
    "inclusion-exclusion over the missing values": "inclusion-exclusion",
    "inclusion-exclusion over the places that match": "inclusion-exclusion",
    "indicators of single places and of pairs": "adding over the indicators and their pairs",
    "a geometric wait for each new value": "adding over these waits",
    "linearity, with every term alike": "linearity of expectation",
    "the total is 1": "the total probability is 1",
    "the shares add up to 1": "the probabilities add up to 1",
    "the mean is the sum over the size": "the mean is the sum divided by the sample size",
    "the share of the area": "comparing areas",
    "the conditional moments": "",
    "the larger and the smaller add up to the sum": "taking expectations",
    **dict.fromkeys(steps.DIFFERENTIATING, "differentiating"),
    "it lies in an event of probability 0": "a subset of a null event has probability 0",
    "playing on to the end changes no winner": "the winner is the same if play goes on to the end",
    "marginalization": "marginalising",
    "the cdf": "the definition of the distribution function",
    "the mgf at 0": "differentiating the moment generating function at 0",
    "the chain's start": "from the initial distribution",
}
_FIRST_STEP = "the first-step equations, in which the subscript is the starting position"
_REMARKS = {
    "the first-step equations for the chance from each position": _FIRST_STEP,
    "the first-step equations for the mean from each position": _FIRST_STEP,
    "the rates add": "",
    "the means and the variances add": "",
    "given it, the trials are independent": "the trials are conditionally independent",
    "by thinning": "as keeping each of a Poisson number of items at random leaves a Poisson number",
    "a sum of normals": "as a linear combination of independent normal variables is normal",
    "jointly normal": "as a linear combination of jointly normal variables is normal",
    "the largest is below a level just when all are": (
        "the maximum is at most a given number exactly when all the values are"
    ),
    "the smallest is above a level just when all are": (
        "the minimum is greater than a given number exactly when all the values are"
    ),
}
UNSPOKEN = (steps.GIVEN, steps.ARITHMETIC)
"""Rules that need no name."""
ROUTINE = (
    "antiderivative", "putting in the limits", "the same event", "the law of one trial",
    "the value of the inner term", "writing out the sum", "the chain's start", "definition",
    "simplifying", "as found above", "the conditional moments", "putting in the formulas",
    "equally likely items",
)  # fmt: skip
"""Rules that a book would not name beside a step."""
MINOR = (
    "dropping the zero term", "dropping the zero terms", "taking out the constant", "equal terms",
    "collecting the powers", "multiplying out", "covariance with itself", steps.REGROUPING,
)  # fmt: skip
"""Rules that are named only where there is room."""
WITH_AN_OBJECT = {"substituting": "substituting", "shifting the index": "putting"}
"""Rules whose equation is the object of their verb: "putting j = k - 1"."""
_BY_AN_IDENTITY = ("absorbing the factor", "the gamma function's recurrence")

_VERB = re.compile(
    r"\b(?:is|are|has|have|must|may|can|cannot|do(?!-)|does|adds?|keeps?|matters?|covary|stands?"
    r"|holds?|gives?|lies?|splits?|makes?|covers?|agree|cancels?|vanish(?:es)?|tends?|depends?"
    r"|equals|implies|determines?|forgets?|happens?|contains?|sums? to|integrates?"
    r"|leaves|differs?|share out|factorises)\b"
)
_SUBORDINATE = re.compile(r"\b(?:that|which|whose|what|whether|where|when|if)\b|,| \(")
_DETERMINED = re.compile(r"(?:the|an?|its|their|each|one|\S+['’]s?) ")
_NEEDS_THE = re.compile(
    r"(?:definition|variance|mean|axiom|law|rules?|formula|sum|square)s? (?:of|for)\b"
    r"|.*\b(?:rule|formula|inequality|theorem|property|identity|law|axiom|bound|principle)s?$"
)
_TOKEN = (
    r"(?!\(*a [A-Za-z]{2})[-(]*(?:[A-Za-z]|\d+|(?:[A-Za-z0-9)]++[(^/_!]++)++-?[A-Za-z0-9]*+)[)!]*"
    r"(?:\^\(?\w)?"
)
_FORMULA = re.compile(
    rf"\$((?:\\.|[^$\\])+)\$|(?<![^\s(])({_TOKEN}(?: (?:[-+=<>*] )?{_TOKEN})*)(?=$|[\s,.;:]|-th)"
)

_LAW = re.compile(
    r"\b(joint|marginal|conditional|stationary|normal|own|stated|same|its|their) law(?=s?\b)"
)

Grammar = Literal["noun", "gerund", "clause", "adverbial"]


def grammar_of(phrase: str) -> Grammar:
    """
    >>> [grammar_of(p) for p in ("chain rule", "adding the cases", "the gaps are alike")]
    ['noun', 'gerund', 'clause']
    """
    if re.match(r"(?!limiting|waiting|nothing)[a-z]+ing\b", phrase):
        return "gerund"
    if re.match(r"(?:for|from|by|with|in|on|as) ", phrase):
        return "adverbial"
    main = _SUBORDINATE.split(phrase.removeprefix("given it,"))[0]
    return "clause" if _VERB.search(main) else "noun"


def name_of(step: Step) -> str:
    """The rule's name, with the family in it if it quotes a family's formula."""
    if step.rule == "outside the law's values" and step.after == ONE != step.before:
        return "a certain event"
    if step.rule.endswith("independence") and any(type(x) is CausalGraph for x in step.because):
        return "independence in the graph"
    if step.rule not in _OF_A_FAMILY:
        return step.rule
    named, unnamed = _OF_A_FAMILY[step.rule]
    families = {each.law.family for each in step.because if isinstance(each, Follows)}
    if not families and step.rule == "the law's formula" and _counts_draws(step):
        families = {"Hypergeometric"}
    if families == {"Density"} and step.rule in ("the law's formula", "the law's density"):
        return "the given density"
    if len(families) != 1 or not families.isdisjoint(_UNNAMED):
        return (
            unnamed.replace("its distribution", "each distribution")
            if families - {*_UNNAMED}
            else unnamed
        )
    if step.rule == "the law's formula" and not FAMILIES[min(families)].discrete:
        named = _OF_A_FAMILY["the law's density"][0]
    family = family_name(*families)
    return named.format(family, a="an" if family[0] in "aeioAEIO" else "a")


def _counts_draws(step: Step) -> bool:
    """Whether it puts in two binomial coefficients over a third."""
    news = [change.new for change in step.changes]
    return bool(news) and all(
        [getattr(part, "function", "") for part in new.descendants].count("binomial") == 3
        and getattr(getattr(new, "denominator", None), "function", "") == "binomial"
        for new in news
    )


def with_maths(text: str) -> Prose:
    """A rule's own words, with the simple formulas in them set as maths."""

    def formula(found: re.Match[str]) -> Prose:
        plain = re.sub(r"\^\(([^()]*)\)", r"^{\1}", found[2] or "").replace(" * ", " ")
        if found[2] and (plain.isdigit() or not re.fullmatch(r"[\w\s^{}()/!=<>+-]*", plain, re.A)):
            return found[0]
        return maths(found[1] or re.sub(r"\b(log|exp|max|min)\b", r"\\\1", plain))

    said = _LAW.sub(r"\1 distribution", words(text))
    said = re.sub(r"\bmgf(?=s?\b)", "moment generating function", said)
    return _FORMULA.sub(formula, re.sub(r"\bcdf\b", "distribution function", said))


def in_words(part: Node | str, out: Wording) -> Prose:
    return with_maths(part) if isinstance(part, str) else in_line(clause(part, out))


@dataclass(frozen=True)
class Reason:
    """Why a step holds: by its `name`, given the `grounds`. An `aside` goes in brackets.

    The name of one that `quotes_law` need not be said once the law has been.
    """

    name: str = ""
    aside: str = ""
    grounds: tuple[Node | str, ...] = ()
    quotes_law: bool = False

    @classmethod
    def of(cls, name: str, remark: str = "", because: Sequence[Node] = ()) -> "Reason":
        name, remark = _IN_A_SENTENCE.get(name, name), _REMARKS.get(remark, remark)
        if remark == "by independence" and grammar_of(name) == "noun":
            return cls(f"independence and {cls(name).with_article}", "", tuple(because))
        said = [remark] if remark and (grammar_of(remark) == "clause" or " = " in remark) else []
        if name and grammar_of(name) == "clause":
            is_explained = (said or because) and name.startswith("the event is")
            name, said = "", said if is_explained else [name, *said]
        is_bare = name in ("definition", "independence", *_BY_AN_IDENTITY) and bool(because)
        return cls("" if is_bare else name, "" if remark in said else remark, (*said, *because))

    def __bool__(self) -> bool:
        return bool(self.name or self.grounds)

    @property
    def is_substitution(self) -> bool:
        """Whether its grounds only bring in a new letter, as j = k - 1 does."""
        return bool(self.grounds) and all(
            re.fullmatch(r"\$?\\?\w+ = [^,]*", each)
            if isinstance(each, str)
            else isinstance(each, ev.Compare)
            and isinstance(each.left, Dummy)
            and each.relation == "="
            for each in self.grounds
        )

    def beside(self, out: Wording) -> Prose:
        """As it stands beside a step."""
        name = with_maths(self.name.removeprefix("the "))
        grounds = [in_words(each, out) for each in self.grounds]
        since = f"{'with' if self.is_substitution else 'as'} {series(grounds)}" if grounds else ""
        return ", ".join(filter(None, [name, since])) + "; details omitted" * (
            self.aside == _OMITTED
        )

    @property
    def with_article(self) -> str:
        if re.match(r"(?:the )?(?:mean|variance|covariance) of (?!its|each)", self.name):
            return f"the formula for the {self.name.removeprefix('the ')}"
        needs_the = _NEEDS_THE.match(self.name) and not _DETERMINED.match(self.name)
        is_noun = grammar_of(self.name) == "noun" and not self.name.startswith("independence")
        return "the " * bool(is_noun and needs_the) + self.name

    @property
    def subject(self) -> Prose:
        return with_maths(self.with_article)

    @property
    def adverbial(self) -> Prose:
        """ "by the chain rule", or "conditioning on Y"."""
        return "by " * (grammar_of(self.name) == "noun") + self.subject

    @property
    def verb(self) -> str:
        head = re.split(r" (?:of|for|over|from|with|in|on|to)\b|,", self.name)[0]
        is_plural = " and " in head or re.search(r"(?<![s'iu])(?<!serie)s$", head)
        return "give" if is_plural and grammar_of(self.name) == "noun" else "gives"


def reason_for(step: Step, because: Sequence[Node]) -> Reason:
    """`because` are those of its statements that are worth saying."""
    if step.rule == steps.COMPUTED:
        method = _IN_A_SENTENCE.get(step.remark, step.remark) or "direct calculation"
        return Reason(method if grammar_of(method) != "clause" else "direct calculation", _OMITTED)
    if (
        step.relation != "="
        and because
        and (step.rule == "given" or grammar_of(step.rule) == "clause")
    ):
        return Reason(grounds=tuple(because))
    if step.rule in (*UNSPOKEN, "given"):
        return Reason(
            grounds=tuple(because) if step.rule == "given" and step.after.mentions else ()
        )
    if step.rule == steps.BY_CASES:
        return Reason(
            _IN_A_SENTENCE[step.rule], "the others are found directly" * bool(step.remark)
        )
    if step.rule == "definition" and not because:
        names = [each.name for each in step.because if isinstance(each, Declaration)]
        named = series([f"${name_latex(name)}$" for name in names] or [""])
        return Reason(
            f"the definition{'s' * (len(names) > 1)} of {named}" if names else "definition"
        )
    quotes_law = step.rule in _OF_A_FAMILY and any(isinstance(x, Follows) for x in because)
    is_cited = step.rule in _OF_A_FAMILY and step.because and not because
    reason = Reason.of(name_of(step), "" if is_cited else step.remark, because)
    return replace(reason, quotes_law=quotes_law)


def filled_in(step: Step, show: Callable[[Node], str]) -> Step:
    """A remark with gaps has the formulas that the step draws on put into them."""
    if "{}" not in step.remark:
        return step
    return replace(step, remark=step.remark.format(*map(show, step.because)), because=())


def statements_for(step: Step) -> list[Node]:
    """What a step rests on, without an equation that only says the step again."""
    warrant = [*step.warrant.premises] if step.warrant else []
    if step.warrant and not step.rule.endswith((" inequality", " bound")):
        warrant += ev.conjuncts(step.warrant.conclusion)
    cited = [each for each in (*step.because, *warrant) if not isinstance(each, CausalGraph)]
    found = [part for each in cited for part in _apart(each)]
    distinct = {
        frozenset(x.children) if getattr(x, "relation", "") == "=" else x: x for x in found[::-1]
    }
    return [x for x in dict.fromkeys(found) if x in distinct.values() and not _restates(x, step)]


def _apart(statement: Node) -> Iterator[Node]:
    parts = statement.parts if isinstance(statement, ev.And) else ()
    are_equations = parts and all(getattr(part, "relation", "") == "=" for part in parts)
    yield from parts if are_equations and not statement.is_random else [statement]


def _restates(statement: Node, step: Step) -> bool:
    if not isinstance(statement, ev.Compare) or step.rule == "given":
        return False
    if statement.relation == "=":
        is_premise = step.warrant and statement in step.warrant.premises
        if is_premise and statement in step.because and grammar_of(step.rule) != "noun":
            return False
        return statement.contains(Term) and step.rule not in UNSPOKEN
    return {statement.left, statement.right} == {step.before, step.after}


def beyond(reasons: Sequence[Reason], above: Sequence[Reason]) -> list[Reason]:
    """What is left to say of them after "Similarly"."""
    names, grounds = {r.name for r in above}, {each for r in above for each in r.grounds}
    left = [
        replace(
            reason,
            name="" if reason.name in names else reason.name,
            grounds=tuple(each for each in reason.grounds if each not in grounds),
        )
        for reason in reasons
    ]
    return list(filter(None, left))


def lead(reasons: Sequence[Reason], out: Wording) -> Prose:
    """The words before a display, for its first steps."""
    grounds = list(dict.fromkeys(in_words(each, out) for r in reasons for each in r.grounds))
    named = [reason for reason in reasons if reason.name and not reason.quotes_law]
    asides = [with_maths(aside) for aside in dict.fromkeys(r.aside for r in reasons) if aside]
    aside = f" ({'; '.join(asides)})" if asides else ""
    if grounds or named[1:]:
        named = [r for r in named if grammar_of(r.name) != "adverbial"] or named[: not grounds]
    how, verb = (named[0].subject, named[0].verb) if named else ("", "")
    if named[1:]:
        kinds = ["", *[grammar_of(reason.name) for reason in named]]
        ways = [
            "using " * (kind == "noun" != before) + reason.subject
            for reason, before, kind in zip(named, kinds, kinds[1:], strict=False)
        ]
        how, verb = series(ways, "and then"), "gives"
    if not grounds:
        return f"{how if named[1:] else named[0].adverbial}{aside},"
    if named[1:] and not reasons[0].grounds:
        return f"{how}{aside}, as {series(grounds)},"
    is_on_method = bool(named) and not any(r.grounds and r.aside for r in reasons)
    word = "with" if all(r.is_substitution for r in reasons if r.grounds) else "since"
    word += "," * grounds[0].startswith("given")
    since = f"{word} {series(grounds)}{aside * (not is_on_method)},"
    return f"{since} {how}{aside * is_on_method} {verb}" if named else since
