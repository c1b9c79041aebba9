"""Asks z3 for a point, in a context of its own each time so that threads do not meet."""

import threading
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy

from exactprob.algebra import deadline, numbers
from exactprob.algebra.runtime import worker
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.samples import real_roots
from exactprob.algebra.semialgebraic.sign_formulas import Formula, Poly

if TYPE_CHECKING:
    import z3

_Written = str | tuple[list[str], int]
"""A fraction, or a polynomial's coefficients and which of its real roots is meant."""

_HIGH, _HIGH_FOR_MANY, _MANY = 12, 2, 5
"""Above this degree, or a lower one in many or whole unknowns, z3 may be deaf for minutes."""
_SECONDS_TO_STOP = 0.5
_FIRST_STEPS = 400
_UNITS_A_STEP = 1_000
_MOST_UNITS = 2**32 - 1
# z3 does not count its arithmetic on algebraic numbers. At these seconds a step, twenty times the
# usual, it is stuck there.
_STALLED = 0.005
_WAYS = 4
_MOST_TRIES = 60
_RELATIONS = {
    fm.ZERO: "=", fm.NONZERO: "distinct", fm.POSITIVE: ">", fm.NONNEGATIVE: ">=",
    fm.NEGATIVE: "<", fm.NONPOSITIVE: "<=",
}  # fmt: skip


def solution(formula: Formula, whole: Set[int]) -> dict[int, sympy.Expr] | None:
    """Values for the formula's unknowns, of which `whole` are integers; None if there are none.

    Running time hangs on the order of the unknowns, so several are tried, each time for longer.
    """
    unknowns = sorted(fm.unknowns(formula))
    script = "".join(f"(declare-const x{i} Real)" for i in unknowns)
    script += "".join(f"(assert (is_int x{i}))" for i in unknowns if i in whole)
    script += f"(assert {_text(formula)})"
    degrees = [sum(f.poly.total_degree() for f in atom.factors) for atom in fm.atoms(formula)]
    degree = max(degrees, default=0)
    has_wholes = not whole.isdisjoint(unknowns)
    plain = degree <= 1 or has_wholes
    is_hard = degree > (_HIGH_FOR_MANY if has_wholes or len(unknowns) >= _MANY else _HIGH)
    for turn in range(_MOST_TRIES):
        wanted = _FIRST_STEPS * 2 ** (turn // _WAYS)
        steps = deadline.steps_left(wanted)
        seconds = min(wanted * _STALLED, deadline.remaining())
        attempt = _Attempt(script, unknowns, plain, turn, steps, seconds)
        verdict, values = attempt.apart() if is_hard or turn >= _WAYS else attempt.here()
        if verdict == "unsat":
            return None
        if verdict == "sat":
            return dict(zip(unknowns, map(_number, values), strict=True))
        deadline.check(steps)
    raise deadline.expired()


@dataclass(frozen=True)
class _Attempt:
    script: str
    unknowns: list[int]
    plain: bool
    turn: int
    steps: int
    seconds: float

    def apart(self) -> tuple[str, list[_Written]]:
        """In the worker, which can be ended even where z3 does not look at its clock."""
        with suppress(deadline.OutOfTime):
            return worker.call(self.here, seconds=self.seconds + _SECONDS_TO_STOP)
        return "unknown", []

    def here(self) -> tuple[str, list[_Written]]:
        import z3

        context = z3.Context()
        if self.plain or self.turn % _WAYS == 1:
            solver = z3.SimpleSolver(ctx=context)
            solver.set("random_seed", self.turn)
        else:
            nlsat = z3.Tactic("qfnra-nlsat", context)
            solver = z3.With(nlsat, shuffle_vars=self.turn > 0, seed=self.turn).solver()
        solver.set("rlimit", min(self.steps * _UNITS_A_STEP, _MOST_UNITS))
        solver.set("timeout", min(int(1000 * self.seconds) + 1, _MOST_UNITS))
        solver.from_string(self.script)
        if (verdict := _checked(solver)) != "sat":
            return verdict, []
        model = solver.model()
        values = [model.eval(z3.Real(f"x{i}", context), True) for i in self.unknowns]
        return verdict, [
            n.as_string()
            if z3.is_rational_value(n)
            else ([c.as_string() for c in reversed(n.poly())], n.index())
            for n in values
        ]


def _checked(solver: "z3.Solver") -> str:
    """In a thread of its own, so that this one can heed the clock and Ctrl-C."""
    solver.set("ctrl_c", False)
    verdicts: list[str] = []

    def check() -> None:
        # z3 raises where it is interrupted or out of memory, which is no verdict either.
        with suppress(Exception):
            verdicts.append(str(solver.check()))

    thread = threading.Thread(target=check, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        check()
    try:
        while thread.is_alive():
            thread.join(min(deadline.remaining(), 0.05))
    except BaseException:
        solver.ctx.interrupt()
        thread.join(_SECONDS_TO_STOP)
        raise
    return verdicts[0] if verdicts else "unknown"


def _text(formula: Formula) -> str:
    if isinstance(formula, fm.Sign):
        product = " ".join(_polynomial(factor.poly) for factor in formula.factors)
        return f"({_RELATIONS[formula.allowed]} (* 1.0 {product}) 0.0)"
    join = "and true" if isinstance(formula, fm.All) else "or false"
    return f"({join} {' '.join(map(_text, formula.parts))})"


def _polynomial(poly: Poly) -> str:
    terms = []
    for powers, c in poly.terms():
        size = f"(/ {numbers.digits(abs(int(c.p)))}.0 {numbers.digits(int(c.q))}.0)"
        names = "".join(f" x{i}" * int(power) for i, power in enumerate(powers) if power)
        terms.append(f"(* 1.0 {size if c > 0 else f'(- {size})'}{names})")
    return f"(+ 0.0 {' '.join(terms)})"


def _rational(text: str) -> sympy.Rational:
    return sympy.Rational(numbers.from_text(text))


def _number(written: _Written) -> sympy.Expr:
    if isinstance(written, str):
        return _rational(written)
    coefficients, index = written
    poly = sympy.Poly(list(map(_rational, coefficients)), sympy.Symbol("x"))
    return real_roots(poly)[index - 1]
