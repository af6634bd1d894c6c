"""Runs a cross assembler. llvmlite generates code for several targets, but assembles only for the host."""

import subprocess
import tempfile
from pathlib import Path

from ..support.errors import GocellError
from .targets import Target


def get_assembler_name(target: Target) -> str:
    """Return the command name of the GNU assembler for `target`."""
    return f"{target.triple.replace('-unknown', '')}-as"


def assemble_object(text: str, target: Target) -> bytes:
    """Assemble `text` for `target`, and return the ELF object."""
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "runtime.o")
        command = [get_assembler_name(target), "-o", str(output)]
        process = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if process.returncode:
            raise GocellError(f"{command[0]} failed:\n{process.stderr}")
        return output.read_bytes()
