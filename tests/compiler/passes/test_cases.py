"""Each case is a Go file whose first line lists the passes to run.

In ssa/, the result must match the .ssa file. GOCELL_REFRESH=1 rewrites those.
In remarks/, the second line names a pass, and each of its remarks must stand as a comment on its line.
"""

import os
from pathlib import Path

import pytest

from gocell_compiler.ssa.printer import format_function

TEST_DIRECTORY = Path(__file__).parent


def parametrize_cases(directory_name):
    return pytest.mark.parametrize(
        "path", sorted((TEST_DIRECTORY / directory_name).glob("*.go")), ids=lambda path: path.stem
    )


def read_header_words(path, line_index):
    """Return the words after the label in a comment such as `// passes: mem2reg dce`."""
    return path.read_text().splitlines()[line_index].split()[2:]


@parametrize_cases("ssa")
def test_ssa_matches_expected_file(path, optimize_source):
    functions = optimize_source(path.read_text(), read_header_words(path, 0))
    text = "\n".join(format_function(functions[symbol]) for symbol in sorted(functions))
    if os.environ.get("GOCELL_REFRESH"):
        path.with_suffix(".ssa").write_text(text)
    assert text == path.with_suffix(".ssa").read_text()


@parametrize_cases("remarks")
def test_remarks_match_comments(path, optimize_source):
    remarks = []
    optimize_source(path.read_text(), read_header_words(path, 0), remarks=remarks)
    actual = {
        (r.origin.file.get_line_number(r.pos), r.message)
        for r in remarks
        if r.pass_name in read_header_words(path, 1)
    }
    lines = enumerate(path.read_text().splitlines(), 1)
    assert actual == {(number, remark) for number, line in lines for remark in line.split(" // ")[1:]}
