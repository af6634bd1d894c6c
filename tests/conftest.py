"""Fixtures that all the tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gocell_compiler.cache import Store
from gocell_compiler.load import Loader, find_goroot

TIMEOUT = 600  # seconds: long enough to compile the library into a cold cache


def run_command(command, **options):
    options = {"capture_output": True, "text": True, "timeout": TIMEOUT, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run([str(word) for word in command], check=False, **options)


@pytest.fixture(scope="session")
def goroot():
    """The root of Go's library, downloaded if need be."""
    return find_goroot()


@pytest.fixture(scope="session")
def loader(goroot):
    return Loader(goroot)


@pytest.fixture
def empty_store(tmp_path):
    return Store(tmp_path / "cache")


@pytest.fixture(scope="session")
def go(goroot):
    """The oracle: `go("run", file)` runs the real go program, and returns the CompletedProcess.

    A keyword in capitals, such as GOARCH, sets an environment variable.
    """
    program = goroot / "bin" / "go"
    if not program.exists():
        pytest.skip("this GOCELL_GOROOT has no go program")
    env = {**os.environ, "GOROOT": str(goroot), "GOTOOLCHAIN": "local", "CGO_ENABLED": "0", "GOFLAGS": ""}

    def run_go_command(*args, **options):
        variables = {name: options.pop(name) for name in list(options) if name.isupper()}
        return run_command([program, *args], env=env | variables, **options)

    return run_go_command


@pytest.fixture(scope="session")
def gocell(goroot):
    """`gocell("run", file)` runs our command, and returns the CompletedProcess."""
    return lambda *args, **options: run_command([sys.executable, "-m", "gocell", *args], **options)


@pytest.fixture
def go_file(tmp_path):
    """`go_file(text)` writes main.go, or a file of another name, and returns its path."""

    def write_file(text, name="main.go"):
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write_file


@pytest.fixture
def run_go(gocell, go_file):
    """`run_go(text, "-O2")` runs a program with our compiler."""
    return lambda text, *options, **keywords: gocell("run", *options, go_file(text), **keywords)


@pytest.fixture
def run_real_go(go, go_file, tmp_path):
    """`run_real_go(text)` builds a program with the oracle and runs it, so the exit status is its own."""

    def build_and_run(text, **options):
        built = go("build", "-o", tmp_path / "oracle", go_file(text))
        assert built.returncode == 0, built.stderr
        return run_command([tmp_path / "oracle"], **options)

    return build_and_run
