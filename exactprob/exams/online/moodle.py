"""Writes Moodle XML: a category for each question, from which a quiz draws one item."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from xml.etree.ElementTree import Element

from exactprob.exams.online import items
from exactprob.exams.online.items import Field, Groups, Item
from exactprob.exams.online.markup import child, inline, paragraphs, xml
from exactprob.exams.online.number_boxes import digits
from exactprob.exams.paper import Distractor, Part, Version, counted, decimal
from exactprob.printing.blocks import Paragraph
from exactprob.printing.decimals import approximation
from exactprob.printing.pages import Page

PLACES = 12
"""Older releases of Moodle widen every tolerance by 10^-14."""

_TYPES = {"number": "numerical", "choice": "multichoice", "true-false": "truefalse"}
# The responses report drops whatever looks like an HTML tag.
_TYPING = "Type plain text, with ^ for powers, and put a space after any < sign."
_LIKE_A_GAP = re.compile(r"\{(?=#\d|\d*:)")


@dataclass(frozen=True)
class _Answer:
    """`given` is an option's HTML, or a number that has a `tolerance`."""

    given: str
    correct: bool
    distractor: Distractor | None = None
    tolerance: str = ""

    @property
    def feedback(self) -> str:
        return inline(Paragraph(self.distractor.explanation)) if self.distractor else ""


def groups(versions: Iterable[Version]) -> Groups:
    """A question is one item, unless it has an essay and is the same for everyone."""
    return items.groups(versions, lambda found: len(found) > 1 or not is_essay(found[0]))


def is_essay(item: Item) -> bool:
    """Embedded answers cannot hold an essay, so one essay makes the whole item one."""
    return any(field.kind == "essay" for field in item.fields)


def document(versions: Sequence[Version], title: str) -> str:
    written = {
        f"{group} ({counted(found[0].points, 'point')})": list(_questions(found))
        for group, found in groups(versions).items()
    }
    # Moodle would pour two exams of one title into the same categories, and draw from both.
    code = items.digest([list(map(xml, questions)) for questions in written.values()])
    quiz = Element("quiz")
    for group, questions in written.items():
        # In a category's path, a slash that is part of a name is doubled.
        path = f"$course$/top/{title.lstrip('/').replace('/', '//')} ({code})/{group}"
        child(child(quiz, "question", type="category"), "category/text", path)
        quiz.extend(questions)
    return xml(quiz)


def _questions(found: Sequence[Item]) -> Iterator[Element]:
    """The text of each introduces the letters that its options and its solution use."""
    for item in found:
        with Page():
            question = _question(item)
        yield question


def _html(parent: Element, tag: str, text: str) -> None:
    child(child(parent, tag, format="html"), "text", text)


def _parts(item: Item) -> dict[str, Part]:
    return {field.label: field.part for field in item.fields}


def _lead(item: Item, label: str) -> str:
    parts = _parts(item)
    words = f"<p><strong>Part {label}</strong> ({counted(parts[label].points, 'point')})</p>\n"
    return words * (len(parts) > 1)


def _question(item: Item) -> Element:
    if is_essay(item):
        kind, text = "essay", "".join(_essay(item))
    elif item.fields[1:]:
        kind, text = "cloze", "".join(_cloze(item))
    else:
        (field,) = item.fields
        kind, text = _TYPES[field.kind], item.setting + item.asked(field, PLACES)
    solution = "".join(_lead(item, k) + paragraphs(p.solution) for k, p in _parts(item).items())
    question = Element("question", type=kind)
    child(question, "name/text", f"{item.group}, version {item.version}")
    _html(question, "questiontext", item.heading + text)
    _html(question, "generalfeedback", solution)
    child(question, "defaultgrade", decimal(item.points, 7))
    if kind == "essay":
        child(question, "responseformat", "plain")
        _html(question, "graderinfo", solution)
        if len(parts := _parts(item)) > 1:
            template = "\n\n".join(f"Part {label}:" for label in parts)
            child(child(question, "responsetemplate", format="plain_text"), "text", template)
    elif kind != "cloze":
        _answered(question, item)
    return question


def _answered(question: Element, item: Item) -> None:
    (field,) = item.fields
    if field.kind == "choice":
        child(question, "single", "true")
        child(question, "shuffleanswers", "0")
        child(question, "answernumbering", "none")
    for found in _answers(item, field):
        answer = child(question, "answer", fraction="100" if found.correct else "0")
        child(answer, "text", found.given.lower() if field.kind == "true-false" else found.given)
        if field.kind == "choice":
            answer.set("format", "html")
        if found.tolerance:
            child(answer, "tolerance", found.tolerance)
        _html(answer, "feedback", found.feedback)


def _answers(item: Item, field: Field) -> Iterator[_Answer]:
    """Moodle takes the first that matches, and shows the first right one as the answer."""
    for text, option in zip(field.options, field.part.options, strict=True):
        yield _Answer(text, option.correct, option.distractor)
    if field.kind != "number":
        return
    box = item.box(field, PLACES)
    factor = 10**box.shift
    (low, high), *others = box.ranges
    near = min(box.value - low, high - box.value)
    yield _Answer(digits(box.value), True, tolerance=digits(near))
    for start, end in [(low, high)] * (high - low > 2 * near) + others:
        middle, half = Fraction(start + end, 2), Fraction(end - start, 2)
        yield _Answer(digits(middle), True, tolerance=digits(half))
    for distractor in field.part.distractors:
        value, margin = approximation(distractor.value), box.precision.margin(distractor.value)
        yield _Answer(digits(value * factor), False, distractor, digits(margin * factor))


def _cloze(item: Item) -> Iterator[str]:
    """Embedded answers. Their weights must be whole numbers."""
    unit = math.lcm(*[field.points.denominator for field in item.fields])
    yield _LIKE_A_GAP.sub("&#123;", item.setting)
    for field in item.fields:
        yield _lead(item, field.label) * (field.side != "upper")
        yield _LIKE_A_GAP.sub("&#123;", item.asked(field, PLACES))
        kind = "NUMERICAL" if field.kind == "number" else "MULTICHOICE_V"
        answers = "~".join(map(_embedded, _answers(item, field)))
        yield f"<div>{{{field.points * unit}:{kind}:{answers}}}</div>\n"


def _embedded(answer: _Answer) -> str:
    def escaped(text: str) -> str:
        # Moodle decodes entities once as it reads, and has no escape for a tilde.
        return re.sub("[}#]", r"\\\g<0>", text.replace("&", "&amp;").replace("~", " "))

    given = f"{answer.given}:{answer.tolerance}" if answer.tolerance else escaped(answer.given)
    return "=" * answer.correct + given + f"#{escaped(answer.feedback)}" * bool(answer.feedback)


def _essay(item: Item) -> Iterator[str]:
    parts = _parts(item)
    yield item.setting
    for label, part in parts.items():
        yield _lead(item, label) + paragraphs(part.posed)
        if part.kind == "choice":
            yield from (f"<p>{option}</p>\n" for option in Field(label, part).options)
    headed = "Keep the headings in the box, and answer each part after its own. "
    yield paragraphs([Paragraph(headed * (len(parts) > 1) + _TYPING)])
