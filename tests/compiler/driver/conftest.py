import uuid

import pytest

from gocell_compiler.driver.programs import compile_program
from gocell_compiler.driver.session import Session
from gocell_compiler.driver.timings import Timings


class TemporaryModule:
    """A Go module in `directory`. It reuses the shared cache's runtime, and has a unique module path."""

    def __init__(self, directory):
        self.directory = directory
        self.name = f"example.com/m{uuid.uuid4().hex}"
        (directory / "go.mod").write_text(f"module {self.name}\ngo 1.26\n")

    def write_package(self, package, text):
        """Write `text` as the source of `package`. In it, "./p" stands for the module's package p."""
        directory = self.directory if package == "main" else self.directory / package
        directory.mkdir(exist_ok=True)
        (directory / "x.go").write_text(f"package {package}\n" + text.replace('"./', f'"{self.name}/'))

    def compile_program(self, progress=None):
        """Return the program, and the names of the module's packages that were not cached."""
        timings = Timings()
        with Session(progress) as session:
            program = compile_program(session, [self.directory], timings=timings)
        compiled = sorted(path.rpartition("/")[2] for path in timings.compiled if path.startswith(self.name))
        return program, compiled + ["main"] * ("check" in timings.seconds)


@pytest.fixture
def module(tmp_path):
    return TemporaryModule(tmp_path)
