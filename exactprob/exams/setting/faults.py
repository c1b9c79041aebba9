"""Spoils right working with one mistake, for students to find."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import sympy

from exactprob import printing
from exactprob.api.population import population_in
from exactprob.api.query_context import QueryContext
from exactprob.checking import Step, grade, wrong_answers
from exactprob.checking.judge import Judge, has_terms
from exactprob.errors import Place
from exactprob.exams.setting import chance
from exactprob.exams.setting.nearby import nearby
from exactprob.model.expressions import Number
from exactprob.model.node import Expr, outermost, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, rational, to_sympy
from exactprob.model.terms import Probability, Term
from exactprob.notation import Chain
from exactprob.printing import chain_layout
from exactprob.printing.blocks import Display

_MISTAKES_A_TERM = 2
_NUMBERS_A_LINE = 3
_TRIES_A_STEP = 6


def graded(context: QueryContext, chain: Chain) -> tuple[Step, ...]:
    return grade([chain], context.engine, context.among).steps


def first_wrong(steps: Sequence[Step]) -> int | None:
    return next((at for at, step in enumerate(steps, 1) if step.grade == "wrong"), None)


def numbered(steps: tuple[Step, ...]) -> Display:
    lines = [
        chain_layout.Line(step.sign, step.right, f"step {at}") for at, step in enumerate(steps, 1)
    ]
    return Display(chain_layout.Chain(steps[0].left, lines, steps[0].among), steps[0].scope)


def spoilt(context: QueryContext, term: Expr, seed: str) -> list[tuple[Step, ...]]:
    """For each step that can be spoilt, working that is wrong there alone."""
    context, _ = context.read(term, "term")
    working = _Working(context, term, seed)
    by_step = defaultdict(list)
    for number, lines in chance.shuffled(list(working.candidates()), seed):
        by_step[number].append(lines)
    found = []
    for number, candidates in by_step.items():
        # Working of another length than the rest would give its faulty step away.
        candidates.sort(key=lambda lines: abs(len(lines) - len(working.sound)))
        for lines in candidates[:_TRIES_A_STEP]:
            size = len(lines)
            chain = Chain(tuple(lines), ("=",) * (size - 1), (Place(),) * size, ("",) * size)
            steps = graded(context, chain)
            faults = [step for step in steps if step.grade not in ("exact", "follows")]
            if len(faults) == 1 and first_wrong(steps) == number:
                found.append(steps)
                break
    return found


class _Working:
    """The `sound` lines from a term to its value, and the ways to go wrong in them."""

    def __init__(self, context: QueryContext, term: Expr, seed: str) -> None:
        self.judge, self.term, self.seed = Judge(context.engine, context.among), term, seed
        *earlier, own = population_in(context).derive(term)._working.calculations
        self.formulas = {
            steps[0].before: steps[0].after for steps in earlier if has_terms(steps[0].after)
        }
        self.wrong: dict[Expr, list[Expr]] = {}
        derived = list(dict.fromkeys([term, *[step.after for step in own]]))
        opening = [line for line in derived[1:] if has_terms(line)]
        self.sound = (opening and self._carried_on([term, *opening])) or derived

    def candidates(self) -> Iterator[tuple[int, list[Expr]]]:
        """The number of the step that is wrong, and all the lines."""
        for at, line in enumerate(self.sound):
            if has_terms(line):
                spoilings = [(at + 1, faulty) for faulty in self._mistaken(line)]
            else:
                spoilings = [(at, faulty) for faulty in self._miscopied(line) if at]
            for number, faulty in spoilings:
                lines = self._carried_on([*self.sound[:number], faulty])
                if len(lines) > 2 and self._is_credible(lines[-1]):
                    yield number, lines

    def _mistaken(self, line: Expr) -> Iterator[Expr]:
        for inner in dict.fromkeys(outermost(line, Term)):
            if inner not in self.wrong:
                found = wrong_answers(inner, self.judge.engine, self.judge.among)
                self.wrong[inner] = [each.expression for each in islice(found, _MISTAKES_A_TERM)]
            yield from (substitute(line, {inner: wrong}) for wrong in self.wrong[inner])

    def _miscopied(self, line: Expr) -> Iterator[Expr]:
        """The line with another value in the place of one of its numbers."""
        numbers = [n for n in dict.fromkeys(walk(line)) if isinstance(n, Number) and n.value != 1]
        for number in chance.shuffled(numbers, self.seed)[:_NUMBERS_A_LINE]:
            most = 1 if number.value and -1 < number.value < 1 else None
            for above in (False, True):
                for near in islice(nearby(number.value, self.seed, above=above, most=most), 1):
                    write = _written if "." in (number.written or "") else from_sympy
                    yield substitute(line, {number: write(rational(near))})

    def _carried_on(self, lines: list[Expr]) -> list[Expr]:
        """The last line with its terms written out, then their values, then its own; or nothing."""
        whole = substitute(lines[-1], self.formulas)
        values = {part: self.judge.value(part) for part in (*outermost(whole, Term), whole)}
        if any(value is None for value in values.values()):
            return []
        terms = {term: _written(values[term]) for term in outermost(whole, Term)}
        rest = [whole, substitute(whole, terms), _written(values[whole])]
        return list(dict.fromkeys([*lines, *rest]))

    def _is_credible(self, result: Expr) -> bool:
        value = to_sympy(result)
        if not (isinstance(self.term, Probability) and value.is_number):
            return not value.is_infinite
        return bool(value.is_comparable and 0 < value < 1)


def _written(value: sympy.Expr) -> Expr:
    short = value.is_Rational and to_sympy(printing.rounded(value)) == value
    return printing.rounded(value) if short else from_sympy(value)
