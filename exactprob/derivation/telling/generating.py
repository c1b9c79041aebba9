"""Writes a moment generating function and its derivatives as M_X(t), M_X'(t) and M_X''(0)."""

from exactprob.derivation.steps import DIFFERENTIATING, Proof, Working
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.terms import Moment
from exactprob.printing.textbook.glossary import Shorthand
from exactprob.printing.textbook.prose import maths
from exactprob.printing.textbook.symbols import Textbook

_MOST_PRIMES = 3


def lettered(working: Working | Proof, out: Textbook) -> dict[Node, Node]:
    """A name for each E[X^k exp(tX)], if the working differentiates an mgf."""
    if all(step.rule not in DIFFERENTIATING for step in working.steps):
        return {}
    parts = (part for s in working.steps for line in (s.before, s.after) for part in walk(line))
    found = {part: read for part in parts if (read := _derivative(part))}
    return {term: Shorthand(_name(*read, out), term) for term, read in found.items()}


def _derivative(term: Node) -> tuple[Expr, int, Expr] | None:
    """The variable, the order and the point."""
    if not isinstance(term, Moment) or term.kind != "E" or term.given:
        return None
    match term.arguments[0]:
        case ex.Apply("exp", (ex.Mul((t, x)),)):
            return x, 0, t
        case ex.Mul((ex.Pow(y, ex.Number(int(k))), ex.Apply("exp", (ex.Mul((t, x)),)))) if x == y:
            return x, k, t
        case ex.Mul((y, ex.Apply("exp", (ex.Mul((t, x)),)))) if x == y:
            return x, 1, t
    return None


def _name(x: Expr, order: int, t: Expr, out: Textbook) -> str:
    def at(letter: str, primes: str = "") -> str:
        return f"{letter}_{{{out.show(x)}}}{primes}({out.show(t)})"

    def said(letter: str) -> tuple[str, str]:
        mgf = Moment("E", (ex.Apply("exp", (ex.Mul((t, x)),)),))
        return at(letter), f"the moment generating function {maths(out.show(mgf))}"

    primes = "'" * order if order <= _MOST_PRIMES else f"^{{({order})}}"
    return at(out.letter("mgf", "MGK", said), primes)
