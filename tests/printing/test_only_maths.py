"""Between a user's dollar signs, mathematics gets through and nothing else."""

import subprocess

import pytest
from click.testing import CliRunner

from exactprob import ParseError
from exactprob.cli import main
from exactprob.exams import Exam
from exactprob.printing.escaping import latex_prose, latex_text, markdown_prose
from exactprob.worksheet.macro_expansion import expanded

ORDINARY = [
    r"$\Pr(A \mid B) = \dfrac{\mathbb{P}(A \cap B)}{\mathbb P(B)} \approx 12.5\%$",
    r"$X_1, \dots, X_n \overset{\text{iid}}{\sim} \mathcal{N}(\mu, \sigma^2)$",
    r"$$f(x) = \begin{cases} \lambda e^{-\lambda x} & \text{if $x \geqslant 0$} \\ 0 \end{cases}$$",
    r"$\left\{\sum_{\substack{i < j \\ j \le n}} \binom{n}{k}\right\}\,\int_0^\infty\!\mathrm{d}x$",
    r"$A \perp\!\!\!\perp B \iff \operatorname{Cov}(\mathbf{1}_A, \bar{X}) \xrightarrow{d} 0$",
    r"$\begin{pmatrix} 1 & 0 \end{pmatrix} \text{ if $n$ is odd, \textbf{caf\'e}}\ \square$",
]
NOT_MATHS = [
    r"$\input{secret}$", r"$$\include{secret}$$", r"$\immediate\write18{ls}$", r"$\url{a}$",
    r"$\csname input\endcsname{secret}$", r"$\catcode`!=0 !input{secret}$", r"$\href{a}{b}$",
    r"$^^5cinput{secret}$", r"$\^^69nput{secret}$", r"$\def\a{b}$", r"$\begin{input}{secret}$",
    r"$\begin {input}{secret}$", r"$\begin\relax{cases}$", r"$\end{document}$", r"$\@input{a}$",
    r"$\text{\input{secret}}$", r"$\text{$\input{secret}$}$", r"$\\\input{secret}$", r"$a}$",
    r"${a$", r"$$a$ b$$", "$a\x01b$",
]  # fmt: skip
SMUGGLED = [
    "\\newcommand{\\a}{\\input{secret}}\ntext $\\a$",
    "\\let\\alpha\\input\ntitle $\\alpha{secret}$",
    "\\def\\a#1{#1{input}}\ntext $\\a\\begin{secret}$",
    "\\def\\a{^}\ntext $\\a\\a5cinput{secret}$",
    "\\def\\a{\\a\\a}\ntext $\\a$",
]
MACROS = r"""\newcommand{\given}{\mid}  # a comment, 100% of it {
\newcommand{\p}[2][P]{#1(#2)} \input{secret}
\DeclareMathOperator*{\argmax}{arg\,max} % \def\given{wrong}
\let\oldPr\Pr \renewcommand{\Pr}{\oldPr\nolimits}
\def\unused{\input{secret}}
\def\bb#1{\mathbb#1}
"""


def solve(sheet, *options):
    return CliRunner().invoke(main, ["solve", "-", *map(str, options)], input=sheet)


@pytest.mark.parametrize("write", [latex_prose, markdown_prose])
def test_ordinary_maths_stays_as_typed(write):
    assert [write(maths) for maths in ORDINARY] == ORDINARY
    assert write("$50% of #A$") == r"$50\% of \#A$"


@pytest.mark.parametrize("write", [latex_prose, markdown_prose])
@pytest.mark.parametrize("maths", NOT_MATHS)
def test_all_else_is_refused(maths, write):
    with pytest.raises(ParseError):
        write(f"So {maths}.")


def test_every_label_that_we_set_counts_as_maths():
    for code in [*range(0x500), *range(0x2000, 0x2800)]:
        note = rf"$\text{{a{latex_text(chr(code))}b}}$"
        assert latex_prose(note) == note


def test_maths_in_markdown_opens_no_tag_shortcode_or_code():
    written = markdown_prose("$<b>$ ${{< env HOME >}}$ $`r 1`$")
    assert written == "$< b>$ ${ {< env HOME >}}$ $` r 1`$"


@pytest.mark.parametrize("form", ["latex", "article", "beamer", "markdown"])
@pytest.mark.parametrize("sheet", SMUGGLED)
def test_a_macro_smuggles_nothing(sheet, form):
    run = solve(sheet, "--format", form)
    assert run.exit_code == 2 and run.stderr.startswith("<stdin>:2:")
    assert "secret" not in run.stdout


@pytest.mark.parametrize("line", ["text", "title", "question"])
@pytest.mark.parametrize("form", ["latex", "markdown"])
def test_nor_does_an_exam(line, form):
    with pytest.raises(ParseError, match="input"):
        getattr(Exam(f"{line} $\\input{{secret}}$\nP(A) = 0.5\nfind P(not A)"), form)()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"$\p{A \given B}$ for \$5", r"$P(A \mid B)$ for \$5"),
        (r"$\p[Q]{\p A}$", "$Q(P(A))$"),
        (r"$\argmax_p \Pr_p$", r"$\operatorname*{arg\,max}_p \Pr\nolimits_p$"),
        (r"$$\bb R$$ or \given", r"$$\mathbb R$$ or \given"),
    ],
)
def test_a_sheets_macros_are_written_out(typed, meant):
    assert expanded(typed, MACROS) == meant


@pytest.mark.parametrize("form", ["article", "beamer"])
def test_plain_pdflatex_sets_the_maths_and_no_other_file(form, program, tmp_path):
    (tmp_path / "secret.tex").write_text("LEAKED")
    prose = "".join(f"text {maths}\n" for maths in ORDINARY)
    sheet = f"{MACROS}P(A) = 0.5\nfind P(A) as half\ntitle $\\p{{A}} = \\halfRounded$\n{prose}"
    assert solve(sheet, "--format", form, "--out", tmp_path / "a.tex").exit_code == 0
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    shown = subprocess.check_output([program("pdftotext"), tmp_path / "a.pdf", "-"], text=True)
    assert "is odd" in shown and "LEAKED" not in shown and "comment" not in shown
