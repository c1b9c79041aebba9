"""No file of the source imports itself, at any remove: not for a type, nor inside a function."""

import ast
import graphlib
from pathlib import Path

import exactprob

TOP = Path(exactprob.__file__).parent
FILES = {
    ".".join(path.relative_to(TOP.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in TOP.rglob("*.py")
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            wholes = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (whole if whole in FILES else node.module for whole in wholes)


def test_imports_make_no_circle():
    graph = {name: FILES.keys() & imported(path) for name, path in FILES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(FILES)
