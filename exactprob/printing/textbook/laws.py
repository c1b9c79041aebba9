"""How a book writes a law: N(μ, σ²), or words where books disagree or have no symbol."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exactprob.laws.families import FAMILIES
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children
from exactprob.model.statements import Formula, Law, Table
from exactprob.model.terms import DensityAt, probability
from exactprob.printing.printer import unmarked
from exactprob.printing.textbook.glossary import Shorthand
from exactprob.printing.textbook.prose import Prose, Wording, maths, series, words
from exactprob.printing.widths import width

Arguments = dict[str, Any]
_SHORT_NAMES = {"Binomial": "Bin", "Exponential": "Exp", "Geometric": "Geom"}
_KEYWORDS = {
    "sd": "standard deviation", "sds": "standard deviations", "df": "degrees of freedom",
}  # fmt: skip
_WIDEST_INLINE = 110
EACH = Shorthand("")
"""The subject, where many variables share a density."""


class Predicate(NamedTuple):
    """What is said of a variable: it "is", "has" or "takes" the `rest`."""

    verb: str
    rest: Prose

    @property
    def of_each(self) -> Prose:
        has = "having " if self.rest.startswith("the ") else "with "
        joint = {"is": "", "has": has, "takes": "taking "}[self.verb]
        return f"each {joint}{self.rest.removesuffix(' each')}"


def symbol(law: Law, out: Wording) -> str | None:
    """None if a symbol would leave the reader to guess a convention."""
    given: Arguments = dict(law.arguments)
    match law.family:
        case "Normal":
            variance = given.get("variance") or _squared(given["sd"])
            letter = r"\mathcal{N}" if "N" in out.scope.names else "N"
            return letter + out.bracket(out.listed(map(out.inline, [given["mean"], variance])))
        case "ChiSquared":
            return r"\chi^{2}" + out.script("_", out.show(given["df"]))
        case "Poisson":
            return out.call("Poisson", *map(out.inline, given.values()))[0]
    if law.family in _PREDICATES or tuple(given) != FAMILIES[law.family].positional:
        return None
    return out.call(_SHORT_NAMES.get(law.family, law.family), *map(out.inline, given.values()))[0]


def _squared(sd: Expr) -> Expr:
    if isinstance(sd, ex.Apply) and sd.function == "sqrt":
        return sd.arguments[0]
    if isinstance(sd, ex.Div | ex.Mul):
        return map_children(sd, _squared)
    return sd if sd == ex.ONE else ex.Pow(sd, ex.Number(2))


def predicate(law: Law, subject: Expr, out: Wording) -> Predicate:
    if written := symbol(law, out):
        return Predicate("is", maths(written))
    given: Arguments = dict(law.arguments)
    if law.family in _PREDICATES:
        return _PREDICATES[law.family](given, subject, out)
    return Predicate("has", f"the {family_name(law.family)} distribution with {_named(given, out)}")


def family_name(family: str) -> str:
    """As it stands before "distribution"."""
    common = {
        "Die": "discrete uniform", "DiscreteUniform": "discrete uniform",
        "NegativeBinomial": "negative binomial", "ChiSquared": "chi-squared",
        "BivariateNormal": "bivariate normal", "MultivariateNormal": "multivariate normal",
    }  # fmt: skip
    nouns = "Binomial Geometric Hypergeometric Uniform Exponential Gamma Beta Normal Multinomial"
    return common.get(family) or (family.lower() if family in nouns.split() else words(family))


def _named(given: Arguments, out: Wording) -> Prose:
    def value(node: Node) -> Prose:
        if not isinstance(node, ex.Tuple):
            return out.item(node)
        if all(isinstance(row, ex.Tuple) for row in node.items):
            return "matrix " + maths(matrix([row.children for row in node.items], out))
        return out.maths(node)

    return series(f"{_KEYWORDS.get(key, words(key))} {value(node)}" for key, node in given.items())


def matrix(rows: list[Any], out: Wording) -> str:
    body = r" \\ ".join(" & ".join(map(out.slashed, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def chances(table: Table, out: Wording) -> Prose:
    """What follows "takes"."""
    values = series(out.item(value) for value, _ in table.entries)
    each = [maths(out.slashed(chance)) for _, chance in table.entries]
    if len(each) == 1:
        return f"the value {values}"
    if len(set(each)) == 1:
        return f"the values {values} with probability {each[0]} each"
    return f"the values {values} with probabilities {series(each)}"


def _categorical(given: Arguments, subject: Expr, out: Wording) -> Predicate:
    return Predicate("takes", chances(given["chances"], out))


def _equally_likely(given: Arguments, subject: Expr, out: Wording) -> Predicate:
    low, high = (ex.ONE, given["n"]) if "n" in given else (given["a"], given["b"])
    return Predicate("is", f"uniform on {out.maths(ev.Integers(low, high))}")


def _geometric(given: Arguments, subject: Expr, out: Wording) -> Predicate:
    values = out.maths(ev.Integers(given.get("start", ex.ONE), ex.INFINITY))
    return Predicate("is", f"geometric on {values} with parameter {out.maths(given['p'])}")


def _negative_binomial(given: Arguments, subject: Expr, out: Wording) -> Predicate:
    what = "failures before" if given["counts"] == ex.Label("failures") else "trials up to"
    r, p = out.maths(given["r"]), out.maths(given["p"])
    counting = f"the number of {what} success number {r}, with success probability {p}"
    return Predicate("is", f"negative binomial ({counting})")


def _hypergeometric(given: Arguments, subject: Expr, out: Wording) -> Predicate:
    shown = {keyword: out.maths(value) for keyword, value in given.items()}
    if "total" in given:
        stock = f"{shown['total']} items, of which {shown['successes']} are successes"
    else:
        stock = f"{shown['successes']} successes and {shown['failures']} failures"
    return Predicate("is", f"hypergeometric ({shown['draws']} draws from {stock})")


def _moments(given: Arguments, subject: Expr, out: Wording) -> Predicate:
    return Predicate("has", _named(given, out))


def _stated_function(name: str, term: Callable[[Expr, Expr], Expr]) -> Callable[..., Predicate]:
    def said(given: Arguments, subject: Expr, out: Wording) -> Predicate:
        formula: Formula = given["formula"]
        is_joint = len(formula.dummies) > 1
        point = ex.Tuple(formula.dummies) if is_joint else formula.dummies[0]
        left = Shorthand(f"f({out.show(point)})") if subject == EACH else term(subject, point)
        equation = out.show(ev.Compare("=", left, formula.body))
        what = "joint " * is_joint + name
        on = "" if formula.on == ev.ALWAYS else out.all_of(tuple(ev.conjuncts(formula.on)))
        if width(equation) > _WIDEST_INLINE or r"\frac" in equation or is_joint:
            equation += (r" \quad \text{for } " + unmarked(on).replace(", ", r",\ ")) * bool(on)
            return Predicate("has", f"{what} {maths(equation, displayed=True)}")
        return Predicate("has", f"{what} {maths(equation)}" + f" for {maths(on)}" * bool(on))

    return said


def _mass_at(subject: Expr, point: Expr) -> Expr:
    if isinstance(subject, ex.Tuple) and isinstance(point, ex.Tuple):
        pairs = zip(subject.items, point.items, strict=True)
        return probability(ev.all_of(*[ev.Compare("=", x, value) for x, value in pairs]))
    return probability(ev.Compare("=", subject, point))


_PREDICATES: dict[str, Callable[[Arguments, Expr, Wording], Predicate]] = {
    "Categorical": _categorical,
    "Die": _equally_likely,
    "DiscreteUniform": _equally_likely,
    "Geometric": _geometric,
    "NegativeBinomial": _negative_binomial,
    "Hypergeometric": _hypergeometric,
    "Moments": _moments,
    "Density": _stated_function("density", DensityAt),
    "Mass": _stated_function("mass function", _mass_at),
}
