"""What was found in a document, and the report on it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from exactprob.checking import Step
from exactprob.errors import Place

_QUIET = ("exact", "rounded", "follows", "tested")
_UNSUPPORTED = "They need more than the document states, and are listed with --unsupported."
_RESULTS = (
    "To have the rest checked, state the givens in maths, as in P(A) = 0.3, "
    "or in an exactprob: comment, or with --facts."
)


@dataclass(frozen=True)
class Checked:
    place: Place
    step: Step
    on_purpose: bool = False

    @property
    def grade(self) -> str:
        return self.step.grade + " on purpose" * (self.on_purpose and self.step.grade == "wrong")

    @property
    def is_alarm(self) -> bool:
        return self.grade == "wrong"


@dataclass(frozen=True)
class Skipped:
    place: Place
    text: str
    why: str


@dataclass(frozen=True)
class Adopted:
    """`replaces` is where the givens that it took the place of were stated.

    It `is_result` if it is drawn from data or reasoning that were not read.
    """

    place: Place
    text: str
    replaces: tuple[Place, ...] = ()
    is_result: bool = False


@dataclass
class Findings:
    """Every step that was graded or passed over, and every value that was taken as given."""

    steps: list[Checked] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    givens: list[Adopted] = field(default_factory=list)

    @property
    def has_wrong_step(self) -> bool:
        return any(checked.is_alarm for checked in self.steps)

    @classmethod
    def joined(cls, several: Sequence["Findings"]) -> "Findings":
        return cls(
            [step for each in several for step in each.steps],
            [skipped for each in several for skipped in each.skipped],
            [given for each in several for given in each.givens],
        )

    def json(self) -> dict[str, Any]:
        steps = [c.step.json() | _where(c.place) | {"on_purpose": c.on_purpose} for c in self.steps]
        return {
            "steps": steps,
            "skipped": [_where(s.place) | {"text": s.text, "why": s.why} for s in self.skipped],
            "givens": [
                _where(g.place)
                | {"text": g.text, "replaces": [*map(_where, g.replaces)], "result": g.is_result}
                for g in self.givens
            ],
            "summary": self.summary,
        }

    def text(self, *, unsupported: bool = False) -> str:
        """One `file:line:` message for each finding, in the order of reading, then the counts."""
        lines = [(g.place, _given(g)) for g in self.givens]
        lines += [(s.place, f"skipped: {_short(s.text)}\n    {s.why}") for s in self.skipped]
        quiet = _QUIET if unsupported else (*_QUIET, "unsupported")
        loud = [checked for checked in self.steps if checked.grade not in quiet]
        lines += [(c.place, f"{c.grade}: {c.step.text}\n    {c.step.sentence}") for c in loud]
        lines.sort(key=lambda line: (line[0].file or "", line[0].line, line[0].column))
        return "\n".join([*[f"{place}: {said}" for place, said in lines], self.summary])

    @property
    def summary(self) -> str:
        grades = Counter(checked.grade for checked in self.steps)
        unsupported = grades.pop("unsupported", 0)
        counted = ", ".join(f"{count} {grade}" for grade, count in sorted(grades.items()))
        checked = f"{_several(grades.total(), 'step')} checked ({counted})"
        said = [
            f"{checked if grades else 'No step was checked'}, {len(self.skipped)} skipped, "
            f"{_several(len(self.givens), 'given')} adopted."
        ]
        if unsupported:
            said.append(f"Unsupported steps: {unsupported}. {_UNSUPPORTED}")
        if results := sum(given.is_result for given in self.givens):
            said.append(f"Unchecked results: {results}. Only their arithmetic was checked.")
            said.append(_RESULTS)
        return "\n".join(said)


class Bookmark:
    """A point in some findings that are still being added to."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.steps, self.skipped = len(findings.steps), len(findings.skipped)
        self.givens = len(findings.givens)

    def since(self) -> Findings:
        found = self.findings
        return Findings(
            found.steps[self.steps :], found.skipped[self.skipped :], found.givens[self.givens :]
        )


def _several(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _where(place: Place) -> dict[str, Any]:
    return {"file": place.file, "line": place.line, "column": place.column}


def _short(text: str) -> str:
    return text if len(text) <= 100 else f"{text[:97]}..."


def _given(given: Adopted) -> str:
    places = [
        f"line {place.line}" if place.file == given.place.file else f"{place.file}:{place.line}"
        for place in given.replaces
    ]
    replaced = f" (in place of {', '.join(dict.fromkeys(places))})" if places else ""
    return f"{'unchecked result' if given.is_result else 'given'}: {given.text}{replaced}"
