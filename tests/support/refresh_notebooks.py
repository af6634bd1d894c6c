"""Runs notebooks and saves them with their outputs: python -m tests.support.refresh_notebooks FILE..."""

import sys

import nbformat
from nbclient import NotebookClient

from tests.support.jupyter import TIMEOUT, create_kernel_manager


def refresh_notebook(path: str) -> None:
    notebook = nbformat.read(path, as_version=4)
    manager = create_kernel_manager(notebook.metadata.kernelspec.name, asynchronous=True)
    client = NotebookClient(
        notebook, manager, record_timing=False, coalesce_streams=True, store_widget_state=False
    )

    async def wait_for_measurement(cell, cell_index, **_):
        """A tune panel may complete its snapshot after its cell has ended."""
        while "measuring…" in str(cell.outputs):
            message = await client.kc.iopub_channel.get_msg(timeout=TIMEOUT)
            if message["msg_type"] == "update_display_data":
                client.process_message(message, cell, cell_index)

    client.on_cell_executed = wait_for_measurement
    client.execute(cleanup_kc=True)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # a cleared status line leaves an empty display
            cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/plain": ""}]
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        refresh_notebook(argument)
