"""The list of tests that are excluded or expected to fail."""

from pathlib import Path
from typing import NamedTuple

EXPECTATIONS_FILE = Path(__file__).with_name("expected.txt")


class Expectation(NamedTuple):
    is_excluded: bool  # it tests the gc toolchain, and is not run. Otherwise it runs, and must fail
    reason: str


def read_expectations():
    expectations = {}
    for line in EXPECTATIONS_FILE.read_text().splitlines():
        if line and not line.startswith("#"):
            verdict, name, reason = line.split(maxsplit=2)
            assert verdict in ("excluded", "fails") and name not in expectations, line
            expectations[name] = Expectation(verdict == "excluded", reason)
    return expectations
