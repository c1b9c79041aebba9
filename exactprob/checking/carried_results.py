"""Follow-through: traces a step's error to a wrong or rounded result of an earlier chain."""

from collections.abc import Sequence
from dataclasses import dataclass

from exactprob.checking.diagnosis import reproduces
from exactprob.checking.graded_steps import FAULTS, Grade, Step
from exactprob.checking.judge import Judge, has_terms
from exactprob.checking.mistakes.decompositions import routes
from exactprob.checking.unrounding import unrounded
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.substitution import substitute


@dataclass(frozen=True)
class Result:
    """A writer's `number` for `expression`: "wrong", "carried", or else "exact" to its digits."""

    expression: Expr
    number: ex.Number
    grade: Grade


def result_of(steps: Sequence[Step]) -> list[Result]:
    """The one result of a chain that leads to a number."""
    first, last, grades = steps[0].left, steps[-1].right, {step.grade for step in steps}
    equations = all(step.sign in ("=", "≈") for step in steps)
    if not (isinstance(last, ex.Number) and equations) or isinstance(first, ex.Number):
        return []
    if grades & {*FAULTS, "follows"}:
        return [Result(first, last, "wrong")]
    # Plain arithmetic, such as a z-score, is used again as it was rounded.
    off = {"carried"} if has_terms(first) else {"carried", "rounded"}
    grade: Grade = "carried" if off & grades else "exact"
    return [] if "undecided" in grades else [Result(first, last, grade)]


def reused(
    judge: Judge, earlier: Sequence[Result], left: Expr, sign: str, right: Expr
) -> list[Result]:
    """Earlier results that are off, and that make the step right if they are taken as true."""
    off = [result for result in earlier if result.grade != "exact"]
    sound = routes(left, judge) if off else []
    for results in [[result] for result in off] + [off] * (len(off) > 1):
        claimed = {result.expression: result.number for result in results}
        for formula in [substitute(route, claimed) for route in sound]:
            if formula not in sound and (
                reproduces(judge, formula, right) or unrounded(judge, right, formula, sign, ())
            ):
                return results
        meant = {ex.Number(1 - n.value): ex.subtract(ex.ONE, term) for term, n in claimed.items()}
        restored = substitute(right, meant | {n: term for term, n in claimed.items()})
        if restored != right and judge.equal(left, restored):
            return results
    return []
