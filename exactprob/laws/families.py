"""The table of families, and the ways between a Law node and its family."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from exactprob.algebra import deadline, numbers
from exactprob.errors import Inconsistent, Misuse
from exactprob.laws import own
from exactprob.laws.family import Family, Requirement, Univariate
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Unread, walk
from exactprob.model.scope import did_you_mean
from exactprob.model.statements import Follows, Formula, Law, Table
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import Leaf, from_sympy, to_sympy
from exactprob.model.terms import Given, Term

FAMILIES = Family.named
_NESTED = ("means", "sds", "variances", "covariance")


def build(name: str, positional: Sequence[Node], keywords: Mapping[str, Node]) -> Law:
    """The law with these arguments, checked as far as they are numbers."""
    if name not in FAMILIES:
        hint = did_you_mean(name, FAMILIES) or f" The laws are {', '.join(sorted(FAMILIES))}."
        raise Misuse(f"There is no law called {name}.{hint}")
    family = FAMILIES[name]
    given = {**dict(zip(family.positional, positional, strict=False)), **keywords}
    form = next((form for form in family.forms if set(form) == set(given)), None)
    if form is None or len(given) != len(positional) + len(keywords):
        why = f"{family.disagreement}\n" if family.disagreement else ""
        raise Misuse(f"These arguments do not settle which {name} is meant.\n{why}{_usage(name)}")
    if issubclass(family, own.Density):
        return Law(name, (("formula", own.formula_of(name, given)),))
    law = Law(name, tuple((keyword, _argument(name, keyword, given[keyword])) for keyword in form))
    if not any(isinstance(part, Unread) for part in walk(law)):
        check(law)
    return law


def _usage(name: str) -> str:
    family = FAMILIES[name]
    calls = [
        ", ".join(word if word in family.positional else f"{word}=..." for word in form)
        for form in family.forms
    ]
    return "Write " + " or ".join(f"{name}({call})" for call in calls) + "."


def _argument(name: str, keyword: str, node: Node) -> Node:
    if keyword == "counts":
        word = getattr(node, "text", getattr(node, "name", None))
        if word not in ("trials", "failures"):
            raise Misuse(f'{name} takes counts="trials" or counts="failures".')
        return ex.Label(word)
    if keyword == "chances":
        if not isinstance(node, Table) or not node.entries:
            raise Misuse(f"{name} takes each value with its chance: {name}({{0: 0.3, 1: 0.7}}).")
        if len(dict(node.entries)) < len(node.entries):
            raise Misuse(f"This {name} lists a value twice. List it once, with its whole chance.")
        return node
    nested = isinstance(node, ex.Tuple) and keyword not in _NESTED
    if nested or not isinstance(node, Expr) or ex.INFINITY in walk(node):
        raise Misuse(f"{name}'s {keyword} must be a finite number, a symbol or a variable.")
    return node


def check(law: Law) -> None:
    """Raise if the law's numbers are not those of any distribution."""
    for condition, wording in requirements(law, StandIns()):
        if condition is sympy.false:
            raise Inconsistent(f"This {law.family} is no distribution: {wording}.", axiom=wording)


def requirements(law: Law, leaf: Leaf | None = None) -> Iterator[Requirement]:
    """The SymPy conditions that its parameters must meet, each with its wording."""
    family, given = FAMILIES[law.family], _arguments(law, leaf)
    for keyword, value in given.items():
        if need := family.needs.get(keyword):
            for item in value if isinstance(value, tuple) else [value]:
                holds = sympy.false if item.is_real is False else need.holds(item)
                wording = f"its {keyword} must be {need.wording}"
                if holds is sympy.false:
                    yield holds, f"{wording}, not {item}" if item.is_number else wording
                    return
                yield holds, wording
    yield from family.of(**given).relations()


def member(law: Law, leaf: Leaf | None = None) -> Any:
    """The Family instance of a law. `leaf` gives the SymPy of any variable in its arguments."""
    return FAMILIES[law.family].of(**_arguments(law, leaf))


def _arguments(law: Law, leaf: Leaf | None) -> dict[str, Any]:
    def convert(node: Node) -> Any:
        if isinstance(node, ex.Tuple):
            return tuple(map(convert, node.items))
        if isinstance(node, Table):
            return tuple((value, convert(chance)) for value, chance in node.entries)
        return node if isinstance(node, Formula) else to_sympy(node, leaf)

    return {k: vars(node)["text"] if k == "counts" else convert(node) for k, node in law.arguments}


def law_of(instance: Univariate) -> Law:
    """The inverse of `member`."""
    given = instance.arguments().items()
    nodes = [(k, ex.Label(v) if isinstance(v, str) else from_sympy(v)) for k, v in given]
    return Law(type(instance).__name__, tuple(nodes))


class StandIns:
    """A leaf that gives a symbol for each part that is random or a term."""

    def __init__(self) -> None:
        self.symbols: dict[Node, sympy.Symbol] = {}

    def __call__(self, node: Node) -> sympy.Symbol | None:
        if isinstance(node, Term) or (node.is_random and isinstance(node, Expr)):
            return self.symbols.setdefault(node, sympy.Symbol(f"?{len(self.symbols)}"))
        return None

    def node(self, value: sympy.Basic) -> Any:
        back = {ex.Parameter(symbol.name): node for node, symbol in self.symbols.items()}
        return substitute(from_sympy(value), back)


def follows(variable: Expr, law: Law, given: Given = ()) -> Follows:
    """The statement that a variable, or a Tuple of them, has this law.

    A formula's x and y go with the variables X and Y by name, and otherwise by position.
    """
    if isinstance(law, Unread) or any(isinstance(part, Unread) for part in walk(law)):
        return Follows(variable, law, given=given)
    variables = variable.items if isinstance(variable, ex.Tuple) else (variable,)
    instance = member(law, StandIns())
    whole = isinstance(instance, own.Categorical) and len(variables) == 1
    if instance.dimension != len(variables) and not whole:
        fix = ", or name the formula's own letters, as in of=y" * isinstance(instance, own.Density)
        raise Misuse(
            f"This {law.family} is a law of {instance.dimension} variable(s), and is stated of "
            f"{len(variables)}.\nState it of as many as it describes{fix}."
        )
    if isinstance(instance, own.Density):
        by_name = {dummy.name.lower(): dummy for dummy in instance.formula.dummies}
        names = [getattr(each, "name", "").lower() for each in variables]
        if sorted(names) == sorted(by_name):
            formula = replace(instance.formula, dummies=tuple(by_name[name] for name in names))
            law = Law(law.family, (("formula", formula),))
    return Follows(variable, law, given=given)


@lru_cache(maxsize=256)
def finite_values(law: Law) -> Sequence[ex.Value] | None:
    """The values of a law that has a fixed and modest number of them."""
    if not FAMILIES[law.family].discrete:
        return None
    instance = member(law, StandIns())
    if not isinstance(instance, Univariate):
        table = finite_table(law)
        return None if table is None else tuple(table)
    low, high = instance.support
    if not (low.is_Integer and high.is_Integer) or high - low >= own.MOST_VALUES:
        return None
    return range(int(low), int(high) + 1)


def finite_table(law: Law) -> dict[ex.Value, Expr] | None:
    """The node of the probability of each of `finite_values`; it may mention variables."""
    first: Any = law.arguments[0][1]
    if law.family == "Categorical":
        return {ex.value_of(value): chance for value, chance in first.entries}
    if law.family == "Mass":
        return own.mass_table(first)
    values = finite_values(law)
    if values is None:
        return None
    check(law)
    if law.family == "Bernoulli" and isinstance(first, ex.Number):
        return {0: ex.Number(numbers.reduced(1 - Fraction(first.value))), 1: first}
    stand_ins = StandIns()
    instance, table = member(law, stand_ins), {}
    for value in values:
        deadline.check()
        table[value] = stand_ins.node(instance.at(sympy.Integer(value)))
    return table
