"""The value of a question, with working that has been verified, or else alone."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy

from exactprob.algebra import deadline
from exactprob.derivation import conditions, planner, verifier
from exactprob.derivation.agreement import Disagreement
from exactprob.derivation.approaches import NAMES, Approach
from exactprob.derivation.knowledge import Earlier, Knowledge
from exactprob.derivation.laws import integrating, piecewise
from exactprob.derivation.laws.derived import reusing, transforms
from exactprob.derivation.laws.derived.rearranging import as_in_a_book
from exactprob.derivation.laws.finding import QUOTING
from exactprob.derivation.layout import is_short
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.steps import (
    ARITHMETIC,
    BY_CASES,
    COMPUTED,
    GIVEN,
    NO_TIME,
    NOT_VERIFIED,
    Calculation,
    Change,
    Proof,
    Recalled,
    Step,
    Working,
    ends,
)
from exactprob.derivation.verifier import collecting
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.derivation.writing import formula
from exactprob.inference import attempts
from exactprob.inference.engine import Engine
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Answer, Conditions
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Among, Term

_MOST_PLANS = 3
"""For one case: after a step fails, a route is sought that does without its rule."""
_MOST_CASES = 6
_FROM_THE_LAWS = ("cdf", "convolution", "Jacobian")
"""The routes that find the law of a function, and so may not quote it."""
_BY_MGF = "the mgf determines the law"
_SHORT = 3
"""The most lines that are spent on a case in which the value is 0 or 1."""

Above = Sequence[tuple[Working | Proof, Among]]
"""The working further up the page, each with its population."""


def work_out(
    question: Expr,
    engine: Engine,
    among: Among,
    earlier: Above = (),
    by: Approach | None = None,
) -> Working:
    """Raises whatever the question itself does, and Undecided if the rules give another value."""
    with deadline.whole_question():
        answer = engine.answer(question, among)
        value = formula(answer.value, False)
        step = Step(COMPUTED, question, value, (Change(question, value),), remark=answer.method)
        where = conditions.of_lines([question, value], (), answer.conditions, engine.parameters)
        alone = Working(question, answer.value, question, where, ((step,),))
        results = tuple(results_of(earlier, engine.parameters.also(*answer.conditions)))
        attempt = _Attempt(alone, answer, engine, among, by, earlier=results)
        try:
            with deadline.limited():
                if working := attempt.working():
                    return working
                deadline.check()
                if by:
                    raise by.refusal([*_other_routes(attempt)])
            step = replace(step, lack=NOT_VERIFIED) if attempt.has_failed else step
        except deadline.OutOfTime:
            step = replace(step, lack=NO_TIME)
        except Disagreement as found:
            raise found.refusal(engine.show) from None
    return replace(alone, calculations=((step,),))


def results_of(earlier: Above, region: Parameters) -> Iterator[Earlier]:
    """Each with as much of its case as the region leaves open."""
    for working, home in earlier:
        is_computed = bool(verifier.unshown(working.steps))
        for steps in working.calculations:
            term, value, case = steps[0].before, steps[-1].after, steps[0].case
            is_usable = isinstance(term, Term | ex.Parameter) and steps[0].rule != BY_CASES
            if is_usable and is_short(value):
                case = tuple(condition for condition in case if not region.implies(condition))
                yield Earlier(term, value, home, is_computed, _route_of(steps), case)


def _route_of(steps: Calculation) -> str:
    sources = (change.source for step in steps for change in step.changes)
    return next((source.by.name for source in sources if source and source.by), "")


def _other_routes(failed: "_Attempt") -> Iterator[str]:
    for by in map(Approach, NAMES):
        with suppress(Disagreement, deadline.OutOfTime):
            if by != failed.by and replace(failed, by=by, cases_tried=0).working():
                yield by.name


def worked_to(
    question: Expr,
    value: sympy.Expr,
    engine: Engine,
    among: Among,
    by: Approach | None,
    refused: Iterable[str],
    earlier: Recalled = (),
) -> Working | None:
    """Verified working that reaches a value known beforehand, in one case, without some rules.

    A route that was asked for may leave out a special value of a parameter, such as p = 1.
    """
    alone = Working(question, value, question, (), ())
    attempt = _Attempt(alone, Answer(value), engine, among, by, tuple(refused), earlier)
    with suppress(Disagreement):
        found = attempt.verified(value, engine, splits := list[sympy.Basic]())
        if not found and by and splits and conditions.leaves_one_out(splits[0], engine.parameters):
            found = attempt.verified(value, engine.restricted(engine.premises, splits[0]), [])
            return found and replace(found, conditions=(*found.conditions, splits[0]))
        return found
    return None


def hoisted(
    calculations: Iterable[Calculation], engine: Engine, among: Among, refused: Iterable[str]
) -> list[Calculation]:
    """What does not depend on the case, such as a density's constant, comes first, and once."""
    known, rest = Knowledge(engine, among), []
    common: dict[Expr, Calculation] = {}
    for steps in calculations:
        term, idle = steps[0].before, piecewise.idle_letters(steps, known)
        if idle and term in common:
            continue
        is_apart = idle and idle == sympy.Tuple(*steps[0].case).free_symbols
        # A general formula may have kept off the case's letter, which is free outside the case.
        binders = (binder for step in steps for binder in outermost(step.after, ex.Binder))
        if is_apart and not any(binder.mentions for binder in binders):
            common[term] = tuple(replace(step, case=()) for step in steps)
            continue
        again = idle and worked_to(term, to_sympy(steps[-1].after), engine, among, None, refused)
        if again and all(map(engine.parameters.implies, (*again.conditions, *again.steps[0].case))):
            common |= {each[0].before: each for each in _under((), again).calculations}
        else:
            rest.append(steps)
    return [*common.values(), *rest]


@dataclass
class _Attempt:
    """The search for verified working: over the whole range, or else case by case."""

    alone: Working
    answer: Answer
    engine: Engine
    among: Among
    by: Approach | None
    refused: tuple[str, ...] = ()
    earlier: Recalled = ()
    recalled: Recalled = ()
    has_failed: bool = False
    cases_tried: int = 0

    def working(self) -> Working | None:
        if self.by and self.by.name == "mgf" and (found := self._by_its_mgf()):
            return found
        value, splits = self.answer.value, list[sympy.Basic]()
        # In a function of a random variable, the cases are not those of a parameter.
        is_function = any(term.given_variables for term in outermost(self.alone.question, Term))
        is_cased = value.has(sympy.Piecewise) and not is_function
        if is_cased and (found := self._by_cases(self._branches())):
            return found
        if is_function and not self.by and (found := self._at_each_value()):
            return found
        found = self.verified(value, self.engine, splits)
        if not found and splits and self.answer.conditions:
            # The lines need hold only where the question is defined.
            defined = self.engine.restricted(self.engine.premises, *self.answer.conditions)
            found = self.verified(value, defined, splits := [])
        if found:
            if (case := found.steps[0].case) and (is_cased or not self.by):
                return self._collected([*found.calculations])
            where = Parameters([*found.conditions, *case]).needed if case else found.conditions
            return replace(_under((), found), conditions=where)
        if is_cased or is_function:
            return None
        return self._by_cases(self._branches() or self._halves((), value, splits))

    def _region(self) -> Parameters:
        return self.engine.parameters.also(*self.answer.conditions)

    def _branches(self) -> list[tuple[Conditions, sympy.Expr]]:
        cases = conditions.cases_of(self.answer.value, self._region())
        return [(case, as_in_a_book(value)) for case, value in cases]

    def _halves(
        self, case: Conditions, value: sympy.Expr, splits: list[sympy.Basic]
    ) -> list[tuple[Conditions, sympy.Expr]]:
        """The case cut in two, where a rule found that its lines change."""
        region, usable = self._region(), list(filter(conditions.is_quick, splits))
        sides = [side for split in usable[:1] for side in (split, ~split)]
        halves = [(*case, side) for side in sides if region.also(*case).allows(side)]
        plain = [conditions.plainest(half, region) for half in halves]
        wide = [(half, value) for half in plain if conditions.is_wide(half, region)]
        return wide if len(halves) == 2 else []

    def _by_cases(self, cases: list[tuple[Conditions, sympy.Expr]]) -> Working | None:
        """None unless the first, which is the main one, has working."""
        calculations = self._in_case(*cases[0]) if cases else []
        if not calculations:
            return None
        calculations += self._in_cases(cases[1:])
        if not self._is_whole(calculations):
            flat = conditions.flat_cases(self.answer.value, self._region())
            more = self._in_cases([each for each in flat if each not in cases], is_short=True)
            calculations += more if more and self._is_whole(calculations + more) else []
        places = {s[0].case: piecewise.place(s[0].case, self._region()) for s in calculations}
        return self._collected(sorted(calculations, key=lambda steps: places[steps[0].case]))

    def _in_cases(
        self, cases: list[tuple[Conditions, sympy.Expr]], is_short: bool = False
    ) -> list[Calculation]:
        found: list[Calculation] = []
        for case in cases:
            # A formula for the main case need not hold in the others.
            with suppress(Disagreement):
                found += self._in_case(*case)
        return [] if is_short and sum(map(len, found)) > _SHORT * len(cases) else found

    def _in_case(self, case: Conditions, value: sympy.Expr) -> list[Calculation]:
        self.cases_tried += 1
        if self.cases_tried > _MOST_CASES:
            return []
        splits: list[sympy.Basic] = []
        engine = self.engine.restricted(self.engine.premises, *self.answer.conditions, *case)
        found = self.verified(value, engine, splits)
        if found is None:
            halves = self._halves(case, value, splits)
            return [steps for half in halves for steps in self._in_case(*half)]
        needs = (*case, *found.conditions, *found.steps[0].case)
        return list(_under(conditions.plainest(needs, self._region()), found).calculations)

    def _is_whole(self, calculations: list[Calculation]) -> bool:
        state = ProofState(self.engine, self.among, self.alone.conditions)
        state.cases += [(shown, s[0].case) for s in calculations if (shown := ends(s))]
        return collecting.is_whole(self.alone.question, self.alone.steps[0].after, state)

    def _collected(self, calculations: list[Calculation]) -> Working:
        question, method = self.alone.question, self.answer.method or "exact inference"
        value = piecewise.collected(self.answer.value, question, calculations, self._region())
        last = Step(BY_CASES, question, value, (Change(question, value),), basis="cross-checked")
        if not self._is_whole(calculations):
            last = replace(last, remark=f"any other by {method}", basis="computed")
        defined = self.engine.restricted(self.engine.premises, *self.answer.conditions)
        whole = (*hoisted(calculations, defined, self.among, self.refused), (last,))
        return replace(self.alone, calculations=whole, recalled=tuple(dict.fromkeys(self.recalled)))

    def _by_its_mgf(self) -> Working | None:
        """The mgf shows which law a variable has, and then that law's formula is used."""
        with attempts.attempt(*GIVING_UP):
            known = Knowledge(self.engine, self.among)
            if needed := transforms.mgf_needed(self.alone.question, known):
                claim, term, value, case = needed
                engine = self.engine.restricted(self.engine.premises, *case)
                lemma = worked_to(term, value, engine, self.among, None, [QUOTING])
                rest = replace(self, by=None, refused=("convolution",)).working()
                if lemma and rest and any(claim in step.because for step in rest.steps):
                    each = [
                        tuple(
                            replace(s, remark=_BY_MGF) if claim in s.because else s for s in steps
                        )
                        for steps in rest.calculations
                    ]
                    return replace(rest, calculations=(*_under(case, lemma).calculations, *each))
        return None

    def _at_each_value(self) -> Working | None:
        """E[Y | X] from E[Y | X = x], where the two have a joint density."""
        question, known = self.alone.question, Knowledge(self.engine, self.among)
        with attempts.attempt(*GIVING_UP, Disagreement):
            if term := integrating.at_a_value(question, known):
                answer = self.engine.answer(term, self.among)
                alone = Working(term, answer.value, term, answer.conditions, ())
                inner = replace(self, alone=alone, answer=answer)
                case = conditions.plainest(answer.conditions, self._region())
                engine = self.engine.restricted(self.engine.premises, *case)
                if (lemma := inner.verified(answer.value, engine, [])) is None or lemma.steps[
                    0
                ].case:
                    return None
                last = step_by(next(integrating.as_a_function(question, known)), question)
                steps = (*_under(case, lemma).calculations, (last,))
                found = replace(self.alone, calculations=steps, recalled=lemma.recalled)
                with suppress(verifier.Fault):
                    return replace(
                        found, calculations=verifier.verified(found, self.engine, self.among)
                    )
        return None

    def verified(
        self,
        value: sympy.Expr,
        engine: Engine,
        splits: list[sympy.Basic],
    ) -> Working | None:
        """Working for the engine's range, less any values at which a line has no meaning.

        A rule whose lines change within the range adds to `splits` where they do.
        """
        is_lesson = self.by and self.by.name in _FROM_THE_LAWS
        refused = {*self.refused, *([QUOTING] if is_lesson else [])}
        for _ in range(_MOST_PLANS):
            known = Knowledge(engine, self.among, self.earlier)
            known.refused, known.splits, known.by = refused, splits, self.by
            if (found := self._planned(value, known)) is None:
                return None
            region = engine.parameters.also(*found.conditions)
            # A random variable that stands as a letter need only have a value where it can be.
            names = self.alone.question.mentions
            lines = [step.after for step in found.steps if names.isdisjoint(step.after.parameters)]
            needs = conditions.for_meaning(lines, engine, self.among, region)
            narrowed = replace(found, conditions=(*found.conditions, *needs))
            try:
                steps = verifier.verified(narrowed, engine, self.among)
            except verifier.Fault as fault:
                self.has_failed = True
                if fault.step is None or fault.step.rule in (GIVEN, ARITHMETIC, *refused):
                    return None
                refused.add(fault.step.rule)
            else:
                recalled = (*found.recalled, *reusing.drawn_on(found.steps, known))
                found = replace(found, calculations=steps, recalled=recalled)
                self.recalled += found.recalled
                return _under(conditions.plainest(needs, region), found) if needs else found
        return None

    def _planned(self, value: sympy.Expr, known: Knowledge) -> Working | None:
        try:
            return planner.planned(self.alone.question, replace(self.answer, value=value), known)
        except deadline.OutOfTime:
            raise
        except GIVING_UP:
            return None


def step_by(how: Rewrite, before: Expr) -> Step:
    """A rule's line, for a calculation that is put together without the planner."""
    change = Change(before, how.after, how.source)
    return Step(how.rule, before, how.after, (change,), how.because, how.remark)


def _under(case: Conditions, working: Working) -> Working:
    each = (tuple(replace(step, case=case) for step in steps) for steps in working.calculations)
    return replace(working, calculations=tuple(each))
