"""The other readings that a document leaves open. A step is wrong only if it is wrong in all."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.checking.judge import has_terms
from exactprob.documents import meanings, verbal_cues
from exactprob.documents.caution import nodes_of
from exactprob.documents.givens import View
from exactprob.documents.passage import Passage
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.statements import Disjoint, Follows, Independent
from exactprob.model.substitution import substitute
from exactprob.model.terms import Term
from exactprob.notation import Link

_USUAL = "as its notation is usually meant"
_MOST_NAMES = 5
_ANGLES = ("sin", "cos", "tan")


@dataclass(frozen=True)
class Reading:
    """`how` completes "It holds …"."""

    how: str
    links: Sequence[Link]
    view: View


def of_conventions(links: Sequence[Link], view: View) -> Iterator[Reading]:
    if any(re.search(r"log(?!_)", link.text) for link in links):
        for base in (10, 2):
            yield Reading(f"for logarithms to base {base}", rewritten(links, _to_base(base)), view)
    for how, rule in _NOTATIONS.items():
        if (changed := rewritten(links, rule)) != [*links]:
            yield Reading(how, changed, view)
    if any(re.search(r"\d[,.]\d{3}\b", link.text.replace("{,}", ",")) for link in links):
        for rule in (_as_decimal, _as_thousands):
            if (changed := rewritten(links, rule)) != [*links]:
                yield Reading("if a point marks thousands, and a comma decimals", changed, view)
    yield from of_laws(links, view)


def of_laws(links: Sequence[Link], view: View) -> Iterator[Reading]:
    for given in view.givens:
        for rival in given.rivals:
            givens = tuple(replace(g, fact=rival) if g is given else g for g in view.givens)
            how = "if its law is defined in the other way that textbooks have"
            yield Reading(how, links, replace(view, givens=givens))


def as_terms(passage: Passage, links: Sequence[Link]) -> list[Link]:
    """With p_X(3) as P(X = 3), and p(3) too where it is sure whose pmf p is."""
    if (shown := meanings.shows_mass(nodes_of(links))) is not None:
        passage.f_is_mass, passage.has_densities = shown, not shown
    sure = passage.view(wide=False)
    variables = [name for name, known in sure.scope.names.items() if known.kind == "variable"]
    others = {name for node in nodes_of(links) for name in node.mentions} - {*variables}
    owners = dict(passage.owners)
    if _lawful(sure) and len(variables) == 1 and not others:
        guessed = meanings.guessed_owners(nodes_of(links), variables)
        owners = {name: of for name, of in guessed.items() if of == (*variables,)} | owners
    defined = passage.table.functions
    owners = {name: of for name, of in owners.items() if name not in defined}
    lawful = _lawful(passage.view())
    return rewritten(links, meanings.Meanings(owners, passage.f_is_mass, lawful).of_laws)


def _lawful(view: View) -> frozenset[str]:
    """The variables with a law that is stated, and is no pmf of the document's own."""
    facts = (*view.facts, *[given.fact for given in view.givens])
    laws = [fact.statement for fact in facts if isinstance(fact.statement, Follows)]
    return frozenset(x for law in laws if law.law.family != "Mass" for x in law.variable.mentions)


def of_meanings(passage: Passage, pair: Sequence[Link]) -> Iterator[Reading]:
    """The ways in which a step may be about probabilities and means that it does not name."""
    view = passage.view()
    every = [name for name, known in view.scope.names.items() if known.kind == "variable"]
    named = {v.name for node in nodes_of(passage.chain) for v in outermost(node, ex.Variable)}
    variables = sorted(named) or every[-1:]
    owners = meanings.guessed_owners(nodes_of(pair), variables) | passage.owners
    defined = {
        entry.sides[0]: entry.sides[1]
        for entry in reversed(passage.table.entries)
        if entry.is_sure and isinstance(entry.sides[0], ex.Parameter) and has_terms(entry.sides[1])
    }
    usual = meanings.Meanings(owners, passage.f_is_mass)
    other = meanings.Meanings(owners, not passage.f_is_mass)
    ways: list[tuple[str, list[Callable[[Node], Node]]]] = [
        (_USUAL, [usual.of_all, meanings.with_cdfs]),
        (_USUAL, [other.of_all]),
        (_USUAL, [usual.of_laws, meanings.as_masses, usual.of_all]),
    ]
    if passage.has_densities:
        ways += [
            (
                "for variables with densities",
                [usual.of_all, meanings.with_no_lumps, meanings.with_cdfs],
            )
        ]
    if _lawful(view).isdisjoint(variables):
        ways += [("if its limits take in every value", [meanings.over_all_values, usual.of_all])]
    tried = [nodes_of(pair)]
    for how, rules in ways:
        links = [*pair]
        for rule in rules:
            links = rewritten(links, rule)
        links = rewritten(links, lambda node: substitute(node, defined))
        links = rewritten(links, lambda node: meanings.with_moments(node, variables))
        if nodes_of(links) not in tried and has_terms(ex.Tuple(nodes_of(links))):
            tried.append(nodes_of(links))
            yield Reading(how, links, view)


def of_words(passage: Passage, pair: Sequence[Link]) -> Iterator[Reading]:
    """Words nearby may speak of independence or disjointness, and not say of what."""
    view, both = passage.view(), ex.Tuple(nodes_of(pair))
    terms = [*outermost(both, Term)]
    names = sorted({n for term in terms for n in outermost(term, ex.RandomName)}, key=repr)
    if not 1 < len(names) <= _MOST_NAMES:
        return
    words = "" if verbal_cues.HEDGED.search(passage.recent_words) else passage.recent_words
    shared = tuple(g for g in terms[0].given if all(g in term.given for term in terms))
    free = tuple(name for name in names if name not in walk(ex.Tuple(shared)))  # type: ignore[arg-type]
    supposed: dict[str, Proposition] = {}
    if verbal_cues.INDEPENDENT.search(words) and free[1:]:
        supposed["independent"] = Independent(free, given=shared)
    events = tuple(name for name in names if isinstance(name, ev.Event))
    if verbal_cues.DISJOINT.search(words) and events[1:]:
        supposed["disjoint"] = Disjoint(events)
    for word, statement in supposed.items():
        fact = passage.fact(statement)
        yield Reading(f"if its parts are {word}, of which the words speak", pair, view.adding(fact))


def rewritten(links: Sequence[Link], rule: Callable[[Node], Node | None]) -> list[Link]:
    return [
        replace(link, expression=rewrite(link.expression, rule))
        if isinstance(link.expression, Expr)
        else link
        for link in links
    ]


def _to_base(base: int) -> Callable[[Node], Node | None]:
    def rule(node: Node) -> Node | None:
        is_log = isinstance(node, ex.Apply) and node.function == "log" and not node.arguments[1:]
        return ex.Div(node, ex.Apply("log", (ex.Number(base),))) if is_log else None  # type: ignore[arg-type]

    return rule


def _in_degrees(node: Node) -> Node | None:
    if not (isinstance(node, ex.Apply) and node.function in _ANGLES):
        return None
    angle = ex.Div(ex.multiply(node.arguments[0], ex.Constant("pi")), ex.Number(180))
    return ex.Apply(node.function, (angle,))


def _power_inside(node: Node) -> Node | None:
    match node:
        case ex.Pow(ex.Apply("log" | "exp" as function, (argument,)), exponent):
            return ex.Apply(function, (ex.Pow(argument, exponent),))
    return None


def _as_product(node: Node) -> Node | None:
    mixed = isinstance(node, ex.Number) and re.fullmatch(r"(-?\d+) (\d+/\d+)", node.written or "")
    return ex.Number(int(mixed[1]) * Fraction(mixed[2])) if mixed else None


def _as_decimal(node: Node) -> Node | None:
    if not (isinstance(node, ex.Number) and re.fullmatch(r"\d{1,3},?\d{3}", node.written or "")):
        return None
    return ex.Number(Fraction(node.value, 1000), numbers.as_decimal(Fraction(node.value, 1000), 3))


def _as_thousands(node: Node) -> Node | None:
    is_open = isinstance(node, ex.Number) and re.fullmatch(
        r"[1-9]\d{0,2}\.\d{3}", node.written or ""
    )
    return ex.Number(int(node.value * 1000)) if isinstance(node, ex.Number) and is_open else None


_NOTATIONS = {
    "for angles in degrees": _in_degrees,
    "with the power inside the function": _power_inside,
    "with a number before a fraction as a factor": _as_product,
}
