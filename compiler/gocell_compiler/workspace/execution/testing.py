"""Builds and starts the test program of a package."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...driver.options import CodegenOptions
from ...driver.session import Session
from ...load.testing import TestedPackage, TestLoader
from .programs import Program, prepare_program


def prepare_tests(session: Session, tested: TestedPackage, main_directory: Path) -> Program:
    """Build the test program of `tested` in a new `session`. `main_directory` selects the main module."""
    session.loader = TestLoader(tested, main_directory, session.store)
    program = prepare_program([tested.directory], CodegenOptions(level=0), session=session)
    return replace(program, name=f"{program.name}.test")


def start_tests(program: Program, directory: Path, flags: Sequence[str]) -> subprocess.Popen[str]:
    """Start `program` in its package's `directory`, with no input and both output streams on one pipe."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = os.environ | {"PWD": os.path.abspath(directory)}
    return program.start_process(flags, cwd=directory, env=env, encoding="utf-8", errors="replace", **streams)
