"""Rules for the law of a function of variables, by way of its cdf or its mgf."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import mixing
from exactprob.derivation.laws.derived.rearranging import gathered, spelt, term_by_term
from exactprob.derivation.laws.finding import are_independent, instance, law_of, members
from exactprob.derivation.laws.formulas import folded, formula_of
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.spans import span_of, surely, value_of
from exactprob.derivation.linear import Linear, linear
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.moments import moment_rule, of, probability_of
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.writing import minus, plus, root, scaled, squared, times
from exactprob.inference.parameters import plain
from exactprob.inference.results import Conditions
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.sequences import Element, Iid, Slice, Summary
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term

_FOLDING = ("min", "max", "abs")
_MOST_PREIMAGES = 6
_TWO = ex.Number(2)
_ROOT_OF_TWO_PI = root(times(_TWO, ex.Constant("pi")))


def _differentiated(term: DensityAt, known: Knowledge) -> Iterator[Rewrite]:
    at = term.at
    others = known.lowered(replace(term, at=ex.ZERO)).parameters
    in_laws = any(at.parameters & s.parameters for s in known.statements if s.mentions)
    if not isinstance(at, ex.Parameter) or at.name in (*others, *known.fixed) or in_laws:
        return
    cdf = probability_of(term, ev.Compare("<=", term.variable, at))
    if (value := known.parameters.sharpen(known.inferred(cdf))).has(sympy.Piecewise, sympy.floor):
        return
    value = term_by_term(value) or value
    slope = value.diff(value_of(at, known))
    forms = slope, sympy.factor_terms(sympy.expand_mul(slope))
    slope = term_by_term(slope) or min(map(gathered, forms), key=sympy.count_ops)
    cost = 0.9 if known.definition(term.variable) else 1
    first = Rewrite(ex.Derivative(at, spelt(value, known)), uses=(cdf,), cost=cost)
    if chained := _through_phi(first.after.children[-1], at, known):
        first = first.followed_by(Rewrite(chained, rule="the chain rule"))
    yield first.followed_by(Rewrite(spelt(slope, known), rule=ARITHMETIC))


def _through_phi(cdf: Node, at: Expr, known: Knowledge) -> Expr | None:
    """The derivative of c Phi(u) + d as c times the normal density at u times that of u."""
    scores = {p for p in walk(cdf) if isinstance(p, ex.Apply) and p.function == "Phi"}
    if len(scores) != 1:
        return None
    (phi,), w, x = scores, sympy.Dummy(), value_of(at, known)
    outer = to_sympy(cdf, lambda part: w if part == phi else None)
    inner = value_of(phi.arguments[0], known).diff(x)
    if outer.free_symbols != {w} or outer.diff(w).has(w) or inner == 1:
        return None
    height = ex.Div(_exp(ex.negate(ex.Div(squared(phi.arguments[0]), _TWO))), _ROOT_OF_TWO_PI)
    return scaled(spelt(outer.diff(w), known), times(height, spelt(inner, known)))


@rule("differentiating the cdf", on=DensityAt, basis="cross-checked")
def from_the_cdf(term: DensityAt, known: Knowledge) -> Iterator[Rewrite]:
    """For a function that is not one to one."""
    parts = walk(known.lowered(term.variable))
    if any(
        isinstance(p, ex.Pow | ex.Cases) or getattr(p, "function", "") in _FOLDING for p in parts
    ):
        yield from _differentiated(term, known)


@rule(from_the_cdf.name, on=DensityAt | Probability, basis="cross-checked", by="cdf")
def by_the_cdf(term: DensityAt | Probability, known: Knowledge) -> Iterator[Rewrite]:
    """A mass is a jump of the cdf."""
    if isinstance(term, DensityAt):
        yield from _differentiated(term, known)
    else:
        yield from _jump(term, known)


def _jump(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """For the least of some counts, the tail is the easier of the two."""
    span = span_of(term.event)
    if span is None or span.low is None or span.low != span.high:
        return
    if any(mixing.is_continuous(ex.Variable(name), known) for name in known.names(span.variable)):
        return
    is_least = getattr(known.lowered(span.variable), "function", "") == "min"
    ends = (span.low, folded(plus(span.low, ex.Number(-1))))[:: -1 if is_least else 1]
    events = (ev.Compare(">" if is_least else "<=", span.variable, end) for end in ends)
    upper, lower = (probability_of(term, event) for event in events)
    yield Rewrite(minus(upper, lower), rule=of_an_extreme.name, cost=1.5)


@rule("the jump of the cdf", on=Probability, basis="cross-checked")
def of_an_extreme(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    span = span_of(term.event)
    is_extreme = span and getattr(known.lowered(span.variable), "function", "") in ("min", "max")
    if is_extreme and (
        term.parameters or not any(map(known.assumptions.values, known.names(term)))
    ):
        yield from _jump(term, known)


@rule("adding the cases", on=Probability, basis="cross-checked")
def preimage(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(g(X) = y) is the sum of P(X = x) over g(x) = y. It opens each line of a listed law."""
    xs: list[Any] = known.nodes(known.names(term.event))
    laws = (members(s) for s in known.statements if isinstance(s, Follows) and not s.given)
    pair = next((list(each) for each in laws if len(each) == 2 and {*xs} <= {*each}), [])
    is_plain = getattr(term.event, "left", None) in xs
    if term.given or not (pair or (len(xs) == 1 and not is_plain)):
        return
    if cells := known.cells(pair or xs, known.sets.of(term.event), _MOST_PREIMAGES):
        after = plus(*[replace(term, event=cell) for cell in cells])
        name = "the marginal law" if is_plain else "" if cells[1:] else "the same event"
        yield Rewrite(after, rule=name)


@moment_rule("independence", "E", basis="cited")
def mgf_of_a_sum(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[exp(t (aX + bY + c))] = exp(tc) E[exp(taX)] E[exp(tbY)]."""
    match term.arguments[0]:
        case ex.Apply("exp", (power,)) | ex.Pow(ex.Constant("e"), power):
            form = linear(power)
        case _:
            return
    xs = [x for _, x in form.parts]
    if any(c.mentions for c, _ in form.parts):
        return
    if not xs or len(xs) + len(form.constants) < 2 or not are_independent(xs, term, known):
        return
    shift = [_exp(plus(*form.constants))] if form.constants else []
    each = [of(term, "E", _exp(scaled(spelt(to_sympy(c), known), x))) for c, x in form.parts]
    first = Rewrite(times(*shift, *each), rule="" if xs[1:] else "linearity of expectation")
    quoted = [found for one in each for found in mixing.generating(one, known) if not found.uses]
    if len(quoted) == len(each):
        because = tuple(law for found in quoted for law in found.because)
        after = times(*shift, *[found.after for found in quoted])
        first = first.followed_by(Rewrite(after, rule=mixing.generating.name, because=because))
    yield first


@moment_rule("independence", "E", basis="cited")
def mgf_of_trials(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[exp(t (X_1 + ... + X_n))] = E[exp(t X_1)]^n."""
    match term.arguments[0], known.assumed(term):
        case ex.Apply("exp", (power,)), () if power.contains(Summary):
            form = linear(power)
        case _:
            return
    match form:
        case Linear(
            ((t, Summary(Slice(trials, None, None, None), "sum" | "mean" as how, ())),), ()
        ):
            stated = (s for s, among in known.stated if isinstance(s, Iid) and not among.conditions)
            process = next((s for s in stated if s.sequence == trials and not s.given), None)
        case _:
            return
    if process is None or process.size is None or process.size.mentions or process.law.mentions:
        return
    t = t if how == "sum" else ex.Div(t, process.size)
    member, at = instance(process.law, known), value_of(t, known)
    if isinstance(member, Univariate) and member.mgf(at) and surely(member.mgf_exists(at), known):
        one = of(term, "E", _exp(scaled(t, Element(trials, ex.ONE))))
        own = formula_of(process.law, "mgf", t) or spelt(member.mgf(at), known)
        first = Rewrite(ex.Pow(one, process.size), cost=0.5)
        yield first.followed_by(Rewrite(ex.Pow(own, process.size), rule=mixing.generating.name))


def subject_of(term: Expr) -> Expr | None:
    """The variable whose pmf, cdf, density or quantile the term is."""
    span = span_of(term.event) if isinstance(term, Probability) else None
    return span.variable if span else getattr(term, "variable", None)


def mgf_needed(term: Expr, known: Knowledge) -> tuple[Follows, Term, sympy.Expr, Conditions] | None:
    """For a term about a sum: its law, the mgf that shows that, its value and where it has it."""
    if (variable := subject_of(term)) is None or not isinstance(term, Term) or term.given:
        return None
    found = law_of(known.definition(variable) or variable, term, known)
    if found is None or not (found.remark or found.uses):
        return None
    t = ex.Parameter(letter_for("t", known, term.parameters).name)
    member, at = instance(found.law, known), to_sympy(t)
    if (value := member.mgf(at)) is None:
        return None
    case = tuple(plain(c) for c in [member.mgf_exists(at)] if c is not sympy.true)
    return found.statement, of(term, "E", _exp(ex.Mul((t, variable)))), plain(value), case


def _exp(power: Expr) -> Expr:
    return ex.Apply("exp", (power,))


RULES = (from_the_cdf, of_an_extreme, by_the_cdf, mgf_of_a_sum, mgf_of_trials)
