"""What each format gives to the checker: its maths, and the structure round it."""

import json
import zipfile

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from exactprob import documents
from exactprob.documents import formats, preambles
from exactprob.documents.pieces import cutting
from exactprob.documents.segments import Heading, Maths
from exactprob.errors import ParseError

SUM = "1 + 2 = 4"


def pieces(text, suffix=".md", kind=Maths):
    found = cutting.pieces(formats.OUTLINES[suffix](text), "notes", {})
    return [piece for piece in found if isinstance(piece, kind)]


def texts(text, suffix=".md"):
    return [" ".join(maths.text.split()) for maths in pieces(text, suffix)]


def indented(text, first, rest="    "):
    return first + text.replace("\n", "\n" + rest)


WRAPPERS = [
    *(
        lambda text, marker=marker: indented(f"Part.\n\n{text}", marker)
        for marker in ("1.  ", "a.  ", "(b) ", "#.  ", "(@) ", "iv. ", "-   ", "A)  ")
    ),
    lambda text: indented(f"Note.\n\n{text}", "[^1]: "),
    lambda text: indented(f"Rule.\n\n{text}", "Term\n\n:   "),
    lambda text: indented(f"\n\n{text}", "!!! note"),
    lambda text: indented(text, "> ", "> "),
    lambda text: f"::: {{.example}}\n{text}\n:::",
    lambda text: f"````{{prf:example}} Dice\n:label: dice\n\n{text}\n````",
    lambda text: f"<div>\n\n{text}\n\n</div>",
]


@seed(1)
@settings(max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(WRAPPERS), max_size=3),
    st.sampled_from(
        ["$%s$", "$$\n%s\n$$", r"\(%s\)", "{math}`%s`", "$`%s`$", "```{math}\n%s\n```"]
    ),
)
def test_maths_is_found_at_its_line_in_any_nest_of_blocks_and_code_is_not(wrappers, form):
    text = f"```{{r}}\n$5 = 6$\n```\n\n{form % SUM}\n\nSee `$7 = 8$`."
    for wrap in wrappers:
        text = wrap(text)
    (maths,) = pieces(text)
    line = maths.place.line + maths.text[: maths.text.index(SUM)].count("\n")
    assert SUM in text.split("\n")[line - 1]


@pytest.mark.parametrize(
    ("suffix", "text", "found"),
    [
        (".md", "Text\n\n    $1 = 2$", []),
        (".md", "It costs $5, or $7 with tax = more.", []),
        (".md", "$$\n3\n> 2\n- 1\n$$", ["$$ 3 > 2 - 1 $$"]),
        (".md", r"So \\(1 &lt; 2\\).", [r"\( 1 < 2\)"]),
        (".md", ":::{code-block} python\n$1 = 2$\n:::", []),
        (".md", "$$1 = 2\n\nThen we have $$3 = 4$$", ["$$1 = 2", "$$3 = 4$$"]),
        (".md", "- $1 = 1$\n+ $2 = 2$", ["$1 = 1$", "$2 = 2$"]),
        (".tex", r"So 0.5 $\times$ 0.2 = 0.1.", [r"0.5 $\times$ 0.2 = 0.1"]),
        (".tex", "So $0.5$ - $0.2$ = $0.3$", ["$0.5$ - $0.2$ = $0.3$"]),
        (".tex", "(see $2^3 =$ 8) Die 1 = $1/6$", ["$2^3 =$ 8", "$1/6$"]),
        (".tex", "Case 2 - $a = 1$ - $b = 2$ - 3 days", ["$a = 1$", "$b = 2$"]),
        (".tex", "$1\n% note\n= 2$", ["$1 = 2$"]),
        (".tex", r"\iffalse \fill \ifx\a\b $1$ \else $2$ \fi $3$ \else $4$ \fi", ["$4$"]),
        (".tex", r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be 1=2 \ee", [r"\[ 1=2 \]"]),
        (".rnw", "<<a>>=\nd$x = e$y\n@\n$1 = 2$", ["$1 = 2$"]),
    ],
)
def test_the_maths_that_is_found(suffix, text, found):
    assert texts(text, suffix) == found


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "So $\\frac12 = 0.3, as said."),
        ("a.tex", "\\begin{align}\n1 &= 2\n\nSo."),
        ("a.tex", "So $3$ fois $4$ = 12."),
        ("a.tex", "So $2^3$ = 2 $\\sqrt{16}$."),
        ("a.Rmd", "$1 + `r d$x` = 3$"),
        ("a.qmd", "$2 `{python} x` = 3$"),
        ("a.Rnw", "$2\\Sexpr{f({x})} = 3$"),
    ],
)
def test_what_is_open_or_computed_is_skipped(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = documents.check(tmp_path / name)
    assert found.skipped and not found.steps


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".md", "$a$\n\n1. $b$\n    (a) $c$\n    (b) $d$\n\n$e$\n\n2. $f$\n    - $g$"),
        (".md", "$a$\n\n#. $b$\n\n    **(a)** $c$\n\n    **(b)** $d$\n\n#. $f$, $g$"),
        (".tex", r"$a$\begin{enumerate}\item $b$ (a)~$c$ (b)~$d$\item $f$"
                 r"\begin{itemize}\item $g$\end{itemize}\end{enumerate}"),
        (".tex", r"$a$\begin{questions}\question $b$\begin{parts}\part $c$\part $d$\end{parts}"
                 r"\question $f$, $g$\end{questions}"),
    ],
)  # fmt: skip
def test_the_items_that_maths_lies_in(suffix, text):
    at = {maths.text[1]: maths.within for maths in pieces(text, suffix)}
    assert [len(at[letter]) for letter in "abcdfg"] == [0, 1, 2, 2, 1, 1]
    assert at["c"][:1] == at["d"][:1] == at.get("e", at["b"]) == at["b"] != at["f"] == at["g"]
    assert at["c"] != at["d"]


def test_a_display_belongs_to_the_paragraph_before_it():
    first, display, last = pieces("Take $a$:\n\n$$b$$\n\n$c$ is next.")
    assert first.paragraph == display.paragraph < last.paragraph


@pytest.mark.parametrize(
    ("suffix", "text", "is_option"),
    [
        (".md", "¿Cuánto vale?\n\na) $x = 1$\nb) $y = 2$", True),
        (".md", "Wähle.\n\n(a) $P(A) = 0.1$\n(b) $P(A) = 0.2$", True),
        (".md", "- [ ] $x = 1$\n- [x] $y = 2$", True),
        (".md", "Answerlist\n----------\n* $x = 1$\n* $y = 2$", True),
        (".tex", r"\begin{choices}\choice $x = 1$\CorrectChoice $y = 2$\end{choices}", True),
        (".md", "Solution.\n\n(a) $P(A) = 0.1$\n(b) $P(B) = 0.2$", False),
    ],
)
def test_options(suffix, text, is_option):
    assert [maths.is_option for maths in pieces(text, suffix)] == [is_option] * 2


@pytest.mark.parametrize(
    ("suffix", "text", "titles"),
    [
        (".md", "**C1.** Go\n\n*Ejercicio 3* sea\n\n**Note** that\n\n**(b)** Go",
         ["C1.", "Ejercicio 3"]),
        (".md", "::: {.columns}\n::: {#exm-dice}\n:::\n:::\n<!--\n# Old\n-->", ["exm-dice"]),
        (".md", '```{example, name="Dice"}\nGo\n```', ["example Dice"]),
        (".tex", "\\textbf{Aufgabe} Sei\n\\begin{center}\\begin{satz}", ["Aufgabe", "satz"]),
    ],
)  # fmt: skip
def test_blocks(suffix, text, titles):
    assert [heading.title.strip() for heading in pieces(text, suffix, Heading)] == titles


@pytest.mark.parametrize(
    "text",
    [
        "| x | 1 |\n|---|---|\n| $P(A|B)$ | 0.5 |",
        "x | 1\n-|-\n$P(A|B)$ | 0.5",
        "+--+--+\n| x | 1 |\n+==+==+\n| $P(A|B)$ | 0.5 |\n+--+--+",
        "x         1\n--------  ---\n$P(A|B)$  0.5",
        r"\begin{tabular}{l|p{1cm}}\hline x & 1 \\ \hline $P(A|B)$ & 0.5 \\ \hline\end{tabular}",
        "<table><tr><th>x</th><th>1</th></tr><tr><td>$P(A|B)$</td><td>0.5</td></tr></table>",
    ],
)
def test_tables(text):
    (table,) = formats.OUTLINES[".md"](text).tables
    assert [[cell.text for cell in row] for row in table] == [["x", "1"], ["$P(A|B)$", "0.5"]]
    assert all(text.startswith(cell.text, cell.offset) for row in table for cell in row)


HALF, MAIN = r"\newcommand{\half}{0.5}", r"\documentclass{book}%s\begin{document}%s\end{document}"


@pytest.mark.parametrize(
    ("name", "text", "files"),
    [
        ("s/a.Rmd", "", {"_output.yml": "f:\n  n: !expr x\n  in_header: p.tex", "p.tex": HALF}),
        ("s/a.Rmd", "", {"index.Rmd": "---\nbefore_body: p.html\n---",
                         "p.html": '<script>x = {Macros: {b: ["{#1}", 1], half: "0.5"}}</script>'}),
        ("b.Rmd", "", {"index.Rmd": "", "a.Rmd": HALF, "c.Rmd": r"\def\half{2}"}),
        ("s/a.Rmd", "", {"s/b.Rmd": HALF + "\n```{r child='a.Rmd'}\n```"}),
        ("s/a.qmd", "{{< include /_m.qmd >}}", {"_quarto.yml": "", "_m.qmd": f"$${HALF}$$"}),
        ("s/a.qmd", "", {"s/_metadata.yml": f"include-in-header:\n  text: {HALF}"}),
        ("a.md", '---\nheader-includes: ["\\\\def\\\\half{0.5}"]\n---', {}),
        ("s/a.ipynb", "", {"_config.yml": "tex:\n  macros:\n    half: ['0.5', 0]"}),
        ("s/a.md", "", {"myst.yml": "project:\n  math:\n    '\\half': '0.5'"}),
        ("a.tex", r"\documentclass{own}", {"own.cls": r"\RequirePackage{m}", "m.sty": HALF}),
        ("s/a.tex", r"\documentclass[../m.tex]{subfiles}", {"m.tex": MAIN % (HALF, "")}),
        ("s/a.tex", "% !TEX root = ../m.tex", {"m.tex": MAIN % (HALF, "")}),
        ("s/a.tex", "", {"m.tex": MAIN % (HALF, r"\input{b}\def\half{2}"), "b.tex": r"\input{s/a}",
                         "l.tex": MAIN % (r"\def\half{3}", "")}),
    ],
)  # fmt: skip
def test_macros_come_from_the_project(tmp_path, name, text, files):
    (tmp_path / "s").mkdir()
    for file, content in {**files, name: text}.items():
        (tmp_path / file).write_text(content)
    path = tmp_path / name
    body = preambles.macros_for(path, text, path.suffix.lower())[r"\half"].body
    assert [piece.text for piece in body] == ["0.5"]


def test_macros_come_from_nowhere_else(tmp_path):
    (tmp_path / "book" / ".git").mkdir(parents=True)
    (tmp_path / "outside.tex").write_text(HALF)
    (tmp_path / "book" / "_quarto.yml").write_text("a: &a [*a, *a]\nb: [")
    (tmp_path / "book" / "_output.yml").write_text("a: &a [*a, *a]")
    (tmp_path / "book" / "loop.md").write_text(f"{{{{< include loop.md >}}}}<!-- {HALF} -->")
    text = "{{< include ../outside.tex >}} {{< include loop.md >}}"
    assert not preambles.macros_for(tmp_path / "book" / "a.qmd", text, ".qmd")


def test_a_cell_closes_its_own_fence(tmp_path):
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": s} for s in ("```", f"${SUM}$", "```")
    ]
    (tmp_path / "a.ipynb").write_text(
        json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 4, "metadata": {}})
    )
    assert documents.check(tmp_path / "a.ipynb").has_wrong_step


def word_file(folder, *paragraphs):
    site = "http://schemas.openxmlformats.org"
    names = f'xmlns:w="{site}/wordprocessingml/2006/main" xmlns:m="{site}/officeDocument/2006/math"'
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    with zipfile.ZipFile(folder / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {names}><w:body>{body}</w:body></w:document>"
        )
    return folder / "a.docx"


def test_a_word_document_is_reported_by_paragraph(tmp_path):
    def run(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    choose = (
        '<m:d><m:e><m:f><m:fPr><m:type m:val="noBar"/></m:fPr>'
        f"<m:num>{run(5)}</m:num><m:den>{run(2)}</m:den></m:f></m:e></m:d>"
    )
    log = f"<m:func><m:fName>{run('ln')}</m:fName><m:e>{run(1)}</m:e></m:func>"
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>%s</w:t></w:r>'
    path = word_file(
        tmp_path,
        f"<m:oMath>{choose}{run('=')}<w:del>{run(2)}</w:del><w:ins>{run(10)}</w:ins></m:oMath>",
        f"<w:r><w:t>2</w:t></w:r>{raised % 1}{raised % 0}<w:r><w:t> = 1024</w:t></w:r>",
        f"<m:oMath>{log}{run('=')}<m:borderBox><m:e>{run(3)}</m:e></m:borderBox></m:oMath>",
        '<w:r><w:object><OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>',
    )
    found = documents.check(path)
    grades = [(checked.place.line, checked.step.grade) for checked in found.steps]
    assert grades == [(1, "exact"), (2, "exact"), (3, "wrong")]
    assert [skipped.place.line for skipped in found.skipped] == [4]


def test_a_bar_in_word_is_an_accent(tmp_path):
    x = "<m:e><m:r><m:t>x</m:t></m:r></m:e>"
    bar = f'<m:acc><m:accPr><m:chr m:val="\u0305"/></m:accPr>{x}</m:acc>'
    path = word_file(tmp_path, f"<m:oMath>{bar}<m:r><m:t>=4</m:t></m:r></m:oMath>")
    assert [given.text for given in documents.check(path).givens] == [r"\bar{x} = 4"]


def test_a_bad_word_document_is_refused(tmp_path):
    with pytest.raises(ParseError, match="limit"):
        documents.check(word_file(tmp_path, " " * 50_000_001))
    with pytest.raises(ParseError, match="not a Word document"):
        documents.check(word_file(tmp_path, "<"))


@pytest.mark.parametrize(
    "formulas",
    [
        ["$P($no rain$) = 1 - P($rain$)$"],
        [r"\(P(A\) or \(B) = 0.2\)"],
        [r"$X \sim$ Bin$(4, p)$"],
        [r"$X \sim$ Poisson(2)"],
        [r"\ensuremath{\frac{1}{2} = 0.5}"],
        ["$x = (0, 1]$", "$y = (2)$"],
        ["$x = (1$", "$y = (2)$"],
    ],
)
def test_a_formula_is_whole_however_it_is_delimited(formulas):
    assert texts(f"So {' and '.join(formulas)} here.", ".tex") == formulas


def test_an_environment_is_a_macro_too(tmp_path):
    notes = tmp_path / "notes.tex"
    notes.write_text("\\newenvironment{half}[1]{\\frac{#1}{2}}{}\n\n$\\half{6} = 4$")
    assert [step["grade"] for step in documents.check(notes).json()["steps"]] == ["wrong"]


def test_a_macro_among_words_is_no_side_of_a_step(tmp_path):
    notes = tmp_path / "notes.tex"
    notes.write_text("\\def\\top{9}\n\n\\[ P(A) = \\text{share between 2 and \\top} = 0.3 \\]")
    assert "wrong" not in [step["grade"] for step in documents.check(notes).json()["steps"]]
