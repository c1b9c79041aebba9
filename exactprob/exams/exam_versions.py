"""An exam: versions of some questions, in every format."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactprob import printing
from exactprob.algebra.runtime.progress import tracked
from exactprob.errors import ExactProbError, Misuse, ParseError
from exactprob.exams import folders, keys
from exactprob.exams.marking.answer_outcomes import Share, Shares
from exactprob.exams.online import moodle, qti
from exactprob.exams.paper import Version, counted
from exactprob.exams.printed import exam_class, markdown, templates
from exactprob.exams.setting import selection, sources
from exactprob.exams.stored.versions import stored_versions
from exactprob.model.scope import did_you_mean
from exactprob.printing.records import json_text
from exactprob.readers.text import read_text, shown
from exactprob.worksheet import typesetting

if TYPE_CHECKING:
    from exactprob.exams.classes.marks import Marks

File = str | os.PathLike[str]

FORMATS = ("latex", "pdf", "markdown", "moodle", "qti", "json")
MOST_VERSIONS = 1_000


class Exam:
    """Different, valid versions of the questions in `sheets`; the same for the same `seed`.

    A sheet is a path, or the text of a worksheet if it has more than one line.

    >>> exam = Exam('''
    ... vary p in {0.1, 0.2, 0.3}
    ... P(A) = p
    ... find P(not A)
    ... ''', versions=3, seed=1)
    >>> sorted(version.parts["1"].value for version in exam.versions)
    [7/10, 4/5, 9/10]
    """

    versions: tuple[Version, ...]
    seed: int
    title: str
    _sheets: list[tuple[str, str]]
    _style: printing.Style

    def __init__(
        self, *sheets: File, versions: int = 1, seed: int = 0, title: str = "Exam"
    ) -> None:
        if type(versions) is not int or not 1 <= versions <= MOST_VERSIONS or type(seed) is not int:
            raise Misuse(f"Give from 1 to {MOST_VERSIONS:,} versions, and a whole number as seed.")
        if not sheets:
            raise Misuse("An exam needs at least one worksheet.")
        texts = [_sheet(sheet) for sheet in sheets]
        found, instructions = sources.read(texts)
        self._begin(texts, seed, title, selection.chosen(found, versions, seed, instructions))

    def _begin(
        self, sheets: list[tuple[str, str]], seed: int, title: str, versions: tuple[Version, ...]
    ) -> None:
        style = printing.current_style()
        vars(self).update(_sheets=sheets, _style=style, seed=seed, title=title, versions=versions)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("An Exam cannot be changed. Make a new one.")

    @classmethod
    def from_key(cls, path: File) -> Exam:
        """The exam as its key.json records it. The engine must confirm each answer."""
        path = Path(path, "key.json") if os.path.isdir(path) else path
        try:
            key = json.loads(read_text(path, most=None))
            if key["format"] > keys.FORMAT:
                raise ParseError(f"{shown(path)} needs a newer exactprob. Upgrade it.")
            sheets = [(sheet["file"], sheet["text"]) for sheet in key["sheets"]]
            exam = object.__new__(cls)
            with printing.set_style(**key["style"]):
                versions = stored_versions(key["versions"], sheets, shown(path))
                exam._begin(sheets, key["seed"], str(key["title"]), versions)
            return exam
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            if isinstance(error, ExactProbError):
                raise
            raise ParseError(
                f"{shown(path)} is not an exam's key. Give the key.json of `exactprob exam`."
            ) from None

    def latex(self, *, solutions: bool = False, template: File | None = None) -> str:
        """All versions as one document of the `exam` class, or in a `template` of one's own."""
        frame = templates.read(template)
        return exam_class.document(self.versions, self.title, solutions=solutions, template=frame)

    def markdown(self, *, solutions: bool = False) -> str:
        """All versions as one document for Quarto."""
        return markdown.document(self.versions, self.title, solutions=solutions)

    def moodle(self) -> str:
        """Moodle XML."""
        return moodle.document(self.versions, self.title)

    def qti(self) -> str:
        """The QTI 1.2 assessment; `write` also packs it for Canvas."""
        return qti.document(self.versions, self.title)

    def json(self) -> dict[str, Any]:
        """The key, with the worksheets that it came from."""
        return {
            "format": keys.FORMAT,
            "title": self.title,
            "seed": self.seed,
            "versions": [keys.version_record(version) for version in self.versions],
            "style": asdict(self._style),
            "sheets": [{"file": Path(file).name, "text": text} for file, text in self._sheets],
        }

    def write(
        self, folder: File, *, format: str = "latex", template: File | None = None
    ) -> list[Path]:
        """Writes the exam, key.json and answers.csv, and gives their paths.

        `template` is a .tex file, for the formats latex and pdf. A folder that holds anything
        but an earlier exam, untouched, is refused.
        """
        frame = template_for(format, template)
        folders.require_replaceable(folder)
        texts = {"key.json": json_text(self.json()), "answers.csv": keys.answers_csv(self.versions)}
        packed = {}
        if format == "latex":
            texts |= self._papers(partial(exam_class.document, template=frame), "tex")
        elif format == "pdf":
            papers = self._papers(partial(exam_class.document, template=frame), "pdf")
            for name in tracked(list(papers), "PDFs made"):
                packed[name] = typesetting.pdf(papers[name], frame.path)
        elif format == "markdown":
            texts |= self._papers(markdown.document, "md")
        elif format == "moodle":
            texts["moodle.xml"] = self.moodle()
        elif format == "qti":
            texts["qti.xml"] = self.qti()
            packed["qti.zip"] = qti.package(texts["qti.xml"])
        files = {name: text.encode() for name, text in sorted(texts.items())} | packed
        folders.write(folder, files)
        return [Path(folder, name) for name in files]

    def _papers(self, document: Callable[..., str], suffix: str) -> dict[str, str]:
        width = max(len(str(len(self.versions))), 2)
        return {
            f"{name}-{version.number:0{width}}.{suffix}": document(
                [version], self.title, solutions=name == "key"
            )
            for version in tracked(self.versions, "versions written")
            for name in ("exam", "key")
        }

    def mark(
        self, answers: File, *more: File, follow_through: Share = 0, method: Share = 0
    ) -> Marks:
        """Marks the typed answers in an export, or in several as one class.

        A wrong answer earns a share of its points, such as "50%", if it follows from a wrong
        earlier part, or if its method is right.
        """
        from exactprob.exams.classes import marks

        with printing.set_style(**asdict(self._style)):
            return marks.marked(
                self.versions, self.title, [answers, *more], Shares.of(follow_through, method)
            )

    def __repr__(self) -> str:
        questions = counted(len(self.versions[0].questions), "question")
        return f"Exam: {counted(len(self.versions), 'version')} of {questions}"

    def _repr_markdown_(self) -> str:
        first = markdown.document(self.versions[:1], self.title, solutions=False)
        return f"{self!r}. The first:\n\n" + first.split("\n\n", 1)[1]


def _sheet(sheet: File) -> tuple[str, str]:
    if isinstance(sheet, str) and "\n" in sheet:
        return "question", sheet
    return shown(sheet), read_text(sheet)


def template_for(format: str, path: File | None) -> templates.Template:
    """Refuses a format that does not exist, and a template that it cannot use."""
    if format not in FORMATS:
        hint = did_you_mean(str(format), FORMATS)
        raise Misuse(f"There is no format {format}.{hint}\nChoose from {', '.join(FORMATS)}.")
    if path is not None and format not in ("latex", "pdf"):
        raise Misuse(f"A template is for the formats latex and pdf. Leave it out for {format}.")
    return templates.read(path)
