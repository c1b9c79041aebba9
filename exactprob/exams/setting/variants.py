"""Runs a question's lines with one choice of its numbers."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from exactprob.algebra import deadline, numbers
from exactprob.api import fact_lists
from exactprob.api.query_context import QueryContext
from exactprob.errors import ExactProbError, ParseError, Undecided, Undetermined, Unmentioned
from exactprob.exams.paper import Part, Question
from exactprob.exams.setting import part_kinds
from exactprob.exams.setting.part_kinds import Request, Unsuitable
from exactprob.exams.setting.sources import ASKING, PartOptions, Source, part_options
from exactprob.figures.figure_lines import QUESTIONS
from exactprob.model.expressions import Label
from exactprob.model.node import Expr, Proposition
from exactprob.model.substitution import with_numbers
from exactprob.model.symbolic import to_sympy
from exactprob.notation import Chain
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Paragraph
from exactprob.printing.style import overriding
from exactprob.worksheet import naming, running
from exactprob.worksheet.posing import posed, routed
from exactprob.worksheet.prose import prose
from exactprob.worksheet.sheet import Sheet
from exactprob.worksheet.styling import styled

_MOST_PARTS = 26
_FRIENDLY = re.compile(r"(denominator|decimals)\s*\((.*)\)\s*(<=|≤|<)\s*(\d{1,18})", re.I | re.S)


@dataclass(frozen=True)
class Draft:
    """A part that is yet to be made. `lead` goes before its prompt, and includes its `context`."""

    line: Line
    make: Callable[[Request], Part]
    request: Request
    style: Mapping[str, Any]
    lead: tuple[Block, ...]
    context: tuple[Block, ...]

    def working(self) -> AbstractContextManager[None]:
        """The part's own style and clock."""
        return _attempt(self.line, self.style)

    def finished(self, part: Part) -> Part:
        style = self.style
        return replace(
            part,
            prompt=styled((*self.lead, *part.prompt), style),
            bare_prompt=styled((*self.lead, *part.bare_prompt), style),
            context=self.context,
            solution=styled(part.solution, style),
            faulty=part.faulty and styled([part.faulty], style)[0],
            options=tuple(replace(o, shown=styled([o.shown], style)[0]) for o in part.options),
        )


def variant(
    source: Source, index: int, seed: str = "", seconds: float | None = None
) -> tuple[Question, list[Draft]]:
    """The question as yet without its parts, and their drafts.

    Raises Unsuitable, Inconsistent or Undefined, with the line, if these numbers will not do.
    The facts and `require` lines may take `seconds` together.
    """
    values = source.values(index)
    run = _Run(values, Sheet({n: v for n, v in values.items() if not isinstance(v, Label)}), seed)
    with deadline.limited(seconds):
        for line in run.sheet.in_order(source.lines):
            with _attempt(line, run.sheet.style):
                run.take(line)
        run.finish(source)
    exact = {n: v.text if isinstance(v, Label) else to_sympy(v) for n, v in values.items()}
    return Question(source.name, run.title, index, exact, tuple(run.stem), ()), run.drafts


@contextmanager
def _attempt(line: Line, style: Mapping[str, Any]) -> Iterator[None]:
    try:
        with overriding(style), deadline.whole_question():
            yield
    except Unmentioned as error:
        raise error.at(line.place) from None
    except Undetermined as error:
        if line.keyword in ASKING:
            error.advising("To ask for its bounds, put the line `part bounds` above it.")
        raise Unsuitable(error.message, place=line.place) from None
    except ExactProbError as error:
        raise error.at(line.place) from None


@dataclass
class _Run:
    """Parts are made last, as there is no point in deriving what a `require` line rules out."""

    values: Mapping[str, Expr]
    sheet: Sheet
    seed: str
    title: str = ""
    stem: list[Block] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    opened: Line | None = None
    text: list[Block] = field(default_factory=list)
    between: list[Block] = field(default_factory=list)
    figure_at: int | None = None
    hidden: bool = False
    shown: set[Proposition] = field(default_factory=set)

    @property
    def blocks(self) -> list[Block]:
        """Under a `part` line comes its prompt; what stands elsewhere holds for all later parts."""
        return self.text if self.opened else self.between if self.drafts else self.stem

    def take(self, line: Line) -> None:
        match line.keyword:
            case "title":
                self.title = prose(line, self.sheet, self.values)
            case "text":
                words = prose(line, self.sheet, self.values)
                self.blocks.append(Paragraph(words, maths=True))
            case "hide":
                if line.text.lower() != "facts":
                    raise ParseError("The only thing that can be hidden is: hide facts")
                self.hidden = True
            case "require":
                _require(self.sheet, line)
            case "part":
                self._refuse_open_part()
                self.opened = line
            case "solution":
                self._solution(line)
            case keyword if keyword in ASKING:
                self._ask(naming.named(line)[0])
            case _:
                result = running.run(self.sheet, line, QUESTIONS)
                if result and result.heading:
                    # A section inside a question would let the page break under its number.
                    self.blocks.append(Paragraph(f"{result.heading.words}.", maths=True))
                elif result:
                    if self.figure_at is None and not self.opened:
                        self.figure_at = len(self.blocks)
                    self.blocks.extend(result.blocks)

    def _solution(self, line: Line) -> None:
        """The first such line ends a written part, and any others add to it."""
        words = Paragraph(prose(line, self.sheet, self.values), maths=True)
        if self.opened:
            self._ask(line, (words,))
        elif self.drafts and self.drafts[-1].make is part_kinds.written and not self.between:
            last = self.drafts[-1]
            request = replace(last.request, asked=(*last.request.asked, words))
            self.drafts[-1] = replace(last, request=request)
        else:
            raise ParseError(
                "A `solution` line belongs to a written part. Put it under the lines "
                "`part 3 points, written` and `text …`."
            )

    def _ask(self, line: Line, asked: Any = None) -> None:
        said = part_options(self.opened) if self.opened else PartOptions()
        make = part_kinds.MAKERS.get((str(line.keyword), said.kind))
        if make is None and line.keyword == "solution":
            raise ParseError("Only a written part has `solution` lines. Add to its line: , written")
        if make is None:
            fitting = [f"`{word}`" for word, kind in part_kinds.MAKERS if kind == said.kind]
            raise ParseError(f"A {said.kind} part takes a {' or '.join(fitting)} line.")
        if make is part_kinds.written and not self.text:
            raise ParseError("This written part asks nothing. Put a `text` line above this one.")
        population, provisos, by = self.sheet.population, list[Block](), None
        if line.keyword == "check":
            asked = self._chain(line)
        elif asked is None and make is part_kinds.written:
            asked = QUESTIONS[str(line.keyword)](self.sheet, line).blocks
        elif asked is None:
            how = "claim" if line.keyword in ("decide", "prove") else "term"
            question, by = routed(self.sheet, line)
            population, asked, provisos = posed(self.sheet, question, how)
        style = self.sheet.style
        facts = styled(self._new_facts(self.sheet.context), style)
        # The facts bring in the letters that a figure or a table uses.
        setting = self.between if self.drafts else self.stem
        at = len(setting) if self.figure_at is None else self.figure_at
        setting[at:at] = facts
        context = tuple(self.between)
        lead = (*context, *(() if self.text else provisos))
        seed = f"{self.seed} {len(self.drafts)}"
        request = Request(self.sheet.derive, population, asked, said, tuple(self.text), seed, by)
        self.drafts.append(Draft(line, make, request, style, lead, context))
        self.opened, self.text, self.between, self.figure_at = None, [], [], None

    def _chain(self, line: Line) -> Chain:
        chain = self.sheet.reader.chain(line.text, line.place)
        return replace(chain, expressions=with_numbers(chain.expressions, self.sheet.numbers))

    def _new_facts(self, context: QueryContext) -> list[Block]:
        """Unless they are hidden, a student sees each fact before the first part that needs it."""
        stated = fact_lists.stated(context)
        new, self.shown = [fact for fact in stated if fact not in self.shown], set(stated)
        return [] if self.hidden else fact_lists.fact_blocks(context, new)

    def _refuse_open_part(self) -> None:
        if self.opened and part_options(self.opened).kind == "written":
            raise ParseError(
                "This written part has no solution. Put a `solution …` line under its text.",
                place=self.opened.place,
            )
        if self.opened:
            raise ParseError(
                "This part asks nothing. Put a find, bounds, decide, prove or check line under it.",
                place=self.opened.place,
            )

    def finish(self, source: Source) -> None:
        self._refuse_open_part()
        self.sheet.finish()
        if self.between:
            raise ParseError(
                "The text after the last part of this question belongs to nothing. "
                "Move it above the line that asks.",
                place=source.lines[-1].place,
            )
        if len(self.drafts) > _MOST_PARTS:
            raise ParseError(
                f"A question may have {_MOST_PARTS} parts at most.", place=source.place
            )


def _require(sheet: Sheet, line: Line) -> None:
    if friendly := _FRIENDLY.fullmatch(line.text):
        value = sheet.population.value(sheet.read("term", line.part(*friendly.span(2))))
        size = value.q if value.is_Rational else None
        if value.is_Rational and friendly[1].lower() == "decimals":
            size = numbers.decimal_places(Fraction(value))
        met = size is not None and size <= int(friendly[4]) - (friendly[3] == "<")
    else:
        verdict = sheet.population.decide(sheet.read("claim", line))
        if verdict.status == "undecided":
            deadline.check()
            raise Undecided(verdict.reason)
        met = bool(verdict)
    if not met:
        raise Unsuitable(f"`require {line.text}` does not hold.", place=line.place)
