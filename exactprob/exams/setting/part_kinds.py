"""Makes one part of each kind: its prompt, its answer and its solution.

What is wrong on purpose is added afterwards, either newly chosen or as a stored key has it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob import printing
from exactprob.api.derivation import Derivation
from exactprob.api.population import Population, context_of
from exactprob.api.query_context import QueryContext
from exactprob.checking import Step
from exactprob.derivation.steps import Proof
from exactprob.errors import ExactProbError, Undecided, Undefined, Undetermined
from exactprob.exams.paper import Option, Part, is_number
from exactprob.exams.precision import DIGITS_ASKED, EXACTLY, Precision
from exactprob.exams.setting import faults
from exactprob.exams.setting.sources import PartOptions
from exactprob.model.events import ALWAYS
from exactprob.model.node import Expr
from exactprob.notation import Chain
from exactprob.printing.blocks import Block, Paragraph, Sentence
from exactprob.worksheet.claim_lines import bounded, judged, witness
from exactprob.worksheet.posing import sentence


class Unsuitable(ExactProbError):
    """These numbers do not make a good question, though others may."""


@dataclass(frozen=True)
class Request:
    """`text` is the author's own prompt, if any. `derive` gives a block of working with a `value`.

    `asked` is a term, a claim, the author's faulty chain, or the blocks of a written solution.
    """

    derive: Callable[[Population, Expr, str | None], Any]
    population: Population
    asked: Any
    said: PartOptions
    text: tuple[Block, ...]
    seed: str
    by: str | None = None

    @property
    def context(self) -> QueryContext:
        return context_of(self.population)

    def part(
        self, kind: str, prompt: str, solution: Sequence[Block], bare: str = "", **rest: Any
    ) -> Part:
        """`bare` is the prompt for a student who picks an option, and has no room for a reason."""
        full, plain = (
            self.text or (sentence(self.context, words, self.asked),)
            for words in (prompt, bare or prompt)
        )
        points, rest["space"] = self.said.points, self.said.space
        return Part(kind, points, full, plain, tuple(solution), self.context, self.asked, **rest)

    @property
    def precision(self) -> Precision:
        if self.said.tolerance is None:
            return Precision(digits=min(printing.current_style().digits, DIGITS_ASKED))
        return Precision(tolerance=self.said.tolerance, relative=self.said.relative)


def numeric(request: Request) -> Part:
    """A number within a tolerance, or a formula where the answer has symbols."""
    working = request.derive(request.population, request.asked, request.by)
    value = working.value
    if not is_number(value):
        if request.said.kind == "numeric":
            raise Unsuitable(f"The answer, {printing.text(value)}, is not a number.")
        prompt = "Derive a formula for {}." if value.free_symbols else "Find {}."
        return request.part("formula", prompt, [working], value=value)
    if request.said.kind == "formula":
        raise Unsuitable(
            "The answer has no symbol in it. Leave a parameter out of the `vary` lines."
        )
    precision = request.precision
    part = request.part("numeric", "Find {}.", [working], value=value, precision=precision)
    return replace(part, prompt=(*part.prompt, Paragraph(precision.instruction)))


def choice(request: Request) -> Part:
    """As yet with no options."""
    working = request.derive(request.population, request.asked, request.by)
    return request.part("choice", "Which of these is {}?", [working], value=working.value)


def lettered(part: Part, options: Sequence[Option]) -> Part:
    """A choice with its options in their order on the paper, and its solution naming them."""
    part = replace(part, options=tuple(options))
    feedback = [
        Paragraph(f"({letter}) {option.distractor.explanation}")
        for letter, option in part.choices.items()
        if option.distractor
    ]
    answer = Paragraph(f"The answer is {part.letter}.")
    return replace(part, solution=(answer, *part.solution, *feedback))


def bounds(request: Request) -> Part:
    found = request.population.bounds(request.asked)
    if found.low == found.high:
        raise Unsuitable("The facts determine this, so its bounds are equal. Make it numeric.")
    if not found.sharp:
        raise Undecided("The bounds that were found may not be the best, so they cannot be a key.")
    solution = bounded(request.population, request.asked, found)
    numbers_only = all(map(is_number, found))
    precision = request.precision if numbers_only else EXACTLY
    prompt = "Give the best lower and upper bounds on {}."
    part = request.part(
        "bounds", prompt, solution, low=found.low, high=found.high, precision=precision
    )
    told = (*part.prompt, Paragraph(precision.instruction))
    return replace(part, prompt=told) if numbers_only else part


def true_false(request: Request) -> Part:
    """True means that the claim follows from the facts."""
    verdict = request.population.decide(request.asked, by=request.by)
    if verdict.status == "undecided":
        raise Undecided(verdict.reason)
    grounds = judged(request.population, request.asked, verdict)
    example = verdict.counterexample if verdict.status == "sometimes" else None
    if example is not None:
        worked = [block for block in grounds if isinstance(block, Derivation)]
        grounds = [
            *witness("A counterexample:", example, request.population, request.asked),
            *worked,
        ]
    solution = [Paragraph(f"{bool(verdict)}."), *grounds]
    options = tuple(Option(Sentence([str(b)]), correct=b == bool(verdict)) for b in (True, False))
    bare = "True or false: it follows that {}."
    prompt = f"{bare} Give a reason or a counterexample."
    part = request.part("true-false", prompt, solution, bare, value=bool(verdict), options=options)
    return part if example is None else replace(part, counterexample=context_of(example))


def proof(request: Request) -> Part:
    """The claim must always hold, and the key must have its proof."""
    verdict = request.population.decide(request.asked, by=request.by)
    if verdict.status == "undecided":
        raise Undecided(f"This claim was not decided, so it cannot be set.\n{verdict.reason}")
    if not verdict:
        raise Unsuitable(
            f"This claim does not always hold, so it has no proof. {verdict.reason}\n"
            "Add the facts that it needs, or ask whether it holds with `decide`."
        )
    found = verdict.proof and verdict.proof._working
    if verdict.proof is None or not isinstance(found, Proof):
        raise Undecided(
            "This claim holds, but no proof was found for the key.\nSet it as `part written`, "
            "with a `text` line that asks it and your own proof in `solution` lines."
        )
    return request.part("proof", "Show that {}.", [verdict.proof], proof=found)


def faulty_step(request: Request) -> Part:
    """As yet with no faulty working."""
    asked = request.asked
    term = asked.expressions[0] if isinstance(asked, Chain) else asked
    solution = []
    with suppress(Undetermined, Undefined):
        solution.append(request.derive(request.population, term, request.by))
    which = "This working for {} goes wrong. Which is the first faulty step"
    request = replace(request, asked=term)
    return request.part("faulty-step", f"{which}, and why?", solution, f"{which}?")


def with_working(part: Part, steps: tuple[Step, ...]) -> Part:
    """A faulty-step part that shows these steps. Its value is None if none of them is wrong."""
    number = faults.first_wrong(steps)
    if number is None:
        return part
    fault = steps[number - 1]
    said = Sentence([f"Step {number} is wrong. ", *fault.words], fault.scope, fault.among)
    options = [Option(Sentence([f"Step {at}"]), at == number) for at in range(1, len(steps) + 1)]
    return replace(
        part,
        solution=(said, *part.solution),
        value=sympy.Integer(number),
        options=tuple(options),
        faulty=faults.numbered(steps),
    )


def written(request: Request) -> Part:
    """For a person to mark, against the author's own solution."""
    return replace(request, asked=ALWAYS).part("written", "", request.asked)


MAKERS: dict[tuple[str, str | None], Callable[[Request], Part]] = {
    ("find", None): numeric,
    ("find", "numeric"): numeric,
    ("find", "formula"): numeric,
    ("find", "choice"): choice,
    ("find", "bounds"): bounds,
    ("find", "faulty-step"): faulty_step,
    ("bounds", None): bounds,
    ("bounds", "bounds"): bounds,
    ("decide", None): true_false,
    ("decide", "true-false"): true_false,
    ("prove", None): proof,
    ("prove", "proof"): proof,
    ("check", None): faulty_step,
    ("check", "faulty-step"): faulty_step,
    ("solution", "written"): written,
    **{(word, kind): written for word in ("explain", "adjust") for kind in (None, "written")},
}
"""By the keyword of the line that asks, and the kind that its `part` line names."""
