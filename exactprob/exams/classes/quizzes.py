"""Turns the responses to an online quiz into answers to the exam's parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from string import ascii_uppercase

from exactprob.algebra import numbers
from exactprob.exams.classes import reports
from exactprob.exams.classes.exports import Answer, Script, Table
from exactprob.exams.classes.item_matching import CODE, Bank, option_at
from exactprob.exams.classes.reports import Response
from exactprob.exams.online import moodle, number_boxes, qti
from exactprob.exams.online.items import Field, Item
from exactprob.exams.paper import Version
from exactprob.printing.decimals import approximation

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def scripts(table: Table, versions: Sequence[Version]) -> Iterator[Script]:
    is_canvas = reports.is_canvas(table)
    attempts = list((reports.canvas if is_canvas else reports.moodle)(table))
    if not table.roll:
        raise table.error("No column gives the student.\nExport a quiz that is not anonymous.")
    if not attempts:
        return
    found = Bank(versions).recognised(table, attempts)
    parts, labels = versions[0].parts, list(versions[0].parts)
    strays = [
        [response for response, item in zip(attempt.responses, had, strict=True) if item is None]
        for attempt, had in zip(attempts, found, strict=True)
    ]
    drawn = {f.label for had in found for item in filter(None, had) for f in item.fields}
    if columns := dict.fromkeys(response.column for each in strays for response in each):
        table.notices.append(f"Not matched to one item of the exam: {', '.join(columns)}.")
    elif absent := [label for label in labels if label not in drawn]:
        table.notices.append(f"The quiz does not ask {', '.join(absent)}, so the totals are less.")
        labels = [label for label in labels if label in drawn]
    for attempt, had, stray in zip(attempts, found, strays, strict=True):
        places = qti.PLACES if is_canvas else moodle.PLACES
        answers = [
            answer
            for response, item in zip(attempt.responses, had, strict=True)
            for answer in (_answers(response, item, places) if item else ())
        ]
        others = " / ".join(response.text for response in stray if response.text)
        answers += [
            Answer(label, others, part=parts[label], doubt="No item of this attempt asks this.")
            for label in set(labels) - {answer.label for answer in answers}
        ]
        answers.sort(key=lambda a: (labels.index(a.label), a.side or ""))
        fitting = (v for v in versions if all(item.is_in(v) for item in filter(None, had)))
        shared = next((str(version.number) for version in fitting), "") if any(had) else ""
        doubt = attempt.row.doubt or attempt.doubt
        answers = [replace(a, version=shared or a.version, doubt=doubt or a.doubt) for a in answers]
        yield table.script(attempt.row, answers)


def _answers(response: Response, item: Item, places: int) -> Iterator[Answer]:
    is_essay, fields = moodle.is_essay(item), item.fields
    if is_essay:
        fields = tuple({f.label: replace(f, side=None) for f in fields}.values())
    texts = _split(response.text, [f.label for f in fields], numbered=not is_essay)
    for at, field in enumerate(fields):
        text = texts[at] if texts else response.text
        answer = Answer(
            field.label, text, text, str(item.version), item.question, field.part, field.side
        )
        if texts is None:
            yield replace(answer, doubt="The response does not have each part's heading once.")
        elif is_essay or not text:
            yield answer
        elif field.kind == "number":
            yield _typed(answer, field, response, places)
        else:
            picked = option_at(field, text) if field.part.kind == "choice" else None
            yield answer if picked is None else replace(answer, meant=ascii_uppercase[picked])


def _split(text: str, labels: Sequence[str], *, numbered: bool) -> list[str] | None:
    """Moodle sums up embedded answers as "part 1: 0.3; part 2: 7"; an essay has "Part 2a:"."""
    if len(labels) == 1 or not text:
        return [text] * len(labels)
    heading = r"(?:^|;\s+)[^\W\d]+ ?(\d+) ?:" if numbered else r"(?i)\bpart\s+(\d+[a-z])\s*:"
    before, *pieces = re.split(heading, text)
    wanted = [str(at) for at, _ in enumerate(labels, 1)] if numbered else list(labels)
    if before.strip() or [name.lower() for name in pieces[::2]] != wanted:
        return None
    return [piece.strip() for piece in pieces[1::2]]


def _typed(answer: Answer, field: Field, response: Response, places: int) -> Answer:
    """Undoes the quiz's commas, and the power of ten that the item asked for."""
    text, box = answer.text, field.box(places)
    is_shifted = not response.asked or CODE.search(response.asked) or "type that" in response.asked
    factor = 10**box.shift if box and is_shifted else 1
    readings = [text.replace(",", "")] * bool(_THOUSANDS.fullmatch(text)) + [text.replace(",", ".")]
    values = [Fraction(n) for r in readings if (n := numbers.from_text(r[:100])) is not None]
    if not values:
        return replace(answer, doubt="This is not a plain number." * (factor > 1))
    right = [n for n in values if field.part.precision.accepts(field.value, n / factor)]
    if 0 < len(right) < len(values):
        both = " or as ".join(map(number_boxes.digits, values))
        return replace(answer, doubt=f"This can be read as {both}, of which one is right.")
    number, exact = (right or values)[0], approximation(field.value)
    is_cut = number == numbers.rounded(exact, places) and (box is None or box.shift)
    if not right and (is_cut or field.part.precision.accepts(field.value, number)):
        how = "was not multiplied as asked" if factor > 1 else f"has only {places} decimal places"
        return replace(answer, doubt=f"This may be the right answer, but it {how}.")
    if factor > 1 or "," in text:
        return replace(answer, meant=number_boxes.digits(number / factor))
    return answer
