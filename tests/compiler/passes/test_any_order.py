"""Any list of the optional passes must give a correct program. The .out files are from Go."""

import random
from pathlib import Path

import pytest

from gocell_compiler.passes.registry import OPTIONAL_PASSES, get_default_passes
from gocell_compiler.support.errors import GocellError

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.go"))
for_each_program = pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)


def choose_random_passes(seed):
    return random.Random(seed).choices(list(OPTIONAL_PASSES), k=24)


@for_each_program
@pytest.mark.parametrize("seed", range(4))
def test_ssa_verifies_after_random_passes(path, seed, optimize_source):
    assert "main.main" in optimize_source(path.read_text(), choose_random_passes(seed), polls=True)


@for_each_program
@pytest.mark.parametrize(
    "passes", [get_default_passes(3), choose_random_passes(10)], ids=["default", "random"]
)
def test_output_matches_go(path, passes, gocell):
    result = gocell("run", "-O1", "--passes", ",".join(passes), path)
    assert result.stderr == path.with_suffix(".out").read_text()


def test_unknown_pass_error_lists_known_passes(optimize_source):
    with pytest.raises(GocellError, match=r"unknown pass 'gvn'.*mem2reg"):
        optimize_source("package main", ["gvn"])
