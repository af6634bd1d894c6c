"""Builds a sample of Go's own test programs for arm64, and runs them under qemu.

Usage: python -m tests.compiler.link.cross

On Debian this needs qemu-user, libc6-arm64-cross and binutils-aarch64-linux-gnu.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from gocell_compiler.driver.executables import build_executable, select_executable_target
from gocell_compiler.driver.options import CompileOptions
from gocell_compiler.driver.session import Session
from gocell_compiler.driver.timings import Timings
from gocell_compiler.load import find_goroot
from gocell_compiler.support.errors import GocellError
from tests.conformance.expected import read_expectations
from tests.conformance.suites import list_cases
from tests.conformance.test_sample import STRIDES

QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
ADDRESS_SPACE = 8 << 30  # qemu keeps a record of each page that the runtime reserves


def run_under_qemu(case, session, level, output_directory):
    """Build `case` at `level` and run it. Return a description of the failure, or None if it passes."""
    executable = output_directory / "program"
    try:
        build_executable(session, [case.path], executable, CompileOptions(level), Timings())
        result = subprocess.run(
            [*QEMU, executable],
            cwd=case.path.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE)),
        )
    except (GocellError, subprocess.TimeoutExpired) as error:
        return str(error)
    expected = case.path.with_suffix(".out")
    if result.returncode or result.stdout != (expected.read_bytes() if expected.exists() else b""):
        return f"exit status {result.returncode}: {result.stdout[:500].decode(errors='replace')}"
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.compiler.link.cross", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for a file's path")
    parser.add_argument("--every", type=int, default=STRIDES["run"], help="take every Nth program")
    arguments, expected_failures = parser.parse_args(), read_expectations()
    runs = [case for case in list_cases(find_goroot()) if case.suite == "run"]
    sample = [
        case
        for case in [case for case in runs if re.search(arguments.filter, case.name)][:: arguments.every]
        if list(case.recipe) == ["run"] and case.is_for_this_platform and case.name not in expected_failures
    ]
    failure_count = 0
    with (
        Session(target=select_executable_target("arm64")) as session,
        tempfile.TemporaryDirectory() as output_directory,
    ):
        for number, case in enumerate(sample):
            level = 3 * (number % 2)
            if failure := run_under_qemu(case, session, level, Path(output_directory)):
                failure_count += 1
                print(f"FAIL {case.name} -O{level}: {failure}", flush=True)
    print(f"{len(sample) - failure_count} of {len(sample)} passed")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
