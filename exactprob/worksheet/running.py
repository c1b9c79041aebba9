"""Takes a worksheet's lines in order."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from exactprob.algebra import deadline
from exactprob.api import fact_lists
from exactprob.api.population import Population
from exactprob.errors import ExactProbError, InvalidVariable, ParseError
from exactprob.model.node import outermost
from exactprob.model.scope import did_you_mean
from exactprob.model.terms import Term
from exactprob.notation import sheets
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import SUPPOSING, Block, Heading, Paragraph
from exactprob.printing.chain_layout import Tag
from exactprob.printing.style import overriding
from exactprob.worksheet import naming, references, styling
from exactprob.worksheet.keywords import EXAM_KEYWORDS, EXAM_PROSE, KEYWORDS, PROSE, lines_of
from exactprob.worksheet.prose import prose
from exactprob.worksheet.question_lines import QUESTIONS
from exactprob.worksheet.results import Question, Result
from exactprob.worksheet.sheet import Sheet

_AROUND_QUESTION = re.compile(r"(?i)^(what is|calculate|compute)\s+|[\s=?.]+$")
_CLASSIFIER = re.compile(r"([^\W\d]\w*)\s*:?=\s*Classifier\s*\((.*[a-z]\s*=.*)\)", re.DOTALL)
_SENTENCE = re.compile(r"[^\W\d]+(,? [^\W\d]+){2}[^=<>~]*")


class NoFact(ParseError):
    """A line that cannot be read, but that was not meant to state anything."""


def solve(
    text: str, file: str | None = None, questions: Mapping[str, Question] = QUESTIONS
) -> Iterator[Result]:
    """The result of each line that has one. Each question sees the facts above it."""
    sheet = Sheet()
    for line in sheet.in_order(lines_of(text, file, questions)):
        if result := run(sheet, line, questions):
            yield result
    sheet.finish()


def load(text: str, file: str | None = None) -> Population:
    """The population last named in a sheet, with all its facts. Other lines are passed over."""
    sheet = Sheet()
    for line in sheet.in_order(lines_of(text, file)):
        if line.keyword not in (*QUESTIONS, "text", "title"):
            run(sheet, line)
    sheet.finish()
    return sheet.population


def run(sheet: Sheet, line: Line, questions: Mapping[str, Question] = QUESTIONS) -> Result | None:
    """Takes one line into the sheet. A question, its facts and its working share one clock."""
    try:
        with overriding(sheet.style):
            if line.keyword and line.keyword in questions:
                if not line.text and line.keyword not in ("adjust", "independences"):
                    example = "figure tree A, B" if line.keyword == "figure" else "find P(A | B)"
                    raise ParseError(f"Say what to ask after `{line.keyword}`, as in: {example}")
                with deadline.whole_question():
                    result: Result | None = _asked(sheet, line, questions[line.keyword])
            else:
                result = _told(sheet, line, questions)
    except ExactProbError as error:
        raise error.at(line.place) from None
    if result is None:
        return None
    blocks, setting = (styling.styled(x, sheet.style) for x in (result.blocks, result.setting))
    return replace(result, blocks=blocks, setting=setting, habits=sheet.habits)


def _asked(sheet: Sheet, line: Line, question: Question) -> Result:
    """A named result is numbered if the text refers to it."""
    bare, name = naming.named(line) if line.keyword in references.NAMING else (line, None)
    result = question(sheet, line if line.keyword == "find" else bare)
    result = replace(result, setting=_setting(sheet))
    if name and (number := sheet.numbered.get(name)):
        if name in sheet.labelled:
            raise InvalidVariable(f"A result above is already named {name}. Choose another name.")
        sheet.labelled.add(name)
        return replace(result, blocks=references.labelled(result.blocks, Tag(name, number)))
    return result


def _setting(sheet: Sheet) -> tuple[Block, ...]:
    """The facts that a reader of the typeset page would otherwise never be told."""
    context = sheet.context
    if sheet.habits.sets_the_scene or len(context.world.facts) > fact_lists.MOST_LISTED:
        return ()
    told, sheet.told = sheet.told, fact_lists.stated(context)
    if any(fact not in sheet.told for fact in told):
        return tuple(fact_lists.fact_blocks(context, sheet.told, opening="Now suppose that "))
    new = [fact for fact in sheet.told if fact not in told]
    opening = "Suppose also that " if told else SUPPOSING
    return tuple(fact_lists.fact_blocks(context, new, opening=opening))


def _told(sheet: Sheet, line: Line, questions: Iterable[str]) -> Result | None:
    match line.keyword:
        case "population":
            among = sheet.enter(line)
            tex = fact_lists.nesting(among, sheet.reader.scope, tex=True)
            plain = fact_lists.nesting(among, sheet.reader.scope, tex=False)
            heading = Heading(f"Population ${tex}$", f"Population {plain}", minor=True)
            return Result(None, line.place, (heading,), heading=heading)
        case keyword if keyword in (*EXAM_KEYWORDS, *EXAM_PROSE, "question"):
            raise ParseError(f"`{keyword}` lines make this an exam question. Run: exactprob exam")
        case "title":
            words = prose(line, sheet)
            heading = Heading(words, words)
            return Result(None, line.place, (heading,), heading=heading)
        case "text":
            paragraph = Paragraph(prose(line, sheet), maths=True)
            return Result(None, line.place, (references.Referring(paragraph, sheet.numbered),))
        case "style":
            sheet.style = {**sheet.style, **styling.options(line)}
        case "figure":
            pass  # Drawn only where the caller brings a question for it.
        case "facts" | "reset" if line.text:
            raise ParseError(f"`{line.keyword}` stands alone on its line.")
        case "facts":
            blocks = fact_lists.fact_blocks(sheet.context, fact_lists.stated(sheet.context))
            return Result(None, line.place, tuple(blocks))
        case "reset":
            sheet.reset()
        case "replacing":
            sheet.replace(line.split(";"))
        case sheets.MACRO:
            sheet.macros += line.text + "\n"
        case None if match := _CLASSIFIER.fullmatch(line.text):
            from exactprob.worksheet.classifiers import Classifiers

            own = sheet.classifiers or Classifiers(lambda: sheet.population, sheet.numbers)
            sheet.classifiers, own.arguments[match[1]] = own, line.part(*match.span(2))
        case _:
            _state(sheet, line, questions)
    return None


def _state(sheet: Sheet, line: Line, questions: Iterable[str]) -> None:
    try:
        sheet.state(sheet.fact(line))
    except ParseError as error:
        first, _, rest = line.text.partition(" ")
        keywords = [*KEYWORDS, *EXAM_KEYWORDS, *PROSE, *EXAM_PROSE, *questions]
        is_word = rest and len(first) > 2 and first.isprintable()
        near = [word for word in keywords if word != "independences"]  # That stands alone.
        if is_word and first not in keywords and (hint := did_you_mean(first, near)):
            states_nothing = hint == did_you_mean(first, [*questions, "text", "title"])
            kind = NoFact if states_nothing else ParseError
            raise kind(f"No line starts with `{first}`.{hint}", place=line.place) from None
        if question := _as_question(sheet, line):
            kind = ParseError if line.text.endswith("=") else NoFact
            raise kind(
                f"{question} alone states nothing.\nTo ask for it, write: find {question}",
                place=line.place,
            ) from None
        if _SENTENCE.fullmatch(line.text):
            advice = "To print it as a paragraph, start the line with: text"
            raise ParseError(error.message, advice, place=error.place) from None
        raise error from None


def _as_question(sheet: Sheet, line: Line) -> str | None:
    """The term of a line such as `P(A | B) = ?`."""
    text = _AROUND_QUESTION.sub("", line.text)
    with suppress(ExactProbError):
        if any(outermost(sheet.read("term", replace(line, text=text)), Term)):
            return text
    return None
