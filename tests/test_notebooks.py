"""The notebooks assert what their prose says. `jupyter execute --inplace notebooks/*.ipynb` renews their outputs."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))


def kinds_of_output(notebook):
    """For each code cell, what it shows. Progress on stderr comes and goes."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [
        {kind for o in cell.outputs if o.get("name") != "stderr" for kind in o.get("data", ["text"])} for cell in cells
    ]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_saved_with_its_outputs(path, tmp_path):
    notebook = nbformat.read(path, 4)
    saved = kinds_of_output(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(tmp_path)}}).execute()
    assert kinds_of_output(notebook) == saved and any(saved)
    assert not list(tmp_path.iterdir())
