"""Ordinary Go programs, each beside its output under Go."""

from pathlib import Path

PROGRAMS = sorted(Path(__file__).with_name("go").glob("*.go"))
# Nothing has been tuned to these. Once something is, move that program up and write another.
UNSEEN = sorted(Path(__file__).with_name("go").glob("unseen/*.go"))


def read_expected_output(program: Path) -> str:
    return program.with_suffix(".out").read_text()
