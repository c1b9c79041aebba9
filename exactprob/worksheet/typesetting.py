"""A solved worksheet as a whole LaTeX document, and that as a PDF."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from exactprob.errors import Misuse
from exactprob.printing.blocks import PAGE_BREAKS, Block, Format, page
from exactprob.printing.escaping import latex_prose
from exactprob.printing.pages import Page
from exactprob.printing.style import overriding
from exactprob.worksheet.results import Result

TEX_SECONDS = 120
_JOB, _MOST_RUNS = "exactprob-sheet", 3
_PACKAGES = r"""\usepackage[T1]{fontenc}
\usepackage{lmodern,amsmath,amssymb,booktabs,tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt plus 2pt}
\emergencystretch=3em"""
_SLIDES = r"""\usefonttheme[onlymath]{serif}
\setbeamertemplate{navigation symbols}{}
% What is taller than a slide is made smaller.
\newsavebox{\slidebox}
\newenvironment{fitted}{\begin{lrbox}{\slidebox}\begin{minipage}[b]{\linewidth}\parskip=6pt}
  {\end{minipage}\end{lrbox}\centering\ifdim\ht\slidebox>0.8\textheight
   \resizebox{!}{0.8\textheight}{\usebox{\slidebox}}\else\usebox{\slidebox}\fi}"""
_SLIDE_WIDTH, _SLIDE_ROWS = 100, 8


def macros(results: Iterable[Result]) -> str:
    """A definition for each form of each named answer, good in text and in maths."""
    found = [pair for result in results for pair in result.record.get("macros", {}).items()]
    return "\n".join(rf"\def\{name}{{\ensuremath{{{maths}}}}}" for name, maths in found)


def body(results: Sequence[Result], form: Format) -> str:
    """The results one under another, with the comments that let `exactprob check` grade them."""
    written = []
    for section, sheet in _sections(results):
        with sheet:
            written.append(page([block for x in section for block in _blocks(x, form)], form))
    return "\n\n".join(filter(None, written))


def _blocks(result: Result, form: Format) -> tuple[Block, ...]:
    return result.blocks if form == "text" else (*result.setting, *result.blocks)


def _sections(
    results: Iterable[Result], *, is_slide: bool = False
) -> Iterator[tuple[list[Result], Page]]:
    """Letters are introduced afresh after a title or a `reset`."""
    sections: list[list[Result]] = []
    for result in results:
        is_title = result.heading and not result.heading.minor
        if not sections or is_title or result.habits is not sections[-1][-1].habits:
            sections.append([])
        sections[-1].append(result)
    for section in sections:
        glossary = section[0].habits.glossary()
        yield section, Page(comments=True, public=True, is_slide=is_slide, glossary=glossary)


def article(results: Sequence[Result]) -> str:
    preamble = [r"\documentclass{article}", _PACKAGES, PAGE_BREAKS]
    return _document([*preamble, macros(results)], body(results, "latex") or r"\null")


def beamer(results: Sequence[Result]) -> str:
    """A frame for each question, under the heading and text above it."""
    frames, titles = list[str](), ["", "{}"]
    for section, sheet in _sections(results, is_slide=True):
        with overriding({"width": _SLIDE_WIDTH}), sheet:
            frames += _frames(section, titles)
    preamble = [r"\documentclass[10pt,aspectratio=169]{beamer}", _PACKAGES, _SLIDES]
    return _document([*preamble, macros(results)], "\n\n".join(frames) or _frame("{}", ""))


def _document(preamble: list[str], body: str) -> str:
    return "\n".join([*filter(None, preamble), r"\begin{document}", body, r"\end{document}"])


def _frames(results: Iterable[Result], titles: list[str]) -> Iterator[str]:
    """A title heads its frames, and a population named under it is their subtitle.

    `titles` keeps the last title, and the heading in force, from one section to the next.
    """
    (section, title), waiting = titles, list[Block]()
    for result in results:
        if result.heading:
            yield from [_frame(title, page(waiting, "latex"))] * bool(waiting)
            words = f"{{{latex_prose(result.heading.words)}}}"
            title, waiting = section * result.heading.minor + words, []
            section = section if result.heading.minor else words
            titles[:] = section, title
            continue
        waiting += _blocks(result, "latex")
        if result.kind == "answers" and result.record["value"] is not None:
            above = page(waiting[:-1], "latex")
            for part in _screenfuls(waiting[-1].latex(reveal=True)):  # type: ignore[call-arg]
                yield _frame(title, f"{above}\n\n{part}".strip())
                above, waiting = "", []
        elif result.kind or len(page(waiting, "text").splitlines()) > 2 * _SLIDE_ROWS:
            yield _frame(title, page(waiting, "latex"))
            waiting = []
    yield from [_frame(title, page(waiting, "latex"))] * bool(waiting)


def _screenfuls(working: str) -> list[str]:
    """Cut between calculations, each of which keeps the words that lead to it."""
    parts = [""]
    for calculation in re.split(r"(?<=\\end\{align\*\}\n)(?=(?s:.*)\\begin\{align)", working):
        if parts[-1] and len(_slides(parts[-1] + calculation)) > _SLIDE_ROWS:
            parts.append("")
        parts[-1] += calculation
    return parts


def _slides(body: str) -> set[int]:
    return set(map(int, re.findall(r"\\uncover<(\d+)->", body)))


def _frame(title: str, body: str) -> str:
    shown = f"<{min(slides)}-{max(slides)}>" if (slides := _slides(body)) else ""
    opening = rf"\begin{{frame}}{shown}[t]{title}\begin{{fitted}}"
    return f"{opening}\n{body}\n\\end{{fitted}}\\end{{frame}}"


def pdf(document: str, template: Path | None = None) -> bytes:
    """TeX may run no program, and open no file by a path that leaves its folder.

    A document made from a `template` also finds the files beside that, such as a logo. It is
    run again while its references change.
    """
    program = shutil.which("pdflatex")
    if program is None:
        raise Misuse(
            "A PDF needs pdflatex, which is not on the PATH.\n"
            "Install TeX Live or MiKTeX, or write a .tex file and compile it elsewhere."
        )
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", _JOB]
    confined = os.environ | {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    if template:
        places = [".", str(template.resolve().parent), os.environ.get("TEXINPUTS", "")]
        confined["TEXINPUTS"] = os.pathsep.join(places)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"{_JOB}.tex").write_text(document, "utf-8")
        for _ in range(_MOST_RUNS if template or r"\label{" in document else 1):
            try:
                run = subprocess.run(
                    command, cwd=folder, env=confined, stdin=subprocess.DEVNULL,
                    capture_output=True, timeout=TEX_SECONDS, encoding="utf-8", errors="replace",
                )  # fmt: skip
            except subprocess.TimeoutExpired:
                raise Misuse(
                    f"pdflatex was stopped after {TEX_SECONDS} s, and no PDF was written.\n"
                    "Look for a macro that calls itself, or write a .tex file and compile that."
                ) from None
            if run.returncode or not Path(folder, f"{_JOB}.pdf").exists():
                raise _failure(run.stdout, template)
            if not re.search("(?i)rerun|run latex again|undefined references", run.stdout):
                break
        return Path(folder, f"{_JOB}.pdf").read_bytes()


def _failure(log: str, template: Path | None) -> Misuse:
    said = re.findall(r"(?m)^(?:! (?! ==>|Emergency)|l\.\d+ ).*", log)[:2]
    what = f"the template {template}, or the maths" if template else "the maths"
    advice = f"Correct {what} in the sheet's text, or install the package named above."
    return Misuse("pdflatex failed, and no PDF was written:", *said, advice)
