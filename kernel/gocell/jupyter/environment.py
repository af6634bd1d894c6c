"""Propagates the kernel's working directory, environment variables and a cell's arguments to the worker."""

import os

from ..notebook import Notebook, capture_environment
lazy from ..interop.exchange import exchange_value


def sync_environment(notebook: Notebook, args: list[str] | None) -> None:
    """Send the kernel's changes since the last call to the worker, and `args` unless it is None.

    Only changes are sent, so values that Go code has set are preserved.
    """
    previous, current = notebook.worker_environment, capture_environment()
    if (current.directory, current.variables) != (previous.directory, previous.variables):
        names = sorted({name for name, _ in current.variables.items() ^ previous.variables.items()})
        changes = {os.fsdecode(name): os.environ.get(os.fsdecode(name)) for name in names}
        directory = current.directory if current.directory != previous.directory else None
        _call_kernel_package(notebook, "Configure", {"Directory": directory, "Variables": changes})
        previous.directory, previous.variables = current.directory, current.variables
    if args is not None and (args or previous.args):
        _call_kernel_package(notebook, "SetArgs", ["gocell", *args])
        notebook.workspace.set_program_args(args)
        previous.args = args


def _call_kernel_package(notebook: Notebook, function_name: str, value: object) -> None:
    """Send `value` to the function `function_name` of the Go package gocell/kernel."""
    exchange_value(notebook, "the environment", f"_kernel.{function_name}(ADDRESS)", value)
