from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"


def printed(notebook):
    """What each cell prints or returns, as text."""
    return [
        "".join(
            output.text if output.output_type == "stream" else output.data["text/plain"]
            for output in cell.get("outputs", [])
            if output.get("name") != "stderr"
        )
        for cell in notebook.cells
    ]


def verdicts(notebook):
    return [[word for word in text.split() if word in ("passed:", "failed:")] for text in printed(notebook)]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_to_its_saved_verdicts_and_keeps_its_pictures(path):
    saved, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    NotebookClient(fresh, timeout=300, resources={"metadata": {"path": FOLDER}}).execute()
    assert verdicts(fresh) == verdicts(saved)
    assert any("image/png" in output.get("data", {}) for cell in saved.cells for output in cell.get("outputs", []))
