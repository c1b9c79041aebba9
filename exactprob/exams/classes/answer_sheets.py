"""Reads the answers to a paper: a sheet typed by hand, or Google's or Microsoft's form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from exactprob.exams.classes import headings
from exactprob.exams.classes.exports import Answer, Row, Script, Table
from exactprob.exams.classes.headings import Columns
from exactprob.exams.paper import Part, Version

_SHAPE = (
    "Give the columns student and version, and then either one column a part (1, 2a, 2b) "
    "or the columns part and answer. Export from Moodle or Canvas with its language set to English."
)


@dataclass
class _Sheet:
    """One script as its cells are gathered: the texts for each label, each with its heading."""

    row: Row
    version: str
    texts: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)


def scripts(table: Table, versions: Sequence[Version]) -> Iterator[Script]:
    parts = versions[0].parts
    is_long = bool(table.columns("answer") and table.columns("part|question"))
    if is_long:
        columns = Columns(version=headings.version_column(table, range(len(table.headings))))
    else:
        columns = headings.columns(table, versions[0])
    lacking = {
        "the student": not table.roll,
        "the version": len(versions) > 1 and columns.version is None,
        "an answer": not (is_long or columns.parts),
    }
    if absent := " or ".join(name for name, lacks in lacking.items() if lacks):
        named = ", ".join(heading[:40] for heading in table.headings)
        raise table.error(f"No column gives {absent}. The columns are: {named}.\n{_SHAPE}")
    missing = {k: p for k, p in parts.items() if not is_long and k not in columns.parts.values()}
    if missing:
        table.notices.append(f"No column is headed {', '.join(missing)}.")
    if columns.unknown:
        table.notices.append(
            f"These columns were not marked: {_named(table, columns.unknown)}. "
            "If one holds answers, head it with the label of their part."
        )
    sheets: dict[object, _Sheet] = {}
    for row in table.rows:
        typed = "" if columns.version is None else row.cells[columns.version]
        typed = typed or "1" * (len(versions) == 1)
        student = table.roll.student(row.cells)
        who = student.key if student.identifier else student.name or row.line
        key = (who, _number(typed), table.attempt(row)) if is_long else row.line
        sheet = sheets.setdefault(key, _Sheet(row, typed))
        given = [(label, table.headings[at], row.cells[at]) for at, label in columns.parts.items()]
        for label, heading, text in [_of_row(table, row, list(parts))] if is_long else given:
            sheet.texts.setdefault(label, []).append((heading, text))
            sheet.doubts |= {label: row.doubt} if row.doubt else {}
        filled = [at for at in columns.unknown if row.cells[at]]
        sheet.doubts |= _unheaded(missing, _named(table, filled))
        for at, label in columns.beside.items():
            if row.cells[at] and not any(text for _, text in sheet.texts.get(label, [])):
                sheet.doubts[label] = f"Its answer may be under {_named(table, [at])}."
    for sheet in sheets.values():
        yield table.script(sheet.row, list(_answers(sheet, versions)))


def _named(table: Table, columns: Sequence[int]) -> str:
    return ", ".join(f'"{table.headings[at][:40] or f"column {at + 1}"}"' for at in columns)


def _unheaded(parts: Mapping[str, Part], elsewhere: str) -> dict[str, str]:
    """A part with no column is blank, unless its answer may be `elsewhere`, or on the paper."""
    return {
        label: f"No column is headed {label}." + f" It may be under {elsewhere}." * bool(elsewhere)
        for label, part in parts.items()
        if elsewhere or part.kind in ("written", "proof")
    }


def _of_row(table: Table, row: Row, labels: Sequence[str]) -> tuple[str, str, str]:
    """A row names its question and its part, as in 2 and b, or 2 and 2, or just 2b."""
    question, part = table.cell(row, "question"), table.cell(row, "part")
    written = part or question
    if question and re.fullmatch(r"\d+|\W*[a-zA-Z]\W*", part):
        is_numbered = re.fullmatch(r"(?i)(?:q|question)? ?\d+", question)
        written = f"{question}{'.' * part.isdigit()}{part}" if is_numbered else part
    label, rest = headings.label_of(written, labels)
    label = written if headings.is_about(rest) else label or written
    return label, rest, table.cell(row, "answer")


def _number(version: str) -> str:
    match = re.fullmatch(r"(?i)(?:version|variant|ver|v)?[\s.#:]*0*(\d+)(?:\.0+)?", version)
    return match[1] if match else version


def _texts(given: Sequence[tuple[str, str]], part: Part | None) -> list[str]:
    """The different answers. Bounds may have a column for each end."""
    texts = list(dict.fromkeys(text for _, text in given if text))
    ends = {" ".join(re.findall("lower|upper", h.lower())[-1:]): text for h, text in given}
    if texts and part and part.kind == "bounds" and sorted(ends) == ["lower", "upper"]:
        return [f"[{ends['lower']}; {ends['upper']}]"] if len(given) == 2 else texts
    return texts


def _answers(sheet: _Sheet, versions: Sequence[Version]) -> Iterator[Answer]:
    version = next((v for v in versions if str(v.number) == _number(sheet.version)), None)
    parts = (version or versions[0]).parts
    questions = [q for q in version.questions for _ in q.parts] if version else []
    owners = dict(zip(parts, questions, strict=False))
    for label in dict.fromkeys([*parts, *sheet.texts]):
        texts = _texts(sheet.texts.get(label, []), parts.get(label))
        doubts = [
            f'The exam has no version "{sheet.version}" (line {sheet.row.line}).' * (not version),
            "The exam has no such part." * (label not in parts),
            sheet.doubts.get(label, ""),
            "This part has more than one answer." * (len(texts) > 1),
        ]
        text, number = " / ".join(texts), str(version.number) if version else sheet.version
        doubt = next(filter(None, doubts), "")
        yield Answer(label, text, text, number, owners.get(label), parts.get(label), doubt=doubt)
