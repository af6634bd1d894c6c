"""Real Go, as the peer in the benchmarks."""

import os
import subprocess
from pathlib import Path

from gocell_compiler.load import find_goroot


def get_go_environment() -> dict[str, str]:
    goroot = str(find_goroot())
    return {**os.environ, "GOROOT": goroot, "GOTOOLCHAIN": "local", "CGO_ENABLED": "0", "GOFLAGS": ""}


def run_go_build(source: Path, executable: Path) -> None:
    command = [find_goroot() / "bin" / "go", "build", "-o", executable, source]
    subprocess.run(command, env=get_go_environment(), check=True)


def run_executable(executable: Path) -> str:
    return subprocess.run([executable], stdout=subprocess.PIPE, text=True, check=True).stdout
