"""The LaTeX document around an exam's questions: ours, or a template of the user's own."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from exactprob.errors import ParseError, Place
from exactprob.printing.blocks import PAGE_BREAKS
from exactprob.readers.text import read_text, shown

_COMMENT = r"\\[\\%]|%.*"
_GAP = re.compile(rf"{_COMMENT}|\{{\{{ *(questions|instructions|title|version|points) *\}}\}}")
_DOCUMENT = re.compile(rf"{_COMMENT}|(\\(?:begin|end) *\{{document\}})")
_PARAGRAPHS = ("questions", "instructions")

_NEEDED = r"""\usepackage{amsmath,booktabs,tikz}
\ifdefined\mathbb\else\usepackage{amssymb}\fi
\emergencystretch=3em"""
_FOR_OTHER_CLASSES = r"""% What the questions use of the exam class, unless this class has it.
\newcommand{\exampoints}[1][0]{\item\ifdim#1pt>0pt
  (#1 point\ifdim#1pt=1pt\else s\fi) \fi\ignorespaces}
\ifdefined\printanswers\else
\expandafter\newif\csname ifprintanswers\endcsname\def\printanswers{\printanswerstrue}
\newcounter{examquestion}\newcounter{exampart}\newcounter{examchoice}
\def\questions{\list{\arabic{examquestion}.}{\usecounter{examquestion}}\let\question\exampoints}
\def\parts{\list{(\alph{exampart})}{\usecounter{exampart}}\let\part\exampoints}
\def\choices{\list{\Alph{examchoice}.}{\usecounter{examchoice}\itemsep=0pt}%
  \let\choice\item\def\CorrectChoice{\item$\checkmark$ }}
\let\endquestions\endlist\let\endparts\endlist\let\endchoices\endlist
\def\solution{\par\noindent\textbf{Solution:} }\let\endsolution\par
\fi"""
_UNBOXED = (
    r"\renewenvironment{TheSolution}{\par\smallskip\solutiontitle\ignorespaces}{\par\medskip}"
)
"""The exam class sets even an unframed solution in a box, which can overrun the page."""
_OURS = r"""\documentclass[11pt]{exam}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\unframedsolutions
\pagestyle{foot}
\footer{}{Version {{version}}, page \thepage}{}
\begin{document}
\begin{center}
{\Large\bfseries {{title}}\par}
\medskip Version {{version}} \qquad {{points}}
\end{center}
\ifprintanswers\else\bigskip\noindent Name: \hrulefill\par\bigskip\fi
{{instructions}}
{{questions}}
\end{document}"""


@dataclass(frozen=True)
class Template:
    """What stands before \\begin{document}, and what stands after it, once for each version."""

    preamble: str
    body: str
    path: Path | None = None

    @property
    def is_exam_class(self) -> bool:
        return bool(re.search(r"(?m)^\s*\\documentclass\s*(\[[^\]]*\])?\s*\{exam\}", self.preamble))

    def filled(self, versions: Sequence[Mapping[str, str]], *, solutions: bool) -> str:
        """Each mapping has the LaTeX for the gaps of one version."""
        shared = {**versions[0], "version": r"\examversion"}
        lines = [
            rf"\def\examversion{{{versions[0]['version']}}}",
            _filled(self.preamble, shared).rstrip("\n"),
            _NEEDED,
            PAGE_BREAKS,
            *[_FOR_OTHER_CLASSES] * (not self.is_exam_class),
            *[r"\printanswers"] * solutions,
            *[_UNBOXED] * (solutions and self.path is None),
            r"\begin{document}",
            "\n\\clearpage\\setcounter{page}{1}\n".join(map(self._version, versions)),
            r"\end{document}",
        ]
        return "\n".join(lines) + "\n"

    def _version(self, gaps: Mapping[str, str]) -> str:
        """A paper cannot do without its number and its instructions, so they are never left out."""
        placed = _gaps(self.preamble) | _gaps(self.body)
        front = [rf"\par\noindent Version {gaps['version']}\par"] * ("version" not in placed)
        front += [gaps["instructions"]] * ("instructions" not in placed)
        whole = {**gaps, "questions": "\n".join([*front, gaps["questions"]])}
        return rf"\def\examversion{{{gaps['version']}}}" + _filled(self.body, whole).rstrip("\n")


def _gaps(text: str) -> set[str]:
    return set(_GAP.findall(text))


def _filled(text: str, gaps: Mapping[str, str]) -> str:
    """Words keep a pair of braces, so that \\title{{title}} works."""

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return gaps[match[1]] if match[1] in _PARAGRAPHS else f"{{{gaps[match[1]]}}}"

    return _GAP.sub(fill, text)


def read(path: str | os.PathLike[str] | None) -> Template:
    """Ours, if there is no `path`."""
    text, place = (_OURS, None) if path is None else (read_text(path), Place(shown(path)))
    marks = [match for match in _DOCUMENT.finditer(text) if match[1]]
    if len(marks) < 2:
        raise ParseError(
            "A template is a whole LaTeX document.\n"
            "Give it \\documentclass, \\begin{document} and \\end{document}.",
            place=place,
        )
    body = text[marks[0].end() : marks[1].start()]
    if "questions" not in _gaps(body):
        raise ParseError(
            "This template has no place for the questions.\n"
            "Put {{questions}} where they go, after \\begin{document} and outside any comment.",
            place=place and place.after(text[: marks[0].start()]),
        )
    return Template(text[: marks[0].start()], body, None if path is None else Path(path))
