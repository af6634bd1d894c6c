"""The user-facing half of gocell: the Jupyter kernel, the IPython magics and the shell command.

There are three entry points: `launcher`, which the kernelspec runs; `load_ipython_extension`, which
`%load_ext gocell` calls; and `commands.terminal.main`, which is the `gocell` command. All compilation and
execution is delegated to `gocell_compiler`.

Each of these layers imports only the layers that are listed before it:

- `version`, `system`, `errors`, `progress`, `library`: small shared utilities.
- `views/`: listings and graphs of each compiler stage, and the stepper.
- `output/`: routes a Go program's standard streams and rich output to Jupyter.
- `lab/`: benchmarking, tuning, profiling and user-defined passes.
- `notebook`: one notebook's Go state.
- `interop/`: transfers values and calls between Python and Go.
- `commands/`: the commands behind `gocell COMMAND` and `%go COMMAND`, and their options.
- `editor/`: completion, help and spelling suggestions.
- `jupyter/`: the kernel, the magics, and the steps that run a cell.

To follow a cell, read `jupyter.kernel`, `jupyter.cells`, `notebook` and `output.router`.
"""

lazy from IPython.core.error import UsageError
lazy from IPython.core.interactiveshell import InteractiveShell

lazy from .jupyter.magics import install_magics
lazy from .system import explain_unsupported_system
lazy from .version import __version__

__all__ = ["__version__", "load_ipython_extension"]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Register `%%go` and `%go` with `shell`. IPython calls this for `%load_ext gocell`."""
    if reason := explain_unsupported_system():
        raise UsageError(reason)
    install_magics(shell)
