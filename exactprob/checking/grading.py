"""Grades each step of a hand calculation against the facts."""

from collections.abc import Sequence

from exactprob.checking.carried_results import Result, result_of
from exactprob.checking.conventions import as_intended
from exactprob.checking.graded_chains import Findings
from exactprob.checking.graded_steps import Step
from exactprob.checking.judge import Judge, has_terms
from exactprob.checking.step_rulings import Grader
from exactprob.errors import ExactProbError
from exactprob.inference.engine import Engine
from exactprob.model.node import Expr
from exactprob.model.terms import EVERYONE, Among
from exactprob.notation import Chain

_MOST_EARLIER = 20


def _graded(
    judge: Judge, expressions: Sequence[Expr], chain: Chain, earlier: Sequence[Result]
) -> tuple[Step, ...]:
    """`expressions` are the chain's, with the question before them if there is one."""
    signs = ["=", *chain.signs][-(len(expressions) - 1) :] if len(expressions) > 1 else []
    places = chain.places[len(chain.places) - len(signs) :]
    meant = as_intended(judge, expressions)
    grader = Grader(judge, earlier[-_MOST_EARLIER:], meant[0], [meant[0]])
    steps = []
    for at, (sign, place) in enumerate(zip(signs, places, strict=True)):
        left, right = expressions[at : at + 2]
        ruling, value = grader.step(meant[at], sign, meant[at + 1])
        steps.append(Step(left, sign, right, ruling, value, place, judge.engine.scope, judge.among))
    return tuple(steps)


def grade(
    chains: Sequence[Chain],
    engine: Engine,
    among: Among = EVERYONE,
    *,
    asked: Expr | None = None,
    earlier: Sequence[Result] = (),
    corrects: bool = True,
) -> Findings:
    """The findings on `chains`, of which the last, or the last that starts so, answers `asked`."""
    scope = engine.scope
    for expr in [e for chain in chains for e in chain.expressions] + ([asked] if asked else []):
        try:
            scope = scope.meeting(expr)
        except ExactProbError:
            continue
    judge = Judge(
        engine if scope is engine.scope else engine.widened(scope), among, corrects=corrects
    )
    starting = [at for at, chain in enumerate(chains) if chain.expressions[0] == asked]
    main = starting[-1] if starting else len(chains) - 1
    graded, results = [], list(earlier)
    for at, chain in enumerate(chains):
        question = [asked] if asked and at == main and not starting else []
        if steps := _graded(judge, [*question, *chain.expressions], chain, results):
            graded.append(steps)
            results += result_of(steps)
    subject = asked or (chains[main].expressions[0] if chains else None)
    lasting = tuple(result for result in results if has_terms(result.expression))
    return Findings(tuple(graded), subject and judge.value(subject), lasting)
