"""Finds the law that a variable has under a term's conditions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.formulas import folded, letters
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, minus
from exactprob.laws import continuous, families
from exactprob.laws.family import Univariate
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Term


@dataclass(frozen=True)
class Found:
    """`remark` says where a law comes from that was not stated, and `uses` are its numbers.

    The `equations` that lead to it are shown first.
    """

    variable: Expr
    law: Law
    remark: str = ""
    uses: tuple[Expr, ...] = ()
    equations: tuple[tuple[Expr, Rewrite], ...] = ()

    @property
    def statement(self) -> Follows:
        return Follows(self.variable, self.law)


def parents(statement: Follows, known: Knowledge) -> list[Any]:
    """The variables at each of whose values the law is stated."""
    rest = substitute(statement.law, dict.fromkeys(statement.given_variables, ex.ZERO))
    return [*statement.given_variables, *known.nodes(rest.mentions)]


def stated_laws(variable: Node, assumed: list[Proposition], known: Knowledge) -> Iterator[Follows]:
    """The laws of the variable, alone or with others, stated just where `assumed` happens."""
    here = known.sets.all_of(assumed, known.possible)
    for statement, among in known.stated:
        if isinstance(statement, Follows) and variable in members(statement):
            own = [*among.conditions, statement.condition]
            if known.sets.all_of(own, known.possible) == here:
                yield statement


def members(statement: Follows) -> tuple[Expr, ...]:
    subject = statement.variable
    return subject.items if isinstance(subject, ex.Tuple) else (subject,)


def law_of(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    assumed = known.assumed(term)
    values = observed(assumed)
    for statement in known.statements:
        if isinstance(statement, Follows) and variable in members(statement):
            needed = parents(statement, known)
            rest = [event for event in assumed if getattr(event, "left", None) not in needed]
            if set(needed) <= values.keys() and statement in stated_laws(variable, rest, known):
                law = folded(substitute(statement.law, {p: values[p] for p in needed}))
                if statement.variable == variable:
                    return Found(variable, law)
    if is_to_be_shown(term, known):
        return None
    if found := thinned(variable, term, known):
        return Found(variable, found[2], THINNING)
    found_by = (find(variable, term, known) for find in (_of_sum, _of_least, _of_share, _posterior))
    return next(filter(None, found_by), None)


THINNING = "by thinning"
_SUMS = {
    "Poisson": "as independent Poisson variables have a Poisson sum, and the means add",
    "Binomial": "as it counts the successes in all the trials together",
    "NegativeBinomial": "as independent waits for successes follow one after another",
    "Gamma": "as the shapes of independent gamma variables with one rate add",
    "ChiSquared": "as the degrees of freedom of independent chi-squared variables add",
}
QUOTING, QUOTING_GIVEN = "quoting a law that was not stated", "quoting a conditional law"
"""A proof of a law refuses one of these, so as not to rest on what it proves."""


def is_to_be_shown(term: Term, known: Knowledge) -> bool:
    return QUOTING in known.refused or (QUOTING_GIVEN in known.refused and bool(term.given))


def thinned(variable: Expr, term: Term, known: Knowledge) -> tuple[Follows, bool, Law] | None:
    """Of a Poisson number of trials: their law, whether this counts the successes, and its law."""
    assumed, counted = list(known.assumed(term)), known.lowered(variable)
    for trials in known.statements:
        if isinstance(trials, Follows) and trials.law.family == "Binomial":
            size, chance = (letters(trials.law)[letter] for letter in "np")
            kinds = {trials.variable: chance, minus(size, trials.variable): minus(ex.ONE, chance)}
            if counted in kinds and not chance.is_random and parents(trials, known) == [size]:
                for s in stated_laws(size, assumed, known):
                    is_poisson = s.law.family == "Poisson" and not s.law.is_random
                    if is_poisson and trials in stated_laws(trials.variable, assumed, known):
                        part = families.member(s.law).thinned(to_sympy(kinds[counted]))
                        return trials, counted == trials.variable, _written(part, known)
    return None


def instance(law: Law, known: Knowledge) -> Any:
    """The family's member, with what the facts say of the parameters' signs."""
    sharpen = known.parameters.sharpen
    return families.member(law, lambda n: sharpen(to_sympy(n)) if type(n) is ex.Parameter else None)


def _written(member: Univariate, known: Knowledge) -> Law:
    law = families.law_of(member)
    values = [(word, v) for word, v in law.arguments]
    if isinstance(member, continuous.Normal) and not member.sd.is_Rational:
        values[1] = ("variance", formula(sympy.expand(member.variance), False))

    def spelt(node: Any) -> Node:
        return node if isinstance(node, ex.Label) else formula(to_sympy(node), known.uses_decimals)

    return Law(law.family, tuple((word, spelt(node)) for word, node in values))


def _of_sum(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    """Multiples and sums of independent members of a family that is closed under those."""
    form = linear(variable)
    if form.is_plain or not form.parts or any(Term in type(c).__mro__ for c in form.constants):
        return None
    found = [law_of(x, term, known) for _, x in form.parts]
    xs = [x for _, x in form.parts]
    joint = _jointly_normal(xs, term, known)
    if not joint:
        if None in found or not are_independent(xs, term, known):
            return None
        each = [instance(one.law, known) for one in found if one]
        if not all(isinstance(member, Univariate) for member in each):
            return None
        sharpen = known.parameters.sharpen
        slopes = [sharpen(to_sympy(c)) for c, _ in form.parts]
        each = [m.affine(slope, 0) for m, slope in zip(each, slopes, strict=True)]
        whole = reduce(lambda a, b: a and b and a.plus(b), each)
        whole = whole and whole.affine(sympy.S.One, to_sympy(ex.add(*form.constants)))
        if whole is None:
            return None
        if not isinstance(whole, continuous.Normal):
            law = _written(whole, known)
            remark = _SUMS.get(law.family, "as a sum of independent variables")
            return Found(variable, law, remark if xs[1:] else "by rescaling")
    remark = ("jointly normal" if joint else "a sum of normals") if xs[1:] else ""
    return replace(_normal(variable, term, known), remark=remark)


def _of_least(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    """The least of independent exponentials, or of independent geometrics, is one too."""
    is_least = isinstance(variable, ex.Apply) and variable.function == "min"
    xs: list[Any] = list(variable.children) if is_least else []
    found = [law_of(x, term, known) for x in xs]
    kinds = {one and one.law.family for one in found}
    if kinds not in ({"Exponential"}, {"Geometric"}) or not are_independent(xs, term, known):
        return None
    each = [instance(one.law, known) for one in found if one]
    if kinds == {"Exponential"}:
        law = _written(continuous.Exponential(sum(m.rate for m in each)), known)
        return Found(variable, law, "the rates add")
    if len({m.start for m in each}) > 1:
        return None
    law = _written(replace(each[0], p=1 - sympy.prod(1 - m.p for m in each)), known)
    return Found(variable, law, "a round ends the wait unless all its trials fail")


def _of_share(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    """Of two independent Gammas with one rate, each one's share of their sum is a Beta."""
    match variable:
        case ex.Div(x, ex.Add((first, second))) if x in (first, second) and first != second:
            pair = [x, second if x == first else first]
            found: list[Any] = [law_of(each, term, known) for each in pair]
            a, b = (one and instance(one.law, known) for one in found)
            alike = all(isinstance(m, continuous.GammaLike) for m in (a, b)) and a.rate == b.rate
            if alike and are_independent(pair, term, known):
                law = _written(continuous.Beta(a.shape, b.shape), known)
                return Found(variable, law, "one Gamma's share of two")
    return None


def are_independent(variables: list[Expr], term: Term, known: Knowledge) -> bool:
    return all(known.independent([x], variables[:at], term) for at, x in enumerate(variables) if at)


def _jointly_normal(variables: list[Expr], term: Term, known: Knowledge) -> bool:
    """They stay so when others of the same law are given values."""
    assumed = known.assumed(term)
    seen = observed(assumed).keys() - set(variables)
    for given in ((), seen):
        rest = [event for event in assumed if observed((event,)).keys().isdisjoint(given)]
        for s in stated_laws(variables[0], rest, known):
            if s.law.family.endswith("variateNormal") and {*variables, *given} <= set(members(s)):
                return True
    return False


def are_normal_together(variables: Iterable[Expr], term: Term, known: Knowledge) -> bool:
    """Whether they are linear in independent normal variables, or in members of one joint law."""
    forms = [linear(known.lowered(variable)) for variable in variables]
    xs = list(dict.fromkeys(x for form in forms for _, x in form.parts))
    if not xs or any(c.mentions for f in forms for c in (*f.constants, *[c for c, _ in f.parts])):
        return False
    laws = [next(stated_laws(x, list(known.assumed(term)), known), None) for x in xs]
    if not all(s and not parents(s, known) for s in laws):
        return False
    are_normal = all(s and s.law.family == "Normal" for s in laws)
    return (are_normal and are_independent(xs, term, known)) or _jointly_normal(xs, term, known)


def _normal(variable: Expr, term: Term, known: Knowledge) -> Found:
    """A normal variable's mean and variance get their own lines."""
    mean = Moment("E", (variable,), given=term.given, among=term.among)
    uses = (mean, replace(mean, kind="Var"))
    m, v = (formula(known.inferred(each), known.uses_decimals) for each in uses)
    return Found(variable, Law("Normal", (("mean", m), ("variance", v))), "", uses)


def normal_member(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    """One of several jointly normal variables, or a normal one whose mean is normal."""
    is_normal = _jointly_normal([variable], term, known)
    for statement in stated_laws(variable, list(known.assumed(term)), known):
        if statement.law.family == "Normal" and not letters(statement.law)["v"].is_random:
            mean = letters(statement.law)["m"]
            prior = law_of(mean, term, known) if parents(statement, known) == [mean] else None
            is_normal |= prior is not None and prior.law.family == "Normal"
    return _normal(variable, term, known) if is_normal and not is_to_be_shown(term, known) else None


def _posterior(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    """A prior and one observation whose likelihood keeps it in its family."""
    assumed = known.assumed(term)
    for data, value in observed(assumed).items():
        rest = [event for event in assumed if getattr(event, "left", None) != data]
        for model in stated_laws(data, rest, known):
            priors = [s for s in stated_laws(variable, rest, known) if not parents(s, known)]
            if priors and parents(model, known) == [variable] and model.variable == data:
                x = sympy.Symbol("the parameter", positive=True)
                prior = instance(priors[0].law, known)
                likelihood = families.member(model.law, {variable: x}.get)
                if isinstance(prior, Univariate) and isinstance(likelihood, Univariate):
                    weight = prior.at(x) * likelihood.at(to_sympy(value))
                    fits = not prior.discrete and not any(end.has(x) for end in likelihood.support)
                    if fits and (law := kernel_law(weight, x, prior.support)):
                        return Found(variable, _written(law, known), "the conjugate posterior")
    return None


def kernel_law(
    weight: sympy.Expr, x: sympy.Symbol, support: tuple[sympy.Expr, sympy.Expr]
) -> Univariate | None:
    """The Beta, Gamma or Normal whose density is proportional to `weight` on `support`."""
    slope = log_slope(weight, x)
    factor = {(0, 1): x * (1 - x), (0, sympy.oo): x, (-sympy.oo, sympy.oo): 1}.get(support)
    line = None if factor is None else sympy.cancel(slope * factor).as_poly(x)
    if line is None or line.degree() > 1:
        return None
    start, rise = line.nth(0), line.nth(1)
    if support == (0, 1):
        return continuous.Beta(sympy.expand(start + 1), sympy.expand(1 - start - rise))
    if support[0] == 0:
        return continuous.Gamma(sympy.expand(start + 1), sympy.expand(-rise))
    return continuous.Normal(sympy.factor(-start / rise), sympy.sqrt(sympy.factor(-1 / rise)))


def log_slope(product: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The derivative of the logarithm, factor by factor."""
    parts = (factor.as_base_exp() for factor in sympy.Mul.make_args(product) if factor.has(x))
    return sympy.Add(*[
        power.diff(x) * sympy.log(base) if power.has(x) else power * base.diff(x) / base
        for base, power in parts
    ])  # fmt: skip
