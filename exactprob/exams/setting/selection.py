"""Chooses the numbers of each version, so that all are valid and no two are alike."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.algebra.runtime import progress
from exactprob.errors import Inconsistent, Misuse, Place, Undefined
from exactprob.exams.paper import Question, Version, counted
from exactprob.exams.setting import chance, part_kinds
from exactprob.exams.setting.forms import Forms, dealt, forms
from exactprob.exams.setting.part_kinds import Unsuitable
from exactprob.exams.setting.sources import Source
from exactprob.exams.setting.spreading import spread
from exactprob.exams.setting.variants import Draft, variant
from exactprob.printing.blocks import Block, page

# A count, not a time, so that the same seed gives the same exam on a slow machine.
MOST_REJECTED = 2_000
_MOST_PUT_OFF = 30


@dataclass(frozen=True)
class _Offer:
    """A question with its numbers, and the forms that each of its parts can take."""

    question: Question
    parts: list[Forms]


@dataclass
class _Search:
    source: Source
    found: list[_Offer] = field(default_factory=list)
    rejected: dict[Place | None, list[tuple[int, str]]] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    tried: int = 0
    verdicts: Counter[tuple[int, bool]] = field(default_factory=Counter)
    put_off: list[int] = field(default_factory=list)

    def run(self, wanted: int, seed: str, found_one: Callable[[], None]) -> "_Search":
        """Numbers that would make a claim true, or false, in over half the versions come last."""
        order = chance.order(self.source.size, seed)
        for indices, most in ((order, (wanted + 1) // 2), (chain(self.put_off, order), wanted)):
            while len(self.found) < wanted and (offer := self._next(indices, seed, most)):
                self.found.append(offer)
                found_one()
        return self

    def _next(self, order: Iterator[int], seed: str, most: int) -> _Offer | None:
        """The combinations that are ruled out on the way share one time limit."""
        start, before, patience = time.monotonic(), self.tried, _MOST_PUT_OFF
        while patience and self.tried - len(self.found) < MOST_REJECTED:
            if (index := next(order, None)) is None:
                break
            spent = time.monotonic() - start if self.tried > before else 0
            offer, left = None, deadline.LIMIT.value - spent
            try:
                question, drafts = variant(self.source, index, f"{seed} {index}", left)
                claims = {
                    at: _forms(d) for at, d in enumerate(drafts) if d.make is part_kinds.true_false
                }
                verdicts = [(at, each[0].value) for at, each in claims.items()]
                if any(self.verdicts[verdict] >= most for verdict in verdicts):
                    self.put_off.append(index)
                    start, before, patience = time.monotonic(), self.tried, patience - 1
                    continue
                parts = [claims.get(at) or _forms(draft) for at, draft in enumerate(drafts)]
                offer = _Offer(question, parts)
            except (Unsuitable, Inconsistent, Undefined) as error:
                self.rejected.setdefault(error.place, []).append((index, error.message))
            except deadline.OutOfTime as error:
                raise (self._too_slow() if spent else error.at(self.source.place)) from None
            self.tried += 1
            if offer and (look := _look(offer)) not in self.seen:
                self.seen.add(look)
                self.verdicts.update(verdicts)
                return offer
        return None

    def _too_slow(self) -> deadline.OutOfTime:
        return deadline.OutOfTime(
            f"No new version was found within the time limit of {deadline.LIMIT.value:g} s.",
            *self.account(),
            "Narrow a `vary` line to values that suit, relax a `require` line, or allow more "
            "time with set_time_limit(seconds), or --time-limit on the command line.",
        )

    def account(self) -> Iterator[str]:
        source, count = self.source, len(self.found)
        among = f"the first {self.tried:,} of its" if self.tried < source.size else "its"
        yield (
            f"{source.place}: this question has {counted(count, 'version')} "
            f"among {among} {counted(source.size, 'combination')}."
        )
        for place, failures in sorted(self.rejected.items(), key=lambda item: -len(item[1])):
            index, why = failures[0]
            values = [f"{n} = {printing.text(v)}" for n, v in source.values(index).items()]
            example = f", such as {', '.join(values)}" if values else ""
            yield f"{place}: this line rules out {len(failures):,}{example}: {why}"
        if alike := self.tried - count - sum(map(len, self.rejected.values())):
            yield f"{alike:,} more read exactly like another."


def _forms(draft: Draft) -> Forms:
    with draft.working():
        found = forms(draft.make, draft.request)
    return {key: draft.finished(part) for key, part in found.items()}


def _look(offer: _Offer) -> str:
    parts = [next(iter(each.values())) for each in offer.parts]
    blocks = [*offer.question.stem, *[block for part in parts for block in part.prompt]]
    answers = [str((part.value, part.low, part.high)) for part in parts if not part.faulty]
    return page(blocks, "text") + " ".join(answers)


def chosen(
    sources: list[Source], count: int, seed: int, instructions: tuple[Block, ...]
) -> tuple[Version, ...]:
    """Each question uses its sets of numbers equally often."""
    with progress.counting(count * len(sources), "questions made") as bar:
        searches = [
            _Search(source).run(count, f"{seed} {n}", bar.advance)
            for n, source in enumerate(sources, 1)
        ]
    sizes = [len(search.found) for search in searches]
    if (most := math.prod(sizes)) < count:
        short = [search for search in searches if not search.found] or searches
        lines = [line for search in short for line in search.account()]
        exist = f"only {most} exist{'s' * (most == 1)}" if most else "none exists"
        advice = "ask for fewer versions" if most else "correct the line"
        raise Misuse(
            f"You asked for {counted(count, 'different version')}, but {exist}.",
            *lines,
            f"Add values to a `vary` line, relax a `require` line, or {advice}.",
        )
    columns = [
        _questions([search.found[at] for at in picks], f"{seed} {n} forms")
        for n, (search, picks) in enumerate(zip(searches, spread(sizes, count), strict=True), 1)
    ]
    rows = enumerate(zip(*columns, strict=True), 1)
    return tuple(Version(number, questions, instructions) for number, questions in rows)


def _questions(offers: list[_Offer], seed: str) -> list[Question]:
    """One question, as it stands in each version."""
    by_part = zip(*[offer.parts for offer in offers], strict=True)
    parts = zip(*[dealt(each, f"{seed} {at}") for at, each in enumerate(by_part)], strict=True)
    return [replace(o.question, parts=own) for o, own in zip(offers, parts, strict=True)]
