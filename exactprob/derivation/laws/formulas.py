"""The families' formulas as textbooks print them, with a law's own numbers put in."""

from functools import cache
from typing import Any

from exactprob.derivation.writing import plus, root, squared
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, N, Node, map_children
from exactprob.model.scope import Scope
from exactprob.model.statements import Law
from exactprob.model.substitution import substitute
from exactprob.notation import Reader

# A key is a family, and a keyword or its value where that changes the formulas. x is the value.
_FORMULAS: dict[tuple[str, ...], dict[str, str]] = {
    ("Bernoulli",): {"E": "p", "Var": "p * (1 - p)", "at": "p^x * (1 - p)^(1 - x)"},
    ("Binomial",): {
        "E": "n * p", "Var": "n * p * (1 - p)", "at": "binomial(n, x) * p^x * (1 - p)^(n - x)",
    },
    ("Die",): {"E": "(n + 1) / 2", "Var": "(n^2 - 1) / 12", "at": "1 / n"},
    ("DiscreteUniform",): {
        "E": "(a + b) / 2", "Var": "((b - a + 1)^2 - 1) / 12", "at": "1 / (b - a + 1)",
    },
    ("Geometric", "0"): {
        "E": "(1 - p) / p", "Var": "(1 - p) / p^2", "at": "(1 - p)^x * p",
        "above": "(1 - p)^(x + 1)",
    },
    ("Geometric",): {
        "E": "1 / p", "Var": "(1 - p) / p^2", "at": "(1 - p)^(x - 1) * p", "above": "(1 - p)^x",
    },
    ("NegativeBinomial", "trials"): {
        "E": "r / p", "Var": "r * (1 - p) / p^2",
        "at": "binomial(x - 1, r - 1) * p^r * (1 - p)^(x - r)",
    },
    ("NegativeBinomial", "failures"): {
        "E": "r * (1 - p) / p", "Var": "r * (1 - p) / p^2",
        "at": "binomial(x + r - 1, x) * p^r * (1 - p)^x",
    },
    ("Hypergeometric",): {
        "E": "n * (K / N)", "Var": "n * (K / N) * (1 - K / N) * ((N - n) / (N - 1))",
        "at": "binomial(K, x) * binomial(N - K, n - x) / binomial(N, n)",
    },
    ("Poisson",): {"E": "m", "Var": "m", "at": "exp(-m) * m^x / factorial(x)"},
    ("Uniform",): {"E": "(a + b) / 2", "Var": "(b - a)^2 / 12", "at": "1 / (b - a)",
                   "quantile": "a + x * (b - a)"},
    ("Exponential", "rate"): {
        "E": "1 / m", "Var": "1 / m^2", "at": "m * exp(-m * x)", "above": "exp(-m * x)",
        "quantile": "-log(1 - x) / m",
    },
    ("Exponential", "mean"): {
        "E": "m", "Var": "m^2", "at": "exp(-(x / m)) / m", "above": "exp(-(x / m))",
        "quantile": "-m * log(1 - x)",
    },
    ("Gamma", "rate"): {"E": "a / m", "Var": "a / m^2"},
    ("Gamma", "scale"): {"E": "a * b", "Var": "a * b^2"},
    ("ChiSquared",): {"E": "n", "Var": "2 * n"},
    ("Beta",): {"E": "a / (a + b)", "Var": "a * b / ((a + b)^2 * (a + b + 1))"},
    ("Normal",): {"E": "m", "Var": "v", "SD": "s", "quantile": "m + s * PhiInverse(x)",
                  "at": "exp(-((x - m)^2 / (2 * v))) / (s * sqrt(2 * pi))",
                  "mgf": "exp(m * x + v * x^2 / 2)"},
    ("Cauchy",): {
        "above": "1/2 - atan((x - c) / b) / pi", "quantile": "c + b * tan(pi * (x - 1/2))",
    },
    ("Moments",): {"E": "m", "Var": "v", "SD": "s"},
}  # fmt: skip
_LETTERS = {
    "rate": "m", "mean": "m", "shape": "a", "scale": "b", "df": "n", "sd": "s", "variance": "v",
    "total": "N", "successes": "K", "draws": "n", "location": "c",
}  # fmt: skip


@cache
def _template(text: str) -> Expr:
    template: Expr = Reader(Scope()).term(text)
    return template


def letters(law: Law) -> dict[str, Any]:
    """The law's arguments, under the letters that its formulas use."""
    found: dict[str, Any] = {_LETTERS.get(word, word): node for word, node in law.arguments}
    if "s" in found:
        found["v"] = squared(found["s"])
    elif "v" in found:
        is_square = isinstance(found["v"], ex.Pow) and found["v"].exponent == ex.Number(2)
        found["s"] = _size(found["v"].base) if is_square else root(found["v"])
    if "failures" in found:
        found["N"] = folded(plus(found["K"], found["failures"]))
    return found


def _size(node: Expr) -> Expr:
    is_plain = isinstance(node, ex.Number) and node.value > 0
    return node if is_plain else ex.Apply("abs", (node,))


def formula_of(law: Law, what: str, x: Expr = ex.ZERO) -> Expr | None:
    """A moment by its kind, or at x the "at" (pmf or density), "above" or "quantile"."""
    arguments = dict(law.arguments)
    marks = {*arguments, getattr(arguments.get("counts"), "text", "")}
    marks |= {"0"} if arguments.get("start") == ex.ZERO else set()
    for (family, *needed), formulas in _FORMULAS.items():
        if family == law.family and marks.issuperset(needed):
            if what not in formulas:
                return None
            values = {**letters(law), "x": x}
            template = _template(formulas[what])
            if not template.parameters <= values.keys():
                return None
            filled: Expr = substitute(template, {ex.Parameter(k): v for k, v in values.items()})
            return folded(filled) if what in ("at", "above", "mgf") else filled
    return None


def folded(node: N) -> N:
    """With what anyone does in their head done: 20 - 8 is 12, and a factor 1 is left out."""
    result: N = _folded(node)
    return result


def _folded(node: Any) -> Any:
    node = map_children(node, _folded)
    if isinstance(node, ex.Neg):
        return ex.ZERO if node.operand == ex.ZERO else ex.negate(node.operand)
    match node:
        case ex.Mul(factors) if ex.ONE in factors:
            return ex.multiply(*[factor for factor in factors if factor != ex.ONE])
        case ex.Div(above, ex.Number(1)):
            return above
        case ex.Pow(ex.Number(1), ex.Number(2)) | ex.Apply("sqrt", (ex.Number(1),)):
            return ex.ONE
    if isinstance(node, ex.Add):
        terms = plus(*node.terms).children
        whole = [t.value for t in terms if _is_whole(t)]  # type: ignore[attr-defined]
        rest: list[Any] = [t for t in terms if not _is_whole(t)]
        if len(whole) > 1 or (rest and whole == [0]):
            return plus(*rest, *([ex.Number(sum(whole))] if sum(whole) or not rest else []))
    return node


def _is_whole(node: Node) -> bool:
    return isinstance(node, ex.Number) and type(node.value) is int
