"""Runs the examples of the README and the manual."""

import doctest
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from exactprob import set_style, worksheet
from exactprob.exams import Exam
from exactprob.figures.figure_lines import QUESTIONS
from exactprob.printing.blocks import page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path):
    return MarkdownIt().parse(path.read_text("utf-8"))


SHEETS = [
    pytest.param(block.content, after, id=f"{path.name}:{block.map[0] + 1}")
    for path in PAGES
    for found in [blocks(path)]
    for block, after in zip(found, [*found[1:], None], strict=True)
    if block.info == "prob"
]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_python_examples_and_links(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "\n".join(block.content for block in blocks(path) if block.info == "pycon")
    test = doctest.DocTestParser().get_doctest(source, {}, path.name, str(path), 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    with set_style():
        assert doctest.DocTestRunner(optionflags=flags).run(test).failed == 0
    for link in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", path.read_text("utf-8")):
        assert (path.parent / link).exists(), link


@pytest.mark.parametrize(("sheet", "after"), SHEETS)
def test_worksheets(sheet, after):
    if re.search("^(vary|part) ", sheet, re.MULTILINE):
        assert Exam(sheet).versions[0].parts
        return
    results = worksheet.solve(sheet, None, QUESTIONS)
    printed = page([block for result in results for block in result.blocks], "text")
    if after is not None and after.info == "text":
        assert printed.strip() == after.content.strip()
