"""Every notebook runs from top to bottom, in a folder with nothing else in it."""

import json
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_notebook_runs(path, tmp_path):
    for module in ("ipykernel", "nbclient", "sklearn"):
        pytest.importorskip(module, reason=f'needs {module}: pip install "exactprob[notebooks]"')
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), kernel_name="python3", timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert outputs
    # A failing rich display is reported as an output, and does not stop the cell.
    assert not [output for output in outputs if output.output_type == "error"]
    assert "ndecided" not in json.dumps(outputs)
