"""Runs the problems of tests/cases/sheets, and pairs each result with its known answer."""

import json
import re
from pathlib import Path

import sympy

from exactprob import ExactProbError, Undetermined
from exactprob.algebra.reals import holds
from exactprob.printing.records import sympy_string
from exactprob.worksheet import running
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.sheet import Sheet

CASES = Path(__file__).parent / "cases"
SHEETS = CASES / "sheets"


def _published():
    def read(name):
        return json.loads((CASES / name).read_text(encoding="utf-8"))

    known = {p["id"]: [q["exact"] for q in p["questions"]] for p in read("problems.json")}
    return known | {p["id"]: [p["exact"]] for p in read("pitfalls.json")}


PUBLISHED = _published()
NAMES = sorted({*PUBLISHED, *[path.stem for path in SHEETS.glob("*.prob")]})


def text_of(name):
    return (SHEETS / f"{name}.prob").read_text(encoding="utf-8")


def expected(name):
    return PUBLISHED.get(name) or re.findall(r"# = (.*\S)", text_of(name))


def outcomes(name):
    """The outcome of each question in turn, an error among them."""
    sheet = Sheet()
    for line in sheet.in_order(lines_of(text_of(name), f"{name}.prob")):
        try:
            result = running.run(sheet, line)
        except ExactProbError as error:
            if line.keyword not in ("find", "decide"):
                raise
            yield error
        else:
            if result and result.kind in ("answers", "verdicts"):
                yield result.outcome


def formula(text):
    functions = set(re.findall(r"(\w+)\(", text)) | {"oo", "pi", "E", "True"}
    names = set(re.findall(r"[A-Za-z_]\w*", text)) - functions
    return sympy.parse_expr(text, {name: sympy.Symbol(name) for name in names})


def same(value, text, points):
    """Equal as numbers, or at each of some admissible values of the parameters."""
    got, known = formula(sympy_string(value)), formula(text)
    if got == known or sympy.cancel(got - known) == 0:
        return True
    if got.is_Rational and known.is_Rational:
        return False
    gaps = [sympy.N((got - known).subs(point).doit(), 40) for point in points]
    return bool(gaps) and all(gap.is_number and abs(gap) < 1e-30 for gap in gaps)


def _points(outcome):
    region = outcome._context.engine.parameters.also(*outcome.conditions)
    free = sorted(outcome.value.free_symbols - set(region.symbols), key=str)
    rest = {symbol: sympy.Integer(2 + at) for at, symbol in enumerate(free)}
    points = [p for p in region.samples() if all(holds(c, p) for c in region.others)]
    return [point | rest for point in points or [region.point()]]


_ERRORS = {
    "Inconsistent": ("inconsistent", "error: the probabilities add up"),
    "Undefined": ("undefined", "error: the condition has probability zero"),
    "Undetermined": ("undetermined", "error: not determined"),
    "Undecided": ("refused",),
}


def agrees(outcome, known):
    if isinstance(known, dict):
        ends = isinstance(outcome, Undetermined) and outcome.bounds
        return (
            bool(ends) and same(ends.low, known["low"], []) and same(ends.high, known["high"], [])
        )
    if isinstance(outcome, ExactProbError):
        if known is False:
            return isinstance(outcome, Undetermined)
        kinds = [kind.__name__ for kind in type(outcome).__mro__]
        return any(str(known).startswith(_ERRORS.get(kind, ())) for kind in kinds)
    if hasattr(outcome, "status"):
        return outcome.status == {True: "always", False: "never"}.get(known, known)
    if not isinstance(known, str) or known.startswith(sum(_ERRORS.values(), ())):
        return False
    return same(outcome.value, known, _points(outcome))
