"""The constructors are made from the families, so type checkers get them from a stub."""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

from exactprob import laws
from tests.test_public_interface import PINNED

STUB = Path(laws.__file__).with_suffix(".pyi")
TYPES = {"chances": "Mapping[Any, object]", "start": "int", "counts": "str | None"}
OPENING = """\
# Written by: EXACTPROB_SAVE_STUB=1 pytest tests/laws/test_stub.py
from collections.abc import Mapping
from typing import Any

from exactprob.laws.constructors import Law

"""


def declaration(function):
    signature = inspect.signature(function)
    typed = [
        parameter.replace(annotation=f"<{TYPES.get(name, 'object')}>")
        for name, parameter in signature.parameters.items()
    ]
    arguments = str(inspect.Signature(typed)).replace("'<", "").replace(">'", "")
    summary = function.__doc__.splitlines()[0]
    return f'def {function.__name__}{arguments} -> Law:\n    """{summary}"""\n'


def test_the_stub_has_each_pinned_constructor_with_its_signature_and_summary():
    pinned = re.findall(r"\.laws\.(\w+)", PINNED.read_text(encoding="utf-8"))
    text = OPENING + "\n".join(declaration(getattr(laws, name)) for name in pinned)
    if os.environ.get("EXACTPROB_SAVE_STUB"):
        STUB.write_text(text, encoding="utf-8")
        subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", STUB], check=True)
    saved = ast.unparse(ast.parse(STUB.read_text(encoding="utf-8")))
    assert saved == ast.unparse(ast.parse(text)), "Run this test with EXACTPROB_SAVE_STUB=1."
