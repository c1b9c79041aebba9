"""Adopts the laws, definitions and structure that a document's maths gives to its names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from exactprob.documents import caution, meanings
from exactprob.documents.givens import Given
from exactprob.documents.passage import Passage
from exactprob.documents.review import Review
from exactprob.documents.standing import standing
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, Unread
from exactprob.model.scope import Declaration, Scope
from exactprob.model.statements import Follows, Formula, Law, Partition
from exactprob.model.substitution import substitute
from exactprob.model.terms import DensityAt, Moment, MomentKind, Probability, Term
from exactprob.notation import Link

_LAW = re.compile(r"(\w+)[^\w=]{0,9}(?:\\sim(?![a-z])|∼|~ ?(?=(?:[BNU]|[\\A-Z][^(~=]{1,24})\())")
_NEARLY_NORMAL = re.compile(r"(?<=[A-Z\d}] )\\approx(?= *(?:\\\w+\{? ?)?N(?:ormal)?\}? ?\()")
_IID = r"(?:\\\w+\s*\{\s*i\.?i\.?d\.?(?:\\?\s)*\}|i\.?i\.?d\.?)"
_SAMPLE = re.compile(
    rf"([A-Z])_\{{?1\}}?\s*,[^=|]{{0,30}}?\1_\{{?\w+\}}?\s*(?:\\sim(?![a-z])\s*(?:{_IID})?"
    rf"|\\(?:overset|stackrel)\{{[^~]{{0,20}}?\}}\s*\{{\\sim\}})"
)
"""Of X_1, ..., X_n ~ a law, the law of a typical X_i is kept."""
_LETTERS = {"n": "n", "p": "p", "rate": "lambda", "mean": "mu", "sd": "sigma"}
_CONVENTIONS = {
    "rate": r"\brate\b", "mean": "with mean", "variance": "is the variance",
    "sd": "is the standard deviation", "start": "failures",
}  # fmt: skip
_MOMENTS: dict[str, MomentKind] = {"mean": "E", "sd": "SD", "variance": "Var"}


def takes_law(passage: Passage) -> bool:
    """Whether the maths at hand states a law, which puts an end to all earlier givens on it."""
    maths = passage.maths
    text = _NEARLY_NORMAL.sub(lambda sign: r"\sim".ljust(len(sign[0])), maths.text)
    text = _SAMPLE.sub(lambda sample: f"{sample[1]}_i \\sim ".rjust(len(sample[0])), text)
    text = re.sub(r"(?<=\{)i\.?i\.?d\.? ", lambda word: " " * len(word[0]), text)
    stated = _LAW.search(text)
    if stated is None or re.match(r"[^|]*=", text[: stated.end()].replace(r"\mid", "|")):
        return False
    view = passage.view(wide=False)
    own = tuple(given for given in view.givens if stated[1] not in given.names)
    try:
        readings = passage.reader(replace(view, givens=own)).laws(text, maths.place)
    except ExactProbError as error:
        if "=" in text:
            return False
        passage.givens.forget(lambda given: stated[1] in given.names)
        passage.skip(maths.place, maths.text, error.message)
        return True
    laws = [*zip(*map(_laws_in, readings), strict=False)]
    for first, *rivals in (_as_worded(each, maths.rest) for each in laws):
        if not rivals:
            _compare_moments(passage, first)
        take_law(passage, first, rivals, is_weak=bool(_NEARLY_NORMAL.search(maths.text)))
    return bool(laws)


def _as_worded(readings: Sequence[Follows], words: str) -> Sequence[Follows]:
    """The one reading of a law that the rest of its sentence points to, if it does."""
    keys = [{word for word, _ in reading.law.arguments} for reading in readings]
    said = [
        reading
        for reading, own in zip(readings, keys, strict=True)
        if any(re.search(_CONVENTIONS.get(w, "$^"), words) for w in own - set.intersection(*keys))
    ]
    return said if len(said) == 1 else readings


def _laws_in(statement: Proposition) -> list[Follows]:
    laws = [part for part in ev.conjuncts(statement) if isinstance(part, Follows)]
    return [law for law in laws if isinstance(law.variable, ex.Variable | ex.Tuple)]


def take_law(
    passage: Passage, law: Follows, rivals: Sequence[Follows] = (), is_weak: bool = False
) -> None:
    facts = passage.view(wide=False).facts
    if any(
        isinstance(f.statement, Follows) and f.statement.variable == law.variable for f in facts
    ):
        return
    others = tuple(passage.fact(rival) for rival in rivals if rival != law)
    given = replace(passage.given(passage.fact(law)), rivals=others, is_weak=is_weak)
    afresh(passage, law.variable.mentions, given, in_part=bool(law.given))
    for word, value in law.law.arguments:
        if word in _LETTERS and isinstance(value, ex.Number):
            passage.enter(ex.Parameter(_LETTERS[word]), value, "usual")


def _compare_moments(passage: Passage, law: Follows) -> None:
    """A law that is drawn from a mean and a spread just worked out must have those."""
    place = passage.maths.place
    for word, value in law.law.arguments if passage.maths.mood == "concluding" else ():
        if word in _MOMENTS and isinstance(value, ex.Number):
            moment = Moment(_MOMENTS[word], (law.variable,))
            written = value.written or str(value.value)
            passage.chain = [Link(None, moment, place, word), Link("=", value, place, written)]
            Review(passage, passage.chain, is_drawn=True).settled()


def take_formula(passage: Passage) -> None:
    """The law of the pmf or density just defined, if its range is said and its total is 1."""
    rule = next(iter(passage.table.entries), None)
    if not (rule and rule.maths and rule.maths.paragraph == passage.maths.paragraph):
        return
    (head, body), on = rule.sides, rule.on
    owners = meanings.guessed_owners([head], []) | passage.owners
    is_guess = isinstance(head, ex.Call) and head.name not in passage.owners
    is_listed = ex.Tuple((body, on or body)).contains(ev.Values | ev.Integers)  # type: ignore[arg-type]
    match meanings.Meanings(owners, is_listed).of_laws(head):
        case DensityAt(ex.Variable() as x, ex.Parameter() as letter, given=()):
            family = "Density"
        case Probability(ev.Compare("=", ex.Variable() as x, ex.Parameter() as letter), given=()):
            family = "Mass"
        case _:
            return
    if isinstance(body, ex.Cases):
        body = ex.Cases(tuple(case for case in body.branches if case[0] != ex.ZERO))
        on = ev.any_of(*[when for _, when in body.branches])
    if on is None or (is_guess and x.name in passage.view(wide=False).scope.names):
        return
    bound = {letter: ex.Dummy(letter.name)}
    formula = Formula((ex.Dummy(letter.name),), substitute(body, bound), substitute(on, bound))
    if not formula.contains(Unread | ex.Call | Term):
        fact = passage.fact(Follows(x, Law(family, (("formula", formula),))))
        sure = passage.view(wide=False).givens
        if all(given.fact.statement != fact.statement for given in sure):
            passage.givens.forget(lambda given: x.name in given.names)
            if standing(fact, passage, passage.view()) == "new":
                passage.adopt(replace(passage.given(fact), is_weak=is_guess))


def take_definition(passage: Passage, links: list[Link]) -> bool:
    """Adopts the definition of a new variable, as in "let S = X + Y"."""
    left, node = links[0].expression, links[-1].expression
    if len(links) != 2 or links[1].sign != "=" or not isinstance(node, Expr):
        return False
    supposed = isinstance(left, ex.Variable) and passage.maths.mood == "supposing"
    if not isinstance(left, ex.Parameter | ex.Variable) or not (supposed or left.parameters):
        return False
    is_plain = node.children and not isinstance(node, ex.Cases | ex.Indicator)
    told = passage.view().told.scope
    is_new = left.name not in {*told.names, *node.mentions} or _is_mechanism(left.name, node, told)
    if not (is_plain and node.is_random and is_new) or node.contains(Unread | ex.Call):
        return False
    if left.name in told.names:
        noises = [
            n for n in node.parameters if n[0].isupper() and n not in passage.view().scope.names
        ]
        node = substitute(node, {ex.Parameter(name): ex.Variable(name) for name in noises})
    defined = passage.fact(Declaration(left.name, "variable", definition=node))
    afresh(passage, frozenset([left.name]), passage.given(defined, bool(node.parameters)))
    return True


def _is_mechanism(name: str, formula: Expr, told: Scope) -> bool:
    """Whether it gives a member of the graph through its parents, and noise."""
    parents = told.graph.diagram.parents if told.graph else {}
    is_free = name in parents and not told.names[name].definition
    return is_free and formula.mentions.intersection(parents) <= {*parents[name]}


def take_signs(passage: Passage, links: list[Link]) -> None:
    """The results + and - of a test, or T+ and T-, are opposites unless the facts say otherwise."""
    view = passage.view()
    nodes = caution.nodes_of(links)
    names = {*view.scope.names, *[name for node in nodes for name in node.mentions]}
    for plus in sorted(name for name in names if name.endswith("+") and f"{name[:-1]}-" in names):
        pair = Partition((ev.Event(plus), ev.Event(f"{plus[:-1]}-")))
        stated = [fact.statement for fact in view.world.facts]
        if not any(isinstance(s, Partition) and plus in s.mentions for s in stated):
            fact = passage.fact(pair)
            if standing(fact, passage, view) == "new":
                passage.adopt(passage.given(fact))


def afresh(passage: Passage, names: frozenset[str], new: Given, in_part: bool = False) -> None:
    """A law under a condition is only `in_part` of what is known, and leaves the rest standing."""
    givens = passage.givens

    def is_about(node: Node) -> bool:
        return not names.isdisjoint(node.mentions)

    old = [
        given.fact
        for given in passage.view().givens
        if not names.isdisjoint(given.names) and (given.doubtful or not in_part)
    ]
    is_beside = any(g.fact in old and not g.doubtful for g in passage.view().givens)
    if is_beside and not passage.has_working:
        # Two cases are set side by side, and what follows may be about either.
        new = replace(new, is_weak=True)
    givens.withdraw(old)
    passage.table.doubt(lambda entry: any(map(is_about, entry.sides)))
    found = standing(new.fact, passage, passage.view())
    if found != "new" and (gone := givens.forget_doubtful(new.fact.statement)):
        old, found = old + gone, standing(new.fact, passage, passage.view())
    if found == "new":
        passage.adopt(new, old)
    else:
        passage.skip(passage.maths.place, passage.maths.text, "It does not fit the facts so far.")
