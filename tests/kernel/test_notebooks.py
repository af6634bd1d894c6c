"""The sample notebooks run from top to bottom, and fail only in cells tagged raises-exception."""

import nbformat
import pytest

from tests.support.paths import SAMPLE_NOTEBOOKS


@pytest.mark.parametrize("path", SAMPLE_NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, started_kernels):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    kernel = started_kernels(notebook.metadata.kernelspec.name)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            error = kernel.run_cell(cell.source).error
            assert (error is not None) == ("raises-exception" in cell.metadata.get("tags", [])), (
                cell.source,
                error,
            )


@pytest.mark.parametrize("path", SAMPLE_NOTEBOOKS, ids=lambda path: path.stem)
def test_saved_drawings_show_in_an_untrusted_notebook(path):
    for cell in nbformat.read(path, as_version=4).cells:
        for bundle in (output.get("data", {}) for output in cell.get("outputs", ())):
            html = bundle.get("text/html", "")
            assert "<svg" not in html and "measuring…" not in html, cell.source
            assert "image/svg+xml" not in bundle or "<img" in html, cell.source
