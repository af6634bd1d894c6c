"""Programs that depend on descriptors and on the calling convention print what they print under Go."""

from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.go"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_same_output_as_go(program, run_go, run_real_go):
    expected = run_real_go(program.read_text())
    for level in ("-O0", "-O3"):
        actual = run_go(program.read_text(), level)
        assert (actual.stdout, actual.stderr, actual.returncode) == (expected.stdout, expected.stderr, 0), (
            level
        )
