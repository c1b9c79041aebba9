"""Holds output against the programs that will set it: pdflatex and KaTeX."""

import json
import re
import subprocess
from pathlib import Path

_PREAMBLE = r"\documentclass{article}\usepackage{amsmath,amssymb,booktabs,tikz}\allowdisplaybreaks"
_MATHS = re.compile(
    r"\\\$|\$\$(.+?)\$\$|\$((?:\\.|[^$\\])+)\$|(\\begin\{align\*\}.+?\\end\{align\*\})", re.DOTALL
)
_KATEX = """
const katex = require(process.argv[1]);
for (const maths of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  try { katex.__parse(maths, {displayMode: true, strict: false}); }
  catch (error) { console.log(error.message); }
}
"""


def compile_latex(program, folder, bodies):
    """Sets the bodies as one article, which must have no error and no overfull line."""
    source = "\n".join([_PREAMBLE, r"\begin{document}", "\n\n".join(bodies), r"\end{document}"])
    (folder / "page.tex").write_text(source, "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    log = run.stdout.decode("utf-8", "replace")
    assert run.returncode == 0, log[-1500:]
    lines = source.splitlines()
    overfull = re.findall(r"Overfull \\hbox \((\S+) too wide\).*?(\d+)$", log, re.MULTILINE)
    assert not overfull, [(by, lines[max(int(at) - 6, 0) : int(at)]) for by, at in overfull[:3]]
    return folder / "page.pdf"


def parse_in_katex(program, bodies):
    """KaTeX must know all the maths in the bodies, which are Markdown or LaTeX."""
    formulas = ["".join(groups) for body in bodies for groups in _MATHS.findall(body)]
    package = Path(program("katex")).resolve().parent
    command = [program("node"), "-e", _KATEX, str(package)]
    run = subprocess.run(
        command, input=json.dumps(formulas), capture_output=True, encoding="utf-8", timeout=300
    )
    assert formulas
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
