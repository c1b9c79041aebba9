"""The class in docs/laws.md, dropped into a copy of the package, is a law everywhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import exactprob

MANUAL = Path(__file__).parents[2] / "docs" / "laws.md"
WORKING = {
    "E[X]": "= 3 * 2 / (3 - 1) = 3 # the mean of a Pareto distribution: X ~ Pareto(2, 3)",
    "Var(X)": "= 3 * 2^2 / ((3 - 1)^2 * (3 - 2)) # the variance of a Pareto distribution",
    "density(X, 4)": "= 3 * 2^3 / 4^4 # the Pareto density: X ~ Pareto(2, 3) = 3/32",
    "P(X > 4)": "= (2/4)^3 # the Pareto distribution function: X ~ Pareto(2, 3) = 1/8",
    "quantile(X, 7/8)": "= 2 / (1 - 7/8)^(1/3) = 4 # inverting the cdf",
    "E[X | X > 5]": "= 15/2",
    "E[H]": "= oo - 1 = oo",
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with-pareto")
    shutil.copytree(Path(exactprob.__file__).parent, folder / "exactprob")
    (source,) = re.findall(r"```python\n(.*?class Pareto.*?)```", MANUAL.read_text("utf-8"), re.S)
    (folder / "exactprob" / "laws" / "pareto.py").write_text(source, "utf-8")

    def run(*arguments):
        settings = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
        return " ".join((done.stdout + done.stderr).split())

    return run


def test_a_worksheet_reads_it_and_prints_its_formulas(python, tmp_path):
    lines = ["X ~ Pareto(2, 3)", "H ~ Pareto(1, 1/2)", *[f"find {term}" for term in WORKING]]
    (tmp_path / "sheet.prob").write_text("\n".join(lines), "utf-8")
    printed = python("-m", "exactprob", "solve", tmp_path / "sheet.prob")
    assert [term for term, working in WORKING.items() if working not in printed] == [], printed


def test_python_gets_its_constructor_with_its_checks(python):
    script = """
import inspect
from exactprob import Population, Variable
from exactprob.laws import Pareto
law = Pareto(2, shape=3)
print(inspect.signature(Pareto).parameters.keys(), law, law.latex())
print(Population(Variable("X").follows(law)).derive("P(3 < X < 4)").verify())
Pareto(2, -1)
"""
    printed = python("-c", script)
    assert printed.startswith("odict_keys(['scale', 'shape']) Pareto(2, 3) ")
    assert "{Pareto}(2, 3) True" in printed
    assert printed.endswith("its shape must be positive, not -1.")
