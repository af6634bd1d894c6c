"""Runs the same harness in a program that Go's compiler builds from the exported notebook."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gocell_compiler
from gocell_compiler.abi.mangling import get_object_symbol
from gocell_compiler.ssa.edit import instructions
from gocell_compiler.ssa.ir import GlobalRef
from gocell_compiler.support.errors import GocellError
from gocell_compiler.types.model import Var
from gocell_compiler.workspace.tools.notebook_export import export_notebook

from .experiment import RequestSender, Variant

_PACKAGE = Path(gocell_compiler.__file__).parent / "goroot" / "overlay" / "gocell" / "lab"

# It serves a request for each byte of its standard input, and answers with a byte on descriptor `ready`.
_MAIN = """package main

import _os "os"
{imports}

func main() {{
_notebook()
_ready := _os.NewFile({ready}, "ready")
for _turn := []byte{{0}}; ; {{
_ready.Write(_turn)
if _, err := _os.Stdin.Read(_turn); err != nil {{ return }}
{call}
}}
}}
"""


@contextmanager
def start_go_program(variant: Variant) -> Iterator[RequestSender]:
    """Build and start the Go program for `variant`, and yield a function that sends it requests."""
    experiment = variant.experiment
    reading, writing = os.pipe()
    with (
        open(reading, "rb", 0) as ready,
        open(experiment.directory / "stderr", "w+", errors="replace") as errors,
    ):
        with open(writing, "wb"):
            process = subprocess.Popen(
                [_build_go_program(variant, writing)],
                0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=[writing],
            )

        def wait_until_ready() -> None:
            if not ready.read(1):
                errors.seek(0)
                raise GocellError(f"the program that Go built ended:\n{errors.read()[-2000:]}".strip())

        def send_request(mode: str, count: int) -> str:
            assert process.stdin
            with experiment.write_request(mode, count) as read_reply:
                process.stdin.write(b"\n")
                wait_until_ready()
                return read_reply()

        with process:
            try:
                wait_until_ready()
                yield send_request
            finally:
                process.kill()


def _build_go_program(variant: Variant, ready_fd: int) -> Path:
    """Run `go build` on the exported notebook and the harness, and return the executable's path."""
    experiment = variant.experiment
    goroot = experiment.workspace.loader.goroot
    go = goroot / "bin" / "go"
    if not go.exists():
        raise GocellError(f"cannot compare with Go: there is no {go}")

    directory = experiment.directory
    before, _, after = export_notebook(experiment.workspace, replay=_needs_variables(variant)).rpartition(
        "\nfunc main() {"
    )
    imports = "\n".join(f'import {name} "{path}"' for name, path in experiment.harness.imports.items())
    shutil.copytree(_PACKAGE, directory / "lab", dirs_exist_ok=True)
    (directory / "go.mod").write_text("module gocell\n\ngo 1.26\n")
    (directory / "notebook.go").write_text(f"{before}\nfunc _notebook() {{{after}")
    (directory / "main.go").write_text(
        _MAIN.format(
            imports=imports, ready=ready_fd, call=experiment.harness.format_call(experiment.request_path)
        )
    )

    settings = {
        "GOROOT": str(goroot),
        "GOTOOLCHAIN": "local",
        "CGO_ENABLED": "0",
        "GOFLAGS": "",
        "GOWORK": "off",
    }
    command = [str(go), "build", "-buildvcs=false", "-o", "program", "."]
    built = subprocess.run(
        command, cwd=directory, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    if built.returncode:
        raise GocellError(f"Go could not build the exported notebook:\n{built.stderr.strip()}")
    return directory / "program"


def _needs_variables(variant: Variant) -> bool:
    """Return whether `variant` uses a notebook variable, so that the export must replay the statements."""
    workspace = variant.experiment.workspace
    variables = {
        get_object_symbol(obj)
        for obj in map(workspace.lookup_object, workspace.list_names())
        if isinstance(obj, Var)
    }
    return any(
        isinstance(arg, GlobalRef) and arg.symbol in variables
        for function in variant.trial.artifacts.functions
        for instr in instructions(function)
        for arg in instr.args
    )
