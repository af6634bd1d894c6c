"""Programs that exercise edge cases of lowering print the same output as under Go."""

from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.go"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_same_output_as_go(path, run_go, run_real_go):
    expected = run_real_go(path.read_text())
    assert expected.returncode == 0 and expected.stderr
    for level in ("-O0", "-O3"):
        actual = run_go(path.read_text(), level)
        assert (actual.returncode, actual.stderr) == (0, expected.stderr), level
