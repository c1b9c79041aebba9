"""The versions that a key records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.runtime.progress import tracked
from exactprob.api.derivation import Derivation
from exactprob.api.population import Population
from exactprob.errors import ParseError
from exactprob.exams import keys
from exactprob.exams.paper import Part, Question, Version
from exactprob.exams.setting import sources
from exactprob.exams.setting.variants import Draft, variant
from exactprob.exams.stored.parts import Disagrees, Record, stored_part
from exactprob.model.node import Expr


def stored_versions(
    records: Sequence[Record], sheets: list[tuple[str, str]], file: str
) -> tuple[Version, ...]:
    """Raises ValueError, LookupError or TypeError if the records have not the shape of a key."""
    found, instructions = sources.read(sheets)
    readers = [_Questions(source) for source in found]
    if not records or len({int(record["version"]) for record in records}) < len(records):
        raise ValueError("Each version has a number of its own.")
    versions = []
    for record in tracked(records, "versions read"):
        pairs = enumerate(zip(readers, record["questions"], strict=True), 1)
        try:
            questions = tuple(reader.read(number, stored) for number, (reader, stored) in pairs)
        except Disagrees as error:
            raise ParseError(
                f"{file}: in version {record['version']}, {error.message}.\n"
                "Use the key as it was written. If it was not edited, mark that part by hand."
            ) from None
        versions.append(Version(int(record["version"]), questions, instructions))
    return tuple(versions)


@dataclass
class _Questions:
    """One question in all versions. Each set of its numbers is worked out once."""

    source: sources.Source
    made: dict[int, tuple[Question, list[tuple[Draft, Part]]]] = field(default_factory=dict)

    def read(self, number: int, record: Record) -> Question:
        index = record["combination"]
        if index not in self.made:
            question, drafts = variant(self.source, index)
            self.made[index] = question, list(_made(drafts))
        question, made = self.made[index]
        parts = []
        for (draft, part), stored in zip(made, record["parts"], strict=True):
            try:
                parts.append(stored_part(draft, part, stored))
            except Disagrees as error:
                raise Disagrees(
                    f"the key's answer to {stored['label']} is not what its worksheet gives: "
                    f"{error.message}"
                ) from None
        if record["parameters"] != keys.parameters(question):
            raise Disagrees(f"the numbers of question {number} are not those of its worksheet")
        return replace(question, parts=tuple(parts))


@dataclass(frozen=True)
class _Postponed:
    """Working that is found only if it is printed, as marking needs just its `value`."""

    population: Population
    term: Expr
    value: sympy.Expr
    earlier: tuple["_Postponed", ...]
    by: str | None

    @cached_property
    def _working(self) -> Derivation:
        earlier = [other._working for other in self.earlier]
        return self.population.derive(self.term, earlier=earlier, by=self.by)

    def __str__(self) -> str:
        return str(self._working)

    def latex(self) -> str:
        return self._working.latex()

    def markdown(self) -> str:
        return self._working.markdown()


def _made(drafts: list[Draft]) -> Iterator[tuple[Draft, Part]]:
    earlier: list[_Postponed] = []

    def derive(population: Population, term: Expr, by: str | None) -> _Postponed:
        earlier.append(_Postponed(population, term, population.value(term), tuple(earlier), by))
        return earlier[-1]

    for draft in drafts:
        with draft.working():
            part = draft.make(replace(draft.request, derive=derive))
        yield draft, part
