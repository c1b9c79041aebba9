"""The page that is being typeset: its letters, and its comments for the checker."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, Token
from dataclasses import dataclass, field
from typing import Self

from exactprob.model.scope import Scope
from exactprob.model.terms import Among
from exactprob.printing.remarks import NOTE, comment, digest, numbers_in
from exactprob.printing.style import Style
from exactprob.printing.textbook.glossary import Glossary
from exactprob.printing.textbook.prose import Prose, Typeset, set_in
from exactprob.printing.textbook.symbols import Textbook

_SIGN = re.compile(r"[=<>≈]|\\(?:sim|approx|[lg]e)\b")
_open: ContextVar["Page | None"] = ContextVar("the page that is being typeset", default=None)


@dataclass
class Page:
    """All that is typeset inside its `with` block shares one set of letters.

    Only with `comments` is anything written for the checker, and the facts only if they are
    `public` too. `facts` are those that the comments have put in force. Slides, being set
    many times over, cannot leave their numbering to LaTeX.
    """

    comments: bool = False
    public: bool = False
    is_slide: bool = False
    glossary: Glossary = field(default_factory=Glossary)
    facts: Sequence[str] | None = None
    _tokens: list[Token["Page | None"]] = field(default_factory=list)

    def __enter__(self) -> Self:
        self._tokens.append(_open.set(self))
        return self

    def __exit__(self, *raised: object) -> None:
        _open.reset(self._tokens.pop())

    def introductions(self) -> Prose:
        return self.glossary.introductions()

    def _under(self, remarks: Sequence[str], typeset: str, form: Typeset) -> str:
        lines = "\n".join(comment(said, form) for said in remarks if self.comments)
        return lines + ("\n" if form == "latex" else "\n\n") + typeset if lines else typeset

    def told(self, typeset: str, form: Typeset) -> str:
        """Sentences, facts or a table, whose numbers the checker compares and no more."""

        def marked(paragraph: str) -> str:
            numbers = [number[0] for number in numbers_in(paragraph)]
            is_plain = not numbers and not _SIGN.search(paragraph)
            return self._under([] if is_plain else [" ".join(["told", *numbers])], paragraph, form)

        return "\n\n".join(map(marked, typeset.split("\n\n")))

    def introduced(self, typeset: str, form: Typeset) -> str:
        """With the sentences for its new letters before it."""
        due = self.introductions()
        return f"{self.told(set_in(due, form), form)}\n\n{typeset}" if due else typeset

    def working(self, display: str, form: Typeset, conditions: Sequence[str]) -> str:
        """A display that the checker grades."""
        readings, self.glossary.readings = self.glossary.readings, {}
        remarks = [
            f"read {printed} as {plain}"
            for printed, plain in readings.items()
            if printed.partition("#")[0].removesuffix("(").removesuffix(r"\left") in display
        ]
        mark = f"follows [{digest(display)}]" if self.public else "working"
        noted = [number[0] for number in numbers_in(" ".join(NOTE.findall(display)))]
        mark += f" noting {' '.join(noted)}" * bool(noted)
        mark += f" when {'; '.join(conditions)}" * bool(conditions)
        return self._under([*remarks, mark], display, form)

    def assuming(self, facts: Sequence[str], typeset: str, form: Typeset) -> str:
        """Under the comments that put these facts, and no others, in force."""
        known, self.facts = self.facts, facts
        goes_on = known is not None and list(facts[: len(known)]) == list(known)
        return self._under(
            facts[len(known or ()) :] if goes_on else ["reset", *facts], typeset, form
        )


def is_open() -> bool:
    return _open.get() is not None


@contextmanager
def current_page(*, comments: bool = False) -> Iterator[Page]:
    """The page that is open, or else a new one."""
    with _open.get() or Page(comments) as page:
        yield page


def printer(scope: Scope | None, style: Style | None, among: Among) -> Textbook:
    """One that takes its letters from the open page, if there is one."""
    return Textbook(scope, style, among, (_open.get() or Page()).glossary)
